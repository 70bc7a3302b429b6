"""Plain text with one sentence a line, gzipped or not."""

import gzip
import zlib
from pathlib import Path
from typing import IO

import charset_normalizer

from translation.engine.errors import InputError

MAX_BYTES = 2 * 1024**3
# What editors and spreadsheets save. Left to choose among all code pages, the library takes
# Finnish for a Baltic language.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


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
    decoded = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise InputError(f"{name} is not plain text in a known encoding; save it as UTF-8")
    return split_lines(str(decoded))


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, never break at U+2028, a form feed or a stray carriage return."""
    lines = text.replace("\r\n", "\n").split("\n") if "\n" in text else text.split("\r")
    if not lines[-1]:
        lines.pop()
    return lines
