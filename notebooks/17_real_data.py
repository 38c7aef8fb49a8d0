# %% [markdown]
# # Real payments
#
# So far we have caught criminals whom we wrote ourselves. What do real payments look like, and
# does a model still work on them? This chapter opens two days of real card payments, in which a
# few columns give most of the fraud away and a plain logistic regression does well. The hard part
# is knowing *how* well, because a test set holds only about a hundred frauds.
#
# **You will learn** where the ULB data comes from, how to take a first look at it, how to keep
# duplicates out of a test set, how to scale and rank features, and how all of Part IV splits it.
#
# **Builds on** [chapter 4](04_metrics.ipynb) for average precision (AP) and confidence intervals,
# and [chapter 5](05_validation.ipynb) for cross-validation and data leakage. **Takes** about 35
# minutes to read, and under half a minute to run once you have the data.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.metrics import average_precision_score

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.02  # the share of genuine training rows that the forest sees
N_TREES = 30
N_BEST = 5  # how many features the selector keeps
N_DRAWS = 200  # test sets drawn to show the luck of a split

# %% [markdown]
# ## The ULB data
#
# The payments were made by European cardholders over two days of September 2013. They were
# collected by the payment company Worldline and the Machine Learning Group of the Université Libre
# de Bruxelles, so everybody calls them the **ULB data**. If you use them, cite
# [Dal Pozzolo, Caelen, Johnson and Bontempi (2015)](../book/references.md). Kaggle, where they
# are published as `mlg-ulb/creditcardfraud`, lists them under the Open Database Licence (ODbL 1.0)
# and the Database Contents Licence (DbCL 1.0).
#
# This book does not include the file, and shows summaries of it in place of its rows. The first
# call of `fb.load_ulb()` downloads 151 MB, checks that it is the original, and keeps a copy.
# [Set-up](../book/setup.md) says what to do on a machine with no network.

# %%
ulb = fb.load_ulb()
COMPONENTS = [f"V{number}" for number in range(1, 29)]
FEATURES = [*COMPONENTS, "Amount"]
print(f"{len(ulb):,} rows, {ulb.shape[1]} columns, {ulb.isna().sum().sum()} missing values")

# %% [markdown] tags=["slide"]
# | Column | Meaning |
# |---|---|
# | `Time` | Seconds since the first payment in the file |
# | `V1` to `V28` | Principal components of features that are kept secret |
# | `Amount` | The size of the payment, which we read as euros |
# | `Class` | The label: 1 for fraud, 0 for genuine |

# %% [markdown]
# **Principal component analysis** (PCA) describes the rows along new axes. Plot people's weight
# against their height, and you get a tilted cloud. PCA lays its first axis along the cloud, where
# people vary most (call it size), and its second across it (build). Height and weight are
# correlated, but size and build are not. Each such **component** is a weighted sum of the original
# columns, and here the weights were not published. That protects the cardholders, and it means that
# nobody outside can tell you what `V14` is.
#
# Notice what is missing, too. There is no card and no terminal, so we can build no window features
# and measure no card precision. Two days leave no room for a week's label delay. Part IV judges
# models by AP, on the columns as they come.
#
# The first thing to call on any new table is `describe()`. Here it is for six of the columns.

# %%
summary = ulb[["Time", "V1", "V14", "V28", "Amount", "Class"]].describe()
summary.round(4)

# %% [markdown]
# Read it for surprises. The components have a mean of zero, and a spread that shrinks from `V1` to
# `V28`, as PCA leaves them. But they have **heavy tails**: the largest `V28` lies a hundred standard deviations
# from its mean, where a bell curve would hardly reach five. Some payments are for nothing at all.
# And the mean of `Class`, a column of zeros and ones, is the fraud rate.

# %% tags=["claim"]
fb.claim(
    90 < summary.loc["max", "V28"] / summary.loc["std", "V28"] < 110,
    "the largest `V28` lies a hundred standard deviations from its mean",
)

# %% [markdown]
# ## Amounts: how rare is fraud, and what does it cost?

# %%
kind = ulb["Class"].map({0: "genuine", 1: "fraud"}).rename(None)
amounts = ulb["Amount"].groupby(kind).describe()
amounts.round(2)

# %% tags=["remove-input"]
fraud_rate = ulb["Class"].mean()
Markdown(f"""
Only {ulb["Class"].sum()} payments are fraud: {fraud_rate:.3%}, or one in {1 / fraud_rate:.0f}. That
is about five times rarer than in our simulated bank. A detector that never alerts is
{1 - fraud_rate:.2%} accurate, and a random ranking has an AP of about {fraud_rate:.3f}.

The average fraud is larger than the average genuine payment, yet the median fraud (the column
headed 50%) is smaller. When the mean and the median disagree like that, draw the distribution.
""")

