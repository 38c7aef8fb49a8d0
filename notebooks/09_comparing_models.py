# %% [markdown]
# # Comparing models
#
# We have met a shelf of models. Which one should the bank use? To find out, we give nine of them
# the same search for good settings, and then send each to face four unseen weeks, once. XGBoost
# wins, a forest and a neural network tie for second place, and plain logistic regression is not
# far behind. Just as useful is how we afford the contest, which done naively takes hours.
#
# **You will learn** how to tune by random search, how to make a search cheap without spoiling it,
# why the measure that you tune for matters, and how to tell a win from a tie.
#
# **Builds on** the measures of [chapter 4](04_metrics.ipynb), the folds of
# [chapter 5](05_validation.ipynb) and the models of chapters [6](06_linear_models.ipynb),
# [7](07_tree_models.ipynb) and [8](08_neighbours_and_networks.ipynb). **Takes** about 25 minutes
# to read, and about a minute to run on two cores.

# %%
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.stats import loguniform, uniform
from sklearn.base import clone
from sklearn.metrics import average_precision_score, log_loss
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

from fraudbook import (
    TEST,
    VALIDATION,
    baseline_features,
    compare,
    fraud_scores,
    predict_folds,
    recall_by_scenario,
    score_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.models import (
    SLOW_KEEP,
    SPACES,
    TUNED,
    make_model,
    random_search,
    tuned_model,
)
from fraudbook.plots import (
    NEUTRAL,
    PALETTE,
    SCENARIOS,
    plot_heatmap,
    plot_intervals,
    show,
    use_style,
)
from fraudbook.sampling import (
    SampledClassifier,
    correct_prior,
    sample_genuine,
    sample_hard_genuine,
)

use_style()

# %%
SEED = 0
N_CANDIDATES = 5  # for each model; the full budget is 20
KEEP = 0.05  # the share of genuine rows that a candidate trains on
KERNEL_C = [0.3, 3]  # the values of C that each SVM kernel may choose from
N_JOBS = -1  # use every core

# %% [markdown]
# ## What makes a contest fair?
#
# A model learns its coefficients or its splits from the data, but some things must be decided
# before it starts: how deep a tree may grow, how hard the penalty presses. These are the settings
# of [chapter 5](05_validation.ipynb), and looking for good ones is **tuning**. A comparison in
# which the favourite was tuned all afternoon and its rivals ran on their defaults says more about
# the author than about the models. So we fix three rules before we begin.
#
# 1. Every model gets the same features, the same folds and the same allowance of tries.
# 2. Every choice is made on the four validation weeks, by one measure: average precision (AP).
# 3. The four test weeks are for reporting. Nothing that we see there changes a setting.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
labels = transactions["fraud"]
validation_folds = list(VALIDATION.split(transactions))
test_folds = list(TEST.split(transactions))

# %% [markdown]
# Here are the contestants, each with its **search space**: the settings that it may try.
#
# | Model | Search space | Scaled? |
# |---|---|---|
# | Logistic regression | `C` from 0.01 to 10 | yes |
# | Shallow tree | depth 1 to 3 | no |
# | Deep tree | depth 1 to 20 | no |
# | Forest | 50 to 100 trees, depth 1 to 20 | no |
# | XGBoost | 50 to 100 trees, depth 3 to 7, learning rate 0.01 to 0.2 | no |
# | Linear SVM | `C` from 0.1 to 10 | yes |
# | k-NN | 3 to 7 neighbours, with equal votes or votes by distance | yes |
# | MLP | hidden layers (50), (100) or (100, 50); `alpha` from 0.0001 to 0.01 | yes |
# | Naive Bayes | `var_smoothing` from $10^{-10}$ to $10^{-4}$ | no |
#
# A model that measures distances or penalises weights needs its features on a common scale. A
# tree only asks which side of a cut a value lies on, and naive Bayes fits a separate spread to
# each feature, so they go without. `make_model(name, **settings)` builds any of the nine. Where
# there is a scaler it sits inside the pipeline, and so learns its means from training rows alone.
#
# ## Which settings should we try?
#
# A **candidate** is one choice of all a model's settings. We could lay candidates out on a grid,
# but grids multiply: five values of three settings make 125. Worse, if only one of the three
# matters, those 125 tries have tested just five values of it. Chapter 5's random search draws
# every setting afresh for each candidate, so each try tests a new value of the one that matters.
#
# It also comes with a simple guarantee. If a share $q$ of the space is good enough, the chance
# that $m$ independent draws land there at least once is
#
# $$1 - (1 - q)^m,$$
#
# however many settings there are. Five draws find the best quarter of a space three times in
# four. Twenty almost never miss it.
#
# How we draw matters too. `C`, `alpha` and the learning rate act by ratios: going from 0.01 to
# 0.1 is as big a step as going from 1 to 10. A **log-uniform** draw is uniform in the logarithm,
# which gives each tenfold stretch the same chance.

# %%
draws = {
    "uniform": uniform(0.01, 9.99).rvs(60, random_state=SEED),
    "log-uniform": loguniform(0.01, 10).rvs(60, random_state=SEED),
}

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 1.8))
for (name, values), colour in zip(draws.items(), PALETTE, strict=False):
    ax.plot(values, [name] * len(values), "|", markersize=20, color=colour)
