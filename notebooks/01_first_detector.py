# %% [markdown]
# # A first fraud detector
#
# A bank sees ten thousand card payments a day, and its analysts have time to check only a few.
# Which ones? In this chapter you build a model that puts the payments in order of suspicion, and
# it fills the analysts' list with many times more fraud than chance would. You also meet a
# detector that is 99% accurate and catches nothing.
#
# **You will learn** how card fraud is done and who pays for it, how to go from a table of payments
# to a ranked list of alerts, how to judge that list by precision and recall, and why not by accuracy.
#
# **Builds on** nothing but Python and pandas. **Takes** about 20 minutes to read, and under half a
# minute to run. To run it yourself, see [Set-up](../book/setup.md).

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown

import fraudbook as fb

fb.use_style()

# %% [markdown]
# `fraudbook` is the book's own small package, so anything that starts with `fb.` is ours. The rest
# is ordinary pandas and scikit-learn. Each chapter also has one cell of settings, which you can
# change before you run it again.

# %% tags=["parameters"]
SEED = 0  # another seed gives another simulated bank
FIRST_TRAINING_DAY = "2018-07-25"
ALERTS_PER_DAY = 100  # what the analysts have time to check

# %% [markdown]
# ## Card fraud: how it is done, and who pays
#
# A payment is **fraud** when someone makes it with a card, or a card's details, against the
# cardholder's will. Every other payment is **genuine**. Banks sort fraud by where the card was.
#
# In **card-present** fraud, the thief takes a card to a till or a cash machine. It may be lost or
# stolen, or it may be a copy made by **skimming**: a hidden reader on a till or cash machine records
# the magnetic stripe of every card that goes in.
#
# In **card-not-present** fraud, the thief pays online or by phone, and needs only the card's
# details. They may come from a hacked shop, or from **phishing**: a message or website that poses
# as somebody you trust, and asks you to type them in. The card never leaves its owner's pocket, so
# nobody reports it missing.
#
# The cardholder usually gets the money back, and the loss lands on someone else. That may be the
# **issuer**, the bank that gave out the card. It may be the merchant, when the issuer reverses
# the payment with a **chargeback**. The rules vary by country and by card network, but one way or
# another the cost reaches everybody, in fees and prices.
#
# Fighting fraud has a price as well. A genuine payment refused is a lost sale and an embarrassed
# customer, and every check takes somebody's time. A good detector keeps both bills small.
#
# ## From a payment to an alert
#
# A payment first meets a few simple rules: is the PIN right, is the card blocked, is there money
# in the account? Payments that pass get a **score** from a model, a number that is higher when
# fraud is likelier. The highest scores become **alerts**. An analyst looks at each alert, rings
# the cardholder, and blocks the card if the answer is "that wasn't me".

# %% tags=["remove-input", "slide"]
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
fb.show(
    fig,
    "A flow chart. A payment passes simple rules and is scored. The top few go to an analyst and are labelled in hours. The rest are labelled days later, when the cardholder reads a statement.",
)

# %% [markdown]
# In this chapter the payment itself goes through, and catching it lets the bank block the card before
# the next one. (Real banks also refuse the riskiest on the spot.) Two facts in the picture shape the
# whole book.
#
# **Analysts are scarce.** Only the top of the list is ever read, so the order of the top matters
# far more than anything that happens further down.
#
# **The truth arrives late.** A payment's **label** says whether it was fraud. The few alerts get
# theirs within hours. For the rest, the bank waits to see whether anybody complains. We take that
# **label delay** to be seven days, and to keep things simple we apply it to every payment.
#
# ## The data: six months of payments
#
# Banks do not publish their customers' payments, so we begin with a simulated bank. Its design
# comes from the [Fraud Detection Handbook](../book/references.md), and
# [chapter 2](02_simulating_transactions.ipynb) builds it step by step.

# %%
transactions = fb.simulate_transactions(seed=SEED)
transactions.head()

# %% [markdown]
# Each row is one payment: when it happened, on which card, at which **terminal** (a shop's till
# or a website's checkout), and for how much. We read the amounts as euros. `fraud` is the label,
# 1 for fraud and 0 for genuine. `scenario` says which kind of fraud it was. No real bank has that
# column, so we use it to understand our models and never to train them.
#
# How much fraud is there?

