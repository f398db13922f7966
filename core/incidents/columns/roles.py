"""Propose each column's role from its name and its values, and test it against the other columns."""

import pandas as pd

from core.errors import Answer, InputError
from core.incidents.columns.column import Column, find_column, profile_columns
from core.incidents.columns.descriptive_roles import EMPTY, PEOPLE_OFF, PEOPLE_ON, UNIFORM, describe_rest
from core.incidents.columns.id_role import find_id
from core.incidents.columns.place_roles import find_place
from core.incidents.columns.proposal import PERSONAL, PROTECTED, Proposal
from core.incidents.columns.time_roles import find_times
from core.incidents.formats.cells import OVERFLOW
from core.incidents.options import FIELD_ROLES, ROLES, SHARED_ROLES, ReadOptions, rivals
from core.incidents.values import words_of

VARIETY = "variety"
"""A key in `ReadOptions.formats`: the most values that any file has had in each field."""
RENAMED = "renamed"
"""A key in `ReadOptions.formats`: for the words of a column's new name, its old one."""


def propose_roles(cells: pd.DataFrame, options: ReadOptions) -> Proposal:
    """The analyst's choices, then the roles that a dataset remembers, then columns named for theirs, then the best fit.

    Columns of `cells` that the dataset knows take its spelling of their names.
    """
    spelling = {words_of(name): name for name in options.roles if name not in cells}
    spelling |= {new: old for new, old in options.formats.get(RENAMED, {}).items() if old not in cells}
    cells.columns = [name if name in options.roles else spelling.pop(words_of(name), name) for name in cells]
    proposal = Proposal(profile_columns(cells.drop(columns=OVERFLOW, errors="ignore")))
    remembered = _remembered(options)
    for column in proposal.columns:
        role, why = remembered.get(column.name, ("", ""))
        # A few rows of an ordinary field can look like a protected trait, so only a fuller view of it counts.
        if not role or (
            role in FIELD_ROLES and len(column.counts) > options.formats.get(VARIETY, {}).get(column.name, 2)
        ):
            why = _why_barred(column)
        if why in (PROTECTED, PERSONAL):
            proposal.ignore(column, why)
    _apply_choices(proposal, options)
    _apply_remembered(proposal, remembered)
    for role in ("occurred_from", "occurred_to", "offence", "series", "hour_known", "fallback_place", "precision_m"):
        named = [column for column in proposal.free() if column.words == role.replace("_", " ")]
        proposal.offer(role, (column for column in named if column.values or role != "occurred_from"))
    find_place(proposal)
    find_times(proposal)
    if not remembered or any(role == "incident_id" for role, _ in remembered.values()):
        find_id(proposal)
    describe_rest(proposal, options)
    proposal.roles = {column.name: proposal.roles[column.name] for column in proposal.columns}
    filled = {column.name: proposal.roles[column.name] for column in proposal.columns if not column.is_empty}
    proposal.lacking = {role for name, (role, _) in remembered.items() if name not in filled} - set(filled.values())
    return proposal


def require_place(proposal: Proposal) -> None:
    """Refuse a file that has no coordinates, or several that disagree."""
    if proposal.question:
        raise proposal.question
    found = proposal.column_of.keys()
    if not ({"latitude", "longitude"} <= found or ("point" in found and "latitude" not in found)):
        raise InputError("The file has no coordinates, which are needed to place incidents", Answer.PLACE_COLUMNS)


def has_date(proposal: Proposal) -> bool:
    return "occurred_from" in proposal.column_of or {"year", "month"} <= proposal.column_of.keys()


def _apply_choices(proposal: Proposal, options: ReadOptions) -> None:
    names = [column.name for column in proposal.columns]
    for role, wanted in options.columns:
        role = role.lower().replace("offense", "offence")
        if role not in ROLES:
            raise InputError(f'"{role}" is not a role; choose from {", ".join(ROLES)}.')
        name = find_column(names, wanted)
        if role.startswith("occurred_") and not proposal.columns[names.index(name)].holds_dates(counted=True):
            role = role.replace("occurred", "time") if role in proposal.column_of else role
        if proposal.column_of.get(role, name) != name:
            raise InputError(f'Both "{proposal.column_of[role]}" and "{name}" are set as {role}; choose one.')
        if name in proposal.barred and role in SHARED_ROLES:
            if role != "ignored":
                raise InputError(f'"{name}" holds a {proposal.why[name]}, which is never scored; leave it ignored.')
            continue
        proposal.roles[name] = role
        proposal.why.pop(name, None)


def _why_barred(column: Column) -> str:
    return PROTECTED if column.protected else PERSONAL if column.personal else ""


def _remembered(options: ReadOptions) -> dict[str, tuple[str, str]]:
    """The roles that still hold: not those of columns that were empty, or that follow a switch since turned."""
    passing = EMPTY, PEOPLE_OFF if options.people else PEOPLE_ON
    return {name: (role, why) for name, (role, why) in options.roles.items() if why not in passing}


def _apply_remembered(proposal: Proposal, remembered: dict[str, tuple[str, str]]) -> None:
    displaced = {rival for role in proposal.roles.values() for rival in rivals(role)}
    for column in proposal.free():
        if column.name in remembered:
            role, why = remembered[column.name]
            if why == UNIFORM and len(column.counts) > 1:
                continue
            if role in displaced or role in proposal.column_of:
                role, why = "ignored", "another column has its role"
            proposal.roles[column.name] = role
            proposal.why |= {column.name: why} if why else {}
