"""The book's nine models, and the random search that tunes them."""

from fraudbook.models.catalogue import SLOW_KEEP, SPACES, TUNED, make_model, tuned_model
from fraudbook.models.search import random_search

__all__ = ["SLOW_KEEP", "SPACES", "TUNED", "make_model", "random_search", "tuned_model"]
