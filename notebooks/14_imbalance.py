# %% [markdown] recap="Weighting the frauds, or training on fewer genuine rows, rarely improves a well-configured model's ranking, and it inflates the probabilities. Keep one genuine row in 100, and the odds are 100 times too high. *Prior correction* divides them by 100 again. A model is *calibrated* if one in ten of the payments that it scores 0.1 is fraud."
# # Imbalance and calibration
#
# Fewer than one payment in a hundred is fraud, and the usual advice is to even up the classes
# before training. Does it help? We try seven treatments, and none improves the ranking of a
# well-configured XGBoost by as much as 0.01 of AP. Most make it worse. Oversampling does help
# XGBoost's defaults, but by less than changing two hyperparameters. And balancing the classes
# inflates the probabilities, so the chapter ends with three ways to repair them.
#
# **You will learn** how class weights, resampling and balanced ensembles work, how to run them
# with imbalanced-learn, how resampling leaks, how to read a reliability diagram, and how to
# calibrate a model.
#
# **Builds on** [chapter 4](04_metrics.ipynb), [chapter 5](05_validation.ipynb),
# [chapter 9](09_comparing_models.ipynb) and the end of [chapter 13](13_xgboost_tuning.ipynb).
# **Takes** about 45 minutes to read, and under a minute to run. For a shorter sitting, run the
# sections marked "optional" without reading them.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
TREES = {"max_depth": 3, "n_estimators": 50, "learning_rate": 0.3}
HARD = 0.02  # hard undersampling keeps this share of the rows, the most suspicious,
KEEP = 0.03  # and this share of the rest
NEIGHBOURS = 5  # SMOTE's K
BAG_SIZE = 5  # models in a balanced bag
N_FOLDS = 2  # fits over the four test weeks: 1, 2 or 4
BIN_EDGES = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9, 1]  # for reliability diagrams
MIN_ROWS = 100  # a bin with fewer rows is left out

# %% [markdown]
# ## Class imbalance: what is there to fix?
#
# We take one training week to experiment on, and the later week that validates it.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features, labels = fb.baseline_features(transactions), transactions["fraud"].to_numpy()
train, later = list(fb.VALIDATION.split(transactions))[-1]

scaler = StandardScaler().fit(features.iloc[train])
X_train, y_train = scaler.transform(features.iloc[train]), labels[train]
X_later, y_later = scaler.transform(features.iloc[later]), labels[later]

n_genuine, n_frauds = np.bincount(y_train)
imbalance = n_genuine / n_frauds
print(f"{n_frauds} frauds and {n_genuine:,} genuine: 1 to {imbalance:.0f}")

# %% [markdown]
# A model trained on such a week answers "almost certainly genuine" nearly every time. That looks
# like a bias towards the **majority class**, and it is tempting to correct it. But the answer is
# true: nearly every payment *is* almost certainly genuine. The real hardship is that the **minority
# class** has only a few hundred rows to learn from. Keep one question in mind as we meet each
# treatment: does it tell the model anything new about fraud?
#
# ## Class weights and random oversampling
#
# A model learns by making a loss small, and the loss is a sum over the rows.

# %% [markdown] tags=["slide"]
# Give row $i$ a weight $\omega_i$, and the log-loss becomes
#
# $$
# -\sum_{i=1}^{n} \omega_i \bigl[\, y_i \ln p(x_i) + (1 - y_i) \ln (1 - p(x_i)) \,\bigr].
# $$

# %% [markdown]
# A **class weight** gives every fraud the same weight $\omega$ and every genuine row 1. To balance
# the classes, set $\omega$ to the number of genuine rows for each fraud. scikit-learn calls this
# hyperparameter `class_weight`, and XGBoost calls it `scale_pos_weight`. There is no magic in it. A
# weight of 3 is the same as writing each fraud down three times.

# %%
logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
tripled = clone(logistic).set_params(class_weight={0: 1, 1: 3}).fit(X_train, y_train)

thrice = np.repeat(np.arange(len(y_train)), np.where(y_train == 1, 3, 1))
copied = clone(logistic).fit(X_train[thrice], y_train[thrice])

assert np.allclose(tripled.coef_, copied.coef_, atol=1e-4)
print("Weights and copies give the same coefficients, to within 1e-4.")

# %% [markdown]
# **Random oversampling** really does write them down again, drawing frauds at random until the
# classes are level. It is our first **sampler** from the imbalanced-learn library. Every sampler
# has a method `fit_resample`, which takes the training rows and returns different ones.

# %%
from imblearn.over_sampling import RandomOverSampler

oversampler = RandomOverSampler(random_state=SEED)
X_over, y_over = oversampler.fit_resample(X_train, y_train)
print("Genuine rows and frauds:", np.bincount(y_over))

# %% [markdown]
# ## SMOTE: invent more frauds
#
# Copies of a fraud all sit on one spot, which a flexible model can simply memorise. **SMOTE**, the
# synthetic minority over-sampling technique, spreads them out.

# %% [markdown] tags=["slide"]
# Pick a fraud $x_i$, pick one of its $K$ nearest frauds $x_j$, and make a new one somewhere on the
# line between them:
#
# $$
# x_{\text{new}} = x_i + u \,(x_j - x_i), \qquad u \text{ uniform between 0 and 1}.
# $$

# %% [markdown]
# With frauds of €200 and €300, a draw of $u = 0.25$ gives one of €225, and every other feature
# moves a quarter of the way too. "Nearest" depends on the units, which is why we standardised. The
# library returns the real rows followed by the invented ones.

# %%
from imblearn.over_sampling import SMOTE

smote = SMOTE(k_neighbors=NEIGHBOURS, random_state=SEED)
X_smote, y_smote = smote.fit_resample(X_train, y_train)
synthetic = X_smote[len(X_train) :]

