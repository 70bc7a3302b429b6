"""Admin pages for rows that are records of what happened, and so are never typed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from translation.admin.changelist import ProjectAdminBase
from translation.errors import InputError


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, ProjectAdminBase):
    """Actions, which take the `act` permission, are the only way to change these rows."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyInline(ReadOnly, admin.TabularInline[Any, Any]):
    can_delete = False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # for whoever may see the row that it is part of


@contextmanager
def reporting_mistakes(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def address(row: Model) -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])


def link(row: Model, around: str = "{}", *more: object) -> str:
    return format_html(around, format_html('<a href="{}">{}</a>', address(row), row), *more)


def shortened(text: str) -> str:
    return Truncator(text).chars(160)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
