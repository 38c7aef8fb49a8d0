# %% [markdown]
# # Comparing models
#
# We have met a shelf of models. Which one should the bank use? To find out, we give nine of them
# the same hyperparameter search, and then send each to face four unseen weeks, once. XGBoost comes
# first, several hundredths of average precision ahead of logistic regression. But our XGBoost has
# had two of its defaults changed, and when we change them back it falls towards the forest and the
# neural network, which were themselves held to a sample of the rows. A contest means little until
# you know what each side was given.
#
# **You will learn** how to tune a pipeline with `RandomizedSearchCV`, how to run a fair contest
# and read its confidence intervals, and what a cheap search saves and risks.
#
# **Builds on** the measures of [chapter 4](04_metrics.ipynb), the cross-validation of
# [chapter 5](05_validation.ipynb) and the models of chapters [6](06_linear_models.ipynb),
# [7](07_tree_models.ipynb) and [8](08_neighbours_and_networks.ipynb). **Takes** about 35 minutes
# to read, and about a minute to run. The sections marked optional can wait for a second sitting.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score, log_loss
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_CANDIDATES = 5  # for each model; a thorough search would try 20 or more
N_WEEKS = 2  # validation weeks that a search uses, from 1 to 4
KEEP = 0.05  # the share of genuine rows that a candidate trains on, in the contest
KERNEL_KEEP = 0.02  # the same, for the SVM's kernels
N_JOBS = -1  # use every core

# %% [markdown]
# ## The rules of a fair contest
#
# A model learns its coefficients or its splits from the data. Its hyperparameters, such as the
# depth of a tree or the strength of the regularisation, must be decided before it starts. Looking
# for good ones is called **hyperparameter search**, or **tuning**. A comparison in which the
# favourite was tuned all afternoon and its rivals ran on their defaults says more about the author
# than about the models. So we fix our rules before we begin.

# %% [markdown] tags=["slide"]
# 1. Every model gets the same features, the same folds and the same number of tries.
# 2. Every choice is made on validation weeks, by one measure: average precision (AP).
# 3. The four test weeks are for reporting. Nothing that we see there changes a choice.
# 4. Whatever one model is given and another is not, we disclose.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"]
validation_folds = list(fb.VALIDATION.split(transactions))[-N_WEEKS:]
test_folds = list(fb.TEST.split(transactions))

# %% [markdown]
# ## Random search: which values should we try?
#
# A **candidate** is one choice of all a model's hyperparameters, and the **search space** is the
# set that we choose from. Chapter 5 laid its candidates out on a grid, but grids multiply: five
# values of three hyperparameters make 125. Worse, if only one of the three matters, those 125
# tries have tested just five values of it. **Random search** draws every hyperparameter afresh for
# each candidate, so each try tests a new value of the one that matters.
#
# It also comes with a guarantee. Suppose that the best quarter of the space is good enough. One
# draw misses it with probability 0.75, and five draws all miss it with probability
# $0.75^5 = 0.24$. So five draws succeed three times in four, and twenty almost always.

# %% [markdown] tags=["slide"]
# If a share $g$ of the space is good enough, then however many hyperparameters there are,
#
# $$P(\text{at least one of } m \text{ draws is good enough}) = 1 - (1 - g)^m.$$

# %% [markdown]
# How we draw matters too. `C`, `gamma` and the learning rate act by ratios: going from 0.01 to 0.1
# is as big a step as going from 1 to 10. A uniform draw from 0.01 to 10 would spend nine tries in
# ten above 1, and fewer than one in a hundred below 0.1. A **log-uniform** draw is uniform in the
# logarithm, which gives each tenfold stretch the same chance.
#
# ## Tuning a pipeline with `RandomizedSearchCV`
#
# Let us tune one model, logistic regression, with nothing but scikit-learn. Its features need
# preparing, and not all in the same way: the thirteen numbers should be scaled, and the two flags
# can stay as they are. A **`ColumnTransformer`** sends each list of columns through its own step,
# and joins the results side by side. A column of text would get a third line, with a
# `OneHotEncoder`.

# %% tags=["slide"]
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression

flags = ["weekend", "night"]
numbers = [column for column in features if column not in flags]
prepare = ColumnTransformer(
    [
        ("numbers", StandardScaler(), numbers),
        ("flags", "passthrough", flags),
    ]
)
classifier = LogisticRegression(solver="newton-cholesky")
pipeline = Pipeline([("prepare", prepare), ("model", classifier)])

# %% [markdown]
# The search fits the whole pipeline afresh on each fold, so the scaler learns from training rows
# alone. A hyperparameter is named by its step, two underscores and its own name.

# %% tags=["slide"]
from scipy.stats import loguniform
from sklearn.model_selection import RandomizedSearchCV

search = RandomizedSearchCV(
    pipeline,
    param_distributions={"model__C": loguniform(0.001, 10)},
    n_iter=N_CANDIDATES,
    scoring="average_precision",
    cv=validation_folds,
    refit=False,
    random_state=SEED,
)
search.fit(features, labels)
print(f"Best C: {search.best_params_['model__C']:.3g}. Validation AP: {search.best_score_:.3f}")