# %% [markdown]
# The formula is all there is to it. From the same seed, it invents the same frauds. To match the
# library's draws, one random number picks both the fraud `i` and its `choice` of neighbour, and
# `divmod` takes the two apart.

# %%
from scipy.spatial.distance import cdist

X_frauds = X_train[y_train == 1]
by_distance = np.argsort(cdist(X_frauds, X_frauds), axis=1)
nearest = by_distance[:, 1 : NEIGHBOURS + 1]  # column 0 is the fraud itself

random = np.random.RandomState(SEED)  # the generator that imbalanced-learn uses
i, choice = np.divmod(random.randint(nearest.size, size=len(synthetic)), NEIGHBOURS)
j = nearest[i, choice]
u = random.uniform(size=(len(synthetic), 1))

assert np.allclose(synthetic, X_frauds[i] + u * (X_frauds[j] - X_frauds[i]), atol=1e-6)
print(f"All {len(synthetic):,} synthetic frauds agree to within 1e-6.")

# %% [markdown] tags=["exercise"]
# **Exercise 1: half a weekend.** SMOTE treats every feature as a smooth quantity, but `weekend` can
# only be 0 or 1. What share of the rows in `synthetic` have a `weekend` between 0.01 and 0.99?
# They were standardised by `scaler`, and their columns are those of `features`. Call the answer
# `impossible`. How might a tree exploit such rows?

# %% tags=["solution"]
invented = pd.DataFrame(scaler.inverse_transform(synthetic), columns=features.columns)
impossible = invented["weekend"].between(0.01, 0.99).mean()
print(f"{impossible:.1%} of the synthetic frauds happen on part of a weekend")

# %% tags=["check"]
fb.check(
    impossible,
    np.mean(
        abs(scaler.inverse_transform(synthetic)[:, features.columns == "weekend"] - 0.5) <= 0.49
    ),
    "In what units is the column?",
    tolerance=1e-4,
)

# %% [markdown] tags=["solution"]
# No real payment has such a value, so a tree can spend its splits on recognising synthetic rows,
# which teaches it nothing about real ones. The counts have the same flaw. imbalanced-learn's
# `SMOTENC` lets you name the features that are categories, and does not blend those.

# %% [markdown] tags=["not-taught"] recap="*Random undersampling* keeps every fraud and as many genuine rows. *Hard undersampling* makes sure to keep the most suspicious ones. The book's scatter plots show hopeless frauds, at terminals with no report yet, which look just like genuine payments. SMOTE breeds about a hundred more from each."
# ## Undersampling: throw genuine rows away
#
# **Random undersampling** balances from the other side. It keeps every fraud, and draws the same
# number of genuine rows.

# %%
from imblearn.under_sampling import RandomUnderSampler

undersampler = RandomUnderSampler(random_state=SEED)
X_under, y_under = undersampler.fit_resample(X_train, y_train)
print(f"{len(y_under):,} rows are left of {len(y_train):,}")

# %% [markdown]
# Training is now very quick. But a few genuine payments look much like fraud, and those show a
# model where the boundary lies. A random draw loses almost all of them. **Hard undersampling**
# keeps them on purpose: a quick model picks out the most suspicious rows, and only the easy
# remainder is thinned. The name is ours, and the field calls the idea *hard negative mining*. What is
# left is the **hard sample** that other chapters use for speed. They usually weight it back to the
# true fraud rate. Here it is a way to rebalance, so we do not.


# %%
def keep_hard(X, y):
    suspicion = clone(logistic).fit(X, y).decision_function(X)
    kept = y == 1
    kept[np.argsort(-suspicion)[: round(HARD * len(y))]] = True
    easy = np.flatnonzero(~kept)
    drawn = np.random.default_rng(SEED).choice(easy, round(KEEP * len(easy)), replace=False)
    kept[drawn] = True
    return X[kept], y[kept]


X_hard, y_hard = keep_hard(X_train, y_train)
print(f"{len(y_hard):,} rows are left")

# %% [markdown]
# Here is what each sampler hands to the model, seen through two of the 15 features.

# %% tags=["hide-input", "slide", "cover"]
samples = {
    "Untreated": (X_train, y_train),
    "SMOTE": (X_smote, y_smote),
    "Random undersampling": (X_under, y_under),
    "Hard undersampling": (X_hard, y_hard),
}
fig, axes = plt.subplots(2, 2, figsize=(7, 5.4), sharex=True, sharey=True)
for ax, (name, (points, kinds)) in zip(axes.flat, samples.items(), strict=True):
    real_units = pd.DataFrame(scaler.inverse_transform(points), columns=features.columns)
    for kind, label, colour in [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]:
        part = real_units[kinds == kind]
        size = 0.6 if len(part) > 10_000 and kind else 2.2
        ax.plot(part["amount"], part["terminal_risk_30d"], ".", ms=size, color=colour, label=label)
    ax.set(title=name, xlim=(-10, 500))
fig.supxlabel("Amount (€), up to 500", fontsize=11)
fig.supylabel("Terminal's share of fraud over 30 days", fontsize=11)
handles, names = axes[0, 0].get_legend_handles_labels()
fig.legend(handles, names, ncols=2, loc="outside upper right", markerscale=5)
fb.show(
    fig,
    "Four scatter plots of amount against terminal risk. SMOTE joins the frauds into a dense web that covers much of the genuine cloud. Random undersampling leaves few genuine payments at risky terminals, and hard undersampling keeps many.",
)

# %% [markdown]
# Look at the line of frauds along the floor of each panel, at terminals with a clean record. Those on
# the right stand out by their amounts. Those on the left are drawn over a mass of genuine payments,
# and lie there mostly because their terminal's compromise has not been reported yet. Nothing sets
# them apart from their genuine neighbours. SMOTE takes each of these hopeless cases and breeds about
# a hundred more, in the very middle of the genuine cloud.

