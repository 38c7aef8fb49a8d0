# %% [markdown]
# # Tuning XGBoost
#
# XGBoost has dozens of hyperparameters, and a grid of three values for just nine of them holds
# nearly 20,000 candidates. Which ones matter, and what is the best way to search them? Here the
# model chooses its own number of trees, and four search methods compete for the rest on an equal
# budget. The choice of method matters little, at least when the budget is small. Mending two of
# XGBoost's defaults takes no search at all, and gains more than tuning can then add.
#
# **You will learn** how to stop early without peeking, what bias and variance look like, how staged
# search, random search, Optuna and a particle swarm compare, and which two defaults hurt on rare
# fraud.
#
# **Builds on** [chapter 7](07_tree_models.ipynb) for boosting,
# [chapter 9](09_comparing_models.ipynb) for sampling and random search, and
# [chapter 12](12_swarm_selection.ipynb) for the swarm. **Takes** about 45 minutes to read, and about
# a minute to run. For one sitting, skip the sections marked optional.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_JOBS = -1
SLICES = 4  # the training rows are cut into this many parts, and the last decides when to stop
PATIENCE = 5  # rounds without progress before we give up
MAX_ROUNDS = 300
SEARCH_FOLDS = 2  # how many of the four validation folds a search scores on
REPEATS = 3  # how many seeds each search method gets: at least 2
CHECKPOINT = None  # the name of a folder, to keep finished fits from one day to the next
DEVICE = "cpu"

# %% [markdown]
# Every model here starts from **the book's XGBoost settings**, which change two defaults. Take them
# on trust for now: by the end of the chapter you will have seen what each is worth.

# %%
BOOK = {"base_score": 0.5, "max_bin": 4096, "device": DEVICE}

transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
X = features.to_numpy("float32")
y = transactions["fraud"].to_numpy()
folds = list(fb.VALIDATION.split(transactions))

train_rows, valid_rows = folds[-1]
X_train, y_train = X[train_rows], y[train_rows]
X_valid, y_valid = X[valid_rows], y[valid_rows]

# %% [markdown]
# ## Early stopping: how many trees?
#
# Boosting adds one tree a round, each correcting the errors of those before. The first trees learn
# what is generally true, and the later ones learn the accidents of the training rows. To see where
# one turns into the other, we need rows that the trees have not met. So we cut the training week in
# two: the trees grow on the earlier part, and we watch the **stopping slice**, the latest part.
#
# **Early stopping** remembers the best round so far, and gives up when a number of rounds, the
# **patience**, have passed without a better one. XGBoost calls the patience
# `early_stopping_rounds`, and takes the rows to watch as `eval_set`.

# %% tags=["slide"]
from xgboost import XGBClassifier

cut = len(y_train) - len(y_train) // SLICES
X_grow, y_grow = X_train[:cut], y_train[:cut]
X_stop, y_stop = X_train[cut:], y_train[cut:]

stopped = XGBClassifier(n_estimators=MAX_ROUNDS, early_stopping_rounds=PATIENCE, **BOOK)
stopped.fit(X_grow, y_grow, eval_set=[(X_stop, y_stop)], verbose=False)
print(f"best_iteration is {stopped.best_iteration}.")
print(f"{stopped.get_booster().num_boosted_rounds()} trees were grown.")

# %% [markdown]
# `n_estimators` is now only a limit. `best_iteration` counts from zero, so the best model has one
# tree more than that, and `predict_proba` ignores the trees that came after it. What would have
# happened had we carried on? Without a patience, `eval_set` simply keeps a record. We ask for the
# log-loss, which is the default, and for `aucpr`, XGBoost's close relative of AP.

# %%
watched = XGBClassifier(n_estimators=70, eval_metric=["logloss", "aucpr"], **BOOK)
watched.fit(X_grow, y_grow, eval_set=[(X_grow, y_grow), (X_stop, y_stop)], verbose=False)
on_grow = pd.DataFrame(watched.evals_result()["validation_0"])
on_stop = pd.DataFrame(watched.evals_result()["validation_1"])

# %% tags=["hide-input", "slide", "cover"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2))
for ax, metric in zip(axes, ["logloss", "aucpr"], strict=True):
    ax.plot(on_grow[metric], label="rows that grow the trees")
    ax.plot(on_stop[metric], label="stopping slice")
    ax.axvline(stopped.best_iteration, color=fb.NEUTRAL, ls=":", label="best_iteration")
    ax.set_xlabel("Round")
axes[0].set(ylabel="Log-loss", ylim=(0, 2 * on_stop["logloss"].min()))
axes[1].set_ylabel("aucpr")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
fb.show(
    fig,
    "Log-loss and aucpr by round, on the rows that grow the trees and on the stopping slice. The first pair of curves keeps improving. The slice's log-loss reaches a lowest point, which is marked.",
)

# %% [markdown]
# On the rows that grow the trees, the log-loss only gets better. On the slice it falls, turns and
# climbs: from there on the model is overfitting. We care about AP, but a measure of ranking moves
# in jumps. Log-loss is smooth, so we stop on that.

