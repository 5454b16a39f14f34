"""How every hot loop is compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# NaN means missing, so the fast-math flags that assume finite values stay off.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "arcp"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile at the first call, release the GIL, and keep the machine code for the next run."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the install folder nor the user's cache folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it, so that passing it arrays costs nothing."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def _prefetch(typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        options = [ir.IntType(32)(value) for value in (0, 3, 1)]  # read, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *options])

    return numba.void(array, numba.int64), generate


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""In a kernel, starts to fetch `array.flat[at]` into the cache. Harmless when out of bounds."""


class _CompileNotice(event.Listener):
    """Logs once that the pause is compilation. A kernel found in the cache raises no event."""

    given = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.given and module.startswith("tallybayes"):
            self.given = True
            logging.getLogger("tallybayes").info("compiling kernels; later runs will reuse them")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
