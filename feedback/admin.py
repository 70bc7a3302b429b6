from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from feedback import accounts, admin_community, admin_ratings, moderation, reputation  # noqa: F401
from feedback.models import Flag, Review, Volunteer
from translation.admin_base import ReadOnlyAdmin, count, shortened
from translation.models import Project

# Only the actions change these, because the pool, the scores and the models have to follow.
_STANDING = ("trusted", "excluded", "reputations")
_OWN = ("skills", "licence", "consented_at", "listed", "invitation")


@admin.register(Volunteer)
class VolunteerAdmin(UserAdmin[Volunteer]):
    list_display = ["username", "trusted", "excluded", "is_staff", "date_joined"]
    list_filter = ["trusted", "excluded", "is_staff", "is_active"]
    readonly_fields = (*_STANDING, *_OWN)
    fieldsets = [
        *(UserAdmin.fieldsets or ()),
        ("Standing", {"fields": _STANDING}),
        ("As they gave it", {"fields": _OWN}),
    ]
    actions = ["trust", "distrust", "exclude_work", "readmit", "reset_link"]

    def save_model(self, request: HttpRequest, obj: Volunteer, form: Any, change: bool) -> None:
        if change:  # only the form's fields, so that a decision made meanwhile stands
            edited = [field.name for field in obj._meta.fields if field.name in form.changed_data]
            obj.save(update_fields=edited)
        else:
            obj.save()

    @admin.display(description="Reputation")
    def reputations(self, volunteer: Volunteer) -> str:
        projects = Project.objects.filter(scores__volunteer=volunteer)
        weights = {
            p: reputation.reputations(p).get(volunteer.pk, reputation.ORDINARY) for p in projects
        }
        return ", ".join(f"{weight:.2f} in {project}" for project, weight in weights.items()) or "-"

    @admin.action(
        description="Trust: their corrections take effect at once", permissions=["change"]
    )
    def trust(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        changed = moderation.set_trusted(volunteers, True)
        self.message_user(request, f"Trusted {count(changed, 'volunteer')}.")

    @admin.action(description="Stop trusting", permissions=["change"])
    def distrust(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        changed = moderation.set_trusted(volunteers, False)
        self.message_user(request, f"Stopped trusting {count(changed, 'volunteer')}.")

    @admin.action(description="Exclude, with all their work", permissions=["change"])
    def exclude_work(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        changed = moderation.set_excluded(volunteers, True)
        self.message_user(request, f"Excluded {count(changed, 'volunteer')}.")

    @admin.action(description="Undo exclusion", permissions=["change"])
    def readmit(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        changed = moderation.set_excluded(volunteers, False)
        self.message_user(request, f"Readmitted {count(changed, 'volunteer')}.")

    @admin.action(description="Make a link to choose a new password", permissions=["change"])
    def reset_link(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        for volunteer in volunteers.filter(is_active=True):
            link = accounts.reset_link(request, volunteer)
            self.message_user(request, f"For {volunteer}, once and within three days: {link}")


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
        "decision",
    ]
    list_filter = ["project", "step", "decision", "volunteer__trusted", "volunteer__excluded"]
    list_select_related = ["sentence", "translation", "volunteer"]
    search_fields = ["sentence__text", "correction", "volunteer__username"]
    actions = ["accept", "reject", "undecide", "make_check_items"]

    @admin.action(description="Accept: learn from them at once", permissions=["act"])
    def accept(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        decided = moderation.decide(reviews, Review.Decision.ACCEPTED)
        self.message_user(request, f"Accepted {count(decided, 'correction')}.")

    @admin.action(description="Reject: take their effect away", permissions=["act"])
    def reject(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        decided = moderation.decide(reviews, Review.Decision.REJECTED)
        self.message_user(request, f"Rejected {count(decided, 'correction')}.")

    @admin.action(description="Undo acceptance or rejection", permissions=["act"])
    def undecide(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        decided = moderation.decide(reviews, "")
        self.message_user(request, f"Took back the decision on {count(decided, 'correction')}.")

    @admin.action(description="Use as check items, with these ratings", permissions=["act"])
    def make_check_items(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        made = moderation.make_check_items(reviews)
        self.message_user(request, f"Made {count(made, 'check item')}.")
