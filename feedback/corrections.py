"""Which corrections count, and which are trusted. Training and exports take the same ones."""

from collections.abc import Mapping

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Value, When

from feedback.models import Flag, Review
from feedback.reputation import ORDINARY, reputations
from translation.engine.examples import Example
from translation.lessons import Correction
from translation.models import Project, Reference, Sentence

_OPEN_FLAGS = Flag.objects.filter(state=Flag.State.OPEN, volunteer__excluded=False)
# Why a correction does not count, in words that follow "left out 3".
_REASONS = {
    "whose author is excluded": Q(volunteer__excluded=True),
    "that a curator rejected": Q(decision=Review.Decision.REJECTED),
    "whose sentence is retired": ~Q(sentence__status=Sentence.Status.ACTIVE),
    "whose sentence is flagged": Q(Exists(_OPEN_FLAGS.filter(sentence=OuterRef("sentence")))),
}


def usable(project: Project, unless: Mapping[str, Q] | None = None) -> QuerySet[Review]:
    """`unless` gives further reasons to leave one out."""
    reasons = {**_REASONS, **(unless or {})}
    return _finished(project).filter(*(~applies for applies in reasons.values()))


def left_out(project: Project, unless: Mapping[str, Q] | None = None) -> dict[str, int]:
    """How many corrections are not usable, by the first reason that applies."""
    reasons = {**_REASONS, **(unless or {})}
    reason = Case(*(When(applies, then=Value(text)) for text, applies in reasons.items()))
    rows = _finished(project).annotate(reason=reason).values_list("reason").annotate(Count("pk"))
    counts = dict(rows)
    return {text: counts[text] for text in reasons if text in counts}


def imported(project: Project) -> QuerySet[Reference]:
    return Reference.objects.filter(
        ~Exists(_OPEN_FLAGS.filter(sentence=OuterRef("sentence"))),
        is_correction=True,
        sentence__project=project,
        sentence__status=Sentence.Status.ACTIVE,
    )


def for_learning(project: Project) -> list[Correction]:
    """Each weighs its author's reputation, and once accepted no less than an ordinary one."""
    reputation = reputations(project)
    rows = (
        usable(project)
        .order_by("pk")
        .values_list(
            *("pk", "correction", "decision", "volunteer", "volunteer__trusted"),
            *("sentence__text", "sentence__document", "translation__text", "translation__system"),
        )
    )
    found = []
    for pk, target, decision, author, trusted, source, document, output, system_id in rows:
        accepted = decision == Review.Decision.ACCEPTED
        weight = max(reputation.get(author, ORDINARY), ORDINARY if accepted else 0)
        example = Example(source, target, weight, document)
        found.append(Correction(pk, example, accepted or trusted, output, system_id))
    brought = imported(project).order_by("pk")
    # Their ids are negative, to keep them apart from reviews'.
    return found + [
        Correction(-pk, Example(source, target, ORDINARY, document))
        for pk, source, target, document in brought.values_list(
            "pk", "sentence__text", "text", "sentence__document"
        )
    ]


def _finished(project: Project) -> QuerySet[Review]:
    return project.reviews.filter(step=Review.Step.DONE)
