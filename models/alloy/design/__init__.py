"""Inverse design: from target properties to alloys worth melting."""
