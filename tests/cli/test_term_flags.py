import pytest

from clinspan.cli.term_flags import TermFlags
from clinspan.errors import InputError
from clinspan.formats.options import ReadOptions, TermOptions


def test_lists_share_the_encoding_and_label_map_but_not_the_sheet():
    reading = ReadOptions(encoding="gb18030", label_map={"a": "b"}, sheet="Notes")
    assert TermFlags(umls_types=["t023=body", "T005="]).options(reading) == TermOptions(
        encoding="gb18030", label_map={"a": "b"}, umls_types={"T023": "body", "T005": ""}
    )


def test_a_bad_semantic_type_shows_a_good_one():
    with pytest.raises(InputError, match="T023=body"):
        TermFlags(umls_types=["body"]).options(ReadOptions())


@pytest.mark.parametrize("start", [["tag"], ["check"], ["evaluate", "-m", "en"], ["train", "-o", "model"]])
def test_an_option_for_lists_needs_a_list(command, tiny_corpus, tmp_path, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    result = command(*start, tiny_corpus, "--label", "drug")
    assert (result.code, result.out) == (2, "")
    assert "--map LABEL=" in result.err


def test_the_notes_sheet_is_not_passed_over_where_only_lists_are_read(command, save, tmp_path):
    terms = save("list.csv", "term,label\ngout,disease\n")
    assert command("terms", "build", terms, "--sheet", "Drugs", "-o", tmp_path / "list.terms").code == 2
