# %% [markdown]
# # A swarm on real payments
#
# A popular experiment lets a particle swarm choose a handful of the ULB data's 30 inputs, trains a
# forest on them, and reports an F1 close to 0.9. Is that what a bank would get? We repeat the
# experiment, and then run it cleanly. The swarm does find a few inputs that carry most of the
# signal, but keeping only those raises neither model's AP on the test rows, and the fine score is
# flattered by the way the experiment is marked.
#
# **You will learn** how to run a feature search with SMOTE and no leak, what a fraud-rich sample
# and a test-tuned threshold each add to a score, and why `Time` and a threshold of 0.99999 are both
# poor things to rely on.
#
# **Builds on** the swarm of [chapter 12](12_swarm_selection.ipynb), the thresholds of
# [chapter 15](15_thresholds_and_money.ipynb) and the data of [chapter 17](17_real_data.ipynb).
# **Takes** about 25 minutes to read, and about two minutes to run.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from IPython.display import Markdown
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from fraudbook import compare, load_ulb
from fraudbook.decisions import best_f1_threshold
from fraudbook.exercises import check, claim
from fraudbook.holdout import chronological_holdout, random_holdout, twin_folds
from fraudbook.plots import NEUTRAL, PALETTE, plot_intervals, show, use_style
from fraudbook.sampling import sample_genuine, sample_hard_genuine
from fraudbook.swarm import QuickLogistic, SwarmSelector
from fraudbook.ulb import twin_groups

use_style()

# %%
SEED = 0
SAMPLE_ROWS = 50_000  # the usual experiment's sample
GENUINE_ROWS = 2_000  # genuine rows in each logistic fit
FOLDS = 3
MAX_MOVES, PATIENCE = 50, 5
SEARCHES = 5
TREES = 50
REFITS = 8

# %% [markdown]
# ## What is the recipe?
#
# Trying a subset of features means training a model on it, and a swarm tries hundreds. So the
# recipe uses two models. Logistic regression, which is quick, judges the subsets. A random forest,
# which is slow, is trained once on the winner. Both get help from SMOTE, which invents frauds on
# the lines between neighbouring real ones ([chapter 14](14_imbalance.ipynb)).
#
# Invented frauds belong in training rows and nowhere else. The function below takes training rows,
# keeps all their frauds and a random 2,000 genuine payments, and lets SMOTE fill the gap.

# %%
ulb = load_ulb()
INPUTS = ulb.columns.drop("Class")


def balance(X, y, seed, genuine=GENUINE_ROWS):
    rows, _ = sample_genuine(y, genuine / (y == 0).sum(), seed)
    return SMOTE(random_state=seed).fit_resample(X[rows], y[rows])


def standardise(train, other, columns):
    scaler = StandardScaler().fit(train[columns])
    return scaler.transform(train[columns]), scaler.transform(other[columns])


# %% [markdown]
# You could hand `SwarmSelector` an imbalanced-learn pipeline, and it would scale and resample
# inside every fold for every mask. It is far cheaper to do that once a fold, although SMOTE then
# finds its neighbours by all 30 inputs, whatever the mask. We stack each fold's balanced training
# rows and its untouched validation rows into one table, and tell the selector which rows are which.


# %%
def stack_folds(rows, seed):
    parts = []
    for a, b in twin_folds(rows[INPUTS], rows["Class"], FOLDS, seed=seed):
        fit, held = rows.iloc[a], rows.iloc[b]
        X_fit, X_held = standardise(fit, held, INPUTS)
        parts += [balance(X_fit, fit["Class"].to_numpy(), seed), (X_held, held["Class"])]
    X, y = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    places = np.split(np.arange(len(y)), np.cumsum([len(part[1]) for part in parts])[:-1])
    cv = list(zip(places[::2], places[1::2], strict=True))
    return pd.DataFrame(X, columns=INPUTS), y, cv


# %% [markdown]
# The search is that of [chapter 12](12_swarm_selection.ipynb). A mask's fitness is its mean AP on
# the validation rows, less 0.003 for each feature. The swarm may make 50 moves, and here it stops
# after only five without a gain. `QuickLogistic` is that chapter's fast logistic regression, which
# scores itself by AP. The folds keep twins, the rows that repeat one another, on the same side.


