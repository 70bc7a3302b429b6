"""The first release's site meets a release with more migrations."""

import json
import os
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

from tests.releases.sites import Site, refusal, releases, unpack

pytestmark = pytest.mark.slow

NEW_TABLE = """
from django.db import migrations, models

class Migration(migrations.Migration):
    operations = [migrations.CreateModel("Novelty", [("id", models.AutoField(primary_key=True))])]
"""
SCHEDULED_EXPIRY = """
from mtreview.celery import app
app.tasks[app.conf.beat_schedule["expiry"]["task"]].apply(throw=True)
"""
DAY = 24 * 60 * 60


@pytest.fixture
def site(tmp_path):
    site = unpack(releases()[0], tmp_path)
    site.install_later_release(tmp_path, NEW_TABLE)
    return site


def dump(site):
    with closing(sqlite3.connect(site.data / "db.sqlite3")) as database:
        return list(database.iterdump())


def assert_is_of_the_first_release(backup, tmp_path):
    with zipfile.ZipFile(backup) as new, zipfile.ZipFile(tmp_path / "backup.zip") as old:
        made, expected = (json.loads(each.read("backup.json")) for each in (new, old))
    assert made.keys() == expected.keys()
    assert (made["migrations"], made["tables"]) == (expected["migrations"], expected["tables"])
    restored = Site(tmp_path / "restored")
    restored.check("restore", backup)
    assert restored.work() == json.loads((tmp_path / "expected.json").read_text("utf-8"))
    assert not (restored.data / "upgrades").exists()


def test_a_backup_of_an_earlier_releases_site_changes_nothing(site, tmp_path):
    before = dump(site)
    site.check("backup", tmp_path / "new.zip")
    assert dump(site) == before
    assert_is_of_the_first_release(tmp_path / "new.zip", tmp_path)


@pytest.mark.parametrize("command", ["migrate", "prepare"])
def test_an_upgrade_first_keeps_a_copy_that_only_its_owner_can_read(site, tmp_path, command):
    done = site.run(command)
    (copy,) = site.data.glob("upgrades/*")
    assert str(copy) in done.stderr and "kept for 7 days" in done.stderr
    assert copy.stat().st_mode & 0o777 == 0o600
    assert any("later_novelty" in statement for statement in dump(site))
    site.check(command)
    assert list(site.data.glob("upgrades/*")) == [copy]
    assert_is_of_the_first_release(copy, tmp_path)


def test_an_upgrade_frees_no_id_of_a_deleted_row(site, tmp_path):
    def last_ids(site):
        with closing(sqlite3.connect(site.data / "db.sqlite3")) as database:
            return dict(database.execute("SELECT name, seq FROM sqlite_sequence"))

    with closing(sqlite3.connect(site.data / "db.sqlite3")) as database, database:
        database.execute("UPDATE sqlite_sequence SET seq = seq + 1000")
    before, restored = last_ids(site), Site(tmp_path / "restored")
    site.check("migrate")
    restored.check("restore", *site.data.glob("upgrades/*"))
    for after in last_ids(site), last_ids(restored):
        own = [table for table in before if table.startswith(("feedback", "translation"))]
        assert [table for table in own if after.get(table, before[table]) < before[table]] == []


def test_the_scheduler_removes_the_copy_after_a_week(site):
    site.check("migrate")
    (copy,) = site.data.glob("upgrades/*")
    for days, kept in (6, True), (8, False):
        os.utime(copy, (time.time() - days * DAY,) * 2)
        site.evaluate(SCHEDULED_EXPIRY)
        assert copy.exists() == kept


def test_nothing_is_migrated_if_the_copy_cannot_be_written(site):
    before = dump(site)
    (site.data / "upgrades").touch()
    assert "nothing was upgraded" in refusal(site.run("prepare"))
    assert dump(site) == before
