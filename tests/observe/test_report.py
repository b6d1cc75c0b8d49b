"""--report, and the costliest branches under --stats."""

import os
import re
import subprocess
import unittest
from html.parser import HTMLParser

import support

HOSTILE = '</script></td><img src=x onerror="alert(1)">&amp;'

SOURCE = f"""#include <simt.h>
#include <stdlib.h>
static volatile int packed[1024], spread[1024 * 16];
static void kernel(void *unused)
{{
    unsigned id = simt_thread_id();
    packed[id] = 1; /* packed */
    spread[id * 16] = 1; /* spread */
    if (id % 4 == 0) /* branch */ /* {HOSTILE} */
        for (int i = 0; i < 10; i++)
            packed[id] += i;
}}
int main(int argc, char **argv)
{{
    return simt_launch(kernel, 0, atoi(argv[1]), 64);
}}
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.rows, self.figures, self.cells, self.id = set(), [], {}, [], None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.id = dict(attributes).get("id")
        if tag == "tr":
            self.cells = []
            self.rows.append((dict(attributes).get("class"), self.cells))
        elif tag == "td":
            self.cells.append("")

    def handle_endtag(self, tag):
        self.id = None
        self.cells = [] if tag == "tr" else self.cells

    def handle_data(self, data):
        if self.id:
            self.figures[self.id] = float(data.rstrip("%"))
        elif self.cells:
            self.cells[-1] += data

    def table(self, kind):
        return [cells for name, cells in self.rows if name == kind]


def report(program, *arguments, options=(), status=0):
    path = support.scratch_path("report.html")
    counters = support.statistics("--report", path, *options, program, *arguments, status=status)
    return Page(path.read_text()), counters, path


class Report(unittest.TestCase):
    source = support.scratch_file("<b>&.c", SOURCE)
    program = property(lambda self: support.compile_hosted(self.source))

    def test_figures_are_those_of_the_statistics(self):
        divergent = support.compile_hosted(support.TESTS / "mechanisms" / "divergent.c")
        for program, argument in ((self.program, 300), (divergent, 1), (divergent, 5),
                                  (divergent, 7)):
            page, counters, _ = report(program, argument)
            for key in ("warp_instructions", "thread_instructions", "splits"):
                self.assertEqual(page.figures[key], counters[key])
            self.assertAlmostEqual(page.figures["simd_efficiency"],
                                   100 * counters["simd_efficiency"], 1)
            self.assertEqual(sum(int(row[1]) for row in page.table("line")),
                             counters["warp_instructions"])
            self.assertEqual(sum(int(row[3] or 0) for row in page.table("line")),
                             counters["splits"])

    def test_lines_branches_and_accesses(self):
        page, counters, _ = report(self.program, 300)
        lines = {int(row[10]): row for row in page.table("line") if row[10]}
        packed, spread, branch = (lines[support.marker_line(self.source, name)]
                                  for name in ("packed", "spread", "branch"))
        self.assertEqual((packed[0], packed[2], spread[6], branch[3]),
                         ("600", "100.0%", "32.0", "600"))
        self.assertEqual((packed[7], spread[7]), ("4.0", "4.0"))
        [costliest] = page.table("branch")
        self.assertEqual(int(costliest[0]),
                         32 * counters["warp_instructions"] - counters["thread_instructions"])
        self.assertEqual((costliest[4], page.figures["joins_above"]), ("at a higher address", 100))

    def test_timeline_shows_the_most_divergent_warp(self):
        """Every warp diverges, but one in a late block of the second launch does so for longest."""
        source = support.scratch_file("late.c", """#include <simt.h>
            static void kernel(void *slow)
            {
                int laps = simt_lane_id() ? 0 : slow && simt_global_id() == 4321 * 32 ? 50 : 5;
                for (volatile int i = 0; i < laps; i++) {}
                simt_sync_warp(SIMT_ALL_LANES);
            }
            int main(void)
            {
                for (int i = 0; i < 3; i++)
                    simt_launch(kernel, i == 1 ? &i : 0, 3000, 64);
            }""")
        self.assertIn("Warp 4321 of launch 2,",
                      report(support.compile_hosted(source))[2].read_text())

    def test_library_code_is_charged_to_its_callers(self):
        source = support.scratch_file("calls.cpp", """#include <atomic>
            #include <string.h>
            std::atomic<int> count;
            char text[32][64];
            volatile unsigned long long wide = 1ull << 60, quotient;
            static void kernel(void *)
            {
                unsigned id = simt_thread_id();
                count++; /* inlined */
                quotient = wide / (id * id * id * id * id * id + 1); /* divides */
                memset(text[id], 1, id); /* tail */
            }
            int main() { return simt_launch(kernel, 0, 1, 32); }""")
        page, counters, _ = report(support.compile_hosted(source))
        inlined, divides, tail = (support.marker_line(source, name)
                                  for name in ("inlined", "divides", "tail"))
        rows = page.table("line")
        self.assertLessEqual({row[10] for row in rows}, set(map(str, range(7, 13))))
        self.assertEqual(sum(int(row[3] or 0) for row in rows), counters["splits"])
        self.assertEqual({row[0] for row in rows}, {"1"})
        self.assertRegex("\n".join(row[5] for row in page.table("branch")),
                         rf"calls.cpp:{divides}, in __udivdi3")
        stores = {line["line"]: line["global_stores"]["accesses"]
                  for line in counters["kernels"][0]["lines"]}
        self.assertEqual(stores[inlined], 1)
        self.assertGreater(stores[tail], 0)

    def test_inlined_system_header_is_charged_to_its_user(self):
        source = support.scratch_file("system.cpp", """#include <atomic>
            #include <thread>
            std::atomic<int> count;
            static void work()
            {
                count.fetch_add(1); /* adds */
            }
            int main() { std::thread(work).join(); }""")
        page, counters, _ = report(support.compile_linux(source, "-pthread"))
        lines = [line for line in counters["kernels"][0]["lines"] if "file" in line]
        self.assertEqual({line["file"] for line in lines}, {str(source)})
        self.assertIn(support.marker_line(source, "adds"), [line["line"] for line in lines])

    def test_lambdas_have_names(self):
        source = support.scratch_file("two.cpp", """#include <simt.h>
            int out;
            int main(int argc, char **)
            {
                simt_launch([](void *) { out = 1; }, 0, 1, 1);
                simt_launch([](void *to) {
                    *(volatile int *)to = 2;
                }, argc > 1 ? 0 : &out, 1, 1);
            }""")
        for level in ("-O0", "-O2"):
            program = support.compile_hosted(source, level)
            self.assertEqual([kernel["name"] for kernel in support.statistics(program)["kernels"]],
                             ["lambda at two.cpp:5", "lambda at two.cpp:6"])
            self.assertNotIn("_FUN", support.rvsimt(program, "crash", status=139).stderr)

    def test_sides_that_rejoin_elsewhere(self):
        lower = ("_start: j 2f\n1: li a0, 0\nli a7, 93\necall\n"
                 "2: csrr a0, mhartid\nbeqz a0, 1b\nj 1b\n")
        returning = ("_start: call 1f\nli a0, 0\nli a7, 93\necall\n"
                     "1: csrr a0, mhartid\nbeqz a0, 2f\nret\n2: ret\n")
        for code, words in ((lower, "at a lower address"), (returning, "after returning")):
            program = support.compile_bare(support.scratch_file("join.s", ".globl _start\n" + code))
            page, _, _ = report(program, options=["--warps", 1])
            self.assertEqual((page.table("branch")[0][4], page.figures["joins_above"]), (words, 0))

    def test_every_column_has_a_heading(self):
        self.assertNotRegex(report(self.program, 1)[2].read_text(), r"<th[^>]*></th>")

    def test_text_stays_text(self):
        page, _, path = report(self.program, 1)
        self.assertFalse(page.tags & {"script", "img"})
        self.assertIn(HOSTILE, page.table("branch")[0][-1])
        self.assertIn("svg", page.tags)
        self.assertNotIn("<b>&", path.read_text())

    def test_size_is_bounded(self):
        collatz = support.compile_hosted(support.ROOT / "examples" / "collatz.c")
        small, large = (report(self.program, blocks)[2].stat().st_size for blocks in (10, 10000))
        self.assertLess(large, 1.1 * small)
        self.assertLess(report(collatz, options=["--lanes", 64])[2].stat().st_size, 1 << 20)

    def test_stripped_program_and_fault(self):
        program = support.compile_hosted(support.TESTS / "gdb" / "subject.c", "-s")
        page, counters, _ = report(program, "crash", status=139)
        self.assertEqual(sum(int(row[1]) for row in page.table("line")),
                         counters["warp_instructions"])

    def test_sandbox_hides_the_source(self):
        page, _, _ = report(self.program, 1, options=["--sandbox", self.program.parent])
        self.assertEqual(page.table("branch")[0][-1], "")

    def test_summary_lists_the_costliest_branches(self):
        for jobs in (1, 2):
            summary = support.rvsimt("--stats", "-j", jobs, self.program, 3000).stderr
            efficiency = float(re.search(r"SIMD efficiency +([\d.]+)", summary)[1])
            idle = re.search(r"costliest branches.*\n.* ([\d.]+)% +6000 "
                             rf".*:{support.marker_line(self.source, 'branch')}\n", summary)
            self.assertAlmostEqual(float(idle[1]) + efficiency, 100, 0)

    def test_full_disk_and_closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        for path, cause in (("/dev/full", "No space left"), (f"/dev/fd/{writing}", "Broken pipe")):
            for option in ("--trace", "--stats", "--report"):
                result = subprocess.run([support.command_path("RVSIMT"), f"{option}={path}",
                                         self.program, "1"],
                                        pass_fds=[writing], capture_output=True, text=True,
                                        timeout=support.TIMEOUT_SECONDS)
                self.assertEqual(result.returncode, 125, (option, path))
                self.assertRegex(result.stderr, f"{option}.*{cause}")
        os.close(writing)


if __name__ == "__main__":
    unittest.main()
