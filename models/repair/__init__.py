"""Stress intensity of a cracked plate under a bonded patch."""
