import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from support.builders import python_module, sheet_column
from support.equations import BOND_MEANS, CATALOGUE, STORED, example, scattered

from symfrp import InputError, read_table
from symfrp.algebra.expression import Call, walk
from symfrp.algebra.operators import evaluate
from symfrp.catalogue import bind
from symfrp.equation import Step
from symfrp.export import to_excel, to_latex, to_python
from symfrp.export.latex import as_document
from symfrp.fitting.scores import log_error
from symfrp.units import conversion

SHORT, PUBLIC = {"lb": 50}, {"fco": 20, "D": 400, "t": 0.501, "e_max": 0.004, "psi_f": 0.95}
WRAP, SIDES = {"scheme": "wrap"}, {"scheme": "side"}

# Each entry's worked example, on its example inputs with these changes: the printed value of each named step.
WORKED = [
    ("limit-bar-rupture-bond-stress", {}, "tau=12.50"),
    ("limit-bar-rupture-force", {}, "P=201062"),
    ("limit-concrete-wall-overturning", {}, "Ag=500000 V=1127500"),
    ("limit-frp-beam-flexure", {}, "beta_1=0.8214 ff=508.8 V=1.353e5"),
    ("limit-frp-column-flexure", {}, "V=253440"),
    ("limit-masonry-wall-overturning", {}, "W=22500 V=274219"),
    ("limit-sheet-rupture", {}, "P=36094"),
    ("limit-steel-beam-flexure", {}, "z=363.2 V=133186"),
    ("limit-steel-column-flexure", {}, "V=293040"),
    ("limit-unstrengthened-beam", {}, "Vc=76933 V=105240"),
    ("aci-440-1r-15-bond", {}, "tau=5.197"),
    ("aci-440-1r-15-development-length", {}, "ld=774.0"),
    ("aci-440-11-22-development-length", {}, "ld=774.0"),
    ("aci-440-1r-15-developable-stress", {}, "ffe=352.8"),
    ("csa-s806-12-bond", {}, "dcs=40 k3=0.8 tau=4.325"),
    ("csa-s806-12-bond", {"root_cap": 99}, "tau=5.471"),
    ("csa-s806-12-development-length", {}, "ld=554.9"),
    ("csa-s806-12-development-length", {"root_cap": 99}, "ld=438.7"),
    ("csa-s6-14-bond", {}, "fcr=2.530 tau=5.592"),
    ("csa-s6-14-development-length", {}, "ld=429.2"),
    ("jsce-1997-bond", {"gamma_c": 1.3}, "alpha_1=0.7 fbod=2.519 tau=3.599"),
    ("jsce-1997-development-length", {"gamma_c": 1.3}, "ld=666.9"),
    ("cnr-dt200-masonry-mean", {}, "kb=1.350 Gamma=0.7943 F=12276.5"),
    ("cnr-dt200-masonry-mean-short-bond", {"lb": 150}, "l0=64.7 F=12276.5"),
    ("cnr-dt200-masonry-characteristic", {"gamma_fd": 1.2}, "Gamma=0.2648 F=5906.5"),
    ("cnr-dt200-masonry-characteristic-short-bond", {"gamma_fd": 1.2}, "l0=112.1 led=150 F=5250.3"),
    ("chen-teng-2001-mean", {}, "Le=83.24 beta_w=1.118 F=10882.8"),
    ("chen-teng-2001-mean", SHORT, "F=8811.2"),
    ("chen-teng-2001-characteristic", {}, "F=8028.3"),
    ("fib-14-debonding", {}, "kb=1.290 lmax=80.89 F=13696.5"),
    ("fib-14-debonding", SHORT, "F=11699.2"),
    ("cnr-dt200-concrete-characteristic", {"gamma_fd": 1.2}, "Gamma=0.3858 F=7130.5 l0=69.7 led=200"),
    ("cnr-dt200-concrete-mean", {}, "F=12343.6"),
    ("fib-90-sheet-mean", {}, "tau_b=6.716 le=57.85 F=12366.0"),
    ("fib-90-simplified-mean", {}, "F=11963.5 le=62.3"),
    ("aci-440-1r-15-shear", {}, "k=0.17604 Vc=31867"),
    ("aci-440-11-22-shear", {}, "lambda_s=0.87706 Vc=29347"),
    ("csa-s806-12-shear", {}, "km=0.57735 kr=8.937 ks=0.88235 v=0.81906 Vc=52035"),
    ("jsce-1997-shear", {}, "Vc=40238"),
    ("cnr-dt203-shear", {}, "Vc=52832"),
    ("istructe-1999-shear", {}, "Vc=46566"),
    ("aci-440-1r-15-punching", {}, "Vc=215102"),
    ("aci-440-11-22-punching", {}, "Vc=223169"),
    ("csa-s806-12-punching", {}, "v1=2.117 v2=1.939 v3=1.411 Vc=381000"),
    ("jsce-1997-punching", {}, "beta_r=1.333 up=1671.2 Vc=357337"),
    ("lam-teng-2003-strength", {}, "eh=0.00879 fl=9.003 fcc=59.71"),
    ("lam-teng-2003-strain", {}, "ecu=0.017522"),
    ("aci-440-2r-17-circular-strength", {"psi_f": 0.95}, "fl=8.450 f0=56.49 e0=0.015791 fcc=46.78"),
    ("aci-440-2r-17-circular-strength", PUBLIC, "fl=2.305 fcc=27.22"),
    ("aci-440-2r-17-circular-strain", {}, "e0=0.015791 ecu=0.01000"),
    ("teng-2009-strength", {}, "rho_K=0.068284 rho_e=4.395 fcc=56.90"),
    ("teng-2009-strain", {}, "ecu=0.016492"),
    ("bar-bond-gep-printed", BOND_MEANS, "A=-2.698 B=5.267 C=-37.612 D=40.122 E=1.017 BS=6.096"),
    ("kim-oh-2021-bfrp-quadratic", {"ED": 200}, "TS=-506"),
    ("kim-oh-2021-gfrp-quadratic", {"TP": 20, "ED": 0}, "TS=898"),
    ("aci-440-2r-17-debonding-strain", {}, "efd=0.011528"),
    ("aci-440-2r-17-debonding-strain", {"tf": 0.495}, "efd=0.006655"),
    ("aci-440-2r-17-sheet-share", WRAP, "Le=51.453 k1=1.07277 Vf=60720"),
    ("aci-440-2r-17-sheet-share", {}, "kv=0.26945 Vf=60720"),
    ("aci-440-2r-17-sheet-share", SIDES, "kv=0.22967 Vf=52297"),
    ("chen-teng-2003-sheet-share-mean", {}, "he=360 smax=1179.86 Dd=0.91598 Vf=64195"),
    ("chen-teng-2003-sheet-share-mean", SIDES, "Dd=0.83196 Vf=58307"),
    ("chen-teng-2003-sheet-share-mean", WRAP, "Vf=102465"),
    ("aci-440-1r-15-flexure", {}, "rho_b=0.005633 ff=508.75 Mn=147.576e6"),
    ("aci-440-1r-15-flexure", {"rho": 0.004}, "Mn=83.106e6"),
    ("aci-440-1r-15-stirrup-share", {}, "ffb=315 ffv=200 Vf=83733"),
    ("aashto-gfrp-2018-shear", {}, "Vc=29756"),
    ("aashto-gfrp-2018-stirrup-share", {}, "Vf=75360"),
    ("en-1992-2004-shear", {}, "v=0.97555 Vc=78044"),
    ("en-1992-2004-shear", {"gamma_c": 1.5}, "Vc=52029"),
    ("en-1992-2004-punching", {}, "v=1.14293 Vmax=1205453 Vc=528883"),
    ("en-1992-2023-shear", {}, "tau=0.90287 tau_min=0.78710 Vc=65006"),
    ("en-1992-2023-shear-with-span", {}, "acs=1200 Vc=68199"),
    ("en-1992-2023-punching", {}, "kpb=1.91163 tau=2.17583 Vc=545449"),
    ("aci-318-19-shear", {}, "lambda_s=0.87706 Vc=56438"),
    ("aci-318-19-shear-with-stirrups", {}, "Va=76933 Vb=64349 V0=56438 Vs=67200 Vn=144133"),
    ("aci-318-19-punching", {}, "Vc=504026"),
    ("aci-318-19-wall-shear", {}, "alpha_c=0.21 Vn=895176"),
    ("fib-mc2010-shear-level-1", {}, "Vc=50561"),
    ("fib-mc2010-shear-level-2", {}, "m=800 V0=155730 Vc=73696.5"),
    ("aisc-360-22-circular-tube", {}, "Pno=2353.0e3 Pe=12364.1e3 Pn=2172.9e3"),
    ("aisc-360-22-rectangular-tube", {}, "Pno=2854.6e3 Pe=20990.0e3 Pn=2696.6e3"),
    ("en-1994-2004-circular-tube", {}, "lambda_=0.44579 eta_a=0.97289 eta_c=0.03129 Npl=2382.6e3 Nb=2240.4e3"),
    ("en-1994-2004-rectangular-tube", {}, "lambda_=0.38606 Nb=2933.0e3"),
    ("en-1998-3-2005-masonry-flexure", {}, "V=174555"),
    ("ntc-masonry-flexure", {}, "V=173912"),
    ("en-1996-2005-masonry-sliding", {}, "V4=154853 V=145800"),
    ("en-1998-3-2005-masonry-sliding", {}, "V=105300"),
    ("turnsek-cacovic-masonry-cracking", {}, "V=113201"),
    # These have no printed example, so they are worked out from their constants.
    ("kim-oh-2021-bfrp-linear", {}, "TS=495.9"),
    ("kim-oh-2021-gfrp-linear", {}, "TS=480.1"),
    ("fib-90-sheet-characteristic", {}, f"F={12366.0 * (0.44 * 0.23 / (0.72 * 0.24)) ** 0.5:.0f}"),
    ("fib-90-strip-mean", {}, f"F={12366.0 * (0.53 * 0.21 / (0.72 * 0.24)) ** 0.5:.0f}"),
    ("fib-90-strip-characteristic", {}, f"F={12366.0 * (0.37 * 0.20 / (0.72 * 0.24)) ** 0.5:.0f}"),
    ("fib-90-simplified-characteristic", {}, f"F={11963.5 * 0.17 / 0.25:.0f}"),
    ("aci-440-2r-17-rectangular-strength", {}, "D=540.8 A=0.5001 ka=0.2223 fl=7.031 fcc=35.16"),
    ("aci-440-2r-17-rectangular-strain", {}, "kb=0.6126 ecu=0.00952"),
    ("aci-440-2r-17-strengthened-beam", SIDES, f"Vf=52297 Vn={52297 + (0.17 * 30**0.5 + 0.5) * 80000:.4e}"),
    ("chen-teng-2003-sheet-share-characteristic", {}, f"Vf={64195 * 0.315 / 0.427:.0f}"),
    ("chen-teng-2003-sheet-share-characteristic", WRAP, f"Vf={102465 * 0.8:.0f}"),
    ("en-1992-2023-punching-with-span", {}, f"Vc={545449 * (8 * 150 / 900) ** (1 / 6):.4e}"),
]

