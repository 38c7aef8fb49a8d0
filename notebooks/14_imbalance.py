# %% [markdown]
# # Imbalance and calibration
#
# Fewer than one payment in a hundred is fraud, and the usual advice is to even up the classes
# before training. Does it help? Not here: none of four popular treatments ranks payments better
# than leaving the data alone, and all four spoil the probabilities. The probabilities can be
# mended afterwards, and this chapter shows three ways to do it.
#
# **You will learn** how class weights, undersampling and SMOTE work, how resampling leaks, how to
# read a reliability diagram, and how to repair a model's probabilities.
#
# **Builds on** [chapter 4](04_metrics.ipynb), [chapter 5](05_validation.ipynb) and
# [chapter 9](09_comparing_models.ipynb). **Takes** about 25 minutes to read, and under a minute
# to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from IPython.display import Markdown
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from fraudbook import (
    TEST,
    VALIDATION,
    SampledClassifier,
    baseline_features,
    book_xgboost,
    compare,
    fraud_scores,
    predict_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, plot_intervals, show, use_style
from fraudbook.sampling import correct_prior, sample_hard_genuine

use_style()

# %%
SEED = 0
TREES = {"max_depth": 3, "n_estimators": 50, "learning_rate": 0.3}
HARD, KEEP = 0.02, 0.03  # shares kept: the most suspicious rows, and of the rest
NEIGHBOURS = 5  # SMOTE's K
BIN_EDGES = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 1]  # for reliability diagrams

# %% [markdown]
# ## What is there to fix?
#
# We take one training week to experiment on, and standardise its features.

# %%
transactions = simulate_transactions(seed=SEED)
features, labels = baseline_features(transactions), transactions["fraud"]
train, later = list(VALIDATION.split(transactions))[-1]

scaler = StandardScaler().fit(features.iloc[train])
X, y = scaler.transform(features.iloc[train]), labels.iloc[train].to_numpy()
frauds, genuine = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
imbalance = len(genuine) / len(frauds)
print(f"{len(frauds)} frauds and {len(genuine):,} genuine: 1 to {imbalance:.0f}")

# %% [markdown]
# A model trained on such a week answers "almost certainly genuine" nearly every time. That looks
# like a bias towards the majority, and it is tempting to correct it. But the answer is true:
# nearly every payment *is* almost certainly genuine. The real hardship is that there are only a
# few hundred frauds to learn from. Keep one question in mind as we meet each treatment: does it
# tell the model anything new about fraud?
#
# ## Class weights: count each fraud many times
#
# A model learns by making a loss small, and the loss is a sum over the rows. Give row $i$ a weight
# $\omega_i$, and the log-loss becomes
#
# $$
# -\sum_{i=1}^{n} \omega_i \bigl[\, y_i \ln p(x_i) + (1 - y_i) \ln (1 - p(x_i)) \,\bigr].
# $$
#
# A **class weight** gives every fraud the same weight $\omega$ and every genuine row 1. To balance
# the classes, set $\omega$ to the number of genuine rows for each fraud. scikit-learn calls this
# setting `class_weight`, and XGBoost calls it `scale_pos_weight`. There is no magic in it. A weight
# of 3 is the same as writing each fraud down three times.

# %%
logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
weighted = clone(logistic).set_params(class_weight={0: 1, 1: 3}).fit(X, y)

thrice = np.concatenate([genuine, frauds, frauds, frauds])
copied = clone(logistic).fit(X[thrice], y[thrice])

assert np.allclose(weighted.coef_, copied.coef_, atol=1e-4)
print("Weights and copies give the same coefficients, to within 1e-4.")

# %% [markdown]
# ## Undersampling: throw genuine rows away
#
# **Random undersampling** balances from the other side. It keeps every fraud, and draws the same
# number of genuine rows.

# %%
rng = np.random.default_rng(SEED)
at_random = np.concatenate([frauds, rng.choice(genuine, len(frauds), replace=False)])
print(f"{len(at_random):,} rows are left of {len(y):,}")

