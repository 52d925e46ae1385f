"""How kernels are compiled, and two operations on bits.

numba is slow to import, so it is imported when the first kernel runs. Code that only reads a model does without.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Deferred:
    """Stands for one of numba's functions, both to Python and to the compiler, and makes it on first use."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    @cached_property
    def _function(self) -> Any:
        return self._make()

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        return cpu_target.typing_context.resolve_value_type(self._function)

    # The compiler reads these two to inline a function.
    targetoptions = property(lambda self: getattr(self._function, "targetoptions", None))
    py_func = property(lambda self: self._function.py_func)


def _jit(function: Callable[..., Any], **options: Any) -> Any:
    from numba import njit

    return njit(**options)(function)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return cast(Function, _Deferred(partial(_jit, function, cache=True, nogil=True, error_model="numpy")))


def inlined(function: Function) -> Function:
    """A piece of a kernel's inner loop."""
    return cast(Function, _Deferred(partial(_jit, function, inline="always")))


def _trailing_zeros() -> Any:
    from numba.cpython.unsafe.numbers import trailing_zeros

    return trailing_zeros


trailing_zeros: Callable[[Any], Any] = _Deferred(_trailing_zeros)


@inlined
def float_bits(value: float) -> int:
    """The bits of a double. For positive values they sort as the values do."""
    bits: int = np.float64(value).view(np.int64)  # type: ignore[assignment]
    return bits
