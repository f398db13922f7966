"""Where to draw a series' crimes and their neighbours, in a square from -1 to 1."""

from itertools import pairwise

import networkx as nx
import numpy as np

MOST_SPRUNG = 250
MEMBERS_REACH = 0.8
WIDEST_GAP = 0.34


def _spread(points: np.ndarray) -> np.ndarray:
    """Push apart points that would be drawn on top of each other."""
    gap = min(WIDEST_GAP, 1.8 / np.sqrt(len(points)))
    spots = points @ [1, 1j] + 1e-3 * np.exp(1j * np.arange(len(points)))
    for _ in range(min(40, 2000 // len(points))):
        offsets = spots[:, None] - spots
        spots = spots + 0.4 * (np.sign(offsets) * np.maximum(gap - np.abs(offsets), 0)).sum(axis=1)
        spots = spots.real.clip(-1, 1) + 1j * spots.imag.clip(-1, 1)
    return np.column_stack([spots.real, spots.imag])


def laid_out(network: nx.Graph, members: list[int]) -> dict[int, np.ndarray]:
    """A point for each node, members first. They fill the middle, and each other crime sits outside its own links."""
    if len(network) > MOST_SPRUNG:
        return nx.spiral_layout(network, equidistant=True)
    # A faint thread through the members in order of time keeps unlinked ones from flying off the picture.
    threaded = nx.Graph()
    threaded.add_nodes_from(members)
    threaded.add_edges_from(pairwise(members), weight=0.15)
    threaded.add_edges_from(network.subgraph(members).edges(data=True))
    sprung = nx.spring_layout(threaded, iterations=min(60, 4000 // len(members)), seed=0)
    points = np.array(list(sprung.values()))
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    places = dict(zip(members, MEMBERS_REACH * points / np.maximum(points.max(axis=0), 1e-9), strict=True))
    for outsider in [node for node in network if node not in places]:
        towards = np.mean([places[member] for member in network[outsider]], axis=0) + 1e-6
        places[outsider] = towards / np.abs(towards).max()
    return dict(zip(places, _spread(np.array(list(places.values()))), strict=True))
