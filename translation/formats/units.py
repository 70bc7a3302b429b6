"""What every reader yields: text as the file has it, with the line where it stands."""

from pathlib import Path
from typing import NamedTuple

from translation.errors import InputError

Langs = tuple[str, str]


class Unit(NamedTuple):
    line: int
    source: str = ""
    target: str = ""
    document: str = ""
    position: int = 0  # 0 if the file does not say
    output: str = ""  # of a machine
    system: str = ""  # that machine's name
    left_out: str = ""  # why it is not to be read, in words that follow "left out 3"
    synthetic: bool = False  # a machine wrote the source or the target


def fault(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path}, line {line:,}: {message}")


def position_of(text: str | None) -> int:
    """Read a position. Anything but a number that the database can hold gives 0."""
    text = (text or "").strip()
    return int(text) if text.isdecimal() and len(text) < 10 else 0
