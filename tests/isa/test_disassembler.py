"""The disassembler agrees with objdump, except where objdump departs from the specification."""

import functools
import re
import unittest

import support
from cases import GROUPS
from differential import architecture, encode_with_clang, needs_clang
from extension_cases import EXTENSION_GROUPS, ExtensionCases

ILLEGAL = "illegal"
OP_CUSTOM_0, OP_FENCE, OP_REGISTER, OP_FLOAT, OP_SYSTEM = 0x0b, 0x0f, 0x33, 0x53, 0x73
OP_CUSTOM_3 = 0x7b

# Opcodes in which the rs2 field may select the instruction.
OPCODES_WITH_UNARY_FORMS = (0x13, 0x1b, 0x2f, 0x33, 0x3b, 0x53)
CSRS = {"fflags": 0x001, "frm": 0x002, "fcsr": 0x003}
READ_ONLY_CSRS = {"cycle": 0xc00, "time": 0xc01, "instret": 0xc02, "mhartid": 0xf14}


def r_type(opcode, funct3, funct7, rd, rs1, rs2):
    return funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode


def i_type(opcode, funct3, immediate, rd, rs1):
    return r_type(opcode, funct3, 0, rd, rs1, 0) | immediate << 20


def compressed_words():
    """All but those of Zcb and Zcmop, and the reserved ones among them."""
    return [word for word in range(1 << 16) if word & 3 != 3
            and word & 0xf003 != 0x8000 and word & 0xfc43 != 0x9c41 and word & 0xf8ff != 0x6081]


def objdump_lacks(opcode, funct3, funct7, rs2):
    """Zicond, Zfa, and exact conversions whose unused rounding mode is not zero."""
    if opcode == OP_REGISTER:
        return funct7 == 7 and funct3 in (5, 7)
    widens = opcode == OP_FLOAT and (funct7, rs2) in ((0x21, 0), (0x69, 0), (0x69, 1), (0x20, 2),
                                                      (0x21, 2))
    in_zfa = {0x05: funct3 in (2, 3), 0x08: rs2 in (4, 5), 0x14: funct3 in (4, 5), 0x16: True,
              0x18: rs2 == 8, 0x1c: rs2 == 1, 0x1e: rs2 == 1}.get(funct7 >> 2)
    return (widens and funct3 in (1, 2, 3, 4, 7)) or (opcode == OP_FLOAT and in_zfa)


def long_words(rng):
    """Every combination of the fields that select an instruction, with random registers."""
    def register():
        return rng.randrange(32)

    opcodes = [opcode for opcode in range(3, 128, 4)
               if opcode & 0x1f != 0x1f
               and opcode not in (OP_CUSTOM_0, OP_CUSTOM_3, OP_SYSTEM, OP_FENCE)]
    for opcode in opcodes:
        selectors = (0, 1, 2, 3, 4, 5, 7, 24) if opcode in OPCODES_WITH_UNARY_FORMS else ()
        for funct3 in range(8):
            for funct7 in range(128):
                yield from (r_type(opcode, funct3, funct7, register(), register(), rs2)
                            for rs2 in (*selectors, register())
                            if not objdump_lacks(opcode, funct3, funct7, rs2))

    for funct3 in (1, 2, 3, 5, 6, 7):
        yield from (i_type(OP_SYSTEM, funct3, csr, register(), register()) for csr in CSRS.values())
    yield from (i_type(OP_SYSTEM, 2, csr, register(), 0) for csr in READ_ONLY_CSRS.values())
    yield from (i_type(OP_SYSTEM, 0, function, 0, 0) for function in (0, 1, 0x0d, 0x1d))
    yield from (i_type(OP_FENCE, 2, function, 0, register()) for function in range(6))
    yield from (i_type(OP_FENCE, 0, before << 4 | after, 0, 0)
                for before in range(1, 16) for after in range(1, 16))
    yield from (i_type(OP_FENCE, 0, 0x833, 0, 0), i_type(OP_FENCE, 1, 0, 0, 0),
                i_type(OP_FENCE, 0, 0x010, 0, 0))


def corrected(text, word, xlen):
    """What objdump 2.40 should have printed for `word`."""
    name = text.split()[0]
    shifts_too_far = (xlen == 32 and re.fullmatch(r"(c\.)?(s[lr][la]|ror|b\w+)i", name)
                      and int(text.split(",")[-1], 0) >= 32)
    reserved = text.endswith(",unknown") or text in ("c.unimp", "c.addi16sp sp,0")
    return ILLEGAL if name.startswith(".") or shifts_too_far or reserved else text


