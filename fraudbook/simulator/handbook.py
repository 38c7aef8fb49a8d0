"""A seeded world of cards, terminals and three kinds of fraud.

The design is the Fraud Detection Handbook's (Le Borgne, Siblini, Lebichot and Bontempi, 2022).
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from fraudbook.parallel import parallel_map
from fraudbook.table import check_count, check_day

SECONDS_PER_DAY = 86_400
REACH = 5.0
LARGE_AMOUNT = 220
TERMINALS_HIT_DAILY, TERMINAL_DAYS = 2, 28
CARDS_HIT_DAILY, CARD_DAYS = 3, 14


def simulate_world(
    n_cards: int = 5000, n_terminals: int = 10000, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the cards and terminals behind `simulate_transactions` with the same arguments.

    >>> cards, terminals = simulate_world(n_cards=3, n_terminals=5)
    >>> list(cards.columns), terminals.shape
    (['x', 'y', 'mean_amount', 'daily_rate'], (5, 2))
    """
    return _draw_world(n_cards, n_terminals, np.random.default_rng(seed))


def simulate_transactions(
    n_cards: int = 5000,
    n_terminals: int = 10000,
    n_days: int = 183,
    start: str = "2018-04-01",
    seed: int = 0,
) -> pd.DataFrame:
    """Simulate a transaction table, in time order.

    `scenario` is 0 for a genuine payment, 1 for an amount over 220, 2 for a compromised terminal
    and 3 for a compromised card. The number of compromises a day is fixed, so a smaller world has
    a larger share of fraud. A card with no terminal in reach never pays.

    >>> list(simulate_transactions(n_cards=100, n_days=10).columns)
    ['time', 'card', 'terminal', 'amount', 'fraud', 'scenario']
    """
    check_count("n_days", n_days)
    first_day = check_day("start", start).to_datetime64().astype("datetime64[s]")
    rng = np.random.default_rng(seed)
    cards, terminals = _draw_world(n_cards, n_terminals, rng)

    homes = cards[["x", "y"]].to_numpy()
    in_reach, first_in_reach, n_in_reach = _find_terminals(homes, KDTree(terminals))

    second, card = _draw_times(cards["daily_rate"].to_numpy() * (n_in_reach > 0), n_days, rng)
    if not len(card):
        raise ValueError("This world has no payments. Raise n_cards, n_terminals or n_days.")
    terminal = in_reach[first_in_reach[card] + rng.integers(n_in_reach[card])].astype(np.int64)
    amount = _draw_amounts(cards["mean_amount"].to_numpy()[card], rng)

    day = second // SECONDS_PER_DAY
    bad_terminals = _draw_compromises(n_terminals, n_days, TERMINALS_HIT_DAILY, TERMINAL_DAYS, rng)
    bad_cards = _draw_compromises(n_cards, n_days, CARDS_HIT_DAILY, CARD_DAYS, rng)
    exposed = np.flatnonzero(bad_cards[day, card])
    stolen = exposed[rng.random(len(exposed)) < 1 / 3]

    scenario = (amount > LARGE_AMOUNT).astype(np.int64)
    scenario[bad_terminals[day, terminal]] = 2
    scenario[stolen] = 3
    amount[stolen] = np.round(amount[stolen] * 5, 2)
    columns = {
        "time": first_day + second.astype("timedelta64[s]"),
        "card": card,
        "terminal": terminal,
        "amount": amount,
        "fraud": (scenario > 0).astype(np.int64),
        "scenario": scenario,
    }
    return pd.DataFrame(columns, copy=False)


def _draw_world(
    n_cards: int, n_terminals: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    check_count("n_cards", n_cards)
    check_count("n_terminals", n_terminals)
    cards = pd.DataFrame(rng.uniform(0, 100, (n_cards, 2)), columns=["x", "y"])
    cards["mean_amount"] = rng.uniform(5, 100, n_cards)
    cards["daily_rate"] = rng.uniform(0, 4, n_cards)
    terminals = pd.DataFrame(rng.uniform(0, 100, (n_terminals, 2)), columns=["x", "y"])
    return cards.rename_axis("card"), terminals.rename_axis("terminal")


def _find_terminals(homes: np.ndarray, terminals: KDTree) -> tuple[np.ndarray, ...]:
    """Return the terminals in reach of each home, end to end, and each home's start and count."""
    # A large world has tens of millions of pairs, so take one neighbourhood at a time.
    order = KDTree(homes).indices
    blocks = np.array_split(homes[order], 1 + len(homes) // 500)
    searched = parallel_map(partial(_search_block, terminals=terminals), blocks)
    found, counts = map(np.concatenate, zip(*searched, strict=True))
    places = np.argsort(order)
    return found, (np.cumsum(counts) - counts)[places], counts[places]


def _search_block(homes: np.ndarray, terminals: KDTree) -> tuple[np.ndarray, np.ndarray]:
    pairs = KDTree(homes).sparse_distance_matrix(terminals, REACH, output_type="ndarray")
    narrow = np.min_scalar_type(len(homes) * terminals.n)
    keys = np.sort((pairs["i"] * terminals.n + pairs["j"]).astype(narrow))
    return keys % terminals.n, np.bincount(pairs["i"], minlength=len(homes))


def _draw_times(
    daily_rate: np.ndarray, n_days: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return every payment's second since the start, and its card, in time order."""
    n_cards = len(daily_rate)
    keys = []
    for day in range(n_days):
        card = np.repeat(np.arange(n_cards), rng.poisson(daily_rate))
        clock = rng.normal(SECONDS_PER_DAY / 2, 20_000, len(card))
        inside = (clock >= 0) & (clock < SECONDS_PER_DAY)
        second = day * SECONDS_PER_DAY + clock[inside].astype(np.int64)
        # One key for both, so that ties fall the same way on every processor.
        keys.append(np.sort(second * n_cards + card[inside]))
    return np.divmod(np.concatenate(keys), n_cards)


def _draw_amounts(mean: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    amount = mean * (1 + rng.standard_normal(len(mean)) / 2)
    negative = amount < 0
    amount[negative] = rng.uniform(0, 2 * mean[negative])
    return amount.round(2)


def _draw_compromises(
    n_targets: int, n_days: int, daily: int, duration: int, rng: np.random.Generator
) -> np.ndarray:
    """Return a days-by-targets mask of what is compromised when."""
    compromised = np.zeros((n_days, n_targets), dtype=bool)
    for day in range(n_days):
        targets = rng.choice(n_targets, min(daily, n_targets), replace=False)
        compromised[day : day + duration, targets] = True
    return compromised
