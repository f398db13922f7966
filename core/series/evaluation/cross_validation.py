"""How well each method finds known series, by four-fold cross-validation (the paper's Table 1 and Figures 2 to 6).

A fold's methods learn from the other three folds and then search every crime, as they would in use. Only what they
report about the fold itself is scored. Known series are never all the series, so a candidate that they say nothing of
is left out. Planted ones are all there is, so there every candidate counts.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.cores.baselines import distance_times_days
from core.series.cores.enumeration import Cores, enumerate_cores
from core.series.cores.learning import learn_weights
from core.series.cores.model import Comparisons, compare, model_of
from core.series.cores.pipeline import candidates_of
from core.series.detection import detect
from core.series.evaluation.planting import planted_for_testing
from core.series.evaluation.tally import Tally, by_labels, checkable, series_by_id, series_listed
from core.series.evidence.search import with_dates_dealt_again
from core.series.labels import series_codes, series_count
from core.series.offence_groups import Grouping
from core.series.pattern_types import ONE_OFFENDER
from core.series.precision_recall import (
    Curve,
    crime_curve,
    is_real,
    object_level,
    pattern_curve,
    rows_of_candidates,
    series_of_good_cores,
)
from core.series.settings import CORE_SIZES, LINKAGES, DetectionSettings, LearnedWeights

MIP_SECONDS_A_FOLD = 2.0
CONFIDENCE_BANDS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
FEWEST_CORES = 10
_BASELINES = {"hac": "Agglomerative", "nn": "Nearest neighbour"}
FOLDS = 4


@dataclass(frozen=True)
class MethodScore:
    """A method's curve, and the paper's object-level precision and recall, averaged over its candidates."""

    key: str
    label: str
    candidate_count: int
    curve: Curve
    object_precision: float
    object_recall: float


@dataclass(frozen=True)
class FoldScore:
    """What a fold learned, and the share of its pairs that lie within one series: on the graph, and among all."""

    learned: LearnedWeights
    edge_count: int
    good_in_graph: float
    good_among_all: float


@dataclass(frozen=True)
class CoreScore:
    """Pattern-level results for one core size: the curve down the ranked cores, and precision at each d."""

    size: int
    curve: Curve
    precision_by_d: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class ConfidenceBand:
    """The evidence method's candidates from one confidence up: their mean confidence, and how many were real."""

    lowest: float
    stated: float
    count: int
    real: int


@dataclass(frozen=True)
class Evaluation:
    """Everything the evaluation page shows. `methods` starts with evidence and cores; the rest are baselines.

    The default method lists `listed_count` of the series. Its `calibration` needs every mistake to be known, so on
    known series there is only the `tally`.
    """

    planted: bool
    series_count: int
    listed_count: int
    crime_count: int
    methods: tuple[MethodScore, ...]
    folds: tuple[FoldScore, ...]
    cores: tuple[CoreScore, ...]
    calibration: tuple[ConfidenceBand, ...]
    tally: Tally

    @property
    def verdict(self) -> str:
        """What the figures mean for an analyst."""
        evidence, cores, *baselines = self.methods
        which = "series planted in your data" if self.planted else "known series of three or more crimes"
        listed = f"The default search lists {self.listed_count:,} of {self.series_count:,} {which}."
        if not self.planted:
            return f"{listed} {self.tally.words}"
        for precision, words in ((0.8, "four in five"), (0.53, "over half")):
            if recall := evidence.curve.recall_at(precision):
                best = max(baseline.curve.recall_at(precision) for baseline in baselines)
                return (
                    f"{listed} The top of its list holds {recall:.0%} of their crimes, with {words} "
                    f"of the crimes there rightly placed; cores find {cores.curve.recall_at(precision):.0%} "
                    f"and the best baseline {best:.0%}."
                )
        return f"{listed} Under half of what it reports is right at any point in its list; check each candidate well."


