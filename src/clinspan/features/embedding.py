"""Turn features into the rows that a network reads."""

from typing import NamedTuple

import numpy as np

from clinspan.arrays import Bools, Floats, Hashes, Ints
from clinspan.compiled import kernel
from clinspan.text.keyset import KeySet, find_all


class Embedding(NamedTuple):
    features: KeySet
    vectors: Floats  # [feature, width]

    def embed(self, rows: Ints, keys: Hashes, row_count: int) -> Floats:
        """Each row's sum of vectors. A feature that training never met adds nothing."""
        sums = np.zeros((row_count, self.vectors.shape[1]), np.float32)
        add_vectors(sums, rows, self.vectors, find_all(self.features, keys))
        return sums


@kernel
def add_vectors(sums: Floats, targets: Ints, vectors: Floats, sources: Ints) -> None:
    for position in range(len(targets)):
        target, source = np.uint32(targets[position]), sources[position]
        if source >= 0:
            for column in range(sums.shape[1]):
                sums[target, column] += vectors[np.uint32(source), column]


def lay_out(passage_starts: Bools, gap: int) -> tuple[Ints, int]:
    """The row of each token, and the number of rows, with `gap` empty rows around every passage.

    With a gap as wide as the encoder's reach, no passage can affect another, and the network needs no mask.
    """
    gaps_before = np.cumsum(passage_starts, dtype=np.int32) + np.int32(not passage_starts[0])
    rows = np.arange(len(passage_starts), dtype=np.int32) + gap * gaps_before
    return rows, int(rows[-1]) + 1 + gap