# An input past each cap or floor, and the value that a step must then have. The worked examples lie on the other side.
CAPPED = [
    ("aci-440-1r-15-bond", {"C_db": 9, "cover_cap": 3.5, "fc": 36}, "tau=5.0049"),
    ("aci-440-1r-15-development-length", {"ff": 100}, "ld=320"),
    ("aci-440-1r-15-development-length", {"ff": 100, "db": 10}, "ld=300"),
    ("aci-440-11-22-development-length", {"fc": 100, "C_db": 9}, "ld=496.8"),
    ("aci-440-1r-15-developable-stress", {"le_db": 100}, "ffe=700.0"),
    ("csa-s806-12-bond", {"db": 20, "dcs_db": 2, "fc": 16}, "k3=1.0 tau=2.2143"),
    ("csa-s806-12-development-length", {"ff": 100}, "ld=300.0"),
    ("csa-s6-14-bond", {"dcs_db": 1, "Ktr": 4}, "c=20.0"),
    ("jsce-1997-bond", {"fc": 80, "cc_db": 2.51}, "fbod=3.200 alpha_1=0.6"),
    *(("jsce-1997-bond", {"cc_db": c}, f"alpha_1={a}") for c, a in ((1, 1.0), (1.01, 0.9), (1.51, 0.8), (2.01, 0.7))),
    ("jsce-1997-development-length", {"ff": 100}, "ld=320.0"),
    ("cnr-dt200-masonry-mean", {"substrate": "tuff"}, "kG=0.157"),
    ("cnr-dt200-masonry-characteristic-short-bond", {"substrate": "calcarenite"}, "kG=0.012 su=0.3 gamma_Rd=1.25"),
    ("fib-14-debonding", {"bf": 150}, "kb=1.000"),
    ("fib-14-debonding", {"b": 1000}, "kb=1.2915"),
    ("cnr-dt200-concrete-mean", {"b": 1000, "lb": 100}, "kb=1.1832 kl=0.750"),
    ("aci-440-1r-15-shear", {"rho": 0}, "Vc=0.000"),
    ("aci-440-11-22-shear", {"rho": 0, "fc": 100, "d": 200}, "lambda_s=1.000 Vc=21912"),
    ("csa-s806-12-shear", {"rho": 0, "fc": 36, "d": 200, "h": 300}, "v=0.660 ks=1.000 dv=216.0"),
    ("csa-s806-12-shear", {"a_d": 0.5, "fc": 90, "Ef": 200000}, "km=1.000 ka=2.500 f=60.0 v=1.7041"),
    ("csa-s806-12-shear", {"a_d": 2}, "ka=1.250"),
    ("jsce-1997-shear", {"fc": 60, "d": 100, "rho": 0.2}, "fv=0.720 beta_d=1.500 beta_p=1.500"),
    ("cnr-dt203-shear", {"Ef": 150000, "rho": 0.03, "d": 700, "fc": 27}, "kd=1.000 Vc=132300"),
    ("istructe-1999-shear", {"fcu": 80}, "Vc=46566"),
    ("istructe-1999-shear", {"rho": 0.2}, "p=3.000"),
    ("aci-440-11-22-punching", {"rho": 0, "fc": 36}, "Vc=210600"),
    ("csa-s806-12-punching", {"d": 600, "fc": 90, "beta_c": 4}, "ks=0.8409 r=31.072 Vc=1185194"),
    ("jsce-1997-punching", {"fc": 60}, "fp=1.200"),
    ("lam-teng-2003-strength", {"t": 0.07}, "fcc=30.00"),
    ("teng-2009-strength", {"t": 0.04}, "fcc=30.00"),
    ("aci-440-2r-17-debonding-strain", {"tf": 0.05}, "efd=0.013500"),
    ("aci-440-2r-17-sheet-share", {"efu": 0.004}, "kv=0.750 efe=0.003000"),
    ("aci-440-2r-17-sheet-share", {**SIDES, "dfv": 100}, "k2=0.000 Vf=0.000"),
    ("aci-440-2r-17-sheet-share", {**WRAP, "beta": 45}, f"Vf={60720 * 2**0.5:.0f}"),
    ("aci-440-2r-17-strengthened-beam", {"rvfy": 3.5}, f"Vf={(0.66 * 30**0.5 - 3.5) * 80000:.0f}"),
    ("aci-440-2r-17-strengthened-beam", {"rvfy": 9, "fc": 100}, "Vc=112880 Vs=528000 Vf=0.000"),
    ("chen-teng-2003-sheet-share-mean", {"ffu": 1000}, "smax=1000.0 ffe=500.0"),
    ("chen-teng-2003-sheet-share-mean", {"zt": 90, "gap": 60}, "he=210.0 Dr=0.6500"),
    ("chen-teng-2003-sheet-share-mean", {"fc": 16, "tf": 9, "Ef": 230400}, "lambda_=0.5000 Dd=0.52739"),
    ("chen-teng-2003-sheet-share-characteristic", {**WRAP, "Ef": 100000}, "ffe=600.0"),
    ("aci-440-1r-15-flexure", {"fc": 20}, "beta_1=0.850"),
    ("aci-440-1r-15-flexure", {"fc": 90, "rho": 0}, "beta_1=0.650 Mn=0.000"),
    ("aci-440-1r-15-stirrup-share", {"Efv": 200000, "rb_db": 20}, "ffb=700.0 ffv=700.0"),
    ("aashto-gfrp-2018-shear", {"h": 600}, "dv=432.0"),
    ("en-1992-2004-punching", {"u0": 200}, "Vc=200909"),
    ("en-1992-2023-shear", {"rho_l": 0}, "tau=0.78710"),
    ("en-1992-2023-shear", {"fc": 120}, "ddg=20.00"),
    ("en-1992-2023-shear", {"Dlower": 32}, "ddg=40.00"),
    ("en-1992-2023-shear-with-span", {"a_d": 6}, "Vc=65006"),
    ("en-1992-2023-punching", {"u0": 200, "rho_l": 0.03, "fc": 16}, "kpb=2.500 tau=2.000"),
    ("en-1992-2023-punching", {"u0": 9000}, "kpb=1.000"),
    ("en-1992-2023-punching-with-span", {"ap": 2000}, "Vc=545449"),
    ("aci-318-19-shear", {"fc": 100, "d": 200}, "lambda_s=1.000 root=8.300"),
    ("aci-318-19-shear-with-stirrups", {"rho_v": 0}, "Vn=56438"),
    ("aci-318-19-shear-with-stirrups", {"fyv": 600, "rho_l": 0.027, "fc": 25}, "Vs=67200 Vc=79200"),
    ("aci-318-19-shear-with-stirrups", {"rho_v": 0.02, "fc": 25}, "Vs=264000"),
    ("aci-318-19-punching", {"beta_c": 4, "fc": 25}, "Vc=344250"),
    ("aci-318-19-punching", {"bo": 6000, "fc": 25}, "Vc=1120500"),
    ("aci-318-19-wall-shear", {"hw_lw": 0.5, "rtfy": 9, "fc": 25}, "alpha_c=0.250 v=4.150"),
    ("aci-318-19-wall-shear", {"hw_lw": 3}, "alpha_c=0.170"),
    ("fib-mc2010-shear-level-2", {"fc": 80}, "kdg=2.000 root=8.000"),
    ("aisc-360-22-circular-tube", {"D": 170, "t": 2, "fy": 400}, "sp=75.0 sr=95.0 Pno=1190.5e3"),
    ("aisc-360-22-circular-tube", {"D": 250, "t": 1, "fy": 400}, "Fcr=330.83 Pso=1611.3e3"),
    ("aisc-360-22-circular-tube", {"L": 8000}, f"Pn={0.877 * 12364.1e3 / 16:.3e}"),
    ("aisc-360-22-rectangular-tube", {"B": 102, "H": 202, "t": 1}, "s=200.0 Fcr=45.00 Pso=587180 Ic=16666667"),
    ("aisc-360-22-rectangular-tube", {"B": 202, "H": 102, "t": 1}, "s=200.0 Ic=16666667"),
    ("en-1994-2004-circular-tube", {"L": 4000}, "eta_a=1.000 eta_c=0.000"),
    ("en-1994-2004-circular-tube", {"L": 200}, "chi=1.000"),
    ("en-1998-3-2005-masonry-flexure", {"fm": 0.6}, "V=0.000"),
    ("en-1996-2005-masonry-sliding", {"H0": 200}, "V=198000"),
    ("turnsek-cacovic-masonry-cracking", {"H": 1000}, "b=1.000"),
    ("turnsek-cacovic-masonry-cracking", {"H": 3000}, "b=1.500"),
]


