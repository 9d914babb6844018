"""The audit of a table of tests. A problem is corrected where that is certain, and is otherwise refused or listed."""
