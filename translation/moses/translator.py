"""Ordinary text to ordinary text, through a decoder service."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from translation.engine.manifest import read_manifest
from translation.engine.text.pipeline import Decoded, Output, Pipeline
from translation.moses.client import decode, probe, version_url

__all__ = ["Output", "Translator", "connect"]


class Translator:
    def __init__(self, url: str, langs: tuple[str, str], model: Path | None) -> None:
        self._url, self._model = url, model
        self._pipeline = Pipeline.of_model(model) if model else Pipeline.for_moses(langs)

    def translate(self, text: str) -> Output:
        return self._pipeline.translate(text, self._decode)

    def _decode(self, tokens: Sequence[str]) -> Decoded:
        words, unknown = decode(self._url, tokens)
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
        from translation.engine.corpus import Vocabulary  # brings in Numba

        entries = read_manifest(self._model).stages[-1]
        folders = [self._model / entry.folder for entry in entries if entry.kind == "KENLM"]
        return {word for folder in folders for word in Vocabulary.load(folder).spellings}


def connect(url: str, langs: tuple[str, str], model: Path | None) -> Translator:
    """`model` says how to prepare the text, and on our service also which version to ask."""
    return Translator(
        version_url(url, model.name) if model and probe(url).versions else url, langs, model
    )
