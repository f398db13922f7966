"""A file's cells as rows of a dataset, given each column's role."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import Answer, InputError
from core.incidents.columns.column import find_column
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import VARIETY, has_date, require_place
from core.incidents.formats.cells import OVERFLOW
from core.incidents.mo import categories, read_field
from core.incidents.options import FIELD_ROLES, Formats, ReadOptions
from core.incidents.places import read_places, read_precision
from core.incidents.sensitive import without_contacts
from core.incidents.table import Incidents, MoField
from core.incidents.times import date_order, read_times
from core.incidents.values import ROUNDED_ID, by_value, flags, fold, identifiers, known, rewrite
from core.words import counted

NOT_SELECTED = "not selected"


@dataclass(frozen=True, eq=False)
class FileRows:
    """Every row of a file, why any is `excluded` or has no place, and the options with what the file showed."""

    rows: pd.DataFrame
    fields: tuple[MoField, ...]
    excluded: pd.Series
    place_problems: pd.Series
    options: ReadOptions


def read_rows(
    cells: pd.DataFrame, proposal: Proposal, options: ReadOptions, notes: list[str], held: Incidents | None = None
) -> FileRows:
    """Columns leave `cells` once used, to free them. `held` are the incidents that the file is to join."""
    require_place(proposal)
    if not has_date(proposal):
        raise InputError("No column holds readable dates", Answer.DATE_COLUMN)
    column_of, formats = proposal.column_of, dict(options.formats)
    _check_numbers(cells, proposal, notes, held is not None)
    day_first = date_order(cells, column_of, options.day_first, formats, notes, held)
    excluded = pd.Series(NOT_SELECTED, cells.index, "str").mask(selected_rows(cells, proposal, options))
    if OVERFLOW in cells:
        excluded[cells[OVERFLOW] != ""] = "more cells than the header has columns"
    for name in proposal.holding("ignored"):
        del cells[name]
    places = read_places(cells, column_of, options, formats, notes)
    places["precision_m"] = read_precision(cells[name]) if (name := column_of.get("precision_m", "")) else np.nan
    places["fallback_place"] = flags(cells[name]) if (name := column_of.get("fallback_place", "")) else False
    times = read_times(cells, column_of, day_first, formats, notes)
    texts, fields = _read_texts(cells, proposal, formats)
    problems, seen = places.pop("problem"), formats.get(VARIETY, {})
    in_fields = (column for column in proposal.columns if proposal.roles[column.name] in FIELD_ROLES)
    formats[VARIETY] = seen | {column.name: max(len(column.counts), seen.get(column.name, 2)) for column in in_fields}
    options = replace(
        options, columns=(), day_first=None, roles={**options.roles, **proposal.with_reasons}, formats=formats
    )
    return FileRows(pd.concat([texts, times, places], axis=1), fields, excluded, problems, options)


def _check_numbers(cells: pd.DataFrame, proposal: Proposal, notes: list[str], joins_dataset: bool) -> None:
    """Incidents that join a dataset without their numbers would be added again by the next file that has them."""
    if not (name := proposal.column_of.get("incident_id")):
        if "incident_id" in proposal.lacking:
            raise InputError("This file lacks the column of the dataset's incident numbers; export it again with that.")
    elif len(rounded := cells.loc[cells[name].str.fullmatch(ROUNDED_ID), name]):
        cause = (
            f"A spreadsheet has rounded the incident numbers of {counted(len(rounded), 'row')}, as in {rounded.iloc[0]}"
        )
        if joins_dataset:
            raise InputError(f"{cause}; load the export without saving it from Excel.")
        notes.append(f"{cause}, so those rows are read as if they had none.")


def _read_texts(cells: pd.DataFrame, proposal: Proposal, formats: Formats) -> tuple[pd.DataFrame, tuple[MoField, ...]]:
    def single_spaced(cells: pd.Series) -> pd.Series:
        return rewrite(known(cells), r"\s{2,}", " ")

    readers = {
        "incident_id": identifiers,
        "offence": categories,
        "series": lambda cells: _series_labels(cells, formats),
        "address": single_spaced,
        "cross_street": single_spaced,
        "district": lambda cells: by_value(known(cells), lambda text: fold(text).title()),
    }
    absent = pd.Series(index=cells.index, dtype="str")
    column_of = proposal.column_of
    texts = {role: read(cells[column_of[role]]) if role in column_of else absent for role, read in readers.items()}
    texts["address"] = _joined(texts["address"], " & ", texts.pop("cross_street"))
    texts["narrative"] = absent
    for name in proposal.holding("narrative"):
        texts["narrative"] = _joined(texts["narrative"], "\n", without_contacts(known(cells.pop(name))))
    fields = []
    for name in proposal.holding(*FIELD_ROLES):
        field, texts[f"mo:{name}"] = read_field(cells.pop(name), proposal.roles[name], formats)
        fields.append(field)
    return pd.DataFrame(texts, copy=False), tuple(fields)


def _joined(first: pd.Series, separator: str, second: pd.Series) -> pd.Series:
    return (first + separator + second).mask(first == second).fillna(first).fillna(second)


def _series_labels(cells: pd.Series, formats: Formats) -> pd.Series:
    """Analysts mark "in no series" in many ways, and each would otherwise become the largest series of all."""
    labels = identifiers(cells)
    none = labels.str.fullmatch(r"(?i)no|false|no series|unlinked|unsolved|-1")
    zeros = labels == "0"
    zero_is_none = zeros.any() and formats.setdefault(f"0 is no series: {cells.name}", bool(zeros.mean() > 0.3))
    return labels.mask(none | (zeros & zero_is_none))


def selected_rows(cells: pd.DataFrame, proposal: Proposal, options: ReadOptions) -> np.ndarray:
    """The rows that `options.where` keeps. Case, spacing and leading zeros do not matter."""

    def plain(text: str) -> str:
        return fold(text).lstrip("0") or text[:1]

    wanted = defaultdict(list)
    for name, value in options.where:
        name = name if name in cells else proposal.column_of.get(name.lower().replace("offense", "offence"), name)
        wanted[find_column(list(cells), name)].append(value)
    selected = np.ones(len(cells), bool)
    for name, values in wanted.items():
        selected &= by_value(cells[name], plain).isin([plain(value) for value in values]).to_numpy()
        if not selected.any() and not options.roles:
            commonest = ", ".join(f'"{value[:60]}"' for value in cells[name].value_counts().index[:5])
            raise InputError(f'No row is left with {name} = "{values[0]}"; its commonest values are {commonest}.')
    return selected
