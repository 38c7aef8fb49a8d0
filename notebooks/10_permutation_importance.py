# %% [markdown] recap="Permutation importance is the average precision that a fitted model loses when one column is shuffled. It shows what that model leans on, and correlated columns can mislead it."
# # Permutation importance
#
# A model ranks payments well, but what is it looking at? To find out, we shuffle one feature at a
# time and see how far the score falls. Very different models turn out to lean on the amount and the
# terminal's record, just as this world's rules say they should. But shuffling invents payments that
# could never happen, and so a feature can look vital when a new model would hardly miss it.
#
# **You will learn** how to use `permutation_importance`, what it does with correlated features,
# when to use grouped, conditional or drop-column importance, and which importances not to trust.
#
# **Builds on** the features of [chapter 3](03_features.ipynb) and the tuned models of
# [chapter 9](09_comparing_models.ipynb). **Takes** about 28 minutes to read, and about half a
# minute to run.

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
N_REPEATS = 3  # shuffles of each feature
N_WEEKS = 2  # validation weeks on which the kinds of importance are compared, from 1 to 4

# %% [markdown]
# ## Permutation importance: shuffle a column and score again
#
# Take a week that the model has not seen, and shuffle one column, so that each payment gets some
# other payment's value. The column still looks as it did, with the same mean and the same spread,
# but it no longer says anything about its own row. If the model relied on it, the ranking will
# suffer. Should the average precision (AP) fall from 0.65 to 0.25, the feature's importance is 0.40.

# %% [markdown] tags=["slide"]
# The **permutation importance** of feature $j$ is the score lost, averaged over $R$ shuffles:
#
# $$I_j = \mathrm{AP}\big(y, s(X)\big)
#   - \frac{1}{R} \sum_{r=1}^{R} \mathrm{AP}\big(y, s(X^{(j, r)})\big).$$

# %% [markdown]
# Here $X^{(j, r)}$ is the week with column $j$ shuffled for the $r$-th time. We repeat because each
# shuffle is a matter of luck. The model is never refitted, and never opened up. All that we need
# from it is its score $s$, so the same method serves for every model.
#
# We use validation weeks, because what we learn will guide choices. We start with logistic
# regression and the last of those weeks.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"]
folds = list(fb.VALIDATION.split(transactions))[-N_WEEKS:]

train, valid = folds[-1]
X_train, y_train = features.iloc[train], labels.iloc[train]
X_valid, y_valid = features.iloc[valid], labels.iloc[valid]
logistic = fb.tuned_model("logistic").fit(X_train, y_train)

# %% tags=["slide"]
from sklearn.inspection import permutation_importance

result = permutation_importance(
    logistic, X_valid, y_valid, scoring="average_precision", n_repeats=N_REPEATS, random_state=SEED
)
by_ap = pd.Series(result.importances_mean, index=features.columns)
spread = pd.Series(result.importances_std, index=features.columns)

# %% tags=["hide-input", "slide"]
ranked = by_ap.sort_values(kind="stable")
fig, ax = plt.subplots(figsize=(7, 4.6))
ax.barh(ranked.index, ranked, color=fb.PALETTE[1], label="mean of the shuffles")
bars = {"fmt": "none", "color": "black", "lw": 1, "capsize": 3, "label": "± one standard deviation"}
ax.errorbar(ranked, ranked.index, xerr=spread[ranked.index], **bars)
ax.set(xlabel="AP lost when the feature is shuffled", title="Logistic regression")
ax.grid(False, axis="y")
ax.legend(loc="lower right")
fb.show(fig, "Bars of the permutation importance of 15 features, in order, with error bars.")

# %% [markdown]
# A few features carry the model, and most are worth next to nothing. The error bars show only the
# luck of the shuffle. Another week, or another fit, would move the bars further.
#
# There is no more to the method than the formula. Here it is by hand, for the amount. Our shuffle
# is not the library's, so the two agree only to within that luck.


# %%
def ap(model, X, y):
    return average_precision_score(y, model.predict_proba(X)[:, 1])


rng = np.random.default_rng(SEED)
intact = ap(logistic, X_valid, y_valid)
X_shuffled = X_valid.assign(amount=rng.permutation(X_valid["amount"].to_numpy()))
by_hand = intact - ap(logistic, X_shuffled, y_valid)
print(f"AP with nothing shuffled: {intact:.3f}")
print(f"Importance of the amount: {by_hand:.3f} by hand, {by_ap['amount']:.3f} by scikit-learn")
print(f"All 15 importances, added up: {by_ap.sum():.3f}")

