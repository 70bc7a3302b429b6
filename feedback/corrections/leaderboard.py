"""The high-score lists. A finished review is one point, unless a curator has set it aside."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Count, F, Q
from django.utils import timezone

from feedback import standing
from feedback.models import Review, Score
from translation.models import Project

LEADERS = 10
MOST_THANKED = 200  # by name


@dataclass(frozen=True)
class Place:
    rank: int
    volunteer_id: int
    name: str
    points: int
    own: bool
    shows_corrections: bool


@dataclass(frozen=True)
class HighScores:
    places: list[Place]  # the leaders, and the viewer wherever they stand
    thanked: list[str]
    unnamed: int
    total: int


def this_week() -> date:
    today = timezone.localdate()
    return today - timedelta(days=today.weekday())


def add_point(review: Review) -> None:
    """Give a finished review's author a point. The caller holds that volunteer's lock."""
    whose, week = (
        {"project_id": review.project_id, "volunteer_id": review.volunteer_id},
        this_week(),
    )
    score, points = Score.objects.filter(**whose), F("points") + 1
    if score.filter(week=week).update(points=points, week_points=F("week_points") + 1):
        return
    if not score.update(points=points, week_points=1, week=week):
        Score.objects.create(**whose, points=1, week_points=1, week=week)


def recount(project: Project, people: Collection[int]) -> None:
    """Count these people's points afresh. The caller has the project to itself."""
    week = this_week()
    recent = Q(finished_at__gte=timezone.make_aware(datetime.combine(week, time.min)))
    earning = project.reviews.filter(standing.earning(), volunteer__in=people)
    earned = list(
        earning.values_list("volunteer").annotate(Count("pk"), n=Count("pk", filter=recent))
    )
    stored = project.scores.filter(volunteer__in=people)
    stored.exclude(volunteer__in=[author for author, *_ in earned]).delete()
    Score.objects.bulk_create(
        [
            Score(
                project=project, volunteer_id=author, points=points, week=week, week_points=lately
            )
            for author, points, lately in earned
        ],
        update_conflicts=True,
        unique_fields=["project", "volunteer"],
        update_fields=["points", "week", "week_points"],
    )


def high_scores(project: Project, viewer_id: int | None, *, weekly: bool = False) -> HighScores:
    """Rank the volunteers. Ties share a rank, and those who opted out count only in the total."""
    field = "week_points" if weekly else "points"
    scores = (
        project.scores.filter(week=this_week(), week_points__gt=0) if weekly else project.scores
    )
    rows = scores.order_by(f"-{field}", "pk").values_list(
        "volunteer",
        "volunteer__username",
        field,
        "volunteer__listed",
        "volunteer__shows_corrections",
    )
    ranks: dict[int, int] = {}
    places, rest = [], []
    listed = (row for row in rows if row[3])
    for position, (author, name, points, _, shows) in enumerate(listed, start=1):
        rank = ranks.setdefault(points, position)
        if position <= LEADERS or author == viewer_id:
            places.append(Place(rank, author, name, points, author == viewer_id, shows))
        else:
            rest.append(name)
    thanked = sorted(rest[:MOST_THANKED], key=str.casefold)
    unnamed = len(rows) - len(places) - len(thanked)
    return HighScores(places, thanked, unnamed, sum(row[2] for row in rows))


def is_leader(project: Project, volunteer_id: int) -> bool:
    lists = (high_scores(project, None, weekly=weekly) for weekly in (False, True))
    return any(place.volunteer_id == volunteer_id for each in lists for place in each.places)
