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

from translation.engine.errors import InputError


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, admin.ModelAdmin[Any]):
    show_full_result_count = False

    def has_act_permission(self, request: HttpRequest) -> bool:
        """Actions are the only way to change these rows, so they take the change permission."""
        return admin.ModelAdmin.has_change_permission(self, request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyInline(ReadOnly, admin.TabularInline[Any, Any]):
    can_delete = False


@contextmanager
def reporting_mistakes(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def link(row: Model, around: str = "{}") -> str:
    address = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
    return format_html(around, format_html('<a href="{}">{}</a>', address, row))


def shortened(text: str) -> str:
    return Truncator(text).chars(160)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
