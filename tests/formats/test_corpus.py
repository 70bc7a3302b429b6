import gzip

import pytest

from translation.errors import InputError
from translation.formats.corpus import fingerprint, read_corpus
from translation.formats.entries import MAX_CHARACTERS, Entry, read_entries

LANGS = ("fi", "en")


@pytest.fixture
def corpus(tmp_path):
    def write(name, finnish, english):
        (tmp_path / f"{name}.fi").write_text(finnish)
        (tmp_path / f"{name}.en.gz").write_bytes(gzip.compress(english.encode(), mtime=0))
        return str(tmp_path / name)

    return write


def test_corpora_are_joined_in_order_and_blank_lines_keep_them_aligned(corpus):
    specs = [corpus("v1.0", "\nkaksi\n", "one\ntwo\n\n\n"), corpus("b", "kolme", "three\n")]
    assert read_corpus(specs, LANGS) == [("", "one"), ("kaksi", "two"), ("kolme", "three")]


def test_sides_of_different_length_are_refused_with_both_names_and_counts(corpus):
    with pytest.raises(InputError, match=r"a\.fi has 3 lines but .*a\.en\.gz has 2"):
        read_corpus([corpus("a", "1\n2\n3\n", "1\n2\n")], LANGS)


def test_naming_one_side_gets_a_hint(corpus):
    with pytest.raises(InputError, match="without its language ending"):
        read_corpus([corpus("a", "1\n", "1\n") + ".fi"], LANGS)


def test_the_fingerprint_follows_the_text_and_not_the_name(corpus):
    a, b, c = (
        fingerprint([corpus(name, "yksi\n", english)], LANGS)
        for name, english in (("a", "one\n"), ("b", "one\n"), ("c", "1\n"))
    )
    assert a == b != c


def test_entries_are_in_stored_form_and_know_their_line(corpus):
    prefix = corpus("a", " \n kaksi\tsanaa\n", "lost\ntwo  words\n")
    assert read_entries(prefix, LANGS) == [Entry(2, "kaksi sanaa", "two words")]
    assert read_entries(f"{prefix}.fi", LANGS) == [Entry(2, "kaksi sanaa")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", " \n\n", "holds no sentences"),
        (
            "a.txt",
            "ok\n" + "a " * MAX_CHARACTERS,
            "line 2: a sentence longer than 5,000 characters",
        ),
        ("a.PDF", "%PDF", r"\.pdf files are not read"),
    ],
    ids=["empty", "long", "markup"],
)
def test_what_is_not_one_sentence_a_line_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_entries(str(tmp_path / name), LANGS)


def test_any_file_that_an_import_reads_is_a_corpus(tmp_path):
    (tmp_path / "a.csv").write_text("en,fi\none,yksi\n,kaksi\n")
    assert read_corpus([str(tmp_path / "a.csv")], LANGS) == [("yksi", "one")]
