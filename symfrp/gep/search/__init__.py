"""The evolutionary search: posing a problem, running DEAP's loop over the kernels, and pausing and resuming it."""
