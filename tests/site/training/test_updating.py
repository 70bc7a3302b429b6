from datetime import timedelta
from unittest.mock import Mock

import pytest

from feedback.models import Review, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import REFERENCES, act, add_sentences, correct, hold_out, make_volunteer
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job
from translation.versions import pruning


@pytest.fixture(autouse=True)
def _ready(project, baseline, work, engine):
    hold_out(project, REFERENCES)
    add_sentences(project, [f"Uutinen {n}." for n in range(20)])
    work()
    engine.next_table = REFERENCES


@pytest.fixture
def expert():
    return make_volunteer("expert", trusted=True)


@pytest.fixture
def taught(system, engine, work):
    """Lets the workers finish, and gives the corrections behind what volunteers get next."""

    def run():
        work()
        serving = system.versions.get(serving=True)
        assert {each.version for each in system.translations.filter(seen=False)} == {serving}
        return [e.target for e in engine.made[serving.folder].examples] if serving.baseline else []

    return run


@pytest.fixture
def retrain(system, work):
    def run():
        lifecycle.request(system, Job.Kind.RETRAIN)
        work()
        return system.versions.filter(parent=None).latest("number")

    return run


def reject(review):
    decisions.decide(Review.objects.filter(pk=review.pk), "rejected")


def test_only_trusted_corrections_take_effect_at_once(project, volunteer, expert, taught):
    correct(project, volunteer, "Waits.")
    assert taught() == []
    correct(project, expert, "At once.")
    assert taught() == ["At once."]


def test_accepting_a_correction_or_trusting_its_author_makes_it_trusted(
    project, volunteer, taught, admin_client
):
    first, _ = (correct(project, volunteer, text) for text in "AB")
    act(admin_client, "feedback/review", "accept", first)
    assert taught() == ["A"]
    act(admin_client, "feedback/volunteer", "trust", volunteer)
    assert taught() == ["A", "B"]
    act(admin_client, "feedback/volunteer", "distrust", volunteer)
    assert taught() == ["A"]


def test_an_update_keeps_what_was_checked_and_its_weights(
    project, system, volunteer, expert, engine, taught, retrain
):
    correct(project, volunteer, "Checked.")
    checked = retrain()
    correct(project, volunteer, "Waits.")
    correct(project, expert, "Trusted.")
    assert taught() == ["Checked.", "Trusted."]
    made = engine.made[system.versions.get(serving=True).folder]
    assert (made.recipe, made.weights_from) == ("auto", checked.path)


def test_what_failed_its_check_does_not_come_in_with_an_update(
    project, volunteer, expert, engine, taught, retrain
):
    engine.tables["base"], engine.next_table = REFERENCES, {}
    correct(project, volunteer, "Harmful.")
    assert retrain().verdict == "worse"
    correct(project, expert, "Trusted.")
    assert taught() == ["Trusted."]


@pytest.mark.parametrize(
    ("listing", "do", "undo"),
    [("review", "reject", "undecide"), ("volunteer", "exclude_work", "readmit")],
)
def test_withdrawal_is_unconditional_and_can_be_undone(
    project, volunteer, engine, taught, retrain, admin_client, listing, do, undo
):
    review = correct(project, volunteer, "Doubtful.")
    correct(project, make_volunteer("volunteer2"), "Sound.")
    retrain()
    engine.next_table = {}  # the score falls to nothing
    row = review if listing == "review" else volunteer
    act(admin_client, f"feedback/{listing}", do, row)
    assert taught() == ["Sound."]
    act(admin_client, f"feedback/{listing}", undo, row)
    assert taught() == ["Doubtful.", "Sound."]


def test_withdrawing_the_last_correction_brings_the_baseline_back(project, expert, taught):
    review = correct(project, expert)
    assert taught()
    reject(review)
    assert taught() == []


def test_a_flag_withdraws_an_untrusted_correction_until_it_is_dismissed(
    project, volunteer, expert, taught, retrain
):
    reviews = correct(project, volunteer, "A"), correct(project, expert, "B")
    retrain()
    for review in reviews:
        workflow.flag(review.round, review.pk, "other", "")
    assert taught() == ["B"]
    decisions.dismiss(reviews[0].sentence.flags.all())
    assert taught() == ["A", "B"]


def test_holding_a_sentence_out_later_withdraws_it(project, expert, taught):
    correct(project, expert, "A")
    assert taught() == ["A"]
    hold_out(project, {"UUTINEN 0": "News 0"})
    assert taught() == []


def test_a_correction_goes_even_if_the_rest_cannot_be_learnt(project, expert, engine, taught):
    bad, _ = (correct(project, expert, text) for text in "AB")
    assert taught() == ["A", "B"]
    engine.while_adapting = Mock(side_effect=InputError("None of the pairs can be learnt from."))
    reject(bad)
    assert taught() == []
    assert "can be learnt" in Job.objects.get(state="failed").progress


def test_what_is_rejected_during_a_periodic_run_never_serves(
    project, volunteer, engine, taught, retrain
):
    bad, _ = (correct(project, volunteer, text) for text in "AB")
    engine.while_adapting = lambda: reject(bad)
    promoted = retrain()
    assert (promoted.corrections, promoted.current_since) == (2, None)
    assert taught() == ["B"]


def test_going_back_to_a_version_does_not_revive_what_was_rejected(
    project, volunteer, taught, retrain, admin_client
):
    bad, _ = (correct(project, volunteer, text) for text in "AB")
    earlier = retrain()
    reject(bad)
    correct(project, volunteer, "C")
    retrain()
    act(admin_client, "translation/modelversion", "promote", earlier)
    assert taught() == ["B"]


def test_an_update_with_nothing_new_makes_no_version(project, system, expert, taught):
    correct(project, expert)
    taught()
    decisions.set_trusted(Volunteer.objects.all(), True)
    taught()
    assert system.versions.count() == 2


def test_real_moses_is_updated_by_a_layer_over_its_own_output(
    project, system, expert, engine, work
):
    engine.switches_models = False
    source = correct(project, expert).sentence.text
    work()
    made = engine.made[system.versions.get(serving=True).folder]
    assert (made.recipe, made.examples[0].draft) == ("layer", f"moses says {source}")


def test_replaced_updates_leave_the_disk_and_the_list_once_no_job_can_need_them(
    project, system, expert, taught, settings, monkeypatch, admin_client
):
    monkeypatch.setattr(pruning, "GRACE", timedelta(0))
    training = lifecycle.claim(lifecycle.request(system, Job.Kind.RETRAIN).pk)
    for _ in range(4):
        correct(project, expert)
        taught()
    assert len(list(settings.MODELS_DIR.iterdir())) == 5
    training.finish(Job.State.DONE, "Done.")
    taught()
    serving = system.versions.get(serving=True)
    assert {path.name for path in settings.MODELS_DIR.iterdir()} == {"base", serving.folder}

    def listed(query=""):
        page = admin_client.get(f"/admin/translation/modelversion/{query}")
        return sorted(version.number for version in page.context["cl"].result_list)

    assert (listed(), listed("?replaced=shown")) == ([1, 5], [1, 2, 3, 4, 5])
    refusal = act(admin_client, "translation/modelversion", "promote", serving).text
    assert "is an instant update of version 1" in refusal
