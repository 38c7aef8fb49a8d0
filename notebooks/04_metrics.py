# %% [markdown]
# # Measuring a detector
#
# If accuracy is useless, how do we say that one detector is better than another? It depends on
# what we ask of it: good decisions, a good ranking, a good day's work for the analysts, or honest
# probabilities. Each has its own measures, or **metrics**. Then we ask how far to trust them, and
# find that one week's result is much less certain than it looks.
#
# **You will learn** the confusion matrix and its rates; ROC and precision-recall curves, AUC and
# average precision; confidence intervals, the cluster bootstrap and statistical significance; and
# card precision and log-loss.
#
# **Builds on** [chapter 1](01_first_detector.ipynb). **Takes** about 40 minutes to read, or 30
# without the sections marked optional, which can wait until a later chapter needs them. It runs in
# under half a minute.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
FIRST_TRAINING_DAY = "2018-07-25"
THRESHOLD = 0.5  # between 0.01 and 0.99
ALERTS_PER_DAY = 100
N_RESAMPLES = 200  # for each bootstrap of average precision

# %% [markdown]
# ## Three detectors to judge
#
# We return to chapter 1's fold: one week to train on, and a later one to test on.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
train, test = next(fb.PrequentialSplit(FIRST_TRAINING_DAY, n_folds=1).split(transactions))

X_train, y_train = features.iloc[train], transactions["fraud"].iloc[train]
X_test, y_test = features.iloc[test], transactions["fraud"].iloc[test].to_numpy()
week = transactions.iloc[test]
print(f"{len(y_test):,} test payments, {y_test.sum()} frauds, a fraud rate of {y_test.mean():.2%}")

# %% [markdown]
# Beside its logistic regression we fit two **decision trees**, which score a payment by asking
# yes-or-no questions about it ([chapter 7](07_tree_models.ipynb)). The small tree may ask two. The
# full tree goes on asking until it has its training week by heart. From here on we need little but
# the labels and each model's scores.

# %%
from sklearn.tree import DecisionTreeClassifier

models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky")),
    "small tree": DecisionTreeClassifier(max_depth=2, random_state=SEED),
    "full tree": DecisionTreeClassifier(random_state=SEED),
}
scores = {}
for name, model in models.items():
    model.fit(X_train, y_train)
    scores[name] = model.predict_proba(X_test)[:, 1]

# %% [markdown] tags=["slide"]
# ## The confusion matrix: judging decisions
#
# A score $s(x)$ becomes a decision when we choose a **threshold** $\tau$, and raise an alert whenever
# $s(x) \ge \tau$. Four things can then happen.
#
# | | No alert | Alert |
# |---|---|---|
# | **Genuine** | true negative (TN) | false positive (FP), a false alarm |
# | **Fraud** | false negative (FN), a miss | true positive (TP) |

# %% [markdown]
# "Positive" means that the detector said fraud, and "true" that it was right. Statisticians call a
# false positive a **type I error**, and a false negative a **type II error**. The table of the four
# counts is the **confusion matrix**.

# %%
from sklearn.metrics import confusion_matrix

alert = scores["logistic"] >= THRESHOLD
matrix = confusion_matrix(y_test, alert)
pd.DataFrame(matrix, index=["genuine", "fraud"], columns=["no alert", "alert"])

# %% [markdown]
# The true negatives dwarf everything else, which is what ruins accuracy. We do better to take one
# row or column at a time.
#
# - Of the frauds, how many get an alert? That is **recall**, also called the **true positive rate**
#   (TPR) or sensitivity.
# - Of the genuine payments, how many get an alert? That is the **false positive rate** (FPR). One
#   minus it is the specificity.
# - Of the alerts, how many are fraud? That is **precision**.

# %% [markdown] tags=["slide"]
# $$
# \text{recall} = \frac{TP}{TP + FN}, \quad
# \text{FPR} = \frac{FP}{FP + TN}, \quad
# \text{precision} = \frac{TP}{TP + FP}
# $$

# %% [markdown]
# Each is easy to win alone. Alert on everything for perfect recall, or on one sure case for perfect
# precision. Two summaries ask for both at once. **F1** is the harmonic mean of precision $P$ and
# recall $R$, which is $2PR / (P + R)$. It stays close to the smaller of the two: 0.9 and 0.1 give
# 0.18. The **Matthews correlation coefficient** (MCC) is the ordinary correlation between alerts
# and labels, so it is 1 when they match and 0 for guessing.

# %%
from sklearn.metrics import f1_score, matthews_corrcoef, precision_score, recall_score

tn, fp, fn, tp = matrix.ravel()
assert np.isclose(recall_score(y_test, alert), tp / (tp + fn))
assert np.isclose(precision_score(y_test, alert), tp / (tp + fp))
assert np.isclose(matthews_corrcoef(y_test, alert), np.corrcoef(y_test, alert)[0, 1])

print(f"Recall {tp / (tp + fn):.3f}, FPR {fp / (fp + tn):.4f}, precision {tp / (tp + fp):.3f}")
print(f"F1 {f1_score(y_test, alert):.3f}, MCC {matthews_corrcoef(y_test, alert):.3f}")

# %% [markdown]
# These numbers describe the threshold as much as the model. Watch them move as it changes.

# %% tags=["remove-input", "slide"]
sweep = pd.DataFrame(columns=["precision", "recall", "F1"], dtype=float)
for tau in np.linspace(0.01, 0.99, 50):
    called = y_test[scores["logistic"] >= tau]
    hits, n_frauds = called.sum(), y_test.sum()
    sweep.loc[tau] = called.mean(), hits / n_frauds, 2 * hits / (len(called) + n_frauds)

ax = sweep.plot(style=["-", "--", ":"])
ax.set(xlabel="Threshold τ", ylabel="Value of the measure", xlim=(0, 1), ylim=(0, 1.02))
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
fb.show(
    ax,
    "As the threshold rises, precision climbs and recall falls. F1 runs between them, and falls away at both ends.",
)

