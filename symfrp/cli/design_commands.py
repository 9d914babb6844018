"""The commands that lead from a fit to a design clause."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from symfrp.cli import options
from symfrp.cli.reading import Reading, open_source, reads_tests
from symfrp.cli.terminal import heading, say, say_frame, say_written
from symfrp.errors import InputError, quoted

if TYPE_CHECKING:
    from symfrp.workflows.calibrate import Calibrated

DEMO_DATA = "alkali_ageing"


@reads_tests
def calibrate(
    reading: Reading,
    equation: options.EquationFile,
    file: options.Tests,
    out: options.Out,
    target: options.EquationTarget = None,
    group: options.Group = None,
    mapping: options.Mapping = None,
    safe_side: options.SafeSide = None,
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
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.calibrate import FILES, calibrate, require_uncalibrated, write_calibration

    loaded, loads = options.load_equation(equation), options.numbers(load, "--load")
    require_uncalibrated(loaded)
    if strange := loads.keys() - vars(Loads()).keys():
        raise InputError(f"There is no load statistic {quoted(strange)}. They are {quoted(vars(Loads()))}.")
    with ResultFolder(out, "calibrate", FILES, force, [equation, file]) as folder, TerminalListener() as listener:
        source = open_source(file, reading, group)
        result = calibrate(
            loaded,
            source.table,
            source.header(target),
            group=source.header(group),
            mapping=source.mapping(options.pairs(mapping, "--map")),
            safe_side=cast(Any, safe_side),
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
    say_written(folder)


def _show_calibration(result: "Calibrated") -> None:
    from symfrp.cli.equation_view import show_equation
    from symfrp.workflows.margin_table import margin_table

    found = result.calibration
    for note in (*result.tests.notes, f"Inputs: {'; '.join(result.sources)}."):
        say(note)
    for sentence in result.tests.account():
        say(sentence, "yellow")
    show_equation(result.design)
    heading(f"Calibration on {found.tests} tests, worth {found.effective_sample_size:.0f} independent ones")
    say_frame(margin_table(found))
    if result.resistance_factor is not None:
        loads = ", ".join(f"{name}={value:g}" for name, value in vars(result.loads).items())
        say(f"Or a resistance factor on the prediction: {result.resistance_factor:g}\n  for the loads {loads}")
    heading("Tests on the unsafe side of each value")
    say_frame(result.tails, decimals=1)
    heading("Change of test / prediction across each input's range")
    say_frame(result.drifts)
    for warning in result.warnings:
        say(warning, "yellow")


@reads_tests
def durability(
    reading: Reading,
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
    seed: options.Seed = 0,
    force: options.Force = False,
) -> None:
    """Extrapolate accelerated ageing tests to a service life."""
    from symfrp.data.settling import settle_units
    from symfrp.datasets import ALKALI_AGEING_CREDIT, load_alkali_ageing
    from symfrp.runtime import ResultFolder
    from symfrp.workflows.ageing_tests import model_as_table, read_ageing, select_ageing
    from symfrp.workflows.durability import Service, assess_durability, file_names, write_durability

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
        table, renamed = settle_units(table, reading["units"])
        target, time, temperature = (renamed.get(header, header) for header in (target, time, temperature))
    else:
        source = open_source(Path(file), reading)
        table, series = source.table, source.headers(series)
        target, time, temperature, by = map(source.header, (target, time, temperature, by))
    columns = str(target), str(time), str(temperature)
    tests = select_ageing(table, *columns, [*filter(None, [by]), *(series or ())])
    sets = read_ageing(tests.table, *columns, by=by, series=series or (), censored_below=censored_below)
    with ResultFolder(out, "durability", list(file_names(sets).values()), force, [file]) as folder:
        result = assess_durability(sets, service, not is_model, seed, tests.account())
        write_durability(result, folder)
    for note in tests.notes:
        say(note)
    heading(f"Retention after {life:g} years at {service_temperature:g} °C, with 95% intervals")
    say_frame(result.laws, decimals=1)
    heading("Reduction factors")
    say_frame(result.factors, decimals=2)
    for note in result.notes:
        say(note)
    say_written(folder)
