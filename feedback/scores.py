"""The high-score list. A finished review is one point, unless a curator has set it aside."""

from dataclasses import dataclass

from django.db.models import Count, F, QuerySet

from feedback.models import STANDING, Review, Score, Volunteer
from translation.models import Project

LEADERS = 10


@dataclass(frozen=True)
class Place:
    rank: int
    name: str
    points: int
    own: bool


@dataclass(frozen=True)
class HighScores:
    places: list[Place]  # the leaders, and the viewer wherever they stand
    others: int
    total: int


def add_point(review: Review) -> None:
    score, _ = Score.objects.get_or_create(
        project_id=review.project_id, volunteer_id=review.volunteer_id
    )
    Score.objects.filter(pk=score.pk).update(points=F("points") + 1)


def recount(volunteers: QuerySet[Volunteer]) -> None:
    Score.objects.filter(volunteer__in=volunteers).delete()
    reviews = Review.objects.filter(STANDING, volunteer__in=volunteers)
    rows = reviews.values_list("project", "volunteer").annotate(Count("pk"))
    Score.objects.bulk_create(
        Score(project_id=project, volunteer_id=volunteer, points=points)
        for project, volunteer, points in rows
    )


def high_scores(project: Project, viewer_id: int | None) -> HighScores:
    """Equal points share a rank."""
    rows = project.scores.order_by("-points", "pk").values_list(
        "volunteer", "volunteer__username", "points"
    )
    ranks: dict[int, int] = {}
    places = []
    for position, (volunteer_id, name, points) in enumerate(rows, start=1):
        rank = ranks.setdefault(points, position)
        if position <= LEADERS or volunteer_id == viewer_id:
            places.append(Place(rank, name, points, volunteer_id == viewer_id))
    return HighScores(places, len(rows) - len(places), sum(points for _, _, points in rows))
