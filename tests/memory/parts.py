"""Runs the parts of mappings.c, each in an empty folder."""

import functools

import support

FOLDER = support.TESTS / "memory"
SOURCE = FOLDER / "mappings.c"
FLAGS = ("-D_GNU_SOURCE", "-fopenmp", "-w")


def program():
    return support.compile_linux(SOURCE, *FLAGS)


def empty_folder():
    return support.scratch_path("unused").parent


def run_part(part, *options, **run_options):
    return support.rvsimt(*options, program(), part, **({"cwd": empty_folder()} | run_options))


def debug(*commands, options, folder=None):
    """What gdb and the guest print. `options` end with the program and its arguments."""
    support.require_tool("gdb-multiarch")
    words = [word for command in commands for word in ("-ex", command)]
    return support.run("sh", "-c", 'exec "$@" 2>&1', "sh", support.command_path("RVSIMT_GDB"),
                       "-nx", "-batch", *words, *options, cwd=folder or empty_folder(),
                       status=None).stdout


@functools.cache
def native_program():
    path = support.scratch_path("mappings")
    support.run(support.require_tool("cc"), "-O2", *FLAGS, SOURCE, "-o", path)
    return path
