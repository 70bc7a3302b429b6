"""`backup` and `restore` on SQLite, with the latest release's sample site."""

import fcntl
import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest

from mtreview.backups import archive
from tests.releases.sites import Site, refusal, releases, unpack
from translation.errors import InputError

pytestmark = pytest.mark.slow

# A job is under way, one version is of no more use, and pruning comes by in mid-backup.
BUSY_BACKUP = """
import shutil
from datetime import timedelta
from pathlib import Path
from mtreview.backups import saving
from translation.versions import pruning, registry as versions
from translation.models import Job, System

system = System.objects.get(project__slug="news")
running = dict(state="running", attempt=1, sent_at="2026-01-01T00:00Z")
system.jobs.create(project=system.project, kind="retrain", **running)
old = versions.current(system)
spare = shutil.copytree(old.path, old.path.with_name("news-000000000000"))
versions.record(system, spare, verdict="worse", baseline=old.origin)

def meanwhile(message):
    if "models" in message:
        Job.objects.update(state="done")
        system.versions.exclude(baseline=None).update(
            current_since=None, promoted_at=None, serving=False
        )
        pruning.GRACE, pruning.retention.SPARE = timedelta(0), 0
        pruning.discard_replaced()

from tests.releases import contents
contents.print_tables()
saving.save(Path({path!r}), overwrite=False, say=meanwhile)
pruning.discard_replaced()
assert not old.path.exists()
"""
LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("feedback", "__latest__")]
    operations = [migrations.RunSQL("UPDATE feedback_volunteer SET first_name = 'Migrated'")]
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    site, file = unpack(releases()[-1], folder), folder / "busy.zip"
    site.check("migrate")
    files, folders = site.files(), list(site.data.glob("models/*"))
    tables = site.evaluate(BUSY_BACKUP.format(path=str(file)))
    return SimpleNamespace(file=file, files=files, folders=folders, tables=tables)


@pytest.fixture
def target(tmp_path):
    return Site(tmp_path / "data")


def altered(saved, tmp_path, change=lambda manifest: None, members=()):
    copy = tmp_path / "altered.zip"
    with zipfile.ZipFile(saved.file) as source, zipfile.ZipFile(copy, "w") as out:
        contents = {name: source.read(name) for name in source.namelist()} | dict(members)
        change(manifest := json.loads(contents["backup.json"]))
        for name, content in (contents | {"backup.json": json.dumps(manifest)}).items():
            out.writestr(name, content)
    return copy


def test_a_busy_site_comes_back_as_it_was_when_the_backup_began(saved, target):
    assert saved.file.stat().st_mode & 0o777 == 0o600
    target.check("restore", saved.file)
    tables, files = target.everything(), target.files()

    job, stored = tables["translation_job"][-1], tables.pop("translation_modelversion")
    assert (job["state"], job["sent_at"], stored[-1]["folder"]) == ("queued", None, "")
    folders = {version["folder"] for version in stored} - {""}
    assert folders == {path.name for path in target.data.glob("models/*")}
    assert all(version["folder"] for version in stored if version["promoted_at"])
    assert tables.pop("translation_heartbeat") == []
    del tables["translation_job"]
    assert tables == {name: saved.tables[name] for name in tables}

    left_out = {f"models/{path.name}" for path in saved.folders if path.name not in folders}
    assert files == {k: v for k, v in saved.files.items() if not k.startswith(tuple(left_out))}
    copies = list(target.data.glob("models/news-*/baseline/table/pairs.npy"))
    assert len(copies) > 1 and len({copy.stat().st_ino for copy in copies}) == 1
    with zipfile.ZipFile(saved.file) as backup:
        assert sum(name.endswith("baseline/table/pairs.npy") for name in backup.namelist()) == 1

    assert "already has a site's data" in refusal(target.run("restore", saved.file))
    assert target.files() == files


def test_a_later_release_loads_the_rows_before_it_migrates_them(saved, target, tmp_path):
    target.install_later_release(tmp_path, LATER_MIGRATION)
    target.check("restore", saved.file)
    assert {row["first_name"] for row in target.everything()["feedback_volunteer"]} == {"Migrated"}

    target.check("backup", tmp_path / "later.zip")
    earlier = Site(tmp_path / "earlier").run("restore", tmp_path / "later.zip")
    assert "from a later version of mtreview" in refusal(earlier)


def test_a_restore_that_fails_late_leaves_the_empty_site_as_it_was(saved, target, tmp_path):
    assert "there is no site" in refusal(target.run("backup", tmp_path / "none.zip"))
    before = target.files()
    orphaned = altered(saved, tmp_path, members={"database/translation_sentence.jsonl": ""})
    assert "invalid foreign key" in refusal(target.run("restore", orphaned))
    assert target.files() == before
    assert not [*target.data.rglob("*.partial*"), *tmp_path.glob("*none.zip*")]


def test_a_running_site_and_another_sites_key_or_files_are_left_alone(saved, target):
    (target.data / "models/theirs").mkdir(parents=True)
    with (target.data / "launcher.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "already running" in refusal(target.run("restore", saved.file))
    assert "another site's files" in refusal(target.run("restore", saved.file))
    target.env["SECRET_KEY"] = "another key " * 5
    assert "SECRET_KEY is not the backup's" in refusal(target.run("restore", saved.file))


def check(path):
    with archive.checked(path) as (_, manifest):
        return manifest


def test_a_file_that_is_cut_off_or_damaged_anywhere_is_refused(saved, tmp_path):
    whole, bad = saved.file.read_bytes(), tmp_path / "bad.zip"
    with zipfile.ZipFile(saved.file) as backup:
        largest = sorted(backup.infolist(), key=lambda member: member.compress_size)[-10:]
    cuts = [whole[:size] for size in (0, 10, len(whole) // 2, len(whole) - 1)]
    places = [member.header_offset + member.compress_size // 2 for member in largest]
    flips = [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in places]
    for content in (*cuts, *flips):
        bad.write_bytes(content)
        with pytest.raises(InputError, match="cut off or damaged"):
            check(bad)


def test_a_newer_format_is_refused_whatever_it_holds(saved, tmp_path):
    newer = altered(saved, tmp_path, lambda manifest: manifest.update(format=2, tables=None))
    with pytest.raises(InputError, match=r"has backup format 2.*upgrade"):
        check(newer)


@pytest.mark.parametrize(
    "name", ["models/../../x", "/models/x/y", "models//x", "queue/a/b", "models/x"]
)
def test_a_file_that_would_lie_outside_its_folder_is_refused(saved, tmp_path, name):
    member = next(each for each in check(saved.file).files.values() if each.startswith("models/"))
    with pytest.raises(InputError, match="damaged"):
        check(altered(saved, tmp_path, lambda manifest: manifest["files"].update({name: member})))


def test_an_earlier_backup_is_replaced_only_on_request_and_only_by_a_whole_one(saved, tmp_path):
    file = shutil.copy(saved.file, tmp_path / "site.zip")
    with pytest.raises(InputError, match="--overwrite"), archive.create(file, overwrite=False):
        pass
    with pytest.raises(KeyboardInterrupt), archive.create(file, overwrite=True) as out:
        out.writestr("half", "of it")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_bytes() == saved.file.read_bytes()
