"""The forms for accounts and the admin's forms, sent twice: in a row, and at the same moment."""

import time

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth import base_user
from django.db.models.signals import pre_delete, pre_save
from django.test import Client

from feedback.accounts import personal_data
from feedback.models import Invitation, Membership, Volunteer
from tests.site.at_once import at_once, browser_of, twice
from tests.site.factories import PASSWORD, add_sentences, make_volunteer
from translation.errors import InputError
from translation.models import Project, Sentence, System
from translation.projects import curation

SIGN_UP = {"username": "aino", "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
concurrent = pytest.mark.django_db(transaction=True)


@pytest.fixture
def slow_writes(monkeypatch):
    """Lets a second request pass its checks before the first has written."""

    def linger(sender, **_):
        if sender in {Volunteer, Invitation, Membership, Project, Sentence, System}:
            time.sleep(0.1)

    def check(*args):
        time.sleep(0.1)
        return check_password(*args)

    check_password = base_user.check_password
    monkeypatch.setattr(base_user, "check_password", check)
    pre_save.connect(linger)
    pre_delete.connect(linger)
    yield
    pre_save.disconnect(linger)
    pre_delete.disconnect(linger)


def filled_in(client, path, **typed):
    form = client.get(path).context["adminform"].form
    return {field.name: field.value() for field in form if field.value() is not None} | typed


@concurrent
def test_two_sign_ups_at_once_make_one_account_and_both_log_in(slow_writes):
    replies = twice(Client(), "/accounts/signup/", SIGN_UP)
    assert [reply.client.get("/profile/").status_code for reply in replies] == [200, 200]
    assert Volunteer.objects.count() == 1


@concurrent
def test_of_two_people_who_take_one_name_at_once_one_is_told(slow_writes):
    other = SIGN_UP | {"username": "AINO", "password1": "other words", "password2": "other words"}
    replies = at_once(*[(Client(), "/accounts/signup/", data) for data in (SIGN_UP, other)])
    assert sorted("already exists" in reply.text for reply in replies) == [False, True]
    assert Volunteer.objects.count() == 1


def test_a_guest_whose_first_reply_was_dropped_is_logged_in_by_the_second(settings, client):
    settings.INVITATION_ONLY = True
    client.get(f"/join/{Invitation.objects.create(name='A class').token}/")
    before = client.cookies[settings.SESSION_COOKIE_NAME].value
    client.post("/accounts/signup/", SIGN_UP)
    client.cookies[settings.SESSION_COOKIE_NAME] = before
    assert "Log out" in client.post("/accounts/signup/", SIGN_UP, follow=True).text


def test_signing_up_again_is_no_way_to_guess_a_password():
    Client().post("/accounts/signup/", SIGN_UP)
    for password in ["a wrong guess"] * 5 + [PASSWORD]:
        guess = SIGN_UP | {"password1": password, "password2": password}
        assert "already exists" in Client().post("/accounts/signup/", guess).text


@pytest.mark.parametrize("path", ["/accounts/signup/", "/accounts/login/"])
def test_a_second_click_after_the_first_reply_is_not_a_stale_form(path, volunteer):
    client = Client(enforce_csrf_checks=True)
    data = SIGN_UP | {"login": "volunteer1", "password": PASSWORD}
    assert client.post(path, data).status_code == 403
    data["csrfmiddlewaretoken"] = str(client.get(path).context["csrf_token"])
    assert [client.post(path, data).url for _ in range(2)] == ["/", "/"]


@concurrent
@pytest.mark.parametrize("with_work", ["", "on"])
def test_deleting_ones_account_twice_at_once(project, logged_in, slow_writes, with_work):
    replies = twice(logged_in, "/profile/delete/", {"password": PASSWORD, "with_work": with_work})
    assert [reply.status_code for reply in replies] == [302, 302]
    assert not Volunteer.objects.filter(is_active=True).exists()


@concurrent
def test_changing_a_password_twice_at_once(logged_in, slow_writes):
    new = {"old_password": PASSWORD, "new_password1": "newer words", "new_password2": "newer words"}
    assert {reply.status_code for reply in twice(logged_in, "/accounts/password/", new)} == {302}
    assert Volunteer.objects.get().check_password("newer words")


@pytest.mark.parametrize("with_work", [False, True])
def test_a_form_that_was_under_way_brings_no_deleted_account_back(
    logged_in, volunteer, monkeypatch, with_work
):
    def hash_while_they_leave(password):
        if password:
            personal_data.delete(volunteer, with_work=with_work)
        return make_password(password)

    make_password = base_user.make_password
    monkeypatch.setattr(base_user, "make_password", hash_while_they_leave)
    new = {"old_password": PASSWORD, "new_password1": "newer words", "new_password2": "newer words"}
    logged_in.post("/accounts/password/", new)
    assert not Volunteer.objects.filter(username="volunteer1").exists()


NEW = {
    Project: {"name": "Law", "slug": "law", "source_code": "fi", "target_code": "en"},
    Membership: {"volunteer": "volunteer1", "role": "curator"},
    Invitation: {"name": "A class", "expires_at_0": "2100-01-01", "expires_at_1": "12:00"},
    Sentence: {"text": "Uusi lause."},
    System: {"name": "Theirs", "service": "libretranslate", "address": "http://127.0.0.1:9/"},
    Volunteer: {"username": "aino", "password1": PASSWORD, "password2": PASSWORD},
}


@concurrent
@pytest.mark.parametrize("model", NEW, ids=lambda model: model.__name__)
def test_the_admin_adds_and_deletes_once(admin_client, project, volunteer, slow_writes, model):
    listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
    before = model.objects.count()
    data = filled_in(admin_client, f"{listing}add/", **NEW[model], project=project.pk)
    replies = [
        *twice(admin_client, f"{listing}add/", data),
        admin_client.post(f"{listing}add/", data),
    ]
    assert [reply.status_code for reply in replies] == [302] * 3
    assert model.objects.count() == before + 1
    assert LogEntry.objects.get().get_change_message() == "Added."
    if model is System:  # a service is never deleted
        return

    page = f"{listing}{model.objects.latest('pk').pk}/delete/"
    assert [reply.status_code for reply in twice(admin_client, page, {"post": "yes"})] == [302] * 2
    assert model.objects.count() == before

    admin_client.post(f"{listing}add/", data)
    chosen = {"action": "delete_selected", "_selected_action": model.objects.latest("pk").pk}
    replies = twice(admin_client, listing, chosen | {"post": "yes"})
    assert [reply.status_code for reply in replies] == [302] * 2
    assert model.objects.count() == before


@concurrent
def test_of_two_superusers_who_add_one_project_at_once_one_is_told(slow_writes):
    admins = [browser_of(make_volunteer(name, is_staff=True, is_superuser=True)) for name in "ab"]
    path = "/admin/translation/project/add/"
    data = filled_in(admins[0], path, **NEW[Project])
    replies = at_once(*[(client, path, data) for client in admins])
    assert sorted("already exists" in reply.text for reply in replies) == [False, True]


def refuse(*args):
    raise InputError("Not <now>.")


def test_a_refusal_on_saving_comes_back_with_what_was_typed(admin_client, project, monkeypatch):
    monkeypatch.setattr(curation, "save_sentence", refuse)
    data = {"project": project.pk, "text": "Uusi lause."}
    page = admin_client.post("/admin/translation/sentence/add/", data).text
    assert "Not &lt;now&gt;." in page and "Uusi lause." in page


def test_a_refusal_on_deleting_is_a_message_and_is_not_logged(admin_client, project, monkeypatch):
    add_sentences(project, ["Yksi lause."])
    monkeypatch.setattr(curation, "delete_sentences", refuse)
    listing, pk = "/admin/translation/sentence/", Sentence.objects.get().pk
    chosen = {"action": "delete_selected", "_selected_action": pk}
    for path, data in [(f"{listing}{pk}/delete/", {}), (listing, chosen)]:
        assert (
            "Not &lt;now&gt;." in admin_client.post(path, data | {"post": "yes"}, follow=True).text
        )
    assert not LogEntry.objects.exists()
