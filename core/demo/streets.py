"""The fictional city's river and street plan, in metres east and north of its middle."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely
from scipy.interpolate import make_interp_spline

MAIN_ROADS = {
    "Kingsway": [(-5200, 900), (-2600, 1050), (-300, 950), (1900, 1250), (5200, 2100)],
    "Bridge Street": [(-500, 4200), (-350, 1800), (-250, 0), (100, -1700), (250, -4200)],
    "Harbour Road": [(2700, 4200), (2050, 1900), (1650, 300), (1900, -1400), (2900, -4200)],
    "Mill Road": [(-3500, 4200), (-2500, 1800), (-2050, 0), (-2150, -1500), (-2900, -4200)],
    "Southern Avenue": [(-5200, -2000), (-2300, -1450), (0, -1500), (2200, -1800), (5200, -1700)],
    "Observatory Avenue": [(-4200, 3700), (-2100, 2150), (-300, 950), (700, 100), (1150, -1620)],
}
STREET_WORDS = """
Acorn Alder Almond Anchor Anvil Apple Arbour Ash Aspen Aster Badger Baker Barley Basil Bay Beacon Beech Bell Birch
Bramble Brewer Briar Brook Canal Candle Castle Cedar Chalk Chapel Cherry Chestnut Cinder Clay Cliff Clover College
Compass Cooper Copper Coral Cotton Crane Crown Curlew Cypress Dale Dove Eagle Elder Elm Falcon Fennel Fern Ferry Field
Finch Flint Forge Fountain Fox Garden Garnet Glebe Granite Grove Gull Hawthorn Hazel Heath Heron Hickory Holly Iris Ivy
Juniper Kestrel Kiln Lantern Larch Lark Laurel Lilac Linden Loom Magnolia Maple Marble Market Marsh Meadow Mulberry
Myrtle Oak Olive Orchard Osprey Otter Pearl Pine Plover Poplar Potter Quarry Quince Raven Reed Ridge Robin Rowan Sage
Salt Slate Sorrel Spring Spruce Summit Swan Sycamore Tanner Thistle Union Vine Walnut Weaver Willow Wren Yarrow Yew
"""
STREET_ENDINGS = (("Street", "Lane", "Row"), ("Avenue", "Road", "Way"))
QUAY_M = 45
OVERSHOOT_M = 2
MISSING_SHARE = 0.09


@dataclass(frozen=True)
class StreetPlan:
    """Streets cut at every junction, the river that only main roads cross, and the quarters between those roads."""

    segments: np.ndarray
    names: np.ndarray
    major: np.ndarray
    river: shapely.Polygon
    quarters: np.ndarray
    main_roads: dict[str, shapely.LineString]


def plan_streets(rng: np.random.Generator) -> StreetPlan:
    """A ring road, main roads and quays, with a grid at its own bearing in each quarter that they enclose."""
    outline, river = _outline(rng), _river(rng)
    reach = outline.buffer(OVERSHOOT_M)
    roads = {name: _curve(np.add(points, rng.normal(0, 30, (len(points), 2)))) for name, points in MAIN_ROADS.items()}
    banks = river.buffer(QUAY_M)
    quays = shapely.get_parts(shapely.line_merge(banks.exterior.intersection(reach)))
    north_quay, south_quay = sorted(quays, key=lambda quay: -quay.centroid.y)
    main = roads | {"Ring Road": outline.exterior, "North Quay": north_quay, "South Quay": south_quay}

    faces = blocks_between(np.array(list(main.values())))
    quarters = faces[shapely.contains(outline.difference(banks), shapely.point_on_surface(faces))]
    spare_names = [_names(rng, endings) for endings in STREET_ENDINGS]
    lines = list(main.items())
    for quarter in quarters:
        lines += [(next(spare_names[direction]), line) for direction, line in _grid(rng, quarter)]

    whole = np.array([line for _, line in lines])
    segments = shapely.get_parts(shapely.union_all(whole, grid_size=0.01))
    middles = shapely.line_interpolate_point(segments, 0.5, normalized=True)
    source = shapely.STRtree(whole).query_nearest(middles, all_matches=False)[1]
    major = source < len(main)
    long_enough = shapely.length(segments) > 60
    kept = _through_streets(segments, major | ~long_enough | (rng.random(len(segments)) > MISSING_SHARE))
    names = np.array([name for name, _ in lines], object)[source]
    in_town = {name: road.intersection(outline) for name, road in roads.items()}
    return StreetPlan(segments[kept], names[kept], major[kept], river, quarters, in_town)


def blocks_between(lines: np.ndarray) -> np.ndarray:
    """The polygons that crossing lines enclose."""
    return shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(lines, grid_size=0.01))))


def _through_streets(segments: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Drop the stubs left where a street overshoots a junction, and any segment cut off at both ends."""
    ends = np.stack([shapely.get_coordinates(shapely.get_point(segments, end)) for end in (0, -1)], axis=1)
    junctions = np.unique(ends @ [1, 1j], return_inverse=True)[1].reshape(-1, 2)
    dead_ends = (np.bincount(junctions[kept].ravel(), minlength=junctions.size)[junctions] == 1).sum(axis=1)
    return kept & ((dead_ends == 0) | ((dead_ends == 1) & (shapely.length(segments) > 60)))


