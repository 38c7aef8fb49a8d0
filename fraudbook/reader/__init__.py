"""A transaction table from a file."""

from fraudbook.reader.chargebacks import add_chargebacks
from fraudbook.reader.transactions import read_transactions

__all__ = ["add_chargebacks", "read_transactions"]
