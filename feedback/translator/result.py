"""A translated document, and what its reader should know about it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from translation.engine.output import Origin
from translation.engine.text.language_tags import primary
from translation.models import Project, Translation

_WITHOUT_SPACES = frozenset({"ja", "zh"})


class Gap(StrEnum):
    """Why a sentence was left as it is."""

    WITHHELD = "withheld"
    REFUSED = "refused"
    UNFINISHED = "unfinished"


class Caution(StrEnum):
    NO_DOMAIN = "no_domain"
    UNTRAINED = "untrained"
    UNKNOWN_WORDS = "unknown_words"


ORIGINS = {
    Origin.CORRECTION: _("A person’s correction"),
    Origin.REPAIRED: _("Repaired from a similar correction"),
    Origin.EXAMPLES: _("Put together from corrections"),
    Origin.DECODER: _("Machine translation"),
    Origin.POST_EDITED: _("Machine translation, edited as people have edited it"),
}
WARNINGS = {
    Caution.NO_DOMAIN: _(
        "The general system translated this, without any domain. Its vocabulary may not cover "
        "the text, so words may be missing or have the wrong sense."
    ),
    Caution.UNTRAINED: _(
        "This domain has learned no corrections yet. Its vocabulary may not cover the text."
    ),
    Caution.UNKNOWN_WORDS: _(
        "Many words are unknown. Check that the text is in the right language."
    ),
    Gap.WITHHELD: _(
        "A sentence that you are reviewing was left as it is. Finish its review first."
    ),
    Gap.REFUSED: _("Some sentences could not be translated, and were left as they are."),
    Gap.UNFINISHED: _("The end was not translated in time, and was left as it is. Send it again."),
}


class Piece(NamedTuple):
    """One sentence of a document, with its translation and where that came from."""

    source: str
    text: str
    unknown: list[tuple[int, int]]
    origin: Origin | Gap

    @property
    def translated(self) -> bool:
        return isinstance(self.origin, Origin)

    @property
    def label(self) -> str:
        return str(ORIGINS[self.origin] if isinstance(self.origin, Origin) else _("Not translated"))

    def parts(self) -> list[tuple[str, bool]]:
        return Translation(text=self.text, unknown=self.unknown).pieces()


@dataclass(frozen=True)
class Result:
    project: Project  # the domain, or else the nearest, whose baseline translated
    fits: bool
    paragraphs: list[list[Piece]]
    warnings: list[Caution | Gap]

    @property
    def text(self) -> str:
        space = "" if primary(self.project.target_code) in _WITHOUT_SPACES else " "
        return "\n".join(space.join(piece.text for piece in each) for each in self.paragraphs)

    @property
    def messages(self) -> dict[str, str]:
        return {code: str(WARNINGS[code]) for code in self.warnings}

    @property
    def pieces(self) -> list[Piece]:
        return [piece for paragraph in self.paragraphs for piece in paragraph]

    @property
    def has_unknown(self) -> bool:
        return any(piece.unknown for piece in self.pieces)
