from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinspan.document import Document, Entity
from clinspan.formats import omop
from clinspan.formats.tally import Tally

NOON = datetime(2024, 5, 6, 12)


def row(text, start, end, label="problem", **fields):
    document = Document(7, text, [Entity(start, end, text[start:end], label, **fields)])
    [values] = omop.OmopRows("1.0", "f" * 64, NOON, include_text=True).of(document, Tally())
    return dict(zip(list(omop.COLUMNS)[1:], values, strict=True))


def test_a_row():
    context = {"assertion": "present", "experiencer": "patient", "historical": True, "section": "history"}
    found = row("History of asthma.", 11, 17, "a=b;", score=0.9, source="model", codes=["45", "OMOP:317009"], **context)
    assert found.pop("term_modifiers").split(";", 1)[1] == (
        "label=a%3Db%3B;end=17;score=0.9;source=model;assertion=present;experiencer=patient;section=history;"
        "codes=45|OMOP:317009;"
    )
    assert list(found.values()) == [
        *(7, 0, "History of asthma.", "11", "asthma", 317009, 317009),
        *("clinspan 1.0 ffffffffffff", NOON.date(), NOON, "Y", "past"),
    ]


@pytest.mark.parametrize(
    ("trigger", "assertion", "experiencer", "exists"),
    [
        ("", None, None, None),
        ("no", "absent", "patient", "N"),
        ("if", "hypothetical", "patient", "N"),
        ("mother", "present", "family", "N"),
        ("Rule out", "possible", "patient", "N"),
        ("likely", "possible", "patient", "Y"),
    ],
)
def test_term_exists(trigger, assertion, experiencer, exists):
    context = {"assertion": assertion, "experiencer": experiencer, "triggers": [(0, len(trigger))]}
    assert row(f"{trigger} gout", len(trigger) + 1, len(trigger) + 5, **context)["term_exists"] == exists


@pytest.mark.parametrize("code", ["4329847", "C0027051", "OMOP:2147483648"])
def test_other_codes_are_no_concept_ids(code):
    assert row("gout", 0, 4, codes=[code])["note_nlp_concept_id"] == 0


@given(st.integers(0, 300), st.integers(1, 300), st.integers(0, 400))
def test_values_fit_their_columns(start, length, codes):
    found = row("a" * start + "痛" * length + "b" * 300, start, start + length, codes=["C0027051"] * codes)
    assert all(len(found[name] or "") <= width for name, width in omop.WIDTHS.items())
    assert found["lexical_variant"] in found["snippet"]
    assert found["term_modifiers"].endswith("C0027051;") == bool(codes)


def test_ids_must_be_32_bit_numbers():
    notes = omop.with_whole_number_ids(Document(name, "") for name in ("12", 2**31 - 1, 2**31, "n1", "1.5"))
    assert [note.id for note in notes if isinstance(note, Document)] == [12, 2**31 - 1]
