"""An experiment's folds as jobs, on the real engine and a single worker."""

import pytest

from feedback import tasks
from feedback.learning import training_data
from tests.engine.toy import LANGS, PAIRS
from tests.releases.sample_site import GOOD
from tests.site.factories import REFERENCES, hold_out
from translation.engine.experiment.cross_validation import CrossValidation
from translation.engine.experiment.runner import run_experiment
from translation.engine.training.train import train
from translation.evaluation import studies
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Experiment, Fold, Job
from translation.projects import baselines

OPTIONS = {"recipes": ["cautious", "B2"], "folds": 2, "seed": 3}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    train(PAIRS, LANGS, folder := tmp_path_factory.mktemp("folds") / "model")
    return folder


@pytest.fixture
def experiment(project, system, model):
    baselines.install(project, model)
    hold_out(project, REFERENCES)
    import_entries(project, [Entry(1, *pair) for pair in GOOD.items()], role="corrections")
    Job.objects.all().delete()
    studies.start_experiment(experiment := Experiment(system=system, **OPTIONS))
    return experiment


@pytest.fixture
def worker(sent):
    """Takes messages in order until there are none, or until so many folds are done."""

    def run(until_folds=None):
        while Job.objects.filter(kind="fold", state="done").count() != until_folds:
            lifecycle.dispatch()
            if not sent:
                break
            tasks.perform(sent.pop(0).pk)

    return run


def job_of(experiment):
    return Job.objects.get(pk=experiment.job_id)


def test_the_report_is_the_commands_on_the_corrections_that_it_began_with(
    project, experiment, model, worker, tmp_path
):
    examples = [each.example for each in training_data.for_learning(project)]
    run_experiment(model, examples, tmp_path / "whole", **OPTIONS)
    worker(until_folds=1)
    assert job_of(experiment).progress == "Waiting for its folds: 2 of 3 are left."
    import_entries(project, [Entry(1, *PAIRS[0])], role="corrections")
    Job.objects.exclude(kind__in=["experiment", "fold"]).delete()
    worker()

    experiment.refresh_from_db()
    assert {name: path.read_bytes() for name, path in experiment.files().items()} == {
        path.name: path.read_bytes() for path in (tmp_path / "whole").iterdir()
    }
    assert (job_of(experiment).attempt, experiment.examples, Fold.objects.count()) == (1, [], 0)


def test_a_retraining_waits_for_one_fold_and_not_for_all(system, experiment, worker, monkeypatch):
    done_before, translate = [], CrossValidation.translate

    def retrain(run, corrections):
        done_before.append(Job.objects.filter(kind="fold", state="done").count())
        return "Done."

    def translate_while_one_is_asked_for(*arguments):
        lifecycle.request(system, Job.Kind.RETRAIN)
        return translate(*arguments)

    monkeypatch.setitem(tasks.WORK, Job.Kind.RETRAIN, retrain)
    monkeypatch.setattr(CrossValidation, "translate", translate_while_one_is_asked_for)
    worker()
    assert done_before[:3] == [1, 2, 3]
    assert job_of(experiment).state == "done"


def test_cancelling_stops_the_folds_and_a_retry_keeps_those_that_were_done(experiment, worker):
    worker(until_folds=1)
    done = Fold.objects.get(job__state="done")
    lifecycle.cancel(experiment.job)
    worker()
    states = Job.objects.filter(kind="fold").order_by("pk").values_list("state", flat=True)
    assert list(states) == ["done", "cancelled", "cancelled"]

    lifecycle.retry(experiment.job)
    worker()
    assert job_of(experiment).state == "done"
    assert Job.objects.filter(progress=done.job.progress).count() == 1


def test_a_fold_that_fails_fails_the_experiment_until_it_is_retried(experiment, worker):
    worker(until_folds=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CrossValidation, "translate", lambda *arguments: 1 / 0)
        worker()
    Job.objects.update(due_at=None)
    worker()
    assert job_of(experiment).state == "failed"
    assert "ZeroDivisionError" in job_of(experiment).progress

    lifecycle.retry(experiment.job)
    worker()
    assert job_of(experiment).state == "done"
