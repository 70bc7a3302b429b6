"""Checks what the neural engine finds on this machine, without loading any of it."""

import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from translation.errors import InputError

_PACKAGES = "torch", "transformers", "sentencepiece", "langcodes"
_DRIVERS = "/dev/nvidiactl", "/dev/dxg"  # NVIDIA's on Linux, and under Windows


def installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def require_installed() -> None:
    if not installed():
        raise InputError(
            "Neural models need the extra `neural`. In mtreview's folder and environment, run "
            "`pip install torch --index-url https://download.pytorch.org/whl/cpu` (unless there "
            "is a GPU), and then `pip install '.[neural]'`."
        )


@cache
def has_gpu() -> bool:
    """Ask torch in a process of its own, since this one may fork, and may never need torch."""
    if not any(Path(driver).exists() for driver in _DRIVERS):
        return False
    question = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    return not subprocess.run([sys.executable, "-c", question], capture_output=True).returncode
