"""What a rule is, and where in a draft it applies."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from translation.engine.post_editing.words import SENTENCE_ENDS, Keys, Words

LONGEST = 4  # words on either side of an edit


class Edit(NamedTuple):
    """Words and their replacement. An insertion includes a neighbour, so `old` is never empty."""

    old: Keys
    new: Keys
    copied: Keys = ()  # the stems of new names that came from the source, which must have them

    def pads(self) -> bool:
        """Whether it only adds, removes or moves words."""
        return set(self.old) <= set(self.new) or set(self.new) <= set(self.old)

    def fits(self, draft: Words, start: int, stems: Collection[str]) -> bool:
        """Whether `old`, which stands at `start`, is still in want of this edit."""
        old, new, copied = self
        if copied and not all(name in stems for name in copied):
            return False
        joins_sentences = old[-1] in SENTENCE_ENDS and SENTENCE_ENDS.isdisjoint(new[-1:])
        if joins_sentences and start + len(old) in draft.openers:
            return False
        if not new:
            return len(old) < len(draft.keys)
        if new[0] != old[0] and new[0] == draft.key(start - 1):
            return False
        if new[-1] != old[-1] and new[-1] == draft.key(start + len(old)):
            return False
        return not any(
            draft.keys[first : first + len(new)] == new
            for first in range(max(0, start + len(old) - len(new)), start + 1)
        )


class Context(NamedTuple):
    """What must stand around an edit, or in its source. An empty field asks for nothing."""

    left: str = ""
    right: str = ""
    trigger: str = ""  # the stem of a source word

    def holds(self, draft: Words, start: int, end: int, stems: Collection[str]) -> bool:
        left, right, trigger = self
        return (
            (not trigger or trigger in stems)
            and (not left or left == draft.key(start - 1))
            and (not right or right == draft.key(end))
        )


ANYWHERE = Context()


class Spelling(NamedTuple):
    """How people wrote an edit's new words, with zeros for digits, and the space around them."""

    text: str
    before: str
    after: str


class Rule(NamedTuple):
    edit: Edit
    context: Context
    spelling: Spelling
    gain: float  # the share of its changes expected to help, less the share expected to harm


def occurrences(keys: Keys, beginnings: Collection[Keys]) -> Iterator[tuple[int, Keys]]:
    """Yield the start and words of each run of `keys` that is among `beginnings`."""
    for start in range(len(keys)):
        end = start + 1
        while end <= len(keys) and (run := keys[start:end]) in beginnings:
            yield start, run
            end += 1


def beginnings_of(runs: Collection[Keys]) -> set[Keys]:
    return {run[:end] for run in runs for end in range(1, len(run) + 1)}
