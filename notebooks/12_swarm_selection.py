# %% [markdown]
# # Choosing features with a swarm
#
# Fifteen features can be combined in 32,767 ways, and thirty in more than a billion. How do you
# find a good subset without trying them all? In this chapter you build a particle swarm, a small
# crowd of guesses that learn from one another, and then make it race. It beats random guessing,
# but plain forward selection does as well for less work.
#
# **You will learn** how a binary swarm moves, how to tell whether a search is any good, and why
# the score that a search reports cannot be trusted.
#
# **Builds on** the folds of [chapter 5](05_validation.ipynb) and the logistic regression of
# [chapter 6](06_linear_models.ipynb). **Takes** about 25 minutes to read, and about a minute to
# run.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from tqdm import tqdm

from fraudbook import (
    TEST,
    VALIDATION,
    baseline_features,
    compare,
    predict_folds,
    simulate_transactions,
)
from fraudbook.exercises import check, claim
from fraudbook.plots import NEUTRAL, PALETTE, plot_heatmap, show, use_style
from fraudbook.sampling import sample_genuine
from fraudbook.swarm import QuickLogistic, SwarmSelector

use_style()

# %%
SEED = 0
KEEP = (0.02, 0.05)  # share of genuine rows kept for training, and for scoring
PENALTY = 0.003  # the AP that a feature must earn
PARTICLES, MAX_MOVES, PATIENCE = 12, 50, 8
PULL, MAX_VELOCITY = 2.0, 4.0
REPLAYS = 100  # searches of the small problem
RACES = 5  # searches of the large one

# %% [markdown]
# ## What makes one subset better than another?
#
# Every feature in a live detector has to be computed in milliseconds, watched for faults and
# explained to an auditor, so a feature should earn its place.
# [Chapter 10](10_permutation_importance.ipynb) asked what a fitted model leans on. Here we ask
# something more direct: if we trained on this subset alone, how good would the model be? A search
# that answers by really training the model is called a **wrapper method**.
#
# We write a subset as a **mask** $m$, with one bit for each of the $d$ features: 1 to keep it and
# 0 to drop it. The mask's **fitness** is its mean AP over the validation folds, less a rent
# $\alpha$ for each feature kept:
#
# $$
# f(m) = \overline{\mathrm{AP}}(m) - \alpha \sum_{j=1}^{d} m_j .
# $$
#
# With $\alpha = 0.003$, a feature that adds less than 0.003 to the AP is better left out. Charging
# by the feature, and not by the share of features kept, means that the rent is the same whether
# there are ten candidates or a hundred.
#
# We shall score thousands of masks, so each must be cheap. We keep all the frauds in each
# validation fold and only a few of the genuine payments, and standardise by the earliest week.
# `sample` stacks the eight weeks, a training and a scoring week for each fold, and returns the
# folds as positions in that stack. Its `share` thins frauds and genuine payments alike, which we
# shall want near the end.

# %%
transactions = simulate_transactions(seed=SEED)
features = baseline_features(transactions)
labels = transactions["fraud"].to_numpy()
weeks = [week for fold in VALIDATION.split(transactions) for week in fold]


# %%
def sample(seed, share=1.0):
    """Return X, y and folds for a sample of the validation weeks."""
    rng, parts = np.random.default_rng(seed), []
    for week, keep in zip(weeks, KEEP * 4, strict=True):
        kept = week[sample_genuine(labels[week], keep, seed)[0]]
        parts.append(kept[rng.random(len(kept)) < share])
    rows, ends = np.concatenate(parts), np.cumsum([len(part) for part in parts])
    places = np.split(np.arange(len(rows)), ends[:-1])
    X, earliest = features.iloc[rows], features.iloc[parts[0]]
    X = (X - earliest.mean()) / earliest.std()
    return X, labels[rows], list(zip(places[::2], places[1::2], strict=True))


# %% [markdown]
# Fraud is far commoner in this sample than in life, so its APs will look too good. They serve only
# to put masks in order, and at the end we test the winner at the true fraud rate.
#
# On so few rows, scikit-learn spends longer checking its input than fitting. `QuickLogistic` is
# logistic regression without the checks, and its `score` method returns AP.


# %%
def fitness(mask, X, y, folds, penalty=PENALTY):
    kept = np.asarray(X)[:, mask]
    scores = [
        QuickLogistic().fit(kept[train], y[train]).score(kept[test], y[test])
        for train, test in folds
    ]
    return np.mean(scores) - penalty * mask.sum()


