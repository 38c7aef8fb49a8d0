"""Seeded worlds of cards, terminals and fraud."""

from fraudbook.simulator.handbook import simulate_transactions, simulate_world

__all__ = ["simulate_transactions", "simulate_world"]
