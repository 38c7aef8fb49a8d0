# %% [markdown]
# # Tuning XGBoost on real payments
#
# A project write-up, *Credit Card Transactions Data Analysis - How can Machine Learning Help with
# Fraud Detection? (Part 1)*, tunes XGBoost on the ULB data for hours, refuses any model whose
# training score is far above its validation score, and reports a win over the defaults. Does tuning
# really buy anything here? We repeat its five stages on a small scale, and the tuned model gains
# little or nothing over XGBoost's classic defaults. The limit on the gap picks a model that does worse
# in cross-validation, and a slip in the scoring can make that model look like the winner.
#
# **You will learn** how to use repeated stratified folds, what four hyperparameters do round by
# round, what it costs to limit the gap, whether to weight frauds by their rarity, and how to compare
# models on a few dozen frauds.
#
# **Builds on** [chapter 13](13_xgboost_tuning.ipynb) for the search and
# [chapter 17](17_real_data.ipynb) for the data. **Takes** about 30 minutes to read, and under a
# minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score
from tqdm import tqdm
from xgboost import XGBClassifier

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_SPLITS = 3
N_REPEATS = 2
MAX_GAP = 0.02  # the limit: training AP may exceed validation AP by at most this

# %% [markdown]
# We set a fifth of the payments aside as the test, with no duplicates across the divide, and do not
# look at it until every choice is made. Trees care only about the order of a feature's values, so
# nothing needs scaling. Like the write-up we keep all 30 inputs, `Time` included, although it would
# be of no use on a later day.

# %%
ulb = fb.load_ulb()
training, test = fb.random_holdout(ulb, seed=SEED)
inputs = ulb.columns.drop("Class")
X = np.ascontiguousarray(training[inputs], dtype="float32")
y = training["Class"].to_numpy()
X_test = np.ascontiguousarray(test[inputs], dtype="float32")
y_test = test["Class"].to_numpy()
print(f"{y.sum()} frauds to learn from, and {y_test.sum()} to test on.")

# %% [markdown]
# ## Repeated stratified folds
#
# With so few frauds, a score depends on which of them land in the validation fold.
# `RepeatedStratifiedKFold` cuts the rows into folds more than once, each time sharing the frauds
# evenly. Each cutting is a *repeat*, and an average over repeats depends less on any one of them.
#
# It knows nothing of duplicates, and chapter 17's `StratifiedGroupKFold` has no repeated form. So we
# make each set of duplicates a group, split the groups, and put each row where its group went.
# `split` uses its first argument only to count the items, so the labels can serve twice.

# %% tags=["slide"]
from sklearn.model_selection import RepeatedStratifiedKFold

groups = pd.factorize(fb.twin_groups(training))[0]
group_labels = pd.Series(y).groupby(groups).max()
splitter = RepeatedStratifiedKFold(n_splits=N_SPLITS, n_repeats=N_REPEATS, random_state=SEED)

folds = []
for _, valid_groups in splitter.split(group_labels, group_labels):
    in_validation = np.isin(groups, valid_groups)
    folds.append((np.flatnonzero(~in_validation), np.flatnonzero(in_validation)))
print("Frauds in each validation fold:", [int(y[valid].sum()) for _, valid in folds])

# %% [markdown]
# `fb.twin_folds` does the same in one call. Repeats bring no new frauds: they average away the luck
# of the split, but not the luck of which payments are in the file.

# %% [markdown] tags=["exercise"]
# **Exercise 1: what the groups prevent.** Take the first fold of `splitter.split(X, y)`, which
# ignores `groups`. How many of its validation rows have a duplicate among its training rows? Set
# `leaked_rows`.

# %% tags=["solution"]
plain_train, plain_valid = next(splitter.split(X, y))
leaked_rows = np.isin(groups[plain_valid], groups[plain_train]).sum()
print(f"{leaked_rows:,} of {len(plain_valid):,} validation rows")

# %% tags=["check"]
fb.check(
    leaked_rows,
    np.isin(*[groups[rows] for rows in next(splitter.split(X, y))[::-1]]).sum(),
    "Count rows, not groups. Two rows are duplicates if they have the same number in `groups`.",
)

# %% [markdown] tags=["not-taught"] recap="`gamma` and `reg_alpha` hold the training curve down, a class weight pushes it up, and the learning rate sets how fast it is travelled. We start from the write-up's hyperparameters with a higher rate, and each fold fits on a hard sample, as in chapter 13."
# ## Curves by round: gamma, alpha, the class weight and the rate
#
# Before searching, look at what the hyperparameters do. We start where the write-up did, except that
# our learning rate is 0.2 in place of 0.002, so that we need a hundred rounds in place of thousands.
# We keep the book's `base_score=0.5`, but only 256 bins: all 30 inputs are continuous, so more would
# make each round several times dearer.
#
# As in chapter 13, each fold fits on a hard sample: the frauds, the genuine payments that look most
# like them, and a weighted few of the rest.

