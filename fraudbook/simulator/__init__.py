"""Seeded worlds of cards, terminals and fraud."""

from fraudbook.simulator.bank import BANK_SCENARIOS, Bank, bank_world, simulate_bank
from fraudbook.simulator.handbook import simulate_transactions, simulate_world

__all__ = [
    "BANK_SCENARIOS",
    "Bank",
    "bank_world",
    "simulate_bank",
    "simulate_transactions",
    "simulate_world",
]
