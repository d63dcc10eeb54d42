"""Vectors of integers that numba keeps in registers, and other single machine instructions.

numba's own vectoriser keeps a running minimum over an array in memory, which is several times
slower. LLVM maps these vectors onto whatever registers the processor has.

Each operation is a numba *intrinsic*. That is a function which numba calls while compiling, with a
typing context that we ignore and then the *types* of the arguments. It returns a signature, written
`result(*arguments)`, and a function `emit_llvm_ir` that emits the LLVM instructions for their
values. A kernel calls it with the values alone, as in `load_vector(array, row)`.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE_BYTES = 64


def _has_avx512() -> bool:
    """Return True if numba targets AVX-512. NUMBA_CPU_FEATURES or NUMBA_ENABLE_AVX can stop it."""
    if config.CPU_FEATURES is not None:
        return "+avx512bw" in config.CPU_FEATURES
    if not config.ENABLE_AVX:
        return False
    try:
        return "+avx512bw" in binding.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every platform.
        return False


# A vector is 4 of the 32 registers of AVX-512, or 2 of the 16 of AVX2. The Gray-code kernel keeps
# six vectors live, so wider ones would not fit.
_WIDEST_VECTOR_BYTES = 256 if _has_avx512() else 64
# The tests set the variable to run the other width.
VECTOR_BYTES = int(os.environ.get("MEMCAP_VECTOR_BYTES") or _WIDEST_VECTOR_BYTES)


def allocate_vectors(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return an uninitialised flat array of `count` vectors, aligned to a cache line.

    A vector that straddles two lines takes twice as long to move.
    """
    size = count * VECTOR_BYTES
    raw = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE_BYTES
    return raw[start : start + size].view(dtype)


class VectorType(types.Type):
    """`VECTOR_BYTES` of signed integers. `+`, `-`, `&`, `|` and `^` act lane by lane."""

    def __init__(self, dtype: types.Integer) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")

    @property
    def llvm_type(self) -> ir.VectorType:
        bits = self.dtype.bitwidth
        return ir.VectorType(ir.IntType(bits), 8 * VECTOR_BYTES // bits)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    """Tell numba that a value of the type `VectorType` is one LLVM vector."""

    def __init__(self, manager: Any, vector_type: VectorType) -> None:
        super().__init__(manager, vector_type, vector_type.llvm_type)


def _get_vector_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return the address of a vector, where the first two arguments are an array and a row."""
    array_type, row_type = signature.args[:2]
    data = context.make_array(array_type)(context, builder, arguments[0]).data
    vectors = builder.bitcast(data, VectorType(array_type.dtype).llvm_type.as_pointer())
    row = context.cast(builder, arguments[1], row_type, types.intp)
    return builder.gep(vectors, [row])  # vectors + row


@intrinsic
def load_vector(_: Any, array: Any, row: Any) -> Any:
    """Read vector number `row` of a contiguous array."""

    def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_vector_pointer(context, builder, signature, arguments)
        return builder.load(pointer, align=1)

    return VectorType(array.dtype)(array, row), emit_llvm_ir


@intrinsic
def store_vector(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """Write vector number `row` of a contiguous array."""

    def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _get_vector_pointer(context, builder, signature, arguments)
        builder.store(arguments[2], pointer, align=1)

    return types.void(array, row, vector), emit_llvm_ir


@intrinsic
def broadcast_scalar(_: Any, array: Any, value: Any) -> Any:
    """Return a vector of the array's element type with `value` in every lane."""
    vector_type = VectorType(array.dtype)

    def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.cast(builder, arguments[1], signature.args[1], vector_type.dtype)
        # Insert it in lane 0, and then copy lane 0 to every lane.
        vector = builder.insert_element(vector_type.llvm_type(None), element, ir.IntType(32)(0))
        return _shuffle_vectors(builder, vector, vector, [0] * vector_type.llvm_type.count)

    return vector_type(array, value), emit_llvm_ir


@intrinsic
def is_nonzero(_: Any, vector_type: Any) -> Any:
    """Return True if any bit of a vector is set."""

    def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = vector_type.llvm_type.element
        name = f"llvm.vector.reduce.or.v{vector_type.llvm_type.count}i{element.width}"
        function_type = ir.FunctionType(element, [vector_type.llvm_type])
        or_of_lanes = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.icmp_unsigned("!=", builder.call(or_of_lanes, arguments), element(0))

    return types.boolean(vector_type), emit_llvm_ir


@intrinsic
def count_trailing_zeros(_: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of a non-zero integer."""

    def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_never_zero = ir.IntType(1)(1)
        trailing_zeros = builder.cttz(arguments[0], is_never_zero)
        return context.cast(builder, trailing_zeros, word, types.intp)

    return types.intp(word), emit_llvm_ir


def _make_binary_intrinsic(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Turn `emit(builder, a, b)` into an intrinsic, which a kernel calls with `a` and `b` alone."""

    @intrinsic
    def apply_intrinsic(_: Any, left: Any, right: Any) -> Any:
        def emit_llvm_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, *arguments)

        return left(left, left), emit_llvm_ir

    return apply_intrinsic


@_make_binary_intrinsic
def select_minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed("<", a, b), a, b)


@_make_binary_intrinsic
def select_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed(">", a, b), a, b)


@_make_binary_intrinsic
def compare_less(builder: Any, a: Any, b: Any) -> Any:
    """Return -1 where a < b, and 0 elsewhere."""
    return builder.sext(builder.icmp_signed("<", a, b), a.type)


@_make_binary_intrinsic
def interleave_low(builder: Any, a: Any, b: Any) -> Any:
    """Return the first half of a[0], b[0], a[1], b[1], and so on."""
    count = a.type.count
    return _shuffle_vectors(builder, a, b, _get_interleave_indices(count)[:count])


@_make_binary_intrinsic
def interleave_high(builder: Any, a: Any, b: Any) -> Any:
    """Return the second half of a[0], b[0], a[1], b[1], and so on."""
    count = a.type.count
    return _shuffle_vectors(builder, a, b, _get_interleave_indices(count)[count:])


def _get_interleave_indices(count: int) -> list[int]:
    return [index for lane in range(count) for index in (lane, count + lane)]


def _shuffle_vectors(builder: Any, a: Any, b: Any, indices: list[int]) -> Any:
    """Return `concatenate([a, b])[indices]`."""
    mask = ir.VectorType(ir.IntType(32), len(indices))(indices)
    return builder.shuffle_vector(a, b, mask)


def _overload_simd_vector_operator(name: str) -> None:
    """Let a Python operator act on `VectorType`, by the LLVM instruction of the same name."""
    operation = _make_binary_intrinsic(getattr(ir.IRBuilder, name))

    @overload(getattr(operator, name))
    def overload_vector_operator(left: Any, right: Any) -> Any:
        def apply_operation(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply_operation if isinstance(left, VectorType) and left == right else None


for _name in ("add", "sub", "and_", "or_", "xor"):
    _overload_simd_vector_operator(_name)
