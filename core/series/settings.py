"""What a detection run is asked to do, and what training on past series adds to that."""

import math
from dataclasses import dataclass, replace

from core.errors import InputError

METHODS = ("evidence", "cores", "hac", "nn")
LINKAGES = ("single", "complete", "average")
SOLVERS = ("enumeration", "ilp")
CORE_SIZES = (3, 4, 5)

ByFeature = tuple[tuple[str, float], ...]
"""A number for each of some features, by key."""


@dataclass(frozen=True)
class LearnedWeights:
    """The paper's λ and Δ from the learning MIP, with the d that did best on the same series.

    `labels` names each feature. `gap` is how far the objective may lie above the optimum, as a share of it, if known.
    """

    labels: dict[str, str]
    weights: ByFeature
    threshold: float
    d: int
    series_count: int
    crime_count: int
    optimal: bool
    gap: float | None
    seconds: float

    @property
    def optimality(self) -> str:
        if self.optimal:
            return "The solver proved these weights the best for the sampled pairs."
        if self.gap is None:
            return "The solver stopped at its time limit with no bound on how much better other weights might be."
        return f"The solver stopped at its time limit; other weights might cost up to {self.gap:.0%} less (its gap)."


@dataclass(frozen=True)
class DetectionSettings:
    """A method and its settings. Whatever is None or left out is taken from the data.

    In the paper's notation `threshold` is Δ, `density` is α, `thetas` are the θs and `weights` are the λs.
    """

    method: str = "evidence"
    linkage: str = "average"
    d: int | None = None
    core_size: int = 3
    threshold: float | None = None
    density: float = 0.6
    thetas: ByFeature = ()
    weights: ByFeature = ()
    solver: str = "enumeration"

    def __post_init__(self) -> None:
        choices = {"method": METHODS, "linkage": LINKAGES, "solver": SOLVERS, "core_size": CORE_SIZES}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"The {name.replace('_', ' ')} must be one of {', '.join(map(str, allowed))}.")
        if self.d is not None and self.d < 1:
            raise InputError("A core needs at least one defining feature; set d to 1 or more.")
        shares = [self.density, self.threshold or 0, *dict(self.thetas).values()]
        if not all(0 <= share <= 1 for share in shares):
            raise InputError("Δ, α and each θ must lie between 0 and 1.")
        if not all(0 <= weight < math.inf for _, weight in self.weights):
            raise InputError("Each weight must be a number, 0 or more.")

    def with_learned(self, learned: LearnedWeights | None) -> "DetectionSettings":
        """These settings, with what the analyst left open filled in. As in the paper, baselines do not learn."""
        if learned is None or self.method in ("hac", "nn"):
            return self
        return replace(
            self,
            d=self.d or learned.d,
            threshold=learned.threshold if self.threshold is None else self.threshold,
            weights=tuple(sorted(dict(learned.weights + self.weights).items())),
        )
