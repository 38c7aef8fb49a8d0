# %% [markdown]
# # Validation
#
# Your model goes live tomorrow. How well will it do? The usual way to find out, shuffling the rows
# and holding some back, promises more than the coming weeks deliver, and can even pick the wrong
# model. The cure is to rehearse what the bank will really do: train on the past, wait for the
# labels, and score what comes next, several times over.
#
# **You will learn** four ways to estimate a model's future score and how far each is off, how to
# tune a model without fooling yourself, and which weeks the rest of the book chooses and reports on.
#
# **Builds on** chapters [3](03_features.ipynb) and [4](04_metrics.ipynb). **Takes** about 20 minutes
# to read, and under half a minute to run.

# %%
import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from scipy.stats import randint
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import (
    RandomizedSearchCV,
    StratifiedKFold,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

from fraudbook import (
    TEST,
    VALIDATION,
    PrequentialSplit,
    baseline_features,
    compare,
    fraud_scores,
    predict_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import NEUTRAL, PALETTE, plot_folds, show, use_style

use_style()

# %%
SEED = 0
TODAY = pd.Timestamp("2018-08-08")  # the day on which the model goes live
WEEK = pd.Timedelta(days=7)  # also the label delay
N_CANDIDATES = 6  # settings tried by the random search

# %% [markdown]
# ## What are we trying to predict?
#
# **Validation** means estimating how a model will do on payments that it has not seen. To judge an
# estimate we need the truth, so let us be exact about what will happen.
#
# It is the morning of 8 August. Labels take a week, so the newest fully labelled week is 25 to 31
# July. The bank trains on that week, and uses the model from 8 to 14 August. During those days it
# blocks every card on which a fraud has been reported, so those **known cards** need no detector.
# The average precision (AP) on the remaining payments is what the model **delivers**.
#
# We are going to fit over a hundred models, so to save time we keep just five features: those that
# speak to chapter 2's three scenarios.

# %%
transactions = simulate_transactions(seed=SEED)
risks = [f"terminal_risk_{days}d" for days in (1, 7, 30)]
features = baseline_features(transactions)[["amount", "card_mean_30d", *risks]]
labels = transactions["fraud"]
day = transactions["time"].dt.normalize()


def week_from(first):
    """Return the positions of seven days' payments."""
    return np.arange(*day.searchsorted([first, first + WEEK]))


# %% [markdown]
# A **fold** is a pair of sets of rows, one to train on and one to score. Here is the bank's fold,
# written out. A card counts as known once a fraud on it, made since training began, is more than
# seven days old.


# %%
def bank_fold(live):
    """Return the training and test positions for a model that starts on day `live`."""
    train, test = week_from(live - 2 * WEEK), week_from(live)
    since_training = transactions.iloc[train[0] : test[-1] + 1]
    frauds = since_training[since_training["fraud"] == 1]
    first_fraud = frauds.groupby("card")["time"].min().dt.normalize()
    known = transactions["card"].iloc[test].map(first_fraud) < day.iloc[test] - WEEK
    return train, test[~known]


# %% [markdown]
# Our model is a logistic regression, as in chapter 1. Because the scaler sits inside the pipeline,
# it too learns from the training rows alone. Put every step that learns from data in the pipeline,
# for that reason. Three helpers will save us typing: one fits a fresh copy of a model, one
# measures its AP, and one does both.

# %%
logistic = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))


def fit(train, model=logistic, X=features):
    return clone(model).fit(X.iloc[train], labels.iloc[train])


def ap(fitted, test, X=features):
    scores = fraud_scores(fitted, X.iloc[test])
    return average_precision_score(labels.iloc[test], scores)


def fold_ap(train, test, model=logistic, X=features):
    return ap(fit(train, model, X), test, X)


delivered = fold_ap(*bank_fold(TODAY))
print(f"Delivered from 8 to 14 August: AP {delivered:.3f}")

