# %% [markdown]
# # Measuring a detector
#
# If accuracy is useless, how do we say that one detector is better than another? It depends on
# what we ask of it: good decisions, a good ranking, honest probabilities, or a good day's work for
# the analysts. Each has its own measures, and we build them all from scratch. Then we ask how far
# to trust them, and find that one week's score is much less certain than it looks.
#
# **You will learn** the confusion matrix, precision, recall, F1 and MCC; AUC and average precision;
# log-loss and the Brier score; card precision; and how to put an interval on a comparison.
#
# **Builds on** chapters [1](01_first_detector.ipynb) and [3](03_features.ipynb). **Takes** about 25
# minutes to read, and under half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fraudbook import (
    PrequentialSplit,
    baseline_features,
    card_precision_at_k,
    compare,
    paired_bootstrap,
    precision_at_k,
    predict_folds,
    recall_by_scenario,
    score_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import NEUTRAL, PALETTE, SCENARIOS, show, use_style

use_style()

# %%
SEED = 0
FIRST_TRAINING_DAY = "2018-07-25"
THRESHOLD = 0.5
ALERTS_PER_DAY = 100
N_RESAMPLES = 200

# %% [markdown]
# ## Three detectors to judge
#
# We return to chapter 1's week and its logistic regression, and add two **decision trees**, which
# score a payment by asking yes-or-no questions about it ([chapter 7](07_tree_models.ipynb)). The
# small tree may ask two. The full tree goes on asking until it has its training week by heart.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
fold = list(PrequentialSplit(FIRST_TRAINING_DAY, n_folds=1).split(transactions))

logistic = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
models = {
    "logistic": logistic,
    "small tree": DecisionTreeClassifier(max_depth=2, random_state=SEED),
    "full tree": DecisionTreeClassifier(random_state=SEED),
}
results = {}
for name, model in models.items():
    results[name] = predict_folds(model, features, transactions, fold)

# %% [markdown]
# Each result is the test week's rows, with a `score` column added. From here on we need little
# but the labels $y_i$ and the scores $s(x_i)$, where $x_i$ holds the features of payment $i$.

# %%
week = results["logistic"]
y = week["fraud"].to_numpy()
scores = {name: rows["score"].to_numpy() for name, rows in results.items()}
print(f"{len(y):,} payments, {y.sum()} frauds, a fraud rate of {y.mean():.2%}")

# %% [markdown]
# ## Are the decisions right?
#
# A score becomes a decision when we choose a **threshold** $\tau$, and raise an alert whenever
# $s(x) \ge \tau$. Four things can then happen. An alert on a fraud is a **true positive** (TP),
# and one on a genuine payment is a **false positive** (FP), or false alarm. A fraud with no alert
# is a **false negative** (FN), or miss. The rest are **true negatives** (TN). The table of the four
# counts is the **confusion matrix**.


# %%
def confusion(y, alert):
    """Return the counts TN, FP, FN and TP."""
    cases = [(0, False), (0, True), (1, False), (1, True)]
    return [int(np.sum((y == label) & (alert == call))) for label, call in cases]


alert = scores["logistic"] >= THRESHOLD
matrix = np.reshape(confusion(y, alert), (2, 2))

assert np.array_equal(matrix, metrics.confusion_matrix(y, alert))
pd.DataFrame(matrix, index=["genuine", "fraud"], columns=["no alert", "alert"])

# %% [markdown]
# The true negatives dwarf everything else, which is what ruins accuracy. **Precision** and
# **recall** ignore them. Precision is the share of alerts that are fraud, and recall the share of
# frauds that get an alert:
#
# $$
# P = \frac{TP}{TP + FP}, \qquad R = \frac{TP}{TP + FN}.
# $$
#
# Either is easy to win alone. Alert on everything for perfect recall, or on one sure case for
# perfect precision. Two summaries ask for precision and recall together. **F1** is their harmonic
# mean, which stays close to the smaller of the two. The **Matthews correlation coefficient** (MCC)
# is the ordinary correlation between alerts and labels: 1 when they match, and 0 for guessing.
#
# $$
# F_1 = \frac{2PR}{P + R}
# $$
#
# $$
# \text{MCC} = \frac{TP \cdot TN - FP \cdot FN}{\sqrt{(TP + FP)(TP + FN)(TN + FP)(TN + FN)}}
# $$