# %% [markdown]
# A higher threshold buys precision with recall, and nothing is special about one half. Choosing
# $\tau$ is a question of money, to be settled without looking at the test week
# ([chapter 15](15_thresholds_and_money.ipynb)).

# %% tags=["claim"]
fb.claim(tn > 0.9 * len(y_test), "The true negatives dwarf everything else")
moved = sweep.iloc[-1] - sweep.iloc[0]
trades = moved["precision"] > 0.3 and moved["recall"] < -0.3
fb.claim(trades, "A higher threshold buys precision with recall")
fb.claim(trades, "Precision, recall, F1 and MCC judge decisions, and move with the threshold")

# %% [markdown] tags=["exercise"]
# **Exercise 1: the vendor's promise.** A vendor offers a detector with a true positive rate of 90%
# and a false positive rate of only 2%. If you ran it on the payments of `y_test`, what share of its
# alerts would be fraud? Guess first, then work it out as `vendor_precision`.

# %% tags=["solution"]
vendor_tp = 0.90 * (y_test == 1).sum()
vendor_fp = 0.02 * (y_test == 0).sum()
vendor_precision = vendor_tp / (vendor_tp + vendor_fp)
print(f"{vendor_tp:.0f} true alerts and {vendor_fp:.0f} false: precision {vendor_precision:.0%}")

# %% tags=["check"]
fb.check(
    vendor_precision,
    np.average(y_test, weights=np.where(y_test == 1, 0.9, 0.02)),
    "Each rate is a share of a different group of payments.",
    tolerance=0.002,
)

# %% [markdown] tags=["solution"]
# Most of the vendor's alerts would be false, because a small share of a huge class outnumbers a
# large share of a tiny one. To forget this is the **base-rate fallacy**. With rare fraud, a false
# positive rate always sounds better than it is.

# %% tags=["solution", "claim"]
fb.claim(vendor_precision < 0.5, "Most of the vendor's alerts would be false")

# %% [markdown]
# ## ROC and precision-recall curves: judging a ranking
#
# To compare *models*, we would rather not choose a threshold, so we try them all. Sort the payments
# by score and walk down the list, raising one more alert at each step. Here is a list of eight
# payments, three of them fraud.

# %% tags=["slide"]
toy = pd.DataFrame({"score": [0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1]}, index=range(1, 9))
toy["fraud"] = [1, 0, 1, 1, 0, 0, 0, 0]

toy["precision"] = toy["fraud"].cumsum() / toy.index
toy["recall"] = toy["fraud"].cumsum() / 3
toy["FPR"] = (1 - toy["fraud"]).cumsum() / 5
toy.rename_axis("alerts").round(2)

# %% [markdown]
# The walk gives two pictures. The **ROC curve** (for "receiver operating characteristic") plots
# recall against the false positive rate, and a good one hugs the top left corner. The
# **precision-recall curve** plots precision against recall, and a good one hugs the top right.
# scikit-learn does the walk for our three detectors.

# %% tags=["slide", "cover"]
from sklearn.metrics import precision_recall_curve, roc_curve

fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.7))
for (name, score), line in zip(scores.items(), ["-", "-", "--"], strict=True):
    fpr, tpr, _ = roc_curve(y_test, score)
    left.plot(fpr, tpr, line, label=name)
    precision, recall, _ = precision_recall_curve(y_test, score)
    right.plot(recall, precision, line, drawstyle="steps-post")
left.plot([0, 1], [0, 1], ":", color=fb.NEUTRAL, label="random order")
right.axhline(y_test.mean(), linestyle=":", color=fb.NEUTRAL)
left.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate (recall)")
right.set(title="Precision-recall", xlabel="Recall", ylabel="Precision")
fig.legend(ncols=4, loc="outside lower center")
fb.show(
    fig,
    "ROC and precision-recall curves for three detectors. The two trees' ROC curves lie close together, and their precision-recall curves do not.",
)

# %% [markdown]
# A curve has one point for each distinct score. The trees have very few, hence their straight lines
# and steps. By convention, a precision-recall curve starts at a precision of 1, with no alerts at all.
#
# ### AUC and average precision
#
# The area under a curve sums it up in one number. Under the ROC curve it is the **AUC**, or ROC-AUC.
# It equals the chance that a fraud picked at random outscores a genuine payment picked at random,
# with equal scores counting as half. Our toy list has 3 × 5 such pairs, and the fraud wins all but
# two, so its AUC is 13/15. Guessing gets 0.5.
#
# An analyst works down the list from the top, so what matters is how much of the top is fraud.
# **Average precision** (AP) asks that each time the list reaches a fraud, and averages the answers.
# In the toy list the frauds come at places 1, 3 and 4, so AP is (1/1 + 2/3 + 3/4) / 3, or 0.81.

# %% [markdown] tags=["slide"]
# If $P_j$ and $R_j$ are the precision and recall at the $j$-th threshold from the top, and $R_0 = 0$,
#
# $$
# \text{AP} = \sum_j (R_j - R_{j-1}) \, P_j .
# $$

# %% [markdown]
# Recall moves only at a fraud, so this is the same average. It is also the area under the steps of
# the precision-recall curve, and is often called **PR-AUC**. Guessing gets about the fraud rate, so
# an AP means little until you know that rate.

# %%
from sklearn.metrics import average_precision_score, roc_auc_score

assert np.isclose(roc_auc_score(toy["fraud"], toy["score"]), 13 / 15)
assert np.isclose(average_precision_score(toy["fraud"], toy["score"]), (1 + 2 / 3 + 3 / 4) / 3)

ranking = pd.DataFrame(index=list(scores))
for name, score in scores.items():
    ranking.loc[name, "AUC"] = roc_auc_score(y_test, score)
    ranking.loc[name, "AP"] = average_precision_score(y_test, score)
ranking.round(3)

