"""What stands in for an interactive figure on paper, drawn from the figure's own stored data."""

import base64
import html
import io
import json
import math
import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fraudbook.plots import RISK_CMAP

PLOTLY = "application/vnd.plotly.v1+json"
SLIDER_STATES = re.compile(r"data-states='([^']*)'")
SLIDER_COLUMNS = [
    *("threshold", "frauds caught", "frauds missed", "false alarms", "left alone"),
    *("precision", "recall", "money saved"),
]
THRESHOLDS = (0.002, 0.01, 0.03, 0.1, 0.3, 0.5, 0.9)


def still_of(shown: dict[str, Any]) -> str | None:
    """Return HTML for paper in place of an output's data, or None if it is not interactive."""
    if PLOTLY in shown:
        return _surfaces(shown[PLOTLY])
    if states := SLIDER_STATES.search(shown.get("text/html", "")):
        return _thresholds(json.loads(html.unescape(states[1])))
    return None


def _surfaces(plot: dict[str, Any]) -> str:
    traces, buttons = plot["data"], plot["layout"]["updatemenus"][0]["buttons"]
    rows = math.ceil(len(traces) / 3)
    figure = Figure(figsize=(7, 2.15 * rows))
    figure.subplots_adjust(left=0.05, right=0.98, bottom=0.05, top=0.97, wspace=0.2, hspace=0.3)
    for place, (trace, button) in enumerate(zip(traces, buttons, strict=True), 1):
        ax: Any = figure.add_subplot(rows, 3, place, projection="3d", elev=24, azim=-130)
        x, y = np.meshgrid(trace["x"], trace["y"])
        ax.plot_surface(
            x, y, np.array(trace["z"]), cmap=RISK_CMAP, vmin=0, vmax=1, edgecolor="#777", lw=0.15
        )
        across, up = button["args"][1].values()
        ax.set_title(trace["name"], fontsize=9, fontweight="bold", y=0.98)
        ax.set_xlabel(across, fontsize=7, labelpad=-7)
        ax.set_ylabel(up, fontsize=7, labelpad=-7)
        ax.set(zlim=(0, 1), zticks=[0, 0.5, 1])
        ax.locator_params(nbins=3)
        ax.tick_params(labelsize=6.5, pad=-3)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=240, metadata={"Software": None})
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    alt = f"{len(traces)} surfaces of the probability of fraud, one for each model."
    return (
        f'<p><img src="{source}" alt="{alt}" style="width: 700px"></p>'
        "<p>Each surface is seen from the corner where both of its features are lowest, "
        "and its height is the probability of fraud.</p>"
    )


def _thresholds(states: list[list[str]]) -> str:
    table = pd.DataFrame(states, columns=SLIDER_COLUMNS).drop(columns="left alone")
    table = table[table["threshold"].astype(float).isin(THRESHOLDS)]
    sentence = "Each row shows what happens if every score from that threshold up raises an alert."
    return f"<p>{sentence}</p>{table.to_html(index=False)}"
