"""model.json: what a model folder holds, what it was trained from, and its format version."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from translation.engine.settings import Settings
from translation.engine.storage.checksums import seal, verify
from translation.engine.storage.json_files import read_json
from translation.errors import InputError

FORMAT = 2  # the newest. Only neural models need it, so the others still have format 1
PHRASE_BASED, NEURAL = "phrase-based", "neural"
FILE_NAME = "model.json"
# An adapted model has both. Its baseline is hard-linked from the model that it was adapted from,
# and has that model's own manifest.
BASELINE, DOMAIN = "baseline", "domain"


@dataclass(frozen=True)
class FeatureEntry:
    kind: str
    name: str
    weights: list[float]
    folder: str = ""  # of its table or language model, within the model folder


@dataclass(frozen=True)
class Manifest:
    langs: tuple[str, str]
    settings: Settings
    # One list of features, and for a post-editing model a second that translates its output again.
    stages: list[list[FeatureEntry]]
    trained_on: dict[str, Any] = field(default_factory=dict)
    format: int = 1
    engine: str = PHRASE_BASED

    @property
    def outside(self) -> bool:
        """Whether the system translates elsewhere, so that there is no decoder here."""
        return self.engine == PHRASE_BASED and not self.stages

    def save(self, folder: Path) -> None:
        """The last thing that is written to a folder."""
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
        seal(folder)


def read_manifest(folder: Path) -> Manifest:
    def build(fields: dict[str, Any]) -> Manifest:
        if fields["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"{folder} has model format {fields['format']}, and this version of mtreview "
                f"reads up to format {FORMAT}. Upgrade mtreview."
            )
        stages = [[FeatureEntry(**entry) for entry in stage] for stage in fields["stages"]]
        source, target = fields["langs"]
        rest = fields["trained_on"], fields["format"], fields.get("engine", PHRASE_BASED)
        return Manifest((source, target), Settings(**fields["settings"]), stages, *rest)

    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} is not a model folder: it has no {FILE_NAME}.")
    return read_json(folder / FILE_NAME, build)


def require_decoder(folder: Path) -> Manifest:
    """For whoever is about to run kernels on the model, so its files are verified too."""
    if (manifest := read_manifest(folder)).outside:
        raise InputError(f"{folder} has no decoder: it only corrects another system's output.")
    if manifest.engine != PHRASE_BASED:
        raise InputError(
            f"{folder} is a {manifest.engine} model, and this takes a phrase-based one."
        )
    verify(folder)
    return manifest