# %% [markdown]
# Training is now very quick. But a few genuine payments look much like fraud, and those are the
# ones that show a model where the boundary lies. A random draw loses almost all of them. **Hard
# undersampling** keeps them on purpose: a quick model picks out the most suspicious rows, and only
# the easy remainder is thinned. [Chapter 9](09_comparing_models.ipynb) uses both kinds for speed.

# %%
suspicion = clone(logistic).fit(X, y).decision_function(X)
suspects = np.argsort(-suspicion, kind="stable")[: round(HARD * len(y))]
certain = np.union1d(frauds, suspects)
easy = np.setdiff1d(genuine, certain)
drawn = np.random.default_rng(SEED).choice(easy, round(KEEP * len(easy)), replace=False)
with_hard = np.union1d(certain, drawn)

assert np.array_equal(with_hard, sample_hard_genuine(X, y, HARD, KEEP, SEED)[0])
print(f"{len(with_hard):,} rows are left, the same ones that the package keeps")

# %% [markdown]
# ## SMOTE: invent more frauds
#
# Copies of a fraud all sit on one spot, which a flexible model can simply memorise. **SMOTE**, the
# synthetic minority over-sampling technique, spreads them out. Pick a fraud $x_i$, pick one of its
# $K$ nearest frauds $x_j$, and make a new one somewhere on the line between them:
#
# $$
# x_{\text{new}} = x_i + u \,(x_j - x_i), \qquad u \text{ uniform between 0 and 1}.
# $$
#
# "Nearest" depends on the units, which is why the features were standardised first.


# %%
def smote(points, n_new, seed):
    """Return `n_new` points, each on a line from a point to a near neighbour."""
    random = np.random.RandomState(seed)  # the generator that imbalanced-learn uses
    by_distance = np.argsort(cdist(points, points), axis=1, kind="stable")
    nearest = by_distance[:, 1 : NEIGHBOURS + 1]  # column 0 is the point itself
    i, choice = np.divmod(random.randint(nearest.size, size=n_new), NEIGHBOURS)
    j, u = nearest[i, choice], random.uniform(size=(n_new, 1))
    return points[i] + u * (points[j] - points[i])


synthetic = smote(X[frauds], len(genuine) - len(frauds), SEED)

# %% [markdown]
# The imbalanced-learn library returns the real rows followed by the invented ones. From the same
# seed, it invents the same frauds as we do.

# %%
library_smote = SMOTE(k_neighbors=NEIGHBOURS, random_state=SEED)
X_smote, y_smote = library_smote.fit_resample(X, y)

assert np.allclose(X_smote[len(X) :], synthetic, atol=1e-6)
print(f"All {len(synthetic):,} synthetic frauds agree to within 1e-6.")

# %% [markdown]
# Here is what each sampler hands to the model, seen through two of the 15 features.

# %% tags=["hide-input"]
samples = {
    "Untreated": (X, y),
    "Random undersampling": (X[at_random], y[at_random]),
    "Hard undersampling": (X[with_hard], y[with_hard]),
    "SMOTE": (X_smote, y_smote),
}
fig, axes = plt.subplots(2, 2, figsize=(7, 5.4), sharex=True, sharey=True)
for ax, (name, (points, kinds)) in zip(axes.flat, samples.items(), strict=True):
    real_units = pd.DataFrame(scaler.inverse_transform(points), columns=features.columns)
    for kind, label, colour in [(0, "genuine", GENUINE), (1, "fraud", FRAUD)]:
        part = real_units[kinds == kind]
        size = 0.6 if len(part) > 10_000 and kind else 2.2
        ax.plot(part["amount"], part["terminal_risk_30d"], ".", ms=size, color=colour, label=label)
    ax.set(title=name, xlim=(-10, 500))
fig.supxlabel("Amount (€), up to 500", fontsize=11)
fig.supylabel("Terminal's share of fraud over 30 days", fontsize=11)
fig.legend(
    *axes[0, 0].get_legend_handles_labels(), ncols=2, loc="outside upper right", markerscale=5
)
show(
    fig,
    "Four scatter plots of amount against terminal risk. Random undersampling leaves almost no genuine payments at risky terminals, and hard undersampling keeps many. SMOTE joins the frauds into a dense web that covers much of the genuine cloud.",
)