# %% [markdown]
# Three of those arguments have defaults that would hurt us. Without `scoring`, the search would
# choose by accuracy. Without `cv`, it would make folds that ignore the calendar. And without
# `refit=False`, it would finish by training the winner on *every* row that we passed, test weeks
# included. The full record of the search is in `cv_results_`.

# %%
results = pd.DataFrame(search.cv_results_).sort_values("param_model__C")
results[["param_model__C", "mean_test_score", "std_test_score", "rank_test_score"]].round(3)

# %% [markdown]
# scikit-learn calls any held-out rows "test", but these are our validation weeks. The standard
# deviation shows how much a candidate's score differs from week to week. Remember that
# `best_score_` is the highest of several noisy scores, and so a little flattering. That is why the
# test weeks exist.

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** A colleague wants to scale only the amounts, since the counts and
# the risks are small numbers already. The code runs without complaint, but its AP is far below
# ours. Mend it, still scaling only the amounts, and call the mean AP `mended_ap`. Use `features`,
# `labels`, `validation_folds` and `classifier`.

# %% tags=["faulty"]
from sklearn.model_selection import cross_val_score

in_euros = ["amount", "card_mean_1d", "card_mean_7d", "card_mean_30d"]
their_model = make_pipeline(ColumnTransformer([("euros", StandardScaler(), in_euros)]), classifier)
their_scores = cross_val_score(
    their_model, features, labels, cv=validation_folds, scoring="average_precision"
)
print(f"Validation AP: {their_scores.mean():.3f}")

# %% tags=["solution"]
from sklearn.model_selection import cross_val_score

amounts = ["amount", "card_mean_1d", "card_mean_7d", "card_mean_30d"]
keep_the_rest = ColumnTransformer([("euros", StandardScaler(), amounts)], remainder="passthrough")
mended_model = make_pipeline(keep_the_rest, classifier)
mended_ap = cross_val_score(
    mended_model, features, labels, cv=validation_folds, scoring="average_precision"
).mean()
print(f"Validation AP: {mended_ap:.3f}")

# %% tags=["check"]
whole_table = np.mean(
    [
        average_precision_score(week["fraud"], week["score"])
        for _, week in fb.predict_folds(pipeline, features, transactions, validation_folds).groupby(
            "fold"
        )
    ]
)
fb.check(
    mended_ap,
    whole_table,
    "What does the classifier receive? Look at what comes out of the first step.",
    tolerance=0.04,
)

# %% [markdown] tags=["solution"]
# A `ColumnTransformer` drops every column that it was not told about, unless you pass
# `remainder="passthrough"`. The model never saw the terminal's risk, which is the only clue to
# most of the fraud. After fitting one, look at its `get_feature_names_out()`.

# %% [markdown]
# ## The same search for nine models
#
# Here are the contestants, with their search spaces. A space with fewer choices than we have tries,
# like the shallow tree's, is tried in full.
#
# | Model | Search space | Scaled? |
# |---|---|---|
# | Logistic regression | `C` from 0.01 to 10 | yes |
# | Shallow tree | depth 1 to 3 | no |
# | Deep tree | depth 1 to 20 | no |
# | Forest | 50 to 100 trees, depth 1 to 20 | no |
# | XGBoost | 50 to 100 trees, depth 3 to 7, learning rate 0.01 to 0.2 | no |
# | Linear SVM | `C` from 0.1 to 10 | yes |
# | k-NN | 3 to 7 neighbours, with equal votes or votes by distance | yes |
# | MLP | hidden layers (50), (100) or (100, 50); `alpha` from 0.0001 to 0.01 | yes |
# | Naive Bayes | `var_smoothing` from $10^{-10}$ to $10^{-4}$ | no |
#
# `fb.make_model(name, **hyperparameters)` builds any of the nine, with a scaler in front if it
# measures distances or penalises weights. Rule 4 obliges us to say what else it does.
#
# - **XGBoost has two defaults changed**: where boosting starts (`base_score=0.5`), and how finely
#   it may cut a feature (`max_bin=4096`). These are the book's XGBoost settings. They come from
#   experience with rare fraud, and no rival has had that attention. We measure their worth below.
# - **The forest, k-NN and the MLP are slow**, so their final fits get every fraud but only a tenth
#   of the genuine rows. That makes the odds of fraud look ten times too high, so their predicted odds
#   are divided by ten, which is called the prior correction. The other six get whole weeks.
# - The MLP has a raised learning rate, and stops as soon as its training loss levels off. The linear
#   SVM is a `LinearSVC`, with Platt scaling to give it probabilities.
#
# Nine plain searches would keep a laptop busy for many minutes. `fb.random_search` runs the same
# loop, over candidates and folds, with two shortcuts that an optional section takes apart. Every
# candidate trains on all the frauds and only the share `KEEP` of the genuine rows, and is scored on
# a sample too. So these APs run low, the single trees' most of all: do not set them beside scores
# from whole weeks. We get one row for each fit, and average over the folds.

