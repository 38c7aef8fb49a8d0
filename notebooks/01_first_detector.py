# %% [markdown]
# # A first fraud detector
#
# A bank sees ten thousand card payments a day, and its analysts have time to check a hundred.
# Which hundred? In this chapter you build a model that puts the payments in order of suspicion,
# and it fills the analysts' list with many times more fraud than chance would. You also meet a
# detector that is 99% accurate and catches nothing.
#
# **You will learn** who pays for card fraud, how an alert reaches an analyst, how to go from a
# table of payments to a ranked list, and why accuracy is the wrong way to judge that list.
#
# **Builds on** nothing but Python and pandas. **Takes** about 15 minutes to read, and under half a
# minute to run. To run it yourself, see [Set-up](../book/setup.md).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fraudbook import PrequentialSplit, baseline_features, simulate_transactions
from fraudbook.exercises import check, claim
from fraudbook.plots import FRAUD, GENUINE, SCENARIOS, plot_folds, show, use_style

use_style()

# %%
SEED = 0
FIRST_TRAINING_DAY = "2018-07-25"
ALERTS_PER_DAY = 100  # what the analysts have time to check

# %% [markdown]
# ## What is card fraud, and who pays for it?
#
# A payment is **fraud** when someone makes it with a card, or a card's details, against the
# cardholder's will. Every other payment is **genuine**. The card may have been stolen from a
# pocket or copied by a tampered till. Often the thief never touches it: a number taken from a fake
# website or a hacked shop is enough to buy things online.
#
# The cardholder usually gets the money back, so the loss lands on someone else. That may be the
# **issuer**, the bank that gave out the card. It may be the merchant, when the issuer reverses
# the payment with a **chargeback**. The rules vary by country and by card scheme, but one way or
# another the cost reaches everybody, in fees and prices.
#
# Fighting fraud has a price as well. A genuine payment refused is a lost sale and an embarrassed
# customer, and every check takes somebody's time. A good detector keeps both bills small.
#
# ## How does an alert reach an analyst?
#
# A payment first meets a few simple rules: is the PIN right, is the card blocked, is there money
# in the account? Payments that pass get a **score** from a model, a number that is higher when
# fraud is likelier. The highest scores become **alerts**. An analyst looks at each alert, rings
# the cardholder, and blocks the card if the answer is "that wasn't me".

# %% tags=["remove-input"]
fig, ax = plt.subplots(figsize=(7, 2.5))
boxes = {
    "Payment": (0, 1),
    "Simple\nrules": (1, 1),
    "Model\nscores it": (2, 1),
    "Analyst rings\nthe cardholder": (3.6, 1),
    "Cardholder reads\nthe statement": (2, 0),
    "Label: fraud\nor genuine": (3.6, 0),
}
frame = {"boxstyle": "round,pad=0.45", "facecolor": "#F4F4F4", "edgecolor": "grey"}
nodes = [ax.text(*at, name, ha="center", va="center", bbox=frame) for name, at in boxes.items()]
for start, end in [(0, 1), (1, 2), (2, 3), (2, 4), (3, 5), (4, 5)]:
    ends = {"patchA": nodes[start].get_bbox_patch(), "patchB": nodes[end].get_bbox_patch()}
    arrow = {"arrowstyle": "-|>", "color": "black", **ends}
    ax.annotate("", nodes[end].get_position(), nodes[start].get_position(), arrowprops=arrow)
for x, y, note in [
    (2.7, 1.1, "top few"),
    (1.68, 0.47, "the rest"),
    (3.85, 0.47, "hours"),
    (2.86, 0.1, "days"),
]:
    ax.text(x, y, note, ha="center", style="italic", fontsize=10)
ax.set(xlim=(-0.45, 4.2), ylim=(-0.35, 1.35))
ax.axis("off")
show(
    fig,
    "A flow chart. A payment passes simple rules and is scored. The top few go to an analyst and are labelled in hours. The rest are labelled days later, when the cardholder reads a statement.",
)

# %% [markdown]
# Two facts in this picture shape the whole book.
#
# **Analysts are scarce.** Only the top of the list is ever read, so the order of the top matters
# far more than anything that happens further down.
#
# **The truth arrives late.** A payment's **label** says whether it was fraud. The few alerts get
# theirs within hours. For the rest, the bank waits to see whether anybody complains. We take that
# **label delay** to be seven days, and to keep things simple we apply it to every payment.
#
# ## What does the data look like?
#
# Banks do not publish their customers' payments, so we begin with a simulated bank. Its design
# comes from the [Fraud Detection Handbook](../book/references.md), and
# [chapter 2](02_simulating_transactions.ipynb) builds it step by step.