# %%
START = dict(fb.ULB_START)
pd.Series(START).to_frame("start")

samples = []
for train, _ in tqdm(folds):
    positions, weights = fb.sample_hard_genuine(X[train], y[train], seed=SEED)
    samples.append((train[positions], weights))
print(f"The first fold fits on {len(samples[0][0]):,} of its {len(folds[0][0]):,} rows.")

# %% [markdown]
# We change one hyperparameter at a time, and record `aucpr` after every round on the first fold.
# Scoring so often is slow, so for this picture alone the validation rows are a weighted sample too.

# %%
fit_rows, fit_weights = samples[0]
first_valid = folds[0][1]
positions, watch_weights = fb.sample_hard_genuine(X[first_valid], y[first_valid], seed=SEED)
watch_rows = first_valid[positions]


def curves_by_round(change):
    params = START | {"n_estimators": 80, "eval_metric": "aucpr"} | change
    model = fb.book_xgboost(SEED, **params).fit(
        X[fit_rows],
        y[fit_rows],
        sample_weight=fit_weights,
        eval_set=[(X[fit_rows], y[fit_rows]), (X[watch_rows], y[watch_rows])],
        sample_weight_eval_set=[fit_weights, watch_weights],
        verbose=False,
    )
    on_training, on_validation = model.evals_result().values()
    return pd.DataFrame({"training": on_training["aucpr"], "validation": on_validation["aucpr"]})


SWEEPS = {"gamma": [0, 5, 50], "reg_alpha": [0, 10, 50]}
SWEEPS |= {"scale_pos_weight": [1, 10, 578], "learning_rate": [0.03, 0.2, 0.6]}
curves = {}
for name, values in tqdm(SWEEPS.items()):
    for value in values:
        curves[name, value] = curves_by_round({name: value})

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(4, 2, figsize=(7, 7.5), sharex=True, sharey=True)
for row, (name, values) in zip(axes, SWEEPS.items(), strict=True):
    for ax, side in zip(row, ["training", "validation"], strict=True):
        for value in values:
            ax.plot(curves[name, value][side], linewidth=1.5, label=f"{value:g}")
        ax.set(title=f"{name}: {side}", xlabel="Round", ylabel="aucpr", ylim=(0.5, 1.01))
        ax.label_outer()
    row[0].legend(loc="lower right", ncols=3, columnspacing=1, handlelength=1.2)
fb.show(
    fig,
    "Eight panels of aucpr by round. Each row varies one of gamma, reg_alpha, scale_pos_weight and learning_rate over three values, with the training rows on the left and the validation rows on the right.",
)

# %% [markdown]
# Start on the left. `gamma` is the least gain that earns a split. Once no split earns it, the new
# trees are bare and the curve goes flat: a tree with no splits reorders nothing, so `gamma` acts as a
# kind of early stopping. `reg_alpha` shrinks every leaf's value towards zero, and silences those with
# little evidence. Both are regularisation, and both hold the training curve down. A weight on the
# frauds pushes it up in the end, but a weight of 578 makes so poor a start that it needs more rounds
# than we show. The learning rate mostly sets how fast the curves are travelled: at the slowest,
# training is still far from finished.
#
# On the right, the extreme values tend to lag, and the rest are closer. A validation curve can even
# start above its training curve, if its fold happens to hold easy frauds. One fold cannot rank the
# better values. For that we need a search.

# %% tags=["claim"]
last = {key: curve["training"].iloc[-1] for key, curve in curves.items()}
fb.claim(
    last["gamma", 50] < last["gamma", 0] - 0.03
    and last["reg_alpha", 50] < last["reg_alpha", 0] - 0.03,
    "both hold the training curve down",
)
fb.claim(
    np.ptp(curves["gamma", 50]["training"].iloc[-20:]) < 0.005,
    "the new trees are bare and the curve goes flat",
)
fb.claim(
    last["scale_pos_weight", 10] > last["scale_pos_weight", 1],
    "A weight on the frauds pushes it up",
)
fb.claim(
    last["learning_rate", 0.03] < last["learning_rate", 0.2] - 0.03,
    "at the slowest, training is still far from finished",
)

# %% [markdown]
# ## A staged search in five stages
#
# The write-up's search logged over six hours on a GPU. Ours has the higher rate, the hard samples
# and coarser grids, and it uses only the first repeat, or "deal", of the folds, keeping the rest to
# check its winners. These are the stages. Stage 4 has a second, fine pass, which tries half and twice
# the best weight.