# %%
def decision_measures(y, alert):
    tn, fp, fn, tp = confusion(y, alert)
    precision, recall = tp / (tp + fp), tp / (tp + fn)
    f1 = 2 * precision * recall / (precision + recall)
    mcc = (tp * tn - fp * fn) / ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5
    return pd.Series({"precision": precision, "recall": recall, "F1": f1, "MCC": mcc})


ours = decision_measures(y, alert)
theirs = metrics.precision_recall_fscore_support(y, alert, average="binary")[:3]
assert np.allclose(ours, [*theirs, metrics.matthews_corrcoef(y, alert)])
ours.to_frame("logistic").T.round(3)

# %% [markdown]
# These numbers describe the threshold as much as the model. Watch them move as it changes.

# %% tags=["hide-input"]
taus = np.linspace(0.01, 0.99, 50)
sweep = pd.DataFrame([decision_measures(y, scores["logistic"] >= tau) for tau in taus], taus)

ax = sweep.plot(style=["-", "-", "--", ":"])
ax.set(xlabel="Threshold τ", ylabel="Value of the measure", xlim=(0, 1), ylim=(0, 1.02))
ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
show(
    ax,
    "As the threshold rises, precision climbs and recall falls. F1 and MCC run close together along a wide plateau, and fall away at both ends.",
)

# %% [markdown]
# A higher threshold buys precision with recall, and nothing is special about one half. Choosing
# $\tau$ is a question of money, to be settled without looking at the test week
# ([chapter 15](15_thresholds_and_money.ipynb)). To compare *models*, we would rather not choose.

# %% tags=["claim"]
claim(matrix[0, 0] > 0.99 * len(y), "The true negatives dwarf everything else")
claim(np.isclose(ours["MCC"], np.corrcoef(y, alert)[0, 1]), "the ordinary correlation")
claim(sweep["recall"].is_monotonic_decreasing, "A higher threshold buys precision with recall")
claim(sweep["precision"].iloc[-1] > sweep["precision"].iloc[0] + 0.3, "buys precision")
claim(np.ptp(sweep.loc[0.1:0.7, ["F1", "MCC"]].to_numpy()) < 0.1, "a wide plateau")

# %% [markdown]
# ## Is the ranking right?
#
# We can avoid the choice by trying every threshold. Sort the payments by score and walk down the
# list, counting frauds and false alarms as you go. Payments with equal scores must enter together,
# since no threshold can part them, so we read the counts only at the last payment of each tie.
# Besides precision and recall we note the **false positive rate**, $FP / (FP + TN)$, the share of
# genuine payments that get an alert.


# %%
def walk(y, score):
    """Return precision, recall and false positive rate at each distinct score."""
    order = np.argsort(-score)
    last_of_tie = np.append(np.diff(score[order]) != 0, True)
    tp = np.cumsum(y[order])[last_of_tie]
    fp = np.cumsum(1 - y[order])[last_of_tie]
    # Every curve starts with no alerts, where by convention precision is 1.
    return np.r_[1, tp / (tp + fp)], np.r_[0, tp / tp[-1]], np.r_[0, fp / fp[-1]]


# %% [markdown]
# The walk gives two pictures. The **ROC curve** (for "receiver operating characteristic") plots
# recall against the false positive rate. The **precision-recall curve** plots precision against
# recall.

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.7))
for name, score in scores.items():
    precision, recall, fpr = walk(y, score)
    left.plot(fpr, recall, label=name)
    right.plot(recall, precision, drawstyle="steps-pre")
left.plot([0, 1], [0, 1], ":", color=NEUTRAL, label="random order")
right.axhline(y.mean(), linestyle=":", color=NEUTRAL)
left.set(title="ROC", xlabel="False positive rate", ylabel="Recall")
right.set(title="Precision-recall", xlabel="Recall", ylabel="Precision")
fig.legend(ncols=4, loc="outside lower center")
show(
    fig,
    "On the left, three ROC curves shoot up the left edge, and the two trees' curves nearly coincide. On the right, the precision-recall curves differ clearly, with the full tree's far below the others.",
)

