# %% [markdown]
# # More columns
#
# Chapter 16's detector did badly at the bank, where it ignored the category, channel, country and
# device. How should such columns become features? The most valuable single question is whether the
# device is new to the card. How the categories are encoded matters far less, and so does the choice
# among three boosting libraries.
#
# **You will learn** velocity, recency and novelty features, three ways to encode a category, what
# to do with missing and unseen values, and two ways in which an identifier fools a validation.
#
# **Builds on** [chapter 3](03_features.ipynb), [chapter 16](16_reaching_the_ceiling.ipynb) and
# [chapter 24](24_a_messier_bank.ipynb). **Takes** about 30 minutes to read, and under a minute to
# run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import OneHotEncoder
from tqdm import tqdm
from xgboost import XGBClassifier

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time

# %% [markdown]
# ## Velocity, recency and novelty
#
# An analyst who opens an alert asks three things. Is the card busier than usual? What did it do
# just before? Does it usually do this? Each question is a family of features.
#
# `fb.bank_features` builds 18 features for the whole table. We write out each idea in pandas for a
# few cards, and check that the two agree.
#
# | Family | Features |
# |---|---|
# | The payment | `amount`, `hour` |
# | Categories | `category`, `channel`, `country` |
# | Velocity | `count_1h`, `count_1d`, `count_30d`, `spent_1d` |
# | Recency | `hours_since_last`, `last_amount` |
# | Novelty | `terminal_uses`, `category_uses`, `country_uses`, `device_uses`, `amount_ratio` |
# | The terminal | `terminal_count`, `terminal_risk` |

# %%
payments = fb.simulate_bank(seed=SEED)
payments = payments[payments["time"] < "2024-10-27"]  # the test folds end here
X = fb.bank_features(payments)
some = payments[payments["card"] < 30]

# %% [markdown]
# **Velocity** features count or add up what a card has done in a recent window.
# [Chapter 3](03_features.ipynb) had windows of days. Sprees and card tests are over in an hour or
# two, so we add a shorter one. One function serves for them all. A rolling window includes the
# payment itself, so we take that off again.


# %%
def earlier(rows, by, window, column="one"):
    """Sum a column over each row's earlier payments in the window that share `by`."""
    # `rolling` returns one group after another, so we put the rows in that order first.
    grouped = rows.assign(one=1).dropna(subset=by).sort_values(by, kind="stable")
    totals = grouped.groupby(by, observed=True).rolling(window, on="time")[column].sum()
    return (totals.to_numpy() - grouped[column]).reindex(rows.index)


ours = pd.DataFrame(index=some.index)
ours["count_1h"] = earlier(some, "card", "1h")
ours["count_1d"] = earlier(some, "card", "1D")
ours["count_30d"] = earlier(some, "card", "30D")
ours["spent_1d"] = earlier(some, "card", "1D", "amount")

# %% [markdown]
# **Recency** features describe the last thing that happened. A €400 payment means one thing after a
# quiet week, and another twenty minutes after a payment of €1.

# %%
is_active = ours["count_30d"] > 0  # no feature looks back more than 30 days
wait = some.groupby("card")["time"].diff() / pd.Timedelta(hours=1)
ours["hours_since_last"] = wait.where(is_active)
ours["last_amount"] = some.groupby("card")["amount"].shift().where(is_active)

# %% [markdown]
# **Novelty** features set a payment against its own card's habits. A device's name means nothing to
# a model, but "this card has not used it this month" means a lot. We count the card's uses of the
# same value in the last 30 days, *leaving out the last 24 hours*. Otherwise a thief's first payment
# would vouch for the second. A patient thief can still wait a day.

# %%
for column in ["terminal", "category", "country", "device"]:
    pair = ["card", column]
    ours[f"{column}_uses"] = earlier(some, pair, "30D") - earlier(some, pair, "1D")

usual_amount = earlier(some, "card", "30D", "amount") / ours["count_30d"]
ours["amount_ratio"] = (some["amount"] / usual_amount).where(is_active)

assert np.allclose(ours, X.loc[some.index, ours.columns], equal_nan=True)

# %% [markdown]
# Does novelty tell fraud apart? We look at the summer's payments, and leave September and October
# for the test.