# %% tags=["hide-input"]
plan = {}
for stage, grids in fb.ULB_STAGES.items():
    if not callable(grids):
        for grid in grids if isinstance(grids, list) else [grids]:
            for name, values in grid.items():
                plan[name] = [stage, f"{START[name]:g}", ", ".join(f"{v:g}" for v in values)]
pd.DataFrame.from_dict(plan, orient="index", columns=["stage", "start", "values tried"])

# %% [markdown]
# Each candidate stops early on a quarter of its own training rows, with a patience of 10
# (`fb.ULB_STOPPING`). These folds are shuffled, so the stopping slice is shuffled too, with each set
# of duplicates on one side of it. Validation AP comes from a whole fold, and training AP from the
# weighted sample, slice included.


# %%
def make_candidate(params):
    booster = fb.book_xgboost(SEED, **params)
    return fb.EarlyStoppingClassifier(booster, **fb.ULB_STOPPING, random_state=SEED)


def cross_validate(params):
    """Return a candidate's mean results over the first deal's folds."""
    results = []
    for (rows, weights), (_, valid) in zip(samples[:N_SPLITS], folds[:N_SPLITS], strict=True):
        model = make_candidate(params).fit(X[rows], y[rows], weights, groups[rows])
        scores = fb.fraud_scores(model, X[rows])
        train_ap = average_precision_score(y[rows], scores, sample_weight=weights)
        valid_ap = average_precision_score(y[valid], fb.fraud_scores(model, X[valid]))
        results.append((train_ap, valid_ap, train_ap - valid_ap, model.rounds_))
    return pd.DataFrame(results, columns=["train", "validation", "gap", "rounds"]).mean()


# %% [markdown]
# Chapter 13 called `staged_search` for the loop. It is short enough to write out. `so_far | change` is
# the best candidate so far, with one change from the grid. The fine pass depends on the best weight,
# so its grid is a function, which we call with `so_far`.

# %% tags=["slide"]
from sklearn.model_selection import ParameterGrid

tried = [START]
outcomes = [cross_validate(START)]
best, stage_winners = 0, {"start": 0}
for stage, grid in tqdm(fb.ULB_STAGES.items()):
    so_far = tried[best]
    for change in ParameterGrid(grid(so_far) if callable(grid) else grid):
        if so_far | change not in tried:
            tried.append(so_far | change)
            outcomes.append(cross_validate(so_far | change))
    best = stage_winners[stage] = np.argmax([outcome["validation"] for outcome in outcomes])

candidates = pd.DataFrame(outcomes)
candidates.loc[stage_winners.values()].set_axis(stage_winners).round(3).round({"rounds": 0})

# %% tags=["remove-input"]
climb = candidates.loc[best, "validation"] - candidates.loc[0, "validation"]
near_best = (candidates["validation"] > candidates.loc[best, "validation"] - 0.02).sum()
Markdown(f"""
The table shows each stage's winner. The whole search gained {climb:.3f} of validation AP, and
{near_best} of its {len(candidates)} candidates lie within 0.02 of the best. It started on a plateau,
and stayed there.
""")

# %% tags=["claim"]
fb.claim(climb < 0.025, "It started on a plateau, and stayed there")

# %% [markdown]
# ## The gap between training and validation
#
# The write-up had one more rule: a model counted only if its training AP exceeded its validation AP
# by at most 0.02. It sounds prudent, and people often call any such **gap** "overfitting". We apply
# a limit to the candidates that we have just tried, so that only the way of choosing differs. If
# none is within it, the smallest gap wins.

# %%
allowed = candidates[candidates["gap"] <= MAX_GAP]
limited = allowed["validation"].idxmax() if len(allowed) else candidates["gap"].idxmin()
chosen = {"tuned": best, "gap limited": limited}
pd.DataFrame({name: tried[number] for name, number in chosen.items()}).drop("n_estimators")

# %% tags=["hide-input", "slide", "cover"]
fig, ax = plt.subplots()
left = min(0, candidates["gap"].min()) - 0.005
ax.axvspan(left, MAX_GAP, color="#EEEEEE", zorder=0, label="within the limit")
ax.plot(candidates["gap"], candidates["validation"], "o", color=fb.NEUTRAL, ms=5, label="candidate")
for name, number in chosen.items():
    ax.plot(*candidates.loc[number, ["gap", "validation"]], "*", ms=16, label=name)
ax.set(xlabel="Gap: training AP less validation AP", ylabel="Validation AP", xlim=(left, None))
ax.legend(loc="lower right")
fb.show(
    fig,
    "Validation AP against the gap for every candidate. A band marks the gaps within the limit, and stars mark the two chosen candidates.",
)

