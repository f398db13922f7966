"""Which of a table's opening rows are its header, and the names that they give its columns."""

import re
from collections import Counter
from itertools import zip_longest

import pandas as pd

from core.incidents.values import known, words_of

_MEASUREMENT = re.compile(r"\s*(?:POINT ?)?\(?[-+−]?\d+[.,]\d.*")
_NAME = re.compile(r"\W*[^\W\d]")
_SAYS_LITTLE = re.compile(
    "date|time|hour|day|month|year|from|to|start|end|occurred|reported|id|no|number|code|type|name|desc|description"
    "|age|sex|gender|fecha|hora|dia|mes|ano|desde|hasta|inicio|fin|numero|codigo|tipo|nombre|descripcion|edad|sexo"
    "|data|heure|debut|datum|zeit|uhrzeit|von|bis|tijd|van|tot"
)


def find_header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """Where the data starts, and its columns' names: the first row, or pair, with the most names and no measurement."""
    first_measured = next((i for i, row in enumerate(rows) if sum(map(bool, row)) > 1 and not names_in(row)), 0)
    width = max(map(len, rows))
    counts = [names_in(row) for row in rows]
    enough = 0.75 * max(counts)
    position = next(i for i, count in enumerate(counts) if count >= enough)
    for top in reversed(range(min(position + 1, len(rows) - 2))):
        names = _two_rows(rows[top], rows[top + 1], rows[top + 2 :], upper_suffices=top == position)
        if names and names_in(names) >= enough:
            return top + 2, names
    if counts[position] == 0 or (position > first_measured and not any(counts[:position]) and any(rows[0])):
        return 0, [""] * width
    return position + 1, rows[position]


def names_in(row: list[str]) -> int:
    """How many columns this row would name as a header. A header holds no measurement."""
    if any(_MEASUREMENT.fullmatch(cell) for cell in row):
        return 0
    return len({cell for cell in row if _NAME.match(cell[:20])})


def _two_rows(upper: list[str], lower: list[str], below: list[list[str]], upper_suffices: bool) -> list[str] | None:
    """The names from a header in two rows. None where the upper row is a title, or the lower one is data."""
    if not (_only_names(upper) and _only_names(lower) and any(map(_is_number, next(filter(any, below), [])))):
        return None
    pairs = [(over.strip(), under.strip()) for over, under in zip_longest(upper, lower, fillvalue="")]
    names = _joined(pairs)
    merged = any(over and over == under for over, under in pairs)
    told_apart = _repeats(names) < _repeats([under for _, under in pairs])
    if upper_suffices:
        needs_both = any(under and not over for over, under in pairs) or _repeats(names) < _repeats(upper)
    else:
        filled = {i for row in below for i, cell in enumerate(row) if cell}
        # A title starts at the margin, or comes with a date or a page number.
        indented = not next(filter(any, pairs))[0] and not re.search(r"\d", "".join(upper))
        needs_both = indented or any(over and not under and i in filled for i, (over, under) in enumerate(pairs))
    return names if merged or told_apart or needs_both else None


def _only_names(row: list[str]) -> bool:
    """Whether it holds several names and nothing else. "Agency:" labels the cell beside it, not a column."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if names_in(cells) < 2 or any(_is_number(cell) or cell.endswith(":") for cell in cells):
        return False
    return known(pd.Series(cells, dtype="str")).count() > len(cells) / 2


def _is_number(cell: str) -> bool:
    """Whether it opens as a number, a date or a time does."""
    return bool(re.match(r"\W{0,3}\d", cell))


def _repeats(names: list[str]) -> int:
    return sum(map(bool, names)) - len(set(names) - {""})


def _joined(pairs: list[tuple[str, str]]) -> list[str]:
    """An upper name stands over the columns up to the next one, unless it names a column alone."""
    uses = Counter(under for _, under in pairs)
    names, group = [], ""
    for over, under in pairs:
        group = "" if over and under in ("", over) else over or group
        unclear = under and (uses[under] > 1 or _SAYS_LITTLE.fullmatch(words_of(under[:200])))
        names.append(f"{group} {under}".strip() if unclear else under or over)
    return names
