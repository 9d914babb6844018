"""Regenerate symfrp's own equations in equations/, and their page docs/our-equations.md.

With --page-only, the equations are kept, and are only compared again with the clauses and the baselines.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import symfrp
from symfrp.datasets import DATASETS, load_dataset
from symfrp.equation.wording import range_text
from symfrp.report.document import Table
from symfrp.workflows.comparison.sections import contests_table, ranking_table, tests_scored
from symfrp.workflows.propose.evidence import verdict

BASELINES = ["power-law", "svr", "extra-trees"]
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

`python examples/our_equations.py` derives these and writes this page; with `--page-only` it keeps them and scores them again.
Each is in the catalogue as `symfrp-NAME` (the mean) and `symfrp-NAME-design` (which also gives the characteristic value).
They are fitted to [screened](screening.md) tests.
Their trends are proved, and they are [calibrated](calibration.md) on held-out studies with the scatter of the inputs omitted.
No code committee has reviewed them, and no value in their databases was checked against the primary papers.
Scores are [log errors](methods.md#the-score) on five folds, and a bias is the geometric mean of test / prediction there.
They join a comparison only if you name them, since they were fitted to these tests.

In the tables, ours is the "proposed equation". Each clause is [compared on the tests in its scope](comparing.md#code-clauses),
as written or with its bias removed, whichever does better. Both errors in its row are on those tests.
A tie is a difference whose 95% interval includes zero.
"""


def derive_one(name: str, root: Path, evaluations: int | None) -> None:
    """Write one mean equation and its design equation."""
    dataset, trends = TRENDS[name]
    table, about = load_dataset(dataset), DATASETS[dataset]
    target, model = table.columns[-1], symfrp.GEPRegressor(monotonic_cst=trends, max_evaluations=evaluations)
    result = symfrp.derive(table, target, model, screen=True)
    variables = tuple(
        replace(each, possible=POSSIBLE.get(each.header, each.possible)) for each in result.equation.variables
    )
    mean = replace(result.equation, name=f"symfrp: {about.about.split(';')[0]}", variables=variables)
    mean = mean.with_provenance(credit=about.credit, family="derived by symfrp", status=STATUS)
    calibrated = symfrp.calibrate(mean, table, screen=True)
    mean.save(root / "equations" / f"symfrp-{name}.toml")
    calibrated.design.save(root / "equations" / f"symfrp-{name}-design.toml")


def describe_one(name: str, root: Path) -> str:
    """Give a saved equation's section of the page. It is scored by the held-out predictions in its file."""
    dataset, file = TRENDS[name][0], root / "equations" / f"symfrp-{name}.toml"
    table, about = load_dataset(dataset), DATASETS[dataset]
    found = symfrp.propose(table, table.columns[-1], equation=file, baselines=BASELINES, screen=True, jobs=1)
    subject = about.about.split(";")[0].capitalize().replace("frp", "FRP").replace("uhpc", "UHPC")
    design, whole = symfrp.Equation.load(file.with_stem(f"{file.stem}-design")), found.rankings[0]
    paragraphs = [
        f"## {name}",
        f"{subject}: {len(found.tests.target)} of {len(table)} tests pass the screen. Data: {about.credit}.",
        f"```text\n{design}\n```",
        f"Valid for {'; '.join(map(range_text, found.equation.variables))}.",
        f"On {tests_scored(found, whole)}:",
        as_markdown(ranking_table(found, whole, ["Bias", "Verdict", "Status"])),
    ]
    if found.contests:
        paragraphs += [as_markdown(contests_table(found, "Ours")), f"**{verdict(found)}**"]
    else:
        paragraphs.append("No code formula fits these columns.")
    return "".join(f"\n{each}\n" for each in [*paragraphs, *found.calibrated.warnings])


def as_markdown(table: Table) -> str:
    """Write a table of a report in Markdown."""
    rows = [table.heads, ["---"] * len(table.heads), *table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--only", nargs="+", choices=TRENDS, default=list(TRENDS))
    parser.add_argument("--max-evaluations", type=int)
    parser.add_argument("--page-only", action="store_true")
    options = parser.parse_args()
    for folder in ("equations", "docs"):
        (options.root / folder).mkdir(parents=True, exist_ok=True)
    for name in [] if options.page_only else options.only:
        derive_one(name, options.root, options.max_evaluations)
    pages = [describe_one(name, options.root) for name in options.only]
    (options.root / "docs" / "our-equations.md").write_text(OPENING + "".join(pages), encoding="utf-8")
