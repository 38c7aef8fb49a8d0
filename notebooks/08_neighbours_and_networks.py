# %% [markdown] recap="k-NN scores a payment by the share of fraud among its nearest training rows. An MLP is a small neural network: a logistic regression on features that it learns. Both need standardised features."
# # Neighbours and networks
#
# Must we tell a model what shape fraud has, a straight line or a set of boxes? The two models in
# this chapter can take almost any shape, and get there by opposite roads. Nearest neighbours keeps
# every training row and learns nothing, while a neural network boils the rows down to a few
# matrices. Each is a few lines of NumPy, and each does worse if you forget to scale its features.
#
# **You will learn** how neighbours vote, what the curse of dimensionality does to them, how a
# payment passes through a network, and how backpropagation follows from the chain rule.
#
# **Builds on** logistic regression, its gradient and standardising, from
# [chapter 6](06_linear_models.ipynb). **Takes** about 45 minutes to read, and under half a minute
# to run. For one sitting, skip the sections marked optional.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.special import expit as sigmoid
from sklearn.metrics import average_precision_score, log_loss
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.04  # the share of genuine rows to train on
K = 15  # neighbours
NOISE = 150  # useless features, to show the curse of dimensionality
HIDDEN = (32, 16)  # units in each hidden layer
ETA = 0.003  # the network's learning rate
EPOCHS = 15  # its passes over the rows, when raw and standardised features are compared
CHECKED_ROWS = 1_000  # the neighbours' formulas are checked on this many rows

# %% [markdown]
# Both models are slow on a whole week, so we train on all the frauds and a sample of the genuine
# rows, a shortcut that [chapter 9](09_comparing_models.ipynb) explains. Every AP still comes from
# the whole week of the first validation fold. `raw_train` holds the features in their own units,
# and `X_train` holds them standardised by the whole training week. `stands_for` says how many of
# the week's rows each sampled row represents.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"].to_numpy()
train, valid = next(fb.VALIDATION.split(transactions))
week = transactions.iloc[valid]

sample, stands_for = fb.sample_genuine(labels[train], KEEP, seed=SEED)
raw_train, raw_valid = features.iloc[train[sample]], features.iloc[valid]
scaler = StandardScaler().fit(features.iloc[train])
X_train, y_train = scaler.transform(raw_train), labels[train[sample]]
X_valid, y_valid = scaler.transform(raw_valid), labels[valid]
print(f"{len(y_train):,} training rows, of which {y_train.sum()} are fraud")

# %% [markdown]
# ## Nearest neighbours: have we seen a payment like this?
#
# An experienced analyst often judges a case by recalling similar ones. **k-nearest neighbours**
# (k-NN) does just that. It finds the $K$ training rows closest to a payment, by the straight-line
# or **Euclidean distance** $\lVert x - x_i \rVert$, and lets them vote. Call those rows $N(x)$, and
# give each a vote of size $v_i$.

# %% [markdown] tags=["slide"]
# $$
# p(x) = \frac{\sum_{i \in N(x)} v_i \, y_i}{\sum_{i \in N(x)} v_i}
# $$

# %% [markdown]
# This is a [tree's](07_tree_models.ipynb) formula, with a ball drawn round the payment in place of
# a fixed box. There is no objective to minimise, because `fit` only stores the rows.
#
# Say that the three nearest rows are a fraud at distance 1, and genuine payments at 2 and 4. With
# **uniform** votes, $v_i = 1$, the score is one third. With **distance-weighted** votes,
# $v_i = 1 / \lVert x - x_i \rVert$, it is $1 / (1 + 0.5 + 0.25) = 0.57$. (If any neighbours are at
# distance zero, the library lets them decide alone.)

# %% tags=["slide"]
from sklearn.neighbors import KNeighborsClassifier

X_checked = X_valid[:CHECKED_ROWS]
from_library = {}
for kind in ("uniform", "distance"):
    knn = KNeighborsClassifier(n_neighbors=K, weights=kind, algorithm="brute")
    knn.fit(X_train, y_train)
    from_library[kind] = knn.predict_proba(X_checked)[:, 1]

# %% [markdown]
# Our version measures the distance from each new payment to every training row, and sorts.

# %%
from scipy.spatial.distance import cdist


def vote(neighbour_labels, sizes):
    return (sizes * neighbour_labels).sum(axis=1) / sizes.sum(axis=1)


all_distances = cdist(X_checked, X_train)
nearest = np.argsort(all_distances, axis=1)[:, :K]
distances = np.take_along_axis(all_distances, nearest, axis=1)

assert_allclose(vote(y_train[nearest], np.ones_like(distances)), from_library["uniform"], atol=1e-6)
assert_allclose(vote(y_train[nearest], 1 / distances), from_library["distance"], atol=1e-6)
print("Formula and library agree, for both kinds of vote.")

# %% [markdown]
# ### Votes weighted by class (optional)
#
# A third choice is to give each vote the row weight $\omega_i$ of its class. People usually do that
# to make rare frauds louder. We have the opposite need: each genuine row in our sample stands for
# many, and deserves their votes.
#
# `KNeighborsClassifier` has no `class_weight`, but the library can still check us.
# `KNeighborsRegressor` averages any number over the neighbours, so we ask it for the top and the
# bottom of the fraction.

