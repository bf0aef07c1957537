"""Turn features into the rows that a network reads."""

from typing import NamedTuple

import numpy as np

from clinspan.arrays import Floats, Hashes, Ints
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
