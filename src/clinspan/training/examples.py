"""Turn a corpus into training steps, drawn afresh each epoch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clinspan.arrays import Bools, Ints
from clinspan.decoding.scheme import TagScheme
from clinspan.decoding.spans import Spans
from clinspan.features.batch import Batch, Channel, bounds_of
from clinspan.features.embedding import lay_out
from clinspan.features.extraction import Extractor
from clinspan.recipes.schema import Input, Recipe, Source
from clinspan.text.keyset import KeySet, find_all, key_set
from clinspan.text.tokens import NEW_NOTE
from clinspan.training.corpus import Corpus
from clinspan.training.hints import HintImitator
from clinspan.training.lexicon import Lexicon, visible_matches

_PASSAGE_TOKENS = 48  # Sentences are grouped into passages of about this length, which are then shuffled.
_LONGEST_SENTENCE = 400


class Bags(NamedTuple):
    """Feature `features[i]` belongs to row `rows[i]`."""

    rows: Ints
    features: Ints


class Step(NamedTuple):
    inputs: dict[str, Bags]
    row_count: int
    token_rows: Ints
    sentence_bounds: Ints
    allowed: Bools  # [token, tag]


@dataclass(frozen=True)
class Examples:
    recipe: Recipe
    labels: Sequence[str]
    list_labels: Sequence[str]
    mentions: Lexicon
    lists: Sequence[Lexicon]
    random: np.random.Generator

    def vocabularies(self, corpus: Corpus) -> dict[str, KeySet]:
        """The features that get a vector. Every mention is shown as a hint here, so that all kinds of hint do."""
        learned, listed = self.mentions.visible(corpus), visible_matches(self.lists, corpus)
        extractor = Extractor(self._batch(corpus, listed, learned, *[self._every_hint(corpus)] * 2))
        vocabularies = {}
        for name, given in self.recipe.inputs.items():
            keys, counts = np.unique(extractor.extract(given.features, 0, len(corpus.breaks))[1], return_counts=True)
            vocabularies[name] = key_set(keys[counts >= given.min_count])
        return vocabularies

    def _every_hint(self, corpus: Corpus) -> Spans:
        firsts = np.repeat(corpus.gold.firsts, 2)
        ends = np.stack([corpus.gold.firsts + 1, corpus.gold.ends], 1).ravel()
        return Spans(firsts, ends, np.repeat(corpus.gold.labels, 2))

    def _batch(self, corpus: Corpus, listed: Spans, learned: Spans, added: Spans, broad: Spans) -> Batch:
        channels: dict[Source, Channel] = {
            "listed": Channel([listed], self.list_labels),
            "learned": Channel([learned], self.labels),
            "added": Channel([added], self.labels),
            "broad": Channel([broad], self.labels),
        }
        return Batch(corpus.tokens, corpus.breaks, {s: c for s, c in channels.items() if s in self.recipe.sources})

    def epoch(self, corpus: Corpus, vocabularies: dict[str, KeySet], reach: int) -> Iterator[Step]:
        passage_starts = self._passage_starts(corpus)
        passages = np.cumsum(passage_starts, dtype=np.int32) - 1
        learned, listed = self.mentions.visible(corpus), visible_matches(self.lists, corpus)
        hints, draws = self.recipe.hints, self.random.random(passages[-1] + 1)[passages]
        imitator = HintImitator(corpus, len(self.labels), self.random)
        added, broad = (
            imitator.focused(draws < hints.right, learned, hints.wrong),
            imitator.broad(draws > 1 - hints.broad, listed),
        )
        batch = self._batch(corpus, self._thinned(listed), self._thinned(learned), added, broad)
        sentence_starts = passage_starts | (batch.sentence_starts & ~corpus.continues_gold)
        scheme = TagScheme(self.recipe.decoder.scheme, len(self.labels))
        tags = scheme.encode(corpus.gold, len(passages))

        order = np.argsort(self.random.permutation(passages[-1] + 1)[passages], kind="stable")
        positions = np.argsort(order).astype(np.int32)
        passage_starts, sentence_starts, tags = passage_starts[order], sentence_starts[order], tags[order]
        passage_bounds = bounds_of(passage_starts)
        wanted = np.arange(0, len(order), self.recipe.schedule.batch_tokens)
        step_bounds = np.union1d(passage_bounds[passage_bounds.searchsorted(wanted)], [len(order)])
        steps = np.repeat(np.arange(len(step_bounds) - 1), np.diff(step_bounds))
        steps = steps.astype(np.min_scalar_type(len(step_bounds)))  # Small integers sort in linear time.
        extractor, bags = Extractor(batch), {}
        for name, given in self.recipe.inputs.items():
            owners, features = self._features(extractor, given, vocabularies[name], len(order))
            owners = positions[owners]
            by_step = np.argsort(steps[owners], kind="stable")
            splits = np.cumsum(np.bincount(steps[owners], minlength=len(step_bounds) - 1))[:-1]
            bags[name] = np.split(owners[by_step], splits), np.split(features[by_step], splits)

        for step, (first, end) in enumerate(pairwise(step_bounds.tolist())):
            rows, row_count = lay_out(passage_starts[first:end], reach)
            inputs = {name: Bags(rows[owners[step] - first], ids[step]) for name, (owners, ids) in bags.items()}
            allowed = tags[first:end, None] == np.arange(scheme.size)
            yield Step(inputs, row_count, rows, bounds_of(sentence_starts[first:end]), allowed)

    def _thinned(self, spans: Spans) -> Spans:
        return spans.take(self.random.random(len(spans.firsts)) >= self.recipe.schedule.match_dropout)

    def _features(self, extractor: Extractor, given: Input, vocabulary: KeySet, count: int) -> tuple[Ints, Ints]:
        owners, keys = extractor.extract(given.features, 0, count)
        features = find_all(vocabulary, keys)
        keep = (features >= 0) & (self.random.random(len(keys), np.float32) >= given.feature_dropout)
        keep &= (self.random.random(count) >= given.token_dropout)[owners]
        return owners[keep], features[keep]

    def _passage_starts(self, corpus: Corpus) -> Bools:
        may_start = (corpus.breaks > 0) & ~corpus.continues_gold
        tokens = np.arange(len(may_start))
        since_start = tokens - np.maximum.accumulate(tokens * may_start)
        may_start |= (since_start % _LONGEST_SENTENCE == 0) & ~corpus.continues_gold
        candidates = np.flatnonzero(may_start)
        stretches = (candidates + self.random.integers(_PASSAGE_TOKENS)) // _PASSAGE_TOKENS
        starts: Bools = corpus.tokens.gaps == NEW_NOTE
        starts[candidates[np.diff(stretches, prepend=-1) > 0]] = True
        return starts
