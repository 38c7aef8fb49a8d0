# %% [markdown]
# # Nine models on real payments
#
# Which classifier should you reach for on real payments? We run nine through the same shuffled
# folds, and ensembles of trees beat logistic regression by a modest amount. But they earn most of
# that lead in one stretch of time, on a few dozen payments. Two famous losers turn out to be victims
# of their defaults: gradient boosting is mended by a different starting point, and naive Bayes, with
# scaled inputs and heavy smoothing, comes close to logistic regression.
#
# **You will learn** how to run a fair contest cheaply, how the sample and the folds can change its
# result, why boosting can overshoot on a rare class, and how naive Bayes fails and is mended.
#
# **Builds on** [chapter 17](17_real_data.ipynb) for the data and its splits, and on chapters
# [6](06_linear_models.ipynb), [7](07_tree_models.ipynb) and
# [8](08_neighbours_and_networks.ipynb) for the models. **Takes** about 50 minutes to read, and
# about a minute to run. That makes two sittings, and the second begins at "Inside naive Bayes".
# The section marked "optional" can be skipped.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
HARD = 0.005  # the share of training rows kept because they look like fraud
KEEP = 0.005  # the share of the other genuine rows, kept at random
N_TREES = 50  # for the forest and for gradient boosting
SMOOTHINGS = (1e-9, 1e-4, 1e-2, 1, 1e2, 1e4)  # values of var_smoothing to try

# %% [markdown]
# ## A published contest
#
# A project write-up, *Credit Card Transactions Data Analysis - How can Machine Learning Help with
# Fraud Detection? (Part 1)*, ran eight classifiers on the ULB data. Each had its default
# hyperparameters, all 30 inputs scaled to $[-1, 1]$, and five stratified folds of the training
# rows. At full size that is slow, so the [Benchmarks](../book/benchmarks.md) page repeats it once,
# and we read the result from there.

# %%
published = fb.benchmark_results("published_classifiers").set_index("classifier")
published.drop(columns="difference")

# %% [markdown]
# The figures reproduce to within a hundredth. But a league table raises more questions than it
# answers. The scores vary between folds by as much as some of the gaps, so which gaps are real?
# Gradient boosting and XGBoost are nearly the same algorithm, so why are they so far apart? And
# what is wrong with naive Bayes? We take the three in turn.
#
# ## The rules of our contest
#
# We set aside [chapter 17](17_real_data.ipynb)'s random test fifth, and cut the rest into five
# folds that keep duplicates together. The inputs are the 29 features without `Time`. This time
# `train` and `test` are arrays of row numbers, and every fold is a pair of such arrays, as
# scikit-learn's `cv` argument expects.

# %%
ulb = fb.load_ulb()
FEATURES = [*(f"V{number}" for number in range(1, 29)), "Amount"]
X, y = ulb[FEATURES].to_numpy(), ulb["Class"].to_numpy()
payments = pd.DataFrame({"fraud": y, "group": fb.twin_groups(ulb)})

train, test = (part.index.to_numpy() for part in fb.random_holdout(ulb, seed=SEED))
folds = []
for fit_rows, held_rows in fb.twin_folds(ulb.loc[train, FEATURES], y[train], seed=SEED):
    folds.append((train[fit_rows], train[held_rows]))

# %% [markdown]
# We add a neural network to the eight. No model is tuned, and the table lists every change from
# the library's defaults.
#
# | Model | Given | Why |
# |---|---|---|
# | Logistic regression | Newton's method, and a tight tolerance | So that it converges fully |
# | Forest | `N_TREES` trees | Speed |
# | Gradient boosting | `N_TREES` trees, each split choosing among 5 features | Speed |
# | Gradient boosting, XGBoost | A start at a probability of one half | The same for both, and explained below |
# | MLP | 32 hidden units, larger steps, a looser tolerance, more epochs allowed | Speed, and room to converge |

# %%
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

models = {
    "logistic": LogisticRegression(solver="newton-cholesky", tol=1e-8),
    "naive Bayes": GaussianNB(),
    "k-NN": KNeighborsClassifier(),
    "SVM": SVC(),
    "tree": DecisionTreeClassifier(random_state=SEED),
    "forest": RandomForestClassifier(N_TREES, random_state=SEED),
    "gradient boosting": GradientBoostingClassifier(
        n_estimators=N_TREES, max_features=5, init="zero", random_state=SEED
    ),
    "XGBoost": XGBClassifier(base_score=0.5, random_state=SEED),
    "MLP": MLPClassifier(
        (32,), learning_rate_init=0.01, tol=1e-3, max_iter=1000, random_state=SEED
    ),
}

# %% [markdown]
# On all the rows, some of these take minutes for one fit. So they train on the **hard sample** of
# [chapter 14](14_imbalance.ipynb): all of the fold's frauds, the genuine rows that a logistic model
# finds most suspicious, and a random few of the rest. We draw it once a fold, from that fold's
# training rows alone, and all nine get the same rows. The held-out rows are never sampled, so every
# score is earned at the true fraud rate.
#
# The sample comes with weights, which say how many rows each one stands for. The contest does
# without them, because k-NN cannot take any. That inflates the probabilities, but AP looks only at
# their order.

# %%
hard_folds, hard_weights = [], []
for fit_rows, held_rows in tqdm(folds):
    kept, weights = fb.sample_hard_genuine(X[fit_rows], y[fit_rows], HARD, KEEP, seed=SEED)
    hard_folds.append((fit_rows[kept], held_rows))
    hard_weights.append(weights)
print(f"The last fold trains on {len(kept):,} of its {len(fit_rows):,} rows.")

# %% [markdown]
# ## Nine models on the same folds
#
# Each entrant is a pipeline with a scaler. We keep its out-of-fold scores, so that we can compare
# the models payment by payment.


# %%
def entrant(name):
    return make_pipeline(MinMaxScaler((-1, 1)), clone(models[name]))


def out_of_fold(model, splits):
    scored = []
    for number, (fit_rows, held_rows) in enumerate(splits):
        fitted = clone(model).fit(X[fit_rows], y[fit_rows])
        scores = fb.fraud_scores(fitted, X[held_rows])
        scored.append(payments.iloc[held_rows].assign(fold=number, score=scores))
    return pd.concat(scored)


results = {name: out_of_fold(entrant(name), hard_folds) for name in tqdm(models)}

