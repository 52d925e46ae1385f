"""How kernels are compiled, and three operations on bits.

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

        function, context = self._function, cpu_target.typing_context
        context.refresh()
        return context.resolve_value_type(function)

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


def _unaligned_load() -> Any:
    from numba import extending, types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.gep(array.data, [arguments[1]])
        return builder.load(builder.bitcast(address, context.get_value_type(types.uint64).as_pointer()), align=1)

    return extending.intrinsic(lambda _, data, at: (types.uint64(data, types.int64), generate))


trailing_zeros: Callable[[Any], Any] = _Deferred(_trailing_zeros)
_load: Callable[[Any, int], np.uint64] = _Deferred(_unaligned_load)


@inlined
def eight_bytes(data: Any, at: int) -> np.uint64:
    """The bytes of a contiguous array from `at` on, as a little-endian number. Those past its end are 0."""
    if at + 8 <= len(data):
        return _load(data, at)
    word = np.uint64(0)
    for place in range(at, len(data)):
        word |= np.uint64(data[place]) << np.uint64(8 * (place - at))
    return word


@inlined
def float_bits(value: float) -> int:
    """The bits of a double. For positive values they sort as the values do."""
    bits: int = np.float64(value).view(np.int64)  # type: ignore[assignment]
    return bits
