# %% [markdown]
# # Tuning XGBoost on real payments
#
# A well-known experiment tunes XGBoost on the ULB data for hours, refuses any model whose training
# score is far above its validation score, and announces a win over the defaults. Does tuning
# really buy anything here? We run the same five stages in about a minute, and on the test payments
# the tuned model ties with XGBoost's classic defaults. The rule against overfitting picks a worse
# model, and a slip in the scoring can make that model look like the winner.
#
# **You will learn** what it costs to limit the gap between training and validation scores, whether
# to weight frauds by their rarity, how to read a precision-recall curve built on a few dozen
# frauds, and how to compare models fairly.
#
# **Builds on** [chapter 13](13_xgboost_tuning.ipynb) for the search and
# [chapter 17](17_real_data.ipynb) for the data. **Takes** about 20 minutes to read, and about two
# minutes to run.

# %%
import json
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.metrics import (
    average_precision_score,
    classification_report,
    confusion_matrix,
    precision_recall_curve,
)
from xgboost import XGBClassifier

from fraudbook import (
    SampledClassifier,
    book_xgboost,
    compare,
    fraud_scores,
    load_ulb,
    predict_folds,
)
from fraudbook.boosting import EarlyStoppingClassifier
from fraudbook.decisions import best_f1_threshold
from fraudbook.exercises import check, claim
from fraudbook.holdout import random_holdout, twin_folds
from fraudbook.plots import NEUTRAL, PALETTE, plot_intervals, show, use_style
from fraudbook.sampling import sample_hard_genuine
from fraudbook.staged_search import staged_search
from fraudbook.ulb import twin_groups
from fraudbook.xgboost_settings import ULB_FOLDS, ULB_STAGES, ULB_START, ULB_STOPPING

use_style()

# %%
SEED = 0
N_JOBS = -1
MAX_GAP = 0.02  # the rule: training AP may exceed validation AP by at most this

# %% [markdown]
# ## Six hours into one minute
#
# We set a fifth of the payments aside as the test, with no twins (rows that differ only in `Time`)
# across the divide, and do not look at it until every choice is made. Trees care only about the
# order of a feature's values, so nothing needs scaling. Like the published experiment we keep all
# 30 inputs, `Time` included, although it would be of no use on a later day.

# %%
ulb = load_ulb()
training, test = random_holdout(ulb, seed=SEED)
payments = pd.DataFrame({"fraud": ulb["Class"], "family": twin_groups(ulb)})
inputs = training.drop(columns="Class")
X, y = np.ascontiguousarray(inputs, "float32"), training["Class"].to_numpy()
X_test, y_test = test[inputs.columns].to_numpy("float32"), test["Class"].to_numpy()
print(f"{y.sum()} frauds to learn from, and {y_test.sum()} to test on.")

# %% [markdown]
# With so few frauds, a score depends on which of them land in the validation fold. **Repeated
# stratified folds** deal the rows out more than once, each time sharing the frauds evenly, and
# average over all the deals. We deal twice into three folds, so each candidate costs six fits.
#
# The published search took over six hours on a GPU. We save time in four ways. Our grids are
# coarser, and we have fewer folds. Our learning rate is 0.2 in place of 0.002, so we need a
# hundred or so rounds in place of thousands. And inside each fold we fit on a hard sample
# ([chapter 14](14_imbalance.ipynb)): the frauds, the genuine payments that look most like them,
# and a weighted few of the rest. Every score still comes from a whole fold.

# %%
folds = twin_folds(inputs, y, **ULB_FOLDS, seed=SEED)
samples = [sample_hard_genuine(X[train], y[train], seed=SEED) for train, _ in folds]
print(f"The first fold fits on {len(samples[0][0]):,} of its {len(folds[0][0]):,} rows.")

# %% [markdown]
# Each candidate stops early on a quarter of its own training rows. These folds are shuffled, so
# the slice is shuffled too, with each family of twins on one side of it. The plan lives in the package, so that the
# [benchmark](../book/benchmarks.md) times the very same search. It starts from the same settings
# as the published search, except for the learning rate.

