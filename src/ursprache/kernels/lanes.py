"""A vector over states as one SIMD value, and the few operations that the kernel needs on it.

The values are plain LLVM vectors, which the compiler maps to whatever registers the processor has. A vector
of ``size`` states is padded with zeros to :func:`width` lanes. A matrix is stored as its columns, one vector
each. Arrays are C-contiguous, with the lanes on the last axis, and no index is checked.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from ursprache.core.arrays import Floats

SMALL, LARGE = 1e-100, 1e100
"""Products outside this range move to the log scale, long before they could underflow or overflow."""

_DOUBLE, _INDEX = ir.DoubleType(), ir.IntType(32)


def width(size: int) -> int:
    """Return the number of lanes that hold ``size`` states."""
    if size <= 4:
        return 2 if size <= 2 else 4
    return 8 * math.ceil(size / 8)


def aligned_zeros(*shape: int) -> Floats:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    count = int(np.prod(shape))
    memory = np.zeros(count + 8)
    start = (-memory.ctypes.data % 64) // memory.itemsize
    return memory[start : start + count].reshape(shape)


class Lanes(types.Type):  # type: ignore[misc]
    """Numba's type for a vector over ``size`` states."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.llvm = ir.VectorType(_DOUBLE, width(size))
        super().__init__(f"Lanes({size})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.llvm)


class _Emitter:
    """Emits the LLVM instructions of one operation. The intrinsics below call it ``w``."""

    def __init__(self, context: Any, builder: Any, kind: Lanes) -> None:
        self.context, self.builder, self.size, self.llvm = context, builder, kind.size, kind.llvm

    def address(self, array: Any, index: Any, stride: int = 1, offset: int = 0) -> Any:
        kind, value = array
        data = self.context.make_array(kind)(self.context, self.builder, value).data
        row = self.builder.add(self.builder.mul(index, index.type(stride)), index.type(offset))
        start = self.builder.gep(data, [self.builder.mul(row, index.type(self.llvm.count))])
        return self.builder.bitcast(start, self.llvm.as_pointer())

    def load(self, address: Any) -> Any:
        return self.builder.load(address, align=8)

    def constant(self, number: float) -> Any:
        return ir.Constant(self.llvm, [number] * self.llvm.count)

    def broadcast(self, vector: Any, lane: int) -> Any:
        mask = ir.Constant(ir.VectorType(_INDEX, self.llvm.count), [lane] * self.llvm.count)
        return self.builder.shuffle_vector(vector, vector, mask)

    def splat(self, number: Any) -> Any:
        return self.broadcast(self.builder.insert_element(self.constant(0.0), number, _INDEX(0)), 0)

    def multiply_add(self, left: Any, right: Any, addend: Any) -> Any:
        signature = ir.FunctionType(self.llvm, [self.llvm] * 3)
        name = f"llvm.fmuladd.v{self.llvm.count}f64"
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, [left, right, addend])


def _operation(kind: Lanes, result: Any, arguments: tuple[Any, ...], write: Callable[..., Any]) -> Any:
    """Return an intrinsic's signature and code generator.

    ``write`` is called with an emitter and the arguments. An array arrives as a pair of its type and its value.
    """
    # A literal stays one, since Numba finds the code of an intrinsic by its signature, and sizes must not share it.
    kinds = [types.intp if type(argument) is types.Integer else argument for argument in arguments]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = [(k, v) if isinstance(k, types.Array) else v for k, v in zip(kinds, values, strict=True)]
        value = write(_Emitter(context, builder, kind), *typed)
        return context.get_dummy_value() if result is types.none else value

    return result(*kinds), generate


def _intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Callable[..., Any] = intrinsic(prefer_literal=True)(function)
    return compiled


@_intrinsic
def load(typing: Any, size: Any, array: Any, row: Any) -> Any:
    """Read the ``row``-th vector of an array. ``size`` must be known when compiling."""
    kind = Lanes(size.literal_value)
    return _operation(kind, kind, (size, array, row), lambda w, _, a, r: w.load(w.address(a, r)))


@_intrinsic
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    """Overwrite the ``row``-th vector of an array."""
    arguments = (array, row, vector)
    return _operation(
        vector, types.none, arguments, lambda w, a, r, v: w.builder.store(v, w.address(a, r), 8)
    )


@_intrinsic
def zeros(typing: Any, size: Any) -> Any:
    """Return a vector of zeros."""
    kind = Lanes(size.literal_value)
    return _operation(kind, kind, (size,), lambda w, _: w.constant(0.0))


@_intrinsic
def multiply(typing: Any, left: Any, right: Any) -> Any:
    """Multiply lane by lane."""
    return _operation(left, left, (left, right), lambda w, a, b: w.builder.fmul(a, b))


@_intrinsic
def divide(typing: Any, left: Any, right: Any) -> Any:
    """Divide lane by lane, with 0 / 0 = 0."""

    def write(w: _Emitter, top: Any, bottom: Any) -> Any:
        return w.builder.fdiv(top, w.builder.fadd(bottom, w.constant(1e-300)))

    return _operation(left, left, (left, right), write)


@_intrinsic
def scale(typing: Any, vector: Any, factor: Any) -> Any:
    """Return ``vector * factor``."""
    return _operation(vector, vector, (vector, types.float64), lambda w, v, f: w.builder.fmul(v, w.splat(f)))


@_intrinsic
def scale_add(typing: Any, vector: Any, factor: Any, addend: Any) -> Any:
    """Return ``vector * factor + addend``."""
    arguments = (vector, types.float64, addend)
    return _operation(vector, vector, arguments, lambda w, v, f, a: w.multiply_add(v, w.splat(f), a))