# %% tags=["remove-input"]
(_, small_fp, _, small_tp), (_, full_fp, _, full_tp) = (
    confusion_matrix(y_test, scores[name] >= 0.5).ravel() for name in ["small tree", "full tree"]
)
budget_fpr = ALERTS_PER_DAY * 7 / (y_test == 0).sum()
Markdown(f"""
AUC can hardly tell the two trees apart, while AP clearly prefers the small one. At a threshold of
one half, the small tree catches {small_tp} frauds with {small_fp} false alarms, and the full tree
{full_tp} with {full_fp}. The ROC curve divides the full tree's extra false alarms by the huge number
of genuine payments, and they vanish.

Even if every one of our {ALERTS_PER_DAY} daily alerts were false, the false positive rate would be
only {budget_fpr:.1%}. The rest of the ROC curve's horizontal axis, and so nearly all of its area,
describes lists that nobody could check. That is why AP is this book's main measure.
""")

# %% tags=["claim"]
gap = ranking.loc["small tree"] - ranking.loc["full tree"]
fb.claim(
    abs(gap["AUC"]) < 0.06 < gap["AP"],
    "AUC can hardly tell the two trees apart, while AP clearly prefers the small one",
)
fb.claim(full_fp > small_fp, "the full tree's extra false alarms")
fb.claim(budget_fpr < 0.1, "With rare fraud, AUC mostly describes alerts that nobody will read")

# %% [markdown] tags=["exercise"]
# **Exercise 2: one slip at the top.** A detector puts all 3 frauds at the head of a list of 1,003
# payments, so its AUC and AP are both 1. Then two genuine payments jump to the very top. Work out
# the new values on paper, and call them `slipped_auc` and `slipped_ap`. Which measure noticed?

# %% tags=["solution"]
slipped_auc = 998 / 1000  # each fraud still beats 998 of the genuine payments
slipped_ap = (1 / 3 + 2 / 4 + 3 / 5) / 3  # the frauds are at places 3, 4 and 5
print(f"AUC {slipped_auc:.3f}, AP {slipped_ap:.3f}")

# %% tags=["check"]
slipped, in_order = [0, 0, 1, 1, 1] + [0] * 998, -np.arange(1003)
fb.check(slipped_auc, roc_auc_score(slipped, in_order), "Think of the pairs.", tolerance=1e-4)
fb.check(
    slipped_ap,
    average_precision_score(slipped, in_order),
    "At which places are the frauds now?",
    tolerance=0.005,
)

# %% [markdown] tags=["solution"]
# AUC has barely moved and AP has halved. An analyst with time for three calls would side with AP:
# two of those calls are now wasted.

# %% [markdown]
# ## Confidence intervals: how sure are we?
#
# Another week would bring other frauds, and so another recall and another AP. A **95% confidence
# interval** says how much that luck matters. It is a range worked out from the data, by a recipe that
# aims to capture the metric's long-run value in 95% of the weeks on which you might use it.
#
# The **bootstrap** is such a recipe, and it needs only the week that we have. It builds a pretend
# week, a **resample**, by drawing from the real one at random with replacement. From the frauds
# A, B, C and D it might draw B, D, B and A, so that some appear twice and others not at all. Work out
# the metric on many resamples, and the middle 95% of the results is the interval.
#
# Recall is the easiest measure to try it on, since it is just a mean: count 1 for each fraud that
# gets an alert, and 0 for each that does not. SciPy does the drawing.

# %%
from scipy.stats import bootstrap

frauds = week.assign(caught=alert.astype(int))[y_test == 1]


def payment_interval(frauds):
    """Return a 95% confidence interval for recall, from resamples of single payments."""
    result = bootstrap(
        (frauds["caught"],), np.mean, n_resamples=2000, method="percentile", rng=SEED
    )
    return np.array(result.confidence_interval)


print(f"Recall {frauds['caught'].mean():.3f}, interval {payment_interval(frauds).round(3)}")

# %% [markdown] tags=["not-taught"] recap="Frauds come in clusters, at one terminal or on one card. Drawing payments one by one therefore gives too narrow an interval. The *cluster bootstrap* draws whole terminals, each with all its payments."
# ## Where people go wrong: resampling payments, not clusters
#
# That interval treats every fraud as a separate piece of evidence, and they are not. One compromised
# terminal makes a whole run of frauds, which tend to be caught or missed together. Ten frauds at one
# terminal are nearer to one piece of evidence than to ten.
#
# The cure is the **cluster bootstrap**. It draws whole groups, here *terminals*, and each brings all
# its payments along. For recall, all that we need of a terminal is its number of frauds and of catches.
# Here is one resample, drawn by hand.

# %%
per_terminal = frauds.groupby("terminal")["caught"].agg(caught="sum", total="size")
one_draw = per_terminal.sample(frac=1, replace=True, random_state=SEED)
print(f"Recall in this resample: {one_draw['caught'].sum() / one_draw['total'].sum():.3f}")
one_draw.head()

# %% [markdown]
# SciPy repeats that for us. It takes the two columns as separate arrays, and `paired=True` tells it to
# draw the same terminals from both.


# %% tags=["slide"]
def pooled_recall(caught, total):
    return caught.sum() / total.sum()


def cluster_interval(frauds, by):
    """Return a 95% confidence interval for recall, from resamples of whole groups."""
    groups = frauds.groupby(by)["caught"]
    data = (groups.sum(), groups.size())
    result = bootstrap(
        data, pooled_recall, paired=True, n_resamples=2000, method="percentile", rng=SEED
    )
    return np.array(result.confidence_interval)


# %% [markdown]
# To see which recipe to believe, we play a trick on both, and list every fraud four times. That adds
# no evidence at all, so an honest interval should not move.

# %%
copied = pd.concat([frauds] * 4)
intervals = {
    "payments": payment_interval(frauds),
    "payments, listed four times": payment_interval(copied),
    "terminals": cluster_interval(frauds, "terminal"),
    "terminals, listed four times": cluster_interval(copied, "terminal"),
}
recalls = pd.DataFrame(intervals, index=["low", "high"]).T
recalls["width"] = recalls["high"] - recalls["low"]
recalls.round(3)

