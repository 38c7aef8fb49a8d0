"""A second world, of our own design: a bank with six kinds of fraud and late reports.

Every number in it is a teaching assumption, and none was fitted to a real bank.
"""

from fraudbook.simulator.bank.ledger import BANK_SCENARIOS, Bank, bank_world, simulate_bank

__all__ = ["BANK_SCENARIOS", "Bank", "bank_world", "simulate_bank"]