# %%
from sklearn.neighbors import KNeighborsRegressor

by_class = vote(y_train[nearest], stands_for[nearest])

averager = KNeighborsRegressor(n_neighbors=K, algorithm="brute")
averager.fit(X_train, np.column_stack([stands_for * y_train, stands_for]))
top, bottom = averager.predict(X_checked).T
assert_allclose(by_class, top / bottom, atol=1e-6)

scores = pd.DataFrame({"uniform": from_library["uniform"], "class-weighted": by_class})
by_count = scores.groupby(y_train[nearest].sum(axis=1)).mean().rename_axis("fraud neighbours")
by_count.head().round(3)

# %% [markdown]
# The numbers change, but their order is the same. Class weights multiply the odds of every payment
# by one factor, $\omega_\text{fraud} / \omega_\text{genuine}$. They can repair a probability, and
# they can never improve this model's alert list.
#
# ### Choosing K: how many neighbours?
#
# $K$ is this model's regularisation. One neighbour repeats every accident of the training rows,
# while a very large crowd reaches out to payments that are nothing like ours. We can try many
# values for the price of one search, because the nearest 5 are the first 5 of the nearest 50.

# %%
crowds = sorted({1, 2, 3, 5, 10, 25, 50, K})
searcher = KNeighborsClassifier(n_neighbors=max(crowds), algorithm="brute").fit(X_train, y_train)
gaps, neighbours = searcher.kneighbors(X_valid)

by_crowd = pd.DataFrame(columns=["uniform", "distance"], dtype=float)
for size in crowds:
    heard = y_train[neighbours[:, :size]]
    by_crowd.loc[size] = (
        average_precision_score(y_valid, heard.mean(axis=1)),
        average_precision_score(y_valid, vote(heard, 1 / gaps[:, :size])),
    )
p_knn = y_train[neighbours[:, :K]].mean(axis=1)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.plot(by_crowd["uniform"], "o-", label="uniform votes")
ax.plot(by_crowd["distance"], "s--", label="distance-weighted votes")
ax.set(xlabel="Neighbours, K (log scale)", ylabel="Validation AP", xscale="log", ylim=(0, 0.75))
ax.set_xticks(crowds, map(str, crowds))
ax.minorticks_off()
ax.legend(loc="lower right")
fb.show(
    fig,
    "AP against the number of neighbours, for both kinds of vote. It is low for one neighbour, climbs steeply, and then flattens.",
)

# %% [markdown]
# One or two neighbours are too few. So few voters are often unanimous, and a unanimous vote scores
# exactly 0 or 1 under any weights, which leaves the top of the list in no order. Our sample thins
# out the genuine rows, so the best $K$ here need not be the best for a whole week.
#
# The other danger lies beyond the right edge. The curve must come down in the end, because with
# $K = n$ a uniform vote gives every payment the same score. A real search would go on until it did.
# We are not tuning here, and carry on with the setting `K`.
#
# **In practice.** Tune `n_neighbors`, then `weights`. Fitting is free, but the model is as large as
# the data, and each prediction costs about $nd$ operations. That is the wrong way round for a bank,
# which can train overnight and must answer at the till. Search trees (`algorithm="kd_tree"`) help
# when there are only a few features.

