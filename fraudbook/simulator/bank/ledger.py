"""The bank's payments as its books would show them, and the truth that they would not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from fraudbook.simulator.bank import fraud
from fraudbook.simulator.bank.honest import honest_payments
from fraudbook.simulator.bank.world import CATEGORIES, COUNTRIES, ONLINE, World
from fraudbook.table import check_count, check_day

#: What each value of the bank's `scenario` column means.
BANK_SCENARIOS = dict(
    enumerate(["genuine", "spree", "card testing", "ring", "breach", "false dispute", "new scheme"])
)
FALSE_DISPUTE, DISPUTED_SHARE = 5, 0.0004
MEDIAN_WAIT, NEVER_REPORTED = 9.5, 1 / 7


@dataclass(frozen=True)
class Bank:
    """A simulated bank. Only `transactions` could be known, so the rest is never a feature.

    - `truth`, on the same index: each payment's `holder` and `story` (such as "trip" or "ring"), a
      fraud's `episode`, and its `source`: the ring's number or the breached terminal.
    - `holders`: each cardholder's `household`, whether a `traveller`, and the days on which the
      account `opened` and `closed`. The holder's number is also that of their first card.
    - `breaches`: each breached `terminal`, and when its leak had its `start` and `end`.

    >>> bank_world(n_cards=300).truth["story"].mode()[0]
    'everyday'
    """

    transactions: pd.DataFrame
    truth: pd.DataFrame
    holders: pd.DataFrame
    breaches: pd.DataFrame


def simulate_bank(
    seed: int = 0,
    n_cards: int = 5000,
    n_merchants: int = 3000,
    n_days: int = 273,
    start: str = "2024-04-01",
) -> pd.DataFrame:
    """Simulate a bank's transaction table, in time order: about a million payments by default.

    `fraud` is 1 where a fraud is ever reported, and `reported` says when, which may be after the
    last payment. About one fraud in seven never is, and only `scenario` knows of it: see
    `BANK_SCENARIOS`. A reported card is replaced by one with a new number, unless the dispute was
    false. `device` is missing in person, and `country` is the merchant's. The new scheme takes the
    last 22% of the days, and the sales season the last 14%.

    >>> list(simulate_bank(n_cards=300))
    ['id', 'time', 'card', 'terminal', 'amount', 'category', 'channel', 'country', 'device',
     'fraud', 'reported', 'scenario']
    """
    return bank_world(seed, n_cards, n_merchants, n_days, start).transactions


def bank_world(
    seed: int = 0,
    n_cards: int = 5000,
    n_merchants: int = 3000,
    n_days: int = 273,
    start: str = "2024-04-01",
) -> Bank:
    """Return the table of `simulate_bank` with the same arguments, and the truth behind it.

    >>> list(bank_world(n_cards=300).breaches)
    ['terminal', 'start', 'end']
    """
    check_count("n_cards", n_cards, minimum=10)
    check_count("n_merchants", n_merchants, minimum=500)  # so that every place has some
    check_count("n_days", n_days, minimum=7)
    first_day = check_day("start", start).to_datetime64().astype("datetime64[s]")

    def dates(days: np.ndarray | pd.Series) -> np.ndarray:
        return first_day + np.floor(np.asarray(days) * 86_400).astype("timedelta64[s]")

    world = World(n_cards, n_merchants, n_days, seed)
    rows, breached = _all_payments(world)
    reported = _reports(world, rows)
    merchant = rows["merchant"].to_numpy()
    online = world.place[merchant] == ONLINE
    transactions = {
        "id": np.arange(len(rows)) + 1,
        "time": dates(rows["time"]),
        "card": _card_numbers(world, rows, reported),
        "terminal": merchant,
        "amount": rows["amount"].clip(lower=0.1).round(2),
        "category": pd.Categorical.from_codes(world.category[merchant], CATEGORIES.index),
        "channel": pd.Categorical.from_codes(online.astype(int), ["in person", "online"]),
        "country": pd.Categorical.from_codes(world.country[merchant], COUNTRIES),
        "device": _device_names(world, rows["device"].where(online)),
        "fraud": reported.notna().astype(np.int64),
        "reported": dates(reported),
        "scenario": rows["scenario"],
    }
    holders = {"household": world.household, "traveller": world.traveller}
    holders |= {"opened": dates(world.opened), "closed": dates(world.closed)}
    leak = {"start": dates(breached["day"]), "end": dates(breached["day"] + fraud.BREACH_DAYS)}
    return Bank(
        pd.DataFrame(transactions),
        rows[["holder", "story"]].join(rows[["episode", "source"]].astype("Int64")),
        pd.DataFrame(holders).rename_axis("holder"),
        pd.DataFrame({"terminal": breached["merchant"], **leak}),
    )


def _all_payments(world: World) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return every payment on an open account, with its `scenario`, and the breaches."""
    parts = honest_payments(world)
    robbed, breached = fraud.breaches(world, parts[0])
    parts += [fraud.sprees(world), fraud.card_testing(world), fraud.rings(world), robbed]
    parts.append(fraud.new_scheme(world))
    stories = union_categoricals([part.pop("story") for part in parts])
    rows = pd.concat(parts, ignore_index=True)
    rows["story"] = stories.add_categories(BANK_SCENARIOS[FALSE_DISPUTE])
    holder, time = rows["holder"].to_numpy(), rows["time"].to_numpy()
    kept = np.flatnonzero((time >= world.opened[holder]) & (time < world.closed[holder]))
    rows = rows.take(kept[np.argsort(time[kept], kind="stable")]).reset_index(drop=True)

    disputed = rows["episode"].isna() & world.chance(DISPUTED_SHARE, kept)
    rows.loc[disputed, "story"] = BANK_SCENARIOS[FALSE_DISPUTE]
    rows.loc[disputed, "episode"] = np.arange(disputed.sum())
    numbers = pd.Index(BANK_SCENARIOS.values()).get_indexer(rows["story"].cat.categories)
    rows["scenario"] = np.maximum(numbers, 0)[rows["story"].cat.codes]
    rows["episode"] = rows.dropna(subset="episode").groupby(["scenario", "episode"]).ngroup()
    return rows, breached