# %% [markdown]
# The importances add up to more than the AP that we started with. They are not slices of a pie.
# Each is a separate experiment, and several features may each be enough to bring the model down.

# %% tags=["claim"]
fb.claim((by_ap.abs() < 0.03).sum() >= 8, "most are worth next to nothing")
fb.claim(abs(by_hand - by_ap["amount"]) < 0.07, "the two agree only to within that luck")
fb.claim(by_ap.sum() > intact, "The importances add up to more than the AP that we started with")

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** To save time, a colleague keeps every fraud and 3% of the genuine
# rows, and takes care to weight them. The amount comes out far more important than we found. Mend
# the code, still scoring only the sampled rows, and call the result `amount_importance`. Use
# `logistic`, `X_valid` and `y_valid`.

# %% tags=["faulty"]
picked, picked_weights = fb.sample_genuine(y_valid, keep=0.03, seed=SEED)
X_picked, y_picked = X_valid.iloc[picked], y_valid.iloc[picked]
their_rng = np.random.default_rng(SEED)


def their_ap(X):
    scores = logistic.predict_proba(X)[:, 1]
    return average_precision_score(y_picked, scores, sample_weight=picked_weights)


their_aps = []
for _ in range(10):
    their_amounts = their_rng.permutation(X_picked["amount"].to_numpy())
    their_aps.append(their_ap(X_picked.assign(amount=their_amounts)))
print(f"Importance of the amount: {their_ap(X_picked) - np.mean(their_aps):.2f}")

# %% tags=["solution"]
few, few_weights = fb.sample_genuine(y_valid, keep=0.03, seed=SEED)
X_few, y_few = X_valid.iloc[few], y_valid.iloc[few]
mended_rng = np.random.default_rng(SEED)


def weighted_ap(X):
    scores = logistic.predict_proba(X)[:, 1]
    return average_precision_score(y_few, scores, sample_weight=few_weights)


shuffled_aps = []
for _ in range(10):
    whole_column = mended_rng.permutation(X_valid["amount"].to_numpy())
    shuffled_aps.append(weighted_ap(X_few.assign(amount=whole_column[few])))
amount_importance = weighted_ap(X_few) - np.mean(shuffled_aps)
print(f"Importance of the amount: {amount_importance:.2f}")

# %% tags=["check"]
kept, kept_weights = fb.sample_genuine(y_valid, keep=0.03, seed=SEED)
dealt = [X_valid["amount"].sample(frac=1, random_state=n).to_numpy()[kept] for n in range(20)]
kept_aps = [
    average_precision_score(
        y_valid.iloc[kept],
        fb.fraud_scores(logistic, X_valid.iloc[kept].assign(amount=amounts)),
        sample_weight=kept_weights,
    )
    for amounts in [X_valid["amount"].iloc[kept], *dealt]
]
fb.check(
    amount_importance,
    kept_aps[0] - np.mean(kept_aps[1:]),
    "Whose amounts are being dealt out, and how many of them belong to frauds?",
    tolerance=0.08,
)

# %% [markdown] tags=["solution"]
# The weights repair the score, but not the shuffle. Frauds are some twenty-five times as common in
# that sample as in the week, so genuine rows are dealt a fraud's amount far more often than they
# should be. Shuffle the whole week's column first, and take the sample second.
#
# The mended figure may still miss the whole week's by several hundredths. That is the luck of the
# sample, in which one false alarm counts for 33, and more shuffles will not remove it.

# %% [markdown] tags=["not-taught"] recap="In the book's heat map, all nine models lean on the amount and on the terminal's risks. XGBoost also leans heavily on the card's usual amount, `card_mean_30d`. From here on, `fb.shuffle_importance` does the shuffling, on a weighted sample of the rows."
# ## Importance across nine models
#
# Each repeat takes fifteen passes over the week, which is slow for a forest or k-NN.
# `fb.shuffle_importance` does the same work on about a twentieth of the rows. It shuffles the whole
# week's column, and then scores only the frauds, the top 1% of the genuine rows by the model's own
# score, and a weighted 3% of the others. We want only the broad pattern, so one shuffle will do,
# although a large importance may then be out by 0.1 or more.
#
# The models are those of `fb.tuned_model`. XGBoost has the book's XGBoost settings, and the forest,
# k-NN and the MLP train on a tenth of the genuine rows.

