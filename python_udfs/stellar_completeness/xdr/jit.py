"""How every numba function in the package is compiled."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Compile without reference counts, which are atomic and slow. The function cannot allocate."""
    return _compile(function, _nrt=False)


def jit_allocating(function: Function) -> Function:
    return _compile(function, _nrt=True)


def jit_as(signature: Any) -> Callable[[Function], Function]:
    """Like `jit`, but compiled once, and not again for each caller's literals and array flags."""
    return lambda function: _compile(function, signature, _nrt=False)


def _compile(function: Function, *signature: Any, **options: bool) -> Function:
    # numba checks only a function's own file, and would go on running the old code of a callee that
    # changed elsewhere. It files the cache under the qualified name, so the callees' digest goes there.
    folders = sorted({Path(__file__).parent, Path(function.__code__.co_filename).parent})
    function.__qualname__ += "".join(f"_{_digest(folder):08x}" for folder in folders)
    decorator = numba.njit(*signature, nogil=True, cache=True, no_cfunc_wrapper=True, **options)
    return cast(Function, decorator(function))


@cache
def _digest(folder: Path) -> int:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    if folder != Path(__file__).parent:
        sources = [source for source in sources if b"@jit" in source]
    return zlib.crc32(b"".join(sources))
