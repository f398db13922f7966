"""Learning the similarity graph from known series: λ and Δ by the paper's mixed-integer program, then d by trial.

Minimise Σε + C₁Σξ + C₀Σβ. Each crime of a known series must exceed Δ, within slack ε, with one fellow member chosen by
the binary y; each unrelated pair must stay below Δ within slack ξ; λ_j <= β_j; Σλ = 1.
"""

import time
from dataclasses import dataclass, replace
from statistics import fmean

import highspy
import numpy as np
import pulp

from core.errors import Answer, InputError
from core.incidents.table import Incidents
from core.progress import Progress, silent
from core.series.cores.enumeration import enumerate_cores
from core.series.cores.growth import grow
from core.series.cores.merging import series_of
from core.series.cores.model import Comparisons, compare, model_of
from core.series.cores.parameters import (
    COST_OF_A_FEATURE,
    FELLOWS,
    LEAST_AGREEMENT,
    LOOK_ALIKE_BIAS,
    MARGIN,
    UNRELATED_COSTS,
    UNRELATED_PAIRS,
)
from core.series.labels import series_codes, series_count
from core.series.precision_recall import Curve, crime_curve
from core.series.settings import DetectionSettings, LearnedWeights

FEWEST_SERIES = 3
MOST_CRIMES = 1000

TIME_LIMIT_S = 6.0


@dataclass(frozen=True, eq=False)
class Examples:
    """Similarities by crime, fellow (best first) and feature; by unrelated pair and feature; and each ξ's cost."""

    fellows: np.ndarray
    unrelated: np.ndarray
    unrelated_cost: np.ndarray
    idle: tuple[int, ...] = ()
    """Features that hardly ever match. Weight put on one would only scale the others down, so they get none."""


@dataclass(frozen=True, eq=False)
class Solution:
    """λ and Δ. `gap` is how far the objective may lie above the optimum, as a share of it; None without a bound."""

    weights: np.ndarray
    threshold: float
    objective: float
    optimal: bool
    gap: float | None


class _WarmHiGHS(pulp.HiGHS):
    """HiGHS, started from the variables' initial values, which PuLP does not pass on."""

    def callSolver(self, lp: pulp.LpProblem) -> None:  # noqa: N802
        start = highspy.HighsSolution()
        start.col_value = [variable.value() for variable in lp.variables()]
        lp.solverModel.setSolution(start)
        super().callSolver(lp)


def _program(examples: Examples, start: np.ndarray, cut: float) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    """The program, with every variable's initial value set from λ = `start` and Δ = `cut`."""
    problem = pulp.LpProblem("weights", pulp.LpMinimize)

    def variable(name: str, value: float, kind: str = "Continuous") -> pulp.LpVariable:
        added = problem.add_variable(name, 0, 1 + MARGIN if kind == "Continuous" else 1, kind)
        added.setInitialValue(max(value, 0), check=False)
        return added

    weights, threshold = [variable(f"lambda{j}", value) for j, value in enumerate(start)], variable("delta", cut)

    def excess(similarities: np.ndarray, *others: tuple[pulp.LpVariable, float]) -> pulp.LpAffineExpression:
        return pulp.LpAffineExpression([*zip(weights, similarities.tolist(), strict=True), (threshold, -1), *others])

    costs = []
    problem += pulp.lpSum(weights) == 1
    for j, weight in enumerate(weights):
        used = variable(f"beta{j}", float(start[j] > 0), "Binary")
        problem += weight <= (0 if j in examples.idle else used)
        costs.append((used, COST_OF_A_FEATURE))
    for crime, fellows in enumerate(examples.fellows):
        slack = variable(f"epsilon{crime}", cut + MARGIN - fellows[0] @ start)
        costs.append((slack, 1 / len(examples.fellows)))
        # How far γ with one fellow can fall short of γ with another, whatever the weights: the smallest valid big M.
        shortfalls = (fellows.max(axis=0) - fellows).max(axis=1).tolist()
        if not shortfalls[0]:
            problem += excess(fellows[0], (slack, 1)) >= MARGIN
            continue
        choices = [variable(f"y{crime}_{k}", float(k == 0), "Binary") for k in range(len(fellows))]
        problem += pulp.lpSum(choices) == 1
        for similarities, chosen, shortfall in zip(fellows, choices, shortfalls, strict=True):
            problem += excess(similarities, (slack, 1), (chosen, -shortfall)) >= MARGIN - shortfall
    for pair, (similarities, cost) in enumerate(zip(examples.unrelated, examples.unrelated_cost, strict=True)):
        slack = variable(f"xi{pair}", similarities @ start - cut + MARGIN)
        problem += excess(similarities, (slack, -1)) <= -MARGIN
        costs.append((slack, float(cost)))
    problem += pulp.LpAffineExpression(costs)
    return problem, [*weights, threshold]


