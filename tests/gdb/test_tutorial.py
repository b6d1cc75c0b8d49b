"""The tutorial's transcript is what gdb prints, and its remedy works."""

import re
import textwrap
import unittest

import support
from debugging import Setup

PAGE = (support.ROOT / "docs" / "debugging.md").read_text()
SOURCE = support.ROOT / "docs" / "tutorial" / "total.c"


def pattern(expected):
    text = re.sub("0x000[0-9a-f]{5}", lambda _: r"0x\w+", re.escape(expected))
    return r"\A" + text.replace(re.escape("...\n"), r"(.*\n)*") + r"\Z"


class Tutorial(unittest.TestCase):
    def test_transcript(self):
        session = "".join(re.findall(r"^```\n(\(gdb\).*?)^```", PAGE, re.MULTILINE | re.DOTALL))
        steps = [step.split("\n", 1) for step in session.split("(gdb) ")[1:]]
        transcript = Setup().debug(*(command for command, _ in steps), options=["--lanes", "8"],
                                   program=support.compile_hosted(SOURCE, "-O0"))
        self.assertGreater(len(steps), 10)
        for (command, expected), actual in zip(steps, transcript, strict=True):
            self.assertRegex(actual.replace(f"{SOURCE.parent}/", ""), pattern(expected), command)

    def test_remedy(self):
        buggy, mended = (textwrap.indent(code, "    ")
                         for code in re.findall(r"```c\n(.*?)```", PAGE, re.DOTALL))
        self.assertIn(buggy, SOURCE.read_text())
        source = support.scratch_file("total.c", SOURCE.read_text().replace(buggy, mended))
        support.rvsimt("--lanes", 8, support.compile_hosted(source))


if __name__ == "__main__":
    unittest.main()
