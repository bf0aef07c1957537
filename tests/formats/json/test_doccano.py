import json

import pytest

from clinspan.document import Document, Entity
from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.reading import read_corpus


@pytest.mark.parametrize(
    "line",
    [
        {"id": 1, "text": "a rash", "label": [[2, 6, "X"]], "Comments": []},
        {"id": 1, "data": "a rash", "label": [[2, 6, "X"]]},
        {"text": "a rash", "labels": [[2, 6, "X"]]},
        {"text": "a rash", "entities": [{"id": 0, "start_offset": 2, "end_offset": 6, "label": "X"}], "relations": []},
    ],
)
def test_the_exports_of_several_versions(save, spans, line):
    assert spans(save("all.jsonl", json.dumps(line))) == [("a rash", [("rash", "X")])]


def test_an_empty_list_does_not_show_that_anyone_looked(save, spans):
    lines = [{"id": 1, "text": "a", "label": [], "Comments": []}, {"id": 2, "text": "b", "label": [[0, 1, "X"]]}]
    with pytest.warns(ClinspanWarning, match="nobody annotated, left out: 1"):
        assert spans(save("all.jsonl", "\n".join(map(json.dumps, lines)))) == [("b", [("b", "X")])]


def test_a_note_can_be_marked_as_having_no_entities(save, spans):
    assert spans(save("all.jsonl", '{"id": 1, "text": "well", "label": [], "annotated": true}')) == [("well", [])]


def test_offsets_after_an_emoji_need_their_unit(save, spans):
    line = {"text": "😀 rash now", "label": [[3, 7, "X"]]}
    with pytest.raises(InputError, match=r"line 1: an emoji.*offset_unit"):
        spans(save("a.jsonl", json.dumps(line)))
    assert spans(save("a.jsonl", json.dumps(line | {"offset_unit": "utf-16"})))[0][1] == [("rash", "X")]


def test_pre_annotations_come_back_from_an_export_with_their_own_id(save, write, tmp_path):
    note = Document("n-1", "😀 rash", [Entity(2, 6, "rash", "X")], {"ward": 3})
    write(tmp_path / "a.jsonl", [note], "doccano")
    line = json.loads((tmp_path / "a.jsonl").read_bytes())
    assert line["label"] == [[3, 7, "X"]]
    assert read_corpus([save("all.jsonl", json.dumps({"id": 55, **line, "Comments": []}))]) == [note]
