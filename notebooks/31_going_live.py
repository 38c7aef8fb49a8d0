# %% [markdown]
# # Going live
#
# In a notebook, the whole table is there at once. In service, payments come one at a time, and each
# needs an answer before the next. What does it take for the model that we tested to be the model
# that runs? Its features must be rebuilt a payment at a time, and proved equal to the *batch* ones,
# which were computed on the whole table. A wrong time zone or a slow feed of payments changes them
# with no error, and costs money. Around the model go rules, a choice of three answers, and a trial
# that takes longer than you would think.
#
# **You will learn** running state, training-serving skew, saving and loading, a latency budget,
# decisions with a challenge, shadow runs and model cards.
#
# **Builds on** [chapter 15](15_thresholds_and_money.ipynb), [chapter 24](24_a_messier_bank.ipynb)
# and [chapter 25](25_more_columns.ipynb). **Takes** about 35 minutes to read, and about half a
# minute to run.

# %%
import json
from collections import defaultdict, namedtuple
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xgboost
from IPython.display import Markdown
from scipy import stats
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

# %% tags=["parameters"]
SEED = 0
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time
REFUSAL_COST = 10  # euros, each time that an honest customer is turned away
CHALLENGE_COST = 0.2  # euros, each time that we ask for proof
HONEST_GIVE_UP = 0.1  # the share of honest customers who abandon a challenge
THIEVES_PASS = 0.2  # the share of thieves who get through one

# %% [markdown]
# ## Save and load
#
# We train chapter 25's model on what the bank knew on 1 September. It must now travel to another
# program, perhaps in another year.

# %%
fb.use_style()
payments = fb.simulate_bank(seed=SEED)
payments = payments[payments["time"] < "2024-10-27"]
X = fb.bank_features(payments)

past = payments[payments["time"].between("2024-05-01", "2024-08-25")]
y_train = fb.known_labels(past, now="2024-09-01")
champion = fb.bank_model(SEED, keep=KEEP).fit(X.loc[past.index], y_train)

test = payments[payments["time"] >= "2024-09-01"]
test = test.assign(score=champion.predict_proba(X.loc[test.index])[:, 1])

# %% [markdown]
# Do not pickle it. A pickle runs code when it is opened, and may not open at all under another
# version of the library. XGBoost has a format of its own, which later versions read. The trees are
# not the whole model, though. We also need the order of the features, the number of each category,
# and the share of genuine rows that training kept.

# %%
facts = {
    "features": list(X),
    "categories": {name: list(X[name].cat.categories) for name in X.select_dtypes("category")},
    "keep": KEEP,
}
with TemporaryDirectory() as folder:
    champion.estimator_.get_booster().save_model(Path(folder, "trees.json"))
    Path(folder, "facts.json").write_text(json.dumps(facts))

    booster = xgboost.Booster(model_file=Path(folder, "trees.json"))
    saved = json.loads(Path(folder, "facts.json").read_text())
booster.set_param({"nthread": 1})  # one row is too little to share out


# %%
def score_one(features):
    """Score one payment from a dictionary, using only what was saved."""
    row = []
    for name in saved["features"]:
        value, known = features[name], saved["categories"].get(name)
        if known is not None:
            value = known.index(value) if value in known else np.nan
        row.append(value)
    inflated = booster.inplace_predict(np.array([row], dtype=float))[0]
    return float(fb.correct_prior(inflated, saved["keep"]))


highest = test["score"].idxmax()
assert np.isclose(score_one(X.loc[highest].to_dict()), test.loc[highest, "score"], atol=1e-4)

# %% [markdown]
# Keep a few such payments and their scores beside the file, and check them whenever it is loaded.
# [`fb.Detector`](../book/detector.md) puts all of this in one file, with `save` and `load`.
#
# ## Features as running state
#
# `fb.bank_features` sorts a million rows, and no payment can wait for that. So the service keeps
# **running state**: a little memory for each card, which it reads to describe a payment and then
# updates. We write seven of the 18 features that way. The others are more of the same, so we borrow
# them from the batch table.

# %%
Payment = namedtuple("Payment", "second id card amount device")
HOUR, DAY, MONTH = 3600, 86_400, 30 * 86_400


