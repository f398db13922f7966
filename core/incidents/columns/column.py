"""What a column's name and a sample of its values say about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents import sensitive
from core.incidents.dates import month_number, read_clocks, read_stamps
from core.incidents.places import coordinates, split_points
from core.incidents.values import fold, known, words_of

SAMPLE_ROWS = 20_000
_TRIED_VALUES = 200


@dataclass(eq=False)
class Column:
    """One column. `sample` holds the same rows for every column of a file, missing where unknown."""

    name: str
    sample: pd.Series
    is_empty: bool = False

    @property
    def words(self) -> str:
        """Its name in plain words."""
        return words_of(self.name)

    @property
    def unnamed(self) -> bool:
        return bool(re.fullmatch(r"Column \d+", self.name))

    def says(self, *patterns: re.Pattern[str]) -> bool:
        """Whether its name has a word from any of these patterns."""
        return any(pattern.search(self.words) for pattern in patterns)

    @cached_property
    def counts(self) -> pd.Series:
        """How often each value occurs, commonest first."""
        return self.sample.value_counts().sort_index().sort_values(ascending=False, kind="stable")

    @cached_property
    def codes(self) -> np.ndarray:
        """A number for each row's value; -1 where it is unknown."""
        return pd.factorize(self.sample)[0]

    @cached_property
    def values(self) -> list[str]:
        """Distinct values from the commonest to the rarest: all of them, or an even spread."""
        return self.counts.index[:: len(self.counts) // _TRIED_VALUES + 1].tolist()

    @property
    def filled(self) -> float:
        """The share of rows with a known value."""
        return self.counts.sum() / len(self.sample)

    def share(self, pattern: str) -> float:
        """The share of its distinct values that match a pattern from their start."""
        match = re.compile(pattern).match
        return sum(bool(match(value[:200])) for value in self.values) / max(len(self.values), 1)

    @cached_property
    def numeric(self) -> bool:
        return self.share(r"[-+−]?[\d.,'’\s]+(?:[eE][-+]?\d+)?$") >= 0.5

    @cached_property
    def wordy(self) -> bool:
        """Whether it holds words rather than codes."""
        return self.share(r".*(?:[^\W\d_]{4}|[^\x00-\u024f])") > 0.5

    @cached_property
    def protected(self) -> bool:
        return sensitive.is_protected(self.name, self.values)

    @cached_property
    def personal(self) -> bool:
        return sensitive.is_personal(self.name, self.values)

    @cached_property
    def numbers(self) -> pd.Series:
        """Its distinct values as numbers."""
        return coordinates(self._text)

    def within(self, least: float, most: float) -> bool:
        """Whether it holds whole numbers in this range. Months may be named."""
        if most == 12 and self.wordy:
            return all(map(month_number, self.values[:6]))
        return self.numeric and (self.numbers.between(least, most) & (self.numbers % 1 == 0)).mean() > 0.8

    @property
    def holds_coordinates(self) -> bool:
        """Whether it could be one axis of a place. An empty column could."""
        return not self.values or self.numbers.notna().mean() >= 0.5

    @property
    def holds_fine_degrees(self) -> bool:
        """Whether it holds numbers that, whatever its name, are likely to be degrees."""
        decimals = 1 if self.unnamed else 2
        return self.share(rf"[-+−]?1?\d?\d[.,]\d{{{decimals},}}°? ?[NSEW]?$") >= 0.5

    @property
    def holds_points(self) -> bool:
        """Whether each value is a pair of coordinates."""
        return self.share(r"(?s).*(?:\d[.,]\d\d.*\d[.,]\d\d|POINT)|0101000020") > 0.5 and (
            split_points(self._text)[0].notna().mean() > 0.5
        )

    @property
    def holds_ids(self) -> bool:
        """Whether its values look like reference numbers."""
        return self.share(r"(?=.{1,80}$)\S*(?: \S+)?$") > 0.8 and self.share(r".*\d|.{1,3}$") > 0.8

    def holds_dates(self, counted: bool) -> bool:
        """Whether it holds dates. Bare numbers, such as Excel's, count only if `counted`."""
        plausible = counted if self.numeric else self.share(r"(?=.*\d\d).{5,45}$") >= 0.5
        return plausible and self.dates_read >= 0.5

    def holds_clocks(self, counted: bool) -> bool:
        """Whether it holds times of day. Bare numbers, such as 2130, count only if `counted`."""
        plausible = self.share(r".*\d") >= 0.5 if counted else self.share(r"\d\d?:\d\d") >= 0.5
        if not plausible or (self.holds_dates(counted=False) and self._stamps["day_s"].nunique() > 1):
            return False
        return read_clocks(self._text)["clock_s"].notna().mean() >= 0.5

    @property
    def has_clock(self) -> bool:
        """Whether its dates carry real times. Midnight written in UTC takes two values a year."""
        clocks = self._stamps["clock_s"].dropna()
        return clocks.nunique() > 2 or bool((clocks % 3600).any())

    @property
    def dates_read(self) -> float:
        """The share of its distinct values that read as dates."""
        return self._stamps["day_s"].notna().mean()

    @property
    def month_only(self) -> bool:
        """Whether its dates name no day."""
        return (self._stamps["days"] > 1).mean() > 0.5

    @cached_property
    def moments(self) -> pd.DataFrame:
        """Each row's date and clock, as `read_stamps` gives them, in whichever order reads more of the dates."""
        day_first = read_stamps(self._text, True)["day_s"].count() > read_stamps(self._text, False)["day_s"].count()
        return read_stamps(self.sample.fillna(""), day_first)

    def named_like(self, other: "Column", *patterns: re.Pattern[str]) -> bool:
        """Whether their names are the same but for words from these patterns, as `poss_date` and `poss_time` are."""
        rests = [
            [word for word in each.words.split() if not any(p.search(word) for p in patterns)] for each in (self, other)
        ]
        return rests[0] == rests[1]

    @cached_property
    def _text(self) -> pd.Series:
        return pd.Series(self.values, dtype="str", name=self.name)

    @cached_property
    def _stamps(self) -> pd.DataFrame:
        stamps = read_stamps(self._text, day_first=False)
        unread = stamps["day_s"].isna()
        return stamps.mask(unread, read_stamps(self._text, day_first=True), axis=0) if unread.any() else stamps


def profile_columns(cells: pd.DataFrame) -> list[Column]:
    """The file's columns. A long file is sampled in runs of rows, which keeps an incident's rows together."""
    sampled = cells
    if len(cells) > SAMPLE_ROWS:
        sampled = cells[pd.RangeIndex(len(cells)) // 100 % (len(cells) // SAMPLE_ROWS + 1) == 0]
    samples = {name: known(sampled[name]) for name in cells}
    return [
        Column(name, sample, not (sample.count() or known(cells[name]).count())) for name, sample in samples.items()
    ]


def find_column(names: Sequence[str], wanted: str) -> str:
    """The column that a user means, whatever their case and spacing."""
    for spelling in (str, fold, words_of):
        for name in names:
            if spelling(name) == spelling(wanted):
                return name
    listed = ", ".join(names[:40]) + (" and others" if len(names) > 40 else "")
    raise InputError(f'The file has no column "{wanted}"; its columns are {listed}.')
