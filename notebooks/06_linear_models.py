# %% [markdown] recap="A model adds up a *margin* $F$, the log-odds of fraud, and the sigmoid $\\sigma$ turns that into a probability $p$. Fitting lowers an *objective*: the log-loss, plus a penalty on large weights, which is called *regularisation*. In scikit-learn, a small `C` is a strong penalty. The loss's *gradient* with respect to $F$ is the error $p - y$, and a *row weight* $\\omega_i$ counts a row that many times. Two other models meet us later: naive Bayes, which treats the features as independent, and the support vector machine (SVM), which seeks the widest gap between the classes."
# # Linear models and their relatives
#
# What happens inside `predict_proba`? For logistic regression, naive Bayes and the support vector
# machine, it is the same two steps: add up some evidence, then squeeze the total into a
# probability. In this chapter you derive each model, work it out in a few lines of NumPy, and get
# the library's answer. You also find that a number between 0 and 1 is not always a probability
# that you can believe.
#
# **You will learn** how log-loss follows from maximum likelihood, what each model's fit minimises
# and which hyperparameters matter, how the kernel trick bends a straight boundary, and what Platt
# scaling does.
#
# **Builds on** the [features](03_features.ipynb), [measures](04_metrics.ipynb) and
# [folds](05_validation.ipynb) of Part I. **Takes** about 60 minutes to read, and under half a
# minute to run. That is two sittings, with a natural break before the support vector machine.
# Nothing later depends on the sections marked optional.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from numpy.testing import assert_allclose
from scipy.special import expit as sigmoid

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
C = 1.0  # how much the data counts against the penalty
KEEP = 0.03  # the share of genuine rows that the kernel machines train on
GAMMA = 0.05  # this and the next two are the kernels' hyperparameters
DEGREE = 3
COEF0 = 1.0
CHECKED_ROWS = 2_000  # where predictions are dear, formulas are checked on this many

# %% [markdown]
# We are here to open the models up, so one validation fold is enough;
# [chapter 9](09_comparing_models.ipynb) tunes and compares them. The training week has $n$ rows.
# Row $i$ has $d = 15$ features $x_i$ and a label $y_i$, which is 1 for fraud. (The subscript $i$
# always picks a row. A $j$ or a number picks one feature of a row.) We **standardise** each
# feature: subtract its training mean, and divide by its training standard deviation.

# %%
from sklearn.preprocessing import StandardScaler

transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"].to_numpy()
train, valid = next(fb.VALIDATION.split(transactions))

scaler = StandardScaler().fit(features.iloc[train])
X_train, y_train = scaler.transform(features.iloc[train]), labels[train]
X_valid, y_valid = scaler.transform(features.iloc[valid]), labels[valid]
print(f"{len(y_train):,} training rows, of which {y_train.sum()} are fraud")

# %% [markdown]
# ## Logistic regression: how much does each clue count?
#
# Think of a scorecard. Each feature earns points in proportion to its value, and the points add up
# to the **margin** $F(x)$, or *raw score*, which scikit-learn calls the `decision_function`. The
# **sigmoid** $\sigma$ then bends the margin, which can be any number, into $p(x)$, the probability
# of fraud.

# %% [markdown] tags=["slide"]
# $$
# F(x) = \beta \cdot x + b, \qquad p(x) = \sigma(F(x)) = \frac{1}{1 + e^{-F(x)}}
# $$

# %% [markdown]
# The *dot product* $\beta \cdot x$ is short for $\beta_1 x_1 + \dots + \beta_d x_d$. The
# **coefficients** $\beta$ are the points per unit, and the **intercept** $b$ is where every payment
# starts. Turn the formula round and $F = \log \frac{p}{1-p}$: the margin is the **log-odds** of
# fraud, or *logit*. A margin of 0 is a probability of one half, −4.6 is one in a hundred, and each
# extra point multiplies the odds by $e$.
#
# Let us hold the library to that. `assert_allclose` stops the notebook if two arrays differ.

# %% tags=["slide"]
from sklearn.linear_model import LogisticRegression

logistic = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10)
logistic.fit(X_train, y_train)

p_logistic = sigmoid(X_valid @ logistic.coef_[0] + logistic.intercept_[0])
assert_allclose(p_logistic, logistic.predict_proba(X_valid)[:, 1], atol=1e-6)
print(f"Formula and library agree on all {len(p_logistic):,} payments.")

# %% tags=["hide-input", "slide"]
points = pd.Series(logistic.coef_[0], features.columns).sort_values()
fig, ax = plt.subplots(figsize=(7, 4.2))
ax.barh(points.index, points, color=fb.PALETTE[0])
ax.axvline(0, color=fb.NEUTRAL, linewidth=1)
ax.set(xlabel="Coefficient (log-odds per standard deviation)", ylabel="Feature")
fb.show(fig, "Bars for the 15 coefficients, sorted from the most positive to the most negative.")

# %% [markdown]
# A large amount raises suspicion, and a large 30-day mean lowers it. Together they say "large
# *for this card*". Read coefficients as a team: each is the effect of one feature with the others
# held still, which is how even `terminal_risk_30d` can come out negative beside the 7-day risk.

