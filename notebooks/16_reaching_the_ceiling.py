# %% [markdown]
# # Reaching the ceiling
#
# Tuning and rebalancing have left our AP near 0.7. Is the rest within reach of a better detector?
# Most of it is not: late labels hide some frauds from every model, and we can calculate the limit
# that this sets. Seven new features then take us to within a few per cent of that limit. That
# success owes much to knowing the simulator, so we also try it in a messier world.
#
# **You will learn** how to study a detector's errors, how to work out the best score possible, how
# to turn errors into features, and how to test each feature's worth.
#
# **Builds on** [chapter 2](02_simulating_transactions.ipynb), [chapter 3](03_features.ipynb) and
# [chapter 13](13_xgboost_tuning.ipynb). **Takes** about 25 minutes to read, and about a minute to
# run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from sklearn.metrics import average_precision_score, precision_recall_curve
from tqdm import tqdm

from fraudbook import (
    TEST,
    VALIDATION,
    compare,
    predict_folds,
    recall_by_scenario,
    simulate_transactions,
)
from fraudbook.behaviour import behaviour_features, best_detector, ceiling_scores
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
DAY = pd.Timedelta(days=1)
DELAY = 7 * DAY
ALERTS_PER_DAY = 100
SPENDING_NOISE = 0.5  # in the messier world: the spread of the noise in log-amounts
THIEVES_SHARE = 0.5  # and the share of a compromised terminal's payments that are fraud

# %% [markdown]
# ## Which frauds get away?
#
# When tuning stops paying, stop turning knobs and look at the mistakes. That is **error analysis**.
# It shapes every choice that follows, so we do it on the validation folds.
#
# One model serves for the whole chapter, so that only the features change. `best_detector` is a
# small XGBoost with the book's settings: 50 trees of depth 3, and `gamma=3` to refuse splits that
# gain little. `behaviour_features` returns the 15 baseline features and then the seven new ones.
# We begin with the 15.

# %%
transactions = simulate_transactions(seed=SEED)
features = behaviour_features(transactions)
BASELINE = list(features.columns[:15])


def run(columns, cv=VALIDATION):
    return predict_folds(best_detector(SEED), features[columns], transactions, cv)


before = run(BASELINE)

# %%
day = before["time"].dt.normalize()
rank = before.groupby(day)["score"].rank(method="first", ascending=False)
frauds = before.assign(missed=rank > ALERTS_PER_DAY).query("fraud == 1")
misses = frauds.groupby("scenario")["missed"].agg(frauds="size", missed="sum")
misses.rename(index=SCENARIOS)

# %% [markdown]
# These are the frauds that fall outside each day's top hundred payments. Large amounts are a
# solved problem, and some frauds on compromised (stolen) cards slip through. Most of the misses
# are at compromised terminals. Are they spread through the 28 days of a compromise, or bunched?

# %%
hits = transactions[transactions["scenario"] == 2]
began = hits.groupby("terminal")["time"].min()
at_terminals = frauds[frauds["scenario"] == 2]
days_in = (at_terminals["time"] - at_terminals["terminal"].map(began)).dt.days
by_day = pd.crosstab(days_in, at_terminals["missed"]).loc[:27]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.bar(by_day.index, by_day[True], color=PALETTE[2], label="missed")
ax.bar(by_day.index, by_day[False], bottom=by_day[True], color=PALETTE[1], label="caught")
ax.axvline(6.5, color="black", linestyle="--", linewidth=1, label="the first label arrives")
ax.set(xlabel="Whole days since the terminal's first fraud", ylabel="Frauds")
ax.set_ylim(0, 1.08 * by_day.sum(axis=1).max())
ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
show(
    fig,
    "Frauds at compromised terminals, by days since the terminal's first fraud. Nearly all are missed in the first seven days, and nearly all are caught after that.",
)