# %% [markdown]
# The candidate with the smallest gap is poor on both sides: that is how it closes the gap. A boosted
# model can learn a few hundred frauds nearly by heart, and still rank new ones well. So a gap is not
# in itself overfitting. A model overfits when fitting the training rows more closely makes it
# *worse* on new ones, and validation AP already tells us about that. Some candidates narrow the gap
# at little cost, and others at a great one. The gap cannot tell you which kind you have.
#
# Notice how much rests on that one candidate. A looser limit would have cost little, and a grid with
# more ways to narrow the gap might have found a gentler one. But the write-up's long search, under
# its limit, settled on the same cure.
#
# The smallest gap belongs to `min_child_weight=30`. That hyperparameter sets the least that a leaf
# may hold, counted in curvature of the loss and not in rows: a row with probability $p$ adds
# $p(1 - p)$, which is never more than $1/4$. So a leaf needs at least 120 payments, and far more once
# the model is fairly sure of them. With only a few hundred frauds, that leaves little room for a
# leaf on an unusual kind of fraud.

# %% tags=["claim"]
closest = candidates["gap"].idxmin()
shortfall = candidates.loc[best] - candidates.loc[closest]
fb.claim(
    shortfall["train"] > 0.03 and shortfall["validation"] > 0.015,
    "The candidate with the smallest gap is poor on both sides",
)
fb.claim(
    tried[closest]["min_child_weight"] == 30, "The smallest gap belongs to `min_child_weight=30`"
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: the price of a limit.** Write `price_of_limit(limit)`: how much validation AP is
# given up by choosing the best of the `candidates` whose gap is at most `limit`, in place of the best
# of all? Assume that at least one qualifies. Can the price ever be negative?


# %% tags=["solution"]
def price_of_limit(limit):
    within = candidates[candidates["gap"] <= limit]
    return candidates["validation"].max() - within["validation"].max()


for quantile in (0, 0.25, 0.5):
    some_limit = candidates["gap"].quantile(quantile)
    print(f"A limit of {some_limit:.3f} costs {price_of_limit(some_limit):.3f}.")

# %% tags=["check"]
fb.check(
    price_of_limit(candidates["gap"].min() + 0.001),
    candidates["validation"].max()
    - candidates["validation"][candidates["gap"] <= candidates["gap"].min() + 0.001].max(),
    "Filter on the gap first, and then choose by validation AP.",
)
fb.check(price_of_limit(1), 0.0, "What does a limit cost if it excludes nothing?")

# %% [markdown] tags=["solution"]
# Never, on the validation folds: a limit only takes candidates away. A loose one costs little, but
# you could only know that it was loose enough by looking at validation AP.

# %% [markdown] tags=["not-taught"] recap="There are 578 genuine payments for each fraud. Weighting the frauds by that does little for validation AP, unless it loosens a model that was too stiff."
# ## Class weights: should one fraud count for 578 payments?
#
# The usual advice sets `scale_pos_weight` to the number of genuine payments for each fraud, which is
# 578 in the whole file, so that the two classes weigh the same. We try it on our starting model, and
# on the stiff one with `min_child_weight=30`.

# %%
by_weight = {}
for leaf in tqdm([START["min_child_weight"], 30]):
    for weight in (1, 578):
        params = START | {"min_child_weight": leaf, "scale_pos_weight": weight}
        known = params in tried
        by_weight[leaf, weight] = outcomes[tried.index(params)] if known else cross_validate(params)
by_weight = pd.DataFrame(by_weight).T.rename_axis(["min_child_weight", "scale_pos_weight"])
by_weight.round(3).round({"rounds": 0})

# %% [markdown]
# On the starting model, the weight raises training AP and costs rounds, but does little or nothing
# for validation AP. AP depends only on the order of the scores, and a weight mostly pushes them all
# up together.
#
# On the stiff model a weight does help. It multiplies each fraud's curvature, so fewer frauds can
# fill a leaf, and that undoes the large `min_child_weight`. It brings the model back to the plateau,
# and the gap comes back with it. When a weight seems to work wonders, ask what else it has loosened.

# %% tags=["claim"]
supple, stiff = by_weight.loc[START["min_child_weight"]], by_weight.loc[30]
supple_change, stiff_change = supple.loc[578] - supple.loc[1], stiff.loc[578] - stiff.loc[1]
fb.claim(
    supple_change["train"] > 0.01 and supple_change["rounds"] > 0,
    "the weight raises training AP and costs rounds",
)
fb.claim(
    supple_change["validation"] < 0.015 < stiff_change["validation"],
    "Weighting frauds by their rarity does little for validation AP, unless it loosens a model",
)
fb.claim(stiff_change["gap"] > 0.03, "and the gap comes back with it")

# %% [markdown] tags=["not-taught"] recap="The tuned candidate, the gap-limited one and the untuned model are scored on every fold of every repeat. Untuned means the classic defaults, with `base_score=0.5`. A fold's precision-recall curve may have a notch at low recall, where one or two genuine payments reach the top of the list."
# ## Precision-recall curves across the folds
#
# Now the two chosen candidates meet the untuned model on every fold of every repeat. "Untuned" means
# the classic defaults, with `base_score=0.5`. Today's defaults would be too easy to beat, for the
# reason that chapter 13 gives. Each payment is scored by a model that did not learn from it: its
# **out-of-fold score**.

# %%
finalists = {"classic defaults": XGBClassifier(base_score=0.5, random_state=SEED)}
finalists |= {name: make_candidate(tried[number]) for name, number in chosen.items()}

fold_scores = {name: [] for name in finalists}
fold_ap = pd.DataFrame(index=range(1, len(folds) + 1), columns=list(finalists), dtype=float)
for number in tqdm(fold_ap.index):
    rows, weights = samples[number - 1]
    _, valid = folds[number - 1]
    for name, model in finalists.items():
        options = {"groups": groups[rows]} if name in chosen else {}
        model.fit(X[rows], y[rows], sample_weight=weights, **options)
        scores = fb.fraud_scores(model, X[valid])
        fold_scores[name].append(scores)
        fold_ap.loc[number, name] = average_precision_score(y[valid], scores)
pd.concat([fold_ap, fold_ap.agg(["mean"])]).rename_axis("fold").round(3)

# %% [markdown]
# Read across the rows, since a hard fold is hard for every model. The means are not the search's,
# which came from the first repeat alone. The comparison leans a little towards the tuned model: these
# same payments chose its hyperparameters, and chose them to suit a hard sample. Against that, early
# stopping costs it a quarter of its rows.
#
# Here are the tuned model's precision-recall curves. To average them, we read each one's precision
# at the same recalls. Of 130 frauds, say, a recall of 0.5 needs 65, and if the 65th stands at place
# 68 in the list, the precision there is $65/68$.

# %%
recalls = np.linspace(0.01, 1, 100)


def precision_at_recalls(labels, scores):
    ranked = labels[np.argsort(-scores, kind="stable")]
    places = np.flatnonzero(ranked) + 1  # where each fraud stands in the list
    found = np.ceil((recalls * len(places)).round(6)).astype(int)
    return found / places[found - 1]


fold_labels = [y[valid] for _, valid in folds]
fold_curves = list(map(precision_at_recalls, fold_labels, fold_scores["tuned"]))
mean_curve = np.mean(fold_curves, axis=0)

# %% tags=["hide-input", "slide"]
from sklearn.metrics import precision_recall_curve


def draw_curve(ax, labels, scores, **style):
    precision, recall, _ = precision_recall_curve(labels, scores, drop_intermediate=True)
    ax.plot(recall, precision, **style)
    ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.03))


