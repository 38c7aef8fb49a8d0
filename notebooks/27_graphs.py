# %% [markdown]
# # Graphs
#
# Some frauds look ordinary on their own card, and show only in what the victims have in common.
# What can we learn by joining cards to the merchants and devices that they use? We can name most
# breached merchants while there is still money to save, and pick out the devices of rings. As
# features, the graph adds a little to chapter 25's model. Built carelessly, it seems to add several
# times as much.
#
# **You will learn** to build a graph as of a date, find a common point of purchase, tell a ring
# from a household, and spread risk by personalised PageRank.
#
# **Builds on** [chapter 24](24_a_messier_bank.ipynb) and [chapter 25](25_more_columns.ipynb).
# **Takes** about 35 minutes to read, and about a quarter of a minute to run.

# %%
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = 0.2  # the share of genuine rows that a model trains on, to save time
REISSUE_COST = 10  # euros to replace a card, with the bother to its owner
DAMPING = 0.85  # the chance that PageRank's walker takes another step

# %% [markdown]
# ## A graph that holds only what was known
#
# A **graph** is a set of **nodes** joined by **edges**. Ours has a node for every card, merchant
# and device. A payment joins its card to its merchant and, if it is online, to its device. A node's
# **degree** is its number of neighbours.
#
# We number the three kinds of node in one series. The graph is then a square table, the **adjacency
# matrix** $A$, with a 1 where two nodes are joined. Nearly all of it is zero, so we use a **sparse
# matrix**, which stores only the ones. If two cards pay at one shop, and the second uses a phone,
# then $A$ is
#
# | Node | card 1 | card 2 | shop | phone |
# |---|---|---|---|---|
# | **card 1** | 0 | 0 | 1 | 0 |
# | **card 2** | 0 | 0 | 1 | 1 |
# | **shop** | 1 | 1 | 0 | 0 |
# | **phone** | 0 | 1 | 0 | 0 |
#
# A row's sum is its node's degree. Multiplying by a vector takes one step along every edge: $A$
# times (1, 1, 0, 0), which marks the cards, is (0, 0, 2, 1), the number of cards at each node.

# %%
bank = fb.bank_world(seed=SEED)
payments = bank.transactions[bank.transactions["time"] < "2024-10-27"]  # the test folds end here
DAY = pd.Timedelta(days=1)

n_cards, n_merchants = payments["card"].max() + 1, payments["terminal"].max() + 1
device_number, device_names = pd.factorize(payments["device"])
n_nodes = n_cards + n_merchants + len(device_names)
nodes = pd.DataFrame(
    {
        "card": payments["card"],
        "merchant": n_cards + payments["terminal"],
        "device": np.where(device_number >= 0, n_cards + n_merchants + device_number, -1),
    }
)


def adjacency(rows, kinds=("merchant", "device")):
    """Join each row's card to its nodes of these kinds, once however often it paid."""
    edges = rows.melt("card", list(kinds))  # one row an edge, from "card" to "value"
    edges = edges[edges["value"] >= 0]  # a payment in person has no device
    counts = sparse.csr_array(
        (np.ones(len(edges)), (edges["card"], edges["value"])), shape=(n_nodes, n_nodes)
    )
    return ((counts + counts.T) > 0).astype(float)


# %% [markdown]
# A graph has no dates on it, which makes it easy to forget when each edge appeared. So we only ever
# build a **snapshot**: the payments of the 30 days before some moment, and the reports that had
# come in by then.


# %%
def snapshot(now):
    recent = payments["time"].between(now - 30 * DAY, now, inclusive="left")
    return nodes[recent].assign(reported=payments["reported"][recent] < now)


today = pd.Timestamp("2024-09-01")
month = snapshot(today)
A = adjacency(month)
degree = A.sum(axis=1)
victims = month.loc[month["reported"], "card"].unique()  # their node numbers
with_device = month[month["device"] >= 0]
print(f"{(degree > 0).sum():,} nodes and {A.nnz // 2:,} edges")

# %% [markdown]
# Nobody can look at that many. Here is a corner: the device with the most reported cards (circled),
# all the cards that used it, and everywhere else that they paid online.

