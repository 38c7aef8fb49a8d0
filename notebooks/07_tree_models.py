# %% [markdown]
# # Trees, forests and boosting
#
# Much of what an analyst knows sounds like a rule: "over €200, or at a terminal with a bad week
# behind it". Can a model find such rules for itself? A decision tree can, and in this chapter it
# recovers one of the simulator's to the nearest euro. One tree is either crude or unreliable, so
# we then combine many, by averaging them in a forest and by adding them up in boosting.
#
# **You will learn** how a tree chooses a split, why a forest beats its own trees, and what XGBoost
# does in a round. You will reproduce all three in NumPy.
#
# **Builds on** the margin, sigmoid, objective and row weights of
# [chapter 6](06_linear_models.ipynb). **Takes** about 25 minutes to read, and under half a minute
# to run.

# %%
import json
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.special import entr, logit
from scipy.special import expit as sigmoid
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score
from sklearn.tree import DecisionTreeClassifier, export_text

from fraudbook import (
    VALIDATION,
    baseline_features,
    book_xgboost,
    compare,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, PALETTE, RISK_CMAP, show, use_style
from fraudbook.sampling import sample_genuine

use_style()

# %%
SEED = 0
KEEP = 0.1  # the share of genuine rows that the forest trains on
TREES = 50
ROUNDS, ETA, LAMBDA = 50, 0.3, 1.0  # boosting's rounds, learning rate and penalty
FRAUD_WEIGHT = 5  # used only to check that the formulas hold with class weights
CHECKED_ROWS = 2_000  # the forest's formula is checked on this many rows

# %% [markdown]
# As in chapter 6, we work on the first validation fold. This time there is no scaler. A tree only
# asks whether a value is above or below a threshold, and a change of units does not change the
# answer. Both scikit-learn's trees and XGBoost store features as 32-bit numbers, so we do the
# same.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
train, valid = next(VALIDATION.split(transactions))
labels, names = transactions["fraud"].to_numpy(), features.columns
week = transactions.iloc[valid].assign(fold=1)

X, y = features.iloc[train].to_numpy(np.float32), labels[train]
X_valid, y_valid = features.iloc[valid].to_numpy(np.float32), labels[valid]

# %% [markdown]
# ## A tree: which question should come first?
#
# A **decision tree** plays twenty questions with a payment. Each question, or **split**, compares
# one feature with a threshold, and the answer decides which question comes next. The place where
# the questions end is a **leaf**, and the most that a payment can be asked is the tree's **depth**.

# %%
tree = DecisionTreeClassifier(max_depth=2, random_state=SEED).fit(X, y)
classes = ["genuine", "fraud"]
print(export_text(tree, feature_names=names, class_names=classes, show_weights=True))

# %% [markdown]
# The brackets count the genuine and the fraudulent training rows in each leaf. Nobody told the tree
# that the simulator makes every payment over €220 a fraud, yet that is its first question. Its
# second looks for compromised terminals. Since it uses only two features, we can draw all of it.

# %% tags=["hide-input"]
nodes = tree.tree_
by_amount, by_risk = nodes.threshold[:2]
rates = nodes.value[nodes.children_left < 0, 0, 1]
boxes = [
    (0, by_amount, -0.05, by_risk),
    (0, by_amount, by_risk, 1.05),
    (by_amount, 500, -0.05, 1.05),
]
dots, _ = sample_genuine(y, KEEP, seed=SEED)

fig, ax = plt.subplots(figsize=(7, 4))
for (x0, x1, y0, y1), rate in zip(boxes, rates, strict=True):
    ax.fill_between([x0, x1], y0, y1, facecolor=RISK_CMAP(0.35 * rate), edgecolor="black")
    ax.text(x1 - 10, y1 - 0.14, f"p = {rate:.3f}", ha="right", bbox={"fc": "white", "ec": NEUTRAL})
for c, kind, colour, marker in [(0, "genuine (a sample)", GENUINE, "o"), (1, "fraud", FRAUD, "x")]:
    spots = X[dots[y[dots] == c]][:, nodes.feature[:2]]
    ax.scatter(*spots.T, s=10, c=colour, marker=marker, lw=0.7, label=kind)
ax.set(
    xlabel="Amount (€)", ylabel="Terminal risk, 7 days (share)", xlim=(0, 500), ylim=(-0.05, 1.05)
)
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), markerscale=2)
show(
    fig,
    "The plane of amount and terminal risk cut into three boxes. Above 220 euros every payment is fraud. Below that, about two thirds are fraud at risky terminals and almost none elsewhere.",
)

