"""Content that needs a background job first: the job starts when its stand-in appears, and gives way to it."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.panels import panel
from components.server.access import Role, audit, callback
from components.server.jobs import Job
from core.casework.patterns.fitting import run_search
from core.casework.patterns.searches import NotSearchedError
from core.words import counted


class Awaited:
    """Declare it at module level. Once the work is done, `draw` is called with the values given to `waiting`."""

    def __init__(self, name: str, work: Callable[..., Any], draw: Callable[..., Any]) -> None:
        self._name = name
        self._job = Job(name, work, role=Role.ANALYST)
        start_id, request = f"{name}-start", State(f"{name}-request", "data")

        # Dash calls a callback when its page appears only if it has an output.
        @callback(
            Output(start_id, "children"), Input(start_id, "n_clicks"), request, role=Role.ANALYST, on_arrival=True
        )
        def start(_: int | None, asked: dict[str, Any]) -> str:
            audit("run", what=work.__name__.removeprefix("run_"), dataset=asked["arguments"]["dataset_id"])
            self._job.start(**asked["arguments"])
            return "Start again"

        @callback(Output(f"{name}-content", "children"), Input(self._job.result_id, "data"), request, role=Role.ANALYST)
        def finish(_: Any, asked: dict[str, Any]) -> Any:
            return draw(*asked["values"])

    def waiting(self, title: str, about: str, arguments: dict[str, Any], *values: Any) -> Component:
        """What stands in for the content meanwhile. `arguments` are the job's."""
        start = dmc.Button("Start", id=f"{self._name}-start", variant="default", size="xs")
        progress = panel(
            title,
            html.P(about, className="soft"),
            self._job.panel(),
            html.Div(start, className="row start-again"),
            dcc.Store(id=f"{self._name}-request", data={"arguments": arguments, "values": values}),
            className="searching",
        )
        return html.Div(progress, id=f"{self._name}-content", className="stack")


def after_search(name: str, draw: Callable[..., Component]) -> Callable[..., Component]:
    """`draw`, which takes JSON values, made to wait for any search that it needs. Call it at module level."""
    awaited = Awaited(name, run_search, draw)

    def draw_or_wait(*values: Any) -> Component:
        try:
            return draw(*values)
        except NotSearchedError as missing:
            title = f"Looking for series among {counted(len(missing.search.incidents), 'incident')}"
            about = "This is done once for each import and set of settings, and then remembered."
            return awaited.waiting(title, about, missing.search.as_job(), *values)

    return draw_or_wait
