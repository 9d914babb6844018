"""The layout of a chromosome.

A chromosome is a table with one gene in each row. With mechanisms, its first three rows name the mechanisms, the next
three are their own modifiers, and the rest are the shared modifiers. Without mechanisms, every row is a shared gene. A
mechanism's row is not a Karva gene: only its first two positions are read.
"""

from typing import NamedTuple

MOST_MECHANISMS = 3


class Layout(NamedTuple):
    """The three parts of a chromosome's rows."""

    n_mechanisms: int
    """The rows before this one name mechanisms."""
    first_own: int
    """The row of the first mechanism's own modifier."""
    first_shared: int
    """The row of the first gene that the link gives a weight."""


WITH_MECHANISMS = Layout(MOST_MECHANISMS, MOST_MECHANISMS, 2 * MOST_MECHANISMS)
GENES_ONLY = Layout(0, 0, 0)

PRODUCT, JOIN = range(2)
"""The symbols of a mechanism's row: its index in the table of products and, in the first row, the type of join."""
COEFFICIENT, OWN_EXPONENT = range(2)
"""The constants of a mechanism's row."""

ABSENT = -1
"""The value of PRODUCT in a row that has no mechanism."""
ADDED, LEAST = range(2)
"""The types of join: the mechanisms are added, or the least one governs."""
