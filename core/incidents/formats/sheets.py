"""Which of a workbook's sheets are the incidents, and those sheets as one table."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from core import limits
from core.errors import InputError
from core.incidents.columns.roles import has_date, propose_roles
from core.incidents.columns.vocabulary import any_word
from core.incidents.options import DEFAULTS
from core.incidents.values import words_of

_PEOPLE = any_word(
    "arrest* suspect* offenders? victim* witness* people parties involved detenid* detencion* imputad* sospechos* "
    "testigos? vitimas? presos suspeit* autores opfer tatverdachtig* verdachte* slachtoffers?"
)
# These also name kinds of crime, so a sheet called "Vehicle" may be one part of the incidents.
_TARGETS = any_word(
    "person(?:s|as?|en|nes?)? pessoas vehic* veiculos? fahrzeug* voertuig* propert* items weapons? armas? objetos"
)
_INCIDENTS = any_word("incident* crimes? offen[cs]es? thefts? burglar* robber* hechos? delitos? robos? hurtos? furtos?")
_SAMPLE_ROWS = 500


@dataclass(eq=False)
class _Sheet:
    name: str
    cells: pd.DataFrame

    @cached_property
    def columns(self) -> dict[str, str]:
        """Its columns' names, by a spelling that is the same in any case and spacing."""
        columns, uses = {}, Counter[str]()
        for name in self.cells:
            uses[words := words_of(name)] += 1
            columns[f"{words}/{uses[words]}"] = name
        return columns

    @cached_property
    def header(self) -> frozenset[str]:
        """A stray note beside the table makes a column with no name, which does not count."""
        named = frozenset(key for key, name in self.columns.items() if not name.removeprefix("Column ").isdigit())
        return named or frozenset(self.columns)

    def is_about(self, *subjects: re.Pattern[str]) -> bool:
        """Whether it is named for one of these. "Vehicle thefts" is named for its incidents."""
        words = words_of(self.name)
        return any(subject.search(words) for subject in subjects) and not _INCIDENTS.search(words)

    @cached_property
    def promise(self) -> tuple[bool, bool, bool]:
        """How much it looks like the incidents, the weightiest sign first."""
        proposal = propose_roles(self.cells.head(_SAMPLE_ROWS), DEFAULTS)
        dated, placed = has_date(proposal), bool({"latitude", "point"} & proposal.column_of.keys())
        return dated and placed, not self.is_about(_PEOPLE, _TARGETS), dated or placed

    def rows(self, keys: frozenset[str]) -> pd.Series:
        """A hash of each row's values in these columns."""
        return pd.util.hash_pandas_object(self.cells[[self.columns[key] for key in sorted(keys)]], index=False)

    @cached_property
    def counters(self) -> frozenset[str]:
        """The columns that only number its rows, and so differ between copies of one row."""
        opening = self.cells.head(_SAMPLE_ROWS)
        count = [str(number + 1) for number in range(len(opening))]
        return frozenset(key for key, name in self.columns.items() if opening[name].tolist() == count)


def incident_sheets(tables: dict[str, pd.DataFrame], wanted: str | None) -> pd.DataFrame:
    """The sheet that is wanted, or else the likeliest one with any others that continue it."""
    sheets = [_Sheet(name, cells) for name, cells in tables.items()]
    # A single column beside wider sheets is a cover or a page of notes.
    sheets = [sheet for sheet in sheets if sheet.cells.shape[1] > 1] or sheets
    if not sheets:
        raise InputError("The workbook has no visible sheet with rows under a header; export it again with its rows.")
    chosen = [_named(sheets, wanted)] if wanted else _likeliest(sheets) if len(sheets) > 1 else sheets
    read = [sheet for sheet in sheets if sheet in chosen]
    cells = _stacked(read)
    cells.attrs = {"sheets": [sheet.name for sheet in sheets], "sheets_read": [sheet.name for sheet in read]}
    return cells


def _named(sheets: list[_Sheet], wanted: str) -> _Sheet:
    for spelling in (str, lambda name: "".join(name.casefold().split())):
        for sheet in sheets:
            if spelling(sheet.name) == spelling(wanted):
                return sheet
    names = ", ".join(sheet.name for sheet in sheets)
    raise InputError(f'The workbook has no table on a sheet "{wanted}"; choose one of {names}.')


def _likeliest(sheets: list[_Sheet]) -> list[_Sheet]:
    by_header = defaultdict(list)
    for sheet in sheets:
        by_header[sheet.header].append(sheet)
    tables = [_parts(alike) for alike in by_header.values()]
    best, *others = sorted(
        tables, key=lambda parts: (parts[0].promise, sum(len(part.cells) for part in parts)), reverse=True
    )
    for other in others:
        if other[0].promise == best[0].promise and _details(best, other):
            best = other
    return best


def _parts(alike: list[_Sheet]) -> list[_Sheet]:
    """Of sheets with one header, the fullest and those that add rows to it rather than repeat them."""
    alike = [sheet for sheet in alike if not sheet.is_about(_PEOPLE)] or alike
    keys = alike[0].header - frozenset.intersection(*(sheet.counters for sheet in alike)) or alike[0].header
    rows = {sheet: sheet.rows(keys) for sheet in alike}
    parts, seen = [], set[int]()
    for sheet in sorted(alike, key=lambda sheet: (-rows[sheet].nunique(), len(sheet.cells))):
        if len(distinct := set(rows[sheet])) > 2 * len(distinct & seen):
            parts.append(sheet)
            seen |= distinct
    return parts


def _details(table: list[_Sheet], other: list[_Sheet]) -> bool:
    """Whether one table repeats another's rows in the columns that they share, as a row for each victim does."""
    if not (keys := table[0].header & other[0].header - (table[0].counters & other[0].counters)):
        return False
    rows, others = (pd.concat([sheet.rows(keys) for sheet in parts]) for parts in (table, other))
    return rows.isin(others).mean() > 0.5 and rows.duplicated().mean() > others.duplicated().mean()


def _stacked(sheets: list[_Sheet]) -> pd.DataFrame:
    if len(sheets) == 1:
        return sheets[0].cells
    limits.ROWS.check(sum(len(sheet.cells) for sheet in sheets))
    names: dict[str, str] = {}
    parts, last_row = [], 0
    for sheet in sheets:
        spellings = [names.setdefault(key, name) for key, name in sheet.columns.items()]
        parts.append(sheet.cells.set_axis(spellings, axis=1).set_axis(sheet.cells.index + last_row))
        last_row = parts[-1].index[-1]
    limits.CELLS.check(sum(map(len, parts)) * len(names))
    return pd.concat(parts).fillna("")
