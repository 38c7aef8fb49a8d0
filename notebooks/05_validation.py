# %% [markdown] recap="A fair test trains on the past, waits for the labels, and scores the weeks that follow. One such rehearsal is a fold. Choices are made on validation folds, and results reported on later test folds."
# # Validation
#
# Your model goes live tomorrow. How well will it do? The usual way to find out is to shuffle the
# rows and hold some back. That can be right about one model and far too kind to the next, and so
# pick the worse of the two. The cure is to rehearse what the bank will really do: train on the
# past, wait for the labels, and score what comes next, several times over.
#
# **You will learn** how to cross-validate with and without the calendar, how to search for
# hyperparameters without fooling yourself, and which weeks the rest of the book chooses and reports
# on.
#
# **Builds on** chapters [3](03_features.ipynb) and [4](04_metrics.ipynb). **Takes** about 38
# minutes to read, and under half a minute to run. The three sections marked "optional" can wait for
# a second sitting.

# %%
import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_SPLITS = 3  # the parts of a shuffled cross-validation
N_WEEKS = 10  # the weeks in which estimates are set against the truth, from 2 to 10
DEPTHS = [2, 4, 8]  # the grid for a decision tree
LEAF_SIZES = [1, 20]
ALERTS_PER_DAY = 100

# %% [markdown]
# ## What validation has to predict
#
# **Validation** means estimating how a model will do on payments that it has not seen. To judge an
# estimate we need the truth, so let us be exact about what will happen.
#
# It is the morning of 8 August. Labels take a week, so the newest fully labelled week is 25 to 31
# July. The bank trains on that week, and uses the model from 8 to 14 August. The average precision
# (AP) of those days is what the model **delivers**: its performance in production. For now we score
# every payment, and leave the cards that the bank has blocked to a later section.
#
# We are going to fit a great many models, so we save time in two ways. We simulate a smaller bank
# than usual, which has a somewhat higher fraud rate. And we keep just five features: those that
# speak to chapter 2's three scenarios.

# %%
transactions = fb.simulate_transactions(n_cards=3000, n_terminals=6000, seed=SEED)
risks = ["terminal_risk_1d", "terminal_risk_7d", "terminal_risk_30d"]
X = fb.baseline_features(transactions)[["amount", "card_mean_30d", *risks]]
y = transactions["fraud"]

TODAY, WEEK = pd.Timestamp("2018-08-08"), pd.Timedelta(days=7)
day = transactions["time"].dt.normalize()


def week_from(first_day):
    """Return the positions of seven days' payments."""
    return np.flatnonzero((day >= first_day) & (day < first_day + WEEK))


# %% [markdown]
# Our model is a logistic regression, as in chapter 1. Because the scaler sits inside the pipeline,
# it too learns from the training rows alone. Put every step that learns from data in the pipeline,
# for that reason.

# %%
from sklearn.metrics import average_precision_score

logistic = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))

newest, coming = week_from(TODAY - 2 * WEEK), week_from(TODAY)
X_newest, y_newest = X.iloc[newest], y.iloc[newest]
scores = logistic.fit(X_newest, y_newest).predict_proba(X.iloc[coming])[:, 1]
print(f"Delivered: AP {average_precision_score(y.iloc[coming], scores):.3f}")

# %% [markdown]
# On the morning of 8 August nobody can know that number. We have to estimate it from payments up to
# 31 July.
#
# ## Shuffled splits and k-fold cross-validation
#
# The simplest estimate is a **hold-out**: shuffle the newest labelled week, train on three quarters
# of it, and score the rest. We make the split **stratified**, which means that both parts get the
# same share of fraud.

# %%
from sklearn.model_selection import train_test_split

X_train, X_test, y_train, y_test = train_test_split(
    X_newest, y_newest, test_size=0.25, stratify=y_newest, random_state=SEED
)
scores = logistic.fit(X_train, y_train).predict_proba(X_test)[:, 1]
print(f"AP {average_precision_score(y_test, scores):.3f}, from {y_test.sum()} frauds")

# %% [markdown]
# So few frauds make a noisy estimate. **Cross-validation** trains and scores several times, on
# different rows, and averages. The usual kind is **k-fold**, which deals the rows into $k$ parts
# and scores each part with a model trained on the others, so that every row is scored once. We call
# each pair of training and scored rows a **fold**; many books use that word for the part alone. In
# scikit-learn a *splitter* makes the folds, and `cross_val_score` fits a fresh copy of the model on
# each.
#
# A warning about one word. scikit-learn calls the scored rows of any fold its *test* rows, and so
# do our figures. That does not make them a final test. We set weeks aside for that later in the
# chapter.

# %% tags=["slide"]
from sklearn.model_selection import StratifiedKFold, cross_val_score

