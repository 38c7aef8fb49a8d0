# %% [markdown]
# # Simulating transactions
#
# Where do you get card payments to learn on, when no bank will give you any? You make them. A few
# rules for how people shop and three for how criminals steal are enough for a world with nearly
# two million payments, in which we know the cause of every fraud. Knowing the causes teaches us
# something before we fit any model: most of the fraud looks perfectly ordinary.
#
# **You will learn** how to simulate cards, terminals and payments, what each of the three kinds of
# fraud looks like, how to check a simulator with a little arithmetic, and what it cannot tell you.
#
# **Builds on** [chapter 1](01_first_detector.ipynb). **Takes** about 15 minutes to read, and under
# half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from scipy import stats

from fraudbook import simulate_transactions
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, PALETTE, SCENARIOS, show, use_style
from fraudbook.simulator import simulate_world

use_style()

# %%
SEED = 0
START = pd.Timestamp("2018-04-01")
TINY_SIDE, TINY_CARDS, TINY_TERMINALS, TINY_DAYS = 20, 5, 40, 60
REACH = 5  # how far from home a cardholder shops
DAY, NOON, CLOCK_SPREAD = 86_400, 43_200, 20_000  # in seconds

# %% [markdown]
# ## Why simulate?
#
# A card's history tells you where someone lives, when they wake and what they can afford, so
# banks keep it to themselves. The real payments that we study from
# [chapter 17](17_real_data.ipynb) onwards could be published only in disguise. They cover two
# days, and do not say which card made which payment. You cannot ask them "is this usual for the
# card?", which is the first question that any analyst would ask.
#
# A **simulator** is a program that invents data from rules and random numbers. It gives us cards,
# terminals and months of history. Better still, it comes with the answers: when a model misses a
# fraud, we can look up what made that fraud, and ask whether anything could have caught it.
#
# Our rules are those of the [Fraud Detection Handbook](../book/references.md). We first follow
# them by hand, in a world small enough to see whole.
#
# ## Who lives in a tiny world?
#
# The world is a square. Each terminal is a point on it. Each card has a home, and two habits that
# never change: a **mean amount** between €5 and €100, and a **daily rate** of between 0 and 4
# payments. All are drawn uniformly, so every value in the range is as likely as any other.
#
# The random numbers come from a generator that we start from a **seed**. The same seed always
# gives the same numbers, which is why your world will match the one on this page.

# %%
rng = np.random.default_rng(SEED)
cards = pd.DataFrame(rng.uniform(0, TINY_SIDE, (TINY_CARDS, 2)), columns=["x", "y"])
cards["mean_amount"] = rng.uniform(5, 100, TINY_CARDS)
cards["daily_rate"] = rng.uniform(0, 4, TINY_CARDS)
places = rng.uniform(0, TINY_SIDE, (TINY_TERMINALS, 2))
terminals = pd.DataFrame(places, columns=["x", "y"])
cards.rename_axis("card").round(1)

# %% [markdown]
# People shop near home. A card can use any terminal within a distance of 5, and no other.


# %%
def in_reach(card, terminals):
    """Return the numbers of the terminals at which a card can pay."""
    distance = np.hypot(terminals["x"] - card.x, terminals["y"] - card.y)
    return terminals.index[distance <= REACH].to_numpy()


# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 4.2))
for card in cards.itertuples():
    ax.add_patch(plt.Circle((card.x, card.y), REACH, color=PALETTE[0], alpha=0.07))
    for shop in terminals.loc[in_reach(card, terminals)].itertuples():
        (link,) = ax.plot([card.x, shop.x], [card.y, shop.y], color=PALETTE[1], linewidth=1)
    ax.text(card.x, card.y, card.Index, color="white", ha="center", va="center", zorder=5)
link.set_label("can pay at")
ax.scatter(terminals["x"], terminals["y"], 22, NEUTRAL, marker="s", zorder=3, label="terminal")
ax.scatter(cards["x"], cards["y"], 210, PALETTE[0], zorder=4, label="card's home")
edges, ticks = (-1, TINY_SIDE + 1), range(0, TINY_SIDE + 1, 5)
ax.set(xlim=edges, ylim=edges, xticks=ticks, yticks=ticks, aspect="equal")
ax.set(xlabel="x (map units)", ylabel="y (map units)")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1.2)
show(
    fig,
    "A map of five cards and forty terminals. A circle around each card's home takes in a handful of terminals, each joined to the card by a line. Some terminals serve more than one card.",
)

