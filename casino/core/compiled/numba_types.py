"""Teaches Numba records and sequences.

A record is the address of its fields, and None is the address 0. A sequence is an address and a
length. Neither is counted or freed by a kernel, which is what makes them quick.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Final, NamedTuple, Self, get_args, get_origin, get_type_hints

from numba import types
from numba.core import cgutils, imputils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

from casino.core.records import SmallInt

WORD_BYTES = 8
ITEM = "an item of a sequence"
# Classes that a kernel cannot use, and the record that stands in for each.
STAND_INS: dict[type, type] = {}
_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, NoneType: types.none}


class RecordType(types.Type):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__qualname__}")

    def can_convert_from(self, context: object, other: types.Type) -> Conversion | None:
        is_subclass = isinstance(other, RecordType) and issubclass(other.cls, self.cls)
        return Conversion.safe if is_subclass or other == types.none else None

    def unify(self, context: object, other: types.Type) -> Self | None:
        return self if self.can_convert_from(context, other) else None


class SequenceType(types.SimpleIterableType):
    def __init__(self, item: types.Type) -> None:
        self.item = item
        super().__init__(f"sequence({item})", _Iterator(f"iterator({item})", item))


class _Iterator(types.SimpleIteratorType):
    pass


class Field(NamedTuple):
    kind: types.Type
    word: int  # its place in the record
    size: int  # in words
    is_part: bool


def numba_type(hint: Any, owner: type | None = None) -> types.Type:
    """Return Numba's type for an annotation, in which `Self` stands for `owner`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Self:
        return numba_type(owner)
    if origin in (UnionType, Final):  # a record or None, or a part
        return numba_type(arguments[0])
    if origin in (list, tuple, Sequence):
        return SequenceType(numba_type(arguments[0]))
    if origin is Callable:
        returned = numba_type(arguments[1] or NoneType)
        signature = returned(*(numba_type(each, owner) for each in arguments[0]))
        return types.ExternalFunctionPointer(signature, id)
    if hint is SmallInt:
        return types.int32
    if issubclass(hint, IntEnum):
        return types.IntEnumMember(hint, types.int64)
    return _PLAIN.get(hint) or RecordType(STAND_INS.get(hint, hint))


@cache
def fields_of(cls: type) -> dict[str, Field]:
    """Lay out a record's fields. Its base's come first, so that it can serve as one of those."""
    fields, word = {}, 0
    for name, hint in get_type_hints(cls).items():
        kind, is_part = numba_type(hint, cls), get_origin(hint) is Final
        size = size_of(kind.cls) if is_part else 2 if isinstance(kind, SequenceType) else 1
        fields[name] = Field(kind, word, size, is_part)
        word += size
    return fields


@cache
def size_of(cls: type) -> int:
    return sum(field.size for field in fields_of(cls).values())


# What follows uses Numba's low-level extension interface, which has no type annotations.
register_model(RecordType)(models.OpaqueModel)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> types.Type | None:
        field = fields_of(record.cls).get(name)
        return field and field.kind


def _tagged(access: Any, name: str) -> Any:
    """Tell LLVM that a load or store touches only what has this name, so it can use registers."""
    node, zero = access.module.add_metadata, cgutils.intp_t(0)
    kind = node([name, node(["records"]), zero])
    access.set_metadata("tbaa", node([kind, kind, zero]))
    return access


def _field_pointer(context: Any, builder: Any, address: Any, field: Field) -> Any:
    pointer = builder.gep(address, [cgutils.intp_t(field.word * WORD_BYTES)], inbounds=True)
    return builder.bitcast(pointer, context.get_data_type(field.kind).as_pointer())


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, address: Any, name: str) -> Any:
    field = fields_of(record.cls)[name]
    pointer = _field_pointer(context, builder, address, field)
    if field.is_part:
        return builder.bitcast(pointer, address.type)
    data = _tagged(builder.load(pointer), name)
    return context.data_model_manager[field.kind].from_data(builder, data)


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field = fields_of(signature.args[0].cls)[name]
    value = context.cast(builder, values[1], signature.args[1], field.kind)
    data = context.data_model_manager[field.kind].as_data(builder, value)
    _tagged(builder.store(data, _field_pointer(context, builder, values[0], field)), name)