# %% tags=["claim"]
fb.claim(
    points["amount"] > 0 > points["card_mean_30d"],
    "A large amount raises suspicion, and a large 30-day mean lowers it",
)
fb.claim(
    points["terminal_risk_30d"] < 0 < points["terminal_risk_7d"],
    "even terminal_risk_30d can come out negative beside the 7-day risk",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: fifty euros more.** By what factor does `logistic` multiply the odds of fraud when
# the amount rises by €50 and the other features stay put? The amount is column 0, and
# `scaler.scale_` holds the standard deviations. Call the answer `odds_factor`.

# %% tags=["solution"]
odds_factor = np.exp(logistic.coef_[0, 0] * 50 / scaler.scale_[0])
print(f"The odds are multiplied by {odds_factor:.1f}")

# %% tags=["check"]
cheap_and_dear = scaler.transform(features.iloc[valid[[0, 0]]].assign(amount=[10, 60]))
fb.check(
    odds_factor,
    np.exp(np.diff(logistic.decision_function(cheap_and_dear))[0]),
    "What are the units of a coefficient, on each side of the word 'per'?",
)

# %% [markdown]
# ## Maximum likelihood: where log-loss comes from
#
# Who chose those coefficients? Start with a smaller puzzle. You have five payments, one of them a
# fraud, and a model so simple that it gives every payment the same probability $p$. If that model
# were true, and the payments independent, the chance of seeing exactly these five labels would be
# $p (1-p)^4$. This chance is the model's **likelihood**.
#
# | The model says | Likelihood | Minus its logarithm |
# |---|---|---|
# | $p = 0.05$ | $0.05 \times 0.95^4 = 0.041$ | 3.20 |
# | $p = 0.2$ | $0.2 \times 0.8^4 = 0.082$ | 2.50 |
# | $p = 0.5$ | $0.5 \times 0.5^4 = 0.031$ | 3.47 |
#
# **Maximum likelihood** picks the model under which what happened is least surprising. Here that
# is $p = 0.2$, the share of fraud, as common sense would have it.

# %% tags=["hide-input", "slide"]
guesses = np.linspace(0.01, 0.8, 80)
likelihood = guesses * (1 - guesses) ** 4
fig, axes = plt.subplots(1, 2, figsize=(7, 2.8))
curves = {"Likelihood": likelihood, "Minus the log-likelihood": -np.log(likelihood)}
for ax, (label, curve) in zip(axes, curves.items(), strict=True):
    ax.plot(guesses, curve)
    ax.axvline(0.2, color=fb.FRAUD, linestyle=":", label="share of fraud")
    ax.set(xlabel="The model's probability, p", ylabel=label)
axes[0].legend()
fb.show(
    fig,
    "The likelihood of one fraud in five payments is a hill with its peak at p = 0.2. Minus its logarithm is a valley with its floor at the same place.",
)

# %% [markdown]
# A real model gives each row its own probability $p_i$. A fraud then contributes $p_i$ to the
# product and a genuine payment $1 - p_i$, which one expression covers:
# $p_i^{y_i} (1 - p_i)^{1 - y_i}$. A product of thousands of these is too small for a computer to
# hold. So we take the logarithm, which turns it into a sum, and change the sign, which turns the
# peak into a valley without moving it.

# %% [markdown] tags=["slide"]
# $$
# \begin{aligned}
# -\log \prod_{i=1}^n p_i^{y_i} (1 - p_i)^{1 - y_i} &= \sum_{i=1}^n \ell(y_i, p_i), \\
# \ell(y, p) &= -y \log p - (1 - y) \log(1 - p)
# \end{aligned}
# $$

# %% [markdown]
# That $\ell$ is the **log-loss**, also known as *cross-entropy*, which an optional section of
# [chapter 4](04_metrics.ipynb) used to judge probabilities. The formula says that to minimise
# log-loss is to maximise the likelihood. The library reports the mean, and should give a fifth of
# our 2.50.

# %%
from sklearn.metrics import log_loss

five_labels = np.array([1, 0, 0, 0, 0])
five_probabilities = np.full(5, 0.2)
chances = np.where(five_labels == 1, five_probabilities, 1 - five_probabilities)

surprise = -np.log(chances.prod())
assert_allclose(surprise / 5, log_loss(five_labels, five_probabilities))
print(f"Likelihood {chances.prod():.3f}, and log-loss {surprise:.2f} / 5 = {surprise / 5:.2f}")

# %% [markdown]
# ### The gradient: which way is downhill?
#
# The **gradient** says how fast the loss changes as each parameter changes. We write
# $\partial \ell / \partial F$ for the derivative of $\ell$ with respect to $F$, with all else held
# still.
#
# The sigmoid can be written $p = e^F / (1 + e^F)$, so $\log p = F - \log(1 + e^F)$ and
# $\log(1 - p) = -\log(1 + e^F)$. Put those into the loss, and it tidies up to
# $\ell = \log(1 + e^F) - yF$. The derivative of the first term is $e^F / (1 + e^F)$, which is $p$
# again, and that of the second is $-y$. Finally, raising $\beta_j$ by one raises $F$ by $x_j$, so
# the loss responds $x_j$ times as fast to $\beta_j$ as it does to $F$.

# %% [markdown] tags=["slide"]
# $$
# \frac{\partial \ell}{\partial F} = p - y, \qquad
# \frac{\partial \ell}{\partial \beta_j} = (p - y) \, x_j, \qquad
# \frac{\partial \ell}{\partial b} = p - y
# $$

# %% [markdown]
# The gradient is just the error. A fraud scored 0.2 has $p - y = -0.8$, so raising its margin by
# 0.1 cuts its loss by about 0.08. Remember $p - y$: it drives boosting in
# [chapter 7](07_tree_models.ipynb) and neural networks in
# [chapter 8](08_neighbours_and_networks.ipynb).
#
# It also makes a prediction that we can test. At the bottom of the valley the gradient is zero.
# For the intercept, that means that the errors cancel, so the model's probabilities must add up to
# the number of frauds in its training rows.

# %%
p_train = logistic.predict_proba(X_train)[:, 1]
print(f"The probabilities add up to {p_train.sum():.2f}, and there are {y_train.sum()} frauds.")

# %% [markdown]
# ### Regularisation and class weights
#
# Likelihood alone will use huge coefficients to explain a handful of rows. **Regularisation** is
# anything that keeps a model from following its training rows so closely, and here it is a charge
# on the sum of the squared coefficients, $\lVert \beta \rVert^2 = \beta_1^2 + \dots + \beta_d^2$,
# called the **L2 penalty**. Loss and penalty together are the **objective**, the quantity that
# `fit` minimises.

# %% [markdown] tags=["slide"]
# $$
# \sum_{i=1}^n \omega_i \, \ell(y_i, p(x_i)) + \frac{\lambda}{2} \lVert \beta \rVert^2,
# \qquad \lambda = \frac{1}{C}
# $$

# %% [markdown]
# A small `C` means a strong penalty, and the intercept goes free. The **row weights** $\omega_i$
# are 1 unless you set **class weights**: `class_weight={0: 1, 1: 10}` counts each fraud ten times,
# and `"balanced"` gives the two classes the same total weight.
#
# **In practice.** `C` is the hyperparameter to tune, by factors of ten. An **L1 penalty** charges
# for absolute values in place of squares, and can set coefficients to exactly zero. Standardise
# first, because either penalty charges the same for a point per euro as for a point per unit of
# risk. A prediction costs only $d$ multiplications.

# %% tags=["claim"]
fb.claim(
    abs(p_train.sum() - y_train.sum()) < 0.01,
    "its probabilities add up to the number of training frauds",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: what a class weight does to a probability.** A model has an intercept and no
# features, and is fitted to `y_train` with each fraud counted ten times. Set the gradient of its
# objective to zero. What probability does it give to every payment? Call the answer `p_weighted`.

# %% tags=["solution"]
n_genuine, n_fraud = np.bincount(y_train)
p_weighted = 10 * n_fraud / (10 * n_fraud + n_genuine)
print(f"{p_weighted:.3f}, where the true fraud rate is {y_train.mean():.3f}")

# %% tags=["check"]
featureless = LogisticRegression(class_weight={0: 1, 1: 10}, solver="newton-cholesky", tol=1e-10)
featureless.fit(np.zeros((len(y_train), 1)), y_train)
fb.check(
    p_weighted,
    featureless.predict_proba([[0]])[0, 1],
    "What does each fraud add to the intercept's gradient, and what does each genuine row add?",
)

# %% [markdown] tags=["solution"]
# With $n_1$ frauds and $n_0$ genuine rows, the gradient is $10 n_1 (p - 1) + n_0 p$, which is zero
# at $p = 10 n_1 / (10 n_1 + n_0)$. The model describes a world with ten times the odds of fraud,
# so its probabilities are no longer true of this one.

# %% [markdown]
# ### Newton's method: the fit from scratch (optional)
#
# The objective is a bowl with one lowest point, and **Newton's method** finds it in a few steps.
# Measure the gradient and the curvature (the **Hessian**), jump to the bottom of the parabola that
# they describe, and repeat. Differentiate $p - y$ once more, and each row's curvature is
# $p (1 - p)$. The penalty adds a term to both. In the code, a column of ones carries the intercept.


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
for strength, fraud_weight in [(C, 1), (0.001, 1), (0.1, 10)]:
    library = LogisticRegression(
        C=strength, class_weight={0: 1, 1: fraud_weight}, solver="newton-cholesky", tol=1e-10
    )
    library.fit(X_train, y_train)
    weights = np.where(y_train == 1, fraud_weight, 1)
    ours = fit_logistic(X_train, y_train, weights, strength)
    assert_allclose(ours, np.append(library.coef_, library.intercept_), atol=1e-6)
    print(f"C = {strength}, fraud weight {fraud_weight}: all {len(ours)} parameters agree.")

# %% [markdown]
# ## Naive Bayes: which class does this payment resemble?
#
# Suppose that one payment in a hundred is fraud. That rate is the **prior** $\pi$, and its odds
# are 1 to 99. Now a clue turns up which is 30 times as common among frauds as among genuine
# payments. **Bayes' rule** says to multiply the odds by that ratio: 30 to 99, a probability of
# 0.23. A second clue with a ratio of 10 makes it 300 to 99, or 0.75, *provided that it is fresh
# news*. **Naive Bayes** assumes that every clue is: within a class, the features are independent.
#
# The Gaussian version gets its ratios from a portrait of each class $c$: one bell curve
# $\mathcal N$ for each feature $j$, with mean $\mu_{cj}$ and variance $v_{cj}$. Take logarithms,
# and the multiplying becomes a scorecard again, with $p(x) = \sigma(F(x))$.

# %% [markdown] tags=["slide"]
# $$
# F(x) = \log \frac{\pi}{1 - \pi} + \sum_{j=1}^d \log
# \frac{\mathcal N(x_j; \mu_{1j}, v_{1j})}{\mathcal N(x_j; \mu_{0j}, v_{0j})}
# $$

# %% [markdown]
# The logarithm of a bell is a parabola, $-(x - \mu)^2 / (2v)$ plus a term with no $x$ in it, so
# this margin is quadratic in $x$.
#
# The fit is maximum likelihood too, but of whole rows, features included, where logistic
# regression explains only the labels. (The field calls the one *generative* and the other
# *discriminative*.) It needs no search: the answer is each class's share, means and variances. The
# only regularisation is `var_smoothing`, which adds that fraction of the largest feature variance
# to every $v_{cj}$, so that no bell has zero width.

# %%
from sklearn.naive_bayes import GaussianNB

bayes = GaussianNB().fit(X_train, y_train)

extra = bayes.var_smoothing * X_train.var(axis=0).max()
for c in (0, 1):
    in_class = y_train == c
    assert_allclose(bayes.class_prior_[c], in_class.mean())
    assert_allclose(bayes.theta_[c], X_train[in_class].mean(axis=0), atol=1e-9)
    assert_allclose(bayes.var_[c], X_train[in_class].var(axis=0) + extra, rtol=1e-10)

# %% [markdown]
# Now the formula. There is no `class_weight` here. `priors` does that job by replacing $\pi$, which
# adds the same number to every margin and leaves their order alone. We check both versions.

# %%
from scipy.stats import norm


def bayes_margin(model, X):
    widths = np.sqrt(model.var_)
    if_genuine = norm.logpdf(X, model.theta_[0], widths[0])
    if_fraud = norm.logpdf(X, model.theta_[1], widths[1])
    prior = model.class_prior_[1]
    return np.log(prior / (1 - prior)) + (if_fraud - if_genuine).sum(axis=1)


even = GaussianNB(priors=[0.5, 0.5]).fit(X_train, y_train)
for model in (bayes, even):
    ours = sigmoid(bayes_margin(model, X_valid))
    assert_allclose(ours, model.predict_proba(X_valid)[:, 1], atol=1e-6)
print("Formula and library agree, with the measured prior and with an even one.")

# %% [markdown]
# How good a likeness are the portraits?

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.3))
panels = [("amount", "Amount (€)", 600), ("terminal_risk_7d", "Terminal risk, 7 days (share)", 1)]
for ax, (name, label, top) in zip(axes, panels, strict=True):
    j, grid = features.columns.get_loc(name), np.linspace(0, top, 400)
    values = [features[name].iloc[train][y_train == c] for c in (0, 1)]
    ax.hist(values, np.linspace(0, top, 16), density=True, color=[fb.GENUINE, fb.FRAUD], alpha=0.45)
    for c, kind, colour in [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]:
        centre = bayes.theta_[c, j] * scaler.scale_[j] + scaler.mean_[j]
        width = np.sqrt(bayes.var_[c, j]) * scaler.scale_[j]
        ax.plot(grid, norm.pdf(grid, centre, width), color=colour, label=kind)
    ax.set(xlabel=label, ylabel="Density (log scale)", yscale="log", ylim=(2e-3 / top, 40 / top))
