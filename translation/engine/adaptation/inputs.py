"""Stores what a model was adapted on, so that adapting it again forgets nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from translation.engine.examples import Example
from translation.engine.storage.json_files import read_json, write_json
from translation.engine.storage.manifest import read_manifest

_FILE_NAME = "inputs.json"


class Inputs(NamedTuple):
    examples: Sequence[Example] = ()
    source_text: Sequence[str] = ()
    target_text: Sequence[str] = ()
    tagged_text: Sequence[str] = ()

    @classmethod
    def of_model(cls, model: Path) -> Self:
        if "recipe" not in read_manifest(model).trained_on:
            return cls()
        return read_json(
            model / _FILE_NAME, lambda own: cls([Example(*row) for row in own[0]], *own[1:])
        )

    def followed_by(self, other: "Inputs") -> "Inputs":
        known = set(self.examples)
        return Inputs(
            [*self.examples, *(example for example in other.examples if example not in known)],
            _joined(self.source_text, other.source_text),
            _joined(self.target_text, other.target_text),
            _joined(self.tagged_text, other.tagged_text),
        )

    def save(self, model: Path) -> None:
        write_json(model / _FILE_NAME, self)


def _joined(earlier: Sequence[str], lines: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(line for line in (*earlier, *lines) if line.strip()))
