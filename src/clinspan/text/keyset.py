"""A set of hashes that kernels can search, and that is stored as one sorted array."""

from typing import NamedTuple

import numpy as np

from clinspan.arrays import Hashes, Ints
from clinspan.compiled import bare_kernel, kernel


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


@bare_kernel
def _count(keys: Hashes, shift: np.uint64, buckets: Ints) -> None:
    for key in keys:
        buckets[np.int64(key >> shift) + 1] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]


@bare_kernel
def _step(keys: Hashes, row: int, key: np.uint64) -> int:
    """On by one row if the key lies further. Few buckets hold more than two keys, and this takes no branch."""
    return int(min(row + (keys[np.uint32(row)] < key), len(keys) - 1))


@bare_kernel
def _finish(keys: Hashes, row: int, key: np.uint64) -> int:
    while keys[np.uint32(row)] < key and row < len(keys) - 1:
        row += 1
    return row | -int(keys[np.uint32(row)] != key)


@bare_kernel
def find(keys: Hashes, buckets: Ints, shift: np.uint64, key: np.uint64) -> int:
    """The key's row in a KeySet, which comes unpacked, or -1."""
    if not len(keys):
        return -1
    return _finish(keys, _step(keys, min(buckets[key >> shift], len(keys) - 1), key), key)


@kernel
def find_all(members: KeySet, wanted: Hashes) -> Ints:
    """Each stage of `find` is done for all keys in turn, so that their waits for memory overlap."""
    keys, buckets, shift = members
    rows = np.empty(len(wanted), np.int32)
    for position in range(len(wanted)):
        rows[position] = min(buckets[wanted[position] >> shift], len(keys) - 1)
    if len(keys):
        for position in range(len(wanted)):
            rows[position] = _step(keys, rows[position], wanted[position])
        for position in range(len(wanted)):
            rows[position] = _finish(keys, rows[position], wanted[position])
    return rows
