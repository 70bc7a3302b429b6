"""Parallel corpora: PREFIX means PREFIX.fi and PREFIX.en, as in Moses, and opus:NAME is OPUS's."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from translation.engine.errors import InputError
from translation.formats import opus
from translation.formats.plain import NamedLines, read_lines

OPUS = "opus:"


def read_corpus(
    specs: Sequence[str],
    langs: tuple[str, str],
    *,
    progress: Callable[[str], None] = lambda message: None,
) -> list[tuple[str, str]]:
    """The sentence pairs of every corpus named, in order and as written."""
    pairs: list[tuple[str, str]] = []
    for spec in specs:
        if spec.startswith(OPUS):
            sides = opus.download(spec.removeprefix(OPUS), langs, progress)
        else:
            sides = [(str(path), read_lines(path)) for path in _files(spec, langs)]
        pairs.extend(zip(*align(*sides), strict=True))
    return pairs


def align(first: NamedLines, second: NamedLines) -> tuple[list[str], list[str]]:
    """The lines of two files, which must be equally many but for blank ones at the end."""
    (first_name, firsts), (second_name, seconds) = first, second
    common = min(len(firsts), len(seconds))
    if any(line.strip() for line in firsts[common:] + seconds[common:]):
        raise InputError(
            f"{first_name} has {len(firsts):,} lines but {second_name} has {len(seconds):,}; "
            "they must match line for line"
        )
    return firsts[:common], seconds[:common]


def exists(spec: str, langs: tuple[str, str]) -> bool:
    """Whether this names a corpus, or at least one side of one."""
    return spec.startswith(OPUS) or any(_file(spec, lang) for lang in langs)


def fingerprint(specs: Sequence[str], langs: tuple[str, str]) -> str:
    """Changes when the text does, wherever the files lie. OPUS corpora count by name."""
    digest = hashlib.sha256()
    for spec in specs:
        if spec.startswith(OPUS):
            digest.update(spec.encode())
            continue
        for path in _files(spec, langs):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:12]


def _files(prefix: str, langs: tuple[str, str]) -> list[Path]:
    paths = []
    for lang in langs:
        path = _file(prefix, lang)
        if path is None:
            hint = "; name a corpus without its language ending" if Path(prefix).is_file() else ""
            raise InputError(f"{prefix}.{lang} does not exist{hint}")
        paths.append(path)
    return paths


def _file(prefix: str, lang: str) -> Path | None:
    return next(filter(Path.exists, [Path(f"{prefix}.{lang}"), Path(f"{prefix}.{lang}.gz")]), None)
