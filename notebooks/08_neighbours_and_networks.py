# %% [markdown]
# # Neighbours and networks
#
# Must we tell a model what shape fraud has, a straight line or a set of boxes? The two models in
# this chapter can take almost any shape, and get there by opposite roads. Nearest neighbours keeps
# every training row and learns nothing, while a neural network boils the rows down to about a
# thousand numbers. Each is a few lines of NumPy, and each does much worse if you forget to scale.
#
# **You will learn** three ways to count the neighbours' votes, how a payment passes through a
# network and what shape it has at each layer, and how one step of training works.
#
# **Builds on** logistic regression, row weights and standardising, from
# [chapter 6](06_linear_models.ipynb). **Takes** about 20 minutes to read, and under half a minute
# to run.

# %%
from copy import deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import expit as sigmoid
from sklearn.metrics import average_precision_score, log_loss
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from fraudbook import VALIDATION, baseline_features, compare, simulate_transactions
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, PALETTE, show, use_style
from fraudbook.sampling import sample_genuine

use_style()

# %%
SEED = 0
KEEP = 0.05  # the share of genuine rows to train on
K = 15  # neighbours
HIDDEN = (32, 16)  # units in each hidden layer
ETA, EPOCHS = 0.003, 20  # the network's learning rate, and its passes over the rows
CHECKED_ROWS = 1_000  # the neighbours' formulas are checked on this many rows

# %% [markdown]
# Both models are slow on a whole week, so we train on all the frauds and a twentieth of the genuine
# rows, a shortcut that [chapter 9](09_comparing_models.ipynb) explains. Every AP still comes from
# the whole week of the first validation fold. `raw` holds the features in their own units, and `X`
# holds them standardised by the whole training week. `stands_for` says how many of the week's rows
# each sampled row represents.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
train, valid = next(VALIDATION.split(transactions))
labels = transactions["fraud"].to_numpy()
week = transactions.iloc[valid].assign(fold=1)

sample, stands_for = sample_genuine(labels[train], KEEP, seed=SEED)
raw, raw_valid = features.iloc[train[sample]], features.iloc[valid]
scaler = StandardScaler().fit(features.iloc[train])
X, y = scaler.transform(raw), labels[train[sample]]
X_valid, y_valid = scaler.transform(raw_valid), labels[valid]
print(f"{len(y):,} training rows, of which {y.sum()} are fraud")

# %% [markdown]
# ## Nearest neighbours: have we seen a payment like this?
#
# An experienced analyst often judges a case by recalling similar ones. **k-nearest neighbours**
# (k-NN) does just that. It finds the $K$ training rows closest to a payment, by the straight-line
# distance $\lVert x - x_i \rVert$, and lets them vote. Call those rows $N(x)$, and give each a vote
# of size $u_i$:
#
# $$
# p(x) = \frac{\sum_{i \in N(x)} u_i \, y_i}{\sum_{i \in N(x)} u_i}.
# $$
#
# This is a [tree's](07_tree_models.ipynb) formula, with a ball drawn round the payment in place of
# a fixed box. There is no objective to minimise in training, because `fit` only stores the rows.
# The work comes at prediction, where $p(x)$ is the one number that best fits the neighbours'
# labels, by weighted squared error.
#
# So our version begins with the distance from each new payment to every training row.

# %%
some = X_valid[:CHECKED_ROWS]
all_distances = cdist(some, X)
nearest = np.argsort(all_distances, axis=1, kind="stable")[:, :K]
distances = np.take_along_axis(all_distances, nearest, axis=1)


def vote(neighbour_labels, sizes):
    return (sizes * neighbour_labels).sum(axis=1) / sizes.sum(axis=1)


# %% [markdown]
# ### Equal votes, or louder when closer?
#
# With **uniform** votes, $u_i = 1$, and $p(x)$ is the share of fraud among the neighbours. That
# allows only $K + 1$ different scores, so many payments tie. With **distance-weighted** votes,
# $u_i = 1 / \lVert x - x_i \rVert$, and a close neighbour counts for more. (If any neighbours are
# at distance zero, the library lets them decide alone.)

