import io

import pytest
from django.core.cache import cache
from django.core.management import call_command

from feedback import tasks
from tests.site import factories, stand_in_engine
from translation.jobs import lifecycle, queues
from translation.models import Job
from translation.projects import baselines
from translation.versions import damage


@pytest.fixture(autouse=True)
def _isolated(db, settings, tmp_path, sent):
    settings.EXPERIMENTS_DIR = tmp_path / "experiments"
    settings.MODELS_DIR = tmp_path / "models"
    settings.MODELS_DIR.mkdir()
    cache.clear()
    damage._in_line.clear()


@pytest.fixture(autouse=True)
def _no_part_of_a_tick_fails(caplog):
    """The tick only logs a failure."""
    yield
    assert [
        each.getMessage() for each in caplog.get_records("call") if each.name == "feedback.tasks"
    ] == []


@pytest.fixture
def sent(monkeypatch):
    """The jobs whose messages are with the broker."""
    sent = []
    monkeypatch.setattr(lifecycle, "send", sent.append)
    monkeypatch.setattr(lifecycle, "SEND_SECONDS", None)
    monkeypatch.setattr(
        queues, "length", lambda queue: sum(job.spec.queue == queue for job in sent)
    )
    return sent


@pytest.fixture
def project():
    return factories.make_project()


@pytest.fixture
def system(project):
    return project.systems.get()


@pytest.fixture
def volunteer():
    return factories.make_volunteer()


@pytest.fixture
def logged_in(client, volunteer):
    client.force_login(volunteer)
    return client


@pytest.fixture
def command():
    def run(*args):
        out = io.StringIO()
        call_command(*map(str, args), stdout=out)
        return out.getvalue()

    return run


@pytest.fixture
def engine(settings):
    return stand_in_engine.register(settings, stand_in_engine.FakeEngine())


@pytest.fixture
def baseline(engine, system):
    return baselines.install(system.project, engine.folder("base"))


@pytest.fixture
def work(sent):
    """Plays scheduler and workers until nothing is queued, and returns the jobs that ran.

    Updates and reports go along with most things, so they are left out of the list.
    """

    def run():
        ran = []
        while tasks.tick() or lifecycle.dispatch() or sent:
            pk = sent.pop(0).pk
            tasks.perform(pk)
            ran.append(Job.objects.get(pk=pk))
        return [job for job in ran if job.kind not in {Job.Kind.UPDATE, Job.Kind.DOMAIN}]

    return run
