"""A design equation in the format of one family of codes, with the reliability indices that support it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symfrp.algebra.expression import Name, call
from symfrp.algebra.naming import safe_symbol
from symfrp.assess.basis import Assessment, Basis, Materials, assess, count_materials
from symfrp.assess.basis.assessment import methods_of, shares_from
from symfrp.assess.calibration import calibrate
from symfrp.assess.diagnosis import read_scatter
from symfrp.columns import split_header
from symfrp.data import TestData
from symfrp.equation import Equation, Parameter, Quantity, Step, Variable
from symfrp.equation.kinds import kind_of, meaning_of
from symfrp.equation.origin import IDLE_FACTORS
from symfrp.equation.parent import clause_amended_by
from symfrp.equation.safety_factors import design_values, with_design_values, without_factors
from symfrp.equation.trends import find_numeric
from symfrp.errors import InputError, setting
from symfrp.fitting.coefficient import rescaled
from symfrp.workflows.calibrate.spec import Reliability
from symfrp.workflows.records.result_files import records

FOR_A_RESISTANCE = f"A basis is for a resistance, and here a higher value is safe. Leave out {setting('basis')}."
_SHARES_SHOWN = shares_from(0.1, 0.9)
_LEAST_SHARE = 0.02
"""The smallest usable ratio of design value to test result. A smaller one shows only too few or too scattered tests."""


class BasisEvidence(NamedTuple):
    """The tests of a calibration, with what is known besides their results."""

    tests: TestData
    columns: pd.DataFrame
    """The columns in which to look for a weak part of the range."""
    held_out: np.ndarray | None = None
    least_deviation: float = 0.0
    biases: Mapping[str, float] = {}
    """The biases of inputs by header, which replace those of the basis."""
    covs: Mapping[str, float] = {}


@dataclass(frozen=True, eq=False)
class Present:
    """The reliability of a clause with its present factors."""

    factors: dict[str, float]
    """The safety factors by symbol. A factor for a loss in service is excluded, because the tests had no such loss."""
    assessment: Assessment
    """The assessment of the clause's design values."""
    index: float
    plain_index: float
    """The index by the committee's formula."""
    lognormal_index: float
    """The index by the integral, with none of symfrp's allowances."""
    allowed_multiplier: float
    """The factor by which the design values may be multiplied and still reach the target."""


@dataclass(frozen=True, eq=False)
class OnBasis:
    """The result of a calibration on a basis.

    Each multiplier applies to the equation with every safety factor at 1. Each index is the lowest over the shares of
    load.
    """

    basis: Basis
    evidence: BasisEvidence
    materials: Materials
    needed: float
    """The multiplier that just reaches the target, unrounded."""
    multiplier: float
    """The multiplier of the design equation; a mean over the tests, if the factors act inside the equation."""
    factors: dict[str, float]
    """The design equation's safety factors, by symbol."""
    keeps_factors: bool
    """Whether the factors are those of the amended clause, so that its coefficient was set instead."""
    in_service: dict[str, float]
    """The factors for a loss in service. They are set in the design equation, but are not counted in any index."""
    index: float
    """The reliability index of the design equation."""
    plain_index: float
    below: int
    """How many tests lie below their design value."""
    present: Present | None
    """The present reliability, for a clause that has safety factors."""
    assessment: Assessment
    at: float
    """The factor in `assessment` that gives the design equation."""
    methods: pd.DataFrame
    """The factor for the target and the indices, by each method from the committee's to symfrp's."""
    shares: pd.DataFrame
    """The same by symfrp's method, against each load's share."""


def given_statistics(spec: Reliability, variables: tuple[Variable, ...]) -> tuple[dict[str, float], dict[str, float]]:
    """Return the biases and the scatters that the user states, by header."""
    if out_of_range := [name for name, bias in spec.input_bias.items() if not 0.5 <= bias <= 2]:
        raise InputError(
            f'The bias of "{out_of_range[0]}" is its mean over its specified value. Give a number from 0.5 to 2.'
        )
    biases = {find_numeric(variables, name).header: bias for name, bias in spec.input_bias.items()}
    return biases, read_scatter(variables, spec.input_cov)


