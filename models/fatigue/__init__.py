"""Fatigue under random loads: rainflow counting, spectral methods and the network between them."""
