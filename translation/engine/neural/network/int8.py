"""Matrices of 8-bit weights, which multiply inputs that are rounded to 16 bits.

The sums are whole numbers, so a row's result does not depend on the rows beside it. The weights
are used as they lie in their file, so all processes share one copy.
"""

from typing import NamedTuple, Self

import numpy as np

from translation.engine.kernels.arrays import Floats, Ints
from translation.engine.kernels.jit import kernel, vector_kernel
from translation.engine.neural.network.simd import PANEL, tile

_HEIGHT = 4
_BLOCK_BYTES = 128 * 1024  # of inputs, which stay in the cache while the weights pass by
_LARGEST_WEIGHT, _LARGEST_INPUT, _LARGEST_SUM = 127, 2**15 - 2, 2**30
_tall_tile, _row_tile = tile(_HEIGHT), tile(1)


class Rows(NamedTuple):
    """Holds inputs as 16-bit numbers, with a scale for each row."""

    numbers: Ints
    scales: Floats

    @classmethod
    def of(cls, inputs: Floats) -> Self:
        count, width = inputs.shape
        rows = cls(np.zeros((count, width + width % 2), np.int16), np.empty(count, np.float32))
        _round_rows(np.ascontiguousarray(inputs, np.float32), *rows)
        return rows


class Matrix(NamedTuple):
    """Holds a linear layer's weights as 8-bit numbers, with a scale for each output."""

    panels: Ints  # by panel, pair of inputs, output within the panel, and input within the pair
    scales: Floats

    @classmethod
    def of(cls, weights: Floats) -> Self:
        """Round a matrix that has a row for each output."""
        return cls.of_bytes(*to_bytes(weights))

    @classmethod
    def of_bytes(cls, numbers: Ints, scales: Floats) -> Self:
        count, width = numbers.shape
        padded = np.zeros((count + -count % PANEL, width + width % 2), np.int8)
        padded[:count, :width] = numbers
        panels = padded.view(np.int16).reshape(len(padded) // PANEL, PANEL, -1).transpose(0, 2, 1)
        return cls(np.ascontiguousarray(panels)[..., None].view(np.int8), scales)

    def numbers(self, outputs: Ints) -> Ints:
        return self.panels[outputs // PANEL, :, outputs % PANEL].reshape(len(outputs), -1)

    def rows(self, outputs: Ints) -> Floats:
        """Look up the weights of some outputs, as an embedding does."""
        return self.numbers(outputs) * self.scales[outputs, None]

    def dense(self) -> Floats:
        return self.rows(np.arange(len(self.scales)))

    def times(self, rows: Rows, start: Floats | None = None) -> Floats:
        """Multiply each row by the matrix, and add `start`, which is a bias or has as many rows."""
        outputs, width = len(self.scales), PANEL * len(self.panels)
        out = np.empty((len(rows.scales), width), np.float32)
        out[:, :outputs], out[:, outputs:] = 0 if start is None else start, 0
        scales = self.scales if outputs == width else np.pad(self.scales, (0, width - outputs))
        _multiply(*rows, self.panels, scales, out)
        return out[:, :outputs]


def to_bytes(weights: Floats) -> tuple[Ints, Floats]:
    """Round each row to 8-bit numbers, and return them with the rows' scales."""
    scales = (np.maximum(np.abs(weights).max(axis=1), 1e-20) / _LARGEST_WEIGHT).astype(np.float32)
    return np.rint(weights / scales[:, None]).astype(np.int8, order="C"), scales


@vector_kernel
def _round_rows(inputs: Floats, numbers: Ints, scales: Floats) -> None:
    """Scale each row as far as it goes before an input, or a sum of products, would overflow."""
    for i in range(len(inputs)):
        largest, total = np.float32(1e-20), np.float32(0)
        for j in range(inputs.shape[1]):
            size = abs(inputs[i, j])
            largest = size if size > largest else largest
            total += size
        scales[i] = max(largest / _LARGEST_INPUT, total * (_LARGEST_WEIGHT / _LARGEST_SUM))
        factor = np.float32(1) / scales[i]
        for j in range(inputs.shape[1]):
            numbers[i, j] = np.int32(np.rint(inputs[i, j] * factor))


@kernel
def _multiply(rows: Ints, row_scales: Floats, panels: Ints, scales: Floats, out: Floats) -> None:
    block = max(4, _BLOCK_BYTES // (2 * rows.shape[1] * _HEIGHT)) * _HEIGHT
    for first in range(0, len(rows), block):
        end = min(len(rows), first + block)
        rest = end - (end - first) % _HEIGHT
        for panel in range(len(panels)):
            for row in range(first, rest, _HEIGHT):
                _tall_tile(rows, row_scales, panels, scales, out, row, panel)
            for row in range(rest, end):
                _row_tile(rows, row_scales, panels, scales, out, row, panel)
