"""The evolutionary search: setting up a problem, running DEAP's loop over the kernels, and pausing and resuming."""
