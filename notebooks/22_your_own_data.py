# %% [markdown]
# # Your own data
#
# What does all this give on *your* payments? Edit one cell, run the chapter, and find out. You get a
# fair test of a detector against simple rules and your present system, a queue of alerts with their
# reasons, a saved model for tomorrow, and a report to hand on. Until you name a file, the chapter
# makes up a small, untidy bank export. On that example, the detector beats every rule by a long way.
#
# **You will learn** how to read an export without misreading it, how to replay the past weeks
# fairly, when not to believe the result, and how to notice that the world has moved on.
#
# **Builds on** [chapter 5](05_validation.ipynb), [chapter 15](15_thresholds_and_money.ipynb) and
# [chapter 16](16_reaching_the_ceiling.ipynb). **Takes** about 45 minutes to read, and under a
# minute to run on the example. Your file stays on your computer.

# %%
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Markdown, display
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% [markdown]
# ## The one cell to edit
#
# Your file needs one row for each payment, with a time, a card, an amount and a label. In `COLUMNS`,
# names are on the left and your headings on the right. Only the first four lines are needed, so
# delete any other that your file lacks. The label is 1 or Yes for fraud, 0 or No for genuine, and
# empty until you know.

# %% tags=["parameters"]
PATH = None  # such as "~/cards.csv"; None makes up an example
COLUMNS = {
    "time": ["Date", "Time"],  # one heading, or a list
    "card": "Card number",
    "amount": "Amount",
    "fraud": "Confirmed fraud",
    "terminal": "Merchant",
    "id": "Reference",  # shown with each alert
    "present score": "Rule points",  # higher, or Yes, is riskier
    # Anything else known at the time, under a name of your choice:
    "category": "Merchant type",
    "channel": "Channel",
    "country": "Country",
    "device": "Device",
}
OPTIONS = {}  # a time zone, or what an error asks for
DELAY_DAYS = 7  # how long you wait before you trust a label
ALERTS_PER_DAY = 50  # what your analysts have time to check
COSTS = {"alert": 5, "recovered": 1.0}  # a check's price; the share saved
ALERTS_FOLDER = None  # where the results go; None keeps no file
MASK_ALERTS = True  # False writes whole identifiers to the file of alerts
SEED = 0

# %% [markdown]
# The *present score* is what your current system said of each payment, so that we can compare.
#
# If the file says when each fraud was reported, add that heading as `"reported"`. Nothing will then
# know of a fraud before its report, and a payment with no report counts as genuine once it is
# `DELAY_DAYS` old. Often the reports are in a second file, of **chargebacks**: the payments that
# were reversed after a cardholder's complaint. Then map `"id"`, map `"fraud"` to `None`, and name that file:
#
# ```python
# OPTIONS = {
#     "chargebacks": {"path": "~/exports/disputes.csv", "columns": {"id": "Ref", "reported": "Date"}}
# }
# ```
#
# No export to hand? Two public simulated data sets make good practice. For **Sparkov**
# (`fraudTrain.csv`), the map is:
#
# ```python
# COLUMNS = {
#     "time": "trans_date_trans_time",
#     "card": "cc_num",
#     "terminal": "merchant",
#     "amount": "amt",
#     "fraud": "is_fraud",
#     "category": "category",
# }
# ```
#
# In IBM's **TabFormer** (`card_transaction.v1.csv`), `Card` only counts one user's cards, so it
# takes both columns to name a card. Map `Card` alone and you would merge everybody's first card.
#
# ```python
# COLUMNS = {
#     "time": ["Year", "Month", "Day", "Time"],
#     "card": ["User", "Card"],
#     "terminal": "Merchant Name",
#     "amount": "Amount",
#     "fraud": "Is Fraud?",
# }
# ```
#
# The book's tests run this chapter on a year of Sparkov. TabFormer's map is tested only on a small file
# with the same headings and forms.
#
# ## Reading the file
#
# The example is a simulated bank with more kinds of fraud than chapter 2's, and a points rule of the
# sort that banks write by hand. It is saved as a German spreadsheet might save it: a title,
# semicolons, decimal commas and the day before the month. It has refunds, a batch that was exported
# twice and a merchant called `=1+1`. Its last week awaits its labels. And there are two
# changes for us to find: on 1 May the thieves start a new scheme, and from 28 May a fault sets the
# bank's clock three hours slow.


# %% tags=["hide-input"]
def write_example(path):
    rng = np.random.default_rng(SEED)
    rows = fb.simulate_bank(SEED, n_cards=1500, n_merchants=1000, n_days=155, start="2024-01-01")
    refund = (rows["fraud"] == 0) & (rng.random(len(rows)) < 0.01)
    settled = (rows["time"] < "2024-05-28") | (rows["reported"] < "2024-06-04")
    slow = rows["time"] - pd.Timedelta(hours=3)
    stamp = rows["time"].where(rows["time"] < "2024-05-28", slow).astype(str).str
    merchant = "Café " + rows["terminal"].astype(str).str.zfill(4)
    points = 2 * (rows["amount"] > 200) + 2 * (rows["time"].dt.hour < 6)
    points += (rows["channel"] == "online") * 1 + (rows["country"] != "BE") * 1
    export = pd.DataFrame(
        {
            "Reference": "P" + rows["id"].astype(str).str.zfill(7),
            "Date": stamp[8:10] + "/" + stamp[5:7] + "/" + stamp[:4],
            "Time": stamp[11:],
            "Card number": rng.integers(10**15, 2 * 10**15, size=len(rows))[rows["card"]],
            "Merchant": merchant.replace(merchant.mode()[0], "=1+1"),
            "Merchant type": rows["category"],
            "Channel": rows["channel"],
            "Country": rows["country"],
            "Device": rows["device"],
            "Amount": rows["amount"].mask(refund, -rows["amount"]),
            "Rule points": points,
            "Confirmed fraud": rows["fraud"].map({0: "No", 1: "Yes"}).where(settled),
        }
    )
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write("Card payments, January to June\n\n")
        pd.concat([export, export[5000:5040]]).to_csv(file, sep=";", decimal=",", index=False)
    return path


