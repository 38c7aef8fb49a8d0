# %% [markdown]
# # Model surfaces
#
# What does a model look like? Choose two features, hold the others still, and its probability of
# fraud becomes a landscape that you can turn in your hand. Each formula leaves its own mark: a
# ramp, a staircase, a bowl. The landscapes also teach caution, because most of the ground that
# they cover has never been visited by a payment, and there the models say whatever they like.
#
# **You will learn** how to draw any model over two features, how to recognise its formula in the
# picture, which parts of the picture to believe, and how a slice differs from partial dependence.
#
# **Builds on** the formulas of chapters [6](06_linear_models.ipynb), [7](07_tree_models.ipynb) and
# [8](08_neighbours_and_networks.ipynb), and the rankings of
# [chapter 10](10_permutation_importance.ipynb). **Takes** about 20 minutes to read, and about half
# a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.special import expit, logit
from sklearn.inspection import partial_dependence

from fraudbook import VALIDATION, baseline_features, fraud_scores, simulate_transactions
from fraudbook.exercises import check, claim
from fraudbook.inspection import TOP_FEATURES
from fraudbook.models import SPACES, tuned_model
from fraudbook.plots import FRAUD, GENUINE, PALETTE, RISK_CMAP, VALUE_CMAP, show, use_style
from fraudbook.sampling import correct_prior, sample_genuine
from fraudbook.surfaces import show_surfaces

use_style()

# %%
SEED = 0
N_POINTS = 59  # along each axis; the rotatable plots take every other one
N_BACKGROUND = 200  # payments that partial dependence averages over
AXES = {  # each feature's label, and how far its axis runs
    "amount": ("Amount (€)", 400),
    "card_mean_30d": ("Card's 30-day mean (€)", 200),
    "terminal_risk_1d": ("Terminal's 1-day risk", 1),
    "terminal_risk_7d": ("Terminal's 7-day risk", 1),
}

# %% [markdown]
# ## How do you draw a function of 15 features?
#
# You cannot, so you draw a **slice** of it. Let two features, $u$ and $v$, range over a grid. Fix
# the other thirteen at their training means, $\bar{x}$, and ask the model about each point:
#
# $$p_{\text{slice}}(u, v) = p(u, v, \bar{x}).$$
#
# We fit the nine tuned models of [chapter 9](09_comparing_models.ipynb) on the last validation
# fold's training week.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions).astype(float)
train, held_out = list(VALIDATION.split(transactions))[-1]
X, y = features.iloc[train], transactions["fraud"].iloc[train]
models = {name: tuned_model(name).fit(X, y) for name in SPACES}
average = X.mean()

# %% [markdown]
# A slice is just a table of invented payments, one for each point of the grid, with the model's
# answers folded back into a square.


# %%
def ticks(feature, n_points=N_POINTS):
    label, top = AXES[feature]
    return pd.Index(np.linspace(0, top, n_points), name=label)


def invent(pair, base, n_points=N_POINTS):
    """Return copies of the payment `base`, with two features running over a grid."""
    u, v = np.meshgrid(*(ticks(feature, n_points) for feature in pair))
    return pd.DataFrame({**base, pair[0]: u.ravel(), pair[1]: v.ravel()})


def slice_of(model, pair, base=average):
    p = fraud_scores(model, invent(pair, base)).reshape(N_POINTS, N_POINTS)
    return pd.DataFrame(p, index=ticks(pair[1]), columns=ticks(pair[0]))


# %% [markdown]
# Each model gets the two features that it leans on most. Here are all nine. Choose a model from
# the menu, and drag the surface to turn it.

# %% tags=["neural"]
slices = {name: slice_of(models[name], TOP_FEATURES[name]) for name in models}
show_surfaces(
    {name: grid.iloc[::2, ::2] for name, grid in slices.items()},
    "A rotatable surface of the probability of fraud over two features, with a menu "
    "of nine models. The sections below show and describe each one.",
    div_id="nine-surfaces",
)

