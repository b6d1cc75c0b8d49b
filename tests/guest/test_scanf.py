"""scanf, on strings, files and memory streams."""

import functools
import itertools
import unittest

import support
from guest import PROGRAMS, build, run_quietly

INTEGERS = ("", " ", "x", "-", "+x", "--1", "0", "-0", "12 34", " -12x", "0x1fg", "0X1F",
            "017", "089", "ff", "1.5", "4294967297", "-9223372036854775808",
            "99999999999999999999")
REALS = ("", "end", "-", "-x", ".", ".e1", "1", "1.", "-.5", "+2.5e3x", "1e-2", "1E+2 3", "0", "-0",
         "00.50", "1.2.3", "0x1.8", "0x.8p1", "-0XAp-1z", "inf", "-INF", "infinity", "infx", "nan ",
         "1e999", "1e-999", "0." + "0" * 100 + "5e101", "1,5")
TEXTS = ("", " ", "abc def", "  abc", "a-b]c", "]^a", "%5", " %5", "12,34", "12 , 34", "é1",
         "b" * 30)

CASES = [
    *itertools.product(("%d", "%i", "%u", "%x", "%o", "%hhd", "%hu", "%lld", "%llu", "%jx",
                        "%3i%d", "%*d%n", "%d%d"), INTEGERS),
    *itertools.product(("%f", "%lf", "%la", "%lG%s", "%*f%n"), REALS),
    *itertools.product(("%3lf%s", "%Lf"), ("1.25", "-125", "0.5e1", "end")),
    *itertools.product(("%s", "%2s%s", "%c", " %c%n", "%3c", "%[a-c]", "%[^ ]%n", "%[]a-]",
                        "%[^]b]", "%2[b^]", "%*[a-z] %s", "%ms", "%m[a-z]", "%%%d", "%d,%d",
                        "%d ,%d", "abc%n", "abd%n", " ", "%2$d,%1$d"), TEXTS),
    *itertools.product(("%1d", "%2x%s"), ("-12", "123", "0x1")),
    ("%3ls", "abcd"), ("%lc", "a"), ("%ms", "long" * 50),
]

# Where glibc departs from C, or from version to version: the format, the input, scanf's result and
# what stays unread. By C11 7.21.6.2p9 that starts at the first character that no number could have.
BY_HAND = [
    ("%lf", "next", 0, "ext"), ("%lf", "ink", 0, "k"), ("%lf", "infinite", 0, "e"),
    ("%lf", "nan(a_1)x", 1, "x"), ("%lf", "nan(a b", 0, " b"), ("%lf", "0xg", 0, "g"),
    ("%lf", "1e+x", 1, "x"), ("%x", "0xg", 1, "g"), ("%b", "0b102", 1, "2"),
    ("%y", "1", 0, "1"), ("%[a", "a", 0, "a"), ("%", "a", 0, "a"),
]


def as_input(cases):
    """Without a newline at the end, which getdelim must cope with."""
    return "\n".join(f"{form}\t{text}" for form, text, *_ in cases)


def scan(cases, xlen):
    output = run_quietly(build("scanning.c", xlen=xlen), stdin=as_input(cases),
                         cwd=support.scratch_path("folder").parent)
    return output.splitlines()


@functools.cache
def scan_on_host():
    native = support.scratch_path("scanning")
    support.run("cc", PROGRAMS / "scanning.c", "-o", native)
    return support.run(native, stdin=as_input(CASES)).stdout.splitlines()


class Scanf(unittest.TestCase):
    def test_agrees_with_the_host(self):
        for xlen in support.XLENS:
            lines = scan(CASES, xlen)
            self.assertEqual((len(lines), len(scan_on_host())), (3 * len(CASES),) * 2)
            differences = [(CASES[index // 3], own, host)
                           for index, (own, host) in enumerate(zip(lines, scan_on_host()))
                           if own != host]
            self.assertFalse(differences[:10], f"RV{xlen}")

    def test_only_the_start_of_a_number_is_used_up(self):
        for (*case, result, rest), line in zip(BY_HAND, scan(BY_HAND, 32)[1::3], strict=True):
            self.assertEqual((int(line.split()[0]), line.partition(" rest ")[2]),
                             (result, f"<*{rest}>"), case)
