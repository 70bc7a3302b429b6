"""What ties a name to work, and what outlasts a password or an account."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models.signals import post_save
from django.test import Client

from feedback.accounts import personal_data, roles
from feedback.models import Invitation, Membership, Participant, Review, Volunteer
from tests.site.accounts.test_accounts import choose_password, sign_up
from tests.site.at_once import browser_of
from tests.site.factories import PASSWORD, add_translated, correct, make_volunteer

NEWER = "a newer phrase"


def whole_database():
    with connection.cursor() as cursor:
        rows = [session.get_decoded() for session in Session.objects.all()]
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows.append((table, cursor.fetchall()))
    return str(rows)


@pytest.mark.parametrize("way", ["leaving", "leaving with work", "admin's page", "admin's action"])
def test_a_deleted_accounts_names_are_in_no_table(settings, admin_client, project, way):
    settings.EMAIL_URL = "smtp://localhost"
    client, listing = Client(), "/admin/feedback/volunteer/"
    sign_up(client, "Zebulon", address="zebulon@example.org")
    Client().post("/accounts/login/", {"login": "Zebulon", "password": PASSWORD})
    person = Volunteer.objects.get(username="Zebulon")
    role = {"project": project.pk, "volunteer": "Zebulon", "role": "researcher"}
    admin_client.post("/admin/feedback/membership/add/", role)
    membership = Membership.objects.get()
    admin_client.post(f"/admin/feedback/membership/{membership.pk}/delete/", {"post": "yes"})
    account = {"username": "Zebedee", "email": "zebedee@example.org", "is_active": "on"}
    admin_client.post(f"{listing}{person.pk}/change/", account)
    admin_client.post(
        "/admin/feedback/membership/add/", role | {"volunteer": "Zebedee", "role": "curator"}
    )
    client.post("/admin/translation/sentence/add/", {"project": project.pk, "text": "Uusi lause."})
    client.post("/comments/", {"text": "Signed, Zebedee"})
    roles.issue_token(person)
    assert LogEntry.objects.count() == 5
    admin_client.post("/admin/feedback/membership/add/", role | {"volunteer": "admin"})

    if way.startswith("leaving"):
        add_translated(project, {"Uusi lause.": "A new sentence."})
        correct(project, person)
        client.post("/profile/delete/", {"password": PASSWORD, "with_work": "on" * ("work" in way)})
    elif way == "admin's page":
        admin_client.post(f"{listing}{person.pk}/delete/", {"post": "yes"})
    else:
        chosen = {"action": "delete_selected", "_selected_action": person.pk, "post": "yes"}
        admin_client.post(listing, chosen)
    assert re.findall("(?i).{0,40}zeb(?:ulon|edee)", whole_database()) == []
    assert [entry.object_repr for entry in LogEntry.objects.all()] == ["admin, researcher of news"]
    assert Review.objects.count() == (way == "leaving")
    assert admin_client.get("/admin/").status_code == 200


def test_a_superuser_deletes_an_account_that_has_sent_a_comment(admin_client, volunteer):
    volunteer.comments.create(text="Hyvä!")
    admin_client.post(f"/admin/feedback/volunteer/{volunteer.pk}/delete/", {"post": "yes"})
    assert not Volunteer.objects.filter(pk=volunteer.pk).exists()


@pytest.mark.parametrize("way", ["own page", "reset link", "admin", "command"])
def test_a_new_password_ends_the_api_token(volunteer, admin_client, command, monkeypatch, rf, way):
    def status(token):
        return Client().get("/api/projects/", HTTP_AUTHORIZATION=f"Token {token}").status_code

    own, others = roles.issue_token(volunteer), roles.issue_token(make_volunteer("volunteer2"))
    assert status(own) == 200
    if way == "own page":
        data = {"old_password": PASSWORD, "new_password1": NEWER, "new_password2": NEWER}
        browser_of(volunteer).post("/accounts/password/", data)
    elif way == "reset link":
        choose_password(Client(), personal_data.reset_link(rf.get("/"), volunteer))
    elif way == "admin":
        data = {"password1": NEWER, "password2": NEWER}
        admin_client.post(f"/admin/feedback/volunteer/{volunteer.pk}/password/", data)
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEWER)
        command("changepassword", "volunteer1")
    volunteer.refresh_from_db()
    assert volunteer.check_password(NEWER)
    assert (status(own), status(others)) == (401, 200)


def test_the_high_scores_link_to_corrections_only_by_their_authors_choice(project, logged_in):
    add_translated(project, 2)
    leader = make_volunteer("leader")
    correct(project, leader)
    link, own = f"/projects/news/scores/{leader.pk}/", browser_of(leader)
    page = logged_in.get("/projects/news/scores/").text
    assert "leader" in page and link not in page
    assert "match your name to your pseudonym" in own.get("/profile/").text
    own.post("/profile/", {"listed": "on", "shows_corrections": "on"})
    assert link in logged_in.get("/projects/news/scores/").text


def test_each_consent_says_what_can_be_linked(project, logged_in):
    for page in (Client().get("/accounts/signup/"), logged_in.get("/"), logged_in.get("/help/")):
        assert "your points can show which pseudonym is yours" in page.text
        assert not re.search("without (my|your) name", page.text)


def test_the_download_has_their_standing_and_the_output_as_it_was_shown(
    project, logged_in, volunteer
):
    add_translated(project, 2)
    correct(project, volunteer)
    Review.objects.update(kind=Review.Kind.DAMAGED, damaged="A damaged copy.")
    Participant.objects.create(project=project, volunteer=volunteer, trusted=True)
    data = logged_in.get("/profile/data/").json()
    assert data["reviews"][0]["machine_translation"] == "A damaged copy."
    assert {"stranger", "shows_corrections"} <= data["account"].keys()
    marks = {"trusted": True, "excluded": False, "had_role": False, "trial": "open"}
    assert data["projects"] == [{"project__slug": "news", **marks}]


@pytest.mark.parametrize(
    ("site", "invited", "stranger"),
    [("http://testserver", False, True), ("http://testserver", True, False), ("", False, False)],
)
def test_a_stranger_is_one_from_the_accounts_first_write(settings, client, site, invited, stranger):
    def note(instance, created, **_):
        if created:
            first.append(instance.stranger)

    settings.SITE_URL, first = site, []
    if invited:
        client.get(f"/join/{Invitation.objects.create(name='A class').token}/")
    post_save.connect(note, Volunteer)
    sign_up(client, "aino")
    post_save.disconnect(note, Volunteer)
    assert first == [stranger] == [Volunteer.objects.get().stranger]