# %% tags=["hide-input"]
LOOKS = {
    "card with a report": ("o", fb.FRAUD),
    "other card": ("o", fb.GENUINE),
    "device": ("s", fb.PALETTE[4]),
    "merchant": ("^", "#BBBBBB"),
}


def draw(graph, ax, centre, size=45):
    places = nx.kamada_kawai_layout(graph)
    kinds = {node: "other card" if node < n_cards else "merchant" for node in graph}
    kinds |= {node: "device" for node in graph if node >= n_cards + n_merchants}
    kinds |= {node: "card with a report" for node in graph if node in victims}
    nx.draw_networkx_edges(graph, places, ax=ax, edge_color="#D0D0D0")
    for kind, (marker, colour) in LOOKS.items():
        points = np.reshape([places[node] for node in graph if kinds[node] == kind], (-1, 2))
        ax.scatter(*points.T, s=size, marker=marker, color=colour, label=kind, zorder=3)
    ax.scatter(*places[centre], s=7 * size, facecolors="none", edgecolors="black", zorder=4)
    ax.axis("off")


# %% tags=["hide-input", "slide", "cover"]
hub = with_device[with_device["reported"]].groupby("device")["card"].nunique().idxmax()
corner = with_device[
    with_device["card"].isin(with_device.loc[with_device["device"] == hub, "card"])
]
fig, ax = plt.subplots(figsize=(7, 4.2))
draw(
    nx.Graph([*corner[["card", "device"]].to_numpy(), *corner[["card", "merchant"]].to_numpy()]),
    ax,
    hub,
)
fig.legend(ncols=4, loc="outside lower center")
fb.show(
    fig,
    "A graph with one device at its centre, joined to several cards. Some have reported fraud. Each card has merchants and devices of its own further out.",
)

# %% [markdown]
# The victims have little in common but that one device. If it is a thief's, the other cards that
# used it have been robbed too, and have not noticed yet.

# %% [markdown] tags=["exercise"]
# **Exercise 1: one step.** The product `A @ v` adds up `v` over each node's neighbours. Use it to
# count, for every node, its neighbours that are among `victims`. Set `victim_neighbours` to that
# array.

# %% tags=["solution"]
is_victim = np.zeros(n_nodes)
is_victim[victims] = 1
victim_neighbours = A @ is_victim
print(f"The most for one node is {victim_neighbours.max():.0f}.")

# %% tags=["check"]
fb.check(victim_neighbours, A[victims].sum(axis=0), "Start from a vector with a 1 for each victim.")

# %% [markdown]
# ## The common point of purchase
#
# When a merchant is breached, its customers are robbed elsewhere, weeks later. So we work
# backwards: where had the victims all shopped? That place is called the **common point of
# purchase**.
#
# Take one fortnight. For each merchant we count its customers in that fortnight, and how many of
# them have reported an online fraud made *since*. Both counts are one product each, with the
# merchants' rows of the adjacency matrix. Cards that have been dealt with already can be left out.

# %%
online_frauds = payments[(payments["fraud"] == 1) & (payments["channel"] == "online")]
starts = pd.date_range("2024-04-01", "2024-10-06", freq="7D")
visits = {}  # for each fortnight, merchants by cards
for start in starts:
    fortnight = nodes[payments["time"].between(start, start + 14 * DAY, inclusive="left")]
    visits[start] = adjacency(fortnight, ["merchant"])[n_cards : n_cards + n_merchants, :n_cards]


def count_victims(start, now, dealt_with=()):
    since = (online_frauds["time"] >= start + 14 * DAY) & (online_frauds["reported"] < now)
    counted = (visits[start].sum(axis=0) > 0) & ~np.isin(np.arange(n_cards), dealt_with)
    robbed = counted & np.isin(np.arange(n_cards), online_frauds.loc[since, "card"])
    table = pd.DataFrame({"customers": visits[start] @ counted, "victims": visits[start] @ robbed})
    return table.astype(int), robbed.sum() / counted.sum()


# %% [markdown] tags=["slide"]
# A popular merchant has many victims among its customers, simply because it has many customers. So
# we ask how surprising each count is. If a share $q$ of all cards were robbed, and a merchant's $n$
# customers were no different, the chance of $v$ or more victims would be a **binomial tail**:
#
# $$
# P = \sum_{j=v}^{n} \binom{n}{j}\, q^j (1 - q)^{n - j}.
# $$

