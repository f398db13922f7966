"""Plain centres of the sites: the baselines that a profile should beat."""

import numpy as np

from core.profiling.sites import Sites


def mean_centre(sites: Sites) -> tuple[float, float]:
    """The latitude and longitude of the sites' weighted mean."""
    return _in_degrees(sites, np.average(sites.points, axis=0, weights=sites.weights))


def centre_of_minimum_distance(sites: Sites) -> tuple[float, float]:
    """The latitude and longitude from which the weighted distances to the sites sum to the least."""
    return _in_degrees(sites, geometric_median(sites.points, sites.weights))


def geometric_median(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weiszfeld's iteration, until a step is shorter than a centimetre."""
    centre = weights @ points / weights.sum()
    for _ in range(1000):
        pull = weights / np.maximum(np.hypot(*(points - centre).T), 1.0)
        centre, before = pull @ points / pull.sum(), centre
        if np.hypot(*(centre - before)) < 0.01:
            break
    return centre


def spread_m(points: np.ndarray) -> float:
    """The median distance of distinct points from their middle: a series' scale, unmoved by an outlier."""
    return max(float(np.median(np.hypot(*(points - np.median(points, axis=0)).T))), 10.0)


def _in_degrees(sites: Sites, point: np.ndarray) -> tuple[float, float]:
    latitude, longitude = sites.projection.to_degrees(*point)
    return float(latitude), float(longitude)
