# %% [markdown]
# # Sequences
#
# Chapter 25 boiled each card's past down to counts that we chose ourselves. Can a neural network
# read the payments in order, and find better clues? It finds a good many: all three of our networks
# far outscore a model that sees only the payment. The best comes close to XGBoost on chapter 25's
# features, and none is significantly better. They do hold a clue that those features lack, and one
# more count hands it to XGBoost.
#
# **You will learn** embeddings, padding and masks; what a convolution, an LSTM and attention each
# compute; and how to write a training loop in PyTorch.
#
# **Builds on** [chapter 8](08_neighbours_and_networks.ipynb) and
# [chapter 25](25_more_columns.ipynb). **Takes** about 40 minutes to read, and about a minute and a
# half to run.
#
# **This is the only chapter that needs PyTorch**, which is large and so is not installed with the
# book. Run `make deep`, or see [Set-up](../book/setup.md#pytorch-for-chapter-26). No GPU is needed.

# %%
import copy

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.special import expit, softmax
from sklearn.metrics import average_precision_score
from tqdm import tqdm

import fraudbook as fb

fb.use_style()

# %%
try:
    import torch
    from torch import nn
    from torch.nn import functional as F
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "This chapter needs PyTorch. Run `make deep`, or `pip install torch`, and restart the kernel."
    ) from None

# %% tags=["parameters"]
SEED = 0
KEEP = 0.1  # the share of genuine rows that a model trains on, to save time
LENGTH = 12  # payments in a sequence, the scored one included
HIDDEN = 32  # numbers in a network's summary of them
DROPOUT = 0.2
MAX_EPOCHS = 25
PATIENCE = 5

# %% [markdown]
# ## A card's last payments as input
#
# A **sequence model** takes a list of events and not a row of features. For each payment that we
# score, the list is the card's last few payments, oldest first, ending with the scored one. Each
# item is called a **step**.
#
# We sort the table by card, so that a sequence is a run of neighbouring rows. Networks like inputs
# of about the same size, so amounts and waits go on a log scale, shifted so that usual values are
# near zero. `wait` is the time since the card's previous payment.

# %%
payments = fb.simulate_bank(seed=SEED)
payments = payments[payments["time"] < "2024-10-27"]  # the test folds end here
payments = payments.sort_values(["card", "id"], ignore_index=True)

minutes = (payments["time"] - payments["time"].min()).dt.total_seconds() / 60
wait = minutes.groupby(payments["card"]).diff().fillna(30 * 24 * 60)
own = pd.DataFrame(
    {
        "amount": np.log(payments["amount"]) - 3,
        "wait": np.log1p(wait) / 3 - 2,
        "online": payments["channel"] == "online",
        "abroad": payments["country"] != "BE",
        "hour": payments["time"].dt.hour / 12 - 1,
    }
).to_numpy(float)
category = payments["category"].cat.codes.to_numpy(np.int64)

# %% [markdown]
# A new card has too few payments to fill a sequence, but a batch must be a rectangle. So we add
# empty steps at the end, which is **padding**, and keep a **mask** that is true for the real ones.
#
# A device's or a terminal's name would mean nothing to the network. We tell it instead whether each
# step had the *same* device and terminal as the scored payment, and how long `before` the scored
# payment it came.
#
# If the scored payment is row 102, and is its card's third, its steps are rows 100, 101 and 102.
# The code finds such rows for a whole batch at once. It returns **tensors**, which are PyTorch's
# arrays.

# %%
lengths = np.minimum(payments.groupby("card").cumcount().to_numpy() + 1, LENGTH)
device, terminal = pd.factorize(payments["device"])[0], payments["terminal"].to_numpy()
clock = minutes.to_numpy()


def describe(steps, scored):
    """Return the numbers for each step. Both arguments are positions in the table."""
    before = np.log1p(clock[scored] - clock[steps]) / 3 - 2
    same_device = (device[steps] == device[scored]) & (device[steps] >= 0)
    same_terminal = terminal[steps] == terminal[scored]
    return np.dstack([own[steps], before, same_device, same_terminal])


