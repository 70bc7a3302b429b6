import textwrap

import pytest
from django.core.management import CommandError, call_command

from tests.formats.test_sentence_alignment import DEMO
from translation.errors import InputError
from translation.formats import document_pairs
from translation.formats.corpus import read_corpus
from translation.formats.entries import Reading

LANGS = "fi", "en"
FI, EN = ((DEMO / f"heldout.{lang}").read_text().splitlines() for lang in LANGS)


def paragraphs(sentences):
    return [" ".join(sentences[n : n + 4]) for n in range(0, len(sentences), 4)]


@pytest.fixture
def files(tmp_path):
    def files(source=FI, target=EN, between="\n"):
        for name, lines in ("a.txt", source), ("b.txt", target):
            (tmp_path / name).write_text(between.join(lines))
        return tmp_path / "a.txt", tmp_path / "b.txt"

    return files


def sure(paths):
    return [row[:2] for row in document_pairs.align_documents(*paths, LANGS).sure]


@pytest.mark.parametrize(
    "target", [EN, paragraphs(EN), [textwrap.fill(text, 40) for text in paragraphs(EN)]]
)
def test_lines_paragraphs_and_wrapped_text_give_the_same_pairs(files, target):
    assert sure(files(paragraphs(FI), target, "\n\n")) == list(zip(FI, EN, strict=True))


def test_the_command_writes_a_corpus_and_loses_no_sentence(files, tmp_path):
    source, target = [*FI[:20], *FI[25:]], [*EN[:50], FI[50], *EN[51:70], *EN[75:]]
    out = f"{tmp_path}/out"
    call_command("align", *files(source, target), "--langs=fi-en", "--out", out)
    pairs = read_corpus([out], LANGS)
    assert len(pairs) > 80
    assert set(pairs) <= set(zip(FI, EN, strict=True))
    doubts = (tmp_path / "out.doubtful.tsv").read_text()
    assert all(text in doubts for text in {*source, *target}.difference(*pairs))
    assert "not translated" in doubts
    assert FI[72] in [entry.source for entry in Reading(f"{out}.doubtful.tsv", LANGS)]
    with pytest.raises(CommandError, match="exists"):
        call_command("align", *files(), "--langs=fi-en", "--out", out)
    with pytest.raises(CommandError, match="being read"):
        call_command(
            "align", f"{out}.fi", f"{out}.en", "--langs=fi-en", "--out", out, "--overwrite"
        )


@pytest.mark.parametrize(("translated", "count"), [(False, 100), (True, 0)])
def test_an_import_never_reads_a_doubtful_translation(files, monkeypatch, translated, count):
    monkeypatch.setattr(document_pairs, "SURE", 1.1)
    source, target = files()
    reading = Reading(str(source), LANGS, target, align=True, translated=translated)
    if count:
        assert [(e.position, e.target) for e in reading] == [(n + 1, "") for n in range(count)]
    else:
        with pytest.raises(InputError, match="100 are doubtful pairs"):
            list(reading)
    assert reading.left_out.total() == 100


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (FI[:50], EN[50:], r"b\.txt does not read as a translation of"),
        (FI, FI, "the same text"),
        (FI, [" "], r"b\.txt holds no sentences"),
        (FI, [f"{a}\t{b}" for a, b in zip(FI, EN, strict=True)], "not a table"),
        (FI * 2, EN, "can hold 150 sentences"),
    ],
)
def test_what_cannot_be_aligned_is_refused(files, monkeypatch, source, target, message):
    monkeypatch.setattr(document_pairs, "MAX_SENTENCES", 150)
    with pytest.raises(InputError, match=message):
        sure(files(source, target))


def test_aligning_takes_two_files(files):
    with pytest.raises(InputError, match="takes two files"):
        list(Reading(str(files()[0]), LANGS, align=True))