# %% [markdown]
# A hard fold is hard for everyone, so we compare each model with logistic regression on the same
# rows. As in chapter 17, the cluster bootstrap keeps duplicates together. The last two columns give
# the gain on the least and the most favourable of the five folds.

# %% tags=["neural"]
league = fb.compare(results, baseline="logistic", groups="group", seed=SEED)
league[["AP", "gain", "gain low", "gain high", "worst fold", "best fold"]].round(3)

# %% tags=["hide-input", "slide", "cover"]
order = league["AP"].sort_values(ascending=False).index
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 3.8))
fb.plot_intervals(league.loc[order], ax=left)
left.set(xlabel="AP (95% interval)", xlim=(0, 1))
fb.plot_intervals(league.loc[order], "gain", ax=right)
right.set(xlabel="Gain over logistic (95% interval)", xlim=(-0.22, 0.14), yticklabels=[])
for place, gain in enumerate(league.loc[order, "gain"]):
    if gain < -0.22:
        right.text(-0.215, place, f"← {gain:.2f}".replace("-", "−"), va="center", fontsize=9)
fb.show(
    fig,
    "Nine models, sorted by AP. On the left is each one's AP with its confidence interval. On the right is its paired gain over logistic regression, with a line at zero.",
)

# %% tags=["remove-input"]
ENSEMBLES = ["forest", "gradient boosting", "XGBoost"]
lead = league.loc[ENSEMBLES, "gain"]
n_significant = (league.loc[ENSEMBLES, "gain low"] > 0).sum()
Markdown(f"""
Against logistic regression, the three ensembles of trees gain between {lead.min():+.3f} and
{lead.max():+.3f}. For {["none", "one", "two", "all"][n_significant]} of them the 95% confidence interval lies
above zero, which makes a gain statistically significant. The gaps among them are too small to crown
one when none has been tuned.

The lone tree comes last. Grown until its leaves are pure, it scores every payment 0 or 1, so it
cannot rank its false alerts below its true ones. But its {league.loc["tree", "AP"]:.2f} is a long
way from the published {published.loc["Tree", "published AP"]:.2f}. Naive Bayes has
{league.loc["naive Bayes", "AP"]:.2f} in place of {published.loc["Naive Bayes", "published AP"]:.2f},
and k-NN {league.loc["k-NN", "AP"]:.2f} in place of {published.loc["k-NN", "published AP"]:.2f}.
When your result disagrees with somebody else's, suspect your own shortcut first.
""")

# %% tags=["claim"]
fb.claim(published["difference"].abs().max() < 0.01, "The figures reproduce to within a hundredth")
fb.claim(
    0.025 < lead.mean() < 0.12, "ensembles of trees beat logistic regression by a modest amount"
)
fb.claim(lead.min() > 0 and n_significant > 0, "Tree ensembles lead on shuffled folds")
fb.claim(np.ptp(lead) < 0.05, "The gaps among them are too small to crown one", this_run=True)
fb.claim(order[-1] == "tree", "The lone tree comes last")
fb.claim(set(results["tree"]["score"]) == {0, 1}, "it scores every payment 0 or 1")

# %% [markdown]
# ## Where people go wrong: assuming that a sample is harmless
#
# We threw away nearly all the genuine rows. What did that do? We run four of the models again on a
# plain random sample of the same size, and set both beside the published contest on all rows.

# %%
random_folds = []
for fit_rows, held_rows in folds:
    kept, _ = fb.sample_genuine(y[fit_rows], keep=min(HARD + KEEP, 1), seed=SEED)
    random_folds.append((fit_rows[kept], held_rows))

retried = ["forest", "logistic", "naive Bayes", "tree"]
random_results = {name: out_of_fold(entrant(name), random_folds) for name in tqdm(retried)}


def fold_aps(scored):
    by_fold = scored.groupby("fold")
    return np.array([average_precision_score(rows["fraud"], rows["score"]) for _, rows in by_fold])


random_ap = pd.Series({name: fold_aps(random_results[name]).mean() for name in retried})

# %% tags=["hide-input", "slide"]
as_published = ["Forest", "Logistic regression", "Naive Bayes", "Tree"]
by_sample = pd.DataFrame(
    {
        "random sample": random_ap,
        "hard sample": league.loc[retried, "AP"],
        "all rows\n(the published set-up)": published.loc[as_published, "our AP"].to_numpy(),
    }
)
ax = fb.plot_heatmap(by_sample.rename_axis(columns="Training rows"), "Mean AP", vmin=0, vmax=1)
fb.show(
    ax,
    "A table of mean AP, coloured by value, for four models trained on a random sample, on a hard sample and on all rows.",
)

# %% tags=["remove-input", "pitfall"]
change = league.loc[retried, "AP"] - random_ap
Markdown(f"""
**Assuming that a training sample treats every model alike.** On the ULB data, swapping a random
sample of genuine rows for a hard one of the same size changes a forest's AP by
{change["forest"]:+.2f}, logistic regression's by {change["logistic"]:+.2f} and naive Bayes' by
{change["naive Bayes"]:+.2f}. A contest on a sample is partly a contest about the sample, so confirm
its result on all rows.
""")

# %% [markdown]
# The forest and logistic regression both do better on the hard sample. It keeps the few genuine
# payments that look like fraud, and a random sample loses nearly all of those.
#
# The last column comes from other folds, inputs and hyperparameters, so trust only its large gaps.
# (Its logistic regression falls short of chapter 17's, which also had all the rows.) It shows that
# either sample ruins the tree, and that only the hard one flatters naive Bayes. The tree meets too
# few of the genuine rows that it must learn to pass. Naive Bayes estimates each feature's variance,
# and a sample full of oddities makes genuine payments look far more varied than they are. Remember
# that clue: we shall soon do the same thing on purpose.

