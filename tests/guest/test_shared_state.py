"""State that the C library keeps for the whole program, as a kernel's threads see it."""

import itertools
import unittest

import support
from guest import build, run_quietly

THREADS = 96
EXIT_FINDINGS = 66


def program(xlen=32):
    return build("shared_state.c", xlen=xlen)


def new_folder():
    return support.scratch_path("folder").parent


def congruential(state, multiplier, increment, bits, shift):
    while True:
        state = (state * multiplier + increment) % 2**bits
        yield state >> shift & 0x7FFFFFFF


class SharedState(unittest.TestCase):
    def check(self, case):
        """The guest's assertions hold, no lane spins, and nothing races."""
        for xlen, options in ((32, ("--check",)), (64, ("--lanes", 7, "--quantum", 1))):
            with self.subTest(xlen=xlen):
                run_quietly("--no-yield", *options, program(xlen), case, cwd=new_folder())

    def test_threads_share_each_random_sequence(self):
        """rand48's sequence is POSIX's, and rand's is picolibc's."""
        count = 2 + sum(thread % 3 + 1 for thread in range(0, THREADS, 2))
        sequences = {"rand": congruential(7, 6364136223846793005, 1, 64, 32),
                     "rand48": congruential(-7 << 16 | 0x330E, 0x5DEECE66D, 0xB, 48, 17)}
        expected = {name: list(itertools.islice(values, count))
                    for name, values in sequences.items()}
        for xlen, options in itertools.product(support.XLENS, (
                ("--check",), ("--lanes", 1), ("--lanes", 64, "--quantum", 1), ("--jobs", 2),
                *(("--reconverge", name) for name in support.ORDINARY_MECHANISMS))):
            output = run_quietly("--no-yield", *options, program(xlen), "sequences")
            for name, (first, *middle, last) in expected.items():
                drawn = [int(line.split()[1]) for line in output.splitlines()
                         if line.split()[0] == name]
                self.assertEqual((drawn[0], sorted(drawn[1:-1]), drawn[-1]),
                                 (first, sorted(middle), last), (xlen, options, name))

    def test_draws_repeat_with_one_job(self):
        first, second = (run_quietly("-j1", program(), "sequences") for _ in range(2))
        self.assertEqual(first, second)

    def test_seeds_and_parameters_reach_every_thread(self):
        self.check("parameters")

    def test_drawing_hides_no_race(self):
        run = support.statistics("--check", program(), "hidden_race", status=EXIT_FINDINGS)
        self.assertEqual({finding["object"] for finding in run["findings"]}, {"near", "far"})

    def test_strtok(self):
        self.check("tokens")

    def test_time_zone_is_shared_and_results_are_not(self):
        self.check("time_zone")

    def test_gamma_functions(self):
        self.check("gamma_functions")

    def test_signal_handlers_serve_every_thread(self):
        self.check("signals")

    def test_threads_that_exit_together_clean_up_once(self):
        for xlen in support.XLENS:
            folder = new_folder()
            self.assertEqual(run_quietly(program(xlen), "exit_together", status=3, cwd=folder),
                             "goodbye\n")
            log = (folder / "log.txt").read_text()
            self.assertEqual((log.count("."), log.replace(".", "")),
                             (THREADS, f"{THREADS} handlers, status 3"))

    def test_temporary_names_differ_between_threads_and_runs(self):
        folder = new_folder()
        names = [name for xlen in support.XLENS
                 for name in run_quietly(program(xlen), "temporary_files", cwd=folder).split()]
        self.assertEqual(len(set(names)), 2 * THREADS)
        self.assertEqual([path.suffix for path in folder.iterdir()], [".txt"] * 2 * THREADS)

    def test_threads_print_to_and_scan_one_stream(self):
        self.check("shared_streams")

    def test_relaxed_stores_are_atomic_to_the_checker(self):
        for xlen in support.XLENS:
            run = support.statistics("--check", program(xlen), "relaxed_stores")
            self.assertEqual({each["kind"] for each in run["findings"]}, {"possible-race"})

    def test_other_programs_pay_no_thread_local_storage(self):
        symbols = support.run(support.CROSS_PREFIX + "readelf", "-sW", build("ids.c")).stdout
        names = {line.split()[-1] for line in symbols.splitlines() if " TLS " in line}
        self.assertLessEqual(names, {"errno", "own_lines"})
