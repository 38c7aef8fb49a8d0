# %% [markdown]
# # When frauds are few
#
# A few hundred frauds is not much to learn from. Can we do better by weighting them, by inventing
# more, or by learning what is normal and flagging the rest? We try all three on real payments,
# with two neural networks built from scratch, and none clearly beats plain XGBoost. With just ten
# labelled frauds, it ties with the best of our detectors that study genuine payments alone.
#
# **You will learn** how a GAN and an autoencoder work, how to tell whether generated rows are
# copies, when a detector without labels is worth having, and what this data cannot tell us.
#
# **Builds on** [chapter 18](18_real_models.ipynb) for the plain model,
# [chapter 8](08_neighbours_and_networks.ipynb) for neural networks, and
# [chapter 14](14_imbalance.ipynb) for class weights and SMOTE. **Takes** about 25 minutes to read,
# and about a minute and a half to run.

# %%
from collections import defaultdict
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from imblearn.over_sampling import SMOTE
from IPython.display import Markdown
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler

from fraudbook import book_xgboost, compare, fraud_scores, load_ulb
from fraudbook.decisions import best_f1_threshold
from fraudbook.exercises import check, claim
from fraudbook.holdout import random_holdout, twin_folds
from fraudbook.plots import (
    FRAUD,
    GENUINE,
    NEUTRAL,
    PALETTE,
    RISK_CMAP,
    plot_intervals,
    show,
    use_style,
)
from fraudbook.sampling import sample_hard_genuine
from fraudbook.ulb import twin_groups

use_style()

# %%
SEED = 0
N_SYNTHETIC = 1000  # frauds that SMOTE and the GAN each add
LEAK = 0.2  # the slope of a hidden unit below zero
NOISE = 16  # random numbers that the generator turns into one row
GAN_STEPS = 1500
AUTOENCODER_STEPS = 2000
BOTTLENECK = 8
SCARCE = [10, 50]  # labelled frauds left in a training fold
FEATURES = [*(f"V{number}" for number in range(1, 29)), "Amount"]

# %% [markdown]
# ## One protocol for everybody
#
# The splits are those of [chapter 17](17_real_data.ipynb): five folds to choose on, and a test
# fifth for the final model alone. We take the logarithm of `Amount`, because networks cope badly
# with a long tail. Everything that learns, generators included, sees only its fold's training rows.
# Every score comes from a whole held-out fold of real payments.

# %%
ulb = load_ulb()
X = ulb[FEATURES].assign(Amount=np.log1p(ulb["Amount"])).to_numpy()
y = ulb["Class"].to_numpy()
payments = pd.DataFrame({"fraud": y, "family": twin_groups(ulb)})

train, test = (part.index.to_numpy() for part in random_holdout(ulb, seed=SEED))
inner = twin_folds(ulb.loc[train, FEATURES], y[train], seed=SEED)
folds = [(train[fit], train[held]) for fit, held in inner]

# %% [markdown]
# The model to beat is chapter 18's winner: XGBoost, trained on all the frauds and a hard, weighted
# sample of the genuine rows. (The logarithm changes which rows look hard, so its AP differs a
# little from that chapter's.) Each supervised rival changes just one thing about it. Our rule,
# fixed in advance, is to keep the plain model unless a rival's paired interval lies wholly above
# zero.


# %%
def hard_sample(fit):
    chosen, weights = sample_hard_genuine(X[fit], y[fit], 0.01, 0.01, seed=SEED)
    return X[fit[chosen]], y[fit[chosen]], weights


def boost(rows, labels, weights):
    return book_xgboost(SEED, max_bin=256).fit(rows, labels, sample_weight=weights)


def with_frauds(extra, rows, labels, weights):
    ones = np.ones(len(extra), dtype=int)
    return np.vstack([rows, extra]), np.append(labels, ones), np.append(weights, ones)


# %% [markdown]
# The first two rivals are old friends. **Class weights** make the frauds together weigh as much as
# all the genuine rows. **SMOTE** makes new frauds at random points on the lines between
# neighbouring real ones.


# %%
def smote_frauds(frauds):
    # SMOTE insists on two classes, though it never looks at the other one.
    rows, labels = np.vstack([frauds[:1], frauds]), [0] + [1] * len(frauds)
    smote = SMOTE(sampling_strategy={1: len(frauds) + N_SYNTHETIC}, random_state=SEED)
    return smote.fit_resample(rows, labels)[0][len(rows) :]


# %% [markdown]
# ## A neural network in three cells
#
# The other rivals need neural networks, and NumPy is enough to build them.
# Each layer multiplies by a matrix and adds intercepts. Each hidden layer then shrinks its negative
# values to a fifth, a bend known as the **leaky ReLU**.


