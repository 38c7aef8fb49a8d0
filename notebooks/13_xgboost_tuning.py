# %% [markdown]
# # Tuning XGBoost
#
# XGBoost has dozens of settings, and a grid over just nine of them needs tens of thousands of
# fits. Which ones matter, and how do you search them without fooling yourself? Here you let the
# model choose its own number of trees, and tune the rest a few at a time. Tuning adds a little at
# best. Most of the gain over today's defaults comes from stepping round two traps, which takes no
# search at all.
#
# **You will learn** how to stop early without peeking, what bias and variance look like, how to
# run a staged search that survives a crash, and which two defaults hurt on rare fraud.
#
# **Builds on** [chapter 7](07_tree_models.ipynb) for boosting and
# [chapter 9](09_comparing_models.ipynb) for sampling and random search. **Takes** about 25 minutes
# to read, and about a minute to run.

# %%
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from sklearn.metrics import average_precision_score
from sklearn.model_selection import ParameterSampler
from xgboost import QuantileDMatrix, XGBClassifier

from fraudbook import (
    TEST,
    VALIDATION,
    baseline_features,
    book_xgboost,
    compare,
    fraud_scores,
    predict_folds,
    simulate_transactions,
)
from fraudbook.boosting import EarlyStoppingClassifier
from fraudbook.exercises import check, claim
from fraudbook.plots import (
    FRAUD,
    GENUINE,
    NEUTRAL,
    PALETTE,
    plot_heatmap,
    plot_intervals,
    show,
    use_style,
)
from fraudbook.sampling import sample_hard_genuine
from fraudbook.staged_search import staged_search
from fraudbook.xgboost_settings import TUNED_SETTINGS

use_style()

# %%
SEED = 0
N_JOBS = -1
SLICES = 4  # the last quarter of the training rows decides when to stop
PATIENCE = 10  # rounds without progress before we give up
MAX_ROUNDS = 300
DEVICE = "cpu"

# %% [markdown]
# Tuning means hundreds of fits, so each must be cheap. Inside each validation fold we keep every
# fraud, the genuine payments that look most like fraud, and a weighted few of the rest, as in
# chapter 9. Only the fitting uses that sample. Every AP that judges a candidate comes from a whole
# week, at the true fraud rate.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
X, y = features.to_numpy("float32"), transactions["fraud"].to_numpy()

folds = list(VALIDATION.split(transactions))
samples = [sample_hard_genuine(X[train], y[train], seed=SEED) for train, _ in folds]
print(f"The first fold fits on {len(samples[0][0]):,} of its {len(folds[0][0]):,} rows.")

# %% [markdown]
# ## How many trees?
#
# Boosting adds one tree a **round**, each correcting the errors of those before. The first trees
# learn what is generally true, and the later ones learn the accidents of the training rows. To see
# where one turns into the other, we need rows that the trees have not met. So we cut the training
# rows in two: the trees grow on the earlier part, and we watch the **stopping slice**, the latest
# quarter. Taking the latest rows keeps the book's rule of learning from the past.


# %%
def cut_fold(number):
    """Return (X, y, weights) for the rows that grow trees, and for the slice."""
    positions, weights = samples[number]
    rows = folds[number][0][positions]  # in time order
    cut = len(rows) - len(rows) // SLICES
    return [(X[rows[p]], y[rows[p]], weights[p]) for p in (slice(cut), slice(cut, None))]


def fit_and_watch(model, grow, *watched):
    """Fit on `grow`. Return the model's metrics, by round, on each watched set."""
    sets, weights = [part[:2] for part in watched], [part[2] for part in watched]
    options = {"eval_set": sets, "sample_weight_eval_set": weights, "verbose": False}
    model.fit(*grow[:2], sample_weight=grow[2], **options)
    curves = map(pd.DataFrame, model.evals_result().values())
    return [curve.set_axis(curve.index + 1) for curve in curves]


# %% [markdown]
# We follow three measures for 100 rounds: the error rate at a threshold of 0.5, the log-loss that
# boosting minimises, and AP.

# %%
grow, stop = cut_fold(-1)
watcher = book_xgboost(eval_metric=["error", "logloss", average_precision_score])
on_grow, on_stop = fit_and_watch(watcher, grow, grow, stop)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(7, 3.1))
names = {"error": "Error rate", "logloss": "Log-loss (log scale)", "average_precision_score": "AP"}
for ax, (metric, name) in zip(axes, names.items(), strict=True):
    ax.plot(on_grow[metric], label="rows that grow the trees")
    ax.plot(on_stop[metric], label="stopping slice")
    ax.axvline(on_stop["logloss"].idxmin(), color=NEUTRAL, ls=":", label="lowest log-loss")
    ax.set(xlabel="Round", title=name)
