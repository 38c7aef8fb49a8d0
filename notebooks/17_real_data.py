# %% [markdown]
# # Real payments
#
# So far we have caught criminals whom we wrote ourselves. What do real payments look like, and
# does a model still work on them? This chapter opens two days of real card payments, in which a
# few columns give most of the fraud away and a plain logistic regression does well. The hard part
# is knowing *how* well, because a test set holds fewer than a hundred frauds.
#
# **You will learn** where the ULB data comes from, what its amounts, times and repeated rows look
# like, how to scale it and rank its features, and how all of Part IV splits it.
#
# **Builds on** [chapter 4](04_metrics.ipynb) for average precision (AP) and its intervals, and
# [chapter 5](05_validation.ipynb) for validation. **Takes** about 20 minutes to read, and under a
# minute to run once you have the data.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from fraudbook import book_xgboost, compare, fraud_scores, load_ulb, predict_folds
from fraudbook.exercises import check, claim
from fraudbook.holdout import chronological_holdout, random_holdout, twin_folds
from fraudbook.plots import (
    FRAUD,
    GENUINE,
    NEUTRAL,
    PALETTE,
    SIGNED_CMAP,
    plot_intervals,
    show,
    use_style,
)
from fraudbook.sampling import sample_genuine
from fraudbook.ulb import twin_groups

use_style()

# %%
SEED = 0
KEEP = 0.05  # the share of genuine training rows that the tree models see
N_TREES = 50
COMPONENTS = [f"V{number}" for number in range(1, 29)]
FEATURES = [*COMPONENTS, "Amount"]
INPUTS = ["Time", *FEATURES]

# %% [markdown]
# ## Whose payments are these?
#
# The payments were made by European cardholders over two days of September 2013. They were
# collected by the payment company Worldline and the Machine Learning Group of the Université Libre
# de Bruxelles, so everybody calls them the **ULB data**. If you use them, cite
# [Dal Pozzolo, Caelen, Johnson and Bontempi (2015)](../book/references.md). Kaggle, where they
# are published as `mlg-ulb/creditcardfraud`, lists them under the Open Database Licence (ODbL 1.0)
# and the Database Contents Licence (DbCL 1.0).
#
# This book does not include the file, and shows summaries of it in place of its rows. The first
# call of `load_ulb()` downloads 151 MB, checks that it is the original, and keeps a copy.
# [Set-up](../book/setup.md) says what to do on a machine with no network.

# %%
ulb = load_ulb()
is_fraud = ulb["Class"] == 1
print(f"{len(ulb):,} rows, {ulb.shape[1]} columns, {ulb.isna().sum().sum()} missing values")

# %% [markdown]
# | Column | Meaning |
# |---|---|
# | `Time` | Seconds since the first payment in the file |
# | `V1` to `V28` | Principal components of features that are kept secret |
# | `Amount` | The size of the payment, which we read as euros |
# | `Class` | The label: 1 for fraud, 0 for genuine |
#
# **Principal component analysis** (PCA) rotates a table onto new axes. The first points where the
# rows vary most, the second where they vary most of what is left, and so on. Each **component** is
# a weighted sum of the original columns, and the weights were not published. That protects the
# cardholders, and it means that nobody outside can tell you what `V14` is.
#
# Notice what is missing, too. There is no card and no terminal, so we can build no window features
# and measure no card precision. Two days leave no room for a week's label delay. Part IV judges
# models by AP, on the columns as they come.
#
# ## How rare is fraud, and what does it cost?

# %%
kind = ulb["Class"].map({0: "genuine", 1: "fraud"}).rename(None)
amounts = ulb["Amount"].groupby(kind).agg(["size", "median", "mean", "max"])
amounts["share up to €1"] = (ulb["Amount"] <= 1).groupby(kind).mean()
amounts.round(2)

# %% tags=["remove-input"]
fraud_rate = is_fraud.mean()
Markdown(f"""
Only {is_fraud.sum()} payments are fraud: {fraud_rate:.3%}, or one in {1 / fraud_rate:.0f}. That is
about five times rarer than in our simulated bank. A detector that never alerts is
{1 - fraud_rate:.2%} accurate, and a random ranking has an AP of about {fraud_rate:.3f}.

The average fraud is larger than the average genuine payment, yet the median fraud is smaller. When
the mean and the median disagree like that, draw the distribution.
""")

