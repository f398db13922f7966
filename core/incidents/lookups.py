"""The small tables that go with an export: code books, groups, queries and links to offenders."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from core.errors import InputError
from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import find_column
from core.incidents.formats.cells import Table, read_cells
from core.incidents.table import Incidents
from core.incidents.values import identifiers, words_of


def reading_keywords(
    column: Mapping[str, object] | None = None,
    where: Mapping[str, object] | None = None,
    crs: str | int | None = None,
    code_book: Table | None = None,
    groups: Table | None = None,
    **plain: Any,
) -> dict[str, Any]:
    """The fields of `ReadOptions` that these keywords of the command line and the Python API give, and no others."""

    def pairs(by_name: Mapping[str, object] | None) -> tuple[tuple[str, str], ...] | None:
        return (
            tuple((name, str(each)) for name, values in by_name.items() for each in several(values))
            if by_name
            else None
        )

    given = plain | {"columns": pairs(column), "where": pairs(where), "crs": str(crs) if crs else None}
    given["code_book"] = None if code_book is None else read_code_book(code_book)
    given["groups"] = None if groups is None else read_groups(groups)
    return {name: value for name, value in given.items() if value is not None}


def several(values: object) -> Iterable[object]:
    return values if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def read_code_book(source: Table) -> dict[str, str]:
    """Each code's words, from a table of codes and their meanings in either order."""
    cells = read_cells(source)
    if cells.shape[1] < 2:
        raise InputError("A code book needs two columns, the code and its meaning; add the missing one.")
    lengths = cells.iloc[:, :2].apply(lambda column: column.str.len().mean()).sort_values(kind="stable")
    codes, meanings = (cells[name].tolist() for name in lengths.index)
    return {code: meaning for code, meaning in zip(codes, meanings, strict=True) if code and meaning}


def read_groups(source: Table) -> dict[str, dict[str, str]]:
    """Each field's groups of related values, from a table of `field`, `value` and `group`."""
    groups: dict[str, dict[str, str]] = {}
    for field, value, group in _columns(source, "field", "value", "group").dropna().to_numpy().tolist():
        groups.setdefault(field, {})[value] = group
    return groups


def read_offence_groups(source: Table) -> dict[str, str]:
    """Each offence's group, from a table of `offence` and `group`."""
    return dict(_columns(source, "offence", "group").dropna().to_numpy().tolist())


def read_queries(source: Table) -> dict[str, list[str]]:
    """Each query's incidents, from a table of `query_id` and `incident_id`, in the file's order."""
    table = _columns(source, "query_id", "incident_id")
    if (incomplete := table.isna().any(axis=1)).any():
        raise InputError(f"Row {incomplete.idxmax()} of the queries lacks a query_id or an incident_id; fill it in.")
    queries: dict[str, list[str]] = {}
    for query_id, incident_id in table.drop_duplicates().to_numpy().tolist():
        queries.setdefault(query_id, []).append(incident_id)
    return queries


def read_links(source: Table, incidents: Incidents) -> pd.DataFrame:
    """From a table of incident and offender (or series): `incident_id`, `link`, and `name` if it is a series'."""
    cells = read_cells(source).apply(identifiers)
    matches = cells.apply(lambda column: column.isin(incidents.ids).sum())
    if cells.shape[1] < 2 or not matches.any():
        raise InputError("The labels match no incident; give a column of incident numbers and one of offenders.")
    others = [name for name in cells if name != matches.idxmax()]
    named = [
        name for pattern in (v.SERIES, v.OFFENDER_ID, v.SUSPECT) for name in others if pattern.search(words_of(name))
    ]
    if not named and len(others) > 1:
        raise InputError('The labels have several columns; call the one that links incidents "offender" or "series".')
    label = (named or others)[0]
    links = pd.DataFrame({"incident_id": cells[matches.idxmax()], "link": cells[label].str.casefold()}).dropna()
    return links.assign(name=cells[label] if v.SERIES.search(words_of(label)) else None)


def _columns(source: Table, *wanted: str) -> pd.DataFrame:
    cells = read_cells(source)
    return cells[[find_column(list(cells), name) for name in wanted]].apply(identifiers)
