"""Streets and transit lines as a graph in metres."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from core.errors import InputError
from core.geography.layers import Layer
from core.geography.population import projected
from core.geography.projection import LocalProjection

NODE_SPACING_M = 50
JOINED_WITHIN_M = 2
# Travel time is counted in metres on foot: a ride is five times as fast, and getting on or off takes two minutes.
RIDE_COST = 0.2
BOARDING_M = 160
STATION_REACH_M = 250


@dataclass(frozen=True, eq=False)
class Network:
    """Street nodes and the cost of each link. Rows of `links` past the last point are transit stops."""

    points: np.ndarray
    links: csr_array

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's straight distance to its nearest node, and that node."""
        return self._tree.query(points)

    def nearby(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The same for each point's few nearest nodes, in columns."""
        return self._tree.query(points, np.arange(min(count, len(self.points))) + 1)

    def distances_from(self, nodes: np.ndarray) -> np.ndarray:
        """The shortest path from each of these nodes to every street node; infinite where there is none."""
        return dijkstra(self.links, indices=nodes)[:, : len(self.points)]

    def nearest_of(self, sources: np.ndarray) -> np.ndarray:
        """For every street node, the one of these nodes that is nearest along the links, or itself if none is."""
        nearest = dijkstra(self.links, indices=sources, min_only=True, return_predecessors=True)[2][: len(self.points)]
        return np.where(nearest < 0, np.arange(len(self.points)), nearest)

    def within(self, low: np.ndarray, high: np.ndarray) -> "Network":
        return self.keeping(np.all((self.points >= low) & (self.points <= high), axis=1))

    def keeping(self, mask: np.ndarray) -> "Network":
        """The street nodes under this mask."""
        nodes = np.flatnonzero(mask)
        return Network(self.points[nodes], self.links[nodes][:, nodes])

    def component_sizes(self) -> np.ndarray:
        """For each node, how many nodes can be reached from it."""
        component = connected_components(self.links, directed=False)[1]
        return np.bincount(component)[component]


@lru_cache(maxsize=8)
def street_network(streets: Layer, projection: LocalProjection) -> Network:
    """Streets joined where they share a vertex, so that a flyover is no junction. Stray fragments are dropped."""
    lines = _lines(streets, projection)
    if not len(lines):
        raise InputError("The street layer holds no lines; load street centrelines.")
    network = _joined(lines)
    if (sizes := network.component_sizes()).max() < 0.8 * len(sizes):
        # Drawn with no vertices at the junctions, so here every crossing is one.
        network = _joined(shapely.get_parts(shapely.union_all(lines, grid_size=JOINED_WITHIN_M)))
        sizes = network.component_sizes()
    return network.keeping(sizes >= 0.05 * sizes.max())


def with_transit(network: Network, transit: Layer, projection: LocalProjection) -> Network:
    """The streets with rides added. A layer with no stations is boarded anywhere along its lines."""
    lines = _lines(transit, projection)
    if not len(lines):
        raise InputError("The transit layer holds no lines; load its routes as well as its stations.")
    rails = _joined(lines)
    stations = projected(transit.shapes[shapely.get_dimensions(transit.shapes) == 0], projection)
    stations = shapely.get_coordinates(stations)
    stations = stations if len(stations) else rails.points
    walk_m, street = network.nearest(stations)
    # A station serves every line that passes it, which makes interchanges.
    line = connected_components(rails.links, directed=False)[1]
    station, stop = np.array([
        (number, stop)
        for number, near in enumerate(KDTree(rails.points).query_ball_point(stations, STATION_REACH_M))
        for stop in _nearest_on_each_line(np.array(near, int), line, rails.points, stations[number])
    ], int).reshape(-1, 2).T  # fmt: skip
    walks, rides, count = network.links.tocoo(), rails.links.tocoo(), len(network.points)
    starts = np.concatenate([walks.row, rides.row + count, street[station]])
    ends = np.concatenate([walks.col, rides.col + count, stop + count])
    costs = np.concatenate([walks.data, rides.data * RIDE_COST, walk_m[station] + BOARDING_M])
    return Network(network.points, _links(starts, ends, costs, count + len(rails.points)))


def _nearest_on_each_line(stops: np.ndarray, line: np.ndarray, points: np.ndarray, station: np.ndarray) -> np.ndarray:
    stops = stops[np.argsort(np.hypot(*(points[stops] - station).T))]
    return stops[np.unique(line[stops], return_index=True)[1]]


def _lines(layer: Layer, projection: LocalProjection) -> np.ndarray:
    parts = shapely.get_parts(layer.shapes)
    return projected(parts[(shapely.get_dimensions(parts) == 1) & (shapely.length(parts) > 0)], projection)


def _joined(lines: np.ndarray) -> Network:
    """A node at each end and junction, and about every `NODE_SPACING_M` between them."""
    corners, line = shapely.get_coordinates(shapely.segmentize(lines, NODE_SPACING_M), return_index=True)
    near = KDTree(corners).query_pairs(JOINED_WITHIN_M, output_type="ndarray")
    touching = csr_array((np.ones(len(near)), near.T), shape=(len(corners),) * 2)
    place = connected_components(touching, directed=False)[1]
    continues = np.concatenate([[False], line[1:] == line[:-1]])
    along_m = np.cumsum(np.hypot(*np.diff(corners, axis=0, prepend=corners[:1]).T) * continues)
    stretch = (along_m - np.maximum.accumulate(np.where(continues, 0, along_m))) // NODE_SPACING_M
    at_end = ~continues | ~np.append(continues[1:], False)
    kept = np.flatnonzero(at_end | (np.bincount(place)[place] > 1) | (np.diff(stretch, prepend=0) > 0))
    _, first, node = np.unique(place[kept], return_index=True, return_inverse=True)
    link = np.flatnonzero(np.diff(line[kept]) == 0)
    return Network(corners[kept[first]], _links(node[link], node[link + 1], np.diff(along_m[kept])[link], len(first)))


def _links(starts: np.ndarray, ends: np.ndarray, costs: np.ndarray, count: int) -> csr_array:
    """Two-way links. Of parallel ones only the cheapest is kept, since a sparse array would add them up."""
    order = np.argsort(np.tile(costs, 2))
    starts, ends = np.concatenate([starts, ends])[order], np.concatenate([ends, starts])[order]
    cheapest = np.unique(starts.astype(np.int64) * count + ends, return_index=True)[1]
    return csr_array((np.tile(costs, 2)[order][cheapest], (starts[cheapest], ends[cheapest])), shape=(count, count))


@lru_cache(maxsize=8)
def _street_pieces(streets: Layer, projection: LocalProjection) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each straight piece, and its length times its bearing taken four times round the circle."""
    corners, line = shapely.get_coordinates(_lines(streets, projection), return_index=True)
    piece = np.flatnonzero(line[1:] == line[:-1])
    run = corners[piece + 1] - corners[piece]
    return corners[piece] + run / 2, np.hypot(*run.T) * np.exp(4j * np.arctan2(*run.T))


def grid_bearing_deg(streets: Layer, projection: LocalProjection, points: np.ndarray) -> float:
    """The bearing, 0 to 90, of the street grid among these points; 0 where there are no streets."""
    middles, directions = _street_pieces(streets, projection)
    centre = np.median(points, axis=0)
    radius_m = max(np.median(np.hypot(*(points - centre).T)), 300)
    squares = (((middles - centre) / radius_m) ** 2).sum(1)
    closeness = (squares < 25) / (1 + squares) ** 2
    return round(float(np.degrees(np.angle(closeness @ directions)) / 4), 1) % 90