# %%
def new_network(sizes, rng):
    """Return one matrix a layer. Its last row holds the intercepts."""
    return [
        np.vstack([rng.normal(0, n_in**-0.5, (n_in, n_out)), np.zeros(n_out)])
        for n_in, n_out in pairwise(sizes)
    ]


def forward(network, rows):
    """Return the values at every layer, from the input to the output."""
    values = [rows]
    for layer in network:
        total = values[-1] @ layer[:-1] + layer[-1]
        is_output = layer is network[-1]
        values.append(total if is_output else np.maximum(total, LEAK * total))
    return values


# %% [markdown]
# Training needs the slope of the loss with respect to every weight. **Backpropagation** is the
# chain rule, applied from the last layer to the first. Ours also returns the slope at the *input*,
# which will let one network teach another.


# %%
def backward(network, values, slope):
    """Turn the loss's slope at the output into its slopes at the weights and input."""
    gradients = []
    for depth in reversed(range(len(network))):
        gradients.insert(0, np.vstack([values[depth].T @ slope, slope.sum(axis=0)]))
        slope = slope @ network[depth][:-1].T
        if depth > 0:
            slope = slope * np.where(values[depth] > 0, 1, LEAK)
    return gradients, slope


# %% [markdown]
# **Adam** turns slopes into steps. It keeps a running mean of each weight's slope, and divides by
# that slope's typical size. We also let the learning rate fall steadily to zero, so that training
# comes to rest.


# %%
class Adam:
    def __init__(self, network, rate, steps):
        self.network, self.rates = network, np.linspace(rate, 0, steps, endpoint=False)
        self.memory, self.done = [np.zeros((2, *layer.shape)) for layer in network], 0

    def step(self, gradients):
        rate = self.rates[self.done]
        self.done += 1
        for depth, gradient in enumerate(gradients):
            mean, square = self.memory[depth]
            mean += 0.5 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            size = np.sqrt(square / (1 - 0.999**self.done)) + 1e-8
            self.network[depth] -= rate * mean / (1 - 0.5**self.done) / size


# %% [markdown]
# ## Can a network invent new frauds?
#
# A **generative adversarial network** (GAN) is a forger and an inspector who train each other. The
# **generator** $G$ turns random noise $z$ into a row. The **discriminator** $D$ gives the
# probability that a row is a real fraud and not a forgery. They take turns to lower their losses:
#
# $$
# L_D = -\tfrac12\,\overline{\log D(x)} - \tfrac12\,\overline{\log\bigl(1 - D(G(z))\bigr)},
# \qquad L_G = -\,\overline{\log D(G(z))} ,
# $$
#
# where a bar is the mean over a small batch. The first is ordinary log-loss. The second falls when
# the inspector is fooled. The generator never sees a real fraud: all that it learns reaches it as a
# slope, passed backwards through the discriminator.


# %%
def discriminator_loss(discriminator, real, fake):
    values = forward(discriminator, np.vstack([real, fake]))
    margin = values[-1]
    is_real = np.repeat([[1], [0]], [len(real), len(fake)], axis=0)
    loss = (np.logaddexp(0, margin) - is_real * margin).mean()
    slope = (expit(margin) - is_real) / len(margin)
    return loss, backward(discriminator, values, slope)[0]


def generator_loss(generator, discriminator, noise):
    made = forward(generator, noise)
    judged = forward(discriminator, made[-1])
    loss = np.logaddexp(0, -judged[-1]).mean()
    _, slope = backward(discriminator, judged, (expit(judged[-1]) - 1) / len(noise))
    return loss, backward(generator, made, slope)[0]


# %% [markdown]
# A network with a wrong gradient often trains anyway, only badly. So we check ours the slow way, on
# tiny networks: nudge each weight up and down, and see how the loss really moves.


# %%
def check_gradients(loss, network, *inputs):
    for layer, gradient in zip(network, loss(network, *inputs)[1], strict=True):
        for at, weight in np.ndenumerate(layer.copy()):
            losses = []
            for nudge in (1e-6, -1e-6, 0):  # the last restores the weight
                layer[at] = weight + nudge
                losses.append(loss(network, *inputs)[0])
            assert abs((losses[0] - losses[1]) / 2e-6 - gradient[at]) < 1e-6
    print(f"{loss.__name__}: the slopes agree to within 1e-6")


