"""The Document, its renderers and its figures. Nothing here depends on a particular job."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symfrp.report.anfis_figures import plot_convergence, plot_memberships

__all__ = ["plot_convergence", "plot_memberships"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that printing a document does not wait for Matplotlib.
    if name not in __all__:
        raise AttributeError(f"module 'symfrp.report' has no attribute {name!r}")
    return getattr(import_module("symfrp.report.anfis_figures"), name)
