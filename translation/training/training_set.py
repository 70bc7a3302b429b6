"""The corrections and other text that a version learns from, and the one place where it does."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from translation.engine.adaptation.inputs import Inputs
from translation.engine.examples import Example
from translation.engine.memory.index import prevailing
from translation.models import ModelVersion, System
from translation.projects.curation import digest
from translation.systems import raw_output
from translation.versions import registry

CAUTIOUS, SELF_TRAINING = "cautious", "self-training"
CorrectionId = int | str  # a review's id, or else a table's name and an id, as "suggestion 7"


class Correction(NamedTuple):
    id: CorrectionId
    example: Example
    trusted: bool = False
    made_from: str = ""  # the machine translation that its author started from
    system_id: int | None = None  # of that translation
    author: int | None = None
    at: datetime | None = None  # when it was made, unless it was imported
    afresh: bool = False  # its author was shown no output, so that it could check models


class TrainingSet(NamedTuple):
    """Holds all that a version learns from. `held_out.Split.training_set` fills one."""

    recipe: str
    corrections: list[Correction]
    source_text: Sequence[str]
    synthetic: Sequence[Example] = ()
    references: Mapping[str, Sequence[str]] = {}  # of the held-out sentences
    held_out: Sequence[Example] = ()  # those with drafts, by which a layer's rules are chosen

    def sources(self) -> list[str]:
        return list(dict.fromkeys(each.example.source for each in self.corrections))

    def only(self, ids: set[CorrectionId]) -> "TrainingSet":
        return self._replace(corrections=[each for each in self.corrections if each.id in ids])

    def fingerprint(self) -> str:
        """Sum up the corrections: their wordings, their trust, and which prevails for a sentence.

        Weights are left out, since every review moves someone's reputation a little.
        """
        taught = [(each.id, *each.example[:2], each.trusted) for each in self.corrections]
        served = [example[:2] for example in prevailing(each.example for each in self.corrections)]
        return digest(repr((taught, served)))

    def lacking(self, version: ModelVersion) -> list[CorrectionId]:
        """List the corrections that had passed a check with a version, and are not among these."""
        return list(registry.cleared(version) - {each.id for each in self.corrections})

    def with_drafts(self, system: System) -> "TrainingSet":
        """Add the system's stored raw output to each example, which a layer learns rules from."""
        raw = raw_output.stored(system, [*self.sources(), *self.references])
        held_out = [
            Example(source, target, draft=raw[source])
            for source, targets in self.references.items()
            if source in raw
            for target in targets
        ]
        corrections = [
            each._replace(example=each.example._replace(draft=raw.get(each.example.source, "")))
            for each in self.corrections
        ]
        return self._replace(corrections=corrections, held_out=held_out)

    @contextmanager
    def learn(self, baseline: ModelVersion, **options: Any) -> Iterator[Path]:
        """Adapt a baseline into a new model folder, which is removed again if the block fails.

        Starting from the baseline each time is what lets a withdrawn correction leave no trace.
        The options are `weights_from` and `progress`, as for the engine's `adapt`.
        """
        examples = [*(correction.example for correction in self.corrections), *self.synthetic]
        options.update(recipe=self.recipe, source_text=self.source_text, held_out=self.held_out)
        with registry.new_folder(baseline.system) as folder:
            baseline.system.backend.adapt(baseline.path, examples, folder, **options)
            yield folder

    def record(self, baseline: ModelVersion, folder: Path, **fields: Any) -> ModelVersion:
        """Record the folder that `learn` made as a version, with what it has learned."""
        learned = [correction.id for correction in self.corrections]
        fields.update(recipe=self.recipe, corrections=len(learned), synthetic=len(self.synthetic))
        fields.update(learned=learned, fingerprint=self.fingerprint())
        return registry.record(baseline.system, folder, baseline=baseline, **fields)


def synthetic_of(version: ModelVersion) -> list[Example]:
    examples = Inputs.of_model(version.path).examples if version.synthetic else ()
    return [example for example in examples if example.synthetic]