# %% tags=["hide-input", "slide"]
CLASSES = [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]
edges = [-np.inf, 0, 1, 10, 50, 100, 500, np.inf]
names = ["0", "0–1", "1–10", "10–50", "50–100", "100–500", "over 500"]
band = pd.cut(ulb["Amount"], edges, labels=names)
bands = band.groupby(ulb["Class"]).value_counts(normalize=True).unstack(0).loc[names]

fig, ax = plt.subplots(figsize=(7, 3.2))
for label, name, colour in CLASSES:
    places = np.arange(len(names)) + 0.4 * label - 0.2
    ax.bar(places, 100 * bands[label], 0.4, color=colour, label=name)
ax.set_xticks(range(len(names)), names)
ax.set(xlabel="Amount (€, upper end included)", ylabel="Share of the class (%)")
ax.grid(False, axis="x")
ax.legend()
fb.show(
    fig,
    "Paired bars for seven bands of amount. Fraud is over-represented at one euro or less and above a hundred. Genuine payments dominate in between.",
)

# %% [markdown]
# Fraud favours both ends. More than a third of it is for €1 or less. That would fit **card
# testing**, in which thieves try out a stolen number before they spend, though the data cannot
# confirm it. Meanwhile the very largest payments are all genuine. Our simulator's rule that a big
# enough amount is always fraud has no counterpart here.

# %% tags=["claim"]
fb.claim(4 < 0.0084 / fraud_rate < 6, "about five times rarer than in our simulated bank")
gap = amounts.loc["fraud"] - amounts.loc["genuine"]
fb.claim(
    gap["mean"] > 0 > gap["50%"],
    "The average fraud is larger than the average genuine payment, yet the median fraud",
)
fb.claim(
    (bands[1] > bands[0]).tolist() == [True, True, False, False, False, True, True],
    "Fraud is very rare, favours tiny and large amounts",
)
fb.claim(bands[1].iloc[:2].sum() > 1 / 3, "More than a third of it is for €1 or less")
fb.claim(
    not ulb.nlargest(100, "Amount")["Class"].any(), "the very largest payments are all genuine"
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: follow the money.** A colleague sees the left of that figure, and proposes that the
# analysts concentrate on tiny payments. What share of all the euros lost to fraud comes from frauds
# of more than €100? Use `ulb`, and call the answer `large_share`. Is there still a case for the
# proposal?

# %% tags=["solution"]
losses = ulb.loc[ulb["Class"] == 1, "Amount"]
large_share = losses[losses > 100].sum() / losses.sum()
print(f"{(losses > 100).mean():.0%} of the frauds, {large_share:.0%} of the money")

# %% tags=["check"]
fb.check(
    large_share,
    np.average(ulb["Amount"] > 100, weights=ulb["Amount"] * ulb["Class"]),
    "Are you counting payments or euros, and whose?",
)

# %% [markdown] tags=["solution"]
# A minority of the frauds take most of the money, and AP, which counts every fraud alike, cannot
# see that. Yet if a tiny fraud is a test, catching it blocks the card before the large one comes.
# With no card numbers, this data cannot tell us how often that happens.

# %% [markdown]
# ## Time: when does fraud happen?

# %%
hour = (ulb["Time"] // 3600).astype(int)
hourly = ulb["Class"].groupby(hour).agg(payments="size", frauds="sum")
quiet = hourly["payments"] < hourly["payments"].median() / 2

# %% tags=["hide-input", "slide", "cover"]
fig, axes = plt.subplots(2, figsize=(7, 4.2), sharex=True)
counts = [hourly["payments"] - hourly["frauds"], hourly["frauds"]]
for ax, count, (_, name, colour) in zip(axes, counts, CLASSES, strict=True):
    ax.stairs(count, range(len(hourly) + 1), fill=True, color=colour, label=name)
    ax.set(ylabel="Payments an hour")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.95))