X, y, folds = sample(SEED)
print(f"Fitness of all 15 features: {fitness(np.ones(15, bool), X, y, folds):.3f}")

# %% tags=["claim"]
exact = LogisticRegression(solver="newton-cholesky", tol=1e-10)
library = [
    average_precision_score(y[b], exact.fit(X.iloc[a], y[a]).decision_function(X.iloc[b]))
    for a, b in folds
]
claim(
    np.isclose(np.mean(library), fitness(np.ones(15, bool), X, y, folds, 0), atol=1e-6),
    "QuickLogistic is logistic regression without the checks, and its score method returns AP",
)
claim(all(y[b].mean() > 10 * labels.mean() for _, b in folds), "Fraud is far commoner")

# %% [markdown]
# ## What if we tried every subset?
#
# To judge a search, it helps to know the right answer. So we start with a problem small enough to
# solve by force: ten features, leaving out every count but the card's daily one. That makes
# $2^{10} - 1 = 1{,}023$ masks, at four fits each. We record every fitness in a dictionary, our
# **atlas**, and print the best mask's features.

# %%
ten = X.drop(columns=X.filter(regex="terminal_count|count_7d|count_30d").columns)
masks = np.array(list(product([False, True], repeat=10)))[1:]
atlas = {tuple(mask): fitness(mask, ten, y, folds) for mask in tqdm(masks)}
landscape = np.array(list(atlas.values()))
print(*ten.columns[masks[landscape.argmax()]])

# %% tags=["hide-input"]
sizes = masks.sum(axis=1)
jitter = np.random.default_rng(SEED).uniform(-0.3, 0.3, len(masks))
has_amount, has_risk = masks[:, 0], masks[:, ten.columns.str.contains("risk")].any(axis=1)
bands = {
    "amount and a terminal risk": has_amount & has_risk,
    "a terminal risk, no amount": ~has_amount & has_risk,
    "amount, no terminal risk": has_amount & ~has_risk,
    "neither": ~has_amount & ~has_risk,
}
fig, ax = plt.subplots(figsize=(7, 4))
for name, band in bands.items():
    ax.scatter((sizes + jitter)[band], landscape[band], s=9, alpha=0.7, linewidths=0, label=name)
top = landscape.argmax()
ax.plot((sizes + jitter)[top], landscape[top], "k*", markersize=12, label="the best mask")
ax.set(xlabel="Features kept", ylabel="Fitness", xticks=range(1, 11))
fig.legend(ncols=3, loc="outside upper center", columnspacing=1, handletextpad=0.2)
show(
    fig,
    "The fitness of all 1,023 masks against their size. Masks without a terminal risk lie far below most of the rest. The highest have the amount too, and their fitness is nearly level from four features on.",
)

# %% tags=["remove-input"]
near = (landscape > landscape.max() - 0.01).sum()
Markdown(f"""
The best mask keeps {sizes[top]} features and has a fitness of {landscape.max():.3f}. The landscape
has one cliff, between the masks that know a terminal's risk and those that do not, and a smaller
step for the amount. Its summit is broad, with {near} masks within 0.01 of the best. So there are
many good answers, and a search need only reach one of them.
""")

# %% tags=["claim"]
both, risk_only, amount_only, _ = (np.median(landscape[band]) for band in bands.values())
claim(both - amount_only > 2 * (both - risk_only) > 0, "one cliff, and a smaller step")
claim(near >= 10 and len(masks) == 1023, "Its summit is broad")

# %% [markdown]
# ## How does a swarm move?
#
# Picture a flock of birds looking for food. Each remembers the best spot that it has found, and can
# see where the luckiest bird has been. It steers a little towards both. **Particle swarm
# optimisation** copies the idea. Each bird is a **particle**, and in the binary version of Kennedy
# and Eberhart (1997) its position is a mask.
#
# A particle also has a **velocity** $v_j$ for each bit: its urge to switch that feature on (if
# positive) or off (if negative). With $m^{\text{own}}$ the best mask that the particle has met, and
# $m^{\text{lead}}$ the best that any has met, each move begins with
#
# $$
# v_j \leftarrow \rho\, v_j + c_1 r_1 \,(m^{\text{own}}_j - m_j)
#   + c_2 r_2 \,(m^{\text{lead}}_j - m_j).
# $$
#
# The **inertia** $\rho$ is the share of the old velocity that survives. The two pulls have
# strengths $c_1$ and $c_2$, and $r_1$ and $r_2$ are drawn afresh between 0 and 1 for every bit, so
# that no two particles take the same path. Where a bit already agrees with both memories, it feels
# no pull. Lastly we **clamp** the velocity between $-4$ and $4$, so that no urge grows too strong
# to be reversed.