# %% [markdown]
# That chance is a **p-value**. With $q = 0.03$, ten victims among 300 customers are about what we
# expect. Ten among 60 have a p-value near one in 100,000.
#
# We are about to make thousands of such tests, so some will look surprising by luck. The
# **Bonferroni correction** divides the usual 5% by the number of tests: here 3,000 merchants, in
# each of the seven fortnights that we will try on any one day. The limit is then 2.4 in a million,
# so even those ten among 60 would not be enough. Searching every week gives luck more chances, and
# we will count the mistakes.

# %%
LIMIT = 0.05 / (n_merchants * 7)


def test_merchants(start, now, dealt_with=()):
    table, rate = count_victims(start, now, dealt_with)
    tail = stats.binom.sf(table["victims"] - 1, table["customers"], rate)  # P(more than v - 1)
    return table.assign(expected=rate * table["customers"], p=tail)


may = test_merchants(pd.Timestamp("2024-04-29"), now=pd.Timestamp("2024-07-08"))
may_breach = bank.breaches.set_index("start").loc["2024-05-01", "terminal"]  # the truth, to check
may["breached"] = may.index == may_breach
may.nsmallest(3, "p").round({"expected": 1}).assign(p=lambda rows: rows["p"].map("{:.0e}".format))

# %% tags=["hide-input", "slide"]
fig, ax = plt.subplots(figsize=(7, 3.6))
others, culprit = may[~may["breached"] & (may["customers"] > 0)], may[may["breached"]]
ax.plot(
    others["customers"], others["victims"], ".", color=fb.GENUINE, alpha=0.4, label="a merchant"
)
ax.plot(
    culprit["customers"], culprit["victims"], "o", color=fb.FRAUD, ms=9, label="the breached one"
)
sizes = np.unique(np.geomspace(5, may["customers"].max(), 80).astype(int))
robbed_share = may["expected"].sum() / may["customers"].sum()
ax.plot(sizes, sizes * robbed_share, color=fb.NEUTRAL, label="expected")
ax.plot(
    sizes,
    stats.binom.isf(LIMIT, sizes, robbed_share) + 1,
    "k--",
    linewidth=1,
    label="too many to be luck",
)
ax.set(xscale="log", xlim=(5, None), ylim=(-1, 1.3 * may["victims"].max()))
ax.set(xlabel="Customers in the fortnight (log scale)", ylabel="Later victims among them")
ax.xaxis.set_major_formatter("{x:,.0f}")
fig.legend(ncols=4, loc="outside upper center", columnspacing=1)
fb.show(
    fig,
    "Victims against customers for every merchant. Most follow the expected curve. The breached merchant, of middling size, lies far above the line of what luck allows.",
)

# %% [markdown]
# ### What is it worth to reissue the cards?
#
# That was ten weeks on, and some victims had yet to be robbed or to notice. To save money we must
# be earlier. So we replay the months: every Monday, test each fortnight that began three to nine
# weeks ago. If the most surprising merchant passes the limit, replace the cards of its other
# customers in that fortnight.
#
# Cards that were reported stolen have been replaced already. We take one merchant at a time, and
# leave its customers out of later tests. Neighbours share customers, so the shop next door to a
# breach would otherwise look guilty too.

# %%
RING, BREACH, FALSE_DISPUTE = 3, 4, 5  # from fb.BANK_SCENARIOS
# After a false dispute, the card is kept.
stolen = payments[(payments["fraud"] == 1) & (payments["scenario"] != FALSE_DISPUTE)]

reissues, dealt_with = [], []
for now in tqdm(pd.date_range("2024-05-06", "2024-10-21", freq="7D")):
    recent = starts[(starts >= now - 63 * DAY) & (starts <= now - 21 * DAY)]
    tests = pd.concat({start: test_merchants(start, now, dealt_with) for start in recent})
    start, merchant = tests["p"].idxmin()
    if tests["p"].min() < LIMIT:
        _, customers = visits[start][[merchant]].nonzero()
        replaced = stolen.loc[stolen["reported"] < now, "card"]
        for card in np.setdiff1d(customers, [*dealt_with, *replaced]):
            reissues.append({"merchant": merchant, "card": card, "date": now})
        dealt_with += list(customers)
