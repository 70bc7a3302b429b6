"""The two five-point scales, with the meanings of Dobrinkat (2008), tables 3.8 and 3.9."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from feedback.models import Review


class Grade(NamedTuple):
    value: int
    name: StrOrPromise
    description: StrOrPromise


SCALES: dict[str, list[Grade]] = {
    Review.Step.INTELLIGIBILITY: [
        Grade(1, _("Not at all"), _("None of it makes sense.")),
        Grade(2, _("Barely"), _("Bits make sense, but hardly the point.")),
        Grade(3, _("Roughly"), _("Enough makes sense to guess the point.")),
        Grade(4, _("Mostly"), _("The point is clear, despite small errors.")),
        Grade(5, _("Fully"), _("It is clear, and the grammar is right.")),
    ],
    Review.Step.ACCURACY: [
        Grade(1, _("None"), _("It has to be written afresh.")),
        Grade(2, _("Little"), _("It needs big changes.")),
        Grade(3, _("Part"), _("It needs several changes.")),
        Grade(4, _("Nearly all"), _("It needs small changes.")),
        Grade(5, _("All"), _("It needs no changes.")),
    ],
}