@pytest.mark.parametrize(("name", "changes", "printed"), WORKED + CAPPED)
def test_worked_examples_and_caps(name, changes, printed):
    equation, row = example(name, **changes)
    values = equation.evaluate(row)
    for symbol, figure in (each.split("=") for each in printed.split()):
        last_place = 10.0 ** Decimal(figure).as_tuple().exponent
        assert values[symbol][0] == pytest.approx(float(figure), abs=0.51 * last_place), symbol


def test_every_entry_has_an_example_and_says_where_it_comes_from():
    assert {name for name, *_ in WORKED} == set(CATALOGUE)
    assert all({"family", "status"} <= each.provenance.keys() for each in CATALOGUE.values())
    assert all({"standard", "limit"} & each.provenance.keys() for each in CATALOGUE.values())
    assert CATALOGUE["bar-bond-gep-printed"].provenance["status"] == "unusable"


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_python_export_agrees_on_both_sides_of_every_cap(name):
    equation, rows = scattered(name, 3000)
    np.testing.assert_allclose(python_module(equation)["predict"](rows), equation.predict(rows), rtol=1e-12)
    values = equation.evaluate(rows)
    for node in (node for step in equation.steps if isinstance(step, Step) for node in walk(step.formula)):
        if isinstance(node, Call) and node.operator == "if":
            assert {0, 1} <= set(evaluate(node.args[0], values).tolist())
    assert equation.provenance["status"] in to_python(equation)


