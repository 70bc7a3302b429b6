import io
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.core.management import call_command

from feedback import tasks
from tests.site import factories
from translation.engine.output import Output
from translation.engine.storage.json_files import damaged
from translation.jobs import lifecycle, queues
from translation.models import Job
from translation.moses.client import DecoderUnavailable
from translation.projects import baselines
from translation.systems import decoding
from translation.training import instant
from translation.versions import damage, registry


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


class FakeEngine:
    """Stands in for training and the decoder service, so that a test can make them fail.

    A model is a table of whole sentences. Anything else it translates as "<folder> says <text>".
    tests/stack runs the same jobs on the real engine.
    """

    def __init__(self):
        self.switches_models = True
        self.down_for = 0  # probes
        self.tables = {}
        self.damaged = set()  # names of folders
        self.next_table = {}
        self.adapted = []
        self.made = {}  # by folder, what `adapt` was given
        self.while_adapting = lambda: None
        self.before_translating = lambda text: None

    def probe(self, url):
        if self.down_for:
            self.down_for -= 1
            raise DecoderUnavailable("connection refused")
        return SimpleNamespace(versions=self.switches_models)

    def verify(self, folder, **options):
        if folder.name in self.damaged:
            raise damaged(folder / "table.npy")
        return 0

    def connect(self, url, langs, model):
        name = model.name if self.switches_models else "moses"

        def translate(text):
            self.before_translating(text)
            output = self.tables.get(name, {}).get(text, f"{name} says {text}")
            return Output(output, [])

        return SimpleNamespace(translate=translate, draft=translate)

    def adapt(self, baseline, examples, out, *, progress, **options):
        self.while_adapting()
        out.mkdir()
        self.tables[out.name] = self.next_table
        self.adapted.append((baseline.name, list(examples)))
        self.made[out.name] = SimpleNamespace(examples=list(examples), **options)


@pytest.fixture
def engine(monkeypatch):
    engine = FakeEngine()
    manifest = SimpleNamespace(
        format=1, langs=("fi", "en"), trained_on={"pairs": 10}, outside=False
    )
    monkeypatch.setattr(decoding, "probe", engine.probe)
    monkeypatch.setattr(decoding, "connect", engine.connect)
    monkeypatch.setattr(decoding, "RETRY_SECONDS", 0)
    monkeypatch.setattr(instant, "_rehearse", lambda *args: None)
    for module in (baselines, decoding, registry):
        monkeypatch.setattr(module, "read_manifest", lambda folder: manifest)
    for module in (baselines, damage, decoding):
        monkeypatch.setattr(module, "verify", engine.verify)
    monkeypatch.setattr("translation.engine.adaptation.adapt.adapt", engine.adapt)
    return engine


@pytest.fixture
def baseline(engine, system, settings):
    (settings.MODELS_DIR / "base").mkdir()
    return baselines.install(system.project, settings.MODELS_DIR / "base")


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
