"""How kernels are compiled, and the two operations that numba lacks."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A piece of a kernel's inner loop."""
    return cast(Function, njit(inline="always")(function))


def _trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.uint64(types.uint64), generate


def _float_bits(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.int64))

    return types.int64(types.float64), generate


trailing_zeros: Callable[[Any], Any] = intrinsic(_trailing_zeros)
float_bits: Callable[[Any], int] = intrinsic(_float_bits)
"""The bits of a double. For positive values they sort as the values do."""
