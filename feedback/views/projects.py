"""The pages around a round: the front page, the high scores and the model's progress."""

from django.db.models import Exists, OuterRef, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from feedback import learning, scores
from feedback.models import Round
from translation.models import Project


@require_safe
@never_cache
def home(request: HttpRequest) -> HttpResponse:
    unfinished = Round.objects.filter(
        project=OuterRef("pk"), volunteer__pk=request.user.pk or 0, finished_at=None
    )
    projects = Project.objects.annotate(
        corrections=Sum("scores__points", default=0), has_open_round=Exists(unfinished)
    ).order_by("name")
    return render(request, "feedback/home.html", {"projects": projects, "sizes": Round.SIZES})


@require_safe
def high_scores(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    context = {
        "project": project,
        "scores": scores.high_scores(project, request.user.pk),
        "learning": learning.status(project),
    }
    return render(request, "feedback/high_scores.html", context)


@require_safe
@never_cache
def learning_status(request: HttpRequest, slug: str) -> HttpResponse:
    """The part of a page that the browser refreshes while a retraining runs."""
    project = get_object_or_404(Project, slug=slug)
    context = {"project": project, "learning": learning.status(project)}
    return render(request, "feedback/learning.html", context)
