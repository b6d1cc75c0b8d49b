"""Builds cases into harness.c's program, and compares what it prints under QEMU and rvsimt."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

import support

FOLDER = Path(__file__).resolve().parent

COLUMNS = 64
WINDOW_BYTES = 32
ARENA = COLUMNS
ARENA_BYTES = COLUMNS * WINDOW_BYTES

REGISTER_NAMES = ("a0", "a1", "a2", "a3", "fa0", "fa1", "fa2", "fa3", "fcsr")
REGISTERS = struct.Struct("<9Q")
INPUT = struct.Struct("<9QBBHI")
ROW_REGISTER_BYTES = COLUMNS * REGISTERS.size


@dataclass
class Input:
    """The state that one column starts from: `struct input` in harness.c."""

    x: list
    f: list
    fcsr: int = 0
    active: bool = True
    singles: int = 0
    region: int = ARENA
    offset: int = 0

    def registers(self):
        return (*self.x, *self.f, self.fcsr)

    def pack(self):
        return INPUT.pack(*self.registers(), self.active, self.singles, self.region, self.offset)


@dataclass(frozen=True)
class Row:
    """The inputs that run side by side."""

    description: str
    inputs: list


@dataclass(frozen=True)
class Case:
    """Assembly statements, separated by semicolons, to run on each of `rows`.

    `definition` is for an instruction that QEMU lacks or gets wrong: QEMU runs that instead.
    """

    code: str
    rows: list
    uses_memory: bool = False
    definition: str = ""

    @property
    def row_bytes(self):
        return ROW_REGISTER_BYTES + (2 * ARENA_BYTES if self.uses_memory else 0)

    def statements(self, serial=False):
        return [each.strip() for each in (serial and self.definition or self.code).split(";")]


def architecture(xlen):
    """All that binutils 2.40 knows of what rvsimt has."""
    return (f"rv{xlen}imafdc_zicbom_zicbop_zicboz_zifencei_zihintpause_zawrs_zfh"
            "_zba_zbb_zbc_zbs")


def encode_with_clang(statements, xlen):
    """Each statement's bits. clang also knows Zicond, Zimop, Zfa, Zcb and Zcmop."""
    source = support.scratch_file("newer.s", ".data\n" + "".join(
        f"{each}\n.balign 4, 0\n" for each in statements))
    built, raw = source.with_suffix(".o"), source.with_suffix(".bin")
    support.run(support.require_tool("clang-19"), f"--target=riscv{xlen}", "-c", "-mno-relax",
                f"-march={architecture(xlen)}_zicond_zimop_zfa_zcb_zcmop", source, "-o", built)
    support.run(support.CROSS_PREFIX + "objcopy", "-O", "binary", built, raw)
    return [word for word, in struct.iter_unpack("<I", raw.read_bytes())]


def needs_clang(statement):
    return re.match(r"(c\.)?mop\.|c\.(l[bh]|s[bh]|[sz]ext|not|mul)|fli\.|fm(in|ax)m|fround"
                    r"|fl[te]q|fcvtmod|fmv[hp]", statement)


def _assembly(statement):
    """Keeps the assembler from choosing between an instruction's long and compressed forms."""
    return f".option rvc\n{statement}\n.option norvc" if statement.startswith("c.") else statement


def _location(region, offset):
    return f"byte {offset} of " + ("the arena" if region == ARENA else f"column {region}'s stack")


