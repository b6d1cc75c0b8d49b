"""Random operands, as bit patterns.

The engine's vector paths give way to a per-lane path when any lane is special, so a mix of edge
values would test only the latter. Each method of a source therefore draws one *kind* of operands,
and rows.py fills whole warps with one kind at a time.
"""

import struct
from dataclasses import dataclass

NAN_BOX = 0xffff_ffff_0000_0000


@dataclass(frozen=True)
class Format:
    suffix: str
    bits: int
    precision: int

    @property
    def fraction_bits(self):
        return self.precision - 1

    @property
    def max_exponent(self):
        return (1 << self.bits - self.precision - 1) - 1

    @property
    def min_exponent(self):
        return 1 - self.max_exponent

    @property
    def sign_bit(self):
        return 1 << self.bits - 1

    @property
    def box(self):
        return (1 << 64) - (1 << self.bits)

    @property
    def infinity(self):
        return self.sign_bit - (1 << self.fraction_bits)

    def encode(self, value):
        return int.from_bytes(struct.pack(self._struct_code, value), "little")

    def decode(self, pattern):
        return struct.unpack(self._struct_code, pattern.to_bytes(self.bits // 8, "little"))[0]

    @property
    def _struct_code(self):
        return {16: "<e", 32: "<f", 64: "<d"}[self.bits]


HALF = Format("h", 16, 11)
SINGLE = Format("s", 32, 24)
DOUBLE = Format("d", 64, 53)


class Integers:
    """Each kind gives the values of a1, a2 and a3, which may be negative."""

    def __init__(self, rng, xlen):
        self.rng = rng
        self.xlen = xlen
        self.kinds = (self.ordinary, self.small, self.positive, self.any_length, self.edges,
                      self.extremes, self.nearly_equal, self.multiples, self.ties)

    def ordinary(self):
        return [self.rng.getrandbits(self.xlen) for _ in range(3)]

    def small(self):
        return [self.rng.randint(-70, 70) for _ in range(3)]

    def positive(self):
        return [self.rng.randrange(1, 1 << self.rng.randint(1, 24)) for _ in range(3)]

    def any_length(self):
        return [self._sign() * self.rng.getrandbits(self.rng.randint(1, self.xlen))
                for _ in range(3)]

    def edges(self):
        return [self._sign() * (1 << self.rng.randint(0, self.xlen)) + self.rng.randint(-1, 1)
                for _ in range(3)]

    def extremes(self):
        """Few enough that division by zero and its overflow turn up in most rows."""
        top = 1 << self.xlen - 1
        values = (0, -1, top, -1 << 31, 1, top - 1, 1 << 31, 1 << 32, (1 << 32) - 1)
        return self.rng.choices(values, weights=(2, 4, 3, 2, 1, 1, 1, 1, 1), k=3)

    def nearly_equal(self):
        value = self.rng.getrandbits(self.xlen)
        return [value + self.rng.choice((-1, 0, 0, 1, 1 << 32)) for _ in range(3)]

    def multiples(self):
        """Quotients next to a whole number, which a division done in floats could get wrong."""
        divisor = self.rng.randrange(1, 1 << self.rng.randint(1, self.xlen - 2))
        dividend = divisor * self.rng.randrange((1 << self.xlen) // divisor)
        return [dividend + self.rng.randint(-1, 1), self._sign() * divisor, 0]

    def ties(self):
        """At or next to the midpoint of two singles or two doubles."""
        precision = self.rng.choice([24] if self.xlen == 32 else [24, 53])
        midpoint = 1 << precision | self.rng.getrandbits(precision) | 1
        shift = self.rng.randint(0, self.xlen - precision - 1)
        return [self._sign() * ((midpoint << shift) + self.rng.choice((-1, 0, 0, 1))), 0, 0]

    def _sign(self):
        return self.rng.choice((-1, 1))


class Floats:
    """Each kind gives the values of fa1, fa2 and fa3. Singles are not boxed yet."""

    def __init__(self, rng, float_format):
        self.rng = rng
        self.format = float_format
        self.general_kinds = (self.ordinary, self.zeros, self.edges, self.any_bits, self.close,
                              self.infinities)
        self.arithmetic_kinds = (
            *self.general_kinds, self.positive, self.whole, self.short, self.exact_quotient,
            self.square, self.cancelling_product, self.far_apart, self.tiny, self.low, self.huge,
            self.low_product, self.low_quotient, self.product_at_limit, self.quotient_at_limit)
        self.conversion_kinds = (
            self.ordinary, self.zeros, self.edges, self.any_bits, self.positive, self.whole,
            self.halves, self.word_range, self.above_words, self.integer_limits, self.single_ties,
            self.single_limits)

    def ordinary(self):
        return [self._number(-6, 12) for _ in range(3)]

    def positive(self):
        return [value & ~self.format.sign_bit for value in self.ordinary()]

    def whole(self):
        """Sums and products are exact."""
        return [self.format.encode(self.rng.randint(1, 200) * self.rng.choice((1, -1)))
                for _ in range(3)]

    def short(self):
        """Some results are exact, some are ties and some are neither."""
        half = self.format.precision // 2
        return [self._number(0, half + 1, half + self.rng.randint(-1, 1)) for _ in range(3)]

    def zeros(self):
        return [value & self.format.sign_bit if self.rng.random() < 0.6 else value
                for value in self.ordinary()]

    def close(self):
        """Equal or nearly so in magnitude, so that sums cancel."""
        value = self._number(-6, 12)
        return [value, self._random_sign(self._nudge(value)), self._random_sign(value)]

    def exact_quotient(self):
        quotient, divisor = (self._number(-6, 6, 10) for _ in range(2))
        return [self._product(quotient, divisor), divisor, quotient]

    def square(self):
        root = self._number(-6, 6, self.format.precision // 2)
        return [self._nudge(self._product(root, root)), root, root]

    def cancelling_product(self):
        """The addend is about the rounded product, so a fused operation shows the rounding."""
        left, right, _ = self.rng.choice((self.ordinary, self.short))()
        return [left, right, self._random_sign(self._nudge(self._product(left, right)))]

    def far_apart(self):
        """The smaller terms reach only the last place, or only the sticky bit."""
        gap = self.rng.choice((1, 1, 2)) * self.format.precision + self.rng.randint(-2, 2)
        digits = self.rng.choice((1, 2, None))
        return self.rng.sample(
            [self._number(0, 0), self._number(0, 0, digits), self._number(-gap, -gap, digits)], 3)

    def tiny(self):
        lowest = self.format.min_exponent
        return [self._number(lowest - self.format.precision, lowest + 2) for _ in range(3)]

    def low(self):
        """Normal, but so small that a rounding error is not."""
        return [self._number(*self._low_range) for _ in range(3)]

    def huge(self):
        highest = self.format.max_exponent
        return [self._number(highest - 2, highest) for _ in range(3)]

    def low_product(self):
        result, part = self.rng.randint(*self._low_range), self.rng.randint(-40, -1)
        digits = self.rng.choice((5, None))
        return [self._number(result - part, result - part, digits), self._number(part, part),
                self.rng.choice((0, self._number(result, result)))]

    def low_quotient(self):
        result, part = self.rng.randint(*self._low_range), self.rng.randint(0, 40)
        return [self._number(result + part, result + part),
                self._number(part, part, self.rng.choice((1, None))), 0]

    def product_at_limit(self):
        """Rounding decides whether the result underflows or overflows."""
        limit, factor = self._limit_and_factor()
        return [self._nudge(self.format.encode(limit / self.format.decode(factor))), factor,
                self._random_sign(self.rng.choice((0, 0, 1)))]

    def quotient_at_limit(self):
        limit, factor = self._limit_and_factor()
        return [self._nudge(self.format.encode(limit / self.format.decode(factor))),
                self.format.encode(1 / self.format.decode(factor)), 0]

    def any_bits(self):
        return [self.rng.getrandbits(self.format.bits) for _ in range(3)]

    def edges(self):
        infinity, one = self.format.infinity, self.format.encode(1)
        smallest_normal = 1 << self.format.fraction_bits
        quiet_nan = infinity | smallest_normal >> 1
        values = (0, 0, 1, smallest_normal - 1, smallest_normal, one - 1, one, one + 1,
                  infinity - 1, infinity, infinity, infinity + 1, quiet_nan, quiet_nan + 5)
        return [self._random_sign(value) for value in self.rng.choices(values, k=3)]

    def infinities(self):
        return [self._random_sign(self.format.infinity) if self.rng.random() < 0.5 else value
                for value in self.rng.choice((self.ordinary, self.huge))()]

    def halves(self):
        quarters = self.rng.randint(1, self.rng.choice((6, 1000)))
        return [self._random_sign(self._nudge(self.format.encode(quarters / 4))), 0, 0]

    def word_range(self):
        return [self._number(18, 30) & ~self.format.sign_bit, 0, 0]

    def above_words(self):
        return [self._number(31, self.rng.choice((31, 40, 63)), self.rng.choice((33, None))), 0, 0]

    def integer_limits(self):
        limit = 2.0 ** self.rng.choice((23, 31, 31, 32, 32, 52, 63, 63, 64))
        value = self.format.encode(limit + self.rng.randint(-3, 2) / 2)
        return [self._random_sign(self._nudge(value)), 0, 0]

    def single_ties(self):
        return [self._nudge(self._number(-6, 12, SINGLE.precision + 1)), 0, 0]

    def single_limits(self):
        """Around the ends of the range of singles, often with a fraction that rounds up to 2."""
        exponent = self.rng.choice((-150, -149, -140, -127, -127, -126, 127, 127))
        value = self._number(exponent, exponent, self.rng.choice((1, SINGLE.precision + 1, None)))
        if self.rng.random() < 0.5:
            value |= (1 << 22) - 1 << self.format.fraction_bits - 22
        return [value, 0, 0]

    def half_limits(self):
        """The same for halves, and their ties."""
        exponent = self.rng.choice((-25, -24, -20, -15, -14, 0, 15, 15, 16))
        return [self._nudge(self._number(exponent, exponent, HALF.precision + 1)), 0, 0]

    @property
    def _low_range(self):
        return self.format.min_exponent + 1, self.format.min_exponent + 2 * self.format.precision

    def _number(self, lowest, highest, digits=None):
        """Has an exponent in the given range, and at most `digits` significant bits."""
        unused = self.format.precision - min(digits or 64, self.format.precision)
        fraction = self.rng.getrandbits(self.format.fraction_bits) >> unused << unused
        significand = 1 << self.format.fraction_bits | fraction
        above_lowest = self.rng.randint(lowest, highest) - self.format.min_exponent
        if above_lowest < 0:
            return self._random_sign(significand >> -above_lowest)
        return self._random_sign(significand + (above_lowest << self.format.fraction_bits))

    def _limit_and_factor(self):
        """An end of the normal range, and a factor that leaves limit / factor well inside it."""
        if self.rng.random() < 0.6:
            return 2.0 ** self.format.min_exponent, self._number(-9, -2)
        return self.format.decode(self.format.infinity - 1), self._number(1, 8)

    def _product(self, left, right):
        return self.format.encode(self.format.decode(left) * self.format.decode(right))

    def _nudge(self, value):
        return value + self.rng.choice((-1, 0, 0, 1))

    def _random_sign(self, value):
        return value ^ self.rng.choice((0, self.format.sign_bit))