# %% [markdown]
# The area under the ROC curve is the **AUC**. It equals the chance that a fraud picked at random
# outscores a genuine payment picked at random, with a tie counting as half. Guessing gets 0.5.
#
# An analyst works down the list from the top, so what matters is how much of the top is fraud.
# **Average precision** (AP) asks that each time the list reaches a fraud, and averages the
# answers. If $P_j$ and $R_j$ are the precision and recall at the $j$-th threshold from the top,
# and $R_0 = 0$, then
#
# $$
# \text{AP} = \sum_j (R_j - R_{j-1}) \, P_j ,
# $$
#
# the area under the steps on the right. Guessing gets about the fraud rate $\pi$, so an AP means
# little until you know that rate.


# %%
def roc_auc(y, score):
    _, recall, fpr = walk(y, score)
    return np.trapezoid(recall, fpr)


def average_precision(y, score):
    precision, recall, _ = walk(y, score)
    return np.sum(np.diff(recall) * precision[1:])


# %%
ranking = pd.DataFrame(index=list(scores))
for name, score in scores.items():
    auc, ap = roc_auc(y, score), average_precision(y, score)
    assert np.isclose(auc, metrics.roc_auc_score(y, score))
    assert np.isclose(ap, metrics.average_precision_score(y, score))
    ranking.loc[name, ["AUC", "AP"]] = auc, ap
ranking.round(3)

# %% tags=["remove-input"]
budget_fpr = ALERTS_PER_DAY * 7 / (y == 0).sum()
Markdown(f"""
AUC can hardly tell the two trees apart, while AP sees a gulf. They find about the same share of the
fraud, but the full tree raises several times as many false alarms. The ROC curve divides those by
the huge number of genuine payments, and the difference vanishes.

Even if every one of our {ALERTS_PER_DAY} daily alerts were false, the false positive rate would be
only {budget_fpr:.1%}. The rest of the ROC curve's horizontal axis, and so nearly all of its area,
describes lists that nobody could check. That is why AP is this book's main measure.
""")

# %% tags=["claim"]
gap = ranking.loc["small tree"] - ranking.loc["full tree"]
claim(abs(gap["AUC"]) < 0.02 and gap["AP"] > 0.15, "AUC can hardly tell the two trees apart")
(_, few, _, small_tp), (_, more, _, full_tp) = (
    confusion(y, scores[name] >= THRESHOLD) for name in ["small tree", "full tree"]
)
claim(abs(full_tp / small_tp - 1) < 0.1, "They find about the same share of the fraud")
claim(more > 3 * few, "the full tree raises several times as many false alarms")
claim(np.isclose(average_precision(y, np.zeros(len(y))), y.mean()), "Guessing gets the fraud rate")
claim(len(np.unique(scores["full tree"])) == 2, "The full tree gives only two scores")

# %% [markdown]
# ## Where people go wrong: joining the dots
#
# We found the AUC by joining the curve's points with straight lines, which is the **trapezoid
# rule**. It is tempting to do the same for the precision-recall curve:
#
# $$
# \text{trapezoid area} = \sum_j (R_j - R_{j-1}) \, \frac{P_j + P_{j-1}}{2} .
# $$
#
# Let us try, and add a detector that gives every payment the same score.

# %%
areas = pd.DataFrame(columns=["AP", "trapezoid"], dtype=float)
for name, score in {**scores, "one score for all": np.zeros(len(y))}.items():
    precision, recall, _ = walk(y, score)
    area = np.sum(np.diff(recall) * (precision[1:] + precision[:-1]) / 2)
    their_precision, their_recall, _ = metrics.precision_recall_curve(y, score)
    assert np.isclose(area, metrics.auc(their_recall, their_precision))
    areas.loc[name] = average_precision(y, score), area
areas.round(3)

# %% tags=["hide-input"]
precision, recall, _ = walk(y, scores["small tree"])
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.fill_between(recall, precision, color=PALETTE[6], label="added by the trapezoid rule")
ax.fill_between(recall, precision, step="pre", color=PALETTE[1], label="average precision")
ax.plot(recall[1:], precision[1:], "o", color="black", clip_on=False, label="a real threshold")
ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.05))
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
show(
    fig,
    "The small tree's precision-recall curve has four points. A straight line to the last one, at full recall, adds a large triangle to the area under the steps.",
)

