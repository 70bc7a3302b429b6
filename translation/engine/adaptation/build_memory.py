"""Builds the translation memory that is consulted before an adapted decoder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from translation.engine.adaptation.baseline import Baseline
from translation.engine.adaptation.jackknife import Fold
from translation.engine.examples import Example
from translation.engine.memory.hybrid import Hybrid, Memory, Thresholds
from translation.engine.memory.index import Index
from translation.engine.memory.links import lin_ebmt_of
from translation.engine.memory.thresholds import Trial, choose_thresholds
from translation.engine.model import Cascade


def memory_of(baseline: Baseline, examples: Sequence[Example], thresholds: Thresholds) -> Memory:
    """Index the examples. Lin-EBMT needs its own alignment, so it is built only if it is used."""
    index = Index.of(example._replace(draft="") for example in examples)
    lin_ebmt = None if thresholds.lin_ebmt is None else lin_ebmt_of(index, baseline)
    return Memory(index, baseline.manifest.langs[1], False, thresholds, lin_ebmt)


def tuned_memory(baseline: Baseline, examples: Sequence[Example], folds: Sequence[Fold]) -> Memory:
    memory = memory_of(baseline, examples, Thresholds())
    if not folds:
        return memory
    whole = lin_ebmt_of(memory.index, baseline)

    def trial(fold: Fold) -> Trial:
        own = whole.without(example.source for example in fold.held_out)
        decoder = partial(fold.training.pipeline.translate, decode=Cascade(fold.stages).decode)
        return Trial(replace(memory, index=own.index, lin_ebmt=own), decoder, fold.held_out)

    return replace(memory, lin_ebmt=whole, thresholds=choose_thresholds(map(trial, folds)))


def thresholds_of(model: Path) -> Thresholds:
    memory = Hybrid(model).memory
    return memory.thresholds if memory else Thresholds()
