"""The JSON files of a model folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from translation.errors import DamagedModel

Value = TypeVar("Value")


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def read_json(path: Path, build: Callable[[Any], Value]) -> Value:
    try:
        return build(json.loads(path.read_bytes()))
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise damaged(path) from error


def damaged(path: Path) -> DamagedModel:
    return DamagedModel(f"{path} is missing or damaged. Restore or retrain the model.")
