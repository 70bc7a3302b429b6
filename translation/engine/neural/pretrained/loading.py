"""Loads and saves transformers' folders, running none of their code and writing no pickle."""

from pathlib import Path
from typing import Any

import torch
import transformers

_INERT: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_library: Any = transformers  # much of which has no types
_library.logging.set_verbosity_error()
_library.logging.disable_progress_bar()


def load_config(folder: Path) -> Any:
    return _library.AutoConfig.from_pretrained(folder, **_INERT)


def load_tokenizer(folder: Path) -> Any:
    return _library.AutoTokenizer.from_pretrained(folder, **_INERT)


def load_model(folder: Path) -> Any:
    model, report = _library.AutoModelForSeq2SeqLM.from_pretrained(
        folder, dtype=torch.float32, weights_only=True, output_loading_info=True, **_INERT
    )
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
    return model


def save(model: Any, tokenizer: Any, folder: Path) -> None:
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