# %% tags=["hide-input"]
CLASSES = [(0, "genuine", GENUINE), (1, "fraud", FRAUD)]
COLOURS = {"genuine": GENUINE, "fraud": FRAUD}
edges = [-np.inf, 0, 1, 10, 50, 100, 500, np.inf]
names = ["0", "0–1", "1–10", "10–50", "50–100", "100–500", "over 500"]
bands = pd.crosstab(pd.cut(ulb["Amount"], edges, labels=names), ulb["Class"], normalize="columns")

shares = (100 * bands).set_axis(list(COLOURS), axis=1).melt(var_name="kind", ignore_index=False)
fig, ax = plt.subplots(figsize=(7, 3.2))
bars = {"x": "Amount", "y": "value", "hue": "kind", "palette": COLOURS, "saturation": 1}
sns.barplot(shares.reset_index(), ax=ax, **bars)
ax.set(xlabel="Amount (€, upper end included)", ylabel="Share of the class (%)")
ax.grid(False, axis="x")
ax.legend(title=None)
show(
    fig,
    "Paired bars for seven bands of amount. Fraud is over-represented at one euro or less and above a hundred. Genuine payments dominate in between.",
)

# %% [markdown]
# Fraud favours both ends. More than a third of it is for €1 or less, and some is for nothing at
# all. That would fit thieves trying out a stolen number before they spend, though the data cannot
# confirm it. Meanwhile the very largest payments are all genuine. Our simulator's rule that a big
# enough amount is always fraud has no counterpart here.

# %% tags=["claim"]
claim(4 < 0.0084 / fraud_rate < 6, "about five times rarer than in our simulated bank")
gap = amounts.loc["fraud"] - amounts.loc["genuine"]
claim(gap["mean"] > 0 > gap["median"], "The average fraud is larger, yet the median is smaller")
claim(
    (bands[1] > bands[0]).tolist() == [True, True, False, False, False, True, True],
    "Fraud favours both ends",
)
claim(amounts.loc["fraud", "share up to €1"] > 1 / 3, "More than a third of it is for €1 or less")
claim(not ulb.nlargest(100, "Amount")["Class"].any(), "the very largest payments are all genuine")

# %% [markdown]
# ## When does it happen?

# %%
hour = (ulb["Time"] // 3600).astype(int)
hourly = ulb["Class"].groupby(hour).agg(payments="size", frauds="sum")
quiet = hourly["payments"] < hourly["payments"].median() / 2

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(7, 4.2), sharex=True)
counts = [hourly["payments"] - hourly["frauds"], hourly["frauds"]]
for ax, count, (_, name, colour) in zip(axes, counts, CLASSES, strict=True):
    ax.bar(hourly.index, count, 0.85, align="edge", color=colour, label=name)
    ax.set(ylabel="Payments an hour")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.95))
axes[1].set(xlabel="Hours since the first payment", xticks=range(0, 49, 6), xlim=(0, 48))
show(
    fig,
    "Hourly counts over 48 hours. Genuine payments rise and fall in two daily waves. Frauds show no such wave, and have two spikes, at hours 11 and 26.",
)

# %% tags=["remove-input"]
totals = hourly.groupby(quiet).sum()
rate = totals["frauds"] / totals["payments"]
Markdown(f"""
Genuine payments follow the sun. The file gives no clock time, but the two troughs are surely
nights. Fraud hardly sleeps, so in the {quiet.sum()} quiet hours it makes up {rate[True]:.2%} of
payments, against {rate[False]:.2%} in the busy ones. It also comes in bursts: the two worst hours
hold {hourly["frauds"].nlargest(2).sum()} frauds, where an average hour has
{hourly["frauds"].mean():.0f}.

Be wary of `Time` as a feature. It only counts upwards and hour 26 never comes again, so a model
that learns "hour 26 is dangerous" has learnt nothing about next week.
""")

# %% tags=["claim"]
claim(rate[True] > 2 * rate[False], "Fraud hardly sleeps")
claim(set(hourly["frauds"].nlargest(2).index) == {11, 26}, "two spikes, at hours 11 and 26")