# %% [markdown]
# Below, each surface stands beside its **contour plot**: the same landscape seen from above, like
# a map, with colour for height. The black line joins the points where the probability is one half.


# %% tags=["hide-input"]
def contour(ax, grid, title=None):
    bands = ax.contourf(grid.columns, grid.index, grid, np.linspace(0, 1, 21), cmap=RISK_CMAP)
    if grid.min(axis=None) < 0.5 < grid.max(axis=None):
        ax.contour(grid.columns, grid.index, grid, [0.5], colors="black", linewidths=1)
    ax.set(xlabel=grid.columns.name, ylabel=grid.index.name, title=title)
    return bands


def add_scale(fig, bands, ax):
    fig.colorbar(bands, ax=ax, label="P(fraud)", ticks=[0, 0.25, 0.5, 0.75, 1])


def portraits(*names):
    fig = plt.figure(figsize=(7, 3.1 * len(names)))
    for row, name in zip(fig.subfigures(len(names), squeeze=False)[:, 0], names, strict=True):
        grid = slices[name]
        row.suptitle(name, x=0.01, ha="left", fontweight="bold", fontsize=11)
        left, right = row.subfigures(1, 2)
        solid = left.add_axes((0, 0.03, 1, 1.05), projection="3d")
        u, v = np.meshgrid(grid.columns, grid.index)
        look = {"cmap": RISK_CMAP, "vmin": 0, "vmax": 1, "edgecolor": "#00000030", "lw": 0.2}
        solid.plot_surface(u, v, grid.to_numpy(), rstride=1, cstride=1, **look)
        solid.set(zlim=(0, 1), zticks=[0, 0.5, 1], xticks=u[0, ::29], yticks=v[::29, 0])
        solid.tick_params(labelsize=8, pad=-2)
        solid.set_xlabel(grid.columns.name, fontsize=9, labelpad=-4)
        solid.set_ylabel(grid.index.name, fontsize=9, labelpad=-4)
        solid.set_zlabel("P(fraud)", fontsize=9, labelpad=-5)
        solid.view_init(28, -125)
        solid.set_box_aspect((1, 1, 0.65), zoom=0.92)
        flat = right.subplots()
        add_scale(right, contour(flat, grid), flat)
    return fig


# %% [markdown]
# ## Linear models: a ramp
#
# Logistic regression says $p = \sigma(\beta \cdot x + b)$. With thirteen features frozen, their
# terms melt into the intercept, and what remains is $\sigma(\beta_u u + \beta_v v + b')$: a flat,
# tilted plane, bent by the sigmoid so that it levels off at 0 and 1. The linear SVM finds its
# plane by another loss, but Platt scaling then sends it through a sigmoid too.

# %% tags=["hide-input"]
show(
    portraits("logistic", "linear SVM"),
    "Surfaces and contour plots of logistic regression and the linear SVM over amount and terminal risk. Both are smooth S-shaped ramps, with straight parallel contours that run diagonally.",
)

# %% [markdown]
# The contours are straight and parallel, so there is one fixed rate of exchange between euros and
# risk. We can test this reading. Undo the sigmoid to get the log-odds, $\log \frac{p}{1-p}$, and a
# plane should fit them exactly. We skip the points that are too near 0 or 1 to undo precisely.


# %%
def misfit(grid, terms):
    """Return the largest error of a least-squares fit of `terms(u, v)` to the log-odds."""
    u, v = np.meshgrid(grid.columns, grid.index)
    usable = ((grid > 1e-6) & (grid < 1 - 1e-6)).to_numpy()
    design = np.column_stack([np.ones(usable.sum()), *terms(u[usable], v[usable])])
    log_odds = logit(grid.to_numpy()[usable])
    return np.abs(design @ np.linalg.lstsq(design, log_odds)[0] - log_odds).max()


for name in ["logistic", "linear SVM"]:
    assert misfit(slices[name], lambda u, v: [u, v]) < 1e-6
    print(f"{name}: the log-odds are a plane, to within 1e-6")