ax.set(xscale="log", xlim=(0.009, 11), ylim=(1.6, -0.6), xlabel="C (log scale)")
show(
    fig,
    "Sixty draws of C from 0.01 to 10, made in two ways. Uniform draws crowd between 1 and 10. Log-uniform draws cover the whole axis.",
)

# %% [markdown]
# The uniform draws spend nine tries in ten between 1 and 10, and hardly visit the bottom third of
# the axis. All our scale settings are drawn log-uniformly.

# %% tags=["claim"]
claim(abs(1 - 0.75**5 - 3 / 4) < 0.02 and 1 - 0.75**20 > 0.99, "three times in four")
claim(0.8 < (draws["uniform"] > 1).mean() < 0.97, "nine tries in ten between 1 and 10")
claim((draws["uniform"] < 0.1).mean() < 0.05, "hardly visit the bottom third")
claim(len(SPACES) == 9, "we give nine of them the same search")

# %% [markdown]
# ## How can we afford it?
#
# Nine models, twenty candidates and four folds come to as many as 720 fits. On a whole week, a
# forest, a network or k-NN needs tens of seconds to fit and predict, so the bill runs to hours.
# Five economies bring it down to about half a minute.
#
# **Try fewer candidates.** We draw five for each model (the shallow tree has only three). The
# [benchmarks](../book/benchmarks.md) set the time and the test AP of this budget beside those of
# twenty.
#
# **Train on fewer genuine rows.** Frauds are scarce and each one teaches something. Genuine
# payments are plentiful and much alike. So a candidate trains on every fraud and a random
# twentieth of the rest. Let us follow one candidate by hand: the first that the search will draw
# for logistic regression. We fit the pipeline's two steps separately, the scaler on the whole week
# and the regression on the sample. The chapter's last pitfall shows why.

# %%
train, held_out = validation_folds[0]
rows = train[sample_genuine(labels.iloc[train], KEEP, SEED)[0]]
quick = make_model("logistic", C=0.814)
scaler, regression = quick
scaler.fit(features.iloc[train])
regression.fit(scaler.transform(features.iloc[rows]), labels.iloc[rows])
print(f"Trained on {len(rows):,} of {len(train):,} rows.")

# %% [markdown]
# This model has grown up in a world with twenty times too much fraud. Keeping a share $r$ of the
# genuine rows divides the odds of fraud by $r$, so we multiply them back. If the model says
# $p_r(x)$, the probability in the real world is
#
# $$p(x) = \frac{r\,p_r(x)}{r\,p_r(x) + 1 - p_r(x)}.$$
#
# [Chapter 14](14_imbalance.ipynb) looks at this **prior correction** more closely.

# %%
X_held, y_held = features.iloc[held_out], labels.iloc[held_out]
kept = (labels.iloc[rows] == 0).sum() / (labels.iloc[train] == 0).sum()
inflated = fraud_scores(quick, X_held)
corrected = kept * inflated / (kept * inflated + 1 - inflated)
assert np.allclose(corrected, correct_prior(inflated, kept))

# %% [markdown]
# **Score fewer rows.** For k-NN it is predicting that costs. But AP depends only on the frauds
# and on the genuine payments that outrank them. So we score every fraud, the 2% of rows that a
# quick logistic model finds most suspicious, and 3% of the others, each weighted by the number of
# rows that it stands for. That model is only a screen. It is fitted on the held-out week itself,
# which is safe because it only picks the rows to score, and no candidate learns from it. How far
# do the two samples move our candidate's scores?


# %%
def judge(y, p, weights=None):
    return {
        "rows scored": len(y),
        "AP": average_precision_score(y, p, sample_weight=weights),
        "log-loss": log_loss(y, p, sample_weight=weights),
    }


few, weights = sample_hard_genuine(X_held, y_held, seed=SEED)
slow = make_model("logistic", C=0.814).fit(features.iloc[train], labels.iloc[train])
shortcuts = {
    "no shortcut": judge(y_held, fraud_scores(slow, X_held)),
    "sampled training": judge(y_held, corrected),
    "and sampled scoring": judge(y_held.iloc[few], corrected[few], weights),
}
pd.DataFrame.from_dict(shortcuts, orient="index").round(3)

