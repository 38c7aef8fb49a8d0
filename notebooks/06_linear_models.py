# %% [markdown]
# # Linear models and their relatives
#
# What happens inside `predict_proba`? For logistic regression, naive Bayes and the support vector
# machine, it is the same two steps: add up some evidence, then squeeze the total into a
# probability. In this chapter you write each model down, work it out in a few lines of NumPy, and
# get the library's answer to six decimal places. You also find that a number between 0 and 1 is
# not always a probability that you can believe.
#
# **You will learn** each model's formula, what its fit minimises and which settings matter, how to
# fit a logistic regression from scratch, and what kernels and Platt scaling do.
#
# **Builds on** the [features](03_features.ipynb), [measures](04_metrics.ipynb) and
# [folds](05_validation.ipynb) of Part I. **Takes** about 25 minutes to read, and under half a
# minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import expit as sigmoid
from scipy.stats import norm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from fraudbook import VALIDATION, baseline_features, compare, simulate_transactions
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, PALETTE, show, use_style
from fraudbook.sampling import sample_genuine

use_style()

# %%
SEED = 0
C = 1.0  # how much the data counts against the penalty
KEEP = 0.03  # the share of genuine rows that the kernel machines train on
GAMMA, DEGREE, COEF0 = 0.05, 3, 1.0  # the kernels' settings
CHECKED_ROWS = 2_000  # where predictions are dear, formulas are checked on this many

# %% [markdown]
# We are here to open the models up, so one validation fold is enough;
# [chapter 9](09_comparing_models.ipynb) tunes and compares them. The training week has $n$ rows.
# Row $i$ has $d = 15$ features $x_i$ and a label $y_i$, which is 1 for fraud. We **standardise**
# each feature: subtract its training mean, and divide by its training standard deviation.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
train, valid = next(VALIDATION.split(transactions))
labels = transactions["fraud"].to_numpy()
week = transactions.iloc[valid].assign(fold=1)

scaler = StandardScaler().fit(features.iloc[train])
X, y = scaler.transform(features.iloc[train]), labels[train]
X_valid, y_valid = scaler.transform(features.iloc[valid]), labels[valid]
print(f"{len(y):,} training rows, of which {y.sum()} are fraud")

# %% [markdown]
# ## Logistic regression: how much does each clue count?
#
# Think of a scorecard. Each feature earns points in proportion to its value, and the points add up
# to the **margin** $F(x)$. The **sigmoid** $\sigma$ then bends the margin, which can be any
# number, into $p(x)$, the probability of fraud given $x$:
#
# $$
# F(x) = \beta \cdot x + b, \qquad p(x) = \sigma(F(x)) = \frac{1}{1 + e^{-F(x)}}.
# $$
#
# The **coefficients** $\beta$ are the points per unit, and the **intercept** $b$ is where every
# payment starts. Turn the formula round and $F = \log \frac{p}{1-p}$: the margin is the
# **log-odds** of fraud, so one more point multiplies the odds by $e$.
#
# Let us hold the library to that. `assert_allclose` stops the notebook if two arrays differ.

# %%
logistic = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y)

p_logistic = sigmoid(X_valid @ logistic.coef_[0] + logistic.intercept_[0])
assert_allclose(p_logistic, logistic.predict_proba(X_valid)[:, 1], atol=1e-6)
print(f"Formula and library agree on all {len(p_logistic):,} payments.")

# %% tags=["hide-input"]
points = pd.Series(logistic.coef_[0], features.columns).sort_values()
fig, ax = plt.subplots(figsize=(7, 4.2))
ax.barh(points.index, points, color=PALETTE[0])
ax.axvline(0, color=NEUTRAL, linewidth=1)
ax.set(xlabel="Coefficient (log-odds per standard deviation)", ylabel="Feature")
show(
    fig,
    "Bars for the 15 coefficients. The amount has the largest positive one and the card's 30-day mean the largest negative one. Weekend and night are near zero.",
)

