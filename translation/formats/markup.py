"""What TMX, XLIFF and WMT's XML share: safe parsing in flat memory, and inline codes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias, cast

from lxml import etree

from translation.formats import plain
from translation.formats.units import fault

Element: TypeAlias = etree._Element
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These stand for the original document's markup. Other inline elements wrap text.
_CODES = frozenset({"bpt", "ept", "ph", "it", "ut", "x", "bx", "ex", "sc", "ec", "sm", "em"})
_PARTS_WORDS = re.compile(
    r"<(?:br|p|li|td)\b|\\(?:par|line|tab|n|t|~)(?![a-z])|nbsp|\b(?:lb|tab)\b|^\s+$", re.IGNORECASE
)


def elements(path: Path, *names: str, event: str = "end") -> Iterator[Element]:
    """Yield each element of these names, and free it once used. No other file is opened."""
    with plain.opened(path) as stream:
        found = etree.iterparse(
            stream,
            events=(event,),
            tag=[f"{{*}}{name}" for name in names] or None,
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            huge_tree=True,  # tools embed the whole original document as one text node
        )
        try:
            for _, element in found:
                yield element
                if event == "end":
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            reason = re.sub(r", line \d+, column \d+$", "", " ".join(str(error.msg).split()))
            raise fault(path, error.lineno or 1, f"not well-formed XML: {reason}") from error


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def line_of(element: Element) -> int:
    return cast(int, element.sourceline or 1)


def text_of(element: Element | None) -> str:
    """Return an element's visible text. A code for a line break or a space leaves a space."""
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        if child.tag is etree.Entity:
            raise fault(
                Path(element.base or ""), line_of(element), f"{child.text} is defined elsewhere"
            )
        if name_of(child) in _CODES:
            hints = child.text, *map(child.get, ("ctype", "type", "subType", "equiv-text", "equiv"))
            parts.append(" " * any(_PARTS_WORDS.search(hint) for hint in hints if hint))
        elif name_of(child) == "cp":  # a character that XML cannot hold: some control
            parts.append(" ")
        elif child.get("mtype") != "x-sdl-deleted":
            parts.append(text_of(child))
        parts.append(child.tail or "")
    return "".join(parts)
