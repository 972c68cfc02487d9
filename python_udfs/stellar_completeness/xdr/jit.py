"""How every numba function in the package is compiled, and loaded again by the next process."""

import re
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

# Reference counts are atomic and slow. Without them a function cannot allocate, so callers give it room.
_OPTIONS = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True, "_nrt": False}

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^from stellar_completeness\.?(\S*) import (\([^)]*|.*)", re.MULTILINE)


def jit(function: Function) -> Function:
    """Compile at the first call, without the GIL, and keep the result on disk."""
    return cast(Function, _Dispatcher(function, None))


def jit_as(signature: Any) -> Callable[[Function], Function]:
    """Like `jit`, but compiled once, and not again for each caller's literals and array flags."""
    return partial(_Dispatcher, signature=signature)


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import its whole compiler, which takes longer than all the loading."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    """numba acts on a signature at import. This waits for a use, as a cached caller holds its callees."""

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        # numba checks only a function's own file, and would go on running the old code of a callee that
        # changed elsewhere. It files the cache under the qualified name, so the callees' digest goes there.
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename)):08x}"
        # Nor does it tell code with bounds checks from code without.
        function.__qualname__ += "_checked" if config.BOUNDSCHECK else ""
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._cache, self._signature = _Cache(function), signature

    def compile(self, signature: Any) -> Any:
        if self._signature is None:
            return super().compile(signature)
        with global_compiler_lock:
            if not self.overloads:
                super().compile(self._signature)
                self.disable_compile()
        # A call from Python then starts again, and so has its arguments checked and converted.
        return self

    def _compilation_chain_init_hook(self) -> None:
        """The search for numba's extensions can wait until something has to be compiled."""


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
