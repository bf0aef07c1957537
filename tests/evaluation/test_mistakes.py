import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinspan import Document, Entity
from clinspan.evaluation.confusion import ConfusionMatrix
from clinspan.evaluation.mistakes import commonest_first, mistakes_in
from clinspan.evaluation.report import compare


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("[a|x] [b|x] c", "[a|x] b [c|x]", ["missed", "spurious"]),
        ("[a|x]b", "a[b|x]", ["missed", "spurious"]),
        ("[a b|x]", "a [b|x]", ["boundary"]),
        ("[a b|x] [c|x]", "a [b|y] [c|x]", ["label"]),
        ("[a|x] [b|x]", "[a b|x]", ["boundary", "missed"]),
        ("[aaa b|x]", "[aaa|y] [b|x]", ["boundary", "spurious"]),
    ],
)
def test_kinds(report_of, gold, predicted, kinds):
    assert [mistake.kind for mistake in mistakes_in(*report_of((gold, predicted)).pairs[0])] == kinds


def test_the_commonest_come_first_whatever_their_case_and_line_breaks(report_of):
    (pair,) = report_of(("[c|x] [a b|x] [A\nB|x] [a b|y] [d|x]", "c a b A\nB a b [d|x]")).pairs
    groups = commonest_first(list(mistakes_in(*pair)))
    assert [(group[0].gold.text, len(group)) for group in groups] == [("a b", 2), ("c", 1), ("a b", 1)]


entities = st.builds(
    lambda start, length, label: Entity(start, start + length, "a" * length, label),
    st.integers(0, 8),
    st.integers(1, 4),
    st.sampled_from("xy"),
)
notes = st.lists(entities, max_size=6).map(lambda found: Document("", "a" * 12, found))


@given(notes, notes)
def test_the_matrix_holds_every_entity_once(gold, predicted):
    scores = compare([gold], [predicted]).strict.labels
    cells = ConfusionMatrix(scores, mistakes_in(gold, predicted)).counts
    for label, counts in scores.items():
        assert sum(count for (row, _), count in cells.items() if row == label) == counts.gold
        assert sum(count for (_, column), count in cells.items() if column == label) == counts.predicted