# %% [markdown]
# Sampled training costs a little AP, and sampled scoring changes next to nothing. This is the
# kindest case, since the screen is a logistic model too. A model such as k-NN raises other false
# alarms, and its sampled score is rougher. That will do, for these scores need only put one
# model's candidates in roughly the right order. Every score that we report will come from whole
# test weeks.
#
# **Use the right solver.** `SVC` works with pairs of rows, so its cost grows at least with the
# square of their number. For a linear boundary, `LinearSVC` works with the 15 weights directly.
# It gives margins and no probabilities, so `make_model` wraps it in `CalibratedClassifierCV`,
# which adds the Platt scaling of chapter 6. `make_model` also gives the MLP long steps, and stops
# it as soon as its training loss levels off.
#
# **Use every core.** No fit depends on another. `random_search` hands them to joblib, which
# shares them among `n_jobs` processes, and each fit carries its own seed so that the answer is
# the same however they are shared. [Chapter 23](23_scaling_up.ipynb) runs it on a cluster.
#
# ## What does the search find?
#
# `random_search` repeats what we have just done for each model, candidate and fold. We average
# over the folds, and look at logistic regression first.

# %% tags=["neural"]
fits = random_search(
    features,
    labels,
    validation_folds,
    n_candidates=N_CANDIDATES,
    keep=KEEP,
    seed=SEED,
    n_jobs=N_JOBS,
    progress=tqdm,
)
candidates = fits.groupby(["model", "candidate"], sort=False).agg(
    {"settings": "first", "AP": "mean", "log-loss": "mean"}
)
candidates.loc["logistic"].round(3)

# %% tags=["claim"]
by_hand = shortcuts["and sampled scoring"]
claim(
    fits.loc[0, "settings"] == {"C": 0.814}
    and all(abs(fits.loc[0, name] - by_hand[name]) < 1e-6 for name in ("AP", "log-loss")),
    "`random_search` repeats what we have just done",
)
whole, sampled = shortcuts["no shortcut"]["AP"], shortcuts["sampled training"]["AP"]
claim(0 < whole - sampled < 0.03, "Sampled training costs a little AP")
claim(abs(by_hand["AP"] - sampled) < 0.005, "sampled scoring changes next to nothing")

# %% [markdown]
# A small `C` is a heavy penalty, and here it does harm. Now every candidate of every model.

# %% tags=["hide-input"]
best_ap = candidates["AP"].groupby("model").max().sort_values(kind="stable")
fig, ax = plt.subplots(figsize=(7, 4))
ax.plot(best_ap, best_ap.index, "o", color=PALETTE[0], label="the model's best", zorder=3)
names = candidates.index.get_level_values("model")
ax.plot(candidates["AP"], names, "o", color=NEUTRAL, alpha=0.5, label="other candidates")
ax.set(xlabel="AP, mean of the four validation weeks")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
show(
    fig,
    "The validation AP of each candidate, one row a model. The best of XGBoost, the MLP, logistic regression, the forest and the linear SVM lie close together near 0.66. Candidates of the trees and the forest are spread widely.",
)

# %% [markdown]
# The gap between one model's best and worst candidates is often wider than the gap between
# models. A forest of one-split trees, or stumps, loses to a well-chosen single tree, and anyone
# who compared those two would draw the wrong conclusion about forests. The linear SVM, at the
# other extreme, barely notices its setting.
#
# The winners are kept in `TUNED`, so that later chapters can call `tuned_model(name)` without
# searching again. We check that each still scores as well as the best that the search has found.

# %%
for name, settings in TUNED.items():
    tried = candidates.loc[name]
    (stored,) = tried.loc[tried["settings"] == settings, "AP"]
    assert stored > tried["AP"].max() - 0.01
    print(f"{name:>12}:", ", ".join(f"{key}={value}" for key, value in settings.items()))

# %% [markdown]
# The shallow tree and k-NN have chosen the very edge of their ranges, which is a hint that a wider
# range would serve them better. The deep tree was unlucky: none of its five draws was shallower
# than the depth that it chose. Remember too that these settings were chosen on small samples,
# where a tree overfits sooner than it would on a whole week.

# %% tags=["claim"]
worst_ap = candidates["AP"].groupby("model").min()
gaps = best_ap - worst_ap
logistic = candidates.loc["logistic"]
claim(logistic.loc[logistic["AP"].idxmin(), "settings"]["C"] < 0.05, "A small C does harm")
claim((gaps > best_ap["XGBoost"] - best_ap["linear SVM"]).sum() >= 6, "often wider than the gap")
stumps = [s["max_depth"] == 1 for s in candidates.loc["forest", "settings"]]
claim(candidates.loc["forest"][stumps]["AP"].max() < best_ap["shallow tree"], "A forest of stumps")
claim(gaps["linear SVM"] < 0.01, "The linear SVM barely notices its setting")
claim((TUNED["shallow tree"]["max_depth"], TUNED["k-NN"]["n_neighbors"]) == (3, 7), "the very edge")
drawn = [settings["max_depth"] for settings in candidates.loc["deep tree", "settings"]]
claim(min(drawn) == TUNED["deep tree"]["max_depth"], "none of its five draws was shallower")

# %% [markdown]
# ## Would log-loss have chosen differently?
#
# AP asks whether the frauds come first. Log-loss asks whether the probabilities are right, and
# charges most for a confident mistake. Many searches use it, since it is what most of these models
# minimise. We recorded both, so we can ask each for its favourite. We leave out the MLP, whose
# leading candidates are too close to call.

