"""Precision and recall against known series. `codes` gives each row's series, or -1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.labels import series_codes

PLOTTED_POINTS = 300


@dataclass(frozen=True)
class Curve:
    """Precision and recall after each result, best first, and the (precision, recall) of those that are shown."""

    precision: tuple[float, ...]
    recall: tuple[float, ...]
    confidence: tuple[float, ...]
    operating_point: tuple[float, float]

    @classmethod
    def of(cls, precision: np.ndarray, recall: np.ndarray, confidence: np.ndarray, cut: float = 0.0) -> "Curve":
        """The curve, thinned for plotting, with its operating point at the last result that reaches `cut`."""
        shown = np.flatnonzero(confidence >= cut)
        point = (float(precision[shown[-1]]), float(recall[shown[-1]])) if len(shown) else (1.0, 0.0)
        keep = np.zeros(len(precision), bool)
        keep[:: len(keep) // PLOTTED_POINTS + 1] = keep[-1:] = keep[shown[-1:]] = True
        # The last point at each whole percentage of precision stays, so that `recall_at` is exact there.
        for percentage in range(1, 101):
            keep[np.flatnonzero(precision >= percentage / 100)[-1:]] = True
        precisions, recalls, confidences = (tuple(values[keep].tolist()) for values in (precision, recall, confidence))
        return cls(precisions, recalls, confidences, point)

    def recall_at(self, precision: float) -> float:
        """The most that is found while at least this share of what is reported is right."""
        return max((r for p, r in zip(self.precision, self.recall, strict=True) if p >= precision), default=0.0)

    @property
    def average_precision(self) -> float:
        """The area under the curve."""
        return float(np.diff(self.recall, prepend=0) @ np.array(self.precision))


def _overlaps(rows: np.ndarray, codes: np.ndarray) -> list[tuple[int, int]]:
    return Counter(code for code in codes[rows].tolist() if code >= 0).most_common()


def crime_curve(sets: Sequence[np.ndarray], confidence: Iterable[float], codes: np.ndarray, cut: float = 0.0) -> Curve:
    """Counted in crimes. A set is matched to the series it overlaps most, by two crimes or more.

    A series is matched once, so fragments and repeats cost precision.
    """
    matched, hits = set(), np.zeros(len(sets))
    for position, rows in enumerate(sets):
        for code, shared in _overlaps(rows, codes):
            if shared >= 2 and code not in matched:
                matched.add(code)
                hits[position] = shared
                break
    found, reported = hits.cumsum(), np.cumsum([len(rows) for rows in sets])
    return Curve.of(found / reported, found / max((codes >= 0).sum(), 1), np.fromiter(confidence, float), cut)


def rows_of_candidates(candidates: Sequence[Candidate], incidents: Incidents) -> list[np.ndarray]:
    rows = incidents.rows_of(incident_id for candidate in candidates for incident_id in candidate.incident_ids)
    return np.split(rows, np.cumsum([len(candidate.incident_ids) for candidate in candidates], dtype=int))[:-1]


def run_curve(candidates: Sequence[Candidate], incidents: Incidents, cut: float = 0.0) -> Curve | None:
    """A run's curve against the incidents' own labels; None if they have none."""
    incidents = incidents.located()
    codes = series_codes(incidents)
    if (codes < 0).all():
        return None
    ranked = sorted(candidates, key=lambda candidate: -candidate.confidence)
    return crime_curve(rows_of_candidates(ranked, incidents), (found.confidence for found in ranked), codes, cut)


def object_level(sets: Sequence[np.ndarray], codes: np.ndarray) -> tuple[float, float]:
    """The paper's object-level precision and recall: each set against its dominating series, averaged over sets."""
    sizes, scores = np.bincount(codes[codes >= 0]), np.zeros((max(len(sets), 1), 2))
    for position, rows in enumerate(sets):
        for code, shared in _overlaps(rows, codes)[:1]:
            scores[position] = shared / len(rows), shared / sizes[code]
    return float(scores[:, 0].mean()), float(scores[:, 1].mean())


def is_real(rows: np.ndarray, codes: np.ndarray) -> bool:
    """Whether more than half of a set is one known series."""
    return any(2 * shared > len(rows) for _, shared in _overlaps(rows, codes))


def series_of_good_cores(core_rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The one series that each core touches; -1 if it touches none or several, and so is not a good core."""
    touched = codes[core_rows]
    highest = touched.max(axis=1)
    return np.where(((touched < 0) | (touched == highest[:, None])).all(axis=1), highest, -1)


def pattern_curve(good_series: np.ndarray, scores: np.ndarray, known_series: int) -> Curve:
    """The paper's pattern-level curve, down the cores by score: good cores per core, and series with a good core."""
    order = np.argsort(-scores, kind="stable")
    ranked = good_series[order]
    first_of_series = np.zeros(len(ranked), bool)
    first_of_series[np.unique(ranked, return_index=True)[1]] = True
    precision = (ranked >= 0).cumsum() / np.arange(1, len(ranked) + 1)
    return Curve.of(precision, (first_of_series & (ranked >= 0)).cumsum() / known_series, scores[order])
