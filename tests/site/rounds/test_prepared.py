"""Prepared queries lean on Django's compiler, so these hold them to what the ORM does."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db.models import F
from django.utils import timezone

from feedback import prepared
from feedback.models import Review, Volunteer
from tests.site.factories import add_translated, correct


@prepared.rows
def reviews(text, since):
    found = Review.objects.filter(finished_at__gte=since, correction=text, step="done")
    return found.select_related("translation")


@prepared.update
def raise_accuracy(pk, amount):
    return Review.objects.filter(pk=pk), {"accuracy": F("accuracy") + amount}


def test_each_call_has_its_own_arguments_and_gives_what_the_orm_gives(project, volunteer):
    add_translated(project, 3)
    for text in ("100%s", "'; --"):
        expected = correct(project, volunteer, text)
        (found,) = reviews(text, expected.finished_at)
        assert (found, found.finished_at) == (expected, expected.finished_at)
        assert found.translation.unknown == []
        assert reviews(text, expected.finished_at + timedelta(microseconds=1)) == []


def test_updates_and_saves_touch_only_their_row_and_fields(project, volunteer):
    add_translated(project, 3)
    first, second = correct(project, volunteer), correct(project, volunteer)
    assert (raise_accuracy(first.pk, 2), raise_accuracy(0, 1)) == (1, 0)
    second.finished_at, second.accuracy = timezone.now(), 1
    prepared.save(second, ["finished_at"])
    stored = (
        Review.objects.filter(step="done").order_by("pk").values_list("accuracy", "finished_at")
    )
    assert list(stored) == [(5, first.finished_at), (3, second.finished_at)]


def test_an_expired_session_or_a_closed_account_is_logged_out(client, volunteer):
    for end in (
        lambda: Session.objects.update(expire_date=timezone.now()),
        lambda: Volunteer.objects.update(is_active=False),
    ):
        client.force_login(volunteer)
        assert client.get("/profile/").status_code == 200
        end()
        assert client.get("/profile/").status_code == 302
