"""Sites in folders of their own, used through processes of their own."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
_INHERITED = {"SECRET_KEY", "MOSES_URL", "REDIS_URL", "SITE_URL"}


class Site:
    def __init__(self, data, database_url=""):
        self.data = data
        self.env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        self.env |= {
            "DJANGO_SETTINGS_MODULE": "mtreview.settings",
            "MTREVIEW_DATA": str(data),
            "DATABASE_URL": database_url,
        }

    def run(self, *arguments):
        return self._python("manage.py", *map(str, arguments))

    def check(self, *arguments):
        return _output(self.run(*arguments))

    def evaluate(self, code):
        """What the code prints, as JSON."""
        return json.loads(_output(self._python("-c", script(code))) or "null")

    def everything(self):
        return self.evaluate("from tests.releases import contents; contents.print_tables()")

    def work(self):
        return self.evaluate("from tests.releases import contents; contents.print_work()")

    def files(self):
        found = filter(Path.is_file, self.data.rglob("*"))
        own = (file for file in found if file.suffix != ".lock" and "sqlite3" not in file.name)
        files = {str(file.relative_to(self.data)): file.read_bytes() for file in own}
        return {k: v for k, v in files.items() if not k.startswith(("upgrades/", "database"))}

    def install_later_release(self, folder, migration):
        """Adds an app with this migration."""
        (folder / "later/migrations").mkdir(parents=True)
        (folder / "later/migrations/__init__.py").touch()
        (folder / "later/migrations/0001_initial.py").write_text(migration)
        (folder / "later/__init__.py").touch()
        (folder / "later/settings.py").write_text(
            "from mtreview.settings import *\nINSTALLED_APPS += ['later']"
        )
        self.env |= {"PYTHONPATH": str(folder), "DJANGO_SETTINGS_MODULE": "later.settings"}

    def _python(self, *arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=ROOT, env=self.env, capture_output=True, text=True)


def refusal(done):
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]


def script(code):
    return f"import django; django.setup()\n{code}"


def _output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def releases():
    """The oldest first."""
    archives = HERE.glob("*.tar.xz")
    return sorted(archives, key=lambda path: [int(n) for n in path.name.split(".")[:-2]])


def unpack(release, folder):
    """Gives `data`, `backup.zip` and `expected.json` in the folder, and returns the site."""
    with tarfile.open(release) as archive:
        archive.extractall(folder, filter="data")
    return Site(folder / "data")
