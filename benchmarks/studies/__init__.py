"""The two papers' experiments, run again."""
