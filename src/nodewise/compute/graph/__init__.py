"""Algorithms that walk a graph's edges."""