def sequences(rows):
    """Return the numbers, categories and mask of these payments' sequences."""
    scored, length = rows[:, None], lengths[rows, None]  # one row a sequence
    mask = np.arange(LENGTH) < length  # (sequences, steps)
    oldest = scored - length + 1
    steps = np.where(mask, oldest + np.arange(LENGTH), scored)  # any row will do for padding
    numbers = np.where(mask[:, :, None], describe(steps, scored), 0)  # (sequences, steps, inputs)
    categories = np.where(mask, category[steps], 0)
    return torch.tensor(numbers), torch.tensor(categories), torch.tensor(mask)


# %%
INPUTS = ["amount", "wait", "online", "abroad", "hour", "before", "same device", "same terminal"]
third_ever = np.flatnonzero(lengths == 3)[:1]
example_numbers, _, example_mask = sequences(third_ever)
example = pd.DataFrame(example_numbers[0].numpy(), columns=INPUTS)
example.assign(mask=example_mask[0].numpy()).head(5).round(1)

# %% [markdown]
# That is the start of the sequence for a card's third payment: three real steps, and then padding.
# An `amount` of 0 is €20, and one of −1 is €7. A `before` of −2 means no time at all, and 0 is
# nearly seven hours.
#
# The category could be one-hot, as in chapter 25. An **embedding** is the network's own way: a
# table with a short row of numbers for each category, which is looked up at each step and trained
# like any other weights. Categories that behave alike are free to end up with similar rows.
#
# We train on May to early August, and stop on the next three weeks, with the labels as they stood
# on 1 September. The test is the eight weeks that follow. To save time, each model is trained once
# for all eight.

# %%
known = fb.known_labels(payments, now="2024-09-01")


def sample(start, stop):
    rows = np.flatnonzero(payments["time"].between(start, stop, inclusive="left"))
    kept, _ = fb.sample_genuine(known[rows], keep=KEEP, seed=SEED)
    return rows[kept]


train, stopping = sample("2024-05-01", "2024-08-04"), sample("2024-08-04", "2024-08-25")
test = np.flatnonzero(payments["time"] >= "2024-09-01")
print(f"{len(train):,} training rows, with {known[train].sum():,.0f} frauds")

# %% [markdown] tags=["exercise"]
# **Exercise 1: how much is padding?** Over all the payments in `test`, what share of the steps are
# padding? Use `lengths`, and call the answer `padding_share`.

# %% tags=["solution"]
padding_share = 1 - lengths[test].mean() / LENGTH
print(f"{padding_share:.3f}")

# %% tags=["check"]
fb.check(
    padding_share,
    (np.arange(LENGTH) >= lengths[test, None]).mean(),
    "Every sequence has LENGTH steps, and `lengths` counts the real ones.",
)

# %% [markdown]
# ## Three ways to read a sequence
#
# All three networks share a frame. Each step's numbers are joined to its embedding, to give a
# vector $x_t$. In this chapter $t$ counts the steps. A *reader* turns the whole sequence into one
# summary. A small hidden layer then takes that summary, with the scored payment itself, to a
# log-odds of fraud.
#
# On the way comes **dropout**: during training, a random share of the hidden units is set to zero
# for each row, so that the network cannot rely on any one of them. It is switched off for scoring.
#
# In PyTorch a network is a class built on `nn.Module`. Its `__init__` creates the layers, which
# hold the weights, and its `forward` says what to do with them. PyTorch records that computation,
# and works out the gradients by itself. Its `dim` is NumPy's `axis`.

# %%
WIDTH = len(INPUTS) + 4  # the numbers, and an embedding of four


def last_real(values, mask):
    """Pick each sequence's last real step, which is the scored payment."""
    return values[torch.arange(len(values)), mask.sum(dim=1) - 1]


