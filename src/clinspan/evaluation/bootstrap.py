"""How far a score would move on another sample of notes: the percentile bootstrap.

Whole notes are drawn, because the entities of one note are right or wrong together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinspan.arrays import Ints
from clinspan.evaluation.counts import MEASURES

_RESAMPLES = 1_000
_SEED = 1


class Interval(NamedTuple):
    """The middle 95% of the resamples."""

    low: float
    high: float


def resampled_measures(counts: Ints) -> NDArray[np.float64]:
    """From [note, group, (hits, predicted, gold)] to [resample, group, measure].

    The draws depend only on the number of notes, so two systems' resamples are paired.
    """
    notes, generator = len(counts), np.random.default_rng(_SEED)
    flat = counts.reshape(notes, -1).astype(np.float64)
    sums = [np.bincount(generator.integers(notes, size=notes), minlength=notes) @ flat for _ in range(_RESAMPLES)]
    hits, predicted, gold = np.moveaxis(np.reshape(sums, (_RESAMPLES, *counts.shape[1:])), -1, 0)
    totals = np.stack([predicted, gold, (predicted + gold) / 2], axis=-1)
    # A resample with no entity of a rare label says nothing about it.
    return np.where((predicted + gold)[..., None] > 0, hits[..., None] / np.maximum(totals, 0.5), np.nan)


def intervals_of(resamples: NDArray[np.float64]) -> dict[str, Interval]:
    """From [resample, measure]. Empty if no resample had an entity."""
    if np.isnan(resamples).all():
        return {}
    bounds = np.nanpercentile(resamples, [2.5, 97.5], axis=0).T.tolist()
    return {measure: Interval(*pair) for measure, pair in zip(MEASURES, bounds, strict=True)}
