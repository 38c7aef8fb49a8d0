# %% [markdown] recap="Give each outcome a price, and an alert is worth raising when its expected saving is positive: roughly, when the probability of fraud times the amount exceeds the cost of a check."
# # Thresholds and money
#
# A model gives each payment a score, but the bank must say yes or no. Where should it draw the
# line? Write down what each outcome costs, and the question has an answer in euros. For a cheap
# phone call that answer is far below 0.5, for a refused payment it is higher than for the call, and
# it need not be the same for every payment.
#
# **You will learn** how to make cost-sensitive decisions: how to price an alert, tune a threshold
# with `TunedThresholdClassifierCV`, derive one from each payment's amount, and spend a daily
# budget.
#
# **Builds on** [chapter 4](04_metrics.ipynb) and [chapter 14](14_imbalance.ipynb). **Takes** about
# 32 minutes to read, and under half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Markdown

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
TREES = {"max_depth": 3, "n_estimators": 50, "learning_rate": 0.3}
QUEUE = {"alert": 5, "recovered": 0.8}  # an analyst rings the cardholder
BLOCK = {"alert": 0, "recovered": 1, "false_alarm": 40, "lost_sale": 0.02}  # refuse at once
MAX_ALERTS_PER_DAY = 100  # the most that the analysts can check
UNDERSAMPLED = 0.01  # the share of genuine rows kept, for one of the pitfalls

# %% [markdown]
# ## The cost of each decision
#
# A bank can act on an alert in two ways. It can put the payment in a **queue** for an analyst, who
# rings the cardholder, which the trade calls *manual review*. That takes paid time, and by then
# some of the money has gone for good. Or it can **block**, or *decline*, the payment on the spot.
# That stops all of a fraud and needs no staff, but a genuine customer is left standing at the till
# with a refused card.
#
# A method is **cost-sensitive** if it weighs each mistake by what it costs, instead of counting
# mistakes. Four numbers describe either of our actions:
#
# - `alert`, $c$: the cost of any alert, in euros;
# - `recovered`, $r$: the share of a fraud's amount that is won back;
# - `false_alarm`, $g$: the goodwill lost by troubling a genuine customer, in euros;
# - `lost_sale`, $m$: the share of a genuine amount that the bank loses with the sale.
#
# Ours are made up for the example. Yours would come from your finance and customer teams, and
# getting them is often harder than training the model. `fb.Costs` holds the four together.

# %%
queue, block = fb.Costs(**QUEUE), fb.Costs(**BLOCK)
actions = {"queue": queue, "block": block}
pd.DataFrame([queue, block], index=list(actions))

# %% [markdown] tags=["slide"]
# Against a bank that accepts every payment, the **money saved** by an alert on an amount $a$ is
#
# $$
# \begin{cases}
# r a - c & \text{if it is fraud,} \\
# -(c + g + m a) & \text{if it is genuine.}
# \end{cases}
# $$

# %% [markdown]
# With no alert, nothing is saved and nothing is spent. That puts a price on all four outcomes:
#
# | Money saved | Fraud | Genuine |
# |---|---|---|
# | Alert | $r a - c$ | $-(c + g + m a)$ |
# | No alert | 0 | 0 |
#
# Such a price for each cell of the confusion matrix is called a **cost matrix**. Ours is
# *example-dependent*, since it changes with the amount. A refund has a negative amount and puts
# nothing at stake, so we count its amount as zero.


# %%
def savings(fraud, amount, costs):
    """Return what an alert on each payment would save, in euros."""
    a = amount.clip(lower=0)
    if_fraud = costs.recovered * a - costs.alert
    if_genuine = -(costs.alert + costs.false_alarm + costs.lost_sale * a)
    return fraud * if_fraud + (1 - fraud) * if_genuine


# %% [markdown]
# ## Baselines: the policies that need no model
#
# A **policy** is a rule that says which payments get an alert. Before fitting anything, score the
# trivial ones: accept everything, and alert on everything. Add a third that no bank can have,
# perfect foresight, to see how much there is to win. We use the four validation weeks, which as
# always leave out the cards already known to be stolen.

# %%
simulated = fb.simulate_transactions(seed=SEED)
needed = simulated["time"].between("2018-05-10", "2018-09-05")  # the folds, and their history
transactions = simulated[needed]
validation_folds = list(fb.VALIDATION.split(transactions))
july = pd.concat(transactions.iloc[scored] for _, scored in validation_folds)

