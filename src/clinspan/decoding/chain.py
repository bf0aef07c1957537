"""Dynamic programs of the linear-chain CRF (Lafferty, McCallum and Pereira, 2001).

Scores are [token, tag] for a whole batch, and sentence s runs from bounds[s] up to bounds[s + 1]. Moves are
[tag before, tag after]. Sums over paths use products rescaled at each token (Rabiner, 1989), which need no logarithms.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clinspan.arrays import Bools, Floats, Ints
from clinspan.compiled import kernel
from clinspan.decoding.scheme import OUTSIDE
from clinspan.decoding.spans import Spans

Doubles: TypeAlias = NDArray[np.float64]

_LOWEST_SCORE = -80  # Below a token's best score. Any lower and a legal path could round to impossible.


@kernel
def best_tags(scores: Floats, moves: Floats, bounds: Ints) -> Ints:
    """Viterbi. An illegal move scores minus infinity."""
    size = scores.shape[1]
    tags, best = np.empty(len(scores), np.int32), np.empty(scores.shape, np.float32)
    start = np.full(size, -np.inf, np.float32)
    start[OUTSIDE] = 0
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for token in range(first, end):
            for after in range(size):
                best[token, after] = -np.inf
            for before in range(size):
                so_far = start[before] if token == first else best[token - 1, before]
                for after in range(size):
                    best[token, after] = max(best[token, after], so_far + moves[before, after])
            # Relative to outside, which is always reachable, so that a long sentence keeps its precision.
            level = best[token, OUTSIDE] + scores[token, OUTSIDE]
            for after in range(size):
                best[token, after] += scores[token, after] - level
        # Finding the one pointer that is needed again costs less than keeping them all.
        after = OUTSIDE
        for token in range(end - 1, first - 1, -1):
            choice = OUTSIDE
            for before in range(size):
                if best[token, before] + moves[before, after] > best[token, choice] + moves[choice, after]:
                    choice = before
            tags[token] = after = choice
    return tags


@kernel
def _below_best(scores: Floats) -> Floats:
    shifted = np.empty(scores.shape, np.float32)
    for token in range(len(scores)):
        top = scores[token, 0]
        for tag in range(scores.shape[1]):
            top = max(top, scores[token, tag])
        for tag in range(scores.shape[1]):
            shifted[token, tag] = max(scores[token, tag] - top, _LOWEST_SCORE)
    return shifted


def tag_weights(scores: Floats) -> Floats:
    """exp(scores), scaled so that each token's best tag weighs 1."""
    shifted = _below_best(scores)
    return np.exp(shifted, out=shifted)


@kernel
def _sweep(weights: Floats, moves: Doubles, first: int, step: int, count: int, arriving: Doubles) -> None:
    """Sum over paths from a sentence's edge. Forward as given; backward with a step of -1 and the moves transposed.

    arriving[n, tag] is the weight of all paths that reach `tag` at the nth token visited, without that token's own
    weight. Row `count` is the far edge. Each row is scaled by the total weight of the row before.
    """
    size = weights.shape[1]
    for after in range(size):
        arriving[0, after] = moves[OUTSIDE, after]
    for row in range(count):
        token, total = first + row * step, 0.0
        for tag in range(size):
            total += arriving[row, tag] * weights[token, tag]
            arriving[row + 1, tag] = 0
        for before in range(size):
            share = arriving[row, before] * weights[token, before] / total
            if share > 0:
                for after in range(size):
                    arriving[row + 1, after] += share * moves[before, after]


@kernel
def _longest(bounds: Ints) -> int:
    longest = 0
    for sentence in range(len(bounds) - 1):
        longest = max(longest, bounds[sentence + 1] - bounds[sentence])
    return longest


@kernel
def span_probabilities(
    weights: Floats, moves: Doubles, reversed_moves: Doubles, bounds: Ints, tags: Ints, spans: Spans, continues: Bools
) -> Doubles:
    """The probability that each span, which has the given tags, is an entity with exactly those edges and that label.

    By the chain rule: its first tag's marginal, times each later tag given the one before, times its not going on.
    """
    firsts, ends, _ = spans
    size, probabilities, span = weights.shape[1], np.empty(len(firsts)), 0
    forward, backward = np.empty((_longest(bounds) + 1, size)), np.empty((_longest(bounds) + 1, size))
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        final_span = span
        while final_span < len(firsts) and firsts[final_span] < end:
            final_span += 1
        if final_span == span:
            continue
        _sweep(weights, moves, first, 1, firsts[final_span - 1] - first, forward)
        _sweep(weights, reversed_moves, end - 1, -1, end - 1 - firsts[span], backward)
        while span < final_span:
            probability = 1.0
            for token in range(firsts[span], min(ends[span] + 1, end)):
                wanted = total = 0.0
                for tag in range(size):
                    reaching = forward[token - first, tag] if token == firsts[span] else moves[tags[token - 1], tag]
                    through = reaching * weights[token, tag] * backward[end - 1 - token, tag]
                    total += through
                    if tag == tags[token] if token < ends[span] else not continues[tag]:
                        wanted += through
                probability *= wanted / total
            probabilities[span] = probability
            span += 1
    return probabilities


@kernel
def expected_counts(weights: Floats, moves: Doubles, reversed_moves: Doubles, bounds: Ints) -> tuple[Floats, Doubles]:
    """How often each tag is used at each token, and each move in all, averaged over paths by their probability."""
    size = weights.shape[1]
    tag_counts, move_counts = np.zeros(weights.shape, np.float32), np.zeros((size, size))
    forward, backward = np.empty((_longest(bounds) + 1, size)), np.empty((_longest(bounds) + 1, size))
    behind, ahead = np.empty(size), np.empty(size)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        _sweep(weights, moves, first, 1, end - first, forward)
        _sweep(weights, reversed_moves, end - 1, -1, end - first, backward)
        for tag in range(size):
            behind[tag] = tag == OUTSIDE
        for token in range(first, end + 1):
            row, total, scale = token - first, 0.0, 0.0
            for tag in range(size):
                ahead[tag] = weights[token, tag] * backward[end - 1 - token, tag] if token < end else tag == OUTSIDE
                total += forward[row, tag] * ahead[tag]
                scale += behind[tag]
            for before in range(size):
                share = behind[before] / scale / total
                if share > 0:
                    for after in range(size):
                        move_counts[before, after] += share * moves[before, after] * ahead[after]
            if token < end:
                for tag in range(size):
                    tag_counts[token, tag] = forward[row, tag] * ahead[tag] / total
                    behind[tag] = forward[row, tag] * weights[token, tag]
    return tag_counts, move_counts
