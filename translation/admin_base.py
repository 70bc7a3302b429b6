"""Admin pages for rows that are records of what happened, and so are never typed in."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils.text import Truncator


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


def shortened(text: str) -> str:
    return Truncator(text).chars(160)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
