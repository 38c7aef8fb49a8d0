# %% [markdown] recap="A particle swarm searches with several candidates at once. At each move, every one is pulled towards its own best position and the best that any has found."
# # Choosing features with a swarm
#
# Fifteen features can be combined in 32,767 ways, and thirty in more than a billion. How do you
# find a good subset without trying them all? In this chapter you start with scikit-learn's answer,
# forward selection. Then you build a particle swarm, a small crowd of guesses that learn from one
# another, and make the two race. On average the swarm beats random guessing, but forward selection
# does as well for less work.
#
# **You will learn** how to use `SequentialFeatureSelector`, how a swarm moves among numbers and
# among subsets, how to tell whether a search is any good, and why the score that a search reports
# cannot be trusted.
#
# **Builds on** the folds of [chapter 5](05_validation.ipynb) and the logistic regression of
# [chapter 6](06_linear_models.ipynb). **Takes** about 45 minutes to read, or five fewer without the
# sections marked optional, and about half a minute to run.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
KEEP = (0.01, 0.05)  # share of genuine rows kept for training, and for scoring
PENALTY = 0.003  # the AP that a feature must earn; above 0
PARTICLES = 12  # at least 2
MAX_MOVES = 50  # this and the next three belong to the binary swarm
PATIENCE = 8
PULL = 2.0
MAX_VELOCITY = 4.0
REPLAYS = 100  # searches of the small problem
RACES = 3  # searches of the large one; at least 2
BANKS = 5  # small samples, for measuring selection bias; at least 2

# %% [markdown]
# ## Feature selection: what makes one subset better?
#
# Every feature in a live detector has to be computed in milliseconds, watched for faults and
# explained to an auditor, so a feature should earn its place. There are three families of
# **feature selection**. A **filter method** ranks each feature alone, by some statistic. An
# **embedded method** lets a model drop features as it trains. A **wrapper method**, our subject,
# asks the direct question: if we trained on this subset alone, how good would the model be?
#
# A wrapper trains thousands of models, so each must be cheap. Each validation fold has a week to
# train on and a week to score. We keep all their frauds, but only a small share of their genuine
# payments, which `KEEP` sets. `sample_folds` stacks what is left into one table, `X`, and standardises
# it by the earliest week. It returns the folds as row numbers in that table, a form that scikit-learn
# accepts as `cv`. This is only preparation, and you can skim it.

# %%
transactions = fb.simulate_transactions(seed=SEED)
features = fb.baseline_features(transactions)
labels = transactions["fraud"].to_numpy()
validation_folds = list(fb.VALIDATION.split(transactions))


# %%
def sample_folds(seed, share=1.0):  # a share below 1 thins the frauds too
    rng = np.random.default_rng(seed)
    rows, folds = [], []
    for two_weeks in validation_folds:
        fold = []
        for week, keep_genuine in zip(two_weeks, KEEP, strict=True):
            chance = share * np.where(labels[week] == 1, 1, keep_genuine)
            kept = week[rng.random(len(week)) < chance]  # row numbers in `transactions`
            fold.append(len(rows) + np.arange(len(kept)))  # and where they will be in X
            rows.extend(kept)
        folds.append(fold)
    X = features.iloc[rows]
    first_train, _ = folds[0]
    earliest = X.iloc[first_train]
    return (X - earliest.mean()) / earliest.std(), labels[rows], folds


X, y, folds = sample_folds(SEED)
print(f"{len(X):,} rows, of which {y.mean():.0%} are fraud. The true rate is {labels.mean():.1%}.")

# %% [markdown]
# With so much fraud, this sample's APs will look too good. We use them only to put subsets in order.
# Even that is a shortcut, and we shall check it at the true fraud rate.
#
# ## Forward selection with `SequentialFeatureSelector`
#
# **Forward selection** starts with nothing. It tries adding each feature in turn, keeps the one
# that helps most, and repeats. It stops once the best addition raises the cross-validated score by
# less than the selector's `tol`. We set that to `PENALTY`, the least AP for which we think a feature
# worth its upkeep. That is a judgement, and yours may differ. (The model's own `tol` only says how
# exactly to fit.)

# %% tags=["slide"]
from sklearn.feature_selection import SequentialFeatureSelector

logistic = LogisticRegression(solver="newton-cholesky", tol=1e-8)
forward = SequentialFeatureSelector(logistic, tol=PENALTY, scoring="average_precision", cv=folds)
forward.fit(X, y)
print(*forward.get_feature_names_out())

# %% [markdown]
# Like every selector, it has a `transform` that keeps those columns, so it can go into a `Pipeline`.
# With `direction="backward"` it starts with everything and removes features instead. Either way it
# is **greedy**: it takes the best step now, and never takes a step back.
#
# To set other searches against it, we need one number that they all chase.

# %% [markdown] tags=["slide"]
# A subset is a **mask** $m$, with one bit for each of the $d$ features: 1 to keep it and 0 to drop
# it. Its **fitness** is its mean AP over the folds, less a penalty $\alpha$ for each feature kept:
#
# $$
# f(m) = \overline{\mathrm{AP}}(m) - \alpha \sum_{j=1}^{d} m_j .
# $$

# %% [markdown]
# Think of $\alpha$ as a rent. A feature that adds less than that to the AP is better left out,
# which is just what the selector's `tol` said. Outside the world of swarms, a fitness is called an **objective
# function**.
#
# On so few rows, scikit-learn spends longer checking its input than fitting. `fb.QuickLogistic` is
# the same logistic regression with fewer checks, and its `score` method returns AP. `make_fitness`
# ties it to one sample, and returns a function from a mask to its fitness.


# %%
def make_fitness(X, y, folds, penalty=PENALTY):
    X = np.asarray(X)
    parts = [(X[train], y[train], X[valid], y[valid]) for train, valid in folds]

    def fitness(mask):
        aps = []
        for X_train, y_train, X_valid, y_valid in parts:
            model = fb.QuickLogistic().fit(X_train[:, mask], y_train)
            aps.append(model.score(X_valid[:, mask], y_valid))
        return np.mean(aps) - penalty * mask.sum()

    return fitness


