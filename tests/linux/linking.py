"""Builds dynamic.c and its library."""

import functools

import support

FOLDER = support.TESTS / "linux"
CROSS_FOLDER = "/usr/riscv64-linux-gnu"


def gcc(*arguments):
    return support.run(support.require_tool("riscv64-linux-gnu-gcc"), "-g", "-w", "-D_GNU_SOURCE",
                       *arguments)


@functools.cache
def library(name="libplugin.so", optimization="-O0"):
    path = support.scratch_path(name)
    gcc(optimization, "-shared", "-fPIC", FOLDER / "plugin.c", "-o", path)
    return path


@functools.cache
def program(*flags, optimization="-O0", finds_library=True):
    path, folder = support.scratch_path("dynamic"), library(optimization=optimization).parent
    gcc(FOLDER / "dynamic.c", "-fopenmp", *flags, f"-L{folder}", "-lplugin", "-o", path,
        *([f"-Wl,-rpath,{folder}"] if finds_library else []))
    return path


def at(file, marker):
    return f"{file}:{support.marker_line(FOLDER / file, marker)}"
