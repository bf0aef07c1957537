import shutil

import pytest

from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.formats.reading import read_notes
from clinspan.formats.run_manifest import Counts, file_sha256, read_manifest


@pytest.fixture
def run(fixtures, tmp_path):
    return shutil.copytree(fixtures / "format-1" / "run", tmp_path / "run")


def test_format_1_opens(run):
    manifest = read_manifest(run)
    assert (manifest.format, manifest.finished, manifest.counts) == (1, True, Counts(3, 2, 1, 2))
    assert [(found.role, found.name) for found in manifest.plan.setup.lists] == [("terms", "format-1/list.terms")]
    assert [part.sha256 for part in manifest.parts] == list(map(file_sha256, sorted(run.glob("part-*"))))
    assert [(type(note), note.id) for note in read_notes([run])] == [(Document, 1), (Document, 3)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format": 2}', "a newer clinspan"), ('{"format": 1}', "cannot be read"), ("", "cannot be read")],
)
def test_a_newer_or_damaged_manifest_is_refused(run, content, cause):
    (run / "_manifest.json").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_manifest(run)


def test_a_run_that_lacks_a_part_is_not_read_as_whole(run):
    (run / "part-00001.jsonl").unlink()
    with pytest.raises(InputError, match=r"lacks part-00001\.jsonl"):
        list(read_notes([run]))