# %% tags=["hide-input"]
plan = {}
for stage, grids in ULB_STAGES.items():
    if not callable(grids):
        for grid in grids if isinstance(grids, list) else [grids]:
            for name, tried in grid.items():
                plan[name] = [stage, f"{ULB_START[name]:g}", ", ".join(f"{v:g}" for v in tried)]
pd.DataFrame.from_dict(plan, orient="index", columns=["stage", "start", "values tried"])

# %% [markdown]
# Stage 2 tries its three shares one at a time, and stage 4 has a second, fine pass at half and
# twice the coarse winner. We depart from the book's settings in one respect, and keep XGBoost's 256
# bins. All 30 inputs are continuous, so 4,096 bins would make every round several times dearer. We
# check below whether that loses anything.
#
# We search twice. The **free** search takes the best validation AP at each stage. The other obeys
# **the rule**: it considers only candidates whose training AP exceeds their validation AP by at
# most 0.02. We call that excess the **gap**, and measure training AP on the whole training fold,
# stopping slice included. The two searches share a checkpoint folder, so a candidate that both
# want is fitted once.

# %%
candidate = EarlyStoppingClassifier(book_xgboost(SEED, **ULB_START), **ULB_STOPPING)
folder = TemporaryDirectory()
options = {"cv": folds, "groups": twin_groups(training), "samples": samples}
options |= {"checkpoint": folder.name, "n_jobs": N_JOBS}

free = staged_search(candidate, ULB_STAGES, X, y, **options)
ruled = staged_search(candidate, ULB_STAGES, X, y, max_gap=MAX_GAP, **options)
searches = {"tuned": free, "tuned with the rule": ruled}

# %% tags=["hide-input"]
winners = {name: s.table[s.table["chosen"]].set_index("stage") for name, s in searches.items()}
columns = ["train", "validation", "gap"]
pd.concat({name: rows[columns] for name, rows in winners.items()}, axis=1).round(3)

# %% tags=["remove-input"]
tuned_names = list(free.settings)
tried = {name: s.table.drop_duplicates(tuned_names) for name, s in searches.items()}
everything = pd.concat(tried).drop_duplicates(tuned_names)
start_ap = free.table["validation"].iloc[0]
Markdown(f"""
The table shows each stage's winner. The searches tried {len(everything)} candidates between them,
and shared {sum(map(len, tried.values())) - len(everything)}. The free search began at a validation
AP of {start_ap:.3f} and ended at {free.winner["validation"]:.3f}, while the standard deviation over
its folds is {free.winner["validation sd"]:.3f}. It started on a plateau, and stayed there. The rule
left the plateau at the first stage, and never came back.
""")

# %% tags=["claim"]
claim(free.winner["validation"] - start_ap < 0.005, "It started on a plateau, and stayed there")
claim((winners["tuned with the rule"]["validation"] < start_ap - 0.03).all(), "never came back")
claim((winners["tuned with the rule"]["gap"] <= MAX_GAP).all(), "The other obeys the rule")

# %% [markdown]
# ## What does the rule choose?
#
# The rule sounds prudent. A model that does much better on its training rows has memorised some of
# them, and that is what we call overfitting. But look at every candidate that we tried.

# %% tags=["hide-input"]
fig, ax = plt.subplots()
ax.axvspan(-0.005, MAX_GAP, color="#EEEEEE", zorder=0, label="allowed by the rule")
ax.plot(everything["gap"], everything["validation"], "o", color=NEUTRAL, ms=5, label="candidate")
for name, search in searches.items():
    ax.plot(search.winner["gap"], search.winner["validation"], "*", ms=16, label=name)
ax.set(xlabel="Gap: training AP less validation AP", ylabel="Validation AP", xlim=(-0.005, None))
ax.legend(loc="lower right")
show(
    fig,
    "Validation AP against the gap for every candidate. AP climbs steeply as the gap grows to about 0.05, and is then level. Every candidate that the rule allows scores below every one that it forbids.",
)

