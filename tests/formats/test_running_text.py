import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translation.engine.text.normalise import normalise
from translation.engine.text.sentences import split_sentences
from translation.formats.entries import Entry

STORY = [
    "Juna lähti asemalta aikaisin aamulla ja kulki koko päivän pohjoista kohti.",
    "Matkustajia oli vain muutama, ja he nukkuivat melkein perille asti.",
    "Perillä satoi lunta!",
]


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", ["Dr. Lake met J. R. Hill at 3.30 p.m. today.", "“Why?” she asked.", "No."]),
        ("en", ["See No. 5 on example.org.", "(It is short.)", "Wait...", "20 came."]),
        ("fi", ["Hän syntyi vuonna 1990.", "”Ei!”", "– Mukana oli mm. Oulu ja 2. Divisioona."]),
        ("de", ["Am 3. Oktober kam z.B. Post.", "Gut."]),
        ("ja", ["雨です。", "「行く。」と言った。"]),
        ("ar", ["هل أنت هنا؟", "نعم."]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(lang, sentences):
    assert list(split_sentences(("" if lang == "ja" else " ").join(sentences), lang)) == sentences


@given(st.text("aB1 .!?”(。"))
def test_splitting_loses_nothing(text):
    assert "".join(split_sentences(normalise(text), "en")).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("wrap", [str, lambda text: textwrap.fill(text, 40)])
def test_running_text_keeps_its_document_and_order(reading, wrap):
    content = f"Otsikko\n\n{wrap(' '.join(STORY))}\n"
    assert list(reading("story.txt", content)) == [
        Entry(n, text, "", "story.txt") for n, text in enumerate(["Otsikko", *STORY], start=1)
    ]


def test_lines_stay_whole_unless_running_text_is_asked_for(pairs):
    content = "Tule. Heti!\nEn tule.\n"
    assert len(pairs("a.txt", content)) == 2
    assert len(pairs("a.txt", content, layout="running")) == 3
    assert len(pairs("a.txt", " ".join(STORY), layout="lines")) == 1


def test_a_translated_paragraph_is_not_split_from_its_translation(reading):
    content = "doc,fi,en\na,Yksi. Kaksi.,\nb,Tule. Heti!,Come now!\n"
    assert list(reading("a.csv", content, layout="running")) == [
        Entry(1, "Yksi.", "", "a"),
        Entry(2, "Kaksi.", "", "a"),
        Entry(1, "Tule. Heti!", "Come now!", "b"),
    ]
