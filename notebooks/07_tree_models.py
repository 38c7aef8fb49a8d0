# %% [markdown] recap="A decision tree asks yes-or-no questions about a payment, and gives one value for each leaf. XGBoost adds up many small trees, each fitted to the errors of those before, and their sum is the log-odds of fraud."
# # Trees, forests and boosting
#
# Much of what an analyst knows sounds like a rule: "over €200, or at a terminal with a bad week
# behind it". Can a model find such rules for itself? A decision tree can, and in this chapter it
# recovers one of the simulator's to within a few euros. One tree is either crude or unreliable, so
# we then combine many, by averaging them in a forest and by adding them up in boosting.
#
# **You will learn** how a tree chooses a split, why bagging beats its own trees, how boosting fits
# residuals, and what XGBoost does in a round. You will reproduce each in NumPy.
#
# **Builds on** the margin, gradient, objective and row weights of
# [chapter 6](06_linear_models.ipynb). **Takes** about 50 minutes to read, and under half a minute
# to run. For one sitting, skip the sections marked optional.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.special import expit as sigmoid
from sklearn.metrics import average_precision_score

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.1  # the share of genuine rows that the averaged trees train on
TREES = 20
ROUNDS = 10  # boosting's rounds, at least 2
ETA = 0.3  # its learning rate
LAMBDA = 1.0  # its penalty
FRAUD_WEIGHT = 5  # used only to check that the formulas hold with class weights
CHECKED_ROWS = 2_000  # the forest's formula is checked on this many rows

# %% [markdown]
# As in chapter 6, we work on the first validation fold. This time there is no scaler. A tree only
# asks whether a value is above or below a threshold, and a change of units does not change the
# answer. Both scikit-learn's trees and XGBoost store features as 32-bit numbers, so we do the
# same.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"].to_numpy()
names = features.columns
train, valid = next(fb.VALIDATION.split(transactions))
week = transactions.iloc[valid]

X_train, y_train = features.iloc[train].to_numpy(np.float32), labels[train]
X_valid, y_valid = features.iloc[valid].to_numpy(np.float32), labels[valid]

# %% [markdown]
# ## Decision trees: rules from data
#
# A **decision tree** plays twenty questions with a payment. Each question, or **split**, compares
# one feature with a threshold, and the answer decides which question comes next. The place where
# the questions end is a **leaf**, and the most that a payment can be asked is the tree's **depth**.

# %% tags=["slide"]
from sklearn.tree import DecisionTreeClassifier, export_text

tree = DecisionTreeClassifier(max_depth=2, random_state=SEED).fit(X_train, y_train)
print(export_text(tree, feature_names=names, class_names=["genuine", "fraud"], show_weights=True))

# %% [markdown]
# The brackets count the genuine and the fraudulent training rows in each leaf. One question looks
# for compromised terminals, and another for large amounts. Nobody told the tree that the simulator
# makes every payment over €220 a fraud.

# %% tags=["remove-input", "finding"]
asked = dict(zip(tree.tree_.feature[::-1], tree.tree_.threshold[::-1], strict=True))
found = asked.get(names.get_loc("amount"), np.nan)
offered = sum(len(np.unique(column)) - 1 for column in X_train.T)
Markdown(f"""
**A tree can read a rule off the data.** Offered {offered:,} possible splits of {len(names)}
features, and allowed two questions a payment, a decision tree asks whether the amount is over
€{found:.2f}. The simulator's hidden rule is €220.
""")

# %% [markdown]
# If we give such a tree only two features, we can draw all of it. (Most payments have a risk of
# exactly zero, so the points are shaken up and down a little.)

# %% tags=["hide-input", "slide", "cover"]
pair = names.get_indexer(["amount", "terminal_risk_7d"])
drawn = DecisionTreeClassifier(max_depth=2, random_state=SEED).fit(X_train[:, pair], y_train).tree_
fig, ax = plt.subplots(figsize=(7, 4))
waiting = [(0, np.array([0, -0.08]), np.array([500, 1.08]))]
while waiting:
    node, low, high = waiting.pop()
    if drawn.children_left[node] >= 0:
        is_cut = np.arange(2) == drawn.feature[node]
        edge = np.where(is_cut, drawn.threshold[node], high)
        waiting.append((drawn.children_left[node], low, edge))
        waiting.append((drawn.children_right[node], np.where(is_cut, edge, low), high))
    else:
        rate, corner = drawn.value[node, 0, 1], (high[0] - 6, high[1] - 0.025)
        ax.fill_between([low[0], high[0]], low[1], high[1], fc=fb.RISK_CMAP(0.35 * rate), ec="k")
        label_box = {"fc": "white", "ec": fb.NEUTRAL, "pad": 2}
        ax.text(*corner, f"p = {rate:.3f}", ha="right", va="top", size=9, bbox=label_box)
dots, _ = fb.sample_genuine(y_train, 0.05, seed=SEED)
spots = X_train[dots][:, pair]
spots[:, 1] += np.random.default_rng(SEED).uniform(-0.04, 0.04, len(dots))
ax.scatter(*spots[y_train[dots] == 1].T, s=10, c=fb.FRAUD, marker="x", lw=0.7, label="fraud")
ax.scatter(*spots[y_train[dots] == 0].T, s=3, c=fb.GENUINE, label="genuine (1 in 20)")
ax.set(xlabel="Amount (€)", ylabel="Terminal risk, 7 days (share)")
ax.set(xlim=(0, 500), ylim=(-0.08, 1.08))
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), markerscale=2)
fb.show(
    fig,
    "The plane of amount and terminal risk, cut into boxes that are each marked with their fraud rate. The box of small amounts and low risks holds nearly all the genuine payments.",
)

# %% [markdown]
# Every leaf is a box, and the model is flat inside it. If $R(x)$ is the box that holds $x$, the
# probability of fraud is the weighted fraud rate of the training rows in that box.