@pytest.mark.slow
def test_every_entry_exports_to_excel_and_latex(recalculate, pdflatex, tmp_path):
    cases = [scattered(name, 6) for name in CATALOGUE]
    for number, (equation, rows) in enumerate(cases):
        to_excel(equation, tmp_path / f"{number}.xlsx", data=rows)
    for (equation, rows), book in zip(
        cases, recalculate([tmp_path / f"{n}.xlsx" for n in range(len(cases))]), strict=True
    ):
        np.testing.assert_allclose(sheet_column(book, "Predicted"), equation.predict(rows), rtol=1e-9)
    body = "".join(to_latex(each, standalone=False) for each in CATALOGUE.values())
    assert body.count("Status: ") == len(CATALOGUE) and "0.75 in design" in body
    assert "Overfull" not in pdflatex(as_document("Catalogue", body))


def test_safety_factors_are_one_until_design_is_asked_for():
    equation, row = example("csa-s806-12-shear")
    design = equation.factored()
    assert (equation.kind, design.kind, design.unfactored()) == ("nominal", "design", equation)
    assert design.predict(row) == pytest.approx(0.65 * equation.predict(row))
    with pytest.raises(InputError, match="no safety factors"):
        CATALOGUE["chen-teng-2001-mean"].factored()


@pytest.mark.parametrize(
    ("name", "changes", "ratio"),
    [
        ("aci-440-2r-17-sheet-share", WRAP, 0.75 * 0.95),
        ("aci-440-2r-17-sheet-share", SIDES, 0.75 * 0.85),
        ("aci-440-1r-15-flexure", {"rho": 0.02}, 0.65),
        ("aci-318-19-wall-shear", {}, 0.6),
        ("en-1992-2023-punching", {}, 1 / 1.4),
        ("aisc-360-22-circular-tube", {}, 0.75),
    ],
)
def test_a_design_value_takes_the_factors_that_apply(name, changes, ratio):
    equation, row = example(name, **changes)
    assert equation.factored().predict(row) == pytest.approx(ratio * equation.predict(row))