# %% tags=["claim"]
claim(misses.loc[1, "missed"] <= 2, "Large amounts are a solved problem")
claim(misses.loc[2, "missed"] > 0.7 * misses["missed"].sum(), "Most of the misses are at terminals")
share_missed = at_terminals["missed"].groupby(days_in < 7).mean()
claim(share_missed[True] > 0.9 and share_missed[False] < 0.1, "a wall at seven days")

# %% [markdown]
# ## What is the best that any model could do?
#
# There is a wall at seven days, and it is the label delay. (Day 0 is tall only because it holds
# every compromise's first fraud.) A fraud at a compromised terminal has an ordinary amount, on an
# ordinary card, at an ordinary hour. The only clue is an earlier fraud at the same terminal, and
# for the first week nobody has reported one. No feature can carry a fact that the bank does not
# yet have.
#
# So imagine an **oracle**, a detector that is allowed to read the answers. It scores 1 for every
# fraud and 0 for every genuine payment, with one exception. It misses a fraud at a compromised
# terminal unless another such fraud there is at least 7 days old, and so reported, and under 28
# days old, and so recent enough to belong to the same compromise. We call its AP the **ceiling**.
# In the code, `latest` moves each event forward to the time when its label arrives, and
# `merge_asof` finds the last one to have arrived before each payment.


# %%
def latest(rows, events, by, delay=DELAY):
    """Return each row's last known event at the same card or terminal."""
    arrivals = events.assign(happened=events["time"], time=events["time"] + delay)
    asked = rows[["time", by]].astype({"time": arrivals["time"].dtype})
    return pd.merge_asof(asked, arrivals, on="time", by=by).set_axis(rows.index)


def oracle(rows, delay=DELAY):
    report = latest(rows, hits, "terminal", delay)["happened"]
    hidden = (rows["scenario"] == 2) & ~(rows["time"] - report < 28 * DAY)
    return rows.assign(score=rows["fraud"].mask(hidden, 0).astype(float))


ceiling = oracle(before)
assert ceiling["score"].equals(ceiling_scores(transactions).loc[before.index])

# %% [markdown]
# The oracle's AP has a simple form. Say that it sees a share $v$ of the frauds. It finds those at a
# precision of 1. The others are lost in the crowd, and to find them it must flag every payment, at a
# precision equal to the fraud rate $\pi$. So
#
# $$
# \text{ceiling} = v + (1 - v)\,\pi,
# $$
#
# which is hardly more than $v$ itself.


# %%
def fold_ap(rows):
    folds = rows.groupby("fold")
    return folds.apply(lambda one: average_precision_score(one["fraud"], one["score"]))


v = ceiling[ceiling["fraud"] == 1].groupby("fold")["score"].mean()
pi = ceiling.groupby("fold")["fraud"].mean()
assert np.allclose(fold_ap(ceiling), v + (1 - v) * pi)
pd.DataFrame({"v": v, "ceiling": fold_ap(ceiling), "our AP": fold_ap(before)}).round(3)

# %% tags=["remove-input"]
limit, start = fold_ap(ceiling).mean(), fold_ap(before).mean()
Markdown(f"""
On average the ceiling is {limit:.3f}, and we stand at {start:.3f}. Of the {1 - start:.2f} between
us and a perfect score, {1 - limit:.2f} belongs to the delay. Only {limit - start:.2f} is ours to
win.
""")

# %% [markdown]
# The ceiling is a yardstick, not a theorem. It is generous in one way, since the oracle spots even
# a stolen card's smallest payment, which no real model could. It is a little harsh in another: a
# model may catch a hidden fraud that happens to be large. What it shows well is the price of slow
# labels. Here are the same payments under other delays.

# %% tags=["hide-input"]
delays = [1, 3, 5, 7, 10, 14, 21]
all_frauds = before[before["fraud"] == 1]
by_delay = pd.Series(index=delays, dtype=float)
for days in delays:
    seen = oracle(all_frauds, days * DAY).groupby("fold")["score"].mean()
    by_delay[days] = (seen + (1 - seen) * pi).mean()

fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(by_delay, "o-", label="the ceiling")
ax.plot(7, start, "s", color=PALETTE[2], label="our model, with 15 features")
ax.set(xlabel="Label delay (days)", ylabel="AP", xticks=delays, ylim=(0.4, 1))
ax.legend()
show(
    fig,
    "The ceiling falls in a nearly straight line as the label delay grows from one day to 21. Our model sits a little below it, at seven days.",
)

# %% [markdown]
# Cutting the delay from seven days to three would raise the ceiling by about as much as perfect
# modelling could raise our score. Sometimes the best improvement to a model is a text message that
# asks the cardholder, "Was this you?"

# %% tags=["claim"]
claim(1 - limit > 2 * (limit - start), "Most of it is not within reach")
claim(0.75 < (by_delay[3] - by_delay[7]) / (limit - start) < 1.5, "by about as much")
claim(by_delay.is_monotonic_decreasing, "The ceiling falls")

# %% [markdown]
# ## What is usual for this card?
#
# Now for the part that we can win. A thief with a stolen card spends several times what its owner
# would. The baseline features offer the amount and the card's 30-day mean, but that is awkward in
# two ways. A tree cannot divide one by the other, so it must build the ratio out of many small
# steps. And the mean includes the thief's own payments, so theft soon starts to look normal.
#
# We fix both. A card's **usual amount** is the mean of all its payments that are *known to be
# genuine*, which means that their labels have arrived. `amount_ratio` is the amount over that.
# We write it out for a few hundred cards, and check it against the package.

# %%
some = transactions[transactions["card"] < 300]
trusted = some[(some["fraud"] == 0) & (some["amount"] > 0)]
so_far = trusted.groupby("card")["amount"]
usual = trusted.assign(usual=so_far.cumsum() / (so_far.cumcount() + 1))

amount_ratio = (some["amount"] / latest(some, usual, "card")["usual"]).fillna(0)
assert np.allclose(amount_ratio, features.loc[some.index, "amount_ratio"])

known = features.loc[before.index]  # the features of the validation rows

# %% tags=["hide-input"]
ratios = {
    "Over the 30-day mean": known["amount"] / known["card_mean_30d"],
    "Over the usual amount": known["amount_ratio"],
}
bins = np.arange(0, 12.1, 0.33)
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharex=True, sharey=True)
for ax, (title, values) in zip(axes, ratios.items(), strict=True):
    for scenario, name, colour in [(0, "genuine", GENUINE), (3, "fraud on a stolen card", FRAUD)]:
        part = values[before["scenario"] == scenario]
        sns.histplot(x=part.to_numpy(), bins=bins, color=colour, linewidth=0, label=name, ax=ax)
    ax.set(title=title, xlabel="Amount, as a multiple", yscale="log")
axes[0].set_ylabel("Payments (log scale)")
axes[1].legend()
show(
    fig,
    "Histograms of two ratios, for genuine payments and frauds on stolen cards. Genuine payments end near three in both. Measured against the usual amount, more of the frauds lie beyond that point.",
)

# %% tags=["remove-input"]
stolen = before["scenario"] == 3
blurred, sharp = ((values[stolen] > 3).mean() for values in ratios.values())
Markdown(f"""
Genuine payments hardly ever pass three times the usual amount. Of the frauds on stolen cards,
{sharp:.0%} do, against {blurred:.0%} when we divide by the 30-day mean.
""")

# %% [markdown]
# Call a payment above that line a **spike**. The frauds below the line need other evidence, and a
# recent spike supplies it, a week before any label could. `card_spikes` counts the card's earlier
# spikes in the last seven days. `card_frauds` counts its frauds in the latest week for which labels
# have arrived.

# %% tags=["claim"]
claim((known["amount_ratio"][before["fraud"] == 0] > 3).mean() < 0.001, "hardly ever pass three")
claim(sharp > blurred + 0.05, "theft soon starts to look normal")

