# %% [markdown]
# # A messier bank
#
# Our first world had five columns, three kinds of fraud, and labels that came after exactly a week.
# What becomes of its best detector at a bank with online shops, devices, holidays and slow
# complaints? It loses most of its AP, even when it is retrained there. It still notices a burst of
# payments, but it misses most of the frauds that are made online at an ordinary pace.
#
# **You will learn** who does what when a card pays, six ways in which fraud happens, what each is
# mistaken for, and why counting frauds caught overstates the money saved.
#
# **Builds on** [chapter 2](02_simulating_transactions.ipynb) and
# [chapter 16](16_reaching_the_ceiling.ipynb). **Takes** about 30 minutes to read, and about a
# quarter of a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from matplotlib.lines import Line2D
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
ALERTS_PER_DAY = 20
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time

# %% [markdown]
# ## How a card payment works
#
# Four parties meet in a payment. The **cardholder** pays a **merchant**. The merchant's bank, the
# **acquirer**, passes the request through a card network to the cardholder's bank, the **issuer**.
# In this book, we are the issuer.

# %% tags=["hide-input", "slide", "cover"]
fig, ax = plt.subplots(figsize=(7, 2.9))
for x, party in enumerate(["Cardholder", "Merchant", "Acquirer", "Issuer (us)"]):
    ax.plot([x, x], [0.3, 5], color="#D5D5D5", zorder=0)
    ax.text(x, 5.2, party, ha="center", weight="bold")
steps = [
    (0, 3, "1. A request to pay, passed along", fb.PALETTE[0]),
    (3, 1, "2. Approve or decline, at once", fb.PALETTE[0]),
    (3, 1, "3. The money, a day or two later", fb.PALETTE[0]),
    (0, 3, "4. “That was not me”, days or weeks later", fb.FRAUD),
    (1, 3, "5. A chargeback, if the merchant is liable", fb.FRAUD),
]
for row, (start, end, words, colour) in enumerate(steps):
    y = 4.3 - 0.95 * row
    ax.annotate("", (end, y), (start, y), arrowprops={"arrowstyle": "-|>", "color": colour})
    ax.text(
        (start + end) / 2, y + 0.2, words, ha="center", size=10, backgroundcolor="white", zorder=1
    )
ax.set(xlim=(-0.4, 3.4), ylim=(0.2, 5.7))
ax.axis("off")
fb.show(
    fig,
    "A request goes from cardholder to issuer, and an answer and the money go to the merchant. Later the cardholder reports a fraud, and a chargeback may take the money back.",
)

# %% [markdown]
# Step 2 is the **authorisation**. It takes a fraction of a second, and it is the last moment at
# which the issuer can keep the money. Step 3 is *clearing and settlement*. Step 4 is where our
# labels come from, and it may never happen at all.
#
# Before it approves, the issuer would like proof that the payer is the cardholder. That is
# **authentication**. In person, or *card-present*, a chip proves that the card is real and a PIN
# that its owner is there, although small contactless payments skip the PIN. Online, or
# *card-not-present*, a card is only a few numbers that anyone can type. A protocol called **3-D
# Secure** lets the issuer ask for more, such as a tap in the bank's app.
#
# In Europe the law, known as PSD2, makes such **strong customer authentication** the default. But
# each request loses some honest customers, so there are exemptions for small amounts, subscriptions
# and payments of low risk. The rule also does not reach merchants outside Europe, and thieves go
# where it does not.
#
# Who bears a fraud? The cardholder is refunded for a payment that they did not authorise, with few
# exceptions. If an online merchant did not use 3-D Secure, the issuer can usually recover the money
# with a **chargeback**. If it did, or the chip was used in person, the loss usually stays with the
# issuer, which is called the **liability shift**. The details vary by network and country. We will
# count every euro of fraud as lost, whoever loses it.
#
# Inside the issuer, a model does not work alone. Hand-written **rules** run beside it: decline any
# card that is reported stolen, say, or any payment to a merchant that was named this morning. A
# rule takes minutes to write and needs no labels. Doubtful payments go to analysts, who call the
# cardholder and block the card.
#
# ## The bank's table
#
# `fb.bank_world` simulates nine months at such an issuer. Its `transactions` are what the bank
# would have on file, apart from `scenario`. That column and the table `truth` hold what only a
# simulator can know, and are never features.

