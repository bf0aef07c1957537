import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinspan.terms import termlist
from clinspan.terms.sources import TermRow
from clinspan.terms.termlist import compile_terms
from clinspan.text.tokens import tokenise


def compiled(*terms):
    return compile_terms([TermRow(term, "x", "", "", 0) for term in terms], "list")


def found(terms, *texts, plurals=True):
    matches = terms.match(tokenise(texts), plurals=plurals)
    names = terms.terms.take(terms.entry_rows[matches.entries])
    return list(zip(matches.firsts.tolist(), matches.ends.tolist(), names, strict=True))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("heparin", "HEPARIN"),
        ("COVID", "covid"),
        ("CT", "ＣＴ"),
        ("Ménière", "Me\u0301nie\u0300re"),
        ("Ménière", "Meniere"),
        ("Crohn's disease", "Crohn’s disease"),
        ("β-blocker", "Β–blocker"),
        ("µg", "μg"),
        ("Ⅱ型", "II型"),
        ("chest pain", "chest \u00a0\r\n pain"),
        ("肺炎", "肺\n炎"),
        ("Lasix", "Lasix™"),
        ("HbA1c", "hba1c"),
        ("维生素C", "维生素c"),
    ],
)
def test_same_spelling(term, text):
    assert len(found(compiled(term), text, plurals=False)) == 1


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("leg", "legs"),
        ("ulcers", "ulcer"),
        ("artery", "arteries"),
        ("rash", "rashes"),
        ("headache", "headaches"),
        ("abscess", "abscesses"),
        ("sinus", "sinuses"),
        ("metastasis", "metastases"),
        ("DVT", "DVTs"),
        ("UTI", "UTIs"),
        ("ICU", "ICUs"),
        ("CT", "CTs"),
        ("STEMI", "STEMIs"),
        ("head CT", "head CTs"),
    ],
)
def test_plurals(term, text):
    assert len(found(compiled(term), text)) == 1
    assert found(compiled(term), text, plurals=False) == []


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("pain", "Spain painful"),
        ("B1", "B12"),
        ("ALL", "all All"),
        ("AS", "as As"),
        ("HIS", "his"),
        ("HA", "has HAS"),
        ("AIDS", "AID aids"),
        ("UTI", "utis"),
        ("ga", "gas"),
        ("\u200b", "a \u200b b"),
    ],
)
def test_no_match(term, text):
    assert found(compiled(term), text) == []


def test_an_abbreviation_and_its_listed_plural_both_match():
    assert found(compiled("PPI", "PPIs", "PPIs daily"), "PPIs daily") == [
        (0, 1, "PPIs"),
        (0, 1, "PPI"),
        (0, 2, "PPIs daily"),
    ]


def test_a_term_does_not_run_into_the_next_note():
    assert found(compiled("chest pain"), "chest", "pain") == []


def test_a_list_compiled_in_parts_keeps_its_rows(monkeypatch):
    monkeypatch.setattr(termlist, "_ROWS_AT_A_TIME", 2)
    assert found(compiled("a", " ", "b", "c"), "c b a") == [(0, 1, "c"), (1, 2, "b"), (2, 3, "a")]


words = st.lists(st.sampled_from(["a", "b", "痛"]), min_size=1, max_size=3)


@given(st.lists(words, max_size=8), st.lists(st.sampled_from(["a", "b", "痛"]), max_size=12))
def test_every_occurrence_is_found_in_order(terms, text):
    expected = [
        (first, end, " ".join(term))
        for first in range(len(text))
        for end in range(first + 1, len(text) + 1)
        for term in terms
        if text[first:end] == term
    ]
    assert found(compiled(*map(" ".join, terms)), " ".join(text)) == expected