# %%
transactions = simulate_transactions(seed=SEED)
transactions.head()

# %% [markdown]
# Each row is one payment: when it happened, on which card, at which **terminal** (a shop's till
# or a website's checkout), and for how much. We read the amounts as euros. `fraud` is the label,
# 1 for fraud and 0 for genuine. `scenario` says which kind of fraud it was. No real bank has that
# column, so we use it to understand our models and never to train them.
#
# How much fraud is there?

# %%
daily = transactions.resample("D", on="time")["fraud"].agg(["size", "sum"])

fig, ax = plt.subplots()
ax.plot(daily["size"] - daily["sum"], color=GENUINE, label="genuine")
ax.plot(daily["sum"], color=FRAUD, label="fraud")
ax.set(xlabel="Date", ylabel="Payments a day (log scale)", yscale="log")
ax.legend()
show(
    fig,
    "Daily counts over six months. Genuine payments hold steady near ten thousand a "
    "day. Frauds climb during the first month and then hover a little under a hundred.",
)

# %% tags=["remove-input"]
fraud_rate = transactions["fraud"].mean()
Markdown(f"""
In {len(daily)} days there are {len(transactions):,} payments, and {daily["sum"].sum():,} of them
are fraud: {fraud_rate:.2%}, or one in {1 / fraud_rate:.0f}. It takes a logarithmic axis to see both
lines at once. The climb in April is the simulator warming up, since its world starts with no
criminals at work. When one class is this much rarer than the other, the data is **imbalanced**.
""")

# %% tags=["claim"]
claim(9_000 < daily["size"].mean() < 11_000, "A bank sees ten thousand card payments a day")
claim(daily["sum"].iloc[:7].mean() < daily["sum"].iloc[30:].mean() / 2, "The climb in April")

# %% [markdown]
# ## What should the model look at?
#
# A payment of €150 means little by itself. On a card that usually spends €20, or at a terminal
# where fraud was reported last week, it means a good deal. So we give the model **features**:
# numbers that set each payment against its history.

# %%
features = baseline_features(transactions)
examples = ["amount", "card_count_1d", "card_mean_30d", "terminal_risk_7d"]
features.groupby(transactions["fraud"])[examples].mean().round(2)

# %% [markdown]
# These are four of the 15 features, averaged over genuine payments (0) and frauds (1).
# `card_count_1d` counts the card's payments in the last day, and `card_mean_30d` is its average
# amount over the last 30. `terminal_risk_7d` is the share of fraud at the terminal, in the latest
# week for which labels have arrived. On average, frauds are larger than genuine payments, and they
# happen at terminals with a far worse record. [Chapter 3](03_features.ipynb) builds all 15.

# %% tags=["claim"]
means = features.groupby(transactions["fraud"]).mean()
claim(features.shape[1] == 15, "four of the 15 features")
claim(means.loc[1, "amount"] > means.loc[0, "amount"], "On average, frauds are larger")
claim(
    means.loc[1, "terminal_risk_7d"] > 10 * means.loc[0, "terminal_risk_7d"], "a far worse record"
)

# %% [markdown]
# ## Learn from one week, and face another
#
# A detector is trained on the past and used on the future, so we test it that way. It learns from
# one week. Then we skip seven days, because that is how long the week's last labels take to
# arrive. The week after that is the test. One such arrangement of days is called a **fold**.

# %%
splitter = PrequentialSplit(FIRST_TRAINING_DAY, n_folds=1)
train, test = next(splitter.split(transactions))
show(
    plot_folds(splitter),
    "A timeline of three weeks: training from 25 July, the label delay from 1 August, "
    "and the test from 8 August.",
)

# %% [markdown]
# `PrequentialSplit` makes such folds, and `train` and `test` are the positions of their rows. The
# test leaves out cards on which a fraud has already been reported, because the bank would have
# blocked them, and catching them again deserves no credit. [Chapter 5](05_validation.ipynb)
# measures what happens if you take less care.
#
# Our first model is **logistic regression**. It gives each feature a weight, adds them up, and
# squeezes the sum into a probability between 0 and 1. The scaler in front puts the features on a
# common scale, so that euros and shares can be weighed together. The `solver` is the method that
# finds the weights, and we pick one that finds them precisely.

