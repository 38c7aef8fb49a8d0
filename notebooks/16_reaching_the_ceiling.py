# %% [markdown] recap="In the first simulated world, XGBoost on 22 features of card and terminal behaviour came close to the best score that late labels allow. Its tools were the *as-of join*, which finds the last event known at a given time, and *ablation*, which retrains without a feature to see what it was worth."
# # Reaching the ceiling
#
# Tuning and rebalancing have left our AP well short of 1. Is the rest within reach of a better
# detector? Most of it is not: late labels hide some frauds from every model, and we can calculate
# the limit that this sets. Seven new features then take a tuned XGBoost to within a few per cent of
# that limit. We designed them knowing the simulator, so we also try a messier world, where they
# still help but the score is far lower.
#
# **You will learn** error analysis, how to work out the best score possible, how to engineer
# features from a model's errors, and how to test their worth by ablation.
#
# **Builds on** [chapter 2](02_simulating_transactions.ipynb), [chapter 3](03_features.ipynb) and
# [chapter 13](13_xgboost_tuning.ipynb). **Takes** about 35 minutes to read, and about half a minute
# to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score, precision_recall_curve
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
ALERTS_PER_DAY = 100
SPENDING_NOISE = 0.5  # in the messier world: the spread of the noise in log-amounts
THIEVES_SHARE = 0.5  # and the share of a compromised terminal's payments that are fraud

# %% [markdown]
# ## Error analysis: which frauds get away?
#
# When tuning stops paying, stop turning knobs and look at the mistakes. That is **error analysis**.
# It shapes every choice that follows, so we do it on the validation folds.
#
# One model serves for the whole chapter, so that only the features change. `fb.best_detector` is an
# `XGBClassifier` with the book's settings, 50 trees of depth 3, and `gamma=3` to refuse splits that
# gain little. Those values were chosen on the validation folds for this chapter's finished
# detector, and so differ a little from chapter 13's. `fb.behaviour_features` returns the 15
# baseline features, and then the seven that this chapter explains. We begin with the 15.

# %%
transactions = fb.simulate_transactions(seed=SEED)
transactions = transactions[transactions["time"] < "2018-09-05"]  # the test folds end here
features = fb.behaviour_features(transactions)
baseline = list(features.columns[:15])

# %%
model = fb.best_detector(SEED)
validation_folds = list(fb.VALIDATION.split(transactions))
before = fb.predict_folds(model, features[baseline], transactions, validation_folds)

# %% [markdown]
# Call a fraud *missed* if it falls outside its day's alert budget.

# %%
day = before["time"].dt.normalize()
rank = before.groupby(day)["score"].rank(method="first", ascending=False)
frauds = before.assign(missed=rank > ALERTS_PER_DAY).query("fraud == 1")
misses = frauds.groupby("scenario")["missed"].agg(frauds="size", missed="sum")
misses.rename(index=fb.SCENARIOS)

# %% [markdown]
# Large amounts are all but solved, and some frauds on compromised cards (*stolen* cards, for short)
# slip through. Most of the misses are at compromised terminals. Are they spread through the 28 days
# of a compromise, or bunched?

# %%
terminal_frauds = transactions[transactions["scenario"] == 2]
began = terminal_frauds.groupby("terminal")["time"].min()

at_terminals = frauds[frauds["scenario"] == 2]
days_in = (at_terminals["time"] - at_terminals["terminal"].map(began)).dt.days
by_day = at_terminals.groupby(days_in)["missed"].agg(frauds="size", missed="sum").loc[:27]

# %% tags=["hide-input", "slide", "cover"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.bar(by_day.index, by_day["frauds"], color=fb.PALETTE[1], label="caught")
ax.bar(by_day.index, by_day["missed"], color=fb.PALETTE[2], label="missed")
ax.axvline(6.5, color="black", linestyle="--", linewidth=1, label="the first label arrives")
ax.set(xlabel="Whole days since the terminal's first fraud", ylabel="Frauds")
ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
fb.show(
    fig,
    "Frauds at compromised terminals, caught and missed, by days since the terminal's first fraud. "
    "A dashed line after seven days marks the arrival of the first label.",
)

# %% [markdown]
# There is a wall at seven days: nearly all are missed before it, and few after. (Day 0 is tall only
# because it holds every compromise's first fraud.)