# %% [markdown]
# Look at the bottom left corner of each panel: small amounts, at terminals with a clean record.
# Some real frauds lie there, because their terminal's compromise has not been reported yet. Nothing
# sets them apart from their genuine neighbours. SMOTE takes each of these hopeless cases and breeds
# about a hundred more, in the very middle of the genuine cloud.

# %% tags=["claim"]
week = features.iloc[train]
corner = ((week["amount"] < 150) & (week["terminal_risk_30d"] == 0)).to_numpy()
claim(len(frauds) / len(y) < 0.01 and len(frauds) < 1000, "only a few hundred frauds")
claim(np.isin(np.setdiff1d(suspects, frauds), at_random).mean() < 0.03, "loses almost all of them")
claim(
    (transactions["scenario"].iloc[train][corner & (y == 1)] == 2).mean() > 0.5,
    "because their terminal's compromise has not been reported yet",
)
claim(80 < imbalance < 130, "breeds about a hundred more")

# %% [markdown]
# ## Does any of it improve the ranking?
#
# A sampler must touch the training rows and nothing else. An imbalanced-learn pipeline sees to
# that: it runs the sampler during `fit`, and skips it when asked to predict. `FunctionSampler`
# turns any function of ours into such a step.


# %%
def keep_hard(X, y):
    rows, _ = sample_hard_genuine(X, y, HARD, KEEP, SEED)
    return X[rows], y[rows]


samplers = {
    "random undersampling": RandomUnderSampler(random_state=SEED),
    "hard undersampling": FunctionSampler(func=keep_hard),
    "SMOTE": library_smote,
}


# %% [markdown]
# We try every treatment on a rigid model, logistic regression, and on a flexible one, XGBoost.
# Each `gain` below is the change in AP from the same model untreated, with its paired 95%
# interval.


# %%
def treatments(model, **class_weight):
    """Return a pipeline for `model` alone, and one for each treatment."""
    heavier = clone(model).set_params(**class_weight)
    steps = {"untreated": [model], "class weights": [heavier]}
    steps |= {name: [sampler, model] for name, sampler in samplers.items()}
    return {name: make_pipeline(StandardScaler(), *steps[name]) for name in steps}


models = {
    "Logistic": treatments(logistic, class_weight={0: 1, 1: imbalance}),
    "XGBoost": treatments(book_xgboost(SEED, **TREES), scale_pos_weight=imbalance),
}

# %% [markdown]
# The settings are fixed in advance and we choose nothing, so we can go straight to the test folds.

# %%
results = {
    family: {
        name: predict_folds(model, features, transactions, TEST)
        for name, model in pipelines.items()
    }
    for family, pipelines in models.items()
}
verdicts = {family: compare(rows) for family, rows in results.items()}
pd.concat(verdicts)[["AP", "gain", "gain low", "gain high", "worst fold", "best fold"]].round(3)

# %% tags=["remove-input"]
weighting = verdicts["Logistic"].loc["class weights"]
Markdown(f"""
Read the last two columns beside the interval. Class weights cost the logistic model
{-weighting["gain"]:.2f} on average, but {-weighting["best fold"]:.2f} in one fold and
{-weighting["worst fold"]:.2f} in another. The interval covers only the luck of the test rows. Each
fold also has a training week of its own, so trust the direction of this loss more than its size.
""")

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 2.5), sharex=True, sharey=True)
for ax, (family, table) in zip(axes, verdicts.items(), strict=True):
    plot_intervals(table.iloc[1:], "gain", ax).set(title=family, xlabel="")
    ax.locator_params(axis="x", nbins=3)
fig.supxlabel("Gain in AP over the untreated model, with its 95% interval", fontsize=11)
show(
    fig,
    "Gains in AP for four treatments and two models. No interval lies to the right of zero. Random undersampling loses most. Only hard undersampling of the logistic model is a tie.",
)

# %% tags=["remove-input", "finding"]
boosted = verdicts["XGBoost"]["AP"]
Markdown(f"""
**Rebalancing did not improve the ranking.** Untreated, XGBoost has a test AP of
{boosted["untreated"]:.3f}. It gets {boosted["class weights"]:.3f} with class weights,
{boosted["SMOTE"]:.3f} with SMOTE and {boosted["random undersampling"]:.3f} with random
undersampling.
""")

