"""Runs `python -m MODULE ARGS…` for as long as the launcher lives.

Standard input is a pipe from the launcher, which the system closes however the launcher ends,
even by SIGKILL. This process leads its own group, so its own children go with it.
"""

import os
import runpy
import signal
import sys
import threading


def _end_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
