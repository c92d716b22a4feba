"""The Rodenbeck planet-and-moon transit model, and simulators built on it.

Each folder imports only from those before it: kernel → model → simulate → export.
The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
