"""Conditions with floats, `catch nan`, and interrupting a condition that gdb evaluates itself."""

import re
import signal
import subprocess
import unittest

import support
from debugging import Setup, mark, setups, until_exit

SOURCE = support.TESTS / "gdb" / "floats.c"

# Each with the first thread for which it holds.
CONDITIONS = {
    "v != v": 60001, "isnan(v)": 60001, "isinf(v)": 40000, "!isfinite(v)": 40000,
    "v > 1.5f": 50000, "v < 0": 40000, "v": 40000, "-v <= -2.5": 50000, "!(v < 3)": 60001,
    "d >= 3000.05 && i % 2 == 0": 30002, "(int)d == 2999 || v == 7": 29990,
    "body->mass * 2 - 1 > 9999.25f": 20001, "bodies[i].at[1] / 2 < -12345": 24691,
    "(*body).mass > 5000 && body->tag == -17": 20017, "x[i + 1] == 2.5": 49999,
    "(float)i / 3 == 7000.33333f": 21001, "i > $limit": 33334, "d > $limit / 10": 33331,
    "$tid * 0.5 > 16000": 32001, "(i > 9 ? v : 0.0f) > 1": 50000, "*(float *)&x[i] > 2": 50000,
}
MEMBERS = """
#include <simt.h>
int factor;
struct Base { float factor = 2; };
struct Scale : Base {
    float of(const float &v) const
    {
        return v * factor;
    }
};
static void kernel(void *) { Scale().of(simt_global_id()); }
int main() { return simt_launch(kernel, 0, 64, 64) + factor; }
"""
# A condition that only gdb can evaluate.
COUNTER = """python
class Counter(gdb.Function):
    calls = 0
    def invoke(self):
        Counter.calls += 1
        print("judging", flush=True)
        return 0
Counter("never")
end
"""


def program(setup):
    return support.compile_hosted(SOURCE, setup.optimization, "-lm", xlen=setup.xlen)


def debug(setup, *commands, **options):
    return setup.debug(*commands, program=program(setup), **options)


def stops_in(text):
    """How many the stub has reported, given what `set debug remote` prints."""
    return len(re.findall(r"Packet received: T05", text))