# %% tags=["claim"]
claim(
    weighting["worst fold"] < weighting["gain low"] < weighting["best fold"] < 0,
    "trust the direction of this loss more than its size",
)
for table in verdicts.values():
    claim("better" not in set(table["verdict"]), "none ranks payments better than leaving alone")
    claim(table["gain"].idxmin() == "random undersampling", "Random undersampling loses most")
    claim(
        table.loc["hard undersampling", "gain"] > table["gain"].min() / 2,
        "Keeping the hard rows avoids most of that loss",
    )

# %% [markdown]
# Random undersampling loses most, since it discards real information. Keeping the hard rows
# avoids most of that loss. But none of the four had anything new to say about fraud. What they
# change is where the model spends its effort. A balanced model works hard on the frauds that are
# buried among genuine payments, while AP is earned at the top of the list.
#
# This is one data set, two models and one strong dose of each treatment, so measure it on yours.
# Just make "untreated" the baseline to beat.
#
# ## Where people go wrong: crediting the treatment with the recall
#
# Then why is rebalancing so popular? One reason is that `predict` raises an alert at a score of
# 0.5, and a rebalanced model passes 0.5 far more often, so its recall jumps. The fair test is to
# let the untreated model raise just as many alerts, by lowering its threshold.

# %%
plain, balanced = (results["XGBoost"][name] for name in ("untreated", "class weights"))
n_alerts = (balanced["score"] >= 0.5).sum()
place = plain["score"].rank(method="first", ascending=False)
calls = {
    "untreated, at 0.5": plain["score"] >= 0.5,
    "class weights, at 0.5": balanced["score"] >= 0.5,
    "untreated, as many alerts": place <= n_alerts,
}
is_fraud = plain["fraud"] == 1
at_work = pd.DataFrame(calls).agg(["sum", lambda call: call[is_fraud].mean()]).T
at_work.set_axis(["alerts", "recall"], axis=1).astype({"alerts": int}).round(3)

# %% tags=["remove-input", "pitfall"]
before, after, fair = at_work.iloc[:, 1]
Markdown(f"""
**Crediting rebalancing with a higher recall.** At a threshold of 0.5, class weights lift recall
from {before:.0%} to {after:.0%}, by raising {n_alerts / at_work.iloc[0, 0]:.1f} times as many
alerts. The untreated model reaches {fair:.0%} with that many alerts, and needs only a lower
threshold.
""")

# %% tags=["claim"]
claim(after > before + 0.05, "its recall jumps")
claim(fair > after - 0.01, "needs only a lower threshold")

# %% [markdown]
# ## Where people go wrong: resampling before the split
#
# The second reason is a leak. It seems natural to balance the table once, as part of cleaning it,
# and then to split it into training and test rows. We do that here, **the wrong way**, with deeper
# trees that have room to memorise. For the right way, the same real rows are held out first, and
# SMOTE never sees them.

# %%
deep = book_xgboost(SEED, max_depth=8, n_estimators=40)
positions = np.arange(len(y_smote))
fit_rows, held = train_test_split(positions, test_size=0.4, random_state=SEED)
real_fit, real_held = fit_rows[fit_rows < len(y)], held[held < len(y)]

wrong = clone(deep).fit(X_smote[fit_rows], y_smote[fit_rows])
right = make_pipeline(library_smote, deep).fit(X[real_fit], y[real_fit])

# %% [markdown]
# We score them on the held-out rows, and then on a later week that neither has met in any form.

# %%
X_later, y_later = scaler.transform(features.iloc[later]), labels.iloc[later].to_numpy()
exams = {
    "held out, with synthetic": (X_smote[held], y_smote[held]),
    "held out, real only": (X[real_held], y[real_held]),
    "a later week": (X_later, y_later),
}
leak = pd.DataFrame(columns=["SMOTE first", "split first"], dtype=float)
for exam, (rows, truth) in exams.items():
    both = fraud_scores(wrong, rows), fraud_scores(right, rows)
    leak.loc[exam] = [average_precision_score(truth, score) for score in both]