# %% tags=["claim"]
fb.claim(on_grow["logloss"].is_monotonic_decreasing, "the log-loss only gets better")
fb.claim(
    on_stop["logloss"].iloc[-1] > 1.01 * on_stop["logloss"].min(),
    "On the slice it falls, turns and climbs",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: the stopping rule.** Write `best_position(losses, patience)`, which walks along a
# list of losses as early stopping would, and returns the position, from 0, of the round that it
# keeps. It need not be the lowest in the list. Try it on `on_stop["logloss"]`.


# %% tags=["solution"]
def best_position(losses, patience):
    kept = 0
    for position, loss in enumerate(losses):
        if loss < losses[kept]:
            kept = position
        if position - kept >= patience:
            break
    return kept


print(best_position(on_stop["logloss"], PATIENCE), "against XGBoost's", stopped.best_iteration)

# %% tags=["check"]
fb.check(best_position([50, 40, 42, 39, 41, 43, 44, 30], 3), 3, "Would the last round be reached?")
fb.check(best_position([50, 40, 42, 39, 41, 43, 44, 30], 4), 7, "Count from the best round so far.")

# %% [markdown]
# ## Early stopping inside cross-validation
#
# The obvious next step is to hand that model to `GridSearchCV`. It fails.

# %%
from sklearn.model_selection import GridSearchCV

search_folds = folds[-SEARCH_FOLDS:]
options = {"cv": search_folds, "scoring": "average_precision", "refit": False}
try:
    GridSearchCV(stopped, {"max_depth": [2, 3]}, error_score="raise", **options).fit(X, y)
except ValueError as error:
    print(error)

# %% [markdown]
# `GridSearchCV` gives each fit its fold's training rows, and has no way to cut an `eval_set` from
# them. You can pass one to its `fit`, but then the same rows go to every fold. If they come from
# `X`, some fold may train on them or be scored on them. If they come from later weeks, every fold
# consults its future.
#
# The cure is an estimator that cuts the slice inside its own `fit`. `fb.EarlyStoppingClassifier`
# wraps the lines that you saw above, and cross-validation can use it like any other model.

# %%
wrapped = fb.EarlyStoppingClassifier(
    XGBClassifier(n_estimators=MAX_ROUNDS, **BOOK), patience=PATIENCE, slices=SLICES
)
assert wrapped.fit(X_train, y_train).rounds_ == stopped.best_iteration + 1

grid_search = GridSearchCV(wrapped, {"estimator__max_depth": [2, 3]}, **options).fit(X, y)
print(f"{grid_search.best_params_} has a validation AP of {grid_search.best_score_:.3f}.")

# %% [markdown]
# Once the slice has done its job, we may want to learn from its rows too, and more rows can support
# more trees. A common rule of thumb divides the rounds by the share of the rows that grew them. If 21
# rounds were best on three quarters of the rows, grow $21 / 0.75 = 28$ on all of them. The wrapper
# has a `refit` argument of its own for this, which we leave off, to be quick.

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** This code watches both parts of the training week, so that it can
# plot them later. It reports that trees of depth 4 are still improving when they reach the limit.
# Mend it, and set `mended_iteration` to the true `best_iteration`.

# %% tags=["faulty"]
suspect = XGBClassifier(max_depth=4, n_estimators=70, early_stopping_rounds=5, **BOOK)
suspect.fit(X_grow, y_grow, eval_set=[(X_stop, y_stop), (X_grow, y_grow)], verbose=False)
mended_iteration = suspect.best_iteration
mended_iteration

# %% tags=["solution"]
mended = XGBClassifier(max_depth=4, n_estimators=70, early_stopping_rounds=5, **BOOK)
mended.fit(X_grow, y_grow, eval_set=[(X_grow, y_grow), (X_stop, y_stop)], verbose=False)
mended_iteration = mended.best_iteration
mended_iteration

# %% tags=["check"]
fb.check(
    mended_iteration,
    XGBClassifier(max_depth=4, n_estimators=70, early_stopping_rounds=5, **BOOK)
    .fit(X_grow, y_grow, eval_set=[(X_stop, y_stop)], verbose=False)
    .best_iteration,
    "Which of the two recorded curves has its lowest point at the round reported?",
)

# %% [markdown] tags=["solution"]
# XGBoost stops on the *last* entry of `eval_set`, and on the last `eval_metric` if there are
# several. The faulty code was waiting for the training loss to rise, which it never does. Be
# suspicious whenever `best_iteration` sits at the limit.

# %% tags=["solution", "claim"]
fb.claim(
    suspect.best_iteration == 69 > mended_iteration,
    "waiting for the training loss to rise, which it never does",
)

# %% [markdown] tags=["not-taught"] recap="From here on, each fit in a search uses a *hard sample*: every fraud, the genuine payments that look most like them, and a weighted few of the rest. Every AP still comes from a whole week."
# ## Making each fit cheap
#
# A search means hundreds of fits. So from here on, inside each fold, we keep every fraud, the
# genuine payments that a quick logistic model finds most suspicious, and a weighted few of the
# rest. Only the fitting uses this **hard sample**. Every AP comes from a whole week, at the true
# fraud rate.


# %%
def draw_samples(some_folds, seed):
    """Return, for each fold, positions among its training rows, and their weights."""
    return [fb.sample_hard_genuine(X[train], y[train], seed=seed) for train, _ in some_folds]


def fit_on_sample(model, train, sample):
    positions, weights = sample
    rows = train[positions]
    return model.fit(X[rows], y[rows], sample_weight=weights)


samples = draw_samples(folds, SEED)
print(f"The last fold fits on {len(samples[-1][0]):,} of its {len(y_train):,} rows.")

# %% [markdown] tags=["not-taught"] recap="Choosing the number of rounds on the rows that give the score flatters it by a little, and always in the same direction."
# ## Where people go wrong: stopping on the rows that score
#
# It is tempting to pass the validation fold as `eval_set` and report its score at the best round.
# But the top of a jagged curve is partly luck, and that luck will not come again.
#
# To measure it, we deal each validation week's terminals into two halves. We score each half twice
# with the same trees: at the round that it liked best (the wrong way), and at the round that the
# other half liked best. Both choices rest on about as much data, so what separates them is the
# peeking.

# %%
peeks = []
for (train, week), (positions, weights) in zip(folds, samples, strict=True):
    odd = transactions["terminal"].to_numpy()[week] % 2 == 1
    halves = [(X[rows], y[rows]) for rows in (week[odd], week[~odd])]
    model = XGBClassifier(max_depth=3, n_estimators=60, eval_metric="aucpr", **BOOK)
    rows = train[positions]
    model.fit(X[rows], y[rows], sample_weight=weights, eval_set=halves, verbose=False)
    first, second = (np.array(record["aucpr"]) for record in model.evals_result().values())
    peeks.append({"own choice": first.max(), "other's choice": first[second.argmax()]})
    peeks.append({"own choice": second.max(), "other's choice": second[first.argmax()]})
peeks = pd.DataFrame(peeks)

# %% tags=["remove-input", "pitfall"]
optimism = peeks["own choice"] - peeks["other's choice"]
Markdown(f"""
**Stopping on the rows that score.** Choosing the number of boosting rounds on the scored rows
flatters the model by a little: it reports an area under the precision-recall curve of
{peeks["own choice"].mean():.3f}, where a choice made on other rows gives
{peeks["other's choice"].mean():.3f}. Over {len(peeks)} half-weeks the flattery runs from
{optimism.min():.3f} to {optimism.max():.3f}.
""")

# %% [markdown]
# That is small. But it always points the same way, since the top of a curve cannot lie below any
# other point, so more folds will not average it out. And searches are often won by leads this small.

# %% tags=["claim"]
fb.claim(0.0005 < optimism.mean() < 0.02, "on the scored rows flatters the model by a little")

# %% [markdown] tags=["not-taught"] recap="Shallow trees are too stiff to follow the pattern, which is *bias*. Deep ones learn something different from each week, which is *variance*. Trees of depth 1, or *stumps*, cannot let one feature change the effect of another, which is an *interaction*. Here there is little bias left beyond depth 3."
# ## Tree depth: bias and variance
#
# A model can be wrong in two ways. It can be too stiff to follow the pattern, whichever week it
# learns from: that is **bias**. Or it can be so supple that each week teaches it something
# different: that is **variance**. (Chapter 5's bias belonged to an estimate of a score. This one
# belongs to a model's predictions.)
#
# With squared error the two separate exactly. Suppose that models from two weeks give a fraud 0.6
# and 0.8. Their mean squared error is $(0.4^2 + 0.2^2)/2 = 0.10$. The average model says 0.7, and its
# squared error is $0.3^2 = 0.09$. The other 0.01 is the scatter round that average, $0.1^2$. In
# general, let $p_j$ be the probability from model $j$ of $J$, and $\bar p$ their mean.

# %% [markdown] tags=["slide"]
# $$\operatorname{mean}_j (p_j - y)^2
# = \underbrace{(\bar p - y)^2}_\text{squared bias and noise}
# + \underbrace{\operatorname{mean}_j (p_j - \bar p)^2}_\text{variance}$$

# %% [markdown]
# "Noise" here is the error that no model can remove, such as a fraud that looks just like a genuine
# payment.
#
# With only a few models, their mean still wobbles, and the wobble would be counted as bias. So we
# estimate the variance $v$ as for any small sample, dividing by $J - 1$, and take $v/J$ off the first
# term. In the example, $v = (0.01 + 0.01)/1 = 0.02$, which leaves $0.09 - 0.02/2 = 0.08$ for bias and
# noise. The total is still 0.10.
#
# We have four training weeks, and all of them come before the last validation week.

# %%
terms = {}
for depth, rounds in tqdm([(1, 30), (1, 400), (3, 30), (6, 30), (10, 30)]):
    p = []
    for (train, _), sample in zip(folds, samples, strict=True):
        model = XGBClassifier(max_depth=depth, n_estimators=rounds, **BOOK)
        p.append(fb.fraud_scores(fit_on_sample(model, train, sample), X_valid))
    p = np.array(p)
    variance = p.var(axis=0, ddof=1).mean()
    bias = np.mean((p.mean(axis=0) - y_valid) ** 2) - variance / len(p)
    assert np.isclose(bias + variance, np.mean((p - y_valid) ** 2))
    terms[f"depth {depth}, {rounds} rounds"] = {"bias and noise": bias, "variance": variance}
terms = 1000 * pd.DataFrame(terms).T

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3))
terms.plot.barh(stacked=True, ax=ax, width=0.7)
ax.bar_label(ax.containers[0], fmt="%.2f", label_type="center", color="white")
ax.bar_label(ax.containers[1], [f"+ {value:.2f}" for value in terms["variance"]], padding=4)
ax.set_xlabel("Squared error per 1,000 payments")
ax.margins(x=0.14)
ax.invert_yaxis()
ax.grid(False, axis="y")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "Stacked bars of squared error for five models. Bias and noise is largest for a few trees of depth 1, and levels off with depth. Variance grows with depth.",
)

