"""What is expected of an offender before any site is seen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """Shares of offenders with each behaviour. Reach is lognormal: its median, and the deviation of its logarithm.

    `decays` weighs the curves of `decay.CURVES` by name. `cases` counts the solved series behind these figures.
    """

    reach_m: float = 1200.0
    reach_spread: float = 1.0
    buffer: float = 0.3
    stretch: float = 0.2
    direction: float = 0.7
    return_visits: float = 0.5
    commuter: float = 0.13
    two_anchors: float = 0.12
    three_anchors: float = 0.01
    decays: tuple[tuple[str, float], ...] = (
        ("lognormal_narrow", 0.05),
        ("lognormal", 0.24),
        ("lognormal_wide", 0.16),
        ("lognormal_widest", 0.03),
        ("exponential", 0.2),
        ("exponential_trips", 0.16),
        ("truncated_exponential", 0.03),
        ("normal", 0.07),
        ("linear", 0.01),
        ("power", 0.05),
    )
    cases: int = 0

    def __post_init__(self) -> None:
        # JSON turns tuples into lists, which cannot be hashed.
        object.__setattr__(self, "decays", tuple((name, weight) for name, weight in self.decays))