axes[1].set_yscale("log")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    fig,
    "Error rate, log-loss and AP by round. On the rows that grow the trees all three keep improving. On the stopping slice the log-loss turns upwards after about twenty rounds, and AP falls.",
)

# %% [markdown]
# On the rows that grow the trees, things only get better. On the slice, the log-loss falls, turns
# and climbs: that is **overfitting**. The error rate is a poor guide. It is under 1% from the
# first round, as it would be if we called everything genuine, and it says nothing about how the
# payments are ranked. AP is what we care about, but it is jagged. Log-loss is smooth, so we stop
# on that.
#
# **Early stopping** remembers the best round so far, and gives up when a number of rounds, the
# **patience**, have passed without a better one.


# %%
def early_stop(losses, patience):
    """Return the best round, and the number of rounds paid for."""
    best = 1
    for current, loss in losses.items():
        if loss < losses[best]:
            best = current
        if current - best >= patience:
            break
    return best, current


# %% [markdown]
# `EarlyStoppingClassifier` does the cutting and the stopping inside its own `fit`. That matters:
# cross-validation hands an estimator the training rows alone, so this one has no way to see the
# rows that will score it. It should agree with our version.

# %%
best_round, paid = early_stop(on_stop["logloss"], PATIENCE)

fold_X, fold_y, fold_weights = map(np.concatenate, zip(grow, stop, strict=True))
stopper = EarlyStoppingClassifier(book_xgboost(), PATIENCE, SLICES, refit=True)
stopper.fit(fold_X, fold_y, sample_weight=fold_weights)
assert stopper.rounds_ == best_round
print(f"Round {best_round} is best, and we know it by round {paid}.")
print(f"The refit has {stopper.estimator_.n_estimators} rounds.")

# %% [markdown]
# Why more rounds in the refit? Once the slice has done its job, we want to learn from its rows
# too, and more rows can support more trees. A common rule of thumb scales the rounds in step with
# the rows. If $M$ rounds were best with one slice in $S$ held back, the refit gets
#
# $$M_\text{refit} = \frac{M}{1 - 1/S}.$$


# %%
def refit_rounds(rounds):
    return round(rounds / (1 - 1 / SLICES))


assert stopper.estimator_.n_estimators == refit_rounds(best_round)

# %% tags=["claim"]
claim(on_grow["logloss"].is_monotonic_decreasing, "things only get better")
claim(on_stop["logloss"].iloc[-1] > 1.05 * on_stop["logloss"].min(), "falls, turns and climbs")
claim(on_stop["error"].max() < 0.01, "it is under 1% from the first round")
turns = (on_stop.diff() * on_stop.diff().shift() < 0).iloc[:30].sum()
claim(turns["average_precision_score"] > turns["logloss"], "AP is jagged. Log-loss is smooth")

# %% [markdown]
# ## Where people go wrong: stopping on the rows that score
#
# It is tempting to pass the validation fold as `eval_set` and report its score at the best round.
# But the top of a jagged curve is partly luck, and that luck will not come again.
#
# To measure it, we deal each validation week's terminals into two halves. We score each half
# twice with the same trees: at the round that it liked best (the wrong way), and at the round that
# the other half liked best. Both choices rest on about as much data, so what separates them is
# the peeking. `aucpr` is XGBoost's own close relative of AP.


# %%
def ap_at(model, rounds, rows):
    scores = model.predict_proba(X[rows], iteration_range=(0, rounds))[:, 1]
    return average_precision_score(y[rows], scores)


peeks = []
for number, (_, week) in enumerate(folds):
    odd = transactions["terminal"].to_numpy()[week] % 2 == 1
    halves = [week[odd], week[~odd]]
    model = book_xgboost(max_depth=3, n_estimators=80, eval_metric="aucpr")
    watched = [(X[half], y[half], np.ones(len(half))) for half in halves]
    curves = fit_and_watch(model, cut_fold(number)[0], *watched)
    liked = [curve["aucpr"].idxmax() for curve in curves]
    for half, own, other in zip(halves, liked, liked[::-1], strict=True):
        peeks.append((ap_at(model, own, half), ap_at(model, other, half)))

