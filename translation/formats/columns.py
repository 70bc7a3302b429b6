"""Which column of a table, or which key of a JSON object, holds what."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from translation.formats import languages
from translation.formats.units import Langs, Unit, fault, position_of

_ROLES = {
    "source": "source src original orig lähde lähdeteksti alkuteksti quelle ausgangstext",
    "text": "text sentence segment teksti lause",
    "target": "target tgt trg reference ref correction corrected pe postedit kohde korjaus ziel",
    "translation": "translation translated käännös übersetzung traduction traducción",
    "output": "output mt hypothesis hyp machinetranslation mtoutput systemoutput",
    "document": "document doc docid documentid article",
    "position": "position",
    "system": "system sysid engine",
    "synthetic": "synthetic",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_FILLERS = frozenset({"text", "sentence", "segment", "string", "term"})
_LONGEST_HEADING = 60
_TAG = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERING = frozenset({"id", "no"})  # rather than Indonesian and Norwegian
_UNMARKED = frozenset({"", "0", "no", "false"})


@dataclass(frozen=True)
class Columns:
    source: int
    targets: Sequence[int] = ()
    document: int | None = None
    position: int | None = None
    output: int | None = None
    system: int | None = None
    synthetic: int | None = None

    def units(self, line: int, cells: Sequence[str]) -> Iterator[Unit]:
        """Yield a unit for each translation that the row has."""
        single = self.source, self.document, self.position, self.output, self.system
        mark, source, document, position, output, system, *targets = (
            cells[i] if i is not None and i < len(cells) else ""
            for i in (self.synthetic, *single, *self.targets)
        )
        synthetic = mark.strip().lower() not in _UNMARKED
        place = document, position_of(position)
        for target in [text for text in targets if text.strip()] or [""]:
            yield Unit(line, source, target, *place, output, system, synthetic=synthetic)


def meanings(headings: Sequence[str], langs: Langs) -> dict[str, list[int]]:
    """The columns by what their headings say: a role, one of our languages, or a foreign one."""
    found = defaultdict(list)
    for index, heading in enumerate(headings):
        if len(heading) <= _LONGEST_HEADING and (meaning := _meaning(heading, langs)):
            found[meaning].append(index)
    return dict(found)


def sources(found: dict[str, list[int]]) -> list[int]:
    """Find the source columns. A language's name beats a role, as a file may run the other way."""
    by_role = found.get("source", []) + found.get("text", [])
    return found.get("first language") or by_role


def from_headings(headings: Sequence[str], langs: Langs, path: Path, line: int) -> Columns:
    found = meanings(headings, langs)
    candidates = sources(found)
    exact = [i for i in candidates if languages.is_exactly(headings[i].strip(), langs[0])]
    candidates = exact or candidates
    if len(candidates) != 1:
        listed = ", ".join(repr(headings[i][:30]) for i in candidates or range(len(headings))[:9])
        problem = "more than one" if candidates else "none"
        raise fault(
            path, line, f"{problem} of {listed} names the source text; head it {langs[0]!r}"
        )
    targets = found.get("second language", []) + found.get("target", [])
    translations = found.get("translation", [])
    # Beside a reference or a correction, "translation" is what the machine made.
    outputs = found.get("output") or (translations if targets else [])
    first = {role: indexes[0] for role, indexes in found.items()}
    return Columns(
        candidates[0],
        targets or translations,
        first.get("document"),
        first.get("position"),
        outputs[0] if outputs else None,
        first.get("system"),
        first.get("synthetic"),
    )


def _meaning(heading: str, langs: Langs) -> str | None:
    heading = " ".join(heading.casefold().split())
    if heading in _NUMBERING:
        return None
    if _TAG.fullmatch(heading) and (side := languages.side(heading, langs)) is not None:
        return ("first language", "second language")[side]
    words = _WORD.findall(heading)
    words = [word for word in words if word not in _FILLERS] or words[:1]
    if role := _ROLE_OF.get("".join(words)) or _ROLE_OF.get("".join(words).removesuffix("s")):
        return role
    if heading.endswith((".", "!", "?")):
        return None
    # "Finnish", "English (UK)", "source (fi)" and "mt_en".
    roles = [_ROLE_OF[word] for word in words if word in _ROLE_OF]
    rest = [word for word in words if word not in _ROLE_OF]
    names = languages.names(langs)
    named = names.get(heading.partition("(")[0].strip()) or names.get(" ".join(rest))
    side = languages.side(named or "-".join(rest), langs) if named or _is_tag(rest) else None
    if side is None:
        return "foreign language" if named else None
    return "output" if "output" in roles else ("first language", "second language")[side]


def _is_tag(words: Sequence[str]) -> bool:
    return _TAG.fullmatch("-".join(words)) is not None
