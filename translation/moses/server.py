"""Runs the decoder service with a process for each core. They share each model's mapped pages."""

import resource
import socket
from collections.abc import Callable

from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped,unused-ignore]

from translation.errors import InputError
from translation.moses.service import Service

_THREADS = 4  # in each process, so that a long sentence or a slow client holds up no other
_OPEN_FILES = 10_000  # each mapped array keeps a descriptor


def serve(
    service: Service, host: str, port: int, workers: int, progress: Callable[[str], None]
) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _OPEN_FILES:
        ceiling = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, hard))
    progress(f"Listening on http://{host}:{listener.getsockname()[1]}/RPC2")
    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": _THREADS,
        "graceful_timeout": 5,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> Service:
            return service

    Application().run()
