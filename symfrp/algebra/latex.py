"""A formula as LaTeX mathematics, broken into lines where it is too wide for a page."""

import re
from collections.abc import Mapping

from symfrp.algebra.expression import Call, Expr, Name, Number
from symfrp.algebra.printers import Binding, number_text

LINE_WIDTH = 58
"""The approximate number of characters of mathematics that fit across a page beside a step's symbol."""

_SIGNS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "add": "+", "sub": "-"}
_FUNCTIONS = {"exp": r"\exp", "ln": r"\ln", "log10": r"\log_{10}", "sin": r"\sin", "cos": r"\cos"}
_FUNCTIONS |= {"min": r"\min", "max": r"\max"}
_BREAKABLE = {*_FUNCTIONS, "add", "sub", "mul", "div"}
_OTHERWISE = 8
"""The width of the word "otherwise"."""

Piece = tuple[str, float]
"""A piece of LaTeX mathematics, and its approximate width."""


def number_latex(value: float) -> str:
    """Return the number in LaTeX with every digit, and with any exponent as a power of ten."""
    digits, _, exponent = number_text(value).partition("e")
    if not exponent:
        return digits
    power = f"10^{{{int(exponent)}}}"
    return power if digits == "1" else rf"{digits} \times {power}"


def as_latex(expr: Expr, labels: Mapping[str, str]) -> str:
    """Return the formula on one line, with each name replaced by its label."""
    return _Printer(labels).text(expr)


def as_latex_lines(
    expr: Expr, labels: Mapping[str, str], line_width: float = LINE_WIDTH, is_low: bool = False
) -> list[str]:
    """Break the formula into lines that fit the page, at the outermost operators possible.

    Each line but the last ends in an operator or a comma, so that no reader takes it for the whole formula.
    With `is_low`, a power of a simple ratio is written with a slash, which takes half the height.
    """
    return _in_lines(_Printer(labels, line_width, is_low).pieces(expr), line_width)


def as_narrow_lines(expr: Expr, labels: Mapping[str, str], line_width: float, ending: Piece | None = None) -> list[str]:
    """Break the formula as `as_latex_lines` does, and also inside roots, powers and cases, for a narrow pane.

    `ending` follows the formula after an equals sign, on a line of its own if necessary.
    """
    pieces = _NarrowPrinter(labels, line_width).pieces(expr)
    return _in_lines([*_around("", pieces, " ="), ending] if ending else pieces, line_width)


def _in_lines(pieces: list[Piece], line_width: float) -> list[str]:
    lines, used = [""], 0.0
    for piece, width in pieces:
        if lines[-1] and used + width > line_width:
            lines[-1] += "" if lines[-1].endswith(",") else " {}"  # or TeX would not space the operator
            lines.append("")
            used = 0.0
        lines[-1] += f" {piece}"
        used += width
    return [line.strip() for line in lines]


def _bracket(text: str) -> str:
    return rf"\left({text}\right)"


def _chain(expr: Expr, operators: tuple[str, ...]) -> list[tuple[str, Expr]]:
    """Return the operands of a run such as a + b - c, each with the operator before it."""
    if isinstance(expr, Call) and expr.operator in operators:
        return [*_chain(expr.args[0], operators), (expr.operator, expr.args[1])]
    return [(operators[0], expr)]


def _factors(expr: Call) -> list[tuple[str, Expr]]:
    """List the operands of a product or a quotient, each with the operator before it. An inner quotient stays whole."""
    return [*_chain(expr.args[0], ("mul",)), (expr.operator, expr.args[1])]