leak.iloc[0, 1] = np.nan  # done the right way, no synthetic row is ever scored
leak.map("{:.3f}".format, na_action="ignore").fillna("")

# %% tags=["remove-input", "pitfall"]
reported, real_only, delivered = leak["SMOTE first"]
_, honest, honest_later = leak["split first"]
Markdown(f"""
**Resampling before the split.** With SMOTE applied first, a model reports an AP of {reported:.3f}
and then delivers {delivered:.3f} on a later week. Split first, the same model reports {honest:.3f}
and delivers {honest_later:.3f}.
""")

# %% [markdown]
# Two errors are stacked here. The first row is a test in which half of the payments are fraud, so
# even guessing has an AP of 0.5. The second row removes the synthetic frauds from the test, and
# the score is still too high. Each held-out fraud has dozens of near copies among the training
# rows, so the model has in effect seen the answers. Even the right-hand column promises more than
# it delivers, because this split is random: [chapter 5](05_validation.ipynb) shows why that
# flatters. Do not read the last row as a win for the wrong way. It is a single week, and that
# model has also learnt from the held-out frauds, through their copies. The harm is in the false
# promise.

# %% tags=["claim"]
claim(abs(y_smote[held].mean() - 0.5) < 0.01, "half of the payments are fraud")
claim(reported > real_only > honest + 0.05, "the score is still too high")
claim(honest > honest_later, "Even the right-hand column promises more than it delivers")
claim(reported > delivered + 0.25, "reports far more than it delivers")

# %% [markdown]
# ## Can the scores be read as probabilities?
#
# AP cares only about order. But [chapter 15](15_thresholds_and_money.ipynb) will multiply a score
# by an amount to get an expected loss, and for that the number itself must be right. A model is
# **calibrated** if, among the payments that it scores 0.1, one in ten is fraud, and likewise for
# every other score.
#
# A **reliability diagram** checks this. Sort the payments into bins by score, and plot each bin's
# share of fraud against its mean score. A calibrated model follows the diagonal. Most scores are
# tiny, so we use narrow bins near zero and logarithmic axes, and we leave out bins with too few
# frauds to judge.


# %%
def reliability(fraud, score):
    """Return each bin's mean score and its share of fraud."""
    rows = pd.DataFrame({"score": np.asarray(score), "fraud": np.asarray(fraud)})
    top = pd.cut(rows["score"], BIN_EDGES, labels=BIN_EDGES[1:], include_lowest=True)
    bins = rows.groupby(top.rename("scores up to"))
    return bins.mean()[bins["fraud"].sum() >= 5]


reliability(plain["fraud"], plain["score"]).round(3)


# %% tags=["hide-input"]
def draw_reliability(ax, title, fraud, scores):
    ax.plot([1e-3, 1], [1e-3, 1], "--", color=NEUTRAL, linewidth=1, label="calibrated")
    for (name, score), marker in zip(scores.items(), "osD^v", strict=False):
        bins = reliability(fraud, score)
        ax.plot(bins["score"], bins["fraud"], marker=marker, ms=4, lw=1.5, label=name)
    ax.set(title=title, xscale="log", yscale="log", xlabel="Mean score in the bin")
    ax.set(xlim=(7e-4, 1.3), ylim=(7e-4, 1.3))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}")


fig, axes = plt.subplots(1, 2, figsize=(7, 4), sharey=True)
for ax, (family, by_name) in zip(axes, results.items(), strict=True):
    draw_reliability(ax, family, is_fraud, {name: rows["score"] for name, rows in by_name.items()})
axes[0].set_ylabel("Share of fraud in the bin")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=3, loc="outside lower center")
show(
    fig,
    "Reliability diagrams for logistic regression and XGBoost. The untreated models run near the diagonal. The treated ones sag far below it: over most of the range, their scores overstate the chance of fraud.",
)