def solve(examples: Examples, start: np.ndarray, cut: float, time_limit_s: float, relaxed: bool = False) -> Solution:
    """The best λ and Δ found in the time, from a starting guess. `relaxed` lets the binaries be fractions."""
    problem, unknowns = _program(examples, start, cut)
    if relaxed:
        problem.solve(pulp.HiGHS(mip=False, msg=False))
    else:
        problem.solve(_WarmHiGHS(msg=False, timeLimit=time_limit_s, gapRel=0, gapAbs=1e-7))
    # `status` says Optimal even after a time-out.
    if problem.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        raise InputError("The solver found no weights in the time allowed; allow it longer.")
    values = np.array([unknown.value() for unknown in unknowns]).clip(0, 1).round(6)
    optimal, gap = problem.sol_status == pulp.LpSolutionOptimal, problem.solverModel.getInfo().mip_gap
    gap = 0.0 if optimal else min(float(gap), 1.0) if np.isfinite(gap) else None
    return Solution(values[:-1] / values[:-1].sum(), float(values[-1]), problem.objective.value(), optimal, gap)


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Similarities of series crimes to their fellows, with the crime of each; and of unrelated pairs."""

    crime: np.ndarray
    related: np.ndarray
    unrelated: np.ndarray
    crime_count: int

    @classmethod
    def of(cls, comparisons: Comparisons) -> "_Pairs":
        """Both kinds come from the candidate pairs. Far fellows beside near strangers would argue against place."""
        codes, left, right = series_codes(comparisons.incidents, 2), comparisons.left, comparisons.right
        same = (codes[left] >= 0) & (codes[left] == codes[right])
        if same.all() or not same.any():
            raise InputError(
                "Training needs both related and unrelated crimes close together in place and time; "
                "check the labels, and include the unsolved crimes of the same period."
            )
        crime, pair = np.concatenate([left[same], right[same]]), np.tile(np.flatnonzero(same), 2)
        sampled = np.isin(crime, np.random.default_rng(0).permutation(np.unique(crime))[:MOST_CRIMES])
        related = comparisons.similarities[pair[sampled]].astype(float)
        return cls(crime[sampled], related, comparisons.similarities[~same], len(codes))

    def examples(self, weights: np.ndarray, fellow_count: int, unrelated_cost: float) -> Examples:
        """Each crime's best fellows under these weights, and a sample of unrelated pairs rich in look-alikes."""
        order = np.lexsort((-(self.related @ weights), self.crime))
        _, first, counts = np.unique(self.crime[order], return_index=True, return_counts=True)
        best = order[first[:, None] + np.minimum(np.arange(fellow_count), counts[:, None] - 1)]

        gamma = (self.unrelated @ weights.astype(np.float32)).astype(float)
        chance = np.exp(LOOK_ALIKE_BIAS * np.minimum((gamma - gamma.mean()) / (gamma.std() + 1e-9), 4))
        chance /= chance.sum()
        # Evenly spaced draws from the cumulative chance: the same pairs on every run.
        draws = np.searchsorted(chance.cumsum(), (np.arange(UNRELATED_PAIRS) + 0.5) / UNRELATED_PAIRS)
        picked, times = np.unique(draws, return_counts=True)
        stands_for = times / (chance[picked] * UNRELATED_PAIRS)
        cost = unrelated_cost * stands_for / self.crime_count
        idle = np.flatnonzero(self.related.mean(axis=0) < LEAST_AGREEMENT).tolist()
        return Examples(self.related[best], self.unrelated[picked].astype(float), cost, tuple(idle))


def _merit(curve: Curve) -> float:
    """Mean recall at precisions from 40% to 85%, plus the area. With few labels only the area is above 0."""
    return fmean(curve.recall_at(percentage / 100) for percentage in range(40, 90, 5)) + curve.average_precision


def _best_d(comparisons: Comparisons, solution: Solution, settings: DetectionSettings) -> tuple[float, int]:
    """The best merit of this solution's graph on the training series, and the d that gives it."""
    trial = replace(settings, weights=comparisons.by_key(solution.weights), threshold=solution.threshold, d=None)
    model, codes = model_of(comparisons, trial), series_codes(comparisons.incidents)
    choices = range(max(model.rule.d - 2, 1), model.rule.d + 1)
    cores, merits = enumerate_cores(model.graph, replace(model.rule, d=choices[0])), []
    for d in choices:
        merged = series_of(cores.with_at_least(d), d, model.threshold)
        sets = [found.rows for found in grow(merged, comparisons, model)]
        merits.append(_merit(crime_curve(sets, np.zeros(len(sets)), codes)))
    return max(zip(merits, choices, strict=True))


def learn_weights(
    training: Incidents,
    progress: Progress = silent,
    time_limit_s: float = TIME_LIMIT_S,
    settings: DetectionSettings | None = None,
) -> LearnedWeights:
    """Learn from the labelled series, for the core size, α and θs of `settings`. The time limit is the MIP's."""
    started, settings = time.monotonic(), settings or DetectionSettings()
    known = series_count(training, 2)
    if known < FEWEST_SERIES:
        needs = f"Training needs at least {FEWEST_SERIES} known series"
        raise InputError(f"{needs} of two or more located crimes, and there are {known}", Answer.KNOWN_SERIES)
    progress(0, "Comparing the known series")
    comparisons = compare(training)
    pairs, weights = _Pairs.of(comparisons), comparisons.default_weights
    trials: list[tuple[float, float, Solution]] = []
    for position, cost in enumerate(UNRELATED_COSTS):
        progress(0.05 + 0.3 * position / len(UNRELATED_COSTS), "Finding starting weights")
        # With each crime's fellow fixed the program is linear. Choosing and solving in turn gives the MIP its start.
        for _ in range(1 if trials else 2):
            start = solve(pairs.examples(weights, 1, cost), weights, 0, time_limit_s, relaxed=True)
            weights = start.weights
        trials.append((_best_d(comparisons, start, settings)[0], cost, start))
    _, cost, start = max(trials, key=lambda trial: trial[0])

    progress(0.35, "Solving for the weights")
    solution = solve(pairs.examples(start.weights, FELLOWS, cost), start.weights, start.threshold, time_limit_s)
    progress(0.95, "Choosing the defining features")
    return LearnedWeights(
        labels={feature.key: feature.label for feature in comparisons.features},
        weights=comparisons.by_key(solution.weights),
        threshold=solution.threshold,
        d=_best_d(comparisons, solution, settings)[1],
        series_count=known,
        crime_count=int((series_codes(comparisons.incidents, 2) >= 0).sum()),
        optimal=solution.optimal,
        gap=solution.gap,
        seconds=time.monotonic() - started,
    )
