"""The tutorial's sentences, with the ratings that the scales intend. All are model-written."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from feedback.models import Review
from translation.languages import Language
from translation.models import Sentence, Translation

LANGUAGES = Language("fi"), Language("en")


class Rating(NamedTuple):
    grade: int
    reason: StrOrPromise


class Exercise(NamedTuple):
    source: str
    output: str
    correction: str
    ratings: list[Rating]  # one for each scale
    unknown: str = ""

    def as_review(self) -> Review:
        """Make a review of this exercise, which is never saved."""
        start = self.output.find(self.unknown)
        spans = [[start, start + len(self.unknown)]] if self.unknown else []
        translation = Translation(text=self.output, unknown=spans)
        return Review(sentence=Sentence(text=self.source), translation=translation)


EXERCISES = [
    Exercise(
        "Uusi kirjasto avataan ensi keväänä.",
        "New library will open in next spring.",
        "The new library will open next spring.",
        [
            Rating(4, _("The point is clear at once, but the grammar has small slips.")),
            Rating(4, _("All of the meaning is there, and two small changes finish the job.")),
        ],
    ),
    Exercise(
        "Juna ei pysähdy tällä asemalla sunnuntaisin.",
        "The train stops at this station on Sundays.",
        "The train does not stop at this station on Sundays.",
        [
            Rating(5, _("It is clear and correct English. Whether it is true comes next.")),
            Rating(2, _("It says the opposite of the original. Fluent text can still be wrong.")),
        ],
    ),
    Exercise(
        "Lumimyrsky katkaisi sähköt 300 kodista.",
        "Lumimyrsky cut the electricity 300 from home.",
        "A snowstorm cut the power to 300 homes.",
        [
            Rating(3, _("You can guess at a power cut, but a covered word hides its cause.")),
            Rating(3, _("The power cut came through, but the storm and the 300 homes did not.")),
        ],
        unknown="Lumimyrsky",
    ),
    Exercise(
        "Hän sai vihdoin nukuttua kunnolla.",
        "Received of the at last with condition it.",
        "She finally got a good night’s sleep.",
        [
            Rating(1, _("The words are English, but together they mean nothing.")),
            Rating(1, _("Nothing about sleep came through, so it has to be written afresh.")),
        ],
    ),
]
