import pytest

from feedback.models import Review
from feedback.rounds import quality_checks
from feedback.rounds.tutorial import EXERCISES


def test_a_visitor_practises_all_three_steps_and_nothing_is_stored(client):
    first = EXERCISES[0]
    assert first.output in client.get("/").text
    assert first.source not in client.get("/").text
    page = client.post("/tutorial/1/", {"step": "intelligibility", "answer": 1}).text
    assert "You said 1, but we would say 4." in page
    assert first.source in page
    so_far = {"intelligibility": 1, "accuracy": 4, "step": "correction"}
    assert "One more look" in client.post("/tutorial/1/", {**so_far, "answer": "It (hm)"}).text
    page = client.post("/tutorial/1/", {**so_far, "answer": first.correction}).text
    assert "Next practice sentence" in page
    assert not Review.objects.exists()


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda each: each.source)
def test_the_sample_answers_raise_no_doubt(exercise):
    assert quality_checks.about(exercise.as_review(), exercise.correction) == ()


def test_the_gloss_is_offered_on_the_correct_step_too(client):
    page = client.post("/tutorial/1/", {"intelligibility": 4, "step": "accuracy", "answer": 4})
    assert page.context["step"] == "correction"
    assert "See what it means" in page.text


def test_nonsense_starts_the_exercise_again(client):
    page = client.post("/tutorial/2/", {"step": "correction", "answer": "x", "accuracy": "9"})
    assert page.context["step"] == "intelligibility"
    assert client.get("/tutorial/99/").status_code == 404
