"""Precision, recall and F1 under one way of matching spans, by label and over all labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinspan.evaluation.bootstrap import Interval, intervals_of, resampled_measures
from clinspan.evaluation.counts import MEASURES, Counts


@dataclass(frozen=True)
class Difference:
    """One system's micro scores minus another's, on the same notes."""

    precision: float
    recall: float
    f1: float
    intervals: dict[str, Interval]

    @property
    def is_clear(self) -> bool:
        """Whether the interval of F1 leaves out zero."""
        return bool(self.intervals) and not self.intervals["f1"].low <= 0 <= self.intervals["f1"].high


@dataclass(frozen=True)
class Scores:
    """Intervals are worked out when first asked for. One note gives none."""

    _by_note: Sequence[Mapping[str, Counts]] = field(repr=False)

    @cached_property
    def labels(self) -> dict[str, Counts]:
        totals: dict[str, Counts] = {}
        for note in self._by_note:
            for label, counts in note.items():
                totals[label] = totals.get(label, Counts()) + counts
        return dict(sorted(totals.items()))

    @property
    def micro(self) -> Counts:
        return sum(self.labels.values(), Counts())

    @property
    def intervals(self) -> dict[str, Interval]:
        """Of the micro precision, recall and F1."""
        return intervals_of(self._resamples[:, -1])

    @property
    def label_intervals(self) -> dict[str, dict[str, Interval]]:
        return {label: intervals_of(self._resamples[:, number]) for number, label in enumerate(self.labels)}

    @cached_property
    def _resamples(self) -> NDArray[np.float64]:
        """[resample, each label and then their sum, measure]."""
        numbers = {label: number for number, label in enumerate(self.labels)}
        if len(self._by_note) < 2:
            return np.empty((0, len(numbers) + 1, len(MEASURES)))
        table = np.zeros((len(self._by_note), len(numbers) + 1, 3), np.int32)
        for row, note in zip(table, self._by_note, strict=True):
            for label, counts in note.items():
                row[numbers[label]] = counts.hits, counts.predicted, counts.gold
        table[:, -1] = table.sum(axis=1)
        return resampled_measures(table)

    def __sub__(self, other: "Scores") -> Difference:
        ours, theirs = self.micro, other.micro
        paired = intervals_of(self._resamples[:, -1] - other._resamples[:, -1])
        return Difference(ours.precision - theirs.precision, ours.recall - theirs.recall, ours.f1 - theirs.f1, paired)

    def __repr__(self) -> str:
        return f"Scores(labels={self.labels})"

    def as_dict(self) -> dict[str, Any]:
        intervals = self.label_intervals
        labels = {label: counts.as_dict() | {"intervals": intervals[label]} for label, counts in self.labels.items()}
        return {**self.micro.as_dict(), "intervals": self.intervals, "labels": labels}
