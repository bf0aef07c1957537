"""Strict scores as the lowest score that is kept rises."""

from bisect import bisect_left
from typing import NamedTuple

from clinspan.evaluation.counts import Counts
from clinspan.evaluation.report import Report, scored_outcomes


class Threshold(NamedTuple):
    lowest: float
    counts: Counts
    is_listed: bool  # Round enough for a table.


def by_threshold(report: Report) -> list[Threshold]:
    """In steps of 0.01, while any entity is left. Empty if the predictions have no scores."""
    outcomes, gold = scored_outcomes(report.pairs), report.strict.micro.gold
    right, every = sorted(score for score, is_right in outcomes if is_right), sorted(score for score, _ in outcomes)
    steps = []
    for step in range(100):
        hits, predicted = (len(scores) - bisect_left(scores, step / 100) for scores in (right, every))
        if predicted:
            steps.append(Threshold(step / 100, Counts(hits, predicted, gold), step % 10 == 0 or step in (95, 99)))
    return steps