# %% [markdown]
# `read_transactions` takes the names that it knows as `columns`, and the rest as `keep`. It drops
# every other column. We set the present score aside, since the detector must beat it without its help.

# %%
OURS = ["id", "time", "card", "terminal", "amount", "fraud", "reported"]
OURS += ["sequence", "currency", "scenario"]
columns = {name: heading for name, heading in COLUMNS.items() if name in OURS}
keep = {name: heading for name, heading in COLUMNS.items() if name not in OURS and heading}

# Two of the options are for later steps.
options = dict(OPTIONS)
chargebacks = options.pop("chargebacks", None)
trusted = options.pop("trusted", [])

pd.set_option("display.html.use_mathjax", False)  # a dollar sign in a table is no formula
scratch = TemporaryDirectory()
source = "your file" if PATH else "the example export"
path = PATH or write_example(Path(scratch.name) / "export.csv")

# %%
transactions = fb.read_transactions(path, columns, keep=keep, **options)
if chargebacks:
    transactions = fb.add_chargebacks(transactions, **chargebacks)
if "reported" in transactions:  # then a payment with no report counts as genuine
    transactions["fraud"] = transactions["fraud"].fillna(transactions["reported"].notna() * 1)

present = transactions.pop("present score") if "present score" in keep else None
if present is not None and not pd.api.types.is_numeric_dtype(present):
    raise ValueError("The present score must hold numbers, or Yes and No. Recode that column.")

fb.mask_identifiers(transactions.filter(OURS).head())

# %% [markdown]
# That is the table which every chapter has used, shown without your other columns. Real files hold card numbers, and
# a notebook remembers whatever it shows. So each table here passes through `mask_identifiers`,
# which keeps an identifier's last four characters, and adds a number to any that end alike. Do the same in
# any cell that you add.
#
# `read_transactions` takes CSV, TSV, Parquet and Excel files in
# [many forms](../book/file_formats.md), but it does not guess. Is `01/02/2024` in February or in
# January? Usually some other row has a day above 12, and that settles the whole column. When none
# does, it stops and asks.

# %%
doubtful = Path(scratch.name) / "doubtful.csv"
doubtful.write_text("time,card,amount,fraud\n01/02/2024 09:30,A,12.50,0\n")
try:
    fb.read_transactions(doubtful)
except ValueError as error:
    print(str(error).replace(". ", ".\n"))

# %% [markdown]
# The answer goes in `OPTIONS`, as `{"date_format": "%d/%m/%Y"}`. Error messages mask whatever looks like a card number, since a wrong
# map could put one in any column.
#
# One misreading raises no error, so it needs your care. Unix times and
# times that end in `Z` follow the UTC clock, on which a Sydney lunch happens at night. Give
# `{"timezone": "Australia/Sydney"}`, or your own zone, to put the hours and the days right.

# %% [markdown] tags=["exercise"]
# **Exercise 1: mask only what you show.** Suppose that your bank had exported only the last four
# characters of each card. Cards that end alike would become one. How many fewer cards would there
# be? Call the answer `cards_lost`.

# %% tags=["solution"]
last_four = transactions["card"].astype(str).str[-4:]
cards_lost = transactions["card"].nunique() - last_four.nunique()
print(f"{cards_lost:,} cards would vanish into another's history")

# %% tags=["check"]
endings = pd.Series([str(card)[-4:] for card in transactions["card"].unique()])
fb.check(cards_lost, endings.duplicated().sum(), "Count the different cards before and after.")

# %% [markdown]
# ## Profiling: what is in it, and what is wrong with it?
#
# Look before you model. A gap in the dates or a jump in the fraud count more often comes from the
# export than from the criminals.

# %% tags=["hide-input", "slide"]
day = pd.Series(fb.calendar_days(transactions), name="day")
labels = transactions["fraud"]
if "reported" in transactions:  # having no report yet says little of a young payment
    young = day > day.max() - pd.Timedelta(days=DELAY_DAYS)
    labels = labels.mask(young & (labels == 0))
kinds = {"genuine": labels == 0, "fraud": labels == 1, "not yet known": labels.isna()}
daily = pd.DataFrame(kinds).groupby(day).sum().asfreq("D", fill_value=0)

fig, ax = plt.subplots()
for kind, colour in zip(daily, [fb.GENUINE, fb.FRAUD, fb.NEUTRAL], strict=True):
    ax.plot(daily[kind].where(daily[kind] > 0), ".-", ms=3, lw=1, color=colour, label=kind)
ax.set(xlabel="Date", ylabel="Payments a day (log scale)", yscale="log")
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "Daily counts of genuine payments, frauds and payments with no label yet. In the example, the unlabelled ones take over in the last week.",
)

# %% tags=["remove-input"]
Markdown(f"""
In {source} there are {len(transactions):,} payments on {transactions["card"].nunique():,} cards,
over {len(daily):,} days. Of those with a label, {labels.sum():,.0f} are fraud, or
{labels.mean():.2%}. Next come the oddities, which stay in the table for you to judge.
""")

# %% tags=["hide-input"]
clock = transactions["time"].dt
terminal = transactions.get("terminal", pd.Series(np.nan, transactions.index))
oddities = {
    "labels not yet known": labels.isna(),
    "refunds": transactions["amount"] < 0,
    "amounts of zero": transactions["amount"] == 0,
    "repeats of an earlier row": transactions.drop(
        columns="sequence", errors="ignore"
    ).duplicated(),
    "payments at midnight exactly": clock.hour + clock.minute + clock.second == 0,
    "payments on a card that appears only once": ~transactions["card"].duplicated(keep=False),
    "payments with no terminal": terminal.isna(),
    "days with no payment": daily.sum(axis=1) == 0,
}
profile = pd.DataFrame({"count": [found.sum() for found in oddities.values()]}, list(oddities))
profile.assign(share=[f"{found.mean():.2%}" for found in oddities.values()])

