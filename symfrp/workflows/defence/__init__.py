"""The evidence that a reviewer expects for an equation, and the document sections that show it."""

from symfrp.workflows.defence.analysis import Defence

__all__ = ["Defence"]
