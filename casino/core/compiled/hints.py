"""A hint to the processor, for kernels alone."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE_BYTES = 64


@intrinsic(prefer_literal=True)
def prefetch(_context: object, record: types.Type, lines: types.Literal) -> tuple[object, object]:
    """Start to load so many lines of the cache from a record's address on."""

    def generate(context: Any, builder: Any, _signature: object, values: Any) -> Any:
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]  # to write, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [values[0].type, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(lines.literal_value):
            address = builder.gep(values[0], [cgutils.intp_t(line * LINE_BYTES)])
            builder.call(function, [address, *flags])
        return context.get_dummy_value()

    return types.none(record, lines), generate
