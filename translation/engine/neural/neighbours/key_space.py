"""Turns decoder states into keys that can be compared by their dot product."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.neural.baseline import Baseline
from translation.engine.neural.search import Search, beam_search
from translation.engine.storage.json_files import read_json, write_json

_FILE_NAME = "key_space.json"
_T5_DISTANCE, _MOST_SHARPNESS = 0.32, 10.0
_SENTENCES, _LENGTH, _COMMON_PIECES = 128, 10, 8_000


class KeySpace(NamedTuple):
    """Holds each dimension's mean and spread, without which a few large ones would decide alone."""

    mean: Floats
    deviation: Floats
    sharpness: float = 1.0  # by which the distances between keys are stretched

    @classmethod
    def measure(cls, model: Baseline) -> Self:
        """Measure the states on translations of random pieces.

        That works as well as real text, in any language. Since it depends on no correction, a key
        stays valid whatever else is learned or withdrawn.
        """
        random, network, side = np.random.default_rng(0), model.network(), model.source.side
        pieces = np.flatnonzero(model.source.written)[:_COMMON_PIECES]
        drawn = random.choice(pieces, (_SENTENCES, _LENGTH)).tolist()
        steps: list[tuple[Floats, Ints, Floats]] = []

        def watch(states: Floats, _: Ints, logits: Floats, normalisers: Floats) -> None:
            steps.append((states, logits.argmax(axis=1), logits.max(axis=1) - normalisers))

        sources = [[*side.before, *own, *side.after] for own in drawn]
        beam_search(network, sources, model.target, Search(1), watch)
        states, tokens, scores = map(np.concatenate, zip(*steps[: 2 * _LENGTH], strict=True))
        space = cls(states.mean(axis=0), states.std(axis=0) + 1e-6)
        return space._replace(sharpness=_sharpness(space.keys(states), tokens, scores))

    def keys(self, states: Floats) -> Floats:
        standard = (states - self.mean) / self.deviation
        keys: Floats = standard / (np.linalg.norm(standard, axis=1, keepdims=True) + 1e-6)
        return keys

    def save(self, folder: Path) -> None:
        write_json(
            folder / _FILE_NAME, [self.mean.tolist(), self.deviation.tolist(), self.sharpness]
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        mean, deviation, sharpness = read_json(folder / _FILE_NAME, list)
        return cls(np.array(mean, np.float32), np.array(deviation, np.float32), sharpness)


def _sharpness(keys: Floats, tokens: Ints, scores: Floats) -> float:
    """Measure how much nearer misleading neighbours come than in the model that the votes suit.

    One misleads if it has another token where the model is fairly sure of its own.
    """
    sure = scores >= min(np.log(0.5), np.median(scores))
    misleading = np.where(tokens[sure, None] != tokens, keys[sure] @ keys.T, -1).max(axis=1)
    distance = max(1 - float(np.quantile(misleading, 0.9)), _T5_DISTANCE / _MOST_SHARPNESS)
    return max(1.0, _T5_DISTANCE / distance)