# %%
def search(rows, seed):
    X, y, cv = stack_folds(rows, seed)
    limits = {"max_iter": MAX_MOVES, "patience": PATIENCE}
    swarm = SwarmSelector(QuickLogistic(), scoring=None, cv=cv, random_state=seed)
    return swarm.set_params(**limits).fit(X, y)


# %% [markdown]
# Then come the final models. Each function trains on one set of rows and scores another. The
# logistic model returns log-odds, for a reason that will appear later. The forest needs to see the
# genuine payments that look like fraud, so it keeps the 2,000 most suspicious rows as well as
# about as many random ones, and SMOTE tops the frauds up to three for every ten genuine rows
# ([chapter 18](18_real_models.ipynb) measures what sampling of this kind costs).


# %%
def logistic(train, other, columns, seed=SEED, genuine=GENUINE_ROWS):
    X, X_other = standardise(train, other, columns)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    model.fit(*balance(X, train["Class"].to_numpy(), seed, genuine))
    return model.decision_function(X_other)


# %%
def forest(train, other, columns, seed=SEED):
    (X, X_other), y = standardise(train, other, columns), train["Class"].to_numpy()
    share = GENUINE_ROWS / len(y)
    rows, _ = sample_hard_genuine(X, y, hard=share, keep=share, seed=seed)
    smote = SMOTE(sampling_strategy=0.3, random_state=seed)
    model = RandomForestClassifier(TREES, random_state=seed)
    return model.fit(*smote.fit_resample(X[rows], y[rows])).predict_proba(X_other)[:, 1]


# %% [markdown]
# We report six measures. AUC and AP judge the ranking. Precision, recall, F1 and the Matthews
# correlation coefficient (MCC) judge the alerts, so they need a threshold.
# [Chapter 4](04_metrics.ipynb) explains them.


# %%
def report(y, scores, threshold):
    alerts = scores >= threshold
    return {
        "AUC": metrics.roc_auc_score(y, scores),
        "AP": metrics.average_precision_score(y, scores),
        "precision": metrics.precision_score(y, alerts),
        "recall": metrics.recall_score(y, alerts),
        "F1": metrics.f1_score(y, alerts),
        "MCC": metrics.matthews_corrcoef(y, alerts),
    }


# %% [markdown]
# ## What does the usual experiment show?
#
# To save time, the usual experiment works on 50,000 rows: every fraud, and enough genuine payments
# to make up the number. It splits that sample, searches, and sets the logistic model on all the
# features against the forest on the chosen few. Each gets the threshold with the best F1 on the
# test rows. **This is the wrong way**, in three respects, and we follow it on purpose.
#
# We make our split first and thin both sides alike, so that this experiment and the clean one are
# tested on the same frauds.

# %%
train, test = random_holdout(ulb, SEED)
share = (SAMPLE_ROWS - ulb["Class"].sum()) / (ulb["Class"] == 0).sum()
rich_train, rich_test = (
    rows.iloc[sample_genuine(rows["Class"], share, SEED)[0]] for rows in (train, test)
)
usual_search = search(rich_train, SEED)
usual_choice = usual_search.get_feature_names_out().tolist()
print(*usual_choice)

# %% [markdown]
# Those are the swarm's choice. Now the two models, marked in the usual way.

# %%
usual_scores = {
    "logistic, all 30": logistic(rich_train, rich_test, INPUTS),
    "forest, chosen": forest(rich_train, rich_test, usual_choice),
}
y_rich = rich_test["Class"]
usual = {
    name: report(y_rich, scores, best_f1_threshold(y_rich, scores))  # wrong: test rows
    for name, scores in usual_scores.items()
}
usual = pd.DataFrame(usual).T
usual.round(3)

# %% tags=["remove-input"]
Markdown(f"""
The story writes itself: with just {len(usual_choice)} inputs, the forest reaches an F1 of
{usual.loc["forest, chosen", "F1"]:.2f} and beats a model that uses all 30. But the test rows are
{y_rich.mean():.2%} fraud, where the truth is {ulb["Class"].mean():.2%}. The thresholds have seen
the answers. And the two rows of the table differ in both model and features, so we cannot tell
which change did what. Let us mend all three.
""")

