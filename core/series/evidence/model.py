"""Fitting the method to a file, and reading off its series."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.evidence.confidence import confidences
from core.series.evidence.consensus import Consensus, consensus
from core.series.evidence.features.background import areas_of
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.narratives import Narratives
from core.series.evidence.membership import memberships, reviewed
from core.series.evidence.parameters import DEFAULT_PRIOR, LARGEST_SERIES
from core.series.evidence.prior import Prior, updated
from core.series.evidence.sampler import Draws, draw_partitions
from core.series.evidence.sequels import with_sequels_joined
from core.series.evidence.sets import Sets
from core.series.labels import series_count

_SHUFFLED_CRIMES = 6000
_MOST_SHUFFLES = 3
_MOST_TRAINING_SERIES = 2000
_STORED_DRAWS = 24


@dataclass(frozen=True, eq=False)
class EvidenceModel:
    """Everything learned from one file. `draws` are plausible partitions into series, a row of labels each."""

    incidents: Incidents
    features: EvidenceFeatures
    prior: Prior
    draws: np.ndarray
    found: Consensus
    confidence: np.ndarray
    membership: np.ndarray

    @cached_property
    def narratives(self) -> Narratives:
        """The reports' free text, ready to compare."""
        return Narratives.build(self.incidents.table["narrative"].iloc[self.features.rows])

    @cached_property
    def by_chance(self) -> tuple[np.ndarray, float]:
        """The confidences of series found once the crimes are shuffled, and how many series each stands for."""
        table, rng = self.incidents.table, np.random.default_rng(0)
        areas = areas_of(table[["x_m", "y_m"]].to_numpy(), _SHUFFLED_CRIMES // 3)
        sample = self.incidents.take(np.isin(areas, np.linspace(0, areas.max(), 4).round()))
        found, shuffles = [], min(max(_SHUFFLED_CRIMES // len(sample), 1), _MOST_SHUFFLES)
        for _ in range(shuffles):
            features = EvidenceFeatures.build(_shuffled(sample, rng))
            draws = draw_partitions(features, self.prior, silent, learning=False)
            found.append(confidences(features, self.prior, _settled(features, draws)))
        return np.concatenate(found), len(table) / len(sample) / shuffles

    @cached_property
    def _crime_of_row(self) -> np.ndarray:
        return np.argsort(self.features.rows)

    def crimes_of(self, incident_ids: Iterable[str]) -> np.ndarray:
        """These incidents as the features number them: distinct and ascending."""
        crimes = np.unique(self._crime_of_row[self.incidents.rows_of(incident_ids)])
        if not len(crimes):
            raise InputError("No incident was chosen; choose at least one.")
        return crimes

    def crimes_among(self, incident_ids: Iterable[str]) -> np.ndarray:
        """The same, passing over ids that the model does not hold."""
        return np.unique(self._crime_of_row[self.incidents.rows_among(incident_ids)])

    def ids_of(self, crimes: np.ndarray) -> list[str]:
        return self.incidents.ids[self.features.rows[crimes]].tolist()


def _settled(features: EvidenceFeatures, draws: Draws) -> Consensus:
    found = consensus(draws.labels)
    for _ in range(2):
        found = with_sequels_joined(features, draws.prior, found)
    return reviewed(features, draws.prior, found, draws.partners)


def _shuffled(incidents: Incidents, rng: np.random.Generator) -> Incidents:
    """Dates, and then places, dealt again within each offence: hotspots and busy months survive and series do not."""
    table = incidents.table
    offences = pd.factorize(table["offence"])[0]
    back = np.argsort(np.argsort(offences, kind="stable"))
    for_dates, for_places = (np.lexsort((rng.random(len(table)), offences))[back] for _ in range(2))
    dates = table["occurred_from"].dt.normalize().to_numpy()
    moved = {name: table[name] + (dates[for_dates] - dates) for name in ("occurred_from", "occurred_to")}
    moved |= {name: table[name].to_numpy()[for_places] for name in ("x_m", "y_m")}
    return replace(incidents, table=table.assign(**moved))


def prior_from(training: Incidents | None) -> Prior:
    """The default prior plus what labelled series show. A few labels move it a little and many move it far."""
    if training is None or not series_count(training := training.located(), 2):
        return DEFAULT_PRIOR
    features = EvidenceFeatures.build(training)
    whole = Sets.from_labels(pd.factorize(training.table["series"])[0][features.rows])
    pieces = Sets.from_pairs(whole.bounds[whole.owners] + whole.ranks // LARGEST_SERIES, whole.members)
    sets, prior = pieces.take(np.flatnonzero(pieces.sizes > 1)[-_MOST_TRAINING_SERIES:]), DEFAULT_PRIOR
    for _ in range(6):
        prior = updated(DEFAULT_PRIOR, features.tally(prior, sets))
    # Long series are the ones that get noticed and labelled, so labels misstate how long series are.
    return prior | {"size": DEFAULT_PRIOR["size"]}


def search_file(incidents: Incidents, training: Incidents | None = None, progress: Progress = silent) -> EvidenceModel:
    """The model, leaving what only pages ask for to be worked out on first use."""
    incidents = incidents.located()
    if not len(incidents):
        raise InputError("No incident has a usable place; check the coordinate columns.")
    progress(0, "Measuring ordinary crime")
    features = EvidenceFeatures.build(incidents)
    draws = draw_partitions(features, prior_from(training), part_of(progress, 0.15, 0.95))
    progress(0.95, "Settling the series")
    found, prior = _settled(features, draws), draws.prior
    stored = draws.labels[:: len(draws.labels) // _STORED_DRAWS].copy()
    judged = confidences(features, prior, found), memberships(features, prior, found.sets)
    return EvidenceModel(incidents, features, prior, stored, found, *judged)


def fit_evidence(incidents: Incidents, training: Incidents | None = None, progress: Progress = silent) -> EvidenceModel:
    """Search the file and prepare every later question, so that a stored model answers at once."""
    model = search_file(incidents, training, part_of(progress, 0, 0.75))
    progress(0.75, "Seeing what chance alone gives")
    _ = model.by_chance, model.narratives
    return model


def find_series(model: EvidenceModel) -> list[Candidate]:
    """The model's series, surest first. No crime is in two."""
    sets = model.found.sets
    order = np.lexsort((model.features.rows[sets.members], sets.owners))
    ids, membership = model.ids_of(sets.members[order]), model.membership[order].tolist()
    candidates = [
        Candidate(tuple(ids[start:end]), float(confidence), tuple(membership[start:end]))
        for start, end, confidence in zip(sets.bounds[:-1], sets.bounds[1:], model.confidence, strict=True)
    ]
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def expected_by_chance(model: EvidenceModel, confidence: float) -> float:
    """How many series at or above this confidence the same crimes give when shuffled."""
    found, each = model.by_chance
    return float((found >= confidence).sum() * each)
