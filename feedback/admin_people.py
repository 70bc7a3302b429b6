"""The admin's pages for people: accounts and roles."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest

from feedback import accounts, reputation, roles
from feedback.admin_contributors import Decisions, worked_in
from feedback.models import Membership, Volunteer
from translation.admin_lists import ProjectAdminBase
from translation.models import Project

# Only the actions change these, because the pool, the scores and the models have to follow.
_STANDING = ("trusted", "excluded", "stranger", "reputations")
_OWN = ("skills", "licence", "consented_at", "listed", "invitation")

admin.site.unregister(Group)  # roles say who may do what


class MembershipForm(forms.ModelForm[Membership]):
    volunteer = forms.CharField(label="Username")

    class Meta:
        model = Membership
        fields = ["project", "volunteer", "role"]

    def clean_volunteer(self) -> Volunteer:
        found = list(Volunteer.objects.named(self.cleaned_data["volunteer"]).filter(is_active=True))
        if len(found) > 1:
            raise forms.ValidationError(f"Type {' or '.join(map(str, found))} exactly.")
        if not found:
            raise forms.ValidationError("Nobody has this username.")
        return found[0]


@admin.register(Membership)
class MembershipAdmin(ProjectAdminBase):
    form = MembershipForm
    list_display = ["volunteer", "project", "role"]
    list_select_related = ["volunteer", "project"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        obj.pk = roles.grant(obj.project, obj.volunteer, obj.role).pk

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        roles.revoke(Membership.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> None:
        roles.revoke(queryset)


@admin.register(Volunteer)
class VolunteerAdmin(Decisions, UserAdmin[Volunteer]):
    list_display = ["username", "trusted", "excluded", "is_staff", "date_joined"]
    list_filter = ["trusted", "excluded", "is_staff", "is_active"]
    readonly_fields = (*_STANDING, *_OWN, "last_login", "date_joined")
    list_per_page = ProjectAdminBase.list_per_page
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "last_login", "date_joined"]}),
        ("Access", {"fields": ["is_active", "is_staff", "is_superuser"]}),
        ("Standing", {"fields": _STANDING}),
        ("As they gave it", {"fields": _OWN}),
    ]
    actions = ["trust", "distrust", "exclude_work", "readmit", "reset_link"]

    def save_model(self, request: HttpRequest, obj: Volunteer, form: Any, change: bool) -> None:
        if change:  # only the form's fields, so that a decision made meanwhile stands
            edited = [field.name for field in obj._meta.fields if field.name in form.changed_data]
            obj.save(update_fields=[*edited, *["folded_name"] * ("username" in edited)])
        else:
            obj.save()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Refuses at once, where Django would first load all their work."""
        busy = Volunteer.objects.filter(
            worked_in(Project.objects.all()), pk__in=[v.pk for v in objs]
        )
        if work := [f"The work of {each}, whom you can exclude instead" for each in busy]:
            return [], {}, set(), work
        return super().get_deleted_objects(objs, request)

    @admin.display(description="Reputation")
    def reputations(self, volunteer: Volunteer) -> str:
        projects = Project.objects.filter(scores__volunteer=volunteer)
        weights = {
            p: reputation.reputations(p).get(volunteer.pk, reputation.ORDINARY) for p in projects
        }
        return ", ".join(f"{weight:.2f} in {project}" for project, weight in weights.items()) or "-"

    def has_act_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    @admin.action(description="Make a link to choose a new password", permissions=["change"])
    def reset_link(self, request: HttpRequest, volunteers: QuerySet[Volunteer]) -> None:
        for volunteer in volunteers.filter(is_active=True):
            link = accounts.reset_link(request, volunteer)
            self.message_user(request, f"For {volunteer}, once and within three days: {link}")
