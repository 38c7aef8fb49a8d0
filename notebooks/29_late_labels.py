# %% [markdown]
# # Late and missing labels
#
# A label of 0 means only that nobody has complained yet. How far can we trust it, and what happens
# once our own model decides which payments get a label at all? Lateness can be measured and
# corrected. Blocking is worse: a model that is judged on the payments that it lets through looks
# useless, and one that is retrained on them alone forgets some of what it knew. Letting a few
# blocked payments through at random restores a fair measure, at a price in euros, and keeping the
# old rows protects the training.
#
# **You will learn** to correct a young week's fraud rate, how long to wait for labels, what
# analysts' verdicts add, and how a lottery and inverse-propensity weights see past a feedback loop.
#
# **Builds on** [chapter 5](05_validation.ipynb), [chapter 14](14_imbalance.ipynb) and
# [chapter 25](25_more_columns.ipynb). **Takes** about 30 minutes to read, and about half a minute
# to run.

# %%
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time
ALERTS_PER_DAY = 20
PASS_THROUGH = 0.1  # the share of blocked payments that is let through at random

# %% [markdown]
# ## The curve of reports by age
#
# It is 1 September. Of the frauds that will ever be reported, what share is in after a day, a week
# or a month? We take payments from April and May, whose reports are nearly all in, and count. Call
# that share $R(\text{age})$. Insurers call it a *development curve*, and a payment whose label has
# had time to arrive is *mature*.

# %%
payments = fb.simulate_bank(seed=SEED)
payments = payments[payments["time"] < "2024-10-27"]
today, DAY = pd.Timestamp("2024-09-01"), pd.Timedelta(days=1)

reports = payments[payments["reported"] < today]
wait = (reports["reported"] - reports["time"]) / DAY
mature_waits = np.sort(wait[reports["time"] < "2024-06-01"])


def R(age):
    return np.searchsorted(mature_waits, age) / len(mature_waits)


# %% tags=["hide-input", "slide"]
ages = np.arange(0, 91)
fig, ax = plt.subplots(figsize=(7, 3))
ax.plot(ages, 100 * R(ages))
for age in (7, 30, 60):
    ax.plot(age, 100 * R(age), "o", color=fb.PALETTE[0])
    ax.annotate(
        f"{R(age):.0%} after {age} days", (age, 100 * R(age)), (6, -14), textcoords="offset points"
    )
ax.set(xlabel="Age of the payment (days)", ylabel="Reports that are in (%)", ylim=(0, 103))
fb.show(
    fig,
    "The share of reports received by the payment's age. It rises steeply over the first month, and has a long tail beyond two.",
)

# %% [markdown]
# After the seven days that the first world waited, most reports are still to come. So any chart of
# recent fraud slopes down at the end, whatever the thieves are doing.

# %% [markdown] tags=["slide"]
# To correct a young week, count each payment only for the share of its reports that should be in by
# now:
#
# $$
# \hat\pi = \frac{\text{frauds reported so far}}{\sum_i R(\text{age}_i)}.
# $$
#
# If 10,000 payments have 12 reports at an age when $R = 0.3$, the estimate is 12 / 3,000 = 0.4%,
# and not 0.12%.

# %%
past = payments[payments["time"].between("2024-06-02", today, inclusive="left")]
so_far = past.assign(known=past["reported"] < today, R=R((today - past["time"]) / DAY))
week = past["time"].dt.to_period("W-SAT").dt.start_time
totals = so_far.groupby(week)[["known", "R", "fraud"]].sum().assign(n=week.value_counts())
weekly = pd.DataFrame(
    {
        "as it stands": totals["known"] / totals["n"],
        "corrected": totals["known"] / totals["R"],
        "in the end": totals["fraud"] / totals["n"],
    }
)

# %% tags=["hide-input", "slide", "cover"]
fig, ax = plt.subplots(figsize=(7, 3.3))
looks = [("o-", fb.PALETTE[2]), ("s-", fb.PALETTE[0]), ("--", fb.FRAUD)]
for (name, rates), (style, colour) in zip(weekly.items(), looks, strict=True):
    ax.plot(100 * rates, style, color=colour, label=name, ms=5)
