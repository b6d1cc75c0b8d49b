"""Compiles a C expression, floats and all, to bytecode that computes what gdb would.

gdb says what the types are and where the variables lie. The operators are done here."""

import re
from typing import Any, NamedTuple

import gdb

from simt_bytecode import UNKNOWN, Code, choice, constant, float_constant, from_gdb, ops

TOKEN = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.])*|'(?:\\.|[^'])+'|(?:::)?[$\w]+(?:::\w+)*"
                   r"|->|\+\+|--|<<|>>|[<>=!]=|&&|\|\||\S")
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
PRECEDENCE = {sign: level for level, signs in enumerate(LEVELS) for sign in signs.split()}
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bit_and",
              "|": "bit_or", "^": "bit_xor", "<<": "lsh", ">>": "rsh"}
TYPE_WORDS = ("void char short int long signed unsigned float double bool _Bool const volatile "
              "struct union enum typeof").split()
INTEGERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM)
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


class Unsupported(Exception):
    pass


class Value(NamedTuple):
    code: Code
    type: Any
    in_memory: bool = False  # so the code gives its address


def require(condition: object) -> None:
    if not condition:
        raise Unsupported


def type_named(name: str) -> Any:
    return gdb.parse_and_eval(f"{{{name}}} 0").type.strip_typedefs()


def is_float(kind: Any) -> bool:
    return bool(kind.code == gdb.TYPE_CODE_FLT)


def is_pointer(kind: Any) -> bool:
    return bool(kind.code == gdb.TYPE_CODE_PTR)


def is_signed(kind: Any) -> bool:
    return kind.code in INTEGERS and bool(kind.is_signed)


# ---- Values ----

def trim(kind: Any) -> Code:
    """Cuts a result down to what its type holds."""
    require(kind.sizeof in (4, 8) if is_float(kind) else kind.sizeof in (1, 2, 4, 8))
    require(is_float(kind) or is_pointer(kind) or kind.code in INTEGERS + REFERENCES)
    if kind.sizeof == 8:
        return []
    if is_float(kind):
        return ops("float_round")
    return [("ext" if is_signed(kind) else "zero_ext", 8 * kind.sizeof)]


def from_bits(code: Code, kind: Any) -> Value:
    is_single = is_float(kind) and kind.sizeof == 4
    value = Value(code + (ops("float_from_single") if is_single else trim(kind)), kind)
    return at(value.code, kind.target()) if kind.code in REFERENCES else value


def at(address: Code, kind: Any) -> Value:
    kind = kind.strip_typedefs()
    if kind.code in REFERENCES:
        return from_bits(address + ops(f"ref{8 * kind.sizeof}"), kind)
    return Value(address, kind, True)


def load(value: Value) -> Value:
    if not value.in_memory:
        return value
    if value.type.code == gdb.TYPE_CODE_ARRAY:
        return Value(value.code, value.type.target().pointer())
    return from_bits(value.code + ops(f"ref{8 * value.type.sizeof}"), value.type)


def known(value: Any) -> Value:
    kind = value.type.strip_typedefs()
    trim(kind)
    return Value(float_constant(float(value)) if is_float(kind) else constant(int(value)), kind)


def truth(value: Value) -> Code:
    value = load(value)
    is_zero = constant(0) + ops("float_equal") if is_float(value.type) else ops("log_not")
    return value.code + is_zero + ops("log_not")


def cast(value: Value, kind: Any) -> Value:
    value = load(value)
    if kind.code == gdb.TYPE_CODE_BOOL:
        return Value(truth(value), kind)
    step = []
    if is_float(kind) and not is_float(value.type):
        step = ops("float_from_signed" if is_signed(value.type) else "float_from_unsigned")
    elif is_float(value.type) and not is_float(kind):
        step = ops("float_to_signed")
    is_same = kind.unqualified() == value.type.unqualified()
    return Value(value.code + step + ([] if is_same else trim(kind)), kind)


def pointee(value: Value) -> Value:
    value = load(value)
    require(is_pointer(value.type))
    return at(value.code, value.type.target())


