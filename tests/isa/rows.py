"""Rows of inputs: each kind of operands or addresses, under each mix of masks, flags and modes."""

from dataclasses import dataclass

from differential import ARENA, ARENA_BYTES, COLUMNS, WINDOW_BYTES, Input, Row
from operands import DOUBLE, HALF, NAN_BOX, SINGLE, Floats, Integers

INEXACT = 1
FRM_SHIFT = 5
VALID_MODES = 5


@dataclass(frozen=True)
class Setting:
    """What a row varies besides its operands.

    lanes: "all"; "diluted", where three lanes in four have ordinary operands, so that a narrow warp
        meets each special value alone; or "masked", where some sit out with awkward operands.
    flags: "clear", "inexact", "inexact in some lanes" or "random".
    frm: "nearest", "uniform" or "per lane".
    """

    lanes: str
    flags: str
    frm: str

    def __str__(self):
        return f"{self.lanes} lanes, fflags {self.flags}, frm {self.frm}"


BASIC_SETTINGS = (
    Setting("all", "clear", "nearest"),
    Setting("diluted", "inexact", "uniform"),
    Setting("masked", "inexact in some lanes", "per lane"),
)
ROUNDING_SETTINGS = (
    *BASIC_SETTINGS,
    Setting("all", "inexact", "nearest"),
    Setting("all", "random", "per lane"),
    Setting("diluted", "inexact in some lanes", "nearest"),
    Setting("masked", "clear", "nearest"),
    Setting("masked", "clear", "uniform"),
)
MEMORY_SETTINGS = (Setting("all", "random", "nearest"), Setting("masked", "clear", "per lane"))


class RowMaker:
    def __init__(self, rng, xlen):
        self.rng = rng
        self.xlen = xlen
        self.integers = Integers(rng, xlen)
        self.floats = {each: Floats(rng, each) for each in (HALF, SINGLE, DOUBLE)}

    def integer_rows(self, settings=BASIC_SETTINGS):
        return [self._row(kind.__name__, setting, self._integer_filler(kind, setting))
                for kind in self.integers.kinds for setting in settings]

    def float_rows(self, float_format, kinds, settings=BASIC_SETTINGS):
        """Besides `kinds`, has rows whose registers differ in format from lane to lane."""
        def row(name, kind, setting, strays):
            return self._row(name, setting, self._float_filler(float_format, kind, setting, strays))

        ordinary = self.floats[float_format].ordinary
        return [*(row(kind.__name__, kind, each, 0) for kind in kinds for each in settings),
                *(row("mixed format", ordinary, each, 0.3) for each in settings)]

    def memory_rows(self, patterns):
        """`patterns` maps a name to a function that gives each column's region and offset."""
        return [self._row(name, setting, self._address_filler(pattern()))
                for name, pattern in patterns.items() for setting in MEMORY_SETTINGS]

    def _row(self, name, setting, fill):
        uniform_mode = self.rng.randrange(1, VALID_MODES)
        inputs = []
        for column, active in enumerate(self._mask(setting)):
            state = self._background(active)
            # An invalid mode matters only to a lane that uses it.
            mode = {"nearest": 0, "uniform": uniform_mode,
                    "per lane": self.rng.randrange(VALID_MODES if active else 8)}[setting.frm]
            state.fcsr = mode << FRM_SHIFT | self._flags(setting)
            fill(state, column)
            inputs.append(state)
        return Row(f"{name.replace('_', ' ')} operands, {setting}", inputs)

    def _mask(self, setting):
        density = self.rng.choice((0.2, 0.5, 0.9)) if setting.lanes == "masked" else 1
        return [self.rng.random() < density for _ in range(COLUMNS)]

    def _flags(self, setting):
        bits = self.rng.getrandbits(5)
        return {"clear": 0, "inexact": INEXACT, "inexact in some lanes": bits & INEXACT,
                "random": bits}[setting.flags]

    def _background(self, active):
        """Random registers, in which singles and doubles mix."""
        state = Input(x=[self.rng.getrandbits(self.xlen) for _ in range(4)], f=[0] * 4,
                      active=active)
        for number in range(4):
            float_format = self.rng.choice((SINGLE, DOUBLE))
            self._set_float(state, number, float_format, self.rng.getrandbits(float_format.bits),
                            from_flw=self.rng.random() < 0.7)
        return state

    @staticmethod
    def _set_float(state, number, float_format, value, from_flw):
        state.f[number] = value | float_format.box
        state.singles &= ~(1 << number)
        state.singles |= (from_flw and float_format is not DOUBLE) << number

    def _draw(self, source, kind, setting, state, column):
        if not state.active:
            return self.rng.choice((source.edges, source.ordinary))()
        is_filling = setting.lanes == "diluted" and column % 4 != column // 4 % 4
        return source.ordinary() if is_filling else kind()

    def _integer_filler(self, kind, setting):
        def fill(state, column):
            values = self._draw(self.integers, kind, setting, state, column)
            state.x[1:] = [value % (1 << self.xlen) for value in values]

        return fill

    def _float_filler(self, float_format, kind, setting, strays):
        """`strays` is the share of operands that have another format or came by another load."""
        def fill(state, column):
            values = self._draw(self.floats[float_format], kind, setting, state, column)
            for number, value in enumerate(values, 1):
                self._set_float(state, number, float_format, value, from_flw=True)
                if self.rng.random() < strays:
                    self._set_stray(state, number)

        return fill

    def _set_stray(self, state, number):
        single, double = (self.floats[each].ordinary()[0] for each in (SINGLE, DOUBLE))
        badly_boxed = (NAN_BOX ^ 1 << self.rng.randrange(32, 64)) | single
        choice = self.rng.choice([(SINGLE, single), (SINGLE, single), (DOUBLE, double),
                                  (DOUBLE, badly_boxed), (DOUBLE, single)])
        self._set_float(state, number, *choice, from_flw=self.rng.random() < 0.5)

    @staticmethod
    def _address_filler(addresses):
        def fill(state, column):
            state.region, state.offset = addresses[column]

        return fill


