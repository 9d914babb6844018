"""The sections on a calibration on a basis, for a calibration's report and for a proposal."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from symfrp.assess.basis import Basis
from symfrp.data import TestData
from symfrp.equation import Equation
from symfrp.equation.safety_factors import design_values
from symfrp.errors import counted, joined_by_and, listed, quoted
from symfrp.report import clause_figures
from symfrp.report.document import Block, Pictures, Section, Table, Text, paragraphs
from symfrp.workflows.calibrate.on_basis import OnBasis, Present

SPECIFIED = "It takes specified strengths and sizes, not measured ones."
SHARES_CAPTION = (
    "The index and the factor by symfrp's method. The target must be reached over the shaded shares of load."
)
_INDEX_HEADS = {"design": "Index of the design equation", "present": "Index with today's factors"}
_GREEK = {"phi": "φ", "gamma": "γ", "psi": "ψ"}


def basis_notes(found: OnBasis, tests: TestData) -> list[str]:
    """Return the notes for a design equation that was calibrated on a basis."""
    basis, service = found.basis, factors_in_words(found.in_service)
    return [
        f"Calibrated on {tests.tally()}, on the basis of {basis.name} (status: {basis.status}), for a reliability index "
        f"of {basis.target.beta:g}. It holds only with the load factors {combinations_in_words(basis)}.",
        SPECIFIED,
        *([f"It also has {service}, for a loss in service that the tests did not have."] if service else []),
    ]


def other_family_warnings(basis: Basis, clause: Equation) -> list[str]:
    """Warn where a clause's factors were set for other load factors than those of the basis."""
    if "standard" not in clause.provenance or basis.covers(clause) or not design_values(clause)[0]:
        return []
    return [
        f"The clause is from {clause.provenance['standard']}, and the basis is {basis.name}. Its present factors were set "
        "for other load factors, so its index here is not the one that it reaches in its own code."
    ]


def basis_sections(found: OnBasis, warnings: Sequence[str]) -> list[Section]:
    """Return the sections on the factor and the indices, the materials, the shares of load and the sources."""
    main = [
        *paragraphs(
            [] if found.present is None else [present_in_words(found.present, found.basis, "The clause")], "kind"
        ),
        Text(factor_in_words(found)),
        methods_table(found.methods, found.basis, _INDEX_HEADS),
        Text(methods_note(found.basis), "aside"),
        *paragraphs(warnings, "warning"),
    ]
    symbol = symbol_in_words(found.basis.factor.symbol)
    heads = {"load": "Load", "share": "Share", "counts": "Must reach the target", "factor": symbol, **_INDEX_HEADS}
    shares = [Pictures({"indices": SHARES_CAPTION}), Table(found.shares.rename(columns=heads), ".2f")]
    return [
        Section(f"On the basis of {found.basis.name}", main),
        Section("Materials and sizes", materials_blocks(found)),
        Section("Against the share of load", shares, is_detail=True),
        Section("Where the basis comes from", [sources_table(found.basis)], is_detail=True),
    ]


def indices_figure(found: OnBasis, shares: pd.DataFrame | None = None) -> partial:
    """Return the function that draws the indices and the factor against the share of load."""
    names = {"design": "design equation", "present": "today's factors"}
    table = found.shares.rename(columns=names) if shares is None else shares
    return partial(
        clause_figures.plot_indices, table, found.basis.target.beta, symbol_in_words(found.basis.factor.symbol)
    )


def present_in_words(present: Present, basis: Basis, subject: str) -> str:
    """Say which index a clause reaches today, by both methods."""
    return (
        f"{subject}, with {factors_in_words(present.factors)}, reaches a reliability index of {index_text(present.index)} "
        f"by symfrp's method and {index_text(present.plain_index)} by the committee's formula. "
        f"The target is {basis.target.beta:g}."
    )