# %%
votes = {"uniform": np.ones_like(distances), "distance": 1 / distances}
for name, sizes in votes.items():
    knn = KNeighborsClassifier(K, weights=name, algorithm="brute").fit(X, y)
    assert_allclose(vote(y[nearest], sizes), knn.predict_proba(some)[:, 1], atol=1e-6)
    print(f"{name}: formula and library agree.")

# %% [markdown]
# ### Votes weighted by class
#
# A third choice is to multiply each vote by the row weight $\omega_i$ of its class. People usually
# do that to make rare frauds louder. We have the opposite need: each genuine row in our sample
# stands for twenty, so it deserves twenty votes.
#
# `KNeighborsClassifier` has no `class_weight`, but the library can still check us.
# `KNeighborsRegressor` averages any number over the neighbours, so we ask it for the top and the
# bottom of the fraction.

# %%
by_class = vote(y[nearest], stands_for[nearest])

averager = KNeighborsRegressor(K, algorithm="brute")
averager.fit(X, np.column_stack([stands_for * y, stands_for]))
top, bottom = averager.predict(some).T
assert_allclose(by_class, top / bottom, atol=1e-6)

# %% [markdown]
# What have the class weights changed? Here is the score for a few possible counts of frauds among
# the neighbours.

# %%
scores = pd.DataFrame({"uniform": y[nearest].mean(axis=1), "class-weighted": by_class})
by_count = scores.groupby(y[nearest].sum(axis=1)).mean().rename_axis("fraud neighbours")
by_count.iloc[[0, 1, 2, 3, -2, -1]].round(3)

# %% [markdown]
# The numbers shrink, but their order is the same. Class weights multiply the odds of every payment
# by one factor, $\omega_\text{fraud} / \omega_\text{genuine}$. They can repair a probability, and
# they can never improve this model's alert list.
#
# ### How many neighbours?
#
# $K$ is the regulariser. One neighbour repeats every accident of the training rows, while a very
# large crowd reaches out to payments that are nothing like ours. We can try many values for the
# price of one search, because the nearest 5 are the first 5 of the nearest 50.

# %%
far, index = KNeighborsClassifier(50, algorithm="brute").fit(X, y).kneighbors(X_valid)
crowds = [1, 2, 3, 5, 10, K, 25, 50]
by_crowd = pd.DataFrame(index=crowds, columns=["uniform", "distance"], dtype=float)
for size in crowds:
    heard, gaps = y[index[:, :size]], far[:, :size]
    both = heard.mean(axis=1), vote(heard, 1 / gaps)
    by_crowd.loc[size] = [average_precision_score(y_valid, p) for p in both]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.plot(by_crowd["uniform"], "o-", label="uniform votes")
ax.plot(by_crowd["distance"], "s--", label="distance-weighted votes")
ax.set(xlabel="Neighbours, K (log scale)", ylabel="Validation AP", xscale="log", ylim=(0, 0.75))
ax.set_xticks(crowds, map(str, crowds))
ax.minorticks_off()
ax.legend(loc="lower right")
show(
    fig,
    "AP against the number of neighbours. It is very low for one neighbour, climbs steeply up to about ten, and is nearly flat after that. The two kinds of vote stay close together.",
)

# %% [markdown]
# A handful of neighbours is too few. Many payments get a unanimous vote, however the votes are
# weighted, so the top of the list is one large tie. The choice of $K$ matters far more than the
# kind of vote.
#
# **In practice.** Tune `n_neighbors`, then `weights`. Fitting is free, but the model is as large as
# the data, and each prediction costs about $nd$ operations. That is the wrong way round for a bank,
# which can train overnight and must answer at the till. Search trees (`algorithm="kd_tree"`) help
# when there are only a few features.

