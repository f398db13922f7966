"""Plotly charts in the product's look. Text and grid colours come from CSS, so they follow light and dark."""

from html import escape
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

# Okabe and Ito's colour-blind safe set, less the two that vanish on a white or dark ground.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#888888")

_AXIS = {"automargin": True, "zeroline": False, "fixedrange": True, "title": {"standoff": 8}}
_TEMPLATE = {
    "layout": {
        "colorway": COLOURS,
        "font": {"family": "var(--font)", "size": 12},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def literal(text: str) -> str:
    """Users' text, safe in Plotly labels and hover text, which take HTML and templates."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def figure(traces: list[dict[str, Any]], **layout: Any) -> dict[str, Any]:
    """A figure as plain data: Plotly's graph objects cost tens of milliseconds to validate."""
    return {"data": traces, "layout": {"template": _TEMPLATE, **layout}}


def chart(figure: dict[str, Any], label: str = "Chart", height: int = 260, id: Any = None) -> Component:  # noqa: A002
    """A figure on the page. `label` describes it to a screen reader."""
    graph = dcc.Graph(
        figure=figure,
        config={"displayModeBar": False, "showSendToCloud": False},
        responsive=True,
        style={"height": height},
        **({} if id is None else {"id": id}),
    )
    return html.Div(graph, className="chart", role="img", **{"aria-label": label})