# %% [markdown]
# Here is forward selection written out. Like every search in this chapter, it returns a dictionary
# of the masks that it has `tried`, in order, each with its fitness. The dictionary's length is the
# search's cost. It should choose what scikit-learn chose.


# %%
def forward_selection(fitness, n_features):
    tried = {}
    chosen, record = np.zeros(n_features, dtype=bool), -np.inf
    while not chosen.all():
        candidates = {}
        for feature in np.flatnonzero(~chosen):
            mask = chosen.copy()
            mask[feature] = True
            candidates[tuple(mask)] = fitness(mask)
        tried.update(candidates)
        if max(candidates.values()) <= record:
            break
        chosen, record = best_mask(candidates), max(candidates.values())
    return tried


def best_mask(tried):
    return np.array(max(tried, key=tried.get))


# %%
fitness = make_fitness(X, y, folds)
forward_tried = forward_selection(fitness, X.shape[1])
assert np.array_equal(best_mask(forward_tried), forward.get_support())
print(f"{len(forward_tried)} masks tried, and the best scores {max(forward_tried.values()):.3f}")

# %% [markdown]
# ## Exhaustive search: every subset of nine features
#
# To judge a search, it helps to know the right answer. So take a problem small enough to solve by
# force: the nine features that are not counts. That makes $2^9 - 1 = 511$ masks, at four fits each.

# %%
from itertools import product

nine = X.drop(columns=X.filter(like="count").columns)
nine_fitness = make_fitness(nine, y, folds)
every_mask = np.array(list(product([False, True], repeat=9)))[1:]  # all but the empty one
exhaustive = {tuple(mask): nine_fitness(mask) for mask in tqdm(every_mask)}
landscape = np.array(list(exhaustive.values()))
print(*nine.columns[best_mask(exhaustive)])

# %% tags=["remove-input", "slide"]
sizes, top = every_mask.sum(axis=1), landscape.argmax()
across = sizes + np.random.default_rng(SEED).uniform(-0.3, 0.3, len(sizes))
has_amount = every_mask[:, nine.columns.get_loc("amount")]
has_risk = every_mask[:, nine.columns.str.contains("risk")].any(axis=1)
bands = {
    "amount and a terminal risk": has_amount & has_risk,
    "a terminal risk, no amount": ~has_amount & has_risk,
    "amount, no terminal risk": has_amount & ~has_risk,
    "neither": ~has_amount & ~has_risk,
}
fig, ax = plt.subplots(figsize=(7, 4))
for name, band in bands.items():
    ax.scatter(across[band], landscape[band], s=12, alpha=0.7, linewidths=0, label=name)
ax.plot(across[top], landscape[top], "k*", markersize=12, label="the best mask")
ax.set(xlabel="Features kept", ylabel="Fitness", xticks=range(1, 10))
fig.legend(ncols=3, loc="outside upper center", columnspacing=1, handletextpad=0.2)
fb.show(
    fig,
    "The fitness of all 511 masks against their size, coloured by whether they keep the amount and a terminal risk. A star marks the best.",
)

# %% tags=["remove-input"]
near = (landscape > landscape.max() - 0.01).sum()
Markdown(f"""
The best mask keeps {sizes[top]} features and has a fitness of {landscape.max():.3f}, and {near} of the
{len(landscape)} come within 0.01 of that. The landscape has one cliff, between the masks that know a terminal's
risk and those that do not, and a smaller step for the amount. A search must climb both, but it need
not find the very summit.
""")

# %% tags=["claim"]
both, risk_only, amount_only, _ = (np.median(landscape[band]) for band in bands.values())
fb.claim(
    both - amount_only > 1.5 * (both - risk_only) > 0,
    "The landscape has one cliff, between the masks that know a terminal's risk and those that do not, and a smaller step for the amount",
    this_run=True,
)

# %% [markdown] tags=["exercise"]
# **Exercise 1: raise the rent.** Suppose that a feature had to earn 0.03. Which of the nine would
# the best mask keep? You need no new fits: `landscape` holds the fitness of each row of `every_mask`
# at the rent `PENALTY`, and `nine.columns` names the bits. Put the names in a set called `survivors`.

# %% tags=["solution"]
plain_ap = landscape + PENALTY * every_mask.sum(axis=1)
dearer = plain_ap - 0.03 * every_mask.sum(axis=1)
survivors = set(nine.columns[every_mask[dearer.argmax()]])
print(*sorted(survivors))

# %% tags=["check"]
at_new_rent = {bits: value - (0.03 - PENALTY) * sum(bits) for bits, value in exhaustive.items()}
fb.check(
    survivors,
    set(nine.columns[best_mask(at_new_rent)]),
    "What has each mask paid already?",
)

# %% [markdown]
# ## Particle swarm optimisation in two dimensions
#
# Picture a flock of birds looking for food. Each remembers the best spot that it has found, and can
# see where the luckiest bird has been. It steers a little towards both. **Particle swarm
# optimisation** (PSO) copies the idea. Each bird is a **particle**, whose position is one candidate
# answer.
#
# That is easiest to see when the answer is two numbers. Let us score a payment by its terminal's
# risk, plus $\beta_1$ times its amount, plus $\beta_2$ times what its card usually spends, and look
# for the coefficients that give one week the best AP. AP changes only when two payments swap places,
# so it has no gradient to follow. A swarm needs none: it only asks how good each spot is.

# %%
first_week, _ = folds[0]
risk = X["terminal_risk_7d"].to_numpy()[first_week]
spending = X[["amount", "card_mean_30d"]].to_numpy()[first_week]
bounds = [(-4, 4), (-4, 4)]


def ap_of_coefficients(beta):
    return average_precision_score(y[first_week], risk + spending @ beta)


# %% [markdown] tags=["slide"]
# A particle has a position $u$ and a **velocity** $v$. With $u^{\text{own}}$ the best position that
# it has visited, and $u^{\text{swarm}}$ the best that any particle has, one move is
#
# $$
# v \leftarrow \rho\, v + c\, r_1 (u^{\text{own}} - u) + c\, r_2 (u^{\text{swarm}} - u),
# \qquad u \leftarrow u + v .
# $$