# %% [markdown]
# The candidates with a small gap are the worst of the lot. They close it by being poor on both
# sides. A boosted model can learn a few hundred frauds nearly by heart, and still rank new ones
# well, so a gap is no harm in itself. Harm is validation AP going down, and validation AP already
# tells us about that.
#
# How did the rule get its way? It chose `min_child_weight=30`, the least that a leaf may hold.
# That setting counts the curvature of the loss, not rows: a row with probability $p$ adds
# $p(1 - p)$, which is never more than $1/4$. So a leaf needs at least 120 payments, and far more
# once the model is fairly sure of them. With only a few hundred frauds, that leaves little room
# for a leaf on an unusual kind.

# %% tags=["claim"]
allowed = everything["gap"] <= MAX_GAP
claim(
    everything["validation"][allowed].max() < everything["validation"][~allowed].min(),
    "The candidates with a small gap are the worst of the lot",
)
claim(ruled.winner["train"] < free.winner["train"] - 0.05, "poor on both sides")
claim(ruled.settings["min_child_weight"] == 30, "It chose min_child_weight=30")

# %% [markdown]
# ## Should one fraud count for 578 payments?
#
# The usual advice sets `scale_pos_weight` to the number of genuine payments for each fraud, which
# is 578 in the whole file, so that the two classes weigh the same. Stage 4 put that to the test.

# %% tags=["hide-input"]
by_weight = {}
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, (name, search) in zip(axes, searches.items(), strict=True):
    rows = search.table[search.table["stage"].str.startswith("4")]
    rows = rows.drop_duplicates("scale_pos_weight").set_index("scale_pos_weight").sort_index()
    by_weight[name] = rows
    for side, label in {"train": "training", "validation": "validation"}.items():
        ax.plot(rows[side], "o-", ms=4, label=f"{label}, ± 1 sd")
        band = rows[side] - rows[f"{side} sd"], rows[side] + rows[f"{side} sd"]
        ax.fill_between(rows.index, *band, alpha=0.15)
    ax.axvline(578, color=NEUTRAL, ls=":", label="the usual advice")
    ax.set(xscale="log", xlabel="scale_pos_weight (log scale)")
    ax.set_title(f"min_child_weight = {search.settings['min_child_weight']}")
    ax.set_xticks([1, 10, 100, 578], ["1", "10", "100", "578"])
axes[0].set_ylabel("AP")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    fig,
    "Training and validation AP against the fraud weight, for both searches. In the free search, training AP rises with the weight and validation AP stays flat. In the search with the rule, both rise until a weight of 10.",
)

# %% tags=["remove-input"]
plain, advised = (by_weight["tuned"].loc[weight] for weight in (1, 578))
Markdown(f"""
In the free search (left), a weight of 578 lifts training AP from {plain["train"]:.3f} to
{advised["train"]:.3f}. Validation AP goes from {plain["validation"]:.3f} to
{advised["validation"]:.3f}, well inside the spread of the folds, and it takes
{advised["rounds"]:.0f} rounds in place of {plain["rounds"]:.0f}. The advice buys nothing. AP
depends only on the order of the scores, and a weight mostly pushes them all up together.

Under the rule (right), a weight does help, because it multiplies the frauds' curvature and so
loosens `min_child_weight`. But that reopens the gap, and the rule turns it down.
""")

# %% tags=["claim"]
claim(round((y == 0).sum() / y.sum()) in range(573, 584), "which is 578 in the whole file")
claim(advised["train"] > plain["train"] + 0.03, "a weight of 578 lifts training AP")
claim(
    -plain["validation sd"] / 2 < advised["validation"] - plain["validation"] < 0.002,
    "well inside the spread of the folds. The advice buys nothing",
)
loosened = by_weight["tuned with the rule"].loc[10]
claim(
    loosened["validation"] > ruled.winner["validation"] + 0.03 and loosened["gap"] > MAX_GAP,
    "a weight does help. But that reopens the gap",
)

