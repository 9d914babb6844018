"""Code that the models share: input preparation, study folds and effects, errors, and the power-law solve."""