# %% [markdown]
# The **inertia** $\rho$ is the share of the old velocity that survives, and $c$ is the strength of
# the two pulls, which papers call *cognitive* and *social*. The numbers $r_1$ and $r_2$ are drawn
# afresh between 0 and 1 for every coordinate, so that no two particles take the same path.
#
# Follow one coordinate, with $\rho = 0.7$ and $c = 1.5$. A particle is at 2, moving at $+1$. Its own
# best is at 3 and the swarm's is at 0, and it draws $r_1 = 0.4$ and $r_2 = 0.8$. Inertia gives
# $0.7$, its own memory gives $1.5 \times 0.4 \times 1 = 0.6$, and the swarm gives
# $1.5 \times 0.8 \times (-2) = -2.4$. The new velocity is $-1.1$, so the particle turns round and
# lands at $0.9$. It will often overshoot, and that is how it finds places better than either memory.


# %%
def particle_swarm(objective, bounds, n_particles, n_moves, seed, inertia=0.7, pull=1.5):
    rng = np.random.default_rng(seed)
    low, high = np.transpose(bounds)
    position = rng.uniform(low, high, size=(n_particles, len(bounds)))
    velocity = np.zeros_like(position)
    own_best = position.copy()
    own_best_score = np.full(n_particles, -np.inf)
    positions, scores = [], []
    for _ in range(n_moves + 1):
        # Score every particle, and update the memories.
        score = np.array([objective(point) for point in position])
        positions.append(position)
        scores.append(score)
        improved = score > own_best_score
        own_best[improved] = position[improved]
        own_best_score[improved] = score[improved]
        swarm_best = own_best[own_best_score.argmax()]
        # Steer towards both memories, and stay inside the bounds.
        to_own = rng.random(position.shape) * (own_best - position)
        to_swarm = rng.random(position.shape) * (swarm_best - position)
        velocity = inertia * velocity + pull * to_own + pull * to_swarm
        position = np.clip(position + velocity, low, high)
    return np.array(positions), np.array(scores)


# %% [markdown]
# That is the whole algorithm. The package has it as `fb.particle_swarm`, which
# [chapter 13](13_xgboost_tuning.ipynb) uses to tune hyperparameters. From the same seed, the two
# should visit exactly the same points.

# %%
positions, scores = particle_swarm(ap_of_coefficients, bounds, PARTICLES, n_moves=12, seed=SEED)
packaged = fb.particle_swarm(ap_of_coefficients, bounds, PARTICLES, n_moves=12, seed=SEED)
assert np.array_equal(positions, packaged[0]) and np.array_equal(scores, packaged[1])

# %% tags=["remove-input", "slide", "cover"]
ticks = np.linspace(*bounds[0], 19)
surface = np.array([[ap_of_coefficients([b1, b2]) for b1 in ticks] for b2 in ticks])
fig, axes = plt.subplots(1, 3, figsize=(7, 3.1), sharex=True, sharey=True)
for ax, move in zip(axes, [0, 3, 12], strict=True):
    ground = ax.contourf(ticks, ticks, surface, levels=12, cmap=fb.VALUE_CMAP)
    steps = ax.plot(*positions[max(move - 1, 0) : move + 1].transpose(2, 0, 1), c="#DDAA33", lw=1)
    dots = ax.plot(*positions[move].T, "o", c="white", mec="black", ms=5, clip_on=False)
    leader = positions[: move + 1].reshape(-1, 2)[scores[: move + 1].argmax()]
    star = ax.plot(*leader, "*", c="#DDAA33", mec="black", ms=13, clip_on=False)
    ax.set(title=f"After {move} moves" if move else "At the start", xlabel=r"$\beta_1$, amount")
    ax.set_xticks([-3, 0, 3])
axes[0].set(ylabel=r"$\beta_2$, the card's mean")
fig.colorbar(ground, ax=axes, label="AP", pad=0.02)
keys = ["a particle", "its last step", "the best spot so far"]
fig.legend([dots[0], steps[0], star[0]], keys, ncols=3, loc="outside upper center")
fb.show(
    fig,
    "Three maps of AP against the two coefficients, with the swarm's particles at the start, after three moves and after twelve. A star marks the best spot found so far.",
)

# %% tags=["remove-input"]
beta_1, beta_2 = positions.reshape(-1, 2)[scores.argmax()]
Markdown(f"""
The swarm never sees the shading, which we drew by trying a grid of {surface.size} points. The
particles start anywhere and gather on the high ground. After {scores.size} tries their best AP is
{scores.max():.3f}, against the grid's {surface.max():.3f}, with coefficients of {beta_1:+.1f} for
the amount and {beta_2:+.1f} for the card's mean.
{"Opposite signs make sense: what looks suspicious is a payment that is large *for its card*." * int(beta_1 > 0 > beta_2)}
""")

