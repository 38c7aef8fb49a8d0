# %% [markdown]
# # Nine models on real payments
#
# Which classifier should you reach for on real payments? We run nine through the same folds, and
# XGBoost and the forest come out on top, with four quite different models close behind. Naive Bayes
# comes last, although it catches four frauds in five. Taking it apart shows why, and disposes of
# two common beliefs about it.
#
# **You will learn** how to compare many models cheaply and fairly, what sampling the training rows
# costs each of them, and how Gaussian naive Bayes works and fails on real data.
#
# **Builds on** [chapter 17](17_real_data.ipynb) for the data and its splits, and on chapters
# [6](06_linear_models.ipynb), [7](07_tree_models.ipynb) and
# [8](08_neighbours_and_networks.ipynb) for the models. **Takes** about 25 minutes to read, and
# about two minutes to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import Markdown
from scipy.special import expit, logit
from scipy.stats import multivariate_normal, norm
from sklearn.base import clone
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, classification_report
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fraudbook import (
    SampledClassifier,
    book_xgboost,
    compare,
    fraud_scores,
    load_ulb,
    predict_folds,
)
from fraudbook.exercises import check, claim
from fraudbook.holdout import chronological_holdout, random_holdout, twin_folds
from fraudbook.plots import (
    FRAUD,
    GENUINE,
    NEUTRAL,
    PALETTE,
    SIGNED_CMAP,
    plot_heatmap,
    plot_intervals,
    show,
    use_style,
)
from fraudbook.sampling import sample_genuine, sample_hard_genuine
from fraudbook.ulb import twin_groups

use_style()

# %%
SEED = 0
KEEP = 0.03  # the share of genuine training rows in the main contest
SMALL_KEEP = 0.005
N_TREES = 50
FEATURES = [*(f"V{number}" for number in range(1, 29)), "Amount"]

# %% [markdown]
# ## The rules of the contest
#
# We set aside the random test fifth, and cut the rest into five stratified folds that keep twins
# (repeated rows) together. The inputs are the 29 features without `Time`. Every split below is a
# pair of arrays of row numbers, and `payments` holds each row's label and its family of twins.

# %%
ulb = load_ulb()
features, family = ulb[FEATURES], twin_groups(ulb)
X, y = features.to_numpy(), ulb["Class"].to_numpy()
payments = pd.DataFrame({"fraud": y, "family": family})

train, test = (part.index.to_numpy() for part in random_holdout(ulb, seed=SEED))
inner = twin_folds(ulb.loc[train, FEATURES], y[train], seed=SEED)
folds = [(train[fit], train[held]) for fit, held in inner]

# %% [markdown]
# Nobody is tuned. Most entrants keep scikit-learn's defaults, and the slow ones are trimmed: 50
# trees for the forest and for gradient boosting, and a small, quick MLP. XGBoost gets the stable
# start of [chapter 13](13_xgboost_tuning.ipynb), `base_score=0.5`, with 256 bins a feature in
# place of the book's 4,096. The extra bins were there for the simulator's rule about large
# amounts, and they make small fits several times slower.

# %%
models = {
    "logistic": LogisticRegression(solver="newton-cholesky", tol=1e-8),
    "naive Bayes": GaussianNB(),
    "k-NN": KNeighborsClassifier(),
    "SVM": SVC(),
    "tree": DecisionTreeClassifier(random_state=SEED),
    "forest": RandomForestClassifier(N_TREES, random_state=SEED),
    "gradient boosting": GradientBoostingClassifier(
        n_estimators=N_TREES, max_features="sqrt", random_state=SEED
    ),
    "XGBoost": book_xgboost(SEED, max_bin=256),
    "MLP": MLPClassifier((32,), learning_rate_init=0.01, tol=1e-3, random_state=SEED),
}

# %% [markdown]
# At full size, some of these take minutes for one fit. So, as in
# [chapter 9](09_comparing_models.ipynb), each trains on all of the fold's frauds and a sample of
# its genuine rows. The held-out fold is never sampled, so every score is earned at the true fraud
# rate. An entrant is a pipeline: a scaler that sees all the training rows, and then a
# `SampledClassifier`. The book's `predict_folds` fits and scores it on each fold.


# %%
def entrant(name, keep, hard=0.0, scaler=None):
    sampled = SampledClassifier(models[name], keep, hard, random_state=SEED)
    return make_pipeline(scaler or MinMaxScaler((-1, 1)), sampled)


