"""A network's named arrays, stored as one file that is mapped and never read whole."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translation.engine.neural.network.int8 import Matrix
from translation.engine.storage import folders
from translation.engine.storage.json_files import read_json, write_json

Weights = Mapping[str, NDArray[Any]]
_NAME, _ALIGNMENT = "weights", 64


def matrix(weights: Weights, name: str) -> Matrix:
    return Matrix(weights[f"{name}.panels"], weights[f"{name}.scales"])


def arrays_of(name: str, own: Matrix) -> Weights:
    return {f"{name}.panels": own.panels, f"{name}.scales": own.scales}


def save(weights: Weights, folder: Path) -> None:
    """Write the arrays. One that has several names, as tied embeddings do, is stored once."""
    starts, size = {}, 0
    for array in {id(each): each for each in weights.values()}.values():
        starts[id(array)] = size
        flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        flat = np.pad(flat, (0, -len(flat) % _ALIGNMENT))
        folders.append(folder, **{_NAME: flat})
        size += len(flat)
    places = {name: (own.shape, own.dtype.str, starts[id(own)]) for name, own in weights.items()}
    write_json(folder / f"{_NAME}.json", places)


def load(folder: Path) -> Weights:
    data = folders.load(folder, _NAME)

    def arrays(places: dict[str, Any]) -> Weights:
        return {
            name: np.ndarray(shape, kind, data, at) for name, (shape, kind, at) in places.items()
        }

    return read_json(folder / f"{_NAME}.json", arrays)
