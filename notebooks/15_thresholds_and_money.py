# %% [markdown]
# # Thresholds and money
#
# A model gives each payment a score, but the bank must say yes or no. Where should it draw the
# line? Write down what each outcome costs, and the question has an answer in euros. That answer is
# seldom 0.5, it differs between a phone call and a refused payment, and ideally it differs for
# every payment.
#
# **You will learn** how to price a detector's decisions, four ways to turn scores into alerts, and
# why a queue for analysts and an automatic block call for different thresholds.
#
# **Builds on** [chapter 4](04_metrics.ipynb) and [chapter 14](14_imbalance.ipynb). **Takes** about
# 20 minutes to read, and under half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from IPython.display import HTML, Markdown
from sklearn.metrics import f1_score

from fraudbook import (
    TEST,
    VALIDATION,
    baseline_features,
    book_xgboost,
    paired_bootstrap,
    predict_folds,
    simulate_transactions,
)
from fraudbook.decisions import Costs, best_f1_threshold, cheapest_threshold, money_saved
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, NEUTRAL, PALETTE, plot_intervals, show, use_style
from fraudbook.sampling import correct_prior
from fraudbook.slider import threshold_slider

use_style()

# %%
SEED = 0
TREES = {"max_depth": 3, "n_estimators": 50, "learning_rate": 0.3}
QUEUE = Costs(alert=5, recovered=0.8)  # an analyst rings the cardholder
BLOCK = Costs(alert=0, recovered=1, false_alarm=40, lost_sale=0.02)  # refuse at once
MAX_ALERTS_PER_DAY = 100  # the most that the analysts can check
UNDERSAMPLED = 0.01  # the share of genuine rows kept, for one of the pitfalls

# %% [markdown]
# ## What does each decision cost?
#
# A bank can act on an alert in two ways. It can put the payment in a **queue** for an analyst, who
# rings the cardholder. That takes paid time, and by then some of the money has gone for good. Or it
# can **block** the payment on the spot. That stops all of a fraud and needs no staff, but a genuine
# customer is left standing at the till with a refused card.
#
# Four numbers describe either action. Ours are made up for the example. Yours would come from your
# finance and customer teams, and getting them is often harder than training the model.
#
# | | Symbol | Queue | Block |
# |---|---|---|---|
# | Cost of any alert | $c$ | €5 | €0 |
# | Share of a fraud's amount recovered | $r$ | 80% | 100% |
# | Goodwill lost by a false alarm | $g$ | €0 | €40 |
# | Share of a genuine amount lost with the sale | $m$ | 0% | 2% |
#
# We measure everything against a bank that accepts every payment. For a payment of amount $a$, the
# **money saved** by an alert is
#
# $$
# \begin{cases}
# r a - c & \text{if it is fraud,} \\
# -(c + g + m a) & \text{if it is genuine.}
# \end{cases}
# $$
#
# With no alert, nothing is saved and nothing is spent. A refund has a negative amount and puts
# nothing at stake, so we count its amount as zero.


# %%
def savings(rows, costs):
    """Return what an alert on each payment would save, in euros."""
    a = rows["amount"].clip(lower=0)
    if_fraud = costs.recovered * a - costs.alert
    if_genuine = -(costs.alert + costs.false_alarm + costs.lost_sale * a)
    return if_fraud.where(rows["fraud"] == 1, if_genuine)


# %% [markdown]
# ## What do the trivial policies save?
#
# A **policy** is a rule that says which payments get an alert. Before fitting anything, score the
# policies that need no model: accept everything, and alert on everything. Add a third that no bank
# can have, perfect foresight, to see how much there is to win. We use the four validation weeks,
# which as always leave out the cards already known to be stolen.

# %%
transactions = simulate_transactions(seed=SEED)
weeks = [rows for _, rows in VALIDATION.split(transactions)]
july = transactions.iloc[np.concatenate(weeks)]
actions = {"queue": QUEUE, "block": BLOCK}

trivial = pd.DataFrame(index=["accept all", "alert on all", "perfect foresight"])
for action, costs in actions.items():
    each = savings(july, costs)
    assert np.allclose(each, costs.savings(july["fraud"], july["amount"]))
    trivial[action] = [0, each.sum(), each[each > 0].sum()]
trivial.rename_axis(columns="€ saved").round().astype(int)