@pytest.mark.parametrize(("share", "phi"), [(0.5, 0.55), (1, 0.55), (1.2, 0.6), (1.4, 0.65)])
def test_the_flexural_factor_follows_the_mode_of_failure(share, phi):
    equation, row = example("aci-440-1r-15-flexure")
    row["rho (fraction)"] = share * equation.factored().evaluate(row)["rho_b"]
    assert equation.factored().evaluate(row)["phi"] == pytest.approx([phi])


@pytest.mark.parametrize("gamma", [1, 3])
@pytest.mark.parametrize("changes", [{}, {"H0": 200}, {"fb": 3}, {"fb": 2, "H0": 200}])
def test_the_sliding_force_solves_the_codes_implicit_equation(gamma, changes):
    equation, row = example("en-1996-2005-masonry-sliding", gamma_M=gamma, **changes)
    wall = {symbol: values[0] for symbol, values in equation.evaluate(row).items()}
    compressed = wall["t"] * min(wall["L"], 3 * (wall["L"] / 2 - wall["V"] * wall["H0"] / wall["N"]))
    stress = min(wall["fv0"] + 0.4 * wall["N"] / compressed, 0.065 * wall["fb"])
    assert wall["V"] == pytest.approx(stress * compressed / gamma)


BEAMS = pd.DataFrame(
    {"b (mm)": [200, 450], "d (mm)": [400, 900], "a/d": [3, 1.5], "f'c (Mpa)": [32, 70], "ρf (%)": [1, 0.4], "E_f (Gpa)": [50, 140]}
).assign(**{"V (KN)": 1.0})  # fmt: skip


