"""A rule base of at most four rules, with round numbers: one shared law, and a few factors that fuzzy sets switch on."""

from symfrp.anfis.readable.fit import Fitted, fit_rules
from symfrp.anfis.readable.rules import MOST_RULES, ReadableRules

__all__ = ["MOST_RULES", "Fitted", "ReadableRules", "fit_rules"]