# %% [markdown]
# Trees of depth 1, or **stumps**, have the most bias at 30 rounds, but much of that is
# undertraining: more rounds remove a good part of it. What stumps can never form is an
# **interaction**, in which one feature changes the effect of another. Each asks about one feature,
# so the log-odds is a sum of one curve for each. That can still say "large for this card", by
# rising with the amount and falling with the card's mean.
#
# Beyond depth 3 there is little bias left to remove, and the variance goes on growing. Most of
# XGBoost's other hyperparameters are forms of regularisation, and make the same trade.

# %% tags=["claim"]
few_stumps, many_stumps, depth_3, depth_6, depth_10 = terms["bias and noise"]
spread = terms["variance"].to_numpy()
fb.claim(few_stumps == terms["bias and noise"].max(), "have the most bias at 30 rounds")
fb.claim(
    few_stumps - many_stumps > 0.3 * (few_stumps - depth_10), "more rounds remove a good part of it"
)
fb.claim(
    depth_3 - depth_10 < 0.4 * (few_stumps - depth_3) and spread[2] < spread[3] < spread[4],
    "Beyond depth 3 there is little bias left to remove, and the variance goes on growing",
)
fb.claim(
    few_stumps > depth_3 and spread[0] < spread[2] < spread[4],
    "Deeper trees trade bias for variance",
)

# %% [markdown]
# ## Comparing two candidates: paired differences
#
# Nine hyperparameters get most of the attention. They fall into five groups, and those in one group
# do much the same job.
#
# | Group | Hyperparameters | What they control |
# |---|---|---|
# | 1 Shape | `max_depth`, `min_child_weight` | How many questions a tree asks, and how much evidence a leaf needs |
# | 2 Sampling | `subsample`, `colsample_bytree`, `colsample_bylevel` | The share of rows for each tree, and of features for each tree and each level |
# | 3 Penalties | `reg_alpha` (or `alpha`), `gamma` | An L1 penalty on leaf values, and the least gain that earns a split |
# | 4 Weight | `scale_pos_weight` | How many genuine payments one fraud counts for |
# | 5 Rate | `learning_rate` | The share $\eta$ of each tree's correction that is applied |
#
# A **candidate** is one value for each, and we score it by its AP in each week. The untuned
# candidate, `START`, has XGBoost's default for all nine. Every candidate also gets the book's two
# settings, and finds its own number of rounds by early stopping.

# %%
START = {"max_depth": 6, "min_child_weight": 1, "reg_alpha": 0, "gamma": 0}
START |= {"subsample": 1.0, "colsample_bytree": 1.0, "colsample_bylevel": 1.0}
START |= {"scale_pos_weight": 1.0, "learning_rate": 0.3}


def make_candidate(params, seed):
    params = START | params  # whatever is not given keeps its default
    booster = XGBClassifier(n_estimators=MAX_ROUNDS, random_state=seed, **BOOK, **params)
    return fb.EarlyStoppingClassifier(booster, PATIENCE, SLICES)


def weekly_ap(model, some_folds, their_samples):
    scores = []
    for (train, week), sample in zip(some_folds, their_samples, strict=True):
        fit_on_sample(model, train, sample)
        scores.append(average_precision_score(y[week], fb.fraud_scores(model, X[week])))
    return np.array(scores)