class CardMemory:
    def __init__(self):
        self.recent = defaultdict(list)

    def remember(self, payment):
        self.recent[payment.card].append(payment)

    def describe(self, payment):
        now = payment.second
        month = [old for old in self.recent[payment.card] if old.second > now - MONTH]
        self.recent[payment.card] = month  # forget the rest
        day = [old for old in month if old.second > now - DAY]
        uses = [old for old in month if old.device == payment.device and old.second <= now - DAY]
        return {
            "hour": now % DAY // HOUR,
            "count_1h": len([old for old in day if old.second > now - HOUR]),
            "count_1d": len(day),
            "spent_1d": sum(old.amount for old in day),
            "hours_since_last": (now - month[-1].second) / HOUR if month else np.nan,
            "last_amount": month[-1].amount if month else np.nan,
            "device_uses": len(uses) if payment.device else np.nan,
        }


# %% [markdown]
# A service cannot start with an empty memory, so we first feed it August. Then we replay 1
# September, one payment at a time: describe, score, and only then remember.


# %%
def as_stream(start, stop):
    rows = payments[payments["time"].between(start, stop, inclusive="left")]
    seconds = (rows["time"] - pd.Timestamp("2024-01-01")) // pd.Timedelta(seconds=1)
    columns = [seconds, rows["id"], rows["card"], rows["amount"], rows["device"].fillna("")]
    return [
        Payment(*values) for values in zip(*(column.tolist() for column in columns), strict=True)
    ]


august, memory = as_stream("2024-08-01", "2024-09-01"), CardMemory()
for payment in august:
    memory.remember(payment)

first_day = test[test["time"] < "2024-09-02"]
borrowed = X.loc[first_day.index].to_dict("records")
described, live_scores = [], []
for payment, others in zip(as_stream("2024-09-01", "2024-09-02"), borrowed, strict=True):
    described.append(memory.describe(payment))
    live_scores.append(score_one(others | described[-1]))
    memory.remember(payment)

# %% [markdown]
# Now the test that matters most. The same features have been written twice, and the two must agree
# on every payment.

# %%
described = pd.DataFrame(described, index=first_day.index)
assert np.allclose(described, X.loc[first_day.index, described.columns], equal_nan=True)
assert np.allclose(live_scores, first_day["score"], atol=1e-4)
print(f"{len(described):,} payments, and every feature and score agrees.")

# %% [markdown] tags=["exercise"]
# **Exercise 1: find the fault.** This loop describes a card's three payments, ten minutes apart.
# Its `count_1h` does not match the batch feature, which counts *earlier* payments. Mend it, and set
# `counts`.

# %% tags=["faulty"]
service = CardMemory()
for minute in (0, 10, 20):
    arrival = Payment(60 * minute, minute, "a card", 1.0, "")
    service.remember(arrival)
    print(service.describe(arrival)["count_1h"], end=" ")

# %% tags=["solution"]
mended_service, counts = CardMemory(), []
for minutes in (0, 10, 20):
    newcomer = Payment(60 * minutes, minutes, "a card", 1.0, "")
    counts.append(mended_service.describe(newcomer)["count_1h"])
    mended_service.remember(newcomer)
print(counts)

# %% tags=["check"]
fb.check(counts, [0, 1, 2], "What is in the memory when the first payment is described?")

# %% [markdown] tags=["solution"]
# The payment was remembered first, so it saw itself. Its `hours_since_last` would always be 0, and
# every card would look like a burst.

# %% [markdown] tags=["not-taught"] recap="Running state and a bare array answer in well under a millisecond. Rebuilding the batch features for each payment is far too slow."
# ### The latency budget
#
# **Latency** is the time from question to answer. Suppose that the authorisation leaves us 50
# milliseconds. What counts is the slow tail and not the average, since each late answer is a
# customer at a till. These times come from the [Benchmarks page](../book/benchmarks.md), where the
# 99th percentile is the time that 99 payments in 100 beat.

# %% tags=["hide-input"]
fb.benchmark_results("latency").set_index("step")

