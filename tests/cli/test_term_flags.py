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