# %% [markdown]
# Every leaf is a box, and the model is flat inside it. If $R(x)$ is the box that holds $x$, the
# probability of fraud is the weighted fraud rate of the training rows in that box:
#
# $$
# p(x) = \frac{\sum_{i \in R(x)} \omega_i y_i}{\sum_{i \in R(x)} \omega_i}.
# $$
#
# A fitted tree is a few arrays that give each node's feature, threshold and children. To find a
# row's box, start at node 0 and keep stepping left or right until there is no child to step to.


# %%
def find_leaves(nodes, X, depth=None):
    at = np.zeros(len(X), dtype=int)
    for _ in range(depth or nodes.max_depth):
        moving = np.flatnonzero(nodes.children_left[at] >= 0)
        here = at[moving]
        left, right = nodes.children_left[here], nodes.children_right[here]
        is_low = X[moving, nodes.feature[here]] <= nodes.threshold[here]
        at[moving] = np.where(is_low, left, right)
    return at


def box_rates(nodes, X, y, weights, X_new):
    boxes, new = find_leaves(nodes, X), find_leaves(nodes, X_new)
    return np.bincount(boxes, weights * y)[new] / np.bincount(boxes, weights)[new]


# %% [markdown]
# We take only the boxes from the library, and count the rates ourselves. To give the weights
# something to do, we check a deeper tree that counts each fraud five times.

# %%
class_weight = {0: 1, 1: FRAUD_WEIGHT}
weights = np.where(y == 1, FRAUD_WEIGHT, 1.0)
weighted = DecisionTreeClassifier(max_depth=4, random_state=SEED)
weighted.set_params(class_weight=class_weight).fit(X, y)

ours = box_rates(weighted.tree_, X, y, weights, X_valid)
assert_allclose(ours, weighted.predict_proba(X_valid)[:, 1], atol=1e-6)
print(f"Formula and library agree on all {len(ours):,} payments.")

# %% [markdown]
# ### One split by hand
#
# A good box is nearly all fraud or nearly all genuine. The **Gini impurity** $2p(1-p)$ measures
# the mixture: it is 0 for a pure box, and largest at $p = 1/2$. If box $R$ has total weight $W_R$
# and fraud rate $p_R$, the tree's objective is
#
# $$
# \sum_R W_R \cdot 2 p_R (1 - p_R) = 2 \sum_{i=1}^n \omega_i \bigl(y_i - p(x_i)\bigr)^2.
# $$
#
# So a tree minimises the squared error of its probabilities. It does so **greedily**: it takes the
# one split that lowers the objective most, repeats inside each half, and never looks back.
#
# Trying every threshold sounds slow, but a box's cost depends on just two sums, its fraud weight
# and its total weight. Sort the rows once, and running totals give both sums at every threshold.
# In `split_gains`, `a` and `b` are what each row adds to the two sums: here its label, and 1. A
# threshold's gain is the cost of the whole box, less the costs of its two parts.


# %%
def split_gains(x, a, b, cost):
    """Return the fall in cost(sum of a, sum of b) for each threshold on x."""
    sums = pd.DataFrame({"a": a, "b": b}).groupby(x.astype(float)).sum().cumsum()
    left, total = sums.to_numpy()[:-1], sums.to_numpy()[-1]
    gains = cost(*total) - cost(*left.T) - cost(*(total - left).T)
    return pd.Series(gains, index=(sums.index[:-1] + sums.index[1:]) / 2)


