"""Shuffle a corpus into steps."""

from typing import NamedTuple

import numpy as np

from clinspan.arrays import Bools, Ints
from clinspan.decoding.spans import bounds_of
from clinspan.features.layout import in_pieces
from clinspan.text.tokens import NEW_NOTE
from clinspan.training.corpus import Corpus

_PASSAGE_TOKENS = 48


class Shuffle(NamedTuple):
    order: Ints  # The corpus's tokens, in their new order.
    step_bounds: Ints  # Positions in that order.


def passage_starts(corpus: Corpus, random: np.random.Generator) -> Bools:
    """Sentences grouped into passages of a few, for an encoder that sees past a sentence's end."""
    candidates = np.flatnonzero(in_pieces(corpus.breaks > 0) & ~corpus.continues_gold)
    stretches = (candidates + random.integers(_PASSAGE_TOKENS)) // _PASSAGE_TOKENS
    starts: Bools = corpus.tokens.gaps == NEW_NOTE
    starts[candidates[np.diff(stretches, prepend=-1) > 0]] = True
    return starts


def mixed(starts: Bools, batch_tokens: int, random: np.random.Generator) -> Shuffle:
    passages = np.cumsum(starts) - 1
    order = np.argsort(random.permutation(passages[-1] + 1)[passages], kind="stable").astype(np.int32)
    bounds = bounds_of(starts[order])
    return Shuffle(order, np.union1d(bounds[bounds.searchsorted(np.arange(0, len(order), batch_tokens))], bounds[-1:]))


def by_length(starts: Bools, batch_tokens: int, random: np.random.Generator) -> Shuffle:
    """A step's sentences have one length, so they need no padding."""
    bounds, steps = bounds_of(starts), []
    lengths = np.diff(bounds)
    for length in np.unique(lengths):
        firsts = random.permutation(bounds[:-1][lengths == length])
        count = min(-(-len(firsts) * length // batch_tokens), len(firsts))
        steps += [(part[:, None] + np.arange(length)).ravel() for part in np.array_split(firsts, count)]
    steps = [steps[number] for number in random.permutation(len(steps))]
    return Shuffle(np.concatenate(steps).astype(np.int32), np.cumsum([0, *map(len, steps)], dtype=np.int32))
