# %% [markdown] recap="The simulated bank has three kinds of fraud: every amount over €220, every payment at a compromised terminal for 28 days, and a third of the payments on a compromised card for 14 days, at five times the usual amount. A smaller world has a higher fraud rate, so its scores flatter."
# # Simulating transactions
#
# Where do you get card payments to learn on, when no bank will give you any? You make them. A few
# rules for how people shop and three for how criminals steal are enough for a world with nearly
# two million payments, in which we know the cause of every fraud. Knowing the causes teaches us
# something before we fit any model: in this world, most of the fraud looks perfectly ordinary.
#
# **You will learn** how to simulate cards, terminals and payments, how to check a simulator, what
# each of its three kinds of fraud looks like, and why precision depends on the fraud rate.
#
# **Builds on** [chapter 1](01_first_detector.ipynb). **Takes** about 28 minutes to read, and under
# half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
TINY_SIDE = 20  # the width of the tiny world that we build by hand
TINY_CARDS = 5
TINY_TERMINALS = 40
TINY_DAYS = 60

# %% [markdown]
# ## Why banks' data is hard to get, and what a simulator offers
#
# A card's history tells you where someone lives, when they wake and what they can afford, so
# banks keep it to themselves. The real payments that we study from
# [chapter 17](17_real_data.ipynb) onwards could be published only in disguise. They cover two
# days, and do not say which card made which payment. You cannot ask them "is this usual for the
# card?", which is the first question that any analyst would ask.
#
# A **simulator** is a program that invents data from rules and random numbers, and what it makes is
# called **synthetic data**. It gives us cards, terminals and months of history. Better still, it
# comes with the answers: when a model misses a fraud, we can look up what made that fraud, and ask
# whether anything could have caught it.
#
# Our rules are those of the [Fraud Detection Handbook](../book/references.md). We first follow
# them by hand, in a world small enough to see whole.
#
# ## Cards and terminals in a tiny world
#
# The world is a square. Each terminal is a point on it. Each card has a home, and two habits that
# never change: a **mean amount** between €5 and €100, and a **daily rate** of between 0 and 4
# payments. All are drawn uniformly, so every value in the range is as likely as any other.
#
# The random numbers come from a generator that we start from a **seed**. The same seed always
# gives the same numbers, so anybody can repeat a run exactly. Another seed gives another world
# under the same rules, which is a good test of whether a result was luck.

# %%
rng = np.random.default_rng(SEED)

cards = pd.DataFrame(rng.uniform(0, TINY_SIDE, (TINY_CARDS, 2)), columns=["x", "y"])
cards["mean_amount"] = rng.uniform(5, 100, TINY_CARDS)
cards["daily_rate"] = rng.uniform(0, 4, TINY_CARDS)
terminals = pd.DataFrame(rng.uniform(0, TINY_SIDE, (TINY_TERMINALS, 2)), columns=["x", "y"])

cards.rename_axis("card").round(1)

# %% [markdown]
# People shop near home. A card can use any terminal within a distance of 5, and no other.

# %%
REACH = 5


def in_reach(card, terminals):
    """Return the numbers of the terminals at which a card can pay."""
    distance = np.hypot(terminals["x"] - card.x, terminals["y"] - card.y)
    return terminals.index[distance <= REACH].to_numpy()


# %% tags=["remove-input", "slide", "cover"]
fig, ax = plt.subplots(figsize=(7, 4.2))
for card in cards.itertuples():
    ax.add_patch(plt.Circle((card.x, card.y), REACH, color=fb.PALETTE[0], alpha=0.07))
    for shop in terminals.loc[in_reach(card, terminals)].itertuples():
        ax.plot([card.x, shop.x], [card.y, shop.y], color=fb.PALETTE[1], linewidth=1)
    ax.text(card.x, card.y, card.Index, color="white", ha="center", va="center", zorder=5)
ax.plot([], [], color=fb.PALETTE[1], linewidth=1, label="can pay at")
ax.scatter(terminals["x"], terminals["y"], 22, fb.NEUTRAL, marker="s", zorder=3, label="terminal")
ax.scatter(cards["x"], cards["y"], 210, fb.PALETTE[0], zorder=4, label="card's home")
edges = (-1, TINY_SIDE + 1)
ax.set(xlim=edges, ylim=edges, aspect="equal", xlabel="x (map units)", ylabel="y (map units)")
ax.locator_params(nbins=5, integer=True)
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1.2)
fb.show(
    fig,
    "A map of cards and terminals. A circle around each card's home takes in the terminals near it, and a line joins each of those to the card.",
)

