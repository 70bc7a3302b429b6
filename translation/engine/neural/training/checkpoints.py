"""Keeps the state of a fine-tuning on disk, so that one that was killed goes on from there."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

State = Mapping[str, NDArray[Any]]
_FILE_NAME = "state.npz"


def save(state: State, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    partial = folder / f"partial-{_FILE_NAME}"
    np.savez(partial, allow_pickle=False, **state)
    partial.replace(folder / _FILE_NAME)


def load(folder: Path) -> State:
    """Read the last state, or return an empty one if there is none or it is damaged."""
    with suppress(OSError, BadZipFile, ValueError, EOFError), np.load(folder / _FILE_NAME) as file:
        return dict(file)
    return {}
