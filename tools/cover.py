"""Draw the book's cover and icon from chapter 1's figure of alert lists, run for more days."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fraudbook as fb
from tools.chapters import ROOT

STATIC = ROOT / "book" / "_static"
NIGHT, FRAUD, GENUINE = "#17123F", "#FF8A33", "#56B4E9"  # the book's colours, lit for a dark page
N_DAYS, N_ALERTS = 21, 64


def alert_lists() -> np.ndarray:
    """Return whether each day's alerts are fraud, a row a day, from the highest score down."""
    transactions = fb.simulate_transactions()
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky"))
    folds = fb.PrequentialSplit("2018-07-25", n_folds=N_DAYS // 7)
    scored = fb.predict_folds(model, fb.baseline_features(transactions), transactions, folds)
    days = scored.sort_values("score", ascending=False).groupby(scored["time"].dt.date)
    return np.array([day["fraud"].iloc[:N_ALERTS] for _, day in days], dtype=bool)


def draw(
    figure: Figure, box: tuple[float, float, float, float], fraud: np.ndarray, size: float
) -> None:
    ax = figure.add_axes(box)
    days, places = np.mgrid[: len(fraud), : fraud.shape[1]]
    ax.scatter(places[fraud], days[fraud], (3.4 * size) ** 2, FRAUD, marker="|", lw=size)
    ax.scatter(places[~fraud], days[~fraud], (1.15 * size) ** 2, GENUINE, lw=0)
    ax.set(xlim=(-0.6, fraud.shape[1] - 0.4), ylim=(len(fraud) - 0.4, -0.6))
    ax.axis("off")


def main() -> None:
    fraud = alert_lists()
    cover = Figure(figsize=(8, 10), facecolor=NIGHT)
    draw(cover, (0.08, 0.12, 0.84, 0.52), fraud, 3.8)
    cover.text(0.08, 0.82, "Fraudbook", size=68, color="white", family="STIXGeneral")
    subtitle = "Machine learning for card fraud"
    cover.text(0.083, 0.755, subtitle, size=28, color=FRAUD, family="STIXGeneral")
    cover.text(0.083, 0.055, "SECOND EDITION", size=12, color="white")
    cover.savefig(STATIC / "front_cover.png", dpi=240, metadata={"Software": None})

    # The icon is the first patch of the cover in which fraud gives way, row by row, to genuine.
    patches = np.lib.stride_tricks.sliding_window_view(fraud, (2, 4)).reshape(-1, 2, 4)
    patch = next(p for p in patches if (p == [[1, 1, 1, 0], [1, 0, 0, 0]]).all())
    icon = Figure(figsize=(1, 1), facecolor=NIGHT)
    draw(icon, (0.08, 0.08, 0.84, 0.84), patch, 7)
    icon.savefig(STATIC / "icon.png", dpi=192, metadata={"Software": None})


if __name__ == "__main__":
    main()
