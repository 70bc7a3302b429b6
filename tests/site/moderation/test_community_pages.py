"""The lists of corrections, the ballot, votes that come too late, and comments."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections
from django.test import Client

from feedback.models import Comment, Participant, Review, Volunteer, Vote
from feedback.moderation import votes
from feedback.rounds import workflow
from tests.site.factories import add_translated, correct, make_volunteer
from translation.models import Sentence

BALLOT = "/projects/news/votes/"


@pytest.fixture
def author(project):
    add_translated(project, 7)
    author = make_volunteer("author")
    for number in range(7):
        correct(project, author, f"Fixed {number}.")
    return author


def retire(review):
    Sentence.objects.filter(pk=review.sentence_id).update(status=Sentence.Status.RETIRED)


def test_corrections_are_read_under_a_name_only_if_its_owner_chose_that(author, logged_in):
    address = f"/projects/news/scores/{author.pk}/"
    assert logged_in.get(address).status_code == 404
    Volunteer.objects.update(shows_corrections=True)
    assert "Fixed 1." in logged_in.get(address).text


def test_ones_own_list_accounts_for_every_point(author, client):
    flagged, retired = author.reviews.order_by("pk")[:2]
    workflow.flag(flagged.round, flagged.pk, "other", "")
    retire(retired)
    client.force_login(author)
    page = client.get(f"/projects/news/scores/{author.pk}/")
    assert (len(page.context["reviews"]), author.scores.get().points) == (6, 7)
    assert page.text.count("This sentence is flagged") == 1
    assert "1 more is not shown" in page.text
    assert retired.sentence.text not in page.text


def test_others_do_not_get_a_flagged_sentence_from_the_list(author, logged_in):
    Volunteer.objects.update(shows_corrections=True)
    flagged = author.reviews.earliest("pk")
    workflow.flag(flagged.round, flagged.pk, "other", "")
    assert flagged.sentence.text not in logged_in.get(f"/projects/news/scores/{author.pk}/").text


def test_show_more_goes_through_the_ballot_without_repeating(author, logged_in):
    page, shown = logged_in.get(BALLOT + "?passed=nonsense"), []
    for _ in range(2):
        shown += [review.pk for review in page.context["reviews"]]
        page = logged_in.get(re.search(r'href="([^"]+)">Show more', page.text)[1])
    assert sorted(shown) == sorted(author.reviews.values_list("pk", flat=True))
    assert "nothing to show" in page.text


def test_the_ballot_asks_about_a_word_of_one_author(author, logged_in):
    Review.objects.filter(correction="Fixed 0.").update(novelty="<Fixed>")
    assert re.search(r"Is it right\? <mark[^>]*>&lt;Fixed&gt;", logged_in.get(BALLOT).text)


def test_a_fresh_translation_is_shown_without_ratings_or_changes(author, logged_in):
    Review.objects.update(kind=Review.Kind.AFRESH)
    page = logged_in.get(BALLOT).text
    assert "Fixed 6." in page
    assert not re.search("for clarity|Output|<ins>", page)


def test_someone_excluded_from_the_project_gets_no_votes_to_cast(
    author, project, volunteer, logged_in
):
    Participant.objects.create(project=project, volunteer=volunteer, excluded=True)
    assert "Needs work" not in logged_in.get(BALLOT).text


@pytest.mark.parametrize("headers", [{}, {"Fragment": "1"}])
@pytest.mark.parametrize("when", ["retired before", "retired meanwhile", "deleted"])
def test_a_vote_that_comes_too_late_is_refused_in_words(
    author, logged_in, monkeypatch, headers, when
):
    review, cast = logged_in.get(BALLOT).context["reviews"][0], votes.cast
    address = f"/reviews/{review.pk}/vote/"
    if when == "retired meanwhile":
        monkeypatch.setattr(votes, "cast", lambda *args: retire(review) or cast(*args))
    else:
        review.delete() if when == "deleted" else retire(review)
    page = logged_in.post(address, {"value": 1}, headers=headers, follow=True)
    assert "can no longer be voted on" in page.text
    assert not Vote.objects.exists()


def test_a_comment_sent_twice_is_stored_once(logged_in):
    for text in ("Good.", "Good.", "Bad."):
        assert logged_in.post("/comments/", {"text": text}).status_code == 302
    assert sorted(Comment.objects.values_list("text", flat=True)) == ["Bad.", "Good."]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_copies_of_a_comment_that_arrive_at_once_are_stored_once(volunteer):
    def send(client):
        try:
            return client.post("/comments/", {"text": "Good."}).status_code
        finally:
            connections.close_all()

    clients = [Client() for _ in range(6)]
    for client in clients:
        client.force_login(volunteer)
    with ThreadPoolExecutor(len(clients)) as pool:
        assert set(pool.map(send, clients)) == {302}
    assert Comment.objects.count() == 1
