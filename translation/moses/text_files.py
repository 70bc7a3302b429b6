"""Moses's model files as lines of text, gzipped if their names say so."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from translation.errors import InputError

MAX_LINE = 100_000  # characters


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise at_line(path, number, f"is longer than {MAX_LINE:,} characters")
                if not line.isspace():
                    yield number, line
    except (UnicodeDecodeError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(
            f"{path} is not UTF-8 text, or is cut short ({error}). Binary models cannot be "
            "read: name the text file that it was made from."
        ) from error


def at_line(path: Path, number: int, problem: str) -> InputError:
    return InputError(f"Line {number} of {path} {problem}.")


def create(path: Path) -> IO[str]:
    return gzip.open(path, "wt", encoding="utf-8", newline="\n", compresslevel=1)