# %% tags=["neural"]
fits = fb.random_search(
    features,
    labels,
    validation_folds,
    n_candidates=N_CANDIDATES,
    keep=KEEP,
    seed=SEED,
    n_jobs=N_JOBS,
    progress=tqdm,
)
candidates = fits.groupby(["model", "candidate"], sort=False).agg(
    {"settings": "first", "AP": "mean", "log-loss": "mean"}
)
fits.head(4).round(3)

# %%
chosen = {}
for name in fb.SPACES:
    tried = candidates.loc[name]
    chosen[name] = tried.loc[tried["AP"].idxmax(), "settings"]
    print(f"{name:>12}: {chosen[name]}")

# %% tags=["hide-input", "slide"]
best_ap = candidates["AP"].groupby("model").max().sort_values(kind="stable")
fig, ax = plt.subplots(figsize=(7, 4))
ax.plot(best_ap, best_ap.index, "o", color=fb.PALETTE[0], label="the model's best", zorder=3)
owners = candidates.index.get_level_values("model")
ax.plot(candidates["AP"], owners, "o", color=fb.NEUTRAL, alpha=0.5, label="other candidates")
ax.set(xlabel="AP, mean of the validation weeks")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(fig, "The validation AP of each candidate, one row a model, with each model's best marked.")

# %% [markdown]
# Read along the rows before you read down them. One model's candidates can lie further apart than
# the leading models do, so a contest with one candidate each would be largely a lottery. Where a row
# seems short of dots, they coincide. Look, too, in the printed list for a winner at the very edge of
# its range, such as k-NN with seven neighbours. That hints that a wider range would serve it better.
#
# Later chapters do not search again. `fb.TUNED` holds what this search finds with seed 0 and all
# four validation weeks, and `fb.tuned_model(name)` builds those models. Other seeds and other weeks
# find other winners, so think of them as good values and not as the right ones.

# %% tags=["claim"]
widest = (best_ap - candidates["AP"].groupby("model").min()).max()
fb.claim(
    widest > best_ap.iloc[-1] - best_ap.iloc[-4],
    "One model's candidates can lie further apart than the leading models do",
)
near_best = candidates["AP"] > candidates["AP"].groupby("model").transform("max") - 0.02
fb.claim(
    SEED != 0
    or all(fb.TUNED[n] in list(candidates[near_best].loc[n, "settings"]) for n in fb.SPACES),
    "think of them as good values and not as the right ones",
    this_run=True,
)

# %% tags=["remove-input", "neural"]
by_model = candidates.groupby("model", sort=False)
given_up = by_model["AP"].max() - candidates.loc[by_model["log-loss"].idxmin(), "AP"].droplevel(1)
Markdown(f"""
The measure is a choice as well. Choosing by log-loss would have cost the median model
{given_up.median():.2f} of validation AP, and the worst hit ({given_up.idxmax()})
{given_up.max():.2f}. The two measures can
disagree because AP asks only whether the frauds come first, while log-loss charges heavily for a
confident mistake, such as a tree makes when it has seen few rows. Tune for the one that you need:
AP for an alert list, and log-loss when the probabilities themselves will be used, as they are in
[chapter 15](15_thresholds_and_money.ipynb).
""")

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 2: successive halving.** A poor candidate is often plainly poor after one fold, so why
# give it more? **Successive halving** drops the worse candidates after each cheap trial. Replay one
# round of it on the forest's rows of `fits`. Keep the best two candidates by fold 1, and choose
# between those by the mean of all the folds. Call the winner's number `survivor`. What could go
# wrong?

# %% tags=["solution"]
forest_fits = fits[fits["model"] == "forest"]
forest_ap = forest_fits.pivot(index="candidate", columns="fold", values="AP")
two_left = forest_ap[1].nlargest(2).index
survivor = forest_ap.loc[two_left].mean(axis=1).idxmax()
mean_ap = forest_ap.mean(axis=1)
print(f"Halving chose candidate {survivor}, with a mean AP of {mean_ap[survivor]:.3f}.")
print(f"The whole search chose candidate {mean_ap.idxmax()}, with {mean_ap.max():.3f}.")

# %% tags=["check"]
finalists = fits.query("model == 'forest' and fold == 1").nlargest(2, "AP")["candidate"]
fb.check(
    survivor,
    candidates.loc["forest"].loc[finalists, "AP"].idxmax(),
    "In the second stage, rank only those still in.",
)

# %% [markdown] tags=["solution"]
# The saving grows with the number of candidates and folds. The risk is that the best candidate has
# one bad week, and it is the first. If the two choices above differ, that is what happened, and the
# gap in AP is the price. scikit-learn's `HalvingRandomSearchCV` works in the same way,
# but rations rows or trees in place of folds.

# %% [markdown]
# ## The test weeks: scores and confidence intervals
#
# The choosing is over. Each winner is now trained afresh for each of the four test weeks, and
# scores every payment in it. We add a tenth contestant, **stock XGBoost**, with the same trees,
# depth and learning rate as ours, and the library's own defaults for everything else. It gets no
# search of its own.

# %%
from xgboost import XGBClassifier