shuffled = StratifiedKFold(n_splits=N_SPLITS, shuffle=True, random_state=SEED)
cross_val_score(logistic, X_newest, y_newest, cv=shuffled, scoring="average_precision").round(3)

# %% [markdown]
# ## Folds that follow the calendar: `TimeSeriesSplit`
#
# Shuffling ignores time: the model may learn from Friday and be scored on the Monday before. A
# **delayed hold-out** respects it. We pretend that the model went live two weeks ago, on the latest
# date for which we now have the results, and do just what the bank would have done.
#
# That rests on one week, and [chapter 4](04_metrics.ipynb) showed how much a week can vary.
# **Prequential validation** repeats the rehearsal, sliding it along a week at a time, and averages.
# The word joins "predictive" and "sequential". You will also meet it as *walk-forward validation*
# or *backtesting*.
#
# scikit-learn's splitter for this is `TimeSeriesSplit`, and its `gap` is our label delay. It never
# looks at a date: it counts whatever items you give it. So we give it the days, and then look up
# each day's payments.

# %% tags=["slide"]
from sklearn.model_selection import TimeSeriesSplit

labelled_days = pd.date_range("2018-06-01", "2018-07-31")
by_day = TimeSeriesSplit(n_splits=4, max_train_size=7, gap=7, test_size=7)

rehearsals = []
for train_days, test_days in by_day.split(labelled_days):
    train = np.flatnonzero(day.isin(labelled_days[train_days]))
    test = np.flatnonzero(day.isin(labelled_days[test_days]))
    rehearsals.append((train, test))

cross_val_score(logistic, X, y, cv=rehearsals, scoring="average_precision").round(3)

# %% [markdown]
# As you see, `cv` accepts any list of training and test positions. The last of these scores is the
# delayed hold-out, and their mean is the prequential estimate. Without `max_train_size`, each fold
# would train on all the days before its gap: an *expanding* window, where ours is a *sliding* one.
#
# The book's `PrequentialSplit` makes the same folds straight from a table of payments, given the
# first training day.

# %% tags=["slide"]
splitter = fb.PrequentialSplit("2018-06-20", n_folds=4, drop_known_cards=False)
for ours, theirs in zip(rehearsals, splitter.split(transactions), strict=True):
    assert np.array_equal(ours[0], theirs[0]) and np.array_equal(ours[1], theirs[1])

fb.show(
    fb.plot_folds(splitter),
    "Four folds form a staircase. Each has a week of training, a week of delay and "
    "a week of testing, and starts a week after the last. The fourth ends on 31 July.",
)

# %% [markdown]
# ## A second model: target encoding
#
# We validate mostly in order to choose, so we need something to choose between. Suppose that a
# colleague proposes to tell the model *which terminal* each payment was at. A popular way is
# **target encoding**, which replaces each terminal's ID with its share of fraud in the training
# rows. A terminal with three frauds in four payments has a share of 0.75, which is then pulled
# towards the overall fraud rate, because four payments prove little. Chapter 3's terminal risks do
# much the same, but only with labels a week older than the payment. This column uses the whole
# training week.
#
# A training row must not be told its own label that way. So scikit-learn's `TargetEncoder` deals
# the training rows into parts, and encodes each from the others, which is called *cross-fitting*.
# It does so unasked. We write that one step out, to show it and to make the parts follow our seed.

# %%
from sklearn.preprocessing import TargetEncoder


class SeededEncoder(TargetEncoder):
    def fit_transform(self, X, y):
        encoded = np.empty(X.shape)
        for others, part in shuffled.split(X, y):
            encoded[part] = self.fit(X.iloc[others], y.iloc[others]).transform(X.iloc[part])
        self.fit(X, y)  # new payments are encoded from all the training rows
        return encoded


# %% [markdown]
# A *column transformer* sends the `terminal` column to the encoder, and passes the rest through.

# %%
from sklearn.compose import make_column_transformer

encoder = make_column_transformer((SeededEncoder(), ["terminal"]), remainder="passthrough")
with_ids = make_pipeline(encoder, logistic)
X_with_ids = X.assign(terminal=transactions["terminal"])

models = {"plain": (logistic, X), "with IDs": (with_ids, X_with_ids)}

# %% [markdown]
# The two models differ by that one column, and the encoder sits inside the pipeline, where it can
# see no test label.
#
# ## Bias and noise: estimates against the truth
#
# One date cannot tell a bad scheme from bad luck, so we let the bank put a new model live every
# Wednesday. `history` records what each week's model delivers. It runs into September, with a
# hindsight that we allow ourselves because we are studying the schemes, and not choosing a model.

# %%
weekly = fb.PrequentialSplit("2018-05-30", n_folds=15, drop_known_cards=False)
weekly_folds = list(weekly.split(transactions))

history = pd.DataFrame(index=weekly.periods()["test from"])
for name, (model, inputs) in tqdm(models.items()):
    history[name] = cross_val_score(model, inputs, y, cv=weekly_folds, scoring="average_precision")
