"""Plain counts about a set of crimes, each beside its base rate among the other crimes nearby."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.series.evidence.features.traits import Traits
from core.series.evidence.model import EvidenceModel
from core.series.evidence.sets import Sets, lowest
from core.timing.hours import PeakHours, peak_hours
from core.timing.tempo import Tempo, span_days

NEARBY_CRIMES = 300
_FEWEST_PEERS = 30


@dataclass(frozen=True, eq=False)
class Surroundings:
    """`members` are ascending crimes. `known_peak` and `tempo` are the whole series', which may have more."""

    model: EvidenceModel
    members: np.ndarray
    known_peak: PeakHours | None = None
    tempo: Tempo | None = None

    @cached_property
    def peak(self) -> PeakHours:
        return self.known_peak or peak_hours(self.model.incidents.table.iloc[self.model.features.rows[self.members]])

    @property
    def traits(self) -> Traits:
        """The file's vocabulary of offences and M.O."""
        return self.model.features.habits.traits

    @cached_property
    def metres(self) -> np.ndarray:
        """Every crime's distance from the set's centre."""
        place = self.model.features.place
        centre_x, centre_y, _ = place.territories(self.model.prior, Sets.of([self.members]))
        return np.sqrt((place.x_m - centre_x) ** 2 + (place.y_m - centre_y) ** 2)

    @cached_property
    def radius_m(self) -> float:
        """The distance from the centre that holds the set, less any far strays."""
        metres = self.metres[self.members]
        return float(metres[metres <= 2.5 * np.quantile(metres, 0.75, method="higher") + 1].max())

    @property
    def inside(self) -> int:
        """How many of the set lie within that distance."""
        return int((self.metres[self.members] <= self.radius_m).sum())

    @cached_property
    def extent(self) -> tuple[int, int]:
        """How many crimes, in how many calendar days."""
        if self.tempo:
            return self.tempo.count, self.tempo.span_days
        return len(self.members), span_days(self.model.incidents.table.iloc[self.model.features.rows[self.members]])

    @cached_property
    def _others(self) -> np.ndarray:
        return np.delete(np.arange(len(self.metres)), self.members)

    @cached_property
    def peers(self) -> tuple[np.ndarray, str]:
        """The other crimes of the set's offence if it has just one, else all others, and what to call them."""
        offences, rows = self.model.incidents.table["offence"], self.model.features.rows
        own = offences.iloc[rows[self.members]].dropna().unique()
        if len(own) == 1:
            alike = self._others[(offences == own[0]).to_numpy(bool, na_value=False)[rows[self._others]]]
            if len(alike) >= _FEWEST_PEERS:
                noun = "crimes" if len(alike) == len(self._others) else "crimes of this type"
                return alike, "burglaries" if own[0].lower() == "burglary" else noun
        return self._others, "crimes"

    @cached_property
    def _peer_metres(self) -> np.ndarray:
        return np.sort(self.metres[self.peers[0]])

    def peers_within(self, metres: float) -> tuple[int, float]:
        """How many peers lie this close to the centre, and their share of all peers."""
        count = int(np.searchsorted(self._peer_metres, np.float32(metres + 1)))
        return count, count / max(len(self._peer_metres), 1)

    def _nearest(self, crimes: np.ndarray) -> np.ndarray:
        return crimes[lowest(self.metres[crimes], NEARBY_CRIMES)]

    @cached_property
    def _nearby(self) -> np.ndarray:
        return self._nearest(self.peers[0])

    @cached_property
    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each trait, how many members have it and how many record its field."""
        return self.traits.counts(self.members)

    @cached_property
    def base_rates(self) -> np.ndarray:
        """Each trait's share of the nearby crimes that record its field. An offence is set against all offences."""
        groups = (self._nearest(self._others), self._nearby)
        of_all, of_peers = (having / np.maximum(known, 1) for having, known in map(self.traits.counts, groups))
        return np.where(self.traits.in_column("offence"), of_all, of_peers)

    def habits(self, column: str) -> list[int]:
        """The traits in a field that recur in the set, the most unusual first: one value, or up to three codes."""
        having, known = self.counts
        lift = having * np.log((having + 1e-9) / np.maximum(known, 1) / (self.base_rates + 0.01))
        recurs = having >= np.maximum(min(2, len(self.members)), known / 3)
        recurring = np.flatnonzero(self.traits.in_column(column) & recurs)
        order = recurring[np.argsort(-lift[recurring], kind="stable")].tolist()
        is_list = self.traits.is_list[self.traits.columns.index(column)]
        return order[:1] + [trait for trait in order[1:3] if is_list and lift[trait] > 1]

    def shares_at_peak(self, crimes: np.ndarray) -> np.ndarray:
        """For those of these crimes that have an hour, how much of each falls in the peak hours."""
        hours = self.model.features.hours
        timed = crimes[hours.window_hours[crimes] < 24]
        return self.peak.shares(hours.start_hours[timed], hours.window_hours[timed])

    @cached_property
    def nearby_at_peak(self) -> float:
        """The share of the nearby crimes that fall in the peak hours."""
        shares = self.shares_at_peak(self._nearby)
        return float(shares.sum() / max(len(shares), 1))
