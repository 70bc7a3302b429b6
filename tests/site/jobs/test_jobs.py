import errno
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone

from feedback import tasks
from translation.db import locks
from translation.errors import InputError
from translation.jobs import heartbeats, lifecycle, retries
from translation.models import Heartbeat, Job

LONG_AGO = timedelta(minutes=5)


@pytest.fixture
def job(system):
    return lifecycle.request(system, Job.Kind.TRANSLATE)


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - LONG_AGO)
    lifecycle.sweep()


def test_requests_for_a_queued_job_share_it(system, job):
    assert lifecycle.request(system, Job.Kind.TRANSLATE) == job
    lifecycle.perform(job.pk, lambda run: "Done.")
    assert Job.objects.get().state == "done"


def test_a_request_during_a_run_leads_to_one_more(system, job):
    def work(run):
        for _ in range(2):
            lifecycle.request(system, Job.Kind.TRANSLATE)
        return "Done."

    lifecycle.perform(job.pk, work)
    assert [each.state for each in Job.objects.order_by("pk")] == ["done", "queued"]


def test_a_message_delivered_twice_runs_once(job):
    runs = []

    def work(run):
        runs.append(run)
        lifecycle.perform(job.pk, work)
        return "Done."

    lifecycle.perform(job.pk, work)
    lifecycle.perform(job.pk, work)
    assert len(runs) == 1


