"""Scores on unseen studies, and the diagnostics of one model."""