def predict_all(names, splits, **sample):
    return {
        name: predict_folds(entrant(name, **sample), features, payments, splits) for name in names
    }


# %% [markdown]
# We begin with the one kind of sample that all nine can use, a random 3% with no weights.


# %%
def fold_aps(rows):
    return {
        fold: average_precision_score(f["fraud"], f["score"]) for fold, f in rows.groupby("fold")
    }


results = predict_all(models, folds, keep=KEEP)
aps = pd.DataFrame({name: fold_aps(rows) for name, rows in results.items()})

# %% [markdown]
# ## Who wins, and at what cost?
#
# A bank scores far more payments than it trains on, so one cost worth counting is the work of
# scoring a payment. We count a step for each multiplication by a weight, each feature compared
# with a stored row, and each level of a tree.

# %% tags=["hide-input"]
d, last = len(FEATURES), folds[-1][0]
fitted = {name: entrant(name, KEEP).fit(X[last], y[last])[-1].estimator_ for name in models}
xgboost_trees = fitted["XGBoost"].get_booster().get_dump()
steps = {
    "logistic": d,
    "naive Bayes": 2 * d,
    "k-NN": fitted["k-NN"].n_samples_fit_ * d,
    "SVM": fitted["SVM"].support_vectors_.size,
    "tree": fitted["tree"].get_depth(),
    "forest": sum(tree.get_depth() for tree in fitted["forest"]),
    "gradient boosting": sum(tree.get_depth() for (tree,) in fitted["gradient boosting"]),
    "XGBoost": sum(max(line.count("\t") for line in tree.split("\n")) for tree in xgboost_trees),
    "MLP": sum(layer.size for layer in fitted["MLP"].coefs_),
}
steps = pd.Series(steps).map(lambda count: int(float(f"{count:.2g}")))

# %% tags=["neural"]
league = pd.DataFrame({"mean AP": aps.mean(), "spread": aps.std(), "steps": steps})
league.round(3)

# %% [markdown]
# The spread is the standard deviation over the five folds, and the steps are a rounded upper
# limit. k-NN is the extravagant one. It compares each payment with every stored row, so on the
# full data it would be some thirty times dearer still. The [Benchmarks](../book/benchmarks.md)
# page gives the APs of all but the MLP when they train on every row.
#
# The spreads are as large as many of the gaps. But a hard fold is hard for everyone, so a paired
# comparison is much sharper. As in chapter 17, the bootstrap keeps each family of twins together.

# %%
gains = compare(results, baseline="XGBoost", groups="family")

# %% tags=["hide-input"]
order = aps.mean().sort_values(ascending=False).index
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.8), sharey=True)
for place, name in enumerate(order):
    dots = left.plot(aps[name], [place] * len(aps), "o", color=NEUTRAL, alpha=0.6, markersize=4)
means = left.plot(aps.mean()[order], range(9), "|", color=PALETTE[0], markersize=14, mew=2.5)
left.legend([*dots, *means], ["one fold", "mean"], loc="lower right")
left.set(xlabel="AP", xlim=(0, 1))
plot_intervals(gains.loc[order], "gain", ax=right)
right.set(xlabel="Gain in AP over XGBoost (95%)")
show(
    fig,
    "Fold scores and paired intervals for nine models. XGBoost and the forest lead and tie. The MLP, logistic regression, k-NN and the SVM follow closely, then gradient boosting. The tree and naive Bayes are far behind.",
)

# %% tags=["remove-input", "finding"]
Markdown(f"""
**Tree ensembles lead on real payments.** Trained on the same sample of the ULB data, XGBoost
reaches a five-fold AP of {gains.loc["XGBoost", "AP"]:.2f} and a forest ties with it at
{gains.loc["forest", "AP"]:.2f}. Logistic regression gets {gains.loc["logistic", "AP"]:.2f} for a
fraction of the work, and naive Bayes {gains.loc["naive Bayes", "AP"]:.2f}.
""")

# %% [markdown]
# Being an ensemble is not enough. Scikit-learn's gradient boosting swings wildly from fold to fold.
# It is a close cousin of XGBoost, and the likely difference is that it lacks XGBoost's brakes on
# the step that a small leaf may take ([chapter 13](13_xgboost_tuning.ipynb)).

