"""Writes random boot-mode programs whose threads branch, call and end in different ways.

Registers:
    s0       a pseudo-random state that differs per thread and steers its branches
    s1       fuel: each loop pass and each call spends some, so every thread ends
    s2..s7   where function n, when it has no frame, keeps its return address
    a0..a5   busywork, folded into the exit status
    t1, t2   scratch
"""

from dataclasses import dataclass, replace

MAX_FUNCTIONS = 6
MAX_NESTING = 3
FUEL = 8
WORK_REGISTERS = ("a0", "a1", "a2", "a3", "a4", "a5")

# Longer than any decoded block, or chain of them, that the engine runs in one go.
LONG_RUN = 1100


@dataclass(frozen=True)
class Function:
    """Calls only functions with higher numbers, and itself if it has a frame."""

    number: int
    link: str
    frame_size: int

    @property
    def label(self):
        return f"function{self.number}"


@dataclass(frozen=True)
class Scope:
    """Where a statement stands, and so where it may jump."""

    function: Function
    nesting: int = 0
    loop_exits: tuple = ()
    may_return: bool = True


class Generator:
    def __init__(self, rng, xlen):
        self.rng = rng
        self.word_size = xlen // 8
        self.load, self.store = ("lw", "sw") if xlen == 32 else ("ld", "sd")
        self.labels = 0
        self.tables = []
        self.cold_blocks = []
        self.long_runs_left = int(rng.random() < 0.1)
        self.functions = [
            Function(number, rng.choice(["ra", "ra", "t0"]), rng.choice([0, 0, 16, 16, 48]))
            for number in range(rng.randint(2, MAX_FUNCTIONS))
        ]

    def program(self):
        # Shuffled, so that callees lie both above and below their callers.
        placed = self.rng.sample(self.functions, len(self.functions))
        run = [f"li s1, {FUEL}", *self.call_to(self.functions[0])]
        lines = [
            ".globl _start", "_start:", "csrr s0, mhartid",
            f"addi s0, s0, {self.rng.randrange(2048)}", *self.stir(),
            *run, *run, *self.thread_exit(),
            *(line for function in placed for line in self.function(function)),
            ".section .rodata", ".balign 8", *self.tables,
        ]
        return "".join(f"{line}\n" if line.endswith(":") else f"\t{line}\n" for line in lines)

    def function(self, function):
        out_of_fuel = self.label()
        lines = [self.rng.choice([".option rvc", ".option norvc"]), f"{function.label}:",
                 *self.spend_fuel(out_of_fuel)]
        if function.frame_size:
            lines += [f"addi sp, sp, -{function.frame_size}",
                      f"{self.store} {function.link}, 0(sp)"]
        else:
            lines += [f"mv s{2 + function.number}, {function.link}"]
        scope = Scope(function)
        lines += self.block(scope) + self.block(scope) + self.leave(scope) + self.cold_blocks
        self.cold_blocks = []
        return lines + [f"{out_of_fuel}:", f"jr {function.link}"]

    def block(self, scope):
        inner = replace(scope, nesting=scope.nesting + 1)
        weights = {self.work: 4, self.call: 3, self.indirect_call: 1, self.recursion: 1,
                   self.escape: 2, self.counted_loop: 1, self.odd_link: 0.3}
        if scope.nesting < MAX_NESTING:
            compound = {self.if_then: 4, self.if_else: 4, self.cold_if: 1, self.loop: 3,
                        self.switch: 1, self.alloca: 1}
            weights |= {each: weight / inner.nesting for each, weight in compound.items()}
        chosen = self.rng.choices(list(weights), list(weights.values()), k=self.rng.randint(1, 2))
        return [line for statement in chosen for line in statement(inner)]

    # Statements

    def work(self, _scope):
        count = self.rng.randint(0, 4)
        if self.long_runs_left and self.rng.random() < 0.2:
            self.long_runs_left -= 1
            count = self.rng.choice([70, 300, LONG_RUN])
        return [self.work_instruction() for _ in range(count)]

    def if_then(self, scope):
        end = self.label()
        return [*self.branch_to(end), *self.block(scope), f"{end}:"]

    def if_else(self, scope):
        otherwise, end = self.label(), self.label()
        return [*self.branch_to(otherwise), *self.block(scope), f"j {end}",
                f"{otherwise}:", *self.block(scope), f"{end}:"]

    def cold_if(self, scope):
        """The body lies after the function's end, where gcc puts unlikely code."""
        cold, back = self.label(), self.label()
        body = self.block(scope)
        self.cold_blocks += [f"{cold}:", *body, f"j {back}"]
        return [*self.branch_to(cold), f"{back}:"]

    def loop(self, scope):
        head, latch, end = self.label(), self.label(), self.label()
        return [f"{head}:", *self.block(replace(scope, loop_exits=(latch, end))),
                f"{latch}:", *self.spend_fuel(end), *self.branch_to(head), f"{end}:"]

    def counted_loop(self, _scope):
        """A loop of one basic block."""
        head = self.label()
        count = self.rng.choice([["li t1, 2"], self.random_bits(3)])
        return [*count, f"{head}:", self.work_instruction(), "addi t1, t1, -1", f"bgez t1, {head}"]

    def switch(self, scope):
        cases, end = [self.label() for _ in range(self.rng.randint(2, 4))], self.label()
        lines = [*self.pick_from(cases + [end]), "jr t1"]
        for case in cases:
            falls_through = self.rng.random() < 0.3
            lines += [f"{case}:", *self.block(scope), *([] if falls_through else [f"j {end}"])]
        return lines + [f"{end}:"]

    def alloca(self, scope):
        """Gives the lanes of one path different stack depths."""
        body = self.block(replace(scope, loop_exits=(), may_return=False))
        return [*self.random_bits(0x30), "addi t1, t1, 16", "sub sp, sp, t1",
                f"{self.store} t1, 0(sp)", *body, f"{self.load} t1, 0(sp)", "add sp, sp, t1"]

    def call(self, scope):
        callees = self.callees(scope)
        return self.call_to(self.rng.choice(callees)) if callees else []

    def indirect_call(self, scope):
        link = self.rng.choice(["ra", "t0"])
        targets = [callee.label for callee in self.callees(scope) if callee.link == link]
        if not targets:
            return []
        # A call through a link register is still only a call.
        base = self.rng.choice(["t1", "t1", "t0", "ra"])
        return [*self.pick_from(targets), f"mv {base}, t1", f"jalr {link}, 0({base})"]

    def recursion(self, scope):
        if not scope.function.frame_size:
            return []
        end = self.label()
        return [*self.branch_to(end), *self.call_to(scope.function), f"{end}:"]

    def escape(self, scope):
        """A conditional break, continue, return or end of the thread."""
        ways = [[f"j {label}"] for label in scope.loop_exits]
        if scope.may_return:
            ways.append(self.leave(scope))
        stay = self.label()
        if not ways or self.rng.random() < 0.2:
            return [*self.random_bits(7), f"bnez t1, {stay}", *self.thread_exit(), f"{stay}:"]
        return [*self.branch_to(stay), *self.rng.choice(ways), f"{stay}:"]

    def odd_link(self, _scope):
        """A return with no call, a call with no return, or a link that counts as neither."""
        end = self.label()
        return self.rng.choice([
            [f"la ra, {end}", "ret"],
            [f"la t0, {end}", "jr t0"],
            [f"jal {end}"],
            [f"jal t2, {end}"],
            [f"la ra, {end}", "jalr t2, 0(ra)"],
        ]) + [f"{end}:"]

    # Parts of statements

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def callees(self, scope):
        return self.functions[scope.function.number + 1:]

    def call_to(self, callee):
        form = "call" if self.rng.random() < 0.3 else "jal"
        return [f"{form} {callee.link}, {callee.label}"]

    def leave(self, scope):
        """An epilogue, then a return or a tail call."""
        function = scope.function
        if function.frame_size:
            lines = [f"{self.load} {function.link}, 0(sp)", f"addi sp, sp, {function.frame_size}"]
        else:
            lines = [f"mv {function.link}, s{2 + function.number}"]
        targets = [callee.label for callee in self.callees(scope) if callee.link == function.link]
        if targets and self.rng.random() < 0.25:
            return lines + [f"{self.rng.choice(['j', 'tail'])} {self.rng.choice(targets)}"]
        return lines + [f"jr {function.link}"]

    def thread_exit(self):
        # Statuses stay below those that rvsimt gives a meaning.
        return [*(f"xor a0, a0, {register}" for register in WORK_REGISTERS[1:]),
                "andi a0, a0, 63", "li a7, 93", "ecall"]

    def work_instruction(self):
        rd, source = self.rng.choice(WORK_REGISTERS), self.rng.choice(WORK_REGISTERS + ("s0",))
        return self.rng.choice([f"addi {rd}, {rd}, {self.rng.randint(1, 60)}",
                                f"add {rd}, {rd}, {source}", f"xor {rd}, {source}, s0"])

    def spend_fuel(self, when_empty):
        return ["addi s1, s1, -1", f"blez s1, {when_empty}"]

    def stir(self):
        return [f"li t1, {self.rng.getrandbits(31) | 1}", "mul s0, s0, t1", "addi s0, s0, 1"]

    def random_bits(self, mask):
        """Leaves in t1 the bits of `mask` from a number that differs per thread."""
        return [*self.stir(), f"srli t1, s0, {self.rng.randint(12, 24)}", f"andi t1, t1, {mask}"]

    def branch_to(self, target):
        """A branch that all, none, about half or a few of the lanes take."""
        if self.rng.random() < 0.15:
            value = [f"li t1, {self.rng.randint(0, 1)}"]
        elif self.rng.random() < 0.15:
            value = ["csrr t1, mhartid", f"srli t1, t1, {self.rng.randint(0, 6)}"]
        else:
            value = self.random_bits(self.rng.choice([1, 1, 3, 7]))
        if self.rng.random() < 0.5:
            # Only x8 to x15 have compressed branches.
            return [*value, "mv a5, t1", f"{self.rng.choice(['beqz', 'bnez'])} a5, {target}"]
        comparison = self.rng.choice(["beq", "bne", "blt", "bge", "bltu", "bgeu"])
        return [*value, "li t2, 1", f"{comparison} t1, t2, {target}"]

    def pick_from(self, targets):
        """Leaves in t1 one of `targets`, read from a table."""
        table, entries = self.label(), self.rng.choices(targets, k=4)
        self.tables += [f"{table}:", f".{self.word_size}byte {', '.join(entries)}"]
        return [*self.random_bits(3 * self.word_size), f"la t2, {table}", "add t1, t1, t2",
                f"{self.load} t1, 0(t1)"]


def random_program(rng, xlen):
    """Assembly source."""
    return Generator(rng, xlen).program()