@pytest.mark.parametrize("name", [name for name, each in CATALOGUE.items() if each.origin.family == "beam shear"])
def test_the_same_beams_in_si_and_us_units(name):
    inch, psi = 25.4, 4.4482216152605 / 25.4**2
    us = pd.DataFrame({
        "bw [in]": BEAMS["b (mm)"] / inch, "d (in)": BEAMS["d (mm)"] / inch, "a (ft)": BEAMS["a/d"] * BEAMS["d (mm)"] / inch / 12,
        "fc (psi)": BEAMS["f'c (Mpa)"] / psi, "rho (-)": BEAMS["ρf (%)"] / 100, "Ef": BEAMS["E_f (Gpa)"] / psi, "V (kips)": 1.0,
    })  # fmt: skip
    in_kn = bind(CATALOGUE[name], BEAMS, target="V (KN)").equation.predict(BEAMS)
    in_kips = bind(CATALOGUE[name], us, target="V (kips)", units={"Ef": "ksi"}).equation.predict(us)
    assert in_kips * 4.4482216152605 == pytest.approx(in_kn, rel=1e-12)
    assert in_kn[0] * 1000 == pytest.approx(example(name)[0].predict(example(name)[1])[0], rel=1e-12)


@pytest.mark.parametrize(
    ("renamed", "message"),
    [
        ({"ρf (%)": "rho"}, 'needs a unit, % or fraction.*`units={"rho": "%"}`'),
        ({"E_f (Gpa)": "Ef"}, '`units={"Ef": "MPa"}`'),
        ({"E_f (Gpa)": "Ef (mm)"}, '"mm" cannot be converted to "MPa"'),
        ({"E_f (Gpa)": "Ef (zork)"}, '"zork" is not known'),
        ({"E_f (Gpa)": "Ef (9**9**9)"}, "is not known"),
        ({"d (mm)": "D (mm)"}, 'no column for d, the effective depth.*`map={"d": "COLUMN"}`'),
        ({"a/d": "width (mm)"}, "could each be bw"),
    ],
)
def test_nothing_is_guessed(renamed, message):
    with pytest.raises(InputError, match=message):
        bind(CATALOGUE["csa-s806-12-shear"], BEAMS.rename(columns=renamed), target="V (KN)")