# %% tags=["claim"]
week = features.iloc[train]
corner = ((week["amount"] < 150) & (week["terminal_risk_30d"] == 0)).to_numpy()
suspects = np.argsort(-tripled.decision_function(X_train))[:1000]
fb.claim(200 < n_frauds < 1000, "only a few hundred rows to learn from")
fb.claim(labels.mean() < 0.01, "Fewer than one payment in a hundred is fraud")
fb.claim(
    np.isin(suspects[y_train[suspects] == 0], undersampler.sample_indices_).mean() < 0.05,
    "A random draw loses almost all of them",
)
fb.claim(
    (transactions["scenario"].iloc[train][corner & (y_train == 1)] == 2).mean() > 0.5,
    "mostly because their terminal's compromise has not been reported yet",
)
fb.claim(70 < imbalance < 150, "breeds about a hundred more")

# %% [markdown] tags=["not-taught"] recap="A fraud and a genuine payment that are each other's nearest neighbour form a *Tomek link*. Cleaning drops the genuine one."
# ## Cleaning with Tomek links (optional)
#
# A **cleaning method** takes the opposite view of hard rows: they blur the boundary, so remove
# them. A fraud and a genuine payment form a **Tomek link** if each is the other's nearest
# neighbour, and `TomekLinks` drops the genuine one. `EditedNearestNeighbours` goes further, and
# `SMOTETomek` cleans up after SMOTE. The library finds every row's neighbour, which is slow, so we
# try it on the week's first 5,000 payments.

# %%
from imblearn.under_sampling import TomekLinks

X_few, y_few = X_train[:5000], y_train[:5000]
X_clean, y_clean = TomekLinks().fit_resample(X_few, y_few)
print(f"{len(y_few) - len(y_clean)} genuine rows were dropped")

# %% [markdown]
# Every link has a fraud at one end, so it is enough to search from the frauds. That gives the same
# rows, and is quick enough for whole weeks. It also shows that cleaning is no way to balance: it
# can drop at most one row for each fraud.

# %%
from sklearn.neighbors import NearestNeighbors


def drop_tomek_links(X, y):
    search = NearestNeighbors(n_neighbors=2, algorithm="brute").fit(X)
    frauds = np.flatnonzero(y == 1)
    neighbour = search.kneighbors(X[frauds], return_distance=False)[:, 1]
    its_neighbour = search.kneighbors(X[neighbour], return_distance=False)[:, 1]
    linked = neighbour[(its_neighbour == frauds) & (y[neighbour] == 0)]
    return np.delete(X, linked, axis=0), np.delete(y, linked)


assert np.array_equal(drop_tomek_links(X_few, y_few)[0], X_clean)

# %% [markdown] tags=["not-taught"] recap="*Balanced bagging* gives each member of an ensemble its own undersample, and averages them. A *balanced forest* does so for each tree."
# ## Balanced ensembles: undersample many times
#
# Undersampling wastes most of the genuine rows. An ensemble can win some back by giving each of
# its members a different draw. **Balanced bagging** does so for any model, and averages the
# members' probabilities. A **balanced random forest** does so for each tree of a forest
# ([chapter 7](07_tree_models.ipynb)). Both resample inside `fit`, so you use them like any other
# classifier. The forest's arguments ask for equal draws from both classes, with replacement, in place
# of the usual bootstrap sample.

# %%
from imblearn.ensemble import BalancedBaggingClassifier, BalancedRandomForestClassifier

xgboost = fb.book_xgboost(SEED, **TREES)
bag = BalancedBaggingClassifier(xgboost, n_estimators=BAG_SIZE, random_state=SEED)
forest = BalancedRandomForestClassifier(
    n_estimators=50, sampling_strategy="all", replacement=True, bootstrap=False, random_state=SEED
)
forest.fit(X_train, y_train)
print(f"Each of the forest's trees grew on {forest.estimators_[0].tree_.n_node_samples[0]:,} rows")

# %% [markdown]
# ## Does rebalancing improve the ranking?
#
# A sampler must touch the training rows and nothing else. An imbalanced-learn pipeline sees to
# that: it runs the sampler during `fit`, and skips it when asked to predict. (scikit-learn's own
# pipeline does not accept samplers.) `FunctionSampler` turns any function of ours into such a step.

# %% tags=["slide"]
from imblearn import FunctionSampler
from imblearn.pipeline import make_pipeline

steps = {
    "untreated": [xgboost],
    "class weights": [clone(xgboost).set_params(scale_pos_weight=imbalance)],
    "random oversampling": [oversampler, xgboost],
    "SMOTE": [smote, xgboost],
    "random undersampling": [undersampler, xgboost],
    "hard undersampling": [FunctionSampler(func=keep_hard), xgboost],
    "Tomek links": [FunctionSampler(func=drop_tomek_links), xgboost],
    "balanced bagging": [bag],
}
pipelines = {name: make_pipeline(StandardScaler(), *steps[name]) for name in steps}

# %% [markdown]
# Every entrant is the same XGBoost, with the hyperparameters in `TREES` and the book's XGBoost
# settings ([chapter 13](13_xgboost_tuning.ipynb)), which is why the forest stays out for now. None is
# retuned for its treatment. We choose nothing, so we can go straight to the book's four test weeks.
# Other chapters retrain for each of those weeks. To save time we train only `N_FOLDS` times, and use
# each model for longer, so our APs differ a little from theirs. Each `gain` is the change in AP from
# the untreated model.