@lower_cast(types.none, RecordType)
@lower_cast(RecordType, RecordType)
def _as_record(
    context: Any, builder: Any, given: types.Type, wanted: types.Type, value: Any
) -> Any:
    return context.get_constant_null(wanted) if given == types.none else value


@lower_cast(types.Optional, RecordType)
def _from_optional(
    context: Any, builder: Any, given: types.Type, wanted: types.Type, value: Any
) -> Any:
    """Unwrap the type that Numba sometimes makes up where a record and None meet."""
    optional = context.make_helper(builder, given, value)
    is_given = cgutils.as_bool_bit(builder, optional.valid)
    return builder.select(is_given, optional.data, context.get_constant_null(wanted))


@type_callable(bool)
@type_callable(operator.not_)
def _truth_type(context: object) -> Callable[..., Any]:
    return lambda value: types.boolean if isinstance(value, RecordType) else None


@lower_builtin(bool, RecordType)
def _truth(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.is_not_null(builder, values[0])


@lower_builtin(operator.not_, RecordType)
@lower_builtin(operator.is_, RecordType, types.none)
def _is_none(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.is_null(builder, values[0])


@lower_builtin(operator.is_, RecordType, RecordType)
@lower_builtin(operator.is_, RecordType, types.Optional)
@lower_builtin(operator.is_, types.Optional, RecordType)
def _is_same(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Compare addresses. Left to itself, Numba says that values of two types always differ."""
    record = next(kind for kind in signature.args if isinstance(kind, RecordType))
    pairs = zip(values, signature.args, strict=True)
    addresses = (context.cast(builder, value, kind, record) for value, kind in pairs)
    return builder.icmp_unsigned("==", *addresses)


@unbox(RecordType)
def _from_python(record: RecordType, given: Any, caller: Any) -> NativeValue:
    address = caller.pyapi.object_getattr_string(given, "address")
    pointer = caller.pyapi.long_as_voidptr(address)
    caller.pyapi.decref(address)
    return NativeValue(pointer)


@register_model(SequenceType)
class _SequenceModel(models.StructModel):
    def __init__(self, manager: object, kind: SequenceType) -> None:
        members = [("items", types.CPointer(kind.item)), ("length", types.int64)]
        super().__init__(manager, kind, members)


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: object, kind: _Iterator) -> None:
        sequence, position = SequenceType(kind.yield_type), types.EphemeralPointer(types.int64)
        super().__init__(manager, kind, [("sequence", sequence), ("position", position)])


@type_callable(len)
def _length_type(context: object) -> Callable[..., Any]:
    return lambda items: types.int64 if isinstance(items, SequenceType) else None


@type_callable(operator.getitem)
def _item_type(context: object) -> Callable[..., Any]:
    return lambda items, at: items.item if isinstance(items, SequenceType) else None


@type_callable(operator.setitem)
def _assignment_type(context: object) -> Callable[..., Any]:
    return lambda items, at, value: types.none if isinstance(items, SequenceType) else None


def _item_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items, length = cgutils.unpack_tuple(builder, values[0])
    at = context.cast(builder, values[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, at, length)
    return builder.gep(items, [at], inbounds=True)


@lower_builtin(len, SequenceType)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)


@lower_builtin(operator.getitem, SequenceType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _tagged(builder.load(_item_pointer(context, builder, signature, values)), ITEM)


@lower_builtin(operator.setitem, SequenceType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = context.cast(builder, values[2], signature.args[2], signature.args[0].item)
    _tagged(builder.store(value, _item_pointer(context, builder, signature, values)), ITEM)
    return context.get_dummy_value()


@lower_builtin("getiter", SequenceType)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.sequence = values[0]
    iterator.position = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], values[0])
    items, length = cgutils.unpack_tuple(builder, iterator.sequence)
    at = builder.load(iterator.position)
    result.set_valid(is_valid := builder.icmp_signed("<", at, length))
    with builder.if_then(is_valid):
        result.yield_(_tagged(builder.load(builder.gep(items, [at], inbounds=True)), ITEM))
        builder.store(cgutils.increment_index(builder, at), iterator.position)
