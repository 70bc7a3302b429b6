"""Runs a function in a process of its own, so that torch's memory is given back afterwards."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from translation.engine.neural.requirements import require_installed
from translation.errors import InputError

_ROOT = Path(__file__).resolve().parents[3]
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


def call(function: str, *arguments: Any, progress: Callable[[str], None]) -> Any:
    """Call a function of the neural engine, by name, with the arguments and then `progress`."""
    require_installed()
    command, pipe = [sys.executable, "-P", "-c", _START, str(_ROOT)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as child:
        assert child.stdin
        assert child.stdout
        try:
            with suppress(EOFError, BrokenPipeError):
                pickle.dump((function, arguments), child.stdin)
                child.stdin.flush()
                while (message := pickle.load(child.stdout))[0] == "progress":
                    progress(message[1])
                if message[0] == "error":
                    raise message[1]
                return message[1]
            status = child.wait()
        finally:
            child.kill()
    if status < 0:
        raise InputError(f"Its process was killed (signal {-status}), perhaps for lack of memory.")
    raise RuntimeError(f"{function} failed. Its traceback is above.")


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # for what libraries print
    function, arguments = pickle.load(sys.stdin.buffer)

    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def send(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    threading.Thread(target=leave_with_parent, daemon=True).start()
    try:
        own = resolve_name(f"{__package__}.{function}")
        send("result", own(*arguments, lambda message: send("progress", message)))
    except (InputError, OSError) as error:
        send("error", error)
    except KeyboardInterrupt:
        pass
