"""Tables. Cell text is always shown as text."""

from collections.abc import Iterable, Sequence
from typing import Any

import dash_ag_grid
from dash import html
from dash.development.base_component import Component


def grid(
    id: Any,  # noqa: A002
    columns: list[dict[str, Any]],
    rows: list[dict[str, Any]] | None,
    height: int | str = 320,
    **props: Any,
) -> Component:
    """A scrolling, sortable table that draws only its visible rows. `height="auto"` fits it to them."""
    options = {
        "rowHeight": 32,
        "headerHeight": 34,
        "suppressFieldDotNotation": True,
        "suppressMovableColumns": True,
        "enableCellTextSelection": True,
        "animateRows": False,
        "tooltipShowDelay": 400,
        "domLayout": "autoHeight" if height == "auto" else "normal",
    }
    return dash_ag_grid.AgGrid(
        id=id,
        columnDefs=columns,
        className="grid",
        style={"height": None if height == "auto" else height},
        dashGridOptions=options | props.pop("dashGridOptions", {}),
        **({} if rows is None else {"rowData": rows}),
        **props,
    )


def plain_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Component:
    """A small table whose cells may hold components."""
    table = html.Table(
        [
            html.Thead(html.Tr([html.Th(name, scope="col") for name in header])),
            html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows]),
        ],
        className="plain-table",
    )
    return html.Div(table, className="table-frame", tabIndex="0")