# %% tags=["claim"]
mixed = scores[scores["uniform"].between(0, 1, inclusive="neither")]
odds = mixed / (1 - mixed)
fb.claim(
    np.allclose(odds["class-weighted"] / odds["uniform"], 1 / stands_for.max()),
    "Class weights change its probabilities, and not their order",
)
fb.claim(
    by_crowd.loc[:2].max().max() < by_crowd.loc[25].min() - 0.1,
    "One or two neighbours are too few",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** Do frauds keep company with frauds? A colleague takes each fraud
# in `X_train`, finds its two nearest neighbours there, and reports the share of them that are
# fraud. The figure is too good. Put the right one in `fraud_company`.

# %% tags=["faulty"]
finder = KNeighborsClassifier(algorithm="brute").fit(X_train, y_train)
company = finder.kneighbors(X_train[y_train == 1], n_neighbors=2, return_distance=False)
fraud_company = y_train[company].mean()
print(f"{fraud_company:.2f}")

# %% tags=["solution"]
finder = KNeighborsClassifier(algorithm="brute").fit(X_train, y_train)
company = finder.kneighbors(X_train[y_train == 1], n_neighbors=3, return_distance=False)
fraud_company = y_train[company[:, 1:]].mean()
print(f"{fraud_company:.2f}")

# %% tags=["check"]
others = searcher.kneighbors(n_neighbors=2, return_distance=False)
fb.check(
    fraud_company,
    y_train[others[y_train == 1]].mean(),
    "Look at the distances as well as the labels.",
)

# %% [markdown] tags=["solution"]
# A training row's nearest neighbour is itself, at distance zero, so half of the votes were the
# label being asked about. This is data leakage in miniature, and the reason why k-NN must never be
# scored on its training rows. `finder.kneighbors()`, with no `X`, does this properly: it finds each
# training row's neighbours, and skips the row itself.

# %% [markdown]
# ## Where people go wrong: measuring distance in mixed units
#
# Distance adds up differences across features, and does not know what they mean. In raw units, a
# spotless terminal and one where every payment is fraud are 1 apart. So are a €40 payment and a €41
# one. Let us find the neighbours of a €60 payment at a very risky terminal, using just those two
# features, before and after standardising. (The points at a risk of zero are spread downwards, to
# show how many there are. The titles count the votes, since rings can overlap.)

# %% tags=["hide-input", "slide", "cover"]
pair = features.columns.get_indexer(["amount", "terminal_risk_7d"])
spots, payment = raw_train.to_numpy()[:, pair], np.array([60, 0.8])
shown = spots.copy()
shown[:, 1] -= (spots[:, 1] == 0) * np.random.default_rng(SEED).uniform(0, 0.08, len(spots))
fig, axes = plt.subplots(1, 2, figsize=(7, 3.6), sharey=True)
found = {}
for ax, title, unit in zip(axes, ["Raw", "Standardised"], [1, scaler.scale_[pair]], strict=True):
    close = np.argsort(np.linalg.norm((spots - payment) / unit, axis=1), kind="stable")[:K]
    found[title] = spots[close]
    ax.scatter(*shown[y_train == 1].T, s=12, c=fb.FRAUD, marker="x", lw=0.7, label="fraud")
    ax.scatter(*shown[y_train == 0].T, s=3, c=fb.GENUINE, label="genuine")
    ax.scatter(*shown[close].T, s=70, fc="none", ec="black", lw=0.8, label="neighbour")
    ax.scatter(*payment, s=150, marker="*", fc="white", ec="black", label="new payment")
    ax.set(xlabel="Amount (€)", xlim=(0, 120))
    ax.set_title(f"{title}: {y_train[close].sum()} of {K} are fraud")
axes[0].set(ylabel="Terminal risk, 7 days (share)")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=4, loc="outside upper center")
fb.show(
    fig,
    "Two scatter plots of amount and terminal risk, with a new payment's neighbours ringed. In raw units they lie in a thin vertical strip that reaches down to a risk of 0. After standardising they lie at risks close to the new payment's.",
)

# %% [markdown]
# In raw units the neighbours are simply payments of about €60, even at spotless terminals. Among
# all 15 features, four are in euros and six are counts, so the risks have still less of a say. Let
# us measure the damage over the week.

# %%
unscaled = KNeighborsClassifier(n_neighbors=K, algorithm="brute").fit(raw_train, y_train)
units = {
    "raw": week.assign(score=unscaled.predict_proba(raw_valid)[:, 1]),
    "standardised": week.assign(score=p_knn),
}
scaling = fb.compare(units, seed=SEED)
scaling[["AP", "gain", "gain low", "gain high"]].round(2)

# %% tags=["remove-input", "pitfall"]
fixed = scaling.loc["standardised"]
Markdown(f"""
**Finding neighbours in raw units.** When euros and shares go into one distance, the euros decide.
Standardising the features takes k-NN's AP from {scaling.loc["raw", "AP"]:.2f} to {fixed["AP"]:.2f}
(95% confidence interval of the gain: {fixed["gain low"]:.2f} to {fixed["gain high"]:.2f}).
""")

# %% tags=["claim"]
fb.claim(
    np.ptp(found["Raw"][:, 0]) < 5 and found["Raw"][:, 1].min() == 0,
    "simply payments of about €60, even at spotless terminals",
    this_run=True,
)
fb.claim(fixed["gain"] > 0.15, "When euros and shares go into one distance, the euros decide")

# %% [markdown]
# ## The curse of dimensionality
#
# Standardising gives every feature an equal say, which is fairer but still not right. A feature
# that knows nothing about fraud now counts as much as the amount. What do many of those do?
#
# Spread rows evenly through a cube with sides of 1, and ask for a small cube that holds 1% of them.
# With one feature its side is 0.01, and with two it is 0.1. With 15 it is $0.01^{1/15} = 0.74$: the
# "neighbourhood" covers most of the range of every feature. Space grows so fast with each new
# feature that any number of rows is soon spread thin. That is the **curse of dimensionality**.
#
# Let us measure it. We add columns of pure noise, which take no information away, and look round
# from each fraud of the validation week. How near is its nearest training row, compared with the
# average one? And how many of its neighbours are fraud?

# %%
from sklearn.metrics import euclidean_distances

generator = np.random.default_rng(SEED)


def add_noise(X, columns):
    return np.hstack([X, generator.normal(size=(len(X), columns))])


def look_round(new_rows, stored_rows):
    table = pd.DataFrame(columns=["nearest / average", "fraud share"], dtype=float)
    for columns in sorted({0, 35, NOISE, 985}):
        apart = euclidean_distances(add_noise(new_rows, columns), add_noise(stored_rows, columns))
        closest = np.argpartition(apart, K, axis=1)[:, :K]
        contrast = apart.min(axis=1) / apart.mean(axis=1)
        table.loc[15 + columns] = contrast.mean(), y_train[closest].mean()
    return table


# %% [markdown]
# We do it twice: with the features as they are, and with their extreme values clipped to three
# standard deviations, for a reason that the figure will show.

# %%
frauds = X_valid[y_valid == 1]
curse = look_round(frauds, X_train)
clipped = look_round(frauds.clip(-3, 3), X_train.clip(-3, 3))

