"""The server's CPU time for one whole sentence, by the size of the project, beside Pearmut's.

DATABASE_URL, of a PostgreSQL server on this machine, adds that database. PEARMUT, the path of
Pearmut's program, adds the peer. Needs Linux, for its accounts of CPU time.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import psycopg2

from benchmarks import rounds_pearmut
from benchmarks.timing import MTREVIEW, table

ROOT = Path(__file__).resolve().parent.parent
SIZES = (2_000, 20_000, 1_000_000)
PEER_SIZE, PEER_ACCOUNTS = 20_000, (20, 200)
WARM_UP, TIMED, PEER_EVERY = 30, 300, 30
TOKEN = "x" * 32
STEPS = {"intelligibility": "3", "accuracy": "4", "correction": "The council met on Tuesday night."}


@dataclass
class Subject:
    label: tuple[str, int, int]  # the server, its sentences and its volunteers
    do_sentence: Callable[[], None]
    pids: Callable[[], list[int]]  # the web server's, and then any of the database's
    queries: object = "-"
    every: int = 1
    milliseconds: list[list[float]] = field(default_factory=list)  # by sentence and process

    def time_a_sentence(self) -> None:
        pids = self.pids()
        before = {pid: _cpu_milliseconds(pid) for pid in pids}
        self.do_sentence()
        self.milliseconds.append([_cpu_milliseconds(pid) - before[pid] for pid in pids])


def run(work: Path) -> None:
    """All servers take turns, so that whatever else the machine does weighs on them alike."""
    databases = ["SQLite", *(["PostgreSQL"] if os.environ.get("DATABASE_URL") else [])]
    with ExitStack() as running:
        subjects = [
            running.enter_context(_site(work.resolve() / f"rounds-{name}-{size}", name, size))
            for name in databases
            for size in SIZES
        ]
        if program := os.environ.get("PEARMUT"):
            for accounts in PEER_ACCOUNTS:
                peer = rounds_pearmut.serving(program, PEER_SIZE, accounts)
                do_item, pid = running.enter_context(peer)
                label = ("Pearmut", PEER_SIZE, accounts)
                subjects.append(Subject(label, do_item, partial(list, [pid]), every=PEER_EVERY))
        for turn in range(WARM_UP + TIMED):
            for subject in subjects:
                if turn % subject.every == 0:
                    subject.time_a_sentence()
    header = [
        "Server",
        "Sentences",
        "Volunteers",
        "Median CPU ms",
        "Web server alone",
        "Queries",
        "Timed",
    ]
    table("One sentence, with 90% done", header, [_row(subject) for subject in subjects])


def _row(subject: Subject) -> list[object]:
    name, size, people = subject.label
    timed = subject.milliseconds[WARM_UP // subject.every :]
    times = (f"{median(part):.1f}" for part in (map(sum, timed), [each[0] for each in timed]))
    return [name, f"{size:,}", people, *times, subject.queries, len(timed)]


def _cpu_milliseconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


@contextmanager
def _site(folder: Path, database: str, size: int) -> Iterator[Subject]:
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        url, backends = stack.enter_context(_postgresql()) if database != "SQLite" else ("", list)
        env = os.environ | {
            "MTREVIEW_DATA": str(folder),
            "DATABASE_URL": url,
            "DJANGO_SETTINGS_MODULE": "mtreview.settings",
        }
        subprocess.run([*MTREVIEW, "migrate", "--verbosity", "0"], env=env, check=True)
        fill = [sys.executable, "-c", _FILL, str(size)]
        facts = json.loads(subprocess.check_output(fill, env=env, cwd=ROOT))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        options = f"--bind fd://{listener.fileno()} --threads 4 --log-level warning"
        command = [sys.executable, "-m", "gunicorn", "mtreview.wsgi", "--no-control-socket"]
        server = stack.enter_context(
            subprocess.Popen(
                [*command, *options.split()], env=env, cwd=ROOT, pass_fds=[listener.fileno()]
            )
        )
        stack.callback(server.terminate)
        crowd = _Crowd(listener.getsockname()[1], facts["sessions"])
        workers = Path(f"/proc/{server.pid}/task/{server.pid}/children")
        yield Subject(
            (database, size, len(facts["sessions"])),
            crowd.do_sentence,
            lambda: [*map(int, workers.read_text().split()), *backends()],
            facts["queries"],
        )


@contextmanager
def _postgresql() -> Iterator[tuple[str, Callable[[], list[int]]]]:
    """A new database's address, and the processes that serve it, whose time counts too."""
    url, name = os.environ["DATABASE_URL"], f"benchmark_{uuid4().hex}"
    with closing(psycopg2.connect(url)) as server:
        server.autocommit = True
        cursor = server.cursor()

        def backends() -> list[int]:
            cursor.execute(
                "SELECT pid FROM pg_stat_activity WHERE datname = %s AND client_port IS NOT NULL",
                [name],
            )
            return [pid for (pid,) in cursor.fetchall()]

        cursor.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(url)._replace(path=name).geturl(), backends
        finally:
            cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


class _Crowd:
    """Volunteers who take turns, each making the requests that the page's script makes."""

    def __init__(self, port: int, sessions: list[list[str]]) -> None:
        self._port, self._sessions = port, sessions

    def do_sentence(self) -> None:
        session, address, review = current = self._sessions.pop(0)
        self._sessions.append(current)
        headers = {
            "Cookie": f"sessionid={session}; csrftoken={TOKEN}",
            "X-CSRFToken": TOKEN,
            "Content-Type": "application/x-www-form-urlencoded",
            "Fragment": "1",
        }
        with closing(HTTPConnection("127.0.0.1", self._port)) as web:
            for step, answer in STEPS.items():
                form = {"review": review, "step": step, "answer": answer, "active_seconds": 0.01}
                web.request("POST", address, urlencode(form), headers)
                page = web.getresponse().read().decode()
        following = re.search(r'name="review" value="(\d+)"', page)
        if not following or following[1] == review:
            raise SystemExit(f"The site did not show the next sentence:\n{page}")
        current[2] = following[1]


_FILL = """
import sys, django
django.setup()
from benchmarks.rounds_site import fill
fill(int(sys.argv[1]))
"""

if __name__ == "__main__":
    run(Path(sys.argv[1]))
