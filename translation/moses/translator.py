"""Ordinary text to ordinary text, through a decoder service."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from translation.engine.kernels.arrays import spellings
from translation.engine.memory.hybrid import Hybrid
from translation.engine.output import Output
from translation.engine.storage.folders import load
from translation.engine.storage.manifest import read_manifest
from translation.engine.text.pipeline import Decoded, Pipeline
from translation.moses.client import Hypothesis, decode, probe, version_url

_CANDIDATES, _LONGEST_ENTRY = 20, 20


class Translator:
    def __init__(self, url: str, langs: tuple[str, str], model: Path | None) -> None:
        self._url, self._model = url, model
        self._pipeline = Pipeline.of_model(model) if model else Pipeline.for_moses(langs)
        self._hybrid = Hybrid(model) if model else None

    def translate(self, text: str) -> Output:
        return self._hybrid.translate(text, self.draft) if self._hybrid else self.draft(text)

    def draft(self, text: str) -> Output:
        """By the decoder alone."""
        return self._pipeline.translate(text, self._decode)

    def look_up(self, word: str) -> list[str]:
        """The model's likeliest translations of a word, or none if it does not know the word."""
        tokens = self._pipeline.source.tokens(word)[:_LONGEST_ENTRY]
        entries: list[str] = []
        for hypothesis in decode(self._url, tokens, _CANDIDATES) if tokens else ():
            text, unknown, _ = self._pipeline.restore(
                word.lower(), self._decoded(tokens, hypothesis)
            )
            entries += [] if unknown else [text]
        return entries

    def _decode(self, tokens: Sequence[str]) -> Decoded:
        return self._decoded(tokens, decode(self._url, tokens)[0])

    def _decoded(self, tokens: Sequence[str], hypothesis: Hypothesis) -> Decoded:
        words, unknown = hypothesis
        if unknown is None:
            # Real Moses does not say. A word that came through unchanged was unknown, unless the
            # model has it in the target language too.
            copied = set(tokens) - self._target_words
            unknown = [i for i, word in enumerate(words) if word in copied]
        return Decoded(words, unknown)

    @cached_property
    def _target_words(self) -> set[str]:
        if self._model is None:
            return set()
        entries = read_manifest(self._model).stages[-1]
        folders = [self._model / entry.folder for entry in entries if entry.kind == "KENLM"]
        return {word for folder in folders for word in spellings(load(folder, "letters"))}


def connect(url: str, langs: tuple[str, str], model: Path | None) -> Translator:
    """`model` says how to prepare the text, and on our service also which version to ask."""
    return Translator(
        version_url(url, model.name) if model and probe(url).versions else url, langs, model
    )