trivial = pd.DataFrame(index=["accept all", "alert on all", "perfect foresight"])
for action, costs in actions.items():
    each = savings(july["fraud"], july["amount"], costs)
    assert np.allclose(each, costs.savings(july["fraud"], july["amount"]))
    trivial[action] = [0, each.sum(), each[each > 0].sum()]
trivial.rename_axis(columns="€ saved").round().astype(int)

# %% tags=["remove-input"]
refuse_all = trivial.loc["alert on all", "block"]
Markdown(f"""
Accepting everything saves nothing: the bank loses €{july["amount"] @ july["fraud"]:,.0f} to fraud in
these four weeks. Refusing everything leaves it €{abs(refuse_all):,.0f}
{"worse" if refuse_all < 0 else "better"} off than that.
""")

# %% [markdown]
# So zero is the score to beat, and a careless detector can do far worse than none.
#
# Now for a model. We take a small XGBoost with the book's settings and no rebalancing, as in
# [chapter 14](14_imbalance.ipynb), so that its scores can be read as probabilities. Every choice
# will be made on `validation`. We score `test` now, and do not look at it until the choices are
# fixed.

# %%
features = fb.baseline_features(transactions)
model = fb.book_xgboost(SEED, **TREES)
validation = fb.predict_folds(model, features, transactions, validation_folds)

# %%
test_folds = list(fb.TEST.split(transactions))
test = fb.predict_folds(model, features, transactions, test_folds)

# %% [markdown]
# ## Tuning one threshold for every payment
#
# The simplest policy raises an alert when the score is at least a **threshold**, $\tau$. A
# classifier's `predict` uses 0.5, which is right only when a miss and a false alarm cost the same.
# To try every threshold at once, sort the payments by score and keep running totals. Each row of
# the result says what happens if the line is drawn just there.


# %%
def sweep(rows, costs):
    """Return the alerts, frauds caught, money saved and F1 at every threshold."""
    saved = savings(rows["fraud"], rows["amount"], costs)
    each = pd.DataFrame({"alerts": 1, "caught": rows["fraud"], "saved": saved})
    totals = each.groupby(rows["score"]).sum().sort_index(ascending=False).cumsum()
    # The harmonic mean of caught / alerts and caught / frauds.
    totals["F1"] = 2 * totals["caught"] / (totals["alerts"] + rows["fraud"].sum())
    return totals


curves = {action: sweep(validation, costs) for action, costs in actions.items()}

# %% [markdown]
# When nobody knows the costs, a common choice is the threshold with the **best F1**, the harmonic
# mean of precision and recall. When we do know them, we can take the **cheapest threshold**, or
# *cost-optimal* one, which saves the most money.

# %%
best_f1 = curves["queue"]["F1"].idxmax()
cheapest = {action: curve["saved"].idxmax() for action, curve in curves.items()}
pd.Series({"best F1": best_f1, **cheapest}).to_frame("threshold").round(3)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots()
for (action, curve), colour in zip(curves.items(), fb.PALETTE, strict=False):
    ax.plot(curve["saved"] / 1000, color=colour, label=action)
    ax.plot(cheapest[action], curve["saved"].max() / 1000, "o", color=colour, ms=8)
ax.plot([], [], "o", color=fb.NEUTRAL, label="cheapest threshold")
ax.axvline(best_f1, color=fb.NEUTRAL, linestyle="--", linewidth=1, label="best F1")
ax.axhline(0, color="black", linewidth=0.8)
top = max(curve["saved"].max() for curve in curves.values()) / 1000
ax.set(xscale="log", xlim=(0.002, 1), ylim=(-0.2 * top, 1.1 * top))
ax.set_xticks([0.003, 0.01, 0.03, 0.1, 0.3, 1], ["0.003", "0.01", "0.03", "0.1", "0.3", "1"])
ax.set(xlabel="Threshold (log scale)", ylabel="Money saved (€ thousand)")
ax.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
fb.show(
    fig,
    "Money saved against the threshold, for a queue and for a block. A dot marks the top of each "
    "curve, and a dashed line the threshold with the best F1.",
)

# %% [markdown]
# Both curves have a cliff on the left, where false alarms pour in, and a broad top, where a
# slightly wrong threshold costs little. The queue's false alarms are cheap, so its peak lies
# further left. F1 knows nothing of this, and gives one answer for both. That answer happens to suit
# our block's costs. It may even be the very same threshold, since few payments score near there.
#
# Here is the queue over the four validation weeks, as its threshold moves. Can you find the top of
# the curve? And how low has precision fallen when you get there?

