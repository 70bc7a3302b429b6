"""The whole site on one machine: web server, four workers, scheduler and decoder."""

import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection

from mtreview import ownership
from mtreview.launcher.supervisor import Supervisor
from translation.db import clock, locks
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Heartbeat, Project
from translation.models.job_kinds import QUEUES
from translation.projects import curation

LOOPBACK = "127.0.0.1"
CELERY = ("celery", "--quiet", "--app", "mtreview.celery")
WORKER = (*CELERY, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat")
THREADS = {"translation": 8, "services": 16}  # for the queues whose jobs mostly wait
# Has glibc give freed memory back. A neural model otherwise costs twice as much, in every process.
MALLOC = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": "4194304",
    "MALLOC_TRIM_THRESHOLD_": "8388608",
}
# Long enough for the decoder to compile its kernels on a slow machine.
PATIENCE_SECONDS = 180


class Site:
    def __init__(self, listener: socket.socket, say: Callable[[str], None]) -> None:
        self._listener, self._say = listener, say
        host, self._port = listener.getsockname()[:2]
        self._host = LOOPBACK if host == "0.0.0.0" else host
        self.url = (settings.SITE_URL or f"http://{self._host}:{self._port}").rstrip("/") + "/"
        self._decoder_url = settings.EXTERNAL_MOSES_URL or f"http://{LOOPBACK}:{_free_port()}/RPC2"
        self.children = Supervisor(
            settings.DATA_DIR,
            {
                "MTREVIEW_DATA": str(settings.DATA_DIR),
                "MOSES_URL": self._decoder_url,
                # Unset for this machine alone, where those who sign up are no strangers.
                "SITE_URL": self.url if settings.SITE_URL or self._host != LOOPBACK else "",
                "CELERY_SKIP_CHECKS": "1",
                **MALLOC,
                "PYTHONWARNINGS": "ignore:You're running the worker",  # as root; said once below
            },
            say,
        )

    def start_decoder(self) -> None:
        if not settings.EXTERNAL_MOSES_URL:
            port = str(urlsplit(self._decoder_url).port)
            server = ("--server", "--server-port", port, "--models", str(settings.MODELS_DIR))
            self.children.start("decoder", "mtreview", "moses", *server)

    def start(self) -> None:
        """Start the web server, the workers and the scheduler, and return when all of them work."""
        if os.geteuid() == 0:
            self._say("Warning: running as root. A public site should have a user of its own.")
        resume_work()
        fd = self._listener.fileno()
        self.children.start(
            "web server",
            *("gunicorn", "mtreview.wsgi", "--bind", f"fd://{fd}", "--preload"),
            *("--workers", "4", "--threads", "4", "--log-level", "warning", "--no-control-socket"),
            fds=[fd],
        )
        for queue in QUEUES:
            pool = ("threads", "-c", str(THREADS[queue])) if queue in THREADS else ("solo",)
            self.children.start(f"{queue} worker", *WORKER, "-Q", queue, "-P", *pool)
        self.children.start("scheduler", *CELERY, "beat")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._healthy():
            self.children.require_all()
            if time.monotonic() > deadline:
                self._say(f"Not every part works yet: see {self.url}healthz")
                return
            time.sleep(0.25)

    def keep_running(self) -> None:
        connection.close()
        while True:
            time.sleep(1)
            self.children.revive()

    def _healthy(self) -> bool:
        with closing(HTTPConnection(self._host, self._port, timeout=10)) as web:
            try:
                web.request("GET", "/healthz", headers={"Host": "localhost"})
                return web.getresponse().status == 200
            except OSError:
                return False


@contextmanager
def launch(host: str, port: int, say: Callable[[str], None]) -> Iterator[Site]:
    """Take the data folder and the port before any slow work, and stop every child at the end."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    with only_launcher(), _listen(host, port) as listener:
        site = Site(listener, say)
        try:
            # First, so that it compiles its kernels while other things are set up.
            site.start_decoder()
            yield site
        except KeyboardInterrupt:
            say("Stopping.")
        finally:
            site.children.stop()


@contextmanager
def only_launcher() -> Iterator[None]:
    with locks.on_file("launcher", wait=False) as ours:
        if not ours:
            raise InputError(
                f"mtreview is already running on {settings.DATA_DIR}; "
                "stop it, or set MTREVIEW_DATA to another folder"
            )
        yield


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        reason = str(error).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}:{port}: {reason}; try another --port") from error


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def resume_work() -> None:
    if Project.objects.exists():  # until then the folder has nothing to lose
        ownership.claim()
    if not settings.REDIS_URL:
        # With the folder as broker all workers are ours, so what the last ones left is stale.
        Heartbeat.objects.filter(name__regex="^scheduler| worker$").delete()
        lifecycle.sweep(silent_since=clock.now())
    for project in Project.objects.filter(systems__isnull=False).distinct():
        curation.request_translations(project)  # the decoder may be a different one now
