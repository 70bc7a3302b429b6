import re
import socket

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from feedback.accounts import roles
from mtreview.monitoring import dashboard
from tests.site.factories import make_project
from translation.jobs import heartbeats
from translation.models import Job
from translation.moses.client import Service


def front_page(client):
    return re.sub(r"\s+", " ", strip_tags(client.get("/admin/").text))


def test_a_curator_sees_the_state_with_only_their_own_jobs(
    project, system, logged_in, volunteer, admin_client, monkeypatch
):
    monkeypatch.setattr(dashboard, "probe", lambda url: Service(versions=True))
    roles.grant(project, volunteer, "curator")
    other = make_project("other").systems.get()
    Job.objects.all().delete()
    for each, outcome in [(system, "Ours was promoted."), (other, "Theirs was not.")]:
        each.jobs.create(
            project=each.project,
            kind="retrain",
            state="done",
            finished_at=timezone.now(),
            progress=outcome,
        )
        each.project.jobs.create(kind="train", state="running")
        each.jobs.create(project=each.project, kind="retrain")
        each.project.jobs.create(kind="measure")
    heartbeats.beat("training worker", "scheduler")
    own, everything = front_page(logged_in), front_page(admin_client)
    for text in ("Training Up 1 2 oldest", "Update Down 0 0", "Scheduler Up", "Decoder Up", "Ours"):
        assert text in own
    assert "Theirs" not in own
    assert "Training Up 2 4" in everything and "Theirs was not." in everything
    link = re.search(r'href="([^"]+)">Training', logged_in.get("/admin/").text)[1]
    assert logged_in.get(link).context["cl"].result_count == 4


@pytest.mark.parametrize(("listens", "state"), [(True, "Not answering"), (False, "Down")])
def test_the_page_comes_when_the_decoder_does_not(admin_client, settings, listens, state):
    with socket.socket() as decoder:
        decoder.bind(("127.0.0.1", 0))
        if listens:
            decoder.listen()
        settings.MOSES_URL = f"http://me:hunter2@127.0.0.1:{decoder.getsockname()[1]}/RPC2"
        page = front_page(admin_client)
    assert f"Decoder {state}" in page
    assert "hunter2" not in page


def test_it_is_closed_to_volunteers(logged_in):
    assert "not open to you" in logged_in.get("/admin/", follow=True).text


def test_a_damaged_baseline_is_named(baseline, admin_client):
    assert "Damaged" not in front_page(admin_client)
    baseline.system.versions.update(damage="Put base back.")
    assert "Damaged baseline" in front_page(admin_client)
    assert "Put base back." in front_page(admin_client)