# %% tags=["hide-input", "slide", "cover"]
summer = payments[payments["time"].between("2024-05-01", "2024-09-01")]
uses = X.loc[summer.index].filter(like="_uses")
is_new = (uses == 0).astype(float).where(uses.notna())
new_share = is_new.groupby(summer["fraud"]).mean().T.set_axis(["genuine", "fraud"], axis=1)
new_share.index = new_share.index.str.removesuffix("_uses")

fig, ax = plt.subplots(figsize=(7, 3))
(100 * new_share).plot.bar(ax=ax, color=[fb.GENUINE, fb.FRAUD], rot=0, width=0.7)
ax.set(xlabel="Column (device: online payments only)", ylabel="Value is new to the card (%)")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
ax.grid(False, axis="x")
fb.show(
    fig,
    "For terminal, category, country and device, the share of payments whose value is new to the card. It is higher for fraud in all four, and the gap is widest for the device.",
)

# %% [markdown]
# All four are new more often in a fraud, and the device shows the widest gap. But honest people try
# new shops all the time, so no one of them is enough.

# %% tags=["claim"]
gaps = new_share["fraud"] - new_share["genuine"]
fb.claim(
    (gaps > 0).all() and gaps.idxmax() == "device",
    "All four are new more often in a fraud, and the device shows the widest gap",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: a feature of your own.** Card testers make tiny payments. For each row of `some`,
# count the card's earlier payments of under €3 in the last day. Call the Series `tiny_1d`.

# %% tags=["solution"]
tiny_1d = earlier(some.assign(tiny=(some["amount"] < 3).astype(int)), "card", "1D", "tiny")
tiny_1d.value_counts().head(3)

# %% tags=["check"]
fb.check(
    tiny_1d,
    earlier(some.assign(flag=some["amount"].lt(3) * 1), "card", "1D", "flag"),
    "A count is the sum of a column of ones and zeros, without the payment itself.",
)

# %% [markdown]
# ## Categories: one-hot, native splits and target encoding
#
# A tree asks whether a number is below a threshold, and "groceries" is not a number. There are
# three usual answers.
#
# **One-hot encoding** gives each value a column of its own, which is 1 where the row has that
# value. It works with any model, and is clumsy when there are thousands of values.

# %%
CATEGORIES = ["category", "channel", "country"]
april = X[payments["time"] < "2024-05-01"]
encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.int8)
encoder = encoder.set_output(transform="pandas").fit(april[CATEGORIES])
one_hot = encoder.transform(X[CATEGORIES])
one_hot.filter(like="channel").head(3)

# %% [markdown]
# With **native splits**, the library does the work. At each node it sorts the values by their rows'
# gradients, which say how far the model so far underrates their fraud, and cuts that list in two,
# so one question can be "is it electronics, jewellery or travel?". In XGBoost, give the column
# pandas' `category` type and pass `enable_categorical=True`.
#
# **Target encoding** replaces a value with its rate of fraud. That suits a column such as
# `terminal`, which has thousands of values. A rate from three payments is mostly luck, so we
# *smooth* it: we pretend that each value has already had $m$ payments at the general fraud rate
# $\pi$.

# %% [markdown] tags=["slide"]
# A value with $n$ payments and $f$ reported frauds is encoded as
#
# $$
# \text{risk} = \frac{f + m\,\pi}{n + m}.
# $$
#
# With $m = 100$ and $\pi = 0.004$, one fraud in three payments gives 1.4 / 103 = 0.014, not 0.33.

# %% [markdown]
# The hard part is $f$. It must count only the frauds that had been *reported* when the payment was
# made. So we treat a report as an event with a time of its own, and count the last 30 days of
# those, with an as-of join as in [chapter 16](16_reaching_the_ceiling.ipynb). Say that reports come
# on 1 May and 10 June, and a payment on 15 June. The running total is 2 at the payment, and was 1
# thirty days before, so $f = 1$. The count $n$ is a feature too, `terminal_count`.