axes[0].legend()
fb.show(
    fig,
    "Histograms of amount and terminal risk by class, with the fitted bell curves. The genuine bell for terminal risk dives out of the picture at a low risk, though genuine payments occur far beyond it.",
)

# %% [markdown]
# Poor. The bars are the data and the lines are the bells. Nearly every genuine payment has a
# terminal risk of zero, so its bell is a needle, and the model thinks a genuine payment at a risky
# terminal all but impossible. The bars show plenty of them. Worse, the three risk windows carry
# much the same news, and each gets a full vote. We will count the cost at the end of the chapter.
#
# **In practice.** The fit is one pass over the data. Scaling matters only through `var_smoothing`,
# whose default is a billionth. Standardise before you tune it upwards: on raw features the amount
# has the largest variance, and even a thousandth of it would swamp the variance of a risk.

# %% tags=["claim"]
raw = features.iloc[train]
risks = raw.filter(like="risk")
genuine_risk = risks["terminal_risk_7d"][y_train == 0]
fb.claim(
    (genuine_risk == 0).mean() > 0.95, "Nearly every genuine payment has a terminal risk of zero"
)
fb.claim((genuine_risk > 0.4).sum() > 50, "The bars show plenty of them")
fb.claim(
    risks[y_train == 1].corr().min().min() > 0.5, "the three risk windows carry much the same news"
)
fb.claim(
    np.allclose(
        GaussianNB(var_smoothing=0).fit(raw, y_train).predict_proba(raw[:CHECKED_ROWS]),
        GaussianNB(var_smoothing=0).fit(X_train, y_train).predict_proba(X_train[:CHECKED_ROWS]),
    ),
    "Scaling matters only through var_smoothing",
)
fb.claim(
    raw["amount"].var() / 1000 > 10 * risks.var().max(),
    "a thousandth of it would swamp the variance of a risk",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: make naive Bayes linear.** Give both classes the variances of the genuine class,
# `bayes.var_[0]`, and keep their means, `bayes.theta_`. The squares in the margin cancel and leave
# $\beta \cdot x + b$. Work out $\beta$ on paper, then compute it as `bayes_beta`.

# %% tags=["solution"]
bayes_beta = (bayes.theta_[1] - bayes.theta_[0]) / bayes.var_[0]
pd.DataFrame({"coefficient": bayes_beta}, features.columns).filter(like="risk", axis=0).round(1)

# %% tags=["check"]
shared = GaussianNB().fit(X_train, y_train)
shared.var_[1] = shared.var_[0]
fb.check(
    bayes_beta,
    bayes_margin(shared, np.eye(15)) - bayes_margin(shared, np.zeros((1, 15))),
    "The log of a bell is -(x - mean)² / (2 variance), plus a constant.",
)

# %% [markdown] tags=["solution"]
# Each feature adds $[(x - \mu_0)^2 - (x - \mu_1)^2] / (2v)$ to the margin. Multiply out, and the
# $x^2$ cancel, which leaves $x \, (\mu_1 - \mu_0) / v$ and a constant. So each coefficient is worked
# out as if its feature were the only one, and every risk window gets a positive one. Logistic
# regression fits them as a team, and can use one window to discount another.

# %% [markdown]
# ## Support vector machines: the widest margin
#
# A **support vector machine** (SVM) ignores probabilities. It keeps the scorecard
# $F(x) = \beta \cdot x + b$, draws its **decision boundary** where $F = 0$, and tries to leave a
# clear street between the classes, from $F = -1$ to $F = +1$. With one feature and $F = 2x$, the
# street runs from $x = -0.5$ to $0.5$. Halve the coefficient, and it is twice as wide. In general
# its width is $2 / \lVert \beta \rVert$, so a penalty on $\beta$ is what widens it.
#
# Beware of one word with two uses. For us a margin is a row's score, $F(x)$. Writers on SVMs also
# call the street itself *the* margin, and the figures below mark its edges as "margin, F = ±1".
#
# Real classes overlap, so rows may enter the street, at a price. Recode the labels as
# $\tilde y = \pm 1$. A fraud at $F = 1.5$ is safely beyond the street and pays nothing. At
# $F = 0.3$ it is inside, and pays 0.7. At $F = -2$ it is on the wrong side, and pays 3. That charge
# is the **hinge loss**.

# %% [markdown] tags=["slide"]
# $$
# \frac12 \lVert \beta \rVert^2
# + C \sum_{i=1}^n \omega_i \max\bigl(0,\, 1 - \tilde y_i F(x_i)\bigr)
# $$

# %% [markdown]
# Divide by $C$, and you have the logistic objective with a different loss.

# %% tags=["hide-input", "slide"]
signed = np.linspace(-2, 3, 201)
fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(signed, np.logaddexp(0, -signed), label="log-loss (LogisticRegression)")
ax.plot(signed, np.maximum(0, 1 - signed), "--", label="hinge (SVC)")
ax.plot(signed, np.maximum(0, 1 - signed) ** 2, ":", label="squared hinge (LinearSVC)")
ax.set(xlabel=r"Margin towards the true class, $\tilde y\,F(x)$", ylabel="Loss", ylim=(-0.1, 4))
ax.legend()
fb.show(
    fig,
    "Three losses fall as the margin moves towards the true class. Both hinges reach zero at a margin of 1. The log-loss only approaches zero.",
)

# %% [markdown]
# Log-loss never quite reaches zero, so every row pulls on a logistic regression. The hinge does,
# so rows beyond the street have no say at all. The rest, on its edge or short of it, are the
# **support vectors**.
#
# scikit-learn has two SVMs. `SVC` uses the objective above. The much faster `LinearSVC` *squares*
# the hinge, and penalises the intercept like any other coefficient. Fitting it takes one line.
#
# The rest of the cell checks that description, and you may skim it. Put the intercept at the end of
# the coefficients, call the whole $\theta$, and give each row a last feature of 1 to go with it. If
# row $i$'s hinge is $e_i$, the objective is $\frac12 \lVert \theta \rVert^2 + C \sum_i e_i^2$. Its
# gradient, $\theta - 2C \sum_i e_i \tilde y_i x_i$, must vanish at the library's answer.

# %%
from sklearn.svm import SVC, LinearSVC

linear_svm = LinearSVC(C=C, tol=1e-12).fit(X_train, y_train)

theta = np.append(linear_svm.coef_, linear_svm.intercept_)
rows = np.column_stack([X_train, np.ones(len(X_train))])
assert_allclose(rows @ theta, linear_svm.decision_function(X_train), atol=1e-6)

signs = 2 * y_train - 1
hinge = np.maximum(0, 1 - signs * (rows @ theta))
gradient = theta - 2 * C * rows.T @ (signs * hinge)
assert_allclose(gradient, 0, atol=0.01 * max(C, 1))  # the pulls of penalty and loss cancel

# %% [markdown]
# ## The kernel trick: a straight boundary in a larger space
#
# Imagine that genuine payments huddle round what is usual, and that frauds are unusual in any
# direction. No straight line can fence in a huddle. But we may make new features out of the old,
# with a **feature map** $\phi$. Take two features to three:
# $\phi(x) = (x_1^2, \sqrt 2\, x_1 x_2, x_2^2)$. A circle, $x_1^2 + x_2^2 = 1$, is a *linear*
# equation in those.

# %%
from sklearn.datasets import make_circles


def phi(X):
    x1, x2 = X.T
    return np.column_stack([x1**2, np.sqrt(2) * x1 * x2, x2**2])


ring, is_inner = make_circles(120, noise=0.08, factor=0.4, random_state=SEED)
ring_labels = 1 - is_inner
mapped_svm = SVC(kernel="linear", C=10, tol=1e-8).fit(phi(ring), ring_labels)

# %% tags=["hide-input", "slide", "cover"]
kinds = [(1, "fraud", fb.FRAUD, "x"), (0, "genuine", fb.GENUINE, "o")]
lines = {"levels": [-1, 0, 1], "colors": "k", "linestyles": [":", "-", ":"], "linewidths": 1.1}
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.9))
across, up = np.meshgrid(np.linspace(-1.3, 1.3, 81), np.linspace(-1.3, 1.3, 81))
height = mapped_svm.decision_function(phi(np.column_stack([across.ravel(), up.ravel()])))
left.contour(across, up, height.reshape(across.shape), **lines)
across, up = np.meshgrid([-0.05, 1.4], [-0.05, 1.4])
height = mapped_svm.decision_function(np.column_stack([across.ravel(), np.zeros(4), up.ravel()]))
right.contour(across, up, height.reshape(across.shape), **lines)
for c, kind, colour, marker in kinds:
    members = ring[ring_labels == c]
    left.scatter(*members.T, s=14, c=colour, marker=marker, lw=0.9, label=kind)
    right.scatter(*members.T**2, s=14, c=colour, marker=marker, lw=0.9)
