"""M.O. values made comparable: categories, lists of codes or words, and groups of related values."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, cast

import pandas as pd

from core.incidents import sensitive
from core.incidents.columns import vocabulary
from core.incidents.options import ReadOptions
from core.incidents.table import Incidents, MoField
from core.incidents.values import NO, YES, by_value, fold, known, words_of
from core.words import counted

_AGE_BANDS = {17: "Under 18", 24: "18-24", 44: "25-44", 64: "45-64", 120: "65 or over"}
_SEXES = {
    "Male": vocabulary.any_word("m males? man men h hombre homme masculino mannlich"),
    "Female": vocabulary.any_word("f females? woman women mujer femme fem[ei]nino weiblich"),
}
_OPENINGS = {
    "Door": vocabulary.any_word("doors? puerta porta porte *tur *deur"),
    "Window": vocabulary.any_word("windows? skylight ventana janela fenetre *fenster raam"),
}


def categories(cells: pd.Series) -> pd.Series:
    """One spelling for each value, whatever its case and spacing; missing where unknown."""
    return by_value(cells, _category).pipe(known)


def list_separator(counts: pd.Series, name_words: str) -> str | None:
    """The pattern between the items of a column of lists, or None if its values are single.

    "Cash, Jewellery" is a list and "Residence, home" is not: a list's items also turn up in other company.
    """
    values = counts.index[:600].tolist()
    if not values:
        return None
    spaced = [value for value in values if re.fullmatch(r"[A-Za-z]{0,3}\d+(?:[ ,;|]+[A-Za-z]{0,3}\d+)+", value)]
    single = [value for value in values if re.fullmatch(r"[A-Za-z]{0,3}\d+(?:\.0)?", value)]
    if spaced and len(spaced) + len(single) > 0.8 * len(values):
        return r"[\s,;|]+"
    named_as_list = bool(re.search(r"codes\b|\b(?:tags|list)\b", name_words))
    if sum(bool(re.search(r"[;|]", value)) for value in values) > (0 if named_as_list else 0.1 * len(values)):
        return r"[;|]"
    for separator in (",", r" \+ ", "/"):
        if not any(re.search(separator, value) for value in values):
            continue
        lists = [[fold(item) for item in re.split(separator, value)] for value in set(map(fold, values))]
        seen = Counter(item for items in lists for item in items)
        several = [items for items in lists if len(items) > 1]
        recombined = sum(all(seen[item] > 1 for item in items) for items in several)
        some_alone = len(several) < len(lists) or vocabulary.MO.search(name_words)
        if (some_alone and recombined >= max(2, 0.8 * len(several), 0.3 * len(lists))) or (named_as_list and several):
            return separator
    if named_as_list:
        return r"[\s,;|]+" if len(single) > 0.8 * len(values) else r"[;|]"
    return None


def read_field(cells: pd.Series, role: str, options: ReadOptions, notes: list[str]) -> tuple[MoField, pd.Series]:
    """A column as an M.O. field, without the values that must not be scored."""
    name = str(cells.name)
    groups = next((groups for field, groups in options.groups.items() if words_of(field) == words_of(name)), None)
    if role == "codes":
        return _read_list(cells, groups or {}, options.code_book, notes)
    values = categories(cells)
    distinct = values.dropna().unique().tolist()
    spelling: dict[str, str | None] = {value: value for value in distinct}
    if role != "mo":
        spelling = {value: _person_detail(words_of(name), value) for value in distinct}
    elif {value.lower() for value in distinct} <= YES | NO:
        spelling = {value: "Yes" if value.lower() in YES else "No" for value in distinct}
    elif vocabulary.any_word("mo mocodes?").search(words_of(name)):
        book = _by_bare_code(options.code_book)
        spelling = {value: _category(book.get(_bare(value), value)) for value in distinct}
    left_out = sensitive.withheld(distinct, {value: words or "" for value, words in spelling.items()})
    _note_withheld(name, left_out, notes)
    values = by_value(values, lambda value: None if value in left_out else spelling[value])
    if groups is None:
        groups = _openings(values.dropna().unique().tolist())
    groups = {_category(value): group for value, group in sorted(groups.items())}
    return MoField(name, "category", cast(Literal["mo", "suspect", "victim"], role), groups), values


def rescreened(incidents: Incidents, code_book: Mapping[str, str]) -> Incidents:
    """Incidents read earlier, with a code book's words and without the codes that it shows must not be scored."""
    book, table, fields = _by_bare_code(code_book), incidents.table.copy(), []
    for field in incidents.fields:
        if book and field.kind == "codes":
            codes = sorted(set(" ".join(table[field.column].dropna().unique()).split()))
            words = {**field.code_book} | {code: book[_bare(code)] for code in codes if _bare(code) in book}
            left_out = sensitive.withheld(codes, words)
            table[field.column] = by_value(table[field.column], partial(_without, left_out))
            field = replace(field, code_book={code: text for code, text in words.items() if code not in left_out})
        fields.append(field)
    return replace(incidents, table=table, fields=tuple(fields))


