# %% [markdown]
# # Features
#
# How can a model tell that a payment is unusual, when it sees only one row at a time? We write the
# history into the row: what this card has spent lately, and how much fraud this terminal has seen.
# The hard part is to use only what the bank knew at that moment. Forget that labels arrive a week
# late, and a model looks far better on paper while getting worse in use.
#
# **You will learn** how to build the book's 15 features in plain pandas, how to respect the label
# delay, how to test that a feature cannot see the future, and what it costs when one does.
#
# **Builds on** chapters [1](01_first_detector.ipynb) and [2](02_simulating_transactions.ipynb).
# **Takes** about 15 minutes to read, and under half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fraudbook import (
    TEST,
    baseline_features,
    compare,
    fraud_scores,
    predict_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import (
    FRAUD,
    GENUINE,
    NEUTRAL,
    PALETTE,
    SCENARIOS,
    plot_intervals,
    show,
    use_style,
)

use_style()

# %%
SEED = 0
WINDOWS = (1, 7, 30)  # days of history
DELAY = 7  # days until a label arrives
SMALL_WORLD = {"n_cards": 150, "n_terminals": 300, "n_days": 90}

# %% [markdown]
# ## What does a payment say by itself?
#
# A **feature** is a number that describes a payment to a model. One rule governs them all:
#
# > A feature may use only what the bank knew at the moment of the payment.
#
# We build ours in a small world, where plain pandas is quick. Fraud is far too common there to
# judge a model by, as [chapter 2](02_simulating_transactions.ipynb) showed, but it does well for
# checking arithmetic. Three features need nothing but the payment's own row: the amount, whether
# it is the weekend, and whether it is night, which we take to end at 07:00.

# %%
small = simulate_transactions(**SMALL_WORLD, seed=SEED)

ours = small[["amount"]].copy()
ours["weekend"] = (small["time"].dt.day_of_week >= 5).astype(int)
ours["night"] = (small["time"].dt.hour < 7).astype(int)
ours.head(3)

# %% [markdown]
# We leave out `card` and `terminal` themselves. They are names that happen to be written as
# numbers, and terminal 200 is not twice terminal 100. Their use is to find the payment's history.
#
# ## What is usual for this card?
#
# A card's whole past will not fit in a row, so we summarise a recent stretch of it, called a
# **window**. For a payment at time $t$, the window of length $w$ is the interval $(t - w,\ t]$.
# The round bracket leaves out a payment made exactly $w$ ago. The square one takes in the payment
# itself, whose amount the bank does know.
#
# Let $C$ be the set of the card's payments in that window, and $a_j$ the amount of payment $j$.
# We keep two numbers, how often the card paid and how much on average:
#
# $$
# \text{card count} = |C|, \qquad \text{card mean} = \frac{1}{|C|} \sum_{j \in C} a_j .
# $$
#
# In pandas, `rolling` with a length of time makes exactly this window. The helper below runs it
# over each card's rows, or each terminal's. The answers come out one card after another, so we
# sort the rows the same way to match them up, and `reindex` puts them back in the table's order.
#
# Now and then a card pays twice in one second, and `rolling` takes whichever row it meets first as
# the earlier. Never leave that to the file. If it lists its frauds first, a payment's place in the
# count gives its label away. So we break ties by the amount, which the bank knows at the time.


# %%
def window(table, by, column, days):
    """Count and sum `column` over each card's or terminal's last `days` days."""
    grouped = table.sort_values([by, "time", "amount"])
    rolling = grouped.groupby(by).rolling(f"{days}D", on="time")[column]
    count = pd.Series(rolling.count().to_numpy(dtype=int), grouped.index)
    total = pd.Series(rolling.sum().to_numpy(), grouped.index)
    return count.reindex(table.index), total.reindex(table.index)


for days in WINDOWS:
    count, spent = window(small, "card", "amount", days)
    ours[f"card_count_{days}d"] = count
    ours[f"card_mean_{days}d"] = spent / count

# %% [markdown]
# Here are one card's first payments. You can check the last two columns by eye: look back 24
# hours from any row, count the payments, and average them.

# %%
shown = ["amount", "card_count_1d", "card_mean_1d"]
busiest = small["card"] == small["card"].mode()[0]
small.loc[busiest, ["time"]].join(ours[shown]).head(6).round({"card_mean_1d": 2})

