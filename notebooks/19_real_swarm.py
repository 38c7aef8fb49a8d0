# %% [markdown]
# # A swarm on real payments
#
# A project write-up, *PSO feature selection for credit-card fraud*, lets a particle swarm choose
# seven of the ULB data's 30 inputs, trains a forest on them, and reports an F1 of 0.89. Is that what
# a bank would get? We repeat the experiment, and then run it cleanly. The swarm does find a few
# inputs that carry most of the signal, but keeping only those does not raise the forest's AP. And a
# bank would get less, because the fine score is flattered by the way it is measured.
#
# **You will learn** how to run a feature search with SMOTE and no data leakage, what a fraud-rich
# sample and a test-tuned threshold each add to a score, why a threshold may not survive retraining,
# and why `Time` is a poor thing to rely on.
#
# **Builds on** the swarm of [chapter 12](12_swarm_selection.ipynb), the resampling of
# [chapter 14](14_imbalance.ipynb), the thresholds of [chapter 15](15_thresholds_and_money.ipynb) and
# the data of [chapter 17](17_real_data.ipynb). **Takes** about 35 minutes to read, and under a minute
# to run. The last two sections are optional.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
SAMPLE_ROWS = 50_000  # the size of the write-up's sample
GENUINE_ROWS = 2_000  # genuine rows drawn for each final model
SEARCH_GENUINE_ROWS = 500  # and for each fit inside a search
FOLDS = 3
TRANSFER = "sigmoid"  # or "v"
MAX_MOVES = 50
PATIENCE = 5
SEARCHES = 3  # on each split; at least 2
TREES = 50
REFITS = 8  # of the logistic model, on samples
FULL_REFITS = 2  # and on every row; at least 2 of each

# %% [markdown]
# ## The recipe: SMOTE inside a pipeline
#
# We do not know who wrote the write-up. It earns a chapter because its recipe is a sensible one, and
# its slips are easy to make.
#
# Trying a subset of features means training a model on it, and a swarm tries hundreds. So the
# recipe uses two models. Logistic regression, which is quick, judges the subsets. A random forest,
# which is slow, is trained once on the winner. Both get help from SMOTE, which invents frauds on
# the lines between neighbouring real ones.
#
# First we set a random fifth of the payments aside. That split and the folds both keep duplicates
# on the same side, as `StratifiedGroupKFold` did in [chapter 17](17_real_data.ipynb). Unlike that
# chapter we keep `Time` among the inputs, because the write-up did. The last section shows why you
# should not.

# %%
ulb = fb.load_ulb()
inputs = ulb.columns.drop("Class")
train, test = fb.random_holdout(ulb, SEED)
X_train, y_train = train[inputs], train["Class"].to_numpy()
X_test, y_test = test[inputs], test["Class"].to_numpy()
folds = fb.twin_folds(X_train, y_train, FOLDS, seed=SEED)

# %% [markdown]
# Invented frauds belong in training rows and nowhere else. An imbalanced-learn pipeline sees to
# that: it resamples when it is fitted, and skips those steps when it predicts.
#
# Three samples appear in this chapter. Each keeps every fraud, and only some genuine payments.
#
# | Name | Genuine payments kept | Used for | Whose shortcut |
# |---|---|---|---|
# | Small sample | A few, at random | Training the logistic model | Ours |
# | Hard sample | A few suspicious ones, and a few at random | Training the forest | Ours |
# | Fraud-rich sample | Tens of thousands, at random | The searches, and the write-up's test | The write-up's |
#
# The logistic model's pipeline draws the small sample, and SMOTE tops the frauds up to match.

# %% tags=["slide"]
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler


def make_logistic(seed, genuine_rows=GENUINE_ROWS):
    return make_pipeline(
        StandardScaler(),
        RandomUnderSampler(sampling_strategy={0: genuine_rows}, random_state=seed),
        SMOTE(random_state=seed),
        LogisticRegression(solver="newton-cholesky"),
    )


# %% [markdown]
# A forest needs to see the genuine payments that look like fraud, and a small random sample has
# hardly any. So it gets the hard sample of [chapter 14](14_imbalance.ipynb), here without weights: the
# most suspicious rows, and about as many random ones. SMOTE then triples its frauds.
# `FunctionSampler` turns any function into a resampling step.

# %%
from imblearn import FunctionSampler


def keep_hard_rows(X, y, seed):
    share = GENUINE_ROWS / len(y)
    rows, _ = fb.sample_hard_genuine(X, y, hard=share, keep=share, seed=seed)
    return X[rows], y[rows]


def make_forest(seed):
    return make_pipeline(
        StandardScaler(),
        FunctionSampler(func=keep_hard_rows, kw_args={"seed": seed}),
        SMOTE(sampling_strategy=lambda y: {1: 3 * y.sum()}, random_state=seed),
        RandomForestClassifier(TREES, random_state=seed),
    )


# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** A colleague uses the same four steps without a pipeline, and gets a
# wonderful cross-validated AP. Two things inflate it. Name them, and then set `cv_ap` to the mean AP
# that these steps really earn on `X_train` and `y_train`, over `folds`.

# %% tags=["faulty"]
from sklearn.model_selection import cross_val_score

X_ready = StandardScaler().fit_transform(X_train)
thinner = RandomUnderSampler(sampling_strategy={0: GENUINE_ROWS}, random_state=SEED)
X_ready, y_ready = thinner.fit_resample(X_ready, y_train)
X_ready, y_ready = SMOTE(random_state=SEED).fit_resample(X_ready, y_ready)
classifier = LogisticRegression(solver="newton-cholesky")
cv_ap = cross_val_score(classifier, X_ready, y_ready, cv=FOLDS, scoring="average_precision").mean()
print(f"AP {cv_ap:.3f}")

# %% tags=["solution"]
from sklearn.model_selection import cross_val_score

all_steps = make_logistic(SEED)
cv_ap = cross_val_score(all_steps, X_train, y_train, cv=folds, scoring="average_precision").mean()
print(f"AP {cv_ap:.3f}")

# %% tags=["check"]
fold_aps = []
for fitted_on, scored_on in folds:
    fold_model = make_logistic(SEED).fit(X_train.iloc[fitted_on], y_train[fitted_on])
    fold_scores = fold_model.decision_function(X_train.iloc[scored_on])
    fold_aps.append(metrics.average_precision_score(y_train[scored_on], fold_scores))
fb.check(cv_ap, np.mean(fold_aps), "What is in the rows that get scored?", tolerance=0.02)

# %% [markdown] tags=["solution"]
# Resampling came before the folds were cut. So half of the scored rows are frauds, and even a blind
# guess would have an AP of 0.5. And most of those frauds were invented from rows that the model
# trained on, which is data leakage. (The scaler has seen the scored rows too.) The first fault does
# nearly all the damage here. In a pipeline, every step is fitted on a fold's training rows alone, and
# the scored rows are left as they are.

# %% [markdown]
# ## The search: a binary swarm with SMOTE in every fold
#
# The plain way to search is to hand the selector the whole pipeline:
#
# ```python
# fb.SwarmSelector(make_logistic(SEED), cv=folds, transfer="sigmoid").fit(X_train, y_train)
# ```
#
# That would scale and resample again for every mask, and take minutes. It is far cheaper to do so
# once a fold, although SMOTE then finds its neighbours by all 30 inputs, whatever the mask. We stack
# each fold's balanced training rows and its untouched validation rows into one table, and note which
# rows are which. This is not Exercise 1's fault: the folds are cut first, and only their training side
# is resampled.


# %%
def stack_folds(rows, seed):
    X, y = rows[inputs].to_numpy(), rows["Class"].to_numpy()
    thinner = RandomUnderSampler(sampling_strategy={0: SEARCH_GENUINE_ROWS}, random_state=seed)
    X_blocks, y_blocks, cv = [], [], []
    end = 0
    for fit, valid in fb.twin_folds(rows[inputs], y, FOLDS, seed=seed):
        scaler = StandardScaler().fit(X[fit])
        X_fit, y_fit = thinner.fit_resample(scaler.transform(X[fit]), y[fit])
        X_fit, y_fit = SMOTE(random_state=seed).fit_resample(X_fit, y_fit)
        X_blocks += [X_fit, scaler.transform(X[valid])]
        y_blocks += [y_fit, y[valid]]
        # Where those two blocks will lie in the stacked table.
        start = end
        middle = start + len(y_fit)
        end = middle + len(valid)
        cv.append((np.arange(start, middle), np.arange(middle, end)))
    return np.vstack(X_blocks), np.concatenate(y_blocks), cv


# %% [markdown]
# To save time, the write-up works on a **fraud-rich sample**: every fraud, and only enough
# genuine payments to make 50,000 rows. Our searches thin the training part in the same way. Such a
# sample can make a useful feature look idle, so the winners will have to prove themselves at the true
# fraud rate.
#
# The write-up's swarm used the sigmoid transfer function, and so does ours unless you change
# `TRANSFER`. The rest is from [chapter 12](12_swarm_selection.ipynb): a mask's fitness is its mean
# AP on the validation rows, less a small penalty for each feature, and `fb.QuickLogistic` is the fast
# logistic regression. So we repeat the write-up's design, and not its every number.

# %%
genuine_share = (SAMPLE_ROWS - ulb["Class"].sum()) / (ulb["Class"] == 0).sum()
print(f"A fraud-rich sample keeps {genuine_share:.1%} of the genuine payments.")


def enrich(rows, seed):
    kept, _ = fb.sample_genuine(rows["Class"], genuine_share, seed)
    return rows.iloc[kept]


