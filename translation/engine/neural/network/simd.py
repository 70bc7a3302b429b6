"""The innermost loop of the 8-bit matrix product, as portable LLVM vector code.

Numba's own vectoriser does not find this form, which becomes `pmaddwd` or `vpdpwssd` on x86.
"""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_helpers: Any = cgutils  # which has no annotations
PANEL = 16  # outputs that are computed side by side
_I8, _I16, _I32, _I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_SUMS, _FLOATS = ir.VectorType(_I32, PANEL), ir.VectorType(ir.FloatType(), PANEL)
_WEIGHTS, _PAIRS, _PRODUCTS = (ir.VectorType(each, 2 * PANEL) for each in (_I8, _I16, _I32))


def tile(height: int) -> Any:
    """Make a function that multiplies `height` rows by one panel, and adds the result to `out`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, row_scales, panels, scales, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:5], arguments[:5], strict=True)
        )
        first, panel = arguments[5:]
        numbers = [builder.add(first, _I64(i)) for i in range(height)]
        sums = _dot_products(builder, rows, panels, numbers, panel)
        across = builder.udiv(builder.extract_value(out.shape, 1), _I64(PANEL))
        scale = builder.load(_at(builder, scales, _FLOATS, panel), align=4)
        for number, own in zip(numbers, sums, strict=True):
            row_scale = _repeated(builder, builder.load(builder.gep(row_scales.data, [number])))
            product = builder.fmul(builder.fmul(builder.sitofp(own, _FLOATS), scale), row_scale)
            place = _at(builder, out, _FLOATS, builder.add(builder.mul(number, across), panel))
            builder.store(builder.fadd(builder.load(place, align=4), product), place, align=4)

    def typed(
        _: Any, rows: Any, row_scales: Any, panels: Any, scales: Any, out: Any, row: Any, panel: Any
    ) -> Any:
        return types.void(rows, row_scales, panels, scales, out, row, panel), generate

    return intrinsic(typed)


def _dot_products(builder: Any, rows: Any, panels: Any, numbers: list[Any], panel: Any) -> Any:
    """Sum over the inputs two at a time, keeping every sum in a register."""
    pairs = builder.udiv(builder.extract_value(rows.shape, 1), _I64(2))
    sums = [_helpers.alloca_once(builder, _SUMS, zfill=True) for _ in numbers]
    with _helpers.for_range(builder, pairs) as loop:

        def read(array: Any, kind: Any, line: Any) -> Any:
            index = builder.add(builder.mul(line, pairs), loop.index)
            return builder.load(_at(builder, array, kind, index), align=1)

        weights = builder.sext(read(panels, _WEIGHTS, panel), _PRODUCTS)
        for number, own in zip(numbers, sums, strict=True):
            inputs = builder.bitcast(_repeated(builder, read(rows, _I32, number)), _PAIRS)
            products = builder.mul(builder.sext(inputs, _PRODUCTS), weights)
            even, odd = (_lanes(builder, products, range(i, 2 * PANEL, 2)) for i in (0, 1))
            builder.store(builder.add(builder.load(own), builder.add(even, odd)), own)
    return [builder.load(own) for own in sums]


def _at(builder: Any, array: Any, kind: Any, index: Any) -> Any:
    """Point to an item of an array that is read as items of another kind."""
    return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [index])


def _repeated(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, PANEL)(None), value, _I32(0))
    return _lanes(builder, vector, [0] * PANEL)


def _lanes(builder: Any, vector: Any, lanes: Iterable[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_SUMS, list(lanes)))