# %% tags=["claim"]
claim(len(rich_train) + len(rich_test) == SAMPLE_ROWS, "works on 50,000 rows")
claim(y_rich.sum() == test["Class"].sum(), "tested on the same frauds")
claim(0.9 > usual["F1"].iloc[1] > max(usual["F1"].iloc[0], 0.86), "an F1 close to 0.9, and beats")

# %% [markdown]
# ## Which features does the swarm really want?
#
# From here on, every row that is scored comes at the true fraud rate. We search the whole training
# part, and do it five times. Each seed changes the folds, the sample of genuine rows, the invented
# frauds and the swarm's own luck.

# %%
searches = [search(train, seed) for seed in tqdm(range(SEARCHES))]
kept = pd.DataFrame([found.get_support() for found in searches], columns=INPUTS)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for seed, found in enumerate(searches):
    label = f"seed {seed}: {found.support_.sum()} kept"
    ax.plot(found.history_, marker="o", markevery=[-1], label=label)
ax.set(xlabel="Move", ylabel="Best fitness so far", xlim=(0, MAX_MOVES))
ax.legend(loc="lower right")
show(
    fig,
    "Five convergence histories, all ending well before the fiftieth move. Four climb to similar heights. One stalls early and lower, with many more features kept.",
)

# %% tags=["remove-input"]
moves, sizes = [found.n_iter_ for found in searches], kept.sum(axis=1)
Markdown(f"""
Every search stops early, after {min(moves)} to {max(moves)} moves, and together they score
{sum(len(found.masks_) for found in searches):,} masks. They keep anything from {sizes.min()} to
{sizes.max()} features. The first runs out of patience while its mask is still large, which only the
other four reveal. Do they at least agree on which features matter?
""")

# %% tags=["hide-input"]
votes = kept.sum()
fig, ax = plt.subplots(figsize=(7, 3))
for label, colour, group in [
    ("kept by most searches", PALETTE[0], votes > SEARCHES / 2),
    ("kept by a minority", NEUTRAL, votes < SEARCHES / 2),
]:
    ax.bar(np.flatnonzero(group), votes[group], color=colour, label=label)
ax.set_xticks(range(len(INPUTS)), INPUTS, rotation=90, fontsize=9)
ax.set(xlabel="Input", ylabel=f"Searches, of {SEARCHES}", xlim=(-0.7, 29.7), yticks=range(6))
ax.grid(False, axis="x")
fig.legend(ncols=2, loc="outside upper center")
show(
    fig,
    "How many of five searches kept each input. V10, V12 and V14 are kept by all five, and V4 by four. Many others are kept once or twice, and Time never.",
)

# %% [markdown]
# V10, V12 and V14 are chosen every time. Around that core lies a wide fringe, and no two searches
# return the same list. With only a few hundred frauds, many masks are too close to tell apart, and
# the seed picks among them. So we let the searches vote, and keep what most of them kept. A vote
# makes the list depend less on one seed. It does not promise a better score.

# %%
chosen = INPUTS[kept.mean() > 0.5].tolist()
print(*chosen)

# %% tags=["claim"]
claim(max(moves) < MAX_MOVES, "Every search stops early")
claim(sizes.idxmax() == np.argmin(moves) == 0, "The first runs out of patience, still large")
claim(set(votes.index[votes == SEARCHES]) == {"V10", "V12", "V14"}, "chosen every time")
claim(not kept.duplicated().any(), "no two searches return the same list")
claim(votes["Time"] == 0, "No search kept Time")

# %% [markdown]
# ## What does the clean experiment show?
#
# To change one thing at a time, we need both models on both sets of features.

# %%
detectors = {
    "logistic, all 30": (logistic, INPUTS),
    "logistic, chosen": (logistic, chosen),
    "forest, all 30": (forest, INPUTS),
    "forest, chosen": (forest, chosen),
}
y_train, y_test = train["Class"].to_numpy(), test["Class"].to_numpy()
folds = twin_folds(train[INPUTS], y_train, FOLDS, seed=SEED)


def out_of_fold(model, columns):
    scores = np.empty(len(train))
    for a, b in folds:
        scores[b] = model(train.iloc[a], train.iloc[b], columns)
    return scores


# %% [markdown]
# `out_of_fold` gives every training row a score from a model that never saw it. Each detector takes
# the threshold with the best F1 on those scores. Only then is it trained on the whole training part
# and shown the test rows.

