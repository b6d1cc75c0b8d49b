"""The header, the exported names, and building against an installed library."""

import os
import re
import shlex
import unittest

import embedding
import support

HEADER = support.ROOT / "tools" / "lib" / "rvsimt.h"


class Interface(unittest.TestCase):
    def test_the_header_is_c99_and_cxx(self):
        for compiler, language, standard in [("cc", "c", "c99"), ("c++", "c++", "c++11")]:
            with self.subTest(standard):
                support.run(support.require_tool(compiler), f"-std={standard}", "-pedantic",
                            "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", language, HEADER)

    def test_exactly_the_declared_functions_are_exported(self):
        listing = support.run("nm", "-D", "--defined-only", "--without-symbol-versions",
                              support.command_path("LIBRVSIMT")).stdout
        exported = {name for _, kind, name in map(str.split, listing.splitlines()) if kind != "A"}
        self.assertEqual(exported, set(re.findall(r"\b(rvsimt_\w+)\(", HEADER.read_text())))

    def test_the_command_includes_only_the_public_header(self):
        included = {name for path in (support.ROOT / "tools" / "run").iterdir()
                    for name in re.findall(r'#include "(.*)/', path.read_text())}
        self.assertEqual(included, {"tools/run"})

    def test_the_guides_program_builds_with_pkg_config_in_a_moved_prefix(self):
        if os.environ.get("LIBRARY_SANITIZERS", "none") != "none":
            self.skipTest("a program would need the sanitizers' options too")
        root = support.scratch_path("moved prefix")
        support.run(support.require_tool("meson"), "install", "--no-rebuild", "--destdir", root,
                    "-C", support.command_path("LIBRARY_BUILD"))
        search_path = {**os.environ, "PKG_CONFIG_PATH": str(next(root.rglob("rvsimt.pc")).parent)}
        flags = support.run("pkg-config", "--cflags", "--libs", "rvsimt", env=search_path).stdout
        guide = (support.ROOT / "docs" / "library.md").read_text()
        source = support.scratch_file("host.c", re.search(r"(?s)```c\n(.*?)```", guide)[1])
        support.run("cc", source, *shlex.split(flags), "-o", source.with_suffix(""))
        result = support.run(source.with_suffix(""), embedding.guest(), status=7)
        self.assertIn("rvsimt: statistics", result.stderr)
