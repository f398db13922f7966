"""The button that finds the open series' cores again with the paper's ILP."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html
from dash.development.base_component import Component

from components.panels import note
from components.server.access import Role, callback
from components.server.jobs import Job
from core.casework.patterns.searches import Search
from core.casework.patterns.verification import verify_series
from core.storage.workspace import current_workspace

VERIFICATION = Job("verification", verify_series, role=Role.ANALYST)


def verify_button() -> Component:
    """The button, its progress and its answer."""
    button = dmc.Button("Verify with the ILP", id="verify-start", variant="default", size="xs")
    return html.Div([button, VERIFICATION.panel(), html.Div(id="verify-answer", role="status")], className="verify")


@callback(
    Input("verify-start", "n_clicks"),
    State("series-search", "data"),
    State("series-chosen", "data"),
    role=Role.ANALYST,
    prevent_initial_call=True,
)
def start(_: int, search: dict[str, Any], reference: str) -> None:
    """Queue the ILP."""
    dataset_id = Search.from_request(current_workspace(), search).version.dataset_id
    VERIFICATION.start(dataset_id=dataset_id, search=search, reference=reference)


@callback(
    Output("verify-answer", "children"),
    Input(VERIFICATION.result_id, "data"),
    State("series-chosen", "data"),
    role=Role.ANALYST,
    prevent_initial_call=True,
)
def show(answer: dict[str, Any], reference: str) -> Component | None:
    """Say whether the two agree, unless another series has been opened meanwhile."""
    if not answer or answer["reference"] != reference:
        return None
    return note(answer["words"], "info" if answer["agrees"] else "warning")