def gini_cost(frauds, total):
    return 2 * frauds * (1 - frauds / total)


# %%
gains = {name: split_gains(X[:, j], y, 1, gini_cost) for j, name in enumerate(names)}
peaks = [(gain.idxmax(), gain.max()) for gain in gains.values()]
best = pd.DataFrame(peaks, index=names, columns=["threshold", "gain"])
best = best.sort_values("gain", ascending=False, kind="stable")

assert best.index[0] == names[tree.tree_.feature[0]]
assert_allclose(best["threshold"].iloc[0], tree.tree_.threshold[0], atol=1e-6)
best.head(4).round(2)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3), sharey=True)
panels = [("amount", "amount (€)", 600), ("terminal_risk_7d", "terminal risk, 7 days", 1)]
for ax, (name, label, top) in zip(axes, panels, strict=True):
    ax.plot(gains[name], label="every threshold")
    ax.plot(*best.loc[name], "o", color=PALETTE[2], label="the best")
    ax.set(xlabel=f"Threshold on {label}", xlim=(0, top))
axes[0].set(ylabel="Fall in the objective")
axes[1].legend(loc="lower center")
show(
    fig,
    "The gain of every threshold on two features. For the amount it rises to a sharp peak at 220 euros. For terminal risk it has a broad hump that is nearly as high.",
)

# %% [markdown]
# Our search finds the library's feature and threshold. Notice how close the runner-up comes. A few
# different frauds could change the first question, and with it every question below.
#
# **In practice.** The objective has no penalty, so the regulariser is a limit on growth:
# `max_depth`, or `min_samples_leaf` for the fewest rows in a box. (`ccp_alpha` adds a charge for
# each leaf, and prunes afterwards.) Each level of the tree costs about $d\,n \log n$ operations to
# fit, and one comparison to predict.

# %% tags=["remove-input", "finding"]
Markdown(f"""
**A tree can read a rule off the data.** Offered {sum(map(len, gains.values())):,} possible splits of
{len(names)} features, a decision tree first asks whether the amount is over
€{best["threshold"].iloc[0]:.2f}. The simulator's hidden rule is €220.
""")

# %% tags=["claim"]
claim(
    list(names[tree.tree_.feature[:2]]) == ["amount", "terminal_risk_7d"],
    "that is its first question. Its second looks for compromised terminals",
)
claim(round(tree.tree_.threshold[0]) == 220, "recovers one of the simulator's to the nearest euro")
claim(rates[0] < 0.01 and 0.6 < rates[1] < 0.72 and rates[2] == 1, "three boxes")
claim(best["gain"].iloc[1] > 0.9 * best["gain"].iloc[0], "Notice how close the runner-up comes")
ends = weighted.tree_.children_left < 0
claim(
    np.isclose(
        weighted.tree_.impurity[ends] @ weighted.tree_.weighted_n_node_samples[ends],
        2 * weights @ (y - weighted.predict_proba(X)[:, 1]) ** 2,
    ),
    "a tree minimises the squared error of its probabilities",
)
rescaled = DecisionTreeClassifier(max_depth=2, random_state=SEED).fit(100 * X, y)
claim(
    np.array_equal(rescaled.apply(100 * X_valid), tree.apply(X_valid)),
    "a change of units does not change the answer",
)

# %% [markdown]
# ## Where people go wrong: letting the tree grow
#
# By default, scikit-learn keeps splitting until every box is pure. Because growth is greedy, the
# top levels of that full tree are themselves the smaller trees. So we can fit it once, and score
# every depth by stopping the walk early.

# %%
full = DecisionTreeClassifier(random_state=SEED).fit(X, y)
depths = [1, 2, 3, 4, 6, 8, 12, 16, 24, full.get_depth()]


def cut_off(depth, X):
    return full.tree_.value[find_leaves(full.tree_, X, depth), 0, 1]


