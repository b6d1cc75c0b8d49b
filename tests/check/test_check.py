"""--check finds each bug of pairs.c at the right lines, and nothing once it is mended."""

import itertools
import os
import re
import unittest

import support

SOURCE = support.TESTS / "check" / "pairs.c"
NAMES = re.findall(r"/\* (\w+) 1 \*/", SOURCE.read_text())
KINDS = {"heap_overflow": "heap-overflow", "large_overflow_in_main": "heap-overflow",
         "use_after_free": "use-after-free", "double_free": "double-free",
         "shared_overflow": "shared-overflow", "uninitialized_shared": "uninitialized-shared",
         "caller_omitted": "collective-members", "members_disagree": "collective-members",
         "skipped_barrier": "skipped-barrier", "static_overrun": "global-overflow",
         "row_too_far": "heap-overflow", "unset_heap": "uninitialized-heap",
         "unset_local": "uninitialized-stack", "early_read": "possible-race",
         "absent_source": "absent-source", "refused": "refused-launch",
         "into_next_block": "heap-overflow", "into_next_variable": "global-overflow",
         "passed_stray": "global-overflow", "tail_call": "global-overflow",
         "local_neighbour": "possible-overflow",
         "local_overrun": "stack-overflow", "local_underrun": "stack-overflow",
         "local_walk": "stack-overflow", "mains_array": "stack-overflow",
         "next_member": "possible-overflow", "last_member": "shared-overflow",
         "unset_copy": "uninitialized-heap"}
WARNINGS = ("skipped_barrier", "early_read", "absent_source", "refused", "local_neighbour",
            "next_member")


def program(mended=0, level="-O0", xlen=32):
    return support.compile_hosted(SOURCE, level, f"-DMENDED={mended}", xlen=xlen)


def marked_lines(name):
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    return [number for number, text in lines if re.search(rf"/\* {name} [12] \*/", text)]


def named_lines(finding):
    return sorted({int(deed["location"].rpartition(":")[2]) for deed in finding["accesses"]})


def variants():
    return itertools.product(NAMES, (("-O0", 32), ("-O2", 32), ("-O2", 64)), (4, 32))


class Pairs(unittest.TestCase):
    def test_buggy(self):
        self.assertGreater(len(NAMES), 20)
        for name, build, lanes in variants():
            with self.subTest(name, build=build, lanes=lanes):
                run = support.statistics("--check", "--lanes", lanes, program(0, *build), name,
                                         status=0 if name in WARNINGS else 66)
                found = [(each["kind"], named_lines(each)) for each in run["findings"]]
                self.assertEqual(found, [(KINDS.get(name, "race"), marked_lines(name))])

    def test_mended(self):
        for name, build, lanes in variants():
            with self.subTest(name, build=build, lanes=lanes):
                run = support.statistics("--check", "--lanes", lanes, program(1, *build), name)
                self.assertEqual(run["findings"], [])

    def test_pointers_may_leave_their_objects(self):
        for level, xlen in itertools.product(("-O0", "-O2", "-O3"), (32, 64)):
            run = support.statistics("--check", program(1, level, xlen), "odd_pointers")
            self.assertEqual(run["findings"], [], (level, xlen))


class LinuxPrograms(unittest.TestCase):
    linking = "-static"

    def run_threads(self, *arguments, status):
        binary = support.compile_linux(SOURCE.with_name("threads.c"), "-fopenmp",
                                       linking=self.linking)
        return support.statistics("--check", "--threads", 5, binary, *arguments,
                                  status=status)["findings"]

    def test_only_the_racy_variables_are_named(self):
        self.assertEqual({each["object"] for each in self.run_threads("racy", status=66)},
                         {"unlocked", "unreduced"})

    def test_libraries_order_threads_and_raise_no_alarm(self):
        self.assertEqual(self.run_threads(status=0), [])


class DynamicLinuxPrograms(LinuxPrograms):
    linking = "-pie"


