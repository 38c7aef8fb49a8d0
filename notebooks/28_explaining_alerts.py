# %% [markdown]
# # Explaining an alert
#
# An analyst has two minutes for an alert, and a score of 0.83 gives them nowhere to start. Why did
# the model pick this payment? Shapley values split a score's log-odds exactly among the features,
# and we can turn them into sentences. They describe the model, and not the thief. Nor do they show
# who pays for its mistakes: here, the owners of new cards get far more than their share of false
# alarms.
#
# **You will learn** to compute Shapley values from their definition, read a waterfall, write
# reasons, constrain a model's direction, and compare false alarms between groups.
#
# **Builds on** [chapter 7](07_tree_models.ipynb), [chapter 10](10_permutation_importance.ipynb) and
# [chapter 25](25_more_columns.ipynb). **Takes** about 30 minutes to read, and about a quarter of a
# minute to run.

# %%
import json
from itertools import permutations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xgboost
from IPython.display import Markdown
from scipy.special import expit as sigmoid
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time
ALERTS_PER_DAY = 20
NEW_CARD_DAYS = 14

# %% [markdown]
# ## A model, and its alerts
#
# We train chapter 25's model on what the bank knew on 1 September, and let it raise alerts for
# eight weeks.

# %%
bank = fb.bank_world(seed=SEED)
payments = bank.transactions[bank.transactions["time"] < "2024-10-27"]
X = fb.bank_features(payments)

y_train = fb.known_labels(payments[payments["time"] >= "2024-05-01"], now="2024-09-01")
y_train = y_train[payments["time"] < "2024-08-25"]  # younger payments have had no time to settle
test = payments[payments["time"] >= "2024-09-01"]


def train(features, **settings):
    model = fb.bank_model(SEED, keep=KEEP, **settings)
    return model.fit(features.loc[y_train.index], y_train)


def score(model, features):
    rows = test.assign(score=model.predict_proba(features.loc[test.index])[:, 1])
    rank = rows.groupby(rows["time"].dt.date)["score"].rank(method="first", ascending=False)
    return rows.assign(alert=rank <= ALERTS_PER_DAY)


model = train(X)
scored = score(model, X)
alerts = scored[scored["alert"]]

# %% [markdown]
# ## Shapley values: sharing out a score
#
# Imagine learning a payment's features one at a time. Before the first, your best guess at the
# model's output, in log-odds, is its average, called the **base value**. Each feature that you
# learn moves the guess, and after the last it is the model's actual output. So the moves add up to
# the whole.
#
# The trouble is that they depend on the order. Say that the base value is 0. Knowing only that the
# device is new makes it 1, knowing only that the amount is large makes it 2, and knowing both makes
# it 6. The device moves the guess by 1 if it comes first, and by 6 − 2 = 4 if it comes second. Its
# **Shapley value** is the average over the orders, 2.5. The amount gets the other 3.5.

# %% [markdown] tags=["slide"]
# With $d$ features, let $v(S)$ be the expected output when only those in the set $S$ are known.
# Feature $j$'s Shapley value is
#
# $$
# \phi_j = \frac{1}{d!} \sum_{\text{orders}} \big[\, v(S \cup \{j\}) - v(S) \,\big],
# $$
#
# where $S$ holds the features that come before $j$ in each order.

# %% [markdown]
# Four features have 24 orders, which we can simply list. We train a small model on four, and read
# its trees.
#
# It remains to say what $v$ is. For a tree there is a natural answer. At a split on a known
# feature, follow the payment. At a split on an unknown one, go both ways, and weight each side by
# its share of the training rows. If 80% went to a leaf of −1 and 20% to one of +3, the answer is
# −0.2. XGBoost stores that weight as `cover`, which is strictly the sum of the rows' Hessians.

# %%
FOUR = ["amount", "hours_since_last", "device_uses", "terminal_count"]
small = train(X[FOUR], n_estimators=10, max_depth=3, learning_rate=0.5).estimator_.get_booster()
trees = [json.loads(tree) for tree in small.get_dump(with_stats=True, dump_format="json")]