# %% [markdown] tags=["screen-only"]
# The slider starts from 0.5. In JupyterLab it moves only once you have run the chapter, with *Run All
# Cells* from the *Run* menu.

# %% tags=["hide-input"]
HTML(fb.threshold_slider(validation["fraud"], validation["score"], validation["amount"], queue))

# %% tags=["claim"]
in_order = cheapest["queue"] < cheapest["block"]
fb.claim(cheapest["queue"] < 0.25, "For a cheap phone call that answer is far below 0.5")
fb.claim(in_order, "for a refused payment it is higher")
fb.claim(in_order, "a block needs more certainty than a call")
fb.claim(
    all(
        curve["saved"].sort_index().asof(factor * cheapest[action]) > 0.95 * curve["saved"].max()
        for action, curve in curves.items()
        for factor in (0.7, 1.4)
    ),
    "a slightly wrong threshold costs little",
)
fb.claim(
    curves["block"].loc[best_f1, "saved"] > 0.98 * curves["block"]["saved"].max(),
    "That answer happens to suit our block's costs",
)
fb.claim(
    trivial.loc["alert on all"].max() < -trivial.loc["perfect foresight"].max(),
    "a careless detector can do far worse than none",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: dearer analysts.** A check becomes five times as dear, and the queue's other costs
# stay as they are. Guess which way its cheapest threshold moves, and then find it with `sweep`.
# Call it `dear_threshold`. Which rows should you use?

# %% tags=["solution"]
dear_queue = fb.Costs(**{**QUEUE, "alert": 5 * queue.alert})
dear_threshold = sweep(validation, dear_queue)["saved"].idxmax()
print(f"It moves from {cheapest['queue']:.3f} to {dear_threshold:.3f}")

# %% tags=["check"]
fb.check(
    dear_threshold,
    fb.cheapest_threshold(
        validation["fraud"],
        validation["score"],
        validation["amount"],
        fb.Costs(5 * queue.alert, queue.recovered, queue.false_alarm, queue.lost_sale),
    ),
    "A threshold is a choice. Change one cost, and keep the others.",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# A dearer check needs more certainty, so the threshold rises. It is a choice, and so it is made on
# the validation rows.

# %% tags=["solution", "claim"]
fb.claim(dear_threshold > cheapest["queue"], "needs more certainty, so the threshold rises")

# %% [markdown] tags=["not-taught"] recap="`TunedThresholdClassifierCV` makes the same sweep for any metric that you name."
# ## The same in scikit-learn: `TunedThresholdClassifierCV`
#
# `TunedThresholdClassifierCV` wraps a classifier, tries a hundred thresholds, and keeps the best by
# any metric that you name. Its `predict` then uses that threshold. Our metric needs each payment's
# amount as well as its label. scikit-learn calls such extras *metadata*, and hands them on if we
# switch on *metadata routing* and say who wants them.
#
# By default the wrapper makes folds of its own, which ignore the label delay, and then refits on
# every row. So we train the model ourselves, on the last validation fold, and pass `cv="prefit"` to
# tune on the validation week that follows it.

# %%
train_rows, tune_rows = validation_folds[-1]
X_train, y_train = features.iloc[train_rows], transactions["fraud"].iloc[train_rows]
X_tune, y_tune = features.iloc[tune_rows], transactions["fraud"].iloc[tune_rows]
fitted = fb.book_xgboost(SEED, **TREES).fit(X_train, y_train)


def queue_savings(y_true, y_pred, amount):
    alerted = y_pred == 1
    return savings(y_true[alerted], amount[alerted], queue).sum()


# %% tags=["slide"]
from sklearn import config_context
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

with config_context(enable_metadata_routing=True):
    scorer = make_scorer(queue_savings)  # wraps a metric, so that it can be given a model
    scorer.set_score_request(amount=True)  # "pass me the argument called amount"
    tuned = TunedThresholdClassifierCV(fitted, scoring=scorer, cv="prefit", refit=False)
    tuned.fit(X_tune, y_tune, amount=X_tune["amount"])

print(f"Threshold {tuned.best_threshold_:.3f} saves €{tuned.best_score_:,.0f}")

# %% tags=["remove-input"]
last_week = sweep(validation[validation["fold"] == 4], queue)["saved"]
Markdown(f"""
On that week, our sweep of every threshold finds {last_week.idxmax():.3f}, which saves
€{last_week.max():,.0f}. The two save almost the same. One week holds few doubtful frauds, so we keep
the threshold that all four weeks chose. To build a known threshold into a model, there is
`FixedThresholdClassifier`. If you already hold the scores, the package has our sweep as
`fb.cheapest_threshold` and `fb.best_f1_threshold`.
""")

# %% tags=["claim"]
fb.claim(abs(tuned.best_score_ / last_week.max() - 1) < 0.01, "The two save almost the same")

# %% [markdown]
# ## Bayes minimum risk: a threshold for each payment
#
# Would you pay an analyst to check a payment of €3? Not even if you were sure that it was fraud. A
# payment of €500, with one chance in twenty? One threshold cannot treat the two differently, so let
# us work out when an alert pays.

# %% tags=["remove-input"]
win, loss = queue.savings([1, 0], [500, 500])
Markdown(f"""
If that €500 is fraud, the call saves {queue.recovered:g} × 500 − {queue.alert:g} = €{win:,.0f}. If it
is genuine, the call wastes €{-loss:,.0f}.
On average it brings 0.05 × {win:,.0f} − 0.95 × {-loss:,.0f} = €{0.05 * win + 0.95 * loss:,.2f}, so it
is {"worth" if 0.05 * win + 0.95 * loss > 0 else "not worth"} making.
""")

# %% [markdown] tags=["slide"]
# With a chance of fraud $p$, the **expected saving** of an alert is
#
# $$
# p\,(r a - c) - (1 - p)\,(c + g + m a).
# $$
#
# Set it to zero and collect the terms in $p$, to get $p\,(r a + g + m a) = c + g + m a$. So an
# alert breaks even at the threshold
#
# $$
# \tau(a) = \frac{c + g + m a}{r a + g + m a}.
# $$

# %% [markdown]
# When a false alarm costs only the call, this is just $c / (r a)$: the cost of a check over the
# prize. Taking the action with the best expected result is known as **Bayes minimum risk**, and our
# tables call it the threshold *by amount*. It has nothing to tune, but it takes the scores at their
# word, so they must be calibrated.
#
# The expected saving is our `savings` with a probability in place of the label. It should pick out
# the same payments as the formula.


# %%
def expected_saving(rows, costs):
    return savings(rows["score"], rows["amount"], costs)


def break_even(a, costs):
    harm = costs.false_alarm + costs.lost_sale * a
    return (costs.alert + harm) / (costs.recovered * a + harm)


for costs in actions.values():
    pays = expected_saving(validation, costs) > 0
    assert pays.equals(validation["score"] > break_even(validation["amount"], costs))

examples = pd.Series([3, 20, 100, 500], index=["€3", "€20", "€100", "€500"])
pd.DataFrame({action: break_even(examples, actions[action]) for action in actions}).round(3)

# %% [markdown]
# A threshold above 1 means "never". The picture shows where the queue's two kinds of line fall
# among one week's payments. Alerts are raised above a line.

# %% tags=["hide-input", "slide", "cover"]
week = validation[validation["fold"] == 1]
euros = np.geomspace(1, 1200, 200)
fig, ax = plt.subplots(figsize=(7, 4.2))
for label, name, colour, size in [(0, "genuine", fb.GENUINE, 1.5), (1, "fraud", fb.FRAUD, 4)]:
    dots = week[week["fraud"] == label]
    ax.plot(dots["amount"], dots["score"], ".", ms=size, color=colour, label=name)
ax.axhline(cheapest["queue"], color="black", linestyle="--", lw=1.3, label="cheapest threshold")
ax.plot(euros, break_even(euros, queue), color="black", lw=1.5, label="by amount")
ax.set(xscale="log", yscale="log", xlim=(1, 1200), ylim=(8e-4, 1.3))
ax.set(xlabel="Amount (€, log scale)", ylabel="Score (log scale)")
for axis in (ax.xaxis, ax.yaxis):
    axis.set_major_formatter("{x:g}")
ax.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), markerscale=3)
fb.show(
    fig,
    "Score against amount for a week's payments, with the queue's two rules. The cheapest threshold "
    "is a level line. The threshold by amount slopes down, passing over small suspicious payments "
    "and taking in large doubtful ones.",
)

