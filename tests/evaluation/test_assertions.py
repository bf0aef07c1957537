import pytest

from clinspan.document import Entity
from clinspan.errors import ClinspanWarning
from clinspan.evaluation.assertions import score_assertions
from clinspan.evaluation.counts import Counts


def pair(said, assertion=None, **attributes):
    gold = Entity(0, 1, "x", "problem", assertion=assertion, attributes=attributes or None)
    return gold, Entity(0, 1, "x", "problem", assertion=said)


def test_with_assertion_fields_unmarked_entities_are_not_scored():
    pairs = [pair("absent", "absent"), pair("absent", "present"), pair("present", "present"), pair("absent")]
    assert score_assertions(pairs) == {"present": Counts(1, 1, 2), "absent": Counts(1, 2, 1)}


def test_with_attributes_unmarked_entities_are_present():
    pairs = [pair("present"), pair("absent", TREND="INC"), pair("absent", POLARITY="NEG")]
    assert score_assertions(iter(pairs)) == {"present": Counts(1, 1, 2), "absent": Counts(1, 2, 1)}


@pytest.mark.parametrize(
    ("attributes", "meaning"),
    [
        ({"POLARITY": "MAYBE_NEG"}, "possible"),
        ({"polarity": -1}, "absent"),
        ({"Negation": True}, "absent"),
        ({"is_negated": "false"}, "present"),
        ({"Negation": "negated"}, "absent"),
        ({"Speculation": True, "Negated": False}, "possible"),
        ({"Assertion": "Hypothetical"}, "hypothetical"),
    ],
)
def test_attributes_that_state_an_assertion(attributes, meaning):
    assert score_assertions([pair(meaning, **attributes)]) == {meaning: Counts(1, 1, 1)}


def test_nothing_is_scored_unless_both_sides_have_assertions():
    assert score_assertions([pair("absent"), pair("present", TREND="INC")]) == {}
    assert score_assertions([pair(None, "absent")]) == {}


def test_a_value_that_is_not_understood_is_left_out_with_a_warning():
    with pytest.warns(ClinspanWarning, match="POLARITY"):
        scores = score_assertions([pair("absent", POLARITY="NEG"), pair("absent", POLARITY="N/A")])
    assert scores == {"absent": Counts(1, 1, 1)}
