"""Translating, suggesting, and the report on domains. The forms are the translate page's."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from feedback.api.access import require_valid
from feedback.api.collections import project_for
from feedback.api.filters import Strict
from feedback.api.serializers import DomainSerializer, SuggestionSerializer
from feedback.models import Volunteer
from feedback.translator import access
from feedback.translator.forms import NO_DOMAIN, SuggestionForm, TranslateForm, pair_of
from feedback.translator.result import WARNINGS, Gap, Result
from translation.domains import domain_report
from translation.engine.output import Origin
from translation.errors import InputError
from translation.models import Domain, Project, System
from translation.versions import registry


class DocumentSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(required=False)
    file = serializers.FileField(required=False, help_text="Plain text, in place of `text`.")
    year = serializers.IntegerField(required=False, help_text="When the text was written.")


class TranslateSerializer(DocumentSerializer):
    langs = serializers.CharField(required=False, help_text="Such as fi-en, if there are several.")
    domain = serializers.CharField(
        required=False, help_text=f"A project's slug, or {NO_DOMAIN}. By default it is chosen."
    )


class TranslateInProjectSerializer(DocumentSerializer):
    system = serializers.CharField(required=False, help_text="For curators and researchers.")


class PieceSerializer(serializers.Serializer[Any]):
    source = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField()
    unknown = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end of each untranslated word.",
    )
    origin = serializers.ChoiceField([each.value for each in (*Origin, *Gap)])


class ResultSerializer(serializers.Serializer[Result]):
    text = serializers.CharField()
    langs = serializers.SerializerMethodField()
    domain = serializers.SerializerMethodField(help_text="Null if the baseline translated.")
    nearest = serializers.CharField(source="project.slug", help_text="Where to send suggestions.")
    warnings = serializers.DictField(
        source="messages",
        child=serializers.CharField(),
        help_text=f"By code: {', '.join(WARNINGS)}.",
    )
    paragraphs = serializers.ListField(child=PieceSerializer(many=True))

    def get_langs(self, result: Result) -> str:
        return pair_of(result.project)

    def get_domain(self, result: Result) -> str | None:
        return result.project.slug if result.fits else None


class SuggestSerializer(serializers.Serializer[Any]):
    source = serializers.CharField()  # type: ignore[assignment]
    correction = serializers.CharField()
    output = serializers.CharField(required=False, help_text="The translation that it improves.")
    licence = serializers.CharField(
        required=False, help_text="The site's licence, to agree to it if you have not."
    )


def _sent(request: Request) -> dict[str, Any]:
    """JSON can hold what a form cannot, and a list must not be taken for its own spelling."""
    body: Any = request.data
    if not isinstance(body, Mapping) or any(isinstance(v, list | dict) for v in body.values()):
        raise exceptions.ParseError("Send an object whose values are strings or numbers.")
    return dict(body.items())


def _offered(request: Request, slug: str | None = None) -> list[System]:
    project = get_object_or_404(Project, slug=slug) if slug else None
    systems = access.offered(cast(Volunteer, request.user))
    if systems := [system for system in systems if project in (None, system.project)]:
        return systems
    raise exceptions.PermissionDenied("No such project has a model that translates for you.")


def _translated(request: Request, systems: Sequence[System], sent: dict[str, Any]) -> Response:
    require_valid(form := TranslateForm(systems, sent, request.FILES))
    return Response(ResultSerializer(form.translate(cast(Volunteer, request.user))).data)


class Translate(views.APIView):
    @extend_schema("translate_any", request=TranslateSerializer, responses=ResultSerializer)
    def post(self, request: Request) -> Response:
        """Translate in the domain that the text is of, among those that translate for you."""
        return _translated(request, _offered(request), _sent(request))


class TranslateInProject(views.APIView):
    @extend_schema(request=TranslateInProjectSerializer, responses=ResultSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Translate in this project's domain."""
        sent = _sent(request) | {"domain": slug}
        if not (name := sent.get("system")):
            return _translated(request, _offered(request, slug), sent)
        systems = registry.systems_with_a_model().filter(project=project_for(request, slug))
        if not (named := [s for s in systems if s.name == name and s.backend.can_translate]):
            raise InputError("The project has no such system that translates new text.")
        return _translated(request, named, sent)


class Suggest(views.APIView):
    @extend_schema(
        request=SuggestSerializer, responses={200: SuggestionSerializer, 201: SuggestionSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Store a sentence with a better translation. Both may be published under the licence."""
        project = _offered(request, slug)[0].project
        require_valid(form := SuggestionForm(_sent(request)))
        suggestion, new = form.save(cast(Volunteer, request.user), project)
        code = status.HTTP_201_CREATED if new else status.HTTP_200_OK
        return Response(SuggestionSerializer(suggestion).data, code)


class Domains(generics.ListAPIView[Domain]):
    """BLEU, corpus sizes and untranslated words, for the projects in which you have a role."""

    serializer_class, pagination_class, filter_backends = DomainSerializer, None, [Strict]

    def get_queryset(self) -> Any:
        return domain_report.rows(cast(Volunteer, self.request.user).studied())