class _Trial:
    """The labelled incidents, their folds, and the scoring of results against them."""

    def __init__(self, comparisons: Comparisons, grouping: Grouping, planted: bool) -> None:
        self.comparisons, self.incidents = comparisons, comparisons.incidents
        self.codes, self.folds = series_codes(self.incidents), folds_of(self.incidents)
        self.grouping, self.planted, self.known = grouping, planted, series_by_id(self.incidents)

    def search(self, settings: DetectionSettings, training: Incidents | None = None) -> list[Candidate]:
        return detect(self.incidents, settings, training, grouping=self.grouping)

    def held_out(self, candidates: Sequence[Candidate], fold: int) -> list[Candidate]:
        scored_in = folds_of_sets(rows_of_candidates(candidates, self.incidents), self.folds, self.codes)
        return [candidates[position] for position in np.flatnonzero(scored_in == fold).tolist()]

    def method_score(self, key: str, label: str, candidates: Sequence[Candidate]) -> MethodScore:
        scored = candidates if self.planted else checkable(candidates, self.known)
        ranked = sorted(scored, key=lambda candidate: -candidate.confidence)
        sets = rows_of_candidates(ranked, self.incidents)
        curve = crime_curve(sets, (candidate.confidence for candidate in ranked), self.codes)
        return MethodScore(key, label, len(sets), curve, *object_level(sets, self.codes))

    def fold_score(self, learned: LearnedWeights, fold: int) -> FoldScore:
        graph = model_of(self.comparisons, DetectionSettings().with_learned(learned)).graph
        tested = self.folds == fold
        graph = graph.where(tested[graph.left] & tested[graph.right])
        good = (self.codes[graph.left] == self.codes[graph.right]) & (self.codes[graph.left] >= 0)
        sizes, count = np.bincount(self.codes[tested & (self.codes >= 0)]), int(tested.sum())
        among_all = float((sizes * (sizes - 1)).sum() / (count * (count - 1)))
        return FoldScore(learned, len(graph), float(good.sum() / max(len(graph), 1)), among_all)

    def core_score(self, size: int, learned_by_fold: Sequence[LearnedWeights]) -> CoreScore:
        parts, usable = [], []
        for fold, learned in enumerate(learned_by_fold):
            model = model_of(self.comparisons, DetectionSettings(core_size=size).with_learned(learned))
            cores = enumerate_cores(model.graph, replace(model.rule, d=1))
            parts.append(cores.take(self.folds[cores.rows[:, 0]] == fold))
            usable.append(parts[-1].feature_count >= learned.d)
        cores, at_learned_d = Cores.joined(parts), np.concatenate(usable)
        good_series = series_of_good_cores(cores.rows, self.codes)
        by_d = {d: good_series[cores.feature_count >= d] >= 0 for d in range(1, len(self.comparisons.features) + 1)}
        return CoreScore(
            size,
            pattern_curve(good_series[at_learned_d], cores.score[at_learned_d], series_count(self.incidents)),
            tuple((d, float(good.mean())) for d, good in by_d.items() if len(good) >= FEWEST_CORES),
        )

    def calibration(self, candidates: Sequence[Candidate]) -> Iterator[ConfidenceBand]:
        real = np.array([is_real(rows, self.codes) for rows in rows_of_candidates(candidates, self.incidents)])
        stated = np.array([candidate.confidence for candidate in candidates])
        bands = np.digitize(stated, CONFIDENCE_BANDS[1:-1])
        for band in np.unique(bands):
            inside = bands == band
            counts = int(inside.sum()), int(real[inside].sum())
            yield ConfidenceBand(CONFIDENCE_BANDS[band], float(stated[inside].mean()), *counts)

    def baselines(self, progress: Progress) -> Iterator[MethodScore]:
        """They learn nothing, so one run serves every fold."""
        runs = [(method, linkage) for method in _BASELINES for linkage in LINKAGES]
        for position, (method, linkage) in enumerate(runs):
            progress(position / len(runs), "Running the baselines")
            found = self.search(DetectionSettings(method, linkage))
            yield self.method_score(f"{method} {linkage}", f"{_BASELINES[method]}, {linkage}", found)
        found = candidates_of(*distance_times_days(self.comparisons), self.incidents)
        yield self.method_score("distance x days", "Distance × days", found)