training_ap = [average_precision_score(y, cut_off(d, X)) for d in depths]
valid_ap = [average_precision_score(y_valid, cut_off(d, X_valid)) for d in depths]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.plot(depths, training_ap, "s--", color=PALETTE[1], label="training week")
ax.plot(depths, valid_ap, "o-", color=PALETTE[0], label="validation week")
ax.set(xlabel="Depth (log scale)", ylabel="AP", xscale="log", ylim=(0, 1.05))
ax.set_xticks(depths, map(str, depths))
ax.minorticks_off()
ax.legend(loc="lower right")
show(
    fig,
    "AP against depth. On the training week it climbs all the way to 1. On the validation week it peaks at a shallow depth and then falls.",
)

# %% tags=["remove-input", "pitfall"]
limits = {"depth 4": 4, "no limit": None}
grown = compare({name: week.assign(score=cut_off(d, X_valid)) for name, d in limits.items()})
unlimited = grown.loc["no limit"]
Markdown(f"""
**Growing a tree without limit.** The default tree has {full.get_n_leaves()} leaves and a perfect
AP on its training week, but only {unlimited["AP"]:.2f} on the validation week. Stopped at depth 4,
it scores {grown.loc["depth 4", "AP"]:.2f} (95% interval of the difference:
{-unlimited["gain high"]:.2f} to {-unlimited["gain low"]:.2f}).
""")

# %% [markdown]
# This is **overfitting**: learning the accidents of the training rows. Many frauds look exactly
# like genuine payments, and the tree builds a tiny box round each, ready to accuse whoever lands
# there next week. Pure boxes also score only 0 or 1, which leaves no way to rank the alerts. Limit
# the growth, and choose the limit on validation folds. Or grow many trees.

# %% tags=["claim"]
claim(training_ap[-1] == 1, "a perfect AP on its training week")
claim(unlimited["verdict"] == "worse", "but only ... on the validation week")
claim(3 <= depths[np.argmax(valid_ap)] <= 8, "it peaks at a shallow depth and then falls")
claim(set(cut_off(None, X_valid)) == {0, 1}, "Pure boxes also score only 0 or 1")
claim(
    np.allclose(cut_off(2, X_valid), tree.predict_proba(X_valid)[:, 1]),
    "the top levels of that full tree are themselves the smaller trees",
)

# %% [markdown]
# ## A forest: can many bad trees make a good model?
#
# Deep trees tend to agree about real patterns and to disagree about accidents, so an average keeps
# the first and washes out the second. A **random forest** averages $M$ trees:
#
# $$
# p(x) = \frac{1}{M} \sum_{m=1}^M p_m(x).
# $$
#
# That helps only if the trees differ, and the forest has two ways to see that they do. Each tree
# gets a **bootstrap sample**: $n$ rows drawn with replacement, so that some come twice and about a
# third not at all. And each split may use only a few features, drawn afresh at that split: by
# default $\sqrt d$ rounded down, which is 3 of our 15.
#
# The forest has no objective of its own. Each tree minimises Gini impurity, with $\omega_i$ the
# number of times that it drew row $i$. To save time we train on all the frauds and a tenth of the
# genuine rows. That inflates the probabilities, which [chapter 9](09_comparing_models.ipynb) shows
# how to correct; here we only rank by them.

# %%
sample, _ = sample_genuine(y, KEEP, seed=SEED)
X_few, y_few, some = X[sample], y[sample], X_valid[:CHECKED_ROWS]
forest = RandomForestClassifier(TREES, random_state=SEED).fit(X_few, y_few)

opinions = []
for member, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
    times_drawn = np.bincount(drawn, minlength=len(sample))
    opinions.append(box_rates(member.tree_, X_few, y_few, times_drawn, some))

assert_allclose(np.mean(opinions, axis=0), forest.predict_proba(some)[:, 1], atol=1e-6)
print(f"The mean of our {len(opinions)} trees agrees with the library's forest.")

# %% [markdown]
# Are the trees really different? And what does each new one add?