# %%
bank = fb.bank_world(seed=SEED)
payments = bank.transactions
print(f"{len(payments):,} payments, {payments['fraud'].mean():.2%} reported as fraud")
examples = payments[(payments["fraud"] == 1) & payments["scenario"].isin([1, 2])]
examples.drop_duplicates("channel").set_index("id").T

# %% [markdown]
# Here are two frauds, one to a column. Five fields are new, beside the `id`. `category` is the kind
# of shop, for which real data has a four-digit *merchant category code*. `channel` is in person or
# online, and `country` is the merchant's, with Belgium (`BE`) as home. `device` names the phone or
# computer, and is missing in person. `terminal` now stands for a whole merchant.
#
# `reported` is when the cardholder complained, and until then the bank has no idea. A reported card
# is replaced by one with a new number. `fraud` is 1 only if a report ever comes, so some thefts
# stay on file as genuine. The simulator's `scenario` tells us which, and `truth` adds the `story`
# behind every payment, honest or not.

# %%
annotated = payments.join(bank.truth)  # for looking, never for training
thefts = annotated[annotated["scenario"] > 0]
kinds = thefts.groupby("scenario").agg(
    attacks=("episode", "nunique"),
    payments=("amount", "size"),
    median_euros=("amount", "median"),
    online=("channel", lambda channel: (channel == "online").mean()),
    reported=("fraud", "mean"),
)
kinds.insert(0, "kind", kinds.index.map(fb.BANK_SCENARIOS))
kinds.round(2)

# %% [markdown]
# Fraud comes in **attacks**: several payments on one card, close together, which are reported
# together or not at all. The simulator numbers them in `episode`. So there are far fewer separate
# events to learn from than there are rows of fraud.

