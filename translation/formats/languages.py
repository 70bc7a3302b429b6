"""Recognising a language in a file, by any tag or name that it goes by."""

from functools import cache, lru_cache
from pathlib import Path

from babel import Locale, UnknownLocaleError

from translation.engine.text.language_tags import SUBTAG, primary
from translation.formats.units import Langs, fault


@lru_cache(maxsize=1024)
@lru_cache(maxsize=1024)
def side(tag: str, langs: Langs) -> int | None:
    """Return 0 if the tag is the source language, 1 if the target. A region only breaks a tie."""
    matching = [i for i, code in enumerate(langs) if primary(code) == primary(tag)]
    if len(matching) == 2:
        matching = [i for i in matching if is_exactly(tag, langs[i])]
    return matching[0] if matching else None


def is_exactly(tag: str, code: str) -> bool:
    return SUBTAG.split(tag.lower()) == SUBTAG.split(code.lower())


def is_reversed(source: str, target: str, langs: Langs, path: Path, line: int) -> bool:
    """Whether a bilingual file runs from our target language. It may leave either tag empty."""
    tags = source, target
    for order in (0, 1), (1, 0):
        if all(not tag or side(tag, langs) == i for tag, i in zip(tags, order, strict=True)):
            return order == (1, 0)
    stated = " to ".join(tag or "an unnamed language" for tag in tags)
    raise fault(path, line, f"translates {stated}, not {' to '.join(langs)}")


@cache
def names(langs: Langs) -> dict[str, str]:
    """Every language's code by its names in English and in these two languages."""
    found: dict[str, str] = {}
    for code in ("en", *langs):
        try:
            known = Locale.parse(primary(code)).languages
        except (UnknownLocaleError, ValueError):
            continue
        found |= {name.casefold(): tag for tag, name in known.items() if "_" not in tag}
    return found