# %% tags=["claim"]
fb.claim(
    np.median(scores[-1]) > np.median(scores[0]) and scores.max() > surface.max() - 0.02,
    "The particles start anywhere and gather on the high ground",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: who sits still?** One particle does not move at all on the first move. Work out from
# the formula which it must be, and use `scores` alone to set `still` to its number.

# %% tags=["solution"]
still = scores[0].argmax()
print(f"Particle {still}")

# %% tags=["check"]
fb.check(
    still,
    np.abs(positions[1] - positions[0]).sum(axis=1).argmin(),
    "When are all three terms of the new velocity zero?",
)

# %% [markdown] tags=["solution"]
# The leader. It has no velocity yet, and it is standing on both its own best spot and the swarm's.
# If the whole swarm comes to rest on one spot, nobody moves again, whether or not that spot is the
# best. This is called premature convergence.

# %% [markdown]
# ## The binary swarm: particles that are masks
#
# In the binary swarm of Kennedy and Eberhart (1997), a particle's position is a mask, and it has a
# velocity for each bit. The velocity changes just as before: a memory that holds a 1 where the
# particle has a 0 pulls it up, the opposite pulls it down, and a memory that agrees does not pull at
# all. We also **clamp** it between fixed limits, so that it never grows too large to be reversed.


# %%
def accelerate(velocity, masks, own_best, swarm_best, inertia, rng):
    bits = masks.astype(float)
    to_own = PULL * rng.random(masks.shape) * (own_best - bits)
    to_swarm = PULL * rng.random(masks.shape) * (swarm_best - bits)
    return np.clip(inertia * velocity + (to_own + to_swarm), -MAX_VELOCITY, MAX_VELOCITY)


# %% [markdown] tags=["slide"]
# A bit cannot move by 0.7, so a **transfer function** turns its velocity into a probability. There
# are two families, and the first uses the sigmoid $\sigma$ of logistic regression:
#
# $$
# \text{sigmoid: } P(m_j \text{ becomes } 1) = \sigma(v_j), \qquad
# \text{V-shaped: } P(m_j \text{ flips}) = \lvert \tanh v_j \rvert .
# $$

# %% tags=["remove-input", "slide"]
v = np.linspace(-MAX_VELOCITY, MAX_VELOCITY, 401)
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 2.8), sharey=True)
left.plot(v, 1 / (1 + np.exp(-v)))
right.plot(v, np.abs(np.tanh(v)), color=fb.PALETTE[1])
left.set(title="Sigmoid", xlabel="Velocity", ylabel="Chance that the bit is 1")
right.set(title="V-shaped", xlabel="Velocity", ylabel="Chance that the bit flips")
for ax, height, note in [(left, 0.5, "at rest: toss a coin"), (right, 0, "at rest: stay")]:
    ax.plot(0, height, "ko")
    ax.annotate(note, (0, height), (9, -3), textcoords="offset points", fontsize=10)
fb.show(
    fig,
    "Two curves against velocity. The sigmoid rises from 0 to 1 and passes one half at zero velocity. The V shape is 0 at zero velocity and rises towards 1 on both sides.",
)

# %% [markdown]
# Follow one bit, with $c = 2$. It is 0 and at rest, both memories hold a 1, and it draws $r_1 = 0.1$
# and $r_2 = 0.3$. Its velocity becomes $2 \times 0.1 + 2 \times 0.3 = 0.8$. The sigmoid reads that as
# "be 1", with a chance of 0.69. The V shape reads it as "change", with a chance of 0.66. It can ignore
# the sign, because only a memory that disagrees with the bit ever pulls.
#
# Now look at zero velocity. The V shape leaves a contented bit alone, while the sigmoid tosses a coin
# for it. We use the V shape unless we say otherwise.
#
# Two details remain. Once the whole swarm agrees on a bit, the V shape would never try the
# alternative, so we keep the chance of a flip at $1/d$ or more. That is about one experiment a
# move, however many features there are. And a mask can lose its last feature, leaving nothing to
# fit. We **repair** it by switching on one at random.

# %%
from scipy.special import expit  # the sigmoid


def flip(masks, velocity, transfer, rng):
    if transfer == "v":
        chance = np.abs(np.tanh(velocity))
    else:  # a 0 flips if it becomes 1, and a 1 flips if it does not
        chance = np.where(masks, 1 - expit(velocity), expit(velocity))
    flips = rng.random(masks.shape) < np.maximum(chance, 1 / masks.shape[1])
    return np.where(flips, ~masks, masks)


def repair(masks, rng):
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True
    return masks


# %% [markdown]
# We do not know how many features are worth keeping, so the first masks range from nearly empty to
# completely full. Particles often land on a mask that has been scored already, so we look each one
# up and never pay twice.


# %%
def random_masks(n_features, rng):
    density = np.arange(1, PARTICLES + 1) / PARTICLES
    return repair(rng.random((PARTICLES, n_features)) < density[:, None], rng)


def look_up(masks, fitness, tried):
    for mask in masks:
        if tuple(mask) not in tried:
            tried[tuple(mask)] = fitness(mask)
    return np.array([tried[tuple(mask)] for mask in masks])


# %% [markdown]
# The loop is the one that you have seen. It notes the best fitness after every move, which is its
# **convergence history**, and it gives up after a set number of moves without a gain, its
# **patience**. The inertia is now much lower, because velocity left over from one flip would make the
# V shape flip the bit straight back.


# %%
def binary_swarm(fitness, n_features, seed, transfer="v", inertia=0.1):
    rng, tried = np.random.default_rng(seed), {}
    masks = random_masks(n_features, rng)
    velocity = np.zeros(masks.shape)
    own_best, own_best_score = masks.copy(), look_up(masks, fitness, tried)
    history = [own_best_score.max()]
    for move in range(1, MAX_MOVES + 1):
        swarm_best = own_best[own_best_score.argmax()]
        velocity = accelerate(velocity, masks, own_best, swarm_best, inertia, rng)
        masks = repair(flip(masks, velocity, transfer, rng), rng)
        score = look_up(masks, fitness, tried)
        improved = score > own_best_score
        own_best[improved] = masks[improved]
        own_best_score[improved] = score[improved]
        history.append(own_best_score.max())
        if move >= PATIENCE and history[move] == history[move - PATIENCE]:
            break
    return tried, history


# %% [markdown]
# scikit-learn has no swarm, so the package offers this one as `fb.SwarmSelector`. It goes wherever
# `SequentialFeatureSelector` goes, with any model and any `cv`. (`scoring=None` asks for the model's
# own `score`.) Given the same seed, it should retrace our steps.

# %%
selector = fb.SwarmSelector(fb.QuickLogistic(), scoring=None, cv=folds, random_state=SEED)
selector.set_params(penalty=PENALTY, n_particles=PARTICLES, max_iter=MAX_MOVES, patience=PATIENCE)
selector.set_params(own_pull=PULL, swarm_pull=PULL, max_velocity=MAX_VELOCITY)
selector.fit(X, y)

