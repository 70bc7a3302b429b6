"""The neural engine's side of an experiment."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

from translation.engine.examples import Example
from translation.engine.experiment.parts import Trial
from translation.engine.kernels.arrays import Flags
from translation.engine.neural.adapt import adapt, untouched
from translation.engine.neural.translator import NeuralTranslator
from translation.engine.recipe_names import NEURAL_RECIPES
from translation.engine.storage.manifest import read_manifest
from translation.engine.text.normalise import normalise
from translation.errors import InputError


class Learner:
    def __init__(self, model: Path, examples: Sequence[Example], tune: bool) -> None:
        if tune:
            raise InputError("A neural model has no weights for --tune to fit.")
        self.examples = [each for each in examples if all(map(normalise, each[:2]))]
        self.origin = f"The baseline is {read_manifest(model).trained_on['pretrained']}."
        # What the model has been adapted on would leak into every fold.
        self._scratch = TemporaryDirectory(prefix="mtreview-")
        self._baseline = Path(self._scratch.name, "baseline")
        untouched(model, self._baseline)

    def trial(self, chosen: Flags, sources: Sequence[str]) -> Trial:
        def translate(recipe: str) -> list[str]:
            with TemporaryDirectory(dir=self._scratch.name) as scratch:
                model = Path(scratch, "model") if recipe in NEURAL_RECIPES else self._baseline
                if model != self._baseline:
                    examples = list(compress(self.examples, chosen))
                    adapt(self._baseline, examples, model, recipe=recipe)
                return [output.text for output in NeuralTranslator(model).drafts(sources)]

        return translate