def expected(node, payment, known):
    """Return a tree's expected output, given only the `known` features of a payment."""
    if "leaf" in node:
        return node["leaf"]
    children = {child["nodeid"]: child for child in node["children"]}
    if node["split"] not in known:
        total = sum(child["cover"] * expected(child, payment, known) for child in children.values())
        return total / node["cover"]
    value = np.float32(payment[node["split"]])
    side = "yes" if value < np.float32(node["split_condition"]) else "no"
    return expected(children[node["missing" if np.isnan(value) else side]], payment, known)


# %% [markdown]
# Now we explain the highest alert of 1 September. XGBoost computes the same values with
# `pred_contribs=True`, and puts the base value in a last column.

# %%
top = alerts.loc[alerts["time"] < "2024-09-02", "score"].idxmax()
payment = X.loc[top, FOUR]


def v(known):
    return sum(expected(tree, payment, known) for tree in trees)


orders = list(permutations(FOUR))
phi = pd.Series(0.0, index=FOUR)
for order in orders:
    for place, feature in enumerate(order):
        phi[feature] += (v(order[: place + 1]) - v(order[:place])) / len(orders)

library = small.predict(xgboost.DMatrix(X.loc[[top], FOUR]), pred_contribs=True)[0]
assert np.allclose([*phi, v([])], library, atol=1e-4)
print(f"Base value {v([]):.1f}, plus {phi.sum():.1f}, makes the model's log-odds of {v(FOUR):.1f}.")
pd.DataFrame(
    {"feature": payment.astype(float), "our value": phi, "XGBoost's": library[:-1].astype(float)}
).round(2)

# %% [markdown]
# All 18 features would have more than six million billion orders. XGBoost gets the same answer in
# one walk over each tree, by an algorithm called **TreeSHAP**. That is why the values are often
# called SHAP values.

# %% [markdown] tags=["exercise"]
# **Exercise 1: Shapley values on paper.** The base value is −5. Knowing only that the payment is
# abroad makes it −4, knowing only that it is at night makes it −4.5, and knowing both makes it −1.
# What is the Shapley value of being abroad? Call it `abroad_value`.

# %% tags=["solution"]
abroad_value = ((-4 - -5) + (-1 - -4.5)) / 2
print(abroad_value)

# %% tags=["check"]
fb.check(abroad_value, 2.25, "Average its move when it comes first and when it comes second.")

# %% [markdown]
# ## A waterfall for one alert
#
# Back to the full model. The values add up in log-odds, and not in probability. Our model trained
# on a share of the genuine rows, and [chapter 14](14_imbalance.ipynb)'s correction for that adds
# the logarithm of the share to the log-odds. It belongs to no feature, so it goes in the base
# value.


# %%
def shapley(model, rows):
    matrix = xgboost.DMatrix(rows, enable_categorical=True)
    values = model.estimator_.get_booster().predict(matrix, pred_contribs=True).astype(float)
    base = values[0, -1] + np.log(KEEP)
    return pd.DataFrame(values[:, :-1], rows.index, rows.columns), base


values, base = shapley(model, X.loc[alerts.index])
assert np.allclose(sigmoid(base + values.sum(axis=1)), alerts["score"], atol=1e-4)


# %% tags=["hide-input"]
def spell(value):
    if isinstance(value, str):
        return value
    return "missing" if pd.isna(value) else f"{value:,.2f}".removesuffix(".00")


ranked = values.loc[top].sort_values(key=abs, ascending=False)
moves = ranked.head(7).rename(lambda name: f"{name} = {spell(X.loc[top, name])}")
moves[f"the other {len(ranked) - 7}"] = ranked.iloc[7:].sum()
ends = base + moves.cumsum()

# %% tags=["hide-input", "slide", "cover"]
fig, ax = plt.subplots(figsize=(7, 3.9))
colours = np.where(moves > 0, fb.FRAUD, fb.GENUINE)
ax.barh(moves.index, moves, left=ends - moves, color=colours, height=0.6)
for row, (move, end) in enumerate(zip(moves, ends, strict=True)):
    ax.text(
        max(end, end - move) + 0.08,
        row,
        f"{move:+z.1f}",
        va="center",
        size=10,
        bbox={"color": "white", "pad": 1},
        zorder=5,
    )