# %% tags=["remove-input", "pitfall"]
peeked, honest = np.array(peeks).T
optimism = peeked - honest
Markdown(f"""
**Stopping on the rows that score.** Choosing the number of boosting rounds on the scored rows
reports an AP of {peeked.mean():.3f}, where a choice made on other rows gives {honest.mean():.3f}. Over
{len(peeks)} half-weeks the flattery averages {optimism.mean():.3f}, and runs from
{abs(optimism.min()):.3f} to {optimism.max():.3f}.
""")

# %% [markdown]
# That looks small. But it always points the same way, since the best point of a curve cannot lie
# below any other, so more folds will not average it out. And you will see that it is as large as
# the differences by which a search picks its winners.
#
# ## How deep? Bias and variance
#
# A model can be wrong in two ways. It can be too stiff to follow the pattern, whichever week it
# learns from: that is **bias**. Or it can be so supple that each week teaches it something
# different: that is **variance**. With squared error the two separate exactly. Train on several
# weeks, let $p_j$ be model $j$'s probability for one payment, and let $\bar p$ be their mean. Then
#
# $$\operatorname{mean}_j (p_j - y)^2 = (\bar p - y)^2 + \operatorname{mean}_j (p_j - \bar p)^2.$$
#
# The last term is the variance. The one before holds the bias, along with the noise that no model
# can remove. We have four training weeks, and all of them come before the last validation week.

# %%
last_week = folds[-1][1]
terms = {}
for depth in (1, 2, 3, 6, 10):
    p = []
    for (train, _), (positions, weights) in zip(folds, samples, strict=True):
        model = book_xgboost(max_depth=depth, n_estimators=30)
        model.fit(X[train[positions]], y[train[positions]], sample_weight=weights)
        p.append(fraud_scores(model, X[last_week]))
    bias = np.mean((np.mean(p, axis=0) - y[last_week]) ** 2)
    variance = np.var(p, axis=0).mean()
    assert np.isclose(bias + variance, np.mean((p - y[last_week]) ** 2))
    terms[depth] = {"bias and noise": bias, "variance": variance}
terms = pd.DataFrame(terms).T * 1000

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3))
terms.plot.barh(stacked=True, ax=ax, width=0.7)
ax.bar_label(ax.containers[0], fmt="%.2f", label_type="center", color="white")
ax.bar_label(ax.containers[1], [f"+ {value:.2f}" for value in terms["variance"]], padding=4)
ax.set(xlabel="Squared error per 1,000 payments", ylabel="max_depth")
ax.margins(x=0.12)
ax.invert_yaxis()
ax.grid(False, axis="y")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
show(
    fig,
    "Stacked bars of squared error for five depths. Bias and noise is largest at depth 1 and then levels off. Variance grows with depth, so the total is lowest at a middling depth.",
)

# %% [markdown]
# Trees of depth 1 ask one question each, so they cannot say "large *for this card*", and they
# have the most bias. Beyond depth 3 there is little bias left to remove, and the variance goes on
# growing. Nearly every setting of XGBoost is another way to make this trade.

# %% tags=["claim"]
claim(terms["bias and noise"].idxmax() == 1, "Trees of depth 1 have the most bias")
claim(terms.loc[3, "bias and noise"] < 1.03 * terms["bias and noise"].min(), "little bias left")
claim(terms["variance"].is_monotonic_increasing, "the variance goes on growing")
claim(terms.sum(axis=1).idxmin() in (2, 3), "the total is lowest at a middling depth")

# %% [markdown]
# ## A search in five stages
#
# The settings fall into five groups, and those in one group do much the same job.
#
# | Stage | Settings | What they control |
# |---|---|---|
# | 1 Shape | `max_depth`, `min_child_weight` | How many questions a tree asks, and how much evidence a leaf needs |
# | 2 Sampling | `subsample`, `colsample_bytree`, `colsample_bylevel` | The share of rows for each tree, and of features for each tree and each level |
# | 3 Penalties | `reg_alpha` (or `alpha`), `gamma` | An L1 penalty on leaf values, and the least gain that earns a split |
# | 4 Weight | `scale_pos_weight` | How many genuine payments one fraud counts for |
# | 5 Rate | `learning_rate` | The share $\eta$ of each tree's correction that is applied |
#
# A **staged search** tries a small grid for one group, keeps the winner, and moves to the next.
# The sizes of the grids then add, where a full grid would multiply them. A stage can also be a
# function of the winner so far, which lets us search the weight coarsely and then finely.