# %% tags=["remove-input"]
promised = pd.DataFrame(
    {family: {n: rows["score"].sum() for n, rows in by.items()} for family, by in results.items()}
)
Markdown(f"""
A curve below the diagonal is a model that cries wolf. Adding up the scores gives a quick check,
because probabilities should add up to the number of frauds. The test weeks hold
{is_fraud.sum():,}. Untreated XGBoost expects about
{round(promised.loc["untreated", "XGBoost"], -2):,.0f}, and with class weights it expects about
{round(promised.loc["class weights", "XGBoost"], -3):,.0f}.
""")

# %% tags=["claim"]
excess = promised / is_fraud.sum()
claim(
    excess.loc["untreated"].between(0.8, 1.25).all(), "The untreated models run near the diagonal"
)
claim((excess.iloc[1:] > 3).all().all(), "all four spoil the probabilities")

# %% [markdown]
# ## How are the probabilities repaired?
#
# A repair is a rising function from the old score to a new one. It cannot reverse the order of two
# payments, so it wins back none of the lost AP. We need a trained model, a week on which to learn
# the repair, and later weeks on which to judge it. So we fit each XGBoost pipeline on our training
# week, and score the validation week that follows it and all four test weeks.

# %%
raw_later, raw_test = {}, {}
for name, model in models["XGBoost"].items():
    fitted = clone(model).fit(features.iloc[train], y)
    raw_later[name] = fraud_scores(fitted, features.iloc[later])
    raw_test[name] = fraud_scores(fitted, features.loc[plain.index])

# %% [markdown]
# ### Prior correction: undo the arithmetic
#
# If frauds count $\omega$ times too much, then at every $x$ the odds of fraud look $\omega$ times
# too high. So divide the odds by $\omega$. For an inflated score $s$, that gives
#
# $$
# \frac{p}{1 - p} = \frac{1}{\omega} \cdot \frac{s}{1 - s},
# \qquad\text{or}\qquad
# p = \frac{s}{s + \omega\,(1 - s)}.
# $$
#
# This is **prior correction**. It needs no extra data, and it is the same formula whether you
# weighted the frauds by $\omega$ or kept one genuine row in $\omega$.


# %%
def prior_correction(score, omega):
    return score / (score + omega * (1 - score))


grid = np.linspace(0, 1, 101)
assert np.allclose(prior_correction(grid, imbalance), correct_prior(grid, 1 / imbalance))
print(f"A balanced model's 0.5 means {prior_correction(0.5, imbalance):.3f}")

# %% [markdown]
# ### Platt scaling: learn a slope and a shift
#
# On the scale of log-odds, prior correction subtracts the constant $\ln \omega$. **Platt scaling**
# learns that shift from held-out rows, and a slope as well. It is a logistic regression whose one
# feature is the model's log-odds, or margin, $F(x)$:
#
# $$
# p(x) = \sigma\bigl(\beta\, F(x) + b\bigr).
# $$


# %%
def platt(margins, truth):
    """Return a function from margins to probabilities."""
    line = clone(logistic).set_params(C=np.inf).fit(margins[:, None], truth)
    return lambda new: expit(line.coef_[0, 0] * new + line.intercept_[0])


# %% [markdown]
# scikit-learn's version is `CalibratedClassifierCV`, and `FrozenEstimator` stops it from refitting
# the model. It nudges the labels a little away from 0 and 1, so the two agree closely but not
# exactly. We check that on the weighted logistic model from earlier.

# %%
margins = weighted.decision_function(X_later)
library = CalibratedClassifierCV(FrozenEstimator(weighted), method="sigmoid")
library.fit(X_later, y_later)

ours = platt(margins, y_later)(margins)
assert np.allclose(ours, fraud_scores(library, X_later), atol=0.01)
print("The probabilities agree to within 0.01.")

# %% [markdown]
# ### Isotonic regression: learn any rising staircase
#
# **Isotonic regression** assumes only that a higher score never means a lower risk. Line up the
# held-out labels in order of score, each as a block of its own. Wherever one block has a higher
# mean than the next, pool the two, and go on until the means only rise.


# %%
def pool_adjacent(ordered_labels):
    blocks = []
    for label in ordered_labels:
        blocks.append([label])
        while len(blocks) > 1 and np.mean(blocks[-2]) > np.mean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    return np.concatenate([[np.mean(block)] * len(block) for block in blocks])