# %% [markdown]
# - A payment whose **label is not yet known** counts as activity on its card and can be scored.
#   It is left out of the test, and not taken as genuine.
# - **Refunds** put no money at stake. **Zero amounts** are often checks that a card works, which
#   thieves make too.
# - **Repeats** may be double payments or a batch exported twice. Only you can tell which.
# - Many payments **at midnight** mean that the file has dates without times. Then a card's features
#   cannot count its other payments of that day, since any of them might be later. If the file
#   numbers its payments in order, map that column as `"sequence"`.
# - A card that **appears only once** has no habits to break. If most do, look for a steadier
#   identifier, such as the customer's, and map that as the card.
#
# ## The backtest: what would it have done?
#
# Chapter 16's features were made for one simulator. For a table that it has never met, the book has
# `fb.Detector`, which is XGBoost on four general ideas:
#
# | Idea | The question | For example |
# |---|---|---|
# | **Recency** | How long since the last time? | The card's last payment was two minutes ago |
# | **Velocity** | How many, and how much, lately? | Five payments in an hour |
# | **Novelty** | Is this new, or unusual, for this card? | Its first use of this device |
# | **Reported fraud** | What is already known here? | Three frauds at this terminal |
#
# It asks them of every column that you give it. To judge it we run a **backtest**, which replays the
# past as if the detector had been in service. `backtest_folds` works back from the last day whose
# labels have **settled**, meaning that most of them are in, and lays out up to three test periods.
# As in [chapter 5](05_validation.ipynb), cards already known for fraud are left out of the test rows.

# %%
cv = fb.backtest_folds(transactions, DELAY_DAYS)
periods = cv.describe(transactions)
periods[["test from", "test to", "test rows", "test frauds"]]

# %% [markdown]
# Before each period we fit a new detector on everything earlier. It ignores the labels that would not
# yet have arrived. There are no validation folds here because we choose nothing: the detector tunes
# its number of trees on the latest of its own training weeks.
#
# To score a payment it needs the card's past, so `score_payments` takes a `history` too. That may
# safely be the whole table, since no feature looks ahead.

# %% tags=["slide"]
detectors = {}
scores = pd.Series(np.nan, transactions.index)
for fold, period in tqdm(list(periods.iterrows())):
    # With no limit on gaps, a hole in the file, which the profile has shown, does not stop us.
    detector = fb.Detector(DELAY_DAYS, SEED, trusted, max_gap_days=np.inf)
    detectors[fold] = detector.fit(transactions[day < period["test from"]])
    payments = transactions[day.between(period["test from"], period["test to"])]
    scores[payments.index] = detector.score_payments(payments, history=transactions)

detector.columns_.to_frame()

# %% [markdown]
# That table says what it made of each extra column. It reads a *category* or a *number* directly. It
# never reads an *identifier*, but only its record, such as how many cards have used a device. A column
# that just describes the cardholder is left out, or the trees would learn past victims by heart. And
# a column that was filled in after the fraud was known, such as a chargeback's reason, stops the fit
# with an error that names it. (If the column is honest, add `"trusted": ["its name"]` to `OPTIONS`.)
# That guard catches only blatant leaks, so ask of each column whether it
# was really there when the payment was made.
#
# ## Baselines: does it beat doing something simple?
#
# A score means little until you know what comes free. So the detector meets rules that learn nothing,
# and your present system if you named it, all on the same test rows.

# %%
history = fb.baseline_features(transactions[["time", "card", "amount"]])
rules = {
    "no order": pd.Series(0.0, transactions.index),
    "largest amounts": transactions["amount"],
    "large for the card": transactions["amount"] / history["card_mean_30d"].clip(lower=0.01),
    "busiest cards": history["card_count_1d"],
}
if present is not None:
    rules["present score"] = present.fillna(present.min())

tested = pd.concat(
    transactions.iloc[test].assign(fold=fold)
    for fold, (_, test) in enumerate(cv.split(transactions), start=1)
)
results = {name: tested.assign(score=s) for name, s in {**rules, "detector": scores}.items()}

# %% [markdown]
# Each gain in average precision (AP) is measured against the strongest rule, on the same resamples.
# Picking that rule by its test score favours the rules, which is the safe side to err on. CP is
# [chapter 4](04_metrics.ipynb)'s card precision: the share of each day's top `ALERTS_PER_DAY` cards
# that had a fraud.

# %%
means = pd.DataFrame(
    {name: fb.score_folds(rows, ALERTS_PER_DAY).mean() for name, rows in results.items()}
).T
rival = means["AP"].drop("detector").idxmax()
contest = fb.compare(results, baseline=rival, seed=SEED).assign(CP=means["CP"])
summary = contest[["AP", "CP", "gain", "gain low", "gain high"]].round(3)
summary

# %% tags=["hide-input", "slide", "cover"]
intervals = (
    fb.plot_intervals(contest).figure,
    "Test AP with 95% intervals for the rules and the detector. In the example, the detector lies far to the right of every rule.",
)
fb.show(*intervals)

# %% [markdown]
# ### Can the result be believed?
#
# Some files flatter every model. The worst is one with **labels only for checked payments**: the
# analysts looked at what the old rules flagged, and the rest stayed empty. The test then holds
# the frauds that were easy to find, and few of the genuine payments that would crowd the queue. The
# notebook looks for that and for other awkward cases. What it finds goes at the top of the report.


# %% tags=["hide-input"]
def doubts_about_labels():
    unlabelled = transactions[scores.notna() & labels.isna()]
    share = len(unlabelled) / scores.count()
    if share > 0.05:
        starts = periods["test from"].searchsorted(day[unlabelled.index], side="right")
        everything = pd.concat([tested, unlabelled.assign(fraud=0, fold=starts)])
        filled = fb.score_folds(everything.assign(score=scores))["AP"].mean()
        yield (
            f"{share:.0%} of the payments on the test days have no label, so every figure here describes only the rest. "
            f"The detector's mean score is {scores[tested.index].mean():.2%} on those with a label, and {scores[unlabelled.index].mean():.2%} on those without. "
            "If labels exist only for checked payments, the AP, the probabilities and the savings are likely to be too high. "
            f"If every unlabelled payment was genuine, the AP is {filled:.2f}. Label a random sample of them to find out."
        )
    if tested["fraud"].mean() > 0.05:
        yield (
            f"{tested['fraud'].mean():.0%} of the test payments are fraud. If they are a sample, or only those that were "
            "checked, the AP and the probabilities will be lower on all payments."
        )