# %%
rng = np.random.default_rng(SEED)
tiny_g, tiny_d = new_network([2, 5, 3], rng), new_network([3, 5, 1], rng)
check_gradients(discriminator_loss, tiny_d, *rng.normal(size=(2, 6, 3)))
check_gradients(generator_loss, tiny_g, tiny_d, rng.normal(size=(6, 2)))

# %% [markdown]
# Now the duel itself. In each step the generator forges 64 rows, the discriminator learns from
# those and 64 real ones, and then the generator learns from the discriminator. We train the pair
# on the first fold's frauds, and set the forgeries beside SMOTE's rows.


# %%
def gan_frauds(frauds, steps=GAN_STEPS):
    """Train a GAN on `frauds`, and return N_SYNTHETIC rows from its generator."""
    rng, scaler = np.random.default_rng(SEED), StandardScaler()
    real, d = scaler.fit_transform(frauds), frauds.shape[1]
    generator = new_network([NOISE, 64, d], rng)
    discriminator = new_network([d, 64, 1], rng)
    forger, inspector = Adam(generator, 0.002, steps), Adam(discriminator, 0.004, steps)
    for _ in range(steps):
        batch, noise = rng.choice(real, 64), rng.normal(size=(64, NOISE))
        fake = forward(generator, noise)[-1]
        inspector.step(discriminator_loss(discriminator, batch, fake)[1])
        forger.step(generator_loss(generator, discriminator, noise)[1])
    noise = rng.normal(size=(N_SYNTHETIC, NOISE))
    return scaler.inverse_transform(forward(generator, noise)[-1])


# %%
first_fit, first_held = folds[0]
real, unseen = (X[rows[y[rows] == 1]] for rows in folds[0])
made = {"SMOTE": smote_frauds(real), "GAN": gan_frauds(real)}

# %% tags=["hide-input"]
pair = [FEATURES.index("V17"), FEATURES.index("V14")]
cells = [np.arange(-28, 11, 2), np.arange(-22, 7, 1.5)]
fig, axes = plt.subplots(1, 3, figsize=(7, 2.9), sharex=True, sharey=True)
for ax, (name, rows) in zip(axes, {"Real frauds": real, **made}.items(), strict=True):
    percent = np.full(len(rows), 100 / len(rows))
    image = ax.hist2d(*rows[:, pair].T, cells, weights=percent, cmap=RISK_CMAP, vmin=0, vmax=4)[-1]
    ax.set(title=name, xlabel="V17")
axes[0].set(ylabel="V14")
fig.colorbar(image, ax=axes, label="Share of the rows (%)", extend="max")
show(
    fig,
    "Three maps of where rows fall on V17 and V14. Real frauds form a patchy diagonal band. SMOTE repeats it patch for patch. The GAN makes one smooth cloud in the same region.",
)


# %% tags=["remove-input", "neural"]
def likeness(rows):
    above = np.triu_indices(len(FEATURES), 1)
    return np.corrcoef(np.corrcoef(rows.T)[above], np.corrcoef(real.T)[above])[0, 1]


trained, untrained = likeness(made["GAN"]), likeness(gan_frauds(real, steps=0))
narrowing = np.median(made["GAN"].std(axis=0) / real.std(axis=0))
Markdown(f"""
The GAN has learnt something. Its pattern of correlations among the features matches the real
frauds' with a correlation of {trained:.2f}, up from {untrained:.2f} before training. But it plays
safe, as GANs tend to: a typical feature has only {narrowing:.2f} of its real spread. It also
blurs the separate clumps of real fraud into one cloud.
""")

# %% tags=["claim"]
claim(trained > 0.7 and abs(untrained) < 0.2, "The GAN has learnt something")
claim(narrowing < 0.9, "it plays safe")

# %% [markdown]
# ## Where people go wrong: taking generated rows for new ones
#
# A generator that copied its training rows would draw a perfect picture and add nothing. It would
# also leak real customers' payments into data that someone may believe is safe to share. To check,
# measure the distance from each generated row to the nearest training fraud. The yardstick is the
# same distance for real frauds that the generator has *not* seen, since those are new by definition.


# %%
def nearest(known, generated):
    unit = real.std(axis=0)
    sets = {"unseen real frauds": unseen, **generated}
    gaps = {name: cdist(rows / unit, known / unit) for name, rows in sets.items()}
    return {name: gap.min(axis=1) for name, gap in gaps.items()}


ten = np.random.default_rng(SEED).permutation(real)[:10]
distances = {
    len(real): nearest(real, made),
    10: nearest(ten, {"SMOTE": smote_frauds(ten), "GAN": gan_frauds(ten)}),
}

