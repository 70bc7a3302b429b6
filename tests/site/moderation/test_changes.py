"""A change to a sentence, a person or a decision reaches everything that depends on it."""

import pytest

from feedback import standing
from feedback.accounts import roles
from feedback.corrections import selection
from feedback.learning import training_data
from feedback.models import Flag, Volunteer
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site import crowd
from tests.site.factories import (
    REFERENCES,
    act,
    add_sentences,
    add_translated,
    begin,
    correct,
    hold_out,
    make_project,
    make_volunteer,
    rate,
    send,
)
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.models import Translation
from translation.projects import baselines, curation
from translation.versions import registry

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _ready(project, baseline, engine, work):
    hold_out(project, REFERENCES)
    add_sentences(project, [f"Uutinen {n}." for n in range(20)])
    engine.tables["base"] = engine.next_table = REFERENCES
    work()


@pytest.fixture
def taught(system, engine, work):
    return lambda **options: [e.target for e in crowd.served(system, engine, work, **options)]


def reword(client, sentence, text):
    return client.post(
        f"/admin/translation/sentence/{sentence.pk}/change/", {"text": text, **_NONE}
    )


_NONE = {
    f"{rows}-{n}_FORMS": 0 for rows in ("translations", "references") for n in ("TOTAL", "INITIAL")
}


def active(project):
    offered = project.sentences.filter(status="active", held_out=False)
    return set(offered.exclude(text__startswith="Uutinen").values_list("text", flat=True))


@pytest.mark.parametrize("change", ["retire", "reword"])
def test_a_round_goes_on_with_another_sentence_once_its_own_is_gone(
    project, volunteer, logged_in, admin_client, change
):
    review = rate(begin(project, volunteer))
    if change == "retire":
        act(admin_client, "translation/sentence", "retire", review.sentence)
    else:
        reword(admin_client, review.sentence, "Toisin sanoen.")
    page = logged_in.get(f"/rounds/{review.round_id}/").text
    assert "Uutinen 0" not in page and "Uutinen 1" in page
    assert Translation.objects.get(pk=review.translation_id).claims == 0


def test_an_answer_for_a_sentence_that_was_just_retired_earns_nothing(
    project, volunteer, logged_in
):
    review = rate(begin(project, volunteer))
    curation.retire(project.sentences.filter(pk=review.sentence_id))
    page = send(logged_in, review, "correction", "Too late.").text
    assert "has been taken out" in page and "Uutinen 0" not in page
    assert (review.correction, project.scores.count()) == ("", 0)


def test_the_summary_does_not_show_a_sentence_that_was_retired_as_private(
    project, volunteer, logged_in
):
    first, *_ = [correct(project, volunteer) for _ in range(10)]
    curation.retire(project.sentences.filter(pk=first.sentence_id))
    page = logged_in.get(f"/rounds/{first.round_id}/").text
    assert "Uutinen 0" not in page and "Uutinen 1" in page


@pytest.mark.parametrize("role", ["corrections", "references", "output"])
def test_rewording_never_pairs_the_new_source_with_an_old_translation(
    project, admin_client, taught, role
):
    import_entries(project, [Entry(1, "Kissa istuu.", "The cat sits.")], role=role)
    assert taught() == ["The cat sits."] * (role == "corrections")
    old = project.sentences.get(text="Kissa istuu.")
    reword(admin_client, old, "Koira juoksee.")
    assert taught() == []
    new = project.sentences.get(text="Koira juoksee.")
    assert not new.references.exists() and not new.translations.filter(text="The cat sits.")
    assert not selection.imported(project).exists()
    act(admin_client, "translation/sentence", "restore", old)
    assert taught() == ["The cat sits."] * (role == "corrections")


def test_deleting_a_sentence_withdraws_its_correction_at_once(project, admin_client, taught):
    pairs = [Entry(1, "Kissa.", "Cat."), Entry(2, "Koira.", "Dog.")]
    import_entries(project, pairs, role="corrections")
    assert taught() == ["Cat.", "Dog."]
    sentence = project.sentences.get(text="Kissa.")
    admin_client.post(f"/admin/translation/sentence/{sentence.pk}/delete/", {"post": "yes"})
    assert taught() == ["Dog."]


def test_a_sentence_has_one_active_wording_however_it_is_edited(project, volunteer, admin_client):
    first = correct(project, volunteer).sentence
    reword(admin_client, first, "Toinen.")
    reword(admin_client, first, "Kolmas.")  # after Back
    reword(admin_client, first, "Kolmas.")
    assert active(project) == {"Kolmas."}
    second = project.sentences.get(text="Toinen.")
    reword(admin_client, project.sentences.get(text="Kolmas."), "Toinen.")
    assert active(project) == {"Toinen."}
    act(admin_client, "translation/sentence", "restore", first)
    assert active(project) == set()
    assert project.sentences.get(pk=first.pk).status == "active"
    act(
        admin_client, "translation/sentence", "restore", *project.sentences.filter(status="retired")
    )
    assert len(active(project)) == 1
    assert (
        project.sentences.filter(pk__in=curation.wordings(second.pk), status="active").count() == 1
    )


@pytest.mark.parametrize("had_served", [True, False])
def test_corrections_return_when_an_exclusion_is_undone_after_a_retraining(
    project, volunteer, admin_client, taught, had_served
):
    correct(project, volunteer, "Theirs.")
    correct(project, make_volunteer("other"), "Other.")
    taught(retrain=had_served)
    act(admin_client, "feedback/volunteer", "exclude_work", volunteer)
    assert taught(retrain=True) == ["Other."]
    act(admin_client, "feedback/volunteer", "readmit", volunteer)
    assert taught() == ["Theirs.", "Other."]


