"""A stored snapshot on the screen. It has no callbacks and computes nothing, so a viewer may see it."""

from dataclasses import asdict
from functools import partial
from typing import Any

import dash_leaflet as dl
from dash import html
from dash.development.base_component import Component

from components.maps.base import base_map
from components.maps.crimes import MapCrime, bounds_of, crime_markers, point_feature, point_layer
from components.maps.heat import heat_legend, heat_overlay
from components.markup import markup
from components.panels import panel
from components.series.dossier_view import dossier_view
from core.casework.sharing.publishing import has_basemap
from core.geography.bounds import unwrapped
from core.profiling.heat import Heat
from core.reports.map_picture import region_words
from core.reports.snapshot import Snapshot
from core.reports.writing import CAUTION
from core.storage.workspace import current_workspace

PROFILE_HEIGHT = "clamp(320px, 70vh, 860px)"


def snapshot_view(snapshot: Snapshot) -> Component:
    """Its profiles if it has any, then its tables, its series and where it came from."""
    in_words = partial(region_words, units=current_workspace().units)
    profiles = [
        panel(
            profile.title,
            html.Div(
                [
                    _map(f"shared-{place}", snapshot, profile.heat, PROFILE_HEIGHT),
                    markup("view_part.html", part="profile_words", arguments=(profile, in_words)),
                ],
                className="columns shared-profile",
            ),
            term="geographic profile",
        )
        for place, profile in enumerate(snapshot.profiles)
    ]
    parts = [html.Div(profiles, className="columns side-by-side")] if profiles else []
    parts += [markup("view_part.html", part="listing", arguments=(listing,)) for listing in snapshot.listings]
    if snapshot.dossier:
        where = _map("shared", snapshot, None, "100%")
        parts.append(dossier_view(snapshot.dossier, where))
    parts.append(markup("view_part.html", part="provenance", arguments=(snapshot,), caution=CAUTION))
    return html.Div(parts, className="stack")


def _map(name: str, snapshot: Snapshot, heat: Heat | None, height: str) -> Component:
    dates = {crime.number: crime.date_words for crime in snapshot.dossier.members} if snapshot.dossier else {}
    crimes = [
        MapCrime(
            str(mark.number), mark.latitude, mark.longitude, str(mark.number), dates.get(mark.number, ""), mark.muted
        )
        for mark in snapshot.marks
    ]
    view = bounds_of(crimes, *(profile.heat.view for profile in snapshot.profiles if heat))
    overlays: list[Component] = []
    if (backdrop := snapshot.backdrop) and not has_basemap(current_workspace(), backdrop.bounds):
        url = f"data:image/png;base64,{backdrop.png}"
        overlays.append(dl.ImageOverlay(url=url, bounds=backdrop.bounds.corners, className="backdrop"))
    overlays += [*(heat_overlay(heat) if heat else ()), crime_markers(name, crimes, view)]
    options: dict[str, Any] = {}
    if heat:
        anchors = [
            point_feature(
                latitude, float(unwrapped(longitude, view.centre[1])), {"symbol": "anchor", "tooltip": "Known anchor"}
            )
            for latitude, longitude in snapshot.anchors
        ]
        overlays.append(point_layer(f"{name}-anchors", "mark", anchors))
        legend = heat_legend(heat, [("anchor", "Known anchor")] if anchors else [])
        options = {"legend": legend, "linked": len(snapshot.profiles) > 1}
    # The position belongs to the map that the analyst was looking at.
    if snapshot.position and (heat or not snapshot.profiles):
        options["position"] = asdict(snapshot.position)
    return base_map(name, view, *overlays, height=height, **options)
