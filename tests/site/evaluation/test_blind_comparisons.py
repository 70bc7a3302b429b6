"""Two systems side by side, and the second round of old against new."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Barrier

import pytest
from django.core.management import CommandError
from django.db import connection

from feedback import tasks
from feedback.models import Volunteer
from feedback.moderation import decisions
from feedback.results import significance, verdicts
from feedback.results.significance import Side
from feedback.rounds import workflow
from tests.site.factories import (
    REFERENCES,
    act,
    add_sentences,
    begin,
    correct,
    hold_out,
    make_volunteer,
    send,
)
from translation.errors import InputError
from translation.evaluation import second_rounds, studies
from translation.jobs import lifecycle
from translation.models import SecondRound

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _ready(project, baseline, work):
    hold_out(project, REFERENCES)
    add_sentences(project, [f"Uutinen {n}." for n in range(30)])
    work()


@pytest.fixture
def morphs(project, command, settings, engine, work):
    settings.ENGINE.folder("other")
    model = ("--model", settings.MODELS_DIR / "other")
    command("install_model", *model, "--project", "news", "--system", "morphs")
    work()
    return project.systems.get(name="morphs")


@pytest.fixture
def learned(project, system, work):
    expert = make_volunteer("expert", trusted=True)
    correct(project, expert)
    work()
    return system.versions.get(serving=True)


def review_round(project, volunteer, preferred):
    """Rates the preferred version's output 4, and any other 2."""
    reviews = []
    for _ in range(10):
        rating = 4 if begin(project, volunteer).translation.version == preferred else 2
        reviews.append(correct(project, volunteer, intelligibility=rating, accuracy=3))
    return reviews


def test_every_volunteer_gets_both_systems_equally_and_the_admin_sees_which_won(
    project, system, morphs, admin_client
):
    for name in ("first", "second", "third"):
        reviews = review_round(project, make_volunteer(name), morphs.versions.get())
        assert Counter(each.translation.system for each in reviews) == {system: 5, morphs: 5}
    page = admin_client.get(f"/admin/translation/system/{system.pk}/change/").text
    assert "morphs is rated higher." in page
    assert "No clear difference." in page  # in accuracy


def test_no_page_for_volunteers_names_a_system(project, morphs, volunteer, logged_in):
    pages = [logged_in.get(url).text for url in ("/", "/projects/news/scores/")]
    for _ in range(10):
        review = begin(project, volunteer)
        for step in review.project.protocol:
            pages.append(send(logged_in, review, step, 3).text)
    assert "Thank you" in pages[-1]
    assert not any(name in page for page in pages for name in ("morphs", "phrase-based"))


def test_each_system_learns_from_its_own_baseline(project, morphs, engine, work):
    correct(project, make_volunteer("expert", trusted=True))
    work()
    assert sorted(start for start, _ in engine.adapted) == ["base", "other"]


def test_with_two_systems_a_model_has_to_say_which_it_is_for(command, morphs, settings):
    with pytest.raises(CommandError, match="has the systems phrase-based, morphs; name one"):
        command("install_model", "--model", settings.MODELS_DIR / "other", "--project", "news")


def test_a_second_round_goes_first_is_balanced_and_names_the_winner(
    project, system, baseline, learned, work, admin_client, monkeypatch
):
    monkeypatch.setattr(second_rounds, "SIZE", 10)
    assert "has started" in act(admin_client, "translation/system", "second_round", system).text
    work()
    second_round = SecondRound.objects.get()
    page = f"/admin/translation/secondround/{second_round.pk}/change/"
    assert not second_round.translations.filter(sentence__reviews__isnull=False).exists()

    for name in ("first", "second"):
        early = admin_client.get(page).text
        assert "It comes at the end" in early and "Rank-sum" not in early
        reviews = review_round(project, make_volunteer(name), learned)
        assert {each.translation.second_round for each in reviews} == {second_round}
        assert Counter(each.translation.version for each in reviews) == {baseline: 5, learned: 5}
    tasks.tick()
    assert "Version 2 is rated higher." in admin_client.get(page).text

    decisions.set_excluded(Volunteer.objects.filter(username="second"), True)
    second_round.refresh_from_db()
    assert [len(side.ratings) for side in verdicts.of(second_round)[0].sides] == [5, 5]


@pytest.fixture
def second_round(system, learned, work, monkeypatch):
    monkeypatch.setattr(second_rounds, "SIZE", 10)
    started = studies.start_against_baseline(system)
    work()
    return started


def page_of(client, second_round):
    tasks.tick()
    return client.get(f"/admin/translation/secondround/{second_round.pk}/change/").text


def test_a_system_has_one_second_round_at_a_time(system, learned, work, admin_client):
    act(admin_client, "translation/system", "second_round", system)
    for _ in ("queued", "in the pool"):
        page = act(admin_client, "translation/system", "second_round", system).text
        assert "is under way. Wait for its end, or stop it." in page
        work()
    assert SecondRound.objects.count() == 1


