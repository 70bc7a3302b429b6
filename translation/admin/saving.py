"""Makes the admin's forms safe to send twice, and turns a refusal into a message."""

import json
import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, LogEntry
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from translation.db import locks
from translation.errors import InputError

REPEATS_WITHIN = timedelta(minutes=1)
CLASH = "Someone changed this at the same moment, so nothing was saved. Try again."

logger = logging.getLogger(__name__)


class SavesOnce(admin.ModelAdmin[Any]):
    """Saves a model's forms one at a time, so that each is checked against what the last stored."""

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        view = partial(super().add_view, request, *args, **options)
        return self._save(request, lambda: self._added_already(request) or view())

    def change_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        return self._save(request, partial(super().change_view, request, *args, **options))

    def delete_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        return self._delete(request, partial(super().delete_view, request, *args, **options))

    def response_action(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        action = partial(super().response_action, request, *args, **options)
        if "delete_selected" in request.POST.getlist("action"):
            return self._delete(request, action)
        return action()

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)
        if "refusal" not in vars(request):
            return form

        class Refused(form):  # type: ignore[misc]
            def clean(self) -> None:
                raise forms.ValidationError(vars(request)["refusal"])

        return Refused

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> LogEntry:
        """Log the addition with its form's fingerprint, by which a repeat is recognised."""
        return super().log_addition(request, obj, [*message, {"form": _fingerprint(request)}])

    def _added_already(self, request: HttpRequest) -> Any:
        if request.method != "POST" or not self.has_add_permission(request):
            return None
        entry = LogEntry.objects.filter(
            user=request.user.pk,
            action_flag=ADDITION,
            action_time__gt=timezone.now() - REPEATS_WITHIN,
            change_message__contains=_fingerprint(request),
        ).first()
        row = entry and self.get_object(request, str(entry.object_id))
        return row and self.response_add(request, row)

    def _save(self, request: HttpRequest, view: Callable[[], Any]) -> Any:
        try:
            return self._alone(request, view)
        except InputError as error:
            vars(request)["refusal"] = str(error)
            return view()  # which shows the form again, with what was typed

    def _delete(self, request: HttpRequest, view: Callable[[], Any]) -> Any:
        try:
            return self._alone(request, transaction.atomic(view) if request.POST else view)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path())

    def _alone(self, request: HttpRequest, view: Callable[[], Any]) -> Any:
        """Run a view under the model's lock, which comes before any transaction and its locks."""
        if request.method != "POST":
            return view()
        try:
            with locks.exclusive(f"admin-{self.opts.model_name}", wait=True):
                return view()
        except IntegrityError as error:
            logger.warning("A form at %s clashed with another change: %s", request.path, error)
            raise InputError(CLASH) from error


def _fingerprint(request: HttpRequest) -> str:
    """Identify what a form has sent. Its CSRF token differs each time that it is shown."""
    typed = [field for field in request.POST.lists() if not field[0].startswith("password")]
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    content = json.dumps([request.path, typed, files])
    return salted_hmac("admin form", content, algorithm="sha256").hexdigest()
