"""M.O. values made comparable: categories, lists of codes or words, and groups of related values."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.incidents import sensitive
from core.incidents.columns import vocabulary
from core.incidents.options import Formats, ReadOptions
from core.incidents.table import MoField
from core.incidents.values import NO, YES, by_value, fold, known, words_of
from core.words import counted

_CODE = r"[A-Za-z]{0,3}\d+"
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
    spaced = [value for value in values if re.fullmatch(rf"{_CODE}(?:[ ,;|]+{_CODE})+", value)]
    single = [value for value in values if re.fullmatch(rf"{_CODE}(?:\.0)?", value)]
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


def read_field(cells: pd.Series, role: str, formats: Formats) -> tuple[MoField, pd.Series]:
    """A column as an M.O. field, with each value or each item of a list in one spelling. It has yet to be screened."""
    name = str(cells.name)
    if role == "codes":
        return MoField(name, "codes"), _read_list(known(cells), formats)
    values = categories(cells)
    if role != "mo":
        values = by_value(values, partial(_person_detail, words_of(name)))
    return MoField(name, "category", cast(Literal["mo", "suspect", "victim"], role)), values


def screened(field: MoField, values: pd.Series, options: ReadOptions, notes: list[str]) -> tuple[MoField, pd.Series]:
    """A whole dataset's values of a field, with their words and groups, less those that must not be scored."""
    groups = next((groups for name, groups in options.groups.items() if words_of(name) == words_of(field.name)), None)
    book = _by_bare_code(options.code_book)
    if field.kind == "codes":
        return _screened_list(field, values, groups or {}, options.code_book, notes)
    # A category that a book explains is held as its words, so another book starts from the codes again.
    code_of = {words: code for code, words in field.code_book.items()}
    spelling = {value: code_of.get(value, value) for value in values.dropna().unique().tolist()}
    meanings = {}
    if _are_yes_and_no(spelling):
        spelling |= {value: "Yes" if value.lower() in YES else "No" for value in spelling if value.lower() in YES | NO}
    elif _is_coded(field):
        meanings = {code: _category(book[_bare(code)]) for code in sorted(spelling.values()) if _bare(code) in book}
        spelling = {value: meanings.get(code, code) for value, code in spelling.items()}
    left_out = sensitive.withheld(field.name, spelling, spelling)
    _note_withheld(field.name, left_out, notes)
    values = by_value(values, lambda value: None if value in left_out else spelling[value])
    if groups is None:
        groups = _openings(values.dropna().unique().tolist())
    groups = {_category(value): group for value, group in sorted(groups.items())}
    kept = set(values.dropna().unique())
    return replace(field, groups=groups, code_book={c: words for c, words in meanings.items() if words in kept}), values


def codes_in(field: MoField, values: pd.Series) -> set[str]:
    """The codes of a field that a code book could explain."""
    if field.kind == "codes":
        return _items(values)
    return (set(values.dropna().unique()) | field.code_book.keys()) if _is_coded(field) else set()


def share_in_book(codes: Collection[str], book: Iterable[str]) -> float:
    listed = set(map(_bare, book))
    return sum(_bare(code) in listed for code in codes) / max(len(codes), 1)


def holds_bare_codes(field: MoField, values: pd.Series) -> bool:
    """Whether most of a field's values are codes with no words, which cannot be screened for protected traits."""
    codes = codes_in(field, values) - set(field.code_book.values())
    bare = [code for code in codes - field.code_book.keys() if re.fullmatch(_CODE, code)]
    return len(bare) > len(codes) / 2 and not sensitive.are_lapd_codes(codes)


def _is_coded(field: MoField) -> bool:
    return bool(vocabulary.any_word("mo mocodes? modus").search(words_of(field.name)))


def _are_yes_and_no(values: Collection[str]) -> bool:
    """One other value, such as "U", is allowed beside both answers."""
    spoken = {value.lower() for value in values}
    return len(spoken - YES - NO) <= bool(spoken & YES and spoken & NO)


def _category(text: str) -> str:
    text = fold(text)
    return text[:1].upper() + text[1:]


def _bare(code: str) -> str:
    """A code as it is after a spreadsheet has taken its leading zeros."""
    return fold(code).lstrip("0")


def _by_bare_code(code_book: Mapping[str, str]) -> dict[str, str]:
    return {_bare(code): words for code, words in code_book.items()}


def _read_list(cells: pd.Series, formats: Formats) -> pd.Series:
    key = f"separator: {cells.name}"
    separator = formats.get(key) or list_separator(cells.value_counts(), words_of(str(cells.name)) + " list") or ";"
    if cells.str.contains(separator).any():
        formats[key] = separator
    return _recoded(cells, separator, lambda items: categories(items.str.strip(" []'\"")).str.replace(" ", "_"))


def _screened_list(
    field: MoField, values: pd.Series, groups: Mapping[str, str], code_book: Mapping[str, str], notes: list[str]
) -> tuple[MoField, pd.Series]:
    words = {item: item.replace("_", " ") for item in _items(values)}
    numeric = {item for item in words if item.isdecimal()}
    book, lapd, used = _by_bare_code(code_book), sensitive.are_lapd_codes(words), set(map(_bare, numeric))
    padded = [code for code in (*numeric, *code_book) if code.startswith("0") and _bare(code) in used]
    width = 4 if lapd else max(map(len, padded), default=0)
    code_of = {item: item.zfill(width) if item in numeric else item for item in words}
    meanings = {code: book.get(_bare(words[item]), words[item]) for item, code in sorted(code_of.items())}
    meanings = {code: text for code, text in meanings.items() if _bare(text) != _bare(code)}
    left_out = sensitive.withheld(field.name, set(code_of.values()), meanings, lapd)
    _note_withheld(field.name, left_out, notes)
    code_of, group_of = {item: code for item, code in code_of.items() if code not in left_out}, _by_bare_code(groups)
    field = replace(
        field,
        groups={
            code: group_of[key] for item, code in sorted(code_of.items()) if (key := _bare(words[item])) in group_of
        },
        code_book={code: text for code, text in sorted(meanings.items()) if code not in left_out},
    )
    return field, _recoded(values, " ", lambda items: by_value(items, code_of.get))


def _items(lists: pd.Series) -> set[str]:
    return set(pc.unique(pc.list_flatten(pc.split_pattern(pa.array(lists), " "))).to_pylist())


def _recoded(lists: pd.Series, separator: str, recode: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Each list with its items recoded, in order, once each and parted by spaces. A missing code is left out."""
    split = pc.split_pattern_regex(pa.array(lists), separator)
    positions, items = pd.factorize(pd.array(pc.list_flatten(split), "str"))
    ranks, codes = pd.factorize(recode(pd.Series(items)), sort=True)
    rows, ranks = np.asarray(pc.list_parent_indices(split)), ranks[positions]
    rows, ranks = np.divmod(np.sort(pd.unique((rows * len(codes) + ranks)[ranks >= 0])), max(len(codes), 1))
    grouped = pa.LargeListArray.from_arrays(
        rows.searchsorted(np.arange(len(lists) + 1)), pa.array(codes.tolist(), pa.large_string()).take(ranks)
    )
    return pd.Series(pd.array(pc.binary_join(grouped, pa.scalar(" ", pa.large_string())), "str"), lists.index).replace(
        "", None
    )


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
    groups = {
        value: group for value in sorted(values) for group, names in _OPENINGS.items() if names.search(words_of(value))
    }
    sizes = Counter(groups.values())
    return {value: group for value, group in groups.items() if sizes[group] > 1}