# %% tags=["slide"]
daily = transactions.resample("D", on="time")["fraud"].agg(payments="size", frauds="sum")

fig, ax = plt.subplots()
ax.plot(daily["payments"] - daily["frauds"], color=fb.GENUINE, label="genuine")
ax.plot(daily["frauds"], color=fb.FRAUD, label="fraud")
ax.set(xlabel="Date", ylabel="Payments a day (log scale)", yscale="log")
ax.legend()
fb.show(
    fig,
    "Daily counts over six months. Genuine payments hold steady near ten thousand a "
    "day. Frauds climb during the first month and then hover a little under a hundred.",
)

# %% tags=["remove-input"]
fraud_rate = transactions["fraud"].mean()
Markdown(f"""
In {len(daily)} days there are {len(transactions):,} payments, and {daily["frauds"].sum():,} of them
are fraud: {fraud_rate:.2%}, or one in {1 / fraud_rate:.0f}. It takes a logarithmic axis to see both
lines at once. Fraud and genuine are our two **classes**, and a model that tells them apart is a
**classifier**. When one class is this much rarer than the other, the data is **imbalanced**. (The
climb in April is the simulator warming up, since its world starts with no criminals at work.)
""")

# %% tags=["claim"]
fb.claim(9_000 < daily["payments"].mean() < 11_000, "A bank sees ten thousand card payments a day")
fb.claim(
    daily["frauds"].iloc[:7].mean() < daily["frauds"].iloc[30:].mean() / 2,
    "The climb in April is the simulator warming up",
)

# %% [markdown]
# ## Features: what the model looks at
#
# A payment of €150 means little by itself. On a card that usually spends €20, or at a terminal
# where fraud was reported last week, it means a good deal. So we give the model **features**:
# numbers that set each payment against its history. Here are four of the book's 15 features,
# averaged over genuine payments (0) and frauds (1).

# %%
features = fb.baseline_features(transactions)
labels = transactions["fraud"]

examples = ["amount", "card_count_1d", "card_mean_30d", "terminal_risk_7d"]
features[examples].groupby(labels).mean().round(3)

# %% [markdown]
# `card_count_1d` counts the card's payments in the last day, and `card_mean_30d` is its average
# amount over the last 30. `terminal_risk_7d` is the share of the terminal's payments that were fraud,
# from 14 to 7 days ago, since newer labels have not arrived.
#
# On average, frauds are larger than genuine payments, and they happen at terminals with a far worse
# record. The count hardly differs between the classes: not every feature helps.
# [Chapter 3](03_features.ipynb) builds all 15.

# %% tags=["claim"]
means = features[examples].groupby(labels).mean()
fb.claim(features.shape[1] == 15, "four of the book's 15 features")
fb.claim(means.loc[1, "amount"] > means.loc[0, "amount"], "frauds are larger than genuine payments")
fb.claim(
    means.loc[1, "terminal_risk_7d"] > 10 * means.loc[0, "terminal_risk_7d"],
    "they happen at terminals with a far worse record",
)
fb.claim(
    abs(means.loc[1, "card_count_1d"] / means.loc[0, "card_count_1d"] - 1) < 0.05,
    "The count hardly differs between the classes",
)

# %% [markdown]
# ## Training and testing: learn from one week, face another
#
# A model learns from labelled examples, its **training set**. Doing well on those proves little,
# since it has seen the answers, so we judge it on a **test set** that it has never met.
#
# A detector is trained on the past and used on the future, and we test it the same way. It learns
# from one week. Then we skip seven days, because that is how long the week's last labels take to
# arrive. The week after that is the test. One such arrangement of days is called a **fold**, and
# testing always on days that follow the training days is called **prequential** validation. Our
# splitter makes each of the three parts seven days long, unless told otherwise.

# %% tags=["slide"]
splitter = fb.PrequentialSplit(FIRST_TRAINING_DAY, n_folds=1)
fb.show(
    fb.plot_folds(splitter),
    "A timeline of three weeks in a row: training, the label delay, and the test.",
)

