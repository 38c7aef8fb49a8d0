# %% [markdown]
# # When frauds are few
#
# A few hundred frauds is not much to learn from. Can we do better by weighting them, by inventing
# more, or by learning what is normal and flagging the rest? We try all three on real payments,
# with two neural networks built from scratch, and none adds more than a hundredth to the AP of
# plain XGBoost. An autoencoder gets most of the way by learning from genuine payments alone, but it
# loses ground if frauds are left in its training rows.
#
# **You will learn** how a GAN and an autoencoder work, how to tell whether generated rows are
# copies, what unlabelled frauds do to a detector, and what this data cannot tell us.
#
# **Builds on** [chapter 18](18_real_models.ipynb) for models on this data,
# [chapter 8](08_neighbours_and_networks.ipynb) for neural networks, and
# [chapter 14](14_imbalance.ipynb) for class weights and SMOTE. **Takes** about 50 minutes to read,
# and about a minute to run. For a shorter sitting, run the sections marked "optional" without
# reading them.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %% tags=["parameters"]
SEED = 0
N_SYNTHETIC = 1000  # frauds that SMOTE and the GAN each add
LEAK = 0.2  # the slope of a hidden unit below zero
NOISE = 16  # random numbers that the generator turns into one row
GAN_STEPS = 1200
AUTOENCODER_STEPS = 1400
BOTTLENECK = 8  # units in the middle of the narrow autoencoder
WIDE = 32  # and of the wide one
N_LABELLED = 10  # frauds that are known when labels are scarce
TRIM = 0.01  # the share of rows that trimming drops

# %% [markdown]
# ## The protocol and the model to beat
#
# The splits are those of [chapter 17](17_real_data.ipynb): five folds for cross-validation, and a
# test fifth for the final model alone, with duplicates kept together. We take the logarithm of
# `Amount`, because networks cope badly with a long tail. Everything that learns, generators
# included, sees only its fold's training rows. Every score comes from a whole held-out fold of real
# payments.

# %%
ulb = fb.load_ulb()
features = ulb.drop(columns=["Time", "Class"]).assign(Amount=np.log1p(ulb["Amount"]))
X, y = np.ascontiguousarray(features), ulb["Class"].to_numpy()
payments = pd.DataFrame({"fraud": y, "duplicates": fb.twin_groups(ulb)})

train, test = (part.index.to_numpy() for part in fb.random_holdout(ulb, seed=SEED))
folds = []
for fit, held in fb.twin_folds(features.iloc[train], y[train], seed=SEED):
    folds.append((train[fit], train[held]))

first_fit, first_held = folds[0]
X_train, y_train = X[first_fit], y[first_fit]
X_held, y_held = X[first_held], y[first_held]

# %% [markdown]
# We shall experiment on that first fold, and hold the contests on all five.
#
# The model to beat is XGBoost, started from one half. We need dozens of fits, so it trains on a
# hard sample ([chapter 14](14_imbalance.ipynb)): every fraud, the 1% of rows that a quick logistic
# model finds most suspicious, and one in a hundred of the rest, weighted to stand for them all.
# This is a quicker `fb.sample_hard_genuine`, whose logistic model learns from only a twentieth of
# the genuine rows. Chapter 18's contest had a smaller sample and no weights, so its scores differ
# from ours. The shortcut will need watching.

# %%
from sklearn.linear_model import LogisticRegression


def hard_sample(X, y):
    """Return the rows to train on, their labels and their weights."""
    rng = np.random.default_rng(SEED)
    glimpse = (y == 1) | (rng.random(len(y)) < 0.05)
    screen = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(X[glimpse], y[glimpse])
    suspicion = screen.decision_function(X)
    certain = (y == 1) | (suspicion > np.quantile(suspicion, 0.99))
    kept = certain | (rng.random(len(y)) < 0.01)
    return X[kept], y[kept], np.where(certain[kept], 1, 100)


def boost(X, y, weights):
    return fb.book_xgboost(SEED, max_bin=256).fit(X, y, sample_weight=weights)


# %% [markdown]
# Its first two rivals are old friends. Class weights make the frauds together weigh as much as all
# the genuine rows. SMOTE makes `N_SYNTHETIC` new frauds on the lines between neighbouring real ones.
# Adding made-up rows to the training set, by any method, is called **data augmentation**.

# %%
from imblearn.over_sampling import SMOTE


def smote_frauds(X, y):
    """Return only the rows that SMOTE adds."""
    wanted = {1: y.sum() + N_SYNTHETIC}
    smote = SMOTE(sampling_strategy=wanted, k_neighbors=min(5, y.sum() - 1), random_state=SEED)
    X_resampled, _ = smote.fit_resample(X, y)
    return X_resampled[len(X) :]


def augmented(synthetic, X, y, weights):
    """Add synthetic frauds with a weight of one each, like real ones."""
    ones = np.ones(len(synthetic), dtype=int)
    return np.vstack([X, synthetic]), np.append(y, ones), np.append(weights, ones)


# %% [markdown]
# ## A neural network from scratch (optional)
#
# The other rivals are neural networks. scikit-learn has no GAN, and NumPy is enough to build one.
# Each layer multiplies by a matrix and adds intercepts. Each hidden layer then multiplies its
# negative values by `LEAK`, an activation function known as the **leaky ReLU**.

# %%
from itertools import pairwise


def new_network(sizes, rng):
    """Return one matrix a layer. Its last row holds the intercepts."""
    network = []
    for n_in, n_out in pairwise(sizes):
        weights = rng.normal(0, n_in**-0.5, (n_in, n_out))
        network.append(np.vstack([weights, np.zeros(n_out)]))
    return network


def forward(network, rows):
    """Return the values at every layer, from the input to the output."""
    values = [rows]
    for layer in network:
        total = values[-1] @ layer[:-1] + layer[-1]
        is_output = layer is network[-1]
        values.append(total if is_output else np.maximum(total, LEAK * total))
    return values


# %% [markdown]
# Backpropagation is the chain rule, as in [chapter 8](08_neighbours_and_networks.ipynb). Say that a
# unit takes an input of 2 through a weight of 3, and that the gradient of the loss at its total is
# 0.5. Nudging the weight moves the total twice as far, so the weight's gradient is 2 × 0.5. Nudging
# the input moves it three times as far, so 3 × 0.5 is passed to the layer below. We also return
# what reaches the network's *input*, which will let one network teach another.


# %%
def backward(network, values, gradient):
    """Turn the gradient at the output into those at the weights and at the input."""
    at_weights = []
    for depth in reversed(range(len(network))):
        at_weights.insert(0, np.vstack([values[depth].T @ gradient, gradient.sum(axis=0)]))
        gradient = gradient @ network[depth][:-1].T
        if depth > 0:
            gradient = gradient * np.where(values[depth] > 0, 1, LEAK)
    return at_weights, gradient