left.plot([], [], "k-", linewidth=1.1, label="boundary, F = 0")
left.plot([], [], "k:", linewidth=1.1, label="margin, F = ±1")
left.set(title="The original features", xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
right.set(title="Two of the mapped features", xlabel="$x_1^2$", ylabel="$x_2^2$", aspect="equal")
fig.legend(ncols=4, loc="outside upper center")
fb.show(
    fig,
    "On the left, a ring of frauds surrounds a huddle of genuine payments, with a round boundary between them. On the right, both features are squared, and the same boundary is a straight line.",
)

# %% [markdown]
# Both panels show the same linear SVM: straight in the new features (we draw it where the middle
# one is zero), and round in the old. The catch is size. Our 15 features have 816 products of degree
# three or less, and 15,504 of degree five or less.
#
# Two facts get us out. The first comes from a tug of war. The penalty's gradient is $\beta$ itself,
# and at the minimum the rows must balance it. A row that pays the hinge pulls with
# $C \omega_i \tilde y_i \, \phi(x_i)$. A row beyond the street does not pull at all, and one on its
# very edge pulls with anything in between. Call each row's strength $\alpha_i$, from 0 to
# $C \omega_i$. Then $\beta = \sum_i \alpha_i \tilde y_i \, \phi(x_i)$, and a new payment's margin
# is $\sum_i \alpha_i \tilde y_i \, \phi(x_i) \cdot \phi(x) + b$. The mapped rows appear only in
# *dot products* with each other.
#
# The second fact is that those can be had without the map. Try $x = (1, 2)$ and $x' = (3, 1)$.

# %% [markdown] tags=["slide"]
# $$
# \begin{aligned}
# \phi(x) \cdot \phi(x') &= (1,\, 2\sqrt 2,\, 4) \cdot (9,\, 3\sqrt 2,\, 1) = 9 + 12 + 4 = 25 \\
# (x \cdot x')^2 &= (3 + 2)^2 = 25
# \end{aligned}
# $$

# %% [markdown]
# It is no coincidence: multiply out $(x_1 x_1' + x_2 x_2')^2$, and you get the three terms of the
# top line. A function $\kappa(x, x')$ that gives the dot product in some larger space is a
# **kernel**, and using it in place of the map is the **kernel trick**. An SVM with this kernel,
# given the two original features, should be the very machine that we have just fitted on three.

# %% tags=["slide"]
kernel_svm = SVC(kernel="poly", degree=2, gamma=1, coef0=0, C=10, tol=1e-8)
kernel_svm.fit(ring, ring_labels)

assert_allclose(phi(ring) @ phi(ring).T, (ring @ ring.T) ** 2, atol=1e-9)
by_map = mapped_svm.decision_function(phi(ring))
by_kernel = kernel_svm.decision_function(ring)
assert_allclose(by_map, by_kernel, atol=1e-3)
print(f"Map and kernel give the same margin to all {len(ring)} points.")

# %% tags=["claim"]
flat_svm = SVC(kernel="linear", C=10).fit(ring, ring_labels)
fb.claim(
    flat_svm.score(ring, ring_labels) < 0.8 and kernel_svm.score(ring, ring_labels) > 0.97,
    "A kernel bends an SVM's boundary without computing the new features",
)

# %% [markdown] tags=["exercise"]
# **Exercise 4: find the map.** The kernel $(x \cdot x' + 1)^2$ is a dot product too. Write
# `bigger_map(X)`, which takes rows of two features and returns the features behind that kernel.
# What can its boundary do that the boundary from `phi` cannot?


# %% tags=["solution"]
def bigger_map(X):
    return np.column_stack([phi(X), np.sqrt(2) * X, np.ones(len(X))])


# %% tags=["check"]
fb.check(
    bigger_map(ring),
    lambda mapped: np.allclose(np.inner(mapped, mapped), (ring @ ring.T + 1) ** 2),
    "Multiply out the square, and share each term evenly between the two rows.",
)

# %% [markdown] tags=["solution"]
# The square is $(x \cdot x')^2 + 2\, x \cdot x' + 1$, which adds the original features, times
# $\sqrt 2$, and a constant. With linear terms the boundary need not be centred on the origin. That
# is the job of `coef0`: at its default of 0, a polynomial kernel has only terms of the top degree.

# %% [markdown]
# ## Kernel SVMs: four kernels on the payments
#
# A kernel can also be read as a measure of likeness. Each support vector votes for its own class,
# with a strength $\alpha_i$ times its likeness to the new payment.

# %% [markdown] tags=["slide"]
# $$
# F(x) = \sum_i \alpha_i \tilde y_i \, \kappa(x_i, x) + b, \qquad 0 \le \alpha_i \le C \omega_i
# $$

# %% [markdown]
# | Kernel | $\kappa(x, x')$ | The features behind it |
# |---|---|---|
# | Linear | $x \cdot x'$ | The original ones |
# | Polynomial | $(\gamma\, x \cdot x' + r)^q$ | Their products, up to degree $q$ |
# | Radial basis function (RBF) | $\exp(-\gamma \lVert x - x' \rVert^2)$ | Infinitely many, which allow any smooth boundary |
# | Sigmoid | $\tanh(\gamma\, x \cdot x' + r)$ | In general there are none, so it can be erratic |
#
# The library calls $\gamma$, $r$ and $q$ `gamma`, `coef0` and `degree`, and keeps each
# $\alpha_i \tilde y_i$ in `dual_coef_`. The sigmoid kernel is named for its S shape, and gives no
# probability.

# %%
from scipy.spatial.distance import cdist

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
# Kernel machines are slow, so we train on all the frauds and a small sample of the genuine rows,
# which makes fraud far commoner in `X_few` than in a real week. `fb.sample_genuine` returns the
# chosen rows, and weights that we do not need here; [chapter 9](09_comparing_models.ipynb) explains
# the shortcut. We also hold back the last quarter of the training week, which we will need shortly.

# %%
cut = len(y_train) * 3 // 4
X_held, y_held = X_train[cut:], y_train[cut:]
sample, _ = fb.sample_genuine(y_train[:cut], KEEP, seed=SEED)
X_few, y_few = X_train[sample], y_train[sample]
X_checked = X_valid[:CHECKED_ROWS]

svms = {}
for name in kernels:
    svm = SVC(kernel=name, C=C, gamma=GAMMA, degree=DEGREE, coef0=COEF0, tol=1e-8)
    svms[name] = svm.fit(X_few, y_few)
    assert_allclose(svm_margin(svm, X_checked), svm.decision_function(X_checked), atol=1e-6)
    print(f"{name}: formula and library agree.")
rbf = svms["rbf"]

# %% [markdown]
# To see the boundaries, we refit each machine on just two features. Most payments have a risk of
# exactly zero, so the points are shaken up and down a little to show how many there are.

# %% tags=["hide-input", "slide"]
pair = features.columns.get_indexer(["amount", "terminal_risk_7d"])
shown = features.iloc[train[sample], pair].to_numpy(copy=True)
shown[:, 1] += np.random.default_rng(SEED).uniform(-0.04, 0.04, len(shown))
mesh = np.meshgrid(np.linspace(0, 500, 60), np.linspace(-0.08, 1.08, 45))
grid = (np.column_stack([axis.ravel() for axis in mesh]) - scaler.mean_[pair]) / scaler.scale_[pair]
titles = {"linear": "Linear", "poly": "Polynomial", "rbf": "RBF", "sigmoid": "Sigmoid"}

fig, axes = plt.subplots(2, 2, figsize=(7, 5.4), sharex=True, sharey=True)
for ax, name in zip(axes.flat, kernels, strict=True):
    svm = SVC(kernel=name, C=C, gamma=GAMMA, degree=DEGREE, coef0=COEF0).fit(X_few[:, pair], y_few)
    surface = svm_margin(svm, grid).reshape(mesh[0].shape)
    ax.contourf(*mesh, surface, [0, np.inf], colors=[fb.FRAUD], alpha=0.12)
    ax.contour(*mesh, surface, **lines)
    for c, kind, colour, marker in kinds:
        ax.scatter(
            *shown[y_few == c].T, s=9 if c else 3, c=colour, marker=marker, lw=0.6, label=kind
        )
    ax.set(title=titles[name], xlim=(0, 500), xlabel="Amount (€)", ylabel="Terminal risk, 7 days")
    ax.grid(False)
    ax.label_outer()
ax.plot([], [], "k-", linewidth=1.1, label="boundary, F = 0")
ax.plot([], [], "k:", linewidth=1.1, label="margin, F = ±1")
fig.legend(*ax.get_legend_handles_labels(), ncols=4, loc="outside upper center", markerscale=2)
fb.show(
    fig,
    "Four panels of payments by amount and terminal risk, one for each kernel, with its boundary and margin. The genuine payments crowd into the corner of small amounts and zero risk.",
)

# %% [markdown]
# The shaded side is called fraud. Fraud here means a large amount *or* a risky terminal, which
# leaves the genuine payments in a corner. A straight line can only cut across that corner, while
# the other kernels are free to bend. They may also bend where they should not. Look for white
# patches among the frauds: the sigmoid kernel is the one to distrust, and where there are few rows
# no curve means much. RBF is the library's default, and the usual first choice.
#
# **In practice.** Tune `C` and `gamma` together: a large $\gamma$ makes each vote local and the
# boundary wiggly. Always standardise, since likeness depends on the units. `LinearSVC` costs about
# as much as logistic regression. `SVC` compares rows in pairs, so its fit grows roughly as $n^2$ or
# worse, and every prediction visits every support vector.
#
# ### The dual problem: is this the minimum? (optional)
#
# With a kernel, $\lVert \beta \rVert^2$ becomes
# $\sum_{i,i'} \alpha_i \tilde y_i \, \alpha_{i'} \tilde y_{i'} \, \kappa(x_i, x_{i'})$, a sum over
# all pairs of rows. The solver searches over the $\alpha_i$ in a mirror image of the problem, the
# **dual**, whose value $\sum_i \alpha_i - \frac12 \lVert \beta \rVert^2$ never exceeds our
# objective. If the two meet, we are at the minimum.

# %%
votes, vectors = rbf.dual_coef_[0], rbf.support_vectors_
penalty = votes @ kernels["rbf"](vectors, vectors) @ votes / 2
hinge = np.maximum(0, 1 - signs[sample] * svm_margin(rbf, X_few))

objective = penalty + C * hinge.sum()
dual = np.abs(votes).sum() - penalty
assert_allclose(objective, dual, rtol=1e-4)
print(f"Objective {objective:.1f}, dual {dual:.1f}")

# %% tags=["claim"]
beyond = signs[sample] * svm_margin(rbf, X_few) > 1 + 1e-3
fb.claim(not beyond[rbf.support_].any(), "rows beyond the street have no say at all")
fb.claim(abs(theta[-1]) > 0.1, "penalises the intercept like any other coefficient")

# %% [markdown]
# ## Platt scaling: from a margin to a probability
#
# Log-loss came from a likelihood, and that is what made $F$ a log-odds. The hinge did not. **Platt
# scaling** supplies the missing step, with a small logistic regression of the label on the margin.
# Making scores into probabilities that mean what they say is called **calibration**.

# %% [markdown] tags=["slide"]
# $$
# p(x) = \frac{1}{1 + e^{A F(x) + B}}
# $$

# %% [markdown]
# This is $\sigma(-AF - B)$: with Platt's choice of signs, a *negative* $A$ means that a higher
# margin is more likely to be fraud. $A$ and $B$ minimise the log-loss on rows that the SVM has not
# seen. `FrozenEstimator` keeps the SVM from being refitted. (With no rows set aside,
# `CalibratedClassifierCV(SVC(), ensemble=False)` gets unseen margins by cross-validation.) We score
# the week in parts, to spare the memory.

# %%
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator

platt = CalibratedClassifierCV(FrozenEstimator(rbf), method="sigmoid")
platt.fit(X_held, y_held)
calibrator = platt.calibrated_classifiers_[0].calibrators[0]
A, B = calibrator.a_, calibrator.b_

valid_margin = np.concatenate([svm_margin(rbf, part) for part in np.array_split(X_valid, 50)])
p_platt = sigmoid(-(A * valid_margin + B))
assert_allclose(p_platt[:CHECKED_ROWS], platt.predict_proba(X_checked)[:, 1], atol=1e-6)
print(f"A = {A:.1f}, B = {B:.1f}")

# %% [markdown]
# ### Platt scaling from scratch (optional)
#
# In place of a penalty, the fit softens its targets. With $n_1$ frauds and $n_0$ genuine rows, it
# aims at $(n_1 + 1)/(n_1 + 2)$ and $1/(n_0 + 2)$ instead of 1 and 0. Our own Newton's method, given
# those targets, finds the same curve.

# %%
n_0, n_1 = np.bincount(y_held)
targets = np.where(y_held == 1, (n_1 + 1) / (n_1 + 2), 1 / (n_0 + 2))
held_margin = svm_margin(rbf, X_held).reshape(-1, 1)
ours = fit_logistic(held_margin, targets, weights=1, C=np.inf)
assert_allclose(-ours, [A, B], rtol=1e-4, atol=1e-4)

# %% [markdown] tags=["exercise"]
# **Exercise 5: find the fault.** A colleague does Platt scaling by hand, and adds up the
# probabilities to forecast the validation week's frauds. The forecast alarms the head of the team.
# Find the fault, and put the mended number in `forecast`. You have `rbf`, `valid_margin` and the
# rows defined above.

# %% tags=["faulty"]
fitting_margin = svm_margin(rbf, X_few).reshape(-1, 1)
by_hand = LogisticRegression(tol=1e-8).fit(fitting_margin, y_few)
forecast = by_hand.predict_proba(valid_margin.reshape(-1, 1))[:, 1].sum()
print(f"Expect about {round(forecast, -1):,.0f} frauds.")

# %% tags=["solution"]
unseen_margin = svm_margin(rbf, X_held).reshape(-1, 1)
mended = LogisticRegression(tol=1e-8).fit(unseen_margin, y_held)
forecast = mended.predict_proba(valid_margin.reshape(-1, 1))[:, 1].sum()
print(f"Expect about {round(forecast, -1):,.0f} frauds. There were {y_valid.sum()}.")

# %% tags=["check"]
fb.check(
    forecast,
    p_platt.sum(),
    "What do a logistic regression's probabilities add up to, and on which rows?",
    tolerance=0.1 * p_platt.sum(),
)

# %% [markdown] tags=["solution"]
# The curve was fitted on the SVM's own training sample. Most genuine rows are missing from it, and
# a logistic regression reproduces the fraud rate that it is shown. The SVM has also seen those
# rows, so their margins look better than new ones will. The held-back rows have neither defect.

# %% tags=["solution", "claim"]
inflated = by_hand.predict_proba(valid_margin.reshape(-1, 1))[:, 1].sum()
fb.claim(
    inflated > 2 * forecast and 0.5 < forecast / y_valid.sum() < 2,
    "a logistic regression reproduces the fraud rate that it is shown",
)

# %% [markdown]
# ## Where people go wrong: believing any number between 0 and 1
#
# It is tempting to skip Platt scaling and put the SVM's margin straight through a sigmoid. The
# result looks like a probability. So does the output of naive Bayes. To test them, compare each
# mean with the fraud rate. Then group the payments by margin, and count the frauds in each group.

# %%
bayes_valid = bayes_margin(bayes, X_valid)
probabilities = {
    "logistic regression": p_logistic,
    "naive Bayes": sigmoid(bayes_valid),
    "linear SVM, bare sigmoid": sigmoid(linear_svm.decision_function(X_valid)),
    "RBF SVM, bare sigmoid": sigmoid(valid_margin),
    "RBF SVM, Platt scaling": p_platt,
}
honesty = pd.DataFrame(columns=["mean probability", "log-loss"], dtype=float)
for name, p in probabilities.items():
    honesty.loc[name] = p.mean(), log_loss(y_valid, p)
honesty.round(3)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.5), sharey=True)
bands = [
    (valid_margin, np.arange(-2, 2.1, 0.5), "SVM with the RBF kernel"),
    (bayes_valid, [-20, -10, -5, 0, 5, 15, 30, 60, 100, 150, 200], "Naive Bayes"),
]
for ax, (values, edges, title) in zip(axes, bands, strict=True):
    groups = pd.DataFrame({"F": values, "fraud": y_valid})
    groups = groups.groupby(pd.cut(values, edges), observed=True)
    seen = groups.mean()[groups.size() >= 20]
    along = np.linspace(edges[0], edges[-1], 400)
    ax.plot(along, sigmoid(along), "--", color=fb.PALETTE[2], label="sigmoid of the margin")
    ax.plot(seen["F"], seen["fraud"], "o", color=fb.FRAUD, zorder=3, label="observed fraud share")
    ax.set(title=title, xlabel="Margin F(x)")
