"""Which column numbers the incidents, rather than the rows, the reports or one district's share of them."""

import pandas as pd

from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.values import identifiers

_CLASH_OUTWEIGHS = 5
"""Merging two crimes does more harm than leaving a supplement apart."""


def find_id(proposal: Proposal) -> None:
    """Of the columns that could be it, the one that groups most rows that agree in time or place, and fewest others."""
    facts = [
        holder.sample
        for roles in (("occurred_from", "day"), ("latitude", "point"))
        if (holder := proposal.holder(roles[0]) or proposal.holder(roles[1]))
    ]
    tiers = {column: tier for column in proposal.free() if (tier := _tier(column, proposal))}
    # A column that is not named for a case must agree in time: a house number agrees in place.
    counts = {c: count for c, tier in tiers.items() if (count := _incidents(c, facts[: 2 if tier == 1 else 1]))}
    # Analysts quote the case number, not the database's own id for it.
    ranked = sorted(counts, key=lambda c: (tiers[c], counts[c], c.name != "incident_id", "id" in c.words.split()))
    proposal.offer("incident_id", ranked or (column for column in tiers if column.name == "incident_id"))


def _incidents(column: Column, facts: list[pd.Series]) -> int | None:
    """How many it makes, with a penalty for each that clashes; None if rows that share a value are not one incident."""
    ids = identifiers(column.sample)
    repeated = ids.notna() & ids.duplicated(keep=False)
    differing = pd.DataFrame({n: fact[repeated].groupby(ids[repeated]).nunique() > 1 for n, fact in enumerate(facts)})
    clashes = int(differing.all(axis=1).sum())
    if clashes > max(0.2 * len(differing), 0.02 * ids.nunique(), 1) or ids.nunique() <= 0.2 * ids.count():
        return None
    return ids.nunique() + ids.isna().sum() + _CLASH_OUTWEIGHS * clashes


def _tier(column: Column, proposal: Proposal) -> int:
    """From 1, named for a case, to 3, merely unique; 0 if it cannot be the id."""
    if column.words == "incident id":
        return 1
    others = v.DISTRICT, v.GEOGRAPHY, v.SERIES, v.SUSPECT, v.VICTIM, v.KIND, v.MO, v.ADDRESS, v.ROW_ID
    if column.says(*others) or column.name.startswith("_") or not column.holds_ids:
        return 0
    if column.says(v.CASE_ID) or v.CASE.fullmatch(column.words):
        return 1
    if column.says(v.CASE) and column.says(v.ID) and not column.says(v.any_word("code")):
        return 1
    position = proposal.columns.index(column)
    if (
        position
        and proposal.columns[position - 1].says(v.STREET)
        and column.numeric
        and not column.says(v.any_word("id"))
    ):
        return 0
    if v.ID.fullmatch(column.words.removeprefix("unique ").removeprefix("offense ")):
        return 2
    leads = column is proposal.columns[0] and not column.unnamed
    unique = len(column.counts) > max(0.9 * len(column.sample), 20) and column.share(r".*\d[.,:/]\d") < 0.5
    return 3 if unique and (leads or column.says(v.ID)) else 0
