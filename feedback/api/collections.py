"""A project's rows. Researchers read them, and curators also act on them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import decorators, exceptions, viewsets
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from feedback import moderation, standing
from feedback.api import filters, serializers
from feedback.models import Review, Suggestion, Volunteer
from translation import curation, jobs, versions
from translation.models import Job, ModelVersion, Project, Sentence, Translation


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


class Collection(viewsets.ReadOnlyModelViewSet[Any]):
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

    def chosen(self) -> QuerySet[Any]:
        return self.get_queryset().model.objects.filter(pk=self.get_object().pk)  # type: ignore[no-any-return]

    def answer(self) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=self.kwargs["pk"])).data)


class Projects(viewsets.ReadOnlyModelViewSet[Project]):
    """The site's projects, and your role in each."""

    queryset = Project.objects.all()
    serializer_class = serializers.ProjectSerializer
    lookup_field = lookup_value_converter = "slug"


class OwnReviews(Collection):
    """Your own finished reviews. Any volunteer may ask, and is not told the systems."""

    queryset = Review.objects.filter(step=Review.Step.DONE).select_related(
        "sentence", "translation"
    )
    serializer_class = serializers.OwnReviewSerializer

    @cached_property
    def project(self) -> Project:
        return get_object_or_404(Project, slug=self.kwargs["slug"])

    def get_queryset(self) -> QuerySet[Review]:
        return super().get_queryset().filter(volunteer=self.request.user.pk or 0)


class Sentences(Collection):
    """Source sentences, with their imported references."""

    queryset = Sentence.objects.exclude(status="importing").prefetch_related("references")
    serializer_class, filterset_class = serializers.SentenceSerializer, filters.Sentences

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
    """The output that volunteers are offered."""

    queryset = (
        Translation.objects.filter(in_pool=True)
        .select_related("system", "version")
        .defer("version__learned")
    )
    serializer_class, filterset_class = serializers.TranslationSerializer, filters.Translations


class Decidable(Collection):
    decide: Callable[[QuerySet[Any], str], int]

    @deed
    def accept(self, request: Request, **_: Any) -> Response:
        """Have the models learn from the correction at once."""
        self.decide(self.chosen(), Review.Decision.ACCEPTED)
        return self.answer()

    @deed
    def reject(self, request: Request, **_: Any) -> Response:
        """Take the correction out of the models, the exports and any high scores."""
        self.decide(self.chosen(), Review.Decision.REJECTED)
        return self.answer()


class Reviews(Decidable):
    """Finished reviews, less those of excluded volunteers and retired sentences."""

    queryset = Review.objects.filter(
        ~standing.excluded(), step=Review.Step.DONE, sentence__status=Sentence.Status.ACTIVE
    ).select_related("sentence", "translation__system")
    serializer_class, filterset_class = serializers.ReviewSerializer, filters.Reviews
    decide = staticmethod(moderation.decide)


class Suggestions(Decidable):
    """Better translations that users of the translator have sent, less excluded authors'."""

    queryset = Suggestion.objects.filter(~standing.excluded())
    serializer_class, filterset_class = serializers.SuggestionSerializer, filters.Suggestions
    decide = staticmethod(moderation.decide_suggestions)


class ModelVersions(Collection):
    """Every version of the project's models."""

    project_path = "system__project"
    queryset = ModelVersion.objects.select_related("system").defer("learned")
    serializer_class, filterset_class = serializers.ModelVersionSerializer, filters.ModelVersions

    @deed
    def promote(self, request: Request, **_: Any) -> Response:
        """Have this version serve. Promoting an earlier one is a rollback."""
        versions.promote(self.get_object())
        return self.answer()


class Jobs(Collection):
    """Background work, with its progress and log."""

    project_path = "system__project"
    queryset = Job.objects.all()
    serializer_class, filterset_class = serializers.JobSerializer, filters.Jobs

    @deed
    def retry(self, request: Request, **_: Any) -> Response:
        """Queue a failed or cancelled job again."""
        return Response(self.get_serializer(jobs.retry(self.get_object())).data)

    @deed
    def cancel(self, request: Request, **_: Any) -> Response:
        """Stop a job that is queued or running."""
        jobs.cancel(self.get_object())
        return self.answer()
