"""Holds a thread of the running site at a chosen point, so that a fault strikes exactly there.

The points are each file opened for writing, HTTP request sent, SQL statement, job received and page
returned. A test shuts a gate by writing a file. The first thread there writes another, and waits.
"""

import json
import os
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from celery.signals import task_prerun
from django.apps import AppConfig
from django.db.backends.signals import connection_created

SILENCE_SECONDS = 6
_passed = Counter()


class Gate:
    """`process` is part of a command line. The first `after` matches are let through."""

    def __init__(self, folder, process, pattern, after=0):
        self._shut = folder / f"{time.time_ns()}.gate"
        draft = self._shut.with_suffix(".draft")
        draft.write_text(json.dumps([process, pattern, after]))
        draft.rename(self._shut)

    def reached(self):
        """The process that waits at it and the point, once there is one."""
        with suppress(FileNotFoundError):
            pid, _, point = str(self._shut.with_suffix(".reached").readlink()).partition(" ")
            return int(pid), point

    def open(self):
        self._shut.unlink(missing_ok=True)


def _pass(point):
    for entry in os.scandir(os.environ["FAULT_GATES"]):
        if entry.name.endswith(".gate"):
            with suppress(FileNotFoundError, FileExistsError):
                _wait_at(Path(entry), point)


def _wait_at(gate, point):
    process, pattern, after = json.loads(gate.read_text())
    if process in " ".join(sys.argv) and re.search(pattern, point):
        _passed[gate] += 1
        if _passed[gate] > after:
            # A link is made whole and only once, and takes no space.
            gate.with_suffix(".reached").symlink_to(f"{os.getpid()} {point[:500]}")
            while gate.exists():
                time.sleep(0.02)


def _audit(event, args):
    if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR):
        _pass(f"write {args[0]}")
    elif event == "http.client.send":
        _pass(f"send {args[1]!r}")
    elif event == "socket.connect":
        _pass(f"connect {args[1]}")


def _statement(execute, sql, *args):
    _pass(sql)
    return execute(sql, *args)


def _watch(connection, **_):
    if _statement not in connection.execute_wrappers:
        connection.execute_wrappers.append(_statement)


def _received(sender, args, **_):
    from translation.models import Job

    for job in Job.objects.filter(pk__in=args):
        _pass(f"receive {job.kind}")


def middleware(respond):
    def gated(request):
        response = respond(request)
        _pass(f"reply {request.method} {request.path}")
        return response

    return gated


class Config(AppConfig):
    name = "tests.faults.gates"

    def ready(self):
        from mtreview.celery import app
        from translation.jobs import heartbeats, lifecycle, retries
        from translation.versions import pruning

        heartbeats.SILENCE = timedelta(seconds=SILENCE_SECONDS)
        heartbeats.INTERVAL_SECONDS = 1.0
        lifecycle.RESEND_AFTER = retries.FIRST_WAIT = timedelta(seconds=1)
        pruning.GRACE = timedelta(seconds=3)
        app.conf.beat_schedule["tick"]["schedule"] = 0.5
        task_prerun.connect(_received)
        sys.addaudithook(_audit)
        connection_created.connect(_watch)
