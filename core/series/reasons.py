"""Why crimes are, or are not, thought to belong together."""

from dataclasses import dataclass

WORTH_SAYING = 0.25  # a reason with less weight says too little to show


@dataclass(frozen=True)
class Reason:
    """One feature's say. `weight` is a natural-log likelihood ratio: above 0 is for, below 0 against.

    `feature` is "place", "days", "hours", "weekday", "offence", "narrative", an M.O. field's column, or "rival"
    when another series also claims the crime.
    """

    feature: str
    label: str
    words: str
    weight: float


@dataclass(frozen=True)
class Fit:
    """How well one crime fits a set of others: its probability of belonging, and the reasons."""

    incident_id: str
    probability: float
    reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class Explanation:
    """What a set of crimes shares (strongest first, with base rates), how each fits, and who nearly does."""

    sentence: str
    shared: tuple[Reason, ...]
    members: tuple[Fit, ...]
    near_misses: tuple[Fit, ...]