# %% tags=["hide-input"]
def doubts_about_size():
    once = oddities["payments on a card that appears only once"].mean()
    if once > 0.2:
        yield (
            f"{once:.0%} of the payments are on a card that appears only once. Those cards have no history, "
            "so the detector can use only their amounts, times and other columns."
        )
    if tested["fraud"].sum() < 50:
        yield f"The test holds only {tested['fraud'].sum():.0f} frauds, so the result is rough. Export more days or more cards."
    learnt = (periods["train to"].min() - day.min()).days + 1
    if learnt < 28:
        yield (
            f"The file is short, so the first detector tested had only {learnt} days of labels to learn from. "
            "The one that is saved learns from all of them."
        )
    later = daily.index > periods["test to"].max()
    if later.sum() > DELAY_DAYS:
        young = "too young for four frauds in five to have been reported"
        why = young if "reported" in transactions else "not settled"
        yield f"The last {later.sum()} days are not tested, because they are {why}, or have no known fraud or few payments."
    if empty := oddities["days with no payment"].sum():
        yield f"The file has no payment on {empty:,} of its days. If any are missing, the days after them are scored with too little history."


doubts = [*doubts_about_labels(), *doubts_about_size()]
Markdown("\n".join(f"- {doubt}" for doubt in doubts) or "None of those cases applies here.")

# %% tags=["hide-input", "finding"]
best = contest.loc["detector"]
headline = (
    f"On {source}, the detector has a test AP of {best['AP']:.2f}"
    + (" on the payments that have a label" if labels[scores.notna()].isna().mean() > 0.05 else "")
    + f", against {contest.loc[rival, 'AP']:.2f} for the strongest rule ({rival}). The 95% confidence "
    f"interval of its gain runs from {best['gain low']:.2f} to {best['gain high']:.2f}."
)
if best["gain low"] <= 0:
    headline += " So this test does not show that the detector is better."
Markdown(f"**One cell takes the book to a new file.** {headline}")

# %% tags=["claim"]
fb.claim(tested["fraud"].notna().all(), "It is left out of the test, and not taken as genuine")
if not PATH:
    fb.claim(
        best["low"] > contest["high"].drop("detector").max() and best["gain"] > 0.15,
        "the detector beats every rule by a long way",
    )
    fb.claim(best["gain low"] > 0, "the detector has a test AP of")
    fb.claim(best["gain low"] > 0, "Make every model beat a simple rule")

# %% [markdown]
# A wide interval means that there are few independent frauds, since those that share a card or a
# terminal stand or fall together. So a placeholder such as "ONLINE", if it has much of the fraud,
# widens it greatly. If it stands for many shops, blank it in the file. If the detector is nearly
# perfect, suspect a leak, and check that your labels really arrive within `DELAY_DAYS`.
#
# ## Money: which alerts are worth raising?
#
# The budget says how many alerts the analysts *can* check. The costs say which are *worth* checking.
# As [chapter 15](15_thresholds_and_money.ipynb) shows, a 30% chance of saving 900 is worth more than a
# 90% chance of saving 10. So we rank each day's payments by their **expected saving**, and raise no
# alert that is expected to lose money.

# %% tags=["slide"]
costs = fb.Costs(**COSTS) if isinstance(COSTS, dict) else COSTS


def expected_saving(rows):
    if_fraud = costs.savings(np.ones(len(rows)), rows["amount"])
    if_genuine = costs.savings(np.zeros(len(rows)), rows["amount"])
    return rows["score"] * if_fraud + (1 - rows["score"]) * if_genuine


def shortlist(rows, by, budget=ALERTS_PER_DAY):
    """Keep each day's highest values of a column, up to the budget, in order."""
    rank = rows.groupby(day[rows.index])[by].rank(method="first", ascending=False)
    rows = rows.assign(day=day, rank=rank.astype(int)).sort_values(["day", "rank"])
    return rows[rows["rank"] <= budget]


scored = results["detector"].assign(expected_saving=expected_saving)
worthwhile = scored[scored["expected_saving"] > 0]

# %% [markdown]
# Raising no alerts saves nothing and costs nothing, so a policy must save more than zero to be worth
# having. The rules give no probabilities, so they use the whole budget. To be fair to them, we also
# show the detector doing the same. A present rule that says Yes or No raises only its Yeses.

# %%
policies = {"largest amounts": shortlist(results["largest amounts"], "score")}
if present is not None:
    flagged = results["present score"][lambda rows: rows["score"] > present.min()]
    policies["present score"] = shortlist(flagged, "score")
policies["detector, by score"] = shortlist(scored, "score")
policies["detector, by expected saving"] = shortlist(worthwhile, "expected_saving")

actual = pd.Series(costs.savings(scored["fraud"], scored["amount"]), scored.index)
n_days = cv.n_folds * cv.test_days
money = pd.DataFrame(0, list(policies), ["alerts a day", "saved a day", "% of frauds caught"])
for name, rows in policies.items():
    caught = 100 * rows["fraud"].sum() / scored["fraud"].sum()
    totals = [len(rows) / n_days, actual[rows.index].sum() / n_days, caught]
    money.loc[name] = [round(total) for total in totals]
money

# %% tags=["hide-input"]
trust = (
    f"Savings are in the file's own currency, and assume that every check finds the truth in time. Expected savings are only as good as the probabilities, "
    f"which add up to {scored['score'].sum():,.0f} frauds in the test rows, where there were {scored['fraud'].sum():,.0f}."
)
Markdown(trust)

# %% [markdown]
# In the example, the expected saving catches fewer frauds than the score does and saves more money,
# from fewer alerts. It never checks a payment that is smaller than the price of a check. If small frauds
# cost you more than their amounts, as when they test a card for a large one, lower that price in `COSTS`.