# %%
by_model = candidates.drop("MLP").groupby("model", sort=False)
by_ap = candidates.loc[by_model["AP"].idxmax()].droplevel("candidate")
by_loss = candidates.loc[by_model["log-loss"].idxmin()].droplevel("candidate")
disagreements = pd.DataFrame(
    {
        "AP's choice": by_ap["settings"].map(lambda s: list(s.values())),
        "log-loss's choice": by_loss["settings"].map(lambda s: list(s.values())),
        "AP given up": by_ap["AP"] - by_loss["AP"],
    }
)
disagreements[by_ap["settings"] != by_loss["settings"]].round(3)

# %% [markdown]
# For most models the two agree. For XGBoost (trees, depth and rate) they differ, and it does not
# matter. For the shallow tree (depth) it matters a great deal. Putting the candidates of both
# single trees along one axis shows what is happening.

# %% tags=["hide-input"]
trees = candidates.loc[["shallow tree", "deep tree"]]
trees = trees.set_index(trees["settings"].map(lambda s: s["max_depth"])).sort_index()
fig, axes = plt.subplots(1, 2, figsize=(7, 3))
for ax, name, pick in [
    (axes[0], "AP", trees["AP"].idxmax()),
    (axes[1], "log-loss", trees["log-loss"].idxmin()),
]:
    ax.plot(trees[name], "o-")
    ax.plot(pick, trees.loc[pick, name], "o", markersize=13, fillstyle="none", label="its choice")
    ax.set(xlabel="Depth of the tree", xticks=[1, 3, 6, 10, 14, 18])
axes[0].set(ylabel="Validation AP", title="AP: higher is better")
axes[1].set(ylabel="Validation log-loss (log scale)", yscale="log")
axes[1].set(title="Log-loss: lower is better")
axes[0].legend(frameon=True, borderpad=0.7)
show(
    fig,
    "AP and log-loss against a tree's depth. AP peaks at depth 3. Log-loss is lowest at depth 2, and climbs steeply for deeper trees.",
)

# %% [markdown]
# A deeper tree, above all on a small sample, has leaves that hold only one class, and there it
# announces a probability of exactly 0 or 1. When it is wrong, log-loss charges an enormous fine,
# limited only by the computer's precision. So log-loss retreats to a tree that is seldom so sure,
# and gives up a level of splits that was finding fraud. We price that choice below.

# %% tags=["claim"]
claim((by_ap["settings"] == by_loss["settings"]).sum() >= 5, "For most models the two agree")
given_up = disagreements["AP given up"]
claim(0 < given_up["XGBoost"] < 0.005, "For XGBoost they differ, and it does not matter")
claim(given_up["shallow tree"] > 0.05, "For the shallow tree it matters a great deal")
claim((trees["AP"].idxmax(), trees["log-loss"].idxmin()) == (3, 2), "gives up a level of splits")
certain = {}
for depth in (2, 3):
    tree = make_model("shallow tree", KEEP, max_depth=depth)
    scored = predict_folds(tree, features, transactions, validation_folds)
    certain[depth] = (scored["score"] == 1 - scored["fraud"]).sum()
claim(10 * certain[2] < certain[3], "log-loss retreats to a tree that is seldom so sure")

# %% [markdown]
# ## Who wins on the test weeks?
#
# The choosing is over. Each model now needs only four fits, so six of the nine can train on whole
# weeks. The forest, k-NN and the MLP are too slow for that, and get every fraud and a tenth of the
# genuine rows, with the prior correction. All nine score every row of every test week.

# %%
predictions = {
    name: predict_folds(tuned_model(name), features, transactions, test_folds, N_JOBS)
    for name in tqdm(SPACES)
}


# %%
def measure(rows):
    """Return one row of scores for each test week."""
    losses = {fold: log_loss(week["fraud"], week["score"]) for fold, week in rows.groupby("fold")}
    return score_folds(rows).assign(**{"log-loss": pd.Series(losses)})


weekly = pd.concat({name: measure(rows) for name, rows in predictions.items()})

# %% [markdown]
# Each entry is the mean of the four weeks, plus or minus their standard deviation. CP is card
# precision: the share of each day's hundred most suspicious cards that are fraudulent.

# %% tags=["neural"]
means, spreads = (weekly.groupby(level=0, sort=False).agg(how) for how in ("mean", "std"))
means.map("{:.3f}".format) + " ± " + spreads.map("{:.3f}".format)

# %% [markdown]
# The columns tell different stories. AP spreads the models out. Card precision bunches them,
# because a hundred cards a day is enough for nearly any model to list the obvious ones. By AUC,
# naive Bayes beats both trees, although its AP is the worst of all.
#
# Which gaps are real? The spreads are a poor guide, since a hard week is hard for everybody. The
# sharper question is whether one model beats another *on the same payments*, and the paired
# bootstrap of [chapter 4](04_metrics.ipynb) answers it. We line the models up by AP, and compare
# each with the next.