# %% [markdown]
# The truth is "a large amount *or* a bad terminal", which leaves the genuine payments in a corner.
# A straight line can only cut across it, so the ramp is too suspicious of payments that are
# middling on both counts.
#
# ## Single trees: terraces
#
# A tree cuts the space into boxes, one feature at a time, and gives each box its training fraud
# rate. Its surface is made of level terraces, and every cliff runs parallel to an axis.

# %% tags=["hide-input"]
show(
    portraits("shallow tree", "deep tree"),
    "Surfaces and contour plots of two trees. Both have a low rectangular floor walled in by cliffs, at an amount of 220 euros and a terminal risk of about three quarters. The shallow tree has an extra low terrace.",
)

# %% [markdown]
# Here is the corner that the ramp could not make, and one of its walls stands at about €220,
# where the simulator put it. Every height in the picture should be the fraud rate of some leaf.

# %%
for name in ["shallow tree", "deep tree"]:
    tree = models[name]
    leaf_rates = y.groupby(tree.apply(X)).mean()
    heights = np.unique(slices[name])
    assert all(np.isclose(height, leaf_rates).any() for height in heights)
    print(f"{name}: {len(heights)} heights in the slice, {len(leaf_rates)} leaves in the tree")

# %% [markdown]
# The deep tree looks no more intricate than the shallow one. Most of its leaves lie off this
# slice, behind questions about the features that we froze.
#
# ## Forest and boosting: many small steps
#
# A forest averages its trees. Each puts its cliffs in slightly different places, so the average
# is a flight of shallow steps. Boosting adds its trees up and applies a sigmoid,
# $p = \sigma(F(x))$, which lets many small corrections pile into a sheer wall.

# %% tags=["hide-input"]
show(
    portraits("forest", "XGBoost"),
    "The forest's surface over amount and terminal risk is low and stepped, and barely passes one half. XGBoost's, over amount and the card's mean, has a wall at 220 euros and a diagonal staircase below which small means make even modest amounts fraud.",
)

# %% [markdown]
# XGBoost is drawn over a different pair of features, and there it has found two of the simulator's
# rules. The upright wall is the €220 limit. The staircase says "several times what this card
# usually spends": a slanted line, built from cuts that are each parallel to an axis.
#
# The forest looks oddly timid, hardly stirring even at a terminal where everything was fraud.
# Keep that in mind, for we shall come back to it. First we check both pictures against their
# formulas. Our forest trained on a tenth of the genuine rows, the share `kept`, so its average
# passes through chapter 9's prior correction.

# %%
forest = models["forest"]
points = invent(TOP_FEATURES["forest"], average).to_numpy()
votes = np.mean([fraud_scores(tree, points) for tree in forest.estimator_.estimators_], axis=0)
kept = (forest.n_rows_ - y.sum()) / (y == 0).sum()
assert np.allclose(correct_prior(votes, kept), np.ravel(slices["forest"]))

points = invent(TOP_FEATURES["XGBoost"], average)
margin = models["XGBoost"].predict(points, output_margin=True)
assert np.allclose(expit(margin), np.ravel(slices["XGBoost"]), atol=1e-5)

# %% tags=["claim"]
for name in ["shallow tree", "deep tree"]:
    floor = slices[name].iloc[0]
    claim(
        floor.loc[:210].max() < 0.2 < 0.9 < floor.loc[220:].min(),
        "one of its walls stands at about €220",
    )
claim(len(np.unique(slices["deep tree"])) < models["deep tree"].get_n_leaves() / 2, "Most leaves")
middling = pd.DataFrame([average]).assign(amount=170.0, terminal_risk_7d=0.4)
claim(fraud_scores(models["logistic"], middling) > 0.8, "too suspicious of middling payments")
claim(slices["forest"].iloc[-1, 0] < 0.15, "The forest looks oddly timid")
edge = (slices["XGBoost"] > 0.5).idxmax(axis=1)
claim(edge.loc[110:].between(210, 235).all(), "The upright wall is the €220 limit")
claim(
    (edge.loc[15:60] / edge.loc[15:60].index).between(2, 5).all(),
    "several times what this card spends",
)

