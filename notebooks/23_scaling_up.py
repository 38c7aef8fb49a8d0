# %% [markdown]
# # Scaling up
#
# What happens when there are ten times as many payments, or ten times as many hyperparameters to
# try? Less than you might fear. To simulate ten times the rows and build their features takes less
# than twenty times as long, and ten times the book's table still fits in a laptop's memory. Searches
# need more cores, and two lines move them to a local cluster without changing one result.
#
# **You will learn** how time and memory grow, how to cut up a table that is too long, what threads
# do and when they do harm, how to run a search on Dask, and what changes for a GPU.
#
# **Builds on** [chapter 3](03_features.ipynb)'s features and the searches of chapters
# [9](09_comparing_models.ipynb), [12](12_swarm_selection.ipynb) and [13](13_xgboost_tuning.ipynb).
# **Takes** about 25 minutes to read, and under a minute to run. It needs the package's `dask`
# extra, which is part of `requirements.txt`.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from joblib import parallel_config
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
WORKERS = 2  # processes in the cluster
HISTORY_DAYS = 37  # the run-up that each month of the table is given

# %% [markdown]
# ## Scaling: how do time and memory grow?
#
# Seconds differ from one run to the next, so this chapter times nothing itself. It reads what the
# book's benchmarks recorded. The [Benchmarks](../book/benchmarks.md) page names the machine, and
# `make bench` measures yours.
#
# The first benchmark simulates a bank and builds its 15 features, each size in a fresh process. A
# table can grow by having more cards and terminals, or more days. The third case is the awkward
# one: a single terminal, perhaps a giant online shop, takes a third of all payments. **Processor
# time**, or CPU seconds, adds up the work of every core, so it can exceed the time on the clock.

# %%
scaling = fb.benchmark_results("scaling")
scaling[["growth", "rows", "CPU seconds", "peak GB"]]

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.4))
for ax, column in zip(axes, ["CPU seconds", "peak GB"], strict=True):
    for (growth, runs), marker in zip(scaling.groupby("growth", sort=False), "os^", strict=True):
        ax.plot(runs["rows"] / 1e6, runs[column], marker=marker, label=growth)
    ax.set(xlabel="Payments (millions)", xlim=(0, None), ylim=(0, None))
