"""The finite-element solver and the model comparison behind the repair models."""