# %% tags=["claim"]
fb.claim(
    misses.loc[1, "missed"] < 0.05 * misses.loc[1, "frauds"], "Large amounts are all but solved"
)
fb.claim(
    misses.loc[2, "missed"] > 0.6 * misses["missed"].sum(),
    "Most of the misses are at compromised terminals",
)
early, late = by_day.loc[:6].sum(), by_day.loc[7:].sum()
fb.claim(
    early["missed"] > 0.9 * early["frauds"] and late["missed"] < 0.15 * late["frauds"],
    "nearly all are missed before it, and few after",
)

# %% [markdown]
# ## The ceiling: roughly the best that a model could do
#
# The wall is the label delay. A fraud at a compromised terminal has an ordinary amount, on an
# ordinary card, at an ordinary hour. The only clue is an earlier fraud at the same terminal, and
# for the first week nobody has reported one. No feature can carry a fact that the bank does not yet
# have. Error that no model can remove is called **irreducible error**, and in a simulator we can
# measure it.
#
# First we need a way to ask what the bank knew. `pd.merge_asof` makes an **as-of join**: it matches
# each row with the last event before it, such as the last fraud at its terminal. Move each event
# forward to the time when its label arrives, and the join finds the last one *known*. A fraud on 1
# June moves to 8 June, so a payment on 9 June is matched with it, and one on 7 June is not. Both
# tables must be sorted by time.

# %%
DAY = pd.Timedelta(days=1)
DELAY = 7 * DAY


def last_known(rows, events, by, delay=DELAY):
    """Return each row's last known event at the same card or terminal."""
    arrivals = events.assign(happened=events["time"], time=events["time"] + delay)
    asked = rows[["time", by]].astype({"time": arrivals["time"].dtype})  # the units must match
    joined = pd.merge_asof(asked, arrivals, on="time", by=by)
    return joined.set_axis(rows.index)  # the join forgets the index


# %% [markdown]
# Now imagine an **oracle**, a detector that is allowed to read the answers. It scores 1 for every
# fraud and 0 for every genuine payment, with one exception: at a compromised terminal, it sees
# nothing until the bank has been *warned*. A warning is a reported fraud of that kind from the last
# 28 days, recent enough to belong to the same compromise. We call its AP the **ceiling**.


# %%
def oracle(rows, delay=DELAY):
    report = last_known(rows, terminal_frauds, "terminal", delay)["happened"]
    warned = rows["time"] - report < 28 * DAY  # False if there is no report
    hidden = (rows["scenario"] == 2) & ~warned
    return rows.assign(score=rows["fraud"].mask(hidden, 0).astype(float))


ceiling = oracle(before)
assert ceiling["score"].equals(fb.ceiling_scores(transactions).loc[before.index])

# %% [markdown]
# We can work out its AP on paper. Take 10,000 payments with 100 frauds, of which the oracle sees
# 80. It finds those at a precision of 1. The other 20 are lost in the crowd, and to find them it
# must flag every payment, at a precision of 0.01. AP averages the precision over the frauds, which
# gives 0.8 × 1 + 0.2 × 0.01 = 0.802.

# %% [markdown] tags=["slide"]
# If the oracle sees a share $v$ of the frauds, and the fraud rate is $\pi$, then
#
# $$
# \text{ceiling} = v + (1 - v)\,\pi,
# $$
#
# which is hardly more than $v$ itself.


# %%
def fold_ap(rows):
    folds = rows.groupby("fold")[["fraud", "score"]]
    return folds.apply(lambda fold: average_precision_score(fold["fraud"], fold["score"]))


v = ceiling[ceiling["fraud"] == 1].groupby("fold")["score"].mean()
pi = ceiling.groupby("fold")["fraud"].mean()
standing = pd.DataFrame({"v": v, "ceiling": fold_ap(ceiling), "our AP": fold_ap(before)})
assert np.allclose(standing["ceiling"], v + (1 - v) * pi)

limit, start = standing["ceiling"].mean(), standing["our AP"].mean()
standing.round(3)

# %% tags=["remove-input"]
at_once = oracle(frauds, pd.Timedelta(seconds=1)).groupby("fold")["score"].mean()
instant = (at_once + (1 - at_once) * pi).mean()
ours, late_labels, prompt_labels = np.round([start, limit, instant], 2)
Markdown(f"""
On average we stand at {ours:.2f}, and the ceiling is {late_labels:.2f}, so only
{late_labels - ours:.2f} is ours to win. With instant labels it would be {prompt_labels:.2f}: the delay
costs {prompt_labels - late_labels:.2f}. The last {1 - prompt_labels:.2f} is the first fraud of each
compromise, which nothing foretells.
""")

