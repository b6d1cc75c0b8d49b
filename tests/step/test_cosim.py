"""Builds the installed examples/cosim, and runs it with and without its planted bug."""

import os
import shutil
import unittest

import support


class CosimTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if os.environ.get("LIBRARY_SANITIZERS", "none") != "none":
            raise unittest.SkipTest("the example would need the sanitizers' options too")
        for tool in ("verilator", "g++", "make", "meson", "pkg-config"):
            support.require_tool(tool)
        root = support.scratch_path("moved prefix")
        support.run("meson", "install", "--no-rebuild", "--destdir", root,
                    "-C", support.command_path("LIBRARY_BUILD"))
        cls.folder = shutil.copytree(next(root.rglob("cosim")), support.scratch_path("cosim"))
        installed = {"PATH": f"{next(root.rglob('bin'))}{os.pathsep}{os.environ['PATH']}",
                     "PKG_CONFIG_PATH": str(next(root.rglob("rvsimt.pc")).parent)}
        support.run("make", "OPT_FAST=-O0", "OPT_GLOBAL=-O0", cwd=cls.folder,
                    env={**os.environ, **installed})

    def simulate(self, *arguments, **options):
        return support.run(self.folder / "obj_dir" / "Vbench", *arguments, cwd=self.folder,
                           **options).stdout

    def test_the_core_agrees(self):
        # 7 instructions before the call, 4 + 1 around the loop and 9 after it. The loop goes round
        # 7 times for -100. A round has 6 instructions, but 5 in the one where no lane finds a bit.
        self.assertEqual(self.simulate(), "the core and rvsimt agree on 62 instructions\n")

    def test_the_bug_is_caught_at_its_instruction_and_lane(self):
        [pc] = [address for address, text in support.objdump(self.folder / "program")
                if text.startswith("srai")]
        # -100 >> 1 is -50, and the first srai is the 16th instruction.
        self.assertEqual(self.simulate("+bug", status=1),
                         f"instruction 16, pc 0x{pc:08x} (0x4012d293), lane 2, x5: "
                         "the core has 0x7fffffce, rvsimt 0xffffffce\n")


if __name__ == "__main__":
    unittest.main()
