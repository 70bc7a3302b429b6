"""Checksums of a model's files. The kernels trust their arrays, so a damaged one could make the
decoder write nonsense or crash."""

import os
import zlib
from pathlib import Path

from translation.engine.storage.json_files import damaged, read_json, write_json

_FILE_NAME = "checksums.json"
_REMEMBERED = 100_000
# The checksums of files that were found whole. What models share by hard links is read once.
_whole: dict[tuple[int, ...], object] = {}
# Those found damaged, with the time of their last change, which no copy over them can preserve.
_broken: dict[tuple[int, ...], object] = {}


def seal(folder: Path) -> None:
    """Record the files. An inner folder with checksums of its own stands for its files."""
    inner = {file.parent for file in folder.glob(f"*/{_FILE_NAME}")}
    files = [
        file for file in folder.rglob("*") if file.is_file() and inner.isdisjoint(file.parents)
    ]
    files += [own / _FILE_NAME for own in inner]
    sums = {file.relative_to(folder).as_posix(): _known_checksum(file) for file in sorted(files)}
    sums.pop(_FILE_NAME, None)
    write_json(folder / _FILE_NAME, sums)
    for name, checksum in sums.items():
        _remember(_whole, _identity((folder / name).stat()), checksum)


def _known_checksum(file: Path) -> object:
    """Read a file only if it is new. A link to one that was verified keeps that one's checksum."""
    status = file.stat()
    known = _whole.get(_identity(status)) if status.st_nlink > 1 else None
    return _checksum(file) if known is None else known


def verify(folder: Path, *, inner: bool = True, afresh: bool = False) -> int:
    """Raise DamagedModel if a file has changed. Unless `afresh`, only suspect files are read.

    Returns a stamp that changes when a file is replaced, so that what is open can be opened again.
    """
    sums = read_json(folder / _FILE_NAME, dict)
    if not sums:
        raise damaged(folder / _FILE_NAME)
    stamps = [_verify_file(f"{folder}/{name}", own, afresh) for name, own in sums.items()]
    for name in sums if inner else ():
        if name.endswith(f"/{_FILE_NAME}"):
            stamps.append(verify((folder / name).parent, afresh=afresh))
    return hash(tuple(stamps))


def _verify_file(file: str, expected: object, afresh: bool) -> int:
    """Check one file. This runs on every decoder request, for which `Path` is too slow."""
    try:
        status = os.stat(file)  # noqa: PTH116
        identity = _identity(status)
        stamp = hash((identity, str(expected)))
        if identity in _whole and _whole[identity] == expected and not afresh:
            return stamp
        change = stamp, status.st_ctime_ns
        if change not in _broken and _checksum(Path(file)) == expected:
            _remember(_whole, identity, expected)
            return stamp
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError) as error:
        raise damaged(Path(file)) from error
    _whole.pop(identity, None)
    _remember(_broken, change, expected)
    raise damaged(Path(file))


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _remember(
    known: dict[tuple[int, ...], object], identity: tuple[int, ...], checksum: object
) -> None:
    if len(known) >= _REMEMBERED:
        known.clear()
    known[identity] = checksum


def fingerprint(folder: Path) -> str:
    """Return a string that is the same for folders with the same files."""
    return read_json(folder / _FILE_NAME, str)


def _checksum(file: Path) -> int:
    checksum, block = 0, bytearray(1 << 20)
    with file.open("rb", buffering=0) as stream:
        while size := stream.readinto(block):
            checksum = zlib.crc32(memoryview(block)[:size], checksum)
    return checksum