# %% tags=["hide-input"]
COLOURS = {"unseen real frauds": FRAUD, "SMOTE": PALETTE[1], "GAN": PALETTE[2]}
fig, axes = plt.subplots(1, 2, figsize=(7, 3.1), sharey=True)
for ax, (n_known, sets) in zip(axes, distances.items(), strict=True):
    for name, values in sets.items():
        ax.ecdf(values, color=COLOURS[name], label=name)
    ax.set(title=f"Trained on {n_known} frauds", xlim=(0, 8))
axes[0].set(ylabel="Share of rows at least this close")
axes[0].legend(loc="lower right", fontsize=9, handlelength=1)
fig.supxlabel("Distance to the nearest training fraud (standard deviations)", fontsize=11)
show(
    fig,
    "Cumulative distances to the nearest training fraud. With all the frauds, GAN rows are no closer than unseen real frauds, while SMOTE rows are much closer. With ten frauds, both are much closer.",
)

# %% [markdown]
# A curve far to the left of the real one means near-copies. SMOTE makes them by design. With all
# the frauds to learn from, the GAN passes: its rows are no closer to the training frauds than new
# frauds are. With ten, just when we need it, it huddles round the rows that it was shown.

# %% tags=["remove-input", "pitfall", "neural"]
typical = pd.DataFrame(distances).map(np.median)
Markdown(f"""
**Taking generated frauds for new ones.** A GAN trained on ten real frauds makes rows that lie a
median of {typical.loc["GAN", 10]:.2f} standard deviations from one of the ten, where unseen real
frauds lie {typical.loc["unseen real frauds", 10]:.2f} away. A thousand such rows are still ten
frauds' worth of evidence.
""")

# %% tags=["claim"]
relative = typical / typical.loc["unseen real frauds"]
claim((relative.loc["SMOTE"] < 0.5).all(), "SMOTE makes them by design")
claim(
    relative.loc["GAN", len(real)] > 1 and distances[len(real)]["GAN"].min() > 0.5,
    "its rows are no closer to the training frauds than new frauds are",
)
claim(relative.loc["GAN", 10] < 0.5, "it huddles round the rows that it was shown")

# %% [markdown]
# ## Can we find fraud without studying it?
#
# We have few frauds, but no shortage of genuine payments. **Anomaly detection** learns what those
# look like, and scores a payment by how badly it fits.
#
# An **autoencoder** is a network trained to give back its own input, through a **bottleneck** too
# narrow to carry it all. Ours squeezes 29 numbers into 8. It must learn the habits of genuine
# payments to rebuild them, and a payment with other habits comes back garbled. The score is the
# **reconstruction error**, the mean squared gap between the standardised row $x$ and its copy
# $\hat x$:
#
# $$
# s(x) = \frac1d \sum_{j=1}^{d} (x_j - \hat x_j)^2 .
# $$


# %%
def rebuilding_loss(network, rows):
    values = forward(network, rows)
    miss = values[-1] - rows
    return (miss**2).mean(), backward(network, values, 2 * miss / miss.size)[0]


def train_autoencoder(genuine, bottleneck=BOTTLENECK, steps=AUTOENCODER_STEPS):
    """Return a function that gives each row's reconstruction error."""
    rng, scaler = np.random.default_rng(SEED), StandardScaler()
    rows, d = scaler.fit_transform(genuine), genuine.shape[1]
    network = new_network([d, 32, bottleneck, 32, d], rng)
    optimiser = Adam(network, 0.005, steps)
    for _ in range(steps):
        batch = rows[rng.integers(len(rows), size=128)]
        optimiser.step(rebuilding_loss(network, batch)[1])

    def error(new_rows):
        scaled = scaler.transform(new_rows)
        return ((forward(network, scaled)[-1] - scaled) ** 2).mean(axis=1)

    return error


# %%
tiny = new_network([3, 4, 2, 4, 3], np.random.default_rng(SEED))
check_gradients(rebuilding_loss, tiny, np.random.default_rng(1).normal(size=(6, 3)))

# %% [markdown]
# An **isolation forest** needs no labels at all. Each of its trees cuts a small sample of rows at
# random, on a random feature, until every row is alone. An odd row is cut off early, so a short
# average path means a high score. We fit both detectors on each fold.

# %%
errors, label_free = [], []
for fit, held in folds:
    errors.append(train_autoencoder(X[fit[y[fit] == 0]]))
    isolation = IsolationForest(random_state=SEED).fit(X[fit])
    label_free.append(
        {
            "autoencoder": errors[-1](X[held]),
            "isolation forest": -isolation.score_samples(X[held]),
        }
    )

