"""A result folder as work in progress: its settings, whether each result is current, and jobs that run beside it."""
