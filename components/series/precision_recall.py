"""How often candidates are right: precision against recall, and the tally of those that have been checked."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.charts import COLOURS, chart, figure
from core.series.evaluation.tally import Outcome, Tally
from core.series.precision_recall import Curve

REVIEWS_CAVEAT = (
    "Reviews speak only for the candidates that someone chose to open. They do not show how good the rest are, or what "
    "the search missed."
)
LABELS_CAVEAT = (
    "Only candidates with two or more crimes of known series are scored, and their other crimes count against them. "
    "Chance candidates go uncounted, so precision may read high."
)
_OUTCOMES: dict[Outcome, str] = {
    "confirmed": "Confirmed",
    "matching": "Match a known series",
    "dismissed": "Dismissed",
    "mixed": "Mix known series",
    "unchecked": "Unchecked",
}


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
        f"At the operating point, the list holds {recall:.0%} of the crimes of known series, and {precision:.0%} of "
        f"the crimes in its scored candidates are rightly placed. {LABELS_CAVEAT}"
        if recall
        else "At the operating point, no known series is found."
    )
    traces = [curve_trace(curve, "Down the ranked list", color=COLOURS[0], width=2.5)]
    if recall:
        traces.append(point_trace(precision, recall, "Operating point", color=COLOURS[1]))
    return html.Div([html.P(words), crime_curves(traces, 340)], className="stack")


def tally_table(tally: Tally) -> Component | None:
    """A row for each strength, and a column for each outcome that occurs."""
    outcomes = [each for each in _OUTCOMES if tally.totals[each]]
    if not outcomes:
        return None
    heads = [html.Th(words, scope="col") for words in ("Candidates", *(_OUTCOMES[each] for each in outcomes))]
    rows = [
        html.Tr([html.Th(strength, scope="row"), *(html.Td(f"{counts[each]:,}") for each in outcomes)])
        for strength, counts in tally.rows.items()
    ]
    return html.Table([html.Thead(html.Tr(heads)), html.Tbody(rows)], className="plain-table figures outcomes")