# %% [markdown]
# ## Four models
#
# In the search, the trees grew on three quarters of two thirds of the training rows: one half. The
# final models get all of them, so by chapter 13's rule of thumb we double the rounds. Their rivals
# are **today's defaults**, which start every payment at the fraud rate, and the **classic
# defaults**, which start it at a probability of one half.

# %%
share = (1 - 1 / ULB_FOLDS["n_splits"]) * (1 - 1 / ULB_STOPPING["slices"])
models = {
    "classic defaults": XGBClassifier(base_score=0.5, random_state=SEED),
    "today's defaults": XGBClassifier(random_state=SEED),
}
for name, search in searches.items():
    rounds = {"n_estimators": round(search.winner["rounds"] / share)}
    models[name] = book_xgboost(SEED, **ULB_START | search.settings | rounds)

# %% [markdown]
# Before the test, we want an honest score for every training payment, to draw curves and to choose
# thresholds. In five fresh folds, each payment is scored by a model that did not learn from it:
# its **out-of-fold score**. To save time, these models too fit on hard samples. The tuned model
# with 4,096 bins comes along, as promised.

# %%
entrants = models | {"tuned, 4,096 bins": clone(models["tuned"]).set_params(max_bin=4096)}
fresh_folds = twin_folds(inputs, y, seed=SEED + 1)
predictions = {}
for name, model in entrants.items():
    sampled = SampledClassifier(model, keep=0.03, hard=0.02, random_state=SEED)
    rows = predict_folds(sampled, inputs, payments.loc[training.index], fresh_folds)
    predictions[name] = rows.loc[training.index]  # back in the order of y

out_of_fold = {name: rows["score"].to_numpy() for name, rows in predictions.items()}
fold_of = predictions["tuned"]["fold"].to_numpy()

# %%
five_fold = compare(predictions, baseline="tuned", groups="family", seed=SEED)
five_fold[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %% [markdown]
# The gains are against the tuned model, with 95% paired intervals. More bins gain nothing,
# so we were right to save the time. Today's defaults are far behind: with fraud this rare, the
# first trees take far too large a step, as chapter 13 explains. The classic defaults trail by about
# 0.02. Do not make much of that yet: these same rows chose the tuned settings, and only those
# settings were chosen to suit a hard sample.

# %% tags=["claim"]
claim(five_fold.loc["tuned, 4,096 bins", "verdict"] == "tie", "More bins gain nothing")
claim(five_fold.loc["today's defaults", "gain high"] < -0.1, "Today's defaults are far behind")
claim(-0.025 < five_fold.loc["classic defaults", "gain"] < -0.015, "trail by about 0.02")

# %% [markdown]
# ## What do the curves look like?
#
# Here is the tuned model's precision-recall curve in each of the five folds. To average them, we
# read each curve's precision at the same recalls: at the first alert that reaches each one.

# %%
recalls = np.linspace(0.01, 1, 100)


def precision_at_recalls(labels, scores):
    ranked = labels[np.argsort(-scores, kind="stable")]
    places = np.flatnonzero(ranked) + 1  # where each fraud stands in the list
    found = np.ceil((recalls * len(places)).round(6)).astype(int)
    return found / places[found - 1]


by_fold = [(y[fold_of == n], out_of_fold["tuned"][fold_of == n]) for n in range(1, 6)]
mean_curve = np.mean([precision_at_recalls(*fold) for fold in by_fold], axis=0)


# %% tags=["hide-input"]
def draw_curve(ax, labels, scores, name, **style):
    precision, recall, _ = precision_recall_curve(labels, scores, drop_intermediate=True)
    label = f"{name}, AP {average_precision_score(labels, scores):.2f}"
    ax.plot(recall, precision, label=label, **style)
    ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.03))


fig, ax = plt.subplots(figsize=(7, 4))
for number, (fold, colour) in enumerate(zip(by_fold, PALETTE[:4] + PALETTE[-1:], strict=True), 1):
    draw_curve(ax, *fold, f"fold {number}", linewidth=1.2, color=colour)
