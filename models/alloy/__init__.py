"""Strength and elongation of an alloy from its composition and processing."""