# %% tags=["claim"]
claim(np.allclose(stands_for[y == 0], 20, atol=0.01), "each genuine row stands for twenty")
claim((by_count.diff().dropna() > 0).all().all(), "their order is the same")
mixed = by_count.iloc[1:-1]
odds = mixed / (1 - mixed)
claim(
    np.allclose(odds["class-weighted"] / odds["uniform"], 1 / stands_for.max()),
    "Class weights multiply the odds of every payment by one factor",
)
claim(by_crowd.loc[3].max() < by_crowd.loc[K].min() - 0.1, "A handful of neighbours is too few")
claim(
    np.ptp(by_crowd["uniform"]) > 5 * by_crowd.diff(axis=1).abs().max().max(),
    "The choice of K matters far more than the kind of vote",
)
claim(np.ptp(by_crowd.loc[K:].to_numpy()) < 0.06, "nearly flat after that")

# %% [markdown]
# ## Where people go wrong: measuring distance in mixed units
#
# Distance adds up differences across features, and does not know what they mean. In raw units, a
# spotless terminal and one where every payment is fraud are 1 apart. So are a €40 payment and a €41
# one. Let us find the neighbours of a €60 payment at a very risky terminal, using just those two
# features, before and after standardising.

# %% tags=["hide-input"]
pair = features.columns.get_indexer(["amount", "terminal_risk_7d"])
spots, payment = raw.to_numpy()[:, pair], np.array([60, 0.8])
fig, axes = plt.subplots(1, 2, figsize=(7, 3.6), sharey=True)
found = {}
for ax, title, unit in zip(axes, ["Raw", "Standardised"], [1, scaler.scale_[pair]], strict=True):
    close = np.argsort(np.linalg.norm((spots - payment) / unit, axis=1), kind="stable")[:K]
    found[title] = spots[close]
    for c, kind, colour, marker in [(0, "genuine", GENUINE, "o"), (1, "fraud", FRAUD, "x")]:
        ax.scatter(*spots[y == c].T, s=12, c=colour, marker=marker, lw=0.7, label=kind)
    ax.scatter(*spots[close].T, s=70, fc="none", ec="black", lw=0.8, label="neighbour")
    ax.scatter(*payment, s=150, marker="*", fc="white", ec="black", label="new payment")
    ax.set(title=title, xlabel="Amount (€)", xlim=(0, 120))
axes[0].set(ylabel="Terminal risk, 7 days (share)")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=4, loc="outside upper center")
show(
    fig,
    "Two scatter plots of amount and terminal risk, with a new payment's neighbours ringed. In raw units they lie in a thin vertical strip that runs from a risk of 0 to a risk of 1. After standardising they all lie at a risk close to the new payment's.",
)

# %% [markdown]
# In raw units the neighbours are simply payments of about €60, at the worst terminals and at
# spotless ones. Among all 15 features, four are in euros and six are counts, so the
# risks have even less of a say. Let us measure the damage over the week.

# %%
unscaled = KNeighborsClassifier(K, algorithm="brute").fit(raw, y)
units = {
    "raw": week.assign(score=unscaled.predict_proba(raw_valid)[:, 1]),
    "standardised": week.assign(score=y[index[:, :K]].mean(axis=1)),
}
scaling = compare(units, seed=SEED)
scaling[["AP", "gain", "gain low", "gain high"]].round(2)

# %% tags=["remove-input", "pitfall"]
fixed = scaling.loc["standardised"]
Markdown(f"""
**Finding neighbours in raw units.** When euros and shares go into one distance, the euros decide.
Standardising the features lifts k-NN's AP from {scaling.loc["raw", "AP"]:.2f} to {fixed["AP"]:.2f}
(95% interval of the gain: {fixed["gain low"]:.2f} to {fixed["gain high"]:.2f}).
""")

# %% [markdown]
# Standardising gives every feature an equal say, which is fairer but still not right. `weekend`
# tells us nothing about fraud, and now counts as much as the amount. Exercise 3 shows what useless
# features cost. k-NN cannot learn which features matter, but our next model can.

# %% tags=["claim"]
raw_spread, scaled_spread = (np.ptp(close, axis=0) for close in found.values())
claim(
    raw_spread[0] < 2 and raw_spread[1] == 1 and scaled_spread[1] < 0.2,
    "simply payments of about €60, at the worst terminals and at spotless ones",
)
claim(
    [features.columns.str.contains(kind).sum() for kind in ("amount|mean", "count")] == [4, 6],
    "four are in euros and six are counts",
)
claim(fixed["gain low"] > 0.15, "does much worse if you forget to scale")