def calibrate_on_basis(basis: Basis, formula: Equation, evidence: BasisEvidence) -> tuple[OnBasis, Equation]:
    """Return the calibration and the design equation.

    `formula` is in the tests' columns, with its safety factors at 1.

    An amendment keeps its clause's factors, and has its coefficient set. Any other equation gets one new factor.
    """
    inputs, amended = evidence.tests.inputs, clause_amended_by(formula)
    known = {each.symbol for each in formula.parameters}
    own, in_service = ({k: v for k, v in each.items() if k in known} for each in design_values(amended or formula))
    materials = count_materials(formula, inputs, basis, evidence.biases, evidence.covs)
    keeps_factors = amended is not None and bool(own)
    assessed = with_design_values(formula, own) if keeps_factors else formula
    assessment = _assessed(basis, materials, formula, assessed, evidence)
    needed, usual_ratio = assessment.factor(), np.median(evidence.tests.target / assessed.predict(inputs))
    if not needed > _LEAST_SHARE * usual_ratio:
        raise InputError(
            f"These tests are too few or scatter too much for any usable factor to reach an index of "
            f"{basis.target.beta:g}. Add studies, or screen the tests."
        )
    if keeps_factors:
        scaled, at = rescaled(assessed, needed, math.floor)
        design, factors = _as_design(assessed.restated(steps=scaled.steps)), own
    else:
        factor = basis.factor.rounded_safely(needed)
        design = _with_one_factor(without_factors(formula, set(own)), basis, factor)
        at, factors = basis.factor.stated(factor), {design.parameters[-1].symbol: factor}

    level = float(np.exp(np.log(assessed.predict(inputs) / formula.predict(inputs)).mean()))
    present = present_safety(basis, formula, evidence) if amended is None else None
    others = {"design": (assessment, at), **({"present": (present.assessment, 1.0)} if present else {})}
    found = OnBasis(
        basis=basis,
        evidence=evidence,
        materials=materials,
        needed=needed * level,
        multiplier=at * level,
        factors=factors,
        keeps_factors=keeps_factors,
        in_service=in_service,
        index=assessment.index(at),
        plain_index=assessment.index(at, assessment.plain),
        below=int(np.sum(evidence.tests.target.to_numpy() < design.predict(inputs))),
        present=present,
        assessment=assessment,
        at=at,
        methods=by_method(assessment, level, others),
        shares=by_share(assessment, level, others),
    )
    return found, with_design_values(design, in_service)


def present_safety(basis: Basis, clause: Equation, evidence: BasisEvidence) -> Present | None:
    """Assess a clause with its own safety factors, or return None if it has none.

    `clause` is in the tests' columns, with its safety factors at 1.
    """
    if not (factors := design_values(clause)[0]):
        return None
    materials = count_materials(clause, evidence.tests.inputs, basis, evidence.biases, evidence.covs)
    found = _assessed(basis, materials, clause, with_design_values(clause, factors), evidence)
    plain, lognormal, *_ = found.methods
    return Present(
        factors, found, found.index(1.0), found.index(1.0, plain), found.index(1.0, lognormal), found.factor()
    )


def by_method(own: Assessment, level: float, designs: Mapping[str, tuple[Assessment, float]]) -> pd.DataFrame:
    """Return a row for each method: the factor for the target, and the index of each of the `designs` at its factor.

    `level` is the mean of the assessed predictions over those with every safety factor at 1.
    """
    methods = methods_of([own, *(each for each, _ in designs.values())])
    table = pd.DataFrame({"method": methods})
    table["factor"] = [own.basis.factor.stated(own.factor(each) * level) for each in methods]
    for name, (assessment, at) in designs.items():
        table[name] = [assessment.index(at, each) for each in methods]
    return table