# %% tags=["claim"]
fb.claim(
    kinds["attacks"].sum() < 0.5 * len(thefts),
    "there are far fewer separate events to learn from than there are rows of fraud",
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: how late is a label?** The first world's labels all took seven days. What share of
# the bank's reported frauds wait longer than that, from `time` to `reported`? Call it `late_share`.

# %% tags=["solution"]
frauds = payments[payments["fraud"] == 1]
late_share = (frauds["reported"] - frauds["time"] > pd.Timedelta(days=7)).mean()
print(f"{late_share:.2f}")

# %% tags=["check"]
fb.check(
    late_share,
    ((payments["reported"] - payments["time"]).dropna().dt.total_seconds() > 7 * 86_400).mean(),
    "Count only the payments that have a report.",
)

# %% [markdown]
# ## Six kinds of fraud, and their look-alikes
#
# If thieves were the only people who did odd things, detection would be easy. So we follow one
# victim of each kind of fraud beside an innocent customer who looks much the same. To avoid picking
# flattering cases, we take the first reported attack of a typical length from June onwards. Each
# figure follows one card, so a victim's stops when the card is replaced.

# %% tags=["hide-input"]
summer = annotated[annotated["time"] >= "2024-06-01"]
is_ordinary = (
    summer.groupby("card")["time"].transform("size").between(80, 200)
)  # neither idle nor busy


def victim(kind):
    """Return the first payment of a typical attack."""
    rows = summer[(summer["story"] == kind) & (summer["fraud"] == 1)]
    length = rows.groupby("episode")["time"].transform("size")
    return rows[length == length.quantile(0.5, interpolation="lower")].iloc[0]


def innocent(kind, length, below=np.inf):
    """Return the start of the first day with so many honest payments of one kind and size."""
    rows = summer[(summer["story"] == kind) & is_ordinary]
    that_day = rows.groupby(["card", rows["time"].dt.date])["amount"]
    return rows[
        (that_day.transform("size") == length) & (that_day.transform("median") < below)
    ].iloc[0]


# %% tags=["hide-input"]
MARKERS = {"in person": "o", "online": "^"}
LEGEND = [Line2D([], [], ls="", marker="s", color=fb.FRAUD, label="fraud")]
LEGEND += [Line2D([], [], ls="", marker="s", color=fb.GENUINE, label="genuine")]
LEGEND += [Line2D([], [], ls="", marker=m, color=fb.NEUTRAL, label=c) for c, m in MARKERS.items()]


def side_by_side(cases, span, unit, y="amount"):
    """Draw each case's card around its moment. `y` is "amount" or "device"."""
    fig, axes = plt.subplots(1, 2, figsize=(7, 2.7), sharey=y == "amount")
    for ax, (title, case) in zip(axes, cases.items(), strict=True):
        rows = annotated[annotated["card"] == case["card"]].dropna(subset=y)
        rows = rows.assign(when=(rows["time"] - case["time"]) / pd.Timedelta(1, unit))
        rows = rows[rows["when"].between(*span)].sort_values(["scenario", "time"])
        if y == "device":
            rows = rows.assign(
                device=rows.groupby("device")["time"].transform("min").rank(method="dense")
            )
            ax.yaxis.get_major_locator().set_params(integer=True)
        for channel, marker in MARKERS.items():
            part = rows[rows["channel"] == channel]
            colours = np.where(part["scenario"] > 0, fb.FRAUD, fb.GENUINE)
            ax.scatter(part["when"], part[y], c=colours, marker=marker, edgecolors="white", s=55)
        if case["story"] == "sales season":
            bought = rows[rows["story"] == "sales season"]
            ax.scatter(bought["when"], bought[y], s=200, facecolors="none", edgecolors="black")
        ax.set(title=title, xlabel=f"{unit.capitalize()} from the start", xlim=span)
        ax.xaxis.get_major_locator().set_params(integer=True)
    if y == "amount":
        axes[0].set(yscale="log", ylim=(0.3, 3000), ylabel="Amount (€, log scale)")
        axes[0].yaxis.set_major_formatter("{x:,.0f}")
    else:
        axes[0].set_ylabel("Device, by first use")
    fig.legend(handles=LEGEND, ncols=4, loc="outside lower center")
    return fig


# %% [markdown]
# ### A spree with a stolen card
#
# A thief who has stolen the card itself, and seen its PIN, knows that it will soon be missed. So
# they go from shop to shop, buying what can be sold again: electronics, jewellery, clothes. An
# honest Saturday in town looks much like that, and a holiday adds a foreign country too.

# %% tags=["hide-input", "slide"]
cases = {"A spree": victim("spree"), "A shopping day": innocent("shopping day", 6)}
fb.show(
    side_by_side(cases, (-1, 5), "hours"),
    "Two cards over six hours. Each makes a handful of payments in person, close together. One run is fraud and the other is genuine.",
)

# %% [markdown]
# ### Card testing
#
# Someone who has bought a list of card numbers does not know which still work. A few tiny online
# payments find out, and a large one follows. The tiny ones are hardly worth stopping for their own
# sake, but they are a warning. (In life many are declined, and they show best as a burst at one
# merchant across many cards.) Honest people make tiny payments too: an evening of games and films,
# or a subscription's trial month.

# %% tags=["hide-input", "slide"]
cases = {
    "Card testing": victim("card testing"),
    "An evening online": innocent("online evening", 4, below=3),
}
fb.show(
    side_by_side(cases, (-0.5, 3), "hours"),
    "Two cards make several small online payments within minutes. On the first they are fraud, and a larger payment follows.",
)

# %% [markdown]
# ### A ring takes over accounts
#
# In an **account takeover**, a thief gets control of the victim's account, with a stolen password
# or code, and pays as them. A **ring** is a gang that does so to one customer after another, from
# the same few devices. On one card, all that shows is a new device, and people do buy new phones.
# Only a view across cards shows that strangers have used that device too, which is the subject of
# [chapter 27](27_graphs.ipynb).

# %% tags=["hide-input"]
online = annotated[(annotated["channel"] == "online") & (annotated["scenario"] == 0)]
uses = online.groupby(["card", "device"])["time"].transform("size")
earlier = online.groupby("card").cumcount()
is_first_use = ~online.duplicated(["card", "device"])
new_phone = online[is_first_use & (uses > 30) & (earlier > 30)].iloc[0]

cases = {"A takeover": victim("ring"), "A new phone": new_phone}
fb.show(
    side_by_side(cases, (-20, 8), "days", y="device"),
    "Two cards' online payments by device. On each, a device appears that the card has never used. One is a thief's, and the other goes on to be used honestly.",
)

# %% [markdown]
# ### A merchant is breached
#
# In a **breach**, a merchant's systems leak the numbers of the cards that pay there. Nothing is
# stolen at that merchant. The numbers are sold, and used online weeks later. In the first world,
# the compromised terminal was where the fraud happened. Here it has a clean record, and is only one
# of the many shops that the victim visited.

# %% tags=["hide-input"]
robbed = victim("breach")
leak = bank.breaches[
    (bank.breaches["terminal"] == robbed["source"]) & (bank.breaches["start"] < robbed["time"])
].iloc[-1]
visits = annotated[
    (annotated["terminal"] == leak["terminal"])
    & annotated["time"].between(leak["start"], leak["end"])
]
visit = visits[visits["holder"] == robbed["holder"]].iloc[0]
spared = visits[~visits["holder"].isin(thefts["holder"])].iloc[0]

fig = side_by_side({"Robbed after the visit": visit, "Another customer": spared}, (-5, 60), "days")
for ax, case in zip(fig.axes, [visit, spared], strict=True):
    arrow = {"arrowstyle": "->", "color": "black"}
    ax.annotate("the breached shop", (0, case["amount"]), (3, 0.5), size=10, arrowprops=arrow)
fb.show(
    fig,
    "Two customers pay at the breached shop on day zero, among many ordinary payments. Weeks later the first has some online frauds, and the second has none.",
)

# %% [markdown]
# ### A false dispute
#
# Sometimes the cardholder made the payment and denies it, having forgotten, or regretted it, or
# meant to cheat. The trade calls this **first-party fraud**, or *friendly fraud*. Ours are drawn at
# random from honest payments, so every payment is their look-alike and no model can find them. At a
# real bank, a history of disputes would be a clue.

# %% tags=["hide-input"]
cases = {"A false dispute": victim("false dispute"), "Anybody's fortnight": innocent("everyday", 2)}
fb.show(
    side_by_side(cases, (-7, 7), "days"),
    "Two cards over a fortnight. One payment on the first is marked as fraud, and looks no different from those around it.",
)

# %% [markdown]
# ### A new scheme
#
# From 30 October, callers talk victims into paying false bills. This is a **scam**: the victims pay
# by their own hand, on their own devices, so authentication is no help. In law such a payment is
# authorised, and the victim often bears the loss. Three weeks later the sales season begins, and
# honest customers also spend more at shops that are new to them. We keep both for
# [chapter 30](30_drift_and_retraining.ipynb).

# %% tags=["hide-input"]
cases = {"False bills": victim("new scheme"), "The sales (circled)": innocent("sales season", 2)}
fb.show(
    side_by_side(cases, (-7, 7), "days"),
    "Two cards over a fortnight. Each has a few larger payments within days, which are false bills on one card and purchases in the sales on the other.",
)

# %% [markdown]
# ## Rules: how far do they go?
#
# Each story suggests a rule. We try five on the payments before September, which keeps the later
# weeks for testing.

# %%
past = annotated[annotated["time"] < "2024-09-01"]
since_last = past.groupby("card")["time"].diff()
is_online = past["channel"] == "online"
rules = pd.DataFrame(
    {
        "over €500": past["amount"] > 500,
        "abroad, in person": (past["country"] != "BE") & ~is_online,
        "within ten minutes of the last": since_last < pd.Timedelta(minutes=10),
        "under €3, online": (past["amount"] < 3) & is_online,
        "a device new to the card": is_online & ~past.duplicated(["card", "device"]),
    }
)

from_may = past["time"] >= "2024-05-01"  # in April, every device is new
rules, labels = rules[from_may], past.loc[from_may, "fraud"]
caught = rules[labels == 1].sum()
by_rule = pd.DataFrame(
    {
        "alerts a day": rules.sum() / past.loc[from_may, "time"].dt.date.nunique(),
        "precision": caught / rules.sum(),
        "recall": caught / labels.sum(),
    }
)
by_rule["times better than guessing"] = by_rule["precision"] / labels.mean()
by_rule.round({"alerts a day": 0, "precision": 3, "recall": 2, "times better than guessing": 1})

# %% [markdown]
# Most of the rules beat guessing several times over, and every one is wrong far more often than it
# is right. Honest people outnumber thieves by more than two hundred to one, so even a rare honest
# habit swamps the fraud that resembles it. Real rules therefore join several conditions, and a bank
# may keep hundreds. A model is a way to find and weigh such combinations from data.

# %% tags=["claim"]
fb.claim(
    by_rule["times better than guessing"].median() > 3 and by_rule["precision"].max() < 0.25,
    "Most of the rules beat guessing several times over, and every one is wrong far more often than it is right",
)
fb.claim(labels.mean() < 1 / 200, "Honest people outnumber thieves by more than two hundred to one")

# %% [markdown] tags=["exercise"]
# **Exercise 2: two conditions.** Flag a payment only if it is both "under €3, online" and "within
# ten minutes of the last", using the columns of `rules`. Set `joint_precision` to that rule's
# precision against `labels`. Which kind of fraud is it aimed at?

# %% tags=["solution"]
both = rules["under €3, online"] & rules["within ten minutes of the last"]
joint_precision = labels[both].mean()
print(f"Precision {joint_precision:.2f}, recall {both[labels == 1].mean():.2f}")

# %% tags=["check"]
fb.check(
    joint_precision,
    labels[rules[["under €3, online", "within ten minutes of the last"]].all(axis=1)].mean(),
    "Precision is the share of fraud among the payments that meet both conditions.",
)

# %% [markdown] tags=["solution"]
# It is aimed at card testing. Together the two are more precise than either alone, and the price is
# recall.

# %% tags=["solution", "claim"]
fb.claim(
    joint_precision > by_rule["precision"].iloc[2:4].max(),
    "Together the two are more precise than either alone",
)

# %% [markdown]
# ## Chapter 16's detector at the bank
#
# Now for the model that came close to the first world's ceiling. We give it a fair start: the same
# 22 features and hyperparameters, retrained on the bank's own payments.
#
# The bank has folds of its own. `fb.BANK_TEST` trains on nearly four months, with each label as it
# stood when the test weeks began, and scores the next four weeks against the reports that come in
# the end. Choices are made on `fb.BANK_VALIDATION`, whose scored weeks end with August.

# %%
fb.BANK_TEST.periods()

# %% [markdown]
# To save time, `fb.SampledClassifier` trains on every fraud and a share of the genuine rows, as in
# [chapter 14](14_imbalance.ipynb). In each world we also train once without the features that
# describe the terminal, to see how much rests on them.

# %%
model = fb.SampledClassifier(fb.best_detector(SEED), keep=KEEP, random_state=SEED)
first_world = fb.simulate_transactions(seed=SEED)
first_world = first_world[first_world["time"] < "2018-09-05"]
to_october = payments[payments["time"] < "2024-10-27"]  # each world's folds end at these dates
worlds = {"the first world": (first_world, fb.TEST), "the bank": (to_october, fb.BANK_TEST)}

scored, summary = {}, {}
for name, (table, folds) in tqdm(worlds.items()):
    X = fb.behaviour_features(table)
    X_card = X.loc[:, ~X.columns.str.startswith(("terminal", "run"))]
    scored[name] = fb.predict_folds(model, X, table, folds)
    card_only = fb.predict_folds(model, X_card, table, folds)
    result = fb.compare({"all": scored[name], "card only": card_only})
    summary[name] = {
        "fraud rate": scored[name]["fraud"].mean(),
        **result.loc["all", ["AP", "low", "high"]],
        "AP without terminals": result.loc["card only", "AP"],
    }
summary = pd.DataFrame(summary).T
summary.round(3)

# %% tags=["remove-input", "finding"]
before, after = summary["AP"]
Markdown(f"""
**A detector is fitted to its world's thieves.** The features and model that reach an AP of
{before:.2f} in the first world get {after:.2f} at the bank, although they were retrained there.
""")

# %% [markdown]
# Fraud is rarer at the bank, and its labels are late and incomplete. Either would lower AP, so we
# take each away. First we drop genuine test rows at random until the two fraud rates match. Then we
# give every fraud its label after seven days, as in the first world.

# %%
test = scored["the bank"]
rates = summary["fraud rate"]
share = min(1, rates["the bank"] / rates["the first world"])
rows, _ = fb.sample_genuine(test["fraud"], keep=share, seed=SEED)
matched_ap = fb.score_folds(test.iloc[rows])["AP"].mean()

prompt = to_october.drop(columns="reported").assign(fraud=to_october["scenario"].clip(upper=1))
relabelled = fb.predict_folds(model, fb.behaviour_features(prompt), prompt, fb.BANK_TEST)
prompt_ap = fb.score_folds(relabelled)["AP"].mean()
print(f"AP at the first world's fraud rate {matched_ap:.2f}, and with its labels {prompt_ap:.2f}")

# %% [markdown]
# Neither brings much of the fall back. The last column of the table says more. In the first world,
# most of the score came from terminals with a record of fraud. At the bank both halves collapse.
# Its thieves spread their purchases over many honest merchants, and its honest customers splash
# out.
#
# ### Which frauds does it miss?
#
# We give the analysts a daily budget of alerts, and count what they would see of each kind.

# %%
rank = test.groupby(test["time"].dt.date)["score"].rank(method="first", ascending=False)
test = test.assign(alert=rank <= ALERTS_PER_DAY, episode=bank.truth["episode"])
test_frauds = test[test["fraud"] == 1]
recall = test_frauds.groupby("scenario")["alert"].mean().rename(index=fb.BANK_SCENARIOS)

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 2.6))
bars = ax.barh(recall.index, 100 * recall, color=fb.FRAUD, height=0.6)
ax.bar_label(bars, fmt="%.0f%%", padding=4)
ax.set(xlabel=f"Recall in each day's top {ALERTS_PER_DAY} alerts (%)", xlim=(0, 100))
ax.invert_yaxis()
ax.grid(False, axis="y")
fb.show(
    fig,
    "Recall for five kinds of fraud. It is highest for card testing, low for rings and breaches, and about zero for false disputes.",
)