# %%
def events_before(moments, values, events, by):
    """Count the events with each row's value, up to that row's moment."""
    events = events.dropna().sort_values("time")
    events = events.assign(total=events.groupby(by, observed=True).cumcount() + 1)
    asked = pd.DataFrame({"time": moments.astype(events["time"].dtype), by: values})
    return pd.merge_asof(asked, events, on="time", by=by)["total"].fillna(0).to_numpy()


def risk(rows, by, count, known_from="reported"):
    """Encode a column by its last 30 days of reports, over its `count` of payments."""
    frauds = rows[rows["fraud"] == 1]
    reports = pd.DataFrame({"time": frauds[known_from], by: frauds[by]})
    until_now = events_before(rows["time"], rows[by], reports, by)
    too_old = events_before(rows["time"] - pd.Timedelta(days=30), rows[by], reports, by)
    f, m, pi = until_now - too_old, 100, 0.004
    return (f + m * pi) / (count + m)


shops = payments[payments["terminal"] < 30]
count = earlier(shops, "terminal", "30D")
assert np.allclose(count, X.loc[shops.index, "terminal_count"])
assert np.allclose(risk(shops, "terminal", count), X.loc[shops.index, "terminal_risk"])

# %% [markdown]
# scikit-learn's `TargetEncoder` smooths in the same way, and keeps a row's own label out of its
# encoding. But it knows nothing of time, so it cannot wait for a report.
#
# Now the contest. `fb.bank_model` is an `XGBClassifier` with 80 trees of depth 5, which trains on
# all the frauds and a share of the genuine rows. `X` has native splits for the three small
# categories, and target encoding for the terminal. Each rival changes one of those things.

# %%
model = fb.bank_model(SEED, keep=KEEP)


def validate(features, model=model):
    return fb.predict_folds(model, features, payments, fb.BANK_VALIDATION)


numbers = X.drop(columns=CATEGORIES)
encodings = {
    "one-hot categories": numbers.join(one_hot),
    "native splits on the terminal": X.assign(
        terminal_risk=payments["terminal"].astype("category")
    ),
}
full = validate(X)
rivals = {name: validate(features) for name, features in tqdm(encodings.items())}
COLUMNS = ["AP", "gain", "gain low", "gain high"]
by_encoding = fb.compare({"our 18 features": full, **rivals})
by_encoding[COLUMNS].round(3)

# %% [markdown]
# With a dozen values, one-hot columns and native splits come out close together. Native splits on
# 3,000 terminals do no better than the single smoothed rate. That is a weak test, though, since a
# terminal's record says little at this bank however it is encoded.

# %% tags=["claim"]
close = abs(by_encoding.loc["one-hot categories", "gain"]) < 0.03
fb.claim(close, "one-hot columns and native splits come out close together")
fb.claim(
    by_encoding.loc["native splits on the terminal", "gain low"] < 0,
    "do no better than the single smoothed rate",
)

# %% [markdown]
# ### Missing values and unseen categories
#
# `device_uses` is missing for every payment in person, and `last_amount` for a card that has been
# quiet. Leave them so. All three of this chapter's libraries try sending the missing rows each way
# at every split, and keep the better. Filling them with 0 would say "a device that is new to this
# card", which is a different fact. A linear model or a network does need a number: fill one in, and
# add a column that flags the gap.
#
# Sooner or later a value arrives that training never saw, such as a new country. Decide what should
# happen before it does. With `handle_unknown="ignore"`, the one-hot encoder sets all of that
# column's flags to zero. For native splits, keep the training categories, and turn anything else
# into a missing value. Target encoding needs no help: with $n = f = 0$, it gives $\pi$.

# %%
tomorrow = pd.DataFrame({"category": "travel", "channel": "online", "country": ["FR", "JP"]})
countries = X["country"].dtype  # remembers the training categories, and their order
is_known = tomorrow["country"].isin(countries.categories)

tomorrow["one-hot flags set"] = encoder.transform(tomorrow).filter(like="country").sum(axis=1)
tomorrow["for native splits"] = tomorrow["country"].where(is_known).astype(countries)
tomorrow.iloc[:, 2:]

