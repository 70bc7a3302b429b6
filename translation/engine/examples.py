from typing import NamedTuple


class Example(NamedTuple):
    """An in-domain sentence pair to learn from, as ordinary text."""

    source: str
    target: str
    weight: float = 1.0
    document: str = ""


def wording(text: str) -> str:
    """The same for sentences that differ only in case, spacing or punctuation."""
    return "".join(filter(str.isalnum, text.casefold())) or text
