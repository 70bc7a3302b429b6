"""Parallel text to train on: a corpus prefix, opus:NAME, or any file that an import reads."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from translation.errors import InputError
from translation.formats import line_aligned, opus, plain
from translation.formats.entries import Reading
from translation.formats.units import Langs


def read_corpus(
    specs: Sequence[str],
    langs: Langs,
    *,
    synthetic: bool = False,
    progress: Callable[[str], None] = lambda message: None,
) -> list[tuple[str, str]]:
    """The sentence pairs of every corpus named, in order. Line-aligned text is as written.

    Pairs that are marked as synthetic are refused, unless `synthetic` says that they are expected.
    """
    return [pair for spec in specs for pair in _pairs(spec, langs, synthetic, progress)]


def _pairs(
    spec: str, langs: Langs, synthetic: bool, progress: Callable[[str], None]
) -> Iterable[tuple[str, str]]:
    if spec.startswith(opus.PREFIX):
        return line_aligned.align(*opus.download(spec.removeprefix(opus.PREFIX), langs, progress))
    if len(paths := _files(spec, langs)) == 2:
        return line_aligned.align(*((path, plain.lines(path)) for path in paths))
    return translated_pairs(Reading(spec, langs, layout="lines", synthetic=synthetic))


def _files(spec: str, langs: Langs) -> list[Path]:
    return line_aligned.files(spec, langs) if line_aligned.is_prefix(spec, langs) else [Path(spec)]


def translated_pairs(reading: Reading) -> list[tuple[str, str]]:
    pairs = [(entry.source, entry.target) for entry in reading if entry.target]
    if not pairs:
        raise InputError(
            f"{reading.spec} holds no translations into {reading.langs[1]}; "
            "name a line-aligned corpus without its language ending"
        )
    return pairs


def fingerprint(specs: Sequence[str], langs: Langs) -> str:
    """Digest the corpora's text, wherever the files lie. OPUS corpora count by name."""
    digest = hashlib.sha256()
    for spec in specs:
        if spec.startswith(opus.PREFIX):
            digest.update(spec.encode())
            continue
        for path in _files(spec, langs):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:12]
