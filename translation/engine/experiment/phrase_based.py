"""The phrase-based engine's side of an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from translation.engine.adaptation.adapt import open_baseline
from translation.engine.adaptation.components import AdaptationData, usable_examples
from translation.engine.adaptation.jackknife import tuned
from translation.engine.adaptation.recipes import BUILDERS, TUNED, data_for
from translation.engine.examples import Example
from translation.engine.experiment.parts import Trial
from translation.engine.kernels.arrays import Flags
from translation.engine.model import Cascade
from translation.engine.training.train import silent


class Learner:
    def __init__(self, model: Path, examples: Sequence[Example], tune: bool) -> None:
        baseline, self._tune = open_baseline(model), tune
        self.examples = usable_examples(baseline, examples)
        self.origin = (
            f"The baseline was trained on {baseline.manifest.trained_on['pairs']:,} pairs."
        )
        self._data = AdaptationData(baseline, self.examples)

    def trial(self, chosen: Flags, sources: Sequence[str]) -> Trial:
        # Self-training reads the very sentences that are to be translated, but no reference.
        data = replace(self._data.keeping(chosen), source_text=sources)

        def translate(recipe: str) -> list[str]:
            if self._tune or recipe in TUNED:
                stages = tuned(BUILDERS[recipe], data, silent).stages
            else:
                stages = BUILDERS[recipe](data)
            pipeline, decode = data_for(recipe, data).pipeline, Cascade(stages).decode
            return [pipeline.translate(source, decode).text for source in sources]

        return translate
