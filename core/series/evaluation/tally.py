"""What partial labels and an analyst's reviews say of a list of candidates. One that neither covers is unchecked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.labels import series_codes
from core.series.pattern_types import ONE_OFFENDER, RIVALS, WORTH_A_LOOK, strength_of
from core.words import counted

Outcome = Literal["confirmed", "dismissed", "matching", "mixed", "unchecked"]


def series_by_id(incidents: Incidents) -> dict[str, int]:
    """The known series of each incident that is in one."""
    codes = series_codes(incidents)
    return dict(zip(incidents.ids[codes >= 0], codes[codes >= 0].tolist(), strict=True))


def _overlaps(candidate: Candidate, known: Mapping[str, int]) -> Counter[int]:
    return Counter(known[each] for each in candidate.incident_ids if each in known)


def checkable(candidates: Iterable[Candidate], known: Mapping[str, int]) -> list[Candidate]:
    """Those with two or more labelled crimes. Labels say nothing of the rest, which may be series that nobody knows."""
    return [each for each in candidates if _overlaps(each, known).total() >= 2]


def series_listed(candidates: Iterable[Candidate], known: Mapping[str, int]) -> set[int]:
    """The known series that make up most of a candidate which the list shows as one offender's."""
    return {
        code
        for each in candidates
        if each.pattern_type in ONE_OFFENDER and each.confidence >= WORTH_A_LOOK
        for code, shared in _overlaps(each, known).items()
        if 2 * shared > len(each.incident_ids)
    }


def by_labels(candidate: Candidate, known: Mapping[str, int]) -> Outcome:
    """A hot spot and its like claim no one offender, so labels can neither bear them out nor refute them."""
    overlaps = _overlaps(candidate, known)
    if candidate.pattern_type in RIVALS or overlaps.total() < 2:
        return "unchecked"
    most = max(overlaps.values())
    if 2 * most > len(candidate.incident_ids):
        return "matching"
    return "mixed" if 2 * most <= overlaps.total() else "unchecked"


@dataclass(frozen=True)
class Tally:
    """The outcomes at each strength, strongest first. A method whose scores are only ranks has the one row "All"."""

    rows: dict[str, Counter[Outcome]]

    @classmethod
    def of(cls, candidates: Sequence[Candidate], outcomes: Sequence[Outcome]) -> "Tally":
        """Of the candidates that the list shows, and any fainter one that someone has reviewed."""
        rows: dict[str, Counter[Outcome]] = {}
        for each, outcome in sorted(zip(candidates, outcomes, strict=True), key=lambda pair: -pair[0].sureness):
            if not each.pattern_type:
                rows.setdefault("All", Counter())[outcome] += 1
            elif each.sureness >= WORTH_A_LOOK or outcome in ("confirmed", "dismissed"):
                rows.setdefault(strength_of(each.sureness), Counter())[outcome] += 1
        return cls(rows)

    @property
    def totals(self) -> Counter[Outcome]:
        return sum(self.rows.values(), Counter())

    @property
    def is_reviewed(self) -> bool:
        return bool(self.totals["confirmed"] or self.totals["dismissed"])

    @property
    def words(self) -> str:
        totals = self.totals
        right, wrong = totals["confirmed"] + totals["matching"], totals["dismissed"] + totals["mixed"]
        if not totals:
            return "The search lists no candidates."
        if not right + wrong:
            return "No candidate has been reviewed or can be checked against a known series, so none is right or wrong."
        checked = f"Of {counted(right + wrong, 'candidate')} checked so far, {right:,} held up and {wrong:,} did not."
        rest = f" That leaves {totals['unchecked']:,} unchecked, counted as neither right nor wrong."
        return checked + rest * bool(totals["unchecked"])