models = {name: fb.make_model(name, seed=SEED, **chosen[name]) for name in chosen}
models["stock XGBoost"] = XGBClassifier(**chosen["XGBoost"], random_state=SEED)

predictions = {}
for name, model in tqdm(models.items()):
    predictions[name] = fb.predict_folds(model, features, transactions, test_folds, N_JOBS)

# %% [markdown]
# Each entry below is the mean of the four weeks. CP is card precision: the share of each day's
# hundred most suspicious cards that are fraudulent.

# %% tags=["neural", "slide"]
weekly = {name: fb.score_folds(scored) for name, scored in predictions.items()}
means = pd.DataFrame({name: table.mean() for name, table in weekly.items()}).T
means = means.sort_values("AP", ascending=False)
means.round(3)

# %% [markdown]
# The columns tell different stories. AP spreads the models out, and card precision bunches them,
# because a hundred cards a day is room enough for nearly any model to list the obvious ones. Naive
# Bayes has a respectable AUC and a poor AP: it gets the broad order right, and the top of the list
# wrong.
#
# Which gaps are real? A hard week is hard for everybody, so the sharp question is whether one model
# beats another *on the same payments*. The paired cluster bootstrap of
# [chapter 4](04_metrics.ipynb) answers it. We measure the four most flexible contestants
# against the simplest serious rival, logistic regression.

# %% tags=["neural", "slide"]
rivals = ["logistic", "XGBoost", "stock XGBoost", "forest", "MLP"]
gains = fb.compare({name: predictions[name] for name in rivals}, baseline="logistic", seed=SEED)
ax = fb.plot_intervals(gains.drop("logistic"), "gain")
ax.set(xlabel="Gain in AP over logistic regression (95% confidence interval)")
fb.show(
    ax, "Four models' gains in test AP over logistic regression, with 95% confidence intervals."
)

# %% tags=["remove-input", "neural"]
others = gains.drop("logistic")
above, below = others["gain low"] > 0, others["gain high"] < 0
listed = [", ".join(others.index[which]) or "none" for which in (above, below, ~above & ~below)]
Markdown(f"""
Where an interval excludes zero, the difference is statistically significant. In this run:

- Significantly better than logistic regression: {listed[0]}.
- Significantly worse: {listed[1]}.
- Not significantly different: {listed[2]}.
""")

# %% [markdown]
# "Not significantly different" does not mean equal, only that these weeks cannot tell. And the
# intervals cover only the luck of the test payments. They know nothing of the luck of the search or
# of training, which is enough to reorder the middle of the table when you change `SEED`. With several
# intervals on the page, do not lean on one that barely clears zero.
#
# ## XGBoost's head start: `base_score` and `max_bin`
#
# The two XGBoosts differ in two arguments.
#
# `base_score` is the probability from which boosting starts. The library starts from the fraud
# rate. There the loss has little curvature, so the first steps can be very long. The book starts
# from one half.
#
# `max_bin` is the number of bins into which each feature is sorted, and a tree can cut only between
# bins. The default 256 bins hold about 0.4% of the rows each. Fewer payments than that are over
# €220, so the simulator's simplest rule lies *inside* the last bin, where no cut can reach it. A
# tree can still flag the whole bin, and so catch those frauds, but the honest payments just under
# €220 come with them.
#
# To see what each is worth, we change one at a time.

# %%
halfway = XGBClassifier(**chosen["XGBoost"], base_score=0.5, random_state=SEED)
steps = {
    "stock": predictions["stock XGBoost"],
    "base_score=0.5": fb.predict_folds(halfway, features, transactions, test_folds, N_JOBS),
    "and max_bin=4096": predictions["XGBoost"],
}
head_start = fb.compare(steps, baseline="stock", seed=SEED)
head_start[["AP", "gain", "gain low", "gain high", "worst fold", "best fold"]].round(3)

# %% [markdown]
# The finer bins give a clear gain. `base_score` is less dependable: whatever it does here, it helps
# with some seeds and hurts with others. If the search picks a very low learning rate, a start of
# one half can cost more than the bins gain. Neither change is cheating, and in a project you would
# keep whatever helped on validation weeks. But the search did not find this gain, and your data may
# not offer it. It comes from one sharp rule in a feature's far tail: in the
# [benchmarks](../book/benchmarks.md), a column that says "over €220" does as much for the default
# bins.
#
# Our other favour to XGBoost matters too. The benchmarks also let the forest train on whole weeks,
# which takes many times as long. It then passes stock XGBoost, and comes close to ours. So read the
# table as a ranking of these ten entries, and not as proof that boosting beats forests.

# %% tags=["remove-input", "finding", "neural", "slide"]
ap = means["AP"]
Markdown(f"""
**What a model is given matters, as well as which model it is.** After the same small search for
each, XGBoost reached a test AP of {ap["XGBoost"]:.3f} with `base_score=0.5` and `max_bin=4096`, and
{ap["stock XGBoost"]:.3f} with the library's defaults for those two. A forest and a neural network,
on a tenth of the genuine rows, reached {ap["forest"]:.3f} and {ap["MLP"]:.3f}, and logistic
regression {ap["logistic"]:.3f}.
""")