ax.plot(recalls, mean_curve, color="black", linewidth=2.5, label="mean of the folds")
ax.legend(loc="lower left")
show(
    fig,
    "Five precision-recall curves and their mean. Precision stays high until a recall of about 0.8 and then collapses. One curve has a notch at a recall of 0.3.",
)

# %% [markdown]
# Most frauds are easy, and precision stays high until about four in five are found. The rest look
# like genuine payments, and reaching them takes a flood of alerts.
#
# But why does one curve drop so early, where the model is still sure? Precision is a fraction,
# and at the top of the list its denominator is tiny. If the first genuine payment comes at place
# $j$, precision drops from 1 to $(j - 1)/j$. The earlier it comes, the deeper the notch. The table
# gives the precision just after that one payment, and a second close behind takes it lower still.

# %%
notches = {}
for number, (labels, scores) in enumerate(by_fold, start=1):
    order = np.argsort(-scores, kind="stable")
    place = labels[order].argmin() + 1  # of the first genuine payment
    notches[number] = {
        "place": place,
        "its score": scores[order][place - 1],
        "recall": (place - 1) / labels.sum(),
        "precision": labels[order][:place].mean(),
    }
notches = pd.DataFrame.from_dict(notches, orient="index").rename_axis("fold")
notches.round(3)

# %% tags=["remove-input"]
notched = notches["place"].idxmin()
place = notches.loc[notched, "place"]
suspects = training.assign(score=out_of_fold["tuned"])[(fold_of == notched) & (y == 0)]
culprits = suspects.nlargest(2, "score")
Markdown(f"""
In fold {notched} it comes at place {place}, and its twin comes straight after, so precision falls
to {place - 1} in {place + 1}. That whole drop is one row that appears twice in the file,
labelled genuine although the model puts its chance of fraud above 98%. We cannot tell
whether it was innocent or just never reported. The other folds meet their first genuine payment
later, and dip less. A notch at low recall is a story about one or two rows, and no reason to tune
again.
""")

# %% tags=["claim"]
claim(culprits.duplicated().iloc[1], "its twin comes straight after: one row that appears twice")
claim(culprits["score"].min() > 0.98, "the model puts its chance of fraud above 98%")
claim(np.allclose(notches["precision"], 1 - 1 / notches["place"]), "drops from 1 to (j - 1)/j")
claim(notches["precision"].drop(notched).min() > 0.95, "The other folds dip less")
claim(
    mean_curve[recalls <= 0.8].min() > 0.8 and mean_curve[recalls >= 0.95].max() < 0.1,
    "precision stays high until about four in five are found. The rest take a flood of alerts",
)
claim(
    abs(mean_curve.mean() - five_fold.loc["tuned", "AP"]) < 0.01,
    "To average them, we read each curve's precision at the same recalls",
)

# %% [markdown]
# ## The test, once
#
# Each model's threshold is the one with the best F1 on its out-of-fold scores
# ([chapter 15](15_thresholds_and_money.ipynb)). That was the last choice. Now we refit the four
# models on every training row, with no sampling, and score the test.

# %%
thresholds = {name: best_f1_threshold(y, out_of_fold[name]) for name in models}
on_test = {name: fraud_scores(m.fit(X, y), X_test) for name, m in models.items()}
on_training = {name: fraud_scores(models[name], X) for name in searches}

# %% [markdown]
# These are the settings that went in, read back from the fitted models.


# %% tags=["hide-input"]
def settings_of(model):
    learner = json.loads(model.get_booster().save_config())["learner"]
    tree = learner["gradient_booster"]["tree_train_param"]
    found = tree | learner["objective"]["reg_loss_param"] | learner["learner_model_param"]
    found["n_estimators"] = str(model.get_booster().num_boosted_rounds())
    names = [*tuned_names, "n_estimators", "base_score"]
    return {name: f"{round(float(found[name].strip('[]')), 3):g}" for name in names}


