"""IEEE 754 rounding on exact fractions, as a model that owes nothing to any float unit."""

import math
import struct
from fractions import Fraction

SINGLE, HALF, BFLOAT16 = (24, 127), (11, 15), (8, 127)  # digits, and the greatest exponent


def rounded(value, mode="rn", form=SINGLE):
    """The nearest value of a format, as a Python float. Zeros, infinities and NaNs stay."""
    if not value or (isinstance(value, float) and not math.isfinite(value)):
        return float(value)
    digits, greatest = form
    size, sign = abs(Fraction(value)), -1.0 if value < 0 else 1.0
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - greatest) - digits + 1)
    away = mode == ("rd" if value < 0 else "ru")
    size = unit * (round if mode == "rn" else math.ceil if away else math.floor)(size / unit)
    largest = (2 - Fraction(2) ** (1 - digits)) * 2 ** greatest
    if size > largest:
        return sign * (math.inf if mode == "rn" or away else float(largest))
    return sign * float(size)


def single_from(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def bits_of(value, letter="f"):
    return int.from_bytes(struct.pack("<" + letter, value), "little")