def _curve(points: np.ndarray) -> shapely.LineString:
    spline = make_interp_spline(np.linspace(0, 1, len(points)), points, k=2)
    return shapely.LineString(spline(np.linspace(0, 1, 60)))


def _outline(rng: np.random.Generator) -> shapely.Polygon:
    turn = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    swell = 1 + sum(0.12 / waves * np.sin(waves * turn + rng.uniform(0, 7)) for waves in (3, 4, 5, 7))
    squarish = (np.cos(turn) ** 4 + np.sin(turn) ** 4) ** -0.14
    return shapely.Polygon(np.column_stack([3700 * np.cos(turn), 2600 * np.sin(turn)]) * (swell * squarish)[:, None])


def _river(rng: np.random.Generator) -> shapely.Polygon:
    """It meanders from the west and widens into an estuary."""
    east = np.linspace(-9000, 9000, 240)
    north = -380 + 330 * np.sin(east / 820 + rng.normal(2.2, 0.1)) + 70 * np.sin(east / 390 + rng.uniform(0, 7))
    half_width = 62 + 0.004 * east + 520 / (1 + np.exp(-(east - 4700) / 800))
    discs = shapely.buffer(shapely.points(east, north), half_width, quad_segs=6)
    return shapely.union_all(shapely.convex_hull(shapely.union(discs[:-1], discs[1:]))).simplify(2)


def _names(rng: np.random.Generator, endings: tuple[str, ...]) -> Iterator[str]:
    return (f"{word} {ending}" for ending, word in product(endings, rng.permutation(STREET_WORDS.split())))


def _grid(rng: np.random.Generator, quarter: shapely.Polygon) -> Iterator[tuple[int, shapely.Geometry]]:
    """A quarter's streets with their direction, 0 or 1. Blocks grow, and streets bend, towards the suburbs."""
    middle = np.array(quarter.centroid.coords[0])
    suburban = min(float(np.hypot(*middle)) / 3000, 1)
    # Surveyors square a grid to the quarter's longest frontage.
    sides = np.diff(quarter.simplify(120).exterior.coords, axis=0) @ [1, 1j]
    bearing = np.exp(1j * np.angle(sides[np.abs(sides).argmax()]))
    bend_m = rng.choice([0, 45]) if suburban > 0.7 else 0
    along = np.linspace(-2500, 2500, 101 if bend_m else 2)
    room = quarter.buffer(OVERSHOOT_M)
    for direction, spacing_m in enumerate((85 + 30 * suburban, 135 + 80 * suburban)):
        for offset in np.cumsum(spacing_m * rng.uniform(0.85, 1.2, int(5000 / spacing_m))) - 2500:
            points = (along + 1j * (offset + bend_m * np.sin(along / 260))) * bearing * 1j**direction
            line = shapely.intersection(shapely.linestrings(points.real + middle[0], points.imag + middle[1]), room)
            if line.length > 90:
                yield direction, line