# %% tags=["remove-input", "pitfall"]
by_payment, by_copy, by_terminal, by_copied_terminal = recalls["width"]
Markdown(f"""
**Resampling payments as if they were independent.** Frauds come in clusters, and drawing them one
by one gives too narrow a confidence interval. For one week's recall it is {by_payment:.2f} wide,
against {by_terminal:.2f} when whole terminals are drawn. Merely listing every fraud four times
shrinks the first to {by_copy:.2f}, and leaves the second alone.
""")

# %% [markdown]
# A compromised terminal plays much the same trick on us. Intervals that are too narrow
# turn luck into discoveries, so resample whatever makes your frauds come in groups. An optional
# section below tries both recipes against many separate weeks.

# %% tags=["claim"]
fb.claim(by_terminal > 1.3 * by_payment, "drawing them one by one gives too narrow a confidence")
fb.claim(by_terminal > 1.3 * by_payment, "Frauds come in clusters, so resample whole clusters")
fb.claim(by_copy < 0.6 * by_payment, "Merely listing every fraud four times shrinks the first")
fb.claim(np.isclose(by_copied_terminal, by_terminal), "and leaves the second alone")

# %% [markdown] tags=["exercise"]
# **Exercise 3: cards or terminals?** Frauds share cards as well as terminals. Find the five cards and
# the five terminals with the most rows in `frauds`, and predict which grouping gives the wider interval
# for recall. Then use `cluster_interval` to set `card_width`, the width from resampling cards.

# %% tags=["solution"]
for unit in ["card", "terminal"]:
    print(f"Frauds on the top five by {unit}:", frauds[unit].value_counts().head().tolist())

card_low, card_high = cluster_interval(frauds, "card")
card_width = card_high - card_low
print(f"Width from cards {card_width:.3f}, from terminals {recalls.loc['terminals', 'width']:.3f}")

# %% tags=["check"]
fb.check(
    card_width,
    np.ptp(cluster_interval(frauds, "card")),
    "A width is the distance between an interval's ends.",
    tolerance=0.01,
)

# %% [markdown] tags=["solution"]
# Cards give a narrower interval than terminals do. A bad terminal's frauds are spread over many
# cards, so drawing cards breaks up the very groups that matter. In your own data it may be the other
# way round: look for what one attack has in common.

# %% tags=["solution", "claim"]
fb.claim(card_width < by_terminal, "Cards give a narrower interval than terminals do")

# %% [markdown] tags=["not-taught"] recap="To compare two detectors, score both on the same resamples, where their shared luck cancels. That is a *paired bootstrap*. Read the interval of their difference, the *gain*: if it excludes zero, the difference is *statistically significant*. If not, they may still differ."
# ## Statistical significance: comparing two detectors
#
# Is the small tree's AP really lower than the logistic model's, or was it unlucky? AP depends on the
# whole list, so each resample now needs every payment of the terminals that it draws. We need hundreds
# of APs, so the next cell defines `average_precision`, a quicker copy of scikit-learn's function.
# You need not read it.


# %% tags=["hide-input"]
def average_precision(y, score):
    order = np.argsort(-score)
    # Payments with equal scores enter the list together, since no threshold can part them.
    last_of_its_score = np.append(np.diff(score[order]) != 0, True)
    n_alerts = np.flatnonzero(last_of_its_score) + 1
    n_caught = np.cumsum(y[order])[last_of_its_score]
    rise_in_recall = np.diff(n_caught, prepend=0) / y.sum()
    return np.sum(rise_in_recall * n_caught / n_alerts)


for name, score in scores.items():
    assert np.isclose(average_precision(y_test, score), ranking.loc[name, "AP"])

# %% [markdown]
# Both detectors face the *same* resamples, which makes this a **paired bootstrap**. (It is the idea
# behind SciPy's `paired=True`: one draw serves for every column.) We can then subtract within each
# resample, and get an interval for the tree's **gain** over the logistic model. A negative gain is a loss.

# %%
rng = np.random.default_rng(SEED)
rows_of = week.groupby("terminal").indices  # each terminal's row positions
terminals = np.array(list(rows_of))

draws = pd.DataFrame(index=range(N_RESAMPLES))
for resample in draws.index:
    drawn = rng.choice(terminals, size=len(terminals), replace=True)
    rows = np.concatenate([rows_of[terminal] for terminal in drawn])
    for name in ["logistic", "small tree"]:
        draws.loc[resample, name] = average_precision(y_test[rows], scores[name][rows])

draws["gain"] = draws["small tree"] - draws["logistic"]
paired = pd.DataFrame({"low": draws.quantile(0.025), "high": draws.quantile(0.975)})
paired.round(3)

# %% tags=["remove-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.5))
left.scatter(draws["logistic"], draws["small tree"], 10, alpha=0.6, label="one resample")
middle = draws["logistic"].mean()
left.axline((middle, middle), slope=1, color=fb.NEUTRAL, linewidth=1, label="equal AP")
left.set(xlabel="AP of the logistic model", ylabel="AP of the small tree")
right.axvspan(*paired.loc["gain"], color="#E4E4E4", zorder=0, label="95% confidence interval")
right.hist(draws["gain"], bins=18)
right.axvline(0, color=fb.NEUTRAL, linewidth=1)
right.set(xlabel="The small tree's gain in AP", ylabel="Resamples")
right.locator_params(axis="x", nbins=4)
fig.legend(ncols=3, loc="outside lower center")
fb.show(
    fig,
    "On the left, the two detectors' APs rise and fall together, in a long, thin cloud. On the right, their differences form a hump, with its middle 95% shaded and a line at zero.",
)

# %% [markdown]
# Each detector's own interval is wide, and it is tempting to ask whether the two overlap. The
# picture shows why that is the wrong question. A hard week is hard for both, so much of their luck
# cancels when we subtract. **To compare two detectors, read the interval of the gain.**
#
# If that interval excludes zero, the difference is **statistically significant** at the 5% level:
# the luck of the test week is a poor explanation for it. Two cautions go with the phrase.
#
# - *Not significant* does not mean *equal*. The detectors may well differ, by any amount inside the
#   interval. This much data cannot say.
# - *Significant* does not mean *large*, nor certain. Compare twenty pairs of equally good detectors,
#   and you should expect about one significant difference. That is the statistician's own false alarm, a
#   type I error.