swarm_tried, swarm_history = binary_swarm(fitness, X.shape[1], SEED)
assert np.array_equal(selector.masks_, list(swarm_tried))
assert np.allclose(selector.history_, swarm_history)
print(*selector.get_feature_names_out())

# %% [markdown]
# One run proves little, because a swarm is partly luck. But we know the fitness of every subset of
# the nine features, so we can replay that search many times without fitting anything.


# %%
def draw_seeds(count):
    return np.random.default_rng(SEED).integers(2**31, size=count)


replays = []
for seed in draw_seeds(REPLAYS):
    tried, history = binary_swarm(lambda mask: exhaustive[tuple(mask)], 9, seed)
    replays.append({"shortfall": landscape.max() - history[-1], "masks": len(tried)})
replays = pd.DataFrame(replays)

# %% tags=["remove-input"]
hit_rate, share_tried = (replays["shortfall"] == 0).mean(), replays["masks"].mean() / len(landscape)
misses = f", and its worst run ends {replays['shortfall'].max():.4f} below it" * int(hit_rate < 1)
Markdown(f"""
In {REPLAYS} replays, the swarm finds the very best mask {hit_rate:.0%} of the time{misses}. On average it
scores {replays["masks"].mean():.0f} of the {len(landscape)} masks. Blind guessing at that price would hit the best
one {share_tried:.0%} of the time.
""")

# %% [markdown]
# ## Inertia and the transfer function (optional)
#
# Nine features are easy. To see what the swarm's own hyperparameters do, give it a puzzle with a
# hundred, of which five are worth ten times their rent and the others nothing. We try each transfer
# function with little inertia and with a lot.

# %%
worth = np.where(np.arange(100) < 5, 0.03, 0) - 0.003


def puzzle(mask):
    return worth[mask].sum().round(9)  # rounded, so that equal masks score exactly alike


climbs = {}
for transfer, inertia in product(["v", "sigmoid"], [0.1, 1.0]):
    runs = [binary_swarm(puzzle, 100, seed, transfer, inertia) for seed in draw_seeds(8)]
    climbs[transfer, inertia] = [history for _, history in runs]

# %% tags=["remove-input"]
fig, axes = plt.subplots(2, 2, figsize=(7, 4.4), sharex=True, sharey=True)
for ax, ((transfer, inertia), histories) in zip(axes.flat, climbs.items(), strict=True):
    colour = fb.PALETTE[transfer == "v"]
    for climb in histories:
        ax.plot(climb, "o-", markevery=[-1], ms=4, color=colour, lw=1.2, alpha=0.7)
    ceiling = ax.axhline(worth[:5].sum(), color=fb.NEUTRAL, linestyle="--", lw=1)
    ax.set(title=f"{transfer.capitalize()}, inertia {inertia:g}")
    ax.set(xlabel="Move", ylabel="Best fitness so far")
    ax.label_outer()
fig.legend([ceiling], ["the best possible"], loc="outside upper center")
fb.show(
    fig,
    "Four panels, one for each transfer function and inertia. Each has the convergence histories of eight runs, below a dashed line at the best possible fitness.",
)

# %% tags=["claim"]
ends = {kind: np.mean([climb[-1] for climb in histories]) for kind, histories in climbs.items()}
fb.claim(
    ends["sigmoid", 1.0] > ends["sigmoid", 0.1] + 0.02 and ends["v", 0.1] > ends["v", 1.0] + 0.02,
    "The sigmoid does better with high inertia, and the V shape with low",
)

# %% [markdown]
# Each line is one convergence history, and a dot marks where it stopped. The sigmoid needs its
# inertia: without it, a settled bit's velocity fades to zero and the bit goes back to tossing coins.
# The V shape has the opposite trouble, for with high inertia a bit keeps flipping back and forth.
# So `fb.SwarmSelector` pairs each transfer function with the inertia that suits it,
# and a comparison of the two at one inertia would be rigged.
#
# ## A race: the swarm against simpler searches
#
# Now for a problem too large to enumerate. To the 15 features we add 15 **decoys**: copies with
# their rows shuffled, which look like features and know nothing about fraud.


# %%
def with_decoys(X, seed):
    shuffled = np.random.default_rng(seed).permuted(X.to_numpy(), axis=0)
    return np.hstack([X, shuffled])


# %% [markdown]
# Besides forward selection, the swarm has two rivals. Random search draws masks as the swarm
# draws its first ones, and never learns. The other is an embedded method. An L1 penalty, here on
# a linear SVM, pushes weak coefficients to exactly zero, so relaxing it step by step gives a series
# of ever larger masks.

# %%
from sklearn.svm import LinearSVC


def random_search(fitness, n_features, n_masks, seed):
    rng, tried = np.random.default_rng(seed), {}
    while len(tried) < n_masks:
        still_allowed = n_masks - len(tried)
        masks = rng.permutation(random_masks(n_features, rng))
        look_up(masks[:still_allowed], fitness, tried)
    return tried


def l1_path(fitness, X_train, y_train, seed):
    tried = {}
    for C in np.geomspace(0.002, 0.25, 12):
        svm = LinearSVC(penalty="l1", C=C, tol=1e-3, max_iter=10_000, random_state=seed)
        mask = svm.fit(X_train, y_train).coef_[0] != 0
        tried[tuple(mask)] = fitness(mask)
    return tried


# %% [markdown]
# Every race has a fresh sample of genuine payments and fresh decoys. The swarm and forward selection
# stop by their own rules, and random search may draw as many masks as the swarm scored. The L1 path
# also spends twelve fits of its SVM, which the count of masks leaves out. It makes them on the first
# training week, which no fold scores.

# %%
races = []
for seed in tqdm(draw_seeds(RACES)):
    X_race, y_race, cv = sample_folds(seed)
    X_race = with_decoys(X_race, seed)
    race_fitness = make_fitness(X_race, y_race, cv)
    first_train, _ = cv[0]

    race = {}
    race["swarm"], _ = binary_swarm(race_fitness, 30, seed)
    race["random"] = random_search(race_fitness, 30, len(race["swarm"]), seed)
    race["forward"] = forward_selection(race_fitness, 30)
    race["L1"] = l1_path(race_fitness, X_race[first_train], y_race[first_train], seed)
    races.append(race)