# %%
model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
model.fit(features.iloc[train], transactions["fraud"].iloc[train])

week = transactions.iloc[test].copy()
week["score"] = model.predict_proba(features.iloc[test])[:, 1]

# %% [markdown]
# ## From scores to an alert list
#
# At the end of each day we rank its payments by score, and hand the analysts the top hundred. Here
# is the head of the first day's list. The analysts would not see the `fraud` column: finding it
# out is their job.

# %%
week["day"] = week["time"].dt.normalize()
rank = week.groupby("day")["score"].rank(method="first", ascending=False)
week["rank"] = rank.astype(int)

alerts = week[week["rank"] <= ALERTS_PER_DAY].sort_values(["day", "rank"])
shown = ["card", "terminal", "amount", "score", "fraud"]
alerts.set_index("rank")[shown].head(8).round(3)

# %% [markdown]
# A good start. The whole week's work fits in one picture, with a mark for every alert.

# %% tags=["cover"]
fig, ax = plt.subplots(figsize=(7, 3))
styles = [(1, "fraud", FRAUD, "s"), (0, "genuine", GENUINE, ".")]
for label, name, colour, marker in styles:
    rows = alerts[alerts["fraud"] == label]
    ax.scatter(rows["rank"], rows["day"].dt.day, 12, colour, marker=marker, label=name)
ax.set(xlabel="Place in the day's alert list", ylabel="Day in August")
ax.set_xlim(0, ALERTS_PER_DAY + 1)
ax.invert_yaxis()
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), markerscale=2)
show(
    fig,
    "Seven rows of a hundred alerts, one row a day. Frauds fill most of the first "
    "thirty or so places, and genuine payments most of the rest.",
)

# %% tags=["remove-input", "finding"]
caught, frauds = alerts["fraud"].sum(), week["fraud"].sum()
by_chance = (week.groupby("day")["fraud"].mean() * ALERTS_PER_DAY).sum()
Markdown(f"""
**Ranking pays.** By checking the {len(alerts):,} payments that a simple model picks from a week's
{len(week):,}, analysts find {caught} of its {frauds} frauds. The same number of checks made at random would find about
{by_chance:.0f}.
""")

# %% [markdown]
# Those counts give the two measures that matter most. **Precision** is the share of alerts that
# are fraud: how well the analysts' time is spent. **Recall** is the share of frauds that get an
# alert: how much of the problem we solve.

# %%
found = alerts["fraud"].sum()
print(f"Precision {found / len(alerts):.0%}, recall {found / week['fraud'].sum():.0%}")

# %% [markdown]
# The picture shows how the two pull against each other. Fraud crowds the top of each list, so a
# shorter list would be more precise, and would miss more.
#
# Which frauds get away? The simulator has three kinds, and we can count each.

# %%
week["missed"] = (week["fraud"] == 1) & (week["rank"] > ALERTS_PER_DAY)
fraud_rows = week[week["fraud"] == 1]
by_kind = fraud_rows.groupby("scenario")["missed"].agg(frauds="size", missed="sum")
by_kind.rename(index=SCENARIOS)

# %% [markdown]
# Most of the misses are at compromised terminals, where criminals have taken over a till. Those
# payments look ordinary, and until the first complaint arrives there is nothing to set them
# apart. That is the label delay at work. [Chapter 16](16_reaching_the_ceiling.ipynb) works out
# the limit that it puts on any model.

# %% tags=["claim"]
claim(caught > 20 * by_chance, "many times more fraud than chance would")
top = alerts[alerts["rank"] <= 30]
claim(top["fraud"].mean() > 0.8 > alerts["fraud"].mean(), "a shorter list would be more precise")
claim(top["fraud"].sum() < caught, "and would miss more")
claim(alerts["fraud"].head(8).mean() > 0.8, "A good start")
claim(
    by_kind.loc[2, "missed"] > by_kind["missed"].sum() / 2,
    "Most of the misses are at compromised terminals",
)
unseen = week[week["missed"] & (week["scenario"] == 2)].index
claim(
    (features.loc[unseen, "terminal_risk_7d"] == 0).mean() > 0.5,
    "until the first complaint arrives there is nothing to set them apart",
)

