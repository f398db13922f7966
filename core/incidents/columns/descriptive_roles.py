"""Roles for the columns that are left once id, time and place are found. The danger is scoring what is not M.O."""

import re

import numpy as np

from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.redundancy import drop_address_parts, drop_copies, drop_restatements
from core.incidents.mo import list_separator
from core.incidents.options import FIELD_ROLES, ReadOptions
from core.incidents.values import words_of

PEOPLE_OFF = "suspect and victim details are switched off"
PEOPLE_ON = "suspect and victim details are switched on"
EMPTY = "empty"
UNIFORM = "the same in every row"
_ANY = re.compile("")
_OUTCOME = v.any_word("arrest* status outcome* dispos* clear* recover* count number date time by")
_OUTCOME_VALUES = v.any_word("open closed cleared arrest* pending inactive active unfounded suspended charged invest*")
_WEEKDAYS = v.any_word("(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:day)? lunes martes jueves viernes")
_SEXES = v.any_word("male female hombre mujer masculino femenino feminino homme femme")
_STREET = r"(?i).*(?:\d.* [^\W\d]|\b(?:st|street|ave?|rd|road|dr|blvd|ln|lane|near|block|calle|rua|rue)\b| [/&] )"


def describe_rest(proposal: Proposal, options: ReadOptions) -> None:
    """Give every remaining column a role."""
    _find_labels(proposal)
    chosen = set(proposal.roles)
    # Only a file written by `write_clean` has both of these, and its other columns have been judged already.
    clean = {"hour_known", "fallback_place"} <= proposal.column_of.keys()
    for column in proposal.free():
        role, why = _role_of(column, clean)
        if role in ("suspect", "victim"):
            role, why = (role, PEOPLE_ON) if options.people else ("ignored", PEOPLE_OFF)
        proposal.roles[column.name] = role
        if why:
            proposal.why[column.name] = why
    if not clean:
        proposed = [c for c in proposal.columns if c.name not in chosen and proposal.roles[c.name] in FIELD_ROLES]
        drop_address_parts(proposal, proposed)
        drop_restatements(proposal, proposed)
        drop_copies(proposal, [column for column in proposed if proposal.roles[column.name] != "ignored"])


def _find_labels(proposal: Proposal) -> None:
    def free(*names: re.Pattern[str], unless: tuple[re.Pattern[str], ...] = ()) -> list[Column]:
        return [c for c in proposal.free() if c.values and c.says(*names) and not c.says(*unless)]

    people = v.SUSPECT, v.VICTIM
    proposal.offer("series", [*free(v.SERIES, unless=(v.MO, v.KIND)), *free(v.OFFENDER_ID)])
    unrelated = *people, v.MO, v.DATE, v.CLOCK, v.CALENDAR, v.DISTRICT, v.ADDRESS, _OUTCOME, v.any_word("against is")
    proposal.offer("offence", sorted(filter(_may_be_offence, free(_ANY, unless=unrelated)), key=_offence_rank))
    addresses = filter(_may_be_address, free(v.ADDRESS, unless=(*people, v.MO, v.KIND, v.CROSS_STREET)))
    if proposal.offer("address", sorted(addresses, key=lambda c: (c.share(_STREET) <= 0.4, -round(c.filled, 1)))):
        proposal.offer("cross_street", (column for column in free(v.CROSS_STREET) if column.wordy))
    districts = free(v.DISTRICT, unless=(*people, v.MO))
    proposal.offer(
        "district",
        sorted(districts, key=lambda c: (c.words != "district", c.filled < 0.7, _is_uniform(c), not c.wordy)),
    )


def _may_be_address(column: Column) -> bool:
    looks_like_one = column.share(_STREET) > 0.4 or (column.says(v.STREET) and column.wordy)
    return column.words == "address" or (looks_like_one and not column.holds_points)


def _is_uniform(column: Column) -> bool:
    """The same in all rows but a stray one, such as a total."""
    return column.counts.sum() - column.counts.iloc[0] <= (column.counts.sum() > 20)


def _may_be_offence(column: Column) -> bool:
    named = column.says(v.OFFENCE) or v.KIND.fullmatch(
        re.sub(r"\b(?:incident|event|of|de)\b", "", column.words).strip()
    )
    usable = _is_categorical(column) and not _is_prose(column) and (column.wordy or not column.says(v.BOOKKEEPING))
    return usable and bool(named or (_names_offences(column) and not column.says(v.BOOKKEEPING)))