# %% [markdown]
# Why three lengths? Watch them on the small world's unluckiest card, which is compromised more
# than once.

# %% tags=["hide-input"]
victim = small.loc[small["scenario"] == 3, "card"].mode()[0]
rows = small[small["card"] == victim]

fig, ax = plt.subplots()
for label, name, colour, marker in [(0, "genuine", GENUINE, "."), (1, "fraud", FRAUD, "s")]:
    part = rows[rows["fraud"] == label]
    ax.scatter(part["time"], part["amount"], 14, colour, marker=marker, alpha=0.6, label=name)
for days, colour, width in zip(
    WINDOWS, [NEUTRAL, PALETTE[1], PALETTE[0]], [0.8, 2, 2], strict=True
):
    means = ours.loc[rows.index, f"card_mean_{days}d"]
    ax.plot(rows["time"], means, color=colour, linewidth=width, label=f"{days}-day mean")
ax.set(xlabel="Date", ylabel="Amount (€)")
ax.legend(ncols=5, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
show(
    fig,
    "One card's payments with three moving averages. The one-day mean leaps with each large fraud, the seven-day mean swells during each spell of fraud, and the thirty-day mean moves slowly.",
)

# %% [markdown]
# A short window reacts at once, and is noisy. A long one is steady, and so makes a good yardstick
# for "usual", although a run of frauds slowly drags it upwards too. We give the model all three,
# and let it weigh one against another.
#
# ## What is known about this terminal?
#
# A compromised terminal shows itself only through labels, so we want its recent share of fraud.
# But the newest labels do not exist yet. With a **label delay** of $\delta$, here seven days, the
# latest payment whose label we know was made at $t - \delta$. The window has to slide back by that
# much, to $(t - \delta - w,\ t - \delta]$.

# %% tags=["remove-input"]
fig, ax = plt.subplots(figsize=(7, 2.4))
ax.axvspan(-DELAY, 0, color="#EEEEEE", zorder=0)
ax.text(-DELAY / 2, 0, "labels have not\narrived yet", ha="center", va="center", style="italic")
for row, end, colour, words in [(1, 0, PALETTE[0], "amounts"), (0, -DELAY, PALETTE[5], "labels")]:
    ax.barh(row, 7, left=end - 7, height=0.55, color=colour)
    ax.text(end - 3.5, row, f"7 days of {words}", color="white", ha="center", va="center")
ax.axvline(0, color="black")
ax.text(0.2, 0.5, "this\npayment", va="center")
ax.set_yticks([1, 0], ["Card\nwindow", "Terminal\nwindow"])
ax.set_xticks([-14, -7, 0], ["$t - \\delta - w$\n−14", "$t - \\delta$\n−7", "$t$\n0"])
ax.set(xlim=(-15, 2.5), ylim=(-0.55, 1.55), xlabel="Days from the payment")
ax.grid(False)
show(
    fig,
    "A timeline. The card window covers the seven days up to the payment. The terminal window covers the seven days before those, because the latest week's labels have not arrived.",
)

# %% [markdown]
# Let $T$ be the set of the terminal's payments in the delayed window, and $y_j$ the label of
# payment $j$, which is 1 for fraud. The **terminal risk** is their share of fraud:
#
# $$
# \text{terminal count} = |T|, \qquad \text{terminal risk} = \frac{1}{|T|} \sum_{j \in T} y_j .
# $$
#
# If the window is empty, we call the risk 0. The count lets a model tell "no fraud in 30 payments"
# from "nothing known".
#
# `rolling` has no setting for a delay, but a subtraction does the job. Take the last $\delta + w$
# days, and remove the last $\delta$. What remains is the window that we want.

# %%
recent_count, recent_frauds = window(small, "terminal", "fraud", DELAY)
for days in WINDOWS:
    count, frauds = window(small, "terminal", "fraud", DELAY + days)
    count, frauds = count - recent_count, frauds - recent_frauds
    ours[f"terminal_count_{days}d"] = count
    ours[f"terminal_risk_{days}d"] = (frauds / count).fillna(0)

# %% [markdown]
# That makes 15: three from the row, six from the card and six from the terminal. These are the
# **baseline features**, whose design we take from the
# [Fraud Detection Handbook](../book/references.md).
#
# ## Is the fast version the same?
#
# The rest of the book calls `baseline_features`. It sorts the table by card and time, so that
# every window is a run of neighbouring rows. One pass finds where each run begins, and a
# window's sum is the difference between two running totals. The
# [Benchmarks](../book/benchmarks.md) page shows how much time that saves. Here we care only that
# it changes no answer.

# %%
pd.testing.assert_frame_equal(ours, baseline_features(small), check_dtype=False)
print(f"All {ours.shape[1]} features agree on all {len(ours):,} payments.")

# %% [markdown]
# The package is stricter in one case. If times are rounded to the minute or the day, a tie could
# hide a long wait, so tied payments do not count one another at all. A `sequence` column that
# numbers them gives their order back.
#
# Two versions can agree and both be wrong, so we also test the rule itself. Choose a moment, and
# call it now. Delete every later payment, and reverse every label that would not have arrived yet.
# If the features use only what was known, none of them will notice, and this function returns
# `False`.


# %%
def sees_the_future(make_features, table, now):
    past = table[table["time"] <= now].copy()
    waiting = past["time"] > now - pd.Timedelta(days=DELAY)
    past.loc[waiting, "fraud"] = 1 - past.loc[waiting, "fraud"]
    return not np.allclose(make_features(past), make_features(table).loc[past.index])


NOW = pd.Timestamp("2018-06-01")
sees_the_future(baseline_features, small, NOW)

# %% [markdown]
# A feature that fails this test has a **leak**: it holds information that will not be there when
# the model is used. A test is worth having only if it can fail, so here are two common leaks. The
# first ignores the delay. The second looks harmless, since it uses no label: it is the card's mean
# amount over the whole table, future included.

# %%
suspects = {
    "risk with no delay": lambda table: baseline_features(table, delay_days=0),
    "all-time mean": lambda table: table.groupby("card")["amount"].transform("mean"),
}
leaks = {name: sees_the_future(make, small, NOW) for name, make in suspects.items()}
pd.Series(leaks).to_frame("sees the future")

# %% tags=["claim"]
claim(not sees_the_future(baseline_features, small, NOW), "none of them will notice")
claim(rows.loc[rows["scenario"] == 3, "time"].diff().max().days > 14, "compromised more than once")
claim(all(leaks.values()), "here are two common leaks")
jumps = [ours.loc[rows.index, f"card_mean_{days}d"].diff().std() for days in WINDOWS]
claim(jumps == sorted(jumps, reverse=True), "A short window is noisy. A long one is steady")

# %% [markdown]
# ## What do the features reveal?
#
# Now for the full world. We need only the summer, so we keep 10 June to 4 September. The longest
# window reaches back 37 days, and until it has filled, its features rest on too little history.
# So we look at payments from 17 July onwards. Leave the same margin with your own data.

# %%
world = simulate_transactions(seed=SEED)
summer = world["time"].between("2018-06-10", "2018-09-05", inclusive="left")
transactions = world[summer]
features = baseline_features(transactions, delay_days=DELAY)

filled = transactions["time"] >= "2018-07-17"  # 37 days in
telling = ["amount", "card_mean_30d", "terminal_risk_7d", "night", "weekend"]
profile = features.loc[filled, telling].groupby(transactions["scenario"]).mean()
profile.rename(index={0: "genuine", **SCENARIOS}).round(2)

# %% [markdown]
# Each row is the average for one kind of payment. Large amounts give themselves away. On a
# compromised card, the amount is several times the card's mean. At a compromised terminal the
# amount is ordinary, but the risk is high. `night` and `weekend` barely differ, because our
# criminals keep the same hours as everybody else. We keep them as a control: a method that finds
# them important is finding noise.
#
# The risk at compromised terminals is well short of 1, although every payment there is fraud. To
# see why, follow one terminal through its bad month, with the delay and without.

# %%
instant = baseline_features(transactions, delay_days=0)  # the wrong way: no delay

hit = transactions[transactions["scenario"] == 2]
began = hit.groupby("terminal")["time"].min()
terminal = began[began >= "2018-07-01"].idxmin()
visits = transactions[transactions["terminal"] == terminal]

# %% tags=["hide-input"]
fig, ax = plt.subplots()
for table, name, colour, line in [
    (features, "risk, 7-day delay", PALETTE[0], "-"),
    (instant, "risk, no delay", PALETTE[1], "--"),
]:
    risk = table.loc[visits.index, "terminal_risk_7d"]
    ax.plot(visits["time"], risk, line, color=colour, drawstyle="steps-post", label=name)
for label, name, colour, marker in [(0, "genuine", GENUINE, "."), (1, "fraud", FRAUD, "s")]:
    times = visits.loc[visits["fraud"] == label, "time"]
    ax.scatter(times, np.full(len(times), -0.1), 16, colour, marker=marker, label=name)
ax.set(xlabel="Date", ylabel="Share of fraud in a 7-day window")
ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
show(
    fig,
    "A terminal's payments are fraud for four weeks. With no delay, its risk rises almost at once. With the delay, the same hump comes a week later, so it misses the first frauds and lingers over genuine payments afterwards.",
)

# %% tags=["remove-input", "finding"]
risks = [f"terminal_risk_{days}d" for days in WINDOWS]
at_terminals = hit.index[hit["time"] >= "2018-07-17"]
unseen, unseen_instant = (
    (table.loc[at_terminals, risks] == 0).all(axis=1).mean() for table in (features, instant)
)
Markdown(f"""
**The label delay hides the start of every attack.** When labels take {DELAY} days, {unseen:.0%} of
the frauds at compromised terminals happen while the terminal's record is still spotless. With
instant labels, only {unseen_instant:.0%} would.
""")

# %% [markdown]
# The delay hurts at both ends. For the first week the criminals work unseen. Then, after they have
# gone, the risk stays high and casts suspicion on honest customers.

# %% tags=["claim"]
claim(unseen > 0.2 and unseen_instant < unseen / 4, "The label delay hides the start")
claim(profile.loc[3, "amount"] > 2.5 * profile.loc[3, "card_mean_30d"], "several times the mean")
claim(abs(profile.loc[2, "amount"] / profile.loc[0, "amount"] - 1) < 0.1, "the amount is ordinary")
claim(0.4 < profile.loc[2, "terminal_risk_7d"] < 0.8, "the risk is high, but well short of 1")
clock = profile[["night", "weekend"]]
claim((clock - clock.loc[0]).abs().max().max() < 0.06, "night and weekend barely differ")
spell = visits.loc[visits["scenario"] == 2, "time"]
after = visits.index[visits["time"] > spell.max()]
claim(features.loc[spell.index[0], "terminal_risk_7d"] == 0, "the criminals work unseen")
claim(features.loc[after[0], "terminal_risk_7d"] > 0.8, "the risk stays high")

# %% [markdown]
# ## Where people go wrong: ignoring the delay
#
# A table of last year's payments has every label filled in, and nothing in it says when each one
# arrived. So it is natural to compute the terminal's risk right up to the payment. That is our
# `instant` table. It never uses a payment's own label, or anything later. What harm can it do?
#
# We train chapter 1's logistic regression on each table. `TEST` is the book's four test folds
# ([chapter 5](05_validation.ipynb)), and `predict_folds` fits a model on each fold's training
# week and scores its test week.

# %%
model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
folds = list(TEST.split(transactions))
results = {
    "delay respected": predict_folds(model, features, transactions, folds),
    "delay ignored, on paper": predict_folds(model, instant, transactions, folds),
}

# %% [markdown]
# There is a third case, and it is the one that the bank would live through. The model is trained
# on instant labels, and then put to work, where the only features on offer are the delayed ones.

# %%
in_use = []
for train, test in folds:
    model.fit(instant.iloc[train], transactions["fraud"].iloc[train])
    in_use.extend(fraud_scores(model, features.iloc[test]))
results["delay ignored, in use"] = results["delay respected"].assign(score=in_use)

# %% [markdown]
# We judge the three by **average precision** (AP), which is 1 for a ranking with every fraud on
# top and near 0 for a random one. `compare` averages it over the four folds, and adds a 95%
# interval and each row's gain over the first. [Chapter 4](04_metrics.ipynb) explains both.

# %%
verdicts = compare(results)
verdicts[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %%
show(
    plot_intervals(verdicts),
    "Average precision with intervals. Ignoring the delay scores far higher on paper "
    "than respecting it, and a little lower in use.",
)

# %% tags=["remove-input", "pitfall"]
honest, on_paper, used = verdicts["AP"]
Markdown(f"""
**Ignoring the label delay.** Terminal features built from labels that have not yet arrived lift a
model's average precision from {honest:.2f} to {on_paper:.2f} on paper. In use, where those labels
are missing, the same model scores {used:.2f}.
""")

# %% tags=["claim"]
claim(verdicts["gain low"].iloc[1] > 0.15, "a model looks far better on paper")
claim(verdicts["verdict"].iloc[2] == "worse", "while getting worse in use")

# %% [markdown]
# The leak does two kinds of damage. It promises a score that cannot be delivered. It also gives
# you a worse model, one that has learnt to lean on fresh news and is then handed stale news. (In
# the picture, the first and last intervals overlap. But the table's interval for the *gain* lies
# wholly below zero, and that is the one to read.)
#
# No error was raised, and the test weeks did come after the training weeks. The leak was inside a
# column, where no way of splitting the rows can reach it. So ask of every feature "when would we
# have known this?", and run a test like `sees_the_future` on the answer.
#
# ## Key points
#
# - A feature may use only what the bank knew at the moment of the payment.
# - Windows summarise history. Short ones react quickly, and long ones say what is usual.
# - Amounts are known at once, and labels are not. A window of labels must end one delay ago.
# - To test for a leak, remove the future and spoil the labels that have not arrived. Nothing
#   should change.
# - A leak flatters a model on paper, and can make it worse in use.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: a new window.** For each payment in `small`, find the total that its card has spent
# in the last 3 days, this payment included. Call the answer `spent_3d`.

# %% tags=["solution"]
spent_3d = window(small, "card", "amount", 3)[1]
print(f"The largest three-day total is €{spent_3d.max():,.0f}")

# %% tags=["check"]
check(
    spent_3d,
    pd.concat(
        part[["time", "amount"]].rolling("3D", on="time").sum()["amount"]
        for _, part in small.groupby("card")
    ).sort_index(),
    "`window` returns a count and a total.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a card's own record.** Write `known_card_frauds(table)`, which returns for each
# payment the number of frauds on its card in the latest 30 days for which labels have arrived.
# `sees_the_future` should return `False` for it.


# %% tags=["solution"]
def known_card_frauds(table):
    _, through_today = window(table, "card", "fraud", DELAY + 30)
    _, not_arrived = window(table, "card", "fraud", DELAY)
    return through_today - not_arrived


sees_the_future(known_card_frauds, small, NOW)

# %% tags=["check"]
by_card = baseline_features(small.assign(terminal=small["card"]))
check(
    known_card_frauds(small),
    by_card["terminal_risk_30d"] * by_card["terminal_count_30d"],
    "Take the frauds of the last 37 days, and remove those of the last 7.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: what is a faster label worth?** The bank could text its customers about every
# payment, and so learn the truth in 3 days. Estimate the gain in AP. Why is this not a leak, and
# what does the estimate leave out?

# %% tags=["solution"]
sooner = baseline_features(transactions, delay_days=3)
by_delay = {
    "7 days": results["delay respected"],
    "3 days": predict_folds(model, sooner, transactions, folds),
}
worth = compare(by_delay)
worth[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %% [markdown] tags=["solution"]
# Four days sooner is worth more than 0.1 of AP, with no change to the model. It is no leak
# provided that the labels really do come in three days: the delay is a fact about the bank, and
# not a setting to tune. We kept the same folds, so that both rows score the same payments. That
# leaves out two more effects of faster labels: the model could train on a more recent week, and
# stolen cards would be blocked sooner.

# %% tags=["claim"]
claim(
    worth.loc["3 days", "gain"] > 0.1 and worth.loc["3 days", "verdict"] == "better",
    "Four days sooner is worth more than 0.1 of AP",
)

# %% [markdown]
# ## Further reading
#
# - Whitrow, Hand, Juszczak, Weston and Adams (2009) study the aggregation of a card's payments as a
#   strategy for detecting fraud.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) build late labels into their model of
#   a fraud system.
# - pandas' guide to [windowing operations](https://pandas.pydata.org/docs/user_guide/window.html)
#   covers `rolling` and the ends of its windows.
#
# The papers are in the [references](../book/references.md).