# %%
def accelerate(velocity, masks, own, leader, inertia, rng):
    bits = masks.astype(float)
    pull = PULL * rng.random(masks.shape) * (own - bits)
    pull += PULL * rng.random(masks.shape) * (leader - bits)
    return np.clip(inertia * velocity + pull, -MAX_VELOCITY, MAX_VELOCITY)


# %% [markdown]
# A bit cannot move by 0.7. A **transfer function** turns its velocity into a probability, and
# there are two families, which answer different questions. The first uses the sigmoid of logistic
# regression, $\sigma(v)=1/(1+e^{-v})$:
#
# $$
# \text{sigmoid: } P(m_j \text{ becomes } 1) = \sigma(v_j), \qquad
# \text{V-shaped: } P(m_j \text{ flips}) = \lvert \tanh v_j \rvert .
# $$

# %% tags=["hide-input"]
v = np.linspace(-MAX_VELOCITY, MAX_VELOCITY, 401)
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.8), sharey=True)
left.plot(v, expit(v))
right.plot(v, np.abs(np.tanh(v)), color=PALETTE[1])
left.set(title="Sigmoid", xlabel="Velocity", ylabel="Chance that the bit is 1")
right.set(title="V-shaped", xlabel="Velocity", ylabel="Chance that the bit flips")
for ax, height, note in [(left, 0.5, "at rest: toss a coin"), (right, 0, "at rest: stay")]:
    ax.plot(0, height, "ko")
    ax.annotate(note, (0, height), (9, -3), textcoords="offset points", fontsize=10)
show(
    fig,
    "Two curves against velocity. The sigmoid rises from 0 to 1 and passes one half at zero velocity. The V shape is 0 at zero velocity and rises towards 1 on both sides.",
)

# %% [markdown]
# Look at zero velocity. The V shape leaves a contented bit alone, while the sigmoid tosses a coin
# for it. That decides how much inertia each one wants, as we shall see.
#
# Two details remain. Once the whole swarm agrees on a bit, the V shape would never try the
# alternative, so we keep the chance of a flip at $1/d$ or more. That is about one experiment a
# move, however many features there are. And a mask can lose its last feature, leaving nothing to
# fit. We **repair** it by switching on one at random. In the code, `masks ^ flips` flips each bit
# for which `flips` is true.


# %%
def flip(masks, velocity, transfer, rng):
    if transfer == "v":
        chance = np.abs(np.tanh(velocity))
    else:
        chance = np.where(masks, 1 - expit(velocity), expit(velocity))
    flips = rng.random(masks.shape) < np.maximum(chance, 1 / masks.shape[1])
    return masks ^ flips


def repair(masks, rng):
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True
    return masks


# %% [markdown]
# We do not know how many features are worth keeping, so the first masks range from nearly empty to
# completely full. Particles often land on a mask that has been scored already, so we remember every
# answer and never pay twice.


# %%
def scatter(n_features, rng):
    density = np.arange(1, PARTICLES + 1)[:, None] / PARTICLES
    return repair(rng.random((PARTICLES, n_features)) < density, rng)


def look_up(masks, judge, seen):
    for mask in masks:
        if mask.tobytes() not in seen:
            seen[mask.tobytes()] = judge(mask)
    return np.array([seen[mask.tobytes()] for mask in masks])


# %% [markdown]
# Now the search itself. It notes the leader's fitness after every move, which is its **convergence
# history**, and it stops early once eight moves in a row, its **patience**, have brought nothing.
# The history never falls, so counting the copies of its last value tells us how long the swarm has
# been stuck. `judge` is any function that gives a mask's fitness.


