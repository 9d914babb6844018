"""The settings of `durability`, which in Python is `service_life`."""

from typing import Any

from symfrp.workflows.settings.shared import Grouped, JobSpec, Screened, Seeded
from symfrp.workflows.settings.spec import NEEDED, option

DEMO_DATA = "alkali_ageing"
_FILE = f"Ageing tests, an equation file of retention, or {DEMO_DATA}."


class DurabilitySpec(Screened, Grouped, Seeded, JobSpec):
    """Extrapolate accelerated ageing tests to a service life."""

    command = "durability"
    study_file = "study-durability.toml"

    file: Any = option(NEEDED, "FILE", _FILE, "data", is_argument=True, may_be_file=True)
    target: str | None = option(None, "COL", "Strength, or retention in %.", "data")
    time: str | None = option(None, "COL", "The time of exposure. Default: the only column of times.", "data")
    temperature: str | None = option(None, "COL", "The temperature of exposure. Default: the only such column.", "data")
    by: str | None = option(None, "COL", "Fit each level of this column separately.", "data")
    series: list[str] = option([], "COL", "Rows that share an unaged strength.", "data")
    censored_below: float | None = option(
        None, "%", "An empty result is taken to lie below this. Default: the lowest measured.", "data", ge=0, le=100
    )
    at: dict[str, str | float] = option({}, "COL=VALUE", "For a model: the fixed value of another input.", "data")
    service_temperature: float = option(20.0, "°C", "The mean temperature in service.", "service")
    life: float = option(50.0, "YEARS", "The service life.", "service")
    retention: float = option(70.0, "%", "Find the time until the retention falls to this.", "service", ge=1, lt=100)
    moisture: str = option("moist", "NAME", "For fib Bulletin 40: dry, moist or saturated.", "service")
    report: bool = option(True, "", "Write the report, with its figures.", "outputs")
