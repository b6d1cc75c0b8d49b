"""Compiles a C expression, floats and all, to bytecode that computes what gdb would.

gdb says what the types are and where the variables lie."""

import contextlib
import re
from typing import Any

import gdb

from simt_bytecode import UNKNOWN, Code, choice, from_gdb, register_numbers
from simt_locations import locate
from simt_values import (REFERENCES, Absent, Unsupported, Value, apply, at, cast, combine,
                         from_bits, is_float, known, load, member, pointee, require, truth,
                         type_named)

TOKEN = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.])*|'(?:\\.|[^'])+'|(?:::)?[$\w]+(?:::\w+)*"
                   r"|->|\+\+|--|<<|>>|[<>=!]=|&&|\|\||\S")
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {sign: level for level, signs in enumerate(LEVELS) for sign in signs.split()}
TYPE_WORDS = ("void char short int long signed unsigned float double bool _Bool const volatile "
              "struct union enum typeof").split()


class Compiler:
    """For one expression, whose macros have been expanded, in the scope of one address."""

    def __init__(self, text: str, pc: int, variables: dict[str, Any]) -> None:
        self.tokens: list[str] = ["", *reversed(TOKEN.findall(text))]
        self.pc = pc
        self.block = gdb.current_progspace().block_for_pc(pc)
        self.variables = variables  # the convenience variables that count as constants
        self.beyond_gdb = False  # whose own code for this would be wrong, or none at all

    def compile(self) -> Code:
        value = self.conditional()
        require(self.tokens == [""])
        return truth(value)

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in wanted else ""

    def next(self) -> str:
        require(self.tokens[-1])
        return self.tokens.pop()

    def note(self, value: Value) -> Value:
        self.beyond_gdb |= is_float(value.type)
        return value

    def lookup(self, name: str) -> Any:
        return gdb.lookup_symbol(name, self.block)[0] if self.block else None

    def is_local(self, name: str) -> bool:
        block = self.block
        while not block.is_static and not block.is_global:
            if any(symbol.name == name for symbol in block):
                return True
            block = block.static_block if block.function else block.superblock
        return False

    def conditional(self) -> Value:
        test = self.binary(0)
        if not self.take("?"):
            return test
        if_true = load(self.conditional())
        require(self.take(":"))
        if_false = load(self.conditional())
        # gdb does not bring the two to one type.
        require(if_true.type.unqualified() == if_false.type.unqualified())
        return Value(choice(truth(test), if_true.code, if_false.code), if_true.type)

    def binary(self, level: int) -> Value:
        left = self.unary()
        while PRECEDENCE.get(self.tokens[-1], -1) >= level:
            sign = self.next()
            left = combine(sign, left, self.binary(PRECEDENCE[sign] + 1))
        return left

    def unary(self) -> Value:
        if sign := self.take("!", "*", "&", "~", "-", "+"):
            return self.note(apply(sign, self.unary()))
        if self.tokens[-1] == "(" and (kind := self.cast_type()) is not None:
            return self.note(cast(self.unary(), kind))
        if self.tokens[-1] == "{":
            kind = self.bracketed_type("{", "}")
            return self.note(at(load(self.unary()).code, kind))
        value = self.note(self.primary())
        while sign := self.take("[", ".", "->"):
            if sign == "[":
                value = pointee(combine("+", value, self.enclosed("]")))
            else:
                value = member(value, self.next())
            self.note(value)
        return value

    def cast_type(self) -> Any:
        """Takes a type in brackets, if that is what follows."""
        name = self.tokens[-2]
        symbol = self.lookup(name) if name.isidentifier() and name not in TYPE_WORDS else None
        if name not in TYPE_WORDS and not (symbol and symbol.addr_class == gdb.SYMBOL_LOC_TYPEDEF):
            return None
        return self.bracketed_type("(", ")")

    def bracketed_type(self, start: str, end: str) -> Any:
        words = [self.next()]
        while words.count(start) > words.count(end):
            words.append(self.next())
        return type_named(" ".join(words[1:-1]))

    def enclosed(self, end: str) -> Value:
        value = self.conditional()
        require(self.take(end))
        return value

    def primary(self) -> Value:
        token = self.next()
        if token == "(":
            return self.enclosed(")")
        if re.match(r"\.?\d|'", token):
            return known(gdb.parse_and_eval(token))
        if token in self.variables:
            self.beyond_gdb = True
            return known(self.variables[token])
        if token.startswith("$"):
            return self.register(token)
        return self.variable(token)

    @staticmethod
    def register(name: str) -> Value:
        number = register_numbers().get(name[1:], -1)
        require(number >= 0)
        kind = type_named(f"typeof({name})")
        require(kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_PTR))
        return from_bits([("reg", number)], kind)

    def variable(self, name: str) -> Value:
        require(self.block and re.match(r"\w", name))
        # gdb looks at members only if the selected frame happens to be C++.
        if not self.is_local(name) and self.is_local("this"):
            with contextlib.suppress(Absent):
                return member(self.variable("this"), name)
        symbol = self.lookup(name)
        require(symbol and not symbol.is_function)
        if symbol.addr_class in (gdb.SYMBOL_LOC_CONST, gdb.SYMBOL_LOC_CONST_BYTES):
            return known(symbol.value())
        kind = symbol.type.strip_typedefs()
        require(kind.code != gdb.TYPE_CODE_ARRAY or not kind.dynamic)
        # Of a reference, gdb's code gives the pointer.
        address = from_gdb(f"&{name}", self.pc, not self.is_local(name))
        if address and kind.code not in REFERENCES:
            # gdb cuts a register that is the frame's base down to the size of the variable.
            if [step for step, _ in address[:2]] in (["reg", "ext"], ["reg", "zero_ext"]):
                self.beyond_gdb |= address.pop(1)[1] < 8 * kind.pointer().sizeof
            return at(address, kind)
        if bits := from_gdb(name, self.pc):
            return from_bits(bits, kind)
        try:
            value = locate(name, kind, self.pc)
        except Unsupported:
            return from_bits(UNKNOWN, kind)
        self.beyond_gdb |= bool(from_gdb("0", self.pc))  # else gdb could not even be asked
        return value
