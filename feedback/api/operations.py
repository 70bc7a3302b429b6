"""Importing and exporting."""

from typing import Any, cast

from django import forms
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from feedback import exports
from feedback.api import serializers
from feedback.api.access import require_valid
from feedback.api.collections import project_for
from feedback.exports.options import DESCRIPTIONS, DownloadForm
from feedback.models import Volunteer
from feedback.parameters import YesOrNo
from feedback.views.research import download
from translation.errors import InputError
from translation.imports import uploads

_TYPES: dict[type, Any] = {
    forms.IntegerField: int,
    YesOrNo: bool,
    forms.DateField: OpenApiTypes.DATE,
}


class Operation(views.APIView):
    throttle_scope = "operations"


class Imports(Operation):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=serializers.ImportSerializer, responses={202: serializers.JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Import a file, or train a baseline on it. The job's progress ends as the report."""
        project = project_for(request, slug, curate=True)
        form = serializers.ImportSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        upload = form.save(project=project)
        try:
            uploads.preview(upload)
        except InputError:
            uploads.discard(upload)
            raise
        uploads.confirm(upload)
        return Response(serializers.JobSerializer(upload.job).data, status.HTTP_202_ACCEPTED)


class Exports(Operation):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # the answer is a file

    @extend_schema(
        parameters=[
            OpenApiParameter("format", str, required=True, enum=list(DESCRIPTIONS)),
            *(
                OpenApiParameter(name, _TYPES.get(type(field), str), description=str(field.label))
                for name, field in DownloadForm.base_fields.items()
                if name != "format"
            ),
        ],
        responses={(200, "application/octet-stream"): bytes, (200, "application/zip"): bytes},
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Corrections or judgements, as a file or a zip. Export-Report says what was left out."""
        project, form = project_for(request, slug), DownloadForm(request.query_params)
        require_valid(form)
        made = exports.make(project, form, cast(Volunteer, request.user))
        return download(made, card=bool(form.cleaned_data["card"]))