# %% [markdown]
# The ceiling is a yardstick, not a theorem. It is generous in one way, since the oracle spots even
# a stolen card's smallest payment, which no real model could. It is a little harsh in another: a
# model may catch a hidden fraud that happens to be large. What it shows well is the price of slow
# labels. Here are the same payments under other delays.

# %% tags=["hide-input", "slide"]
by_delay = pd.Series(index=[1, 3, 5, 7, 10, 14, 21], dtype=float)
for days in by_delay.index:
    seen = oracle(frauds, days * DAY).groupby("fold")["score"].mean()
    by_delay[days] = (seen + (1 - seen) * pi).mean()

fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(by_delay, "o-", label="the ceiling")
ax.plot(7, start, "s", color=fb.PALETTE[2], label="our model, with 15 features")
ax.set(xlabel="Label delay (days)", ylabel="AP", xticks=by_delay.index, ylim=(0.3, 1))
ax.legend()
fb.show(
    fig,
    "The ceiling falls steadily as the label delay grows from one day to 21. Our model sits below "
    "it, at seven days.",
)

# %% [markdown]
# Cutting the delay from seven days to three would raise the ceiling by roughly as much as perfect
# modelling could raise our score. Sometimes the best improvement to a model is a text message that
# asks the cardholder, "Was this you?"

# %% tags=["claim"]
mostly_delay = instant - limit > (1 - start) / 2
faster = (by_delay[3] - by_delay[7]) / (limit - start)
fb.claim(mostly_delay, "Most of it is not: late labels hide some frauds from every model")
fb.claim(mostly_delay, "it accounts for most of our remaining error")
fb.claim(0.5 < faster < 2, "by roughly as much as perfect modelling could raise our score")
fb.claim(faster > 0.75, "Faster labels can be worth about as much as a better model")

# %% [markdown] tags=["exercise"]
# **Exercise 1: the ceiling on paper.** At another bank, 60% of frauds are at compromised terminals.
# A compromise lasts 28 days, with many frauds spread evenly through it, and labels take 14 days.
# Fraud is 1% of all payments. What is the ceiling? Call the answer `paper_ceiling`.

# %% tags=["solution"]
seen_share = 1 - 0.6 * 14 / 28
paper_ceiling = seen_share + (1 - seen_share) * 0.01
print(f"{paper_ceiling:.3f}")

# %% tags=["check"]
fb.check(paper_ceiling, 0.703, "For how much of a compromise is the oracle blind?", 1e-3)

# %% [markdown]
# ## Card features: the usual amount
#
# Now for the part that we can win, by **feature engineering**: turning what we know of the problem
# into columns. A thief with a stolen card spends several times what its owner would. The baseline
# features offer the amount and the card's 30-day mean, but that is awkward in two ways. A tree
# cannot divide one by the other, so it must build the ratio out of many small steps. And the mean
# includes the thief's own payments, so theft soon starts to look normal.
#
# We fix both. A card's **usual amount** is the mean of all its payments that are *known to be
# genuine*, which means that their labels have arrived. `amount_ratio` is the amount over that. We
# write it out for a few hundred cards, and check it against the package.

# %%
some = transactions[transactions["card"] < 300]
trusted = some[(some["fraud"] == 0) & (some["amount"] > 0)]
so_far = trusted.groupby("card")["amount"]
trusted = trusted.assign(usual=so_far.cumsum() / (so_far.cumcount() + 1))

usual = last_known(some, trusted, "card")["usual"]
amount_ratio = (some["amount"] / usual).fillna(0)
assert np.allclose(amount_ratio, features.loc[some.index, "amount_ratio"])

X_valid = features.loc[before.index]  # the features of the validation rows

# %% tags=["hide-input", "slide"]
ratios = {
    "Amount ÷ 30-day mean": X_valid["amount"] / X_valid["card_mean_30d"],
    "Amount ÷ usual amount": X_valid["amount_ratio"],
}
bins = np.linspace(0, 12, 37)
kinds = [(0, "genuine", fb.GENUINE), (3, "fraud on a stolen card", fb.FRAUD)]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharex=True, sharey=True)
for ax, (title, values) in zip(axes, ratios.items(), strict=True):
    for scenario, name, colour in kinds:
        counts, _ = np.histogram(values[before["scenario"] == scenario].dropna(), bins)
        ax.stairs(counts, bins, fill=True, color=colour, alpha=0.75, label=name)
    ax.axvline(3, color="black", linestyle="--", linewidth=1, label="three times")
    ax.set(title=title, xlabel="Amount, as a multiple", yscale="log", xticks=range(0, 13, 3))
