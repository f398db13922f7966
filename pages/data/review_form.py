"""The controls and the map for reviewing an uploaded file."""

import dash_leaflet as dl
import dash_mantine_components as dmc
import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from components.controls import EVERY_WORD
from components.maps.base import base_map
from components.panels import panel
from components.upload import upload_box
from core.geography.bounds import Bounds, unwrapped

_SEARCHABLE = {"searchable": True, "clearable": True, "limit": 40, "filter": EVERY_WORD}


def review_form() -> Component:
    """The controls, which stay in place while each preview fills them."""
    crs = dmc.Select(
        id="data-crs",
        label="Coordinate system of this file",
        description="Type its name or code. Your GIS office, or the portal's notes on the file, will have it.",
        nothingFoundMessage="No coordinate system has those words",
        data=[],
        **_SEARCHABLE,
    )
    order = _question(
        "data-order", "In this file, 03/04 means", {"day": "3 April (day first)", "month": "March 4 (month first)"}
    )
    utc = _question(
        "data-utc", "Times marked Z or +00 are", {"utc": "UTC, to be converted", "local": "Local time already"}
    )
    codes = _question(
        "data-bare", "Or, without a book", {"ignore": "Leave them out", "vouch": "No code states such a trait"}
    )
    sheet = dmc.Select(
        id="data-sheet", label="Sheet", placeholder="Chosen from their contents", data=[], clearable=True
    )
    books = [
        upload_box("data-code-book", "Add a code book"),
        html.Span(id="data-books", className="soft"),
        html.Span(dmc.Button("Remove it", id="data-no-book", variant="default", size="xs"), id="data-no-book-question"),
    ]
    offences = dmc.MultiSelect(
        id="data-offences", label="Offences to analyse", placeholder="All, or choose some", data=[], **_SEARCHABLE
    )
    destination = dmc.Select(id="data-destination", label="Import into", data=[], allowDeselect=False)
    name = dmc.TextInput(id="data-name", label="Name")
    buttons = [dmc.Button("Discard", id="data-discard", variant="default"), dmc.Button("Import", id="data-import")]
    outcome = panel(
        "What this file gives",
        html.Div([destination, html.Div(name, id="data-name-question"), *buttons], className="fields"),
        html.Div(id="data-asked", className="stack"),
        html.Div(crs, id="data-crs-question", hidden=True),
        order,
        utc,
        html.Div(books, className="row", id="data-books-question"),
        codes,
        html.Div(id="data-account", className="stack"),
        html.Div(sheet, id="data-sheet-question", hidden=True),
        offences,
        html.Div(id="data-map"),
        _more_options(),
    )
    confirm = dmc.Button("Change them and import", id="data-import-confirm", mt="md")
    dialog = dmc.Modal(
        [html.Div(id="data-history", className="stack"), confirm],
        id="data-history-dialog",
        title="Change incidents already held?",
        size="xl",
    )
    columns = panel("Columns", html.Div(id="data-columns", className="stack"), term="correct any role that is wrong")
    stores = dcc.Store("data-shown"), dcc.Store("data-correction")
    return html.Div([columns, outcome, dialog, *stores], className="columns data-review")


def _question(name: str, label: str, answers: dict[str, str]) -> Component:
    radios = dmc.Group([dmc.Radio(words, value=value) for value, words in answers.items()], mt=4)
    return html.Div(dmc.RadioGroup(radios, id=name, label=label), id=f"{name}-question", hidden=True)


def _more_options() -> Component:
    groups = [upload_box("data-groups", "Add groups of values"), html.Span(id="data-grouped", className="soft")]
    controls = [
        html.Div(groups, className="row"),
        dmc.Switch(id="data-people", label="Compare suspects and victims by number, sex, age band and vehicle"),
        dmc.Switch(id="data-trust", label="Use far outliers and likely fallback points as they are"),
        dmc.Switch(id="data-trust-dates", label="Use dates in the future or far outside the rest as they are"),
        dmc.Select(id="data-zone", label="Time zone for UTC times", placeholder="From the places", **_SEARCHABLE),
    ]
    return html.Details([html.Summary("Other options"), html.Div(controls, className="stack")])


def preview_map(points: list[list[float]], zone: str | None) -> Component:
    """A sample of the places. Their position is also put in words, since there may be no basemap to check it by."""
    latitudes, longitudes = np.array(points).T
    bounds = Bounds.around(latitudes, longitudes, margin=0.05, trim=0.005)
    north, east = bounds.centre
    geometry = {"type": "MultiPoint", "coordinates": np.c_[unwrapped(longitudes, east), latitudes].tolist()}
    dots = dl.GeoJSON(data={"type": "Feature", "geometry": geometry}, pointToLayer={"variable": "throughline.dot"})
    where = f"Around {abs(north):.2f}°{'NS'[north < 0]}, {abs(east):.2f}°{'EW'[east < 0]}"
    caption = html.P(f"{where}, {f'in the {zone} time zone' if zone else 'which is at sea'}.", className="soft")
    # The key makes a corrected preview a new map, fitted to its own points.
    return html.Div([base_map("data-preview", bounds, dots, height=200), caption], key=str(bounds))
