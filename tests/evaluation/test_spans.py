import random
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

import clinspan
from clinspan import Document, Entity
from clinspan.evaluation.counts import Counts


def note(spans, length=12):
    return Document(1, "x" * length, [Entity(start, end, "x" * (end - start), label) for start, end, label in spans])


def score(gold, predicted):
    return clinspan.evaluate([note(gold)], predictions=[note(predicted)])


def random_notes(chance):
    """Each note as tags, and as a document with one character to a token."""
    for _ in range(40):
        tags, spans = [], []
        while len(tags) < 9:
            label, length = chance.choice(["", "Dx", "Rx", "Rx", "Test"]), chance.choice([1, 1, 2, 3])
            spans += [(len(tags), len(tags) + length, label)] if label else []
            tags += [f"B-{label}"] + [f"I-{label}"] * (length - 1) if label else ["O"]
        yield tags + ["O"] * (12 - len(tags)), note(spans)


@pytest.mark.parametrize("seed", range(3))
def test_strict_scores_equal_seqevals(seed):
    chance = random.Random(seed)
    (gold_tags, gold), (tags, predicted) = (map(list, zip(*random_notes(chance), strict=True)) for _ in range(2))
    expected = classification_report(gold_tags, tags, mode="strict", scheme=IOB2, output_dict=True, zero_division=0)
    strict = clinspan.evaluate(gold, predictions=predicted).strict
    assert strict.micro.hits > 5
    for name, counts in (strict.labels | {"micro avg": strict.micro}).items():
        found = {"precision": counts.precision, "recall": counts.recall, "f1-score": counts.f1, "support": counts.gold}
        assert found == pytest.approx(expected[name])


ranges = st.sets(st.builds(lambda start, n: (start, start + n), st.integers(0, 7), st.integers(1, 5)), max_size=5)


@given(ranges, ranges)
def test_overlap_is_the_best_pairing(gold, predicted):
    fewer, more = sorted([list(gold), list(predicted)], key=len)
    best = max(
        sum(a[0] < b[1] and b[0] < a[1] for a, b in zip(fewer, order, strict=True))
        for order in permutations(more, len(fewer))
    )
    report = score([(*span, "Dx") for span in gold], [(*span, "Dx") for span in predicted])
    assert report.overlap.micro == Counts(best, len(predicted), len(gold))


def test_adjacent_entities_are_two():
    report = score([(0, 2, "Dx"), (2, 4, "Dx")], [(0, 4, "Dx")])
    assert report.strict.micro == Counts(hits=0, predicted=1, gold=2)
    assert report.overlap.micro == Counts(hits=1, predicted=1, gold=2)


def test_nested_gold_is_all_scored():
    assert score([(0, 4, "Dx"), (0, 2, "Body")], [(0, 4, "Dx")]).strict.labels == {
        "Body": Counts(0, 0, 1),
        "Dx": Counts(1, 1, 1),
    }


def test_overlap_needs_the_label_and_a_shared_character():
    assert score([(0, 2, "Dx"), (6, 8, "Rx")], [(2, 4, "Dx"), (6, 8, "Dx")]).overlap.micro.hits == 0


def test_nothing_found_scores_zero():
    counts = score([(0, 2, "Dx")], []).strict.micro
    assert (counts.precision, counts.recall, counts.f1) == (0, 0, 0)
