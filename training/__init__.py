"""Everything that fits a model."""