def test_a_stopped_second_round_leaves_the_pool_and_gives_no_verdict(
    project, system, learned, second_round, admin_client
):
    done = review_round(project, make_volunteer("first"), learned)
    stop = partial(act, admin_client, "translation/secondround", "stop", second_round)
    assert "has been stopped" in stop().text
    assert "has already ended" in stop().text
    later = review_round(project, make_volunteer("second"), learned)
    assert {each.translation.second_round for each in later} == {None}
    assert set(second_round.translations.all()) == {each.translation for each in done}
    page = page_of(admin_client, second_round)
    assert "stopped before its end" in page and "Rank-sum" not in page
    assert "has started" in act(admin_client, "translation/system", "second_round", system).text


def test_a_second_round_that_is_stopped_while_it_is_prepared_offers_nothing(
    system, learned, engine, work
):
    started = studies.start_against_baseline(system)

    def stop(text):
        engine.before_translating = lambda text: None
        studies.stop_second_round(started)

    engine.before_translating = stop
    work()
    lifecycle.retry(started.job)
    assert "has been stopped" in work()[0].progress
    assert not started.translations.exists()


def test_a_second_round_that_failed_holds_up_no_other(system, learned, work):
    failed = studies.start_against_baseline(system)
    lifecycle.cancel(failed.job)
    started = studies.start_against_baseline(system)
    lifecycle.retry(failed.job)
    work()
    assert started.translations.exists() and not failed.translations.exists()


def test_ratings_after_the_end_of_a_second_round_leave_its_verdict_alone(
    project, baseline, learned, second_round, admin_client
):
    for name in ("first", "second"):
        review_round(project, make_volunteer(name), learned)
    assert "4.00" in page_of(admin_client, second_round)
    second_round.translations.update(quota=2)
    late = review_round(project, make_volunteer("third"), baseline)
    assert {each.translation.second_round for each in late} == {second_round}
    second_round.refresh_from_db()
    assert [side.mean for side in verdicts.of(second_round)[0].sides] == [2, 4]


def test_a_second_round_asks_again_where_a_rating_was_not_blind(
    project, baseline, learned, second_round, admin_client, admin_user
):
    review_round(project, admin_user, baseline)
    review_round(project, make_volunteer("first"), learned)
    assert "10 of 20 translations wait" in page_of(admin_client, second_round)
    review_round(project, make_volunteer("second"), learned)
    assert "Version 2 is rated higher." in page_of(admin_client, second_round)


def test_two_volunteers_reach_the_end_of_a_second_round_despite_a_skip(
    project, learned, second_round, admin_client
):
    first = make_volunteer("first")
    skipped = begin(project, first)
    workflow.skip(skipped.round, skipped.pk)
    review_round(project, first, learned)
    review_round(project, make_volunteer("second"), learned)
    assert "Version 2 is rated higher." in page_of(admin_client, second_round)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_starts_at_the_same_moment_make_one_second_round(baseline, learned):
    together = Barrier(4)

    def start(_):
        connection.ensure_connection()
        together.wait(30)
        with suppress(InputError):
            studies.start_second_round(baseline, learned)
        connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(start, range(4)))
    assert SecondRound.objects.count() == 1


def test_results_and_the_admin_compare_two_systems_alike(
    project, system, work, admin_client, request
):
    early = make_volunteer("early", trusted=True)
    for _ in range(10):
        correct(project, early, intelligibility=1)
    work()
    rival = request.getfixturevalue("morphs")
    review_round(project, make_volunteer("first"), system.versions.get(serving=True))
    admin = admin_client.get(f"/admin/translation/system/{rival.pk}/change/").text
    results = admin_client.get("/projects/news/results/").text
    assert "phrase-based is rated higher." in admin
    assert "phrase-based is rated higher." in results
    assert f">{re.search(r'p = ([0-9.]+)', admin)[1]}</td>" in results


def test_a_second_round_keeps_its_output_when_the_model_moves_on(
    project, baseline, learned, work, admin_client
):
    act(admin_client, "translation/modelversion", "second_round", learned, baseline)
    work()
    translations = SecondRound.objects.get(old=baseline, new=learned).translations.order_by("pk")
    before = list(translations.values_list("text", "version"))
    correct(project, Volunteer.objects.get(username="expert"))
    work()
    assert list(translations.values_list("text", "version")) == before != []


def test_a_second_round_says_when_there_is_nothing_to_compare(
    project, system, engine, work, admin_client
):
    assert "has not learned" in act(admin_client, "translation/system", "second_round", system).text
    engine.tables["base"] = engine.next_table = {s.text: "Same." for s in project.sentences.all()}
    correct(project, make_volunteer("expert", trusted=True))
    work()
    studies.start_against_baseline(system)
    assert "all 28 sentences that were tried alike" in work()[0].progress


def test_the_rank_sum_test_gives_the_exact_chance_of_a_clean_sweep():
    low, high = Side("low", [1, 1.2, 1.4, 1.6, 1.8]), Side("high", [3, 3.5, 4, 4.5, 5])
    for sides in ((low, high), (high, low)):
        contest = significance.contest("accuracy", *sides)
        # One of the 252 ways to share out ten ranks, in either direction.
        assert (contest.p, contest.higher) == (pytest.approx(2 / 252), high)
    assert (
        significance.contest("accuracy", low, Side("mixed", [0.9, 1.1, 1.5, 1.7, 5])).higher is None
    )