# %% [markdown]
# It does best on card testing, where a burst of payments shows in the card's daily count. It misses
# most of the frauds from rings and breaches. Those are a few online purchases from a strange
# device, and the detector is told of neither the channel nor the device.
# [Chapter 25](25_more_columns.ipynb) gives it those columns.

# %% tags=["claim"]
fell = after < 0.5 * before
slow = max(recall["ring"], recall["breach"]) < 0.35
fb.claim(fell, "It loses most of its AP, even when it is retrained there")
fb.claim(fell, "A detector is fitted to its world's thieves")
fb.claim(fell, "Features that were aimed at one world's frauds did poorly in another")
fb.claim(matched_ap - after < 0.25 * (before - after), "Neither brings much of the fall back")
from_terminals = summary["AP"] - summary["AP without terminals"]
fb.claim(
    from_terminals.iloc[0] > before / 2,
    "most of the score came from terminals with a record of fraud",
)
from_cards = summary["AP without terminals"]
fb.claim(
    from_terminals.iloc[1] < from_terminals.iloc[0] / 2
    and from_cards.iloc[1] < from_cards.iloc[0] * 0.6,
    "At the bank both halves collapse",
)
fb.claim(prompt_ap - after < 0.25 * (before - after), "Neither brings much of the fall back")
fb.claim(recall.idxmax() == "card testing", "It does best on card testing")
fb.claim(slow, "It misses most of the frauds from rings and breaches")
fb.claim(slow, "it misses most of the frauds that are made online at an ordinary pace")

