import pytest
from django.test import Client

from feedback.models import Volunteer
from tests.site.factories import PASSWORD


def sign_up(client, name, password=PASSWORD):
    data = {"username": name, "password1": password, "password2": password}
    return client.post("/accounts/signup/", data, follow=True)


def log_in(client, password):
    return client.post("/accounts/login/", {"login": "volunteer1", "password": password})


def test_signing_up_logs_in_a_volunteer_with_no_other_rights(client, project):
    assert "Review 10 sentences" in sign_up(client, "volunteer1").text
    assert not Volunteer.objects.get().is_staff


@pytest.mark.parametrize(
    ("name", "password"), [("VOLUNTEER1", PASSWORD), ("admin", PASSWORD), ("new", "password")]
)
def test_a_taken_name_or_a_weak_password_is_refused(client, volunteer, name, password):
    assert "errorlist" in sign_up(client, name, password).text
    assert Volunteer.objects.count() == 1


def test_guessing_a_password_is_cut_short(client, volunteer):
    assert log_in(Client(), PASSWORD).status_code == 302
    for _ in range(5):
        log_in(client, "a wrong guess")
    assert "Too many failed login attempts" in log_in(client, PASSWORD).text


def test_the_admin_uses_the_same_limited_log_in(client):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")


def test_a_stale_form_gets_a_way_back(volunteer):
    response = log_in(Client(enforce_csrf_checks=True), PASSWORD)
    assert response.status_code == 403
    assert "Open the page again" in response.text


def test_pages_allow_only_their_own_scripts(client):
    policy = client.get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
