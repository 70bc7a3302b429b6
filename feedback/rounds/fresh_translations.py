"""Has volunteers translate a few sentences afresh, where a project has too little to check with.

A light edit cannot judge the model that it was made from, and a fresh translation can.
"""

from django.db.models import Q, Sum
from django.utils import timezone

from feedback import standing
from feedback.models import Review, Round
from feedback.standing import Standing
from feedback.steps.correction import AFRESH
from translation.models import Project, Sentence
from translation.training.held_out import MINIMUM
from translation.versions import registry

BEGIN_AT = 40  # corrections, so that there are enough of these by the hundredth
EVERY = 3  # at most one in this many of a round's sentences
ONE_IN, FEWEST, MOST = 20, MINIMUM + 2, 50  # corrections, and the bounds on how many are wanted


def is_due(author: Standing, round: Round, previous: Review) -> bool:
    """Say whether to ask for one now. After a skip, the next sentence is always ordinary."""
    its_turn = round.corrected % EVERY == 1 and previous.step == Review.Step.DONE
    wanted = its_turn and author.has_standing and _has_use_for_them(round.project)
    return wanted and _is_short(round.project)


def ask_for(review: Review) -> None:
    """Have a review that has just begun ask for a translation, and show no output."""
    review.kind, review.step = Review.Kind.AFRESH, AFRESH.name
    review.independent = True
    review.save(update_fields=["kind", "step", "independent"])


def _is_short(project: Project) -> bool:
    corrections: int = project.scores.aggregate(total=Sum("points", default=0))["total"]
    if corrections < BEGIN_AT or _has_imported_ones(project):
        return False
    wanted = min(max(corrections // ONE_IN, FEWEST), MOST)
    under_way = Q(claim_expires_at__gt=timezone.now())
    independent = project.reviews.filter(
        standing.earning() | under_way,
        standing.has_standing(),
        independent=True,
        sentence__status=Sentence.Status.ACTIVE,
    )
    return independent.values("pk")[:wanted].count() < wanted


def _has_use_for_them(project: Project) -> bool:
    """Say whether the project has a model that only fresh translations can judge."""
    # A layer around an outside system can be judged by light edits of that system's output.
    system = registry.first_system(project)
    return bool(system and not system.backend.keeps_raw_output)


def _has_imported_ones(project: Project) -> bool:
    fit = project.sentences.filter(held_out=True, status=Sentence.Status.ACTIVE, trained_on=False)
    return fit.values("pk")[:MINIMUM].count() == MINIMUM
