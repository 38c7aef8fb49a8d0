# %% [markdown]
# # Model surfaces
#
# What does a model look like? Choose two features, hold the others still, and its probability of
# fraud becomes a landscape that you can turn in your hand. Each formula leaves its own mark: a
# ramp, a staircase, a bowl. The landscapes also teach caution. Models that agree on ordinary
# payments disagree wildly on suspicious ones, and much of the ground that they cover has never been
# visited by a payment.
#
# **You will learn** how to draw any model over two features, how to recognise its formula in the
# picture, how to read partial dependence and ICE plots, and which parts of them to believe.
#
# **Builds on** the formulas of chapters [6](06_linear_models.ipynb), [7](07_tree_models.ipynb) and
# [8](08_neighbours_and_networks.ipynb), and the rankings of
# [chapter 10](10_permutation_importance.ipynb). **Takes** about 27 minutes to read, and under half
# a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_POINTS = 59  # along each axis; the three-dimensional plots take every other one
N_BACKGROUND = 200  # payments that partial dependence averages over
AXES = {  # each feature's label, and how far its axis runs
    "amount": ("Amount (€)", 400),
    "card_mean_30d": ("Card's 30-day mean (€)", 200),
    "terminal_risk_1d": ("Terminal's 1-day risk", 1),
    "terminal_risk_7d": ("Terminal's 7-day risk", 1),
}

# %% [markdown]
# ## Slices: drawing a function of 15 features
#
# You cannot draw 15 dimensions, so you draw a **slice**. Let two features range over a grid, fix
# the other thirteen at their training means, and ask the model about each point.

# %% [markdown] tags=["slide"]
# A slice over the features $u$ and $v$, with the others at their means $\bar{x}$:
#
# $$p_{\text{slice}}(u, v) = p(u, v, \bar{x}).$$

# %% [markdown]
# We fit the nine tuned models of [chapter 9](09_comparing_models.ipynb) on the last validation
# fold's training week. As there, XGBoost has the book's XGBoost settings. The forest, k-NN and the
# MLP train on a tenth of the genuine rows. Their odds of fraud are then divided by ten to make up
# for it, which is the prior correction.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions).astype(float)
train, valid = list(fb.VALIDATION.split(transactions))[-1]
X_train, y_train = features.iloc[train], transactions["fraud"].iloc[train]
X_valid, y_valid = features.iloc[valid], transactions["fraud"].iloc[valid]
average = X_train.mean()

models = {}
for name in tqdm(fb.SPACES):
    models[name] = fb.tuned_model(name, seed=SEED).fit(X_train, y_train)

# %% [markdown]
# For a model with only two features, scikit-learn's `DecisionBoundaryDisplay` draws such a picture.
# With more, we must say what the others are. A slice is then just a table of invented payments, one
# for each point of the grid, with the model's answers folded back into a square.


# %%
def ticks(feature):
    label, top = AXES[feature]
    return pd.Index(np.linspace(0, top, N_POINTS), name=label)


def slice_of(model, across, up):
    """Return P(fraud) for copies of the average payment, with two features running over a grid."""
    u, v = np.meshgrid(ticks(across), ticks(up))
    invented = pd.DataFrame({**average, across: u.ravel(), up: v.ravel()})
    p = model.predict_proba(invented)[:, 1].astype(float)
    return pd.DataFrame(p.reshape(u.shape), index=ticks(up), columns=ticks(across))


# %% [markdown]
# Each model gets two features that it leans on heavily, the pair in `fb.TOP_FEATURES`. Here are all
# nine.

# %% [markdown] tags=["screen-only"]
# Choose a model from the menu, and drag the surface to turn it.

# %% tags=["neural"]
slices = {name: slice_of(model, *fb.TOP_FEATURES[name]) for name, model in models.items()}
fb.show_surfaces(
    {name: grid.iloc[::2, ::2] for name, grid in slices.items()},
    "A rotatable surface of the probability of fraud over two features, with a menu "
    "of nine models. The sections below show and describe each one.",
    div_id="nine-surfaces",
)

# %% [markdown]
# Below, each surface stands beside its **contour plot**: the same landscape seen from above, like
# a map, with colour for height. The black line joins the points where the probability is one half.
# It is the **decision boundary** for that threshold.