# %% [markdown]
# Where circles overlap, cards can share terminals. That will matter: one crooked terminal can harm
# several cards, and a complaint from one of them is a warning for the rest.
#
# ## Genuine payments: four random draws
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
DAY, NOON, CLOCK_SPREAD = 86_400, 43_200, 20_000  # in seconds


def draw_amount(mean, rng):
    amount = rng.normal(mean, mean / 2)
    if amount < 0:
        amount = rng.uniform(0, 2 * mean)
    return round(amount, 2)


def draw_payments(card_id, card, nearby, n_days, rng):
    """Return one card's payments, each as (seconds from the start, card, terminal, amount)."""
    payments = []
    for day in range(n_days):
        for _ in range(rng.poisson(card.daily_rate)):
            clock = rng.normal(NOON, CLOCK_SPREAD)
            if 0 <= clock < DAY:
                terminal = rng.choice(nearby)
                amount = draw_amount(card.mean_amount, rng)
                payments.append((day * DAY + int(clock), card_id, terminal, amount))
    return payments


# %% [markdown]
# Cards do not affect one another, so we can let each live out its days alone, and then sort
# everybody's payments by time.

# %%
START = pd.Timestamp("2018-04-01")


def simulate_by_hand(cards, terminals, n_days, rng):
    rows = []
    for card in cards.itertuples():  # card.Index is the card's number
        nearby = in_reach(card, terminals)
        if len(nearby) > 0:
            rows.extend(draw_payments(card.Index, card, nearby, n_days, rng))
    table = pd.DataFrame(sorted(rows), columns=["time", "card", "terminal", "amount"])
    table["time"] = START + pd.to_timedelta(table["time"], unit="s")
    return table


tiny = simulate_by_hand(cards, terminals, TINY_DAYS, rng)
tiny.head()

# %% [markdown]
# ## Three fraud scenarios
#
# So far everybody is honest. We now add three **scenarios**, or ways in which fraud comes about.
# A card or terminal is **compromised** while criminals have the use of it.
#
# | Scenario | Rule | It stands for |
# |---|---|---|
# | 1, large amount | Every amount over €220 is fraud | Nothing real: it is a test that any detector should pass |
# | 2, compromised terminal | For 28 days, every payment at the terminal is fraud | A till or checkout in criminal hands |
# | 3, compromised card | For 14 days, a third of the card's payments are multiplied by 5, and are fraud | Card-not-present fraud with stolen details, while the owner goes on shopping |
#
# Scenario 2 is the crudest. Think of a checkout that sends the customers' money to criminals. The
# simulator does not act that out: it leaves the payments just as they were, and changes only their
# labels.
#
# In the tiny world we choose the victims ourselves: the busiest terminal early on, and the busiest
# card later. Where two rules apply to one payment, the later rule wins.

# %%
day = (tiny["time"] - START).dt.days
terminal_attack_day, card_attack_day = TINY_DAYS // 6, 2 * TINY_DAYS // 3
busiest_terminal = tiny.groupby("terminal").size().idxmax()
busiest_card = tiny.groupby("card").size().idxmax()

terminal_attack = (day >= terminal_attack_day) & (day < terminal_attack_day + 28)
card_attack = (day >= card_attack_day) & (day < card_attack_day + 14)
at_bad_terminal = (tiny["terminal"] == busiest_terminal) & terminal_attack
on_bad_card = (tiny["card"] == busiest_card) & card_attack
stolen = on_bad_card & (rng.random(len(tiny)) < 1 / 3)

# %% [markdown]
# Now we apply the three rules. Cards spend very differently, so we set each amount against its own
# card's mean.

# %%
tiny["scenario"] = 0
tiny.loc[tiny["amount"] > 220, "scenario"] = 1
tiny.loc[at_bad_terminal, "scenario"] = 2
tiny.loc[stolen, "scenario"] = 3
tiny.loc[stolen, "amount"] *= 5
tiny["fraud"] = (tiny["scenario"] > 0).astype(int)