# %% [markdown]
# The sloping line lets small frauds go, and spends the effort on large payments that are only a
# little suspicious. The simulator has few of those, since every amount over €220 is fraud, and none
# like our doubtful €500.
#
# Bear in mind what our costs leave out. A small fraud may be a thief's trial run, and catching it
# could save the next ten payments. If so, that belongs in the costs.
#
# Costs can also go into training, as row weights, which is what **cost-sensitive learning** often
# means. Chapter 14's class weights are its simplest form. Keeping the costs in the decision has two
# advantages: the scores remain probabilities, and a new price needs no new model.

# %% [markdown] tags=["not-taught"] recap="A team of a fixed size checks each day's top payments. The smaller it is, the more it gains from ranking them by expected saving in place of score. The next section has both rankings, but each at its best budget, which is large enough to leave little between them."
# ## Alert budgets: a fixed number a day
#
# A threshold raises as many alerts as it likes, but a team has a fixed size. An **alert budget**
# takes each day's top $k$ payments. We can rank them by score, as the book has done so far, or by
# expected saving.


# %%
def daily_ranks(rows):
    """Return each payment's place in its day, by score and by expected saving."""
    worth = pd.DataFrame({"score": rows["score"], "saving": expected_saving(rows, queue)})
    days = rows["time"].dt.normalize()
    return worth.groupby(days).rank(method="first", ascending=False).astype(int)