fig, ax = plt.subplots()
for labels, scores in zip(fold_labels, fold_scores["tuned"], strict=True):
    draw_curve(ax, labels, scores, color=fb.PALETTE[1], linewidth=1)
ax.plot(recalls, mean_curve, color=fb.PALETTE[0], linewidth=2.5)
ax.legend(ax.lines[-2:], ["one fold", "mean of the folds"], loc="lower left")
fb.show(
    fig,
    "A precision-recall curve for each fold, and their mean. Precision stays high over most of the range of recall, and then collapses.",
)

# %% tags=["remove-input"]
first_genuine = min(
    labels[np.argsort(-scores, kind="stable")].argmin() + 1
    for labels, scores in zip(fold_labels, fold_scores["tuned"], strict=True)
)
Markdown(f"""
Most frauds are easy, and precision stays high until about three in four are found. The last tenth
look like genuine payments, and reaching them takes a flood of alerts.

Do not be alarmed by a notch on the left, where the model is still sure. Precision is a fraction, and
at the top of the list its denominator is tiny. If the first genuine payment comes at place $j$,
precision drops from 1 to $(j - 1)/j$. The earliest in these folds comes at place {first_genuine},
which gives {1 - 1 / first_genuine:.2f}. We cannot tell whether it was innocent or just never
reported. A notch at low recall is a story about one or two rows, and no reason to tune again.
""")

# %% tags=["claim"]
fb.claim(
    mean_curve[recalls <= 0.72].min() > 0.75 and mean_curve[recalls >= 0.95].max() < 0.15,
    "precision stays high until about three in four are found",
)

# %% [markdown]
# A notch in the figure may be deeper than that, because a second genuine payment can follow at once.
# With genuine payments at places 3 and 4, precision falls to $2/3$ and then to $2/4$.