# %% [markdown]
# ## Is every row a different payment?
#
# Two payments that agree on 28 components to a dozen digits are no coincidence. We call rows
# **twins** when they differ in nothing but `Time`, since a model that ignores the clock cannot tell
# them apart. `family` gives each set of twins a number, and each lone row a number of its own.
# Later chapters get the same numbers from `twin_groups`.

# %%
family = ulb.groupby(FEATURES, sort=False).ngroup()
assert np.array_equal(family, twin_groups(ulb))

repeats = {
    "exact copy of an earlier row": pd.concat([family, ulb["Time"]], axis=1).duplicated(),
    "twin of an earlier row": family.duplicated(),
}
pd.DataFrame(repeats).groupby(kind).sum().T

# %% [markdown]
# The usual check, `duplicated()` on the whole table, finds only the first kind. Are the copies
# logging errors, or a card really charged twice? We cannot know, and a live detector would have to
# score them all, so we keep them. Twins always share a label, though. If one is in training and
# the other in the test, the model has seen the answer, so our splits keep each family together.

# %% tags=["claim"]
claim(
    repeats["exact copy of an earlier row"].equals(ulb.duplicated()),
    "duplicated() on the whole table finds only the first kind",
)
claim(ulb["Class"].groupby(family).nunique().max() == 1, "Twins always share a label")

# %% [markdown]
# ## How should we split two days?
#
# Part IV uses three splits, all from `fraudbook.holdout`.
#
# - `random_holdout` sets aside a fifth of the families for the test. It is **stratified**: both
#   sides get about the same fraud rate.
# - `twin_folds` cuts the training rows into five such fifths, for cross-validation. Whatever we
#   choose, we choose on these.
# - `chronological_holdout` sets aside the last fifth by `Time`. It is as near as two days come to
#   training on the past and testing on the future.

# %%
train, test = random_holdout(ulb, seed=SEED)
early, late = chronological_holdout(ulb)
X, y = train[INPUTS], train["Class"]
folds = twin_folds(X, y, seed=SEED)

parts = {"train": train, "test": test, "early": early, "late": late}
sizes = {name: (len(rows), rows["Class"].sum()) for name, rows in parts.items()}
pd.DataFrame(sizes, index=["rows", "frauds"])

# %% [markdown]
# A cut in time cannot respect families, and some late payments do repeat an early one. None of
# them is a fraud, but we drop them from the chronological test so that one rule holds throughout.

# %%
seen_early = family[late.index].isin(family[early.index])
later = late[~seen_early]
print(f"{seen_early.sum():,} late rows dropped, {len(later):,} left")

# %% tags=["claim"]
claim(not family[test.index].isin(family[train.index]).any(), "keep each family together")
for fit, held in folds:
    claim(
        not family[train.index[held]].isin(family[train.index[fit]]).any(),
        "our splits keep each family together",
    )
claim(later["Class"].sum() == late["Class"].sum(), "None of them is a fraud")
claim(max(test["Class"].sum(), late["Class"].sum()) < 100, "fewer than a hundred frauds")

# %% [markdown]
# From here on we explore `train` alone. Picking features by eye is a choice like any other, and
# the test rows should have no say in it.
#
# ## Putting the columns on one scale
#
# `Time` runs to six figures and `Amount` to five, while the components mostly stay within a few
# units of zero. **Min-max scaling** stretches each column so that its smallest training value
# becomes −1 and its largest +1:
#
# $$
# x' = 2\,\frac{x - x_{\min}}{x_{\max} - x_{\min}} - 1 .
# $$

# %%
low, high = X.min(), X.max()
scaled = 2 * (X - low) / (high - low) - 1
assert np.allclose(scaled, MinMaxScaler((-1, 1)).fit_transform(X))

scaled[["Time", "V14", "V28", "Amount"]].quantile([0, 0.01, 0.5, 0.99, 1]).round(2)