# %% tags=["remove-input"]
Markdown(f"""
Accepting everything saves nothing: the bank loses €{trivial.loc["perfect foresight", "block"]:,.0f} to
fraud in these four weeks. Refusing everything ends all fraud, and leaves the bank
€{-trivial.loc["alert on all", "block"] / 1e6:.1f} million worse off. So zero is the score to beat,
and a careless detector can do far worse than none.
""")

# %% [markdown]
# Now for a model. We take the untreated XGBoost of [chapter 14](14_imbalance.ipynb), whose scores
# are good probabilities. Every choice will be made on `validation`. We score `test` now, and do not
# look at it until the choices are fixed.

# %%
features = baseline_features(transactions)
model = book_xgboost(SEED, **TREES)
validation = predict_folds(model, features, transactions, VALIDATION)
test = predict_folds(model, features, transactions, TEST)

# %% [markdown]
# ## One threshold for every payment
#
# The simplest policy raises an alert when the score is at least a **threshold**, $\tau$. To try
# every threshold at once, sort the payments by score and keep running totals. Each row of the
# result says what happens if the line is drawn just there.


# %%
def sweep(rows, costs):
    """Return the alerts, frauds caught, money saved and F1 at every threshold."""
    each = {"alerts": 1, "caught": rows["fraud"], "saved": savings(rows, costs)}
    totals = pd.DataFrame(each).groupby(rows["score"]).sum().iloc[::-1].cumsum()
    totals["F1"] = 2 * totals["caught"] / (totals["alerts"] + rows["fraud"].sum())
    return totals


curves = {action: sweep(validation, costs) for action, costs in actions.items()}

# %% [markdown]
# When nobody knows the costs, a common choice is the threshold with the **best F1**, the harmonic
# mean of precision and recall. When we do know them, we can take the **cheapest threshold**, the
# one that saves the most money. The package has both, and agrees with our sweep.

# %%
tau_f1 = curves["queue"]["F1"].idxmax()
cheapest = {action: curve["saved"].idxmax() for action, curve in curves.items()}

y, scores, amounts = validation["fraud"], validation["score"], validation["amount"]
assert tau_f1 == best_f1_threshold(y, scores)
for action, costs in actions.items():
    assert cheapest[action] == cheapest_threshold(y, scores, amounts, costs)
    print(f"Cheapest for the {action}: {cheapest[action]:.3f}")
print(f"Best F1: {tau_f1:.3f}")

# %% tags=["hide-input"]
fig, ax = plt.subplots()
for (action, curve), colour in zip(curves.items(), PALETTE, strict=False):
    ax.plot(curve["saved"] / 1000, color=colour, label=action)
    ax.plot(cheapest[action], curve["saved"].max() / 1000, "o", color=colour, ms=8)
ax.plot([], [], "o", color=NEUTRAL, label="cheapest threshold")
ax.axvline(tau_f1, color=NEUTRAL, linestyle="--", linewidth=1, label="best F1")
ax.axhline(0, color="black", linewidth=0.8)
ax.set(xscale="log", xlim=(0.002, 1), ylim=(-40, 195))
ax.set_xticks([0.003, 0.01, 0.03, 0.1, 0.3, 1], ["0.003", "0.01", "0.03", "0.1", "0.3", "1"])
ax.set(xlabel="Threshold (log scale)", ylabel="Money saved (€ thousand)")
ax.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
show(
    fig,
    "Money saved against the threshold, for a queue and for a block. Both curves rise steeply from a loss, and have a broad top. The queue peaks at a lower threshold than the block.",
)

# %% [markdown]
# Both curves have a cliff on the left, where false alarms pour in, and a broad top, where a
# slightly wrong threshold costs little. The queue's false alarms are cheap, so its peak lies
# further left. F1 knows nothing of this, and gives one answer for both. Here that answer happens to
# suit the block.
#
# Try it yourself. The slider moves the queue's threshold over the four validation weeks, starting
# from 0.5. Can you find the top of the curve? And how low has precision fallen when you get there?
# (In JupyterLab, run the cell first, or the slider will not respond.)

# %% tags=["hide-input"]
HTML(threshold_slider(y, scores, amounts, QUEUE, start=0.5))

# %% tags=["claim"]
claim(cheapest["queue"] < cheapest["block"], "The queue's peak lies further left")
claim(
    curves["block"].loc[tau_f1, "saved"] > 0.99 * curves["block"]["saved"].max(),
    "that answer happens to suit the block",
)
claim(cheapest["queue"] < 0.2, "That answer is seldom 0.5")
for action, costs in actions.items():
    for factor in (0.7, 1.4):
        near = money_saved(y, scores >= factor * cheapest[action], amounts, costs)
        claim(
            near > 0.97 * curves[action]["saved"].max(), "a slightly wrong threshold costs little"
        )