# %% [markdown]
# A large amount raises suspicion, and a large 30-day mean lowers it. Together they say "large
# *for this card*". Read coefficients as a team: each is the effect of one feature with the others
# held still, which is how even `terminal_risk_30d` can come out negative beside its 7-day twin.
#
# ### Where do the coefficients come from?
#
# Fitting minimises an **objective**: a **loss** for getting the training rows wrong, plus a
# **regulariser**, a penalty that discourages large coefficients. Here the loss is the log-loss of
# [chapter 4](04_metrics.ipynb), $\ell(y, p) = -y \log p - (1 - y) \log(1 - p)$, and the objective is
#
# $$
# \sum_{i=1}^n \omega_i \, \ell(y_i, p(x_i)) + \frac{\lambda}{2} \lVert \beta \rVert^2,
# \qquad \lambda = \frac{1}{C}.
# $$
#
# A small `C` means a strong penalty, and the intercept goes free. The **row weights** $\omega_i$
# are 1 unless you set **class weights**: `class_weight={0: 1, 1: 10}` counts each fraud ten times,
# and `"balanced"` gives the two classes the same total weight.
#
# The objective is a bowl with one lowest point, and **Newton's method** finds it in a few steps.
# Measure the slope (the **gradient**) and the curvature (the **Hessian**), jump to the bottom of
# the parabola that they describe, and repeat. The gradient adds up each row's error,
# $\omega_i (p_i - y_i)$, times its features, and the Hessian weighs each row by
# $\omega_i p_i (1 - p_i)$. The penalty adds a term to both. In the code, a column of ones carries
# the intercept.


# %%
def fit_logistic(X, y, weights, C, steps=15):
    rows = np.column_stack([X, np.ones(len(X))])
    penalty = np.append(np.full(X.shape[1], 1 / C), 0)  # none on the intercept
    theta = np.zeros(rows.shape[1])  # the coefficients, then the intercept
    for _ in range(steps):
        p = sigmoid(rows @ theta)
        gradient = rows.T @ (weights * (p - y)) + penalty * theta
        hessian = (rows.T * (weights * p * (1 - p))) @ rows + np.diag(penalty)
        theta -= np.linalg.solve(hessian, gradient)
    return theta


# %% [markdown]
# If that is really scikit-learn's objective, we should land on its coefficients, whatever the
# penalty and the weights.

# %%
for c, fraud_weight in [(C, 1), (0.001, 1), (0.1, 10)]:
    library = LogisticRegression(
        C=c, class_weight={0: 1, 1: fraud_weight}, solver="newton-cholesky", tol=1e-12
    ).fit(X, y)
    ours = fit_logistic(X, y, np.where(y == 1, fraud_weight, 1), c)
    assert_allclose(ours, np.append(library.coef_, library.intercept_), atol=1e-6)
    print(f"C = {c}, fraud weight {fraud_weight}: all {len(ours)} parameters agree.")

# %% [markdown]
# **In practice.** `C` is the setting to tune, by factors of ten. `l1_ratio=1` with the `saga`
# solver (`penalty="l1"` in Colab's scikit-learn 1.6) swaps the squares in the penalty for absolute
# values, which can set coefficients to exactly zero. Standardise first, because the penalty charges
# the same for a point per euro as for a point per unit of risk. A Newton step costs about $nd^2$
# operations, and a prediction only $d$.

# %% tags=["claim"]
claim(
    points.idxmax() == "amount" and points.idxmin() == "card_mean_30d",
    "A large amount raises suspicion, and a large 30-day mean lowers it",
)
claim(
    points["terminal_risk_30d"] < 0 < points["terminal_risk_7d"],
    "even terminal_risk_30d can come out negative beside its 7-day twin",
)
claim(points[["weekend", "night"]].abs().max() < 0.1, "Weekend and night are near zero")

# %% [markdown]
# ## Naive Bayes: which class does this payment resemble?
#
# **Gaussian naive Bayes** draws a portrait of each class, and asks which portrait a payment fits
# better. The portrait of class $c$ is one bell curve $\mathcal N$ for each feature $j$, with mean
# $\mu_{cj}$ and variance $v_{cj}$. The naive part is to assume that, within a class, the features
# are independent. Each then casts its own vote, and Bayes' rule adds the votes to the log-odds of
# the **prior** $\pi$, the fraud rate before we look at the payment:
#
# $$
# F(x) = \log \frac{\pi}{1 - \pi} + \sum_{j=1}^d \log
# \frac{\mathcal N(x_j; \mu_{1j}, v_{1j})}{\mathcal N(x_j; \mu_{0j}, v_{0j})}.
# $$
#
# Again $p(x) = \sigma(F(x))$. The logarithm of a bell is a parabola, so this margin is quadratic in
# $x$, and linear only if the two classes share their variances.
#
# The objective is $-\sum_i \omega_i \log P(x_i, y_i)$, the model's surprise at whole rows, features
# included. It needs no search: the minimum is at each class's share, means and variances. The only
# regulariser is `var_smoothing`, which adds that fraction of the largest feature variance to every
# $v_{cj}$, so that no bell has zero width.

