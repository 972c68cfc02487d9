"""SHA-256 of many short messages at once, from inside numba functions.

hashlib costs a Python call and the GIL for each message. Here sixteen messages share each instruction,
as LLVM vectors, which compile on any CPU. The algorithm is that of FIPS 180-4.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, put_u8, put_u32, put_u64, scratch, u32

BLOCK = 64
MAX_PADDING = BLOCK + 8
_LANES = 16


def _root_fraction(prime: int, degree: int) -> int:
    """The first 32 bits after the point of a root, which a double holds with room to spare."""
    return int(prime ** (1 / degree) % 1 * 2**32)


_PRIMES = [number for number in range(2, 312) if all(number % factor for factor in range(2, number))]
_INITIAL_STATE = np.array([_root_fraction(prime, 2) for prime in _PRIMES[:8]], np.uint32)
_ROUND_CONSTANTS = [_root_fraction(prime, 3) for prime in _PRIMES]


def _generate_compress(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    vector = ir.VectorType(ir.IntType(32), _LANES)
    funnel = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fshr.v{_LANES}i32"
    )

    def rows(argument: int, count: int) -> list[Any]:
        array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
        first = builder.bitcast(array.data, vector.as_pointer())
        return [builder.gep(first, [ir.IntType(32)(row)]) for row in range(count)]

    def add(*terms: Any) -> Any:
        return reduce(builder.add, terms)

    def mix(word: Any, rotations: tuple[int, ...], shift: int = 0) -> Any:
        terms = [builder.call(funnel, [word, word, vector([bits] * _LANES)]) for bits in rotations]
        return reduce(builder.xor, terms + ([builder.lshr(word, vector([shift] * _LANES))] if shift else []))

    def choose(selector: Any, if_set: Any, if_clear: Any) -> Any:
        return builder.xor(if_clear, builder.and_(selector, builder.xor(if_set, if_clear)))

    state = rows(0, 8)
    words = [builder.load(row, align=4) for row in rows(1, 16)]
    a, b, c, d, e, f, g, h = before = [builder.load(row, align=4) for row in state]
    for index, constant in enumerate(_ROUND_CONSTANTS):
        if index >= 16:
            words.append(
                add(words[-16], mix(words[-15], (7, 18), 3), words[-7], mix(words[-2], (17, 19), 10))
            )
        first = add(h, vector([constant] * _LANES), words[index], choose(e, f, g), mix(e, (6, 11, 25)))
        second = add(mix(a, (2, 13, 22)), choose(builder.xor(a, b), c, b))
        a, b, c, d, e, f, g, h = add(first, second), a, b, c, add(d, first), e, f, g
    for row, old, new in zip(state, before, (a, b, c, d, e, f, g, h), strict=True):
        builder.store(add(old, new), row, align=4)


def _type_compress(typing: Any, state: Any, block: Any) -> Any:
    """Fold one block per lane, uint32[16, lane], into the state, uint32[8, lane]."""
    return types.void(state, block), _generate_compress


_compress = intrinsic(_type_compress)


@jit
def pad_message(messages: Bytes, start: int, used: int) -> int:
    """End the message from `start` to `used` with at most MAX_PADDING bytes. Returns the new `used`."""
    end = start + (used - start + MAX_PADDING) // BLOCK * BLOCK
    put_u8(messages, used, 0x80)
    for at in range(used + 1, end - 8, 8):
        put_u64(messages, at, 0)
    put_u64(messages, end - 8, 8 * (used - start))
    return end


@jit_as(types.void(BYTES, types.Array(INT, 1, "C"), INT, OUTPUT))
def hash_messages(messages: Bytes, offsets: NDArray[np.int64], count: int, digests: Bytes) -> None:
    """Write 32 bytes to `digests` for each padded message, `messages[offsets[i]:offsets[i + 1]]`."""
    state, block = scratch((8, _LANES), np.uint32), scratch((16, _LANES), np.uint32)
    owners, positions = scratch(_LANES, np.int64), scratch(_LANES, np.int64)
    for lane in range(_LANES):
        owners[lane] = -1
    # From the last message back: a ledger's long ones come last, and would leave the other lanes idle.
    waiting, finished = count, 0
    while finished < count:
        for lane in range(_LANES):
            if owners[lane] < 0 and waiting:
                waiting -= 1
                owners[lane], positions[lane] = waiting, offsets[waiting]
                for word in range(8):
                    state[word, lane] = _INITIAL_STATE[word]
            if owners[lane] >= 0:
                at = positions[lane]
                for word in range(16):
                    block[word, lane] = u32(messages, at + 4 * word)
                positions[lane] = at + BLOCK
        _compress(state, block)
        for lane in range(_LANES):
            owner = owners[lane]
            if owner >= 0 and positions[lane] >= offsets[uint64(owner + 1)]:
                for word in range(8):
                    put_u32(digests, 32 * owner + 4 * word, state[word, lane])
                owners[lane] = -1
                finished += 1