# %% [markdown]
# ## Where people go wrong: taking credit for the whole attack
#
# One alert is enough for an analyst to block a card. So it is natural to call an attack *detected*
# if any of its payments raised an alert, and to report its whole value as saved. But the first
# payments of an attack look the most innocent, and by the time of the alert, their money has gone.
#
# We count three ways. The first is **the wrong way**. The second supposes that the alerted payment
# is declined and the card blocked at once. The third supposes that the payment goes through, and
# that an analyst blocks the card an hour later.

# %%
first_alert = (
    test_frauds["time"].where(test_frauds["alert"]).groupby(test_frauds["episode"]).transform("min")
)
counted = {
    "the whole attack": first_alert.notna(),
    "from the alert on": test_frauds["time"] >= first_alert,
    "from an hour after it": test_frauds["time"] >= first_alert + pd.Timedelta(hours=1),
}
euros = test_frauds["amount"]
saved = pd.Series({way: euros[rows].sum() / euros.sum() for way, rows in counted.items()})
saved.to_frame("share of the fraud's value").round(2)

# %% tags=["remove-input", "pitfall"]
whole, at_once, by_analyst = saved
Markdown(f"""
**Taking credit for the whole attack.** The attacks that raise an alert hold {whole:.0%} of the
money lost to fraud. Blocking the card at the first alert would save {at_once:.0%}, and blocking it
an hour later only {by_analyst:.0%}.
""")

