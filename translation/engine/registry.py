"""The engines that a model folder can belong to, and where each does what all of them do.

The parts are named and not imported, since the web process must load neither Numba nor torch.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from translation.engine.neural.requirements import require_installed
from translation.engine.recipe_names import DECODER_RECIPES, NEURAL_RECIPES, THESIS_RECIPES
from translation.engine.storage.manifest import NEURAL, PHRASE_BASED, read_manifest


@dataclass(frozen=True)
class Engine:
    recipes: Mapping[str, str]  # that an experiment can compare
    compared: Sequence[str]  # by default
    parts: Mapping[str, str]
    require: Callable[[], None] = lambda: None  # raises InputError if it is not installed

    def __getitem__(self, part: str) -> Any:
        self.require()
        return resolve_name(f"translation.{self.parts[part]}")


ENGINES = {
    PHRASE_BASED: Engine(
        DECODER_RECIPES,
        list(THESIS_RECIPES),
        {
            "adapt": "engine.adaptation.adapt:adapt",
            "translator": "engine.model:LocalTranslator",
            "learner": "engine.experiment.phrase_based:Learner",
            "training_text": "engine.adaptation.training_text:of",
            "responder": "moses.protocol:responder",
            "export": "moses.export:export_model",
        },
    ),
    NEURAL: Engine(
        {"B2": "The pretrained model as it came", **NEURAL_RECIPES},
        ["B2", "cautious"],
        {
            "adapt": "engine.neural.adapt:adapt",
            "translator": "engine.neural.translator:NeuralTranslator",
            "learner": "engine.neural.experiment:Learner",
            "training_text": "engine.neural.subwords:KnownWords",
            "responder": "moses.neural_protocol:responder",
            "export": "engine.neural.pretrained.exporting:export_model",
        },
        require_installed,
    ),
}


def engine_of(model: Path) -> Engine:
    return ENGINES[read_manifest(model).engine]
