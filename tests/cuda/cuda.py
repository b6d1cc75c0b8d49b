"""Builds and runs CUDA programs."""

import functools
import os
from pathlib import Path

import support

PROGRAMS = support.TESTS / "cuda" / "programs"


def nvcc(*arguments, **options):
    return support.run(support.command_path("RVSIMT_NVCC"), *arguments, **options)


@functools.cache
def build(source, *flags):
    """From the source's folder, so that messages have its bare name."""
    source = PROGRAMS / source
    program = support.scratch_path(source.stem)
    nvcc(source.name, *flags, "-o", program, cwd=source.parent)
    return program


def run(program, *arguments, options=None, **keywords):
    """Starts it as a user would, and not through the rvsimt command."""
    added = {} if options is None else {"RVSIMT_OPTIONS": options}
    return support.run(program, *arguments, env=os.environ | added, **keywords)


def folder_with(**files):
    """A new folder. A keyword's last underscore is the dot of a file's name."""
    folder = support.scratch_path("a folder")
    folder.mkdir()
    for name, text in files.items():
        Path(folder, ".".join(name.rsplit("_", 1))).write_text(text)
    return folder