# %% [markdown]
# ## Comparing detectors with `fb.compare`
#
# From now on `fb.compare` runs the paired bootstrap. It takes each detector's rows with their scores, and gives
# each one's gain over the `baseline`. It draws 1,000 resamples, and adds the luck of which *cards* were
# hit to that of which terminals. It also widens an interval where a gain may come from tied scores
# alone (an optional section explains why). So its intervals tend to be wider than ours. We add a
# closer rival too, a medium tree that may ask four questions.

# %%
medium_tree = DecisionTreeClassifier(max_depth=4, random_state=SEED).fit(X_train, y_train)

results = {name: week.assign(score=score) for name, score in scores.items()}
results["medium tree"] = week.assign(score=medium_tree.predict_proba(X_test)[:, 1])
comparison = fb.compare(results, baseline="logistic", seed=SEED)
comparison.round(3)

# %% tags=["remove-input"]
readings = {
    "better": "lies above zero, so that tree is significantly better than the logistic model",
    "worse": "lies below zero, so that tree is significantly worse than the logistic model",
    "tie": "includes zero, so the difference from the logistic model is not statistically significant",
}
Markdown(f"""
`low` and `high` are the ends of each 95% confidence interval. The last column is shorthand for the
gain's: "better" and "worse" are significant differences. Read "tie" as *not significant*, never as *equal*.
For the small tree, the gain's interval {readings[comparison.loc["small tree", "verdict"]]}. For the medium tree, it
{readings[comparison.loc["medium tree", "verdict"]]}.
""")

# %% tags=["remove-input", "finding"]
ours, rival = comparison.loc["logistic"], comparison.loc["small tree"]
Markdown(f"""
**A week is a small sample.** On {len(week):,} payments, one model's average precision of
{ours["AP"]:.2f} has a 95% confidence interval from {ours["low"]:.2f} to {ours["high"]:.2f}. A paired
comparison is sharper than either model's own interval: this model's lead over a small tree lies between
{-rival["gain high"]:.2f} and {-rival["gain low"]:.2f}.
""")

# %% [markdown]
# A week holds many payments but few attacks. The 95% is itself approximate: the last optional section
# finds these intervals too wide in our simulated world, and slightly too narrow when attacks come less
# regularly, though by no more than that test's own noise. Remember too what no
# resample of the test week can show: the luck of the *training* week, or a change in how criminals
# work. For that you need several folds ([chapter 5](05_validation.ipynb)), and given those,
# `fb.compare` adds the gain in the `worst fold` and the `best fold`.

# %% tags=["claim"]
own_widths = (comparison["high"] - comparison["low"])[["logistic", "small tree"]]
fb.claim(own_widths["logistic"] > 0.1, "one week's result is much less certain than it looks")
fb.claim(own_widths["logistic"] > 0.1, "A week is a small sample")
sharper = rival["gain high"] - rival["gain low"] < own_widths.min()
fb.claim(sharper, "A paired comparison is sharper than either model's own interval")
fb.claim(sharper, "Compare detectors on the same resamples, where shared luck cancels")
fb.claim(draws["logistic"].corr(draws["small tree"]) > 0.6, "A hard week is hard for both")

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: find the fault.** A colleague wants an interval for the recall that is gained by
# halving the threshold. Both thresholds judge the very same frauds, and yet the interval comes out
# wider than the one for recall itself. Mend the code, so that `gain_width` is right.

# %% tags=["faulty"]
fraud_scores = scores["logistic"][y_test == 1]
outcomes = frauds.assign(caught_at_half=fraud_scores >= THRESHOLD / 2).groupby("terminal")
counts = (outcomes["caught_at_half"].sum(), outcomes["caught"].sum(), outcomes.size())


def recall_gain(caught_at_half, caught, total):
    return (caught_at_half.sum() - caught.sum()) / total.sum()


resampled = bootstrap(counts, recall_gain, n_resamples=2000, method="percentile", rng=SEED)
gain_interval = resampled.confidence_interval
gain_width = gain_interval.high - gain_interval.low
print(f"The gain is between {gain_interval.low:.3f} and {gain_interval.high:.3f}")

# %% tags=["solution"]
fraud_scores = scores["logistic"][y_test == 1]
outcomes = frauds.assign(caught_at_half=fraud_scores >= THRESHOLD / 2).groupby("terminal")
counts = (outcomes["caught_at_half"].sum(), outcomes["caught"].sum(), outcomes.size())


def recall_gain(caught_at_half, caught, total):
    return (caught_at_half.sum() - caught.sum()) / total.sum()


resampled = bootstrap(
    counts, recall_gain, paired=True, n_resamples=2000, method="percentile", rng=SEED
)
gain_interval = resampled.confidence_interval
gain_width = gain_interval.high - gain_interval.low
print(f"The gain is between {gain_interval.low:.3f} and {gain_interval.high:.3f}")

# %% tags=["check"]
newly_caught = (scores["logistic"] >= THRESHOLD / 2) & ~alert
fb.check(
    gain_width,
    np.ptp(cluster_interval(frauds.assign(caught=newly_caught[y_test == 1]), "terminal")),
    "Do both thresholds face the same pretend weeks?",
    tolerance=0.01,
)

# %% [markdown] tags=["solution"]
# Without `paired=True`, SciPy resamples each array on its own. One threshold may then get an easy
# week and the other a hard one, and that luck swamps the gain. Pairing gives a far narrower interval.

# %% tags=["solution", "claim"]
unpaired = bootstrap(counts, recall_gain, n_resamples=1000, method="percentile", rng=SEED)
fb.claim(np.ptp(unpaired.confidence_interval) > by_terminal, "wider than the one for recall itself")
fb.claim(
    gain_width < np.ptp(unpaired.confidence_interval) / 2, "Pairing gives a far narrower interval"
)