# %% [markdown]
# Is depth 3 better than depth 6? Some weeks are harder than others for every model, so do not hold
# the two means against the spread of the weeks. Subtract within each week, and the difficulty that
# they share cancels.

# %%
by_week = pd.DataFrame(index=[f"week {number}" for number in range(1, len(folds) + 1)])
by_week["depth 6"] = weekly_ap(make_candidate({"max_depth": 6}, SEED), folds, samples)
by_week["depth 3"] = weekly_ap(make_candidate({"max_depth": 3}, SEED), folds, samples)
by_week["difference"] = by_week["depth 3"] - by_week["depth 6"]
pd.concat([by_week, by_week.agg(["mean", "std"])]).round(3)

# %% tags=["remove-input"]
from scipy.stats import t as student

lead, error = by_week["difference"].mean(), by_week["difference"].sem()
needed = student.ppf(0.975, df=len(by_week) - 1)
outcome = "and this one does" if abs(lead) > needed * error else "so here we cannot tell"
Markdown(f"""
Depth 3 leads in {(by_week["difference"] > 0).sum()} of the {len(by_week)} weeks, and the mean
difference is {lead:+.3f}. Its standard error is the standard deviation of the differences over
√{len(by_week)}, or {error:.3f}. With so few weeks, Student's $t$ asks a difference to reach
{needed:.1f} standard errors before it is statistically significant, {outcome}. A search never
asks: it takes the highest mean, however slight the lead, and that is why its winner must be scored
again.
""")

# %% [markdown]
# ## Staged search: one group at a time
#
# A **staged search** tries a small grid for one group, keeps the winner, and moves to the next. The
# sizes of the grids then add, where a full grid would multiply them. It is what you would get from
# five calls of `GridSearchCV`, each starting from the last one's `best_params_`.
#
# ```text
# best = START
# for each stage:
#     for each change in the stage's grid:
#         score best with that change
#     best = the highest scorer so far
# ```
#
# To be quick, our searches score on only the latest `SEARCH_FOLDS` weeks.

# %% tags=["slide"]
STAGES = {
    "1 shape": {"max_depth": [2, 3, 6], "min_child_weight": [1, 10]},
    "2 sampling": [{"subsample": [0.6]}, {"colsample_bytree": [0.6]}, {"colsample_bylevel": [0.6]}],
    "3 penalties": [{"reg_alpha": [2]}, {"gamma": [2]}],
    "4 weight": {"scale_pos_weight": [0.5, 1.0, 10.0]},
    "5 rate": {"learning_rate": [0.2, 0.3, 0.6]},
}

# %% [markdown]
# A dictionary stands for every combination of its values, and a list of dictionaries for each in
# turn. Stages 4 and 5 each repeat the value that we already have, so there are
# $6 + 3 + 2 + 2 + 2 = 15$ different candidates.
#
# The book's `staged_search` runs the loop, given a first candidate, the stages, the folds and their
# samples. It writes each finished fit to a **checkpoint** folder, so that an interrupted search can
# carry on. We name the folder in a cell of its own, so that you can run the search's cell again
# without losing it.

# %%
from tempfile import mkdtemp

checkpoint = CHECKPOINT or mkdtemp(prefix="fraudbook-")


# %%
def run_stages(seed, fold_samples, progress=iter):
    return fb.staged_search.staged_search(
        make_candidate({}, seed),
        STAGES,
        X,
        y,
        cv=search_folds,
        samples=fold_samples,
        checkpoint=checkpoint,
        n_jobs=N_JOBS,
        progress=progress,
    )


staged = run_stages(SEED, samples[-SEARCH_FOLDS:], progress=tqdm)
different_candidates = staged.table.drop_duplicates(subset=list(START))
budget = len(different_candidates)

# %% [markdown]
# The result's table has a row for each candidate, with its mean AP on the training and the
# validation weeks, the **gap** between them, and its rounds. Here is stage 1.

# %%
first_stage = staged.table[staged.table["stage"] == "1 shape"]
first_stage = first_stage.set_index(["max_depth", "min_child_weight"]).sort_index()
first_stage[["train", "validation", "gap", "rounds"]].round(3)

# %% [markdown]
# Only the validation column says how good a candidate is. A gap is no fault in itself, and here
# part of it is not the model's doing: chapter 5's known cards are left out of a validation week, and
# their easy frauds with them. These are the winners of all the stages, with what each one changed.

# %% tags=["hide-input"]
winners = staged.table[staged.table["chosen"]].set_index("stage")
before, changes = START, []
for after in winners[list(START)].to_dict("records"):
    changed = [f"{name} {value:g}" for name, value in after.items() if value != before[name]]
    changes.append(", ".join(changed) or "nothing")
    before = after
winners.assign(changed=changes)[["changed", "validation", "rounds"]].round(3)

# %% tags=["remove-input"]
Markdown(f"""
In {budget} candidates, validation AP went from {staged.table["validation"].iloc[0]:.3f} to
{staged.winner["validation"]:.3f}. It could not have fallen, since the winner so far competes again
in each stage. Those {budget} candidates are the **budget** that each rival will get.
""")

# %% [markdown] tags=["not-taught"] recap="Three rivals vary all nine hyperparameters at once. Random search draws blindly, Optuna learns from its trials where to look next, and a swarm moves several candidates together."
# ## Random search, Optuna and a particle swarm
#
# A staged search never goes back, so it can miss two hyperparameters from different groups that
# only work together. Its three rivals vary all nine at once. They get the ranges that the stages
# covered, with a log scale where ratios matter more than differences.

# %%
SPACE = {  # lowest, highest, and whether the scale is logarithmic
    "max_depth": (2, 6, False),
    "min_child_weight": (1, 10, True),
    "subsample": (0.6, 1, False),
    "colsample_bytree": (0.6, 1, False),
    "colsample_bylevel": (0.6, 1, False),
    "reg_alpha": (0, 2, False),
    "gamma": (0, 2, False),
    "scale_pos_weight": (0.5, 10, True),
    "learning_rate": (0.2, 0.6, True),
}
scored = {}  # two searches may try the same candidate, and it need only be fitted once


def validation_ap(params, seed, fold_samples):
    key = (seed, *params.items())
    if key not in scored:
        scored[key] = weekly_ap(make_candidate(params, seed), search_folds, fold_samples).mean()
    return scored[key]


