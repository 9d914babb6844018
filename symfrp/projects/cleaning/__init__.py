"""A project's table, and the list of steps that cleans it."""