pd.DataFrame({name: settings_of(model) for name, model in models.items()})

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, name in zip(axes, searches, strict=True):
    sides = {"training": (y, on_training[name]), "test": (y_test, on_test[name])}
    for colour, (side, (labels, scores)) in zip(PALETTE, sides.items(), strict=False):
        draw_curve(ax, labels, scores, side, color=colour, linewidth=1.5)
        for marker, threshold in {"s": 0.5, "o": thresholds[name]}.items():
            alerted = labels[scores >= threshold]
            point = alerted.sum() / labels.sum(), alerted.mean()
            ax.plot(*point, marker, color=colour, mec="black", ms=7, zorder=3)
    ax.plot([], [], "s", color="white", mec="black", label="threshold 0.5")
    ax.plot([], [], "o", color="white", mec="black", label=f"best F1, {thresholds[name]:.2f}")
    ax.set_title(name.capitalize())
    ax.legend(loc="lower left")
    ax.label_outer()
show(
    fig,
    "Training and test precision-recall curves for the two tuned models, with the thresholds marked near the knee. The free model's training curve is well above its test curve. With the rule the two are closer, and lower.",
)

# %% [markdown]
# The freely tuned model scores above 0.95 on its training rows, and far less on the test. The
# rule brings the two curves closer, but it does so by pulling the training curve down, and the test
# curve gains nothing. In both, 0.5 and the best-F1 threshold land close together, near the knee:
# few payments score between them.
#
# The **classification report** turns each model's alerts, at its own threshold, into precision,
# recall and F1 for each class. `support` counts the payments. The confusion matrices below it hold
# the counts behind those figures.

# %%
calls = {name: on_test[name] >= thresholds[name] for name in models}
reports = {
    name: pd.DataFrame(
        classification_report(y_test, call, target_names=["genuine", "fraud"], output_dict=True)
    ).T.loc[["genuine", "fraud"]]
    for name, call in calls.items()
}
pd.concat(reports).astype({"support": int}).round(3)

# %% tags=["hide-input"]
matrices = {name: confusion_matrix(y_test, call) for name, call in calls.items()}
fig, axes = plt.subplots(2, 2, figsize=(7, 3.8))
for ax, (name, matrix) in zip(axes.flat, matrices.items(), strict=True):
    shading = pd.DataFrame(1 - np.eye(2), ["genuine", "fraud"], ["no alert", "alert"])
    sns.heatmap(shading, annot=matrix, fmt=",", cmap="Greys", vmin=-0.5, vmax=4, cbar=False, ax=ax)
    ax.tick_params(axis="y", rotation=0)
    ax.set_title(f"{name.capitalize()}, τ = {thresholds[name]:.2f}")
    ax.grid(False)
show(
    fig,
    "Four confusion matrices on the test payments, one for each model, with the mistakes shaded darker. The counts differ by a handful of payments.",
)

# %% [markdown]
# The genuine rows of the report read 1.000 whatever we do, so only the fraud rows say anything.
# And the matrices show how little lies behind them: the best models are a handful of payments apart.
#
# ## Does tuning buy anything?
#
# A handful of payments could be luck. So we resample the test rows, score every model on each
# resample, and look at the differences in AP.


# %%
def compare_on_test(scores):
    rows = payments.loc[test.index]
    rivals = {name: rows.assign(score=values) for name, values in scores.items()}
    return compare(rivals, groups="family", seed=SEED)


verdicts = compare_on_test(on_test)

# %% tags=["hide-input"]
ax = plot_intervals(verdicts, "gain")
ax.set_yticklabels([f"{name} (AP {ap:.3f})" for name, ap in verdicts["AP"].items()])
ax.set_xlabel("Gain over the classic defaults (95% interval)")
show(
    ax,
    "Gains in test AP over the classic defaults. The tuned model's interval holds zero. The intervals of today's defaults and of the model tuned with the rule lie below zero.",
)


# %% tags=["remove-input", "finding"]
def interval(row):
    return f"95% interval {row['gain low']:+.3f} to {row['gain high']:+.3f}"