# %% tags=["hide-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.5))
for ax, column in [(left, "nearest / average"), (right, "fraud share")]:
    ax.plot(curse[column], "o-", label="standardised")
    ax.plot(clipped[column], "s--", label="clipped to ±3")
    ax.set(xlabel="Features, real plus noise (log scale)", xscale="log", ylim=(0, 1))
    ax.set_xticks(curse.index, map(str, curse.index))
    ax.minorticks_off()
right.axhline(y_train.mean(), color=fb.NEUTRAL, linestyle=":", label="neighbours picked at random")
left.set(title="How near is the nearest?", ylabel="Nearest / average distance")
right.set(title="Who are the neighbours?", ylabel="Share that are fraud")
fig.legend(handles=right.lines, ncols=3, loc="outside upper center")
fb.show(
    fig,
    "As noise takes the features from 15 to 1,000, the distance to the nearest row climbs towards the average distance, and the share of fraud among a fraud's neighbours sinks.",
)

# %% [markdown]
# Each useless column adds about the same to every squared distance, give or take some luck. As the
# columns pile up, the nearest row is hardly nearer than any other, and luck does more and more of
# the choosing.
#
# Yet our frauds keep much of their company. They have a defence: many lie five or more standard
# deviations out along a real feature, and it takes a lot of noise to hide that. Clip those long
# tails away, and the frauds lose their fraudulent neighbours much faster. Even unclipped, though,
# the noise costs something. Here is the whole week, with `NOISE` extra columns.

# %%
distracted = KNeighborsClassifier(n_neighbors=K, algorithm="brute")
distracted.fit(add_noise(X_train, NOISE), y_train)
p_distracted = distracted.predict_proba(add_noise(X_valid, NOISE))[:, 1]

rivals = {"15 features": week.assign(score=p_knn), "noisy": week.assign(score=p_distracted)}
noisy = fb.compare(rivals, seed=SEED).loc["noisy"]

# %% tags=["remove-input", "finding"]
nearness = curse["nearest / average"]
Markdown(f"""
**Among many useless features, the nearest neighbour is not near.** With 15 features, a fraud's
nearest training row is {nearness[15]:.0%} as far away as the average row. Pad them with noise to
1,000, and it is {nearness[1000]:.0%}. Adding {NOISE} columns of noise takes k-NN's AP from
{fixed["AP"]:.2f} to {noisy["AP"]:.2f} (95% confidence interval of the change:
{noisy["gain low"]:.2f} to {noisy["gain high"]:.2f}).
""")

# %% [markdown]
# The cure is to choose the features first, which is the subject of
# [chapter 12](12_swarm_selection.ipynb), or to use a model that learns which ones matter.

# %% tags=["claim"]
fb.claim(
    nearness[15] < 0.35 and nearness[1000] > 0.85,
    "Among many useless features, the nearest neighbour is not near",
)
lost, lost_clipped = (t["fraud share"][15] - t["fraud share"][1000] for t in (curse, clipped))
fb.claim(
    noisy["gain"] < -0.01 and lost > 0.05,
    "Useless features make distances alike, and cost k-NN some of its AP",
)
fb.claim(lost_clipped > 1.5 * lost, "the frauds lose their fraudulent neighbours much faster")
fb.claim((frauds.max(axis=1) > 5).mean() > 0.3, "many lie five or more standard deviations out")

# %% [markdown] tags=["exercise"]
# **Exercise 2: outrunning the curse.** Could more rows make up for more features? Go back to the
# cube. With two features, 1,500 evenly spread rows put 15 of them in a small cube of side 0.1. How
# many rows would keep 15 in a cube of that side with six features? Call it `rows_needed`.

# %% tags=["solution"]
rows_needed = 15 / 0.1**6
print(f"{rows_needed:,.0f} rows, where the whole simulation has {len(transactions):,}")

# %% tags=["check"]
fb.check(
    rows_needed,
    1_500 * 10**4,
    "What share of the large cube does the small one fill?",
    tolerance=1,
)

# %% [markdown]
# ## Neural networks: a model that makes its own features
#
# Logistic regression would do better if we gave it a feature such as "euros above 220, or else
# zero". A **neural network** makes features of that kind for itself. Each **unit** takes a weighted
# sum of its inputs and passes it through an **activation function**. The usual one is the **ReLU**,
# $\max(0, u)$, which is zero, or *inactive*, up to some point and then rises in a straight line.
# The name is short for rectified linear unit.
#
# Our feature is one such unit: $\max(0, a - 220)$, with a weight of 1 on the amount $a$ and an
# intercept of −220. Subtract a second, $\max(0, a - 221)$, and you have a step, which is 0 up to
# €220 and 1 from €221. With enough units you can build any shape out of such pieces.
#
# A **hidden layer** is a row of such units, all reading the layer before. The last layer is a
# logistic regression on the features that the others have made. This plain stack is called a
# **multilayer perceptron** (MLP). Here is one with two hidden layers, and $x$ written as a row.

# %% [markdown] tags=["slide"]
# $$
# \begin{aligned}
# z_1 &= \max(0,\; x W_1 + b_1) \\
# z_2 &= \max(0,\; z_1 W_2 + b_2) \\
# p(x) &= \sigma(z_2 W_3 + b_3)
# \end{aligned}
# $$

