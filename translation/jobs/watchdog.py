"""Ends a worker whose job hangs, since its heartbeats would otherwise keep that job for ever.

A job shows life by using the database, as every report does, or by computing. Only the end of the
process frees its locks and its place in the queue, and a site survives that at any moment.
"""

import faulthandler
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.db import connection

from translation.models.job_kinds import QUEUES

LOOK_EVERY = timedelta(seconds=10)
IDLE = timedelta(minutes=30)
# The CPU time within IDLE that counts as computing. Even the lowest priority gets this much.
COMPUTING_SECONDS = 1.0
LAST_WORD_SECONDS = 5.0

_watch: ContextVar["Watch"] = ContextVar("watch")
_overhead = 0.0  # CPU seconds that went to no job
logger = logging.getLogger(__name__)


class Watch:
    """Judges one job. It counts looks and not time, so a machine that slept is not held to it."""

    def __init__(self, queue: str) -> None:
        self._longest = QUEUES[queue]
        self.reset()

    def reset(self) -> None:
        self.silent = self._idle = timedelta()
        self._cpu = _cpu_seconds()

    def is_hung(self) -> bool:
        """Count one more look, and say whether the job has been idle or silent for too long."""
        self.silent += LOOK_EVERY
        self._idle += LOOK_EVERY
        if (cpu := _cpu_seconds()) - self._cpu >= COMPUTING_SECONDS:
            self._cpu, self._idle = cpu, timedelta()
        return self._idle > IDLE or self.silent > self._longest


@contextmanager
def watching(queue: str, last_word: Callable[[str], None]) -> Iterator[None]:
    """Watch the job that this thread does in the block. `last_word` is told if it hangs."""
    watch, ended = Watch(queue), threading.Event()

    def look() -> None:
        while not ended.wait(LOOK_EVERY.total_seconds()):
            if watch.is_hung():
                _end_process(watch.silent, last_word)

    def query(execute: Callable[..., Any], *arguments: Any) -> Any:
        watch.reset()
        return execute(*arguments)

    token = _watch.set(watch)
    threading.Thread(target=look, daemon=True).start()
    try:
        with connection.execute_wrapper(query):
            yield
    finally:
        ended.set()
        _watch.reset(token)


def show_life() -> None:
    """Say that this thread's job, if it has one, is rightly waiting."""
    if watch := _watch.get(None):
        watch.reset()


@contextmanager
def overhead() -> Iterator[None]:
    """Keep this thread's CPU time in the block from counting as a job's."""
    global _overhead
    began = time.thread_time()
    try:
        yield
    finally:
        spent = time.thread_time() - began
        _overhead += spent


def _cpu_seconds() -> float:
    return time.process_time() - _overhead  # the whole process's, as training has several threads


def _end_process(silent: timedelta, last_word: Callable[[str], None]) -> None:
    message = f"It hangs, with no progress in {silent.total_seconds() / 60:,.0f} minutes."
    # In a thread of its own, since the job may hold the very lock that this needs.
    telling = threading.Thread(target=last_word, args=[message], daemon=True)
    telling.start()
    telling.join(LAST_WORD_SECONDS)
    logger.error("A job hangs, so this worker ends. Its threads were here:")
    faulthandler.dump_traceback()
    os._exit(1)