# %% [markdown] tags=["not-taught"] recap="Analysts ring cardholders, so five alerts on one card are one call. *Card precision* (CP) is the share of each day's top cards that are fraudulent, leaving out those caught on an earlier day."
# ## Card precision: judging the analysts' day
#
# The analysts have an **alert budget** of $k$ checks a day. **Precision at $k$** is the share of
# fraud among each day's top $k$ payments, averaged over the days, as in chapter 1.
#
# That is too generous. An analyst rings a *cardholder*, so five alerts on one card make one phone
# call. And a card that was caught yesterday is blocked, and cannot be caught again today. **Card
# precision** (CP) counts accordingly:
#
# 1. Each day, give every card its highest score, and call it fraudulent if any of its payments is.
# 2. Leave out the cards caught on earlier days, and take the top $k$ of the rest.
# 3. Divide the number of fraudulent ones by $k$, and average over the days.


# %%
def card_precision(rows, k):
    blocked, daily = set(), []
    for _, today in rows.groupby(rows["time"].dt.normalize()):
        cards = today.groupby("card")[["score", "fraud"]].max()
        cards = cards[~cards.index.isin(blocked)]
        top = cards.sort_values("score", ascending=False, kind="stable").head(k)
        blocked.update(top.index[top["fraud"] == 1])
        daily.append(top["fraud"].sum() / k)
    return np.mean(daily)


# %% [markdown]
# scikit-learn has neither measure, so the package supplies both. To learn what a flawless detector
# would get, we also hand in the labels themselves as scores.

# %%
at_budget = pd.DataFrame(columns=["precision at k", "CP"], dtype=float)
for name, score in {"perfect scores": y_test, **scores}.items():
    cp = fb.card_precision_at_k(week, score, ALERTS_PER_DAY)
    at_budget.loc[name] = fb.precision_at_k(week, score, ALERTS_PER_DAY), cp

by_hand = card_precision(results["logistic"], ALERTS_PER_DAY)
assert np.isclose(by_hand, at_budget.loc["logistic", "CP"])
at_budget.round(2)

# %% tags=["remove-input"]
Markdown(f"""
The week has {frauds["card"].nunique()} fraudulent cards, and the analysts make
{7 * ALERTS_PER_DAY:,} checks. Whenever a day has fewer such cards than checks, even perfect scores
fall short of 1. So read the logistic model's {at_budget.loc["logistic", "CP"]:.2f} beside their
{at_budget.loc["perfect scores", "CP"]:.2f}.
""")

# %% [markdown]
# An average can also hide a blind spot. **Recall by scenario** asks what share of each kind of
# fraud reaches the day's top $k$ payments. In a bank, you might split by country or type of shop.

# %%
by_kind = {name: fb.recall_by_scenario(week, s, ALERTS_PER_DAY) for name, s in scores.items()}
pd.DataFrame(by_kind).rename(index=fb.SCENARIOS).round(2)

# %% [markdown]
# Later chapters report three measures side by side: AUC because everybody quotes it, AP for choosing
# between models, and CP for what the analysts would feel. `fb.score_folds` gives all three for each
# fold.

# %%
fb.score_folds(results["logistic"].assign(fold=1), k=ALERTS_PER_DAY).round(3)

# %% tags=["claim"]
fb.claim(
    at_budget.loc["logistic", "precision at k"] > at_budget.loc["logistic", "CP"],
    "That is too generous. An analyst rings a cardholder",
)

# %% [markdown] tags=["not-taught"] recap="AP sees only the order of the scores. Two other measures judge them as probabilities, and lower is better. *Log-loss* is the mean of minus the logarithm of the probability given to the true class: a fraud that was given 0.5 costs 0.69, and one given 0.001 costs 6.9. The *Brier score* is the mean squared error."
# ## Log-loss and the Brier score: judging probabilities (optional)
#
# AUC and AP see only the order. Divide every score by ten and neither moves. But to weigh a risk
# against a cost, we need the score to be a probability $p(x)$ that means what it says: of the
# payments given 0.2, a fifth should be fraud. Such a model is **calibrated**.
#
# Two measures charge each payment for the distance between its probability and its label, so lower
# is better. The **Brier score** charges the squared error. **Log-loss**, or cross-entropy, charges
# minus the logarithm of the probability given to what really happened. A fraud that was given 0.5
# costs 0.25 by the first and 0.69 by the second. Given 0.001, it costs almost 1 by the first, and 6.9
# by the second. Over $n$ payments with probabilities $p_i$ and labels $y_i$:

# %% [markdown] tags=["slide"]
# $$
# \text{Brier} = \frac{1}{n} \sum_i (p_i - y_i)^2
# $$
#
# $$
# \text{log-loss} = -\frac{1}{n} \sum_i \big[ y_i \ln p_i + (1 - y_i) \ln (1 - p_i) \big]
# $$

# %% [markdown]
# With rare fraud both are always small, so we need a yardstick: a forecaster who knows only the
# training week's fraud rate, and quotes it for every payment.

# %%
from sklearn.metrics import brier_score_loss, log_loss

forecasts = {**scores, "logistic ÷ 10": scores["logistic"] / 10}
forecasts["the fraud rate"] = np.full(len(y_test), y_train.mean())

losses = pd.DataFrame(index=list(forecasts))
for name, p in forecasts.items():
    losses.loc[name, "AP"] = average_precision_score(y_test, p)
    losses.loc[name, "log-loss"] = log_loss(y_test, p)
    losses.loc[name, "Brier"] = brier_score_loss(y_test, p)
    assert np.isclose(losses.loc[name, "Brier"], np.mean((p - y_test) ** 2))
losses.round(4)

# %% [markdown]
# Dividing by ten leaves AP alone and raises both losses, so ranking well and forecasting well are
# different skills. The losses disagree about the full tree, which only ever says 0 or 1. The Brier
# score charges at most 1 for a mistake, and puts that tree near the yardstick. Log-loss would charge
# infinity, if scikit-learn did not clip the probabilities, and rates the tree's confident errors as
# far worse than knowing nothing.

