"""Everything that depends on a person or a decision, brought up to date in one place.

Standing, flags, points and the pool are worked out afresh from the rows, and `projects/changes.py`
has the models follow. So it does not matter what changed, or whether it has been undone since.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from feedback.assignment import pool
from feedback.corrections import leaderboard
from feedback.models import Review
from feedback.moderation import flags, trials
from translation.imports.importer import BATCH
from translation.models import Project
from translation.projects import changes


@dataclass
class Touched:
    """What the block has changed, by id."""

    people: set[int] = field(default_factory=set)  # in a way that bears on all their work
    authors: set[int] = field(default_factory=set)  # of the reviews below, or of ones voted on
    reviews: list[int] = field(default_factory=list)


@contextmanager
def changing(project_ids: Iterable[int]) -> Iterator[Touched]:
    """Run the block with the projects to itself, and follow up what it says that it has touched."""
    ids, touched = set(project_ids), Touched()
    with changes.changing(ids):
        yield touched
        for project in Project.objects.filter(pk__in=ids).order_by("pk"):
            everyone = touched.people | touched.authors
            people = touched.people | trials.reassess(project.pk, everyone)
            leaderboard.recount(project, everyone)
            if people:
                pool.recount(project.reviews.filter(volunteer__in=people))
            flags.recount(project)
        for start in range(0, len(touched.reviews), BATCH):
            pool.recount(Review.objects.filter(pk__in=touched.reviews[start : start + BATCH]))


def follow(project_id: int, *authors: int) -> None:
    """Follow up a volunteer's own deed, once the transaction that stored it has ended."""
    with changing([project_id]) as touched:
        touched.authors.update(authors)