# %%
SHARES = [0.5, 0.75, 1.0]
STAGES = {
    "1 shape": {"max_depth": [2, 3, 6], "min_child_weight": [1, 10]},
    "2 sampling": [
        {"subsample": SHARES, "colsample_bytree": SHARES},
        {"colsample_bylevel": [0.5]},
    ],
    "3 penalties": {"reg_alpha": [0, 1], "gamma": [0, 2]},
    "4 weight, coarse": {"scale_pos_weight": [1.0, 5.0, 25.0]},
    "4 weight, fine": lambda best: {
        "scale_pos_weight": [best["scale_pos_weight"] * step for step in (0.5, 2)]
    },
    "5 rate": {"learning_rate": [0.1, 0.3, 0.6]},
}

# %% [markdown]
# We start from XGBoost's default for each of the nine. The number of rounds is in no grid, because
# every candidate finds its own. The winner so far competes again in each stage, at no cost.

# %%
START = {"max_depth": 6, "min_child_weight": 1, "reg_alpha": 0, "gamma": 0}
START |= {"subsample": 1.0, "colsample_bytree": 1.0, "colsample_bylevel": 1.0}
START |= {"scale_pos_weight": 1.0, "learning_rate": 0.3}
booster = book_xgboost(SEED, n_estimators=MAX_ROUNDS, device=DEVICE, **START)
candidate = EarlyStoppingClassifier(booster, PATIENCE, SLICES)

folder = TemporaryDirectory()
options = {"cv": folds, "samples": samples, "checkpoint": folder.name, "n_jobs": N_JOBS}
staged = staged_search(candidate, STAGES, X, y, **options)
budget = staged.table["new fits"].sum() // len(folds)  # distinct candidates

# %% [markdown]
# The result's table has a row for each candidate. It holds the mean AP on the training and the
# validation weeks, their standard deviations over the folds, the **gap** between the means, the
# rounds, and the seconds spent (which we leave out, since yours will differ). Here is stage 1.

# %%
table = staged.table.round({"rounds": 0}).astype({"rounds": int})
scores = ["train", "train sd", "validation", "validation sd", "gap", "rounds"]
shape = table[table["stage"] == "1 shape"].set_index(["max_depth", "min_child_weight"])
shape[scores].sort_index().round(3)

# %% [markdown]
# The default, depth 6 with small leaves, has the best training AP and the worst validation AP. The
# validation scores all lie within a standard deviation of each other, so the clearer signal is the
# gap: a wide one is the everyday sign of variance. Compare gaps with each other rather than with
# zero. A validation week has lost its known stolen cards and a training week has not, so the two
# would differ even without overfitting.
#
# Stage 2 hides some rows and features from each tree, so that the trees make different mistakes.

# %% tags=["hide-input"]
sampling = table[(table["stage"] == "2 sampling") & (table["colsample_bylevel"] == 1)]
heat = sampling.pivot(index="subsample", columns="colsample_bytree", values="validation")
show(
    plot_heatmap(heat, "Validation AP", fmt=".3f"),
    "A three by three heat map of validation AP, by subsample and colsample_bytree. The values are close together, and the lowest is where both shares are one half.",
)

# %% [markdown]
# Read the numbers before the colours: the whole map spans less than one standard deviation of the
# folds. Hiding rows has little to offer here, where we have already thrown most of them away.
# These are the winners of all the stages, with what each one changed.

# %% tags=["hide-input"]
winners = table[table["chosen"]].set_index("stage")
before, changes = START, []
for settings in winners[list(START)].to_dict("records"):
    changed = [f"{name} {value:g}" for name, value in settings.items() if value != before[name]]
    changes.append(", ".join(changed) or "nothing")
    before = settings
winners.assign(changed=changes)[["changed", "validation", "gap", "rounds"]].round(3)

# %% tags=["remove-input"]
path = np.array([table["validation"].iloc[0], *winners["validation"]])
Markdown(f"""
In {budget} candidates, or {table["new fits"].sum()} fits, validation AP went from {path[0]:.3f} to
{path[-1]:.3f}. The first stage brought the largest step. The later steps are a few thousandths
each, and the best of many noisy scores is itself a little lucky, so the test folds will have the
last word.
""")

# %% tags=["claim"]
claim(
    shape["train"].idxmax() == shape["validation"].idxmin() == (6, 1),
    "The default has the best training AP and the worst validation AP",
)
claim(np.ptp(shape["validation"]) < shape["validation sd"].min(), "within a standard deviation")
claim(np.ptp(heat.to_numpy()) < sampling["validation sd"].min(), "less than one standard deviation")
claim(heat.stack().idxmin() == (0.5, 0.5), "the lowest is where both shares are one half")
claim(np.diff(path).argmax() == 0, "The first stage brought the largest step")
claim(np.diff(path)[1:].max() < 0.007, "The later steps are a few thousandths each")
claim(optimism.min() > -0.0005, "it always points the same way")
claim(optimism.mean() > np.median(np.diff(path)), "as large as the differences")