ax.set(xlabel="Week beginning", ylabel="Fraud rate (%)", ylim=(0, None))
ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
fb.show(
    fig,
    "Weekly fraud rates as seen on 1 September. The raw rate falls away in the last weeks. The corrected rate stays near the one that is reached in the end, but is noisy.",
)

# %% tags=["remove-input", "pitfall"]
raw, corrected, final = weekly.tail(3).mean()
Markdown(f"""
**Reading a young week's fraud rate.** On 1 September, the last three weeks show a fraud rate of
{raw:.2%}, and will end at {final:.2%}. Allowing for the reports still to come gives
{corrected:.2%}.
""")

# %% [markdown]
# The correction removes the bias, and magnifies the luck: the last week's estimate rests on a
# handful of attacks. It also assumes that people report as fast as they did in spring.
#
# Using only mature payments throws the recent reports away. They cannot simply be added, because a
# ten-day-old payment can never show a wait of twenty. `fb.Detector` uses them all, and judges each
# wait only among the payments old enough to have shown it. The two curves should be close.

# %%
age_now = (today - reports["time"]) // DAY
packaged = fb.labels.share_reported(np.ceil(wait).astype(int).to_numpy(), age_now.to_numpy())
pd.DataFrame(
    {"ours": R([7, 14, 30, 60]), "the package's": packaged[[7, 14, 30, 60]]},
    index=pd.Index([7, 14, 30, 60], name="age"),
).round(2)

# %% tags=["claim"]
fb.claim(R(7) < 0.5, "most reports are still to come")
mended = raw < 0.7 * final and abs(corrected - final) < abs(raw - final)
fb.claim(mended, "Reading a young week's fraud rate")
fb.claim(mended, "Lateness can be measured and corrected")
fb.claim(mended, "Young weeks look cleaner than they are")
fb.claim(
    np.abs(R([7, 14, 30, 60]) - packaged[[7, 14, 30, 60]]).max() < 0.1,
    "The two curves should be close",
)

# %% [markdown]
# ## How long to wait before trusting a zero
#
# A payment had a probability $p$ of being reported, and at some age it still has not been. Take
# 1,000 such payments with $p = 0.5$, at an age when $R = 0.6$. Of their 500 frauds, 300 have been
# reported. That leaves 700 silent payments, of which 200 are fraud, or 0.29. In general, the chance
# of fraud is now $p\,(1 - R) / (1 - p\,R)$.
#
# So the answer depends on the payment. For an ordinary one, with $p = 0.004$, a zero is right 99.6%
# of the time on the first day. For a suspicious one, with $p = 0.5$, it stays doubtful for weeks,
# and those are the rows that a model learns most from.

# %% [markdown] tags=["exercise"]
# **Exercise 1: a doubtful zero.** A payment scored 0.5, is 14 days old, and has no report. What is
# the chance that one will still come? Use `R`, and call it `still_fraud`.

# %% tags=["solution"]
still_fraud = 0.5 * (1 - R(14)) / (1 - 0.5 * R(14))
print(f"{still_fraud:.2f}")

# %% tags=["check"]
fb.check(
    still_fraud,
    (1 - R(14)) / (2 - R(14)),
    "Of all the ways to have no report yet, what share are frauds?",
)

# %% [markdown]
# What do young labels do to a model? We train on the same rows each time, those of May and June,
# and label each as it stood at a certain age. We score the eight weeks from 1 September. Beside AP,
# we divide the sum of the probabilities by the number of frauds, which is near 1 for a calibrated
# model. It also moves with the luck of the test weeks' fraud rate, so compare the rows with one
# another.
#
# In this chapter we leave out `terminal_risk`, the one feature that reads labels, so that our
# experiments change the training labels and nothing else.

# %%
X = fb.bank_features(payments).drop(columns="terminal_risk")
test = payments[payments["time"] >= today]
known = (payments["reported"] < today).astype(int)


def between(start, stop):
    return payments.index[payments["time"].between(start, stop, inclusive="left")]


