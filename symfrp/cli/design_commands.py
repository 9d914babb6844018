"""The commands that lead from a fit to a design clause."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.terminal import heading, say, say_frame, say_table
from symfrp.errors import InputError, quoted

if TYPE_CHECKING:
    from symfrp.workflows.calibrate import Calibrated

DEMO_DATA = "alkali_ageing"


def calibrate(
    equation: options.EquationFile,
    file: options.Tests,
    out: options.Out,
    target: options.EquationTarget = None,
    group: options.Group = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    define: options.Define = None,
    where: options.Where = None,
    mapping: options.Mapping = None,
    units: options.Units = None,
    beta: Annotated[float, Option(help="The reliability index.")] = 3.8,
    bias: Annotated[str, Option(metavar="NAME", help="geometric, or slope for Annex D's b.")] = "geometric",
    input_cov: Annotated[
        list[str] | None, Option(metavar="COL=COV", help="The scatter of an input in practice.")
    ] = None,
    load: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A load statistic, such as live_cov=0.18.")
    ] = None,
    new_tests: Annotated[bool, Option("--new-tests", help="The equation was derived without these tests.")] = False,
    impute: options.Impute = None,
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Find the characteristic and design equations, after EN 1990 Annex D."""
    from symfrp.assess.reliability import Loads
    from symfrp.cli.progress_view import TerminalListener
    from symfrp.workflows.calibrate import FILES, calibrate, write_calibration
    from symfrp.workflows.folder import ResultFolder

    folder, loads = ResultFolder(out, FILES, force, source=file), options.numbers(load, "--load")
    if strange := loads.keys() - vars(Loads()).keys():
        raise InputError(f"There is no load statistic {quoted(strange)}. They are {quoted(vars(Loads()))}.")
    source = options.source(file, group, sheet, decimal, header_row, define, where)
    table, target, group = source.table, source.header(target), source.header(group)
    with TerminalListener() as listener:
        result = calibrate(
            options.load_equation(equation),
            table,
            target,
            group=group,
            mapping=options.pairs(mapping, "--map"),
            units=options.pairs(units, "--unit"),
            beta=beta,
            bias=bias,
            input_covs=options.numbers(input_cov, "--input-cov"),
            loads=Loads(**loads),
            new_tests=new_tests,
            impute=source.header(impute),
            n_jobs=jobs or options.ALL_CORES,
            listener=listener,
        )
    write_calibration(result, folder)
    _show_calibration(result)
    say(f"\nWritten to {folder.path}: {', '.join(FILES)}")


def _show_calibration(result: "Calibrated") -> None:
    from symfrp.cli.equation_view import show_equation

    found = result.calibration
    show_equation(result.design)
    heading(f"Calibration on {found.tests} tests, worth {found.worth:.0f} independent ones")
    rows = [
        ("Bias: geometric mean of test / prediction", f"{found.geometric_bias:.3f}"),
        ("Annex D's slope b", f"{found.slope:.3f}"),
        ("Scatter of the error term", f"{found.error_cov:.3f}"),
        ("kn, kdn", f"{found.kn:.2f}, {found.kdn:.2f}"),
        ("Characteristic value / prediction", f"{found.characteristic:.3f}"),
        ("Design value / prediction", f"{found.design:.3f}"),
        ("Partial factor", f"{found.partial_factor:.3f}"),
        ("95% of a new study's tests / prediction", f"{found.interval[0]:.2f} to {found.interval[1]:.2f}"),
        ("Or a resistance factor on the prediction", f"{result.resistance_factor:.3f}"),
    ]
    say_table(["", ""], rows)
    say(f"  for the loads {', '.join(f'{name}={value:g}' for name, value in vars(result.loads).items())}")
    heading("Tests below each value")
    say_frame(result.tails)
    heading("Change of test / prediction across each input's range")
    say_frame(result.drifts)
    for warning in result.warnings:
        say(warning, "yellow")


def durability(
    file: Annotated[str, Argument(help=f"Ageing tests, an equation file of retention, or {DEMO_DATA}.")],
    out: options.Out,
    target: Annotated[str | None, Option(metavar="COL", help="Strength, or retention in %.")] = None,
    time: Annotated[str | None, Option(metavar="COL", help="The time of exposure.")] = None,
    temperature: Annotated[str | None, Option(metavar="COL", help="The temperature of exposure.")] = None,
    by: Annotated[str | None, Option(metavar="COL", help="Fit each level of this column apart.")] = None,
    series: Annotated[list[str] | None, Option(metavar="COL", help="Rows that share an unaged strength.")] = None,
    service_temperature: Annotated[float, Option(metavar="°C")] = 20.0,
    life: Annotated[float, Option(metavar="YEARS")] = 50.0,
    moisture: Annotated[str, Option(metavar="NAME", help="For fib Bulletin 40: dry, moist or saturated.")] = "moist",
    censored_below: Annotated[
        float | None, Option(min=0, max=100, metavar="%", help="Default: the lowest measured.")
    ] = None,
    at: Annotated[list[str] | None, Option(metavar="COL=VALUE", help="For a model: hold another input.")] = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    header_row: options.HeaderRow = None,
    define: options.Define = None,
    where: options.Where = None,
    units: options.Units = None,
    seed: options.Seed = 0,
    force: options.Force = False,
) -> None:
    """Extrapolate accelerated ageing tests to a service life."""
    from symfrp.datasets import ALKALI_AGEING_CREDIT, load_alkali_ageing
    from symfrp.workflows.ageing_tests import model_as_table, read_ageing
    from symfrp.workflows.durability import Service, assess_durability, file_names, write_durability
    from symfrp.workflows.folder import ResultFolder

    service, is_model = Service(service_temperature, life, moisture), Path(file).suffix == ".toml"
    if file == DEMO_DATA:
        say(f"{ALKALI_AGEING_CREDIT}.")
        table = load_alkali_ageing(with_untestable=True)
        by, size, temperature, time, target = table.columns
        series = [size]
    elif not (time and temperature and (target or is_model)):
        raise InputError("Name the columns with --target, --time and --temperature.")
    elif is_model:
        model = options.load_equation(file)
        table, target = model_as_table(model, time, temperature, options.pairs(at, "--at")), model.result.header
    else:
        table = options.source(Path(file), None, sheet, decimal, header_row, define, where).table
    columns = str(target), str(time), str(temperature)
    sets = read_ageing(
        table, *columns, by=by, series=series or (), units=options.pairs(units, "--unit"), censored_below=censored_below
    )
    folder = ResultFolder(out, list(file_names(sets).values()), force, source=file)
    result = assess_durability(sets, service, not is_model, seed)
    write_durability(result, folder)
    heading(f"Retention after {life:g} years at {service_temperature:g} °C, with 95% intervals")
    say_frame(result.laws, decimals=1)
    heading("Reduction factors")
    say_frame(result.factors, decimals=2)
    for note in result.notes:
        say(note)
    say(f"\nWritten to {folder.path}: durability.xlsx, durability.json, and an equation file for each law")
