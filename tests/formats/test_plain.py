import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translation.errors import InputError
from translation.formats import plain

LINES = ["Älä jätä öljylamppua yöksi päälle.", "", "”Se maksaa 5 €”, myyjä sanoi – ja hymyili."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last_newline", [True, False])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline, last_newline):
    (tmp_path / "f").write_bytes((newline.join(LINES) + newline * last_newline).encode(encoding))
    assert plain.read_lines(tmp_path / "f") == LINES


def test_only_a_line_feed_ends_a_line_in_a_file_that_has_one():
    data = "a\rb\u2028c\x0bd\x85e\nf\n".encode()
    assert plain.read_stream(io.BytesIO(data), "f") == ["a\rb\u2028c\x0bd\x85e", "f"]


@pytest.mark.parametrize("block", range(60, 66))
def test_a_block_may_end_inside_a_letter_or_a_line_ending(monkeypatch, block):
    monkeypatch.setattr(plain, "BLOCK", block)
    assert plain.read_stream(io.BytesIO("\r\n".join(LINES * 30).encode()), "f") == LINES * 30


def test_a_stray_byte_far_into_a_file_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(plain, "BLOCK", 100)
    with pytest.raises(InputError, match="line 51: not readable text"):
        plain.read_stream(io.BytesIO(f"{LINES[0]}\n".encode() * 50 + b"Caf\xe9 on."), "f")


@given(st.text(st.characters(codec="utf-8", categories=["L", "M", "N", "P", "S"]), min_size=1))
def test_valid_utf8_is_never_taken_for_something_else(line):
    assert plain.read_stream(io.BytesIO(line.encode()), "f") == [line]


def test_gzip_is_unpacked_and_a_cut_one_is_refused(tmp_path):
    packed = gzip.compress("\n".join(LINES).encode())
    (tmp_path / "f.gz").write_bytes(packed)
    assert plain.read_lines(tmp_path / "f.gz") == LINES
    (tmp_path / "f.gz").write_bytes(packed[:-12])
    with pytest.raises(InputError, match=r"f\.gz is not a complete gzip file"):
        plain.read_lines(tmp_path / "f.gz")


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("cp1250", ["Jutro będzie padał silny deszcz.", "Weź ze sobą parasol, proszę."]),
        ("cp1250", ["Zítra bude silně pršet.", "Vezmi si s sebou deštník."]),
        ("cp1250", ["Holnap erős eső lesz.", "Vigyél magaddal esernyőt, és öltözz melegen."]),
        ("cp1251", ["Завтра будет сильный дождь.", "Возьми с собой зонт."]),
        ("cp1252", ["Á morgun verður mikil rigning.", "Taktu regnhlíf með þér."]),
        ("cp1252", ["Amanhã vai chover muito.", "Não te esqueças do guarda-chuva."]),
        ("cp1254", ["Yarın şiddetli yağmur yağacak.", "Şemsiyeni yanına almayı unutma."]),
        ("cp1257", ["Rīt būs stiprs lietus.", "Paņem līdzi lietussargu, lūdzu."]),
        ("cp874", ["พรุ่งนี้ฝนจะตกหนัก", "อย่าลืมนำร่มไปด้วย"]),
        ("cp950", ["明天會下大雨，請記得帶雨傘。", "我們今天在家裡吃飯。"]),
    ],
)
def test_other_windows_code_pages_are_read(encoding, lines):
    assert plain.read_stream(io.BytesIO("\n".join(lines).encode(encoding)), "f") == lines


@pytest.mark.parametrize("data", [bytes(range(256)), "\n".join(LINES).encode() + b"\xc3"])
def test_what_cannot_be_decoded_is_refused_and_not_garbled(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        plain.read_stream(io.BytesIO(data), "f")


@pytest.mark.parametrize(("name", "pack"), [("f", bytes), ("f.gz", gzip.compress)])
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(plain, "MAX_BYTES", 1000)
    (tmp_path / name).write_bytes(pack(b"a" * 1001))
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        plain.read_lines(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("Hyvää päivää.\n".encode() * 30 + "Hyvää yötä.".encode("cp1252"), "line 31: "),
        ("Hyvää yötä.\n".encode("cp1252") * 30 + "Yksi pää.".encode(), "UTF-8 on line 31;"),
        ("Hyvää yötä.\n".encode("cp1252") * 30 + "Да.".encode(), "UTF-8 on line 31;"),
        (("Hyvää päivää.\t".encode() + "Grüß dich.\n".encode("cp1252")) * 30, "line 1: "),
        ("Завтра будет дождь.\n".encode("cp1251") * 30 + "Зонт.".encode(), "UTF-8 on line 31;"),
        ("明天会下大雨。\n".encode("gb18030") * 30 + "请带上雨伞。".encode(), "line 31"),
    ],
    ids=["last line", "first lines", "another script", "a column", "Cyrillic", "Chinese"],
)
@pytest.mark.parametrize("block", [200, plain.BLOCK])
def test_a_file_that_mixes_utf8_with_a_code_page_is_refused(monkeypatch, content, fault, block):
    monkeypatch.setattr(plain, "BLOCK", block)
    with pytest.raises(InputError, match=fault):
        plain.read_stream(io.BytesIO(content), "f")


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        (["„Viele Grüße und einen Gruß“, sagte sie.", "Schön wär’s."], "cp1252"),
        (["明天会下大雨，请带上雨伞。", "我们今天在家里吃饭。", "联通", "路"], "gb18030"),
    ],
)
def test_bytes_that_are_utf8_by_chance_are_read_in_their_code_page(lines, encoding):
    assert plain.read_stream(io.BytesIO("\n".join(lines).encode(encoding)), "f") == lines
