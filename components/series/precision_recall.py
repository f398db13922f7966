"""Precision against recall, for one run or for several methods."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.charts import COLOURS, chart, figure
from core.series.precision_recall import Curve


def share_axis(title: str) -> dict[str, Any]:
    """An axis from 0 to 100%."""
    return {"title": {"text": title}, "range": [0, 1.02], "tickformat": ".0%", "ticklabelstandoff": 5}


def curve_trace(curve: Curve, name: str, **line: Any) -> dict[str, Any]:
    """One curve, with recall across and precision up."""
    return {
        "x": [round(value, 3) for value in curve.recall],
        "y": [round(value, 3) for value in curve.precision],
        "name": name,
        "mode": "lines",
        "line": line,
        "hovertemplate": "%{y:.0%} precision at %{x:.0%} recall",
    }


def point_trace(precision: float, recall: float, name: str, **marker: Any) -> dict[str, Any]:
    point = Curve((precision,), (recall,), (), (precision, recall))
    return curve_trace(point, name) | {"mode": "markers", "marker": {"size": 12, "symbol": "diamond", **marker}}


def crime_curves(traces: list[dict[str, Any]], height: int, **layout: Any) -> Component:
    """A chart of curves that are counted in crimes."""
    axes = {"xaxis": share_axis("Series crimes found (recall)"), "yaxis": share_axis("Rightly reported (precision)")}
    return chart(figure(traces, **axes, **layout), "Precision against recall", height)


def precision_recall(curve: Curve) -> Component:
    """A run's curve and its operating point."""
    precision, recall = curve.operating_point
    words = (
        f"At the operating point, {precision:.0%} of the reported crimes are in the known series that their candidate "
        f"matches, and {recall:.0%} of all known series crimes are found. A real series that nobody has labelled "
        "counts as a mistake."
        if recall
        else "At the operating point, no known series is found."
    )
    traces = [curve_trace(curve, "Down the ranked list", color=COLOURS[0], width=2.5)]
    if recall:
        traces.append(point_trace(precision, recall, "Operating point", color=COLOURS[1]))
    return html.Div([html.P(words), crime_curves(traces, 340)], className="stack")
