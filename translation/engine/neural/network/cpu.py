"""The Transformer's arithmetic on one CPU core, in NumPy and Numba. It needs no torch."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.kernels.jit import inline, vector_kernel
from translation.engine.neural.network.int8 import Rows
from translation.engine.neural.network.transformer import Attention, Visible
from translation.engine.neural.network.weights import Weights, matrix

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda x: np.maximum(x, 0),
    "silu": lambda x: x * (0.5 + 0.5 * np.tanh(0.5 * x)),
    "gelu": lambda x: x * special.ndtr(x),
    "gelu_tanh": lambda x: x * (0.5 + 0.5 * np.tanh(0.7978845608 * x * (1 + 0.044715 * x * x))),
}


class Cpu:
    def __init__(self, weights: Weights, adapter: Weights) -> None:
        self._weights, self._adapter = weights, adapter

    def tensor(self, name: str) -> Floats | None:
        return self._weights.get(name)

    def embed(self, name: str, tokens: Ints) -> Floats:
        return matrix(self._weights, name).rows(tokens)

    def linear(self, inputs: Floats, *names: str) -> list[Floats]:
        rows, results = Rows.of(inputs), []
        for name in names:
            result = matrix(self._weights, name).times(rows, self.tensor(f"{name}.bias"))
            if f"{name}.down.scales" in self._adapter:
                low_rank = Rows.of(matrix(self._adapter, f"{name}.down").times(rows))
                result = matrix(self._adapter, f"{name}.up").times(low_rank, result)
            results.append(result)
        return results

    def activate(self, name: str, inputs: Floats) -> Floats:
        return ACTIVATIONS[name](inputs)

    def attention(self, visible: Visible, head_size: int, bias: Floats | None) -> Attention:
        def attend(*tensors: Floats) -> Floats:
            queries, keys, values = (
                np.ascontiguousarray(each).reshape(len(each), -1, head_size) for each in tensors
            )
            heads, out = queries.shape[1], np.zeros_like(queries)
            biases = np.zeros((heads, 1), np.float32) if bias is None else bias
            shares = np.empty((heads, visible.rows.shape[1]), np.float32)
            _attend(queries, keys, values, *visible, biases, shares, out)
            return out.reshape(len(out), -1)

        return attend

    def join(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts)

    def numpy(self, tensor: Floats) -> Floats:
        return tensor


@vector_kernel
def _attend(
    queries: Floats,
    keys: Floats,
    values: Floats,
    rows: Ints,
    counts: Ints,
    positions: Ints,
    biases: Floats,
    shares: Floats,
    out: Floats,
) -> None:
    """Attend by dot products, plus each head's bias for the distance from query to key."""
    heads, size = queries.shape[1:]
    reach = biases.shape[1] // 2
    for query in range(len(queries)):
        for position in range(counts[query]):
            row = rows[query, position]
            distance = reach + max(-reach, min(reach, position - positions[query]))
            for head in range(heads):
                score = biases[head, distance]
                for i in range(size):
                    score += queries[query, head, i] * keys[row, head, i]
                shares[head, position] = score
        for head in range(heads):
            _softmax(shares[head], counts[query])
        for position in range(counts[query]):
            row = rows[query, position]
            for head in range(heads):
                share = shares[head, position]
                for i in range(size):
                    out[query, head, i] += share * values[row, head, i]


@inline
def _softmax(scores: Floats, count: int) -> None:
    best, total = scores[0], np.float32(0)
    for i in range(count):
        best = max(best, scores[i])
    for i in range(count):
        scores[i] = np.exp(max(scores[i] - best, np.float32(-40)))  # tinier numbers are slow
        total += scores[i]
    for i in range(count):
        scores[i] /= total