class Network(nn.Module):
    def __init__(self, reader):
        super().__init__()
        self.embedding = nn.Embedding(category.max() + 1, 4)
        self.reader = reader
        self.head = nn.Sequential(
            nn.Linear(HIDDEN + WIDTH, 64), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(64, 1)
        )

    def steps(self, numbers, categories):
        return torch.cat([numbers, self.embedding(categories)], dim=2)

    def forward(self, numbers, categories, mask):
        x = self.steps(numbers, categories)
        summary = self.reader(x, mask)
        return self.head(torch.cat([summary, last_real(x, mask)], dim=1))[:, 0]


# %% [markdown] tags=["slide"]
# ### A convolution looks for short patterns
#
# A **1D convolution** slides a window of three steps along the sequence, and applies the same
# weights at every place. Each of its *filters* is a pattern. Weights of −1, −1 and +1 on the scaled
# amounts give 3 + 3 + 2 = 8 for a tiny, a tiny and a large payment, at −3, −3 and 2, and give 0 for
# three usual ones. The summary keeps each filter's strongest response, which is called **max
# pooling**:
#
# $$
# h_t = \max(0,\; W_0\,x_{t-2} + W_1\,x_{t-1} + W_2\,x_t + b), \qquad \text{summary} = \max_t h_t.
# $$


# %%
class Convolution(nn.Module):
    def __init__(self):
        super().__init__()
        self.filters = nn.Conv1d(WIDTH, HIDDEN, kernel_size=3)

    def forward(self, x, mask):
        along_time = F.pad(x.transpose(1, 2), (2, 0))  # two steps of zeros before the first
        h = F.relu(self.filters(along_time))
        return (h * mask[:, None, :]).amax(dim=2)


# %% [markdown] tags=["slide"]
# ### An LSTM keeps a memory
#
# A **recurrent network** reads one step at a time, and carries a state forward. The **long
# short-term memory** (LSTM) keeps a memory $c_t$ beside its output $h_t$. From $x_t$ and $h_{t-1}$,
# each with weights of its own, it works out a proposal $g_t$ through tanh, which squeezes a number
# to between −1 and 1, and three *gates* through a sigmoid. The gates lie between 0 and 1, and say
# how much to keep ($f_t$), write ($i_t$) and show ($o_t$):
#
# $$
# c_t = f_t \odot c_{t-1} + i_t \odot g_t, \qquad h_t = o_t \odot \tanh c_t.
# $$
#
# Here $\odot$ multiplies element by element. With $f_t = 0.9$, $i_t = 0.5$ and $g_t = 0.4$, a
# memory of 1 becomes 0.9 + 0.2 = 1.1. The summary is the last real step's $h_t$.


# %%
class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, HIDDEN, batch_first=True)

    def forward(self, x, mask):
        h, _ = self.lstm(x)
        return last_real(h, mask)


# %% [markdown] tags=["slide"]
# ### Attention chooses where to look
#
# **Attention** lets the scored payment put a question to every step. Linear layers make a *query*
# $q$ from the scored payment, and a *key* $k_t$ and a *value* $v_t$ from each step. Steps whose
# keys match the query get more weight:
#
# $$
# \alpha_t = \frac{\exp(q \cdot k_t / \sqrt{H})}{\sum_u \exp(q \cdot k_u / \sqrt{H})}, \qquad \text{summary} = \sum_t \alpha_t\,v_t.
# $$
#
# $H$ is the length of a key, and its root keeps long keys from giving huge matches. The fraction is
# called a **softmax**. Matches of 0, 0 and 2 have exponentials 1, 1 and 7.4, and so weights of
# 0.11, 0.11 and 0.79. The mask keeps padding out of both sums. A *transformer* stacks many such
# layers, with a query from every step.


# %%
class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.widen = nn.Linear(WIDTH, HIDDEN)
        self.query = nn.Linear(HIDDEN, HIDDEN)
        self.key = nn.Linear(HIDDEN, HIDDEN)
        self.value = nn.Linear(HIDDEN, HIDDEN)

    def forward(self, x, mask):
        h = F.relu(self.widen(x))
        q = self.query(last_real(h, mask))[:, None, :]
        looked = F.scaled_dot_product_attention(q, self.key(h), self.value(h), mask[:, None, :])
        return looked[:, 0]