def _names_offences(column: Column) -> bool:
    commonest = column.counts.head(20)
    return commonest[[bool(v.OFFENCE_VALUES.search(words_of(value))) for value in commonest.index]].sum() > (
        0.3 * commonest.sum()
    )


def _offence_rank(column: Column) -> tuple[bool | float, ...]:
    """About 30 kinds of offence separate burglary from theft without splitting burglary itself."""
    misfit = abs(np.log(len(column.counts) / 30))
    return (
        not column.wordy,
        not _names_offences(column),
        column.filled < 0.9,
        not column.says(v.OFFENCE, v.KIND),
        misfit,
    )


def _is_categorical(column: Column) -> bool:
    return len(column.counts) <= max(30, 0.3 * column.counts.sum())


def _is_prose(column: Column) -> bool:
    mostly_distinct = len(column.counts) > 0.5 * column.counts.sum()
    if column.says(v.any_word("narrative* synopsis notes? comments? remarks?")):
        return True
    length = 5 if column.says(v.NARRATIVE) else 9
    return mostly_distinct and column.wordy and column.share(rf"(?:[^\s;|]+\s+){{{length - 1}}}") > 0.5


def _role_of(column: Column, clean: bool) -> tuple[str, str]:
    """A role, and the reason if it is "ignored"."""
    if not column.values:
        return "ignored", EMPTY if column.is_empty else "nearly empty"
    if column.name == "doubtful_date":
        return "ignored", "judged afresh"
    if person := _person_role(column):
        return person
    if _is_prose(column) and not column.says(v.ADDRESS):
        return "narrative", ""
    if not clean and (why := _why_not_mo(column)):
        return "ignored", why
    if list_separator(column.counts, column.words):
        return "codes", ""
    if clean or _is_categorical(column) or (column.says(v.MO) and len(column.counts) < 0.7 * column.counts.sum()):
        return "mo", ""
    return "ignored", "too many different values to compare"


def _person_role(column: Column) -> tuple[str, str] | None:
    topic = "suspect" if column.says(v.SUSPECT) else "victim"
    trait = column.says(v.SEX, v.AGE) or all(_SEXES.fullmatch(words_of(value)) for value in column.values)
    if not column.says(v.SUSPECT, v.VICTIM):
        return (topic, "") if trait and not column.says(v.MO) else None
    if trait or (column.says(v.HEADCOUNT) and column.within(0, 50)) or column.says(v.VEHICLE):
        return topic, ""
    return None if column.says(v.MO) and "occupation" not in column.words else ("ignored", "describes a person")


def _why_not_mo(column: Column) -> str:
    if column.says(v.SERIES, v.OFFENDER_ID) and not column.says(v.MO):
        return "a label"
    if column.holds_dates(counted=False) or column.holds_clocks(counted=False):
        return "another date or time"
    if column.says(v.AMOUNT) and column.share(r".*\d") > 0.5:
        return "a measurement or a reference number"
    if column.share(r"(?i)https?:|\S*\.(?:png|gif|jpe?g|svg|pdf|html?)$") > 0.5:
        return "a link or a picture"
    if column.says(v.MO):
        status = column.says(_OUTCOME) and not column.says(v.any_word("alarm* occup* attempt* atpt"))
        return "outcome or bookkeeping" if status else ""
    spoken = [words_of(value) for value in column.values[:20]]
    reasons = {
        "another date or time": column.says(v.DATE, v.CLOCK, v.YEAR, v.MONTH, v.DAY, v.MINUTE, v.CALENDAR)
        or all(map(_WEEKDAYS.fullmatch, spoken)),
        "another form of the place": column.holds_points
        or column.says(v.LATITUDE, v.LONGITUDE, v.NORTHING, v.EASTING, v.DISTRICT, v.GEOGRAPHY)
        or column.says(v.CROSS_STREET, v.STREET)
        or (column.says(v.ADDRESS) and (column.share(r"[\d -]+$") > 0.5 or column.share(_STREET) > 0.4)),
        "another form of the offence": column.says(v.OFFENCE),
        "outcome or bookkeeping": column.says(v.BOOKKEEPING, v.REPORTED)
        or sum(bool(_OUTCOME_VALUES.search(value)) for value in spoken) > max(len(spoken) / 2, 1),
        "a measurement or a reference number": column.numeric
        and not list_separator(column.counts, column.words)
        and (len(column.counts) > 40 or column.counts.max() == 1 or not column.within(0, 9999)),
        UNIFORM: len(column.sample) >= 20 and column.filled > 0.95 and len(column.counts) == 1,
    }
    return next((why for why, holds in reasons.items() if holds), "")
