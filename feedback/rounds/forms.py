from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from feedback.models import Flag, Round
from translation.form_fields import StoredTextField
from translation.formats.entries import MAX_CHARACTERS

MAX_CORRECTION_CHARACTERS = 2 * MAX_CHARACTERS
MAX_COMMENT_CHARACTERS = 1_000


class StartForm(forms.Form):
    size = forms.TypedChoiceField(choices=[(size, size) for size in Round.SIZES], coerce=int)


class MeasurementField(forms.FloatField):
    """What a browser measured. A bad value is dropped, so as not to cost the answer with it."""

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except forms.ValidationError:
            return None


class ReviewForm(forms.Form):
    """Names its review, so that an old tab can never answer for a newer sentence."""

    review = forms.IntegerField()
    active_seconds = MeasurementField(min_value=0, required=False)
    uncovered = MeasurementField(min_value=0, required=False)


class RatingForm(ReviewForm):
    answer = forms.IntegerField(min_value=1, max_value=5)


class CorrectionForm(ReviewForm):
    answer = StoredTextField(
        max_length=MAX_CORRECTION_CHARACTERS,
        error_messages={"required": _("Write a translation, or skip the sentence.")},
    )
    asked = forms.CharField(required=False)  # the doubts that have been put to them already


class FlagForm(ReviewForm):
    reason = forms.ChoiceField(choices=Flag.Reason.choices)
    comment = StoredTextField(max_length=MAX_COMMENT_CHARACTERS, required=False)


class CommentForm(forms.Form):
    text = forms.CharField(
        label=_("Your comment"),
        max_length=5 * MAX_COMMENT_CHARACTERS,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
    )


class VoteForm(forms.Form):
    value = forms.IntegerField(min_value=-1, max_value=1)  # 0 takes a vote back
