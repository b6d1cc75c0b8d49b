"""Compiles the location of a variable that gdb cannot: optimised code keeps many floats only as a
recipe in DWARF's typed operations. They are read from the listing of `info scope`."""

import re
import struct
from typing import Any

import gdb

from simt_base import attempt
from simt_bytecode import constant, float_constant
from simt_values import (Unsupported, Value, apply, at, cast, combine, from_bits, is_float, load,
                         magnitude, require, type_named)

OPERATION = re.compile(r"^ +\d+: DW_OP_(?:GNU_)?(\w+)(?:<([^[>]*)[^>]*>)?(.*)", re.MULTILINE)
RANGE = re.compile(r"^  Range (0x\w+)-(0x\w+): ", re.MULTILINE)
SIGNS = {"plus": "+", "minus": "-", "mul": "*", "div": "/", "and": "&", "or": "|", "xor": "^",
         "shl": "<<", "shra": ">>"}
FIRST_FLOAT = 32  # in DWARF; the stub has the PC there


def listing_of(name: str, pc: int) -> str:
    scope = attempt(f"maint with dwarf always-disassemble on -- info scope *{pc:#x}")
    innermost = next((part for part in scope.split("\nSymbol ") if part.startswith(f"{name} is ")),
                     "")
    whole, *ranges = RANGE.split(innermost)
    for start, end, text in zip(ranges[::3], ranges[1::3], ranges[2::3]):
        if int(start, 16) <= pc < int(end, 16):
            return str(text)
    return str(whole)


def register(number: int, kind: Any) -> Value:
    return from_bits([("reg", number + (number >= FIRST_FLOAT))], kind)


def typed_constant(data: bytes, kind: Any) -> Value:
    require(len(data) == kind.sizeof and len(data) in (4, 8))
    if is_float(kind):
        return Value(float_constant(struct.unpack("<f" if len(data) == 4 else "<d", data)[0]), kind)
    return from_bits(constant(int.from_bytes(data, "little")), kind)


def is_unmoved(pc: int) -> bool:
    """The listing has addresses as they are in the file."""
    offsets = gdb.selected_inferior().connection.send_packet("qOffsets")
    return (not offsets or offsets.startswith(b"Text=0;")) and not gdb.solib_name(pc)


def evaluate(name: str, kind: Any, words: list[str], stack: list[Value], pc: int) -> Value:
    """Takes the operands of one operation off the stack, and gives its result."""
    def number(value: str) -> Value:
        return from_bits(constant(int(value, 0)), kind)

    if name in SIGNS:
        right = stack.pop()
        return combine(SIGNS[name], stack.pop(), right)
    if re.fullmatch(r"breg\d+", name):
        return combine("+", register(int(name[4:]), kind), number(words[0]))
    if re.fullmatch(r"lit\d+", name):
        return number(name[3:])
    if re.fullmatch(r"const\d?[us]", name) or (name == "addr" and is_unmoved(pc)):
        return number(words[0])
    if name == "plus_uconst":
        return combine("+", stack.pop(), number(words[0]))
    if name == "regval_type":
        return register(int(words[0]), kind)
    if name == "const_type":
        return typed_constant(bytes(int(word, 16) for word in words[3:]), kind)
    if name in ("deref", "deref_type"):
        return load(at(stack.pop().code, kind))
    if name == "convert":
        return cast(stack.pop(), kind)
    if name == "neg":
        return apply("-", stack.pop())
    if name == "abs":
        return magnitude(stack.pop())
    require(name == "dup")
    return stack[-1]


def locate(name: str, kind: Any, pc: int) -> Value:
    """Raises Unsupported for an operation that is left out here, and if there is no location."""
    stack: list[Value] = []
    operations = OPERATION.findall(listing_of(name, pc))
    if len(operations) == 1 and (held := re.fullmatch(r"reg(x|\d+)", operations[0][0])):
        return register(int(operations[0][2].split()[0] if held[1] == "x" else held[1]), kind)
    is_value = bool(operations) and operations[-1][0] == "stack_value"
    try:
        for operation, type_name, rest in operations[:-1] if is_value else operations:
            own = type_named("long" if type_name in ("", "0") else type_name)
            stack.append(evaluate(operation, own, rest.split(), stack, pc))
        result = stack.pop()
    except IndexError:
        raise Unsupported from None
    if not is_value:
        return at(result.code, kind)
    if not is_float(result.type):
        return from_bits(result.code, kind)
    require(is_float(kind) and kind.sizeof == result.type.sizeof)
    return result