# %% tags=["claim"]
if not PATH:
    saved_most = money["saved a day"].idxmax() == "detector, by expected saving"
    fb.claim(saved_most, "Rank alerts by expected saving, and stop where it turns negative")
    by_score, by_saving = money["% of frauds caught"].iloc[-2:]
    fb.claim(
        saved_most and by_saving < by_score, "catches fewer frauds than the score does and saves"
    )

# %% [markdown] tags=["exercise"]
# **Exercise 2: when is a small payment worth a check?** With the chapter's `costs`, what is the
# expected saving of an alert on a payment of 40 with a score of 0.1? Call the answer `small_saving`.
# Would you raise it?

# %% tags=["solution"]
if_fraud, if_genuine = costs.savings([1, 0], [40, 40])
small_saving = 0.1 * if_fraud + 0.9 * if_genuine
print(f"{small_saving:.2f}, so {'yes' if small_saving > 0 else 'no'}")

# %% tags=["check"]
small = pd.DataFrame({"score": [0.1], "amount": [40]})
fb.check(small_saving, expected_saving(small).item(), "A check costs money even on a fraud.")

# %% [markdown] tags=["not-taught"] recap="Score each week apart to see harm that has been done. Watch the features too, since they need no labels: the *population stability index* (PSI) says how far a column has moved. The ones to watch have the largest *Shapley values*, which split each score into one part for each feature."
# ## Drift: is the world changing under the model?
#
# **Drift** is a change over time in the payments, or in what fraud looks like. The direct check is
# to score each week apart. We follow the detector that is retrained for every period, and the first
# one, left frozen. If only the frozen one sinks, retraining is the cure. If both do, either the change
# is too recent for any label to have taught it, or the features no longer capture the fraud.


# %%
def week_ending(days):
    return days + (days.max() - days) % pd.Timedelta(days=7)


def weekly_ap(rows):
    found = {}
    for week, part in rows.groupby(week_ending(day[rows.index])):
        if part["fraud"].any():
            found[week] = average_precision_score(part["fraud"], part["score"])
    return pd.Series(found)


frozen = detectors[1]
frozen_scores = frozen.score_payments(tested, history=transactions)
weekly = {"retrained": weekly_ap(scored), "frozen": weekly_ap(tested.assign(score=frozen_scores))}

# %% tags=["hide-input", "slide"]
retrained = weekly["retrained"]
weekly_frauds = tested.groupby(week_ending(day[tested.index]))["fraud"].sum()
fig, ax = plt.subplots(figsize=(7, 3.4))
for (name, values), style in zip(weekly.items(), ["o-", "s--"], strict=True):
    ax.plot(np.arange(len(values)), values, style, label=name)
names = [f"{week.day} {week:%b}\n({weekly_frauds[week]:.0f})" for week in retrained.index]
step = 1 + len(names) // 9
ax.set_xticks(range(0, len(names), step), names[::step])
ax.set(xlabel="Week ending (and its frauds)", ylabel="AP", ylim=(0, 1.03))
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
by_week = (
    fig,
    "AP in each test week, for a detector that is retrained for every period and for one frozen at the first.",
)
fb.show(*by_week)


# %% tags=["hide-input"]
def describe(weeks):
    return "; ".join(
        f"the week ending {week.day} {week:%B} (AP {retrained[week]:.2f}, frauds: {weekly_frauds[week]:.0f})"
        for week in weeks
    )


if len(retrained) == 1:
    trend = f"Only {describe(retrained.index)} can be scored, so it is too soon to see a trend."
else:
    trend = f"The best is {describe([retrained.idxmax()])}, and the worst {describe([retrained.idxmin()])}."
    trend += f" Over all weeks, the retrained detector averages {retrained.mean():.2f} and the frozen one {weekly['frozen'].mean():.2f}."

# With under ten frauds, or with no good week to fall from, a low AP is no news.
judged = retrained[weekly_frauds[retrained.index] >= 10]
collapsed = judged.index[(judged < judged.max() / 2) & (judged.max() > 0.2)]
surged = weekly_frauds.index[weekly_frauds > 3 * weekly_frauds.median() + 10]
alarms = []
if len(collapsed):
    alarms.append(
        f"The detector collapses, to under half of its best week's AP, in {describe(collapsed)}. "
        "A few frauds of one kind can do that by chance, but a new attack or a fault in the export can too. Look at the frauds that it missed."
    )
if len(surged):
    alarms.append(f"Fraud jumps to over three times its usual count in {describe(surged)}.")
Markdown("\n\n".join([trend, *alarms]))

# %% [markdown]
# That check is always one label delay late. The features and the scores, though, can be watched
# today. Cut a feature into ten bins that hold equal shares of some reference weeks, as nearly as ties
# allow. Let $q_j$ be the share of the reference rows in bin $j$, and $r_j$ the share of a later week's
# rows. The **population stability index** is
#
# $$
# \text{PSI} = \sum_j (r_j - q_j) \ln \frac{r_j}{q_j}.
# $$
#
# No term can be negative, because its two factors share a sign. The sum is zero when the shares
# match, and grows as they part. A common rule of thumb takes notice at 0.1 and worries at 0.25,
# though with only a hundred payments a week chance alone can reach 0.1. Missing values get a bin of
# their own. We add half a row to each bin, so that an empty one cannot make the logarithm infinite.


# %%
def psi(before, after):
    deciles = before.quantile(np.arange(1, 10) / 10).dropna()
    edges = np.unique([*deciles, np.inf])  # a missing value sorts after infinity
    shares = []
    for values in (before, after):
        counts = np.bincount(np.searchsorted(edges, values), minlength=len(edges) + 1) + 0.5
        shares.append(counts / counts.sum())
    q, r = shares
    return np.sum((r - q) * np.log(r / q))


# %% [markdown]
# The detector has dozens of features, so we watch those that it leans on. `explain` splits each score
# into one part for each feature, called its **Shapley value**. The parts and a base value add up to
# the score's log-odds. We take the five features with the largest parts among the highest scores.
# Show them to someone who works the alerts. A surprise is either something new or a fault in the export.

