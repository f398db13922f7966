"""Cells as people type them: blanks in disguise, stray case and spacing, numbers in any convention."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_UNKNOWN = (
    r"(?i)[^\pL\pN]*(?:|n/?a|n\.a|n/?d|s/[di]|nan|nat|null|nil|unk|unkn|undefined|undetermined|unspecified|missing|blank"
    r"|tbd|(?:other ?(?:/|or) ?)?unknown(?: ?(?:/|or) ?(?:other|not .*))?|value!|ref!|div/0!|no data"
    r"|not (?:known|stated|recorded|reported|specified|available|applicable|given|provided)"
    r"|sin (?:datos?|informaci.n|especificar)|desconocid[oa]|desconhecid[oa]|no (?:reporta(?:do)?|informado|aplica)"
    r"|n.o informad[oa]|ignorado|inconnue?|non renseign.e?|unbekannt|onbekend|sconosciuto|ok.nd)[^\pL\pN]*"
)
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
ROUNDED_ID = r"\d(?:[.,]\d{1,6})?[eE]\+\d+"
YES = frozenset({"y", "yes", "true", "t", "si", "sí", "sim", "oui", "ja"})
NO = frozenset({"n", "no", "false", "f", "não", "nao", "non", "nein", "nee"})


def known(cells: pd.Series) -> pd.Series:
    """The cells, missing wherever they are blank or say that the value is unknown."""
    return cells.mask(cells.str.fullmatch(_UNKNOWN))


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, spacing, typography or a spreadsheet's trailing ".0"."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION).casefold().split())
    return re.sub(r"^(\d+)\.0+$", r"\1", text).rstrip(". ")


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """A name as plain lower-case words: "FechaDeOcurrencia" and "fecha_de_ocurrencia" give the same."""
    name = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", name.replace("#", " number ").casefold()))


def by_value(cells: pd.Series, convert: Callable[[str], Any], dtype: str = "str") -> pd.Series:
    """Convert each distinct value once. Missing cells stay missing."""
    codes, values = pd.factorize(cells)
    converted = pd.Series([*map(convert, values.tolist()), None], dtype=dtype)
    return pd.Series(converted.array.take(codes), index=cells.index)


def extract(cells: pd.Series, pattern: str) -> pd.DataFrame:
    """The named groups of a pattern, in linear time. Cells that do not match give missing values."""
    found = pc.extract_regex(pa.array(cells), pattern)
    groups = {part.name: pd.array(pc.struct_field(found, part.name), dtype="str") for part in found.type}
    return pd.DataFrame(groups, index=cells.index)


def rewrite(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    """Replace a pattern, with \\1 for its first group. It takes linear time, where pandas may backtrack in Python."""
    rewritten = pc.replace_substring_regex(pa.array(cells), pattern, replacement)
    return pd.Series(pd.array(rewritten, dtype="str"), index=cells.index)


def plain_numbers(cells: pd.Series) -> pd.Series:
    """Numbers written with a decimal point and nothing else; NaN for any other cell."""
    numbers = pc.cast(pa.array(cells.where(cells.str.fullmatch(_NUMBER))), pa.float64())
    return pd.Series(numbers.to_numpy(zero_copy_only=False), index=cells.index).replace([np.inf, -np.inf], np.nan)


def numbers(cells: pd.Series) -> pd.Series:
    """Numbers under the column's own convention for decimal marks and thousands; NaN for any other cell."""
    if cells.str.contains(r"[^\x00-\x7f]").any():
        cells = cells.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    if not cells.str.contains(r"[,'’ (]|\..*\.|\d-$").any():
        return plain_numbers(cells)
    cells = rewrite(cells, r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$", r"-\1\2")
    cells = cells.str.replace(r"['’ ]", "", regex=True)
    grouped_by_commas = cells.str.fullmatch(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
    # "36,163" alone is a latitude: a projected coordinate has more digits, or company that settles the matter.
    surely_grouped = grouped_by_commas & cells.str.contains(r",.*[,.]|(?:1[89]\d|[2-9]\d\d),")
    decimal_comma = cells.str.contains(",", regex=False) & ~grouped_by_commas
    if surely_grouped.sum() > decimal_comma.sum():
        return plain_numbers(cells.str.replace(",", ""))
    grouped_by_points = cells.str.contains(r"\..*[.,]")
    if grouped_by_points.mean() > 0.5:
        cells = cells.str.replace(".", "")
    return plain_numbers(cells.str.replace(",", "."))


def identifiers(cells: pd.Series) -> pd.Series:
    """Ids as text. Placeholders, and numbers that a spreadsheet has rounded to "2.02E+11", identify nothing."""
    cells = rewrite(known(cells), r"^(\d+)\.0+$", r"\1")
    return cells.mask(cells.str.fullmatch(rf"(?i){ROUNDED_ID}|none|pending"))


def flags(cells: pd.Series) -> np.ndarray:
    """True where a cell says yes."""
    return cells.str.lower().isin(YES | {"1"}).to_numpy()


def among(texts: pd.Series | pd.Index, others: pd.Series | pd.Index) -> np.ndarray:
    """Which texts are among the others. With many others, `isin` takes a hundred times as long."""
    ours, theirs = (pa.array(each, pa.large_string()) for each in (texts, others))
    return np.asarray(pc.is_in(ours, theirs, skip_nulls=True))


def places_among(texts: pd.Index, others: pd.Index) -> np.ndarray:
    """Where each text is among the others, which hold them all."""
    return np.asarray(pc.index_in(*(pa.array(each, pa.large_string()) for each in (texts, others))))


def row_codes(*tables: pd.DataFrame) -> list[np.ndarray]:
    """A number for each row of each table, equal exactly where rows are, with missing equal to missing."""
    rows = pd.concat(tables, ignore_index=True)
    codes = rows.groupby(list(rows), dropna=False, sort=False).ngroup().to_numpy()
    return np.split(codes, np.cumsum([len(table) for table in tables])[:-1])