# %% [markdown]
# For each ranking we choose the $k$ that saves the most on validation, up to the team's limit.

# %%
earned = savings(validation["fraud"], validation["amount"], queue)
ranks = daily_ranks(validation)
by_budget = pd.DataFrame({name: earned.groupby(ranks[name]).sum().cumsum() for name in ranks})

budget = by_budget.loc[:MAX_ALERTS_PER_DAY].idxmax()
budget.rename_axis("ranked by").to_frame("alerts a day")

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.2))
widest = max(200, MAX_ALERTS_PER_DAY + 20)
labels = {"score": "ranked by score", "saving": "ranked by expected saving"}
for name, colour in zip(by_budget, fb.PALETTE[2:], strict=False):
    ax.plot(by_budget.loc[:widest, name] / 1000, color=colour, label=labels[name])
    ax.plot(budget[name], by_budget.loc[budget[name], name] / 1000, "o", color=colour)
ax.axvline(MAX_ALERTS_PER_DAY, color=fb.NEUTRAL, linestyle="--", lw=1, label="the team's limit")
ax.set(xlabel="Alerts a day", ylabel="Money saved (€ thousand)", xlim=(0, widest))
ax.legend(loc="lower right")
fb.show(
    fig,
    "Money saved against the daily alert budget, for payments ranked by score and by expected "
    "saving. A dot on each curve marks the budget chosen.",
)

# %% [markdown]
# The ranking matters most when the team is small: with ten calls to make, make the ten that are
# worth the most. Past the peak, a further call costs more than it brings in.