def search(rows, seed):
    X, y, cv = stack_folds(enrich(rows, seed), seed)
    swarm = fb.SwarmSelector(fb.QuickLogistic(), scoring=None, cv=cv, random_state=seed)
    swarm.set_params(transfer=TRANSFER, max_iter=MAX_MOVES, patience=PATIENCE)
    return swarm.fit(X, y)


# %% [markdown]
# A swarm is partly luck, so we search several times. Each seed changes the samples, the folds, the
# invented frauds and the swarm's own moves.

# %%
seeds = np.random.default_rng(SEED).integers(2**31, size=SEARCHES).tolist()
searches = [search(train, seed) for seed in tqdm(seeds)]
for found in searches:
    print(*inputs[found.get_support()])

# %% tags=["remove-input", "cover"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for number, found in enumerate(searches, start=1):
    label = f"search {number}: {found.support_.sum()} inputs kept"
    ax.plot(found.history_, marker="o", markevery=[-1], label=label)
ax.set(xlabel="Move", ylabel="Best fitness so far", xlim=(0, MAX_MOVES + 1))
ax.legend(loc="lower right")
fb.show(
    fig,
    "The convergence history of each search: its best fitness against the move, with a dot where it stopped.",
)

# %% tags=["remove-input"]
moves = [found.n_iter_ for found in searches]
span = " to ".join(map(str, sorted({min(moves), max(moves)})))
Markdown(f"""
The searches stop after {span} of their {MAX_MOVES} moves, and together they score
{sum(len(found.masks_) for found in searches):,} masks. Each has its own sample, so a higher line need not
mean a better list. The write-up's own search stopped after 18 moves, with `Time`, V2, V9, V10, V12, V14
and V25.
""")

# %% [markdown]
# ## Repeating the write-up's experiment
#
# The write-up sets the logistic model on all the inputs against the forest on the chosen few. It
# tests on part of its fraud-rich sample, and gives each model the threshold with the best F1 on
# those test rows. **This is the wrong way**, and we follow it on purpose, with our first search.
#
# We report six measures from [chapter 4](04_metrics.ipynb). AUC and AP judge the ranking. Precision,
# recall, F1 and the Matthews correlation coefficient (MCC) judge the alerts, so they need a
# threshold. The logistic model's score is its log-odds, for a reason that will appear later.


# %%
def score(model, X):
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1]


def report(y, scores, threshold):
    alerts = scores >= threshold
    return {
        "AUC": metrics.roc_auc_score(y, scores),
        "AP": metrics.average_precision_score(y, scores),
        "precision": metrics.precision_score(y, alerts, zero_division=0),
        "recall": metrics.recall_score(y, alerts),
        "F1": metrics.f1_score(y, alerts),
        "MCC": metrics.matthews_corrcoef(y, alerts),
    }


# %%
rich_train, rich_test = enrich(train, seeds[0]), enrich(test, seeds[0])
first_choice = inputs[searches[0].get_support()]
repeated = {}
for name, model, columns in [
    ("logistic, all 30", make_logistic(SEED), inputs),
    ("forest, first search", make_forest(SEED), first_choice),
]:
    model.fit(rich_train[columns], rich_train["Class"])
    rich_scores = score(model, rich_test[columns])
    threshold = fb.best_f1_threshold(rich_test["Class"], rich_scores)  # wrong: test rows
    repeated[name] = report(rich_test["Class"], rich_scores, threshold)
repeated = pd.DataFrame(repeated).T
repeated.round(3)

# %% tags=["remove-input"]
Markdown(f"""
The write-up reports an F1 of 0.91 for the logistic model and 0.89 for the forest. We get
{repeated["F1"].iloc[0]:.2f} and {repeated["F1"].iloc[1]:.2f}, with {len(first_choice)} inputs in the
forest. It is tempting to conclude that the other inputs were never needed. But the two rows of the
table differ in both model and features, so we cannot tell which change did what. The test rows are
{rich_test["Class"].mean():.2%} fraud, where the truth is {ulb["Class"].mean():.2%}. And the thresholds
have seen the answers. Let us mend all three.
""")

# %% [markdown]
# ## The clean experiment: one change at a time
#
# With only a few hundred frauds, many masks are too close to tell apart, and the seed picks among
# them. So we let the searches vote, and keep what most of them kept. A vote makes the list depend
# less on one seed. It does not promise a better score.
#
# From here on, "chosen" means the vote's list. We train both models on it and on all 30 inputs, and
# score every test row.


# %%
def vote(searches):
    share_kept = np.mean([found.get_support() for found in searches], axis=0)
    return inputs[share_kept > 0.5]


def four_detectors(train, test, chosen):
    scores = {}
    for kind, make_model in tqdm([("logistic", make_logistic), ("forest", make_forest)]):
        for label, columns in [("all 30", inputs), ("chosen", chosen)]:
            model = make_model(SEED).fit(train[columns], train["Class"])
            scores[f"{kind}, {label}"] = score(model, test[columns])
    return scores


