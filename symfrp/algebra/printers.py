"""Printers of a formula in the formula language and in each exported language. Constants keep every digit."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from symfrp.algebra.expression import Call, Expr, Name, Number
from symfrp.algebra.operators import FUNCTIONS, OPERATORS


class Binding(IntEnum):
    """The precedence of a printed expression: a higher value binds more tightly."""

    CHOICE = 0
    JOINT = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    SIGN = 5
    POWER = 6
    ATOM = 7


class Form(NamedTuple):
    """How a language writes an operator. An operand that binds less tightly than its place needs is bracketed."""

    template: str
    binding: Binding = Binding.ATOM
    needs: tuple[int, ...] = (Binding.CHOICE,)
    separator: str = ", "


def _infix(sign: str, binding: Binding) -> Form:
    # The right operand is always bracketed at equal binding: floating-point arithmetic is not associative.
    return Form(f"{{0}}{sign}{{1}}", binding, (binding, binding + 1))


_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}

_TEXT = {
    **{name: Form(f"{name}({{all}})") for name in FUNCTIONS},
    **{name: _infix(f" {sign} ", Binding.COMPARISON) for name, sign in _SIGNS.items()},
    "add": _infix(" + ", Binding.SUM),
    "sub": _infix(" - ", Binding.SUM),
    "mul": _infix(" * ", Binding.PRODUCT),
    "div": _infix(" / ", Binding.PRODUCT),
    "neg": Form("-{0}", Binding.SIGN, (Binding.POWER,)),
    "pow": Form("{0}^{1}", Binding.POWER, (Binding.ATOM,)),
    "pi": Form("pi"),
    "and": Form("{all}", Binding.JOINT, (Binding.COMPARISON,), " and "),
    "or": Form("{all}", Binding.JOINT, (Binding.COMPARISON,), " or "),
    "if": Form("{1} if {0} else {2}", Binding.CHOICE, (Binding.JOINT, Binding.JOINT, Binding.CHOICE)),
}

PYTHON_HELPERS = {
    **{"div": "divide", "pow": "power", "exp": "exp", "ln": "ln", "log10": "log10", "if": "choose"},
    **{"min": "least", "and": "least", "max": "greatest", "or": "greatest"},
    **{"lt": "below", "le": "at_most", "gt": "above", "ge": "at_least"},
}
"""The function in `values` that printed Python calls for each operator that NumPy would treat differently."""

_PYTHON = {
    **{name: _TEXT[name] for name in ("add", "sub", "mul", "neg")},
    **{name: Form(f"np.{name}({{0}})") for name in ("sqrt", "cbrt", "sin", "cos", "abs")},
    **{name: Form(f"{helper}({{all}})") for name, helper in PYTHON_HELPERS.items()},
    "pi": Form("np.pi"),
}

# The page that runs this defines finite, power, truth and choose, so that NaN spreads as it does in `values`.
_JAVASCRIPT = {
    **{name: _TEXT[name] for name in ("add", "sub", "mul", "neg")},
    **{name: Form(f"finite(Math.{name}({{all}}))") for name in FUNCTIONS},
    **{name: Form(f"truth({{all}}, (x, y) => x {sign} y)") for name, sign in _SIGNS.items()},
    "ln": Form("finite(Math.log({0}))"),
    "div": Form("finite({0} / {1})", needs=(Binding.PRODUCT, Binding.ATOM)),
    "pow": Form("power({all})"),
    "pi": Form("Math.PI"),
    "and": Form("Math.min({all})"),
    "or": Form("Math.max({all})"),
    "if": Form("choose({all})"),
}

# Excel binds a sign tighter than ^ and groups a^b^c from the left, so powers go through POWER.
_EXCEL = {
    **{name: Form(f"{name.upper()}({{all}})", separator=",") for name in (*FUNCTIONS, "and", "or", "if")},
    **{name: _infix(sign, Binding.COMPARISON) for name, sign in _SIGNS.items()},
    "add": _infix("+", Binding.SUM),
    "sub": _infix("-", Binding.SUM),
    "mul": _infix("*", Binding.PRODUCT),
    "div": _infix("/", Binding.PRODUCT),
    "neg": Form("-{0}", Binding.SIGN, (Binding.ATOM,)),
    "pow": Form("POWER({0},{1})"),
    "cbrt": Form("SIGN({0})*POWER(ABS({0}),1/3)", Binding.PRODUCT),
    "pi": Form("PI()"),
}

MATLAB_HELPERS = {
    **{"pow": "raised", "sqrt": "root", "ln": "ln", "log10": "common_log", "if": "choose"},
    **{"min": "least", "and": "least", "max": "greatest", "or": "greatest"},
    **{"lt": "below", "le": "at_most", "gt": "above", "ge": "at_least"},
}
"""The local function that printed MATLAB calls where its own operator would give a complex number or drop a NaN."""

_MATLAB = {
    **{name: _TEXT[name] for name in ("add", "sub", "neg", "pi", "sin", "cos", "abs")},
    **{name: Form(f"{helper}({{all}})") for name, helper in MATLAB_HELPERS.items()},
    "mul": _infix(" .* ", Binding.PRODUCT),
    "div": Form("defined({0} ./ {1})", needs=(Binding.PRODUCT, Binding.ATOM)),
    "exp": Form("defined(exp({0}))"),
    "cbrt": Form("nthroot({0}, 3)"),
}

VBA_HELPERS = {
    **{"add": "Plus", "sub": "Minus", "neg": "Negated", "mul": "Times", "div": "Over", "pow": "Raised"},
    **{"sqrt": "Root", "cbrt": "CubeRoot", "exp": "Exponential", "ln": "NaturalLog", "log10": "CommonLog"},
    **{"sin": "Sine", "cos": "Cosine", "abs": "Magnitude", "if": "Branch"},
    **{"min": "Least", "and": "Least", "max": "Greatest", "or": "Greatest"},
    **{"lt": "Below", "le": "AtMost", "gt": "Above", "ge": "AtLeast"},
}
"""The function that printed VBA calls for each operator. Even a sum can raise an error there, in a branch not taken."""

_VBA = {
    **{name: Form(f"{helper}({{all}})") for name, helper in VBA_HELPERS.items()},
    "pi": Form("(4# * Atn(1#))"),
}


def number_text(value: float) -> str:
    """Return the shortest text that reads back as exactly this number."""
    text = repr(float(value)).removesuffix(".0")
    return np.format_float_scientific(value, trim="-") if text.endswith("000000") else text


def as_text(expr: Expr, names: Mapping[str, str] | None = None) -> str:
    """Return the formula in the formula language, which the parser reads back to an equal tree."""
    return _print(expr, _TEXT, names or {})[0]


def as_python(expr: Expr, names: Mapping[str, str]) -> str:
    """Return a NumPy expression that calls the functions in `PYTHON_HELPERS`, with each name replaced from `names`."""
    return _print(expr, _PYTHON, names)[0]


def as_javascript(expr: Expr, names: Mapping[str, str]) -> str:
    """Return a JavaScript expression, for a page that defines finite, power, truth and choose."""
    return _print(expr, _JAVASCRIPT, names)[0]


def as_excel(expr: Expr, cells: Mapping[str, str]) -> str:
    """Return the Excel formula without its leading `=`, with each name replaced by its cell."""
    return _print(expr, _EXCEL, cells)[0]


def as_matlab(expr: Expr, names: Mapping[str, str]) -> str:
    """Return an element-wise MATLAB expression, for a file with `defined` and the functions in `MATLAB_HELPERS`."""
    return _print(expr, _MATLAB, names)[0]


def as_vba(expr: Expr, names: Mapping[str, str]) -> str:
    """Return a VBA expression, for a module that has the functions in `VBA_HELPERS`."""
    return _print(in_pairs(expr), _VBA, names)[0]


def in_pairs(expr: Expr) -> Expr:
    """Return the same formula with two operands to each min, max, `and` and `or`."""
    if not isinstance(expr, Call):
        return expr
    args = expr.args
    if OPERATORS[expr.operator].arity is None and len(args) > 2:
        halves = args[: len(args) // 2], args[len(args) // 2 :]
        args = tuple(Call(expr.operator, half) if len(half) > 1 else half[0] for half in halves)
    return Call(expr.operator, tuple(map(in_pairs, args)))


def _literal(value: float, language: Mapping[str, Form]) -> str:
    if language is _PYTHON:
        return repr(float(value))  # Python's whole numbers are exact and unbounded, unlike the floats of `predict`
    text = number_text(value)
    if language is _VBA and text.lstrip("-").isdigit():
        return f"{text}#"  # a bare whole number is an Integer or a Long, which overflows
    return text.upper() if language is _EXCEL or language is _VBA else text


def _print(expr: Expr, language: Mapping[str, Form], names: Mapping[str, str]) -> tuple[str, Binding]:
    match expr:
        case Number(value):
            text = _literal(value, language)
            return text, Binding.SIGN if text[0] == "-" else Binding.ATOM
        case Name(name):
            return names.get(name, name), Binding.ATOM
        case Call(operator, args):
            form = language[operator]
            operands = []
            for place, arg in enumerate(args):
                text, binding = _print(arg, language, names)
                needed = form.needs[min(place, len(form.needs) - 1)]
                follows_sign = place > 0 and form.binding in (Binding.SUM, Binding.PRODUCT) and text[0] == "-"
                operands.append(f"({text})" if binding < needed or follows_sign else text)
            return form.template.format(*operands, all=form.separator.join(operands)), form.binding
