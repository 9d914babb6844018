"""Using an equation that already exists: predicting with it, proving it and exporting it."""
