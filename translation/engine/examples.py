import re
from typing import NamedTuple

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
VOUCHING = 0.5  # the votes of a pair that a curator has imported


class Example(NamedTuple):
    """An in-domain sentence pair to learn from, as ordinary text."""

    source: str
    target: str
    weight: float = 1.0
    document: str = ""
    votes: float = 0.0  # for this very translation, less those against
    draft: str = ""  # what the system to be post-edited makes of the source
    synthetic: bool = False  # a machine wrote one side, so it is never returned or tested on

    @property
    def vouched_for(self) -> bool:
        """Whether more stands behind it than one ordinary volunteer."""
        return self.weight + self.votes >= 1 + VOUCHING


def wording(text: str) -> str:
    """Reduce a sentence to a form that ignores case, spacing and punctuation."""
    return alphanumerics(text) or text


def alphanumerics(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.casefold())