# %% [markdown]
# ## Is this terminal still compromised?
#
# The baseline's terminal risk is an average over a window, and averages are slow at both ends. After
# the first report it takes days to climb. After the compromise is over it stays high, and raises
# false alarms.
#
# An analyst would read the reports in order instead. A terminal's **run** is its unbroken series
# of known frauds since its last known genuine payment. We record `run_length`, and two ages in
# calendar days: `run_age` since the run's first fraud, and `run_max_age` since the genuine payment
# before that. The trouble began somewhere between those two.


# %%
def describe_run(history, now):
    reported = history[history["time"] <= now - DELAY]
    last_genuine = reported.loc[reported["fraud"] == 0, "time"].max()
    in_run = reported.loc[reported["time"] > last_genuine, "time"]
    if in_run.empty:
        return 0, 0, 0
    ages = [(now.date() - then.date()).days for then in (in_run.min(), last_genuine)]
    return len(in_run), *ages


# %% [markdown]
# Let us follow one terminal: the first to be compromised in June.

# %%
terminal = began[began >= "2018-06-01"].idxmin()
history = transactions[transactions["terminal"] == terminal]
runs = [describe_run(history, now) for now in history["time"]]

packaged = features.loc[history.index]
assert np.array_equal(runs, packaged[["run_length", "run_age", "run_max_age"]])

# %% tags=["hide-input"]
elapsed = (history["time"] - began[terminal].normalize()) / DAY
fig, axes = plt.subplots(3, figsize=(7, 4.6), sharex=True, height_ratios=[1, 2, 2])
for label, colour in [(0, GENUINE), (1, FRAUD)]:
    when = elapsed[history["fraud"] == label]
    axes[0].plot(when, [label] * len(when), "|", ms=10, mew=1.5, color=colour)
axes[0].set(yticks=[0, 1], yticklabels=["genuine", "fraud"], ylim=(-0.7, 1.7))
for name, colour in [("terminal_risk_7d", PALETTE[0]), ("terminal_risk_30d", PALETTE[1])]:
    axes[1].plot(elapsed, packaged[name], ".-", lw=1, color=colour, label=name)
for name, colour in [("run_age", PALETTE[2]), ("run_length", PALETTE[3])]:
    axes[2].plot(elapsed, packaged[name], ".-", lw=1, color=colour, label=name)
for ax, label in zip(axes[1:], ["Share of fraud", "Days, or frauds"], strict=True):
    ax.axvspan(0, 28, color=NEUTRAL, alpha=0.13, linewidth=0)
    ax.set_ylabel(label)
    ax.legend(loc="upper left")
axes[2].set(xlabel="Days since the first fraud (the compromise is shaded)", xlim=(-16, 55))
show(
    fig,
    "One terminal's payments and features over ten weeks. The risk features start to rise a week into the compromise and stay high after it ends. The run's age rises steadily, and so tells the last week of fraud from the week after.",
)

# %% [markdown]
# In the week after the compromise ends, the 7-day risk is as high as ever, because the good news is
# late too. Only a clock can tell that week from the one before, and the run's age is that clock. We
# never tell the model that a compromise lasts 28 days. It has to learn that from its training week.
#
# One doubt remains. A run of one may be a stolen card passing through an honest shop. So
# `run_unexplained` counts only the frauds that the card cannot account for: those of at most twice
# the usual amount, on a card with no recent spike. The data agrees that these are different.

# %%
single = known[known["run_length"] == 1]
kind = single["run_unexplained"].map({0: "explained by the card", 1: "unexplained"})
next_is_fraud = before["fraud"].groupby(kind.rename("a run of one fraud"))
next_is_fraud.agg(payments="size", **{"share of fraud": "mean"}).round(2)

# %% tags=["claim"]
after_one = next_is_fraud.mean()
claim(after_one["unexplained"] > 5 * after_one["explained by the card"], "these are different")
claim(packaged["terminal_risk_7d"][elapsed.between(28, 34)].min() == 1, "as high as ever")

# %% [markdown]
# A bank could compute all seven. They read only the time, card, terminal and amount, and labels that
# are at least a week old. They never read `scenario`.
#
# ## What is each feature worth?
#
# An **ablation** takes one part away, retrains, and measures the damage. We remove each new feature
# in turn. Features that overlap can cover for each other, so we also remove them by family.