# %% [markdown]
# The rows of this table are quantiles. Every column now spans the same range, but look between
# 0.01 and 0.99, where nearly all payments lie. A few extreme rows set the ends, and the rest of
# `V28` and `Amount` is squeezed into a sliver. Trees do not mind, since they use only the order of
# values. Models that measure distances or penalise large weights can, and an exercise in
# [chapter 18](18_real_models.ipynb) tries another scaler on one of them.
#
# The minimum and maximum are *learnt*, so they must come from training rows only. A pipeline sees
# to that, because it refits the scaler whenever it refits the model. A new payment may then land
# outside $[-1, 1]$, and that is as it should be.

# %%
logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
model = make_pipeline(MinMaxScaler((-1, 1)), logistic)

# %% tags=["claim"]
bulk = scaled.quantile(0.99) - scaled.quantile(0.01)
claim((bulk[["V28", "Amount"]] < 0.1).all(), "V28 and Amount are squeezed into a sliver")

# %% [markdown]
# ## Which columns move together?

# %%
correlation = train.corr()

fig, ax = plt.subplots(figsize=(7, 6))
scale = {"cmap": SIGNED_CMAP, "vmin": -1, "vmax": 1, "cbar_kws": {"label": "Correlation"}}
sns.heatmap(correlation, square=True, xticklabels=True, yticklabels=True, ax=ax, **scale)
ax.tick_params(labelsize=9)
ax.grid(False)
show(
    fig,
    "A correlation heat map. The block of 28 components is blank apart from its "
    "diagonal. Only the rows and columns of Time, Amount and Class have colour.",
)

# %% [markdown]
# The empty middle is PCA's signature: components are uncorrelated by construction, so none is a
# linear copy of another. `Time` and `Amount` were left out of the rotation, and do correlate with
# some. The bottom row is the one we came for. Fraud goes with low values of `V17`, `V14` and `V12`.
#
# Those correlations look weak, but so few frauds can account for only a little of any column's
# variance, however far out they lie. We need a better view.

# %% tags=["claim"]
among = correlation.loc[COMPONENTS, COMPONENTS] - np.eye(28)
claim(among.abs().max().max() < 0.03, "components are uncorrelated by construction")
claim(
    (correlation.loc[COMPONENTS, ["Time", "Amount"]].abs().max() > 0.4).all(),
    "Time and Amount do correlate with some",
)
claim(
    list(correlation["Class"].nsmallest(3).index) == ["V17", "V14", "V12"],
    "Fraud goes with low values of V17, V14 and V12",
)

# %% [markdown]
# ## Which features give fraud away?
#
# We ask two judges. The **ANOVA F-score** (from "analysis of variance") takes one feature at a
# time, and asks how far apart the class means are, compared with the scatter inside the classes:
#
# $$
# \text{F-score} = \frac{\sum_c n_c\,(\bar x_c - \bar x)^2}
# {\sum_i (x_i - \bar x_{y_i})^2 \,/\, (n - 2)} ,
# $$
#
# where class $c$ has $n_c$ rows and mean $\bar x_c$, $\bar x$ is the mean of all $n$ rows, and
# $\bar x_{y_i}$ is the mean of row $i$'s own class. Despite its name, it is no relation of F1.

# %%
class_means = X.groupby(y).transform("mean")
between = ((class_means - X.mean()) ** 2).sum()
within = ((X - class_means) ** 2).sum() / (len(X) - 2)
anova = between / within
assert np.allclose(anova, f_classif(X, y)[0])

# %% [markdown]
# The second judge is a random forest ([chapter 7](07_tree_models.ipynb)). Its **impurity
# importance** is each feature's share of the work that the splits do in separating the classes.
# Each split builds on those above it, so this judge sees features in combination. To keep it quick
# we fit it on all the frauds and a sample of the genuine rows.

# %%
sample, _ = sample_genuine(y, KEEP, seed=SEED)
forest = RandomForestClassifier(N_TREES, random_state=SEED)
forest.fit(X.iloc[sample], y.iloc[sample])
importance = pd.Series(forest.feature_importances_, INPUTS)
top_five = anova.nlargest(5).index

# %% tags=["hide-input"]
order = anova.sort_values().index
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 5.6), sharey=True)
left.barh(order, anova[order], color=PALETTE[0])
right.barh(order, importance[order], color=PALETTE[1])
left.set(title="One at a time", xlabel="ANOVA F-score", ylim=(-0.7, 29.7), xlim=(0, 34_000))
right.set(title="In a forest", xlabel="Impurity importance (share)")
left.tick_params(axis="y", labelsize=9)
for ax in (left, right):
    ax.grid(False, axis="y")