def by_share(own: Assessment, level: float, designs: Mapping[str, tuple[Assessment, float]]) -> pd.DataFrame:
    """Return the factor and the indices for each load and share, by the last method.

    The target must be reached in the rows where `counts` is true.
    """
    cases = sorted({*own.cases, *((load, share) for load in own.basis.loads for share in _SHARES_SHOWN)})
    table = pd.DataFrame(cases, columns=["load", "share"]).assign(counts=[each in own.cases for each in cases])
    table["factor"] = [own.basis.factor.stated(own.factor(cases=[each]) * level) for each in cases]
    for name, (assessment, at) in designs.items():
        table[name] = [assessment.index(at, cases=[each]) for each in cases]
    return table


def result_with_margin(formula: Equation, letter: str, about: str) -> Quantity:
    """Name a characteristic or a design value after the formula's result: V_k or V_d."""
    name, unit = f"{split_header(formula.result.header)[0]}_{letter}", formula.result.unit
    taken = {part.symbol for part in (*formula.variables, *formula.parameters, *formula.steps)}
    return replace(
        formula.result,
        symbol=safe_symbol(name, taken),
        header=f"{name} ({unit})" if unit else name,
        label="",
        description=", ".join(filter(None, [meaning_of(formula.result, is_result=True), about])),
        kind=kind_of(formula.result, is_result=True).name,
    )


def basis_record(found: OnBasis) -> dict[str, Any]:
    """Return every value of a calibration on a basis, in a form that JSON can hold."""
    present = found.present
    return {
        "name": found.basis.name,
        "status": found.basis.status,
        "target": found.basis.target.beta,
        "factor_unrounded": found.basis.factor.stated(found.needed),
        "factors": found.factors,
        "factors_in_service": found.in_service,
        "design_over_prediction": found.multiplier,
        "index": found.index,
        "index_by_committee": found.plain_index,
        "tests_below_design": found.below,
        "present": present
        and {"factors": present.factors, "index": present.index, "index_by_committee": present.plain_index},
        "materials": {
            "bias": found.materials.bias,
            "cov": found.materials.cov,
            "inputs": records(found.materials.table),
        },
        "methods": records(found.methods),
        "shares": records(found.shares),
        "assumed": found.basis.model_dump(exclude_defaults=True),
    }


def _assessed(
    basis: Basis, materials: Materials, formula: Equation, assessed: Equation, evidence: BasisEvidence
) -> Assessment:
    """Assess the predictions of `assessed`, which is the formula with or without its safety factors."""
    tests, predicted = evidence.tests, assessed.predict(evidence.tests.inputs)
    held_out = None if evidence.held_out is None else evidence.held_out * predicted / formula.predict(tests.inputs)
    known: dict[str, Any] = {"held_out": held_out, "least_deviation": evidence.least_deviation}
    found = calibrate(
        tests.target.to_numpy(), predicted, tests.studies, inputs=evidence.columns, beta=basis.target.beta, **known
    )
    is_held_out = held_out is not None or evidence.least_deviation > 0
    return assess(basis, materials, tests.target.to_numpy() / predicted, tests.studies, found, is_held_out)


def _with_one_factor(formula: Equation, basis: Basis, value: float) -> Equation:
    result = result_with_margin(formula, "d", "design value")
    taken = {part.symbol for part in (*formula.variables, *formula.parameters, *formula.steps)}
    meaning = "partial factor" if basis.factor.divides else "resistance factor"
    factor = Parameter(symbol=safe_symbol(basis.factor.symbol, taken), value=value, design=value, description=meaning)
    last = replace(formula.steps[-1], unit=formula.result.unit, description="before the safety factor")
    operands = Name(last.symbol), Name(factor.symbol)
    applied = call("div", *operands) if basis.factor.divides else call("mul", *reversed(operands))
    steps = (*formula.steps[:-1], last, Step(symbol=result.symbol, formula=applied))
    return _as_design(formula.restated(result=result, steps=steps, parameters=(*formula.parameters, factor)))


def _as_design(equation: Equation) -> Equation:
    record = {
        key: value for key, value in equation.provenance.items() if key not in (IDLE_FACTORS, "scored_parameters")
    }
    name = f"{equation.name}, calibrated" if equation.name else ""
    return replace(equation, name=name, kind="design", safe_side="lower", provenance=record)
