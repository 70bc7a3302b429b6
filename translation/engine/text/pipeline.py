"""Ordinary text to the decoder's tokens, and the decoder's tokens to ordinary text."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from translation.engine.manifest import BASELINE, DOMAIN, read_manifest
from translation.engine.text.casing import Casing, fold
from translation.engine.text.detokeniser import detokenise
from translation.engine.text.escaping import escape, escape_reserved, unescape
from translation.engine.text.normalise import normalise
from translation.engine.text.tokeniser import Tokeniser, language_of

LONGEST_REQUEST = 120  # tokens; longer text is translated in parts
_CAPITALISES_NOUNS = frozenset({"de", "lb"})


class Output(NamedTuple):
    text: str
    unknown: list[tuple[int, int]]  # the spans of characters that passed through untranslated


class Decoded(NamedTuple):
    tokens: list[str]
    unknown: Collection[int]  # positions of the tokens that were copied for want of a translation


Decode = Callable[[Sequence[str]], Decoded]


class Side:
    """How one language's text becomes tokens."""

    def __init__(self, lang: str, tokenized: bool) -> None:
        self._tokenise = None if tokenized else Tokeniser(lang)

    def words(self, text: str) -> list[str]:
        """The tokens as they are written."""
        return self._tokenise(normalise(text)) if self._tokenise else normalise(text).split()

    def units(self, word: str) -> list[str]:
        """What the model sees of a written token."""
        return [escape(fold(word)) if self._tokenise else escape_reserved(word)]


class Pipeline:
    def __init__(self, langs: tuple[str, str], casing: Casing, tokenized: bool = False) -> None:
        self._langs, self._casing, self._tokenized = langs, casing, tokenized
        self.source = Side(langs[0], tokenized)

    @classmethod
    def of_model(cls, folder: Path) -> Self:
        manifest, casing = read_manifest(folder), Casing.load(folder / BASELINE)
        if (folder / DOMAIN).exists():
            casing = casing.updated(Casing.load(folder / DOMAIN))
        return cls(manifest.langs, casing, manifest.settings["tokenized"])

    def tokens(self, text: str) -> list[str]:
        return [unit for word in self.source.words(text) for unit in self.source.units(word)]

    def translate(self, text: str, decode: Decode) -> Output:
        words = self.source.words(text)
        tokens: list[str] = []
        unknown: set[int] = set()
        for part in _parts([unit for word in words for unit in self.source.units(word)]):
            decoded = decode(part)
            unknown.update(len(tokens) + position for position in decoded.unknown)
            tokens += decoded.tokens
        return self._restore(words, tokens, unknown)

    def _restore(self, source: Sequence[str], tokens: list[str], unknown: set[int]) -> Output:
        if self._tokenized:
            text = " ".join(tokens)
            spans: list[tuple[int, int]] = []
            for token in tokens:
                start = spans[-1][1] + 1 if spans else 0
                spans.append((start, start + len(token)))
        else:
            tokens = [unescape(token) for token in tokens]
            first = next((word for word in source if word[0].isalnum()), "")
            copied = self._copied_forms(source, first, tokens, unknown)
            forms = self._casing.unfold(tokens, copied, capital=not first.islower())
            text, spans = detokenise(forms, self._langs[1])
        words = [i for i in sorted(unknown) if _is_word(tokens[i])]
        return Output(text, [spans[i] for i in words])

    def _copied_forms(
        self, source: Sequence[str], first: str, tokens: Sequence[str], unknown: set[int]
    ) -> dict[int, str]:
        """Words that come straight from the source keep its spelling, if that says anything."""
        written = {fold(word): word for word in source}
        nouns = language_of(self._langs[0]) in _CAPITALISES_NOUNS
        forms = {}
        for i, token in enumerate(tokens):
            word = written.get(token, "")
            by_rule = word.istitle() and (nouns or word == first) and token in self._casing.words
            if len(word) > 1 and (
                i in unknown or not word.isalpha() or not (word.islower() or by_rule)
            ):
                forms[i] = word
        return forms


def _is_word(token: str) -> bool:
    """Numbers, symbols and addresses are the same in any language, so they are not "unknown"."""
    return any(map(str.isalpha, token)) and not any(sign in token for sign in ("@", "://"))


def _parts(tokens: list[str]) -> Iterator[list[str]]:
    """Cut after the last full stop that fits, or else the last comma, or else at the limit."""
    start = 0
    while start < len(tokens):
        end = min(start + LONGEST_REQUEST, len(tokens))
        for marks in (".!?。", ",;:、") if end < len(tokens) else ():
            if cut := next((i for i in range(end, start, -1) if tokens[i - 1] in marks), 0):
                end = cut
                break
        yield tokens[start:end]
        start = end
