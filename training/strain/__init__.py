"""Fits strain models to a lab's records, or to a simulated wire."""
