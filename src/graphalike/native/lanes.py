"""Explicit SIMD for kernels: 64 bytes of numbers that act as one value.

The solver's rows are a few vectors long, and at that length the loops that LLVM vectorises by
itself run mostly in their scalar remainders. These are portable LLVM vectors, which any processor
splits into the registers that it has. Operators work lane by lane, and broadcast plain numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate
from numba.core.typing.templates import infer_global as typed
from numba.extending import intrinsic, lower_builtin, models, register_model

from graphalike.native.structs import apart

DOUBLES = 8
SINGLES = 16
_INDEX = ir.IntType(32)


class LanesType(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}x{count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(order))


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    """Broadcast a number, or convert lanes to another precision."""
    vector = context.get_value_type(wanted)
    if not isinstance(given, LanesType):
        number = context.cast(builder, value, given, wanted.dtype)
        seeded = builder.insert_element(vector(ir.Undefined), number, _INDEX(0))
        return _shuffle(builder, seeded, seeded, [0] * wanted.count)
    if isinstance(wanted.dtype, types.Integer):
        return builder.fptosi(value, vector)
    if isinstance(given.dtype, types.Integer):
        return (builder.sitofp if given.dtype.signed else builder.uitofp)(value, vector)
    widens = given.dtype.bitwidth < wanted.dtype.bitwidth
    return (builder.fpext if widens else builder.fptrunc)(value, vector)


def _vector_at(context: Any, builder: Any, start: Any, index: Any, kind: LanesType) -> Any:
    address = builder.gep(start, [index], inbounds=True)
    return builder.bitcast(address, context.get_value_type(kind).as_pointer())


def _loader(lanes: LanesType) -> Any:
    @intrinsic
    def load(_: Any, buffer: Any, index: Any) -> Any:
        stored = LanesType(buffer.dtype, lanes.count)

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _vector_at(context, builder, args[0], args[1], stored)
            value = apart(builder, builder.load(address, align=1))
            return _as_lanes(context, builder, value, stored, lanes)

        return lanes(buffer, types.int64), build

    return load


def _repeater(lanes: LanesType) -> Any:
    @intrinsic
    def repeat(_: Any, number: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _as_lanes(context, builder, args[0], number, lanes)

        return lanes(number), build

    return repeat


_DOUBLE_LANES = LanesType(types.float64, DOUBLES)
_SINGLE_LANES = LanesType(types.float32, SINGLES)

doubles = _loader(_DOUBLE_LANES)
"""doubles(buffer, i): the 8 numbers from position i, as float64."""
singles = _loader(_SINGLE_LANES)
"""singles(buffer, i): the 16 numbers from position i, as float32."""
all_doubles = _repeater(_DOUBLE_LANES)
all_singles = _repeater(_SINGLE_LANES)


@intrinsic
def counting_from(_: Any, first: Any) -> Any:
    """The doubles first, first + 1, ..."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _as_lanes(context, builder, args[0], first, _DOUBLE_LANES)
        return builder.fadd(start, start.type([float(lane) for lane in range(DOUBLES)]))

    return _DOUBLE_LANES(first), build


@intrinsic
def store(_: Any, buffer: Any, index: Any, lanes: Any) -> Any:
    """Write lanes to a buffer, from position `index`."""
    stored = LanesType(buffer.dtype, lanes.count)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = _as_lanes(context, builder, args[2], lanes, stored)
        address = _vector_at(context, builder, args[0], args[1], stored)
        apart(builder, builder.store(value, address, align=4))

    return types.none(buffer, types.int64, lanes), build


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    lanes = next(kind for kind in kinds if isinstance(kind, LanesType))
    return [
        _as_lanes(context, builder, value, kind, lanes)
        for value, kind in zip(values, kinds, strict=True)
    ]