def test_undoing_a_curators_edit_restores_the_volunteers_text(
    project, volunteer, admin_client, taught
):
    review = correct(project, volunteer, "Theirs.")
    taught(retrain=True)
    address = f"/admin/feedback/review/{review.pk}/"
    admin_client.post(f"{address}change/", {"correction": "The curator's."})
    assert taught() == ["The curator's."]
    act(admin_client, "feedback/review", "undecide", review)
    review.refresh_from_db()
    assert (review.correction, review.original_correction, review.decision) == ("Theirs.", "", "")
    assert taught() == ["Theirs."]
    act(admin_client, "feedback/review", "reject", review)
    history = admin_client.get(f"{address}history/").text
    assert "Took the decision back." in history and "Rejected." in history


def test_dismissing_an_upheld_flag_brings_its_sentence_back(project, volunteer, admin_client):
    review = begin(project, volunteer)
    workflow.flag(review.round, review.pk, "other", "")
    for action, status in ("uphold", "retired"), ("dismiss", "active"):
        act(admin_client, "feedback/flag", action, Flag.objects.get())
        assert project.sentences.get(pk=review.sentence_id).status == status


def test_flags_do_not_retire_again_what_a_curator_has_restored(project, admin_client):
    for n in range(4):
        review = begin(project, make_volunteer(f"f{n}"))
        workflow.flag(review.round, review.pk, "other", "")
        workflow.skip(review.round, workflow.current_review(review.round).pk)
        if n == 2:
            act(
                admin_client,
                "translation/sentence",
                "restore",
                project.sentences.get(status="retired"),
            )
    assert not project.sentences.filter(status="retired").exists()


@pytest.mark.parametrize(("do", "undo"), [("trust", "distrust"), ("exclude_work", "readmit")])
def test_a_curators_decision_holds_in_their_own_projects(project, volunteer, client, do, undo):
    other, curator = make_project("other"), make_volunteer("curator")
    roles.grant(project, curator, "curator")
    client.force_login(curator)
    correct(project, volunteer)
    act(client, "feedback/contributor", do, volunteer)
    add_translated(other, 3)
    correct(other, volunteer)
    here, there = (standing.of(each.pk, volunteer.pk) for each in (project, other))
    assert (here.trusted, here.excluded) == (do == "trust", do != "trust")
    assert not (there.trusted or there.excluded)
    assert [each.trusted for each in training_data.for_learning(other)] == [False]
    assert other.scores.get().points == 1
    act(client, "feedback/contributor", undo, volunteer)
    assert standing.of(project.pk, volunteer.pk)[:2] == (False, False)


def test_a_curator_cannot_undo_a_superusers_decision(project, volunteer, client):
    curator = make_volunteer("curator")
    roles.grant(project, curator, "curator")
    client.force_login(curator)
    correct(project, volunteer)
    decisions.set_excluded(Volunteer.objects.filter(pk=volunteer.pk), True)
    assert "ask an administrator" in act(client, "feedback/contributor", "readmit", volunteer).text
    assert standing.of(project.pk, volunteer.pk).excluded


def test_ratings_by_someone_who_can_read_the_sources_are_not_blind(project, volunteer):
    before = correct(project, volunteer)
    roles.grant(project, volunteer, "researcher")
    roles.revoke(project.memberships.all())
    admin = make_volunteer("root", is_superuser=True)
    assert [r.blind for r in (before, correct(project, volunteer), correct(project, admin))] == [
        True,
        False,
        False,
    ]


def test_no_system_has_covered_words_beside_one_that_cannot_tell_them(
    project, volunteer, logged_in
):
    Translation.objects.update(unknown=[[0, 4]])
    address = f"/rounds/{begin(project, volunteer).round_id}/"
    assert 'class="unknown"' in logged_in.get(address).text
    import_entries(project, [Entry(1, "Uutinen 9.", "News 9.")], role="output", system="rival")
    page = logged_in.get(address).text
    assert 'class="unknown"' not in page and "covered" not in page.replace("uncovered", "")


@pytest.fixture
def new_baseline(project, volunteer, taught, settings):
    correct(project, volunteer, "Learned.")
    taught(retrain=True)
    settings.ENGINE.folder("small")
    return lambda **options: baselines.install(project, settings.MODELS_DIR / "small", **options)


@pytest.mark.parametrize("as_good", [True, False])
def test_an_uploaded_baseline_is_adapted_and_checked_before_it_serves(
    system, baseline, new_baseline, engine, taught, as_good
):
    serving = registry.current(system)
    engine.next_table = REFERENCES if as_good else {}
    uploaded = new_baseline(on_trial=True)
    assert registry.current(system) == serving
    assert taught() == ["Learned."]
    expected = uploaded if as_good else baseline
    assert registry.current(system).origin == baselines.of_pair(("fi", "en")) == expected
    assert system.versions.get(baseline=uploaded).verdict == ("no_worse" if as_good else "worse")


def test_an_uploaded_baseline_that_cannot_be_checked_waits_for_a_curator(
    project, system, baseline, new_baseline, taught
):
    curation.retire(project.sentences.filter(held_out=True))
    uploaded = new_baseline(on_trial=True)
    taught()
    assert registry.current(system).origin == baseline
    registry.promote(system.versions.get(baseline=uploaded))
    assert taught() == ["Learned."]
    assert registry.current(system).origin == uploaded


def test_an_installed_baseline_keeps_the_corrections_that_were_learned(
    system, new_baseline, engine, taught
):
    engine.next_table = {}  # so no periodic run would bring them back
    installed = new_baseline()
    assert taught() == ["Learned."]
    assert registry.current(system).origin == installed
