"""One dataset made ready for the cores method: its pairs compared, and every open setting taken from the data."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import numpy as np

from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import refuse_in_web_request
from core.series.cores import parameters
from core.series.cores.enumeration import CoreRule
from core.series.cores.graph import Graph
from core.series.cores.pairs import SpaceTime, candidate_pairs
from core.series.cores.similarity import Feature, cohesion, fit_features, similarities
from core.series.settings import ByFeature, DetectionSettings

SAMPLED_TRIPLES = 6000
SAMPLED_STRANGERS = 40


@dataclass(frozen=True, eq=False)
class Comparisons:
    """What does not depend on the settings: s_j of each candidate pair, and θs that chance rarely reaches."""

    incidents: Incidents
    space_time: SpaceTime
    features: tuple[Feature, ...]
    left: np.ndarray
    right: np.ndarray
    similarities: np.ndarray
    default_thetas: np.ndarray

    @cached_property
    def default_weights(self) -> np.ndarray:
        """Each feature's importance over its range here, so that text, which never matches fully, has its say."""
        sample = self.similarities[:: len(self.similarities) // 50_000 + 1]
        reach = np.quantile(sample, parameters.RANGE_QUANTILE, axis=0) - sample.mean(axis=0, dtype=float)
        importance = np.array([parameters.IMPORTANCE.get(feature.key, 1.0) for feature in self.features])
        weights = importance / np.maximum(reach, parameters.LEAST_RANGE)
        return weights / weights.sum()

    @cached_property
    def chance(self) -> np.ndarray:
        """Each crime's mean s_j with random others, which is high where its values are common."""
        rng, rows = np.random.default_rng(0), np.arange(len(self.incidents))
        draws = (similarities(self.features, rows, rng.permutation(rows)) for _ in range(SAMPLED_STRANGERS))
        return reduce(np.add, draws) / SAMPLED_STRANGERS

    def graph(self, weights: np.ndarray) -> Graph:
        """Every candidate pair, with its γ."""
        return Graph(len(self.incidents), self.left, self.right, self.similarities @ weights.astype(np.float32))

    def by_key(self, values: np.ndarray) -> ByFeature:
        """A value per feature, in the form that settings hold."""
        return tuple((feature.key, float(value)) for feature, value in zip(self.features, values, strict=True))

    def overridden(self, defaults: np.ndarray, chosen: ByFeature) -> np.ndarray:
        """A value per feature: the chosen one where there is one."""
        return np.array([dict(chosen).get(key, default) for key, default in self.by_key(defaults)])


@lru_cache(maxsize=2)
def compare(incidents: Incidents) -> Comparisons:
    """Compare each located crime with its neighbours. The last two results are kept, for the next method or fold."""
    refuse_in_web_request("Comparing all crimes")
    incidents = incidents.located()
    if len(incidents) < 3:
        raise InputError("A series needs at least three incidents with a date and a place; choose more incidents.")
    space_time, rows = SpaceTime.of(incidents), np.arange(len(incidents))
    features, nearest = fit_features(incidents, space_time), space_time.nearest(rows)
    left, right = candidate_pairs(rows, nearest)

    rng, count = np.random.default_rng(0), nearest.shape[1]
    crime, first = rng.integers(len(rows), size=SAMPLED_TRIPLES), rng.integers(count, size=SAMPLED_TRIPLES)
    second = (first + rng.integers(1, count, size=SAMPLED_TRIPLES)) % count
    chance = cohesion(features, np.column_stack([crime, nearest[crime, first], nearest[crime, second]]))
    thetas = np.maximum(
        np.quantile(chance, 1 - parameters.CHANCE_OF_DEFINING, axis=0) - parameters.THETA_SLACK, parameters.LOWEST_THETA
    )
    return Comparisons(incidents, space_time, features, left, right, similarities(features, left, right), thetas)


@dataclass(frozen=True, eq=False)
class CoresModel:
    """A dataset's similarity graph and its rule for cores. `threshold` is Δ; `settings` are as typed or trained."""

    incidents: Incidents
    space_time: SpaceTime
    rule: CoreRule
    threshold: float
    graph: Graph
    settings: DetectionSettings

    @property
    def features(self) -> tuple[Feature, ...]:
        """The features, in the order of the rule's weights and θs."""
        return self.rule.features


def _usual_d(graph: Graph, rule: CoreRule) -> int:
    """The most defining features that nearly all connected triples have."""
    centres = np.flatnonzero(np.diff(graph.adjacency.indptr) >= 2)
    centres = centres[:: len(centres) // SAMPLED_TRIPLES + 1]
    if not len(centres):
        return 2
    first, last = graph.adjacency.indptr[centres], graph.adjacency.indptr[centres + 1] - 1
    triples = np.column_stack([centres, graph.adjacency.indices[first], graph.adjacency.indices[last]])
    counts = rule.defining(cohesion(rule.features, triples)).sum(axis=1)
    return max(int(np.quantile(counts, 1 - parameters.TRIPLES_THAT_ARE_CORES)), 1)


def model_of(comparisons: Comparisons, settings: DetectionSettings) -> CoresModel:
    features = comparisons.features
    weights = comparisons.overridden(comparisons.default_weights, settings.weights)
    if not weights.any():
        raise InputError("Every weight is 0, so no two crimes are alike; raise at least one.")
    if (settings.d or 0) > len(features):
        raise InputError(f"These incidents have only {len(features)} features; set d to that or less.")
    weights /= weights.sum()
    pairs = comparisons.graph(weights)
    threshold = pairs.threshold_for(parameters.LINKED_SHARE) if settings.threshold is None else settings.threshold
    graph = pairs.above(threshold).strongest(parameters.STRONGEST_EDGES[settings.core_size])
    thetas = comparisons.overridden(comparisons.default_thetas, settings.thetas)
    rule = CoreRule(features, weights, thetas, 1, settings.core_size, settings.density)
    rule = replace(rule, d=settings.d or _usual_d(graph, rule))
    return CoresModel(comparisons.incidents, comparisons.space_time, rule, threshold, graph, settings)


def fit_model(incidents: Incidents, settings: DetectionSettings | None = None) -> CoresModel:
    """The graph and the rule for these incidents, whichever method the settings name."""
    return model_of(compare(incidents), settings or DetectionSettings())