# %%
def swarm(judge, n_features, seed, transfer="v", inertia=0.1):
    rng, seen = np.random.default_rng(seed), {}
    masks, velocity = scatter(n_features, rng), 0.0
    own, own_fitness = masks.copy(), look_up(masks, judge, seen)
    history = [own_fitness.max()]
    while len(history) <= MAX_MOVES and history.count(history[-1]) <= PATIENCE:
        leader = own[own_fitness.argmax()]
        velocity = accelerate(velocity, masks, own, leader, inertia, rng)
        masks = repair(flip(masks, velocity, transfer, rng), rng)
        current = look_up(masks, judge, seen)
        better = current > own_fitness
        own[better], own_fitness[better] = masks[better], current[better]
        history.append(own_fitness.max())
    return own[own_fitness.argmax()], history, len(seen)


# %% [markdown]
# The package has the same search as `SwarmSelector`. It is a scikit-learn selector, so it keeps
# feature names, goes into a `Pipeline`, takes any `cv`, and spreads its fits over `n_jobs`
# processes with no change in the result. It scores by AP unless told otherwise, and `scoring=None`
# asks for the model's own `score`. Given the same seed, it should retrace our steps exactly.

# %%
mask, history, cost = swarm(lambda m: atlas[tuple(m)], 10, SEED)
selector = SwarmSelector(QuickLogistic(), scoring=None, cv=folds, random_state=SEED)
selector.fit(ten, y)

assert np.array_equal(selector.get_support(), mask) and len(selector.masks_) == cost
assert np.allclose(selector.history_, history)
print(*selector.get_feature_names_out())

# %% [markdown]
# ## How near does it get, and at what cost?
#
# One run proves little, because a swarm is partly luck. But every mask's fitness is in our atlas,
# so we can replay the search a hundred times without fitting anything. We try each transfer
# function with little inertia and with a lot. The table gives the share of runs that find the best
# mask, the furthest that any run ends below it, and the mean number of masks scored.

# %%
variants = {
    "V, inertia 0.1": ("v", 0.1),
    "V, inertia 1": ("v", 1.0),
    "sigmoid, inertia 0.1": ("sigmoid", 0.1),
    "sigmoid, inertia 1": ("sigmoid", 1.0),
}
replays = pd.DataFrame(
    (name, landscape.max() - history[-1], cost)
    for name, settings in variants.items()
    for seed in range(REPLAYS)
    for _, history, cost in [swarm(lambda m: atlas[tuple(m)], 10, seed, *settings)]
).set_axis(["swarm", "gap", "masks"], axis=1)

# %% tags=["hide-input"]
nearness = replays.groupby("swarm", sort=False).agg(
    **{
        "found the best": ("gap", lambda gap: (gap == 0).mean()),
        "worst gap": ("gap", "max"),
        "masks scored": ("masks", lambda masks: round(masks.mean())),
    }
)
nearness.round(3)

# %% tags=["remove-input"]
hit_rate, worst_gap, mean_cost = nearness.loc["V, inertia 0.1"]
Markdown(f"""
The V shape with little inertia, which is the selector's default, finds the very best mask in
{hit_rate:.0%} of its runs, and never ends more than {worst_gap:.3f} below it. It scores about
{mean_cost:.0f} masks, or {mean_cost / len(masks):.0%} of them all, so blind guessing at that price
would hit the best mask {mean_cost / len(masks):.0%} of the time.
""")

# %% [markdown]
# With ten features, even a poor swarm ends near the top. To pull the variants apart, we give them
# a puzzle with a hundred, of which five are worth 0.03 each and the rest nothing but rent.

# %%
worth = np.where(np.arange(100) < 5, 0.03, 0) - PENALTY


def puzzle(mask):
    return worth[mask].sum().round(9)  # rounded, so that ties are exact


climbs = {
    name: [swarm(puzzle, 100, seed, *settings)[1] for seed in range(10)]
    for name, settings in variants.items()
}

# %% tags=["hide-input"]
fig, ax = plt.subplots()
for (name, histories), colour in zip(climbs.items(), PALETTE, strict=False):
    for run, climb in enumerate(histories):
        label = None if run else name
        ax.plot(climb, color=colour, linewidth=1.2, alpha=0.7, label=label)
        ax.plot(len(climb) - 1, climb[-1], ".", color=colour)
ax.axhline(worth[:5].sum(), color=NEUTRAL, linestyle="--", linewidth=1, label="the best possible")
ax.set(xlabel="Move", ylabel="Best fitness so far")
fig.legend(ncols=3, loc="outside upper center")
show(
    fig,
    "Convergence histories of ten runs for each of four swarms. The V shape with little inertia and the sigmoid with full inertia climb towards the best possible fitness. The other two stall far below.",
)

