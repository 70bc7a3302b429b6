"""Names for the arrays that the engine passes around, and ragged-array arithmetic."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any] | np.unsignedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Keys: TypeAlias = NDArray[np.uint64]
Records: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one row of a structured array, whose fields a kernel reads by name


def offsets(lengths: Ints | Flags) -> Ints:
    """Where each of several rows starts when they are laid end to end, and then the total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of range(start, start + length) for each row."""
    packed = offsets(lengths)
    return np.repeat(starts - packed[:-1], lengths) + np.arange(packed[-1])


def sums(groups: Ints, values: NDArray[Any], size: int = 0) -> Floats:
    """The sum of the values in each group, for at least `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def run_starts(values: NDArray[Any]) -> Ints:
    """The index at which each run of equal values begins."""
    changes = np.ones(len(values), np.bool_)
    changes[1:] = values[1:] != values[:-1]
    return np.flatnonzero(changes)


def heaviest(groups: NDArray[Any], weights: NDArray[Any]) -> Ints:
    """For each distinct group, in sorted order, the index of its first heaviest member."""
    order = np.lexsort((-weights, groups))
    return order[run_starts(groups[order])]


def look_up(keys: Ints, values: NDArray[Any], wanted: Ints, default: float) -> NDArray[Any]:
    """Find the value of each wanted key among sorted keys, or else the default."""
    if not len(keys):
        return np.full(len(wanted), default)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], default)


def spellings(letters: Ints) -> list[str]:
    """The words of a stored vocabulary, which is UTF-8 with a space after each."""
    return letters.tobytes().decode().split(" ")[:-1]