times_usual = tiny["amount"] / tiny["card"].map(cards["mean_amount"])
times_usual.groupby(tiny["scenario"]).agg(payments="size", times_the_usual_amount="mean").round(1)

# %% [markdown]
# Scenario 0 means genuine. Scenario 2 leaves the amounts as usual, and scenario 3 multiplies them by 5,
# although the mean of so few payments may be well off that. Scenario 1 is so rare that a tiny world may have none.
#
# That is the whole simulator. Its result is a **transaction table**, the form of data that the
# whole book uses: one row a payment, in time order, with `time`, `card`, `terminal`, `amount`
# and `fraud`.

# %% [markdown] tags=["exercise"]
# **Exercise 1: a modest victim.** A bank stops every payment over €220. Thieves get hold of a card
# whose mean amount is €30. As in scenario 3, each of their payments is five times one of the card's
# ordinary draws. What share of them does the limit stop? Find out by simulation, with 20,000 calls of
# `draw_amount`, and call the answer `share_stopped`.

# %% tags=["solution"]
trial_rng = np.random.default_rng(SEED)
thefts = np.array([5 * draw_amount(30, trial_rng) for _ in range(20_000)])
share_stopped = np.mean(thefts > 220)
print(f"The limit stops {share_stopped:.0%} of them")

# %% tags=["check"]
from statistics import NormalDist

fb.check(
    share_stopped,
    1 - NormalDist(30, 15).cdf(44) + NormalDist(30, 15).cdf(0) * (60 - 44) / 60,
    "What does scenario 3 do to an amount?",
    tolerance=0.015,
)

# %% [markdown] tags=["solution"]
# The limit misses most of the thefts, although they are five times the card's usual size. What is
# large for one card is ordinary for another. Answering a question by drawing many random cases,
# as you just did, is called the **Monte Carlo method**.

# %% tags=["solution", "claim"]
fb.claim(share_stopped < 0.5, "The limit misses most of the thefts")

# %% [markdown]
# ## The full world, and two ways to check it
#
# The full world has 5,000 cards and 10,000 terminals on a square of side 100, and runs for 183
# days. Each day, 2 more terminals and 3 more cards are compromised, picked at random.
# `simulate_transactions` draws whole arrays at a time where we looped, and `simulate_world` shows
# the cards and terminals behind it.

# %%
transactions = fb.simulate_transactions(seed=SEED)
all_cards, all_terminals = fb.simulate_world(seed=SEED)

frauds = transactions[transactions["fraud"] == 1]
genuine = transactions[transactions["fraud"] == 0]
print(f"{len(transactions):,} payments, of which {len(frauds):,} are fraud")

# %% [markdown]
# ### Against a slow version
#
# Fast code is harder to read, so why trust it? We can give its first hundred cards to our own slow
# version. The two use their random numbers in a different order, so the rows will differ, but the
# distributions should not. We leave out scenario 3, the only one that alters a payment.

# %%
by_hand = simulate_by_hand(all_cards.head(100), all_terminals, 183, rng)
by_package = transactions[(transactions["card"] < 100) & (transactions["scenario"] != 3)]
print(f"{len(by_hand):,} payments by hand, and {len(by_package):,} from the package")

# %% tags=["remove-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3))
for rows, style in [
    (by_package, {"color": "#CFCFCF", "label": "the package"}),
    (by_hand, {"color": fb.PALETTE[0], "histtype": "step", "linewidth": 1.5, "label": "by hand"}),
]:
    left.hist(rows["time"].dt.hour, bins=range(25), **style)
    right.hist(rows["amount"], bins=range(0, 230, 10), **style)
left.set(xlabel="Hour of the day", ylabel="Payments", xticks=range(0, 25, 6))
right.set(xlabel="Amount (€)")
right.legend()
fb.show(
    fig,
    "Two histograms in which our simulator's outline follows the package's bars. Times form a hump around noon. Amounts are mostly small, with a long tail to the right.",
)

# %% [markdown]
# The amounts have a long tail, although each card's own are roughly normal: we are looking at a
# mixture of small and big spenders. To put a number on the match, we use the **Kolmogorov-Smirnov
# statistic**. For every amount, take the share of each sample that lies below it. The statistic is
# the largest gap between the two shares: 0 for identical samples, and 1 for samples with no overlap.