# %%
validation, thresholds, scores = {}, {}, {}
for name, (model, columns) in tqdm(detectors.items()):
    validation[name] = out_of_fold(model, columns)
    thresholds[name] = best_f1_threshold(y_train, validation[name])
    scores[name] = model(train, test, columns)

clean = pd.DataFrame({n: report(y_test, scores[n], thresholds[n]) for n in scores}).T
clean.round(3)

# %% [markdown]
# With fewer than a hundred test frauds, much of that table is noise. A paired bootstrap shows which
# differences in AP are larger than the luck of the test rows. It keeps twins together.


# %%
def gain_on_test(before, after):
    rows = pd.DataFrame({"fraud": y_test, "family": twin_groups(test)})
    rivals = {"before": rows.assign(score=before), "after": rows.assign(score=after)}
    return compare(rivals, groups="family").loc["after"]


# %% tags=["hide-input"]
changes = {
    "choose features (logistic)": ("logistic, all 30", "logistic, chosen"),
    "choose features (forest)": ("forest, all 30", "forest, chosen"),
    "switch to a forest (all 30)": ("logistic, all 30", "forest, all 30"),
    "switch to a forest (chosen)": ("logistic, chosen", "forest, chosen"),
}
effects = pd.DataFrame(
    [gain_on_test(scores[before], scores[after]) for before, after in changes.values()],
    index=list(changes),
)
show(
    plot_intervals(effects, "gain"),
    "Four gains in AP with intervals. Choosing features leaves the logistic model where it was and lowers the forest. Switching to a forest raises AP with all 30 inputs, and is a tie with the chosen ones.",
)


# %% tags=["remove-input", "finding"]
def interval(row):
    return f"{row['gain']:+.3f} (95% interval {row['gain low']:+.3f} to {row['gain high']:+.3f})"


Markdown(f"""
**On real payments, a forest raised the AP and the swarms' vote did not.** Keeping the {len(chosen)}
ULB inputs that most of {SEARCHES} swarms chose changes a logistic model's test AP by
{interval(effects.iloc[0])}, and a forest's by {interval(effects.iloc[1])}.
Keeping all 30 and switching from the logistic model to the forest changes it by {interval(effects.iloc[2])}.
""")

# %% tags=["remove-input"]
promised = {n: metrics.average_precision_score(y_train, validation[n]) for n in validation}
lift = promised["logistic, chosen"] - promised["logistic, all 30"]
loss = promised["forest, all 30"] - promised["forest, chosen"]
Markdown(f"""
On the training part, where they were picked, the chosen inputs lift the logistic model's
out-of-fold AP by {lift:.3f}. None of that shows on the test rows. The list was tailored to a
straight-line model, and the forest loses {loss:.3f} with it even on the training part. Still,
{len(chosen)} inputs keep {clean["AP"].iloc[3] / clean["AP"].iloc[2]:.0%} of its test AP, which
would be a fair trade if inputs were dear. The logistic model's F1 does jump with the chosen inputs,
but that is the doing of a fragile threshold, as we shall see.
""")

# %% tags=["claim"]
claim((effects["verdict"].iloc[:2] != "better").all(), "raises neither model's AP")
claim(effects["verdict"].iloc[2] == "better", "a forest raised the AP")
claim(lift > 0.03 and effects["gain"].iloc[0] < 0.01, "None of that shows on the test rows")
claim(clean["AP"].iloc[3] > 0.9 * clean["AP"].iloc[2], "a few inputs carry most of the signal")
claim(loss > 0.01, "The forest loses even on the training part")
claim(y_test.sum() < 100, "fewer than a hundred test frauds")

# %% [markdown]
# Do not stretch these results, for three reasons. They belong to one list: a longer one, such as
# the first search's, need not cost the forest anything. The intervals leave out the luck of the
# seeds, and the forest differs from the logistic model in its sample of training rows too. And the
# test is not wholly blind. The vote reads only training rows, but we adopted it, because the first
# search stalled, after seeing that search's test scores. A bank should fix the whole recipe first,
# or confirm it on fresh payments.
#
# ## Where people go wrong: testing on a fraud-rich sample
#
# The clean APs and F1s are well below the usual ones. To see why, we hold the detectors and their
# thresholds still, and change only the marking. First we thin the genuine test rows as the usual
# sample does, twenty times over.

