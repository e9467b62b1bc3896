"""Boosted trees, for what the linear experts miss."""
