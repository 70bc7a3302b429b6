from types import NoneType, UnionType
from typing import Any, get_args

from rest_framework import serializers

from feedback import steps
from feedback.exports import judgements
from feedback.models import Membership, Review, Suggestion
from feedback.pseudonyms import pseudonyms
from translation.domains import domain_report
from translation.models import Domain, Job, ModelVersion, Project, Sentence, Translation, Upload


def _name_of(source: str) -> serializers.CharField:
    return serializers.CharField(source=source, read_only=True)


class ProjectSerializer(serializers.ModelSerializer[Project]):
    role = serializers.SerializerMethodField(help_text="Yours: curator, researcher or volunteer.")

    class Meta:
        model = Project
        fields = ["slug", "name", "description", "source_code", "target_code", "role"]

    def get_role(self, project: Project) -> str:
        user = self.context["request"].user
        if user.curated().contains(project):
            return Membership.Role.CURATOR
        return Membership.Role.RESEARCHER if user.studied().contains(project) else "volunteer"


class SentenceSerializer(serializers.ModelSerializer[Sentence]):
    references: Any = serializers.StringRelatedField(many=True)

    class Meta:
        model = Sentence
        fields = [
            *("id", "text", "document", "position", "words", "held_out"),
            *("status", "status_reason", "replaces", "references"),
        ]


class TranslationSerializer(serializers.ModelSerializer[Translation]):
    system = _name_of("system.name")
    model_version = serializers.IntegerField(source="version.number", allow_null=True)

    class Meta:
        model = Translation
        fields = [
            *("id", "sentence", "text", "draft", "unknown", "system", "model_version"),
            *("second_round", "in_pool"),
        ]


class OwnReviewSerializer(serializers.ModelSerializer[Review]):
    """Nothing here tells which system made the output."""

    source = _name_of("sentence.text")  # type: ignore[assignment]
    output = serializers.CharField(read_only=True, help_text="What its author was shown.")
    correction = _name_of("own_correction")

    class Meta:
        model = Review
        fields = ["id", "source", "output", *steps.SCALES, "correction", "finished_at"]


class PseudonymField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return pseudonyms(value.project_id)(value.volunteer_id)


class ReviewSerializer(OwnReviewSerializer):
    correction = serializers.CharField(help_text="A curator's, if there is an original one.")
    system = serializers.SerializerMethodField(help_text="None where no output of one was shown.")
    volunteer = PseudonymField(source="*", read_only=True, help_text="A pseudonym.")
    standing = serializers.BooleanField(read_only=True, help_text="Its author has standing.")

    class Meta:
        model = Review
        fields = [
            *OwnReviewSerializer.Meta.fields,
            *("sentence", "translation", "system", "volunteer", "decision", "original_correction"),
            *judgements.MEASUREMENTS,
            *("standing", "blind", "kind"),
        ]

    def get_system(self, review: Review) -> str | None:
        return review.translation.system.name if review.kind == Review.Kind.ORDINARY else None


class JudgementSerializer(serializers.Serializer[dict[str, Any]]):
    """A row of the export of judgements."""

    def get_fields(self) -> dict[str, Any]:
        kinds: dict[Any, Any] = {
            int: serializers.IntegerField,
            float: serializers.FloatField,
            bool: serializers.BooleanField,
            str: serializers.CharField,
            list[str]: serializers.ListField,
        }
        fields = {}
        for name, hint in judgements.FIELDS.items():
            kind, *others = get_args(hint) if isinstance(hint, UnionType) else [hint]
            fields[name] = kinds[kind](read_only=True, allow_null=NoneType in others)
        return fields


class ModelVersionSerializer(serializers.ModelSerializer[ModelVersion]):
    system = _name_of("system.name")

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "system", "number", "recipe", "corrections", "verdict", "reason"),
            *("bleu", "chrf", "signature", "serving", "created_at", "promoted_at"),
        ]


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "log", "created_at", "finished_at"]


class ImportSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = ["file", "translations", "role", "system", "layout", "align"]


class SuggestionSerializer(serializers.ModelSerializer[Suggestion]):
    volunteer = PseudonymField(source="*", read_only=True, help_text="A pseudonym.")

    class Meta:
        model = Suggestion
        fields = [
            *("id", "source", "output", "correction", "volunteer"),
            *("decision", "replaced", "finished_at"),
        ]


class ListedSuggestionSerializer(SuggestionSerializer):
    standing = serializers.BooleanField(read_only=True, help_text="Its author has standing.")

    class Meta:
        model = Suggestion
        fields = [*SuggestionSerializer.Meta.fields, "standing"]


class DomainSerializer(serializers.ModelSerializer[Domain]):
    project = _name_of("system.project.slug")
    source_code = _name_of("system.project.source_code")
    target_code = _name_of("system.project.target_code")
    system = _name_of("system.name")
    commonest_untranslated = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Domain
        fields = ["project", "source_code", "target_code", "system", *domain_report.FIGURES]
