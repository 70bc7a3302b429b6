"""The admin's pages for invitations, check items, votes and comments."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet, Value
from django.http import HttpRequest
from django.urls import reverse

from feedback.accounts import personal_data
from feedback.models import CheckItem, Comment, Invitation, Review, Vote
from feedback.steps import SCALES
from translation.admin.base import ReadOnlyAdmin, count, shortened
from translation.admin.changelist import AdminBase, ProjectAdminBase


@admin.register(Invitation)
class InvitationAdmin(AdminBase):
    list_display = ["name", "link", "expires_at", "signed_up"]

    def get_readonly_fields(self, request: HttpRequest, obj: Invitation | None = None) -> list[str]:
        return ["link", "signed_up"] if obj else []

    def get_queryset(self, request: HttpRequest) -> Any:
        site = Value(personal_data.public_address(request, "/").removesuffix("/"))
        return super().get_queryset(request).annotate(guest_count=Count("guests"), site=site)

    @admin.display
    def link(self, invitation: Any) -> str:
        return f"{invitation.site}{reverse('invitation', args=[invitation.token])}"

    @admin.display(ordering="guest_count")
    def signed_up(self, invitation: Any) -> int:
        return int(invitation.guest_count)


@admin.register(CheckItem)
class CheckItemAdmin(ProjectAdminBase):
    list_display = ["translation", "source", *SCALES, "passed"]
    project_path = "translation__project"
    list_select_related = ["translation__sentence"]
    fields = ["source", "translation", *SCALES, "passed"]
    readonly_fields = ["source", "translation", "passed"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # they are made from reviews, by an action

    @admin.display
    def source(self, item: CheckItem) -> str:
        return item.translation.sentence.text

    @admin.display
    def passed(self, item: CheckItem) -> str:
        reviews = item.reviews.filter(step=Review.Step.CHECKED)
        return f"{sum(map(item.passed_by, reviews))} of {len(reviews)}"


@admin.register(Vote)
class VoteAdmin(ReadOnlyAdmin):
    list_display = ["review__correction", "review__volunteer", "value", "voter"]
    list_filter = ["value"]
    project_path = "review__project"
    list_select_related = ["review__volunteer", "voter"]
    search_fields = ["review__volunteer__username", "voter__username"]


@admin.register(Comment)
class CommentAdmin(ReadOnlyAdmin):
    list_display = ["beginning", "volunteer", "created_at", "read"]
    list_filter = ["read"]
    list_select_related = ["volunteer"]
    search_fields = ["text", "volunteer__username"]
    actions = ["mark_read"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser  # comments are to the site, and belong to no project

    def get_queryset(self, request: HttpRequest) -> QuerySet[Comment]:
        return Comment.objects.all() if request.user.is_superuser else Comment.objects.none()

    def get_list_filter(self, request: HttpRequest) -> Any:
        return self.list_filter

    @admin.display(description="Comment")
    def beginning(self, comment: Comment) -> str:
        return shortened(comment.text)

    @admin.action(description="Mark as read", permissions=["act"])
    def mark_read(self, request: HttpRequest, comments: QuerySet[Comment]) -> None:
        self.message_user(request, f"Marked {count(comments.update(read=True), 'comment')}.")
