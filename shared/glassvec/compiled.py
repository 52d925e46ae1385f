"""How kernels are compiled, and the few machine operations that they use.

numba is slow to import, so it is imported when the first kernel runs. Code that only reads a model does without.
"""

import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from glassvec import locks

Function = TypeVar("Function", bound=Callable[..., Any])
LINE = 16
"""Values of four bytes in a line of the processor's cache."""
_PATIENCE_SECONDS = 20


class _Deferred:
    """Stands for one of numba's functions, both to Python and to the compiler, and makes it on first use."""

    def __init__(self, source: Callable[..., Any], make: Callable[[Any], Any] = lambda source: source()) -> None:
        self.source, self._make = source, make

    @cached_property
    def _function(self) -> Any:
        return self._make(self.source)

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


def _ingredients(function: Callable[..., Any]) -> Iterator[object]:
    """What goes into a kernel's machine code. numba looks at its own file only, and would miss a change elsewhere."""
    yield zlib.crc32(Path(function.__code__.co_filename).read_bytes())
    for value in map(function.__globals__.get, function.__code__.co_names):
        if isinstance(value, _Deferred) and value.source is not function:
            yield from _ingredients(value.source)
        elif isinstance(value, int | float | tuple | np.generic):
            yield value


def _compiled(function: Callable[..., Any]) -> Any:
    from numba import njit
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class Cache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: Any, context: Any) -> Any:
            """numba would first import all that it can compile, SciPy included, which takes half a second."""
            rtsys.initialize(context)
            if loaded := self._load_overload(signature, context):
                return loaded
            # Services start together and need the same kernels. One compiles, and the others then load its work.
            self._impl.locator.ensure_cache_path()
            self._turn = Path(self.cache_path, f"{self._impl.filename_base}.lock").open("ab")  # noqa: SIM115
            locks.acquire(self._turn, _PATIENCE_SECONDS)
            if loaded := self._load_overload(signature, context):
                self._turn.close()
            return loaded

        def save_overload(self, signature: Any, result: Any) -> None:
            with self._turn:
                super().save_overload(signature, result)

    dispatcher = njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = Cache(function)
    dispatcher._cache._cache_file._source_stamp = list(_ingredients(function))
    return dispatcher


def _inline(function: Callable[..., Any]) -> Any:
    from numba import njit

    return njit(inline="always")(function)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return cast(Function, _Deferred(function, _compiled))


def inlined(function: Function) -> Function:
    """A piece of a kernel's inner loop."""
    return cast(Function, _Deferred(function, _inline))


def _trailing_zeros() -> Any:
    from numba.cpython.unsafe.numbers import trailing_zeros

    return trailing_zeros


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    """Of an element, given a contiguous array and an index. Also the array's length."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]]), array.nitems


def _eight_bytes() -> Any:
    from numba import extending, types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, length = _address(context, builder, signature, arguments)
        left = builder.sub(length, arguments[1])
        word = cgutils.alloca_once_value(builder, left.type(0))
        with builder.if_else(builder.icmp_signed(">=", left, left.type(8)), likely=True) as (whole, part):
            with whole:
                cgutils.raw_memcpy(builder, word, address, left.type(8), 1)
            with part, builder.if_then(builder.icmp_signed(">", left, left.type(0))):
                cgutils.raw_memcpy(builder, word, address, left, 1)
        return builder.load(word)

    return extending.intrinsic(lambda _, data, at: (types.uint64(data, types.int64), generate))


def _prefetch() -> Any:
    from numba import extending, types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments)[0], cgutils.voidptr_t)
        values = [address, *map(cgutils.int32_t, (0, 3, 1))]  # To read, to keep, and data.
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [value.type for value in values])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values)
        return context.get_dummy_value()

    return extending.intrinsic(lambda _, array, at: (types.none(array, types.int64), generate))


trailing_zeros: Callable[[Any], Any] = _Deferred(_trailing_zeros)
eight_bytes: Callable[[Any, int], np.uint64] = _Deferred(_eight_bytes)
"""The bytes of an array from an index on, as a little-endian number. Those past its end are 0."""
prefetch: Callable[[Any, Any], None] = _Deferred(_prefetch)
"""Ask for an element of an array to be in the cache soon. The index may be out of bounds."""


@inlined
def float_bits(value: float) -> int:
    """The bits of a double. For positive values they sort as the values do."""
    bits: int = np.float64(value).view(np.int64)  # type: ignore[assignment]
    return bits
