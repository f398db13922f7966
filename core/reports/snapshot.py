"""What an analyst had on screen, as results rather than as the means to compute them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from core.geography.bounds import Bounds
from core.profiling.heat import Heat
from core.series.dossier import Dossier

Latitude = Annotated[float, Field(ge=-90, le=90)]
# A map that has been panned round the world reports longitudes past 180.
Longitude = Annotated[float, Field(ge=-3600, le=3600)]


@dataclass(frozen=True)
class Site:
    """A crime on the map, by its number. A muted one was switched off."""

    number: int
    latitude: Latitude
    longitude: Longitude
    muted: bool = False


@dataclass(frozen=True)
class Position:
    """Where a map was looking, in Leaflet's terms."""

    center: tuple[Latitude, Longitude]
    zoom: Annotated[float, Field(ge=0, le=24)]


@dataclass(frozen=True)
class ShownProfile:
    """A painted profile, with what the page said about it."""

    title: str
    heat: Heat
    findings: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Listing:
    """A table in words. Unless marked `for_others`, it is taken to name addresses and stays out of exports."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    for_others: bool = False


@dataclass(frozen=True)
class Backdrop:
    """The street map as a base64 PNG, for paper and for installations without the layers."""

    png: str
    bounds: Bounds
    has_streets: bool = True


@dataclass(frozen=True)
class Snapshot:
    """A series, one or two profiles, or both. `anchors` are known homes or workplaces; `source` names the data."""

    dossier: Dossier | None = None
    profiles: Annotated[tuple[ShownProfile, ...], Field(max_length=2)] = ()
    sites: tuple[Site, ...] = ()
    anchors: tuple[tuple[Latitude, Longitude], ...] = ()
    listings: tuple[Listing, ...] = ()
    position: Position | None = None
    settings: tuple[tuple[str, str], ...] = ()
    source: str = ""
    dataset_id: str | None = None
    backdrop: Backdrop | None = None

    @property
    def marks(self) -> tuple[Site, ...]:
        """The crimes on its map: the sites given, or else the series' members."""
        if self.sites or self.dossier is None:
            return self.sites
        return tuple(
            Site(crime.number, crime.latitude, crime.longitude)
            for crime in self.dossier.members
            if crime.latitude is not None and crime.longitude is not None
        )