# %% [markdown]
# Running state and a bare array fit many times over, and rebuilding the batch features does not fit
# at all. In a real service most of the budget goes on the network, and on fetching the state.
# Decide beforehand what happens when time runs out: usually, a few simple rules *stand in* for the
# model.
#
# ## Approve, challenge or decline
#
# [Chapter 15](15_thresholds_and_money.ipynb) had two answers. A third lies between them:
# **challenge** the payer for proof, with a PIN or a tap in the bank's app. It stops most thieves,
# and loses a few honest customers. Each answer has an expected cost, and we give the cheapest.

# %% [markdown] tags=["slide"]
# | Answer | If it is fraud | If it is genuine |
# |---|---|---|
# | Approve | The amount | Nothing |
# | Challenge | The challenge, and the amount if the thief passes | The challenge, and a refusal if the customer gives up |
# | Decline | Nothing | A refusal |
#
# An answer's expected cost is $p$ times its first cost, plus $1 - p$ times its second. With this
# chapter's settings, for €100 at $p = 0.05$, approving costs €5, challenging 0.20 + 1.00 + 0.95 =
# €2.15, and declining €9.50.

# %% [markdown]
# We price a refusal below chapter 15's, supposing that a message follows at once and lets an honest
# customer try again. In Europe the law also has its say first: the model may waive a challenge only
# where an exemption allows it, and a bank with much fraud loses the exemption for low risk.

# %%
ANSWERS = np.array(["approve", "challenge", "decline"])


def answer_costs(p, amount):
    """Return a column of expected costs for each answer."""
    p, amount = np.asarray(p, dtype=float), np.asarray(amount)
    challenge = CHALLENGE_COST + p * THIEVES_PASS * amount + (1 - p) * HONEST_GIVE_UP * REFUSAL_COST
    return np.column_stack([p * amount, challenge, (1 - p) * REFUSAL_COST])


def decide(rows):
    return answer_costs(rows["score"], rows["amount"]).argmin(axis=1)


def cost_of(rows, answers):
    """Return what each answer cost, once the labels are in."""
    outcomes = answer_costs(rows["fraud"], rows["amount"])
    return pd.Series(outcomes[np.arange(len(rows)), answers], index=rows.index)


# %% tags=["hide-input", "slide", "cover"]
amounts, chances = np.meshgrid(np.geomspace(1, 2000, 400), np.geomspace(0.0005, 1, 400))
best = answer_costs(chances.ravel(), amounts.ravel()).argmin(axis=1).reshape(amounts.shape)
shades = ["#E3EEF6", "#F6C58F", fb.FRAUD]
fig, ax = plt.subplots(figsize=(7, 3.4))
ax.contourf(amounts, chances, best, levels=[-0.5, 0.5, 1.5, 2.5], colors=shades)
ax.set(
    xscale="log",
    yscale="log",
    xlabel="Amount (€, log scale)",
    ylabel="Probability of fraud (log scale)",
)
ax.xaxis.set_major_formatter("{x:,.0f}")
ax.yaxis.set_major_formatter("{x:g}")
for answer, place in zip(ANSWERS, [(8, 0.005), (130, 0.05), (700, 0.45)], strict=True):
    ax.text(*place, answer, ha="center", weight="bold")
fb.show(
    fig,
    "The cheapest answer by amount and probability. Small and safe payments are approved, large and risky ones declined, and a diagonal band between them is challenged.",
)

# %% [markdown]
# ### Rules beside the model
#
# Rules can overrule the model, and we try two. One declines large payments abroad, as many old rule
# books do. The other is a **block list**: decline any device on which two cards have reported
# fraud. Our model knows nothing of a device's other cards.

# %%
device_reports = payments.dropna(subset=["reported", "device"]).sort_values("reported")
device_reports = device_reports.drop_duplicates(["device", "card"])
listed_from = device_reports.groupby("device").nth(1).set_index("device")["reported"]
is_listed = (test["device"].map(listed_from) < test["time"]).to_numpy()
is_large_abroad = ((test["country"] != "BE") & (test["amount"] > 500)).to_numpy()