along = np.linspace(-2, 2, 200)
axes[0].plot(along, sigmoid(-(A * along + B)), label="Platt scaling")
axes[0].set(ylabel="Probability of fraud")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=3, loc="outside upper center")
fb.show(
    fig,
    "Observed fraud shares against the margin. For the SVM, the bare sigmoid is far too high at negative margins, where the Platt curve is close. For naive Bayes the sigmoid jumps to 1 while the observed shares stay far below it.",
)

# %% tags=["remove-input", "pitfall"]
bare, scaled = honesty.loc["RBF SVM, bare sigmoid"], honesty.loc["RBF SVM, Platt scaling"]
Markdown(f"""
**Reading an SVM's margin as log-odds.** A bare sigmoid of the margin expects fraud in
{bare["mean probability"]:.0%} of a week's payments, when the truth is {y_valid.mean():.1%}. Platt
scaling expects {scaled["mean probability"]:.1%}, and takes the log-loss from {bare["log-loss"]:.3f}
to {scaled["log-loss"]:.3f} without changing the ranking.
""")

# %% [markdown]
# Our sampling is not the cause, because the linear SVM saw every row and is also far out. The hinge
# is content once a genuine payment reaches $F = -1$, and $\sigma(-1)$ is 0.27.

# %% tags=["remove-input", "finding"]
sure = {name: y_valid[p > 0.99] for name, p in probabilities.items()}
Markdown(f"""
**The same sigmoid can be honest or wildly overconfident.** Of the payments that logistic
regression scores above 0.99, {sure["logistic regression"].sum()} in
{len(sure["logistic regression"])} are fraud. For naive Bayes it is {sure["naive Bayes"].sum()} in
{len(sure["naive Bayes"])}.
""")

