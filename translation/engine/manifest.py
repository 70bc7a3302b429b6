"""model.json: what a model folder holds, what it was trained from, and its format version."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from translation.engine.errors import InputError

FORMAT = 1
FILE_NAME = "model.json"
# An adapted model has both. Its baseline is hard-linked from the model that it was adapted from.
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
    settings: dict[str, Any]  # of the baseline's training
    features: list[FeatureEntry]
    trained_on: dict[str, Any] = field(default_factory=dict)
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE_NAME
    if not path.is_file():
        raise InputError(f"{folder} is not a model folder: it has no {FILE_NAME}.")
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != FORMAT:
            raise InputError(
                f"{folder} has model format {fields['format']}, and this version of mtreview "
                f"reads format {FORMAT}. Upgrade mtreview."
            )
        fields["features"] = [FeatureEntry(**entry) for entry in fields["features"]]
        return Manifest(**fields | {"langs": tuple(fields["langs"])})
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Restore or retrain the model.") from error
