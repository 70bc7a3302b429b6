"""A program that pages through a list misses nothing, and is never given the wrong rows."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from feedback.models import Review, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import add_translated, begin, correct, make_volunteer, rate
from translation.models import Sentence, Translation

API = "/api/projects/news/"
LISTS = [
    *("sentences", "translations", "reviews", "judgements", "own-reviews", "suggestions"),
    *("models", "jobs"),
]


def walk(client, url):
    """Returns the ids, and where to go on from."""
    ids = []
    while url:
        page = client.get(url).json()
        url, ids = page["next"], ids + [row["id"] for row in page["results"]]
    return ids, page.get("resume")


def finish(review):
    workflow.answer(review.round, review.pk, "correction", "Late.")


@pytest.fixture
def slow(project):
    """A review that was begun before all others."""
    add_translated(project, 6)
    return rate(begin(project, make_volunteer("slow")))


@pytest.mark.parametrize("name", ["reviews", "judgements"])
def test_a_review_that_ends_during_or_after_a_walk_is_not_missed(
    slow, project, volunteer, admin_client, name
):
    quick = [correct(project, volunteer).pk for _ in range(3)]
    first = admin_client.get(f"{API}{name}/?page_size=2").json()
    finish(slow)
    ids, resume = walk(admin_client, first["next"])
    assert ids == [quick[2], slow.pk]
    assert walk(admin_client, resume) == ([], resume)
    later = correct(project, slow.volunteer)
    assert walk(admin_client, resume)[0] == [later.pk]


def test_rows_of_one_time_are_not_skipped_when_one_leaves_the_list(project, admin_client):
    add_translated(project, 5)
    ids = [correct(project, make_volunteer(name)).pk for name in "abcde"]
    Review.objects.update(finished_at=timezone.now())
    second = admin_client.get(f"{API}reviews/?page_size=2").json()["next"]
    back = admin_client.get(admin_client.get(second).json()["previous"]).json()
    assert ([row["id"] for row in back["results"]], back["previous"]) == (ids[:2], None)
    decisions.set_excluded(Volunteer.objects.filter(username="a"), True)
    assert walk(admin_client, second)[0] == ids[2:]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_a_walk_waits_for_a_review_that_has_its_time_but_is_not_committed(
    slow, project, volunteer, admin_client
):
    written, may_commit = Event(), Event()

    def finish_slowly():
        with transaction.atomic():
            finish(slow)
            written.set()
            may_commit.wait(30)
        connection.close()

    def read():
        found = walk(admin_client, f"{API}reviews/")
        connection.close()
        return found

    with ThreadPoolExecutor() as threads, connection.cursor() as cursor:
        threads.submit(finish_slowly)
        written.wait(30)
        quick = correct(project, volunteer)
        reading = threads.submit(read)
        while not reading.done():
            cursor.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
            if cursor.fetchone():
                break
        may_commit.set()
    assert reading.result()[0] == [slow.pk, quick.pk]


@pytest.mark.parametrize(
    ("name", "model"), [("sentences", Sentence), ("translations", Translation)]
)
def test_a_walk_does_not_pass_what_an_import_has_yet_to_show(project, admin_client, name, model):
    hidden = Sentence.objects.filter(pk=add_translated(project, 3)[1].sentence_id)
    hidden.update(status="importing")
    before, resume = walk(admin_client, f"{API}{name}/")
    hidden.update(status="active")
    after, _ = walk(admin_client, resume)
    assert before + after == sorted(model.objects.values_list("pk", flat=True))


def test_reviews_are_filtered_by_when_they_were_finished(project, volunteer, admin_client):
    add_translated(project, 2)
    old, new = (correct(project, volunteer) for _ in range(2))
    Review.objects.filter(pk=old.pk).update(finished_at=F("finished_at") - timedelta(days=3))
    yesterday = timezone.localdate() - timedelta(days=1)
    for query, expected in {
        f"since={yesterday}": new,
        f"since={new.finished_at:%Y-%m-%dT%H:%M:%SZ}": new,
        f"until={yesterday}": old,
    }.items():
        assert walk(admin_client, f"{API}reviews/?{query}")[0] == [expected.pk]


@pytest.mark.parametrize("url", ["/api/projects/", "/api/domains/", *(f"{API}{n}/" for n in LISTS)])
def test_an_unknown_filter_is_refused(project, admin_client, url):
    assert admin_client.get(url).status_code == 200
    response = admin_client.get(f"{url}?colour=red")
    assert response.status_code == 400
    assert response.json()["colour"][0].startswith("There is no such parameter.")


@pytest.mark.parametrize(
    "query",
    [
        *("sentences/?held_out=maybe", "models/?serving=2", "suggestions/?replaced=x"),
        *("reviews/?since=soon", "reviews/?since=0001-01-01T00:00%2B05:00"),
        *("jobs/?page_size=many", "jobs/?page_size=0", "jobs/?state=done&state=failed"),
    ],
)
def test_a_filter_that_cannot_be_read_is_refused(project, admin_client, query):
    assert admin_client.get(API + query).status_code == 400


def test_a_filter_takes_yes_and_no(project, admin_client):
    add_translated(project, 2)
    for word, count in {"yes": 0, "no": 2, "1": 0, "false": 2}.items():
        assert len(walk(admin_client, f"{API}sentences/?held_out={word}")[0]) == count