# %% [markdown] tags=["not-taught"] recap="All three are then refitted on every training row, and score the test once."
# ## The test: thresholds and confusion matrices
#
# Each model's threshold is the one with the best F1 on the first repeat's out-of-fold scores
# ([chapter 15](15_thresholds_and_money.ipynb)). That is the last choice.

# %%
out_of_fold, thresholds = {}, {}
for name in finalists:
    out_of_fold[name] = np.empty(len(y))
    for (_, valid), scores in zip(folds[:N_SPLITS], fold_scores[name][:N_SPLITS], strict=True):
        out_of_fold[name][valid] = scores
    thresholds[name] = fb.best_f1_threshold(y, out_of_fold[name])

# %% [markdown]
# Now we refit the three models on every training row, with no sampling, and score the test. In the
# search, the trees grew on only a share of those rows, so by chapter 13's rule of thumb we divide
# the rounds by that share. With three folds, two thirds were in the fold, and three quarters of those
# grew the trees. That is one half, so the rounds double. (The hard sample does not enter into it,
# since its weights stand for the rows left out.)

# %%
share = (1 - 1 / N_SPLITS) * (1 - 1 / fb.ULB_STOPPING["slices"])
models = {"classic defaults": XGBClassifier(base_score=0.5, random_state=SEED)}
for name, number in chosen.items():
    rounds = round(candidates.loc[number, "rounds"] / share)
    models[name] = fb.book_xgboost(SEED, **tried[number] | {"n_estimators": rounds})

on_test = {}
for name, model in tqdm(models.items()):
    on_test[name] = fb.fraud_scores(model.fit(X, y), X_test)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, name in zip(axes, chosen, strict=True):
    sides = {"training": (y, fb.fraud_scores(models[name], X)), "test": (y_test, on_test[name])}
    for colour, (side, (labels, scores)) in zip(fb.PALETTE, sides.items(), strict=False):
        label = f"{side}, AP {average_precision_score(labels, scores):.2f}"
        draw_curve(ax, labels, scores, color=colour, linewidth=1.5, label=label)
        alerted = labels[scores >= thresholds[name]]
        ax.plot(alerted.sum() / labels.sum(), alerted.mean(), "o", color=colour, mec="black")
    ax.plot([], [], "o", color="white", mec="black", label=f"threshold {thresholds[name]:.2f}")
    ax.set_title(name.capitalize())
    ax.legend(loc="lower left")
    ax.label_outer()
fb.show(
    fig,
    "Training and test precision-recall curves for the tuned model and for the one chosen with a limit on the gap, with each model's threshold marked.",
)

# %% [markdown]
# Judge each panel by its test curve, and not by the distance between the two. The **classification
# report** turns a model's alerts into precision, recall and F1 for each class, and `support` counts
# the payments. Here is the tuned model's, and below it the counts behind all three.

# %%
from sklearn.metrics import classification_report, confusion_matrix

alerts = {name: on_test[name] >= thresholds[name] for name in models}
print(classification_report(y_test, alerts["tuned"], target_names=["genuine", "fraud"], digits=3))

counts = {name: confusion_matrix(y_test, alerts[name]).ravel() for name in models}
pd.DataFrame(counts, ["true negatives", "false positives", "false negatives", "true positives"])

# %% [markdown]
# The genuine row of the report is near 1 whatever we do, and so are the accuracy and the weighted
# average. Only the fraud row says anything, and the counts show how few payments lie behind it. Read
# them in pairs: a model can catch a few more frauds just by raising more false alarms.

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** This code is meant to show how well the tuned hyperparameters rank
# payments that the model has never seen, using the first validation fold. Mend it with what the
# chapter has already worked out, and no new fit. Set `unseen_ap`.

# %% tags=["faulty"]
held_out = folds[0][1]
held_out_scores = fb.fraud_scores(models["tuned"], X[held_out])
unseen_ap = average_precision_score(y[held_out], held_out_scores)
round(unseen_ap, 3)

# %% tags=["solution"]
unseen_rows = folds[0][1]
unseen_ap = average_precision_score(y[unseen_rows], out_of_fold["tuned"][unseen_rows])
round(unseen_ap, 3)

# %% tags=["check"]
fb.check(unseen_ap, fold_ap.loc[1, "tuned"], "Which rows has each fitted model learnt from?")

# %% [markdown] tags=["solution"]
# The final model was refitted on every training row, the validation folds included, so the faulty
# figure is a training score. Rows are held out only from the model of their own fold.

# %% tags=["solution", "claim"]
fb.claim(
    average_precision_score(y[held_out], held_out_scores) > unseen_ap + 0.01,
    "the faulty figure is a training score",
)

