"""Which corrections count, and which are trusted. Exports have just these."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from feedback import standing
from feedback.models import HAS_CORRECTION, Flag, Review, Suggestion
from translation.imports.importer import BATCH
from translation.models import Project, Reference, Sentence
from translation.projects.curation import digest

_ACCEPTED = Q(decision=Review.Decision.ACCEPTED)
TRUSTED = _ACCEPTED | standing.trusted()
REPLACED = Q(replaced=True) & ~_ACCEPTED
# What a review's author was shown to correct, as `Review.output` is.
SHOWN = Case(When(kind=Review.Kind.ORDINARY, then="translation__text"), default="damaged")
_FLAGGED = Q(Exists(Flag.objects.filter(counts=True, sentence=OuterRef("sentence"))))
# Why a correction does not count, in words that follow "left out 3".
_REASONS = {
    "whose author is excluded": standing.excluded(),
    "that a curator rejected": Q(decision=Review.Decision.REJECTED),
    "whose sentence is retired": ~Q(sentence__status=Sentence.Status.ACTIVE),
    "whose sentence is flagged": _FLAGGED & ~TRUSTED,
}
_UNMENDED = Q(kind=Review.Kind.DAMAGED, passed=False, independent=False)
_REVIEW_REASONS = _REASONS | {"that kept a silent check's damage": _UNMENDED & ~_ACCEPTED}
_SAME_SOURCE = Sentence.objects.filter(
    project=OuterRef("project"), digest=OuterRef("source_digest")
)
_SUGGESTION_REASONS = _REASONS | {
    "whose sentence is retired": Q(Exists(_SAME_SOURCE.filter(status=Sentence.Status.RETIRED))),
    "that their author replaced": REPLACED,
}


def usable(project: Project, unless: Mapping[str, Q] | None = None) -> QuerySet[Review]:
    """Return the reviews whose corrections count. `unless` adds reasons to leave one out."""
    return _without(_corrected(project), {**_REVIEW_REASONS, **(unless or {})})


def left_out(project: Project, unless: Mapping[str, Q] | None = None) -> dict[str, int]:
    """How many corrections are not usable, by the first reason that applies."""
    return count_by_reason(_corrected(project), {**_REVIEW_REASONS, **(unless or {})})


def imported(project: Project) -> QuerySet[Reference]:
    return Reference.objects.filter(
        ~_FLAGGED,
        is_correction=True,
        sentence__project=project,
        sentence__status=Sentence.Status.ACTIVE,
    )


def suggested(project: Project, unless: Mapping[str, Q] | None = None) -> QuerySet[Suggestion]:
    """Return the suggestions that count, each with its source's `sentence` and `document`."""
    return _without(_suggestions(project), {**_SUGGESTION_REASONS, **(unless or {})})


def suggestions_left_out(project: Project, unless: Mapping[str, Q]) -> dict[str, int]:
    return count_by_reason(_suggestions(project), {**_SUGGESTION_REASONS, **unless})


def trusted_for(project: Project, sources: Sequence[str]) -> dict[str, str]:
    """Map each source to its latest trusted correction, preferring an accepted one."""
    by_digest = {digest(source): source for source in sources}
    digests, rows = list(by_digest), list[Any]()
    columns = "decision", "finished_at", "correction"
    for start in range(0, len(digests), BATCH):
        batch = digests[start : start + BATCH]
        # Apart from the other conditions, by whose index SQLite would read all of the reviews.
        same = Review.objects.filter(sentence__in=project.sentences.filter(digest__in=batch))
        if ids := list(same.values_list("pk", flat=True)):
            reviews = usable(project).filter(TRUSTED, pk__in=ids)
            rows += reviews.values_list(*columns, "sentence__digest")
        if (theirs := project.suggestions.filter(source_digest__in=batch)).exists():
            own = suggested(project).filter(TRUSTED, pk__in=theirs)
            rows += own.values_list(*columns, "source_digest")
    return {by_digest[key]: text for _, _, text, key in sorted(rows)}


def _corrected(project: Project) -> QuerySet[Review]:
    return project.reviews.filter(HAS_CORRECTION)


def _suggestions(project: Project) -> QuerySet[Any]:
    return project.suggestions.annotate(
        sentence=Subquery(_SAME_SOURCE.values("pk")),
        document=Coalesce(Subquery(_SAME_SOURCE.values("document")), Value("")),
    )


def _without(rows: QuerySet[Any], reasons: Mapping[str, Q]) -> QuerySet[Any]:
    return rows.filter(*(~applies for applies in reasons.values()))


def count_by_reason(rows: QuerySet[Any], reasons: Mapping[str, Q]) -> dict[str, int]:
    """Count the rows by the first of the reasons that applies to each."""
    reason = Case(*(When(applies, then=Value(text)) for text, applies in reasons.items()))
    counts = dict(rows.annotate(reason=reason).values_list("reason").annotate(Count("pk")))
    return {text: counts[text] for text in reasons if text in counts}