# %% [markdown]
# ## Neighbours and networks: patches and facets
#
# k-NN has no equation for its surface, only the training payments. The height is a vote among the
# seven nearest, weighted by closeness, and it jumps whenever one neighbour gives way to another.
# The MLP is a sigmoid of a sum of ReLU units. Each unit is flat on one side of a straight crease
# and sloping on the other, so the log-odds are a sheet folded out of flat facets.

# %% tags=["hide-input"]
show(
    portraits("k-NN", "MLP"),
    "The k-NN surface is ragged, with a flat floor, uneven ledges, and plateaus at high terminal risk and at the largest amounts on low-risk terminals. The MLP's is smooth, with a boundary that bends round the low corner.",
)

# %% [markdown]
# The ragged edges of k-NN are accidents of which payments fell in this week. Its floor and its
# plateaus are the places where the vote is unanimous. The cliffs come from the prior correction,
# which turns six equal votes of seven into less than 0.4.
#
# The MLP has enough creases to look smooth, and uses them to bend the ramp towards a corner. Within
# one facet, where the same units are active, its log-odds should be an exact plane. So we group the
# grid's points by which units are active, and check that a plane fits the largest group but not the
# whole slice. Then we recount k-NN's votes.

# %%
scaler, network = models["MLP"][0], models["MLP"][1].estimator_
inputs = scaler.transform(invent(TOP_FEATURES["MLP"], average))
active = inputs @ network.coefs_[0] + network.intercepts_[0] > 0
facet = np.unique(active, axis=0, return_inverse=True)[1].reshape(N_POINTS, N_POINTS)
sloping = slices["MLP"].to_numpy() < 0.999
largest = slices["MLP"].where(facet == np.bincount(facet[sloping]).argmax())
assert misfit(largest, lambda u, v: [u, v]) < 1e-6 < misfit(slices["MLP"], lambda u, v: [u, v])

# %%
scaler, knn = models["k-NN"][0], models["k-NN"][1].estimator_
distance, nearest = knn.kneighbors(scaler.transform(invent(TOP_FEATURES["k-NN"], average)))
is_fraud = y.to_numpy()[sample_genuine(y, keep=0.1)[0]][nearest]
votes = np.average(is_fraud, weights=1 / distance, axis=1)
assert np.allclose(correct_prior(votes, kept), np.ravel(slices["k-NN"]))

# %% [markdown]
# ## Naive Bayes: a bowl
#
# Naive Bayes gives each class a bell curve on each feature. The logarithm of a bell curve is a
# parabola, so the log-odds are a parabola in $u$ plus a parabola in $v$. There is no term in
# $uv$: that absence is the "naive" assumption of independence.

# %% tags=["hide-input"]
show(
    portraits("naive Bayes"),
    "Naive Bayes over the terminal's 1-day and 7-day risks. A flat floor in the low corner ends at a steep wall in the shape of a quarter ellipse, and beyond it the probability is one.",
)

# %%
assert misfit(slices["naive Bayes"], lambda u, v: [u, v, u**2, v**2]) < 1e-6
print("naive Bayes: the log-odds are two parabolas, to within 1e-6")

# %% [markdown]
# Frauds vary more than genuine payments on both features, so both parabolas open upwards and the
# contours are ellipses. Anything far enough from ordinary is fraud, with near certainty. That is
# the overconfidence behind its poor log-loss in chapter 9.

# %% tags=["claim"]
claim(correct_prior(6 / 7, kept) < 0.4, "turns six equal votes of seven into less than 0.4")
claim((largest.count().sum() > 10) and len(np.unique(facet)) > 50, "enough creases to look smooth")
spreads = pd.DataFrame(models["naive Bayes"].var_, columns=X.columns)
claim((spreads.diff().loc[1, list(TOP_FEATURES["naive Bayes"])] > 0).all(), "Frauds vary more")
claim((slices["naive Bayes"] > 0.99).mean(axis=None) > 0.5, "fraud, with near certainty")

