import pytest

from feedback.models import Review
from feedback.moderation import decisions
from feedback.rounds import workflow
from tests.site.factories import REFERENCES, add_sentences, begin, correct, hold_out, make_volunteer
from translation.engine.examples import Example
from translation.engine.metrics.bootstrap import Difference
from translation.jobs import lifecycle
from translation.models import Job, Sentence
from translation.models.systems import recipe_choices
from translation.projects import curation
from translation.training import instant, synthesis, validation
from translation.training.training_set import SELF_TRAINING
from translation.versions import registry


@pytest.fixture
def ready(project, baseline, work):
    """A project that retrains after two corrections."""
    project.retrain_after = 2
    project.save()
    add_sentences(project, [f"Uutinen {n}." for n in range(12)])
    work()
    return project


@pytest.fixture
def retrain(ready, volunteer, work):
    def run():
        for _ in range(2):
            correct(ready, volunteer)
        return work()[0]

    return run


@pytest.fixture
def scored(monkeypatch, engine, ready):
    """Sets the next candidate's score. No difference is significant, as on very noisy text."""
    hold_out(ready, REFERENCES)
    engine.tables["base"] = dict.fromkeys(REFERENCES, "10")

    def compare(old, new, references):
        old, new = float(old[0]), float(new[0])
        return {"BLEU": Difference(old, new, (0, 99), (0, 99), (-9, 9), 0.6, 0.4)}

    monkeypatch.setattr(validation, "compare", compare)
    return lambda score: setattr(engine, "next_table", dict.fromkeys(REFERENCES, str(score)))


def test_retraining_waits_for_enough_new_corrections(ready, volunteer, work):
    hold_out(ready, REFERENCES)
    for expected in (False, True, False, True):
        correct(ready, volunteer)
        assert ("retrain" in [job.kind for job in work()]) == expected


def test_a_better_model_serves_and_records_why(ready, system, engine, retrain, admin_client):
    hold_out(ready, REFERENCES)
    engine.next_table = REFERENCES
    assert retrain().progress.startswith("Version 2 is promoted. On 10 held-out sentences")
    version = system.versions.get(serving=True)
    assert (version.number, version.recipe, round(version.bleu)) == (2, "auto", 100)
    assert version.learned == sorted(
        Review.objects.filter(step="done").values_list("pk", flat=True)
    )
    assert [(row["metric"], row["interval"][0] > 0) for row in version.comparisons] == [
        ("BLEU", True),
        ("chrF", True),
    ]
    page = admin_client.get(f"/admin/translation/modelversion/{version.pk}/change/").text
    assert "(100.00 to 100.00)" in page
    assert system.translations.filter(seen=False).exclude(version=version).count() == 0


def test_a_worse_model_is_recorded_but_never_serves(ready, system, engine, retrain, logged_in):
    hold_out(ready, REFERENCES)
    engine.tables["base"] = REFERENCES
    assert "measurably worse" in retrain().progress
    states = system.versions.order_by("number").values_list("verdict", "serving")
    assert list(states) == [("baseline", True), ("worse", False)]
    assert "did worse" in logged_in.get("/projects/news/scores/").text


@pytest.mark.parametrize(
    ("new", "p_worse", "worse"), [(9.9, 0.7, False), (9.9, 0.96, True), (9.0, 0.7, True)]
)
def test_a_loss_is_measurable_if_it_is_certain_or_large(new, p_worse, worse):
    difference = Difference(10, new, (9, 11), (8, 11), (-2, 1), p_worse, 1 - p_worse)
    assert validation.measurably_worse(difference) == worse


def test_noise_does_not_block_learning_but_small_losses_cannot_add_up(system, scored, retrain):
    serving = []
    for score in (12, 11.7, 11.4, 11.6):
        scored(score)
        retrain()
        serving.append(system.versions.get(serving=True).number)
    assert serving == [2, 3, 3, 5]


