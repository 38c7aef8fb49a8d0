"""A threshold slider that works on a static page, with no kernel and no outside request."""

import json
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from fraudbook.decisions import Costs, money_saved
from fraudbook.table import check_scores

# Rare fraud puts the useful thresholds near zero, so the steps are finest there.
STEPS = np.r_[0:10, 10:100:5, 100:1001:25] / 1000

# Python formats every state, so the script only copies text, and the page is complete without it.
SCRIPT = """
const panel = this.closest('[data-states]');
const state = JSON.parse(panel.dataset.states)[this.value];
panel.querySelectorAll('[data-slot]').forEach(slot => slot.textContent = state[slot.dataset.slot]);
this.setAttribute('aria-valuetext', state[0]);
"""
# Like a figure, the panel brings its own ink and paper, and so is legible in either theme.
INK = "color:#222;background:#fff"
CELL = f"{INK};padding:.4em;text-align:right;border:0;border-bottom:1px solid #ccc"
PANEL = """<div data-states='{states}' style="{ink};max-width:32em;padding:.8em;
 border:1px solid #999;border-radius:6px;font-variant-numeric:tabular-nums">
<label style="display:block">Alert when the score is at least <b data-slot="0">{0}</b>
<input class="threshold-slider" type="range" min="0" max="{last}" value="{position}"
 aria-valuetext="{0}" autocomplete="off" oninput="{script}"
 style="display:block;width:100%;height:2.5em;margin:0;accent-color:#332288"></label>
<table style="display:table;width:100%;margin:.4em 0;table-layout:fixed;border-collapse:collapse">
<tr><th scope="col" style="{cell}">Payment</th>
<th scope="col" style="{cell}">Alert</th><th scope="col" style="{cell}">No alert</th></tr>
<tr><th scope="row" style="{cell}">Fraud</th>
<td data-slot="1" style="{cell}">{1}</td><td data-slot="2" style="{cell}">{2}</td></tr>
<tr><th scope="row" style="{cell}">Genuine</th>
<td data-slot="3" style="{cell}">{3}</td><td data-slot="4" style="{cell}">{4}</td></tr>
</table>
<div>Precision <b data-slot="5">{5}</b>, recall <b data-slot="6">{6}</b></div>
<div role="status" style="font-size:1.25em">Money saved:
<b class="money-saved" data-slot="7" style="white-space:nowrap">{7}</b></div>
<noscript>The slider needs JavaScript. These figures are for its starting point.</noscript>
</div>"""


def threshold_slider(
    y: ArrayLike,
    scores: ArrayLike,
    amounts: ArrayLike,
    costs: Costs,
    start: float = 0.5,
    currency: str = "€",
) -> str:
    """Return HTML with a slider, and the confusion matrix and money saved at its threshold.

    Scores lie between 0 and 1. The page holds totals only, and no payment. In a notebook, pass the
    result to `IPython.display.HTML`.

    >>> ">€95<" in threshold_slider([1, 0], [0.9, 0.1], [100, 40], Costs(alert=5))
    True
    """
    values = check_scores(scores, np.size(y))
    if not (0 <= start <= 1 and np.all((values >= 0) & (values <= 1))):
        raise ValueError("The scores and start must lie between 0 and 1.")
    thresholds = np.union1d(STEPS, [start])
    states = [_state(y, values, amounts, costs, threshold, currency) for threshold in thresholds]
    position = int(np.searchsorted(thresholds, start))
    return PANEL.format(
        *map(escape, states[position]),
        states=escape(json.dumps(states, ensure_ascii=False), quote=False).replace("'", "&#39;"),
        position=position,
        last=len(states) - 1,
        script=escape(SCRIPT),
        ink=INK,
        cell=CELL,
    )


def _state(
    y: ArrayLike,
    scores: np.ndarray,
    amounts: ArrayLike,
    costs: Costs,
    threshold: float,
    currency: str,
) -> list[str]:
    alerts = scores >= threshold
    saved = round(money_saved(y, alerts, amounts, costs))
    fraud = np.asarray(y, dtype=bool)
    counts = [np.sum(kind & call) for kind in (fraud, ~fraud) for call in (alerts, ~alerts)]
    shares = [f"{counts[0] / rows.sum():.0%}" if rows.any() else "n/a" for rows in (alerts, fraud)]
    money = f"{'−' if saved < 0 else ''}{currency}{abs(saved):,}"
    return [f"{threshold:.3f}", *(f"{count:,}" for count in counts), *shares, money]
