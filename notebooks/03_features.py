# %% [markdown] recap="Each payment has 15 baseline features: its amount and time, and counts and means over its card's and its terminal's last 1, 7 and 30 days. A feature may use only what the bank knew at the time, so a terminal's share of fraud ends one label delay ago."
# # Features
#
# How can a model tell that a payment is unusual, when it sees only one row at a time? We write the
# history into the row: what this card has spent lately, and how much fraud this terminal has seen.
# The hard part is to use only what the bank knew at that moment. Forget that labels arrive late,
# and a model looks far better in a test, with none of the gain to show for it in use.
#
# **You will learn** how to build the book's 15 features with pandas' rolling windows, how to respect
# the label delay, how to test a feature for data leakage, and what a leak costs.
#
# **Builds on** chapters [1](01_first_detector.ipynb) and [2](02_simulating_transactions.ipynb).
# **Takes** about 24 minutes to read, and under half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
DELAY = 7  # days until a label arrives, from 1 to 21
SMALL_WORLD = {"n_cards": 150, "n_terminals": 300, "n_days": 90}

# %% [markdown]
# ## Features from the payment itself
#
# A **feature** is a number that describes a payment to a model, and making good ones is called
# **feature engineering**. One rule governs them all:
#
# > A feature may use only what the bank knew at the moment of the payment.
#
# We build ours in a small world, where plain pandas is quick. Fraud is far too common there to
# judge a model by, as [chapter 2](02_simulating_transactions.ipynb) showed, but it does well for
# checking arithmetic. Three features need nothing but the payment's own row: the amount, whether
# it is the weekend, and whether it is night, which we take to end at 07:00.

# %%
small = fb.simulate_transactions(**SMALL_WORLD, seed=SEED)

row_features = small[["amount"]].copy()
row_features["weekend"] = (small["time"].dt.day_of_week >= 5).astype(int)
row_features["night"] = (small["time"].dt.hour < 7).astype(int)
row_features.head(3)

# %% [markdown]
# We leave out `card` and `terminal` themselves. They are names that happen to be written as
# numbers, and terminal 200 is not twice terminal 100. Their use is to find the payment's history.
#
# ## Rolling windows: what is usual for this card?
#
# A card's whole past will not fit in a row, so we summarise a recent stretch of it, called a
# **window**. Say that a card paid €10 on Monday morning, €20 that evening and €60 on Tuesday
# afternoon. Look back one day from the last payment, and you see two payments with a mean of €40:
# Monday morning is too long ago. In pandas, `rolling` does this for every row.

# %%
times = pd.to_datetime(["2018-04-02 09:00", "2018-04-02 19:00", "2018-04-03 15:00"])
amounts = pd.Series([10, 20, 60], index=times)
amounts.rolling("1D").agg(["count", "mean"])

# %% [markdown] tags=["slide"]
# For a payment at time $t$, the window of length $w$ is the interval $(t - w,\ t]$. If $C$ is the set
# of the card's payments in it, and $a_j$ is the amount of payment $j$, then
#
# $$
# \text{card count} = |C|, \qquad \text{card mean} = \frac{1}{|C|} \sum_{j \in C} a_j .
# $$

# %% [markdown]
# The round bracket leaves out a payment made exactly $w$ ago. The square one takes in the payment
# itself, whose amount the bank does know. Summaries like these are called **aggregates**, and in
# the trade the counts are also known as velocity features.
#
# Each card needs a window of its own, so we put `groupby` in front of `rolling`. The function below
# returns two columns, the count and the sum, and we try it on the payments of two cards.


# %%
def window(table, by, column, days):
    """Return the count and the sum of `column` over each card's or terminal's last `days` days."""
    ordered = table.sort_values([by, "time", "amount"])  # the amount breaks ties in time
    rolling = ordered.groupby(by).rolling(f"{days}D", on="time")[column]
    # The answers come one card after another, just as the rows of `ordered` do.
    count = pd.Series(rolling.count().to_numpy(dtype=int), index=ordered.index)
    total = pd.Series(rolling.sum().to_numpy(), index=ordered.index)
    return count.reindex(table.index), total.reindex(table.index)  # back in the table's order