# %% [markdown]
# ## How do they compare on the same ground?
#
# To compare models we need one pair of features and one colour scale. We take XGBoost's pair,
# since it shows how each model copes with a compromised card.

# %%
PAIR = ("amount", "card_mean_30d")
common = {name: slice_of(model, PAIR) for name, model in models.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 3, figsize=(7, 6.4), sharex=True, sharey=True)
for ax, (name, grid) in zip(axes.flat, common.items(), strict=True):
    bands = contour(ax, grid, name)
    ax.set(xlabel=None, ylabel=None, xticks=[0, 200, 400], yticks=[0, 100, 200])
fig.supxlabel(grid.columns.name, fontsize=11)
fig.supylabel(grid.index.name, fontsize=11)
add_scale(fig, bands, axes)
show(
    fig,
    "Nine contour plots over amount and the card's mean. The linear models and the MLP draw a diagonal boundary. The trees and, faintly, the forest draw a vertical one at 220 euros, and naive Bayes a nearly vertical one. XGBoost draws both the diagonal and the vertical. k-NN draws a ragged diagonal, and a ragged wall beyond 300 euros.",
)

# %% [markdown]
# This is chapter 9's result in one picture. The linear models and the MLP draw the diagonal and
# miss the wall. The single trees draw the wall and miss the diagonal. XGBoost draws both.
#
# ## Where is the data?
#
# A model will answer any question, including ones that nothing in its training prepared it for.
# An answer given far from any training row is an **extrapolation**. To see where that happens, we
# count the training payments nearest to each point of a 30 by 30 grid, and measure how far the
# nine models disagree there.

# %%
heights = np.array([grid.iloc[::2, ::2] for grid in common.values()])
disagreement = heights.max(axis=0) - heights.min(axis=0)

edges = [(np.arange(31) - 0.5) * AXES[feature][1] / 29 for feature in PAIR]
counts = np.histogram2d(X[PAIR[0]], X[PAIR[1]], edges)[0].T
empty, crowded = counts == 0, counts >= 20

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.7), sharex=True, sharey=True)
for label, name, colour, size in [(0, "genuine", GENUINE, 1), (1, "fraud", FRAUD, 5)]:
    left.scatter(*X.loc[y == label, list(PAIR)].to_numpy().T, s=size, c=colour, lw=0, label=name)
left.legend(markerscale=3, loc="upper right", frameon=True)
left.set(title="Training payments", xlabel=AXES[PAIR[0]][0], ylabel=AXES[PAIR[1]][0])
mesh = right.pcolormesh(*edges, disagreement, cmap=VALUE_CMAP, vmin=0, vmax=1)
right.set(title="Disagreement", xlabel=AXES[PAIR[0]][0], xlim=(0, 400), ylim=(0, 200))
fig.colorbar(mesh, label="Highest minus lowest P(fraud)")
show(
    fig,
    "Left: genuine payments fill a wedge at low amounts, with frauds thinly scattered to its right and large areas empty. Right: the nine models agree inside the wedge and above it, and differ by half the scale or more everywhere to its right.",
)

# %% tags=["remove-input", "finding", "neural"]
Markdown(f"""
**Models part ways where the data runs out.** On a plot of amount against the card's usual spending,
the highest and lowest of nine models' probabilities differ by {disagreement[crowded].mean():.2f} on
average where training payments are plentiful. Where there are none, which is {empty.mean():.0%} of
the plot, they differ by {disagreement[empty].mean():.2f}.
""")

# %% [markdown]
# Agreement is no proof of support. The top left has few payments, and the models agree there only
# because they all carry "small amounts are safe" upwards. Nor is a thin scatter of frauds enough
# to bring them together on the right.
#
# Away from the crowd, each model follows its habit. A tree carries its last terrace on for ever,
# and a linear model carries on its slope. So logistic regression waves through €300 on a card that
# usually spends €190, although in this world that is certainly fraud. Such payments are so rare
# that the mistake costs it little in a test week. It would cost more once a thief found it.

