import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from translation.errors import InputError
from translation.formats import plain
from translation.formats.entries import Entry

PAIRS = [("Hän tuli, näki ja lähti.", "She came, saw and left."), ("Sää; ei muuta.", "Weather.")]
COMMAS = '"Hän tuli, näki ja lähti.","She came, saw and left."\nSää; ei muuta.,Weather.\n'
SEMICOLONS = 'Hän tuli, näki ja lähti.;She came, saw and left.\n"Sää; ei muuta.";Weather.\n'
TABS = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", COMMAS),
        ("a.csv", SEMICOLONS),
        ("a.csv", TABS),
        ("a.csv", TABS.replace("\t", "|")),
        ("a.csv", f"sep=;\nFI;EN\n{SEMICOLONS}".encode("cp1252")),
        ("a.csv", f"Our sentences,\nMarch,2026\n\nSource text, TARGET\n\n{COMMAS},\n"),
        ("a.csv", f"Our sentences\n\n{COMMAS}"),
        ("a.txt", f"Finnish\tEnglish (UK)\r\n{TABS}".encode("utf-16")),
        ("a.tsv", f"suomi\tenglanti\n{TABS}"),
        ("a.tsv", f"fi-FI\ten_GB\n{TABS}"),
        ("a.tsv", f"fin\teng\n{TABS}"),
        ("a.tsv", "".join(f"{n}\t{s}\t{t}\n" for n, (s, t) in enumerate(PAIRS))),
        ("a.tsv", "source (en)\tid\ttarget (fi)\n" + "".join(f"{t}\tx\t{s}\n" for s, t in PAIRS)),
        ("a.en-fi.tsv", "".join(f"{t}\t{s}\n" for s, t in PAIRS)),
        ("a.tsv", COMMAS.replace('","', '"\t"').replace(".,", ".\t")),
        ("a.tsv", f"```tsv\n# Exported today\n{TABS}```\n"),
        ("a.json", json.dumps([{"fi": s, "en": t} for s, t in PAIRS], indent=1)),
        ("a.TSV.gz", gzip.compress(TABS.encode())),
        ("a.jsonl", "".join(f'{{"SRC": "{s}", "tgt": "{t}", "n": 1}}\n\n' for s, t in PAIRS)),
        ("a", "".join(f'{{"translation": {{"en": "{t}", "fi": "{s}"}}}}\n' for s, t in PAIRS)),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_table_reads_the_same_however_it_was_saved(pairs, name, content):
    assert pairs(name, content) == PAIRS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"Ei" sanoi hän.\tA "no".\n', [('"Ei" sanoi hän.', 'A "no".')]),
        ('"Ei."\t"No."\nJoo.\tYes.\n', [('"Ei."', '"No."'), ("Joo.", "Yes.")]),
        ('"Ei.\tNo.\nJoo.\tYes."\n', [('"Ei.', "No."), ("Joo.", 'Yes."')]),
        ('"""Ei"" sanoi hän."\t"Two\nlines"\n', [('"Ei" sanoi hän.', "Two lines")]),
        ('"fi"\t"en"\n"Ei."\t"No."\n', [("Ei.", "No.")]),
    ],
)
def test_quotes_in_tsv_are_text_unless_a_spreadsheet_put_them_there(pairs, content, expected):
    assert pairs("a.tsv", content) == expected


@pytest.mark.parametrize("header", ["", "sentence\n", "A title\n\nsentence\n"])
def test_commas_in_a_single_column_are_prose(pairs, header):
    content = f'{header}Tuli, ja meni.\nSatoi, ja paistoi.\n"Sanoi ""ei""."\n'
    assert [source for source, _ in pairs("a.csv", content)] == [
        *("Tuli, ja meni.", "Satoi, ja paistoi.", 'Sanoi "ei".')
    ]


def test_a_word_in_a_glossary_is_not_a_header(pairs):
    rows = [("kissa", "cat"), ("suomi", "Finnish"), ("lause", "clause"), ("ruotsi", "Swedish")]
    assert pairs("a.tsv", "".join(f"{s}\t{t}\n" for s, t in rows)) == rows


def test_other_columns_bring_documents_outputs_and_more_references(reading):
    content = "doc,position,source,MT,system,reference 1,reference 2\nd,7,Hei.,Hay.,x,Hi.,Hello.\n"
    assert list(reading("a.csv", content)) == [
        Entry(7, "Hei.", target, "d", "Hay.", "x") for target in ("Hi.", "Hello.")
    ]


def test_what_is_not_read_is_counted(reading):
    found = reading("a.csv", "Title\nfi,en\nHei.,Hi.\n,Lost.\nfi,en\nMoi.,\n")
    assert len(list(found)) == 2
    assert found.left_out == {
        "above the table": 1,
        "without source text": 1,
        "repeating the header": 1,
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "fi,en\nHei.,Hi.\nNo, hei.,Well.\n", "line 3: 3 cells where the table has 2"),
        ("a.csv", 'fi,en\nHei.,Hi.\n"Auki,Open\nx,y\n', "line 3: a quote is not closed"),
        ("a.csv", "\nGerman,English\nJa.,Yes.\n", "line 2: none of 'German', 'English'"),
        ("a.csv", "id,English\n1,Yes.\n", "line 1: none of 'id', 'English'"),
        ("a.csv", "text,source\nHei.,a paper\n", "line 1: more than one of 'source', 'text'"),
        ("a.tsv", "Hei.\tHi.\tHallo.\n", "line 1: 3 columns of text and no header"),
        ("a.jsonl", '{"source": "Hei."}\n{"source": \n', "line 2: not one whole JSON object"),
        ("a.jsonl", '{"source": "Hei."}\n[1]\n', "line 2: expected an object"),
        ("a.jsonl", '{"words": "Hei."}\n', "line 1: none of 'words'"),
        ("a.jsonl", "[" * 100_000, "too deeply nested"),
        ("a.xlsx", "fi,en\n", "not an XLSX workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_an_ambiguous_table_is_refused_with_the_cause_and_the_line(pairs, name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(name, content)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_is_read_from_every_sheet_with_a_header(reading):
    found = reading(
        "a.xlsx",
        workbook(
            notes=[["Read me."]],
            one=[["Title"], [], [None, "Finnish", "English"], [None, 12.0, "twelve"]],
            two=[["en", "fi"], ["Two_x000D_\nlines", "Kaksi"]],
        ),
    )
    assert [(e.source, e.target) for e in found] == [("12", "twelve"), ("Kaksi", "Two lines")]
    assert found.left_out == {"on a sheet with no header": 1, "above the table": 1}


def test_sheets_without_headers_are_not_guessed_between(pairs):
    assert pairs("a.xlsx", workbook(one=PAIRS)) == PAIRS
    with pytest.raises(InputError, match="none of the sheets 'one', 'two' has a header"):
        pairs("a.xlsx", workbook(one=PAIRS, two=PAIRS))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(pairs, monkeypatch):
    monkeypatch.setattr(plain, "MAX_BYTES", 100_000)
    file = io.BytesIO(workbook(one=PAIRS))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", " " * 100_000)
    with pytest.raises(InputError, match="more than 100,000 bytes"):
        pairs("a.xlsx", file.getvalue())
