"""Folders of memory-mapped arrays that appear whole or not at all, and hold no pickles."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from translation.engine.storage.json_files import damaged
from translation.errors import InputError


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path`, on disk, when the block succeeds."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. Name a new folder: none is ever overwritten.")
    path = path.resolve()
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for entry in (*scratch.rglob("*"), scratch):
            if entry.is_dir() or entry.stat().st_nlink == 1:  # a link's content is on disk already
                sync(entry)
        scratch.rename(path)
        sync(path.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def share(source: Path, destination: Path) -> None:
    """Give `destination` the files of `source`, as hard links where the file system allows."""
    shutil.copytree(source, destination, copy_function=link)


def link(original: str | Path, copy: str | Path) -> None:
    try:
        os.link(original, copy)
    except OSError:
        shutil.copyfile(original, copy)


def save(folder: Path, **arrays: NDArray[Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            # Given a real file, NumPy writes through C's buffer and ignores a failure to flush it,
            # so a full disk could cut the array short without an error.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)


def append(folder: Path, **arrays: NDArray[Any]) -> None:
    """Add rows to saved arrays, so that a table larger than memory can be written in parts."""
    for name, array in arrays.items():
        path = folder / f"{name}.npy"
        if not path.exists():
            save(folder, **{name: array})
            continue
        with path.open("r+b") as file:
            npy.read_magic(file)
            shape, _, _ = npy.read_array_header_1_0(file)
            # NumPy pads the header so that the first axis can grow in place.
            header = npy.header_data_from_array_1_0(array)
            file.seek(0)
            npy.write_array_header_1_0(
                file, header | {"shape": (shape[0] + len(array), *shape[1:])}
            )
            file.seek(0, os.SEEK_END)
            file.write(np.ascontiguousarray(array).data)


def load(folder: Path, name: str) -> NDArray[Any]:
    path = folder / f"{name}.npy"
    try:
        # Copy-on-write pages are shared like read-only ones, but the array has the type of a
        # fresh one, so kernels need no second compilation for it.
        return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    except (ValueError, EOFError, FileNotFoundError) as error:
        raise damaged(path) from error
