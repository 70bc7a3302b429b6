"""Decoder servers for tests, as real processes."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from translation.moses.client import DecoderUnavailable, probe


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(*command, cwd=None):
    """Yields the address of a server that takes --server-port, once it answers."""
    port = free_port()
    url = f"http://127.0.0.1:{port}/RPC2"
    arguments = [*map(str, command), "--server", "--server-port", str(port)]
    process = subprocess.Popen(
        arguments, cwd=cwd, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        deadline = time.monotonic() + 240
        while not _answers(url):
            assert process.poll() is None, "the server stopped"
            assert time.monotonic() < deadline, "the server never answered"
            time.sleep(0.05)
        yield url
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(url):
    try:
        return bool(probe(url))
    except DecoderUnavailable:
        return False


def only_loopback():
    """Real Moses listens on every interface, so it may start only where there is no other."""
    return Path("/proc/net").exists() and [name for _, name in socket.if_nameindex()] == ["lo"]