# %% [markdown]
# Each matrix of weights $W_l$ has a row for every input to its layer and a column for every unit.
# $b_l$ holds an intercept, or *bias*, for every unit. Without the ReLUs the matrices would multiply
# into one, and we would be back at logistic regression.

# %% tags=["remove-input", "slide"]
from matplotlib.collections import LineCollection

widths = [X_train.shape[1], *HIDDEN, 1]
heights = [(np.arange(width) - (width - 1) / 2) / max(widths) for width in widths]
captions = ["features $x$", *(f"units $z_{n + 1}$" for n in range(len(HIDDEN))), "output $p$"]
fig, ax = plt.subplots(figsize=(7, 3.8))
for level, (ys, caption) in enumerate(zip(heights, captions, strict=True)):
    ax.scatter(np.full(len(ys), level), ys, s=24, color=fb.PALETTE[0], zorder=3)
    ax.text(level, -0.58, f"{len(ys)} {caption}", ha="center")
    if level:
        ends = np.array(np.meshgrid(heights[level - 1], ys)).reshape(2, -1).T
        wires = [[(level - 1, start), (level, end)] for start, end in ends]
        ax.add_collection(LineCollection(wires, color="0.75", lw=0.3))
        ax.text(level - 0.5, 0.53, f"$W_{level}$: {widths[level - 1]} × {len(ys)}", ha="center")
ax.set(xlim=(-0.4, len(widths) - 0.6), ylim=(-0.61, 0.61))
ax.axis("off")
fb.show(
    fig,
    f"A network drawn as columns of {', '.join(map(str, widths[:-1]))} and 1 dots, from the features to the output. Every dot is joined to every dot in the next column.",
)

# %% [markdown]
# Training starts from random weights and improves them in small steps. One pass over the training
# rows is an **epoch**, and `fit` stops when about ten epochs running have each improved the
# training loss by less than the tolerance `tol`.

# %%
from sklearn.neural_network import MLPClassifier

network = MLPClassifier(HIDDEN, learning_rate_init=ETA, tol=0.005, random_state=SEED)
network.fit(X_train, y_train)
p_network = network.predict_proba(X_valid)[:, 1]

# %% [markdown]
# ### The forward pass
#
# Working through the layers in order is called the **forward pass**. The library keeps the $W_l$
# in `coefs_` and the $b_l$ in `intercepts_`. We send the whole week through at once, one payment a
# row, and keep what each layer puts out.


# %% tags=["slide"]
def forward(network, X):
    layers = [X]
    for W, b in zip(network.coefs_[:-1], network.intercepts_[:-1], strict=True):
        layers.append(np.maximum(0, layers[-1] @ W + b))
    margin = layers[-1] @ network.coefs_[-1] + network.intercepts_[-1]
    return [*layers, sigmoid(margin)]


layers = forward(network, X_valid)
assert_allclose(layers[-1][:, 0], p_network, atol=1e-6)
print(f"Formula and library agree on all {len(X_valid):,} payments.")

# %%
shapes = {}
for n, (W, b) in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
    shapes[f"layer {n + 1}"] = [layers[n].shape, W.shape, layers[n + 1].shape, W.size + b.size]
pd.DataFrame(shapes, index=["input", "W", "output", "parameters"]).T

# %% [markdown]
# Read across a row: the input's width matches the height of $W$, and the width of $W$ becomes the
# output's. The number of payments never changes. Two classes need only one output unit, and
# `predict_proba` makes its other column as $1 - p$.
#
# ## Backpropagation: the chain rule, one link at a time
#
# To improve a weight we need its gradient: how fast the log-loss $\ell$ changes when that weight
# does. A weight in the first layer acts on the loss only through everything after it. The **chain
# rule** handles that. If $w$ moves $u$ three times as fast as itself, and $u$ moves $F$ twice as
# fast, then $w$ moves $F$ six times as fast. Such rates of change are derivatives, and derivatives
# multiply along a chain.
#
# Take the smallest network there is, with one feature, one hidden unit and one output unit. Show it
# a fraud, $y = 1$, with $x = 3$. First go forwards, and note each link's own derivative on the way.

# %% [markdown] tags=["slide"]
# | Link | Value | Its derivative |
# |---|---|---|
# | $u = w_1 x + b_1$ | $0.6 \times 3 - 1 = 0.8$ | $\partial u / \partial w_1 = x = 3$ |
# | $z = \max(0, u)$ | $0.8$ | $\partial z / \partial u = 1$, or 0 if the unit is inactive |
# | $F = w_2 z + b_2$ | $1.5 \times 0.8 - 2.2 = -1$ | $\partial F / \partial z = w_2 = 1.5$, and $\partial F / \partial w_2 = z = 0.8$ |
# | $\ell = -\log \sigma(F)$ | $-\log 0.269 = 1.31$ | $\partial \ell / \partial F = p - y = -0.731$ |

# %% [markdown]
# The last derivative is the error, as in chapter 6. Now go backwards, multiplying.

