"""PostgreSQL and Redis of a test's own, on loopback.

`python -m tests.servers COMMAND…` runs a command with DATABASE_URL and REDIS_URL set to new ones.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import redis

# PostgreSQL refuses to run as root.
_OWNER = "postgres" if os.geteuid() == 0 else None


def missing():
    programs = {"PostgreSQL": _initdb(), "Redis": shutil.which("redis-server")}
    return [name for name, path in programs.items() if not path]


def _initdb():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return shutil.which("initdb") or max(debian, default=None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"postgres://mtreview@127.0.0.1:{self._port}/postgres"
        if _OWNER:
            shutil.chown(folder, _OWNER)
        self._run("initdb", "--username=mtreview", "--auth=trust", "--locale=C.UTF-8", "--no-sync")

    def start(self):
        # What was written outlives a crash of the server without fsync, if the machine stays up.
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "--timeout=400", "--log=log", "-o", options)

    def stop(self):
        """As a crash would: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def log(self):
        return (self._folder / "log").read_text()

    def _run(self, program, *args):
        command = [Path(_initdb()).resolve().with_name(program), "--pgdata=data", *args]
        subprocess.run(
            command, cwd=self._folder, user=_OWNER, stdout=subprocess.DEVNULL, check=True
        )


class Redis:
    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""
        self.process = subprocess.Popen(
            ["redis-server", *options], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        while self.process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError("Redis did not start")

    def stop(self):
        """It saves nothing, so the next start is empty."""
        self.process.kill()
        self.process.wait()

    def length(self, queue):
        with redis.Redis.from_url(self.url) as client:
            return client.llen(queue)


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory(prefix="mtreview-server-") as folder:
        server = kind(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


if __name__ == "__main__":
    with running(Postgres) as database, running(Redis) as broker:
        addresses = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | addresses))