# %%
CARD = ["amount_ratio", "card_spikes", "card_frauds"]
RUN = ["run_length", "run_unexplained", "run_age", "run_max_age"]
removals = {"nothing": [], **{name: [name] for name in CARD + RUN}}
removals |= {"all three card features": CARD, "all four run features": RUN}

ablated = {name: run(features.columns.drop(gone)) for name, gone in tqdm(removals.items())}
ablation = compare({**ablated, "all seven": before}).rename_axis("removed")
ablation[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %% tags=["hide-input"]
ax = plot_intervals(ablation.iloc[1:], "gain")
ax.set(xlabel="Change in validation AP, with its 95% interval", ylabel="Removed")
show(
    ax,
    "The change in AP from removing each new feature, each family, and all seven. Three single features matter, and four are near zero. Removing either family does more damage than removing any one feature.",
)

# %% [markdown]
# Three features earn their place alone: `amount_ratio`, `card_spikes` and `run_unexplained`. For
# each of the other four, removal is a tie. That shows that any one of them can go, but not that
# all four can go together. The run features tell much the same story, and so cover for each other:
# taking away that whole family costs well over the sum of what its members cost one by one.
# `card_frauds` has little to do here, since the folds drop cards that are known to be stolen. The
# two families are worth about the same.

# %% tags=["claim"]
alone = ablation.loc[CARD + RUN, "verdict"]
claim(
    set(alone[alone != "tie"].index) == {"amount_ratio", "card_spikes", "run_unexplained"},
    "Three features earn their place alone",
)
loss = -ablation["gain"]
claim(loss[alone[alone != "tie"].index].min() > 0, "earn their place")
claim(loss["all four run features"] > 1.5 * loss[RUN].sum(), "well over what its members cost")
claim(
    abs(loss["all four run features"] - loss["all three card features"]) < 0.01,
    "The two families are worth about the same",
)

# %% [markdown]
# ## How near do we get?
#
# The features and settings are now fixed, so we turn to the test folds, once.

# %%
final = {"15 features": run(BASELINE, TEST), "22 features": run(features.columns, TEST)}
final["the oracle"] = oracle(final["15 features"])
verdict = compare(final)
verdict["share of ceiling"] = verdict["AP"] / verdict.loc["the oracle", "AP"]
verdict[["AP", "gain", "gain low", "gain high", "share of ceiling"]].round(3)

# %% tags=["hide-input"]
fig, ax = plt.subplots()
for (name, rows), colour in zip(final.items(), [PALETTE[2], PALETTE[0], NEUTRAL], strict=True):
    precision, recall, _ = precision_recall_curve(rows["fraud"], rows["score"])
    style = "--" if name == "the oracle" else "-"
    ax.step(recall, precision, style, where="post", color=colour, label=name)
ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.04))
ax.legend(loc="lower left")
show(
    fig,
    "Precision against recall on the test weeks. The oracle keeps a precision of one and then drops straight down. The model with 22 features hugs that corner much more closely than the model with 15.",
)

# %% tags=["remove-input", "finding"]
old, new, top = verdict["AP"]
Markdown(f"""
**Better features nearly reach the ceiling.** A seven-day label delay limits AP to about {top:.3f}
on the test weeks. Seven features of card and terminal behaviour lift the same XGBoost from
{old:.3f} to {new:.3f}, which is {new / top:.0%} of that limit.
""")

# %% [markdown]
# The [Benchmarks page](../book/benchmarks.md) repeats this on other seeds of the simulator, and on
# the Fraud Detection Handbook's own data. What is left of the gap? Here is the recall of each day's
# top hundred, on just those frauds that the oracle can see.

# %%
visible = (final["the oracle"]["score"] == 1) | (final["the oracle"]["fraud"] == 0)
recalls = {
    name: recall_by_scenario(final[name][visible], final[name]["score"][visible])
    for name in ("15 features", "22 features")
}
pd.DataFrame(recalls).rename(index=SCENARIOS).round(2)

