"""Automatic scores of translations against references."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from translation.engine.errors import InputError


class Scores(NamedTuple):
    bleu: float
    chrf: float
    signature: str


def score(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
    """Lower-cased corpus scores. Each output has its own list of one or more references."""
    if not outputs or len(outputs) != len(references) or not all(references):
        raise InputError("Scoring needs at least one translation, and a reference for each.")
    streams = list(zip_longest(*references))
    bleu = BLEU(lowercase=True, effective_order=True, force=True)
    chrf = CHRF(lowercase=True)
    return Scores(
        bleu.corpus_score(outputs, streams).score,
        chrf.corpus_score(outputs, streams).score,
        f"BLEU {bleu.get_signature()}; chrF {chrf.get_signature()}",
    )