class Findings(unittest.TestCase):
    def test_message(self):
        first, second = marked_lines("far_blocks")
        self.assertRegex(
            support.rvsimt("--check", program(), "far_blocks", status=66).stderr,
            r"data race on data\n"
            rf"  read by thread 9999 \(block 9999, warp 0, lane 0\) at .+:{second}, .*\n"
            rf"  write by thread 0 \(block 0, warp 0, lane 0\) at .+:{first}, .*\n"
            r"  they are in different blocks.*\n  seen 1 time\n.*1 error and 0 warnings\n")

    def test_one_finding_per_pair_of_lines(self):
        [finding] = support.statistics("--check", program(), "bytes", status=66)["findings"]
        self.assertEqual((finding["count"], finding["object"]), (32, "out[0]"))

    def test_objects_have_names(self):
        for name, expected in (("named_shared", "tile[2][3], in shared memory"),
                               ("local_overrun", "second, byte 32 of 32"),
                               ("next_member", "second, byte 128 of 128"),
                               ("local_underrun", "second, byte -4 of 32"),
                               ("into_next_variable", "lower, at byte 256 of 256")):
            for level in "-O0", "-O2":
                run = support.statistics("--check", program(0, level), name, status=None)
                self.assertEqual(run["findings"][0]["object"], expected)

    def test_backtrace_shows_tail_calls(self):
        text = support.rvsimt("--check", program(0, "-O2"), "passed_stray", status=66).stderr
        self.assertRegex(text, r"#0 .* put at .*\n +#1 .* passed_stray_kernel at .*pairs.c")

    def test_suppressions(self):
        line = marked_lines("far_blocks")[0]
        for rule, status in (("race:data", 0), (f"* : pairs.c:{line} # why", 0), ("race:far_*", 0),
                             ("race:pairs.c", 0), ("race:total", 66), ("double-free:*", 66),
                             ("rice:data", 125), ("data", 125)):
            path = support.scratch_file("suppressions", f"# a comment\n\n{rule}\r\n")
            result = support.rvsimt("--check", "--suppress", path, program(), "far_blocks",
                                    status=status)
            self.assertEqual("found 0 errors" in result.stderr, not status, rule)

    def test_suppressions_as_editors_save_them(self):
        path = support.scratch_path("suppressions")
        for end, encoding in itertools.product(("\n", "\r\n", "\r"), ("utf-8", "utf-8-sig")):
            for lines, status, message in ((["Race:data", "# why"], 0, ""),
                                           (["# why", "race:data"], 0, ""),
                                           (["# why", "", "data"], 125, "suppressions:3: ")):
                path.write_bytes(end.join(lines).encode(encoding))
                self.assertIn(message, support.rvsimt("--check", "--suppress", path, program(),
                                                      "far_blocks", status=status).stderr)
        path.write_bytes("# why\nrace:data\n".encode("utf-16-le"))
        self.assertIn("UTF-16", support.rvsimt("--check", "--suppress", path, program(),
                                               "far_blocks", status=125).stderr)

    def test_gdb_stops_on_the_guilty_lane(self):
        support.require_tool("gdb-multiarch")
        commands = ["continue", "print $tid", "reverse-continue", "continue"]
        output = support.run(support.command_path("RVSIMT_GDB"), "-nx", "-batch", "--check",
                             *(word for command in commands for word in ("-ex", command)),
                             program(), "far_blocks")
        self.assertIn("data race on data", output.stdout + output.stderr)
        self.assertRegex(output.stdout, r"(?s)far_blocks 2 \*/\n\$1 = 9999\n.*exited")

    def test_gdb_changes_no_count(self):
        support.require_tool("gdb-multiarch")
        racy = support.compile_hosted(support.scratch_file(
            "race.c", "#include <simt.h>\nint sum;\n"
                      "void add(void *unused) { sum = simt_lane_id(); }\n"
                      "int main(void) { return simt_launch(add, 0, 1, 64); }"))
        plain = support.rvsimt("--check", racy, status=66).stderr
        debugged = support.run(support.command_path("RVSIMT_GDB"), "-nx", "-batch", "--check",
                               "-ex", "continue", "-ex", "continue", racy)
        self.assertIn(re.search(r"seen \d+ times", plain)[0], debugged.stdout + debugged.stderr)

    def test_memory_does_not_follow_the_threads(self):
        def peak(blocks):
            env = os.environ | {"BLOCKS": str(blocks), "ASAN_OPTIONS": "quarantine_size_mb=0"}
            timed = (support.require_tool("time"), "-f", "%M", support.command_path("RVSIMT"))
            return int(support.run(*timed, "--check", program(1, "-O2"), "many_threads",
                                   env=env).stderr.split()[-1])

        self.assertLess(peak(8000), 1.3 * peak(2000))


if __name__ == "__main__":
    unittest.main()