# %%
bayes = GaussianNB(var_smoothing=1e-3).fit(X, y)

for c in (0, 1):
    smoothed = X[y == c].var(axis=0) + bayes.var_smoothing * X.var(axis=0).max()
    assert_allclose(bayes.var_[c], smoothed, atol=1e-6)
    assert_allclose(bayes.theta_[c], X[y == c].mean(axis=0), atol=1e-6)
    assert_allclose(bayes.class_prior_[c], np.mean(y == c), atol=1e-6)

# %% [markdown]
# Now the formula. There is no `class_weight` here. `priors` does that job by replacing $\pi$, which
# adds the same number to every margin and leaves their order alone. We check both versions.


# %%
def bayes_margin(model, X):
    means, widths = model.theta_, np.sqrt(model.var_)
    genuine, fraud = (norm.logpdf(X, means[c], widths[c]) for c in (0, 1))
    pi = model.class_prior_[1]
    return np.log(pi / (1 - pi)) + (fraud - genuine).sum(axis=1)


even = GaussianNB(priors=[0.5, 0.5], var_smoothing=1e-3).fit(X, y)
for model in (bayes, even):
    ours = sigmoid(bayes_margin(model, X_valid))
    assert_allclose(ours, model.predict_proba(X_valid)[:, 1], atol=1e-6)
print("Formula and library agree, with the measured prior and with an even one.")

# %% [markdown]
# How good a likeness are the portraits?

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.3))
panels = [("amount", "Amount (€)", 600), ("terminal_risk_7d", "Terminal risk, 7 days (share)", 1)]
for ax, (name, label, top) in zip(axes, panels, strict=True):
    j, grid = features.columns.get_loc(name), np.linspace(0, top, 400)
    values = [features[name].iloc[train][y == c] for c in (0, 1)]
    ax.hist(values, np.linspace(0, top, 16), density=True, color=[GENUINE, FRAUD], alpha=0.45)
    for c, kind, colour in [(0, "genuine", GENUINE), (1, "fraud", FRAUD)]:
        centre = bayes.theta_[c, j] * scaler.scale_[j] + scaler.mean_[j]
        width = np.sqrt(bayes.var_[c, j]) * scaler.scale_[j]
        ax.plot(grid, norm.pdf(grid, centre, width), color=colour, label=kind)
    ax.set(xlabel=label, ylabel="Density (log scale)", yscale="log", ylim=(2e-3 / top, 40 / top))
axes[0].legend()
show(
    fig,
    "Histograms of amount and terminal risk by class, with the fitted bell curves. The genuine bell for terminal risk dives out of the picture at about 0.2, though genuine payments occur all the way to 1.",
)

# %% [markdown]
# Poor. The bars are the data and the lines are the bells. Nearly every genuine payment has a
# terminal risk of zero, so its bell is a needle, and the model thinks a genuine payment at a risky
# terminal all but impossible. The bars show plenty. Worse, the three risk windows carry much the
# same news, and each gets a full vote. We will count the cost at the end of the chapter.
#
# **In practice.** The fit is one pass over the data, about $nd$ operations. Scaling matters only
# through `var_smoothing`: on raw features the amount has the largest variance, and even a small
# fraction of it can swamp the variance of a risk.

# %% tags=["claim"]
shift = bayes_margin(even, X_valid) - bayes_margin(bayes, X_valid)
claim(np.ptp(shift) < 1e-6, "adds the same number to every margin")
risks = features.iloc[train].filter(like="risk")
genuine_risk = risks["terminal_risk_7d"][y == 0]
claim((genuine_risk == 0).mean() > 0.95, "Nearly every genuine payment has a risk of zero")
claim((genuine_risk > 0.5).sum() > 100, "The bars show plenty")
claim(risks[y == 1].corr().min().min() > 0.5, "the three risk windows carry much the same news")
raw, raw_valid = features.iloc[train], features.iloc[valid]
claim(
    np.allclose(
        GaussianNB(var_smoothing=0).fit(raw, y).predict_proba(raw_valid),
        GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X_valid),
    ),
    "Scaling matters only through var_smoothing",
)
claim(1e-3 * raw["amount"].var() > 10 * risks.var().max(), "can swamp a risk's")

