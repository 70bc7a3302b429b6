import pytest

from feedback.assignment import pool
from feedback.corrections import selection
from feedback.corrections.reputation import reputations
from feedback.learning import training_data
from feedback.models import Review, Score, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import act, add_translated, begin, correct, make_project, make_volunteer
from translation.models import Translation


def points():
    return dict(Score.objects.values_list("volunteer__username", "points"))


def claims():
    return list(Translation.objects.order_by("pk").values_list("claims", flat=True))


def decide(decision, *reviews):
    return decisions.decide(Review.objects.filter(pk__in=[r.pk for r in reviews]), decision)


def test_exclusion_frees_the_sentences_spares_others_and_can_be_undone(volunteer, admin_client):
    project = make_project(reviews_wanted=1)
    add_translated(project, 5)
    spammer = make_volunteer("spammer")
    for author in (spammer, spammer, volunteer):
        correct(project, author)
    assert claims() == [1, 1, 1, 1, 1]

    act(admin_client, "feedback/volunteer", "exclude_work", spammer)
    pool.release_expired()
    assert (claims(), points()) == ([0, 0, 0, 1, 1], {"volunteer1": 1})
    assert selection.usable(project).get().volunteer == volunteer
    assert selection.left_out(project) == {"whose author is excluded": 2}

    act(admin_client, "feedback/volunteer", "readmit", spammer)
    correct(project, spammer)  # the review that was under way
    assert (claims(), points()) == ([1, 1, 1, 1, 1], {"spammer": 3, "volunteer1": 1})
    assert selection.usable(project).count() == 4


def test_an_excluded_volunteer_is_told_and_can_do_no_more(project, volunteer, logged_in):
    add_translated(project, 2)
    review = begin(project, volunteer)
    decisions.set_excluded(Volunteer.objects.all(), True)
    for url, data in (
        ("/projects/news/rounds/", {"size": 10}),
        (f"/rounds/{review.round_id}/", {"step": "intelligibility", "answer": 3}),
        (f"/rounds/{review.round_id}/", {"step": "flag", "reason": "other"}),
    ):
        page = logged_in.post(url, {"review": review.pk, **data}, follow=True)
        assert "stopped this account" in page.text
    assert Review.objects.values_list("step", "intelligibility").get() == ("intelligibility", None)


def test_an_excluded_volunteers_flags_hold_nothing_back(project, volunteer):
    add_translated(project, 1)
    correct(project, volunteer)
    review = begin(project, make_volunteer("spammer"))
    workflow.flag(review.round, review.pk, "other", "")
    assert selection.usable(project).count() == 0
    decisions.set_excluded(Volunteer.objects.filter(username="spammer"), True)
    assert selection.usable(project).count() == 1


def test_a_rejected_correction_loses_its_point_and_its_place(project, volunteer):
    add_translated(project, 3)
    bad, _ = correct(project, volunteer), correct(project, volunteer)
    assert decide("rejected", bad, begin(project, volunteer)) == 1
    assert (claims(), points()) == ([0, 1, 1], {"volunteer1": 1})
    assert selection.left_out(project) == {"that a curator rejected": 1}
    decide("", bad)
    assert (claims(), points()) == ([1, 1, 1], {"volunteer1": 2})


def test_corrections_weigh_their_authors_reputation(project):
    add_translated(project, 30)
    names = ("ordinary", "praised", "trusted", "careless")
    authors = [make_volunteer(name, trusted=name == "trusted") for name in names]
    work = {a.username: [correct(project, a, f"{a} {n}") for n in range(3)] for a in authors}
    decide("accepted", work["praised"][0], work["careless"][0])
    decide("rejected", work["careless"][1])
    weight = {c.example.target: c.example.weight for c in training_data.for_learning(project)}
    assert weight["careless 2"] < 1 == weight["ordinary 2"] == weight["careless 0"]
    assert 1 < weight["praised 2"] < weight["trusted 2"] < 2


def test_rating_unlike_everyone_else_lowers_a_reputation():
    project = make_project(reviews_wanted=3)
    add_translated(project, 10)
    raters = {rating: make_volunteer(f"gives {rating}") for rating in (4, 5, 1)}
    for rating, rater in raters.items():
        for _ in range(10):
            correct(project, rater, intelligibility=rating, accuracy=rating)
        if rating == 5:
            assert list(reputations(project).values()) == pytest.approx([1, 1])
    weight = reputations(project)
    assert weight[raters[1].pk] < 0.8 < 1 < weight[raters[4].pk] == weight[raters[5].pk]
