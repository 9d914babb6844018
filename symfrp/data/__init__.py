"""Reading a table of tests, and picking from it what a model needs."""

from symfrp.data.reading import read_table
from symfrp.data.selection import select
from symfrp.data.test_data import TestData

__all__ = ["TestData", "read_table", "select"]