# %% [markdown]
# ## Where people go wrong: judging by accuracy
#
# **Accuracy** is the share of payments that a detector calls correctly, and it is what a
# scikit-learn classifier's `score` method reports. It sounds like the obvious measure. Let us try
# it on our alert list, and on a rival that never raises an alert at all.

# %%
calls = {
    "never alert": np.zeros(len(week), dtype=bool),
    "our alert list": week["rank"] <= ALERTS_PER_DAY,
}
is_fraud = week["fraud"] == 1
right = {name: 100 * (call == is_fraud).mean() for name, call in calls.items()}
hits = {name: (call & is_fraud).sum() for name, call in calls.items()}
verdicts = pd.DataFrame({"accuracy (%)": right, "frauds caught": hits})
verdicts.round(2)

# %% tags=["remove-input", "pitfall"]
idle, ours = verdicts["accuracy (%)"] / 100
Markdown(f"""
**Judging by accuracy.** A detector that never raises an alert is {idle:.2%} accurate and catches
nothing. An alert list that catches {caught / frauds:.0%} of the fraud is {ours:.2%} accurate.
Accuracy prefers the useless one.
""")

# %% tags=["claim"]
claim(
    idle > 0.99 and verdicts.loc["never alert", "frauds caught"] == 0,
    "99% accurate and catches nothing",
)
claim(idle > ours and caught > frauds / 2, "Accuracy prefers the useless one")

# %% [markdown]
# Nearly every payment is genuine, so nearly all of the accuracy is earned by waving payments
# through. Accuracy also charges the same for a missed fraud as for one needless phone call, so it
# marks down any list that is less than half fraud. The right way is to ask what the bank would
# ask: how much of the list is fraud, and how much of the fraud is on the list?
# [Chapter 4](04_metrics.ipynb) turns those questions into a set of measures.
#
# ## Key points
#
# - A detector's job is to rank payments, because analysts can check only the top of the list.
# - Labels arrive late. Train on the past, wait out the delay, and test on the future.
# - Features give a payment its context: what is usual for the card, and what is known of the terminal.
# - With rare fraud, doing nothing is 99% accurate. Ask for precision and recall.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: a smaller team.** Most of the analysts are on holiday, and only 20 alerts a day can
# be checked. What share of those alerts is fraud? Use `week`, and call the answer `precision_20`.

# %% tags=["solution"]
precision_20 = week.loc[week["rank"] <= 20, "fraud"].mean()
print(f"{precision_20:.0%} of the alerts are fraud")

# %% tags=["check"]
check(
    precision_20,
    alerts.groupby("day").head(20)["fraud"].mean(),
    "Keep the ranks from 1 to 20, and average `fraud`.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: no model at all.** Suppose that the bank simply checked each day's 100 largest
# payments. How many frauds would it find in the test week? Call the answer `caught_by_amount`.

# %% tags=["solution"]
largest_first = week.sort_values("amount", ascending=False, kind="stable")
caught_by_amount = largest_first.groupby("day").head(100)["fraud"].sum()
print(f"By amount: {caught_by_amount} frauds. By the model: {caught}.")

# %% tags=["check"]
amount_rank = week.groupby("day")["amount"].rank(method="first", ascending=False)
check(
    caught_by_amount,
    week["fraud"][amount_rank <= 100].sum(),
    "Rank within each day, largest first.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: how many analysts?** The head of fraud asks whether to double the team. Work out
# the week's recall for a few list lengths from 25 to 800 a day. What would you tell her, and what
# else would you want to know first?

# %% tags=["solution"]
lengths = pd.Index([25, 50, 100, 200, 400, 800], name="alerts a day")
recall = pd.Series([(fraud_rows["rank"] <= k).mean() for k in lengths], lengths)
recall.to_frame("recall").round(2)

# %% [markdown] tags=["solution"]
# Doubling the list from 100 to 200 adds only a few points of recall, because most of the frauds
# that remain look like everything else. Faster labels or better features are a likelier cure than
# more phone calls. To be sure, you would want the cost of a check and the size of the frauds that
# it stops, which is the subject of [chapter 15](15_thresholds_and_money.ipynb).

# %% tags=["claim"]
claim(recall[200] - recall[100] < 0.05, "Doubling the list adds only a few points of recall")

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, is the source
#   of this book's simulator, features and way of testing.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) model a working fraud system, with
#   its few alerts and its late labels.
#
# Both are in the [references](../book/references.md).