# %%
splitter = fb.PrequentialSplit(fb.TEST.start, n_folds=N_FOLDS, test_days=28 // N_FOLDS)
test_folds = list(splitter.split(transactions))

results = {}
for name, pipeline in tqdm(pipelines.items()):
    results[name] = fb.predict_folds(pipeline, features, transactions, test_folds)

gains = fb.compare(results, seed=SEED)
gains[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(gains.iloc[1:], "gain")
ax.set(xlabel="Gain in AP over untreated, with its 95% confidence interval")
ax.locator_params(axis="x", nbins=5)
fb.show(ax, "The gain in AP of each of seven treatments, as a dot with its confidence interval.")

# %% [markdown]
# Tomek links change few rows, and make almost no difference. The other six treatments all lose AP.
# Bagging wins back part of what random undersampling throws away, and so does keeping the hard
# rows. But none of them had anything new to say about fraud.
#
# That explains why there is no gain, but why a loss? A perfect learner would answer a class weight by
# multiplying all its odds alike, and keep its ranking. Ours has only so many splits to spend, and the
# weights tell it where. Remember the hopeless frauds on the floor of the scatter plots. Counted a
# hundred times each, they become worth chasing, and the model learns their accidents. They are part
# of the reason, and undersampling adds a loss of its own, by throwing evidence away.
#
# ### When oversampling does help
#
# You will meet reports that it does, and they need not be wrong. Take away the book's XGBoost
# settings, `base_score=0.5` and `max_bin=4096`, and leave all else as it was.

# %%
from xgboost import XGBClassifier

stock = XGBClassifier(**TREES, random_state=SEED)
stock_ap = {}
for name, model in {
    "untreated": stock,
    "random oversampling": make_pipeline(oversampler, stock),
}.items():
    predictions = fb.predict_folds(model, features, transactions, test_folds)
    fold_aps = [
        average_precision_score(rows["fraud"], rows["score"])
        for _, rows in predictions.groupby("fold")
    ]
    stock_ap[name] = np.mean(fold_aps)

pd.DataFrame({"defaults": stock_ap, "the book's settings": gains.loc[list(stock_ap), "AP"]}).round(
    3
)

# %% [markdown]
# Now oversampling helps. The defaults have two weaknesses on rare classes. They start from the fraud
# rate, where the first steps overshoot. And their bins hold equal numbers of rows, which is too coarse
# for the tails where fraud lives. Given balanced rows, XGBoost starts from one half by itself, and
# puts more bin edges among the frauds. So oversampling mends the model by a side door. Once we have
# set those two hyperparameters ourselves, it has nothing left to mend, and the gain turns into a loss.

# %% tags=["remove-input", "finding"]
ap = gains["AP"]
improved = gains["gain"].max() >= 0.01
Markdown(f"""
**Rebalancing {"improved" if improved else "did not improve"} a well-configured model.** Untreated,
XGBoost has a test AP of {ap["untreated"]:.3f}. It gets {ap["class weights"]:.3f} with class weights,
{ap["SMOTE"]:.3f} with SMOTE and {ap["random undersampling"]:.3f} with random undersampling. With
XGBoost's default start and bins, random oversampling
{"does help" if stock_ap["random oversampling"] > stock_ap["untreated"] else "does not help"}, and
takes AP from {stock_ap["untreated"]:.3f} to {stock_ap["random oversampling"]:.3f}.
""")

# %% tags=["remove-input"]
elsewhere = fb.benchmark_results("shortcuts_14")
Markdown(f"""
The book's benchmarks repeat the main treatments once with all four test folds, and with other
models.
Rebalancing helps neither logistic regression nor a random forest:

- {elsewhere["measured"][2]}.
- {elsewhere["measured"][3]}.

Still, this is one kind of data, so measure it on yours. Just make a
well-configured, untreated model the baseline to beat.
""")

# %% tags=["claim"]
gain = gains["gain"]
side_door = stock_ap["random oversampling"] - stock_ap["untreated"]
fb.claim(not improved, "none improves the ranking of a well-configured XGBoost")
fb.claim(not improved, "did not improve a well-configured model")
fb.claim(not improved, "No treatment improved on a well-configured, untreated model")
fb.claim(
    0 < side_door < ap["untreated"] - stock_ap["untreated"],
    "Oversampling does help XGBoost's defaults, but by less than changing two hyperparameters",
)
fb.claim(side_door > 0 > gain["random oversampling"], "the gain turns into a loss")
fb.claim(abs(gain["Tomek links"]) < 0.01, "change few rows, and make almost no difference")
fb.claim(
    (gain.drop(["untreated", "Tomek links"]) < 0).all(), "The other six treatments all lose AP"
)
fb.claim(
    (gain[["balanced bagging", "hard undersampling"]] > gain["random undersampling"]).all(),
    "Bagging wins back part of what random undersampling throws away, and so does keeping the hard rows",
)
fb.claim((elsewhere["holds"][2:4] == "yes").all(), "Rebalancing helps neither logistic regression")

# %% [markdown] tags=["not-taught"] recap="What class weights cost varies widely with the training week, so judge a treatment on several."
# ## The luck of the training week (optional)
#
# Those confidence intervals cover the luck of the test rows, and not that of training. How much
# does that leave out? Logistic regression is quick enough to show us. We fit it with and without
# class weights on each of 16 weeks, and score every pair on the *same* two later weeks. If the
# cost of the weights depends on the test week, the two will disagree. If it depends on the training
# week, they will move together. The loss quoted above for logistic regression came from just four of
# these training weeks, the last four. The range that we quote below averages the two test weeks.

# %%
calendar = fb.PrequentialSplit("2018-05-02", n_folds=17)
weeks, periods = list(calendar.split(transactions)), calendar.periods()


cost = pd.DataFrame(
    index=periods["train from"][:16], columns=periods["test from"][15:], dtype=float
)
for row, (fit_rows, _) in enumerate(tqdm(weeks[:16])):
    week_scaler = StandardScaler()
    X_fit = week_scaler.fit_transform(features.iloc[fit_rows])
    y_fit = labels[fit_rows]
    without = LogisticRegression(solver="newton-cholesky").fit(X_fit, y_fit)
    with_weights = clone(without).set_params(class_weight="balanced").fit(X_fit, y_fit)
    for column, (_, test_rows) in enumerate(weeks[15:]):
        X_week, y_week = week_scaler.transform(features.iloc[test_rows]), labels[test_rows]
        ap_without = average_precision_score(y_week, without.decision_function(X_week))
        ap_with = average_precision_score(y_week, with_weights.decision_function(X_week))
        cost.iloc[row, column] = ap_without - ap_with

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.3))
for (start, values), marker in zip(cost.items(), "os", strict=True):
    ax.plot(values, marker=marker, ms=4, lw=1.2, label=f"{start.day} {start:%b}")
