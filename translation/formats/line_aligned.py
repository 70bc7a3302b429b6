"""Two files that match line for line. PREFIX means PREFIX.fi and PREFIX.en, as in Moses."""

from collections.abc import Iterable, Iterator
from itertools import count, takewhile, zip_longest
from pathlib import Path

from translation.errors import InputError
from translation.formats import plain
from translation.formats.units import Langs, Unit


def align(
    first: tuple[object, Iterable[str]], second: tuple[object, Iterable[str]]
) -> Iterator[tuple[str, str]]:
    """The lines of two named files, which must be equally many but for blank ones at the end."""
    counts, unmatched = [0, 0], False
    for one, other in zip_longest(first[1], second[1]):
        counts[0] += one is not None
        counts[1] += other is not None
        if one is not None and other is not None:
            yield one, other
        elif (one or other or "").strip():
            unmatched = True
    if unmatched:
        raise InputError(
            f"{first[0]} has {counts[0]:,} lines but {second[0]} has {counts[1]:,}; "
            "they must match line for line, unless their sentences are to be aligned"
        )


def is_prefix(name: str, langs: Langs) -> bool:
    return not Path(name).is_file() and any(_file(name, ending) for ending in (*langs, "src"))


def files(prefix: str, langs: Langs) -> list[Path]:
    """The sources, and then their translations.

    Those may be PREFIX.ref0.en and on, or the PREFIX.mt and PREFIX.pe of a post-editing corpus.
    """
    source = _file(prefix, langs[0]) or _file(prefix, "src")
    numbered = takewhile(bool, (_file(prefix, f"ref{n}.{langs[1]}") for n in count()))
    target = _file(prefix, langs[1])
    others = [target] if target else [_file(prefix, "mt"), _file(prefix, "pe"), *numbered]
    if not (source and any(others)):
        raise InputError(f"{prefix}.{langs[1 if source else 0]} does not exist")
    return [source, *filter(None, others)]


def read(prefix: str, langs: Langs) -> Iterator[Unit]:
    source, *others = files(prefix, langs)
    for path in source, *others:
        plain.unpacked_size(path)
    has_output = others[0] == _file(prefix, "mt") and langs[1] != "mt"  # which is Maltese too
    sides = [align((source, plain.lines(source)), (path, plain.lines(path))) for path in others]
    for line, pairs in enumerate(zip_longest(*sides, fillvalue=("", "")), start=1):
        texts = [text for _, text in pairs]
        output = texts.pop(0) if has_output else ""
        for target in dict.fromkeys(texts or [""]):
            yield Unit(line, pairs[0][0], target, output=output)


def _file(prefix: str, lang: str) -> Path | None:
    return next(filter(Path.exists, [Path(f"{prefix}.{lang}"), Path(f"{prefix}.{lang}.gz")]), None)
