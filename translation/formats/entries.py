"""What an import reads: sentences in their stored form, with any translation and document."""

from dataclasses import dataclass
from pathlib import Path

from translation.engine.errors import InputError
from translation.engine.text.normalise import normalise
from translation.formats import corpus
from translation.formats.plain import read_lines

MAX_CHARACTERS = 5_000
MAX_DOCUMENT_CHARACTERS = 200
# Read as plain text, these would put their markup or their other columns before volunteers.
OTHER_FORMATS = frozenset(
    {".csv", ".tsv", ".xls", ".xlsx", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".zip"}
    | {".json", ".jsonl", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".sgm", ".xml", ".html"}
)


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    source: str
    target: str = ""
    document: str = ""


def read_entries(
    spec: str, langs: tuple[str, str], documents: Path | None = None, *, translated: bool = False
) -> list[Entry]:
    """Read a file of sentences, or a corpus.

    `documents` names each line's document. With `translated`, each sentence needs a translation.
    """
    pairs = _read_pairs(spec, langs)
    names = read_lines(documents) if documents else [""] * len(pairs)
    if documents:
        names = corpus.align((spec, [source for source, _ in pairs]), (str(documents), names))[1]
    entries = []
    for line, ((source, target), name) in enumerate(zip(pairs, names, strict=False), start=1):
        if max(len(source), len(target)) > MAX_CHARACTERS:
            raise InputError(
                f"{spec}, line {line:,}: longer than {MAX_CHARACTERS:,} characters; "
                "put each sentence on a line of its own"
            )
        if len(name) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(
                f"{documents}, line {line:,}: a document's name can have at most "
                f"{MAX_DOCUMENT_CHARACTERS} characters"
            )
        if source := normalise(source):
            entries.append(Entry(line, source, normalise(target), normalise(name)))
    if not entries:
        raise InputError(f"{spec} holds no sentences")
    if translated and (bare := next((entry for entry in entries if not entry.target), None)):
        raise InputError(
            f"{spec}, line {bare.line:,}: no translation; held-out sentences come as two "
            "line-aligned files, named by their prefix"
        )
    return entries


def _read_pairs(spec: str, langs: tuple[str, str]) -> list[tuple[str, str]]:
    if corpus.exists(spec, langs) and not Path(spec).is_file():
        return corpus.read_corpus([spec], langs)
    suffix = Path(spec.lower().removesuffix(".gz")).suffix
    if suffix in OTHER_FORMATS:
        raise InputError(
            f"{spec}: {suffix} files are not read; save it as plain text, one sentence a line"
        )
    return [(line, "") for line in read_lines(spec)]