def member(whole: Value, name: str) -> Value:
    if is_pointer(whole.type):
        whole = pointee(whole)
    require(whole.in_memory and whole.type.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION))
    # A member of its own hides one of a base class.
    for field in sorted(whole.type.fields(), key=lambda field: field.name != name):
        if field.name == name or not field.name or field.is_base_class:
            require(getattr(field, "bitpos", None) is not None and not field.bitsize)
            part = at(whole.code + constant(field.bitpos // 8) + ops("add"), field.type)
            if field.name == name:
                return part
            try:
                return member(part, name)
            except Unsupported:
                continue
    raise Unsupported


# ---- Operators ----

def common_type(*values: Value) -> Any:
    kinds = [value.type for value in values] + [type_named("int")]
    return max(kinds, key=lambda kind: (is_float(kind), kind.sizeof, not is_signed(kind)))


def compare(sign: str, left: Code, right: Code, kind: Any) -> Code:
    both = right + left if sign[0] == ">" else left + right
    if sign in ("==", "!="):
        equal = "float_equal" if is_float(kind) else "equal"
        return both + (ops(equal) if sign == "==" else ops(equal, "log_not"))
    if is_float(kind):
        return both + ops("float_at_most" if "=" in sign else "float_less")
    less = "less_signed" if is_signed(kind) else "less_unsigned"
    return both + (ops("swap", less, "log_not") if "=" in sign else ops(less))


def move_pointer(sign: str, pointer: Value, count: Value) -> Value:
    require(sign in ("+", "-") and count.type.code in INTEGERS)
    distance = count.code + constant(pointer.type.target().strip_typedefs().sizeof) + ops("mul")
    return Value(pointer.code + distance + ops(ARITHMETIC[sign]) + trim(pointer.type), pointer.type)


def combine(sign: str, left: Value, right: Value) -> Value:
    if sign == "&&":
        return Value(choice(truth(left), truth(right), constant(0)), type_named("int"))
    if sign == "||":
        return Value(choice(truth(left), constant(1), truth(right)), type_named("int"))
    left, right = load(left), load(right)
    if sign not in COMPARISONS and is_pointer(left.type):
        return move_pointer(sign, left, right)
    require(sign in COMPARISONS or not is_pointer(right.type))
    kind = common_type(left) if sign in ("<<", ">>") else common_type(left, right)
    first, second = cast(left, kind).code, cast(right, kind).code
    if sign in COMPARISONS:
        return Value(compare(sign, first, second, kind), type_named("int"))
    name = ARITHMETIC[sign]
    if is_float(kind):
        require(sign in "+-*/")
        name = f"float_{name}"
    elif name in ("div", "rem", "rsh"):
        name += "_signed" if is_signed(kind) else "_unsigned"
    return Value(first + second + ops(name) + trim(kind), kind)


def apply(sign: str, operand: Value) -> Value:
    if sign == "!":
        return Value(truth(operand) + ops("log_not"), type_named("int"))
    if sign == "*":
        return pointee(operand)
    if sign == "&":
        require(operand.in_memory)
        return Value(operand.code, operand.type.pointer())
    if sign == "~":
        return combine("^", operand, Value(constant(-1), type_named("int")))
    return combine("*", operand, Value(constant(-1 if sign == "-" else 1), type_named("int")))


# ---- Parsing ----

class Compiler:
    """For one expression, whose macros have been expanded, in the scope of one address."""

    def __init__(self, text: str, pc: int, variables: dict[str, Any]) -> None:
        self.tokens = ["", *reversed(TOKEN.findall(text))]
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
        if token in ("fabs", "fabsf") and self.take("("):
            kind = type_named("double" if token == "fabs" else "float")
            code = cast(self.enclosed(")"), kind).code
            return Value(code + constant((1 << 63) - 1) + ops("bit_and"), kind)
        if token in self.variables:
            self.beyond_gdb = True
            return known(self.variables[token])
        if token.startswith("$"):
            register = from_gdb(token, self.pc) or []
            require(register and register[0][0] == "reg")
            return from_bits(register, type_named(f"typeof({token})"))
        return self.variable(token)

    def variable(self, name: str) -> Value:
        require(self.block and re.match(r"\w", name))
        symbol, is_of_this = gdb.lookup_symbol(name, self.block)
        if is_of_this:
            return member(self.variable("this"), name)
        require(symbol and not symbol.is_function)
        if symbol.addr_class in (gdb.SYMBOL_LOC_CONST, gdb.SYMBOL_LOC_CONST_BYTES):
            return known(symbol.value())
        kind = symbol.type.strip_typedefs()
        require(kind.code != gdb.TYPE_CODE_ARRAY or not kind.dynamic)
        if kind.code in REFERENCES:  # of which gdb's code gives the pointer
            return from_bits(from_gdb(name, self.pc) or UNKNOWN, kind)
        if address := from_gdb(f"&{name}", self.pc):
            return at(address, kind)
        return from_bits(from_gdb(name, self.pc) or UNKNOWN, kind)
