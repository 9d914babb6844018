"""The commands about code formulas: listing them, and comparing them with fitted models."""

from typing import Annotated

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.reading import Reading, reads_tests
from symfrp.cli.study_commands import run_and_show, study_from
from symfrp.cli.terminal import say, say_table


def codes(
    name: Annotated[str | None, Argument(help="An entry to show in full.")] = None, design: options.Design = False
) -> None:
    """List the catalogue of code formulas, or show one."""
    from symfrp.catalogue import STATUS_NOTE, catalogue
    from symfrp.cli.equation_view import show_equation

    if name:
        show_equation(options.load_equation(name, design))
    else:
        entries = [(each.origin.family, key, each) for key, each in catalogue().items()]
        rows = [(family, key, each.kind, each.origin.status or "not stated") for family, key, each in entries]
        say_table(["Family", "Name", "Kind", "Status"], sorted(rows, key=lambda row: row[0].casefold()))
    say(STATUS_NOTE)


@reads_tests
def compare(
    reading: Reading,
    file: options.Tests,
    target: options.Target,
    out: options.Out,
    inputs: options.Inputs = None,
    group: options.Group = None,
    categorical: options.Categorical = None,
    models: Annotated[
        list[str] | None, Option("--model", "--models", metavar="NAME", help="A model; repeat, or use commas.")
    ] = None,
    code: Annotated[
        list[str] | None, Option(metavar="EQUATION", help="A formula, or none. Default: all that fit.")
    ] = None,
    mapping: options.Mapping = None,
    new_tests: Annotated[bool, Option("--new-tests", help="No --code was fitted to these tests.")] = False,
    safe_side: options.SafeSide = None,
    split: Annotated[str, Option(metavar="NAME", help="study, kfold, 70/30, 80/20 or 60/20/20.")] = "study",
    by: Annotated[
        list[str] | None, Option(metavar="COL[:EDGES]", help="Also score by a category or by ranges.")
    ] = None,
    impute: options.Impute = None,
    report: options.Report = True,
    folds: options.Folds = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    force: options.Force = False,
) -> None:
    """Score fitted models, black boxes and code formulas on the same unseen studies."""
    given = {**locals(), "codes": [each for each in code if each != "none"] if code else None}
    names = dict.fromkeys(name.strip() for each in models or () for name in each.split(","))
    run_and_show(study_from("compare", given, [{"name": name} for name in names]), jobs, cluster, force)
