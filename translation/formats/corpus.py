"""Parallel corpora, named as in Moses: PREFIX means PREFIX.fi and PREFIX.en."""

from collections.abc import Sequence
from pathlib import Path

from translation.engine.errors import InputError
from translation.formats.plain import read_lines


def read_corpus(specs: Sequence[str], langs: tuple[str, str]) -> list[tuple[str, str]]:
    """The sentence pairs of every corpus named, in order and as written."""
    pairs: list[tuple[str, str]] = []
    for spec in specs:
        paths = [_side(spec, lang) for lang in langs]
        sources, targets = (read_lines(path) for path in paths)
        if len(sources) != len(targets):
            raise InputError(
                f"{paths[0]} has {len(sources):,} lines but {paths[1]} has {len(targets):,}; "
                "the two sides of a corpus must match line for line"
            )
        pairs.extend(zip(sources, targets, strict=True))
    return pairs


def _side(prefix: str, lang: str) -> Path:
    for path in (Path(f"{prefix}.{lang}"), Path(f"{prefix}.{lang}.gz")):
        if path.exists():
            return path
    raise InputError(f"{prefix}.{lang} does not exist; name a corpus without its language ending")