toy = [0, 0, 1, 0, 0, 0, 1, 1, 0, 1]
assert np.allclose(pool_adjacent(toy), IsotonicRegression().fit_transform(range(10), toy))
print(pool_adjacent(toy).round(2))

# %% [markdown]
# The staircase can take any shape, but it needs more frauds than Platt's two numbers do, and
# payments on one step become ties.
#
# ### Which repair works?
#
# For prior correction we need each treatment's $\omega$: how many times it multiplied the odds of
# fraud in the training rows.

# %%
omega = dict.fromkeys(raw_test, imbalance)
omega["untreated"] = 1
omega["hard undersampling"] = len(genuine) / (len(with_hard) - len(frauds))

repaired = {}
for name, score in raw_test.items():
    staircase = IsotonicRegression(out_of_bounds="clip").fit(raw_later[name], y_later)
    repaired[name] = {
        "raw": score,
        "prior": prior_correction(score, omega[name]),
        "Platt": platt(logit(raw_later[name]), y_later)(logit(score)),
        "isotonic": staircase.predict(score),
    }

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7, 6.2), sharex=True, sharey=True)
for ax, name in zip(axes.flat, list(repaired)[1:], strict=True):
    draw_reliability(ax, name[0].upper() + name[1:], is_fraud, repaired[name])
    ax.set_ylabel("Share of fraud in the bin")
    ax.label_outer()
fig.legend(*axes[0, 0].get_legend_handles_labels(), ncols=5, loc="outside lower center")
show(
    fig,
    "Reliability diagrams of four treated XGBoost models, raw and after three repairs. Platt scaling and isotonic regression follow the diagonal in every panel. Prior correction does so for random undersampling, and overshoots for the other three, most of all for SMOTE.",
)

# %% [markdown]
# To put one number on each curve we use the Brier score of [chapter 4](04_metrics.ipynb), the mean
# squared error of the probabilities. Lower is better, and it rewards a good ranking as well as good
# calibration. Here it is in thousandths.

# %%
forecasts = pd.concat({name: pd.DataFrame(repaired[name]) for name in repaired}, axis=1)
errors = forecasts.sub(plain["fraud"].to_numpy(), axis=0) ** 2
weekly_brier = 1000 * errors.groupby(plain["fold"].to_numpy()).mean()
brier = weekly_brier.mean().unstack(sort=False)
brier.round(2)

# %% [markdown]
# Prior correction is as good as anything for random undersampling, the case that its arithmetic
# describes. For the other three it overshoots, and leaves the probabilities too low: those curves
# lie above the diagonal. SMOTE changes where the frauds lie as well as how many there are. Hard
# undersampling thins only the easy rows, so the suspicious ones were never inflated. With class
# weights the formula is exact for a model that learns the weighted odds perfectly. Boosted trees
# partly memorise the heavy frauds instead, which is the likely reason that their scores on new
# payments are inflated by less than $\omega$.
#
# Platt scaling and isotonic regression need no such assumptions, and here there is little to
# choose between them. Yet in each of the four test weeks, every repaired model is still behind the
# one that was never treated.
#
# Hard undersampling has a better cure. Weight each kept easy row by the number of rows that it
# stands for, and the model sees the true fraud rate from the start. `SampledClassifier` does that.
# Its Brier score, again in thousandths, is about as good as the untreated model's.

# %%
with_weights = SampledClassifier(book_xgboost(SEED, **TREES), KEEP, HARD, SEED)
with_weights.fit(features.iloc[train], y)
score = fraud_scores(with_weights, features.loc[plain.index])
weighted_brier = 1000 * ((score - plain["fraud"]) ** 2).mean()
print(f"Hard undersampling with weights: {weighted_brier:.2f}")

# %% tags=["claim"]
undersampled = brier.loc["random undersampling"]
claim(undersampled["prior"] < 1.02 * undersampled.min(), "as good as anything")
for name in ("class weights", "hard undersampling", "SMOTE"):
    claim(repaired[name]["prior"].sum() < 0.85 * is_fraud.sum(), "leaves the probabilities too low")
    claim((weekly_brier[name, "prior"] > weekly_brier[name, "Platt"]).all(), "it overshoots")
