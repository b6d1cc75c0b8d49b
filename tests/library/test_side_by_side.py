"""Machines on several threads, under unusual float modes, give the command's results."""

import unittest

import embedding
import support

OPTIONS = [
    "--jobs=2",
    "--lanes=8 --check --jobs=1",
    "--lanes=64 --reconverge=simty --timing --stats=stats.json",
    "--trace=trace --report=report.html",
]


def without_times(path):
    return [line for line in path.read_text().splitlines() if '"seconds"' not in line]


class SideBySide(unittest.TestCase):
    def test_four_machines_match_the_command(self):
        library, command = embedding.empty_folder(), embedding.empty_folder()
        result = embedding.host("side_by_side", embedding.guest(), *OPTIONS, cwd=library)
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        for index, options in enumerate(OPTIONS):
            with self.subTest(options):
                expected = support.rvsimt(*options.split(), embedding.guest(), "floats",
                                          cwd=command, env={},
                                          status=66 if "--check" in options else 0)
                self.assertEqual(len(expected.stdout.splitlines()), 256)
                self.assertEqual((library / f"{index}.out").read_text(), expected.stdout)
                self.assertEqual((library / f"{index}.err").read_text(),
                                 f"{expected.stderr}status {expected.returncode}\n")
        self.assertEqual(without_times(library / "stats.json"),
                         without_times(command / "stats.json"))
        for name in ("trace", "report.html"):
            self.assertTrue((library / name).read_bytes() == (command / name).read_bytes(), name)
