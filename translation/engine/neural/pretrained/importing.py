"""Makes a model folder from a pretrained model."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from translation.engine.neural import subwords
from translation.engine.neural.baseline import MODULES, NETWORK, PRETRAINED, Baseline
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.network import weights
from translation.engine.neural.network.int8 import Matrix
from translation.engine.neural.pretrained.families import FAMILIES, Layout
from translation.engine.neural.pretrained.hub import Download
from translation.engine.neural.pretrained.languages import Markers
from translation.engine.neural.pretrained.loading import (
    load_config,
    load_model,
    load_tokenizer,
    save,
)
from translation.engine.settings import Settings
from translation.engine.storage import folders
from translation.engine.storage.json_files import write_json
from translation.engine.storage.manifest import BASELINE, FORMAT, NEURAL, Manifest
from translation.errors import InputError


def import_model(
    name: str, langs: tuple[str, str], out: Path, progress: Callable[[str], None]
) -> None:
    """Write the model of this name on the Hub, or in this folder, to `out`."""
    with folders.new_folder(out) as folder:
        download = Download(name, progress)
        with _reading(name):
            config, tokenizer = _describe(download.folder)
            family, card = FAMILIES[config.model_type], download.card()
        markers = family.markers(config, tokenizer, langs, card.languages)
        download.fetch_weights()
        progress("Converting the weights")
        with _reading(name):
            model = load_model(download.folder)
        baseline = folder / BASELINE
        save(model, tokenizer, baseline / PRETRAINED)
        with torch.no_grad():
            _save_network(model, family.layout(model), baseline)
        subwords.save(*_sides(model, tokenizer, markers), baseline)
        progress("Measuring the model's states")
        KeySpace.measure(Baseline(baseline)).save(baseline)
        facts = {"pretrained": download.name, "revision": download.revision or _digest(baseline)}
        facts |= {"licence": card.licence, "weights": model.num_parameters()}
        manifest = Manifest(langs, Settings(), [], facts, FORMAT, NEURAL)
        manifest.save(baseline)
        manifest.save(folder)


def _digest(baseline: Path) -> str:
    """Name a model that came from a folder by its weights, as the Hub would by a commit."""
    with min((baseline / PRETRAINED).glob("*.safetensors")).open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def _describe(folder: Path) -> tuple[Any, Any]:
    if not (folder / "config.json").is_file():
        raise ValueError("it has no config.json")
    said = json.loads((folder / "config.json").read_bytes())
    if (kind := said.get("model_type")) not in FAMILIES:
        raise ValueError(f"its type is {kind}, and not Marian (OPUS-MT), M2M-100, NLLB or T5")
    return load_config(folder), load_tokenizer(folder)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each reader of a damaged file has its own
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"{name} cannot be read as a translation model: {cause}.") from error


def _save_network(model: Any, layout: Layout, folder: Path) -> None:
    arrays = {name: tensor.numpy() for name, tensor in layout.tensors.items()}
    rounded: dict[int, Matrix] = {}  # by the address of the weights, which may be tied
    for ours, theirs in layout.modules.items():
        module = model.get_submodule(theirs)
        own = module.weight.detach().numpy()
        if not np.isfinite(own).all():
            raise InputError(f"The model is damaged: {theirs} holds values that are no numbers.")
        if own.ndim == 1:
            arrays[f"{ours}.gain"] = own
        else:
            if (address := module.weight.data_ptr()) not in rounded:
                rounded[address] = Matrix.of(own)
            arrays |= weights.arrays_of(ours, rounded[address])
        if getattr(module, "bias", None) is not None:
            arrays[f"{ours}.bias"] = module.bias.detach().numpy()
    weights.save(arrays, folder)
    write_json(folder / NETWORK, asdict(layout.architecture))
    write_json(folder / MODULES, layout.modules)


def _sides(model: Any, tokenizer: Any, markers: Markers) -> tuple[subwords.Side, subwords.Side]:
    source = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    target = tokenizer.target_encoder if getattr(tokenizer, "separate_vocabs", False) else source
    control = {*tokenizer.all_special_tokens, *getattr(tokenizer, "lang_token_to_id", ())}
    control |= set(getattr(tokenizer, "supported_language_codes", ()))
    control |= {token.content for token in tokenizer.added_tokens_decoder.values() if token.special}

    def pieces(vocabulary: dict[str, int], layer: Any) -> list[str]:
        by_id = {number: piece for piece, number in vocabulary.items() if piece not in control}
        return [by_id.get(number, "") for number in range(len(layer.weight))]

    names, end, unknown = tokenizer.vocab_files_names, tokenizer.eos_token, tokenizer.unk_token
    shared = "tokenizer.json" if tokenizer.is_fast else names.get("spm_file")
    files = [f"{PRETRAINED}/{names.get(f'{side}_spm', shared)}" for side in ("source", "target")]
    return (
        subwords.Side(
            files[0],
            pieces(source, model.get_encoder().embed_tokens),
            [source[token] for token in markers.before],
            [source[token] for token in (end, *markers.after)],
            source[unknown],
        ),
        subwords.Side(
            files[1],
            pieces(target, model.lm_head),
            [model.config.decoder_start_token_id, *(target[token] for token in markers.forced)],
            [target[end]],
            target[unknown],
        ),
    )