# %% tags=["claim"]
claim(empty.mean() > 0.5, "most of the ground has never been visited by a payment")
claim(disagreement[empty].mean() > 0.5 > 0.1 > disagreement[crowded].mean(), "Models part ways")
top_left = np.s_[20:, :12]
claim(
    counts[top_left].mean() < 5 and disagreement[top_left].mean() < 0.1,
    "The top left has few payments, and the models agree there",
)
claim(disagreement[:, 17:][~empty[:, 17:]].mean() > 0.5, "Nor is a thin scatter of frauds enough")
probes = pd.DataFrame([average] * 2).assign(amount=[300.0, 190.0], card_mean_30d=[190.0, 15.0])
said = {name: tuple(fraud_scores(model, probes) > 0.5) for name, model in models.items()}
claim(
    {said[name] for name in ["logistic", "linear SVM", "MLP"]} == {(False, True)},
    "The linear models and the MLP draw the diagonal and miss the wall",
)
claim(said["shallow tree"] == said["deep tree"] == (True, False), "trees miss the diagonal")
claim(said["XGBoost"] == (True, True), "XGBoost draws both")

# %% [markdown]
# ## Slice, or partial dependence?
#
# Our slices all pass through one payment, the average one, and it is a strange creature: it is
# 28% weekend, and its terminal has had a small fraction of a fraud. **Partial dependence** avoids
# it. Take $n$ real payments, slice through each in turn, and average the slices:
#
# $$p_{\text{PD}}(u, v) = \frac{1}{n} \sum_{i=1}^{n} p(u, v, x_i),$$
#
# where $x_i$ supplies the other thirteen features. The slice is the prediction for the average
# payment. Partial dependence is the average of the predictions.


# %%
def dependence(model, pair, background, n_points=30):
    points = pd.concat(invent(pair, row, n_points) for _, row in background.iterrows())
    p = fraud_scores(model, points).reshape(-1, n_points, n_points).mean(axis=0)
    return pd.DataFrame(p, index=ticks(pair[1], n_points), columns=ticks(pair[0], n_points))


RISK_PAIR = ("amount", "terminal_risk_7d")
background = X.sample(N_BACKGROUND, random_state=SEED)
averaged = dependence(models["XGBoost"], RISK_PAIR, background)
sliced = slice_of(models["XGBoost"], RISK_PAIR).iloc[::2, ::2]

# %% [markdown]
# scikit-learn's `partial_dependence` does the same. We check ours against it on a few points. It
# takes its grid from the values in the two columns, so we put our points there.

# %%
some = averaged.iloc[::7, ::7]
on_grid = background.astype(float)
on_grid[RISK_PAIR[0]] = np.resize(some.columns, len(on_grid))
on_grid[RISK_PAIR[1]] = np.resize(some.index, len(on_grid))
library = partial_dependence(models["XGBoost"], on_grid, RISK_PAIR)
assert np.allclose(library["average"][0].T, some, atol=1e-5)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.3), sharey=True)
contour(axes[0], sliced, "XGBoost: slice at the means")
add_scale(fig, contour(axes[1], averaged, "Partial dependence"), axes)
axes[1].set(ylabel=None)
show(
    fig,
    "XGBoost over amount and terminal risk. In the slice, high terminal risk raises the probability only a little. In the partial dependence it raises it to one half or more, and the rise with amount starts earlier.",
)

# %% [markdown]
# It is one model, and two different pictures. Partial dependence starts to rise at smaller amounts,
# because its mixture includes thrifty cards for which €150 is already alarming. It also gives the
# terminal's risk far more weight. Where they differ this much, the model's answer depends on the
# features that we have hidden, and no single picture tells the whole story.
#
# Both pictures make one absurd claim: that a very large payment becomes *safer* at a risky
# terminal. Hardly any training payment is both, so nothing ever corrected it.