ax.axhline(0, color=fb.NEUTRAL, linewidth=1)
ax.set(xlabel="First day of the training week", ylabel="AP lost to class weights")
fig.legend(title="Test week", loc="outside right upper")
fb.show(
    fig,
    "The AP that class weights cost logistic regression, against the training week, with one line for each of two test weeks.",
)

# %% tags=["remove-input"]
by_training, by_test = cost.mean(axis=1), cost.mean(axis=0)
Markdown(f"""
The two lines rise and fall together. From one training week to another, the cost runs from
{by_training.min():.3f} to {by_training.max():.3f}, with a median of {by_training.median():.3f}. The
two test weeks give averages of {by_test.iloc[0]:.3f} and {by_test.iloc[1]:.3f}. So
the weights do harm in the typical week, and the size of the harm is mostly the luck of the training
week. A study with one training set could have reported any figure in that range, with a tidy
confidence interval around it.
""")

# %% tags=["claim"]
fb.claim(cost.corr().min().min() > 0.7, "The two lines rise and fall together")
fb.claim(by_training.median() > 0.01, "the weights do harm in the typical week")
fb.claim(
    by_training.var() > cost.var(axis=1).mean(),
    "the size of the harm is mostly the luck of the training week",
)
fb.claim(
    by_training.max() > 2 * by_training.min(),
    "The cost of class weights varied widely with the training week",
)

# %% [markdown] tags=["not-taught"] recap="Rebalancing raises recall at a threshold of 0.5 by raising more alerts. A lower threshold does the same with no retraining."
# ## Where people go wrong: crediting the treatment with the recall
#
# Why else is rebalancing so popular? `predict` raises an alert at a score of 0.5, and a rebalanced
# model passes 0.5 far more often, so its recall jumps. The fair test is to let the untreated model
# raise just as many alerts, by lowering its threshold.

# %%
plain, weighted = results["untreated"], results["class weights"]
n_alerts = (weighted["score"] >= 0.5).sum()
alerts = {
    "untreated, at 0.5": plain[plain["score"] >= 0.5],
    "class weights, at 0.5": weighted[weighted["score"] >= 0.5],
    "untreated, as many alerts": plain.nlargest(n_alerts, "score"),
}
y_test = plain["fraud"].to_numpy()
at_work = pd.DataFrame(index=list(alerts))
at_work["alerts"] = [len(rows) for rows in alerts.values()]
at_work["recall"] = [rows["fraud"].sum() / y_test.sum() for rows in alerts.values()]
at_work.round(3)

# %% tags=["remove-input", "pitfall"]
before, after, fair = at_work["recall"]
Markdown(f"""
**Crediting rebalancing with a higher recall.** At a threshold of 0.5, class weights lift recall
from {before:.0%} to {after:.0%}, by raising {n_alerts / at_work["alerts"].iloc[0]:.1f} times as many
alerts. The untreated model reaches {fair:.0%} with that many alerts, and needs only a lower
threshold.
""")

# %% tags=["claim"]
fb.claim(after > before + 0.03, "At a threshold of 0.5, class weights lift recall")
fb.claim(fair > after - 0.01, "with that many alerts, and needs only a lower threshold")
fb.claim(fair > after - 0.01, "A lower threshold buys the same recall")

# %% [markdown]
# ## Where people go wrong: resampling before the split
#
# Data leakage also makes rebalancing look good. It seems natural to balance the table once, as part of preparing
# it, and then to split it into training and test rows. We do that here, **the wrong way**, with
# deeper trees that have room to memorise. For the right way, the same real rows are held out
# first, and SMOTE never sees them. (The real rows come first in `X_smote`, so their positions are
# those below `len(y_train)`.)

# %%
from sklearn.model_selection import train_test_split

deep = XGBClassifier(max_depth=8, n_estimators=40, random_state=SEED)
kept, held = train_test_split(np.arange(len(y_smote)), test_size=0.4, random_state=SEED)
wrong = clone(deep).fit(X_smote[kept], y_smote[kept])

real_kept, real_held = kept[kept < len(y_train)], held[held < len(y_train)]
right = make_pipeline(smote, deep).fit(X_train[real_kept], y_train[real_kept])

# %%
reported = average_precision_score(y_smote[held], fb.fraud_scores(wrong, X_smote[held]))
print(f"SMOTE first, on its own test rows: {reported:.3f}")

exams = {
    "real held-out rows": (X_train[real_held], y_train[real_held]),
    "a later week": (X_later, y_later),
}
leak = pd.DataFrame(index=list(exams), dtype=float)
for name, model in {"SMOTE first": wrong, "split first": right}.items():
    leak[name] = [average_precision_score(y, fb.fraud_scores(model, X)) for X, y in exams.values()]
leak.round(3)

