"""--values, and the bash completion that is built on it and on --help."""

import unittest

import support

MECHANISMS = [*support.ORDINARY_MECHANISMS, *support.STRUCTURED_MECHANISMS]

# compopt works only while bash itself is completing, so here it prints what it was asked.
SCRIPT = """
source "$1"
shift
compopt() { echo "$*" >&3; }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_rvsimt "$1" "${COMP_WORDS[-1]}" 3>&2
echo "${COMPREPLY[@]}"
"""


def complete(command, *words):
    path = support.command_path("RVSIMT").with_name(command)
    return support.run("bash", "-c", SCRIPT, "bash", support.ROOT / "tools" / "completion.bash",
                       path, *words)


class Completion(unittest.TestCase):
    def test_values_lists_mechanisms_and_marks_the_structured(self):
        self.assertEqual(support.rvsimt("--values", "reconverge").stdout.splitlines(),
                         [*support.ORDINARY_MECHANISMS,
                          *(f"{name} structured" for name in support.STRUCTURED_MECHANISMS)])
        self.assertEqual(support.rvsimt("--values=lanes").stdout, "")
        self.assertIn("'lane'", support.rvsimt("--values=lane", status=support.EXIT_REFUSED).stderr)

    def test_words_are_offered(self):
        for expected, *words in [
            (["--lanes"], "rvsimt", "--la"),
            (MECHANISMS, "rvsimt", "--reconverge", ""),
            (["avx512", "avx2"], "rvsimt-gdb", "--simd", "a"),
            (["stdio"], "rvsimt", "-g", ""),
            ([], "rvsimt", "--lanes", ""),
            ([*MECHANISMS, "all"], "rvsimt-compare", "--reconverge", ""),
            (["ptpc,simty"], "rvsimt-compare", "--reconverge", "ptpc,s"),
        ]:
            with self.subTest(words):
                result = complete(*words)
                self.assertEqual((result.stdout.split(), result.stderr), (expected, "+o default\n"))

    def test_files_and_folders_are_left_to_bash(self):
        self.assertEqual(complete("rvsimt", "--trace", "").stderr, "")
        self.assertEqual(complete("rvsimt", "--stats", "=", "").stderr, "")
        self.assertEqual(complete("rvsimt", "--sandbox", "").stderr, "+o default -o dirnames\n")
