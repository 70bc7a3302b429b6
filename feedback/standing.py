"""Who is excluded from a project, who is trusted in it, and who has standing there.

A superuser's decisions are on the account and hold everywhere. A curator's, and what a stranger
has earned, are on the `Participant`. Each condition here is for rows with a `volunteer` and a
`project`, unless it is given another project or another path to the person.
"""

from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from feedback import prepared
from feedback.models import Participant, Review, Volunteer

_OWN = OuterRef("project")
Trial = Participant.Trial


def excluded(project: Any = _OWN, who: str = "volunteer") -> Q:
    return _account(who, excluded=True) | _participant(project, who, Q(excluded=True))


def trusted(project: Any = _OWN, who: str = "volunteer") -> Q:
    return _account(who, trusted=True) | _participant(project, who, Q(trusted=True))


def vouched_for(project: Any = _OWN, who: str = "volunteer") -> Q:
    """Those who have standing without having to earn it."""
    everywhere = _account(who, stranger=False, trusted=True, is_superuser=True)
    return everywhere | _participant(project, who, Q(trusted=True) | Q(had_role=True))


def has_standing(project: Any = _OWN, who: str = "volunteer") -> Q:
    return vouched_for(project, who) | _participant(project, who, Q(trial=Trial.PASSED))


def failed(project: Any = _OWN, who: str = "volunteer") -> Q:
    """Strangers whose checks show that their work is not to be relied on."""
    return _participant(project, who, Q(trial=Trial.FAILED)) & ~vouched_for(project, who)


def counts(project: Any = _OWN, who: str = "volunteer") -> Q:
    """Those whose word on other people's work is heard."""
    earned = _participant(project, who, Q(trial=Trial.PASSED, muted=False))
    return (vouched_for(project, who) | earned) & ~excluded(project, who)


def earning() -> Q:
    """The reviews that earn a point."""
    return Q(step=Review.Step.DONE) & ~excluded() & ~Q(decision=Review.Decision.REJECTED)


def _account(who: str, **any_of: bool) -> Q:
    prefix = "" if who == "pk" else f"{who}__"
    return Q(*((prefix + name, value) for name, value in any_of.items()), _connector=Q.OR)


def _participant(project: Any, who: str, condition: Q) -> Q:
    rows = Participant.objects.filter(condition, project=project, volunteer=OuterRef(who))
    return Q(Exists(rows))


class Standing(NamedTuple):
    excluded: bool
    trusted: bool
    vouched_for: bool
    trial: str
    reads_sources: bool  # in the admin or in exports, so that nothing is blind to them

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Standing":
        is_excluded, is_trusted, is_vouched_for, trial, reads_sources, _ = row
        marks = bool(is_excluded), bool(is_trusted), bool(is_vouched_for)
        return cls(*marks, trial or Trial.OPEN, bool(reads_sources))

    @property
    def has_standing(self) -> bool:
        return self.vouched_for or self.trial == Trial.PASSED

    @property
    def failed(self) -> bool:
        return not self.vouched_for and self.trial == Trial.FAILED


def of(project_id: int, volunteer_id: int) -> Standing:
    return Standing.from_row(_described(project_id, volunteer_id).get())


def locked(project_id: int, volunteer_id: int) -> Standing:
    """Like `of`, and makes the same person's other requests wait until the transaction ends."""
    if not (rows := _locked(project_id, volunteer_id)):
        return Standing(
            True, False, False, Trial.OPEN, False
        )  # they have just deleted their account
    return Standing.from_row(rows[0])


@prepared.rows
def _locked(project_id: int, volunteer_id: int) -> QuerySet[Volunteer, Any]:
    return _described(project_id, volunteer_id).select_for_update(no_key=True, of=["self"])


def _described(project_id: int, volunteer_id: int) -> QuerySet[Volunteer, Any]:
    own = Participant.objects.filter(project=project_id, volunteer=OuterRef("pk"))
    columns: dict[str, Any] = {
        "is_excluded": excluded(project_id, "pk") | Q(is_active=False),
        "is_trusted": trusted(project_id, "pk"),
        "is_vouched_for": vouched_for(project_id, "pk"),
        "trial": own.values("trial"),
        "reads_sources": Q(is_superuser=True) | _participant(project_id, "pk", Q(had_role=True)),
    }
    return Volunteer.objects.filter(pk=volunteer_id).annotate(**columns).values_list(*columns, "pk")
