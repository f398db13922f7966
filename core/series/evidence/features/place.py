"""Where a series strikes: round a centre, near the crimes just before and after, or now and then anywhere.

An offender picks among the targets that exist, so each kernel is divided by the share of all crime beneath it.
That is what stops a hotspot from looking like a series.
"""

from dataclasses import dataclass

import numpy as np

from core.series.evidence.features.background import cell_ids, falloff, shares_at_address, shares_within
from core.series.evidence.parameters import ROUGHEST_SITE_M, SAME_OUTING_DAYS, SAME_WEEK_DAYS, SPREADS_M
from core.series.evidence.prior import Prior, shares
from core.series.evidence.sets import Sets, Trials, posterior

_PRECISIONS = (1 / SPREADS_M**2)[:, None]


@dataclass(frozen=True, eq=False)
class PlaceEvidence:
    """`rarity` is 1 over the share of all crime within each spread of each crime, and lastly at its address.

    A point that is `rough` stands for a neighbourhood, not an address.
    """

    x_m: np.ndarray
    y_m: np.ndarray
    days: np.ndarray
    addresses: np.ndarray
    rarity: np.ndarray
    rough: np.ndarray

    @classmethod
    def build(cls, points_m: np.ndarray, days: np.ndarray, precision_m: np.ndarray, own: np.ndarray) -> "PlaceEvidence":
        """Measure the background of all the crimes round each of those that are its `own`."""
        addresses = cell_ids(np.round(points_m))
        rarity = np.ascontiguousarray(
            1 / np.vstack([shares_within(points_m), shares_at_address(addresses)]).T[own], np.float32
        )
        x_m, y_m = np.ascontiguousarray(points_m[own].T, np.float32)
        addresses = np.unique(addresses[own], return_inverse=True)[1]
        return cls(x_m, y_m, days[own], addresses, rarity, precision_m[own] > ROUGHEST_SITE_M)

    def _rarity_at(self, crimes: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.rarity.take(crimes, axis=0).T)

    def territories(self, prior: Prior, sets: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each set's centre, which strays do not move, and the probability of each spread."""
        x_m, y_m = self.x_m[sets.members], self.y_m[sets.members]
        weights = np.ones(len(x_m))
        for _ in range(3):
            total = sets.total(weights)
            centre_x, centre_y = ((sets.total(weights * axis) / total).astype(np.float32) for axis in (x_m, y_m))
            squared = (x_m - centre_x[sets.owners]) ** 2 + (y_m - centre_y[sets.owners]) ** 2
            typical = np.exp(sets.total(np.log(squared + 100)) / sets.sizes)
            weights = 1 / (2 + squared / typical[sets.owners])
        rarity, stray = self._rarity_at(sets.members)[:-1], shares(prior["stray"])[0]
        # Integrating out the centre costs one crime's worth of rarity, shared among the members.
        log_fit = np.log(falloff(squared * _PRECISIONS) * rarity + stray)
        log_fit -= np.log(rarity) / sets.sizes[sets.owners].astype(np.float32)
        return centre_x, centre_y, posterior((sets.summing @ log_fit.T).T, prior["spread"])

    def _round_centre(self, prior: Prior, trials: Trials, rarity: np.ndarray) -> np.ndarray:
        centre_x, centre_y, spreads = self.territories(prior, trials.sets)
        which, crimes = trials.which, trials.crimes
        sharpness = (trials.sets.sizes / (trials.sets.sizes + 1)).astype(np.float32)[which]
        squared = (self.x_m[crimes] - centre_x[which]) ** 2 + (self.y_m[crimes] - centre_y[which]) ** 2
        fit = falloff(squared * sharpness * _PRECISIONS) * rarity[:-1] * spreads.take(which, axis=1)
        return fit.sum(axis=0) * sharpness

    def _near_members(self, trials: Trials, rarity: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each member close in time to a tried crime: the trial, how far apart in time, and each kernel's fit."""
        members, exists = trials.beside(np.arange(-trials.reach, trials.reach))
        trial, member = np.nonzero(exists)[1], members[exists]
        crime = trials.crimes[trial]
        squared = (self.x_m[crime] - self.x_m[member]) ** 2 + (self.y_m[crime] - self.y_m[member]) ** 2
        fits = rarity.take(trial, axis=1)
        fits[:-1] *= falloff(squared * _PRECISIONS)
        fits[-1] *= self.addresses[crime] == self.addresses[member]
        days = np.abs(self.days[crime] - self.days[member])
        return trial, (days > SAME_OUTING_DAYS).astype(int) + (days > SAME_WEEK_DAYS), fits

    def _mixture(self, prior: Prior, trials: Trials) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
        rarity, count = self._rarity_at(trials.crimes), len(trials.crimes)
        weights = (prior["near"][0] / prior["near"][1]).astype(np.float32)
        trial, apart, fits = near = self._near_members(trials, rarity)
        fit = self._round_centre(prior, trials, rarity) + np.bincount(trial, np.choose(apart, weights @ fits), count)
        total = 1 + np.bincount(trial, weights.sum(axis=1)[apart], count)
        stray, stay = shares(prior["stray"])
        return stray + stay * fit / total, total, near

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """How much likelier each crime's place is in the series than in the background."""
        return np.log(self._mixture(prior, trials)[0])

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """What these series say about spreads, returns and strays."""
        ratio, total, (trial, apart, fits) = self._mixture(prior, Trials.of_members(sets))
        stray, stay = shares(prior["stray"])
        kinds = apart == np.arange(3)[:, None]
        used = prior["near"][0] / prior["near"][1] * ((kinds * (stay / (ratio * total))[trial]) @ fits.T)
        chances = kinds @ ((1 - stray / ratio) / total)[trial]
        strays = (stray / ratio).sum()
        return {
            "spread": self.territories(prior, sets)[2].sum(axis=1),
            "near": np.stack([used, np.broadcast_to(chances[:, None], used.shape)]),
            "stray": np.array([strays, len(ratio) - strays]),
        }
