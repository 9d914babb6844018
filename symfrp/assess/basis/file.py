"""A basis as its file states it, with the changes that the user's settings make."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from symfrp.algebra.expression import names_in
from symfrp.algebra.operators import evaluate
from symfrp.algebra.parser import is_symbol, parse_formula
from symfrp.assess.calibration import BETAS
from symfrp.assess.reliability import LoadCase
from symfrp.equation import Equation
from symfrp.errors import InputError, quoted, setting, suggestion
from symfrp.glossary import require_kind
from symfrp.units import conversion

FAMILIES = ("en1990", "aci", "csa", "aisi")
OTHER_LOADS = ("snow", "wind")
STATISTICS = ("bias", "cov", "factor")
LOAD_NAMES = (*(f"{load}_{each}" for load in ("dead", "live", *OTHER_LOADS) for each in STATISTICS), "live_over_dead")
"""What the setting `load` can change."""

Status = Literal["unverified", "one source", "confirmed", "given"]
"""How well a figure is verified, weakest first. "given" is for a figure that the user supplies."""
Positive = Annotated[float, Field(gt=0, lt=100)]
Cov = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Sourced(_Table):
    """Some figures, with where they come from."""

    status: Status = "given"
    source: str = ""


class Factor(Sourced):
    """The format of the safety factor."""

    symbol: str
    divides: bool = False
    step: Annotated[float, Field(ge=0.001, le=0.25)]

    @field_validator("symbol")
    @classmethod
    def _is_a_symbol(cls, symbol: str) -> str:
        if not is_symbol(symbol):
            raise ValueError("it must be a symbol, such as phi")
        return symbol

    def stated(self, multiplier: Any) -> Any:
        """Turn a multiplier on the resistance into the factor, or the factor into the multiplier."""
        return 1 / multiplier if self.divides else multiplier

    def rounded_safely(self, multiplier: float) -> float:
        """Return the factor at the next step on the safe side.

        A factor under four steps keeps two significant figures.
        """
        value = self.stated(multiplier)
        step = self.step if value >= 4 * self.step else 10.0 ** (math.floor(math.log10(value)) - 1)
        return float(f"{(math.ceil if self.divides else math.floor)(round(value / step, 9)) * step:.6g}")


class Formula(Sourced):
    """The committee's own formula for the index."""

    name: Literal["partial factor", "mean and deviation", "lognormal", "from tests"]
    sensitivity: Annotated[float, Field(gt=0, le=1)] = 0.8
    calibration: Positive = 1.52
    load_cov: Cov = 0.21
    least_cov: Cov = 0.065


class Target(Sourced):
    """The reliability index to reach."""

    beta: Annotated[float, Field(ge=BETAS[0], le=BETAS[1])]


class DeadLoad(Sourced):
    """The dead load, which has a normal distribution."""

    symbol: str = "D"
    bias: Positive
    cov: Cov
    factor: Positive
    factor_alone: Positive
    """The load factor in the combination that has no other load."""


class VariableLoad(Sourced):
    """A variable load, whose greatest value in the reference period has a Gumbel distribution."""

    symbol: str = ""
    """The load's symbol. The default is the first letter of its name."""
    bias: Positive
    cov: Cov
    effect_cov: Cov = 0.0
    factor: Positive
    shares: tuple[Share, Share]
    """The least and the greatest share of the total load at which the target must be reached."""


class RandomVariable(Sourced):
    """How a material or a size in practice differs from what was specified."""

    name: str
    kinds: tuple[str, ...] = ()
    """The kinds of the inputs that the variable applies to. With none, it multiplies the whole resistance."""
    bias: Positive | str
    """A number, or a formula in `cov` and in the specified `value`."""
    unit: str = ""
    between: tuple[float, float] | None = None
    """The range of the formula. A value outside it is replaced by the nearer end."""
    cov: Cov

    @model_validator(mode="after")
    def _can_be_used(self) -> Self:
        for name in self.kinds:
            require_kind(name)
        names = set(names_in(parse_formula(self.bias))) if isinstance(self.bias, str) else set()
        if not names <= {"cov", *(["value"] if self.unit and self.kinds else [])}:
            raise ValueError('a formula for the bias may use "cov", and "value" if there are kinds and a unit')
        return self

    def bias_at(self, values: np.ndarray, unit: str) -> np.ndarray:
        """Return the bias at each of these specified values, which are in `unit`."""
        if not isinstance(self.bias, str):
            return np.full(len(values), self.bias)
        own = conversion(unit, self.unit).apply(values) if self.unit else values
        known = {"cov": self.cov, "value": np.clip(own, *self.between) if self.between else own}
        biases = np.broadcast_to(evaluate(parse_formula(self.bias), known), len(values))
        if not np.all(biases > 0):
            raise InputError(f'In the basis, the bias of "{self.name}" is not positive for every test.')
        return biases


