"""SHA-256 from inside numba functions, where hashlib would cost a Python call and the GIL for each message.

It is OpenSSL's, from the copy that Python's own hashlib has loaded.
"""

import ctypes
import hashlib
import sys
from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, address, scratch

HASH_SIZE = 32
# A hash in progress is `scratch(STATE_WORDS, np.int64)`.
STATE_WORDS = 16
State = NDArray[np.int64]

_STEPS = ("Init", "Update", "Final")


def _openssl() -> list[Any]:
    library = ctypes.CDLL(getattr(sys.modules["_hashlib"], "__file__", None))
    return [library[f"SHA256_{step}"] for step in _STEPS]


def _through_hashlib() -> list[Any]:
    """The same three functions, far slower, for a Python that hides its OpenSSL."""
    states: dict[int, Any] = {}
    steps = (
        lambda state, _, __: states.update({state: hashlib.sha256()}),
        lambda state, data, size: states[state].update(ctypes.string_at(data, size)),
        lambda out, state, _: ctypes.memmove(out, states.pop(state).digest(), HASH_SIZE),
    )
    return [*map(ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * 3), steps)]


try:
    _FUNCTIONS = _openssl()
except (AttributeError, KeyError, OSError, TypeError):
    _FUNCTIONS = _through_hashlib()
for _step, _function in zip(_STEPS, _FUNCTIONS, strict=True):
    binding.add_symbol(f"stellar_sha256_{_step}", ctypes.cast(_function, ctypes.c_void_p).value)

# Each is given three words, and C lets a function ignore those that it does not take.
_init, _update, _final = (
    types.ExternalFunction(f"stellar_sha256_{step}", types.void(INT, INT, INT)) for step in _STEPS
)


def _type_pointer(typing: Any, array: Any, at: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(address(context, builder, array, *arguments), arguments[1].type)

    return INT(array, INT, INT), generate


_pointer = intrinsic(_type_pointer)
_STATE = INT[::1]


@jit_as(types.void(_STATE))
def start_hash(state: State) -> None:
    _init(_pointer(state, 0, STATE_WORDS), 0, 0)


@jit_as(types.void(_STATE, BYTES, INT, INT))
def add_to_hash(state: State, data: Bytes, at: int, size: int) -> None:
    _update(_pointer(state, 0, STATE_WORDS), _pointer(data, at, size), size)


@jit_as(types.void(_STATE, OUTPUT, INT))
def finish_hash(state: State, out: Bytes, at: int) -> None:
    _final(_pointer(out, at, HASH_SIZE), _pointer(state, 0, STATE_WORDS), 0)


@jit_as(types.void(BYTES, INT, INT, OUTPUT, INT))
def hash_bytes(data: Bytes, at: int, size: int, out: Bytes, out_at: int) -> None:
    state = scratch(STATE_WORDS, np.int64)
    start_hash(state)
    add_to_hash(state, data, at, size)
    finish_hash(state, out, out_at)
