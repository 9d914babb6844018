"""Assessing any model that has `predict`."""

from symfrp.assess.validation import Entrant, OutOfFold, cross_predict, cross_validate

__all__ = ["Entrant", "OutOfFold", "cross_predict", "cross_validate"]