# %%
models, importance = {}, pd.DataFrame()
for name in tqdm(fb.SPACES):
    models[name] = fb.tuned_model(name, seed=SEED).fit(X_train, y_train)
    repeats = fb.shuffle_importance(models[name], X_valid, y_valid, n_repeats=1, seed=SEED)
    importance[name] = repeats.mean()

# %% tags=["hide-input", "neural", "slide"]
fig, ax = plt.subplots(figsize=(7, 6))
# Adding zero turns a rounded -0.0 into 0.0.
fb.plot_heatmap(importance.round(2) + 0.0, "AP lost", ax=ax, vmin=0)
ax.set_xticks(range(len(models)), models, rotation=40, ha="right", rotation_mode="anchor")
fb.show(fig, "A heat map of permutation importance, with 15 features as rows and nine models.")

# %% [markdown]
# Read down a column for one model's habits, or along a row to see who uses a feature. A weak model
# has less AP to lose, so compare numbers within a column, and only patterns between columns. A small
# negative value is no mystery: shuffling a useless feature can help by luck.
#
# Every model leans on the
# amount and on at least one of the terminal's risks, though naive Bayes does so lightly. They differ
# over the card's usual amount: XGBoost and logistic regression lean on it heavily, while the shallow
# tree has only seven questions to spend, and gives it little or nothing.
#
# `fb.TOP_FEATURES` records two leading features for each model, as found with seed 0, and the
# [next chapter](11_model_surfaces.ipynb) uses them as axes. Second place is often close, so another
# seed may find another pair.

# %% tags=["claim"]
risk_rows = importance.filter(like="terminal_risk", axis=0)
shared = min(importance.loc["amount"].min(), risk_rows.max().min()) > 0.03
fb.claim(shared, "Very different models turn out to lean on the amount and the terminal's record")
fb.claim(shared, "Every model leans on the amount and on at least one of the terminal's risks")
usual = importance.loc["card_mean_30d"]
fb.claim(
    usual[["XGBoost", "logistic"]].min() > 0.12,
    "XGBoost and logistic regression lean on it heavily",
)
fb.claim(usual["shallow tree"] < 0.1, "gives it little or nothing", this_run=True)
margins = [
    importance.loc[list(pair), name].min() - importance[name].drop(list(pair)).max()
    for name, pair in fb.TOP_FEATURES.items()
]
fb.claim(
    SEED != 0 or min(margins) > -0.05,
    "two leading features for each model, as found with seed 0",
    this_run=True,
)

# %% [markdown]
# ## Correlated features: shuffling invents impossible payments
#
# XGBoost seems to be lost without `card_mean_30d`. Before we believe that, let us look at what it
# was shown. A card's 30-day window includes the payment itself, so the month's total, its mean
# times its count, can never be less than the amount. And an honest customer almost never spends
# three times their usual amount, while this world's card thieves multiply an amount by five.
#
# We write one shuffle for any list of columns, and count both kinds of oddity before and after.


# %%
def shuffle(X, columns, rng):
    """Give each row another row's values of `columns`."""
    shuffled = X.copy()
    shuffled[columns] = X[columns].to_numpy()[rng.permutation(len(X))]
    return shuffled


def oddities(X):
    month_total = X["card_mean_30d"] * X["card_count_30d"]
    over_usual = X["amount"] > 3 * X["card_mean_30d"]
    return {
        "amount over the month's total": (X["amount"] > month_total + 0.01).sum(),
        "genuine, at over 3 times the mean": (over_usual & (y_valid == 0)).sum(),
    }


X_invented = shuffle(X_valid, ["card_mean_30d"], rng)
counts = pd.DataFrame({"real week": oddities(X_valid), "shuffled": oddities(X_invented)})
counts

# %% tags=["hide-input", "slide", "cover"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.6), sharex=True, sharey=True)
for ax, title, week in [(axes[0], "The real week", X_valid), (axes[1], "Shuffled", X_invented)]:
    for label, kind, colour, size in [(0, "genuine", fb.GENUINE, 1), (1, "fraud", fb.FRAUD, 5)]:
        dots = week[y_valid == label]
        ax.scatter(dots["amount"], dots["card_mean_30d"], s=size, c=colour, lw=0, label=kind)
    ax.plot([0, 400], [0, 400 / 3], "--", color="black", lw=1, label="3 times the mean")
    ax.set(title=title, xlabel="Amount (€)", xlim=(0, 400), ylim=(0, 200))
