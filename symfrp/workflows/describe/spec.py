"""The settings of `describe`."""

from symfrp.workflows.settings.shared import Categories, JobSpec
from symfrp.workflows.settings.spec import option


class DescribeSpec(Categories, JobSpec):
    """Show a table's statistics, and what would spoil a study."""

    command = "describe"
    study_file = "study-describe.toml"

    target: str | None = option(None, "COL", "The column of measured results.", "data")