# %% [markdown]
# Neither choice makes the score *right*. If training had no missing countries, the trees send one
# down a side that nobody chose. Count such rows in use, and retrain when there are many.

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A model was trained on `X["country"].cat.codes`. The daily job
# below encodes each day's file in what seems the same way, and the scores are nonsense. Mend it,
# and set `codes`.

# %% tags=["faulty"]
days_file = pd.Series(["NL", "BE", "US", "NL"])
print(days_file.astype("category").cat.codes.tolist())

# %% tags=["solution"]
codes = pd.Series(["NL", "BE", "US", "NL"]).astype(countries).cat.codes.tolist()
print(codes)

# %% tags=["check"]
fb.check(
    codes,
    countries.categories.get_indexer(["NL", "BE", "US", "NL"]),
    "Which number did the Netherlands have in training?",
)

# %% [markdown] tags=["solution"]
# `astype("category")` numbers whatever values it finds, so a day without German payments moves
# every later country down a place. The list of categories is part of the model, and must be saved
# with it.

# %% [markdown]
# ## Ablation: which family pays?
#
# We take away one family at a time, with the device apart from the rest of novelty, retrain, and
# measure the damage on the validation folds.

# %%
families = {
    "velocity": ["count_1h", "count_1d", "count_30d", "spent_1d"],
    "recency": ["hours_since_last", "last_amount"],
    "novelty of the device": ["device_uses"],
    "other novelty": ["terminal_uses", "category_uses", "country_uses", "amount_ratio"],
    "categories": CATEGORIES,
    "terminal": ["terminal_count", "terminal_risk"],
}
without = {name: validate(X.drop(columns=columns)) for name, columns in tqdm(families.items())}
by_family = fb.compare({"nothing": full, **without}).drop("nothing")

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(by_family, "gain")
ax.set(xlabel="Change in validation AP, with its 95% confidence interval", ylabel="Removed")
fb.show(
    ax,
    "The change in AP from removing each of six groups of features. Removing the device's novelty costs the most.",
)

# %% [markdown]
# The device's novelty is what the model can least do without, and it is just one column. The others
# look cheap, but remember chapter 16's warning: features that overlap hide each other's worth. A
# burst of payments shows in both velocity and recency, and a missing `device_uses` gives away the
# channel.

