"""Cyclic stress-strain loops: found in a record, measured, and forecast."""