# %% tags=["claim"]
fb.claim(
    ap.idxmax() == "XGBoost" and 0.03 < ap["XGBoost"] - ap["logistic"] < 0.1,
    "XGBoost comes first, several hundredths of average precision ahead of logistic regression",
)
lost = ap["XGBoost"] - ap["stock XGBoost"]
fb.claim(
    lost > 0.005, "when we change them back it falls towards the forest and the neural network"
)
fb.claim(lost > 0.005, "What a model is given matters, as well as which model it is")
fb.claim(lost > 0.005, "Two changed defaults account for part of XGBoost's lead")
fb.claim(
    np.ptp(means["CP"]) < np.ptp(ap) / 3,
    "AP spreads the models out, and card precision bunches them",
)
fb.claim(
    means.loc["naive Bayes", "AUC"] > means["AUC"].max() - 0.05
    and ap["naive Bayes"] < ap["logistic"] - 0.1,
    "Naive Bayes has a respectable AUC and a poor AP",
)
fb.claim(
    all((features["amount"].iloc[rows] > 220).mean() < 1 / 256 for rows, _ in test_folds),
    "Fewer payments than that are over €220",
)
fb.claim(head_start["AP"].diff().iloc[-1] > 0.01, "The finer bins give a clear gain")
fb.claim(fb.SLOW_KEEP == {"forest": 0.1, "k-NN": 0.1, "MLP": 0.1}, "a tenth of the genuine rows")

# %% [markdown] tags=["exercise"]
# **Exercise 3: equal rows.** XGBoost had a second advantage over the forest: whole weeks to train
# on. Take it away. Give `fb.make_model` the hyperparameters `chosen["XGBoost"]`, `keep=0.1` and
# `seed=SEED`, score it on the first of `test_folds`, and compare it with that week of
# `predictions["forest"]`. What may you conclude, and what not?

# %% tags=["solution", "neural"]
on_a_tenth = fb.make_model("XGBoost", keep=0.1, seed=SEED, **chosen["XGBoost"])
equal_rows = {
    "forest, a tenth": predictions["forest"].query("fold == 1"),
    "XGBoost, a tenth": fb.predict_folds(on_a_tenth, features, transactions, test_folds[:1]),
}
fb.compare(equal_rows, seed=SEED)[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown] tags=["solution"]
# The rows are now equal, so whatever gain is left does not come from them. If its interval
# includes zero, one week cannot even tell the two apart. And the interval does not allow for the luck
# of the week, of the sample or of the search. Repeat it with other weeks and seeds before you
# believe a gap of a few hundredths. Nor is levelling down the same as levelling up: two models need
# not gain alike from more rows.

# %% [markdown] tags=["not-taught"] recap="Different models catch different frauds. Even a shallow tree finds the large amounts, a linear model finds those that are large for their card, and XGBoost does well on both. At compromised terminals the leaders all catch about the same share."
# ## Recall by scenario: which frauds does each model catch?
#
# A single score hides where a model is strong. Here is the share of each scenario's frauds that
# reaches the day's top hundred payments.

# %% tags=["neural", "slide", "cover"]
recall = {name: fb.recall_by_scenario(rows, rows["score"]) for name, rows in predictions.items()}
recall = pd.DataFrame(recall).T.loc[means.index].rename(columns=fb.SCENARIOS)
ax = fb.plot_heatmap(recall.rename_axis(columns=None), "Recall at 100 alerts a day", vmin=0.4)
ax.set_xticks(range(3), [scenario.replace(" ", "\n") for scenario in recall])
fb.show(ax, "A heat map of recall, with a row for each model and a column for each kind of fraud.")

# %% [markdown]
# Each column favours a different shape of model. "Over €220" is one cut, and even the shallow tree
# catches nearly all of those. A compromised card gives itself away by an amount that is large *for
# that card*. That is a slanted boundary: easy for a linear model, and a long staircase for a
# shallow tree. XGBoost does well on both. At compromised terminals the leading models all catch
# about the same share, which suggests that the limit lies in the information and not in the model.
# [Chapter 16](16_reaching_the_ceiling.ipynb) takes that up.

# %% tags=["claim"]
large, terminal, card = (recall[scenario] for scenario in fb.SCENARIOS.values())
fb.claim(
    large["shallow tree"] > 0.9,
    "even the shallow tree catches nearly all of those",
)
fb.claim(
    card["logistic"] > card["shallow tree"] + 0.05,
    "easy for a linear model, and a long staircase for a shallow tree",
)
fb.claim(large["XGBoost"] > 0.9 and card["XGBoost"] > card.max() - 0.1, "XGBoost does well on both")
fb.claim(np.ptp(terminal.iloc[:5]) < 0.07, "the leading models all catch about the same share")

