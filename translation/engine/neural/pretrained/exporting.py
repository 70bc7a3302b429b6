"""Writes a neural model as a folder that transformers loads."""

from collections.abc import Callable
from pathlib import Path

import torch

from translation.engine.neural.baseline import MODULES, PRETRAINED, open_baseline
from translation.engine.neural.model import ADAPTER
from translation.engine.neural.network import weights
from translation.engine.neural.network.torch_device import low_rank
from translation.engine.neural.pretrained.loading import load_model, load_tokenizer, save
from translation.engine.storage import folders
from translation.engine.storage.checksums import verify
from translation.engine.storage.json_files import read_json
from translation.engine.storage.manifest import BASELINE, read_manifest


def export_model(folder: Path, out: Path, progress: Callable[[str], None]) -> None:
    """Add the adapter to the pretrained weights. The neighbours have no place in that format."""
    verify(folder)
    manifest, pretrained = read_manifest(folder), folder / BASELINE / PRETRAINED
    with folders.new_folder(out) as scratch, torch.no_grad():
        model, tokenizer = load_model(pretrained), load_tokenizer(pretrained)
        adapter = weights.load(folder / ADAPTER) if (folder / ADAPTER).exists() else {}
        modules = read_json(folder / BASELINE / MODULES, dict)
        for name, (down, up) in low_rank(adapter, "cpu").items():
            model.get_submodule(modules[name]).weight += up @ down
        baseline = open_baseline(folder)
        if forced := baseline.target.side.before[1:]:
            model.generation_config.forced_bos_token_id = forced[0]
        prefix = tokenizer.convert_ids_to_tokens(baseline.source.side.before)
        save(model, tokenizer, scratch)
        (scratch / "README.md").write_text(_card(folder, bool(adapter), prefix), encoding="utf-8")
    if manifest.trained_on.get("corrections") and not adapter:
        progress("This model is not fine-tuned, so the export knows none of its corrections.")
    progress(f"Load {out} with transformers' AutoModelForSeq2SeqLM and AutoTokenizer.")


def _card(folder: Path, fine_tuned: bool, prefix: list[str]) -> str:
    manifest = read_manifest(folder)
    facts, (source, target) = manifest.trained_on, manifest.langs
    licence = [f"license: {facts['licence']}"] if facts["licence"] else []
    header = ["---", f"language: ['{source}', '{target}']", *licence, "pipeline_tag: translation"]
    origin = f"{facts['pretrained']}, revision {facts['revision']}"
    tuning = f", fine-tuned on {facts['corrections']:,} corrections" if fine_tuned else ""
    text = f"This is {origin}{tuning}, for {source} to {target}."
    if opening := "".join(prefix).replace("▁", " ").strip():
        text += f" Each source begins with `{opening}`."
    return "\n".join([*header, "---", "", text, ""])
