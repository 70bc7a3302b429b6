import gzip

import pytest

from translation.errors import InputError
from translation.formats.entries import Entry, Reading


def tmx(*units, head=""):
    return f'{head}<tmx version="1.4"><header/><body>\n{"".join(units)}</body></tmx>'


def tu(**texts):
    variants = (
        f'<tuv xml:lang="{tag.replace("_", "-")}"><seg>{text}</seg></tuv>'
        for tag, text in texts.items()
    )
    return f"<tu>{''.join(variants)}</tu>\n"


def xliff(body, languages='source-language="fi-FI" target-language="en-US"'):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="C:\\home\\a.html" {languages}><body>{body}</body></file></xliff>'
    )


@pytest.mark.parametrize("name", ["a.tmx", "a.xml", "a.tmx.gz", "a"])
def test_tmx_is_read_by_language_whatever_the_order_and_region(reading, name):
    content = tmx(tu(EN_GB="Hi.", sv="Hej.", FI_fi="Hei."), tu(sv="Ja."), tu(fi="Moi.")).encode()
    found = reading(name, gzip.compress(content) if name.endswith(".gz") else content)
    assert list(found) == [Entry(1, "Hei.", "Hi."), Entry(3, "Moi.")]
    assert found.left_out == {"without source text": 1}


def test_two_regions_of_one_language_are_told_apart(pairs):
    content = tmx(tu(pt_PT="comboio", pt_BR="trem"))
    assert pairs("a.tmx", content, ("pt_BR", "pt_PT")) == [("trem", "comboio")]


def test_inline_codes_go_and_the_text_between_them_stays(pairs):
    source = 'Ta<bpt i="1">&lt;b&gt;</bpt>lo<ept i="1">&lt;/b&gt;</ept>'
    source += "<ph>&lt;br/&gt;</ph><hi>on</hi>"
    target = 'A<!-- note --> <ph>&lt;img alt="<sub>picture</sub>"&gt;</ph>house &amp; all'
    assert pairs("a.tmx", tmx(tu(fi=source, en=target))) == [("Talo on", "A house & all")]


def test_xliff_gives_segments_and_neither_suggestions_nor_locked_text(reading):
    found = reading(
        "a.xlf",
        xliff(
            '<trans-unit><source><g id="1">Hei</g><x ctype="lb"/>taas.</source><target>Hi.</target>'
            "<alt-trans><target>Hay.</target></alt-trans></trans-unit>"
            '<group translate="no"><trans-unit><source>CODE</source></trans-unit></group>'
            '<trans-unit><source>A. B.</source><seg-source><mrk mtype="seg" mid="1">A.</mrk> '
            '<mrk mtype="seg" mid="2">B.</mrk></seg-source>'
            '<target><mrk mtype="seg" mid="2">Bee.</mrk></target></trans-unit>'
            '<trans-unit><source>C.</source><target state="new">C.</target></trans-unit>'
        ),
    )
    expected = [("Hei taas.", "Hi."), ("A.", ""), ("B.", "Bee."), ("C.", "")]
    assert list(found) == [Entry(n, *pair, "a.html") for n, pair in enumerate(expected, start=1)]
    assert found.left_out == {"marked as not to be translated": 1}


def test_xliff_2_may_run_the_other_way(pairs):
    content = (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="fi"><file>'
        '<unit><segment><source><pc id="1">Hi</pc><ph id="2"/>.</source><target>Hei.</target>'
        "</segment><ignorable><source>-</source></ignorable></unit></file></xliff>"
    )
    assert pairs("a.xliff", content) == [("Hei.", "Hi.")]


PO = """msgid ""
msgstr "Language: fi_FI\\n"

msgid "One "
"\\"cat\\""
msgid_plural "Cats"
msgstr[0] "Kissa"
msgstr[1] "Kissoja"

#, fuzzy
msgid "Dog"
msgstr "Kissa"

#~ msgid "Old"
#~ msgstr "Vanha"
"""


def test_po_gives_plurals_and_no_guesses_in_either_direction(pairs):
    expected = [('One "cat"', "Kissa"), ("Cats", "Kissoja"), ("Dog", "")]
    assert pairs("a.po", PO, ("en", "fi")) == expected
    assert pairs("a.po", PO) == [pair[::-1] for pair in expected[:2]]


def test_wmt_xml_brings_every_reference_and_output(reading):
    content = (
        '<dataset><collection><doc id="d"><src lang="fi"><p><seg id="4">Hei.</seg></p></src>'
        '<ref lang="en"><p><seg id="4">Hi.</seg></p></ref>'
        '<ref lang="de"><p><seg id="4">Hallo.</seg></p></ref>'
        '<hyp lang="en" system="x"><p><seg id="4">Hay.</seg></p></hyp></doc></collection></dataset>'
    )
    assert list(reading("a.xml", content)) == [
        Entry(4, "Hei.", "Hi.", "d"),
        Entry(4, "Hei.", "", "d", "Hay.", "x"),
    ]