axes[0].set_ylabel("Payments (log scale)")
axes[1].legend()
fb.show(
    fig,
    "Histograms of two ratios, for genuine payments and frauds on stolen cards. Genuine payments "
    "end near three in both. Measured against the usual amount, the frauds spread further beyond.",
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
# have arrived. Expect little of that one here, since nearly all such cards are blocked before we
# score them.

# %% tags=["claim"]
fb.claim(
    (X_valid["amount_ratio"][before["fraud"] == 0] > 3).mean() < 0.001,
    "Genuine payments hardly ever pass three times the usual amount",
)
fb.claim(
    (X_valid["card_frauds"] > 0).mean() < 0.15 * (features["card_frauds"] > 0).mean(),
    "nearly all such cards are blocked before we score them",
)
fb.claim(sharp > blurred + 0.05, "theft soon starts to look normal")

# %% [markdown] tags=["not-taught"] recap="A terminal's *run* is its unbroken series of reported frauds. Four features give its length, its age at least and at most, and how many of its frauds the cards cannot account for. With the three for the card, that makes seven."
# ## Terminal features: runs of fraud
#
# The baseline's terminal risk is an average over a window, and averages are slow at both ends.
# After the first report it takes days to climb. After the compromise is over it stays high, and
# raises false alarms.
#
# An analyst would read the reports in order instead. A terminal's **run** is its unbroken series of
# known frauds since its last known genuine payment. We record `run_length`, and two ages in
# calendar days: `run_age` since the run's first fraud, and `run_max_age` since the genuine payment
# before that. The trouble began somewhere between those two.
#
# Say that a terminal has a genuine payment on 1 June, and frauds on 3, 5 and 9 June. On 14 June
# only two of the frauds have been reported, so the run's length is 2. Its age is 11 days, and the
# compromise is 13 days old at the most.


# %%
def describe_run(history, now):
    """Return a run's length and ages, for a terminal with a known genuine payment."""
    reported = history[history["time"] <= now - DELAY]
    last_genuine = reported.loc[reported["fraud"] == 0, "time"].max()
    in_run = reported.loc[reported["time"] > last_genuine, "time"]
    if in_run.empty:
        return 0, 0, 0
    age = (now.date() - in_run.min().date()).days
    max_age = (now.date() - last_genuine.date()).days
    return len(in_run), age, max_age


# %% [markdown]
# Let us follow one terminal: the busiest of those first compromised in early June.

# %%
in_early_june = began.index[began.between("2018-06-01", "2018-06-08")]
terminal = transactions["terminal"].value_counts().loc[in_early_june].idxmax()
history = transactions[transactions["terminal"] == terminal]
shown = history[history["time"].between("2018-05-15", "2018-08-01")]

runs = [describe_run(history, now) for now in shown["time"]]
packaged = features.loc[shown.index]
assert np.array_equal(runs, packaged[["run_length", "run_age", "run_max_age"]])

# %% tags=["hide-input", "slide"]
elapsed = (shown["time"] - began[terminal].normalize()) / DAY
fig, axes = plt.subplots(3, figsize=(7, 4.6), sharex=True, height_ratios=[1, 2, 2])
for label, colour in [(0, fb.GENUINE), (1, fb.FRAUD)]:
    when = elapsed[shown["fraud"] == label]
    axes[0].plot(when, [label] * len(when), "|", ms=10, mew=1.5, color=colour)
axes[0].set(yticks=[0, 1], yticklabels=["genuine", "fraud"], ylim=(-0.7, 1.7))
lines = {"terminal_risk_7d": 1, "terminal_risk_30d": 1, "run_age": 2, "run_length": 2}
for (name, panel), colour in zip(lines.items(), fb.PALETTE, strict=False):
    axes[panel].plot(elapsed, packaged[name], ".-", lw=1, color=colour, label=name)
for ax, label in zip(axes[1:], ["Share of fraud", "Days, or frauds"], strict=True):
    ax.axvspan(0, 28, color=fb.NEUTRAL, alpha=0.13, linewidth=0)
    ax.set_ylabel(label)
    ax.legend(loc="upper left")
axes[2].set(xlabel="Days since the first fraud (28 days are shaded)", xlim=(-16, 54))
fb.show(
    fig,
    "One terminal's payments and features over ten weeks. The risk features start to rise a week "
    "into the compromise and stay high after it ends. The run's age rises steadily.",
)

# %% [markdown]
# In the days after the compromise ends, the 7-day risk is as high as ever, because the good news is
# late too. What gives the end away is the calendar: once `run_age` reaches 28, the compromise must
# be over, whatever the reports say. We never tell the model that a compromise lasts 28 days. It has
# to learn that from its training week.
#
# One doubt remains. A run of one may be a stolen card passing through an honest shop. So
# `run_unexplained` counts only the frauds that the card cannot account for: those with an ordinary
# amount (at most twice the usual one, to stay well clear of a spike), on a card with no recent
# spike. Fraud is far likelier after an unexplained one.

# %%
single = X_valid[X_valid["run_length"] == 1]
kind = single["run_unexplained"].map({0: "explained by the card", 1: "unexplained"})
after_one = before["fraud"].groupby(kind.rename("a run of one fraud")).agg(["size", "mean"])
after_one.set_axis(["payments", "share of fraud"], axis=1).round(2)

# %% tags=["claim"]
fb.claim(
    after_one.loc["unexplained", "mean"] > 4 * after_one.loc["explained by the card", "mean"],
    "Fraud is far likelier after an unexplained one",
)
fb.claim(
    packaged["terminal_risk_7d"][elapsed.between(28, 32)].min() == 1,
    "the 7-day risk is as high as ever",
    this_run=True,
)

# %% [markdown]
# That makes seven:
#
# | Feature | The question that it answers |
# |---|---|
# | `amount_ratio` | Is this payment large for its card? |
# | `card_spikes` | Has the card just made large payments? |
# | `card_frauds` | Has fraud just been reported on it? |
# | `run_length` | Were the terminal's latest labelled payments all fraud? |
# | `run_unexplained` | Is the terminal to blame for those, or the cards? |
# | `run_age`, `run_max_age` | How long has the trouble lasted, at least and at most? |
#
# A bank could compute them all. They read only the time, card, terminal and amount, and labels that
# are at least a week old. They never read `scenario`.

# %% [markdown] tags=["exercise"]
# **Exercise 2: no model at all.** Write the chapter's ideas as a rule. Flag a payment if its amount
# is over 220, or it is a spike, or its terminal has an unexplained fraud in a run that is under 28
# days old by `run_age`. The features are in `X_valid`, and the labels are `before["fraud"]`. Set
# `rule_precision` to the rule's precision.

# %% tags=["solution"]
live_run = (X_valid["run_unexplained"] >= 1) & (X_valid["run_age"] < 28)
flagged = (X_valid["amount"] > 220) | (X_valid["amount_ratio"] > 3) | live_run
rule_precision = before["fraud"][flagged].mean()
rule_recall = flagged[before["fraud"] == 1].mean()
print(f"Precision {rule_precision:.2f}, recall {rule_recall:.2f}")

# %% tags=["check"]
fb.check(
    rule_precision,
    before["fraud"][
        X_valid.eval("amount > 220 or amount_ratio > 3 or (run_unexplained > 0 and run_age < 28)")
    ].mean(),
    "Any one of three tests is enough, and the third has two parts.",
)

# %% [markdown] tags=["solution"]
# Three tests find most of the frauds that the oracle sees, with few false alarms. Once the features
# are right, there is little left for a model to discover. It is also a measure of how simple the
# simulated world is.

# %% tags=["solution", "claim"]
fb.claim(
    rule_precision > 0.75 and rule_recall > 0.8 * v.mean(),
    "Three tests find most of the frauds that the oracle sees, with few false alarms",
)

# %% [markdown] tags=["not-taught"] recap="Retraining without some features shows what they add to the others. The seven new ones and the amount make a model of eight features, which does about as well as all 22."
# ## Ablation: what is each feature worth?
#
# An **ablation** takes one part away, retrains, and measures the damage. Begin with two big cuts:
# all seven new features, and the 14 old ones other than the amount. In the table, a negative `gain`
# is damage.

# %%
card = ["amount_ratio", "card_spikes", "card_frauds"]
old = [name for name in baseline if name != "amount"]


def ablate(X, removals):
    """Return the validation scores of a model trained without each list of columns."""
    results = {}
    for name, columns in tqdm(removals.items()):
        X_less = X.drop(columns=columns)
        results[name] = fb.predict_folds(model, X_less, transactions, validation_folds)
    return results


families = ablate(features, {"nothing": [], "14 old": old})
by_family = fb.compare({**families, "7 new": before}).rename_axis("removed")
by_family[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown]
# The new features earn their place, while the 14 old features can all go with hardly any change.
# That leaves a model of eight features, which is quicker to train, and in which no old feature can
# stand in for a new one. From it we remove the three card features together, then
# `run_unexplained`, and then the two ages, singly and together.

# %%
X_lean = features.drop(columns=old)
removals = {"card features": card}
for name in ["run_unexplained", "run_age", "run_max_age"]:
    removals[name] = [name]
removals["both ages"] = ["run_age", "run_max_age"]

by_feature = fb.compare({"nothing": families["14 old"], **ablate(X_lean, removals)})

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(by_feature.drop("nothing"), "gain")
ax.set(xlabel="Change in validation AP, with its 95% confidence interval", ylabel="Removed")
fb.show(
    ax,
    "The change in AP from removing the card features from a model of eight, run_unexplained, "
    "each age and both ages together, with confidence intervals.",
)

# %% tags=["remove-input"]
loss = -by_feature["gain"]
Markdown(f"""
The card features are worth {loss["card features"]:.3f} together. That can exceed the worth of all
seven above, because the card's old averages are no longer there to stand in. Now look at the ages.
Removing `run_age` changes AP by {-loss["run_age"]:+z.3f}, and removing `run_max_age` by
{-loss["run_max_age"]:+z.3f}. It is tempting to drop both, but that changes it by
{-loss["both ages"]:+z.3f}.
""")

# %% [markdown]
# The model needs a clock, and either will serve. An ablation shows what a feature adds *to the
# others*, so features that overlap hide each other's worth.

# %% tags=["claim"]
fb.claim(by_family.loc["7 new", "gain high"] < 0, "The new features earn their place")
fb.claim(
    abs(by_family.loc["14 old", "gain"]) < 0.01,
    "the 14 old features can all go with hardly any change",
)
fb.claim(
    loss["both ages"] > loss["run_age"] + loss["run_max_age"] + 0.004,
    "features that overlap hide each other's worth",
)

# %% [markdown]
# ## The test folds: how near do we get?
#
# We keep all 22 features, because the old ones assume less about how thieves behave. The features
# and hyperparameters are now fixed, so we turn to the test folds, once. These weeks have a ceiling
# of their own, which depends on how many compromises begin in them.

# %%
test_folds = list(fb.TEST.split(transactions))
final = {}
for name, X in tqdm({"15 features": features[baseline], "22 features": features}.items()):
    final[name] = fb.predict_folds(model, X, transactions, test_folds)
final["the oracle"] = oracle(final["15 features"])

result = fb.compare(final)
result["share of ceiling"] = result["AP"] / result.loc["the oracle", "AP"]
result[["AP", "gain", "gain low", "gain high", "share of ceiling"]].round(3)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots()
looks = [("-", fb.PALETTE[2]), ("-", fb.PALETTE[0]), ("--", fb.NEUTRAL)]
for (name, rows), (style, colour) in zip(final.items(), looks, strict=True):
    precision, recall, _ = precision_recall_curve(rows["fraud"], rows["score"])
    ax.step(recall, precision, style, where="post", color=colour, label=name)
ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.04))
ax.legend(loc="lower left")
fb.show(
    fig,
    "Precision against recall on the test weeks. The oracle keeps a precision of one and then drops "
    "straight down. The model with 22 features hugs that corner more closely than the one with 15.",
)

