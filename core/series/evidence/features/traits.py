"""Offence types, M.O. values and codes as one vocabulary of traits, and how expected each was where it occurs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from core.incidents.sensitive import relationships
from core.incidents.table import Incidents, MoField
from core.series.evidence import parameters
from core.series.evidence.features.background import areas_of
from core.series.evidence.features.tick_boxes import telling_fields
from core.series.evidence.parameters import SEASON_DAYS, SMALL_AREA_CRIMES, STRENGTHS, WORTH_LEANING
from core.series.marks import Mark

MOST_TRAITS = 1000
MOST_TRAITS_A_CRIME = 40


@dataclass(frozen=True, eq=False)
class Traits:
    """Trait t is `values[t]` in the column `columns[fields[t]]`; `has` is crimes by traits; `known`, by fields."""

    columns: tuple[str, ...]
    is_list: np.ndarray
    fields: np.ndarray
    values: np.ndarray
    marks: tuple[Mark | None, ...]
    has: sparse.csr_array
    known: np.ndarray

    @classmethod
    def build(cls, incidents: Incidents, order: np.ndarray) -> "Traits":
        """Categories come before code lists and common values before rare ones. Constant fields are left out."""
        count, table = len(order), incidents.table
        in_order = sorted(telling_fields(incidents), key=lambda each: (each.kind == "codes", each.column))
        sources = {field.column: field for field in in_order}
        read = {"offence": _read(table["offence"], None)}
        read |= {name: _read(table[name], field) for name, field in sources.items()}
        read = {name: found for name, found in read.items() if len(found[0]) > 1}
        has = sparse.hstack([sparse.csr_array((count, 0)), *(found for _, found in read.values())], "csr")[order]
        fields = np.repeat(np.arange(len(read)), [len(values) for values, _ in read.values()])
        values = np.concatenate([np.empty(0, object), *(values for values, _ in read.values())])
        known = (has @ sparse.eye_array(len(read), format="csr")[fields]).toarray() > 0
        totals = has.sum(axis=0)
        kept = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_TRAITS, (totals > 1).sum())])
        has, fields, values = has[:, kept].sorted_indices().astype(np.float32), fields[kept], values[kept]
        of_column = [sources.get(name) for name in read]
        is_list = np.array([bool(field and field.kind == "codes") for field in of_column], bool)
        if np.diff(has.indptr).max(initial=0) > MOST_TRAITS_A_CRIME:
            crimes, surplus = _commonest_surplus(has, totals[kept])
            # A category that is not read must not count as a mismatch.
            known[crimes, fields[has.indices[surplus]]] = is_list[fields[has.indices[surplus]]]
            has.data[surplus] = 0
            has.eliminate_zeros()
        marks = tuple(
            Mark(field, value) if (field := of_column[f]) else None
            for f, value in zip(fields.tolist(), values, strict=True)
        )
        return cls(tuple(read), is_list, fields, values, marks, has, known)

    @cached_property
    def in_groups(self) -> tuple[sparse.csr_array, list[int], list[Mark]]:
        """Traits by groups of values, such as all doors; and each group's field and mark."""
        names = [mark.field.groups.get(mark.value) if mark else None for mark in self.marks]
        members = [trait for trait, name in enumerate(names) if name]
        keys = [(int(self.fields[trait]), str(names[trait])) for trait in members]
        marks = {
            key: replace(mark, value=key[1]) for key, t in zip(keys, members, strict=True) if (mark := self.marks[t])
        }
        cells = np.array([members, [list(marks).index(key) for key in keys]], int)
        matrix = sparse.csr_array((np.ones(len(members), np.float32), cells), (len(names), len(marks)))
        return matrix, [field for field, _ in marks], list(marks.values())

    @cached_property
    def with_groups(self) -> "Traits":
        """These traits, then their groups as traits too."""
        matrix, fields, marks = self.in_groups
        if not marks:
            return self
        has = sparse.hstack([self.has, (self.has @ matrix).sign()], "csr")
        values = np.append(self.values, np.array([mark.value for mark in marks], object))
        return replace(self, fields=np.append(self.fields, fields), values=values, marks=(*self.marks, *marks), has=has)

    @property
    def crimes(self) -> np.ndarray:
        """The crime of each entry of `has`."""
        return np.repeat(np.arange(len(self.known)), np.diff(self.has.indptr))

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Each trait's share of the crimes whose field is filled in."""
        return (self.has.sum(axis=0) + 0.5) / (self.known.sum(axis=0)[self.fields] + 1)

    def of(self, crime: int) -> np.ndarray:
        """One crime's traits."""
        return self.has.indices[self.has.indptr[crime] : self.has.indptr[crime + 1]]

    def in_column(self, column: str) -> np.ndarray:
        """A mask of the traits that come from this column."""
        return np.array([name == column for name in self.columns], bool)[self.fields]

    def counts(self, crimes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each trait, how many of these crimes have it, and how many record its field."""
        having = np.bincount(self.has[crimes].indices, minlength=len(self.fields))
        return having, self.known[crimes].sum(axis=0)[self.fields]

    def padded(self, entries: np.ndarray, filler: float) -> np.ndarray:
        """One value for each entry of `has`, laid out with a crime a row."""
        lengths = np.diff(self.has.indptr)
        table = np.full((len(lengths), lengths.max(initial=0)), filler, entries.dtype)
        table[np.arange(table.shape[1]) < lengths[:, None]] = entries
        return table


def _read(column: pd.Series, field: MoField | None) -> tuple[np.ndarray, sparse.csr_array]:
    """A column's values, commonest first, and which crimes have each."""
    is_list = field and field.kind == "codes"
    cells, texts = pd.factorize(column, sort=True)
    parts = (pd.Series(texts, dtype="str").str.split().explode() if is_list else pd.Series(texts)).dropna()
    codes, values = pd.factorize(parts, sort=True)
    by_text = sparse.csr_array((np.ones(len(codes), bool), (parts.index, codes)), (len(texts) + 1, len(values)))
    has = by_text[cells].astype(np.float32)
    order = np.argsort(-has.sum(axis=0), kind="stable")
    if field and (
        left_out := relationships(field.name, {value: field.words(value) for value in values[order[:MOST_TRAITS]]})
    ):
        order = order[~values[order].isin(left_out)]
    return np.asarray(values, object)[order], has[:, order]


def _commonest_surplus(has: sparse.csr_array, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The crimes and entries past each crime's limit. Its rarest traits are kept, since they tell most."""
    crimes = np.repeat(np.arange(has.shape[0]), np.diff(has.indptr))
    by_rarity = np.lexsort((totals[has.indices], crimes))
    surplus = by_rarity[np.arange(has.nnz) - has.indptr[crimes] >= MOST_TRAITS_A_CRIME]
    return crimes[surplus], surplus


def _given_other_traits(traits: Traits) -> np.ndarray:
    """Each entry's probability given the crime's most telling earlier trait, so traits that go together count once."""
    usual = traits.frequencies
    together = (traits.has.T @ traits.has).toarray()
    chances = (traits.has.T @ traits.known.astype(np.float32))[:, traits.fields]
    expected = chances * usual
    # One series can by itself put two rare traits together a few times.
    beyond = np.abs(together - expected) - 2 * np.sqrt(expected) - parameters.PAIRED_BY_A_SERIES
    excess = np.sign(together - expected) * np.maximum(beyond, 0)
    given = np.clip(usual + excess / (chances + parameters.PAIRING_CRIMES), usual / 4, 0.99)
    given = np.pad(np.log(given / usual), (0, 1)).astype(np.float32)
    table = traits.padded(traits.has.indices, len(usual))
    lifts = np.zeros(table.shape, np.float32)
    for slot in range(1, table.shape[1]):
        options = given[table[:, :slot], table[:, slot, None]]
        lifts[:, slot] = np.where((best := options.max(axis=1)) > parameters.PAIRING_LIFT, best, options.mean(axis=1))
    return usual[traits.has.indices] * np.exp(lifts[table < len(usual)])


def _keys(groups: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """A small number for each pair of a group and a kind."""
    keys = groups.astype(np.int64) * (kinds.max() + 1) + kinds
    return keys if keys.max() < 16 * len(keys) else np.unique(keys, return_inverse=True)[1]


def _in_group(groups: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """How many entries share each one's group and kind."""
    keys = _keys(groups, kinds)
    return np.bincount(keys)[keys]


def _earlier_in_group(groups: np.ndarray, kinds: np.ndarray, crimes: np.ndarray) -> np.ndarray:
    """How many of those belong to earlier crimes."""
    return pd.Series(crimes).groupby(_keys(groups, kinds)).rank("min").to_numpy() - 1


def _given_group(
    traits: Traits, expected: np.ndarray, groups: np.ndarray, apart: np.ndarray, earlier_only: bool = False
) -> np.ndarray:
    """Lean towards what the group's other crimes show, as far as that predicts better, field by field.

    Crimes that also share `apart` may be the same series, so they never decide how far to lean. With `earlier_only`,
    what is leant towards is every earlier crime of the group.
    """
    trait, crimes = traits.has.indices, traits.crimes
    field = traits.fields[trait]
    group, own = groups[crimes], pd.factorize(groups.astype(np.int64) << 32 | apart)[0][crimes]
    per_crime = np.bincount(traits.fields, traits.frequencies)[field]
    alike, entries = (_in_group(group, kinds) - _in_group(own, kinds) for kinds in (trait, field))

    def leaning(strength: np.ndarray) -> np.ndarray:
        return (alike + strength * expected) / (np.maximum(entries / per_crime, alike) + strength)

    fits = [np.bincount(field, np.log(leaning(strength))) for strength in STRENGTHS]
    fits[0] += WORTH_LEANING
    if earlier_only:
        alike, entries = (_earlier_in_group(group, kinds, crimes) for kinds in (trait, field))
    return leaning(STRENGTHS[np.argmax(fits, axis=0)][field])


def expectations(traits: Traits, points_m: np.ndarray, days: np.ndarray, addresses: np.ndarray) -> np.ndarray:
    """For each entry of `has`, its probability in an ordinary crime of that kind, period, area and address."""
    if not traits.has.nnz:
        return np.empty(0)
    seasons = ((days - days[0]) // np.clip(np.ptp(days) / 3, 30, SEASON_DAYS)).astype(int)
    periods, small_areas = np.arange(len(days)) // max(500, len(days) // 40), areas_of(points_m, SMALL_AREA_CRIMES)
    expected = _given_group(traits, _given_other_traits(traits), periods, small_areas // 8)
    for areas in (small_areas // 8, small_areas):
        expected = _given_group(traits, expected, areas, seasons)
    # A school is still a school the next time, whoever breaks in.
    return _given_group(traits, expected, addresses, seasons, earlier_only=True)