# %% [markdown]
# **Adam** turns gradients into steps. For each weight it keeps a running mean $m$ of the gradient
# and a running mean $v$ of its square, and steps by $-\eta\, m / \sqrt{v}$. A steady gradient then
# gives a step of about $\eta$, whether it is 0.001 or 1,000, and one that keeps changing sign gives
# a small step. Both means start at zero, and are scaled up at first to allow for that. We also let
# the learning rate $\eta$ fall steadily to zero, so that training comes to rest.
#
# Two decay rates say how much of each mean survives a step. Libraries default to 0.9 and 0.999. We
# shorten the first memory to 0.5, as is usual for GANs.


# %%
class Adam:
    decay_m, decay_v = 0.5, 0.999

    def __init__(self, network, rate, steps):
        self.network, self.done = network, 0
        self.rates = np.linspace(rate, 0, steps, endpoint=False)
        self.means = [np.zeros_like(layer) for layer in network]
        self.squares = [np.zeros_like(layer) for layer in network]

    def step(self, gradients):
        rate = self.rates[self.done]
        self.done += 1
        for depth, gradient in enumerate(gradients):
            self.means[depth] += (1 - self.decay_m) * (gradient - self.means[depth])
            self.squares[depth] += (1 - self.decay_v) * (gradient**2 - self.squares[depth])
            m = self.means[depth] / (1 - self.decay_m**self.done)
            v = self.squares[depth] / (1 - self.decay_v**self.done)
            self.network[depth] -= rate * m / (np.sqrt(v) + 1e-8)


# %% [markdown]
# A network with a wrong gradient often trains anyway, only badly. A **gradient check** finds the
# gradient the slow way: nudge each weight up and down, and see how the loss really moves.


# %%
def check_gradients(loss, network, *inputs):
    _, gradients = loss(network, *inputs)
    for layer, gradient in zip(network, gradients, strict=True):
        for at, weight in np.ndenumerate(layer.copy()):
            layer[at] = weight + 1e-7
            above, _ = loss(network, *inputs)
            layer[at] = weight - 1e-7
            below, _ = loss(network, *inputs)
            layer[at] = weight
            assert abs((above - below) / 2e-7 - gradient[at]) < 1e-6
    print(f"{loss.__name__}: the gradients agree to within 1e-6")


# %% [markdown]
# ## A GAN: inventing new frauds
#
# A **generative adversarial network** (GAN) is a forger and an inspector who train each other. The
# **generator** $G$ turns random noise $z$ into a row. The **discriminator** $D$ gives the
# probability that a row is a real fraud and not a forgery.

# %% [markdown] tags=["slide"]
# They take turns to lower their losses, where a bar is the mean over a batch:
#
# $$
# L_D = -\tfrac12\,\overline{\ln D(x)} - \tfrac12\,\overline{\ln\bigl(1 - D(G(z))\bigr)},
# \qquad L_G = -\,\overline{\ln D(G(z))} .
# $$

# %% [markdown]
# The first is ordinary log-loss. The second falls when the inspector is fooled: a forgery that is
# given 0.1 costs the generator 2.3, and one that is given 0.5 costs 0.7. The generator never sees a
# real fraud. All that it learns reaches it as a gradient, passed back through the discriminator.
#
# In the code, `forward` returns a network's values at every layer, so `[-1]` is its output.
# `backward` turns a gradient at the output into those at the weights and at the input, and `Adam`
# steps the weights. The discriminator's output is a margin $F$, with $D = \sigma(F)$. So $-\ln D$ is
# $\ln(1 + e^{-F})$, which NumPy writes as `logaddexp(0, -F)`, and $-\ln(1 - D)$ is the same plus $F$.
# As in logistic regression, the gradient at the margin is the probability minus the label.

# %%
from scipy.special import expit


def discriminator_loss(discriminator, real, fake):
    values = forward(discriminator, np.vstack([real, fake]))
    margin = values[-1]
    is_real = np.repeat([[1], [0]], [len(real), len(fake)], axis=0)
    loss = (np.logaddexp(0, margin) - is_real * margin).mean()
    gradients, _ = backward(discriminator, values, (expit(margin) - is_real) / len(margin))
    return loss, gradients


def generator_loss(generator, discriminator, noise):
    made = forward(generator, noise)
    judged = forward(discriminator, made[-1])
    loss = np.logaddexp(0, -judged[-1]).mean()
    _, at_forgery = backward(discriminator, judged, (expit(judged[-1]) - 1) / len(noise))
    gradients, _ = backward(generator, made, at_forgery)
    return loss, gradients


# %% tags=["hide-input"]
rng = np.random.default_rng(SEED)
tiny_g, tiny_d = new_network([2, 5, 3], rng), new_network([3, 5, 1], rng)
check_gradients(discriminator_loss, tiny_d, rng.normal(size=(6, 3)), rng.normal(size=(6, 3)))
check_gradients(generator_loss, tiny_g, tiny_d, rng.normal(size=(6, 2)))

# %% [markdown]
# Now the duel itself. In each step the generator forges 64 rows, the discriminator learns from
# those and 64 real ones, and then the generator learns from the discriminator.


# %%
def gan_frauds(frauds, n_rows=N_SYNTHETIC, steps=GAN_STEPS):
    """Train a GAN on `frauds`, and return rows from its generator."""
    rng, scaler = np.random.default_rng(SEED), StandardScaler()
    real, d = scaler.fit_transform(frauds), frauds.shape[1]
    generator = new_network([NOISE, 64, d], rng)
    discriminator = new_network([d, 64, 1], rng)
    generator_adam = Adam(generator, 0.002, steps)
    discriminator_adam = Adam(discriminator, 0.004, steps)
    for _ in range(steps):
        batch, noise = real[rng.integers(len(real), size=64)], rng.normal(size=(64, NOISE))
        fake = forward(generator, noise)[-1]
        discriminator_adam.step(discriminator_loss(discriminator, batch, fake)[1])
        generator_adam.step(generator_loss(generator, discriminator, noise)[1])
    noise = rng.normal(size=(n_rows, NOISE))
    return scaler.inverse_transform(forward(generator, noise)[-1])


real, unseen = X_train[y_train == 1], X_held[y_held == 1]
made = {"SMOTE": smote_frauds(X_train, y_train), "GAN": gan_frauds(real)}

# %% tags=["hide-input", "slide"]
pair = features.columns.get_indexer(["V17", "V14"])
edges = [np.arange(-28, 11, 2), np.arange(-22, 7, 1.5)]
fig, axes = plt.subplots(1, 3, figsize=(7, 2.9), sharex=True, sharey=True)
for ax, (name, rows) in zip(axes, {"Real frauds": real, **made}.items(), strict=True):
    percent = np.full(len(rows), 100 / len(rows))
    *_, image = ax.hist2d(*rows[:, pair].T, edges, weights=percent, cmap=fb.RISK_CMAP, vmax=4)
    ax.set(title=name, xlabel="V17")
