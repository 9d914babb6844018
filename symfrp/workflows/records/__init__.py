"""What a job records in an equation and in its result files."""
