"""What the post-editing layer gains on output that it has not seen, and what it costs."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.timing import lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.examples import Example
from translation.engine.metrics.bootstrap import interval_of, resampled_scores
from translation.engine.metrics.folds import assign_folds
from translation.engine.metrics.scores import BLEU, TER
from translation.engine.output import Output
from translation.engine.post_editing.editor import PostEditor
from translation.engine.post_editing.learning import learn
from translation.engine.post_editing.validation import validated

SIZES = (50, 200, 1000, 3000, 7000)
_HEADER = (
    *("TER before", "TER", "Difference, 95%", "p"),
    *("BLEU before", "BLEU", "Difference, 95%", "p"),
    *("Changed", "Better", "Worse"),
)


def run(space: Workspace) -> None:
    train, dev, test = (_post_edits(space.data, part) for part in ("train", "dev", "test"))
    rows, checked = [], []
    for size in SIZES:
        # The file is in the order of its reviewers' work, so its beginning is no fair sample.
        sample = sorted(random.Random(0).sample(range(len(train)), size))
        editor = learn([train[i] for i in sample])
        for name, part in (("dev", dev), ("test", test)):
            rows.append((size, len(editor), name, *_effect(part, _edited(editor, part))))
        own = [train[i] for i in sample]
        nine_tenths = learn([example for i, example in enumerate(own) if i % 10])
        for name, kept in (
            ("dev", validated(editor, dev)),
            ("a tenth", validated(nine_tenths, own[::10])),
        ):
            checked.append((size, len(kept), name, *_effect(test, _edited(kept, test))))
    table("Post-editing ro-en", ("Corrections", "Rules", "Part", *_HEADER), rows)
    table("On test, as the site serves it", ("Corrections", "Rules", "Held out", *_HEADER), checked)

    rows = [
        ("ro-en train", *_cross_validated(train)),
        ("fi-en", *_cross_validated(_news(space.data))),
    ]
    table("Post-editing, cross-validated", ("Corpus", *_HEADER), rows)
    times = [_times(examples) for examples in (train[:1500], train, _garbled(space.data))]
    table("Post-editing, CPU time", ("Corrections", "Learning, s", "Update, s", "Edit, ms"), times)


def _examples(*paths: Path) -> list[Example]:
    rows = zip(*map(lines_of, paths), strict=True)
    return [Example(source, target, draft=draft) for source, target, draft in rows]


def _post_edits(data: Path, part: str) -> list[Example]:
    return _examples(*(data / f"ro-en-postedits/{part}.{end}" for end in ("src", "pe", "mt")))


def _news(data: Path) -> list[Example]:
    """Untokenised, and with references that were written without sight of the drafts."""
    paths = (data / f"fi-en/corrections.{end}" for end in ("fi", "en", "other-system.en"))
    pairs = zip(_examples(*paths), lines_of(data / "fi-en/corrections.doc"), strict=True)
    return [example._replace(document=document) for example, document in pairs]


def _garbled(data: Path, count: int = 100_000) -> list[Example]:
    """For timing only: each draft is its target with about a sixth of the words replaced."""
    chance = random.Random(0)
    examples = chance.sample(
        _examples(*(data / f"fi-en/base.{x}" for x in ("fi", "en", "en"))), count
    )
    words = [word for example in examples for word in example.target.split()]

    def garble(text: str) -> str:
        return " ".join(
            chance.choice(words) if chance.random() < 1 / 6 else w for w in text.split()
        )

    return [example._replace(draft=garble(example.target)) for example in examples]


def _edited(editor: PostEditor, examples: Sequence[Example]) -> list[str]:
    return [editor.edit(example.source, Output(example.draft, [])).text for example in examples]


def _cross_validated(examples: Sequence[Example], count: int = 5) -> list[object]:
    folds = assign_folds(examples, count)
    tested: list[Example] = []
    outputs: list[str] = []
    for fold in range(count):
        held_out = [examples[i] for i in np.flatnonzero(folds == fold).tolist()]
        tested += held_out
        outputs += _edited(
            learn([examples[i] for i in np.flatnonzero(folds != fold).tolist()]), held_out
        )
    return _effect(tested, outputs)


def _effect(examples: Sequence[Example], outputs: Sequence[str]) -> list[object]:
    """p is the share of paired resamples in which the layer does not gain."""
    drafts, references = [e.draft for e in examples], [[e.target] for e in examples]
    cells: list[object] = []
    for metric, sign in ((TER, -1), (BLEU, 1)):
        old, new = (metric.statistics(texts, references) for texts in (drafts, outputs))
        differences = resampled_scores(metric, new, 0) - resampled_scores(metric, old, 0)
        cells += [f"{metric.score(rows):.2f}" for rows in (old, new)]
        cells += ["{:+.2f} to {:+.2f}".format(*interval_of(differences))]
        cells += [f"{np.mean(sign * differences <= 0):.3f}"]
        if metric is TER:
            saved = old[:, 0] - new[:, 0]
    changed = sum(draft != output for draft, output in zip(drafts, outputs, strict=True))
    return [*cells, changed, int(np.sum(saved > 0)), int(np.sum(saved < 0))]


def _times(examples: Sequence[Example]) -> list[object]:
    started = time.process_time()
    editor = learn(examples)
    learning = time.process_time() - started
    update = _seconds(lambda: learn(examples, like=editor))
    thousand_edits = _seconds(lambda: _edited(editor, examples[:1000]))
    return [len(examples), *(f"{seconds:.2f}" for seconds in (learning, update, thousand_edits))]


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
