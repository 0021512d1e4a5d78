"""The data and the recipes of the alloy models."""