# %% [markdown]
# Attention has no idea of order: shuffle the steps, and the sum is the same. It knows when a step
# happened only because `before` is among its inputs.
#
# ## A training loop in PyTorch
#
# scikit-learn hid the loop inside `fit`. In PyTorch you write it: take a batch, compute the loss,
# call `backward` for the gradients, and let the optimiser step. Ours is `AdamW`, which is
# [chapter 8](08_neighbours_and_networks.ipynb)'s Adam with a pull on every weight towards zero.
# After each epoch we measure the loss on the stopping rows, and keep the weights that did best
# there. When we only score, `torch.no_grad` turns the recording off.


# %%
@torch.no_grad()
def log_odds(network, rows):
    network.eval()  # dropout off
    batches = np.array_split(rows, 1 + len(rows) // 5000)
    return torch.cat([network(*sequences(batch)) for batch in batches])


def labels(rows):
    return torch.tensor(known[rows].to_numpy(float))


def run_epoch(network, optimiser, inputs, y):
    network.train()  # dropout on
    numbers, categories, mask = inputs
    for batch in torch.randperm(len(y)).split(256):
        output = network(numbers[batch], categories[batch], mask[batch])
        loss = F.binary_cross_entropy_with_logits(output, y[batch])  # the log-loss
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


# %%
def fit(reader_class, seed=SEED):
    """Train a network with early stopping. Return it, and its stopping loss by epoch."""
    torch.manual_seed(seed)
    network = Network(reader_class())
    optimiser = torch.optim.AdamW(network.parameters(), lr=0.005, weight_decay=0.1)
    inputs, y, losses = sequences(train), labels(train), []
    for epoch in tqdm(range(MAX_EPOCHS), desc=reader_class.__name__):
        run_epoch(network, optimiser, inputs, y)
        loss = F.binary_cross_entropy_with_logits(log_odds(network, stopping), labels(stopping))
        losses.append(loss.item())
        if np.argmin(losses) == epoch:
            best = copy.deepcopy(network)
        elif epoch - np.argmin(losses) >= PATIENCE:
            break
    return best.eval(), losses


torch.set_num_threads(1)  # networks this small gain nothing from more
torch.set_default_dtype(torch.float64)  # or rounding steers training differently on each processor
networks, curves = {}, {}
for name, reader_class in {
    "convolution": Convolution,
    "LSTM": Recurrent,
    "attention": Attention,
}.items():
    networks[name], curves[name] = fit(reader_class)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.2))
for (name, losses), colour in zip(curves.items(), fb.PALETTE, strict=False):
    ax.plot(range(1, len(losses) + 1), losses, color=colour, label=name)
    ax.plot(np.argmin(losses) + 1, min(losses), "o", color=colour, ms=8)
ax.set(xlabel="Epoch (a dot marks the one kept)", ylabel="Log-loss on the stopping rows")
ax.xaxis.get_major_locator().set_params(integer=True)
ax.legend()
fb.show(
    fig,
    "Three curves of loss by epoch. Each falls steeply at first and then levels off, and a dot marks its lowest point.",
)

# %% [markdown]
# ## The formulas, in NumPy
#
# Are the formulas really what the networks compute? We take the trained weights out, evaluate each
# formula on a short sequence with no padding at all, and compare it with PyTorch's answer on the
# padded one. That tests the masks too.


# %%
@torch.no_grad()
def unpack(name, row):
    """Return a payment's real steps, a reader's weights, and PyTorch's summary."""
    network = networks[name]
    numbers, categories, mask = sequences(np.array([row]))
    x = network.steps(numbers, categories)
    weights = {key: value.numpy() for key, value in network.reader.state_dict().items()}
    return x[mask].numpy(), weights, network.reader(x, mask)[0].numpy()


short = test[lengths[test] == min(5, LENGTH)][0]
x, w, expected = unpack("convolution", short)
W, b = w["filters.weight"], w["filters.bias"]
z = np.vstack([np.zeros((2, WIDTH)), x])
responses = [
    W[..., 0] @ z[t] + W[..., 1] @ z[t + 1] + W[..., 2] @ z[t + 2] + b for t in range(len(x))
]
assert np.allclose(np.maximum(0, responses).max(axis=0), expected, atol=1e-4)