# %% [markdown]
# ## A network: can a model invent its own features?
#
# Logistic regression would do better if we gave it a feature such as "euros above 220, or else
# zero". A **neural network** makes features of that kind for itself. Each **unit** takes a weighted
# sum of its inputs and passes it through an **activation function**. The usual one is the **ReLU**,
# $\max(0, z)$, which is silent up to some point and then rises in a straight line.
#
# A **hidden layer** is a row of such units, all reading the layer before. The last layer is a
# logistic regression on the features that the others have made. This plain stack is called a
# **multilayer perceptron** (MLP). With two hidden layers, and $x$ written as a row:
#
# $$
# \begin{aligned}
# z_1 &= \max(0,\; x W_1 + b_1), \\
# z_2 &= \max(0,\; z_1 W_2 + b_2), \\
# p(x) &= \sigma(z_2 W_3 + b_3).
# \end{aligned}
# $$
#
# Each matrix $W_l$ has a row for every input to its layer and a column for every unit, and $b_l$
# holds an intercept for every unit. Without the ReLUs the three matrices would multiply into one,
# and we would be back at logistic regression.

# %% tags=["remove-input"]
widths = [X.shape[1], *HIDDEN, 1]
heights = [(np.arange(width) - (width - 1) / 2) for width in widths]
captions = ["features $x$", "units $z_1$, ReLU", "units $z_2$, ReLU", "output $p$, sigmoid"]
fig, ax = plt.subplots(figsize=(7, 3.8))
for layer, (ys, caption) in enumerate(zip(heights, captions, strict=True)):
    ax.scatter(np.full(len(ys), layer), ys, s=24, color=PALETTE[0], zorder=3)
    ax.text(layer, -18.5, f"{len(ys)} {caption}", ha="center")
    if layer:
        ends = np.array(np.meshgrid(heights[layer - 1], ys)).reshape(2, -1)
        ax.plot([layer - 1, layer], ends, color=NEUTRAL, linewidth=0.3, alpha=0.5)
        ax.text(layer - 0.5, 17, f"$W_{layer}$: {widths[layer - 1]} × {len(ys)}", ha="center")
ax.set(xlim=(-0.4, 3.5), ylim=(-19.5, 19.5))
ax.axis("off")
show(
    fig,
    "A network of four columns: 15 features, 32 units, 16 units and one output. Every dot is joined to every dot in the next column, by matrices of shape 15 by 32, 32 by 16 and 16 by 1.",
)

# %% [markdown]
# Training starts from random weights and improves them in small steps. One pass over the training
# rows is an **epoch**. `partial_fit` runs one epoch a call, which lets us say exactly how many.


# %%
def train_network(X, epochs=EPOCHS, seed=SEED, **settings):
    network = MLPClassifier(HIDDEN, learning_rate_init=ETA, random_state=seed)
    network.set_params(**settings)
    for _ in range(epochs):
        network.partial_fit(X, y, classes=[0, 1])
    return network


network = train_network(X)

# %% [markdown]
# ### The forward pass
#
# Working through the layers in order is called the **forward pass**. The library keeps the $W_l$
# in `coefs_` and the $b_l$ in `intercepts_`. We send the whole week through at once, one payment a
# row, and keep what each layer puts out.


# %%
def forward(network, X):
    layers = [X]
    for W, b in zip(network.coefs_, network.intercepts_, strict=True):
        total = layers[-1] @ W + b
        is_last = W is network.coefs_[-1]
        layers.append(sigmoid(total) if is_last else np.maximum(0, total))
    return layers


layers = forward(network, X_valid)
assert_allclose(layers[-1][:, 0], network.predict_proba(X_valid)[:, 1], atol=1e-6)
print(f"Formula and library agree on all {len(X_valid):,} payments.")