# %% [markdown]
# Where circles overlap, cards can share terminals. That will matter: one crooked terminal can harm
# several cards, and a complaint from one of them is a warning for the rest.
#
# ## How does a card pay?
#
# Every day, each card answers four questions by chance.
#
# 1. **How many payments?** A draw from a Poisson distribution, the usual model for a count of
#    independent events. Its mean is the card's daily rate.
# 2. **When?** A normal draw around noon, with a standard deviation of 20,000 seconds, or about
#    five and a half hours. A draw that falls outside the day is dropped.
# 3. **Where?** At any terminal in reach, with equal chances.
# 4. **How much?** A normal draw around the card's mean amount, with a standard deviation of half
#    that mean. A negative draw is replaced by a uniform one between zero and twice the mean.


# %%
def draw_payments(card, shops, n_days, rng):
    """Yield one card's payments as (second, card, terminal, amount)."""
    for day in range(n_days):
        for _ in range(rng.poisson(card.daily_rate)):
            clock = rng.normal(NOON, CLOCK_SPREAD)
            amount = rng.normal(card.mean_amount, card.mean_amount / 2)
            if amount < 0:
                amount = rng.uniform(0, 2 * card.mean_amount)
            if 0 <= clock < DAY:
                second = day * DAY + int(clock)
                yield second, card.Index, rng.choice(shops), round(amount, 2)


# %% [markdown]
# Cards do not affect one another, so we can let each live out its days alone, and then sort
# everybody's payments by time.


# %%
def simulate_by_hand(cards, terminals, n_days, rng):
    rows = []
    for card in cards.itertuples():
        shops = in_reach(card, terminals)
        if len(shops):
            rows.extend(draw_payments(card, shops, n_days, rng))
    table = pd.DataFrame(sorted(rows), columns=["time", "card", "terminal", "amount"])
    return table.assign(time=START + pd.to_timedelta(table["time"], unit="s"))


tiny = simulate_by_hand(cards, terminals, TINY_DAYS, rng)
tiny.head()

# %% [markdown]
# ## Where does the fraud come from?
#
# So far everybody is honest. We now add three **scenarios**, or ways in which fraud comes about.
# A card or terminal is **compromised** while criminals have the use of it.
#
# | Scenario | Rule | It stands for |
# |---|---|---|
# | 1, large amount | Every amount over €220 is fraud | Nothing real: it is a test that any detector should pass |
# | 2, compromised terminal | For 28 days, every payment at the terminal is fraud | A till or checkout in criminal hands |
# | 3, compromised card | For 14 days, a third of the card's payments are multiplied by 5, and are fraud | Stolen details, used while the owner goes on shopping |
#
# In the tiny world we choose the victims ourselves: the busiest terminal from day 10, and the
# busiest card from day 40. Where two rules apply to one payment, the later rule wins.

# %%
day = (tiny["time"] - START).dt.days
at_terminal = tiny["terminal"] == tiny["terminal"].mode()[0]
on_card = tiny["card"] == tiny["card"].mode()[0]
stolen = on_card & day.between(40, 40 + 13) & (rng.random(len(tiny)) < 1 / 3)

tiny["scenario"] = np.where(tiny["amount"] > 220, 1, 0)
tiny.loc[at_terminal & day.between(10, 10 + 27), "scenario"] = 2
tiny.loc[stolen, "scenario"] = 3
tiny.loc[stolen, "amount"] *= 5
tiny["fraud"] = (tiny["scenario"] > 0).astype(int)
tiny.groupby("scenario")["amount"].agg(payments="size", mean_amount="mean").round(2)

# %% [markdown]
# Scenario 0 means genuine. Scenario 1 is so rare that a world of this size can go without it.
# The frauds here are small only because both victims happen to deal in small sums.
#
# That is the whole simulator. Its result is a **transaction table**, the form of data that the
# whole book uses: one row a payment, in time order, with `time`, `card`, `terminal`, `amount`
# and `fraud`.
#
# ## Does the full world follow the same rules?
#
# The full world has 5,000 cards and 10,000 terminals on a square of side 100, and runs for 183
# days. Each day, 2 more terminals and 3 more cards are compromised, picked at random.
# `simulate_transactions` draws whole arrays at a time where we looped, and `simulate_world` shows
# the cards and terminals behind it.