# %% tags=["hide-input"]
first_error, first_labels = label_free[0]["autoencoder"], y[first_held]
fig, ax = plt.subplots(figsize=(7, 3.2))
for label, name, colour in [(0, "genuine", GENUINE), (1, "fraud", FRAUD)]:
    values = first_error[first_labels == label]
    sns.histplot(x=values, bins=np.logspace(-2, 2.5, 46), color=colour, lw=0, label=name, ax=ax)
ax.set(xscale="log", yscale="log")
ax.set(xlabel="Reconstruction error (log scale)", ylabel="Payments (log scale)")
ax.legend()
show(
    fig,
    "Histograms of reconstruction error on a held-out fold. Genuine payments peak well below one and have a long tail. Most frauds lie far to the right, in that tail, and a few sit among the genuine bulk.",
)

# %% tags=["remove-input", "neural"]
usual = first_error[first_labels == 0].mean()
Markdown(f"""
Always guessing the average payment would give an error of about 1. On held-out genuine payments the
autoencoder averages {usual:.2f}, so it has learnt a good deal. Most frauds come back far worse. But
so do some genuine payments, and there are so many of those that their thin tail rivals all the
frauds together. The error might do better as a 30th *feature*, which XGBoost can weigh against the
other 29. That is our last rival.
""")

# %% tags=["claim"]
claim(usual < 0.6, "it has learnt a good deal")
typical_fraud = np.median(first_error[first_labels == 1])
claim(typical_fraud > 10 * usual, "Most frauds come back far worse")
lower_quartile = np.quantile(first_error[first_labels == 1], 0.25)
claim(
    (first_error[first_labels == 0] > lower_quartile).sum() > first_labels.sum() / 2,
    "their thin tail rivals all the frauds together",
)

# %% [markdown]
# ## Does anything beat the plain model?
#
# Here are the five supervised entrants. Synthetic frauds join the training rows with a weight of
# one each, like real ones.


# %%
def supervised_scores(fit, held, error):
    rows, labels, weights = sample = hard_sample(fit)
    frauds = rows[labels == 1]
    balance = np.where(labels == 1, (len(fit) - len(frauds)) / len(frauds), 1)
    boosters = {
        "plain": boost(*sample),
        "class weights": boost(rows, labels, weights * balance),
        "SMOTE": boost(*with_frauds(smote_frauds(frauds), *sample)),
        "GAN": boost(*with_frauds(gan_frauds(frauds), *sample)),
    }
    scores = {name: fraud_scores(model, X[held]) for name, model in boosters.items()}
    informed = boost(np.column_stack([rows, error(rows)]), labels, weights)
    widened = np.column_stack([X[held], error(X[held])])
    return scores | {"error as feature": fraud_scores(informed, widened)}


# %% [markdown]
# The rivals share each fold's sample and autoencoder, so `predict_all` fits them together. It
# returns what `predict_folds` would for each, ready for `compare`. It can also hide most of each
# fold's training frauds, which we shall need in a moment.


# %%
def keep_frauds(fit, n_frauds, seed):
    shuffled = np.random.default_rng(seed).permutation(fit[y[fit] == 1])
    return fit[(y[fit] == 0) | np.isin(fit, shuffled[:n_frauds])]


def predict_all(n_frauds=None):
    pieces = defaultdict(list)
    for number, (fit, held) in enumerate(folds):
        known = keep_frauds(fit, n_frauds, SEED + number)
        scores = supervised_scores(known, held, errors[number]) | label_free[number]
        for name, score in scores.items():
            pieces[name].append(payments.iloc[held].assign(fold=number + 1, score=score))
    return {name: pd.concat(parts) for name, parts in pieces.items()}


# %%
results = predict_all()
gains = compare(results, groups="family")

