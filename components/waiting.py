"""Page content that needs a background job first: the job starts when the page appears, and gives way to it."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.panels import panel
from components.server.access import Role, audit, callback
from components.server.jobs import Job

Request = dict[str, Any]


class Awaited:
    """Declare it at module level. `draw` takes the job's arguments, and the page's settings, once the work is done."""

    def __init__(self, name: str, work: Callable[..., Any], draw: Callable[[Request, dict[str, str]], Any]) -> None:
        self._name = name
        self._job = Job(name, work, role=Role.ANALYST)
        start_id, request = f"{name}-start", State(f"{name}-request", "data")

        # Dash calls a callback when its page appears only if it has an output.
        @callback(Output(start_id, "children"), Input(start_id, "n_clicks"), request, role=Role.ANALYST)
        def start(_: int | None, asked: Request) -> str:
            audit("run", what=work.__name__.removeprefix("run_"), dataset=asked["arguments"]["dataset_id"])
            self._job.start(**asked["arguments"])
            return "Start again"

        result = Input(self._job.result_id, "data")

        @callback(Output(f"{name}-content", "children"), result, request, role=Role.ANALYST, prevent_initial_call=True)
        def finish(_: Any, asked: Request) -> Any:
            return draw(asked["arguments"], asked["query"])

    def waiting(self, title: str, about: str, arguments: Request, query: dict[str, str]) -> Component:
        """What stands in for the content meanwhile."""
        start = dmc.Button("Start", id=f"{self._name}-start", variant="default", size="xs")
        progress = panel(
            title,
            html.P(about, className="soft"),
            self._job.panel(),
            html.Div(start, className="row start-again"),
            dcc.Store(id=f"{self._name}-request", data={"arguments": arguments, "query": query}),
            className="searching",
        )
        return html.Div(progress, id=f"{self._name}-content", className="stack")
