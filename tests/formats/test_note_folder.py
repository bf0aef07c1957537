import pytest

from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.formats.reading import read_notes


def test_any_id_stays_inside_the_folder_and_no_note_is_lost(write, tmp_path):
    ids = [
        "../up",
        str(tmp_path / "root"),
        "..\\up",
        "..",
        "",
        ".a",
        "A",
        "a",
        "a",
        "a~2",
        "a.txt/b",
        "CON",
        "长" * 300,
    ]
    ids += ["a\0b", "d/" * 200, "__MACOSX/a", "visual.conf/a"]
    notes = [Document(note_id, str(number), annotated=False) for number, note_id in enumerate(ids)]
    assert "notes renamed" in write(tmp_path / "out", notes, "brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(int(note.text) for note in read_notes([tmp_path / "out"])) == list(range(len(ids)))


def test_other_files_stay_and_replaced_ones_are_counted(save, write, tmp_path):
    mine, settings, replaced = save("ward/mine.txt", "mine"), save("annotation.conf", "mine"), save("ward/a.txt", "old")
    assert "already in the folder, replaced: 1" in write(tmp_path, [Document("ward/a", "new")], "brat", overwrite=True)
    assert [path.read_bytes() for path in (mine, settings, replaced)] == [b"mine", b"mine", b"new"]


def test_a_linked_subfolder_is_not_written_through(write, tmp_path):
    (tmp_path / "out").mkdir(), (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out/ward").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="is in the way"):
        write(tmp_path / "out", [Document("ward/a", "new")], "brat")
    assert not list((tmp_path / "elsewhere").iterdir())
