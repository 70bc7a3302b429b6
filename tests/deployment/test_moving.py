"""Backups to and from PostgreSQL."""

import json
import os
import subprocess
import sys
import zipfile
from contextlib import closing

import psycopg2
import pytest

from tests.releases.sites import ROOT, Site, refusal, releases, script, unpack
from tests.stack.conftest import own_database as own_database

NEXT_NUMBER = """
from feedback.models import Volunteer
print(Volunteer.objects.create(username="next").pk)
"""
# Each transaction adds a row to a table that is saved early, and to one that is saved late.
WRITER = """
import itertools
from django.db import transaction
from feedback.models import Comment
from translation.models import DictionaryEntry

for number in itertools.count():
    with transaction.atomic():
        Comment.objects.create(volunteer_id=1, text="meanwhile")
        DictionaryEntry.objects.create(project_id=1, headword="meanwhile", translation=number)
    if number == 0:
        print("writing", flush=True)
"""
# It goes on from each table only when the writer has, so a writer that waits would hang it.
SLOW_BACKUP = """
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from feedback.models import Comment
from mtreview.backups import rows, saving

dump, outside = rows.dump, ThreadPoolExecutor(1)

def after_more_writes(*arguments):
    deadline, before = time.monotonic() + 60, outside.submit(Comment.objects.count).result()
    while outside.submit(Comment.objects.count).result() == before:
        assert time.monotonic() < deadline, "the writer is blocked"
    return dump(*arguments)

rows.dump = after_more_writes
saving.save(Path({path!r}), overwrite=False, say=len)
"""
# Leaves the database as the backup's own release had it.
UNMIGRATED = """
from pathlib import Path
from mtreview.backups import restoring

restoring.call_command = restoring._resume = lambda *_, **__: None
restoring.restore(Path({path!r}), say=len)
"""

pytestmark = pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="needs DATABASE_URL")


def test_a_site_moves_to_postgresql_and_back_with_every_value(tmp_path, own_database):
    embedded = unpack(releases()[-1], tmp_path)
    embedded.check("migrate")
    embedded.evaluate("from tests.releases import sample_site; sample_site.fill_empty_tables()")
    tables = embedded.everything()
    assert all(tables.values())
    embedded.check("backup", tmp_path / "sqlite.zip")

    # In the same data folder, and into tables that a first start has made.
    deployed, back = Site(embedded.data, own_database), Site(tmp_path / "back")
    deployed.check("migrate")
    schema = _schema(own_database)
    deployed.check("restore", tmp_path / "sqlite.zip")
    assert _schema(own_database) == schema
    deployed.check("backup", tmp_path / "postgresql.zip")
    back.check("restore", tmp_path / "postgresql.zip")

    # These two are all that a restore changes, since no job is under way.
    with zipfile.ZipFile(tmp_path / "sqlite.zip") as backup:
        kept = json.loads(backup.read("backup.json"))["models"]
    for version in tables["translation_modelversion"]:
        if version["folder"] not in kept:
            version.update(folder="", learned=[])
    tables["translation_heartbeat"] = []
    number = embedded.evaluate(NEXT_NUMBER)
    assert number > tables["feedback_volunteer"][-1]["id"] + 1  # the last account was deleted
    for site in deployed, back:
        assert site.everything() == tables
        assert site.evaluate(NEXT_NUMBER) == number


@pytest.mark.parametrize("release", releases(), ids=lambda path: path.name)
@pytest.mark.parametrize("in_place", [False, True])
def test_a_release_keeps_its_work_on_postgresql(release, in_place, tmp_path, own_database):
    unpack(release, tmp_path)
    site = Site(tmp_path / "deployed", own_database)
    if in_place:
        site.data.mkdir()
        site.env["SECRET_KEY"] = (tmp_path / "data/secret-key").read_text().strip()
        site.evaluate(UNMIGRATED.format(path=str(tmp_path / "backup.zip")))
        assert "Applying translation.0002" in site.check("migrate")
    else:
        site.check("restore", tmp_path / "backup.zip")
    assert site.work() == json.loads((tmp_path / "expected.json").read_text("utf-8"))


def test_the_database_that_a_site_has_left_cannot_use_its_folder(tmp_path, own_database):
    embedded = unpack(releases()[-1], tmp_path)
    embedded.check("prepare")
    deployed = Site(embedded.data, own_database)
    assert "belongs to the site in SQLite" in refusal(deployed.run("prepare"))
    deployed.check("restore", tmp_path / "backup.zip")
    deployed.check("prepare")
    for command in ["prepare"], ["migrate"], ["backup", tmp_path / "stale.zip"]:
        assert "belongs to the site in the PostgreSQL" in refusal(embedded.run(*command))


def _schema(url):
    with closing(psycopg2.connect(url)) as database, database.cursor() as cursor:
        cursor.execute(
            "SELECT indexdef FROM pg_indexes UNION ALL "
            "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint"
        )
        # PostgreSQL respells a condition each time that it reads it.
        found = (text.partition(" WHERE ")[:2] for (text,) in cursor.fetchall())
        return sorted(each for each in found if "pg_toast" not in each[0])


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_backup_holds_one_moment_and_blocks_no_writer(tmp_path, own_database, database):
    unpack(releases()[-1], tmp_path)
    site = Site(tmp_path / "busy", own_database if database == "PostgreSQL" else "")
    site.check("restore", tmp_path / "backup.zip")
    command = [sys.executable, "-c", script(WRITER)]
    with subprocess.Popen(command, cwd=ROOT, env=site.env, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline()
            site.evaluate(SLOW_BACKUP.format(path=str(tmp_path / "busy.zip")))
            assert writer.poll() is None
        finally:
            writer.kill()
    with zipfile.ZipFile(tmp_path / "busy.zip") as backup:
        comments, entries = (
            backup.read(f"database/{table}.jsonl").count(b"meanwhile")
            for table in ("feedback_comment", "translation_dictionaryentry")
        )
    assert comments == entries > 0


def test_a_database_in_use_is_refused_and_a_failure_is_rolled_back(tmp_path, own_database):
    unpack(releases()[-1], tmp_path)
    site, empty = Site(tmp_path / "new", own_database), _schema(own_database)
    with closing(psycopg2.connect(own_database)):
        assert "in use" in site.run("restore", tmp_path / "backup.zip").stderr
    files, orphaned = site.files(), tmp_path / "orphaned.zip"
    with zipfile.ZipFile(tmp_path / "backup.zip") as source, zipfile.ZipFile(orphaned, "w") as out:
        for name in source.namelist():
            out.writestr(name, "" if "translation_sentence" in name else source.read(name))
    assert "violates foreign key" in site.run("restore", orphaned).stderr.splitlines()[-1]
    assert (_schema(own_database), site.files()) == (empty, files)