# %% [markdown] tags=["slide"]
# $$
# \begin{aligned}
# \frac{\partial \ell}{\partial w_2}
# &= \frac{\partial \ell}{\partial F} \frac{\partial F}{\partial w_2}
# = -0.731 \times 0.8 = -0.585 \\
# \frac{\partial \ell}{\partial w_1}
# &= \frac{\partial \ell}{\partial F} \frac{\partial F}{\partial z}
# \frac{\partial z}{\partial u} \frac{\partial u}{\partial w_1}
# = -0.731 \times 1.5 \times 1 \times 3 = -3.29
# \end{aligned}
# $$

# %% [markdown]
# Both are negative, so raising either weight makes this fraud less of a surprise. We need not take
# the calculus on trust. Nudge each weight a little, and see how far the loss moves. This is a
# **gradient check**, by *finite differences*.


# %%
def tiny_loss(w1, w2, x=3, y=1):
    z = max(0, w1 * x - 1)
    p = sigmoid(w2 * z - 2.2)
    return -np.log(p if y == 1 else 1 - p)


nudge = 1e-7
nudged_w2 = (tiny_loss(0.6, 1.5 + nudge) - tiny_loss(0.6, 1.5)) / nudge
nudged_w1 = (tiny_loss(0.6 + nudge, 1.5) - tiny_loss(0.6, 1.5)) / nudge

error = sigmoid(-1) - 1
assert_allclose([nudged_w2, nudged_w1], [error * 0.8, error * 1.5 * 1 * 3], atol=1e-5)
print(f"By nudging: {nudged_w2:.3f} for w2, and {nudged_w1:.2f} for w1.")

# %% [markdown]
# So why not always nudge? It takes a forward pass for every weight. But both of our products begin
# with the same factor, and in a deeper network they would share many more. **Backpropagation**
# works out each shared part once, from the output back to the input, and gets every gradient in one
# **backward pass**.
#
# **Gradient descent** then moves each weight against its gradient, by the learning rate $\eta$
# times that gradient. With $\eta = 0.01$, $w_1$ becomes 0.633 and $w_2$ becomes 1.506, which takes
# the loss from 1.31 to 1.20. The intercepts move in the same way.
#
# A real network takes each step on the mean gradient of a **batch** of rows, 200 by default, so an
# epoch is many steps. That is **stochastic gradient descent** (SGD). *Momentum* adds a share of the
# last step to each new one, to smooth the path. And as in chapter 6 there is an L2 penalty on the
# weights, whose strength the library calls `alpha`.

# %% [markdown] tags=["exercise"]
# **Exercise 3: two more payments.** The same small network, with $w_1 = 0.6$ and $w_2 = 1.5$, sees
# a genuine payment with $x = 2$ and a fraud with $x = 1$. Use the chain rule to find the gradient
# of their *mean* loss with respect to $w_1$, and call it `mean_gradient`. What does $w_1$ learn
# from the fraud?

# %% tags=["solution"]
two_x, two_y = np.array([2, 1]), np.array([0, 1])
two_u = 0.6 * two_x - 1
two_p = sigmoid(1.5 * np.maximum(0, two_u) - 2.2)
two_gradients = (two_p - two_y) * 1.5 * (two_u > 0) * two_x
mean_gradient = two_gradients.mean()
print(f"{mean_gradient:.3f}")

# %% tags=["check"]
pair_losses = [tiny_loss(w, 1.5, 2, 0) + tiny_loss(w, 1.5, 1, 1) for w in (0.6, 0.6 + nudge)]
fb.check(
    mean_gradient,
    np.diff(pair_losses)[0] / nudge / 2,
    "Go forwards first, for each payment, and note all four derivatives.",
    tolerance=1e-4,
)

# %% [markdown] tags=["solution"]
# The fraud teaches $w_1$ nothing. For that payment $u = -0.4$, so the unit is inactive, its
# derivative is 0, and the whole product is zero however large the error. A unit that is inactive
# for every row gets no gradient from any of them, and is called a *dead ReLU*.

# %% [markdown]
# ### The backward pass with matrices (optional)
#
# For a batch of $B$ rows, the objective is their mean log-loss, plus the penalty.

# %% [markdown] tags=["slide"]
# $$
# \frac{1}{B} \left( \sum_{i=1}^B \ell(y_i, p(x_i))
# + \frac{\lambda}{2} \sum_l \lVert W_l \rVert^2 \right)
# $$

# %% [markdown]
# The library calls $\lambda$ `alpha`, and leaves the intercepts free. Notice that the penalty is
# set against one batch, not against all $n$ rows, so a smaller `batch_size` makes it stronger. To
# check the formula, we copy a network, give it one epoch with `partial_fit`, and ask what loss it
# saw. Our 200 rows are exactly one batch, so that epoch is a single step.

# %%
from copy import deepcopy

batch = np.random.default_rng(SEED).choice(len(y_train), 200, replace=False)
X_batch, y_batch = X_train[batch], y_train[batch]
before = MLPClassifier(
    HIDDEN, solver="sgd", momentum=0, alpha=0.5, learning_rate_init=ETA, random_state=SEED
)
before.partial_fit(X_train, y_train, classes=[0, 1])
after = deepcopy(before).partial_fit(X_batch, y_batch)

outputs = forward(before, X_batch)
loss = log_loss(y_batch, outputs[-1], normalize=False)
penalty = before.alpha / 2 * sum((W**2).sum() for W in before.coefs_)
assert_allclose((loss + penalty) / len(batch), after.loss_, atol=1e-6)