# %% tags=["remove-input", "slide"]
fig, ax = plt.subplots()
for number, entries in enumerate(races):
    summit = max(max(entry.values()) for entry in entries.values())
    for (name, entry), colour in zip(entries.items(), fb.PALETTE, strict=False):
        behind = np.maximum.accumulate(list(entry.values())) - summit
        spent = np.arange(1, len(entry) + 1)
        style = {"color": colour, "linewidth": 1.3, "alpha": 0.85}
        ax.step(spent, behind, where="post", label=None if number else name, **style)
        ax.plot(spent[-1], behind[-1], "o", markersize=4, **style)
ax.set(xlabel="Masks scored", ylabel="Best so far, minus the winner's", ylim=(-0.07, 0.004))
fig.legend(ncols=4, loc="outside upper center")
fb.show(
    fig,
    "Best fitness so far, minus the best found in that race, against masks scored, with one line for each search in each race. A dot marks where each search stopped.",
)

# %% [markdown]
# Some samples are easier than others, so in the figure zero is the best fitness that any search found
# in that race. A good search climbs early and ends high. The table averages the races, except for its
# last two columns. They give a search's fitness minus the swarm's, in its worst race and in its best.

# %% tags=["hide-input"]
outcomes = pd.DataFrame(
    {
        "search": name,
        "fitness": max(entry.values()),
        "masks scored": len(entry),
        "real features": best_mask(entry)[:15].sum(),
        "decoys": best_mask(entry)[15:].sum(),
        "lead": max(entry.values()) - max(entries["swarm"].values()),
    }
    for entries in races
    for name, entry in entries.items()
).groupby("search", sort=False)
results = outcomes.mean().drop(columns="lead")
results[["vs swarm, worst", "vs swarm, best"]] = outcomes["lead"].agg(["min", "max"])
results.round({"masks scored": 1, "real features": 1, "decoys": 1}).round(3) + 0  # no -0.0

# %% tags=["remove-input", "finding"]
mean, cost = results["fitness"], results["masks scored"]
beats_guessing = mean["swarm"] > mean["random"] + 0.003
forward_keeps_up = mean["forward"] > mean["swarm"] - 0.005
headline = "A swarm beats guessing, but not forward selection"
if not (beats_guessing and forward_keeps_up):
    headline = "A swarm has to be measured against simpler searches"
Markdown(f"""
**{headline}.** Over {RACES} races on 15 features and 15 decoys, a particle swarm reaches a mean
fitness (AP on sampled rows, less a charge for each feature) of {mean["swarm"]:.3f}, and random search
with as many fits reaches {mean["random"]:.3f}. Forward selection reaches {mean["forward"]:.3f}, with
{cost["forward"] / cost["swarm"]:.0%} of the fits.
""")

# %% tags=["claim"]
cheaper = cost["forward"] < cost["swarm"]
fb.claim(beats_guessing, "On average the swarm beats random guessing")
fb.claim(forward_keeps_up and cheaper, "forward selection does as well for less work")
fb.claim(beats_guessing and forward_keeps_up, "A swarm beats guessing, but not forward selection")
fb.claim(forward_keeps_up and cheaper, "Here forward selection matches the swarm with fewer fits")
fb.claim(cost["L1"] < 0.2 * cost["forward"], "The L1 path is by far the cheapest")

# %% tags=["remove-input"]
size = results["real features"] + results["decoys"]
Markdown(f"""
Random search starts as the swarm does and spends as much, so the gap between them is what the
particles learn from one another. Much of what they learn is what to leave out. Random search keeps
{size["random"]:.1f} columns on average and the swarm {size["swarm"]:.1f}, so rent alone accounts for
{PENALTY * (size["random"] - size["swarm"]):.3f} of a gap of {mean["swarm"] - mean["random"]:.3f}.
""")

# %% tags=["claim"]
fb.claim(
    PENALTY * (size["random"] - size["swarm"]) > (mean["swarm"] - mean["random"]) / 3,
    "Much of what they learn is what to leave out",
    this_run=True,
)

# %% [markdown]
# That is a gap on average, and a lucky guess can win a single race. The L1 path is by far the
# cheapest, but it can offer only the masks along its one path. Our sampling does not decide the result:
# we ran one race with every genuine payment, and the swarm again beat guessing and finished level with
# forward selection.
#
# Forward selection suits problems in which a useful feature shows its worth as soon as it is added.
# A swarm can earn its keep when features help only in combination, as in the last exercise. Try the
# simple search first, and make the clever one beat it.
#
# ## Stability: does it choose the same features twice? (optional)
#
# A list of chosen features reads like a discovery about fraud. Before believing it, see whether it
# survives another sample. Here is how often each search kept each real feature.

# %%
winners = {}
for name in races[0]:
    winners[name] = np.array([best_mask(entries[name]) for entries in races])
votes = pd.DataFrame({name: masks.sum(axis=0) for name, masks in winners.items()})

# %% tags=["remove-input"]
tally = votes[:15].set_axis(X.columns)
tally = tally.rename_axis(index="Feature", columns="Search")
ax = plt.subplots(figsize=(7, 4.8))[1]
whole_numbers = {"label": f"Races, of {RACES}, that kept it", "ticks": range(RACES + 1)}
fb.show(
    fb.plot_heatmap(tally, "", "d", ax, cbar_kws=whole_numbers),
    "A grid of how many races each search kept each feature in.",
)

# %% tags=["remove-input"]
always = ["`" + name + "`" for name in X.columns[winners["swarm"][:, :15].all(axis=0)]]
sometimes = tally.apply(lambda counts: counts.between(1, RACES - 1).sum())
Markdown(f"""
In every race the swarm keeps {", ".join(always) or "no one feature"}. The number of features that are
kept in some races and not in others is {sometimes["swarm"]} for the swarm, and {sometimes["random"]} for random search.
Put more trust in the features that recur than in the whole of one
run's list. Even a steady list is not the only answer, because windows of different lengths carry
much of the same news. These races also share their frauds, which makes agreement easier than it
would be on a new month.
""")