history.loc[:TODAY].tail(6).round(3)

# %% [markdown]
# What would each scheme have promised on each Wednesday? The shuffled one cross-validates the
# newest labelled week. The calendar schemes need no more fits, because their rehearsals are rows of
# `history`. Take 8 August, the last row above. The week from 1 August is still waiting for its
# labels, so the newest known result is that of 25 July, two rows up. That is the delayed hold-out.
# The prequential estimate is the mean of the four rows from 4 to 25 July.

# %%
live_days = history.index[5:][-N_WEEKS:]  # an estimate looks up to five rows back
promised = pd.DataFrame(index=live_days, columns=history.columns, dtype=float)
for live in tqdm(live_days):
    rows = week_from(live - 2 * WEEK)
    for name, (model, inputs) in models.items():
        promised.loc[live, name] = cross_val_score(
            model, inputs.iloc[rows], y.iloc[rows], cv=shuffled, scoring="average_precision"
        ).mean()

estimates = {
    "shuffled k-fold": promised,
    "delayed hold-out": history.shift(2).loc[live_days],
    "prequential": history.rolling(4).mean().shift(2).loc[live_days],
}
delivered = history.loc[live_days]

# %% tags=["hide-input", "slide", "cover"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.6), sharex=True, sharey=True)
looks = [("o", fb.PALETTE[2]), ("x", fb.PALETTE[0]), ("s", fb.PALETTE[1])]
for ax, name in zip(axes, models, strict=True):
    ax.plot(delivered[name], color=fb.PALETTE[4], linewidth=1.5, label="delivered")
    for scheme, (marker, colour) in zip(estimates, looks, strict=True):
        ax.plot(estimates[scheme][name], marker, color=colour, markersize=5, label=scheme)
    ax.set_title(name[0].upper() + name[1:])
    ax.set_xticks(live_days[1::3], [f"{live.day} {live:%b}" for live in live_days[1::3]])
axes[0].set_ylabel("Average precision")
fig.supxlabel("Day on which the model goes live", fontsize=11)
fig.legend(*ax.get_legend_handles_labels(), ncols=4, loc="outside upper right")
fb.show(
    fig,
    "Three schemes' estimates and the AP delivered, week by week. For the plain model all lie "
    "together. For the model with terminal IDs, the shuffled estimates float far above the rest.",
)

# %% [markdown]
# An estimate can be off in two ways. Its **bias** is its average error, which no amount of
# repetition removes. Its **noise** is how much it jumps about from week to week, as a standard
# deviation. The typical miss is the mean size of the error, whatever its cause.

# %%
errors = pd.concat({scheme: estimates[scheme] - delivered for scheme in estimates}, axis=1)
summary = pd.DataFrame({"bias": errors.mean(), "its standard error": errors.sem()})
summary["noise"] = pd.concat(estimates, axis=1).std()
summary["typical miss"] = errors.abs().mean()
summary.round(3)

# %% tags=["remove-input", "finding"]
bias = summary["bias"].unstack()
Markdown(f"""
**Shuffled folds flatter a model that can memorise.** Over {len(live_days)} weeks, shuffled
cross-validation overstated the coming week's average precision by
{bias.loc["shuffled k-fold", "with IDs"]:.2f} for a model that is given each terminal's ID. For folds
that follow the calendar and wait for the labels, the average error was
{bias.loc["prequential", "with IDs"]:+z.3f}. Without the IDs, both schemes were right on average to within
{np.ceil(100 * bias["plain"].abs().max()) / 100:.2f}.
""")

# %% [markdown]
# For the plain model, shuffling does little harm: none of its inputs identifies a terminal. For the
# other it is ruinous, and more folds would only measure the wrong thing more precisely. The
# calendar schemes are close to the truth on average for both models. The prequential estimate jumps
# about less than a single hold-out. That can shrink its miss, but only so far, since the coming
# week has luck of its own.
#
# Two cautions. Neighbouring weeks share criminals, and the estimates share weeks, so take the
# standard errors as rough. And a rehearsal only reports what earlier weeks delivered, so its lack
# of bias is no surprise in our world, whose rules never change. Where fraud grows steadily harder
# to catch, it too will promise too much.

# %% tags=["claim"]
flattery = bias.loc["shuffled k-fold"]
fair_to_plain, kind_to_ids = abs(flattery["plain"]) < 0.04, flattery["with IDs"] > 0.15
fb.claim(fair_to_plain and kind_to_ids, "right about one model and far too kind to the next")
fb.claim(fair_to_plain and kind_to_ids, "Shuffled folds flatter a model that can memorise")
fb.claim(
    bias.drop("shuffled k-fold").abs().max(axis=None) < 0.04,
    "The calendar schemes are close to the truth on average for both models",
)
fb.claim(
    estimates["prequential"].std().mean() < estimates["delayed hold-out"].std().mean(),
    "The prequential estimate jumps about less than a single hold-out",
)

