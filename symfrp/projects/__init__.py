"""Projects: result folders with their settings, the status of each result, and jobs that run in the background."""