# %% [markdown]
# ## A slower rate needs more patience
#
# A small learning rate takes small steps, so it needs more rounds, and any stretch without
# progress lasts longer too. That matters most if you stop on a jagged measure such as `aucpr`.
# We can try every patience on one recorded curve for each rate, here for the last fold.

# %%
trials = []
for rate, limit in {0.03: 500, 0.1: 250, 0.3: 150}.items():
    model = book_xgboost(max_depth=3, learning_rate=rate, n_estimators=limit)
    model.set_params(eval_metric=["logloss", "aucpr"])
    (curve,) = fit_and_watch(model, grow, stop)
    for metric, losses in {"log-loss": curve["logloss"], "aucpr": -curve["aucpr"]}.items():
        for patience in (2, 10, 40):
            rounds, cost = early_stop(losses, patience)
            trials.append((metric, rate, patience, cost, ap_at(model, rounds, last_week)))
trials = pd.DataFrame(trials, columns=["metric", "rate", "patience", "cost", "AP"])

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, sharex=True, sharey=True)
for ax, (metric, rows) in zip(axes, trials.groupby("metric", sort=False), strict=True):
    for colour, (rate, line) in zip(PALETTE, rows.groupby("rate"), strict=False):
        ax.plot(line["cost"], line["AP"], color=colour, linewidth=1.2, label=f"rate {rate}")
        for marker, point in zip("vos", line.itertuples(), strict=True):
            ax.plot(point.cost, point.AP, marker, color=colour)
    ax.set(xscale="log", xlabel="Rounds paid for (log scale)", title=f"Stopping on {metric}")
for marker, patience in zip("vos", (2, 10, 40), strict=True):
    axes[0].plot([], [], marker, color=NEUTRAL, label=f"patience {patience}")
axes[0].set_ylabel("Validation AP")
axes[0].legend(loc="lower left")
show(
    fig,
    "Validation AP against rounds paid for, for three learning rates and three patiences. Stopping on log-loss, all nine land close together. Stopping on aucpr, slow rates with little patience stop far too soon and score much lower.",
)

# %% tags=["remove-input"]
trial = trials.set_index(["metric", "rate", "patience"]).sort_index()
slow, fast = trial.loc["log-loss", 0.03, 10], trial.loc["log-loss", 0.3, 10]
hasty = trial.loc["aucpr", 0.03, 10]
Markdown(f"""
On log-loss, patience hardly matters. The slowest rate pays for {slow["cost"]:.0f} rounds where the
fastest pays for {fast["cost"]:.0f}, and their APs are {slow["AP"]:.3f} and {fast["AP"]:.3f}, too
close to call on one week. On `aucpr`, the same slow rate and the same patience of 10 give up after
{hasty["cost"]:.0f} rounds, at an AP of {hasty["AP"]:.3f}. So search at a high rate, lower it last,
and raise the patience when you do.
""")

# %% tags=["claim"]
claim(np.ptp(trial.loc["log-loss", "AP"]) < 0.01, "On log-loss, patience hardly matters")
claim(hasty["AP"] < slow["AP"] - 0.02, "slow rates with little patience stop far too soon")
claim(trial.loc[("aucpr", 0.03, 40), "AP"] > hasty["AP"] + 0.02, "raise the patience when you do")

# %% [markdown]
# ## Would random search do as well?
#
# A staged search never goes back, so it can miss a pair of settings from different groups that
# only work together. Random search varies everything at once. We give it the same start and the
# same number of fits, and it draws from the values that the stages tried. To `staged_search` it is
# just one long stage.

# %%
values = {name: sorted(table[name].unique().tolist()) for name in START}
draws = ParameterSampler(values, n_iter=budget - 1, random_state=SEED)
grid = [{name: [value] for name, value in draw.items()} for draw in draws]
random = staged_search(candidate, {"random": grid}, X, y, **options)

searches = {"staged": staged, "random": random}
summary = {name: search.winner[[*START, "validation"]] for name, search in searches.items()}
pd.DataFrame(summary).astype(float).round(3)

# %% [markdown]
# They end in different places with much the same score, which suggests a broad plateau with no
# sharp peak. Now we refit each winner on whole weeks, with its rounds scaled up, and take it to
# the test folds. Three untuned models go with them: **today's defaults**, the **classic defaults**
# (`base_score=0.5`, as XGBoost used to have it), and the **book's settings**, which add more bins.

