"""A dataset as it stands: its last import, its offences and its versions."""

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.arrivals import arrival_notes
from components.controls import EVERY_WORD, offence_options
from components.known_series import known_series_panel
from components.markup import markup
from components.panels import note, panel, stat
from components.routing import link, navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only
from core.casework.datasets import datasets, versioning
from core.casework.datasets.datasets import Version
from core.casework.datasets.reviewing import MOST_OFFENCES
from core.casework.patterns.known_series import KnownSeries
from core.storage.workspace import current_workspace
from core.words import period
from pages.data.last_import import last_import_panel

_VERSIONS_SHOWN = 200


def dataset_panels(latest: Version) -> Component:
    history = datasets.versions(current_workspace(), latest.dataset_id)
    rows = history[:_VERSIONS_SHOWN]
    versions = panel(
        "Versions", markup("data/versions.html", versions=rows), term="saved views keep the one they were made on"
    )
    stores = dcc.Store("data-dataset-id", data=latest.dataset_id)
    known = known_series_panel(KnownSeries(current_workspace(), latest))
    panels = [_summary(latest), last_import_panel(latest, history), known, versions]
    return html.Div([*panels, stores], className="stack")


def _summary(latest: Version) -> Component:
    workspace = current_workspace()
    incidents, counts = datasets.load(workspace, latest.id), datasets.load_all(workspace, latest.id).offence_counts
    figures = [
        stat(f"{len(incidents):,}", "incidents"),
        stat(f"{len(incidents.located()):,}", "usable for detection"),
        stat(str(len(incidents.fields)), "M.O. fields"),
        stat(period(incidents.first_day, datasets.as_of(workspace, latest.id)), "period"),
    ]
    offences = dmc.MultiSelect(
        id="data-dataset-offences",
        label="Offences to analyse",
        placeholder="" if latest.offences else "All, or choose some",
        data=offence_options(list(counts.items())[:MOST_OFFENCES]),
        value=list(latest.offences),
        searchable=True,
        filter=EVERY_WORD,
        disabled=read_only(),
    )
    apply = dmc.Button("Apply", id="data-choose", variant="default", disabled=read_only())
    onward = [
        dcc.Link("Explore incidents", href=link("/incidents", dataset=latest.dataset_id), className="button"),
        dcc.Link("Find series", href=link("/series", dataset=latest.dataset_id), className="button primary"),
    ]
    return panel(
        latest.name,
        html.Div(figures, className="row"),
        *arrival_notes(latest),
        note("This dataset is fictional: it was generated to show what Throughline does.")
        if latest.fictional
        else None,
        html.Div([offences, apply], className="fields") if len(counts) > 1 else None,
        _management(latest),
        term=f"version {latest.number}",
        actions=onward,
    )


def _management(latest: Version) -> Component:
    name = dmc.TextInput(id="data-new-name", label="Name", value=latest.name)
    rename = dmc.Button("Rename", id="data-rename", variant="default", disabled=read_only())
    delete = dmc.Button("Delete dataset", id="data-delete", variant="default", disabled=read_only())
    warning = html.P(
        f"{latest.name} will be deleted for good, with its versions, series, shared views and case studies."
    )
    confirm = dmc.Button("Delete for good", id="data-delete-confirm", color="red.9", mt="md")
    controls = [
        html.Div([name, rename, delete], className="fields"),
        dmc.Modal([warning, confirm], id="data-delete-dialog", title="Delete this dataset?"),
    ]
    return html.Details([html.Summary("Rename or delete"), html.Div(controls, className="stack")])


_DATASET = State("data-dataset-id", "data")


@callback(
    Input("data-choose", "n_clicks"), State("data-dataset-offences", "value"), _DATASET, role=Role.ANALYST, writes=True
)
def choose_offences(_: int, offences: list[str], dataset_id: str) -> None:
    versioning.choose_offences(current_workspace(), dataset_id, offences, current_user().name)
    audit("edit", what="offences", dataset=dataset_id)
    navigate(link("/data", dataset=dataset_id))


@callback(Input("data-rename", "n_clicks"), State("data-new-name", "value"), _DATASET, role=Role.ANALYST, writes=True)
def rename(_: int, name: str, dataset_id: str) -> None:
    datasets.rename_dataset(current_workspace(), dataset_id, name)
    audit("edit", what="name", dataset=dataset_id)
    navigate(link("/data", dataset=dataset_id))


@callback(Input("data-delete-confirm", "n_clicks"), _DATASET, role=Role.ANALYST, writes=True)
def delete(_: int, dataset_id: str) -> None:
    """Delete the dataset and all that came from it."""
    datasets.delete_dataset(current_workspace(), dataset_id)
    audit("delete", dataset=dataset_id)
    notify("The dataset was deleted.")
    navigate("/data")


clientside_callback(
    "() => true", Output("data-delete-dialog", "opened"), Input("data-delete", "n_clicks"), prevent_initial_call=True
)
