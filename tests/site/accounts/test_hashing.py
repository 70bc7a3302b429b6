"""Turns for hashing passwords, on a clock on which each hash takes a fifth of a CPU second."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from feedback.accounts import password_hashing, personal_data
from feedback.models import Bucket, Volunteer
from tests.site.at_once import browser_of
from tests.site.factories import PASSWORD

HASH = 0.2


@pytest.fixture
def clock(monkeypatch):
    clock, start, encode = SimpleNamespace(now=0, cpu=0), timezone.now(), MD5PasswordHasher.encode

    def sleep(seconds):
        clock.now += seconds

    def costly(*args):
        clock.cpu += HASH
        sleep(HASH)
        return encode(*args)

    monkeypatch.setattr(MD5PasswordHasher, "encode", costly)
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=clock.now))
    monkeypatch.setattr(
        password_hashing, "time", SimpleNamespace(sleep=sleep, thread_time=lambda: clock.cpu)
    )
    return clock


def sign_up(name, address="192.0.2.1"):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
    return Client(REMOTE_ADDR=address).post("/accounts/signup/", form)


def use_up(limit, who):
    limit.spend(who)
    Bucket.objects.filter(key=limit._key(who)).update(full_at=timezone.now() + timedelta(hours=1))


@pytest.mark.parametrize(("addresses", "share"), [(1, 1 / 6), (100, 1 / 4)])
def test_a_hundred_sign_up_within_minutes_on_a_small_share_of_a_core(clock, addresses, share):
    for number in range(100):
        assert sign_up(f"pupil{number}", f"192.0.2.{number % addresses}").status_code == 302
    assert clock.cpu < share * clock.now + 1.5
    assert clock.now < 150


def test_requests_under_way_are_few_and_the_rest_hold_no_thread(monkeypatch):
    def meanwhile(seconds):
        waits.append(seconds)
        replies.append(sign_up(f"pupil{len(waits)}", f"198.51.100.{len(waits)}"))

    waits, replies, now = [], [], timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    monkeypatch.setattr(
        password_hashing, "time", SimpleNamespace(sleep=meanwhile, thread_time=lambda: 0)
    )
    sign_up("first")
    assert (waits, replies[0].status_code) == ([0, 0, 0, 2, 4], 429)


def test_no_form_hashes_out_of_turn(volunteer, clock, rf):
    member, stranger = browser_of(volunteer), Client()
    volunteer.refresh_from_db()
    reset = stranger.get(personal_data.reset_link(rf.get("/"), volunteer)).url
    use_up(password_hashing.ADDRESS, "127.0.0.1")
    passwords = [
        "password",
        "password1",
        "password2",
        "old_password",
        "new_password1",
        "new_password2",
    ]
    data = {"login": "volunteer1", "username": "new", "consent": "on"} | dict.fromkeys(
        passwords, PASSWORD
    )
    replies = [
        *(stranger.post(path, data) for path in ("/accounts/signup/", "/accounts/login/", reset)),
        *(member.post(path, data) for path in ("/accounts/password/", "/profile/delete/")),
    ]
    assert {reply.status_code for reply in replies} == {429}
    assert all("no-store" in reply["Cache-Control"] for reply in replies)
    assert clock.cpu == 0
    assert sign_up("elsewhere").status_code == 302


def test_a_flood_of_newcomers_does_not_keep_out_a_browser_that_has_been_in(client, volunteer):
    form = {"login": "volunteer1", "password": PASSWORD}
    client.post("/accounts/login/", form)
    client.post("/accounts/logout/")
    use_up(password_hashing.SITE, "newcomers")
    assert Client().post("/accounts/login/", form).status_code == 429
    assert client.post("/accounts/signup/", form).status_code == 429
    assert client.post("/accounts/login/", form).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_a_browser_that_has_to_wait_signs_up_by_itself(live_server, page):
    page.clock.install()
    page.goto(f"{live_server.url}/accounts/signup/?next=/help/")
    page.get_by_label("Username").fill("aino")
    for box in page.locator("[type=password]").all():
        box.fill('a "phrase" <with> marks ')
    page.get_by_role("checkbox").check()
    use_up(password_hashing.ADDRESS, "127.0.0.1")
    with page.expect_navigation():
        page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("heading", name="One moment")).to_be_visible()
    Bucket.objects.all().delete()
    page.clock.run_for(password_hashing.RETRY_SECONDS[1] * 1000)
    expect(page.get_by_role("heading", name="Help")).to_be_visible()
    assert Volunteer.objects.get().check_password('a "phrase" <with> marks ')