# %% tags=["claim"]
ends = {name: np.mean([climb[-1] for climb in histories]) for name, histories in climbs.items()}
good, poor = ["V, inertia 0.1", "sigmoid, inertia 1"], ["V, inertia 1", "sigmoid, inertia 0.1"]
claim(min(ends[n] for n in good) > max(ends[n] for n in poor) + 0.03, "Two of the swarms climb")
claim(hit_rate > 0.9 and mean_cost < 150, "finds the very best mask in most of its runs")
claim(worth[:5].sum() - ends[good[0]] < 5 * PENALTY, "ends with a few spare features")

# %% [markdown]
# Each line is one convergence history, and a dot marks where it stopped. Two of the swarms climb,
# and two stall. The sigmoid needs its inertia: without it, a settled bit's velocity fades to zero
# and the bit goes back to tossing coins. The V shape has the opposite trouble. After a bit has
# flipped, any velocity left over flips it straight back. So the selector pairs each transfer
# function with the inertia that suits it. Its default ends with a few spare features out of the
# 95, using the very settings that served for ten.
#
# ## Does it beat simpler searches?
#
# Now for a problem too large to enumerate. To the 15 features we add 15 **decoys**: copies with
# their rows shuffled, which look like features and know nothing about fraud.


# %%
def with_decoys(X, seed):
    shuffled = np.random.default_rng(seed).permuted(X.to_numpy(), axis=0)
    decoys = {f"decoy {name}": shuffled[:, j] for j, name in enumerate(X)}
    return X.assign(**decoys)


# %% [markdown]
# The swarm has three rivals. Each is written as a generator that offers masks, with their fitness
# and the number of fits spent on them, so that we can stop it when its budget runs out.
#
# **Random search** draws masks as the swarm draws its first ones, and never learns. **Forward
# selection** starts with nothing, tries adding each feature in turn, keeps the best, and repeats
# until no feature pays its rent.


# %%
def random_search(X, y, folds, seed):
    rng = np.random.default_rng(seed)
    while True:
        for mask in scatter(X.shape[1], rng):
            yield mask, fitness(mask, X, y, folds), len(folds)


# %%
def forward_selection(X, y, folds, seed):
    chosen, record = np.zeros(X.shape[1], bool), -np.inf
    while not chosen.all():
        candidates, scores = (chosen | np.eye(len(chosen), dtype=bool))[~chosen], []
        for mask in candidates:
            scores.append(fitness(mask, X, y, folds))
            yield mask, scores[-1], len(folds)
        if max(scores) <= record:
            return
        chosen, record = candidates[np.argmax(scores)], max(scores)


# %% [markdown]
# The third rival lets a model choose. An **L1 penalty**, here on a linear SVM, pushes weak
# coefficients to exactly zero, so relaxing it step by step gives a series of ever larger masks.
# Each costs one extra fit, on all the training weeks together.


# %%
def l1_path(X, y, folds, seed):
    train = np.concatenate([train for train, _ in folds])
    for C in np.geomspace(0.001, 0.25, 20):
        lasso = LinearSVC(penalty="l1", C=C, tol=1e-3, max_iter=10_000, random_state=seed)
        lasso.fit(X[train], y[train])
        mask = lasso.coef_[0] != 0
        yield mask, fitness(mask, X, y, folds), len(folds) + 1


# %% [markdown]
# Every race has a fresh sample of genuine payments and fresh decoys. The swarm goes first, with its
# default settings, and each rival may then spend as many fits as the swarm did.


# %%
RIVALS = {"random": random_search, "forward": forward_selection, "L1": l1_path}


def runners(seed):
    X, y, folds = sample(seed)
    X = with_decoys(X, seed).to_numpy()
    found = SwarmSelector(QuickLogistic(), scoring=None, cv=folds, random_state=seed)
    found.fit(X, y)
    fits = np.full(len(found.masks_), len(folds))
    entries = {"swarm": zip(found.masks_, found.fitness_, fits, strict=True)}
    entries |= {name: rival(X, y, folds, seed) for name, rival in RIVALS.items()}
    return entries, fits.sum()


# %% [markdown]
# We log every mask that each search tries, until it finishes or its budget is gone.