# %% [markdown]
# That last gap is why issuers score a payment before they approve it, and do not leave everything
# to a queue. Speed has its price, though: most of these alerts are honest payments, and each would
# be refused. [Chapter 31](31_going_live.ipynb) counts that cost.

# %% tags=["claim"]
fb.claim(test.loc[test["alert"], "fraud"].mean() < 0.5, "most of these alerts are honest payments")
overstated = whole > 1.15 * at_once and at_once > 1.5 * by_analyst
fb.claim(overstated, "Taking credit for the whole attack")
fb.claim(overstated, "Count only the money that comes after you could have acted")

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** This code is meant to give the share of attacks in `test_frauds`
# that raise at least one alert. It gives a smaller number. Mend it, and set `attack_recall`.

# %% tags=["faulty"]
print(f"{test_frauds.groupby('episode')['alert'].first().mean():.2f}")

# %% tags=["solution"]
attack_recall = test_frauds.groupby("episode")["alert"].any().mean()
print(f"{attack_recall:.2f}")

# %% tags=["check"]
fb.check(
    attack_recall,
    test_frauds.loc[test_frauds["alert"], "episode"].nunique() / test_frauds["episode"].nunique(),
    "Which of an attack's payments does the code look at?",
)

# %% [markdown] tags=["solution"]
# `first` asks only about each attack's opening payment. That is worth knowing too: it is the share
# of attacks that could have been stopped before they cost anything.

