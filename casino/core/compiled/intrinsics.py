"""What only a kernel can do to a record: fetch it ahead, and reach its words by position."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload_method

from casino.core.compiled.kernels import INNER_OPTIONS
from casino.core.compiled.numba_types import RecordType
from casino.core.records import Resettable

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


def _word_pointer(builder: Any, record: Any, position: Any) -> Any:
    return builder.gep(builder.bitcast(record, cgutils.intp_t.as_pointer()), [position])


@intrinsic
def load_word(_context: object, record: types.Type, at: object) -> tuple[object, object]:
    def generate(_context: object, builder: Any, _signature: object, values: Any) -> Any:
        return builder.load(_word_pointer(builder, *values))

    return types.int64(record, types.int64), generate


@intrinsic
def _store_word(_context: object, record: Any, at: object, bits: object) -> tuple[object, object]:
    def generate(context: Any, builder: Any, _signature: object, values: Any) -> Any:
        builder.store(values[2], _word_pointer(builder, *values[:2]))
        return context.get_dummy_value()

    return types.none(record, types.int64, types.int64), generate


@overload_method(RecordType, "reset", strict=False, jit_options=INNER_OPTIONS)
def _reset(record: RecordType) -> Callable[[Resettable], None]:
    """Reset by the defaults that the copy carries, as the floor knows only a game's base class."""

    def reset(record: Resettable) -> None:
        defaults = record.compiled_defaults
        for at in range(0, len(defaults), 2):
            _store_word(record, defaults[at], defaults[at + 1])

    return reset
