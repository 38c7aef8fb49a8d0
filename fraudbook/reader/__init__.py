"""A transaction table from a file."""

from fraudbook.reader.transactions import read_transactions

__all__ = ["read_transactions"]