# %%
transactions = simulate_transactions(seed=SEED)
all_cards, all_terminals = simulate_world(seed=SEED)
genuine = transactions[transactions["fraud"] == 0]
print(f"{len(transactions):,} payments, {transactions['fraud'].mean():.2%} fraud")

# %% [markdown]
# Fast code is harder to read, so why trust it? We can give its first hundred cards to our own slow
# version, and compare the number of payments, their amounts and their hours. The two use their
# random numbers in a different order, so the rows will differ, but the distributions should not.

# %%
by_hand = simulate_by_hand(all_cards.head(100), all_terminals, 183, rng)
by_package = transactions[transactions["card"] < 100]
untouched = by_package[by_package["scenario"] != 3]  # no amount multiplied by 5

assert abs(len(by_hand) / len(by_package) - 1) < 0.02
assert stats.ks_2samp(by_hand["amount"], untouched["amount"]).statistic < 0.02
hours = [rows["time"].dt.hour for rows in (by_hand, untouched)]
assert stats.ks_2samp(*hours).statistic < 0.02

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3))
for rows, style in [
    (untouched, {"color": "#CFCFCF", "alpha": 1, "linewidth": 0, "label": "the package"}),
    (by_hand, {"color": PALETTE[0], "fill": False, "linewidth": 1.5, "label": "by hand"}),
]:
    sns.histplot(x=rows["time"].dt.hour, bins=range(25), element="step", ax=left, **style)
    sns.histplot(x=rows["amount"], bins=range(0, 230, 10), element="step", ax=right, **style)
left.set(xlabel="Hour of the day", ylabel="Payments", xticks=range(0, 25, 6))
right.set(xlabel="Amount (€)", ylabel=None)
right.legend()
show(
    fig,
    "Two histograms in which our simulator's outline follows the package's bars. Times form a hump around noon. Amounts are mostly small, with a long tail to the right.",
)

# %% [markdown]
# They agree. The assertions use the Kolmogorov-Smirnov statistic, the largest gap between two
# cumulative distributions, and require it to be under two percentage points. Notice that the
# amounts have a long tail, although each card's own are roughly normal: we are looking at a
# mixture of small and big spenders.
#
# Arithmetic gives a second check. With 2 terminals falling each day and each staying bad for 28
# days, about 56 are bad at any time. The same reasoning gives 42 bad cards. So the shares of all
# payments that belong to scenarios 2 and 3 should be close to the shares of terminals and cards
# that are bad, with only a third of a bad card's payments counted:
#
# $$
# \pi_2 = \frac{2 \times 28}{10{,}000}, \qquad \pi_3 = \frac{3 \times 14}{5{,}000} \times \frac{1}{3}.
# $$
#
# The book writes $\pi$ for a **fraud rate**, the share of payments that are fraud. These figures hold
# only once the first compromises have had time to end, so we leave out the first 28 days.

# %%
settled = transactions[transactions["time"] >= START + pd.Timedelta(days=28)]
shares = pd.DataFrame({"expected (%)": {2: 2 * 28 / 10_000, 3: 3 * 14 / 5_000 / 3}})
shares["simulated (%)"] = settled["scenario"].value_counts(normalize=True)

assert np.allclose(shares["simulated (%)"], shares["expected (%)"], rtol=0.1, atol=0)
(100 * shares).rename(index=SCENARIOS).round(2)

# %% tags=["hide-input"]
frauds = transactions[transactions["fraud"] == 1]
daily = pd.crosstab(frauds["time"].dt.normalize(), frauds["scenario"])

fig, ax = plt.subplots(figsize=(7, 3.3))
ax.axvspan(START, START + pd.Timedelta(days=28), color="#EEEEEE", zorder=0)
ax.text(START + pd.Timedelta(days=14), daily.max().max(), "warm-up", ha="center", va="top")
for scenario, name in SCENARIOS.items():
    ax.plot(daily[scenario], label=name, linewidth=1.5)
ax.set(xlabel="Date", ylabel="Frauds a day")
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
show(
    fig,
    "Daily frauds by scenario. Compromised terminals climb for four weeks and then give the most, compromised cards climb for two weeks and give about half as many, and large amounts give a few a day throughout.",
)

# %% [markdown]
# The first four weeks are the **warm-up**, when the world is still filling with criminals. The
# book's folds stay clear of them. After that the totals hold roughly steady, but the culprits
# keep changing: the terminals that are bad in August are hardly ever those that were bad in June.
# A model that memorises names will soon be out of date.

