"""Compute the features that a recipe names.

A feature is a function of a batch and a range of its tokens. It gives two arrays of one length: the tokens that
have some property, and a hash that names the property. The name of the feature is mixed into the hash.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import assert_never

import numpy as np

from clinspan.arrays import Hashes, Ints
from clinspan.features import spelling
from clinspan.features.batch import Batch
from clinspan.features.definitions import definitions
from clinspan.features.matches import term_matches
from clinspan.recipes import schema
from clinspan.text.hashing import hash_name


class Extractor:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def extract(self, features: Sequence[schema.FeatureSpec], start: int, end: int) -> tuple[Ints, Hashes]:
        parts = [part for feature in features for part in self._parts(feature, start, end)]
        owners = np.concatenate([np.empty(0, np.int32), *(owners for owners, _ in parts)])
        return owners, np.concatenate([np.empty(0, np.uint64), *(keys for _, keys in parts)])

    @cached_property
    def _definitions(self) -> list[tuple[Ints, Hashes]]:
        return definitions(self._batch)

    def _parts(self, feature: schema.FeatureSpec, start: int, end: int) -> Iterator[tuple[Ints, Hashes]]:
        batch, tokens = self._batch, self._batch.tokens
        match feature:
            case schema.Word():
                yield spelling.words(tokens, start, end, hash_name("word"))
            case schema.Shape():
                yield spelling.shapes(tokens, start, end, hash_name("shape"), batch.sentence_starts)
            case schema.Affixes(prefixes, suffixes):
                for length in prefixes:
                    yield spelling.affixes(tokens, start, end, hash_name("prefix"), length, False)
                for length in suffixes:
                    yield spelling.affixes(tokens, start, end, hash_name("suffix"), length, True)
            case schema.LetterGrams(length):
                yield spelling.letter_grams(tokens, start, end, hash_name("letters"), length)
            case schema.ChineseBigrams():
                yield spelling.chinese_bigrams(tokens, start, end, hash_name("bigram"))
            case schema.TermMatches(source):
                yield term_matches(batch.channels[source], start, end, hash_name(source))
            case schema.Definitions():
                for owners, keys in self._definitions:
                    low, high = owners.searchsorted(np.array([start, end], np.int32))
                    yield owners[low:high], keys[low:high]
            case _:
                assert_never(feature)