# %% tags=["remove-input", "finding"]
with_15, with_22, top = result["AP"]
Markdown(f"""
**Better features close most of the gap to the ceiling.** With labels a week late, AP on the
simulator's test weeks has a ceiling of about {top:.3f}. Seven features of card and terminal
behaviour, designed with the simulator's rules in mind,
lift the same tuned XGBoost from {with_15:.3f} to {with_22:.3f}, which is {with_22 / top:.0%} of
that ceiling.
""")

# %% [markdown]
# The [Benchmarks page](../book/benchmarks.md) repeats this on other seeds of the simulator, and on
# the Fraud Detection Handbook's own data. The last few per cent need the model's hyperparameters as
# well: with XGBoost's defaults, the features help but leave it further short.
#
# What is left of the gap? We count the misses again, among just those frauds that the oracle can
# see.

# %%
left = {}
for name in ["15 features", "22 features"]:
    rows = final[name]
    rank = rows.groupby(rows["time"].dt.normalize())["score"].rank(method="first", ascending=False)
    missed = (rank > ALERTS_PER_DAY) & (final["the oracle"]["score"] == 1)
    left[name] = missed.groupby(rows["scenario"].map(fb.SCENARIOS)).sum()
pd.DataFrame(left)

# %% [markdown]
# Some frauds on stolen cards will always be among them. When a thief's payment is no larger than
# the owner's might be, the oracle knows it and nobody else can.