# %% tags=["claim"]
hit = frauds[frauds["scenario"] == 2]
june, august = (set(hit.loc[hit["time"].dt.month == month, "terminal"]) for month in (6, 8))
claim(len(june & august) < 0.05 * len(august), "hardly ever those that were bad in June")
claim(daily[2].iloc[:14].mean() < daily[2].iloc[28:].mean() / 2, "still filling with criminals")
claim(tiny.loc[at_terminal | on_card, "amount"].median() < 10, "both victims deal in small sums")
claim(1 not in set(tiny["scenario"]), "a world of this size can go without it")
claim((tiny.groupby("terminal")["card"].nunique() > 1).any(), "cards share terminals")
claim(1_700_000 < len(transactions) < 2_000_000, "nearly two million payments")
claim(untouched["amount"].skew() > 0.5, "the amounts have a long tail")

# %% [markdown]
# ## What does each kind of fraud look like?
#
# Each scenario leaves a different trace, and so calls for a different kind of evidence. We draw
# all three the same way, with time across and the amount up.


# %% tags=["hide-input"]
def plot_payments(rows, title):
    ax = plt.subplots(figsize=(7, 3))[1]
    for label, name, colour, marker in [(0, "genuine", GENUINE, "."), (1, "fraud", FRAUD, "s")]:
        part = rows[rows["fraud"] == label]
        ax.scatter(part["time"], part["amount"], 16, colour, marker=marker, lw=0, label=name)
    ax.set(xlabel="Time", ylabel="Amount (€)", title=title)
    ax.xaxis.get_offset_text().set_visible(False)
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, markerscale=1.5)
    return ax


# %% [markdown]
# ### Scenario 1: a large amount
#
# Here is one day's trade at every terminal, with the other two scenarios left out.

# %%
one_day = transactions[transactions["time"].dt.normalize() == "2018-07-01"]
ax = plot_payments(one_day[one_day["scenario"] <= 1], "1 July")
ax.axhline(220, color=NEUTRAL, linewidth=1, linestyle="--")
show(
    ax,
    "A day's payments form a dense cloud of genuine dots. "
    "The few above a line at 220 euros are all fraud.",
)

# %% [markdown]
# One column and one cut find every such fraud. No real criminal is so obliging, but the scenario
# earns its place: a model that misses these has something wrong with it.
#
# ### Scenario 2: a compromised terminal
#
# Next, six months at one terminal. We take the first to be compromised in July.


# %%
def first_victim(column, scenario):
    """Return the first card or terminal to fall to a scenario in July."""
    began = frauds[frauds["scenario"] == scenario].groupby(column)["time"].min()
    return began[began >= "2018-07-01"].idxmin()


terminal = first_victim("terminal", 2)
terminal_rows = transactions[transactions["terminal"] == terminal]
show(
    plot_payments(terminal_rows, f"Terminal {terminal}"),
    "Six months at one terminal. For four weeks in July every payment is fraud, "
    "with amounts like those before and after.",
)

# %% [markdown]
# Take away the colours, and you could not find the bad month. (The lone large fraud in August is
# of another kind.) The amounts, the hours and the
# customers are the same as ever. The only evidence is that *other* payments at this terminal have
# turned out to be fraud, and that news takes a week to arrive.
#
# ### Scenario 3: a compromised card

# %%
victim = first_victim("card", 3)
card_rows = transactions[transactions["card"] == victim]
show(
    plot_payments(card_rows, f"Card {victim}"),
    "Six months on one card. Genuine amounts stay in a low band. In the first half "
    "of July, a burst of frauds rises far above it.",
)

# %% [markdown]
# These frauds stand out against the card's own habits, and not always against other cards'. Five
# times a small spender's usual payment is still a modest sum, which a fixed limit would wave
# through. (A stray fraud inside the band is usually a visit to a compromised terminal.)
#
# How much of all the fraud does each kind make up, and how large is it?

# %%
kinds = transactions.groupby("scenario")["amount"].agg(["size", "median"])
kinds.columns = ["payments", "median amount (€)"]
kinds["share of fraud"] = kinds["payments"].drop(0) / len(frauds)
kinds.rename(index={0: "genuine", **SCENARIOS}).fillna(0).round(2)

