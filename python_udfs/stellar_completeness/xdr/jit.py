"""How every numba function in the package is compiled, and loaded again by the next process."""

import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypeVar, cast

from numba import config, njit, typeof
from numba.extending import typeof_impl

Function = TypeVar("Function", bound=Callable[..., Any])

# Reference counts are atomic and slow. Without them a function cannot allocate, so callers give it room.
_OPTIONS = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": False}

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from stellar_completeness\.?(\S*) import (\([^)]*|.*)", re.MULTILINE)


def jit(function: Function) -> Function:
    """Compile at the first call, without the GIL, and keep the result on disk."""
    # numba checks only a function's own file, and would go on running the old code of a callee that
    # changed elsewhere. It files the cache under the qualified name, so the callees' digest goes there.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename)):08x}"
    # Nor does it tell code with bounds checks from code without.
    function.__qualname__ += "_checked" if config.BOUNDSCHECK else ""
    # numba refuses to cache if neither the package's folder nor the user's can be written.
    with suppress(RuntimeError):
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    config.CACHE_DIR = _private_folder()
    with suppress(RuntimeError):
        return cast(Function, njit(cache=True, **_OPTIONS)(function))
    return cast(Function, njit(**_OPTIONS)(function))


def jit_as(signature: Any) -> Callable[[Function], Function]:
    """Like `jit`, but compiled once, and not again for each caller's literals and array flags."""
    return cast(Callable[[Any], Any], partial(_Typed, signature=signature))


class _Typed:
    """numba acts on a signature at import. This waits for a use, as a cached caller holds its callees."""

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        self._function: Any = jit(function)
        self._signature = signature

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled()(*arguments)

    def compiled(self) -> Any:
        if (signature := self._signature) is not None:
            try:
                self._function.compile(signature)
            except RuntimeError:
                # Another thread has just done the same, and has disabled compiling.
                if not self._function.signatures:
                    raise
            self._function.disable_compile()
            self._signature = None
        return self._function


typeof_impl.register(_Typed)(lambda function, context: typeof(function.compiled()))


def _private_folder() -> str:
    """A cache holds code, so it is kept only where no other user can write, or else nowhere."""
    with suppress(OSError, AttributeError):
        folder = Path(gettempdir(), f"stellar-completeness-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        if folder.lstat().st_uid == os.getuid() and not folder.lstat().st_mode & 0o077:
            return str(folder)
    return ""


@cache
def _digest(path: Path) -> int:
    """Of a module and all that it imports from this package, however indirectly."""
    if not path.is_file():
        return 0
    source = path.read_bytes()
    digests = [zlib.crc32(source)]
    for module, names in _IMPORT.findall(source.decode()):
        place = _PACKAGE.joinpath(*module.split("."))
        modules = [place / name for name in re.findall(r"\w+", names)] if place.is_dir() else [place]
        digests += (_digest(module.with_suffix(".py")) for module in modules)
    return zlib.crc32(repr(digests).encode())
