"""Bringing a dataset's register up to date: new reports change only what they can bear on."""

from dataclasses import replace
from functools import partial

from core.casework.datasets import datasets
from core.casework.patterns.registers import Register, SearchedGroup, next_number, read_register, write_register
from core.casework.patterns.searches import Search
from core.progress import Progress, silent
from core.series.attention import by_attention
from core.series.detection import in_turn, training_for
from core.series.evidence.following import Found, search_afresh, search_changes
from core.series.evidence.model import prior_from
from core.series.evidence.prior import Prior
from core.series.offence_groups import group_named, usual_group
from core.series.register import revised
from core.storage.cache import content_key


def registered(search: Search, progress: Progress = silent) -> Search:
    """The search once the register is up to date. If another process gets there first, its work stands."""
    while not (search := replace(search)).is_registered:
        latest = datasets.latest_version(search.workspace, search.version.dataset_id)
        _update(replace(search, version=latest), progress)
    return search


def _update(search: Search, progress: Progress) -> None:
    workspace, version, held = search.workspace, search.version, search.register
    changed = datasets.changed_since(workspace, version, held.version) if held.groups else set()
    options = datasets.reading_options(workspace, version)
    reading = options.code_book, options.groups, options.trust_places, options.trust_dates
    found: dict[str, Found] = {}
    groups, fresh = {}, set()
    for name, members, step in in_turn(search.grouping.searched(search.incidents), progress):
        terms, before = content_key((reading, _chosen_for(name, search))), held.groups.get(name)
        anchor = partial(_anchor, name, search)
        if before and before.terms == terms and not search.is_afresh:
            step(0, "Weighing the new reports")
            own = members.ids[members.rows_among(changed)].tolist()
            found[name] = search_changes(
                members, group_named(name), own, held.candidates_in([name]), before.lessons, anchor
            )
        else:
            found[name] = search_afresh(members, group_named(name), anchor(), step)
            # The first reports of a kind are news, though their group is searched whole.
            fresh |= {name} if before or not held.groups or held.grouping != search.grouping else set()
        groups[name] = SearchedGroup(terms, found[name].lessons)
    lapsed = {
        each.number
        for each in held.live
        if (name := each.candidate.offence_group) in fresh or name not in found or found[name].lapses(each.candidate)
    }
    candidates = [candidate for each in found.values() for candidate in each.candidates]
    candidates = by_attention(candidates, search.incidents, datasets.as_of(workspace, version.id), search.grouping)
    taught = search.known.key if search.is_afresh else held.taught
    with workspace.transaction():
        if read_register(workspace, version.dataset_id).id == held.id:
            number = next_number(workspace, version.dataset_id)
            entries = tuple(revised(held.entries, candidates, lapsed, version.number, number, fresh))
            register = Register("", version.number, taught, search.grouping, groups, entries)
            write_register(workspace, version.dataset_id, register)


def _chosen_for(name: str, search: Search) -> tuple[list[str], list[tuple[str, str]]]:
    """The analyst's choices that decide which offences a group has."""
    grouping = search.grouping
    moved = [(offence, to) for offence, to in sorted(grouping.moved.items()) if name in (to, usual_group(offence))]
    return [offence for offence in search.version.offences if grouping.group_of(offence) == name], moved


def _anchor(name: str, search: Search) -> Prior:
    return prior_from(training_for(name, search.known.to_learn_from(search.incidents), search.grouping))
