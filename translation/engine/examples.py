from typing import NamedTuple


class Example(NamedTuple):
    """An in-domain sentence pair to learn from, as ordinary text."""

    source: str
    target: str
    weight: float = 1.0
    document: str = ""
