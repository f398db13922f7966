"""Shows a page's content once its search has been run, and runs the search in the background if it has not."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.panels import panel
from components.server.access import Role, audit, callback
from components.server.jobs import Job
from core.casework.runs import Search, run_search
from core.casework.workspace import current_workspace
from core.words import counted

Draw = Callable[[Search, dict[str, str]], Component]


def after_search(name: str, draw: Draw) -> Callable[..., Component]:
    """Register a page's search. The function returned puts `draw(search, query)`, or the wait for it, on the page."""
    job = Job(name, run_search, role=Role.ANALYST)
    content_id, waiting_id, again_id = f"{name}-content", f"{name}-waiting", f"{name}-search-again"

    # Dash calls a callback when its page appears only if it has an output.
    @callback(Output(again_id, "children"), Input(again_id, "n_clicks"), State(waiting_id, "data"), role=Role.ANALYST)
    def start(_: int | None, waiting: dict[str, Any]) -> str:
        search = Search.from_request(current_workspace(), waiting["search"])
        audit("run", what="detection", dataset=search.version.dataset_id, method=search.settings.method)
        job.start(dataset_id=search.version.dataset_id, search=waiting["search"])
        return "Start again"

    @callback(
        Output(content_id, "children"),
        Input(job.result_id, "data"),
        State(waiting_id, "data"),
        role=Role.ANALYST,
        prevent_initial_call=True,
    )
    def finish(_: Any, waiting: dict[str, Any]) -> Component:
        return draw(Search.from_request(current_workspace(), waiting["search"]), waiting["query"])

    def place(search: Search, query: dict[str, str], *, learn: bool = False) -> Component:
        if search.is_current if learn else search.is_ready:
            return draw(search, query)
        waiting = panel(
            f"Looking for series among {counted(len(search.incidents), 'incident')}",
            html.P("This is done once for each import and set of settings, and then remembered.", className="soft"),
            job.panel(),
            html.Div(dmc.Button("Start", id=again_id, variant="default", size="xs"), className="row start-again"),
            dcc.Store(id=waiting_id, data={"search": search.as_request(), "query": query}),
            className="searching",
        )
        return html.Div(waiting, id=content_id)

    return place