# %% tags=["claim"]
near = result.loc["22 features", "gain low"] > 0 and with_22 > 0.95 * top
fb.claim(near, "take a tuned XGBoost to within a few per cent of that limit")
fb.claim(with_22 - with_15 > (top - with_15) / 2, "Better features close most of the gap")
fb.claim(
    with_22 - with_15 > (top - with_15) / 2, "Features aimed at the errors closed most of the gap"
)

# %% [markdown] tags=["not-taught"] recap="With noisy amounts, and compromised terminals that also take honest payments, both models score far lower. The new features still help."
# ## A messier world: how much is fitting the simulator?
#
# We chose these features knowing how the simulator works, a luxury that no bank has. Our
# cardholders never splash out, so three times the usual amount is all but proof. Our compromised
# terminals make nothing but fraud, so runs are never broken. And every compromise lasts exactly 28
# days.
#
# To see what those gifts are worth, we take the first two away. In a messier world, every amount is
# multiplied by a random factor, and only some of a compromised terminal's payments are fraud. The
# factor comes after the labels are set, so it also blurs the rule that every amount over €220 is
# fraud. The features are computed as before, and the models are retrained. To save time we score
# only the first two validation weeks.

# %%
rng = np.random.default_rng(SEED)
two_weeks = fb.PrequentialSplit("2018-06-20", n_folds=2)
to_july = transactions[transactions["time"] < "2018-07-18"]  # those two folds end here
spared = (to_july["scenario"] == 2) & (rng.random(len(to_july)) > THIEVES_SHARE)
factor = rng.lognormal(0, SPENDING_NOISE, len(to_july))
messy = to_july.assign(amount=to_july["amount"] * factor, fraud=to_july["fraud"].mask(spared, 0))

