"""The bank's cardholders and merchants, and the draws that every kind of payment shares."""

from typing import Any

import numpy as np
import pandas as pd

#: Each category's share of the merchants, its median amount, and the share of it that is online.
CATEGORIES = pd.DataFrame.from_dict(
    {
        "groceries": (0.20, 24, 0.08),
        "restaurants": (0.17, 19, 0.15),
        "transport": (0.09, 8, 0.35),
        "fuel": (0.07, 46, 0.0),
        "health": (0.06, 21, 0.15),
        "clothing": (0.10, 48, 0.45),
        "home": (0.07, 42, 0.35),
        "digital": (0.08, 7, 1.0),
        "bills": (0.05, 62, 1.0),
        "electronics": (0.05, 105, 0.55),
        "travel": (0.04, 140, 0.70),
        "jewellery": (0.02, 120, 0.25),
    },
    orient="index",
    columns=["share", "median", "online"],
)
#: What a thief can sell again. Honest people buy it too.
RESALE = ("electronics", "jewellery", "clothing", "travel")
COUNTRIES = ("BE", "DE", "ES", "FR", "GB", "IT", "NL", "US")  # the first is home
N_TOWNS = 8
#: A merchant's place is a town at home, then one of the countries abroad, or else the internet.
ONLINE = N_TOWNS + len(COUNTRIES) - 1
MINUTE, HOUR = 1 / 1440, 1 / 24  # times are in days until the ledger is written
#: When the new scheme and the sales season begin, as shares of the whole period.
SCHEME_FROM, SALES_FROM = 0.78, 0.86
N_SHARED_DEVICES = 40


class World:
    """Who can pay whom. Cardholders, merchants and devices are positions in its arrays."""

    def __init__(self, n_cards: int, n_merchants: int, n_days: int, seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.n_cards, self.n_days = n_cards, n_days

        self.category = rng.choice(len(CATEGORIES), n_merchants, p=CATEGORIES["share"])
        online = rng.random(n_merchants) < CATEGORIES["online"].to_numpy()[self.category]
        abroad = rng.random(n_merchants) < np.where(online, 0.4, 0.2)
        self.country = np.where(abroad, rng.integers(1, len(COUNTRIES), n_merchants), 0)
        place = np.where(
            abroad, N_TOWNS + self.country - 1, rng.integers(N_TOWNS, size=n_merchants)
        )
        self.place = np.where(online, ONLINE, place)
        self.popularity = rng.lognormal(0, np.where(online, 1.6, 1.2))
        self.price = CATEGORIES["median"].to_numpy()[self.category]
        self.price = self.price * rng.lognormal(0, 0.35, n_merchants)

        self.town = rng.integers(N_TOWNS, size=n_cards)
        self.rate = rng.lognormal(-0.5, 0.65, n_cards)
        self.wealth = rng.lognormal(0, 0.35, n_cards)
        self.online_share = rng.beta(2, 5, n_cards)
        self.usual_hour = rng.normal(14.5, 1.5, n_cards)
        self.traveller = rng.random(n_cards) < 0.15
        self.opened = np.where(rng.random(n_cards) < 0.2, rng.uniform(0, 0.9 * n_days, n_cards), 0)
        leaves = rng.uniform(self.opened + 0.1 * n_days, n_days)
        self.closed = np.where(rng.random(n_cards) < 0.12, leaves, n_days)
        # A household is a run of cardholders, named after its first.
        starts_one = rng.random(n_cards) < 0.7
        self.household = np.maximum.accumulate(np.arange(n_cards) * starts_one)
        self.new_phone = rng.uniform(0, 2.5 * n_days, n_cards)
        self._n_devices = 3 * n_cards + N_SHARED_DEVICES

    def episodes(self, per_year: Any, first: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return who starts an episode and on which day, at a yearly rate for each open card."""
        opened = np.ceil(np.maximum(self.opened, first))
        days = np.maximum(np.floor(self.closed) - opened, 0)
        holder = np.repeat(np.arange(self.n_cards), self.rng.poisson(per_year * days / 365))
        return holder, np.floor(opened[holder] + self.rng.random(len(holder)) * days[holder])

    def clock(self, holder: np.ndarray, any_hour: float = 0.05) -> np.ndarray:
        """Return times of day near each holder's usual one, but for a share at `any_hour`."""
        usual = self.rng.normal(self.usual_hour[holder], 3.5) * HOUR % 1
        return np.where(self.chance(any_hour, holder), self.rng.random(len(holder)), usual)

    def bursts(
        self, start: np.ndarray, fewest: int, mean: float, gap: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each payment's episode and time. They follow `start`, about `gap` apart."""
        sizes = fewest + self.rng.poisson(mean - fewest, len(start))
        episode = np.repeat(np.arange(len(start)), sizes)
        waits = pd.Series(gap * self.rng.lognormal(0, 0.9, len(episode)))
        return episode, start[episode] + waits.groupby(episode).cumsum().to_numpy()

    def merchants(self, place: Any, *liked: str, liking: float = 8, evenly: bool = False) -> Any:
        """Draw a merchant in each place: by popularity, and `liking` times as often if `liked`."""
        weight = np.where(CATEGORIES.index.isin(liked)[self.category], liking, 1)
        weight = weight * (1.0 if evenly else self.popularity)
        order = np.argsort(self.place, kind="stable")
        totals = np.append(0, np.cumsum(weight[order]))
        edges = totals[np.searchsorted(self.place[order], np.arange(ONLINE + 2))]
        drawn = self.rng.uniform(edges[place], edges[place + 1])
        return order[np.searchsorted(totals[1:-1], drawn, side="right")]

    def abroad(self, like: np.ndarray) -> np.ndarray:
        """Draw a foreign place for each of `like`. Thieves and tourists draw alike."""
        return self.rng.integers(N_TOWNS, ONLINE, len(like))

    def amounts(self, merchant: np.ndarray, scale: Any) -> np.ndarray:
        """Draw long-tailed amounts around each merchant's price, times `scale`."""
        return self.price[merchant] * scale * self.rng.lognormal(0, 0.7, len(merchant))

    def own_devices(self, holder: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Draw a phone, the household's computer, a public computer or one never seen before."""
        phone = holder + self.n_cards * (time > self.new_phone[holder])
        computer = 2 * self.n_cards + self.household[holder]
        public = 3 * self.n_cards + self.household[holder] % N_SHARED_DEVICES
        kind = self.rng.choice(4, len(holder), p=[0.62, 0.32, 0.02, 0.04])
        return np.choose(kind, [phone, computer, public, self.new_devices(len(holder))])

    def new_devices(self, count: int) -> np.ndarray:
        """Return devices that nobody has used."""
        self._n_devices += count
        return np.arange(self._n_devices - count, self._n_devices)

    def chance(self, probability: Any, like: np.ndarray) -> np.ndarray:
        """Flag each of `like` with that probability."""
        return self.rng.random(len(like)) < probability


def payments(story: str, holder: np.ndarray, time: np.ndarray, **columns: Any) -> pd.DataFrame:
    """Return payments with a `merchant`, an `amount`, a `device` and the `episode` they are in."""
    stories = pd.Categorical.from_codes(np.zeros(len(time), dtype=int), [story])
    return pd.DataFrame({"story": stories, "holder": holder, "time": time, **columns})
