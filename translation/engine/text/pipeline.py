"""Turns ordinary text into the decoder's tokens, and the decoder's tokens into ordinary text."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from translation.engine.output import Output
from translation.engine.settings import PRESETS, Settings
from translation.engine.storage.checksums import fingerprint
from translation.engine.storage.json_files import read_json
from translation.engine.storage.manifest import BASELINE, DOMAIN, Manifest, read_manifest
from translation.engine.text.casing import Casing
from translation.engine.text.detokeniser import JOINT, detokenise
from translation.engine.text.escaping import unescape
from translation.engine.text.sides import BOUND, SourceSide, load_morphologies, sides_of
from translation.engine.text.tokeniser import language_of

LONGEST_REQUEST = 120  # tokens; longer text is translated in parts
NAMES_FILE = "names.json"
_CAPITALISES_NOUNS = frozenset({"de", "lb"})
_BASELINES_KEPT = 8
_baselines: dict[str, tuple[SourceSide, Casing]] = {}


class Decoded(NamedTuple):
    tokens: list[str]
    unknown: Collection[int]  # positions of the tokens that were copied for want of a translation


Decode = Callable[[Sequence[str]], Decoded]


class Pipeline:
    def __init__(
        self, langs: tuple[str, str], settings: Settings, source: SourceSide, casing: Casing
    ) -> None:
        self._langs, self._settings, self.source, self._casing = langs, settings, source, casing

    @classmethod
    def of_model(cls, folder: Path) -> Self:
        manifest, names = read_manifest(folder), []
        source, casing = _of_baseline(folder / BASELINE, manifest)
        if (folder / DOMAIN).exists():
            casing = casing.updated(Casing.load(folder / DOMAIN))
            names = read_json(folder / DOMAIN / NAMES_FILE, list)
        return cls(manifest.langs, manifest.settings, source.with_names(names), casing)

    @classmethod
    def for_moses(cls, langs: tuple[str, str]) -> Self:
        """Make a pipeline for an unknown Moses model, assuming that it takes lower-cased words."""
        return cls(langs, PRESETS["moses"], SourceSide(langs[0], PRESETS["moses"]), Casing())

    def translate(self, text: str, decode: Decode) -> Output:
        tokens: list[str] = []
        unknown: set[int] = set()
        for part in _parts(self.source.tokens(text)):
            decoded = decode(part)
            unknown.update(len(tokens) + position for position in decoded.unknown)
            tokens += decoded.tokens
        return self.restore(text, Decoded(tokens, unknown))

    def restore(self, text: str, decoded: Decoded) -> Output:
        """Write out the decoder's translation of `text`."""
        spelt = [unit for word in self.source.words(text) for unit in self.source.spelt_units(word)]
        copied = [position in decoded.unknown for position in range(len(decoded.tokens))]
        tokens, copied = _whole_words(decoded.tokens, copied)
        if self._settings.tokenized:
            result = " ".join(tokens)
            starts = [len(" ".join([*tokens[:i], ""])) for i in range(len(tokens))]
            spans = [
                (start, start + len(token)) for start, token in zip(starts, tokens, strict=True)
            ]
        else:
            fixed = self._copied_forms(dict(spelt), tokens, copied)
            tokens = [unescape(token) for token in tokens]
            capital = not next((letter for letter in text if letter.isalnum()), "").islower()
            result, spans = detokenise(self._casing.unfold(tokens, fixed, capital), self._langs[1])
        return Output(
            result, [spans[i] for i, token in enumerate(tokens) if copied[i] and _is_word(token)]
        )

    def _copied_forms(
        self, written: Mapping[str, str], tokens: Sequence[str], copied: Sequence[bool]
    ) -> dict[int, str]:
        """Find the tokens that keep the source's spelling, where that says more than usual case."""
        first = next((word for word in written.values() if word[0].isalnum()), "")
        nouns = language_of(self._langs[0]) in _CAPITALISES_NOUNS
        forms = {}
        for i, token in enumerate(tokens):
            word = written.get(token, "")
            by_rule = word.istitle() and (nouns or word == first) and token in self._casing.words
            telling = copied[i] or not word.isalpha() or not (word.islower() or by_rule)
            if len(word) > 1 and telling and not word.startswith(("'", "’")):
                forms[i] = word
        return forms


def _of_baseline(folder: Path, manifest: Manifest) -> tuple[SourceSide, Casing]:
    """Load a baseline's source side and casing, once for all the models that share it."""
    key = fingerprint(folder)
    if (parts := _baselines.get(key)) is None:
        morphology, _ = load_morphologies(folder)
        source, _ = sides_of(manifest.langs, manifest.settings, (morphology, None))
        if len(_baselines) >= _BASELINES_KEPT:
            _baselines.clear()
        parts = _baselines[key] = source, Casing.load(folder)
    return parts


def _whole_words(tokens: Sequence[str], copied: Sequence[bool]) -> tuple[list[str], list[bool]]:
    """Join target morphs, and drop untranslated suffixes and hyphens with nothing to join."""
    words: list[str] = []
    flags: list[bool] = []
    for token, flag in zip(tokens, copied, strict=True):
        if not token.startswith(BOUND):
            words.append(token)
            flags.append(flag)
        elif not flag and words and words[-1].isalpha():
            words[-1] += token.removeprefix(BOUND)
        elif not flag:
            words.append(token.removeprefix(BOUND))
            flags.append(False)
    padded = [" ", *words, " "]
    kept = [
        i
        for i, word in enumerate(words)
        if not JOINT.fullmatch(word) or (padded[i][-1].isalnum() and padded[i + 2][0].isalnum())
    ]
    return [words[i] for i in kept], [flags[i] for i in kept]


def _is_word(token: str) -> bool:
    """Tell a word from a number, symbol or address, which needs no translation."""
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
