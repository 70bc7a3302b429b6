"""Automatic scores of lower-cased translations, as per-sentence statistics that can be summed."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol

import numpy as np
import sacrebleu
from rapidfuzz.distance import Levenshtein
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from translation.engine.kernels.arrays import Floats
from translation.errors import InputError

References = Sequence[Sequence[str]]  # one or more for each sentence


class Metric(Protocol):
    name: str

    def statistics(self, outputs: Sequence[str], references: References) -> Floats:
        """A row for each sentence."""

    def score(self, statistics: Floats) -> float:
        """The corpus score of some of those rows."""

    def signature(self, references: References) -> str: ...


class _SacreBleu:
    """A sacreBLEU metric, called in the two steps that its own significance tests use."""

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self.name, self._make, self._metric = name, make, make()

    def statistics(self, outputs: Sequence[str], references: References) -> Floats:
        _check(outputs, references)
        streams = list(zip_longest(*references))
        return np.array(self._metric._extract_corpus_statistics(outputs, streams), float)

    def score(self, statistics: Floats) -> float:
        return float(self._metric._compute_score_from_stats(statistics.sum(axis=0).tolist()).score)

    def signature(self, references: References) -> str:
        metric, counts = self._make(), set(map(len, references))
        metric.num_refs = counts.pop() if len(counts) == 1 else -1
        return f"{self.name} {metric.get_signature()}"


class _WordErrorRate:
    name = "WER"

    def __init__(self) -> None:
        self._tokenise: Callable[[str], str] = Tokenizer13a()  # type: ignore[no-untyped-call,unused-ignore]

    def statistics(self, outputs: Sequence[str], references: References) -> Floats:
        """As in TER: the fewest edits to any reference, and the references' mean length."""
        _check(outputs, references)
        rows = []
        for output, texts in zip(outputs, references, strict=True):
            words, *targets = (self._tokenise(text.lower()).split() for text in (output, *texts))
            edits = min(Levenshtein.distance(words, target) for target in targets)
            rows.append((edits, sum(map(len, targets)) / len(targets)))
        return np.array(rows, float)

    def score(self, statistics: Floats) -> float:
        edits, length = statistics.sum(axis=0).tolist()
        return float(100 * edits / max(length, 1))

    def signature(self, references: References) -> str:
        return "WER case:lc|tok:13a"


BLEU: Metric = _SacreBleu(
    "BLEU", lambda: sacrebleu.BLEU(lowercase=True, force=True, effective_order=True)
)
CHRF: Metric = _SacreBleu("chrF", lambda: sacrebleu.CHRF(lowercase=True))
TER: Metric = _SacreBleu("TER", sacrebleu.TER)
WER: Metric = _WordErrorRate()


def _check(outputs: Sequence[str], references: References) -> None:
    if not outputs or len(outputs) != len(references) or not all(references):
        raise InputError("Scoring needs at least one translation, and a reference for each.")


class Scores(NamedTuple):
    bleu: float
    chrf: float
    signature: str


def score(outputs: Sequence[str], references: References) -> Scores:
    bleu, chrf = (metric.score(metric.statistics(outputs, references)) for metric in (BLEU, CHRF))
    return Scores(bleu, chrf, signature(references))


def signature(references: References, metrics: Sequence[Metric] = (BLEU, CHRF)) -> str:
    return "; ".join(metric.signature(references) for metric in metrics)