# %% tags=["remove-input", "finding"]
medians = kinds["median amount (€)"]
Markdown(f"""
**Most fraud looks ordinary.** In the simulated world, {kinds.loc[2, "share of fraud"]:.0%} of frauds
happen at compromised terminals. Their median amount is €{medians[2]:.0f}, against €{medians[0]:.0f}
for genuine payments, so only the terminal's history can give them away.
""")

# %% tags=["claim"]
claim(kinds.loc[2, "share of fraud"] > 0.5, "Most fraud")
claim(stats.ks_2samp(hit["amount"], genuine["amount"][::50]).statistic < 0.05, "looks ordinary")
claim(
    stats.ks_2samp(hit["time"].dt.hour, genuine["time"][::50].dt.hour).statistic < 0.03,
    "the hours are the same as ever",
)
claim((frauds.loc[frauds["scenario"] == 1, "amount"] > 220).all(), "one cut finds every such fraud")
claim(genuine["amount"].max() <= 220, "Every amount over €220 is fraud")
spell = terminal_rows.loc[terminal_rows["scenario"] == 2, "time"]
claim(terminal_rows.loc[spell.index[0] : spell.index[-1], "fraud"].all(), "every payment is fraud")
claim(terminal_rows.loc[terminal_rows["amount"].idxmax(), "scenario"] in (1, 3), "of another kind")
claim(21 <= (spell.max() - spell.min()).days < 28, "For four weeks in July")
typical = card_rows.groupby("scenario")["amount"].median()
claim(typical[3] > 3 * typical[0], "These frauds stand out against the card's own habits")
band = card_rows.loc[card_rows["fraud"] == 0, "amount"].max()
strays = card_rows[(card_rows["fraud"] == 1) & (card_rows["amount"] <= band)]
claim((strays["scenario"] == 2).mean() > 0.5, "usually a visit to a compromised terminal")
claim(
    (frauds.loc[frauds["scenario"] == 3, "amount"] <= 220).mean() > 0.3,
    "a fixed limit would wave through",
)

# %% [markdown]
# So a detector needs three things: the amount, the card's recent habits, and the terminal's recent
# record. [Chapter 3](03_features.ipynb) turns that list into features.
#
# ## Where people go wrong: shrinking the world
#
# To try an idea quickly, it is tempting to simulate a tenth of the cards and terminals. But the
# criminals still take 2 terminals and 3 cards a day, now from a far smaller pool. Let us judge one
# fixed rule, "alert on anything over €150", in the full world, in a shrunken one, and on a tenth
# of the full world's terminals.

# %%
worlds = {
    "full world": transactions,
    "shrunken world": simulate_transactions(n_cards=500, n_terminals=1000, seed=SEED),
    "a tenth of the terminals": transactions[transactions["terminal"] % 10 == 0],
}
rule = pd.DataFrame(index=list(worlds))
for name, rows in worlds.items():
    rule.loc[name, "fraud rate"] = rows["fraud"].mean()
    rule.loc[name, "precision"] = rows.loc[rows["amount"] > 150, "fraud"].mean()
rule.round(3)

# %% tags=["remove-input", "pitfall"]
full, shrunken, sampled = (rule.loc[name] for name in worlds)
Markdown(f"""
**Testing where fraud is commoner.** Simulating a tenth of the cards and terminals lifts the fraud
rate from {full["fraud rate"]:.1%} to {shrunken["fraud rate"]:.1%}. The precision of one unchanged
rule, an alert on anything over €150, goes from {full["precision"]:.0%} to
{shrunken["precision"]:.0%}.
""")

# %% tags=["claim"]
claim(shrunken["fraud rate"] > 5 * full["fraud rate"], "lifts the fraud rate")
claim(shrunken["precision"] > 2 * full["precision"], "The rule is no cleverer")
claim(abs(sampled["precision"] - full["precision"]) < 0.03, "Sampling keeps the task much the same")
claim(abs(sampled["fraud rate"] / full["fraud rate"] - 1) < 0.3, "keeps the task much the same")

