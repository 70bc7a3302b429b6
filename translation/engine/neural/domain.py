"""Tells text that is unlike the corrections, which an adapter would only make worse."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from translation.engine.memory.inverted_index import Postings, word_terms
from translation.engine.memory.tokens import keys
from translation.engine.storage.json_files import read_json, write_json

_FILE_NAME = "novelty.json"
_LEAST_NEW, _DEVIATIONS = 3, 4


class Domain(NamedTuple):
    postings: Postings  # of the corrections' sources
    novelty: float  # the share of words that are new in one more sentence of their kind

    @classmethod
    def load(cls, folder: Path, postings: Postings) -> Self:
        return cls(postings, read_json(folder / _FILE_NAME, float))

    def excludes(self, text: str) -> bool:
        """Say whether a text has far more new words than chance would give it."""
        terms = word_terms(keys(text))
        new, expected = int((self.postings.frequency(terms) == 0).sum()), self.novelty * len(terms)
        return new >= _LEAST_NEW and bool(new > expected + _DEVIATIONS * expected**0.5)


def save_novelty(sources: Iterable[str], folder: Path) -> None:
    """Estimate it as Good and Turing do, by the share of words that occur only once."""
    counts = Counter(word for source in set(sources) for word in keys(source))
    write_json(folder / _FILE_NAME, sum(n == 1 for n in counts.values()) / max(1, counts.total()))