def test_a_job_is_sent_on_commit_without_waiting_for_the_scheduler(
    system, sent, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        job = lifecycle.request(system, Job.Kind.UPDATE)
        assert sent == []
    assert sent == [job]
    lifecycle.dispatch()
    assert sent == [job]


def test_a_job_asked_for_while_the_broker_is_down_is_sent_later(
    system, sent, monkeypatch, django_capture_on_commit_callbacks
):
    with monkeypatch.context() as patch, django_capture_on_commit_callbacks(execute=True):
        patch.setattr(lifecycle, "send", Mock(side_effect=ConnectionError))
        job = lifecycle.request(system, Job.Kind.UPDATE)
    lifecycle.dispatch()
    assert sent == [job]


def test_only_the_latest_routine_jobs_are_kept_and_every_failure(system, job):
    lifecycle.perform(job.pk, lambda run: 1 / 0)
    for _ in range(lifecycle.ROUTINE_KEPT + 3):
        lifecycle.perform(lifecycle.request(system, Job.Kind.TRANSLATE).pk, lambda run: "Done.")
    states = [each.state for each in Job.objects.order_by("pk")]
    assert states == ["failed", *["done"] * lifecycle.ROUTINE_KEPT]


def test_a_lost_message_is_sent_again_but_not_at_once(job, sent):
    lifecycle.dispatch()
    sent.clear()
    lifecycle.dispatch()
    assert sent == []
    Job.objects.update(sent_at=timezone.now() - LONG_AGO)
    lifecycle.dispatch()
    assert sent == [job]


def test_a_message_that_is_still_in_its_queue_is_not_sent_again(job, sent):
    lifecycle.dispatch()
    Job.objects.update(sent_at=timezone.now() - LONG_AGO)
    lifecycle.dispatch()
    assert sent == [job]


def test_a_dead_workers_job_is_queued_again_and_its_claim_is_void(job):
    first = lifecycle.claim(job.pk)
    lifecycle.sweep()
    assert lifecycle.claim(job.pk) is None

    fall_silent()
    second = lifecycle.claim(job.pk)
    assert (first.beat(), second.beat()) == (False, True)
    with pytest.raises(lifecycle.ClaimLostError):
        first.finish(Job.State.DONE, "Too late.")


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    for _ in range(lifecycle.MAX_ATTEMPTS):
        assert lifecycle.claim(job.pk)
        fall_silent()
    job.refresh_from_db()
    assert (job.state, job.progress) == ("failed", "Given up: its worker stopped 3 times.")


@pytest.mark.parametrize(
    ("error", "message"), [(InputError("No model."), "No model."), (KeyError(1), "KeyError: 1")]
)
def test_a_failure_is_recorded_after_the_log_so_far(job, error, message):
    def work(run):
        run.log("Began.")
        raise error

    lifecycle.perform(job.pk, work)
    job.refresh_from_db()
    assert job.state == "failed"
    assert [line.split(" ", 1)[1] for line in job.log.splitlines()] == ["Began.", message]


@pytest.mark.parametrize(
    "error",
    [
        OperationalError("deadlock detected"),
        InterfaceError("connection already closed"),
        OSError(errno.ENOSPC, "No space left on device"),
    ],
)
def test_a_job_is_put_off_for_longer_and_longer_by_what_is_not_its_fault(job, sent, error):
    for seconds in (15, 30, 60, 120):
        lifecycle.perform(job.pk, Mock(side_effect=error))
        job.refresh_from_db()
        assert job.progress.endswith(f"{error.args[-1]}. It is tried again in {seconds} seconds.")
        lifecycle.dispatch()
        assert (sent, lifecycle.claim(job.pk)) == ([], None)
        Job.objects.update(due_at=timezone.now() - LONG_AGO)
    lifecycle.dispatch()
    assert sent == [job]
    lifecycle.claim(job.pk)
    fall_silent()
    assert Job.objects.get().state == "queued"  # retries have not used its attempts up


def test_asking_for_a_job_that_was_put_off_ends_its_wait(system, job):
    lifecycle.perform(job.pk, Mock(side_effect=retries.RetryLaterError("Not yet.")))
    lifecycle.request(system, Job.Kind.TRANSLATE)
    assert lifecycle.claim(job.pk)


@pytest.mark.parametrize(
    "error", [OperationalError("too many SQL variables"), FileNotFoundError(errno.ENOENT, "gone")]
)
def test_what_will_never_pass_fails_the_job(job, error):
    Job.objects.update(setbacks=retries.MOST_DATABASE_RETRIES)
    lifecycle.perform(job.pk, Mock(side_effect=error))
    assert Job.objects.get().state == "failed"


def test_a_job_that_has_concluded_is_not_done_again_after_a_crash(job):
    lifecycle.claim(job.pk).conclude("Recorded.")
    fall_silent()
    assert Job.objects.get().state == "done"


def test_after_a_gap_in_the_ticks_workers_get_time_to_speak(job):
    lifecycle.claim(job.pk)
    tasks.tick()
    Heartbeat.objects.update(at=timezone.now() - LONG_AGO)
    Job.objects.update(heartbeat_at=timezone.now() - LONG_AGO)
    for _ in range(2):
        tasks.tick()
    assert Job.objects.get().state == "running"
    Heartbeat.objects.exclude(name="scheduler").update(at=timezone.now() - LONG_AGO)
    tasks.tick()
    assert Job.objects.get().state == "queued"


def test_a_part_of_the_tick_that_fails_stops_no_other_and_is_logged_once(job, sent, monkeypatch):
    monkeypatch.setattr(tasks.pool, "release_expired", lambda: 1 / 0)
    monkeypatch.setattr(tasks, "logger", Mock())
    for _ in range(2):
        tasks.tick()
    assert (sent, tasks.logger.error.call_count) == ([job], 1)


@pytest.mark.django_db(transaction=True)
def test_a_tick_leaves_out_what_another_is_doing(job, sent):
    def tick():
        tasks.tick()
        connection.close()

    sent.clear()
    Job.objects.update(sent_at=None)
    with ThreadPoolExecutor(1) as other:
        with locks.exclusive("scheduling", wait=True):
            other.submit(tick).result()
        assert sent == []
        other.submit(tick).result()
    assert sent == [job]


@pytest.mark.django_db(transaction=True)
def test_a_long_job_keeps_its_heartbeat_going(job, monkeypatch):
    monkeypatch.setattr(heartbeats, "INTERVAL_SECONDS", 0.01)

    def work(run):
        for _ in range(3000):
            if Job.objects.get().heartbeat_at > run.job.heartbeat_at:
                return "It beat."
            time.sleep(0.01)
        return "It was silent."

    lifecycle.perform(job.pk, work)
    assert Job.objects.get().progress == "It beat."


def test_a_heartbeat_counts_only_while_it_is_recent():
    heartbeats.beat("a")
    assert heartbeats.alive("a")
    assert not heartbeats.alive("a", "b")
    Heartbeat.objects.update(at=timezone.now() - LONG_AGO)
    assert not heartbeats.alive("a")
    heartbeats.beat("a", "b")
    assert heartbeats.alive("a", "b")
