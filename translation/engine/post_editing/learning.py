"""Learns a post-editor from examples that have both a system's output and its correction."""

from collections import defaultdict
from collections.abc import Sequence

from translation.engine.examples import Example, wording
from translation.engine.metrics.folds import FOLDS, assign_folds
from translation.engine.post_editing.calibration import UNTRIED, calibrate, expected_gain
from translation.engine.post_editing.editor import Calibration, PostEditor
from translation.engine.post_editing.evidence import Candidate, gather
from translation.engine.post_editing.extraction import Correction
from translation.engine.post_editing.features import Judge
from translation.engine.post_editing.rules import Rule
from translation.engine.post_editing.words import masked, names_in, split, stems_of

LONGEST_EXAMPLE = 2000  # characters


def learn(examples: Sequence[Example], like: PostEditor | None = None) -> PostEditor:
    """Learn the rules. The calibration is that of `like`, or else fitted by cross-validation."""
    # Sources that differ only in their numbers are one sentence.
    usable = [e._replace(source=masked(e.source)) for e in examples if _is_usable(e)]
    corrections, names = _corrections(usable)
    candidates = gather(corrections)
    if like is not None:
        calibration = like.calibration
    elif candidates:
        calibration = calibrate(corrections, candidates, assign_folds(usable, FOLDS).tolist())
    else:
        calibration = UNTRIED
    rules = _rules(corrections, candidates, calibration)
    used = {key.lower() for rule in rules for key in (*rule.edit.old, *rule.context)}
    needed = [name for name in names if name.lower() in used]
    return PostEditor(rules, calibration, needed, _is_english(corrections))


def _is_usable(example: Example) -> bool:
    texts = example.draft, example.target
    return (
        not example.synthetic
        and example.weight > 0
        and example.votes >= 0
        and all(text.strip() and len(text) <= LONGEST_EXAMPLE for text in texts)
    )


def _corrections(examples: Sequence[Example]) -> tuple[list[Correction], frozenset[str]]:
    """Tokenise and weigh the examples, and find their names. Nobody counts for more than one
    ordinary reviewer, and the corrections of one sentence share the weight of the heaviest."""
    pairs = [(split(example.draft), split(example.target)) for example in examples]
    copied = (
        target.keys[i]
        for example, (_, target) in zip(examples, pairs, strict=True)
        for i in target.openers
        if len(target.keys[i]) > 3 and target.keys[i] in example.source
    )
    names = names_in((words for pair in pairs for words in pair), copied)
    sentences = [wording(example.source) for example in examples]
    weights = defaultdict(list)
    for sentence, example in zip(sentences, examples, strict=True):
        weights[sentence].append(example.weight)
    scale = {sentence: min(1, max(own)) ** 2 / sum(own) for sentence, own in weights.items()}
    return [
        Correction(
            stems_of(example.source),
            draft.truecased(names),
            target.truecased(names),
            example.weight * scale[sentence],
        )
        for example, sentence, (draft, target) in zip(examples, sentences, pairs, strict=True)
    ], names


def _rules(
    corrections: Sequence[Correction], candidates: Sequence[Candidate], calibration: Calibration
) -> list[Rule]:
    judge = Judge(corrections, [correction.weight for correction in corrections])
    return [
        rule._replace(gain=gain)
        for rule, features in judge.rules(candidates)
        if (gain := expected_gain(features, calibration)) is not None
    ]


def _is_english(corrections: Sequence[Correction]) -> bool:
    """Tell whether the corrections are English, the only language where "a" and "an" alternate."""
    texts = [correction.target.keys for correction in corrections]
    return sum(keys.count("the") for keys in texts) > sum(map(len, texts)) / 200