reissues = pd.DataFrame(reissues)

# %% [markdown]
# A new card stops the thieves who hold the old number. The simulator's truth gives each fraud's
# `source`, the merchant that leaked. Here is the account for each merchant, in euros. We count the
# saving twice: with the old cards blocked at once, and with them left to work for a week while the
# new ones are in the post.

# %%
leaked = bank.transactions.join(bank.truth["source"])
leaked = leaked[(leaked["scenario"] == BREACH) & (leaked["fraud"] == 1)]
ledger = []
for merchant, reissued in reissues.groupby("merchant", sort=False):
    from_here = leaked[leaked["source"] == merchant].merge(reissued, on="card", how="left")
    is_stopped = from_here["time"] >= from_here["date"]  # False if never reissued
    is_stopped_late = from_here["time"] >= from_here["date"] + 7 * DAY
    ledger.append(
        {
            "first named": reissued["date"].min().date(),
            "breached": len(from_here) > 0,
            "cards": len(reissued),
            "cost": REISSUE_COST * len(reissued),
            "saved": round(from_here["amount"][is_stopped].sum()),
            "saved, a week later": round(from_here["amount"][is_stopped_late].sum()),
            "lost anyway": round(from_here["amount"][~is_stopped].sum()),
        }
    )
ledger = pd.DataFrame(ledger).set_index("first named")
ledger

# %% tags=["remove-input", "finding"]
ripe = bank.breaches[bank.breaches["start"] < "2024-09-01"]
n_found = ripe["terminal"].isin(reissues["merchant"]).sum()
totals = ledger.sum()
Markdown(f"""
**A breach shows in where its victims had shopped.** A weekly test that allows for each merchant's
size names {n_found} of the {len(ripe)} merchants breached before September, and
{(~ledger["breached"]).sum()} innocent ones. Replacing their customers' cards at once costs
€{totals["cost"]:,.0f} and stops €{totals["saved"]:,.0f} of fraud, while
€{totals["lost anyway"]:,.0f} is lost anyway.
""")

# %% [markdown]
# In total, reissuing at once pays for itself, and yet most of the money still goes. The test needs
# several victims, and each must be robbed and then notice. A week in the post gives up much of the
# rest. The sum also counts everybody's losses, while the issuer alone buys the cards, and could
# have charged much of this fraud back.
#
# A p-value is no proof. A real issuer would pass the name to the card network, which sees other
# banks' victims too, and often it is the network that raises the alarm first.