# %% tags=["claim"]
fb.claim(np.ptp(change) > 0.2, "A contest on a sample is partly a contest about the sample")
fb.claim(
    change["forest"] > 0.025 and change["tree"] < 0.025 and change["naive Bayes"] > 0.2,
    "The choice of training sample moves each model's score by a different amount",
)
fb.claim(
    change[["forest", "logistic"]].min() > 0.01,
    "The forest and logistic regression both do better on the hard sample",
)
shortfall = by_sample.iloc[:, :2].rsub(by_sample.iloc[:, 2], axis=0)
fb.claim(shortfall.loc["tree"].min() > 0.2, "shows that either sample ruins the tree")
fb.claim(
    shortfall.loc["naive Bayes", "hard sample"] < -0.2
    and abs(shortfall.loc["naive Bayes", "random sample"]) < 0.1,
    "only the hard one flatters naive Bayes",
)
sampled_rows, whole_rows = hard_folds[0][0], folds[0][0]
sampled_variance, whole_variance = (X[r[y[r] == 0]].var(axis=0) for r in (sampled_rows, whole_rows))
fb.claim(
    np.median(sampled_variance / whole_variance) > 2,
    "makes genuine payments look far more varied than they are",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** A colleague saves time with a random sample too, and finds that
# plain logistic regression beats everything in our league. Mend the code, still sampling with
# `keep=0.02` and `seed=SEED`, so that `quick_ap` is an honest mean AP over our `folds`.

# %% tags=["faulty"]
from sklearn.model_selection import cross_val_score

quick_rows = train[fb.sample_genuine(y[train], keep=0.02, seed=SEED)[0]]
quick_folds = fb.twin_folds(ulb.loc[quick_rows, FEATURES], y[quick_rows], seed=SEED)
quick_ap = cross_val_score(
    entrant("logistic"), X[quick_rows], y[quick_rows], scoring="average_precision", cv=quick_folds
).mean()
print(f"AP {quick_ap:.3f}")

# %% tags=["solution"]
from sklearn.model_selection import cross_val_score

quick_folds = []
for whole, held_out in folds:
    quick_rows = whole[fb.sample_genuine(y[whole], keep=0.02, seed=SEED)[0]]
    quick_folds.append((quick_rows, held_out))
quick_ap = cross_val_score(
    entrant("logistic"), X, y, scoring="average_precision", cv=quick_folds
).mean()
print(f"AP {quick_ap:.3f}")

# %% tags=["check"]
fb.check(
    quick_ap,
    fold_aps(
        out_of_fold(
            entrant("logistic"),
            [(a[fb.sample_genuine(y[a], 0.02, SEED)[0]], b) for a, b in folds],
        )
    ).mean(),
    "Which payments does each score describe?",
    tolerance=0.02,
)

# %% [markdown] tags=["solution"]
# The sample was drawn before the folds, so the held-out rows were sampled too. They kept every
# fraud and lost 49 in 50 of the payments that could have been false alerts. Split first, and then
# sample the training side alone.

# %% [markdown]
# ## Blocks of time: where does the lead come from?
#
# Five shuffled folds that agree look like five pieces of evidence. But each holds a slice of the
# same two days, so one odd morning is in all of them. The file is in order of time, so let us cut
# the training rows into five unbroken blocks. We refit nothing: we take the scores that we already
# have, and work out the AP block by block.

# %%
finalists = ["logistic", "forest", "gradient boosting", "XGBoost"]
block = pd.Series(5 * np.arange(len(train)) // len(train), index=train)

by_block = pd.DataFrame({name: fold_aps(results[name].assign(fold=block)) for name in finalists})
by_block.rename_axis("block").round(2)

# %% [markdown]
# The ensembles are far ahead in block 0, and have little or no lead in the other four. What happens
# in those first 13 hours? We look among each model's 300 highest scores for false alerts from that
# block. Then we leave those payments out, whichever model flagged them, and score the shuffled folds
# again. That is a diagnosis made with hindsight, and no score to report.

# %%
early_mistakes = {}
for name in finalists:
    top = results[name].nlargest(300, "score")
    early_mistakes[name] = top.index[(top["fraud"] == 0) & (block[top.index] == 0)]
awkward = np.unique(np.concatenate(list(early_mistakes.values())))

diagnosis = league.loc[finalists, ["AP"]].copy()
diagnosis["false alerts in block 0"] = [len(early_mistakes[name]) for name in finalists]
diagnosis["AP without them"] = [fold_aps(results[name].drop(awkward)).mean() for name in finalists]
diagnosis.round(3)

# %% tags=["remove-input", "finding"]
block_lead = by_block[ENSEMBLES].mean(axis=1) - by_block["logistic"]
without = diagnosis["AP without them"]
Markdown(f"""
**Tree ensembles lead on shuffled folds, but earn most of that lead in one stretch of time.**
Untuned, and trained on the same sample of the ULB data, a forest and two boosters average an AP of
{league.loc[ENSEMBLES, "AP"].mean():.2f}, against {league.loc["logistic", "AP"]:.2f} for logistic
regression. Leave out {len(awkward)} genuine payments from the first 13 hours, and they average
{without[ENSEMBLES].mean():.2f} against {without["logistic"]:.2f}.
""")

# %% tags=["claim"]
fb.claim(
    block_lead[0] > 0.06 and block_lead[1:].mean() < 0.02,
    "The ensembles are far ahead in block 0, and have little or no lead in the other four",
)
fb.claim(
    block_lead[0] > max(block_lead[1:].sum(), 0.06)
    and ulb["Time"].is_monotonic_increasing
    and round(ulb.loc[block.index[block == 0], "Time"].max() / 3600) == 13,
    "earn most of that lead in one stretch of time",
)
fb.claim(
    len(awkward) < 60 and without[ENSEMBLES].mean() - without["logistic"] < lead.mean() / 2,
    "in one stretch of time, on a few dozen payments",
)
n_early = diagnosis["false alerts in block 0"]
fb.claim(
    n_early["logistic"] > 2 * n_early[ENSEMBLES].mean(),
    "Logistic regression ranks them near the top, and the ensembles mostly do not",
)

# %% [markdown]
# So one spell of odd payments, all labelled genuine, decides our contest. Logistic regression ranks
# them near the top, and the ensembles mostly do not. Our confidence intervals took those payments
# for independent pieces of evidence, so they say little about another two days.
#
# ### Blocked cross-validation: testing on unseen hours
#
# Shuffled folds also let a model learn from the very minutes that it is tested on. Did the ensembles
# pass those payments only because they had seen the rest of the spell? **Blocked cross-validation**
# holds out each block in turn, which is plain `KFold` with no shuffling. Only the last fold is a
# true forecast, since the others train partly on later hours. We draw hard samples as before, and
# drop the held-out rows that have a duplicate in training.

# %%
from sklearn.model_selection import KFold

group = payments["group"].to_numpy()
blocked_folds = []
for others, held in tqdm(KFold(5).split(train), total=5):
    fit_rows, held_rows = train[others], train[held]
    held_rows = held_rows[~np.isin(group[held_rows], group[fit_rows])]
    kept, _ = fb.sample_hard_genuine(X[fit_rows], y[fit_rows], HARD, KEEP, seed=SEED)
    blocked_folds.append((fit_rows[kept], held_rows))

blocked = pd.DataFrame(
    {name: fold_aps(out_of_fold(entrant(name), blocked_folds)) for name in tqdm(finalists)}
)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for shift, table, label, colour, marker in [
    (-0.12, by_block, "trained on shuffled folds", fb.PALETTE[0], "o"),
    (0.12, blocked, "trained on the other blocks", fb.PALETTE[1], "s"),
]:
    gains = table[finalists[1:]].sub(table["logistic"], axis=0)
    places = np.repeat(gains.index + shift, 3)
    ax.plot(places, gains.to_numpy().ravel(), marker, color=colour, alpha=0.7, label=label)
ax.axhline(0, color=fb.NEUTRAL, linewidth=1)
ax.set(xlabel="Block of time (one mark for each ensemble)", xticks=range(5))
ax.set(ylabel="Gain in AP over\nlogistic regression")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "Each ensemble's gain over logistic regression in each of five blocks of time, when it trains on shuffled folds and when it trains on the other blocks.",
)

# %% tags=["remove-input"]
blocked_lead = blocked[ENSEMBLES].mean(axis=1) - blocked["logistic"]
Markdown(f"""
The lead in block 0 shrinks when its hours are unseen: on average, from {block_lead[0]:+.2f} to
{blocked_lead[0]:+.2f}. Over all five blocks the ensembles' gain is now {blocked_lead.mean():+.2f},
where the shuffled league had {lead.mean():+.2f}. Do not put all of that fall down to the unseen
hours. Merely averaging the old scores by block gave {block_lead.mean():+.2f}, because the odd spell
then counts in one AP out of five.
""")

# %% [markdown]
# Nor should you conclude that trees are no use. These models saw few genuine rows, and a logistic
# model picked many of those. The [Benchmarks](../book/benchmarks.md) page gives XGBoost and
# logistic regression all the rows. Block 0 still stands out, but XGBoost then leads in the other
# four too, on average, and keeps a smaller lead under blocked cross-validation.
#
# Two days hold too few odd spells to say how often the next will come. Before you trust a lead,
# find out which payments it rests on.

# %% tags=["claim"]
fb.claim(
    blocked_lead[0] < block_lead[0] - 0.03, "The lead in block 0 shrinks when its hours are unseen"
)
fb.claim(
    block_lead.mean() < lead.mean() - 0.015, "Do not put all of that fall down to the unseen hours"
)

# %% [markdown]
# ## Where people go wrong: letting boosting start from the fraud rate
#
# In the published contest XGBoost beat gradient boosting by 0.25 in AP. In ours they are close, but
# we changed both the rows and the start. Did the write-up compare two algorithms, or two defaults?
#
# A booster starts every payment at one probability, $p_0$, and each tree corrects the margin from
# there ([chapter 7](07_tree_models.ipynb)). Both libraries give a leaf the value of a Newton step,
# its summed residuals over its summed Hessians. In a first leaf that holds $n$ frauds and nothing
# else, every residual is $1 - p_0$ and every Hessian is $p_0 (1 - p_0)$. Before any regularisation:

# %% [markdown] tags=["slide"]
# $$
# \text{step} = \frac{n\,(1 - p_0)}{n\,p_0\,(1 - p_0)} = \frac{1}{p_0}
# $$

# %% [markdown]
# From one half, the step is 2. From the fraud rate, one in 579, it is 579. A learning rate of 0.1
# still adds 58 to a margin that began at log(1/578) ≈ −6, so after one tree the model is certain.
# Any genuine payment that lands in that leaf goes to the top of the list, and where the model is
# certain the Hessian is nearly zero, so the corrections that follow can be wilder still.
#
# Scikit-learn starts from the fraud rate unless it is told `init="zero"`, which means a margin of
# zero. XGBoost used to start from one half, as it did in the write-up, and today it too starts from
# the fraud rate unless it is told `base_score=0.5` ([chapter 13](13_xgboost_tuning.ipynb)). So we try
# both starts in both libraries. This time we pass the sample's weights, so that the models see the
# true fraud rate.

# %%
boosters = {
    ("gradient boosting", "fraud rate"): clone(models["gradient boosting"]).set_params(init=None),
    ("gradient boosting", "one half"): models["gradient boosting"],
    ("XGBoost", "fraud rate"): clone(models["XGBoost"]).set_params(base_score=None),
    ("XGBoost", "one half"): models["XGBoost"],
}
start_aps = {key: [] for key in boosters}
for (fit_rows, held_rows), weights in zip(tqdm(hard_folds), hard_weights, strict=True):
    for key, booster in boosters.items():
        fitted = clone(booster).fit(X[fit_rows], y[fit_rows], sample_weight=weights)
        scores = fitted.predict_proba(X[held_rows])[:, 1]
        start_aps[key].append(average_precision_score(y[held_rows], scores))
start_aps = pd.DataFrame(start_aps)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 2.6))
for place, key in enumerate(boosters):
    (dots,) = ax.plot(start_aps[key], place + np.linspace(-0.2, 0.2, 5), "o", color=fb.NEUTRAL)
