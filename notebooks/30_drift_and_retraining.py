# %% [markdown]
# # Drift and retraining
#
# At the end of October a new kind of fraud arrives at the bank, and three weeks later the sales
# begin. How do we notice, and how should we retrain? Any regular retraining beats a frozen model
# once the scheme is running, and the choice among recipes matters much less. Monitors that pool all
# the payments raise the alarm over the sales, and miss the fraud. Counting the reports in each
# category finds it.
#
# **You will learn** three kinds of drift, five retraining policies, and how to build a monitor and
# measure its false alarms and its delay.
#
# **Builds on** [chapter 15](15_thresholds_and_money.ipynb), [chapter 25](25_more_columns.ipynb) and
# [chapter 29](29_late_labels.ipynb). **Takes** about 30 minutes to read, and about half a minute to
# run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.stats import entropy
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupShuffleSplit
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.1  # the share of genuine rows that a model trains on, to save time
ALERT_COST = 5  # euros
WINDOW_DAYS = 60  # of the sliding window
HALF_LIFE_DAYS = 30  # of the recency weights

# %% [markdown]
# ## Three kinds of drift
#
# A model assumes that tomorrow's payments will be like those it learnt from. **Drift** is any way
# in which they are not, and it has three usual names.
#
# | Kind | What changes | What stays the same | At our bank |
# |---|---|---|---|
# | **Covariate drift** | The features, $P(x)$ | The risk of any given payment | In the sales, honest people spend more |
# | **Prior drift** | The fraud rate, $P(y)$ | What frauds and genuine payments each look like | The new scheme adds to the old frauds |
# | **Concept drift** | What the features mean, $P(y \mid x)$ | Perhaps everything that you can see | A bill from a new merchant becomes several times riskier |
#
# A real event mixes them, as our scheme does. With the simulator's final labels, we can draw all
# three.

# %%
bank = fb.bank_world(seed=SEED)
payments = bank.transactions
X = fb.bank_features(payments)
DAY = pd.Timedelta(days=1)
GENUINE, NEW_SCHEME = 0, 6  # from fb.BANK_SCENARIOS
SCHEME, SALES = pd.Timestamp("2024-10-30"), pd.Timestamp("2024-11-22")

week = payments["time"].dt.to_period("W").dt.start_time.rename("week")
is_new_bill = (X["category"] == "bills") & (X["terminal_uses"] == 0)
drifts = pd.DataFrame(
    {
        "Covariate: mean genuine amount (€)": payments["amount"].where(
            payments["scenario"] == GENUINE
        ),
        "Prior: fraud rate (%)": 100 * payments["fraud"],
        "Concept: fraud among bills from new merchants (%)": 100
        * payments["fraud"].where(is_new_bill),
    }
)
drifts = drifts.groupby(week).mean().loc["2024-07-01":]


# %% tags=["hide-input", "slide"]
def mark_events(ax):
    ax.axvline(SCHEME, color=fb.FRAUD, linestyle="--", linewidth=1, label="the scheme begins")
    ax.axvline(SALES, color=fb.GENUINE, linestyle=":", linewidth=1.5, label="the sales begin")


fig, axes = plt.subplots(3, figsize=(7, 5), sharex=True)
for ax, name in zip(axes, drifts, strict=True):
    ax.plot(drifts.index + 3.5 * DAY, drifts[name], ".-")
    mark_events(ax)
    ax.set(title=name, ylim=(0, 1.15 * drifts[name].max()))
axes[2].set_xlabel("Date, by week")
axes[2].legend(loc="upper left")
fb.show(
    fig,
    "Three weekly series. Genuine amounts step up at the sales. The fraud rate rises when the scheme begins, and fraud among bills from new merchants leaps.",
)

# %% [markdown]
# They call for different answers. Covariate drift may do no harm, if the model is right about the
# new payments too. Prior drift alone leaves the ranking as it was, and needs only
# [chapter 14](14_imbalance.ipynb)'s correction of the odds. Concept drift makes the model wrong,
# and only new labels can mend that.