# %% tags=["hide-input"]
first = pd.Series([names[member.tree_.feature[0]] for member in forest.estimators_]).value_counts()
each = np.array([member.predict_proba(X_valid)[:, 1] for member in forest.estimators_])
alone = [average_precision_score(y_valid, scores) for scores in each]
sizes = [1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, TREES]
together = [average_precision_score(y_valid, each[:size].mean(axis=0)) for size in sizes]

fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.5), width_ratios=[2, 3])
left.barh(first.index[::-1], first.iloc[::-1])
left.set(xlabel="Trees", title="First split")
left.tick_params(axis="y", labelsize=9)
right.plot(sizes, together, label="mean of the trees so far")
right.plot(range(1, TREES + 1), alone, ".", color=PALETTE[1], label="each tree alone")
right.set(xlabel="Trees", ylabel="Validation AP", title="Averaging", ylim=(0, 0.8))
right.legend(loc="center right")
show(
    fig,
    "On the left, the trees open with many different features. On the right, each tree alone has a low AP, while the AP of their mean climbs steeply and levels off far above them.",
)

# %% tags=["remove-input"]
Markdown(f"""
The {TREES} trees open with {len(first)} different features. Alone, their AP runs from
{min(alone):.2f} to {max(alone):.2f}: with so few genuine rows to learn from, each raises false
alarms freely. Their mean scores {together[-1]:.2f}, far above the best of them,
because it takes many trees agreeing to put a payment at the top of the list.
""")

# %% [markdown]
# **In practice.** More trees only steady the average, so raise `n_estimators` until the curve is
# flat. The regularisers are `max_features` and the trees' own limits on growth. In scikit-learn
# 1.9, `class_weight` acts on the draw: a row's chance of entering a bootstrap sample is in
# proportion to its weight. The cost is that of $M$ trees, which can grow side by side on several
# cores.

# %% tags=["claim"]
claim(together[-1] > max(alone) + 0.3, "far above the best of them")
claim(len(first) >= 6, "the trees open with many different features")
left_out = np.mean([1 - len(set(drawn)) / len(sample) for drawn in forest.estimators_samples_])
claim(0.33 < left_out < 0.4, "about a third not at all")
opener = forest.estimators_[0]
claim(
    opener.max_features_ == 3 < len(set(opener.tree_.feature) - {-2}),
    "drawn afresh at that split: 3 of our 15",
)
tilted = RandomForestClassifier(3, class_weight=class_weight, random_state=SEED).fit(X_few, y_few)
claim(
    np.isclose(
        y_few[np.concatenate(tilted.estimators_samples_)].mean(),
        np.average(y_few, weights=weights[sample]),
        atol=0.02,
    ),
    "a row's chance of entering a bootstrap sample is in proportion to its weight",
)

# %% [markdown]
# ## Boosting: what if each tree corrects the last?
#
# A forest's trees never meet. In **gradient boosting** they work in turn: each **round** adds one
# small tree, aimed at the errors left by the trees before it. The leaves now hold points to add to
# the margin, like logistic regression's scorecard but with boxes in place of straight lines:
#
# $$
# F(x) = F_0 + \sum_{m=1}^M f_m(x), \qquad p(x) = \sigma(F(x)).
# $$
#
# $F_0$ is the starting margin, and $f_m(x)$ is the value of the leaf that $x$ reaches in tree $m$.
# We use XGBoost with the book's settings, which start from a probability of one half and allow
# many candidate thresholds; [chapter 13](13_xgboost_tuning.ipynb) gives the reasons.
# `scale_pos_weight` is its name for the weight of a fraud.

# %%
settings = {
    "max_depth": 3,
    "learning_rate": ETA,
    "reg_lambda": LAMBDA,
    "scale_pos_weight": FRAUD_WEIGHT,
}
boosted = book_xgboost(SEED, n_estimators=ROUNDS, **settings).fit(X, y)

# %% [markdown]
# XGBoost saves its trees as arrays too. Once we rename them, `find_leaves` can walk them.


