"""What a dataset holds: its files' rows, and the judgements on them all that turn them into incidents."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.incidents.judging.clocks import Clocks, in_local_time, judge_clocks
from core.incidents.judging.doubts import Doubts, judge_doubts, points_of, with_doubts
from core.incidents.judging.precision import Precision, judge_precision, with_precision
from core.incidents.merging import merge_rows
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.table import TEXT_COLUMNS, Incidents, MoField
from core.incidents.times import TIME_COLUMNS

PLACE_COLUMNS = ["latitude", "longitude", "precision_m", "fallback_place"]


@dataclass(frozen=True)
class Judgements:
    clocks: Clocks = field(default_factory=Clocks)
    doubts: Doubts = field(default_factory=Doubts)
    precision: Precision = field(default_factory=Precision)


@dataclass(frozen=True, eq=False)
class Records:
    """Distinct `rows`, several to an incident where the files had them so, with the `options` that they were read by.

    A row says only what its file said, so a judgement can change with more rows, or at the analyst's word.
    """

    rows: pd.DataFrame
    options: ReadOptions
    judgements: Judgements
    incidents: Incidents


def record_columns(fields: Iterable[MoField]) -> list[str]:
    return ["incident_id", *TEXT_COLUMNS, *(each.column for each in fields), *TIME_COLUMNS, *PLACE_COLUMNS]


def judged(rows: pd.DataFrame, fields: tuple[MoField, ...], options: ReadOptions, notes: list[str]) -> Records:
    """Judge the rows afresh."""
    rows, formats = rows[record_columns(fields)], dict(options.formats)
    clocks = judge_clocks(rows, options, formats, notes)
    table = _merged(rows, fields, clocks)
    judgements = Judgements(clocks, judge_doubts(table, options, notes), judge_precision(table, notes))
    return Records(rows, replace(options, formats=formats), judgements, _incidents(table, fields, judgements))


def as_judged(rows: pd.DataFrame, fields: tuple[MoField, ...], options: ReadOptions, judgements: Judgements) -> Records:
    """The records that these judgements gave when they were made."""
    rows = rows[record_columns(fields)]
    return Records(rows, options, judgements, _incidents(_merged(rows, fields, judgements.clocks), fields, judgements))


def records_of(incidents: Incidents, options: ReadOptions = DEFAULTS) -> Records:
    """Records for incidents that come without their file. Their fields' words and groups join the options."""
    table, fields = incidents.table, incidents.fields
    words = {code: text for each in fields for code, text in each.code_book.items() if text != code.replace("_", " ")}
    groups = {each.name: each.groups for each in fields if each.groups and not options.roles}
    options = replace(options, code_book=options.code_book or words, groups=options.groups or groups)
    rows = table.assign(hour_is_sure=False, from_offset_s=np.nan, to_offset_s=np.nan, fallback_place=False)
    clocks, start = Clocks(), table["occurred_from"]
    # Where they would be taken for dummies again, unknown hours go back to midnight, as later exports will have them.
    all_day = ~table["hour_known"] & (table["occurred_to"] - start == pd.Timedelta(seconds=86_399))
    midnights = rows.assign(
        hour_known=rows["hour_known"] | all_day, occurred_to=rows["occurred_to"].mask(all_day, start)
    )
    dummies = Clocks(dummy_s=judge_clocks(midnights, DEFAULTS, {}, []).dummy_s)
    if in_local_time(midnights, dummies)["hour_known"].equals(table["hour_known"]):
        rows, clocks = midnights, dummies
    doubts = Doubts(points_of(table[table["fallback_place"]]))
    return as_judged(rows, fields, options, Judgements(clocks, doubts))


def _merged(rows: pd.DataFrame, fields: tuple[MoField, ...], clocks: Clocks) -> pd.DataFrame:
    table = merge_rows(in_local_time(rows, clocks), fields)
    return table.dropna(subset="occurred_from") if table["occurred_from"].hasnans else table


def _incidents(table: pd.DataFrame, fields: tuple[MoField, ...], judgements: Judgements) -> Incidents:
    return Incidents.build(with_precision(with_doubts(table, judgements.doubts), judgements.precision), fields)
