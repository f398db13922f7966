"""Columns that look like M.O. but only repeat the place, the time or another column, and would count twice."""

from functools import lru_cache

import numpy as np
import pandas as pd

from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.dates import read_clocks
from core.incidents.options import FIELD_ROLES
from core.incidents.places import coordinates, split_points
from core.incidents.values import fold

_ROWS_TO_JUDGE = 200
"""Below this, two columns can agree by chance, and only names are trusted."""
_ROWS_COMPARED = 5_000


def drop_address_parts(proposal: Proposal, fields: list[Column]) -> None:
    """Ignore columns, whatever their names, whose value is always a word of the address: "N", "AVE"."""
    if not (address := proposal.holder("address")):
        return
    for column in fields:
        rows = pd.concat([column.sample, address.sample], axis=1).dropna().head(_ROWS_TO_JUDGE).to_numpy().tolist()
        if len(rows) >= 5 and np.mean([f" {fold(part)} " in f" {fold(whole)} " for part, whole in rows]) > 0.9:
            proposal.ignore(column, "a part of the address")


def drop_restatements(proposal: Proposal, fields: list[Column]) -> None:
    """Ignore columns, whatever their names, that only repeat the place (a beat) or the time (a shift, a quarter)."""
    doubtful = [c for c in fields if not c.says(v.MO) or c.says(v.DISTRICT, v.GEOGRAPHY)]
    doubtful = [column for column in doubtful if column.counts.sum() >= _ROWS_TO_JUDGE]
    if not doubtful:
        return
    sample = {proposal.roles[column.name]: column.sample.fillna("") for column in proposal.columns}
    axes = {}
    if "latitude" in sample and "longitude" in sample:
        axes["another form of the place"] = [coordinates(sample["latitude"]), coordinates(sample["longitude"])]
    elif "point" in sample:
        axes["another form of the place"] = list(split_points(sample["point"]))
    if start := proposal.holder("occurred_from"):
        stamps = start.moments
        clock_s = read_clocks(sample["time_from"])["clock_s"] if "time_from" in sample else stamps["clock_s"]
        axes |= {"another form of the date": [stamps["day_s"]], "another form of the time": [clock_s]}
    for why, values in axes.items():
        rows, neighbours = _nearest_neighbours(pd.concat(values, axis=1, ignore_index=True))
        for column in doubtful:
            codes = column.codes
            both = (codes[rows] >= 0) & (codes[neighbours] >= 0)
            chance = ((column.counts / column.counts.sum()) ** 2).sum()
            if both.sum() * (1 - chance) >= 10 and (codes[rows] != codes[neighbours])[both].mean() < 0.3 * (1 - chance):
                proposal.ignore(column, why)


def _nearest_neighbours(points: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For up to 1,000 distinct points, their rows and the rows of the nearest among the others."""
    points = points.reset_index(drop=True).dropna().drop_duplicates().sort_values(list(points))
    points = points.iloc[:: len(points) // 1000 + 1]
    apart = sum((np.subtract.outer(axis, axis) ** 2 for axis in points.to_numpy().T), np.diag([np.inf] * len(points)))
    rows = points.index.to_numpy()
    return rows, rows[apart.argmin(axis=1)] if len(rows) else rows


def drop_copies(proposal: Proposal, proposed: list[Column]) -> None:
    """Keep one of a code and its description, so that one fact is not counted twice. Words win over codes."""
    kept = [c for c in proposal.columns if c not in proposed and proposal.roles[c.name] in ("offence", *FIELD_ROLES)]
    # What the analyst has set to Ignored must not come back as its twin.
    kept += [
        c for c in proposal.columns if proposal.roles[c.name] == "ignored" and c.name not in proposal.why and c.values
    ]
    for column in sorted(proposed, key=lambda c: (not c.wordy, c.says(v.CODE), -len(c.counts), c.words)):
        original = next((other for other in kept if _is_copy(column, other)), None)
        if original:
            proposal.ignore(column, f'repeats "{original.name}"')
        else:
            kept.append(column)


def _is_copy(column: Column, other: Column) -> bool:
    stems = _stem(column.words), _stem(other.words)
    if (stems[0] == stems[1] and stems[0]) or column.name == f"{other.name} (2)":
        return True
    related = bool(stems[0] & stems[1]) and column.wordy != other.wordy
    every = len(column.codes) // _ROWS_COMPARED + 1
    own, others = column.codes[::every], other.codes[::every]
    both = (own >= 0) & (others >= 0)
    if both.sum() < max(5 if related else _ROWS_TO_JUDGE / 4, (own >= 0).sum() / 2):
        return False
    own, others = own[both], others[both]
    return _follows_from(own, others) or (not column.wordy and _follows_from(others, own))


@lru_cache(maxsize=1024)
def _stem(words: str) -> frozenset[str]:
    return frozenset(v.DESCRIPTION.sub("", v.CODE.sub("", words)).split())


def _follows_from(values: np.ndarray, keys: np.ndarray) -> bool:
    """Whether knowing a row's key gives its value, with a small fraction of the misses that guessing makes."""
    span = values.max() + 1
    pairs, counts = np.unique(keys * span + values, return_counts=True)
    commonest_by_key = np.maximum.reduceat(counts, np.unique(pairs // span, return_index=True)[1])
    # A key seen once fits any value, so it is no evidence.
    tested = 1 - len(commonest_by_key) / len(keys)
    misses_by_chance = (len(values) - np.bincount(values).max()) * tested
    return misses_by_chance >= 3 and len(values) - commonest_by_key.sum() < 0.03 * misses_by_chance