# %% tags=["neural"]
gains[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["hide-input"]
RIVALS = ["class weights", "SMOTE", "GAN", "error as feature"]
ax = plot_intervals(gains.loc[RIVALS], "gain")
ax.set(xlabel="Gain in AP over plain XGBoost, with its 95% interval")
show(
    ax,
    "Paired intervals for four rivals, none of them wholly above zero. SMOTE's lies wholly below.",
)

# %% [markdown]
# Nothing does. Class weights, the GAN and the extra feature all land within a hundredth or two of the
# plain model, and SMOTE does a little harm. That should not surprise us. Weights and synthetic rows
# are made from the frauds that XGBoost already has, so they bring emphasis and no news. The two
# anomaly detectors are far behind, because being odd is not the same as being fraud.

# %% tags=["claim"]
claim((gains.loc[RIVALS, "gain low"] < 0).all(), "Nothing beats the plain model")
claim(gains.loc[RIVALS, "gain"].drop("SMOTE").abs().max() < 0.02, "within a hundredth or two")
claim(gains.loc["SMOTE", "verdict"] == "worse", "SMOTE does a little harm")
claim((gains.loc[["autoencoder", "isolation forest"], "gain"] < -0.2).all(), "far behind")

# %% [markdown]
# ## Where people go wrong: judging an anomaly detector by AUC
#
# Anomaly detectors are often reported by their AUC, and by that measure ours look excellent.


# %% tags=["neural"]
shown = ["plain", "autoencoder", "isolation forest"]
auc = compare({name: results[name] for name in shown}, metric="AUC", groups="family")["AUC"]
pd.DataFrame({"AUC": auc, "AP": gains.loc[shown, "AP"]}).round(3)

# %% tags=["remove-input", "pitfall"]
Markdown(f"""
**Judging an anomaly detector by AUC.** On the ULB data, an isolation forest's AUC of
{auc["isolation forest"]:.2f} looks close to XGBoost's {auc["plain"]:.2f}. Its AP is
{gains.loc["isolation forest", "AP"]:.2f}, against {gains.loc["plain", "AP"]:.2f}.
""")

# %% [markdown]
# A fraud that outranks 99% of the genuine payments earns an AUC of 0.99. But the other 1% is
# nearly six genuine payments for every fraud in the data, all further up the analyst's list.
#
# ## What if labelled frauds are scarce?
#
# Perhaps the tricks come into their own when there is really little to learn from, as with a new
# product. We run the contest again with 50 frauds in each training fold, and with 10. The other
# training frauds are removed, and the held-out folds stay whole. Neither anomaly detector was
# shown what a fraud looks like, so we reuse their scores.

# %%
scarce = {n_frauds: predict_all(n_frauds) for n_frauds in SCARCE}
scarce_gains = {n_frauds: compare(result, groups="family") for n_frauds, result in scarce.items()}

# %% tags=["hide-input"]
n_all = round(np.mean([y[fit].sum() for fit, _ in folds]))
by_count = {**scarce_gains, n_all: gains}
fig, (left, right) = plt.subplots(1, 2, figsize=(7, 4.2))
for index, (name, marker) in enumerate(zip(gains.index, "osD^vPX", strict=True)):
    line = pd.DataFrame({count: table.loc[name] for count, table in by_count.items()}).T
    line = line.drop(columns="verdict").astype(float)
    colour = PALETTE[[0, 3, 1, 2, 8, 5, 4][index]]
    style = {"color": colour, "marker": marker, "markersize": 5}
    left.plot(line["AP"], label=name, linewidth=1.5, zorder=9 - index, **style)
    if name in RIVALS:
        places = line.index * 1.13 ** (index - 2.5)
        right.vlines(places, line["gain low"], line["gain high"], color=colour, alpha=0.6)
        right.plot(places, line["gain"], linestyle="", **style)
right.axhline(0, color=NEUTRAL, linewidth=1)
left.set(ylabel="AP", ylim=(0, 0.9))
right.set(ylabel="Gain over plain (95% interval)")
for ax in (left, right):
    ax.set(xscale="log", xlabel="Labelled frauds (log scale)")
    ax.set_xticks(list(by_count), map(str, by_count))
    ax.minorticks_off()
fig.legend(loc="outside upper center", ncols=4, fontsize=9)
show(
    fig,
    "AP against the number of labelled frauds. The supervised models decline gently and stay above both anomaly detectors even at ten frauds. No rival gains much over the plain model at any count, and class weights fall behind.",
)

# %% [markdown]
# Scarcity does not rescue the tricks. None gains more than a few hundredths, and class weights get
# worse, since they tell the model to fit ten particular rows at any price. The extra feature may
# help by a hair at ten frauds. But read the intervals with care: we have drawn twelve, and they
# cover the luck of the held-out rows, but not of which ten frauds each fold was dealt.
#
# Why do ten go so far? Most frauds here resemble one another, as chapter 17's densities showed, so
# a few examples point the way to the rest.

# %% tags=["claim"]
for table in by_count.values():
    claim(table.loc[RIVALS, "gain"].max() < 0.04, "None gains more than a few hundredths")
    claim((table.loc[["class weights", "SMOTE", "GAN"], "gain low"] < 0.01).all(), "no real gain")
    claim((table.loc[shown[1:], "gain high"] < -0.1).all(), "stay above both anomaly detectors")
weighting = [table.loc["class weights", "gain"] for table in by_count.values()]
claim(weighting == sorted(weighting) and weighting[0] < -0.05, "class weights get worse")
claim(5.5 < 0.01 * (1 - y).sum() / y.sum() < 6, "nearly six genuine payments for every fraud")

# %% [markdown]
# Was the autoencoder a fair opponent, though? Its bottleneck of 8 was a guess. Let us try the other
# extreme, 32 units for 29 features, and hold that against the model with ten frauds.

# %% tags=["neural"]
wide = [train_autoencoder(X[fit[y[fit] == 0]], 32)(X[held]) for fit, held in folds]
ten = scarce[10]["plain"]
duel = {"plain, ten frauds": ten, "wide": ten.assign(score=np.concatenate(wide))}
rematch = compare(duel, groups="family")
rematch[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown]
# It is a tie, and a surprise. With no squeeze at all the network could simply copy its input, and
# for genuine payments it very nearly does. But it has learnt to copy only where genuine payments
# lie. Most frauds are far outside that region, and still come back garbled.
#
# So a good autoencoder is worth about ten labelled frauds here. Even that flatters it, because
# labels helped it twice: they told us which autoencoder was good, and they cleared every known
# fraud out of its training rows. With frauds mixed in, it might learn to copy those too. That
# leaves anomaly detection two possible jobs, neither of which we have tested: the first days,
# before any labels arrive, and a new kind of fraud that resembles no old one.

# %% tags=["remove-input", "finding"]
plain = {count: table.loc["plain", "AP"] for count, table in by_count.items()}
Markdown(f"""
**Real labels beat clever substitutes.** On the ULB data, plain XGBoost has an AP of
{plain[n_all]:.2f}, and class weights, SMOTE, a GAN and an autoencoder all fail to improve on it.
With only ten labelled frauds it still reaches {plain[10]:.2f}, a tie with our best autoencoder,
which trains on genuine payments alone.
""")

# %% tags=["claim"]
claim(rematch.loc["wide", "verdict"] == "tie", "It is a tie")
claim(rematch.loc["wide", "AP"] < plain[n_all] - 0.05, "an autoencoder fails to improve on it")
claim(wide[0][first_labels == 0].mean() < 0.05, "for genuine payments it very nearly does")
claim(np.median(wide[0][first_labels == 1]) > 2, "Most frauds still come back garbled")

# %% [markdown]
# ## The chosen model meets the test
#
# By our rule, the plain model stays. We take the threshold with the best F1 from its out-of-fold
# scores ([chapter 15](15_thresholds_and_money.ipynb)), refit it on all the training rows, and
# score the test fifth.

# %%
threshold = best_f1_threshold(results["plain"]["fraud"], results["plain"]["score"])
final = boost(*hard_sample(train))

ranked = pd.DataFrame({"score": fraud_scores(final, X[test]), "fraud": y[test]}, test)
ranked = ranked.sort_values("score", ascending=False, kind="stable")
ranked["alert"] = ranked["score"] >= threshold
ranked["rank"] = np.arange(1, len(ranked) + 1)

# %% [markdown]
# Here are ten of its predictions, from the top of the list to far down it.

# %%
amount = ulb.loc[ranked.index, "Amount"]
bands = ["up to €10", "€10 to €100", "over €100"]
listing = ranked.assign(amount=pd.cut(amount, [-1, 10, 100, np.inf], labels=bands))
places = [1, 25, 50, 70, 80, 90, 100, 200, 1000, 10_000]
listing.set_index("rank").loc[places].round(3)

# %% tags=["hide-input"]
n_alerts, n_frauds = ranked["alert"].sum(), ranked["fraud"].sum()
fig, ax = plt.subplots(figsize=(7, 3.3))
ax.plot(
    ranked["rank"], np.minimum(ranked["rank"], n_frauds), ":", color=NEUTRAL, label="a perfect list"
)
ax.plot(ranked["rank"], ranked["fraud"].cumsum(), color=FRAUD, label="our list")
ax.axvline(n_alerts, color=PALETTE[0], linewidth=1, label="threshold")
ax.set(xscale="log", xlabel="Payments checked, from the top (log scale)", ylabel="Frauds found")
ax.legend(loc="upper left")
show(
    fig,
    "Frauds found against payments checked. The list is almost perfect as far as the threshold, by which about three quarters of the frauds are found. The rest take thousands of further checks.",
)

# %% tags=["remove-input"]
result = compare({"plain": ranked}, groups=payments.loc[ranked.index, "family"])
ap, low, high = result.iloc[0]
caught = ranked.loc[ranked["alert"], "fraud"].sum()
deep = ranked.loc[ranked["rank"] > 1000, "fraud"].sum()
Markdown(f"""
The test AP is {ap:.2f}, with a 95% interval from {low:.2f} to {high:.2f}. At the threshold of
{threshold:.2f}, the model raises {n_alerts} alerts among {len(ranked):,} payments. Of those,
{caught} are fraud, which leaves {n_frauds - caught} frauds missed. A longer list would help only a
little: {deep} of them are not even in the top thousand. To this model, they look like anybody's
shopping.
""")

# %% tags=["claim"]
claim(caught / n_alerts > 0.9, "almost perfect as far as the threshold")
claim(0.7 < caught / n_frauds < 0.8, "about three quarters of the frauds are found")
claim(deep > (n_frauds - caught) / 3, "A longer list would help only a little")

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
#   intervals too narrow.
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
# - Hold every trick for rare events against a strong plain model, on the same folds.
# - Synthetic frauds restate the real ones. Check them for copies, with unseen frauds as the yardstick.
# - Anomaly detectors find odd payments, and many odd payments are genuine. Judge them by AP.
# - Ten real labels matched our best anomaly detector, and more labels beat it.
# - Check a hand-written gradient numerically before you trust what it trains.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# **Exercise 1: count in euros.** What share of the money lost to fraud in the test rows do the final
# model's alerts cover? Use `ranked` and `amount`, and call the answer `money_recall`.

# %% tags=["solution"]
lost = amount[ranked["fraud"] == 1]
money_recall = lost[ranked["alert"]].sum() / lost.sum()
print(f"{money_recall:.0%} of the money, against {caught / n_frauds:.0%} of the frauds")

# %% tags=["check"]
check(
    money_recall,
    np.average(ranked["alert"], weights=amount * ranked["fraud"]),
    "Leave out the amounts of genuine payments, even those with an alert.",
)

# %% [markdown] tags=["exercise"]
# **Exercise 2: an autoencoder with no bends.** PCA also squeezes a row and rebuilds it. Fit a
# `PCA` of 8 components to the genuine rows of `first_fit`, *without* standardising them. Score
# `first_held` by the mean squared reconstruction error, and call its AP `linear_ap`.

# %% tags=["solution"]
pca = PCA(8).fit(X[first_fit[y[first_fit] == 0]])
rebuilt = pca.inverse_transform(pca.transform(X[first_held]))
linear_error = ((rebuilt - X[first_held]) ** 2).mean(axis=1)
linear_ap = average_precision_score(y[first_held], linear_error)
print(f"AP {linear_ap:.2f}")

# %% tags=["check"]
normal = X[first_fit[y[first_fit] == 0]]
discarded = np.linalg.eigh(np.cov(normal.T))[1][:, :-8]
residue = np.linalg.norm((X[first_held] - normal.mean(axis=0)) @ discarded, axis=1)
check(
    linear_ap,
    average_precision_score(first_labels, residue),
    "Fit on genuine rows only, and rebuild with inverse_transform.",
    tolerance=1e-3,
)

# %% [markdown] tags=["exercise"]
# **Exercise 3: did the training matter?** Even a network with random weights gives a large error
# to a row with large values. Score the first fold with an autoencoder that is not trained at all
# (`steps=0`), and with no network: just the mean square of the standardised features. What has
# training bought?

# %% tags=["solution", "neural"]
genuine_rows = X[first_fit[y[first_fit] == 0]]
standardised = StandardScaler().fit(genuine_rows).transform(X[first_held])
controls = {
    "no network": (standardised**2).mean(axis=1),
    "untrained": train_autoencoder(genuine_rows, steps=0)(X[first_held]),
    "trained": first_error,
}
control_ap = {k: average_precision_score(first_labels, s) for k, s in controls.items()}
pd.Series(control_ap).to_frame("AP").round(3)

# %% [markdown] tags=["solution"]
# The untrained network is no more than a measure of distance from the average payment. Training
# teaches it which extreme payments are ordinary ones, and that more than doubles the AP. Run a
# control like this before you credit any anomaly detector with having learnt something.

# %% tags=["claim"]
claim(
    abs(control_ap["untrained"] - control_ap["no network"]) < 0.03,
    "The untrained network is no more than a measure of distance",
)
claim(control_ap["trained"] > 2 * control_ap["untrained"], "that more than doubles the AP")

# %% [markdown]
# ## Further reading
#
# - Goodfellow and others (2014) introduce GANs, and Liu, Ting and Zhou (2008) the isolation forest.
# - Chawla, Bowyer, Hall and Kegelmeyer (2002) introduce SMOTE. Elor and Averbuch-Elor (2022) ask
#   whether it is worth using.
#
# All are in the [references](../book/references.md).
