"""Score every token of a batch with ONNX Runtime."""

import numpy as np

from clinspan.arrays import Bools, Floats, Ints
from clinspan.decoding.spans import bounds_of
from clinspan.features.batch import Batch
from clinspan.features.extraction import Extractor
from clinspan.features.layout import in_pieces, lay_out, slot_rows
from clinspan.tagger.model import Model
from clinspan.tagger.pretrained import PretrainedNetwork
from clinspan.tagger.runtime import open_session
from clinspan.text.tokens import NEW_NOTE

_WINDOW = 4096  # Tokens scored at a time: enough to hide Python's share, and their rows stay in the processor's cache.
_SENTENCES = 512


class Network:
    def __init__(self, model: Model) -> None:
        self._session = open_session(model.graph)
        spec = model.recipe.pretrained
        self._pretrained = PretrainedNetwork(model.pretrained, spec.window) if model.pretrained and spec else None
        self._model = model
        self._tag_count = model.scheme.size

    def __reduce__(self) -> tuple[type["Network"], tuple[Model]]:
        """A session cannot be pickled, so a tagger that is sent to another process opens its own there."""
        return Network, (self._model,)

    def score(self, batch: Batch) -> Floats:
        """[token, tag]."""
        extractor = Extractor(batch, self._model.word_classes)
        scores = np.empty((len(batch.breaks), self._tag_count), np.float32)
        if self._model.reach is None:
            self._score_sentences(extractor, bounds_of(in_pieces(batch.sentence_starts)), scores)
        else:
            vectors = self._pretrained.vectors(batch.analysis) if self._pretrained else None
            self._score_windows(extractor, batch.tokens.gaps == NEW_NOTE, self._model.reach, vectors, scores)
        return scores

    def _inputs(self, extractor: Extractor, low: int, rows: Ints, row_count: int) -> dict[str, Floats]:
        """For the tokens from `low` on, which go in `rows`."""
        inputs = {}
        for name, given in self._model.recipe.inputs.items():
            owners, keys = extractor.extract(given.features, low, low + len(rows))
            targets, embedding = slot_rows(rows, owners, low, given.slots), self._model.embeddings[name]
            inputs[name] = embedding.embed(targets, keys, row_count * given.slots).reshape(row_count, -1)
        return inputs

    def _score_windows(
        self, extractor: Extractor, note_starts: Bools, reach: int, vectors: Floats | None, scores: Floats
    ) -> None:
        """Windows overlap by the encoder's reach, so where they are cut changes nothing."""
        for first in range(0, len(scores), _WINDOW):
            end = min(first + _WINDOW, len(scores))
            low, high = max(first - reach, 0), min(end + reach, len(scores))
            rows, row_count = lay_out(note_starts[low:high], reach)
            inputs = self._inputs(extractor, low, rows, row_count)
            if vectors is not None:
                next(reversed(inputs.values()))[rows] += vectors[low:high]
            (scored,) = self._session.run(None, inputs)
            scored.take(rows[first - low : end - low] - reach, axis=0, out=scores[first:end])

    def _score_sentences(self, extractor: Extractor, bounds: Ints, scores: Floats) -> None:
        """Sentences of one length go together, so there is no padding to affect them."""
        for sentence in range(0, len(bounds) - 1, _SENTENCES):
            own = bounds[sentence : sentence + _SENTENCES + 1]
            low, count, lengths = int(own[0]), int(own[-1] - own[0]), np.diff(own)
            inputs = self._inputs(extractor, low, np.arange(count, dtype=np.int32), count)
            for length in np.unique(lengths):
                tokens = own[:-1][lengths == length, None] + np.arange(length)
                (scores[tokens],) = self._session.run(None, {name: rows[tokens - low] for name, rows in inputs.items()})
