"""Automatic scores of one translation, from 0 to 100."""

from collections.abc import Sequence

from translation.engine.metrics.scores import BLEU, CHRF, TER, WER

_LONGEST_FOR_SHIFTS = 200  # words; past this, TER's search can take minutes


def edit_rate(output: str, references: Sequence[str]) -> float:
    """Compute TER, capped at one edit a word as in WMT's HTER."""
    longest = max(len(text.split()) for text in (output, *references))
    metric = TER if longest <= _LONGEST_FOR_SHIFTS else WER
    return min(100.0, metric.score(metric.statistics([output], [references])))


def scores(output: str, references: Sequence[str]) -> tuple[float, float, float]:
    """Return the translation's BLEU, chrF and TER."""
    bleu, chrf = (each.score(each.statistics([output], [references])) for each in (BLEU, CHRF))
    return bleu, chrf, edit_rate(output, references)