# %% [markdown]
# For each fold, `split` gives the positions of the training rows and of the test rows, and `next`
# takes the first such pair. By custom, a table of features is called `X` and its labels `y`.

# %%
train, test = next(splitter.split(transactions))
X_train, y_train = features.iloc[train], labels.iloc[train]
X_test, y_test = features.iloc[test], labels.iloc[test]

print(f"Training: {len(y_train):,} payments, {y_train.sum()} frauds")
print(f"Test:     {len(y_test):,} payments, {y_test.sum()} frauds")

# %% [markdown]
# The test week is the smaller, because the splitter leaves out cards on which a fraud has been reported
# since training began. The simulator never blocks a card, but a bank would have blocked these, and
# catching them again deserves no credit.
# [Chapter 5](05_validation.ipynb) measures what happens if you take less care.
#
# ## A first model: logistic regression
#
# **Logistic regression** multiplies each feature by a weight, adds up the results, and squeezes the
# sum into a probability between 0 and 1. To **fit** it is to find the weights that best suit the
# training set. [Chapter 6](06_linear_models.ipynb) shows how, and today scikit-learn does it for us.
#
# We put a `StandardScaler` in front. It turns each feature into z-scores, by subtracting its mean and
# dividing by its standard deviation, so that euros and shares can be weighed together. A **pipeline**
# joins the two steps into one model. The `solver` is the method that finds the weights, and you can
# ignore it for now.

# %% tags=["slide"]
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
model.fit(X_train, y_train)

week = transactions.iloc[test].copy()
week["score"] = model.predict_proba(X_test)[:, 1]

# %% [markdown]
# `predict_proba` returns two columns, the probability of genuine and that of fraud. The second is
# our score. `week` now holds the test week's payments, each with its score.
#
# ## From scores to an alert list
#
# At the end of each day we rank its payments by score, and hand the analysts as many as they can
# check. Here is the head of the first day's list. The analysts would not see the `fraud` column:
# finding it out is their job.

# %%
week["day"] = week["time"].dt.normalize()  # drop the time of day
# Rank 1 is the day's highest score. Of two equal scores, the earlier payment comes first.
week["rank"] = week.groupby("day")["score"].rank(method="first", ascending=False).astype(int)
week["alert"] = week["rank"] <= ALERTS_PER_DAY

alerts = week[week["alert"]].sort_values(["day", "rank"])
alerts.set_index("rank")[["card", "terminal", "amount", "score", "fraud"]].head(8).round(3)

# %% [markdown]
# The whole week's work fits in one picture, with a mark for every alert.

# %% tags=["cover", "hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3))
for label, name, colour, marker in [(1, "fraud", fb.FRAUD, "|"), (0, "genuine", fb.GENUINE, ".")]:
    rows = alerts[alerts["fraud"] == label]
    size, width = (80, 2.8) if label else (24, 0)
    ax.scatter(rows["rank"], rows["day"], size, colour, marker=marker, lw=width, label=name)
days = alerts["day"].drop_duplicates()
ax.set_yticks(days, [f"{day.day} {day:%b}" for day in days])
ax.set(xlabel="Place in the day's alert list", ylabel="Day", xlim=(0, ALERTS_PER_DAY + 1))
ax.locator_params(axis="x", nbins=11, integer=True)
ax.margins(y=0.08)
ax.invert_yaxis()
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "Seven rows of alerts, one row a day. Frauds crowd the first places of each "
    "row, and genuine payments take over further along.",
)

# %% tags=["remove-input", "finding"]
caught, frauds = alerts["fraud"].sum(), week["fraud"].sum()
by_chance = (week.groupby("day")["fraud"].mean() * alerts.groupby("day").size()).sum()
Markdown(f"""
**Ranking pays.** By checking the {len(alerts):,} payments that a simple model picks from a week's
{len(week):,}, analysts find {caught} of its {frauds} frauds. The same number of checks made at
random would find about {by_chance:.0f}.
""")

