"""A set of hashes that kernels can search, and that is stored as one sorted array."""

from typing import NamedTuple

import numpy as np

from clinspan.arrays import Hashes, Ints
from clinspan.compiled import kernel


class KeySet(NamedTuple):
    keys: Hashes  # Sorted, each once.
    buckets: Ints  # Keys whose top bits are b lie from buckets[b] up to buckets[b + 1].
    shift: np.uint64


def key_set(sorted_keys: Hashes) -> KeySet:
    bits = len(sorted_keys).bit_length() + 1
    shift = np.uint64(64 - bits)
    buckets = np.zeros(2**bits + 1, np.int32)
    _count(sorted_keys, shift, buckets)
    return KeySet(sorted_keys, buckets, shift)


@kernel
def _count(keys: Hashes, shift: np.uint64, buckets: Ints) -> None:
    for key in keys:
        buckets[np.int64(key >> shift) + 1] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]


@kernel
def find(keys: Hashes, buckets: Ints, shift: np.uint64, key: np.uint64) -> int:
    """The key's row in a KeySet, or -1. The set comes unpacked, which keeps reference counts out of hot loops."""
    bucket = np.int64(key >> shift)
    for row in range(buckets[bucket], buckets[bucket + 1]):
        if keys[row] == key:
            return row
    return -1


@kernel
def find_all(members: KeySet, wanted: Hashes) -> Ints:
    keys, buckets, shift = members
    rows = np.empty(len(wanted), np.int32)
    for position in range(len(wanted)):
        rows[position] = find(keys, buckets, shift, wanted[position])
    return rows
