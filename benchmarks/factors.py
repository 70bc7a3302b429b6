"""What each of ATLAS's two factors adds to the default recipe, on the sets that choose defaults."""

from dataclasses import replace

import numpy as np

from benchmarks.timing import table
from benchmarks.workspace import Workspace
from translation.engine.adaptation.adapt import open_baseline
from translation.engine.adaptation.components import AdaptationData, usable_examples
from translation.engine.adaptation.jackknife import tuned
from translation.engine.adaptation.recipes import BUILDERS
from translation.engine.examples import Example
from translation.engine.metrics.bootstrap import compare
from translation.engine.metrics.scores import score
from translation.engine.model import Cascade, Stages
from translation.engine.phrases.table import PhraseTable
from translation.engine.training.train import silent
from translation.formats.corpus import read_corpus


def _without_domain_feature(data: AdaptationData) -> Stages:
    ((*others, overlay),) = BUILDERS["auto"](data)
    assert isinstance(overlay.part, PhraseTable)
    part = replace(overlay.part, scores=np.ascontiguousarray(overlay.part.scores[:, :-2]))
    return [[*others, replace(overlay, weights=overlay.weights[:-2], part=part)]]


_RECIPES = {
    "No factor": _without_domain_feature,
    "Domain feature": BUILDERS["auto"],
    "And word classes": BUILDERS["factored"],
}


def run(space: Workspace) -> None:
    def pairs(name: str) -> list[tuple[str, str]]:
        return read_corpus([str(space.data / name)], (name[:2], "en"))

    tasks = {"fi-en/dev": (pairs("fi-en/corrections"), pairs("fi-en/dev"))}
    for name in ("de-en/support", "de-en/software"):
        cut = len(own := pairs(name)) * 4 // 5
        tasks[name] = own[:cut], own[cut:]
    rows, references = [], []
    pooled: list[list[str]] = [[] for _ in _RECIPES]
    for name, (training, test) in tasks.items():
        baseline = open_baseline(space.model("auto", langs=name[:5]))
        examples = usable_examples(baseline, [Example(*pair) for pair in training])
        data, targets, row = AdaptationData(baseline, examples), [[t] for _, t in test], [name]
        for recipe, everything in zip(_RECIPES.values(), pooled, strict=True):
            decode = Cascade(tuned(recipe, data, silent).stages).decode
            outputs = [data.pipeline.translate(source, decode).text for source, _ in test]
            row.append("{:.2f} / {:.2f}".format(*score(outputs, targets)))
            everything += outputs
        rows.append(row)
        references += targets
    steps = [compare(*pooled[i : i + 2], references).values() for i in (0, 1)]
    gains = [
        " / ".join("{:+.2f} to {:+.2f}".format(*own.interval) for own in step) for step in steps
    ]
    table("Factors: BLEU / chrF", ("Set", *_RECIPES), [*rows, ["Gain on all three", "", *gains]])
