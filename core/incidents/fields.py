"""The M.O. fields of a dataset and a file together, screened as one."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from core.errors import InputError
from core.incidents.columns.roles import RENAMED
from core.incidents.mo import codes_in, holds_bare_codes, read_field, screened, share_in_book
from core.incidents.options import FIELD_ROLES, ReadOptions
from core.incidents.records import Records, record_columns
from core.incidents.table import TEXT_COLUMNS, MoField
from core.incidents.values import among, by_value, words_of


def joint_fields(
    held: Records | None, rows: pd.DataFrame, in_file: tuple[MoField, ...], options: ReadOptions, notes: list[str]
) -> tuple[tuple[MoField, ...], pd.DataFrame, pd.DataFrame]:
    """The fields, and the held rows and the file's, each with all of them in the same terms."""
    earlier, fields = _still_wanted(held, in_file, options) if held else (rows.head(0), {})
    fields |= {field.name: field for field in in_file if field.name not in fields}
    sides, codes = [earlier.copy(deep=False), rows.copy(deep=False)], set[str]()
    for name, field in fields.items():
        parts = [side.get(field.column, pd.Series(index=side.index, dtype="str")) for side in sides]
        values = pd.concat(parts, ignore_index=True)
        codes |= codes_in(field, values) if options.code_book else set()
        fields[name], values = screened(field, values, options, notes)
        sides[0][field.column], sides[1][field.column] = values.array[: len(earlier)], values.array[len(earlier) :]
    is_new_book = options.code_book and not (held and held.options.code_book == options.code_book)
    if is_new_book:
        _check_book(options.code_book, codes, notes)
    columns = record_columns(fields.values())
    return tuple(fields.values()), sides[0][columns], sides[1][columns]


def under_held_names(
    held: Records, rows: pd.DataFrame, in_file: tuple[MoField, ...], options: ReadOptions, notes: list[str]
) -> tuple[pd.DataFrame, tuple[MoField, ...], ReadOptions]:
    """A new column with the values of one field that the file lacks is that field, renamed."""
    fields, roles, renamed = {field.name: field for field in in_file}, dict(options.roles), {}
    for field in in_file:
        if field.name in held.options.roles or (values := rows[field.column].dropna()).nunique() <= 2:
            continue
        lacking = [each for each in held.incidents.fields if each.name not in fields and each.kind == field.kind]
        if len(alike := [each for each in lacking if _share_held(values, held.rows[each.column], field) > 0.8]) == 1:
            notes.append(f'"{field.name}" has the values of "{alike[0].name}", and is read as that field.')
            del fields[field.name], roles[field.name]
            fields[alike[0].name], renamed[words_of(field.name)] = alike[0], alike[0].name
            rows = rows.rename(columns={field.column: alike[0].column})
    formats = {**options.formats, RENAMED: options.formats.get(RENAMED, {}) | renamed} if renamed else options.formats
    return rows, tuple(fields.values()), replace(options, roles=roles, formats=formats)


def unscreened(records: Records) -> list[str]:
    """The columns of bare codes that nobody has vouched for."""
    fields = (field for field in records.incidents.fields if field.name not in records.options.vouched_for)
    return [field.name for field in fields if holds_bare_codes(field, records.rows[field.column])]


def _share_held(values: pd.Series, held: pd.Series, field: MoField) -> float:
    if field.kind == "codes":
        return share_in_book(codes_in(field, values), codes_in(field, held))
    return among(values, held).mean()


def _still_wanted(
    held: Records, in_file: tuple[MoField, ...], options: ReadOptions
) -> tuple[pd.DataFrame, dict[str, MoField]]:
    """A column that has lost its role leaves the held rows too, and one that has become a list is split."""
    rows, fields, as_now = held.rows.copy(deep=False), {}, {field.name: field for field in in_file}
    had, have = ({role for role, _ in each.roles.values()} for each in (held.options, options))
    numbered_by = {name for name, (role, _) in held.options.roles.items() if role == "incident_id"}
    if had and (any(options.roles[name][0] != "incident_id" for name in numbered_by) or "incident_id" in have - had):
        raise InputError("A dataset keeps the incident numbers that it began with; start a new one to use others.")
    for name in had.intersection(TEXT_COLUMNS) - have:
        rows[name] = pd.Series(index=rows.index, dtype="str")
    for field in held.incidents.fields:
        role = options.roles.get(field.name, ("mo", ""))[0]
        now = as_now.get(field.name, field)
        if now.kind != field.kind:
            words = by_value(rows[field.column], field.words).rename(field.name).fillna("")
            field, rows[field.column] = read_field(words, role, {})
        if role in FIELD_ROLES:
            fields[field.name] = replace(field, topic=now.topic)
    return rows, fields


def _check_book(book: Collection[str], codes: set[str], notes: list[str]) -> None:
    """A book of other codes, such as offences', matches a few by chance. A short book of these has little else."""
    explained = round(share_in_book(codes, book) * len(codes))
    if explained < max(1, len(codes) / 10) and share_in_book(book, codes) < 0.5:
        have = f"which are like {', '.join(sorted(codes)[:3])}" if codes else "since no column is read as an M.O. list"
        matched = f"only {explained:,} of the incidents' {len(codes):,}" if explained else "none of the incidents'"
        raise InputError(f"The code book matches {matched} codes, {have}; use another book or none.")
    if explained < 0.9 * len(codes):
        notes.append(f"The code book explains {explained:,} of the incidents' {len(codes):,} codes.")