def test_sgml_is_paired_by_document_and_segment(reading, tmp_path):
    sources = '<srcset>\n<DOC docid="a">\n<seg id=1>X & Y < Z&amp;copy</seg>\n</DOC>\n'
    sources += '<doc docid="b"><seg id="1">Kaksi\nriviä</seg></doc></srcset>'
    (tmp_path / "out.sgm").write_text(
        '<tstset trglang="en"><doc docid="b" sysid="x"><seg id="1">Two</seg></doc></tstset>'
    )
    assert list(reading("src.sgm", sources, translations=tmp_path / "out.sgm")) == [
        Entry(1, "X & Y < Z&copy", "", "a"),
        Entry(1, "Kaksi riviä", "", "b", "Two", "x"),
    ]


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY x SYSTEM "{}">]', 'SYSTEM "{}.dtd"', '[<!ENTITY % p SYSTEM "{}.dtd">%p;]'],
)
def test_xml_never_loads_another_file(pairs, tmp_path, doctype):
    (tmp_path / "other").write_text("private")
    (tmp_path / "other.dtd").write_text('<!ENTITY x "private">')
    head = f"<!DOCTYPE tmx {doctype.format((tmp_path / 'other').as_uri())}>"
    with pytest.raises(InputError, match=r"a\.tmx, line \d") as refusal:
        pairs("a.tmx", tmx(tu(fi="Hei &x;"), head=head))
    assert "private" not in str(refusal.value)


def test_entities_cannot_multiply_without_end(pairs):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(InputError, match="not well-formed XML"):
        pairs("a.tmx", tmx(tu(fi="&e10;"), head=f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>'))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tmx", tmx(tu(de="Ja.", en="Yes.")), "no text in fi, only in de, en"),
        ("a.tmx", tmx(tu(fi="Hei."), tu(fi="A & B")), "line 3: not well-formed XML"),
        ("a.tmx", "", "not well-formed XML"),
        ("a.xml", "<html/>", "begins with <html>"),
        ("a.xlf", xliff("<trans-unit/>", 'source-language="de"'), "translates de to an unnamed"),
        ("a.po", PO.replace("fi_FI", "sv"), "to sv, not fi to en"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nnonsense\n', "line 3: not the syntax"),
        ("a.sgm", '<srcset>\n<seg id="1">A\n<seg id="2">B</seg>', "line 2: this <seg> is not"),
        ("a.sgm", '<refset trglang="en"><seg id="1">A</seg>', "holds only translations"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(pairs, name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(name, content)


REAL = {
    "django-fi.po": ("en-fi", 363, 362, "Time", "Kellonaika"),
    "maxprograms-en-es.tmx": ("en-es", 519, 519, "Wrong XLIFF version", "Versión de XLIFF"),
    "mlqe-ro-en.tsv": ("ro-en", 1000, 1000, '"Common Sense" a devenit', "The Common Sense"),
    "newstest2016-fien-ref.en.sgm": ("fi-en", 3000, 3000, "Tampereella kark", "A 9-year-old"),
    "newstest2016-fien-src.fi.sgm": ("fi-en", 3000, 0, "Tampereella kark", ""),
    "omegat-en-fr.tmx": ("en-fr", 25, 25, "Elephants cannot fly.", "Les éléphants ne"),
    "tatoeba-en-fi.tsv": ("en-fi", 500, 500, "There were no alt", "Vaihtoehtoja"),
    "trados-glossary.xlsx": ("en-de", 31, 31, "practicable", "praktikabel"),
    "trados-studio-en-de.tmx": ("en-de", 31, 31, "The Check Spelling", "Der Befehl"),
    "trados-workbench-utf16-en-de.tmx": ("en-de", 111, 111, "Listening to music", "Musik anhören"),
    "wmt-src-ref.xml": ("en-ha", 1005, 1000, "The first landfall", "Zaizayewar"),
    "xliff12-javapm-en-es.xlf": ("en-es", 98, 90, "About...", "Acerca de..."),
    # One unit, the only one with a target, is a code for a space and nothing else.
    "xliff12-memoq-en-fr.xlf": ("en-fr", 118, 0, "Input List 1", ""),
    # The other 16 units are marked as not to be translated.
    "xliff12-trados-it-en.sdlxliff": ("it-en", 15, 7, "Segmento 1", "Segment 1"),
    "xliff20-maxprograms-en-es.xlf": ("en-es", 519, 519, "Wrong XLIFF version", "Versión de"),
    "xliff20-segmented-en-fr.xlf": ("en-fr", 4, 4, "pc Sentence 4.", "Phrase 4."),
}


@pytest.mark.parametrize("name", REAL)
def test_files_of_other_tools_have_the_right_text_and_count(shared, name):
    langs, count, translated, source, target = REAL[name]
    entries = list(Reading(str(shared / "data/formats" / name), tuple(langs.split("-"))))
    assert (len(entries), sum(bool(entry.target) for entry in entries)) == (count, translated)
    assert any(e.source.startswith(source) and e.target.startswith(target) for e in entries)