# %% [markdown]
# ## Support vector machines: where is the widest street?
#
# A **support vector machine** (SVM) ignores probabilities. It lays a street between the classes,
# with kerbs at $F = -1$ and $F = +1$, and makes it as wide as it can. A row that stays behind its
# own class's kerb costs nothing. One that steps into the street, or crosses it, pays for how far
# it has strayed. With the labels recoded as
# $\tilde y_i = \pm 1$, that charge is the **hinge loss**, and the objective is
#
# $$
# \frac12 \lVert \beta \rVert^2
# + C \sum_{i=1}^n \omega_i \max\bigl(0,\, 1 - \tilde y_i F(x_i)\bigr).
# $$
#
# The street is $2 / \lVert \beta \rVert$ wide, so the regulariser is what widens it. Divide by $C$
# and you have the logistic objective with a different loss. (Many books call the street's width
# the margin. Here that word always means $F$.)

# %% tags=["hide-input"]
signed = np.linspace(-2, 3, 201)
fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(signed, np.logaddexp(0, -signed), label="log-loss (LogisticRegression)")
ax.plot(signed, np.maximum(0, 1 - signed), "--", label="hinge (SVC)")
ax.plot(signed, np.maximum(0, 1 - signed) ** 2, ":", label="squared hinge (LinearSVC)")
ax.set(xlabel=r"Margin towards the true class, $\tilde y\,F(x)$", ylabel="Loss", ylim=(-0.1, 4))
ax.legend()
show(
    fig,
    "Three losses fall as the margin moves towards the true class. Both hinges reach zero at a margin of 1. The log-loss only approaches zero.",
)

# %% [markdown]
# scikit-learn has two SVMs, and they minimise different things. `SVC` uses the objective above.
# The much faster `LinearSVC` *squares* the hinge, and penalises the intercept like any other
# coefficient. We can check that, because at the bottom of a bowl the slope is zero. We write down
# the gradient of that objective, and see whether it vanishes at the library's coefficients.

# %%
linear = LinearSVC(C=C, tol=1e-12).fit(X, y)
theta = np.append(linear.coef_, linear.intercept_)
rows, signs = np.column_stack([X, np.ones(len(X))]), 2 * y - 1
assert_allclose(rows @ theta, linear.decision_function(X), atol=1e-6)

hinge = np.maximum(0, 1 - signs * (rows @ theta))
gradient = theta - 2 * C * rows.T @ (signs * hinge)
assert_allclose(gradient, 0, atol=0.01)  # the pulls of penalty and loss cancel

# %% [markdown]
# ### What if the street must bend?
#
# Rows safely behind their kerb have no say in the fit. The rest are the **support vectors**, and
# the best $\beta$ turns out to be a weighted sum of them. So the margin needs only dot products
# between payments, and we may swap the dot product for another measure of likeness, a **kernel**
# $\kappa$:
#
# $$
# F(x) = \sum_i \alpha_i \tilde y_i \, \kappa(x_i, x) + b, \qquad 0 \le \alpha_i \le C \omega_i.
# $$
#
# Each support vector votes for its own class, with a strength $\alpha_i$ times its likeness to $x$.
#
# | Kernel | $\kappa(x, x')$ | Boundary |
# |---|---|---|
# | Linear | $x \cdot x'$ | Straight |
# | Polynomial | $(\gamma\, x \cdot x' + r)^q$ | A curve of degree $q$ |
# | Radial basis function (RBF) | $\exp(-\gamma \lVert x - x' \rVert^2)$ | Any smooth shape |
# | Sigmoid | $\tanh(\gamma\, x \cdot x' + r)$ | Can be erratic, because this is not always a valid measure of likeness |
#
# The library calls $\gamma$, $r$ and $q$ `gamma`, `coef0` and `degree`, and keeps each
# $\alpha_i \tilde y_i$ in `dual_coef_`.

# %%
kernels = {
    "linear": lambda A, B: A @ B.T,
    "poly": lambda A, B: (GAMMA * A @ B.T + COEF0) ** DEGREE,
    "rbf": lambda A, B: np.exp(-GAMMA * cdist(A, B, "sqeuclidean")),
    "sigmoid": lambda A, B: np.tanh(GAMMA * A @ B.T + COEF0),
}