# %% tags=["remove-input", "pitfall"]
real_only, delivered = leak["SMOTE first"]
honest, honest_later = leak["split first"]
Markdown(f"""
**Resampling before the split.** With SMOTE applied first, a model reports an AP of {reported:.3f}
and then delivers {delivered:.3f} on a later week. Split first, the same model reports {honest:.3f}
and delivers {honest_later:.3f}.
""")

# %% [markdown]
# Two errors are stacked here. Half of the wrong way's test rows are fraud, so even guessing has an
# AP of 0.5. Take the synthetic frauds out of the test, as the table's first row does, and the score
# is still too high: each held-out fraud has dozens of near copies among the training rows, so the
# model has in effect seen the answers. The gap between the two columns of that row is the leak.
#
# The second row is what each model delivers, and there the leak is no use. The wrong way can be a
# little ahead, since its synthetic rows were made from more frauds. Even the right way scores less
# than it promised, for the later week is another exam: it comes after the label delay, and leaves out
# known cards ([chapter 5](05_validation.ipynb)).

# %% tags=["claim"]
fb.claim(abs(y_smote[held].mean() - 0.5) < 0.01, "Half of the wrong way's test rows are fraud")
fb.claim(real_only > honest + 0.03, "the score is still too high")
fb.claim(
    reported - delivered > max(0.2, honest - honest_later),
    "With SMOTE applied first, a model reports an AP of",
)
fb.claim(reported > delivered + 0.2, "Resampling before the split promises far too much")

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague has taken that lesson to heart. This code trains on
# one week and tests on a later one, so no row can be on both sides. Yet its AP beats every entrant in
# our contest. Mend it, and leave the model's true AP on the later week in `later_ap`.


# %% tags=["faulty"]
def prepare(rows):
    X_rows = scaler.transform(features.iloc[rows])
    return RandomUnderSampler(random_state=SEED).fit_resample(X_rows, labels[rows])


X_learn, y_learn = prepare(train)
X_judge, y_judge = prepare(later)
detector = clone(logistic).fit(X_learn, y_learn)
later_ap = average_precision_score(y_judge, detector.decision_function(X_judge))
print(f"AP {later_ap:.3f}")

# %% tags=["solution"]
mended = make_pipeline(RandomUnderSampler(random_state=SEED), clone(logistic))
mended.fit(X_train, y_train)
later_ap = average_precision_score(y_later, mended.decision_function(X_later))
print(f"AP {later_ap:.3f}")