# %% tags=["claim"]
too_high = honesty["mean probability"] / y_valid.mean()
fb.claim(
    too_high["RBF SVM, bare sigmoid"] > 10,
    "a number between 0 and 1 is not always a probability that you can believe",
)
fb.claim(bare["log-loss"] > 5 * scaled["log-loss"] and A < 0, "Reading an SVM's margin as log-odds")
fb.claim(
    0.5 < too_high["RBF SVM, Platt scaling"] < 2,
    "Platt scaling on unseen rows turns it into a probability",
)
fb.claim(
    too_high["linear SVM, bare sigmoid"] > 10, "the linear SVM saw every row and is also far out"
)
fb.claim(
    sure["logistic regression"].sum() > 0.9 * len(sure["logistic regression"])
    and sure["naive Bayes"].mean() < 0.5,
    "The same sigmoid can be honest or wildly overconfident",
)

# %% [markdown]
# Logistic regression is fitted to make $p(x)$ match the labels. Naive Bayes is fitted to describe
# the features, and its probabilities are only as good as that description.
#
# ### Why naive Bayes is overconfident (optional)
#
# We had two suspects, the bells and the repeated evidence, so let us take each away.
# `CategoricalNB`, given features cut into ten bins, uses histograms in place of bells. Keeping only
# the amount and the 7-day risk, the `pair` of columns that we drew the kernels on, removes the
# repetition. For the payments that each version scores above one half, we compare what it said with
# what happened.