# %% [markdown]
# ## A threshold for each payment
#
# Would you spend €5 to check a payment of €3? Not even if you were sure that it was fraud. Would
# you spend it on a payment of €500 with one chance in twenty? Certainly. One threshold cannot say
# both, so let us work out when an alert pays. If the chance of fraud is $p$, the **expected saving**
# is the average of the two cases:
#
# $$
# p\,(r a - c) - (1 - p)\,(c + g + m a).
# $$
#
# Raise the alert when this is not negative. Solving for $p$ gives a threshold that depends on the
# amount:
#
# $$
# \tau(a) = \frac{c + g + m a}{r a + g + m a}.
# $$
#
# For the queue this is just $c / (r a)$: the cost of a check over the prize. The rule is known as
# **Bayes minimum risk**. It has nothing to tune, but it takes the scores at their word, so they
# must be calibrated.


# %%
def expected_saving(rows, costs):
    if_fraud = savings(rows.assign(fraud=1), costs)
    if_genuine = savings(rows.assign(fraud=0), costs)
    return rows["score"] * if_fraud + (1 - rows["score"]) * if_genuine


def break_even(a, costs):
    harm = costs.false_alarm + costs.lost_sale * a
    return (costs.alert + harm) / (costs.recovered * a + harm)


# %% [markdown]
# The two functions should pick out the same payments.

# %%
for costs in actions.values():
    pays = expected_saving(validation, costs) >= 0
    assert pays.equals(scores >= break_even(amounts, costs))

examples = pd.Series([3, 20, 100, 500], index=["€3", "€20", "€100", "€500"])
pd.DataFrame({name: break_even(examples, actions[name]) for name in actions}).round(3)

# %% [markdown]
# A threshold above 1 means "never". The picture shows where the two kinds of line fall among one
# week's payments. Alerts are raised above a line.

# %% tags=["hide-input"]
week = validation[validation["fold"] == 1]
grid = np.geomspace(1, 1200, 200)
fig, ax = plt.subplots(figsize=(7, 4.2))
for label, name, colour, size in [(0, "genuine", GENUINE, 1.5), (1, "fraud", FRAUD, 4)]:
    rows = week[week["fraud"] == label]
    ax.plot(rows["amount"], rows["score"], ".", ms=size, color=colour, label=name)
ax.axhline(cheapest["queue"], color="black", linestyle="--", lw=1.3, label="cheapest threshold")
ax.plot(grid, break_even(grid, QUEUE), color="black", lw=1.5, label="by amount")
ax.set(xscale="log", yscale="log", xlim=(1, 1200), ylim=(8e-4, 1.3))
ax.set(xlabel="Amount (€, log scale)", ylabel="Score (log scale)")
for axis in (ax.xaxis, ax.yaxis):
    axis.set_major_formatter("{x:g}")
ax.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), markerscale=3)
show(
    fig,
    "Score against amount for a week's payments, with the queue's two rules. The cheapest threshold is a level line. The threshold by amount slopes down, passing over small suspicious payments and taking in large doubtful ones.",
)

# %% [markdown]
# The sloping line lets small frauds go, and spends the effort on large payments that are only a
# little suspicious. Bear in mind what our costs leave out. A small fraud may be a thief's trial
# run, and catching it could save the next ten payments. If so, that belongs in the costs.
#
# ## A fixed number of alerts a day
#
# A threshold raises as many alerts as it likes, but a team has a fixed size. An **alert budget**
# takes each day's top $k$ payments. We can rank them by score, as the book has done so far, or by
# expected saving. For each ranking we choose the $k$ that saves the most on validation, up to the
# team's limit.


# %%
def daily_rank(rows, by):
    days = rows["time"].dt.normalize()
    return by.groupby(days).rank(method="first", ascending=False).astype(int)


def rankings(rows):
    worth = expected_saving(rows, QUEUE)
    return {"score": daily_rank(rows, rows["score"]), "saving": daily_rank(rows, worth)}


by_budget = pd.DataFrame(
    {
        name: savings(validation, QUEUE).groupby(rank).sum().cumsum()
        for name, rank in rankings(validation).items()
    }
)
budget = by_budget.loc[:MAX_ALERTS_PER_DAY].idxmax()
budget.rename_axis("ranked by").to_frame("alerts a day")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for name, label, colour in zip(by_budget, ["score", "expected saving"], PALETTE[2:], strict=False):
    ax.plot(by_budget.loc[:200, name] / 1000, color=colour, label=f"ranked by {label}")
    ax.plot(budget[name], by_budget.loc[budget[name], name] / 1000, "o", color=colour)
