"""Gives the stub the breakpoints' conditions that gdb cannot compile, or compiles wrongly.

gdb would be asked about every lane otherwise. It still evaluates the condition on each lane that
the stub reports, so the code here may hold too often, but never too seldom."""

import functools
import re
from typing import Any

import gdb

from simt_base import attempt, dprintf_entries, is_code_breakpoint, run, tell_stub
from simt_bytecode import assemble, constant, register_numbers
from simt_compiler import Compiler
from simt_values import Unsupported

ALWAYS = assemble(constant(1))
LONGEST_CODE = 4000  # that fits in a packet, twice in hex
ASSIGNMENT = re.compile(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)")

# The C library has these only as macros, which are not in the debug information.
MACROS = {"isnan": "((x) != (x))", "isinf": "((x) == (x) && (x) - (x) != 0)",
          "isfinite": "((x) - (x) == 0)"}


def variables_in(text: str) -> dict[str, Any]:
    """The user's convenience variables that are set. gdb's own, as $_thread, change in mid-run."""
    names = [name for name in re.findall(r"\$[a-zA-Z]\w*", text) if not is_register(name)]
    values = {name: gdb.convenience_variable(name[1:]) for name in names}
    return {name: value for name, value in values.items() if value is not None}


@functools.cache
def is_register(name: str) -> bool:
    registers = gdb.selected_inferior().architecture().registers()
    return registers.find(name[1:]) is not None


@functools.cache
def compile_condition(text: str, pc: int, constants: str) -> tuple[bytes, bool]:
    """The code, and whether the stub needs it. `constants` stands for the variables' values."""
    compiler = Compiler(text, pc, variables_in(text) if constants else {})
    try:
        code = assemble(compiler.compile())
    except (Unsupported, gdb.error, ValueError, RecursionError):
        code = ALWAYS
    return code if len(code) <= LONGEST_CODE else ALWAYS, compiler.beyond_gdb


def expand(condition: str) -> str:
    return attempt(f"macro expand {condition}").partition("expands to: ")[2].strip() or condition


def conditions_by_address() -> dict[int, list[str]]:
    """An empty one always holds."""
    points = [(point.condition or "", [place.address for place in point.locations if place.enabled])
              for point in gdb.breakpoints() if is_code_breakpoint(point)]
    table: dict[int, list[str]] = {}
    for condition, addresses in points + dprintf_entries():
        for address in addresses:
            table.setdefault(address, []).append(condition)
    return table


def compile_all(table: dict[int, list[str]]) -> dict[int, list[bytes]]:
    written = {condition for conditions in table.values() for condition in conditions if condition}
    texts = {condition: expand(condition) for condition in written}
    variables_rest = not any(map(ASSIGNMENT.search, written)) and not any(
        ASSIGNMENT.search(point.condition or "") or hasattr(point, "stop")
        for point in gdb.breakpoints())

    def compile_one(text: str, pc: int) -> tuple[bytes, bool]:
        values = variables_in(text).values() if variables_rest else []
        return compile_condition(text, pc, "".join(f"({each.type}){each}" for each in values))

    result = {}
    for pc, conditions in table.items():
        codes = [compile_one(texts[each], pc) if each else (ALWAYS, False) for each in conditions]
        if any(needed for _, needed in codes):
            result[pc] = [code for code, _ in codes]
    return result


class Conditions:
    def __init__(self) -> None:
        self.sent: dict[int, list[bytes]] = {}
        self.is_current = False  # the program runs, and has been given all that there is
        self.is_in_call = False
        self.places: dict[int, object] = {}  # by breakpoint, as of then

    def update(self) -> None:
        connection = gdb.selected_inferior().connection
        if not isinstance(connection, gdb.RemoteTargetConnection) or not gdb.selected_thread():
            return
        self.is_current = True
        self.places = {point.number: self.place_of(point) for point in gdb.breakpoints()}
        wanted = compile_all(conditions_by_address())
        if wanted != self.sent:
            tell_stub("condition")
            for pc, codes in wanted.items():
                for code in codes:
                    tell_stub(f"condition {pc:x} {code.hex()}")
            self.sent = wanted

    @staticmethod
    def place_of(point: Any) -> object:
        return is_code_breakpoint(point) and (
            point.condition, [(place.address, place.enabled) for place in point.locations])

    def on_resume(self, _event: Any) -> None:
        if not self.is_current:
            self.update()

    def on_change(self, point: Any) -> None:
        """Pending breakpoints find their places in mid-run, when a module is loaded."""
        if self.is_current and self.places.get(point.number) != self.place_of(point):
            self.update()

    def on_stop(self, _event: Any = None) -> None:
        self.is_current = False

    def on_call(self, event: Any) -> None:
        """A call ends without a stop. One from a condition leaves the program running."""
        thread = gdb.selected_thread()
        if isinstance(event, gdb.InferiorCallPreEvent) and thread and thread.is_stopped():
            self.update()
            self.is_in_call = True
        elif self.is_in_call:
            self.is_in_call = self.is_current = False

    def on_exit(self, _event: Any) -> None:
        self.sent, self.is_current = {}, False


def forget_code(_event: Any) -> None:
    compile_condition.cache_clear()
    is_register.cache_clear()
    register_numbers.cache_clear()


def install() -> None:
    for name, body in MACROS.items():
        run(f"macro define {name}(x) {body}")
    conditions = Conditions()
    gdb.events.cont.connect(conditions.on_resume)
    gdb.events.stop.connect(conditions.on_stop)
    gdb.events.inferior_call.connect(conditions.on_call)
    gdb.events.exited.connect(conditions.on_exit)
    gdb.events.breakpoint_created.connect(conditions.on_change)
    gdb.events.breakpoint_modified.connect(conditions.on_change)
    gdb.events.new_objfile.connect(forget_code)