# %%
models = {
    "today's defaults": XGBClassifier(random_state=SEED),
    "classic defaults": XGBClassifier(base_score=0.5, random_state=SEED),
    "book's settings": book_xgboost(SEED),
}
for name, search in searches.items():
    rounds = refit_rounds(search.winner["rounds"])
    models[f"{name} search"] = book_xgboost(SEED, n_estimators=rounds, **search.settings)

test_folds = list(TEST.split(transactions))
predictions = {
    name: predict_folds(model, features, transactions, test_folds, N_JOBS)
    for name, model in models.items()
}

# %% tags=["hide-input"]
results = compare(predictions, baseline="book's settings", seed=SEED)
ax = plot_intervals(results, "gain")
ax.set_yticklabels([f"{name} (AP {ap:.3f})" for name, ap in results["AP"].items()])
ax.set_xlabel("Gain in test AP over the book's settings, with 95% interval")
show(
    ax,
    "Gains in test AP over the book's settings. Today's defaults are far below, the classic defaults less so, the staged search is a little above with an interval that just reaches zero, and the random search is above that.",
)

# %% tags=["remove-input"]
steps = {
    name: compare({key: predictions[key] for key in pair}, seed=SEED).iloc[1]
    for name, pair in {
        "start": ("today's defaults", "classic defaults"),
        "bins": ("classic defaults", "book's settings"),
        "order": ("staged search", "random search"),
    }.items()
}
steps["tuning"] = results.loc["staged search"]
gain = {
    name: "{gain:.3f} (95% interval {gain low:.3f} to {gain high:.3f})".format_map(step)
    for name, step in steps.items()
}
Markdown(f"""
The staged search ties with the book's settings: its lead of {gain["tuning"]} could be luck. The random
search beats the staged one, by {gain["order"]}, although validation gave no hint of it. That is one draw of
candidates, and the interval allows only for the luck of the test rows, so it does not settle which
method is better. It does show that stages have no special power. What they give you is a table
that you can read, one question at a time.
""")

# %% tags=["remove-input", "finding"]
test_ap = results["AP"]
Markdown(f"""
**Mend the defaults before you tune.** Changing XGBoost's starting score and its number of bins
lifts test AP from {test_ap["today's defaults"]:.3f} to {test_ap["book's settings"]:.3f}. Searching
nine more settings then takes it to {test_ap["staged search"]:.3f} in stages, or
{test_ap["random search"]:.3f} at random.
""")

# %% tags=["claim"]
claim(len(random.table) == budget, "the same number of fits")
claim(staged.settings != random.settings, "They end in different places")
claim(abs(staged.winner["validation"] - random.winner["validation"]) < 0.01, "much the same score")
claim(steps["tuning"]["verdict"] == "tie", "The staged search ties with the book's settings")
claim(steps["order"]["verdict"] == "better", "The random search beats the staged one")
claim(random.winner["validation"] <= staged.winner["validation"], "validation gave no hint of it")
claim(
    steps["start"]["gain"] + steps["bins"]["gain"] > results["gain"].max(),
    "most of the gain over today's defaults comes from stepping round two traps",
)

# %% [markdown]
# ## Where people go wrong: starting from the fraud rate
#
# Why do today's defaults do so badly? Before its first tree, XGBoost gives every payment the same
# probability $p$, and today it uses the fraud rate. That sounds sensible. But consider how a leaf
# moves the margin, which is the log-odds of fraud. It divides the slope of the log-loss by its
# curvature, the rate at which that slope changes. Each row adds $p(1 - p)$ to the curvature, which
# is almost nothing when $p$ is near 0. A first leaf with $n$ rows, $f$ of them fraud, takes the
# step
#
# $$\eta \, \frac{f - np}{np(1 - p) + \lambda},$$
#
# where $\lambda = 1$ is the L2 penalty. Let us check it on the leaf that takes the largest step.

# %%
train = folds[-1][0]
first_steps = {}
for name, start in {"the fraud rate": y[train].mean(), "one half": 0.5}.items():
    tree = XGBClassifier(n_estimators=1, base_score=start).fit(X[train], y[train])
    margin, leaf = tree.predict(X[train], output_margin=True), tree.apply(X[train])
    inside = y[train][leaf == leaf[margin.argmax()]]
    n, f = len(inside), inside.sum()
    step = 0.3 * (f - n * start) / (n * start * (1 - start) + 1)
    assert np.isclose(np.log(start / (1 - start)) + step, margin.max(), atol=1e-3)
    first_steps[name] = {"rows": n, "frauds": f, "step": round(step, 1)}