# %% tags=["neural"]
order = means["AP"].sort_values(ascending=False, kind="stable").index
steps = pd.DataFrame(
    compare({lower: predictions[lower], upper: predictions[upper]})
    .loc[upper]
    .rename(f"{upper} over {lower}")
    for upper, lower in pairwise(order)
)
show(
    plot_intervals(steps, "gain"),
    "Each model's gain in AP over the next one down, with 95% intervals. XGBoost's "
    "lead is clear of zero. Three intervals span zero: between the forest and the MLP, "
    "the linear SVM and the shallow tree, and the deep tree and k-NN.",
)

# %% [markdown]
# An interval that crosses zero is a tie: these weeks cannot say which of the two is better. The
# forest ties with the MLP, the linear SVM with the shallow tree, and the deep tree with k-NN. The
# other steps clear zero. The one between the two trees only just does, and with eight intervals on
# the page we should not be surprised if one of them misleads us.
#
# One doubt we can settle. XGBoost trained on whole weeks and its closest rivals did not, so
# perhaps it won on data alone. Let us give it the same tenth of the genuine rows.

# %% tags=["neural"]
on_a_tenth = tuned_model("XGBoost", keep=SLOW_KEEP["forest"])
level = {"XGBoost, a tenth": predict_folds(on_a_tenth, features, transactions, test_folds)}
level |= {name: predictions[name] for name in ["XGBoost", "forest", "MLP"]}
equal_rows = compare(level)
equal_rows[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown]
# The extra rows explain part of its lead, but on equal rows it still beats both. Further down the
# list, read k-NN's place with care: its search space is hard on it, as exercise 3 shows.

# %% tags=["remove-input", "finding", "neural"]
ap = means["AP"]
Markdown(f"""
**Boosting wins, and a linear model comes close.** With equal tuning, XGBoost reaches a test AP of
{ap["XGBoost"]:.3f}. A forest ({ap["forest"]:.3f}) and a neural network ({ap["MLP"]:.3f}) tie for
second place, and logistic regression gets {ap["logistic"]:.3f}.
""")

# %% tags=["claim"]
ties = {frozenset(step.split(" over ")) for step in steps.index[steps["verdict"] == "tie"]}
pairs = [("MLP", "forest"), ("linear SVM", "shallow tree"), ("deep tree", "k-NN")]
claim(steps.loc["shallow tree over deep tree", "gain low"] < 0.005, "only just does")
claim(ties == set(map(frozenset, pairs)), "The forest ties with the MLP, the linear SVM with ...")
claim(order[0] == "XGBoost" and set(order[1:3]) == {"forest", "MLP"}, "XGBoost wins")
claim(order[3] == "logistic" and ap["XGBoost"] - ap["logistic"] < 0.08, "not far behind")
claim(np.ptp(means["CP"]) < 0.04 and np.ptp(ap) > 0.2, "Card precision bunches them")
claim(
    means.loc["naive Bayes", "AUC"] > means.loc[["shallow tree", "deep tree"], "AUC"].max(),
    "By AUC, naive Bayes beats both trees",
)
claim(order[-1] == "naive Bayes", "its AP is the worst of all")
claim(
    equal_rows["verdict"].tolist() == ["baseline", "better", "worse", "worse"],
    "The extra rows explain part of its lead, but on equal rows it still beats both",
)
claim(dict.fromkeys(["forest", "k-NN", "MLP"], 0.1) == SLOW_KEEP, "a tenth of the genuine rows")

# %% [markdown]
# ## Which frauds does each model catch?
#
# A single score hides where a model is strong. Here is the share of each scenario's frauds that
# reaches the day's top hundred payments, again as a mean and standard deviation over the weeks.

# %%
recall = pd.concat(
    {
        name: rows.groupby("fold").apply(
            lambda week: recall_by_scenario(week, week["score"]), include_groups=False
        )
        for name, rows in predictions.items()
    }
).rename(columns=SCENARIOS)
mean_recall = recall.groupby(level=0).mean().loc[order]

# %% tags=["hide-input"]
ax = plot_heatmap(mean_recall.rename_axis(columns=None), "Recall at 100 alerts a day", vmin=0.4)
recall_spread = recall.groupby(level=0).std().loc[order]
for text, spread in zip(ax.texts, recall_spread.to_numpy().ravel(), strict=True):
    text.set_text(f"{text.get_text()} ± {spread:.2f}")
ax.set_xticks(range(3), [name.replace(" ", "\n") for name in mean_recall])
show(
    ax,
    "Recall of nine models on three scenarios. The tree models catch nearly all large amounts. Every model catches about six in ten frauds at compromised terminals. On compromised cards XGBoost, the MLP and the linear models lead, and single trees trail.",
)

# %% [markdown]
# Each column favours a different shape of model. "Over €220" is one cut, and the four tree models
# get it all but perfectly. A compromised card gives itself away by an amount that is large *for
# that card*, which is a slanted boundary: easy for a linear model, and a long staircase for a
# single tree. XGBoost wins by being good at both. At compromised terminals everybody catches about
# the same share, which suggests that the limit lies in the information and not in the model.
# [Chapter 16](16_reaching_the_ceiling.ipynb) takes that up.

