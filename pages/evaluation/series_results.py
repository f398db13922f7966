"""How well each method found the known series."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.charts import COLOURS, chart, figure, literal
from components.markup import markup
from components.panels import empty_state, note, panel
from components.series.precision_recall import (
    LABELS_CAVEAT,
    REVIEWS_CAVEAT,
    crime_curves,
    curve_trace,
    point_trace,
    share_axis,
    tally_table,
)
from core.series.evaluation.cross_validation import Evaluation
from core.series.evaluation.planting import FEWEST_SERIES
from core.series.evaluation.tally import Tally
from core.series.settings import LearnedWeights

_PAPER = (0.53, 0.18)
_BASELINE_COLOURS = {"hac": COLOURS[2], "nn": COLOURS[3], "distance": COLOURS[6]}
_DASHES = {"single": "solid", "complete": "dot", "average": "dash"}
_SIZE_LINES = {
    3: {"color": COLOURS[0]},
    4: {"color": COLOURS[1], "dash": "dash"},
    5: {"color": COLOURS[2], "dash": "dot"},
}


def weights_chart(trainings: Sequence[LearnedWeights]) -> Component:
    """Each feature's mean weight, heaviest first."""
    labels = {key: label for learned in trainings for key, label in learned.labels.items()}
    weights = {key: fmean(dict(learned.weights).get(key, 0) for learned in trainings) for key in labels}
    keys = sorted(weights, key=lambda key: weights[key])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [weights[key] for key in keys],
        "y": list(range(len(keys))),
        "hovertemplate": "%{x:.0%}<extra></extra>",
    }
    ticks = {"tickvals": bars["y"], "ticktext": [literal(labels[key]) for key in keys], "ticklabelstandoff": 6}
    axes = {"xaxis": {"tickformat": ".0%"}, "yaxis": ticks | {"showgrid": False}}
    return chart(figure([bars], **axes), "The learned weight of each feature", max(260, 20 * len(labels)))


def _methods_chart(evaluation: Evaluation) -> Component:
    evidence, cores, *baselines = evaluation.methods
    traces = [
        curve_trace(evidence.curve, evidence.label, color=COLOURS[0], width=3.5),
        curve_trace(cores.curve, cores.label, color=COLOURS[1], width=3.5),
    ]
    for baseline in baselines:
        method, *_, linkage = baseline.key.split()
        line = {"color": _BASELINE_COLOURS[method], "dash": _DASHES.get(linkage, "solid"), "width": 1.3}
        traces.append(curve_trace(baseline.curve, baseline.label, **line))
    traces.append(point_trace(*_PAPER, "The paper, on its own data", color=COLOURS[5]))
    return crime_curves(traces, 350, legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"})


def _calibration_chart(evaluation: Evaluation) -> Component:
    bands = evaluation.calibration
    if not bands:
        return empty_state("The evidence method reported no candidates.")
    perfect = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": COLOURS[6], "dash": "dot", "width": 1}}
    measured = {
        "x": [band.stated for band in bands],
        "y": [band.real / band.count for band in bands],
        "text": [f"{band.real} of {band.count}" for band in bands],
        "mode": "lines+markers+text",
        "textposition": "top left",
        "cliponaxis": False,
        "marker": {"size": 9, "color": COLOURS[0]},
        "hovertemplate": "Stated %{x:.0%}; %{text} were real<extra></extra>",
    }
    axes = {"xaxis": share_axis("Stated confidence"), "yaxis": share_axis("Were real") | {"range": [0, 1.12]}}
    traces: list[dict[str, Any]] = [perfect | {"hoverinfo": "skip"}, measured]
    return chart(figure(traces, showlegend=False, **axes), "The share of candidates that were real, by confidence")


def _core_charts(evaluation: Evaluation) -> tuple[Component, Component]:
    by_d, curves = [], []
    for score in evaluation.cores:
        name, line = f"{score.size} crimes", _SIZE_LINES[score.size]
        points = {"x": [d for d, _ in score.precision_by_d], "y": [share for _, share in score.precision_by_d]}
        by_d.append(points | {"name": name, "mode": "lines+markers", "line": line, "hovertemplate": "%{y:.1%}"})
        curves.append(curve_trace(score.curve, name, **line))
    good = {"title": {"text": "Good cores (precision)"}, "tickformat": ".0%"}
    defining = {"title": {"text": "Defining features, at least (d)"}, "dtick": 1}
    found = share_axis("Series with a good core (recall)")
    return (
        chart(figure(by_d, xaxis=defining, yaxis=good, showlegend=True), "Pattern-level precision by core size and d"),
        chart(figure(curves, xaxis=found, yaxis=good, showlegend=True), "Pattern-level precision against recall"),
    )


def _caveat(evaluation: Evaluation, has_enough_known: bool) -> Component:
    if not evaluation.planted:
        return html.P(
            "The series come from your files and series column, and each was scored by methods that had learned only "
            f"from the others. {LABELS_CAVEAT} The test on planted series counts every mistake.",
            className="soft",
        )
    words = (
        "Invented series were planted among your crimes, whose dates were shuffled so that no real series is counted "
        "as a mistake. That also removes real flare-ups, and real offenders may be harder to find."
    )
    if not has_enough_known:
        words += (
            f" A test on real series needs {FEWEST_SERIES} of three or more crimes from a file or a series column; "
            "ones confirmed here would flatter the search."
        )
    return note(words, "warning")


def _confidence_panel(evaluation: Evaluation) -> Component:
    title = "Does confidence mean what it says?"
    if evaluation.planted:
        return panel(title, _calibration_chart(evaluation), term="calibration")
    words = (
        "A candidate matches when most of its crimes are one known series, and mixes them when no one series has most "
        "of its labelled crimes. An unchecked one may be chance, or a series that nobody has labelled."
    )
    return panel(title, tally_table(evaluation.tally), html.P(words, className="soft footnote"))


def reviews_panel(tally: Tally) -> Component:
    """What has become of the dataset's own candidates."""
    return panel("Your reviews", html.P(tally.words), tally_table(tally), html.P(REVIEWS_CAVEAT, className="soft"))


def series_results(evaluation: Evaluation, has_enough_known: bool) -> list[Component]:
    """The verdict, then the paper's Table 1 and Figures 2 to 6, and the calibration plot."""
    learned = [fold.learned for fold in evaluation.folds]
    kind = "planted" if evaluation.planted else "known"
    by_d, core_curves = _core_charts(evaluation)
    methods = [
        panel("Found against right", _methods_chart(evaluation), term="precision and recall, in crimes"),
        panel("Method by method", markup("evaluation/methods.html", methods=evaluation.methods)),
    ]
    learning = [
        _confidence_panel(evaluation),
        panel(f"What links the {kind} series", weights_chart(learned), term="learned weights, mean of four folds"),
    ]
    cores = [
        panel("Is the graph worth having?", markup("evaluation/folds.html", folds=evaluation.folds), term="good edges"),
        panel("Are stricter cores purer?", by_d, term="pattern-level precision"),
        panel("Does each series have a core?", core_curves, term="pattern-level recall"),
    ]
    floors = (
        "As in the paper, only labelled series make an edge or a core good, so those shares are the least possible."
    )
    return [
        html.P(evaluation.verdict, className="verdict"),
        _caveat(evaluation, has_enough_known),
        *(html.Div(row, className="columns evaluation-row") for row in (methods, learning, cores)),
        *([] if evaluation.planted else [html.P(floors, className="soft footnote")]),
    ]
