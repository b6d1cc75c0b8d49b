"""Typed values as bytecode, and C's operators on them, which compute what gdb's would."""

from typing import Any, NamedTuple

import gdb

from simt_bytecode import Code, choice, constant, float_constant, ops

COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bit_and",
              "|": "bit_or", "^": "bit_xor", "<<": "lsh", ">>": "rsh"}
INTEGERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM)
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


class Unsupported(Exception):
    pass


class Absent(Unsupported):
    """There is no such member."""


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
    for field in sorted(whole.type.fields(), key=lambda field: bool(field.name != name)):
        if field.name == name or field.is_base_class or not (field.name or field.bitsize):
            require(getattr(field, "bitpos", None) is not None and not field.bitsize)
            part = at(whole.code + constant(field.bitpos // 8) + ops("add"), field.type)
            if field.name == name:
                return part
            try:
                return member(part, name)
            except Absent:
                continue
    raise Absent


# ---- Operators ----

def rank(kind: Any) -> tuple[bool, int, bool]:
    return is_float(kind), kind.sizeof, not is_signed(kind)


def common_type(*values: Value) -> Any:
    return max([value.type for value in values] + [type_named("int")], key=rank)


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


def magnitude(value: Value) -> Value:
    require(is_float(value.type))
    return Value(value.code + constant((1 << 63) - 1) + ops("bit_and"), value.type)