# %% tags=["claim"]
large, terminal, card = (mean_recall[name] for name in SCENARIOS.values())
claim(large[["shallow tree", "deep tree", "forest", "XGBoost"]].min() > 0.97, "all but perfectly")
claim(
    card[["logistic", "linear SVM"]].min() > card[["shallow tree", "deep tree"]].max() + 0.1,
    "easy for a linear model, and a long staircase for a single tree",
)
claim(card["XGBoost"] > card.max() - 0.02, "XGBoost wins by being good at both")
claim(np.ptp(terminal) < 0.07, "everybody catches about the same share")

# %% [markdown]
# ## Would another kernel help the SVM?
#
# Our SVM was linear. A kernel lets its boundary bend, but needs `SVC`, so the four kernels hold a
# smaller contest of their own, with two values of `C` each. We hold `gamma` at 1/15, and the
# polynomial has degree 2. `SampledClassifier` trains whatever it wraps on every fraud and a share
# of the genuine rows, here a twentieth, and corrects any probabilities.
#
# AP and AUC need only an order, so we skip the calibration, and compute the margin from chapter 6's
# formula, which is quicker than the library's row-by-row loop.


# %%
def fit_svm(kernel, C, train):
    svm = SVC(kernel=kernel, C=C, gamma=1 / 15, degree=2, coef0=float(kernel == "poly"))
    pipeline = make_pipeline(StandardScaler(), SampledClassifier(svm, KEEP, random_state=SEED))
    return pipeline.fit(features.iloc[train], labels.iloc[train])