test_ap = verdicts["AP"]
Markdown(f"""
**On the real payments, tuning XGBoost is a tie.** A five-stage search reaches a test AP of
{test_ap["tuned"]:.3f}, against {test_ap["classic defaults"]:.3f} for the defaults with
`base_score=0.5` (difference: {interval(verdicts.loc["tuned"])}). That one setting is what matters:
without it, the defaults get {test_ap["today's defaults"]:.3f}.
""")

# %% [markdown]
# The small lead that the tuned model had out of fold is gone. This does not show that tuning never
# pays: in chapter 13 one search gained a little. Here, sensible settings all find the same easy frauds and
# miss the same hard ones, and a test with so few frauds could not confirm a gain of a few
# thousandths anyway.

# %% tags=["claim"]
claim(
    verdicts["verdict"].tolist() == ["baseline", "worse", "tie", "worse"],
    "the tuned model ties with the classic defaults. That one setting is what matters",
)
training_ap = {name: average_precision_score(y, scores) for name, scores in on_training.items()}
claim(
    training_ap["tuned"] > 0.95 > 0.92 > training_ap["tuned with the rule"],
    "scores above 0.95 on its training rows. The rule pulls the training curve down",
)
claim(np.diff([training_ap[n] - test_ap[n] for n in searches]) < 0, "brings the two curves closer")
claim(
    all((calls[n] != (on_test[n] >= 0.5)).sum() < 10 for n in searches),
    "few payments score between them",
)
claim(all(r.loc["genuine"].iloc[:3].min() > 0.9995 for r in reports.values()), "read 1.000")
apart = (calls["tuned"] != calls["classic defaults"]).sum()
claim(apart < 10, "a handful of payments apart: the same easy frauds, and the same hard ones")

# %% [markdown]
# ## Where people go wrong: forbidding a gap
#
# In the search the rule looked very costly. With twice the rows to fill its leaves, the stiff model
# makes up some of the ground, but not all.

# %% tags=["remove-input", "pitfall"]
both_searches = {name: on_test[name] for name in searches}
rule = compare_on_test(both_searches).iloc[1]
Markdown(f"""
**Forbidding a gap between training and validation.** Keeping the two APs within {MAX_GAP} of each
other selects a model that is too stiff. On the real payments it lowers test AP from
{test_ap["tuned"]:.3f} to {rule["AP"]:.3f} (difference: {interval(rule)}).
""")

# %% [markdown]
# ## Where people go wrong: scoring hard labels
#
# How, then, could a model tuned with the rule ever be announced as the winner? By one missing word.
# `predict_proba` returns scores, and `predict` returns **hard labels**: 1 where the score passes
# 0.5, and 0 elsewhere. `average_precision_score` accepts either without complaint. Here is the
# wrong way, with the defaults on hard labels and the tuned model on scores.

# %%
hard = models["classic defaults"].predict(X_test)
unfair = {"classic defaults, hard labels": hard}
unfair["tuned with the rule, scores"] = on_test["tuned with the rule"]
slip = compare_on_test(unfair)
slip.drop(columns=["low", "high"]).round(3)

# %% [markdown]
# A clear win, with an interval to prove it, for the model that we have just seen lose. Hard labels
# throw the ranking away. The curve shrinks to one point, with precision $P$ and recall $R$, and the
# frauds below the threshold are tied with everything else, at the fraud rate $\pi$. So
#
# $$\text{AP}_\text{hard} = RP + (1 - R)\,\pi.$$

