"""What sets each pattern apart, and why it is of its type."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.series.evidence.parameters import MARK_LIFT, MARK_SHARE
from core.series.evidence.verdicts.rivals import TARGETS, Rivals
from core.series.marks import Mark
from core.words import counted

_TELLING_HABITS = np.log(10)


@dataclass(frozen=True, eq=False)
class Wording:
    rivals: Rivals

    @cached_property
    def _having(self) -> sparse.csr_array:
        return self.rivals.sets.matrix(len(self.rivals.features)) @ self.rivals.features.habits.traits.has

    def marks(self, which: int, pattern_type: str) -> list[Mark]:
        """The values that most of a set have and few other crimes do, the most telling first; one for each category."""
        traits, entries = self.rivals.features.habits.traits, slice(*self._having.indptr[which : which + 2])
        if pattern_type in TARGETS:
            return list(filter(None, [traits.marks[self.rivals.targets[pattern_type][0][which]]]))
        seen, shares = self._having.indices[entries], self._having.data[entries] / self.rivals.sets.sizes[which]
        lifts = shares / traits.frequencies[seen]
        telling = np.flatnonzero((shares >= MARK_SHARE) & (lifts >= MARK_LIFT))
        marks: dict[tuple[str, str], Mark] = {}
        for trait in seen[telling[np.argsort(-(shares * np.log(lifts))[telling], kind="stable")]]:
            if mark := traits.marks[trait]:
                marks.setdefault((mark.field.name, mark.value * (mark.field.kind == "codes")), mark)
        return list(marks.values())

    def reason(self, which: int, pattern_type: str) -> str:
        """One sentence, with no address in it."""
        rivals = self.rivals
        size, days = rivals.sets.sizes[which], rivals.span_days[which]
        time = counted(max(round(days * 24), 1), "hour") if days < 2 else counted(round(days), "day")
        alike = rivals.habits[which] >= _TELLING_HABITS
        match pattern_type:
            case "series":
                shared = "more M.O. than is usual here" if alike else "no unusual M.O., only place and timing"
                return f"If not chance, this looks like one offender: they follow one another and share {shared}."
            case "spree":
                return f"{size} crimes within {time} look like one run of offending."
            case "hot place":
                _, count, others = (part[which] for part in rivals.main_site)
                past = ", which has had others of the kind" * bool(others)
                return f"{count} of {size} are at one address{past}. A place that draws crime needs no one offender."
            case "hot spot":
                return "They are close in place and time, but too little else is alike to point to one offender."
            case "mass event":
                return f"{size} crimes within {time} are more than one offender usually manages: think of a crowd."
        mark = self.marks(which, pattern_type)[0]
        return f"What they share is the {TARGETS[pattern_type]} ({mark.words}), which can draw different offenders."
