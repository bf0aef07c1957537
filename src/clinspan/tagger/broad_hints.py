"""Keep a long hint list to what training has not settled.

A general vocabulary holds ordinary words and other people's labels. Where training met the same text, it knows better.
"""

import numpy as np

from clinspan.arrays import Bools
from clinspan.compiled import kernel
from clinspan.decoding.spans import Spans
from clinspan.features import spelling
from clinspan.features.batch import Channel
from clinspan.recipes import parts
from clinspan.tagger.model import Model
from clinspan.text.hashing import hash_name
from clinspan.text.keyset import find_all
from clinspan.text.tokens import Tokens

_NO_LABEL, _SEVERAL_LABELS = -1, -2


def unsettled(hints: Channel, mentions: Channel, tokens: Tokens, model: Model) -> Channel:
    """Leave out a hint that is one learned word, lies within a training mention, or meets one of another label."""
    spans = hints.spans
    is_word = (spans.ends - spans.firsts == 1) & _learned_words(tokens, model)[spans.firsts]
    is_overruled = _overruled(spans, mentions.spans, mentions.on_longest_path, len(tokens.keys))
    return Channel([spans.take(~is_word & ~is_overruled)], hints.labels)


def _learned_words(tokens: Tokens, model: Model) -> Bools:
    _, words = spelling.words(tokens, 0, len(tokens.keys), hash_name("word"))
    learned = np.zeros(len(words), np.bool_)
    for name, given in model.recipe.inputs.items():
        if parts.Word() in given.features:
            learned |= find_all(model.embeddings[name].features, words) >= 0
    return learned


@kernel
def _overruled(hints: Spans, mentions: Spans, on_longest_path: Bools, token_count: int) -> Bools:
    furthest_end, label_at = np.zeros(token_count, np.int32), np.full(token_count, _NO_LABEL, np.int32)
    for mention in range(len(mentions.firsts)):
        for token in range(mentions.firsts[mention], mentions.ends[mention]):
            furthest_end[token] = max(furthest_end[token], mentions.ends[mention])
            if on_longest_path[mention]:
                label_at[token] = mentions.labels[mention] if label_at[token] == _NO_LABEL else _SEVERAL_LABELS
    overruled = furthest_end[hints.firsts] >= hints.ends
    for hint in range(len(overruled)):
        for token in range(hints.firsts[hint], hints.ends[hint]):
            overruled[hint] |= label_at[token] != _NO_LABEL and label_at[token] != hints.labels[hint]
    return overruled
