"""Two systems side by side, and the second round of old against new."""

from collections import Counter

import pytest
from django.core.management import CommandError

from feedback import moderation, ratings, rounds
from feedback.models import Volunteer
from feedback.ratings import Side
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
from translation import second_rounds, studies
from translation.models import SecondRound


@pytest.fixture(autouse=True)
def _ready(project, baseline, work):
    hold_out(project, REFERENCES)
    add_sentences(project, [f"Uutinen {n}." for n in range(30)])
    work()


@pytest.fixture
def morphs(project, command, settings, engine, work):
    (settings.MODELS_DIR / "other").mkdir()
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
        for step in rounds.NEXT_STEP:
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
    assert "Too few ratings" in admin_client.get(page).text
    assert not second_round.translations.filter(sentence__reviews__isnull=False).exists()

    for name in ("first", "second"):
        reviews = review_round(project, make_volunteer(name), learned)
        assert {each.translation.second_round for each in reviews} == {second_round}
        assert Counter(each.translation.version for each in reviews) == {baseline: 5, learned: 5}
    assert "Version 2 is rated higher." in admin_client.get(page).text

    moderation.set_excluded(Volunteer.objects.filter(username="second"), True)
    assert [len(side.ratings) for side in ratings.of_second_round(second_round)[0].sides] == [5, 5]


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
        contest = ratings.contest("accuracy", *sides)
        # One of the 252 ways to share out ten ranks, in either direction.
        assert (contest.p, contest.higher) == (pytest.approx(2 / 252), high)
    assert ratings.contest("accuracy", low, Side("mixed", [0.9, 1.1, 1.5, 1.7, 5])).higher is None
