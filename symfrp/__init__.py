"""Design equations for fibre-reinforced polymers, derived from test databases."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symfrp.version import __version__

if TYPE_CHECKING:
    from symfrp.anfis import ANFISRegressor
    from symfrp.data import read_table
    from symfrp.equation import Equation
    from symfrp.errors import InputError, SearchStoppedWarning
    from symfrp.gep import GEPRegressor
    from symfrp.workflows.amend import amend
    from symfrp.workflows.calibrate import calibrate
    from symfrp.workflows.compare import compare
    from symfrp.workflows.derive import derive
    from symfrp.workflows.describe import describe
    from symfrp.workflows.durability import service_life
    from symfrp.workflows.explain import explain
    from symfrp.workflows.plan import plan
    from symfrp.workflows.propose import propose
    from symfrp.workflows.verify import verify

__all__ = [
    "ANFISRegressor",
    "Equation",
    "GEPRegressor",
    "InputError",
    "SearchStoppedWarning",
    "__version__",
    "amend",
    "calibrate",
    "compare",
    "derive",
    "describe",
    "explain",
    "plan",
    "propose",
    "read_table",
    "service_life",
    "verify",
]

# Imported on first use, so that `symfrp --help` does not wait for NumPy and Numba.
_HOMES = {
    "ANFISRegressor": "anfis",
    "Equation": "equation",
    "GEPRegressor": "gep",
    "InputError": "errors",
    "SearchStoppedWarning": "errors",
    "amend": "workflows.amend",
    "plan": "workflows.plan",
    "verify": "workflows.verify",
    "calibrate": "workflows.calibrate",
    "compare": "workflows.compare",
    "derive": "workflows.derive",
    "describe": "workflows.describe",
    "explain": "workflows.explain",
    "propose": "workflows.propose",
    "read_table": "data",
    "service_life": "workflows.durability",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symfrp' has no attribute {name!r}")
    return getattr(import_module(f"symfrp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
