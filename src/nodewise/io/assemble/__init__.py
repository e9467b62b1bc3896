"""Graphs, tables and label files joined into one network, with an account of what was read."""
