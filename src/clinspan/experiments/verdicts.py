"""Judge a paper's claim by our results."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import mean, variance
from typing import Literal, NamedTuple

from clinspan.experiments.plans import Claim, System
from clinspan.experiments.trial import Result

Results = Mapping[System, Sequence[Result]]

_ASSUMED_DEVIATION = {"f1": 0.5, "unseen gain": 2.0}  # Between seeds, in points, for a system that ran only once.
_SMALLEST_NOISE = 0.3  # Seeds say nothing of the luck in a test set.


class Verdict(NamedTuple):
    outcome: Literal["held", "not held", "within noise"]
    difference: float
    noise: float  # Two standard errors of the difference.
    seeds: int  # The fewest of any system in it.


def judge(claim: Claim, results: Results) -> Verdict | None:
    """None while one of its systems has not run."""
    if not all(system in results for system in claim.better + claim.worse):
        return None
    difference = squared_error = 0.0
    for sign, systems in ((1, claim.better), (-1, claim.worse)):
        for system in systems:
            values = [r.f1 if claim.measure == "f1" else r.unseen_recall - r.seen_recall for r in results[system]]
            spread = variance(values) if len(values) > 1 else _ASSUMED_DEVIATION[claim.measure] ** 2
            difference += sign * mean(values) / len(systems)
            squared_error += spread / len(values) / len(systems) ** 2
    noise, seeds = (
        max(2 * sqrt(squared_error), _SMALLEST_NOISE),
        min(len(results[s]) for s in claim.better + claim.worse),
    )
    if abs(difference) <= noise:
        return Verdict("within noise", difference, noise, seeds)
    return Verdict("held" if difference > 0 else "not held", difference, noise, seeds)