APPROVE, CHALLENGE, DECLINE = range(3)
by_model = decide(test)
expected = answer_costs(test["score"], test["amount"])
policies = {
    "approve everything": np.full(len(test), APPROVE),
    "approve or decline": np.where(expected[:, DECLINE] < expected[:, APPROVE], DECLINE, APPROVE),
    "three answers": by_model,
    "and decline over €500 abroad": np.where(is_large_abroad, DECLINE, by_model),
    "and the block list instead": np.where(is_listed, DECLINE, by_model),
}

# %% [markdown]
# A policy's extra cost over another needs an interval. One card's payments stand or fall together,
# so we add up the differences by card. The variance of a sum of many independent parts, each mostly
# zero, is close to the sum of their squares.


# %%
def half_width(differences):
    """Return half of the 95% interval for the total of these payments' differences."""
    by_card = differences.groupby(test["card"]).sum()
    return 1.96 * np.sqrt((by_card**2).sum())


bill = pd.DataFrame(
    {
        name: {
            "cost (€)": round(cost_of(test, answers).sum()),
            "over three answers": round((cost_of(test, answers) - cost_of(test, by_model)).sum()),
            "±": round(half_width(cost_of(test, answers) - cost_of(test, by_model))),
            "challenged": np.sum(answers == CHALLENGE),
            "declined": np.sum(answers == DECLINE),
        }
        for name, answers in policies.items()
    }
).T
bill

# %% [markdown]
# Over these eight weeks, the challenge lowers the cost, and far fewer payments are declined. The
# old rule adds cost, because nearly all that it declines is honest. The block list saves a little,
# since it knows something that the model does not. Judge a rule by what it adds *to the model*, and
# give it an owner and a date for review. Entries on a list should expire too, or a library's
# computer stays barred for ever.

# %% tags=["claim"]
total = bill["cost (€)"]
third_pays = (
    total["three answers"] < total["approve or decline"]
    and bill["declined"].iloc[2] < 0.6 * bill["declined"].iloc[1]
)
fb.claim(third_pays, "the challenge lowers the cost, and far fewer payments are declined")
fb.claim(third_pays, "A challenge is cheaper than a refusal for the doubtful middle")
fb.claim(
    total.iloc[3] > total["three answers"] and test["fraud"][is_large_abroad].mean() < 0.15,
    "The old rule adds cost, because nearly all that it declines is honest",
)
fb.claim(total.iloc[4] < total["three answers"], "The block list saves a little")

# %% [markdown] tags=["exercise"]
# **Exercise 2: where a challenge starts to pay.** For a payment of €100, at what probability do
# approving and challenging cost the same? Work it out from the table and the settings, and call it
# `break_even`.

# %% tags=["solution"]
bother = HONEST_GIVE_UP * REFUSAL_COST
break_even = (CHALLENGE_COST + bother) / (100 * (1 - THIEVES_PASS) + bother)
print(f"{break_even:.4f}")

# %% tags=["check"]
fb.check(
    break_even,
    (CHALLENGE_COST + HONEST_GIVE_UP * REFUSAL_COST)
    / (100 - 100 * THIEVES_PASS + HONEST_GIVE_UP * REFUSAL_COST),
    "Set the two expected costs equal, and solve for p.",
    5e-4,
)

# %% [markdown]
# ## Where people go wrong: training-serving skew
#
# Our replay was too tidy. In a real service the *request* to score a payment and the *update* that
# records it travel separately, and updates go astray. When the features in use differ from those in
# training, we have **training-serving skew**. We cause it on purpose, in four ways. Each fault
# turns a payment into a list of updates, with a delay for each.

# %%
rng = np.random.default_rng(SEED)


def late(payment):
    """A job loads the updates, and runs an hour behind."""
    return [(HOUR, payment)]


def repeated(payment):
    """The sender retries, so one update in five comes twice."""
    return [(0, payment), (0, payment)] if rng.random() < 0.2 else [(0, payment)]


def out_of_order(payment):
    """One update in five is held up for a day, and lands after newer ones."""
    return [(DAY, payment)] if rng.random() < 0.2 else [(0, payment)]


def wrong_zone(payment):
    """Updates are stamped in UTC, and requests in Belgian summer time."""
    return [(0, payment._replace(second=payment.second - 2 * HOUR))]


