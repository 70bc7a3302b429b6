"""The high-score lists. A finished review is one point, unless a curator has set it aside."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Case, Count, F, Q, QuerySet, When
from django.utils import timezone

from feedback import prepared
from feedback.models import STANDING, Review, Score, Volunteer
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
    """The caller holds the volunteer's lock."""
    project, author, week = review.project_id, review.volunteer_id, this_week()
    if not _add_point(project, author, week.isoformat()):
        Score.objects.create(
            project_id=project, volunteer_id=author, points=1, week_points=1, week=week
        )


@prepared.update
def _add_point(project_id: int, volunteer_id: int, week: str) -> prepared.Update:
    week_points = Case(When(week=week, then=F("week_points") + 1), default=1)
    score = Score.objects.filter(project=project_id, volunteer=volunteer_id)
    return score, {"points": F("points") + 1, "week_points": week_points, "week": week}


def recount(volunteers: QuerySet[Volunteer]) -> None:
    Score.objects.filter(volunteer__in=volunteers).delete()
    week = this_week()
    recent = Q(finished_at__gte=timezone.make_aware(datetime.combine(week, time.min)))
    reviews = Review.objects.filter(STANDING, volunteer__in=volunteers)
    rows = reviews.values_list("project", "volunteer").annotate(
        points=Count("pk"), week_points=Count("pk", filter=recent)
    )
    Score.objects.bulk_create(
        Score(project_id=project, volunteer_id=author, points=points, week=week, week_points=lately)
        for project, author, points, lately in rows
    )


def high_scores(project: Project, viewer_id: int | None, *, weekly: bool = False) -> HighScores:
    """Equal points share a rank. Whoever has opted out has no rank, but counts in the total."""
    field = "week_points" if weekly else "points"
    scores = (
        project.scores.filter(week=this_week(), week_points__gt=0) if weekly else project.scores
    )
    rows = scores.order_by(f"-{field}", "pk").values_list(
        "volunteer", "volunteer__username", field, "volunteer__listed"
    )
    ranks: dict[int, int] = {}
    places, rest = [], []
    for position, (author, name, points, _) in enumerate((r for r in rows if r[3]), start=1):
        rank = ranks.setdefault(points, position)
        if position <= LEADERS or author == viewer_id:
            places.append(Place(rank, author, name, points, author == viewer_id))
        else:
            rest.append(name)
    thanked = sorted(rest[:MOST_THANKED], key=str.casefold)
    unnamed = len(rows) - len(places) - len(thanked)
    return HighScores(places, thanked, unnamed, sum(row[2] for row in rows))


def is_leader(project: Project, volunteer_id: int) -> bool:
    lists = (high_scores(project, None, weekly=weekly) for weekly in (False, True))
    return any(place.volunteer_id == volunteer_id for each in lists for place in each.places)
