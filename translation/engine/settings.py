"""The choices that a baseline is trained with."""

from dataclasses import dataclass

UNITS = "auto", "words", "morphs", "morphs-both"


@dataclass(frozen=True)
class Settings:
    tokenized: bool = False
    units: str = "auto"  # morphs splits the source side; a stored model says what was chosen
    categories: bool = False  # whether Morfessor tags prefixes, stems and suffixes
    prune: bool = False
    plain: bool = False  # score phrases and weigh features as Moses does by default
    lm_order: int = 4
    max_length: int = 120
    chains: int = 3  # of the aligner


PRESETS = {
    "auto": Settings(),
    "moses": Settings(units="words", plain=True, max_length=80, chains=1),
}