# %%
thinned = []
for seed in range(20):
    rows, _ = sample_genuine(y_test, share, seed)
    for name in scores:
        marks = report(y_test[rows], scores[name][rows], thresholds[name])
        thinned.append(pd.Series(marks, name=name) - clean.loc[name])
added = pd.DataFrame(thinned)
added.groupby(level=0, sort=False).mean().round(2) + 0

# %% tags=["remove-input", "pitfall"]
gains = added.loc["logistic, all 30", "AP"]
Markdown(f"""
**Testing on a fraud-rich sample.** Keeping every fraud in a sample of {SAMPLE_ROWS:,} ULB payments
lifts a logistic model's AP from {clean["AP"].iloc[0]:.3f} to
{clean["AP"].iloc[0] + gains.mean():.3f}, with no change to the model. Over {len(gains)} samples the
gift is {gains.min():.2f} to {gains.max():.2f}.
""")

# %% tags=["claim"]
claim((added["AP"] > 0).all() and gains.mean() > 0.1, "the fine score is flattered")
claim((added["recall"] == 0).all(), "Recall cannot notice")
claim(added["AUC"].abs().max() < 0.005, "AUC barely does")
claim(abs(share - 1 / 6) < 0.02, "five genuine payments in six")

# %% [markdown]
# The table shows what thinning adds to each measure. Throwing away five genuine payments in six
# throws away five false alarms in six, so everything built on precision rises. Recall cannot
# notice, and AUC barely does. Sample the training rows if you must, and leave the test rows alone.
#
# ## Where people go wrong: tuning the threshold on the test rows
#
# Now we go back to the true fraud rate, and let each detector pick its threshold with the test
# labels in view. This can never lower its F1, which is just what is wrong with it.

