"""On random programs, --check finds races on exactly the variables that plain vector clocks do.

Each access to a word logs the count that it sees, and so tells the model the run's order."""

import itertools
import json
import unittest

import support

BLOCKS, BLOCK_SIZE, LANES, DATA, WORDS = 2, 8, 4, 10, 2
THREADS = range(BLOCKS * BLOCK_SIZE)
# How each meeting is written, and how many neighbours it takes.
MEETINGS = {"simt_barrier()": BLOCK_SIZE, "simt_sync_warp(15)": LANES,
            "simt_sync_warp(3 << (simt_lane_id() & 2))": 2}
FENCES = {"r, rw": (True, False), "rw, w": (False, True), "rw, rw": (True, True)}
ORDERS = {"": (False, False), ".aq": (True, False), ".rl": (False, True), ".aqrl": (True, True)}

# The nops and the store keep plain accesses from looking like parts of atomic ones.
HEADER = r"""#include <simt.h>
#include <stdio.h>
int data[%d], words[%d], seen[1024], spare[64];
#define ASM(text, place) ({ int v = 1; \
    __asm__ volatile(text : "+r"(v) : "r"(&place) : "memory"); v; })
#define READ(place) ASM("lw %%0, (%%1); nop; nop", place)
#define WRITE(place) ASM("sw %%0, (%%1)", place)
#define ADD(order, place) ASM("amoadd.w" order " %%0, %%0, (%%1)", place)
#define FENCE(sets) ASM("fence " sets "; sw %%0, (%%1)", spare[simt_global_id()])
static void kernel(void *unused) {
""" % (DATA, WORDS)


def random_step(random):
    return random.choice([
        ("read", random.randrange(DATA)), ("read", random.randrange(DATA)),
        ("write", random.randrange(DATA)), ("fence", random.choice(list(FENCES))),
        ("add", random.randrange(WORDS), random.choice(list(ORDERS))),
        ("add", random.randrange(WORDS), ".aqrl"),
        random.choice([("poll", random.randrange(WORDS)), ("fence", "rw, rw")])])


def random_program(random):
    """A list of phases: each thread's numbered steps, and the meeting that follows them."""
    numbers, busy = itertools.count(), random.sample(THREADS, random.randint(2, 9))
    return [({thread: [(next(numbers), *random_step(random)) for _ in range(random.randrange(5))]
              for thread in busy}, random.choice(list(MEETINGS)))
            for _ in range(random.randint(2, 5))]


def source_of(program):
    forms = {"read": "READ(data[{1}]);", "write": "WRITE(data[{1}]);", "fence": 'FENCE("{1}");',
             "add": 'seen[{0}] = ADD("{2}", words[{1}]);', "poll": "seen[{0}] = READ(words[{1}]);"}
    lines = [HEADER]
    for steps, meeting in program:
        for thread, own in steps.items():
            lines += [f"if (simt_global_id() == {thread}) {{",
                      *(forms[kind].format(number, *rest) for number, kind, *rest in own), "}"]
        lines.append(f"{meeting};")
    return "\n".join([*lines, "} int main(void) {",
                      f"simt_launch(kernel, 0, {BLOCKS}, {BLOCK_SIZE});",
                      'for (int i = 0; i < 1024; i++) printf("%d ", seen[i]); }'])


def join(*clocks):
    return tuple(map(max, zip(*clocks)))


class Model:
    def __init__(self, seen):
        self.seen, self.zero = seen, (0,) * len(THREADS)
        self.known = [tuple(int(other == thread) for other in THREADS) for thread in THREADS]
        self.pending, self.fenced = [self.zero] * len(THREADS), [self.zero] * len(THREADS)
        self.released = [[self.zero] for _ in range(WORDS)]  # after each addition
        self.accesses = []

    def tick(self, thread):
        self.known[thread] = tuple(time + (other == thread)
                                   for other, time in enumerate(self.known[thread]))

    def try_step(self, thread, number, kind, what, order=""):
        if kind in ("add", "poll"):
            if self.seen[number] >= len(self.released[what]):
                return False
            clocks = self.known if ORDERS[order][0] else self.pending
            clocks[thread] = join(clocks[thread], self.released[what][self.seen[number]])
        if kind == "fence":
            if FENCES[what][0]:
                self.known[thread] = join(self.known[thread], self.pending[thread])
            if FENCES[what][1]:
                self.fenced[thread] = join(self.fenced[thread], self.known[thread])
        else:
            name = f"{'data' if kind in ('read', 'write') else 'words'}[{what}]"
            self.accesses.append((name, kind, thread, self.known[thread]))
        if kind == "add":
            self.released[what].append(join(self.released[what][-1], self.fenced[thread],
                                            self.known[thread] if ORDERS[order][1] else self.zero))
        self.tick(thread)
        return True

    def meet(self, group):
        for clocks in self.known, self.pending, self.fenced:
            clocks[group.start:group.stop] = [join(*clocks[group.start:group.stop])] * len(group)
        for thread in group:
            self.tick(thread)

    def run(self, program):
        queues = [[step for steps, meeting in program
                   for step in [*steps.get(thread, []), MEETINGS[meeting]]] for thread in THREADS]
        meetings = [0] * len(THREADS)
        for thread in itertools.takewhile(lambda _: any(queues), itertools.cycle(THREADS)):
            step = queues[thread][0] if queues[thread] else None
            if isinstance(step, tuple) and self.try_step(thread, *step):
                queues[thread].pop(0)
            elif isinstance(step, int):
                group = range(thread - thread % step, thread - thread % step + step)
                if all(queues[each][:1] == [step] and meetings[each] == meetings[thread]
                       for each in group):
                    self.meet(group)
                    for each in group:
                        meetings[each] += 1
                        queues[each].pop(0)

    def racy_variables(self):
        return {name for (name, kind, a, early), (other, later_kind, b, late)
                in itertools.combinations(self.accesses, 2)
                if name == other and early[a] > late[a] and late[b] > early[b]
                and ("write" in (kind, later_kind) or {kind, later_kind} == {"add", "poll"})}


class Order(unittest.TestCase):
    def test_random_programs(self):
        verdicts = set()
        for number in range(60):
            random = support.seeded_random("order", number)
            program = random_program(random)
            binary = support.compile_hosted(support.scratch_file("order.c", source_of(program)))
            for quantum in 1, 1000:
                path = support.scratch_path("stats.json")
                result = support.rvsimt("--check", "--lanes", LANES, "--quantum", quantum,
                                        f"--stats={path}", binary, status=None)
                model = Model(list(map(int, result.stdout.split())))
                model.run(program)
                found = {each["object"] for each in json.loads(path.read_text())["findings"]}
                self.assertEqual(found, model.racy_variables(), source_of(program))
                verdicts.add(len(found))
        self.assertGreater(len(verdicts), 4)


if __name__ == "__main__":
    unittest.main()
