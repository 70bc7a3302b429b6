from django import forms
from django.utils.translation import gettext_lazy as _

from feedback.models import Flag, Round
from feedback.steps.base import ReviewForm
from translation.form_fields import StoredTextField

MAX_COMMENT_CHARACTERS = 1_000


class StartForm(forms.Form):
    size = forms.TypedChoiceField(choices=[(size, size) for size in Round.SIZES], coerce=int)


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
