"""The `fraudbook` command."""

from fraudbook.cli.command import main

__all__ = ["main"]
