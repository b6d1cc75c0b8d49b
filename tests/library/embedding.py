"""Runs the programs that embed the library, which meson has built."""

import support

HERE = support.TESTS / "library"


def guest():
    return support.compile_hosted(HERE / "guest.c")


def empty_folder():
    return support.scratch_path("file").parent


def host(name, *arguments, **options):
    """Runs one, by default in a folder of its own. Takes the options of `support.run`."""
    options.setdefault("cwd", empty_folder())
    return support.run(support.command_path("LIBRARY_HOSTS") / name, *arguments, **options)
