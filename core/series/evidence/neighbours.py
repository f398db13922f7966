"""Each crime's likeliest partners. The search looks no further, which keeps its cost in step with the file's size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from core.series.evidence.features.background import luck
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.habits import HabitEvidence
from core.series.evidence.parameters import (
    ALIKE_CRIMES,
    ALIKE_DAYS,
    NEAREST_BY_PERIOD,
    PARTNERS,
    REACH_ODDS,
    RING_CRIMES,
    RING_CRIMES_A_SEED,
)
from core.series.evidence.prior import Prior, log_joining_odds
from core.series.evidence.sets import Sets, Trials, blocks

_FAR_M = 1e8


def _searches(habits: HabitEvidence) -> Iterator[tuple[int, float, int, np.ndarray | int]]:
    """The period's length, its offset, how many to take, and a trait of each crime that they must share."""
    traits = habits.values
    slots = np.pad(traits.padded(traits.has.indices.astype(np.int16), -1), ((0, 0), (0, 2)), constant_values=-1)
    offences = np.where(np.append(traits.in_column("offence"), False)[slots[:, 0]], slots[:, 0], -1)
    for period_days, wanted in NEAREST_BY_PERIOD:
        yield period_days, 0, wanted, 0
        yield period_days, 0.5, wanted, offences
    if traits.has.nnz:
        # A roaming offender's crimes are nobody's nearest, except among those with the same rare trait.
        by_rarity = np.argsort(traits.frequencies, kind="stable")
        ranks = np.append(np.argsort(by_rarity), len(by_rarity)).astype(np.int16)
        for offset, rare in zip((0, 0.5), np.sort(ranks[slots], axis=1).T, strict=False):
            yield ALIKE_DAYS, offset, ALIKE_CRIMES, rare


def _nearest_by_period(features: EvidenceFeatures, crimes: np.ndarray) -> np.ndarray:
    """The nearest others within each of several overlapping periods."""
    place, found = features.place, []
    # A k-d tree slows to a crawl on many identical points.
    x_m = place.x_m + luck(features.keys)
    for period_days, offset, wanted, kinds in _searches(features.habits):
        periods = np.floor(place.days / period_days + offset) + 1e6 * kinds
        points = np.column_stack([x_m, place.y_m, periods * _FAR_M])
        within = np.flatnonzero(np.isin(periods, periods[crimes]))
        tree = KDTree(points[within], balanced_tree=False)
        nearest = tree.query(points[crimes], wanted + 1, distance_upper_bound=_FAR_M / 2)[1]
        found.append(np.append(within, len(features)).astype(np.int32)[nearest[:, 1:]])
    return np.hstack(found)


def pair_log_odds(features: EvidenceFeatures, prior: Prior, crimes: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """That each crime and each of its partners are one series. A crime as its own partner is padding."""
    log_odds = np.full(partners.shape, -50, np.float32)
    for block in blocks(len(crimes), 30_000 // partners.shape[1]):
        which, slot = np.nonzero(partners[block] != crimes[block, None])
        trials = Trials.of_pairs(crimes[block], which, partners[block][which, slot])
        log_odds[block][which, slot] = features.log_ratio(prior, trials) + log_joining_odds(prior)[1]
    return log_odds


def likeliest_partners(features: EvidenceFeatures, prior: Prior, crimes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of partners for each of these crimes, and their log odds."""
    pool = _nearest_by_period(features, crimes)
    pool.sort(axis=1)
    spare = pool == len(features)
    spare[:, 1:] |= pool[:, 1:] == pool[:, :-1]
    np.copyto(pool, crimes.astype(np.int32)[:, None], where=spare)
    log_odds = pair_log_odds(features, prior, crimes, pool)
    for block in blocks(len(crimes), 50_000):
        best = np.argsort(-log_odds[block], axis=1, kind="stable")[:, :PARTNERS]
        for table in (pool, log_odds):
            table[block, :PARTNERS] = np.take_along_axis(table[block], best, axis=1)
    return pool[:, :PARTNERS].copy(), log_odds[:, :PARTNERS].copy()


def within_reach(features: EvidenceFeatures, prior: Prior, seeds: np.ndarray, held: Sets) -> np.ndarray:
    """What the seeds can bear on: ring by ring, the likeliest partners of those reached, with those crimes' series."""
    reached, outermost, series_of = seeds, seeds, held.labels(len(features))
    for least_odds in REACH_ODDS:
        partners, log_odds = likeliest_partners(features, prior, outermost)
        new = (log_odds > np.log(least_odds)) & ~np.isin(partners, reached)
        likeliest = pd.unique(partners[new][np.argsort(-log_odds[new], kind="stable")])
        ring = np.append(outermost, likeliest[: max(RING_CRIMES, RING_CRIMES_A_SEED * len(seeds))])
        outermost = np.setdiff1d(np.append(ring, held.take(np.setdiff1d(series_of[ring], -1)).members), reached)
        reached = np.union1d(reached, outermost)
    return reached
