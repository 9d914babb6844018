"""The parser of formula text, which accepts a whitelist of Python's syntax. Nothing in the text is ever run."""

import ast
import keyword
import re
import sys
from collections.abc import Mapping

from symfrp.algebra.expression import Expr, Name, Number, call
from symfrp.algebra.operators import FUNCTIONS, OPERATORS
from symfrp.errors import InputError, listed

MAX_LENGTH = 20_000
MAX_DEPTH = 100
RESERVED = frozenset({*FUNCTIONS, "pi", *keyword.kwlist})

_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_FOREIGN = re.compile(r"[^A-Za-z0-9_ .,()+\-*/^<>=]")
_JOINED_TO_NUMBER = re.compile(r"(?<![\w.])(?>(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)[A-Za-z_]")
_ARITHMETIC = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_COMPARISONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


class _NotAllowedError(Exception):
    pass


def is_symbol(text: str) -> bool:
    """Return whether a formula can use the text as a name: plain ASCII, and not a function or a keyword."""
    return _SYMBOL.fullmatch(text) is not None and text not in RESERVED


def parse_formula(text: str) -> Expr:
    """Parse a formula that gives a number, such as `0.4*sqrt(fc)*b*d`."""
    return _parse(text, is_condition=False)


def parse_condition(text: str) -> Expr:
    """Parse a formula that is true or false, such as `a_d >= 2.5`."""
    return _parse(text, is_condition=True)


def with_symbols(text: str, printed_names: Mapping[str, str]) -> str:
    """Prepare printed text for the parser: replace each bracketed name, such as `(a/d)`, by its symbol."""
    for symbol, name in printed_names.items():
        text = text.replace(name, f"({symbol})")
    return text


def _parse(text: str, is_condition: bool) -> Expr:
    source = " ".join(text.split())
    try:
        if len(source) > MAX_LENGTH:
            raise _NotAllowedError(f"it is longer than {MAX_LENGTH:,} characters; split it into steps")
        if foreign := _FOREIGN.search(source):
            raise _NotAllowedError(f"the character {foreign[0]!r} is not allowed")
        if joined := _JOINED_TO_NUMBER.search(source):
            raise _NotAllowedError(f'"{joined[0]}" needs an operator, such as *, after the number')
        tree = ast.parse(source.replace("^", "**"), mode="eval").body
        return _condition(tree, 1) if is_condition else _number(tree, 1)
    except _NotAllowedError as error:
        reason = str(error)
    except SyntaxError as error:
        reason = error.msg
    except (RecursionError, MemoryError):
        reason = f"it is nested more than {MAX_DEPTH} deep; split it into steps"
    shown = source if len(source) <= 80 else f"{source[:77]}..."
    raise InputError(f'Cannot read the formula "{shown}": {reason}.')


def _deeper(depth: int) -> int:
    if depth > MAX_DEPTH:
        raise RecursionError
    return depth + 1


def _number(node: ast.expr, depth: int) -> Expr:
    depth = _deeper(depth)
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            if value > sys.float_info.max:
                raise _NotAllowedError("a number in it is too large")
            return Number(float(value))
        case ast.Name("pi"):
            return call("pi")
        case ast.Name(name) if is_symbol(name):
            return Name(name)
        case ast.UnaryOp(ast.USub(), operand):
            return call("neg", _number(operand, depth))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _number(operand, depth)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return call(_ARITHMETIC[type(sign)], _number(left, depth), _number(right, depth))
        case ast.IfExp(test, if_true, if_false):
            return call("if", _condition(test, depth), _number(if_true, depth), _number(if_false, depth))
        case ast.Call(ast.Name(name), args, []):
            _check_call(name, len(args))
            return call(name, *(_number(arg, depth) for arg in args))
    raise _NotAllowedError(f'"{ast.unparse(node)[:40]}" is not a number, a symbol or arithmetic on them')


def _check_call(name: str, count: int) -> None:
    if name == "log":
        raise _NotAllowedError("log is ambiguous; write ln or log10")
    if name not in FUNCTIONS:
        raise _NotAllowedError(f'there is no function "{name}"; the functions are {listed(FUNCTIONS)}')
    if OPERATORS[name].arity is None:
        if count < 2:
            raise _NotAllowedError(f"{name} takes two or more values")
    elif count != 1:
        raise _NotAllowedError(f"{name} takes one value")


def _condition(node: ast.expr, depth: int) -> Expr:
    depth = _deeper(depth)
    match node:
        case ast.BoolOp(joint, parts):
            return call("and" if isinstance(joint, ast.And) else "or", *(_condition(part, depth) for part in parts))
        case ast.Compare(first, signs, rest) if all(type(sign) in _COMPARISONS for sign in signs):
            sides = [_number(side, depth) for side in (first, *rest)]
            tests = [call(_COMPARISONS[type(sign)], *sides[i : i + 2]) for i, sign in enumerate(signs)]
            return tests[0] if len(tests) == 1 else call("and", *tests)
    raise _NotAllowedError(f'"{ast.unparse(node)[:40]}" is not a comparison with <, <=, > or >=')
