"""Checks on the labelled nodes before any model sees them: leaks and duplicates."""