axes[0].set(ylabel="Card's 30-day mean (€)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=3, markerscale=3)
fb.show(
    fig,
    "Amount against the card's mean. In the real week genuine payments fill a wedge above a dashed line. With the mean shuffled they fill a block, and many lie below the line.",
)

# %% [markdown]
# Some of the shuffled payments are arithmetically impossible. Thousands more have been moved below
# the dashed line, where the model has only ever met fraud, and they are still labelled genuine. The
# model raises the alarm, quite reasonably, and we mark it wrong. Is that where the AP goes? We can
# put just those genuine rows back as they were, and leave the rest shuffled. This time we score
# every row, so the figure will differ from the heat map's.

# %%
xgboost = models["XGBoost"]
looks_stolen = (X_invented["amount"] > 3 * X_invented["card_mean_30d"]) & (y_valid == 0)
X_repaired = X_invented.copy()
X_repaired.loc[looks_stolen, "card_mean_30d"] = X_valid["card_mean_30d"]

xgboost_ap = ap(xgboost, X_valid, y_valid)
lost_in_all = xgboost_ap - ap(xgboost, X_invented, y_valid)
lost_without = xgboost_ap - ap(xgboost, X_repaired, y_valid)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Scoring a model on payments that could not happen.** Shuffling a card's usual spending cost
XGBoost {lost_in_all:.2f} of AP. It also turned {looks_stolen.sum():,} genuine payments into ones of
over three times the usual amount, where the real week had {counts.iloc[1, 0]}. With just those
payments put back, the shuffle cost {lost_without:.2f}.
""")

# %% tags=["claim"]
fb.claim(
    counts.iloc[0, 0] == 0 < counts.iloc[0, 1], "shuffling invents payments that could never happen"
)
fb.claim(
    counts.iloc[1, 1] > 2000 and counts.iloc[1, 0] < 50,
    "Thousands more have been moved below the dashed line",
)
fb.claim(lost_without < lost_in_all / 2, "Scoring a model on payments that could not happen")

# %% [markdown]
# Most of the importance came from rows that we made up. It is a true fact about this fitted model,
# and a useful one if a broken feed might one day scramble that column. It is not what most people
# mean by "important". There are three other experiments to try.
#
# ## Grouped, conditional and drop-column importance
#
# **Grouped permutation importance** shuffles related columns together, all in the same order, so
# that each payment gets a consistent history that happens to be somebody else's. It stops
# overlapping windows from covering for each other, or from contradicting each other. But it keeps
# only the ties *inside* the group. The card's three means would still be torn from the amount. Our
# `shuffle` already does this, if we give it several columns.
#
# **Conditional permutation importance** swaps values only between rows that are alike in the
# related columns. A card that averaged €20 this week gets the monthly mean of another such card,
# so the invented payments are far more plausible. To find rows that are alike, we grow a regression
# tree that predicts the shuffled columns from the related ones, and shuffle within each leaf.

# %%
from sklearn.tree import DecisionTreeRegressor


def shuffle_among_similar(X, columns, given, rng):
    """Give each row the `columns` of a row that has similar values of `given`."""
    tree = DecisionTreeRegressor(min_samples_leaf=50, random_state=SEED)
    leaves = tree.fit(X[given], X[columns]).apply(X[given])
    donors = np.arange(len(X))
    for leaf in np.unique(leaves):
        members = np.flatnonzero(leaves == leaf)
        donors[members] = rng.permutation(members)
    shuffled = X.copy()
    shuffled[columns] = X[columns].to_numpy()[donors]
    return shuffled


# %% [markdown]
# **Drop-column importance** invents nothing. It trains a new model without the columns, and sees
# how much worse that one is. The price is one fit for each question.
#
# We try all of them on XGBoost, for one window and for the whole family, of both the card's means
# and the terminal's risks. Each case names the columns to take away, and the related ones that the
# conditional shuffle must respect. The results are means over the weeks in `folds`.

# %%
means = ["card_mean_1d", "card_mean_7d", "card_mean_30d"]
risks = ["terminal_risk_1d", "terminal_risk_7d", "terminal_risk_30d"]
cases = {
    "card's 30-day mean": (["card_mean_30d"], ["amount", "card_mean_1d", "card_mean_7d"]),
    "all three means": (means, ["amount"]),
    "terminal's 7-day risk": (["terminal_risk_7d"], ["terminal_risk_1d", "terminal_risk_30d"]),
    "all three risks": (risks, ["terminal_count_7d"]),
}

# %%
records = []
for fit_rows, score_rows in tqdm(folds):
    X_fit, y_fit = features.iloc[fit_rows], labels.iloc[fit_rows]
    X_week, y_week = features.iloc[score_rows], labels.iloc[score_rows]
    full_model = fb.tuned_model("XGBoost", seed=SEED).fit(X_fit, y_fit)
    full_ap = ap(full_model, X_week, y_week)
    for case, (columns, given) in cases.items():
        X_free = shuffle(X_week, columns, rng)
        X_similar = shuffle_among_similar(X_week, columns, given, rng)
        refitted = fb.tuned_model("XGBoost", seed=SEED).fit(X_fit.drop(columns=columns), y_fit)
        records.append(
            {
                "case": case,
                "permutation": full_ap - ap(full_model, X_free, y_week),
                "conditional": full_ap - ap(full_model, X_similar, y_week),
                "drop-column": full_ap - ap(refitted, X_week.drop(columns=columns), y_week),
            }
        )
by_week = pd.DataFrame(records)
losses = by_week.groupby("case", sort=False).mean()
losses.round(3)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 4))
places = pd.Series(range(len(losses)), index=losses.index)
for method, offset, colour in zip(losses, [-0.27, 0, 0.27], fb.PALETTE[1:], strict=False):
    ax.barh(places + offset, losses[method], height=0.25, color=colour, label=method)
    (weeks,) = ax.plot(by_week[method], by_week["case"].map(places) + offset, "k.", markersize=4)
weeks.set_label("one week")
ax.set_yticks(places, places.index)
ax.set(xlabel="AP lost by XGBoost", ylim=(3.5, -0.5))
ax.grid(False, axis="y")
fig.legend(loc="outside upper right", ncols=4)
fb.show(fig, "Permutation, conditional and drop-column importance of four sets of columns.")

# %% tags=["remove-input", "finding", "slide"]
Markdown(f"""
**Shuffling shows what a model leans on, not what it needs.** Shuffling a card's 30-day mean cost
XGBoost {losses.iloc[0, 0]:.2f} of AP, and shuffling its three means as a group
{losses.iloc[1, 0]:.2f}. Yet a model trained without any of the three lost only
{losses.iloc[1, 2]:.2f}. One trained without the terminal's risks lost {losses.iloc[3, 2]:.2f}.
""")

# %% [markdown]
# Grouping did not rescue the card's means. Shuffling all three can cost less than shuffling one,
# since the windows no longer contradict each other, but they still contradict the amount. The
# conditional shuffle, which keeps them in step with the amount, lands much nearer to the refit.
#
# Do not count on that agreement. For the 7-day risk, the conditional shuffle costs more than the
# refit: the fitted model is still handed wrong values of a column that it trusts, where a new model
# learns to do without. And for all three risks it is in effect a free shuffle. We had only the
# terminal's count to match the rows by, and that says next to nothing about its risk.
#
# The terminal's risks also hold a trap for the drop-column test. Drop the 7-day risk and a new model
# makes do with the other windows. Drop all three and nothing can stand in. So a small conditional or
# drop-column importance says "this adds little *to the others*", and never "all such features can
# go".

# %% [markdown] tags=["slide"]
# | Your question | The experiment |
# |---|---|
# | What does this fitted model lean on? | Permutation, singly or by groups. Look at the rows that it makes |
# | What does it get from this column that the related ones do not tell it? | Conditional permutation |
# | Could we stop computing this column, or this family? | Drop-column, also called an ablation |

# %% tags=["claim"]
one_mean, all_means, one_risk, all_risks = (losses.loc[case] for case in cases)
fb.claim(
    one_mean["permutation"] > 0.3 and one_mean["drop-column"] < 0.1,
    "a feature can look vital when a new model would hardly miss it",
)
overstated = all_means["permutation"] > 2 * all_means["drop-column"]
fb.claim(overstated, "Shuffling shows what a model leans on, not what it needs")
fb.claim(overstated, "Grouping did not rescue the card's means")
fb.claim(overstated, "shuffling invents unrealistic rows, even when it is done by groups")
fb.claim(
    all(
        abs(row["conditional"] - row["drop-column"]) < (row["permutation"] - row["drop-column"]) / 2
        for row in (one_mean, all_means)
    ),
    "lands much nearer to the refit",
)
fb.claim(
    all_risks["drop-column"] > max(0.25, 2 * one_risk["drop-column"]),
    "Features that can each be dropped may not all be dropped",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: important, or indispensable?** Logistic regression leans on `card_mean_30d` too.
# Predict its drop-column importance, and then measure it with `fb.tuned_model("logistic")`,
# `X_train`, `y_train`, `X_valid`, `y_valid` and `intact`. Call it `refit_loss`. Why is it not enough
# to set the column to its mean in `X_valid`?

# %% tags=["solution"]
leaner = fb.tuned_model("logistic").fit(X_train.drop(columns="card_mean_30d"), y_train)
refit_loss = intact - ap(leaner, X_valid.drop(columns="card_mean_30d"), y_valid)
print(f"Refitting loses {refit_loss:.3f}. Shuffling lost {by_ap['card_mean_30d']:.3f}.")

# %% tags=["check"]
blind = fb.tuned_model("logistic").fit(X_train.assign(card_mean_30d=0.0), y_train)
fb.check(
    refit_loss,
    intact - ap(blind, X_valid.assign(card_mean_30d=0.0), y_valid),
    "The new model must never have seen the column.",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# A refitted model moves its trust to the other windows, and loses far less. Setting the column to
# its mean gives the old model no chance to adapt, and invents impossible payments of its own.

# %% tags=["solution", "claim"]
fb.claim(refit_loss < by_ap["card_mean_30d"] / 2, "to the other windows, and loses far less")

# %% [markdown] tags=["not-taught"] recap="Shuffling a group of features costs recall mostly in the scenarios whose rules use it. The card's means are the exception: their shuffle does its harm through false alarms, which recall cannot see."
# ## Checking against the simulator's rules
#
# With real data the story would end here. But we wrote this world's rules in
# [chapter 2](02_simulating_transactions.ipynb), so we can mark the method's homework. Large amounts
# should need only the amount, and compromised terminals the terminal's risk. Compromised cards
# should need the amount and the card's usual spending. No rule mentions the day or the hour.
#
# AP is the wrong tool for this question, because the invented false alarms push down *every*
# scenario's frauds. So we fix the threshold that gives the real week a hundred alerts a day, and
# count only how many frauds lose their alert when a group is shuffled. That threshold is the week's
# 700th highest score. `fb.fraud_scores(model, X)` is short for `model.predict_proba(X)[:, 1]` here.

# %%
groups = {"amount": ["amount"], "card's means": means, "terminal's risks": risks}
groups["counts"] = [column for column in features if "count" in column]
groups["calendar"] = ["weekend", "night"]

is_fraud = y_valid == 1
scenario = transactions["scenario"].iloc[valid][is_fraud].map(fb.SCENARIOS)
threshold = np.sort(fb.fraud_scores(xgboost, X_valid))[-7 * 100]


def recall(X):
    alerted = fb.fraud_scores(xgboost, X[is_fraud]) >= threshold
    return pd.Series(alerted, index=scenario.index).groupby(scenario).mean()


recall_lost = pd.DataFrame()
for group, members in groups.items():
    recall_lost[group] = recall(X_valid) - recall(shuffle(X_valid, members, rng))

# %% tags=["hide-input", "slide"]
table = recall_lost.T[list(fb.SCENARIOS.values())].rename(columns=lambda s: s.replace(" ", "\n"))
ax = fb.plot_heatmap(table.rename_axis(columns=None).round(2) + 0.0, "Recall lost", vmin=0)
fb.show(ax, "The recall that XGBoost loses in each scenario when each group is shuffled.")

# %% [markdown]
# The large numbers fall where the rules say they should, and the counts and the calendar hardly
# matter. Terminals lose less than large amounts do only because the model was already missing many
# of them. The negative numbers are frauds that were dealt a suspicious value, and got an alert by
# accident.
#
# But one number that we expected to be large is not: the card's means, on compromised cards.
# Shuffling them loses fewer stolen cards than shuffling the amount does, because a thief's payment
# looks large beside most other cards' means too. So AP made these columns look vital, and recall
# makes them look nearly idle. The shuffle's harm is in its false alarms, which a count of frauds
# cannot see. An importance belongs to a measure, as well as to a model.

# %% tags=["claim"]
as_the_rules_say = (
    recall_lost.loc["large amount"].idxmax() == "amount"
    and recall_lost.loc["compromised terminal"].idxmax() == "terminal's risks"
    and recall_lost.loc["compromised card"].idxmax() == "amount"
    and recall_lost[["counts", "calendar"]].max(axis=None) < 0.15
)
fb.claim(as_the_rules_say, "just as this world's rules say they should")
fb.claim(as_the_rules_say, "The large numbers fall where the rules say they should")
stolen = recall_lost.loc["compromised card"]
fb.claim(
    stolen["card's means"] < stolen["amount"],
    "Shuffling them loses fewer stolen cards than shuffling the amount does",
)
fb.claim(
    recall(X_valid)["compromised terminal"]
    < min(0.85, recall_lost.loc["compromised terminal"].max() + 0.15),
    "the model was already missing many of them",
)

# %% [markdown]
# ## Where people go wrong: scoring by accuracy
#
# Leave out `scoring`, and `permutation_importance` uses the classifier's `score` method, which is
# accuracy. Nothing warns you.

# %%
default = permutation_importance(logistic, X_valid, y_valid, n_repeats=1, random_state=SEED)
measures = pd.DataFrame({"by AP": by_ap, "by accuracy": default.importances_mean})
measures.nlargest(5, "by AP").round(3)

# %% tags=["remove-input", "pitfall"]
weekly_risk = measures.loc["terminal_risk_7d"]
Markdown(f"""
**Measuring importance by accuracy.** Shuffling the terminal's 7-day risk took a logistic model's AP
from {intact:.2f} to {intact - weekly_risk["by AP"]:.2f}, yet cost it only
{weekly_risk["by accuracy"]:.3f} of accuracy.
""")

# %% [markdown]
# Missing every fraud would cost about 0.01 of accuracy at most, so the only way for a feature to
# look important is for its shuffle to set off false alarms. That is why accuracy favours
# `card_mean_30d`, whose shuffle makes honest payments look stolen.

# %% [markdown] tags=["not-taught"] recap="On training rows, even a column of noise looks important. A tree's own `feature_importances_` is measured there too, so use held-out weeks."
# ## Where people go wrong: training rows and `feature_importances_`
#
# To expose two more mistakes we plant a feature of pure noise, and grow a tree with no limit on its
# depth. Any importance that the noise receives is an error.
#
# Trees also come with an importance of their own. **Impurity importance**, or mean decrease in
# impurity, adds up how much the splits on each feature purified the training rows, and scales the
# totals to sum to one. It is free, and so it is the one that you will see most often.

# %%
from sklearn.tree import DecisionTreeClassifier

noisy_train = X_train.assign(noise=rng.random(len(X_train)))
noisy_valid = X_valid.assign(noise=rng.random(len(X_valid)))
full_tree = DecisionTreeClassifier(random_state=SEED).fit(noisy_train, y_train)
three_ways = pd.DataFrame(
    {
        "held-out rows": fb.shuffle_importance(full_tree, noisy_valid, y_valid, seed=SEED).mean(),
        "training rows": fb.shuffle_importance(full_tree, noisy_train, y_train, seed=SEED).mean(),
        "impurity": full_tree.feature_importances_,
    }
)
three_ways.loc[["amount", "terminal_risk_7d", "noise", "weekend"]].round(3)

# %% tags=["remove-input", "pitfall"]
planted = three_ways.loc["noise"]
Markdown(f"""
**Measuring importance on training rows.** A column of random numbers was worth
{planted["training rows"]:.2f} of AP to a full-grown tree on the rows that it had learnt from, and
{round(planted["held-out rows"], 2) + 0:.2f} on a held-out week.
""")

# %% [markdown]
# The tree used the noise to memorise frauds that it could not explain. On training rows, shuffling
# measures what the model *uses*. Only held-out rows can say what *helps*. Read a few hundredths
# there as zero: this tree says only 0 or 1, so a few sampled rows that change sides jolt its AP.

# %% tags=["remove-input", "pitfall"]
impurity = three_ways["impurity"]
Markdown(f"""
**Trusting impurity importance.** A full-grown tree gave {impurity["noise"]:.1%} of its impurity
importance to a column of random numbers. That put the noise above
{(impurity < impurity["noise"]).sum()} of the 15 real features.
""")

# %% [markdown]
# Impurity is measured on training rows, so it shares the last mistake.

# %% tags=["claim"]
fb.claim(
    weekly_risk["by AP"] > 0.2 and weekly_risk["by accuracy"] < 0.02,
    "Measuring importance by accuracy. Shuffling the terminal's 7-day risk",
)
memorised = planted["training rows"] > max(planted["held-out rows"], 0) + 0.025
fb.claim(memorised, "Measuring importance on training rows")
fb.claim(memorised, "training rows give credit to noise")
fb.claim(
    (impurity < impurity["noise"]).sum() >= 4,
    "Trusting impurity importance. A full-grown tree gave",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: why does noise beat `weekend`?** Both are useless, yet the noise gets far more
# impurity importance. Perhaps that is because it offers thousands of cuts to get lucky with, and
# `weekend` only one. Test the idea: round the `noise` of `noisy_train` to 0 or 1, grow the same tree
# on `y_train`, and call the noise's impurity importance `coin_importance`.

# %% tags=["solution"]
with_coin = noisy_train.assign(noise=noisy_train["noise"].round())
coin_tree = DecisionTreeClassifier(random_state=SEED).fit(with_coin, y_train)
coin_importance = coin_tree.feature_importances_[-1]
print(f"Noise: {full_tree.feature_importances_[-1]:.3f}. A coin toss: {coin_importance:.3f}.")

# %% tags=["check"]
tossed = noisy_train.assign(noise=noisy_train["noise"] > 0.5)
fb.check(
    coin_importance,
    DecisionTreeClassifier(random_state=SEED).fit(tossed, y_train).feature_importances_[-1],
    "Grow a new tree, with `random_state=SEED`. The noise is the last column.",
    tolerance=0.003,
)

# %% [markdown] tags=["solution"]
# With one cut to offer, the noise loses most of its credit. Impurity importance favours features
# with many distinct values, so be wary when it crowns an identifier or a timestamp.

# %% tags=["solution", "claim"]
fb.claim(coin_importance < impurity["noise"] / 2, "the noise loses most of its credit")

# %% [markdown]
# ## Key points
#
# - Permutation importance is the score lost when a column is shuffled. It works for any model, and
#   describes that one fitted model. It does not say what causes fraud.
# - Measure it by AP, on held-out weeks, with repeats. Accuracy hides what matters, and training rows
#   give credit to noise.
# - With correlated features, shuffling invents unrealistic rows, even when it is done by groups.
#   Look at the rows that you have made. A conditional shuffle makes fewer such rows.
# - To learn whether you need a feature, refit without it, and without its family. Features that can
#   each be dropped may not all be dropped.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: a leaner detector.** The bank pays for every feature that it computes, and asks you
# for a list of six or fewer. Choose them, using validation weeks only, and say which kind of
# importance you relied on. Then compare your XGBoost with the full one on `fb.TEST`. What might
# yours miss next year?

# %% [markdown] tags=["solution"]
# This is a question about need, so it calls for refitting. One way is to drop the feature whose
# loss costs least, measure again, and repeat, so that two stand-ins are never dropped for the same
# reason. The counts and the calendar are good places to start.
# [Chapter 12](12_swarm_selection.ipynb) makes that search automatic.
#
# But any importance describes the frauds that we have seen. A thief who starts making dozens of
# small payments a day would show up first in the counts that you have just thrown away.

# %% [markdown]
# ## Further reading
#
# - Breiman (2001) introduces random forests, and with them permutation importance.
# - Strobl, Boulesteix, Kneib, Augustin and Zeileis (2008) propose a conditional version for forests.
# - Hooker, Mentch and Zhou (2021) show that free shuffling forces a model to extrapolate.
# - scikit-learn's guide to
#   [permutation importance](https://scikit-learn.org/stable/modules/permutation_importance.html)
#   compares it with impurity importance, and discusses correlated features.
#
# The papers are in the [references](../book/references.md).