FAULTS = {"late": late, "repeated": repeated, "out of order": out_of_order, "time zone": wrong_zone}

# %% [markdown]
# We put all the requests and updates in one queue, by the time that they reach the service. Under
# the first fault, a card that pays at 10:00 and 10:20 gives two requests, and then two updates at
# 11:00 and 11:20. So its second payment finds no trace of the first.

# %%
four_weeks = test[test["time"] < "2024-09-29"]
requests = as_stream("2024-09-01", "2024-09-29")


def serve(fault, memory_class=CardMemory):
    """Return the four weeks' features, as a service with this fault would compute them."""
    queue = [(payment.second, payment.id, "request", payment) for payment in requests]
    for payment in august + requests:
        for delay, sent in fault(payment):
            queue.append((payment.second + delay, payment.id, "update", sent))
    state, rows = memory_class(), []
    for _, _, kind, payment in sorted(queue):  # a request sorts before its own update
        if kind == "update":
            state.remember(payment)
        else:
            rows.append(state.describe(payment))
    served = pd.DataFrame(rows, index=four_weeks.index)
    return X.loc[four_weeks.index].assign(**served)


served = {name: serve(fault) for name, fault in tqdm(FAULTS.items())}

# %% [markdown]
# The same model scores each version of the features, and we price its answers against those that it
# gave with no fault.


# %%
def price(features):
    rows = four_weeks.assign(score=champion.predict_proba(features)[:, 1])
    batch = X.loc[four_weeks.index, described.columns]
    agrees = np.isclose(features[described.columns], batch, equal_nan=True).all(axis=1)
    extra = cost_of(rows, decide(rows)) - cost_of(four_weeks, decide(four_weeks))
    return {
        "rows that differ": 1 - agrees.mean(),
        "AP": average_precision_score(rows["fraud"], rows["score"]),
        "extra cost": extra.sum(),
        "low": extra.sum() - half_width(extra),
        "high": extra.sum() + half_width(extra),
    }


tables = {"no fault": X.loc[four_weeks.index], **served}
skew = pd.DataFrame({name: price(features) for name, features in tables.items()}).T
skew[["rows that differ", "AP"]].round(2)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(skew.drop("no fault"), "extra cost")
ax.axvline(0, color=fb.NEUTRAL, linewidth=1)
ax.set(xlabel="Extra cost in four weeks (€), with a 95% interval", ylabel="Fault")
fb.show(
    ax,
    "The extra cost of four faults in the feed. Late updates and the wrong time zone cost the most. Repeated and out-of-order updates cost less.",
)

# %% tags=["remove-input", "pitfall"]
usual_cost = cost_of(four_weeks, decide(four_weeks)).sum()
Markdown(f"""
**Trusting that live features match the batch ones.** Updates that run an hour late take AP from
{skew.loc["no fault", "AP"]:.2f} to {skew.loc["late", "AP"]:.2f}, and add
{skew.loc["late", "extra cost"] / usual_cost:.0%} to the cost of fraud and false alarms. A two-hour
error in the time zone gives {skew.loc["time zone", "AP"]:.2f}, and adds
{skew.loc["time zone", "extra cost"] / usual_cost:.0%}. Neither raises an error.
""")

# %% [markdown]
# Those two hide the last hour, which is where sprees and card tests show. Notice that the share of
# rows that differ says little of the harm. Late updates touch the fewest rows, but those are the
# rows that matter.
#
# Each fault has its cure. Keep every time in UTC, with its zone attached. Give each update an `id`,
# and ignore one that you have seen. File updates by when they *happened*, and not by when they
# arrived. But no code can count a payment that has not arrived. Training on the features as they
# were served, from a log, teaches the model to live with a steady fault such as the wrong zone. It
# cannot give back what a late feed never delivered, so update the state as part of the
# authorisation.

