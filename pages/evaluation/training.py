"""Where a dataset's known series come from, and training the cores method on them."""

import dash_mantine_components as dmc
from dash import Input, State, dcc, html
from dash.development.base_component import Component

from components.known_series import known_series_panel
from components.panels import empty_state, panel
from components.routing import link, navigate
from components.server.access import Role, audit, callback, read_only
from components.server.jobs import Job
from core.casework.datasets import datasets
from core.casework.patterns.fitting import train_dataset
from core.casework.patterns.known_series import KnownSeries
from core.casework.patterns.searches import store_weights, stored_weights
from core.series.cores.learning import FEWEST_SERIES
from core.series.labels import series_count
from core.series.settings import LearnedWeights
from core.storage.workspace import current_workspace
from core.words import counted
from pages.evaluation.series_results import weights_chart

TRAINING = Job("training", train_dataset, role=Role.ANALYST, writes=True)
_VERSION = State("training-version", "data")


def _button(words: str, name: str, usable: bool, variant: str = "default") -> Component:
    return dmc.Button(words, id=f"training-{name}", variant=variant, size="xs", disabled=read_only() or not usable)


def _learned(learned: LearnedWeights | None, dataset_id: str) -> list[Component]:
    if learned is None:
        return [empty_state("Not trained: the weights and thresholds come from the data alone.")]
    words = (
        f"Learned from {counted(learned.series_count, 'series', 'series')} of {counted(learned.crime_count, 'crime')} "
        f"in {learned.seconds:.0f} s, with Δ = {learned.threshold:.2f} and d = {learned.d}. {learned.optimality}"
    )
    return [
        html.P(words),
        weights_chart([learned]),
        dcc.Link("Find series with these weights", href=link("/series", dataset=dataset_id, method="cores")),
    ]


def training_panels(known: KnownSeries) -> list[Component]:
    """The known series by source, and the stored weights."""
    dataset_id = known.version.dataset_id
    learned, enough = stored_weights(known.workspace, dataset_id), series_count(known.incidents, 2) >= FEWEST_SERIES
    about = "Training sets how much each feature counts in the similarity graph and the cores method."
    if not enough:
        about += f" It needs at least {FEWEST_SERIES} known series."
    buttons = [_button("Train", "start", enough, "filled"), _button("Forget the weights", "forget", bool(learned))]
    weights = panel(
        "What links crimes here",
        html.P(about, className="soft"),
        TRAINING.panel(),
        *_learned(learned, dataset_id),
        term="learned weights",
        actions=buttons,
    )
    return [
        html.Div([known_series_panel(known), weights], className="columns evaluation-row"),
        dcc.Store("training-version", data=known.version.id),
    ]


@callback(Input("training-start", "n_clicks"), _VERSION, role=Role.ANALYST, writes=True)
def train(_: int, version_id: str) -> None:
    dataset_id = datasets.version(current_workspace(), version_id).dataset_id
    audit("run", what="training", dataset=dataset_id)
    TRAINING.start(dataset_id=dataset_id, version_id=version_id)


@callback(Input(TRAINING.result_id, "data"), role=Role.ANALYST)
def show_trained(_: str) -> None:
    """Draw the page again, with the new weights."""
    navigate()


@callback(Input("training-forget", "n_clicks"), _VERSION, role=Role.ANALYST, writes=True)
def forget(_: int, version_id: str) -> None:
    dataset_id = datasets.version(current_workspace(), version_id).dataset_id
    store_weights(current_workspace(), dataset_id, None)
    audit("edit", what="weights", dataset=dataset_id)
    navigate()
