"""One series on the screen: what its crimes share, where and when they were, and its cores."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.maps.base import base_map
from components.maps.crimes import MapCrime, bounds_of, crime_markers
from components.markup import markup
from components.panels import panel
from core.series.dossier import Crime, Dossier

MAP_NAME = "series"

Subject = dict[str, Any]
"""How a curation button names a series; None where nothing may be changed."""


def dossier_view(dossier: Dossier, where: Component) -> Component:
    """A whole dossier that cannot be changed, around the map `where`."""
    headline = markup("headline.html", dossier=dossier)
    return html.Div([headline, *dossier_panels(dossier, where)], className="stack")


def dossier_panels(
    dossier: Dossier, where: Component, subject: Subject | None = None, cores_actions: Component | None = None
) -> list[Component]:
    """Everything below the headline."""
    shared = panel("What these crimes share", _part("shared", dossier), term="with base rates")
    if dossier.inspection:
        graph = panel("Which are alike", _part("graph", dossier), term="similarity graph")
        cores = _part("cores", dossier)
        groups = panel("The tightest groups", cores, cores_actions, term="cores and their defining features")
        pictures = html.Div([graph, panel("Where", where), groups, shared], className="columns pictures with-graph")
    else:
        pictures = html.Div([shared, panel("Where", where)], className="columns pictures")
    panels = [
        pictures,
        panel("When", _part("timeline", dossier)),
        panel("The crimes", crime_table(dossier, dossier.members, subject), term="case-by-feature table"),
    ]
    if dossier.near_misses:
        table = crime_table(dossier, dossier.near_misses, subject, outside=True)
        panels.append(panel("Near misses", table, term="the closest crimes that are not in it"))
    return panels


def crime_table(dossier: Dossier, crimes: Sequence[Crime], subject: Subject | None, outside: bool = False) -> Component:
    """Crimes by feature, each opening to its evidence."""
    return markup("crimes.html", crimes=crimes, fields=dossier.fields, subject=subject, outside=outside)


def crime_map(version_id: str, members: Sequence[Crime], others: Sequence[Crime] = ()) -> Component:
    """Numbered crimes on the street map, with any `others` muted."""
    marks = [
        MapCrime(crime.incident_id, crime.latitude, crime.longitude, str(crime.number), crime.date_words, muted)
        for crimes, muted in ((others, True), (members, False))
        for crime in crimes
        if crime.latitude is not None and crime.longitude is not None
    ]
    return base_map(MAP_NAME, bounds_of(marks), crime_markers(MAP_NAME, marks), version_id=version_id)


def _part(part: str, dossier: Dossier) -> Component:
    return markup("dossier_part.html", part=part, dossier=dossier)
