"""Trains an adapter on corrections, for as long as that helps on some that are held out."""

import math
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.model import ADAPTER, LEARNED
from translation.engine.neural.network import weights
from translation.engine.neural.network.weights import Weights
from translation.engine.neural.requirements import has_gpu
from translation.engine.neural.training import checkpoints
from translation.engine.neural.training.pairs import Pair
from translation.engine.neural.training.trainer import Hyperparameters, Trainer
from translation.engine.storage import folders
from translation.engine.storage.checksums import fingerprint
from translation.engine.storage.manifest import BASELINE

ONE_IN, LEAST_HELD_OUT, MOST_HELD_OUT = 40, 15, 100  # source sentences
LOOKS = 6  # at the held-out pairs
NOISE = 0.015  # of their accuracy; training stops when it is further below its best twice in a row
SAVE_SECONDS = 30.0
_WARM_UP = 0.08  # of the steps


def fine_tune(
    folder: Path, pairs: Sequence[Pair], checkpoint: Path, progress: Callable[[str], None]
) -> str:
    """Write an adapter into a model folder that has its baseline, and say how that went."""
    settings = Hyperparameters()
    trainer = Trainer(open_baseline(folder), settings, "cuda" if has_gpu() else "cpu")
    origin = zlib.crc32(f"{fingerprint(folder / BASELINE)} {settings}".encode())
    run = _Run(trainer, pairs, origin, checkpoints.load(checkpoint))
    if run.step:
        progress(f"Going on with the fine-tuning from step {run.step:,}")
    run.finish(checkpoint, progress)
    before, after = run.accuracies[0], run.kept_accuracy()
    if not run.kept or (run.has_got_worse() and after <= before + NOISE):
        return f"Not fine-tuned, since that did not help on {len(run.held_out)} held-out pairs."
    weights.save(run.kept, folder / ADAPTER)
    folders.save(folder / ADAPTER, **{LEARNED: _digests(run.training)})
    return (
        f"Fine-tuned for {run.step:,} steps. Of the tokens of {len(run.held_out)} held-out pairs "
        f"it predicts {after:.1%}, against {before:.1%} before."
    )


class _Run:
    def __init__(
        self, trainer: Trainer, pairs: Sequence[Pair], origin: int, saved: checkpoints.State
    ) -> None:
        """Begin, or go on from a saved state of this baseline whose corrections all still count."""
        self._trainer, self._origin = trainer, origin
        self.step, self.accuracies = 0, list[float]()
        self.kept: Weights = {}  # the latest adapter that was about as good as the best
        if saved.get("origin") == origin and np.isin(saved["digests"], _digests(pairs)).all():
            known = set(saved["digests"].tolist())
            pairs = [pair for pair in pairs if pair.digest in known]
            self.step, self.accuracies = int(saved["step"]), saved["accuracies"].tolist()
            self.kept = _under("kept ", saved)
            trainer.restore(_under("trainer ", saved))
        self._digests = _digests(pairs)
        self.training, self.held_out = _split(pairs)
        self.accuracies = self.accuracies or [trainer.accuracy(self.held_out)]

    def finish(self, checkpoint: Path, progress: Callable[[str], None]) -> None:
        batches = self._trainer.settings.batches(self.training)
        steps, saved_at = len(batches), time.monotonic()
        progress(f"Fine-tuning on {len(self.training):,} pairs, for up to {steps:,} steps")
        while self.step < steps and not self.has_got_worse():
            pace = min(
                (self.step + 1) / (_WARM_UP * steps), (1 - self.step / steps) / (1 - _WARM_UP)
            )
            self._trainer.step(batches[self.step], min(1, pace))
            self.step += 1
            if looks := self.step >= math.ceil(steps * len(self.accuracies) / LOOKS):
                self.accuracies.append(self._trainer.accuracy(self.held_out))
                if self.accuracies[-1] >= max(self.accuracies) - NOISE:
                    self.kept = self._trainer.adapter()
            if looks or time.monotonic() > saved_at + SAVE_SECONDS:
                checkpoints.save(self._state(), checkpoint)
                saved_at = time.monotonic()
                progress(f"Fine-tuning: step {self.step:,} of {steps:,}")

    def kept_accuracy(self) -> float:
        return next(each for each in self.accuracies[::-1] if each >= max(self.accuracies) - NOISE)

    def has_got_worse(self) -> bool:
        return max(self.accuracies[-2:]) < max(self.accuracies) - NOISE

    def _state(self) -> checkpoints.State:
        own = {"origin": self._origin, "step": self.step, "accuracies": self.accuracies}
        state = {name: np.array(value) for name, value in own.items()} | {"digests": self._digests}
        state |= {f"kept {name}": array for name, array in self.kept.items()}
        return state | {f"trainer {name}": array for name, array in self._trainer.state().items()}


def _split(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Hold out people's translations of a few sentences. The neighbours still learn from those."""
    lots = sorted({pair.lot for pair in pairs if not pair.synthetic})
    size = min(max(LEAST_HELD_OUT, len(lots) // ONE_IN), MOST_HELD_OUT, len(lots) // 2)
    drawn = set(lots[:size])
    held_out = [pair for pair in pairs if pair.lot in drawn and not pair.synthetic]
    return [pair for pair in pairs if pair.lot not in drawn], held_out


def _digests(pairs: Sequence[Pair]) -> np.ndarray:
    return np.unique(np.array([pair.digest for pair in pairs], np.uint64))


def _under(prefix: str, state: checkpoints.State) -> checkpoints.State:
    return {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}
