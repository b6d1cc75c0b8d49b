"""What CUDA programs print. No figure is from a GPU: each is worked out here, from the CUDA
programming guide, the reference of its runtime and mathematics, and the PTX manual."""

import functools
import math
import operator
import unittest
from fractions import Fraction

import cuda
from floats import BFLOAT16, HALF, bits_of, rounded, single_from

ALL = 0xffffffff
LANES = range(32)


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def mask_where(test):
    return sum(1 << lane for lane in LANES if test(lane))


# ---- arithmetic.cu ----

FLOATS = [0x00000000, 0x80000000, 0x3f000000, 0x3fc00000, 0x40200000, 0xc0200000, 0x00000001,
          0x3f7fffff, 0x4f000000, 0xcf000001, 0x4f800000, 0x7f7fffff, 0x7f800000, 0xff800000,
          0x7fc00000, 0xbf333333]
WORDS = [0, 1, 2, 31, 32, 33, 0x7f, 0x80, 0xffff, 0x800000, 0x1000001, 0x7fffffff, 0x80000000,
         0xdeadbeef, 0xfffffffe, 0xffffffff]


def to_integer(x, bits, is_signed, whole=math.trunc, from_double=False):
    if math.isnan(x):
        return 1 << bits - 1 if bits == 64 or from_double else 0
    least, most = (-1 << bits - 1, (1 << bits - 1) - 1) if is_signed else (0, (1 << bits) - 1)
    return min(max(whole(x) if math.isfinite(x) else x, least), most) % (1 << bits)


def divide(x, y):
    if y:
        return x / y
    return math.nan if math.isnan(x) or not x else math.copysign(math.inf, x) * math.copysign(1, y)


def exactly(operation, mode, *operands):
    """Doubles settle the special cases, and fractions the rest."""
    rough = operation(*operands)
    is_special = not rough or not all(map(math.isfinite, (rough, *operands)))
    return rough if is_special else rounded(operation(*map(Fraction, operands)), mode)


def root(x, mode):
    return math.nan if math.isnan(x) or x < 0 else rounded(math.sqrt(x), mode)


def to_whole(x, whole):
    return math.copysign(whole(x), x) if math.isfinite(x) else x


def extreme(choose, x, y):
    numbers = [value for value in (x, y) if not math.isnan(value)]
    return choose(numbers, key=lambda value: (value, math.copysign(1, value)))


def reverse(value, bits):
    return int(f"{value:0{bits}b}"[::-1], 2)


def arithmetic_column(i):
    """Floats stand for singles, and integers for their own bits."""
    u, v = WORDS[i], WORDS[(i * 7 + 3) % 16]
    f, g = single_from(FLOATS[i]), single_from(FLOATS[(i * 7 + 3) % 16])
    a, b, w, both = signed(u), signed(v), u << 32 | v, v << 32 | u
    bytes_of = [(u >> shift & 255, v >> shift & 255) for shift in range(0, 32, 8)]
    return [
        to_integer(f, 32, True), to_integer(f, 32, False), to_integer(f, 64, True),
        to_integer(f, 64, False), to_integer(f, 32, True, from_double=True),
        to_integer(f, 32, False, from_double=True), to_integer(f, 32, True, round),
        to_integer(f, 32, True, math.floor), to_integer(f, 32, True, math.ceil),
        to_integer(f, 32, False), rounded(a, "rz"), rounded(a, "ru"), rounded(u),
        rounded(f / 3, "rd"), exactly(operator.add, "rd", f, g), exactly(operator.mul, "ru", f, g),
        exactly(divide, "rz", f, g), root(f, "ru"), exactly(divide, "rn", 1.0, f),
        exactly(lambda x, y, z: x * y + z, "rz", f, g, rounded(0.1)),
        min(f, 1.0) if f > 0 else 0.0, extreme(min, f, g), extreme(max, f, g), to_whole(f, round),
        to_whole(f, lambda x: math.floor(abs(x) + 0.5)), to_whole(f, math.floor),
        to_whole(f, math.ceil), to_whole(f, math.trunc), -abs(f), root(f, "rn"),
        exactly(divide, "rn", f, g), math.fmod(f, rounded(0.7)) if math.isfinite(f) else math.nan,
        rounded(f * 8), int(math.isnan(f)), int(math.isinf(f)), FLOATS[i] >> 31,
        bits_of(a / 7, "d") >> 32, (a >> 2 & 0x3fffffff) << 32 | v,
        u.bit_count(), 32 - u.bit_length(), (u & -u).bit_length(), reverse(u, 32), w.bit_count(),
        64 - w.bit_length(), (w & -w).bit_length(), reverse(w, 64),
        signed(a, 24) * signed(b, 24) & ALL, (u & 0xffffff) * (v & 0xffffff) & ALL,
        a * b >> 32 & ALL, u * v >> 32, w * w >> 64, abs(a - b) + 1 & ALL, a + b >> 1 & ALL,
        a + b + 1 >> 1 & ALL, min(a, b) & ALL, min(u, v), max(u, v),
        sum((both >> 8 * source & 255) << 8 * place for place, source in enumerate((1, 5, 2, 6))),
        both << v % 32 >> 32 & ALL, both >> min(v, 32) & ALL,
        5 + sum(signed(x, 8) * signed(y, 8) for x, y in bytes_of) & ALL,
        sum(min(x + y, 255) << 8 * place for place, (x, y) in enumerate(bytes_of)),
        u << min(v, 32) & ALL, u >> min(v, 32), a >> min(v, 32) & ALL, signed(a, 8) & ALL]


