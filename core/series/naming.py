"""What an officer would call a pattern: "Night burglaries by rear window, Sawtelle"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import capwords

import numpy as np

from core.incidents.table import OFFENCE_SEPARATOR, Incidents
from core.series.marks import Mark
from core.series.offence_groups import Grouping, OffenceGroup, group_named
from core.timing.hours import aoristic

_PARTS_OF_THE_DAY = {
    "Morning": (5, 12),
    "Afternoon": (12, 18),
    "Evening": (17, 23),
    "Night": (21, 30),
    "Daytime": (7, 19),
}
_MOST, _LONGEST_ASIDE, _WIDE_M = 0.75, 32, 1500
_PHRASES = {"entry": "by {}", "weapon": "with {}", "premises": "at {}"}
_HAS_A_NAME = re.compile(r"[^\W\d]{2}")
_NOT_THE_STREET = re.compile(
    r"(?i)^on or near |,|(?<!\S)(?:(?!\d+(?:st|nd|rd|th)\b)\S*[\d#]\S*(?: [a-z]$)?"
    r"|(?:blk|block)(?: of)?\b|(?:flat|apt|unit|suite)\b)"
)
_ONLY_A_KIND = re.compile(r"(?i)\w{0,3}|street|road|avenue|calle|carrera|avenida")


def commonest(texts: Iterable[str]) -> tuple[str, int]:
    """The commonest text that is not empty, and its count. Of equals, the first."""
    return next(iter(Counter(filter(None, texts)).most_common(1)), ("", 0))


@lru_cache(maxsize=50_000)
def street_of(address: str) -> str:
    """Without its house number, since a name travels further than an address may."""
    pieces = [piece.strip() for piece in _NOT_THE_STREET.split(re.split(r" [&/] ", address)[0])]
    named = [piece for piece in pieces if not _ONLY_A_KIND.fullmatch(piece)]
    # A house's name comes before its number, and a town after the street's comma.
    after_a_name = len(named) > 1 and named[1] in address.partition(",")[0]
    return capwords(named[after_a_name]) if named else ""


class Namer:
    """Names sets of rows of these incidents."""

    def __init__(self, incidents: Incidents) -> None:
        table = incidents.table
        self._offences, self._addresses, self._districts = (
            table[name].fillna("").to_numpy(object) for name in ("offence", "address", "district")
        )
        self._points_m = table[["x_m", "y_m"]].to_numpy()
        starts, ends = (table[name].to_numpy().astype(np.int64) / 3600 for name in ("occurred_from", "occurred_to"))
        self._start_hours, self._window_hours = starts % 24, np.where(table["hour_known"], ends - starts, 24)

    def name(self, rows: np.ndarray, group: OffenceGroup, marks: Sequence[Mark] = ()) -> str:
        """`marks` are what sets the crimes apart, the most telling first."""
        what = " ".join(filter(None, [self._part_of_the_day(rows), self._crimes(rows, group), _manner(marks)]))
        return ", ".join(filter(None, [what[0].upper() + what[1:], self.area(rows)]))

    def offence(self, rows: np.ndarray) -> str:
        return commonest(each for text in self._offences[rows] for each in text.split(OFFENCE_SEPARATOR))[0]

    def place(self, rows: np.ndarray) -> str:
        """The address of most of them, if there is one, or else their area."""
        address, count = commonest(self._addresses[rows])
        return capwords(address) if count >= _MOST * len(rows) else self.area(rows)

    def area(self, rows: np.ndarray) -> str:
        """The street or named district of most of them; else the street or district nearest their middle."""
        street, on_street = commonest(map(street_of, self._addresses[rows]))
        district, in_district = commonest(self._districts[rows])
        if 2 * on_street > len(rows):
            return street
        if 2 * in_district > len(rows) and _HAS_A_NAME.search(district):
            return district
        placed = rows[~np.isnan(self._points_m[rows, 0])]
        if not len(placed):
            return ""
        apart_m = np.hypot(*(self._points_m[placed] - np.median(self._points_m[placed], axis=0)).T)
        middle = placed[apart_m.argmin()]
        street, district = street_of(self._addresses[middle]), self._districts[middle]
        near = district if _HAS_A_NAME.search(district) else street or (district and f"district {district}")
        return near and f"{'wide area ' * bool(np.median(apart_m) > _WIDE_M)}around {near}"

    def _crimes(self, rows: np.ndarray, group: OffenceGroup) -> str:
        offence = re.split(r" - | ?[(<>$]", self.offence(rows))[0].strip().lower()
        return group.crimes or offence or "crimes"

    def _part_of_the_day(self, rows: np.ndarray) -> str:
        timed = rows[self._window_hours[rows] < 24]
        if 2 * len(timed) <= len(rows):
            return ""
        by_hour = np.tile(aoristic(self._start_hours[timed], self._window_hours[timed]).mean(axis=0), 2)
        return next((name for name, (a, b) in _PARTS_OF_THE_DAY.items() if by_hour[a:b].sum() >= _MOST), "")


def plain_name(members: Incidents, grouping: Grouping) -> str:
    """For crimes that an analyst picked, whose M.O. no search has weighed."""
    group = group_named(commonest(grouping.groups_of(members))[0])
    return Namer(members).name(np.arange(len(members)), group) if len(members) else ""


def _manner(marks: Sequence[Mark]) -> str:
    spoken = [mark for mark in marks if mark.can_name][:2]
    plain = [mark for mark in spoken if mark.subject not in _PHRASES or mark.is_yes_or_no]
    if len(plain) == 2 and len(plain[0].words + plain[1].words) > _LONGEST_ASIDE:
        spoken = plain = plain[:1]
    phrases = [_PHRASES[mark.subject].format(mark.words) for mark in spoken if mark not in plain]
    phrases = [re.sub(r"^at (street|sidewalk|highway|beach)", r"on the \1", phrase) for phrase in phrases]
    return " ".join(phrases + [f"({'; '.join(mark.words for mark in plain)})"] * bool(plain))