# %%
steps = zip(layers[:-1], network.coefs_, network.intercepts_, layers[1:], strict=True)
shapes = pd.DataFrame(
    [(a.shape, W.shape, b.shape, z.shape, W.size + b.size) for a, W, b, z in steps],
    index=pd.RangeIndex(1, len(layers), name="layer"),
    columns=["input", "W", "b", "output", "parameters"],
)
shapes

# %% [markdown]
# Read across a row: the input's width matches the height of $W$, and the width of $W$ becomes the
# output's. The number of payments never changes. Two classes need only one output unit, and
# `predict_proba` makes its other column as $1 - p$.

# %% tags=["remove-input", "finding"]
Markdown(f"""
**A neural network is a short formula.** With {shapes["parameters"].sum():,} learned numbers and
{len(shapes)} matrix products, a few lines of NumPy reproduce a trained network's probabilities for
{len(X_valid):,} payments to within 0.000001.
""")

# %% [markdown]
# ### One step of training
#
# Each step looks at a **batch** of $B$ rows, 200 by default. Its objective is the mean of
# the log-loss $\ell$, plus a penalty on the squares of all the matrices' entries:
#
# $$
# \frac{1}{B} \left( \sum_{i=1}^B \ell(y_i, p(x_i))
# + \frac{\lambda}{2} \sum_l \lVert W_l \rVert^2 \right).
# $$
#
# The library calls $\lambda$ `alpha`, and leaves the intercepts free. Notice that the penalty is
# set against one batch, not against all $n$ rows, so halving `batch_size` doubles its strength.
# There is no `class_weight`, but from scikit-learn 1.7 `sample_weight` makes the mean a weighted one.
#
# To check the formula, we copy a network, let it take one plain step on one batch, and ask what
# loss it saw.

# %%
batch = np.random.default_rng(SEED).choice(len(y), 200, replace=False)
X_batch, y_batch = X[batch], y[batch]
before = train_network(X, epochs=1, solver="sgd", momentum=0, alpha=0.5)
after = deepcopy(before).partial_fit(X_batch, y_batch)

outputs = forward(before, X_batch)
loss = log_loss(y_batch, outputs[-1], normalize=False)
penalty = before.alpha / 2 * sum((W**2).sum() for W in before.coefs_)
assert_allclose((loss + penalty) / len(batch), after.loss_, atol=1e-6)

# %% [markdown]
# The step moves every weight against its gradient, by the learning rate $\eta$ times that gradient.
# **Backpropagation** finds all the gradients in one sweep from the output to the input. At the
# output, the error is $p_i - y_i$, just as in logistic regression. Each layer then hands
# the blame back through its own weights, and a unit that was silent takes none. A matrix's
# gradient is its layer's inputs times the blame on its units, plus the penalty's pull. The
# library's own gradient is the distance that it moved, divided by $\eta$.

# %%
error = outputs[-1] - y_batch[:, np.newaxis]
for layer in reversed(range(len(before.coefs_))):
    W, inputs = before.coefs_[layer], outputs[layer]
    gradient = (inputs.T @ error + before.alpha * W) / len(batch)
    assert_allclose((W - after.coefs_[layer]) / ETA, gradient, atol=1e-6)
    error = (error @ W.T) * (inputs > 0)
print("Our gradients match the library's step in every layer.")

# %% tags=["claim"]
claim(900 < shapes["parameters"].sum() < 1_200, "about a thousand numbers")
still = {}
for size, alpha in [(200, 2.0), (100, 1.0), (100, 0.0)]:
    probe = MLPClassifier(HIDDEN, alpha=alpha, batch_size=size, learning_rate_init=1e-12)
    still[size, alpha] = (
        probe.set_params(random_state=SEED).partial_fit(X[:400], y[:400], classes=[0, 1]).loss_
    )
claim(
    np.isclose(still[200, 2.0], still[100, 1.0]) and still[100, 1.0] > still[100, 0.0] + 0.1,
    "halving batch_size doubles its strength",
)

# %% [markdown]
# That is **stochastic gradient descent**. The default solver, Adam, uses the same gradients, but
# smooths them over recent batches and adapts the step to each weight.
#
# ### When should training stop?
#
# Let us train for much longer, with the default penalty and with a strong one. After each epoch we
# measure the log-loss on the training rows, and on validation rows sampled in the same way.

