"""Plain text with one sentence a line, gzipped or not."""

import gzip
import zlib
from pathlib import Path
from typing import IO

import chardet

from translation.engine.errors import InputError

MAX_BYTES = 2 * 1024**3
# What editors and spreadsheets save. Left to choose among every code page there has been, the
# library misreads short Finnish files. It is chardet because charset-normalizer takes valid UTF-8
# that is rich in symbols for a code page.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
]
MIN_CONFIDENCE = 0.05  # lower than this is typical of UTF-8 with a damaged byte

NamedLines = tuple[str, list[str]]  # a file's name, for messages, and its lines


def read_lines(path: Path | str) -> list[str]:
    """Every line of a file, blank ones too, so that two files stay aligned."""
    path = Path(path)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return read_stream(stream, str(path))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a complete gzip file: {error}") from error


def read_stream(stream: IO[bytes] | gzip.GzipFile, name: str) -> list[str]:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES:,} bytes of text; split it")
    guess = chardet.detect(
        data, include_encodings=ENCODINGS, no_match_encoding=None, max_bytes=len(data) + 1
    )
    encoding = guess["encoding"] if guess["confidence"] >= MIN_CONFIDENCE else None
    try:
        return split_lines(data.decode(encoding or "utf-8"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line:,}: not readable text; save it as UTF-8") from error


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, never break at U+2028, a form feed or a stray carriage return."""
    lines = text.replace("\r\n", "\n").split("\n") if "\n" in text else text.split("\r")
    if not lines[-1]:
        lines.pop()
    return lines