# %% [markdown]
# ## What this world flatters
#
# We made this bank, and every number in it is a teaching assumption. It is kinder than a real one
# in ways that the next seven chapters inherit.
#
# - **Fraud is far too common.** Europe's banking authorities put it at about 0.015% of card
#   payments in 2023, a thirtieth of our rate. The same recall would then come with far lower
#   precision.
# - **Thieves do not learn.** Ours carry on when a payment would have been declined. Real ones probe
#   a bank's defences, and move.
# - **Nothing is ever declined.** A real table has already been filtered by older rules and models,
#   so the easy frauds are missing from its labels.
# - **Devices are named perfectly.** A real issuer often sees no device at all, unless the payment
#   goes through 3-D Secure, and a thief can disguise one.
# - **Victims are picked at random**, and there are only six stories. Nobody is phished for a
#   one-time code, and no stolen card is added to a thief's phone.
#
# It is harsher in two ways. Our victims are slow to notice, where a real app would warn many within
# minutes. And a real issuer knows how each payment was authenticated, whether the security code
# matched, and what was declined a minute ago. Those are strong clues, and our table has none of
# them. So take the methods with you, and leave the scores here.
#
# ## Key points
#
# - The issuer decides at authorisation, in a fraction of a second. It learns the truth from a
#   report, weeks later or never.
# - Each kind of fraud has an honest look-alike that is far more common, so no single condition
#   gives it away.
# - Features that were aimed at one world's frauds did poorly in another. Break recall down by kind
#   of fraud to see what is missing.
# - Fraud comes in attacks. Count only the money that comes after you could have acted.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: who are the false alarms?** `bank.truth["story"]` says what each honest customer was
# doing. For each story, find the share of its payments in `test` that raise an alert. Which
# look-alikes trouble this detector, and what column would help to clear them?

# %% tags=["solution"]
honest = test[test["scenario"] == 0]
alarms = honest.groupby(bank.truth["story"], observed=True)["alert"].agg(["sum", "mean"])
alarms["mean"] *= 1000
alarms.set_axis(["false alarms", "per 1,000 payments"], axis=1).round(1)

# %% [markdown] tags=["solution"]
# Trips, shopping days and online evenings raise alerts at several times the everyday rate. A trip
# is long and slow, so a record of the card's recent countries should clear its later days. An
# evening online is usually spent on the card's own device, so `device` should clear many of those.
# A shopping day is harder, because nothing in our table says who is holding the card.

# %% tags=["solution", "claim"]
fb.claim(
    alarms.loc[["trip", "shopping day", "online evening"], "mean"].min()
    > 3 * alarms.loc["everyday", "mean"],
    "Trips, shopping days and online evenings raise alerts at several times the everyday rate",
)

# %% [markdown]
# ## Further reading
#
# - Dal Pozzolo, Boracchi, Caelen, Alippi and Bontempi (2018) describe the layers of a working
#   system: rules, a model and investigators.
# - The European Banking Authority and the European Central Bank (2024) give Europe's figures for
#   payment fraud.
# - Bolton and Hand (2002) survey statistical fraud detection, in cards and beyond.
# - Le Borgne, Siblini, Lebichot and Bontempi (2022) introduce the kinds of card fraud, in person
#   and online.
#
# All are in the [references](../book/references.md).
