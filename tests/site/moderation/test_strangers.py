"""People who sign up uninvited on a public site."""

import random

import pytest

from feedback.accounts import roles
from feedback.corrections import reputation, selection
from feedback.models import Flag, Invitation, Review, Suggestion, Volunteer
from feedback.moderation import decisions, votes
from feedback.rounds import workflow
from feedback.translator import suggestions
from tests.site import crowd
from tests.site.crowd import TRUTHS, at_random, has_standing, honestly, planting, vote, work_through
from tests.site.factories import (
    PASSWORD,
    REFERENCES,
    begin,
    hold_out,
    make_project,
    make_volunteer,
    send,
)
from tests.site.translator_fixtures import open_to_all
from translation.engine.memory.index import prevailing
from translation.models import Translation

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _ready(project, baseline, engine, work):
    random.seed(0)
    hold_out(project, REFERENCES)
    crowd.stock(project, engine, work)


@pytest.fixture
def taught(system, engine, work):
    return lambda **options: [e.target for e in crowd.served(system, engine, work, **options)]


def stranger(name="stranger"):
    return make_volunteer(name, stranger=True, licence="CC0 1.0")


def flag_many(project, volunteer, count):
    for _ in range(count):
        review = begin(project, volunteer)
        workflow.flag(review.round, review.pk, "other", "")


@pytest.mark.parametrize(
    ("site_url", "invited", "expected"),
    [("", False, True), ("http://testserver", True, True), ("http://testserver", False, False)],
)
def test_only_the_uninvited_on_a_public_site_start_without_standing(
    client, settings, project, site_url, invited, expected
):
    settings.SITE_URL = site_url
    if invited:
        client.get(f"/join/{Invitation.objects.create(name='class').token}/")
    form = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD, "consent": "on"}
    client.post("/accounts/signup/", form | {"skill_fi": "good", "skill_en": "good"})
    assert has_standing(project, Volunteer.objects.get(username="newcomer")) == expected


def test_an_honest_newcomer_has_standing_after_a_round_and_their_earlier_work_counts(
    project, volunteer, taught
):
    newcomer = stranger()
    early = work_through(project, newcomer, count=3)
    (other,) = work_through(project, volunteer, count=1)
    assert taught(retrain=True) == [other.correction]
    assert project.scores.get(volunteer=newcomer).points == 3
    later = work_through(project, newcomer, count=7)
    assert has_standing(project, newcomer)
    assert set(taught()) == {each.correction for each in (*early, other, *later)}


def test_standing_is_earned_in_one_project_only(project):
    newcomer = stranger()
    work_through(project, newcomer)
    assert not has_standing(make_project("other"), newcomer)


def test_a_check_looks_like_any_other_sentence_and_never_shows_what_it_hides(project, client):
    newcomer = stranger()
    client.force_login(newcomer)
    work_through(project, newcomer, count=1)
    check = begin(project, newcomer)
    assert check.kind == "damaged"
    pages = [client.get(f"/rounds/{check.round_id}/").text]
    pages += [send(client, check, step, 2).text for step in ("intelligibility", "accuracy")]
    for page in pages:
        assert "Sentence 2 of 10" in page and "amaged" not in page
        assert check.output.split()[-1].strip(".") in page and check.translation.text not in page


@pytest.mark.parametrize("write", [planting("zorblat"), at_random, lambda r: r.sentence.text])
def test_a_script_never_gets_standing_and_leaves_its_sentences_to_others(project, taught, write):
    script = stranger()
    work_through(project, script, write, count=60)
    assert not has_standing(project, script)
    assert taught(retrain=True) == []
    assert Translation.objects.filter(claims__gt=0).count() <= 1


def test_a_script_that_fetches_the_systems_own_output_gets_no_standing(project):
    open_to_all()
    script = stranger()
    work_through(project, script, lambda review: review.translation.text, count=40)
    assert not has_standing(project, script)