# %% tags=["claim"]
MIDDLE, WEAK = ["logistic", "k-NN", "SVM", "MLP"], ["gradient boosting", "tree", "naive Bayes"]
claim(list(order[:2]) == ["XGBoost", "forest"], "XGBoost and the forest come out on top")
claim(gains.loc["forest", "verdict"] == "tie", "a forest ties with it")
claim(gains.loc[MIDDLE, "gain"].between(-0.1, -0.02).all(), "four models close behind")
claim(list(order[-3:]) == WEAK, "Naive Bayes comes last")
claim(aps["gradient boosting"].std() > 2 * aps["XGBoost"].std(), "swings wildly")
claim(steps["k-NN"] > 10 * steps.drop("k-NN").max(), "k-NN is the extravagant one")
claim(27 < len(folds[-1][0]) / fitted["k-NN"].n_samples_fit_ < 35, "some thirty times dearer")
claim(steps["logistic"] < steps[["forest", "XGBoost"]].min() / 5, "a fraction of the work")

# %% [markdown]
# ## Does the ranking survive the clock?
#
# Shuffled folds let a model learn from the same hours that it is tested on. Now the same nine
# train on the first four fifths of the two days, and face the last fifth, less its twins of
# earlier rows.

# %%
early, late = (part.index.to_numpy() for part in chronological_holdout(ulb))
later = late[~np.isin(family[late], family[early])]
late_results = predict_all(models, [(early, later)], keep=KEEP)
late_gains = compare(late_results, baseline="XGBoost", groups="family")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.9))
for shift, table, name, colour, marker in [
    (-0.17, gains.loc[order], "five shuffled folds", PALETTE[0], "o"),
    (0.17, late_gains.loc[order], "chronological test", PALETTE[1], "s"),
]:
    places = np.arange(9) + shift
    ax.hlines(places, table["low"], table["high"], color=colour, alpha=0.45)
    ax.plot(table["AP"], places, marker, color=colour, label=name)
ax.set_yticks(range(9), order)
ax.set(xlabel="AP, with its 95% interval", xlim=(0, 1), ylim=(8.6, -0.6))
ax.legend(loc="upper left")
show(
    fig,
    "Each model's AP on shuffled folds and on the chronological test. The top six stay together and change places, with wide intervals. The bottom three stay at the bottom.",
)

# %% tags=["remove-input"]
svm = late_gains.loc["SVM"]
Markdown(f"""
The broad ranking survives and the fine one does not. The same three models trail. Among the other
six the order is shuffled: the SVM, which was {-gains.loc["SVM", "gain"]:.2f} behind XGBoost, now
ties with it ({svm["gain"]:+.2f}, interval {svm["gain low"]:+.2f} to {svm["gain high"]:+.2f}). One
evening with {y[later].sum()} frauds can tell a good model from a bad one, and little more.
""")

# %% tags=["claim"]
claim(set(late_gains["AP"].nsmallest(3).index) == set(WEAK), "The same three models trail")
claim((gains.loc["SVM", "verdict"], svm["verdict"]) == ("worse", "tie"), "the SVM now ties")
claim(svm["AP"] > late_gains.loc["logistic", "AP"] + 0.02, "the order is shuffled")

# %% [markdown]
# ## Where people go wrong: assuming that a sample is harmless
#
# We threw away 97% of the genuine rows. What did that cost? We run the contest again with a smaller
# random sample, and with a cleverer one. The **hard** sample keeps the 1% of rows that a logistic
# model finds most suspicious, and 1% of the rest, weighted to stand for those left out. k-NN takes no
# weights, and nor does the MLP before scikit-learn 1.7, so those two sit that round out. The three
# models that are quick enough also get every row.

# %%
weighable = [name for name in models if name not in ("k-NN", "MLP")]
by_sample = {
    "random 0.5%": predict_all(models, folds, keep=SMALL_KEEP),
    "random 3%": results,
    "hard, weighted": predict_all(weighable, folds, keep=0.01, hard=0.01),
    "all rows": predict_all(["logistic", "naive Bayes", "XGBoost"], folds, keep=1),
}

# %% tags=["hide-input"]
grid = pd.DataFrame(np.nan, order, list(by_sample))
for sample, runs in by_sample.items():
    for name, rows in runs.items():
        grid.loc[name, sample] = pd.Series(fold_aps(rows)).mean()