def test_a_mapping_resolves_a_name_and_a_missing_scope_column_is_reported():
    table = BEAMS.rename(columns={"d (mm)": "Nutzhöhe (mm)"}).drop(columns="a/d")
    binding = bind(CATALOGUE["aci-440-1r-15-shear"], table, mapping={"d": "Nutzhöhe (mm)"})
    assert (
        binding.equation.predict(table)[0] == pytest.approx(31867, abs=0.5)
        and "scope is not checked" in binding.sources[-1]
    )
    assert bind(CATALOGUE["aci-440-1r-15-shear"], BEAMS).equation.flags(BEAMS) == ["", "outside the scope a_d >= 2.5"]


def test_temperatures_ranges_and_levels_convert():
    assert conversion("°F", "°C") == pytest.approx((5 / 9, -160 / 9)) and conversion("N/mm2", "MPa") == (1, 0)
    table = pd.DataFrame({"T (°F)": [104, 141], "t (h)": [2400, 2400]})
    ageing = bind(CATALOGUE["kim-oh-2021-bfrp-linear"], table).equation
    assert ageing.predict(table)[0] == pytest.approx(495.9) and ageing.flags(table) == ["", "T (°F) is above 140"]
    equation, row = example("lam-teng-2003-strength", fibre="CFRP")
    assert bind(equation, row).equation.predict(row)[0] == pytest.approx(59.71, abs=0.005)


def test_the_codes_scores_on_the_shear_file(shared):
    table = read_table(shared / "frp_beam_shear.csv")
    for name, expected in (("csa-s806-12-shear", 0.432), ("aci-440-1r-15-shear", 1.118)):
        predicted = bind(CATALOGUE[name], table, target="V (kN)").equation.predict(table)
        assert log_error(table["V (kN)"], predicted) == pytest.approx(expected, abs=5e-4)


def test_commands_take_a_catalogue_name(symfrp, tmp_path):
    BEAMS.to_csv(file := tmp_path / "beams.csv", index=False)
    done = symfrp("predict", "csa-s806-12-shear", file, "--design")
    assert pd.read_csv(io.StringIO(done.out))["predicted"][0] == pytest.approx(0.65 * 52035, abs=0.5)
    assert "Status: unverified" in done.err and "Vc (N)" in done.err and "design equation" in done.err
    assert (
        symfrp("export", "jsce-1997-shear", "--out", tmp_path / "o", "--data", file, "--target", "V (KN)").status == 0
    )
    assert "phi_c = 1  (resistance factor for concrete; 0.65 in design)" in symfrp("codes", "csa-s806-12-shear").out
    assert symfrp("codes", "csa-s806-shear").refused('Did you mean "csa-s806-12-shear"?')
    assert symfrp("predict", "csa-s806-12-shear", file, "--map", "depth=d (mm)").refused('no input "depth"')


def test_a_user_adds_a_clause_with_one_file(symfrp, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text(STORED.read_text())
    monkeypatch.setenv("SYMFRP_EQUATIONS", str(tmp_path))
    listing = symfrp("codes").out
    assert "mine" in listing and "not stated" in listing and "csa-s806-12-shear" in listing
