"""How soon a trusted correction, and its rejection, change another sentence on the running site."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import MTREVIEW, Command


def run(data: Path, baseline: Path, work: Path) -> None:
    """The site gets a data folder of its own, and the volunteer a process that can see it."""
    env = os.environ | {
        "MTREVIEW_DATA": str(work.resolve() / "site"),
        "DJANGO_SETTINGS_MODULE": "mtreview.settings",
    }
    subprocess.run([*MTREVIEW, "migrate", "--verbosity", "0"], env=env, check=True)
    volunteer: Command = [sys.executable, "-c", _VOLUNTEER, data.resolve(), baseline.resolve()]
    subprocess.run(volunteer, env=env, cwd=Path(__file__).parent.parent, check=True)


_VOLUNTEER = """
import pathlib, sys, django
django.setup()
from benchmarks.learning_site import measure
measure(*map(pathlib.Path, sys.argv[1:]))
"""
