"""Big-endian loads and stores, for use inside numba functions. Each is one or two instructions.

They do not check bounds, so read only bytes that the walker has validated. With NUMBA_BOUNDSCHECK=1
they do check, like numba's own indexing, which is how the fuzz tests run.
"""

import sys
from collections.abc import Callable
from math import prod
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stellar_completeness.xdr.buffers import Bytes

BYTES = types.Array(types.uint8, 1, "C", readonly=True)
OUTPUT = types.Array(types.uint8, 1, "C")
INT = types.int64

_I64 = ir.IntType(64)


def address(context: Any, builder: Any, kind: Any, value: Any, at: Any, count: Any) -> Any:
    """A pointer to `count` items of an array, from item `at`."""
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        limit = builder.add(array.nitems, _I64(1))
        for index in (at, count, builder.add(at, count)):
            cgutils.do_boundscheck(context, builder, index, limit)
    return builder.gep(array.data, [at])


def _swapped(builder: Any, word: Any) -> Any:
    return builder.bswap(word) if word.type.width > 8 and sys.byteorder == "little" else word


def _loader(size: int, is_signed: bool, result: Any = INT) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, at = arguments
        pointer = address(context, builder, signature.args[0], data, at, _I64(size))
        word = builder.load(builder.bitcast(pointer, ir.IntType(8 * size).as_pointer()), align=1)
        return (builder.sext if is_signed else builder.zext)(_swapped(builder, word), _I64)

    def load(typing: Any, data: Any, at: Any) -> Any:
        return result(data, INT), generate

    return intrinsic(load)


def _storer(size: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, at, value = arguments
        pointer = address(context, builder, OUTPUT, out, at, _I64(size))
        word = _swapped(builder, builder.trunc(value, ir.IntType(8 * size)))
        builder.store(word, builder.bitcast(pointer, word.type.as_pointer()), align=1)

    def store(typing: Any, out: Any, at: Any, value: Any) -> Any:
        return types.void(OUTPUT, INT, INT), generate

    return intrinsic(store)


def _copy_bytes(typing: Any, data: Any, at: Any, size: Any, out: Any, used: Any) -> Any:
    """Append `size` bytes of `data` to `out`, and return the new `used`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, at, size, out, used = arguments
        source = address(context, builder, signature.args[0], data, at, size)
        target = address(context, builder, OUTPUT, out, used, size)
        cgutils.raw_memcpy(builder, target, source, size, 1)
        return builder.add(used, size)

    return INT(data, INT, INT, OUTPUT, INT), generate


def _same_bytes(typing: Any, left: Any, left_at: Any, right: Any, right_at: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, left_at, right, right_at, size = arguments
        one = address(context, builder, signature.args[0], left, left_at, size)
        other = address(context, builder, signature.args[2], right, right_at, size)
        kind = ir.FunctionType(ir.IntType(32), [one.type, other.type, _I64])
        memcmp = cgutils.get_or_insert_function(builder.module, kind, "memcmp")
        return cgutils.is_null(builder, builder.call(memcmp, [one, other, size]))

    return types.boolean(left, INT, right, INT, INT), generate


def _padded(typing: Any, size: Any) -> Any:
    """A length rounded up to whole XDR words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.add(arguments[0], _I64(3)), _I64(-4))

    return INT(INT), generate


def _scratch(typing: Any, shape: Any, dtype: Any) -> Any:
    """Like `np.empty` for a constant shape, but on the stack: the array must not outlive the caller."""
    dimensions = list(shape) if isinstance(shape, types.BaseTuple) else [shape]
    if not all(isinstance(dimension, types.IntegerLiteral) for dimension in dimensions):
        return None
    sizes = [dimension.literal_value for dimension in dimensions]
    kind = types.Array(dtype.dtype, len(sizes), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        item_size = context.get_abi_sizeof(item)
        with builder.goto_entry_block():
            data = builder.alloca(item, prod(sizes))
        strides = [_I64(item_size * prod(sizes[axis + 1 :])) for axis in range(len(sizes))]
        array = context.make_array(kind)(context, builder)
        context.populate_array(
            array, data=data, shape=[*map(_I64, sizes)], strides=strides, itemsize=item_size, meminfo=None
        )
        return array._getvalue()

    return kind(shape, dtype), generate


u8: Callable[[Bytes, int], int] = _loader(1, is_signed=False)
u32: Callable[[Bytes, int], int] = _loader(4, is_signed=False)
i32: Callable[[Bytes, int], int] = _loader(4, is_signed=True)
i64: Callable[[Bytes, int], int] = _loader(8, is_signed=True)
u64: Callable[[Bytes, int], int] = _loader(8, is_signed=False, result=types.uint64)
put_u8: Callable[[Bytes, int, int], None] = _storer(1)
put_u32: Callable[[Bytes, int, int], None] = _storer(4)
put_u64: Callable[[Bytes, int, int], None] = _storer(8)
copy_bytes: Callable[[Bytes, int, int, Bytes, int], int] = intrinsic(_copy_bytes)
same_bytes: Callable[[Bytes, int, Bytes, int, int], bool] = intrinsic(_same_bytes)
padded: Callable[[int], int] = intrinsic(_padded)
scratch = intrinsic(prefer_literal=True)(_scratch)
