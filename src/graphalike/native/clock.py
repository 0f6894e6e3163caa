"""The clock behind `time.monotonic`, for kernels that have released the GIL."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def monotonic(_: Any) -> Any:
    """Seconds, on the same scale as `time.monotonic()`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def call(name: str, result: Any, *values: Any) -> Any:
            kind = ir.FunctionType(result, [value.type for value in values])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        word, double = ir.IntType(64), ir.DoubleType()
        if sys.version_info >= (3, 13):
            slot = cgutils.alloca_once(builder, word)
            call("PyTime_MonotonicRaw", ir.IntType(32), slot)
            nanoseconds = builder.load(slot)
        else:
            nanoseconds = call("_PyTime_GetMonotonicClock", word)
        return builder.fmul(builder.sitofp(nanoseconds, double), double(1e-9))

    return types.float64(), build
