import pytest
from django.utils import timezone

from tests.site.factories import add_sentences, begin
from translation.models import ModelVersion, Sentence, Translation
from translation.moses.client import DecoderFault, DecoderUnavailable
from translation.projects import curation
from translation.versions import registry


@pytest.fixture(autouse=True)
def _three_sentences(project):
    add_sentences(project, ["yksi", "kaksi", "kolme"])


def outputs():
    return list(Translation.objects.order_by("sentence").values_list("text", flat=True))


def fail_on(engine, error, sentence=None, times=1000):
    def before_translating(text):
        nonlocal times
        if sentence in (text, None) and times:
            times -= 1
            engine.down_for = 2
            raise error

    engine.before_translating = before_translating


def promote_another(system, settings):
    registry.promote(registry.record(system, settings.ENGINE.folder("new"), verdict="unchecked"))


def test_a_version_is_serving_only_once_the_decoder_has_used_it(baseline, work):
    assert not ModelVersion.objects.get().serving
    work()
    assert outputs() == ["base says yksi", "base says kaksi", "base says kolme"]
    assert {each.version for each in Translation.objects.all()} == {baseline}
    assert ModelVersion.objects.get().serving


def test_promotion_translates_again_only_what_nobody_has_seen(
    baseline, work, system, volunteer, settings
):
    work()
    begin(system.project, volunteer)
    promote_another(system, settings)
    work()
    assert outputs() == ["base says yksi", "new says kaksi", "new says kolme"]
    assert system.versions.get(serving=True).folder == "new"


def test_a_translation_seen_while_it_is_being_redone_stays(
    baseline, work, system, engine, volunteer, settings
):
    work()
    promote_another(system, settings)
    engine.before_translating = lambda text: text == "yksi" and begin(system.project, volunteer)
    work()
    assert outputs()[0] == "base says yksi"


def test_a_sentence_reworded_meanwhile_gets_the_translation_of_its_new_text(baseline, work, engine):
    def reword(text):
        if text == "kaksi":
            sentence = Sentence.objects.get(text=text)
            sentence.text = "kakkonen"
            curation.save_sentence(sentence)

    engine.before_translating = reword
    work()
    assert outputs() == ["base says yksi", "base says kakkonen", "base says kolme"]


def test_the_decoder_dying_on_the_second_sentence_still_gives_three(baseline, work, engine):
    fail_on(engine, DecoderUnavailable("connection reset"), "kaksi", times=1)
    work()
    assert len(outputs()) == 3


def test_a_decoder_that_is_down_is_waited_for_and_no_sentence_is_blamed(baseline, work, engine):
    engine.down_for = 50
    work()
    assert len(outputs()) == 3


@pytest.mark.parametrize("error", [DecoderUnavailable("it died"), DecoderFault("it died")])
def test_a_sentence_that_always_fails_is_set_aside_with_its_reason(baseline, work, engine, error):
    fail_on(engine, error, "kaksi")
    (job,) = work()
    assert outputs() == ["base says yksi", "base says kolme"]
    assert "it died" in Sentence.objects.get(status="set_aside", text="kaksi").status_reason
    assert job.progress == "Translated 2 sentences with version 1. Set 1 aside."


def test_a_broken_model_fails_the_job_and_not_the_sentences(baseline, work, engine):
    fail_on(engine, DecoderFault("cannot load"))
    (job,) = work()
    assert job.state == "failed"
    assert "cannot load" in job.progress
    assert not Sentence.objects.exclude(status="active").exists()
    assert not ModelVersion.objects.get().serving


def test_real_moses_is_never_recorded_as_one_of_our_versions(baseline, work, engine):
    engine.switches_models = False
    work()
    assert outputs()[0] == "moses says yksi"
    assert {each.version for each in Translation.objects.all()} == {None}
    assert not ModelVersion.objects.get().serving


def test_real_moses_needs_no_model_of_ours(work, engine):
    engine.switches_models = False
    work()
    assert len(outputs()) == 3


def test_a_project_without_a_model_is_told_how_to_get_one(work, engine):
    (job,) = work()
    assert job.state == "failed"
    assert "install_model" in job.progress


def test_sentences_that_come_during_the_baselines_training_wait_for_it(
    project, system, engine, work
):
    system.project.jobs.create(kind="train", state="running", heartbeat_at=timezone.now())
    add_sentences(project, ["Yksi lause."])
    assert [(job.state, "baseline" in job.progress) for job in work()] == [("done", True)]
