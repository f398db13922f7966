"""How early the replay caught each series."""

from dash import html
from dash.development.base_component import Component

from components.charts import COLOURS, chart, figure
from components.panels import empty_state, panel
from components.series.precision_recall import point_trace, share_axis
from core.series.evaluation.replay import EARLY, Replay
from core.series.labels import SMALLEST_SERIES
from core.words import counted


def _caught_chart(replay: Replay) -> Component:
    if not replay.long:
        return empty_state("None of these series has five crimes.")
    crimes = list(range(SMALLEST_SERIES, max(2 * EARLY, *(each.crime or 0 for each in replay.long)) + 1))
    caught = {
        "x": crimes,
        "y": [replay.caught_by(crime) / len(replay.long) for crime in crimes],
        "name": "Series of five or more crimes",
        "mode": "lines+markers",
        "hovertemplate": "%{y:.0%} caught by crime %{x}<extra></extra>",
    }
    aim = point_trace(0.5, EARLY, "The aim: half by their fifth", color=COLOURS[1])
    aim |= {"hovertemplate": "The aim<extra></extra>"}
    axes = {"xaxis": {"title": {"text": "Crimes in the series so far"}, "dtick": 1}, "yaxis": share_axis("Caught")}
    return chart(figure([caught, aim], **axes), "The share of series caught by each crime", 300)


def _how(replay: Replay, planted: bool) -> list[str]:
    sentences = [
        "Your reports were fed in order of time through the search that follows an import. A series is caught once "
        "the list shows a series or spree, however weak, with most of its crimes from it.",
        "The search ran at the end of each day on which an uncaught series struck, from its third crime, with all "
        f"the reports since the last run: {counted(replay.feed_count, 'run')} in all. It learned from no labels.",
        "Each report arrived on the day that its crime's time window ended. Late reports, or importing less often "
        "than daily, would make catches later.",
    ]
    if len(replay.catches) < replay.series_count:
        sentences.append(
            f"To save time it followed {len(replay.catches)} of the {replay.series_count:,} series, evenly spread."
        )
    if planted:
        sentences.append("The series were invented and planted among your crimes. Real ones may be harder to catch.")
    return sentences


def replay_results(replay: Replay, planted: bool) -> list[Component]:
    """The verdict, the share caught by each crime, and how that was measured."""
    how = html.Div([html.P(sentence) for sentence in _how(replay, planted)], className="stack soft")
    panels = [
        panel("Caught by which crime?", _caught_chart(replay)),
        panel("How this was measured", how, term="replay"),
    ]
    return [
        html.P(replay.verdict("planted" if planted else "known"), className="verdict"),
        html.Div(panels, className="columns evaluation-row"),
    ]