# %% tags=["hide-input"]
def contour(ax, grid, title=None):
    bands = ax.contourf(grid.columns, grid.index, grid, np.linspace(0, 1, 21), cmap=fb.RISK_CMAP)
    if grid.min(axis=None) < 0.5 < grid.max(axis=None):
        ax.contour(grid.columns, grid.index, grid, [0.5], colors="black", linewidths=1)
    ax.set(xlabel=grid.columns.name, ylabel=grid.index.name, title=title)
    return bands


def add_scale(fig, bands, ax):
    fig.colorbar(bands, ax=ax, label="P(fraud)", ticks=[0, 0.25, 0.5, 0.75, 1])


# %% tags=["hide-input"]
def portraits(*names):
    fig = plt.figure(figsize=(7, 3.1 * len(names)))
    for row, name in zip(fig.subfigures(len(names), squeeze=False)[:, 0], names, strict=True):
        grid = slices[name]
        row.suptitle(name, x=0.01, ha="left", fontweight="bold", fontsize=11)
        left, right = row.subfigures(1, 2)
        solid = left.add_axes((0, 0.03, 1, 1.05), projection="3d")
        u, v = np.meshgrid(grid.columns, grid.index)
        look = {"cmap": fb.RISK_CMAP, "vmin": 0, "vmax": 1, "edgecolor": "#00000030", "lw": 0.2}
        solid.plot_surface(u[::2, ::2], v[::2, ::2], grid.to_numpy()[::2, ::2], **look)
        solid.set(zlim=(0, 1), zticks=[0, 0.5, 1])
        solid.set(xticks=np.linspace(0, u.max(), 3), yticks=np.linspace(0, v.max(), 3))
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

# %% tags=["hide-input", "slide"]
fb.show(
    portraits("logistic", "linear SVM"),
    "Surfaces and contour plots of logistic regression and the linear SVM over amount and terminal risk. Both are smooth S-shaped ramps, with straight parallel contours.",
)

# %% [markdown]
# The contours are straight and parallel, so there is one fixed rate of exchange between euros and
# risk. If a euro adds 0.03 to the log-odds and the whole range of risk adds 12, then 0.1 of risk is
# worth €40, wherever you stand. We can test this reading. Undo the sigmoid to get the log-odds,
# $\log \frac{p}{1-p}$, and a plane should fit them exactly. We skip the points that are too near 0
# or 1 to undo precisely.

# %%
from scipy.special import logit
from sklearn.linear_model import LinearRegression


def misfit(grid, squares=False):
    """Return the largest error when the log-odds are fitted by a plane, or by two parabolas."""
    u, v = np.meshgrid(grid.columns / grid.columns.max(), grid.index / grid.index.max())
    p = grid.to_numpy()
    usable = (p > 1e-6) & (p < 1 - 1e-6)
    u, v, log_odds = u[usable], v[usable], logit(p[usable])
    terms = np.column_stack([u, v, u**2, v**2] if squares else [u, v])
    fitted = LinearRegression().fit(terms, log_odds).predict(terms)
    return np.abs(fitted - log_odds).max()


for name in ["logistic", "linear SVM", "naive Bayes"]:
    print(f"{name}: a plane misses the log-odds by at most {misfit(slices[name]):.3f}")

# %% [markdown]
# A plane fits both linear models exactly. Naive Bayes is there to show that the test can fail.
#
# The truth is "a large amount *or* a bad terminal", which leaves the genuine payments in a corner.
# A straight line can only cut across it.

# %% [markdown] tags=["exercise"]
# **Exercise 1: where is the black line?** Use the coefficients of `models["logistic"]` to find the
# amount at which its probability is one half, for a payment that is otherwise `average`. Remember
# the scaler. Call it `tipping_amount`.

# %% tags=["solution"]
standardise, regression = models["logistic"][0], models["logistic"][1]  # the pipeline's steps
column = X_train.columns.get_loc("amount")
per_euro = regression.coef_[0, column] / standardise.scale_[column]
# The scaler turns the average payment into zeros, so its log-odds are the intercept.
tipping_amount = average["amount"] - regression.intercept_[0] / per_euro
print(f"The probability reaches one half at €{tipping_amount:.0f}.")