# %%
P, R = y_test[hard == 1].mean(), hard[y_test == 1].mean()
hard_ap = R * P + (1 - R) * y_test.mean()
assert np.isclose(hard_ap, average_precision_score(y_test, hard))
print(f"Precision {P:.3f} and recall {R:.3f} give an AP of {hard_ap:.3f}.")

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Scoring one model on hard labels.** Passing `predict` in place of `predict_proba` cuts the test AP
of untuned XGBoost from {test_ap["classic defaults"]:.3f} to {hard_ap:.3f}. A tuned rival at
{rule["AP"]:.3f} then seems to win, when it really loses.
""")

# %% tags=["claim"]
claim(rule["verdict"] == "worse", "The rule against overfitting picks a worse model")
claim(
    rule["gain"] > ruled.winner["validation"] - free.winner["validation"],
    "the stiff model makes up some of the ground",
)
claim(slip["verdict"].iloc[1] == "better", "A clear win, with an interval to prove it")

# %% [markdown]
# The cure is to send every model through the same scoring code. The
# [Benchmarks page](../book/benchmarks.md) refits the published winner at full size, on the
# published split, and scores the defaults in both ways.
#
# ## Key points
#
# - With a higher rate, coarse grids and a sample of the genuine rows, a search takes a minute.
# - Choose by the validation score. A limit on the gap rewards models that learn too little.
# - Weighting frauds by their rarity raises training AP, and not validation AP.
# - A notch at low recall is one or two genuine payments near the top of the list.
# - Compare with a sound baseline, on scores, with a paired interval. Here tuning then ties.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: the price of recall.** Work down the test payments in the order of
# `on_test["tuned"]`. How many alerts does it take to find 70 of the frauds, and how many to find 90?
# Call the pair `alerts_needed`.

# %% tags=["solution"]
found = y_test[np.argsort(-on_test["tuned"], kind="stable")].cumsum()
alerts_needed = [int((found < target).sum()) + 1 for target in (70, 90)]
print(f"{alerts_needed[0]} alerts for 70 frauds, and about {round(alerts_needed[1], -2):,} for 90")

# %% tags=["check"]
fraud_places = pd.Series(on_test["tuned"]).rank(method="first", ascending=False)[y_test == 1]
check(
    alerts_needed,
    fraud_places.sort_values().iloc[[69, 89]].to_numpy(),
    "Sort the labels by score, highest first, and count until the running total gets there.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a kinder rule.** The table `everything` has a row for each candidate that either
# search tried, with columns `gap` and `validation`. What is the best validation AP among those
# with a gap of at most 0.05? Call it `kinder_ap`. Is that rule worth having?

# %% tags=["solution"]
kinder_ap = everything.loc[everything["gap"] <= 0.05, "validation"].max()
print(f"{kinder_ap:.3f}, against {free.winner['validation']:.3f} with no rule")

# %% [markdown] tags=["solution"]
# It costs little, because it reaches the edge of the plateau. But it gains nothing either, and you
# could only know that 0.05 was safe by looking at validation AP.

# %% tags=["check"]
check(
    kinder_ap,
    everything.sort_values("validation").query("gap <= 0.05")["validation"].iloc[-1],
    "Filter on `gap` first, and then take the largest `validation`.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: why pair?** `verdicts` has an interval for each model's AP (`low` to `high`), and one
# for its gain. Compare their widths. Why do they differ? What would you conclude about the rule from
# the first kind alone?

# %% tags=["solution"]
widths = {
    "width for AP": verdicts["high"] - verdicts["low"],
    "width for the gain": verdicts["gain high"] - verdicts["gain low"],
}
pd.DataFrame(widths).drop("classic defaults").round(2)

# %% [markdown] tags=["solution"]
# A model's own interval is wide because a resample may hold many hard frauds or few. That luck
# strikes all the models alike, so it cancels in their difference. The separate intervals overlap
# almost entirely, and would have hidden the harm that the rule does.

# %% tags=["claim"]
claim(0 <= free.winner["validation"] - kinder_ap < 0.01, "It costs little. But it gains nothing")
claim(
    (widths["width for the gain"] < widths["width for AP"] / 2)[list(searches)].all(),
    "That luck cancels in their difference",
)
claim(verdicts.loc["tuned with the rule", "high"] > test_ap["tuned"] + 0.03, "overlap")

# %% [markdown]
# ## Further reading
#
# - Chen and Guestrin (2016) describe XGBoost.
# - Davis and Goadrich (2006) relate precision-recall curves to ROC curves, and explain why one
#   cannot simply draw straight lines between their points.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) is the source of the data.
#
# All three are in the [references](../book/references.md).
