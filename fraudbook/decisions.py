"""From scores to alerts: what an alert is worth, and where to put the threshold.

Everywhere, a payment gets an alert when its score is at or above the threshold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fraudbook.table import check_labels, check_scores


@dataclass(frozen=True)
class Costs:
    """The price of acting on an alert, in the currency of the amounts.

    Every alert costs `alert`. One on a fraud wins back the share `recovered` of its amount. One on
    a genuine payment also costs `false_alarm`, and the share `lost_sale` of its amount. A refund
    (a negative amount) puts nothing at stake, so it counts as an amount of zero.

    >>> Costs(alert=5).savings([1, 0, 1], [100, 100, -100]).tolist()
    [95.0, -5.0, -5.0]
    """

    alert: float = 5.0
    recovered: float = 1.0
    false_alarm: float = 0.0
    lost_sale: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value < np.inf:
                raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}.")
            if name in ("recovered", "lost_sale") and value > 1:
                raise ValueError(f"{name} must be a share from 0 to 1, not {value!r}.")

    def savings(self, y: ArrayLike, amounts: ArrayLike) -> np.ndarray:
        """Return what an alert on each payment would save, against accepting it."""
        fraud, values = check_labels(y, both=False), np.asarray(amounts, dtype=float)
        if values.shape != fraud.shape or not np.isfinite(values).all():
            raise ValueError(f"Expected one finite amount for each of {len(fraud):,} labels.")
        stake = np.maximum(values, 0)
        harm = self.false_alarm + self.lost_sale * stake
        return np.where(fraud, self.recovered * stake, -harm) - self.alert


def money_saved(y: ArrayLike, alerts: ArrayLike, amounts: ArrayLike, costs: Costs) -> float:
    """Return what the true-or-false `alerts` save, against accepting every payment.

    >>> money_saved([1, 0, 1], [True, True, False], [100, 40, 60], Costs(alert=5))
    90.0
    """
    savings, chosen = costs.savings(y, amounts), np.asarray(alerts)
    if chosen.shape != savings.shape or not np.isin(chosen, (0, 1)).all():
        raise ValueError("alerts must be true or false for each row, such as scores >= threshold.")
    return float(savings[chosen == 1].sum())


def cheapest_threshold(y: ArrayLike, scores: ArrayLike, amounts: ArrayLike, costs: Costs) -> float:
    """Return the highest threshold that saves the most money, or infinity if none saves any.

    >>> cheapest_threshold([1, 0, 1, 1], [0.9, 0.6, 0.4, 0.2], [80, 50, 30, 2], Costs(alert=5))
    0.4
    """
    thresholds, _, saved = _sweep(scores, costs.savings(y, amounts))
    # Rounding keeps the last bits of a sum from breaking a tie.
    return float(np.append(np.inf, thresholds)[np.append(0, saved).round(6).argmax()])


def best_f1_threshold(y: ArrayLike, scores: ArrayLike) -> float:
    """Return the highest threshold that gives the best F1.

    >>> best_f1_threshold([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.2])
    0.4
    """
    fraud = check_labels(y, both=False)
    if not fraud.any():
        raise ValueError("y holds no fraud, so F1 is zero at every threshold.")
    thresholds, alerts, caught = _sweep(scores, fraud)
    return float(thresholds[(2 * caught / (alerts + fraud.sum())).argmax()])


def _sweep(scores: ArrayLike, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each distinct score, highest first, with the count and total of the rows it alerts."""
    negated, level = np.unique(-check_scores(scores, len(values)), return_inverse=True)
    return -negated, np.bincount(level).cumsum(), np.bincount(level, values).cumsum()
