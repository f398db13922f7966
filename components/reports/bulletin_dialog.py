"""The dialog in which an analyst edits a bulletin's text and downloads the PDF."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.controls import icon, options_of
from components.server.access import Role, audit, callback, read_only
from core.casework.sharing.publishing import OnScreen, issue_bulletin, masthead_of, remember_masthead
from core.reports.bulletin import PAPERS, BulletinText, Masthead, draft
from core.storage.workspace import current_workspace

_TEXT = [field.name for field in fields(BulletinText)]
_MASTHEAD = [field.name for field in fields(Masthead)]


def register_bulletin_dialog(prefix: str, states: Sequence[State], on_screen: Callable[..., OnScreen]) -> None:
    """Make one page's form download."""

    @callback(
        output=Output(f"{prefix}-file", "data"),
        inputs={"_": Input(f"{prefix}-download", "n_clicks")},
        state={
            "text": [State(f"{prefix}-{field}", "value") for field in _TEXT],
            "masthead": [State(f"{prefix}-{field}", "value") for field in _MASTHEAD],
            "addresses": State(f"{prefix}-addresses", "checked"),
            "values": list(states),
        },
        role=Role.ANALYST,
        running=[(Output(f"{prefix}-download", "loading"), True, False)],
    )
    def download(_: int, text: list[str], masthead: list[str], addresses: bool, values: list[Any]) -> dict[str, Any]:
        workspace, shown = current_workspace(), on_screen(*values)
        content = issue_bulletin(workspace, shown, BulletinText(*text), Masthead(*masthead), addresses=addresses)
        if not read_only():
            remember_masthead(workspace, Masthead(*masthead))
        number = shown.dossier.number
        audit("export", what="bulletin", dataset=shown.snapshot.dataset_id, series=number, addresses=addresses)
        return dcc.send_bytes(content, f"bulletin-series-{number}.pdf" if number else "bulletin.pdf")


def bulletin_form(prefix: str, shown: OnScreen) -> Component:
    """The drafted text, and the masthead last used."""
    masthead = masthead_of(current_workspace())
    values = vars(draft(shown.dossier, shown.with_search_region(current_workspace()))) | vars(masthead)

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