# %%
from scipy import stats

amount_gap = stats.ks_2samp(by_hand["amount"], by_package["amount"]).statistic
hour_gap = stats.ks_2samp(by_hand["time"].dt.hour, by_package["time"].dt.hour).statistic
print(f"Largest gap: {amount_gap:.3f} for amounts, {hour_gap:.3f} for hours")

# %% [markdown]
# Between two samples of this size, chance alone usually leaves a gap of up to about 0.01, and ours are
# of that order. The two versions agree as well as we could ask.
#
# ### Against arithmetic
#
# Our slow version chose its victims by hand, so the fraud needs another check. With 2 terminals
# compromised each day and each staying bad for 28 days, about 56 of the 10,000 are bad at any time, and
# they should take about that share of the payments. The same reasoning gives 42 bad cards, a third
# of whose payments are fraud.

# %% [markdown] tags=["slide"]
# The book writes $\pi$ (nothing to do with 3.14) for a **fraud rate**, the share of payments that are
# fraud. For scenarios 2
# and 3 we expect
#
# $$
# \pi_2 = \frac{2 \times 28}{10{,}000}, \qquad \pi_3 = \frac{3 \times 14}{5{,}000} \times \frac{1}{3}.
# $$

# %% [markdown]
# These figures hold only once the first compromises have had time to end, so we leave out the
# first 28 days.

# %%
settled = transactions[transactions["time"] >= START + pd.Timedelta(days=28)]
shares = pd.DataFrame({"expected (%)": {2: 2 * 28 / 10_000, 3: 3 * 14 / 5_000 / 3}})
shares["simulated (%)"] = settled["scenario"].value_counts(normalize=True)
(100 * shares).rename(index=fb.SCENARIOS).round(2)

# %% tags=["remove-input", "slide"]
daily = pd.crosstab(frauds["time"].dt.normalize(), frauds["scenario"])

fig, ax = plt.subplots(figsize=(7, 3.3))
ax.axvspan(START, START + pd.Timedelta(days=28), color="#EEEEEE", zorder=0)
ax.text(START + pd.Timedelta(days=14), daily.max().max(), "warm-up", ha="center", va="top")
for scenario, name in fb.SCENARIOS.items():
    ax.plot(daily[scenario], label=name, linewidth=1.5)
ax.set(xlabel="Date", ylabel="Frauds a day")
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
fb.show(
    fig,
    "Daily frauds by scenario. Compromised terminals climb for four weeks and then give the most, compromised cards climb for two weeks and give about half as many, and large amounts give a few a day throughout.",
)

# %% [markdown]
# The simulated rates are close to the expected ones. The first four weeks are the **warm-up**, when
# the world is still filling with criminals, and the book's folds stay clear of them. After that the
# totals hold roughly steady, but the culprits keep changing: the terminals that are bad in August
# are hardly ever those that were bad in June. A model that memorises terminal numbers will soon
# be out of date.

# %% tags=["claim"]
hit = frauds[frauds["scenario"] == 2]
june, august = (set(hit.loc[hit["time"].dt.month == month, "terminal"]) for month in (6, 8))
fb.claim(1_700_000 < len(transactions) < 2_000_000, "a world with nearly two million payments")
fb.claim(by_package["amount"].skew() > 0.5, "The amounts have a long tail")
fb.claim(
    max(amount_gap, hour_gap) < 0.015 and abs(len(by_hand) / len(by_package) - 1) < 0.04,
    "The two versions agree as well as we could ask",
)
fb.claim(
    np.allclose(shares["simulated (%)"], shares["expected (%)"], rtol=0.15, atol=0),
    "The simulated rates are close to the expected ones",
)
fb.claim(
    daily[2].iloc[:14].mean() < daily[2].iloc[28:].mean() / 2,
    "the world is still filling with criminals",
)
fb.claim(len(june & august) < 0.05 * len(august), "hardly ever those that were bad in June")