# %% [markdown] tags=["exercise"]
# **Exercise 3: a number for stability.** The Jaccard similarity of two masks is the number of
# features that both keep, divided by the number that either keeps. Write `stability(masks)`, which
# takes a boolean array with one mask a row and averages that over all pairs of different rows. Try
# it on `winners["swarm"]` and `winners["random"]`. Why not simply count the bits that agree?

# %% tags=["solution"]
from itertools import combinations


def stability(masks):
    similarities = [(a & b).sum() / (a | b).sum() for a, b in combinations(masks, 2)]
    return np.mean(similarities) if similarities else np.nan


print(f"swarm: {stability(winners['swarm']):.2f}, random: {stability(winners['random']):.2f}")

# %% tags=["check"]
fb.check(
    stability(np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]], dtype=bool)),
    5 / 9,
    "Count each pair once, and never pair a mask with itself.",
)

# %% [markdown] tags=["solution"]
# Small masks agree on most bits just by leaving most features out. Two lists of three features out of
# thirty, with nothing in common, agree on 24 bits.

# %% [markdown]
# ## Checking the subset at the true fraud rate
#
# So far every number has come from sampled rows. Does the swarm's choice among the 15 features hold
# up without that shortcut? We score it on the same validation weeks, first as sampled and then with
# every genuine payment put back.

# %%
from sklearn.model_selection import cross_val_score

model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
subsets = {"all 15": features.columns, "the swarm's": selector.get_feature_names_out()}
validation_ap = pd.DataFrame()
for name, columns in subsets.items():
    sampled = cross_val_score(model, X[columns], y, cv=folds, scoring="average_precision")
    whole = cross_val_score(
        model, features[columns], labels, cv=validation_folds, scoring="average_precision"
    )
    validation_ap[name] = pd.Series({"sampled weeks": sampled.mean(), "full weeks": whole.mean()})
validation_ap["change"] = validation_ap["the swarm's"] - validation_ap["all 15"]
validation_ap.round(3) + 0  # adding 0 turns -0.0 into 0.0

# %% tags=["remove-input"]
on_sample, in_full = validation_ap["change"]
Markdown(f"""
The subset changes the AP by {on_sample:+.3f} on the sampled weeks, and by {in_full:+.3f} on the full ones.
{"So the sample hid a cost." if in_full < min(on_sample, 0) - 0.001 else "This time the sample hid no cost worth the name."}
""")

# %% [markdown]
# A sample can flatter a subset in two ways. The subset was chosen to suit those very rows. And most of
# the false alarms are missing, so a feature whose job is to clear them can look idle. If the subset
# loses more on the full weeks than you are willing to pay, keep more genuine rows and search again.
# Only when the choice is final do we turn to the test folds.

# %%
predictions = {}
for name, columns in subsets.items():
    predictions[name] = fb.predict_folds(model, features[columns], transactions, fb.TEST)

comparison = fb.compare(predictions, seed=SEED)
comparison[["AP", "gain", "gain low", "gain high"]].round(3) + 0

# %% tags=["remove-input"]
small, n_dropped = comparison.loc["the swarm's"], 15 - selector.get_support().sum()
significant = small["gain low"] > 0 or small["gain high"] < 0
Markdown(f"""
Dropping {n_dropped} of the 15 features changes the test AP by {small["gain"]:+.3f}, with a 95% confidence
interval from {small["gain low"]:+.3f} to {small["gain high"]:+.3f}, so the difference is
{"" if significant else "not "}statistically significant. Whether it matters is another question. We
asked each feature to earn {PENALTY:g}, so we were ready to lose {n_dropped * PENALTY:.3f} for these {n_dropped}, and
the measured change is {"within" if -small["gain"] <= n_dropped * PENALTY else "worse than"} that.
""")

# %% [markdown]
# Do not skip this check, for the price depends heavily on the seed. With some seeds, such as 1, the
# search drops `terminal_risk_30d`. The sampled weeks hardly miss it, but on the full weeks the loss is
# far more than the rent saved. Every search that chases this fitness is open to the same mistake.

# %% tags=["claim"]
fb.claim(
    small["gain"] < 0.01 and n_dropped >= 5,
    "Selection bought a smaller model, and not a better one",
)

# %% [markdown]
# ## Where people go wrong: quoting the search's own score
#
# The winning mask comes with a cross-validated AP, and it is tempting to report it. But that mask
# won partly because it suits the accidents of these particular rows, and the more masks we try, the
# luckier the luckiest will be. This is the selection bias of [chapter 5](05_validation.ipynb), and
# the smaller the sample, the more room there is for luck.
#
# To measure it, imagine some small banks, each with a twentieth of our sample. Each lets a swarm
# choose among the features and decoys. We keep each bank's mask, and a function that gives the
# cross-validated AP of any mask on that bank's rows.

# %%
bank_scorers, bank_masks = [], []
for seed in tqdm(draw_seeds(BANKS)):
    X_bank, y_bank, cv = sample_folds(seed, share=0.05)
    X_bank = with_decoys(X_bank, seed)
    tried, _ = binary_swarm(make_fitness(X_bank, y_bank, cv), 30, seed)
    bank_masks.append(best_mask(tried))
    bank_scorers.append(make_fitness(X_bank, y_bank, cv, penalty=0))

# %% [markdown]
# We could score each mask on fresh rows, but some rows are easier than others. So we hold the rows
# still and swap the masks. A mask chosen at another bank was not fitted to this bank's accidents, so
# its AP here is honest. The home mask came from the same kind of search, and on average is no better
# in truth. Its lead is the bias.

# %%
at_each_bank = []
for bank, ap_here in enumerate(bank_scorers):
    others = [ap_here(mask) for other, mask in enumerate(bank_masks) if other != bank]
    at_each_bank.append({"chosen here": ap_here(bank_masks[bank]), "elsewhere": np.mean(others)})
at_each_bank = pd.DataFrame(at_each_bank).rename_axis("bank")
at_each_bank.round(3)

