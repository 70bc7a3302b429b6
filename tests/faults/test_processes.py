"""A worker, the decoder or the web server is killed, or there are two of something."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from mtreview.launcher.local_site import CELERY, WORKER
from tests.conftest import ROOT
from tests.faults.running_site import (
    DECODER,
    MODEL_FILE,
    SCHEDULER,
    TIDYING,
    TRAINER,
    TRANSLATION_REQUEST,
    TRANSLATOR,
    UPDATER,
    WEB,
)
from tests.stack.conftest import wait_until

UNTRANSLATED = """SELECT count(*) FROM translation_sentence WHERE NOT held_out
    AND id NOT IN (SELECT sentence_id FROM translation_translation)"""


@pytest.mark.parametrize(
    ("point", "ending"),
    [(MODEL_FILE, ".partial"), ('INSERT INTO "translation_modelversion"', "")],
    ids=["writing", "recording"],
)
def test_a_training_whose_worker_is_killed_is_done_again_and_makes_one_version(site, point, ending):
    versions, serving = site.periodic_versions(), site.serving()
    with site.gate(TRAINER, point) as gate:
        site.retrain()
        wait_until(gate.reached)
        unfinished = site.unfinished_model()
        site.kill(TRAINER)
    assert unfinished.suffix == ending
    assert (site.periodic_versions(), site.serving()) == (versions, serving)
    site.check_recovery()
    assert "Its worker stopped" in site.job("retrain", "log")
    assert site.periodic_versions() == versions + 1


def test_a_translation_job_whose_worker_is_killed_goes_on_where_it_was(site):
    with site.gate(TRANSLATOR, 'INSERT INTO "translation_translation"', after=10) as gate:
        site.add_sentences()
        wait_until(gate.reached)
        site.kill(TRANSLATOR)
    assert site.value(UNTRANSLATED) == 20
    site.check_recovery()
    assert "Its worker stopped" in site.job("translate", "log")
    assert site.job("translate", "progress").startswith("Translated 20 sentences")


def test_a_job_waits_for_a_killed_decoder_and_blames_no_sentence(site):
    with site.unsupervised():
        with site.gate(TRANSLATOR, TRANSLATION_REQUEST, after=10) as gate:
            site.add_sentences()
            wait_until(gate.reached)
            site.kill(DECODER)
        wait_until(lambda: "Waiting for the decoder" in site.job("translate", "progress"))
        assert 0 < site.value(UNTRANSLATED) < 30
        site.volunteer.correct(2)
        assert "decoder" in site.launcher.down()
    site.check_recovery()


def test_volunteers_work_while_every_worker_is_dead_and_no_messages_pile_up(site):
    with site.unsupervised():
        for worker in (TRANSLATOR, UPDATER, TRAINER):
            site.kill(worker)
        site.volunteer.correct(3)
        wait_until(lambda: "worker" in site.launcher.down())
        assert site.job("update") == "queued"
        # The first may have been sent a second time, if it seemed slow to go.
        assert site.messages("update") in {1, 2}
        assert site.messages("translation") == 0
    site.check_recovery()


@pytest.mark.parametrize(
    ("point", "stored"),
    [('UPDATE "feedback_round"', False), ("reply POST /rounds/", True)],
    ids=["before the commit", "after the commit"],
)
def test_a_correction_that_is_sent_again_after_the_web_server_died_counts_once(site, point, stored):
    address, fields = site.volunteer.rate()
    with site.gate(WEB, point) as gate, ThreadPoolExecutor() as browser:
        sending = browser.submit(site.volunteer.send, address, fields)
        wait_until(gate.reached)
        site.kill(WEB)
        assert isinstance(sending.exception(), httpx.TransportError)
    step = site.value(f"SELECT step FROM feedback_review WHERE id = {fields['review']}")
    assert step == ("done" if stored else "correction")
    points = site.value("SELECT sum(points) FROM feedback_score")
    assert points == len(site.volunteer.corrected) + stored
    site.volunteer.send(address, fields)
    site.check_recovery()


@contextmanager
def another(site, *args):
    """A second process like one of the launcher's, as if on another machine."""
    decoder = site.launcher.children()[site.pid(DECODER)].split()
    port = decoder[decoder.index("--server-port") + 1]
    own = {"MOSES_URL": f"http://127.0.0.1:{port}/RPC2", "PYTHONPATH": str(ROOT)}
    with site.launcher.log.open("a") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", *args],
            cwd=site.shell.folder,
            env=site.shell.env | own,
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def test_two_schedulers_and_two_trainers_run_one_retraining_at_a_time(site):
    versions = site.periodic_versions()
    retrainings = "SELECT state FROM translation_job WHERE kind = 'retrain' ORDER BY id"
    earlier = len(site.sql(retrainings))
    with (
        site.gate("--pidfile=", TIDYING) as second_scheduler,
        another(site, *CELERY, "beat", "--pidfile="),
        another(site, *WORKER, "-Q", "training", "-P", "solo"),
        site.gate(TRAINER, "receive retrain") as slow,
        site.gate(TRAINER, MODEL_FILE) as training,
    ):
        wait_until(second_scheduler.reached)
        second_scheduler.open()
        # Both schedulers find a retraining due. One trainer is slow to claim it, so both get it.
        site.volunteer.correct()
        site.sql("UPDATE translation_project SET retrain_after = 1")
        assert wait_until(slow.reached)[0] != wait_until(training.reached)[0]
        site.sql("UPDATE translation_project SET retrain_after = 1000")
        slow.open()
        # Two curators ask for another at the same moment.
        with ThreadPoolExecutor() as curators:
            list(curators.map(lambda _: site.retrain(), range(2)))
        site.wait_for_ticks(4)
        assert site.sql(retrainings)[earlier:] == [("running",)]
        assert site.job("retrain", "attempt") == 1
        training.open()
        site.wait_for_jobs()
    site.check_recovery()
    assert site.sql(retrainings)[earlier:] == [("done",), ("done",)]
    assert site.periodic_versions() == versions + 2


def test_a_scheduler_that_is_stuck_tidying_up_still_schedules(site):
    beat = "SELECT at FROM translation_heartbeat WHERE name = 'scheduler'"
    with site.gate(SCHEDULER, TIDYING) as gate:
        wait_until(gate.reached)
        last = site.value(beat)
        wait_until(lambda: site.value(beat) != last)
    site.check_recovery()
