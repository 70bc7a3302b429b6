"""Applies learnt rules to new drafts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from translation.engine.output import Origin, Output
from translation.engine.post_editing.rewriting import Change, applied, rewrite
from translation.engine.post_editing.rules import (
    Context,
    Edit,
    Rule,
    Spelling,
    beginnings_of,
    occurrences,
)
from translation.engine.post_editing.words import Keys, Words, is_paired, split, stems_of
from translation.engine.storage.json_files import read_json, write_json

FILE_NAME = "post-editing.json"


class Match(NamedTuple):
    start: int
    rule: Rule


class Calibration(NamedTuple):
    coefficients: tuple[float, ...]  # turn a rule's features into its expected gain
    threshold: float  # which that must exceed


class PostEditor:
    def __init__(
        self, rules: Sequence[Rule], calibration: Calibration, names: Collection[str], english: bool
    ) -> None:
        self.rules, self.calibration = rules, calibration
        self._names, self._english = frozenset(names), english
        self._by_old: dict[Keys, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._by_old[rule.edit.old].append(rule)
        self._beginnings = beginnings_of(self._by_old)

    def __len__(self) -> int:
        return len(self.rules)

    def edit(self, source: str, draft: Output) -> Output:
        if not self.rules:
            return draft
        words = split(draft.text).truecased(self._names)
        changes: list[Change] = []
        for start, rule in _balanced(words, _compatible(self.matches(words, stems_of(source)))):
            change = rewrite(words, start, rule, self._english)
            if all(change.end <= other.start or other.end <= change.start for other in changes):
                changes.append(change)
        text, unknown = applied(draft.text, draft.unknown, changes)
        return draft if text == draft.text else Output(text, unknown, Origin.POST_EDITED)

    def applicable(self, source: str, draft: str) -> set[Rule]:
        words = split(draft).truecased(self._names)
        return {match.rule for match in self.matches(words, stems_of(source))}

    def with_only(self, rules: Sequence[Rule]) -> "PostEditor":
        return PostEditor(rules, self.calibration, self._names, self._english)

    def matches(self, draft: Words, stems: Collection[str]) -> list[Match]:
        return [
            Match(start, rule)
            for start, old in occurrences(draft.keys, self._beginnings)
            for rule in self._by_old.get(old, ())
            if rule.context.holds(draft, start, start + len(old), stems)
            and rule.edit.fits(draft, start, stems)
        ]

    def save(self, folder: Path) -> None:
        settings = {"calibration": self.calibration, "english": self._english}
        write_json(
            folder / FILE_NAME, settings | {"rules": self.rules, "names": sorted(self._names)}
        )

    @classmethod
    def load(cls, folder: Path) -> "PostEditor":
        def build(saved: Any) -> PostEditor:
            rules = [
                Rule(Edit(*map(tuple, edit)), Context(*context), Spelling(*spelling), float(gain))
                for edit, context, spelling, gain in saved["rules"]
            ]
            coefficients, threshold = saved["calibration"]
            calibration = Calibration(tuple(coefficients), float(threshold))
            return cls(rules, calibration, saved["names"], saved["english"])

        return read_json(folder / FILE_NAME, build)


def _compatible(matches: Sequence[Match]) -> list[Match]:
    """Choose matches, surest first, skipping any that changes a word that a surer one needs."""
    chosen, changed, needed = [], set[int](), set[int]()
    for match in sorted(matches, key=lambda match: (-match.rule.gain, -len(match.rule.edit.old))):
        start, (edit, context, _, _) = match
        end, pads = start + len(edit.old), edit.pads()
        reach = range(start - bool(pads or context.left), end + bool(pads or context.right))
        if changed.isdisjoint(reach) and needed.isdisjoint(range(start, end)):
            chosen.append(match)
            changed.update(range(start, end))
            needed.update(reach)
    return chosen


def _balanced(draft: Words, matches: Sequence[Match]) -> Sequence[Match]:
    """Drop the matches that change brackets or quotation marks, unless all of a kind change."""

    def marks(keys: Keys) -> list[str]:
        return [key[0] for key in keys if is_paired(key)]

    others: list[Match] = []
    changed: list[str] = []
    for match in matches:
        old = marks(match.rule.edit.old)
        if old == marks(match.rule.edit.new):
            others.append(match)
        else:
            changed += old
    alike = [mark for mark in marks(draft.keys) if mark in changed]
    whole = len(changed) == len(alike) and len(changed) % 2 == 0
    return matches if whole else others
