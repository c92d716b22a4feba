"""Catalogues of planets, the Earth Similarity Index, and models of it.

The folders follow the way that data takes, and each imports only from those before it:

- `catalogue`: what a file or a download states about each planet
- `formula`: what follows from that: the flux, the index, its interval, the habitable zone
- `ranking`: the planets in order, as a table and as a page
- `models`: regressors, and the stored model that scores incomplete planets
- `tasks`: the experiments that train and test them

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