# %% [markdown] tags=["slide"]
# $$
# p(x) = \frac{\sum_{i \in R(x)} \omega_i y_i}{\sum_{i \in R(x)} \omega_i}
# $$

# %% [markdown]
# Each question or leaf is a **node**, and a fitted tree is a few arrays that give each node's
# feature, threshold and two children. A leaf has no children, which the arrays mark with −1. To
# find a row's box, start at node 0 and keep stepping left or right until you reach a leaf.
# `find_leaves` moves all the rows at once, one level at a time.


# %%
def find_leaves(nodes, X, depth=None):
    at = np.zeros(len(X), dtype=int)  # the node that each row has reached
    for _ in range(depth or nodes.max_depth):
        moving = np.flatnonzero(nodes.children_left[at] >= 0)  # the rows not yet in a leaf
        here = at[moving]
        is_low = X[moving, nodes.feature[here]] <= nodes.threshold[here]
        at[moving] = np.where(is_low, nodes.children_left[here], nodes.children_right[here])
    return at


def box_rates(nodes, X, y, weights, X_new):
    boxes = find_leaves(nodes, X)
    fraud_weight = np.bincount(boxes, weights * y)  # a sum for each box
    total_weight = np.bincount(boxes, weights)
    new_boxes = find_leaves(nodes, X_new)
    return fraud_weight[new_boxes] / total_weight[new_boxes]


# %% [markdown]
# We take only the boxes from the library, and count the rates ourselves. To give the weights
# something to do, we check a deeper tree with class weights.

# %%
weighted = DecisionTreeClassifier(max_depth=4, class_weight={1: FRAUD_WEIGHT}, random_state=SEED)
weighted.fit(X_train, y_train)

weights = np.where(y_train == 1, FRAUD_WEIGHT, 1.0)
ours = box_rates(weighted.tree_, X_train, y_train, weights, X_valid)
assert_allclose(ours, weighted.predict_proba(X_valid)[:, 1], atol=1e-6)
print(f"Formula and library agree on all {len(ours):,} payments.")

# %% [markdown] tags=["not-taught"] recap="A tree tries every threshold of every feature, and keeps the split that leaves the purest boxes. The improvement is the *split gain*. Then it does the same inside each half, and never looks back."
# ### Gini impurity: choosing a split
#
# A good box is nearly all fraud or nearly all genuine. The **Gini impurity** $2p(1-p)$ measures the
# mixture: it is 0 for a pure box, and largest at $p = 1/2$. A box *costs* its impurity times its
# total weight $W$. Ten payments with two frauds cost $10 \times 2 \times 0.2 \times 0.8 = 3.2$.
# Split them into seven genuine ones, which cost nothing, and a box of three with both frauds, which
# costs $3 \times 2 \times \frac23 \times \frac13 = 1.33$. The fall in cost, 1.87, is the **split
# gain**.
#
# The tree's objective is the cost of all its boxes. That comes to twice the squared error of its
# probabilities, so a tree is fitted by least squares in disguise. Before the split, our ten
# payments were all scored 0.2, and $2 \times (2 \times 0.8^2 + 8 \times 0.2^2)$ is 3.2 again.

# %% [markdown] tags=["slide"]
# $$
# \sum_R W_R \cdot 2 p_R (1 - p_R) = 2 \sum_{i=1}^n \omega_i \bigl(y_i - p(x_i)\bigr)^2
# $$

# %% [markdown]
# A tree is **greedy**: it takes the one split with the largest gain, repeats inside each half, and
# never looks back. Trying every threshold sounds slow, but a box's cost depends on just two sums.
# Sort the rows once, and running totals give both sums at every threshold. In `split_gains`, `a`
# and `b` are what each row adds to the two sums. Its label counts the frauds, and a 1 counts the
# rows. (XGBoost will give the same function two other things to add up.) We try it first on the ten
# payments.


# %%
def split_gains(x, a, b, cost):
    """Return the fall in cost(sum of a, sum of b) for each threshold on x."""
    per_value = pd.DataFrame({"a": a, "b": b}).groupby(x.astype(float)).sum()  # sorted by x
    running = per_value.cumsum()
    total = running.iloc[-1]
    left = running.iloc[:-1]  # the sums at or below each value but the largest
    right = total - left
    gains = cost(total["a"], total["b"]) - cost(left["a"], left["b"]) - cost(right["a"], right["b"])
    midpoints = (running.index[:-1] + running.index[1:]) / 2
    return gains.set_axis(midpoints)


def gini_cost(frauds, total):
    p = frauds / total
    return total * 2 * p * (1 - p)


ten_labels = [0, 0, 0, 0, 0, 0, 0, 1, 0, 1]
ten_gains = split_gains(np.arange(1, 11), ten_labels, 1, gini_cost)
print(f"Best threshold {ten_gains.idxmax()}, with a split gain of {ten_gains.max():.2f}")

# %% [markdown]
# Now the real thing: every threshold of every feature, on the training week.

# %%
gains = {}
best = pd.DataFrame(columns=["threshold", "gain"], dtype=float)
for j, name in enumerate(names):
    gains[name] = split_gains(X_train[:, j], y_train, 1, gini_cost)
    best.loc[name] = gains[name].idxmax(), gains[name].max()

winner = best["gain"].idxmax()
assert winner == names[tree.tree_.feature[0]]
assert_allclose(best.loc[winner, "threshold"], tree.tree_.threshold[0], atol=1e-6)
best.nlargest(4, "gain").round(2)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3), sharey=True)
panels = [("amount", "amount (€)", 600), ("terminal_risk_7d", "terminal risk, 7 days", 1)]
for ax, (name, label, top) in zip(axes, panels, strict=True):
    ax.plot(gains[name], label="every threshold")
    ax.plot(*best.loc[name], "o", color=fb.PALETTE[2], label="the best")
    ax.set(xlabel=f"Threshold on {label}", xlim=(0, top))
