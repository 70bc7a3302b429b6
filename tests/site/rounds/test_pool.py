import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from feedback.assignment import pool
from feedback.models import Review, Round, Score
from feedback.rounds import workflow
from tests.site.factories import (
    add_translated,
    begin,
    correct,
    make_project,
    make_volunteer,
    rate,
    send,
)
from translation.models import Sentence, Translation
from translation.projects import curation


def crowd(size):
    return [make_volunteer(f"volunteer{n}") for n in range(10, 10 + size)]


def lapse_claims():
    Review.objects.exclude(claim_expires_at=None).update(
        claim_expires_at=timezone.now() - timedelta(seconds=1)
    )
    pool.release_expired()


def test_first_opinions_come_first_and_second_ones_stop_at_the_target(project):
    one, two = add_translated(project, 2)
    reviews = [begin(project, volunteer) for volunteer in crowd(5)]
    assert [review and review.translation for review in reviews] == [one, two, one, two, None]


def test_two_people_rate_one_translation_and_both_count(project):
    (translation,) = add_translated(project, 1)
    for volunteer, rating in zip(crowd(2), (5, 1), strict=True):
        correct(project, volunteer, intelligibility=rating)
    assert sorted(translation.reviews.values_list("intelligibility", flat=True)) == [1, 5]


def test_nobody_gets_a_sentence_twice_even_from_another_system(project, volunteer):
    (translation,) = add_translated(project, 1)
    rival = project.systems.create(name="rival")
    Translation.objects.create(project=project, system=rival, sentence=translation.sentence)
    correct(project, volunteer)
    assert begin(project, volunteer) is None


def test_a_source_is_not_given_again_in_another_project(project, volunteer):
    swedish = make_project("swedish", ("fi", "sv"))
    add_translated(project, 1)
    _, fresh = add_translated(swedish, 2)
    correct(project, volunteer)
    assert begin(swedish, volunteer).translation == fresh


def test_uncorrected_sentences_come_before_another_systems_translation(project):
    rival = project.systems.create(name="rival")
    for each in add_translated(project, 2):
        Translation.objects.create(project=project, system=rival, sentence=each.sentence)
    skipper, *others = crowd(5)
    skipped = begin(project, skipper)
    reviews = [begin(project, others[0])]
    workflow.skip(skipped.round, skipped.pk)  # which frees the first, and takes the second's rival
    reviews += [begin(project, volunteer) for volunteer in others[1:]]
    assert [each.sentence.position for each in reviews] == [2, 1, 1, 1]
    assert len({each.translation for each in reviews[:3]}) == 3


def test_the_set_share_gets_several_raters_without_waiting_for_the_rest():
    project = make_project(reviews_wanted=1, agreement_share=10, agreement_raters=3)
    add_translated(project, 300)
    for volunteer in crowd(3) * 50:
        correct(project, volunteer)
    first_hundred = Translation.objects.order_by("pk").values_list("claims", flat=True)[:100]
    assert Counter(first_hundred) == {1: 90, 3: 10}


def test_retired_sentences_leave_the_pool_until_restored(project, volunteer):
    add_translated(project, 1)
    curation.set_status(project.sentences.all(), Sentence.Status.RETIRED)
    assert begin(project, volunteer) is None
    curation.set_status(project.sentences.filter(status="retired"), Sentence.Status.ACTIVE)
    assert begin(project, volunteer) is not None


def test_an_abandoned_claim_lapses_but_late_work_still_counts():
    project = make_project(reviews_wanted=1)
    (translation,) = add_translated(project, 1)
    slow, quick = crowd(2)
    rate(begin(project, slow))
    pool.release_expired()
    assert begin(project, quick) is None

    lapse_claims()
    correct(project, quick)
    assert correct(project, slow, "Late.").correction == "Late."
    lapse_claims()
    translation.refresh_from_db()
    assert translation.claims == 2


@pytest.mark.parametrize("lapsed", [False, True])
def test_a_flag_gives_the_claim_back_once(project, volunteer, lapsed):
    add_translated(project, 1)
    review = begin(project, volunteer)
    if lapsed:
        lapse_claims()
    workflow.flag(review.round, review.pk, "other", "")
    assert Translation.objects.values_list("claims", "seen").get() == (0, True)


def at_once(calls):
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@pytest.mark.django_db(transaction=True)
def test_simultaneous_volunteers_never_exceed_the_target():
    project = make_project(reviews_wanted=1)
    add_translated(project, 5)
    at_once([lambda volunteer=volunteer: begin(project, volunteer) for volunteer in crowd(8)])
    assert [each.reviews.count() for each in Translation.objects.all()] == [1] * 5


@pytest.mark.django_db(transaction=True)
def test_simultaneous_double_clicks_count_once(project, volunteer):
    add_translated(project, 5)
    at_once([lambda: begin(project, volunteer)] * 4)
    review = rate(Review.objects.get())
    at_once([lambda: workflow.answer(Round.objects.get(), review.pk, "correction", "Once.")] * 4)
    assert (Score.objects.get().points, Review.objects.count()) == (1, 2)


def cost_of_a_sentence(client, volunteer, size):
    """Queries, page size and, on SQLite, instructions of its virtual machine, at 80% done."""
    project = make_project(f"size-{size}")
    translations = add_translated(project, size)
    Translation.objects.filter(project=project, pk__lt=translations[size * 8 // 10].pk).update(
        claims=2
    )
    correct(project, volunteer)  # the first point makes a row
    review = begin(project, volunteer)
    instructions = []
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: instructions.append(1), 1)
    with CaptureQueriesContext(connection) as queries:
        for step in project.protocol:
            page = send(client, review, step, 3)
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(None, 1)
    return (
        len(queries),
        len(re.sub(r"\d+", "0", re.sub('value=".*?"', "", page.text))),
        instructions,
    )


def test_a_sentence_costs_the_same_in_a_project_of_20_and_of_20000(logged_in, volunteer):
    small, large = (cost_of_a_sentence(logged_in, volunteer, size) for size in (20, 20_000))
    assert small[:2] == large[:2]
    assert len(large[2]) <= 1.1 * len(small[2])
