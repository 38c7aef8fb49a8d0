"""Surfaces of the probability of fraud that a reader can rotate."""

import html
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.io
from IPython.display import display
from matplotlib.colors import to_hex

from fraudbook.plots import RISK_CMAP

# Without scrollZoom off, the plot would capture a reader who is only scrolling past it.
CONFIG = {"responsive": True, "scrollZoom": False, "displayModeBar": False}


def surface_figure(surfaces: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """Return a plotly figure, as plain data, of named grids. Several get a menu to choose from.

    A grid holds probabilities, with x along its columns and y down its index. The names of those
    two label the axes.

    >>> surface_figure({"tree": pd.DataFrame([[0, 0.12345], [1, 1]])})["data"][0]["z"]
    [[0.0, 0.123], [1.0, 1.0]]
    """
    if not surfaces:
        raise ValueError("There are no surfaces to draw.")
    traces: list[dict[str, Any]] = []
    buttons = []
    for name, grid in surfaces.items():
        if min(grid.shape) < 2 or not ((grid >= 0) & (grid <= 1)).to_numpy().all():
            raise ValueError(f"{name!r} must be a grid of probabilities, at least 2 by 2.")
        values = {"x": grid.columns, "y": grid.index}
        if not all(map(pd.api.types.is_numeric_dtype, values.values())):
            raise ValueError(f"{name!r} needs numbers for its columns and index, to place them.")
        traces.append(
            {
                "type": "surface",
                "name": name,
                "visible": not traces,
                # Plain rounded lists keep the page small, and let stored outputs be compared.
                **{axis: _round_axis(values[axis]) for axis in "xy"},
                "z": grid.to_numpy(float).round(3).tolist(),
                "colorscale": [[step / 3, to_hex(RISK_CMAP(step / 3))] for step in range(4)],
                "cmin": 0,
                "cmax": 1,
                "showscale": False,
                "contours": {axis: {"show": True, "color": "#888888"} for axis in "xy"},
                "hovertemplate": "x: %{x}<br>y: %{y}<br>P(fraud): %{z}<extra></extra>",
            }
        )
        titles = {f"scene.{axis}axis.title.text": str(values[axis].name or axis) for axis in "xy"}
        visible = {"visible": [other == name for other in surfaces]}
        buttons.append({"label": name, "method": "update", "args": [visible, titles]})
    first = next(iter(surfaces.values()))
    floor = {"showbackground": True, "backgroundcolor": "#DDDDDD"}
    layout = {
        "height": 380,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "paper_bgcolor": "white",
        "font": {"color": "#222222", "size": 11},
        "scene": {
            "xaxis": {"title": {"text": str(first.columns.name or "x")}, "nticks": 5},
            "yaxis": {"title": {"text": str(first.index.name or "y")}, "nticks": 5},
            "zaxis": {"title": {"text": "P(fraud)"}, "range": [-0.01, 1.01], **floor},
            "aspectratio": {"x": 1, "y": 1, "z": 0.7},
            # From any closer, a phone cuts off the vertical axis's label.
            "camera": {"eye": {"x": -2.15, "y": -2.5, "z": 1.45}, "center": {"z": -0.15}},
            "dragmode": "turntable",
        },
    }
    if len(surfaces) > 1:
        corner = {"x": 0.02, "y": 0.98, "xanchor": "left", "yanchor": "top"}
        layout["updatemenus"] = [{"buttons": buttons, "bgcolor": "white", **corner}]
    return {"data": traces, "layout": layout}


def show_surfaces(surfaces: Mapping[str, pd.DataFrame], alt: str, div_id: str) -> None:
    """Display named grids of probabilities as surfaces, with `alt` for those who cannot see them.

    JupyterLab draws it with plotly's own extension, and the site from the HTML, with the copy of
    plotly.js that it serves. Neither asks the network. `div_id` must be unique on its page.

    >>> show_surfaces({"tree": pd.DataFrame([[0, 0], [1, 1]])}, "A ramp.", "ramp")
    {'text/html': ...'text/plain': 'A ramp.'}
    """
    if not re.fullmatch(r"[A-Za-z][\w-]*", div_id):
        raise ValueError(f"div_id must be a plain name such as 'tree-surface', not {div_id!r}.")
    figure = surface_figure(surfaces)
    plot = plotly.io.to_html(
        figure, CONFIG, include_plotlyjs=False, full_html=False, validate=False, div_id=div_id
    )
    bundle = {
        "text/html": f'<div role="figure" aria-label="{html.escape(alt)}">{plot}</div>',
        # JupyterLab resizes the plot itself. A responsive one would fill a box that has no height.
        "application/vnd.plotly.v1+json": {**figure, "config": CONFIG | {"responsive": False}},
        "text/plain": alt,
    }
    display(bundle, raw=True)


def _round_axis(axis: pd.Index) -> list[float]:
    """Round to three decimals, or to more where so few would merge a short axis's points."""
    points = axis.to_numpy(float)
    decimals = max(3, 3 - int(np.floor(np.log10(np.ptp(points) or 1))))
    return points.round(decimals).tolist()