ax.axvline(base, color=fb.NEUTRAL, linewidth=1, label=f"base value (p = {sigmoid(base):.3f})")
ax.axvline(
    ends.iloc[-1],
    color="black",
    linestyle="--",
    linewidth=1,
    label=f"score (p = {alerts.loc[top, 'score']:.2f})",
)
ax.set(xlabel="Log-odds of fraud", xlim=(min(base, ends.min()) - 0.4, ends.max() + 1))
ax.invert_yaxis()
ax.grid(False, axis="y")
fig.legend(ncols=2, loc="outside upper right")
fb.show(
    fig,
    "A waterfall chart. From the base value, one bar a feature steps the log-odds up or down to the alert's score, largest first.",
)

# %% [markdown]
# Read a **waterfall** from the top: start at the base value, and add one bar after another to reach
# the score. This is the same alert as before. The base value is an average of log-odds, so as a
# probability it need not equal the fraud rate. The largest push comes from a device that is new to
# the card. Add a tiny amount, minutes after another, and an analyst would recognise card testing.

# %% tags=["claim"]
fb.claim(
    values.loc[top].idxmax() == "device_uses"
    and test.loc[top, "scenario"] == 2
    and X.loc[top, "amount"] < 3,
    "Add a tiny amount, minutes after another, and an analyst would recognise card testing",
    this_run=True,
)

# %% [markdown]
# ## A summary over many alerts
#
# One dot for each alert and feature shows what the whole queue rests on. The `shap` package calls
# this a *beeswarm* plot. Colour gives the feature's own value, so the direction of its effect shows
# too.

# %% tags=["hide-input", "slide"]
leading = values.abs().mean().nlargest(8).index
jitter = np.random.default_rng(SEED).uniform(-0.3, 0.3, len(values))
fig, ax = plt.subplots(figsize=(7, 4.2))
shades = plt.get_cmap("viridis").with_extremes(bad="#BBBBBB")
for row, name in enumerate(leading):
    column = X.loc[alerts.index, name]
    level = (
        column.rank(pct=True, method="min")
        if column.dtype != "category"
        else np.full(len(column), np.nan)
    )
    dots = ax.scatter(
        values[name], row + jitter, c=level, cmap=shades, vmin=0, vmax=1, s=6, plotnonfinite=True
    )
ax.axvline(0, color=fb.NEUTRAL, linewidth=1)
ax.set(yticks=range(len(leading)), yticklabels=leading, xlabel="Shapley value (log-odds)")
ax.invert_yaxis()
bar = fig.colorbar(dots, ticks=[0, 1], label="Feature's value (grey: missing, or a category)")
bar.set_ticklabels(["low", "high"])
fb.show(
    fig,
    "The Shapley values of the eight leading features over all alerts. Low values of device_uses push scores up, and missing ones do not.",
)

# %% [markdown]
# An unfamiliar device pushes the score up, as it should. Where both ends of the colour scale lie on
# the right, as with `hour`, both ends of the feature's range are risky. This is the picture to show
# a fraud expert before launch. A feature at the top that makes no sense to them is often a leak.

# %% tags=["claim"]
strange_device = X.loc[alerts.index, "device_uses"] == 0
fb.claim(
    values.loc[strange_device, "device_uses"].mean() > 1, "An unfamiliar device pushes the score up"
)

# %% [markdown]
# ## Reasons in an analyst's words
#
# "`device_uses` = 0, plus three" is not yet a reason. We gather the features into topics, add up
# each topic's values, and state the facts behind those that raise the score the most. These are
# called **reason codes**, not to be confused with the codes on a chargeback. A sentence gives the
# facts and no verdict, so it stays true whichever way the model read them.

# %%
TOPICS = {
    "device": ["device_uses", "channel"],
    "pace": ["count_1h", "count_1d", "count_30d", "hours_since_last"],
    "money": ["amount", "amount_ratio", "spent_1d", "last_amount"],
    "merchant": ["terminal_uses", "terminal_count", "terminal_risk"],
    "goods": ["category", "category_uses"],
    "place": ["country", "country_uses"],
    "time": ["hour"],
}
WORDS = {
    "device": "Paid {channel}. The card's uses of this device, in the month to yesterday: {device_uses:.0f}",
    "pace": "Earlier payments: {count_1h} in the hour, {count_1d} in the day, {count_30d} in the month",
    "money": "€{amount:.2f}, after a payment of €{last_amount:.2f}, and €{spent_1d:.0f} in the day",
    "merchant": "Visits in the month to yesterday: {terminal_uses:.0f}. "
    "Merchant: {terminal_count} payments, risk {terminal_risk:.1%}",
    "goods": "The card's payments for {category}, in the month to yesterday: {category_uses:.0f}",
    "place": "The card's payments in {country}, in the month to yesterday: {country_uses:.0f}",
    "time": "Paid in the hour from {hour}:00",
}

