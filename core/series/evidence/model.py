"""A file made ready for questions about any set of its crimes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.narratives import Narratives
from core.series.evidence.parameters import DEFAULT_PRIOR, LARGEST_SERIES
from core.series.evidence.prior import Prior, updated
from core.series.evidence.sampler import draw_partitions
from core.series.evidence.sets import Sets
from core.series.labels import series_count

_MOST_TRAINING_SERIES = 2000
_STORED_DRAWS = 24


@dataclass(frozen=True, eq=False)
class EvidenceModel:
    """`draws` are plausible partitions of the crimes into series, a row of labels each."""

    incidents: Incidents
    features: EvidenceFeatures
    prior: Prior
    draws: np.ndarray

    @cached_property
    def narratives(self) -> Narratives:
        """The reports' free text, ready to compare."""
        return Narratives.build(self.incidents.table["narrative"].iloc[self.features.rows])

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

    def sets_of(self, sets: Sequence[Sequence[str]]) -> tuple[np.ndarray, Sets]:
        """The places of those sets of ids that have a crime here, and their crimes."""
        rows = self.incidents.ids.get_indexer([each for incident_ids in sets for each in incident_ids])
        owners = np.repeat(np.arange(len(sets)), [len(each) for each in sets])[rows >= 0]
        return np.unique(owners), Sets.from_pairs(owners, self._crime_of_row[rows[rows >= 0]])

    def ids_of(self, crimes: np.ndarray) -> list[str]:
        return self.incidents.ids[self.features.rows[crimes]].tolist()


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
    """The model of a file that has not been searched."""
    progress(0, "Measuring ordinary crime")
    incidents, features = _measured(incidents)
    draws = draw_partitions(features, prior_from(training), part_of(progress, 0.15, 1))
    return EvidenceModel(incidents, features, draws.prior, draws.labels[:: len(draws.labels) // _STORED_DRAWS].copy())


def fit_evidence(incidents: Incidents, prior: Prior, candidates: Sequence[Candidate]) -> EvidenceModel:
    """The model of a file in which a search has found these. Each is in as many draws as its confidence earns."""
    incidents, features = _measured(incidents)
    model = EvidenceModel(incidents, features, prior, np.full((_STORED_DRAWS, len(features)), -1, np.int32))
    places, sets = model.sets_of([each.incident_ids for each in candidates])
    earned = np.array([each.confidence for each in candidates])[places][sets.owners] * _STORED_DRAWS
    model.draws[:, sets.members] = np.where(np.arange(_STORED_DRAWS)[:, None] < earned.round(), sets.owners, -1)
    _ = model.narratives  # So that a stored model answers at once.
    return model


def _measured(incidents: Incidents) -> tuple[Incidents, EvidenceFeatures]:
    if not len(incidents := incidents.located()):
        raise InputError("No incident has a usable place; check the coordinate columns.")
    return incidents, EvidenceFeatures.build(incidents)