def svm_margin(svm, X):
    likeness = kernels[svm.kernel](X, svm.support_vectors_)
    return likeness @ svm.dual_coef_[0] + svm.intercept_[0]


# %% [markdown]
# Kernel machines are slow, so we train on all the frauds and a small sample of the genuine rows, a
# shortcut that [chapter 9](09_comparing_models.ipynb) explains. We also hold back the last quarter
# of the training week, which we will need shortly.

# %%
cut = len(y) * 3 // 4
sample, _ = sample_genuine(y[:cut], KEEP, seed=SEED)
settings = {"C": C, "gamma": GAMMA, "degree": DEGREE, "coef0": COEF0, "tol": 1e-8}
X_few, y_few = X[sample], y[sample]
svms = {name: SVC(kernel=name, **settings).fit(X_few, y_few) for name in kernels}

some = X_valid[:CHECKED_ROWS]
for name, svm in svms.items():
    assert_allclose(svm_margin(svm, some), svm.decision_function(some), atol=1e-6)
    print(f"{name}: formula and library agree.")

# %% [markdown]
# We can check the objective too. With a kernel, $\lVert \beta \rVert^2$ becomes
# $\sum_{i,j} \alpha_i \tilde y_i \, \alpha_j \tilde y_j \, \kappa(x_i, x_j)$. The solver works on a
# mirror image of the problem, the **dual**, whose value $\sum_i \alpha_i - \frac12 \lVert \beta
# \rVert^2$ never exceeds our objective. If the two meet, we are at the minimum.

# %%
rbf = svms["rbf"]
votes, vectors = rbf.dual_coef_[0], rbf.support_vectors_
penalty = votes @ kernels["rbf"](vectors, vectors) @ votes / 2
loss = np.maximum(0, 1 - signs[sample] * svm_margin(rbf, X_few)).sum()

objective, dual = penalty + C * loss, np.abs(votes).sum() - penalty
assert_allclose(objective, dual, rtol=1e-6)
print(f"Objective {objective:.1f}, dual {dual:.1f}")

# %% [markdown]
# To see the streets, we refit each machine on just two features.

# %% tags=["hide-input"]
pair = features.columns.get_indexer(["amount", "terminal_risk_7d"])
shown = features.iloc[train[sample], pair].to_numpy()
mesh = np.meshgrid(np.linspace(0, 500, 80), np.linspace(-0.05, 1.05, 60))
grid = (np.column_stack([axis.ravel() for axis in mesh]) - scaler.mean_[pair]) / scaler.scale_[pair]
titles = {"linear": "Linear", "poly": "Polynomial", "rbf": "RBF", "sigmoid": "Sigmoid"}

fig, axes = plt.subplots(2, 2, figsize=(7, 5.4), sharex=True, sharey=True)
flat = {}
for ax, name in zip(axes.flat, kernels, strict=True):
    flat[name] = SVC(kernel=name, **{**settings, "tol": 1e-3}).fit(X_few[:, pair], y_few)
    surface = svm_margin(flat[name], grid).reshape(mesh[0].shape)
    ax.contourf(*mesh, surface > 0, [0.5, 1.5], colors=[FRAUD], alpha=0.12)
    ax.contour(*mesh, surface, [-1, 0, 1], colors="k", linestyles=[":", "-", ":"], linewidths=1.1)
    for c, kind, colour, marker in [(0, "genuine", GENUINE, "o"), (1, "fraud", FRAUD, "x")]:
        ax.scatter(*shown[y_few == c].T, s=9, c=colour, marker=marker, lw=0.7, label=kind)
    ax.set(title=titles[name], xlim=(0, 500), xlabel="Amount (€)", ylabel="Terminal risk, 7 days")
    ax.grid(False)
    ax.label_outer()
axes[1, 1].plot([], [], "k-", linewidth=1.1, label="boundary, F = 0")
axes[1, 1].plot([], [], "k:", linewidth=1.1, label="kerbs, F = ±1")
fig.legend(
    *axes[1, 1].get_legend_handles_labels(), ncols=4, loc="outside upper center", markerscale=2
)
show(
    fig,
    "Four panels of payments by amount and terminal risk. The linear boundary cuts off the genuine corner with a straight line, and the polynomial and RBF boundaries curve round it. The sigmoid kernel's boundary follows neither class.",
)

