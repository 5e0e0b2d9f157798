"""The version of the package, and when this process began to load it."""

import time

__version__ = "0.2.0"
LOADED = time.time()
