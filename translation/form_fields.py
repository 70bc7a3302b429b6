from typing import Any

from django import forms

from translation.engine.text.normalise import normalise


class StoredTextField(forms.CharField):
    """Typed or pasted text, brought to its stored form before it is validated."""

    def to_python(self, value: Any) -> str:
        return normalise(super().to_python(value) or "")
