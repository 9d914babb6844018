"""Regenerate symfrp's own equations in equations/, and their page docs/our-equations.md."""

import argparse
from dataclasses import replace
from pathlib import Path

import symfrp
from symfrp.datasets import DATASETS, load_dataset
from symfrp.equation.wording import range_text

OURS = "derived equation"
STATUS = "fitted by symfrp; not reviewed by any code committee"
TRENDS = {
    "beam-shear": ("frp_beam_shear", {"b": 1, "d": 1, "a_d": -1, "fc": 1, "rho": 1, "Ef": 1}),
    "bond-seawater": ("frp_bar_bond_seawater", {"db": -1, "l_d": -1, "fc": 1}),
    "bond-uhpc": ("frp_bar_bond_uhpc", {"db": -1, "c_d": 1, "l_d": -1, "fc": 1}),
    "punching": ("slab_punching", {"d": 1, "u0": 1, "rho": 1, "fc": 1, "fy": 1}),
    "alkali-ageing": ("alkali_ageing", {"T": -1, "t": -1}),
}
POSSIBLE = {
    **dict.fromkeys(["b (mm)", "d (mm)"], (5, 50_000)),
    **dict.fromkeys(["db (mm)", "D (mm)"], (1, 150)),
    **{"u0 (mm)": (20, 500_000), "a/d": (0.05, 200), "c/d": (0, 200), "l/d": (0.1, 2000), "rho (%)": (0, 20)},
    **{"fc (MPa)": (2, 500), "fy (MPa)": (100, 3000), "Ef (GPa)": (1.5, 1000)},
    **{"T (°C)": (-100, 400), "t (day)": (0, 100_000)},
}
OPENING = """# Our equations

`python examples/our_equations.py` derives these and writes this page. Each is in the catalogue as `symfrp-NAME` (the mean)
and `symfrp-NAME-design` (which also gives the characteristic value). Their trends are proved, and they are
[calibrated](calibration.md) on held-out studies with the scatter of the inputs omitted. No code committee has reviewed them,
and no value in their databases was checked against the primary papers. Scores are [log errors](methods.md#the-score) on
five folds, and a bias is the geometric mean of test / prediction there. They never join a comparison unasked, since they
were fitted to these tests.
"""


def derive_one(name: str, root: Path, evaluations: int | None) -> str:
    """Write one mean equation and its design equation, and give their section of the page."""
    dataset, trends = TRENDS[name]
    table, about = load_dataset(dataset), DATASETS[dataset]
    target, model = table.columns[-1], symfrp.GEPRegressor(monotonic_cst=trends, max_evaluations=evaluations)
    result = symfrp.derive(table, target, model)
    variables = tuple(
        replace(each, possible=POSSIBLE.get(each.header, each.possible)) for each in result.equation.variables
    )
    mean = replace(result.equation, name=f"symfrp: {about.about.split(';')[0]}", variables=variables)
    mean = mean.with_provenance(credit=about.credit, family="derived by symfrp", status=STATUS)
    calibrated = symfrp.calibrate(mean, table)
    mean.save(root / "equations" / f"symfrp-{name}.toml")
    calibrated.design.save(root / "equations" / f"symfrp-{name}-design.toml")

    scores = result.ranking.set_index("model")
    ours, rivals = scores["log error"][OURS], scores["log error"].drop(OURS)
    level = ", ".join(rivals.index[rivals < 1.03 * ours])
    lines = [
        f"\n## {name}\n",
        f"{about.about.split(';')[0].capitalize()}: {len(table)} tests. Data: {about.credit}.".replace(
            "frp", "FRP"
        ).replace("uhpc", "UHPC"),
    ]
    lines += [
        f"\n```text\n{calibrated.design}\n```\n",
        f"Valid for {'; '.join(map(range_text, mean.variables))}.\n",
    ]
    lines += ["| Model | Log error | Bias | Status |", "|---|---|---|---|"]
    lines += [
        f"| {model} | {row['log error']:.3f} | {row['bias']:.2f} | {row['status']} |"
        for model, row in scores.iterrows()
    ]
    verdict = f"**Ours is no better than, or within 3% of: {level}.**" if level else "Ours has the lowest error here."
    no_clause = [] if result.clauses.bound else ["No code formula fits these columns."]
    lines.append(" ".join(["\n" + verdict, *no_clause, *calibrated.warnings]))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--only", nargs="+", choices=TRENDS, default=list(TRENDS))
    parser.add_argument("--max-evaluations", type=int)
    options = parser.parse_args()
    for folder in ("equations", "docs"):
        (options.root / folder).mkdir(parents=True, exist_ok=True)
    pages = [derive_one(name, options.root, options.max_evaluations) for name in options.only]
    (options.root / "docs" / "our-equations.md").write_text(OPENING + "".join(pages), encoding="utf-8")