(means,) = ax.plot(start_aps.mean(), range(4), "|", color=fb.PALETTE[0], markersize=16, mew=2.5)
ax.set_yticks(range(4), [f"{library}, from {start}" for library, start in boosters])
ax.set(xlabel="AP", xlim=(-0.02, 1), ylim=(3.5, -0.5))
ax.legend([dots, means], ["one fold", "mean"], ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "The AP of each of five folds, and their mean, for gradient boosting and XGBoost, each started from the fraud rate and from one half.",
)

# %% tags=["remove-input", "pitfall"]
by_start = start_aps.mean().unstack()
Markdown(f"""
**Comparing boosters that start from different places.** On a weighted sample of the ULB data,
scikit-learn's gradient boosting has an AP of {by_start.loc["gradient boosting", "fraud rate"]:.2f}
when it starts from the fraud rate, and {by_start.loc["gradient boosting", "one half"]:.2f} from one
half. XGBoost has {by_start.loc["XGBoost", "fraud rate"]:.2f} and
{by_start.loc["XGBoost", "one half"]:.2f}. On a rare class, the start can matter more than the
library.
""")

# %% [markdown]
# Look at the dots as well as the means: a bad start can wreck one fold and spare the next. Our small,
# weighted sample exaggerates the damage, but does not invent it. On all rows, the
# [Benchmarks](../book/benchmarks.md) page has both boosters gain a great deal from a start at one
# half. That is enough to account for the published gap.
#
# XGBoost from one half, on a hard sample with its weights, is
# the kind of plain model that [chapter 21](21_real_rare_events.ipynb) tries to beat.

