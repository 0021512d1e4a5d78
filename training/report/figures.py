"""The report's plots, as Plotly figures in JSON."""

import html
from typing import Any

import numpy as np

from models.arrays import Floats
from training.job import Chart, HeldOut

Figure = dict[str, Any]
_MAX_POINTS = 2000
_GUIDE = {"mode": "lines", "line": {"color": "#6b7785", "width": 1}, "showlegend": False, "hoverinfo": "skip"}


def chart(chart: Chart) -> Figure:
    traces = []
    for name, (x, y) in chart.series.items():
        xs = [_text(value) if isinstance(value, str) else value for value in np.asarray(x).tolist()]
        ys = np.asarray(y, float).tolist()
        if chart.kind == "bar":  # Lying down, so that long names stay readable.
            traces.append({"name": _text(name), "type": "bar", "orientation": "h", "x": ys, "y": xs})
        else:
            traces.append(
                {
                    "name": _text(name),
                    "mode": "lines" if chart.kind == "line" else "markers",
                    "x": xs,
                    "y": ys,
                }
            )
    if chart.kind != "bar":
        return _figure(traces, chart.x_label, chart.y_label)
    figure = _figure(traces, chart.y_label, "")
    figure["layout"]["yaxis"] |= {"type": "category", "autorange": "reversed", "ticksuffix": " "}
    figure["layout"]["height"] = max(340, 90 + 20 * sum(len(trace["y"]) for trace in traces))
    return figure


def parity(held_out: HeldOut) -> Figure:
    ends = [float(held_out.observed.min()), float(held_out.observed.max())]
    traces = [_GUIDE | {"x": ends, "y": ends}, *_points(held_out, held_out.observed, held_out.predicted)]
    return _figure(traces, _axis("True", held_out), _axis("Predicted", held_out))


def residuals(held_out: HeldOut) -> Figure:
    ends = [float(held_out.predicted.min()), float(held_out.predicted.max())]
    errors = held_out.predicted - held_out.observed
    traces = [_GUIDE | {"x": ends, "y": [0, 0]}, *_points(held_out, held_out.predicted, errors)]
    return _figure(traces, _axis("Predicted", held_out), _axis("Predicted − true", held_out))


def _points(held_out: HeldOut, x: Floats, y: Floats) -> list[dict[str, Any]]:
    shown = np.random.default_rng(0).permutation(len(x))[:_MAX_POINTS]
    groups = {"Held out": shown}
    if held_out.low is not None and held_out.high is not None:
        inside = ((held_out.low <= held_out.observed) & (held_out.observed <= held_out.high))[shown]
        groups = {"Inside its 90% interval": shown[inside], "Outside": shown[~inside]}
    marker = {"size": 5, "opacity": 0.6}
    return [
        {
            "name": name,
            "mode": "markers",
            "marker": marker | {"color": color},
            "x": x[rows].tolist(),
            "y": y[rows].tolist(),
        }
        for (name, rows), color in zip(groups.items(), ("#1f6fb2", "#d55e00"), strict=False)
    ]


def _axis(what: str, held_out: HeldOut) -> str:
    return f"{what} {held_out.target}" + (f" ({held_out.unit})" if held_out.unit else "")


def _figure(traces: list[dict[str, Any]], x_label: str, y_label: str) -> Figure:
    axis = {"automargin": True, "zeroline": False, "gridcolor": "#e6eaee"}
    layout = {
        "height": 340,
        "margin": {"t": 30, "r": 10, "b": 45, "l": 55},
        "font": {"family": "system-ui, sans-serif", "color": "#1c2733"},
        "colorway": ["#1f6fb2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b7785"],
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1},
        "xaxis": axis | {"title": {"text": _text(x_label)}},
        "yaxis": axis | {"title": {"text": _text(y_label)}},
    }
    return {"data": traces, "layout": layout}


def _text(label: str) -> str:
    """Plotly reads links and other tags in a label."""
    return html.escape(label, quote=False)