# %%
steps = []
for seed in tqdm(range(RACES)):
    entries, budget = runners(seed)
    for name, entry in entries.items():
        spent = 0
        for mask, score, fits in entry:
            spent += fits
            if spent > budget:
                break
            steps.append((name, seed, spent, score, mask))
log = pd.DataFrame(steps, columns=["search", "seed", "fits", "fitness", "mask"])

# %% tags=["hide-input"]
runs = log.groupby(["search", "seed"], sort=False)
winners = log.loc[runs["fitness"].idxmax()].set_index(["search", "seed"])
winners["fits"] = runs["fits"].max()
winners["lead"] = winners["fitness"].sub(winners.loc["swarm", "fitness"], level="seed")
winners["real"] = [mask[:15].sum() for mask in winners["mask"]]
winners["decoys"] = [mask[15:].sum() for mask in winners["mask"]]
colours = dict(zip(["swarm", "random", "forward", "L1"], PALETTE, strict=False))

fig, ax = plt.subplots()
for (name, seed), trail in runs:
    behind = trail["fitness"].cummax() - winners.xs(seed, level="seed")["fitness"].max()
    style = {"color": colours[name], "linewidth": 1.3, "alpha": 0.8}
    ax.step(trail["fits"], behind, where="post", label=None if seed else name, **style)
    ax.plot(trail["fits"].iloc[-1], behind.iloc[-1], "o", markersize=4, **style)
ax.set(xlabel="Fits spent", ylabel="Fitness, less the race's best", ylim=(-0.07, 0.004))
fig.legend(ncols=4, loc="outside upper center")
show(
    fig,
    "Best fitness so far against fits spent, for four searches in five races. L1 rises first and stops early. Forward selection reaches the top next, the swarm gets there or close to it later, and random search ends below the swarm.",
)

# %% [markdown]
# The table averages the races, and counts the real features and the decoys that each search kept.
# Its last two columns give the range, over the races, of each search's lead over the swarm.

# %% tags=["hide-input"]
by_search = winners.groupby("search", sort=False)
results = by_search[["fitness", "fits", "real", "decoys"]].mean()
results[["least lead", "most lead"]] = by_search["lead"].agg(["min", "max"])
results.round({"fits": 0, "real": 1, "decoys": 1}).round(3).astype({"fits": int}) + 0

# %% tags=["remove-input", "finding"]
mean = results["fitness"]
Markdown(f"""
**A swarm beats guessing, but not forward selection.** Over {RACES} races on 15 features and 15
decoys, a particle swarm reaches a fitness (AP on sampled rows, less a charge for each feature) of
{mean["swarm"]:.3f}, and random search with as many fits reaches {mean["random"]:.3f}, behind in
every race. Forward selection reaches {mean["forward"]:.3f}, with {results.loc["forward", "fits"] / results.loc["swarm", "fits"]:.0%}
of the fits.
""")

# %% tags=["claim"]
claim(results.loc["random", "most lead"] < 0, "It beats random guessing")
claim(abs(mean["forward"] - mean["swarm"]) < 0.005, "forward selection does as well")
claim((winners.loc["forward", "fits"] < winners.loc["swarm", "fits"]).all(), "for less work")
claim(results.loc["L1", "most lead"] < 0, "L1 ends behind the swarm")
claim(results.loc["L1", "fits"] < 0.15 * results.loc["swarm", "fits"], "about a tenth of the fits")

# %% [markdown]
# The swarm leads random search in every race, so its particles really do learn from one another.
# L1 ends behind the swarm too, but it has finished after about a tenth of the fits. It can offer
# only the masks along its one path, so a larger budget would be of little use to it.
#
# Forward selection is hard to beat here because each useful feature shows its worth as soon as it
# is added. A swarm can earn its keep when features help only in combination, as in the last
# exercise. Try the simple search first, and make the clever one beat it.
#
# ## Does it choose the same features twice?
#
# A list of chosen features reads like a discovery about fraud. Before believing it, see whether it
# survives another seed. Here is how often each search kept each feature.

# %% tags=["hide-input"]
votes = pd.DataFrame(
    {name: np.sum(rows["mask"].tolist(), axis=0) for name, rows in by_search},
    index=with_decoys(X, SEED).columns,
).rename_axis(columns="Search")
tally = pd.concat([votes[:15], votes[15:].max().to_frame("most chosen decoy").T])
ax = plt.subplots(figsize=(7, 4.8))[1]
show(
    plot_heatmap(tally.rename_axis("Feature"), f"Races, of {RACES}, that kept it", "d", ax),
    "A grid of how often each search kept each feature. The swarm and forward selection keep the same five in every race. Random search scatters its choices over most of the features.",
)