def train(labels, weights=None, keep=KEEP):
    return fb.bank_model(SEED, keep=keep).fit(X.loc[labels.index], labels, sample_weight=weights)


def score(model, rows=test):
    return rows.assign(score=model.predict_proba(X.loc[rows.index])[:, 1])


def summarise(results):
    table = fb.compare(results).filter(["AP", "gain", "gain low", "gain high"])
    table["predicted ÷ actual"] = [
        rows["score"].sum() / rows["fraud"].sum() for rows in results.values()
    ]
    return table


# %%
spring = payments.loc[between("2024-05-01", "2024-07-01")]
aged = {}
for days in tqdm([60, 30, 14, 7]):
    labels = (spring["reported"] - spring["time"] <= days * DAY).astype(int)
    aged[f"labels at {days} days"] = score(train(labels))
by_age = summarise(aged)
by_age.round(3)

# %% [markdown]
# The younger the labels, the lower the probabilities: the model learns the chance of a report *by
# that age*. That matters as soon as you multiply a score by an amount. The ranking suffers far
# less, because the missing frauds are a random part of the whole.
#
# In practice, waiting means leaving out the latest rows, and only the end of a long window is
# young. So we also try the real choice, with every label as it stands today.

# %%
waited = {}
for days in tqdm([7, 0, 30]):
    waited[f"leave out {days} days"] = score(
        train(known[between("2024-05-01", today - days * DAY)])
    )
usual = waited["leave out 7 days"]
by_wait = summarise(waited)
by_wait.round(3)

# %% [markdown]
# With months of older rows behind them, the young ones change AP by a few hundredths at most. The
# intervals leave out the luck of training, so do not read much into the order. A wait buys cleaner
# labels with fewer and older rows, and the shorter the window, the more of it is young.
# `fb.Detector` avoids the choice: it fits $p \times R(\text{age})$ to each label, so that a young
# zero counts for less. For *scoring* a model, wait until the curve has flattened.

# %% tags=["claim"]
level = by_age["predicted ÷ actual"]
kept_level, kept_ap = level.iloc[-1] / level.iloc[0], by_age["AP"].iloc[-1] / by_age["AP"].iloc[0]
fb.claim(level.is_monotonic_decreasing, "The younger the labels, the lower the probabilities")
fb.claim(
    1 - kept_level > 2 * (1 - kept_ap),
    "Training on young zeros lowers the probabilities far more than it harms the ranking",
)
fb.claim(by_wait["gain"].abs().max() < 0.05, "the young ones change AP by a few hundredths at most")

# %% [markdown] tags=["not-taught"] recap="An analyst's verdict comes within a day, but only for the alerts. Use such labels beside the reports, and as an early warning."
# ## Analysts' fast labels
#
# There is a quicker source. An analyst who works an alert calls the cardholder, and has a verdict
# within a day. We let a model from 1 July raise the alerts of July and August. The analysts find
# the truth about each, except that a payment which will later be falsely disputed is confirmed as
# genuine.

# %%
first_model = train(
    (payments["reported"] < "2024-07-01")[between("2024-05-01", "2024-06-24")].astype(int)
)


def top_alerts(rows):
    rank = rows.groupby(rows["time"].dt.date)["score"].rank(method="first", ascending=False)
    return rank <= ALERTS_PER_DAY


summer = score(first_model, payments.loc[between("2024-07-01", today)])
checked = summer[top_alerts(summer)]
GENUINE, FALSE_DISPUTE = 0, 5  # from fb.BANK_SCENARIOS
verdicts = (~checked["scenario"].isin([GENUINE, FALSE_DISPUTE])).astype(int)

found_fast = checked.loc[verdicts == 1, "fraud"].sum() / summer["fraud"].sum()
print(f"Frauds known within a day: {found_fast:.0%} by verdict, {R(1):.0%} by report")

# %%
slow = known[between("2024-05-01", today - 7 * DAY)]
sources = {
    "reports": usual,
    "verdicts alone": score(train(verdicts, keep=1)),
    "both": score(train(pd.concat([slow, verdicts]).groupby(level=0).max())),
}
by_source = summarise(sources)
by_source.round(3)

