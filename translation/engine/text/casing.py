"""Folds text to one case and one kind of quotation mark for the models, and unfolds it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from translation.engine.storage.json_files import read_json, write_json
from translation.engine.text.detokeniser import opening_quotes
from translation.engine.text.tokeniser import DOUBLE_QUOTES, SINGLE_QUOTES

_FOLD_QUOTES = str.maketrans(dict.fromkeys(DOUBLE_QUOTES, '"') | dict.fromkeys(SINGLE_QUOTES, "'"))
_FILE_NAME = "casing.json"


def fold(token: str) -> str:
    return token.lower() if token.isalnum() else token.lower().translate(_FOLD_QUOTES)


@dataclass(frozen=True)
class Casing:
    # How folded words are usually written, and pairs of them where the words alone would mislead.
    words: dict[str, str] = field(default_factory=dict)
    pairs: dict[str, str] = field(default_factory=dict)
    # The usual "opening" and "closing" quotation mark and "apostrophe", where the text had any.
    marks: dict[str, str] = field(default_factory=dict)

    def updated(self, newer: "Casing") -> "Casing":
        return Casing(self.words | newer.words, self.pairs | newer.pairs, self.marks | newer.marks)

    def unfold(self, tokens: Sequence[str], fixed: Mapping[int, str], capital: bool) -> list[str]:
        """Restore case and quotation marks. `fixed` has copied words' forms, by position."""
        forms = [self.words.get(token, token) for token in tokens]
        for i in range(1, len(tokens)):
            if pair := self.pairs.get(f"{tokens[i - 1]} {tokens[i]}"):
                forms[i - 1 : i + 1] = pair.split(" ")
        opens, apostrophe = opening_quotes(tokens), self.marks.get("apostrophe", "'")
        for i, token in enumerate(tokens):
            form = fixed.get(i) or forms[i].replace("'", apostrophe)
            if token == '"':
                form = self.marks.get("opening" if opens[i] else "closing", token)
            elif token == "'" and opens[i] and apostrophe != "'":
                form = "‘"
            if capital and form.islower() and not any(letter in form for letter in "/@"):
                form = form[0].title() + form[1:]
            forms[i] = form
            capital = token in {".", "!", "?"} or (
                capital and not any(map(str.isalnum, token)) and opens.get(i, token not in ",)]")
            )
        return forms

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE_NAME, vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return read_json(folder / _FILE_NAME, lambda fields: cls(**fields))
