"""Each crime's likeliest partners. The search looks no further, which keeps its cost in step with the file's size."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from core.series.evidence.features.background import scattered
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.habits import HabitEvidence
from core.series.evidence.parameters import ALIKE_CRIMES, ALIKE_DAYS, NEAREST_BY_PERIOD, PARTNERS
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Trials, blocks

_FAR_M = 1e8


def _searches(habits: HabitEvidence) -> Iterator[tuple[int, float, int, np.ndarray | int]]:
    """The period's length, its offset, how many to take, and a trait of each crime that they must share."""
    traits = habits.traits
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


def _nearest_by_period(features: EvidenceFeatures) -> np.ndarray:
    """The nearest crimes within each of several overlapping periods."""
    place, found = features.place, []
    # A k-d tree slows to a crawl on many identical points.
    x_m = place.x_m + scattered(len(features))
    for period_days, offset, wanted, kinds in _searches(features.habits):
        periods = np.floor(place.days / period_days + offset) + 1e6 * kinds
        points = np.column_stack([x_m, place.y_m, periods * _FAR_M])
        nearest = KDTree(points, balanced_tree=False).query(points, wanted + 1, distance_upper_bound=_FAR_M / 2)[1]
        found.append(nearest[:, 1:].astype(np.int32))
    return np.hstack(found)


def pair_log_ratios(features: EvidenceFeatures, prior: Prior, partners: np.ndarray) -> np.ndarray:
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


def likeliest_partners(features: EvidenceFeatures, prior: Prior) -> np.ndarray:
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
