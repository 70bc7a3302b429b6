import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connections

from tests.site.factories import act, make_project
from translation.db import clock, locks
from translation.evaluation import studies
from translation.jobs import lifecycle
from translation.models import Experiment, Job, ModelVersion, OwnFolder, Upload
from translation.projects import baselines
from translation.versions import orphans, pruning, registry, retention

LIST = "translation/modelversion"
NAME = "news-0123456789ab"


@pytest.fixture(autouse=True)
def _at_once(monkeypatch, engine):
    monkeypatch.setattr(pruning, "GRACE", timedelta(0))
    monkeypatch.setattr(retention, "SPARE", 0)


def install(project):
    with registry.new_folder(project.systems.get()) as folder:
        settings.ENGINE.folder(folder)
        return baselines.install(project, folder)


def adapt(baseline, serve=True, **fields):
    with registry.new_folder(baseline.system) as folder:
        settings.ENGINE.folder(folder)
        fields = {"verdict": "no_worse", "baseline": baseline, "learned": [1], **fields}
        version = registry.record(baseline.system, folder, **fields)
    if serve:
        registry.promote(version)
        registry.make_current(version)
        registry.mark_serving(version.system, version)
    return version


@pytest.fixture
def kept(settings):
    def prune():
        pruning.discard_replaced()
        stored = list(ModelVersion.objects.exclude(folder="").order_by("pk"))
        assert {each.path for each in stored} == set(settings.MODELS_DIR.iterdir())
        return stored

    return prune


def test_what_serves_what_it_must_match_and_what_it_rolls_back_to_are_kept(project, kept):
    baseline = install(project)
    first, mark, second, before = (adapt(baseline) for _ in range(4))
    adapt(baseline, serve=False, verdict="worse")
    serving = adapt(baseline, best=mark)
    assert kept() == [baseline, mark, before, serving]
    assert ModelVersion.objects.get(pk=first.pk).learned == [1]

    assert registry.roll_back(baseline.system) == before
    assert kept() == [baseline, mark, before, serving]
    assert registry.roll_back(baseline.system) == mark != second


def test_the_latest_checked_versions_are_spared(project, kept, monkeypatch):
    monkeypatch.setattr(retention, "SPARE", 2)
    baseline = install(project)
    worse = [adapt(baseline, serve=False, verdict="worse") for _ in range(4)]
    assert kept() == [baseline, *worse[2:]]


def test_a_baseline_stays_while_any_project_uses_its_folder(project, kept):
    shared, other = install(project), make_project("other")
    baselines.share(other)
    adapt(install(project))
    assert shared in kept()
    other.delete()
    assert shared not in kept()


def test_a_running_job_a_second_round_and_an_experiment_hold_versions_back(project, system, kept):
    old = install(project)
    compared = adapt(old), adapt(old)
    second_round = studies.start_second_round(*compared)
    studies.start_experiment(experiment := Experiment(system=system, recipes=[], baseline=old))
    loose = adapt(old)
    run = lifecycle.claim(lifecycle.request(system, Job.Kind.RETRAIN).pk)
    new = [baseline := install(project), adapt(baseline)]
    assert kept() == [old, *compared, loose, *new]
    run.finish(Job.State.DONE, "Done.")
    assert kept() == [old, *compared, *new]
    lifecycle.cancel(second_round.job)
    assert kept() == [old, *new]
    lifecycle.cancel(experiment.job)
    assert kept() == new


def test_nothing_goes_within_the_grace_or_during_a_backup(project, kept, monkeypatch):
    worse = adapt(install(project), serve=False)
    monkeypatch.setattr(pruning, "GRACE", timedelta(hours=1))
    assert worse in kept()
    monkeypatch.setattr(pruning, "GRACE", timedelta(0))
    held = locks.exclusive(pruning.LOCK, wait=True)
    with ThreadPoolExecutor(1) as backup:
        backup.submit(lambda: held.__enter__()).result()
        during = kept()
        backup.submit(lambda: held.__exit__(None, None, None)).result()
        backup.submit(connections.close_all).result()
    assert worse in during and worse not in kept()


def test_the_admin_says_that_a_version_is_discarded(project, kept, admin_client):
    baseline = install(project)
    gone = adapt(baseline, serve=False)
    kept()
    assert "has been discarded" in act(admin_client, LIST, "promote", gone).text
    assert "has been discarded" in act(admin_client, LIST, "second_round", baseline, gone).text
    assert "Two versions" in act(admin_client, LIST, "compare", baseline, gone).text
    assert "cannot serve again" in admin_client.get(f"/admin/{LIST}/{gone.pk}/change/").text
    assert registry.basis(baseline.system) == baseline


def test_a_deleted_project_takes_its_models_reports_and_uploads(project, system, kept, settings):
    install(project)
    report = settings.EXPERIMENTS_DIR / "1-0123456789ab"
    report.mkdir(parents=True)
    studies.start_experiment(Experiment(system=system, recipes=[], folder=report.name))
    upload = Upload.objects.create(project=project, file=ContentFile(b"Text.", "news.txt")).file
    assert kept() and report.exists() and upload.storage.exists(upload.name)
    project.delete()
    assert not (kept() or report.exists() or upload.storage.exists(upload.name))
    assert not OwnFolder.objects.exists()


def written(folder):
    time.sleep(0.02)  # more than the step of the file system's clock
    folder.mkdir()
    (folder / "table.npy").touch()
    time.sleep(0.02)
    return folder


def test_what_a_user_or_a_command_put_there_stays(project, settings, monkeypatch):
    for name in "mine", "fi-en-0123456789ab":
        baselines.install(project, settings.ENGINE.folder(name))
    adapt(install(project))
    written(settings.MODELS_DIR / NAME)  # as if of another database
    scratch = [written(settings.MODELS_DIR / f".{name}.01234567.partial") for name in (NAME, "new")]
    before = set(settings.MODELS_DIR.iterdir())
    pruning.discard_replaced()
    assert set(settings.MODELS_DIR.iterdir()) == before
    monkeypatch.setattr(orphans, "ABANDONED", timedelta(0))
    pruning.discard_replaced()
    assert set(settings.MODELS_DIR.iterdir()) == before - set(scratch)


@pytest.mark.parametrize("name", [NAME, f".{NAME}.01234567.partial"])
def test_a_killed_attempts_folder_goes_but_not_that_of_the_next(system, settings, name):
    job = lifecycle.claim(lifecycle.request(system, Job.Kind.RETRAIN).pk).job
    left = written(settings.MODELS_DIR / name)
    pruning.discard_replaced()
    assert left.exists()

    lifecycle.sweep(silent_since=clock.now())
    lifecycle.claim(job.pk)
    live = written(settings.MODELS_DIR / name.replace("ab", "cd"))
    pruning.discard_replaced()
    assert list(settings.MODELS_DIR.iterdir()) == [live]