axes[1].set(xlabel="Hours since the first payment", xticks=range(0, 49, 6), xlim=(0, 48))
fb.show(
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
that learns "hour 26 is dangerous" has learnt nothing about next week. We leave it out of `FEATURES`.
""")

# %% tags=["claim"]
fb.claim(rate[True] > 2 * rate[False], "takes a larger share of the quiet hours")
fb.claim(set(hourly["frauds"].nlargest(2).index) == {11, 26}, "two spikes, at hours 11 and 26")

# %% [markdown]
# ## Duplicates: is every row a different payment?
#
# Two payments that agree on 28 components to a dozen digits are no coincidence. Throughout Part IV,
# **duplicates** are rows that agree on every feature, whatever their `Time`, since a model that
# ignores the clock cannot tell them apart. We give each **group** of duplicates a number, and each
# lone row a number of its own.

# %%
group = ulb.groupby(FEATURES, sort=False).ngroup()
group_and_time = pd.DataFrame({"group": group, "Time": ulb["Time"]})

repeats = {
    "repeats an earlier row, Time included": group_and_time.duplicated(),
    "repeats an earlier row's features": group.duplicated(),
}
pd.DataFrame(repeats).groupby(kind).sum().T

# %% [markdown]
# The usual check, `duplicated()` on the whole table, compares `Time` too, and so misses most of
# them. Are they logging errors, or cards really charged twice? We cannot know, and a live detector
# would have to score them all, so we keep them. In this file, duplicates always share a label.
# So if one is in training and another in the test, the model has seen the answer, which is data
# leakage. (The table leaves out the first row of each group. In cross-validation that row can leak
# too, when its turn comes, so expect larger counts below.)
#
# ### Keeping groups together: `StratifiedGroupKFold`
#
# `StratifiedKFold` deals out rows, so that each fold gets its share of the frauds.
# `StratifiedGroupKFold` aims at the same while dealing out whole groups. You would use it just as
# well to keep a customer's or a patient's rows together. Let us try both on a small table, of all
# the frauds and a few genuine rows, and count the held-out rows whose group is also in training.

# %%
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

small, _ = fb.sample_genuine(ulb["Class"], keep=0.003, seed=SEED)
X_small, y_small = ulb[FEATURES].iloc[small], ulb["Class"].iloc[small]
group_small = group.iloc[small]

splits = {
    "StratifiedKFold": StratifiedKFold(5, shuffle=True, random_state=SEED).split(X_small, y_small),
    "StratifiedGroupKFold": StratifiedGroupKFold(5).split(X_small, y_small, groups=group_small),
}
for name, small_folds in splits.items():
    n_leaked, n_frauds = 0, []
    for fit_rows, held_rows in small_folds:
        n_leaked += group_small.iloc[held_rows].isin(group_small.iloc[fit_rows]).sum()
        n_frauds.append(int(y_small.iloc[held_rows].sum()))
    print(f"{name}: {n_leaked} rows leak. Frauds by fold: {n_frauds}")

# %% [markdown]
# The leak is gone, and the frauds are still evenly shared. But this splitter places its groups one
# at a time, which is slow for a quarter of a million. Since each of our groups has a single label,
# there is a quicker way: run `StratifiedKFold` on the list of groups, and let the rows follow.
#
# The package does that for the rest of Part IV. Its own word for duplicates is "twins", so
# `fb.twin_groups` numbers the groups and `fb.twin_folds` makes the folds. Those two names are ours,
# and you will not meet them elsewhere.

# %%
assert np.array_equal(group, fb.twin_groups(ulb))

# %% tags=["claim"]
exact, any_time = (repeated.sum() for repeated in repeats.values())
fb.claim(exact < any_time / 2, "compares `Time` too, and so misses most of them")
fb.claim(ulb["Class"].groupby(group).nunique().max() == 1, "Duplicates always share a label")
fb.claim(
    n_leaked == 0 and np.ptp(n_frauds) <= 6,
    "The leak is gone, and the frauds are still evenly shared",
)

# %% [markdown]
# ## Splitting two days: hold-outs and folds
#
# Part IV uses three splits.
#
# - `fb.random_holdout` sets aside a stratified fifth of the groups as the test set.
# - `fb.twin_folds` cuts the training rows into five such fifths, for cross-validation. Whatever we
#   choose, we choose on these.
# - `fb.chronological_holdout` sets aside the last fifth by `Time`. This **chronological hold-out**
#   is as near as two days come to training on the past and testing on the future. A cut in time
#   cannot respect groups, so we drop the late rows that duplicate an early one.

# %%
train, test = fb.random_holdout(ulb, seed=SEED)
X_train, y_train = train[FEATURES], train["Class"]
X_test, y_test = test[FEATURES], test["Class"]
folds = fb.twin_folds(X_train, y_train, seed=SEED)

early, last_fifth = fb.chronological_holdout(ulb)
late = last_fifth[~group[last_fifth.index].isin(group[early.index])]

parts = {"train": train, "test": test, "early": early, "late": late}
sizes = {name: (len(rows), rows["Class"].sum()) for name, rows in parts.items()}
pd.DataFrame(sizes, index=["rows", "frauds"])

# %% tags=["claim"]
train_groups = group[train.index].to_numpy()
fb.claim(
    not group[test.index].isin(train_groups).any()
    and not any(np.isin(train_groups[held], train_groups[fit]).any() for fit, held in folds),
    "Keep each group of duplicates on one side of every split",
)
fb.claim(85 < y_test.sum() < 115, "a test set holds only about a hundred frauds")

# %% [markdown]
# From here on we explore the training rows alone. Picking features by eye is a choice like any
# other, and the test rows should have no say in it.

# %% [markdown] tags=["not-taught"] recap="The chapter's model is a logistic regression behind a scaler that stretches each column to run from −1 to +1. Both sit in a pipeline, so the scaler learns from the training rows alone."
# ## Min-max scaling
#
# `Amount` runs to five figures, while the components mostly stay within a few units of zero.
# **Min-max scaling** stretches each column so that its smallest training value becomes −1 and its
# largest +1. If the amounts ran from €0 to €200, then €50 would be a quarter of the way along, and
# would become −0.5.

# %% [markdown] tags=["slide"]
# $$
# x' = 2\,\frac{x - x_{\min}}{x_{\max} - x_{\min}} - 1
# $$

# %%
from sklearn.preprocessing import MinMaxScaler

four = X_train[["V1", "V14", "V28", "Amount"]]
scaled = 2 * (four - four.min()) / (four.max() - four.min()) - 1
assert np.allclose(scaled, MinMaxScaler((-1, 1)).fit_transform(four))

quantiles = scaled.quantile([0, 0.01, 0.5, 0.99, 1])
quantiles.rename_axis("quantile").round(2)

# %% [markdown]
# Every column now spans the same range, but look between the quantiles 0.01 and 0.99, where nearly
# all payments lie. A few extreme rows set the ends, and the rest of `V28` and `Amount` is squeezed
# into a sliver. Trees do not mind, since they use only the order of values. Models that measure
# distances or penalise large coefficients can suffer, and `StandardScaler` is often the safer choice. We
# keep min-max scaling because the published contest that [chapter 18](18_real_models.ipynb)
# repeats used it.
#
# The minimum and maximum are *learnt*, so they must come from training rows only. A pipeline sees
# to that, because it refits the scaler whenever it refits the model. A new payment may then land
# outside $[-1, 1]$, and that is as it should be. Here is the chapter's model.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
model = make_pipeline(MinMaxScaler((-1, 1)), logistic).fit(X_train, y_train)

# %% tags=["claim"]
bulk = quantiles.loc[0.99] - quantiles.loc[0.01]
fb.claim(
    (bulk[["V28", "Amount"]] < 0.2).all(), "Min-max scaling squeezes columns that have heavy tails"
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague takes the fitted classifier out of `model`, which
# learnt from `X_train`, and writes a function to score each day's file with it. The AP looks fine.
# Mend the code, so that `probabilities` is right for the rows of `X_test`. What would the faulty
# version do if payments arrived one at a time?


# %% tags=["faulty"]
def score_file(rows):
    inputs = MinMaxScaler((-1, 1)).fit_transform(rows)
    return model["logisticregression"].predict_proba(inputs)[:, 1]


probabilities = score_file(X_test)
print(f"AP {average_precision_score(y_test, probabilities):.3f}")


# %% tags=["solution"]
def score_file(rows):
    inputs = model["minmaxscaler"].transform(rows)
    return model["logisticregression"].predict_proba(inputs)[:, 1]


probabilities = score_file(X_test)
print(f"AP {average_precision_score(y_test, probabilities):.3f}")

# %% tags=["check"]
fb.check(
    probabilities,
    model.predict_proba(X_test)[:, 1],
    "Follow one test payment through the code. What does its score depend on?",
)

# %% [markdown] tags=["solution"]
# `fit_transform` learns a new minimum and maximum from each file, so the classifier is handed
# numbers in other units than those that it learnt. The AP need not give that away: the ranking
# may change little, and by luck the faulty AP can even be the higher one. A single payment would be its own minimum and maximum: every feature
# would become −1, and every payment would get the same score. The scaler is part of the model, so
# ship the whole pipeline.

# %% [markdown] tags=["not-taught"] recap="The components are uncorrelated with each other. Fraud goes with low values of `V17`, `V14` and `V12`."
# ## Correlation: which columns move together?
#
# A heat map shows every pair of columns at once. Look for features that repeat each other, and for
# those that move with `Class`.

# %%
correlation = train.corr()

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 6))
image = ax.imshow(correlation, cmap=fb.SIGNED_CMAP, vmin=-1, vmax=1)
fig.colorbar(image, label="Correlation", shrink=0.8)
ax.set_xticks(range(len(correlation)), correlation.columns, rotation=90, fontsize=9)
ax.set_yticks(range(len(correlation)), correlation.index, fontsize=9)
ax.grid(False)
fb.show(
    fig,
    "A correlation heat map. The block of 28 components is blank apart from its diagonal. Only the rows and columns of Time, Amount and Class have colour.",
)

# %% [markdown]
# The empty middle is PCA's signature: components are uncorrelated by construction, so none is a
# linear copy of another. `Time` and `Amount` were left out of the rotation, and do correlate with
# some. The bottom row is the one we came for. Fraud goes with low values of `V17`, `V14` and `V12`.
#
# Those correlations look weak, but so few frauds can account for only a little of any column's
# variance, however far out they lie. Let us rank the features, and then look at the best of them.

# %% tags=["claim"]
among = correlation.loc[COMPONENTS, COMPONENTS] - np.eye(28)
fb.claim(among.abs().max().max() < 0.1, "components are uncorrelated by construction")
fb.claim(
    set(correlation["Class"].nsmallest(3).index) == {"V17", "V14", "V12"},
    "Fraud goes with low values of `V17`, `V14` and `V12`",
)

# %% [markdown] tags=["not-taught"] recap="`SelectKBest` keeps the columns whose class means lie furthest apart, by the ANOVA F-score. A forest picks much the same few."
# ## Ranking features: the F-score and `SelectKBest`
#
# We ask two judges. The **ANOVA F-score** (from "analysis of variance") takes one feature at a
# time, and asks how far apart the class means are, compared with the scatter inside the classes.
# With two classes, it puts the features in the same order as the size of those correlations.
# Despite its name, it is no relation of F1.
#
# Suppose that three genuine payments have the values 1, 2 and 3, and one fraud has 6. The overall
# mean is 3. The class means, 2 and 6, lie 1 and 3 away from it, so the variation *between* the
# classes is 3 × 1² + 1 × 3² = 12. *Within* them, the squared distances from each row's own class
# mean add up to 1 + 0 + 1 + 0 = 2. We estimated two means from four rows, so we divide by 4 − 2, and
# get 1. The F-score is 12 / 1, where a useless feature would get about 1. In general:

# %% [markdown] tags=["slide"]
# $$
# \text{F-score} = \frac{\sum_c n_c\,(\bar x_c - \bar x)^2}
# {\sum_i (x_i - \bar x_{y_i})^2 \,/\, (n - 2)}
# $$
#
# Class $c$ has $n_c$ rows and mean $\bar x_c$, $\bar x_{y_i}$ is the mean of row $i$'s own class, and
# $\bar x$ is the mean of all $n$ rows. A class's sum of squares is its size times its variance.

# %%
by_class = X_train.groupby(y_train)
class_sizes = by_class.size()
between = class_sizes @ (by_class.mean() - X_train.mean()) ** 2
within = class_sizes @ by_class.var(ddof=0) / (len(X_train) - 2)
f_scores = between / within

# %% [markdown]
# Scikit-learn calls this score `f_classif`. `SelectKBest` works it out and keeps the best columns.
# Choosing features by a statistic, with no model in the loop, is called a **filter method**.

# %%
from sklearn.feature_selection import SelectKBest, f_classif

selector = SelectKBest(f_classif, k=N_BEST).fit(X_train, y_train)
assert np.allclose(f_scores, selector.scores_)
print(*selector.get_feature_names_out())

# %% [markdown]
# The second judge is a random forest ([chapter 7](07_tree_models.ipynb)). Its impurity
# importance ([chapter 10](10_permutation_importance.ipynb)) is each feature's share of the work that the splits do in separating the classes.
# Each split builds on those above it, so this judge sees features in combination. To keep it quick
# we fit it on all the frauds and a sample of the genuine rows.

# %%
from sklearn.ensemble import RandomForestClassifier

sample, _ = fb.sample_genuine(y_train, KEEP, seed=SEED)
X_sample, y_sample = X_train.iloc[sample], y_train.iloc[sample]
forest = RandomForestClassifier(N_TREES, random_state=SEED).fit(X_sample, y_sample)
importance = pd.Series(forest.feature_importances_, index=FEATURES)

# %% tags=["hide-input", "slide"]
order = f_scores.sort_values().index
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 5.6), sharey=True)
left.barh(order, f_scores[order], color=fb.PALETTE[0])
right.barh(order, importance[order], color=fb.PALETTE[1])
left.set(title="One at a time", xlabel="ANOVA F-score", ylim=(-0.7, len(order) - 0.3))
right.set(title="In a forest", xlabel="Impurity importance (share)")
left.tick_params(axis="y", labelsize=9)
left.locator_params(axis="x", nbins=4)
for ax in (left, right):
    ax.grid(False, axis="y")
fb.show(
    fig,
    "Two bar charts of the 29 features, sorted by F-score. On both, a few components have long bars, and most features, Amount among them, have almost none.",
)

# %% tags=["remove-input"]
leaders = f_scores.nlargest(6).index
Markdown(f"""
The two judges broadly agree. The forest's top six include
{leaders.isin(importance.nlargest(6).index).sum()} of the F-score's six leaders, and together
those leaders earn {importance[leaders].sum():.0%} of its importance. `Amount`, the only feature that we
understand, earns {importance["Amount"]:.1%}.

Each judge has a blind spot. The F-score compares means, so it misses a feature like `Amount`, where
fraud sits at both ends. The forest shares credit among features that tell the same story, and
measures it on training rows. Let us look at three of the leaders directly.
""")

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 3, figsize=(7, 2.7), sharex=True, sharey=True)
for ax, feature in zip(axes, f_scores.nlargest(3).index, strict=True):
    for label, name, colour in CLASSES:
        values = X_sample.loc[y_sample == label, feature]
        sns.kdeplot(x=values, fill=True, color=colour, alpha=0.55, linewidth=0, label=name, ax=ax)
    ax.set(xlabel=feature, ylabel="Density within the class", xlim=(-22, 8))
axes[0].legend(loc="upper left")
fb.show(
    fig,
    "Three density plots. In each, genuine payments form a narrow peak at zero, and frauds a low, wide hump to its left that overlaps the peak.",
)

# %% tags=["remove-input"]
far_left = y_train[X_train["V14"] < -4]
Markdown(f"""
Genuine payments huddle near zero, and frauds sprawl to the left. But each curve has an area of one,
which hides the imbalance: drawn to scale, the genuine curve would be
{(1 - y_train.mean()) / y_train.mean():.0f} times larger. The rule `V14 < -4` catches
{far_left.sum() / y_train.sum():.0%} of the training frauds and only
{(1 - far_left).sum() / (1 - y_train).sum():.2%} of the genuine payments. Even so, just
{far_left.mean():.0%} of its alerts are fraud.
""")

# %% tags=["claim"]
fb.claim(
    importance[leaders].sum() > 0.5 and f_scores[leaders].sum() > f_scores.sum() / 2,
    "A few components carry most of the signal, by either way of ranking them",
)
fb.claim(f_scores["Amount"] < f_scores.max() / 500, "it misses a feature like `Amount`")

# %% [markdown] tags=["exercise"]
# **Exercise 3: a feature that the F-score can see.** Make from `X_train["Amount"]` a column of zeros and ones
# that the F-score *can* see: one whose score against `y_train` is at least five times that of
# `Amount` in `f_scores`. The figure of the amounts shows where to look. Call its score `flag_score`.

# %% tags=["solution"]
at_either_end = (X_train[["Amount"]] <= 1) | (X_train[["Amount"]] > 100)
flag_score = f_classif(at_either_end.astype(int), y_train)[0][0]
print(f"F-score {flag_score:.0f}, against {f_scores['Amount']:.0f} for the amount itself")

# %% tags=["check"]
fb.check(
    flag_score,
    lambda score: score >= 5 * f_scores["Amount"],
    "In which bands of amount is the fraud bar the taller one?",
)

# %% [markdown] tags=["solution"]
# The tiny frauds and the large ones no longer cancel in the mean. A low F-score says that the class
# means are close, and never that a feature is useless. Still, the new score is far below those of
# the leading components, which fits the forest's low opinion of `Amount`.

# %% [markdown]
# ## A first model, split two ways
#
# Now we score the pipeline on both hold-outs. [Chapter 4](04_metrics.ipynb)'s `fb.compare` puts a
# 95% confidence interval on the AP by the cluster bootstrap. With no cards or terminals to
# resample, our clusters are the groups, so that duplicates count as one piece of evidence.

# %%
payments = pd.DataFrame({"fraud": ulb["Class"], "group": group})
early_model = clone(model).fit(early[FEATURES], early["Class"])

estimates = {}
for name, fitted, rows in [("random", model, test), ("chronological", early_model, late)]:
    scored = payments.loc[rows.index].assign(score=fitted.predict_proba(rows[FEATURES])[:, 1])
    estimates[name] = fb.compare({name: scored}, groups="group", seed=SEED)
first = pd.concat(estimates.values())
first.round(3)

# %% [markdown]
# Both are hundreds of times better than chance. But see how wide the confidence intervals are. The
# two tests hold different payments, so we cannot pair them, and these two scores cannot tell us
# whether one kind of split is harder than the other.
#
# Do not conclude that random splits are safe. The chronological test starts the second that
# training ends, with every label already known, and lasts one evening. The world has had no
# time to change. Neither test says what the model would do a month later.

# %% tags=["remove-input", "finding"]
half_width = (first["high"] - first["low"]) / 2
Markdown(f"""
**Real fraud is findable, but hard to measure.** On real payments, logistic regression has an AP of
{first.loc["random", "AP"]:.2f} under a random split and {first.loc["chronological", "AP"]:.2f} under
a chronological one. With about a hundred test frauds or fewer, each is uncertain by about
±{half_width.mean():.1f}.
""")

# %% tags=["claim"]
fb.claim((first["AP"] > 300 * fraud_rate).all(), "a plain logistic regression does well")
fb.claim(
    (first["low"] > 0.4).all() and (half_width > 0.05).all(),
    "Real fraud is findable, but hard to measure",
)
fb.claim(
    abs(first["AP"].diff().iloc[1]) < np.hypot(*half_width),
    "these two scores cannot tell us whether one kind of split is harder than the other",
    this_run=True,
)
fb.claim(np.ptp(late["Time"]) < 8 * 3600, "with every label already known, and lasts one evening")

# %% [markdown]
# ## Where people go wrong: trusting one split
#
# It is tempting to report one test score to three decimals, and to set it beside a score that
# somebody else got on another split. How far apart can two such scores be, when the model is the
# very same?
#
# Cross-validation gives every training row an **out-of-fold** score, from a model that never saw
# it. (`fb.predict_folds` is scikit-learn's `cross_val_predict`, with the labels and fold numbers
# kept beside the scores.)

# %%
train_payments = payments.loc[train.index]
out_of_fold = fb.predict_folds(model, X_train, train_payments, folds)

# %% [markdown]
# Those rows were all unseen, so any sample of them can stand in for a test set. We draw many, of the
# usual size. Calling `average_precision_score` on each would do, but it is quicker to sort the rows
# once: each AP is then the mean of the precisions at the places where the frauds stand.

# %%
ranked_labels = out_of_fold.sort_values("score", ascending=False)["fraud"].to_numpy()
rng = np.random.default_rng(SEED)
drawn_aps = []
for _ in range(N_DRAWS):
    chosen = rng.random(len(train)) < len(test) / len(train)
    fraud_places = 1 + np.flatnonzero(ranked_labels[chosen])
    frauds_so_far = 1 + np.arange(len(fraud_places))
    drawn_aps.append(np.mean(frauds_so_far / fraud_places))
unlucky, lucky = np.quantile(drawn_aps, [0.05, 0.95])

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3))
ax.hist(drawn_aps, bins=15, color=fb.PALETTE[0], alpha=0.75, label="test sets")
ax.axvline(unlucky, color=fb.NEUTRAL, linestyle="--", label="middle 90%")
ax.axvline(lucky, color=fb.NEUTRAL, linestyle="--")
ax.set(xlabel="AP of the same pipeline", ylabel="Number of test sets")
ax.yaxis.get_major_locator().set_params(integer=True)
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "A histogram of one pipeline's AP on many random test sets, with dashed lines around the middle nine tenths.",
)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Comparing scores from different splits.** On the ULB data, one and the same pipeline scores an AP
of {unlucky:.2f} on an unlucky test set and {lucky:.2f} on a lucky one, and one test set in ten falls
outside even that range. A gap of {round(lucky, 2) - round(unlucky, 2):.2f} between two reported results can be nothing
but the luck of the split.
""")

