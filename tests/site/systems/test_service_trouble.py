"""A service fails when a page asks it, and no job has seen that."""

import pytest
from django.utils import timezone

from mtreview import celery
from tests.site.admin.test_dashboard import front_page
from tests.site.systems.test_outside_systems import ADMIN
from tests.site.systems.test_outside_systems import add as add
from tests.site.systems.test_outside_systems import project as project
from tests.site.systems.test_outside_systems import server as server
from tests.stand_in import KEY_VARIABLE
from translation.models import System

TEXT = "Salainen kirje."
FAILURES = {
    "does not accept the key": (401, {"error": f"No access for {TEXT}"}),
    "asks for a pause": (429, {}, {"Retry-After": "3600"}),
    "is failing": (500, {"error": f"Could not translate {TEXT}"}),
}


@pytest.fixture
def translate(admin_client):
    return lambda: admin_client.post("/api/projects/news/translate/", {"text": TEXT}).status_code


@pytest.fixture(params=FAILURES)
def failure(request, add, server, work, translate):
    add()
    work()
    server.intercept = lambda _: FAILURES[request.param]
    assert translate() == 503
    return request.param


def test_the_admin_shows_it_without_the_visitors_text(failure, admin_client, server, translate):
    system = System.objects.get(kind="chat")
    for page in front_page(admin_client), admin_client.get(f"{ADMIN}/{system.pk}/change/").text:
        assert failure in page and "Salainen" not in page
    assert (translate(), server.asked) == (503, [TEXT])


@pytest.mark.parametrize("remedy", ["saving", "a restart"])
def test_the_pause_can_be_ended(failure, remedy, admin_client, server, translate):
    server.intercept = lambda _: None
    if remedy == "saving":
        form = {"name": "chat", "service": "chat", "model_name": "small", "learning": "auto"}
        form |= {"address": server.url, "key_variable": KEY_VARIABLE}
        admin_client.post(f"{ADMIN}/{System.objects.get(kind='chat').pk}/change/", form)
    else:
        celery._greet.__wrapped__(frozenset({"services"}))
    assert translate() == 200


def test_it_is_shown_until_the_service_has_answered_again(
    failure, admin_client, server, work, translate
):
    System.objects.update(due_at=timezone.now())
    work()
    assert failure in front_page(admin_client)
    server.intercept = lambda _: None
    System.objects.update(due_at=timezone.now())
    work()
    assert failure not in front_page(admin_client)
    assert translate() == 200
