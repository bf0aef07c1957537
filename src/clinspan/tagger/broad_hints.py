"""Keep a long hint list to what training has not settled.

A general vocabulary holds ordinary words and other people's labels. Where training met the same text, it knows better.
"""

import numpy as np

from clinspan.arrays import Bools, Ints
from clinspan.features import spelling
from clinspan.recipes import parts
from clinspan.tagger.model import Model
from clinspan.terms.matching import Matches
from clinspan.text.hashing import hash_name
from clinspan.text.keyset import find_all
from clinspan.text.tokens import Tokens


def is_settled(firsts: Ints, ends: Ints, mentions: Matches, tokens: Tokens, model: Model) -> Bools:
    """Whether each match is one word that the model learned, or lies within a training mention."""
    furthest_end = np.zeros(len(tokens.keys), np.int32)
    np.maximum.at(furthest_end, mentions.firsts, mentions.ends)
    in_mention = np.maximum.accumulate(furthest_end)[firsts] >= ends
    return np.asarray(in_mention | ((ends - firsts == 1) & _learned_words(tokens, model)[firsts]))


def _learned_words(tokens: Tokens, model: Model) -> Bools:
    _, words = spelling.words(tokens, 0, len(tokens.keys), hash_name("word"))
    learned = np.zeros(len(words), np.bool_)
    for name, given in model.recipe.inputs.items():
        if parts.Word() in given.features:
            learned |= find_all(model.embeddings[name].features, words) >= 0
    return learned