class Conditions(unittest.TestCase):
    def test_the_stub_finds_the_thread(self):
        for setup in (Setup(32, "-O0"), Setup(64, "-O2")):
            commands = ["set $limit = 33333", "set debug remote on"]
            for condition in CONDITIONS:
                commands += ["delete", f"break weigh if {condition}", "run", mark("$tid")]
            transcript = debug(setup, *commands)
            for (condition, tid), run, where in zip(CONDITIONS.items(), transcript[4::4],
                                                    transcript[5::4], strict=True):
                with self.subTest(setup, condition=condition):
                    self.assertIn(f"mark {tid}\n", where)
                    self.assertLess(stops_in(run), 10)

    def test_variables_that_optimised_code_only_describes(self):
        place = f"floats.c:{support.marker_line(SOURCE, 'store twice')}"
        for xlen in support.XLENS:
            for condition, tid in (("twice != twice", 60001), ("scaled > 9000", 36013),
                                   ("negative > 1", 40000)):
                with self.subTest(xlen=xlen, condition=condition):
                    transcript = debug(Setup(xlen, "-O2"), f"break {place} if {condition}",
                                       "set debug remote on", "continue", mark("$tid"),
                                       arguments=["recipes"])
                    self.assertIn(f"mark {tid}\n", transcript[3])
                    self.assertLess(stops_in(transcript[2]), 10)

    @setups(plain=[False])
    def test_changes_and_neighbours(self, setup):
        transcript = debug(setup, "set $low = 100", "break weigh if d > $low && d < $low + 0.15",
                           "break weigh if i == 2000", "continue", mark("i"), "set $low = 300",
                           "continue", mark("i"), "continue", mark("i"), "condition 1 v != v",
                           "continue", mark("i"), "delete 2", "condition 1 v > 2",
                           "reverse-continue", mark("i"), "condition 1", "continue", mark("i"))
        self.assertEqual(transcript.marks(), [1001, 2000, 3001, 60001, 50000, 50016])

    def test_address_within_a_line(self):
        transcript = debug(Setup(32, "-O2"), "break weigh", "continue", "delete", "stepi",
                           "break *$pc if x[$tid] > 2", "set debug remote on", "continue",
                           mark("$tid"))
        self.assertIn("mark 50000\n", transcript[-1])
        self.assertLess(stops_in(transcript[-2]), 10)

    def test_member_hides_a_global(self):
        source = support.scratch_file("members.cpp", MEMBERS)
        transcript = Setup().debug("break Scale::of if v * factor > 5000", "set debug remote on",
                                   "continue", mark("$tid"),
                                   program=support.compile_hosted(source, "-O0"))
        self.assertIn("mark 2501\n", transcript[3])
        self.assertLess(stops_in(transcript[2]), 10)

    def test_dprintf_at_the_same_place(self):
        transcript = debug(Setup(), 'dprintf weigh,"mark %d\\n", i', "condition 1 v < 0",
                           "break weigh if v != v", "continue", mark("i"))
        self.assertEqual(transcript.marks(), [40000, 60001])

    def test_float_register_without_python(self):
        """gdb's own code would compare the bits as integers."""
        transcript = debug(Setup(32, "-O2", plain=True), "break scale", "continue", "delete",
                           "set var x[70] = x[60001]", "break weigh if v != v", "continue",
                           mark("i"))
        self.assertEqual(transcript.marks(), [70])

    def test_interrupt_while_gdb_judges(self):
        support.require_tool("gdb-multiarch")
        command = [support.command_path("RVSIMT_GDB"), "-nx", "-batch",
                   "-x", support.scratch_file("gdb", COUNTER), "-ex", "break weigh if $never()",
                   "-ex", "continue", "-ex", "python print('after', Counter.calls)",
                   program(Setup())]
        with subprocess.Popen(command, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as gdb:
            next(row for row in gdb.stdout if "judging" in row)
            gdb.send_signal(signal.SIGINT)
            text = gdb.stdout.read()
        self.assertLess(int(re.search(r"after (\d+)", text)[1]), 1 << 16)


class Nans(unittest.TestCase):
    @setups(plain=[False])
    def test_each_way_to_make_one(self, setup):
        text = debug(setup, "catch nan", until_exit(mark("$tid")), arguments=["nans"])
        self.assertEqual(text.marks(), [3, 5, 7, 9, 11, 13])
        for formula in ("inf - inf", "0 / 0", "sqrt(-1)"):
            self.assertIn(f"come from {formula} in thread", str(text))

    def test_condition_frame_and_reverse(self):
        transcript = debug(Setup(), "catch nan", "condition 1 $tid == 11", "continue", "frame",
                           "condition 1", "reverse-continue", mark("$tid"), "catch nan off",
                           "continue", arguments=["nans"])
        self.assertIn("/* root */", transcript[3])
        self.assertEqual(transcript.marks(), [9])
        self.assertIn("exited normally", transcript[-1])


class ThreadLocals(unittest.TestCase):
    @setups(plain=[False])
    def test_variables_and_errno(self, setup):
        transcript = debug(setup, "break own", "continue", mark("mine"), "delete",
                           "break seen if mine == 45 && pair[1] > 1.5", "continue",
                           mark("$tid", "errno", "pair[1] * 2", "tls_tag", "bodies[0].tag"),
                           "set var mine = 1", "lane 9", mark("mine"), "lane 8", mark("mine"),
                           "tid -1", mark("mine"), arguments=["tls"])
        self.assertEqual(transcript.marks(), [5, (40, 5, 81, -40, 0), 46, 1, 5])


if __name__ == "__main__":
    unittest.main()