X_messy = fb.behaviour_features(messy)
messy_folds = list(two_weeks.split(messy))
in_the_mess = {}
for name, X in tqdm({"15 features": X_messy[baseline], "22 features": X_messy}.items()):
    in_the_mess[name] = fb.predict_folds(model, X, messy, messy_folds)

messy_result = fb.compare(in_the_mess)

# %% tags=["hide-input"]
worlds = pd.DataFrame(columns=list(in_the_mess), dtype=float).rename_axis("AP of the two weeks")
worlds.loc["our simulator"] = [
    fold_ap(rows[rows["fold"] <= 2]).mean() for rows in (before, families["nothing"])
]
worlds.loc["messier world"] = messy_result["AP"]
worlds["gain"] = worlds["22 features"] - worlds["15 features"]
worlds.round(3)

# %% tags=["remove-input"]
rough = messy_result.loc["22 features"]
significant = rough["gain low"] > 0 or rough["gain high"] < 0
Markdown(f"""
In the messier world, the gain has a 95% confidence interval of {rough["gain low"]:+.3f} to
{rough["gain high"]:+.3f}, so it is {"" if significant else "not "}statistically significant.
""")

# %% [markdown]
# Both models fall a long way, so the height of our score owes much to the simulator. Part of that
# fall is irreducible: at a compromised terminal, chance now decides which payments are fraud.
#
# The gain from the new features survives, but do not take too much comfort from it. The messier
# world has the same three kinds of fraud, and compromises still run to a timetable. Each of the
# seven features was aimed at a pattern that we knew to be there. The experiment can show whether
# the ideas survive noise. It cannot show that real thieves behave this way.
# [Chapter 22](22_your_own_data.ipynb) is where you find that out, on your own data.

