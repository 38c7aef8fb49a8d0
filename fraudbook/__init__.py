"""Helpers for Fraudbook, a book on machine learning for card fraud."""

import lazy_loader

# The names are listed in __init__.pyi, where editors see them too. They load on first use, so that
# `fraudbook check` can explain a library that fails to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
