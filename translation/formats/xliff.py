"""XLIFF 1.2 and 2.0. Each segment is a unit, and suggestions from a memory are not read."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from pathlib import Path, PureWindowsPath
from xml.sax.saxutils import escape, quoteattr

from translation.formats import languages
from translation.formats.markup import Element, elements, line_of, name_of, text_of
from translation.formats.units import Langs, Unit, position_of

_OWN = "urn:mtreview"
_UNTRANSLATED = frozenset({"new", "needs-translation"})


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    numbers = count(1)
    for unit in elements(path, "trans-unit", "unit"):
        around = [unit, *unit.iterancestors()]
        line = line_of(unit)
        if _inherited(around, "translate") == "no":
            yield Unit(line, left_out="marked as not to be translated")
            continue
        stated = (
            _inherited(around, "source-language") or _inherited(around, "srcLang"),
            _inherited(around, "target-language") or _inherited(around, "trgLang"),
        )
        step = -1 if languages.is_reversed(*stated, langs, path, line) else 1
        # The folders of the original are somebody's own, and may bear their name.
        original = _inherited(around, f"{{{_OWN}}}document")
        document = original or PureWindowsPath(_inherited(around, "original")).name
        position = position_of(unit.get(f"{{{_OWN}}}position"))
        for pair in _segments(unit):
            source, target = pair[::step]
            yield Unit(line, source, target, document, position or next(numbers))


def _inherited(around: list[Element], attribute: str) -> str:
    return next(filter(None, (element.get(attribute) for element in around)), "")


def _segments(unit: Element) -> Iterator[tuple[str, str]]:
    if name_of(unit) == "unit":
        for segment in unit.iterchildren("{*}segment"):
            yield text_of(segment.find("{*}source")), text_of(segment.find("{*}target"))
        return
    source, target = text_of(unit.find("{*}source")), unit.find("{*}target")
    if target is not None and target.get("state") in _UNTRANSLATED and text_of(target) == source:
        target = None  # a copy, for the translator to type over
    sources, targets = _marked(unit.find("{*}seg-source")), _marked(target)
    if sources and (targets or not text_of(target).strip()):
        yield from ((text, targets.get(mid, "")) for mid, text in sources.items())
    else:
        yield source, text_of(target)


def _marked(element: Element | None) -> dict[str | None, str]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): text_of(mark) for mark in marks if mark.get("mtype") == "seg"}


def write(
    units: Iterable[tuple[str, str, str, int | None]], langs: Langs, version: str
) -> Iterator[str]:
    """Write XLIFF from tuples of source, target, document and position, a <file> a document."""
    first, second = (code.replace("_", "-") for code in langs)
    old = version == "1.2"
    pair = "" if old else f' srcLang="{first}" trgLang="{second}"'
    yield (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<xliff version="{version}"{pair} '
        f'xmlns="urn:oasis:names:tc:xliff:document:{version}" xmlns:mt="{_OWN}">\n'
    )
    ids = count(1)
    for number, (document, run) in enumerate(groupby(units, lambda unit: unit[2]), start=1):
        named = f"original={quoteattr(document)} mt:document={quoteattr(document)}"
        pair = f'source-language="{first}" target-language="{second}" datatype="plaintext"'
        opening = f"<file {named} {pair}><body>\n" if old else f'<file id="f{number}" {named}>\n'
        inside = (_unit(next(ids), *unit, old) for unit in run)
        yield from chain([opening], inside, ["</body></file>\n" if old else "</file>\n"])
    yield "</xliff>\n"


def _unit(id: int, source: str, target: str, _: str, position: int | None, old: bool) -> str:
    attributes = f'id="u{id}" mt:position="{position}"' if position else f'id="u{id}"'
    texts = f"<source>{escape(source)}</source><target>{escape(target)}</target>"
    if old:
        return f"<trans-unit {attributes}>{texts}</trans-unit>\n"
    return f'<unit {attributes}><segment state="translated">{texts}</segment></unit>\n'
