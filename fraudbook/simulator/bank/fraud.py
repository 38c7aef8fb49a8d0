"""What thieves do. An episode is one attack on one card, reported as a whole or not at all."""

import numpy as np
import pandas as pd

from fraudbook.simulator.bank.world import (
    CATEGORIES,
    HOUR,
    MINUTE,
    ONLINE,
    RESALE,
    SCHEME_FROM,
    World,
    payments,
)

RING_DEVICES, RING_DAYS = 3, 35
BREACH_DAYS = 14


def sprees(world: World) -> pd.DataFrame:
    """A stolen card pays in shop after shop, quickly, for things that can be sold."""
    holder, day = world.episodes(0.06)
    episode, time = world.bursts(day + world.clock(holder, 0.4), fewest=2, mean=6, gap=14 * MINUTE)
    place = np.where(world.chance(0.25, holder), world.abroad(holder), world.town[holder])
    merchant = world.merchants(place[episode], *RESALE, "fuel", evenly=True)
    return _attack(world, "spree", holder, episode, time, merchant, scale=1.7)


def card_testing(world: World) -> pd.DataFrame:
    """A few tiny online payments show that a number works, and a large one follows."""
    holder, day = world.episodes(0.085)
    episode, time = world.bursts(day + world.clock(holder, 0.7), fewest=3, mean=4.5, gap=3 * MINUTE)
    last = np.diff(episode, append=len(holder)) > 0
    time = time + last * world.rng.lognormal(0, 1.2, len(time)) * HOUR
    online = np.full(len(time), ONLINE)
    tried = world.merchants(online, "digital", evenly=True)
    merchant = np.where(last, world.merchants(online, *RESALE, liking=30), tried)
    attack = _attack(world, "card testing", holder, episode, time, merchant, scale=3)
    return attack.assign(
        amount=attack["amount"].where(last, world.rng.lognormal(0.5, 0.7, len(time)))
    )


def rings(world: World) -> pd.DataFrame:
    """A gang takes over one account after another for some weeks, from the same few devices."""
    holder, day = world.episodes(0.095)
    # Two gangs are at work at any time, and one gives way to a new one every half of RING_DAYS.
    shift = world.rng.integers(2, size=len(day))
    ring = (2 * ((day + shift * RING_DAYS / 2) // RING_DAYS) + shift).astype(int)
    devices = world.new_devices((ring.max(initial=0) + 1) * RING_DEVICES)
    device = devices[ring * RING_DEVICES + world.rng.integers(RING_DEVICES, size=len(ring))]
    episode, time = world.bursts(day + world.clock(holder, 0.3), fewest=1, mean=3.2, gap=5 * HOUR)
    merchant = world.merchants(np.full(len(time), ONLINE), *RESALE, liking=4)
    attack = _attack(world, "ring", holder, episode, time, merchant, scale=1.4)
    return attack.assign(device=device[episode], source=ring[episode])


def breaches(world: World, everyday: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A merchant leaks a fortnight's card numbers, which are used elsewhere weeks later.

    Return the frauds, and each breach's merchant and first day.
    """
    customers = everyday.drop_duplicates(["merchant", "holder"])["merchant"].value_counts()
    # Large enough to leave a trail, and smaller than the popular merchants that hide it.
    candidates = np.sort(customers.index[len(customers) // 100 : len(customers) // 20 + 1])
    days = np.arange(0, world.n_days - 2 * BREACH_DAYS, 30)
    breached = pd.DataFrame({"merchant": world.rng.choice(candidates, len(days)), "day": days})
    seen = everyday[everyday["merchant"].isin(breached["merchant"])].merge(breached.reset_index())
    seen = seen[(seen["time"] - seen["day"]).between(0, BREACH_DAYS)].drop_duplicates("holder")
    victims = seen[world.rng.random(len(seen)) < 0.55]
    holder = victims["holder"].to_numpy()
    day = victims["day"].to_numpy() + BREACH_DAYS + world.rng.integers(7, 42, len(holder))
    episode, time = world.bursts(day + world.clock(holder, 0.6), fewest=1, mean=2.6, gap=HOUR)
    merchant = world.merchants(np.full(len(time), ONLINE), *RESALE, liking=5)
    attack = _attack(world, "breach", holder, episode, time, merchant, scale=1.6)
    attack["source"] = victims["merchant"].to_numpy()[episode]
    return attack[attack["merchant"] != attack["source"]], breached


def new_scheme(world: World) -> pd.DataFrame:
    """Victims are talked into paying false bills, on their own devices and at their usual hours."""
    holder, day = world.episodes(0.35, first=SCHEME_FROM * world.n_days)
    episode, time = world.bursts(day, fewest=1, mean=3, gap=16 * HOUR)
    time = np.floor(time) + world.clock(holder[episode])
    # The money leaves through real billers, which have honest customers too.
    billers = world.merchants(np.full(12, ONLINE), "bills", liking=1000, evenly=True)
    merchant = world.rng.choice(billers, len(holder))[episode]
    attack = _attack(world, "new scheme", holder, episode, time, merchant, scale=1)
    amount = CATEGORIES.loc["bills", "median"] * world.rng.lognormal(0.5, 0.5, len(time))
    return attack.assign(amount=amount, device=world.own_devices(holder[episode], time))


def _attack(
    world: World,
    story: str,
    holder: np.ndarray,
    episode: np.ndarray,
    time: np.ndarray,
    merchant: np.ndarray,
    scale: float,
) -> pd.DataFrame:
    amount, device = world.amounts(merchant, scale), world.new_devices(len(holder))[episode]
    columns = {"merchant": merchant, "amount": amount, "device": device, "episode": episode}
    return payments(story, holder[episode], time, **columns)
