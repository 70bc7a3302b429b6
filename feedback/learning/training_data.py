"""Selects the corrections that may teach a model, and gives each its weight."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum, Value

from feedback import standing
from feedback.corrections import selection
from feedback.corrections.reputation import ORDINARY, counted_votes, reputations
from feedback.learning import planted_words
from feedback.models import Review, Suggestion, Volunteer
from translation.db.bulk import batched
from translation.engine.examples import VOUCHING, Example
from translation.models import Project, Reference
from translation.training.training_set import Correction, CorrectionId

ACCEPTANCE = 10.0  # the votes that a curator's acceptance is worth
VOTED_DOWN = -2  # net votes, at which a stranger's correction stops teaching

_UNQUESTIONED = selection.TRUSTED | standing.vouched_for()


def reviews(project: Project) -> QuerySet[Review]:
    """Find the reviews that may teach. A stranger's need standing, or votes from those with it."""
    votes = counted_votes(project).filter(review=OuterRef("pk")).values("review")
    net = votes.annotate(net=Sum("value"))
    earned = standing.has_standing() & ~Q(Exists(net.filter(net__lte=VOTED_DOWN)))
    return selection.usable(project).filter(_UNQUESTIONED | earned | Exists(net.filter(net__gt=0)))


def suggestions(project: Project) -> QuerySet[Suggestion]:
    return selection.suggested(project).filter(selection.TRUSTED | standing.has_standing())


def count_since(project: Project, moment: datetime | None, most: int) -> int:
    """Count the corrections and suggestions that may teach and are new, up to `most`."""
    new = Q(finished_at__gt=moment) if moment else Q()
    both = reviews(project), suggestions(project)
    return min(most, sum(rows.filter(new).values("pk")[:most].count() for rows in both))


def for_learning(project: Project) -> list[Correction]:
    return sifted(project)[0]


def sifted(project: Project) -> tuple[list[Correction], planted_words.Findings]:
    """List the corrections to learn from, and those that are held back for a planted word."""
    found = _weighed(project)
    planted = planted_words.find(found, _questioned(project, found))
    return _trusted_first([each for each in found if each.id not in planted.words]), planted


def _weighed(project: Project) -> list[Correction]:
    """List the corrections, weighted by their authors' reputation. A trusted one has at least 1."""
    reputation = reputations(project)
    votes: defaultdict[CorrectionId, float] = defaultdict(float)
    for review, voter, value in counted_votes(project).values_list("review", "voter", "value"):
        votes[review] += value * reputation.get(voter, ORDINARY)
    found = []
    for pk, row in _rows(project):
        weight = max(reputation.get(row.volunteer, ORDINARY), ORDINARY * row.is_trusted)
        backing = votes[pk] + ACCEPTANCE * (row.decision == Review.Decision.ACCEPTED)
        example = Example(row.text, row.correction, weight, row.within, backing)
        facts = bool(row.is_trusted), row.made_from, row.maker, row.volunteer, row.finished_at
        found.append(Correction(pk, example, *facts, bool(row.afresh)))
    brought = selection.imported(project).order_by("pk")
    rows = brought.values_list("pk", "sentence__text", "text", "sentence__document")
    for number, source, target, document in rows:
        example = Example(source, target, ORDINARY, document, VOUCHING)
        found.append(Correction(_id("imported", number), example))
    return found


def deleted(ids: set[CorrectionId]) -> set[CorrectionId]:
    """Pick out the corrections that no longer exist from those that are merely withdrawn."""
    gone = set(ids)
    for table, model in ("", Review), ("suggestion", Suggestion), ("imported", Reference):
        for batch in batched(in_table(table, ids)):
            kept = model._default_manager.filter(pk__in=batch)
            gone -= {_id(table, pk) for pk in kept.values_list("pk", flat=True)}
    return gone


def in_table(table: str, ids: Iterable[CorrectionId]) -> dict[int, CorrectionId]:
    """Pick out one table's corrections, by their ids in it. Reviews' have no table's name."""
    parts = ((each, *str(each).rpartition(" ")) for each in ids)
    return {int(pk): each for each, own, _, pk in parts if own == table}


def _id(table: str, pk: int) -> CorrectionId:
    return f"{table} {pk}" if table else pk


def _rows(project: Project) -> Iterator[tuple[CorrectionId, Any]]:
    of_reviews: dict[str, Any] = {
        "text": F("sentence__text"),
        "within": F("sentence__document"),
        "made_from": selection.SHOWN,
        "maker": F("translation__system"),
        "afresh": Q(kind=Review.Kind.AFRESH),
    }
    of_suggestions: dict[str, Any] = {
        "text": F("source"),
        "within": F("document"),
        "made_from": F("output"),
        "maker": Value(None, Review._meta.pk),
        "afresh": Value(False),
    }
    shared = "pk", "correction", "decision", "volunteer", "finished_at", "is_trusted"
    for rows, columns, table in (
        (reviews(project), of_reviews, ""),
        (suggestions(project), of_suggestions, "suggestion"),
    ):
        described: Any = rows.annotate(is_trusted=selection.TRUSTED, **columns).order_by("pk")
        for row in described.values_list(*shared, *columns, named=True):
            yield _id(table, row.pk), row


def _questioned(project: Project, found: Sequence[Correction]) -> set[CorrectionId]:
    """Collect the ids of strangers' corrections that nobody who is vouched for has voted up."""
    vouched_for = standing.vouched_for(project.pk, "pk")
    strangers = set(Volunteer.objects.filter(~vouched_for).values_list("pk", flat=True))
    if not strangers:
        return set()
    backing = counted_votes(project).filter(standing.vouched_for(project.pk, "voter"), value=1)
    backed = set(backing.values_list("review", flat=True))
    return {each.id for each in found if each.author in strangers and not each.trusted} - backed


def _trusted_first(found: Sequence[Correction]) -> list[Correction]:
    """Add votes to each trusted correction, so that it outweighs all others of its sentence."""
    settled = {each.example[:2] for each in found if each.trusted}
    opposition: defaultdict[str, float] = defaultdict(float)
    for each in found:
        if each.example[:2] not in settled:
            opposition[each.example.source] += max(0, each.example.weight + each.example.votes)

    def backed(example: Example) -> Example:
        return example._replace(votes=max(0, example.votes) + opposition[example.source])

    return [each._replace(example=backed(each.example)) if each.trusted else each for each in found]
