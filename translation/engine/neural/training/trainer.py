"""Takes the steps of gradient descent on a low-rank adapter."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from translation.engine.kernels.arrays import Floats
from translation.engine.neural.baseline import Baseline
from translation.engine.neural.network.int8 import Matrix
from translation.engine.neural.network.torch_device import Frozen, LowRank, Torch
from translation.engine.neural.network.transformer import Transformer
from translation.engine.neural.network.weights import Weights, arrays_of, matrix
from translation.engine.neural.training.checkpoints import State
from translation.engine.neural.training.pairs import Pair
from translation.engine.parallel import cores

_PART = 8  # pairs that a core takes at a time
_ADAPTED = ".query", ".key", ".value", ".out", ".in", ".gated"


@dataclass(frozen=True)
class Hyperparameters:
    rank: int = 32
    up_rate: float = 0.03
    down_rate: float = 0.0075
    strength: float = 0.55  # at which it serves; in full it overfits, and forgets general text
    batch: int = 16
    epochs: int = 3
    least_steps: int = 60
    most_steps: int = 3_000  # unless one epoch takes more

    def batches(self, pairs: Sequence[Pair]) -> list[list[Pair]]:
        """Shuffle the pairs into the batches of the whole run, in the same way each time."""
        random, each = np.random.default_rng(0), -(-len(pairs) // self.batch)
        steps = max(each, min(max(self.least_steps, self.epochs * each), self.most_steps))
        order = np.concatenate([random.permutation(len(pairs)) for _ in range(steps // each + 2)])
        ordered = [pairs[number] for number in order[: steps * self.batch].tolist()]
        return [ordered[first : first + self.batch] for first in range(0, len(ordered), self.batch)]


class Trainer:
    def __init__(self, baseline: Baseline, settings: Hyperparameters, device: str) -> None:
        torch.set_num_threads(1)  # a thread for each part of a batch keeps the cores busier
        self.settings, self._baseline = settings, baseline
        self._given = len(baseline.target.side.before)
        self._frozen, self._pool = Frozen(baseline.weights, device), ThreadPoolExecutor(cores())
        self._part = _PART if device == "cpu" else settings.batch
        self._scales, self._factors = dict[str, float](), dict[str, tuple[Tensor, Tensor]]()
        random = torch.Generator().manual_seed(0)
        for name in (key.removesuffix(".panels") for key in baseline.weights):
            if name.endswith(_ADAPTED):
                layer = matrix(baseline.weights, name).dense()
                down = torch.randn(settings.rank, layer.shape[1], generator=random).to(device)
                up = torch.zeros(len(layer), settings.rank, device=device)
                self._factors[name] = down.requires_grad_(), up.requires_grad_()
                # By the size of its weights, so that one rate suits every layer of every family.
                self._scales[name] = float(layer.std()) / settings.rank
        self._parameters = [each for own in self._factors.values() for each in own]
        groups = [{"params": self._parameters[first::2]} for first in (0, 1)]
        self._optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def step(self, pairs: Sequence[Pair], pace: float) -> None:
        """Learn from a batch, at this share of the full learning rate."""
        total = sum(pair.weight * len(pair.target) for pair in pairs)
        parts = list(self._pool.map(partial(self._gradients, total), self._parts(pairs)))
        for parameter, first, *others in zip(self._parameters, *parts, strict=True):
            parameter.grad = sum(others, first)
        rates = self.settings.down_rate, self.settings.up_rate
        for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * pace
        self._optimiser.step()

    def accuracy(self, pairs: Sequence[Pair]) -> float:
        """Measure the share of target tokens that the model predicts, given those before."""

        def right(part: Sequence[Pair]) -> Tensor:
            with torch.no_grad():
                logits, tokens = self._predict(part, self.settings.strength)
            return logits.argmax(1) == tokens

        hits = torch.cat(list(self._pool.map(right, self._parts(pairs)))).cpu().numpy()
        return float(np.average(hits, weights=self._token_weights(pairs)))

    def adapter(self) -> Weights:
        arrays = dict[str, Any]()
        for name, own in self._low_rank(self.settings.strength).items():
            for part, tensor in zip(("down", "up"), own, strict=True):
                arrays |= arrays_of(f"{name}.{part}", Matrix.of(tensor.detach().cpu().numpy()))
        return arrays

    def state(self) -> State:
        return {
            f"{number} {name}": tensor.detach().cpu().numpy()
            for number, own in enumerate(self._parameters)
            for name, tensor in {"value": own, **self._optimiser.state[own]}.items()
        }

    def restore(self, state: State) -> None:
        for key, array in state.items():
            number, name = key.split()
            parameter, tensor = self._parameters[int(number)], self._frozen.put(array)
            if name == "value":
                parameter.data = tensor
            else:
                self._optimiser.state[parameter][name] = tensor

    def _parts(self, pairs: Sequence[Pair]) -> list[Sequence[Pair]]:
        return [pairs[first : first + self._part] for first in range(0, len(pairs), self._part)]

    def _low_rank(self, strength: float) -> LowRank:
        factors = self._factors.items()
        return {name: (down, up * (strength * self._scales[name])) for name, (down, up) in factors}

    def _predict(self, pairs: Sequence[Pair], strength: float) -> tuple[Tensor, Tensor]:
        device = Torch(self._frozen, self._low_rank(strength))
        network = Transformer(self._baseline.architecture, device)
        states = network.force([p.source for p in pairs], [p.target for p in pairs], self._given)
        tokens = np.concatenate([pair.target[self._given :] for pair in pairs])
        return network.logits(states), self._frozen.put(tokens)

    def _gradients(self, total: float, pairs: Sequence[Pair]) -> tuple[Tensor, ...]:
        losses = functional.cross_entropy(*self._predict(pairs, 1), reduction="none")
        shares = (self._token_weights(pairs) / total).astype(np.float32)
        return torch.autograd.grad(losses @ self._frozen.put(shares), self._parameters)

    def _token_weights(self, pairs: Sequence[Pair]) -> Floats:
        lengths = [len(pair.target) - self._given for pair in pairs]
        return np.repeat([pair.weight for pair in pairs], lengths)
