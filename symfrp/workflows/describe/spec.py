"""The settings of `describe`."""

from symfrp.workflows.settings.shared import Categories, JobSpec
from symfrp.workflows.settings.spec import option


class DescribeSpec(Categories, JobSpec):
    """Show a table's statistics, and the problems that could affect a fit."""

    command = "describe"
    study_file = "study-describe.toml"

    target: str | None = option(None, "COL", "The column of measured results.", "data")