# %%
fresh, _ = sample_genuine(y_valid, KEEP, seed=SEED)
parts = {"training": (X, y), "validation": (X_valid[fresh], y_valid[fresh])}
records = []
for alpha in (0.0001, 1):
    learner = train_network(X, epochs=0, alpha=alpha)
    for epoch in range(1, 101):
        learner.partial_fit(X, y, classes=[0, 1])
        for part, (rows, truth) in parts.items():
            p = forward(learner, rows)[-1][:, 0]
            loss = -np.log(np.where(truth == 1, p, 1 - p).clip(1e-15)).mean()
            records.append((alpha, part, epoch, loss))

# %% tags=["hide-input", "neural"]
history = pd.DataFrame(records, columns=["alpha", "part", "epoch", "loss"])
history = history.pivot(index="epoch", columns=["alpha", "part"], values="loss")
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharey=True)
for ax, alpha in zip(axes, history.columns.unique("alpha"), strict=True):
    ax.plot(history[alpha, "validation"], label="validation")
    ax.plot(history[alpha, "training"], "--", label="training")
    ax.set(title=f"alpha = {alpha:g}", xlabel="Epoch", ylim=(0, 0.35))
axes[0].set(ylabel="Log-loss on sampled rows")
axes[1].legend(loc="lower right")
show(
    fig,
    "Log-loss over 100 epochs. With the weak penalty the training loss keeps falling, while the validation loss bottoms out early and then rises. With the strong penalty both level off together.",
)

# %% [markdown]
# With the weak penalty, the training loss keeps falling long after the validation loss has turned
# upwards: the network is memorising its rows. The strong penalty holds both level. (The
# validation loss can be the lower of the two, because that week has less fraud to miss.) Training is
# noisy, and the loss can leap in a single epoch, so read the trend.
#
# Stopping early is a regulariser too, and `early_stopping=True` automates it, but know what you
# are getting: it watches *accuracy* on a *random* tenth of the training rows, not AP on a later
# week.
#
# **In practice.** Tune `alpha`, `hidden_layer_sizes` and `learning_rate_init`. A prediction costs
# about one multiplication for each parameter, however many rows the network trained on. An epoch
# costs a few times that for each of the $n$ rows.

# %% tags=["claim"]
weak, strong = history[0.0001], history[1]
claim(y_valid[fresh].mean() < 0.9 * y.mean(), "that week has less fraud to miss")
turn, late = weak["validation"].idxmin(), weak.tail(10).median()
claim(
    turn < 50 and late["training"] < 0.8 * weak["training"][turn],
    "the training loss keeps falling long after the validation loss has turned",
)
claim(late["validation"] > 1.2 * weak["validation"].min(), "has turned upwards")
claim(
    (strong.iloc[-1] / strong.loc[50]).between(0.93, 1.07).all(),
    "The strong penalty holds both level",
)

# %% [markdown]
# ## Where people go wrong: feeding a network raw features
#
# In principle a network could learn any change of units in its first layer. In practice its random
# start and its step size both assume inputs of about 1. An amount of 200 drowns a risk of 0.5, and
# training is spent undoing that.
#
# Unlike logistic regression's bowl, this objective has many valleys, and the seed decides which one
# we reach. One run of each would prove little, so we try three seeds.

# %% tags=["neural"]
versions = {"raw": (raw, raw_valid), "standardised": (X, X_valid)}
by_seed = pd.DataFrame(index=pd.RangeIndex(SEED, SEED + 3, name="seed"))
for name, (rows, new_rows) in versions.items():
    networks = [train_network(rows, seed=seed) for seed in by_seed.index]
    runs = [each.predict_proba(new_rows)[:, 1] for each in networks]
    by_seed[name] = [average_precision_score(y_valid, run) for run in runs]
by_seed.round(2)

# %% tags=["remove-input", "pitfall", "neural"]
low, high = by_seed.min(), by_seed.max()
Markdown(f"""
**Feeding a network raw features.** Over three seeds, a network trained on features in their own
units has an AP of {low["raw"]:.2f} to {high["raw"]:.2f}. With the same training on standardised
features, it has {low["standardised"]:.2f} to {high["standardised"]:.2f}.
""")

