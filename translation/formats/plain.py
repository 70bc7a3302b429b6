"""Files as bytes and as lines of text, gzipped or not. Nothing is held in memory whole."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import chardet

from translation.errors import InputError

MAX_BYTES = 2 * 1024**3  # of a file, packed or unpacked
MAX_LINE = 4 * 1024**2  # characters
BLOCK = 1024**2  # the first one tells the encoding
# What editors and spreadsheets save. Left to choose among every code page there has been, the
# library misreads short Finnish files.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "cp950", "gb18030"),
]
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]{2,}")
_LATIN_WORD = re.compile("[A-Za-z][À-ž]|[À-ž][a-z]")

Stream = IO[bytes] | gzip.GzipFile
NamedLines = tuple[str, list[str]]  # a file's name, for messages, and its lines


@contextmanager
def opened(path: Path) -> Iterator[Stream]:
    with path.open("rb") as file:
        check_size(path.stat().st_size, path)
        if not file.peek().startswith(b"\x1f\x8b"):
            yield file
            return
        try:
            yield gzip.GzipFile(fileobj=file)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is not a complete gzip file: {error}") from error


def unpacked_size(path: Path) -> int:
    """Measure a file unpacked. That is quick, so a huge or cut file is refused before reading."""
    with opened(path) as stream:
        size = stream.seek(MAX_BYTES + 1) if isinstance(stream, gzip.GzipFile) else 0
    return check_size(size or path.stat().st_size, path)


def check_size(size: int, name: Path | str) -> int:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES:,} bytes; split it")
    return size


def lines(path: Path) -> Iterator[str]:
    """Every line of a file, blank ones too, so that two files stay aligned."""
    with opened(path) as stream:
        yield from _lines(stream, str(path))


def read_lines(path: Path | str) -> list[str]:
    return list(lines(Path(path)))


def read_stream(stream: Stream, name: str) -> list[str]:
    return list(_lines(stream, name))


def _lines(stream: Stream, name: str) -> Iterator[str]:
    block = stream.read(BLOCK)
    guess = chardet.detect(
        block, include_encodings=ENCODINGS, no_match_encoding="utf-8", max_bytes=BLOCK + 1
    )
    encoding = (guess["encoding"] or "utf-8").replace("ascii", "utf-8")
    found = _decoded(block, stream, encoding, name)
    return found if encoding.lower().startswith("utf") else _unmixed(found, block, encoding, name)


def _unmixed(found: Iterator[str], block: bytes, code_page: str, name: str) -> Iterator[str]:
    """Refuse a file that is partly UTF-8, since the code page would garble that part."""
    for number, line in enumerate(found, start=1):
        if not line.isascii() and _has_utf8(line.encode(code_page), code_page):
            first = block.decode("utf-8", "replace").partition("\ufffd")[0]
            stray = max(first.count("\n"), first.count("\r")) + 1
            raise InputError(
                f"{name}, line {stray:,}: this is not UTF-8, but there is UTF-8 on line "
                f"{number:,}; save each part as UTF-8 before joining them"
            )
        yield line


def _has_utf8(line: bytes, code_page: str) -> bool:
    """Whether the line is UTF-8, or has a letter that is. Mere chance must not count."""
    whole = _as_utf8(line)
    if "125" not in code_page:  # East Asian pages, whose short words are often valid UTF-8
        return bool(whole) and (len(line) - len(whole) > 5 or bool(_LATIN_WORD.search(whole)))
    letters = "".join(map(_as_utf8, _BEYOND_ASCII.findall(line)))
    return bool(whole or letters.encode(code_page, "ignore"))


def _as_utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return ""


def _decoded(block: bytes, stream: Stream, encoding: str, name: str) -> Iterator[str]:
    """Decode a stream into lines. U+2028, a form feed or a stray return does not end one."""
    decoder = codecs.getincrementaldecoder(encoding)()
    rest, ending, count, size = "", "", 0, 0
    while True:
        size = check_size(size + len(block), name)
        try:
            text = rest + decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            line = count + error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name}, line {line:,}: not readable text; save it as UTF-8"
            ) from error
        ending = ending or ("\r" if "\r" in text and "\n" not in text else "\n")
        *whole, rest = text.replace("\r\n", "\n").split(ending)
        yield from whole
        count += len(whole)
        if len(rest) > MAX_LINE:
            raise InputError(f"{name}, line {count + 1:,}: longer than {MAX_LINE:,} characters")
        if not block:
            break
        block = stream.read(BLOCK)
    if rest:
        yield rest