# %% [markdown]
# On the morning of 8 August nobody can know that number. We have to estimate it from payments up
# to 31 July.
#
# ## Four ways to estimate it
#
# **A random split** shuffles the newest labelled week, trains on three quarters of it, and scores
# the rest. We make it **stratified**, which means that both parts get the same share of fraud.

# %%
newest = week_from(TODAY - 2 * WEEK)


def random_split(rows):
    return train_test_split(rows, stratify=labels.iloc[rows], random_state=SEED)


estimates = {"random split": fold_ap(*random_split(newest))}

# %% [markdown]
# A quarter of a week holds few frauds, so that estimate is noisy. **Stratified k-fold
# cross-validation** deals the rows into several parts, here three. It scores each part with a model
# trained on the others, and averages. Every row gets scored once.

# %%
shuffled = StratifiedKFold(3, shuffle=True, random_state=SEED)


def k_fold_ap(rows, **options):
    parts = shuffled.split(rows, labels.iloc[rows])
    aps = [fold_ap(rows[train], rows[test], **options) for train, test in parts]
    return np.mean(aps)


estimates["stratified k-fold"] = k_fold_ap(newest)

# %% [markdown]
# Both schemes ignore the calendar: the model may learn from Friday and be scored on the Monday
# before. **A delayed hold-out** respects it. We pretend that the model went live two weeks ago, on
# the latest date for which we now have the results, and do just what the bank would have done.
#
# That still rests on one week, and [chapter 4](04_metrics.ipynb) showed how much a week can vary.
# **Prequential validation** repeats the rehearsal, sliding it along a week at a time, and averages.
# The word joins "predictive" and "sequential".

# %%
rehearsals = [bank_fold(TODAY - weeks * WEEK) for weeks in (5, 4, 3, 2)]
rehearsal_aps = [fold_ap(train, test) for train, test in rehearsals]

estimates["delayed hold-out"] = rehearsal_aps[-1]
estimates["prequential"] = np.mean(rehearsal_aps)

# %% [markdown]
# The package's `PrequentialSplit` makes these same folds, given the first training day.

# %%
splitter = PrequentialSplit("2018-06-20", n_folds=4)
for ours, theirs in zip(rehearsals, splitter.split(transactions), strict=True):
    assert np.array_equal(ours[0], theirs[0]) and np.array_equal(ours[1], theirs[1])

show(
    plot_folds(splitter),
    "Four folds form a staircase. Each has a week of training, a week of delay and "
    "a week of testing, and starts a week after the last. The fourth ends on 31 July.",
)

# %% [markdown]
# The bottom row alone is the delayed hold-out. Now we set the four estimates against what the
# model went on to deliver.

# %%
today = pd.Series(estimates).to_frame("estimate")
today["error"] = today["estimate"] - delivered
today.round(3)

# %% [markdown]
# ## Which estimate comes true?
#
# All four were too hopeful, the careful ones included. But perhaps 8 August began a hard week: one date cannot tell a bad
# scheme from bad luck. So we repeat the whole experiment on 13 successive Wednesdays, as many as
# the data allows once the features' windows have filled.
#
# The two calendar schemes need no fits of their own. We record in `history` what each week's model
# delivers. On any Wednesday, the delayed hold-out is the entry from two weeks before, and the
# prequential estimate is the mean of the four entries that end there.

# %%
live_days = pd.date_range("2018-05-23", "2018-09-19", freq="7D")
models = {live: fit(week_from(live - 2 * WEEK)) for live in live_days}
history = pd.Series({live: ap(models[live], bank_fold(live)[1]) for live in live_days})

trials = pd.DataFrame(index=live_days[5:], columns=list(estimates), dtype=float)
for live in trials.index:
    rows = week_from(live - 2 * WEEK)
    trials.loc[live, "random split"] = fold_ap(*random_split(rows))
    trials.loc[live, "stratified k-fold"] = k_fold_ap(rows)
