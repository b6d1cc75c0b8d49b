"""Writes random kernels that end, but look like spins: long loops that touch little memory.

Every loop has a bound by construction. The expected results come from the host's C compiler.
"""

FUNCTIONS = 4
MAX_DEPTH = 3

# Each case keeps some threads parked, or waiting behind the others, while the rest work.
ROLES = (
    "tid < 32",  # a whole warp waits at the barrier
    "tid != 0",  # lanes wait behind one of their own warp
    "tid % 2",
    "tid != 37",
    "tid % 32 > 2",
)

FRAME = """
#include <stdio.h>
#include <stdlib.h>
static volatile unsigned stop, cell[64];
static unsigned results[64], chosen;
%(functions)s
static unsigned (*const cases[])(unsigned) = {%(names)s};
#ifdef __rvsimt__
#include <simt.h>
static void kernel(void *unused)
{
    results[simt_thread_id()] = cases[chosen](simt_thread_id());
    simt_barrier();
}
#endif
int main(int argc, char **argv)
{
    unsigned sum = 0;
    chosen = atoi(argv[1]);
#ifdef __rvsimt__
    simt_launch(kernel, 0, 1, 64);
#else
    for (unsigned tid = 0; tid < 64; tid++)
        results[tid] = cases[chosen](tid);
#endif
    for (unsigned tid = 0; tid < 64; tid++)
        sum = sum * 31 + results[tid];
    printf("%%u\\n", sum);
}
"""


class Writer:
    def __init__(self, random):
        self.random = random
        self.names = 0
        self.callable = []  # of (name, about how many statements a call runs)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def simple(self):
        number = self.random.randrange(1, 1000)
        return self.random.choice((
            f"x = x * 1664525 + {number};", f"x ^= x >> {number % 13 + 1};", "x += stop;",
            "cell[tid] = x;", "x += cell[tid];", '__asm__ volatile("");', ";",
        ))

    def statement(self, depth, work):
        """A statement that runs about `work` simple ones."""
        calls = [name for name, cost in self.callable if cost <= work]
        if work < 4 or depth == MAX_DEPTH:
            return self.simple()
        kind = self.random.choice((self.loop, self.loop, self.search, self.repeat, self.choice))
        if calls and depth and self.random.random() < 0.3:
            return f"x += {self.random.choice(calls)}(tid, x % {self.random.choice((1, 3, 99))});"
        return kind(depth + 1, work)

    def trips(self, depth, work):
        return work if depth == MAX_DEPTH else max(2, int(work ** self.random.uniform(0.2, 1)))

    def loop(self, depth, work):
        trips, i = self.trips(depth, work), self.name("i")
        body = self.statement(depth, work // trips)
        return self.random.choice((
            f"for (unsigned {i} = 0; {i} < {trips}; {i}++) {{ {body} }}",
            f"for (volatile unsigned {i} = {trips}; {i}; {i}--) {{ {body} }}",
            f"for (unsigned {i} = 0; !stop; ) {{ if (++{i} == {trips}) break; {body} }}",
            f"for (volatile float {i} = 0; {i} < {trips}; {i} += 1) {{ {body} }}",
            f"for (unsigned {i} = 0; {i} < {trips} + tid % 3 && !stop; {i}++) {{ {body} }}",
        ))

    def search(self, depth, work):
        """The exit is a test that a function shared with other places makes."""
        trips, n = self.trips(depth, work), self.name("n")
        body = self.statement(depth, work // trips)
        return (f"{{ unsigned {n} = 1; while (divides(2, {n}) + divides({trips}, {n}) < 2) "
                f"{{ {n}++; {body} }} x += {n}; }}")

    def repeat(self, depth, work):
        return self.statement(depth - 1, work // 2) * 2

    def choice(self, depth, work):
        condition = self.random.choice(("x & 1", "tid & 2", "!stop", "x % 5 == 0"))
        return (f"if ({condition}) {{ {self.statement(depth, work // 2)} }} "
                f"else {{ {self.statement(depth, work // 2)} }}")

    def function(self):
        name, work = self.name("f"), self.random.choice((5, 30, 300, 3000))
        text = (f"static __attribute__((noinline)) unsigned {name}(unsigned tid, unsigned x)\n"
                f"{{ {self.statement(1, work)} return x; }}\n")
        self.callable.append((name, work))
        return text

    def case(self, name):
        self.callable = []
        functions = "".join(self.function() for _ in range(FUNCTIONS))
        work = self.random.choice((10000, 30000, 100000))
        body = self.random.choice((self.loop, self.search))(1, work)
        return (f"{functions}static unsigned {name}(unsigned tid)\n{{ unsigned x = tid; "
                f"if ({self.random.choice(ROLES)}) return 0; {body} return x; }}\n")


def program(random, count):
    """C source whose first argument picks one of `count` cases, and which prints a checksum."""
    writer = Writer(random)
    names = [f"case{number}" for number in range(count)]
    divides = ("static __attribute__((noinline)) int divides(unsigned d, unsigned n)\n"
               "{ if (n % d) return 0; __asm__ volatile(\"\"); return 1; }\n")
    return FRAME % {"functions": divides + "".join(map(writer.case, names)),
                    "names": ", ".join(names)}
