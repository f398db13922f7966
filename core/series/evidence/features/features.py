"""A file's crimes as the four features that judge them, and the one question put to all four."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.progress import refuse_in_web_request
from core.series.evidence.features.dates import DateEvidence
from core.series.evidence.features.habits import HabitEvidence
from core.series.evidence.features.hours import HourEvidence
from core.series.evidence.features.place import PlaceEvidence
from core.series.evidence.features.traits import Traits, expectations
from core.series.evidence.prior import Prior, log_joining_odds, tally_sizes
from core.series.evidence.sets import Sets, Trials, blocks


def days_of(times: pd.Series) -> np.ndarray:
    """Days since 1970."""
    return times.to_numpy("datetime64[s]").astype(np.int64) / 86_400


def keys_of(incident_ids: pd.Series) -> np.ndarray:
    return pd.util.hash_array(incident_ids.to_numpy(object), categorize=False)


def allowing_change(log_ratio: np.ndarray, chance: float) -> np.ndarray:
    """The evidence from a habit that may, with this chance, have changed."""
    return np.logaddexp(np.log(chance), np.log1p(-chance) + log_ratio)


@dataclass(frozen=True, eq=False)
class EvidenceFeatures:
    """Crime k is row `rows[k]` of the incidents: crimes are numbered by the middles of their windows.

    `keys` are hashes of the ids, from which each crime draws its own random numbers.
    """

    rows: np.ndarray
    keys: np.ndarray
    place: PlaceEvidence
    dates: DateEvidence
    hours: HourEvidence
    habits: HabitEvidence

    @classmethod
    def build(cls, incidents: Incidents, backdrop: Incidents | None = None) -> "EvidenceFeatures":
        """Measure the background of located incidents. Their labels are not read.

        Other crimes in a `backdrop` help to show where and when crime is usual, and take no other part.
        """
        refuse_in_web_request("The evidence method")
        table = pd.concat([incidents.table, backdrop.table]) if backdrop else incidents.table
        start, end = days_of(table["occurred_from"]), days_of(table["occurred_to"])
        dated_only = ~table["hour_known"].to_numpy(bool)
        start, end = np.where(dated_only, np.floor(start), start), np.where(dated_only, np.floor(end) + 1, end)
        rows = np.argsort(start + end, kind="stable")
        start, window_days = start[rows], (end - start)[rows]
        days, points_m = start + window_days / 2, table[["x_m", "y_m"]].to_numpy()[rows]
        keys, own = keys_of(table["incident_id"])[rows], rows < len(incidents)
        place = PlaceEvidence.build(points_m, days, table["precision_m"].to_numpy(float)[rows], own)
        traits = Traits.build(incidents, rows[own])
        return cls(
            rows[own],
            keys[own],
            place,
            DateEvidence.build(points_m, days, window_days, keys, own),
            HourEvidence.build(np.round(start[own] % 1 * 24, 3), window_days[own] * 24, traits.has),
            HabitEvidence.build(traits, expectations(traits, points_m[own], days[own], place.addresses)),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """The log likelihood ratio, series against background, of each trial."""
        if not len(trials.crimes):
            return np.empty(0)
        place, *others = (part.log_ratio(prior, trials) for part in (self.place, self.dates, self.hours, self.habits))
        return sum(others, place)

    def log_ratios_by_feature(self, prior: Prior, trials: Trials) -> dict[str, np.ndarray]:
        """The same in its parts, under the names that reasons use."""
        return {
            "place": self.place.log_ratio(prior, trials),
            "days": self.dates.log_ratio(prior, trials),
            "hours": self.hours.log_ratio(prior, trials),
        } | self.habits.log_ratios_by_field(prior, trials)

    def log_odds_by_feature(self, prior: Prior, sets: Sets) -> dict[str, np.ndarray]:
        """Each set as one series against all of it as background, by the chain rule in order of time."""
        follows = np.flatnonzero(sets.ranks)
        steps = {"size": log_joining_odds(prior).take(sets.ranks[follows], mode="clip")}
        if len(follows):
            steps |= self.log_ratios_by_feature(prior, Trials.in_turn(sets))
        return {name: np.bincount(sets.owners[follows], step, len(sets)) for name, step in steps.items()}

    def log_odds_of_joining(self, prior: Prior, first: Sets, second: Sets, habits_change: float) -> np.ndarray:
        """Each pair of sets as one series against two. Any one M.O. habit may differ with chance `habits_change`."""
        log_odds = np.zeros(len(first))
        for block in blocks(len(first), 400):
            one, other = first.take(np.r_[block]), second.take(np.r_[block])
            both = Sets.from_pairs(np.append(one.owners, other.owners), np.append(one.members, other.members))
            for name, part in self.log_odds_by_feature(prior, both + one + other).items():
                gain = np.array([1, -1, -1]) @ part.reshape(3, -1)
                log_odds[block] += allowing_change(gain, habits_change) if name.startswith("mo:") else gain
        return log_odds

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """What these series, each of two or more crimes, say series are like."""
        tallies = tally_sizes(prior, sets.sizes)
        if len(sets):
            for part in (self.place, self.dates, self.hours, self.habits):
                tallies |= part.tally(prior, sets)
        return tallies