def _reports(world: World, rows: pd.DataFrame) -> pd.Series:
    """Return when each payment is reported: a long-tailed wait after its episode ends, or never."""
    episodes = rows.groupby("episode").agg(end=("time", "max"), scenario=("scenario", "first"))
    wait = MEDIAN_WAIT * world.rng.lognormal(0, 1, len(episodes))
    # A false dispute is a report, so it cannot go unreported.
    missed = world.chance(NEVER_REPORTED * 1.08, wait) & (episodes["scenario"] != FALSE_DISPUTE)
    return rows["episode"].map((episodes["end"] + wait).mask(missed))


def _card_numbers(world: World, rows: pd.DataFrame, reported: pd.Series) -> np.ndarray:
    """Give a holder the next free number after each report of a theft."""
    thefts = rows.assign(time=reported)[reported.notna() & (rows["scenario"] != FALSE_DISPUTE)]
    thefts = thefts.drop_duplicates("episode").sort_values("time")[["time", "holder"]]
    thefts["card"] = world.n_cards + np.arange(len(thefts))
    latest = pd.merge_asof(rows[["time", "holder"]], thefts, on="time", by="holder")
    return latest["card"].fillna(latest["holder"]).to_numpy(dtype=np.int64)


def _device_names(world: World, devices: pd.Series) -> pd.Series:
    """Name the devices at random, since their own numbers would say which are the thieves'."""
    codes, found = pd.factorize(devices)
    names = pd.Series([f"D{number:06}" for number in world.rng.permutation(len(found))])
    return names.reindex(codes).reset_index(drop=True)
