"""Refuses any filter or order that a list of the admin does not offer.

Django filters by any field that the address names, with which a curator could spell out an email
address or a password's hash.
"""

from http import HTTPStatus
from typing import Any

from django.contrib import admin
from django.contrib.admin.templatetags.admin_list import result_headers
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.http import HttpRequest
from django.shortcuts import render

# By model, the filters that other pages link to.
LINKED = {
    "job": {"kind__in"},
    "review": {"sentence"},
    "sentence": {"document"},
    "syntheticpair": {"synthesis"},
}


class NotOfferedError(Exception):
    """A list was asked for a filter or an order that it does not offer."""


class _OfferedList(ChangeList):
    def get_filters(self, request: Any) -> Any:
        filters, _, others, *_ = found = super().get_filters(request)
        fields = {each.field_path for each in filters if isinstance(each, admin.FieldListFilter)}
        if unknown := others.keys() - fields - LINKED.get(str(self.opts.model_name), set()):
            raise NotOfferedError(f"filtered by {min(unknown)}")
        for each in (each for each in filters if isinstance(each, admin.SimpleListFilter)):
            if each.value() and each.value() not in {str(key) for key, _ in each.lookup_choices}:
                raise NotOfferedError(f"filtered by {each.parameter_name}={each.value()}")
        return found

    def get_ordering(self, request: HttpRequest, queryset: Any) -> Any:
        if order := self.params.get(ORDER_VAR):
            offered = {
                str(n) for n, header in enumerate(result_headers(self)) if header["sortable"]
            }
            if not {column.removeprefix("-") for column in order.split(".")} <= offered:
                raise NotOfferedError(f"sorted by column {order}")
        return super().get_ordering(request, queryset)


class OffersOnly(admin.ModelAdmin[Any]):
    def get_changelist(self, request: HttpRequest, **options: Any) -> type[ChangeList]:
        return _OfferedList

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Leave the decision to the list, which is stricter and says what it refuses."""
        return True

    def changelist_view(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        try:
            return super().changelist_view(request, *args, **options)
        except NotOfferedError as error:
            title = f"This list cannot be {error}"
            context = {**self.admin_site.each_context(request), "title": title}
            return render(request, "admin/not_offered.html", context, status=HTTPStatus.BAD_REQUEST)