# %% [markdown]
# The rule is no cleverer. Fraud is just easier to hit when there is more of it. Sampling from the
# full world keeps the task much the same, provided that you compute any card histories before you
# sample. And whenever you quote a precision, quote the fraud rate beside it.
#
# ## What does the simulator leave out?
#
# A great deal. Each omission is a reason why a result here may not carry over to a bank.
#
# | In this world | In a bank |
# |---|---|
# | Habits never change, and Sunday is like Monday | There are paydays, holidays, new cards and house moves |
# | Amounts are normal around a card's mean | One card buys coffee and a sofa, and large genuine payments are common |
# | A payment has four facts | It also has a country, a type of shop, a device and much more |
# | Criminals follow three fixed rules | They probe the detector, and change their ways when it works |
# | Every label is right | Some fraud is never noticed, and some complaints are false |
# | Detection changes nothing | A blocked card stops paying, so the detector shapes its own future data |
#
# A change over time in how the data behaves is called **drift**. Our world has only its mildest
# form: the victims change, and the rules do not.
#
# So trust the simulator on questions of *method*. If a way of testing flatters a model here, where
# we can see everything, it is not safe in a bank either. Do not trust it for *figures*, or to say
# which model is best: a model may win here only because it suits our three rules. That is why
# Part IV turns to real payments, and [chapter 22](22_your_own_data.ipynb) to yours.
#
# ## Key points
#
# - A simulator supplies what public data lacks: cards, terminals, history and the cause of each fraud.
# - The three scenarios need three kinds of evidence: the amount, the card's habits and the
#   terminal's record.
# - Check a simulator against a slow version and against arithmetic, and skip its warm-up.
# - The fraud rate is part of the task. Change it, and scores change with no change in the detector.
# - Lessons about method carry over to real data. Figures do not.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: follow the money.** We counted frauds, but a bank counts euros. What share of all
# the money in `frauds` belongs to compromised cards? Call the answer `money_share`.

# %% tags=["solution"]
money = frauds.groupby("scenario")["amount"].sum()
money_share = money[3] / money.sum()
count_share = kinds.loc[3, "share of fraud"]
print(f"{count_share:.0%} of the frauds, but {money_share:.0%} of the money")

# %% tags=["check"]
check(
    money_share,
    np.average(frauds["scenario"] == 3, weights=frauds["amount"]),
    "Divide scenario 3's total amount by that of all frauds.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: predict the size of the table.** Without looking at `transactions`, work out how
# many payments to expect from `all_cards` in 183 days. Remember the draws that fall outside the
# day: `stats.norm.cdf` gives their chance. Call the answer `expected_rows`.

# %% tags=["solution"]
clock = stats.norm(NOON, CLOCK_SPREAD)
inside_day = clock.cdf(DAY) - clock.cdf(0)
expected_rows = 183 * all_cards["daily_rate"].sum() * inside_day
print(f"Expected {expected_rows:,.0f}, simulated {len(transactions):,}")

# %% tags=["check"]
check(
    expected_rows,
    len(transactions),
    "Multiply the days, the total daily rate, and the share of draws that are kept.",
    tolerance=4 * len(transactions) ** 0.5,  # four standard deviations
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: invent a scenario.** Before using a stolen number, thieves may try it out with a
# quick burst of tiny payments. Add such a burst to a copy of `tiny`, as scenario 4. What evidence
# would reveal it? Would the amount, or the terminal's record, be enough?

# %% tags=["solution"]
began = START + pd.Timedelta(days=30, hours=3)
burst = pd.DataFrame({"time": pd.date_range(began, periods=6, freq="20s")})
till = tiny.loc[tiny["card"] == 0, "terminal"].iloc[0]
burst = burst.assign(card=0, terminal=till, amount=1.0, scenario=4, fraud=1)
probed = pd.concat([tiny, burst]).sort_values("time", kind="stable", ignore_index=True)

wait = probed.groupby("card")["time"].diff().dt.total_seconds()
wait.groupby(probed["scenario"]).median().round().to_frame("median wait (s)")

# %% [markdown] tags=["solution"]
# The amounts are small and the terminal is clean, so a limit and a terminal's record are no help.
# What stands out is the pace: seconds since the card's last payment, where hours are usual. A
# count of the card's payments in the last few minutes would catch it. Notice how easy that was,
# since we designed the fraud and then the feature. It is the simulator's weakness in miniature.

# %% tags=["claim"]
claim(not tiny.loc[tiny["terminal"] == till, "fraud"].any(), "the terminal is clean")
waits = wait.groupby(probed["scenario"]).median()
claim(waits[4] < 60 and waits[0] > 3600, "seconds since the last payment, where hours are usual")

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, designed this
#   world and its three scenarios.
# - Gama, Žliobaitė, Bifet, Pechenizkiy and Bouchachia (2014) survey drift, and ways of adapting to it.
#
# Both are in the [references](../book/references.md).
