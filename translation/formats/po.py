"""gettext's catalogues. A fuzzy translation is a machine's guess, so it is not read."""

import re
from collections.abc import Iterator
from pathlib import Path

import polib

from translation.errors import InputError
from translation.formats import languages, plain
from translation.formats.units import Langs, Unit, fault

MAX_BYTES = 100 * 1024**2  # polib holds a whole file in memory


def read(path: Path, langs: Langs) -> Iterator[Unit]:
    if plain.unpacked_size(path) > MAX_BYTES:
        raise InputError(f"{path}: a PO file can hold at most {MAX_BYTES:,} bytes; split it")
    # polib would take other breaks for the end of a line, and a single line for a file's name.
    text = "".join(" ".join(line.splitlines()) + "\n" for line in plain.lines(path)) + "\n\n"
    try:
        catalogue = polib.pofile(text, encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        found = re.search(r"line (\d+)", str(error))
        raise fault(path, int(found[1]) if found else 1, "not the syntax of a PO file") from error
    language = catalogue.metadata.get("Language", "")
    step = -1 if languages.is_reversed("", language, langs, path, 1) else 1
    for number, entry in enumerate(catalogue, start=1):
        line = entry.linenum or 1
        if entry.obsolete:
            yield Unit(line, left_out="marked as obsolete")
            continue
        forms = [entry.msgstr_plural[n] for n in sorted(entry.msgstr_plural)] or [entry.msgstr]
        pairs = [(entry.msgid, forms[0])]
        if entry.msgid_plural:
            pairs.append((entry.msgid_plural, forms[:2][-1]))
        for original, translated in pairs:
            source, target = (original, "" if entry.fuzzy else translated)[::step]
            yield Unit(line, source, target, position=number)
