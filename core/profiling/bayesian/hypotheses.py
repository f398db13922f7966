"""The competing accounts of a series: how the offender travels, from how many anchors, and how often they return."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.bayesian.anchors import Split, by_date, by_place
from core.profiling.bayesian.grounds import hunting_grounds
from core.profiling.bayesian.returns import Returns, return_visits
from core.profiling.centres import spread_m
from core.profiling.parameters import MOST_INDEPENDENT_TRIPS, PLANE_SHARES, RETURN_SAY, STREETS_PRIOR, TRANSIT_SHARE
from core.profiling.settings import ProfileSettings
from core.profiling.sites import Sites
from core.profiling.travel.distances import Plane, Travel
from core.profiling.travel.metrics import METRICS, NO_STREETS_HERE

MOST_PLACES = 250


@dataclass(frozen=True, eq=False)
class Places:
    """The sites as a model reads them. `repeats` counts the crimes folded into an earlier one at the same place."""

    points: np.ndarray
    weights: np.ndarray
    days: np.ndarray
    repeats: float

    @classmethod
    def of(cls, sites: Sites, fold_repeats: bool) -> "Places":
        """One entry per place. Very many are thinned evenly, keeping their total weight."""
        first = np.unique(sites.places, return_index=True)[1]
        weights = np.bincount(sites.places, sites.weights)
        if fold_repeats:
            weights = 1 - np.exp(np.bincount(sites.places, np.log(np.maximum(1 - sites.weights, 1e-12))))
        kept = np.unique(np.linspace(0, len(first) - 1, MOST_PLACES).round().astype(int))
        thinned = weights[kept] if fold_repeats else weights[kept] * weights.sum() / weights[kept].sum()
        return cls(sites.points[first[kept]], thinned, sites.days[first[kept]], sites.weights.sum() - weights.sum())

    @cached_property
    def spread_m(self) -> float:
        """The series' scale."""
        return spread_m(self.points)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One account. Each site's trip counts `weights` times; `log_prior` holds all that does not depend on anchors."""

    travel: Travel
    split: Split
    returns: Returns
    weights: np.ndarray
    log_prior: float
    direction_prior: float


def behaviour_prior(fixed: bool | None, share: float, settings: ProfileSettings) -> float:
    """The prior of a behaviour: as set by hand, else its share of offenders, which the textbook model takes as 0."""
    return float(fixed) if fixed is not None else share if settings.model == "auto" else 0.0


def hypotheses_of(places: Places, sites: Sites, settings: ProfileSettings, layers: Layers) -> list[Hypothesis]:
    points, weights = places.points, places.weights
    returning = behaviour_prior(settings.return_visits, settings.priors.return_visits, settings)
    fresh = np.ones(len(points))
    for _ in range(2):
        single = by_place(points, weights * fresh, 1, 1)[0]
        options = return_visits(points, weights, single.density, places.spread_m, returning)
        fresh = max(options, key=lambda option: option.log_constant + option.fresh @ np.log(single.density)).fresh
    trust, direction = 1.0, behaviour_prior(None, settings.priors.direction, settings)
    if settings.model == "auto":
        trust = (1 + (weights @ fresh / MOST_INDEPENDENT_TRIPS) ** 6) ** (-1 / 6)
    travels, hypotheses = _travels(places, sites, settings, layers), []
    frontage = {travel: travel.log_frontage(points) for travel, _ in travels}
    # On open ground a favoured direction and the hedge already stand for hunting grounds.
    on_streets = [(travel, prior) for travel, prior in travels if not isinstance(travel, Plane)]
    for split, split_prior in _splits(places, weights * (RETURN_SAY + (1 - RETURN_SAY) * fresh), settings):
        ways = travels if len(split.shares) == 1 else _plainest(travels)
        options = return_visits(points, weights, split.density, places.spread_m, returning)
        if len(split.shares) == 1 and on_streets and returning:
            options += hunting_grounds(points, weights, places.spread_m, returning)
        for returns in options:
            counted = trust * weights * returns.fresh
            log_prior = np.log(split_prior) + split.log_prior(counted) + trust * returns.log_constant
            for travel, prior in on_streets if returns.grounds else ways:
                log_travel = np.log(prior) + (trust * weights - counted) @ frontage[travel]
                hypotheses.append(Hypothesis(travel, split, returns, counted, log_prior + log_travel, direction))
    return hypotheses


def _splits(places: Places, weights: np.ndarray, settings: ProfileSettings) -> list[tuple[Split, float]]:
    two = behaviour_prior(None, settings.priors.two_anchors, settings)
    three = behaviour_prior(None, settings.priors.three_anchors, settings)
    priors = {1: 1 - two - three, 2: two, 3: three}
    if fixed := settings.anchors or (1 if settings.commuter else None):
        priors = {fixed: 1.0}
    splits = []
    for anchors, prior in priors.items():
        if prior > 0 and (fixed or len(weights) >= 2 * anchors):
            moves = by_date(places.points, weights, places.days, 2) if anchors == 2 else []
            splits += [(move, prior / 3) for move in moves]
            found = by_place(places.points, weights, anchors, 3 if anchors == 2 else 1)
            splits += [(split, prior * (2 / 3 if moves else 1)) for split in found]
    return splits


def _plainest(travels: list[tuple[Travel, float]]) -> list[tuple[Travel, float]]:
    """With several anchors there are too few sites at each to tell a stretch, unless one was asked for."""
    plain = [(travel, prior) for travel, prior in travels if travel.name not in ("stretched", "manhattan")]
    return [(travel, prior / sum(prior for _, prior in plain)) for travel, prior in plain] or travels


def _travels(places: Places, sites: Sites, settings: ProfileSettings, layers: Layers) -> list[tuple[Travel, float]]:
    metric, priors = settings.metric, settings.priors
    if metric is None and settings.stretch is not None and settings.stretch < 1:
        metric = "stretched"
    if metric is not None or settings.model == "bayes":
        shares = {metric or "manhattan": 1.0}
    else:
        stretch = priors.stretch if settings.stretch is None else 0
        shares = {name: share * (1 - stretch) for name, share in PLANE_SHARES.items()} | {"stretched": stretch}
        if "streets" in layers:
            riding = TRANSIT_SHARE * ("transit" in layers)
            streets = {"network": 1 - riding, "travel_time": riding}
            shares |= {name: share * STREETS_PRIOR / (1 - STREETS_PRIOR) for name, share in streets.items()}
    travels = [
        (travel, share / len(ways))
        for name, share in shares.items()
        if share > 0 and (ways := METRICS[name].variants(places.points, sites, settings, layers))
        for travel in ways
    ]
    if not travels:
        raise InputError(NO_STREETS_HERE)
    return [(travel, share / sum(share for _, share in travels)) for travel, share in travels]
