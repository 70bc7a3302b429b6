"""What serves in place of a damaged model. tests/faults damages real files under a running site."""

import pytest

from tests.site import factories
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job
from translation.projects import baselines
from translation.versions import damage, registry


@pytest.fixture
def adapted(baseline, engine, project, system, volunteer, work):
    engine.next_table = factories.REFERENCES
    factories.hold_out(project, factories.REFERENCES)
    factories.add_sentences(project, ["Yksi lause.", "Toinen lause."])
    work()
    factories.correct(project, volunteer)
    return retrained(system, work)


def retrained(system, work):
    lifecycle.request(system, Job.Kind.RETRAIN)
    work()
    return registry.promoted(system)


def serving(system):
    return system.versions.filter(serving=True).first()


def test_the_baseline_stands_in_rather_than_a_version_that_was_rolled_back(
    adapted, baseline, engine, system, work
):
    retrained(system, work)
    assert registry.roll_back(system) == adapted
    engine.damage(adapted.folder)
    damage.inspect(system)
    assert registry.basis(system) == baseline
    work()
    assert (serving(system).number, serving(system).learned) == (4, adapted.learned)
    assert damage.to_restore(system) == ""


def test_a_damaged_version_cannot_be_promoted(adapted, engine, system, work):
    engine.damage(adapted.folder)
    work()
    adapted.refresh_from_db()
    with pytest.raises(InputError, match="Version 2 is damaged"):
        registry.promote(adapted)


def test_a_whole_version_goes_on_serving_when_only_its_baseline_is_damaged(
    adapted, baseline, engine, system, work
):
    engine.damage(baseline.folder)
    work()
    assert serving(system) == adapted
    waiting = system.jobs.get(kind=Job.Kind.UPDATE, state=Job.State.QUEUED)
    assert f"Put the folder {baseline.path} back" in waiting.progress


def test_an_earlier_baselines_version_stands_in_until_the_new_one_is_put_back(
    adapted, engine, project, settings, system, work
):
    settings.ENGINE.folder("new")
    new = baselines.install(project, settings.MODELS_DIR / "new")
    engine.damage("new")
    assert retrained(system, work) == new
    assert serving(system) == adapted

    engine.mend("new")
    work()
    assert serving(system).origin == new


def test_a_damaged_model_is_not_installed(engine, project, settings, system):
    engine.damage(engine.folder("spoilt"))
    with pytest.raises(InputError, match="missing or damaged"):
        baselines.install(project, settings.MODELS_DIR / "spoilt")
    assert not system.versions.exists()
