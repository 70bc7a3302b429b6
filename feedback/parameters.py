"""Reads a query string strictly, since a filter that is misread gives wrong rows with no error."""

from collections.abc import Collection, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

_ANSWERS = {
    **dict.fromkeys(["1", "true", "yes", "on"], True),
    **dict.fromkeys(["0", "false", "no", "off"], False),
    **dict.fromkeys(["", "none"]),
}


class _Checkbox(forms.CheckboxInput):
    """Passes on what was sent. Django's own takes all but "false" for a tick."""

    def __init__(self) -> None:
        super().__init__(check_test=lambda value: bool(_ANSWERS.get(str(value).lower())))

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return data.get(name)

    def format_value(self, value: Any) -> None:
        return None


class YesOrNo(forms.Field):
    """Is True, False, or None if it was not given."""

    widget = _Checkbox

    def to_python(self, value: Any) -> bool | None:
        if (word := str(value).lower()) not in _ANSWERS:
            raise forms.ValidationError("Give true or false.")
        return _ANSWERS[word]


def mistakes(query: QueryDict, known: Collection[str]) -> dict[str, str]:
    """Say what is wrong with each parameter that is unknown, or is given more than once."""
    choices = f"Use {', '.join(sorted(known))}." if known else "This takes none."
    return {
        name: "Give it only once." if name in known else f"There is no such parameter. {choices}"
        for name, values in query.lists()
        if name not in known or len(values) > 1
    }