# %% tags=["claim"]
start_effect = by_start["one half"] - by_start["fraud rate"]
library_effect = by_start.loc["XGBoost"] - by_start.loc["gradient boosting"]
fb.claim(
    start_effect["gradient boosting"] > 0.15,
    "gradient boosting is mended by a different starting point",
)
fb.claim(
    start_effect.min() > 0.05 and start_effect.mean() > abs(library_effect.mean()),
    "On a rare class, the start can matter more than the library",
)
fb.claim(
    abs(lead["XGBoost"] - lead["gradient boosting"]) < 0.06, "In ours they are close", this_run=True
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: when is the default safe?** Suppose that gradient boosting starts from the fraud
# rate, on the first of the `hard_folds` and with *no* weights. With its learning rate of 0.1, how
# much does a first leaf that holds only frauds add to the margin? Use `y`, and call the answer
# `first_step`. Do you expect the start to matter as much there?

# %% tags=["solution"]
sample_rate = y[hard_folds[0][0]].mean()
first_step = 0.1 / sample_rate
print(f"Fraud is {sample_rate:.0%} of the sample, so the leaf adds {first_step:.2f}")

# %% tags=["check"]
fb.check(
    first_step,
    0.1 * len(hard_folds[0][0]) / y[hard_folds[0][0]].sum(),
    "What does the model take the fraud rate to be?",
)

# %% [markdown] tags=["solution"]
# The model knows only the rows that it is given, and among those fraud is not rare, so the step is
# a gentle one. That makes this fault easy to miss: a model that behaves well on an undersampled
# table can fall apart when you train it on everything.

# %% [markdown]
# ## Inside naive Bayes
#
# Naive Bayes came last in the published contest. Yet it looks made for this data, whose features
# are continuous, roughly bell-shaped and uncorrelated, and fraud detection projects such as the
# [FFD pipeline](https://github.com/Antisource/FFD) apply it here. It is quick enough to need no
# sample, so from now on it trains on every row.
#
# We met it in [chapter 6](06_linear_models.ipynb), and real data brings new troubles. Recall that
# for each class $c$ and feature $j$ it keeps a mean $\mu_{cj}$ and a variance $v_{cj}$: 58 means,
# 58 variances, and the fraud rate $\pi$.

# %%
X_train, y_train = X[train], y[train]
bayes = GaussianNB().fit(X_train, y_train)

frauds = X_train[y_train == 1]
assert np.allclose(bayes.theta_[1], frauds.mean(axis=0))
assert np.allclose(bayes.var_[1], frauds.var(axis=0) + bayes.epsilon_)

# %% tags=["hide-input", "slide"]
centre, unit = bayes.theta_[0], np.sqrt(bayes.var_[0])
fig, ax = plt.subplots(figsize=(7, 3.6))
for label, name, colour in [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]:
    middle, width = (bayes.theta_[label] - centre) / unit, np.sqrt(bayes.var_[label]) / unit
    places = np.arange(len(FEATURES)) + 0.36 * label - 0.18
    ax.errorbar(places, middle, width, fmt="o", color=colour, markersize=3.5, label=name)
ax.set_xticks(range(len(FEATURES)), FEATURES, rotation=90, fontsize=9)
ax.set(ylabel="Mean ± standard deviation\n(in genuine standard deviations)", xlim=(-0.7, 28.7))
ax.legend(loc="lower right")
fb.show(
    fig,
    "The mean and standard deviation of 29 features in each class. For most features up to V18, the fraud mean is far from the genuine one and its bar is several times longer.",
)

# %% [markdown]
# That is the whole model. Most of the fraud bars are shifted, and nearly all are longer. To score a
# payment, it asks each feature which class's bell curve $\mathcal N$ fits better, and adds up the
# answers as though they were independent witnesses. The total is the margin:

# %% [markdown] tags=["slide"]
# $$
# F(x) = \log\frac{\pi}{1 - \pi} + \sum_{j=1}^{d} \log
# \frac{\mathcal N(x_j;\, \mu_{1j}, v_{1j})}{\mathcal N(x_j;\, \mu_{0j}, v_{0j})},
# \qquad p(x) = \sigma(F(x))
# $$

# %% [markdown]
# For a value that lies $z$ standard deviations from the mean, $\log \mathcal N$ is $-z^2/2$, less the
# log of the standard deviation, plus a constant that cancels.
#
# Take one witness. Genuine payments have mean 0 and standard deviation 1, and frauds have mean −5
# and standard deviation 5. A payment arrives with +6, on the side *away* from the frauds. It is 6
# genuine deviations out, but only 2.2 fraud ones, so it adds ½ × 6² − ½ × 2.2² − log 5 ≈ 14 to the
# margin. Far from the centre, a wide bell curve always beats a narrow one, and *any* extreme value
# counts as evidence of fraud.
#
# `GaussianNB` has no `decision_function`, but the margin is the difference between the two columns
# of `predict_joint_log_proba`. We check it against the formula, and collect it on every fold.

# %%
from scipy.special import expit, logit
from scipy.stats import norm


def margin_of(model, rows):
    joint = model.predict_joint_log_proba(rows)
    return joint[:, 1] - joint[:, 0]


if_genuine = norm.logpdf(frauds, bayes.theta_[0], np.sqrt(bayes.var_[0]))
if_fraud = norm.logpdf(frauds, bayes.theta_[1], np.sqrt(bayes.var_[1]))
by_formula = logit(y_train.mean()) + (if_fraud - if_genuine).sum(axis=1)
assert np.allclose(by_formula, margin_of(bayes, frauds))
assert np.allclose(expit(by_formula), bayes.predict_proba(frauds)[:, 1])

# %%
scored = []
for number, (fit_rows, held_rows) in enumerate(folds):
    fitted = GaussianNB().fit(X[fit_rows], y[fit_rows])
    margin = margin_of(fitted, X[held_rows])
    scored.append(payments.iloc[held_rows].assign(fold=number, margin=margin))
naive = pd.concat(scored)
naive["probability"] = expit(naive["margin"])
naive["alert"] = (naive["probability"] > 0.5).astype(int)

# %% [markdown]
# ### High recall, low precision
#
# Here is how its alerts fare on the held-out rows, at the default threshold of one half.

# %%
from sklearn.metrics import classification_report

print(classification_report(naive["fraud"], naive["alert"], target_names=["genuine", "fraud"]))

# %% tags=["remove-input"]
(_, false_alerts), (missed, caught) = naive.groupby(["fraud", "alert"]).size().unstack().to_numpy()
innocent = naive[naive["fraud"] == 0]
n_extreme = (np.abs(X[innocent.index] - centre) > 5 * unit).sum(axis=1)
extreme = n_extreme > 0
Markdown(f"""
It catches {caught} of {caught + missed} frauds, and the report's accuracy and weighted averages
look splendid. Read the fraud row instead. With {false_alerts:,} false alerts, an analyst would ring
{false_alerts / caught:.0f} innocent cardholders for each victim.

Blame the heavy tails. If the features were truly Gaussian, about one genuine payment in
{round(1 / (2 * len(FEATURES) * norm.sf(5)), -4):,.0f} would have a feature more than five standard
deviations from its mean. In fact one in {1 / extreme.mean():.0f} has, and those make up
{extreme[innocent["alert"] == 1].mean():.0%} of the false alerts.
""")

# %% tags=["claim"]
fb.claim((bayes.var_[1] > bayes.var_[0]).mean() > 0.8, "and nearly all are longer")
fb.claim(
    caught > 3 * missed and extreme[innocent["alert"] == 1].mean() > 0.85,
    "Naive Bayes has high recall and low precision, because it alerts on anything extreme",
)

# %% [markdown]
# ## Where people go wrong: "PCA makes the features independent"
#
# Chapter 17's heat map showed no correlation among the components, and that is often given as the
# reason to use naive Bayes here. But the model assumes independence *within each class*, and PCA
# never saw the classes. Let us draw the heat map once for each.

# %%
components = X_train[:, :28]
within = {
    "Genuine payments": np.corrcoef(components[y_train == 0], rowvar=False),
    "Frauds": np.corrcoef(components[y_train == 1], rowvar=False),
}

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharey=True)
for ax, (name, matrix) in zip(axes, within.items(), strict=True):
    image = ax.imshow(matrix, fb.SIGNED_CMAP, vmin=-1, vmax=1, extent=(0.5, 28.5, 28.5, 0.5))
    ax.set(title=name, xlabel="Component", xticks=[1, 10, 19, 28], yticks=[1, 10, 19, 28])
    ax.grid(False)