# %% [markdown]
# The backward pass works as it did in the smallest network. Let $\Delta$, `delta` in the code, hold
# the gradient at each weighted sum of a layer, with a row for each payment. It starts as $p - y$. A
# weight's gradient is its input times that, summed over the batch: $Z^\top \Delta$, where $Z$ holds
# the layer's inputs. To step back a layer, multiply by the weights, $\Delta W^\top$, which adds up
# what returns from every unit that an input feeds. Then put a zero wherever the ReLU was inactive.
#
# The library's own gradient is the distance that it moved, divided by $\eta$.

# %%
delta = outputs[-1] - y_batch.reshape(-1, 1)  # the gradient at each unit's weighted sum
for layer in reversed(range(len(before.coefs_))):
    W, inputs = before.coefs_[layer], outputs[layer]
    gradient = (inputs.T @ delta + before.alpha * W) / len(batch)
    assert_allclose((W - after.coefs_[layer]) / ETA, gradient, atol=1e-6)
    delta = (delta @ W.T) * (inputs > 0)  # back through the weights, then through the ReLU
print("Our gradients match the library's step in every layer.")

# %% [markdown]
# ## Training a network: penalties and early stopping
#
# The default solver, **Adam**, uses these same gradients, but smooths them over recent steps and
# adapts the step to each weight. Let us give it far longer, with the default L2 penalty, `alpha`,
# and with a strong one. `partial_fit` runs one epoch a call. After each, we measure the log-loss on
# the training rows, and on validation rows sampled in the same way. Both are rich in fraud, so the
# losses are far higher than a whole week's.
#
# One trap needs avoiding. The library charges every batch the whole penalty and divides by its
# number of rows, so a leftover batch of one row feels it 200 times as strongly as a full one. We
# therefore cut the rows into batches of nearly equal size.

# %%
fresh, _ = fb.sample_genuine(y_valid, KEEP, seed=SEED)
parts = {"training": (X_train, y_train), "validation": (X_valid[fresh], y_valid[fresh])}
batch_size = len(y_train) // 14 + 1
records = []
for alpha in tqdm([0.0001, 1], "Penalties"):
    learner = MLPClassifier(
        HIDDEN, alpha=alpha, batch_size=batch_size, learning_rate_init=ETA, random_state=SEED
    )
    for epoch in range(1, 81):
        learner.partial_fit(X_train, y_train, classes=[0, 1])
        for part, (X_part, y_part) in parts.items():
            p = forward(learner, X_part)[-1][:, 0]
            chances = np.where(y_part == 1, p, 1 - p).clip(1e-15)
            records.append((alpha, part, epoch, -np.log(chances).mean()))

# %% tags=["hide-input", "neural", "slide"]
history = pd.DataFrame(records, columns=["alpha", "part", "epoch", "loss"])
history = history.pivot(index="epoch", columns=["alpha", "part"], values="loss")
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharey=True)
for ax, alpha in zip(axes, history.columns.unique("alpha"), strict=True):
    ax.plot(history[alpha, "validation"], label="validation")
    ax.plot(history[alpha, "training"], "--", label="training")
    ax.set(title=f"alpha = {alpha:g}", xlabel="Epoch", ylim=(0, 1.4 * history.iloc[3:].max().max()))
axes[0].set(ylabel="Log-loss on sampled rows")
axes[1].legend(loc="lower right")
fb.show(
    fig,
    "Log-loss over 80 epochs. With the weak penalty the training loss keeps falling, while the validation loss bottoms out early and then rises. With the strong penalty both level off.",
)

# %% [markdown]
# With the weak penalty, the training loss keeps falling long after the validation loss has turned
# upwards: the network is memorising its rows. The strong penalty stops that climb, and keeps the
# two curves close. (The validation loss can even be the lower of the two, because that week leaves
# out known cards, and so has less fraud to miss.)
#
# Early stopping is regularisation too, and `early_stopping=True` automates it, but know what you
# are getting: it watches *accuracy* on a *random* tenth of the training rows, not AP on a later
# week.
#
# **In practice.** Tune `alpha`, `hidden_layer_sizes` and `learning_rate_init`. A prediction costs
# about one multiplication for each parameter, however many rows the network trained on. An epoch
# costs a few times that for each of the $n$ rows.

# %% tags=["claim"]
trend = history.rolling(9, center=True).median().dropna()
weak, strong = trend[0.0001], trend[1]
turn = weak["validation"].idxmin()
climb = weak["validation"].iloc[-1] / weak["validation"].min()
fb.claim(
    climb > 1.05 and weak["training"].iloc[-1] < 0.9 * weak["training"][turn],
    "Trained for long with a weak penalty, a network overfits",
)
fb.claim(
    strong["validation"].iloc[-1] < 1.05 * strong["validation"].min(),
    "The strong penalty stops that climb",
)
spread = [abs(t["validation"].iloc[-1] - t["training"].iloc[-1]) for t in (weak, strong)]
fb.claim(spread[1] < spread[0] / 2, "and keeps the two curves close")