ax.axvline(MAX_ALERTS_PER_DAY, color=NEUTRAL, linestyle="--", lw=1, label="the team's limit")
ax.set(xlabel="Alerts a day", ylabel="Money saved (€ thousand)", xlim=(0, 200))
ax.legend(loc="lower right")
show(
    fig,
    "Money saved against the daily alert budget. Ranking by expected saving climbs faster at first. Both curves peak below a hundred alerts a day, and then decline slowly.",
)

# %% [markdown]
# The ranking matters most when the team is small: with ten calls to make, make the ten that are
# worth the most. Past the peak, a further call costs more than it brings in.

# %% tags=["claim"]
lead = by_budget["saving"] - by_budget["score"]
claim(lead[10] > 2 * abs(lead[100]), "The ranking matters most when the team is small")
claim((by_budget.idxmax() < MAX_ALERTS_PER_DAY).all(), "Both curves peak below a hundred")

# %% [markdown]
# ## Which policy saves the most?
#
# The choices are made, so we apply each policy once to the test weeks. A daily budget suits only
# the queue. It needs the whole day's scores, and a block must be decided while the customer waits.


# %%
def policies(rows, action):
    """Return each policy's alerts."""
    alerts = {
        "0.5": rows["score"] >= 0.5,
        "best F1": rows["score"] >= tau_f1,
        "cheapest": rows["score"] >= cheapest[action],
        "by amount": expected_saving(rows, actions[action]) >= 0,
    }
    if action == "queue":
        for name, rank in rankings(rows).items():
            alerts[f"budget, by {name}"] = rank <= budget[name]
    return pd.DataFrame(alerts)


alerts = {action: policies(test, action) for action in actions}

# %% [markdown]
# A few large frauds can swing a total, so we want intervals. As in [chapter 4](04_metrics.ipynb),
# we resample whole terminals, and every policy faces the same resamples. Money simply adds up, so
# we first total each policy's savings by terminal. A resample then counts each total as many times
# as it drew that terminal. Each policy's `verdict` sets it against the cheapest single threshold.


# %%
def compare_money(calls, costs):
    earned = calls.mul(savings(test, costs), axis=0).groupby(test["terminal"]).sum()
    had_fraud = test.groupby("terminal")["fraud"].max()

    def total(_, euros, sample_weight):
        return euros @ sample_weight

    table = paired_bootstrap(had_fraud, dict(earned.items()), "cheapest", total)
    return table.rename(columns={"score": "€ saved"})


money = {action: compare_money(alerts[action], actions[action]) for action in actions}

# %% tags=["hide-input"]
is_fraud, n_days = test["fraud"] == 1, TEST.n_folds * TEST.test_days
report = pd.concat(
    {
        action: pd.DataFrame(
            {
                "alerts a day": (calls.sum() / n_days).round().astype(int),
                "precision": (calls[is_fraud].sum() / calls.sum()).round(2),
                "recall": calls[is_fraud].mean().round(2),
                "€ saved": money[action]["€ saved"].round().astype(int),
                "verdict": money[action]["verdict"],
            }
        )
        for action, calls in alerts.items()
    }
)
report

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(7, 4.2), sharex=True, height_ratios=[5, 3])
for ax, (action, table) in zip(axes, money.items(), strict=True):
    plot_intervals(table.drop("cheapest"), "gain", ax).set(title=action.capitalize(), xlabel="")
axes[1].set_xlabel("Gain over the cheapest threshold (€), with its 95% interval")
show(
    fig,
    "Each policy's gain in euros over the cheapest single threshold, for the queue and for the block. The threshold of 0.5 does worst in both. For the queue, the two policies that use the amount come out ahead. For the block, the threshold by amount is a tie.",
)

# %% tags=["remove-input", "finding"]
queue, block = money["queue"]["€ saved"], money["block"]["€ saved"]
Markdown(f"""
**The decision is worth money too.** With the same scores and €{QUEUE.alert} a check, four weeks of
alerts save €{queue["0.5"]:,.0f} at a threshold of 0.5, €{queue["cheapest"]:,.0f} at one chosen to
save the most money, and €{queue["by amount"]:,.0f} with a threshold set from each payment's amount.
""")