claim(np.allclose(brier["Platt"], brier["isotonic"], rtol=0.03), "little to choose between them")
best_treated = weekly_brier.iloc[:, 4:].min(axis=1)
claim((best_treated > weekly_brier["untreated", "raw"]).all(), "still behind, in each week")
claim(weighted_brier < 1.03 * brier.loc["untreated", "raw"], "about as good as everything")

# %% [markdown]
# ## Key points
#
# - Imbalance is a shortage of frauds, and no resampling adds information about them. Start with
#   the untreated model, and make any treatment beat it on AP.
# - If you want more recall, lower the threshold.
# - Resample inside the pipeline, after the split. Test on real rows at the real fraud rate.
# - Rebalancing inflates probabilities. Check them with a reliability diagram, and by adding them up.
# - Prior correction needs no data, but assumes that the odds were inflated alike everywhere. Platt
#   scaling and isotonic regression learn the repair, from rows that the model has not seen.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: what does 0.9 mean?** A colleague trained a model on all of the frauds and 2% of the
# genuine payments, drawn at random. It scores a payment 0.9. What is the probability that the
# payment is fraud? Call the answer `true_chance`.

# %% tags=["solution"]
true_chance = prior_correction(0.9, omega=50)
print(f"{true_chance:.3f}: the payment is probably genuine")

# %% tags=["check"]
check(true_chance, 9 / 59, "Turn 0.9 into odds. How inflated are they?", 1e-3)

# %% [markdown] tags=["exercise"]
# **Exercise 2: half a weekend.** SMOTE treats every feature as a smooth quantity, but `weekend` can
# only be 0 or 1. What share of the rows in `synthetic` have a `weekend` between 0.01 and 0.99?
# Remember that they are standardised. Call the answer `impossible`. How might a tree exploit them?

# %% tags=["solution"]
invented = pd.DataFrame(scaler.inverse_transform(synthetic), columns=features.columns)
impossible = invented["weekend"].between(0.01, 0.99).mean()
print(f"{impossible:.1%} of the synthetic frauds happen on part of a weekend")

# %% [markdown] tags=["solution"]
# No real payment has such a value, so a tree can spend its splits on recognising synthetic rows,
# which teaches it nothing about real ones. The counts have the same flaw. imbalanced-learn's
# `SMOTENC` lets you name the features that are categories, and does not blend those.

# %% tags=["check"]
weekend = (synthetic * scaler.scale_ + scaler.mean_)[:, features.columns.get_loc("weekend")]
check(impossible, np.mean(abs(weekend - 0.5) <= 0.49), "Undo the scaling.", 1e-4)

# %% [markdown] tags=["exercise"]
# **Exercise 3: a gentler dose.** Full balance is only a convention. Try weights of 1, 3, 10 and 100
# on the logistic model, training on `X` and scoring on `X_later`. Is a small dose any use? What
# would you need before you believed a small gain?

# %% tags=["solution"]
doses = {}
for dose in [1, 3, 10, 100]:
    dosed = clone(logistic).set_params(class_weight={0: 1, 1: dose}).fit(X, y)
    doses[dose] = average_precision_score(y_later, fraud_scores(dosed, X_later))
pd.Series(doses, name="AP").rename_axis("weight").to_frame().round(3)

# %% [markdown] tags=["solution"]
# A small weight changes little either way. It is a setting like any other, and
# [chapter 13](13_xgboost_tuning.ipynb) tunes it with the rest. Before believing a gain, ask for all
# four validation folds and a paired interval that leaves out zero.

# %% tags=["claim"]
claim(abs(doses[3] - doses[1]) < 0.01, "A small weight changes little either way")

# %% [markdown]
# ## Further reading
#
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE, and Elor and Averbuch-Elor (2022)
#   ask when it is worth using.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) calibrate probabilities after undersampling.
# - Platt (1999) turns a support vector machine's outputs into probabilities.
# - Hayat and Magnier (2025) discuss how leakage gives deceptive performance.
#
# All are in the [references](../book/references.md).
