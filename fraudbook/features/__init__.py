"""What was known about each payment when it was made."""

from fraudbook.features.baseline import baseline_features

__all__ = ["baseline_features"]