pd.DataFrame.from_dict(first_steps, orient="index").rename_axis("start from")

# %% [markdown]
# A step of 10 would take a payment from the fraud rate to over 99%. From the fraud rate, the very
# first tree **overshoots** even that. It declares every row in the leaf to be fraud beyond all
# doubt, the genuine ones included, and later trees must undo the damage. From one half the
# curvature is at its greatest, and no first step can pass $2\eta = 0.6$. Setting
# `max_delta_step=1`, which caps every step, is another cure.

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Letting XGBoost start from the fraud rate.** With a rare class, the default start makes the first
trees overshoot. Setting `base_score=0.5` raises test AP by {gain["start"]}.
""")

# %% [markdown]
# ## Where people go wrong: too few bins for the tail
#
# To be quick, XGBoost sorts each feature into `max_bin` bins with about equally many rows, 256 by
# default, and splits only at their edges. Fraud lives in the tails, where rows are few and bins are
# wide. In our world every payment over €220 is fraud. Can a tree say so?

# %%
amounts = features["amount"].to_numpy()[train]
edges = {
    bins: QuantileDMatrix(amounts[:, None], max_bin=bins).get_quantile_cut()[1]
    for bins in (256, 4096)
}
nearest = {bins: cuts[np.abs(cuts - 220).argmin()] for bins, cuts in edges.items()}
for bins, edge in nearest.items():
    print(f"With {bins:,} bins, the edge nearest to €220 is at €{edge:.0f}.")

# %% tags=["hide-input"]
fig, (top, bottom) = plt.subplots(2, sharex=True, figsize=(7, 3.4), height_ratios=[2, 1])
kinds = np.where(y[train] == 1, "fraud", "genuine")
style = {"palette": {"genuine": GENUINE, "fraud": FRAUD}, "alpha": 1, "linewidth": 0}
bins = np.arange(180, 302, 2)
sns.histplot(x=np.ravel(amounts), hue=kinds, bins=bins, multiple="stack", ax=top, **style)
top.set(ylabel="Payments", xlim=(180, 300))
bottom.eventplot(list(edges.values()), linelengths=0.7, linewidths=1.2, colors=PALETTE[0])
bottom.set_yticks([0, 1], [f"{bins:,} bins" for bins in edges])
bottom.set_xlabel("Amount (€), with the bins' edges")
bottom.grid(False)
show(
    fig,
    "A histogram of large amounts, nearly all genuine up to 220 euros and all fraud beyond. Below it, 256 bins put no edge near 220, while 4,096 bins put one close by.",
)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Leaving XGBoost at 256 bins.** Every simulated payment over €220 is fraud, but the nearest split
on offer is at €{nearest[256]:.0f}, and tuning the trees cannot move it. With `max_bin=4096`, test AP
rises by {gain["bins"]}.
""")

# %% [markdown]
# More bins make each round dearer, and they pay here because the simulator has a sharp rule in a
# far tail. [Chapter 20](20_real_xgboost.ipynb) asks whether real payments need them.

# %% tags=["claim"]
claim(y[train].mean() / (1 - y[train].mean()) * np.exp(10) > 99, "A step of 10: over 99%")
claim(first_steps["the fraud rate"]["step"] > 10, "the very first tree overshoots even that")
claim(
    first_steps["the fraud rate"]["frauds"] < first_steps["the fraud rate"]["rows"],
    "the genuine ones included",
)
claim(first_steps["one half"]["step"] <= 0.6, "no first step can pass 0.6")
claim(abs(nearest[256] - 220) > 15 > 5 > abs(nearest[4096] - 220), "no edge near 220")
claim(steps["start"]["verdict"] == steps["bins"]["verdict"] == "better", "raises test AP")

# %% [markdown]
# ## When a search takes all night
#
# On a bank's data a search can run for hours, and sooner or later one will be killed. Ours wrote
# each finished fit to its **checkpoint** folder, under a fingerprint of the data, the fold and the
# settings. Run it again, and it fits only what is missing. Change so much as one label, and it
# trusts nothing. (Our folder is temporary. For real work, name one that will last.)

# %%
again = staged_search(candidate, STAGES, X, y, **options)

corrected = y.copy()
corrected[last_week[0]] ^= 1
anew = staged_search(candidate, {"start": {"max_depth": [6]}}, X, corrected, **options)
print(f"The whole search again: {again.table['new fits'].sum()} new fits.")
print(f"Its first candidate, with one label changed: {anew.winner['new fits']}.")

