"""Searches for a moon in one light curve: ΔBIC, the Bayes factor and the posterior.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
