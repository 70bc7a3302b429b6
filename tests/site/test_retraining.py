import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from feedback import rounds
from tests.site.factories import add_sentences, correct, make_volunteer
from translation import curation, held_out, jobs, versions
from translation.engine.examples import Example
from translation.formats.entries import Entry
from translation.importing import import_entries
from translation.models import Job, Sentence

REFERENCES = {f"Koe {n}.": f"This is test number {n}." for n in range(held_out.MINIMUM)}


def hold_out(project, references, document=""):
    entries = [Entry(1, source, target, document) for source, target in references.items()]
    import_entries(project, entries, held_out=True)


@pytest.fixture
def ready(project, baseline, work):
    """A project that retrains after two corrections."""
    project.retrain_after = 2
    project.save()
    add_sentences(project, [f"Uutinen {n}." for n in range(8)])
    work()
    return project


@pytest.fixture
def retrain(ready, volunteer, work):
    def run():
        for _ in range(2):
            correct(ready, volunteer)
        return work()[0]

    return run


def test_retraining_waits_for_enough_new_corrections(ready, volunteer, work):
    hold_out(ready, REFERENCES)
    for expected in (False, True, False, True):
        correct(ready, volunteer)
        assert ("retrain" in [job.kind for job in work()]) == expected


def test_a_better_model_is_promoted_and_serves(ready, system, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.next_table = REFERENCES
    assert retrain().progress.startswith("Version 2 is promoted. On 10 held-out sentences")
    version = system.versions.get(serving=True)
    assert (version.number, version.corrections, round(version.bleu)) == (2, 2, 100)
    assert system.translations.filter(seen=False).exclude(version=version).count() == 0


def test_a_worse_model_is_recorded_but_never_serves(ready, system, engine, retrain, logged_in):
    hold_out(ready, REFERENCES)
    engine.tables["base"] = REFERENCES
    retrain()
    states = system.versions.order_by("number").values_list("verdict", "serving")
    assert list(states) == [("baseline", True), ("worse", False)]
    assert "did worse" in logged_in.get("/projects/news/scores/").text


def test_each_run_starts_from_the_baseline_with_all_corrections(ready, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.next_table = REFERENCES
    retrain()
    retrain()
    assert [(start, len(examples)) for start, examples in engine.adapted] == [
        ("base", 2),
        ("base", 4),
    ]


def test_with_too_few_held_out_sentences_nothing_is_promoted(system, retrain):
    assert "takes 10 held-out sentences" in retrain().progress
    assert system.versions.get(number=2).verdict == "unchecked"
    assert versions.promoted(system).number == 1


def test_with_real_moses_the_job_says_to_export_the_model(ready, system, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.switches_models = False
    assert "export_model --model" in retrain().progress
    assert system.versions.get(number=2).promoted_at is None


def test_a_candidate_that_breaks_leaves_nothing_behind_and_is_not_retried(
    ready, system, engine, retrain, work, settings
):
    hold_out(ready, REFERENCES)
    engine.before_translating = lambda text: 1 / 0
    assert retrain().state == "failed"
    assert [path.name for path in settings.MODELS_DIR.iterdir()] == ["base"]
    assert system.versions.count() == 1
    assert work() == []


def test_flagged_and_retired_sentences_do_not_train(ready, system, volunteer, engine, work):
    hold_out(ready, REFERENCES)
    flagged, retired, _ = (correct(ready, volunteer, text) for text in ("A.", "B.", "C."))
    rounds.flag(flagged.round, flagged.pk, "other", "")
    curation.set_status(ready.sentences.filter(pk=retired.sentence_id), Sentence.Status.RETIRED)
    jobs.request(system, Job.Kind.RETRAIN)
    work()
    assert engine.adapted == [("base", [Example("Uutinen 2.", "C.")])]


def test_volunteers_never_get_imported_held_out_sentences(ready, work):
    hold_out(ready, REFERENCES)
    curation.request_translations(ready)
    work()
    reader = make_volunteer("volunteer2")
    assert {correct(ready, reader).sentence.held_out for _ in range(8)} == {False}
    assert rounds.start(ready, reader, 10) is None


def test_a_held_out_sentence_bars_its_wording_and_its_document(project):
    hold_out(project, REFERENCES, document="article 1")
    free = Example("Muu lause.", "x", document="article 2")
    barred = [Example("KOE 3!", "x"), Example("Naapuri.", "x", document="article 1")]
    assert held_out.split(project, [*barred, free]).training == [free]


def test_without_references_about_a_tenth_of_the_corrections_is_held_out(project):
    corrections = [Example(f"Lause {n}.", target) for n in range(1000) for target in "ab"]
    split = held_out.split(project, corrections)
    assert 70 <= len(split.references) <= 130
    assert all(targets == ["a", "b"] for targets in split.references.values())
    assert len(split.training) == 2 * (1000 - len(split.references))


examples = st.builds(
    lambda number, style, document: Example(style(f"Lause {number}"), "x", document=document),
    st.integers(0, 30),
    st.sampled_from([str, str.upper, "{}!".format]),
    st.one_of(st.just(""), st.integers(0, 30).map(str)),
)


@given(st.lists(examples, max_size=60), st.lists(examples, max_size=60))
@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_what_is_held_out_stays_held_out_and_out_of_training(project, early, late):
    before, after = held_out.split(project, early), held_out.split(project, early + late)
    assert before.references.keys() <= after.references.keys()
    tested = {source.lower().rstrip("!") for source in after.references}
    assert tested.isdisjoint(each.source.lower().rstrip("!") for each in after.training)
