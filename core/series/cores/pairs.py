"""Which pairs of crimes are worth comparing: each crime with its nearest in place and time, never all with all."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from core.incidents.table import Incidents
from core.series.cores import parameters

SECONDS_PER_DAY = 86_400


@dataclass(frozen=True, eq=False)
class SpaceTime:
    """Where and when each crime was, and the distance and the wait that count as close in this data.

    `sparseness` stretches the distance scale around each crime: next door means less in a hotspot than in a suburb.
    """

    x_m: np.ndarray
    y_m: np.ndarray
    day: np.ndarray
    window_days: np.ndarray
    sparseness: np.ndarray
    scale_m: float
    scale_days: float

    @classmethod
    def of(cls, incidents: Incidents) -> "SpaceTime":
        """Fit the scales: 45 days, or less in a short file, and the distance to a few crimes of the same weeks."""
        table = incidents.table
        start, end = (table[name].to_numpy("int64") / SECONDS_PER_DAY for name in ("occurred_from", "occurred_to"))
        day, places = (start + end) / 2, table[["x_m", "y_m"]].to_numpy()
        scale_days = float(np.clip(np.ptp(day) / parameters.SCALES_A_FILE, 1, parameters.LONGEST_SCALE_DAYS))
        scale_m = _typical_reach_m(places, day // scale_days)
        return cls(places[:, 0].copy(), places[:, 1].copy(), day, end - start, _sparseness(places), scale_m, scale_days)

    def metres_apart(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Straight-line distance."""
        return np.sqrt((self.x_m[left] - self.x_m[right]) ** 2 + (self.y_m[left] - self.y_m[right]) ** 2)

    def days_apart(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Days between the windows' middles. Two crimes known only to the month are ten days apart, not none."""
        vagueness = (self.window_days[left] + self.window_days[right]) / 6
        return np.maximum(np.abs(self.day[left] - self.day[right]), vagueness)

    def nearest(self, rows: np.ndarray, count: int = parameters.NEIGHBOURS) -> np.ndarray:
        """For each of these rows, the nearest others among them, nearest first."""
        # Without the nudge, every crime in a pile at one place and time would pick the same few, and make hubs.
        when = self.day[rows] / self.scale_days + np.arange(len(rows)) * 1e-9
        points = np.column_stack([self.x_m[rows] / self.scale_m, self.y_m[rows] / self.scale_m, when])
        _, found = KDTree(points).query(points, min(count + 1, len(rows)))
        return rows.astype(np.int32)[found.reshape(len(rows), -1)[:, 1:]]


def _typical_reach_m(places: np.ndarray, period: np.ndarray) -> float:
    """The median distance from a site to its third-nearest other site in the same period."""
    apart = np.ptp(places) * 2 + 1
    sites = np.column_stack([places, period * apart])
    sites = sites[np.lexsort(sites.T)]
    sites = sites[np.append(True, np.diff(sites, axis=0).any(axis=1))]
    distances, _ = KDTree(sites).query(sites[:: len(sites) // 5000 + 1], [parameters.CRIMES_WITHIN_SCALES + 1])
    in_period = distances[distances < apart]
    return max(float(np.median(in_period)) if len(in_period) else apart / 8, parameters.SHORTEST_SCALE_M)


def _sparseness(places: np.ndarray) -> np.ndarray:
    """The distance that holds about 60 crimes of any date, as a multiple of its median."""
    thinned = places[::3]
    # Piles at one address make a k-d tree slow, so each point moves by up to a metre.
    tree = KDTree(thinned + np.random.default_rng(0).random(thinned.shape))
    reach_m = tree.query(places, [min(20, len(thinned))])[0][:, 0] + parameters.SHORTEST_SCALE_M
    return (reach_m / np.median(reach_m)).clip(1 / parameters.MOST_LOCAL_CHANGE, parameters.MOST_LOCAL_CHANGE)


def candidate_pairs(rows: np.ndarray, nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of a row and one of its nearest, once, the lower row first, in ascending order."""
    own = rows[:, None].astype(np.int64)
    keys = np.sort((np.minimum(own, nearest) << 32 | np.maximum(own, nearest)).ravel())
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)