# %% tags=["remove-input"]
tree_wins = [
    words
    for loss, words in [("log-loss", "log-loss"), ("Brier", "the Brier score")]
    if losses.loc["small tree", loss] < losses.loc["logistic", loss]
]
Markdown(f"""
Nor need the losses agree with AP about which model is best. Here the small tree's AP is
{losses.loc["small tree", "AP"]:.2f} against the logistic model's {losses.loc["logistic", "AP"]:.2f}, and
the tree wins on {" and on ".join(tree_wins) or "neither loss, though in another week it may"}.
""")

# %% tags=["claim"]
change = losses.loc["logistic ÷ 10"] - losses.loc["logistic"]
only_losses = abs(change["AP"]) < 1e-6 and (change.iloc[1:] > 0).all()
fb.claim(only_losses, "Dividing by ten leaves AP alone and raises both losses")
fb.claim(only_losses, "Log-loss and the Brier score notice wrong probabilities, which AP cannot")
relative = losses.loc["full tree"] / losses.loc["the fraud rate"]
fb.claim(set(scores["full tree"]) == {0, 1}, "only ever says 0 or 1")
fb.claim(0.6 < relative["Brier"] < 1.5, "puts that tree near the yardstick")
fb.claim(relative["log-loss"] > 3, "far worse than knowing nothing")

# %% [markdown] tags=["not-taught"] recap="Joining a precision-recall curve's points with straight lines flatters a model with few distinct scores. Use `average_precision_score`."
# ## Where people go wrong: PR-AUC by the trapezoid rule (optional)
#
# The AUC is found by joining the ROC curve's points with straight lines, which is the **trapezoid
# rule**. scikit-learn's `auc` does that for any curve, and some reported PR-AUCs are made this way.
# Let us try, and add a detector that gives every payment the same score.

# %%
from sklearn.metrics import auc

areas = pd.DataFrame(columns=["AP", "trapezoid"], dtype=float)
for name, score in {**scores, "one score for all": np.zeros(len(y_test))}.items():
    precision, recall, _ = precision_recall_curve(y_test, score)
    areas.loc[name] = average_precision_score(y_test, score), auc(recall, precision)
areas.round(3)

# %% tags=["remove-input", "slide"]
precision, recall, _ = precision_recall_curve(y_test, scores["small tree"])
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.fill_between(recall, precision, color=fb.PALETTE[6], label="added by the trapezoid rule")
ax.fill_between(recall, precision, step="post", color=fb.PALETTE[1], label="average precision")
ax.plot(recall[:-1], precision[:-1], "o", color="black", clip_on=False, label="a real threshold")
ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.05))
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
fb.show(
    fig,
    "The small tree's precision-recall curve has only a few points. A straight line to the last one, at full recall, adds a large triangle to the area under the steps.",
)

# %% tags=["remove-input", "pitfall"]
flat, tree, smooth = (areas.loc[name] for name in ["one score for all", "small tree", "logistic"])
Markdown(f"""
**Taking the trapezoid area under a precision-recall curve.** It flatters models with few distinct
scores. A detector that scores every payment alike gets {flat["trapezoid"]:.2f}, when its average
precision is {flat["AP"]:.3f}. A small tree rises from {tree["AP"]:.2f} to {tree["trapezoid"]:.2f},
while a logistic regression stays at {smooth["trapezoid"]:.2f}.
""")

# %% [markdown]
# The small tree has at most four distinct scores, so its points lie far apart, and the straight line
# between them promises precision that no threshold delivers. The logistic model's points are so
# close that the rule makes no difference. Use `average_precision_score`.
#
# ### Tied scores
#
# AP has a smaller bias of its own, in the other direction. Every fraud in a run of equal scores gets
# the precision at the *end* of that run. If a list is one fraud and one genuine payment with the same
# score, AP is 0.5. Toss a coin to order them, and it is 1 or 0.5, which averages 0.75. So adding mere
# noise to a coarse score tends to raise its AP.

# %%
noise_rng = np.random.default_rng(SEED)
noisy_aps = []
for _ in range(20):
    noise = noise_rng.uniform(0, 1e-9, len(y_test))  # too small to do more than break ties
    noisy_aps.append(average_precision(y_test, scores["small tree"] + noise))
print(f"The small tree's AP: {ranking.loc['small tree', 'AP']:.3f}")
print(f"With noise, on average: {np.mean(noisy_aps):.3f}")

# %% [markdown]
# So part of any model's lead over a coarse one may be no more than this. It is the allowance for tied
# scores that `fb.compare` makes.

# %% tags=["claim"]
coarse = flat["trapezoid"] > 0.5 and tree["trapezoid"] > tree["AP"] + 0.08
fb.claim(coarse, "It flatters models with few distinct scores")
fb.claim(coarse, "the trapezoid rule flatters coarse scores")
fb.claim(abs(smooth["trapezoid"] - smooth["AP"]) < 0.003, "while a logistic regression stays at")
fb.claim(
    np.mean(noisy_aps) > tree["AP"], "adding mere noise to a coarse score tends to raise its AP"
)

# %% [markdown] tags=["not-taught"] recap="The 95% is approximate, so do not make much of an interval that only just excludes zero."
# ## Coverage: do the intervals keep their promise? (optional)
#
# A 95% confidence interval should capture the long-run value in 95% of weeks. The share in which it
# really does is its **coverage**, and in a simulated world we can look. We train one logistic model
# in May, and test it on 12 later weeks. `fb.paired_bootstrap` is the loop that we wrote above, made
# fast, and with no `groups` it draws single payments.

# %%
folds = list(fb.PrequentialSplit("2018-05-09", n_folds=12).split(transactions))
may = folds[0][0]
may_model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
may_model.fit(features.iloc[may], transactions["fraud"].iloc[may])

weeks, tables = [], []
for number, (_, later) in enumerate(folds, start=1):
    one = transactions.iloc[later].copy()
    one["score"] = may_model.predict_proba(features.iloc[later])[:, 1]
    weeks.append(one)
    for drawing, groups in {"payments": None, "terminals": one["terminal"]}.items():
        table = fb.paired_bootstrap(
            one["fraud"], {drawing: one["score"]}, groups=groups, n_resamples=N_RESAMPLES, seed=SEED
        )
        tables.append(table.assign(week=number))
weekly = pd.concat(tables)

