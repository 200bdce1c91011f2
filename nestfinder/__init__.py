"""Where to search for invasive hornet nests, from public reports and a survey budget."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi are imported on first use: the numerical libraries take seconds to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