two_cards = pd.DataFrame({"time": pd.date_range("2018-04-02", periods=5, freq="10h")})
two_cards["card"] = [1, 2, 1, 2, 1]
two_cards["amount"] = [10, 500, 20, 700, 60]
two_cards["count"], two_cards["sum"] = window(two_cards, "card", "amount", days=1)
two_cards

# %% [markdown]
# The book uses three lengths: a day, a week and 30 days.

# %%
WINDOWS = [1, 7, 30]

card_features = pd.DataFrame(index=small.index)
for days in WINDOWS:
    count, spent = window(small, "card", "amount", days)
    card_features[f"card_count_{days}d"] = count
    card_features[f"card_mean_{days}d"] = spent / count
card_features.tail(3).T.round(2)

# %% [markdown]
# Why three? Watch the means around an attack on one card.

# %% tags=["remove-input", "slide"]
thefts = small[small["scenario"] == 3].groupby("card")["time"].agg(["min", "max", "size"])
attacked_once = thefts["max"] - thefts["min"] < pd.Timedelta(days=14)
mid_run = thefts["min"].between(*small["time"].quantile([0.3, 0.65]))
victim = (thefts["size"] * (1 + 100 * (attacked_once & mid_run))).idxmax()
days_in = (small["time"] - thefts.loc[victim, "min"]).dt.days
rows = small[(small["card"] == victim) & days_in.between(-10, 28)]

fig, ax = plt.subplots()
for label, name, colour, marker in [(0, "genuine", fb.GENUINE, "."), (1, "fraud", fb.FRAUD, "s")]:
    part = rows[rows["fraud"] == label]
    ax.scatter(part["time"], part["amount"], 14, colour, marker=marker, alpha=0.6, label=name)
for days, colour, width in [(1, fb.NEUTRAL, 1.4), (7, fb.PALETTE[1], 2), (30, fb.PALETTE[0], 2)]:
    means = card_features.loc[rows.index, f"card_mean_{days}d"]
    ax.plot(rows["time"], means, color=colour, linewidth=width, label=f"{days}-day mean")