rescored = validation_ap(staged.settings, SEED, samples[-SEARCH_FOLDS:])
assert np.isclose(rescored, staged.winner["validation"])

# %% [markdown]
# The assertion shows that all four methods will be scored alike.
#
# **Random search** draws every candidate blindly. **Bayesian optimisation** learns from the
# candidates so far where to look next. [Optuna](https://optuna.org) is a popular library for it,
# and its default method is the **tree-structured Parzen estimator** (TPE). After a few random
# trials, TPE sorts those that it has seen into the best few and the rest, and draws a smoothed
# histogram of each hyperparameter for both. Then it tries values that are common among the best,
# and rare among the rest.
#
# You give Optuna an **objective**: a function that asks a `trial` for its values, and returns their
# score. Its `sampler` decides the method, so the same code gives us random search too.

# %% tags=["slide"]
import optuna

optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it prints a line for every trial


def optuna_search(sampler, seed, fold_samples):
    """Return a (hyperparameters, validation AP) pair for each candidate tried."""

    def objective(trial):
        params = {}
        for name, (low, high, log) in SPACE.items():
            suggest = trial.suggest_int if name == "max_depth" else trial.suggest_float
            params[name] = suggest(name, low, high, log=log)
        return validation_ap(params, seed, fold_samples)

    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=budget)
    return [(trial.params, trial.value) for trial in study.trials]


# %% [markdown]
# The **particle swarm** is the continuous one of chapter 12. Each particle is a candidate, pulled
# towards its own best position and the swarm's. Its position has nine coordinates, each from 0 to 1,
# which we translate into hyperparameters. Five particles share the budget.


# %%
def from_position(position):
    params = {}
    for share, (name, (low, high, log)) in zip(position, SPACE.items(), strict=True):
        params[name] = low * (high / low) ** share if log else low + share * (high - low)
    return params | {"max_depth": round(params["max_depth"])}


