"""A pattern at a glance, and how much it deserves attention today."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.naming import Namer, commonest
from core.series.offence_groups import Grouping, group_named
from core.timing.parameters import PERIOD_DAYS, QUIET_BELOW
from core.timing.tempo import chance_active


@dataclass(frozen=True)
class Glance:
    """`recent` counts its crimes of the data's last 28 days. `centre` is a latitude and longitude.

    `addresses` holds those of all its crimes, to search in.
    """

    offence: str
    offence_group: str
    place: str
    addresses: str
    first: datetime
    last: datetime
    centre: tuple[float, float] | None
    chance_active: float
    recent: int

    @property
    def active(self) -> bool:
        return self.chance_active >= QUIET_BELOW

    def attention(self, sureness: float) -> tuple[bool, float]:
        """A key to sort by, highest first. Active patterns lead, by the harm that is likely still to come.

        Doubt counts twice, since a weak lead also wastes the time of whoever follows it.
        """
        if not self.active:
            return False, sureness
        return True, sureness**2 * self.chance_active * group_named(self.offence_group).harm * np.sqrt(1 + self.recent)


def glances(
    incidents: Incidents, sets: Sequence[Sequence[str]], as_of: date, grouping: Grouping
) -> list[Glance | None]:
    """Of each set of ids. None for one that has no incident here."""
    found = incidents.ids.get_indexer([each for incident_ids in sets for each in incident_ids])
    wanted = np.unique(found[found >= 0])
    members = incidents.take(wanted)
    table, namer, groups = members.table, Namer(members), grouping.groups_of(members).to_numpy(object)
    starts, ends = (table[name].to_numpy().astype(np.int64) / 86_400 for name in ("occurred_from", "occurred_to"))
    times, recent = table["occurred_from"].to_numpy(), ends >= (as_of - date(1970, 1, 1)).days + 1 - PERIOD_DAYS
    addresses = table["address"].fillna("").to_numpy(object)
    points, placed = (
        table[["latitude", "longitude"]].to_numpy(),
        (table["latitude"].notna() & ~members.doubtful).to_numpy(),
    )

    def glance(rows: np.ndarray) -> Glance:
        sites = points[rows[placed[rows]]]
        centre = sites[np.abs(sites - sites.mean(axis=0)).sum(axis=1).argmin()].tolist() if len(sites) else None
        return Glance(
            offence=namer.offence(rows),
            offence_group=commonest(groups[rows])[0],
            place=namer.place(rows),
            addresses=" ".join(addresses[rows]),
            first=times[rows[0]].item(),
            last=times[rows[-1]].item(),
            centre=centre and (centre[0], centre[1]),
            chance_active=chance_active((starts[rows] + ends[rows]) / 2, ends[rows] - starts[rows], as_of),
            recent=int(recent[rows].sum()),
        )

    parts = np.split(found, np.cumsum([len(each) for each in sets], dtype=int))[:-1]
    return [glance(np.searchsorted(wanted, np.sort(rows[rows >= 0]))) if (rows >= 0).any() else None for rows in parts]


def by_attention(
    candidates: Sequence[Candidate], incidents: Incidents, as_of: date, grouping: Grouping
) -> dict[Candidate, bool]:
    """The candidates in order, each with whether it is active."""
    seen = glances(incidents, [each.incident_ids for each in candidates], as_of, grouping)
    keys = {each: glance.attention(each.sureness) for each, glance in zip(candidates, seen, strict=True) if glance}
    return {each: keys[each][0] for each in sorted(keys, key=keys.__getitem__, reverse=True)}