def as_bits(value):
    return value if isinstance(value, int) else 0x7fc00000 if math.isnan(value) else bits_of(value)


# ---- warp.cu ----

def warp_column(lane):
    def segment(width):
        return lane // width * width

    v = 100 + lane
    crossed = lane ^ 12  # a lane may read an earlier segment, but not a later one
    return [
        105, 105, 100 + segment(8) + (lane + 3) % 8, 131, v - 3 * (lane >= 3),
        v - 3 * (lane % 8 >= 3), v + 5 * (lane < 27), v + (lane % 4 < 3), 100 + (lane ^ 1),
        100 + (crossed if crossed < segment(8) + 8 else lane), 201 + 2 * (lane ^ 16), 107,
        mask_where(lambda other: (100 + other) % 3), 1, 0, 1,
        mask_where(lambda other: other % 5 == lane % 5), 0xfff1, 0, sum(range(100, 132)),
        20 - 31 & ALL, functools.reduce(operator.or_, range(100, 132)), 32, 0, 1, 32,
        (32 - lane) * 3 if lane & 1 else mask_where(lambda other: other % 2 == 0 and other > 9),
        ALL, ALL]


def shape_row():
    """Of the 60 threads of a 5x3x4 block, those whose x is 0 report their warp's ballot."""
    def ballot(first):
        return mask_where(lambda lane: first + lane < 60 and (first + lane) // 5 % 3 == 1)

    return [ballot(thread // 32 * 32) + 3 for thread in range(0, 60, 5)]


# ---- groups.cu ----

def tile_results():
    def coalesced(rank):
        some = [other for other in range(rank // 32 * 32, rank // 32 * 32 + 32) if other % 5 == 0]
        return len(some) * 1000 + some.index(rank) * 100 + some[1] if rank in some else -1

    tiles = [range(rank // 8 * 8, rank // 8 * 8 + 8) for rank in range(64)]
    return ([sum(tile) * 1000 + tile[0] // 8 for tile in tiles]
            + [(rank + 3 * (rank % 8 < 5)) * 1000
               + sum(1 << other % 8 for other in tile if other % 3 == 0)
               for rank, tile in enumerate(tiles)]
            + [coalesced(rank) for rank in range(64)])


def half_results():
    third = rounded(rounded(Fraction(1, 3)), form=HALF)
    xs = [rounded(rounded(Fraction((i * 2654435761 & ALL) >> 12, 7)) / signed(1 << i % 32))
          for i in range(64)]
    halves = [rounded(x, form=HALF) for x in xs]
    return ([bits_of(h, "e") << 16 | bits_of(rounded(h * third, form=HALF), "e") for h in halves]
            + [bits_of(rounded(x, form=BFLOAT16))
               | bits_of(rounded(third * (i + 1), form=HALF), "e")
               for i, x in enumerate(xs)])


# ---- language.cu ----

def language_lines():
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def vectors():
        return [word for i in range(32) for word in (out[4 * i + 3], out[255], 1, 3 + 16)]

    out = [0] * 256
    steps = {
        "arguments": lambda: [1 + 10 + 2 + i * (i % 5 == 1) + 6 + 1 - 3 + 8 + 16 + 7 + 72
                              for i in range(32)],
        "shared": lambda: [63 - i + block + 64 * block + 32
                           for block in range(4) for i in range(64)],
        "objects": lambda: [(i * i if i & 1 else 7) + 1
                            + (2 * (i % 12) if i & 2 else fibonacci(i % 12))
                            for i in range(64)],
        "lambda": lambda: [3 * i for i in range(50)],
        "vectors": vectors,
    }
    for name, step in steps.items():
        written = step()
        out[:len(written)] = written
        yield f"{name}: 0 {out[1]} {out[6]} {out[7]} {sum(out)}"
    yield from ["device 1  2.50 text 10000000000 x", "host side 2"]


# ---- runtime.cu: what follows each line's last colon, without "cuda" or "cudaError" ----

RUNTIME = """Success|InvalidDevice|InvalidDevice|InvalidDevice|Success
warp 32, block 1024 (1024 1024 64), grid (2147483647 65535 65535), shared 49152, constant 65536
MemoryAllocation|Success|Success|1|Success|InvalidValue|InvalidValue|Success|InvalidValue
InvalidMemcpyDirection|InvalidValue
InvalidConfiguration|InvalidConfiguration|InvalidConfiguration|InvalidConfiguration
Success|InvalidValue|Success|Success|InvalidValue
Success|InvalidValue|InvalidSymbol|Success|counter 41, managed 15|Success|rows 8 16
Success|host function|Success|Success|1|InvalidResourceHandle|Success|InvalidValue
no error; out of memory|IllegalAddress|IllegalAddress"""


class Semantics:
    def lines(self, name):
        return cuda.run(cuda.build(f"{name}.cu", *self.FLAGS)).stdout.splitlines()

    def check_rows(self, lines, rows, base=16):
        for line, expected in zip(lines, rows, strict=True):
            name, _, numbers = line.rpartition(":")
            self.assertEqual([int(word, base) for word in numbers.split()], list(expected), name)

    def test_arithmetic(self):
        columns = [map(as_bits, arithmetic_column(i)) for i in range(16)]
        self.check_rows(self.lines("arithmetic"), zip(*columns))

    def test_warp(self):
        self.check_rows(self.lines("warp"), [*zip(*map(warp_column, LANES)), shape_row()])

    def test_atomics(self):
        ids = range(1000)
        xors = functools.reduce(operator.xor, (i * i for i in ids))
        self.assertEqual(self.lines("atomics"), [
            f"{sum(ids) - 2000} {50 - 999} {max(i * 7 % 1001 for i in ids)} "
            f"locked {len(ids[::16])}",
            f"{1000 % 18} {-1000 % 138} {ALL >> 29 << 29:x} {(1 << 13) - 1:x} {xors:x}",
            f"{sum(ids) << 30:x} {1 << 60:x} 250 {sum(ids) // 2} 500 500",
            f"last block 3000, chain {1 + sum(range(3000))}"])

    def test_groups(self):
        tiles, grid, halves = self.lines("groups")
        self.check_rows([tiles, grid], [tile_results(), [(i + 63) % 64 for i in range(64)]], 10)
        self.check_rows([halves], [half_results()])

    def test_language(self):
        self.assertEqual(self.lines("language"), list(language_lines()))

    def test_runtime(self):
        lines = self.lines("runtime")
        ends = [line.rpartition(": ")[2].removeprefix("cuda").removeprefix("Error")
                for line in lines]
        self.assertEqual(ends, RUNTIME.replace("\n", "|").split("|"))
        self.assertIn("streams 1118, time is not negative: 1", lines)
        self.assertIn("null for no bytes: 1, aligned to 256: 1", lines)


class Optimised(Semantics, unittest.TestCase):
    FLAGS = ("-O2", "-arch=sm_90", "--extended-lambda")


class ForDebugging(Semantics, unittest.TestCase):
    FLAGS = ("-G",)


if __name__ == "__main__":
    unittest.main()
