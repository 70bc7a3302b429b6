"""The admin's form for a system, and who may see and set which of its fields."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect

from translation.adapters.endpoint import check_address, check_key_variable
from translation.admin.base import count, link, reporting_mistakes
from translation.admin.changelist import ProjectAdminBase
from translation.errors import InputError
from translation.jobs import lifecycle
from translation.models import Job, System
from translation.systems import imported_output, outside
from translation.versions import registry

_CONNECTION = ["address", "key_variable"]  # for superusers' eyes only


class SystemForm(forms.ModelForm[System]):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in {"service", "address"} & self.fields.keys():
            self.fields[name].required = True

    def clean_address(self) -> str:
        return self._checked("address", check_address)

    def clean_key_variable(self) -> str:
        return self._checked("key_variable", check_key_variable)

    def clean_model_name(self) -> str:
        name: str = self.cleaned_data["model_name"]
        if not name and self.cleaned_data.get("service") == System.Service.CHAT:
            raise forms.ValidationError("Give the model's name, as the service knows it.")
        return name

    def _checked(self, name: str, check: Callable[[str], None]) -> str:
        value: str = self.cleaned_data[name]
        try:
            if value:
                check(value)
        except InputError as error:
            # It may be a key, which the page must not send back.
            self.data = {field: self.data[field] for field in self.data if field != name}
            raise forms.ValidationError(str(error)) from None
        return value


class SystemAdminBase(ProjectAdminBase):
    form = SystemForm
    list_display = ["name", "project", "kind", "learns", "serving", "state"]
    list_select_related = ["project"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only a service is added here. Other systems come with a baseline or with output."""
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only imported output, which a file can bring back."""
        own = obj is not None and obj.imported and not obj.withdrawn
        return own and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts, where Django would load every row and call volunteers' work an obstacle."""
        (system,) = objs
        unseen = system.translations.filter(seen=False).count()
        listed = [f"{system}, with {count(unseen, 'translation')} that nobody has seen"]
        return listed, {"systems": 1, "translations": unseen}, set(), []

    def render_delete_form(self, request: HttpRequest, context: Any) -> Any:
        context["seen"] = imported_output.seen(context["object"]).count()
        return super().render_delete_form(request, context)

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> Any:
        with reporting_mistakes(request):
            return super().delete_view(request, object_id, *args, **options)
        return redirect(request.path)

    def delete_model(self, request: HttpRequest, obj: System) -> None:
        imported_output.delete(obj)

    def get_fields(self, request: HttpRequest, obj: System | None = None) -> Any:
        service = ["service", "model_name", *_CONNECTION * request.user.is_superuser]
        if obj is None:
            return ["project", "name", *service, "learning"]
        if obj.withdrawn:
            return ["project", "name", "kind", "state"]
        own = [*service, "paused", "state"] if obj.service else ["kind", *["paused"] * obj.imported]
        recipe = [] if obj.outside else ["recipe"]
        return ["project", "name", *own, "learning", "learns", *recipe, "serving"]

    def get_readonly_fields(self, request: HttpRequest, obj: System | None = None) -> list[str]:
        if obj is None:
            return []
        # Another model is another system, whose ratings must not be mixed with this one's.
        settled = not request.user.is_superuser or obj.drafts.exclude(text="").exists()
        shown = ["project", "kind", "learns", "serving", "state"]
        return [*shown, *["service", "model_name"] * settled]

    def save_model(self, request: HttpRequest, obj: System, form: Any, change: bool) -> None:
        changed = set(form.changed_data)
        if obj.imported and "paused" in changed:
            imported_output.set_paused(obj, obj.paused)
            changed.remove("paused")
        obj.save(update_fields=changed if change else None)  # jobs write the other fields
        if changed & {"service", "model_name", *_CONNECTION}:
            obj.drafts.exclude(refusal="").delete()
        outside.resume(outside.services().filter(pk=obj.pk))
        outside.reconsider(obj.project)
        if change and changed & {"recipe", "learning"} and registry.current(obj):
            lifecycle.request(obj, Job.Kind.UPDATE)
            if obj.learns():
                lifecycle.request(obj, Job.Kind.RETRAIN)

    def kind(self, system: System) -> str:
        return system.get_service_display() or ("Imported output" if system.imported else "Decoder")

    @admin.display(description="Learns now", boolean=True)
    def learns(self, system: System) -> bool:
        return system.learns()

    def serving(self, system: System) -> str:
        version = system.versions.filter(serving=True).defer("learned").first()
        return link(version) if version else "-"

    def state(self, system: System) -> str:
        if system.withdrawn:
            return "Replaced or deleted. Only what volunteers saw is kept, with their reviews."
        if not system.service:
            return "Paused." if system.paused else "-"
        refused = system.drafts.exclude(refusal="").count()
        lines = [
            "Paused." if system.paused else system.trouble,
            f"It has translated {count(system.drafts.exclude(text='').count(), 'sentence')}"
            + (f", and gave no translation of {refused:,}." if refused else "."),
        ]
        return " ".join(filter(None, lines))

    @admin.action(description="Retrain now", permissions=["change"])
    def retrain(self, request: HttpRequest, systems: QuerySet[System]) -> None:
        for system in systems:
            if system.learns() and registry.current(system):
                messages.info(
                    request, link(lifecycle.request(system, Job.Kind.RETRAIN), "{} is queued.")
                )
            else:
                messages.error(request, f"{system} has no model, or is not to learn.")

    @admin.action(description="Ask again for what got no translation", permissions=["change"])
    def ask_again(self, request: HttpRequest, systems: QuerySet[System]) -> None:
        for system in systems.filter(imported=False):
            refused, _ = system.drafts.exclude(refusal="").delete()
            outside.resume(outside.services().filter(pk=system.pk))
            lifecycle.request(system, Job.Kind.TRANSLATE)
            messages.info(
                request, f"{system} will be asked again for {count(refused, 'sentence')}."
            )
