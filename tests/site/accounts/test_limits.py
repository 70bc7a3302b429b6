from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.test import Client

from feedback.accounts import login_throttle, password_hashing, personal_data
from feedback.models.limits import Bucket
from feedback.throttling import rate_limits
from tests.site.factories import PASSWORD, make_volunteer

LOCKED = "Too many failed login attempts"


def log_in(client, password=PASSWORD, name="volunteer1"):
    return client.post("/accounts/login/", {"login": name, "password": password})


def at(address):
    return Client(REMOTE_ADDR=address)


def drain(limit, who):
    with pytest.raises(rate_limits.ExceededError):
        while True:
            limit.spend(who)
    Bucket.objects.update(full_at=F("full_at") + timedelta(minutes=1))  # however slow the test is


def test_a_classroom_behind_one_address_gets_in_despite_mistakes(settings, monkeypatch):
    for name in ("ADDRESS", "SITE"):  # whose turns would only make the test slow
        monkeypatch.setattr(
            password_hashing, name, rate_limits.Limit(name, 10**6, timedelta(seconds=1))
        )
    settings.EMAIL_URL = "smtp://localhost"
    client = Client()
    for number in range(100):
        name = f"pupil{number}"
        form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
        client.post("/accounts/signup/", {**form, "password2": "a slip"})
        assert client.post("/accounts/signup/", form).status_code == 302
        client.cookies.clear()
        log_in(client, "a slip", name)
        assert client.post("/accounts/reset/", {"email": f"{name}@example.org"}).status_code == 302
        assert log_in(client, name=name).status_code == 302
        client.cookies.clear()


@pytest.mark.parametrize(
    ("limit", "path"),
    [(rate_limits.SIGN_UP, "/accounts/signup/"), (rate_limits.RESET, "/accounts/reset/")],
)
def test_an_address_that_floods_is_refused_and_no_other(client, limit, path):
    drain(limit, "127.0.0.1")
    refused = client.post(path)
    assert (refused.status_code, int(refused["Retry-After"]) > 0) == (429, True)
    assert client.get(path).status_code == at("192.0.2.1").post(path).status_code == 200


def test_an_address_that_tries_many_accounts_is_refused(client, volunteer, monkeypatch):
    monkeypatch.setattr(rate_limits, "LOG_IN", rate_limits.Limit("log-in", 3, timedelta(hours=1)))
    for number in range(3):
        log_in(client, name=f"someone{number}")
    assert LOCKED in log_in(client).text


def test_a_strangers_guesses_lock_out_only_the_stranger(volunteer):
    for number in range(5):
        assert LOCKED not in log_in(at(f"2001:db8::{number}"), "a guess", "VOLUNTEER1").text
    cache.clear()
    assert LOCKED in log_in(at("2001:db8::ffff")).text
    assert log_in(at("2001:db8:1::1")).status_code == 302
    Bucket.objects.update(full_at=F("full_at") - timedelta(minutes=3))
    assert log_in(at("2001:db8::1")).status_code == 302


def test_guesses_from_many_addresses_are_stopped_and_the_owner_still_gets_in(
    volunteer, rf, monkeypatch
):
    monkeypatch.setattr(
        login_throttle, "STRANGERS_GUESSES", rate_limits.Limit("all", 8, timedelta(hours=1))
    )
    own, other = Client(), Client()
    make_volunteer("volunteer2")
    for browser, name in [(own, "volunteer1"), (other, "volunteer2")]:
        log_in(browser, name=name)
        browser.post("/accounts/logout/")
    for number in range(8):
        log_in(at(f"192.0.2.{number}"), "a guess")
    assert LOCKED in log_in(other).text
    assert log_in(own).status_code == 302

    volunteer.refresh_from_db()
    new = Client()
    form = new.get(personal_data.reset_link(rf.get("/"), volunteer), follow=True)
    new.post(form.request["PATH_INFO"], {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert log_in(new).status_code == 302


def test_a_curator_cannot_guess_through_the_admins_own_form(client):
    client.force_login(make_volunteer(is_staff=True))
    assert client.post("/admin/login/", {"username": "a", "password": "b"}).status_code == 405
    assert client.post("/admin/password_change/").url == "/accounts/password/"


def test_guesses_at_the_password_of_an_open_session_are_limited(logged_in):
    paths = ["/profile/delete/", "/accounts/password/"] * 3
    assert [logged_in.post(path).status_code for path in paths] == [200] * 5 + [429]


def test_buckets_that_have_filled_up_are_removed_and_no_others():
    limit = rate_limits.Limit("test", 1, timedelta(hours=1))
    limit.spend("old")
    Bucket.objects.update(full_at=F("full_at") - timedelta(hours=2))
    for who in ("one", "two"):
        limit.spend(who)
    assert Bucket.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_a_limit_is_exact_across_connections():
    def allowed(_):
        try:
            rate_limits.Limit("test", 10, timedelta(hours=1)).spend("someone")
        except rate_limits.ExceededError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(allowed, range(24))) == 10
