"""The search of one group of offences: all of it, or only what some reports can bear on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.incidents.values import among
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate, continues
from core.series.evidence import parameters
from core.series.evidence.consensus import DrawnSeries, consensus
from core.series.evidence.events import Events
from core.series.evidence.features.background import areas_of
from core.series.evidence.features.features import EvidenceFeatures, keys_of
from core.series.evidence.membership import memberships, reviewed
from core.series.evidence.neighbours import within_reach
from core.series.evidence.prior import Prior
from core.series.evidence.sampler import Draws, draw_partitions
from core.series.evidence.sequels import with_sequels_joined
from core.series.evidence.sets import Sets, lowest
from core.series.evidence.verdicts.confidence import Verdicts
from core.series.evidence.verdicts.rivals import Rivals
from core.series.evidence.verdicts.scans import with_scans
from core.series.evidence.verdicts.wording import Wording
from core.series.naming import Namer
from core.series.offence_groups import OffenceGroup
from core.series.pattern_types import STRONG, WORTH_KEEPING, is_strong
from core.timing.as_of import covered, start_days

_SHUFFLED_CRIMES = 3000
_MOST_SHUFFLES = 3


@dataclass(frozen=True)
class Lessons:
    """What a whole search of so many incidents learned: what series are like there, and, once any strong one
    is found, how many strong ones the same crimes give `by_chance` and how many were `found` then.
    """

    incident_count: int
    pseudo_counts: dict[str, list]
    by_chance: float = 0
    found: int = 0

    @classmethod
    def of(cls, incident_count: int, prior: Prior) -> "Lessons":
        return cls(incident_count, {name: counts.round(5).tolist() for name, counts in prior.items()})

    @property
    def trust(self) -> float:
        """What confidences are scaled by, where chance gives more strong series than being strong allows for.

        Where it gives half as many as were found, or more, none is left strong.
        """
        return min((2 - STRONG) / (1 + self.by_chance / max(self.found, 1)), 1)

    @cached_property
    def prior(self) -> Prior:
        return parameters.DEFAULT_PRIOR | {name: np.array(counts) for name, counts in self.pseudo_counts.items()}


@dataclass(frozen=True, eq=False)
class GroupSearch:
    """Located incidents of one group, of which there is at least one, and the `dataset` that they are part of."""

    incidents: Incidents
    group: OffenceGroup
    dataset: Incidents | None = None

    @cached_property
    def events(self) -> Events:
        return Events.of(self.incidents)

    @cached_property
    def features(self) -> EvidenceFeatures:
        return EvidenceFeatures.build(self.events.firsts, self._backdrop)

    @cached_property
    def _backdrop(self) -> Incidents | None:
        """For a small group, a sample of the other crimes. Six arsons alone cannot show that they are close."""
        if self.dataset is None or len(self.incidents) >= parameters.SMALL_GROUP:
            return None
        others = self.dataset.located()
        rows = np.flatnonzero(~among(others.ids, self.incidents.ids))
        sample = lowest(keys_of(others.table["incident_id"].iloc[rows]), parameters.BACKDROP_CRIMES)
        return others.take(np.sort(rows[sample])) if len(rows) else None

    def whole(self, anchor: Prior, progress: Progress = silent) -> tuple[list[Candidate], Lessons]:
        """Every candidate, starting from this prior."""
        progress(0, "Measuring ordinary crime")
        draws = draw_partitions(self.features, anchor, part_of(progress, 0.15, 0.95))
        return self._candidates(self.verdicts(draws)), Lessons.of(len(self.incidents), draws.prior)

    def around(
        self, changed: Collection[str], held: Sequence[Candidate], prior: Prior, relearn: bool = False
    ) -> tuple[list[Candidate], Lessons]:
        """The candidates that hold a `changed` incident. They take no crime from one `held` unless they continue it."""
        seeds, standing = self._crimes_of(changed), self._sets_of(held)
        reach = None if relearn else within_reach(self.features, prior, seeds, standing)
        if reach is not None and len(reach) < 3:
            return [], Lessons.of(len(self.incidents), prior)
        draws = draw_partitions(self.features, prior, learning=relearn, among=reach, start=standing)
        return self._candidates(self.verdicts(draws, seeds, standing)), Lessons.of(len(self.incidents), draws.prior)

    def verdicts(self, draws: Draws, seeds: np.ndarray | None = None, standing: Sets | None = None) -> Verdicts | None:
        """On the sets that the draws and the scans agree on, if there are any; given `seeds`, on those with one."""
        features, drawn = self.features, DrawnSeries(draws.labels)
        found = consensus(drawn)
        for _ in range(2):
            found = with_sequels_joined(features, draws.prior, found)
        found = reviewed(features, draws.prior, found, draws.partners)
        sets, scanned = with_scans(features, found)
        if seeds is not None and standing is not None:
            sets = _beside(sets.take(np.flatnonzero(sets.total(np.isin(sets.members, seeds)))), standing, len(features))
            sets = sets.take(np.flatnonzero(sets.total(np.isin(sets.members, seeds))))
        if not len(sets):
            return None
        # Sequels that were joined lie in different series of each draw, so they keep the purity of their parts.
        of_crime = np.append(found.purity, 0)[found.sets.labels(len(features))]
        purity = np.maximum(drawn.judge(sets).purity, sets.total(of_crime[sets.members]) / sets.sizes)
        evidence = sets.total(scanned[sets.members]) / sets.sizes
        return Verdicts(Rivals(features, draws.prior, sets, self.group), purity, evidence)

    def strong_by_chance(self, prior: Prior, found: int) -> float:
        """How many strong series the same crimes give when shuffled. It stops once that is plainly under `found`."""
        events, rng = self.events.firsts, np.random.default_rng(0)
        areas = areas_of(events.table[["x_m", "y_m"]].to_numpy(), _SHUFFLED_CRIMES // 2)
        sample = events.take(np.isin(areas, np.linspace(0, areas.max(), 3).round()) | (areas.max() < 2))
        counts: list[float] = []
        while not counts or (len(counts) < _MOST_SHUFFLES and np.mean(counts) > (1 - STRONG) * found):
            search = replace(self, incidents=self._shuffled(sample, rng))
            verdicts = search.verdicts(draw_partitions(search.features, prior, learning=False))
            counts.append(sum(map(is_strong, verdicts.confidence())) * len(events) / len(sample) if verdicts else 0)
        return float(np.mean(counts))

    def _shuffled(self, sample: Incidents, rng: np.random.Generator) -> Incidents:
        """With others' dates, and their places unless the file is too short to tell a series from a busy place."""
        backdrop = self._backdrop

        def others() -> pd.DataFrame:
            if backdrop:
                return backdrop.table.iloc[rng.integers(len(backdrop), size=len(sample))]
            return sample.table.iloc[_dealt(sample, rng)]

        table = sample.table
        if np.ptp(covered(start_days(backdrop or self.incidents))) >= parameters.SHORT_FILE_DAYS:
            table = table.assign(**others()[["x_m", "y_m", "precision_m"]].reset_index(drop=True))
        return _on_dates_of(replace(sample, table=table), others())

    @cached_property
    def _crime_of_row(self) -> np.ndarray:
        return np.argsort(self.features.rows)[self.events.reports.labels(len(self.incidents))]

    def _crimes_of(self, incident_ids: Collection[str]) -> np.ndarray:
        return np.unique(self._crime_of_row[self.incidents.rows_among(incident_ids)])

    def _sets_of(self, candidates: Sequence[Candidate]) -> Sets:
        rows = self.incidents.ids.get_indexer([each for candidate in candidates for each in candidate.incident_ids])
        owners = np.repeat(np.arange(len(candidates)), [len(candidate.incident_ids) for candidate in candidates])
        labels = np.full(len(self.features), -1)
        labels[self._crime_of_row[rows[rows >= 0]]] = owners[rows >= 0]
        return Sets.from_labels(labels)

    def _candidates(self, verdicts: Verdicts | None) -> list[Candidate]:
        if verdicts is None:
            return []
        rivals, ids = verdicts.rivals, self.incidents.table["incident_id"].to_numpy(object)
        sets, wording, namer = rivals.sets, Wording(rivals), Namer(self.events.firsts)
        belonging = np.zeros(len(self.features))
        belonging[sets.members] = memberships(self.features, rivals.prior, sets).round(4)
        beyond_chance, confidence = verdicts.beyond_chance().round(4), verdicts.confidence().round(4)
        candidates = []
        for k, pattern_type in enumerate(verdicts.types()):
            if beyond_chance[k] >= WORTH_KEEPING:
                events = np.sort(self.features.rows[sets[k]])
                rows = np.sort(self.events.reports.take(events).members)
                candidate = Candidate(
                    incident_ids=tuple(ids[rows]),
                    confidence=float(confidence[k]),
                    membership=tuple(belonging[self._crime_of_row[rows]].tolist()),
                    name=namer.name(events, self.group, wording.marks(k, pattern_type)),
                    offence_group=self.group.name,
                    pattern_type=pattern_type,
                    reason=wording.reason(k, pattern_type),
                    beyond_chance=float(beyond_chance[k]),
                )
                candidates.append(candidate)
        return candidates


