"""A plugin-based experiment registry for exoplanet machine learning.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

from exolab.locations import anchor_home as _anchor_home

_anchor_home()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
