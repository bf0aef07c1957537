"""Whether entities that score 0.8 are right 80% of the time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BINS = 10


class Bin(NamedTuple):
    low: float
    high: float
    entities: int
    mean_score: float
    precision: float


def calibration_bins(outcomes: Iterable[tuple[float, bool]]) -> list[Bin]:
    """From each entity's score and whether it is right. Empty bins are left out, and a score of 1 is in the last."""
    members: list[list[tuple[float, bool]]] = [[] for _ in range(_BINS)]
    for score, is_right in outcomes:
        members[min(int(score * _BINS), _BINS - 1)].append((score, is_right))
    return [
        Bin(
            number / _BINS,
            (number + 1) / _BINS,
            len(rows),
            *(sum(part) / len(rows) for part in zip(*rows, strict=True)),
        )
        for number, rows in enumerate(members)
        if rows
    ]


def expected_error(bins: Sequence[Bin]) -> float | None:
    """The gap between score and precision, averaged over the bins by their counts."""
    total = sum(part.entities for part in bins)
    return sum(part.entities * abs(part.mean_score - part.precision) for part in bins) / total if total else None