# %% [markdown] tags=["exercise"]
# **Exercise 2: predict the size of the table.** Without looking at `transactions`, use the four
# rules for genuine payments to work out how many rows to expect from `all_cards` in 183 days. Call
# the answer `expected_rows`. `stats.norm(mean, sd).cdf(x)` is the chance of a normal draw below `x`.

# %% tags=["solution"]
time_of_day = stats.norm(NOON, CLOCK_SPREAD)
inside_day = time_of_day.cdf(DAY) - time_of_day.cdf(0)
expected_rows = 183 * all_cards["daily_rate"].sum() * inside_day
print(f"Expected {expected_rows:,.0f}, simulated {len(transactions):,}")

# %% tags=["check"]
fb.check(
    expected_rows,
    len(transactions),
    "Does every payment that is drawn end up in the table?",
    tolerance=5 * len(transactions) ** 0.5,  # five standard deviations
)

# %% [markdown] tags=["solution"]
# The easy thing to forget is the second rule. About 3% of the drawn times fall outside the day, and
# those payments never happen.

# %% [markdown]
# ## What each kind of fraud looks like
#
# Each scenario leaves a different trace, and so calls for a different kind of evidence. We draw
# all three the same way, with time across and the amount up.


# %% tags=["hide-input"]
def plot_payments(rows, title):
    fig, ax = plt.subplots(figsize=(7, 3))
    styles = [(0, "genuine", fb.GENUINE, "."), (1, "fraud", fb.FRAUD, "s")]
    for label, name, colour, marker in styles:
        part = rows[rows["fraud"] == label]
        ax.scatter(part["time"], part["amount"], 16, colour, marker=marker, lw=0, label=name)
    ax.set(xlabel="Time", ylabel="Amount (€)", title=title)
    ax.xaxis.get_offset_text().set_visible(False)
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, markerscale=1.5)
    return fig


# %% [markdown]
# ### Scenario 1: a large amount
#
# Here are three days' trade at every terminal, with the other two scenarios left out.

# %%
three_days = transactions[transactions["time"].between("2018-07-01", "2018-07-04")]
fb.show(
    plot_payments(three_days[three_days["scenario"] <= 1], "1 to 3 July"),
    "Payments form a dense cloud of genuine dots. The few above 220 euros are all fraud.",
)

# %% [markdown]
# One cut at €220 finds every such fraud. No real criminal is so obliging, but the scenario earns
# its place: a model that misses these has a blind spot worth knowing about.
#
# ### Scenario 2: a compromised terminal
#
# Next, six months at one terminal. We pick a typical victim: of those first attacked in June or
# later, so that we see some quiet months first, one that suffers the median number of frauds.


# %% tags=["slide"]
def typical_victim(column, scenario):
    """Return the card or terminal with the median number of a scenario's frauds."""
    times = frauds[frauds["scenario"] == scenario].groupby(column)["time"]
    counts = times.size()[times.min() >= "2018-06-01"]
    return (counts - counts.median()).abs().idxmin()


terminal = typical_victim("terminal", 2)
terminal_rows = transactions[transactions["terminal"] == terminal]
fb.show(
    plot_payments(terminal_rows, f"Terminal {terminal}"),
    "Six months at one terminal. For a stretch of weeks every payment is fraud, "
    "with amounts like those at other times.",
)

# %% [markdown]
# Take away the colours, and you could not find the bad month. The amounts, the hours and the
# customers are the same as ever. The only evidence is that *other* payments at this terminal have
# turned out to be fraud, and that news takes a week to arrive.
#
# ### Scenario 3: a compromised card

# %% tags=["slide"]
victim = typical_victim("card", 3)
card_rows = transactions[transactions["card"] == victim]
fb.show(
    plot_payments(card_rows, f"Card {victim}"),
    "Six months on one card. Genuine amounts stay in a low band, and one short "
    "burst of frauds rises far above it.",
)

# %% [markdown]
# These frauds stand out against the card's own habits, and not always against other cards', as
# exercise 1 showed. (Either picture may also hold a stray fraud from another scenario.)
#
# How much of all the fraud does each kind make up, and how large is it?

# %%
kinds = transactions.groupby("scenario")["amount"].agg(payments="size", median_amount="median")
kinds["share_of_fraud"] = frauds["scenario"].value_counts(normalize=True)
kinds.rename(index={0: "genuine", **fb.SCENARIOS}).fillna(0).round(2)

