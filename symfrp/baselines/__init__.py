"""Black-box models, tuned so that they are strong baselines for comparison."""

from symfrp.baselines.learners import LEARNERS, missing_extra
from symfrp.baselines.tuned import Baseline

__all__ = ["LEARNERS", "Baseline", "missing_extra"]
