"""A site that `mtreview demo` runs, the means to strike it, and what must be true afterwards."""

import json
import os
import signal
import sqlite3
from contextlib import closing, contextmanager

import psycopg2

from tests.faults.gates import Gate
from tests.faults.volunteer import Volunteer
from tests.stack.conftest import stopped, wait_until
from tests.stack.test_loop import ANIMALS, pairs, write_corpus
from translation.engine.storage.checksums import verify

# What tells each process's command line from the others'.
TRAINER, UPDATER, TRANSLATOR = "-Q training", "-Q update", "-Q translation"
WEB, DECODER, SCHEDULER = "gunicorn", "--server", " beat"
# Points for gates.
MODEL_FILE = r"write .*\.partial/domain/.*\.npy"
TRANSLATION_REQUEST = "send .*<methodName>translate"
TIDYING = '^SELECT .* FROM "translation_unsettledimport"'
UNKNOWN_ANIMALS = {
    "Hirvi": "moose",
    "Kettu": "fox",
    "Susi": "wolf",
    "Orava": "squirrel",
    "Ilves": "lynx",
    "Majava": "beaver",
    "Siili": "hedgehog",
    "Poro": "reindeer",
    "Saukko": "otter",
    "Lammas": "sheep",
    "Vuohi": "goat",
    "Kana": "hen",
    "Pöllö": "owl",
    "Hylje": "seal",
}


class Site:
    def __init__(self, shell, postgres, redis):
        self.shell, self.postgres, self.redis = shell, postgres, redis
        self.data = shell.folder / "mtreview-data"
        self.models = self.data / "models"
        self._gates = shell.folder / "gates"
        self._gates.mkdir()
        shell.env["FAULT_GATES"] = str(self._gates)
        self._unused = [pairs({name: english}) for name, english in UNKNOWN_ANIMALS.items()]

    def start(self):
        references = dict(pairs(UNKNOWN_ANIMALS))
        write_corpus(self.shell.folder / "base", pairs(ANIMALS))
        write_corpus(self.shell.folder / "check", self._unused.pop()[:12])
        write_corpus(self.shell.folder / "news", self._unused.pop() + self._unused.pop())
        text = "--corpus", "base", "--sentences", "news.fi", "--held-out", "check"
        self.launcher = self.shell.launch("demo", "--langs", "fi-en", *text)
        self.sql("UPDATE translation_project SET retrain_after = 1000")  # only when a test asks
        # The demo's admin, who is trusted, so that each correction asks for an instant update.
        self.volunteer = Volunteer(self.launcher.url, self.launcher.login, references)
        self.wait_for_jobs()
        self.volunteer.correct(2)
        self.check_recovery()

    def sql(self, query):
        if self.postgres:
            database = psycopg2.connect(self.postgres.url)
        else:
            database = sqlite3.connect(self.data / "db.sqlite3", timeout=60)
        with closing(database), database:
            cursor = database.cursor()
            cursor.execute(query)
            return cursor.fetchall() if cursor.description else None

    def value(self, query):
        return next(iter(self.sql(query)), [None])[0]

    def job(self, kind, column="state"):
        """Of the latest job of this kind."""
        return self.value(
            f"SELECT {column} FROM translation_job WHERE kind = '{kind}' ORDER BY id DESC"
        )

    def serving(self, column="id"):
        return self.value(f"SELECT {column} FROM translation_modelversion WHERE serving")

    def periodic_versions(self):
        checked = "parent_id IS NULL AND baseline_id IS NOT NULL"
        return self.value(f"SELECT count(*) FROM translation_modelversion WHERE {checked}")

    def messages(self, queue):
        if self.redis:
            return self.redis.length(queue)
        return len(list(self.data.glob(f"queue/*.{queue}.msg")))

    def debris(self):
        """What lies in the models' folder although no version has it."""
        found = {path.name for path in self.models.iterdir()}
        return found - {name for (name,) in self.sql("SELECT folder FROM translation_modelversion")}

    def unfinished_model(self):
        """A folder that is being pruned has no version either, for a moment."""
        return self.models / wait_until(lambda: len(found := self.debris()) == 1 and found).pop()

    def retrain(self):
        self.volunteer.act("translation/system", "retrain", 1)

    def add_sentences(self):
        write_corpus(self.shell.folder / "more", self._unused.pop())
        result = self.shell.run("import_sentences", "more.fi", "--project", "fi-en")
        assert result.returncode == 0, result.stderr

    def pid(self, process):
        def found():
            return [pid for pid, args in self.launcher.children().items() if process in args]

        return wait_until(found)[0]

    def kill(self, process):
        pid = self.pid(process)
        os.killpg(pid, signal.SIGKILL)
        wait_until(lambda: pid not in self.launcher.children())

    @contextmanager
    def unsupervised(self):
        """What is killed meanwhile stays dead until the block ends."""
        with stopped(self.launcher.process.pid):
            yield

    @contextmanager
    def gate(self, process, pattern, after=0):
        gate = Gate(self._gates, process, pattern, after)
        try:
            yield gate
        finally:
            gate.open()

    def wait_for_ticks(self, count):
        for _ in range(count):
            with self.gate(SCHEDULER, TIDYING) as gate:
                wait_until(gate.reached)

    def wait_for_jobs(self):
        active = "state IN ('queued', 'running') AND kind != 'domain'"
        wait_until(lambda: not self.sql(f"SELECT 1 FROM translation_job WHERE {active}"))

    def check_recovery(self):
        """Without anyone's help, the site comes to be as it would be without the fault."""
        self.wait_for_jobs()
        wait_until(lambda: self.launcher.down() == [])
        failed = "state = 'failed' AND kind != 'domain'"  # a report may meet a damaged model
        assert self.sql(f"SELECT kind, log FROM translation_job WHERE {failed}") == []
        self._check_reviews()
        self._check_translations()
        verify(self.models / self.serving("folder"), afresh=True)
        learned = json.loads(self.serving("CAST(learned AS text)"))
        assert sorted(learned) == sorted(self.volunteer.corrected)
        wait_until(lambda: not self.debris())

    def _check_reviews(self):
        stored = self.sql("SELECT id, correction FROM feedback_review WHERE step = 'done'")
        assert dict(stored) == self.volunteer.corrected
        assert self.value("SELECT sum(points) FROM feedback_score") == len(stored)
        reviews = "SELECT count(*) FROM feedback_review WHERE translation_id = t.id"
        assert not self.sql(f"SELECT id FROM translation_translation t WHERE claims != ({reviews})")

    def _check_translations(self):
        each = "SELECT count(*) FROM translation_translation WHERE sentence_id = s.id"
        found = f"SELECT DISTINCT status, ({each}) FROM translation_sentence s WHERE NOT held_out"
        assert self.sql(found) == [("active", 1)]
        unseen = "SELECT DISTINCT version_id FROM translation_translation WHERE NOT seen"
        assert self.sql(unseen) == [(self.serving(),)]