ax.set(xlabel="Date", ylabel="Amount (€)")
ax.legend(ncols=5, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
fb.show(
    fig,
    "One card's payments with three moving averages. The one-day mean leaps with each large fraud, the seven-day mean swells during a spell of fraud, and the thirty-day mean moves slowly.",
)

# %% [markdown]
# A short window reacts at once, and is noisy. A long one is steady, and so makes a good yardstick
# for "usual", although a run of frauds slowly drags it upwards too. We give the model all three,
# and let it weigh one against another.

# %% tags=["claim"]
jumps = card_features.filter(like="mean").groupby(small["card"]).diff().abs().mean()
fb.claim(jumps.is_monotonic_decreasing, "A short window reacts at once, and is noisy")
fb.claim(jumps.iloc[0] > 5 * jumps.iloc[2], "Short ones react quickly, and long ones are steady")

# %% [markdown] tags=["exercise"]
# **Exercise 1: a cleaner yardstick.** A huge payment drags up the very mean that we compare it with.
# For each payment in `small`, find the mean of the card's *other* payments in the 30-day window,
# or NaN if there are none. Use `window`, and call the answer `mean_before`.

# %% tags=["solution"]
count_30d, spent_30d = window(small, "card", "amount", 30)
others = count_30d - 1
mean_before = (spent_30d - small["amount"]) / others.where(others > 0)
mean_before.tail(3).round(2)

# %% tags=["check"]
in_window = card_features["card_count_30d"]
fb.check(
    mean_before,
    (card_features["card_mean_30d"] * in_window - small["amount"])
    / (in_window - 1).replace(0, np.nan),
    "The payment is in both the count and the total.",
    tolerance=1e-4,
)

# %% [markdown]
# ## Delayed windows: what is known about this terminal?
#
# A compromised terminal shows itself only through labels, so we want its recent share of fraud.
# But the newest labels do not exist yet. With a **label delay** of $\delta$, our setting `DELAY`, the
# latest payment whose label we know was made at $t - \delta$. The window has to slide back by that
# much, to $(t - \delta - w,\ t - \delta]$.

# %% tags=["remove-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 2.4))
ax.axvspan(-DELAY, 0, color="#E4E4E4", zorder=0, label="labels have not arrived yet")
for row, end, colour, words in [
    (1, 0, fb.PALETTE[0], "amounts"),
    (0, -DELAY, fb.PALETTE[5], "labels"),
]:
    ax.barh(row, 7, left=end - 7, height=0.55, color=colour)
    ax.text(end - 3.5, row, words, color="white", ha="center", va="center")
ax.axvline(0, color="black")
ax.text(0.2, 0.5, "this\npayment", va="center")
ax.set_yticks([1, 0], ["Card's\n7-day window", "Terminal's\n7-day window"])
ticks = [f"$t - \\delta - w$\n−{DELAY + 7}", f"$t - \\delta$\n−{DELAY}", "$t$\n0"]
ax.set_xticks([-DELAY - 7, -DELAY, 0], ticks)
ax.set(xlim=(-DELAY - 8, (DELAY + 8) / 5), ylim=(-0.55, 1.55), xlabel="Days from the payment")
ax.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
ax.grid(False)
fb.show(
    fig,
    "A timeline. The card's window of amounts runs up to the payment. The terminal's window of labels ends one delay earlier, because the latest labels have not arrived.",
)

# %% [markdown] tags=["slide"]
# Let $T$ be the set of the terminal's payments in the delayed window, and $y_j$ the label of
# payment $j$, which is 1 for fraud. The **terminal risk** is their share of fraud:
#
# $$
# \text{terminal count} = |T|, \qquad \text{terminal risk} = \frac{1}{|T|} \sum_{j \in T} y_j .
# $$

# %% [markdown]
# If the window is empty, we call the risk 0. The count lets a model tell "no fraud in 30 payments"
# from "nothing known". Describing a name by the mean of its labels is a form of **target encoding**,
# which [chapter 5](05_validation.ipynb) returns to.
#
# `rolling` has no argument for a delay, but a subtraction does the job. Take the last $\delta + w$
# days, and remove the last $\delta$. What remains is the window that we want. Say that the delay is
# 7 days and the window 30. The last 37 days hold 36 payments with 9 frauds, and the last 7 hold 6 with
# 6. That leaves 30 payments with 3 frauds, a risk of 0.1, and the newest labels have cancelled out.

# %%
too_new_count, too_new_frauds = window(small, "terminal", "fraud", DELAY)

terminal_features = pd.DataFrame(index=small.index)
for days in WINDOWS:
    all_count, all_frauds = window(small, "terminal", "fraud", DELAY + days)
    known_count = all_count - too_new_count
    known_frauds = all_frauds - too_new_frauds
    terminal_features[f"terminal_count_{days}d"] = known_count
    terminal_features[f"terminal_risk_{days}d"] = (known_frauds / known_count).fillna(0)
terminal_features.tail(3).T.round(2)

# %% [markdown]
# That makes 15: three from the row, six from the card and six from the terminal. These are the
# **baseline features**, whose design we take from the
# [Fraud Detection Handbook](../book/references.md).
#
# The rest of the book calls `fb.baseline_features`, which works from running totals and is much
# faster on a large table (see [Benchmarks](../book/benchmarks.md)). Here we care only that it
# agrees with ours.

# %%
ours = pd.concat([row_features, card_features, terminal_features], axis=1)
theirs = fb.baseline_features(small, delay_days=DELAY)

pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
print(f"All {ours.shape[1]} features agree on all {len(ours):,} payments.")

# %% [markdown] tags=["exercise"]
# **Exercise 2: a card's own record.** A card that has seen fraud lately may still be in criminal
# hands. Write `known_card_frauds(table)`, which returns for each payment the number of frauds on
# its card in the latest 30 days for which labels have arrived. Use `window` and `DELAY`.


# %% tags=["solution"]
def known_card_frauds(table):
    _, through_today = window(table, "card", "fraud", DELAY + 30)
    _, not_arrived = window(table, "card", "fraud", DELAY)
    return through_today - not_arrived


known_card_frauds(small).tail(3)

# %% tags=["check"]
by_card = fb.baseline_features(small.assign(terminal=small["card"]), delay_days=DELAY)
fb.check(
    known_card_frauds(small),
    by_card["terminal_risk_30d"] * by_card["terminal_count_30d"],
    "Where does the window end, and so where must it begin?",
)

# %% [markdown]
# ## Data leakage, and a test for it
#
# A feature that breaks our rule has a **leak**: it holds information that will not be there when
# the model is used. **Data leakage** raises no error, and it makes scores go up, so nobody is keen
# to look for it. Two versions of a feature can agree and both leak. We need to test the rule itself.
#
# Choose a moment, and call it now. Delete every later payment, and reverse every label that would
# not have arrived yet. If the features use only what was known, none of them will notice.


# %% tags=["slide"]
def sees_the_future(make_features, table, now):
    past = table[table["time"] <= now].copy()
    waiting = past["time"] > now - pd.Timedelta(days=DELAY)
    past.loc[waiting, "fraud"] = 1 - past.loc[waiting, "fraud"]
    then = make_features(past)
    with_hindsight = make_features(table).loc[past.index]
    return not np.allclose(then, with_hindsight, equal_nan=True)


# %% [markdown]
# A test is worth having only if it can fail, so we give it two common leaks beside our own
# features. The first ignores the delay. The second looks harmless, since it uses no label: it is
# the card's mean amount over the whole table, future included.

# %%
suspects = {
    "baseline features": lambda table: fb.baseline_features(table, delay_days=DELAY),
    "risk with no delay": lambda table: fb.baseline_features(table, delay_days=0),
    "all-time mean": lambda table: table.groupby("card")["amount"].transform("mean"),
}
midway = small["time"].median()
leaks = {name: sees_the_future(make, small, midway) for name, make in suspects.items()}
pd.Series(leaks).to_frame("sees the future")

# %% [markdown]
# The test passes our features, and catches both leaks. It can only try the columns as they stand in
# the table, though. If a bank overwrites a column later, say a card's status once it is blocked, you
# will learn that only by asking.
#
# Even the order of the rows can leak. Suppose that your times are rounded to the day, and that whoever
# exported them listed each day's frauds first. A count that follows the file's order is then lowest for
# the frauds, and gives them away. That is why `window` sorts the rows itself. With rounded times,
# `fb.baseline_features` goes further, and does not let tied payments count one another, unless a
# `sequence` column gives their true order.

# %% tags=["claim"]
sorted_out = list(leaks.values()) == [False, True, True]
fb.claim(sorted_out, "The test passes our features, and catches both leaks")
fb.claim(sorted_out, "To test for a leak, remove the future and spoil the labels")

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** `frauds_so_far` should count all the frauds ever reported at a
# payment's terminal. Its author remembered the delay, and yet the function fails our test. Why?
# Mend it.


# %% tags=["faulty"]
def frauds_so_far(table):
    running_total = table.groupby("terminal")["fraud"].cumsum()
    return running_total.groupby(table["terminal"]).shift(DELAY, fill_value=0)


print("Sees the future:", sees_the_future(frauds_so_far, small, midway))


# %% tags=["solution"]
def frauds_so_far(table):
    _, ever = window(table, "terminal", "fraud", 10_000)  # longer than any table
    _, unreported = window(table, "terminal", "fraud", DELAY)
    return ever - unreported


print("Sees the future:", sees_the_future(frauds_so_far, small, midway))

# %% tags=["check"]
reported = pd.Series(0, index=small.index)
for _, at_one in small.groupby("terminal"):
    arrivals = at_one.loc[at_one["fraud"] == 1, "time"] + pd.Timedelta(days=DELAY)
    reported[at_one.index] = np.searchsorted(arrivals, at_one["time"], side="right")
fb.check(frauds_so_far(small), reported, "In what unit does each step count?")

# %% [markdown] tags=["solution"]
# `shift` moves by *rows*, and the delay is in *days*. At a busy terminal, a few rows back may be
# this morning, whose labels have not arrived. At a quiet one it may be last month, and good
# evidence is thrown away. `rolling(7)` and `rolling("7D")` differ in the same way.

# %% tags=["solution", "claim"]
fb.claim(
    sees_the_future(
        lambda t: t.groupby("terminal")["fraud"].cumsum().groupby(t["terminal"]).shift(DELAY),
        small,
        midway,
    ),
    "and yet the function fails our test",
)

# %% [markdown]
# ## What the features reveal
#
# Now for the full world. As in chapter 1, training starts on 25 July. The longest window reaches back
# 30 days plus the delay, so we keep that many days before it, and every window is full from the start.
# Leave the same room with your own data.

# %%
first_day = pd.Timestamp("2018-07-25")
history_from = first_day - pd.Timedelta(days=30 + DELAY)
last_moment = first_day + pd.Timedelta(days=7 + DELAY + 28)  # train, wait, four test weeks

world = fb.simulate_transactions(seed=SEED)
transactions = world[world["time"].between(history_from, last_moment)]
features = fb.baseline_features(transactions, delay_days=DELAY)

filled = transactions["time"] >= first_day
telling = ["amount", "card_mean_30d", "terminal_risk_7d", "night", "weekend"]
profile = features.loc[filled, telling].groupby(transactions["scenario"]).mean()
profile.rename(index={0: "genuine", **fb.SCENARIOS}).round(2)

# %% [markdown]
# Each row is the average for one kind of payment. Large amounts give themselves away. On a
# compromised card, the amount is several times the card's mean. At a compromised terminal the
# amount is ordinary, but the risk is high. `night` and `weekend` barely differ, because our
# criminals keep the same hours as everybody else. We keep them as a control: a method that finds
# them important is finding noise.
#
# The risk at compromised terminals is short of 1, although every payment there is fraud. To see
# why, follow one terminal through its bad month, with the delay and without. We pick one that sees
# no other kind of fraud. (With a delay of 0, our formula would take in the payment's own label. The
# package stops just short of it, and uses only earlier payments.)

# %%
instant = fb.baseline_features(transactions, delay_days=0)  # the wrong way: no delay

hit = transactions[transactions["scenario"] == 2]
began = hit.groupby("terminal")["time"].min()
with_other_fraud = transactions.loc[transactions["scenario"].isin([1, 3]), "terminal"]
terminal = began[(began >= "2018-07-08") & ~began.index.isin(with_other_fraud)].idxmin()
visits = transactions[transactions["terminal"] == terminal]

# %% tags=["remove-input", "slide", "cover"]
fig, ax = plt.subplots()
for table, name, colour, line in [
    (features, f"risk, {DELAY}-day delay", fb.PALETTE[0], "-"),
    (instant, "risk, no delay", fb.PALETTE[1], "--"),
]:
    risk = table.loc[visits.index, "terminal_risk_7d"]
    ax.plot(visits["time"], risk, line, color=colour, drawstyle="steps-post", label=name)
for label, name, colour, marker in [(0, "genuine", fb.GENUINE, "."), (1, "fraud", fb.FRAUD, "s")]:
    when = visits.loc[visits["fraud"] == label, "time"]
    ax.scatter(when, np.full(len(when), -0.1), 16, colour, marker=marker, label=name)
ax.set(xlabel="Date", ylabel="Share of fraud in a 7-day window")
ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
fb.show(
    fig,
    "A terminal's payments are fraud for four weeks. With no delay, its risk rises almost at once. With the delay, the same hump comes later, so it misses the first frauds and lingers over genuine payments afterwards.",
)

# %% tags=["remove-input", "finding"]
risks = [f"terminal_risk_{days}d" for days in WINDOWS]
at_terminals = hit.index[hit["time"] >= first_day]
unseen, unseen_instant = (
    (table.loc[at_terminals, risks] == 0).all(axis=1).mean() for table in (features, instant)
)
Markdown(f"""
**The label delay hides the start of an attack.** With a {DELAY}-day delay, {unseen:.0%} of the
frauds at compromised terminals happen while the terminal's record is still spotless. With instant
labels, only {unseen_instant:.0%} would.
""")

# %% [markdown]
# You could have guessed the first figure: an attack lasts 28 days, and about $\delta$ of them pass
# before any news arrives. The delay hurts at the other end too. After the criminals have gone, the
# risk stays high and casts suspicion on honest customers.

# %% tags=["claim"]
fb.claim(unseen - unseen_instant > 0.5 * DELAY / 28, "The label delay hides the start of an attack")
fb.claim(abs(unseen - DELAY / 28) < 0.1, "You could have guessed the first figure")
fb.claim(
    profile.loc[3, "amount"] > 2.5 * profile.loc[3, "card_mean_30d"],
    "the amount is several times the card's mean",
)
fb.claim(
    abs(profile.loc[2, "amount"] / profile.loc[0, "amount"] - 1) < 0.15
    and profile.loc[2, "terminal_risk_7d"] > 10 * profile.loc[0, "terminal_risk_7d"],
    "the amount is ordinary, but the risk is high",
)
clock = profile[["night", "weekend"]]
fb.claim((clock - clock.loc[0]).abs().max().max() < 0.12, "`night` and `weekend` barely differ")
since = transactions["time"] - transactions["terminal"].map(hit.groupby("terminal")["time"].max())
just_after = filled & (since > pd.Timedelta(0)) & (since < pd.Timedelta(days=DELAY))
fb.claim(
    features.loc[just_after, "terminal_risk_7d"].mean() > 0.5,
    "After the criminals have gone, the risk stays high",
)

# %% [markdown]
# ## Where people go wrong: ignoring the delay
#
# A table of last year's payments has every label filled in, and nothing in it says when each one
# arrived. So it is natural to compute the terminal's risk right up to the payment. That is our
# `instant` table. It never uses a payment's own label, or anything later. What harm can it do?
#
# We train chapter 1's logistic regression on each table. A test on stored data is called **offline**,
# and a model that scores live payments is **in production**. That gives three cases:
#
# | Case | Trained on | Tested on |
# |---|---|---|
# | No leak | delayed features | delayed features |
# | Leak, offline | instant features | instant features |
# | Leak, in production | instant features | delayed features |
#
# The last is what the bank would live through, since the instant features cannot be had when a real
# payment comes in.
# We judge each case by **average precision** (AP), which is 1
# for a ranking with every fraud on top and near 0 for a random one.
# [Chapter 4](04_metrics.ipynb) explains it. One week could be luck, so we use four folds, each a
# week later than the one before.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

splitter = fb.PrequentialSplit(first_day, n_folds=4, delay_days=DELAY)
folds = list(splitter.split(transactions))
labels = transactions["fraud"]


def fit_models(table):
    """Fit one model on each fold's training rows of a table of features."""
    models = []
    for train, _ in folds:
        model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
        models.append(model.fit(table.iloc[train], labels.iloc[train]))
    return models


honest_models = fit_models(features)
leaky_models = fit_models(instant)

# %% [markdown]
# Each fold's model then scores that fold's test week, from whichever table the case calls for.

# %%
from sklearn.metrics import average_precision_score


def fold_aps(models, table):
    aps = []
    for model, (_, test) in zip(models, folds, strict=True):
        scores = model.predict_proba(table.iloc[test])[:, 1]
        aps.append(average_precision_score(labels.iloc[test], scores))
    return aps


ap = pd.DataFrame(index=pd.Index([1, 2, 3, 4], name="fold"))
ap["no leak"] = fold_aps(honest_models, features)
ap["leak, offline"] = fold_aps(leaky_models, instant)
ap["leak, in production"] = fold_aps(leaky_models, features)
ap.mean().round(3).to_frame("mean AP")

# %% tags=["remove-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for case, style in zip(ap, ["o-", "s--", "^:"], strict=True):
    ax.plot(ap[case], style, label=case)
ax.set(xlabel="Fold", ylabel="Average precision", xticks=ap.index, ylim=(0, 1))
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
fb.show(
    fig,
    "Average precision on four folds. The line for the leaky model's offline test runs far above the other two, for the model with no leak and for the leaky one in production.",
)

# %% tags=["remove-input", "pitfall"]
honest, offline, used = ap.mean()
Markdown(f"""
**Ignoring the label delay.** Terminal features built from labels that have not yet arrived lift a
model's average precision from {honest:.2f} to {offline:.2f} in an offline test. In production, where those labels
are missing, the whole gain is gone: the same model scores {used:.2f}.
""")

# %% tags=["remove-input"]
worse = (ap["leak, in production"] < ap["no leak"]).sum()
Markdown(f"""
The leak promises an AP that cannot be delivered. It can also cost something real, because the model
learnt what a terminal's risk means when it is up to the minute, and is then handed one that is
{DELAY} day{"s" * (DELAY > 1)} old. Here it falls behind the model with no leak in {worse} of the {len(ap)} folds. Any
such mismatch between the features in training and those in production is called
**training-serving skew**.
""")

# %% tags=["remove-input"]
_, unrepaired = fb.benchmark_results("shortcuts_03")["measured"]
Markdown(f"""
The book's [benchmarks](../book/benchmarks.md) find the same with XGBoost
([chapter 7](07_tree_models.ipynb)). They also show that we have been kind, in supposing that somebody
moves the windows back before the model goes live. If nobody does, the newest windows hold no reported
fraud at all, and with a week's delay AP falls much further. {unrepaired}.
""")

# %% [markdown]
# Notice that the test weeks did come after the training weeks. The leak was inside a column, where
# no way of splitting the rows can reach it. So ask of every feature "when would we have known
# this?", and run a test like `sees_the_future` on the answer.

# %% tags=["claim"]
flattered = offline > honest + 0.1 and (ap["leak, offline"] > ap["no leak"]).all()
fb.claim(flattered, "a model looks far better in a test")
fb.claim(used < honest + 0.005, "with none of the gain to show for it in use")
fb.claim(
    flattered and used < honest + 0.005, "where those labels are missing, the whole gain is gone"
)
fb.claim(flattered, "A leak flatters a model offline, even when the test comes after the training")
fb.claim(used < honest, "It can also cost something real")

# %% [markdown]
# ## Key points
#
# - A feature may use only what the bank knew at the moment of the payment.
# - Rolling windows summarise history. Short ones react quickly, and long ones are steady.
# - Amounts are known at once, and labels are not. A window of labels must end one delay ago.
# - To test for a leak, remove the future and spoil the labels that have not arrived. Nothing
#   should change.
# - A leak flatters a model offline, even when the test comes after the training.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: what is a faster label worth?** The bank could text its customers about every
# payment, and so learn the truth in half the time. Use `fit_models` and `fold_aps` to estimate the
# gain in AP. Why is this not a leak, and what does the estimate leave out?

# %% tags=["solution"]
sooner = fb.baseline_features(transactions, delay_days=DELAY // 2)
gains = fold_aps(fit_models(sooner), sooner) - ap["no leak"]
print(f"A {DELAY // 2}-day delay gains {gains.mean():.2f} of AP")
print(f"Across the folds: from {gains.min():.2f} to {gains.max():.2f}")

# %% [markdown] tags=["solution"]
# Faster labels raise AP in every fold, with no change to the model. It is no leak provided that the
# labels really do come that soon: the delay is a fact about the bank, and not a number to tune. We
# kept the same folds, so that both sides score the same payments. That leaves out two more effects
# of faster labels: the model could train on a more recent week, and stolen cards would be blocked
# sooner.

# %% tags=["solution", "claim"]
fb.claim(gains.min() > 0, "Faster labels raise AP in every fold")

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
