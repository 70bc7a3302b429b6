"""Applies a function to each line of a stream, on several cores, in order, as lines arrive."""

import gc
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import IO, Any, TypeVar

from translation.errors import InputError

Result = TypeVar("Result")
Batch = tuple[int, list[str]]  # the number of its first line, from 0, and its lines
BATCH_LINES, _BYTES_A_LINE = 20, 100
MAX_LINE_BYTES = 1 << 20
_function: Callable[[int, str], Any]  # in a worker process


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_lines(
    function: Callable[[int, str], Result], batches: Iterable[Batch], workers: int
) -> Iterator[list[Result]]:
    """Yields results in batches, and never waits for more input before answering what has come.

    Workers are forked processes, which share the caller's mapped models but not its lock.
    """
    if workers == 1:
        yield from (_apply(function, batch) for batch in batches)
        return
    pending: queue.Queue[Future[list[Result]] | None] = queue.Queue(8 * workers)

    def feed() -> None:
        try:
            for batch in batches:
                pending.put(pool.submit(_apply_in_worker, batch))
        except Exception as error:
            failed: Future[list[Result]] = Future()
            failed.set_exception(error)
            pending.put(failed)
        pending.put(None)

    gc.freeze()  # or each worker's collector would copy every page that holds an object
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, context, _start_worker, (function,)) as pool:
        pool.submit(int).result()  # forks the workers, before there are other threads
        threading.Thread(target=feed, daemon=True).start()
        while future := pending.get():
            yield future.result()


def listed_batches(lines: list[str], size: int = BATCH_LINES) -> Iterator[Batch]:
    return ((first, lines[first : first + size]) for first in range(0, len(lines), size))


def streamed_batches(stream: IO[bytes], size: int = BATCH_LINES) -> Iterator[Batch]:
    """The lines of UTF-8 text, as soon as they can be read."""
    number, rest = 0, b""
    while True:
        data = os.read(stream.fileno(), size * _BYTES_A_LINE)
        *lines, rest = (rest + data).split(b"\n")
        if not data and rest:
            lines.append(rest)
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"Line {number + 1} is longer than {MAX_LINE_BYTES:,} bytes.")
        if lines:
            yield number, [_decoded(line, number + i) for i, line in enumerate(lines)]
            number += len(lines)
        if not data:
            return


def _decoded(line: bytes, number: int) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"Line {number + 1} is not UTF-8. Save the text as UTF-8.") from error


def _apply(function: Callable[[int, str], Result], batch: Batch) -> list[Result]:
    results = []
    for number, line in enumerate(batch[1], batch[0]):
        try:
            results.append(function(number, line))
        except InputError as error:
            raise InputError(f"Line {number + 1}: {error}") from error
    return results


def _start_worker(function: Callable[[int, str], Any]) -> None:
    global _function
    _function = function
    parent = multiprocessing.parent_process()
    assert parent

    def leave_with_parent() -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _apply_in_worker(batch: Batch) -> list[Any]:
    return _apply(_function, batch)
