"""The structured instructions, under the mechanisms that need them and those that do not."""

import re
import struct
import unittest

import support

TEXTBOOK = support.ROOT / "examples" / "nested_if.S"
STRUCTURED = support.STRUCTURED_MECHANISMS

# Runs a body with the thread's id in s0, and stores each thread's a0; thread 0 prints them all.
FRAME = """
#include <simt.inc>
.macro barrier
.insn r 0x0b, 5, 0x41, x0, x0, x0
.endm
.globl _start
_start: csrr s0, mhartid
    mv a0, s0
    {body}
    la t0, results
    slli t1, s0, 2
    add t1, t1, t0
    sw a0, 0(t1)
    barrier
    seqz t1, s0
    simt_if t1
        li a0, 1
        mv a1, t0
        csrr a2, 0xcf1
        slli a2, a2, 2
        li a7, 64
        ecall
    simt_fi
    li a0, 0
    li a7, 93
    ecall
.bss
results: .space 1024
"""


def build(body):
    source = support.scratch_file("body.S", FRAME.format(body=body))
    return support.compile_hosted(source, "-nostdlib", "-mno-relax")


def run(program, mechanism, lanes, status=0):
    """Returns each thread's result, the trace's PCs and masks, and stderr."""
    trace = support.scratch_path("trace")
    result = support.rvsimt("--warps", 1, "--lanes", lanes, "--reconverge", mechanism, "--trace",
                            trace, program, binary=True, status=status)
    return ([value for value, in struct.iter_unpack("<I", result.stdout)],
            [row.split()[1:3] for row in trace.read_text().splitlines()], result.stderr)


class Leave(Exception):
    pass


def random_block(random, depth, loops):
    """Returns assembly, and a function that does the same to (a0, loop counters)."""
    parts = [random_statement(random, depth, loops) for _ in range(random.randrange(depth > 0, 4))]

    def act(state):
        for _, action in parts:
            action(state)
    return "\n".join(text for text, _ in parts), act


def random_statement(random, depth, loops):
    kind = random.choice(["add", "leave"][:1 + (loops > 0)] + ["if", "else", "loop"] * (depth > 0))
    number, bits = random.randrange(1, 99), random.randrange(1, 8)
    if kind == "add":
        def add(state):
            state[0] = (3 * state[0] + number) % 2**32
        return f"slli t0, a0, 1\nadd a0, a0, t0\naddi a0, a0, {number}", add
    if kind == "leave":
        def leave(state):
            if not state[0] & bits:
                raise Leave
        return f"andi t0, a0, {bits}\nsimt_while t0", leave
    text, body = random_block(random, depth - 1, loops + (kind == "loop"))
    if kind == "loop":
        def loop(state):
            try:
                for _ in range(state[0] & 3):
                    body(state)
            except Leave:
                pass
        count = f"s{loops + 1}"
        return (f"andi {count}, a0, 3\nsimt_loop\nsimt_while {count}\naddi {count}, {count}, -1\n"
                f"{text}\nsimt_done"), loop
    other_text, other = random_block(random, depth - 1, loops) if kind == "else" else ("", id)
    middle = f"simt_else\n{other_text}" if kind == "else" else ""
    return (f"andi t0, a0, {bits}\nsimt_if t0\n{text}\n{middle}\nsimt_fi",
            lambda state: (body if state[0] & bits else other)(state))


class Textbook(unittest.TestCase):
    program = property(lambda self: support.compile_hosted(TEXTBOOK, "-nostdlib"))

    def test_masks(self):
        for mechanism in STRUCTURED:
            masks = [mask for _, mask in run(self.program, mechanism, 4)[1]]
            changes = [mask for mask, before in zip(masks, [None] + masks) if mask != before]
            self.assertEqual(changes, ["1111", "1100", "1000", "0100", "1100", "1111"], mechanism)

    def states(self, mechanism, pattern):
        return [re.search(pattern, support.rvsimt(
            "--warps", 1, "--lanes", 4, "--reconverge", mechanism, "--max-insns", count,
            self.program, status=124).stderr)[1] for count in (1, 4, 6, 8, 10, 13)]

    def test_counters(self):
        self.assertEqual(self.states("activity-counter", r"counters: (\d+)"),
                         ["0000", "1100", "2100", "1200", "1100", "0000"])

    def test_stack(self):
        self.assertEqual(self.states("mask-stack", "top last: (.*)")[2:5],
                         ["1111 1100 1000", "1111 1100 0100", "1111 1100"])


class Programs(unittest.TestCase):
    def test_random_programs(self):
        for number in range(25):
            body, act = random_block(support.seeded_random("structured", number), 4, 0)
            program, lanes = build(body), (4, 13, 32, 64)[number % 4]
            states = [[thread] for thread in range(lanes)]
            for state in states:
                act(state)
            runs = {name: run(program, name, lanes)
                    for name in STRUCTURED + support.ORDINARY_MECHANISMS}
            for name, (results, trace, _) in runs.items():
                self.assertEqual(results, [state[0] for state in states], (number, name))
                if name in STRUCTURED:
                    self.assertTrue(trace == runs["mask-stack"][1], (number, name))

    def test_barriers_and_exits_within_constructs(self):
        program = build("andi t0, s0, 1\nsimt_if t0\nbarrier\naddi a0, a0, 10\nsimt_else\n"
                        "andi t0, s0, 2\nsimt_if t0\nli a0, 0\nli a7, 93\necall\nsimt_fi\n"
                        "barrier\naddi a0, a0, 20\nsimt_fi")
        for mechanism in STRUCTURED:
            self.assertEqual(run(program, mechanism, 6)[0], [20, 11, 0, 13, 24, 15], mechanism)

    def test_ordinary_branch_that_diverges_is_a_fault(self):
        for mechanism in STRUCTURED:
            message = run(build("beqz s0, 1f\nnop\n1:"), mechanism, 4, status=132)[2]
            self.assertRegex(message, r"divergent branch .* at .*body.S:9\n  c?\.?beqz? s0")

    def test_overflow_and_underflow(self):
        deep = build("li t0, 1\n" + "simt_if t0\n" * 33 + "simt_fi\n" * 33)
        unbalanced = build("j 1f\nsimt_if t0\n1: simt_fi")
        for mechanism in STRUCTURED[:2]:
            for program in (deep, unbalanced):
                self.assertIn("overflow or underflow", run(program, mechanism, 4, status=132)[2])
        self.assertEqual(run(deep, "ptpc", 2)[0], [0, 1])

    def test_macros_refuse_bad_nesting_and_long_reach(self):
        for body, message in (("simt_fi", "needs an open simt_if"), ("simt_while t0", "simt_loop"),
                              ("simt_loop\nsimt_if t0\nsimt_done", "closed"),
                              ("simt_if t0\n.skip 5000\nsimt_fi", "truncated")):
            source = support.scratch_file("bad.S", FRAME.format(body=body))
            result = support.rvsimt_cc("-nostdlib", source, "-o", source.with_suffix(""), status=1)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
