"""Browsing and voting, check items, and what they do to a reputation."""

import pytest
from django.test import Client

from feedback.corrections.reputation import reputations
from feedback.learning import training_data
from feedback.models import CheckItem, Review, Round, Score, Volunteer, Vote
from feedback.moderation import decisions, votes
from feedback.rounds import workflow
from tests.site.factories import act, add_translated, begin, correct, make_volunteer, rate, send
from tests.site.rounds.test_aids import remaining


@pytest.fixture
def leader(project):
    add_translated(project, 30)
    leader = make_volunteer("leader", shows_corrections=True)
    for number in range(12):
        correct(project, leader, f"Fixed {number}.", intelligibility=2, accuracy=4)
    return leader


def test_a_leaders_corrections_are_browsed_and_then_never_given(
    project, leader, logged_in, volunteer
):
    address = f"/projects/news/scores/{leader.pk}/"
    assert Client().get(address).status_code == 302
    page = logged_in.get(address).text
    assert "2 for clarity and 4 for meaning" in page
    sources = set(project.sentences.values_list("text", flat=True))
    shown = {source for source in sources if source in page}
    assert len(shown) == 10
    assert set(remaining(project, volunteer)) == sources - shown


def test_the_sentence_under_review_is_shown_nowhere_else(project, logged_in, volunteer):
    add_translated(project, 1)
    theirs = correct(project, make_volunteer("leader", shows_corrections=True), "Fixed.")
    begin(project, volunteer)
    for address in (f"scores/{theirs.volunteer_id}/", "votes/", "effect/"):
        page = logged_in.get(f"/projects/news/{address}").text
        assert "Lähde" not in page
        assert "Fixed." not in page
    assert logged_in.post(f"/reviews/{theirs.pk}/vote/", {"value": 1}).status_code == 404


def test_a_vote_can_be_changed_and_taken_back(project, leader, logged_in, admin_client):
    review = logged_in.get("/projects/news/votes/").context["reviews"][0]
    for value, stored in ((1, [1]), (1, [1]), (0, []), (-1, [-1])):
        logged_in.post(f"/reviews/{review.pk}/vote/", {"value": value})
        assert list(Vote.objects.values_list("value", flat=True)) == stored
    assert review not in logged_in.get("/projects/news/votes/").context["reviews"]
    assert logged_in.post(f"/reviews/{review.pk}/vote/", {"value": 5}).status_code == 400
    assert review.correction in admin_client.get("/admin/feedback/vote/").text


def test_nobody_votes_on_their_own_or_on_what_they_have_not_read(
    project, leader, logged_in, volunteer
):
    for review in (correct(project, volunteer), leader.reviews.earliest("pk")):
        assert logged_in.post(f"/reviews/{review.pk}/vote/", {"value": 1}).status_code == 404


def test_the_ballot_begins_with_sentences_that_the_voter_has_had(project, leader, volunteer):
    own = begin(project, volunteer)
    workflow.skip(own.round, own.pk)
    same = correct(project, make_volunteer("third"))
    correct(project, leader)
    assert same.sentence == own.sentence
    assert votes.ballot(project, volunteer)[0] == same


def test_votes_weigh_in_training_but_no_one_voter_weighs_much(project, leader, volunteer):
    def weight():
        return training_data.for_learning(project)[0].example.weight

    for review in votes.shown_to(volunteer, list(leader.reviews.values_list("pk", flat=True))):
        votes.cast(volunteer, review, -1)
    assert weight() == 1  # an account that has done nothing has no say
    correct(project, volunteer)
    assert weight() == pytest.approx(2 * 5 / (5 + 7))
    decisions.set_excluded(Volunteer.objects.filter(pk=volunteer.pk), True)
    assert weight() == 1


@pytest.mark.parametrize(("rating", "reputation"), [(3, 2 * 6 / 11), (5, 2 * 5 / 12)])
def test_a_round_has_one_check_item_which_looks_like_any_other(
    project, leader, logged_in, volunteer, admin_client, rating, reputation
):
    act(admin_client, "feedback/review", "make_check_items", *leader.reviews.order_by("pk")[:2])
    pages = []
    while Round.objects.filter(volunteer=volunteer).exclude(finished_at=None).count() == 0:
        review = begin(project, volunteer)
        if review.check_item:
            pages.append(send(logged_in, review, "intelligibility", rating).text)
            pages.append(send(logged_in, review, "accuracy", 4).text)
        else:
            workflow.answer(rate(review).round, review.pk, "correction", "Mine.")
    before, after = pages
    assert "check" not in before.lower()
    assert "That was a check" in after
    assert Score.objects.get(volunteer=volunteer).points == 10
    assert Review.objects.get(step="checked").translation.claims == 1
    assert reputations(project)[volunteer.pk] == pytest.approx(reputation)
    assert f"{int(rating == 3)} of 1" in admin_client.get("/admin/feedback/checkitem/").text


def test_a_check_item_that_is_deleted_meanwhile_becomes_an_ordinary_review(
    project, leader, volunteer
):
    decisions.make_check_items(leader.reviews.all())
    while not begin(project, volunteer).check_item:
        correct(project, volunteer)
    CheckItem.objects.all().delete()
    review = correct(project, volunteer)
    assert (review.step, review.translation.claims) == ("done", 2)