def test_a_score_reached_with_rejected_corrections_need_not_be_matched(
    system, scored, retrain, work
):
    scored(30)
    retrain()
    scored(12)
    decisions.decide(Review.objects.filter(pk=Review.objects.earliest("pk").pk), "rejected")
    work()
    assert "is promoted" in retrain().progress


def test_each_run_starts_from_the_baseline_with_all_corrections(ready, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.next_table = REFERENCES
    retrain()
    retrain()
    assert [(start, len(examples)) for start, examples in engine.adapted] == [
        ("base", 2),
        ("base", 4),
    ]


def test_with_too_few_held_out_sentences_the_cautious_recipe_serves(system, engine, retrain):
    assert "takes 10 held-out sentences" in retrain().progress
    version = system.versions.get(serving=True)
    assert (version.number, version.verdict) == (2, "unchecked")
    assert engine.made[version.folder].recipe == "cautious"


def test_choosing_a_recipe_retrains_with_it(ready, system, volunteer, engine, work, admin_client):
    assert SELF_TRAINING in dict(recipe_choices())
    hold_out(ready, REFERENCES)
    correct(ready, volunteer)
    flagged = begin(ready, volunteer)
    workflow.flag(flagged.round, flagged.pk, "other", "")
    fields = {"name": system.name, "learning": "auto", "recipe": SELF_TRAINING}
    admin_client.post(f"/admin/translation/system/{system.pk}/change/", fields)
    work()
    (made,) = engine.made.values()
    assert made.recipe == SELF_TRAINING
    assert made.source_text == [f"Uutinen {n}." for n in range(3, 12)]


def test_with_real_moses_the_job_says_to_export_the_model(ready, system, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.switches_models = False
    assert "export_model --model" in retrain().progress
    assert system.versions.get(number=2).promoted_at is None
    assert system.versions.get(serving=True).recipe == "layer"


def test_a_version_that_an_admin_promotes_during_a_run_stays(ready, system, engine, retrain):
    hold_out(ready, REFERENCES)
    engine.next_table = REFERENCES
    retrain()
    engine.while_adapting = lambda: registry.promote(system.versions.get(number=1))
    assert "Version 3 is not promoted" in retrain().progress
    assert system.versions.get(serving=True).number == 1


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
    workflow.flag(flagged.round, flagged.pk, "other", "")
    curation.set_status(ready.sentences.filter(pk=retired.sentence_id), Sentence.Status.RETIRED)
    lifecycle.request(system, Job.Kind.RETRAIN)
    work()
    assert engine.adapted == [("base", [Example("Uutinen 2.", "C.")])]


def test_synthetic_pairs_join_only_checked_runs_and_never_touch_what_is_held_out(
    ready, system, engine, retrain, work, monkeypatch
):
    def synthetic():
        made = engine.made[system.versions.get(serving=True).folder]
        return [example.source for example in made.examples if example.synthetic]

    (source, target), *_ = REFERENCES.items()
    pairs = [("Yksi.", "One."), ("Kaksi.", "Two."), (source, "Other."), ("Muu.", target)]
    offered = [Example(*pair, synthetic=True) for pair in pairs]
    offered.append(Example("Kolme.", "Three.", document="checks", synthetic=True))
    monkeypatch.setattr(synthesis, "examples", lambda project: offered)
    monkeypatch.setattr(
        instant, "synthetic_of", lambda version: engine.made[version.folder].examples
    )
    retrain()
    assert synthetic() == []

    hold_out(ready, REFERENCES, document="checks")
    engine.next_table = REFERENCES
    retrain()
    assert synthetic() == ["Yksi.", "Kaksi."]
    assert system.versions.get(serving=True).corrections == 4

    offered.append(Example("Neljä.", "Four.", synthetic=True))
    correct(ready, make_volunteer("expert", trusted=True))
    work()
    assert system.versions.get(serving=True).parent
    assert synthetic() == ["Yksi.", "Kaksi."]
    hold_out(ready, {"Kaksi.": "A pair."})
    work()
    assert synthetic() == ["Yksi."]
    offered.clear()
    registry.request_updates(ready)
    work()
    assert synthetic() == []
