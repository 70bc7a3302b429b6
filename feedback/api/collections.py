"""A project's rows. Researchers read them, and curators also act on them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import decorators, exceptions, viewsets
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from feedback import standing
from feedback.api import filters, serializers
from feedback.exports import judgements
from feedback.models import Review, Suggestion, Volunteer
from feedback.moderation import decisions
from feedback.results import significance
from translation.imports import staging
from translation.jobs import lifecycle
from translation.models import Job, ModelVersion, Project, Sentence, Translation
from translation.projects import changes, curation
from translation.versions import registry


def project_for(request: Request, slug: str, *, curate: bool = False) -> Project:
    project, user = get_object_or_404(Project, slug=slug), cast(Volunteer, request.user)
    if not (user.curated() if curate else user.studied()).contains(project):
        raise exceptions.PermissionDenied(
            f"This is for the project's curators{'' if curate else ' and researchers'}."
        )
    return project


def deed(method: Callable[..., Response]) -> Any:
    """A POST with no body, which answers with the row as it then is."""
    return extend_schema(request=None)(decorators.action(["post"], detail=True)(method))


class Listing(viewsets.ReadOnlyModelViewSet[Any]):
    filter_backends = [filters.Strict, DjangoFilterBackend]
    ordering: tuple[str, ...] = ("id",)

    def settled(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Cut the rows off where one could still appear before them, which a walk would miss."""
        return rows


class Collection(Listing):
    project_path = "project"
    lookup_value_converter = "int"

    @cached_property
    def project(self) -> Project:
        curate = self.request.method not in SAFE_METHODS
        return project_for(self.request, self.kwargs["slug"], curate=curate)

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return rows
        return rows.filter(**{self.project_path: self.project})

    def settled(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        # A write that is under way may have an earlier id or time than one that is committed.
        with transaction.atomic():
            changes.lock_alone([self.project.pk])
            return rows.filter(**{f"{self.ordering[0]}__lte": self.horizon()})

    def horizon(self) -> Any:
        """Return the last id or time that is settled, given that no write is under way."""
        return self.get_queryset().model.objects.aggregate(last=Max("pk"))["last"] or 0

    def chosen(self) -> QuerySet[Any]:
        return self.get_queryset().model.objects.filter(pk=self.get_object().pk)  # type: ignore[no-any-return]

    def answer(self) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=self.kwargs["pk"])).data)


class Finished(Collection):
    """Work in the order in which it was finished, since it is begun in another."""

    ordering = ("finished_at", "id")

    def horizon(self) -> Any:
        return timezone.now()


class Projects(Listing):
    """The site's projects, and your role in each."""

    queryset = Project.objects.all()
    serializer_class = serializers.ProjectSerializer
    lookup_field = lookup_value_converter = "slug"


