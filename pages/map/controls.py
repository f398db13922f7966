"""The controls that choose the crimes and set the model. Each one's id ends in its name in the address."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.controls import EVERY_WORD, options_of
from core.casework.patterns.references import SeriesChoice
from core.geography.layers import Layers
from core.profiling.settings import DECAYS, MODELS, ProfileSettings
from core.profiling.travel.metrics import METRICS
from core.series.pattern_types import strength_of
from core.units import Units
from core.words import counted
from pages.map.request import POINTS, TOP_SHARES, MapRequest

VALUES = ("model", "metric", "tab", "share", "decay", "reach", "anchors", "returns", "commuter")
NUMBERS = ("stretch", "bearing", "f", "g")
SWITCHES = ("population", "exclusions")
REACHES_M = (150, 250, 400, 600, 1000, 1600, 2500, 4000, 8000, 16000, 40000)
WIDE_LIST = {"width": "max-content", "position": "bottom-start"}
INFERRED_BUFFER = 0.5
"""The slider moves in whole metres, so a fraction marks a buffer that the model chose."""


def toolbar(request: MapRequest, choices: Sequence[SeriesChoice], layers: Layers) -> Component:
    series = {choice.reference: _series_label(choice) for choice in choices} | {POINTS: "Points that I click or paste"}
    chosen = request.text("metric")
    metrics = {name: each.label for name, each in METRICS.items() if name == chosen or set(each.layers) <= set(layers)}
    search = {"searchable": len(series) > 12, "filter": EVERY_WORD}
    buffer_m = request.number("buffer")
    slider = dmc.Slider(
        id="map-buffer",
        value=INFERRED_BUFFER if buffer_m is None else round(buffer_m),
        max=max(1000, buffer_m or 0),
        step=10,
        updatemode="drag",
        label=None,
        thumbLabel="Buffer in metres",
        size="sm",
    )
    buffer = [
        html.Span("Buffer", id="map-buffer-words"),
        html.Button("Reset", id="map-buffer-reset", className="link-button", hidden=buffer_m is None),
    ]
    return html.Div(
        [
            _select(request, "series", "Crimes", series, POINTS, comboboxProps=WIDE_LIST, **search),
            _select(request, "model", "Model", MODELS, "auto", comboboxProps=WIDE_LIST),
            _select(request, "metric", "Distance", metrics, placeholder="The model's choice", comboboxProps=WIDE_LIST),
            html.Div([html.Div(buffer, className="row"), slider], className="buffer-control"),
            _select(request, "compare", "Beside it", MODELS, placeholder="No second model", comboboxProps=WIDE_LIST),
        ],
        className="map-toolbar",
    )


def settings_form(request: MapRequest, layers: Layers, units: Units) -> list[Component]:
    """Behaviour that is inferred unless the analyst fixes it."""
    yes_no = {"true": "Yes", "false": "No"}
    reaches = {str(metres): units.distance(metres) for metres in REACHES_M}
    behaviour = [
        _select(request, "reach", "Typical trip", reaches),
        _select(request, "anchors", "Anchors", {"1": "One", "2": "Two", "3": "Three"}),
        _select(request, "returns", "Return visits", yes_no),
        _select(request, "commuter", "Commutes in", yes_no),
        _select(request, "decay", "Fall with distance", DECAYS),
        _select(request, "share", "Rossmo: outline the top", {s: f"{float(s):.0%}" for s in TOP_SHARES}, "0.2"),
    ]
    advanced = [
        _number(request, "stretch", "Stretch β (1 is none)", min=0.05, max=1, step=0.05),
        _number(request, "bearing", "Bearing, degrees from north", min=0, max=360, step=5),
        _number(request, "f", "Rossmo's f", placeholder=str(ProfileSettings.f), min=0.1, max=10, step=0.1),
        _number(request, "g", "Rossmo's g", placeholder=str(ProfileSettings.g), min=0.1, max=10, step=0.1),
    ]
    return [
        html.P("The model works these out from the crimes. Fix one only if you know better.", className="soft"),
        html.Div(behaviour, className="settings-grid"),
        _switch(request, "population", "Favour where people live", "population" in layers),
        _switch(request, "exclusions", "Rule out water and parks", "water" in layers or "parks" in layers),
        html.Details([html.Summary("Advanced"), html.Div(advanced, className="settings-grid")]),
    ]


def _series_label(choice: SeriesChoice) -> str:
    parts = [choice.title, counted(len(choice.incident_ids), "crime")]
    if choice.series is None and choice.sureness is not None and choice.is_probability:
        parts.append(f"{strength_of(choice.sureness).lower()} {choice.pattern_type}")
    return " · ".join(parts)


def _select(
    request: MapRequest, name: str, label: str, options: Mapping[str, str], default: str | None = None, **props: Any
) -> Component:
    return dmc.Select(
        id=f"map-{name}",
        label=label,
        data=options_of(options),
        value=request.choice(name, default, options),
        allowDeselect=default is None,
        clearable=default is None,
        size="xs",
        **{"placeholder": "Inferred", **props},
    )


def _number(request: MapRequest, name: str, label: str, placeholder: str = "Inferred", **props: Any) -> Component:
    value = request.number(name)
    return dmc.NumberInput(
        id=f"map-{name}", label=label, value=value, placeholder=placeholder, debounce=400, size="xs", **props
    )


def _switch(request: MapRequest, name: str, label: str, has_layer: bool) -> Component:
    why_not = None if has_layer else "No such layer covers these crimes; add one under Data."
    return dmc.Switch(id=f"map-{name}", label=label, description=why_not, checked=request.flag(name, True), size="xs")