def test_calling_a_damaged_copy_perfect_fails_the_check(project):
    careless = stranger()
    work_through(project, careless, accuracy=5)
    assert not has_standing(project, careless)


def test_a_correction_that_keeps_the_damage_is_not_exported(project):
    work_through(project, stranger(), lambda review: review.output, count=4)
    assert selection.left_out(project) == {"that kept a silent check's damage": 2}


def test_a_ring_that_votes_for_itself_gets_no_standing_and_no_reputation(project, taught):
    admin, ring = make_volunteer("admin", trusted=True), [stranger(f"r{n}") for n in range(4)]
    for author in ring:
        for review in work_through(project, author, planting("zorblat"), count=4):
            for voter in set(ring) - {author} if review.kind == "" else ():
                vote(voter, review)
    assert not any(has_standing(project, each) for each in ring)
    assert reputation.reputations(project) == {admin.pk: 1.5}
    assert taught(retrain=True) == []


def test_no_untrusted_accounts_come_to_weigh_more_than_a_trusted_one(project):
    admin, ring = make_volunteer("admin", trusted=True), [make_volunteer(f"r{n}") for n in range(8)]
    done = {author: work_through(project, author, count=4) for author in ring}
    for author, reviews in done.items():
        for review in reviews:
            for voter in set(ring) - {author}:
                vote(voter, review)
    weights = reputation.reputations(project)
    assert 1.5 < max(weights[each.pk] for each in ring) <= weights[admin.pk]


def test_suggestions_alone_earn_no_standing_and_teach_only_once_accepted(project, taught):
    author = stranger()
    for source, target in list(TRUTHS.items())[:10]:
        suggestions.suggest(author, project, source, f"{target} zorblat")
    assert taught(retrain=True) == []
    decisions.decide_suggestions(Suggestion.objects.all(), "accepted")
    assert len(taught()) == 10
    assert not has_standing(project, author)


def test_a_vote_with_standing_confirms_one_correction_until_it_is_taken_back(
    project, volunteer, taught
):
    (own,) = work_through(project, volunteer, count=1)
    (review,) = work_through(project, stranger(), count=1)
    assert taught(retrain=True) == [own.correction]
    vote(volunteer, review)
    assert taught() == [own.correction, review.correction]
    vote(volunteer, review, 0)
    assert taught() == [own.correction]


def test_three_people_with_standing_can_vouch_for_a_stranger_and_stop_doing_so(project):
    newcomer, backers = stranger(), [make_volunteer(f"b{n}") for n in range(3)]
    (review,) = work_through(project, newcomer, count=1)
    for backer in backers:
        assert not has_standing(project, newcomer)
        vote(backer, review)
    assert has_standing(project, newcomer)
    decisions.set_excluded(Volunteer.objects.filter(pk=backers[0].pk), True)
    assert not has_standing(project, newcomer)


def test_agreeing_with_someone_who_has_standing_counts(project, volunteer):
    work_through(project, volunteer, lambda r: f"{honestly(r)} So they say.", count=len(TRUTHS))
    (agreeing,) = work_through(project, stranger(), lambda r: f"{honestly(r)} They say.", count=1)
    (lazy,) = work_through(project, stranger("lazy"), lambda r: r.output, count=1)
    assert (agreeing.passed, lazy.passed) == (True, None)


def test_a_role_or_a_curators_trust_gives_standing(project):
    researcher, expert = stranger("researcher"), stranger("expert")
    roles.grant(project, researcher, "researcher")
    decisions.set_trusted(Volunteer.objects.filter(pk=expert.pk), True, [project.pk])
    assert has_standing(project, researcher) and has_standing(project, expert)


def test_whoever_hands_their_account_to_a_script_loses_standing(project, taught, monkeypatch):
    monkeypatch.setattr("feedback.rounds.silent_checks.LATER_SHARE", 1)
    sleeper = stranger()
    work_through(project, sleeper)
    assert len(taught(retrain=True)) == 10
    work_through(project, sleeper, at_random, count=20)
    assert not has_standing(project, sleeper)
    assert taught() == []


