"""Opinions on each node, from the labels, beliefs and features around it."""
