from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from feedback.models import Flag, Review, Round, Score
from tests.site.factories import (
    PASSWORD,
    add_translated,
    begin,
    correct,
    make_project,
    make_volunteer,
    rate,
    send,
)


@pytest.fixture
def review(project, volunteer):
    add_translated(project, 12)
    return begin(project, volunteer)


def address(review):
    return f"/rounds/{review.round_id}/"


def test_the_source_is_sent_only_once_intelligibility_is_stored(logged_in, review):
    blind = logged_in.get(address(review))
    assert "Output 00001." in blind.text
    assert "Lähde" not in blind.text
    assert "no-store" in blind["Cache-Control"]

    assert "Lähde 00001." in send(logged_in, review, "intelligibility", 2).text
    assert review.intelligibility == 2


@pytest.mark.parametrize(
    ("step", "answer"),
    [("accuracy", 4), ("correction", "Early."), ("correction", ""), ("intelligibility", 6)],
)
def test_no_other_answer_uncovers_the_source(logged_in, review, step, answer):
    assert "Lähde" not in send(logged_in, review, step, answer).text
    assert (review.step, review.accuracy, review.correction) == ("intelligibility", None, "")


def test_the_blind_rating_stands_and_the_page_says_so(logged_in, review):
    send(logged_in, review, "intelligibility", 2)
    assert "Your first rating, 2, stands" in send(logged_in, review, "intelligibility", 4).text
    assert (review.intelligibility, review.step) == (2, "accuracy")


def test_a_step_sent_twice_counts_once_and_leads_to_the_same_page(logged_in, review):
    for step, answer in [("intelligibility", 2), ("accuracy", 3), ("correction", "Right.")]:
        first, second = (send(logged_in, review, step, answer) for _ in range(2))
        assert first.context["review"] == second.context["review"]
        assert first.context["review"].step == second.context["review"].step
        assert not list(second.context["messages"])
    assert Score.objects.get().points == Round.objects.get().corrected == 1
    assert Review.objects.count() == 2  # the finished one and the next


def test_an_old_tab_cannot_replace_a_correction(logged_in, review):
    send(logged_in, rate(review), "correction", "First.")
    assert "already corrected" in send(logged_in, review, "correction", "Second.").text
    assert review.correction == "First."


def test_the_correction_starts_from_the_output_and_is_stored_as_one_line(logged_in, review):
    assert ">Output 00001.</textarea>" in logged_in.get(address(rate(review))).text
    send(logged_in, review, "correction", " Two\r\nlines,  cafe\u0301\x00 ")
    assert review.correction == "Two lines, café"


@pytest.mark.parametrize("text", [" \u200b", "long " * 2001], ids=["blank", "long"])
def test_a_refused_correction_comes_back_with_the_reason(logged_in, review, text):
    response = send(logged_in, rate(review), "correction", text)
    assert response.status_code == 400
    assert f">{text}</textarea>" in response.text
    assert 'role="alert"' in response.text
    assert review.step == "correction"


@pytest.mark.parametrize(
    ("claimed", "recorded"), [("12.5", 12.5), ("9999", 60), ("-1", None), ("nan", None), ("", None)]
)
def test_elapsed_time_is_kept_and_bounds_active_time(logged_in, review, claimed, recorded):
    Review.objects.update(step_started_at=timezone.now() - timedelta(seconds=60))
    send(logged_in, review, "intelligibility", 3, active_seconds=claimed)
    assert review.intelligibility_seconds >= 60
    if recorded == 60:
        recorded = review.intelligibility_seconds
    assert review.intelligibility_active_seconds == recorded


def test_unknown_words_are_covered_for_rating_but_not_for_correcting(logged_in, review):
    review.translation.text, review.translation.unknown = "🎉 The <b>ö</b> won.", [[6, 14]]
    review.translation.save()
    word = "&lt;b&gt;ö&lt;/b&gt;"
    covered = f'title="Covered word"><span>{word}</span></button> won.'
    assert covered in logged_in.get(address(review)).text
    assert covered in send(logged_in, review, "intelligibility", 1).text
    assert f"🎉 The <mark>{word}</mark> won." in send(logged_in, review, "accuracy", 1).text


def test_text_follows_its_languages_direction(logged_in, volunteer):
    project = make_project("into-arabic", ("en", "ar"))
    add_translated(project, {"GPS works.": "GPS يعمل."})
    html = logged_in.get(address(rate(begin(project, volunteer)))).text
    assert 'id="source" lang="en" dir="ltr"' in html
    assert html.count('lang="ar" dir="rtl"') == 3  # the output, the edit box and its changes


