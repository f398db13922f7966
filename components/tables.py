"""Tables. Cell text is always shown as text."""

from typing import Any

import dash_ag_grid
from dash.development.base_component import Component


def grid(
    id: Any,  # noqa: A002
    columns: list[dict[str, Any]],
    rows: list[dict[str, Any]] | None,
    height: int | str = 320,
    **props: Any,
) -> Component:
    """A scrolling, sortable table that draws only its visible rows."""
    options = {
        "rowHeight": 32,
        "headerHeight": 34,
        "suppressFieldDotNotation": True,
        "suppressMovableColumns": True,
        "enableCellTextSelection": True,
        "animateRows": False,
        "tooltipShowDelay": 400,
    }
    return dash_ag_grid.AgGrid(
        id=id,
        columnDefs=columns,
        className="grid",
        style={"height": height},
        dashGridOptions=options | props.pop("dashGridOptions", {}),
        **({} if rows is None else {"rowData": rows}),
        **props,
    )
