"""The evidence that a reviewer asks of an equation, and its sections of a document."""

from symfrp.workflows.defence.analysis import Defence

__all__ = ["Defence"]