trials["delayed hold-out"] = history.shift(2)
trials["prequential"] = history.rolling(4).mean().shift(2)
errors = trials.sub(history[trials.index], axis=0)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7, 4.6), sharex=True, sharey=True)
for ax, name in zip(axes.flat, trials, strict=True):
    ax.vlines(trials.index, trials[name], history[trials.index], color="#CCCCCC")
    ax.plot(history[trials.index], color=PALETTE[4], linewidth=1.5, label="delivered")
    ax.plot(trials[name], "o", color=PALETTE[2], markersize=5, label="estimated beforehand")
    ax.set_title(name)
    ax.xaxis.set_major_locator(mdates.MonthLocator())
    ax.xaxis.set_major_formatter(mdates.DateFormatter("1 %b"))
fig.supxlabel("Day on which the model goes live", fontsize=11)
fig.supylabel("Average precision", fontsize=11)
fig.legend(*ax.get_legend_handles_labels(), ncols=2, loc="outside upper right")
show(
    fig,
    "Four panels set each scheme's estimates against the AP delivered in 13 weeks. The random split's and k-fold's dots mostly float above the line. The delayed hold-out's scatter on both sides of it, and the prequential dots run smoothly through its middle.",
)

# %% [markdown]
# An estimate can be off in two ways. Its **bias** is its average error, which no amount of
# repetition removes. Its **noise** is how much it jumps about. The table gives the bias with its
# standard error, and the typical miss, which is the mean size of the error from both causes.

# %%
summary = pd.DataFrame(
    {
        "bias": errors.mean(),
        "standard error": errors.sem(),
        "typical miss": errors.abs().mean(),
        "weeks too high": (errors > 0).sum(),
    }
)
summary.round(3)

# %% tags=["remove-input", "finding"]
bias = summary["bias"]
Markdown(f"""
**Shuffled rows promise too much.** Over {len(trials)} weeks, shuffled
cross-validation overstated the coming week's average precision by {bias["stratified k-fold"]:.2f}
on average. For prequential folds, which train on the past and wait for the labels, that figure
was {bias["prequential"]:.2f}, which is within the noise.
""")

# %% [markdown]
# The two shuffled schemes are biased upwards. More folds cannot cure that: they only measure the
# wrong thing more precisely. The two schemes that follow the calendar show no bias that 13 weeks
# can detect, and the prequential estimate is the steadier of them. Even so, it typically misses by
# a few hundredths, since the coming week has luck of its own.
#
# Two cautions. Neighbouring weeks share criminals, so take the standard errors as rough. And a
# rehearsal only reports what earlier weeks delivered. That is fair in our world, whose rules never
# change. Where fraud grows steadily harder to catch, it too will promise too much.

# %% tags=["claim"]
claim(np.allclose(trials.loc[TODAY], today["estimate"]), "we repeat the whole experiment")
claim(len(trials) == 13 and (trials.index.day_name() == "Wednesday").all(), "13 Wednesdays")
claim((today["error"] > 0).all(), "All four were too hopeful")
ratio = summary["bias"] / summary["standard error"]
claim((ratio.iloc[:2] > 2).all(), "The two shuffled schemes are biased upwards")
claim((ratio.iloc[2:].abs() < 1.5).all(), "no bias that 13 weeks can detect")
claim(trials["prequential"].std() < 0.7 * trials["delayed hold-out"].std(), "the steadier")
claim(0.02 < summary.loc["prequential", "typical miss"] < 0.05, "by a few hundredths")

# %% [markdown]
# ## Where people go wrong: taking credit for blocked cards
#
# Where does the bias come from? One suspect is the known cards. A shuffled split scores them like
# any others, and so does a plain split by date. Let us score the same models on the same 13
# weeks, but leave those cards in.