# %% [markdown]
# Verdicts are fast, but they cover only what the last model suspected. Trained on them alone, a
# model has never seen an ordinary payment, and it ranks far worse. Added to the reports, they raise
# the probabilities, and change AP by a few hundredths at most. Their real use is as an early
# warning: the precision of the alerts is known tomorrow, and not in two months.

# %% tags=["claim"]
fb.claim(
    by_source.loc["verdicts alone", "gain"] < -0.1,
    "has never seen an ordinary payment, and it ranks far worse",
)
fb.claim(
    abs(by_source.loc["both", "gain"]) < 0.05
    and by_source["predicted ÷ actual"].iloc[2] > by_source["predicted ÷ actual"].iloc[0],
    "they raise the probabilities, and change AP by a few hundredths at most",
)

# %% [markdown]
# ## Frauds that are never reported
#
# Some victims never notice, or do not bother. No curve can correct for them, because they never
# join it. They make a model look worse than it is: each one that it finds is marked as a false
# alarm. Only the simulator can show by how much.

# %%
alerts = usual[top_alerts(usual)]
unreported = pd.DataFrame(
    {
        "by the reports": [test["fraud"].mean(), alerts["fraud"].mean()],
        "in truth": [(test["scenario"] > 0).mean(), (alerts["scenario"] > 0).mean()],
    },
    index=["fraud rate (%)", "precision of the alerts (%)"],
)
(100 * unreported).round(2)

# %% [markdown]
# A real bank can estimate the gap by asking, in its app, about a random sample of high-scoring
# payments. Labels err the other way too, as our false disputes show.

# %% tags=["claim"]
fb.claim(unreported.iloc[1, 1] > unreported.iloc[1, 0], "They make a model look worse than it is")

# %% [markdown]
# ## Where people go wrong: learning only from what got through
#
# So far the model has only watched. Now it *blocks*, or declines, its top payments each day. A
# blocked payment takes no money, so nobody reports it. A real bank sends a message that asks "Was
# this you?", and hears back about many. Ours never asks, so none gets a label. Labels that exist
# only where an earlier decision allowed them are called **selective labels**.
#
# ### The evaluation misleads
#
# Let July's model block through September and October. The bank then scores it on the payments that
# have labels, which is **the wrong way**.

# %%
live = score(first_model)
live["blocked"] = top_alerts(live)
approved = live[~live["blocked"]]

true_ap = average_precision_score(live["fraud"], live["score"])
seen_ap = average_precision_score(approved["fraud"], approved["score"])
print(f"AP on all payments {true_ap:.2f}, on those with labels {seen_ap:.2f}")

# %% [markdown]
# Every fraud on file is one that the model missed. The better it blocks, the more its AP is
# understated.
#
# The repair is to let a small share $\varepsilon$ of the blocked payments through, chosen by
# lottery. This **pass-through** is a random sample of what was blocked. With $\varepsilon = 0.1$,
# each one stands for ten.

# %% [markdown] tags=["slide"]
# A payment's **propensity** is its chance of getting a label: 1 if the model approves it, and
# $\varepsilon$ if not. Weight each labelled row by the inverse,
#
# $$
# \omega_i = \frac{1}{P(\text{row } i \text{ is labelled})},
# $$
#
# and any weighted total is an unbiased estimate of the total over all rows. These are
# **inverse-propensity weights**.


# %%
def lottery(blocked, share, rng):
    """Return each payment's weight, which is 0 if it stays blocked."""
    let_through = rng.random(len(blocked)) < share
    return np.where(blocked, let_through / share, 1.0)


rng = np.random.default_rng(SEED)
weights = lottery(live["blocked"], PASS_THROUGH, rng)
weighted_ap = average_precision_score(live["fraud"], live["score"], sample_weight=weights)
print(f"AP with inverse-propensity weights {weighted_ap:.2f}")

# %% [markdown]
# That is one draw of the lottery. A larger share gives a steadier estimate, and hands more money to
# thieves. To see both, we repeat it many times, and estimate the precision of the blocks.

