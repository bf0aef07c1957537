"""Imitate the terms that users add after training, right and wrong, so that the network learns to weigh them."""

import numpy as np

from clinspan.arrays import Bools, Ints
from clinspan.decoding.spans import Spans, joined, places
from clinspan.recipes.schema import Hints
from clinspan.text.tokens import NEW_NOTE
from clinspan.training.corpus import Corpus

_KNOWN_SHARE = 0.2  # Users mostly add what the model has not learned.
_COMMON = 5  # Occurrences in the corpus.


def imitate_hints(
    corpus: Corpus,
    passages: Ints,
    learned: Spans,
    listed: Spans,
    settings: Hints,
    label_count: int,
    random: np.random.Generator,
) -> Spans:
    """`passages` numbers each token's passage. A passage sees a focused list, a broad one, or none."""
    draws = random.random(passages[-1] + 1)[passages]
    focused, broad = draws < settings.right, draws > 1 - settings.broad
    gold = corpus.gold
    is_known = np.isin(places(gold.firsts, gold.ends), places(learned.firsts, learned.ends))
    right = gold.take(focused[gold.firsts] & (~is_known | (random.random(len(is_known)) < _KNOWN_SHARE)))
    wrong = _common_words(corpus, focused & (random.random(len(passages)) < settings.wrong), label_count, random)
    return joined([right, wrong, _as_hints(corpus, listed, label_count, random).take(broad[listed.firsts])])


def _common_words(corpus: Corpus, chosen: Bools, label_count: int, random: np.random.Generator) -> Spans:
    """Frequent words and pairs of words that are outside entities, under any label."""
    stems, parts = corpus.tokens.stems, []
    is_pair = random.random(len(stems)) < 1 / 3
    pair_is_free = np.append(~corpus.in_gold[1:] & (corpus.tokens.gaps[1:] != NEW_NOTE), False)
    for length, keys, fits in (
        (1, stems, ~is_pair),
        (2, stems * np.uint64(3) + np.roll(stems, -1), is_pair & pair_is_free),
    ):
        firsts, ordered = np.flatnonzero(chosen & fits & ~corpus.in_gold).astype(np.int32), np.sort(keys)
        firsts = firsts[ordered.searchsorted(keys[firsts], "right") - ordered.searchsorted(keys[firsts]) >= _COMMON]
        parts.append(Spans(firsts, firsts + length, random.integers(label_count, size=len(firsts), dtype=np.int32)))
    return joined(parts)


def _as_hints(corpus: Corpus, listed: Spans, label_count: int, random: np.random.Generator) -> Spans:
    """The built-in lists' matches, each list label read as the model label that it most often agrees with."""
    rows = corpus.gold_rows(listed.firsts, listed.ends)
    agreement = random.random((listed.labels.max(initial=0) + 1, label_count))  # The fractions break ties.
    np.add.at(agreement, (listed.labels[rows >= 0], corpus.gold.labels[rows[rows >= 0]]), 1)
    return Spans(listed.firsts, listed.ends, agreement.argmax(1).astype(np.int32)[listed.labels])