# %% [markdown]
# An NVIDIA graphics card can shorten the night: set `DEVICE = "cuda"`. If it finds no GPU that it
# can use, XGBoost itself only warns, and carries on with the CPU. The book's helpers raise an error,
# so that you find out before you go to bed.
#
# ## Which settings do we keep?
#
# The staged winner, because it led on validation, if only by a hair. To switch to the random
# winner now would be to choose on the test folds. We make one change, and leave the fraud weight
# at 1: a weight inflates the probabilities ([chapter 14](14_imbalance.ipynb)), and here it bought
# next to nothing. The package keeps the result, as `book_xgboost(**TUNED_SETTINGS)`, and the
# [Benchmarks page](../book/benchmarks.md) scores it on the Fraud Detection Handbook's data.

# %%
TUNED_SETTINGS

# %% tags=["claim"]
claim(
    again.table["new fits"].sum() == 0 and again.settings == staged.settings,
    "it fits only what is missing",
)
claim(anew.winner["new fits"] == len(folds), "it trusts nothing")
kept = {name: [value] for name, value in TUNED_SETTINGS.items() if name != "n_estimators"}
shipped = staged_search(candidate, {"shipped": kept}, X, y, **options).table.iloc[-1]
claim(shipped["validation"] > table["validation"].max() - 0.005, "it bought next to nothing")
claim(
    abs(TUNED_SETTINGS["n_estimators"] - refit_rounds(shipped["rounds"])) <= 5,
    "The package keeps the result",
)

# %% [markdown]
# ## Key points
#
# - Stop early on a slice of the training rows, never on the rows that give the score.
# - Depth trades bias for variance. Here shallow trees win, and the other settings add little.
# - Stages make a search short and easy to read. Random draws did at least as well.
# - Search at a high learning rate. A lower one costs rounds, and may need more patience.
# - With rare fraud, check `base_score` and `max_bin` before you tune anything.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: the full grid.** `values` holds every value that the search tried for each setting.
# How many fits would a full grid over them need, on our four folds? Call the answer `full_fits`.

# %% tags=["solution"]
full_fits = len(folds) * np.prod([len(tried) for tried in values.values()])
print(f"{full_fits:,} fits, against {table['new fits'].sum()} in stages")

# %% tags=["check"]
check(
    full_fits,
    len(pd.MultiIndex.from_product([range(4), *values.values()])),
    "Multiply the numbers of values together, and then by the number of folds.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a limit on the gap.** Some teams accept a model only if its training and validation
# scores are close. Run stage 1 alone with `max_gap=0.08`, and call the winning settings `cautious`.
# Pass `**options`, and it will need no new fits.

# %% tags=["solution"]
first_stage = {"1 shape": STAGES["1 shape"]}
cautious = staged_search(candidate, first_stage, X, y, max_gap=0.08, **options).settings
cautious

# %% tags=["check"]
check(
    cautious,
    dict(zip(shape.index.names, shape.query("gap <= 0.08")["validation"].idxmax(), strict=True)),
    "Pass a dictionary that holds only the stage '1 shape', and take the result's `settings`.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: the other cure.** Keep today's start, but set `max_delta_step=1`. How far can the
# first tree now move a payment's margin? Predict it, and then fit one tree on `train` to see. Why
# might this cure outlast the other, once the first few rounds are over?

# %% tags=["solution"]
capped = XGBClassifier(n_estimators=1, max_delta_step=1).fit(X[train], y[train])
log_odds = np.log(y[train].mean() / (1 - y[train].mean()))
largest_step = capped.predict(X[train], output_margin=True).max() - log_odds
print(f"The largest step is {largest_step:.2f}.")

# %% [markdown] tags=["solution"]
# The cap applies before the learning rate, so the answer is $\eta \times 1 = 0.3$. A start at one
# half only makes the early rounds gentle. Later, when most probabilities are near zero, the
# curvature is small again, and the cap is still there.

# %% tags=["claim"]
claim(abs(largest_step - 0.3) < 0.01, "the answer is 0.3")

# %% [markdown]
# ## Further reading
#
# - Chen and Guestrin (2016) describe XGBoost, including the weighted quantile sketch that places
#   its candidate splits. See the [references](../book/references.md).
# - XGBoost's own [notes on parameter tuning](https://xgboost.readthedocs.io/en/stable/tutorials/param_tuning.html)
#   sort the settings by how they trade bias for variance.