# %% tags=["remove-input", "pitfall"]
flat, tree, smooth = (areas.loc[name] for name in ["one score for all", "small tree", "logistic"])
Markdown(f"""
**Taking the trapezoid area under a precision-recall curve.** It gives {flat["trapezoid"]:.2f} to a
detector that scores every payment alike, whose average precision is {flat["AP"]:.3f}. It also
lifts a small tree from {tree["AP"]:.2f} to {tree["trapezoid"]:.2f}, past a better model that stays
at {smooth["trapezoid"]:.2f}.
""")

# %% [markdown]
# The small tree has only four distinct scores, so its points lie far apart, and the straight line
# between them promises precision that no threshold delivers. The logistic model's points are so
# close that the rule makes no difference. The mistake therefore favours the crudest models. Use
# `average_precision_score`.

# %% tags=["claim"]
claim(len(np.unique(scores["small tree"])) == 4, "only four distinct scores")
claim(
    tree["trapezoid"] > smooth["trapezoid"] > tree["AP"], "lifts a small tree past a better model"
)
claim(abs(smooth["trapezoid"] - smooth["AP"]) < 0.002, "the rule makes no difference")

# %% [markdown]
# ## Are the probabilities right?
#
# AUC and AP see only the order. Divide every score by ten and neither moves. But to weigh a risk
# against a cost, we need the score to be a probability $p(x)$ that means what it says: of the
# payments given 0.2, a fifth should be fraud. Such a model is **calibrated**.
#
# Two measures charge each of the $n$ payments for the distance between its probability
# $p_i = p(x_i)$ and its label. Lower is better. The **Brier score** is the mean squared error.
# **Log-loss** charges minus the logarithm of the probability given to what really happened.
#
# $$
# \text{Brier} = \frac{1}{n} \sum_i (p_i - y_i)^2
# $$
#
# $$
# \text{log-loss} = -\frac{1}{n} \sum_i \big[ y_i \ln p_i + (1 - y_i) \ln (1 - p_i) \big]
# $$


# %%
def brier(y, p):
    return np.mean((p - y) ** 2)


def log_loss(y, p):
    tiny = np.finfo(float).eps  # keeps the logarithm of 0 finite
    p = np.clip(p, tiny, 1 - tiny)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


# %% [markdown]
# With rare fraud both are always small, so we need a yardstick: a forecaster who knows only the
# training week's fraud rate, and quotes it for every payment.

# %%
rate = transactions["fraud"].iloc[fold[0][0]].mean()
forecasts = {**scores, "logistic ÷ 10": scores["logistic"] / 10}
forecasts["the fraud rate"] = np.full(len(y), rate)

losses = pd.DataFrame(columns=["AP", "log-loss", "Brier × 100"], dtype=float)
for name, p in forecasts.items():
    assert np.isclose(log_loss(y, p), metrics.log_loss(y, p))
    assert np.isclose(brier(y, p), metrics.brier_score_loss(y, p))
    losses.loc[name] = average_precision(y, p), log_loss(y, p), 100 * brier(y, p)
losses.round(3)

# %% [markdown]
# Dividing by ten leaves AP alone and raises both losses. The losses disagree about the full tree,
# which only ever says 0 or 1. The Brier score charges at most 1 for a mistake, and puts that tree
# a little ahead of the yardstick. Log-loss has no such limit, apart from our clipping, and rates
# the tree's confident errors as far worse than knowing nothing.
#
# Notice too that the small tree, behind the logistic model on AP, is about level with it here.
# Ranking well and forecasting well are different skills.

# %% tags=["claim"]
change = losses.loc["logistic ÷ 10"] - losses.loc["logistic"]
claim(abs(change["AP"]) < 1e-6 and (change.iloc[1:] > 0).all(), "leaves AP alone, raises both")
claim(np.allclose(*losses.iloc[:2, 1:].to_numpy(), rtol=0.15), "about level with it")
briers = losses["Brier × 100"]
claim(briers["full tree"] < briers["the fraud rate"], "a little ahead of the yardstick")
claim(set(scores["full tree"]) == {0, 1}, "only ever says 0 or 1")
claim(
    losses.loc["full tree", "log-loss"] > 3 * losses.loc["the fraud rate", "log-loss"],
    "far worse than knowing nothing",
)

