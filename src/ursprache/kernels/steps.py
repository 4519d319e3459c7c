"""Compiled calls that are put together at run time.

A *step* is a compiled function together with its arguments. A *program* is a list of steps, held as addresses.
Code that runs a program is therefore compiled once, whatever the steps are, and a step is compiled only if a
model uses it. Steps return nothing: they read and write the arrays that they were given.
"""

import functools
import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, ParamSpec, TypeAlias

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, models, register_model

from ursprache.core.arrays import Ints
from ursprache.core.jit import by_address, hot, inline

Arguments = ParamSpec("Arguments")

Program: TypeAlias = Ints
"""Shape (steps, 2): the address of each function, and that of its arguments."""


class Constant(int):
    """An argument whose value is known when compiling. The step is compiled anew for each value."""


class Step(NamedTuple):
    """A compiled function and its arguments: numbers, arrays, and named tuples of those."""

    entry: Any
    arguments: tuple[Any, ...]


def step(function: Callable[Arguments, None]) -> Callable[Arguments, Step]:
    """Compile ``function`` as :func:`hot` does. Calling the result runs nothing, and returns a :class:`Step`."""
    body: Callable[..., None] = inline(function)

    def enter(address: Any) -> None:
        body(*_read_arguments(address))

    entry = by_address(enter, function)

    @functools.wraps(function)
    def bind(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Step:
        assert not keywords, "A step takes its arguments by position."
        return Step(entry, arguments)

    return bind


class _Memory(bytearray):
    """The bytes of a program. They keep alive everything that they point to."""

    referents: list[object]


def program(steps: Iterable[Step]) -> Program:
    """Compile the steps, or load them from the cache, and return them in the form that :func:`run` takes."""
    memory = _Memory()
    memory.referents = []
    for entry, arguments in steps:
        kind, words = _lay_out(arguments)
        block = np.frombuffer(words, np.int64).copy()
        memory.referents += [arguments, block]
        memory += struct.pack("PP", _address(entry, _ArgumentsAddress(kind)), block.ctypes.data)
    return np.frombuffer(memory, np.int64).reshape(-1, 2)


@hot
def run(steps: Program) -> None:
    """Call each step in turn."""
    for number in range(len(steps)):
        _call(steps[number, 0], steps[number, 1])


def _lay_out(value: Any) -> tuple[Any, bytes]:
    """Return Numba's type for a value, and the value as Numba lays it out in memory."""
    if isinstance(value, tuple):
        kinds, words = zip(*map(_lay_out, value), strict=True)
        return types.BaseTuple.from_types(kinds, type(value)), b"".join(words)
    if isinstance(value, np.ndarray):
        # The two zeros say that Numba does not own the array.
        fields = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return numba.typeof(value), struct.pack(f"{len(fields)}q", *fields)
    if isinstance(value, float):
        return types.float64, struct.pack("d", value)
    return types.literal(int(value)) if isinstance(value, Constant) else types.int64, struct.pack("q", value)


@functools.cache
def _address(entry: Any, kind: "_ArgumentsAddress") -> int:
    entry.compile((kind,))
    compiled = entry.overloads[kind,]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


class _ArgumentsAddress(types.Type):  # type: ignore[misc]
    """Numba's type for the address of a tuple of arguments."""

    def __init__(self, arguments: Any) -> None:
        self.arguments = arguments
        super().__init__(f"Arguments({arguments})")

    @property
    def key(self) -> Any:
        return self.arguments


register_model(_ArgumentsAddress)(models.OpaqueModel)


def _type_reading(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.bitcast(values[0], context.get_data_type(address.arguments).as_pointer())
        return context.unpack_value(builder, address.arguments, pointer)

    return address.arguments(address), generate


def _type_calling(typing: Any, function: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = (types.voidptr,)
        function_type = context.call_conv.get_function_type(types.none, kinds)
        callee = builder.inttoptr(values[0], function_type.as_pointer())
        address = builder.inttoptr(values[1], context.get_value_type(types.voidptr))
        return context.call_conv.call_function(builder, callee, types.none, kinds, [address])[1]

    return types.none(types.int64, types.int64), generate


_read_arguments: Callable[[Any], tuple[Any, ...]] = intrinsic(_type_reading)
_call: Callable[[int, int], None] = intrinsic(_type_calling)
