"""Runs one thread of a small integer program, and records where it goes.

It works from objdump's listing, so it shares no decoder with the emulator. Threads must not
communicate: then the order in which a warp runs them cannot change what each one does.
"""

import operator
import re
from collections import defaultdict
from typing import NamedTuple

import support

TEXT_ADDRESS = 0x200
STACK_TOP = 0x4000_0000
LINK_REGISTERS = ("ra", "t0")
SYS_EXIT = 93

# Operands in the order that objdump prints them; `offset(base)` counts as two.
EXPANSIONS = {
    "c.li": "addi {0} zero {1}",
    "c.mv": "add {0} zero {1}",
    "c.addi16sp": "addi sp sp {1}",
    "c.addi4spn": "addi {0} sp {2}",
    "c.j": "jal zero {0}",
    "c.jal": "jal ra {0}",
    "c.jr": "jalr zero 0 {0}",
    "c.jalr": "jalr ra 0 {0}",
    "c.beqz": "beq {0} zero {1}",
    "c.bnez": "bne {0} zero {1}",
    "c.lui": "lui {0} {1}",
    **{f"c.{name}{form}": name + " {0} {1} {2}"
       for name in ("lw", "ld", "sw", "sd") for form in ("", "sp")},
    **{f"c.{name}": name + " {0} {0} {1}"
       for name in ("addi", "addiw", "andi", "slli", "srli", "add", "sub", "and", "or", "xor")},
}
ARITHMETIC = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "sll": operator.lshift, "srl": operator.rshift,
}
COMPARISONS = {"beq": operator.eq, "bne": operator.ne, "blt": operator.lt, "bge": operator.ge}
ACCESS_BYTES = {"w": 4, "d": 8}


class Position(NamedTuple):
    """What a mechanism may know about a thread that is about to execute an instruction."""

    pc: int
    call_depth: int
    stack_used: int


class Instruction(NamedTuple):
    name: str
    operands: list
    next_pc: int


def signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def parse(address, text):
    name, *operands = re.findall(r"[^ ,()]+", text)
    size = 2 if name in EXPANSIONS else 4
    if name in EXPANSIONS:
        name, *operands = EXPANSIONS[name].format(*operands).split()
    return Instruction(name, operands, address + size)


class Program:
    """An ELF file whose text, with the entry point first, is linked at TEXT_ADDRESS."""

    def __init__(self, path, xlen):
        self.xlen = xlen
        self.code = {address: parse(address, text) for address, text in support.objdump(path)}
        image = support.scratch_path("image")
        support.run(support.CROSS_PREFIX + "objcopy", "-O", "binary", path, image)
        self.image = image.read_bytes()


class Thread:
    """A thread that has run to its end, leaving `positions` and `exit_status`."""

    def __init__(self, program, hart_id):
        self.program = program
        self.hart_id = hart_id
        self.x = defaultdict(int, sp=STACK_TOP)
        self.stack = {}
        self.call_depth = 0
        self.positions = []

        pc = TEXT_ADDRESS
        while pc is not None:
            self.positions.append(Position(pc, self.call_depth, STACK_TOP - self.x["sp"]))
            pc = self._execute(pc, *program.code[pc])
        self.exit_status = self.x["a0"] & 0xff

    def _execute(self, pc, name, operands, next_pc):
        """Returns the next PC, or None when the thread ends."""
        match name, *operands:
            case ["ecall"] if self.x["a7"] == SYS_EXIT:
                return None
            case "jal", rd, target:
                self._link(rd, None, next_pc)
                return int(target, 16)
            case "jalr", rd, offset, base:
                target = (self.x[base] + int(offset)) % (1 << self.program.xlen) & ~1
                self._link(rd, base, next_pc)
                return target
            case _, rs1, rs2, target if name[:3] in COMPARISONS:
                return int(target, 16) if self._is_taken(name, rs1, rs2) else next_pc
            case "sw" | "sd", source, offset, base:
                self.stack[self.x[base] + int(offset)] = self.x[source]
            case _, rd, *sources:
                self._write(rd, self._compute(pc, name, sources))
            case _:
                raise NotImplementedError(name)
        return next_pc

    def _compute(self, pc, name, sources):
        match name, *sources:
            case "csrrs", "mhartid", "zero":
                return self.hart_id
            case "lui" | "auipc", upper:
                return signed(int(upper, 0) << 12, 32) + (pc if name == "auipc" else 0)
            case "lw" | "ld", offset, base:
                return self._load(self.x[base] + int(offset), ACCESS_BYTES[name[1]])
            case "addiw", rs1, immediate:
                return signed(self.x[rs1] + int(immediate), 32)
            case _, rs1, immediate if name.endswith("i"):
                return ARITHMETIC[name[:-1]](self.x[rs1], int(immediate, 0))
            case _, rs1, rs2:
                return ARITHMETIC[name](self.x[rs1], self.x[rs2])
        raise NotImplementedError(name)

    def _write(self, register, value):
        if register != "zero":
            self.x[register] = value % (1 << self.program.xlen)

    def _load(self, address, size):
        """Programs read a stack slot only at the size with which they wrote it."""
        if address in self.stack:
            return self.stack[address]
        start = address - TEXT_ADDRESS
        return int.from_bytes(self.program.image[start:start + size], "little", signed=True)

    def _is_taken(self, name, rs1, rs2):
        values = [self.x[rs1], self.x[rs2]]
        if not name.endswith("u"):
            values = [signed(value, self.program.xlen) for value in values]
        return COMPARISONS[name[:3]](*values)

    def _link(self, rd, base, return_address):
        self._write(rd, return_address)
        if rd in LINK_REGISTERS:
            self.call_depth += 1
        elif rd == "zero" and base in LINK_REGISTERS:
            self.call_depth -= 1
