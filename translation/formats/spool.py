"""Rows that are kept on disk, to be read again any number of times."""

import pickle
import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import Generic, Self, TypeVar

Row = TypeVar("Row")
_BATCH = 900


class Spool(Generic[Row]):
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
        self._pending: list[Row] = []
        self._saved = 0  # batches

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._saved * _BATCH + len(self._pending)

    def append(self, row: Row) -> None:
        self._pending.append(row)
        if len(self._pending) == _BATCH:
            pickle.dump(self._pending, self._file)
            self._pending, self._saved = [], self._saved + 1

    def batches(self) -> Iterator[list[Row]]:
        """Yield the rows in batches. Only one reader may run at a time, after all the writing."""
        self._file.seek(0)
        for _ in range(self._saved):
            yield pickle.load(self._file)
        yield self._pending

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches())
