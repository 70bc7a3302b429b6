"""The pages around a round: the front page, help, the high scores and the model's progress."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db.models import OuterRef, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from feedback.accounts import signup
from feedback.corrections import leaderboard
from feedback.learning import impact, schedule
from feedback.models import Round
from feedback.steps import SCALES
from feedback.views import practice, visitor
from translation.models import Project


@require_safe
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    unfinished = Round.objects.filter(
        project=OuterRef("pk"), volunteer__pk=request.user.pk or 0, finished_at=None
    )
    projects = Project.objects.annotate(
        corrections=Sum("scores__points", default=0), open_round=Subquery(unfinished.values("pk"))
    )
    context = {
        **practice.context(1, {}),
        "projects": projects.order_by("name"),
        "sizes": Round.SIZES,
        "licence": settings.LICENCE,
        "may_sign_up": signup.may_sign_up(request),
    }
    return render(request, "feedback/home.html", context)


@require_safe
def help_page(request: HttpRequest) -> HttpResponse:
    return render(request, "feedback/help.html", {"scales": SCALES, "licence": settings.LICENCE})


@require_safe
def high_scores(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    context = {
        "project": project,
        "week": leaderboard.high_scores(project, request.user.pk, weekly=True),
        "all_time": leaderboard.high_scores(project, request.user.pk),
        "learning": schedule.status(project),
    }
    return render(request, "feedback/high_scores.html", context)


@require_safe
@never_cache
def learning_status(request: HttpRequest, slug: str) -> HttpResponse:
    """The part of a page that the browser refreshes while a retraining runs."""
    project = get_object_or_404(Project, slug=slug)
    context = {"project": project, "learning": schedule.status(project)}
    return render(request, "feedback/parts/learning.html", context)


@login_required
@require_safe
@never_cache
def effect(request: HttpRequest, slug: str) -> HttpResponse:
    """The part of a page that the browser refreshes while a volunteer's effect is traced."""
    project = get_object_or_404(Project, slug=slug)
    return render(request, "feedback/parts/effect.html", progress(request, project))


def progress(request: HttpRequest, project: Project) -> dict[str, object]:
    return {
        "project": project,
        "learning": schedule.status(project),
        "effect": impact.report(project, visitor.volunteer(request)),
    }
