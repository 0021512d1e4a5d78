"""Synthetic loads, their labels, and the networks fitted to them."""