# %% tags=["check"]
fb.check(
    later_ap,
    average_precision_score(
        y_later, clone(logistic).fit(X_under, y_under).decision_function(X_later)
    ),
    "What AP would guessing get on the rows that are scored?",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# `prepare` undersamples the test week as well. That throws away 99% of the genuine payments, and
# the false alarms with them. A scaler belongs on both sides of a split, and a sampler on one only,
# which is just what the pipeline arranges.

# %% [markdown]
# ## Calibration: can the scores be read as probabilities?
#
# AP cares only about order. But [chapter 15](15_thresholds_and_money.ipynb) will multiply a score
# by an amount to get an expected loss, and for that the number itself must be right. A model is
# **calibrated** if, among the payments that it scores 0.1, one in ten is fraud, and likewise for
# every other score.
#
# A **reliability diagram**, or calibration curve, checks this. Sort the payments into bins by
# score, and plot each bin's share of fraud against its mean score. scikit-learn draws one in a
# line.

# %% tags=["slide"]
from sklearn.calibration import CalibrationDisplay

shown = ["untreated", "class weights", "SMOTE", "random undersampling"]
fig, ax = plt.subplots()
for name in shown:
    CalibrationDisplay.from_predictions(
        y_test, results[name]["score"], n_bins=10, strategy="uniform", name=name, ax=ax
    )
ax.set(xlabel="Mean score in the bin", ylabel="Share of fraud in the bin")
ax.legend(loc="upper left")
fb.show(
    fig, "Reliability diagrams of four models. The three rebalanced ones sag below the diagonal."
)

# %% [markdown]
# A calibrated model follows the diagonal, and a curve below it is a model that cries wolf. Adding
# up the scores gives an even quicker check, because probabilities should add up to the number of
# frauds. Let us do that, and also ask what share of the payments scored 0.4 to 0.6 are fraud.

# %%
meaning = {}
for name, rows in results.items():
    meaning[name] = {
        "expected / actual frauds": rows["score"].sum() / y_test.sum(),
        "fraud rate near 0.5": rows.loc[rows["score"].between(0.4, 0.6), "fraud"].mean(),
    }
meaning = pd.DataFrame(meaning).T
meaning.round(3)

# %% [markdown]
# The untreated model expects about the right number of frauds. Every treatment that shifts the
# balance expects far too many, and each is wrong in its own way: a score of 0.5 means one thing
# after undersampling and quite another after SMOTE.

# %% tags=["claim"]
excess, at_half = meaning.iloc[:, 0], meaning.iloc[:, 1]
inflated = excess.drop(["untreated", "Tomek links"])
fb.claim(0.75 < excess["untreated"] < 1.33, "The untreated model expects about the right number")
fb.claim((inflated > 2).all(), "Every treatment that shifts the balance expects far too many")
fb.claim((inflated > 2).all(), "balancing the classes inflates the probabilities")
fb.claim(
    at_half["SMOTE"] > 3 * at_half["random undersampling"],
    "a score of 0.5 means one thing after undersampling and quite another after SMOTE",
)

# %% [markdown]
# ## Repairing the probabilities
#
# A repair is a rising function from the old score to a new one. It cannot reverse the order of two
# payments, so it wins back none of the lost AP.
#
# ### Prior correction: undo the arithmetic
#
# Suppose that 1,000 payments look alike, and 10 of them are fraud: odds of 10 to 990. Count each
# fraud 99 times, and the model sees 990 to 990, so it scores them 0.5. Keep one genuine row in 99,
# and it sees 10 to 10, with the same result. Either way the odds are 99 times too high.

# %% [markdown] tags=["slide"]
# **Prior correction** divides the odds of an inflated score $s$ by $\omega$, the factor by which the
# treatment multiplied the ratio of frauds to genuine rows:
#
# $$
# \frac{p}{1 - p} = \frac{1}{\omega} \cdot \frac{s}{1 - s},
# \qquad\text{or}\qquad
# p = \frac{s}{s + \omega\,(1 - s)}.
# $$


# %%
def prior_correction(score, omega):
    return score / (score + omega * (1 - score))


grid = np.linspace(0, 1, 101)
assert np.allclose(prior_correction(grid, 99), fb.correct_prior(grid, keep=1 / 99))
print(f"The 0.5 of our example becomes {prior_correction(0.5, 99):.2f}")

# %% [markdown] tags=["exercise"]
# **Exercise 3: two treatments at once.** A colleague trained a model on all of the frauds and a
# random tenth of the genuine payments, and also gave the frauds a class weight of 5. It scores a
# payment 0.9. If prior correction holds, what is the probability that the payment is fraud? Call
# the answer `true_chance`.

# %% tags=["solution"]
true_chance = prior_correction(0.9, omega=10 * 5)
print(f"{true_chance:.3f}: the payment is probably genuine")

# %% tags=["check"]
fb.check(true_chance, 9 / 59, "What does each treatment do to the odds?", tolerance=1e-3)

# %% [markdown] tags=["not-taught"] recap="It fits a logistic regression to the model's margin, on held-out rows at the true fraud rate."
# ### Platt scaling: learn a slope and a shift
#
# On the scale of log-odds, prior correction subtracts the constant $\ln \omega$. **Platt scaling**
# learns that shift from held-out rows at the true fraud rate, and a slope as well.

# %% [markdown] tags=["slide"]
# It is a logistic regression whose one feature is the model's margin $F(x)$:
#
# $$
# p(x) = \sigma\bigl(\beta\, F(x) + b\bigr).
# $$

# %% [markdown]
# In scikit-learn it is `CalibratedClassifierCV` with `method="sigmoid"`. `FrozenEstimator` stops it
# from refitting the model. Here it repairs the logistic model whose frauds counted three times.

# %%
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator

calibrated = CalibratedClassifierCV(FrozenEstimator(tripled), method="sigmoid")
calibrated.fit(X_later, y_later)
library_scores = calibrated.predict_proba(X_later)[:, 1]

# %% [markdown]
# Our own version works on saved scores, which it first turns back into margins. The library nudges
# the labels a little away from 0 and 1, so the two agree closely but not exactly.

# %%
from scipy.special import logit


def platt(held_out_scores, held_out_labels, new_scores):
    def margins(scores):
        return logit(scores.clip(1e-12, 1 - 1e-12)).reshape(-1, 1)

    line = clone(logistic).fit(margins(held_out_scores), held_out_labels)
    return line.predict_proba(margins(new_scores))[:, 1]


too_high = tripled.predict_proba(X_later)[:, 1]
assert np.allclose(platt(too_high, y_later, too_high), library_scores, atol=0.02)

# %% [markdown] tags=["not-taught"] recap="It fits a rising staircase in the same way, and needs more frauds."
# ### Isotonic regression: learn any rising staircase
#
# **Isotonic regression**, which is `method="isotonic"`, assumes only that a higher score never
# means a lower risk. Line up the held-out labels in order of score, each as a block of its own.
# Wherever one block has a higher mean than the next, pool the two, and go on until the means only
# rise. Below, the first 1 is pooled with the three 0s after it, which makes a step of one quarter.

# %%
from sklearn.isotonic import IsotonicRegression

in_order_of_score = [0, 0, 1, 0, 0, 0, 1, 1, 0, 1]
print(IsotonicRegression().fit_transform(range(10), in_order_of_score).round(2))

# %% [markdown]
# The staircase can take any shape, but it needs more frauds than Platt's two numbers do, and
# payments on one step can no longer be told apart.

# %% [markdown] tags=["not-taught"] recap="Prior correction suits random undersampling, and corrects too much after SMOTE or class weights. The other two repair all three. No repaired model catches up with the one that was never treated."
# ### Which repair works?
#
# We need three sets of rows, in order of time. Each model trains on our training week, its repair
# is learnt on the later week, and both are judged on the first test fold.

# %%
_, test = test_folds[0]
repaired = {}
for name in tqdm(shown):
    model = clone(pipelines[name]).fit(features.iloc[train], y_train)
    raw_later = fb.fraud_scores(model, features.iloc[later])
    raw_test = fb.fraud_scores(model, features.iloc[test])
    staircase = IsotonicRegression(out_of_bounds="clip").fit(raw_later, y_later)
    repaired[name] = {
        "raw": raw_test,
        "prior": prior_correction(raw_test, 1 if name == "untreated" else imbalance),
        "Platt": platt(raw_later, y_later, raw_test),
        "isotonic": staircase.predict(raw_test),
    }

# %% [markdown]
# Once repaired, nearly all the scores would fall in the first of ten equal bins. So we use narrow
# bins near zero, and stretch the axes there. A bin with few *rows* is too noisy to judge, and we
# leave it out. Never leave one out for having few *frauds*: that selects on the outcome, and hides
# the very bins where the model promised frauds and none came.


# %%
def reliability(fraud, score):
    """Return each bin's mean score and its share of fraud."""
    rows = pd.DataFrame({"score": score, "fraud": fraud})
    bins = rows.groupby(np.digitize(score, BIN_EDGES[1:-1]))
    return bins.mean()[bins.size() >= MIN_ROWS]


# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(2, 2, figsize=(7, 6), sharex=True, sharey=True)
for ax, (name, versions) in zip(axes.flat, repaired.items(), strict=True):
    ax.plot([0, 1], [0, 1], "--", color=fb.NEUTRAL, linewidth=1, label="calibrated")
    for (repair, score), marker in zip(versions.items(), "osD^", strict=True):
        bins = reliability(labels[test], score)
        ax.plot(bins["score"], bins["fraud"], marker=marker, ms=4, lw=1.5, label=repair)
    ax.set_title(name[0].upper() + name[1:])
ax.set_xscale("symlog", linthresh=0.001, linscale=0.4)  # logarithmic, but with room for zero
ax.set_yscale("symlog", linthresh=0.001, linscale=0.4)
ax.set(xlim=(-0.0003, 1.4), ylim=(-0.0003, 1.4))
for axis in (ax.xaxis, ax.yaxis):
    axis.set_major_formatter("{x:g}")
fig.supxlabel("Mean score in the bin", fontsize=11)
fig.supylabel("Share of fraud in the bin", fontsize=11)
fig.legend(*ax.get_legend_handles_labels(), ncols=5, loc="outside upper center")
fb.show(
    fig,
    "Reliability diagrams on logarithmic axes for the untreated XGBoost and three rebalanced ones, each raw and after prior correction, Platt scaling and isotonic regression.",
)

# %% [markdown]
# Each panel is now one model, and each colour a repair. The raw curves of the three treated models
# sag far below the diagonal, and a repair has worked if it lifts its curve onto it.
#
# To put one number on each curve we use the Brier score of [chapter 4](04_metrics.ipynb), the mean
# squared error of the probabilities. Lower is better, and it rewards a good ranking as well as good
# calibration. Here it is in thousandths.

# %%
brier = pd.DataFrame(dtype=float)
for name, versions in repaired.items():
    for repair, score in versions.items():
        brier.loc[name, repair] = 1000 * np.mean((score - labels[test]) ** 2)
brier.round(2)

# %% [markdown]
# Prior correction does about as well as the others for random undersampling, the case that its
# arithmetic describes. After SMOTE or class weights it overshoots, and leaves the probabilities too
# low: those curves lie above the diagonal. The formula assumes that the odds were inflated by
# $\omega$ everywhere. SMOTE changes where the frauds lie as well as how many there are. And the
# formula is exact for weights only if the model learns the weighted odds perfectly, which trees
# grown on a few hundred frauds do not.
#
# Platt scaling and isotonic regression measure the inflation and assume much less. There is little
# to choose between them here. Yet every repaired model is still behind the one that was never
# treated.

# %% tags=["claim"]
totals = pd.DataFrame(repaired).map(np.sum).T / labels[test].sum()
undersampled = brier.loc["random undersampling"]
fb.claim(
    undersampled["prior"] < 1.15 * undersampled.min(),
    "Prior correction does about as well as the others for random undersampling",
)
fb.claim(
    (totals.loc[["SMOTE", "class weights"], "prior"] < 0.85).all(),
    "After SMOTE or class weights it overshoots, and leaves the probabilities too low",
)
fb.claim(
    (brier["prior"] > brier["Platt"])[["SMOTE", "class weights"]].all(),
    "it fell short after SMOTE and class weights",
)
fb.claim(
    np.allclose(brier["Platt"], brier["isotonic"], rtol=0.08),
    "There is little to choose between them here",
)
fb.claim(
    brier.iloc[1:].min().min() > brier.loc["untreated", "raw"],
    "every repaired model is still behind the one that was never treated",
)

# %% [markdown]
# ## Key points
#
# - Imbalance is a shortage of frauds, and resampling adds no information about them. No treatment
#   improved on a well-configured, untreated model by as much as 0.01, so make that your baseline.
# - The cost of class weights varied widely with the training week. Judge a treatment on several
#   training sets.
# - A lower threshold buys the same recall, with no retraining.
# - Resampling before the split promises far too much. Resample inside the pipeline, and test on
#   real rows at the real fraud rate.
# - Balancing the classes inflates the probabilities. Check them with a reliability diagram, and by
#   adding them up.
# - Prior correction needs no data, but as a repair it fell short after SMOTE and class weights, where
#   it corrected too much. Platt scaling and isotonic regression learn the repair, from rows that the
#   model has not seen.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: a gentler dose.** Full balance is only a convention. Try class weights of 1, 3, 10
# and 100 on `logistic`, training on `X_train` and scoring on `X_later`. Is a small dose any use?
# What would you need before you believed a small gain?

# %% tags=["solution"]
doses = {}
for dose in [1, 3, 10, 100]:
    dosed = clone(logistic).set_params(class_weight={0: 1, 1: dose}).fit(X_train, y_train)
    doses[dose] = average_precision_score(y_later, dosed.decision_function(X_later))
pd.Series(doses, name="AP").rename_axis("weight").to_frame().round(3)

# %% [markdown] tags=["solution"]
# A small weight changes little either way. The dose is a hyperparameter like any other, and
# samplers have one too, called `sampling_strategy`. Before believing a gain, ask to see it on
# several training weeks, with a paired confidence interval that leaves out zero.

# %% tags=["solution", "claim"]
fb.claim(abs(doses[3] - doses[1]) < 0.02, "A small weight changes little either way")

# %% [markdown]
# ## Further reading
#
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE, and Elor and Averbuch-Elor (2022)
#   ask when it is worth using.
# - Tomek (1976) is the source of the links, and Chen, Liaw and Breiman (2004) of the balanced
#   random forest.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) calibrate probabilities after undersampling.
# - Platt (1999) turns a support vector machine's outputs into probabilities.
# - Hayat and Magnier (2025) discuss how data leakage gives deceptive performance.
#
# All are in the [references](../book/references.md).