# %%
peeked = {
    name: report(y_test, values, best_f1_threshold(y_test, values))["F1"]  # wrong
    for name, values in scores.items()
}
f1 = pd.DataFrame({"F1, from validation": clean["F1"], "F1, tuned on test": peeked})
f1["added"] = f1["F1, tuned on test"] - f1["F1, from validation"]
f1.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Tuning the threshold on the test rows.** Across four detectors on the ULB data, it adds between
{f1["added"].min():.3f} and {f1["added"].max():.3f} to the F1 that a threshold from validation
earns. It adds most where the threshold is hardest to set, and so hides that weakness.
""")

# %% tags=["claim"]
claim(f1["added"].idxmax() == "logistic, all 30" and f1["added"].max() > 0.05, "It adds most where")
claim(f1["added"].nlargest(2).iloc[1] < 0.02, "Three of the detectors gain little")
claim(abs(f1.iloc[0, 1] - f1.iloc[1, 1]) < 0.02, "that is the doing of a fragile threshold")

# %% [markdown]
# Three of the detectors gain little. What is the matter with the logistic model on all 30 inputs?
#
# ## How fragile is a threshold of 0.99999?
#
# Sampling and SMOTE taught the logistic model that half of all payments are fraud, so its
# probabilities are far too high, and the useful thresholds are squeezed up against 1. Such
# experiments often end with a threshold like 0.99999. Ours has even more nines. Let us retrain the
# model a few times, changing nothing but the seed of the sample and of SMOTE, and watch what a
# fixed threshold catches.

# %%
refits = np.array([logistic(train, test, INPUTS, seed) for seed in range(REFITS)])
ours = thresholds["logistic, all 30"]
budget = round((validation["logistic, all 30"] >= ours).mean() * len(test))
rules = {
    "0.99999": refits >= logit(0.99999),
    "0.99999 rounded to 1.0000": expit(refits) >= 1,
    f"ours, {expit(ours):.9f}": refits >= ours,
    f"the top {budget} scores": refits >= np.sort(refits)[:, [-budget]],
}

# %% tags=["hide-input"]
nines = np.linspace(2, 16, 281)
fig, ax = plt.subplots()
for seed, refit in enumerate(refits):
    caught = (refit[y_test == 1, None] >= np.log(10**nines - 1)).sum(axis=0)
    ax.plot(nines, caught, color=PALETTE[0], alpha=0.6, lw=1.2, label=None if seed else "one refit")
ax.axvline(5, color=PALETTE[1], linestyle="--", label="0.99999")
ax.axvline(np.log10(1 + np.exp(ours)), color=PALETTE[2], linestyle=":", label="our threshold")
ax.set(xlabel="Nines in the threshold (2 is 0.99)", ylabel=f"Frauds caught, of {y_test.sum()}")
ax.set_ylim(0, y_test.sum())
ax.legend(loc="upper right")
show(
    fig,
    "Frauds caught against the number of nines in the threshold, for eight refits. The lines run close together up to five nines, then fan out widely.",
)

# %% [markdown]
# The table gives the fewest and the most, over the refits, for four ways to set the line. The last
# ignores the probabilities, and alerts on the same share of payments as we did in validation.

# %% tags=["hide-input"]
counts = {
    "alerts": pd.DataFrame({rule: alerts.sum(axis=1) for rule, alerts in rules.items()}),
    "frauds caught": pd.DataFrame({rule: alerts @ y_test for rule, alerts in rules.items()}),
}
pd.DataFrame({what: n.apply(lambda c: f"{c.min()} to {c.max()}") for what, n in counts.items()})

# %% tags=["remove-input", "pitfall"]
five, rounded, tuned, ranked = (column for _, column in counts["frauds caught"].items())
Markdown(f"""
**Trusting a threshold made of nines.** After SMOTE, a logistic model's best threshold on the ULB
data is {expit(ours):.9f}, and retraining with other seeds makes it catch anything from
{tuned.min()} to {tuned.max()} of {y_test.sum()} frauds. A threshold of 0.99999 catches
{five.min()} to {five.max()}, but only {rounded.min()} to {rounded.max()} once somebody rounds it to
four decimals.
""")

# %% tags=["claim"]
claim(expit(ours) > 0.99999 and np.float32(expit(ours)) == 1, "more nines; 32 bits make it 1")
claim(np.ptp(tuned) > 2 * np.ptp(ranked), "An alert budget is much steadier")
claim(np.ptp(five) < np.ptp(tuned) / 2 and rounded.max() < five.min(), "0.99999 survives")

# %% [markdown]
# Here 0.99999 survives retraining fairly well, but not rounding. Further out, the refits disagree
# about how extreme the extreme scores are, and a fixed threshold means something different to each.
# The arithmetic is running out as well: a 32-bit number cannot tell our threshold from 1, and even
# in 64 bits dozens of payments tie at exactly 1. That is why we kept the log-odds. An alert budget
# is much steadier than our threshold, because it depends only on the order of the scores.
#
# The refits raise a doubt about our own short cut. Would the model be better for seeing every
# genuine row, with SMOTE inventing frauds to match?

# %%
everything = logistic(train, test, INPUTS, genuine=(y_train == 0).sum())
sampling = gain_on_test(everything, refits[0])

# %% tags=["remove-input"]
refit_aps = np.array([metrics.average_precision_score(y_test, refit) for refit in refits])
Markdown(f"""
With every row, the AP is {sampling["AP"] - sampling["gain"]:.3f}. Our sample changes that by
{interval(sampling)}, a tie. Other samples can be less lucky: the {REFITS} refits run from
{refit_aps.min():.3f} to {refit_aps.max():.3f}.
""")

# %% tags=["claim"]
claim(sampling["verdict"] == "tie", "a tie")
claim(rules["0.99999 rounded to 1.0000"].sum(axis=1).min() >= 24, "dozens of payments tie at 1")

# %% [markdown]
# ## Does Time belong in a model?
#
# No search kept `Time`, but the usual experiment offers it, and another search might. It counts
# the seconds since the file began, so every payment that a live model meets has a `Time` later than
# any that it was trained on. A random split hides that, by scattering the scored rows among the
# training rows. So we add `Time` to the chosen inputs under both kinds of split, staying inside the
# training part, with repeated rows dropped so that none can straddle the cut. A small forest's AP
# moves with its seed, so we repeat each comparison with four.

# %%
unique = train.drop_duplicates(subset=INPUTS.drop("Time"))
splits = {"random": random_holdout(unique), "by time": chronological_holdout(unique)}
time_gain = {}
for (kind, (fit, held)), model in product(splits.items(), [logistic, forest]):
    aps = [
        metrics.average_precision_score(held["Class"], model(fit, held, columns, seed))
        for seed, columns in product(range(4), [chosen, [*chosen, "Time"]])
    ]
    time_gain[f"{model.__name__}, {kind}"] = np.subtract(aps[1::2], aps[::2])

time_gain = pd.DataFrame(time_gain).agg(["mean", "min", "max"]).T
time_gain.add_suffix(" gain in AP").round(3) + 0

# %% [markdown]
# `Time` does not help the logistic model. It helps the forest with some seeds and hurts
# it with others, under either split, so we call that a tie. There is little to win, and two days of
# data hide what there is to lose. Suppose that the very same test payments arrived a month later,
# and met the logistic model that uses all 30 inputs.

# %%
next_month = test.assign(Time=test["Time"] + 30 * 24 * 3600)
later = logistic(train, next_month, INPUTS)
caught_now = y_test[scores["logistic, all 30"] >= ours].sum()
caught_later = y_test[later >= ours].sum()

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Giving a model the clock.** A logistic model that reads the ULB data's `Time` catches {caught_now}
of {y_test.sum()} test frauds. Show it the same payments dated a month later, and at the same
threshold it catches {caught_later}.
""")

