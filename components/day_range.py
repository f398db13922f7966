"""From and To fields that read a date as people type it. Mantine's own guesses at every keystroke."""

import re
from datetime import date, timedelta
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, State, clientside_callback, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components.controls import icon
from components.server.access import Role, callback
from core import words
from core.errors import InputError
from core.incidents.dates import read_stamps
from core.incidents.values import fold

_ENDS = {"first": "From", "last": "To"}
_EPOCH = date(1970, 1, 1)
# A file's column may hold serial numbers or short years such as 24-03-25, but one typed alone would be a guess.
_CLEAR_YEAR = re.compile(r"(?<!\d)\d{4}(?:\d{4})?(?!\d)|^(?!\d+-\d+-)\D*\d\d?\D.*\D\d\d$|^\D*\d\d?\D+\d\d$")


def typed_days(text: str) -> tuple[date, date]:
    """The first and last day of the day or month that someone typed."""
    cell = pd.Series([fold(text)[:100]], dtype="str")
    stamps = pd.concat([read_stamps(cell, day_first) for day_first in (True, False)])
    readings = stamps[["day_s", "days"]].dropna().drop_duplicates().to_numpy()
    if not len(readings):
        raise InputError("Not a whole, real date; type one like 25 Mar 2024.")
    if not _CLEAR_YEAR.search(cell[0]):
        raise InputError("The year is unclear; type it like 25 Mar 2024.")
    starts = [_EPOCH + timedelta(seconds=day_s) for day_s, _ in readings]
    if len(starts) > 1:
        raise InputError(f"Could be {' or '.join(map(words.day, starts))}; type the month's name.")
    return starts[0], starts[0] + timedelta(days=readings[0][1] - 1)


class DayRange:
    """Declare it at module level. The store `days_id` holds the first and last day in ISO form, or None for each.

    A field is read on Enter or on leaving it. One that cannot be used says why, and limits nothing.
    """

    def __init__(self, name: str, *, role: Role) -> None:
        self.days_id = f"{name}-days"
        self._ids = [f"{name}-{end}" for end in _ENDS]

        @callback(
            Output(self.days_id, "data"),
            *(Input(field, "value") for field in self._ids),
            State(self.days_id, "data"),
            role=role,
        )
        def read(first: str, last: str, before: list[str | None]) -> Any:
            days = self._read([first, last])
            return no_update if days == before else days

        for field in self._ids:
            clientside_callback(
                "(day) => day ? [day, false] : Array(2).fill(window.dash_clientside.no_update)",
                Output(field, "value"),
                Output(f"{field}-popover", "opened"),
                Input(f"{field}-calendar", "value"),
                prevent_initial_call=True,
            )

    def fields(
        self,
        first: date | None = None,
        last: date | None = None,
        *,
        near: date | None = None,
        zone: str = "",
        size: str,
    ) -> Component:
        """An empty field's calendar opens at `near`."""
        fields = [
            dmc.TextInput(
                id=field,
                label=f"{label} ({zone})" if zone else label,
                value=words.day(day) if day else "",
                placeholder="Any date",
                autoComplete="off",
                debounce=True,
                size=size,
                errorProps={"role": "alert"},
                rightSection=_calendar(field, label, day, near),
            )
            for field, label, day in zip(self._ids, _ENDS.values(), (first, last), strict=True)
        ]
        return html.Div([*fields, dcc.Store(self.days_id, data=_stored(first, last))], className="day-range")

    def _read(self, typed: list[str]) -> list[str | None]:
        """The days, after showing each field how it was read."""
        days: list[date | None] = [None, None]
        for end, (field, text) in enumerate(zip(self._ids, typed, strict=True)):
            try:
                days[end] = day = typed_days(text)[end] if text.strip() else None
            except InputError as error:
                set_props(field, {"error": str(error)})
                continue
            shown = words.day(day) if day else ""
            set_props(field, {"error": None} | ({} if shown == text else {"value": shown}))
            set_props(f"{field}-calendar", {"value": None} | ({"defaultDate": day} if day else {}))
        first, last = days
        if first and last and first > last:
            set_props(self._ids[1], {"error": "From is after To; change one of them."})
            return [None, None]
        return _stored(*days)


def _stored(*days: date | None) -> list[str | None]:
    return [day.isoformat() if day else None for day in days]


def _calendar(field: str, label: str, day: date | None, near: date | None) -> Component:
    button = dmc.ActionIcon(
        icon("calendar"), variant="subtle", color="gray", size="sm", **{"aria-label": f"Pick the {label} date"}
    )
    picker = dmc.DatePicker(id=f"{field}-calendar", defaultDate=day or near)
    parts = [dmc.PopoverTarget(button), dmc.PopoverDropdown(picker)]
    return dmc.Popover(parts, id=f"{field}-popover", withRoles=False, trapFocus=True, returnFocus=True, shadow="md")