# %% tags=["claim"]
lead = by_budget["saving"] - by_budget["score"]
fb.claim(lead[10] > 3 * abs(lead[100]), "The ranking matters most when the team is small")
fb.claim(
    lead[10] > 0.15 * by_budget.loc[10, "score"],
    "With few analysts, ranking by expected saving saves much more than ranking by score",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague works out what a team with 40 calls a day would save
# on `validation`, if it made the most valuable calls first. No bank could collect this sum. Find
# out why, and set `team_saving` to the right figure.

# %% tags=["faulty"]
call_value = savings(validation["fraud"], validation["amount"], queue)
call_day = validation["time"].dt.normalize()
called = call_value.groupby(call_day).rank(method="first", ascending=False) <= 40
print(f"€{call_value[called].sum():,.0f}")

# %% tags=["solution"]
hoped_for = expected_saving(validation, queue)
place = hoped_for.groupby(validation["time"].dt.normalize()).rank(method="first", ascending=False)
team_saving = savings(validation["fraud"], validation["amount"], queue)[place <= 40].sum()
print(f"€{team_saving:,.0f}")

# %% tags=["check"]
fb.check(
    team_saving,
    by_budget.loc[40, "saving"],
    "What does the bank know at the moment when it draws up the list?",
    tolerance=1,
)

# %% [markdown] tags=["solution"]
# The list was ranked by what each call *did* save, which needs the label. The model played no part.
# Decide with the expected saving, and only then count with the real one.

# %% [markdown]
# ## The policies compared on the test weeks
#
# The choices are made, so we apply each policy once to the test weeks. All of them get the same
# scores. A daily budget suits only the queue: it needs the whole day's scores, and a block must be
# decided while the customer waits.

# %%
alerts = {}
for action, costs in actions.items():
    alerts[action] = pd.DataFrame(
        {
            "0.5": test["score"] >= 0.5,
            "best F1": test["score"] >= best_f1,
            "cheapest": test["score"] >= cheapest[action],
            "by amount": expected_saving(test, costs) > 0,
        }
    )
for name, rank in daily_ranks(test).items():
    alerts["queue"][f"budget, by {name}"] = rank <= budget[name]

# %% [markdown]
# A few large frauds can swing a total, so we want confidence intervals. We use a cluster bootstrap,
# as in [chapter 4](04_metrics.ipynb). Money simply adds up, so we total each policy's gain over the
# threshold of 0.5 for each terminal, and resample those totals. Frauds cluster by card as well, so
# we do the same by card, and keep the outer ends of the two intervals.
#
# A resample only decides how many times each total is counted. So we draw those counts directly,
# from the Poisson distribution that they nearly follow. This *Poisson bootstrap* is much quicker.


# %%
def interval(gains, cluster):
    """Return the 95% confidence interval of each column's total."""
    totals = gains.groupby(cluster).sum()
    totals = totals[totals.any(axis=1)].to_numpy()  # the rest add nothing to any resample
    times_drawn = np.random.default_rng(SEED).poisson(1, size=(1000, len(totals)))
    resampled_totals = times_drawn @ totals  # a row for each resample
    return np.quantile(resampled_totals, [0.025, 0.975], axis=0)


def compare_money(calls, costs, baseline):
    saved = calls.mul(savings(test["fraud"], test["amount"], costs), axis=0)
    gains = saved.sub(saved[baseline], axis=0)
    ends = np.vstack([interval(gains, test["terminal"]), interval(gains, test["card"])])
    table = pd.DataFrame({"€ saved": saved.sum(), "gain": gains.sum()})
    return table.assign(**{"gain low": ends.min(axis=0), "gain high": ends.max(axis=0)})


money = {action: compare_money(alerts[action], actions[action], "0.5") for action in actions}
is_fraud, n_days = test["fraud"] == 1, test["time"].dt.normalize().nunique()

# %% tags=["hide-input"]
report = {}
for action, calls in alerts.items():
    report[action] = pd.DataFrame(
        {
            "alerts a day": (calls.sum() / n_days).round().astype(int),
            "precision": (calls[is_fraud].sum() / calls.sum()).round(2),
            "recall": calls[is_fraud].mean().round(2),
            "€ saved": money[action]["€ saved"].round().astype(int),
        }
    )
pd.concat(report)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(2, figsize=(7, 4.2), sharex=True, height_ratios=[5, 3])
for ax, (action, table) in zip(axes, money.items(), strict=True):
    fb.plot_intervals(table.drop("0.5"), "gain", ax).set(title=action.capitalize(), xlabel="")
axes[1].set_xlabel("Gain over a threshold of 0.5 (€), with its 95% confidence interval")
fb.show(
    fig,
    "Each policy's gain in euros over a threshold of 0.5, with its confidence interval, for the "
    "queue and for the block.",
)

# %% tags=["remove-input", "finding"]
by_queue, by_block = money["queue"]["€ saved"], money["block"]["€ saved"]
Markdown(f"""
**The decision is worth money too.** With the same scores and €{queue.alert:g} a check, four weeks of
alerts save €{by_queue["0.5"]:,.0f} at a threshold of 0.5, €{by_queue["cheapest"]:,.0f} at one tuned
to save the most money, and €{by_queue["by amount"]:,.0f} with a threshold set from each payment's
amount.
""")


# %% tags=["remove-input"]
def in_words(row):
    significant = row["gain low"] > 0 or row["gain high"] < 0
    return (
        f"€{abs(row['gain']):,.0f} {'more' if row['gain'] >= 0 else 'less'} (95% confidence "
        f"interval of the gain: {row['gain low']:,.0f} to {row['gain high']:,.0f}), which is "
        f"{'' if significant else 'not '}statistically significant"
    )


pair = alerts["queue"][["cheapest", "by amount"]]
last_step = compare_money(pair, queue, "cheapest").loc["by amount"]
recall = report["queue"]["recall"]
Markdown(f"""
The figure compares each policy with 0.5. To compare two others we need an interval for their own
paired difference, however much their bars overlap. Against the cheapest single threshold, the
queue's threshold by amount saves {in_words(last_step)}.
Its recall is {recall["by amount"]:.2f} against {recall["cheapest"]:.2f}: recall counts frauds, and
says nothing of their size.
""")

# %% [markdown]
# For the queue, most of the gain comes from leaving 0.5 behind, and the step from one threshold to
# many adds less. The block has less to gain than the queue, since 0.5 is nearer to what its costs
# ask for.
#
# Keep the gaps in proportion: each is under a tenth of the total. This model is nearly certain of
# most frauds that it finds, and no sensible policy disagrees about those. With another model the
# gaps may be wider: the [Benchmarks page](../book/benchmarks.md) shows them for XGBoost's defaults.

# %% tags=["claim"]
aware = money["queue"].loc[["cheapest", "by amount"]]
fb.claim((aware["gain low"] > 0).all(), "The decision is worth money too")
fb.claim((aware["gain low"] > 0).all(), "For a queue, a threshold that knows the costs beats 0.5")
fb.claim(
    last_step["gain"] < aware.loc["cheapest", "gain"],
    "most of the gain comes from leaving 0.5 behind",
)
fb.claim(
    money["block"]["gain"].max() < money["queue"]["gain"].max(),
    "The block has less to gain than the queue",
)
fb.claim(
    by_queue.min() > 0.9 * by_queue.max() and by_block.min() > 0.9 * by_block.max(),
    "each is under a tenth of the total",
)
fb.claim(
    test.loc[is_fraud & pair["cheapest"], "score"].median() > 0.85,
    "nearly certain of most frauds that it finds",
)

# %% [markdown] tags=["not-taught"] recap="With our made-up costs the block saves more than the queue. A bank can also use both."
# ## Choosing between a queue and a block

# %% tags=["remove-input"]
troubled = {action: calls.loc[~is_fraud, "by amount"].sum() for action, calls in alerts.items()}
ahead = "block" if by_block["by amount"] > by_queue["by amount"] else "queue"
Markdown(f"""
With thresholds by amount, the queue makes {troubled["queue"]:,} phone calls about genuine payments
and saves €{by_queue["by amount"]:,.0f}. The block refuses {troubled["block"]:,} and saves
€{by_block["by amount"]:,.0f}. So the {ahead} comes out ahead, but that result is only as good as our
made-up costs: the €{block.false_alarm:g} that we put on an angry customer, and the
{queue.recovered:.0%} of a fraud that a call wins back.
""")

# %% [markdown]
# The queue can afford to be curious, and the block has to be sure. A bank can also use both.

# %% tags=["claim"]
fb.claim(troubled["queue"] > 2 * troubled["block"], "the block has to be sure")

# %% [markdown] tags=["exercise"]
# **Exercise 3: three ways to go.** Extend Bayes minimum risk to three actions: accept, `queue` and
# `block`. Give each payment in `test` the action that the rule prefers. How much does this policy
# really save? Call the answer `mixed_saving`.

# %% tags=["solution"]
hopes = pd.DataFrame({way: expected_saving(test, actions[way]) for way in actions})
choice = hopes.assign(accept=0).idxmax(axis=1)
mixed_saving = 0
for way in actions:
    chosen = test[choice == way]
    mixed_saving += savings(chosen["fraud"], chosen["amount"], actions[way]).sum()
print(f"€{mixed_saving:,.0f}, from {choice.value_counts().to_dict()}")

# %% tags=["check"]
fb.check(
    mixed_saving,
    np.choose(
        np.argmax([0 * test["score"], *(expected_saving(test, c) for c in (queue, block))], axis=0),
        [0, *(c.savings(test["fraud"], test["amount"]) for c in (queue, block))],
    ).sum(),
    "What is the expected saving of accepting a payment?",
    tolerance=1,
)

# %% [markdown] tags=["not-taught"] recap="F1 counts a missed fraud of €2 and one of €900 alike, so the policy with the better F1 can save less."
# ## Where people go wrong: treating F1 as money
#
# F1 counts a missed fraud of €2 and one of €900 alike, and weighs either about as much as a false
# alarm. That is a statement about costs too, and one that nobody at the bank has agreed to.

# %% tags=["remove-input", "pitfall"]
from sklearn.metrics import f1_score

f1 = {name: f1_score(is_fraud, alerts["queue"][name]) for name in ("best F1", "by amount")}
shortfall = by_queue["by amount"] - by_queue["best F1"]
Markdown(f"""
**Choosing the threshold by F1.** For an analysts' queue, the best-F1 threshold has a test F1 of
{f1["best F1"]:.2f}, against {f1["by amount"]:.2f} for a threshold set from each amount. In four weeks
the best-F1 threshold saves €{abs(shortfall):,.0f} {"less" if shortfall > 0 else "more"}.
""")

# %% tags=["claim"]
misled = f1["best F1"] > f1["by amount"] and shortfall > 0.01 * by_queue["by amount"]
fb.claim(misled, "Choosing the threshold by F1")
fb.claim(misled, "The policy with the better F1 can save less money")

# %% [markdown]
# ## Where people go wrong: pricing scores that are not probabilities
#
# The threshold by amount believes whatever the model tells it. Let us hand it a model trained on
# undersampled data, first as it comes and then after the prior correction of
# [chapter 14](14_imbalance.ipynb).

# %%
rng = np.random.default_rng(SEED)
kept = (transactions["fraud"].to_numpy() == 1) | (rng.random(len(transactions)) < UNDERSAMPLED)
thin_folds = [(train[kept[train]], scored) for train, scored in test_folds]

inflated = fb.predict_folds(model, features, transactions, thin_folds)
corrected = inflated.assign(score=fb.correct_prior(inflated["score"], UNDERSAMPLED))

outcome = pd.DataFrame(columns=["alerts a day", "€ saved"], dtype=float)
for name, rows in {"inflated": inflated, "corrected": corrected}.items():
    flagged = rows[expected_saving(rows, queue) > 0]
    saved = savings(flagged["fraud"], flagged["amount"], queue).sum()
    outcome.loc[name] = [len(flagged) / n_days, saved]
outcome.round().astype(int)

# %% tags=["remove-input", "pitfall"]
raw, repaired = outcome["€ saved"]
Markdown(f"""
**Computing expected savings from uncalibrated scores.** Fed an undersampled model's raw scores, a
threshold set from each amount raises {outcome.loc["inflated", "alerts a day"]:,.0f} alerts a day and
{"loses" if raw < 0 else "saves"} €{abs(raw):,.0f} in four weeks. After prior correction, the same
model {"loses" if repaired < 0 else "saves"} €{abs(repaired):,.0f}.
""")

# %% tags=["claim"]
ruined = raw < 0 < repaired
fb.claim(ruined, "Computing expected savings from uncalibrated scores")
fb.claim(ruined, "Inflated scores can turn the saving into a loss")

# %% [markdown]
# A threshold found by a sweep does not have this weakness, because a sweep uses only the order of
# the scores. If you doubt your probabilities and cannot repair them, sweep, and sweep again
# whenever you change how the model is trained.
#
# ## Key points
#
# - State the costs first, and score accept-all and alert-on-all before any model.
# - Tune a threshold on validation rows, and apply it once to the test rows. For a queue, a threshold
#   that knows the costs beats 0.5.
# - The policy with the better F1 can save less money.
# - Bayes minimum risk raises an alert when its expected saving is positive, and needs calibrated
#   scores. Inflated scores can turn the saving into a loss.
# - With few analysts, ranking by expected saving saves much more than ranking by score.
# - The costlier a false alarm, the higher the threshold: a block needs more certainty than a call.

# %% [markdown] tags=["exercise"]
# **Exercise 4: what if the costs are wrong?** Nobody really knows the price of an angry customer.
# Suppose that the true price is `block.false_alarm`. The bank sets its thresholds by amount from a
# guess, which may be anything from nothing to sixteen times the truth. How much does each belief
# save on `validation`? How hard should the bank work to pin the figure down?

# %% tags=["solution"]
by_belief = pd.Series(name="€ saved", dtype=float)
for multiple in [0, 0.125, 0.5, 1, 2, 4, 16]:
    belief = fb.Costs(**{**BLOCK, "false_alarm": multiple * block.false_alarm})
    refused = validation[expected_saving(validation, belief) > 0]
    by_belief.loc[multiple] = savings(refused["fraud"], refused["amount"], block).sum()
by_belief.rename_axis("believed cost over true cost").round().astype(int).to_frame()

# %% [markdown] tags=["solution"]
# A guess that is out by a factor of two either way costs very little, and may even win by a hair,
# since the scores are not perfect and the weeks have their luck. Leaving the cost out altogether is
# far more expensive. A rough figure is much better than none.

# %% tags=["solution", "claim"]
regret = 1 - by_belief / by_belief.loc[1]
fb.claim(regret.loc[[0.5, 2]].max() < 0.03, "out by a factor of two either way costs very little")
fb.claim(regret.loc[0] > 0.1, "Leaving the cost out altogether is far more expensive")

# %% [markdown]
# ## Further reading
#
# - Elkan (2001) sets out the foundations of cost-sensitive learning.
# - Correa Bahnsen, Stojanovic, Aouada and Ottersten (2013) apply Bayes minimum risk to card fraud.
# - scikit-learn's [guide to decision thresholds](https://scikit-learn.org/stable/modules/classification_threshold.html)
#   describes the other ways to use `TunedThresholdClassifierCV`.
#
# The papers are in the [references](../book/references.md).
