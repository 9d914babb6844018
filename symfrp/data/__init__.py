"""Reading a table of tests, and selecting the rows and columns that a model needs."""

from symfrp.data.reading import read_table
from symfrp.data.selection import select
from symfrp.data.test_data import TestData

__all__ = ["TestData", "read_table", "select"]
