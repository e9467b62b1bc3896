"""The classifiers. Pass a configured one as ``method=``, or subclass ``Method`` to bring your own."""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use so that start-up stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