axes[0].set(ylabel="Component")
fig.colorbar(image, ax=axes, label="Correlation", shrink=0.85)
fb.show(
    fig,
    "Two correlation heat maps. Among genuine payments, only the diagonal stands out. Among frauds, the first 18 components form a strongly coloured block.",
)

# %% tags=["remove-input", "pitfall"]
above = np.triu_indices(28, 1)
overall = np.abs(np.corrcoef(components, rowvar=False)[above])
among_frauds = np.abs(within["Frauds"][above])
Markdown(f"""
**Believing that PCA makes features independent.** Over all the ULB training rows, no two components
correlate by more than {overall.max():.2f}. Among the frauds, {(among_frauds > 0.5).sum()} of the
{len(among_frauds)} pairs exceed 0.5 in size, and one reaches {among_frauds.max():.2f}.
""")

# %% [markdown]
# Frauds are too few to sway the rotation, so it does nothing for them. When a dozen features move
# together, naive Bayes hears one witness twelve times. Even among genuine payments, uncorrelated is
# weaker than independent. A payment that is extreme on one component tends to be extreme on others,
# in either direction, which a correlation cannot see.

# %% tags=["claim"]
fb.claim(
    overall.max() < 0.1 and (among_frauds > 0.5).sum() > 50,
    "Believing that PCA makes features independent",
)
fb.claim(
    overall.max() < 0.1 and among_frauds.max() > 0.9,
    "PCA removes correlation overall. It does not give independence within a class",
)
fb.claim(
    (n_extreme[extreme] > 1).mean() > 5 * extreme.mean(),
    "A payment that is extreme on one component tends to be extreme on others",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: drop the naivety.** `QuadraticDiscriminantAnalysis` also fits one Gaussian to each
# class, but learns the correlations too. Fit it on `X_train` and `y_train`, and find the AP of its
# `decision_function` on the rows `test` of `X` and `y`. Call the answer `quadratic_ap`. Does
# it mend everything?

# %% tags=["solution"]
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

quadratic = QuadraticDiscriminantAnalysis().fit(X_train, y_train)
quadratic_ap = average_precision_score(y[test], quadratic.decision_function(X[test]))
naive_ap = average_precision_score(y[test], margin_of(bayes, X[test]))
print(f"AP {quadratic_ap:.2f}, against {naive_ap:.2f} when naive")

# %% tags=["check"]
from scipy.stats import multivariate_normal

densities = [
    multivariate_normal(rows.mean(axis=0), np.cov(rows.T)).logpdf(X[test])
    for rows in (X_train[y_train == 0], X_train[y_train == 1])
]
fb.check(
    quadratic_ap,
    average_precision_score(y[test], densities[1] - densities[0]),
    "Did you rank by the margin or by the probability?",
    tolerance=0.005,
)

# %% [markdown] tags=["solution"]
# Knowing the correlations helps a great deal. But the model still expects thin tails, and still
# gives fraud the wider bell, so it keeps a taste for extreme payments.

# %% tags=["solution", "claim"]
fb.claim(quadratic_ap > naive_ap + 0.1, "Knowing the correlations helps a great deal")

# %% [markdown]
# ## Where people go wrong: "its probabilities are calibrated"
#
# The model comes straight from Bayes' rule, so it is natural to take its probabilities at their
# word. If they were calibrated ([chapter 14](14_imbalance.ipynb)), then among payments given about
# 0.9, nine in ten would be fraud.

# %%
bands = ["to 0.01", "0.01 to 0.5", "0.5 to 0.99", "over 0.99"]
band = pd.cut(naive["probability"], [0, 0.01, 0.5, 0.99, 1], labels=bands, include_lowest=True)
reliability = naive.groupby(band, observed=False).agg(
    promised=("probability", "mean"), delivered=("fraud", "mean"), payments=("fraud", "size")
)
reliability.round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Taking naive Bayes' probabilities at their word.** Of the held-out ULB payments that it scores above
0.99, only {reliability.loc["over 0.99", "delivered"]:.0%} are fraud. Its mean probability is
{naive["probability"].mean():.3f}, which is {naive["probability"].mean() / y_train.mean():.0f} times
the true fraud rate.
""")

# %% [markdown]
# As in chapter 6, the overconfidence even damages the ranking. By the time the margin reaches about
# 37, a computer rounds the probability to exactly 1, and all such payments share first place. Both
# contests ranked by probability. The margin keeps their order, and does better on every fold.

# %%
rankings = pd.DataFrame(
    {column: fold_aps(naive.assign(score=naive[column])) for column in ["probability", "margin"]}
)
rankings.rename_axis(index="fold", columns="AP, ranking by").T.round(3)

# %% tags=["claim"]
fb.claim(
    reliability.loc["over 0.99", "delivered"] < 0.15,
    "Taking naive Bayes' probabilities at their word",
)
fb.claim(
    (naive.loc[naive["margin"] > 38, "probability"] == 1).all(),
    "a computer rounds the probability to exactly 1",
)
fb.claim(
    (rankings["margin"] > rankings["probability"]).all(),
    "The margin keeps their order, and does better on every fold",
)
fb.claim(
    rankings["margin"].mean() > 1.5 * rankings["probability"].mean(),
    "Rank by its margin, and do not believe its probabilities",
)

# %% [markdown]
# ## Mending naive Bayes with `var_smoothing`
#
# The trouble is that the genuine bell curves are too narrow, and there is a hyperparameter that
# widens them. **`var_smoothing`** is meant only to prevent a division by zero. It adds a multiple of
# the *largest* feature variance to all 58 variances, by default a billionth.
#
# Go back to our witness, and add 1,000 to both variances. They were 1 and 25, and are now 1,001 and
# 1,025, so the two bells have nearly the same width. The value +6 is no longer evidence of fraud,
# since all that counts is which mean is nearer. With a common variance $v$ the squares of $x_j$
# cancel, as in chapter 6's Exercise 3. The margin is then linear, like that of logistic regression,
# with an intercept $b$ that gathers the constants:

# %% [markdown] tags=["slide"]
# $$
# F(x) = b + \sum_{j=1}^{d} \frac{\mu_{1j} - \mu_{0j}}{v}\, x_j
# $$

# %% [markdown]
# Every feature now has the same $v$, so units matter as they did not before. We therefore sweep the
# hyperparameter twice: on the columns as they come, and after `StandardScaler`. In a project you would hand
# `make_pipeline(StandardScaler(), GaussianNB())` to a grid search. To save time we fit once a fold,
# add to the variances ourselves, and check at the end that a real fit gives the same ones.

# %%
records = []
for fit_rows, held_rows in tqdm(folds):
    X_fit, X_held = X[fit_rows], X[held_rows]
    scaler = StandardScaler().fit(X_fit)
    inputs = {
        "unscaled": (X_fit, X_held, scaler.var_.max()),
        "standardised": (scaler.transform(X_fit), scaler.transform(X_held), 1),
    }
    for scaling, (fit_values, held_values, largest_variance) in inputs.items():
        trial = GaussianNB(var_smoothing=0).fit(fit_values, y[fit_rows])
        plain_variances = trial.var_
        for smoothing in SMOOTHINGS:
            trial.var_ = plain_variances + smoothing * largest_variance
            ap = average_precision_score(y[held_rows], margin_of(trial, held_values))
            records.append({"scaling": scaling, "smoothing": smoothing, "AP": ap})
sweep = pd.DataFrame(records).groupby(["scaling", "smoothing"])["AP"].agg(["mean", "min", "max"])

refitted = GaussianNB(var_smoothing=smoothing).fit(fit_values, y[fit_rows])
assert np.allclose(trial.var_, refitted.var_)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.4))
for scaling, colour, marker in [
    ("standardised", fb.PALETTE[0], "o"),
    ("unscaled", fb.PALETTE[1], "s"),
]:
    curve = sweep.loc[scaling]
    ax.fill_between(curve.index, curve["min"], curve["max"], color=colour, alpha=0.2, linewidth=0)
    ax.plot(curve["mean"], marker=marker, color=colour, label=f"{scaling} inputs")
logistic_ap = league.loc["logistic", "AP"]
ax.axhline(logistic_ap, color=fb.NEUTRAL, linestyle="--", label="logistic, in the contest")
ax.set(xscale="log", xlabel="var_smoothing (log scale)", ylim=(0, 0.9))
ax.set(ylabel="AP of the margin\n(mean and range of folds)")
ax.legend(loc="center left", bbox_to_anchor=(0, 0.6))
fb.show(
    fig,
    "AP against var_smoothing. Both curves start low. With heavy smoothing, the curve for unscaled inputs falls to nothing, and the curve for standardised inputs climbs towards logistic regression.",
)

# %% tags=["remove-input", "pitfall"]
standardised, unscaled = sweep.loc["standardised", "mean"], sweep.loc["unscaled", "mean"]
Markdown(f"""
**Tuning `var_smoothing` on unscaled inputs.** On the ULB data as it comes, heavy smoothing ruins
naive Bayes: at {unscaled.index[-1]:,g}, its AP is {unscaled.iloc[-1]:.3f}. On standardised inputs the
very same value gives {standardised.iloc[-1]:.2f}, where logistic regression has {logistic_ap:.2f}.
""")

# %% [markdown]
# The formula explains the collapse. The class means of `Amount` are tens of euros apart, and its
# values run to thousands, so unscaled it drowns the components, and the model ranks payments by
# their size. Milder smoothing can help it, by an amount that swings from one split to another. The
# standardised curve levels off, because once the model is linear, more smoothing only rescales it.
#
# We chose the best value on these folds, which flatters it a little. So we confirm it on the test
# rows, with a plain pipeline, against logistic regression trained on the same rows: all of them.

# %%
best_smoothing = sweep.loc["standardised", "mean"].idxmax()
mended = make_pipeline(StandardScaler(), GaussianNB(var_smoothing=best_smoothing))
mended.fit(X_train, y_train)
print(f"var_smoothing = {best_smoothing:g}")

test_scores = {
    "logistic": entrant("logistic").fit(X_train, y_train).decision_function(X[test]),
    "naive Bayes, default": margin_of(bayes, X[test]),
    "naive Bayes, mended": margin_of(mended[-1], mended[0].transform(X[test])),
}
tested = {name: payments.iloc[test].assign(score=score) for name, score in test_scores.items()}
confirmed = fb.compare(tested, groups="group", seed=SEED)
confirmed[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["remove-input"]
after_mending = confirmed.loc["naive Bayes, mended"]
parted = after_mending["gain low"] > 0 or after_mending["gain high"] < 0
Markdown(f"""
Its gap to logistic regression goes from {confirmed.loc["naive Bayes, default", "gain"]:+.2f} to
{after_mending["gain"]:+.3f}. On these test rows, what is left {"is" if parted else "is not"}
statistically significant.
""")

# %% [markdown]
# Smoothing mends the ranking, and not the probabilities. With every variance inflated, no feature
# can move the margin far from the prior, so a model that was far too sure is now far too timid.
# Choose its threshold on held-out rows, as in [chapter 15](15_thresholds_and_money.ipynb).

# %% tags=["claim"]
fb.claim(
    standardised.max() > logistic_ap - 0.05
    and confirmed.loc["naive Bayes, mended", "gain"] > -0.07,
    "naive Bayes, with scaled inputs and heavy smoothing, comes close to logistic regression",
)
fb.claim(
    unscaled.iloc[-1] < 0.1 and standardised.iloc[-1] > 0.6,
    "On the ULB data as it comes, heavy smoothing ruins naive Bayes",
)
fb.claim(
    standardised.max() > standardised.iloc[0] + 0.3,
    "Standardise its inputs and raise `var_smoothing`, and it becomes a good linear model",
)
drowned = clone(bayes).set_params(var_smoothing=max(SMOOTHINGS)).fit(X_train, y_train)
fb.claim(
    np.corrcoef(margin_of(drowned, X[test]), X[test, -1])[0, 1] > 0.9,
    "the model ranks payments by their size",
)
fb.claim(
    np.median(test_scores["naive Bayes, mended"][y[test] == 1]) < logit(0.05),
    "a model that was far too sure is now far too timid",
)

# %% [markdown]
# ## `priors` after resampling (optional)
#
# The other hyperparameter, **`priors`**, sets $\pi$. Left alone, it is the share of fraud among the
# training rows, so a model trained on a balanced sample believes that half of all payments are
# fraud. After resampling, pass the true rates. Here we fit on the frauds and as many random genuine
# rows, once with each prior.

# %%
fraud_rate = y_train.mean()
balanced, _ = fb.sample_genuine(y_train, keep=fraud_rate / (1 - fraud_rate), seed=SEED)

outcomes = {}
for belief, priors in {"half and half": None, "true rates": [1 - fraud_rate, fraud_rate]}.items():
    fitted = GaussianNB(priors=priors).fit(X_train[balanced], y_train[balanced])
    margin = margin_of(fitted, X[test])
    outcomes[belief] = {
        "alerts": (margin > 0).sum(),
        "frauds caught": y[test][margin > 0].sum(),
        "AP": average_precision_score(y[test], margin),
    }
after_resampling = pd.DataFrame.from_dict(outcomes, orient="index")
after_resampling.round(3)

# %% tags=["remove-input"]
Markdown(f"""
The prior is one term of the margin, so correcting it lowers every payment's margin by the same
{-logit(fraud_rate):.1f}, and the ranking cannot change. The odds fall by a factor of
{(1 - fraud_rate) / fraud_rate:.0f}, yet most of the alerts remain, because the median alert's margin
is {np.median(margin[margin > 0]):.0f} even afterwards. Set `priors` because it is right, and do not
expect it to cure the model.
""")

# %% tags=["claim"]
before, after = after_resampling["alerts"]
fb.claim(before / 2 < after < before, "yet most of the alerts remain")

# %% [markdown]
# ## Key points
#
# - On shuffled folds of the ULB data, ensembles of trees beat logistic regression by a modest
#   amount, and earn most of that lead in one stretch of time. Look at the blocks as well as the folds.
# - The choice of training sample moves each model's score by a different amount. Sample only the
#   training rows, and confirm the result on all of them.
# - Give boosters the same start. On a rare class, the start can matter more than the library.
# - PCA removes correlation overall. It does not give independence within a class.
# - Naive Bayes has high recall and low precision, because it alerts on anything extreme. Rank by
#   its margin, and do not believe its probabilities.
# - Standardise its inputs and raise `var_smoothing`, and it becomes a good linear model.

# %% [markdown] tags=["exercise"]
# **Exercise 4: rescue another loser.** Two of the published contest's losers needed only small
# changes. Pick one of ours, such as the tree, k-NN or the SVM. Say what you think holds it back, and what
# you would expect to see if you were right. Then change that one thing, run it through
# `out_of_fold`, and compare it with its entry in `results`.

# %% [markdown] tags=["solution"]
# There is no single answer, but here are three leads. The tree gives only two scores, so try
# `min_samples_leaf`, which leaves mixed leaves that can be ranked. k-NN with five neighbours gives
# only six, so try more neighbours, or `weights="distance"`. The SVM and k-NN measure distances
# between min-max scaled rows, in which a few extreme payments decide how much each feature counts,
# so try `StandardScaler`. If you try many things, the best will be flattered: confirm it on `test`.
# And remember that you have now tuned one entrant and not the others.

# %% [markdown]
# ## Further reading
#
# - *Credit Card Transactions Data Analysis - How can Machine Learning Help with Fraud Detection?
#   (Part 1)* is the contest that we repeated. [Chapter 20](20_real_xgboost.ipynb) follows its
#   tuning of the winner.
# - The documentation of the FFD pipeline applies naive Bayes to this data.
#   [Chapter 21](21_real_rare_events.ipynb) tries its synthetic frauds.
# - Breiman (2001) introduces random forests, and Chen and Guestrin (2016) XGBoost.
# - Dal Pozzolo, Caelen, Johnson and Bontempi (2015) study, on this data, how to correct
#   probabilities after undersampling.
#
# All are in the [references](../book/references.md). Scikit-learn's
# [guide to naive Bayes](https://scikit-learn.org/stable/modules/naive_bayes.html) gives the same
# warning about its probabilities.