def _without(left_out: Container[str], codes: str) -> str | None:
    return " ".join(code for code in codes.split() if code not in left_out) or None


def _category(text: str) -> str:
    text = fold(text)
    return text[:1].upper() + text[1:]


def _bare(code: str) -> str:
    """A code as it is after a spreadsheet has taken its leading zeros."""
    return fold(code).lstrip("0")


def _by_bare_code(code_book: Mapping[str, str]) -> dict[str, str]:
    return {_bare(code): words for code, words in code_book.items()}


def _read_list(
    cells: pd.Series, groups: Mapping[str, str], code_book: Mapping[str, str], notes: list[str]
) -> tuple[MoField, pd.Series]:
    name, cells = str(cells.name), known(cells)
    counts = cells.value_counts()
    separator = re.compile(list_separator(counts, words_of(name) + " list") or ";")
    written = pd.Series(
        sorted({item for value in counts.index.tolist() for item in separator.split(value)}), dtype="str"
    )
    words: dict[str, str] = categories(written.str.strip(" []'\"")).set_axis(written).dropna().to_dict()
    numeric = {text for text in words.values() if text.isdecimal()}
    book = _by_bare_code(code_book)
    lapd = sensitive.are_lapd_codes(set(words.values()))
    used = set(map(_bare, numeric))
    padded = [code for code in (*numeric, *code_book) if code.startswith("0") and _bare(code) in used]
    width = 4 if lapd else max(map(len, padded), default=0)
    code_of = {item: text.zfill(width) if text in numeric else text.replace(" ", "_") for item, text in words.items()}
    meanings = {code: book.get(_bare(words[item]), words[item]) for item, code in sorted(code_of.items())}
    meanings = {code: text for code, text in meanings.items() if _bare(text) != _bare(code)}
    left_out = sensitive.withheld(set(code_of.values()), meanings, lapd)
    _note_withheld(name, left_out, notes)
    if numeric and not lapd and not book:
        notes.append(f'"{name}" holds bare codes: add its code book, so that any protected traits can be left out.')
    code_of = {item: code for item, code in code_of.items() if code not in left_out}

    def listed(value: str) -> str | None:
        return " ".join(sorted({code_of[item] for item in separator.split(value) if item in code_of})) or None

    group_of = _by_bare_code(groups)
    field = MoField(
        name,
        "codes",
        groups={code: group_of[_bare(words[item])] for item, code in code_of.items() if _bare(words[item]) in group_of},
        code_book={code: text for code, text in sorted(meanings.items()) if code not in left_out},
    )
    return field, by_value(cells, listed)


def _note_withheld(name: str, left_out: Mapping[str, str], notes: list[str]) -> None:
    for reason, count in sorted(Counter(left_out.values()).items()):
        notes.append(f'Left out of "{name}": {counted(count, "value")} about {reason}.')


def _person_detail(name_words: str, value: str) -> str | None:
    """Sex as male or female only, since any other value states a gender identity; age as a band."""
    if vocabulary.SEX.search(name_words):
        return next((sex for sex, names in _SEXES.items() if names.fullmatch(words_of(value))), None)
    if vocabulary.AGE.search(name_words) and re.fullmatch(r"-?\d{1,4}", value):
        return next((band for oldest, band in _AGE_BANDS.items() if 0 < int(value) <= oldest), None)
    return value


def _openings(values: Iterable[str]) -> dict[str, str]:
    """The groups that need no telling: all doors, and all windows."""
    groups = {value: group for value in values for group, names in _OPENINGS.items() if names.search(words_of(value))}
    sizes = Counter(groups.values())
    return {value: group for value, group in groups.items() if sizes[group] > 1}