def svm_margin(pipeline, X):
    """Return `pipeline.decision_function(X)`, by fast matrix products."""
    scaler, svm = pipeline[0], pipeline[1].estimator_
    kernel = {"metric": svm.kernel, "filter_params": True}
    kernel |= {"gamma": svm.gamma, "degree": svm.degree, "coef0": svm.coef0}
    margins = [
        pairwise_kernels(block, svm.support_vectors_, **kernel) @ svm.dual_coef_[0]
        for block in np.array_split(scaler.transform(X), 1 + len(X) // 1000)
    ]
    return np.concatenate(margins) + svm.intercept_


# %% [markdown]
# Each kernel chooses its `C` on the last two validation weeks.

# %%
trials = []
for fit_on, score_on in validation_folds[-2:]:
    X, y = features.iloc[score_on], labels.iloc[score_on]
    picked, weight = sample_hard_genuine(X, y, seed=SEED)
    for kernel, C in product(["linear", "poly", "rbf", "sigmoid"], KERNEL_C):
        svm = fit_svm(kernel, C, fit_on)
        assert np.allclose(svm_margin(svm, X[:50]), svm.decision_function(X[:50]))
        margin = svm_margin(svm, X.iloc[picked])
        score = average_precision_score(y.iloc[picked], margin, sample_weight=weight)
        trials.append((kernel, C, score))
trials = pd.DataFrame(trials, columns=["kernel", "C", "AP"])
best_c = trials.pivot_table("AP", "kernel", "C").idxmax(axis=1)

# %% [markdown]
# Then it faces the four whole test weeks. The gains are in AP, over the RBF kernel.

# %%
by_kernel = {
    kernel: pd.concat(
        transactions.iloc[score_on].assign(
            fold=fold,
            score=svm_margin(fit_svm(kernel, C, fit_on), features.iloc[score_on]),
        )
        for fold, (fit_on, score_on) in enumerate(test_folds, start=1)
    )
    for kernel, C in best_c.items()
}

# %%
kernels = compare(by_kernel, baseline="rbf")[["AP", "gain", "gain low", "gain high", "verdict"]]
kernels.insert(0, "AUC", compare(by_kernel, metric="AUC")["AUC"])
kernels.insert(0, "C", best_c)
kernels.round(3)

# %% [markdown]
# Bending pays: the polynomial and RBF kernels are well ahead of the linear one, and the polynomial
# leads by a whisker. The sigmoid kernel fails outright. One likely reason is that it flattens out
# for rows far from the origin, and after scaling that is where the frauds live. Notice how little
# of the linear kernel's handicap shows in its AUC. It also trails our earlier linear SVM, which had
# whole weeks to learn from and squares its hinge loss. No kernel threatens XGBoost. All this
# ranks the kernels at one value of `gamma`, and tuning that too could change their order.

# %% tags=["claim"]
claim(kernels["verdict"].tolist() == ["worse", "better", "baseline", "worse"], "Bending pays")
claim(kernels.loc["poly", "gain low"] < 0.01, "the polynomial leads by a whisker")
claim(kernels.loc["sigmoid", "AP"] < 0.1, "The sigmoid kernel fails outright")
lengths = np.linalg.norm(svm[0].transform(X), axis=1)
claim(np.median(lengths[y == 1]) > 1.3 * np.median(lengths[y == 0]), "where the frauds live")
claim(kernels.loc["rbf", "AUC"] - kernels.loc["linear", "AUC"] < 0.02, "how little shows in AUC")
claim(kernels.loc["linear", "AP"] < ap["linear SVM"] - 0.03, "It trails our earlier linear SVM")
claim(kernels["AP"].max() < ap["XGBoost"] - 0.03, "No kernel threatens XGBoost")

# %% [markdown]
# ## Where people go wrong: tuning for one measure and needing another
#
# The bank wants a good alert list. Suppose that we had let log-loss choose the shallow tree.

# %%
cautious = make_model("shallow tree", **by_loss.loc["shallow tree", "settings"])
chosen = {
    "chosen by log-loss": predict_folds(cautious, features, transactions, test_folds),
    "chosen by AP": predictions["shallow tree"],
}
choices = compare(chosen)
choices.drop(columns=["low", "high"]).round(3)

# %% tags=["remove-input", "pitfall"]
right = choices.loc["chosen by AP"]
Markdown(f"""
**Tuning for the wrong measure.** In a search on sampled rows, log-loss chose a shallow tree with
a test AP of {choices.loc["chosen by log-loss", "AP"]:.3f}.
The one that AP chose from the same candidates had
{right["AP"]:.3f}, a gain of {right["gain"]:.3f} (95% interval {right["gain low"]:.3f} to
{right["gain high"]:.3f}).
""")

# %% [markdown]
# Our sampling shares the blame. It was the small samples that made the deeper tree so sure of
# itself. Trained on whole weeks, its test log-loss is no worse than the other's. Log-loss punishes
# confident mistakes so hard that a shortcut can change its choice.
#
# Log-loss is the right judge when the probabilities themselves will be used, as they are in
# [chapter 15](15_thresholds_and_money.ipynb). Decide what you need, and then tune for that.
#
# ## Where people go wrong: sampling and forgetting to correct
#
# The prior correction never changes the order of the scores, so AP cannot tell you that you have
# left it out. Here is our quick logistic model again, with and without it.

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Forgetting the prior correction.** A model trained on {KEEP:.0%} of the genuine payments
expected {round(inflated.sum(), -1):,.0f} frauds in a week that had {y_held.sum()}, and its
log-loss was {log_loss(y_held, inflated):.3f}. Corrected, it expected
{round(corrected.sum(), -1):,.0f}, with a log-loss of {log_loss(y_held, corrected):.3f}. Its AP was
the same either way.
""")

# %% tags=["claim"]
claim(right["verdict"] == "better", "Tuning for the wrong measure")
both = [log_loss(scored["fraud"], scored["score"]) for scored in chosen.values()]
claim(both[1] <= both[0], "Trained on whole weeks, its test log-loss is no worse")
claim(inflated.sum() > 5 * y_held.sum() > 3 * corrected.sum(), "Forgetting the prior correction")
claim(
    abs(judge(y_held, inflated)["AP"] - judge(y_held, corrected)["AP"]) < 1e-4,
    "Its AP was the same either way",
)

# %% [markdown]
# ## Where people go wrong: fitting the scaler on the sample
#
# It is natural to draw the sample first, and hand it to a pipeline that scales and fits. No test
# row is touched, so it looks harmless. Here is k-NN both ways, on the first validation fold.

# %%
knn = KNeighborsClassifier(algorithm="brute", **TUNED["k-NN"])
orders = {
    "sample, then scale": SampledClassifier(make_pipeline(StandardScaler(), knn), KEEP),
    "scale, then sample": make_pipeline(StandardScaler(), SampledClassifier(knn, KEEP)),
}
by_order = {
    name: predict_folds(model, features, transactions, validation_folds[:1])
    for name, model in orders.items()
}
scalings = compare(by_order)
scalings.drop(columns=["low", "high"]).round(3)

# %% tags=["remove-input", "pitfall"]
sound = scalings.loc["scale, then sample"]
Markdown(f"""
**Fitting the scaler on a sample that is rich in fraud.** With its features scaled by the training
sample, k-NN had a validation AP of {scalings.loc["sample, then scale", "AP"]:.3f}. Scaled by the
whole training week, it had {sound["AP"]:.3f}, a gain of {sound["gain"]:.3f} (95% interval
{sound["gain low"]:.3f} to {sound["gain high"]:.3f}).
""")

# %% [markdown]
# A sample rich in fraud has a wider spread of amounts and terminal risks. Dividing by that spread
# shrinks the very features that give fraud away, and lets the others decide who is a neighbour.
# k-NN has no weights with which to undo that.
#
# Not every model gains. On the same fold, the RBF kernel at our fixed `gamma` does a little better
# when scaled by the sample. We still scale by the whole week for all of them, so that a feature's
# say never depends on how hard we sampled.

# %% tags=["claim"]
claim(sound["verdict"] == "better", "Fitting the scaler on a sample that is rich in fraud")
widening = features.iloc[rows].std() / features.iloc[train].std()
claim(widening[["amount", "terminal_risk_7d"]].min() > 1.5, "a wider spread of amounts and risks")
claim(widening[["weekend", "night", "card_count_7d"]].max() < 1.1, "lets the others decide")
by_week = fit_svm("rbf", best_c["rbf"], train)
by_sample = clone(by_week).set_params(sampledclassifier__keep=1)  # these rows are the sample
by_sample.fit(features.iloc[rows], labels.iloc[rows])
rbf = [average_precision_score(y_held, svm_margin(svm, X_held)) for svm in (by_week, by_sample)]
claim(0 < rbf[1] - rbf[0] < 0.05, "the RBF kernel does a little better")

# %% [markdown]
# ## Key points
#
# - Give every model the same tries, choose on validation weeks, and report once on test weeks.
# - Search at random, and draw settings that act by ratios log-uniformly.
# - Search on samples: scale first, keep every fraud, correct the probabilities, and weight the
#   rows that you score. Report on whole weeks.
# - Tune for the measure that you need. Log-loss and AP can prefer different models.
# - Compare models on the same payments, and call a gap inside its interval a tie.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: how many draws?** You want to be at least 95% sure that a random search lands in
# the best 5% of its space. What is the fewest candidates that will do? Call it `n_draws`.

# %% tags=["solution"]
n_draws = int(np.ceil(np.log(1 - 0.95) / np.log(1 - 0.05)))
print(f"{n_draws} candidates, however many settings there are")

# %% tags=["check"]
check(
    n_draws,
    next(m for m in range(1, 1000) if 0.95**m <= 0.05),
    "Find the smallest m for which 1 - (1 - q)^m reaches 0.95.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: successive halving.** Most candidates are plainly poor after one fold, so why give
# them four? **Successive halving** drops the worse half at each stage. Replay it on the forest's
# rows of `fits`. Keep the best three candidates by fold 1, then the best two of those by the mean
# of folds 1 and 2, then the best one by the mean of all four. Call its number `survivor`.

# %% tags=["solution"]
forest_ap = fits[fits["model"] == "forest"].pivot(index="candidate", columns="fold", values="AP")
alive, paid, seen = forest_ap.index, 0, 0
for n_folds, n_kept in [(1, 3), (2, 2), (4, 1)]:
    paid += len(alive) * (n_folds - seen)
    alive, seen = forest_ap.loc[alive, :n_folds].mean(axis=1).nlargest(n_kept).index, n_folds
survivor = alive[0]
print(f"Candidate {survivor} survives, for {paid} fits in place of {forest_ap.size}.")
print(f"The whole search chose candidate {forest_ap.mean(axis=1).idxmax()}.")

# %% tags=["check"]
field = fits[fits["model"] == "forest"]
for last_fold, places in [(1, 3), (2, 2), (4, 1)]:
    so_far = field[field["fold"] <= last_fold].groupby("candidate")["AP"].mean()
    field = field[field["candidate"].map(so_far.rank(ascending=False)) <= places]
check(survivor, field["candidate"].iloc[0], "At each stage, rank only those still in.")

# %% [markdown] tags=["exercise"]
# **Exercise 3: beyond the edge.** k-NN chose the most neighbours that we allowed. Try 25, still
# weighted by distance, on the first validation fold. Use `make_model("k-NN", KEEP, ...)`, and
# compare it with the seven of `by_order["scale, then sample"]`. Was the contest fair to k-NN? What
# may you do about it now that you have seen the test weeks?

# %% tags=["solution"]
voters = make_model("k-NN", KEEP, n_neighbors=25, weights="distance")
by_neighbours = {
    "7 neighbours": by_order["scale, then sample"],
    "25 neighbours": predict_folds(voters, features, transactions, validation_folds[:1]),
}
wider = compare(by_neighbours)
wider.drop(columns=["low", "high"]).round(3)

# %% [markdown] tags=["solution"]
# More neighbours help. With only seven, many payments get a unanimous vote, and the top of the
# list is one big tie.
#
# So our result is about k-NN *within its search space and our economies*, as every such result is.
# You may widen the space and choose again on the validation weeks. But each return to the test
# weeks makes them a little more like validation weeks, so say how often you looked, and confirm
# the final choice on fresh ones.

# %% tags=["claim"]
claim(wider.loc["25 neighbours", "verdict"] == "better", "More neighbours help")
searched = fits.query("model == 'k-NN' and fold == 1")
(rough,) = searched.loc[searched["settings"] == TUNED["k-NN"], "AP"]
claim(abs(sound["AP"] - rough) > 0.03, "its sampled score is rougher")
claim((predictions["k-NN"]["score"] == 1).sum() > 400, "the top of the list is one big tie")

# %% [markdown]
# ## Further reading
#
# - Bergstra and Bengio (2012) show that random trials tune more efficiently than a grid.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) study how undersampling distorts
#   probabilities, and how to calibrate them again.
# - scikit-learn's guide to [tuning](https://scikit-learn.org/stable/modules/grid_search.html)
#   covers `RandomizedSearchCV` and `HalvingRandomSearchCV`. Both take our list of folds as `cv`.
#
# The papers are in the [references](../book/references.md).
