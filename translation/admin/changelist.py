"""Keeps the admin's lists to a curator's own projects, and quick at a million rows."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from translation.admin.queries import OffersOnly
from translation.admin.saving import SavesOnce
from translation.models import Project

PAGES_AHEAD = 10


def curated(request: HttpRequest) -> QuerySet[Project]:
    user = request.user
    return user.curated() if user.is_authenticated else Project.objects.none()


def _within(rows: QuerySet[Any], path: str, project_ids: list[int]) -> QuerySet[Any]:
    """Filter rows to these projects, by a subquery: SQLite would start a join at the large end."""
    link, _, rest = path.partition("__")
    if not rest:
        return rows.filter(**{f"{path}__in": project_ids})
    linked = rows.model._meta.get_field(link).related_model.objects
    return rows.filter(Exists(linked.filter(pk=OuterRef(link), **{f"{rest}__in": project_ids})))


class LookaheadPaginator(Paginator[Any]):
    """Counts rows only a few pages past the open one, since counting a million is slow."""

    page_number = 1

    @cached_property
    def ids(self) -> list[int]:
        rows: Any = self.object_list
        return list(rows.values_list("pk", flat=True)[: self.horizon])

    @property
    def horizon(self) -> int:
        return (self.page_number + PAGES_AHEAD) * self.per_page

    @cached_property
    def count(self) -> int:
        return len(self.ids)


class ProjectFilter(admin.SimpleListFilter):
    title = parameter_name = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.path = model_admin.project_path
        return list(curated(request).values_list("slug", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        ids = Project.objects.filter(slug=self.value()).values_list("pk", flat=True)
        return _within(queryset, self.path, list(ids))


class AdminBase(OffersOnly, SavesOnce):
    """The base of every model's pages in the admin."""


class ProjectAdminBase(AdminBase):
    """Pages for rows that belong to a project. Its curators may do everything, others nothing."""

    project_path = "project"
    paginator = LookaheadPaginator
    list_per_page = 50
    list_max_show_all = 0
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        if request.user.is_superuser:
            return rows
        return _within(rows, self.project_path, list(curated(request).values_list("pk", flat=True)))

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [ProjectFilter, *self.list_filter] if self.project_path != "pk" else []

    def get_paginator(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        paginator: Any = super().get_paginator(request, *args, **options)
        page = request.GET.get("p", "")
        paginator.page_number = int(page) if page.isdecimal() and len(page) < 6 else 1
        return paginator

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Fetch the page's rows by id, so that a search is not made a second time."""
        changes: Any = super().get_changelist_instance(request)
        start = (changes.page_num - 1) * self.list_per_page if changes.multi_page else 0
        ids = changes.paginator.ids[start : start + self.list_per_page]
        changes.result_list = changes.queryset.filter(pk__in=ids)
        if changes.result_count == changes.paginator.horizon:
            changes.has_more = True
        return changes

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.related_model is Project:
            projects = options["queryset"] = curated(request)
            options["initial"] = projects[0] if len(projects) == 1 else None
        return super().formfield_for_foreignkey(db_field, request, **options)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        """Delete one row as a selection of them is deleted, so a page defines only the latter."""
        self.delete_queryset(request, self.model.objects.filter(pk=obj.pk))

    def has_module_permission(self, request: HttpRequest) -> bool:
        """Say whether the user curates anything. It is cached, as a page asks dozens of times."""
        if "curates" not in vars(request):
            vars(request)["curates"] = request.user.is_superuser or curated(request).exists()
        return bool(vars(request)["curates"])

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_view_permission
    has_delete_permission = has_act_permission = has_view_permission
