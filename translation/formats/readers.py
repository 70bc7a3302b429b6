"""Which reader a file takes: by its ending, or by how it begins."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from translation.errors import InputError
from translation.formats import delimited, json_lines, markup, plain, po, tmx, wmt, xliff, xlsx
from translation.formats.units import Langs, Unit

Reader = Callable[[Path, Langs], Iterator[Unit]]
_BY_ROOT: dict[str, Reader] = {"tmx": tmx.read, "xliff": xliff.read, "dataset": wmt.read_xml}
_BY_ROOT |= dict.fromkeys(("mteval", "srcset", "refset", "tstset"), wmt.read_sgml)


def _read_xml(path: Path, langs: Langs) -> Iterator[Unit]:
    root = markup.name_of(next(markup.elements(path, event="start")))
    if root not in _BY_ROOT:
        raise InputError(f"{path}: XML that begins with <{root}> is not TMX, XLIFF or WMT's")
    return _BY_ROOT[root](path, langs)


_BY_ENDING: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), delimited.read),
    **dict.fromkeys((".xlsx", ".xlsm"), xlsx.read),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_lines.read),
    **dict.fromkeys((".xml", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff"), _read_xml),
    **dict.fromkeys((".po", ".pot"), po.read),
    **dict.fromkeys((".sgm", ".sgml"), wmt.read_sgml),
}
_BY_BEGINNING: dict[str, Reader] = {
    r"<(srcset|refset|tstset)\s": wmt.read_sgml,
    r"<\?xml\s|<(tmx|xliff)\s": _read_xml,
    r'\{\s*"[^"]*"\s*:': json_lines.read,
    r"sep=.$": delimited.read,
}
# Read as plain text, these would put their markup before volunteers.
_UNREAD = frozenset(
    [
        ".xls",
        ".ods",
        ".doc",
        ".docx",
        ".odt",
        ".rtf",
        ".pdf",
        ".zip",
        ".html",
        ".htm",
        ".mo",
        ".bz2",
        ".xz",
    ]
)


def reader_for(path: Path, langs: Langs) -> Reader | None:
    """Choose the file's reader. Return None for plain text."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in _UNREAD:
        raise InputError(f"{path}: {ending} files are not read; save it as plain text or XLSX")
    if ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if ending[1:] in map(str.lower, langs):
        return None
    sample = [line for line in islice(plain.lines(path), 100) if line.strip()]
    for beginning, reader in _BY_BEGINNING.items():
        if sample and re.match(beginning, sample[0].strip()):
            return reader
    # Excel gives tab-separated text the ending .txt.
    tabbed = sum("\t" in line.strip() for line in sample)
    return delimited.read if tabbed > max(1, 0.7 * len(sample)) else None
