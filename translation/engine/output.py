from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple


class Origin(StrEnum):
    CORRECTION = "correction"  # a person's translation of this very sentence
    REPAIRED = "repaired"  # a person's translation of a similar one, with the difference mended
    EXAMPLES = "examples"  # fragments of people's translations, put together
    DECODER = "decoder"  # or whatever system stands in its place
    POST_EDITED = "post_edited"  # the same, changed as people have changed its output before


class Output(NamedTuple):
    text: str
    unknown: list[tuple[int, int]]  # the spans of characters that passed through untranslated
    origin: Origin = Origin.DECODER


Translate = Callable[[str], Output]
TranslateAll = Callable[[Sequence[str]], list[Output]]
