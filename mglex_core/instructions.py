"""Processor instructions that numba has no name for. Only kernels can call them.

Each function writes portable LLVM code, which becomes a few instructions on x86 and on Arm. Words are int64.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

from llvmlite import ir

from mglex_core.jit import Kernel

_BIT, _BYTE, _INT, _WORD = map(ir.IntType, (1, 8, 32, 64))
_BYTES, _WORDS = ir.VectorType(_BYTE, 64), ir.VectorType(_WORD, 8)


class _Instruction(Kernel):
    @cached_property
    def _numba_type_(self) -> Any:
        from mglex_core.compiler import instruction_type

        return instruction_type(self.py_func)


def _instruction(write: Callable[..., Any]) -> Callable[..., int]:
    """`write` gets a builder and the arguments: an array as its address, a number as a word."""
    return cast(Callable[..., int], _Instruction(write))


@_instruction
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_instruction
def trailing_zeros(builder: Any, word: Any) -> Any:
    """64 for a word of zeros."""
    return builder.cttz(word, _BIT(0))


@_instruction
def reverse_bits(builder: Any, word: Any) -> Any:
    return builder.bitreverse(word)


@_instruction
def shift_pair(builder: Any, low: Any, high: Any, shift: Any) -> Any:
    """64 bits of two words, from bit `shift % 64` of the low one on."""
    kind = ir.FunctionType(_WORD, [_WORD] * 3)
    return builder.call(builder.module.declare_intrinsic("llvm.fshr", [_WORD], kind), [high, low, shift])


@_instruction
def prefetch(builder: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache, and go on without waiting. Any index is safe."""
    address = builder.bitcast(builder.gep(array, [index]), _BYTE.as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])
    return index


@_instruction
def matching_bytes(builder: Any, data: Any, start: Any, mask: Any, value: Any) -> Any:
    """A bit for each of 64 bytes: whether `byte & mask == value`. All 64 must be inside the array."""
    masks, values = (_repeat(builder, builder.trunc(word, _BYTE), _BYTES) for word in (mask, value))
    masked = builder.and_(_load(builder, data, start, _BYTES), masks)
    return builder.bitcast(builder.icmp_unsigned("==", masked, values), _WORD)


@_instruction
def differing_bytes(builder: Any, data: Any, start: Any, other_data: Any, other_start: Any) -> Any:
    """A bit for each of 64 bytes, which must be inside both arrays."""
    one, other = _load(builder, data, start, _BYTES), _load(builder, other_data, other_start, _BYTES)
    return builder.bitcast(builder.icmp_unsigned("!=", one, other), _WORD)


@_instruction
def matching_words(builder: Any, data: Any, start: Any, shift: Any, value: Any) -> Any:
    """A bit for each of 8 words: whether `word >> shift == value`. All 8 must be inside the array."""
    shifted = builder.lshr(_load(builder, data, start, _WORDS), _repeat(builder, shift, _WORDS))
    equal = builder.icmp_unsigned("==", shifted, _repeat(builder, value, _WORDS))
    return builder.zext(builder.bitcast(equal, _BYTE), _WORD)


def _load(builder: Any, data: Any, start: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [start]), kind.as_pointer()), align=1)


def _repeat(builder: Any, value: Any, kind: Any) -> Any:
    one = builder.insert_element(kind(None), value, _INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT, kind.count)(None))