def _beside(sets: Sets, standing: Sets, crime_count: int) -> Sets:
    """Each set with the rest of a standing one that it is mostly part of, and without crimes of one it only grazes."""
    labels, held = sets.labels(crime_count), standing.labels(crime_count)
    for k in np.setdiff1d(held[sets.members], -1):
        crimes = standing[k]
        met, shared = np.unique(labels[crimes][labels[crimes] >= 0], return_counts=True)
        best = shared.argmax()
        if not continues(shared[best], len(crimes), sets.sizes[met[best]]):
            labels[crimes] = -1
        elif 2 * shared[best] < len(crimes):
            labels[crimes] = met[best]
    return Sets.from_labels(labels, at_least=3)


def _dealt(incidents: Incidents, rng: np.random.Generator) -> np.ndarray:
    """For each row, another of the same offence."""
    offences = pd.factorize(incidents.table["offence"])[0]
    return np.lexsort((rng.random(len(offences)), offences))[np.argsort(np.argsort(offences, kind="stable"))]


def with_dates_dealt_again(incidents: Incidents, rng: np.random.Generator) -> Incidents:
    """Within each offence. Busy months survive, as do busy places with their hours and M.O., and series do not."""
    return _on_dates_of(incidents, incidents.table.iloc[_dealt(incidents, rng)])


def _on_dates_of(incidents: Incidents, others: pd.DataFrame) -> Incidents:
    table = incidents.table
    shift = others["occurred_from"].dt.normalize().to_numpy() - table["occurred_from"].dt.normalize().to_numpy()
    table = table.assign(**{name: table[name] + shift for name in ("occurred_from", "occurred_to")})
    return replace(incidents, table=table.sort_values(["occurred_from", "incident_id"], ignore_index=True))
