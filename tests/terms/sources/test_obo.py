import pytest

from clinspan.errors import InputError
from clinspan.formats.options import TermOptions
from clinspan.terms.sources import read_term_rows

ONTOLOGY = r"""format-version: 1.2
! A comment.

[Term]
id: X:1 ! gout
name: gout\, acute {source="a"} ! A comment.
synonym: "the \"king's\" disease!" EXACT [] {source="b"}
synonym: "arthritis" BROAD []
synonym: "sore toe" []
exact_synonym: "pod\
agra" []

[Term]
id: X:2
name: dropsy
is_obsolete: true

[Typedef]
id: part_of
name: part of

[Term]
name: 2-{methyl}amine
id: X:3"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_names_and_exact_synonyms_of_current_terms(read, line_end):
    assert read("x.obo", ONTOLOGY.replace("\n", line_end), label="d") == [
        ("gout, acute", "d", "X:1"),
        ('the "king\'s" disease!', "d", "X:1"),
        ("podagra", "d", "X:1"),
        ("2-{methyl}amine", "d", "X:3"),
    ]


@pytest.mark.parametrize(
    ("stanza", "message"),
    [
        ("name: gout", r"line 1: this \[Term\] has no id"),
        ("id: X:1\nsynonym: gout EXACT", "line 3: a synonym must be in quotes"),
        ("id: X:1\n\nid: X:2", "line 4: a second id"),
        ("just words", "line 2: expected `tag: value`"),
    ],
)
def test_a_bad_stanza_names_its_line(read, stanza, message):
    with pytest.raises(InputError, match=message):
        read("x.obo", f"[Term]\n{stanza}\n", label="d")


def test_the_symptom_ontology(shared_data):
    rows = read_term_rows(shared_data / "terms/sources/symp.obo", TermOptions(label="symptom"))
    assert {row.term for row in rows if row.code == "SYMP:0000613"} == {"fever", "pyrexia"}
