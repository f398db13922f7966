"""Each set under one offender, and under the explanations that need none. Every likelihood is against the background.

| Rival | Its places | Its dates | What else it explains |
|---|---|---|---|
| Hot place | One address | Steady | Hours, offence and premises |
| Hot spot | A few blocks | Steady | Offence |
| Hot product, prey, setting | Anywhere | Steady | Offence, and one kind of property, victim or premises |
| Mass event | As a series | One outing, of many crimes | Everything |
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from core.series.evidence import parameters
from core.series.evidence.features.dates import DateEvidence
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.place import PlaceEvidence
from core.series.evidence.prior import Prior, log_size_chances
from core.series.evidence.sets import Sets, Trials, blocks
from core.series.offence_groups import OffenceGroup

Terms = dict[str, np.ndarray]
TARGETS = {"hot product": "property", "hot prey": "victim", "hot setting": "premises"}


@dataclass(frozen=True, eq=False)
class Rivals:
    """Sets of three or more crimes, of one group of offences."""

    features: EvidenceFeatures
    prior: Prior
    sets: Sets
    group: OffenceGroup

    @cached_property
    def as_series(self) -> Terms:
        """Each feature's log likelihood ratio for one offender, and under "size" the prior log odds."""
        parts = [self.features.log_odds_by_feature(self.prior, some) for some in self._blocks]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    @property
    def log_odds(self) -> np.ndarray:
        return np.sum(list(self.as_series.values()), axis=0)

    @cached_property
    def habits(self) -> np.ndarray:
        """The M.O.'s part of the evidence for one offender."""
        return self._total(name for name in self.as_series if name.startswith("mo:"))

    @cached_property
    def span_days(self) -> np.ndarray:
        """From the first crime to the last. It is known no better than the dates of most."""
        sets, days = self.sets, self.features.dates.days[self.sets.members]
        vague_days = np.exp(sets.total(np.log(self.features.hours.window_hours[sets.members] / 24 + 0.1)) / sets.sizes)
        return np.maximum(days[sets.bounds[1:] - 1] - days[sets.bounds[:-1]], vague_days)

    @cached_property
    def main_site(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A crime at each set's busiest site, how many of the set are there, and how many other crimes are."""
        points_m, sets = self._tree.data, self.sets
        set_apart = np.column_stack([points_m[sets.members], sets.owners * 2 * parameters.SITE_M])
        own = KDTree(set_apart, balanced_tree=False).query_ball_point(set_apart, parameters.SITE_M, return_length=True)
        main = np.lexsort((-own, sets.owners))[sets.bounds[:-1]]
        there = self._tree.query_ball_point(points_m[sets.members[main]], parameters.SITE_M, return_length=True)
        return sets.members[main], own[main], np.maximum(there - own[main], 0)

    @cached_property
    def targets(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each of `TARGETS`, the trait that best explains each set (or -1), and its log likelihood ratio."""
        habits, sets, kept = self.features.habits, self.sets, parameters.TARGET_KEPT
        seen = (sets.matrix(len(self.features)) @ habits.surprises).tocoo()
        counts, sizes = seen.data.real, sets.sizes[seen.row]
        fits = (
            seen.data.imag
            + counts * np.log(kept)
            + (sizes - counts) * np.log1p(-kept)
            + np.log(habits.appeal[seen.col])
        )
        subjects = np.array([mark.subject if mark else "" for mark in habits.traits.marks], object)[seen.col]
        found = {}
        for name, subject in TARGETS.items():
            entries = np.flatnonzero((subjects == subject) & (counts >= parameters.TARGET_SHARE * sizes) & (fits > 0))
            entries = entries[np.argsort(fits[entries], kind="stable")]
            traits, best = np.full(len(sets), -1), np.zeros(len(sets))
            traits[seen.row[entries]], best[seen.row[entries]] = seen.col[entries], fits[entries]
            found[name] = traits, best
        return found

    def can_be(self, name: str) -> np.ndarray:
        """Which sets meet a rival's definition."""
        if name in TARGETS:
            return self.targets[name][0] >= 0
        if name == "mass event":
            surging = self.sets.total(self.features.dates.surges[self.sets.members] >= parameters.LEAST_SURGE)
            longest_days = np.where(2 * surging > self.sets.sizes, parameters.LONGEST_SURGE_DAYS, parameters.EVENT_DAYS)
            return (self.span_days <= longest_days) & (self.sets.sizes >= parameters.SMALLEST_EVENT)
        crime, count, _ = self.main_site
        at_one_site = (count >= parameters.CONFINED_SHARE * self.sets.sizes) & ~self.features.place.rough[crime]
        lasting = self.span_days > parameters.SPREE_DAYS
        return (
            at_one_site
            if name == "hot place"
            else ~at_one_site & lasting & (self.sets.sizes >= parameters.SMALLEST_SPOT)
        )

    def terms(self, name: str) -> Terms:
        """A rival's Bayes factor against one offender, and what that misses: the search picks out crimes that
        happen to share habits, it leaves the rest of a crowd behind, and a hot place has a past. Size and
        the lack of any M.O. bear on all three.
        """
        gap = self._against_series(name) - self._spree_or_series
        return {
            "constant": np.ones(len(self.sets)),
            "bayes_factor": parameters.TEMPERING * np.arcsinh(gap / parameters.TEMPERING),
            "habits": np.arcsinh(self.habits / 2),
            "bystanders": self._bystanders,
            "no_mo": np.full(len(self.sets), float(not any(part.startswith("mo:") for part in self.as_series))),
            "size": np.log(self.sets.sizes / 3),
            "past": np.log1p(self.main_site[2]) * (name == "hot place"),
        }

    @cached_property
    def _bystanders(self) -> np.ndarray:
        """The log of how much busier than usual each set's area was meanwhile, leaving the set itself out."""
        place, sets, excess = self.features.place, self.sets, np.zeros(len(self.sets))
        centres = np.column_stack(place.territories(self.prior, sets)[:2])
        squared_m = ((self._tree.data[sets.members] - centres[sets.owners]) ** 2).sum(axis=1)
        radii_m = np.clip(1.5 * np.sqrt(sets.total(squared_m) / sets.sizes), *parameters.BYSTANDER_RADII_M)
        for k, (centre, radius_m) in enumerate(zip(centres, radii_m, strict=True)):
            days = place.days[np.setdiff1d(np.array(self._tree.query_ball_point(centre, radius_m), int), sets[k], True)]
            first, last = place.days[sets[k][[0, -1]]] + (-0.5, 0.5)
            usual = len(days) * min((last - first) / max(self.features.dates.days_covered, 1), 1)
            excess[k] = np.log((((days >= first) & (days <= last)).sum() + 1) / (usual + 1))
        return excess

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.column_stack([self.features.place.x_m, self.features.place.y_m]), balanced_tree=False)

    def _against_series(self, name: str) -> np.ndarray:
        if name == "mass event":
            spread = parameters.MASS_EVENT_LOG_SPREAD
            log_chances = -0.5 * (np.log(self.sets.sizes / parameters.MASS_EVENT_CRIMES) / spread) ** 2
            return self._as_one_outing + log_chances - np.log(self.sets.sizes * spread * np.sqrt(2 * np.pi))
        prior = self.prior | parameters.RIVAL_PRIORS[name]
        gained = self._chained(self.features.place, prior) + self._chained(self.features.dates, prior)
        if name == "hot place":
            gained += self.as_series["hours"] + self.targets["hot setting"][1]
        elif name in TARGETS:
            gained += self.targets[name][1]
        return gained - self._total(["place", "days", "hours"]) - self.habits

    @cached_property
    def _as_one_outing(self) -> np.ndarray:
        """Against a series of the same size, with the size left for each explanation to account for."""
        dates = self._chained(self.features.dates, self.prior | parameters.ONE_OUTING)
        return dates - self.as_series["days"] - log_size_chances(self.prior, self.sets.sizes)

    @cached_property
    def _spree_or_series(self) -> np.ndarray:
        stops = 1 / (self.group.spree_crimes - 1)
        spree = self._as_one_outing + np.log(stops) + (self.sets.sizes - 2) * np.log1p(-stops)
        return np.logaddexp(0, spree + np.log(parameters.SPREE_ODDS))

    @cached_property
    def _blocks(self) -> list[Sets]:
        return [self.sets.take(np.r_[block]) for block in blocks(len(self.sets), 1000)]

    def _chained(self, feature: PlaceEvidence | DateEvidence, prior: Prior) -> np.ndarray:
        return np.concatenate(
            [
                np.bincount(some.owners[some.ranks > 0], feature.log_ratio(prior, Trials.in_turn(some)), len(some))
                for some in self._blocks
            ]
        )

    def _total(self, names: Iterable[str]) -> np.ndarray:
        return sum((self.as_series[name] for name in names), np.zeros(len(self.sets)))
