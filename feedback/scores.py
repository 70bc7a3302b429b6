"""The high-score list. A finished review is one point."""

from dataclasses import dataclass

from django.db.models import F

from feedback.models import Review, Score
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