# %% [markdown]
# ## Tuned against untuned: a paired confidence interval
#
# A handful of payments could be luck. So we resample the test rows, keeping duplicates together,
# score every model on each resample, and look at the differences in AP.

# %%
results = fb.paired_bootstrap(y_test, on_test, groups=fb.twin_groups(test), seed=SEED)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(results, "gain")
ax.set_yticklabels([f"{name} (AP {ap:.3f})" for name, ap in results["AP"].items()])
ax.set_xlabel("Gain in test AP over the classic defaults (95% interval)")
fb.show(
    ax,
    "Gains in test AP over the classic defaults, with confidence intervals, for the tuned model and the one chosen with a limit on the gap.",
)

# %% tags=["remove-input", "finding"]
test_ap, mean_ap, tuned = results["AP"], fold_ap.mean(), results.loc["tuned"]
significance = "is not" if tuned["gain low"] <= 0 <= tuned["gain high"] else "is"
Markdown(f"""
**On the real payments, tuning XGBoost gains little or nothing.** A five-stage search reaches a test
AP of {test_ap["tuned"]:.3f}, against {test_ap["classic defaults"]:.3f} for the defaults with
`base_score=0.5`. The difference {significance} statistically significant (95% confidence interval
{tuned["gain low"]:+.3f} to {tuned["gain high"]:+.3f}). In cross-validation the two score
{mean_ap["tuned"]:.3f} and {mean_ap["classic defaults"]:.3f}.
""")

# %% [markdown]
# This does not show that tuning never pays: our search was small, and in chapter 13 the tuned
# model gained something. Here, sensible hyperparameters all find the same easy frauds and miss the same
# hard ones, and a test with so few frauds could not confirm a gain of a few thousandths anyway.

# %% tags=["claim"]
gains = [tuned["gain"], mean_ap["tuned"] - mean_ap["classic defaults"]]
gains_little = max(gains) < 0.03 and np.mean(gains) < 0.02
fb.claim(gains_little, "the tuned model gains little or nothing over XGBoost's classic defaults")
fb.claim(gains_little, "tuning XGBoost gains little or nothing")
fb.claim(
    (alerts["tuned"] != alerts["classic defaults"])[y_test == 1].mean() < 0.1,
    "find the same easy frauds and miss the same hard ones",
)

# %% [markdown] tags=["exercise"]
# **Exercise 4: why pair?** `results` has a confidence interval for each model's AP (`low` to
# `high`), and one for its gain. For the tuned model, how many times wider is the first than the
# second? Set `times_wider`, and explain it.

# %% tags=["solution"]
own_width = results.loc["tuned", "high"] - results.loc["tuned", "low"]
gain_width = results.loc["tuned", "gain high"] - results.loc["tuned", "gain low"]
times_wider = own_width / gain_width
print(f"{own_width:.3f} against {gain_width:.3f}, or {times_wider:.1f} times wider")

# %% tags=["check"]
fb.check(
    times_wider,
    (results["high"] - results["low"])["tuned"]
    / (results["gain high"] - results["gain low"])["tuned"],
    "An interval's width is its upper end less its lower end.",
)

# %% [markdown] tags=["solution"]
# A model's own interval is wide because a resample may hold many hard frauds or few. That luck
# strikes all the models alike, so most of it cancels in their difference. Two overlapping intervals
# do not show that two models are level.

# %% tags=["solution", "claim"]
fb.claim(times_wider > 1.5, "most of it cancels in their difference")

# %% [markdown]
# ## Where people go wrong: limiting the gap
#
# We hold the gap-limited model against the tuned one, first in the folds and then on the test. The
# folds overstate what the limit would cost a final model, which has more rows with which to fill its
# large leaves. And one test has too few frauds to say how much is left. Over five different tests,
# on the [Benchmarks page](../book/benchmarks.md), the refitted model loses about 0.01 on average.

# %% tags=["remove-input", "pitfall"]
pair = {name: on_test[name] for name in chosen}
limit = fb.paired_bootstrap(y_test, pair, groups=fb.twin_groups(test), seed=SEED).iloc[1]
losses = (fold_ap["gap limited"] < fold_ap["tuned"]).sum()
Markdown(f"""
**Limiting the gap between training and validation.** A tight limit selects a model that is too
stiff. On the real payments, aiming for a gap of at most {MAX_GAP} gives a cross-validated AP of
{mean_ap["gap limited"]:.3f}, against {mean_ap["tuned"]:.3f} with no limit, and loses in {losses} of
{len(folds)} folds. After a refit on all the training rows, it changes test AP by {limit["gain"]:+.3f}
(95% confidence interval {limit["gain low"]:+.3f} to {limit["gain high"]:+.3f}).
""")