def test_a_word_planted_in_good_corrections_waits_for_someone_who_is_vouched_for(
    project, volunteer, taught
):
    sleeper = stranger()
    good = work_through(project, sleeper, count=20)
    spoilt = work_through(project, sleeper, lambda review: f"{honestly(review)} banana")
    assert has_standing(project, sleeper)
    assert taught(retrain=True) == [each.correction for each in good]
    assert set(Review.objects.filter(novelty="banana")) == set(spoilt)
    flag_many(project, sleeper, 1)
    assert not Flag.objects.get().counts
    work_through(project, volunteer, count=1)
    vote(volunteer, spoilt[0])
    assert sum("banana" in text for text in taught()) == 1


def test_two_people_with_standing_can_vote_a_strangers_correction_out(project, taught):
    first, *_ = work_through(project, stranger())
    for name in "ab":
        voter = make_volunteer(name)
        work_through(project, voter, count=1)
        assert first.correction in taught(retrain=True)
        vote(voter, first, -1)
    assert first.correction not in taught()


def test_no_number_of_untrusted_accounts_outvotes_a_trusted_correction(
    project, system, engine, work
):
    (review,) = work_through(project, make_volunteer("expert", trusted=True), count=1)
    for n in range(12):
        rival = make_volunteer(f"rival{n}", licence="CC0 1.0")
        work_through(project, rival, count=1)
        suggestions.suggest(rival, project, review.sentence.text, "Their own wording.")
        vote(rival, review, -1)
    served = dict(e[:2] for e in prevailing(crowd.served(system, engine, work, retrain=True)))
    assert served[review.sentence.text] == review.correction


def test_flags_without_standing_change_nothing(project, volunteer, taught):
    work_through(project, volunteer, count=len(TRUTHS))
    before = taught(retrain=True)
    for n in range(3):
        flag_many(project, stranger(f"s{n}"), 4)
    assert Flag.objects.filter(sentence=project.sentences.get(text=next(iter(TRUTHS)))).count() == 3
    assert taught() == before
    assert not project.sentences.filter(status="retired").exists()


def test_a_flag_counts_once_its_author_has_standing(project):
    newcomer = stranger()
    flag_many(project, newcomer, 1)
    work_through(project, newcomer)
    assert Flag.objects.get().counts


def test_people_who_flag_everything_stop_counting(project, volunteer, taught):
    work_through(project, volunteer, count=len(TRUTHS))
    before, flaggers = taught(retrain=True), [make_volunteer(f"f{n}") for n in range(3)]
    for flagger in flaggers:
        flag_many(project, flagger, 2)
    assert project.sentences.filter(status="retired").count() == 2
    assert len(taught()) == len(before) - 2
    for flagger in flaggers:
        flag_many(project, flagger, 20)
    assert not project.sentences.filter(status="retired").exists()
    assert taught() == before


def test_flags_neither_withdraw_nor_retire_what_is_trusted(project, volunteer, taught):
    review, *_ = work_through(project, volunteer, count=len(TRUTHS))
    for n in range(3):
        flag_many(project, make_volunteer(f"f{n}"), 1)
    assert project.sentences.get(status="retired") == review.sentence
    decisions.decide(Review.objects.filter(pk=review.pk), "accepted")
    assert not project.sentences.filter(status="retired").exists()
    assert review.correction in taught()


def test_the_ballot_leaves_out_the_work_of_those_who_have_failed(project, volunteer):
    (honest,) = work_through(project, stranger("honest"), count=1)
    work_through(project, stranger("script"), at_random)
    assert votes.ballot(project, volunteer) == [honest]


def test_flagging_a_damaged_copy_is_no_mark_against_its_sentence(project):
    newcomer = stranger()
    work_through(project, newcomer, count=1)
    flag_many(project, newcomer, 1)
    assert newcomer.reviews.get(kind="damaged").step == "skipped"
    assert not Flag.objects.exists()