# %% [markdown] tags=["not-taught"] recap="A search can train on every fraud and a sample of the genuine rows. That inflates the probabilities until the odds are multiplied by the share that was kept. Report only on whole weeks."
# ## Making a search cheap by sampling (optional)
#
# The cost of a search is candidates times folds times the cost of one fit. We have kept the
# candidates few, and the [benchmarks](../book/benchmarks.md) set five beside twenty. No fit depends
# on another, so `n_jobs` shares them among your cores. What remains is to make each fit cheaper,
# and `fb.random_search` does that in two ways.
#
# ### Train on fewer genuine rows, and correct the prior
#
# Frauds are scarce, and each one teaches something. Genuine payments are plentiful and much alike.
# So a candidate trains on every fraud and a random share of the rest, which is called **random
# undersampling**. Let us follow one candidate by hand. We fit the scaler on the whole week and only
# then draw the sample, for a reason that we shall come to.

# %%
train, valid = validation_folds[0]
X_train, y_train = features.iloc[train], labels.iloc[train]
X_valid, y_valid = features.iloc[valid], labels.iloc[valid]

scaler = StandardScaler().fit(X_train)
sample, sample_weights = fb.sample_genuine(y_train, KEEP, SEED)
X_sample, y_sample = scaler.transform(X_train.iloc[sample]), y_train.iloc[sample]
quick = LogisticRegression(solver="newton-cholesky").fit(X_sample, y_sample)
print(f"Trained on {len(y_sample):,} of {len(y_train):,} rows.")

# %% [markdown]
# This model has grown up in a world with far too much fraud. Imagine 101 payments that look alike,
# of which one is a fraud. Keep a twentieth of the genuine ones, and the odds of 1:100 become 1:5,
# which is twenty times too high. So we multiply the model's odds by a twentieth, the share that we
# kept.

# %% [markdown] tags=["slide"]
# The **prior correction**, for a model that saw a share $r$ of the genuine rows and says $p_r$:
#
# $$\frac{p}{1 - p} = r\,\frac{p_r}{1 - p_r}, \quad\text{so}\quad
#   p = \frac{r\,p_r}{r\,p_r + 1 - p_r}.$$

# %%
inflated = quick.predict_proba(scaler.transform(X_valid))[:, 1]
corrected = KEEP * inflated / (KEEP * inflated + 1 - inflated)
assert np.allclose(corrected, fb.correct_prior(inflated, KEEP))

