"""What signing up from one address costs a real web server: `python -m benchmarks.sign_ups`.

Needs Linux, for its accounts of CPU time.
"""

import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from uuid import uuid4

import httpx

from benchmarks import sites, timing

SECONDS, PUPILS = 60, 100
TOKEN, PASSWORD = "a" * 32, "a phrase to measure"
HEADERS = {"Cookie": f"csrftoken={TOKEN}", "X-CSRFToken": TOKEN}  # and so never a session's cookie


def _sign_up(web: httpx.Client) -> httpx.Response:
    form = {"username": uuid4().hex, "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
    return web.post("/accounts/signup/", data=form, headers=HEADERS)


def _script(web: httpx.Client) -> list[int]:
    """Sign up again and again, and never wait when told to."""
    end, statuses = time.monotonic() + SECONDS, []
    while time.monotonic() < end:
        statuses.append(_sign_up(web).status_code)
    return statuses


def _pupil(web: httpx.Client) -> list[int]:
    """Sign up once, waiting as a browser does."""
    statuses = []
    while (reply := _sign_up(web)).status_code == HTTPStatus.TOO_MANY_REQUESTS:
        statuses.append(reply.status_code)
        time.sleep(int(reply.headers["Retry-After"]))
    return [*statuses, reply.status_code]


@contextmanager
def _server() -> Iterator[tuple[httpx.Client, int]]:
    """Run the web server alone, with the processes and threads that `serve` gives it."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        sites.empty_site(Path(scratch, "site")) as site,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        command = [sys.executable, "-m", "gunicorn", "mtreview.wsgi", "--preload"]
        command += ["--bind", f"fd://{listener.fileno()}", "--workers", "4", "--threads", "4"]
        command += ["--no-control-socket"]
        server = subprocess.Popen(
            command, env=site.env, pass_fds=[listener.fileno()], stderr=subprocess.DEVNULL
        )
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        unlimited = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        try:
            with httpx.Client(base_url=address, timeout=600, limits=unlimited) as web:
                for _ in range(20):
                    web.get("/accounts/signup/").raise_for_status()
                yield web, server.pid
        finally:
            server.terminate()
            server.wait()


def _measure(visitor: Callable[[httpx.Client], list[int]], number: int) -> list[object]:
    with _server() as (web, pid), ThreadPoolExecutor(number) as pool:
        workers = sites.children(pid)
        cpu, start = sum(map(sites.cpu_milliseconds, workers)), time.monotonic()
        visits, waits = [pool.submit(visitor, web) for _ in range(number)], []
        while wait(visits, timeout=0.5).not_done:
            waits.append(web.get("/help/").elapsed.total_seconds())
        cpu = sum(map(sites.cpu_milliseconds, workers)) - cpu
        statuses = [status for visit in visits for status in visit.result()]
        return [
            f"{time.monotonic() - start:.0f}",
            statuses.count(HTTPStatus.FOUND),
            statuses.count(HTTPStatus.TOO_MANY_REQUESTS),
            f"{cpu / 1000:.1f}",
            f"{statistics.median(waits) * 1000:.0f}",
            f"{max(waits) * 1000:.0f}",
        ]


def main() -> None:
    cases = {
        "A script, one request at a time": (_script, 1),
        "A script, 16 at a time": (_script, 16),
        f"{PUPILS} people at the same moment": (_pupil, PUPILS),
    }
    header = ["", "Seconds", "Accounts", "Told to wait", "CPU s", "Help page, median ms", "Worst"]
    timing.table("Signing up", header, [[name, *_measure(*case)] for name, case in cases.items()])


if __name__ == "__main__":
    main()
