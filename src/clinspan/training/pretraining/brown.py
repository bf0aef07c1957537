"""Brown clusters (Brown et al., 1992): the classes under which a class bigram model makes the text likeliest.

Words are moved between classes while that helps (Kneser and Ney, 1993), which is far quicker than merging up from
single words. The classes are then merged into a tree, as in Brown's method.
"""

import numpy as np
from numpy.typing import NDArray

from clinspan.arrays import Ints
from clinspan.compiled import kernel

_PASSES = 6
Counts = NDArray[np.int64]


def brown_classes(stream: Ints, size: int, class_counts: list[int]) -> Ints:
    """[word, level]: its class at each level of the tree. Words are numbered from the commonest."""
    classes = (np.arange(size) % max(class_counts)).astype(np.int32)
    counts = np.arange(len(stream) + 1, dtype=np.float64)
    weighted_logs = counts * np.log(np.maximum(counts, 1))
    pairs = np.zeros((max(class_counts),) * 2, np.int64)
    np.add.at(pairs, (classes[stream[:-1]], classes[stream[1:]]), 1)
    places = np.argsort(stream, kind="stable")
    bounds = np.searchsorted(stream[places], np.arange(size + 1))
    for _ in range(_PASSES):
        _exchange(stream, places, bounds, classes, pairs, weighted_logs)
    levels, alive = {}, np.ones(len(pairs), np.bool_)
    for count in range(len(pairs), min(class_counts) - 1, -1):
        levels[count] = classes.copy()
        kept, merged = _cheapest_merge(pairs, alive, weighted_logs)
        pairs[kept] += pairs[merged]
        pairs[:, kept] += pairs[:, merged]
        pairs[merged], pairs[:, merged], alive[merged], classes[classes == merged] = 0, 0, False, kept
    return np.stack([levels[count] for count in class_counts], axis=1)


@kernel
def _exchange(
    stream: Ints, places: Counts, bounds: Counts, classes: Ints, pairs: Counts, f: NDArray[np.float64]
) -> None:
    """Move each word to its best class. With f(n) = n log n, the likelihood is Σ f(pair) - 2 Σ f(class size)."""
    sizes = np.zeros(len(pairs), np.int64)
    for word in range(len(classes)):
        sizes[classes[word]] += bounds[word + 1] - bounds[word]
    for word in range(len(classes)):
        before, after, repeats = np.zeros(len(pairs), np.int64), np.zeros(len(pairs), np.int64), 0
        for place in places[bounds[word] : bounds[word + 1]]:
            if place > 0 and stream[place - 1] != word:
                before[classes[stream[place - 1]]] += 1
            if place + 1 < len(stream) and stream[place + 1] == word:
                repeats += 1
            elif place + 1 < len(stream):
                after[classes[stream[place + 1]]] += 1
        count, neighbours = bounds[word + 1] - bounds[word], np.flatnonzero(before + after)
        _shift(pairs, classes[word], before, after, repeats, -1)
        sizes[classes[word]] -= count
        best = -np.inf
        for candidate in range(len(pairs)):
            own = pairs[candidate, candidate]
            gain = f[own + before[candidate] + after[candidate] + repeats] - f[own]
            gain -= 2 * (f[sizes[candidate] + count] - f[sizes[candidate]])
            for other in neighbours:
                if other != candidate:
                    gain += f[pairs[other, candidate] + before[other]] - f[pairs[other, candidate]]
                    gain += f[pairs[candidate, other] + after[other]] - f[pairs[candidate, other]]
            if gain > best:
                best, classes[word] = gain, candidate
        _shift(pairs, classes[word], before, after, repeats, 1)
        sizes[classes[word]] += count


@kernel
def _shift(pairs: Counts, own: int, before: Counts, after: Counts, repeats: int, sign: int) -> None:
    for other in range(len(pairs)):
        pairs[other, own] += sign * before[other]
        pairs[own, other] += sign * after[other]
    pairs[own, own] += sign * repeats


@kernel
def _cheapest_merge(pairs: Counts, alive: NDArray[np.bool_], f: NDArray[np.float64]) -> tuple[int, int]:
    sizes, best, choice = pairs.sum(axis=1), -np.inf, (0, 0)
    for a in np.flatnonzero(alive):
        for b in np.flatnonzero(alive[:a]):
            gain = f[pairs[a, a] + pairs[a, b] + pairs[b, a] + pairs[b, b]]
            gain -= f[pairs[a, a]] + f[pairs[a, b]] + f[pairs[b, a]] + f[pairs[b, b]]
            gain -= 2 * (f[sizes[a] + sizes[b]] - f[sizes[a]] - f[sizes[b]])
            for other in range(len(pairs)):
                if other != a and other != b:
                    gain += f[pairs[a, other] + pairs[b, other]] - f[pairs[a, other]] - f[pairs[b, other]]
                    gain += f[pairs[other, a] + pairs[other, b]] - f[pairs[other, a]] - f[pairs[other, b]]
            if gain > best:
                best, choice = gain, (int(b), int(a))
    return choice