# %% tags=["check"]
sweep = pd.DataFrame({**average, "amount": np.arange(0, 600, 0.1)})
fb.check(
    tipping_amount,
    np.interp(0.5, fb.fraud_scores(models["logistic"], sweep), sweep["amount"]),
    "What are the log-odds on the black line? The coefficients apply to scaled features.",
    tolerance=0.5,
)

# %% [markdown]
# ## Single trees: terraces
#
# A tree cuts the space into boxes, one feature at a time, and gives each box its training fraud
# rate. Its surface is made of level terraces, and every cliff runs parallel to an axis.

# %% tags=["hide-input", "slide"]
fb.show(
    portraits("shallow tree", "deep tree"),
    "Surfaces and contour plots of two trees over amount and terminal risk. Both are made of level rectangles, with cliffs parallel to the axes.",
)

# %% [markdown]
# A tree can make the corner that the ramp could not, and one of its walls stands at about €220,
# where the simulator put it. Every height in the picture should be the fraud rate of some leaf.

# %%
for name in ["shallow tree", "deep tree"]:
    leaf_rates = y_train.groupby(models[name].apply(X_train)).mean()
    heights = np.unique(slices[name])
    assert all(np.isclose(height, leaf_rates).any() for height in heights)
    print(f"{name}: {len(heights)} heights in the slice, {len(leaf_rates)} leaves in the tree")

# %% [markdown]
# Some heights are too alike to tell apart by eye. The deep tree looks far simpler than it is. Most
# of its leaves lie off this slice, behind questions about the features that we froze.
#
# ## Forest and boosting: many small steps
#
# A forest averages its trees. Each puts its cliffs in slightly different places, so the average
# is a flight of shallow steps. Boosting adds its trees up and applies a sigmoid,
# $p = \sigma(F(x))$, which lets many small corrections pile into a sheer wall.

# %% tags=["hide-input", "slide"]
fb.show(
    portraits("forest", "XGBoost"),
    "The forest's stepped surface over amount and terminal risk, and XGBoost's over amount and the card's mean.",
)

# %% [markdown]
# XGBoost is drawn over a different pair of features, and there it has found two of the simulator's
# rules. The upright wall is the €220 limit. The staircase says "several times what this card
# usually spends": a slanted line, built from cuts that are each parallel to an axis.
#
# The forest looks timid, and stays under one half even at a terminal where everything was fraud. For
# a large amount, its probability can even *fall* as the terminal gets riskier. The slice raises the
# 7-day risk and leaves the other two windows near zero, which is an odd history, and the trees are
# divided over it. The prior correction is then hard on a divided vote. Odds of 1:1 are cut to 1:10,
# so half of the votes becomes a probability of 0.09. Such a payment can still be near the top of the
# forest's list, since most get almost nothing.