class OwnReviews(Finished):
    """Your own finished reviews. Any volunteer may ask, and is not told the systems."""

    queryset = (
        Review.objects.filter(step=Review.Step.DONE)
        .exclude(sentence__status=Sentence.Status.RETIRED)
        .annotate(own_correction=significance.OWN_CORRECTION)
        .select_related("sentence", "translation")
    )
    serializer_class, filterset_class = serializers.OwnReviewSerializer, filters.Finished

    @cached_property
    def project(self) -> Project:
        return get_object_or_404(Project, slug=self.kwargs["slug"])

    def get_queryset(self) -> QuerySet[Review]:
        return super().get_queryset().filter(volunteer=self.request.user.pk or 0)

    def settled(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows  # one person's steps are stored one at a time, so nobody else need wait


class Sentences(Collection):
    """Source sentences, with their imported references."""

    queryset = Sentence.objects.exclude(status="importing").prefetch_related("references")
    serializer_class, filterset_class = serializers.SentenceSerializer, filters.Sentences

    def horizon(self) -> Any:
        hidden = staging.hidden(self.project).aggregate(first=Min("pk"))["first"]
        return hidden - 1 if hidden else super().horizon()

    @deed
    def retire(self, request: Request, **_: Any) -> Response:
        """Take the sentence out of the pool, training and exports."""
        curation.retire(self.chosen())
        return self.answer()

    @deed
    def restore(self, request: Request, **_: Any) -> Response:
        """Bring back a sentence that was retired, set aside or left out."""
        curation.restore(self.chosen())
        return self.answer()


class Translations(Collection):
    """The output for active sentences."""

    queryset = (
        Translation.objects.filter(sentence__status=Sentence.Status.ACTIVE)
        .select_related("system", "version")
        .defer("version__learned")
    )
    serializer_class, filterset_class = serializers.TranslationSerializer, filters.Translations

    def horizon(self) -> Any:
        importing = Translation.objects.filter(sentence__in=staging.hidden(self.project))
        hidden = importing.aggregate(first=Min("pk"))["first"]
        return hidden - 1 if hidden else super().horizon()


class Judgements(Finished):
    """Every finished review with a rating or a correction, whether it counts or not."""

    queryset = Review.objects.filter(judgements.ANSWERED).exclude(finished_at=None)
    serializer_class, filterset_class = serializers.JudgementSerializer, filters.Reviews

    def paginate_queryset(self, queryset: Any) -> Any:
        page: Any = super().paginate_queryset(queryset)
        return list(judgements.of(self.project, page))

    def get_object(self) -> dict[str, Any]:
        review = Review.objects.filter(pk=super().get_object().pk)
        return next(judgements.of(self.project, review))


class Decidable(Finished):
    decide: Callable[[QuerySet[Any], str, Any], int]

    def get_queryset(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = super().get_queryset().annotate(standing=standing.has_standing())
        return rows

    @deed
    def accept(self, request: Request, **_: Any) -> Response:
        """Have the models learn from the correction at once."""
        self.decide(self.chosen(), Review.Decision.ACCEPTED, request.user)
        return self.answer()

    @deed
    def reject(self, request: Request, **_: Any) -> Response:
        """Take the correction out of the models, the exports and any high scores."""
        self.decide(self.chosen(), Review.Decision.REJECTED, request.user)
        return self.answer()


class Reviews(Decidable):
    """Finished reviews, less those of excluded volunteers and retired sentences."""

    queryset = Review.objects.filter(
        ~standing.excluded(), step=Review.Step.DONE, sentence__status=Sentence.Status.ACTIVE
    ).select_related("sentence", "translation__system")
    serializer_class, filterset_class = serializers.ReviewSerializer, filters.Reviews
    decide = staticmethod(decisions.decide)


class Suggestions(Decidable):
    """Better translations that users of the translator have sent, less excluded authors'."""

    queryset = Suggestion.objects.filter(~standing.excluded())
    serializer_class, filterset_class = serializers.ListedSuggestionSerializer, filters.Suggestions
    decide = staticmethod(decisions.decide_suggestions)


class ModelVersions(Collection):
    """Every version of the project's models."""

    project_path = "system__project"
    queryset = ModelVersion.objects.select_related("system").defer("learned")
    serializer_class, filterset_class = serializers.ModelVersionSerializer, filters.ModelVersions

    @deed
    def promote(self, request: Request, **_: Any) -> Response:
        """Have this version serve. Promoting an earlier one is a rollback."""
        registry.promote(self.get_object())
        return self.answer()


class Jobs(Collection):
    """Background work, with its progress and log."""

    queryset = Job.objects.all()
    serializer_class, filterset_class = serializers.JobSerializer, filters.Jobs

    @deed
    def retry(self, request: Request, **_: Any) -> Response:
        """Queue a failed or cancelled job again."""
        return Response(self.get_serializer(lifecycle.retry(self.get_object())).data)

    @deed
    def cancel(self, request: Request, **_: Any) -> Response:
        """Stop a job that is queued or running."""
        lifecycle.cancel(self.get_object())
        return self.answer()
