"""Translation Memory eXchange, 1.1 to 1.4. A unit may hold any languages, in any order."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from translation.errors import InputError
from translation.formats import languages
from translation.formats.markup import LANG, elements, line_of, text_of
from translation.formats.units import Langs, Unit, position_of


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    tags: set[str] = set()
    for number, unit in enumerate(elements(path, "tu"), start=1):
        sides: tuple[list[str], list[str]] = [], []
        for variant in unit.iterchildren("{*}tuv"):
            tag = variant.get(LANG) or variant.get("lang") or ""
            tags.add(tag)
            if (side := languages.side(tag, langs)) is not None:
                place = 0 if languages.is_exactly(tag, langs[side]) else len(sides[side])
                sides[side].insert(place, text_of(next(variant.iterchildren("{*}seg"), None)))
        props = {prop.get("type"): prop.text or "" for prop in unit.iterchildren("{*}prop")}
        document, position = props.get("x-document", ""), position_of(props.get("x-position"))
        source = sides[0][0] if sides[0] else ""
        for target in sides[1] or [""]:
            yield Unit(line_of(unit), source, target, document, position or number)
    if tags and all(languages.side(tag, langs) != 0 for tag in tags):
        raise InputError(f"{path} has no text in {langs[0]}, only in {', '.join(sorted(tags))}")


def write(units: Iterable[tuple[str, str, str, int | None]], langs: Langs) -> Iterator[str]:
    """Write TMX from tuples of source, target, document and position."""
    first, second = (code.replace("_", "-") for code in langs)
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        '<header creationtool="mtreview" creationtoolversion="1" segtype="sentence" '
        f'o-tmf="mtreview" adminlang="en" srclang="{first}" datatype="plaintext"/>\n<body>\n'
    )
    for source, target, document, position in units:
        props = f'<prop type="x-document">{escape(document)}</prop>' if document else ""
        props += f'<prop type="x-position">{position}</prop>' if position else ""
        yield (
            f'<tu>{props}<tuv xml:lang="{first}"><seg>{escape(source)}</seg></tuv>'
            f'<tuv xml:lang="{second}"><seg>{escape(target)}</seg></tuv></tu>\n'
        )
    yield "</body>\n</tmx>\n"