# %%
x, w, expected = unpack("LSTM", short)
h, c = np.zeros(HIDDEN), np.zeros(HIDDEN)
for x_t in x:
    from_step = w["lstm.weight_ih_l0"] @ x_t + w["lstm.bias_ih_l0"]
    from_past = w["lstm.weight_hh_l0"] @ h + w["lstm.bias_hh_l0"]
    i, f, g, o = np.split(from_step + from_past, 4)  # PyTorch stacks them in this order
    c = expit(f) * c + expit(i) * np.tanh(g)
    h = expit(o) * np.tanh(c)
assert np.allclose(h, expected, atol=1e-4)


# %%
def attention_weights(row):
    x, w, expected = unpack("attention", row)
    h = np.maximum(0, x @ w["widen.weight"].T + w["widen.bias"])
    q = w["query.weight"] @ h[-1] + w["query.bias"]
    k = h @ w["key.weight"].T + w["key.bias"]
    v = h @ w["value.weight"].T + w["value.bias"]
    alpha = softmax(k @ q / np.sqrt(HIDDEN))
    assert np.allclose(alpha @ v, expected, atol=1e-4)
    return alpha


assert len(attention_weights(short)) == lengths[short]

# %% [markdown] tags=["exercise"]
# **Exercise 2: find the fault.** This softmax is meant to share attention among three real steps,
# and ignore two of padding. The padding still gets weight. Mend it, and set `masked_weights`.

# %% tags=["faulty"]
matches = np.array([1.0, -1.0, 0.0, 0.3, 0.3])
is_real = np.array([True, True, True, False, False])
print(softmax(matches * is_real).round(2))

# %% tags=["solution"]
masked_weights = softmax(
    np.where([True, True, True, False, False], [1.0, -1.0, 0.0, 0.3, 0.3], -np.inf)
)
print(masked_weights.round(2))

# %% tags=["check"]
fb.check(
    masked_weights, np.append(softmax([1.0, -1.0, 0.0]), [0, 0]), "What is the exponential of zero?"
)

# %% [markdown] tags=["solution"]
# A match of zero is an average one, and exp(0) = 1. To give a step no weight, set its match to
# minus infinity before the softmax.

# %% [markdown]
# ## The race: networks against XGBoost
#
# XGBoost runs three times, on the same training and stopping rows. First it gets chapter 25's
# features, which look further back than the networks do, and hold the terminal's record. Then it
# gets **raw lags**: exactly what the networks saw, laid out flat, with a column for each input at
# each step back. Last it sees only the scored payment. One more entry is a *blend*, which averages
# the first one's log-odds with the LSTM's. Tuning was light on both sides: the networks' optimiser
# is the best of three tried on the stopping rows of other seeds, and XGBoost keeps chapter 25's
# hyperparameters.


# %%
def lags(rows):
    back = np.arange(LENGTH)
    scored, is_real = rows[:, None], back < lengths[rows, None]
    steps = np.where(is_real, scored - back, scored)
    values = np.dstack([describe(steps, scored), category[steps]]).astype(np.float32)
    values[~is_real] = np.nan
    return values.reshape(len(rows), -1)


def boost(features, types=None):
    """Return XGBoost's test log-odds. `features` turns positions into a table."""
    model = fb.bank_model(
        SEED, n_estimators=300, early_stopping_rounds=20, feature_types=types
    ).estimator
    stop_on = [(features(stopping), known[stopping])]
    model.fit(features(train), known[train], eval_set=stop_on, verbose=False)
    return model.predict(features(test), output_margin=True)


# %%
X = fb.bank_features(payments)
X_alone = X[["amount", "hour", "category", "channel", "country"]]
lag_types = (["q"] * len(INPUTS) + ["c"]) * LENGTH  # quantities, and the category