# %% [markdown]
# ## Is the analysts' day well spent?
#
# The analysts have an **alert budget** of $k$ checks a day. **Precision at $k$** is the share of
# fraud among each day's top $k$ payments, averaged over the days.

# %%
week = week.assign(day=week["time"].dt.normalize())
rank = week.groupby("day")["score"].rank(method="first", ascending=False)
week["alert"] = rank <= ALERTS_PER_DAY
at_k = week[week["alert"]].groupby("day")["fraud"].mean().mean()

assert np.isclose(at_k, precision_at_k(week, week["score"], ALERTS_PER_DAY))
print(f"Precision at {ALERTS_PER_DAY}: {at_k:.3f}")

# %% [markdown]
# That is too generous. An analyst rings a *cardholder*, so five alerts on one card make one phone
# call. And a card that was caught yesterday is blocked, and cannot be caught again today. **Card
# precision** (CP) counts accordingly:
#
# 1. Each day, give every card its highest score, and call it fraudulent if any of its payments is.
# 2. Leave out the cards caught on earlier days, and take the top $k$ of the rest.
# 3. Divide the number of fraudulent ones by $k$, and average over the days.


# %%
def card_precision_by_day(rows, k):
    caught, precision = set(), {}
    for day, today in rows.groupby("day"):
        cards = today.groupby("card")[["score", "fraud"]].max()
        cards = cards[~cards.index.isin(caught)]
        top = cards.sort_values("score", ascending=False, kind="stable").head(k)
        caught.update(top.index[top["fraud"] == 1])
        precision[day] = top["fraud"].sum() / k
    return pd.Series(precision)


# %% [markdown]
# Ties go to the lower card number, a rule that knows nothing of the labels. To learn the best that
# anyone could do, we also hand in the labels themselves as scores.

# %%
contestants = {"perfect scores": y, **scores}
daily = pd.DataFrame()
for name, score in contestants.items():
    daily[name] = card_precision_by_day(week.assign(score=score), ALERTS_PER_DAY)
    theirs = card_precision_at_k(week, score, ALERTS_PER_DAY)
    assert np.isclose(daily[name].mean(), theirs)

cp = daily.mean()
pd.DataFrame({"CP": cp, "share of the best": cp / cp["perfect scores"]}).round(2)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.bar(daily.index.day, daily["perfect scores"], color="#DDDDDD", label="perfect scores")
for name, marker in zip(scores, "os^", strict=True):
    ax.plot(daily.index.day, daily[name], marker=marker, label=name)
ax.set(xlabel="Day in August", ylabel=f"Card precision at {ALERTS_PER_DAY}")
ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
show(
    fig,
    "Daily card precision for three detectors, in front of bars for perfect scores. Even the bars stay far below 1, and everything sinks as the week goes on.",
)

# %% tags=["remove-input"]
fraudulent_cards = week.loc[week["fraud"] == 1, "card"].nunique()
Markdown(f"""
A card precision of {cp["logistic"]:.2f} sounds poor, until you see that perfect scores get
{cp["perfect scores"]:.2f}. The week has only {fraudulent_cards} fraudulent cards for
{7 * ALERTS_PER_DAY} checks, and they grow scarcer as they are caught. Always read CP beside this
ceiling.
""")

# %% [markdown]
# An average can also hide a blind spot. **Recall by scenario** asks what share of each kind of
# fraud reaches the day's top $k$ payments. In a bank, you might split by country or type of shop.

# %%
by_hand = week[week["fraud"] == 1].groupby("scenario")["alert"].mean()
by_kind = pd.DataFrame(
    {name: recall_by_scenario(week, s, ALERTS_PER_DAY) for name, s in scores.items()}
)
assert np.allclose(by_hand, by_kind["logistic"])
by_kind.rename(index=SCENARIOS).round(2)

# %% [markdown]
# The trees catch every large amount, since one cut does it. In this week the logistic model lets a
# few through, and finds more of the frauds on compromised cards. All three do worst at compromised
# terminals, where the label delay hides the start of each attack.