chosen = vote(searches)
test_scores = four_detectors(train, test, chosen)
print(*chosen)

# %% [markdown]
# Before looking, we owe you a confession. The vote was not in our plan: we adopted it after seeing a
# single search's test scores on a random split. It reads only training rows, but a recipe that was
# changed with test scores in view has had a little help from them.
#
# The remedy is to freeze the recipe and run all of it again, searches included, on another split.
# We take the chronological split, which trains on the first four fifths of the payments and tests
# on the last, as a bank must. A late payment whose duplicate came early is left out.

# %%
early, late = fb.chronological_holdout(ulb)
group = pd.Series(fb.twin_groups(ulb), index=ulb.index)
late = late[~group[late.index].isin(group[early.index])]

early_searches = [search(early, seed) for seed in tqdm(seeds)]
early_chosen = vote(early_searches)
late_scores = four_detectors(early, late, early_chosen)
print(*early_chosen)

# %% tags=["remove-input", "slide"]
kept = pd.DataFrame([found.get_support() for found in searches + early_searches], columns=inputs)
on_random, on_early = kept[:SEARCHES].sum(), kept[SEARCHES:].sum()
fig, ax = plt.subplots(figsize=(7, 3))
ax.bar(inputs, on_random, label="random split")
ax.bar(inputs, on_early, bottom=on_random, label="chronological split")
ax.tick_params(axis="x", rotation=90, labelsize=9)
ax.set(xlabel="Input", ylabel=f"Searches, of {len(kept)}", xlim=(-0.7, 29.7))
ax.set_yticks(range(len(kept) + 1))
ax.grid(False, axis="x")
fig.legend(ncols=2, loc="outside upper center")
fb.show(fig, "Bars of how many searches kept each of the 30 inputs, stacked by the kind of split.")

# %% tags=["remove-input"]
core, fringe = inputs[kept.mean() > 0.5], kept.sum().between(1, SEARCHES).sum()
Markdown(f"""
Most searches keep {", ".join(core)}. Around that core lies a fringe of inputs that come and
go ({fringe} of them), and the {len(kept)} searches return {len(kept.drop_duplicates())} different lists. One run's list
is not a discovery about fraud.
""")

# %% tags=["claim"]
fb.claim(
    len(kept.drop_duplicates()) >= 3 and len(core) >= 2,
    "Searches share a core of inputs, but their lists change with the seed",
)

# %% [markdown]
# Do not expect these lists to match the F-scores of [chapter 17](17_real_data.ipynb), which judge each
# input alone. A wrapper asks what an input adds to the others. So a strong one, such as V17, can be
# left out as redundant, and a weak one can get in by being useful in company, or by luck.
#
# Now the results. Each test has only a fifth of the payments, and so few frauds. We need to know
# which differences are larger than the luck of the test rows. `fb.compare` gives a paired bootstrap
# interval for each change. Duplicates are not independent evidence, so `groups` makes it resample
# them together, as a cluster bootstrap.

# %%
changes = {
    "logistic: all 30 to chosen": ("logistic, all 30", "logistic, chosen"),
    "forest: all 30 to chosen": ("forest, all 30", "forest, chosen"),
    "all 30: logistic to forest": ("logistic, all 30", "forest, all 30"),
}
splits = {"random": (test, test_scores), "chronological": (late, late_scores)}
effects = {}
for split, (rows, scores) in splits.items():
    groups = fb.twin_groups(rows)
    for change, pair in changes.items():
        rivals = {n: pd.DataFrame({"fraud": rows["Class"], "score": scores[n]}) for n in pair}
        effects[split, change] = fb.compare(rivals, groups=groups, seed=SEED).iloc[1]
effects = pd.DataFrame(effects.values(), index=pd.MultiIndex.from_tuples(effects))

# %% tags=["hide-input"]
aps = {}
for split, (rows, scores) in splits.items():
    aps[split] = {n: metrics.average_precision_score(rows["Class"], scores[n]) for n in scores}
aps = pd.DataFrame(aps)
aps.add_prefix("AP, ").round(3)

# %% tags=["remove-input", "slide"]
fig, axes = plt.subplots(2, 1, figsize=(7, 3.8), sharex=True)
for ax, split in zip(axes, splits, strict=True):
    fb.plot_intervals(effects.loc[split], "gain", ax).set(title=f"{split.capitalize()} split")
axes[0].set(xlabel="")
fb.show(
    fig,
    "The gain in AP from each of three changes, with its 95% confidence interval, on the random split and on the chronological one.",
)

# %% tags=["remove-input"]
retained = (aps.loc["forest, chosen"] / aps.loc["forest, all 30"]).mean()
to_forest = effects["gain"].xs("forest: all 30 to chosen", level=1)
Markdown(f"""
Look at the middle line of each panel. Keeping only the chosen inputs changes the forest's AP by
{to_forest["random"]:+.3f} on the random split, with {len(chosen)} inputs, and by {to_forest["chronological"]:+.3f}
on the chronological one, with {len(early_chosen)}. The bottom line changes the model instead. The write-up's
table shows only the sum of those two effects, and one can hide the other.
""")