# %% tags=["claim"]
claim(caught_later < 0.7 * caught_now, "the model extends that slope for ever")
claim(time_gain.filter(like="logistic", axis=0)["max"].max() < 0.01, "Time does not help")
by_seed = time_gain.filter(like="forest", axis=0)
claim((by_seed["min"] * by_seed["max"] < 0).all(), "helps with some seeds and hurts with others")

# %% [markdown]
# The model found a slight slope across two days, and it extends that slope for ever. Every
# payment's log-odds move by the same amount, so the ranking and the AP would show nothing amiss
# while the alerts dry up. Leave `Time` out. If the clock matters, give the model something that
# comes round again, such as the hour of the day.
#
# ## Key points
#
# - Scale and resample inside each training fold, and score on untouched rows.
# - Run a search several times, because its list changes with the seed.
# - Change one thing at a time. Here the forest raises the AP, and our chosen list only saves
#   inputs.
# - A fraud-rich test set inflates AP, precision, F1 and MCC. A test-tuned threshold inflates F1.
# - A threshold pressed against 1 is fragile, and a running clock is not a feature.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: undo the enrichment.** A report gives a precision of 0.95, on test rows that kept
# every fraud but only the fraction `share` of the genuine payments. What precision should a bank
# expect? Call it `true_precision`.

# %% tags=["solution"]
true_precision = 0.95 / (0.95 + 0.05 / share)
print(f"{true_precision:.2f}")

# %% tags=["check"]
check(
    true_precision,
    expit(logit(0.95) + np.log(share)),
    "Each false alarm in the sample stands for 1 / share of them.",
    tolerance=0.005,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: only the core.** Train the logistic model on just the inputs that every search kept.
# What is its out-of-fold AP on the training part? Call it `core_ap`.

# %% tags=["solution"]
core_scores = out_of_fold(logistic, INPUTS[kept.all()])
core_ap = metrics.average_precision_score(y_train, core_scores)
full_ap = metrics.average_precision_score(y_train, validation["logistic, all 30"])
print(f"The core: {core_ap:.3f}. All 30: {full_ap:.3f}.")

# %% [markdown] tags=["solution"]
# These rows chose the core, so its score is flattered, as that of the voted list was.

# %% tags=["check"]
check(
    core_ap,
    report(y_train, out_of_fold(logistic, ["V10", "V12", "V14"]), 0)["AP"],
    "`kept` has a row for each search, and `out_of_fold` does the fitting.",
    tolerance=0.001,
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: a fairer judge.** The features were chosen by a logistic model and then handed to a
# forest. How would you find out whether the forest could choose better for itself, and what would
# it cost?

# %% [markdown] tags=["solution"]
# Give `SwarmSelector` a small forest as its estimator, on training rows that include the hard
# genuine payments, and take a vote over several seeds as before. Each search scores a few hundred
# masks on three folds, so at a second a fit it takes about a quarter of an hour. Decide beforehand
# what loss of AP you would accept, and test once. With so few test frauds, a small difference will
# be a tie, so the case for a smaller model will usually rest on what its inputs cost.

# %% [markdown]
# ## Further reading
#
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE.
# - Kennedy and Eberhart (1997) introduce the binary particle swarm.
# - Hayat and Magnier (2025) write on data leakage and the deceptive performance that it brings.
#
# All are in the [references](../book/references.md).
