"""Bringing a dataset's register up to date: new reports change only what they can bear on."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.casework.datasets import datasets
from core.casework.patterns.registers import Register, SearchedGroup, next_number, read_register, write_register
from core.casework.patterns.searches import Search
from core.progress import Progress, silent
from core.series.attention import by_attention
from core.series.detection import in_turn, training_for
from core.series.evidence.following import Found, search_afresh, search_changes
from core.series.evidence.model import prior_from
from core.series.evidence.prior import Prior
from core.series.evidence.search import GroupSearch
from core.series.offence_groups import group_named, offences_of
from core.series.register import revised
from core.storage.cache import content_key
from core.storage.schema import new_id


def registered(search: Search, progress: Progress = silent) -> Search:
    """The search once the register is up to date. If another process gets there first, its work stands."""
    while not (search := replace(search)).is_registered:
        latest = datasets.latest_version(search.workspace, search.version.dataset_id)
        # If this read a register that is newer than `latest`, the next turn finds the work done.
        if not (current := replace(search, version=latest)).is_registered and current.register.version <= latest.number:
            _update(current, progress)
    return search


def _update(search: Search, progress: Progress) -> None:
    workspace, version, held = search.workspace, search.version, search.register
    changed = datasets.changed_since(workspace, version, held.version) if held.groups else set()
    options = datasets.reading_options(workspace, version)
    reading = content_key((options.code_book, options.groups, options.trust_places, options.trust_dates))
    found: dict[str, Found] = {}
    groups, fresh = {}, set()
    for name, members, step in in_turn(search.grouping.searched(search.incidents), progress):
        before, anchor = held.groups.get(name), partial(_anchor, name, search)
        group = GroupSearch(members, group_named(name), search.incidents)
        offences, rows = offences_of(members), members.rows_among(changed)
        if (
            before
            and before.reading == reading
            and not search.is_afresh
            and not _regrouped(search, before, offences, rows)
        ):
            step(0, "Weighing the new reports")
            own = members.ids[rows].tolist()
            found[name] = search_changes(group, own, held.candidates_in([name]), before.lessons, anchor)
        else:
            found[name] = search_afresh(group, anchor(), step)
            # The first reports of a kind are news, though their group is searched whole.
            fresh |= {name} if before or not held.groups or held.grouping != search.grouping else set()
        groups[name] = SearchedGroup(frozenset(offences.unique()), reading, found[name].lessons)
    lapsed = {
        each.number
        for each in held.live
        if (name := each.candidate.offence_group) in fresh or name not in found or found[name].lapses(each.candidate)
    }
    candidates = [candidate for each in found.values() for candidate in each.candidates]
    in_order = by_attention(candidates, search.incidents, datasets.as_of(workspace, version.id), search.grouping)
    active = {candidate for candidate, is_active in in_order.items() if is_active}
    origin, taught = (new_id(), search.known.key) if search.is_afresh else (held.origin, held.taught)
    with workspace.transaction():
        if read_register(workspace, version.dataset_id).id == held.id:
            number = next_number(workspace, version.dataset_id)
            entries = tuple(revised(held.entries, in_order, lapsed, version.number, number, fresh, active))
            register = Register("", version.number, origin, taught, search.grouping, groups, entries)
            write_register(workspace, version.dataset_id, register)


def _regrouped(search: Search, before: SearchedGroup, offences: pd.Series, changed_rows: np.ndarray) -> bool:
    """Whether the analyst has given a group offences that were already held, or taken some that still are."""
    if not before.offences.issuperset(offences.drop(changed_rows).unique()):
        return True
    lost = before.offences.difference(offences.unique())
    return bool(lost) and offences_of(datasets.load_all(search.workspace, search.version.id).located()).isin(lost).any()


def _anchor(name: str, search: Search) -> Prior:
    return prior_from(training_for(name, search.known.to_learn_from(search.incidents), search.grouping))