def _define(function: Any, emit: Callable[..., Any], is_test: bool = False) -> None:
    @typed(function)
    class Template(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            lanes = {kind for kind in args if isinstance(kind, LanesType)}
            if len(lanes) != 1 or len(args) != 2:
                return None
            result = lanes.pop()
            return (LanesType(types.boolean, result.count) if is_test else result)(*args)

    @lower_builtin(function, LanesType, LanesType)
    @lower_builtin(function, LanesType, types.Number)
    @lower_builtin(function, types.Number, LanesType)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, args))


def minimum(first: Any, second: Any) -> Any:
    """The smaller, lane by lane. Kernels only."""


def maximum(first: Any, second: Any) -> Any:
    """The larger, lane by lane. Kernels only."""


_define(minimum, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_define(maximum, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
for _function in (operator.add, operator.iadd):
    _define(_function, lambda b, x, y: b.fadd(x, y, flags=["contract"]))
_define(operator.sub, lambda b, x, y: b.fsub(x, y, flags=["contract"]))
_define(operator.mul, lambda b, x, y: b.fmul(x, y, flags=["contract"]))
_define(operator.truediv, lambda b, x, y: b.fdiv(x, y))
_define(operator.lt, lambda b, x, y: b.fcmp_ordered("<", x, y), is_test=True)
_define(operator.le, lambda b, x, y: b.fcmp_ordered("<=", x, y), is_test=True)
_define(operator.gt, lambda b, x, y: b.fcmp_ordered(">", x, y), is_test=True)
_define(operator.eq, lambda b, x, y: b.fcmp_ordered("==", x, y), is_test=True)


@intrinsic
def where(_: Any, test: Any, if_true: Any, if_false: Any) -> Any:
    """Choose lane by lane, as `np.where` does."""
    lanes = _DOUBLE_LANES if test.count == DOUBLES else _SINGLE_LANES

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        yes = _as_lanes(context, builder, args[1], if_true, lanes)
        return builder.select(args[0], yes, _as_lanes(context, builder, args[2], if_false, lanes))

    return lanes(test, if_true, if_false), build


@intrinsic
def ceiling(_: Any, lanes: Any) -> Any:
    """Round each lane up to a whole number."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.ceil.v{lanes.count}f{lanes.dtype.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return lanes(lanes), build


def _reducer(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value, half = args[0], lanes.count // 2
            while half:
                low = _shuffle(builder, value, value, list(range(half)))
                high = _shuffle(builder, value, value, list(range(half, 2 * half)))
                value, half = emit(builder, low, high), half // 2
            number = builder.extract_element(value, _INDEX(0))
            return context.cast(builder, number, lanes.dtype, types.float64)

        return types.float64(lanes), build

    return reduce


lowest = _reducer(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
highest = _reducer(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
total = _reducer(lambda b, x, y: b.fadd(x, y))


@intrinsic
def first_where(_: Any, test: Any, lanes: Any) -> Any:
    """The value, as an integer, in the first lane that passes the test. One must pass."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(test.count))
        value = builder.extract_element(args[1], builder.cttz(bits, cgutils.true_bit))
        return context.cast(builder, value, lanes.dtype, types.int64)

    return types.int64(test, lanes), build


@intrinsic
def transpose_tile(_: Any, source: Any, source_width: Any, target: Any, target_width: Any) -> Any:
    """Copy 16 x 16 singles, transposed, between buffers whose rows have the given widths."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def row(start: Any, width: Any, i: int) -> Any:
            offset = builder.mul(width, width.type(i))
            return _vector_at(context, builder, start, offset, _SINGLE_LANES)

        rows = [builder.load(row(args[0], args[1], i), align=4) for i in range(SINGLES)]
        # Four riffle shuffles of the rows rotate each cell's address by four bits of its eight.
        half = SINGLES // 2
        riffles = [[s + i + j * SINGLES for i in range(half) for j in (0, 1)] for s in (0, half)]
        for _ in range(4):
            rows = [
                _shuffle(builder, rows[i], rows[i + half], riffle)
                for i in range(half)
                for riffle in riffles
            ]
        for i in range(SINGLES):
            builder.store(rows[i], row(args[2], args[3], i), align=4)

    return types.none(source, types.int64, target, types.int64), build
