import re

import pytest
from django.test import Client
from django.utils import timezone

from feedback.corrections import selection
from feedback.models import Comment, Invitation, Review, Score, Volunteer
from feedback.rounds import workflow
from tests.site.factories import PASSWORD, act, add_translated, begin, correct, make_volunteer
from translation.models import Translation

ABOUT = {"skill_fi": "native", "skill_en": "good", "consent": "on"}


def sign_up(client, name, password=PASSWORD, **changes):
    data = {"username": name, "password1": password, "password2": password, **ABOUT, **changes}
    return client.post("/accounts/signup/", data, follow=True)


def choose_password(client, link):
    form = client.get(link, follow=True)
    new = {"new_password1": "a newer phrase", "new_password2": "a newer phrase"}
    return client.post(form.request["PATH_INFO"], new, follow=True).text


def log_in(client, password):
    return client.post("/accounts/login/", {"login": "volunteer1", "password": password})


def test_signing_up_logs_in_a_volunteer_with_no_other_rights(client, project):
    assert "Review 10 sentences" in sign_up(client, "volunteer1").text
    new = Volunteer.objects.get()
    assert (new.is_staff, new.licence) == (False, "CC0 1.0")
    assert new.skills == {"fi": "native", "en": "good"}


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


@pytest.mark.parametrize("missing", ABOUT)
def test_signing_up_takes_skills_and_consent(client, project, missing):
    assert "errorlist" in sign_up(client, "volunteer1", **{missing: ""}).text
    assert not Volunteer.objects.exists()


def test_someone_who_has_not_agreed_to_the_licence_is_asked_as_they_start(project, logged_in):
    assert "By starting, you agree" in logged_in.get("/").text
    logged_in.post("/projects/news/rounds/", {"size": 10, "licence": "CC0 1.0"})
    assert "By starting, you agree" not in logged_in.get("/").text


def test_a_closed_site_lets_in_only_those_with_a_valid_invitation(settings, admin_client):
    settings.INVITATION_ONLY = True
    invitation = Invitation.objects.create(name="A class")
    link = re.search(r"/join/[\w-]+/", admin_client.get("/admin/feedback/invitation/").text)[0]
    stranger, guest, latecomer = Client(), Client(), Client()
    assert "no longer valid" in stranger.get("/join/guess/", follow=True).text
    assert "By invitation" in sign_up(stranger, "stranger").text
    for client in (guest, latecomer):
        client.get(link)
    sign_up(guest, "guest")
    Invitation.objects.update(expires_at=timezone.now())
    assert "By invitation" in sign_up(latecomer, "latecomer").text
    assert Volunteer.objects.get(is_staff=False) == invitation.guests.get(username="guest")


def test_with_a_mail_server_a_password_is_reset_by_email(settings, client, mailoutbox):
    settings.EMAIL_URL, settings.SITE_URL = "smtp://localhost", "https://testserver"
    sign_up(Client(), "volunteer1", address="one@example.org")
    for address in ("nobody@example.org", "ONE@example.org"):
        assert "on its way" in client.post("/accounts/reset/", {"email": address}, follow=True).text
    (mail,) = mailoutbox
    link = re.search(r"https://testserver(\S+)", mail.body)[1]
    assert "new password is saved" in choose_password(client, link)
    assert log_in(client, "a newer phrase").status_code == 302
    assert "has been used" in Client().get(link, follow=True).text

    replies = [client.post("/accounts/reset/", {"email": "one@example.org"}) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [302, 302, 429]


def test_without_one_no_address_is_asked_for_and_an_admin_makes_the_link(volunteer, admin_client):
    client = Client()
    assert 'type="email"' not in client.get("/accounts/signup/").text
    assert "Ask an administrator" in client.get("/accounts/reset/").text
    page = act(admin_client, "feedback/volunteer", "reset_link", volunteer).text
    choose_password(client, re.search(r"/accounts/reset/[\w/-]+", page)[0])
    assert log_in(client, "a newer phrase").status_code == 302


def test_settings_are_saved(project, logged_in, volunteer):
    logged_in.post("/profile/", {"skill_fi": "basic", "skill_en": "none", "number_keys": "on"})
    volunteer.refresh_from_db()
    assert (volunteer.listed, volunteer.skills) == (False, {"fi": "basic", "en": "none"})


def test_the_download_has_their_work_but_no_secret_and_nobody_elses(project, logged_in, volunteer):
    add_translated(project, 5)
    correct(project, volunteer, "Mine.")
    correct(project, make_volunteer("volunteer2"), "Theirs.")
    logged_in.post("/comments/", {"text": "Hyvä!"})
    response = logged_in.get("/profile/data/")
    (review,) = response.json()["reviews"]
    assert (review["source"], review["correction"]) == ("Lähde 00001.", "Mine.")
    assert response.json()["comments"][0]["text"] == "Hyvä!"
    hidden = (
        begin(project, volunteer).sentence.text,
        "Theirs.",
        volunteer.password,
        "phrase-based",
    )
    assert not any(text in response.text for text in hidden)


@pytest.mark.parametrize("with_work", ["", "on"])
def test_deleting_an_account_leaves_nothing_personal(project, logged_in, volunteer, with_work):
    add_translated(project, 3)
    correct(project, volunteer)
    flagged = begin(project, volunteer)
    workflow.flag(flagged.round, flagged.pk, "other", "Signed, me")
    Volunteer.objects.update(email="one@example.org", skills={"fi": "native"})
    logged_in.post("/comments/", {"text": "Signed, me"})
    assert "not your password" in logged_in.post("/profile/delete/", {"password": "no"}).text

    data = {"password": PASSWORD, "with_work": with_work}
    assert "is deleted" in logged_in.post("/profile/delete/", data, follow=True).text
    left = str([*Volunteer.objects.values(), *flagged.sentence.flags.values()])
    assert not re.search("volunteer1|example.org|native|Signed|md5", left)
    assert not Comment.objects.exists()
    kept = 0 if with_work else 1
    assert selection.usable(project).count() == Score.objects.count() == kept
    assert sum(Translation.objects.values_list("claims", flat=True)) == kept
    assert not Review.objects.filter(finished_at=None).exists()


def test_the_only_administrator_cannot_leave(admin_client):
    assert (
        "only administrator" in admin_client.post("/profile/delete/", {"password": "password"}).text
    )


def test_a_comment_is_read_in_the_admin_as_text(logged_in, admin_client):
    assert logged_in.post("/comments/", {"text": "<b>Too hard</b>"}).status_code == 302
    assert "&lt;b&gt;Too hard" in admin_client.get("/admin/feedback/comment/?read__exact=0").text
    act(admin_client, "feedback/comment", "mark_read", Comment.objects.get())
    assert Comment.objects.get().read