# %% tags=["remove-input", "finding"]
medians = kinds["median_amount"]
Markdown(f"""
**Most simulated fraud looks ordinary.** Of all the frauds, {kinds.loc[2, "share_of_fraud"]:.0%}
happen at compromised terminals. Their median amount is €{medians[2]:.0f}, against €{medians[0]:.0f}
for genuine payments. Neither the amount nor the hour gives them away, because the simulator changes
only their labels. A detector needs the terminal's history.
""")

# %% tags=["claim"]
some = genuine.iloc[::50]
amounts_alike = stats.ks_2samp(hit["amount"], some["amount"]).statistic < 0.05
hours_alike = stats.ks_2samp(hit["time"].dt.hour, some["time"].dt.hour).statistic < 0.03
ordinary = kinds.loc[2, "share_of_fraud"] > 0.5 and amounts_alike and hours_alike
fb.claim(ordinary, "most of the fraud looks perfectly ordinary")
fb.claim(ordinary, "Most simulated fraud looks ordinary")
fb.claim(amounts_alike and hours_alike, "Neither the amount nor the hour gives them away")
one_cut = frauds.loc[frauds["scenario"] == 1, "amount"].min() > 220 >= genuine["amount"].max()
fb.claim(one_cut, "One cut at €220 finds every such fraud")
thefts_seen = frauds[frauds["scenario"] == 3]
against_habit = thefts_seen["amount"] / thefts_seen["card"].map(all_cards["mean_amount"])
habits_tell = against_habit.median() > 3 and (thefts_seen["amount"] <= 220).mean() > 0.3
fb.claim(habits_tell, "These frauds stand out against the card's own habits, and not always")
fb.claim(one_cut and ordinary and habits_tell, "The three scenarios need three kinds of evidence")

# %% [markdown]
# So a detector needs three things: the amount, the card's recent habits, and the terminal's recent
# record. [Chapter 3](03_features.ipynb) turns that list into features.

# %% [markdown] tags=["exercise"]
# **Exercise 3: follow the money.** We counted frauds, but a bank counts euros. If it could stop just
# one scenario, which should it choose? Set `costliest` to that scenario's number, and `money_share`
# to its share of all the money in `frauds`.

# %% tags=["solution"]
money = frauds.groupby("scenario")["amount"].sum()
costliest = money.idxmax()
money_share = money[costliest] / money.sum()
count_share = kinds.loc[costliest, "share_of_fraud"]
print(f"Scenario {costliest}: {count_share:.0%} of the frauds, but {money_share:.0%} of the money")

# %% tags=["check"]
euros = np.bincount(frauds["scenario"], weights=frauds["amount"])
fb.check(costliest, euros.argmax(), "The commonest kind need not cost the most.")
fb.check(money_share, euros.max() / euros.sum(), "Count only the money lost to fraud.")

# %% [markdown] tags=["solution"]
# The commonest kind of fraud is not the costliest. Compromised cards make fewer frauds than
# compromised terminals do, but each is five times the usual size.

# %% tags=["solution", "claim"]
fb.claim(
    costliest == 3 and kinds["share_of_fraud"].idxmax() == 2,
    "The commonest kind of fraud is not the costliest",
)

# %% [markdown]
# ## Where people go wrong: changing the fraud rate
#
# To try an idea quickly, it is tempting to simulate a tenth of the cards and terminals. But the
# criminals still take 2 terminals and 3 cards a day, now from a far smaller pool. Let us judge one
# fixed rule, "alert on anything over €150", in the full world, in a shrunken one, and on a random
# tenth of the full world's payments. Beside chapter 1's precision and recall we note the **false
# positive rate** (FPR), the share of genuine payments that get an alert.

# %%
worlds = {
    "full world": transactions,
    "shrunken world": fb.simulate_transactions(n_cards=500, n_terminals=1000, seed=SEED),
    "a random tenth": transactions.sample(frac=0.1, random_state=SEED),
}
rule = pd.DataFrame(index=list(worlds))
for name, rows in worlds.items():
    alert = rows["amount"] > 150
    rule.loc[name, "fraud rate"] = rows["fraud"].mean()
    rule.loc[name, "recall"] = alert[rows["fraud"] == 1].mean()
    rule.loc[name, "false positive rate"] = alert[rows["fraud"] == 0].mean()
    rule.loc[name, "precision"] = rows.loc[alert, "fraud"].mean()