show(
    fig,
    "Two bar charts of the 30 inputs, sorted by F-score. V17, V14, V12 and V10 lead on both. Time and Amount score almost nothing on either.",
)

# %% tags=["remove-input"]
Markdown(f"""
The judges name the same four leaders, {", ".join(top_five[:3])} and {top_five[3]}, though not in the same order.
Together these earn {importance[top_five[:4]].sum():.0%} of the forest's importance. `Time` and
`Amount`, the only two inputs that we understand, earn {importance[["Time", "Amount"]].sum():.1%}.

Each judge has a blind spot. The F-score compares means, so it misses a feature like `Amount`, where
fraud sits at both ends. The forest shares credit among features that tell the same story, and
measures it on training rows. Let us look at the top five by F-score directly.
""")

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 3, figsize=(7, 4.2), sharex=True)
drawn = train.iloc[sample]
for ax, feature in zip(axes.flat, top_five, strict=False):
    for label, name, colour in CLASSES:
        values = drawn.loc[drawn["Class"] == label, feature]
        sns.kdeplot(x=values, fill=True, color=colour, alpha=0.55, linewidth=0, label=name, ax=ax)
    ax.set(title=feature, xlabel=None, ylabel=None, xlim=(-22, 8))
    ax.tick_params(labelbottom=True)
axes[1, 2].axis("off")
axes[1, 2].legend(*axes[0, 0].get_legend_handles_labels(), loc="center")
fig.supxlabel("Value of the component", fontsize=11)
fig.supylabel("Density within the class", fontsize=11)
show(
    fig,
    "Five density plots. In each, genuine payments form a narrow peak at zero, and frauds a low, wide hump to its left that overlaps the peak.",
)

# %% tags=["remove-input"]
far_left = y[X["V14"] < -4]
Markdown(f"""
Genuine payments huddle near zero, and frauds sprawl to the left. But each curve has an area of one,
which hides the imbalance: drawn to scale, the genuine curve would be {(1 - y.mean()) / y.mean():.0f}
times larger. The rule `V14 < -4` catches {far_left.sum() / y.sum():.0%} of the training frauds and
only {(1 - far_left).sum() / (1 - y).sum():.2%} of the genuine payments. Even so, just
{far_left.mean():.0%} of its alerts are fraud.
""")

# %% tags=["claim"]
claim(
    set(importance.nlargest(4).index) == set(top_five[:4]) == {"V17", "V14", "V12", "V10"},
    "The judges name the same four leaders",
)
claim(list(importance.nlargest(4).index) != list(top_five[:4]), "not in the same order")
claim(anova["Amount"] < anova.max() / 1000, "The F-score misses a feature like Amount")
spread = X[top_five].groupby(y).std()
claim((spread.loc[1] > 3 * spread.loc[0]).all(), "frauds sprawl")
claim(far_left.sum() > y.sum() / 2, "a few columns give most of the fraud away")

# %% [markdown]
# ## A first model, split two ways
#
# Now we fit the pipeline twice, once for each hold-out. Since `Time` cannot carry over to later
# payments, the model gets the other 29 features. [Chapter 4](04_metrics.ipynb)'s `compare` puts an
# interval on the AP. It wants the labels in a column called `fraud`. With no cards or terminals to
# resample, we name the families as its `groups`, so that twins count as one piece of evidence.


# %%
payments = pd.DataFrame({"fraud": ulb["Class"], "family": family})


def held_out_ap(past, future):
    fitted = clone(model).fit(past[FEATURES], past["Class"])
    scored = payments.loc[future.index].assign(score=fraud_scores(fitted, future[FEATURES]))
    return compare({"model": scored}, groups="family").iloc[0]


splits = {"random": (train, test), "chronological": (early, later)}
first = pd.DataFrame({name: held_out_ap(*rows) for name, rows in splits.items()}).T
first.round(3)

