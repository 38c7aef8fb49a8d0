"""Keeping the trees from learning victims by heart. Rows are by card, and then by time."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, mannwhitneyu

from fraudbook.features.columns import Column

#: Where a personal number is cut into steps. The tails are finer, since risk tends to lie there.
STEPS = (0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96)


def loyalty(values: np.ndarray, ordered: bool, cards: np.ndarray) -> float:
    """Return how much closer a card's next value is than a stranger's: from 0, to 1 if equal."""
    same_card = cards[1:] == cards[:-1]
    if not same_card.any():
        return 0
    if ordered:
        values = pd.Series(values).rank().to_numpy()
        strangers = 2 * np.mean(np.sort(values) * np.linspace(-1, 1, len(values)))
    else:
        strangers = 1 - np.sum((np.bincount(values) / len(values)) ** 2)
    if strangers <= 1e-6:  # everybody has the same value
        return 0
    steps = np.diff(values)[same_card]
    return 1 - np.mean(np.abs(steps) if ordered else steps != 0) / strangers


def is_fixed(values: np.ndarray, cards: np.ndarray) -> bool:
    """Tell whether no card ever changes its value."""
    return not np.diff(pd.factorize(values)[0])[cards[1:] == cards[:-1]].any()


def without_the_person(
    column: Column, values: np.ndarray, cards: np.ndarray, labels: np.ndarray
) -> Column:
    """Keep a coarse form only if it tells victims from other cards, counting each card once."""
    # Each card is represented by its first fraud, or else by its first payment.
    order = np.lexsort([labels != 1, cards])
    one_each = order[np.diff(cards[order], prepend=-1) > 0]
    victims, telling = labels[one_each] == 1, False
    if column.is_number:
        # Rounded, so that no step is somebody's own number.
        steps = [float(f"{step:.4g}") for step in np.quantile(values, STEPS, method="lower")]
        column = replace(column, as_is=False, levels=tuple(sorted(set(steps))))
        if victims.any() and not victims.all():
            sides = values[one_each][victims], values[one_each][~victims]
            telling = mannwhitneyu(*sides, method="asymptotic").pvalue < 0.005
    levels = pd.Series(column.level_of(values[one_each]))
    # The test cannot be trusted on a level where chance would put hardly any victims.
    levels = levels.where(levels.map(levels.value_counts()) * victims.mean() >= 1, -1)
    telling = telling or chi2_contingency(pd.crosstab(levels, victims)).pvalue < 0.001
    return column if telling else Column(column.name, column.kind)