# %%
by_topic = pd.DataFrame({topic: values[names].sum(axis=1) for topic, names in TOPICS.items()})
assert np.allclose(by_topic.sum(axis=1), values.sum(axis=1))


def reasons(alert):
    strongest = by_topic.loc[alert].nlargest(3)
    sentences = [WORDS[topic].format(**X.loc[alert]) for topic in strongest[strongest > 0].index]
    return [sentence.replace("€nan", "none").replace(": nan", ": none") for sentence in sentences]


in_person = alerts.loc[alerts["channel"] == "in person", "score"].idxmax()
for alert in [top, in_person]:
    print(f"Score {alerts.loc[alert, 'score']:.2f}", *reasons(alert), sep="\n  - ")

# %% [markdown]
# `fb.Detector` does the same for any table, in its [`reasons`](../book/detector.md) method. Such
# detail is for analysts: told to a thief, it is a guide to staying under the line. A customer who
# is refused is still owed a plain reason, and a way to reach a person.

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A dashboard rebuilds each alert's score from the topics in
# `by_topic`, and shows nearly every alert as certain fraud. Mend it, and set `rebuilt` to the
# scores.

# %% tags=["faulty"]
print(sigmoid(by_topic.sum(axis=1)).head().round(2).tolist())

# %% tags=["solution"]
rebuilt = sigmoid(base + by_topic.sum(axis=1))
print(rebuilt.head().round(2).tolist())

# %% tags=["check"]
fb.check(rebuilt, alerts["score"], "Shapley values are moves. Where do they start from?", 1e-3)

# %% [markdown] tags=["solution"]
# The values say how far a payment is from the average, so they need the base value. Without it the
# sum starts from a log-odds of 0, as if half of all payments were fraud.

# %% [markdown]
# ## Correlated features, and how this differs from chapter 10
#
# What if two features say the same thing? We give the model three exact copies of `device_uses`, in
# the first columns, and also a **decoy** of pure noise. Beside the mean size of each Shapley value,
# we compute [chapter 10](10_permutation_importance.ipynb)'s permutation importance: the AP that is
# lost when the columns are shuffled.

# %%
rng = np.random.default_rng(SEED)
copies = [f"copy {n}" for n in (1, 2, 3)]
X_copies = pd.DataFrame(dict.fromkeys(copies, X["device_uses"])).join(X)
X_copies["decoy"] = rng.random(len(X))
model_copies = train(X_copies)


def importance(model, features, columns):
    """Return the columns' mean credit over the alerts, and the AP lost by shuffling them."""
    credit = shapley(model, features.loc[alerts.index])[0][columns].sum(axis=1)
    rows = features.loc[test.index]
    shuffled = rows.copy()
    shuffled[columns] = rows[columns].to_numpy()[rng.permutation(len(rows))]
    before, after = (
        average_precision_score(test["fraud"], model.predict_proba(table)[:, 1])
        for table in (rows, shuffled)
    )
    return {"mean |Shapley value|": credit.abs().mean(), "AP lost": before - after}


# %%
sharing = pd.DataFrame(
    {
        "device_uses, with no copies": importance(model, X, ["device_uses"]),
        "device_uses, beside its copies": importance(model_copies, X_copies, ["device_uses"]),
        "all four together": importance(model_copies, X_copies, ["device_uses", *copies]),
        "the decoy": importance(model_copies, X_copies, ["decoy"]),
    }
).T
sharing.round(3)

# %% tags=["remove-input", "pitfall"]
alone, diluted, together, decoy = sharing["mean |Shapley value|"]
Markdown(f"""
**Reading correlated features one at a time.** The mean size of the device's Shapley value over the
alerts is {alone:.2f}. Beside three copies of itself it falls to {diluted:.2f}, although the model
relies on the device as much as ever: the four together get {together:.2f}.
""")