# %% [markdown]
# `fb.SampledClassifier(model, keep)` does the sampling and the correction for any classifier. The
# correction never changes the order of the scores, so AP cannot tell you that you have left it out.
# Adding up the probabilities can, since they should come to about the number of frauds.

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Forgetting the prior correction.** A model trained on {KEEP:.0%} of the genuine payments
expected {round(inflated.sum(), -1):,.0f} frauds in a week that had {y_valid.sum()}, and its
log-loss was {log_loss(y_valid, inflated):.3f}. Corrected, it expected
{round(corrected.sum(), -1):,.0f}, with a log-loss of {log_loss(y_valid, corrected):.3f}. Its AP was
the same either way.
""")

# %% [markdown] tags=["exercise"]
# **Exercise 4: weights in place of the correction.** There is another way to undo the sampling: let
# each kept row count for all the rows that it stands for. Those counts are in `sample_weights`. Fit
# a logistic regression with them on `X_sample` and `y_sample`, and find how many frauds it expects
# in `X_valid`. Call that `expected_frauds`. Does it need the prior correction too?

# %% tags=["solution"]
weighted = LogisticRegression(solver="newton-cholesky")
weighted.fit(X_sample, y_sample, sample_weight=sample_weights)
expected_frauds = weighted.predict_proba(scaler.transform(X_valid))[:, 1].sum()
print(f"It expects {expected_frauds:.0f} frauds, and there were {y_valid.sum()}.")

# %% tags=["check"]
reference = LogisticRegression(solver="newton-cholesky").fit(X_sample, y_sample, sample_weights)
fb.check(
    expected_frauds,
    fb.fraud_scores(reference, scaler.transform(X_valid)).sum(),
    "Scale `X_valid` as the sample was scaled. What fraud rate do the weighted rows have?",
    tolerance=3,
)

# %% [markdown] tags=["solution"]
# It does not. The weighted rows already have the true fraud rate, so correcting them would shrink
# the odds twice. Use one repair or the other. The correction has the advantage of working for
# models that take no weights, such as k-NN.

# %% [markdown]
# ### Score fewer rows
#
# For k-NN it is predicting that costs. But AP depends only on the frauds and on the genuine
# payments that outrank them. So `fb.sample_hard_genuine` keeps every fraud, the 2% of rows that a
# quick logistic model finds most suspicious, and 3% of the others, each weighted by the number of
# rows that it stands for. That screen only picks the rows to score, and no candidate learns from
# it. How far do the two shortcuts move our candidate's AP?

# %%
unhurried = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
unhurried.fit(X_train, y_train)
few, few_weights = fb.sample_hard_genuine(X_valid, y_valid, seed=SEED)
shortcuts = {
    "no shortcut": average_precision_score(y_valid, unhurried.predict_proba(X_valid)[:, 1]),
    "sampled training": average_precision_score(y_valid, corrected),
    "and sampled scoring": average_precision_score(
        y_valid.iloc[few], corrected[few], sample_weight=few_weights
    ),
}
pd.Series(shortcuts).to_frame("AP").round(3)

# %% [markdown]
# The shortcuts move it by a few hundredths at most. But this is the kindest case. The screen is a
# logistic model too, and other models raise other false alarms, so their sampled scores are rougher.
# A single tree suffers most. It overfits far sooner on a small sample, so the search may choose one
# that is much too shallow for a whole week: try `SEED = 1`, and look at the deep tree. If the choice
# matters, refit the best few candidates on all the rows. And never report a sampled score. Every test
# score here came from whole weeks.

# %% tags=["claim"]
fb.claim(np.ptp(list(shortcuts.values())) < 0.06, "move it by a few hundredths at most")
fb.claim(
    inflated.sum() > 3 * y_valid.sum() and 0.6 < corrected.sum() / y_valid.sum() < 1.6,
    "Undersampling inflates every probability until you correct it",
)
fb.claim(
    abs(average_precision_score(y_valid, inflated) - shortcuts["sampled training"]) < 1e-4,
    "Its AP was the same either way",
)

# %% [markdown]
# ### Where people go wrong: fitting the scaler on the sample
#
# It is natural to draw the sample first, and hand it to a pipeline that scales and fits. No test
# row is touched, so it looks harmless. Here is k-NN both ways, on the first validation fold.

# %%
from sklearn.neighbors import KNeighborsClassifier

knn = KNeighborsClassifier(n_neighbors=7, weights="distance", algorithm="brute")
sample_first = fb.SampledClassifier(make_pipeline(StandardScaler(), knn), KEEP, random_state=SEED)
scale_first = make_pipeline(StandardScaler(), fb.SampledClassifier(knn, KEEP, random_state=SEED))

first_fold = validation_folds[:1]
by_order = {
    "sample, then scale": fb.predict_folds(sample_first, features, transactions, first_fold),
    "scale, then sample": fb.predict_folds(scale_first, features, transactions, first_fold),
}
scalings = fb.compare(by_order, seed=SEED)

# %% tags=["remove-input", "pitfall"]
sound = scalings.loc["scale, then sample"]
Markdown(f"""
**Fitting the scaler on a sample that is rich in fraud.** With its features scaled by the training
sample, k-NN had a validation AP of {scalings.loc["sample, then scale", "AP"]:.3f}. Scaled by the
whole training week, it had {sound["AP"]:.3f}, a difference of {sound["gain"]:+.3f} (95% confidence
interval {sound["gain low"]:.3f} to {sound["gain high"]:.3f}).
""")

# %% [markdown]
# A sample rich in fraud has a wider spread of amounts and terminal risks. Dividing by that spread
# shrinks the very features that give fraud away, and lets the others decide who is a neighbour.
# k-NN has no weights with which to undo that. Not every model suffers, but if you scale first, a
# feature's say never depends on how hard you sampled.

# %% tags=["claim"]
fb.claim(sound["gain low"] > 0, "Fitting the scaler on a sample that is rich in fraud")
widening = X_train.iloc[sample].std() / X_train.std()
fb.claim(
    widening[["amount", "terminal_risk_7d"]].min() > 1.3 > widening[flags].max(),
    "A sample rich in fraud has a wider spread of amounts and terminal risks",
)

# %% [markdown] tags=["not-taught"] recap="A model on its defaults can look far worse than it is, as an SVM with a sigmoid kernel does here."
# ## Tuning the SVM's kernels: `gamma`, `degree` and `coef0` (optional)
#
# Our SVM was linear. A kernel lets its boundary bend, and brings hyperparameters of its own.
#
# | Kernel | Similarity of rows $x$ and $x'$ | What its hyperparameters do |
# |---|---|---|
# | RBF | $\exp(-\gamma \lVert x - x' \rVert^2)$ | A large `gamma` shortens each row's reach, so the boundary can bend sharply |
# | Polynomial | $(\gamma\, x \cdot x' + c_0)^q$ | `degree`, $q$, is how many features may be multiplied together. A large `coef0`, $c_0$ (chapter 6's $r$), favours the simpler terms |
# | Sigmoid | $\tanh(\gamma\, x \cdot x' + c_0)$ | `gamma` and `coef0` decide which part of the S-shaped curve the rows fall on |
#
# To compare kernels at one value of these would break rule 1, so each gets a search space. The
# sigmoid's `gamma` has a lower range than the others', which we found by a first look at a validation
# week. Frauds lie far from the mean, so their dot products are large, and $\tanh$ is flat out there.

# %%
from scipy.stats import uniform

C, gamma = loguniform(0.1, 10), loguniform(0.002, 0.2)
kernel_spaces = {
    "linear": {"C": C},
    "rbf": {"C": C, "gamma": gamma},
    "poly": {"C": C, "gamma": gamma, "degree": [2, 3], "coef0": uniform(loc=0, scale=2)},
    "sigmoid": {"C": C, "gamma": loguniform(0.001, 0.01), "coef0": uniform(loc=-2, scale=2)},
}

# %% [markdown]
# `SVC` works with pairs of rows, so its cost grows at least with the square of their number, and we
# need both shortcuts. They fit into a plain `RandomizedSearchCV`. A fold is only a pair of arrays
# of positions, so we can thin out its held-out side. And `scoring` may be any function of a model
# and some rows, so ours can look up their weights. We use the last validation week.
#
# Names nest as the models do. `svm__estimator__C` is the `C` of the `estimator` that the step called
# `svm`, a `SampledClassifier`, wraps.

# %%
fit_on, score_on = validation_folds[-1]
kept, weights = fb.sample_hard_genuine(features.iloc[score_on], labels.iloc[score_on], seed=SEED)
thin_folds = [(fit_on, score_on[kept])]
row_weights = pd.Series(weights, index=features.index[score_on[kept]])


def weighted_ap(model, X, y):
    margins = model.decision_function(X)
    return average_precision_score(y, margins, sample_weight=row_weights.loc[X.index])


# %%
from sklearn.svm import SVC


def make_svm(kernel):
    svm = fb.SampledClassifier(SVC(kernel=kernel), KERNEL_KEEP, random_state=SEED)
    return Pipeline([("scale", StandardScaler()), ("svm", svm)])


svms = {}
for kernel, space in tqdm(kernel_spaces.items()):
    kernel_search = RandomizedSearchCV(
        make_svm(kernel),
        {f"svm__estimator__{key}": values for key, values in space.items()},
        n_iter=N_CANDIDATES,
        scoring=weighted_ap,
        cv=thin_folds,
        refit=False,
        random_state=SEED,
    ).fit(features, labels)
    svms[kernel] = make_svm(kernel).set_params(**kernel_search.best_params_)

# %% [markdown]
# The four winners face the whole of the first test week. So does the sigmoid kernel as it comes,
# with scikit-learn's defaults.

# %%
svms["sigmoid, untuned"] = make_svm("sigmoid")
by_kernel = {}
for kernel, svm in tqdm(svms.items()):
    by_kernel[kernel] = fb.predict_folds(svm, features, transactions, test_folds[:1])

kernels = fb.compare(by_kernel, baseline="linear", seed=SEED)
kernels[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Judging a model by its defaults.** An SVM with a sigmoid kernel had a test AP of
{kernels.loc["sigmoid, untuned", "AP"]:.2f} as it came. After a search of {N_CANDIDATES} random
choices of `C`, `gamma` and `coef0`, it had {kernels.loc["sigmoid", "AP"]:.2f}.
""")

