"""How a stranger earns standing in a project, and loses it.

Each silent check that they pass is a step up, and each that they fail a step down. Agreement with
people who have standing starts them higher. Three steps up give standing, which lasts until they
are back at none.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, Sum

from feedback import standing
from feedback.models import Participant, Review, Volunteer, Vote

Trial = Participant.Trial
PASS, FAIL = 3, -3
MEMORY = 5  # steps either way, so that no old record outweighs what they do now


def outcome(project_id: int, volunteer_id: int) -> str:
    """Judge a stranger by their reviews. Suggestions cannot be checked, so play no part."""
    reviews = Review.objects.filter(project=project_id, volunteer=volunteer_id)
    checks = reviews.filter(kind=Review.Kind.DAMAGED, passed__isnull=False).order_by("pk")
    agreed = Q(decision=Review.Decision.ACCEPTED) | Q(kind=Review.Kind.ORDINARY, passed=True)
    votes = Vote.objects.filter(standing.counts(project_id, "voter"), review__in=reviews)
    backers = votes.values("voter").annotate(net=Sum("value")).filter(net__gt=0)
    agreement = reviews.filter(agreed)[:PASS].count() + len(backers[:PASS])
    return _replay(checks.values_list("passed", flat=True), min(agreement, PASS))


def _replay(checks: Iterable[bool | None], agreement: int) -> str:
    level, passed = agreement, agreement >= PASS
    for check in checks:
        level = max(-MEMORY, min(level + (1 if check else -1), MEMORY))
        passed = level > 0 if passed else level >= PASS
    return Trial.PASSED if passed else Trial.FAILED if level <= FAIL else Trial.OPEN


def reassess(project_id: int, people: Iterable[int]) -> set[int]:
    """Bring these people's trials up to date, and those of whom they have voted on.

    Returns everyone whose trial has changed.
    """
    due, changed = set(people), set[int]()
    due |= _voted_on_by(project_id, due)
    while due:
        strangers = Volunteer.objects.filter(stranger=True, pk__in=due)
        moved = {pk for pk in strangers.values_list("pk", flat=True) if _record(project_id, pk)}
        changed |= moved
        due = _voted_on_by(project_id, moved)
    return changed


def _voted_on_by(project_id: int, voters: set[int]) -> set[int]:
    votes = Vote.objects.filter(voter__in=voters, review__project=project_id)
    return set(votes.values_list("review__volunteer", flat=True))


def _record(project_id: int, volunteer_id: int) -> bool:
    who: dict[str, Any] = {"project_id": project_id, "volunteer_id": volunteer_id}
    stored = Participant.objects.filter(**who).values_list("trial", flat=True).first()
    if (trial := outcome(project_id, volunteer_id)) == (stored or Trial.OPEN):
        return False
    Participant.objects.update_or_create(**who, defaults={"trial": trial})
    return True