# %%
def read_trees(model):
    saved = json.loads(model.get_booster().save_raw("json"))
    for arrays in saved["learner"]["gradient_booster"]["model"]["trees"]:
        numbers = np.float32(arrays["split_conditions"])  # thresholds, or leaf values
        yield SimpleNamespace(
            children_left=np.array(arrays["left_children"]),
            children_right=np.array(arrays["right_children"]),
            feature=np.array(arrays["split_indices"]),
            threshold=np.nextafter(numbers, -np.inf),  # XGBoost asks <, and we ask <=
            value=numbers.astype(float),
            gain=arrays["loss_changes"],
            max_depth=model.max_depth,
        )


# %%
def boosted_margin(trees, X):
    start = logit(boosted.base_score)
    return start + sum(nodes.value[find_leaves(nodes, X)] for nodes in trees)


trees = list(read_trees(boosted))
ours = sigmoid(boosted_margin(trees, X_valid))
assert_allclose(ours, boosted.predict_proba(X_valid)[:, 1], atol=1e-5)
print(f"The sigmoid of {len(trees)} summed trees agrees with XGBoost.")

# %% [markdown]
# The tolerance is a little wider because XGBoost adds in 32 bits.
#
# ### One round by hand
#
# Where do the leaf values come from? A round looks for the tree, with $T$ leaves of values
# $v_1, \dots, v_T$, that minimises the log-loss $\ell$ plus a charge for each leaf and a penalty on
# its size:
#
# $$
# \sum_{i=1}^n \omega_i \, \ell\bigl(y_i, \sigma(F(x_i) + v_{R(x_i)})\bigr)
# + \frac{\gamma}{2} T + \frac{\lambda}{2} \sum_{R=1}^T v_R^2.
# $$
#
# XGBoost takes one step of Newton's method on this. It replaces each row's loss with a parabola,
# whose gradient $g_i$ and Hessian $h_i$ depend on the current probability $p_i$:
#
# $$
# g_i = \omega_i (p_i - y_i), \qquad h_i = \omega_i \, p_i (1 - p_i).
# $$
#
# The gradient is just the error, most negative for a fraud that the model has missed. Let $G$ and
# $H$ be the sums of $g_i$ and $h_i$ in a leaf. Giving that leaf the value $v$ changes the
# objective by about $Gv + \frac12 (H + \lambda) v^2$, which is lowest at the **leaf weight**
#
# $$
# v = -\frac{G}{H + \lambda}.
# $$
#
# The tree stores only $\eta v$. The **learning rate** $\eta$ shortens every step, and leaves some
# work for later trees. Let us redo the second round, the first in which rows have different $p_i$.

# %%
p = sigmoid(boosted_margin(trees[:1], X))
g, h = weights * (p - y), weights * p * (1 - p)

leaves = pd.DataFrame({"G": g, "H": h}).groupby(find_leaves(trees[1], X)).sum()
leaves["ours"] = -ETA * leaves["G"] / (leaves["H"] + LAMBDA)
leaves["XGBoost"] = trees[1].value[leaves.index]
assert_allclose(leaves["ours"], leaves["XGBoost"], atol=1e-5)
leaves.rename_axis("leaf").round({"G": 0, "H": 0, "ours": 3, "XGBoost": 3})

# %% [markdown]
# A leaf with a positive $G$ has been too suspicious, and its margin goes down. A leaf with a
# negative $G$ holds missed frauds, and its margin goes up.
#
# The splits follow from the same parabola. At its best value, a leaf lowers the objective by
# $\frac12 G^2 / (H + \lambda)$. XGBoost drops the half, and scores a cut into a left and a right
# part by its **split gain**:
#
# $$
# \frac{G_\text{left}^2}{H_\text{left} + \lambda} + \frac{G_\text{right}^2}{H_\text{right} + \lambda}
# - \frac{G^2}{H + \lambda}.
# $$
#
# A split survives only if its gain reaches $\gamma$, the setting `gamma`, which is no relation of
# the kernel's. (The dropped half is why our objective charges $\gamma / 2$ a leaf.) Once again a
# box's cost depends on two sums, so the search that we wrote for Gini impurity serves unchanged.
# XGBoost usually tries only the edges of some bins; `tree_method="exact"` makes it try every
# threshold, as we do.