# %% [markdown]
# ## Where people go wrong: choosing a model on shuffled rows
#
# A flattering estimate would do little harm if it flattered every model equally. Ask each scheme
# whether the IDs help.

# %%
contest = pd.DataFrame({scheme: estimates[scheme].mean() for scheme in estimates})
contest["delivered"] = delivered.mean()
contest.round(3)

# %% tags=["remove-input", "pitfall"]
plain, rival = contest.loc["plain"], contest.loc["with IDs"]
Markdown(f"""
**Choosing a model on shuffled rows.** Shuffled cross-validation says that target encoding of each
terminal's ID lifts average precision from {plain["shuffled k-fold"]:.2f} to {rival["shuffled k-fold"]:.2f}.
In the weeks that follow, the encoding lowers it from {plain["delivered"]:.2f} to
{rival["delivered"]:.2f}.
""")

# %% [markdown]
# The pipeline is correct, and yet this is data leakage. Shuffling puts a compromised terminal's
# Tuesday in training and its Wednesday in the test, which hands the model labels with no delay. In
# use the training week's labels are one to three weeks old, and by then many of those terminals are
# clean and others have gone bad.
#
# If that is the cause, the gain should vanish when no terminal is on both sides of a split.
# `GroupKFold` arranges just that, while still ignoring the calendar.

# %%
from sklearn.model_selection import GroupKFold

terminals = transactions["terminal"].iloc[newest]
by_terminal = list(GroupKFold(n_splits=N_SPLITS).split(X_newest, groups=terminals))

grouped = pd.Series(name="AP", dtype=float)
for name, (model, inputs) in models.items():
    grouped[name] = cross_val_score(
        model, inputs.iloc[newest], y_newest, cv=by_terminal, scoring="average_precision"
    ).mean()
grouped.to_frame().round(3)

# %% [markdown]
# The IDs no longer help. But grouped folds answer another question: how will the model do at
# terminals that it has never seen? Our bank meets the same terminals, later. Choose the folds that
# copy your use.

# %% tags=["claim"]
lift = rival - plain
reversed_order = lift["shuffled k-fold"] > 0.05 and lift["delivered"] < -0.03
fb.claim(reversed_order, "and so pick the worse of the two")
fb.claim(reversed_order, "In the weeks that follow, the encoding lowers it")
fb.claim(
    reversed_order and lift["prequential"] < -0.03,
    "Shuffled folds can rank two models the wrong way round, where prequential folds do not",
)
bad_then, bad_now = (
    set(transactions.iloc[week].query("scenario == 2")["terminal"]) for week in (newest, coming)
)
fb.claim(
    min(len(bad_then - bad_now), len(bad_now - bad_then)) > len(bad_then) / 4,
    "many of those terminals are clean and others have gone bad",
)
fb.claim(grouped["with IDs"] < grouped["plain"] + 0.01, "The IDs no longer help")

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** Your colleague has given up shuffling, and now rehearses the last
# two labelled weeks with a seven-day delay. The harm done by the IDs seems to have gone. Find the
# fault, mend it, and set `honest_ap` to the mean AP of `with_ids` on `X_with_ids` over those two
# weeks.

# %% tags=["faulty"]
past = day.between("2018-07-01", "2018-07-31")
week_size = round(past.sum() / 31 * 7)
their_folds = TimeSeriesSplit(n_splits=2, max_train_size=week_size, gap=7, test_size=week_size)
their_ap = {}
for name, (model, inputs) in models.items():
    aps = cross_val_score(model, inputs[past], y[past], cv=their_folds, scoring="average_precision")
    their_ap[name] = aps.mean()
    print(f"{name}: {their_ap[name]:.3f}")

# %% tags=["solution"]
in_july = day.between("2018-07-01", "2018-07-31")
rows_a_week = round(in_july.sum() / 31 * 7)
mended = TimeSeriesSplit(2, max_train_size=rows_a_week, gap=rows_a_week, test_size=rows_a_week)
honest_ap = cross_val_score(
    with_ids, X_with_ids[in_july], y[in_july], cv=mended, scoring="average_precision"
).mean()
print(f"{honest_ap:.3f}")

# %% tags=["check"]
fb.check(
    honest_ap,
    history.loc["2018-07-18":"2018-07-25", "with IDs"].mean(),
    "Print the first and last time on each side of a fold.",
    tolerance=0.03,
)

# %% [markdown] tags=["solution"]
# `gap` counts rows, like the other sizes, so the delay was seven payments. The model learnt each
# terminal's record up to the night before the test. Keeping time in order is not enough: the folds
# must also wait for the labels. A gap of a week's worth of rows is the smallest repair. Splitting
# the days, as we did above, is safer, because weeks differ in size.

