"""A name is one name in any case, on either database."""

import pytest
from django.core.management import CommandError
from django.db import IntegrityError
from django.test import Client

from feedback.models import Membership, Volunteer
from tests.site.accounts.test_accounts import sign_up
from tests.site.factories import PASSWORD, add_translated, correct, make_volunteer

SPELLINGS = [("AinoÄ", "ainoä"), ("Straße", "STRASSE"), ("ΟΔΟΣ", "οδος"), ("aino", "ａｉｎｏ")]


def logged_in_as(name, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": name, "password": password})
    return client.get("/").context["user"].username


def add_role(client, project, name):
    data = {"project": project.pk, "volunteer": name, "role": "researcher"}
    return client.post("/admin/feedback/membership/add/", data)


@pytest.mark.parametrize(("first", "second"), SPELLINGS)
def test_another_spelling_cannot_sign_up_but_logs_in(first, second):
    sign_up(Client(), first)
    assert "already exists" in sign_up(Client(), second, "another long phrase").text
    assert logged_in_as(second) == Volunteer.objects.get().username == first


def test_no_spelling_of_admin_can_sign_up(client):
    assert "errorlist" in sign_up(client, "Ａdmin").text


def test_the_admin_neither_adds_nor_renames_to_a_taken_name(admin_client, volunteer):
    make_volunteer("AinoÄ")
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    for page in ("add", f"{volunteer.pk}/change"):
        data = {"username": "ainoä", **passwords}
        refused = admin_client.post(f"/admin/feedback/volunteer/{page}/", data)
        assert refused.text.count("already exists") == 1


def test_a_renamed_account_logs_in_by_its_new_name_and_frees_the_old(admin_client, volunteer):
    data = {"username": "Äijä", "is_active": "on"}
    admin_client.post(f"/admin/feedback/volunteer/{volunteer.pk}/change/", data)
    assert logged_in_as("äijä") == "Äijä"
    assert "Log out" in sign_up(Client(), "volunteer1").text


def test_createsuperuser_refuses_a_taken_name(command):
    make_volunteer("AinoÄ")
    with pytest.raises(CommandError, match="already taken"):
        command("createsuperuser", "--noinput", "--username=ainoä", "--email=")


def test_a_role_is_given_by_any_spelling(admin_client, project):
    aino = make_volunteer("AinoÄ")
    add_role(admin_client, project, "ainoä")
    assert Membership.objects.get().volunteer == aino


def test_the_database_refuses_a_second_spelling():
    make_volunteer("AinoÄ")
    with pytest.raises(IntegrityError):
        make_volunteer("ainoä")


def test_old_namesakes_are_told_apart_by_their_exact_spelling(admin_client, project):
    make_volunteer("AinoÄ")
    second = make_volunteer("ainoä", namesake=1)
    assert [logged_in_as(name) for name in ("AinoÄ", "ainoä")] == ["AinoÄ", "ainoä"]
    assert "exactly" in add_role(admin_client, project, "AINOÄ").text
    add_role(admin_client, project, "ainoä")
    assert Membership.objects.get().volunteer == second
    page = f"/admin/feedback/volunteer/{second.pk}/change/"
    assert admin_client.post(page, {"username": "ainoä", "is_active": "on"}).status_code == 302


def test_a_deactivated_account_is_told_so_and_stays_out(client):
    make_volunteer(is_active=False)
    reply = client.post("/accounts/login/", {"login": "volunteer1", "password": PASSWORD})
    assert reply.url == "/accounts/inactive/"
    assert "_auth_user_id" not in client.session


def test_the_search_for_someones_reviews_ignores_case(admin_client, project):
    add_translated(project, 1)
    review = correct(project, make_volunteer("äijä"))
    found = admin_client.get("/admin/feedback/review/", {"q": "@ÄIJÄ"}).context["cl"].result_list
    assert list(found) == [review]