# %% [markdown]
# Is a loss the fault of selection, or of the samples that made it quick? Taking them away costs
# minutes, so we did it once, on the chronological split. This forest is smaller and trains on every
# row, so its AP with 30 inputs differs from the one above. The figures are recorded, and do not change
# with this chapter's settings.

# %% tags=["remove-input"]
rich_search, true_search = fb.benchmark_results("shortcuts_19")["measured"][:2]
Markdown(f"""
| The searches scored masks on | The forest on the test rows |
|---|---|
| Fraud-rich samples | {rich_search} |
| Rows at the true fraud rate | {true_search} |
""")

# %% [markdown]
# With all the false alarms in view, the searches kept more inputs, and what remained of the loss was
# not statistically significant. That is one run, but it suggests that the size of our loss says more
# about the samples than about selection. What holds with them and without them is more modest.

# %% tags=["remove-input", "finding"]
headline = "A swarm's few inputs keep most of a forest's AP, and do not raise it"
if not 0.75 < retained <= 1:
    headline = "Test a swarm's choice with the model held fixed"
Markdown(f"""
**{headline}.** On the ULB data, the inputs that most of {SEARCHES} swarms chose keep {retained:.0%} of the
AP that all 30 give. That is the mean of a random split and a chronological one, which we added because
we adopted the vote after seeing test scores. Much of any loss may come from the samples that make the
experiment quick. One slower run, with masks scored at the true fraud rate and the forest trained on every
row, gave {true_search}.
""")

# %% tags=["claim"]
fb.claim(retained > 0.75, "The swarm does find a few inputs that carry most of the signal")
fb.claim(retained <= 1, "keeping only those does not raise the forest's AP")
fb.claim(
    0.75 < retained <= 1, "A swarm's few inputs keep most of a forest's AP, and do not raise it"
)
fb.claim(retained <= 1, "Here the chosen list saves inputs, and may cost AP, but does not add any")

# %% [markdown]
# Three cautions remain. The intervals leave out the luck of training. Our forest differs from the
# logistic model in its sample of training rows as well as in kind. And the two splits are cut from the
# same two days, so the second is a check on the first, and no substitute for fresh payments.
#
# ## Where people go wrong: tuning the threshold on the test rows
#
# Go back to the random split, and take the logistic model on all 30 inputs and the forest on the vote's
# list. They need thresholds that the test rows had no say in.
# `cross_val_predict` gives every training row an out-of-fold score, from a model that was fitted on
# the other folds. Each detector takes the threshold with the best F1 on those.

# %%
from sklearn.model_selection import cross_val_predict

out_of_fold = {}
out_of_fold["logistic, all 30"] = cross_val_predict(
    make_logistic(SEED), X_train, y_train, cv=folds, method="decision_function"
)
out_of_fold["forest, chosen"] = cross_val_predict(
    make_forest(SEED), X_train[chosen], y_train, cv=folds, method="predict_proba"
)[:, 1]
thresholds = {name: fb.best_f1_threshold(y_train, out_of_fold[name]) for name in out_of_fold}

clean = pd.DataFrame({n: report(y_test, test_scores[n], thresholds[n]) for n in thresholds}).T
clean.round(3)

# %% [markdown]
# Those are honest figures for these two quick models. Now let each pick its threshold with the test
# labels in view. That can never lower its F1, which is just what is wrong with it.

# %%
f1 = pd.DataFrame({"F1, out-of-fold threshold": clean["F1"]})
for name in thresholds:
    peeked = fb.best_f1_threshold(y_test, test_scores[name])  # wrong: test rows
    f1.loc[name, "F1, tuned on test"] = metrics.f1_score(y_test, test_scores[name] >= peeked)