class _Printer:
    def __init__(self, labels: Mapping[str, str], line_width: float = LINE_WIDTH, is_low: bool = False) -> None:
        self.labels, self.line_width, self.is_low = labels, line_width, is_low

    def text(self, expr: Expr, needs: int = Binding.CHOICE, signed: bool = True) -> str:
        """Return the formula as LaTeX. `signed` is false after an operator, where a leading minus needs brackets."""
        text, binding = self._print(expr)
        return _bracket(text) if binding < needs or (not signed and text.startswith("-")) else text

    def _print(self, expr: Expr) -> tuple[str, Binding]:
        match expr:
            case Number(value):
                text = number_latex(value)
                return text, Binding.PRODUCT if "^" in text or text[0] == "-" else Binding.ATOM
            case Name(name):
                label = self.labels[name]
                if re.search(r"[/+*-]", re.sub(r"\{[^{}]*\}", "", label)):
                    return label, Binding.COMPARISON  # a/d is one quantity, whatever is next to it
                return label, Binding.POWER if re.search("['^]", label) else Binding.ATOM
            case Call("add" | "sub" as operator, (left, right)):
                right_text = self.text(right, Binding.PRODUCT, signed=False)
                return f"{self.text(left, Binding.SUM)} {_SIGNS[operator]} {right_text}", Binding.SUM
            case Call("lt" | "le" | "gt" | "ge" as operator, (left, right)):
                sides = (self.text(side, Binding.COMPARISON) for side in (left, right))
                return f" {_SIGNS[operator]} ".join(sides), Binding.COMPARISON
            case Call("and" | "or" as operator, parts):
                return rf" \text{{ {operator} }} ".join(self.text(p, Binding.COMPARISON) for p in parts), Binding.JOINT
            case Call("neg", (operand,)):
                return f"-{self.text(operand, Binding.PRODUCT, signed=False)}", Binding.PRODUCT
            case Call("mul", (left, right)):
                first, second = self.text(left, Binding.PRODUCT), self.text(right, Binding.PRODUCT, signed=False)
                # Side by side, 2 and 3 would read as 23, and 2 and a fraction as a mixed number.
                joint = r" \cdot " if re.match(r"\d|\\frac\{\d", second) else r" \, "
                return first + joint + second, Binding.PRODUCT
            case Call("div", (top, bottom)):
                return rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}", Binding.POWER
            case Call("pow", (Call("div", parts), exponent)) if self._takes_a_slash(parts):
                return f"{_bracket('/'.join(map(self.text, parts)))}^{{{self._exponent(exponent)}}}", Binding.POWER
            case Call("pow", (base, exponent)):
                return f"{self.text(base, Binding.ATOM)}^{{{self._exponent(exponent)}}}", Binding.POWER
            case Call("sqrt" | "cbrt" as operator, (operand,)):
                return rf"\sqrt{'[3]' if operator == 'cbrt' else ''}{{{self.text(operand)}}}", Binding.POWER
            case Call("abs", (operand,)):
                return rf"\left|{self.text(operand)}\right|", Binding.ATOM
            case Call("pi", ()):
                return r"\pi", Binding.ATOM
            case Call("if", _):
                return self._cases(expr), Binding.CHOICE
            case Call(operator, args):
                return _FUNCTIONS[operator] + _bracket(r",\ ".join(map(self.text, args))), Binding.POWER

    def _takes_a_slash(self, parts: tuple[Expr, ...]) -> bool:
        return self.is_low and all(
            not isinstance(each, Call) and self._print(each)[1] >= Binding.POWER for each in parts
        )

    def _exponent(self, exponent: Expr) -> str:
        match exponent:
            case Call("div", (Number(top), Number(bottom))) if bottom in range(1, 100):
                return f"{number_latex(top)}/{number_latex(bottom)}"
        return self.text(exponent)

    def _cases(self, expr: Expr) -> str:
        rows = []
        while isinstance(expr, Call) and expr.operator == "if":
            test, value, expr = expr.args
            rows.append(rf"{self.text(value, Binding.JOINT)} & \text{{if }} {self.text(test)}")
        rows.append(rf"{self.text(expr)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def width(self, expr: Expr) -> float:
        """Return the approximate width in characters."""
        match expr:
            case Call("pow", (Call("div", parts), exponent)) if self._takes_a_slash(parts):
                return sum(map(self.width, parts)) + 0.7 * self.width(exponent) + 3
            case Call("div" | "if", args):
                return max(map(self.width, args)) + 1
            case Call("pow", (base, exponent)):
                return self.width(base) + 0.7 * self.width(exponent) + (2 if isinstance(base, Call) else 0)
            case Call(operator, args):
                return sum(map(self.width, args)) + (0.5 if operator == "mul" else 2.5 if operator in _SIGNS else 5)
        return len(re.sub(r"\\mathrm|[{}_^ ]", "", re.sub(r"\\(?!mathrm)[A-Za-z]+", "x", self.text(expr))))

    def _can_be_narrowed(self, expr: Expr) -> bool:
        """Return whether the formula is too wide and a break would help.

        A fraction is only as wide as its wider part.
        """
        if not isinstance(expr, Call) or self.width(expr) <= self.line_width or expr.operator not in _BREAKABLE:
            return False
        return expr.operator != "div" or any(map(self._can_be_narrowed, expr.args))

    def pieces(self, expr: Expr, needs: int = Binding.CHOICE, signed: bool = True) -> list[Piece]:
        """Split the formula into pieces after which a line may end. Brackets that span pieces have a fixed size."""
        if not isinstance(expr, Call) or not self._can_be_narrowed(expr):
            return [(self.text(expr, needs, signed), self.width(expr))]
        if expr.operator in _FUNCTIONS:
            *firsts, last = map(self.pieces, expr.args)
            inside = [piece for pieces in firsts for piece in _around("", pieces, ",")] + last
            return _around(_FUNCTIONS[expr.operator] + r"\Bigl(", inside, r"\Bigr)")
        is_sum = expr.operator in ("add", "sub")
        pieces: list[Piece] = []
        for operator, part in _chain(expr, ("add", "sub")) if is_sum else _factors(expr):
            # A broken quotient among factors gets brackets, since a / b * c is read in two ways.
            is_quotient = not is_sum and isinstance(part, Call) and part.operator == "div"
            binding = Binding.ATOM if operator == "div" else Binding.POWER if is_quotient else Binding.PRODUCT
            own = self.pieces(part, binding, signed and not pieces)
            sign = {"mul": r"\times", "div": r"\div", **_SIGNS}[operator]
            pieces = [*_around("", pieces, f" {sign}"), *own] if pieces else own
        is_loose = needs > (Binding.SUM if is_sum else Binding.PRODUCT)
        return _around(r"\Bigl(", pieces, r"\Bigr)") if is_loose else pieces


class _NarrowPrinter(_Printer):
    """A printer that also counts the widths of brackets and conditions, and can break powers and cases."""

    def width(self, expr: Expr) -> float:
        match expr:
            case Call("if", _):
                values, tests = _branches(expr)
                return max(map(self.width, values)) + max(_OTHERWISE, *(self.width(each) + 2 for each in tests)) + 5
            case Call("mul", parts):
                return super().width(expr) + sum(2 for each in parts if self._print(each)[1] < Binding.PRODUCT)
            case Call("min" | "max", _):
                return super().width(expr) + 3
            case Call("sqrt" | "cbrt", (operand,)):
                return self.width(operand) + 2.5
        return super().width(expr)

    def _can_be_narrowed(self, expr: Expr) -> bool:
        match expr:
            case Call("if", _) | Call("pow" | "sqrt", (Call(), *_)) if self.width(expr) > self.line_width:
                return expr.operator == "if" or self._can_be_narrowed(expr.args[0])
        return super()._can_be_narrowed(expr)

    def pieces(self, expr: Expr, needs: int = Binding.CHOICE, signed: bool = True) -> list[Piece]:
        """Split the formula into pieces. A broken square root is written as a power: its bar cannot span lines.

        A cube root stays whole: it has a value for a negative number, and the power 1/3 has none.
        """
        match expr:
            case Call("if", _) if self._can_be_narrowed(expr):
                cases = self._stacked_cases(expr)
                return [(_bracket(cases) if needs > Binding.CHOICE else cases, self.line_width)]
            case Call("pow" | "sqrt", (base, *rest)) if self._can_be_narrowed(expr):
                exponent = self._exponent(rest[0]) if rest else "1/2"
                return _around(r"\Bigl(", self.pieces(base), rf"{{\Bigr)}}^{{{exponent}}}")
        return super().pieces(expr, needs, signed)

    def _stacked_cases(self, expr: Expr) -> str:
        """Write each condition under its value."""
        values, tests = _branches(expr)
        conditions = [*(rf"\text{{if }} {self.text(each)}" for each in tests), r"\text{otherwise}"]
        inner, rows = _NarrowPrinter(self.labels, self.line_width - 3), []
        for value, condition in zip(values, conditions, strict=True):
            first, *rest = _in_lines(inner.pieces(value, Binding.JOINT), inner.line_width)
            rows += [first, *(rf"\quad {line}" for line in rest), rf"\qquad {condition}"]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _branches(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """List the values of a run of conditionals, and their tests. The last value has no test."""
    values, tests = [], []
    while isinstance(expr, Call) and expr.operator == "if":
        test, value, expr = expr.args
        values.append(value)
        tests.append(test)
    return [*values, expr], tests


def _around(before: str, pieces: list[Piece], after: str) -> list[Piece]:
    pieces = [(before + pieces[0][0], pieces[0][1] + (2 if before else 0)), *pieces[1:]]
    return [*pieces[:-1], (pieces[-1][0] + after, pieces[-1][1] + (2 if after else 0))]
