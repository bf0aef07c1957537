"""The 64-bit hash behind tokens, terms and features. Stored models depend on its exact values."""

import functools
import hashlib

import numpy as np

from clinspan.arrays import CodePoints
from clinspan.compiled import bare_kernel

HASH_VERSION = 1

EMPTY = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)


@bare_kernel
def extend(state: np.uint64, value: int | np.integer) -> np.uint64:
    """The hash of a sequence, from the hash of all but its last value."""
    mixed = (state ^ np.uint64(value)) * _MULTIPLIER
    return np.uint64((mixed ^ (mixed >> _SHIFT)) * _MULTIPLIER)


@bare_kernel
def hash_characters(state: np.uint64, characters: CodePoints, start: int, end: int) -> np.uint64:
    for position in range(start, end):
        state = extend(state, characters[position])
    return state


@functools.lru_cache(maxsize=4096)
def hash_name(name: str) -> np.uint64:
    """The hash of a label or of a feature's name."""
    return np.uint64(int.from_bytes(hashlib.sha256(name.encode("utf-8", "replace")).digest()[:8], "little"))
