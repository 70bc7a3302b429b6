"""What we export, we import again unchanged."""

import csv
import tempfile
from pathlib import Path

import openpyxl
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from translation.engine.text.normalise import normalise
from translation.formats import xlsx
from translation.formats.entries import Entry, Reading
from translation.formats.export_formats import FORMATS, Record

LANGS = ("fi", "en")
AWKWARD = [*"\"',;|=+-@<>&\\ ", "_x0041_", "&amp;", "]]>", "source", "fi", "sep=", "Ã¤", "1.0", "{"]
texts = (
    st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), min_size=1, max_size=5)
    .map(lambda parts: normalise("".join(parts)))
    .filter(bool)
)
records = st.tuples(texts, texts, texts, st.just("") | texts, st.integers(1, 10**6), texts).map(
    lambda fields: Record(*fields)
)


def export(folder, format, rows):
    for ending, blocks in FORMATS[format].files(lambda: rows, LANGS):
        (folder / f"out.{ending}").write_bytes(b"".join(blocks))
    return folder / f"out.{FORMATS[format].ending}".rstrip(".")


def kept(format, number, record):
    if format in {"text", "references", "triples"}:
        return Entry(number, *record[:2], output=record.output * (format == "triples"))
    entry = Entry(record.position, record.source, record.target, record.document)
    is_table = format in {"csv", "tsv", "xlsx", "jsonl"}
    return entry._replace(output=record.output, system=record.system) if is_table else entry


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(st.lists(records, min_size=1, max_size=4, unique_by=lambda record: record.source))
def test_any_text_comes_back_as_it_was(format, rows):
    with tempfile.TemporaryDirectory() as folder:
        found = list(Reading(str(export(Path(folder), format, rows)), LANGS))
    assert found == [kept(format, *numbered) for numbered in enumerate(rows, start=1)]


def test_uneven_references_score_as_if_the_missing_ones_were_absent(tmp_path):
    rows = [Record("A", "one two three four"), Record("A", "1 2"), Record("B", "a b c d e f g h")]
    prefix = export(tmp_path, "references", rows)
    assert [entry[1:3] for entry in Reading(str(prefix), LANGS)] == [row[:2] for row in rows]
    streams = [Path(f"{prefix}.ref{n}.en").read_text().splitlines() for n in (0, 1)]
    outputs = ["one two three four", "a b c"]
    absent = sacrebleu.corpus_bleu(outputs, [streams[0], ["1 2", None]])
    assert sacrebleu.corpus_bleu(outputs, streams).score == absent.score < 100


FORMULAS = [Record(text, text) for text in ("=1+1", "+1", "-1", "@A1", '"=1"', "a;=1")]


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_no_cell_of_a_text_table_is_a_formula(tmp_path, format, separator):
    with export(tmp_path, format, FORMULAS).open(encoding="utf-8-sig", newline="") as file:
        sources = [row["source"] for row in csv.DictReader(file, delimiter=separator)]
    assert sources == ["'=1+1", "'+1", "'-1", "'@A1", '"=1"', "a;=1"]


def test_a_workbook_holds_text_as_text_and_goes_on_to_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 4)
    path = export(tmp_path, "xlsx", FORMULAS)
    cells = [row[0] for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows(2)]
    assert [(c.value, c.data_type) for c in cells] == [(row.source, "s") for row in FORMULAS]
    assert [entry.source for entry in Reading(str(path), LANGS)] == [r.source for r in FORMULAS]
