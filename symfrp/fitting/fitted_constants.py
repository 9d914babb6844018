"""Which numbers of a derived equation were fitted, according to its record."""

from collections.abc import Collection

from symfrp.algebra.expression import Call, names_in
from symfrp.columns import split_header
from symfrp.equation import Equation, Step
from symfrp.fitting.constants import Constant, constant_name, constants_in, unknown_constants, without_exact_numbers
from symfrp.fitting.products import part_at, products_in
from symfrp.fitting.uncertainty import Root, roots_in


def fitted_constants(equation: Equation) -> tuple[list[Constant], list[Root]]:
    """List the constants that the fit set, and the roots that its search chose.

    This leaves out conversions, a given form, held numbers, pinned exponents and the user's bounds.
    """
    fit, steps = equation.origin.fit, equation.steps
    if fit is None:
        return [], []
    pinned = _pinned_symbols(equation, fit.settings.get("exponents") or ())
    of_pins = [step.symbol for step in steps[:-1] if step.unit == "-" and step.uses and pinned >= set(step.uses)]
    skipped = {*equation.converting_symbols, *fit.converting_steps, *fit.given_steps, *of_pins}
    constants = without_exact_numbers(equation, constants_in(steps, True, skipped))
    if fit.fitted_constants is not None:
        named = unknown_constants(steps, [step.symbol for step in steps])
        both = [*named, *(each for each in constants if each.path)]
        return [each for each in both if constant_name(steps, each) in fit.fitted_constants], []

    bounds = fit.settings.get("bounds") or ()
    constants = [each for each in constants if not _is_imposed(equation, each, pinned, bounds)]
    return constants, [each for each in roots_in(steps, skipped) if not pinned >= set(names_in(each.base))]


def is_reference(equation: Equation, constant: Constant) -> bool:
    """Return whether the constant is a typical value that the search put under a power, as 300 is in (300 / d)^0.2."""
    step, fit = equation.steps[constant.step], equation.origin.fit
    if fit is None or fit.method != "gep" or not isinstance(step, Step):
        return False
    holders = [each for each in products_in(step.formula) if constant.path in (one.path for one in each.factors)]
    parents = [part_at(step.formula, each.path[:-1]) for each in holders if each.path[-1:] == (0,)]
    return any(isinstance(each, Call) and each.operator in ("pow", "sqrt", "cbrt") for each in parents)


def _pinned_symbols(equation: Equation, names: Collection[str]) -> set[str]:
    bare = {split_header(name)[0] for name in names}
    return {each.symbol for each in equation.variables if {each.symbol, split_header(each.header)[0]} & bare}


def _is_imposed(equation: Equation, constant: Constant, pinned: set[str], bounds: Collection[float]) -> bool:
    """Return whether the constant is a pinned exponent, or a cap that the user set on the result."""
    step = equation.steps[constant.step]
    if not isinstance(step, Step) or not constant.path:
        return False
    parent = part_at(step.formula, constant.path[:-1])
    assert isinstance(parent, Call)
    if constant.role == "exponent":
        return pinned >= set(names_in(parent))
    return parent.operator in ("min", "max") and step is equation.steps[-1] and constant.value in bounds
