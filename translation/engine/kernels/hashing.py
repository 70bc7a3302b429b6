"""64-bit keys for words and phrases, and open-addressing tables over them.

A word's key depends on its spelling alone, so tables and language models that were built apart
need no common vocabulary. No key is 0, which marks an empty slot.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translation.engine.kernels.arrays import Ints, Keys, Records
from translation.engine.kernels.jit import as_int, inline, kernel

EMPTY_PHRASE = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ONE, _HALF = np.uint64(1), np.uint64(32)


def word_keys(words: Iterable[str]) -> Keys:
    digests = b"".join([blake2b(word.encode(), digest_size=8).digest() for word in words])
    keys: Keys = np.frombuffer(digests, "<u8") | _ONE
    return keys


@inline
def extend(key: Any, addition: Any) -> Any:
    """The key of a sequence with one more element. Takes single keys or arrays of them."""
    mixed = (key * _MULTIPLIER ^ addition) * _MULTIPLIER
    return (mixed ^ (mixed >> _HALF)) | _ONE


def new_table(dtype: np.dtype[Any], entries: int, load: float = 0.6) -> Records:
    return np.zeros(int(entries / load) + 2, dtype)


@inline
def find(table: Records, key: Any) -> int:
    """Find the slot that holds `key`, or else the empty slot where it belongs."""
    slot = as_int(((key * _MULTIPLIER) >> _HALF) * np.uint64(len(table)) >> _HALF)
    while table[slot].key != key and table[slot].key != 0:
        slot += 1
        if slot == len(table):
            slot = 0
    return slot


# What a general-purpose table holds is its owner's business: a word's id, a count, a range.
ENTRY = np.dtype([("key", "u8"), ("first", "u4"), ("count", "f4")])


@kernel
def _locate(table: Records, keys: Keys, claim: bool, slots: Ints) -> None:
    for i in range(len(keys)):
        slots[i] = find(table, keys[i])
        if claim:
            table[slots[i]].key = keys[i]


def locate(table: Records, keys: Keys, *, claim: bool = False) -> Ints:
    """The slot of each key. An absent key takes an empty slot, and with `claim` keeps it."""
    slots = np.empty(len(keys), np.int64)
    _locate(table, np.ascontiguousarray(keys), claim, slots)
    return slots


@kernel
def _phrase_keys(keys: Keys, words: Ints, starts: Ints, lengths: Ints, out: Keys) -> None:
    for i in range(len(starts)):
        key = EMPTY_PHRASE
        for position in range(starts[i], starts[i] + lengths[i]):
            key = extend(key, keys[words[position]])
        out[i] = key


def phrase_keys(keys: Keys, words: Ints, starts: NDArray[Any], lengths: NDArray[Any]) -> Keys:
    """The key of each slice of `words`, given the keys of their vocabulary."""
    out = np.empty(len(starts), np.uint64)
    _phrase_keys(keys, words, starts.astype(np.int64), lengths.astype(np.int64), out)
    return out
