"""The admin's pages for people: accounts and roles."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect

from feedback.accounts import administrators, erasure, personal_data, roles
from feedback.admin.contributors import Decisions, worked_in
from feedback.corrections import reputation
from feedback.models import Membership, Volunteer
from feedback.moderation import consequences, decisions
from translation.admin.changelist import AdminBase, ProjectAdminBase
from translation.errors import InputError
from translation.models import Project

# Only the actions change these, because the pool, the scores and the models have to follow.
_STANDING = ("trusted", "excluded", "stranger", "reputations")
_OWN = ("skills", "licence", "consented_at", "listed", "shows_corrections", "invitation")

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

    def get_fields(self, request: HttpRequest, obj: Membership | None = None) -> Any:
        return ["role"] if obj else MembershipForm.Meta.fields

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> Any:
        return ["project", "volunteer"] if obj else []

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        obj.pk = roles.grant(obj.project, obj.volunteer, obj.role).pk

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> None:
        roles.revoke(queryset)


class PasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Volunteer:
        volunteer: Volunteer = super().save(commit=False)
        with administrators.keeping_one():
            personal_data.save_password(volunteer)
        return volunteer


@admin.register(Volunteer)
class VolunteerAdmin(Decisions, AdminBase, UserAdmin[Volunteer]):
    change_password_form = PasswordForm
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
        if not change:
            obj.save()
            return
        # Only the form's fields, so that a decision made meanwhile stands.
        edited = {field.name for field in obj._meta.fields if field.name in form.changed_data}
        reach = decisions.every_project() if "is_superuser" in edited else []
        with consequences.changing(reach) as touched, administrators.keeping_one():
            name = form.initial["username"]
            if not Volunteer.objects.select_for_update().filter(pk=obj.pk, username=name):
                raise InputError("This account has just been deleted.")
            obj.save(update_fields=[*edited, "folded_name"] if "username" in edited else edited)
            if "username" in edited:
                erasure.follow_rename(name, obj.username)
            if "is_superuser" in edited and not obj.is_superuser:
                administrators.step_down(obj.pk)
            touched.people.add(obj.pk)

    def user_change_password(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        try:
            return super().user_change_password(request, *args, **options)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(request.path)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """List only the accounts. Django would load their work, and refuse for their comments."""
        busy = Volunteer.objects.filter(
            worked_in(Project.objects.all()), pk__in=[v.pk for v in objs]
        )
        work = [f"The work of {each}, whom you can exclude instead" for each in busy]
        listed = [f"{each}, with any roles, comments and votes" for each in objs]
        return listed, {"volunteers": len(listed)}, set(), work

    def delete_model(self, request: HttpRequest, obj: Volunteer) -> None:
        personal_data.delete(obj, with_work=True)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Volunteer]) -> None:
        personal_data.delete(*queryset, with_work=True)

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
            link = personal_data.reset_link(request, volunteer)
            self.message_user(request, f"For {volunteer}, once and within three days: {link}")
