"""The base classes of the admin's forms for a system, which each kind extends."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from django import forms

from translation.adapters.endpoint import check_address, check_key_variable
from translation.errors import InputError
from translation.models import System
from translation.models.systems import backends


class SystemForm(forms.ModelForm[System]):
    """Edits a system in the admin, which shows the fields that `own` names."""

    own: ClassVar[Sequence[str]] = ("label",)


class AddableForm(SystemForm):
    """Edits a system that a superuser adds by choosing its kind."""

    service = forms.ChoiceField(choices=lambda: [("", "---------"), *addable().items()])

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["service"] = self.instance.pk and self.instance.kind

    def clean_service(self) -> str:
        self.instance.kind = str(self.cleaned_data["service"])
        return self.instance.kind


class AddressForm(AddableForm):
    """Edits a system that translates elsewhere."""

    needs_address = True

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if "address" in self.fields:
            self.fields["address"].required = self.needs_address or not self.instance.pk

    def clean_address(self) -> str:
        return self._checked("address", check_address)

    def clean_key_variable(self) -> str:
        return self._checked("key_variable", check_key_variable)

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


def addable() -> dict[str, str]:
    """List the kinds that can be added in the admin, with their labels."""
    kinds = backends().items()
    return {name: kind.label for name, kind in kinds if issubclass(kind.form, AddableForm)}