scores = {
    "XGBoost, 18 features": boost(lambda rows: X.iloc[rows]),
    "XGBoost, raw lags": boost(lags, lag_types),
    "XGBoost, payment alone": boost(lambda rows: X_alone.iloc[rows]),
}
for name, network in tqdm(networks.items()):
    scores[name] = log_odds(network, test).numpy()
scores["18 features and LSTM"] = (scores["XGBoost, 18 features"] + scores["LSTM"]) / 2

scored_rows = payments.iloc[test]
results = {name: scored_rows.assign(score=values) for name, values in scores.items()}
race = fb.compare(results)

# %% tags=["neural"]
race[["AP", "gain", "gain low", "gain high"]].round(3)

# %% tags=["hide-input", "slide"]
ax = fb.plot_intervals(race.sort_values("AP", ascending=False))
ax.set(xlabel="Test AP, with its 95% confidence interval", xlim=(0, 0.6))
fb.show(
    ax,
    "Test AP of seven models. The blend leads. XGBoost on 18 features, the three networks and XGBoost on raw lags follow, and XGBoost on the payment alone is far behind.",
)

# %% tags=["remove-input", "finding", "neural"]
ap = race["AP"]
by_network = ap[list(networks)]
Markdown(f"""
**Sequence networks come close to good features, and do not clearly beat them.** Reading a card's
last {LENGTH} payments, a convolution, an LSTM and attention get test APs from
{by_network.min():.2f} to {by_network.max():.2f}. XGBoost gets {ap["XGBoost, raw lags"]:.2f} on the
same inputs, and {ap["XGBoost, 18 features"]:.2f} on 18 engineered features.
""")

# %% [markdown]
# Where a `gain` has an interval that includes zero, the model is not significantly different from
# XGBoost on 18 features. The intervals cover only the luck of the test rows. A network also depends
# on its starting weights, and the LSTM and attention swap places from one `SEED` to another.
#
# ### What did the sequences know?
#
# The blend beats the features alone, so the steps hold something that our 18 features lost. Here is
# a suspect. `device_uses` leaves out the last 24 hours, so it cannot tell an unfamiliar device's
# first payment from its fifth, while `same device` can. We add that one count. The idea came from
# looking at these test weeks, so the check on it is that it holds with other seeds.

# %%
card = payments["card"].to_numpy()
device_1d = np.where(device >= 0, 0, np.nan)
for back in range(1, LENGTH):
    same_pair = (np.roll(card, back) == card) & (np.roll(device, back) == device)
    device_1d += same_pair & (clock - np.roll(clock, back) < 24 * 60)

X_19 = X.assign(device_1d=device_1d)
results["XGBoost, 19 features"] = scored_rows.assign(score=boost(lambda rows: X_19.iloc[rows]))
rematch = fb.compare(
    {
        name: results[name]
        for name in ["XGBoost, 18 features", "18 features and LSTM", "XGBoost, 19 features"]
    }
)

# %% tags=["neural"]
rematch[["AP", "gain", "gain low", "gain high"]].round(3)

# %% [markdown]
# One column recovers most of what the blend gained, and is far easier to run. That is a good use
# for a network that loses: if blending it in helps, go and find the feature.

# %% tags=["claim"]
not_beaten = (race.loc[list(networks), "gain low"] < 0).all()
close = abs(by_network.max() - ap["XGBoost, 18 features"]) < 0.08
_, by_blend, by_count = rematch["gain"]
adds = by_blend > 0 and by_count > by_blend / 2
far_above = by_network.min() > 2 * ap["XGBoost, payment alone"]
fb.claim(
    close and not_beaten,
    "The best comes close to XGBoost on chapter 25's features, and none is significantly better",
)
fb.claim(
    adds, "They do hold a clue that those features lack, and one more count hands it to XGBoost"
)
fb.claim(adds, "One column recovers most of what the blend gained")
fb.claim(
    close and not_beaten,
    "Sequence networks come close to good features, and do not clearly beat them",
)
fb.claim(
    not_beaten and adds,
    "no network was significantly better than XGBoost on engineered features, but a blend showed that a feature was missing",
)
fb.claim(far_above, "all three of our networks far outscore a model that sees only the payment")