# %% [markdown]
# Copies share the credit in whatever parts the trees happened to use them. XGBoost gives a tie to
# the earlier column, and the others get a turn only because our model tries half the features at
# each split. So a feature that matters can look idle. That is why our reasons add up by topic.
# Shuffling is fooled too, and has the same cure.
#
# The decoy shows where the two methods part. The trees do split on it now and then, so it moves
# scores and gets some credit, although shuffling it costs next to nothing.
#
# | | Shapley values | Permutation importance |
# |---|---|---|
# | Asks | What moved this score? | What makes the model accurate? |
# | About | One payment, or a mean over many | A whole test set |
# | Needs labels | No | Yes |
# | Unit | Log-odds | Lost AP |
#
# Neither says what *causes* fraud. Both describe one fitted model, and would describe a bad one
# just as readily.

# %% tags=["claim"]
shares = diluted < 0.85 * alone and abs(together / alone - 1) < 0.25
fb.claim(shares, "Reading correlated features one at a time")
fb.claim(shares, "Correlated features share credit, so add them up by topic")
fb.claim(
    decoy > 0.01 and abs(sharing.loc["the decoy", "AP lost"]) < 0.01,
    "it moves scores and gets some credit, although shuffling it costs next to nothing",
)

# %% [markdown] tags=["not-taught"] recap="XGBoost can be told that a score may only rise, or only fall, with a feature. A true constraint costs little AP, and a false one costs more."
# ## Monotonic constraints, and their cost
#
# An explanation can be exact and still be embarrassing. Suppose that more fraud is reported at a
# merchant, and nothing else changes. The score should not go *down*. We double `terminal_risk` for
# every alert, and see.
#
# A **monotonic constraint** forbids such steps: 1 means that the score may only rise with a
# feature, and −1 that it may only fall. We try three that any analyst would sign. Then we add a
# belief that only sounds right, that larger amounts are always riskier, for three features of the
# amount.

# %%
SENSIBLE = {"terminal_risk": 1, "device_uses": -1, "terminal_uses": -1}
constraints = {
    "none": None,
    "three sensible ones": SENSIBLE,
    "and the amounts": SENSIBLE | {"amount": 1, "last_amount": 1, "amount_ratio": 1},
}
X_alerts = X.loc[alerts.index]
X_riskier = X_alerts.assign(terminal_risk=2 * X_alerts["terminal_risk"])

results, backwards = {}, {}
for name, directions in tqdm(constraints.items()):
    fitted = train(X, monotone_constraints=directions)
    change = fitted.predict_proba(X_riskier)[:, 1] - fitted.predict_proba(X_alerts)[:, 1]
    results[name], backwards[name] = score(fitted, X), (change < 0).mean()