# %% tags=["claim"]
claim(low["standardised"] > high["raw"] + 0.05, "each does much worse if you forget to scale")

# %% [markdown]
# For both of this chapter's models, put a `StandardScaler` in front in a pipeline, so that it is
# fitted on the training rows and can never be forgotten. If you train on a sample, fit the scaler
# on the whole week first, as we did. [Chapter 9](09_comparing_models.ipynb) measures why.
#
# ## Key points
#
# - k-NN's probability is a weighted fraud rate among the $K$ closest training rows. It is free to
#   fit and slow to use.
# - Distance weights can change k-NN's ranking. Class weights change only its probabilities.
# - An MLP is a logistic regression on features that it learns. Each layer is a matrix product, an
#   intercept and an activation.
# - A network needs a penalty or an early stop, and a comparison needs more than one seed.
# - Standardise the features for both.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: count before you fit.** How many parameters, weights and intercepts together, has a
# network with hidden layers of 100 and 50 units on our 15 features? Call the answer `n_parameters`.

# %% tags=["solution"]
n_parameters = (15 + 1) * 100 + (100 + 1) * 50 + (50 + 1) * 1
print(f"{n_parameters:,} parameters, to be learned from {y.sum()} frauds")

# %% tags=["check"]
wide = MLPClassifier((100, 50), random_state=SEED).partial_fit(X, y, classes=[0, 1])
check(
    n_parameters,
    sum(part.size for part in wide.coefs_ + wide.intercepts_),
    "Each unit has a weight for every input, and one intercept. Count the output unit too.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a softer vote.** Chapter 6's RBF kernel is another measure of closeness. Give each
# neighbour the vote $u_i = e^{-\lVert x - x_i \rVert^2 / 2}$, and compute the probabilities for the
# rows of `some`. Use `distances` and `nearest`, and call the answer `p_soft`.

# %% tags=["solution"]
p_soft = vote(y[nearest], np.exp(-(distances**2) / 2))
print(f"{(p_soft > 0.5).sum()} of {len(p_soft):,} payments score above one half")

# %% tags=["check"]
soft = KNeighborsClassifier(K, weights=lambda d: np.exp(-0.5 * d * d), algorithm="brute")
check(
    p_soft,
    soft.fit(X, y).predict_proba(some)[:, 1],
    "Pass the neighbours' labels and the new vote sizes to `vote`.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: more features, worse neighbours?** Add 15 columns of standard normal noise to `X`
# and `X_valid`. No information is lost. What happens to the AP of k-NN, and why? What would you do
# about it?

# %% tags=["solution"]
rng = np.random.default_rng(SEED)
noisy, noisy_valid = (np.hstack([A, rng.normal(size=A.shape)]) for A in (X, X_valid))
distracted = KNeighborsClassifier(K, algorithm="brute").fit(noisy, y)
rivals = {
    "15 features": units["standardised"],
    "with noise": week.assign(score=distracted.predict_proba(noisy_valid)[:, 1]),
}
with_noise = compare(rivals, seed=SEED)
with_noise[["AP", "gain", "gain low", "gain high", "verdict"]].round(3)

# %% [markdown] tags=["solution"]
# It falls. A feature that says nothing about fraud still adds to every distance, and pushes useful
# neighbours out of the nearest $K$. The cure is to choose the features first, which is the subject
# of [chapter 12](12_swarm_selection.ipynb).

# %% tags=["claim"]
claim(with_noise.loc["with noise", "verdict"] == "worse", "It falls")

# %% [markdown]
# ## Further reading
#
# - The scikit-learn user guide covers
#   [nearest neighbours](https://scikit-learn.org/stable/modules/neighbors.html), with the search
#   trees that speed them up, and the
#   [multilayer perceptron](https://scikit-learn.org/stable/modules/neural_networks_supervised.html),
#   with its solvers.
# - [Chapter 11](11_model_surfaces.ipynb) draws the surface that each of these formulas makes.