# %% [markdown]
# The default of 0.5 is the worst choice for both actions. For the queue, the threshold by amount
# beats the cheapest single one, with fewer alerts and a *lower* recall: it catches fewer frauds,
# but the right ones. A budget ranked by expected saving does about as well, and gives the analysts
# a steady day. For the block, the threshold by amount ties with the cheapest. So does the best F1,
# but only because it happened to pick much the same threshold.
#
# Keep the gaps in proportion: they are a few per cent of the total. This model is nearly certain of
# most frauds that it finds, and in this simulator every very large payment is fraud, so the
# policies disagree on few payments that matter. The more doubtful your scores, the more the
# decision rule has to decide.

# %% tags=["claim"]
for table in money.values():
    claim(table["€ saved"].idxmin() == "0.5", "The default of 0.5 is the worst choice for both")
    claim(table["€ saved"].min() > 0.93 * table["€ saved"].max(), "a few per cent of the total")
ours, single = report.loc[("queue", "by amount")], report.loc[("queue", "cheapest")]
claim(ours["verdict"] == "better", "the threshold by amount beats the cheapest single one")
claim(ours["alerts a day"] < single["alerts a day"], "with fewer alerts")
claim(ours["recall"] < single["recall"], "and a lower recall")
claim(abs(queue["budget, by saving"] / queue["by amount"] - 1) < 0.005, "does about as well")
claim(set(money["block"].loc[["by amount", "best F1"], "verdict"]) == {"tie"}, "both tie")
found = test.loc[is_fraud & alerts["queue"]["cheapest"], "score"]
claim(found.median() > 0.9, "nearly certain of most frauds that it finds")

# %% [markdown]
# ## A queue or a block?

# %% tags=["remove-input"]
false_alarms = {action: calls.loc[~is_fraud, "by amount"].sum() for action, calls in alerts.items()}
Markdown(f"""
With thresholds by amount, the queue makes {false_alarms["queue"]:,} phone calls about genuine
payments and saves €{queue["by amount"]:,.0f}. The block refuses {false_alarms["block"]:,} and
saves €{block["by amount"]:,.0f}.
""")

# %% [markdown]
# The queue can afford to be curious, and the block has to be sure. The block comes out ahead here
# because it stops the whole of each fraud, but that verdict is only as good as the €40 that we put
# on an angry customer. Nor must a bank pick one. It can take, for each payment, whichever of accept,
# queue and block has the highest expected saving, as you will in exercise 2.

# %% tags=["claim"]
claim(false_alarms["queue"] > 3 * false_alarms["block"], "the block has to be sure")
claim(block["by amount"] > 1.1 * queue["by amount"], "The block comes out ahead here")

# %% [markdown]
# ## Where people go wrong: treating F1 as money
#
# F1 counts a missed fraud of €2 and one of €900 alike, and weighs either about as much as a false
# alarm. That is a statement about costs too, and one that nobody at the bank has agreed to.

# %% tags=["remove-input", "pitfall"]
f1 = {name: f1_score(is_fraud, alerts["queue"][name]) for name in ("best F1", "by amount")}
Markdown(f"""
**Choosing the threshold by F1.** For an analysts' queue, the best-F1 threshold has a test F1 of
{f1["best F1"]:.2f}, against {f1["by amount"]:.2f} for a threshold set from each amount. It also
saves €{queue["by amount"] - queue["best F1"]:,.0f} less in four weeks.
""")

# %% tags=["claim"]
claim(f1["best F1"] > f1["by amount"] and queue["best F1"] < queue["by amount"], "It saves less")

# %% [markdown]
# ## Where people go wrong: pricing scores that are not probabilities
#
# The threshold by amount believes whatever the model tells it. Let us hand it a model trained on
# undersampled data, first as it comes and then after the prior correction of
# [chapter 14](14_imbalance.ipynb).

# %%
sampler = RandomUnderSampler(
    sampling_strategy=lambda labels: {0: round(UNDERSAMPLED * (labels == 0).sum())},
    random_state=SEED,
)
inflated = predict_folds(make_pipeline(sampler, model), features, transactions, TEST)
corrected = inflated.assign(score=correct_prior(inflated["score"], UNDERSAMPLED))

outcome = {}
for name, rows in {"inflated": inflated, "corrected": corrected}.items():
    calls = expected_saving(rows, QUEUE) >= 0
    saved = money_saved(rows["fraud"], calls, rows["amount"], QUEUE)
    outcome[name] = {"alerts a day": round(calls.sum() / n_days), "€ saved": round(saved)}
