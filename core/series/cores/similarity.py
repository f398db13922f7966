"""The per-feature similarities s_j, each between 0 and 1 (Wang, Rudin, Wagner and Sevieri, 2015).

An unknown value never matches. To add a similarity, write a class that is called with two arrays of rows and list it
in `_similarities`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from core.incidents.sensitive import scorable_words
from core.incidents.table import Incidents, MoField
from core.series.cores.pairs import SpaceTime
from core.series.cores.parameters import GROUP_CREDIT, HOUR_KERNEL_H

Similarity = Callable[[np.ndarray, np.ndarray], np.ndarray]

MAX_MO_FIELDS = 16
PAIRS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Feature:
    """One way in which two crimes can be alike."""

    key: str
    label: str
    similarity: Similarity


@dataclass(frozen=True, eq=False)
class PlaceSimilarity:
    """exp(-distance / local scale)."""

    where: SpaceTime

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        scale_m = self.where.scale_m * np.sqrt(self.where.sparseness[left] * self.where.sparseness[right])
        return np.exp(-self.where.metres_apart(left, right) / scale_m)


@dataclass(frozen=True, eq=False)
class DateSimilarity:
    """exp(-days apart / scale)."""

    when: SpaceTime

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.exp(-self.when.days_apart(left, right) / self.when.scale_days)


class HourSimilarity:
    """A Gaussian kernel on the difference round the clock, averaged over both from-to windows.

    In the kernel's Fourier series that double average is a dot product; the fourth harmonic is below 0.0002.
    """

    def __init__(self, middle_h: np.ndarray, length_h: np.ndarray, known: np.ndarray) -> None:
        harmonics = np.arange(4)
        power = np.exp(-0.5 * (harmonics * 2 * np.pi * HOUR_KERNEL_H / 24) ** 2) * np.where(harmonics, 2, 1)
        amplitude = np.sqrt(power / power.sum()) * np.sinc(np.outer(length_h / 24, harmonics)) * known[:, None]
        phase = np.outer(middle_h * 2 * np.pi / 24, harmonics)
        self.waves = np.hstack([amplitude * np.cos(phase), amplitude * np.sin(phase)]).astype(np.float32)

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", self.waves.take(left, axis=0), self.waves.take(right, axis=0)).clip(0, 1)


class CategorySimilarity:
    """1 - f² for the same value, f being its frequency; failing that, half as much for a shared group of values."""

    def __init__(self, values: pd.Series, groups: Mapping[str, str] | None = None) -> None:
        self.codes, _ = pd.factorize(values)
        counts = np.bincount(self.codes[self.codes >= 0])
        # The last entry is reached by code -1: unknown.
        self.rarity = np.append(1 - (counts / max(counts.sum(), 1)) ** 2, 0).astype(np.float32)[self.codes]
        self.group = CategorySimilarity(values.map(groups).fillna(values)) if groups else None

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        same = (self.codes[left] == self.codes[right]) * self.rarity[left]
        return np.maximum(same, GROUP_CREDIT * self.group(left, right)) if self.group else same


class TokenSimilarity:
    """The share of two texts' information that lies in tokens they have in common; a token carries -ln f.

    One unit is added below the line, so that two lists holding only a near-universal code are not alike.
    """

    def __init__(self, texts: pd.Series) -> None:
        lists = pc.split_pattern(pc.utf8_lower(pa.array(texts.astype("str"), pa.large_string())), " ")
        tokens = pc.list_flatten(lists)
        filled = pc.not_equal(tokens, "")
        rows = pc.list_parent_indices(lists).filter(filled).to_numpy()
        columns, vocabulary = pd.factorize(tokens.filter(filled).to_pandas())
        self.holds = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(texts), len(vocabulary)))
        self.information = -np.log(self.holds.sum(axis=0) / max(texts.count(), 1))
        self.total = self.holds @ self.information

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        shared = self.holds[left].multiply(self.holds[right]) @ self.information
        return shared / ((self.total[left] + self.total[right]) / 2 + 1)


class PersonSimilarity:
    """Agreement of a suspect's or victim's parts, each weighted by how often it is recorded."""

    def __init__(self, table: pd.DataFrame, fields: Sequence[MoField]) -> None:
        self.parts = [_of_field(table, field) for field in fields]
        recorded = np.array([table[field.column].count() for field in fields])
        self.weights = recorded / recorded.sum()

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.weights @ np.array([part(left, right) for part in self.parts])


def _of_field(table: pd.DataFrame, field: MoField) -> Similarity:
    values = table[field.column]
    return TokenSimilarity(values) if field.kind == "codes" else CategorySimilarity(values, field.groups)


def _information(values: pd.Series, field: MoField) -> float:
    """How much a field can tell of the average crime: -ln f of each value that it holds and some other crime shares."""
    counts = values.value_counts()
    filled = counts.sum()
    if field.kind == "codes":
        codes = pd.DataFrame({"code": counts.index.astype("str").str.split(), "crimes": counts.to_numpy()})
        counts = codes.explode("code").groupby("code")["crimes"].sum()
    shared = counts[counts > 1].to_numpy(float)
    return float(shared @ -np.log(shared / filled)) / len(values)


def _similarities(incidents: Incidents, space_time: SpaceTime) -> Iterator[Feature]:
    table = incidents.table
    yield Feature("place", "Place", PlaceSimilarity(space_time))
    yield Feature("days", "Days apart", DateSimilarity(space_time))

    within_a_day = space_time.window_days <= 1
    hour_known = table["hour_known"].to_numpy(bool) & within_a_day
    if hour_known.any():
        yield Feature(
            "hours", "Time of day", HourSimilarity(space_time.day % 1 * 24, space_time.window_days * 24, hour_known)
        )
    # Day 0, 1 January 1970, was a Thursday.
    weekend = pd.Series((np.floor(space_time.day) + 3) % 7 >= 5).where(within_a_day)
    if weekend.nunique() > 1:
        yield Feature("weekday", "Day of week", CategorySimilarity(weekend))
    if table["offence"].nunique() > 1:
        yield Feature("offence", "Offence", CategorySimilarity(table["offence"]))
    if table["narrative"].nunique() > 1:
        yield Feature("narrative", "Narrative", TokenSimilarity(scorable_words(table["narrative"])))

    varied = [field for field in incidents.fields if table[field.column].nunique() > 1]
    for topic in ("suspect", "victim"):
        if parts := [field for field in varied if field.topic == topic]:
            yield Feature(topic, topic.capitalize(), PersonSimilarity(table, parts))
    methods = [field for field in varied if field.topic == "mo"]
    if len(methods) > MAX_MO_FIELDS:
        telling = sorted(methods, key=lambda field: -_information(table[field.column], field))[:MAX_MO_FIELDS]
        methods = [field for field in methods if field in telling]
    for field in methods:
        yield Feature(field.column, field.label, _of_field(table, field))


def fit_features(incidents: Incidents, space_time: SpaceTime) -> tuple[Feature, ...]:
    """Every feature that varies in these incidents, place and days first."""
    return tuple(_similarities(incidents, space_time))


def similarities(features: Sequence[Feature], left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """s_j of each pair of rows: a row per pair, a column per feature."""
    result = np.empty((len(left), len(features)), np.float32)
    for start in range(0, len(left), PAIRS_PER_BATCH):
        batch = slice(start, start + PAIRS_PER_BATCH)
        for column, feature in enumerate(features):
            result[batch, column] = feature.similarity(left[batch], right[batch])
    return result


def cohesion(features: Sequence[Feature], sets: np.ndarray) -> np.ndarray:
    """Each feature's mean similarity over the pairs of each set: a row per set, a column per feature."""
    first, second = np.triu_indices(sets.shape[1], 1)
    of_pairs = similarities(features, sets[:, first].ravel(), sets[:, second].ravel())
    return of_pairs.reshape(len(sets), len(first), len(features)).mean(axis=1, dtype=np.float64)
