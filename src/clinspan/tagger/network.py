"""Score every token of a batch with ONNX Runtime."""

import os

import numpy as np

from clinspan.arrays import Floats
from clinspan.features.batch import Batch
from clinspan.features.embedding import lay_out
from clinspan.features.extraction import Extractor
from clinspan.tagger.model import Model
from clinspan.text.tokens import NEW_NOTE

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read once, when the library loads.

import onnxruntime

onnxruntime.disable_telemetry_events()

_WINDOW = 2048  # Tokens scored at a time. Their rows stay in the processor's cache.


class Network:
    def __init__(self, model: Model) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It keeps a plan for each length of input.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model.graph, options, providers=["CPUExecutionProvider"])
        self._model = model
        self._tag_count = model.scheme.size

    def score(self, batch: Batch) -> Floats:
        """[token, tag]. Windows overlap by the encoder's reach, so where they are cut changes nothing."""
        model, extractor, reach = self._model, Extractor(batch), self._model.reach
        note_starts = batch.tokens.gaps == NEW_NOTE
        scores = np.empty((len(note_starts), self._tag_count), np.float32)
        for first in range(0, len(scores), _WINDOW):
            end = min(first + _WINDOW, len(scores))
            low, high = max(first - reach, 0), min(end + reach, len(scores))
            rows, row_count = lay_out(note_starts[low:high], reach)
            inputs = {}
            for name, given in model.recipe.inputs.items():
                owners, keys = extractor.extract(given.features, low, high)
                inputs[name] = model.embeddings[name].embed(rows.take(owners - low), keys, row_count)
            (scored,) = self._session.run(None, inputs)
            scored.take(rows[first - low : end - low] - reach, axis=0, out=scores[first:end])
        return scores
