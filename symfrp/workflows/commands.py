"""The Spec of every job, by command name. Only Specs are imported here, so that help does not wait for NumPy."""

from symfrp.workflows.amend.spec import AmendSpec
from symfrp.workflows.calibrate.spec import CalibrateSpec
from symfrp.workflows.compare.spec import CompareSpec
from symfrp.workflows.derive.spec import DeriveSpec
from symfrp.workflows.describe.spec import DescribeSpec
from symfrp.workflows.durability.spec import DurabilitySpec
from symfrp.workflows.explain.spec import ExplainSpec
from symfrp.workflows.plan.spec import PlanSpec
from symfrp.workflows.propose.spec import ProposeSpec
from symfrp.workflows.settings.shared import JobSpec
from symfrp.workflows.verify.spec import VerifySpec

SPECS: dict[str, type[JobSpec]] = {
    spec.command: spec
    for spec in (
        ProposeSpec,
        DescribeSpec,
        DeriveSpec,
        AmendSpec,
        CompareSpec,
        CalibrateSpec,
        VerifySpec,
        PlanSpec,
        ExplainSpec,
        DurabilitySpec,
    )
}