class Basis(_Table):
    """One family of codes."""

    format: Literal[1]
    name: str
    standards: tuple[str, ...] = ()
    """The first word of each standard that belongs to the family. With none, every clause belongs."""
    factor: Factor
    formula: Formula
    target: Target
    dead: DeadLoad
    loads: Annotated[dict[str, VariableLoad], Field(min_length=1, max_length=5)]
    variables: tuple[RandomVariable, ...] = ()

    @property
    def parts(self) -> dict[str, Sourced]:
        """Every part that has a source, by display name."""
        loads = {f"{name} load": each for name, each in {"dead": self.dead, **self.loads}.items()}
        first = {"format": self.factor, "committee's formula": self.formula, "target": self.target}
        return {**first, **loads, **{each.name: each for each in self.variables}}

    @property
    def status(self) -> str:
        """The status of the least verified part."""
        return min((each.status for each in self.parts.values()), key=get_args(Status).index)

    def covers(self, clause: Equation) -> bool:
        """Return whether a clause belongs to this family, or names no standard."""
        words = str(clause.provenance.get("standard", "")).split()
        return not words or not self.standards or words[0] in self.standards

    def case(self, load: str, share: float) -> LoadCase:
        """Return the dead load and one other, scaled so that their factored sum is 1."""
        dead, other = self.dead, self.loads[load]
        factored = max(dead.factor_alone * (1 - share), dead.factor * (1 - share) + other.factor * share)
        means = dead.bias * (1 - share) / factored, other.bias * share / factored
        return LoadCase(means[0], dead.cov, means[1], other.cov, other.effect_cov)


def family_file(name: str) -> Path:
    """Return the file of one of the `FAMILIES`."""
    return Path(__file__).with_name("families") / f"{name}.toml"


def basis_text(family: str, basis: Basis) -> str:
    """Return the file text of a basis that was made from a family's basis.

    If nothing was changed, the comments are kept.
    """
    if basis == read_basis(family):
        return family_file(family).read_text(encoding="utf-8")
    return tomli_w.dumps(basis.model_dump(exclude_none=True))


def read_basis(name: str, beta: float | None = None, load: Mapping[str, float] | None = None) -> Basis:
    """Open a family's basis or a user's file, and apply any other target and load statistics.

    Examples
    --------
    >>> read_basis("aci").target.beta, read_basis("aci", beta=4.0).target.status
    (3.5, 'given')
    """
    file = family_file(name) if name in FAMILIES else Path(name)
    if not file.is_file():
        raise InputError(f'There is no basis "{name}".{suggestion(name, FAMILIES)} Give a file, or {quoted(FAMILIES)}.')
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not a basis, which is TOML in UTF-8: {error}.") from None
    content = _checked(content, f"In the basis {name}").model_dump()
    content["target"] = content["target"] if beta is None else {"beta": beta}
    _put_in_loads(content, load or {})
    return _checked(content, f"With {setting('beta')} and {setting('load')}")


def _checked(content: dict[str, Any], where: str) -> Basis:
    try:
        return Basis.model_validate(content)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        problem = "there is no such key" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise InputError(f"{where}, {'.'.join(map(str, fault['loc']))}: {problem.rstrip('.')}.") from None


def _put_in_loads(content: dict[str, Any], load: Mapping[str, float]) -> None:
    if strange := load.keys() - set(LOAD_NAMES):
        raise InputError(f"There is no load statistic {quoted(strange)}. They are {quoted(LOAD_NAMES, 20)}.")
    loads, shares = content["loads"], next(iter(content["loads"].values()))["shares"]
    for name in ("dead", "live", *OTHER_LOADS):
        given: dict[str, Any] = {each: load[f"{name}_{each}"] for each in STATISTICS if f"{name}_{each}" in load}
        if name == "live" and "live_over_dead" in load:
            if not 0 <= (ratio := load["live_over_dead"]) < math.inf:
                raise InputError("live_over_dead must be zero or more.")
            given["shares"] = [ratio / (1 + ratio)] * 2
        if not given:
            continue
        own = content["dead"] if name == "dead" else loads.setdefault(name, {"shares": shares})
        own |= given | {"source": "; ".join(filter(None, [own.get("source"), f"changed: {', '.join(given)}"]))}
        if missing := [f"{name}_{each}" for each in STATISTICS if each not in own]:
            raise InputError(f"The basis has no {name} load, so {setting('load')} must also give {quoted(missing)}.")
