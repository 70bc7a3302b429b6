"""The admin's form for a system, and who may see and set which of its fields."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from translation.admin.base import count, link
from translation.admin.changelist import ProjectAdminBase
from translation.jobs import lifecycle
from translation.models import Job, System
from translation.models.systems import backends, system_kinds
from translation.projects import changes
from translation.systems import imported
from translation.systems.base import reconsider
from translation.systems.forms import AddableForm, AddressForm, addable
from translation.versions import registry

_CONNECTION = ["address", "key_variable"]  # for superusers' eyes only


class SystemAdminBase(ProjectAdminBase):
    list_display = ["name", "project", "label", "learns", "serving", "state"]
    list_select_related = ["project"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Let only superusers add a system, since that means giving an address or a folder."""
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        own = obj is not None and obj.backend.deletable and not obj.withdrawn
        return own and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Count what will go. Django would load every row, and refuse because of the reviews."""
        (system,) = objs
        unseen = system.translations.filter(seen=False).count()
        listed = [f"{system}, with {count(unseen, 'translation')} that nobody has seen"]
        return listed, {"systems": 1, "translations": unseen}, set(), []

    def render_delete_form(self, request: HttpRequest, context: Any) -> Any:
        context["seen"] = imported.seen(context["object"]).count()
        return super().render_delete_form(request, context)

    def delete_model(self, request: HttpRequest, obj: System) -> None:
        obj.backend.delete()

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        """Use the form of the kind that was chosen, or else of the kind that the system has."""
        blank = AddressForm if request.POST else AddableForm  # which asks for no address yet
        form, chosen = obj.backend.form if obj else blank, request.POST.get("service", "")
        free = not obj or "service" in set(form.own) - set(self.get_readonly_fields(request, obj))
        if free and chosen in addable():
            form = backends()[chosen].form
        made: Any = super().get_form(request, obj, *args, form=form, **options)
        if not free:
            made.base_fields.pop("service", None)
        return made

    def get_fields(self, request: HttpRequest, obj: System | None = None) -> Any:
        if obj is None:
            return ["project", "name", "service", "model_name", *_CONNECTION, "learning"]
        if obj.withdrawn:
            return ["project", "name", "label", "state"]
        hidden = [] if request.user.is_superuser else _CONNECTION
        own = [name for name in obj.backend.form.own if name not in hidden]
        return ["project", "name", *own, "learning", "learns", "serving"]

    def get_readonly_fields(self, request: HttpRequest, obj: System | None = None) -> list[str]:
        if obj is None:
            return []
        # Another model is another system, whose ratings must not be mixed with this one's.
        settled = not request.user.is_superuser or obj.backend.settled
        shown = ["project", "label", "learns", "serving", "state"]
        return [*shown, *["service", "model_name"] * settled]

    def save_model(self, request: HttpRequest, obj: System, form: Any, change: bool) -> None:
        changed = {"kind" if name == "service" else name for name in form.changed_data}
        changes.lock_alone([obj.project_id])
        obj.save(update_fields=changed if change else None)  # jobs write the other fields
        obj.backend.saved(changed)
        reconsider(obj.project)
        if change and changed & {"recipe", "learning"} and registry.current(obj):
            lifecycle.request(obj, Job.Kind.UPDATE)
            if obj.learns():
                lifecycle.request(obj, Job.Kind.RETRAIN)

    @admin.display(description="Kind")
    def label(self, system: System) -> str:
        return system.backend.label

    def service(self, system: System) -> str:
        return system.backend.label

    @admin.display(description="Learns now", boolean=True)
    def learns(self, system: System) -> bool:
        return system.learns()

    def serving(self, system: System) -> str:
        version = system.versions.filter(serving=True).defer("learned").first()
        return link(version) if version else "-"

    def state(self, system: System) -> str:
        return system.backend.state()

    @admin.action(description="Retrain now", permissions=["change"])
    def retrain(self, request: HttpRequest, systems: QuerySet[System]) -> None:
        for system in systems:
            if system.learns() and registry.current(system):
                job = lifecycle.request(system, Job.Kind.RETRAIN)
                messages.info(request, link(job, "{} is queued."))
            else:
                messages.error(request, f"{system} has no model, or is not to learn.")

    @admin.action(description="Ask again for what got no translation", permissions=["change"])
    def ask_again(self, request: HttpRequest, systems: QuerySet[System]) -> None:
        for system in systems.filter(kind__in=system_kinds(translates_new_text=True)):
            refused, _ = system.drafts.exclude(refusal="").delete()
            system.backend.saved(())
            lifecycle.request(system, Job.Kind.TRANSLATE)
            sentences = count(refused, "sentence")
            messages.info(request, f"{system} will be asked again for {sentences}.")