rule.round(3)

# %% tags=["remove-input", "pitfall"]
full, shrunken, sampled = (rule.loc[name] for name in worlds)
Markdown(f"""
**Testing where fraud is commoner.** Simulating a tenth of the cards and terminals lifts the fraud
rate from {full["fraud rate"]:.1%} to {shrunken["fraud rate"]:.1%}. One unchanged rule, an alert on
anything over €150, then looks several times as precise: {shrunken["precision"]:.0%} in place of
{full["precision"]:.0%}.
""")

# %% [markdown]
# The rule is no cleverer: its false positive rate is much as before, and its recall is no higher. What
# has changed is the mix of the classes. Suppose that a rule alerts on a quarter of the frauds and on 2% of the genuine payments. Among 10,000
# payments with 100 frauds, it raises 25 true alerts and 198 false ones, a precision of 11%. With
# 1,000 frauds it raises 250 and 180, and the precision is 58%.

# %% [markdown] tags=["slide"]
# At a fraud rate of $\pi$,
#
# $$
# \text{precision} = \frac{\pi \times \text{recall}}{\pi \times \text{recall} + (1 - \pi) \times \text{FPR}} .
# $$

# %% [markdown]
# This is Bayes' rule. It lets us test our explanation: keep the shrunken world's recall and FPR, and
# give it the full world's fraud rate.

# %%
rate = rule.loc["full world", "fraud rate"]
true_alerts = rate * rule.loc["shrunken world", "recall"]
false_alerts = (1 - rate) * rule.loc["shrunken world", "false positive rate"]
at_true_rate = true_alerts / (true_alerts + false_alerts)
print(f"The shrunken world's precision, at the full world's fraud rate: {at_true_rate:.3f}")

# %% [markdown]
# That brings it back to about the full world's precision. It tends to land a little lower, because
# shrinking also changes the mix of frauds: large amounts, which the rule always catches, do not
# multiply as the other two kinds do.
#
# A random sample of the full world keeps the precision much the same. But compute features such as
# `card_count_1d` first and sample afterwards, or each card will seem to pay a tenth as often. And
# whenever you quote a precision, quote the fraud rate beside it. It is also called the **base rate**,
# or prevalence.

# %% tags=["claim"]
gain = shrunken["precision"] - full["precision"]
fb.claim(
    shrunken["fraud rate"] > 5 * full["fraud rate"],
    "Simulating a tenth of the cards and terminals lifts the fraud rate",
)
fb.claim(shrunken["precision"] > 3 * full["precision"], "then looks several times as precise")
fb.claim(
    abs(shrunken["false positive rate"] / full["false positive rate"] - 1) < 0.3
    and shrunken["recall"] < full["recall"],
    "its false positive rate is much as before, and its recall is no higher",
)
large = {name: (rows["scenario"] == 1).sum() / rows["fraud"].sum() for name, rows in worlds.items()}
fb.claim(
    large["shrunken world"] < large["full world"] / 3, "shrinking also changes the mix of frauds"
)
explained = abs(at_true_rate - full["precision"]) < 0.15 * gain
fb.claim(explained, "That brings it back to about the full world's precision")
fb.claim(explained, "Raise it, and precision rises with no change in the detector")
fb.claim(
    abs(sampled["precision"] - full["precision"]) < 0.03,
    "A random sample of the full world keeps the precision much the same",
)

# %% [markdown] tags=["exercise"]
# **Exercise 4: find the fault.** A colleague has heard about shrunken worlds, and takes a sample of
# the full one instead. The rule's precision still comes out far too high. Why? Mend the estimate,
# `quick_precision`, if you can without changing the sample.

# %% tags=["faulty"]
quick = pd.concat([frauds, genuine.sample(frac=0.1, random_state=SEED)])
quick_alerts = quick[quick["amount"] > 150]
quick_precision = quick_alerts["fraud"].mean()
print(f"Precision {quick_precision:.0%}")