f1["added"] = f1["F1, tuned on test"] - clean["F1"]
f1.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Tuning the threshold on the test rows.** It reports an F1 that a threshold chosen in advance seldom
reaches, and hides how unsteady that threshold is. On the ULB data it adds {f1["added"].iloc[0]:.3f} for a
logistic model and {f1["added"].iloc[1]:.3f} for a forest, both trained on a few of the genuine payments. A
steadier model can gain far less. Trained on all of them, in one recorded run, the logistic model had
{fb.benchmark_results("shortcuts_19")["measured"][2]}.
""")

# %% [markdown]
# So a large gap here points to our own training samples, and it changes a great deal with the
# seed. The trouble is that the tuned figure alone gives no hint of which case you are in.

# %% tags=["claim"]
inflated = f1["added"].mean() > 0.001
fb.claim(inflated, "It reports an F1 that a threshold chosen in advance seldom reaches")
fb.claim(inflated, "A threshold tuned on the test rows inflates F1")

# %% [markdown]
# ## Where people go wrong: testing on a fraud-rich sample
#
# To see what the fraud-rich sample did, we hold the two detectors and their thresholds still, and
# change only the test rows. We thin the genuine ones as the write-up does, ten times over. The table
# shows what that adds to each measure, on average.

# %%
added = []
for seed in np.random.default_rng(SEED).integers(2**31, size=10):
    thinned, _ = fb.sample_genuine(y_test, genuine_share, seed)
    for name in thresholds:
        measures = report(y_test[thinned], test_scores[name][thinned], thresholds[name])
        added.append(pd.Series(measures, name=name) - clean.loc[name])
added = pd.DataFrame(added)
mean_added = added.groupby(level=0, sort=False).mean()
mean_added.round(3) + 0

# %% tags=["remove-input", "pitfall"]
rise = added.loc["logistic, all 30", "AP"]
Markdown(f"""
**Testing on a fraud-rich sample.** Dropping genuine test rows raises the AP with no change to the model.
Keeping every fraud in a sample of {SAMPLE_ROWS:,} ULB payments takes a logistic model from
{clean["AP"].iloc[0]:.3f} to {clean["AP"].iloc[0] + rise.mean():.3f}. Over {len(rise)} samples the rise is
{rise.min():.2f} to {rise.max():.2f}.
""")

# %% tags=["claim"]
fb.claim(rise.mean() > 0.03, "Dropping genuine test rows raises the AP with no change to the model")
fb.claim(
    (mean_added[["AP", "precision", "F1", "MCC"]].mean() > 0.015).all(),
    "A fraud-rich test set inflates AP, precision, F1 and MCC",
)
fb.claim(
    (mean_added["F1"] + f1["added"]).mean() > 0.02,
    "the fine score is flattered by the way it is measured",
)
fb.claim(mean_added["AUC"].abs().max() < 0.005, "Recall cannot notice, and AUC barely does")

# %% [markdown]
# Throwing away most of the genuine payments throws away the same share of the false alarms, so
# everything built on precision rises. Recall cannot notice, and AUC barely does. Sample the training
# rows if you must, and leave the test rows alone.
#
# We can now answer the opening question, by mending the forest's F1 one step at a time.

# %% tags=["remove-input"]
thinned_rows, _ = fb.sample_genuine(y_test, genuine_share, seeds[0])
y_rich, rich_forest = y_test[thinned_rows], test_scores["forest, chosen"][thinned_rows]
rich_f1 = metrics.f1_score(y_rich, rich_forest >= fb.best_f1_threshold(y_rich, rich_forest))
Markdown(f"""
| Forest on the chosen inputs | Test rows | Threshold | F1 |
|---|---|---|---|
| The write-up's | Fraud-rich | Tuned on test | 0.89 |
| Ours | Fraud-rich | Tuned on test | {rich_f1:.2f} |
| Ours | All | Tuned on test | {f1.loc["forest, chosen", "F1, tuned on test"]:.2f} |
| Ours | All | Out of fold | {clean.loc["forest, chosen", "F1"]:.2f} |

