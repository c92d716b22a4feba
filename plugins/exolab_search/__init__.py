"""Searches for a moon in a light curve: ΔBIC, the Bayes factor and the posterior.

Each folder imports only from those before it:

    model → optimise → scan → mcmc → evidence → joint.py → flaws.py → single.py → baselines

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
