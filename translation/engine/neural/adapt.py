"""Adapts a neural model to corrections, and writes the result as a new model folder."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from translation.engine.adaptation.inputs import Inputs
from translation.engine.examples import Example
from translation.engine.kernels.arrays import Records
from translation.engine.memory.hybrid import Memory, Thresholds
from translation.engine.memory.index import Index, indexed
from translation.engine.neural import own_process
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.domain import save_novelty
from translation.engine.neural.model import ADAPTED_STORE, ADAPTER, LEARNED, PLAIN_STORE, SPELLINGS
from translation.engine.neural.neighbours import datastore
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.network import weights
from translation.engine.neural.segments import token_pairs
from translation.engine.neural.spelling import unspellable
from translation.engine.neural.training.pairs import digest, training_pairs
from translation.engine.parallel import cores
from translation.engine.recipe_names import NEURAL_RECIPES, check_recipe
from translation.engine.storage import folders
from translation.engine.storage.checksums import fingerprint, seal, verify
from translation.engine.storage.json_files import write_json
from translation.engine.storage.manifest import BASELINE, read_manifest
from translation.errors import InputError

LEAST_TO_FINE_TUNE = 100  # corrected sentences
_AT_ONCE, _REPORT_EVERY = 16, 1_024  # corrections
Progress = Callable[[str], None]


def adapt(
    model: Path,
    examples: Sequence[Example],
    out: Path,
    *,
    recipe: str = "auto",
    weights_from: Path | None = None,
    reuse: Sequence[Path] = (),
    checkpoint: Path | None = None,
    progress: Progress = lambda _: None,
    **others: Any,
) -> None:
    """Write the adapted model to `out`. What `model` was adapted on before is used too.

    `auto` fine-tunes, unless `weights_from` names a model whose adapter is to be used again. An
    adapter is used only while every correction that it learned is among the examples. States
    that a model in `reuse` has stored are not computed again, which changes nothing in the result.
    """
    check_recipe(recipe, NEURAL_RECIPES)
    if unusable := [name for name, value in others.items() if value and name != "held_out"]:
        raise InputError(f"A neural model learns from pairs alone, with no {unusable[0]}.")
    with folders.new_folder(out) as folder:
        verify(model)
        inputs = Inputs.of_model(model).followed_by(Inputs(examples))
        progress(f"Learning from {len(inputs.examples):,} pairs")
        manifest = read_manifest(model / BASELINE)
        folders.share(model / BASELINE, folder / BASELINE)
        checkpoint = checkpoint or out.with_name(f".{out.name}.checkpoint")
        if fine_tuning := recipe == "auto" and not weights_from:
            note = _fine_tune(folder, inputs.examples, checkpoint, progress)
        else:
            note = _keep_adapter(weights_from or model, folder, inputs.examples)
        earlier = [*reuse, *filter(None, [weights_from]), model]
        _remember(folder, inputs.examples, [e for e in earlier if _is_kin(e, folder)], progress)
        progress(note)
        inputs.save(folder)
        synthetic = sum(example.synthetic for example in inputs.examples)
        trained_on = manifest.trained_on | {
            "recipe": recipe,
            "corrections": len(inputs.examples) - synthetic,
            "corrections_left_out": 0,
            "synthetic": synthetic,
            "fine_tuned": (folder / ADAPTER).exists(),
            "tuning": note,
        }
        replace(manifest, trained_on=trained_on).save(folder)
    if fine_tuning:
        shutil.rmtree(checkpoint, ignore_errors=True)


def untouched(model: Path, out: Path) -> None:
    """Write the model as it was before any adaptation."""
    verify(model)
    with folders.new_folder(out) as folder:
        folders.share(model / BASELINE, folder / BASELINE)
        read_manifest(model / BASELINE).save(folder)


def _fine_tune(folder: Path, examples: Sequence[Example], checkpoint: Path, say: Progress) -> str:
    pairs = training_pairs(examples, read_manifest(folder / BASELINE).langs, open_baseline(folder))
    if len({pair.lot for pair in pairs if not pair.synthetic}) < LEAST_TO_FINE_TUNE:
        return f"Not fine-tuned, which takes {LEAST_TO_FINE_TUNE} corrected sentences."
    work = "training.fine_tuning:fine_tune"
    note: str = own_process.call(work, folder, pairs, checkpoint, progress=say)
    if (folder / ADAPTER).exists():
        save_novelty((each.source for each in examples if not each.synthetic), folder / ADAPTER)
        seal(folder / ADAPTER)
    return note


def _keep_adapter(source: Path, folder: Path, examples: Sequence[Example]) -> str:
    if not (source / ADAPTER).exists():
        return "Not fine-tuned."
    verify(source / ADAPTER)
    counting = {digest(example) for example in examples if example.weight > 0}
    if not counting.issuperset(folders.load(source / ADAPTER, LEARNED).tolist()):
        return "Not fine-tuned, since the last fine-tuning learned what has been withdrawn."
    folders.share(source / ADAPTER, folder / ADAPTER)
    return "It has the weights of an earlier fine-tuning."


def _is_kin(model: Path, folder: Path) -> bool:
    """Say whether a model is whole and has the same baseline, so that its states can be used."""
    try:
        verify(model)
    except InputError:
        return False
    return _same(model / BASELINE, folder / BASELINE)


def _same(one: Path, other: Path) -> bool:
    return one.exists() and fingerprint(one) == fingerprint(other)


def _remember(folder: Path, examples: Sequence[Example], kin: list[Path], say: Progress) -> None:
    """Write the example index and its datastores, by which corrections act without training."""
    langs, baseline = read_manifest(folder / BASELINE).langs, open_baseline(folder)
    chosen = indexed(examples)
    Memory(Index.of_ordered(chosen), langs[1], False, Thresholds(merge=None)).save(folder)
    write_json(folder / SPELLINGS, unspellable((e.target for e in chosen), baseline.target))
    digests = list(map(digest, chosen))
    stores = {PLAIN_STORE: kin}
    if (folder / ADAPTER).exists():
        stores[ADAPTED_STORE] = [each for each in kin if _same(each / ADAPTER, folder / ADAPTER)]
    for name, models in stores.items():
        earlier = [
            datastore.Datastore(m / name) for m in dict.fromkeys(models) if (m / name).exists()
        ]
        with ThreadPoolExecutor(cores()) as pool:
            states = _States(folder, name == ADAPTED_STORE, chosen, pool, say)
            datastore.write(folder / name, digests, earlier, states.compute)


class _States:
    """Computes corrections' entries for a datastore, under the baseline or under its adapter."""

    def __init__(
        self,
        folder: Path,
        adapted: bool,
        examples: Sequence[Example],
        pool: ThreadPoolExecutor,
        progress: Progress,
    ) -> None:
        self._examples, self._pool, self._progress, self._done = examples, pool, progress, 0
        self._langs, self._baseline = read_manifest(folder / BASELINE).langs, open_baseline(folder)
        self._network = self._baseline.network(weights.load(folder / ADAPTER) if adapted else {})
        self._space = KeySpace.load(folder / BASELINE)

    def compute(self, numbers: list[int]) -> list[Records]:
        batches = [numbers[i : i + _AT_ONCE] for i in range(0, len(numbers), _AT_ONCE)]
        entries = list(chain.from_iterable(self._pool.map(self._batch, batches)))
        if (self._done + len(numbers)) // _REPORT_EVERY > self._done // _REPORT_EVERY:
            self._progress(f"Stored the states of {self._done + len(numbers):,} corrections")
        self._done += len(numbers)
        return entries

    def _batch(self, numbers: list[int]) -> list[Records]:
        baseline, given = self._baseline, len(self._baseline.target.side.before)
        pairs = [list(token_pairs(*self._examples[n][:2], self._langs, baseline)) for n in numbers]
        entries = datastore.entries_of([*chain(*pairs)], given, self._network, self._space)
        sizes = [sum(len(target) - given for _, target in own) for own in pairs]
        return np.split(entries, np.cumsum(sizes)[:-1])
