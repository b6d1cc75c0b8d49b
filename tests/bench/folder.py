"""Times a folder of static Linux programs beside qemu-riscv64. docs/speed.md has the method."""

import os
import resource
import shlex
import statistics

import support

LIST = "programs.txt"
THREADS = 32


def command_lines(folder):
    """Those of the folder's list, or else the name of each executable in it."""
    if not (folder / LIST).exists():
        return [shlex.quote(path.name) for path in sorted(folder.iterdir())
                if path.is_file() and os.access(path, os.X_OK)]
    lines = (folder / LIST).read_text("utf-8-sig").splitlines()
    return [line for line in lines if shlex.split(line, comments=True)]


def cpu_seconds(emulator, folder, line, threads):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    program, *arguments = shlex.split(line.replace("{threads}", str(threads)), comments=True)
    stdin = None
    if arguments[-2:-1] == ["<"]:
        stdin, arguments = (folder / arguments[-1]).read_bytes(), arguments[:-2]
    before = used()
    support.run(*emulator, folder / program, *arguments, stdin=stdin, binary=True, cwd=folder,
                env=os.environ | {"OMP_NUM_THREADS": str(threads)})
    return used() - before


def time_folder(folder, options, repeats):
    """Yields each program's name, and QEMU's and rvsimt's best times."""
    rvsimt = [support.command_path("RVSIMT"), "--jobs", 1, *options]
    for line in command_lines(folder):
        rounds = [(cpu_seconds(["qemu-riscv64"], folder, line, 1),
                   cpu_seconds(rvsimt, folder, line, THREADS)) for _ in range(repeats)]
        yield shlex.split(line)[0], *map(min, zip(*rounds))


def report(folder, options, repeats, print_row):
    results = {}
    print_row(folder.name, "QEMU s", "rvsimt s", "rvsimt")
    for name, qemu, own in time_folder(folder, options, repeats):
        print_row(name, f"{qemu:.3f}", f"{own:.3f}", f"{qemu / own:.2f}x")
        results[name] = {"qemu": qemu, "rvsimt": own}
    if not results:
        raise AssertionError(f"{folder} has no programs; put some there, or list them in {LIST}")
    mean = statistics.geometric_mean(each["qemu"] / each["rvsimt"] for each in results.values())
    print_row("geometric mean", "", "", f"{mean:.2f}x")
    return {"seconds": results, "speed_up": mean}
