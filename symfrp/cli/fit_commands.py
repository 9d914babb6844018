"""The commands that fit models to tests."""

from pathlib import Path
from typing import Annotated

from typer import Option

from symfrp.cli import options
from symfrp.cli.reading import Reading, reads_tests
from symfrp.cli.study_commands import run_and_show, study_from
from symfrp.cli.terminal import say


def demo(out: options.Out = Path("symfrp-demo"), force: options.Force = False) -> None:
    """Derive an equation from 30 bundled tests of FRP bars aged in alkali."""
    from symfrp.workflows.study import Data, Outputs, Study

    say("Tensile strength of basalt and glass FRP bars after ageing in alkali.")
    study = Study(job="derive", data=Data(file="alkali_ageing", target="fu (MPa)"), outputs=Outputs(folder=str(out)))
    run_and_show(study, None, None, force)


@reads_tests
def derive(
    reading: Reading,
    file: options.Tests,
    target: options.Target,
    out: options.Out,
    inputs: options.Inputs = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    method: Annotated[str, Option(metavar="NAME", help="gep, anfis, power-law, linear or quadratic.")] = "gep",
    max_size: Annotated[int | None, Option(min=1, metavar="N", help="The most nodes. Default: 40.")] = None,
    max_evaluations: Annotated[int | None, Option(min=1, metavar="N", help="Candidates to score in each fit.")] = None,
    max_time: Annotated[float | None, Option(metavar="SECONDS", help="Time for all the searches together.")] = None,
    link: Annotated[str | None, Option(metavar="NAME", help="product or sum. Default: chosen from the tests.")] = None,
    optimizer: Annotated[str | None, Option(metavar="NAME", help="For anfis: hybrid, ga, pso or svm.")] = None,
    increasing: options.Increasing = None,
    decreasing: options.Decreasing = None,
    require: Annotated[list[str] | None, Option(metavar="COL", help="An input that must appear.")] = None,
    at_least: Annotated[float | None, Option(metavar="X", help="The least that the result may be.")] = None,
    at_most: Annotated[float | None, Option(metavar="X", help="The most that the result may be.")] = None,
    form: Annotated[str | None, Option(metavar="FORMULA", help="Search only for a factor on this.")] = None,
    correct: Annotated[str | None, Option(metavar="EQUATION", help="Search only for a factor on this clause.")] = None,
    refit: Annotated[str | None, Option(metavar="FORMULA", help="Only refit this formula, or this EQUATION.")] = None,
    dimensionless: Annotated[bool, Option("--dimensionless", help="Search only over dimensionless groups.")] = False,
    mapping: options.Mapping = None,
    safe_side: options.SafeSide = None,
    impute: options.Impute = None,
    report: options.Report = True,
    folds: options.Folds = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    force: options.Force = False,
) -> None:
    """Derive an equation, score it on unseen studies, and write it for Excel and LaTeX."""
    given = dict(locals())
    settings = {
        key: given[key]
        for key in ("max_size", "max_evaluations", "max_time", "link", "optimizer")
        if given[key] is not None
    }
    run_and_show(study_from("derive", given, [{"name": method, "settings": settings}]), jobs, cluster, force)