# %% [markdown]
# The shaded side is called fraud. Fraud here means a large amount *or* a risky terminal, which
# leaves the genuine payments in a corner. A straight line can only cut across it, while the
# polynomial and RBF streets bend round it. The sigmoid kernel makes the most mistakes, even on its
# own training rows.
#
# **In practice.** Tune `C` and `gamma` together: a large $\gamma$ makes each vote local and the
# boundary wiggly. Always standardise, since likeness depends on the units. `LinearSVC` costs about
# as much as logistic regression. `SVC`'s fit grows at least as $n^2$, and every prediction visits
# every support vector.
#
# ### From a margin to a probability
#
# Nothing in the hinge loss makes $F$ a log-odds. **Platt scaling** supplies the missing step with
# a small logistic regression of the label on the margin:
#
# $$
# p(x) = \frac{1}{1 + e^{A F(x) + B}}.
# $$
#
# $A$ and $B$ minimise the log-loss on rows that the SVM has not seen. Our held-back rows are at
# the true fraud rate, so this also undoes the sampling. `FrozenEstimator` keeps the SVM from being
# refitted. (With no rows set aside, use `CalibratedClassifierCV(SVC(), ensemble=False)`, which
# replaces the deprecated `SVC(probability=True)`.)

# %%
platt = CalibratedClassifierCV(FrozenEstimator(rbf), method="sigmoid")
platt.fit(X[cut:], y[cut:])
curve = platt.calibrated_classifiers_[0].calibrators[0]

margin = rbf.decision_function(X_valid)
p_platt = sigmoid(-(curve.a_ * margin + curve.b_))
assert_allclose(p_platt[:CHECKED_ROWS], platt.predict_proba(some)[:, 1], atol=1e-6)
print(f"A = {curve.a_:.1f}, B = {curve.b_:.1f}")

# %% [markdown]
# In place of a penalty, the fit softens its targets. With $n_1$ frauds and $n_0$ genuine rows, it
# aims at $(n_1 + 1)/(n_1 + 2)$ and $1/(n_0 + 2)$ instead of 1 and 0. Our own Newton's method, given
# those targets, finds the same curve.

# %%
n_0, n_1 = np.bincount(y[cut:])
targets = np.where(y[cut:] == 1, (n_1 + 1) / (n_1 + 2), 1 / (n_0 + 2))
held_back = svm_margin(rbf, X[cut:])[:, np.newaxis]
ours = fit_logistic(held_back, targets, weights=1, C=np.inf)
assert_allclose(-ours, [curve.a_, curve.b_], atol=1e-4)

# %% tags=["claim"]
mistakes = {name: (svm.predict(X_few[:, pair]) != y_few).sum() for name, svm in flat.items()}
claim(max(mistakes, key=mistakes.get) == "sigmoid", "The sigmoid kernel makes the most mistakes")
claim(np.abs(gradient[-1] - theta[-1]) > 0.1, "penalises the intercept like any other coefficient")
safe = signs[sample] * svm_margin(rbf, X_few) > 1 + 1e-4
claim(not safe[rbf.support_].any(), "Rows safely beyond their kerb have no say in the fit")
weighted = SVC(C=0.5, class_weight={0: 1, 1: 3}).fit(X_few, y_few).dual_coef_
claim(np.allclose([weighted.min(), weighted.max()], [-0.5, 1.5]), "alpha_i <= C omega_i")

# %% [markdown]
# ## Where people go wrong: believing any number between 0 and 1
#
# It is tempting to skip Platt scaling and put the SVM's margin straight through a sigmoid. The
# result looks like a probability. So does the output of naive Bayes. To test them, group the
# validation payments by margin, and count how many in each group were fraud.

# %% tags=["hide-input"]
bayes_valid = bayes_margin(bayes, X_valid)
fig, axes = plt.subplots(1, 2, figsize=(7, 3.5), sharey=True)
bands = [
    (margin, np.arange(-2, 2.1, 0.5), "SVM with the RBF kernel"),
    (bayes_valid, [-20, -10, -5, 0, 5, 15, 30, 60, 100, 150, 200], "Naive Bayes"),
]
for ax, (values, edges, title) in zip(axes, bands, strict=True):
    seen = pd.DataFrame({"F": values, "fraud": y_valid}).groupby(pd.cut(values, edges))
    seen = seen.mean()[seen.size() >= 20]
    along = np.linspace(edges[0], edges[-1], 400)
    ax.plot(along, sigmoid(along), "--", color=PALETTE[2], label="sigmoid of the margin")
    ax.plot(seen["F"], seen["fraud"], "o", color=FRAUD, zorder=3, label="observed fraud share")
    ax.set(title=title, xlabel="Margin F(x)")