pd.DataFrame(outcome).T

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Computing expected losses from uncalibrated scores.** Fed an undersampled model's raw scores, a
threshold set from each amount raises {outcome["inflated"]["alerts a day"]:,} alerts a day and loses
€{-outcome["inflated"]["€ saved"]:,} in four weeks. After prior correction, the same model saves
€{outcome["corrected"]["€ saved"]:,}.
""")

# %% tags=["claim"]
claim(outcome["inflated"]["€ saved"] < 0 < outcome["corrected"]["€ saved"], "loses, then saves")

# %% [markdown]
# A threshold found by a sweep does not have this weakness, because a sweep uses only the order of
# the scores. If you doubt your probabilities and cannot repair them, sweep.
#
# ## Key points
#
# - State the costs first, and score accept-all and alert-on-all before any model.
# - Choose a threshold on validation rows, and apply it once to the test rows. Neither 0.5 nor the
#   best F1 knows what anything costs.
# - With calibrated scores, raise an alert when its expected saving is positive. That gives large
#   payments a lower threshold.
# - With few analysts, rank by expected saving.
# - The costlier a false alarm, the higher the threshold: a block needs more certainty than a call.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: dearer analysts.** The cost of a check rises from €5 to €25. Guess which way the
# queue's cheapest threshold moves, and then find it on the validation rows. Call it `dear_threshold`.

# %% tags=["solution"]
dear_threshold = sweep(validation, Costs(alert=25, recovered=0.8))["saved"].idxmax()
print(f"It rises from {cheapest['queue']:.3f} to {dear_threshold:.3f}")

# %% tags=["check"]
check(
    dear_threshold,
    cheapest_threshold(y, scores, amounts, Costs(25, QUEUE.recovered)),
    "Keep the recovered share at 0.8, and use `validation`.",
    tolerance=1e-3,
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: three ways to go.** For each test payment, take whichever of accept, queue and block
# has the highest expected saving. Accepting has an expected saving of zero. How much does this
# policy really save? Call the answer `mixed_saving`.

# %% tags=["solution"]
hopes = pd.DataFrame({name: expected_saving(test, actions[name]) for name in actions})
choice = hopes.assign(accept=0).idxmax(axis=1)
mixed_saving = sum(savings(test, actions[act])[choice == act].sum() for act in actions)
block_alone = money["block"].loc["by amount", "€ saved"]
print(f"Both: €{mixed_saving:,.0f}. The block alone: €{block_alone:,.0f}.")

# %% tags=["check"]
stakes = [np.zeros(len(test)), *(savings(test, costs) for costs in actions.values())]
bets = [np.zeros(len(test)), *(expected_saving(test, costs) for costs in actions.values())]
check(
    mixed_saving,
    np.choose(np.argmax(bets, axis=0), stakes).sum(),
    "Choose with `expected_saving`, and then add up `savings`.",
    tolerance=1,
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: what if the costs are wrong?** Nobody really knows the price of an angry customer.
# Suppose that it is €40, but the bank sets the block's thresholds by amount believing it to be
# anything from €0 to €640. How much does each belief save on the validation rows? How hard should
# the bank work to pin the figure down?

# %% tags=["solution"]
by_belief = {}
for guess in [0, 5, 20, 40, 80, 160, 640]:
    belief = Costs(alert=0, recovered=1, false_alarm=guess, lost_sale=0.02)
    refused = expected_saving(validation, belief) > 0
    by_belief[guess] = round(money_saved(y, refused, amounts, BLOCK))
pd.Series(by_belief, name="€ saved").rename_axis("believed cost (€)").to_frame()

# %% [markdown] tags=["solution"]
# A guess that is out by a factor of two either way costs very little. Leaving the cost out
# altogether is the expensive mistake. A rough figure is far better than none.

# %% tags=["claim"]
claim(min(by_belief[20], by_belief[80]) > 0.98 * by_belief[40], "costs very little")
claim(by_belief[0] == min(by_belief.values()), "Leaving the cost out is the expensive mistake")

# %% [markdown]
# ## Further reading
#
# - Elkan (2001) sets out how to decide when different mistakes have different costs.
# - Correa Bahnsen, Stojanovic, Aouada and Ottersten (2013) apply Bayes minimum risk to card fraud.
# - scikit-learn's [guide to decision thresholds](https://scikit-learn.org/stable/modules/classification_threshold.html)
#   describes `TunedThresholdClassifierCV`, which tunes one threshold by cross-validation.
#
# The papers are in the [references](../book/references.md).