# %% tags=["claim"]
claim(at_k > cp["logistic"] + 0.05, "That is too generous")
claim(np.isclose(cp["perfect scores"], fraudulent_cards / (7 * ALERTS_PER_DAY)), "this ceiling")
claim((daily.iloc[:3].mean() > daily.iloc[-3:].mean()).all(), "they grow scarcer")
claim((by_kind.loc[1].iloc[1:] == 1).all(), "The trees catch every large amount")
claim(0.7 < by_kind.loc[1, "logistic"] < 1, "The logistic model lets a few through")
claim(by_kind.loc[3].idxmax() == "logistic", "finds more of the frauds on compromised cards")
claim((by_kind.idxmin() == 2).all(), "All three do worst at compromised terminals")

# %% [markdown]
# ## How sure are we?
#
# Another week would bring other frauds, and another AP. The **bootstrap** estimates how much it
# would vary, using only the week that we have. It builds a pretend week, a **resample**, by
# drawing from the real one at random with replacement, so that some things appear twice and others
# not at all. Score many resamples, and the middle 95% of the results is a **95% interval**.
#
# What should we draw? Things that are roughly independent of one another, and payments are not.
# One compromised terminal makes a whole run of frauds, which are caught or missed together. So we
# draw *terminals*, and each brings all its payments along. The code counts how often each terminal
# was drawn, and repeats its rows that many times.


# %%
def bootstrap(y, scores, groups, rng):
    """Yield every detector's AP on each resample of the groups."""
    group, names = pd.factorize(groups)
    for _ in range(N_RESAMPLES):
        drawn = rng.integers(len(names), size=len(names))
        copies = np.bincount(drawn, minlength=len(names))
        rows = np.repeat(np.arange(len(y)), copies[group])
        yield {name: average_precision(y[rows], s[rows]) for name, s in scores.items()}


pair = {name: scores[name] for name in ["small tree", "logistic"]}
draws = pd.DataFrame(bootstrap(y, pair, week["terminal"], np.random.default_rng(SEED)))

# %% [markdown]
# Both detectors face the *same* resamples, which makes this a **paired bootstrap**. We can subtract
# within each resample, and get an interval for the **gain** of one over the other. With the same
# seed, the package's `paired_bootstrap` gives the same intervals.

# %%
draws["gain"] = draws["logistic"] - draws["small tree"]
intervals = draws.quantile([0.025, 0.975]).set_axis(["low", "high"]).T

terminal = week["terminal"]
package = paired_bootstrap(y, pair, groups=terminal, n_resamples=N_RESAMPLES, seed=SEED)
assert np.allclose(intervals.loc[list(pair)], package[["low", "high"]])
assert np.allclose(intervals.loc["gain"], package[["gain low", "gain high"]].iloc[1])
intervals.round(3)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.5))
left.scatter(draws["small tree"], draws["logistic"], 10, alpha=0.6, label="one resample")
left.axline((0.5, 0.5), slope=1, color=NEUTRAL, linewidth=1, label="equal AP")
left.set(xlabel="AP of the small tree", ylabel="AP of the logistic model")
left.legend(loc="lower right")
right.axvspan(*intervals.loc["gain"], color="#E4E4E4", zorder=0)
right.hist(draws["gain"], bins=18)
right.axvline(0, color=NEUTRAL, linewidth=1)
right.set(xlabel="Gain in AP", ylabel="Resamples", xticks=[0, 0.05, 0.1])
right.margins(y=0.2)
right.text(
    intervals.loc["gain"].mean(), 0.97 * right.get_ylim()[1], "95% interval", ha="center", va="top"
)
show(
    fig,
    "On the left, the two detectors' APs rise and fall together, in a long cloud above the line of equality. On the right, their differences form a narrow hump clear of zero.",
)

# %% [markdown]
# The two detectors' own intervals overlap widely, and you might call the contest a draw. The
# picture shows why that is wrong. A hard week is hard for both, so their luck largely cancels, and
# the logistic model stays ahead. **To compare two detectors, read the interval of the gain.**
#
# `compare` does all this on the results of `predict_folds`, with 1,000 resamples. It allows for
# frauds that share a card as well as a terminal, so its intervals are a little wider than ours.
# Each gain is over the `baseline`, now the logistic model. The verdict is a **tie** when the gain's
# interval includes zero, which means that this much data cannot separate the two. To see a tie, we
# add a medium tree, which may ask four questions.