# %% [markdown] tags=["exercise"]
# **Exercise 3: the luck of training.** Train the attention network again with another `seed`, and
# compute its test AP. How does the change compare with the gaps between the three readers?

# %% tags=["solution", "neural"]
again, _ = fit(Attention, seed=SEED + 1)
second_ap = average_precision_score(scored_rows["fraud"], log_odds(again, test))
print(f"First seed {race.loc['attention', 'AP']:.2f}, second seed {second_ap:.2f}")

# %% [markdown] tags=["solution"]
# Only the starting weights, the order of the batches and the dropout differ. One repeat is too few
# to measure that luck, and a small change here proves nothing. A careful comparison trains each
# network several times.

# %% [markdown]
# ## Where attention looks
#
# A card test ends with a large purchase, and the warning lies in the tiny payments before it. Does
# the network look there? Here is the first reported attack of that kind in September that has a
# full sequence, with the weights $\alpha_t$ for its last payment.

# %%
tests = scored_rows[(scored_rows["scenario"] == 2) & (scored_rows["fraud"] == 1)]
endings = tests.drop_duplicates(["card", "device"], keep="last").sort_values("time").index
endings = endings[lengths[endings] == LENGTH]
shown = payments.iloc[endings[0] - LENGTH + 1 : endings[0] + 1]

# %% tags=["hide-input", "slide", "cover"]
fig, (upper, lower) = plt.subplots(2, figsize=(7, 4.2), sharex=True)
back = np.arange(1 - LENGTH, 1)
for label, name, colour in [(0, "genuine", fb.GENUINE), (1, "fraud", fb.FRAUD)]:
    chosen = (shown["fraud"] == label).to_numpy()
    upper.bar(back[chosen], shown["amount"][chosen], color=colour, label=name)
    lower.bar(back[chosen], attention_weights(endings[0])[chosen], color=colour)
lower.axhline(1 / LENGTH, color="black", linestyle="--", linewidth=1, label="an even share")
upper.set(yscale="log", ylabel="Amount\n(€, log scale)")
upper.yaxis.set_major_formatter("{x:g}")
lower.set(xlabel="Step (0 is the scored payment)", ylabel="Attention\nweight", xticks=back)
fig.legend(ncols=3, loc="outside upper right")
fb.show(
    fig,
    "The amounts of a card's last payments, ending in a card test, above the attention weight that each receives.",
)

# %% [markdown]
# One picture can be luck, so we average over all such attacks. We sort the earlier steps into three
# kinds. For each kind we add up its weights, and also make an experiment: score the purchase again
# with those steps taken out. The rest of the weight goes to the purchase itself.

# %%
looks = []
for row in endings:
    steps = payments.iloc[row - LENGTH + 1 : row + 1]
    kinds = np.where(
        steps["scenario"] == 2, "the tiny tests", "honest, " + steps["channel"].astype(str)
    )
    kinds[-1] = "the purchase itself"
    alpha, whole = attention_weights(row), sequences(np.array([row]))
    for kind in ["the tiny tests", "honest, online", "honest, in person"]:
        chosen = kinds == kind
        with torch.no_grad():
            rest = [part[:, ~chosen] for part in whole]
            change = networks["attention"](*rest) - networks["attention"](*whole)
        looks.append((kind, chosen.mean(), alpha[chosen].sum(), change.item()))

# %% tags=["neural"]
columns = ["kind", "share of steps", "share of weight", "log-odds change without"]
looked_at = pd.DataFrame(looks, columns=columns).groupby("kind").mean()
looked_at.round(2)

# %% [markdown]
# In this run the tiny tests get most of the weight, and without them the score falls. That is the
# story we hoped for, but it is not the only one that fits. Those steps are also the first uses of
# the purchase's device, and nearly all the weight may go to just one of them.
#
# So check a story about attention by experiment. A weight says where the network looked, and not
# what it concluded. [Chapter 28](28_explaining_alerts.ipynb) gives explanations that add up to the
# score.

