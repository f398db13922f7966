"""Several reports of one event, such as one for each victim, count once."""

from dataclasses import dataclass

import numpy as np

from core.incidents.table import Incidents
from core.series.evidence.features.background import cell_ids
from core.series.evidence.parameters import ROUGHEST_SITE_M, SAME_EVENT_MINUTES
from core.series.evidence.sets import Sets


@dataclass(frozen=True, eq=False)
class Events:
    """`reports` holds each event's rows of the incidents, and `firsts` has the first report of each."""

    reports: Sets
    firsts: Incidents

    @classmethod
    def of(cls, incidents: Incidents) -> "Events":
        """Reports are of one event if they have one point and begin within minutes, or on one day with no hour."""
        table = incidents.table
        starts, ends = (table[name].to_numpy().astype(np.int64) / 60 for name in ("occurred_from", "occurred_to"))
        timed = table["hour_known"].to_numpy(bool)
        # A day at a rounded point, or a month at any, is too wide to be one event.
        vague = ~timed & ((table["precision_m"].to_numpy() > ROUGHEST_SITE_M) | (ends - starts >= 24 * 60))
        kinds = 2 * cell_ids(np.round(table[["x_m", "y_m"]].to_numpy())) + timed
        order = np.lexsort((vague, kinds))
        follows = (np.diff(kinds[order]) == 0) & (np.diff(starts[order]) <= SAME_EVENT_MINUTES) & ~vague[order][1:]
        opens = np.append(True, ~follows)[: len(order)]
        reports = Sets.from_pairs(order[opens][np.cumsum(opens) - 1], order)
        firsts = reports.members[reports.bounds[:-1]]
        return cls(reports, incidents if len(firsts) == len(table) else incidents.take(firsts))