# %%
medium = DecisionTreeClassifier(max_depth=4, random_state=SEED)
results["medium tree"] = predict_folds(medium, features, transactions, fold)
verdicts = compare(results, baseline="logistic")
verdicts.round(3)

# %% tags=["remove-input", "finding"]
best, rival = verdicts.loc["logistic"], verdicts.loc["small tree"]
Markdown(f"""
**A week is a small sample.** On {len(y):,} payments, one model's average precision of
{best["AP"]:.2f} has a 95% interval from {best["low"]:.2f} to {best["high"]:.2f}. A paired
comparison is much sharper: it puts the model's lead over a small tree between
{-rival["gain high"]:.2f} and {-rival["gain low"]:.2f}.
""")

# %% [markdown]
# `compare` takes two more precautions. AP gives every fraud in a run of equal scores the precision
# at the *end* of that run, so adding mere noise to a coarse score tends to raise it. If a gain
# would vanish once equal scores were put in random order, the interval is widened to say so. And a
# week is only one training of the model. Given several folds, the table adds the gain in the
# `worst fold` and the `best fold`, which can lie far outside the interval.

# %% tags=["claim"]
claim(intervals.loc["small tree", "high"] > best["AP"], "own intervals overlap widely")
claim(draws["logistic"].corr(draws["small tree"]) > 0.8, "A hard week is hard for both")
claim(intervals.loc["gain", "low"] > 0 and rival["verdict"] == "worse", "stays ahead")
claim(verdicts.loc["medium tree", "verdict"] == "tie", "To see a tie, we add a medium tree")
claim(rival["gain high"] - rival["gain low"] < (best["high"] - best["low"]) / 2, "much sharper")

# %% [markdown]
# ## Where people go wrong: resampling payments
#
# Most bootstrap recipes draw single rows. Does it matter? In a simulated world we can check, by
# training and testing the logistic model on 18 different weeks. If its AP varies like a normal
# variable, 95% of weeks fall in a range 3.92 standard deviations wide. A good bootstrap should
# find about that width from one week alone. We try both ways of resampling on every third week,
# and average the six widths that each gives.

# %%
many = PrequentialSplit("2018-05-09", n_folds=18)
predictions = predict_folds(logistic, features, transactions, many)
weeks = [rows for _, rows in predictions.groupby("fold")]
weekly_ap = [metrics.average_precision_score(w["fraud"], w["score"]) for w in weeks]


def width(rows, unit=None):
    """Return the width of the interval for AP. With no unit, payments are drawn."""
    labels, one = rows["fraud"], {"model": rows["score"]}
    groups = rows[unit] if unit else None
    table = paired_bootstrap(labels, one, groups=groups, n_resamples=N_RESAMPLES)
    return (table["high"] - table["low"]).item()


# %%
widths = {
    "18 separate weeks": 3.92 * np.std(weekly_ap, ddof=1),
    "resampling terminals": np.mean([width(rows, "terminal") for rows in weeks[::3]]),
    "resampling payments": np.mean([width(rows) for rows in weeks[::3]]),
}
pd.Series(widths).to_frame("width of a 95% range of AP").round(2)

# %% tags=["remove-input", "pitfall"]
real, by_terminal, by_payment = widths.values()
Markdown(f"""
**Resampling payments as if they were independent.** It gives a 95% interval for average precision
that is {by_payment:.2f} wide, when the score really ranges over about {real:.2f} from week to
week. Resampling whole terminals gives {by_terminal:.2f}.
""")

# %% [markdown]
# Eighteen weeks measure the real width only roughly. The terminals' figure is within the error of
# that measurement, and the payments' figure falls clearly short. Drawing payments counts ten
# frauds at one terminal as ten pieces of evidence, when they are nearer to one. Intervals that are
# too narrow turn ties into discoveries, which is why `compare` draws whole groups. Here frauds
# cluster on terminals, and less tightly on cards (exercise 3). In your data it may be the other way
# round, so it allows for both. Remember as well what no resample of the test week can show: the
# luck of training, or a change in how criminals work.

