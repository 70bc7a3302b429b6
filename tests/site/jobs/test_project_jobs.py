"""Jobs that belong to a whole project, and to none of its systems."""

import pytest
from django.db import IntegrityError

from tests.site.factories import make_project
from translation.jobs import lifecycle
from translation.models import Job
from translation.models.job_kinds import QUEUES, SPECS


def test_every_kind_is_described_and_has_a_worker():
    assert set(SPECS) == set(Job.Kind)
    assert {spec.queue for spec in SPECS.values()} == set(QUEUES)


def test_overlapping_requests_share_one_job_in_each_project(project, sent):
    other = make_project("other")
    job = lifecycle.request(project, Job.Kind.ORDER)
    assert (job.project, job.system) == (project, None)
    assert lifecycle.request(project, Job.Kind.ORDER) == job
    assert lifecycle.request(other, Job.Kind.ORDER) != job
    with pytest.raises(IntegrityError):
        project.jobs.create(kind=Job.Kind.ORDER)


def test_a_request_during_a_run_brings_one_more(project, sent):
    def work(run):
        lifecycle.request(run.project, Job.Kind.ORDER)
        return "Done."

    lifecycle.perform(lifecycle.request(project, Job.Kind.ORDER).pk, work)
    jobs = project.jobs.filter(kind=Job.Kind.ORDER).order_by("pk")
    assert list(jobs.values_list("state", "system")) == [("done", None), ("queued", None)]


def test_a_waiting_import_makes_no_job_give_way(project, system, sent):
    lifecycle.create(project, Job.Kind.IMPORT)
    run = lifecycle.claim(lifecycle.request(system, Job.Kind.TRANSLATE).pk)
    run.give_way()
    assert Job.objects.get(pk=run.job.pk).state == "running"


def test_the_admin_shows_a_job_that_has_no_system(project, admin_client, sent):
    job = lifecycle.create(project, Job.Kind.IMPORT)
    assert f">{project}</td>" in admin_client.get("/admin/translation/job/").text
    assert str(job) in admin_client.get(f"/admin/translation/job/{job.pk}/change/").text