# %% tags=["claim"]
hurts = all(
    skew.loc[name, "AP"] < skew.loc["no fault", "AP"] - 0.04 and skew.loc[name, "extra cost"] > 0
    for name in ["late", "time zone"]
)
fb.claim(
    hurts,
    "A wrong time zone or a slow feed of payments changes them with no error, and costs money",
)
fb.claim(hurts, "Trusting that live features match the batch ones")
fb.claim(hurts, "A feed that is a little late or in the wrong zone does harm silently")
fb.claim(
    skew["rows that differ"].drop("no fault").idxmin() == "late",
    "Late updates touch the fewest rows",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: a memory that copes.** Write a function `add_update(updates, payment)` that returns
# a card's list with the payment in its place by time, unless its `id` is there already. A `Payment`
# sorts by its time.


# %% tags=["solution"]
def add_update(updates, payment):
    if any(old.id == payment.id for old in updates):
        return updates
    return sorted([*updates, payment])


class CarefulMemory(CardMemory):
    def remember(self, payment):
        self.recent[payment.card] = add_update(self.recent[payment.card], payment)


differing = price(serve(FAULTS["repeated"], CarefulMemory))["rows that differ"]
print(f"With repeated updates, {differing:.0%} of the rows now differ.")

# %% tags=["check"]
fb.check(
    add_update([august[0], august[2]], august[1]),
    lambda found: list(found) == august[:3],
    "A late update belongs in the middle.",
)
fb.check(
    add_update(august[:3], august[1]),
    lambda found: list(found) == august[:3],
    "A repeat must change nothing.",
)

# %% [markdown] tags=["solution"]
# An update that changes nothing the second time is called *idempotent*. It cures repeats
# completely. Sorting cures the wrong `last_amount`, but a held-up payment is still missing until it
# comes.

# %% [markdown]
# ## A shadow run: champion against challenger
#
# The model in service is the **champion**, and one that would replace it is a **challenger**, which
# has nothing to do with challenging a payer. In a **shadow run**, the challenger scores the live
# payments too, but its answers are only logged. Ours has one more feature: how often the device has
# been used before, by any card.

# %%
X_more = X.assign(device_count=payments.groupby("device").cumcount())
challenger = fb.bank_model(SEED, keep=KEEP).fit(X_more.loc[past.index], y_train)
shadow = test.assign(score=challenger.predict_proba(X_more.loc[test.index])[:, 1])

saving = cost_of(test, by_model) - cost_of(shadow, decide(shadow))
daily = saving.groupby(test["time"].dt.normalize()).sum()
t = stats.t.ppf(0.975, df=np.arange(len(daily)))  # wider than 1.96 while the days are few
running = pd.DataFrame(
    {"mean": daily.expanding().mean(), "half width": t * daily.expanding().sem()}
)

# %% tags=["hide-input", "slide"]
days, later = np.arange(7, len(daily) + 1), running.iloc[6:]
fig, ax = plt.subplots(figsize=(7, 3.2))
ax.fill_between(
    days,
    later["mean"] - later["half width"],
    later["mean"] + later["half width"],
    alpha=0.2,
    label="95% interval",
)
ax.plot(days, later["mean"], label="mean so far")
ax.axhline(0, color="black", linewidth=1)
ax.set(xlabel="Days of shadow running", ylabel="Challenger's saving (€ a day)")
ax.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
fb.show(
    fig,
    "The challenger's mean daily saving as the days go by, inside a confidence band that narrows slowly.",
)

# %% tags=["remove-input"]
both = fb.compare({"champion": test, "challenger": shadow})["AP"]
mean, reach = running.iloc[-1]
Markdown(f"""
The challenger's AP is {both["challenger"]:.2f}, against {both["champion"]:.2f}. After eight weeks,
the 95% interval for its saving runs from {mean - reach:+z.0f} to {mean + reach:+z.0f} euros a day,
so the saving is {"" if abs(mean) > reach else "not "}statistically significant. AP counts a fraud
of €1 as much as one of €1,000, so the two measures need not agree.
""")

# %% [markdown] tags=["slide"]
# How long must a trial be? If the daily saving has a standard deviation SD, its mean over $n$ days
# has a standard error of SD / $\sqrt{n}$. A true saving of $\Delta$ shows four times in five if it
# is 2.8 standard errors, which takes
#
# $$
# n = \left(\frac{2.8\,\text{SD}}{\Delta}\right)^2 \text{ days}.
# $$
#
# Of the 2.8, the 95% interval needs 1.96 to clear zero. The other 0.84 is room for bad luck, enough
# for four trials in five, which is called the **power**. With SD = €60 and $\Delta$ = €20, that is
# 71 days. Half the saving takes four times as long.

# %%
daily_cost = cost_of(test, by_model).sum() / len(daily)
days_needed = pd.Series(
    {
        f"{share:.0%}": (2.8 * daily.std() / (share * daily_cost)) ** 2
        for share in (0.2, 0.1, 0.05, 0.02)
    }
)
days_needed = days_needed.rename_axis("true saving, of the daily cost")
days_needed.round().astype(int).to_frame("days needed").T

# %% tags=["remove-input", "finding"]
Markdown(f"""
**Telling two models apart in euros takes weeks or months.** In a shadow run at our bank, the daily
difference in cost between two models has a standard deviation of €{daily.std():,.0f}, against a
daily cost of €{daily_cost:,.0f}. Showing a saving of 5% would take something like
{days_needed["5%"]:.0f} days, and then the labels must still arrive.
""")

# %% [markdown]
# A few large frauds make most of the difference, so the days are noisy. A larger bank needs fewer
# days, but never less than a few whole weeks, and it waits just as long for its reports. And a
# shadow run has a blind spot, which our replay hides: where the champion declines, no label comes,
# as in [chapter 29](29_late_labels.ipynb).
#
# A winner does not take over all at once. Give it a small share of the cards first, cap how much it
# may decline, and keep a switch that brings the champion back.
#
# ### Peeking
#
# It is tempting to look every morning, and stop on the first day that the interval clears zero. We
# try that **wrong way** on two models that are truly equal, by drawing days at random and giving
# each difference a random sign.

# %%
either_way = np.concatenate([daily, -daily])
trials = pd.DataFrame(np.random.default_rng(SEED).choice(either_way, size=(len(daily), 2000)))
is_clear = trials.expanding().mean().abs() > trials.expanding().sem().mul(t, axis=0)
peeking, patient = is_clear.iloc[6:].any().mean(), is_clear.iloc[-1].mean()

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Stopping a trial as soon as it looks significant.** Between two equal models, a 95% interval that
is read once, after eight weeks, declares a winner {patient:.0%} of the time. Read every day after
the first week, it does so {peeking:.0%} of the time.
""")

# %% tags=["claim"]
slow = days_needed["5%"] > 28
fb.claim(slow, "a trial that takes longer than you would think")
fb.claim(slow, "Telling two models apart in euros takes weeks or months")
fb.claim(
    peeking > 2 * patient and peeking > 0.1, "Stopping a trial as soon as it looks significant"
)
fb.claim(
    peeking > 2 * patient, "Fix a trial's length beforehand, from the saving that you hope to show"
)

# %% [markdown] tags=["not-taught"] recap="One page, generated from the run, says what the model is for, how well it works, and where it does not."
# ## A model card
#
# Whoever is woken at night by this model will not have read this chapter. A **model card** is one
# page that says what it is for, how well it works, and where it does not. Generate it from the run,
# so that it cannot go out of date.

# %% tags=["hide-input"]
measured = fb.compare({"champion": test}).iloc[0]
frauds = test.assign(stopped=by_model != APPROVE).query("fraud == 1")
by_kind = frauds.groupby("scenario")["stopped"].mean().rename(index=fb.BANK_SCENARIOS)
card = {
    "Purpose": "Approve, challenge or decline a card payment. Not for judging customers or merchants.",
    "Model": f"{booster.num_boosted_rounds()} XGBoost trees on {len(saved['features'])} features, seed {SEED}",
    "Trained on": f"{len(past):,} simulated payments, {past['time'].min().date()} to {past['time'].max().date()}, with {y_train.sum():,.0f} frauds reported by 1 September",
    "Tested on": f"The {len(daily)} days from 1 September, with {len(frauds):,} frauds",
    "AP": f"{measured['AP']:.2f} (95% interval {measured['low']:.2f} to {measured['high']:.2f})",
    "Calibration": f"The probabilities add up to {test['score'].sum() / len(frauds):.0%} of the frauds",
    "Cost": f"€{daily_cost:,.0f} a day, against €{bill['cost (€)'].iloc[0] / len(daily):,.0f} with no model",
    "Honest payments": f"{np.mean(by_model[test['fraud'] == 0] == CHALLENGE):.2%} are challenged, and {np.mean(by_model[test['fraud'] == 0] == DECLINE):.2%} declined",
    "Frauds met": ", ".join(f"{kind} {share:.0%}" for kind, share in by_kind.items()),
    "Needs": "30 days of history, updated before each card's next payment, on one clock",
    "Limits": "More false alarms on new cards (chapter 28). Blind to a new scheme until it is retrained (chapter 30).",
}
Markdown(
    "\n".join(
        [
            "| Model card | The champion |",
            "|---|---|",
            *(f"| **{k}** | {v} |" for k, v in card.items()),
        ]
    )
)

# %% [markdown]
# "Frauds met" are those that were challenged or declined. A real card would also name an owner, and
# the model to fall back on.

# %% [markdown] tags=["not-taught"] recap="At scale, a stream processor keeps the running state, and a feature store holds one definition of each feature."
# ## What larger tools take over
#
# Our dictionary lives in one process, and dies with it. Two kinds of system do its job at scale.
#
# | What we did | What takes it over |
# |---|---|
# | `CardMemory`, sorting, ignoring repeats | A **stream processor** shares the state among machines by card, restores it after a crash, and orders events by when they happened |
# | Writing each feature twice | A **feature store** holds one definition, serves its latest value, and makes the as-of joins for training |
# | Feeding it August first | Either of them, in a *backfill* from the stored events |
#
# Neither decides for you how late is too late, so keep the test of equality, and run it every day
# on what was logged. Log a token for each card, and never its number.
#
# ## What this world flatters
#
# Our costs are invented, and so are the rates at which people pass a challenge. We let every
# payment be challenged, although nobody is there to answer for a subscription, and online the
# issuer must often decline and hope that the merchant asks again with 3-D Secure. Our costs go by
# the reports, so stopping an unreported theft counts against us. We priced each payment alone: a
# declined thief does not try again, a blocked card does not end the attack, and the scam of chapter
# 30 would pass every challenge. The replay has one machine, one clock, and no outages, refunds or
# reversals.
#
# ## Key points
#
# - Save the trees in the library's format, with the features' order and categories, and test what
#   you load.
# - Assert that running features equal the batch ones. A feed that is a little late or in the wrong
#   zone does harm silently.
# - A challenge is cheaper than a refusal for the doubtful middle. Judge each rule by what it adds
#   to the model.
# - Fix a trial's length beforehand, from the saving that you hope to show.
# - Generate the model card from the run.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: the same test for `Detector`.** `fb.Detector` avoids skew by using one code for both
# jobs. Take `fb.simulate_bank(n_cards=400, n_days=100)`, and follow the example on
# [its page](../book/detector.md): fit it, save it and load it. Then score the last 20 payments one
# at a time, and compare with scoring them together. What does it give up for that safety?

# %% tags=["solution"]
little = fb.simulate_bank(seed=SEED, n_cards=400, n_days=100)
history, arrivals = little[:-20], little[-20:].drop(columns=["fraud", "reported"])
with TemporaryDirectory() as place:
    fb.Detector(random_state=SEED).fit(history).save(Path(place, "cards.fraudbook"))
    detector = fb.Detector.load(Path(place, "cards.fraudbook"))

prepared, singly = detector.prepare(history), []
for position in range(len(arrivals)):
    one = arrivals[position : position + 1]
    singly.append(detector.score_payments(one, prepared).item())
    prepared = prepared.add(one)
print("The same scores:", singly == detector.score_payments(arrivals, history).tolist())

# %% [markdown] tags=["solution"]
# It gives up speed, as the table of latencies shows. It also still depends on its feed: a payment
# that is missing from the history is missing from the features.

# %% [markdown]
# ## Further reading
#
# - Sculley and others (2015) describe how much of a working system is not the model.
# - Johari, Koomen, Pekelis and Walsh (2017) show what peeking does to a test, and how to look early
#   and safely.
# - Mitchell and others (2019) propose model cards.
#
# All are in the [references](../book/references.md).