cost = fb.compare(results).assign(**{"scores that fall": pd.Series(backwards)})
cost[["scores that fall", "AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown]
# The free model lowers many alerts' scores when the merchant gets riskier. The sensible constraints
# put an end to that, at little or no cost in AP. Constraining the amounts costs more, because it is
# false: card testers make the *smallest* payments. A constraint is a claim about the world, so
# measure it like any other.

# %% tags=["claim"]
gain = cost["gain"]
fb.claim(
    backwards["none"] > 0.1 and backwards["three sensible ones"] == 0,
    "The sensible constraints put an end to that",
)
fb.claim(gain["three sensible ones"] > -0.025, "at little or no cost in AP")
fb.claim(
    gain["and the amounts"] < gain["three sensible ones"] - 0.01,
    "A true monotonic constraint costs little, and a false one costs more",
)

# %% [markdown]
# ## Who bears the false alarms?
#
# Each false alarm is a customer who is interrupted, or refused at a till. The total can be
# acceptable while one group gets far more than its share. We compare the **false positive rate** of
# three groups: cards in their first days, frequent travellers, and everybody else. The truth behind
# the table says who travels, and the model is never told.
#
# One customer's false alarms come in bunches, so the bootstrap draws whole customers.

# %%
GENUINE = 0  # in `scenario`, which knows of unreported frauds too
holder = bank.truth.loc[test.index, "holder"]
card_age = payments["time"] - payments.groupby("card")["time"].transform("min")
is_new = card_age[test.index] < pd.Timedelta(days=NEW_CARD_DAYS)
travels = holder.map(bank.holders["traveller"])
group = pd.Series(np.select([is_new, travels], ["new cards", "travellers"], "others"), test.index)


def false_alarms(rows):
    """Return each group's false alarms per 1,000 honest payments, with a 95% interval."""
    draws, table = np.random.default_rng(SEED), {}
    for name, honest in rows[rows["scenario"] == GENUINE].groupby(group):
        counts = honest.groupby(holder)["alert"].agg(["sum", "size"]).to_numpy()
        resampled = []
        for _ in range(500):
            n_alerts, n_payments = draws.choice(counts, len(counts)).sum(axis=0)
            resampled.append(n_alerts / n_payments)
        low, high = np.quantile(resampled, [0.025, 0.975])
        table[name] = {"rate": honest["alert"].mean(), "low": low, "high": high}
    return 1000 * pd.DataFrame(table).T


rates = false_alarms(scored)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(rates.loc[["new cards", "travellers", "others"]], "rate")
ax.set(xlabel="False alarms per 1,000 honest payments, with a 95% interval", xlim=(0, None))
fb.show(
    ax,
    "False alarm rates for three groups. New cards have the highest by a wide margin. Travellers are much closer to everybody else.",
)

# %% tags=["remove-input", "finding"]
rate = rates["rate"]
Markdown(f"""
**New cards get more than their share of false alarms.** In a card's first {NEW_CARD_DAYS} days,
{rate["new cards"]:.1f} honest payments in 1,000 raise an alert. Travellers get
{rate["travellers"]:.1f}, and other customers {rate["others"]:.1f}.
""")

# %% [markdown]
# One might have expected the travellers to suffer most. But to a new card *everything* is novel:
# its first phone looks like a thief's. These are the bank's newest customers, and those whose last
# card was just stolen.
#
# ## Where people go wrong: hiding the column
#
# The obvious repair is to hide the group from the model. No feature gives a card's age, but
# `count_30d` comes close, so we drop it. That is **the wrong way**. We also drop the novelty
# features, to test whether they are what alarms the model about a new card. Last we do the
# opposite, and *tell* the model each card's age, up to 30 days.

# %%
novelty = ["amount_ratio", *X.filter(like="_uses")]
variants = {
    "as it is": X,
    "without count_30d": X.drop(columns="count_30d"),
    "without novelty too": X.drop(columns=["count_30d", *novelty]),
    "with the card's age": X.assign(age=card_age.dt.days.clip(upper=30)),
}

repairs = pd.DataFrame(columns=["new cards", "others", "AP"], dtype=float)
for name, features in tqdm(variants.items()):
    rows = scored if features is X else score(train(features), features)
    by_group = false_alarms(rows)["rate"]
    ap = average_precision_score(rows["fraud"], rows["score"])
    repairs.loc[name] = [by_group["new cards"], by_group["others"], ap]
repairs["ratio"] = repairs["new cards"] / repairs["others"]
repairs.round(2)

# %% tags=["remove-input", "pitfall"]
ratio, repaired_ap = repairs["ratio"].to_numpy(), repairs["AP"].to_numpy()
Markdown(f"""
**Hiding a column to protect a group.** New cards get {ratio[0]:.1f} times the false alarms of
others. Without the feature that best gives their age away, they get {ratio[1]:.1f} times. Dropping
the novelty features too brings that to {ratio[2]:.1f}, but takes AP from {repaired_ap[0]:.2f} to
{repaired_ap[2]:.2f}. Giving the model the card's age brings it to {ratio[3]:.1f}, with an AP of
{repaired_ap[3]:.2f}.
""")

# %% [markdown]
# Dropping `count_30d` makes things worse: it let the model excuse a card that had no history to be
# unlike. The gap is kept open by the novelty features, which pick out new cards without being told
# of them. A feature that stands in for a group like that is called a **proxy**, and good features
# often are.
#
# Told the age, the model narrows the gap by itself, at next to no cost in AP, though a thief with a
# new card now gets more benefit of the doubt. You could also let a replacement inherit the old
# card's undisputed history, or send a message in place of a refusal.
#
# For a group that the law protects, such as a nationality, you may not be allowed to use the
# column. But leaving it out proves nothing, and only measuring the outcome does.

# %% tags=["claim"]
burdened = rate["new cards"] > 1.4 * rate["others"] and rate.idxmax() == "new cards"
fb.claim(burdened, "the owners of new cards get far more than their share of false alarms")
fb.claim(burdened, "New cards get more than their share of false alarms")
persists = ratio[1] > 1.4 and ratio[2] < 0.5 * ratio[1] and repaired_ap[2] < repaired_ap[0] - 0.05
fb.claim(ratio[1] > ratio[0], "Dropping `count_30d` makes things worse")
fb.claim(
    ratio[3] < 0.8 * ratio[0] and repaired_ap[3] > repaired_ap[0] - 0.025,
    "Told the age, the model narrows the gap by itself, at next to no cost in AP",
)
fb.claim(persists, "Hiding a column to protect a group")
fb.claim(persists, "Dropping the obvious column does not close a gap")

# %% [markdown] tags=["exercise"]
# **Exercise 3: are the alerts less often right?** A group might get more alerts because it suffers
# more fraud. For the new cards in `scored`, find the precision of the alerts against `fraud`. Use
# `is_new`, and call it `new_precision`.

# %% tags=["solution"]
new_precision = scored.loc[is_new & scored["alert"], "fraud"].mean()
print(
    f"New cards {new_precision:.2f} of {(is_new & scored['alert']).sum()} alerts, the rest {scored.loc[~is_new & scored['alert'], 'fraud'].mean():.2f}"
)

# %% tags=["check"]
fb.check(
    new_precision,
    alerts["fraud"][is_new[alerts.index]].mean(),
    "Keep the rows that are both new and alerted.",
)

# %% [markdown] tags=["solution"]
# If extra fraud explained the extra alerts, their precision would be no lower than the rest's.
# Equal precision and equal false positive rates are different ideas of fairness. Where groups have
# different fraud rates, a model cannot in general have both along with equal recall, so somebody
# has to choose. With so few alerts on new cards, this precision is also very uncertain.

# %% [markdown]
# ## What this world flatters
#
# Our reasons read well because our features have plain meanings, and the thieves follow the stories
# that we wrote. Our customers have no age, income or nationality, so the gaps that matter most in
# life cannot appear here. And we counted false alarms by the simulator's truth. A real bank cannot
# tell a false alarm from a fraud that nobody reported.
#
# ## Key points
#
# - A Shapley value is a feature's average move over all orders of learning the features. With the
#   base value, they add up to the log-odds.
# - Correlated features share credit, so add them up by topic, and state each topic as a fact.
# - A true monotonic constraint costs little, and a false one costs more.
# - Measure false alarms by group. Dropping the obvious column does not close a gap.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: the price of equal rates.** Keep only so many of the new cards' alerts, from the
# highest score down, that their false positive rate matches that of "others". How many false alarms
# are spared, and how many frauds get through? Would you do it?

# %% tags=["solution"]
new_rows = scored[is_new].sort_values("score", ascending=False)
is_honest = new_rows["scenario"] == GENUINE
allowed = rates.loc["others", "rate"] / 1000 * is_honest.sum()
new_alerts = new_rows[new_rows["alert"]]
dropped = new_alerts[(new_alerts["scenario"] == GENUINE).cumsum() > allowed]
lost = dropped[dropped["scenario"] != GENUINE]
print(
    f"False alarms spared: {len(dropped) - len(lost)}. Frauds missed: {len(lost)}, worth €{lost['amount'].sum():,.0f}"
)

# %% [markdown] tags=["solution"]
# The price here is small, because new cards are few. But this threshold was fitted to the test
# weeks, so a real one must be set on earlier ones. Thieves would also learn that new cards are
# treated gently, and a threshold that depends on a protected group may be unlawful.

# %% [markdown]
# ## Further reading
#
# - Lundberg and Lee (2017) bring Shapley values to model explanations, and Lundberg and others
#   (2020) give the fast algorithm for trees.
# - Hardt, Price and Srebro (2016) compare error rates between groups, and say why ignoring a column
#   is not enough.
#
# All are in the [references](../book/references.md).