def evaluate(
    incidents: Incidents,
    grouping: Grouping,
    planted: bool,
    progress: Progress = silent,
    mip_seconds: float = MIP_SECONDS_A_FOLD,
) -> Evaluation:
    """Score every method on the known series in searched offences, or on series planted in those."""
    incidents = grouping.without_left_out(incidents).located()
    if planted:
        progress(0, "Planting series")
        # This breaks up the real series, which would otherwise be found and counted as mistakes.
        incidents = planted_for_testing(with_dates_dealt_again(incidents, np.random.default_rng(0)), grouping)
    trial = _Trial(compare(incidents), grouping, planted)
    incidents, baselines = trial.incidents, tuple(trial.baselines(part_of(progress, 0.02, 0.1)))

    by_evidence, by_cores, learned_by_fold = [], [], []
    share_a_fold = (0.5 if planted else 0.85) / FOLDS
    for fold in range(FOLDS):
        step = part_of(progress, 0.1 + share_a_fold * fold, 0.1 + share_a_fold * (fold + 1))
        step(0, f"Fold {fold + 1} of {FOLDS}: learning the weights")
        training = incidents.take(trial.folds != fold)
        learned_by_fold.append(learn_weights(training, time_limit_s=mip_seconds))
        by_cores += trial.held_out(trial.search(DetectionSettings("cores").with_learned(learned_by_fold[-1])), fold)
        if not planted:
            step(0.5, f"Fold {fold + 1} of {FOLDS}: searching by evidence")
            by_evidence += trial.held_out(trial.search(DetectionSettings(), training), fold)
    if planted:
        # Untaught: in use, the default search has no invented series to learn from.
        by_evidence = detect(incidents, progress=part_of(progress, 0.6, 0.95), grouping=grouping)

    progress(0.95, "Scoring cores of each size")
    cores = []
    for size in CORE_SIZES:
        # A size with too many cores to list is left off its charts; the other results stand.
        with suppress(InputError):
            cores.append(trial.core_score(size, learned_by_fold))
    trained = trial.method_score("evidence", "Evidence", by_evidence), trial.method_score("cores", "Cores", by_cores)
    claims = [each for each in by_evidence if each.pattern_type in ONE_OFFENDER]
    return Evaluation(
        planted=planted,
        series_count=series_count(incidents),
        listed_count=len(series_listed(by_evidence, trial.known)),
        crime_count=len(incidents),
        methods=trained + baselines,
        folds=tuple(trial.fold_score(learned, fold) for fold, learned in enumerate(learned_by_fold)),
        cores=tuple(cores),
        calibration=tuple(trial.calibration(by_evidence)) if planted else (),
        tally=Tally.of(claims, [by_labels(each, trial.known) for each in claims]),
    )


def folds_of(incidents: Incidents) -> np.ndarray:
    """Each row's fold, in order of time. Folds hold equal numbers of whole series, placed by their middle crimes."""
    rows, codes = np.arange(len(incidents)), series_codes(incidents, 1)
    middle = pd.Series(rows).groupby(codes).transform("quantile", 0.5, interpolation="lower").to_numpy()
    middles = np.unique(middle[series_codes(incidents) >= 0])
    starts = middles[np.arange(1, FOLDS) * len(middles) // FOLDS]
    return np.searchsorted(starts, np.where(codes >= 0, middle, rows), side="right")


def folds_of_sets(sets: Sequence[np.ndarray], folds: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The fold in which each set is scored: that of the known series it overlaps most, or else its first crime's."""

    def leading_row(rows: np.ndarray) -> int:
        known = rows[codes[rows] >= 0]
        _, first, counts = np.unique(codes[known], return_index=True, return_counts=True)
        return known[first[counts.argmax()]] if counts.max(initial=0) >= 2 else rows[0]

    return folds[np.array([leading_row(rows) for rows in sets], int)]
