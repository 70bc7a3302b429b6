"""Child processes that are started again when they die, and that end with their parent."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from translation.errors import InputError

GRACE_SECONDS = 3.0
CODE_ROOT = Path(__file__).resolve().parents[2]


class Child:
    """One Python module, run in a process group of its own."""

    def __init__(
        self, args: Sequence[str], env: dict[str, str], cwd: Path, fds: Sequence[int] = ()
    ) -> None:
        self._args, self._env, self._cwd, self._fds = args, env, cwd, fds
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mtreview.launcher.child", *self._args],
            env={**os.environ, **self._env, "PYTHONPATH": _import_path()},
            cwd=self._cwd,
            stdin=subprocess.PIPE,
            pass_fds=self._fds,
            process_group=0,  # not a session, between which Linux may ignore niceness
        )

    def send(self, signal_number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
            os.killpg(self.process.pid, signal_number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.process.communicate()  # closes the pipe, and waits


class Supervisor:
    """Keeps children running. They run in `home`, as they import from their working folder."""

    def __init__(self, home: Path, env: dict[str, str], say: Callable[[str], None]) -> None:
        self._home, self._env, self._say = home, env, say
        self._children: dict[str, Child] = {}

    def start(self, name: str, *args: str, fds: Sequence[int] = ()) -> None:
        self._children[name] = Child(args, self._env, self._home, fds)

    def run(self, name: str, *args: str) -> None:
        """Run a child to its end, in the user's folder."""
        self._children[name] = Child(args, self._env, Path.cwd())
        status = self._children[name].process.wait()
        self._children.pop(name).kill()
        if status:
            raise InputError(f"{name} failed")

    def require_all(self) -> None:
        for name, child in self._children.items():
            if child.process.poll() is not None:
                raise InputError(f"the {name} stopped while starting; its message is above")

    def revive(self) -> None:
        for name, child in self._children.items():
            if (status := child.process.poll()) is not None:
                self._say(f"The {name} stopped with status {status}. Starting it again.")
                child.kill()
                child.start()

    def stop(self) -> None:
        """Stop every child, with a few seconds' grace so that requests under way are answered."""
        for child in self._children.values():
            child.send(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()


def _import_path() -> str:
    """Return a PYTHONPATH with which children also find a checkout that is not installed."""
    known = [os.environ.get("PYTHONPATH", "")]
    if (CODE_ROOT / "manage.py").exists():
        known.insert(0, str(CODE_ROOT))
    return os.pathsep.join(filter(None, known))