along = np.linspace(-2, 2, 200)
axes[0].plot(along, sigmoid(-(curve.a_ * along + curve.b_)), label="Platt scaling")
axes[0].set(ylabel="Probability of fraud")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=3, loc="outside upper center")
show(
    fig,
    "Observed fraud shares against the margin. For the SVM they follow the Platt curve, and the bare sigmoid is far too high at negative margins. For naive Bayes the sigmoid jumps to 1 while the observed shares stay far below it.",
)

# %%
probabilities = {
    "logistic regression": p_logistic,
    "naive Bayes": sigmoid(bayes_valid),
    "SVM, bare sigmoid": sigmoid(margin),
    "SVM, Platt scaling": p_platt,
}
honesty = pd.DataFrame(
    [(p.mean(), log_loss(y_valid, p)) for p in probabilities.values()],
    index=list(probabilities),
    columns=["mean probability", "log-loss"],
)
honesty.round(3)

# %% tags=["remove-input", "pitfall"]
bare, scaled = honesty.loc["SVM, bare sigmoid"], honesty.loc["SVM, Platt scaling"]
Markdown(f"""
**Reading an SVM's margin as log-odds.** A bare sigmoid of the margin expects fraud in
{bare["mean probability"]:.0%} of a week's payments, when the truth is {y_valid.mean():.1%}. Platt
scaling expects {scaled["mean probability"]:.1%}, and cuts the log-loss from {bare["log-loss"]:.3f}
to {scaled["log-loss"]:.3f} without changing the ranking.
""")

# %% tags=["remove-input", "finding"]
sure = {name: y_valid[p > 0.99] for name, p in probabilities.items()}
Markdown(f"""
**The same sigmoid can be honest or wildly overconfident.** Of the payments that logistic
regression scores above 0.99, {sure["logistic regression"].sum()} in
{len(sure["logistic regression"])} are fraud. For naive Bayes it is {sure["naive Bayes"].sum()} in
{len(sure["naive Bayes"])}.
""")

# %% [markdown]
# Logistic regression and Platt scaling are fitted to make $p(x)$ match the labels. Naive Bayes is
# fitted to describe the features, and its probabilities are only as good as its bells.
#
# Its overconfidence has a second cost. Past a margin of about 37, the sigmoid is exactly 1 in
# floating point, so the top of the alert list is one big tie. The margin itself keeps the order.

# %%
rankings = {
    "by probability": week.assign(score=bayes.predict_proba(X_valid)[:, 1]),
    "by margin": week.assign(score=bayes_valid),
}
ranked = compare(rankings, seed=SEED)
ranked[["AP", "gain", "gain low", "gain high"]].round(2)

# %% tags=["remove-input", "pitfall"]
by_margin = ranked.loc["by margin"]
Markdown(f"""
**Ranking by probabilities that have rounded to 1.** Naive Bayes gives about
{round((rankings["by probability"]["score"] == 1).sum(), -2)} of a week's payments a probability of
exactly 1. Ranking by its margin instead lifts AP from {ranked["AP"].iloc[0]:.2f} to
{by_margin["AP"]:.2f} (95% interval of the gain: {by_margin["gain low"]:.2f} to
{by_margin["gain high"]:.2f}).
""")

# %% tags=["claim"]
claim(
    bare["log-loss"] > 5 * scaled["log-loss"] and curve.a_ < 0,
    "cuts the log-loss without changing the ranking",
)
claim(
    sure["logistic regression"].mean() > 0.95 and sure["naive Bayes"].mean() < 0.5,
    "The same sigmoid can be honest or wildly overconfident",
)
claim(sigmoid(36.0) < 1 == sigmoid(38.0), "Past a margin of about 37, the sigmoid is exactly 1")
claim(by_margin["verdict"] == "better", "Ranking by its margin instead lifts AP")