# %% tags=["claim"]
walls = pd.DataFrame({**average, "amount": [200.0, 240.0], "card_mean_30d": 100.0})
jumps = {name: np.ptp(fb.fraud_scores(model, walls)) for name, model in models.items()}
fb.claim(jumps["shallow tree"] > 0.5, "one of its walls stands at about €220", this_run=True)
fb.claim(jumps["XGBoost"] > 0.4, "The upright wall is the €220 limit", this_run=True)
in_view = models["deep tree"].apply(
    pd.DataFrame(
        {
            **average,
            "amount": np.tile(ticks("amount"), N_POINTS),
            "terminal_risk_7d": np.repeat(ticks("terminal_risk_7d"), N_POINTS),
        }
    )
)
fb.claim(
    len(set(in_view)) < models["deep tree"].get_n_leaves() / 2,
    "Most of its leaves lie off this slice",
)
fb.claim(
    slices["forest"].iloc[-1, 0] < 0.5,
    "stays under one half even at a terminal where everything was fraud",
)
fb.claim(
    round(float(fb.correct_prior(0.5, fb.SLOW_KEEP["forest"])), 2) == 0.09,
    "half of the votes becomes a probability of 0.09",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: move a frozen feature.** A terminal with a week of nothing but fraud will hardly have
# a clean month, because the month contains the week. Take the `average` payment, and set its
# terminal's 1-day and 7-day risks to 1. Find the probabilities that `models["forest"]` gives when the
# 30-day risk is 0.01 (much as in the slice), 0.5 and 1, and call the three `by_month`. Can you
# explain the last? A compromise lasts 28 days, and labels arrive a week late.

# %% tags=["solution"]
histories = {"terminal_risk_1d": 1, "terminal_risk_7d": 1, "terminal_risk_30d": [0.01, 0.5, 1]}
by_month = models["forest"].predict_proba(pd.DataFrame({**average, **histories}))[:, 1]
print(by_month.round(2))

# %% tags=["check"]
payments = pd.DataFrame([average] * 3)
payments[X_train.filter(like="risk").columns] = [[1, 1, 0.01], [1, 1, 0.5], [1, 1, 1]]
fb.check(
    by_month,
    fb.fraud_scores(models["forest"], payments),
    "Build three rows, with the columns of `X_train`.",
)

# %% [markdown] tags=["solution"]
# Given a history that can really happen, half a month of fraud, the forest is not timid at all.
# With a whole month of fraud it relaxes again, and rightly. That month runs from 37 days ago to 7
# days ago. At a quiet terminal, every payment in it can be a fraud, but the compromise then began
# four or five weeks ago, and is over.

# %% tags=["solution", "claim"]
fb.claim(by_month[1] > max(0.5, by_month[0] + 0.2), "the forest is not timid at all")
fb.claim(by_month[2] < by_month[1] - 0.2, "With a whole month of fraud it relaxes", this_run=True)

# %% [markdown]
# ## Neighbours and networks: patches and facets
#
# k-NN has no equation for its surface, only the training payments. The height is a vote among the
# seven nearest, weighted by closeness, and it jumps whenever one neighbour gives way to another.
# The MLP is a sigmoid of a sum of ReLU units. Each unit is flat on one side of a straight crease
# and sloping on the other, so the log-odds are a sheet folded out of flat facets.

# %% tags=["hide-input", "slide"]
fb.show(
    portraits("k-NN", "MLP"),
    "Surfaces and contour plots over amount and terminal risk. That of k-NN is ragged, with ledges and plateaus. The MLP's is smooth.",
)

# %% [markdown]
# The ragged edges of k-NN are accidents of which payments fell in this week. Its floor and its
# plateaus are the places where the vote is unanimous, and the prior correction steepens the cliffs
# between them. The MLP has enough creases to look smooth, and unlike a linear model it can use them
# to bend its ramp.
#
# ## Naive Bayes: a bowl
#
# Naive Bayes gives each class a bell curve on each feature. The logarithm of a bell curve is a
# parabola, so the log-odds are a parabola in $u$ plus a parabola in $v$. There is no term in
# $uv$: that absence is the "naive" assumption of independence.

# %% tags=["hide-input"]
fb.show(
    portraits("naive Bayes"),
    "Naive Bayes over the terminal's 1-day and 7-day risks. A flat floor in the low corner ends at a steep, curved wall.",
)

# %%
bowl_misfit = misfit(slices["naive Bayes"], squares=True)
print(f"Two parabolas miss the log-odds by at most {bowl_misfit:.3f}")

# %% [markdown]
# Where a plane failed, two parabolas fit exactly. Each is the fraud bell's logarithm minus the
# genuine bell's, and both of those open downwards. Frauds vary more than genuine payments on both
# features, so the genuine one is the steeper, and subtracting it leaves a parabola that opens
# upwards. The contours are ellipses, and anything far enough from ordinary is called fraud.

# %% tags=["claim"]
variances = pd.DataFrame(models["naive Bayes"].var_, columns=X_train.columns)
fb.claim(
    (variances.diff().loc[1, list(fb.TOP_FEATURES["naive Bayes"])] > 0).all(),
    "Frauds vary more than genuine payments on both features",
)
fb.claim(misfit(slices["MLP"]) > 0.1, "it can use them to bend its ramp")
fb.claim(
    max(misfit(slices["logistic"]), misfit(slices["linear SVM"]), bowl_misfit) < 1e-6
    and misfit(slices["naive Bayes"]) > 0.1
    and len(np.unique(slices["shallow tree"])) <= 8,
    "The formula shows in the shape",
)

# %% [markdown]
# ## Nine models on the same axes
#
# To compare models we need one pair of features and one colour scale. We take XGBoost's pair,
# since it shows how each model copes with a compromised card.

# %%
common = {name: slice_of(model, "amount", "card_mean_30d") for name, model in models.items()}

# %% tags=["hide-input", "slide", "cover"]
fig, axes = plt.subplots(3, 3, figsize=(7, 6.4), sharex=True, sharey=True)
for ax, (name, grid) in zip(axes.flat, common.items(), strict=True):
    bands = contour(ax, grid, name)
    ax.set(xlabel=None, ylabel=None)
fig.supxlabel(grid.columns.name, fontsize=11)
fig.supylabel(grid.index.name, fontsize=11)
add_scale(fig, bands, axes)
fb.show(fig, "Nine contour plots over the amount and the card's mean, one for each model.")

# %% [markdown]
# This is the reason for chapter 9's recall by scenario. The linear models draw the diagonal and
# miss the wall, which costs them the large frauds on big spenders' cards. The shallow tree
# draws the wall and misses the diagonal. XGBoost draws both.

# %% tags=["claim"]
probes = pd.DataFrame({**average, "amount": [260.0, 200.0], "card_mean_30d": [190.0, 15.0]})
said = {name: tuple(fb.fraud_scores(model, probes) > 0.5) for name, model in models.items()}
fb.claim(
    said["logistic"] == said["linear SVM"] == (False, True),
    "The linear models draw the diagonal and miss the wall",
    this_run=True,
)
fb.claim(
    said["shallow tree"] == (True, False) and said["XGBoost"] == (True, True),
    "The shallow tree draws the wall and misses the diagonal. XGBoost draws both",
    this_run=True,
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** With the right feature, a tree could draw that diagonal in one cut.
# A colleague adds the ratio of the amount to the card's mean, and then asks the new tree about €150
# on a card that usually spends €30. It sees nothing wrong, so they conclude that the ratio is no
# help. Mend the code, and call the probability `p_stolen`. Use `X_train`, `y_train` and `average`.

# %% tags=["faulty"]
their_X = X_train.assign(ratio=X_train["amount"] / X_train["card_mean_30d"].clip(lower=1))
their_tree = fb.tuned_model("shallow tree", seed=SEED).fit(their_X, y_train)
their_payment = pd.DataFrame([their_X.mean()]).assign(amount=150.0, card_mean_30d=30.0)
print(f"P(fraud) = {their_tree.predict_proba(their_payment)[0, 1]:.2f}")


# %% tags=["solution"]
def with_ratio(X):
    return X.assign(ratio=X["amount"] / X["card_mean_30d"].clip(lower=1))


helped = fb.tuned_model("shallow tree", seed=SEED).fit(with_ratio(X_train), y_train)
payment = pd.DataFrame([average]).assign(amount=150.0, card_mean_30d=30.0)
p_stolen = helped.predict_proba(with_ratio(payment))[0, 1]
print(f"P(fraud) = {p_stolen:.2f}")

# %% tags=["check"]
wider = X_train.assign(ratio=X_train["amount"] / X_train["card_mean_30d"].clip(lower=1))
asked = pd.DataFrame([average]).assign(amount=150.0, card_mean_30d=30.0, ratio=5.0)
fb.check(
    p_stolen,
    fb.fraud_scores(fb.tuned_model("shallow tree", seed=SEED).fit(wider, y_train), asked)[0],
    "Print the payment that the tree is asked about, and read every column.",
)

# %% [markdown] tags=["solution"]
# The ratio was frozen at its mean, about 1, while its two ingredients moved. Worked out afresh it
# is 5, and the tree raises the alarm. Slices, shuffles and partial dependence all make this mistake
# with any derived column, unless the deriving happens inside the model's pipeline.
# [Chapter 16](16_reaching_the_ceiling.ipynb) builds features in this spirit.

# %% tags=["solution", "claim"]
fb.claim(p_stolen > 0.5, "and the tree raises the alarm")

# %% [markdown]
# ## Disagreement and extrapolation: which parts should we believe?
#
# A model will answer any question, including ones that nothing in its training prepared it for.
# An answer given far from any training row is an **extrapolation**. Is that where the nine pictures
# differ? At each point of a coarser grid we take the highest probability minus the lowest, and count
# the training payments that fall in the point's cell. Larger cells would leave fewer of them empty.

# %%
stacked = np.array([grid.iloc[::2, ::2] for grid in common.values()])
disagreement = stacked.max(axis=0) - stacked.min(axis=0)

edges = []
for feature in ["amount", "card_mean_30d"]:
    centres = ticks(feature)[::2].to_numpy()
    half_step = centres[1] / 2
    edges.append(np.append(centres - half_step, centres[-1] + half_step))
counts = np.histogram2d(X_train["amount"], X_train["card_mean_30d"], edges)[0].T
empty = counts == 0
amounts, card_means = np.meshgrid(ticks("amount")[::2], ticks("card_mean_30d")[::2])

# %% tags=["hide-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.7), sharex=True, sharey=True)
for label, kind, colour, size in [(0, "genuine", fb.GENUINE, 1), (1, "fraud", fb.FRAUD, 5)]:
    dots = X_train[y_train == label]
    left.scatter(dots["amount"], dots["card_mean_30d"], s=size, c=colour, lw=0, label=kind)
left.legend(markerscale=3, loc="upper right", frameon=True)
left.set(title="Training payments", xlabel=AXES["amount"][0], ylabel=AXES["card_mean_30d"][0])
mesh = right.pcolormesh(*edges, disagreement, cmap=fb.VALUE_CMAP, vmin=0, vmax=1)
right.plot(amounts[empty], card_means[empty], ".", color="darkgrey", ms=2, label="empty cell")
right.legend(markerscale=3, loc="upper right", frameon=True)
right.set(title="Disagreement", xlabel=AXES["amount"][0])
right.set(xlim=(0, AXES["amount"][1]), ylim=(0, AXES["card_mean_30d"][1]))
fig.colorbar(mesh, label="Highest minus lowest P(fraud)")
fb.show(
    fig,
    "Left: genuine payments fill a wedge at low amounts, with frauds thinly scattered to its right. Right: how far the nine models disagree at each point of the same plane, with dots on the empty cells.",
)

# %% [markdown]
# Most of the dark ground is empty, and it is tempting to blame the emptiness. But the dark ground is
# also where payments look like fraud: over €220, or over three times the card's mean. To tell the two
# explanations apart, we average the disagreement by both at once.

# %% tags=["neural"]
suspicious = (amounts > 220) | (amounts > 3 * card_means)
cells = pd.DataFrame(
    {
        "ground": np.where(suspicious.ravel(), "suspicious", "ordinary"),
        "training payments": np.where(empty.ravel(), "none", "some"),
        "disagreement": disagreement.ravel(),
    }
)
by_ground = cells.groupby(["ground", "training payments"])["disagreement"].mean().unstack()
by_ground.round(2)

# %% tags=["remove-input", "finding", "neural"]
Markdown(f"""
**Models that agree on ordinary payments part ways on suspicious ones.** On a plot of amount against
the card's usual spending, the highest and lowest of nine models' probabilities differ by
{disagreement[~suspicious].mean():.2f} on average over ordinary payments. Above €220, or three times
the usual amount, they differ by {disagreement[suspicious].mean():.2f}. And {empty.mean():.0%} of the
plot holds no training payment at all.
""")

# %% [markdown]
# Emptiness adds little to the disagreement. A thin scatter of frauds is not enough to bring the
# models together, since some of them cannot draw the right shape at all. And in the top left, with
# hardly any payments, they agree only because they all carry "small amounts are safe" upwards. So
# agreement is no proof of support, and you cannot find the gaps in your data by comparing models.
#
# Away from the crowd, each model follows its habit. A tree carries its last terrace on for ever,
# and a linear model carries on up its ramp. So logistic regression waves through €260 on a card that
# usually spends €190, although in this world that is certainly fraud. Such payments are so rare
# that the mistake costs it little in a test week. It would cost more once a thief found it.

# %% tags=["claim"]
apart = disagreement[suspicious].mean() > max(0.4, 4 * disagreement[~suspicious].mean())
fb.claim(apart, "Models that agree on ordinary payments disagree wildly on suspicious ones")
fb.claim(apart, "Models that agree on ordinary payments part ways on suspicious ones")
fb.claim(empty.mean() > 0.4, "much of the ground that they cover has never been visited")
fb.claim(
    (by_ground["none"] - by_ground["some"]).max() < by_ground["some"].diff().iloc[-1] / 3,
    "Emptiness adds little to the disagreement",
)
fb.claim(
    by_ground.loc["ordinary", "none"] < 0.3, "Models can agree where there are no payments at all"
)
fb.claim(
    by_ground.loc["suspicious", "some"] > 0.4,
    "A thin scatter of frauds is not enough to bring the models together",
)
fb.claim(not said["logistic"][0], "logistic regression waves through €260 on a card")

# %% [markdown]
# ## Partial dependence and ICE plots
#
# Our slices all pass through one payment, the average one, and it is a strange creature: it is two
# sevenths weekend, and its terminal has had a small fraction of a fraud. We could slice through a
# real payment instead. Varying one feature for one real row gives an **individual conditional
# expectation** curve, or ICE curve. Averaging many such curves gives the **partial dependence**.

# %% [markdown] tags=["slide"]
# Partial dependence on $u$, where each of $n$ real rows $x_i$ supplies the other features:
#
# $$p_{\text{PD}}(u) = \frac{1}{n} \sum_{i=1}^{n} p(u, x_i).$$

# %% [markdown]
# The slice is the prediction for the average payment. Partial dependence is the average of the
# predictions, which is another thing. Suppose that €150 gets a probability of 0.9 on a card that
# usually spends €20, and 0 on cards that spend €60 and €100. The average card spends €60, so the
# slice says 0. The partial dependence is 0.3. scikit-learn draws it, with the ICE curves behind.

# %% tags=["slide"]
from sklearn.inspection import PartialDependenceDisplay

xgboost = models["XGBoost"]
background = X_train.sample(N_BACKGROUND, random_state=SEED)
plot = PartialDependenceDisplay.from_estimator(
    xgboost,
    background,
    features=["amount"],
    kind="both",
    percentiles=(0, 1),
    grid_resolution=40,
    ice_lines_kw={"color": fb.NEUTRAL},
    pd_line_kw={"color": fb.PALETTE[0], "label": "partial dependence, over grey ICE curves"},
    random_state=SEED,
)
plot.axes_[0, 0].set(xlabel="Amount (€)", ylabel="XGBoost's P(fraud)", ylim=(-0.03, 1.15))
fb.show(plot.figure_, "Many ICE curves of probability against amount, and their average.")

# %% [markdown]
# The average climbs through middling values, where few single payments linger. The grey curves rise
# at different amounts, according to the card, and some stay low to the edge of the plot, which is the
# sample's largest amount. Curves that are not parallel are the mark of an **interaction**, and the
# average alone would have hidden it. Take care, though: a sigmoid alone can bend parallel log-odds
# into such curves, as it would for logistic regression. The black ticks mark the deciles of the
# amount, and warn how little data lies to their right.
#
# By hand, partial dependence is one line: give every row the same amount, and average the answers.


# %%
def dependence(rows, amount):
    return xgboost.predict_proba(rows.assign(amount=amount))[:, 1].mean()


library = plot.pd_results[0]
by_hand = [dependence(background, amount) for amount in library["grid_values"][0]]
assert np.allclose(by_hand, library["average"][0], atol=1e-5)

# %% [markdown]
# ## Where people go wrong: reading partial dependence as a fraud rate
#
# It is tempting to read that curve as "how risky payments of this size are". Let us set it beside
# the *real* payments of each size, in a held-out week: what the model says about them, and how many
# were fraud.

# %%
real = pd.DataFrame({"amount": X_valid["amount"], "real fraud rate": y_valid})
real["model, on real payments"] = xgboost.predict_proba(X_valid)[:, 1]
size = pd.cut(real["amount"], [0, 40, 80, 120, 160, 200])
curves = real.groupby(size, observed=True).mean().set_index("amount")
curves["partial dependence"] = [dependence(background, amount) for amount in curves.index]

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots()
looks = zip(curves, ["o-", "s--", "^:"], [fb.FRAUD, fb.PALETTE[1], fb.PALETTE[0]], strict=True)
for column, style, colour in looks:
    ax.plot(curves[column], style, color=colour, label=column)
ax.set(xlabel="Amount (€)", ylabel="Probability of fraud")
ax.legend()
fb.show(
    fig,
    "Three curves against amount: the real fraud rate, the model's mean probability on real payments, and its partial dependence.",
)

# %% tags=["remove-input", "pitfall"]
largest = curves.iloc[-1]
Markdown(f"""
**Reading partial dependence as a fraud rate.** XGBoost's partial dependence at €{largest.name:.0f}
was {largest["partial dependence"]:.2f}. To the real payments of €160 to €200 it gave
{largest["model, on real payments"]:.2f} on average, and {largest["real fraud rate"]:.1%} of them
were fraud.
""")

# %% [markdown]
# The model is about right, and the picture misleads. Real payments of that size come mostly from
# cards that spend freely. Partial dependence hands the amount to every card, thrifty ones included,
# and so invents the same unrealistic payments as chapter 10's shuffle did. If that is the cause,
# the gap should close when we average only over cards that might really pay so much.

# %%
free_spenders = X_train[X_train["card_mean_30d"] > 80].sample(N_BACKGROUND, random_state=SEED)
large = curves.index[-1]
print(f"At €{large:.0f}, over all cards: {dependence(background, large):.2f}")
print(f"Over cards that average more than €80: {dependence(free_spenders, large):.2f}")

# %% [markdown]
# So it does. A point can look well supplied with data on the axes that you drew, and still be an
# extrapolation in those that you did not. **Accumulated local effects** (ALE) plots are built on
# this idea: they move each row only a little way from its real value. Use pictures to understand a
# model's shape, and real held-out rows to judge its behaviour.

# %% tags=["claim"]
inflated = largest["partial dependence"] > 4 * largest[:2].max()
fb.claim(inflated, "Reading partial dependence as a fraud rate")
fb.claim(inflated, "partial dependence can be far from what happens to real payments")
fb.claim(
    np.ptp(largest[:2].to_numpy()) < 0.04, "The model is about right, and the picture misleads"
)
fb.claim(
    dependence(free_spenders, large) < dependence(background, large) / 4,
    "the gap should close when we average only over cards that might really pay so much",
)
ice = library["individual"][0]
fb.claim(
    ((ice > 0.2) & (ice < 0.6)).mean() < 0.1 < ice[:, -1].mean(),
    "The average climbs through middling values, where few single payments linger",
    this_run=True,
)

# %% [markdown]
# ## Key points
#
# - A slice varies two features and freezes the rest. An ICE curve varies one for a real row, and
#   partial dependence averages many of those.
# - The formula shows in the shape: a ramp for linear models, terraces for trees, patches for
#   k-NN, facets for a ReLU network and a bowl for naive Bayes.
# - Draw the data too. Models can agree where there are no payments at all, and disagree about just
#   the payments that matter.
# - With correlated features, all these pictures ask about payments that do not occur, so partial
#   dependence can be far from what happens to real payments.

# %% [markdown] tags=["exercise"]
# **Exercise 4: think like a thief.** You have a stolen card, and a copy of the nine contour plots.
# For a model of your choice, find the largest payment that stays under a probability of one half,
# and say what card you would want. Then change sides. How would the bank close that gap, when it has
# no training payments there?

# %% [markdown] tags=["solution"]
# Against a linear model, you want a card with a high mean. Follow the black line to the right: on a
# card that averages €100, logistic regression lets well over €220 through. You can even raise that
# mean yourself, with middling payments. Against a tree, you stay just under the wall, as often as you
# like.
#
# The bank cannot learn what it has never seen, so it must add what it knows. It can put a plain
# rule beside the model, or send payments that are unlike any training row to an analyst.

# %% [markdown]
# ## Further reading
#
# - Glassbrenner's *Machine learning for fraud detection* gave this book the idea of setting each
#   model's surface beside its formula.
# - Apley and Zhu (2020) introduce accumulated local effects.
# - scikit-learn's guide to
#   [partial dependence](https://scikit-learn.org/stable/modules/partial_dependence.html) covers ICE
#   curves, and plots over two features.
#
# The first two are in the [references](../book/references.md).