# %% tags=["claim"]
pays = totals["saved"] > totals["cost"]
fb.claim(
    n_found > len(ripe) / 2 and pays,
    "We can name most breached merchants while there is still money to save",
)
fb.claim(n_found > len(ripe) / 2, "A breach shows in where its victims had shopped")
fb.claim(n_found > len(ripe) / 2, "A common point of purchase finds breaches")
fb.claim(
    pays and totals["lost anyway"] > totals["saved"],
    "reissuing at once pays for itself, and yet most of the money still goes",
)
fb.claim(
    totals["saved, a week later"] < 0.75 * totals["saved"],
    "A week in the post gives up much of the rest",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague distrusts big shops, and ranks the merchants in `may`
# by their *share* of victims. The top of the list is nonsense. Which column should they rank by?
# Set `suspect` to the number of the merchant to investigate first.

# %% tags=["faulty"]
may.assign(share=may["victims"] / may["customers"]).nlargest(3, "share")[["customers", "victims"]]

# %% tags=["solution"]
suspect = may["p"].idxmin()
print(suspect)

# %% tags=["check"]
fb.check(
    suspect, may.nsmallest(1, "p").index[0], "How surprising is one victim among one customer?"
)

# %% [markdown] tags=["solution"]
# A share favours the smallest merchants, as a count favours the largest. One victim out of one is
# 100%, and happens all the time among thousands of shops. The p-value weighs the share by the
# evidence behind it.

# %% [markdown]
# ## Rings: devices that strangers share
#
# Keep only the cards and devices. A **connected component** is a set of nodes that can all be
# reached from one another, and it is tempting to call each large one a ring.

# %%
by_device = adjacency(month, ["device"])
_, component = connected_components(by_device)
cards_in = pd.Series(component[:n_cards]).value_counts()
biggest = np.flatnonzero(component[:n_cards] == cards_in.index[0])
print(f"Cards in the three largest components: {cards_in.head(3).tolist()}")
print(f"Cards with a report in the largest: {np.isin(biggest, victims).sum()}")

# %% [markdown]
# The largest holds dozens of cards, nearly all honest. Families share a computer, and some of their
# members use a public one in a library or hotel, which glues the families together. So we look at
# single devices: all those that three or more cards used in the month.

# %%
first_seen = payments["time"].groupby(nodes["device"]).min()
devices = with_device.groupby("device").agg(cards=("card", "nunique"), payments=("card", "size"))
devices["days known"] = (today - first_seen).dt.days
shared = devices[devices["cards"] >= 3].copy()

ring_devices = nodes.loc[payments["scenario"] == RING, "device"]  # the truth, to check
households = bank.truth["holder"].map(bank.holders["household"])[with_device.index]
n_households = households.groupby(with_device["device"]).nunique()[shared.index]
is_ring = shared.index.isin(ring_devices)
shared["truth"] = np.select([is_ring, n_households == 1], ["a ring", "a household"], "public")
shared.groupby("truth").agg(
    devices=("cards", "size"), cards=("cards", "median"), days_known=("days known", "median")
)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 3, figsize=(7, 3))
for ax, truth in zip(axes, ["a household", "public", "a ring"], strict=True):
    group = shared[shared["truth"] == truth].sort_values("cards", kind="stable")
    typical = group.index[len(group) // 2]
    users = with_device.loc[with_device["device"] == typical, "card"]
    edges = with_device.loc[with_device["card"].isin(users), ["card", "device"]]
    draw(nx.Graph(edges.to_numpy().tolist()), ax, typical, size=22)
    ax.set_title(truth.capitalize(), loc="center")
fig.legend(handles=axes[0].get_legend_handles_labels()[0][:3], ncols=3, loc="outside lower center")
fb.show(
    fig,
    "Three small graphs of cards around a shared device: a household's, a public one and a ring's. All three are stars, and the ring's is no larger than the public one.",
)

# %% [markdown]
# All three are *stars*, one node with many around it, and a ring's is smaller than a public
# computer's. What sets it apart is time. Honest shared devices have been around for months, while a
# ring's appeared a few weeks ago and has collected strangers ever since. That needs no label at
# all.

# %%
is_young = shared["days known"] <= 45
pd.crosstab(
    shared["truth"], is_young.map({True: "45 days or less", False: "older"}).rename("known for")
)

# %% [markdown]
# The young ones are the rings' devices, with few exceptions either way. We chose 45 days knowing
# that our rings last about five weeks, so a real bank would have to find its own limit.

# %% tags=["claim"]
sizes = shared.groupby("truth")["cards"].median()
fb.claim(
    len(biggest) > 24 and np.isin(biggest, victims).mean() < 0.15,
    "The largest holds dozens of cards, nearly all honest",
)
fb.claim(sizes["a ring"] < sizes["public"], "a ring's is smaller than a public computer's")
picks_rings = is_ring[is_young].mean() > 0.7 and is_young[is_ring].mean() > 0.7
fb.claim(picks_rings, "and pick out the devices of rings")
in_large = cards_in[component[shared.index]].to_numpy() >= 10
fb.claim(
    picks_rings and is_ring[in_large].mean() < 0.3,
    "A young device that several cards share is a better sign of a ring than a large component",
)

# %% [markdown] tags=["not-taught"] recap="A walker that keeps jumping back to the reported cards spreads their risk along the edges, and a node's *rank* is the share of time that it spends there. As features from weekly snapshots, the ranks add little to a plain count of the cards on each device, its degree."
# ## Personalised PageRank: spreading risk
#
# Both searches looked one step away from a card. **Personalised PageRank** looks further. Put a
# walker on a reported card. At each turn, with a probability $\gamma$ called the *damping factor*,
# it follows a random edge. Otherwise it jumps back to a random reported card. A node's rank is the
# share of its time that the walker spends there.

# %% [markdown] tags=["slide"]
# Let $e$ share a total of 1 among the reported cards, and let $D$ hold the degrees. The ranks $r$
# are those that one more turn leaves unchanged:
#
# $$
# r = (1 - \gamma)\,e + \gamma\,A\,(r / D).
# $$
#
# The division is element by element. In words, each node passes its rank to its neighbours in equal
# parts, and the reported cards are topped up.

# %% [markdown]
# Repeating that line from any start converges to the answer, and each repeat is one sparse product.
# NetworkX, the standard graph library, should agree. We check on three days' payments, since it is
# slow to load a large graph.


# %%
def pagerank(A, sources, turns=50):
    restart = np.zeros(A.shape[0])
    restart[sources] = 1 / len(sources)
    degree = np.maximum(A.sum(axis=1), 1)
    rank = restart
    for _ in range(turns):
        rank = (1 - DAMPING) * restart + DAMPING * (A @ (rank / degree))
    return rank


small = adjacency(month.head(10_000))
sources = np.intersect1d(victims, month["card"].head(10_000))
theirs = nx.pagerank(
    nx.from_scipy_sparse_array(small),
    alpha=DAMPING,
    personalization=dict.fromkeys(sources, 1),
    tol=1e-14,
    max_iter=5000,
)
assert np.allclose(pagerank(small, sources, turns=1000), pd.Series(theirs).sort_index(), atol=1e-8)

# %% [markdown] tags=["exercise"]
# **Exercise 3: PageRank on paper.** A graph has one reported card, one device, and one edge between
# them. With $\gamma = 0.85$, what is the device's rank? Call it `device_rank`.

# %% tags=["solution"]
# The device gets 0.85 of the card's rank, and the two add up to 1.
card_rank = 1 / (1 + 0.85)
device_rank = 0.85 * card_rank
print(f"{device_rank:.3f}")

# %% tags=["check"]
fb.check(
    device_rank,
    0.85 / 1.85,
    "The device gets its rank only from the card, and the two add up to 1.",
)

# %% [markdown]
# ### The graph as features
#
# The walker often passes a popular merchant, guilty or not, so we divide each rank by its node's
# degree. A payment then gets the ranks of its card, merchant and device, from the snapshot of the
# Sunday before. It also gets a plainer feature that needs no labels: the device's degree.


# %%
def graph_features(known, rows):
    """Describe `rows` by a graph of the `known` payments and their reports."""
    A = adjacency(known)
    degree = A.sum(axis=1)
    sources = known.loc[known["reported"], "card"].unique()
    risk = pagerank(A, sources) * len(sources) / np.where(degree > 0, degree, np.nan)
    features = pd.DataFrame({f"{kind}_rank": risk[rows[kind]] for kind in nodes}, index=rows.index)
    features["device_degree"] = degree[rows["device"]]
    features.loc[rows["device"] < 0, ["device_rank", "device_degree"]] = np.nan
    return features


weekly = []
for sunday in tqdm(pd.date_range("2024-04-28", "2024-10-20", freq="7D")):
    week = nodes[payments["time"].between(sunday, sunday + 7 * DAY, inclusive="left")]
    weekly.append(graph_features(snapshot(sunday), week))
G = pd.concat(weekly)

# %%
X, model = fb.bank_features(payments), fb.bank_model(SEED, keep=KEEP)


def with_columns(extra):
    return fb.predict_folds(model, X.join(extra), payments, fb.BANK_TEST)


results = {
    "18 features": with_columns(G[[]]),
    "and the device's degree": with_columns(G[["device_degree"]]),
    "and PageRank too": with_columns(G),
}
honest = fb.compare(results)
honest[["AP", "gain", "gain low", "gain high", "worst fold", "best fold"]].round(3)

# %% [markdown]
# The graph helps a little, and the device's degree alone brings most of the gain. PageRank adds
# little or nothing to that plain count.

# %% tags=["claim"]
gain = honest["gain"]
fb.claim(0 < gain["and PageRank too"] < 0.1, "the graph adds a little to chapter 25's model")
fb.claim(
    gain["and the device's degree"] > gain["and PageRank too"] / 2,
    "the device's degree alone brings most of the gain",
)

# %% [markdown]
# ## Where people go wrong: one graph of everything
#
# Building a graph every week is a chore. It is far easier to build one from the whole table,
# compute the features once, and only then split by date. That is **the wrong way**, and the split
# does nothing to mend it. We try it with all the reports, and then with only the degree, which uses
# no label and so looks harmless.

# %%
everything = nodes.assign(reported=payments["fraud"] == 1)
G_leaky = graph_features(everything, nodes)
results["leaky degree"] = with_columns(G_leaky[["device_degree"]])
results["leaky degree and PageRank"] = with_columns(G_leaky)
leaks = fb.compare(results)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(leaks.drop("18 features"), "gain")
ax.set(xlabel="Gain in test AP over 18 features, with its 95% interval")
fb.show(
    ax,
    "Gains in AP from graph features. The two honest versions gain a few hundredths. PageRank on a graph of all the data seems to gain several times as much.",
)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Building one graph from all the data.** Graph features from weekly snapshots raise test AP by
{leaks.loc["and PageRank too", "gain"]:.2f}. From one graph of the whole table they seem to raise it
by {leaks.loc["leaky degree and PageRank", "gain"]:.2f}, because each fraud's own report has already
spread to its card and device.
""")

# %% [markdown]
# Even the degree leaks. On a ring's first day, it already counts the victims that are still to
# come.

# %% tags=["claim"]
leaks_badly = leaks.loc["leaky degree and PageRank", "gain"] > max(
    2.5 * gain["and PageRank too"], 0.1
)
fb.claim(leaks_badly, "Built carelessly, it seems to add several times as much")
fb.claim(leaks_badly, "Building one graph from all the data")
fb.claim(
    leaks_badly and leaks.loc["leaky degree", "gain"] > gain["and the device's degree"],
    "A graph of all the data leaks the future, with or without labels",
)

# %% [markdown]
# ## What this world flatters
#
# Our breaches are clean. One merchant leaks for exactly a fortnight, more than half of its
# customers are robbed in the end, and a busy card is otherwise no likelier to be a victim than a
# quiet one. In life, far fewer exposed cards are robbed, so issuers watch most of them and reissue
# only the riskiest. The leak may be at a firm that serves many shops. And busy cards are exposed
# everywhere, so the test would need to allow for each card's own risk. Our rings also keep their
# devices for weeks, while honest shared devices are hardly ever new. A gang that disguised its
# device for each victim would leave no star at all.
#
# ## Key points
#
# - A graph joins cards through what they share. Hold it as a sparse matrix, and a step along every
#   edge is one product.
# - A common point of purchase finds breaches, if the test allows for the merchant's size and for
#   the number of tests.
# - A young device that several cards share is a better sign of a ring than a large component.
# - Personalised PageRank spreads reported fraud along the edges. Compare it with a plain count
#   before you adopt it.
# - A graph of all the data leaks the future, with or without labels. Build it as of each date.

# %% [markdown] tags=["exercise", "not-taught"]
# **Exercise 4: how stale is Sunday?** A device's degree can be kept up to the second. For each
# payment, count the *other* cards that had used its device before. Try that column in
# `with_columns`, and compare its recall of rings with the weekly degree's, at 20 alerts a day.

# %% tags=["solution"]
is_first = ~payments.duplicated(["device", "card"])
other_cards = is_first.groupby(payments["device"]).cumsum() - 1
contest = {
    "weekly": results["and the device's degree"],
    "live": with_columns(other_cards.rename("other_cards")),
}
for name, rows in contest.items():
    alerts = rows.groupby(rows["time"].dt.date)["score"].rank(ascending=False) <= 20
    of_rings = alerts[(rows["scenario"] == RING) & (rows["fraud"] == 1)].mean()
    print(f"{name}: AP {fb.score_folds(rows)['AP'].mean():.2f}, recall of rings {of_rings:.2f}")

# %% [markdown] tags=["solution"]
# A live count sees a ring's second victim on the day, with no graph library at all. It is the
# feature that `fb.Detector` calls `device.other_cards`. This version also remembers further back
# than 30 days. With so few rings in eight weeks, try other seeds before you trust a difference in
# recall.

# %% [markdown]
# ## Further reading
#
# - Van Vlasselaer and others (2015) spread fraud through a graph of cards, merchants and payments,
#   and use the result as features.
# - Araujo and others (2017) look for points of compromise among billions of payments.
# - Page, Brin, Motwani and Winograd (1999) describe PageRank, and its personalised form.
#
# All are in the [references](../book/references.md).