headed = grid.rename(columns=lambda name: name.replace(" ", "\n"))
ax = plot_heatmap(headed.rename_axis(columns="Genuine training rows"), "Mean AP", vmin=0, vmax=1)
for row, column in np.argwhere(grid.isna()):
    ax.text(column, row, "not run", color=NEUTRAL, fontsize=9, ha="center", va="center")
show(
    ax,
    "Mean AP for nine models and four training samples. Logistic regression, the MLP and the SVM barely change. XGBoost improves with each step. The hard, weighted sample hurts the forest and wrecks gradient boosting.",
)

# %% [markdown]
# The models with smooth boundaries, logistic regression, the MLP and the SVM, hardly notice. Those
# that draw fine detail need the rare genuine rows that look like fraud, and a random sample loses
# most of them. Here are the paired intervals for our two leaders, against the random 3%.


# %%
def across_samples(name):
    runs = {sample: run[name] for sample, run in by_sample.items() if name in run}
    return compare(runs, baseline="random 3%", groups="family")


effects = pd.concat({name: across_samples(name) for name in ["XGBoost", "forest"]})
effects[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["remove-input", "pitfall"]
change = grid["hard, weighted"] - grid["random 3%"]
Markdown(f"""
**Assuming that one training sample suits every model.** On the ULB data, swapping a random sample
of genuine rows for a hard, weighted one changes XGBoost's AP by {change["XGBoost"]:+.2f}, a forest's
by {change["forest"]:+.2f} and gradient boosting's by {change["gradient boosting"]:+.2f}. Measure
the sample's cost for the model that you mean to use.
""")

# %% tags=["remove-input"]
Markdown(f"""
So the random sample hid part of XGBoost's lead over logistic regression. With all rows, XGBoost gets
{grid.loc["XGBoost", "all rows"]:.2f}, and the hard sample falls only
{grid.loc["XGBoost", "all rows"] - grid.loc["XGBoost", "hard, weighted"]:.2f} short of that on about a
fiftieth of the rows. XGBoost on the hard sample is our best plain model for its cost, and the one
that [chapter 21](21_real_rare_events.ipynb) tries to beat.

The weights are what hurt the forest. In scikit-learn 1.9 it draws each tree's rows in proportion to
them, and as frauds weigh so little, a tree meets only a handful. Colab's version 1.6 draws the rows evenly, so
there the forest's result differs.

The lone tree does badly on every sample. Grown until its leaves are pure, it scores every payment
0 or 1, so it cannot rank its false alerts below its true ones. Sampling makes that much worse, since
the tree meets few of the genuine rows that it must learn to pass. The published AP for a tree on
all rows is 0.53, and the [Benchmarks](../book/benchmarks.md) page repeats that experiment.
""")

# %% tags=["claim"]
smooth = grid.loc[["logistic", "MLP", "SVM"]]
claim((smooth.max(axis=1) - smooth.min(axis=1) < 0.035).all(), "smooth models hardly notice")
detailed = grid.loc[["XGBoost", "forest", "k-NN", "tree"]]
claim(
    (detailed["random 3%"] - detailed["random 0.5%"] > 0.035).all(),
    "Those that draw fine detail need the rare genuine rows",
)
claim(effects.loc[("XGBoost", "hard, weighted"), "verdict"] == "better", "XGBoost improves")
claim(effects.loc[("forest", "hard, weighted"), "verdict"] == "worse", "hurts the forest")
claim(change["gradient boosting"] < -0.2, "wrecks gradient boosting")
claim(
    grid.loc["XGBoost", "hard, weighted"] > grid.drop("XGBoost").max().max() + 0.03,
    "XGBoost on the hard sample is our best plain model",
)
fit = folds[0][0]
chosen, weights = sample_hard_genuine(X[fit], y[fit], hard=0.01, keep=0.01, seed=SEED)
rows = fit[chosen]
weighted = clone(models["forest"]).fit(X[rows], y[rows], sample_weight=weights)
claim(
    np.mean([y[rows][drawn].sum() for drawn in weighted.estimators_samples_]) < 10,
    "a tree meets only a handful",
)
claim(set(results["tree"]["score"]) == {0, 1}, "it scores every payment 0 or 1")

# %% [markdown]
# ## Inside naive Bayes
#
# Why is naive Bayes so bad here? It looks made for this data: the features are continuous, roughly
# bell-shaped and uncorrelated. It is also small enough to read. For each class $c$ and feature $j$
# it keeps a mean $\mu_{cj}$ and a variance $v_{cj}$: 58 means, 58 variances, and the fraud rate
# $\pi$. We fit it on all the training rows, unscaled.

# %%
bayes = GaussianNB().fit(X[train], y[train])

by_class = ulb.loc[train, FEATURES].groupby(y[train])
assert np.allclose(bayes.theta_, by_class.mean())
assert np.allclose(bayes.var_ - bayes.epsilon_, by_class.var(ddof=0))

# %% tags=["hide-input"]
centre, unit = bayes.theta_[0], np.sqrt(bayes.var_[0])
fig, ax = plt.subplots(figsize=(7, 3.6))
for label, name, colour in [(0, "genuine", GENUINE), (1, "fraud", FRAUD)]:
    middle, width = (bayes.theta_[label] - centre) / unit, np.sqrt(bayes.var_[label]) / unit
    places = np.arange(d) + 0.36 * label - 0.18
    ax.errorbar(places, middle, width, fmt="o", color=colour, markersize=3.5, label=name)
ax.set_xticks(range(d), FEATURES, rotation=90, fontsize=9)
ax.set(ylabel="Mean ± standard deviation\n(in genuine standard deviations)", xlim=(-0.7, d - 0.3))
ax.legend(loc="lower right")
show(
    fig,
    "The mean and standard deviation of 29 features in each class. For most features up to V18, the fraud mean is far from the genuine one and its bar is several times longer.",
)

# %% [markdown]
# That is the whole model. Most of the fraud bars are shifted, and nearly all are longer. To score a
# payment, it asks each feature which class's bell curve $\mathcal N$ fits better, and adds up the
# answers as though they were independent witnesses. The total is the margin, or log-odds:
#
# $$
# F(x) = \log\frac{\pi}{1 - \pi} + \sum_{j=1}^{d} \log
# \frac{\mathcal N(x_j;\, \mu_{1j}, v_{1j})}{\mathcal N(x_j;\, \mu_{0j}, v_{0j})},
# \qquad p(x) = \sigma(F(x)) .
# $$


# %%
def log_odds(model, rows):
    genuine, fraud = (
        norm.logpdf(rows, mean, np.sqrt(variance)).sum(axis=1)
        for mean, variance in zip(model.theta_, model.var_, strict=True)
    )
    return logit(model.class_prior_[1]) + fraud - genuine


margin, probability = log_odds(bayes, X[test]), fraud_scores(bayes, X[test])
assert np.allclose(expit(margin), probability)

# %% [markdown]
# ## High recall, low precision
#
# Here is how its alerts fare on the test rows, at the default threshold of one half.

# %%
alert = bayes.predict(X[test])
print(classification_report(y[test], alert, target_names=["genuine", "fraud"]))

# %%
confusion = pd.crosstab(y[test], alert).set_axis(["genuine", "fraud"])
confusion.set_axis(["no alert", "alert"], axis=1)

# %% tags=["remove-input"]
(_, false_alerts), (missed, caught) = confusion.to_numpy()
extreme = (np.abs(X[test] - centre) > 5 * unit).any(axis=1)
genuine = y[test] == 0
Markdown(f"""
It catches {caught} of {caught + missed} frauds, and the report's accuracy and weighted averages
look splendid. Read the fraud row instead. With {false_alerts:,} false alerts, an analyst would ring
{false_alerts / caught:.0f} innocent cardholders for each victim.

The long bars are to blame. Far from the centre, a wide bell curve always beats a narrow one, so
*any* extreme value counts as evidence of fraud. If the features were truly Gaussian, about one
genuine payment in {round(1 / (2 * d * norm.sf(5)), -4):,.0f} would have a feature more than five
standard deviations from its mean. In fact one in {1 / extreme[genuine].mean():.0f} has, and those
make up {extreme[genuine & (alert == 1)].mean():.0%} of the false alerts.
""")

# %% tags=["claim"]
claim(0.75 < caught / (caught + missed) < 0.85, "it catches four frauds in five")
claim((bayes.var_[1] > bayes.var_[0]).mean() > 0.85, "nearly all are longer")
claim(extreme[genuine & (alert == 1)].mean() > 0.9, "The long bars are to blame")

# %% [markdown]
# ## Where people go wrong: "PCA makes the features independent"
#
# Chapter 17's heat map showed no correlation among the components, and that is often given as the
# reason to use naive Bayes here. But the model assumes independence *within each class*, and PCA
# never saw the classes. Let us draw the heat map once for each.

# %%
components = ulb.loc[train, FEATURES[:28]]
within = {label: rows.corr() for label, rows in components.groupby(y[train])}

# %% tags=["hide-input"]
scale = {"cmap": SIGNED_CMAP, "vmin": -1, "vmax": 1, "cbar_kws": {"label": "Correlation"}}
fig, axes = plt.subplots(1, 2, figsize=(7, 3.3), sharey=True)
for ax, label, name in zip(axes, [0, 1], ["Genuine payments", "Frauds"], strict=True):
    numbered = pd.DataFrame(within[label].to_numpy(), range(1, 29), range(1, 29))
    sns.heatmap(numbered, ax=ax, cbar=label == 1, xticklabels=9, yticklabels=9, **scale)
    ax.set(title=name, xlabel="Component")
    ax.grid(False)
axes[0].set(ylabel="Component")
show(
    fig,
    "Two correlation heat maps. Among genuine payments, only the diagonal stands out. Among frauds, the first 18 components form a strongly coloured block.",
)

# %% tags=["remove-input", "pitfall"]
above = np.triu_indices(28, 1)
overall, among_frauds = (np.abs(c.to_numpy()[above]) for c in (components.corr(), within[1]))
Markdown(f"""
**Believing that PCA makes features independent.** Over all the ULB training rows, no two components
correlate by more than {overall.max():.2f}. Among the frauds, {(among_frauds > 0.5).sum()} of the
{len(among_frauds)} pairs exceed 0.5 in size, and one reaches {among_frauds.max():.2f}.
""")

# %% [markdown]
# Frauds are too few to sway the rotation, so it does nothing for them. When a dozen features move
# together, naive Bayes hears one witness twelve times, and grows far too sure of itself. Even among
# genuine payments, uncorrelated is weaker than independent. A payment that is extreme on one
# component tends to be extreme on others, in either direction, which a correlation cannot see.

# %% tags=["claim"]
claim(overall.max() < 0.03 and among_frauds.max() > 0.9, "the rotation does nothing for frauds")
claim((within[1].abs() > 0.5).sum().max() >= 12, "a dozen features move together")
far = (np.abs(X[test] - centre) > 3 * unit)[genuine][:, :28].sum(axis=1)
claim(far.var() > 3 * far.mean(), "extreme on one component tends to be extreme on others")

# %% [markdown]
# ## Where people go wrong: "its probabilities are calibrated"
#
# The model comes straight from Bayes' rule, so it is natural to take its probabilities at their
# word. If they were **calibrated** ([chapter 14](14_imbalance.ipynb)), then among payments given
# about 0.9, nine in ten would be fraud.

# %%
band = pd.cut(probability, [0, 0.01, 0.5, 0.99, 1], include_lowest=True)
band = band.rename_categories(["to 0.01", "0.01 to 0.5", "0.5 to 0.99", "over 0.99"])
outcomes = pd.DataFrame({"promised": probability, "delivered": y[test]}).groupby(
    band, observed=False
)
reliability = outcomes.mean().assign(payments=outcomes.size())
reliability.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Taking naive Bayes' probabilities at their word.** Of the ULB test payments that it scores above
0.99, only {reliability.loc["over 0.99", "delivered"]:.0%} are fraud. Its mean probability is
{probability.mean():.3f}, which is {probability.mean() / y[test].mean():.0f} times the true fraud rate.
""")

# %% [markdown]
# The overconfidence even damages the ranking. By the time the margin reaches about 37, a computer
# rounds the probability to exactly 1, and all such payments tie. Our contest ranked by
# probability, so this is part of why naive Bayes did so badly there. The margin itself keeps their
# order.

# %%
tested = payments.iloc[test]
rankings = {"probability": tested.assign(score=probability), "margin": tested.assign(score=margin)}
unrounded = compare(rankings, groups="family")
unrounded.drop(columns=["low", "high"]).round(3)

# %% tags=["claim"]
claim(reliability.loc["over 0.99", "delivered"] < 0.1, "far too sure of itself")
claim(
    (probability[margin > 38] == 1).all() and (probability[margin < 20] < 1).all(),
    "a computer rounds the probability to exactly 1",
)
claim(unrounded.loc["margin", "verdict"] == "better", "overconfidence damages the ranking")

# %% [markdown]
# ## Can its two settings save it?
#
# **`var_smoothing`** is meant to prevent a division by zero. It adds a share of the *largest*
# feature variance to all 58 variances. The largest by far is that of `Amount`, so a share that
# sounds tiny can swamp the components. We try nine values on the folds, ranking by the margin. One
# fit a fold is enough, since we can add each share to its variances ourselves.

# %%
shares = 10.0 ** np.arange(-9, 0)
sweep = pd.DataFrame(np.nan, range(len(folds)), shares)
for number, (fit, held) in enumerate(folds):
    trial = GaussianNB(var_smoothing=0).fit(X[fit], y[fit])
    variances, largest, rows = trial.var_, X[fit].var(axis=0).max(), X[held]
    for share in shares:
        trial.var_ = variances + share * largest  # what a refit would do
        joint = trial.predict_joint_log_proba(rows)
        ap = average_precision_score(y[held], joint[:, 1] - joint[:, 0])
        sweep.loc[number, share] = ap

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.fill_between(shares, sweep.min(), sweep.max(), alpha=0.2, label="lowest to highest fold")
ax.plot(sweep.mean(), "o-", label="naive Bayes, mean")
ax.axhline(aps["logistic"].mean(), color=PALETTE[1], linestyle="--", label="logistic regression")
ax.set(xscale="log", xlabel="var_smoothing (log scale)", ylabel="AP of the margin", ylim=(0, 0.85))
ax.legend(loc="center left", bbox_to_anchor=(0, 0.6))
show(
    fig,
    "AP against var_smoothing. It is flat near 0.2 from the default, rises to a low peak at one thousandth, and then collapses. Around the peak the folds disagree widely. It never reaches logistic regression.",
)

# %% tags=["remove-input"]
best_share = sweep.mean().idxmax()
smoothed = GaussianNB(var_smoothing=best_share).fit(X[train], y[train])
rivals = {
    "default": rankings["margin"],
    "smoothed": tested.assign(score=log_odds(smoothed, X[test])),
}
rescued = compare(rivals, groups="family").loc["smoothed"]
Markdown(f"""
The folds choose {best_share:g}. On the test rows that lifts the margin's AP to {rescued["AP"]:.2f},
a gain of {rescued["gain"]:.2f} ({rescued["gain low"]:.2f} to {rescued["gain high"]:.2f}). Adding
{smoothed.epsilon_:.0f} to every variance makes the two classes' bars more alike, so an extreme
component counts for less. But it barely touches `Amount`, which begins to take over: the false
alerts at the top of the list are now payments of thousands of euros. The gain is modest, the folds
disagree widely about it, and much more smoothing ruins the model.
""")

# %% tags=["claim"]
claim(rescued["verdict"] == "better", "that lifts the margin's AP")
added = smoothed.var_ - (bayes.var_ - bayes.epsilon_)
claim(
    np.allclose(added, best_share * X[train, -1].var()),
    "It adds a share of the largest feature variance, that of Amount, to all 58 variances",
)
top = test[np.argsort(-log_odds(smoothed, X[test]))[:50]]
claim(np.median(X[top[y[top] == 0], -1]) > 2000, "payments of thousands of euros")
claim(
    best_share == shares[-3] and sweep.max().max() < aps["logistic"].mean(),
    "a low peak at one thousandth. It never reaches logistic regression",
)
claim(np.ptp(sweep[best_share]) > 0.3, "the folds disagree widely")
claim(sweep[shares[-1]].max() < 0.1, "much more smoothing ruins the model")

# %% [markdown]
# **`priors`** sets $\pi$. Left alone, it is the share of fraud among the training rows, so a model
# trained on a balanced sample believes that half of all payments are fraud. After resampling, pass
# the true rates. Here we fit on the frauds and as many random genuine rows, once with each prior.

# %%
keep = y[train].sum() / (1 - y[train]).sum()
balanced = train[sample_genuine(y[train], keep, seed=SEED)[0]]
beliefs = {"half and half": None, "true rates": bayes.class_prior_}
margins = {
    name: log_odds(GaussianNB(priors=priors).fit(X[balanced], y[balanced]), X[test])
    for name, priors in beliefs.items()
}

# %% tags=["hide-input"]
after_resampling = pd.DataFrame(
    {
        "alerts": {name: (m > 0).sum() for name, m in margins.items()},
        "frauds caught": {name: y[test][m > 0].sum() for name, m in margins.items()},
        "AP": {name: average_precision_score(y[test], m) for name, m in margins.items()},
    }
)
after_resampling.round(3)

# %% tags=["remove-input"]
shift = margins["half and half"] - margins["true rates"]
Markdown(f"""
The prior is one term of the margin, so correcting it lowers every payment's margin by the same
{shift.mean():.1f}. The ranking cannot change. The odds fall by a factor of
{np.exp(shift.mean()):.0f}, yet that removes few alerts, because the median alert's margin is
{np.median(margins["true rates"][margins["true rates"] > 0]):.0f} even afterwards. Set `priors`
because it is right, and do not expect it to cure the model.
""")

# %% tags=["claim"]
claim(np.allclose(shift, -logit(bayes.class_prior_[1])), "lowers every margin by the same amount")
before, after = after_resampling["alerts"]
claim(0.75 * before < after < before, "that removes few alerts")

# %% [markdown]
# ## Key points
#
# - XGBoost and the forest lead on the ULB data. Logistic regression is cheap, steady and not far
#   behind.
# - Tiers of models survive a chronological split. The order within a tier does not.
# - Sampling the training rows costs each model a different amount. Measure it, on whole folds.
# - PCA removes correlation overall. It does not give independence within a class.
# - Naive Bayes has high recall because it alerts on anything extreme. Rank by its margin, and do
#   not believe its probabilities.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: a hundred phone calls.** The analysts can check only 100 of the test payments. How
# many frauds do they find among the 100 with the highest `margin`? Call the answer `found`.

# %% tags=["solution"]
found = y[test][np.argsort(-margin, kind="stable")[:100]].sum()
print(f"{found} frauds in the top 100")

# %% tags=["check"]
check(found, y[test] @ (margin >= np.sort(margin)[-100]), "Sort with the highest margin first.")

# %% [markdown] tags=["exercise"]
# **Exercise 2: drop the naivety.** `QuadraticDiscriminantAnalysis` also fits one Gaussian to each
# class, but learns the correlations too. Fit it on the training rows, and find the test AP of its
# `decision_function`. Call the answer `quadratic_ap`.

# %% tags=["solution"]
quadratic = QuadraticDiscriminantAnalysis().fit(X[train], y[train])
quadratic_ap = average_precision_score(y[test], quadratic.decision_function(X[test]))
print(f"AP {quadratic_ap:.2f}, against {unrounded.loc['margin', 'AP']:.2f} when naive")

# %% tags=["check"]
densities = [
    multivariate_normal(rows.mean(), rows.cov(ddof=0)).logpdf(X[test]) for _, rows in by_class
]
check(
    quadratic_ap,
    average_precision_score(y[test], densities[1] - densities[0]),
    "Use the decision function, since the probabilities round to 1.",
    tolerance=0.005,
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: another scaler.** Min-max scaling lets a few extreme rows decide how much each
# feature counts in a distance. Run the SVM through `predict_all` on the 0.5% sample with a
# `StandardScaler`. Predict the result first. Which of the other models could the change affect?

# %% tags=["solution"]
standard = predict_all(["SVM"], folds, keep=SMALL_KEEP, scaler=StandardScaler())
both = {"standard": standard["SVM"], "min-max": by_sample["random 0.5%"]["SVM"]}
scalers = compare(both, baseline="min-max", groups="family")
scalers.drop(columns=["low", "high"]).round(3)

# %% [markdown] tags=["solution"]
# It is a tie, so min-max scaling did this SVM no harm that we can measure. The change could also
# affect k-NN, the MLP and, through its penalty, logistic regression. Trees use only the order of a
# feature's values, and naive Bayes feels the scale only through `var_smoothing`.

# %% tags=["claim"]
claim(scalers.loc["standard", "verdict"] == "tie", "It is a tie")

# %% [markdown]
# ## Further reading
#
# - Breiman (2001) introduces random forests, and Chen and Guestrin (2016) XGBoost.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) study, on this data, how to correct
#   probabilities after undersampling.
#
# All three are in the [references](../book/references.md). Scikit-learn's
# [guide to naive Bayes](https://scikit-learn.org/stable/modules/naive_bayes.html) gives the same
# warning about its probabilities.
