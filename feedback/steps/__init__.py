"""The registry of the steps that a review can have. `Project.protocol` lists them by name."""

from django.db.models import Q

from feedback.models import Review
from feedback.steps.base import StepType
from feedback.steps.correction import AFRESH, CORRECTION
from feedback.steps.scale import ACCURACY, INTELLIGIBILITY
from translation.models import Project

STEPS: dict[str, StepType] = {step.name: step for step in (INTELLIGIBILITY, ACCURACY, CORRECTION)}
SCALES = {step.name: step for step in (INTELLIGIBILITY, ACCURACY)}
COLUMNS = {name: kind for step in STEPS.values() for name, kind in step.columns.items()}
# Conditions on reviews.
RATED = ~Q(**dict.fromkeys(SCALES))
LACKS_A_RATING = Q(*dict.fromkeys(SCALES).items(), _connector=Q.OR)


def protocol(project: Project) -> list[StepType]:
    return [STEPS[name] for name in project.protocol]


def scales(project: Project) -> list[str]:
    """Name the project's steps that are answered on a scale of 1 to 5."""
    return [name for name in project.protocol if name in SCALES]


def collects_corrections(project: Project) -> bool:
    return CORRECTION in protocol(project)


def of(review: Review, project: Project) -> list[StepType]:
    """List one review's steps. A check item has only ratings, and a fresh translation has none."""
    if review.kind == Review.Kind.AFRESH:
        return [AFRESH]
    return [STEPS[name] for name in scales(project)] if review.check_item_id else protocol(project)


def due(review: Review) -> StepType:
    """Return the step that an unfinished review waits for."""
    return AFRESH if review.kind == Review.Kind.AFRESH else STEPS[review.step]


def has_shown_source(review: Review) -> bool:
    reached = (step for step in STEPS.values() if step.name == review.step or step.answer(review))
    return any(step.shows_source for step in reached)
