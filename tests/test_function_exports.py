"""The MATLAB and VBA exports, run in Octave and in LibreOffice Basic."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.builders import HOSTILE, equation, random_equation, random_rows
from support.equations import BEAM, STORED
from support.interpreters import basic, in_basic, in_octave, octave

from symfrp import Equation, InputError
from symfrp.algebra.expression import Call, Number, walk
from symfrp.algebra.operators import OPERATORS
from symfrp.algebra.parser import parse_formula
from symfrp.catalogue import catalogue
from symfrp.equation import Lookup, Parameter, Quantity, Step, Variable
from symfrp.equation.far_points import FAR
from symfrp.export import to_matlab, to_vba
from symfrp.export.function_parts import arguments_of

CODE = [
    *HOSTILE,
    *("a\nerror('ran')", "b\rEnd Function", "ends in _", "%{", "%}", "c ...", "it's", "d\u2028e", "e\x1af"),
    *('" & Shell("x") & "', "Müller 😀", "sand", "Sand"),
]

UNDEFINED = [
    *("x^z", "x/z", "ln(x) + log10(z)", "sqrt(x)*0 + z", "cbrt(x) + z", "exp(1000*x) + z", "1/exp(1000*x) + z"),
    *("1e308*x*z", "(1e200*x)^z", "min(sqrt(x), z, 1)", "max(z, ln(x))", "sqrt(x)^z", "z^sqrt(x)", "-x^2 - -z"),
    *("1/x if x > 0 else z", "z if x >= 0 else 1e308*x*x*z", "1 if sqrt(x) < z else 2", "x/(z*2)/3", "2^x^2 + z"),
    *("1 if x <= 0 or ln(z) > 0 else 2", "1 if x < 0 and z < 0 and 1/z < 0 else 2", "30000*30000*x + 5000000001*z"),
    *("x if cbrt(64) >= 4 and log10(1000) >= 3 else z", "(1/x if x > 0 else 1) + z"),
]


def catalogue_rows(rng, entry):
    """Rows in and around the range, and one whose first input is empty."""

    def draw(variable):
        if variable.levels:
            return rng.choice(variable.levels, 8)
        low, high = variable.range
        if np.isfinite([low, high]).all():
            return [low, high, *rng.uniform(low - 0.05 * (high - low), high + 0.05 * (high - low), 6)]
        return (variable.example or 1.0) * rng.lognormal(0, [0, 0.1, 0.1, 0.3, 0.3, 0.5, 2, 0.1])

    rows = pd.DataFrame({each.header: draw(each) for each in entry.variables})
    rows.loc[7, entry.inputs[0].header] = None
    return rows


def catalogue_cases():
    rng = np.random.default_rng(0)
    return [(entry, catalogue_rows(rng, entry)) for entry in catalogue().values()]


def to_16_digits(value):
    return float(f"{value:.16g}")


def rounded(formula):
    if isinstance(formula, Call):
        return Call(formula.operator, tuple(map(rounded, formula.args)))
    return Number(to_16_digits(formula.value)) if isinstance(formula, Number) else formula


def well_conditioned(each, rows):
    """LibreOffice keeps 16 digits of a literal, and the 17th decides a result such as sin(1e10 * x)."""
    steps = [
        replace(step, formula=rounded(step.formula))
        if isinstance(step, Step)
        else replace(step, table=tuple((level, to_16_digits(value)) for level, value in step.table))
        for step in each.steps
    ]
    short = replace(each, steps=tuple(steps)).with_parameters(phi=to_16_digits(each.parameters[0].value))
    moved = short.predict(rows.assign(**rows.select_dtypes("number").map(to_16_digits)))
    return rows[np.isclose(moved, each.predict(rows), rtol=1e-10, atol=0, equal_nan=True)]


def random_cases():
    rng = np.random.default_rng(1)
    equations = [random_equation(rng) for _ in range(50)]
    cases = [(each, well_conditioned(each, random_rows(rng, each, 6, stretch=0.05))) for each in equations]
    return [(each, rows) for each, rows in cases if len(rows)]


def undefined_cases():
    rows = pd.DataFrame(itertools.product([-8, -0.5, 0, 1], [-1, 0, 1 / 3, 2]), columns=["x", "z"])
    formulas = [*UNDEFINED, {"unused": "ln(x)", "y": "unused if x > 0 else z"}]
    return [(equation(each, x=(-8, 1), z=(0, 2)), rows) for each in formulas]


def argument_cases():
    clause = Equation.load(STORED)
    beams = pd.DataFrame([BEAM] * 4).assign(surface=["ribbed", " sanded ", None, "ribbed"])
    spare = replace(
        equation("a*x*b", x=(0, 1), a=(0, 1), b=(0, 1)),
        variables=(
            Variable(symbol="x", range=(0, 1), possible=(0, 2)),
            Variable(symbol="w", range=(0, 1)),
            Variable(symbol="code", levels=("1", "0.5")),
        ),
        parameters=(Parameter(symbol="a", value=2), Parameter(symbol="b", value=3, possible=(1, 4))),
    )
    rows = pd.DataFrame({"x": [1, 1, 1, 1, 1.5, 3], "w": [0, 2, None, 0, 0, 0], "code": [1, 1, None, 2, 0.5, 0.5]})
    changed = {"b": [1, 4, 5, None, 2, 2]}
    return [
        (clause, beams),
        (clause, beams.assign(phi=[0.5, 1, 1, 100])),
        *((spare, each) for each in (rows, rows[["x"]], rows.assign(**changed), rows.assign(x=0.5))),
    ]


def name_cases():
    symbols = ["d", "D", "d_2", "t", "T", "end", "End", "Dim", "size", "result", "in_range", "least", "NaN", "nargin"]
    symbols += ["Plus", "outcome", "lambda_", "a" * 70, "a" * 71, "true", "zeros", "endif", "parts"]
    symbols += [f"x{number}" for number in range(60 - len(symbols))]
    total = " + ".join(f"{number + 1}*{symbol}" for number, symbol in enumerate(symbols))
    steps = {"Y": total, "s0": f"min({', '.join(symbols)})", **{f"s{n + 1}": f"s{n} + sin(Y)" for n in range(150)}}
    wide = equation({**steps, "y": "sqrt(" * 70 + "Y" + ")" * 70 + " * Y + s150"}, **dict.fromkeys(symbols, (1, 2)))
    return [(wide, random_rows(np.random.default_rng(0), wide, 2))]


def hostile_cases():
    numbers = [
        Variable(symbol=f"x{n}", header=text, unit=text, description=text, range=(1.0, 2.0))
        for n, text in enumerate(CODE)
    ]
    lookup = Lookup(symbol="k", by="kind", table=tuple((text, n + 1.0) for n, text in enumerate(CODE)))
    total = Step(symbol="y", formula=parse_formula(f"k * ({' + '.join(each.symbol for each in numbers)})"))
    hostile = Equation(
        result=Quantity(symbol="y", header="\n%{\n", unit="kN _"),
        variables=(*numbers, Variable(symbol="kind", levels=tuple(CODE))),
        steps=(lookup, total),
        kind="mean",
        name="\n".join(CODE),
        notes=(*CODE, "long " * 500, "x" * 2000),
    )
    return [(hostile, random_rows(np.random.default_rng(0), hostile, len(CODE)).assign(kind=CODE))]


GROUPS = {
    "catalogue": catalogue_cases,
    "random": random_cases,
    "undefined": undefined_cases,
    "arguments": argument_cases,
    "names": name_cases,
    "hostile": hostile_cases,
}


@pytest.fixture(scope="module")
def cases():
    return {group: build() for group, build in GROUPS.items()}


@pytest.fixture(scope="module", params=[in_octave, in_basic])
def outcomes(request, cases, tmp_path_factory):
    # LibreOffice takes longer for each function when many are loaded.
    every, at_once = [*itertools.chain(*cases.values())], 45
    batches = (every[start : start + at_once] for start in range(0, len(every), at_once))
    found = (each for batch in batches for each in request.param(batch, tmp_path_factory.mktemp("functions")))
    return {group: [next(found) for _ in members] for group, members in cases.items()}


@pytest.mark.slow
@pytest.mark.parametrize("group", GROUPS)
def test_the_function_agrees_with_predict_and_flags(cases, outcomes, group):
    for (each, rows), (results, inside) in zip(cases[group], outcomes[group], strict=True):
        np.testing.assert_allclose(results, each.predict(rows), rtol=1e-9, err_msg=str(each))
        assert inside.tolist() == [flag in ("", FAR) for flag in each.flags(rows)], str(each)
    assert np.concatenate([inside for _, inside in outcomes[group]]).mean() > 0.2


def test_the_cases_use_every_operator_and_give_every_entry_a_value(cases):
    steps = [step for each, _ in cases["random"] for step in each.steps if isinstance(step, Step)]
    assert {node.operator for step in steps for node in walk(step.formula) if isinstance(node, Call)} == set(OPERATORS)
    assert sum(len(rows) for _, rows in cases["random"]) > 270
    assert all(np.isfinite(each.predict(rows)).any() for each, rows in cases["catalogue"])


@pytest.fixture
def small():
    steps = (Lookup(symbol="k", by="bar", table=(("ribbed", 2.0),)), Step(symbol="y", formula=parse_formula("k*x/z")))
    variables = (Variable(symbol="x", range=(0, 5)), Variable(symbol="z"), Variable(symbol="bar", levels=("ribbed",)))
    return Equation(result=Quantity(symbol="y"), variables=variables, steps=steps, kind="mean")


@pytest.mark.slow
def test_matlab_refuses_what_is_not_an_input(small, tmp_path):
    to_matlab(small, tmp_path / "small.m")
    expected = {
        "int8(1), int8(8), 'ribbed'": "0.25",
        "[1 2; 3 4], 2, 'ribbed'": "[1 2;3 4]",
        "[1 2], Inf, 'ribbed'": "[NaN NaN]",
        "'1', 2, 'ribbed'": "symfrp:input",
        "1i, 2, 'ribbed'": "symfrp:input",
        "1, 2, 'Ribbed'": "symfrp:level",
        "[1 2], [1; 2], 'ribbed'": "symfrp:size",
    }
    lines = [f"try, disp(mat2str(small({given}))); catch fault, disp(fault.identifier); end" for given in expected]
    assert octave(lines, tmp_path) == list(expected.values())


@pytest.mark.slow
def test_vba_works_in_a_cell_and_gives_an_error_for_what_is_not_an_input(small, tmp_path):
    to_vba(small, tmp_path / "small.bas")
    wrong = ['"1", 2, "ribbed"', 'True, 2, "ribbed"', '1, 2, "Ribbed"', 'CVErr(2042), 2, "ribbed"', "Array(1), 2, 1"]
    cells = ['eq_small(A1;2;""ribbed"")', 'eq_small(A1;0;""ribbed"")', 'eq_small(B1;2;""ribbed"")']
    cells += ['eq_small_in_range(A1;2;""ribbed"")*1', 'eq_small_in_range(A1*2;2;""ribbed"")*1']
    calls = [*(f"Shown(eq_small({given}))" for given in wrong), *(f'InCell("={cell}")' for cell in cells)]
    error = "Error 2036"  # how a cell in LibreOffice shows the value that is #NUM! in Excel
    assert basic(calls, tmp_path) == [*["nan"] * len(wrong), "4", error, error, "1", "0"]


def test_a_module_keeps_within_the_limits_of_vba(cases):
    """LibreOffice has none of these limits, so it would not show a breach."""
    for each, _ in (*cases["names"], *cases["hostile"]):
        source = to_vba(each)
        lines = source.split("\r\n")
        assert all(line.isascii() and line.isprintable() and len(line) < 1024 for line in lines)
        assert not any(line.lstrip().startswith("'") and line.endswith("_") for line in lines)
        assert max(len(run.splitlines()) for run in re.findall(r"(?:.* _\r\n)+", source)) <= 24
        assert max(map(len, re.findall(r"(?s)Private Sub.*?End Sub", source))) < 16_000
        declared = re.findall(r"private (\w+) as ", source.lower())
        assert declared and len(set(declared)) == len(declared)


def test_a_function_keeps_within_the_limits_of_matlab(cases):
    """Octave has neither limit."""
    code = re.sub(r"%.*", "", to_matlab(cases["names"][0][0]))
    assert max(map(len, re.findall(r"\w+", code))) <= 63
    assert np.cumsum([(letter in "([{") - (letter in ")]}") for letter in code]).max() <= 32


def test_what_vba_cannot_hold_is_refused(small, tmp_path):
    symbols = [f"x{number}" for number in range(61)]
    with pytest.raises(InputError, match="60 arguments"):
        to_vba(equation(" + ".join(symbols), **dict.fromkeys(symbols, (0, 1))), tmp_path / "wide.bas")
    with pytest.raises(InputError, match="too long for VBA"):
        to_vba(
            replace(small, variables=(*small.variables, Variable(symbol="w", levels=("梁" * 99,)))), tmp_path / "a.bas"
        )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("export", [to_matlab, to_vba])
def test_the_function_states_its_kind_units_and_notes(export):
    source = export(Equation.load(STORED))
    for phrase in (
        "This is a design equation.",
        "in kN",
        "in MPa",
        "web width",
        "For tests only.",
        "rests on one study",
    ):
        assert phrase in source


def test_a_safety_factor_is_an_argument_only_of_a_design_equation():
    clause = Equation.load("csa-s806-12-shear")
    assert [each.symbol for each in arguments_of(clause).parameters] == ["lambda_"]
    assert [each.symbol for each in arguments_of(clause.factored()).parameters] == ["phi_c", "lambda_"]


@pytest.mark.parametrize("name", ["csa-shear", "2019", "end", "sqrt", "least", "a" * 64])
def test_a_file_name_that_matlab_cannot_call_is_refused(symfrp, tmp_path, name):
    outcome = symfrp("export", STORED, "--out", tmp_path / f"{name}.m")
    assert outcome.refused("MATLAB calls a function by") and list(tmp_path.iterdir()) == []
    assert symfrp("export", STORED, "--out", tmp_path / re.search(r"(\w+\.m)\s+would", outcome.err)[1]).status == 0


def test_the_command_writes_files_and_folders(symfrp, tmp_path):
    for out in ("shear.m", "ACI 440.bas"):
        assert symfrp("export", STORED, "--out", tmp_path / out).status == 0
    assert (tmp_path / "shear.m").read_text("utf-8").startswith("function [result, in_range] = shear(")
    assert b"\r\nPublic Function eq_ACI_440(" in (tmp_path / "ACI 440.bas").read_bytes()
    assert symfrp("export", STORED, "--out", tmp_path / "all", "--format", "matlab", "--format", "vba").status == 0
    assert (tmp_path / "all" / "equation.m").read_text("utf-8") == to_matlab(Equation.load(STORED))
    assert (tmp_path / "all" / "equation.bas").read_bytes() == to_vba(Equation.load(STORED)).encode()
