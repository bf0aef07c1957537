"""The constrained CRF, for tagging and training alike."""

import numpy as np

from clinspan.arrays import Bools, Floats, Ints
from clinspan.decoding.chain import Doubles, best_tags, expected_counts, span_probabilities, tag_weights
from clinspan.decoding.scheme import TagScheme
from clinspan.decoding.spans import Spans


class Crf:
    def __init__(self, scheme: TagScheme, moves: Floats) -> None:
        self._scheme = scheme
        self._moves = np.where(scheme.legal, moves, -np.inf).astype(np.float32)
        forward = np.exp(self._moves, dtype=np.float64)
        self._move_weights = forward, np.ascontiguousarray(forward.T)

    def decode(self, scores: Floats, bounds: Ints) -> tuple[Spans, Doubles]:
        """The best path's spans, and the probability of each."""
        tags = best_tags(scores, self._moves, bounds)
        spans = self._scheme.decode(tags)
        weights = tag_weights(scores)
        return spans, span_probabilities(weights, *self._move_weights, bounds, tags, spans, self._scheme.continues)

    def expected_counts(self, scores: Floats, bounds: Ints) -> tuple[Floats, Doubles]:
        """Each token's probability of each tag, and how often each move is expected in all."""
        return expected_counts(tag_weights(scores), *self._move_weights, bounds)

    def gradients(self, scores: Floats, bounds: Ints, allowed: Bools) -> tuple[Floats, Floats]:
        """For the scores and the moves, of minus the log probability of the paths that use allowed tags only.

        With one tag allowed per token this is the usual likelihood. More stand for labels that nobody looked for.
        """
        weights = tag_weights(scores)
        all_tags, all_moves = expected_counts(weights, *self._move_weights, bounds)
        gold_tags, gold_moves = expected_counts(weights * allowed, *self._move_weights, bounds)
        return all_tags - gold_tags, (all_moves - gold_moves).astype(np.float32)