# %% tags=["claim"]
tiny = looked_at.loc["the tiny tests"]
fb.claim(
    tiny["share of weight"] > 0.5 and tiny["log-odds change without"] < -0.5,
    "the tiny tests get most of the weight, and without them the score falls",
    this_run=True,
)

# %% [markdown]
# ## Where people go wrong: a baseline with no past
#
# It is easy to test a new network against trees that see only the current payment, and to credit
# the gain to deep learning. That is **the wrong way**, because it changes two things at once: the
# model, and what it is told.

# %% tags=["remove-input", "pitfall", "neural"]
Markdown(f"""
**Racing a sequence model against a baseline with no past.** Our LSTM's AP is {ap["LSTM"]:.2f},
against {ap["XGBoost, payment alone"]:.2f} for XGBoost on the payment alone. Give XGBoost the same
inputs, laid out as columns, and it gets {ap["XGBoost, raw lags"]:.2f}. Most of the gain came from
the history, and not from the network.
""")

# %% tags=["claim"]
from_history = ap["XGBoost, raw lags"] - ap["XGBoost, payment alone"]
mostly_history = from_history > (ap["LSTM"] - ap["XGBoost, payment alone"]) / 2
fb.claim(mostly_history, "Most of the gain came from the history, and not from the network")
fb.claim(mostly_history, "Give the baseline the same history before you credit the network")

# %% [markdown]
# ## What this world flatters
#
# It flatters engineered features. We wrote the simulator and then the features, so we knew where to
# look, while the networks had to learn from little more than a thousand frauds. A large issuer has
# millions of frauds, and patterns that nobody has thought of, so its race could end otherwise. The
# networks and the lags get a large gift too: `same device` and `same terminal` are themselves
# features that we engineered.
#
# ## Key points
#
# - A sequence model takes a card's last payments as steps, with embeddings for categories, padding
#   for short histories, and a mask that every reader must respect.
# - A convolution finds short patterns, an LSTM carries a memory, and attention takes a weighted
#   mean of the steps.
# - A training loop is a few lines. Switch dropout off to score, and keep the epoch that did best on
#   the stopping rows.
# - Here no network was significantly better than XGBoost on engineered features, but a blend showed
#   that a feature was missing. Give the baseline the same history before you credit the network.

# %% [markdown] tags=["exercise"]
# **Exercise 4: three opinions.** Networks that train by chance make different mistakes. Average the
# log-odds of the three networks in `scores`, and set `blend_ap` to the test AP. Would you run that
# in production, in place of XGBoost?

# %% tags=["solution", "neural"]
blend = (scores["convolution"] + scores["LSTM"] + scores["attention"]) / 3
blend_ap = average_precision_score(scored_rows["fraud"], blend)
print(f"Together {blend_ap:.2f}, and singly {race.loc[list(networks), 'AP'].mean():.2f} on average")

# %% tags=["check"]
fb.check(
    blend_ap,
    average_precision_score(scored_rows["fraud"], sum(scores[name] for name in networks)),
    "Average the three arrays as they are, and score against scored_rows.",
)

# %% [markdown] tags=["solution"]
# Together they do better than their average, as the trees in a forest do. Weigh that against three
# more models to serve, watch and explain, and confirm it on weeks that had no part in the idea.

# %% tags=["solution", "claim"]
fb.claim(
    blend_ap > race.loc[list(networks), "AP"].mean(), "Together they do better than their average"
)

# %% [markdown]
# ## Further reading
#
# - Jurgovsky and others (2018) compare an LSTM with a random forest on real card payments.
# - Le Borgne, Siblini, Lebichot and Bontempi (2022) try a convolution and an LSTM, with and without
#   attention, in the first world.
# - Hochreiter and Schmidhuber (1997) introduce the LSTM, and Gers, Schmidhuber and Cummins (2000)
#   add the gate that lets it forget.
# - Srivastava and others (2014) describe dropout, and Vaswani and others (2017) the transformer.
# - Jain and Wallace (2019) warn against reading attention as an explanation.
#
# All are in the [references](../book/references.md).