@_intrinsic
def accumulate(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    """Add to the ``row``-th vector of an array."""

    def write(w: _Emitter, target: Any, index: Any, addend: Any) -> None:
        address = w.address(target, index)
        w.builder.store(w.builder.fadd(w.load(address), addend), address, 8)

    return _operation(vector, types.none, (array, row, vector), write)


@_intrinsic
def total(typing: Any, vector: Any) -> Any:
    """Sum the lanes."""

    def write(w: _Emitter, value: Any) -> Any:
        result = w.builder.extract_element(value, _INDEX(0))
        for lane in range(1, w.size):
            result = w.builder.fadd(result, w.builder.extract_element(value, _INDEX(lane)))
        return result

    return _operation(vector, types.float64, (vector,), write)


@_intrinsic
def largest(typing: Any, vector: Any) -> Any:
    """Return the largest lane."""

    def write(w: _Emitter, value: Any) -> Any:
        lanes = [w.builder.extract_element(value, _INDEX(lane)) for lane in range(w.size)]
        while len(lanes) > 1:
            a, b, *lanes = lanes
            lanes.append(w.builder.select(w.builder.fcmp_ordered(">", a, b), a, b))
        return lanes[0]

    return _operation(vector, types.float64, (vector,), write)


@_intrinsic
def exponential(typing: Any, vector: Any) -> Any:
    """Return ``exp`` of each lane, the padding too, as ``exp(x / 256)²⁵⁶``. Up to 30 in size, it is good to 1e-9."""

    def write(w: _Emitter, value: Any) -> Any:
        small, result = w.builder.fmul(value, w.constant(1 / 256)), w.constant(1 / math.factorial(8))
        for power in range(7, -1, -1):
            result = w.multiply_add(result, small, w.constant(1 / math.factorial(power)))
        for _ in range(8):
            result = w.builder.fmul(result, result)
        return result

    return _operation(vector, vector, (vector,), write)


@_intrinsic
def is_extreme(typing: Any, vector: Any) -> Any:
    """Tell whether any lane but a zero lies outside the range from ``SMALL`` to ``LARGE``."""

    def write(w: _Emitter, value: Any) -> Any:
        def compare(operator: str, bound: float) -> Any:
            return w.builder.fcmp_ordered(operator, value, w.constant(bound))

        flags = w.builder.or_(w.builder.and_(compare("<", SMALL), compare(">", 0.0)), compare(">", LARGE))
        bits = w.builder.bitcast(flags, ir.IntType(w.llvm.count))
        return w.builder.icmp_unsigned("!=", bits, bits.type(0))

    return _operation(vector, types.boolean, (vector,), write)


@_intrinsic
def apply(typing: Any, matrices: Any, index: Any, vector: Any) -> Any:
    """Multiply the ``index``-th matrix of a stack by a vector."""

    def write(w: _Emitter, stack: Any, index: Any, value: Any) -> Any:
        result = w.builder.fmul(w.load(w.address(stack, index, w.size)), w.broadcast(value, 0))
        for column in range(1, w.size):
            entries = w.load(w.address(stack, index, w.size, column))
            result = w.multiply_add(entries, w.broadcast(value, column), result)
        return result

    return _operation(vector, vector, (matrices, index, vector), write)


@_intrinsic
def add_outer(typing: Any, matrices: Any, index: Any, left: Any, right: Any) -> Any:
    """Add ``left[i] * right[j]`` to each entry ``(i, j)`` of the ``index``-th matrix of a stack."""

    def write(w: _Emitter, stack: Any, index: Any, rows: Any, columns: Any) -> None:
        for column in range(w.size):
            address = w.address(stack, index, w.size, column)
            w.builder.store(w.multiply_add(rows, w.broadcast(columns, column), w.load(address)), address, 8)

    return _operation(left, types.none, (matrices, index, left, right), write)


@_intrinsic
def transpose(typing: Any, size: Any, matrices: Any, index: Any, target: Any) -> Any:
    """Write the transpose of the ``index``-th matrix of a stack to the same place of another."""

    def write(w: _Emitter, _: Any, stack: Any, index: Any, destination: Any) -> None:
        side = min(w.llvm.count, 8)
        piece = ir.VectorType(_DOUBLE, side)

        def address(array: Any, vector: int, lane: int) -> Any:
            start = w.builder.bitcast(w.address(array, index, w.size, vector), piece.as_pointer())
            return w.builder.gep(start, [_INDEX(lane // side)])

        for top, left in itertools.product(range(0, w.size, side), repeat=2):
            block = [
                w.load(address(stack, vector, left)) if vector < w.size else ir.Constant(piece, [0.0] * side)
                for vector in range(top, top + side)
            ]
            # Interleaving the first half of the vectors with the second, log₂(side) times, transposes them.
            for _ in range(side.bit_length() - 1):
                block = [
                    w.builder.shuffle_vector(
                        block[k // 2], block[(k + side) // 2], _interleaving(side, k % 2)
                    )
                    for k in range(side)
                ]
            for vector in range(left, min(left + side, w.size)):
                w.builder.store(block[vector - left], address(destination, vector, top), 8)

    return _operation(Lanes(size.literal_value), types.none, (size, matrices, index, target), write)


def _interleaving(side: int, half: int) -> Any:
    """Return the shuffle mask that alternates between the lower (0) or the upper (1) halves of two vectors."""
    lanes = [half * side // 2 + lane // 2 + lane % 2 * side for lane in range(side)]
    return ir.Constant(ir.VectorType(_INDEX, side), lanes)