axes[0].set(ylabel="V14")
fig.colorbar(image, ax=axes, label="Share of the rows (%)", extend="max")
fb.show(fig, "Three maps of where rows fall on V17 and V14: real frauds, SMOTE's and the GAN's.")


# %% tags=["remove-input", "neural"]
def likeness(rows):
    above = np.triu_indices(X.shape[1], 1)
    return np.corrcoef(np.corrcoef(rows.T)[above], np.corrcoef(real.T)[above])[0, 1]


trained, untrained = likeness(made["GAN"]), likeness(gan_frauds(real, steps=0))
narrowing = np.median(made["GAN"].std(axis=0) / real.std(axis=0))
Markdown(f"""
SMOTE repeats the real frauds patch for patch, and the GAN draws a smoother cloud. Has it learnt
anything? Features that move together in real frauds mostly do so in the GAN's. Take the correlation
of every pair of features, in real rows and in forged ones: the two lists have a correlation of
{trained:.2f}, against {untrained:.2f} before training. But a typical feature has {narrowing:.0%} of
its real spread. Keep an eye on that: a generator can fool the inspector with a few safe kinds of
row and forget the rest, a failure called **mode collapse**.
""")

# %% tags=["claim"]
fb.claim(
    trained > 0.5 and abs(untrained) < 0.25,
    "Features that move together in real frauds mostly do so in the GAN's",
)

# %% [markdown]
# ## Where people go wrong: taking generated rows for new ones
#
# A generator that copied its training rows would draw a perfect picture and add nothing. It would
# also leak real customers' payments into data that someone may believe is safe to share. To check,
# measure the distance from each generated row to the nearest training fraud. The yardstick is the
# same distance for real frauds that the generator has *not* seen, since those are new by definition.
# We check twice: with all the fold's frauds to learn from, and with a handful.

# %%
from scipy.spatial.distance import cdist


def distance_to_nearest(rows, known):
    unit = real.std(axis=0)
    return cdist(rows / unit, known / unit).min(axis=1)


def hide_labels(y, rng):
    """Return labels in which only N_LABELLED of the frauds are known."""
    y_known = np.zeros_like(y)
    y_known[rng.permutation(np.flatnonzero(y))[:N_LABELLED]] = 1
    return y_known


y_few = hide_labels(y_train, np.random.default_rng(SEED))
few = X_train[y_few == 1]
made_from_few = {"SMOTE": smote_frauds(X_train, y_few), "GAN": gan_frauds(few)}

distances = []
for known, generated in [(real, made), (few, made_from_few)]:
    sets = {"unseen real frauds": unseen, **generated}
    distances.append({name: distance_to_nearest(rows, known) for name, rows in sets.items()})

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.3), sharey=True)
for ax, known, sets in zip(axes, [real, few], distances, strict=True):
    for (name, values), colour in zip(sets.items(), [fb.FRAUD, *fb.PALETTE[1:3]], strict=True):
        ax.ecdf(values, color=colour, label=name)
    ax.set(title=f"Trained on {len(known)} frauds", xlim=(0, 8))
axes[0].set(ylabel="Share at least this close")
fig.legend(*ax.get_legend_handles_labels(), ncols=3, loc="outside upper center")
fig.supxlabel("Distance to the nearest training fraud (standard deviations)", fontsize=11)
fb.show(
    fig,
    "Cumulative distances to the nearest training fraud, for unseen real frauds, SMOTE's rows and the GAN's, after training on all the frauds and on a few.",
)

# %% [markdown]
# Each curve gives the share of rows within a given distance, so its median is where it crosses 0.5.
# The distances add up over 29 features, and mean little except beside the yardstick.
#
# A curve far to the left of the real one means near-copies. SMOTE makes near-copies by design. With
# all the frauds to learn from, the GAN passes: its rows are no closer to the training frauds than
# new frauds are. With a handful, just when we need it, it huddles round the rows that it was shown.

# %% tags=["remove-input", "pitfall", "neural"]
typical = pd.DataFrame(distances).map(np.median)
Markdown(f"""
**Taking generated frauds for new ones.** A GAN trained on {len(few)} real frauds makes rows that lie
a median of {typical["GAN"][1]:.2f} standard deviations from one of them, where unseen real frauds
lie {typical["unseen real frauds"][1]:.2f} away. {N_SYNTHETIC:,} such rows are still {len(few)}
frauds' worth of evidence.
""")

# %% tags=["claim"]
relative = typical.div(typical["unseen real frauds"], axis=0)
fb.claim((relative["SMOTE"] < 0.7).all(), "SMOTE makes near-copies by design")
fb.claim(relative["GAN"][0] > 0.9, "its rows are no closer to the training frauds than new frauds")
fb.claim(relative["GAN"][1] < 0.8, "it huddles round the rows that it was shown")
fb.claim(relative["GAN"][1] < 0.8, "Taking generated frauds for new ones")
fb.claim(relative["GAN"][1] < 0.8, "A generator with few frauds stays close to them")

# %% [markdown] tags=["exercise"]
# **Exercise 1: passing the test by cheating.** Make a lazy generator that only blurs its training
# rows: `np.random.default_rng(SEED).normal(real, real.std(axis=0))`. Use `distance_to_nearest` to
# find its rows' median distance from `real`, and call it `lazy_distance`. Does it pass our test for
# copies? What does passing prove?

# %% tags=["solution"]
blurred = np.random.default_rng(SEED).normal(real, real.std(axis=0))
lazy_distance = np.median(distance_to_nearest(blurred, real))
yardstick = np.median(distance_to_nearest(unseen, real))
print(f"{lazy_distance:.2f}, where unseen frauds lie at {yardstick:.2f}")

# %% tags=["check"]
fb.check(
    lazy_distance,
    np.median(
        distance_to_nearest(np.random.default_rng(SEED).normal(real, real.std(axis=0)), real)
    ),
    "Which rows are being measured, and which are known?",
)

# %% [markdown] tags=["solution"]
# It passes with room to spare, for noise is not a copy of anything. The test can show that rows are
# copies, but never that they are good. For that, train on them and score real frauds.

# %% tags=["solution", "claim"]
fb.claim(lazy_distance > 1.2 * yardstick, "It passes with room to spare")

# %% [markdown]
# ## Anomaly detection with an autoencoder
#
# We have few frauds, but no shortage of genuine payments. **Anomaly detection** learns what those
# look like, and scores a payment by how badly it fits.
#
# An **autoencoder** is a network trained to give back its own input. Its first half, the
# **encoder**, squeezes a row through a narrow layer, the **bottleneck**, into a few numbers called
# the **code**. Its second half, the **decoder**, rebuilds the row from the code. It must learn the
# habits of genuine payments to do that, and a payment with other habits comes back garbled.

