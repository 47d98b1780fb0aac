"""A Numba value of 32 floats, one for each label of a block, that lives in vector registers.

Sparse solvers spend their time fetching rows of weights. Fetching 32 labels' weights at once
costs little more than fetching one's, but Numba does not keep a small array in registers.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)
_CACHE_LINE = 64
# Its type hints give callers the signature of the code generator, not of the operation.
intrinsic: Any = extending.intrinsic


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def block(rows: int, values: np.ndarray | None = None) -> np.ndarray:
    """Zeros (rows, WIDTH) on cache-line boundaries, with `values` in the first columns."""
    spare = _CACHE_LINE // 4
    memory = np.zeros(rows * WIDTH + spare, np.float32)
    start = -(memory.ctypes.data // 4) % spare
    aligned = memory[start : start + rows * WIDTH].reshape(rows, WIDTH)
    if values is not None:
        aligned[:, : values.shape[1]] = values
    return aligned


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    scalar = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(
        builder.gep(data, [builder.mul(row, row.type(WIDTH))]), _VECTOR.as_pointer()
    )


def _is_block(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(number), lambda context, builder, _, args: _as_vector(
        context, builder, args[0], number
    )


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of a `block`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _row_pointer(context, builder, signature, arguments)
        return builder.load(pointer, typ=_VECTOR, align=4)

    return (_LANES(array, row), generate) if _is_block(array) else None


@intrinsic
def store(typing: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)

    return (types.none(array, row, value), generate) if _is_block(array) else None


@intrinsic
def any_above(typing: Any, value: Any, limit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bound = _as_vector(context, builder, arguments[1], limit)
        bits = builder.bitcast(builder.fcmp_ordered(">", arguments[0], bound), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(value, limit), generate


def _lanewise(instruction: Any) -> Any:
    """An operation on two values, either of which may be a plain number."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return instruction(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return _LANES(left, right), generate

    return apply


maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(python_operator: Any, name: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",)))

    @overload(python_operator)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # Numba compares signatures.
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None


for _operator, _name in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define(_operator, _name)