class Addresses:
    """Patterns of accesses of `size` bytes, for RowMaker.memory_rows."""

    def __init__(self, rng, size):
        self.rng = rng
        self.size = size

    def distinct(self):
        """Aligned, and different in every lane."""
        return {
            "contiguous": lambda: self._strided(self.size, self.size),
            "strided": lambda: self._strided(3 * self.size, self.size),
            "descending": lambda: self._strided(self.size, self.size)[::-1],
            "own stack": lambda: self._stack_slots(self.size),
            "own stack, scattered": lambda: self._scattered(self.size, range(COLUMNS)),
            "neighbour's stack": lambda: self._stack_slots(self.size, partner=1),
            "stack or arena": lambda: self._mixed(self.size),
        }

    def in_arena(self):
        return {"uniform": lambda: self._strided(0, 1), "contiguous": lambda: self._strided(1, 1),
                "scattered": lambda: self.rng.choices(self._scattered(1, [ARENA] * 9), k=COLUMNS)}

    def aligned(self):
        return self.distinct() | {
            "uniform": lambda: self._strided(0, self.size),
            "contiguous but for a few": self._nearly_contiguous,
            "scattered": lambda: self._scattered(self.size, [ARENA] * COLUMNS),
            "colliding": lambda: self.rng.choices(self._strided(self.size, self.size)[:3],
                                                  k=COLUMNS),
            "uniform in one stack": lambda: [self.rng.choice(self._stack_slots(self.size))]
            * COLUMNS,
            "any stack": lambda: self._scattered(self.size, self._any_columns()),
        }

    def any(self):
        return self.aligned() | {
            "misaligned uniform": lambda: [(ARENA, ARENA_BYTES // 2 - 1)] * COLUMNS,
            "misaligned contiguous": lambda: self._strided(self.size, 1),
            "overlapping": lambda: self._strided(1, 1),
            "a word apart": lambda: self._strided(4, 4),
            "misaligned scattered": lambda: self._scattered(1, [ARENA] * COLUMNS),
            "own stack, odd word": lambda: [(column, 4) for column in range(COLUMNS)],
            "own stack, odd half": lambda: [(column, 10) for column in range(COLUMNS)],
            "own stack, odd byte": lambda: [(column, 7) for column in range(COLUMNS)],
            "own stack, misaligned scattered": lambda: self._scattered(1, range(COLUMNS)),
            "any stack, misaligned": lambda: self._scattered(1, self._any_columns()),
            "stack or arena, misaligned": lambda: self._mixed(1),
        }

    def _offset(self, room, alignment):
        return self.rng.randrange(0, room - self.size + 1, alignment)

    def _any_columns(self):
        return self.rng.choices(range(COLUMNS), k=COLUMNS)

    def _strided(self, stride, alignment):
        start = self._offset(ARENA_BYTES - stride * (COLUMNS - 1), alignment)
        return [(ARENA, start + stride * column) for column in range(COLUMNS)]

    def _nearly_contiguous(self):
        """Catches a test for contiguity that looks at only some of the lanes."""
        addresses = self._strided(self.size, self.size)
        for column in self.rng.sample(range(COLUMNS), 3):
            addresses[column] = ARENA, self._offset(ARENA_BYTES, self.size)
        return addresses

    def _scattered(self, alignment, regions):
        return [(region, self._offset(ARENA_BYTES if region == ARENA else WINDOW_BYTES, alignment))
                for region in regions]

    def _stack_slots(self, alignment, partner=0):
        offset = self._offset(WINDOW_BYTES, alignment)
        return [(column ^ partner, offset) for column in range(COLUMNS)]

    def _mixed(self, alignment):
        return [self.rng.choice(pair)
                for pair in zip(self._stack_slots(alignment), self._strided(self.size, alignment))]
