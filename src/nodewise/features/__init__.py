"""Columns of any kind to blocks of numbers."""
