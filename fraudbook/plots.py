"""One look for every figure in the book, and the figures that several chapters draw."""

import io
from typing import Any

import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from fraudbook.evaluation.prequential import PrequentialSplit

# Okabe and Ito's colours for the two classes, and Paul Tol's for everything else: both sets stay
# distinct for colour-blind readers.
FRAUD, GENUINE, NEUTRAL = "#D55E00", "#0072B2", "#8A8A8A"
PALETTE = (
    "#332288", "#44AA99", "#AA4499", "#999933", "#444444", "#117733", "#DDCC77", "#882255",
    "#88CCEE",
)  # fmt: skip
SCENARIOS = {1: "large amount", 2: "compromised terminal", 3: "compromised card"}
#: For a probability of fraud: pale where it is low, the fraud colour and darker where it is high.
RISK_CMAP = LinearSegmentedColormap.from_list("risk", ["#F4F8FB", "#F6C58F", FRAUD, "#6B2400"])
#: For any other magnitude.
VALUE_CMAP = LinearSegmentedColormap.from_list("value", ["#F8F7FC", "#A9A1D6", PALETTE[0]])
#: For values on both sides of zero.
SIGNED_CMAP = LinearSegmentedColormap.from_list("signed", [PALETTE[5], "#FAFAFA", PALETTE[7]])

STYLE: dict[Any, Any] = {
    "figure.figsize": (7, 3.6),
    "figure.constrained_layout.use": True,
    # An opaque page keeps dark labels legible in the site's dark theme.
    "figure.facecolor": "white",
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": plt.cycler(color=PALETTE),
    "grid.color": "#E9E9E9",
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "date.converter": "concise",
}


def use_style() -> None:
    """Apply the book's look to the figures that follow.

    >>> with plt.rc_context():
    ...     use_style()
    """
    plt.rcParams.update(STYLE)


def show(figure: Figure | Axes, alt: str) -> None:
    """Display a figure in a notebook with `alt`, its description for those who cannot see it.

    >>> show(plt.subplots()[1], "An empty chart.")
    {'image/png': ...'text/plain': 'An empty chart.'}
    """
    whole: Any = figure.figure if isinstance(figure, Axes) else figure
    for dates in (ax.xaxis.get_major_formatter() for ax in whole.axes):
        if isinstance(dates, mdates.ConciseDateFormatter):
            # By default a day's tick has no month, and the corner names only the last one.
            dates.formats[2] = dates.zero_formats[2] = "%d %b"
            dates.offset_formats[2] = "%Y"
    png = io.BytesIO()
    # That is about 300 dots an inch at the size that the print edition gives a figure.
    whole.savefig(png, format="png", dpi=240, metadata={"Software": None})
    plt.close(whole)
    metadata = {"image/png": {"alt": alt, "width": round(whole.get_figwidth() * 100)}}
    display({"image/png": png.getvalue(), "text/plain": alt}, metadata=metadata, raw=True)


def plot_folds(splitter: PrequentialSplit, ax: Axes | None = None) -> Axes:
    """Draw each fold's training days, label delay and test days along the calendar.

    >>> len(plot_folds(PrequentialSplit("2018-07-25")).patches)
    12
    """
    ax = ax or plt.subplots(figsize=(7, 1.3 + 0.35 * splitter.n_folds))[1]
    periods = splitter.periods()
    left = mdates.date2num(periods["train from"])
    for label, days, colour in [
        ("train", splitter.train_days, PALETTE[0]),
        ("label delay", splitter.delay_days, "#D5D5D5"),
        ("test", splitter.test_days, PALETTE[1]),
    ]:
        ax.barh(periods.index, days, left=left, height=0.65, color=colour, label=label)
        left = left + days
    ticks = pd.date_range(periods.iloc[0, 0], mdates.num2date(left[-1]).date(), freq="7D")
    ticks = ticks[:: 1 + len(ticks) // 10]
    ax.set_xticks(mdates.date2num(ticks), [f"{day.day} {day:%b}" for day in ticks])
    ax.set(xlabel="Date", ylabel="Fold", yticks=periods.index, ylim=(splitter.n_folds + 0.6, 0.4))
    ax.grid(False, axis="y")
    ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return ax


def plot_intervals(table: pd.DataFrame, column: str = "AP", ax: Axes | None = None) -> Axes:
    """Draw a column of `paired_bootstrap`'s table, its metric or "gain", as dots with intervals.

    >>> table = pd.DataFrame({"AP": [0.6], "low": [0.5], "high": [0.7]}, index=["forest"])
    >>> plot_intervals(table).get_xlabel()
    'AP, with its 95% interval'
    """
    ax = ax or plt.subplots(figsize=(7, 1 + 0.36 * len(table)))[1]
    prefix, label = ("gain ", f"Gain in {table.columns[0]}") if column == "gain" else ("", column)
    rows = np.arange(len(table))
    ax.hlines(rows, table[f"{prefix}low"], table[f"{prefix}high"], color=PALETTE[0], alpha=0.45)
    ax.plot(table[column], rows, "o", color=PALETTE[0])
    if column == "gain":
        ax.axvline(0, color=NEUTRAL, linewidth=1)
    ax.set_yticks(rows, map(str, table.index), parse_math=False)
    ax.set(xlabel=f"{label}, with its 95% interval", ylim=(len(table) - 0.5, -0.5))
    return ax


def plot_heatmap(
    table: pd.DataFrame, label: str, fmt: str = ".2f", ax: Axes | None = None, **options: Any
) -> Axes:
    """Draw a table as coloured cells with their values. `options` go to `seaborn.heatmap`.

    The cells are centred on whole numbers, and a missing value is left blank.

    >>> plot_heatmap(pd.DataFrame([[1, 2]]), "Rows", fmt="d").texts[1].get_text()
    '2'
    """
    ax = ax or plt.subplots(figsize=(7, 1.4 + 0.36 * len(table)))[1]
    ax.set_aspect(options.pop("aspect", "auto"))
    style = {"cmap": VALUE_CMAP, "annot": True, "annot_kws": {"size": 9}, "fmt": fmt}
    style |= {"cbar_kws": {"label": label}, "xticklabels": False, "yticklabels": False}
    sns.heatmap(table.to_numpy(), ax=ax, **style | options)
    for artist in (*ax.collections, *ax.texts):
        artist.set_transform(Affine2D().translate(-0.5, -0.5) + ax.transData)
    ax.set(xlim=(-0.5, table.shape[1] - 0.5), ylim=(len(table) - 0.5, -0.5))
    # Seaborn would read a name between dollar signs as a formula.
    ax.set_xticks(range(table.shape[1]), map(str, table.columns), parse_math=False)
    ax.set_yticks(range(table.shape[0]), map(str, table.index), parse_math=False)
    ax.set(xlabel=table.columns.name, ylabel=table.index.name)
    ax.grid(False)
    return ax