# %% tags=["remove-input", "pitfall"]
home, away = at_each_bank["chosen here"], at_each_bank["elsewhere"]
Markdown(f"""
**Quoting a search's own score.** On a small sample, a search flatters the features that it picks. A
swarm's choice among 15 features and 15 decoys has a cross-validated AP of {home.mean():.3f} on the rows that picked it, where features
picked on other samples score {away.mean():.3f}. Over {BANKS} samples the gap runs from
{(home - away).min():.3f} to {(home - away).max():.3f}.
""")

# %% tags=["claim"]
bias = (home - away).mean()
fb.claim(bias > 0.015, "On a small sample, a search flatters the features that it picks")
fb.claim(bias > 0.015, "A search's own score is too high")

# %% [markdown]
# Cross-validation protects a model from its training rows. It does not protect a search from its
# validation rows. The right way is the one we took above: finish choosing, then score once on rows
# that had no say. Nested cross-validation does that for you, at the price of one search a fold.
#
# Filter methods are no safer. `SelectKBest` is one: it keeps the `k` columns whose means differ most
# clearly between the classes. Suppose that a vendor offers 2,000 new columns, with a trial on 400
# payments of which a tenth are fraud. Unknown to the buyer, they are random numbers.

# %%
from sklearn.feature_selection import SelectKBest

X_vendor = np.random.default_rng(SEED).normal(size=(400, 2000))
y_vendor = (np.arange(400) % 10 == 0).astype(int)

# %% [markdown] tags=["exercise"]
# **Exercise 4: find the fault.** The buyer keeps the ten best columns and cross-validates a model on
# them, and the AP is far above the fraud rate. Mend the trial, with the same `X_vendor`, `y_vendor`,
# `logistic` and five folds, and call its mean AP `vendor_ap`.

# %% tags=["faulty"]
X_best = SelectKBest(k=10).fit_transform(X_vendor, y_vendor)
trial_aps = cross_val_score(logistic, X_best, y_vendor, cv=5, scoring="average_precision")
vendor_ap = trial_aps.mean()
print(f"AP {vendor_ap:.2f}, at a fraud rate of {y_vendor.mean():.2f}")

# %% tags=["solution"]
select_and_fit = make_pipeline(SelectKBest(k=10), logistic)
fair_aps = cross_val_score(select_and_fit, X_vendor, y_vendor, cv=5, scoring="average_precision")
vendor_ap = fair_aps.mean()
print(f"AP {vendor_ap:.2f}, at a fraud rate of {y_vendor.mean():.2f}")

# %% tags=["check"]
fb.check(
    vendor_ap,
    cross_val_score(
        make_pipeline(SelectKBest(k=10), logistic), X_vendor, y_vendor, scoring="average_precision"
    ).mean(),
    "Which steps read the labels, and of which rows?",
)

# %% [markdown] tags=["solution"]
# The selector read the labels of every row, including those that each fold later held out. Among
# 2,000 columns, some match those labels by chance. That is data leakage. Inside a pipeline the
# selector sees only each fold's training rows, and the AP falls most of the way to the fraud rate.
# (On so few rows, even a blind ranking averages a little more than that rate.)

# %% tags=["solution", "claim"]
fb.claim(
    vendor_ap - 0.1 < (trial_aps.mean() - 0.1) / 2, "the AP falls most of the way to the fraud rate"
)

# %% [markdown]
# ## Key points
#
# - A wrapper method scores a subset by training on it. A penalty on each feature keeps subsets small.
# - A particle keeps some of its velocity, and is pulled towards its own best position and the
#   swarm's. In a binary swarm, a transfer function turns that velocity into a chance.
# - The sigmoid does better with high inertia, and the V shape with low, so tune the two together.
# - Judge a search against simple rivals, counting the cost, and over several seeds. Here forward
#   selection matches the swarm with fewer fits.
# - Selection bought a smaller model, and not a better one. A sample can hide the price, so check it
#   at the true fraud rate.
# - A search's own score is too high. Report on rows that it never saw.
#
# [Chapter 19](19_real_swarm.ipynb) sets the swarm loose on real payments.

# %% [markdown] tags=["exercise"]
# **Exercise 5: defeat forward selection.** Invent a fitness on 20 features for which
# `forward_selection` must miss the best mask. Does `binary_swarm` find it? Can you think of real
# features that behave in this way?


# %% tags=["solution"]
def teamwork(mask):
    return round(0.05 * mask[0] + 0.2 * (mask[1] and mask[2]) - 0.003 * mask.sum(), 9)


greedy_choice = np.flatnonzero(best_mask(forward_selection(teamwork, 20))).tolist()
swarm_choices = [best_mask(binary_swarm(teamwork, 20, start)[0]) for start in draw_seeds(20)]
wins = sum(choice[:3].all() for choice in swarm_choices)
print(f"Forward selection keeps {greedy_choice}. The swarm keeps 0, 1 and 2 in {wins} of 20 runs.")

# %% [markdown] tags=["solution"]
# Two of the features are worth a lot together and nothing apart. Forward selection takes the first
# feature, finds that no single addition pays its rent, and stops. The swarm starts with a full mask
# among its particles, so it sees the pair at work and has only to shed the rest. (So would backward
# selection.) The country of a payment and the country of the cardholder are such a pair: what matters
# is whether they differ. The model must be able to see that too, as a tree can and a plain logistic
# model cannot.

# %% tags=["solution", "claim"]
fb.claim(greedy_choice == [0], "finds that no single addition pays its rent, and stops")
fb.claim(wins >= 18, "it sees the pair at work and has only to shed the rest")

# %% [markdown]
# ## Further reading
#
# - Kennedy and Eberhart (1995) introduce the particle swarm, Shi and Eberhart (1998) add the
#   inertia, and Kennedy and Eberhart (1997) give the binary version.
# - Mirjalili and Lewis (2013) compare S-shaped and V-shaped transfer functions.
# - Cawley and Talbot (2010) write on selection bias, and how it spoils an evaluation.
#
# All are in the [references](../book/references.md).