axes[0].set(ylabel="Processor time (s)")
axes[1].set(ylabel="Peak memory (GB)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
fb.show(
    fig,
    "Processor time and peak memory against the number of payments. Both rise with the rows, for each of the three ways in which the table grows.",
)

# %% tags=["remove-input"]
small, large = (scaling.groupby("growth").agg(end) for end in ("first", "last"))
slower = large["CPU seconds"] / small["CPU seconds"]
Markdown(f"""
Ten times the rows take {slower.min():.0f} to {slower.max():.0f} times the processor time. With up to
{large["rows"].max() / 1e6:.1f} million payments, no table needs more than {large["peak GB"].max():.1f} GB.
The large table with the busy terminal takes {large.loc["one busy terminal", "CPU seconds"]:.0f} seconds
of processor time, and the same table without it {large.loc["more cards", "CPU seconds"]:.0f}. Each is
timed once, and varies by several seconds, so the busy terminal costs about the same.
""")

# %% tags=["claim"]
tenfold = np.allclose(large["rows"] / small["rows"], 10, rtol=0.05)
fb.claim(large["peak GB"].max() < 12, "ten times the book's table still fits in a laptop's memory")
fb.claim(tenfold and large["times as long"].max() < 20, "takes less than twenty times as long")
fb.claim(
    large.loc["one busy terminal", "CPU seconds"] < 1.5 * large.loc["more cards", "CPU seconds"],
    "the busy terminal costs about the same",
)

# %% [markdown]
# Why does the busy terminal not cost far more? The obvious way to build a window feature is to pair
# each payment with all the earlier ones at its terminal, and keep the pairs that fall in the
# window. A terminal with $m$ payments has $m(m-1)/2$ such pairs. The book instead sorts the $n$ rows by
# terminal and time, so that a window is a run of neighbouring rows. Sorting takes about $\log_2 n$
# steps a row, however busy a terminal is. Here is the work by those two formulas.

# %%
transactions = fb.simulate_transactions(seed=SEED)
n = len(transactions)
busy = transactions["terminal"].mask(np.arange(n) % 3 == 0, 0)  # every third goes to terminal 0

steps = {}
for name, terminals in {"as simulated": transactions["terminal"], "one busy": busy}.items():
    m = terminals.value_counts()
    pairs = (m * (m - 1) // 2).sum()
    steps[name] = {"pairs": pairs, "sorting steps": n * np.log2(n)}
work = pd.DataFrame(steps).T
(work / 1e6).round().astype(int).add_suffix(" (millions)")

# %% [markdown]
# One busy terminal multiplies the pairs by about a thousand, and leaves the sorting as it was. It
# would take a thousand cores to make up for that. Before you ask for more machines, look for the step
# whose work grows with the square of something.
#
# Memory is easier to foresee, because in these tables every number takes eight bytes.

# %%
features = fb.baseline_features(transactions)
table_bytes = transactions.memory_usage(index=False).sum()
feature_bytes = features.memory_usage(index=False).sum()
bytes_a_row = pd.Series({"the table": table_bytes, "its features": feature_bytes}) // n
bytes_a_row.to_frame("bytes a row")

# %% tags=["remove-input"]
peak_a_row = (large["peak GB"] * 1e9 / large["rows"]).max()
reading = fb.benchmark_results("reader").iloc[0]
Markdown(f"""
That is {bytes_a_row.sum()} bytes a row to keep. Working space raises the figure: at the
benchmark's highest peak it is about {round(peak_a_row, -1):.0f}. Reading is seldom the obstacle: a plain CSV of
{reading["rows"] / 1e6:.1f} million payments takes `read_transactions`
{reading["Fraudbook seconds"]:.1f} seconds.
""")

# %% tags=["claim"]
fb.claim(
    800 < work.loc["one busy", "pairs"] / work.loc["as simulated", "pairs"] < 1300,
    "One busy terminal multiplies the pairs by about a thousand",
)
n_numbers = transactions.shape[1] + features.shape[1]
fb.claim(bytes_a_row.sum() == 8 * n_numbers, "every number takes eight bytes")
fb.claim(
    1.5 < peak_a_row / bytes_a_row.sum() < 2.5, "the peak was about twice the bytes in the rows"
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: how much history fits?** A bank has 200,000 payments a day and a server with 64 GB.
# Take a GB as 10⁹ bytes. Suppose that building the features needs twice the memory that keeping the table
# and its features does. How many days can it take in one piece? Use `bytes_a_row`, and call the
# answer `days_that_fit`.

# %% tags=["solution"]
peak_a_day = 2 * bytes_a_row.sum() * 200_000
days_that_fit = 64e9 // peak_a_day
print(f"{days_that_fit:.0f} days")

# %% tags=["check"]
n_columns = transactions.shape[1] + features.shape[1]
fb.check(days_that_fit, 20_000 / n_columns, "Start from one day's peak, in bytes.", tolerance=1)

# %% [markdown]
# ## Where people go wrong: cutting the table into months
#
# One day the table will not fit. The natural cure is to take it a month at a time, and tools for
# large tables do much the same when they apply your function to each partition. But a payment on
# the 2nd has a history, and most of that lies in the month before.
#
# The right way gives each piece a run-up of earlier rows, also called an overlap, and throws the run-up's rows away afterwards. No
# baseline feature looks back further than its longest window plus the label delay: 30 + 7 = 37 days. We try both
# ways on the months that the test folds use.


# %% tags=["slide"]
def month_by_month(months, history_days):
    pieces = []
    for month in months:
        start = month.start_time - pd.Timedelta(days=history_days)
        rows = transactions[transactions["time"].between(start, month.end_time)]
        piece = fb.baseline_features(rows)
        pieces.append(piece[rows["time"] >= month.start_time])
    return pd.concat(pieces)


months = pd.period_range("2018-07", "2018-09", freq="M")
cut = month_by_month(months, history_days=0)
with_run_up = month_by_month(months, HISTORY_DAYS)

summer = transactions.loc[cut.index]
restored = np.isclose(with_run_up, features.loc[cut.index]).all(axis=0)
print(f"With the run-up, {restored.sum()} of {len(restored)} features equal the whole table's.")

# %% [markdown]
# Without the run-up nothing fails, either: every row gets 15 plausible numbers. Here is what one of
# them looks like.

# %% tags=["hide-input", "slide", "cover"]
days = summer["time"].dt.normalize()
fig, ax = plt.subplots(figsize=(7, 3.2))
for name, table in {"with a run-up": with_run_up, "each month alone": cut}.items():
    ax.plot(table["terminal_count_30d"].groupby(days).mean(), label=name)
ax.set(xlabel="Date", ylabel="Terminal's payments\nin its 30-day window")
ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
fb.show(
    fig,
    "The daily mean of one terminal feature. With each month alone it is a saw-tooth that stays at zero for the first week of every month.",
)

# %% [markdown]
# For the first week of each month, no terminal has any record at all, good or bad. What does that
# cost a detector? It hurts both the weeks that are scored and those that are trained on, so the
# worst fold and the best lose very different amounts.

# %%
logistic = fb.tuned_model("logistic")
harm = fb.compare(
    {
        "with a run-up": fb.predict_folds(logistic, with_run_up, summer, fb.TEST),
        "each month alone": fb.predict_folds(logistic, cut, summer, fb.TEST),
    }
)
harm[["AP", "gain", "gain low", "gain high", "worst fold", "best fold"]].round(3)

# %% tags=["remove-input", "pitfall"]
loss = harm.loc["each month alone"]
Markdown(f"""
**Building features one month at a time.** Each month forgets the history before it, and no error
says so. A logistic model's test AP falls from {harm["AP"].iloc[0]:.2f} to {loss["AP"]:.2f} (95%
confidence interval of the loss: {-loss["gain high"]:.2f} to {-loss["gain low"]:.2f}). Giving each piece
{HISTORY_DAYS} days of history restores {restored.sum()} of the {len(restored)} features.
""")

# %% tags=["claim"]
fb.claim(loss["gain high"] < -0.02, "A logistic model's test AP falls")
fb.claim(
    loss["best fold"] - loss["worst fold"] > 0.1,
    "the worst fold and the best lose very different amounts",
)
fb.claim(restored.all(), "give each piece the history that its features need")
first_week = cut[summer["time"].dt.day <= 7].filter(like="terminal")
fb.claim(
    (first_week == 0).all(axis=None), "For the first week of each month, no terminal has any record"
)

# %% [markdown]
# This works because the windows end. A feature that remembers a card's whole life, as some in
# [chapter 16](16_reaching_the_ceiling.ipynb) do, needs its running totals carried from one piece
# to the next.

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** A colleague avoids the run-up by cutting the other way. This code
# builds July's features in two pieces, and every card keeps its whole history. Yet some columns are
# wrong. Say why, and call the set of their names `spoilt`. `features` holds the right values.

# %% tags=["faulty"]
until_august = transactions[transactions["time"].between("2018-05-20", "2018-08-01")]
halves = []
for _, half in until_august.groupby(until_august["card"] % 2):
    halves.append(fb.baseline_features(half)[half["time"] >= "2018-07-01"])
july = pd.concat(halves).sort_index()
july[["card_count_7d", "terminal_count_7d"]].mean().round(1)

# %% tags=["solution"]
differs = ~np.isclose(july, features.loc[july.index])
spoilt = set(july.columns[differs.any(axis=0)])
sorted(spoilt)

# %% tags=["check"]
fb.check(spoilt, set(features.filter(like="terminal")), "Whose history does the cut divide?")

# %% [markdown] tags=["solution"]
# A terminal serves cards from both halves, so each piece sees only part of its payments and its
# frauds. One cut cannot keep both kinds of history whole. Cut by card for the card features, cut
# again by terminal for the rest, and join the two results on the index. `fb.baseline_features` does
# that with any long table, so that it sorts only a batch of rows at a time.

# %% [markdown]
# ## Threads, workers and oversubscription
#
# There are two ways to use a second core. **Threads** share one job and one copy of the data:
# XGBoost splits the work on each tree between them, and they meet again after every small step.
# **Workers** are separate processes, each with a whole job of its own, such as one fit in a search.
# They seldom wait for each other, but they take seconds to start and each needs its own memory.
# The library behind scikit-learn's `n_jobs` is **joblib**, and it limits its workers' threads, so
# `n_jobs=-1` alone is safe.
#
# Trouble comes when nothing sets that limit. Each worker then sees the whole machine, and starts a thread
# for every core. With a worker on each of $c$ cores, that makes $c^2$ threads. Having more busy
# threads than cores is called **oversubscription**. The second benchmark shares out the same eight
# XGBoost fits in five ways, with the limit lifted and the workers already started. Each is timed once, so read nothing into a small gap.

# %%
threads = fb.benchmark_results("threads")
threads

# %% tags=["hide-input", "slide"]
cores = threads["cores"].iloc[0]
in_all = threads["workers"] * threads["threads each"]
layouts = threads["workers"].astype(str) + " × " + threads["threads each"].astype(str)
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7, 3.2))
for ax, column, label in zip(
    axes, ["seconds", "CPU seconds"], ["Time on the clock (s)", "Processor time (s)"], strict=True
):
    for name, rows, colour in [
        ("within the cores", in_all <= cores, fb.PALETTE[1]),
        ("oversubscribed", in_all > cores, fb.PALETTE[2]),
    ]:
        ax.barh(threads.index[rows], threads.loc[rows, column], color=colour, label=name)
    ax.set(xlabel=label)
axes[0].set_yticks(threads.index, layouts)
axes[0].set(ylabel="Workers × threads each")
axes[0].invert_yaxis()
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
fb.show(
    fig,
    "Clock time and processor time for five layouts of workers and threads. The oversubscribed layouts are the slowest.",
)

# %% tags=["remove-input"]
alone, threaded, spread, crowded, _ = (row for _, row in threads.iterrows())
Markdown(f"""
On {cores} cores, one thread needs {alone["seconds"]:.1f} seconds on the clock. Sharing each fit
between {threaded["threads each"]:.0f} threads takes {threaded["seconds"]:.1f}, and sharing out the
fits between {spread["workers"]:.0f} workers takes {spread["seconds"]:.1f}. Asking for both takes
{crowded["seconds"]:.1f}, and uses {crowded["CPU seconds"] / spread["CPU seconds"]:.1f} times the
processor time of the workers alone, for the same fits.
""")

# %% tags=["claim"]
slowest_within = threads.loc[in_all <= cores, "seconds"].max()
all_slower = (threads.loc[in_all > cores, "seconds"] > slowest_within).all()
fb.claim(all_slower, "The oversubscribed layouts are the slowest")
fb.claim(
    crowded["seconds"] > 1.5 * spread["seconds"], "More threads than cores can make a search slower"
)

# %% [markdown]
# Extra threads add no cores, and they can waste the ones you have. A thread that finishes its share
# keeps its core busy while it waits for the others, and one of them may be queuing for that very
# core. So keep workers times threads at or below the number of cores: threads for one large fit,
# and workers for many small ones.
#
# joblib cannot know about your second notebook, or a colleague on the same server. There, set the
# environment variable `OMP_NUM_THREADS` to your share of the cores before Python starts.
#
# ## Dask: can the work leave this machine?
#
# A search is many fits that need nothing from each other. scikit-learn's `GridSearchCV` and
# `RandomizedSearchCV` hand those fits to joblib, as the book's own searches do, and joblib passes
# them to whichever **backend** is active. Usually that is a pool
# of local processes. It can also be a **cluster**, a group of computers that work as one. **Dask** is
# a library that runs one, with a **scheduler** that deals out tasks to workers that may be anywhere.
#
# First we need something to search. We take one validation fold and, to keep it quick, every fraud
# but only a tenth of the genuine payments. The scores are then too high, which does no harm here:
# we only ask whether two runs agree.

# %%
labels = transactions["fraud"]
train, held_out = list(fb.VALIDATION.split(transactions))[-1]
scaler = StandardScaler().fit(features.iloc[train])
train = train[fb.sample_genuine(labels.iloc[train], 0.1, SEED)[0]]
held_out = held_out[fb.sample_genuine(labels.iloc[held_out], 0.1, SEED)[0]]

rows = np.concatenate([train, held_out])
X = scaler.transform(features.iloc[rows])
y = labels.iloc[rows].to_numpy()
cv = [(np.arange(len(train)), np.arange(len(train), len(rows)))]

# %% [markdown]
# Here are small versions of three searches: scikit-learn's random search, the staged search and the
# swarm. Each returns all of its scores, and its winner.

# %%
from sklearn.model_selection import RandomizedSearchCV

model = fb.book_xgboost(SEED, n_estimators=30, max_depth=3, gamma=0)


def random_search():
    space = {"max_depth": [2, 3, 4, 6], "subsample": [0.5, 0.75, 1.0]}
    search = RandomizedSearchCV(
        model, space, n_iter=6, scoring="average_precision", cv=cv, refit=False, random_state=SEED
    )
    search.fit(X, y)
    return search.cv_results_["mean_test_score"], search.best_params_


def staged_search():
    stages = {"depth": {"max_depth": [2, 4]}, "gamma": {"gamma": [1, 5]}}
    result = fb.staged_search.staged_search(model, stages, X, y, cv)
    return result.table["validation"], result.settings


def swarm_search():
    swarm = fb.SwarmSelector(
        fb.QuickLogistic(), scoring=None, cv=cv, random_state=SEED, n_particles=8, max_iter=6
    )
    swarm.fit(X, y)
    return swarm.fitness_, swarm.get_support().tolist()


searches = {"random": random_search, "staged": staged_search, "swarm": swarm_search}
local = {name: search() for name, search in tqdm(searches.items())}

# %% [markdown]
# Now for the cluster. A `LocalCluster`
# is a real one, with a scheduler and worker processes that talk through the network, but all on
# this computer. We give it the features to build too, since their batches of cards and of terminals
# are also tasks for joblib. Anyone who can reach a scheduler can run code on its workers. So ours listens only
# on 127.0.0.1, which no other computer can reach, and shows no dashboard.

# %% tags=["slide"]
from dask.distributed import Client, LocalCluster

private = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    # The scheduler keeps a small status server. Port 0 lets it take any free port.
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


def count_tasks(dask_worker):
    return dask_worker.state.executed_count


with LocalCluster(n_workers=WORKERS, threads_per_worker=1, **private) as cluster:
    with Client(cluster) as client:
        with parallel_config(backend="dask", n_jobs=-1):
            remote_features = fb.baseline_features(transactions)
            feature_tasks = client.run(count_tasks)
            remote = {name: search() for name, search in tqdm(searches.items())}
        tasks_done = client.run(count_tasks)
    # The rest is housekeeping. The workers stop after the client, once they hold none of its data.
    scheduler = cluster.scheduler_address
    for worker in cluster.workers.values():
        cluster.sync(worker.close, timeout=60)

# %% [markdown]
# The two lines that matter are `Client`, which connects to the cluster, and `parallel_config`,
# which sends joblib's tasks there. The features and the searches come from the very functions that we ran before. Afterwards
# no worker is left running. Did the answers survive the journey?

# %%
agreement = {}
for name, (scores, winner) in local.items():
    remote_scores, remote_winner = remote[name]
    agreement[name] = {
        "scores": len(scores),
        "all equal": np.allclose(scores, remote_scores, rtol=0, atol=1e-9),
        "same winner": winner == remote_winner,
    }
pd.DataFrame(agreement).T

# %%
same_features = remote_features.equals(features)
print(f"All {features.size:,} feature values are equal, to the last bit: {same_features}")

# %% tags=["remove-input", "finding"]
Markdown(f"""
**Features and searches move to a cluster unchanged.** On a local Dask cluster with {WORKERS} worker{"s" * (WORKERS > 1)},
scikit-learn's random search, the staged search and the swarm give the same winners as they do in one process. All
{sum(row["scores"] for row in agreement.values())} of their scores agree to within 1e-9, and the features built there equal the local ones exactly.
""")

# %% tags=["claim"]
from multiprocessing import active_children

same = all(row["all equal"] and row["same winner"] for row in agreement.values())
went_there = sum(tasks_done.values()) > sum(feature_tasks.values()) > 0
fb.claim(same_features and went_there, "the features built there equal the local ones exactly")
fb.claim(same and went_there, "two lines move them to a local cluster without changing one result")
fb.claim(same, "the same winners as they do in one process")
fb.claim(
    all("//127.0.0.1:" in address for address in [scheduler, *tasks_done]),
    "ours listens only on 127.0.0.1",
)
fb.claim(not active_children(), "no worker is left running")

# %% [markdown]
# That agreement was designed in. The candidates are drawn before the work is shared out, every
# model carries its own seed, and results are matched to their candidates, whatever order they
# arrive in. Workers that drew from one shared random stream would give a new answer each time. The
# features agree because a batch holds whole histories, so no window is ever cut.
#
# Do not expect them to be quicker, since each batch must travel to a worker and its features back.
# And the table and its features must still fit on this computer. For a table that does not, let each
# worker read one month for itself, with the earlier days that its windows need.
#
# ## Speed-up: how many workers are worth having?
#
# A cluster on one computer adds no cores, so ours cannot be faster than joblib's own workers. On a
# real one, the limit is the shape of the search. A random search can run every fit at once. A
# staged search must finish one stage before it knows the next, and a swarm must finish each move.

# %% [markdown] tags=["slide"]
# Suppose that a search has rounds of $m_1, m_2, \dots$ tasks of equal length. With $W$ workers, a
# round takes $\lceil m_j / W \rceil$ turns, where the brackets round up. So the speed-up is at best
#
# $$
# S(W) = \frac{\sum_j m_j}{\sum_j \lceil m_j / W \rceil}.
# $$

# %% [markdown]
# Here are three ways to spend 240 tasks. This is arithmetic and not a measurement: sending data
# takes time, and real fits differ in length.


# %%
def speed_up(rounds, workers):
    return sum(rounds) / sum(np.ceil(tasks / workers) for tasks in rounds)


shapes = {
    "random: 1 round of 240": [240],
    "staged: 5 stages of 48": [48] * 5,
    "swarm: 20 moves of 12": [12] * 20,
}

# %% tags=["hide-input", "slide"]
counts, ticks = np.arange(1, 257), [1, 4, 12, 48, 240]
fig, ax = plt.subplots()
ax.plot(counts, counts, ":", color=fb.NEUTRAL, label="no worker idle")
for (name, rounds), style in zip(shapes.items(), ["-", "--", "-."], strict=True):
    ax.plot(counts, speed_up(rounds, counts), style, label=name)
ax.set(xscale="log", yscale="log", xlabel="Workers", ylabel="Best possible speed-up (times)")
ax.set_xticks(ticks, ticks)
ax.set_yticks(ticks, ticks)
ax.minorticks_off()
ax.legend()
fb.show(
    fig,
    "Best possible speed-up against workers. The random search keeps gaining up to 240 workers. The staged search levels off at 48 times, and the swarm at 12.",
)

# %% tags=["claim"]
fb.claim(
    [speed_up(rounds, 256) for rounds in shapes.values()] == [240, 48, 12],
    "The staged search levels off at 48 times, and the swarm at 12",
)

# %% [markdown]
# A swarm of twelve particles has no use for a thirteenth worker. Count the tasks in a round before
# you rent anything.

# %% [markdown] tags=["exercise"]
# **Exercise 3: work that cannot be shared.** Before any of the 240 tasks of the random search can
# start, one machine must build the features, which takes as long as 10 tasks. What is the best
# speed-up of the whole job with 64 workers? Call the answer `whole_job`.

# %% tags=["solution"]
turns_alone = 10 + 240
turns_shared = 10 + np.ceil(240 / 64)
whole_job = turns_alone / turns_shared
print(f"{whole_job:.1f} times, against {speed_up([240], 64):.0f} for the search alone")

# %% tags=["check"]
fb.check(whole_job, speed_up([1] * 10 + [240], 64), "Count the turns with one worker, and with 64.")

# %% [markdown] tags=["solution"]
# However many workers you add, the job takes at least 11 turns. That the part which cannot be shared
# sets the limit is known as **Amdahl's law**.

# %% [markdown]
# ## Real clusters and GPUs: what changes?
#
# **Nothing in this section has been run for the book.** We had one computer and no GPU, so
# take what follows as a checklist to be tried.
#
# On several machines, you start a scheduler with `dask scheduler` and each worker with
# `dask worker`. In the notebook, `Client("tls://scheduler:8786", security=...)` takes the place of
# the `LocalCluster`. Then:
#
# - **Every worker needs the same environment**, `fraudbook` included. A task names its function,
#   and the worker imports it. Install from the same `requirements.txt`.
# - **Data travels.** Send features and labels, and never card numbers: the package's features
#   replace each identifier by a plain count before they send a batch. Keep the cluster on a
#   private network, with encryption and certificates.
# - **Each fit must still fit on one worker.** joblib shares out fits, and not rows. To train one
#   model on a table spread over machines, XGBoost has its own interface, `xgboost.dask`.
# - **Machines fail.** Dask runs a lost worker's tasks again. For the loss of your own notebook,
#   give `staged_search` a `checkpoint` folder.
# - **Last digits may differ** between processors, and a near tie may then fall the other way.
#
# For an NVIDIA GPU, pass `device="cuda"` to `book_xgboost`.
# Of the book's models, only XGBoost can use it, and the features stay on the
# processor. Give each GPU one worker. Expect slightly different trees, and time one fit before you
# commit: a week of payments may be too few to repay copying them to the GPU. Without a usable one,
# XGBoost only warns and carries on with the processor, so `book_xgboost` checks first and stops.
#
# ## Key points
#
# - A good algorithm comes before more machines. Look for work that grows with a square.
# - Memory can be foreseen: here the peak was about twice the bytes in the rows. Measure yours on a sample.
# - When you cut a table by time, give each piece the history that its features need.
# - More threads than cores can make a search slower. Keep workers times threads within the cores.
# - A seeded search on joblib runs on Dask unchanged. The more rounds it has, the less a cluster helps.

# %% [markdown] tags=["exercise"]
# **Exercise 4: what would you rent?** Each task of the staged search in `shapes` takes a minute.
# Workers are charged by the minute, busy or idle. Compare the wait and the bill for a few sizes of
# cluster. Which would you choose, and how would you change the search to suit a larger one?

# %% tags=["solution"]
sizes = pd.Index([1, 12, 32, 48, 64, 128], name="workers")
wait = 240 / speed_up(shapes["staged: 5 stages of 48"], sizes.to_numpy())
offers = pd.DataFrame({"minutes": wait, "worker-minutes": wait * sizes}, index=sizes)
offers.round().astype(int)

# %% [markdown] tags=["solution"]
# Any size that divides 48 costs the same as a single worker, so 48 gives the shortest wait for no
# more money. Beyond that you pay for idleness. With a larger cluster, merge stages or widen their
# grids: up to the number of workers, the extra fits take no extra time, and they can find values that work only together.

# %% tags=["solution", "claim"]
fb.claim(
    np.allclose(offers.loc[[1, 12, 48], "worker-minutes"], 240),
    "Any size that divides 48 costs the same as a single worker",
)
fb.claim(offers.loc[64:, "worker-minutes"].min() > 240, "Beyond that you pay for idleness")

# %% [markdown]
# ## Further reading
#
# - scikit-learn's guide to [parallelism](https://scikit-learn.org/stable/computing/parallelism.html)
#   covers joblib, threads and oversubscription.
# - Dask's page on [scikit-learn and joblib](https://ml.dask.org/joblib.html) describes the backend.
# - Chen and Guestrin (2016), in the [references](../book/references.md), explain how XGBoost was
#   built to scale.