# %% [markdown]
# The right way is to score rivals on the *same* rows, over all five folds, and to put a confidence
# interval on their difference. Much of the luck then cancels. Let us ask what is lost by keeping
# only the best few features. The selector reads the labels, so it goes inside the pipeline, where
# it chooses again in each fold.
#
# In the table, watch the uncertainty fall in two steps. `low` to `high` is about half as wide as on
# one hold-out, because the training rows hold four times the frauds. `gain low` to `gain high` is
# narrower again, because it is paired. Pairing helps most when the rivals are as alike as these.

# %%
short_model = make_pipeline(SelectKBest(f_classif, k=N_BEST), MinMaxScaler((-1, 1)), logistic)
rivals = {
    "all features": out_of_fold,
    "selected": fb.predict_folds(short_model, X_train, train_payments, folds),
}
paired = fb.compare(rivals, groups="group", seed=SEED)
paired[["AP", "low", "high", "gain", "gain low", "gain high"]].round(3)

# %% tags=["remove-input"]
short = paired.loc["selected"]
paired_width = (short["gain high"] - short["gain low"]) / 2
significant = short["gain low"] > 0 or short["gain high"] < 0
Markdown(f"""
With {N_BEST} of the {len(FEATURES)} features, AP changes by {short["gain"]:+.3f}. The confidence
interval of that difference {"excludes" if significant else "includes"} zero, so it
{"is" if significant else "is not"} statistically significant. Above all, the interval is
narrow: ±{paired_width:.3f}, where one hold-out gave ±{half_width["random"]:.3f}. Five folds hold four times
the frauds, and a fraud that is hard for one model is mostly hard for the other.
""")

