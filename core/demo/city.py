"""The fictional city: its map layers and its homes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from core.demo.streets import StreetPlan, blocks_between, plan_streets
from core.demo.town import Town, scatter
from core.geography.layers import Layer, LayerKind, Layers
from core.geography.projection import LocalProjection

# In mid-Atlantic, so that nothing fictional ever lies under a real export.
PROJECTION = LocalProjection(41.0, -41.0)

# Middle (east + north * 1j) and radius, in metres.
PARKS = {
    "Alder Common": (-1250 + 420j, 290),
    "Observatory Park": (-1350 + 2050j, 300),
    "Reservoir Park": (2750 + 750j, 400),
    "Foundry Green": (900 + 1750j, 170),
    "Southfield": (-950 - 2000j, 270),
    "Mill Meadows": (-2750 - 1150j, 190),
    "Jubilee Gardens": (1100 - 2150j, 160),
}
SECTORS = {
    "Westgate": -3000 + 900j,
    "Observatory": -1400 + 1900j,
    "Old Town": -700 + 300j,
    "Northside": 800 + 1900j,
    "Exchange": 900 + 500j,
    "Reservoir": 2800 + 1100j,
    "Millbank": -2800 - 1400j,
    "Southfield": -1000 - 1500j,
    "Tanneries": 900 - 1500j,
    "Docklands": 2800 - 1400j,
}
# Middle, radius in metres and extra residents per km².
CROWDED_PLACES = (
    (200 + 600j, 750, 11_000),
    (-2300 + 1300j, 500, 7_000),
    (600 - 1200j, 600, 9_000),
    (1500 + 1700j, 450, 5_000),
    (-1700 - 1100j, 450, 5_000),
)
DOCKS = (2900 - 950j, 650)
SUBWAY = {
    "Kingsway": ("Westgate", "College", "Common", "Central", "Exchange", "Foundry", "Reservoir", "Eastgate"),
    "Bridge Street": ("Northside", "Infirmary", "Central", "South Quay", "Tanneries", "Southfield"),
}
FRONTAGE_M = 22
SETBACK_M = 14


@dataclass(frozen=True)
class City:
    """`stations` are those of the east-west subway line, in metres and in order."""

    layers: Layers
    town: Town
    stations: np.ndarray


def build_city(rng: np.random.Generator) -> City:
    """Lay out the streets, turn some blocks into parks and settle the rest."""
    plan = plan_streets(rng)
    blocks = blocks_between(plan.segments)
    inner_points = shapely.point_on_surface(blocks)
    on_land, quarter = shapely.STRtree(plan.quarters).query(inner_points, predicate="within")
    blocks, middles = blocks[on_land], _places(inner_points[on_land])

    in_park = np.array([_park(blocks, middles, *place) for place in PARKS.values()])
    parks = np.array([shapely.union_all(blocks[inside]) for inside in in_park])
    segment_middles = shapely.line_interpolate_point(plan.segments, 0.5, normalized=True)
    is_open = plan.major | ~shapely.contains(shapely.union_all(parks).buffer(-1), segment_middles)
    reservoir = parks[list(PARKS).index("Reservoir Park")].buffer(-190).buffer(110)

    density = _density(rng, middles) * ~in_park.any(axis=0)
    residents = np.round(density * shapely.area(blocks) / 1e6)
    offices = np.array(list(SECTORS.values()))
    sector = np.abs(_places(shapely.centroid(plan.quarters))[:, None] - offices).argmin(axis=1)[quarter]
    sectors = {name: shapely.union_all(blocks[sector == row]) for row, name in enumerate(SECTORS) if row in sector}
    lines, stations = _subway(plan)

    layers = [
        _layer("streets", plan.segments[is_open], plan.names[is_open], plan.major[is_open]),
        _layer("water", [plan.river, reservoir], ["River Alder", ""]),
        _layer("parks", parks, list(PARKS)),
        _layer("population", blocks, values=residents),
        _layer("districts", list(sectors.values()), list(sectors)),
        _layer("transit", [*lines.values(), *stations.values()], [*lines, *stations]),
    ]
    town = _settle(rng, plan, blocks, density, np.array(list(SECTORS), object)[sector])
    east_west = _places(np.array([stations[name] for name in SUBWAY["Kingsway"]]))
    return City({layer.kind: layer for layer in layers}, town, east_west)


def _places(points: np.ndarray) -> np.ndarray:
    return shapely.get_coordinates(points) @ np.array([1, 1j])


def _layer(
    kind: LayerKind, shapes: np.ndarray | list, names: np.ndarray | list | None = None, values: np.ndarray | None = None
) -> Layer:
    # Without this, shapes keep the centimetre grid that they were joined on, which is ruinous in degrees.
    exact = shapely.set_precision(np.array(shapes), 0)
    in_degrees = shapely.transform(exact, lambda points: np.column_stack(PROJECTION.to_degrees(*points.T)[::-1]))
    return Layer.build(kind, in_degrees, names, values)


def _park(blocks: np.ndarray, middles: np.ndarray, middle: complex, radius_m: float) -> np.ndarray:
    """The blocks near a place, squared off."""
    near = shapely.union_all(blocks[np.abs(middles - middle) < 0.8 * radius_m])
    return shapely.contains_xy(near.minimum_rotated_rectangle, middles.real, middles.imag)


def _density(rng: np.random.Generator, places: np.ndarray) -> np.ndarray:
    """Residents per km²: thin suburbs, a few crowded neighbourhoods and nearly empty docks."""
    crowds = sum(extra * np.exp(-0.5 * (np.abs(places - at) / radius_m) ** 2) for at, radius_m, extra in CROWDED_PLACES)
    docks = np.where(np.abs(places - DOCKS[0]) < DOCKS[1], 0.04, 1)
    return (1900 + crowds) * docks * rng.lognormal(-0.06, 0.35, len(places))


def _subway(plan: StreetPlan) -> tuple[dict[str, shapely.Geometry], dict[str, shapely.Point]]:
    """Lines under two main roads, which share the station where they cross."""
    crossing = shapely.intersection(*(plan.main_roads[road] for road in SUBWAY))
    lines = {}
    stations: dict[str, shapely.Point] = {}
    for road_name, names in SUBWAY.items():
        road = plan.main_roads[road_name]
        stops = [0, names.index("Central"), len(names) - 1]
        along_m = np.interp(range(len(names)), stops, [350, road.project(crossing), road.length - 150])
        track_m = np.union1d(along_m, np.linspace(along_m[0], along_m[-1], 50))
        lines[f"{road_name} line"] = shapely.LineString(shapely.line_interpolate_point(road, track_m))
        stations |= dict(zip(names, shapely.line_interpolate_point(road, along_m), strict=True))
    return lines, stations


def _settle(
    rng: np.random.Generator, plan: StreetPlan, blocks: np.ndarray, density: np.ndarray, sectors: np.ndarray
) -> Town:
    """Buildings along both sides of every street, odd numbers on one and even on the other."""
    plots = (shapely.length(plan.segments) // FRONTAGE_M).astype(int)
    segment = np.repeat(np.arange(len(plots)), plots)
    share = (np.arange(len(segment)) - (np.cumsum(plots) - plots)[segment] + 0.5) / plots[segment]
    kerb, ahead = (
        _places(shapely.line_interpolate_point(plan.segments[segment], share + step, normalized=True))
        for step in (0, 0.001)
    )
    across = 1j * SETBACK_M * (ahead - kerb) / np.abs(ahead - kerb)
    order = pd.Series(kerb.real + kerb.imag).groupby(plan.names[segment]).rank(method="first").to_numpy(int)
    places, numbers = np.r_[kerb + across, kerb - across], np.r_[2 * order - 1, 2 * order]

    building, block = shapely.STRtree(blocks).query(shapely.points(places.real, places.imag), predicate="within")
    building, block = building[density[block] > 0], block[density[block] > 0]
    places = places[building]
    flats = rng.random(len(block)) < np.clip(density[block] / 14_000, 0.05, 0.85)
    hot_spots = rng.choice(places, 14, p=density[block] / density[block].sum()) + 50 * scatter(rng, 14)
    heat = 1 + 2.5 * np.exp(-0.5 * (np.abs(places[:, None] - hot_spots) / 130) ** 2).sum(axis=1)
    risk = density[block] ** 0.8 * heat * np.where(flats, 1.5, 1) * rng.lognormal(0, 0.5, len(block))
    streets = np.tile(plan.names[segment], 2)[building]
    return Town(PROJECTION, places, risk, flats, numbers[building], streets, sectors[block])
