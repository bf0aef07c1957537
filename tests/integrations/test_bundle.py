import shutil

import msgspec
import pytest

import clinspan
from clinspan.integrations.bundle import pack_tagger, unpack_tagger


def test_only_the_models_own_files_travel(tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    (model / "notes.txt").write_text("a patient's note", encoding="utf-8")
    assert pack_tagger(model) == pack_tagger(tiny_model)


def test_options_survive(tiny_model, save):
    force = save("list.csv", "term,label\n痛风,problem\n".encode("gb18030"))
    options = {"force": force, "encoding": "gb18030", "min_score": 1, "context": False}
    (entity,) = unpack_tagger(pack_tagger(tiny_model, **options))("Began zorvatinib. 无痛风").entities
    assert (entity.text, entity.assertion) == ("痛风", None)


def test_what_cannot_travel_is_refused(tiny_model, tiny_corpus):
    with pytest.raises(clinspan.InputError, match="Pass the arguments"):
        pack_tagger(clinspan.load(tiny_model))
    with pytest.raises(clinspan.InputError, match="Layers"):
        pack_tagger(tiny_model, layers=[tiny_corpus])


def test_a_bundle_that_is_damaged_or_too_new_is_refused(tiny_model):
    content = pack_tagger(tiny_model)
    fields = msgspec.msgpack.decode(content)
    for bad, cause in [
        (content[:-9], "damaged"),
        (msgspec.msgpack.encode(fields | {"model": {"../model.json": b""}}), "damaged"),
        (msgspec.msgpack.encode({"format": 2}), "newer"),
    ]:
        with pytest.raises(clinspan.ModelError, match=cause):
            unpack_tagger(bad)
