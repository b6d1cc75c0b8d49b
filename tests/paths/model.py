"""The mechanisms that need no control-flow graph, written for plainness and not for speed."""

from collections import defaultdict
from dataclasses import dataclass


@dataclass
class Counters:
    """As in `--stats`."""

    warp_instructions: int = 0
    thread_instructions: int = 0
    splits: int = 0
    merges: int = 0
    max_paths: int = 0


class Warp:
    """Runs threads in lockstep. A path is a list of lanes, and paths[0] runs next."""

    def __init__(self, threads, counters):
        self.threads = threads
        self.counters = counters
        self.retired = [0] * len(threads)
        self.paths = [list(range(len(threads)))]

    def position(self, lane):
        return self.threads[lane].positions[self.retired[lane]]

    def pc(self, path):
        return self.position(path[0]).pc

    def group_by_pc(self, lanes):
        groups = defaultdict(list)
        for lane in lanes:
            groups[self.position(lane).pc].append(lane)
        return list(groups.values())

    def arrange(self, paths):
        """Returns `paths` merged and sorted by the mechanism's rules."""
        raise NotImplementedError

    def step(self):
        """Executes one instruction, and returns its PC and its mask as a trace draws it."""
        running, *waiting = self.paths
        pc = self.pc(running)
        mask = ["0"] * len(self.threads)
        for lane in running:
            mask[lane] = "1"
            self.retired[lane] += 1

        successors = self.group_by_pc(
            lane for lane in running if self.retired[lane] < len(self.threads[lane].positions))
        self.paths = self.arrange(successors + waiting)

        self.counters.warp_instructions += 1
        self.counters.thread_instructions += len(running)
        self.counters.splits += max(len(successors) - 1, 0)
        self.counters.merges += len(successors) + len(waiting) - len(self.paths)
        self.counters.max_paths = max(self.counters.max_paths, len(self.paths))
        return pc, "".join(mask)


class DepthPcWarp(Warp):
    """All lanes at one PC form a path. The most calls deep runs, then the lowest PC."""

    def arrange(self, paths):
        def priority(path):
            return -max(self.position(lane).call_depth for lane in path), self.pc(path)

        return sorted(self.group_by_pc(lane for path in paths for lane in path), key=priority)


class SimtyWarp(Warp):
    """The most stack used runs, then the lowest PC. Only the first two paths can merge."""

    def arrange(self, paths):
        def priority(path):
            return -max(self.position(lane).stack_used for lane in path), self.pc(path)

        paths = sorted(paths, key=priority)
        while len(paths) > 1 and self.pc(paths[0]) == self.pc(paths[1]):
            paths[:2] = [paths[0] + paths[1]]
        return paths


class MinPcWarp(Warp):
    """All lanes at the lowest PC run."""

    def arrange(self, paths):
        return sorted(self.group_by_pc(lane for path in paths for lane in path), key=self.pc)


class MinSpPcWarp(Warp):
    """The lane with the most stack used leads, then the lowest PC; all lanes at its PC run."""

    def arrange(self, paths):
        def priority(path):
            return min((-self.position(lane).stack_used, self.pc(path)) for lane in path)

        return sorted(self.group_by_pc(lane for path in paths for lane in path), key=priority)


MECHANISMS = {"depth-pc": DepthPcWarp, "simty": SimtyWarp, "min-pc": MinPcWarp,
              "min-sp-pc": MinSpPcWarp, "takahashi": MinPcWarp}


def run(mechanism, threads, lanes):
    """Returns each warp's list of steps, and the counters of them all."""
    counters = Counters()
    steps = []
    for first in range(0, len(threads), lanes):
        warp = MECHANISMS[mechanism](threads[first:first + lanes], counters)
        steps.append([])
        while warp.paths:
            steps[-1].append(warp.step())
    return steps, counters


def trace(steps, quantum, xlen):
    """The first three columns of the trace when warps take turns of `quantum` steps."""
    return [
        f"{number} {pc:0{xlen // 4}x} {mask}"
        for start in range(0, max(map(len, steps)), quantum)
        for number, warp_steps in enumerate(steps)
        for pc, mask in warp_steps[start:start + quantum]
    ]