# %% tags=["remove-input", "slide"]
long_run = weekly["AP"].mean()
fig, ax = plt.subplots(figsize=(7, 3.3))
for drawing, colour, width in [("terminals", fb.PALETTE[0], 1.2), ("payments", fb.PALETTE[1], 6)]:
    part = weekly.loc[drawing]
    ax.vlines(part["week"], part["low"], part["high"], colour, lw=width, label=f"drawing {drawing}")
ax.plot(part["week"], part["AP"], "o", color="black", markersize=4, label="week's AP")
ax.axhline(long_run, color=fb.NEUTRAL, linewidth=1.2, linestyle="--", label="mean")
ax.set(xlabel="Test week", ylabel="AP, with 95% intervals", xticks=range(1, 13))
ax.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, columnspacing=1)
fb.show(
    fig,
    "Twelve weeks' APs scatter around their mean. Each has a short interval from drawing payments, inside a longer one from drawing terminals.",
)

# %% tags=["remove-input"]
covered = ((weekly["low"] <= long_run) & (long_run <= weekly["high"])).groupby(level=0).sum()
Markdown(f"""
Taking the mean of the {len(weeks)} weeks as the long-run AP, the intervals from payments capture
it {covered["payments"]} times, and those from terminals {covered["terminals"]} times. A true 95%
interval would usually manage 11 or 12.
""")

# %% tags=["remove-input"]
measured = fb.benchmark_results("shortcuts_04")["measured"].to_numpy().reshape(2, -1)
recipes = [
    "AP, drawing payments",
    "AP, drawing terminals",
    "AP, as in `fb.compare`",
    "Gain over a small tree, as in `fb.compare`",
]
lines = "\n".join(f"| {' | '.join(row)} |" for row in zip(recipes, *measured, strict=True))
Markdown(f"""
So few weeks cannot settle it. The book's [benchmarks](../book/benchmarks.md) repeat the test on 18
weeks in each of eight more worlds. They then run it again with one change: terminals are attacked at
random, twice a day on average, where our simulator has exactly two a day. Each entry gives the
coverage, good to a few points at best, and the mean width of the intervals.

| Interval | Steady attacks | Random attacks |
|---|---|---|
{lines}
""")

# %% [markdown]
# Drawing payments falls short in both. Drawing terminals is too cautious in our world, whose criminals
# work at so steady a pace that its weeks differ less than resamples do. But when attacks come at random,
# it misses about twice as often as it promises. The wider intervals of `fb.compare` come nearer to 95%
# there, but real attacks come in waves, and may be less regular still. So read the 95% as
# approximate, and do not make much of an interval that only just excludes zero.

# %% tags=["claim"]
steady, at_random = ([int(text.split("%")[0]) for text in world] for world in measured)
fb.claim(max(steady[0], at_random[0]) < 90, "Drawing payments falls short in both")
fb.claim(steady[1] > 97, "Drawing terminals is too cautious in our world")
fb.claim(87 <= at_random[1] <= 92, "it misses about twice as often as it promises")
fb.claim(
    at_random[1] < min(at_random[2:]) <= max(at_random[2:]) < 95 < min(steady[2:]),
    "too wide in our simulated world, and slightly too narrow when attacks come less regularly",
)

# %% [markdown]
# ## Key points
#
# - Precision, recall, F1 and MCC judge decisions, and move with the threshold.
# - With rare fraud, AUC mostly describes alerts that nobody will read. Choose by average precision,
#   and read it beside the fraud rate.
# - Give a metric its 95% confidence interval. Frauds come in clusters, so resample whole clusters.
# - Compare detectors on the same resamples, where shared luck cancels. A gain is statistically
#   significant if its interval excludes zero, and "not significant" does not mean "equal".
# - Card precision judges a day's alerts. Read it beside what perfect scores would get.
# - From the optional sections: log-loss and the Brier score notice wrong probabilities, which AP
#   cannot. And sum a precision-recall curve in steps, since the trapezoid rule flatters coarse scores.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 5: how long a trial?** The head of fraud wants to know the model's AP to within 0.03
# either way. This exercise builds on the optional section on coverage, where `weeks` is a list of
# weeks with their scores. Pool the first few of them, and use `fb.paired_bootstrap` to see how the
# interval shrinks. How long a trial would you ask for, and what could spoil your plan?

# %% tags=["solution"]
give_or_take = {}
for n_weeks in [1, 4]:
    pooled = pd.concat(weeks[:n_weeks])
    trial = fb.paired_bootstrap(
        pooled["fraud"],
        {"logistic": pooled["score"]},
        groups=pooled["terminal"],
        n_resamples=N_RESAMPLES,
        seed=SEED,
    ).loc["logistic"]
    give_or_take[n_weeks] = (trial["high"] - trial["low"]) / 2
    print(f"{n_weeks}-week trial: AP {trial['AP']:.2f}, give or take {give_or_take[n_weeks]:.3f}")
print(f"For 0.03, about {4 * (give_or_take[4] / 0.03) ** 2:.0f} weeks")

# %% [markdown] tags=["solution"]
# Four times the data roughly halves the interval, as it does for most averages, and the last line
# extends that rule. In a long trial the criminals may change their ways, so that the early weeks no
# longer describe the present. Ask as well whether she needs the AP itself. If the real question is
# whether this model beats the old one, a paired comparison will settle it sooner.

# %% tags=["solution", "claim"]
fb.claim(
    0.25 < give_or_take[4] / give_or_take[1] < 0.75,
    "Four times the data roughly halves the interval",
)

# %% [markdown]
# ## Further reading
#
# - Davis and Goadrich (2006) relate the two curves, and show that straight lines between
#   precision-recall points are wrong.
# - Efron and Tibshirani (1993) is the standard introduction to the bootstrap.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) discuss which measures suit a fraud
#   system. Our card precision follows the Fraud Detection Handbook.
# - scikit-learn's guide to [metrics and scoring](https://scikit-learn.org/stable/modules/model_evaluation.html)
#   defines many more.
#
# The papers and the book are in the [references](../book/references.md).
