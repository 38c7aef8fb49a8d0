"""What cardholders do themselves, including everything that looks like fraud and is not."""

import numpy as np
import pandas as pd

from fraudbook.simulator.bank.world import (
    HOUR,
    MINUTE,
    ONLINE,
    RESALE,
    SALES_FROM,
    World,
    payments,
)

N_FAVOURITES = 16


def honest_payments(world: World) -> list[pd.DataFrame]:
    """Return a table for each story."""
    trips, away = _trips(world)
    parts = [_everyday(world), _shopping_days(world), _online_evenings(world), _sales(world)]
    at_home = [
        part[~away[part["holder"], part["time"].astype(int)] | _is_online(world, part)]
        for part in parts
    ]
    return [*at_home, trips, _subscriptions(world)]


def _is_online(world: World, part: pd.DataFrame) -> np.ndarray:
    return world.place[part["merchant"]] == ONLINE


def _spend(
    world: World,
    story: str,
    holder: np.ndarray,
    time: np.ndarray,
    merchant: np.ndarray,
    scale: float = 1,
) -> pd.DataFrame:
    amount = world.amounts(merchant, scale * world.wealth[holder])
    device = world.own_devices(holder, time)
    spent = payments(story, holder, time, merchant=merchant, amount=amount, device=device)
    return spent[time < world.n_days]


def _everyday(world: World) -> pd.DataFrame:
    def somewhere(holder: np.ndarray) -> np.ndarray:
        online = world.chance(world.online_share[holder], holder)
        place = np.where(online, ONLINE, world.town[holder])
        return world.merchants(place, "groceries", "restaurants", "transport", liking=2)

    favourites = somewhere(np.repeat(np.arange(world.n_cards), N_FAVOURITES))
    holder, day = world.episodes(365 * world.rate)
    rank = (N_FAVOURITES * world.rng.random(len(holder)) ** 2).astype(int)
    merchant = favourites[holder * N_FAVOURITES + rank]
    explores = world.chance(0.2, holder)
    merchant[explores] = somewhere(holder[explores])
    return _spend(world, "everyday", holder, day + world.clock(holder), merchant)


def _trips(world: World) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the payments made abroad, and a cardholders-by-days mask of who is away."""
    holder, day = world.episodes(np.where(world.traveller, 6, 0.6))
    trip, time = world.bursts(day + world.clock(holder), fewest=2, mean=9, gap=5 * HOUR)
    time = np.floor(time) + world.clock(holder[trip])
    merchant = world.merchants(world.abroad(holder)[trip], "restaurants", "travel", liking=3)
    spent = _spend(world, "trip", holder[trip], time, merchant, scale=1.2)
    away = np.zeros((world.n_cards, world.n_days), dtype=bool)
    away[spent["holder"], spent["time"].astype(int)] = True
    return spent, away


def _shopping_days(world: World) -> pd.DataFrame:
    holder, day = world.episodes(3)
    start = day + world.rng.uniform(9, 17, len(day)) * HOUR
    outing, time = world.bursts(start, fewest=2, mean=4.5, gap=25 * MINUTE)
    elsewhere = world.rng.permutation(world.town)[holder]
    town = np.where(world.chance(0.3, holder), elsewhere, world.town[holder])
    merchant = world.merchants(town[outing], *RESALE, "home", liking=4)
    return _spend(world, "shopping day", holder[outing], time, merchant)


def _online_evenings(world: World) -> pd.DataFrame:
    holder, day = world.episodes(6 * world.online_share)
    evening, time = world.bursts(day + world.clock(holder, 0.2), fewest=2, mean=3, gap=8 * MINUTE)
    merchant = world.merchants(np.full(len(time), ONLINE), "digital")
    spent = _spend(world, "online evening", holder[evening], time, merchant, scale=0.8)
    return spent.assign(device=spent.groupby(evening[spent.index])["device"].transform("first"))


def _subscriptions(world: World) -> pd.DataFrame:
    """Return a small trial payment, and then the same amount every 30 days at the same hour."""
    holder = np.repeat(np.arange(world.n_cards), world.rng.poisson(1.8, world.n_cards))
    start = world.rng.uniform(-world.n_days, world.n_days, len(holder))
    merchant = world.merchants(np.full(len(holder), ONLINE), "digital", liking=200)
    fee = np.ceil(world.amounts(merchant, 1)) - 0.01
    plan, month = np.divmod(
        np.arange(len(holder) * (world.n_days // 15 + 1)), world.n_days // 15 + 1
    )
    time = start[plan] + 30 * month
    amount = np.where(month == 0, world.rng.uniform(0.5, 3, len(plan)), fee[plan])
    device = world.own_devices(holder, start)[plan]
    return payments(
        "subscription", holder[plan], time, merchant=merchant[plan], amount=amount, device=device
    )


def _sales(world: World) -> pd.DataFrame:
    holder, day = world.episodes(70 * world.rate, first=SALES_FROM * world.n_days)
    place = np.where(world.chance(0.65, holder), ONLINE, world.town[holder])
    merchant = world.merchants(place, *RESALE)
    return _spend(world, "sales season", holder, day + world.clock(holder), merchant, scale=1.3)