# %% tags=["solution"]
quick = pd.concat([frauds, genuine.sample(frac=0.1, random_state=SEED)])
quick_alerts = quick[quick["amount"] > 150]
stands_for = np.where(quick_alerts["fraud"] == 1, 1, 10)
quick_precision = np.average(quick_alerts["fraud"], weights=stands_for)
print(f"Precision {quick_precision:.0%}")

# %% tags=["check"]
fb.check(
    quick_precision,
    rule.loc["full world", "precision"],
    "Did every payment have the same chance of being kept?",
    tolerance=0.025,
)

# %% [markdown] tags=["solution"]
# The sample keeps every fraud and a tenth of the genuine payments, so nine false alerts in ten have
# vanished. Each genuine row that remains stands for ten, and must be counted ten times.
# A count like that is called a **sample weight**.

# %% tags=["solution", "claim"]
fb.claim(
    quick_alerts["fraud"].mean() > 3 * full["precision"],
    "The rule's precision still comes out far too high",
)

# %% [markdown]
# ## What the simulator leaves out
#
# It leaves out a great deal, and each omission is a reason why a result here may not carry over.
#
# | In this world | In a bank |
# |---|---|
# | Habits never change, and Sunday is like Monday | There are paydays, holidays, new cards and house moves |
# | Amounts are normal around a card's mean | One card buys coffee and a sofa, and large genuine payments are common |
# | A payment has four facts | It also has a country, a type of shop, a device and much more |
# | Criminals follow three fixed rules, at a steady pace | They come in waves, probe the detector, and change their ways when it works |
# | Every label is right | Some fraud is never noticed, and some complaints are false |
# | Detection changes nothing | A blocked card stops paying, so the detector shapes its own future data |
#
# A change over time in how the data behaves is called **drift**, or concept drift when it is the
# link between features and label that changes. Our world has only the mildest form: the victims
# change, and the rules do not.
#
# So use the simulator for questions of *method*. If a way of testing flatters a model here, where
# we can see everything, it is not safe in a bank either. Do not trust it for *numbers*, or to say
# which model is best: a model may win here only because it suits our three rules. That is why
# Part IV turns to real payments, and [chapter 22](22_your_own_data.ipynb) to yours.
#
# ## Key points
#
# - A simulator supplies what public data lacks: cards, terminals, history and the cause of each fraud.
# - Check a simulator against a slow version and against arithmetic, and skip its warm-up.
# - The three scenarios need three kinds of evidence: the amount, the card's habits and the
#   terminal's record.
# - The fraud rate is part of the task. Raise it, and precision rises with no change in the detector.
# - A simulator can show that a method is unsafe. Its numbers say little about a real bank.

# %% [markdown] tags=["exercise"]
# **Exercise 5: invent a scenario.** Before using a stolen number, thieves may try it out with a
# quick burst of tiny payments, which is called **card testing**. Add such a burst to a copy of `tiny`,
# as scenario 4. What evidence would reveal it? Would the amount, or the terminal's record, be enough?

# %% tags=["solution"]
burst = pd.DataFrame({"time": pd.date_range(tiny["time"].median(), periods=6, freq="20s")})
burst["card"] = tiny["card"].iloc[0]
burst["terminal"] = tiny["terminal"].iloc[0]
burst = burst.assign(amount=1.0, scenario=4, fraud=1)
probed = pd.concat([tiny, burst]).sort_values("time", kind="stable", ignore_index=True)

wait = probed.groupby("card")["time"].diff().dt.total_seconds()
waits = wait.groupby(probed["scenario"]).median()
waits.round().to_frame("median wait (s)")

# %% [markdown] tags=["solution"]
# The amounts are small and any terminal will do, so a limit and a terminal's record are no help.
# What stands out is the pace: seconds since the card's last payment, where hours are usual. A
# count of the card's payments in the last few minutes would catch it. Notice how easy that was,
# since we designed the fraud and then the feature. It is the simulator's weakness in miniature.

# %% tags=["solution", "claim"]
fb.claim(
    waits[4] < 60 and waits[0] > 3600,
    "seconds since the card's last payment, where hours are usual",
)

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, designed this
#   world and its three scenarios.
# - Gama, Žliobaitė, Bifet, Pechenizkiy and Bouchachia (2014) survey drift, and ways of adapting to it.
#
# Both are in the [references](../book/references.md).