# %% tags=["claim"]
too_stiff = mean_ap["gap limited"] < mean_ap["tuned"] - 0.015 and losses > len(folds) / 2
fb.claim(too_stiff, "The limit on the gap picks a model that does worse in cross-validation")
fb.claim(too_stiff, "A tight limit selects a model that is too stiff")
fb.claim(too_stiff, "A limit on it rewards models that learn too little")

# %% [markdown]
# ## Where people go wrong: scoring hard labels
#
# How, then, could a model chosen with the limit ever be reported as the winner? By one missing word, in
# the line that scores its rival: a common slip, and the one behind the write-up's win.
# `predict_proba` returns scores, and `predict` returns **hard labels**: 1 where the score passes 0.5,
# and 0 elsewhere. `average_precision_score` accepts either without complaint.
#
# Hard labels throw the ranking away. The curve shrinks to one point, with precision $P$ and recall
# $R$, and the frauds below the threshold share last place with everything else, at the fraud rate
# $\pi$.

# %% [markdown] tags=["slide"]
# $$\text{AP}_\text{hard} = RP + (1 - R)\,\pi$$

# %% [markdown]
# A model with precision 0.9 and recall 0.8 gets just over 0.72, however well it ranks the rest.
# Here is the wrong way, for the untuned model in each fold. Its rival is the gap-limited model.

# %%
hard_ap = []
for labels, scores in zip(fold_labels, fold_scores["classic defaults"], strict=True):
    hard = scores > 0.5  # what predict returns
    P, R = labels[hard].mean(), hard[labels == 1].mean()
    hard_ap.append(average_precision_score(labels, hard))
    assert np.isclose(hard_ap[-1], R * P + (1 - R) * labels.mean())
fold_ap.assign(**{"classic defaults, hard labels": hard_ap}).mean().to_frame("mean AP").round(3)

# %% tags=["remove-input", "pitfall"]
rival, untuned, slipped = mean_ap["gap limited"], mean_ap["classic defaults"], np.mean(hard_ap)
illusion = (
    f"A tuned rival at {rival:.3f} then seems to win, when it really loses."
    if slipped < rival < untuned
    else "Any rival between the two would seem to win, when it really loses."
)
Markdown(f"""
**Scoring one model on hard labels.** Passing `predict` in place of `predict_proba` cuts the
cross-validated AP of untuned XGBoost from {untuned:.3f} to {slipped:.3f}. {illusion}
""")

# %% tags=["claim"]
fb.claim(slipped < untuned - 0.04, "cuts the cross-validated AP of untuned XGBoost")
fb.claim(
    slipped < rival < untuned, "a slip in the scoring can make that model look like the winner"
)
fb.claim(gains_little, "Here tuning then gains little or nothing")

# %% [markdown]
# The cure is to send every model through the same scoring code. The
# [Benchmarks page](../book/benchmarks.md) refits the write-up's winner at full size, on its own
# split, and scores the defaults in both ways.
#
# ## Key points
#
# - Repeated stratified folds average away the luck of the split. Keep duplicates together in them.
# - Choose by the validation score. A gap is not in itself overfitting. A limit on it rewards models
#   that learn too little.
# - Weighting frauds by their rarity does little for validation AP, unless it loosens a model that
#   was too stiff.
# - A notch at low recall is one or two genuine payments near the top of the list.
# - Compare with a sound baseline, on scores, with a paired confidence interval. Here tuning then
#   gains little or nothing.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 5: another week of tuning?** A colleague thinks that a much longer search would gain
# 0.005 of AP. From the confidence interval of the tuned model's gain in `results`, estimate how many
# test frauds it would take to show that. What would you do with the week?

# %% [markdown] tags=["solution"]
# An interval narrows with the square root of the number of frauds. If its half-width is $h$ on 100
# frauds, then bringing it down to 0.005 takes $100 \times (h/0.005)^2$. That is 400 frauds if $h$ is
# 0.01, and 1,600 if it is 0.02, and it buys only an even chance of a significant result. The whole
# file holds 492, so even nested cross-validation, in which every fraud serves as a test, would be a
# gamble. The hard frauds look genuine in these 30 inputs, so the week is better spent on new inputs,
# such as the card histories of [chapter 16](16_reaching_the_ceiling.ipynb).

# %% [markdown]
# ## Further reading
#
# - *Credit Card Transactions Data Analysis - How can Machine Learning Help with Fraud Detection?
#   (Part 1)* is the write-up whose search this chapter repeats.
# - Chen and Guestrin (2016) describe XGBoost.
# - Davis and Goadrich (2006) relate precision-recall curves to ROC curves, and explain why one
#   cannot simply draw straight lines between their points.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) is the source of the data.
#
# All four are in the [references](../book/references.md).
