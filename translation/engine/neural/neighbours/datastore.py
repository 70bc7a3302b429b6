"""The datastore: for each token of each correction, the decoder's state just before it.

It lies in shards that never change. A new version links to those of the last, so adding or
removing a correction writes one or two shards, however many there are.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from translation.engine.kernels.arrays import Records, offsets
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.network.int8 import to_bytes
from translation.engine.neural.network.transformer import Tokens, Transformer
from translation.engine.neural.search import token_scores
from translation.engine.storage import folders

SHARD = 64  # corrections
_PLACES = "places"
_PLACE = np.dtype([("digest", "u8"), ("shard", "u8"), ("start", "i4"), ("end", "i4")])
_OPEN_SHARDS = 500  # each keeps a file descriptor


class Datastore:
    def __init__(self, folder: Path) -> None:
        self.folder, self.places = folder, folders.load(folder, _PLACES)
        self._shards: dict[int, Records] = {}

    def entries(self, number: int) -> Records:
        """Read the entries of the correction that has this number in the example index."""
        _, shard, start, end = self.places[number].tolist()
        if (entries := self._shards.get(shard)) is None:
            if len(self._shards) >= _OPEN_SHARDS:
                self._shards = {}
            entries = self._shards[shard] = folders.load(self.folder, _name(shard))
        return entries[start:end]


def entries_of(
    pairs: Sequence[tuple[Tokens, Tokens]], given: int, network: Transformer, space: KeySpace
) -> Records:
    """Make an entry for each target token: its key, itself, and how likely the model found it."""
    fields = [("key", "i1", len(space.mean)), ("scale", "f4"), ("token", "i4"), ("score", "f4")]
    entries = np.zeros(sum(len(target) - given for _, target in pairs), fields)
    if pairs:
        sources, targets = zip(*pairs, strict=True)
        states = network.force(sources, targets, given)
        entries["key"], entries["scale"] = to_bytes(space.keys(states))
        entries["token"] = np.concatenate([target[given:] for target in targets])
        entries["score"] = token_scores(network, states, entries["token"])
    return entries


def write(
    folder: Path,
    digests: Sequence[int],
    earlier: Sequence[Datastore],
    compute: Callable[[list[int]], list[Records]],
) -> None:
    """Write the datastore of the corrections that have these digests, in this order.

    `compute` makes the entries of those, by number, that no earlier datastore has.
    """
    folder.mkdir(parents=True)
    places = _link_shards(folder, set(digests), earlier)
    rest = [number for number, digest in enumerate(digests) if digest not in places]
    for first in range(0, len(rest), SHARD):
        numbers = rest[first : first + SHARD]
        found = {number: _find(digests[number], earlier) for number in numbers}
        fresh = iter(compute([number for number, own in found.items() if own is None]))
        entries = [next(fresh) if own is None else own for own in found.values()]
        shard = digests[numbers[0]]  # no other shard of this datastore has that correction
        folders.save(folder, **{_name(shard): np.concatenate(entries)})
        edges = offsets(np.array([len(own) for own in entries])).tolist()
        for number, start, end in zip(numbers, edges, edges[1:], strict=False):
            places[digests[number]] = digests[number], shard, start, end
    folders.save(folder, **{_PLACES: np.array([places[digest] for digest in digests], _PLACE)})


def _link_shards(
    folder: Path, wanted: set[int], earlier: Sequence[Datastore]
) -> dict[int, tuple[int, ...]]:
    """Link each full shard that holds only what is wanted, and return the places in them."""
    places: dict[int, tuple[int, ...]] = {}
    for store in earlier:
        shards: defaultdict[int, dict[int, tuple[int, ...]]] = defaultdict(dict)
        for place in store.places.tolist():
            shards[place[1]][place[0]] = place
        for shard, own in shards.items():
            if len(own) == SHARD and own.keys() <= wanted and own.keys().isdisjoint(places.keys()):
                folders.link(*(each / f"{_name(shard)}.npy" for each in (store.folder, folder)))
                places |= own
    return places


def _find(digest: int, stores: Sequence[Datastore]) -> Records | None:
    for store in stores:
        for number in np.flatnonzero(store.places["digest"] == np.uint64(digest)).tolist():
            return store.entries(number)
    return None


def _name(shard: int) -> str:
    return f"{shard:016x}"