# %%
exact = book_xgboost(SEED, n_estimators=2, tree_method="exact", **settings).fit(X, y)
first_tree, second_tree = read_trees(exact)
p = sigmoid(boosted_margin([first_tree], X))
g, h = weights * (p - y), weights * p * (1 - p)

searches = [split_gains(x, g, h, lambda G, H: -(G**2) / (H + LAMBDA)) for x in X.T]
j = np.argmax([search.max() for search in searches])
threshold, gain = searches[j].idxmax(), searches[j].max()
assert j == second_tree.feature[0]
assert_allclose(threshold, second_tree.threshold[0], rtol=1e-5)
assert_allclose(gain, second_tree.gain[0], rtol=1e-5)
print(f"Both split {names[j]} at {threshold:.2f}, for a gain of {gain:,.0f}.")

# %% tags=["claim"]
survives = []
for gamma in first_tree.gain[0] * np.array([0.99, 1.01]):
    charged = book_xgboost(SEED, n_estimators=1, tree_method="exact", **settings)
    (only,) = read_trees(charged.set_params(max_depth=1, gamma=gamma).fit(X, y))
    survives.append(only.children_left[0] >= 0)
claim(survives == [True, False], "A split survives only if its gain reaches gamma")

# %% [markdown]
# ### How many rounds?
#
# Every round fits the training rows a little better, so boosting, unlike a forest, can have too
# many trees. Here is the log-loss round by round at two learning rates, with no class weights.

# %%
histories = {}
for eta in (0.1, 0.5):
    model = book_xgboost(SEED, n_estimators=150, max_depth=3, learning_rate=eta)
    model.fit(X, y, eval_set=[(X, y), (X_valid, y_valid)], verbose=False)
    histories[eta] = [part["logloss"] for part in model.evals_result().values()]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.4))
for colour, (eta, (on_train, on_valid)) in zip(PALETTE, histories.items(), strict=False):
    rounds = np.arange(1, len(on_train) + 1)
    ax.plot(rounds, on_valid, color=colour, label=f"η = {eta}, validation")
    ax.plot(rounds, on_train, "--", color=colour, linewidth=1.3, label=f"η = {eta}, training")
ax.set(xlabel="Round", ylabel="Log-loss", ylim=(0, 0.035))
ax.legend(ncols=2, loc="upper right")
show(
    fig,
    "Log-loss by round. The training curves keep falling. At the high learning rate the validation curve bottoms out early and then rises. At the low rate it gets as low, later, and stays nearly flat.",
)

# %% [markdown]
# With long steps, the validation loss reaches its floor early and then climbs, as later trees fit
# accidents. Short steps need more rounds, and are more forgiving about when you stop. (The
# validation loss starts below the training loss because that week has less fraud to miss.)
#
# **In practice.** Tune `learning_rate` and `n_estimators` together, then `max_depth`, which sets
# how many features can act jointly. Besides $\lambda$ and $\gamma$, `reg_alpha` penalises the
# leaves' absolute values, and `min_child_weight` sets the least $H$ in a leaf. That is not a count
# of rows: where $p_i$ is near 0.01, it takes a hundred rows to make $H = 1$. There is no need to
# scale. With bins, each level of each tree costs about $nd$ operations, and the rounds must run
# one after another.

# %% tags=["claim"]
(slow_train, slow), (fast_train, fast) = histories.values()
claim((np.diff([slow_train, fast_train]) < 0).all(), "Every round fits the training rows better")
claim(
    np.argmin(fast) < 40 and fast[-1] > 1.05 * min(fast), "reaches its floor early and then climbs"
)
claim(
    np.argmin(slow) > np.argmin(fast) and slow[-1] < 1.02 * min(slow),
    "Short steps need more rounds, and are more forgiving",
)
claim(y_valid.mean() < 0.9 * y.mean(), "that week has less fraud to miss")
claim(min(slow) < 1.02 * min(fast), "At the low rate it gets as low")

