"""The drawer in which an analyst says which offences are searched, and which are searched together."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, html
from dash.development.base_component import Component

from components.controls import EVERY_WORD, offence_options
from components.routing import navigate
from components.server.access import Role, audit, callback, read_only
from core.casework.patterns.registers import store_grouping
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.series.offence_groups import BUILT_IN, PROTECTED, Grouping, group_named, offence_counts
from core.storage.workspace import current_workspace
from core.words import counted, some_of

_SEARCH = State("series-search", "data")
_LONGEST_NAME = 60


def offences_drawer() -> Component:
    return dmc.Drawer(id="series-offences", title="Which offences are searched together", position="right", size="lg")


def _groups(search: Search) -> dict[str, dict[str, int]]:
    """Each group that the data has, with the counts of its offences."""
    groups: dict[str, dict[str, int]] = {}
    for offence, count in offence_counts(search.incidents).items():
        groups.setdefault(search.grouping.group_of(offence), {})[offence] = count
    return dict(sorted(groups.items(), key=lambda group: (not search.grouping.is_searched(group[0]), group[0])))


@callback(
    Output("series-offences", "children"),
    Output("series-offences", "opened"),
    Input("series-offences-open", "n_clicks"),
    _SEARCH,
    role=Role.ANALYST,
)
def open_offences(_: int, request: dict[str, Any]) -> tuple[Component, bool]:
    search = Search.from_request(current_workspace(), request)
    if not (groups := _groups(search)):
        return html.P("This dataset has no offence column, so all its incidents are searched together."), True
    boxes = [
        dmc.Checkbox(
            value=name,
            label=f"{name} ({counted(sum(counts.values()), 'report')})",
            description="Never searched: these stand for a protected trait."
            if name == PROTECTED
            else some_of(list(counts), 6 if search.grouping.is_searched(name) else len(counts)),
            disabled=name == PROTECTED,
        )
        for name, counts in groups.items()
    ]
    movable = [pair for name, counts in groups.items() if name != PROTECTED for pair in counts.items()]
    names = [name for name in dict.fromkeys([*groups, *BUILT_IN]) if name != PROTECTED]
    buttons = [
        dmc.Button("Save and search", id="offences-save", size="xs", disabled=read_only()),
        dmc.Button("Back to the usual groups", id="offences-reset", size="xs", variant="default", disabled=read_only()),
    ]
    content = [
        html.P(
            "Each ticked group is searched alone. Only the groups that you change are searched again.", className="soft"
        ),
        dmc.MultiSelect(
            id="offences-moved",
            label="Move offences",
            data=offence_options(movable),
            value=[],
            searchable=True,
            filter=EVERY_WORD,
            size="xs",
        ),
        dmc.Autocomplete(
            id="offences-to",
            label="Into the group",
            description="Choose one, or type a new name.",
            data=names,
            value="",
            size="xs",
        ),
        html.Div(buttons, className="row"),
        dmc.CheckboxGroup(
            html.Div(boxes, className="stack"),
            id="offences-searched",
            value=list(filter(search.grouping.is_searched, groups)),
        ),
    ]
    return html.Div(content, className="stack"), True


@callback(
    Input("offences-save", "n_clicks"),
    Input("offences-reset", "n_clicks"),
    State("offences-searched", "value"),
    State("offences-moved", "value"),
    State("offences-to", "value"),
    _SEARCH,
    role=Role.ANALYST,
    writes=True,
)
def save_offences(
    saved: int | None, reset: int | None, ticked: list[str], moved: list[str], to: str | None, request: dict[str, Any]
) -> None:
    if not (saved or reset):
        return
    search, to, grouping = Search.from_request(current_workspace(), request), " ".join((to or "").split()), Grouping()
    if ctx.triggered_id == "offences-save":
        if bool(moved) != bool(to) or len(to) > _LONGEST_NAME:
            raise InputError(f"To move offences, choose some and name a group in up to {_LONGEST_NAME} characters.")
        switched = {**search.grouping.switched, **{name: name in ticked for name in _groups(search)}}
        switched = {name: on for name, on in switched.items() if on != group_named(name).searched}
        grouping = replace(search.grouping, switched=switched).edited(search.incidents, dict.fromkeys(moved, to))
    store_grouping(search.workspace, search.version.dataset_id, grouping)
    audit("edit", what="offence groups", dataset=search.version.dataset_id)
    navigate(series=None, group=None)