# %%
weeks = trials.index
with_known = pd.Series({live: ap(models[live], week_from(live)) for live in weeks})
credit = with_known - history[weeks]
credit.agg(["mean", "min", "max"]).to_frame("extra AP").T.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Scoring cards that are already blocked.** Leaving cards with a reported fraud in the test week
raises average precision from {history[trials.index].mean():.2f} to {with_known.mean():.2f}, over
{len(trials)} weeks. The extra is credit for cards that the bank had caught already.
""")

# %% [markdown]
# For this model, that accounts for most of the bias. Known cards suffer more fraud than others,
# and some of it is easy to catch: their owners go back to the same bad terminal, whose risk is by
# then plain to see. The shuffling itself did little harm, because a model with five weights cannot
# memorise much. The next model can.

# %% tags=["claim"]
claim(credit.mean() > 3 * credit.sem(), "Leaving the cards in raises average precision")
claim(credit.mean() > 0.6 * bias["stratified k-fold"], "that accounts for most of the bias")
kept = bank_fold(TODAY)[1]
dropped = np.setdiff1d(week_from(TODAY), kept)
old, new = (
    features["terminal_risk_7d"].iloc[rows][transactions["scenario"].iloc[rows] == 2].mean()
    for rows in (dropped, kept)
)
claim(old > new + 0.1, "whose risk is by then plain to see")
claim(labels.iloc[dropped].mean() > 1.5 * labels.iloc[kept].mean(), "Known cards suffer more fraud")
earlier, again = (
    transactions.iloc[rows].query("scenario == 2").set_index(["card", "terminal"]).index
    for rows in (np.r_[newest, week_from(TODAY - WEEK)], dropped)
)
claim(again.isin(earlier).mean() > 0.5, "their owners go back to the same bad terminal")

# %% [markdown]
# ## Where people go wrong: choosing a model on shuffled rows
#
# A flattering estimate would do little harm if it flattered every model equally. It does not.
# Suppose that a colleague proposes to tell the model *which terminal* each payment was at. A
# popular way is **target encoding**, which replaces each terminal's name with its share of fraud
# in the training rows. A training row must not be told its own label that way, so scikit-learn's
# `TargetEncoder` encodes each part of the training rows from the other parts. We write that step
# out, so that the parts follow our seed. They come from `shuffled`, our three-fold splitter, and lie
# wholly inside the training rows.


# %%
class SeededEncoder(TargetEncoder):
    def fit_transform(self, X, y):
        encoded = np.empty(X.shape)
        for others, part in shuffled.split(X, y):
            encoder = TargetEncoder().fit(X.iloc[others], y.iloc[others])
            encoded[part] = encoder.transform(X.iloc[part])
        self.fit(X, y)  # new payments are encoded from all the training rows
        return encoded


# %% [markdown]
# We put the encoder in front of the same logistic model, and ask two of our schemes whether it
# helps.

# %%
with_names = features.assign(terminal=transactions["terminal"])
encode = make_column_transformer((SeededEncoder(), ["terminal"]), remainder="passthrough")
rival = {"model": make_pipeline(encode, logistic), "X": with_names}

contest = pd.DataFrame(index=["stratified k-fold", "prequential", "delivered"])
contest["without names"] = pd.Series({**estimates, "delivered": delivered})
rival_aps = [fold_ap(train, test, **rival) for train, test in rehearsals]
contest["with terminal names"] = [
    k_fold_ap(newest, **rival),
    np.mean(rival_aps),
    fold_ap(*bank_fold(TODAY), **rival),
]

# %% tags=["hide-input"]
bars = contest.rename_axis("scheme").reset_index().melt("scheme", var_name="model", value_name="AP")
fig, ax = plt.subplots(figsize=(7, 3.2))
sns.barplot(bars, x="scheme", y="AP", hue="model", width=0.7, saturation=1, ax=ax)
for group in ax.containers:
    ax.bar_label(group, fmt="%.2f", padding=2)
ax.set(xlabel="Two estimates, and the week of 8 August", ylabel="Average precision", ylim=(0, 1))
ax.grid(False, axis="x")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
show(
    ax,
    "Three pairs of bars. Under k-fold, the model with terminal names is far ahead of the one without. Under prequential folds, and in the week delivered, it is behind.",
)

# %% tags=["remove-input", "pitfall"]
plain, named = contest["without names"], contest["with terminal names"]
Markdown(f"""
**Choosing a model on shuffled rows.** Shuffled cross-validation says that encoding each terminal's
name lifts average precision from {plain.iloc[0]:.2f} to {named.iloc[0]:.2f}. In the week that
follows, the encoding lowers it from {plain["delivered"]:.2f} to {named["delivered"]:.2f}.
""")

# %% [markdown]
# The encoder never saw a test label, and the pipeline is correct. But shuffling puts a bad
# terminal's Tuesday in training and its Wednesday in the test, which hands the model labels with no
# delay. Two weeks later, many of those terminals are clean and others have gone bad. Prequential
# validation saw this coming: the names lost in each of its four folds.

# %% tags=["claim"]
claim(named.iloc[0] > plain.iloc[0] + 0.1, "Shuffled cross-validation says that the names help")
claim(named["delivered"] < plain["delivered"] - 0.05, "the encoding lowers it")
claim(np.less(rival_aps, rehearsal_aps).all(), "the names lost in each of its four folds")
bad_then, bad_now = (
    set(transactions.iloc[rows].query("scenario == 2")["terminal"])
    for rows in (newest, week_from(TODAY))
)
claim(
    min(len(bad_then - bad_now), len(bad_now - bad_then)) > len(bad_then) / 4,
    "many of those terminals are clean and others have gone bad",
)

# %% [markdown]
# ## Which weeks may we choose on?
#
# Try enough models on the same folds, and the winner will owe part of its score to luck. So we need
# two sets of folds. We make every choice on the **validation folds**. We keep the **test folds**
# for reporting on choices already made. The package fixes both for the whole book, as `VALIDATION`
# (the four folds that we have just used) and `TEST`, whose first model goes live on 8 August.
# (Within any fold, of either set, the week that is scored is called its test week.)
#
# There is a third set that you may meet elsewhere: the four folds that start on 4 July. Their last
# fold is the one on which the [Fraud Detection Handbook](../book/references.md) reports its
# baseline models, so they are useful for comparing figures.

# %%
july = PrequentialSplit("2018-07-04")
sizes = july.describe(transactions)
sizes.drop(columns=["train to", "test to"])

# %% [markdown]
# The test weeks have fewer rows than the training weeks because the known cards are gone. Why not
# tune on these folds, which are two weeks fresher than ours? Put all three sets on one calendar.

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, figsize=(7, 5.4), sharex=True)
sets = {"VALIDATION": VALIDATION, "From 4 July": july, "TEST": TEST}
for ax, (name, folds) in zip(axes, sets.items(), strict=True):
    plot_folds(folds, ax).set(title=name, xlabel="")
    ax.get_legend().remove()
    ax.axvline(mdates.date2num(TODAY - WEEK), color=NEUTRAL, linestyle="--", label="labels end")
    ax.axvline(mdates.date2num(TODAY), color="black", label="today")
ticks = pd.date_range("2018-06-20", "2018-09-05", freq="7D")
ax.set_xticks(mdates.date2num(ticks), [f"{tick.day}\n{tick:%b}" for tick in ticks])
ax.set_xlabel("Date")
fig.legend(*ax.get_legend_handles_labels(), ncols=5, loc="outside upper right")
show(
    fig,
    "Three staircases of four folds. The validation folds end just where the known labels end, on 31 July. Of the folds from 4 July, the last two are scored beyond that line, and the fourth is the same as the first test fold.",
)

# %% [markdown]
# Two of them are out of bounds. The fourth *is* the first test fold, so we would be choosing on the
# rows that we report on. The third is subtler. It scores 1 to 7 August, which is over before the
# test begins, but its labels have not all arrived by the morning of the 8th. The delay applies to
# our own decisions, just as it does to features. `VALIDATION` is the latest set of four that the
# bank could really have used.
#
# The test folds do *train* on a week that validation scored. That is fine: by then it is the past.

# %% tags=["claim"]
claim(splitter == VALIDATION, "the four folds that we have just used")
claim(TEST.periods()["test from"].min() == TODAY, "whose first model goes live on 8 August")
claim(july.periods().loc[4].equals(TEST.periods().loc[1]), "The fourth is the first test fold")
claim(
    (sizes["test to"] >= TODAY - WEEK).tolist() == [False, False, True, True],
    "Two of them are out of bounds",
)
claim(
    VALIDATION.periods()["test to"].max() + pd.Timedelta(days=1) == TODAY - WEEK,
    "the latest set of four that the bank could really have used",
)
claim((sizes["test rows"] < 0.95 * sizes["train rows"]).all(), "The test weeks have fewer rows")

# %% [markdown]
# ## How do we tune a model?
#
# A model learns its weights or its rules from the data, but some **settings** (also called
# hyperparameters) are ours to choose. A decision tree ([chapter 7](07_tree_models.ipynb)) has two
# that matter: how many questions it may ask in a row, and how few payments may be left at the end
# of a branch.
#
# A **random search** draws a number of candidate settings, scores each on the validation folds,
# and keeps the best. Unlike a grid of every combination, it costs what you choose to spend, and
# each candidate tries a fresh value of every setting. A list of our folds is all that
# scikit-learn needs.

# %%
tree = DecisionTreeClassifier(random_state=SEED)

search = RandomizedSearchCV(
    tree,
    {"max_depth": randint(2, 13), "min_samples_leaf": randint(1, 100)},
    n_iter=N_CANDIDATES,
    scoring="average_precision",
    cv=list(VALIDATION.split(transactions)),
    refit=False,
    random_state=SEED,
).fit(features, labels)

# %%
candidates = pd.DataFrame(search.cv_results_["params"])
by_fold = pd.DataFrame(search.cv_results_).filter(regex=r"split\d_test_score")
candidates["mean AP"] = by_fold.mean(axis=1)
candidates["worst fold"] = by_fold.min(axis=1)
candidates["best fold"] = by_fold.max(axis=1)
candidates.sort_values("mean AP", ascending=False, kind="stable").round(3)

# %% [markdown]
# The leaders are a whisker apart, and no candidate wins every fold, so other weeks could well have
# picked another winner. That is usual, and does little harm: we need a sensible setting, and not
# the perfect one.
#
# Notice `refit=False`. Left to itself, scikit-learn ends a search by training the winner on *every*
# row that you passed in, and ours include August and September. We do the **refit** ourselves. The
# settings are now frozen, and each test fold trains a fresh tree with them on its own training week.

# %%
tuned = clone(tree).set_params(**search.best_params_)
test_folds = list(TEST.split(transactions))
results = {
    "default tree": predict_folds(tree, features, transactions, test_folds),
    "tuned tree": predict_folds(tuned, features, transactions, test_folds),
}
verdicts = compare(results)
verdicts.drop(columns=["low", "high"]).round(3)

# %% tags=["remove-input"]
final = verdicts.loc["tuned tree"]
untuned_drop = estimates["prequential"] - history[TEST.periods()["test from"]].mean()
Markdown(f"""
For {N_CANDIDATES * VALIDATION.n_folds} fits, the search gained {final["gain"]:.2f} of AP over the
default tree, which grows until it has memorised its training week. The figure to report is the
test AP of {final["AP"]:.3f}, with its interval, and not the {search.best_score_:.3f} that won the
search. Is the drop the winner's luck wearing off? Mostly not. Our logistic model was never tuned,
and between the same two sets of folds it drops by {untuned_drop:.2f}. August was simply harder than July.
""")

# %% [markdown]
# So compare models only on the same folds. And resist going back to adjust the settings until the
# test score rises, for then the test folds have become validation folds, and you have no test.

# %% tags=["claim"]
leaders = candidates["mean AP"].nlargest(2)
claim(np.ptp(leaders) < 0.005, "The leaders are a whisker apart")
claim(by_fold.idxmax().nunique() > 1, "no candidate wins every fold")
claim(final["verdict"] == "better", "the search gained AP over the default tree")
drop = search.best_score_ - final["AP"]
claim(drop > 0 and abs(drop - untuned_drop) < 0.02, "August was simply harder than July")

# %% [markdown]
# ## Key points
#
# - A good validation copies what will really happen: train, wait out the delay, drop the known
#   cards, and score the next week.
# - Shuffled splits flatter a model, and flatter most the models that memorise. They can pick the
#   wrong one.
# - One delayed hold-out is fair but noisy. Prequential folds average several.
# - Choose on `VALIDATION`, and report on `TEST`. Every label behind a choice must have arrived
#   before the test begins.
# - Search with `refit=False`, and then refit on rows that you choose.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: a slower bank.** Suppose that labels take 14 days, and the model still goes live on
# 8 August. You want four validation folds, each with a week of training and a week of testing. What
# is the latest `start` that you may give `PrequentialSplit`? Call it `latest_start`, written like
# `"2018-06-20"`.

# %% tags=["solution"]
# Count back: the wait for labels, four test weeks, the delay and a training week.
latest_start = f"{TODAY - pd.Timedelta(days=14 + 4 * 7 + 14 + 7):%Y-%m-%d}"
PrequentialSplit(latest_start, delay_days=14).periods()

# %% tags=["check"]
check(
    latest_start,
    lambda start: (
        PrequentialSplit(start, delay_days=14).periods()["test to"].max()
        == pd.Timestamp("2018-07-24")
    ),
    "The last test day must be the last day whose labels have all arrived.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a search on one week.** `by_fold` has a row for each candidate and a column for each
# validation fold. Had we used a single delayed hold-out, any one column might have made the choice.
# Which candidates win at least one fold? Give their row numbers as a set, `fold_winners`.

# %% tags=["solution"]
fold_winners = set(by_fold.idxmax())
print(f"Winners of a fold: {sorted(fold_winners)}. Of the mean: {search.best_index_}.")

# %% tags=["check"]
check(
    fold_winners,
    {search.cv_results_[f"split{fold}_test_score"].argmax() for fold in range(4)},
    "Find the row of each column's highest value.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: is more history better?** Our models learn from one week. Would two be better for
# the logistic model? Decide without touching the test folds, and make sure that both versions are
# scored on the same rows.

# %% tags=["solution"]
gains = []
for (train, test), one_week_ap in zip(rehearsals, rehearsal_aps, strict=True):
    week_before = week_from(day.iloc[train[0]] - WEEK)
    gains.append(fold_ap(np.concatenate([week_before, train]), test) - one_week_ap)
print(f"The largest change in any validation fold: {np.abs(gains).max():.3f}")

# %% [markdown] tags=["solution"]
# The second week changes AP by less than 0.01 in every fold. One week already holds enough frauds to settle five
# weights, although a more flexible model might make use of more. We lengthened the training rows by
# hand because `train_days=14` would also lengthen the list of known cards. The test rows would then
# differ, and the comparison would be unfair.

# %% tags=["claim"]
claim(np.abs(gains).max() < 0.01, "The second week changes AP by less than 0.01")

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, is the source of
#   our prequential folds and of the rule for known cards.
# - Bergstra and Bengio (2012) show that random search is more efficient than a grid, because often
#   only a few of the settings matter.
# - scikit-learn's guide to [cross-validation](https://scikit-learn.org/stable/modules/cross_validation.html)
#   describes splitters for grouped and time-ordered data.
#
# The first two are in the [references](../book/references.md).
