"""The library is a good guest in a process, and answers misuse with errors."""

import json
import os
import signal
import unittest

import embedding
import support


class Embedding(unittest.TestCase):
    def test_calls_and_their_errors(self):
        result = embedding.host("calls", embedding.guest(), __file__)
        self.assertEqual((result.stdout, result.stderr), ("", ""))

    def test_a_thousand_machines_leak_nothing(self):
        # Without these caches, the heap's count is of the blocks that are really in use.
        uncached = {**os.environ, "G_SLICE": "always-malloc",
                    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        folder = embedding.empty_folder()
        result = embedding.host("leaks", embedding.guest(), env=uncached, cwd=folder)
        growth = json.loads(result.stdout)
        self.assertEqual((growth["descriptors"], growth["threads"]), (0, 0))
        self.assertEqual(list(folder.iterdir()), [])
        # A sanitizer has a heap of its own, and looks for leaks there itself. Elsewhere, a leak in
        # any one of the ten ways to use a machine would come to 100 blocks or pages.
        if os.environ.get("LIBRARY_SANITIZERS", "none") == "none":
            self.assertLess(growth["heap"], 100 * 32)
            self.assertLess(growth["mapped_pages"], 100)

    def test_a_plain_run_installs_no_handler(self):
        embedding.host("signals", "plain", embedding.guest())

    def test_the_host_keeps_its_signals_under_gdb(self):
        embedding.host("signals", "debugged", embedding.guest())

    def test_a_host_without_a_handler_still_crashes(self):
        embedding.host("signals", "crash", embedding.guest(), status=-signal.SIGSEGV)

    def test_the_host_keeps_its_bus_errors_beside_a_mapped_file(self):
        embedding.host("signals", "bus", support.compile_linux(embedding.HERE / "mapper.c"))

    def test_failed_writes_do_not_kill_the_host(self):
        embedding.host("signals", "writes", embedding.guest())