# %% tags=["claim"]
fb.claim(
    lucky - unlucky > 0.08, "between two reported results can be nothing but the luck of the split"
)
fb.claim(short["AP"] > 0.85 * paired["AP"].max(), "a few columns give most of the fraud away")
fb.claim(
    paired_width < half_width["random"] / 2,
    "A paired comparison on the same folds is far sharper than one test AP",
)

# %% [markdown] tags=["not-taught"] recap="In ordinary folds, thousands of rows are scored by a model that has seen their exact copy. Here that leak is small, but only a clean split can show it."
# ## Where people go wrong: letting duplicates straddle the split
#
# An ordinary stratified split knows nothing of duplicates. What could that leak buy? That depends
# on how well a model memorises, so we take the worst case. We find the rows that ordinary folds
# would leak, and pretend that our model remembers each one perfectly: it scores 1 if the row is
# fraud, and 0 if it is not. All other rows keep their honest scores. This AP ranks all five folds'
# scores in one list, so it differs a little from their mean above. As everywhere, differences are
# taken before rounding.

# %%
leaked = pd.Series(False, index=train.index)
train_group = train_payments["group"].to_numpy()
ordinary = StratifiedKFold(5, shuffle=True, random_state=SEED)
for fit_rows, held_rows in ordinary.split(X_train, y_train):
    leaked.iloc[held_rows] = np.isin(train_group[held_rows], train_group[fit_rows])

