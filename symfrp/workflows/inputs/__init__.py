"""What a job is given: its table, equations, clauses and models."""