# %% tags=["claim"]
novelty_loss = -by_family.loc["novelty of the device", "gain"]
novelty_leads = (
    by_family["gain"].idxmin() == "novelty of the device"
    and by_family.loc["novelty of the device", "gain high"] < 0
)
fb.claim(novelty_leads, "The device's novelty is what the model can least do without")
fb.claim(
    novelty_leads, "The most valuable single question is whether the device is new to the card"
)
fb.claim(novelty_leads, "Here, an unfamiliar device was the best single clue")
fb.claim(
    novelty_loss > 2 * by_encoding["gain"].abs().max(),
    "How the categories are encoded matters far less",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: overlapping families.** Remove velocity and recency together. Set `joint_ap` to the
# mean validation AP, using `validate` and `fb.score_folds`. Is the damage more or less than the sum
# of the two above?

# %% tags=["solution"]
timeless = X.drop(columns=families["velocity"] + families["recency"])
joint_ap = fb.score_folds(validate(timeless))["AP"].mean()
together = joint_ap - fb.score_folds(full)["AP"].mean()
apart = by_family.loc[["velocity", "recency"], "gain"].sum()
print(f"Together {together:+.3f}, one at a time {apart:+.3f}")

# %% tags=["check"]
fb.check(
    joint_ap,
    fb.score_folds(validate(X.drop(columns=[*families["velocity"], *families["recency"]])))[
        "AP"
    ].mean(),
    "Drop both lists of columns in one go, and average AP over the folds.",
)

# %% [markdown] tags=["solution"]
# The damage is more than the sum, because each family was covering for the other. Together, the two
# can matter as much as the device.

# %% tags=["solution", "claim"]
fb.claim(together < apart, "The damage is more than the sum")

# %% [markdown]
# ## XGBoost, LightGBM and scikit-learn on equal terms
#
# Three libraries boost trees on binned features, and all take categories and missing values.
# scikit-learn's is `HistGradientBoostingClassifier`. Their defaults differ a good deal, so a race
# between defaults says little about the libraries. We give each the same rows, the same features
# and the same hyperparameters, under its own names for them.
#
# | Meaning | XGBoost | LightGBM | scikit-learn |
# |---|---|---|---|
# | Trees | `n_estimators` | `n_estimators` | `max_iter` |
# | Depth | `max_depth` | `max_depth` | `max_depth` |
# | Leaves | No limit | `num_leaves` | `max_leaf_nodes` |
# | L2 penalty | `reg_lambda` | `reg_lambda` | `l2_regularization` |
# | Features tried at a split | `colsample_bynode` | `feature_fraction_bynode` | `max_features` |
#
# The values were chosen for XGBoost, which may favour it, and the libraries still differ in how
# they cut bins and limit a leaf. One more setting matters. Before its first tree, each gives every
# payment the training fraud rate, and [chapter 13](13_xgboost_tuning.ipynb) showed that the first
# steps then overshoot. Two of them can start from a probability of one half instead, as
# `fb.bank_model` does, so we enter those two both ways.

# %%
shared = {"learning_rate": 0.2, "max_depth": 5, "random_state": SEED}
libraries = {
    "XGBoost": XGBClassifier(
        n_estimators=80, reg_lambda=5, colsample_bynode=0.5, enable_categorical=True, **shared
    ),
    "LightGBM": LGBMClassifier(
        n_estimators=80,
        num_leaves=32,
        reg_lambda=5,
        feature_fraction_bynode=0.5,
        deterministic=True,
        force_col_wise=True,
        verbose=-1,
        **shared,
    ),
    "scikit-learn": HistGradientBoostingClassifier(
        max_iter=80,
        max_leaf_nodes=32,
        l2_regularization=5,
        max_features=0.5,
        early_stopping=False,
        **shared,
    ),
}
from_half = {
    "XGBoost, from one half": clone(libraries["XGBoost"]).set_params(base_score=0.5),
    "LightGBM, from one half": clone(libraries["LightGBM"]).set_params(boost_from_average=False),
}

# %% [markdown]
# Nothing is left to choose, so this race is run on the test folds. Chapter 16's features join it,
# under `fb.bank_model`. So do those of ours that use none of the four new columns.

# %%
final = {}
for name, library in tqdm((from_half | libraries).items()):
    sampled = fb.SampledClassifier(library, keep=KEEP, random_state=SEED)
    final[name] = fb.predict_folds(sampled, X, payments, fb.BANK_TEST)
X_old = fb.behaviour_features(payments)
final["chapter 16's features"] = fb.predict_folds(model, X_old, payments, fb.BANK_TEST)
X_plain = X.drop(columns=[*CATEGORIES, "category_uses", "country_uses", "device_uses"])
final["ours, without new columns"] = fb.predict_folds(model, X_plain, payments, fb.BANK_TEST)

result = fb.compare(final)
result[[*COLUMNS, "worst fold", "best fold"]].round(3)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(result)
ax.set(xlabel="Test AP, with its 95% confidence interval", xlim=(0, 0.6))
fb.show(
    ax,
    "Test AP of five entries from three libraries on the new features, close together. Without the new columns it is much lower, and on chapter 16's features lower still.",
)

# %% tags=["remove-input", "finding"]
new_ap, old_ap = result.loc[["XGBoost, from one half", "chapter 16's features"], "AP"]
spread = np.ptp(result.loc[list(libraries), "AP"])
head_start = (
    result.loc[list(from_half), "AP"].mean() - result.loc[["XGBoost", "LightGBM"], "AP"].mean()
)
Markdown(f"""
**Features matter more than the library.** At the bank, 18 features made for its frauds, in place of
chapter 16's, lift XGBoost's test AP from {old_ap:.2f} to {new_ap:.2f}. With the same features,
hyperparameters and starting point, XGBoost, LightGBM and scikit-learn's booster lie within
{spread:.3f} of one another. Starting the first two from one half is worth {head_start:+.3f}.
""")

# %% [markdown]
# A good part of the lift needs no new column, only better questions about the old ones.
#
# One setting is worth about as much as the choice of library, and which library leads can change
# with the seed. So choose a library for its speed, or for what your colleagues can maintain.
# [`fb.Detector`](../book/detector.md) builds the same families for any table, with more windows and
# more records of each identifier. The [Benchmarks page](../book/benchmarks.md) has its scores at
# the bank.

# %% tags=["claim"]
features_win = new_ap - old_ap > 4 * spread and result.loc["chapter 16's features", "gain high"] < 0
plain_ap = result.loc["ours, without new columns", "AP"]
fb.claim(
    0.2 < (plain_ap - old_ap) / (new_ap - old_ap) < 0.8,
    "A good part of the lift needs no new column",
)
fb.claim(
    0 < head_start < 0.06 and spread < 0.06,
    "One setting is worth about as much as the choice of library",
)
fb.claim(features_win, "Features matter more than the library")
fb.claim(features_win, "the library and the encoding made little difference")
fb.claim(novelty_loss > 2 * spread, "so does the choice among three boosting libraries")

# %% [markdown]
# ## Where people go wrong: two traps in identifiers
#
# ### Encoding with labels that had not arrived
#
# Devices have records too, so let us target-encode them. A careful colleague uses only *earlier*
# payments, so that no row sees its own label or the future. But they count each fraud from a second
# after it was made, and not from its report. That is **the wrong way**. To keep it short, both
# versions divide by all of the device's earlier payments.

# %%
with_device = payments.assign(
    device=pd.factorize(payments["device"])[0],  # -1 in person
    just_after=payments["time"] + np.timedelta64(1, "s"),
)
online = with_device[with_device["device"] >= 0]
seen = online.groupby("device").cumcount()
X_honest = X.assign(device_risk=risk(online, "device", seen, known_from="reported"))
X_leaky = X.assign(device_risk=risk(online, "device", seen, known_from="just_after"))

# %% [markdown]
# We validate both. Then we do what deployment would do: train on the leaky column, and score with
# the only one that exists at the time.

# %%
leaky, honest = validate(X_leaky), validate(X_honest)
deployed = []
for fold, period in fb.BANK_VALIDATION.periods().iterrows():
    day = payments["time"].dt.normalize()
    past = payments[day.between(period["train from"], period["train to"])]
    labels = fb.known_labels(past, now=period["test from"])
    fitted = clone(model).fit(X_leaky.loc[past.index], labels)
    rows = leaky[leaky["fold"] == fold]
    deployed.append(rows.assign(score=fitted.predict_proba(X_honest.loc[rows.index])[:, 1]))

by_leak = fb.compare(
    {"honest": honest, "leaky, as validated": leaky, "leaky, in use": pd.concat(deployed)}
)
by_leak[COLUMNS].round(3)

# %% tags=["remove-input", "pitfall"]
honest_ap, promised, delivered = by_leak["AP"]
Markdown(f"""
**Target encoding with labels that had not arrived.** Encoding a device by the labels of its earlier
payments promises an AP of {promised:.2f}. In use those labels are not yet known, and the same model
gets {delivered:.2f}. One that waits for the reports gets {honest_ap:.2f}.
""")

# %% [markdown]
# The leak tells the model that the payment five minutes ago was fraud, which nobody will know for
# days. The model leans on that, and neglects the honest clues. The honest version does beat our 18
# features. It is the first column to say how much a device has been used by *anyone*, which is the
# kind of fact that [chapter 27](27_graphs.ipynb) looks for.
#
# ### Columns that memorise the cardholder
#
# Real tables come with the customer's date of birth, postcode and credit limit. Together, a few
# such columns pick out one person. We invent four, as random numbers that stay the same for each
# card, so we *know* that they say nothing about fraud. A deeper model gives them room to do harm.

# %%
rng = np.random.default_rng(SEED)
profiles = pd.DataFrame(
    rng.random((payments["card"].max() + 1, 4)), columns=["birth", "postcode", "limit", "income"]
)
X_profile = X.join(profiles.loc[payments["card"]].set_axis(X.index))
deep = fb.bank_model(SEED, keep=KEEP, max_depth=8, colsample_bynode=1.0, reg_lambda=1)

# %% [markdown]
# We score the same weeks in two ways: with our usual folds, which train on the past, and, **the
# wrong way**, with shuffled ones.

# %%
weeks = payments.loc[full.index]
shuffled = list(StratifiedKFold(3, shuffle=True, random_state=SEED).split(weeks, weeks["fraud"]))

memory = pd.DataFrame(columns=["shuffled folds", "later weeks"], dtype=float)
for name, features in tqdm({"18 features": X, "with the profile": X_profile}.items()):
    mixed = fb.predict_folds(deep, features.loc[weeks.index], weeks, shuffled)
    memory.loc[name] = [
        fb.score_folds(rows)["AP"].mean() for rows in (mixed, validate(features, deep))
    ]
memory.loc["change"] = memory.loc["with the profile"] - memory.loc["18 features"]
memory.round(3)

# %% tags=["remove-input", "pitfall"]
seeming, real = memory.loc["change"]
Markdown(f"""
**Columns that memorise the cardholder.** Four random numbers that are fixed for each card change AP
by {seeming:+.3f} in shuffled folds, and by {real:+.3f} on later weeks. Shuffling puts one attack on
both sides of the split, and the model learns who was robbed.
""")

# %% [markdown]
# Next month's victims are other people, so that knowledge is worthless. At a real bank, age or
# address may carry some true signal. Test it on later weeks, and ask whether you may use it at all:
# [chapter 28](28_explaining_alerts.ipynb) looks at who bears the false alarms.

# %% tags=["claim"]
fb.claim(
    promised > honest_ap + 0.1 and delivered < honest_ap,
    "Target encoding with labels that had not arrived",
)
fb.claim(honest_ap > by_encoding["AP"].iloc[0], "The honest version does beat our 18 features")
fb.claim(promised > honest_ap + 0.1, "A target encoding must count a fraud from its report")
fb.claim(
    seeming > 0 and seeming > real + 0.015 and real < 0.01, "Columns that memorise the cardholder"
)

# %% [markdown]
# ## What this world flatters
#
# Novelty shines here because nearly all our online thieves use a device that the card has never
# seen, and we always know which device that is. A real issuer often has no device for just the
# payments that skip authentication. Our thieves also favour obscure merchants, which
# `terminal_count` picks up. And we chose these features knowing the stories. Expect smaller gains
# on real data, where the order of the families may differ too.
#
# ## Key points
#
# - Turn a raw column into a question about the card: how often, how recently, and how familiar.
#   Here, an unfamiliar device was the best single clue.
# - Beside the features, the library and the encoding made little difference.
# - Leave missing values missing for boosted trees. Save the list of categories with the model, and
#   plan for one that is not on it.
# - A target encoding must count a fraud from its report, and not from its payment.
# - A column that is fixed for each card can act as its name. Only later weeks show whether it
#   helps.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: who is still missed?** Give the analysts 20 alerts a day, and compare the recall of
# each `scenario` under `final["XGBoost, from one half"]` and `final["chapter 16's features"]`.
# Which kind of fraud gains the least from the new columns, and why?

# %% tags=["solution"]
recalls = {}
for name in ["chapter 16's features", "XGBoost, from one half"]:
    rows = final[name]
    rank = rows.groupby(rows["time"].dt.date)["score"].rank(method="first", ascending=False)
    recalls[name] = (rank <= 20)[rows["fraud"] == 1].groupby(rows["scenario"]).mean()
recalls = pd.DataFrame(recalls).rename(index=fb.BANK_SCENARIOS)
recalls.round(2)

# %% [markdown] tags=["solution"]
# False disputes stay invisible, as they must. Of the rest, sprees gain less than rings and breaches
# do. They happen in person, where there is no device to be new.

# %% tags=["solution", "claim"]
lift = recalls["XGBoost, from one half"] - recalls["chapter 16's features"]
fb.claim(
    lift["spree"] < lift[["ring", "breach"]].min(), "sprees gain less than rings and breaches do"
)

# %% [markdown]
# ## Further reading
#
# - Whitrow, Hand, Juszczak, Weston and Adams (2009) study features that sum up a card's recent
#   payments.
# - Micci-Barreca (2001) sets out target encoding with smoothing.
# - Ke and others (2017) introduce LightGBM.
#
# All are in the [references](../book/references.md).