def test_a_flag_replaces_the_sentence_without_using_up_the_round(logged_in, review):
    for _ in range(2):
        response = send(logged_in, review, "flag", reason="offensive", comment="a\nb")
    assert "Output 00002." in response.text
    assert "Sentence 1 of 10" in response.text
    flag = Flag.objects.get()
    assert (flag.sentence, flag.reason, flag.comment) == (review.sentence, "offensive", "a b")
    assert not Score.objects.exists()


@pytest.mark.parametrize("size", Round.SIZES)
def test_a_round_ends_after_its_size(logged_in, project, volunteer, size):
    add_translated(project, 25)
    url = logged_in.post("/projects/news/rounds/", {"size": size}).url
    for _ in range(size):
        correct(project, volunteer)
    assert f"You corrected {size} sentences." in logged_in.get(url).text
    assert Review.objects.count() == size


def test_a_round_ends_early_when_the_pool_runs_dry(logged_in, project, volunteer):
    add_translated(project, 1)
    assert "no more for you" in logged_in.get(address(correct(project, volunteer))).text
    again = logged_in.post("/projects/news/rounds/", {"size": 10}, follow=True)
    assert "no sentences for you" in again.text
    assert Round.objects.count() == 1


def test_starting_again_resumes_the_round(logged_in, review):
    assert "Continue your round" in logged_in.get("/").text
    assert logged_in.post("/projects/news/rounds/", {"size": 20}).url == address(review)
    assert Review.objects.count() == 1


def test_nobody_else_can_see_or_answer_a_round(project, review):
    visitor, other = Client(), Client()
    assert visitor.get(address(review)).url == f"/accounts/login/?next={address(review)}"
    second = make_volunteer("volunteer2")
    other.force_login(second)
    answer = {"review": review.pk, "step": "intelligibility", "answer": 1}
    assert other.get(address(review)).status_code == 404
    assert other.post(address(review), answer).status_code == 404
    assert other.post(address(begin(project, second)), answer).status_code == 404


def test_malformed_requests_are_refused(logged_in, review):
    assert logged_in.post("/projects/news/rounds/", {"size": 1000}).status_code == 400
    assert send(logged_in, review, "volunteer_id", 1).status_code == 400
    assert send(logged_in, review, "flag", reason="boring").status_code == 400
    huge = {"review": 10**30, "step": "accuracy", "answer": 1}
    assert logged_in.post(address(review), huge).status_code == 404


def test_a_skipped_sentence_goes_to_someone_else_and_never_comes_back(logged_in, project, review):
    for _ in range(2):
        response = send(logged_in, rate(review), "skip")
    assert "Output 00002." in response.text
    assert "Sentence 1 of 10" in response.text
    assert (review.step, review.accuracy, Score.objects.count()) == ("skipped", 3, 0)
    assert begin(project, make_volunteer("volunteer2")).sentence == review.sentence


def test_already_correct_stores_the_output_whatever_is_in_the_box(logged_in, review):
    send(logged_in, rate(review, 5, 5), "correction", "", unchanged="Output 00001.", asked="")
    assert (review.step, review.correction) == ("done", "Output 00001.")


def test_our_script_gets_the_next_step_in_the_same_request(logged_in, review):
    data = {"review": review.pk, "step": "intelligibility", "answer": 2}
    response = logged_in.post(address(review), data, headers={"Fragment": "1"})
    assert "Lähde 00001." in response.text
    assert "masthead" not in response.text


@pytest.mark.parametrize(("claimed", "recorded"), [("1", 1), ("0", 0), ("99", 2), ("", None)])
def test_uncovered_words_are_counted_for_each_rating(logged_in, review, claimed, recorded):
    review.translation.unknown = [[0, 6], [7, 12]]
    review.translation.save()
    send(logged_in, review, "intelligibility", 3, uncovered=claimed)
    assert (review.intelligibility_uncovered, review.accuracy_uncovered) == (recorded, None)


def test_without_javascript_a_correction_outlives_an_expired_login(logged_in, review):
    logged_in.logout()
    assert "Forgot your password?" in send(logged_in, rate(review), "correction", "Kept.").text
    login = {"login": "volunteer1", "password": PASSWORD, "next": address(review)}
    assert ">Kept.</textarea>" in logged_in.post("/accounts/login/", login, follow=True).text
