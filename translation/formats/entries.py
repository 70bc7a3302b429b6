"""What an import reads: sentences in their stored form, with what the file says of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, tee
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import split_sentences
from translation.errors import InputError
from translation.formats import line_aligned, opus, plain, readers, running_text, wmt
from translation.formats.document_pairs import Aligned, align_documents
from translation.formats.units import Langs, Unit, fault

MAX_CHARACTERS = 5_000
MAX_TRANSLATION_CHARACTERS = 2 * MAX_CHARACTERS
MAX_DOCUMENT_CHARACTERS = 200
MAX_SYSTEM_CHARACTERS = 80
LAYOUTS = {
    "auto": "Tell from the text",
    "lines": "One sentence a line",
    "running": "Running text, to be split into sentences",
}
_SYNTHETIC = (
    "this pair is marked as synthetic, so it cannot pass for human work; "
    "`mtreview adapt --synthetic` learns from such pairs"
)


class Entry(NamedTuple):
    position: int
    source: str
    target: str = ""
    document: str = ""
    output: str = ""
    system: str = ""


@dataclass
class Reading:
    """One file, corpus prefix or OPUS corpus. Iterating reads it, in flat memory."""

    spec: str
    langs: Langs
    translations: Path | None = None  # the other of a pair of files
    documents: Path | None = None  # line-aligned names
    layout: str = "auto"
    align: bool = False  # the two files are a document and its translation
    translated: bool = False  # each sentence must have a translation
    synthetic: bool = False  # pairs that are marked as synthetic may be read
    left_out: Counter[str] = field(default_factory=Counter, init=False)

    def __iter__(self) -> Iterator[Entry]:
        self.left_out.clear()
        found = False
        for unit in self._units():
            if entry := self._entry(unit):
                found = True
                yield entry
        if not found:
            reasons = "".join(f"; {n:,} are {why}" for why, n in self.left_out.items())
            raise InputError(f"{self.spec} holds no sentences in {self.langs[0]}{reasons}")

    @cached_property
    def alignment(self) -> Aligned:
        if self.translations is None or self.documents:
            raise InputError(
                "Aligning takes two files, a document and its translation, and no list of names."
            )
        return align_documents(Path(self.spec), self.translations, self.langs, self.layout)

    def _aligned(self) -> Iterator[Unit]:
        """Yield the aligned pairs. A doubtful one gives only its source, if a source will do."""
        for row in self.alignment.rows:
            unit = Unit(row.line, row.source, row.target, self._name, row.position)
            if not row.doubt:
                yield unit
            elif self.translated or not row.source:
                why = "doubtful pairs" if row.source and row.target else "without a counterpart"
                yield Unit(row.line, left_out=why)
            else:
                self.left_out.update(["translations in doubtful pairs"] * bool(row.target))
                yield unit._replace(target="")

    @property
    def _name(self) -> str:
        return Path(self.spec).name.removesuffix(".gz")[:MAX_DOCUMENT_CHARACTERS]

    def _entry(self, unit: Unit) -> Entry | None:
        line, source, target, document, position, output, system, left_out, _ = unit
        source, target, output = normalise(source), _stored(target), _stored(output)
        if not source:
            if left_out or target or output or position:
                self.left_out[left_out or "without source text"] += 1
            return None
        entry = Entry(position or line, source, target, _stored(document), output, _stored(system))
        if problem := _too_long(entry):
            raise fault(Path(self.spec), line, problem)
        if self.translated and not (target or output):
            raise fault(Path(self.spec), line, f"no translation into {self.langs[1]}")
        return entry

    def _units(self) -> Iterable[Unit]:
        if self.align:
            return self._aligned()
        if self.spec.startswith(opus.PREFIX):
            sides = opus.download(self.spec.removeprefix(opus.PREFIX), self.langs, lambda _: None)
            return self._named(_numbered(line_aligned.align(*sides)))
        if not self.translations and line_aligned.is_prefix(self.spec, self.langs):
            return self._named(line_aligned.read(self.spec, self.langs))
        paths = [Path(self.spec), *filter(None, [self.translations])]
        for path in paths:
            plain.unpacked_size(path)
        found = [readers.reader_for(path, self.langs) for path in paths]
        if len(paths) == 2 and set(found) == {wmt.read_sgml}:
            return wmt.pair_sgml(*paths)
        if len(paths) == 2:
            pairs = line_aligned.align(*((path, self._side(path)) for path in paths))
            return self._named(_numbered(pairs))
        if found[0] is None:
            return self._plain(paths[0])
        units = self._named(self._vetted(found[0](paths[0], self.langs)))
        return self._split(units) if self.layout == "running" else units

    def _side(self, path: Path) -> Iterator[str]:
        """Read a file as a line for each sentence, so that plain output can be paired with it."""
        reader = readers.reader_for(path, self.langs)
        if reader is None:
            return plain.lines(path)
        if path == self.translations:
            raise InputError(f"{path}: the second file of a pair is plain text, or both are SGML")
        return (next(row).source for row in _by_sentence(self._vetted(reader(path, self.langs))))

    def _vetted(self, units: Iterable[Unit]) -> Iterator[Unit]:
        for unit in units:
            if unit.synthetic and not self.synthetic:
                raise fault(Path(self.spec), unit.line, _SYNTHETIC)
            yield unit

    def _plain(self, path: Path) -> Iterable[Unit]:
        units = self._named(Unit(n, text) for n, text in enumerate(plain.lines(path), start=1))
        sample = running_text.sample_of(path)
        if self.layout == "lines" or (
            self.layout == "auto" and not running_text.is_running(sample, self.langs[0])
        ):
            return units
        wrapped = running_text.is_wrapped(sample)
        return self._split(running_text.unwrapped(units) if wrapped else units)

    def _split(self, units: Iterable[Unit]) -> Iterator[Unit]:
        """Split running text into sentences. Its document is named after the file by default."""
        name, position, previous = self._name, 0, ""
        for unit in units:
            document = unit.document or name
            position, previous = position * (document == previous), document
            whole = unit.target or unit.output or unit.left_out  # splitting would unpair it
            parts = split_sentences(normalise(unit.source), self.langs[0])
            for source in [unit.source] if whole else parts:
                position += 1
                yield unit._replace(source=source, document=document, position=position)

    def _named(self, units: Iterable[Unit]) -> Iterable[Unit]:
        if self.documents is None:
            return units
        rows, texts = tee(map(list, _by_sentence(units)))
        names = line_aligned.align(
            (self.spec, (row[0].source for row in texts)),
            (self.documents, plain.lines(self.documents)),
        )
        return (unit._replace(document=name) for _, name in names for unit in next(rows))


def read_entries(
    spec: str, langs: Langs, documents: Path | None = None, *, translated: bool = False
) -> list[Entry]:
    return list(Reading(spec, langs, documents=documents, translated=translated))


def _numbered(pairs: Iterable[tuple[str, str]]) -> Iterator[Unit]:
    return (Unit(line, *pair) for line, pair in enumerate(pairs, start=1))


def _by_sentence(units: Iterable[Unit]) -> Iterator[Iterator[Unit]]:
    """Group the units by sentence, since one with several translations comes as several."""
    kept = (unit for unit in units if not unit.left_out)
    return (row for _, row in groupby(kept, attrgetter("line", "position", "source")))


def _stored(text: str) -> str:
    return text and normalise(text)


def _too_long(entry: Entry) -> str | None:
    if len(entry.source) > MAX_CHARACTERS:
        return f"a sentence longer than {MAX_CHARACTERS:,} characters; split it"
    if max(len(entry.target), len(entry.output)) > MAX_TRANSLATION_CHARACTERS:
        return f"a translation longer than {MAX_TRANSLATION_CHARACTERS:,} characters"
    if len(entry.document) > MAX_DOCUMENT_CHARACTERS:
        return f"a document's name can have at most {MAX_DOCUMENT_CHARACTERS} characters"
    if len(entry.system) > MAX_SYSTEM_CHARACTERS:
        return f"a system's name can have at most {MAX_SYSTEM_CHARACTERS} characters"
    return None