# %% [markdown]
# ## Where people go wrong: feeding a network raw features
#
# In principle a network could learn any change of units in its first layer. In practice its random
# start and its step size both assume inputs of about 1. Recall that
# $\partial u / \partial w_1 = x$. The same small change of weight moves a unit 400 times as far
# through an amount of 200 as through a risk of 0.5. A step that suits the one is far too long or
# too short for the other.
#
# Unlike logistic regression's bowl, this objective has many valleys, and the seed decides which one
# we reach. One run of each would prove little, so we try three seeds, with the same number of
# epochs for all.

# %% tags=["neural"]
versions = {"raw": (raw_train.to_numpy(), raw_valid.to_numpy()), "standardised": (X_train, X_valid)}
by_seed = pd.DataFrame(columns=list(versions), dtype=float).rename_axis("seed")
for seed in tqdm(range(SEED, SEED + 3), "Seeds"):
    for name, (rows, new_rows) in versions.items():
        learner = MLPClassifier(HIDDEN, learning_rate_init=ETA, random_state=seed)
        for _ in range(EPOCHS):
            learner.partial_fit(rows, y_train, classes=[0, 1])
        p = learner.predict_proba(new_rows)[:, 1]
        by_seed.loc[seed, name] = average_precision_score(y_valid, p)
by_seed.round(2)

# %% tags=["remove-input", "pitfall", "neural"]
low, high = by_seed.min(), by_seed.max()
Markdown(f"""
**Feeding a network raw features.** It learns more slowly. After {EPOCHS} epochs on
{len(y_train):,} rows, over three seeds, a network given features in their own units has an AP of
{low["raw"]:.2f} to {high["raw"]:.2f}. Given standardised features, it has
{low["standardised"]:.2f} to {high["standardised"]:.2f}.
""")

# %% tags=["claim"]
network_gain = (by_seed["standardised"] - by_seed["raw"]).mean()
fb.claim(network_gain > 0.05, "Feeding a network raw features. It learns more slowly")
fb.claim(
    min(network_gain, fixed["gain"]) > 0.05, "each does worse if you forget to scale its features"
)
fb.claim(
    X_train[:, pair].std(axis=0).min() > 1.5,
    "inflates the spread of the very features that reveal it",
)

# %% [markdown]
# More rows or more epochs can narrow that gap, whereas k-NN has no way to learn the units. For
# both, put a `StandardScaler` in front in a pipeline, so that it is fitted on the training rows and
# can never be forgotten.
#
# Training on a sample is the exception, and is why this chapter has no pipeline. Our sample is rich
# in fraud, which inflates the spread of the very features that reveal it, and a scaler fitted there
# would turn those features down. So we fitted ours on the whole training week, and sampled
# afterwards.
#
# ## Key points
#
# - k-NN's probability is a weighted fraud rate among the $K$ closest training rows. It is free to
#   fit and slow to use. Class weights change its probabilities, and not their order.
# - Useless features make distances alike, and cost k-NN some of its AP: the curse of
#   dimensionality.
# - An MLP is a logistic regression on features that it learns. Each layer is a matrix product, an
#   intercept and an activation.
# - Backpropagation is the chain rule, worked from the output backwards so that no product is
#   computed twice.
# - Trained for long with a weak penalty, a network overfits. Compare networks over several seeds.
# - Standardise the features for both models.

# %% [markdown] tags=["exercise"]
# **Exercise 4: why start at random?** Make a network with `solver="sgd"` and `momentum=0`, and call
# `partial_fit` once, with `classes=[0, 1]`, so that it has weights. Set every weight and intercept
# to 0.05, and train for a few more epochs. How many *different* units does its first hidden layer
# have now? Predict it from the chain rule first.

# %% tags=["solution"]
alike = MLPClassifier(HIDDEN, solver="sgd", momentum=0, random_state=SEED)
alike.partial_fit(X_train, y_train, classes=[0, 1])
for values in alike.coefs_ + alike.intercepts_:
    values[:] = 0.05
for _ in range(3):
    alike.partial_fit(X_train, y_train)

first_layer = alike.coefs_[0]
different = np.unique(first_layer.round(8), axis=1).shape[1]
print(f"{different} among {first_layer.shape[1]} units")

# %% [markdown] tags=["solution"]
# Units that start alike put out the same value and get the same gradient, so they move together
# and stay alike for ever. The whole layer is one unit, many times over. The random start is there
# to break that symmetry, and the price is that the result depends on the seed.

# %% tags=["solution", "claim"]
fb.claim(
    different == 1 and np.ptp(first_layer) > 1e-4, "so they move together and stay alike for ever"
)

# %% [markdown]
# ## Further reading
#
# - Beyer, Goldstein, Ramakrishnan and Shaft (1999) ask when a nearest neighbour means anything in
#   many dimensions. Rumelhart, Hinton and Williams (1986) train hidden units by backpropagation.
#   Both are in the [references](../book/references.md).
# - The scikit-learn user guide covers
#   [nearest neighbours](https://scikit-learn.org/stable/modules/neighbors.html), with the search
#   trees that speed them up, and the
#   [multilayer perceptron](https://scikit-learn.org/stable/modules/neural_networks_supervised.html),
#   with its solvers.
# - [Chapter 11](11_model_surfaces.ipynb) draws the surface that each of these formulas makes.
