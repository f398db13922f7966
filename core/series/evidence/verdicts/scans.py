"""Patterns that the background absorbs, so that the sampler finds them only in pieces: flare-ups and surges."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import gammaln

from core.series.evidence import parameters
from core.series.evidence.consensus import Consensus
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.sets import Sets

Scan = list[tuple[np.ndarray, float]]
"""Sets of crimes, each with the log of its evidence."""


def _log_marginal(count: np.ndarray, exposure: np.ndarray | float, shape: float, rate: float) -> np.ndarray:
    """Of crimes at a steady rate that has this gamma prior."""
    return gammaln(shape + count) - gammaln(shape) + shape * np.log(rate) - (shape + count) * np.log(rate + exposure)


def flare_ups(features: EvidenceFeatures, free: np.ndarray) -> Scan:
    """Runs at one address that are likelier at a rate of their own than at its rate over the rest of the file.

    Time is counted in crimes anywhere, so that a busy month everywhere is no flare-up.
    """
    place, total = features.place, len(features)
    sites = Sets.from_labels(np.where(free & ~place.rough, place.addresses, -1), parameters.FEWEST_FLARE_DAYS)
    crimes, at_site, days = sites.members, sites.sizes[sites.owners], place.days[sites.members]
    dates = np.cumsum(np.diff(np.floor(days), prepend=0) != 0)
    usual = parameters.SITE_SHAPE, parameters.SITE_SHAPE * (place.addresses.max() + 1) / total
    flaring = 1, parameters.FLARE_GAP_DAYS / max(features.dates.days_covered, 1)
    runs = []
    for size in range(parameters.FEWEST_FLARE_DAYS, min(sites.sizes.max(initial=0), parameters.LARGEST_SERIES) + 1):
        first = np.flatnonzero(sites.ranks + size <= at_site)
        last = first + size - 1
        long_enough = dates[last] - dates[first] + 1 >= parameters.FEWEST_FLARE_DAYS
        first = first[long_enough & (days[last] - days[first] <= parameters.LONGEST_FLARE_DAYS)]
        exposure = np.minimum((crimes[first + size - 1] - crimes[first] + 1) / total * (size + 1) / (size - 1), 1)
        evidence = _log_marginal(np.array(size), exposure, *flaring) - _log_marginal(at_site[first], 1, *usual)
        evidence += _log_marginal(at_site[first] - size, 1 - exposure, *usual)
        kept = evidence >= parameters.LEAST_FLARE_EVIDENCE
        runs += [(weight, start, size) for weight, start in zip(evidence[kept], first[kept], strict=True)]
    taken, found = np.zeros(len(crimes), bool), []
    for evidence, start, size in sorted(runs, reverse=True):
        if not taken[start : start + size].any():
            taken[start : start + size] = True
            found.append((crimes[start : start + size], float(evidence)))
    return found


def surges(features: EvidenceFeatures) -> Scan:
    """Days with several times a region's usual crime. Crimes with no hour are passed over: theirs is a default date."""
    place, times_usual = features.place, features.dates.surges
    crimes = np.flatnonzero((times_usual > 1) & (features.hours.window_hours < 24))
    if not len(crimes):
        return []
    reach_m = parameters.SURGE_REACH_M
    points = np.column_stack([place.x_m[crimes] / reach_m, place.y_m[crimes] / reach_m, place.days[crimes]])
    cells, cell_of = np.unique(np.floor(points * 4) / 4, axis=0, return_inverse=True)
    pairs = KDTree(cells).query_pairs(1, output_type="ndarray").T
    chains = connected_components(sparse.coo_array((np.ones(pairs.shape[1]), pairs), (len(cells),) * 2), False)[1]
    sets = Sets.from_pairs(chains[cell_of], crimes)
    evidence, days = sets.total(np.log(times_usual[sets.members])), place.days[sets.members]
    brief = days[sets.bounds[1:] - 1] - days[sets.bounds[:-1]] <= parameters.LONGEST_SURGE_DAYS
    kept = brief & (sets.total(times_usual[sets.members] >= parameters.LEAST_SURGE) >= parameters.FEWEST_SURGE_CRIMES)
    return [(sets[k], float(evidence[k])) for k in np.flatnonzero(kept).tolist()]


def with_scans(features: EvidenceFeatures, found: Consensus) -> tuple[Sets, np.ndarray]:
    """The sets once the scans have taken their crimes, and for each crime the evidence of the scan that took it.

    A flare-up takes in whole any set that lies mostly within it. A surge takes its crimes from every set, since
    on such a day likeness says nothing.
    """
    sets, labels, scanned = found.sets, found.sets.labels(len(features)), np.zeros(len(features))
    addresses = features.place.addresses[sets.members]
    _, site, counts = np.unique(sets.owners << 32 | addresses, return_inverse=True, return_counts=True)
    at_one_site = sets.total(counts[site] >= parameters.CONFINED_SHARE * sets.sizes[sets.owners]) > 0
    firm = np.append((found.purity >= parameters.FIRM_PURITY) & ~at_one_site, False)
    drawn, flares = labels.copy(), flare_ups(features, ~firm[labels])
    for number, (crimes, evidence) in enumerate(flares, len(sets)):
        met, shared = np.unique(drawn[crimes][drawn[crimes] >= 0], return_counts=True)
        absorbed = sets.take(met[2 * shared >= sets.sizes[met]]).members
        crimes = np.append(crimes, absorbed[labels[absorbed] < len(sets)])
        labels[crimes], scanned[crimes] = number, evidence
    for number, (crimes, evidence) in enumerate(surges(features), len(sets) + len(flares)):
        labels[crimes], scanned[crimes] = number, evidence
    return Sets.from_labels(labels, at_least=3), scanned
