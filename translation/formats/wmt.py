"""The test sets of the Conference on Machine Translation: SGML until 2020, and XML since."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from translation.errors import InputError
from translation.formats import languages, plain
from translation.formats.markup import Element, elements, line_of, name_of, text_of
from translation.formats.units import Langs, Unit, fault, position_of

# The SGML is not XML: & and < stand bare in its text, and attributes may lack quotes.
_TAG = re.compile(r"<(srcset|refset|tstset|doc|seg)\b([^>]{0,2000}+)(>?)", re.IGNORECASE)
_END = re.compile(r"</seg\s*+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*+=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_LONGEST_SEGMENT = 100  # lines


class Segment(NamedTuple):
    line: int
    id: str
    text: str
    document: str
    system: str
    kind: str  # srcset, refset or tstset
    language: str


def read_xml(path: Path, langs: Langs) -> Iterator[Unit]:
    for document in elements(path, "doc"):
        parts = [part for part in document if name_of(part) in {"src", "ref", "hyp"}]
        sides = [
            languages.side(part.get("lang") or part.get("language", ""), langs) for part in parts
        ]
        tagged = list(zip(parts, sides, strict=True))
        source = next((part for part, side in tagged if side == 0 and name_of(part) != "hyp"), None)
        if source is None:
            segments = parts[0].iter("{*}seg") if parts else ()
            yield from (Unit(line_of(seg), left_out="in other languages") for seg in segments)
            continue
        others = [(part, _texts(part)) for part, side in tagged if side == 1]
        for number, segment in enumerate(source.iter("{*}seg"), start=1):
            id = segment.get("id")
            bare = Unit(line_of(segment), text_of(segment), "", document.get("id", ""))
            bare = bare._replace(position=position_of(id) or number)
            found = [
                bare._replace(output=texts[id], system=part.get("system", ""))
                if name_of(part) == "hyp"
                else bare._replace(target=texts[id])
                for part, texts in others
                if id in texts
            ]
            yield from found or [bare]


def _texts(part: Element) -> dict[str | None, str]:
    return {segment.get("id"): text_of(segment) for segment in part.iter("{*}seg")}


def read_sgml(path: Path, langs: Langs) -> Iterator[Unit]:
    """Read an SGML set. One in the target language is paired with the sources beside it."""
    first = next(_segments(path), None)
    if first and first.kind != "srcset" and languages.side(first.language, langs) == 1:
        sources = path.with_name(re.sub(r"-ref\.\w+\.", f"-src.{langs[0]}.", path.name))
        if sources == path or not sources.is_file():
            raise InputError(f"{path} holds only translations; give their sources with it")
        return pair_sgml(sources, path)
    return map(_unit, _segments(path))


def pair_sgml(sources: Path, translations: Path) -> Iterator[Unit]:
    """Pair two sets by document and segment id, since their documents may differ in order."""
    waiting = defaultdict(list)
    for segment in _segments(translations):
        waiting[segment.document, segment.id].append(segment)
    for segment in _segments(sources):
        bare = _unit(segment)
        found = [
            bare._replace(output=other.text, system=other.system)
            if other.kind == "tstset"
            else bare._replace(target=other.text)
            for other in waiting.pop((segment.document, segment.id), [])
        ]
        yield from found or [bare]
    for orphan, *_ in waiting.values():
        message = f"{sources} has no segment {orphan.id} in document {orphan.document}"
        raise fault(translations, orphan.line, message)


def _unit(segment: Segment) -> Unit:
    return Unit(segment.line, segment.text, "", segment.document, position_of(segment.id))


def _segments(path: Path) -> Iterator[Segment]:
    kind, context = "srcset", dict.fromkeys(("docid", "sysid", "trglang"), "")
    lines = enumerate(plain.lines(path), start=1)
    for line, text in lines:
        done = 0
        while tag := _TAG.search(text, done):
            if not tag[3]:
                raise fault(path, line, f"this <{tag[1]}> tag does not end")
            name, done = tag[1].lower(), tag.end()
            values = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[2])}
            if name != "seg":
                kind = kind if name == "doc" else name
                context |= {key: values[key] for key in values.keys() & context.keys()}
                continue
            parts: list[str] = []
            while not (end := _END.search(text, done)) and len(parts) < _LONGEST_SEGMENT:
                parts.append(text[done:])
                text, done = next(lines, (0, ""))[1], 0
            inside = "\n".join([*parts, text[done : end.start()]]) if end else ""
            if not end or "<seg " in inside.lower():
                raise fault(path, line, "this <seg> is not closed")
            inside = _ENTITY.sub(lambda entity: html.unescape(entity[0]), inside)
            document, system, language = context.values()
            yield Segment(line, values.get("id", ""), inside, document, system, kind, language)
            done = end.end()