# %% [markdown]
# The misses that remain are mostly on stolen cards. When a thief's payment is no larger than the
# owner's might be, the oracle knows it and nobody else can.

# %% tags=["claim"]
claim(0.65 < old < 0.75, "our AP near 0.7")
claim(
    verdict.loc["22 features", "verdict"] == "better" and new > 0.96 * top, "within a few per cent"
)
counts = final["the oracle"].query("score == 1")["scenario"].value_counts()
left = (1 - recalls["22 features"]) * counts
claim(left[3] > left.sum() / 2, "The misses that remain are mostly on stolen cards")

# %% [markdown]
# ## How much of this is fitting the simulator?
#
# We chose these features knowing how the simulator works, a luxury that no bank has. Our cardholders
# never splash out, so three times the usual amount is all but proof. Our compromised terminals make
# nothing but fraud, so runs are never broken. And every compromise lasts exactly 28 days.
#
# To see what those gifts are worth, we take the first two away. In a messier world, every amount
# is multiplied by a random factor, and only half of a compromised terminal's payments are fraud.
# The factor comes after the labels are set, so it also blurs the rule that every amount over €220
# is fraud. The features are computed as before, and the models are retrained.

# %%
rng = np.random.default_rng(SEED)
summer = transactions[transactions["time"].between("2018-05-01", "2018-08-01")]
spared = (summer["scenario"] == 2) & (rng.random(len(summer)) > THIEVES_SHARE)
messy = summer.assign(
    amount=(summer["amount"] * rng.lognormal(0, SPENDING_NOISE, len(summer))).round(2),
    fraud=summer["fraud"].mask(spared, 0),
)

# %%
messy_features = behaviour_features(messy)
in_the_mess = {
    name: predict_folds(best_detector(SEED), table, messy, VALIDATION)
    for name, table in [("15", messy_features[BASELINE]), ("22", messy_features)]
}
worlds = {"our simulator": {"15": before, "22": ablated["nothing"]}, "messier": in_the_mess}
gains = pd.DataFrame({name: compare(pair).loc["22"] for name, pair in worlds.items()}).T
gains[["AP", "gain", "gain low", "gain high"]].astype(float).round(3)

# %% tags=["remove-input"]
tidy, rough = gains.loc["our simulator"], gains.loc["messier"]
Markdown(f"""
These two changes cut the AP from {tidy["AP"]:.2f} to {rough["AP"]:.2f}. So the height of our score
is largely the simulator's gift. The gain from the new features holds up better:
{rough["gain"]:.3f} against {tidy["gain"]:.3f}, with intervals that overlap.
""")

# %% [markdown]
# Do not take too much comfort from that. The messier world has the same three kinds of fraud, and
# compromises still run to a timetable. Each of the seven features was aimed at a pattern that we
# knew to be there, so in that sense *all* of the gain comes from fitting this simulator. The
# experiment shows that the ideas survive noise. It cannot show that real thieves behave this way.
# [Chapter 22](22_your_own_data.ipynb) is where you find that out, on your own data.

# %% tags=["claim"]
claim(rough["AP"] < tidy["AP"] / 2, "the height of our score is largely the simulator's gift")
claim(rough["gain low"] > 0 and rough["gain"] > tidy["gain"] / 2, "The gain holds up better")
claim(rough["gain high"] > tidy["gain low"], "with intervals that overlap")

# %% [markdown]
# ## Where people go wrong: beating the ceiling
#
# A ceiling is also an alarm. The easiest slip in building features from labels is to use each label
# from the moment of its payment, because that is how the finished table looks. We do it here **the
# wrong way**, with a delay of zero.