# %%
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

binning = KBinsDiscretizer(n_bins=10, encode="ordinal", strategy="uniform")
histograms = make_pipeline(binning, CategoricalNB(min_categories=10))
suspects = pd.DataFrame(columns=["mean probability", "share of fraud"], dtype=float)
for shape, model in [("bells", GaussianNB()), ("histograms", histograms)]:
    for columns in (np.arange(15), pair):
        model.fit(X_train[:, columns], y_train)
        p = model.predict_proba(X_valid[:, columns])[:, 1]
        flagged = p > 0.5
        suspects.loc[f"{shape}, {len(columns)} features"] = (
            p[flagged].mean(),
            y_valid[flagged].mean(),
        )
suspects.round(2)

# %% [markdown]
# Either fault is enough to make the model too sure. Only with both gone does it stop promising far
# more fraud than it finds.
#
# ### Ranking by the margin, not the probability
#
# Overconfidence has a second cost. Past a margin of about 37, the sigmoid is exactly 1 in floating
# point, so the top of the alert list is in no order at all. The margin itself keeps the order. (The
# library has it too: subtract the two columns of `predict_joint_log_proba`.)

# %%
week = transactions.iloc[valid]
rankings = {
    "by probability": week.assign(score=bayes.predict_proba(X_valid)[:, 1]),
    "by margin": week.assign(score=bayes_valid),
}
ranked = fb.compare(rankings, seed=SEED)
ranked[["AP", "gain", "gain low", "gain high"]].round(2)

