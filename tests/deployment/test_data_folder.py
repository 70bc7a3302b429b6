"""Every kind of process refuses a data folder that belongs to another database."""

import subprocess
import sys

import pytest

from tests.releases.sites import ROOT, Site

CELERY = "-m", "celery", "--app", "mtreview.celery"


@pytest.mark.parametrize(
    "command",
    [
        ("manage.py", "serve", "--port", "0"),
        ("-c", "import mtreview.wsgi"),
        (*CELERY, "worker", "-P", "solo"),
        (*CELERY, "beat"),
    ],
    ids=["serve", "web", "worker", "scheduler"],
)
def test_sqlite_is_not_started_in_the_folder_of_a_site_on_postgresql(tmp_path, command):
    (tmp_path / "database").write_text("the PostgreSQL database mtreview\n")
    env = Site(tmp_path).env
    done = subprocess.run(
        [sys.executable, *command], cwd=ROOT, env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    assert "belongs to the site in the PostgreSQL database mtreview" in done.stderr


def test_sqlite_overwrites_what_is_deleted(tmp_path):
    code = """
from django.db import connection
print(connection.cursor().execute("PRAGMA secure_delete").fetchone()[0])"""
    assert Site(tmp_path).evaluate(code) == 1