# %% [markdown]
# Tuning lifts the sigmoid kernel a long way, given a range that suits it. A small `gamma` keeps the
# rows on the straight middle of the S, so it recovers largely by imitating the linear kernel. The
# order of the four tuned kernels rests on one week, a thin sample and a handful of candidates. The
# intervals know nothing of the last two, so try another seed before you rank them.

# %% tags=["claim"]
rescue = kernels.loc["sigmoid", "AP"] - kernels.loc["sigmoid, untuned", "AP"]
fb.claim(rescue > 0.1, "Judging a model by its defaults")
fb.claim(rescue > 0.1, "An untuned model can look far worse than it is")

# %% [markdown]
# ## Key points
#
# - Give every model the same tries, choose on validation weeks, and report once on test weeks. An
#   untuned model can look far worse than it is.
# - Put the preparation in a pipeline, and give `RandomizedSearchCV` your own `scoring` and `cv`.
#   Draw hyperparameters that act by ratios log-uniformly.
# - Compare models on the same payments. A confidence interval covers the luck of the test rows, and
#   not that of the search or the training.
# - Disclose what each model was given. Two changed defaults account for part of XGBoost's lead, and
#   it had more rows than its nearest rivals.
# - Search on samples if you must, but report on whole weeks. Undersampling inflates every
#   probability until you correct it.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 5: speak for a loser.** Choose a model from the bottom half of the table, and make the
# best case that the contest was unfair to it. Test your case on `validation_folds`. If you turn out
# to be right, what may you do about it, now that you have seen the test weeks?

# %% [markdown] tags=["solution"]
# k-NN has a good case. It was allowed at most seven neighbours, so many payments get a unanimous
# vote and the top of its list is in no order. Try `fb.make_model("k-NN", n_neighbors=25)`. It also
# lost nine tenths of its genuine rows, and must count `weekend` as heavily as `amount`.
#
# Every result of a contest is about a model *within its search space and its budget*. You may widen
# the space and choose again on the validation weeks. But each return to the test weeks makes them a
# little more like validation weeks, so say how often you looked, and confirm the final choice on
# fresh ones.

# %% [markdown]
# ## Further reading
#
# - Bergstra and Bengio (2012) show that random trials tune more efficiently than a grid.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) study how undersampling distorts
#   probabilities. [Chapter 14](14_imbalance.ipynb) returns to it.
# - scikit-learn's guides to [tuning](https://scikit-learn.org/stable/modules/grid_search.html) and
#   to [pipelines](https://scikit-learn.org/stable/modules/compose.html) cover the other searches
#   and `ColumnTransformer`.
#
# The papers are in the [references](../book/references.md).