# %% tags=["claim"]
core = set(votes.index[votes["swarm"] == RACES])
claim(core == set(ten.columns[masks[top]]) and len(core) == 5, "the five that topped the atlas")
claim(core == set(votes.index[votes["forward"] == RACES]), "Forward selection agrees")
claim(votes["swarm"].drop(list(core)).max() <= 2, "Anything else is a passing visitor")
claim(results.loc["swarm", "decoys"] > 0, "and that includes the odd decoy")
claim(
    votes.loc[["card_mean_1d", "terminal_risk_1d"], "L1"].min() >= RACES - 1,
    "L1 is about as steady, and it prefers the one-day windows",
)

# %% [markdown]
# The swarm keeps the same five every time, and they are the five that topped the atlas. Forward
# selection agrees. They make sense, too: the amount, what the card usually spends, and the
# terminal's record. Anything else is a passing visitor, and that includes the odd decoy. So put
# more trust in the features that recur than in the whole of one run's list.
#
# Even a steady list is not the only answer. L1 is about as steady, and it prefers the one-day
# windows, which carry much of the same news. These races also share their frauds, which makes
# agreement easier than it would be on a new month.
#
# ## Is the smaller model any good?
#
# So far every number has come from sampled validation rows. Here is the real test, on every row of
# the test folds, for the mask that the swarm chose in the first race.

# %%
chosen = votes.index[winners.loc[("swarm", SEED), "mask"]].tolist()
model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
subsets = {"all 15": list(features), f"the swarm's {len(chosen)}": chosen}
predictions = {
    name: predict_folds(model, features[columns], transactions, TEST)
    for name, columns in subsets.items()
}
verdict = compare(predictions)
verdict.drop(columns=["low", "high"]).round(3)

# %% tags=["remove-input"]
small = verdict.iloc[1]
Markdown(f"""
Dropping {15 - len(chosen)} of the 15 features costs {-small["gain"]:.3f} of AP, with a 95% interval
from {-small["gain high"]:.3f} to {-small["gain low"]:.3f}. The loss is real, and smaller than the
{(15 - len(chosen)) * PENALTY:.2f} that we said those features would have to earn. Selection has
bought a simpler detector, and not a better one. With hundreds of frauds to learn from, a logistic
model is not much troubled by a few idle features.
""")

# %% tags=["claim"]
claim(small["verdict"] == "worse", "The loss is real")
claim(-small["gain low"] < (15 - len(chosen)) * PENALTY, "smaller than they would have to earn")

# %% [markdown]
# ## Where people go wrong: quoting the search's own score
#
# The winning mask comes with a cross-validated AP, and it is tempting to report it. But that mask
# won partly because it suits the accidents of these particular rows, and the more masks we try, the
# luckier the luckiest will be. This is **selection bias**, and it is worst when frauds are few.
#
# Imagine eight small banks, each with a twentieth of our sample, and so about thirty frauds in a
# training week. Each lets a swarm choose its features. Then we score every bank's mask at every
# bank, refitting the model each time. Some banks have easier rows than others, so we compare within
# each bank: its own mask (`home`) against the mean of the seven masks chosen elsewhere (`away`). If
# the search had no luck in it, the two would be level on average.

# %%
banks, choices = [], []
for seed in range(8):
    X_small, y_small, cv = sample(seed, share=0.05)
    X_small = with_decoys(X_small, seed)
    found = SwarmSelector(QuickLogistic(), scoring=None, cv=cv, random_state=seed)
    choices.append(found.fit(X_small, y_small).get_support())
    banks.append((X_small, y_small, cv))

aps = np.array([[fitness(m, *bank, penalty=0) for bank in banks] for m in choices])
home = aps.diagonal()
away = aps.mean(axis=0, where=~np.eye(len(banks), dtype=bool))

# %% tags=["remove-input", "pitfall"]
bias = home - away
Markdown(f"""
**Quoting a search's own score.** With few frauds, the features that a swarm picks have a
cross-validated AP of {home.mean():.3f} on the rows that picked them. Features picked on other samples
score {away.mean():.3f} there. The search flatters itself in all {len(banks)} trials, by
{bias.min():.3f} to {bias.max():.3f}.
""")

