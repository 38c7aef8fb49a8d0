# %% [markdown]
# # Permutation importance
#
# A model ranks payments well, but what is it looking at? To find out, we scramble one feature at a
# time and see how far the score falls. Nine very different models all turn out to lean on the
# amount and the terminal's record, and four of them also on what the card usually spends. Because
# we built this world, we can check that answer against the truth, and catch several popular ways
# of getting it wrong.
#
# **You will learn** how to measure any model's reliance on a feature, how to do it quickly, what
# to do when features are correlated, and which importances not to trust.
#
# **Builds on** the features of [chapter 3](03_features.ipynb) and the tuned models of
# [chapter 9](09_comparing_models.ipynb). **Takes** about 20 minutes to read, and under a minute to
# run.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from joblib import Parallel, delayed
from sklearn.inspection import permutation_importance
from sklearn.metrics import average_precision_score
from tqdm import tqdm

from fraudbook import (
    TEST,
    VALIDATION,
    baseline_features,
    compare,
    fraud_scores,
    predict_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.inspection import TOP_FEATURES, shuffle_importance
from fraudbook.models import SPACES, make_model, tuned_model
from fraudbook.plots import PALETTE, SCENARIOS, plot_heatmap, show, use_style
from fraudbook.sampling import sample_genuine

use_style()

# %%
SEED = 0
N_REPEATS = 3  # shuffles of each feature, in each week
N_WEEKS = 2
N_JOBS = -1  # use every core

# %% [markdown]
# ## What happens when a feature is scrambled?
#
# Take a week that the model has not seen, and shuffle one column, so that each payment gets some
# other payment's value. The column still looks as it did, with the same mean and the same spread,
# but it no longer says anything about its own row. If the model relied on it, the ranking will
# suffer. The **permutation importance** of feature $j$ is the average precision (AP) that is lost:
#
# $$I_j = \mathrm{AP}\big(y, s(X)\big)
#   - \frac{1}{R} \sum_{r=1}^{R} \mathrm{AP}\big(y, s(X^{(j, r)})\big).$$
#
# Here $X^{(j, r)}$ is the week with column $j$ shuffled for the $r$-th time, and we repeat $R$
# times because each shuffle is a matter of luck. The model is never refitted, and never opened
# up. All that we need from it is its score $s$, so the same method serves for every model.
#
# We use validation weeks, because what we learn will guide choices: the
# [next chapter](11_model_surfaces.ipynb) picks its axes by it. We start with logistic regression
# and the last of those weeks.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
labels = transactions["fraud"]
folds = list(VALIDATION.split(transactions))[-N_WEEKS:]

train, held_out = folds[-1]
X, y = features.iloc[held_out], labels.iloc[held_out]
logistic = tuned_model("logistic").fit(features.iloc[train], labels.iloc[train])

# %% [markdown]
# The formula takes a few lines.

# %%
intact = average_precision_score(y, fraud_scores(logistic, X))
rng = np.random.default_rng(SEED)
scratch = pd.DataFrame(0.0, index=range(N_REPEATS), columns=X.columns)
for repeat in range(N_REPEATS):
    order = rng.permutation(len(X))
    for name in X:
        shuffled = X.assign(**{name: X[name].to_numpy()[order]})
        damaged = average_precision_score(y, fraud_scores(logistic, shuffled))
        scratch.loc[repeat, name] = intact - damaged
print(f"AP with nothing shuffled: {intact:.3f}")

# %% [markdown]
# scikit-learn has the same thing ready made. It draws other shuffles, so it can agree with us only
# to within their luck.

# %%
library = permutation_importance(
    logistic, X, y, scoring="average_precision", n_repeats=N_REPEATS, random_state=SEED
)
versions = pd.DataFrame({"from scratch": scratch.mean(), "scikit-learn": library.importances_mean})
assert np.allclose(versions["from scratch"], versions["scikit-learn"], atol=0.03)
versions.nlargest(6, "from scratch").round(3)

# %% [markdown]
# With the terminal's 7-day risk shuffled, the model is nearly useless. Notice that the numbers add
# up to more than the AP that we started with. Importances are not slices of a pie: each is a
# separate experiment, and several features may each be enough to bring the model down.
#
# ## Can we do it with fewer rows?
#
# That was 45 passes over a week, for one of our fastest models. For k-NN it would take over a
# minute. As in chapter 9, we can score every fraud and only a weighted sample of the genuine
# payments. `shuffle_importance` keeps the top 1% of the genuine rows, by the model's own score, and
# 3% of the others. It shuffles the *whole* week's column, and then looks at only those rows. We
# shall see later why that order matters.

# %%
quick = shuffle_importance(logistic, X, y, n_repeats=N_REPEATS, seed=SEED)
versions["sampled"] = quick.mean()
versions.nlargest(6, "from scratch").round(3)

# %% [markdown]
# For a twentieth of the rows we get the same order, and sizes that are close.

# %% tags=["claim"]
whole = shuffle_importance(logistic, X, y, {"amount": ["amount"]}, N_REPEATS, keep=1, seed=SEED)
claim(np.allclose(whole["amount"], scratch["amount"]), "It shuffles the whole week's column")
claim(intact - scratch["terminal_risk_7d"].mean() < 0.15, "the model is nearly useless")
claim(scratch.mean().sum() > intact, "the numbers add up to more than the AP")
leaders = [versions[version].nlargest(5).index.tolist() for version in versions]
claim(leaders[0] == leaders[1] == leaders[2], "we get the same order")
claim((versions["sampled"] - versions["from scratch"]).abs().max() < 0.1, "sizes that are close")
claim(abs(y.mean() + 0.01 + 0.03 - 1 / 20) < 0.005, "a twentieth of the rows")

# %% [markdown]
# ## What does each model lean on?
#
# Now we can afford all nine models. We fit each on two folds, so that the spread in our results
# includes the luck of the training week and the held-out week, as well as that of the shuffle.


# %%
def fit_and_shuffle(name, training, held, seed):
    model = tuned_model(name).fit(*training)
    return model, shuffle_importance(model, *held, n_repeats=N_REPEATS, seed=seed)


weeks = [[(features.iloc[part], labels.iloc[part]) for part in fold] for fold in folds]
jobs = list(product(SPACES, range(N_WEEKS)))
results = Parallel(N_JOBS)(
    delayed(fit_and_shuffle)(name, *weeks[week], SEED + week) for name, week in tqdm(jobs)
)
models = {job: model for job, (model, _) in zip(jobs, results, strict=True)}
drops = pd.concat([table for _, table in results], keys=jobs, names=["model", "week"])

# %% [markdown]
# First the winner of chapter 9, with its error bars.

# %% tags=["hide-input"]
boosted = drops.loc["XGBoost"]
ranked = boosted.mean().sort_values(kind="stable")
fig, ax = plt.subplots(figsize=(7, 4.6))
ax.barh(ranked.index, ranked, color=PALETTE[1], label="mean of 3 shuffles in each of 2 weeks")
spread = boosted.std()[ranked.index]
ax.errorbar(
    ranked, ranked.index, xerr=spread, fmt="none", color="black", lw=1, capsize=3,
    label="± one standard deviation",
)  # fmt: skip
ax.set(xlabel="AP lost when the feature is shuffled", title="XGBoost")
ax.grid(False, axis="y")
ax.legend(loc="lower right")
show(
    fig,
    "XGBoost's 15 importances with error bars. Amount and the card's 30-day mean each cost about 0.6 of AP, and the terminal's 7-day risk about 0.4. Two more features cost under 0.1, and the rest next to nothing.",
)

# %% [markdown]
# Three features carry the model. The first two are too close to put in order, and most of the
# others cannot be told from zero. A small negative value is no mystery: a shuffle of a useless
# feature helps by luck about as often as it hurts.
#
# Here are all the models at once. Read down a column for one model's habits, or along a row to see
# who uses a feature.

# %% tags=["hide-input", "neural"]
importance = drops.groupby("model", sort=False).mean().T
fig, ax = plt.subplots(figsize=(7, 6))
# Adding zero turns a rounded -0.0 into 0.0.
plot_heatmap(importance.round(2).rename_axis(columns=None) + 0.0, "AP lost", ax=ax, vmin=0)
ax.set_xticks(range(len(SPACES)), SPACES, rotation=40, ha="right", rotation_mode="anchor")
show(
    fig,
    "A heat map of 15 features by nine models. The rows for amount and 7-day terminal risk are shaded for every model. The card's 30-day mean is dark for XGBoost, and paler for the MLP and the linear models. Weekend, night and the counts are blank nearly everywhere.",
)

# %% [markdown]
# Two features matter to every model. The differences lie in the card's usual amount. XGBoost,
# the MLP and the two linear models depend on it heavily, and in chapter 9 they were the four that
# caught the most compromised cards. The shallow tree has only seven questions to spend, and gives
# it none. Naive Bayes is pale everywhere, partly because it has less AP to lose: compare numbers
# within a column, and only patterns between columns.
#
# The next chapter draws each model over its two leading features. (For naive Bayes, second place
# is a tie between the amount and the 1-day risk.) The pairs are stored in `TOP_FEATURES`, and we
# check that no other feature clearly beats them.

# %%
for name, pair in TOP_FEATURES.items():
    rest = importance[name].drop(list(pair))
    assert importance.loc[list(pair), name].min() > rest.max() - 0.02
    print(f"{name:>12}: {pair[0]} and {pair[1]}")

# %% tags=["claim"]
claim(set(ranked.index[-2:]) == {"amount", "card_mean_30d"}, "Three features carry the model")
claim(ranked.iloc[-3] > 0.3 and ranked.iloc[-4] < 0.1, "Three features carry the model")
claim(ranked.iloc[-1] - ranked.iloc[-2] < spread.iloc[-2:].sum(), "too close to put in order")
claim((ranked.abs() < 2 * spread).sum() > 6, "most of the others cannot be told from zero")
claim(importance.loc[["amount", "terminal_risk_7d"]].min(axis=None) > 0.08, "Two features matter")
claim(
    set(importance.loc["card_mean_30d"].nlargest(4).index)
    == {*("XGBoost", "MLP", "logistic", "linear SVM")},
    "XGBoost, the MLP and the two linear models depend on it heavily",
)
claim(not importance.loc["card_mean_30d", "shallow tree"], "The shallow tree gives it none")
claim(importance["naive Bayes"].max() < 0.2, "Naive Bayes is pale everywhere")
claim(
    np.ptp(importance.loc[["amount", "terminal_risk_1d"], "naive Bayes"].to_numpy()) < 0.02,
    "For naive Bayes, second place is a tie",
)

# %% [markdown]
# ## What if features say the same thing?
#
# Our windows overlap. A card's mean over seven days is much like its mean over thirty, and a
# terminal with a bad week usually has a bad month.

# %%
twins = [("card_mean_7d", "card_mean_30d"), ("terminal_risk_7d", "terminal_risk_30d")]
for one, other in twins:
    print(f"{one} and {other} have a correlation of {X[one].corr(X[other]):.2f}")

# %% [markdown]
# That can mislead us in two opposite ways. A model may spread its trust over the twins, so that
# when one is shuffled the other covers for it, and both look minor. Or it may use the *difference*
# between them, which is normally small. Shuffling one alone then creates cards that never existed,
# with a thrifty month around a lavish week, and the model's alarm at these makes both look vital.
#
# The cure for both is to shuffle the related columns as a **group**, all in the same order. Each
# payment then gets a consistent history, which happens to be somebody else's.

# %%
groups = {"amount": ["amount"], "calendar": ["weekend", "night"]}
for family in ["card_count", "card_mean", "terminal_count", "terminal_risk"]:
    groups[family] = [f"{family}_{days}d" for days in (1, 7, 30)]


def by_group(name, week):
    model, (_, held) = models[name, week], weeks[week]
    return shuffle_importance(model, *held, groups, N_REPEATS, seed=SEED + week)


pair_of_models = ["forest", "logistic"]
together = {
    name: pd.concat(by_group(name, week) for week in range(N_WEEKS)) for name in pair_of_models
}

# %% tags=["hide-input"]
apart = {
    name: pd.DataFrame({group: drops.loc[name][own].sum(axis=1) for group, own in groups.items()})
    for name in pair_of_models
}
fig, axes = plt.subplots(1, 2, figsize=(7, 3.8), sharex=True, sharey=True)
colours = {"one at a time, added up": "#BBBBBB", "as a group": PALETTE[1]}
style = {"palette": colours, "saturation": 1, "errorbar": "sd", "err_kws": {"linewidth": 1}}
for ax, name in zip(axes, pair_of_models, strict=True):
    ways = zip(colours, [apart[name], together[name]], strict=True)
    losses = pd.concat(table.melt(var_name="family").assign(shuffled=way) for way, table in ways)
    sns.barplot(losses.reset_index(), x="value", y="family", hue="shuffled", ax=ax, **style)
    ax.set(title=name, xlabel="AP lost (± one s.d.)", ylabel=None)
    ax.get_legend().remove()
    ax.grid(False, axis="y")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
show(
    fig,
    "Importance of six families of features, shuffled singly or together. For the forest, terminal risk matters more as a group than its three windows add up to. For logistic regression, the card's means matter far less as a group than singly.",
)

# %% tags=["remove-input", "pitfall"]
hidden = [tables["forest"]["terminal_risk"].mean() for tables in (apart, together)]
swollen = [tables["logistic"]["card_mean"].mean() for tables in (apart, together)]
Markdown(f"""
**Shuffling correlated features one at a time.** A forest's three terminal-risk windows cost
{hidden[0]:.2f} of AP in all when shuffled singly, but {hidden[1]:.2f} when shuffled together. For
logistic regression's three card means the error ran the other way: {swollen[0]:.2f} singly, and
{swollen[1]:.2f} together.
""")

# %% tags=["claim"]
claim(hidden[1] > hidden[0] + 0.1, "the other covers for it, and both look minor")
claim(swollen[0] > 2 * swollen[1], "makes both look vital")
weights = pd.Series(logistic[-1].coef_[0], X.columns)
claim(weights["card_mean_7d"] > 0 > weights["card_mean_30d"], "it may use the difference")

# %% [markdown]
# ## Is it telling the truth?
#
# With real data the story would end here. But we wrote this world's rules in
# [chapter 2](02_simulating_transactions.ipynb), so we can mark the method's homework. No rule
# mentions the day of the week or the hour, so `weekend` and `night` should be worth nothing, and
# in the heat map they are.
#
# Each scenario should also lean on its own features. Large amounts should need only the amount.
# Compromised terminals should need the terminal's risk. Compromised cards should need the amount
# and the card's usual spending.
#
# AP is the wrong tool for this question. Shuffling `amount` hands big amounts to thrifty cards,
# and those false alarms push down *every* scenario's frauds. So we leave the genuine payments
# alone, and fix the threshold that gives the week 700 alerts, a hundred a day. Then we give only
# the frauds the values of randomly chosen payments, the `donors`, and count how many lose their
# alert.


# %%
def recall_lost(week):
    model, rows = models["XGBoost", week], folds[week][1]
    held, scenario = features.iloc[rows], transactions["scenario"].iloc[rows]
    threshold = np.sort(fraud_scores(model, held))[-7 * 100]
    frauds = held[scenario > 0]
    donors = held.sample(len(frauds), random_state=SEED).set_axis(frauds.index)
    caught = fraud_scores(model, frauds) >= threshold
    lost = {
        group: caught * 1 - (fraud_scores(model, frauds.assign(**donors[own])) >= threshold)
        for group, own in groups.items()
    }
    return pd.DataFrame(lost, index=scenario[scenario > 0])


by_scenario = pd.concat(map(recall_lost, range(N_WEEKS))).groupby("scenario").mean().T

# %% tags=["hide-input"]
headings = {number: name.replace(" ", "\n") for number, name in SCENARIOS.items()}
table = by_scenario.rename(columns=headings).rename_axis(columns=None).round(2) + 0.0
show(
    plot_heatmap(table, "Recall lost by XGBoost", vmin=0),
    "Recall lost in each scenario when each family of features is shuffled. Large amounts depend only on the amount, and compromised terminals only on terminal risk. Compromised cards depend on the amount and, less, on the card's means.",
)

# %% tags=["remove-input", "finding", "neural"]
calendar = importance.loc[["weekend", "night"]].abs().max(axis=None)
Markdown(f"""
**Shuffling recovers the rules of the world.** Scrambling the amount costs XGBoost
{by_scenario.loc["amount", 1]:.0%} of the large-amount frauds, and scrambling the terminal's risk
costs it {by_scenario.loc["terminal_risk", 2]:.0%} of those at compromised terminals. Weekend and
night, which play no part in the simulator's frauds, move no model's AP by as much as 0.01.
""")

# %% [markdown]
# All three predictions hold. The number for terminals is lower only because the model was already
# missing the rest. Compromised cards lose least from any one shuffle, because they leave two
# clues: a large amount, and a recent mean that the thief has pushed up. The small negative
# numbers are frauds that were dealt a suspicious value, and got an alert by accident.

# %% tags=["claim"]
claim(calendar < 0.01, "Weekend and night move no model's AP by as much as 0.01")
needed = {s: set(by_scenario.index[by_scenario[s] > 0.08]) for s in SCENARIOS}
claim(
    needed == {1: {"amount"}, 2: {"terminal_risk"}, 3: {"amount", "card_mean"}},
    "Each scenario should lean on its own features",
)
claim(by_scenario.max().idxmin() == 3, "Compromised cards lose least from any one shuffle")
kind = transactions["scenario"].iloc[held_out]
rise = (X["card_mean_7d"] / X["card_mean_30d"]).groupby(kind).median()
claim(rise[3] > 1.2 * rise[0], "a recent mean that the thief has pushed up")
scores = fraud_scores(models["XGBoost", N_WEEKS - 1], X)
found = (scores[kind == 2] >= np.sort(scores)[-700]).mean()
claim(abs(found - by_scenario.loc["terminal_risk", 2]) < 0.08, "already missing the rest")

# %% [markdown]
# ## Where people go wrong: scoring by accuracy
#
# Leave out `scoring`, and `permutation_importance` uses the classifier's `score` method, which is
# accuracy. Nothing warns you.

# %%
default = permutation_importance(logistic, X, y, n_repeats=N_REPEATS, random_state=SEED)
measures = pd.DataFrame({"by AP": scratch.mean(), "by accuracy": default.importances_mean})
measures.nlargest(5, "by AP").round(3)

# %% tags=["remove-input", "pitfall"]
by_ap, by_accuracy = measures["by AP"], measures["by accuracy"]
Markdown(f"""
**Measuring importance by accuracy.** Shuffling the terminal's risk took a logistic model's AP from
{intact:.2f} to {intact - by_ap["terminal_risk_7d"]:.2f}, yet cost it only
{by_accuracy["terminal_risk_7d"]:.3f} of accuracy. Accuracy gave first place to another feature,
`{by_accuracy.idxmax()}`, and the amount looked negligible at {by_accuracy["amount"]:.3f}.
""")

# %% [markdown]
# Missing every fraud would cost less than 0.01 of accuracy, so the only way for a feature to look
# important is for its shuffle to set off false alarms.
#
# ## Where people go wrong: asking the training rows
#
# To expose the next two mistakes we plant a feature of pure noise, and grow a tree with no limit
# on its depth. Any importance that the noise receives is an error.

# %%
noise = np.random.default_rng(SEED)
X_train = features.iloc[train].assign(noise=noise.random(len(train)))
X_noisy = X.assign(noise=noise.random(len(X)))
tree = make_model("deep tree").fit(X_train, labels.iloc[train])
verdicts = pd.DataFrame(
    {
        "held-out rows": shuffle_importance(tree, X_noisy, y, seed=SEED).mean(),
        "training rows": shuffle_importance(tree, X_train, labels.iloc[train], seed=SEED).mean(),
        "impurity": tree.feature_importances_,
    }
)
verdicts.loc[["amount", "terminal_risk_7d", "noise", "weekend"]].round(3)

# %% tags=["remove-input", "pitfall"]
planted = verdicts.loc["noise"]
Markdown(f"""
**Measuring importance on training rows.** A column of random numbers was worth
{planted["training rows"]:.2f} of AP to a full-grown tree on the rows that it had learnt from, and
{planted["held-out rows"]:.2f} on a held-out week.
""")

# %% [markdown]
# The tree used the noise to memorise frauds that it could not explain. On training rows, shuffling
# measures what the model *uses*. Only held-out rows can say what *helps*.
#
# ## Where people go wrong: trusting `feature_importances_`
#
# Trees come with an importance of their own. **Impurity importance** adds up how much the splits
# on each feature purified the training rows, and scales the totals to sum to one. It is free, and
# it is the last column of the table above.

# %% tags=["remove-input", "pitfall"]
impurity = verdicts["impurity"]
Markdown(f"""
**Trusting impurity importance.** A full-grown tree gave {impurity["noise"]:.1%} of its impurity
importance to a column of random numbers. That put the noise above
{(impurity < impurity["noise"]).sum()} of the 15 real features.
""")

# %% [markdown]
# It is measured on training rows, so it shares the last mistake. It also favours features with
# many distinct values, which offer more cuts to get lucky with. `weekend` is as useless as the
# noise, but has only one cut to offer, and gets a small fraction of the credit.
#
# ## Where people go wrong: sampling first and shuffling second
#
# The obvious way to save time is to take all the frauds and a few genuine rows, and to pass them
# to scikit-learn with their weights.

# %%
few, few_weights = sample_genuine(y, keep=0.03, seed=SEED)
hasty = permutation_importance(
    logistic,
    X.iloc[few],
    y.iloc[few],
    scoring="average_precision",
    sample_weight=few_weights,
    n_repeats=N_REPEATS,
    random_state=SEED,
)
versions["sampled first"] = hasty.importances_mean

# %% tags=["remove-input", "pitfall"]
amount = versions.loc["amount"]
Markdown(f"""
**Shuffling inside a sample that is rich in fraud.** The amount's importance came out as
{amount["sampled first"]:.2f} when a sample of all frauds and 3% of genuine rows was shuffled among
itself, even with weights. On the whole week it was {amount["from scratch"]:.2f}.
""")

# %% [markdown]
# The weights repair the score, but not the shuffle. One row in five of that sample is a fraud, so
# genuine rows are dealt a fraud's amount far more often than they should be.

# %% tags=["claim"]
claim(
    by_accuracy.idxmax() != by_ap.idxmax() and by_accuracy["amount"] < 0.005,
    "Accuracy gave first place to another feature",
)
claim(y.mean() < 0.01, "Missing every fraud would cost less than 0.01 of accuracy")
claim(
    planted["training rows"] > 0.08 and abs(planted["held-out rows"]) < 0.03,
    "The tree used the noise to memorise frauds",
)
claim(impurity["weekend"] < impurity["noise"] / 4, "gets a small fraction of the credit")
claim(amount["sampled first"] > amount["from scratch"] + 0.15, "The weights do not repair it")
claim(0.17 < y.iloc[few].mean() < 0.23, "One row in five of that sample is a fraud")

# %% [markdown]
# ## Key points
#
# - Permutation importance is the score lost when a column is shuffled. It works for any model.
# - Measure it by AP, on held-out weeks, with repeats. Accuracy, training rows and impurity all
#   mislead.
# - Shuffle correlated features as a group. Singly, they can look too small or too large.
# - A planted column of noise shows what "unimportant" looks like.
# - It describes one fitted model. It does not say what causes fraud, or what a new model could do
#   without the feature.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: the card or the terminal?** Use `shuffle_importance` on `logistic`, `X` and `y`,
# with its default settings and two groups: "card" for the six features that start with `card_`,
# and "terminal" for the six that start with `terminal_`. Call the two mean importances `sides`.

# %% tags=["solution"]
two_groups = {side: list(X.filter(like=f"{side}_")) for side in ("card", "terminal")}
sides = shuffle_importance(logistic, X, y, two_groups).mean()
sides.to_frame("AP lost").round(2)

# %% tags=["check"]
halves = {"card": list(X.columns[3:9]), "terminal": list(X.columns[9:])}
check(
    sides,
    shuffle_importance(logistic, X, y, groups=halves).mean(),
    "`groups` maps a name to a list of columns. Average the repeats.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: important, or indispensable?** Logistic regression leans hard on `card_mean_30d`.
# Fit `tuned_model("logistic")` on the rows `train` without that column, and score it on `X`. How
# much AP does it lose against `intact`? Call that `refit_loss`, and compare it with the shuffle.

# %% tags=["solution"]
without = features.iloc[train].drop(columns="card_mean_30d")
refitted = tuned_model("logistic").fit(without, labels.iloc[train])
refit_loss = intact - average_precision_score(y, fraud_scores(refitted, X[without.columns]))
print(f"Refitting loses {refit_loss:.2f}. Shuffling lost {by_ap['card_mean_30d']:.2f}.")

# %% tags=["check"]
# A column of zeros tells a model as little as no column does.
blanked = features.iloc[train].assign(card_mean_30d=0.0)
blind = tuned_model("logistic").fit(blanked, labels.iloc[train])
check(
    refit_loss,
    intact - average_precision_score(y, fraud_scores(blind, X.assign(card_mean_30d=0.0))),
    "Drop the column from both the training rows and `X`, and subtract the new AP from `intact`.",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# A refitted model makes do with the other windows, and loses far less. This is called
# **drop-column importance**. It answers the question "could we stop computing this feature?", at
# the price of one fit for each feature.

# %% [markdown] tags=["exercise"]
# **Exercise 3: a leaner detector.** Refit XGBoost on only its five most important features. They
# are the last five of `ranked.index`. Validation weeks chose them, so report on the first test
# week, against XGBoost with all 15. What does the lean one lose? What might it miss next year?

# %% tags=["solution"]
first_week = [next(TEST.split(transactions))]
lineups = {"all 15": list(features), "top five": list(ranked.index[-5:])}
lean = compare(
    {
        name: predict_folds(tuned_model("XGBoost"), features[kept], transactions, first_week)
        for name, kept in lineups.items()
    }
)
lean.drop(columns=["low", "high"]).round(3)

# %% [markdown] tags=["solution"]
# Ten features go, and nothing measurable goes with them. A smaller model is cheaper to run and
# easier to explain. But importance describes the frauds that we have seen: a thief who starts
# making dozens of small payments a day would show up first in the counts that we have just thrown
# away. [Chapter 12](12_swarm_selection.ipynb) searches for good subsets directly.

# %% tags=["claim"]
claim(refit_loss < by_ap["card_mean_30d"] / 3, "A refitted model loses far less")
claim(lean.loc["top five", "verdict"] != "worse", "nothing measurable goes with them")

# %% [markdown]
# ## Further reading
#
# - Breiman (2001) introduces random forests, and with them a measure of each variable's
#   importance. It is in the [references](../book/references.md).
# - scikit-learn's guide to
#   [permutation importance](https://scikit-learn.org/stable/modules/permutation_importance.html)
#   compares it with impurity importance, and discusses correlated features.
