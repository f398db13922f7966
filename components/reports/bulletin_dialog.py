"""The dialog in which an analyst edits a bulletin's text and downloads the PDF."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.icons import icon
from components.options import options_of
from components.server.access import Role, audit, callback, read_only
from core.casework.sharing.publishing import draft_bulletin, issue_bulletin, masthead_of, remember_masthead, series_in
from core.reports.bulletin import PAPERS, BulletinText, Masthead
from core.reports.snapshot import Snapshot
from core.storage.workspace import current_workspace

_WORDING = [field.name for field in fields(BulletinText)]
_MASTHEAD = [field.name for field in fields(Masthead)]


def register_bulletin_dialog(prefix: str, states: Sequence[State], snapshot_of: Callable[..., Snapshot]) -> None:
    """Make one page's form download."""

    @callback(
        output=Output(f"{prefix}-file", "data"),
        inputs={"_": Input(f"{prefix}-download", "n_clicks")},
        state={
            "wording": [State(f"{prefix}-{field}", "value") for field in _WORDING],
            "masthead": [State(f"{prefix}-{field}", "value") for field in _MASTHEAD],
            "addresses": State(f"{prefix}-addresses", "checked"),
            "values": list(states),
        },
        role=Role.ANALYST,
        running=[(Output(f"{prefix}-download", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def download(_: int, wording: list[str], masthead: list[str], addresses: bool, values: list[Any]) -> dict[str, Any]:
        workspace, snapshot = current_workspace(), snapshot_of(*values)
        content = issue_bulletin(workspace, snapshot, BulletinText(*wording), Masthead(*masthead), addresses=addresses)
        if not read_only():
            remember_masthead(workspace, Masthead(*masthead))
        number = series_in(snapshot).number
        audit("export", what="bulletin", dataset=snapshot.dataset_id, series=number, addresses=addresses)
        return dcc.send_bytes(content, f"bulletin-series-{number}.pdf" if number else "bulletin.pdf")


def bulletin_form(prefix: str, snapshot: Snapshot) -> Component:
    """The drafted text, and the masthead last used."""
    masthead = masthead_of(current_workspace())
    values = vars(draft_bulletin(current_workspace(), snapshot)) | vars(masthead)

    def field(name: str, label: str, rows: int = 1, **props: Any) -> Component:
        props |= {"id": f"{prefix}-{name}", "label": label, "value": values[name]}
        return dmc.TextInput(**props) if rows == 1 else dmc.Textarea(autosize=True, minRows=rows, **props)

    text = [
        field("title", "Title"),
        field("summary", "Summary", 2),
        field("shared", "What the crimes share, one point a line", 5),
        field("timing", "When it happens", 2),
        field("action", "Recommended action", 2),
    ]
    papers = options_of(PAPERS)
    agency = [
        field("agency", "Agency", placeholder="Your agency's name"),
        field("contact", "Unit and contact"),
        field("handling", "Handling restrictions", 4),
        dmc.Select(id=f"{prefix}-paper", label="Paper", data=papers, value=masthead.paper, allowDeselect=False),
        html.P("These four are remembered for the next bulletin.", className="soft key"),
        dmc.Checkbox(id=f"{prefix}-addresses", label="List the crimes' addresses", checked=True),
        dmc.Button("Download PDF", id=f"{prefix}-download", leftSection=icon("download"), mt="auto"),
        # Dash runs a callback at once if its input appears after its output does, so this comes with the form.
        dcc.Download(id=f"{prefix}-file"),
    ]
    return html.Div(
        [dmc.Stack(text, gap="xs"), dmc.Stack(agency, gap="xs")],
        className="columns",
        style={"gridTemplateColumns": "2fr 1fr", "gap": 20, "alignItems": "stretch"},
    )