# %% tags=["remove-input", "pitfall"]
by_margin = ranked.loc["by margin"]
Markdown(f"""
**Ranking by probabilities that have rounded to 1.** Naive Bayes gives about
{round((rankings["by probability"]["score"] == 1).sum(), -2)} of a week's payments a probability of
exactly 1. Ranking by its margin instead lifts AP from {ranked["AP"].iloc[0]:.2f} to
{by_margin["AP"]:.2f} (95% confidence interval of the gain: {by_margin["gain low"]:.2f} to
{by_margin["gain high"]:.2f}).
""")

# %% tags=["claim"]
excess = suspects["mean probability"] - suspects["share of fraud"]
fb.claim(
    excess.iloc[:3].min() > 0.15, "Wrong bells and repeated evidence each make it overconfident"
)
fb.claim(excess.iloc[3] < 0.15, "Only with both gone does it stop promising far more fraud")
fb.claim(sigmoid(36.0) < 1 == sigmoid(38.0), "Past a margin of about 37, the sigmoid is exactly 1")
fb.claim(by_margin["gain"] > 0.02, "Ranking by its margin instead lifts AP")

# %% [markdown]
# ## Key points
#
# - All three models compute a margin and end in a sigmoid. They differ in what the fit minimises.
# - Log-loss is minus the log-likelihood, and its gradient is the error $p - y$. Logistic regression
#   minimises it, plus a penalty, so its probabilities add up to the number of training frauds.
# - Naive Bayes needs only means and variances. Wrong bells and repeated evidence each make it
#   overconfident.
# - A kernel bends an SVM's boundary without computing the new features.
# - An SVM minimises hinge loss, so its margin is not a log-odds. Platt scaling on unseen rows turns
#   it into a probability.

# %% [markdown] tags=["exercise"]
# **Exercise 6: how local is too local?** Refit the RBF machine on `X_few` and `y_few` with `gamma`
# at 0.005, 0.05 and 1. What share of its rows become support vectors? How does its AP on those
# rows compare with its AP on fresh rows, sampled the same way from the validation week? Predict
# first, then measure.

# %% tags=["solution"]
from sklearn.metrics import average_precision_score

fresh, _ = fb.sample_genuine(y_valid, KEEP, seed=SEED)
trials = pd.DataFrame(columns=["support vectors", "training AP", "fresh AP"], dtype=float)
for gamma in (0.005, 0.05, 1):
    machine = SVC(C=C, gamma=gamma, tol=1e-6).fit(X_few, y_few)
    trials.loc[gamma] = (
        len(machine.support_) / len(y_few),
        average_precision_score(y_few, machine.decision_function(X_few)),
        average_precision_score(y_valid[fresh], machine.decision_function(X_valid[fresh])),
    )
trials.rename_axis("gamma").round(2)

# %% [markdown] tags=["solution"]
# At $\gamma = 1$ a payment resembles little but itself. Nearly every row becomes a support vector,
# the training AP is all but perfect, and the AP on fresh rows falls: the machine has memorised its
# rows. Sampling inflates every AP in this table, so compare them only with each other.

# %% tags=["solution", "claim"]
fb.claim(trials.loc[1, "support vectors"] > 0.9, "Nearly every row becomes a support vector")
fb.claim(trials.loc[1, "training AP"] > 0.98, "the training AP is all but perfect")
fb.claim(
    trials.loc[1, "fresh AP"] < trials.loc[0.05, "fresh AP"] - 0.1, "the AP on fresh rows falls"
)

# %% [markdown]
# ## Further reading
#
# - Cortes and Vapnik (1995) introduce the SVM that lets rows into its margin, and Platt (1999)
#   fits a sigmoid to its outputs. Both are in the [references](../book/references.md).
# - The scikit-learn user guide covers
#   [logistic regression](https://scikit-learn.org/stable/modules/linear_model.html),
#   [naive Bayes](https://scikit-learn.org/stable/modules/naive_bayes.html) and
#   [SVMs](https://scikit-learn.org/stable/modules/svm.html), with their solvers.
# - The idea of giving every fraud model its formula comes from Glassbrenner's *Machine learning for
#   fraud detection*, also in the references.
