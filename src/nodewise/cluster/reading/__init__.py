"""Parquet to a network on the workers. They move the rows; what those mean is for the rules in ``io``."""
