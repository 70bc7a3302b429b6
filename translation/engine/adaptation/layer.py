"""Builds an example index and post-editing rules around a system that is not retrained."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from translation.engine.examples import Example
from translation.engine.memory.hybrid import Hybrid, Memory, Thresholds, save_post_editor
from translation.engine.memory.index import Index
from translation.engine.memory.thresholds import Trial, choose_thresholds
from translation.engine.memory.tokens import keys
from translation.engine.metrics.folds import FOLDS, assign_folds
from translation.engine.output import Output
from translation.engine.post_editing.learning import learn
from translation.engine.post_editing.validation import validated
from translation.engine.settings import Settings
from translation.engine.storage import folders
from translation.engine.storage.manifest import BASELINE, Manifest
from translation.engine.text.normalise import normalise

_LONG_WORD, _TELLING_WORDS = 4, 6
_MOST_FOR_THRESHOLDS = 20_000  # examples


def start(langs: tuple[str, str], out: Path) -> None:
    """Write the baseline of a system that translates elsewhere. It holds nothing but its name."""
    manifest = Manifest(langs, Settings(), stages=[], trained_on={"pairs": 0})
    with folders.new_folder(out) as folder:
        (folder / BASELINE).mkdir()
        manifest.save(folder / BASELINE)
        manifest.save(folder)


def credible(example: Example) -> bool:
    """Tell whether an example is fit to learn from, where there is no lexicon to judge by. A
    correction that shares no long word with the system's output, when both have many, is not."""
    if example.weight <= 0 or example.synthetic:
        return False
    ours, theirs = (
        {word[:_LONG_WORD] for word in keys(text) if len(word) >= _LONG_WORD}
        for text in (example.target, example.draft)
    )
    return (
        example.vouched_for or min(len(ours), len(theirs)) < _TELLING_WORDS or bool(ours & theirs)
    )


def build(
    examples: Sequence[Example],
    lang: str,
    folder: Path,
    like: Path | None,
    held_out: Sequence[Example] | None,
) -> str:
    """Write the layer and describe it. `like` is a model whose thresholds are to be used again."""
    earlier = Hybrid(like) if like else None
    drafted = [example for example in examples if example.draft]
    memory = Memory(Index.of(examples), lang, drafts_stored=True)
    if earlier and earlier.memory:
        thresholds = Thresholds(merge=earlier.memory.thresholds.merge)
    else:
        thresholds = _thresholds(drafted[-_MOST_FOR_THRESHOLDS:], lang)
    replace(memory, thresholds=thresholds).save(folder)
    editor = learn(drafted, earlier.post_editor if earlier else None)
    note = ""
    if held_out is not None:
        note = f", which are those of {len(editor):,} that measured better on held-out sentences"
        editor = validated(editor, held_out)
    save_post_editor(editor, folder)
    return f"It has {len(editor):,} post-editing rules{note}. {thresholds.described()}"


def _thresholds(examples: Sequence[Example], lang: str) -> Thresholds:
    if not examples:
        return Thresholds()
    drafts = {normalise(e.source): Output(normalise(e.draft), []) for e in examples}
    folds = assign_folds(examples, FOLDS)

    def trial(fold: int) -> Trial:
        training, held_out = compress(examples, folds != fold), compress(examples, folds == fold)
        memory = Memory(Index.of(training), lang, drafts_stored=True)
        return Trial(memory, drafts.__getitem__, list(held_out))

    return choose_thresholds(map(trial, range(folds.max() + 1)))