# %% tags=["claim"]
calm, late = drifts.loc[:"2024-10-21"].mean(), drifts.loc["2024-11-25":].mean()
fb.claim(late.iloc[0] > 1.2 * calm.iloc[0], "In the sales, honest people spend more")
fb.claim(
    late.iloc[2] > 3 * calm.iloc[2], "A bill from a new merchant becomes several times riskier"
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: prior drift on paper.** The fraud rate doubles from 0.4% to 0.8%, and nothing else
# changes. A payment's score was 0.2. What should it be now? Call it `shifted_score`.

# %% tags=["solution"]
odds_ratio = (0.008 / 0.992) / (0.004 / 0.996)
new_odds = 0.2 / 0.8 * odds_ratio
shifted_score = new_odds / (1 + new_odds)
print(f"{shifted_score:.3f}")

# %% tags=["check"]
fb.check(
    shifted_score, 0.3342, "It is the odds that are multiplied, and not the probability.", 2e-3
)

# %% [markdown]
# ## Retraining: replaying the autumn
#
# From 2 September we step through the year a fortnight at a time. At each step a policy may
# retrain, with the labels as they stood on that day.
#
# - **Frozen** never retrains.
# - A **growing window** retrains on everything since May.
# - A **sliding window** retrains on the latest weeks only, and so forgets.
# - **Recency weights** keep everything, but halve a row's weight with each *half-life* of its age.
# - A **trigger** retrains, on everything, only when a monitor raises an alarm. We come to that
#   below.


# %%
def between(start, stop):
    """Return the rows from `start` up to `stop`. The table is in time order."""
    first, last = payments["time"].searchsorted([start, stop])
    return slice(first, last)


def train(now, window_days=None, half_life_days=None):
    cutoff = now - 7 * DAY  # the youngest payments have had no time to settle
    start = cutoff - window_days * DAY if window_days else pd.Timestamp("2024-05-01")
    rows = between(start, cutoff)
    labels = (payments["reported"][rows] < now).astype(int)
    age = (cutoff - payments["time"][rows]) / DAY
    weights = 0.5 ** (age / half_life_days) if half_life_days else None
    return fb.bank_model(SEED, keep=KEEP).fit(X[rows], labels, sample_weight=weights)


dates = pd.date_range("2024-09-02", "2024-12-23", freq="14D")
models = {"growing": {}, "sliding": {}, "recency weights": {}}
for now in tqdm(dates):
    models["growing"][now] = train(now)
    models["sliding"][now] = train(now, window_days=WINDOW_DAYS)
    models["recency weights"][now] = train(now, half_life_days=HALF_LIFE_DAYS)
frozen = models["growing"][dates[0]]

# %% [markdown]
# The trigger watches the reports, by the week in which they *arrive*. We count the cards that
# report a fraud in each category, so that a new kind of fraud is not lost among the old. A count
# wobbles by about its square root, so we divide each excess over the usual by that, and keep the
# worst.
#
# The alarm goes off at a **control limit**: the mean of some calm weeks, plus three standard
# deviations. Our calm weeks are the eight before the replay.

# %%
CALM = slice("2024-07-08", "2024-08-26")  # Mondays


def control_limit(series):
    return series.loc[CALM].mean() + 3 * series.loc[CALM].std()


def excess_reports(table):
    reports = table.dropna(subset="reported")
    reports = reports.assign(week=reports["reported"].dt.to_period("W").dt.start_time)
    counts = reports.pivot_table(
        values="card", index="week", columns="category", aggfunc="nunique", observed=True
    ).fillna(0)
    usual = counts.loc[CALM].mean()
    return ((counts - usual) / np.sqrt(usual + 1)).max(axis=1)


reporting = excess_reports(payments)
models["trigger"], current = {}, frozen
for now in dates:
    if (reporting.loc[now - 14 * DAY : now - 7 * DAY] > control_limit(reporting)).any():
        current = models["growing"][now]
    models["trigger"][now] = current
models = {"frozen": dict.fromkeys(dates, frozen), **models}

# %% [markdown]
# We score each fortnight in AP, and in money. As in [chapter 15](15_thresholds_and_money.ipynb), a
# payment gets an alert if its probability times its amount exceeds the cost of the alert, and an
# alert on a fraud saves its amount. That is the most that it could save. It supposes that the
# payment is held while we ask, and that a victim of the scheme believes us.

# %%
costs = fb.Costs(alert=ALERT_COST)


def replay(model_on):
    fortnights = []
    for now, model in model_on.items():
        rows = between(now, now + 14 * DAY)
        fortnights.append(payments[rows].assign(fold=now, score=model.predict_proba(X[rows])[:, 1]))
    scored = pd.concat(fortnights)
    scored["alert"] = scored["score"] * scored["amount"] > ALERT_COST
    scored["saved"] = scored["alert"] * costs.savings(scored["fraud"], scored["amount"])
    return scored


replays = {name: replay(model_on) for name, model_on in tqdm(models.items())}

# %% tags=["hide-input", "slide", "cover"]
fig, (upper, lower) = plt.subplots(2, figsize=(7, 5.2), sharex=True)
colours = [fb.PALETTE[4], *fb.PALETTE[:4]]
for (name, rows), colour, marker in zip(replays.items(), colours, "osD^v", strict=True):
    aps = rows.groupby("fold")[["fraud", "score"]].apply(
        lambda f: average_precision_score(f["fraud"], f["score"])
    )
    of_scheme = rows[rows["scenario"] == NEW_SCHEME].groupby("fold")["alert"].mean()
    middle = rows.groupby("fold")["time"].mean()
    look = {
        "marker": marker,
        "ms": 4,
        "lw": 1.5,
        "color": colour,
        "ls": ":" if name == "trigger" else "-",
    }
    upper.plot(middle, aps, label=name, **look)
    lower.plot(middle[of_scheme.index], 100 * of_scheme, **look)
mark_events(upper)
mark_events(lower)
upper.set(ylabel="AP", ylim=(0, 0.7))
lower.set(xlabel="Date, by fortnight", ylabel="New scheme caught (%)", ylim=(0, 103))
lower.legend(*upper.get_legend_handles_labels(), loc="upper left")
fb.show(
    fig,
    "AP and recall of the new scheme by fortnight, for five policies. For a month none catches the scheme. Then the four that retrain recover, and the frozen model does not.",
)

# %%
after = {name: rows[rows["fold"] >= "2024-10-28"] for name, rows in replays.items()}
policies = fb.compare(after, groups="card")[["AP", "gain", "gain low", "gain high"]].round(2)
for name, rows in replays.items():
    policies.loc[name, "€ saved after"] = after[name]["saved"].sum()
    policies.loc[name, "€ saved before"] = rows.loc[rows["fold"] < "2024-10-28", "saved"].sum()
    policies.loc[name, "fits"] = len(set(models[name].values()))  # different models
whole_numbers = ["€ saved after", "€ saved before", "fits"]
policies[whole_numbers] = policies[whole_numbers].round().astype(int)
policies

# %% tags=["remove-input"]
euros = policies["€ saved after"]
retrained = euros.drop("frozen")
Markdown(f"""
A fortnight's AP is noisy, so the lower panel tells the story best. The table's APs are for the nine
weeks from 28 October. In those, retraining saves between €{retrained.min() - euros["frozen"]:,} and
€{retrained.max() - euros["frozen"]:,} more than the frozen model does.
""")

# %% [markdown]
# In the calm weeks before, retraining gains next to nothing. Afterwards every policy that retrains
# recovers, and none does so quickly: for the first month they all miss most of the scheme. Two
# delays add up. The reports must come, as exercise 2 shows. Then they wait for the next retraining,
# which leaves out the latest week. In that month, an analyst who reads the first few complaints and
# writes a rule may well beat them all.
#
# Forgetting is a trade. A short memory gives the new frauds more weight, and leaves fewer examples
# of the old. The trigger saves fits, but here a fit costs less than a second. What a bank pays for
# is checking each new model before it goes live.

# %% tags=["claim"]
regular = ["growing", "sliding", "recency weights"]
beats = (policies.loc[regular, "gain low"] > 0).all() and (euros[regular] > euros["frozen"]).all()
alike = np.ptp(euros[regular]) < 0.6 * (euros[regular].mean() - euros["frozen"])
fb.claim(
    beats and alike,
    "Any regular retraining beats a frozen model once the scheme is running, and the choice among recipes matters much less",
)
fb.claim(beats and alike, "Retraining at all mattered more than how")
before = policies["€ saved before"]
fb.claim(
    before.max() < 1.06 * before["frozen"],
    "In the calm weeks before, retraining gains next to nothing",
)
first_month = [
    rows.loc[(rows["scenario"] == NEW_SCHEME) & (rows["fold"] < "2024-11-25"), "alert"].mean()
    for rows in after.values()
]
fb.claim(max(first_month) < 0.5, "for the first month they all miss most of the scheme")

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** This replay of the fortnight from 25 November catches more of the
# new scheme than ours did. Why? Mend it, and set `scheme_recall` for a growing window.

# %% tags=["faulty"]
past = payments[payments["time"].between("2024-05-01", "2024-11-18")]
hopeful = fb.bank_model(SEED, keep=KEEP).fit(X.loc[past.index], past["fraud"])
rerun = replay({pd.Timestamp("2024-11-25"): hopeful})
print(f"{rerun.loc[rerun['scenario'] == NEW_SCHEME, 'alert'].mean():.2f}")

# %% tags=["solution"]
november = pd.Timestamp("2024-11-25")
mended = replay({november: train(november)})
scheme_recall = mended.loc[mended["scenario"] == NEW_SCHEME, "alert"].mean()
print(f"{scheme_recall:.2f}")

# %% tags=["check"]
fb.check(
    scheme_recall,
    replays["growing"]
    .query("scenario == 6 and '2024-11-25' <= time < '2024-12-09'")["alert"]
    .mean(),
    "How many of those training frauds had been reported by 25 November?",
)

# %% [markdown] tags=["solution"]
# `fraud` is the label as it ends up, months later. A replay must rebuild each label as it stood, or
# every policy will seem to adapt sooner than it could.

# %% tags=["solution", "claim"]
fb.claim(
    scheme_recall < rerun.loc[rerun["scenario"] == NEW_SCHEME, "alert"].mean() - 0.03,
    "The reports must come, as exercise 2 shows",
)

# %% [markdown]
# ## Monitors that need no labels
#
# If labels are the bottleneck, can we see trouble without them? We watch a model that was trained
# by 1 July, and compare each week with a **reference**, the first week of July. Four monitors are
# in common use.
#
# The **population stability index** (PSI) cuts a column at the reference's deciles, and compares
# the share $q_j$ of this week's rows in each bin with the reference's share $r_j$.

# %% [markdown] tags=["slide"]
# $$
# \text{PSI} = \sum_j (q_j - r_j) \ln \frac{q_j}{r_j}
# $$
#
# It is 0 when the shares match. If two halves become 60% and 40%, it is 0.1 ln 1.2 − 0.1 ln 0.8 =
# 0.04. Statisticians know it as the Kullback–Leibler divergence taken both ways, which is how we
# check it against SciPy. We compute it for the amount, and for the model's score.


# %%
def shares(values, reference):
    edges = np.unique(np.quantile(reference, np.linspace(0.1, 0.9, 9)))
    counts = np.bincount(np.searchsorted(edges, values), minlength=len(edges) + 1) + 0.5
    return counts / counts.sum()  # the half keeps an empty bin from giving infinity


def psi(values, reference):
    q, r = shares(values, reference), shares(reference, reference)
    return np.sum((q - r) * np.log(q / r))


july, december = (payments.loc[week == day, "amount"] for day in ["2024-07-01", "2024-12-02"])
q, r = shares(december, july), shares(july, july)
assert np.isclose(psi(december, july), entropy(q, r) + entropy(r, q))

# %% [markdown]
# The third is the **alert rate**: the share of payments that get an alert. The fourth looks at all
# the features at once. Label the reference week's rows 0 and this week's 1, and train a model to
# tell them apart. If it cannot, its AUC is 0.5. This is a **classifier two-sample test**, also
# called *adversarial validation*. We test it on cards that it has not seen, or it would just
# recognise who was busy.


# %%
def tell_apart(features, cards, this_week, reference):
    rows = this_week[::8].append(reference[::8])  # a sample is enough
    is_this_week = rows.isin(this_week)
    splitter = GroupShuffleSplit(1, test_size=0.5, random_state=SEED)
    train_rows, test_rows = next(splitter.split(rows, groups=cards[rows]))
    model = fb.bank_model(SEED, n_estimators=15, max_depth=3).estimator  # with no sampling
    model.fit(features.loc[rows[train_rows]], is_this_week[train_rows])
    scores = model.predict_proba(features.loc[rows[test_rows]])[:, 1]
    return roc_auc_score(is_this_week[test_rows], scores)


# %% [markdown]
# Those four pool all the payments. A fifth looks at each merchant apart, just as the trigger looks
# at each category. It expects a merchant to keep the share of payments that it had in the eight
# weeks before, and reports the worst excess.


# %%
def excess_payments(table):
    counts = table.groupby([week[table.index], "terminal"]).size().unstack(fill_value=0)
    before = counts.rolling(8).sum().shift()
    usual = before.div(before.sum(axis=1), axis=0).mul(counts.sum(axis=1), axis=0)
    return ((counts - usual) / np.sqrt(usual + 1)).max(axis=1)


# %%
watched = train(pd.Timestamp("2024-07-01"))


def monitor(table, features):
    """Return each monitor's value in each week after the reference."""
    recent = table[table["time"] >= "2024-07-01"]
    recent = recent.assign(score=watched.predict_proba(features.loc[recent.index])[:, 1])
    reference, later = recent[recent["time"] < "2024-07-08"], recent[recent["time"] >= "2024-07-08"]
    values = {}
    for monday, rows in later.groupby(week[later.index]):
        values[monday] = {
            "PSI of the amount": psi(rows["amount"], reference["amount"]),
            "PSI of the score": psi(rows["score"], reference["score"]),
            "alert rate (%)": 100 * (rows["score"] * rows["amount"] > ALERT_COST).mean(),
            "classifier's AUC": tell_apart(features, table["card"], rows.index, reference.index),
        }
    by_segment = {
        "excess at a merchant": excess_payments(table),
        "excess reports": excess_reports(table),
    }
    return pd.DataFrame(values).T.assign(**by_segment)


readings = {"as it happened": monitor(payments, X)}

# %% [markdown]
# The trigger's count of reports runs beside them, for comparison. Every monitor gets its control
# limit from the same calm weeks. To see what each alarm is really about, we also run the year twice
# more: with no sales, and with no scheme. The figure shows the first, and the table below it both.

# %%
for name, story in tqdm({"with no sales": "sales season", "with no scheme": "new scheme"}.items()):
    world = payments[bank.truth["story"] != story]
    readings[name] = monitor(world, fb.bank_features(world))

limits = readings["as it happened"].apply(control_limit)
alarms = {name: table.loc["2024-09-02":] > limits for name, table in readings.items()}

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(6, figsize=(7, 8.6), sharex=True)
for ax, name in zip(axes, limits.index, strict=True):
    for world, style, colour in [
        ("as it happened", "o-", fb.PALETTE[0]),
        ("with no sales", "--", fb.PALETTE[1]),
    ]:
        series = readings[world][name]
        ax.plot(series.index + 3.5 * DAY, series, style, color=colour, ms=3, lw=1.5, label=world)
    ax.axhline(limits[name], color="black", linewidth=0.8, label="control limit")
    mark_events(ax)
    ax.set_title(name[0].upper() + name[1:])
axes[5].set_xlabel("Date, by week")
fig.legend(*axes[0].get_legend_handles_labels(), ncols=3, loc="outside upper center")
fb.show(
    fig,
    "Six monitors by week, with and without the sales. The four pooled ones jump at the sales, and stay near their limits without them. The excess of reports climbs after the scheme begins, in both.",
)

# %% [markdown]
# No monitor reads zero in calm weeks, and the classifier's AUC is above a half. Any two weeks
# differ a little, which is why the limits come from experience.
#
# A monitor has two costs: its false alarms, which here are weeks and not payments, and its delay.
# We count the first in the eight quiet weeks from 2 September. The delay runs from the start of the
# scheme to the end of the first week with an alarm that would *not* have come without it, and is
# missing if there is none. The last three columns count alarms in the nine weeks from 28 October.

# %%
since = {name: table.loc["2024-10-28":] for name, table in alarms.items()}
due_to_scheme = since["as it happened"] & ~since["with no scheme"]
first_alarm = due_to_scheme.idxmax().where(due_to_scheme.any())
record = pd.DataFrame(
    {
        "false alarms": alarms["as it happened"].loc[:"2024-10-21"].sum(),
        "delay (days)": ((first_alarm + 7 * DAY - SCHEME) / DAY).astype("Int64"),
        **{f"alarms, {name}": table.sum() for name, table in since.items()},
    }
)
record

# %% tags=["remove-input", "finding"]
label_free = record.head(4)
n_checks = len(label_free) * len(since["as it happened"])
totals = {name: label_free[f"alarms, {name}"].sum() for name in readings}
by_reports = record.loc["excess reports"]
Markdown(f"""
**Pooled drift monitors saw the sales, and missed the fraud.** After a new scheme begins, four
monitors that pool all the payments raise {totals["as it happened"]} alarms in {n_checks} weekly
checks. Take the scheme away, and they still raise {totals["with no scheme"]}. Take the sales away,
and they raise {totals["with no sales"]}. A count of reports by category raises its alarm after
{by_reports["delay (days)"]} days.
""")

# %% [markdown]
# The scheme is a few payments in a thousand, each of them ordinary. It can add greatly to the
# losses without moving any distribution that is made of all the payments. Looking at each merchant
# apart can find the scheme with no labels at all, though it too goes off in the sales.
#
# Pooled monitors are still worth having: they notice a broken feed or a changed field at once, and
# [chapter 31](31_going_live.ipynb) shows how much that can cost. They do not tell you that the
# model is right.

# %% tags=["claim"]
blind = (
    abs(totals["as it happened"] - totals["with no scheme"]) <= 4
    and totals["with no sales"] < 0.6 * totals["as it happened"]
)
found = by_reports["alarms, with no sales"] >= max(5, by_reports["alarms, with no scheme"] + 3)
fb.claim(
    blind, "Monitors that pool all the payments raise the alarm over the sales, and miss the fraud"
)
fb.claim(blind and found, "Pooled drift monitors saw the sales, and missed the fraud")
fb.claim(blind, "Pooled monitors see only changes in the crowd")
by_merchant = record.loc["excess at a merchant"]
fb.claim(
    by_merchant["alarms, with no sales"] >= 2 and by_merchant["alarms, with no scheme"] >= 2,
    "Looking at each merchant apart can find the scheme with no labels at all, though it too goes off in the sales",
    this_run=True,
)
fb.claim(found, "Counting the reports in each category finds it")

# %% [markdown] tags=["exercise"]
# **Exercise 3: the rule of thumb.** Many teams act only when a PSI passes 0.25. In how many of the
# weeks in `readings["as it happened"]` would the amount's PSI have done so? Call it `weeks_over`.

# %% tags=["solution"]
amount_psi = readings["as it happened"]["PSI of the amount"]
weeks_over = (amount_psi > 0.25).sum()
print(f"{weeks_over} weeks. The highest PSI is {amount_psi.max():.3f}.")

# %% tags=["check"]
fb.check(
    weeks_over,
    readings["as it happened"]["PSI of the amount"].gt(0.25).sum(),
    "Compare that one column with 0.25, and count.",
)

# %% [markdown] tags=["solution"]
# Not even the sales come near it. A fixed limit ignores how many rows a week has, so set yours from
# your own calm weeks.

# %% tags=["solution", "claim"]
fb.claim(amount_psi.max() < 0.15, "Not even the sales come near it")

# %% [markdown]
# ## Where people go wrong: blaming the drift that you can see
#
# In December the frozen model is saving far less of the fraud, and the pooled monitors all point at
# the sales. It is natural to conclude that the sales broke the model, and that it will recover in
# January. That is **the wrong way** to find a cause. We take each suspect's payments out of the
# scored rows in turn.

# %%
in_sales = replays["frozen"][replays["frozen"]["fold"] >= "2024-11-25"].drop(columns="fold")
story = bank.truth.loc[in_sales.index, "story"]
autopsy = {
    "September and October": replays["frozen"][replays["frozen"]["fold"] < "2024-10-28"],
    "from 25 November": in_sales,
    "without the sales": in_sales[story != "sales season"],
    "without the scheme": in_sales[story != "new scheme"],
}
causes = pd.DataFrame(
    {
        name: {
            "AP": average_precision_score(rows["fraud"], rows["score"]),
            "saved ÷ fraud's value": rows["saved"].sum() / (rows["amount"] * rows["fraud"]).sum(),
            "alerts a day": rows["alert"].sum() / rows["time"].dt.date.nunique(),
        }
        for name, rows in autopsy.items()
    }
).T
causes.round(2)

# %% tags=["remove-input", "pitfall"]
usual, now_caught, no_sales, no_scheme = causes["saved ÷ fraud's value"]
Markdown(f"""
**Blaming the drift that you can see.** Net of its alerts, a frozen model saves {usual:.0%} of the
value of the fraud in early autumn, and {now_caught:.0%} during the sales. Without the sales'
payments it is {no_sales:.0%}. Without a new scheme, which the pooled monitors missed, it is
{no_scheme:.0%}.
""")

# %% [markdown]
# The sales are not harmless. They lengthen the queue of alerts, which a team must staff for, and
# they lower AP. But the money is going to the scheme, and January will not bring it back.

# %% tags=["claim"]
fb.claim(
    causes["alerts a day"].iloc[1] > 1.3 * causes["alerts a day"].iloc[2]
    and causes["AP"].iloc[1] < causes["AP"].iloc[2],
    "They lengthen the queue of alerts, which a team must staff for, and they lower AP",
)
fb.claim(
    no_scheme - now_caught > (usual - now_caught) / 2 > no_sales - now_caught,
    "Blaming the drift that you can see",
)

# %% [markdown]
# ## What this world flatters
#
# We chose to watch merchants and categories knowing where the scheme lives, and tried them on these
# same weeks. Our drift is also one tidy step. The scheme starts on one day, runs through twelve
# merchants, and never changes, so a retrained model learns it almost perfectly. Real thieves move
# on once they are caught, and that is when the reports arrive. Our calm weeks are also far too
# calm, with no paydays, holidays or weekends to speak of, so real monitors raise many more false
# alarms. And nobody is blocked here, so retraining never meets [chapter 29](29_late_labels.ipynb)'s
# feedback loop.
#
# ## Key points
#
# - Features, the fraud rate and the link between them can each drift. A change in the link makes
#   the model wrong, and need not show in the features.
# - Retraining at all mattered more than how. No policy adapts faster than its labels arrive.
# - Judge a monitor by its false alarms and its delay, on a replay, with limits from calm weeks.
# - Pooled monitors see only changes in the crowd. Watch segments too, and the reports by the day
#   that they arrive.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: look in the right place.** Build one more monitor with no labels: the weekly number
# of payments of over €80 among `is_new_bill`. Give it a control limit. In which weeks from 2
# September does it raise an alarm, and why can you not count on that next time?

# %% tags=["solution"]
large_bills = (is_new_bill & (payments["amount"] > 80)).groupby(week).sum()
is_over = large_bills.loc["2024-09-02":] > control_limit(large_bills)
print("Weeks with an alarm:", ", ".join(f"{monday:%d %b}" for monday in is_over.index[is_over]))

# %% [markdown] tags=["solution"]
# Any alarm before 28 October is false. After that it goes off in most weeks, because the scheme is
# a large part of this small segment. But we chose the segment knowing the answer. A bank must watch
# many segments at once, with one limit on the worst of them, and each one added makes that limit
# higher.

# %% tags=["solution", "claim"]
fb.claim(is_over.loc["2024-10-28":].mean() > 0.5, "After that it goes off in most weeks")

# %% [markdown]
# ## Further reading
#
# - Gama, Žliobaitė, Bifet, Pechenizkiy and Bouchachia (2014) survey the kinds of drift, and ways to
#   adapt.
# - Rabanser, Günnemann and Lipton (2019) compare detectors of drift, among them a classifier that
#   tells two samples apart.
# - Yurdakul and Naranjo (2020) work out how the PSI behaves when nothing has changed.
#
# All are in the [references](../book/references.md).
