"""The list of patterns beside the open one, its filters, and its map."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import dash_mantine_components as dmc
from dash import Input, html
from dash.development.base_component import Component

from components.controls import icon, options_of
from components.maps.base import base_map
from components.maps.crimes import MapCrime, bounds_of, crime_markers
from components.markup import markup
from components.panels import empty_state, panel
from components.routing import PageRequest
from core.casework.datasets import datasets
from core.casework.datasets.selections import selected_ids
from core.casework.patterns.ranking import (
    DECISIONS,
    ORDERS,
    PERIODS,
    Entry,
    PatternFilter,
    chance_words,
    entries_with,
    worth_listing,
)
from core.casework.patterns.searches import Search
from core.series.pattern_types import PATTERN_TYPES
from core.words import counted

MAP = "map"
"""In place of a pattern's reference, for the map of them all."""
MAP_NAME = "patterns"
MOST_LISTED, MOST_MAPPED = 200, 1000
CONTROLS = {name: Input(f"series-{name}", "value") for name in ("show", "period", "order", "group", "type", "text")}
_WHEN_EMPTY = {
    "review": "No candidate awaits a decision.",
    "confirmed": "Confirm a candidate to follow it.",
    "dismissed": "Nothing has been dismissed.",
}


@dataclass(frozen=True)
class PatternList:
    """What the list shows. Without a `period`, it shows the active candidates if there are any."""

    search: Search
    decision: str
    order: str
    wanted: PatternFilter

    @classmethod
    def of(cls, search: Search, request: PageRequest) -> "PatternList":
        within = request.text("within")
        wanted = PatternFilter(
            request.choice("period", "", PERIODS),
            request.text("group"),
            request.choice("type", "", PATTERN_TYPES),
            request.text("text"),
            frozenset(selected_ids(search.workspace, within)) if within else None,
        )
        return cls(
            search, request.choice("show", "review", DECISIONS), request.choice("order", "attention", ORDERS), wanted
        )

    @cached_property
    def _all(self) -> list[Entry]:
        return entries_with(self.search, self.decision, self.order)

    @cached_property
    def period(self) -> str:
        to_review = self.decision == "review" and self.wanted.within is None
        return self.wanted.period or (
            "active" if to_review and any(e.active and not e.is_faint for e in self._all) else "any"
        )

    @cached_property
    def _matching(self) -> list[Entry]:
        wanted, as_of = (
            replace(self.wanted, period=self.period),
            datasets.as_of(self.search.workspace, self.search.version.id),
        )
        return [entry for entry in self._all if wanted.keeps(entry, as_of)]

    @cached_property
    def entries(self) -> list[Entry]:
        return worth_listing(self._matching)

    @property
    def first(self) -> str:
        return self.entries[0].choice.reference if self.entries else ""

    def controls(self) -> list[Component]:
        def select(name: str, label: str, options: dict[str, str], value: str, **props: Any) -> Component:
            props |= {"aria-label": label, "allowDeselect": False}
            return dmc.Select(id=f"series-{name}", data=options_of(options), value=value or None, size="xs", **props)

        groups = {name: name for name in self.search.register.groups}
        types = {name: name.capitalize() for name in PATTERN_TYPES}
        find: dict[str, Any] = {"placeholder": "Street, name or case", "aria-label": "Find a pattern"}
        filters = [
            select("period", "Last date", PERIODS, self.period),
            select("order", "Order", ORDERS, self.order),
            select("group", "Offence", groups, self.wanted.offence_group, placeholder="Any offence", clearable=True),
            select("type", "Type", types, self.wanted.pattern_type, placeholder="Any type", clearable=True),
            dmc.TextInput(id="series-text", value="", size="xs", debounce=250, **find),
            dmc.Button("Map them all", id="series-map-all", variant="default", size="xs", leftSection=icon("map")),
        ]
        return [
            dmc.SegmentedControl(
                id="series-show", data=options_of(DECISIONS), value=self.decision, size="xs", **{"aria-label": "Show"}
            ),
            html.Div(filters, className="list-filters"),
        ]

    def drawn(self, chosen: str) -> Component:
        shown = self.entries[:MOST_LISTED]
        return markup(
            "series/ranking.html",
            entries=shown,
            chosen=chosen,
            when_empty="No pattern passes these filters." if self._all else _WHEN_EMPTY[self.decision],
            more=len(self._matching) - len(shown),
            period=PERIODS[self.period] if self.period != "any" else "",
            filtered_out=len(self._all) - len(self._matching),
            chance=chance_words(self.search) if self.decision == "review" else "",
        )

    def mapped(self) -> list[Component]:
        marks = [
            MapCrime(choice.reference, *glance.centre, str(choice.number or ""), choice.title, not entry.active)
            for entry in reversed(self.entries[:MOST_MAPPED])
            if (choice := entry.choice) and (glance := entry.glance) and glance.centre
        ]
        if not marks:
            return [panel("The list on a map", empty_state("There is nothing in this list to show."))]
        where = base_map(MAP_NAME, bounds_of(marks), crime_markers(MAP_NAME, marks), version_id=self.search.version.id)
        about = "select one to open it; quiet ones are grey"
        return [panel(f"{counted(len(marks), 'pattern')} on a map", where, term=about, className="fill patterns-map")]