# %% tags=["claim"]
both_fall = (worlds.loc["messier world"] < 0.7 * worlds.loc["our simulator"]).drop("gain").all()
survives = rough["gain"] > 0.02
fb.claim(both_fall, "Both models fall a long way")
fb.claim(survives, "The gain from the new features survives")
fb.claim(both_fall and survives, "where they still help but the score is far lower")
fb.claim(both_fall and survives, "In a messier world the new features still help")

# %% [markdown]
# ## Where people go wrong: beating the ceiling
#
# A ceiling is also an alarm for data leakage: luck may carry a model a little past it, but never
# far. The easiest slip in building features from labels is to use each label from the moment of its
# payment, because that is how the finished table looks. We do it here **the wrong way**, with a
# delay of zero, for the model of eight features.

# %%
recent = transactions[transactions["time"].between("2018-06-13", "2018-08-01")]  # to save time
X_leaky = fb.behaviour_features(recent, delay_days=0).drop(columns=old)
leaky_ap = fold_ap(fb.predict_folds(model, X_leaky, recent, fb.VALIDATION)).mean()

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Celebrating a score well above the ceiling.** Features that use labels before they could have arrived
give a validation AP of {leaky_ap:.3f}, where an oracle that waits for them gets {limit:.3f} and the
honest detector {by_family.loc["14 old", "AP"]:.3f}. A score that good is a reason to look for a
leak.
""")

# %% tags=["claim"]
fb.claim(leaky_ap > limit + 0.08, "Celebrating a score well above the ceiling")

# %% [markdown]
# Real data has no `scenario` column, and so no oracle. You can still ask what share of your frauds
# come at a card or terminal with no earlier report, and look like any other payment. If your model
# finds those easily, find out how.

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** A colleague takes that advice. What share of the validation
# frauds, `frauds`, came at a terminal where some fraud had already been reported? The code allows
# for the label delay, and yet its answer is too high. Mend it, and set `warned_share`.

# %% tags=["faulty"]
cutoff = frauds["time"].max() - DELAY
reports = transactions[(transactions["fraud"] == 1) & (transactions["time"] <= cutoff)]
print(f"{frauds['terminal'].isin(reports['terminal']).mean():.2f}")

# %% tags=["solution"]
every_fraud = transactions[transactions["fraud"] == 1]
warned_share = last_known(frauds, every_fraud, "terminal")["happened"].notna().mean()
print(f"{warned_share:.2f}")

# %% tags=["check"]
fb.check(
    warned_share,
    (
        frauds["terminal"].map(transactions.query("fraud == 1").groupby("terminal")["time"].min())
        <= frauds["time"] - DELAY
    ).mean(),
    "What did the bank know on the first day of the validation weeks?",
)

# %% [markdown] tags=["solution"]
# One cut-off served for all four weeks, so a fraud in early July was "warned of" by later reports,
# its own among them. Every row needs a cut-off of its own, and that is what an as-of join gives it.

# %% [markdown]
# ## Key points
#
# - Study the errors before you tune any further. They tell you which feature is missing.
# - The label delay sets a ceiling, and it accounts for most of our remaining error. Faster labels
#   can be worth about as much as a better model.
# - Features aimed at the errors closed most of the gap that remained. They measure a payment against
#   known genuine history, and read a terminal's reports in order.
# - Ablate features singly and together, because features that overlap hide each other's worth.
# - In a messier world the new features still help, but the score is far lower. Take the method to
#   real data, and leave the scores behind.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: do we still need the old features?** In our simulator the 14 features in `old` added
# next to nothing. Remove them in the messier world too, using `X_messy`, `messy` and `messy_folds`.
# Which set would you take to a real bank, and why?

# %% tags=["solution"]
messy_lean = fb.predict_folds(model, X_messy.drop(columns=old), messy, messy_folds)
lean_change = fold_ap(messy_lean) - fold_ap(in_the_mess["22 features"])
lean_change.to_frame("change in AP without the old features").round(3)

# %% [markdown] tags=["solution"]
# Here the model is worse without them. One genuine payment ends a run, while a terminal's share of
# fraud survives it. Real thieves may also favour the night, or make many payments in a day. An
# ablation speaks only for the data that it was run on, so keep the features that assume less until
# your own data says otherwise.

# %% tags=["solution", "claim"]
fb.claim(lean_change.mean() < 0, "Here the model is worse without them")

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