# %% tags=["claim"]
# A standard deviation of 18 normal values has a 95% interval of 0.75 to 1.50 times itself.
claim(len(weeks) == 18 and 0.75 < by_terminal / real < 1.5, "within the error of that measurement")
claim(by_payment < 0.7 * real, "the payments' figure falls clearly short")

# %% [markdown]
# ## Which measures does the book report?
#
# Three: AUC because everybody quotes it, AP for choosing between models, and CP for what the
# analysts would feel. `score_folds` gives all three for each fold of a result.

# %%
score_folds(results["logistic"], k=ALERTS_PER_DAY).round(3)

# %% [markdown]
# ## Key points
#
# | To judge | Use | Read it beside |
# |---|---|---|
# | Decisions | precision, recall, F1, MCC | the threshold |
# | A ranking | AP first, then AUC | the fraud rate |
# | Probabilities | log-loss, Brier score | a forecast of the fraud rate |
# | A day's alerts | card precision, recall by scenario | perfect scores |
#
# - With rare fraud, AUC mostly describes alerts that nobody will read. Choose by AP.
# - Sum a precision-recall curve in steps, never with straight lines.
# - Compare detectors on the same resamples, and resample whatever makes frauds come in groups.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: on paper.** An alert list reads fraud, genuine, fraud, genuine, genuine, fraud, and
# there are no other frauds. Work out its average precision by hand, and call it `list_ap`.

# %% tags=["solution"]
list_ap = (1 / 1 + 2 / 3 + 3 / 6) / 3  # the precision on reaching each fraud
print(f"{list_ap:.3f}")

# %% tags=["check"]
check(
    list_ap,
    metrics.average_precision_score([1, 0, 1, 0, 0, 1], [6, 5, 4, 3, 2, 1]),
    "Take the precision at places 1, 3 and 6, and average.",
    tolerance=0.005,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: AUC without a curve.** Among all pairs of one fraud and one genuine payment, find
# the share in which `scores["small tree"]` is higher for the fraud. A tie counts as half. Call
# the answer `pairs_won`.

# %% tags=["solution"]
genuine_scores = scores["small tree"][y == 0]
wins = [
    np.mean(score > genuine_scores) + np.mean(score == genuine_scores) / 2
    for score in scores["small tree"][y == 1]
]
pairs_won = np.mean(wins)
print(f"{pairs_won:.3f}, which is the small tree's AUC")

# %% tags=["check"]
check(
    pairs_won,
    ranking.loc["small tree", "AUC"],
    "Compare each fraud's score with every genuine score, and count a tie as half.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: cards or terminals?** Use `width` on the same six weeks, `weeks[::3]`, but resample
# cards. Explain the result by counting how many frauds share a card, and how many share a
# terminal. What would you resample in your own data?

# %% tags=["solution"]
by_card = np.mean([width(rows, "card") for rows in weeks[::3]])
print(f"Width when resampling cards: {by_card:.2f}")

frauds, company = week[week["fraud"] == 1], {}
for unit in ["card", "terminal"]:
    company[unit] = frauds.groupby(unit)["fraud"].transform("size").mean()
    print(f"The average fraud is one of {company[unit]:.1f} on its {unit}")

# %% [markdown] tags=["solution"]
# Cards give an interval not much wider than payments do. A bad terminal's frauds are spread over
# many cards, so drawing cards breaks up the very groups that matter. In your own data, look for
# what one attack has in common. If you are unsure, give `compare` every candidate as its `groups`.

# %% tags=["claim"]
claim(by_card < (by_payment + by_terminal) / 2, "not much wider than payments do")
claim(1 < company["card"] < company["terminal"], "Frauds cluster on cards too, but less tightly")

# %% [markdown]
# ## Further reading
#
# - Davis and Goadrich (2006) relate the two curves, and show that straight lines between
#   precision-recall points are wrong.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) discuss which measures suit a fraud
#   system. Our card precision follows the Fraud Detection Handbook.
# - scikit-learn's guide to [metrics and scoring](https://scikit-learn.org/stable/modules/model_evaluation.html)
#   defines many more.
#
# The papers are in the [references](../book/references.md).
