"""Rejoins a series that the search parted because the offender changed a habit along the way."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from core.series.evidence.consensus import Consensus
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.parameters import HABITS_CHANGE, JOIN_AT_LEAST, METRES_A_DAY
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Sets, best_couples


def _possible_sequels(features: EvidenceFeatures, prior: Prior, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
    """Pairs in which the second starts near where and when the first ends, with little overlap."""
    centre_x, centre_y, _ = features.place.territories(prior, sets)
    early = features.place.days[sets.members[sets.bounds[:-1] + sets.sizes // 6]]
    late = features.place.days[sets.members[sets.bounds[1:] - 1 - sets.sizes // 6]]
    starts, ends = (np.column_stack([centre_x, centre_y, days * METRES_A_DAY]) for days in (early, late))
    nearest = KDTree(starts).query(ends, np.arange(min(6, len(sets))) + 1)[1]
    first, slot = np.nonzero((early[nearest] >= late[:, None]) & (nearest != np.arange(len(sets))[:, None]))
    return first, nearest[first, slot]


def with_sequels_joined(features: EvidenceFeatures, prior: Prior, found: Consensus) -> Consensus:
    """One round of joining. Doubt about a join lowers the standing of its smaller part."""
    sets = found.sets
    if len(sets) < 2:
        return found
    first, second = _possible_sequels(features, prior, sets)
    chances = expit(features.log_odds_of_joining(prior, sets.take(first), sets.take(second), HABITS_CHANGE))
    joins = best_couples(first, second, chances - JOIN_AT_LEAST)
    smaller, larger = np.where(sets.sizes[first] < sets.sizes[second], [first, second], [second, first])[:, joins]
    target, belongs = np.arange(len(sets)), np.ones(len(sets))
    target[smaller], belongs[smaller] = larger, chances[joins]
    target = np.unique(target, return_inverse=True)[1]
    joined = Sets.from_pairs(target[sets.owners], sets.members)
    return Consensus(joined, np.bincount(target, found.purity * belongs * sets.sizes) / joined.sizes)