The last three lines are one fitted forest. Only the last estimates what a bank would get from it.
""")

# %% [markdown]
# The first step compares two different forests on different test rows, so we cannot say what causes
# it. The last step swings widely with the seed, and with some seeds it is almost nothing.

# %% [markdown] tags=["exercise"]
# **Exercise 2: undo the enrichment.** A report gives a precision of 0.95, on test rows that kept
# every fraud but only the fraction `genuine_share` of the genuine payments. What precision should a
# bank expect? Call it `true_precision`.

# %% tags=["solution"]
false_alarms = 0.05 / genuine_share  # each one in the sample stands for several
true_precision = 0.95 / (0.95 + false_alarms)
print(f"{true_precision:.2f}")

# %% tags=["check"]
fb.check(
    true_precision,
    expit(logit(0.95) + np.log(genuine_share)),
    "Picture 100 alerts in the sample. Which kind would be more numerous at the bank?",
)

# %% [markdown]
# ## Threshold stability: retraining on a small sample (optional)
#
# Experiments like this one often end with a threshold such as 0.99999. Where do the nines come from?
# Resampling told the logistic model that half of all payments are fraud. The prior correction of
# [chapter 14](14_imbalance.ipynb) says how much that matters.

# %% [markdown] tags=["slide"]
# Training at a fraud rate of one half, when the true rate is $\pi$, raises the log-odds by about
#
# $$
# \log \frac{1/2}{1/2} - \log \frac{\pi}{1 - \pi} = \log \frac{1 - \pi}{\pi} .
# $$

# %%
our_threshold = thresholds["logistic, all 30"]
prior_shift = -logit(y_train.mean())
print(f"Our threshold, in log-odds: {our_threshold:.1f}. The shift: {prior_shift:.1f}.")

# %% tags=["remove-input"]
digits = int(np.clip(our_threshold / np.log(10) + 2, 2, 15))
corrected = our_threshold - prior_shift
sure = test_scores["logistic, all 30"] - prior_shift > logit(0.99)
Markdown(f"""
As a probability, our threshold is {expit(our_threshold):.{digits}f}. Prior correction subtracts the shift, which
leaves log-odds of {corrected:.1f}, or {expit(corrected):.{digits}f}. So it explains
{"only some" if corrected > logit(0.9) else "all"} of the nines. The model is also overconfident: even after
the correction, {sure.sum()} test payments get a probability over 0.99, and {(y_test[sure] == 0).sum()} of them
are genuine. Do not read the nines as certainty. Further out, probabilities run short of digits and round
to 1, which is why we work in log-odds.
""")

# %% tags=["claim"]
fb.claim(
    (y_test[sure] == 0).sum() > 0.05 * sure.sum(),
    "Do not read the nines as certainty",
    this_run=True,
)

# %% [markdown]
# A bank retrains its model often, and would like to keep its threshold. So let us retrain with other
# seeds, and watch what a fixed threshold catches. If that wobbles, it is tempting to blame SMOTE, or
# the nines. But our small sample is a suspect too, so we also retrain without it: on every genuine
# row, with SMOTE inventing frauds to match.

# %%
plans = {
    "small sample": (GENUINE_ROWS, REFITS),
    "every row": (int((y_train == 0).sum()), FULL_REFITS),
}
refits, last_model = {}, {}
for plan, (genuine_rows, count) in plans.items():
    refits[plan] = []
    for seed in tqdm(np.random.default_rng(SEED).integers(2**31, size=count).tolist()):
        last_model[plan] = make_logistic(seed, genuine_rows).fit(X_train, y_train)
        refits[plan].append(last_model[plan].decision_function(X_test))

# %% tags=["remove-input", "slide"]
cuts = np.linspace(0, max(35, our_threshold + 5), 281)
fig, ax = plt.subplots()
caught = {}
for (plan, runs), colour in zip(refits.items(), [fb.PALETTE[1], fb.PALETTE[0]], strict=True):
    caught[plan] = (np.array(runs)[:, y_test == 1, None] >= cuts).sum(axis=1)
    lines = ax.plot(cuts, caught[plan].T, color=colour, alpha=0.8, lw=1.2)
    lines[0].set_label(f"a refit on {'a ' * (plan != 'every row')}{plan}")
ax.axvline(logit(0.99999), color=fb.NEUTRAL, linestyle="--", lw=1.2, label="0.99999")
ax.axvline(our_threshold, color=fb.PALETTE[2], linestyle=":", label="our threshold")
ax.set(xlabel="Threshold, in log-odds", ylabel=f"Frauds caught, of {y_test.sum()}")
ax.set_ylim(0, y_test.sum())
fig.legend(ncols=2, loc="outside upper center")
fb.show(
    fig,
    "Frauds caught against the threshold, with one line for each refit on a small sample and one for each refit on every row.",
)

# %% [markdown]
# The table gives the fewest and the most frauds caught, over the refits, for four ways to draw the
# line. The first two are the vertical lines in the figure. The third is what happens if a report prints
# 0.99999 to four places, and somebody then alerts only on a probability of 1. The last ignores the size
# of the scores, and alerts on the same share of payments as our threshold did out of fold.

# %% tags=["hide-input"]
alert_rate = (out_of_fold["logistic, all 30"] >= our_threshold).mean()
ranges = {}
for plan, runs in refits.items():
    margins = np.array(runs)
    rules = {
        "our threshold": margins >= our_threshold,
        "0.99999": margins >= logit(0.99999),
        "0.99999, rounded to 1.0000": expit(margins) >= 1,
        "a fixed alert rate": margins >= np.quantile(margins, 1 - alert_rate, axis=1)[:, None],
    }
    counts = {rule: alerts @ y_test for rule, alerts in rules.items()}
    ranges[plan] = {
        rule: f"{n.min()} to {n.max()}" if n.min() < n.max() else f"{n.min()} each"
        for rule, n in counts.items()
    }
pd.DataFrame(ranges)

# %% tags=["remove-input", "pitfall"]
wobble = {plan: curves.std(axis=0, ddof=1).mean() for plan, curves in caught.items()}
Markdown(f"""
**Keeping a threshold while retraining on small samples.** What a fixed threshold catches then depends on
the luck of the sample. At one threshold, {REFITS} logistic models, each with SMOTE and {GENUINE_ROWS:,}
genuine ULB payments, catch {ranges["small sample"]["our threshold"]} of {y_test.sum()} frauds. With SMOTE
and every genuine payment, {FULL_REFITS} refits catch {ranges["every row"]["our threshold"]}.
""")

# %% tags=["remove-input"]
Markdown(f"""
A range grows with the number of refits, so here is a fairer measure. Averaged over the figure's
thresholds, the standard deviation of the frauds caught is {wobble["small sample"]:.1f} with the small
sample and {wobble["every row"]:.1f} with every row.
""")

# %% tags=["claim"]
steadier = wobble["small sample"] > 2 * wobble["every row"]
fb.claim(steadier, "What a fixed threshold catches then depends on the luck of the sample")
fb.claim(steadier, "Retraining on small samples makes a fixed threshold unreliable")
fb.claim(steadier, "Take the small sample away and most of the wobble goes")

# %% [markdown]
# Take the small sample away and most of the wobble goes, although SMOTE and the nines are still there.
# So the fault was our shortcut's. Train the final model on all the rows if you can. Even then, check the
# threshold after each retraining: our refits all saw the same payments, and a bank's will not. And never
# round a threshold for a report, because somebody will copy it into production.
#
# ## Where people go wrong: `Time` as a feature (optional)
#
# The write-up's swarm kept `Time`, and all our models with 30 inputs have it. It counts the seconds
# since the file began, so every payment that a live model meets has a `Time` later than any that it
# was trained on. A random split hides that, by scattering the test rows among the training rows, and
# even the chronological split looks only hours ahead.
#
# Suppose that the very same test payments arrived a month later. We use a logistic model trained on
# every row, so the small sample cannot be to blame.

# %%
full_model = last_model["every row"]
month = 30 * 24 * 3600
now = full_model.decision_function(X_test)
later = full_model.decision_function(X_test.assign(Time=X_test["Time"] + month))

dated = {"now": now, "a month later": later}
pd.DataFrame({when: report(y_test, dated[when], our_threshold) for when in dated}).T.round(3)

# %% tags=["remove-input", "pitfall"]
caught_now, caught_later = (y_test[margin >= our_threshold].sum() for margin in dated.values())
Markdown(f"""
**Giving a model the clock.** A logistic model that reads the ULB data's `Time` extends two days' trend
for ever. It catches {caught_now} of {y_test.sum()} test frauds. Show it the same payments dated a month
later, and at the same threshold it catches {caught_later}, while its AP does not move.
""")

# %% tags=["claim"]
drifts = caught_later < 0.85 * caught_now
fb.claim(drifts, "reads the ULB data's Time extends two days' trend for ever")
fb.claim(drifts, "A running clock makes the scores drift")

# %% [markdown]
# Every payment's log-odds move by the same amount, so the ranking shows nothing amiss while the
# alerts dry up. Leave `Time` out. If the clock matters, give the model something that comes round
# again, such as the hour of the day.

# %% [markdown] tags=["exercise"]
# **Exercise 3: see it coming.** You could have known without scoring a single payment. Using only
# the fitted steps of `full_model`, work out how far a payment's log-odds move for each day that
# passes, and call it `daily_drift`. `Time` is the first input.

# %% tags=["solution"]
per_standard_deviation = full_model[-1].coef_[0, 0]
seconds_in_one = full_model[0].scale_[0]
daily_drift = per_standard_deviation * 24 * 3600 / seconds_in_one
print(f"{daily_drift:.2f} a day")

# %% tags=["check"]
fb.check(daily_drift, (later - now).mean() / 30, "In what units does the last step receive `Time`?")

# %% [markdown]
# ## Key points
#
# - Scale and resample inside each training fold, and score on untouched rows.
# - Searches share a core of inputs, but their lists change with the seed. Run several.
# - Change one thing at a time. Here the chosen list saves inputs, and may cost AP, but does not add any.
# - If you change a recipe after seeing test scores, say so, and confirm it on other rows.
# - A fraud-rich test set inflates AP, precision, F1 and MCC. A threshold tuned on the test rows
#   inflates F1.
# - Retraining on small samples makes a fixed threshold unreliable. A running clock makes the scores
#   drift.

# %% [markdown] tags=["exercise"]
# **Exercise 4: a fairer judge.** The features were chosen by a logistic model and then handed to a
# forest. How would you find out whether the forest could choose better for itself, and what would
# it cost?

# %% [markdown] tags=["solution"]
# Give `fb.SwarmSelector` the forest's pipeline as its estimator, and take a vote over several seeds as
# before. Each search scores a few hundred masks on three folds, so at a second a fit it takes about a
# quarter of an hour. Try `SequentialFeatureSelector` beside it. Decide beforehand what loss of AP you
# would accept, and test once. With so few test frauds, a small difference will not be statistically
# significant, which does not show that there is none. Ask whether the whole confidence interval lies
# within the loss that you would accept.

# %% [markdown]
# ## Further reading
#
# - *PSO feature selection for credit-card fraud* is the write-up whose experiment we repeat.
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE.
# - Kennedy and Eberhart (1997) introduce the binary particle swarm, with the sigmoid.
# - Hayat and Magnier (2025) write on data leakage and the deceptive performance that it brings.
#
# All are in the [references](../book/references.md).
