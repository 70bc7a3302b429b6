"""Projects whose protocol is not the default go through a round, the exports and the results."""

import json

import pytest

from feedback.corrections import selection
from feedback.models import CheckItem, Review
from feedback.results import metrics_job, page
from tests.site.factories import add_translated, begin, make_project, make_volunteer, send

RATINGS, CORRECTION = ["intelligibility", "accuracy"], ["correction"]
ANSWERS = {"intelligibility": 4, "accuracy": 2, "correction": "A better one."}


def do_a_round(client, volunteer, protocol):
    """Leaves a superuser logged in."""
    project = make_project(protocol=protocol)
    add_translated(project, 12)
    for _ in range(10):
        review = begin(project, volunteer)
        for step in protocol:
            shown = client.get(f"/rounds/{review.round_id}/")
            assert shown.context["step"] == step
            assert (review.sentence.text in shown.text) == (step != "intelligibility")
            last = send(client, review, step, ANSWERS[step])
        assert review.step == Review.Step.DONE
    assert "Round finished" in last.text
    assert project.scores.get().points == 10
    assert project.reviews.filter(translation__claims=1).count() == 10
    client.force_login(make_volunteer("reader", is_superuser=True, is_staff=True))
    return project


def exported(client, format):
    response = client.get(f"/api/projects/news/export/?format={format}")
    return [json.loads(line) for line in response.getvalue().splitlines()]


def figures(client, project):
    assert client.get("/projects/news/results/").status_code == 200
    return {each.slug: each for found in page.sections(project).values() for each in found}


def test_a_project_of_ratings_only_has_results_and_no_corrections(logged_in, volunteer):
    project = do_a_round(logged_in, volunteer, RATINGS)
    rows = exported(logged_in, "judgements")
    assert [(row["accuracy"], row["correction"], row["left_out"]) for row in rows] == [
        (2, "", "")
    ] * 10
    assert not selection.usable(project).exists()
    assert not metrics_job.unmeasured(project).exists()
    found = figures(logged_in, project)
    assert found["accuracy"].table.rows[0][1:7] == [0, 10, 0, 0, 0, 2]
    assert not found.keys() & {"edit-rate", "correction-time-by-volunteer"}


def test_a_project_of_corrections_only_has_edit_rates_and_no_ratings(logged_in, volunteer):
    project = do_a_round(logged_in, volunteer, CORRECTION)
    rows = exported(logged_in, "jsonl")
    assert [(row["target"], row["accuracy"]) for row in rows] == [("A better one.", None)] * 10
    assert [row["left_out"] for row in exported(logged_in, "judgements")] == [""] * 10
    metrics_job._measure(project, metrics_job.unmeasured(project))
    found = figures(logged_in, project)
    assert found["edit-rate"].table.rows[0][1] == 10
    assert not found.keys() & {*RATINGS, "agreement", "rating-time-by-volunteer"}


@pytest.mark.parametrize(("protocol", "checked"), [(RATINGS, True), (CORRECTION, False)])
def test_a_check_item_comes_only_where_it_can_be_rated(volunteer, protocol, checked):
    project = make_project(protocol=protocol)
    known = add_translated(project, 3)[-1]
    CheckItem.objects.create(translation=known, intelligibility=3, accuracy=3)
    assert (begin(project, volunteer).round.check_after is not None) == checked


def test_an_answer_to_a_step_outside_the_protocol_is_not_stored(logged_in, volunteer):
    project = make_project(protocol=CORRECTION)
    add_translated(project, 1)
    review = begin(project, volunteer)
    send(logged_in, review, "accuracy", 5)
    assert (review.step, review.accuracy) == ("correction", None)
