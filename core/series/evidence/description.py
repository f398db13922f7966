"""The evidence in plain words: what a set shares, and how one crime compares with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.series.evidence.surroundings import Surroundings
from core.series.reasons import WORTH_SAYING, Reason
from core.units import Units
from core.words import chance, counted, listed

_LABELS = {"place": "Place", "days": "Dates", "hours": "Time of day", "offence": "Offence", "narrative": "Narrative"}


def _apart(days: float) -> str:
    return "under a day" if days < 1 else counted(round(days), "day")


def _clock(hours: float) -> str:
    minutes = round(hours * 60)
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _which_have(having: int, known: int) -> str:
    if known == 1:
        return "which the other has" if having else "which the other lacks"
    if not having:
        return f"which none of the {known} has"
    return (
        f"which all {known} have"
        if having == known
        else f"which {having} of the {known} {'has' if having == 1 else 'have'}"
    )


@dataclass(frozen=True, eq=False)
class Description(Surroundings):
    """Describes one set of crimes, and any crime against it."""

    units: Units = Units.KILOMETRES

    @cached_property
    def narrative_evidence(self) -> np.ndarray:
        """For every crime, the log likelihood ratio from its wording."""
        return self.model.narratives.log_ratios(self.members)

    def label(self, feature: str) -> str:
        return _LABELS.get(feature) or next(f.label for f in self.model.incidents.fields if f.column == feature)

    def _name(self, trait: int) -> str:
        mark = self.traits.marks[trait]
        return mark.field.words(mark.value) if mark else self.traits.values[trait]

    def _elsewhere(self, share: float, feature: str) -> str:
        return f"{chance(share)} of other {'crimes' if feature == 'offence' else self.peers[1]} nearby"

    def _words_in_common(self, crimes: np.ndarray) -> str | None:
        if not self.model.narratives.weights[crimes].nnz:
            return None
        words = self.model.narratives.shared_words(crimes, self.members)
        return f"Words in common: {listed([f'“{word}”' for word in words])}" if words else "No unusual words in common"

    def _at_peak(self, inside: int, timed: int) -> str:
        return f"{inside} of {timed} at {self.peak.name}; {self._elsewhere(self.nearby_at_peak, 'hours')}"

    def _shared_place(self) -> str:
        (count, share), noun = self.peers_within(self.radius_m), self.peers[1]
        inside = f"{self.inside} of {len(self.members)}"
        if self.radius_m < 1:
            return f"{inside} at one map point; other {noun} there: {count:,}"
        return f"{inside} within {self.units.distance(self.radius_m)} of their centre; {chance(share)} of other {noun}"

    def _shared_days(self) -> str:
        size, days = self.extent
        usual = self.peers_within(self.radius_m)[0] * min(days / self.model.features.dates.days_covered, 1)
        expected = "under 0.1" if usual < 0.1 else f"{usual:,.{int(usual < 10)}f}"
        return f"{size} in {counted(days, 'day')}; that area averages {expected} other {self.peers[1]} in that time"

    def _shared_traits(self, column: str) -> str | None:
        having, known = self.counts
        recorded = known[self.traits.in_column(column)].max(initial=0)
        facts = ". ".join(
            f"{self._name(trait)} in {having[trait]} of {recorded}; {self._elsewhere(self.base_rates[trait], column)}"
            for trait in self.habits(column)
        )
        return (
            None
            if recorded < min(2, len(self.members))
            else facts or f"Nothing recurs in the {recorded} that record it"
        )

    def shared(self, feature: str) -> str | None:
        """What the set has in common in one feature; nothing if too few record it."""
        match feature:
            case "place":
                return self._shared_place()
            case "days":
                return self._shared_days()
            case "hours":
                return self._at_peak(self.peak.inside, self.peak.timed) if self.peak.timed > 1 else None
            case "narrative":
                return self._words_in_common(self.members)
        return self._shared_traits(feature)

    def _marks(self, reason: Reason) -> list[str]:
        if reason.feature == "hours":
            return [f"the hours {self.peak.name}"]
        having, known = self.counts
        marks = (self.traits.marks[t] for t in self.habits(reason.feature)[:2] if 2 * having[t] >= known[t])
        return [mark.words for mark in marks if mark and (mark.can_name or mark.is_bare)]

    def sentence(self, shared: list[Reason]) -> str:
        """The set in one line. Narratives stay out of it, since it travels in exports."""
        size, days = self.extent
        where = "at one map point" if self.radius_m < 1 else f"within {self.units.distance(self.radius_m)} of one spot"
        telling = [r for r in shared if r.weight >= WORTH_SAYING and r.feature not in ("place", "days", "narrative")]
        marks = [mark for reason in telling for mark in self._marks(reason)]
        alike = f"In common: {'; '.join(marks[:4])}" if marks else "No unusual M.O. or time of day in common"
        mostly = "" if self.inside >= max(size, len(self.members)) else "mostly "
        return f"{counted(size, 'crime')} in {counted(days, 'day')}, {mostly}{where}. {alike}."

    def _own_place(self, crime: int, others: np.ndarray) -> str:
        place = self.model.features.place
        nearest = np.hypot(place.x_m[others] - place.x_m[crime], place.y_m[others] - place.y_m[crime]).min()
        where = "At the same map point as one" if nearest < 1 else f"{self.units.distance(nearest)} from the nearest"
        closer = chance(self.peers_within(self.metres[crime])[1])
        return f"{where} of them; {closer} of other {self.peers[1]} are as close to their centre"

    def _own_days(self, crime: int, others: np.ndarray) -> str:
        days = self.model.features.dates.days
        usual = f"; they average {_apart(np.diff(days[others]).mean())} apart" if len(others) > 1 else ""
        window_days = self.model.features.hours.window_hours[crime] / 24
        gap = _apart(np.abs(days[others] - days[crime]).min())
        if window_days > 7:
            return f"Dated only to within {_apart(window_days)}; its middle is {gap} from the nearest of them"
        side = (
            "before the first" if crime < others[0] else "after the last" if crime > others[-1] else "from the nearest"
        )
        return f"{gap.capitalize()} {side} of them{usual}"

    def _own_hours(self, crime: int, others: np.ndarray) -> str | None:
        hours, theirs = self.model.features.hours, self.shares_at_peak(others)
        start, length = hours.start_hours[crime], hours.window_hours[crime]
        if length >= 24 or not len(theirs):
            return None
        own = "–".join(dict.fromkeys([_clock(start), _clock(start + length)]))
        return f"{own}, against {self._at_peak(round(theirs.sum()), len(theirs))}"

    def _own_traits(self, column: str, crime: int, own: int) -> str | None:
        traits, (having, known), rates = self.traits, self.counts, self.base_rates
        in_column = traits.in_column(column)
        recorded = known[in_column].max(initial=0) - own
        if recorded < 1 or not traits.known[crime, traits.columns.index(column)]:
            return None
        has = [trait for trait in traits.of(crime) if in_column[trait]]
        telling = sorted(has, key=lambda trait: (having[trait] - own) * np.log(rates[trait] + 0.005))
        facts = [
            f"{self._name(t)}, {_which_have(having[t] - own, recorded)}"
            + (f"; {self._elsewhere(rates[t], column)}" if having[t] > own else "")
            for t in telling[:1] + [trait for trait in telling[1:3] if having[trait] > own and rates[trait] < 0.5]
        ]
        lacks = [
            f"Lacks {self._name(t)}, {_which_have(having[t], recorded)}" for t in self.habits(column) if t not in has
        ]
        return ". ".join(facts + lacks[:2]) or "A value too rare to compare"

    def of_crime(self, feature: str, crime: int) -> str | None:
        """How one crime compares with the rest of the set in one feature; nothing if either leaves it blank."""
        others = self.members[self.members != crime]
        match feature:
            case "place":
                return self._own_place(crime, others)
            case "days":
                return self._own_days(crime, others)
            case "hours":
                return self._own_hours(crime, others)
            case "narrative":
                return self._words_in_common(np.array([crime]))
        return self._own_traits(feature, crime, len(self.members) - len(others))