# %%
highest = tested.loc[frozen_scores.nlargest(500).index]
parts = frozen.explain(highest, history=transactions).drop(columns="base_value")
leading = parts.abs().mean().nlargest(5)
leading.to_frame("mean size of its part (log-odds)").round(2)

# %% [markdown]
# A name such as `device.known_for` is a column and a measure: here, for how many days the card has
# been using this device. [The detector](../book/detector.md) lists them all. We add the amount and the hour, which show faults in
# the feed. The reference is the last
# two weeks before the test. We follow up to ten whole weeks from there, since part of a week would
# seem to drift merely by having too much weekend, or too little.

# %% tags=["hide-input"]
test_from, test_to = periods["test from"].min(), periods["test to"].max()
# The file's last day, not counting any stray date that lies over a week beyond the others.
busy_days = pd.Series(day[day >= test_to].unique()).sort_values()
last_day = busy_days[(busy_days.diff().dt.days > 7).cumsum() == 0].max()

n_weeks = np.clip(((last_day - test_from).days + 1) // 7, 1, 10)
recent = day.between(max(last_day - pd.Timedelta(days=7 * n_weeks - 1), test_from), last_day)
before = day[day < test_from]
before = before[before > before.max() - pd.Timedelta(days=14)]

watched = transactions.loc[[*before.index, *day.index[recent]]]
monitored = frozen.features(watched, history=transactions)
monitored = monitored[leading.index.union(["amount", "time.hour"], sort=False)]
monitored["the score"] = frozen.score_payments(watched, history=transactions)
reference = monitored.loc[before.index]

drift = pd.DataFrame(index=monitored.columns).rename_axis(columns="Week ending")
for week, rows in monitored.drop(before.index).groupby(week_ending(day[recent])):
    drift[f"{week.day} {week:%b}"] = [psi(reference[name], rows[name]) for name in rows]

# %% tags=["hide-input", "slide"]
heatmap = (
    fb.plot_heatmap(drift, "PSI", vmin=0, vmax=0.5).figure,
    "The stability index of the leading features and of the score, week by week. In the example, only the hour moves, in the last week.",
)
fb.show(*heatmap)

# %% tags=["hide-input"]
moved = drift.index[drift.iloc[:, -1] > 0.25]
stability = (
    f"In the latest week, the PSI is above 0.25 for: {', '.join(moved)}."
    if len(moved)
    else "In the latest week, no PSI is above 0.25."
) + f" That of the score is {drift.iloc[-1, -1]:.2f}."
Markdown(stability)

# %% [markdown]
# In the example, the index finds the slow clock before any label of that week has arrived. A feature
# that moves is a reason to look, and no proof of harm. In a file of under three months,
# counts and ages also drift for a dull reason, which is that their windows are still filling. Nor is
# a calm picture proof of health. In the example the new scheme is under 1% of the payments, which is
# too few to move any share by much, and yet the frozen detector misses most of it. That is also
# why the probabilities added up to too few frauds.

# %% tags=["claim"]
amounts = transactions["amount"]
fb.claim(psi(amounts, amounts) == 0, "The sum is zero when the shares match")
draws = np.random.default_rng(SEED).random((50, 2, 100))
by_chance = [psi(pd.Series(first), second) for first, second in draws]
fb.claim(np.median(by_chance) > 0.1, "chance alone can reach 0.1")
fb.claim((drift >= 0).all(axis=None), "No term can be negative")
fb.claim(
    np.allclose(
        1 / (1 + np.exp(-frozen.explain(highest, transactions).sum(axis=1))),
        frozen_scores[highest.index],
        atol=1e-5,
    ),
    "The parts and a base value add up to the score's log-odds",
)
if not PATH:
    hours = drift.loc["time.hour"]
    fb.claim(hours.iloc[-1] > 0.25 > hours.iloc[:-1].max(), "the index finds the slow clock before")
    world = fb.simulate_bank(SEED, n_cards=1500, n_merchants=1000, n_days=155, start="2024-01-01")
    scheme = world[world["scenario"] == 6]
    since = world["time"] >= scheme["time"].min()
    fb.claim(len(scheme) < 0.01 * since.sum(), "the new scheme is under 1% of the payments")
    fb.claim(scheme["time"].min() >= pd.Timestamp("2024-05-01"), "on 1 May the thieves start")
    in_scheme = tested["id"].str[1:].astype(int).isin(scheme["id"])
    listed = shortlist(tested.assign(score=frozen_scores), "score").index
    missed = ~tested.index[in_scheme].isin(listed)
    fb.claim(missed.mean() > 0.5, "the frozen detector misses most of it")
    shortfall = scored["fraud"] - scored["score"]
    fb.claim(
        abs(shortfall[~in_scheme].sum()) < shortfall.sum() / 2,
        "why the probabilities added up to too few frauds",
        this_run=True,
    )

# %% [markdown]
# ## The alert queue, and tomorrow's run
#
# Last, we fit on the whole file and score the payments that still await a label. If your file has
# none, we list the last test period instead, as it would have looked at the time. Each alert gets its
# three main reasons, which are its largest Shapley values put into words. Related features are
# added together first, or all three reasons might say that the device is new.

# %%
final = fb.Detector(DELAY_DAYS, SEED, trusted).fit(transactions[day <= last_day])

waiting = transactions[(day > test_to) & (day <= last_day) & labels.isna()]
if len(waiting):
    scorer, candidates = final, waiting
else:
    scorer, candidates = detectors[cv.n_folds], tested[tested["fold"] == cv.n_folds]

candidates = candidates.assign(score=scorer.score_payments(candidates, transactions))
queue = shortlist(candidates.assign(expected_saving=expected_saving), "expected_saving")
queue["worth_checking"] = queue["expected_saving"] > 0

# %% tags=["slide"]
shown = ["rank", "id", "time", "card", "terminal", "amount", "score", "expected_saving"]
alerts = queue.filter([*shown, "worth_checking"]).round({"score": 3, "expected_saving": 2})
alerts = alerts.join(scorer.reasons(queue, transactions))

newest = alerts[queue["day"] == queue["day"].max()]
glance = newest.filter(regex="^(id|amount|score|reason)").head(3).reset_index(drop=True)
with pd.option_context("display.max_colwidth", None):
    display(fb.mask_identifiers(glance))

# %% [markdown]
# Those are the top three of the newest day. The whole list fills each day's budget, and
# `worth_checking` says where the expected saving turns negative and an analyst should stop. A reason says what moved the model, which is not always
# what a person would find odd: a common value can raise a score in company with others.
#
# Now to keep it all. The list will be opened in a spreadsheet, which runs any cell that starts with `=`
# as a formula. Merchants choose their own names, so `export_csv` makes sure that text stays text. We
# mask the identifiers, but leave each `id` whole unless it holds the card's number. The saved
# detector holds its trees and no payment or identifier.

# %%
folder = Path(ALERTS_FOLDER or scratch.name).expanduser()
folder.mkdir(parents=True, exist_ok=True)
stamp = f"{datetime.now():%Y%m%d-%H%M%S}"

pairs = zip(alerts["card"].astype(str), map(str, alerts.get("id", [])), strict=False)
whole = [] if any(len(card) > 11 and card in key for card, key in pairs) else ["id"]
listing = fb.mask_identifiers(alerts, whole) if MASK_ALERTS else alerts
fb.export_csv(listing, folder / f"alerts-{stamp}.csv", mask=False)
final.save(folder / f"detector-{stamp}.fraudbook")

# %% [markdown]
# Tomorrow you need neither this notebook nor a new fit: only the saved detector, the day's payments, and
# a fresh export of the history with its labels. Here the file's last day plays tomorrow.
# [The detector](../book/detector.md)'s page has a whole daily script, from two files to the alerts.

# %% tags=["slide"]
loaded = fb.Detector.load(folder / f"detector-{stamp}.fraudbook")
so_far = transactions[day < last_day]
tomorrow = transactions[day == last_day].drop(columns=["fraud", "reported"], errors="ignore")

new_scores = loaded.score_payments(tomorrow, history=so_far)
print(f"Scored {len(new_scores):,} payments. The history must go back {loaded.history_days_} days,")
print("or to the start of the training file.")

# %% [markdown]
# Give it less history, or one that stopped days ago or has no labels, and it raises an error where it might have
# quietly given worse scores. To score payments one by one as they come, call `prepare` on the history
# once. Either way, each payment gets the score that it would get in a whole week's batch.

# %%
prepared = loaded.prepare(so_far)
one_by_one = []
for position in range(min(5, len(tomorrow))):
    payment = tomorrow.iloc[[position]]
    one_by_one.append(loaded.score_payments(payment, prepared).item())
    prepared = prepared.add(payment)

print("The same scores:", one_by_one == new_scores.head().tolist())

# %% tags=["claim"]
fb.claim(one_by_one == new_scores.head().tolist(), "each payment gets the score that it would get")
if not PATH:
    fb.claim(
        new_scores.filter(candidates.index).equals(candidates["score"].filter(new_scores.index)),
        "A saved detector gives the same scores tomorrow, if it is given the history",
    )

# %% [markdown] tags=["not-taught"] recap="The whole chapter ends by writing one HTML page for a manager, with the results, the doubts, the drift and the newest alerts. To get it for your own file, run chapter 22 from `fraudbook lab`."
# ## The report
#
# A manager will not open a notebook. The report is one HTML file that needs no network, with the
# results, the doubts, the drift and the newest day's queue. Its identifiers are always masked. It also
# has chapter 15's slider, for the question that every manager asks: what if we raised fewer alerts?
# Its figures are totals over all the test days.

# %%
slider = HTML(
    fb.threshold_slider(scored["fraud"], scored["score"], scored["amount"], costs, 0.1, "")
)
slider

# %% tags=["hide-input"]
alerts_a_day = len(policies[money.index[-1]]) / n_days
_, saved_a_day, caught = money.iloc[-1]
other = money["saved a day"].drop(money.index[-2:]).idxmax()
outcome = (
    f"We replayed {test_from:%Y-%m-%d} to {test_to:%Y-%m-%d}: {len(tested):,} payments, of which {tested['fraud'].sum():,.0f} were fraud. "
    f"With {alerts_a_day:.1f} alerts a day, the detector would have caught {caught}% of those frauds and "
    f"{'saved' if saved_a_day >= 0 else 'lost'} {abs(saved_a_day):,} a day after the cost of checking. "
    f"Checking by {other} comes to {money.loc[other, 'saved a day']:,} a day."
)
due = newest[newest["worth_checking"]]
reasons = ["; ".join(filter(None, row)) for row in due.filter(like="reason").to_numpy()]
due = due.filter(["id", "amount", "score", "expected_saving", "time", "card"]).assign(why=reasons)
about_queue = f"Alerts that are expected to save more than they cost: {len(due)}. The score is the chance of fraud."
if waiting.empty:
    about_queue += (
        " This is a replay of the last test day, because no later payment awaits a label."
    )


def for_any_file(figure, description):
    return figure, description.partition(" In the example")[0]


# %% tags=["hide-input"]
sections = {
    "In short": [
        outcome,
        f"Average precision (AP) says how much of the top of a ranking is fraud, from 0 to 1. {headline}",
        *doubts,
        *alarms,
    ],
    "Against simple rules": [
        f"Card precision (CP) is the share of each day's top {ALERTS_PER_DAY} cards that had a fraud. "
        f"Each gain is in AP, over the strongest rule ({rival}), with the ends of its 95% confidence interval. "
        "Checking in no order is the same as checking at random.",
        summary,
        for_any_file(*intervals),
    ],
    "Money": [
        f"The budget is {ALERTS_PER_DAY} alerts a day, at {costs.alert:g} each. {trust}",
        money,
        f"The slider shows one fixed threshold on the score, with no daily limit, and totals for all {n_days} test days. "
        "Precision is the share of alerts that are fraud, and recall the share of frauds that get an alert. "
        "A threshold that you choose here will look a little better than it will do on new days.",
        slider,
    ],
}

# %% tags=["hide-input"]
sections["Drift"] = [
    f"The retrained detector learns afresh before each test period, and the frozen one only before the first. {trend}",
    by_week,
    "The population stability index (PSI) says how far one of the detector's main inputs has moved since the "
    f"two weeks before the test. It needs no labels, and above 0.25 is a reason to look. {stability}",
    for_any_file(*heatmap),
]
queue_table = [due.rename(columns={"expected_saving": "expected saving"})] if len(due) else []
sections[f"The queue for {queue['day'].max():%Y-%m-%d}"] = [about_queue, *queue_table]
fb.write_report(folder / f"report-{stamp}.html", "Fraud detector report", sections, whole)
scratch.cleanup()

print(
    f"Listed {len(alerts):,} payments, of which {alerts['worth_checking'].sum():,} are worth checking."
)
print(f"The files are in {folder}." if ALERTS_FOLDER else "Set ALERTS_FOLDER to keep the files.")

# %% [markdown] tags=["not-taught"] recap="An empty label is not a zero. Filling it with one marks the model wrong for finding frauds that nobody has reported yet."
# ## Where people go wrong: no label, so it must be genuine
#
# Most tools want a 0 or a 1 in every row, and `fillna(0)` is the quick way to oblige. But some of
# those payments are frauds that nobody has reported yet. A model that finds them is marked wrong
# for being right.
#
# We can measure the harm on any file. Take the test rows, whose labels we know, and hide a random
# half of them. The right way leaves those rows out. The wrong way calls them genuine. The scores
# stay exactly as they were. Which half is hidden matters, so we average over twenty draws.

# %%
rng = np.random.default_rng(SEED)
y, score = scored["fraud"], scored["score"]
trials = []
for _ in range(20):
    hidden = rng.random(len(scored)) < 0.5
    hidden[y.argmax()] = False  # AP needs at least one fraud
    trials.append(
        {
            "every label known": average_precision_score(y, score),
            "unknown left out": average_precision_score(y[~hidden], score[~hidden]),
            "unknown taken as genuine": average_precision_score(y.mask(hidden, 0), score),
        }
    )
measured = pd.DataFrame(trials).mean()
measured.to_frame("AP of all the test rows together").round(3)

# %% tags=["remove-input", "pitfall"]
truth, left_out, filled = measured
Markdown(f"""
**Taking an unknown label as genuine.** On {source}, with half of the labels hidden, filling
them with zeros reports an AP of {filled:.2f} for a model whose true AP is {truth:.2f}. Leaving those
rows out reports {left_out:.2f}.
""")

# %% tags=["claim"]
if not PATH:
    fb.claim(filled < 0.6 * truth, "An empty label is not a zero")
    fb.claim(abs(left_out - truth) < 0.05, "Leaving rows out is fair here")
    fb.claim(filled < left_out, "Taking an unknown label as genuine")

# %% [markdown]
# Leaving rows out is fair here because we hid them at random, and that is just what fails when only
# checked payments have labels. It also fails on recent days, because frauds are often confirmed
# long before the rest are cleared. That is
# why `backtest_folds` stops before those days. And if your system writes 0 until somebody
# complains, the same mistake is already in the file: map `"reported"`, or blank its most recent zeros.

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** This code works out the fraud rate for a monthly report, from the
# test rows with half of their labels still to come. It is too low. Mend it, starting from `pending`,
# and call the answer `known_rate`.

# %% tags=["faulty"]
pending = scored["fraud"].mask(hidden)
reported_rate = (pending == 1).sum() / len(pending)
print(f"Fraud rate: {reported_rate:.2%}")

# %% tags=["solution"]
known_rate = (pending == 1).sum() / pending.notna().sum()
print(f"Among the known labels: {known_rate:.2%}. In truth: {scored['fraud'].mean():.2%}.")

# %% tags=["check"]
fb.check(known_rate, scored["fraud"][~hidden].mean(), "What does it take an empty label to be?")

# %% [markdown] tags=["solution"]
# There is no `fillna(0)` in sight, but dividing by every row comes to the same: each unknown label
# counts as genuine. Leaving them out works here only because they were hidden at random.

# %% [markdown]
# ## Key points
#
# - A program that guesses will one day guess wrong in silence. Settle dates, decimals and time zones.
# - An empty label is not a zero. Ask why it is empty before you trust a result without it.
# - Make every model beat a simple rule, in a backtest that respects your label delay.
# - Rank alerts by expected saving, and stop where it turns negative.
# - Watch each week's AP for harm that has been done, and the features for harm that may be coming.
# - A saved detector gives the same scores tomorrow, if it is given the history.
# - Mask identifiers wherever they are shown, and clear the outputs before you share a notebook.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: how many analysts?** Your manager asks what a smaller or a larger team would save.
# Work out the daily saving for several budgets, ranking by expected saving. What would you tell them,
# and what would you want to check first?

# %% tags=["solution"]
offers = {}
for budget in (1, 2, 5, 10, 20, 50):
    checked = shortlist(worthwhile, "expected_saving", budget)
    offers[budget] = [len(checked) / n_days, actual[checked.index].sum() / n_days]
pd.DataFrame(offers, ["alerts a day", "saved a day"]).T.rename_axis("budget").round(1)

# %% [markdown] tags=["solution"]
# The first alerts of the day are expected to save the most, and once every worthwhile alert is checked,
# a larger budget adds nothing. But a few large frauds carry much of the total, and a budget chosen on
# these weeks is no longer tested by them. Confirm it on the coming weeks, and check that `COSTS`
# includes the harm of bothering an honest customer.

# %% [markdown]
# ## Further reading
#
# - Gama, Žliobaitė, Bifet, Pechenizkiy and Bouchachia (2014) survey ways to adapt to drift.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) model a fraud system whose labels
#   arrive late.
# - Yurdakul and Naranjo (2020) study the population stability index.
# - Lundberg and Lee (2017) explain predictions with Shapley values.
#
# All four are in the [references](../book/references.md), with the sources of Sparkov and
# TabFormer. [File formats](../book/file_formats.md)
# lists what `read_transactions` takes and refuses.
