"""The kinds of background job, and the one table that describes them.

To add a kind, name it in `Kind`, give it a row in `SPECS`, and run `makemigrations`.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.db import models


class Kind(models.TextChoices):
    TRANSLATE = "translate"
    DRAFT = "draft"
    UPDATE = "update"
    RETRAIN = "retrain"
    EXPERIMENT = "experiment"
    FOLD = "fold"
    SECOND_ROUND = "second_round"
    EFFECT = "effect"
    IMPORT = "import"
    TRAIN = "train"
    ORDER = "order"
    MEASURE = "measure"
    DOMAIN = "domain"
    SYNTHESISE = "synthesise"
    DOWNLOAD = "download"


# Each queue has its own worker, so that an update never waits for a training, nor anything for a
# slow service. The value is how long a job may compute without reporting before it counts as hung.
QUEUES = {
    "translation": timedelta(minutes=30),
    "update": timedelta(hours=2),
    "services": timedelta(minutes=30),
    "training": timedelta(days=2),
}


@dataclass(frozen=True)
class JobSpec:
    # The function that does the job, by name, since it lies in a layer above. It takes a `Run`,
    # and returns a sentence that says what came of it.
    work: str
    queue: str = "training"
    takes_corrections: bool = False  # the function also gets the corrections to learn from
    owner: Literal["system", "project"] = "system"
    shared: bool = False  # requests that overlap share one job
    routine: bool = False  # it runs so often that only its latest successes are kept
    # The models that pruning spares while it runs. "recorded" ones are named by a row already.
    uses_models: Literal["own", "any", "recorded"] = "own"
    # The row that it works on, which a curator can delete, and what to tell them then.
    subject: tuple[str, str] | None = None


_UPLOAD = "upload", "Its file has been discarded. Import the file again."

SPECS: dict[str, JobSpec] = {
    Kind.TRANSLATE: JobSpec(
        "translation.systems.translate_job.translate_pending",
        queue="translation",
        shared=True,
        routine=True,
    ),
    Kind.DRAFT: JobSpec(
        "translation.systems.services.prefetch.draft_upcoming",
        queue="services",
        shared=True,
        routine=True,
    ),
    Kind.UPDATE: JobSpec("feedback.tasks.update", queue="update", shared=True, routine=True),
    Kind.RETRAIN: JobSpec(
        "translation.training.periodic.retrain", takes_corrections=True, shared=True
    ),
    Kind.EXPERIMENT: JobSpec(
        "translation.evaluation.experiments.perform",
        takes_corrections=True,
        uses_models="recorded",
        subject=("experiment", "Its experiment has been deleted. Add a new one."),
    ),
    Kind.FOLD: JobSpec("translation.evaluation.experiments.perform_fold", uses_models="recorded"),
    Kind.SECOND_ROUND: JobSpec(
        "translation.evaluation.second_rounds.prepare",
        queue="translation",
        subject=("second_round", "Its second round has been deleted. Start a new one."),
    ),
    Kind.EFFECT: JobSpec(
        "feedback.learning.impact.trace_wanted", takes_corrections=True, shared=True, routine=True
    ),
    Kind.IMPORT: JobSpec(
        "translation.imports.uploads.perform", queue="translation", owner="project", subject=_UPLOAD
    ),
    Kind.TRAIN: JobSpec("translation.imports.uploads.train", owner="project", subject=_UPLOAD),
    Kind.DOWNLOAD: JobSpec("translation.systems.neural.download", shared=True),
    Kind.ORDER: JobSpec(
        "translation.domains.learning_order.put_in_order",
        takes_corrections=True,
        owner="project",
        shared=True,
    ),
    Kind.MEASURE: JobSpec(
        "feedback.results.metrics_job.measure", owner="project", shared=True, routine=True
    ),
    Kind.DOMAIN: JobSpec(
        "translation.domains.detection.describe",
        takes_corrections=True,
        shared=True,
        routine=True,
        uses_models="any",
    ),
    Kind.SYNTHESISE: JobSpec(
        "translation.training.synthesis.perform",
        owner="project",
        uses_models="any",
        subject=("synthesis", "Its synthesis has been deleted. Add a new one."),
    ),
}


def kinds(**features: object) -> list[str]:
    """Return the kinds whose row has these values, as in `kinds(queue="training")`."""
    return [str(kind) for kind, spec in SPECS.items() if features.items() <= vars(spec).items()]
