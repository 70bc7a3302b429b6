"""The object that a backend translates with: texts go in, and outputs or refusals come out."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, Self

from translation.engine.memory.hybrid import Hybrid
from translation.engine.output import Output, Translate
from translation.engine.storage.checksums import verify
from translation.moses.client import DecoderFault


class Refusal(NamedTuple):
    """Takes the place of the output for a text that a working system cannot translate."""

    reason: str


class Translator:
    """Translates texts in order, one at a time. A kind may override that to do many at once."""

    def __init__(self, whole: Translate, raw: Translate) -> None:
        self._whole, self._raw = whole, raw

    @classmethod
    def layered(cls, model: Path, raw: Translate) -> Self:
        """Put a model folder's example index and post-editing rules around any system."""
        return cls(partial(hybrid(model).translate, system=raw), raw)

    def translate(self, texts: Iterable[str]) -> Iterator[Output | Refusal]:
        return map(partial(_or_refusal, self._whole), texts)

    def raw(self, texts: Iterable[str]) -> Iterator[Output | Refusal]:
        """Translate without the example index and the post-editing rules."""
        return map(partial(_or_refusal, self._raw), texts)

    def outputs(self, texts: Iterable[str]) -> list[Output]:
        """Translate, with an empty output for each refusal."""
        return [Output("", []) if isinstance(a, Refusal) else a for a in self.translate(texts)]


def _or_refusal(translate: Translate, text: str) -> Output | Refusal:
    try:
        return translate(text)
    except DecoderFault as fault:
        return Refusal(str(fault))


def hybrid(model: Path) -> Hybrid:
    """Open a model folder's example index and rules, or reuse them while the files are the same."""
    return _open_hybrid(model, verify(model, inner=False))


@lru_cache(maxsize=16)
def _open_hybrid(model: Path, stamp: int) -> Hybrid:
    return Hybrid(model)