def factor_in_words(found: OnBasis) -> str:
    """Say which factor the target needs, and what the design equation has."""
    factor, beta = found.basis.factor, found.basis.target.beta
    exact, symbol = factor.stated(found.needed), symbol_in_words(factor.symbol)
    reached = f"reaches {index_text(found.index)} by symfrp's method and {index_text(found.plain_index)} by the committee's formula"
    count = counted(found.below, "test lies", "tests lie") if found.below else "no test lies"
    below = f"At their measured strengths, {count} below the design value."
    if found.keeps_factors:
        return (
            f"The design equation keeps the clause's {factors_in_words(found.factors)}. Its coefficient is set for an index "
            f"of {beta:g}, and rounded down. It {reached}. On the mean equation, the target needs {symbol} = {exact:.3f}. "
            f"{below}"
        )
    nearest = round(exact / factor.step) * factor.step
    is_other = nearest > 0 and not math.isclose(nearest, *found.factors.values())
    rounding = f" The nearest step is {nearest:g}, but no factor is rounded to the unsafe side." * is_other
    return (
        f"An index of {beta:g} needs {symbol} = {exact:.3f}.{rounding} "
        f"The design equation has {factors_in_words(found.factors)}, which {reached}. {below}"
    )


def methods_table(methods: pd.DataFrame, basis: Basis, heads: Mapping[str, str], caption: str = "") -> Table:
    """Return the table of the steps from the committee's method to symfrp's."""
    table = pd.DataFrame({"Method": [each if not n else f"+ {each}" for n, each in enumerate(methods["method"])]})
    table.loc[1, "Method"] = methods["method"][1]
    needed = [f"{each:.3f}" if each > 0 else "none reaches it" for each in methods["factor"]]
    table[f"{symbol_in_words(basis.factor.symbol)} for the target"] = needed
    for name, head in heads.items():
        if name in methods:
            table[head] = methods[name].map(index_text)
    return Table(table, caption=caption)


def methods_note(basis: Basis) -> str:
    """Explain the table of methods."""
    shares = [
        f"{name} load " + " to ".join(dict.fromkeys(f"{share:.0%}" for share in load.shares))
        for name, load in basis.loads.items()
    ]
    return (
        "Each line with a + adds one cause to the line before it. The last line is symfrp's method, and sets the design "
        f"equation. Each figure is for the worst share of the total load: {listed(shares)}. "
        f"The least verified part of this basis has the status: {basis.status}."
    )


def materials_blocks(found: OnBasis) -> list[Block]:
    """Show what each input adds to the bias and to the scatter."""
    table = found.materials.table.rename(columns=lambda head: "CoV" if head == "cov" else head.capitalize())
    return [Text(materials_in_words(found)), Table(table, is_detail=True)]


def materials_in_words(found: OnBasis) -> str:
    """Summarise the bias and the scatter that the materials add."""
    materials = found.materials
    exact = f" These inputs are taken as exact: {quoted(materials.exact)}." * bool(materials.exact)
    return (
        f"A member that is designed with specified values is built with real ones. That multiplies its resistance by "
        f"{materials.bias:.2f} on average, with a coefficient of variation of {materials.cov:.2f}.{exact}"
    )


def sources_table(basis: Basis) -> Table:
    """List the values in the basis, each with its status and its source."""
    rows = []
    for name, part in basis.parts.items():
        figures = part.model_dump(exclude={"status", "source", "kinds"}, exclude_unset=True, exclude_defaults=True)
        stated = "; ".join(f"{key.replace('_', ' ')} {value}" for key, value in figures.items() if value != name)
        rows.append((name, stated, part.status, part.source))
    return Table(
        pd.DataFrame(rows, columns=["Part", "Figures", "Status", "Source"]), caption=f"The basis: {basis.name}."
    )


def combinations_in_words(basis: Basis) -> str:
    """List the load combinations, as in "1.4 D, or 1.2 D + 1.6 L"."""
    dead = basis.dead
    alone = [f"{dead.factor_alone:g} {dead.symbol}"] if dead.factor_alone > dead.factor else []
    others = (
        f"{dead.factor:g} {dead.symbol} + {load.factor:g} {load.symbol or name[:1].upper()}"
        for name, load in basis.loads.items()
    )
    return ", or ".join([*alone, *others])


def factors_in_words(factors: Mapping[str, float]) -> str:
    """Write safety factors as text, such as "φ = 0.75 and ψf = 0.85"."""
    return joined_by_and(f"{symbol_in_words(symbol)} = {value:g}" for symbol, value in factors.items())


def symbol_in_words(symbol: str) -> str:
    """Write a safety factor's symbol with its Greek letter."""
    stem, _, subscript = symbol.partition("_")
    return _GREEK[stem] + subscript if stem in _GREEK else symbol


def index_text(index: float) -> str:
    """Format an index to two decimals.

    It is rounded down, so that an index just under its target does not seem to reach it.
    """
    return f"{math.floor(round(index * 100, 6)) / 100:.2f}"
