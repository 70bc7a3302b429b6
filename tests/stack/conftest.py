"""The product as a user runs it: the `mtreview` command, in processes of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psycopg2
import pytest

from tests.conftest import ROOT

PATIENCE = 400  # seconds; only a hang should reach it, even while kernels compile


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result


def processes():
    """Each living process's id, parent, group and command line."""
    listing = subprocess.check_output(
        ["ps", "-Aww", "-o", "pid=,ppid=,pgid=,stat=,args="], text=True
    )
    rows = (line.split(None, 4) for line in listing.splitlines())
    return [(*map(int, row[:3]), row[-1]) for row in rows if not row[3].startswith("Z")]


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


class Launcher:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def wait_for_banner(self):
        wait_until(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        output = self.log.read_text()
        assert self.process.poll() is None, output
        self.url = re.search(r"running at (\S+)", output)[1]
        self.login = re.search(r"Login +(.+)", output)[1]

    def children(self):
        return {pid: args for pid, parent, _, args in processes() if parent == self.process.pid}

    def get(self, path, headers=()):
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as web:
            web.request("GET", path, headers=dict(headers))
            return web.getresponse().read().decode()

    def down(self):
        return json.loads(self.get("/healthz"))["down"]


class Shell:
    """Runs commands in an empty folder, which gets a site of its own."""

    def __init__(self, folder):
        inherited = {"DJANGO_SETTINGS_MODULE", "MTREVIEW_DATA", "MOSES_URL", "SITE_URL"}
        self.env = {name: value for name, value in os.environ.items() if name not in inherited}
        self.folder, self.launchers = folder, []
        self.program = [sys.executable, str(ROOT / "manage.py")]

    def run(self, *args):
        return subprocess.run(
            [*self.program, *args], cwd=self.folder, env=self.env, capture_output=True, text=True
        )

    def launch(self, *args, port=0):
        log = self.folder / f"launcher-{len(self.launchers)}.log"
        with log.open("a") as output:
            command = [*self.program, *args, "--port", str(port)]
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdout=output, stderr=output
            )
        self.launchers.append(Launcher(process, log))
        self.launchers[-1].wait_for_banner()
        return self.launchers[-1]

    def stop(self):
        for launcher in self.launchers:
            launcher.process.send_signal(signal.SIGTERM)
            launcher.process.wait()
            print(launcher.log.read_text())  # pytest shows it if the test failed


@pytest.fixture
def own_database():
    """The address of an empty PostgreSQL database, if the tests are run on PostgreSQL."""
    url = os.environ.get("DATABASE_URL")
    if not url:
        yield ""
        return
    name = f"test_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(url)) as server:
        server.autocommit = True
        server.cursor().execute(f"CREATE DATABASE {name}")
        yield urlsplit(url)._replace(path=name).geturl()
        server.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def shell(tmp_path, own_database):
    shell = Shell(tmp_path)
    shell.env["DATABASE_URL"] = own_database
    if url := os.environ.get("REDIS_URL"):
        # Tests that run side by side must not take each other's messages. 0 is the other tests'.
        number = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) + 1
        shell.env["REDIS_URL"] = urlsplit(url)._replace(path=str(number)).geturl()
    yield shell
    shell.stop()