# %% tags=["claim"]
claim(round(average["weekend"], 2) == 0.28, "it is 28% weekend")
claim(averaged.iloc[0, 11] > sliced.iloc[0, 11] + 0.1, "starts to rise at smaller amounts")
claim(averaged.iloc[-1].mean() > sliced.iloc[-1].mean() + 0.2, "far more weight")
claim(all(grid.iloc[15, -1] < grid.iloc[0, -1] - 0.1 for grid in (sliced, averaged)), "safer")
claim(((X["amount"] > 220) & (X["terminal_risk_7d"] > 0.25)).sum() < 5, "Hardly any is both")

# %% [markdown]
# ## Where people go wrong: taking the picture for the model
#
# Back to the timid forest. Its slice says that a terminal's risk barely matters, yet chapter 10
# found that it leans on that feature as much as on any. To settle it, we set the slice and the
# partial dependence beside what the forest says about *real* payments, in a held-out week.

# %%
week = features.iloc[held_out]
real = pd.DataFrame({"risk": week["terminal_risk_7d"], "p": fraud_scores(forest, week)})
bands = pd.cut(real["risk"], [-1, 0, 0.2, 0.4, 0.6, 0.99, 1])
curves = real.groupby(bands, observed=True).mean().set_index("risk")
curves.columns = ["real payments"]
for name, rows in [("slice", average.to_frame().T), ("partial dependence", background)]:
    curves[name] = [
        fraud_scores(forest, rows.assign(terminal_risk_7d=risk)).mean() for risk in curves.index
    ]

# %% tags=["hide-input"]
fig, ax = plt.subplots()
for (name, curve), style, colour in zip(curves.items(), ["o-", "s--", "^:"], PALETTE, strict=False):
    ax.plot(curve, style, color=colour, label=name)
ax.set(xlabel=AXES["terminal_risk_7d"][0], ylabel="The forest's mean P(fraud)")
ax.legend()
show(
    fig,
    "The forest's probability against terminal risk. On real payments it climbs to about one half. The slice and the partial dependence both stay below a tenth.",
)

# %% tags=["remove-input", "pitfall"]
at_worst = curves.iloc[-1]
worst = week[week["terminal_risk_7d"] == 1]
Markdown(f"""
**Reading a slice as the model's behaviour.** At a terminal whose whole week was fraud, a forest's
slice showed a probability of {at_worst["slice"]:.2f}, and its partial dependence
{at_worst["partial dependence"]:.2f}. To the {len(worst)} real payments at such terminals it gave
{at_worst["real payments"]:.2f} on average.
""")

# %% [markdown]
# Both pictures move the 7-day risk and leave the 30-day risk near zero. No real terminal is like
# that, because the month contains the week. The forest consults all three windows, hears two of
# them say that all is well, and shrugs. The prior correction then shrinks a divided vote
# further still. So even a point that looks well supplied with data on the
# two axes can be an extrapolation in the other thirteen, and averaging does not cure it. Use
# surfaces to understand a model's shape, and real held-out rows to judge its behaviour.

# %% tags=["claim"]
claim(
    at_worst["real payments"] > 4 * at_worst[["slice", "partial dependence"]].max(),
    "Reading a slice as the model's behaviour",
)
claim(worst["terminal_risk_30d"].min() > average["terminal_risk_30d"], "No terminal is like that")

# %% [markdown]
# ## Key points
#
# - A slice varies two features and freezes the rest. Partial dependence averages the slices
#   through many real rows.
# - The formula shows in the shape: a ramp for linear models, terraces for trees, patches for
#   k-NN, facets for a ReLU network and a bowl for naive Bayes.
# - Draw the data too. Away from it, a surface shows the model's habits and nothing about fraud.
# - With correlated features, both kinds of picture ask about payments that cannot exist.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: where is the black line?** Use the coefficients of `models["logistic"]` to find the
# amount at which its probability is one half, for a payment that is otherwise `average`. Remember
# the scaler. Call it `tipping_amount`.

# %% tags=["solution"]
standardise, regression = models["logistic"]
per_euro = regression.coef_[0, 0] / standardise.scale_[0]
# The scaler turns the average payment into zeros, so its log-odds are the intercept.
tipping_amount = average["amount"] - regression.intercept_[0] / per_euro
print(f"The probability reaches one half at €{tipping_amount:.0f}.")

