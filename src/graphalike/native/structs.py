"""Mutable structs and bare buffers for kernels.

A Numba array is seven words long and checks each index for a minus sign, so a solver that passed
dozens of them to every step would spend its time on that. A `Struct` is one pointer, and so is a
buffer. Both live in an arena: one byte array that Python owns. Nothing checks their bounds.
"""

import operator
from typing import Annotated, Any, ClassVar, get_args

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.core.typing.templates import infer_global as typed
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numpy.typing import NDArray

ALIGNMENT = 64
_WORD = ir.IntType(64)


class BufferType(types.Type):
    """A pointer to numbers: `buffer[i]`, or `buffer + i` for what follows position i."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Buffer({dtype})")


class GridType(types.Type):
    """A pointer to rows of one width: `grid[i, j]`, or `grid[i]` for a row."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Grid({dtype})")


class StructType(types.Type):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields, self.offsets, self.size = fields, {}, 0
        for field, kind in fields.items():
            self.offsets[field] = self.size
            self.size += getattr(kind, "size", 16 if isinstance(kind, GridType) else 8)
        super().__init__(name)


Ints = Annotated[NDArray[np.int32], BufferType(types.int32)]
Longs = Annotated[NDArray[np.int64], BufferType(types.int64)]
Singles = Annotated[NDArray[np.float32], BufferType(types.float32)]
Doubles = Annotated[NDArray[np.float64], BufferType(types.float64)]
IntGrid = Annotated[NDArray[np.int32], GridType(types.int32)]
SingleGrid = Annotated[NDArray[np.float32], GridType(types.float32)]
DoubleGrid = Annotated[NDArray[np.float64], GridType(types.float64)]


class Struct:
    """Subclass this and annotate fields: int, float, bool, a buffer, a grid or another struct."""

    layout: ClassVar[StructType]

    def __init_subclass__(cls) -> None:
        scalars = {int: types.int64, float: types.float64, bool: types.boolean}
        fields = {
            name: get_args(hint)[1] if get_args(hint) else scalars.get(hint) or hint.layout
            for name, hint in cls.__annotations__.items()
        }
        cls.layout = StructType(cls.__name__, fields)


class Arena(Struct):
    """The addresses from `top` to `end` are free."""

    start: int
    top: int
    end: int


def viewer(struct: type[Struct]) -> Any:
    """Make the function that sees the start of a byte array as a `struct`."""

    @intrinsic
    def view(_: Any, memory: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.make_array(memory)(context, builder, args[0]).data

        return struct.layout(memory), build

    return view


@intrinsic
def allot(_: Any, arena: Any, dtype: Any, shape: Any) -> Any:
    """Take an uninitialised buffer, or a grid if `shape` is a pair, from the arena.

    Check that `arena.top` has not passed `arena.end` before using it.
    """
    is_grid = isinstance(shape, types.BaseTuple)
    result = (GridType if is_grid else BufferType)(dtype.instance_type)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sides = cgutils.unpack_tuple(builder, args[2]) if is_grid else [args[2]]
        size = _WORD(result.dtype.bitwidth // 8)
        for side in sides:
            size = builder.mul(size, side)
        size = builder.and_(builder.add(size, _WORD(ALIGNMENT - 1)), _WORD(-ALIGNMENT))
        top = _field(context, builder, arena, args[0], "top")
        address = apart(builder, builder.load(top), "Arena.top")
        apart(builder, builder.store(builder.add(address, size), top), "Arena.top")
        start = builder.inttoptr(address, context.get_value_type(result.dtype).as_pointer())
        return cgutils.make_anonymous_struct(builder, [start, sides[1]]) if is_grid else start

    return result(arena, dtype, types.UniTuple(types.int64, 2) if is_grid else types.int64), build


@intrinsic
def buffer_of(_: Any, array: Any) -> Any:
    """The numbers of a contiguous array, which the caller must keep alive."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return BufferType(array.dtype)(array), build


@intrinsic
def prefetch(_: Any, buffer: Any) -> Any:
    """Start to fetch the front of a buffer into the cache. Any address is harmless."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(args[0], cgutils.voidptr_t)
        values = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to read, keep close, as data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values
        )

    return types.none(buffer), build


@register_model(BufferType)
class _BufferModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BufferType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.dtype).get_value_type().as_pointer())


@register_model(GridType)
class _GridModel(models.StructModel):
    def __init__(self, manager: Any, kind: GridType) -> None:
        super().__init__(manager, kind, [("start", BufferType(kind.dtype)), ("width", types.int64)])


register_model(StructType)(models.OpaqueModel)


def apart(builder: Any, access: Any, place: str = "buffers") -> Any:
    """Tell LLVM that different places never overlap, so that fields can stay in registers."""
    node = builder.module.add_metadata
    kind = node([place, node(["graphalike"]), _WORD(0)])
    access.set_metadata("tbaa", node([kind, kind, _WORD(0)]))
    return access


def _field(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    address = builder.gep(value, [_WORD(struct.offsets[name])], inbounds=True)
    kind = struct.fields[name]
    if isinstance(kind, StructType):
        return address
    return builder.bitcast(address, context.get_value_type(kind).as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields.get(name)


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    address = _field(context, builder, struct, value, name)
    if isinstance(struct.fields[name], StructType):
        return address
    return apart(builder, builder.load(address), f"{struct}.{name}")


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, struct.fields[name])
    address = _field(context, builder, struct, args[0], name)
    apart(builder, builder.store(value, address), f"{struct}.{name}")


def _indexing(container: Any, index: Any) -> tuple[Any, Any] | None:
    """The types of a valid index and of what it finds. Numbers widen to 64 bits as they load."""
    if not isinstance(container, BufferType | GridType):
        return None
    number = types.int64 if isinstance(container.dtype, types.Integer) else types.float64
    if isinstance(index, types.Integer):
        is_row = isinstance(container, GridType)
        return types.int64, BufferType(container.dtype) if is_row else number
    if isinstance(index, types.BaseTuple) and isinstance(container, GridType):
        return types.UniTuple(types.int64, 2), number
    return None


@typed(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        found = _indexing(*args)
        return found and found[1](args[0], found[0])


@typed(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        found = _indexing(*args[:2])
        return found and types.none(args[0], found[0], args[0].dtype)


@typed(operator.add)
class _Skip(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        return args[0](args[0], types.int64) if isinstance(args[0], BufferType) else None


@lower_builtin(operator.add, BufferType, types.Integer)
def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start, index = args[:2]
    if isinstance(signature.args[0], GridType):
        start, width = cgutils.unpack_tuple(builder, start, 2)
        is_cell = isinstance(signature.args[1], types.BaseTuple)
        row, column = cgutils.unpack_tuple(builder, index, 2) if is_cell else (index, _WORD(0))
        index = builder.add(builder.mul(row, width), column)
    return builder.gep(start, [index], inbounds=True)


@lower_builtin(operator.getitem, BufferType, types.Any)
@lower_builtin(operator.getitem, GridType, types.Any)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _address(context, builder, signature, args)
    if isinstance(signature.return_type, BufferType):
        return address
    stored = signature.args[0].dtype
    number = apart(builder, builder.load(address))
    return context.cast(builder, number, stored, signature.return_type)


@lower_builtin(operator.setitem, BufferType, types.Any, types.Any)
@lower_builtin(operator.setitem, GridType, types.Any, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    apart(builder, builder.store(args[2], _address(context, builder, signature, args)))
    return context.get_dummy_value()