# %% [markdown] tags=["slide"]
# The score is the **reconstruction error**, the mean squared gap between the standardised row $x$
# and its copy $\hat x$:
#
# $$
# s(x) = \frac1d \sum_{j=1}^{d} (x_j - \hat x_j)^2 .
# $$

# %% [markdown]
# In scikit-learn, that is a regression whose targets are its inputs:
# `MLPRegressor(hidden_layer_sizes=(32, 8, 32)).fit(X_genuine, X_genuine)`. We use our own network,
# which lets us look at the layers in between.


# %%
def reconstruction_loss(network, rows):
    values = forward(network, rows)
    miss = values[-1] - rows
    gradients, _ = backward(network, values, 2 * miss / miss.size)
    return (miss**2).mean(), gradients


class Autoencoder:
    def __init__(self, bottleneck):
        self.bottleneck = bottleneck

    def fit(self, X):
        rng, d = np.random.default_rng(SEED), X.shape[1]
        self.mean, self.unit = X.mean(axis=0), X.std(axis=0)
        self.network = new_network([d, 32, self.bottleneck, 32, d], rng)
        optimiser = Adam(self.network, 0.007, AUTOENCODER_STEPS)
        for _ in range(AUTOENCODER_STEPS):
            batch = (X[rng.integers(len(X), size=128)] - self.mean) / self.unit
            optimiser.step(reconstruction_loss(self.network, batch)[1])
        return self

    def layers(self, X):
        return forward(self.network, (X - self.mean) / self.unit)

    def error(self, X):
        errors = []
        for start in range(0, len(X), 500):  # small batches are quicker
            values = self.layers(X[start : start + 500])
            errors.append(((values[-1] - values[0]) ** 2).mean(axis=1))
        return np.concatenate(errors)


# %% [markdown]
# How narrow should the bottleneck be? We do not know, so on each fold's genuine rows we train a
# narrow autoencoder, and a wide one that has `WIDE` units. With more units than our 29 features,
# there is no real bottleneck at all.

# %%
check_gradients(reconstruction_loss, new_network([3, 4, 2, 4, 3], rng), rng.normal(size=(6, 3)))

narrow, wide = [], []
for fit, _ in tqdm(folds):
    X_genuine = X[fit[y[fit] == 0]]
    narrow.append(Autoencoder(BOTTLENECK).fit(X_genuine))
    wide.append(Autoencoder(WIDE).fit(X_genuine))

errors = {"Narrow": narrow[0].error(X_held), "Wide": wide[0].error(X_held)}

# %% [markdown]
# First, a look at the narrow one's codes for the held-out payments. A code has too many numbers to
# draw, so we show its first two principal components ([chapter 17](17_real_data.ipynb)), and zoom
# in on the middle of the cloud.

# %% tags=["hide-input", "slide", "cover"]
from sklearn.decomposition import PCA

codes = narrow[0].layers(X_held)[2]
flat = PCA(2).fit_transform(codes)
radius = np.linalg.norm(flat, axis=1)
rim = np.quantile(radius[y_held == 0], 0.99)
fig, ax = plt.subplots()
ax.plot(*flat[y_held == 0].T, ".", ms=2, alpha=0.4, color=fb.GENUINE, label="genuine")
ax.plot(*flat[y_held == 1].T, "x", ms=5, color=fb.FRAUD, label="fraud")
ax.add_patch(
    plt.Circle((0, 0), rim, fill=False, color=fb.NEUTRAL, zorder=3, label="99% of genuine")
)
ax.set(xlim=(-2.5 * rim, 2.5 * rim), ylim=(-1.4 * rim, 1.4 * rim), aspect="equal")
ax.set(xlabel="First principal component of the code", ylabel="Second principal component")
fig.legend(ncols=3, loc="outside upper right", markerscale=2)
fb.show(fig, "A scatter plot of the narrow autoencoder's codes, for genuine payments and frauds.")

# %% tags=["remove-input", "neural"]
inside = np.mean(radius[y_held == 1] < rim)
Markdown(f"""
{"Most" if inside > 0.5 else "Some"} of the frauds land among the genuine payments, inside the circle
that holds 99% of them. The encoder was never shown a fraud, and nothing asked it to set frauds
apart. A code keeps what varies among genuine payments, and may drop the very thing that makes a
fraud odd. That is why we score a row by what the code *loses*.
""")

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 2, figsize=(7, 3.2), sharex=True, sharey=True)
bins = np.logspace(-5, 3, 49)
for ax, (name, error) in zip(axes, errors.items(), strict=True):
    for label, kind, colour in [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]:
        ax.hist(
            error[y_held == label].clip(bins[0], bins[-1]),
            bins,
            color=colour,
            alpha=0.7,
            label=kind,
        )
    ax.set(title=name, xscale="log", yscale="log")
axes[0].set(ylabel="Payments (log scale)")
fig.supxlabel("Reconstruction error (log scale)", fontsize=11)
fig.legend(*ax.get_legend_handles_labels(), ncols=2, loc="outside upper right")
fb.show(
    fig,
    "Histograms of reconstruction error for the narrow and the wide autoencoder. In both, most frauds lie far to the right of the genuine peak.",
)

# %% tags=["remove-input", "neural"]
usual = {name: error[y_held == 0].mean() for name, error in errors.items()}
Markdown(f"""
Always guessing the average payment would give an error of about 1. On held-out genuine payments the
narrow autoencoder averages {usual["Narrow"]:.2f}, and the wide one {usual["Wide"]:.2f}. With room to
spare, a network can learn simply to copy its input, and you might expect that to ruin it as a
detector. Yet most frauds still come back garbled. We shall look for the reason after the contest.
""")