# %% [markdown]
# ## Key points
#
# - All three models compute a margin and end in a sigmoid. They differ in what the fit minimises.
# - Logistic regression minimises log-loss plus a penalty, so its margin estimates the log-odds.
# - Naive Bayes needs only means and variances. Wrong bells and repeated evidence make it too sure.
# - An SVM minimises hinge loss plus a penalty. A kernel bends its boundary, and Platt scaling on
#   unseen rows gives it probabilities.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: fifty euros more.** By what factor does `logistic` multiply the odds of fraud when
# the amount rises by €50 and the other features stay put? The amount is column 0, and
# `scaler.scale_` holds the standard deviations. Call the answer `odds_factor`.

# %% tags=["solution"]
odds_factor = np.exp(logistic.coef_[0, 0] * 50 / scaler.scale_[0])
print(f"The odds are multiplied by {odds_factor:.1f}")

# %% tags=["check"]
twins = features.iloc[valid[[0, 0]]].assign(amount=[10, 60])
no, yes = logistic.predict_proba(scaler.transform(twins)).T
check(
    odds_factor,
    (yes[1] / no[1]) / (yes[0] / no[0]),
    "Turn €50 into standard deviations, then into log-odds, then into odds.",
    tolerance=0.05,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: make naive Bayes linear.** Give both classes the variances of the genuine class,
# `bayes.var_[0]`, and keep their means, `bayes.theta_`. The squares in the margin cancel and leave
# $\beta \cdot x + b$. Work out $\beta$ on paper, then compute it as `bayes_beta`.

# %% tags=["solution"]
bayes_beta = (bayes.theta_[1] - bayes.theta_[0]) / bayes.var_[0]
pd.DataFrame({"coefficient": bayes_beta}, features.columns).round(1).iloc[-5::2]

# %% tags=["check"]
shared = GaussianNB(var_smoothing=1e-3).fit(X, y)
shared.var_[1] = shared.var_[0]
check(
    bayes_beta,
    bayes_margin(shared, np.eye(15)) - bayes_margin(shared, np.zeros((1, 15))),
    "The log of a bell is -(x - mean)² / (2 variance), plus a constant.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: how local is too local?** Refit the RBF machine on `X_few` and `y_few` with `gamma`
# at 0.005, 0.05 and 1. What share of its rows become support vectors? How does its AP on those
# rows compare with its AP on fresh rows, sampled the same way from the validation week?

# %% tags=["solution"]
fresh, _ = sample_genuine(y_valid, KEEP, seed=SEED)
trials = {}
for gamma in (0.005, 0.05, 1):
    machine = SVC(C=C, gamma=gamma, tol=1e-8).fit(X_few, y_few)
    on_training, on_fresh = map(machine.decision_function, (X_few, X_valid[fresh]))
    trials[gamma] = {
        "support vectors": len(machine.support_) / len(y_few),
        "training AP": average_precision_score(y_few, on_training),
        "fresh AP": average_precision_score(y_valid[fresh], on_fresh),
    }
trials = pd.DataFrame(trials).T.rename_axis("gamma")
trials.round(2)

# %% [markdown] tags=["solution"]
# At $\gamma = 1$ a payment resembles little but itself. Nearly every row becomes a support
# vector, the training AP is all but perfect, and the fresh AP collapses: the machine has memorised its
# rows. Sampling inflates every AP in this table, so compare them only with each other.

# %% tags=["claim"]
claim(trials.loc[1, "support vectors"] > 0.9, "Nearly every row becomes a support vector")
claim(trials.loc[1, "training AP"] > 0.99, "the training AP is all but perfect")
claim(trials.loc[1, "fresh AP"] < trials.loc[0.05, "fresh AP"] - 0.15, "the fresh AP collapses")

# %% [markdown]
# ## Further reading
#
# - Platt (1999), in the [references](../book/references.md), trains an SVM and then a sigmoid to
#   turn its outputs into probabilities.
# - The scikit-learn user guide covers
#   [logistic regression](https://scikit-learn.org/stable/modules/linear_model.html),
#   [naive Bayes](https://scikit-learn.org/stable/modules/naive_bayes.html) and
#   [SVMs](https://scikit-learn.org/stable/modules/svm.html), with their solvers.
# - The idea of giving every fraud model its formula comes from Glassbrenner's *Machine learning for
#   fraud detection*, also in the references.
