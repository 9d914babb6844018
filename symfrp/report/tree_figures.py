"""An equation's steps as expression trees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from symfrp.algebra.expression import Call, Expr, Name, Number
from symfrp.algebra.printers import number_text
from symfrp.equation import Equation, Lookup, Step
from symfrp.equation.wording import readable_names
from symfrp.report.style import COLOURS, GREY, literal, panels, text_width

_SIGNS = {
    **{"add": "+", "sub": "\N{MINUS SIGN}", "neg": "\N{MINUS SIGN}", "mul": "\N{MULTIPLICATION SIGN}", "div": "/"},
    **{"pow": "^", "sqrt": "√", "cbrt": "∛", "pi": "π", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"},
}
_BOXES = {
    "operator": {"boxstyle": "round,pad=0.35,rounding_size=0.5", "facecolor": "#DCECF7", "edgecolor": COLOURS[0]},
    "input": {"boxstyle": "square,pad=0.3", "facecolor": "#FDF0D5", "edgecolor": COLOURS[4]},
    "step": {"boxstyle": "square,pad=0.3", "facecolor": "#DDF3EC", "edgecolor": COLOURS[2]},
    "constant": {"boxstyle": "square,pad=0.3", "facecolor": "white", "edgecolor": GREY},
}
_FONT_SIZE = 9
_MOST_STEPS, _MOST_NODES, _MOST_LEVELS = 30, 300, 6
# Sizes in inches.
_PAGE_WIDTH, _MOST_WIDTH = 9.6, 14.0
_LEVEL_HEIGHT, _NODE_MARGIN, _TREE_MARGIN = 0.42, 0.2, 0.3


@dataclass(frozen=True)
class _Node:
    label: str
    kind: str
    children: tuple["_Node", ...] = ()

    @cached_property
    def width(self) -> float:
        """The width of the whole subtree, so that no two branches can overlap."""
        return max(text_width(self.label, _FONT_SIZE) + _NODE_MARGIN, sum(each.width for each in self.children))

    @property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.children), default=0)

    @property
    def count(self) -> int:
        return 1 + sum(each.count for each in self.children)


def has_readable_trees(equation: Equation) -> bool:
    """Return whether the equation's trees fit on a page. The trees of a fuzzy system seldom do."""
    if len(equation.steps) > _MOST_STEPS:
        return False
    trees = _trees(equation)
    return sum(each.count for each in trees) <= _MOST_NODES and max(each.width for each in trees) <= _MOST_WIDTH


def plot_trees(equation: Equation) -> Figure:
    """Draw a tree under each step's name. Operands read from left to right."""
    rows = list(_rows(_trees(equation)))
    width = max(map(_row_width, rows))
    heights = [_LEVEL_HEIGHT * max(tree.depth for tree in row) + _TREE_MARGIN for row in rows]
    figure, (axes,) = panels(1, width=width, height=sum(heights))
    figure.set_layout_engine("none")
    axes.set_position((0, 0, 1, 1))  # so that the axes' unit is an inch
    axes.set(xlim=(0, width), ylim=(sum(heights), 0))
    axes.set_axis_off()
    top = (_LEVEL_HEIGHT + _TREE_MARGIN) / 2
    for row, height in zip(rows, heights, strict=True):
        left = (width - _row_width(row) + _TREE_MARGIN) / 2
        for tree in row:
            _draw(axes, tree, left, top)
            left += tree.width + _TREE_MARGIN
        top += height
    return figure


def _trees(equation: Equation) -> list[_Node]:
    names = readable_names(equation)
    kinds = {each.symbol: "input" for each in equation.variables} | {each.symbol: "step" for each in equation.steps}
    leaves = {
        each.symbol: _Node(names.get(each.symbol, each.symbol), kinds.get(each.symbol, "constant"))
        for each in (*equation.variables, *equation.parameters, *equation.steps)
    }
    return [_Node(f"{leaves[step.symbol].label} =", "step", (_body(step, leaves),)) for step in equation.steps]


def _body(step: Step | Lookup, leaves: Mapping[str, _Node]) -> _Node:
    if isinstance(step, Step):
        return _node(step.formula, leaves)
    entries = [f"{' '.join(level.split())}: {_constant(value)}" for level, value in step.table]
    if len(entries) > _MOST_LEVELS:
        entries = [f"a table of {len(entries)} levels"]
    return _Node(f"by {leaves[step.by].label}", "input", tuple(_Node(each, "constant") for each in entries))


def _node(expr: Expr, leaves: Mapping[str, _Node]) -> _Node:
    if isinstance(expr, Number):
        return _Node(_constant(expr.value), "constant")
    if isinstance(expr, Name):
        return leaves[expr.name]
    children = tuple(_node(each, leaves) for each in _operands(expr))
    return _Node(_SIGNS.get(expr.operator, expr.operator), "operator" if children else "constant", children)


def _constant(value: float) -> str:
    """Format a constant. A long constant is rounded, and marked with ≈."""
    return number_text(value) if float(f"{value:.6g}") == value else f"≈{value:.4g}"


def _operands(expr: Call) -> Iterator[Expr]:
    """Yield a node's operands. A chain of sums, or of products, is flattened into one node."""
    for operand in expr.args:
        if expr.operator in ("add", "mul") and isinstance(operand, Call) and operand.operator == expr.operator:
            yield from _operands(operand)
        else:
            yield operand


def _rows(trees: list[_Node]) -> Iterator[list[_Node]]:
    row: list[_Node] = []
    for tree in trees:
        if row and _row_width([*row, tree]) > _PAGE_WIDTH:
            yield row
            row = []
        row.append(tree)
    yield row


def _row_width(row: list[_Node]) -> float:
    return sum(tree.width + _TREE_MARGIN for tree in row)


def _draw(axes: Any, node: _Node, left: float, y: float) -> float:
    """Draw the node above its branches, and return its horizontal position."""
    edge = left + (node.width - sum(each.width for each in node.children)) / 2
    places = []
    for child in node.children:
        places.append(_draw(axes, child, edge, y + _LEVEL_HEIGHT))
        edge += child.width
    x = (places[0] + places[-1]) / 2 if places else left + node.width / 2
    reach = (text_width(node.label, _FONT_SIZE) + _NODE_MARGIN) / 2
    x = min(max(x, left + reach), left + node.width - reach)
    for place in places:
        # A branch ends on top of its operand, or a shallow one would pass behind that operand's neighbours.
        ys = [y, y + 0.72 * _LEVEL_HEIGHT, y + _LEVEL_HEIGHT]
        axes.plot([x, place, place], ys, color="#666666", linewidth=0.8)
    box = {**_BOXES[node.kind], "linewidth": 0.8}
    axes.text(x, y, literal(node.label), ha="center", va="center", fontsize=_FONT_SIZE, bbox=box)
    return x