# %% [markdown]
# ## Key points
#
# - A tree cuts the features into boxes, and predicts the weighted fraud rate in each. It chooses
#   splits greedily, and needs no scaling.
# - Left to grow, a tree memorises its training rows and scores only 0 or 1.
# - A forest averages deep trees, made different by bootstrap samples and by drawing features at
#   each split.
# - Boosting is a sigmoid of summed small trees. Two sums, $G$ and $H$, give every leaf weight and
#   every split gain.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: a heavier fraud.** The box for risky terminals in our first tree has the fraud rate
# `rates[1]`. What would the same box predict if each fraud weighed 10? Call the answer `heavier`.

# %% tags=["solution"]
heavier = 10 * rates[1] / (10 * rates[1] + (1 - rates[1]))
print(f"{rates[1]:.3f} becomes {heavier:.3f}")

# %% tags=["check"]
in_box = y[(X[:, 0] <= by_amount) & (X[:, tree.tree_.feature[1]] > by_risk)]
check(
    heavier,
    np.average(in_box, weights=1 + 9 * in_box),
    "The frauds' weight grows in both the top and the bottom of the fraction.",
    tolerance=1e-3,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: another impurity.** With `criterion="log_loss"`, a box of total weight $W$ and fraud
# rate $p$ costs $-W \bigl(p \log p + (1-p) \log(1-p)\bigr)$. Use `split_gains` to find the best
# threshold on `terminal_risk_7d` under that cost, and call it `entropy_threshold`.
# SciPy's `entr(p)` computes $-p \log p$, even at 0.


# %% tags=["solution"]
def entropy_cost(frauds, total):
    return total * (entr(frauds / total) + entr(1 - frauds / total))


risk = X[:, names.get_loc("terminal_risk_7d")]
entropy_threshold = split_gains(risk, y, 1, entropy_cost).idxmax()
gini_threshold = best.loc["terminal_risk_7d", "threshold"]
print(f"By log-loss: {entropy_threshold:.2f}. By Gini: {gini_threshold:.2f}.")

# %% tags=["check"]
stump = DecisionTreeClassifier(max_depth=1, criterion="log_loss")
stump.fit(X[:, names == "terminal_risk_7d"], y)
check(
    entropy_threshold,
    stump.tree_.threshold[0],
    "Write the cost as a function of (frauds, total), and take idxmax of the gains.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: does drawing features help?** Grow a forest of 20 trees on `X_few` and `y_few` with
# `max_features=None`, so that every split sees every feature. Compare it with the mean of our
# forest's first 20 trees, `each[:20]`. Which do you expect to win, and why?

# %% tags=["solution"]
bagged = RandomForestClassifier(20, max_features=None, random_state=SEED)
bagged.fit(X_few, y_few)
rivals = {
    "3 features a split": week.assign(score=each[:20].mean(axis=0)),
    "all 15": week.assign(score=bagged.predict_proba(X_valid)[:, 1]),
}
drawing = compare(rivals, seed=SEED)
drawing[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %% [markdown] tags=["solution"]
# Drawing features makes the trees less alike, but it also makes each one weaker. Here a few
# features carry most of the signal, and a draw of three often misses them, so on this fold the
# forest that sees them all wins. It is a setting to tune like any other.

# %% tags=["claim"]
claim(drawing.loc["all 15", "verdict"] == "better", "the forest that sees them all wins")

# %% [markdown]
# ## Further reading
#
# - Breiman (2001) introduces random forests, and ties their error to the strength of the trees and
#   the correlation between them.
# - Chen and Guestrin (2016) describe XGBoost. Its
#   [introduction to boosted trees](https://xgboost.readthedocs.io/en/stable/tutorials/model.html)
#   derives the leaf weight and the split gain at more length.
#
# Both papers are in the [references](../book/references.md).
