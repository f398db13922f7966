"""Each crime's likeliest partners. The search looks no further, which keeps its cost in step with the file's size."""

import numpy as np
from scipy.spatial import KDTree

from core.series.evidence.background import scattered
from core.series.evidence.features import Features
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Trials, blocks

PARTNERS = 28
_SEARCHES = ((3, 6), (12, 10), (48, 12), (200, 6))
"""Lengths of period in days, and how many of the nearest crimes to take from a period of that length."""
_FAR_M = 1e8


def _nearest_by_period(features: Features) -> np.ndarray:
    """The nearest crimes within each of several overlapping periods; in every other, of the same offence only."""
    place, habits, count = features.place, features.habits, len(features)
    # A k-d tree slows to a crawl on many identical points.
    x_m = place.x_m + scattered(count)
    mixed = habits.traits.columns[:1] == ("offence",) and habits.slots.size
    offences = np.where(habits.traits.fields[habits.slots[:, 0]] == 0, habits.slots[:, 0], -1) if mixed else 0
    found = []
    for period_days, wanted in _SEARCHES:
        for shift, kinds in ((0.0, 0), (0.5, offences)):
            periods = np.floor(place.days / period_days + shift) + 1e6 * kinds
            points = np.column_stack([x_m, place.y_m, periods * _FAR_M])
            nearest = KDTree(points, balanced_tree=False).query(points, wanted + 1, distance_upper_bound=_FAR_M / 2)[1]
            found.append(nearest[:, 1:].astype(np.int32))
    return np.hstack(found)


def pair_log_ratios(features: Features, prior: Prior, partners: np.ndarray) -> np.ndarray:
    """The evidence that each crime and each of its partners are one series. A crime as its own partner is padding."""
    log_ratios = np.empty(partners.shape, np.float32)
    for block in blocks(len(features), 30_000 // partners.shape[1]):
        hosts = np.arange(block.start, block.stop)
        which, slot = np.nonzero(partners[block] != hosts[:, None])
        log_ratios[block] = -50
        log_ratios[block][which, slot] = features.log_ratio(
            prior, Trials.of_pairs(hosts, which, partners[block][which, slot])
        )
    return log_ratios


def likeliest_partners(features: Features, prior: Prior) -> np.ndarray:
    """A row of partners for each crime."""
    pool = _nearest_by_period(features)
    pool.sort(axis=1)
    spare = pool == len(features)
    spare[:, 1:] |= pool[:, 1:] == pool[:, :-1]
    np.copyto(pool, np.arange(len(features), dtype=np.int32)[:, None], where=spare)
    log_ratios = pair_log_ratios(features, prior, pool)
    for block in blocks(len(features), 50_000):
        best = np.argsort(-log_ratios[block], axis=1, kind="stable")[:, :PARTNERS]
        pool[block, :PARTNERS] = np.take_along_axis(pool[block], best, axis=1)
    return pool[:, :PARTNERS].copy()