axes[0].set(ylabel="Split gain")
axes[1].legend(loc="lower center")
fb.show(
    fig,
    "The gain of every threshold on two features. For the amount it rises to a sharp peak near 220 euros. For terminal risk it has a broad hump.",
)

# %% [markdown]
# Our search finds the library's feature and threshold. Notice the broad hump on the right: many
# thresholds there are almost equally good. A few different frauds could change that question, and
# with it every question below.
#
# **In practice.** The objective has no penalty, so the regularisation is a limit on growth:
# `max_depth`, or `min_samples_leaf` for the fewest rows in a box. (`ccp_alpha` adds a charge for
# each leaf, and prunes afterwards.) A prediction costs one comparison for each level.

# %% tags=["claim"]
fb.claim(abs(found - 220) < 4, "recovers one of the simulator's to within a few euros")
fb.claim(abs(found - 220) < 4, "A tree can read a rule off the data")
fb.claim(
    any("risk" in names[j] for j in asked if j >= 0), "One question looks for compromised terminals"
)
hump = gains["terminal_risk_7d"]
fb.claim((hump > 0.9 * hump.max()).sum() >= 5, "many thresholds there are almost equally good")
ends = weighted.tree_.children_left < 0
fb.claim(
    np.isclose(
        weighted.tree_.impurity[ends] @ weighted.tree_.weighted_n_node_samples[ends],
        2 * weights @ (y_train - weighted.predict_proba(X_train)[:, 1]) ** 2,
    ),
    "twice the squared error of its probabilities",
)
in_cents = DecisionTreeClassifier(max_depth=2, random_state=SEED).fit(100 * X_train, y_train)
fb.claim(
    np.array_equal(in_cents.apply(100 * X_train), tree.apply(X_train)),
    "It chooses splits greedily, and needs no scaling",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: another impurity.** With `criterion="log_loss"`, a box costs the total log-loss of
# its rows when each is given the box's fraud rate. Write that cost as a function of
# `(frauds, total)`. Then use `split_gains` to find the best threshold on `terminal_risk_7d` in
# `X_train`, and call it `entropy_threshold`. SciPy's `entr(p)` computes $-p \log p$, even at 0.

# %% tags=["solution"]
from scipy.special import entr


def entropy_cost(frauds, total):
    return total * (entr(frauds / total) + entr(1 - frauds / total))


risk = X_train[:, names.get_loc("terminal_risk_7d")]
entropy_threshold = split_gains(risk, y_train, 1, entropy_cost).idxmax()
gini_threshold = best.loc["terminal_risk_7d", "threshold"]
print(f"By log-loss: {entropy_threshold:.2f}. By Gini: {gini_threshold:.2f}.")

# %% tags=["check"]
one_split = DecisionTreeClassifier(max_depth=1, criterion="log_loss")
one_split.fit(X_train[:, names == "terminal_risk_7d"], y_train)
fb.check(
    entropy_threshold,
    one_split.tree_.threshold[0],
    "What is the loss of each fraud in the box, and of each genuine row?",
)

# %% [markdown]
# ## Where people go wrong: letting the tree grow
#
# By default, scikit-learn keeps splitting until every box is pure. Because growth is greedy, the
# top levels of that full tree are themselves the smaller trees. So we can fit it once, and score
# every depth by stopping the walk early.

# %%
full = DecisionTreeClassifier(random_state=SEED).fit(X_train, y_train)


def cut_off(depth, X):
    fraud_rates = full.tree_.value[:, 0, 1]  # one for each node
    return fraud_rates[find_leaves(full.tree_, X, depth)]


depths = [1, 2, 3, 4, 6, 8, 12, 16, full.get_depth()]
training_ap = [average_precision_score(y_train, cut_off(depth, X_train)) for depth in depths]
valid_ap = [average_precision_score(y_valid, cut_off(depth, X_valid)) for depth in depths]

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.plot(depths, training_ap, "s--", color=fb.PALETTE[1], label="training week")
ax.plot(depths, valid_ap, "o-", color=fb.PALETTE[0], label="validation week")
ax.set(xlabel="Depth (log scale)", ylabel="AP", xscale="log", ylim=(0, 1.05))
ax.set_xticks(depths, map(str, depths))
ax.minorticks_off()
ax.legend(loc="upper left")
fb.show(
    fig,
    "AP against depth. On the training week it climbs all the way to 1. On the validation week it peaks at a shallow depth and then falls.",
)

# %% tags=["remove-input", "pitfall"]
limits = {"no limit": None, "depth 4": 4}
grown = fb.compare(
    {k: week.assign(score=cut_off(d, X_valid)) for k, d in limits.items()}, seed=SEED
)
limited = grown.loc["depth 4"]
Markdown(f"""
**Growing a tree without limit.** The default tree has {full.get_n_leaves()} leaves and a perfect
AP on its training week, but only {valid_ap[-1]:.2f} on the validation week. Stopped at depth 4,
it scores {limited["AP"]:.2f} (95% confidence interval of the gain in AP:
{limited["gain low"]:.2f} to {limited["gain high"]:.2f}).
""")

# %% [markdown]
# This is **overfitting**: learning the accidents of the training rows. Many frauds look exactly
# like genuine payments, and the tree builds a tiny box round each, ready to accuse whoever lands
# there next week. Pure boxes also score only 0 or 1, which leaves no way to rank the alerts. Limit
# the growth, and choose the limit on validation folds. Or grow many trees.

# %% tags=["claim"]
fb.claim(
    training_ap[-1] > 0.9999 and limited["gain"] > 0.1,
    "a perfect AP on its training week, but only",
)
fb.claim(2 <= depths[np.argmax(valid_ap)] <= 8, "it peaks at a shallow depth and then falls")
fb.claim(
    training_ap[-1] > 0.9999 and set(full.predict_proba(X_valid)[:, 1]) == {0, 1},
    "Left to grow, a tree memorises its training rows and scores only 0 or 1",
)
fb.claim(
    np.allclose(cut_off(2, X_valid), tree.predict_proba(X_valid)[:, 1]),
    "the top levels of that full tree are themselves the smaller trees",
)

# %% [markdown]
# ## Bagging: many bad trees make a good model
#
# A deep tree has high **variance**: give it slightly different rows, and it says something else.
# But such trees tend to agree about real patterns and to disagree about accidents, so an average
# would keep the first and wash out the second. A model made of many models is an **ensemble**.
#
# We have only one training week, so we make new ones from it. A **bootstrap sample**, which chapter
# 4 called a resample, is $n$ rows drawn with replacement: from five rows, perhaps numbers 1, 1, 3,
# 5 and 5. A row escapes one draw with chance $1 - 1/n$, and all of them with chance $(1 - 1/n)^n$,
# about 0.37. So each sample leaves out over a third of the rows, its **out-of-bag** rows.
# **Bagging**, short for bootstrap aggregating, grows a tree on each of $M$ such samples and
# averages their probabilities.
#
# To save time we train on all the frauds and a sample of the genuine rows. That inflates the
# probabilities, which [chapter 9](09_comparing_models.ipynb) shows how to correct. Here we only
# rank by them.

# %% tags=["slide"]
from sklearn.ensemble import BaggingClassifier

sample, _ = fb.sample_genuine(y_train, KEEP, seed=SEED)
X_few, y_few = X_train[sample], y_train[sample]
bagging = BaggingClassifier(DecisionTreeClassifier(), n_estimators=TREES, random_state=SEED)
bagging.fit(X_few, y_few)

opinions = []
for member, columns in zip(bagging.estimators_, bagging.estimators_features_, strict=True):
    opinions.append(member.predict_proba(X_valid[:, columns])[:, 1])
p_bagging = np.mean(opinions, axis=0)

X_checked = X_valid[:CHECKED_ROWS]
assert_allclose(p_bagging[:CHECKED_ROWS], bagging.predict_proba(X_checked)[:, 1], atol=1e-6)

# %% tags=["hide-input", "slide"]
alone = [average_precision_score(y_valid, opinion) for opinion in opinions]
sizes = np.unique(np.geomspace(1, TREES, 12).round().astype(int))
together = [average_precision_score(y_valid, np.mean(opinions[:size], axis=0)) for size in sizes]

fig, ax = plt.subplots(figsize=(7, 3.4))
ax.plot(sizes, together, label="mean of the trees so far")
ax.plot(range(1, TREES + 1), alone, ".", color=fb.PALETTE[1], label="each tree alone")
ax.axhline(valid_ap[-1], color=fb.NEUTRAL, linestyle="--", label="one full tree, on all rows")
ax.axhline(
    valid_ap[depths.index(4)], color=fb.PALETTE[2], linestyle=":", label="depth 4, on all rows"
)
ax.set(xlabel="Trees", ylabel="Validation AP", ylim=(0, 0.85))
ax.locator_params(axis="x", integer=True)
fig.legend(ncols=2, loc="outside upper center")
fb.show(
    fig,
    "Each tree alone has a low AP. The AP of their mean climbs steeply with the first few trees, and levels off far above that of one full tree trained on all the rows. A tree stopped at depth 4 comes much closer.",
)

# %% tags=["remove-input"]
Markdown(f"""
Alone, the {TREES} trees have APs from {min(alone):.2f} to {max(alone):.2f}. Our sampling is partly
to blame. A tree that saw few genuine rows draws its fraud boxes too wide, and since it says only 0
or 1, its false alarms tie with its catches. The full tree, which saw every row, scored
{valid_ap[-1]:.2f}. The mean scores {together[-1]:.2f}, because it takes many trees agreeing to put
a payment at the top of the list.

Before you cheer, recall that one tree stopped at depth 4 scored {limited["AP"]:.2f}. On these
payments, a good limit on growth gets you most of the way. Bagging gets there with no depth to
choose.
""")

# %% tags=["claim"]
fb.claim(
    together[-1] > max(*alone, valid_ap[-1]) + 0.1,
    "Bagging averages deep trees grown on bootstrap samples, and ranks far better than one of them",
)
fb.claim(
    limited["gain"] > (together[-1] - valid_ap[-1]) / 2,
    "a good limit on growth gets you most of the way",
)
fb.claim(max(alone) < valid_ap[-1] - 0.1, "Our sampling is partly to blame")
left_out = np.mean([1 - len(set(rows)) / len(y_few) for rows in bagging.estimators_samples_])
fb.claim(1 / 3 < left_out < 0.4, "leaves out over a third of the rows")

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague writes bagging by hand, and reports that five trees do
# no better than one. Mend the code, and leave the five trees' mean score for each row of `X_valid`
# in `p_by_hand`.

# %% tags=["faulty"]
generator = np.random.default_rng(SEED)
p_by_hand = np.zeros(len(X_valid))
for _ in range(5):
    picked = generator.choice(len(y_few), size=len(y_few), replace=False)
    one_tree = DecisionTreeClassifier(random_state=SEED).fit(X_few[picked], y_few[picked])
    p_by_hand += one_tree.predict_proba(X_valid)[:, 1] / 5
print(f"AP {average_precision_score(y_valid, p_by_hand):.2f}")

# %% tags=["solution"]
generator = np.random.default_rng(SEED)
p_by_hand = np.zeros(len(X_valid))
for _ in range(5):
    picked = generator.choice(len(y_few), size=len(y_few), replace=True)
    one_tree = DecisionTreeClassifier(random_state=SEED).fit(X_few[picked], y_few[picked])
    p_by_hand += one_tree.predict_proba(X_valid)[:, 1] / 5
print(f"AP {average_precision_score(y_valid, p_by_hand):.2f}")

# %% tags=["check"]
one_and_five = [opinions[0], np.mean(opinions[:5], axis=0)]
to_beat = np.mean([average_precision_score(y_valid, scores) for scores in one_and_five])
fb.check(
    p_by_hand,
    lambda scores: average_precision_score(y_valid, scores) > to_beat,
    "How many different values does the mean take, and how many should it?",
)

# %% [markdown] tags=["solution"]
# Drawing $n$ rows from $n$ *without* replacement only shuffles them, and a tree does not care about
# the order of its rows. The five trees were one tree five times over. An average helps only as far as
# its members differ.

# %% [markdown] tags=["not-taught"] recap="A *random forest* is bagging in which each split may use only a few features, drawn at random. That makes the trees less alike, and each a little weaker."
# ## Random forests: making the trees less alike
#
# How far can averaging go? Say that each tree's score for a payment has variance $v$, and that any
# two trees have correlation $\rho$. Their sum has $M$ variances and $M(M-1)$ covariances of
# $\rho v$. Divide by $M^2$ for the mean:

# %% [markdown] tags=["slide"]
# $$
# \operatorname{Var}\left(\frac{1}{M} \sum_{m=1}^M p_m(x)\right) = \rho v + \frac{1 - \rho}{M} \, v
# $$

# %% [markdown]
# With $\rho = 0.3$, ten trees cut the variance to $0.37 v$, and a million only to $0.30 v$. To cut
# it further, the trees must be less alike. A **random forest** is bagging with one more shake of
# the dice: each split may use only a few features, drawn afresh at that split. By default it gets
# $\sqrt d$ rounded down, which is 3 of our 15.
#
# The forest has no objective of its own. Each tree minimises Gini impurity, with $\omega_i$ the
# number of times that it drew row $i$, so `box_rates` can rebuild the whole thing.

# %%
from sklearn.ensemble import RandomForestClassifier

forest = RandomForestClassifier(n_estimators=TREES, random_state=SEED).fit(X_few, y_few)

rebuilt = []
for member, rows in zip(forest.estimators_, forest.estimators_samples_, strict=True):
    times_drawn = np.bincount(rows, minlength=len(y_few))
    rebuilt.append(box_rates(member.tree_, X_few, y_few, times_drawn, X_checked))

assert_allclose(np.mean(rebuilt, axis=0), forest.predict_proba(X_checked)[:, 1], atol=1e-6)
print(f"The mean of our {len(rebuilt)} trees agrees with the library's forest.")

# %% [markdown]
# There is a price: a tree that is often denied the best feature is a weaker tree. Does the trade
# pay? Both ensembles have the same rows and the same number of trees, and `gain` here is the
# difference in AP.

# %%
rivals = {
    "bagging": week.assign(score=p_bagging),
    "random forest": week.assign(score=forest.predict_proba(X_valid)[:, 1]),
}
drawing = fb.compare(rivals, seed=SEED)
drawing[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["remove-input"]
openings = [len({m.tree_.feature[0] for m in model.estimators_}) for model in (bagging, forest)]
low, high = drawing.loc["random forest", ["gain low", "gain high"]]
outcome = "the difference in AP is not statistically significant"
if low > 0 or high < 0:
    outcome = f"{'the forest' if low > 0 else 'bagging'} has the significantly higher AP"
Markdown(f"""
The forest's trees are more varied: their first splits use {openings[1]} different features, against
{openings[0]} for bagging. On this fold, {outcome}.
""")

# %% [markdown]
# One fold and one seed settle little, and the trade can go either way. The draw helps most when
# many features each carry some of the signal. Here a few carry most of it, and a draw of three
# misses both the amount and the 7-day risk 63% of the time. Bagging is simply a forest with
# `max_features=None`, so let the validation folds choose.
#
# **In practice.** More trees only steady the average, so raise `n_estimators` until the curve is
# flat. The hyperparameters to tune are `max_features` and the trees' own limits on growth, and
# `class_weight` gives frauds more say in every tree. `oob_score=True` scores each row with the
# trees that left it out, but those rows are not from a later week, so it cannot replace the folds
# of [chapter 5](05_validation.ipynb).

# %% tags=["claim"]
fb.claim(openings[1] > openings[0], "The forest's trees are more varied")
opener = forest.estimators_[0]
fb.claim(
    opener.max_features_ == 3 < len(set(opener.tree_.feature) - {-2}),
    "A random forest also draws a few features at each split",
)

# %% [markdown]
# ## Boosting: each tree fits the residuals
#
# A forest's trees never meet. In **boosting** they work in turn, each correcting the ones before
# it. The idea is easiest to see when the target is a quantity, so leave fraud aside for a moment.
#
# Start by predicting the mean. The **residuals**, target minus prediction, are what is left to
# explain. Fit a **stump**, a tree with one split, *to the residuals*, and add it to the prediction.
# That is one **round**. Here are two rounds on four rows, in order of their only feature.
#
# | | Row 1 | Row 2 | Row 3 | Row 4 | Squared error |
# |---|--:|--:|--:|--:|--:|
# | Target | 1 | 2 | 6 | 11 | |
# | Residual from the mean, 5 | −4 | −3 | 1 | 6 | 62 |
# | First stump | −3.5 | −3.5 | 3.5 | 3.5 | |
# | Residual | −0.5 | 0.5 | −2.5 | 2.5 | 13 |
# | Second stump | −0.83 | −0.83 | −0.83 | 2.5 | |
# | Residual | 0.33 | 1.33 | −1.67 | 0 | 4.7 |
#
# Each leaf holds the mean of its residuals. In practice we add only a share $\eta$ of each tree,
# the **learning rate**, which leaves some work for later trees. Let us learn how many payments
# arrive in each half hour of the day.

# %% tags=["slide"]
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

times = transactions["time"].iloc[train]
counts = np.bincount(2 * times.dt.hour + times.dt.minute // 30, minlength=48)
hours = np.arange(0.25, 24, 0.5).reshape(-1, 1)

predictions = [np.full(48, counts.mean())]
for _ in range(60):
    residuals = counts - predictions[-1]
    stump = DecisionTreeRegressor(max_depth=1).fit(hours, residuals)
    predictions.append(predictions[-1] + 0.5 * stump.predict(hours))

library = GradientBoostingRegressor(n_estimators=60, max_depth=1, learning_rate=0.5)
assert_allclose(predictions[-1], library.fit(hours, counts).predict(hours), atol=1e-6)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(4, 2, figsize=(7, 7), sharex=True, sharey="col")
steps = {"drawstyle": "steps-mid"}
for (left, right), m in zip(axes, [1, 2, 3, 60], strict=True):
    added = (predictions[m] - predictions[m - 1]) / 0.5
    left.plot(hours, counts - predictions[m - 1], ".", color=fb.PALETTE[1], label="residuals")
    left.plot(hours, added, color=fb.PALETTE[2], label="this round's stump", **steps)
    right.plot(hours, counts, ".", color=fb.NEUTRAL, label="payments")
    right.plot(hours, predictions[m], color=fb.PALETTE[0], label="prediction", **steps)
    left.set(title=f"Round {m}: fit the residuals", ylabel="Residual")
    right.set(title="Add half of the stump", ylabel="Payments")
for ax in axes[-1]:
    ax.set(xlabel="Hour of the day", xticks=range(0, 25, 6))
fig.legend(handles=left.lines + right.lines, ncols=4, loc="outside upper center")
fb.show(
    fig,
    "Rounds 1, 2, 3 and 60 of boosting. On the left of each row, one step is fitted to the residuals. On the right, the sum of the steps grows from a crude staircase into the hill of payments over the day, while the residuals shrink to nearly nothing.",
)

# %% [markdown]
# No stump knows anything about a hill. Each mends the worst of what is left, and the hill appears.
#
# ### Gradient boosting: residuals for a classifier
#
# Why residuals? For the squared error $\frac12 (y - F)^2$, the gradient with respect to the
# prediction $F$ is $F - y$. So the residual is *minus the gradient*, and each tree is a step
# downhill. That is the general recipe, **gradient boosting**, and it works for any loss.
#
# For fraud we want log-loss, and chapter 6 found its gradient with respect to the margin: $p - y$.
# So each tree is aimed at $y - p$. A fraud scored 0.1 has a residual of 0.9, and a genuine payment
# scored 0.1 has one of −0.1. The trees add up to the margin, like logistic regression's scorecard
# with boxes in place of straight lines.

# %% [markdown] tags=["slide"]
# $$
# F(x) = F_0 + \eta \sum_{m=1}^M f_m(x), \qquad p(x) = \sigma(F(x))
# $$

# %% [markdown]
# $F_0$ is the starting margin, and $f_m(x)$ is the value of the leaf that $x$ reaches in tree $m$.

# %% [markdown] tags=["not-taught"] recap="*XGBoost* is gradient boosting in which a leaf moves the margin by $-G / (H + \\lambda)$. Here $G$ adds up its rows' errors $p - y$, $H$ adds up their $p(1 - p)$, and $\\lambda$, or `reg_lambda`, is a penalty on large leaves. The same sums give each split its gain, which must reach `gamma`. Where probabilities are tiny the steps can be wild, so the book starts every row at one half, with `base_score=0.5`."
# ## XGBoost: how far should each leaf move?
#
# The residuals say which way to go, but they are differences of probabilities, and a leaf must hold
# log-odds. **XGBoost** converts the one into the other with the curvature of the loss, its
# **Hessian**, which is how fast the gradient itself changes. Differentiate $p - y$ once more with
# respect to $F$, and you get the steepness of the sigmoid, $p(1 - p)$. So for each row XGBoost
# takes the gradient $g_i = \omega_i (p_i - y_i)$ and the Hessian $h_i = \omega_i \, p_i (1 - p_i)$,
# and in each leaf it adds them up to $G$ and $H$.
#
# Now add $v$ to the margin of every row in a leaf. Along the way their gradient goes from $G$ to
# about $G + Hv$, so it averages $G + \frac12 Hv$. Multiply by the distance, and the loss changes by
# about $Gv + \frac12 H v^2$ (a second-order *Taylor approximation*). Add an L2 penalty of
# $\frac12 \lambda v^2$. The total is a parabola, whose gradient $G + (H + \lambda) v$ is zero at
# the best value for the leaf. XGBoost calls that value the **leaf weight**, though it is no
# relation of a row weight.

# %% [markdown] tags=["slide"]
# $$
# v = -\frac{G}{H + \lambda}
# $$

# %% [markdown]
# Take a leaf of 100 rows, all now scored 0.01, of which five are fraud. Then $G = 1 - 5 = -4$ and
# $H = 0.99$. With $\lambda = 1$ the leaf adds 2.0 to the margin, which takes the probability to
# 0.07, near the 0.05 that it should be. With no penalty it adds 4.0, and overshoots to 0.36. Where
# probabilities are tiny, so is $H$, and the steps can be wild.
#
# The splits follow from the same parabola. Put the leaf weight back into it, and a leaf lowers the
# objective by $\frac12 G^2 / (H + \lambda)$. XGBoost drops the half, so this is its split gain for
# a cut into a left and a right part.

# %% [markdown] tags=["slide"]
# $$
# \frac{G_\text{left}^2}{H_\text{left} + \lambda} + \frac{G_\text{right}^2}{H_\text{right} + \lambda}
# - \frac{G^2}{H + \lambda}
# $$

# %% [markdown]
# A split survives only if its gain reaches `gamma`, a charge for each leaf that is no relation of
# the kernel's.
#
# By default XGBoost starts every row at the fraud rate, which is just where $H$ is tiny. We start at
# one half, where $F_0 = 0$ and $H$ is as large as it can be. That is `base_score=0.5`, and
# [chapter 9](09_comparing_models.ipynb) measures what it is worth. `scale_pos_weight` is the
# library's name for the row weight of a fraud, which we keep as it was in `weights`.

# %%
from xgboost import XGBClassifier

hyperparameters = {
    "base_score": 0.5,
    "max_depth": 3,
    "learning_rate": ETA,
    "reg_lambda": LAMBDA,
    "scale_pos_weight": FRAUD_WEIGHT,
    "random_state": SEED,
}
boosted = XGBClassifier(n_estimators=ROUNDS, **hyperparameters).fit(X_train, y_train)

# %% [markdown]
# Let us redo the second round, the first in which rows have different $p_i$. `apply` gives each
# row's leaf in each tree, and `iteration_range` stops a prediction after so many rounds. What the
# second tree adds to the margin should be $\eta v$.

# %%
after_one = boosted.predict(X_train, output_margin=True, iteration_range=(0, 1)).astype(float)
after_two = boosted.predict(X_train, output_margin=True, iteration_range=(0, 2)).astype(float)
leaf = boosted.apply(X_train, iteration_range=(0, 2))[:, 1].astype(int)

p = sigmoid(after_one)
per_row = pd.DataFrame({"G": weights * (p - y_train), "H": weights * p * (1 - p)})
leaves = per_row.groupby(leaf).sum().rename_axis("leaf")
leaves["ours"] = -ETA * leaves["G"] / (leaves["H"] + LAMBDA)
leaves["XGBoost"] = pd.Series(after_two - after_one).groupby(leaf).mean()

assert_allclose(leaves["ours"], leaves["XGBoost"], atol=1e-5)
leaves.round({"G": 0, "H": 0, "ours": 3, "XGBoost": 3})

# %% [markdown]
# A leaf with a positive $G$ has been too suspicious, and its margin goes down. A leaf with a
# negative $G$ holds missed frauds, and its margin goes up.

# %% [markdown] tags=["exercise"]
# **Exercise 3: back to squared error.** Work out $g_i$ and $h_i$ for the loss $\frac12 (y - F)^2$.
# In the table of four rows, the first stump gave rows 3 and 4 the value 3.5. What leaf weight would
# XGBoost give them, with $\lambda = 1$ and before any learning rate? Call it `shrunk_weight`. Which
# leaves does the penalty hurt most?

# %% tags=["solution"]
leaf_gradients = 5 - np.array([6, 11])
leaf_hessians = np.ones(2)
shrunk_weight = -leaf_gradients.sum() / (leaf_hessians.sum() + 1)
print(f"{shrunk_weight:.2f}")

# %% tags=["check"]
from xgboost import XGBRegressor

tiny = XGBRegressor(n_estimators=1, max_depth=1, learning_rate=1, base_score=5, reg_lambda=1)
tiny.fit([[1], [2], [3], [4]], [1, 2, 6, 11])
fb.check(
    shrunk_weight,
    float(tiny.predict([[4]])[0]) - 5,
    "Differentiate the loss twice with respect to F. Where does every row start?",
    tolerance=1e-4,
)

# %% [markdown] tags=["solution"]
# Here $g_i = F - y_i$ and $h_i = 1$, so the leaf weight is the sum of the residuals over the number
# of rows plus $\lambda$. With no penalty it is the mean residual, as in the table. The penalty acts
# like $\lambda$ extra rows with nothing to correct, so it matters most in small leaves.

# %% [markdown]
# ### The whole model, and its splits, from scratch (optional)
#
# XGBoost saves its trees as arrays too. Once we rename them, `find_leaves` can walk them.

# %%
import json
from types import SimpleNamespace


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
margin = np.zeros(len(X_valid))
for nodes in read_trees(boosted):
    margin += nodes.value[find_leaves(nodes, X_valid)]

# XGBoost adds in 32 bits, so the tolerance is a little wider.
assert_allclose(sigmoid(margin), boosted.predict_proba(X_valid)[:, 1], atol=1e-5)
print(f"The sigmoid of {ROUNDS} summed trees agrees with XGBoost.")

# %% [markdown]
# Now for a split. Once again a box's cost depends on two sums, so the search that we wrote for Gini
# impurity serves unchanged. XGBoost usually tries only the edges of some bins;
# `tree_method="exact"` makes it try every threshold, as we do.


# %%
def leaf_cost(G, H):
    return -(G**2) / (H + LAMBDA)


exact = XGBClassifier(n_estimators=2, tree_method="exact", **hyperparameters)
first_tree, second_tree = read_trees(exact.fit(X_train, y_train))
p = sigmoid(first_tree.value[find_leaves(first_tree, X_train)])
g, h = weights * (p - y_train), weights * p * (1 - p)

searches = [split_gains(column, g, h, leaf_cost) for column in X_train.T]
j = np.argmax([search.max() for search in searches])
threshold, gain = searches[j].idxmax(), searches[j].max()
assert j == second_tree.feature[0]
assert_allclose(threshold, second_tree.threshold[0], rtol=1e-5)
assert_allclose(gain, second_tree.gain[0], rtol=1e-4)
print(f"Both split {names[j]} at {threshold:.2f}, for a gain of {gain:,.0f}.")

# %% tags=["claim"]
survives = []
for gamma in first_tree.gain[0] * np.array([0.99, 1.01]):
    charged = XGBClassifier(n_estimators=1, tree_method="exact", gamma=gamma, **hyperparameters)
    charged.set_params(max_depth=1).fit(X_train[:, first_tree.feature[:1]], y_train)
    survives.append(next(read_trees(charged)).children_left[0] >= 0)
fb.claim(survives == [True, False], "A split survives only if its gain reaches gamma")

# %% [markdown]
# ## The learning rate and the number of rounds
#
# Each round fits the training rows a little better, so boosting, unlike a forest, can have too many
# trees. `eval_set` records the log-loss round by round. Here it is at two learning rates, with no
# class weights.

# %%
from tqdm import tqdm

histories = {}
for eta in tqdm([0.1, 0.5], "Learning rates"):
    model = XGBClassifier(
        n_estimators=150, learning_rate=eta, max_depth=3, base_score=0.5, random_state=SEED
    )
    model.fit(X_train, y_train, eval_set=[(X_train, y_train), (X_valid, y_valid)], verbose=False)
    on_train, on_valid = model.evals_result().values()
    histories[eta] = on_train["logloss"], on_valid["logloss"]

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.4))
for colour, (eta, (on_train, on_valid)) in zip(fb.PALETTE, histories.items(), strict=False):
    rounds = np.arange(1, len(on_train) + 1)
    ax.plot(rounds, on_valid, color=colour, label=f"η = {eta}, validation")
    ax.plot(rounds, on_train, "--", color=colour, linewidth=1.3, label=f"η = {eta}, training")
    ax.plot(np.argmin(on_valid) + 1, min(on_valid), "o", color=colour)
ax.plot([], [], "o", color=fb.NEUTRAL, label="lowest validation loss")
ax.set(xlabel="Round", ylabel="Log-loss", ylim=(0.9 * min(on_train), 1.35 * min(on_valid)))
fig.legend(ncols=3, loc="outside upper center")
fb.show(
    fig,
    "Log-loss by round. The training curves keep falling. At the high learning rate the validation curve bottoms out early and then rises. At the low rate it falls later, and stays nearly flat.",
)

# %% [markdown]
# With long steps, the validation loss reaches its floor early and then creeps up, while the
# training loss goes on falling: later trees are fitting accidents. Short steps need more rounds,
# and are more forgiving about when you stop. Stopping at the floor is called **early stopping**,
# and chapter 13 has XGBoost do it for you. (The validation loss can lie below the training loss,
# because that week leaves out known cards, and so has less fraud to miss.)
#
# **In practice.** Tune `learning_rate` and `n_estimators` together, then `max_depth`, which sets
# how many features can act jointly. Besides `reg_lambda` and `gamma`, `reg_alpha` is an L1 penalty
# on the leaves, and `min_child_weight` sets the least $H$ in a leaf. That is not a count of rows:
# where $p_i$ is near 0.01, it takes a hundred rows to make $H = 1$.

# %% tags=["claim"]
(_, slow), (fast_train, fast) = histories.values()
floor = np.argmin(fast)
fb.claim(
    floor < 80 and fast[-1] > 1.03 * fast[floor] and fast_train[-1] < 0.9 * fast_train[floor],
    "Too many rounds overfit, and sooner at a high learning rate",
)
fb.claim(
    np.argmin(slow) > floor and slow[-1] < 1.02 * min(slow),
    "Short steps need more rounds, and are more forgiving about when you stop",
)
fb.claim(y_valid.mean() < y_train.mean(), "and so has less fraud to miss", this_run=True)

# %% [markdown]
# ## Key points
#
# - A tree cuts the features into boxes, and predicts the weighted fraud rate in each. It chooses
#   splits greedily, and needs no scaling.
# - Left to grow, a tree memorises its training rows and scores only 0 or 1.
# - Bagging averages deep trees grown on bootstrap samples, and ranks far better than one of them.
#   A random forest also draws a few features at each split.
# - Boosting adds up small trees, each fitted to the residuals, which are minus the gradient. In
#   XGBoost two sums, $G$ and $H$, give every leaf weight and every split gain.
# - Too many rounds overfit, and sooner at a high learning rate.

# %% [markdown] tags=["exercise"]
# **Exercise 4: a rule that trees find hard.** Invent a label for `X_train`: 1 where the amount is
# more than twice `card_mean_30d`. It is one rule, with no noise. How many leaves does a tree need
# to learn it from those two features? Sketch why, and then find a way to get it down to two.

# %% tags=["solution"]
amount = X_train[:, names.get_loc("amount")]
usual = X_train[:, names.get_loc("card_mean_30d")]
ratio = amount / np.maximum(usual, 0.01)
is_large = ratio > 2

staircase = DecisionTreeClassifier(random_state=SEED).fit(
    np.column_stack([amount, usual]), is_large
)
one_cut = DecisionTreeClassifier(random_state=SEED).fit(ratio.reshape(-1, 1), is_large)
print(f"{staircase.get_n_leaves()} leaves, or {one_cut.get_n_leaves()} given the ratio")

# %% [markdown] tags=["solution"]
# The rule is a slanting line, and a tree can cut only along the axes, so it builds a staircase of
# many small boxes. A linear model would draw the line at once. Give the tree the ratio as a
# feature, and one split does it. [Chapter 16](16_reaching_the_ceiling.ipynb) puts that idea to
# work.

# %% tags=["solution", "claim"]
fb.claim(
    staircase.get_n_leaves() > 50 and one_cut.get_n_leaves() == 2,
    "it builds a staircase of many small boxes",
)

# %% [markdown]
# ## Further reading
#
# - Breiman (1996) introduces bagging. Breiman (2001) introduces random forests, and ties their
#   error to the strength of the trees and the correlation between them.
# - Friedman (2001) presents boosting as a descent along the gradient.
# - Chen and Guestrin (2016) describe XGBoost. Its
#   [introduction to boosted trees](https://xgboost.readthedocs.io/en/stable/tutorials/model.html)
#   derives the leaf weight and the split gain at more length.
#
# The papers are in the [references](../book/references.md).
