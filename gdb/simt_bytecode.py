"""Agent expressions, with the instructions for floats that gdb/agent.c adds to gdb's."""

import functools
import re
import struct
from typing import Iterator
from xml.etree import ElementTree

import gdb

from simt_base import attempt

# A name and an operand. A jump's operand is the number of instructions that it skips.
Code = list[tuple[str, int]]

RUNS = {
    0x02: "add sub mul div_signed div_unsigned rem_signed rem_unsigned lsh rsh_signed rsh_unsigned",
    0x0e: "log_not bit_and bit_or bit_xor bit_not equal less_signed less_unsigned ext "
          "ref8 ref16 ref32 ref64",
    0x20: "if_goto goto const8 const16 const32 const64 reg end dup pop zero_ext swap",
    0x32: "pick rot",
    0x80: "float_from_single float_from_signed float_from_unsigned float_to_signed float_round "
          "float_add float_sub float_mul float_div float_equal float_less float_at_most",
}
OPCODES = {name: first + i for first, names in RUNS.items() for i, name in enumerate(names.split())}
OPERAND_SIZES = {"ext": 1, "zero_ext": 1, "pick": 1, "if_goto": 2, "goto": 2, "reg": 2,
                 "const8": 1, "const16": 2, "const32": 4, "const64": 8}
JUMPS = ("if_goto", "goto")
LISTING_ROW = re.compile(r"^ *\d+ +(\w+) *(-?\d*)$", re.MULTILINE)


def ops(*names: str) -> Code:
    return [(name, 0) for name in names]


def constant(number: int) -> Code:
    return [("const8" if 0 <= number < 256 else "const64", number)]


def float_constant(number: float) -> Code:
    return constant(int.from_bytes(struct.pack("<d", number), "little"))


def choice(test: Code, if_true: Code, if_false: Code) -> Code:
    return [*test, ("if_goto", len(if_false) + 1), *if_false, ("goto", len(if_true)), *if_true]


# The stub leaves a lane to gdb if its condition cannot be evaluated.
UNKNOWN = constant(0) + ops("dup", "div_unsigned")


@functools.cache
def register_numbers() -> dict[str, int]:
    """The stub's, by name. gdb 16 crashes if `maint agent-eval` is asked for one such as $tid."""
    xml, reply = b"", b"m"
    while reply.startswith(b"m"):
        reply = gdb.selected_inferior().connection.send_packet(
            f"qXfer:features:read:target.xml:{len(xml):x},1000")
        xml += reply[1:]
    return {register.attrib[key]: int(register.attrib["regnum"])
            for register in ElementTree.fromstring(xml).iter("reg")
            for key in ("name", "altname") if key in register.attrib}


def linespecs_for(pc: int) -> Iterator[str]:
    """Those that may stand for an address, which `maint agent-eval` does not take."""
    line = gdb.find_pc_line(pc)
    if line.symtab:
        yield f"'{line.symtab.filename}':{line.line}"
    block = gdb.current_progspace().block_for_pc(pc)
    while block:
        if block.function:
            yield f"'{block.function.name}'"
        block = block.superblock


def listing_at(expression: str, pc: int, is_global: bool) -> str:
    for linespec in linespecs_for(pc):
        for part in attempt(f"maint agent-eval -at {linespec}, {expression}").split("Scope: ")[1:]:
            if is_global or int(part.split()[0], 16) == pc:
                return part
    return ""


def from_gdb(expression: str, pc: int, is_global: bool = False) -> Code | None:
    """gdb's own code for an expression without floats, in the scope of an address.

    For a global one, any address in the function will do."""
    listing = listing_at(expression, pc, is_global)
    code = [(name, int(operand or 0)) for name, operand in LISTING_ROW.findall(listing)]
    is_plain = all(name in OPCODES and name not in JUMPS for name, _ in code)
    return code[:-1] if code[-1:] == ops("end") and is_plain else None


def assemble(code: Code) -> bytes:
    code = code + ops("end")
    offsets = [0]
    for name, _ in code:
        offsets.append(offsets[-1] + 1 + OPERAND_SIZES.get(name, 0))
    result = bytearray()
    for index, (name, operand) in enumerate(code):
        size = OPERAND_SIZES.get(name, 0)
        value = offsets[index + 1 + operand] if name in JUMPS else operand
        result += bytes([OPCODES[name]]) + (value % 256 ** size).to_bytes(size, "big")
    return bytes(result)