# %%
leaky = predict_folds(best_detector(SEED), behaviour_features(summer, 0), summer, VALIDATION)
leaky_ap = fold_ap(leaky).mean()

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Celebrating a score above the ceiling.** Features that use labels before they could have arrived
give a validation AP of {leaky_ap:.3f}, where an oracle that waits for them gets {limit:.3f} and the
honest detector {ablation.loc["nothing", "AP"]:.3f}. A score that good is a reason to look for a
leak.
""")

# %% tags=["claim"]
claim(leaky_ap > limit + 0.1, "a score above the ceiling")

# %% [markdown]
# Real data has no `scenario` column, and so no oracle. You can still ask what share of your frauds
# come at a card or terminal with no earlier report, and look like any other payment. If your model
# finds those easily, find out how.
#
# ## Key points
#
# - Study the errors before you tune any further. They tell you which feature is missing.
# - The label delay sets a ceiling, and it accounts for most of our remaining error. Faster labels
#   can be worth as much as a better model.
# - Measure a payment against known genuine history, and read a terminal's reports in order.
# - Ablate features singly and by family, because features that overlap hide each other's worth.
# - You can follow the same method on real data. These features and scores may not carry over.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: the ceiling on paper.** Suppose that 60% of frauds are at compromised terminals. A
# compromise lasts 28 days, with frauds spread evenly through it, and labels take 14 days. Fraud is
# 1% of all payments. What is the ceiling? Call the answer `paper_ceiling`.

# %% tags=["solution"]
seen_share = 1 - 0.6 * 14 / 28
paper_ceiling = seen_share + (1 - seen_share) * 0.01
print(f"{paper_ceiling:.3f}")

# %% tags=["check"]
check(paper_ceiling, 0.703, "First find the share of frauds that is hidden.", 1e-3)

# %% [markdown] tags=["exercise"]
# **Exercise 2: no model at all.** Write the chapter's ideas as a rule. Flag a payment if its amount
# is over 220, or its `amount_ratio` is over 3, or its terminal has at least one unexplained fraud in
# a run whose `run_age` is under 28. Use `known`, the features of the validation rows in `before`.
# What share of the flagged payments are fraud? Call the answer `rule_precision`.

# %% tags=["solution"]
live_run = (known["run_unexplained"] >= 1) & (known["run_age"] < 28)
flagged = (known["amount"] > 220) | (known["amount_ratio"] > 3) | live_run
rule_precision = before["fraud"][flagged].mean()
print(f"Precision {rule_precision:.2f}, recall {flagged[before['fraud'] == 1].mean():.2f}")

# %% [markdown] tags=["solution"]
# Three tests do most of the work of fifty trees. Once the features are right, there is little left
# for the model to discover. It is also a measure of how simple the simulated world is.

# %% tags=["check"]
passed = known.query(
    "amount <= 220 and amount_ratio <= 3 and (run_unexplained < 1 or run_age > 27)"
)
check(
    rule_precision,
    before["fraud"].drop(passed.index).mean(),
    "Join the two tests on the run with &, and that to the other two with |.",
)

# %% tags=["claim"]
claim(
    rule_precision > 0.8 and flagged[before["fraud"] == 1].mean() > 0.85 * v.mean(),
    "Three tests do most of the work",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: do we still need the old features?** Train on `amount` and the seven new features
# alone, and compare that with all 22 on the validation folds. Which set would you take to a real
# bank, and why?

# %% tags=["solution"]
few = run(["amount", *CARD, *RUN])
lean = compare({"22 features": ablated["nothing"], "8 features": few})
lean[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown] tags=["solution"]
# In this world the other 14 add nothing that we can measure. But they assume less. One genuine
# payment ends a run, while a terminal's share of fraud survives it, and real thieves may well
# favour the night or make many payments in a day. `behaviour_features` keeps them for that reason.
# On your own data, let an ablation decide.

# %% tags=["claim"]
claim(lean.loc["8 features", "verdict"] != "worse", "the other 14 add nothing")

# %% [markdown]
# ## Further reading
#
# - Whitrow, Hand, Juszczak, Weston and Adams (2009) summarise a card's recent payments as features.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) model late labels, and the quick ones
#   that analysts supply.
# - Le Borgne, Siblini, Lebichot and Bontempi (2022) designed the three scenarios and the baseline
#   features.
#
# All are in the [references](../book/references.md).