# %% [markdown]
# Both are hundreds of times better than chance. But see how wide the 95% intervals are. The two
# tests hold different payments, so we cannot pair them, and each score lies well inside the other's
# interval. This is a tie.
#
# Do not conclude that random splits are safe. The chronological test starts the second that
# training ends, with every label already known, and lasts one evening. The world has had no
# time to change. Neither test says what the model would do a month later.

# %% tags=["claim"]
claim((first["AP"] > 300 * fraud_rate).all(), "hundreds of times better than chance")
claim(first["low"].max() + 0.03 < first["AP"].min(), "well inside the other's interval")
claim(first["AP"].max() + 0.03 < first["high"].min(), "well inside the other's interval")
claim(np.ptp(late["Time"]) < 8 * 3600, "lasts one evening")

# %% tags=["remove-input", "finding"]
margin = (first["high"] - first["low"]) / 2
Markdown(f"""
**Real fraud is findable, but hard to measure.** On real payments, logistic regression has an AP of
{first.loc["random", "AP"]:.2f} under a random split and {first.loc["chronological", "AP"]:.2f} under
a chronological one. With under a hundred test frauds, each is uncertain by about ±{margin.mean():.1f}.
""")

# %% [markdown]
# ## Where people go wrong: trusting one split
#
# It is tempting to report one test score to three decimals, and to set it beside a score that
# somebody else got on another split. Here is the very same pipeline on each of our five folds.

# %%
fold_ap = cross_val_score(model, X[FEATURES], y, scoring="average_precision", cv=folds)