# %% tags=["claim"]
claim(bias.min() > 0.01, "The search flatters itself in all trials")
claim(25 < np.mean([y[a].sum() for _, y, cv in banks for a, _ in cv]) < 35, "about thirty frauds")

# %% [markdown]
# Cross-validation protects a model from its training rows. It does not protect a search from its
# validation rows. The right way is the one we took above: finish choosing, then score once on rows
# that had no say. With `SwarmSelector` inside a `Pipeline`, an outer cross-validation does that for
# you, at the price of one search a fold.
#
# ## Key points
#
# - A wrapper method scores a subset by training on it. A rent on each feature keeps subsets small.
# - A swarm's particles are masks, pulled towards their own best and the swarm's best.
# - The sigmoid gives the chance that a bit is 1 and wants high inertia. The V shape gives the
#   chance that it flips and wants little.
# - Judge a search against simple rivals at equal cost, and over several seeds.
# - A search's own score is too high. Report on rows that it never saw.
#
# [Chapter 19](19_real_swarm.ipynb) sets the swarm loose on real payments.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: raise the rent.** Suppose that a feature had to earn 0.03. Which of the ten would
# the best mask keep? You need no new fits: `landscape` holds the fitness of each of the `masks` at
# the old rent, and `ten.columns` names the bits. Put the names in a set called `survivors`.

# %% tags=["solution"]
dearer = landscape - (0.03 - PENALTY) * masks.sum(axis=1)
survivors = set(ten.columns[masks[dearer.argmax()]])
print(*sorted(survivors))

# %% tags=["check"]
best_at_rent = max(atlas, key=lambda bits: atlas[bits] - 0.027 * sum(bits))
check(
    survivors,
    {name for name, bit in zip(ten, best_at_rent, strict=True) if bit},
    "Each mask has already paid 0.003 a feature.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: a number for stability.** The Jaccard similarity of two masks is the number of
# features that both keep, divided by the number that either keeps. Write `stability(masks)`, which
# takes a boolean array with one mask a row and averages that over all pairs of different rows. How
# does the swarm compare with random search? `np.stack(winners.loc["swarm", "mask"])` gives the
# swarm's five masks, and `"random"` gives its rival's.


# %% tags=["solution"]
def stability(masks):
    first, second = (masks[rows] for rows in np.triu_indices(len(masks), k=1))
    return np.mean((first & second).sum(axis=1) / (first | second).sum(axis=1))


for name in ["swarm", "random"]:
    print(f"{name}: {stability(np.stack(winners.loc[name, 'mask'])):.2f}")

# %% tags=["check"]
check(
    stability(np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]], dtype=bool)),
    5 / 9,
    "Count each pair once, and never pair a mask with itself.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: defeat forward selection.** Invent a fitness on 20 features for which forward
# selection must miss the best mask. Does `swarm` find it? Can you think of real features that
# behave in this way?


# %% tags=["solution"]
def teamwork(mask):
    return round(0.05 * mask[0] + 0.2 * (mask[1] and mask[2]) - PENALTY * mask.sum(), 9)


wins = sum(swarm(teamwork, 20, seed)[0][:3].all() for seed in range(20))
print(f"The swarm keeps all three useful features in {wins} of 20 runs.")

# %% [markdown] tags=["solution"]
# Two of the features are worth a lot together and nothing apart. Forward selection takes the first
# feature, finds that no single addition pays its rent, and stops. The swarm starts with some full
# masks, so it sees the pair at work and has only to shed the rest. The country of a payment and the
# country of the cardholder are such a pair: what matters is whether they differ. The model must be
# able to see that too, as a tree can and a plain logistic model cannot.

# %% tags=["claim"]
alone = np.arange(20) == 0
claim(
    all(teamwork(alone | m) < teamwork(alone) for m in np.eye(20, dtype=bool)[1:]),
    "no single addition pays its rent",
)
claim(wins >= 18, "The swarm sees the pair at work")

# %% [markdown]
# ## Further reading
#
# - Kennedy and Eberhart (1997) introduce the binary particle swarm.
# - Mirjalili and Lewis (2013) compare S-shaped and V-shaped transfer functions on benchmark
#   problems, and favour the V.
#
# Both are in the [references](../book/references.md).