def swarm_search(seed, fold_samples):
    tried = []

    def objective(position):
        params = from_position(position)
        tried.append((params, validation_ap(params, seed, fold_samples)))
        return tried[-1][1]

    bounds = [(0, 1)] * len(SPACE)
    fb.particle_swarm(objective, bounds, n_particles=5, n_moves=(budget - 1) // 5, seed=seed)
    return tried[:budget]


# %% [markdown] tags=["not-taught"] recap="The book runs a contest with the same small budget and several seeds. The four methods finish close together, and none gains much over the untuned candidate. Choose one by convenience."
# ## Four search methods at an equal budget
#
# One run of a search is one throw of the dice, so each method runs with several seeds. A seed sets
# the hard samples, XGBoost's own sampling and the search's draws, and within a seed all four
# methods see the same rows. Two things are not equal. The staged search begins at the untuned
# candidate, which is a sensible guess, while the others begin at random. And we cut TPE's random
# opening from ten trials to five, or it would hardly get started. Those five are the same as random
# search's first five.


# %%
def run_search(method, seed, fold_samples):
    if method == "staged":
        table = run_stages(seed, fold_samples).table.drop_duplicates(list(START))
        return list(zip(table[list(START)].to_dict("records"), table["validation"], strict=True))
    if method == "random":
        return optuna_search(optuna.samplers.RandomSampler(seed=seed), seed, fold_samples)
    if method == "TPE":
        sampler = optuna.samplers.TPESampler(n_startup_trials=5, seed=seed)
        return optuna_search(sampler, seed, fold_samples)
    return swarm_search(seed, fold_samples)


METHODS = ["staged", "random", "TPE", "swarm"]
seeds = [SEED + 100 * repeat for repeat in range(REPEATS)]
search_samples = {seed: draw_samples(search_folds, seed) for seed in seeds}

records = []
for seed, method in tqdm([(seed, method) for seed in seeds for method in METHODS]):
    tried = run_search(method, seed, search_samples[seed])
    for number, (params, score) in enumerate(tried, start=1):
        records.append((method, seed, number, params, score))
trials = pd.DataFrame(records, columns=["method", "seed", "number", "params", "validation"])

# %% tags=["hide-input", "slide"]
best_so_far = trials.groupby(["method", "seed"])["validation"].cummax()
fig, ax = plt.subplots()
for method, style in zip(METHODS, ["-", "--", ":", "-."], strict=True):
    mean_best = best_so_far[trials["method"] == method].groupby(trials["number"]).mean()
    ax.plot(mean_best, style, label=method, drawstyle="steps-post")
ax.set(xlabel="Candidates tried", ylabel="Mean best validation AP so far")
ax.locator_params(axis="x", integer=True)
ax.legend(loc="lower right", ncols=2)
fb.show(
    fig,
    "The best validation AP so far against the number of candidates tried, averaged over the seeds, for four search methods.",
)

# %% [markdown]
# Such curves can only rise, and the best of many noisy scores is a little lucky. What counts is how
# the candidate that each search *keeps* does on weeks that played no part in the choice. So we take
# every winner to the four test folds, where it is fitted just as in the search.
# The untuned candidate gets the same treatment.

# %%
test_folds = list(fb.TEST.split(transactions))
kept = trials.loc[trials.groupby(["seed", "method"])["validation"].idxmax()]
kept = kept.set_index(["seed", "method"])["params"]

on_test = pd.DataFrame(index=seeds, columns=["untuned", *METHODS], dtype=float).rename_axis("seed")
for seed in tqdm(seeds):
    test_samples = draw_samples(test_folds, seed)
    for method in on_test.columns:
        params = START if method == "untuned" else kept[seed, method]
        model = make_candidate(params, seed)
        on_test.loc[seed, method] = weekly_ap(model, test_folds, test_samples).mean()
on_test.round(3)

# %% [markdown]
# Each row shares its samples and its weeks, so again we subtract within a row. Random search is the
# yardstick, since a cleverer method must beat it to be worth the trouble. With so few seeds, the 95%
# confidence interval of a mean difference comes from Student's $t$.

# %%
from scipy import stats

differences = on_test.drop(columns="random").sub(on_test["random"], axis=0)
half_width = stats.t.ppf(0.975, df=REPEATS - 1) * differences.sem()
contest = pd.DataFrame({"gain": differences.mean()})
contest["gain low"] = contest["gain"] - half_width
contest["gain high"] = contest["gain"] + half_width

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(contest, "gain")
for row, method in enumerate(contest.index):
    (ticks,) = ax.plot(differences[method], [row] * REPEATS, "|", color=fb.PALETTE[2], ms=12)
ax.legend([ticks], ["one seed"], loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
ax.set_xlabel("Gain in test AP over random search, with 95% confidence interval")
fb.show(
    ax,
    "The gain in test AP over random search for the untuned candidate, staged search, TPE and the swarm: each seed, their mean, and its confidence interval.",
)

# %% tags=["remove-input"]
method_ap = on_test[METHODS].mean()
method_range = method_ap.max() - method_ap.min()
seed_range = (on_test[METHODS].max() - on_test[METHODS].min()).mean()
search_gain = method_ap.mean() - on_test["untuned"].mean()
rivals = contest.drop("untuned")
apart = rivals.index[(rivals["gain low"] > 0) | (rivals["gain high"] < 0)]
significance = (
    f"The interval excludes zero for: {', '.join(apart)}. With three comparisons and so few seeds, "
    "wait to see that again before you rely on it."
    if len(apart)
    else "No method's difference from random search is statistically significant."
)
Markdown(f"""
On average a search changes test AP by {search_gain:+.3f}, against an untuned candidate that already
stops early. The four methods' means lie within {method_range:.3f} of each other, while one method's
best and worst seeds differ by {seed_range:.3f}, on average. {significance} These intervals allow for
the luck of the search, and not for that of the test weeks, which would widen them.
""")

# %% [markdown]
# This does not show that the methods are equally good. A lead as large as the whole gain from
# searching could hide in those intervals. Our budget is small, which gives TPE little to learn from
# and the swarm only two moves, and our ranges were sensible to begin with. But on this
# problem you may as well choose by convenience. Stages give a table that you can read, one question
# at a time. Random search needs no plan, and all its fits can run at once. Optuna can be stopped and
# extended at will.
#
# Do not count on even the small gain from searching. The [Benchmarks page](../book/benchmarks.md)
# repeats the contest once on whole weeks. The untuned candidate does better there than on a sample,
# and leaves the searches next to nothing to add.

# %% tags=["claim"]
fb.claim(
    (trials.groupby(["method", "seed"]).size() == budget).all(),
    "four search methods compete for the rest on an equal budget",
)
fb.claim(method_range < 0.02, "The choice of method matters little")

# %% [markdown] tags=["exercise"]
# **Exercise 3: half the budget.** Suppose that every search had been stopped after its first
# `budget // 2` candidates. From `trials`, find the validation AP of the candidate that each run
# would have kept, and average over the seeds. Set `halfway` to a Series indexed by method. Why
# would it be wrong to report the best of these as the AP of a tuned model?

# %% tags=["solution"]
early_trials = trials[trials["number"] <= budget // 2]
best_of_each_run = early_trials.groupby(["method", "seed"])["validation"].max()
halfway = best_of_each_run.groupby("method").mean()
halfway.round(3)

# %% tags=["check"]
fb.check(
    halfway,
    trials[trials["number"] <= budget // 2]
    .pivot_table(index="seed", columns="method", values="validation", aggfunc="max")
    .mean(),
    "A run is one method with one seed, and it keeps only one candidate.",
)

# %% [markdown] tags=["solution"]
# Each figure is a maximum over noisy scores from the very weeks that did the choosing, and picking
# the best method takes a maximum again. Only other weeks can say what the winner is worth.

# %% [markdown]
# ## Two defaults that matter more than the search
#
# Now for the two changes that we took on trust. We fit four models on whole weeks, with no sampling
# and no early stopping. Each adds one thing to the one before.
#
# | Model | What it adds |
# |---|---|
# | **Today's defaults** | Nothing: `XGBClassifier()` as it comes |
# | **Classic defaults** | `base_score=0.5`, as XGBoost used to have it |
# | The book's settings | `max_bin=4096`. `fb.book_xgboost()` is short for this model |
# | Tuned | `fb.TUNED_SETTINGS`: hyperparameters, and a number of rounds, from a longer staged search on all four validation folds |

# %%
print(fb.TUNED_SETTINGS)
models = {
    "today's defaults": XGBClassifier(random_state=SEED),
    "classic defaults": XGBClassifier(base_score=0.5, random_state=SEED),
    "book's settings": XGBClassifier(random_state=SEED, **BOOK),
    "tuned": fb.book_xgboost(SEED, **fb.TUNED_SETTINGS),
}
predictions = {}
for name, model in tqdm(models.items()):
    predictions[name] = fb.predict_folds(model, features, transactions, test_folds, N_JOBS)
results = fb.compare(predictions, baseline="classic defaults", seed=SEED)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(results, "gain")
ax.set_yticklabels([f"{name} (AP {ap:.3f})" for name, ap in results["AP"].items()])
ax.set_xlabel("Gain in test AP over the classic defaults (95% interval)")
fb.show(
    ax,
    "Gains in test AP over the classic defaults, with confidence intervals, for today's defaults, the book's settings and the tuned model.",
)

# %% tags=["remove-input", "finding"]
test_ap = results["AP"]
mending_gain = test_ap["book's settings"] - test_ap["today's defaults"]
tuning_gain = test_ap["tuned"] - test_ap["book's settings"]
Markdown(f"""
**Mend the defaults before you tune.** On the simulated payments, changing XGBoost's starting score
and its number of bins lifts test AP from {test_ap["today's defaults"]:.3f} to
{test_ap["book's settings"]:.3f}, partly because one kind of fraud has a sharp edge. Tuning then takes
it to {test_ap["tuned"]:.3f}. In a separate contest, with {budget} candidates each, staged search,
random search, Optuna and a particle swarm finish within {method_range:.3f} of each other, while one
method's best and worst seeds differ by {seed_range:.3f}.
""")

# %% [markdown]
# The last step in the figure is not the gain of our contest. It comes from a longer search, and it
# includes the choice of rounds, which the untuned candidate had already made by early stopping.
#
# Order matters too, for whichever cure comes first takes the credit for what both can do. The
# [Benchmarks page](../book/benchmarks.md) runs our staged search from today's defaults. It then
# gains several times as much, a little over half of what mending gains. But it still ends below the
# book's settings with no tuning at all: none of our nine hyperparameters adds a bin.

# %% tags=["claim"]
fb.claim(mending_gain > max(tuning_gain, search_gain), "gains more than tuning can then add")
fb.claim(mending_gain > max(0.03, tuning_gain), "Mend the defaults before you tune")
fb.claim(
    method_range < min(0.02, mending_gain / 3),
    "On a small budget, the four search methods end close together",
)

# %% [markdown] tags=["not-taught"] recap="By default XGBoost starts every payment at the fraud rate. The loss is nearly flat there, so the first trees overshoot. `base_score=0.5` keeps their steps short."
# ## Where people go wrong: starting from the fraud rate
#
# Before its first tree, XGBoost gives every payment the same probability $p$, and today it uses the
# fraud rate. That sounds sensible. But consider how a leaf moves the margin, which is the log-odds
# of fraud. It takes chapter 7's step, $-G/(H + \lambda)$: the gradient of the log-loss over its
# curvature, the Hessian. Each row adds $p - y$ to $G$, and $p(1 - p)$ to $H$, which is almost nothing
# when $p$ is near 0.

# %% [markdown] tags=["slide"]
# With the L2 penalty $\lambda = 1$, a first leaf with $n$ rows, $f$ of them fraud, takes the step
#
# $$\eta \, \frac{f - np}{np(1 - p) + \lambda}.$$

# %% [markdown]
# Take a leaf of 100 frauds and nothing else, at $\eta = 0.3$. From $p = 0.5$ the step is
# $0.3 \times 50 / 26 = 0.58$. From $p = 0.01$ it is $0.3 \times 99 / 1.99 = 15$. Let us check the
# formula on the real leaf that takes the largest step.

# %%
first_steps = {}
for name, start in {"the fraud rate": y_train.mean(), "one half": 0.5}.items():
    tree = XGBClassifier(n_estimators=1, base_score=start).fit(X_train, y_train)
    margin = tree.predict(X_train, output_margin=True)
    leaf = tree.apply(X_train)
    in_leaf = y_train[leaf == leaf[margin.argmax()]]
    n, f = len(in_leaf), in_leaf.sum()
    step = 0.3 * (f - n * start) / (n * start * (1 - start) + 1)
    assert np.isclose(np.log(start / (1 - start)) + step, margin.max(), atol=1e-3)
    first_steps[name] = {"rows": n, "frauds": f, "step": round(step, 1)}
pd.DataFrame.from_dict(first_steps, orient="index").rename_axis("start from")

# %% [markdown]
# A fraud rate near 1% is a margin of about $-5$, so a step of 10 would already take a payment to over
# 99%. The very first tree **overshoots** even that. It declares every row in the leaf to be fraud
# beyond all doubt, along with the genuine ones that share it, and later trees must undo the damage.
# From one half the curvature is at its greatest, and no first step can pass
# $\eta \times 0.5n / 0.25n = 2\eta$.

# %% tags=["remove-input", "pitfall"]
start_row = results.loc["today's defaults"]
Markdown(f"""
**Letting XGBoost start from the fraud rate.** With a rare class, the default start makes the first
trees overshoot. In an otherwise untuned model, setting `base_score=0.5` raises test AP by
{-start_row["gain"]:.3f} (95% confidence interval {-start_row["gain high"]:.3f} to
{-start_row["gain low"]:.3f}).
""")

# %% [markdown]
# A lower learning rate or a larger `min_child_weight` also shortens the first steps, so a tuned model
# may have less to gain. On the [Benchmarks page](../book/benchmarks.md), the search from today's
# defaults left a start at one half almost nothing to add.

# %% tags=["claim"]
fb.claim(first_steps["the fraud rate"]["step"] > 10, "The very first tree overshoots even that")
fb.claim(start_row["gain"] < -0.003, "setting `base_score=0.5` raises test AP")

# %% [markdown] tags=["exercise"]
# **Exercise 4: the other cure.** Keep today's start, but set `max_delta_step=1`, which caps the
# value of every leaf. How far can the first tree now raise a payment's margin? Predict it, then fit
# one tree on `X_train` and `y_train`, and set `largest_step`. Why might this cure outlast the other?

# %% tags=["solution"]
capped = XGBClassifier(n_estimators=1, max_delta_step=1).fit(X_train, y_train)
starting_margin = np.log(y_train.mean() / (1 - y_train.mean()))
largest_step = capped.predict(X_train, output_margin=True).max() - starting_margin
print(f"The largest step is {largest_step:.2f}.")

# %% tags=["check"]
fb.check(largest_step, 0.3, "A step is the new margin less the starting one.", tolerance=0.01)

# %% [markdown] tags=["solution"]
# The cap applies before the learning rate, so the answer is $\eta \times 1 = 0.3$. A start at one
# half only makes the early rounds gentle. Later, when most probabilities are near zero, the
# curvature is small again, and the cap is still there.

# %% [markdown]
# ## Where people go wrong: too few bins for the tail
#
# To be quick, XGBoost sorts each feature into `max_bin` bins with about equally many rows, 256 by
# default, and splits only at their edges. Fraud lives in the tails, where rows are few and bins are
# wide. In our world every payment over €220 is fraud. Can a tree say so?

# %%
from xgboost import QuantileDMatrix

amounts = features["amount"].to_numpy()[train_rows]
edges, nearest = {}, {}
for bins in (256, 4096):
    _, edges[bins] = QuantileDMatrix(amounts.reshape(-1, 1), max_bin=bins).get_quantile_cut()
    nearest[bins] = edges[bins][np.abs(edges[bins] - 220).argmin()]
    print(f"With {bins:,} bins, the edge nearest to €220 is at €{nearest[bins]:.0f}.")

# %% tags=["hide-input", "slide"]
fig, (top, bottom) = plt.subplots(2, sharex=True, figsize=(7, 3.4), height_ratios=[2, 1])
classes = [amounts[y_train == 0], amounts[y_train == 1]]
style = {"color": [fb.GENUINE, fb.FRAUD], "label": ["genuine", "fraud"], "stacked": True}
top.hist(classes, bins=np.arange(160, 302, 2), **style)
top.set(ylabel="Payments", xlim=(160, 300))
top.axvline(220, color=fb.NEUTRAL, ls=":", label="€220")
bottom.axvline(220, color=fb.NEUTRAL, ls=":")
top.legend()
in_view = [cuts[(cuts > 160) & (cuts < 300)] for cuts in edges.values()]
bottom.eventplot(in_view, linelengths=0.7, linewidths=1.2, colors=fb.PALETTE[0])
bottom.set_yticks([0, 1], [f"{bins:,} bins" for bins in edges])
bottom.set_xlabel("Amount (€), with the bins' edges")
bottom.grid(False)
fb.show(
    fig,
    "A histogram of large amounts, mostly genuine up to 220 euros and all fraud beyond. Below it are the few edges that 256 bins put in this range, and the many of 4,096 bins.",
)

# %% tags=["remove-input", "pitfall"]
bins_row = results.loc["book's settings"]
Markdown(f"""
**Leaving XGBoost at 256 bins.** Every simulated payment over €220 is fraud, but the nearest split
on offer is at €{nearest[256]:.0f}, and no deeper tree can move it. With `max_bin=4096`, test AP
rises by {bins_row["gain"]:.3f} (95% confidence interval {bins_row["gain low"]:.3f} to
{bins_row["gain high"]:.3f}).
""")

# %% [markdown]
# More bins make each round dearer, and they pay here because the simulator has a sharp rule in a
# far tail. Your own data may have no such rule, so try both.

# %% tags=["claim"]
fb.claim(
    bins_row["gain"] > 0.01 and abs(nearest[256] - 220) > abs(nearest[4096] - 220),
    "With `max_bin=4096`, test AP rises",
)
fb.claim(
    start_row["gain"] < 0 < bins_row["gain"],
    "`base_score` and `max_bin` can each cost AP at their defaults",
)

# %% [markdown] tags=["not-taught"] recap="A lower learning rate needs more rounds, and can need more patience."
# ## Learning rate and patience (optional)
#
# A small learning rate takes small steps, so it needs more rounds, and any stretch without progress
# lasts longer too. That matters most if you stop on a jagged measure such as `aucpr`.

# %%
recipes = [("logloss", 0.3, 10), ("logloss", 0.03, 10), ("aucpr", 0.03, 10), ("aucpr", 0.03, 100)]
outcomes = []
for metric, rate, patience in tqdm(recipes):
    booster = XGBClassifier(max_depth=3, n_estimators=500, learning_rate=rate, **BOOK)
    model = fb.EarlyStoppingClassifier(booster.set_params(eval_metric=metric), patience, SLICES)
    for (train, week), sample in zip(folds[1:], samples[1:], strict=True):
        scores = fb.fraud_scores(fit_on_sample(model, train, sample), X[week])
        ap = average_precision_score(y[week], scores)
        outcomes.append((metric, rate, patience, model.rounds_, ap))
outcomes = pd.DataFrame(outcomes, columns=["stop on", "rate", "patience", "best round", "AP"])
outcomes = outcomes.groupby(["stop on", "rate", "patience"], sort=False).mean()
outcomes.round({"best round": 0, "AP": 3})

# %% [markdown]
# These are means over three validation weeks. On log-loss, the slow rate takes several times the
# rounds to reach much the same AP. On `aucpr`, with the same patience, it gives up far too soon,
# and more patience wins the loss back. So search at a high rate, lower it last, and raise the
# patience when you do.

# %% tags=["claim"]
fast, slow, hasty, patient = (row for _, row in outcomes.iterrows())
fb.claim(
    slow["best round"] > 3 * fast["best round"] and abs(slow["AP"] - fast["AP"]) < 0.025,
    "the slow rate takes several times the rounds to reach much the same AP",
)
fb.claim(
    slow["best round"] > 3 * fast["best round"] and patient["AP"] > hasty["AP"] + 0.01,
    "A lower learning rate costs rounds, and can need more patience",
)

# %% [markdown] tags=["not-taught"] recap="A search that files each finished fit can carry on after it is killed."
# ## Checkpoints: when a search takes all night (optional)
#
# On a bank's data a search can run for hours, and sooner or later one will be killed. Our staged
# search filed each fit under a fingerprint of the data, the fold and the hyperparameters. Run it
# again, and it fits only what is missing. Change so much as one label, and it trusts nothing.

# %%
again = run_stages(SEED, samples[-SEARCH_FOLDS:])
print(f"The whole search again needs {again.table['new fits'].sum()} new fits.")

# %% [markdown]
# That is why we counted the budget in candidates, and not in new fits: a resumed search would have
# left its rivals with less. Our folder is temporary unless you name one in `CHECKPOINT`. Optuna
# does the same job with a database: pass `create_study` a `study_name`,
# `storage="sqlite:///search.db"` and `load_if_exists=True`.
#
# An NVIDIA graphics card can shorten the night: set `DEVICE = "cuda"`. If it finds no GPU that it
# can use, XGBoost itself only warns, and carries on with the CPU. The book's helpers raise an
# error, so that you find out before you go to bed.

# %% tags=["claim"]
fb.claim(
    again.table["new fits"].sum() == 0 and again.settings == staged.settings,
    "Run it again, and it fits only what is missing",
)

# %% [markdown]
# ## Key points
#
# - Stop early on a slice of the training rows, never on the rows that give the score. Inside
#   cross-validation, the estimator must cut that slice itself.
# - Deeper trees trade bias for variance. Stumps form no interactions, and need more rounds.
# - Compare candidates by paired differences, and search methods over several seeds, on later weeks.
# - On a small budget, the four search methods end close together.
# - A lower learning rate costs rounds, and can need more patience.
# - With rare fraud, `base_score` and `max_bin` can each cost AP at their defaults. Check them before
#   you tune anything.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 5: a contest that TPE should win.** Change `SPACE` and `budget` so that you expect TPE
# to beat random search, and write down why before you run it. How many seeds would you need to show
# a lead of 0.005?

# %% [markdown] tags=["solution"]
# TPE gains by avoiding bad regions, so give it some: rates from 0.001 to 1, weights up to 1,000,
# and a budget of a hundred or so. For the seeds, take the standard deviation $s$ of the paired
# differences. With many seeds, the confidence interval's half-width is about $2s/\sqrt{n}$, so it
# shrinks to 0.005 at $n = (2s/0.005)^2$. If $s$ is 0.01, that is 16 seeds, or 18 with Student's $t$ in
# place of the 2. Even then a true lead of 0.005 has only an even chance of being significant. That
# chance is the experiment's *power*, and twice as many seeds raise it to about four in five. And
# having looked at the test folds, you will need fresh weeks, or a new `SEED`, for the final word.

# %% [markdown]
# ## Further reading
#
# - Chen and Guestrin (2016) describe XGBoost, including the weighted quantile sketch that places
#   its candidate splits.
# - Bergstra and Bengio (2012) make the case for random search, and Akiba, Sano, Yanase, Ohta and
#   Koyama (2019) describe Optuna. All three works are in the [references](../book/references.md).
# - XGBoost's own [notes on parameter tuning](https://xgboost.readthedocs.io/en/stable/tutorials/param_tuning.html)
#   sort the hyperparameters by how they trade bias for variance.
