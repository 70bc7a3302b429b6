from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from feedback import moderation
from feedback.models import Flag, Review, Volunteer
from translation.admin_base import ReadOnlyAdmin, count, shortened

admin.site.register(Volunteer, UserAdmin)


@admin.register(Flag)
class FlagAdmin(ReadOnlyAdmin):
    list_display = ["source", "reason", "comment", "volunteer", "state", "created_at"]
    list_filter = ["state", "sentence__project", "reason"]
    list_select_related = ["sentence", "volunteer"]
    search_fields = ["sentence__text", "comment"]
    actions = ["uphold", "dismiss"]

    @admin.display(description="Sentence")
    def source(self, flag: Flag) -> str:
        return shortened(flag.sentence.text)

    @admin.action(description="Uphold, and retire the sentences", permissions=["act"])
    def uphold(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        self.message_user(request, f"Retired {count(moderation.uphold(flags), 'sentence')}.")

    @admin.action(description="Dismiss, and keep the sentences", permissions=["act"])
    def dismiss(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        self.message_user(request, f"Dismissed {count(moderation.dismiss(flags), 'open flag')}.")


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = [
        "sentence",
        "translation",
        "correction",
        "intelligibility",
        "accuracy",
        "volunteer",
    ]
    list_filter = ["project", "step"]
    list_select_related = ["sentence", "translation", "volunteer"]
    search_fields = ["sentence__text", "correction", "volunteer__username"]