# %%
blocks = live[live["blocked"]]
at_stake = (blocks["amount"] * blocks["fraud"]).sum()
trade = {}
for share in [0.01, 0.02, 0.05, 0.1, 0.2]:
    draws = np.array([lottery(blocks["blocked"], share, rng) for _ in range(1000)])
    precision = draws @ blocks["fraud"] / len(blocks)
    low, middle, high = np.quantile(precision, [0.025, 0.5, 0.975])
    trade[f"{share:.0%}, costing €{share * at_stake:,.0f}"] = {
        "precision": middle,
        "low": low,
        "high": high,
    }
trade = pd.DataFrame(trade).T

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(trade, "precision")
ax.axvline(blocks["fraud"].mean(), color=fb.FRAUD, linestyle="--", linewidth=1, label="the truth")
ax.set(xlabel="Estimated precision of the blocks, in 95% of lotteries", ylabel="Let through")
ax.legend(loc="lower right")
fb.show(
    ax,
    "Estimates of precision for five sizes of pass-through. All centre on the truth, and their spread narrows as the share and its cost grow.",
)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Judging a model on the payments that it let through.** A model that blocks its top
{ALERTS_PER_DAY} payments a day has an AP of {true_ap:.2f}, but {seen_ap:.2f} on the payments that
got a label. Letting {PASS_THROUGH:.0%} of the blocks through at random, with weights, gives an
estimate of {weighted_ap:.2f}, and costs about €{PASS_THROUGH * at_stake:,.0f} of fraud in eight
weeks.
""")

# %% tags=["claim"]
misleads = seen_ap < 0.3 * true_ap and abs(weighted_ap - true_ap) < (true_ap - seen_ap) / 2
fb.claim(misleads, "a model that is judged on the payments that it lets through looks useless")
fb.claim(misleads, "Judging a model on the payments that it let through")

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** This code estimates how much fraud was attempted in `live`,
# blocked or not, in euros, from the rows with a label. It is far too low. Mend it, and set
# `estimated_loss`.

# %% tags=["faulty"]
labelled = live[weights > 0]
print(f"€{(labelled['amount'] * labelled['fraud']).sum():,.0f}")

# %% tags=["solution"]
estimated_loss = (weights * live["amount"] * live["fraud"]).sum()
print(f"€{estimated_loss:,.0f}, against a true €{(live['amount'] * live['fraud']).sum():,.0f}")

# %% tags=["check"]
fb.check(
    estimated_loss,
    weights @ (live["amount"] * live["fraud"]),
    "How many blocked payments does each lottery winner stand for?",
)

# %% [markdown] tags=["solution"]
# The lottery's winners are there, but each counts once. A random sample is of no use without its
# weights, so store each payment's propensity when you make the decision. The error that remains is
# one lottery's luck.

# %% [markdown]
# ### The retrained model forgets
#
# Now close the loop. On the first of each month, the bank retrains on the last eight weeks of
# labels, and the new model does the blocking. A model that shapes its own training data is in a
# **feedback loop**.


# %%
def run_loop(share, window_days=56, retrain=True):
    """Block and retrain, month by month. `share` of the blocks get a label."""
    draws = np.random.default_rng(SEED)
    weight, model, months = pd.Series(1.0, index=payments.index), first_model, []
    for now, end in pairwise(pd.date_range("2024-07-01", "2024-11-01", freq="MS")):
        if retrain and now > pd.Timestamp("2024-07-01"):
            cutoff = now - 7 * DAY
            rows = between(max(cutoff - window_days * DAY, pd.Timestamp("2024-05-01")), cutoff)
            rows = rows[weight[rows] > 0]  # the others have no label
            model = train((payments["reported"][rows] < now).astype(int), weight[rows])
        month = score(model, payments.loc[between(now, end)])
        blocked = top_alerts(month)
        if share > 0:
            weight[month.index] = lottery(blocked, share, draws)
        else:
            weight[month.index[blocked]] = 0
        months.append(month.assign(fold=now, blocked=blocked, weight=weight))
    return pd.concat(months)


policies = {"every label": 1, "no pass-through": 0, "pass-through": PASS_THROUGH}
loops = {name: run_loop(share) for name, share in tqdm(policies.items())}
loops["keep the old rows"] = run_loop(0, window_days=365)
loops["never retrained"] = run_loop(0, retrain=False)

# %% [markdown]
# "Every label" is a yardstick that no bank could have: it blocks the payments, and learns their
# labels all the same. The last two have no pass-through: one retrains on everything since May, and
# the other never does. All five start from the same model, and we score them on all payments, as
# only a simulator can. Months differ a good deal, so compare the lines within each month.

# %% tags=["hide-input", "slide"]
monthly = pd.DataFrame({name: fb.score_folds(rows)["AP"] for name, rows in loops.items()})
fig, ax = plt.subplots(figsize=(7, 3.2))
looks = [
    ("--", fb.NEUTRAL),
    ("o-", fb.PALETTE[2]),
    ("s-", fb.PALETTE[0]),
    ("^-", fb.PALETTE[3]),
    (":", fb.PALETTE[1]),
]
for (name, aps), (style, colour) in zip(monthly.items(), looks, strict=True):
    ax.plot(["July", "August", "September", "October"], aps, style, color=colour, label=name)
ax.set(xlabel="Month", ylabel="True AP", ylim=(0, None))
ax.legend(loc="lower left")
fb.show(
    fig,
    "AP by month under five policies. With no pass-through it falls behind once the training window holds only blocked months. The other policies stay nearer to the yardstick.",
)

# %%
autumn = {name: rows[rows["time"] >= today] for name, rows in loops.items()}
by_policy = fb.compare(autumn).filter(["AP", "gain", "gain low", "gain high"])
for name, rows in autumn.items():
    stolen = rows["amount"] * rows["fraud"]
    by_policy.loc[name, "€ missed"] = stolen[~rows["blocked"]].sum()
    by_policy.loc[name, "€ let through"] = stolen[rows["blocked"] & (rows["weight"] > 1)].sum()
euros = ["€ missed", "€ let through"]
by_policy[euros] = by_policy[euros].round().astype(int)
by_policy.round(2)

# %% tags=["remove-input", "finding"]
ideal, starved, repaired = by_policy["AP"].head(3)
Markdown(f"""
**A model that blocks fraud can starve its successor.** Retrained each month on eight weeks of the
payments that got through, a model's AP in September and October is {starved:.2f}, against
{ideal:.2f} with every label. Letting {PASS_THROUGH:.0%} of the blocks through at random gives
{repaired:.2f}, and costs €{by_policy.loc["pass-through", "€ let through"]:,.0f} in fraud. Keeping
the rows from before the blocking began gives {by_policy.loc["keep the old rows", "AP"]:.2f}.
""")

# %% tags=["remove-input"]
missed = by_policy["€ missed"]
spared = missed["no pass-through"] - missed["pass-through"]
pays = spared > by_policy.loc["pass-through", "€ let through"]
Markdown(f"""
Without its easy frauds, the training data says that they have stopped, and the next model is less
sure of them. In money, this lottery leaves €{abs(spared):,} {"less" if spared > 0 else "more"}
fraud missed, which {"covers" if pays else "does not cover"} its cost. Another draw could differ by
thousands.
""")

# %% [markdown]
# In this run the lottery wins back a good part of the AP. It yields only a few dozen frauds, and
# with other seeds it may win back none. What it surely buys is a fair, if noisy, measure of the
# model.
#
# Keeping the rows from before the blocking avoids the loss for nothing, and never retraining avoids
# the loop altogether. But old rows describe only old frauds. Our thieves do not change before
# November, and in [chapter 30](30_drift_and_retraining.ipynb) they do.
#
# So reach first for the cheap label: ask the cardholder, or challenge the payment in place of
# declining it. Knowingly approving a likely fraud harms a customer and a merchant, and the law may
# forbid it. Where it is allowed, keep near the threshold, cap the losses, and get your compliance
# officers' consent. The weights work with any such lottery, for the payments whose propensity is
# recorded and is above zero.

# %% tags=["claim"]
forgets = by_policy.loc["no pass-through", "gain high"] < 0
protected = by_policy.loc["keep the old rows", "AP"] > (ideal + starved) / 2
fb.claim(protected, "Keeping the rows from before the blocking avoids the loss for nothing")
fb.claim(
    repaired > starved + (ideal - starved) / 3,
    "In this run the lottery wins back a good part of the AP",
    this_run=True,
)
fb.claim(forgets, "one that is retrained on them alone forgets some of what it knew")
fb.claim(forgets and protected, "A model that blocks fraud can starve its successor")
fb.claim(
    misleads and protected,
    "restores a fair measure, at a price in euros, and keeping the old rows protects the training",
)
fb.claim(
    forgets and misleads,
    "blocking hides labels, which spoils evaluation, and retraining on a short window",
)

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 3: a cheaper lottery.** Let through 20% of the `blocks` under €50, and 2% of the rest.
# What is the expected cost in euros of reported fraud? Call it `cheap_cost`. What weight would a
# large payment get?

# %% tags=["solution"]
propensity = np.where(blocks["amount"] < 50, 0.2, 0.02)
cheap_cost = (propensity * blocks["amount"] * blocks["fraud"]).sum()
print(f"€{cheap_cost:,.0f} for about {propensity.sum():.0f} labels")

# %% tags=["check"]
fb.check(
    cheap_cost,
    (blocks["amount"] * blocks["fraud"]) @ (0.02 + 0.18 * (blocks["amount"] < 50)),
    "Each blocked fraud costs its amount, times its chance of getting through.",
)

# %% [markdown] tags=["solution"]
# A large payment gets a weight of 50. The labels look cheaper, but any estimate in euros now hangs
# on a few heavy rows. And a small payment is not cheap if it is a card test, since approving it
# invites the large one.

# %% [markdown]
# ## What this world flatters
#
# Every kind of fraud here is reported at the same pace, and which ones go unreported is pure
# chance. In life, small frauds go unnoticed more often, so the missing labels would bend the
# ranking too. Our analysts are never wrong. Our lottery draws single payments, and our thieves
# neither give up after a block nor exploit a lucky approval. A real one would draw whole cards, and
# be noisier for it.
#
# ## Key points
#
# - Young weeks look cleaner than they are. Divide by the share of reports that should be in.
# - Training on young zeros lowers the probabilities far more than it harms the ranking.
# - Analysts' verdicts are fast, but cover only the alerts. Use them beside the reports.
# - Unless somebody asks the cardholder, blocking hides labels, which spoils evaluation, and
#   retraining on a short window. Keep old rows, and buy new labels with a random pass-through and
#   inverse-propensity weights.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: call every block a fraud?** A common shortcut labels all blocked payments as fraud.
# Suppose that the payments in `checked` were blocked. Train on `slow` with those set to 1, and
# compare it with `usual`. What would happen after many rounds?

# %% tags=["solution"]
assumed = slow.mask(slow.index.isin(checked.index), 1)
shortcut = summarise({"true reports": usual, "blocks as fraud": score(train(assumed))})
shortcut.round(3)

# %% [markdown] tags=["solution"]
# The probabilities rise, because the old model's false alarms have become frauds. The new model
# learns to block them too, so no label ever comes to correct it. Each round copies the last one's
# mistakes, and on its own labels it looks better and better.

# %% tags=["solution", "claim"]
fb.claim(
    shortcut["predicted ÷ actual"].diff().iloc[1] > 0.1,
    "The probabilities rise, because the old model's false alarms have become frauds",
)

# %% [markdown]
# ## Further reading
#
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) train separate models on
#   investigators' feedback and on delayed labels, and combine them.
# - Chapelle (2014) models a label's delay along with the label, for online advertising.
# - Lakkaraju, Kleinberg, Leskovec, Ludwig and Mullainathan (2017) name the problem of selective
#   labels.
# - Horvitz and Thompson (1952) weight a sample by its inverse probabilities.
#
# All are in the [references](../book/references.md).
