"""The paper's mixed-integer program for the weights λ and the threshold Δ.

Minimise Σε + C₁Σξ + C₀Σβ. Each crime of a known series must exceed Δ, within slack ε, with one fellow member chosen by
the binary y; each unrelated pair must stay below Δ within slack ξ; λ_j <= β_j; Σλ = 1.
"""

from dataclasses import dataclass

import highspy
import numpy as np
import pulp

from core.errors import InputError

MARGIN = 0.05
"""Kept clear on both sides of Δ. Without it, all weight on a feature that never matches would cost nothing."""

COST_OF_A_FEATURE = 0.0001
"""C₀, against a mean slack of about 0.1."""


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
