"""Plots and self-contained HTML reports."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use: they need Matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