# %% tags=["check"]
sweep = pd.DataFrame({**average, "amount": np.arange(0, 400, 0.1)})
check(
    tipping_amount,
    np.interp(0.5, fraud_scores(models["logistic"], sweep), sweep["amount"]),
    "Solve for log-odds of zero. The coefficients apply to scaled features.",
    tolerance=0.5,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: ask a possible question.** Take the `average` payment, and set its terminal's 1-day
# and 7-day risks to 1. Find the forest's probabilities when the 30-day risk is 0.01, 0.5 and 1, and
# call the three `by_month`. Can you explain the last? A compromise lasts 28 days.

# %% tags=["solution"]
risks = {"terminal_risk_1d": 1, "terminal_risk_7d": 1, "terminal_risk_30d": [0.01, 0.5, 1]}
by_month = fraud_scores(forest, pd.DataFrame({**average, **risks}))
print(by_month.round(2))

# %% tags=["check"]
payments = pd.DataFrame([average] * 3)
payments[X.filter(like="risk").columns] = [[1, 1, 0.01], [1, 1, 0.5], [1, 1, 1]]
check(by_month, fraud_scores(forest, payments), "Build three rows, with the columns of `X`.")

# %% [markdown] tags=["solution"]
# Given a history that can really happen, half a month of fraud, the forest is not timid at all.
# With a whole month of fraud it relaxes again, and rightly. The labels are a week old, so by the
# time that they show a full month, the compromise is over.

# %% tags=["claim"]
claim(by_month[1] > 0.9 and max(by_month[0], by_month[2]) < 0.2, "not timid at all; it relaxes")
spent = worst.index[worst["terminal_risk_30d"] > 0.8]
claim(transactions.loc[spent, "fraud"].mean() < 0.1, "the compromise is over")
possible = pd.DataFrame({**average, **worst.filter(like="risk")})
claim(
    abs(fraud_scores(forest, possible).mean() - at_worst["real payments"]) < 0.05,
    "The forest consults all three windows",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: straighten the staircase.** XGBoost spends many cuts on one diagonal. Give the
# shallow tree a new feature that would let it draw that diagonal with a single cut, refit it, and
# draw its surface over `PAIR`. What must you take care over when you invent the grid's payments?


# %% tags=["solution"]
def with_ratio(rows):
    return rows.assign(ratio=rows["amount"] / rows["card_mean_30d"].clip(lower=1))


helped = tuned_model("shallow tree").fit(with_ratio(X), y)
p = fraud_scores(helped, with_ratio(invent(PAIR, average))).reshape(N_POINTS, N_POINTS)
straightened = pd.DataFrame(p, index=ticks(PAIR[1]), columns=ticks(PAIR[0]))
fig, ax = plt.subplots(figsize=(5, 3.4))
add_scale(fig, contour(ax, straightened, "shallow tree, with the ratio"), ax)
show(fig, "The tree's boundary now has a straight diagonal as well as the wall at €220.")

# %% [markdown] tags=["solution"]
# One cut on the amount divided by the card's mean is a straight line through the origin, jagged
# here only because our grid is coarse. The ratio must be worked out afresh at each point of the
# grid. Frozen at its mean like the other features, it would hide the diagonal again.
# [Chapter 16](16_reaching_the_ceiling.ipynb) builds features in this spirit.

# %% tags=["claim"]
claim((fraud_scores(helped, with_ratio(probes)) > 0.5).all(), "a diagonal as well as the wall")

# %% [markdown]
# ## Further reading
#
# - Glassbrenner's *Machine learning for fraud detection* gave this book the idea of setting each
#   model's surface beside its formula. It is in the [references](../book/references.md).
# - scikit-learn's guide to
#   [partial dependence](https://scikit-learn.org/stable/modules/partial_dependence.html) also
#   covers individual conditional expectation plots, which show the slices before they are averaged.