@functools.cache
def reference(xlen):
    """Lists (address, word, text) for every compressed encoding and a sample of the others."""
    words = compressed_words() + list(long_words(support.seeded_random("disassembler", xlen)))
    source = support.scratch_file("words.s", "".join(f".insn {word:#x}\n" for word in words))
    program = support.compile_bare(source, f"-march={architecture(xlen)}", "-g0",
                                   "-Wl,-Ttext=0x200000,-e,0", xlen=xlen)
    return [(address, word, corrected(text, word, xlen))
            for word, (address, text) in zip(words, support.objdump(program), strict=True)]


def disassemble(xlen, words_at_addresses):
    lines = "".join(f"{address:x} {word:x}\n" for address, word in words_at_addresses)
    return support.run(support.command_path("DISASSEMBLE"), xlen, stdin=lines).stdout.splitlines()


def mnemonic(text):
    return re.sub(r"\.(aq|rl|aqrl)$", "", text.split()[0])


class Disassembler(unittest.TestCase):
    def test_agrees_with_objdump(self):
        for xlen in support.XLENS:
            texts = disassemble(xlen, ((address, word) for address, word, _ in reference(xlen)))
            # One example of each confusion keeps the report short.
            wrong = {(mnemonic(expected), mnemonic(actual)):
                     f"{word:#x}: expected {expected!r}, actual {actual!r}"
                     for (_, word, expected), actual in zip(reference(xlen), texts, strict=True)
                     if actual != expected}
            if wrong:
                self.fail("\n".join([f"RV{xlen}:", *wrong.values()]))

    def test_undoes_clang(self):
        for xlen in support.XLENS:
            cases = ExtensionCases(xlen)
            texts = sorted({each.removesuffix(",dyn") for group in EXTENSION_GROUPS
                            for case in group(cases) for each in case.statements()
                            if needs_clang(each)})
            self.assertEqual(disassemble(xlen, enumerate(encode_with_clang(texts, xlen))), texts)

    def test_instructions_that_objdump_lacks(self):
        a0, a1, a2 = 10, 11, 12
        expected = {
            r_type(OP_REGISTER, 5, 7, a0, a1, a2): "czero.eqz a0,a1,a2",
            r_type(OP_REGISTER, 7, 7, a0, a1, a2): "czero.nez a0,a1,a2",
            r_type(OP_CUSTOM_0, 5, 0x40, 0, 0, 0): "simt.exit",
            r_type(OP_CUSTOM_0, 5, 0x41, 0, 0, 0): "simt.barrier",
            r_type(OP_CUSTOM_0, 5, 0x41, a0, 0, 0): ILLEGAL,
            r_type(OP_CUSTOM_0, 5, 0x42, a0, 0, 0): "simt.active a0",
            r_type(OP_CUSTOM_0, 5, 0x43, a0, 0, 5): "simt.coord a0,5",
            r_type(OP_CUSTOM_0, 5, 0x58, a0, a1, a2): "simt.amofadd.w a0,a2,(a1)",
            r_type(OP_CUSTOM_0, 5, 0x48, 0, 0, a2): "simt.sync a2",
            r_type(OP_CUSTOM_0, 0, 1, a0, a1, a2): ILLEGAL,
            r_type(OP_CUSTOM_0, 0, 0, 0, a1, 0): "vx.tmc a1",
            r_type(OP_CUSTOM_0, 2, 0, a0, a1, 1): "vx.split.n a0,a1",
            r_type(OP_CUSTOM_0, 5, 0, 0, a1, a2): "vx.pred a1,a2",
        }
        collectives = "ballot any all shfl shfl.up shfl.down shfl.xor".split()
        for funct7, name in enumerate(collectives, 0x49):
            expected[r_type(OP_CUSTOM_0, 5, funct7, a0, a1, a2)] = f"simt.{name} a0,a1,a2"
        for xlen in support.XLENS:
            self.assertEqual(disassemble(xlen, ((0, word) for word in expected)),
                             list(expected.values()))


class Coverage(unittest.TestCase):
    def test_every_instruction_has_a_differential_case(self):
        elsewhere = {"ecall", "ebreak", "c.ebreak"}  # in test_lockstep.py
        for xlen in support.XLENS:
            cases = ExtensionCases(xlen)
            tested = {mnemonic(statement) for group in GROUPS + EXTENSION_GROUPS
                      for case in group(cases) for statement in case.statements() if statement}
            known = {mnemonic(text) for _, _, text in reference(xlen) if text != ILLEGAL}
            self.assertEqual(known - tested - elsewhere, set(), f"RV{xlen}")


if __name__ == "__main__":
    unittest.main()