# %% tags=["hide-input"]
ax = plot_intervals(first, ax=plt.subplots(figsize=(7, 2.2))[1])
ax.plot(fold_ap, [2] * len(folds), "D", color=NEUTRAL)
ax.set_yticks(range(3), ["random hold-out", "chronological hold-out", "five folds"])
ax.set(ylim=(2.5, -0.5), xlabel="AP of one pipeline (bars: 95% intervals)")
show(
    ax,
    "The random and chronological scores have long, overlapping intervals. Below them, the five fold scores scatter widely too.",
)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Comparing scores from different splits.** With the same settings, one model scores an AP of
{fold_ap.min():.2f} on one random fold of the ULB data and {fold_ap.max():.2f} on another. A gap of
{np.ptp(fold_ap):.2f} between two reported results can be nothing but the luck of the split.
""")

# %% tags=["claim"]
claim(np.ptp(fold_ap) > 2 * np.ptp(first["AP"]), "the five fold scores scatter")

# %% [markdown]
# The right way is to score rivals on the *same* rows, over all five folds, and to put an interval
# on their difference. Much of the luck then cancels. The next section does just that.
#
# ## Where people go wrong: letting twins straddle the split
#
# An ordinary stratified split knows nothing of twins. What does that leak buy? We give XGBoost,
# which can memorise far more than logistic regression, the same folds twice: once as they come (the
# wrong way), and once without the training rows that have a twin in the held-out fold.

# %%
kin = family[train.index].to_numpy()
leaky_folds, clean_folds = [], []
for fit, held in StratifiedKFold(5, shuffle=True, random_state=SEED).split(X, y):
    rows = fit[sample_genuine(y.iloc[fit], KEEP, seed=SEED)[0]]
    leaky_folds.append((rows, held))
    clean_folds.append((rows[~np.isin(kin[rows], kin[held])], held))

# %% [markdown]
# `predict_folds` takes any list of folds, so the rest is the routine of the earlier chapters.

# %%
booster = book_xgboost(n_estimators=N_TREES, max_bin=256)
runs = {
    "clean": predict_folds(booster, X[FEATURES], payments.loc[train.index], clean_folds),
    "leaky": predict_folds(booster, X[FEATURES], payments.loc[train.index], leaky_folds),
}
leak = compare(runs, groups="family")
leak.drop(columns=["low", "high"]).round(3)

# %% tags=["remove-input", "pitfall"]
frauds = runs["clean"].query("fraud == 1")
straddlers = frauds[frauds.groupby("family")["fold"].transform("nunique") > 1]
gain = leak.loc["leaky"]
Markdown(f"""
**Letting twins straddle a split.** In ordinary stratified folds of the ULB training rows,
{len(straddlers)} of the {y.sum()} frauds are tested on a model that has seen their exact copy. Here
the leak moves XGBoost's AP by only {gain["gain"]:+.3f} ({gain["gain low"]:+.3f} to
{gain["gain high"]:+.3f}), a tie, but you cannot know that until you have split cleanly.
""")

# %% [markdown]
# We were lucky. The repeated frauds are blatant ones, which the clean model is sure of anyway.
# Copies of *hard* frauds would be another matter, and oversampling before a split makes exactly
# those, as [chapter 14](14_imbalance.ipynb) shows.

# %% tags=["claim"]
claim(gain["verdict"] == "tie", "the leak is a tie")
claim(straddlers["score"].min() > 0.9, "blatant ones, which the clean model is sure of anyway")

# %% [markdown]
# ## Key points
#
# - The ULB data is two days of real payments, with secret features and no cards or terminals.
# - Fraud is very rare, favours tiny and large amounts, and does not follow the daily rhythm.
# - Some rows are twins. Keep them on one side of every split.
# - Fit the scaler inside a pipeline. Min-max scaling squeezes columns that have extreme values.
# - A few components carry most of the signal, by either way of ranking them.
# - One test AP is a rough figure. Compare models on the same folds, with a paired interval.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: follow the money.** What share of all the euros lost to fraud comes from frauds of
# more than €100? Use `ulb`, and call the answer `large_share`.

# %% tags=["solution"]
losses = ulb.loc[is_fraud, "Amount"]
large_share = losses[losses > 100].sum() / losses.sum()
print(f"{(losses > 100).mean():.0%} of the frauds, {large_share:.0%} of the money")

# %% tags=["check"]
check(
    large_share,
    np.average(ulb["Amount"] > 100, weights=ulb["Amount"] * ulb["Class"]),
    "Add up amounts, not rows, and only those of frauds.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: two judges, or one?** With two classes, the F-score depends only on $n$ and on the
# feature's correlation $r$ with the label. The class means explain a share $r^2$ of the variance.
# Use that to turn `correlation["Class"]` into the 30 F-scores, as a Series called `from_r`.

# %% tags=["solution"]
r = correlation["Class"].drop("Class")
from_r = (len(train) - 2) * r**2 / (1 - r**2)
from_r.nlargest(3).round().to_frame("F-score")

# %% [markdown] tags=["solution"]
# So the F-score ranks features exactly as the heat map's bottom row does, signs aside. If both
# appear in a report, they are one piece of evidence.

# %% tags=["check"]
check(from_r, anova, "Between is to within as r² is to (1 − r²) / (n − 2).", tolerance=0.01)

# %% [markdown] tags=["exercise"]
# **Exercise 3: no model at all.** Rank the training payments by minus the sum of the five features
# in `top_five`. How does the AP on each of our five folds compare with the pipeline's, in
# `fold_ap`? Is the contest fair?

# %% tags=["solution"]
by_hand = -X[top_five].sum(axis=1)
sum_ap = [average_precision_score(y.iloc[held], by_hand.iloc[held]) for _, held in folds]
contest = pd.DataFrame({"pipeline": fold_ap, "sum of five": sum_ap})
contest["difference"] = contest["sum of five"] - contest["pipeline"]
contest.rename_axis("fold").round(3)

# %% [markdown] tags=["solution"]
# Five columns and a minus sign come within a few hundredths of the fitted model. That is less than
# the scores vary between folds, yet the sum loses on every fold, which only a comparison on the
# same rows can show. The contest even favours the sum, since we picked the five, and their sign,
# after looking at these same rows. To be strict, rank the features again inside each fold.

# %% tags=["claim"]
claim(
    contest["difference"].between(-0.06, -0.005).all(),
    "within a few hundredths, yet the sum loses on every fold",
)
claim(-contest["difference"].min() < np.ptp(fold_ap), "less than the scores vary between folds")

# %% [markdown]
# ## Further reading
#
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) is the paper to cite for this data. Its subject
#   is how undersampling distorts probabilities.
# - Hayat and Magnier (2025) show how leaks in preprocessing and weak validation make simple fraud
#   models look far better than they are.
#
# Both are in the [references](../book/references.md).
