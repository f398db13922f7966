"""Which columns hold the place. A file often has it twice or more, and each form is a check on the others."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import pandas as pd

from core.errors import Answer, InputError
from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.places import coordinates, is_projected, match_level_m, split_points
from core.words import listed

_GEOCODERS_OWN = (
    r"(?i)(?:point|street|sub)_?(?:ad|int|name)|rooftop|range_|geometric|locality|postal|.*(?:centroid|exact)"
)
"""Levels of match that could not be kinds of premises."""
_ROWS_COMPARED = 500
_AGREE_DEGREES = 0.01
"""Room for a copy that is rounded to two decimals."""


@dataclass(eq=False)
class _Form:
    """A northing and an easting, or one column of points."""

    columns: tuple[Column, ...]

    @cached_property
    def axes(self) -> tuple[pd.Series, ...]:
        cells = [column.sample.iloc[:: len(column.sample) // _ROWS_COMPARED + 1].fillna("") for column in self.columns]
        axes = split_points(cells[0]) if len(cells) == 1 else map(coordinates, cells)
        return tuple(axis.mask(axis.abs().isin((0, 1))) for axis in axes)

    @property
    def in_degrees(self) -> bool:
        return not is_projected(*self.axes)

    @property
    def is_elsewhere(self) -> bool:
        return any(column.says(v.ELSEWHERE) for column in self.columns)

    @property
    def name(self) -> str:
        return " with ".join(f'"{column.name}"' for column in self.columns)

    def contradicts(self, other: "_Form") -> bool:
        """Either may have its axes the other way round, which is mended later."""
        return all(any(map(_differ, self.axes, axes)) for axes in (other.axes, other.axes[::-1]))


def find_place(proposal: Proposal) -> None:
    """Degrees in two columns, then degrees in one, then projected coordinates, which need a CRS."""
    levels = (c for c in proposal.free() if c.values and all(match_level_m(value) is not None for value in c.values))
    proposal.offer("precision_m", (c for c in levels if c.says(v.MATCH) and c.share(_GEOCODERS_OWN)))
    taken = proposal.column_of.keys()
    if "point" in taken or {"latitude", "longitude"} <= taken:
        return
    free = [column for column in proposal.free() if not column.says(v.SUSPECT, v.VICTIM, v.NOT_OCCURRENCE)]
    norths, easts = (
        [chosen] if (chosen := proposal.holder(role)) else _axes_named(free, names)
        for role, names in (("latitude", (v.LATITUDE, v.NORTHING)), ("longitude", (v.LONGITUDE, v.EASTING)))
    )
    forms = _pairs(norths, easts)
    if not {"latitude", "longitude"} & taken:
        forms += [_Form((column,)) for column in free if column.holds_points]
        unnamed = sorted((column for column in free if column.holds_fine_degrees), key=proposal.columns.index)
        if not forms and len(unnamed) == 2:
            forms = [_Form(tuple(unnamed))]
            proposal.why |= {column.name: "judged by its values alone: check the map" for column in unnamed}
    if not forms:
        proposal.offer("latitude", (column for column in norths if column.name not in proposal.roles))
        proposal.offer("longitude", (column for column in easts if column.name not in proposal.roles))
        return
    forms.sort(key=lambda form: (not form.in_degrees, form.is_elsewhere))
    best = _best_attested(proposal, forms, [column for column in free if column.holds_fine_degrees])
    for role, column in zip(
        ("point",) if len(best.columns) == 1 else ("latitude", "longitude"), best.columns, strict=True
    ):
        proposal.offer(role, [column])


def _axes_named(columns: list[Column], names: tuple) -> list[Column]:
    named = [column for pattern in names for column in columns if column.says(pattern) and column.holds_coordinates]
    return list(dict.fromkeys(named))


def _pairs(norths: list[Column], easts: list[Column]) -> list[_Form]:
    """Axes that are named alike pair up. Others do only if neither has a partner of its own."""
    pairs = [
        (north, east) for north, east in product(norths, easts) if north is not east and north.values and east.values
    ]
    alike = [pair for pair in pairs if pair[0].named_like(pair[1], v.LATITUDE, v.LONGITUDE, v.NORTHING, v.EASTING)]
    partnered = {column for pair in alike for column in pair}
    loose = [pair for pair in pairs if partnered.isdisjoint(pair)]
    return [_Form(pair) for pair in sorted(alike + loose[:1], key=pairs.index)]


def _best_attested(proposal: Proposal, forms: list[_Form], degrees: list[Column]) -> _Form:
    """The first form, unless the file's other columns side with one that contradicts it."""
    first = forms[0]
    rivals = [form for form in forms if form.in_degrees and form.is_elsewhere == first.is_elsewhere]
    if [column.words for column in first.columns] == ["latitude", "longitude"] or not first.in_degrees:
        return first
    paired = {column for form in forms for column in form.columns}
    lone = [_Form((column, column)) for column in degrees if column not in paired and not column.says(v.ELSEWHERE)]
    lone = [form for form in lone if form.columns[0].says(v.LATITUDE, v.LONGITUDE, v.NORTHING, v.EASTING)]

    def support(form: _Form) -> int:
        copies = sum(not all(_differ(axis, each.axes[0]) for axis in form.axes) for each in lone)
        return copies + sum(not form.contradicts(other) for other in rivals)

    best = max(rivals, key=support)
    against = [form for form in rivals if form.contradicts(best)]
    if lone and support(best) == 1:
        against += lone
    if any(form in lone or support(form) == support(best) for form in against):
        others = listed([f'"{form.columns[0].name}"' if form in lone else form.name for form in against])
        proposal.question = InputError(
            f"{best.name} and {others} put the incidents in different places", Answer.PLACE_CHOICE
        )
    elif against:
        proposal.notes.append(
            f"The place is from {best.name}. Other columns agree with it, and {against[0].name} does not."
        )
    return best


def _differ(axis: pd.Series, other: pd.Series) -> bool:
    return bool((axis - other).abs().median() > _AGREE_DEGREES)
