"""Comparison of methods, rank tests and label-budget simulation."""
