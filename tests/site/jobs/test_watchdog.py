"""Which jobs count as hung, and what becomes of them."""

import subprocess
import sys
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.releases.sites import ROOT, Site, script
from translation.jobs import heartbeats, lifecycle, watchdog
from translation.models import Job

HANGING_WORKER = """
import threading
from datetime import timedelta
from translation.jobs import lifecycle as jobs, watchdog
from tests.site.factories import make_project

watchdog.LOOK_EVERY, watchdog.IDLE = timedelta(seconds=0.05), timedelta(seconds=1)
job = jobs.request(make_project().systems.get(), "retrain")
def wait_for_ever(run):
    threading.Event().wait()
jobs.perform(job.pk, wait_for_ever)
"""
SWEEP = """
import json
from translation.db import clock
from translation.jobs import lifecycle as jobs
from translation.models import Job
jobs.sweep(silent_since=clock.now())
print(json.dumps(Job.objects.values_list("state", "log").get()))
"""


@pytest.fixture
def cpu(monkeypatch):
    """The process's CPU time, which passes only when a test says so."""
    cpu = SimpleNamespace(seconds=0.0)
    clocks = SimpleNamespace(process_time=lambda: cpu.seconds, thread_time=lambda: cpu.seconds)
    monkeypatch.setattr(watchdog, "time", clocks)
    monkeypatch.setattr(watchdog, "_overhead", 0.0)
    return cpu


def time_until_hung(watch, meanwhile, most=timedelta(days=3)):
    for look in range(most // watchdog.LOOK_EVERY):
        meanwhile()
        if watch.is_hung():
            return look * watchdog.LOOK_EVERY
    return None


@pytest.mark.parametrize(
    ("queue", "share", "lasts"),
    [
        ("training", 0, timedelta(minutes=30)),
        ("training", 0.002, timedelta(days=2)),
        ("update", 1, timedelta(hours=2)),
        ("translation", 1, timedelta(minutes=30)),
    ],
)
def test_a_silent_job_may_go_on_only_while_it_computes(cpu, queue, share, lasts):
    def compute():
        cpu.seconds += share * watchdog.LOOK_EVERY.total_seconds()

    assert time_until_hung(watchdog.Watch(queue), compute) == lasts


def test_heartbeats_do_not_pass_for_computing(cpu):
    def write():
        cpu.seconds += 1

    pulse = heartbeats.Pulse(write)

    def beat():  # in a thread, since it closes its connection
        thread = threading.Thread(target=pulse._beat)
        thread.start()
        thread.join()

    assert time_until_hung(watchdog.Watch("training"), beat, timedelta(hours=1)) == watchdog.IDLE


def test_a_job_that_reports_is_never_hung(system, cpu):
    def work(run):
        lasted = time_until_hung(
            watchdog._watch.get(), lambda: run.progress("On."), watchdog.IDLE * 2
        )
        return f"Hung after {lasted}."

    lifecycle.perform(lifecycle.request(system, Job.Kind.TRANSLATE).pk, work)
    assert Job.objects.get().progress == "Hung after None."


def test_a_hung_job_ends_its_worker_and_is_queued_again(tmp_path):
    site = Site(tmp_path / "data")
    site.check("migrate")
    command = [sys.executable, "-c", script(HANGING_WORKER)]
    worker = subprocess.run(
        command, cwd=ROOT, env=site.env, capture_output=True, text=True, timeout=120
    )
    assert worker.returncode == 1 and "in wait_for_ever" in worker.stderr
    state, log = site.evaluate(SWEEP)
    assert state == "queued" and "It hangs" in log
