"""Keeps the rules that measure better on sentences which they were not learnt from."""

from collections.abc import Sequence

import regex
import scipy  # loads the slow scipy.stats only on first use
from rapidfuzz.distance import Levenshtein

from translation.engine.examples import Example
from translation.engine.output import Output
from translation.engine.post_editing.editor import PostEditor
from translation.engine.post_editing.rules import Rule

SIGNIFICANCE = 0.05
MARGIN = 3  # a rule on its own must mend this many sentences, and as many for each that it spoils
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+|\S")


def validated(editor: PostEditor, held_out: Sequence[Example]) -> PostEditor:
    """Keep all the rules if they clearly help together, or else those that help alone."""
    better, worse = _outcomes(editor, held_out)
    if better and scipy.stats.binom.cdf(worse, better + worse, 0.5) < SIGNIFICANCE:  # sign test
        return editor
    applying: dict[Rule, list[Example]] = {}
    for example in held_out:
        for rule in editor.applicable(example.source, example.draft):
            applying.setdefault(rule, []).append(example)

    def helps(rule: Rule) -> bool:
        mended, spoilt = _outcomes(editor.with_only([rule]), applying[rule])
        return mended >= MARGIN * (1 + spoilt)

    return editor.with_only([rule for rule in editor.rules if rule in applying and helps(rule)])


def gain(editor: PostEditor, example: Example) -> int:
    """How many fewer word edits the draft needs once the rules have been applied."""
    edited = editor.edit(example.source, Output(example.draft, [])).text
    if edited == example.draft:
        return 0
    before, after, target = map(_TOKEN.findall, (example.draft, edited, example.target))
    return Levenshtein.distance(before, target) - Levenshtein.distance(after, target)


def _outcomes(editor: PostEditor, examples: Sequence[Example]) -> tuple[int, int]:
    """Count the sentences that get better and that get worse, each over all its references."""
    gains: dict[str, int] = {}
    for example in examples:
        gains[example.source] = gains.get(example.source, 0) + gain(editor, example)
    return sum(each > 0 for each in gains.values()), sum(each < 0 for each in gains.values())