# %% tags=["claim"]
fb.claim(
    np.median(errors["Wide"][y_held == 1]) > 10 * usual["Wide"],
    "most frauds still come back garbled",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: did the training matter?** Any network gives a large error to a row with large
# values. Build the control that has learnt nothing: an "autoencoder" that answers every row with
# the average genuine payment of `X_train`. Standardise as the real ones do, score `X_held` by its
# reconstruction error, and call the AP `control_ap`. Compare it with the APs of the two `errors`.

# %% tags=["solution", "neural"]
standardised = StandardScaler().fit(X_train[y_train == 0]).transform(X_held)
control_ap = average_precision_score(y_held, (standardised**2).mean(axis=1))
trained_ap = {name: average_precision_score(y_held, errors[name]) for name in errors}
pd.Series({"No network": control_ap, **trained_ap}).to_frame("AP").round(3)

# %% tags=["check"]
fb.check(
    control_ap,
    average_precision_score(
        y_held, (((X_held - narrow[0].mean) / narrow[0].unit) ** 2).sum(axis=1)
    ),
    "What is the average payment, once it is standardised?",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# The control is just the distance from the average payment. Training teaches a network which
# extreme payments are ordinary ones, and both autoencoders beat the control. Run one like it before
# you credit any anomaly detector with having learnt something.

# %% tags=["solution", "claim"]
fb.claim(min(trained_ap.values()) > control_ap, "and both autoencoders beat the control")

# %% [markdown]
# ## The contest: does anything beat plain XGBoost?
#
# Each supervised rival changes one thing about the plain model. The last of them gives XGBoost the
# narrow autoencoder's error as a 30th feature, to weigh against the other 29.


# %%
def supervised_scores(X_fit, y_fit, X_new, autoencoder):
    rows, labels, weights = hard_sample(X_fit, y_fit)
    n_genuine, n_frauds = np.bincount(y_fit)
    balance = np.where(labels == 1, n_genuine / n_frauds, 1)
    models = {
        "plain": boost(rows, labels, weights),
        "class weights": boost(rows, labels, weights * balance),
        "SMOTE": boost(*augmented(smote_frauds(rows, labels), rows, labels, weights)),
        "GAN": boost(*augmented(gan_frauds(rows[labels == 1]), rows, labels, weights)),
    }
    scores = {name: fb.fraud_scores(model, X_new) for name, model in models.items()}

    informed = boost(np.column_stack([rows, autoencoder.error(rows)]), labels, weights)
    X_informed = np.column_stack([X_new, autoencoder.error(X_new)])
    scores["error as feature"] = fb.fraud_scores(informed, X_informed)
    return scores


# %% [markdown]
# The two autoencoders also enter on their own, with one more anomaly detector. An **isolation
# forest** uses no labels at all. Each of its trees cuts a small sample of rows at random, on a
# random feature, until every row is alone. An odd row is cut off early, so a short average path
# means a high score.

# %%
from sklearn.ensemble import IsolationForest

tables = []
for number, (fit, held) in enumerate(tqdm(folds)):
    X_fit, X_new = X[fit], X[held]
    scores = supervised_scores(X_fit, y[fit], X_new, narrow[number])
    scores["wide autoencoder"] = wide[number].error(X_new)
    scores["narrow autoencoder"] = narrow[number].error(X_new)
    isolation = IsolationForest(n_estimators=50, random_state=SEED).fit(X_fit)
    scores["isolation forest"] = -isolation.score_samples(X_new)
    tables.append(payments.iloc[held].assign(fold=number + 1, **scores))

out_of_fold = pd.concat(tables)
results = {name: out_of_fold.assign(score=out_of_fold[name]) for name in scores}

# %% tags=["neural"]
gains = fb.compare(results, groups="duplicates", seed=SEED)
gains[["AP", "gain", "worst fold", "best fold"]].round(3)

# %% tags=["hide-input", "slide"]
rivals = ["class weights", "SMOTE", "GAN", "error as feature"]
fig, (upper, lower) = plt.subplots(2, figsize=(7, 5), height_ratios=[2, 1])
fb.plot_intervals(gains, "AP", upper).set(
    xlabel="AP, with its 95% confidence interval", xlim=(0, 1)
)
fb.plot_intervals(gains.loc[rivals], "gain", lower)
lower.set(xlabel="Gain over plain XGBoost, with its 95% confidence interval")
lower.locator_params(axis="x", nbins=6)
fb.show(
    fig,
    "Above, the AP of five supervised models and three anomaly detectors. Below, the paired gains of the four supervised rivals over plain XGBoost.",
)

# %% tags=["remove-input", "neural"]
on_all_rows = fb.benchmark_results("shortcuts_21")
Markdown(f"""
The supervised rivals' gains run from {gains.loc[rivals, "gain"].min():+.3f} to
{gains.loc[rivals, "gain"].max():+.3f}. That should not surprise us. Weights and synthetic rows are
made from the frauds that XGBoost already has, so they bring emphasis and no news. The anomaly
detectors are all behind the plain model, because being odd is not the same as being fraud. Of the
two autoencoders, the wide one is the better detector.

Do not read much into a small loss, either. Class weights and SMOTE can seem to do harm here, but
that harm comes from our hard sample. The book's benchmarks fit each model once on all the rows, and
it goes away ({on_all_rows["measured"][0]}).
""")

# %% tags=["claim"]
ap = gains["AP"]
best_gain = gains["gain"].iloc[1:].max()
no_better = best_gain < 0.015
fb.claim(no_better, "none adds more than a hundredth to the AP of plain XGBoost")
fb.claim(no_better, "Weights, synthetic frauds and an anomaly score added little or nothing")
fb.claim((ap.iloc[-3:] < ap["plain"]).all(), "The anomaly detectors are all behind the plain model")
fb.claim(ap["wide autoencoder"] > ap["narrow autoencoder"], "the wide one is the better detector")
fb.claim(on_all_rows["holds"][1] == "yes", "that harm comes from our hard sample")

# %% [markdown] tags=["exercise"]
# **Exercise 3: find the fault.** To save time, this code makes its synthetic frauds once, to be
# shared by every fold. It scores only real, held-out payments, and yet SMOTE does better on this fold
# than it did in the contest. Mend it, and leave SMOTE's true AP on the first fold in `smote_ap`.

# %% tags=["faulty"]
shared_frauds = smote_frauds(X[train], y[train])
booster = boost(*augmented(shared_frauds, *hard_sample(X_train, y_train)))
smote_ap = average_precision_score(y_held, fb.fraud_scores(booster, X_held))
print(f"AP {smote_ap:.3f}")

# %% tags=["solution"]
fold_frauds = smote_frauds(X_train, y_train)
mended = boost(*augmented(fold_frauds, *hard_sample(X_train, y_train)))
smote_ap = average_precision_score(y_held, fb.fraud_scores(mended, X_held))
print(f"AP {smote_ap:.3f}")

# %% tags=["check"]
fb.check(
    smote_ap,
    average_precision_score(y_held, tables[0]["SMOTE"]),
    "Follow one held-out fraud through the code.",
    tolerance=1e-3,
)

# %% [markdown] tags=["solution"]
# `train` holds all five folds, so the held-out frauds were among SMOTE's raw material, and their
# near-copies went into training. A generator is a model like any other, and must be fitted inside
# the fold. That goes for a GAN too.

# %% tags=["solution", "claim"]
fb.claim(
    average_precision_score(y_held, fb.fraud_scores(booster, X_held)) > smote_ap + 0.02,
    "SMOTE does better on this fold than it did in the contest",
)

# %% [markdown]
# ## Does it take a network? A linear control
#
# How can a network with no bottleneck be the better detector? A network is slowest to learn the
# directions in which its training rows vary least. So try the one in which genuine payments vary
# least of all: their *last* principal component. We score a payment by its squared distance along that
# line, which is the reconstruction error of a PCA that keeps all the other components.

# %%
line_aps, line_variances = [], []
for fit, held in folds:
    scaler = StandardScaler()
    pca = PCA().fit(scaler.fit_transform(X[fit[y[fit] == 0]]))
    along_line = scaler.transform(X[held]) @ pca.components_[-1]
    line_aps.append(average_precision_score(y[held], along_line**2))
    line_variances.append(pca.explained_variance_[-1])

# %% tags=["remove-input", "neural"]
Markdown(f"""
That one line has an AP of {np.mean(line_aps):.2f}, where the wide autoencoder has
{gains.loc["wide autoencoder", "AP"]:.2f}. So a line does about as well as our network, and the
reason lies in how the file was made. `V1` to `V28` are the principal components of *all* the
payments, frauds included, so once they are standardised, every direction among them has a variance
of about 1. Along this line, the genuine payments have a variance of only
{np.mean(line_variances):.2f}. The few frauds supply the rest, by lying very far out. Do not expect
such a gift from other data, but do try PCA before you train a network.
""")

# %% tags=["claim"]
as_good = abs(np.mean(line_aps) - ap["wide autoencoder"]) < 0.1
fb.claim(as_good, "a line does about as well as our network")
fb.claim(as_good, "one principal component did about as well as our better autoencoder")
fb.claim(np.mean(line_variances) < 0.3, "The few frauds supply the rest, by lying very far out")

# %% [markdown]
# ## Where people go wrong: judging an anomaly detector by AUC
#
# Anomaly detectors are often reported by their AUC, and by that measure ours look excellent.

# %% tags=["neural"]
from sklearn.metrics import roc_auc_score

both = gains.loc[["plain", "wide autoencoder", "narrow autoencoder", "isolation forest"], ["AP"]]
for name in both.index:
    both.loc[name, "AUC"] = np.mean([roc_auc_score(rows["fraud"], rows[name]) for rows in tables])
both.round(3)

# %% tags=["remove-input", "pitfall"]
auc = both["AUC"]
Markdown(f"""
**Judging an anomaly detector by AUC.** On the ULB data, an isolation forest's AUC of
{auc["isolation forest"]:.2f} looks close to XGBoost's {auc["plain"]:.2f}. Its AP is
{both.loc["isolation forest", "AP"]:.2f}, against {both.loc["plain", "AP"]:.2f}.
""")

# %% [markdown]
# A fraud that outranks 99% of the genuine payments earns an AUC of 0.99. But the other 1% is
# nearly six genuine payments for every fraud in the data, all further up the analyst's list.

# %% tags=["claim"]
flattered = (
    auc["plain"] - auc["isolation forest"] < 0.06 and ap["isolation forest"] < ap["plain"] / 2
)
fb.claim(flattered, "Judging an anomaly detector by AUC")
fb.claim(flattered, "A high AUC can hide a poor AP")
fb.claim(5.5 < 0.01 * (1 - y).sum() / y.sum() < 6, "nearly six genuine payments for every fraud")

# %% [markdown]
# ## Naive Bayes on GAN-augmented rows (optional)
#
# Perhaps a simpler model has more to gain. The FFD pipeline, an open-source project, balances this
# data with a GAN and then trains several models, naive Bayes among them. Let us do that on the
# first fold.
#
# Naive Bayes ([chapter 18](18_real_models.ipynb)) learns a mean and a variance for each feature in
# each class, and takes its prior from the count of rows. Synthetic rows change all three. The prior
# is now plainly wrong, since half of all payments are not fraud, and `priors` lets us put the true
# one back. We rank by the margin, because so many of the probabilities round to 1.

# %% tags=["neural"]
from sklearn.naive_bayes import GaussianNB

n_genuine, n_frauds = np.bincount(y_train)
forged = gan_frauds(real, n_rows=n_genuine - n_frauds)
X_balanced, y_balanced, _ = augmented(forged, X_train, y_train, np.ones(len(y_train)))
true_priors = np.bincount(y_train) / len(y_train)
bayes = {
    "real rows": GaussianNB().fit(X_train, y_train),
    "with GAN rows": GaussianNB().fit(X_balanced, y_balanced),
    "with GAN rows and priors": GaussianNB(priors=true_priors).fit(X_balanced, y_balanced),
}
report = {}
for name, model in bayes.items():
    log_joint = model.predict_joint_log_proba(X_held)
    margin = log_joint[:, 1] - log_joint[:, 0]
    report[name] = {
        "AP": average_precision_score(y_held, margin),
        "alerts": (margin > 0).sum(),
        "recall": (margin[y_held == 1] > 0).mean(),
    }
report = pd.DataFrame(report).T.astype({"alerts": int})
report.round(3)

# %% tags=["remove-input", "neural"]
boosted = average_precision_score(y_held, tables[0]["plain"])
change = report["AP"].iloc[1] - report["AP"].iloc[0]
Markdown(f"""
On this fold the GAN's means and variances {"raise" if change > 0 else "lower"} the AP by
{abs(change):.2f}. Naive Bayes stays far behind XGBoost, which has {boosted:.2f}. The last two rows
have the same AP, for the prior moves every margin alike. It changes only how many payments get an
alert from `predict`.
""")

# %% tags=["claim"]
fb.claim(report["AP"].max() < boosted - 0.2, "Naive Bayes stays far behind XGBoost")
fb.claim(np.ptp(report["AP"].to_numpy()[1:]) < 1e-6, "The last two rows have the same AP")
fb.claim(
    report["alerts"].iloc[2] < report["alerts"].iloc[1],
    "After adding synthetic frauds, restore the true prior",
)

# %% [markdown]
# ## When labels are scarce: a fair contest
#
# The case for anomaly detection is a new product, with plenty of payments and hardly any labels.
# Suppose that only `N_LABELLED` of a fold's training frauds are known. What becomes of the others?
#
# The easy experiment has them **cleared out**. But only their labels could tell us which rows to
# delete. In life they are **left in**, passing for genuine. For XGBoost that is **label noise**, and
# for an autoencoder it is **contamination**: so far, ours have had the help of every label in the
# fold. A remedy that needs no labels is to have the table **trimmed** of its oddest unlabelled rows,
# those furthest from the average payment.


# %%
def is_ordinary(X, share):
    distance = (((X - X.mean(axis=0)) / X.std(axis=0)) ** 2).sum(axis=1)
    return distance <= np.quantile(distance, 1 - share)


# %% [markdown]
# We run all three experiments, and treat the detectors alike. XGBoost gets the known frauds and the
# rows that pass for genuine, and the autoencoders get those same supposedly genuine rows. The
# held-out labels stay complete.

# %%
rng = np.random.default_rng(SEED)
records = []
for number, (fit, held) in enumerate(tqdm(folds)):
    X_fit, X_new = X[fit], X[held]
    y_known = hide_labels(y[fit], rng)
    kept_rows = {
        "cleared out": y_known == y[fit],  # drops the frauds whose labels we hid
        "left in": np.full(len(fit), True),
        "trimmed": (y_known == 1) | is_ordinary(X_fit, TRIM),
    }
    for others, kept in kept_rows.items():
        model = boost(*hard_sample(X_fit[kept], y_known[kept]))
        detectors = {"XGBoost": fb.fraud_scores(model, X_new)}
        X_presumed = X_fit[kept & (y_known == 0)]
        for name, units in {"wide autoencoder": WIDE, "narrow autoencoder": BOTTLENECK}.items():
            if others == "cleared out":  # the contest has trained these already
                detectors[name] = tables[number][name]
            else:
                detectors[name] = Autoencoder(units).fit(X_presumed).error(X_new)
        for name, score in detectors.items():
            records.append((others, name, average_precision_score(y[held], score)))

# %% tags=["neural"]
by_fold = pd.DataFrame(records, columns=["other frauds", "detector", "AP"])
scarce = by_fold.pivot_table("AP", index="detector", columns="other frauds", sort=False)
scarce.round(3)

# %% tags=["hide-input", "slide"]
fig, axes = plt.subplots(1, 3, figsize=(7, 2.9), sharex=True, sharey=True)
for ax, others in zip(axes, scarce.columns, strict=True):
    rows = by_fold[by_fold["other frauds"] == others]
    ax.plot(
        rows["AP"], rows["detector"], "o", ms=5, alpha=0.6, color=fb.PALETTE[1], label="one fold"
    )
    ax.plot(scarce[others], scarce.index, "|", ms=14, mew=3, color=fb.PALETTE[0], label="mean")
    ax.axvline(
        gains.loc["plain", "AP"], ls="--", lw=1, color=fb.NEUTRAL, label="XGBoost, all labels"
    )
    ax.set(title=others.capitalize(), xlim=(0, 1), ylim=(2.5, -0.5), xticks=[0, 0.4, 0.8])
fig.supxlabel(f"AP, with {len(few)} labelled frauds", fontsize=11)
fig.legend(*ax.get_legend_handles_labels(), ncols=3, loc="outside upper center")
fb.show(
    fig,
    "The AP on each fold of XGBoost and of the wide and narrow autoencoders, with few labels. The three panels have the unlabelled frauds cleared out, left in, and trimmed.",
)

# %% [markdown]
# With the other frauds cleared out, XGBoost and the wide autoencoder both do remarkably well. With
# them left in, all three detectors lose much of their AP. XGBoost is being told that payments just
# like its known frauds are genuine. And the autoencoders are now shown rows that lie far out along
# the line that we found, so they learn to copy those too.
#
# Trimming wins back most of the wide autoencoder's loss. It can, because many of these frauds are
# extreme. So which should the new product use? On the rows as they come, XGBoost with its handful of
# labels beats both autoencoders. After trimming, the wide autoencoder is at least level with it.
# Before you make a rule of that, remember that our networks train only briefly.

# %% tags=["remove-input"]
Markdown(f"""
The book's benchmarks try once with longer training. {on_all_rows["measured"][3]}. Unlabelled frauds
still cost it something, but far less, and trimming now does harm. So the size of the damage, the
remedy and the winner all depend on how long the network trains. With so few labels, you could
hardly tell which case you were in.
""")

# %% [markdown]
# What holds either way is that none of them matches XGBoost with all its labels. Anomaly detection
# may still have a job that we have not tested: noticing a new kind of fraud, which is in nobody's
# training rows.

# %% tags=["remove-input", "finding", "neural"]
full, clean, dirty = gains.loc["plain", "AP"], scarce["cleared out"], scarce["left in"]
gain = gains.loc[["class weights", "SMOTE", "GAN"], "gain"]
Markdown(f"""
**A few hundred real labels beat clever substitutes.** On the ULB data, plain XGBoost has an AP of
{full:.2f}, and the best of class weights, SMOTE and a GAN changes it by {gain.max():+.3f}. A wide
autoencoder reaches {clean["wide autoencoder"]:.2f} when labels have cleared the frauds from its
training rows. It does worse with unlabelled frauds left in, by an amount that depends on how long it
trains.
""")

# %% tags=["remove-input", "pitfall", "neural"]
Markdown(f"""
**Deleting the frauds that you pretend not to know.** To imitate scarce labels, keep {len(few)}
frauds and delete the rest, and XGBoost reports an AP of {clean["XGBoost"]:.2f}. Leave the rest in as
genuine, where unreported frauds would really be, and it gets {dirty["XGBoost"]:.2f}.
""")

# %% tags=["claim"]
fall = clean - dirty
fb.claim(
    2 / 3 < clean["wide autoencoder"] / full < 1,
    "An autoencoder gets most of the way by learning from genuine payments alone",
)
trimmed = scarce["trimmed"]
recovers = (trimmed - dirty)["wide autoencoder"] > fall["wide autoencoder"] / 2
fb.claim(fall["wide autoencoder"] > 0.1, "it loses ground if frauds are left in its training rows")
fb.claim(recovers, "Trimming wins back most of the wide autoencoder's loss")
fb.claim(dirty.idxmax() == "XGBoost", "XGBoost with its handful of labels beats both autoencoders")
fb.claim(
    trimmed["wide autoencoder"] > trimmed["XGBoost"] - 0.02,
    "After trimming, the wide autoencoder is at least level with it",
)
fb.claim(
    no_better and (scarce < full).all().all(), "A few hundred real labels beat clever substitutes"
)
fb.claim(on_all_rows["holds"][3] == "yes", "It does worse with unlabelled frauds left in")
fb.claim((fall > 0.05).all(), "all three detectors lose much of their AP")
fb.claim(fall["XGBoost"] > 0.05, "Deleting the frauds that you pretend not to know")
fb.claim(
    (fall > 0.05).all(), "Unlabelled frauds in the training rows hurt XGBoost and autoencoders"
)
fb.claim((scarce < full).all().all(), "none of them matches XGBoost with all its labels")

# %% [markdown]
# ## The plain model meets the test
#
# No rival has earned its extra machinery, so the plain model stays. We take the threshold with the
# best F1 from its out-of-fold scores ([chapter 15](15_thresholds_and_money.ipynb)), refit it on the
# whole training part, and score the test fifth.

# %%
threshold = fb.best_f1_threshold(out_of_fold["fraud"], out_of_fold["plain"])
final = boost(*hard_sample(X[train], y[train]))

ranked = payments.iloc[test].assign(score=fb.fraud_scores(final, X[test]), amount=ulb["Amount"])
ranked = ranked.sort_values("score", ascending=False, kind="stable")
ranked["alert"] = ranked["score"] >= threshold
ranked["rank"] = np.arange(1, len(ranked) + 1)

# %% [markdown]
# Here are ten of its predictions, from the top of the list to far down it.

# %% tags=["hide-input"]
bands = ["up to €10", "€10 to €100", "over €100"]
listing = ranked.assign(amount=pd.cut(ranked["amount"], [-1, 10, 100, np.inf], labels=bands))
places = [1, 25, 50, 70, 80, 90, 100, 200, 1000, 10_000]
listing.set_index("rank").loc[places, ["score", "alert", "fraud", "amount"]].round(3)

# %% tags=["hide-input", "slide"]
n_alerts, n_to_find = ranked["alert"].sum(), ranked["fraud"].sum()
fig, ax = plt.subplots(figsize=(7, 3.3))
ax.plot(
    ranked["rank"], ranked["rank"].clip(upper=n_to_find), ":", color=fb.NEUTRAL, label="perfect"
)
ax.plot(ranked["rank"], ranked["fraud"].cumsum(), color=fb.FRAUD, label="our list")
ax.axvline(n_alerts, color=fb.PALETTE[0], linewidth=1, label="threshold")
ax.set(xscale="log", xlabel="Payments checked, from the top (log scale)", ylabel="Frauds found")
ax.legend(loc="upper left")
fb.show(
    fig,
    "Frauds found against payments checked. Our list stays near the perfect one at first, and the last frauds take thousands of further checks.",
)

# %% tags=["remove-input"]
test_ap, low, high = fb.compare({"plain": ranked}, groups="duplicates", seed=SEED).iloc[0]
caught = ranked.loc[ranked["alert"], "fraud"].sum()
deep = ranked.loc[ranked["rank"] > 1000, "fraud"].sum()
Markdown(f"""
The test AP is {test_ap:.2f}, with a 95% confidence interval from {low:.2f} to {high:.2f}. At the
threshold of {threshold:.2f}, the model raises {n_alerts} alerts among {len(ranked):,} payments. Of
those, {caught} are fraud, which leaves {n_to_find - caught} frauds missed. Even a list of a thousand
would miss {deep}. To this model, they look like anybody's shopping.
""")

# %% [markdown] tags=["exercise"]
# **Exercise 4: count in euros.** A manager asks what share of the money lost to fraud the alerts
# cover. Work it out from `ranked`, and call it `money_recall`. Would you expect it to be more or
# less certain than the share of frauds caught?

# %% tags=["solution"]
lost = ranked[ranked["fraud"] == 1]
money_recall = lost.loc[lost["alert"], "amount"].sum() / lost["amount"].sum()
largest_five = lost["amount"].nlargest(5).sum() / lost["amount"].sum()
print(f"{money_recall:.0%} of the money, against {lost['alert'].mean():.0%} of the frauds")
print(f"The five largest frauds hold {largest_five:.0%} of the money")

# %% tags=["check"]
fb.check(
    money_recall,
    np.average(ranked["alert"], weights=ranked["amount"] * ranked["fraud"]),
    "Whose amounts count as money lost?",
)

# %% [markdown] tags=["solution"]
# Much less certain. A few large frauds hold much of the money, so one more hit or miss can move the
# answer by several points.

# %% tags=["solution", "claim"]
fb.claim(largest_five > 0.2, "A few large frauds hold much of the money")

# %% [markdown]
# ## What two days cannot tell us
#
# That is a good detector, of one file. Before you quote its score, remember what the file leaves out.
#
# - **Whether it lasts.** Customers and criminals change over weeks and seasons. We saw two days
#   of 2013.
# - **What late labels cost.** Our models learnt from frauds committed minutes before the ones that
#   they were tested on, and even after them. A bank would have waited days for those labels.
# - **How many cards it saves.** With no card identifier, twenty alerts may be twenty victims or
#   one. One card may also sit on both sides of a split, which flatters the score and makes our
#   confidence intervals too narrow.
# - **Why it alerts, and on whom.** Nobody can explain `V14` to a customer, or check whether the
#   false alerts fall on some groups more than others. Nor can we check how the secret features
#   were built, and the PCA was fitted before any split of ours.
# - **What nobody reported.** A fraud that went unnoticed is labelled genuine.
#
# The simulator let us study delay, cards and causes, but on frauds of our own design. The ULB data
# is real, and hides all three. Only your own payments have both virtues, and
# [chapter 22](22_your_own_data.ipynb) is where you bring them.
#
# ## Key points
#
# - Hold every trick for rare events against a strong plain model, on the same folds. Weights,
#   synthetic frauds and an anomaly score added little or nothing to XGBoost.
# - A generator with few frauds stays close to them. Check for copies, with unseen frauds as the
#   yardstick, and fit every generator inside the fold.
# - Anomaly detectors find odd payments, and many odd payments are genuine. A high AUC can hide a
#   poor AP. Try a simple control: here one principal component did about as well as our better
#   autoencoder.
# - Unlabelled frauds in the training rows hurt XGBoost and autoencoders alike. A detector that
#   trains on "genuine rows only" has used labels.
# - After adding synthetic frauds, restore the true prior. That alone does not make the scores
#   probabilities, so check their calibration too.

# %% [markdown] tags=["exercise"]
# **Exercise 5: how much to trim?** `TRIM` was a guess. Use `is_ordinary` to drop other shares of
# `X_train`, and count the frauds among the rows that go. What does trimming throw away besides
# frauds? How would you choose the share on a product with no labels at all?

# %% tags=["solution"]
dropped = {}
for share in [0.001, 0.01, 0.05]:
    gone = y_train[~is_ordinary(X_train, share)]
    dropped[share] = {"rows dropped": len(gone), "frauds among them": gone.sum()}
dropped = pd.DataFrame(dropped).T.rename_axis("share")
dropped

# %% [markdown] tags=["solution"]
# Beyond the very oddest, most of the dropped rows are genuine. They are the odd but innocent
# payments that the autoencoder most needed to see. With no labels you could not work out an AP for
# each share, so train a detector for each, and have analysts check the top of its list. Their answers
# are your first labels.

# %% tags=["solution", "claim"]
fb.claim(
    (dropped["frauds among them"] < dropped["rows dropped"] / 2).iloc[1:].all(),
    "most of the dropped rows are genuine",
)

# %% [markdown]
# ## Further reading
#
# - Goodfellow and others (2014) introduce GANs, and Kingma and Ba (2015) introduce Adam.
# - Hinton and Salakhutdinov (2006) train deep autoencoders to make short codes. Hawkins, He,
#   Williams and Baxter (2002) use such networks to find outliers.
# - Liu, Ting and Zhou (2008) introduce the isolation forest.
# - The [FFD pipeline](https://github.com/Antisource/FFD) trains naive Bayes and other models on
#   real and GAN-made rows of this data.
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE. Elor and Averbuch-Elor (2022) ask
#   whether it is worth using.
#
# All are in the [references](../book/references.md).
