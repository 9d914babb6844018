"""Where a chromosome of the mechanism link keeps what.

Its first three rows name the mechanisms, the next three are their own modifiers, and the rest are the shared modifiers.
A mechanism's row is not a Karva gene: only its first two positions are read.
"""

MOST_MECHANISMS = 3
FIRST_SHARED = 2 * MOST_MECHANISMS

PRODUCT, JOIN = range(2)
"""The symbols of a mechanism's row: its place in the table of products and, in the first row, how all are joined."""
COEFFICIENT, OWN_EXPONENT = range(2)
"""The constants of a mechanism's row."""

ABSENT = -1
"""In place of a product."""
ADDED, LEAST = range(2)
"""The ways of joining."""