labels, honest = out_of_fold["fraud"], out_of_fold["score"]
honest_ap = average_precision_score(labels, honest)
leaky_ap = average_precision_score(labels, honest.mask(leaked, labels))
n_leaked_frauds = y_train[leaked].sum()
print(f"AP {honest_ap:.3f} honestly, and {leaky_ap:.3f} with a perfect memory")

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Letting duplicates straddle a split.** In ordinary stratified folds of the ULB training rows,
{leaked.sum():,} rows, {n_leaked_frauds} of them frauds, are scored by a model that has seen their
exact copy. Here the leak is a small one: remembering them all would add {leaky_ap - honest_ap:.3f}
to a logistic regression's AP. But you cannot know that until you have split cleanly.
""")

# %% [markdown]
# We were lucky. Most of the repeated frauds are blatant ones, which the honest model ranks near the
# top anyway.

# %% tags=["claim"]
fb.claim(n_leaked_frauds > 0 and 0 < leaky_ap - honest_ap < 0.03, "Here the leak is a small one")
fb.claim(
    honest[leaked.reindex(honest.index) & (labels == 1)].median() > honest.quantile(0.998),
    "Most of the repeated frauds are blatant ones, which the honest model ranks near the top anyway",
)

# %% [markdown] tags=["exercise"]
# **Exercise 4: an unlucky leak.** Suppose that just as many frauds had leaked, `n_leaked_frauds`,
# but that they were the frauds with the *lowest* scores in `honest`, and that nothing else had.
# Use `labels` to find the AP that a perfect memory would then report. Call it `worst_ap`.

# %% tags=["solution"]
hardest = honest[labels == 1].nsmallest(n_leaked_frauds).index
remembered = honest.copy()
remembered[hardest] = 1
worst_ap = average_precision_score(labels, remembered)
print(f"AP {worst_ap:.3f}, a gain of {worst_ap - honest_ap:.3f}")

# %% tags=["check"]
fb.check(
    worst_ap,
    average_precision_score(
        labels, honest.mask(honest.where(labels == 1).rank(method="first") <= n_leaked_frauds, 1)
    ),
    "Which rows change their score, and to what?",
)

# %% [markdown] tags=["solution"]
# The same number of copies now buys much more. What a leak is worth depends on which rows leak.
# Oversampling before a split copies every fraud, the hard ones included, as
# [chapter 14](14_imbalance.ipynb) shows.

# %% tags=["solution", "claim"]
fb.claim(
    worst_ap - honest_ap > 2 * (leaky_ap - honest_ap),
    "The same number of copies now buys much more",
)

# %% [markdown]
# ## Key points
#
# - The ULB data is two days of real payments, with secret features and no cards or terminals.
# - Fraud is very rare, favours tiny and large amounts, and takes a larger share of the quiet hours.
# - Keep each group of duplicates on one side of every split, as `StratifiedGroupKFold` does.
# - Fit scalers and selectors inside a pipeline. Min-max scaling squeezes columns that have heavy
#   tails.
# - A few components carry most of the signal, by either way of ranking them.
# - A paired comparison on the same folds is far sharper than one test AP.

# %% [markdown] tags=["exercise"]
# **Exercise 5: the hour of the day.** `Time` cannot carry over to next week, but the hour of the
# day can. Build a feature from it, add it to `X_train`, and find out whether it helps. Decide how
# you will judge that before you look. What can two days never tell you about it?

# %% [markdown] tags=["solution"]
# There is no single answer. `train["Time"] // 3600 % 24` is the hour, up to an unknown shift. A
# linear model needs it as a sine and a cosine, or as a flag for the quiet hours, since hour 23 is
# next to hour 0. Score both pipelines on `folds`, and read the confidence interval of the paired
# difference. Then be suspicious of any gain. With only two days, "hour 2 of the day" is largely
# the burst at hour 26, and shuffled folds put that burst on both sides. Training on the first day
# and testing on the second is a harder test, and still a sample of one night.

# %% [markdown]
# ## Further reading
#
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) is the paper to cite for this data. Its subject
#   is how undersampling distorts probabilities.
# - Hayat and Magnier (2025) show how leaks in preprocessing and weak validation make simple fraud
#   models look far better than they are.
#
# Both are in the [references](../book/references.md).
