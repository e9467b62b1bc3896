"""Every figure in the manual. From the project's root: ``python -m benchmarks.speed.classify``."""