# %% tags=["solution", "claim"]
fb.claim(their_ap["with IDs"] > honest_ap + 0.05, "Keeping time in order is not enough")

# %% [markdown] tags=["not-taught"] recap="The bank blocks a card once a fraud on it is reported, so catching such *known cards* again deserves no credit. `fb.PrequentialSplit` leaves them out of the scored week."
# ## Where people go wrong: taking credit for blocked cards
#
# One part of the rehearsal is still missing. The bank blocks every card on which a fraud has been
# reported, so those **known cards** need no detector. On 10 August, for example, we drop every card
# with a fraud between 25 July, when the fold's training began, and 2 August, the last day whose
# labels have arrived. Cards with only older frauds stay, as if they had been replaced by new ones.
# No scikit-learn splitter knows this rule, but `PrequentialSplit` applies it unless told not to. We
# score the plain model on the same weeks, without those cards.

# %%
blocking = fb.PrequentialSplit(live_days[0] - 2 * WEEK, n_folds=len(live_days))
blocking_folds = list(blocking.split(transactions))
without_known = cross_val_score(logistic, X, y, cv=blocking_folds, scoring="average_precision")

credit = delivered["plain"] - without_known
credit.agg(["mean", "min", "max"]).to_frame("extra AP from known cards").T.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Scoring cards that are already blocked.** Leaving cards with a reported fraud in the test week
raises average precision from {without_known.mean():.2f} to {delivered["plain"].mean():.2f}, over
{len(live_days)} weeks. The extra is credit for cards that the bank had caught already.
""")

# %% [markdown]
# This has nothing to do with shuffling: a split by date takes the same credit. It also means that
# two scores can be compared only if both treat known cards alike. From here on, we always leave
# them out.

# %% tags=["claim"]
real_credit = credit.mean() > max(0.01, 2 * credit.sem())
fb.claim(real_credit, "with a reported fraud in the test week raises average precision")
fb.claim(real_credit, "Leaving known cards in makes a model look better than it is")

# %% [markdown]
# ## Validation folds and test folds
#
# Try enough models on the same folds, and the winner will owe part of its score to luck. That
# flattery is called **selection bias**, and it is why we need two sets of folds. We make every
# choice on the **validation folds**. We keep the **test folds** for reporting on choices already
# made. The package fixes both for the whole book. `fb.VALIDATION` is our four rehearsals, less the
# known cards, and the first model of `fb.TEST` goes live on 8 August. Every fold of either set
# still has a scored week, which the figures label "test".
#
# Why not tune on fresher weeks, such as the four folds that start on 4 July? Put all three sets on
# one calendar.

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(3, figsize=(7, 5.4), sharex=True)
fresher = fb.PrequentialSplit("2018-07-04")
sets = {"VALIDATION": fb.VALIDATION, "From 4 July": fresher, "TEST": fb.TEST}
for ax, (name, folds) in zip(axes, sets.items(), strict=True):
    fb.plot_folds(folds, ax).set(title=name, xlabel="")
    ax.get_legend().remove()
    ax.axvline(mdates.date2num(TODAY - WEEK), color=fb.NEUTRAL, linestyle="--", label="labels end")
    ax.axvline(mdates.date2num(TODAY), color="black", label="today")
ticks = pd.date_range("2018-06-20", "2018-09-05", freq="7D")
ax.set_xticks(mdates.date2num(ticks), [f"{tick.day}\n{tick:%b}" for tick in ticks])
ax.set_xlabel("Date")
fig.legend(*ax.get_legend_handles_labels(), ncols=5, loc="outside upper right")
fb.show(
    fig,
    "Three staircases of four folds. The validation folds end just where the known labels end, on "
    "31 July. Of the folds from 4 July, the last two are scored beyond that line, and the fourth "
    "is the same as the first test fold.",
)

# %% [markdown]
# Two of the fresher folds are out of bounds. The fourth *is* the first test fold, so we would be
# choosing on the rows that we report on. (It is also the fold on which the
# [Fraud Detection Handbook](../book/references.md) reports its baseline models.) The third is
# subtler. It scores 1 to 7 August, which is over before the test begins, but its labels have not
# all arrived by the morning of the 8th. The delay applies to our own decisions, just as it does to
# features. `VALIDATION` is the latest set of four that the bank could really have used.
#
# The test folds do *train* on a week that validation scored. That is fine: by then it is the past.

# %% tags=["claim"]
fb.claim(
    fresher.periods().loc[4].equals(fb.TEST.periods().loc[1]), "The fourth is the first test fold"
)
fb.claim(
    fb.VALIDATION.periods()["test to"].max() + pd.Timedelta(days=1) == TODAY - WEEK,
    "the latest set of four that the bank could really have used",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a slower bank.** Suppose that labels take 14 days, and the model still goes live on
# 8 August. You want four validation folds, each with a week of training and a week of testing. What
# is the latest `start` that you may give `fb.PrequentialSplit`? Call it `latest_start`, written
# like `"2018-06-20"`.

# %% tags=["solution"]
# Count back: the wait for labels, four test weeks, the delay and a training week.
latest_start = f"{TODAY - pd.Timedelta(days=14 + 4 * 7 + 14 + 7):%Y-%m-%d}"
fb.PrequentialSplit(latest_start, delay_days=14).periods()

# %% tags=["check"]
fb.check(
    latest_start,
    lambda start: (
        fb.PrequentialSplit(start, delay_days=14).periods()["test to"].max()
        == pd.Timestamp("2018-07-24")
    ),
    "Which is the last day whose labels have all arrived?",
)

# %% [markdown] tags=["not-taught"] recap="*Hyperparameters*, such as a tree's depth, are chosen before training. `GridSearchCV` cross-validates every combination that you list. Give it your own `cv` and `scoring`, and `refit=False`, or it will end by training on the test weeks too."
# ## Hyperparameter search: `GridSearchCV`
#
# A model learns its *parameters*, such as its weights, from the data. Its **hyperparameters** are
# the choices that we make before it starts. A decision tree ([chapter 7](07_tree_models.ipynb)) has
# two that matter most: `max_depth`, how many questions it may ask in a row, and `min_samples_leaf`,
# how few payments may be left at the end of a branch.
#
# A **hyperparameter search**, or *tuning*, cross-validates several candidates and keeps the best. A
# **grid search** tries every combination of the values that you list. Always pass your own folds as
# `cv`, because the default knows nothing of dates or delays.

# %% tags=["slide"]
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

tree = DecisionTreeClassifier(random_state=SEED)
grid = {"max_depth": DEPTHS, "min_samples_leaf": LEAF_SIZES}
validation_folds = list(fb.VALIDATION.split(transactions))

search = GridSearchCV(tree, grid, scoring="average_precision", cv=validation_folds, refit=False)
search.fit(X, y)
search.best_params_

# %% [markdown]
# Never read the winner alone. `cv_results_` holds every candidate's score on every fold. What it
# calls `test_score` is our validation score.

# %%
candidates = pd.DataFrame(search.cv_results_["params"])
by_fold = pd.DataFrame(search.cv_results_).filter(regex=r"split\d_test_score")
candidates["mean AP"] = by_fold.mean(axis=1)
candidates["worst fold"] = by_fold.min(axis=1)
candidates["best fold"] = by_fold.max(axis=1)
candidates.sort_values("mean AP", ascending=False, kind="stable").round(3)

# %% tags=["remove-input"]
folds_won = (by_fold.loc[search.best_index_] == by_fold.max()).sum()
at_edge = search.best_params_["max_depth"] in (min(DEPTHS), max(DEPTHS))
Markdown(f"""
The search took {by_fold.size} fits, and its winner is best in {folds_won} of the {by_fold.shape[1]} folds. The
winning depth is {"at the edge of" if at_edge else "inside"} the grid. A winner at the edge is a hint
to try values beyond it, and the time for that is now, before any look at the test folds.
""")

# %% [markdown]
# We keep to our small grid, to save time. Every further hyperparameter multiplies the size of a
# grid. A **random search** draws a fixed number of candidates instead, and
# [chapter 9](09_comparing_models.ipynb) uses one.
#
# Notice `refit=False`. Left to itself, scikit-learn ends a search by training the winner on *every*
# row that you passed in, and ours include August and September. We do the **refit** ourselves. The
# hyperparameters are now frozen, and each test fold trains a fresh tree on its own training week.
# Our untuned logistic model goes along for comparison. Remember that these folds leave out the
# known cards, unlike those at the start of the chapter.


# %%
def mean_ap(model, folds):
    return cross_val_score(model, X, y, cv=folds, scoring="average_precision").mean()


tuned_tree = clone(tree).set_params(**search.best_params_)
test_folds = list(fb.TEST.split(transactions))

report = pd.DataFrame(columns=["validation AP", "test AP"], dtype=float)
report.loc["tuned tree"] = [search.best_score_, mean_ap(tuned_tree, test_folds)]
report.loc["logistic"] = [mean_ap(logistic, validation_folds), mean_ap(logistic, test_folds)]
report.round(3)

# %% tags=["remove-input"]
change = report["test AP"] - report["validation AP"]
Markdown(f"""
The figure to report for the tree is {report.loc["tuned tree", "test AP"]:.3f}, and not the
{search.best_score_:.3f} that won the search. Their difference, {change["tuned tree"]:+z.3f}, does
not measure selection bias, because the weeks themselves differ too. The logistic model was never
tuned, and between the same two sets of folds it moves by {change["logistic"]:+z.3f}.
""")

# %% [markdown]
# So compare models only on the same folds, with chapter 4's paired confidence intervals. And resist
# going back to adjust the grid until the test score rises, for then the test folds have become
# validation folds, and you have no test.

# %% [markdown] tags=["exercise"]
# **Exercise 3: a search on one week.** `by_fold` has a row for each candidate and a column for each
# validation fold. Suppose that you had searched on a single week. Write `fair_estimate(table)`,
# which takes such a table, chooses a candidate on its first column alone, and returns a fair
# estimate of that candidate's AP from the same table.


# %% tags=["solution"]
def fair_estimate(table):
    choice = table.iloc[:, 0].idxmax()
    return table.loc[choice].iloc[1:].mean()


print(f"{fair_estimate(by_fold):.3f}")

# %% tags=["check"]
fb.check(
    fair_estimate(pd.DataFrame([[0.6, 0.7, 0.7, 0.7], [0.9, 0.5, 0.6, 0.4], [0.7, 0.6, 0.6, 0.6]])),
    0.5,
    "Which scores had no part in the choice?",
)

# %% [markdown] tags=["solution"]
# The week that made the choice must stay out of the estimate, because its luck is part of the
# reason that this candidate won. Nested cross-validation, below, applies that idea to every fold.

# %% [markdown] tags=["not-taught"] recap="A search can use any score that you write as a function."
# ## Searching on card precision (optional)
#
# A search finds what you ask it for. If the bank cares about the analysts' daily list, ask for
# chapter 4's card precision. `scoring` accepts any function of a fitted model, test features and
# test labels. Ours also needs each payment's card and day, and finds them through the index. Given
# several scores, a search reports them all from the same fits.


# %%
def card_precision(model, X_test, y_test):
    payments = transactions.loc[X_test.index]
    scores = model.predict_proba(X_test)[:, 1]
    return fb.card_precision_at_k(payments, scores, k=ALERTS_PER_DAY)


depths = {"max_depth": DEPTHS}
scoring = {"AP": "average_precision", "CP": card_precision}
both = GridSearchCV(tuned_tree, depths, scoring=scoring, cv=validation_folds, refit=False).fit(X, y)

by_depth = pd.DataFrame(both.cv_results_).set_index("param_max_depth")
by_depth[["mean_test_AP", "mean_test_CP"]].round(3)

# %% tags=["remove-input"]
for_ap, for_cp = by_depth["mean_test_AP"].idxmax(), by_depth["mean_test_CP"].idxmax()
Markdown(f"""
AP chooses a depth of {for_ap}, and card precision {"also " if for_ap == for_cp else ""}chooses
{for_cp}. They need not agree, because card precision cares only who is on each day's list, and AP
about the whole order. Decide which score will make the choice before you look at either.
""")

# %% [markdown] tags=["not-taught"] recap="With no data to spare for test folds, run the whole search inside each fold."
# ## Nested cross-validation (optional)
#
# What if you have too little data to set test folds aside? **Nested cross-validation** treats the
# search as part of training. Each *outer* fold runs a whole search of its own, on *inner* folds
# made from what it knew at the time. Then it refits the winner, and scores rows that the search
# never saw.
#
# For shuffled rows it is one line, `cross_val_score(GridSearchCV(...), X, y)`. With a calendar, a
# loop is clearer. To save time, our outer folds are just the last two validation folds. Each
# searches on one delayed hold-out, the latest whose labels it has, which is the fold from two weeks
# before.

# %%
inner_folds, outer_folds = validation_folds[:2], validation_folds[2:]

nested = []
for inner, (train, test) in zip(inner_folds, outer_folds, strict=True):
    inner_search = GridSearchCV(tree, grid, scoring="average_precision", cv=[inner], refit=False)
    winner = inner_search.fit(X, y).best_params_
    model = clone(tree).set_params(**winner).fit(X.iloc[train], y.iloc[train])
    scores = model.predict_proba(X.iloc[test])[:, 1]
    nested.append({**winner, "outer AP": average_precision_score(y.iloc[test], scores)})

nested = pd.DataFrame(nested)
nested.round(3)

# %% tags=["remove-input"]
nested_ap, hindsight = nested["outer AP"].mean(), by_fold.iloc[:, 2:].mean(axis=1).max()
claimed = f"{hindsight:.3f}"
if np.isclose(nested_ap, hindsight):
    claimed = "just the same, because the inner searches chose as well as hindsight could"
Markdown(f"""
The nested estimate is {nested_ap:.3f}. A search that chose and reported on those same two weeks
would claim {claimed}.
""")

# %% [markdown]
# The outer folds may choose different winners, so the result describes the *procedure*, and no one
# tree. When a few candidates differ widely, the same one keeps winning and there is little
# selection bias to remove. It grows with the number of near-equal candidates, and as frauds get
# fewer. [Chapter 12](12_swarm_selection.ipynb) meets it again.

# %% [markdown] tags=["not-taught"] recap="A plot of the score against the number of training rows shows whether more would help."
# ## Learning curves: would more data help? (optional)
#
# A **learning curve** plots the score against the number of training rows. `learning_curve` trains
# on ever larger random samples of each fold's training week. It scores each model on that sample,
# and on the fold's whole test week. We set the stiff logistic model beside a deep, flexible tree.

# %% tags=["slide"]
from sklearn.model_selection import learning_curve

sizes = [1_500, 4_000, 12_000, 36_000]
options = {"scoring": "average_precision", "shuffle": True, "random_state": SEED}

deep_tree = DecisionTreeClassifier(max_depth=8, random_state=SEED)

curves = {}
for name, model in {"logistic": logistic, "deep tree": deep_tree}.items():
    _, on_train, on_test = learning_curve(
        model, X, y, train_sizes=sizes, cv=validation_folds, **options
    )
    curves[name] = {"training": on_train, "validation": on_test}

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharex=True, sharey=True)
for ax, (name, curve) in zip(axes, curves.items(), strict=True):
    for (part, aps), colour in zip(curve.items(), fb.PALETTE, strict=False):
        ax.plot(sizes, aps.mean(axis=1), "o-", color=colour, label=part)
        ax.fill_between(sizes, aps.min(axis=1), aps.max(axis=1), color=colour, alpha=0.15, lw=0)
    ax.set(title=name.capitalize(), xscale="log", xlabel="Training rows (log scale)")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.minorticks_off()
axes[0].set_ylabel("AP (band: range of the folds)")
axes[0].legend(loc="lower right")
fb.show(fig, "Training and validation AP against the number of training rows, for two models.")

# %% [markdown]
# Read the validation curves first. The logistic model has levelled off, so more rows will not help
# it: it needs better features, or more freedom. The tree gains far more from extra rows. Its
# training curve lies far above its validation curve, a sign that it memorises, and the gap narrows
# as the rows increase. Neither gap will close here, since the training scores include the known
# cards.

# %% tags=["claim"]
last_step = {name: np.diff(curve["validation"].mean(axis=1))[-1] for name, curve in curves.items()}
fb.claim(abs(last_step["logistic"]) < 0.015, "The logistic model has levelled off")
rise = {name: np.ptp(curve["validation"].mean(axis=1)) for name, curve in curves.items()}
fb.claim(rise["deep tree"] > rise["logistic"] + 0.04, "The tree gains far more from extra rows")
tree_gap = (curves["deep tree"]["training"] - curves["deep tree"]["validation"]).mean(axis=1)
fb.claim(0.05 < tree_gap[-1] < tree_gap[0], "the gap narrows as the rows increase")

# %% [markdown]
# ## Key points
#
# - A good validation copies what will really happen: train, wait out the delay, and score the next
#   week. `TimeSeriesSplit` can do it, but its `gap` counts items and not days.
# - Shuffled folds can rank two models the wrong way round, where prequential folds do not.
# - Leaving known cards in makes a model look better than it is, even when the folds follow the
#   calendar.
# - Choose on `VALIDATION`, and report on `TEST`. Every label behind a choice must have arrived
#   before the test begins.
# - Give a hyperparameter search your own folds and your own score. Use `refit=False`, and then refit
#   on rows that you choose.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: is more history better?** Our models learn from one week. Would two be better for
# the logistic model? Say what you expect, and then decide without touching the test folds. Make
# sure that both versions are scored on the same rows.

# %% tags=["solution"]
longer_folds = []
for one_week, same_test in validation_folds:
    week_before = week_from(day.iloc[one_week[0]] - WEEK)
    longer_folds.append((np.concatenate([week_before, one_week]), same_test))

history_gain = mean_ap(logistic, longer_folds) - report.loc["logistic", "validation AP"]
print(f"The second week changes validation AP by {history_gain:+.3f}")

# %% [markdown] tags=["solution"]
# The second week changes AP by less than 0.01, as the learning curve foretold: one week holds
# enough frauds to settle five weights. We lengthened the training rows by hand because
# `train_days=14` would also lengthen the list of known cards. The test rows would then differ, and
# the comparison would be unfair.

# %% tags=["solution", "claim"]
fb.claim(abs(history_gain) < 0.01, "The second week changes AP by less than 0.01")

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, is the source of
#   our prequential folds and of the rule for known cards.
# - Cawley and Talbot (2010) show how a search overfits its own score, and why the winner needs an
#   evaluation of its own.
# - scikit-learn's guide to [cross-validation](https://scikit-learn.org/stable/modules/cross_validation.html)
#   describes its splitters for grouped and time-ordered data.
#
# The first two are in the [references](../book/references.md).
