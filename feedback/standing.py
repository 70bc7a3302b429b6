"""Who is excluded from a project, who is trusted in it, and who has standing there.

A superuser's decisions are on the account and hold everywhere. A curator's, and what a stranger
has earned, are on the `Participant`. Each condition here is for rows with a `volunteer` and a
`project`, unless it is given another project or another path to the person.
"""

from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, OuterRef, Q

from feedback.models import Participant, Review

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
    """What the conditions above say of one volunteer in one project."""

    excluded: bool
    trusted: bool = False
    vouched_for: bool = False
    trial: str = Trial.OPEN
    reads_sources: bool = False  # in the admin or in exports, so that nothing is blind to them

    @property
    def has_standing(self) -> bool:
        return self.vouched_for or self.trial == Trial.PASSED

    @property
    def failed(self) -> bool:
        return not self.vouched_for and self.trial == Trial.FAILED


# Every step asks this, and Django would take a tenth of the step's time to write it.
_STANDING = """
    SELECT v.excluded OR p.excluded OR NOT v.is_active, v.trusted OR p.trusted,
        v.is_superuser OR p.had_role, v.stranger, p.trial
    FROM feedback_volunteer v
    LEFT JOIN feedback_participant p ON p.volunteer_id = v.id AND p.project_id = %s
    WHERE v.id = %s
"""


def of(project_id: int, volunteer_id: int, *, lock: bool = False) -> Standing:
    """Read a volunteer's standing. With `lock`, their other requests wait for this transaction."""
    locking = "FOR NO KEY UPDATE OF v" if lock and connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(_STANDING + locking, [project_id, volunteer_id])
        row = cursor.fetchone()
    if row is None:  # they have just deleted their account
        return Standing(excluded=True)
    is_excluded, is_trusted, reads_sources, stranger = map(bool, row[:4])
    is_vouched_for = is_trusted or reads_sources or not stranger
    return Standing(is_excluded, is_trusted, is_vouched_for, row[4] or Trial.OPEN, reads_sources)