# %% tags=["claim"]
fb.claim(len(y_test) < len(y_train), "The test week is the smaller")
fb.claim(caught > 10 * by_chance, "many times more fraud than chance would")
fb.claim(caught > 10 * by_chance, "The same number of checks made at random would find about")
fb.claim(
    week.loc[week["rank"] <= 20, "fraud"].mean() > 0.8,
    "Even a simple model crowds fraud into the top of the list",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: no model at all.** Chance is an easy rival to beat. Suppose that the bank simply
# checked each day's largest payments, `ALERTS_PER_DAY` of them. How many frauds would it find in
# `week`? Call the answer `caught_by_amount`.

# %% tags=["solution"]
amount_rank = week.groupby("day")["amount"].rank(method="first", ascending=False)
caught_by_amount = week.loc[amount_rank <= ALERTS_PER_DAY, "fraud"].sum()
print(f"By amount: {caught_by_amount} frauds. By the model: {alerts['fraud'].sum()}.")

# %% tags=["check"]
fb.check(
    caught_by_amount,
    week.sort_values("amount", ascending=False, kind="stable")
    .groupby("day")
    .head(ALERTS_PER_DAY)["fraud"]
    .sum(),
    "Each day has a list of its own, with the most suspicious payment first.",
)

# %% [markdown] tags=["solution"]
# The rule does far better than chance, and the model does better still. A simple rival like this
# is called a **baseline**. Always have one: a model earns its keep only by what it adds.

# %% tags=["solution", "claim"]
fb.claim(
    3 * by_chance < caught_by_amount < caught,
    "The rule does far better than chance, and the model does better still",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague builds the alert list from the same `model` and the
# same `X_test`, and finds fewer frauds than we did. Why? Mend the code, so that `their_catch` is right.

# %% tags=["faulty"]
theirs = week[["day", "fraud"]].copy()
theirs["score"] = model.predict(X_test)
their_rank = theirs.groupby("day")["score"].rank(method="first", ascending=False)
their_catch = theirs.loc[their_rank <= ALERTS_PER_DAY, "fraud"].sum()
print(f"{their_catch} frauds found")

# %% tags=["solution"]
theirs = week[["day", "fraud"]].copy()
theirs["score"] = model.predict_proba(X_test)[:, 1]
their_rank = theirs.groupby("day")["score"].rank(method="first", ascending=False)
their_catch = theirs.loc[their_rank <= ALERTS_PER_DAY, "fraud"].sum()
print(f"{their_catch} frauds found")

# %% tags=["check"]
fb.check(their_catch, alerts["fraud"].sum(), "Look at the values that are being ranked.")

# %% [markdown] tags=["solution"]
# `predict` returns a decision, 1 if the probability is over one half and otherwise 0. That throws
# the order away. A payment scored 0.49 is level with one scored 0.0001, so once the 1s run out, the
# list fills up with whatever came first that morning. To rank, use `predict_proba`.

# %% tags=["solution", "claim"]
decided = week.assign(score=model.predict(X_test)).groupby("day")["score"]
fb.claim(
    week.loc[decided.rank(method="first", ascending=False) <= ALERTS_PER_DAY, "fraud"].sum()
    < caught,
    "finds fewer frauds than we did",
)

# %% [markdown] tags=["slide"]
# ## Precision and recall
#
# The bank has two questions about a list. How much of it is fraud? How much of the fraud is on it?
#
# $$
# \text{precision} = \frac{\text{frauds caught}}{\text{alerts}}, \qquad
# \text{recall} = \frac{\text{frauds caught}}{\text{all frauds}}
# $$

# %% [markdown]
# Say that a day has 50 frauds, and that 30 of them are on a list of 120 alerts. **Precision** is
# 30 / 120, or 25%, and tells us how well the analysts' time is spent. **Recall** is 30 / 50, or
# 60%, and tells us how much of the problem we solve. scikit-learn has both. Like all its measures,
# they take the truth first and the detector's answers second.

# %%
from sklearn.metrics import precision_score, recall_score

precision = precision_score(y_test, week["alert"])
recall = recall_score(y_test, week["alert"])
print(f"Precision {precision:.0%}, recall {recall:.0%}")

# %% [markdown] tags=["exercise"]
# **Exercise 3: a small team.** Another bank can check only 15 alerts a day. Look at the picture of
# the alerts, and predict what that does to precision and to recall. Then work them out from `week`,
# as `small_precision` and `small_recall`.

# %% tags=["solution"]
short_list = week["rank"] <= 15
small_precision = precision_score(y_test, short_list)
small_recall = recall_score(y_test, short_list)
print(f"Precision {small_precision:.0%}, recall {small_recall:.0%}")

# %% tags=["check"]
hits = week.loc[week["rank"] <= 15, "fraud"]
fb.check(small_precision, hits.mean(), "Which payments get an alert now?")
fb.check(small_recall, hits.sum() / week["fraud"].sum(), "What is recall a share of?")

# %% [markdown] tags=["solution"]
# Nearly every alert is now a fraud, and most frauds get no alert. The model has not changed at all.
# So a precision or a recall means little until you know the length of the list.

# %% tags=["solution", "claim"]
fb.claim(
    small_precision > 0.85 and small_recall < 0.5,
    "Nearly every alert is now a fraud, and most frauds get no alert",
)

# %% [markdown]
# ## The frauds that get away
#
# The simulator has three kinds of fraud: a very **large amount**, a payment at a **compromised
# terminal**, which criminals have taken over, and one on a **compromised card**, whose details they
# have stolen. Which kind do we miss?

# %%
fraud_rows = week[week["fraud"] == 1]
by_kind = fraud_rows.groupby("scenario")["alert"].agg(frauds="size", caught="sum")
by_kind["missed"] = by_kind["frauds"] - by_kind["caught"]
by_kind.rename(index=fb.SCENARIOS)

# %% tags=["remove-input"]
at_terminals = fraud_rows[fraud_rows["scenario"] == 2]
unreported = at_terminals[X_test.loc[at_terminals.index, "terminal_risk_30d"] == 0]
Markdown(f"""
Most of the misses are at compromised terminals. Those payments look ordinary, and only the
terminal's record can set them apart. But of the {len(at_terminals)} frauds at such terminals,
{len(unreported)} came while that record was still clean, and the model finds
{unreported["alert"].sum() or "none"} of those. Until the first complaint
arrives, it has nothing to go on. That is the label delay at work, and
[chapter 16](16_reaching_the_ceiling.ipynb) works out the limit that it puts on any model.
""")

# %% tags=["claim"]
fb.claim(
    by_kind.loc[2, "missed"] > by_kind["missed"].sum() / 2,
    "Most of the misses are at compromised terminals",
)
fb.claim(
    unreported["alert"].mean() < week["alert"].mean() + 0.1,
    "Until the first complaint arrives, it has nothing to go on",
)

# %% [markdown]
# ## Where people go wrong: judging by accuracy
#
# **Accuracy** is the share of payments that a detector calls correctly. It is the measure that
# scikit-learn uses for a classifier unless you name another, and it sounds the obvious one. Let us try
# it on our alert list, and on a rival that never raises an alert at all.

# %%
from sklearn.metrics import accuracy_score

never_alert = [False] * len(y_test)
print(f"Never alert:    {accuracy_score(y_test, never_alert):.2%} accurate")
print(f"Our alert list: {accuracy_score(y_test, week['alert']):.2%} accurate")

# %% tags=["remove-input", "pitfall"]
idle, ours = 1 - y_test.mean(), accuracy_score(y_test, week["alert"])
if abs(ours - idle) < 0.0001:
    moral = "Accuracy cannot tell them apart."
elif ours < idle:
    moral = "Accuracy prefers the useless one."
else:
    moral = f"Accuracy puts only {100 * (ours - idle):.2f} of a percentage point between them."
Markdown(f"""
**Judging by accuracy.** A detector that never raises an alert is {idle:.2%} accurate and catches
nothing. An alert list that catches {recall:.0%} of the fraud is {ours:.2%} accurate. {moral}
""")

# %% tags=["remove-input"]
false_alarms = len(alerts) - caught
Markdown(f"""
Nearly every payment is genuine, so nearly all of the accuracy is earned by waving payments through.
Count the mistakes instead. Never alerting makes {frauds}, one for each fraud. Our list mends {caught}
of them but adds {false_alarms:,} false alarms, which makes {frauds - caught + false_alarms:,}.
""")

# %% [markdown]
# Every mistake counts the same, as if a needless phone call cost as much as a theft. So accuracy ranks
# any list that is less than half fraud below no list at all. Watch all three measures as the list grows.

# %% tags=["hide-input", "slide"]
by_length = pd.DataFrame(columns=["accuracy", "precision", "recall"], dtype=float)
for length in range(5, 301, 5):
    listed = week["rank"] <= length
    found = y_test[listed].sum()
    by_length.loc[length] = (listed == y_test).mean(), found / listed.sum(), found / y_test.sum()

ax = (100 * by_length).plot(style=[":", "-", "--"])
ax.set(xlabel="Alerts a day", ylabel="Value of the measure (%)", xlim=(0, 300), ylim=(0, 104))
ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
fb.show(
    ax,
    "As the daily list grows to 300 alerts, precision falls steeply, and recall climbs and then levels off. Accuracy stays close to 100% throughout.",
)

# %% [markdown]
# Precision and recall pull against each other: a longer list catches more fraud, and wastes more
# of the analysts' time. That is the choice that the bank has to make, and accuracy hardly registers
# it. [Chapter 4](04_metrics.ipynb) builds better measures out of the other two.

# %% tags=["claim"]
fb.claim(idle > 0.985, "a detector that is 99% accurate and catches nothing")
fb.claim(idle > 0.985, "A detector that never raises an alert is")
fb.claim(idle > 0.985, "With rare fraud, doing nothing is 99% accurate")
mostly_genuine = by_length[by_length["precision"] < 0.5]
fb.claim(
    len(mostly_genuine) and (mostly_genuine["accuracy"] < idle).all(),
    "accuracy ranks any list that is less than half fraud below no list at all",
)
change = by_length.loc[300] - by_length.loc[5]
fb.claim(
    change["recall"] > 0.3 and change["precision"] < -0.3,
    "A longer list has higher recall and lower precision",
)
fb.claim(abs(change["accuracy"]) < 0.05, "and accuracy hardly registers it")

# %% [markdown]
# ## Key points
#
# - A detector's job is to rank payments, because analysts can check only a few. Even a simple
#   model crowds fraud into the top of the list.
# - Features give a payment its context: what is usual for the card, and what is known of the terminal.
# - Labels arrive late. Train on the past, wait out the delay, and test on the future.
# - Precision is the share of alerts that are fraud, and recall the share of frauds that get an
#   alert. A longer list has higher recall and lower precision.
# - With rare fraud, doing nothing is 99% accurate. Ask for precision and recall.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: how many analysts?** The head of fraud asks whether to go from 100 checks a day to
# 200. Use `week` to count the frauds that each further hundred checks would find. What would you
# tell her, and what else would you want to know first?

# %% tags=["solution"]
hundreds = pd.cut(week["rank"], [0, 100, 200, 300, 400])
extra = week.groupby(hundreds, observed=True)["fraud"].sum()
extra.rename_axis("places in the list").to_frame("frauds found in the week")

# %% [markdown] tags=["solution"]
# The second hundred checks find only a small fraction of what the first hundred do, because the
# frauds that remain look like everything else. Faster labels or better features are a likelier
# cure than more phone calls. To be sure, you would want the cost of a check and the size of the
# frauds that it stops, which is the subject of [chapter 15](15_thresholds_and_money.ipynb).

# %% tags=["solution", "claim"]
fb.claim(
    extra.iloc[1] < extra.iloc[0] / 8,
    "The second hundred checks find only a small fraction of what the first hundred do",
)

# %% [markdown]
# ## Further reading
#
# - Le Borgne, Siblini, Lebichot and Bontempi (2022), the Fraud Detection Handbook, is the source
#   of this book's simulator, features and way of testing.
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) model a working fraud system, with
#   its few alerts and its late labels.
#
# Both are in the [references](../book/references.md).
