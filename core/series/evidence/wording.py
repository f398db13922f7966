"""The evidence in plain words, each fact beside how common it is among other crimes nearby."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.series.evidence.hours import aoristic
from core.series.evidence.model import EvidenceModel
from core.series.evidence.sets import Sets
from core.units import Units
from core.words import chance, counted, listed

NEARBY_CRIMES = 300
_LABELS = {"place": "Place", "days": "Dates", "hours": "Time of day", "offence": "Offence", "narrative": "Narrative"}


def _apart(days: float) -> str:
    return "under a day" if days < 1 else counted(round(days), "day")


def _of(count: int, total: int) -> str:
    return f"{count} of {total}"


@dataclass(frozen=True, eq=False)
class Wording:
    """Describes one set of crimes, and any crime against it."""

    model: EvidenceModel
    members: np.ndarray
    units: Units

    def label(self, feature: str) -> str:
        """A feature's name as shown to people."""
        return (_LABELS | {field.column: field.label for field in self.model.incidents.fields})[feature]

    @cached_property
    def _metres(self) -> np.ndarray:
        """Every crime's distance from the set's centre."""
        place = self.model.features.place
        centre_x, centre_y, _ = place.territories(self.model.prior, Sets.of([self.members]))
        return np.sqrt((place.x_m - centre_x) ** 2 + (place.y_m - centre_y) ** 2)

    @cached_property
    def _peers(self) -> tuple[np.ndarray, str]:
        """The other crimes of the set's offence if it has just one, else all others, and what to call them."""
        offences = self.model.incidents.table["offence"]
        others = np.ones(len(offences), bool)
        others[self.members] = False
        own = offences.iloc[self.model.features.rows[self.members]].dropna().unique()
        if len(own) == 1:
            alike = others & (offences == own[0]).to_numpy(bool, na_value=False)[self.model.features.rows]
            if alike.sum() >= 30:
                name = own[0].lower()
                return np.flatnonzero(alike), "burglaries" if name == "burglary" else f"“{name}” reports"
        return np.flatnonzero(others), "crimes"

    def _nearest(self, crimes: np.ndarray) -> np.ndarray:
        if len(crimes) <= NEARBY_CRIMES:
            return crimes
        return crimes[np.argpartition(self._metres[crimes], NEARBY_CRIMES)[:NEARBY_CRIMES]]

    @cached_property
    def _nearby(self) -> np.ndarray:
        return self._nearest(self._peers[0])

    @cached_property
    def _base_rates(self) -> np.ndarray:
        """Each trait's share of nearby crimes that record its field. An offence is set against all offences."""
        traits = self.model.features.habits.traits
        everyone = self._nearest(np.delete(np.arange(len(self._metres)), self.members))
        of_all, of_peers = (
            counts / np.maximum(known, 1) for counts, known in map(traits.counts, (everyone, self._nearby))
        )
        return np.where(np.array(traits.columns)[traits.fields] == "offence", of_all, of_peers)

    @cached_property
    def _trait_counts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.model.features.habits.traits.counts(self.members)

    def _elsewhere(self, share: float, feature: str = "") -> str:
        return f"{chance(share)} of other {'crimes' if feature == 'offence' else self._peers[1]} nearby"

    def trait_name(self, trait: int) -> str:
        """A value or code in the code book's words."""
        traits = self.model.features.habits.traits
        column, value = traits.columns[traits.fields[trait]], traits.values[trait]
        books = {field.column: field.code_book for field in self.model.incidents.fields}
        return books.get(column, {}).get(value, value)

    def _in_field(self, feature: str) -> np.ndarray:
        traits = self.model.features.habits.traits
        return traits.fields == traits.columns.index(feature)

    def habits(self, feature: str) -> list[int]:
        """The traits in a field that recur in the set, the most unusual first: one value, or up to three codes."""
        traits, (counts, known) = self.model.features.habits.traits, self._trait_counts
        lift = counts * np.log((counts + 1e-9) / np.maximum(known, 1) / (self._base_rates + 0.01))
        recurring = np.flatnonzero(
            self._in_field(feature) & (counts >= np.maximum(min(2, len(self.members)), known / 3))
        )
        order = recurring[np.argsort(-lift[recurring], kind="stable")].tolist()
        is_list = traits.is_list[traits.columns.index(feature)]
        return order[:1] + [trait for trait in order[1:3] if is_list and lift[trait] > 1]

    def trait_fact(self, feature: str, trait: int, own: int = 0, whose: str = "") -> str:
        """For example "Rear window in 6 of 7; 9% of other burglaries nearby". `own` leaves one member out."""
        counts, known = self._trait_counts
        share = self._elsewhere(self._base_rates[trait], feature)
        return f"{self.trait_name(trait)} in {_of(counts[trait] - own, known[trait] - own)}{whose}; {share}"

    def _clock(self, crimes: np.ndarray) -> np.ndarray:
        hours = self.model.features.hours
        timed = crimes[hours.window_hours[crimes] < 24]
        return aoristic(hours.start_hours[timed], hours.window_hours[timed])

    @cached_property
    def usual_hours(self) -> tuple[np.ndarray, str, float]:
        """The stretch of the clock that best marks the set out: its hours, its name and its share nearby."""
        own, others = self._clock(self.members), self._clock(self._nearby)
        starts, lengths = (grid.ravel() for grid in np.meshgrid(np.arange(24), np.arange(3, 11)))
        spans = (np.arange(24) - starts[:, None]) % 24 < lengths[:, None]
        inside, nearby = (spans @ clock.sum(axis=0) / max(len(clock), 1) for clock in (own, others))
        best = np.argmax(inside - nearby - lengths / 100)
        return (
            spans[best],
            f"between {starts[best]:02}:00 and {(starts[best] + lengths[best]) % 24:02}:00",
            nearby[best],
        )

    @cached_property
    def radius_m(self) -> float:
        """The distance from the centre that holds the set, less any far strays."""
        metres = self._metres[self.members]
        return float(metres[metres <= 2.5 * np.quantile(metres, 0.75, method="higher") + 1].max())

    @cached_property
    def days(self) -> int:
        """Calendar days from the first crime to the last, both counted."""
        table, rows = self.model.incidents.table, self.model.features.rows[self.members]
        return (table["occurred_to"].iloc[rows].max().date() - table["occurred_from"].iloc[rows].min().date()).days + 1

    @property
    def inside(self) -> int:
        """How many of the set lie within that distance."""
        return int((self._metres[self.members] <= self.radius_m).sum())

    def _shared_place(self) -> str:
        peers, noun = self._peers
        inside, close = _of(self.inside, len(self.members)), self._close_peers
        if self.radius_m < 1:
            return f"{inside} at one map point; other {noun} there: {close:,}"
        share = chance(close / max(len(peers), 1))
        return f"{inside} within {self.units.distance(self.radius_m)} of their centre; {share} of other {noun}"

    @cached_property
    def _close_peers(self) -> int:
        return int(np.searchsorted(self._peer_metres, self.radius_m + 1))

    def _shared_days(self) -> str:
        usual = self._close_peers * min(self.days / (np.ptp(self.model.features.timing.days) + 1), 1)
        expected = "under 0.1" if usual < 0.1 else f"{usual:,.{int(usual < 10)}f}"
        days, noun = counted(self.days, "day"), self._peers[1]
        return f"{len(self.members)} in {days}; that area averages {expected} other {noun} in that time"

    def _shared_hours(self) -> str | None:
        own = self._clock(self.members)
        if len(own) < 2:
            return None
        hours, name, share = self.usual_hours
        return f"{_of(round(float((own @ hours).sum())), len(own))} {name}; {self._elsewhere(share)}"

    def _words_in_common(self, crimes: np.ndarray) -> str:
        words = self.model.narratives.shared_words(crimes, self.members)
        return f"Words in common: {listed([f'“{word}”' for word in words])}" if words else "No unusual words in common"

    def shared(self, feature: str) -> str | None:
        """What the set has in common in one feature; nothing if too few record it."""
        if feature == "narrative":
            return self._words_in_common(self.members)
        if describe := {"place": self._shared_place, "days": self._shared_days, "hours": self._shared_hours}.get(
            feature
        ):
            return describe()
        known = self._trait_counts[1][self._in_field(feature)].max(initial=0)
        facts = ". ".join(self.trait_fact(feature, trait) for trait in self.habits(feature))
        return None if known < 2 else facts or f"Nothing recurs in the {known} that record it"

    def _own_place(self, crime: int, others: np.ndarray) -> str:
        place, (peers, noun) = self.model.features.place, self._peers
        nearest = np.hypot(place.x_m[others] - place.x_m[crime], place.y_m[others] - place.y_m[crime]).min()
        where = "At the same map point as" if nearest < 1 else f"{self.units.distance(nearest)} from"
        closer = np.searchsorted(self._peer_metres, self._metres[crime] + 1) / max(len(peers), 1)
        return f"{where} the nearest of them; {chance(closer)} of other {noun} are as close to their centre"

    @cached_property
    def _peer_metres(self) -> np.ndarray:
        return np.sort(self._metres[self._peers[0]])

    def _own_days(self, crime: int, others: np.ndarray) -> str:
        days = self.model.features.timing.days
        gap = _apart(np.abs(days[others] - days[crime]).min())
        when = (
            "before the first" if crime < others[0] else "after the last" if crime > others[-1] else "from the nearest"
        )
        if self.model.features.hours.window_hours[crime] > 7 * 24:
            gap = f"date known only roughly: about {gap}"
        usual = f"; they average {_apart(np.diff(days[others]).mean())} apart" if len(others) > 1 else ""
        return f"{gap.capitalize()} {when} of them{usual}"

    def _own_hours(self, crime: int, others: np.ndarray) -> str | None:
        clock, theirs = self.model.features.hours, self._clock(others)
        if clock.window_hours[crime] >= 24 or not len(theirs):
            return None
        ends = clock.start_hours[crime] + np.array([0, clock.window_hours[crime]])
        when = "–".join(
            dict.fromkeys(f"{minute // 60 % 24:02}:{minute % 60:02}" for minute in np.round(ends * 60).astype(int))
        )
        hours, name, share = self.usual_hours
        return (
            f"{when}; {_of(round(float((theirs @ hours).sum())), len(theirs))} of them {name}; {self._elsewhere(share)}"
        )

    def _own_traits(self, feature: str, crime: int, own: int) -> str | None:
        traits, (counts, known) = self.model.features.habits.traits, self._trait_counts
        in_field = self._in_field(feature)
        if not traits.known[crime, traits.columns.index(feature)] or known[in_field].max(initial=0) <= own:
            return None
        has = [t for t in traits.has.indices[traits.has.indptr[crime] : traits.has.indptr[crime + 1]] if in_field[t]]
        telling = sorted(has, key=lambda t: (counts[t] - own) * np.log(self._base_rates[t] + 0.005))
        shown = telling[:1] + [trait for trait in telling[1:3] if counts[trait] > own and self._base_rates[trait] < 0.5]
        facts = [self.trait_fact(feature, trait, own, " of them") for trait in shown]
        lacks = [
            f"Lacks {self.trait_name(t)}, seen in {_of(counts[t], known[t] - own)} of them"
            for t in self.habits(feature)
            if t not in has
        ]
        return ". ".join(facts + lacks[:2]) or "A value seen in no other report"

    def of_crime(self, feature: str, crime: int) -> str | None:
        """How one crime compares with the rest of the set in one feature; nothing if either leaves it blank."""
        others = self.members[self.members != crime]
        if feature == "narrative":
            written = np.diff(self.model.narratives.weights.indptr[crime : crime + 2])[0]
            return self._words_in_common(np.array([crime])) if written else None
        if describe := {"place": self._own_place, "days": self._own_days, "hours": self._own_hours}.get(feature):
            return describe(crime, others)
        return self._own_traits(feature, crime, len(self.members) - len(others))
