"""What is wrong with a table of tests: mended where that is certain, refused where it is not, and otherwise listed."""
