"""The Transformer's arithmetic in torch, for training anywhere and for translating on a GPU."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.neural.network.int8 import Matrix, Rows
from translation.engine.neural.network.transformer import Attention, Visible
from translation.engine.neural.network.weights import Weights, matrix

LowRank = Mapping[str, tuple[Tensor, Tensor]]  # by linear layer, its adapter's down and up
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "silu": functional.silu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
}


class Frozen:
    """Holds a baseline's weights on a device, for all the adapters that use them."""

    def __init__(self, weights: Weights, device: str) -> None:
        self.weights, self.device = weights, device
        self.tensors = {
            name: self.put(array) for name, array in weights.items() if array.dtype == np.float32
        }
        self._dense: dict[str, Tensor] = {}
        self._transposed: dict[str, Matrix] = {}

    def put(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def linear(self, name: str, inputs: Tensor) -> Tensor:
        """Multiply by a layer. On a CPU our 8-bit product is twice as fast as torch's own."""
        if self.device == "cpu":
            result: Tensor = _Int8Product.apply(inputs, self, name)  # type: ignore[no-untyped-call]
            return result
        if name not in self._dense:
            self._dense[name] = self.put(matrix(self.weights, name).dense())
        return functional.linear(inputs, self._dense[name], self.tensors.get(f"{name}.bias"))

    def transposed(self, name: str) -> Matrix:
        """Turn a layer's 8-bit numbers about, leaving its scales to the caller."""
        if name not in self._transposed:
            own = matrix(self.weights, name)
            numbers = own.numbers(np.arange(len(own.scales))).T
            self._transposed[name] = Matrix.of_bytes(numbers, np.ones(len(numbers), np.float32))
        return self._transposed[name]


def low_rank(adapter: Weights, device: str) -> LowRank:
    def part(name: str) -> Tensor:
        return torch.as_tensor(matrix(adapter, name).dense(), device=device)

    names = [name.removesuffix(".up.scales") for name in adapter if name.endswith(".up.scales")]
    return {name: (part(f"{name}.down"), part(f"{name}.up")) for name in names}


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, frozen: Frozen, name: str) -> Tensor:
        context.layer = frozen, name
        rows, bias = Rows.of(inputs.detach().numpy()), frozen.weights.get(f"{name}.bias")
        return torch.from_numpy(matrix(frozen.weights, name).times(rows, bias))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        frozen, name = context.layer
        rows = Rows.of(gradients[0].numpy() * matrix(frozen.weights, name).scales)
        return torch.from_numpy(frozen.transposed(name).times(rows)), None, None


class Torch:
    def __init__(self, frozen: Frozen, adapter: LowRank) -> None:
        self._frozen, self._adapter = frozen, adapter

    def tensor(self, name: str) -> Tensor | None:
        return self._frozen.tensors.get(name)

    def embed(self, name: str, tokens: Ints) -> Tensor:
        return self._frozen.put(matrix(self._frozen.weights, name).rows(tokens))

    def linear(self, inputs: Tensor, *names: str) -> list[Tensor]:
        results = []
        for name in names:
            result = self._frozen.linear(name, inputs)
            if name in self._adapter:
                down, up = self._adapter[name]
                result = torch.addmm(result, inputs @ down.T, up.T)
            results.append(result)
        return results

    def activate(self, name: str, inputs: Tensor) -> Tensor:
        return _ACTIVATIONS[name](inputs)

    def attention(self, visible: Visible, head_size: int, bias: Tensor | None) -> Attention:
        """Attend to every row of the batch at once, under a mask that leaves the visible ones."""
        queries, positions = np.nonzero(np.arange(visible.rows.shape[1]) < visible.counts[:, None])
        rows, put = visible.rows[queries, positions], self._frozen.put
        bias = put(np.zeros((1, 1), np.float32)) if bias is None else bias
        reach, width = bias.shape[1] // 2, int(rows.max()) + 1
        distances = reach + np.clip(positions - visible.positions[queries], -reach, reach)
        mask = bias.new_full((1, len(bias), len(visible.counts), width), -torch.inf)
        mask[0][:, put(queries), put(rows)] = bias[:, put(distances)]

        def attend(own: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            own, keys, values = (
                each.reshape(1, len(each), -1, head_size).transpose(1, 2)
                for each in (own, keys[:width], values[:width])
            )
            out = functional.scaled_dot_product_attention(own, keys, values, mask, scale=1.0)
            return out[0].transpose(0, 1).flatten(1)

        return attend

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts))

    def numpy(self, tensor: Tensor) -> Floats:
        return tensor.cpu().numpy()