class Comparison:
    """A list of cases, and what QEMU makes of them."""

    def __init__(self, cases, xlen):
        self.cases = cases
        self.xlen = xlen
        self.inputs = support.scratch_path("inputs")
        self.row_offsets = self._write_inputs()
        self.program = self._build(serial=False)
        qemu = support.require_tool(f"qemu-riscv{xlen}")
        self.expected = support.run(qemu, "-cpu", f"rv{xlen},Zfh=true", self._build(serial=True),
                                    binary=True).stdout
        assert len(self.expected) == sum(len(case.rows) * case.row_bytes for case in cases)

    def _write_inputs(self):
        """Cases share lists of rows, so each list is stored once."""
        offsets = {}
        with self.inputs.open("wb") as file:
            for rows in {id(case.rows): case.rows for case in self.cases}.values():
                offsets[id(rows)] = file.tell()
                file.writelines(each.pack() for row in rows for each in row.inputs)
        return offsets

    def _build(self, serial):
        code, table = [], []
        newer = sorted({each for case in self.cases for each in case.statements(serial)
                        if needs_clang(each)})
        words = dict(zip(newer, encode_with_clang(newer, self.xlen))) if newer else {}
        for number, case in enumerate(self.cases):
            code += [f"case{number}:", *(f".insn {words[each]:#x}" if each in words
                                         else _assembly(each)
                                         for each in case.statements(serial)), "ret"]
            table += [f".dc.a case{number}, inputs + {self.row_offsets[id(case.rows)]}, "
                      f"{len(case.rows)}, {int(case.uses_memory)}"]
        lines = [".option norvc", *code, ".section .rodata", ".balign 8", ".globl cases", "cases:",
                 *table, ".dc.a 0", ".balign 8", f'inputs: .incbin "{self.inputs}"', ""]
        return support.compile_bare(
            FOLDER / "harness.c", FOLDER / "execute.S",
            support.scratch_file("cases.s", "\n".join(lines)),
            f"-march={architecture(self.xlen)}", "-O1", "-ffreestanding", "-mno-relax",
            "-Wl,--no-relax", "-Wall", "-Wextra", "-Werror", "-DSERIAL" if serial else "-USERIAL",
            xlen=self.xlen)

    def failures(self, back_end, lanes, jit="never"):
        """Runs rvsimt, and yields a description of each case's first wrong result."""
        result = support.rvsimt("--simd", back_end, "--warps", 1, "--lanes", lanes, "--jit", jit,
                                self.program, binary=True, status=None)
        if result.stdout != self.expected:
            yield from self._differences(result.stdout, lanes)
        if result.returncode != 0 or result.stderr:
            yield f"exit status {result.returncode}\n{result.stderr}"

    def _differences(self, output, lanes):
        end = 0
        for case in self.cases:
            reported = False
            for row in case.rows:
                start, end = end, end + case.row_bytes
                if len(output) < end:
                    yield f"{case.code}: the output ends at the row of {row.description}"
                    return
                expected, actual = self.expected[start:end], output[start:end]
                if expected != actual and not reported:
                    reported = True
                    yield (f"{case.code}\n  on {row.description}\n  "
                           + self._describe(case, row, expected, actual, lanes))
        if len(output) > end:
            yield f"{len(output) - end} bytes too many"

    def _describe(self, case, row, expected, actual, lanes):
        index = next(i for i, pair in enumerate(zip(expected, actual)) if pair[0] != pair[1])
        if index < ROW_REGISTER_BYTES:
            column = index // REGISTERS.size
            results = (REGISTERS.unpack_from(each, column * REGISTERS.size)
                       for each in (expected, actual))
            wrong = "".join(f"\n  {name}: expected {wanted:#x}, actual {got:#x}"
                            for name, wanted, got in zip(REGISTER_NAMES, *results) if wanted != got)
            return self._describe_input(case, row, column, lanes) + wrong

        offset = index - ROW_REGISTER_BYTES
        region, offset = ((ARENA, offset) if offset < ARENA_BYTES
                          else divmod(offset - ARENA_BYTES, WINDOW_BYTES))
        nearby = [column for column, each in enumerate(row.inputs)
                  if each.region == region and 0 <= offset - each.offset < 8]
        wrong = f"expected {expected[index]:#x}, actual {actual[index]:#x}"
        return "\n  ".join([*(self._describe_input(case, row, each, lanes) for each in nearby[-3:]),
                            f"{_location(region, offset)}: {wrong}"])

    @staticmethod
    def _describe_input(case, row, column, lanes):
        state = row.inputs[column]
        facts = [f"{name}={value:#x}" for name, value in zip(REGISTER_NAMES, state.registers())]
        facts += [f"(fa{n} from flw)" for n in range(4) if state.singles >> n & 1]
        if case.uses_memory:
            facts.append(f"a4={_location(state.region, state.offset)}")
        activity = "active" if state.active else "inactive"
        return f"{activity} lane {column % lanes} (column {column}) with {' '.join(facts)}"
