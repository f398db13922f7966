"""What every detection method returns."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from core.series.pattern_types import RIVALS


@dataclass(frozen=True)
class Candidate:
    """Crimes that may be one pattern, in order of time.

    `confidence` is a probability for the evidence method and a rank score, also 0 to 1, for the others.
    `membership` is each crime's probability of belonging, given that the pattern is real; empty if unknown.
    Only the evidence method gives a `pattern_type`, its `reason`, and `beyond_chance`: the probability of a
    pattern of any type, where `confidence` is that of one offender.
    """

    incident_ids: tuple[str, ...]
    confidence: float
    membership: tuple[float, ...] = ()
    name: str = ""
    offence_group: str = ""
    pattern_type: str = ""
    reason: str = ""
    beyond_chance: float = 0.0

    @property
    def sureness(self) -> float:
        """The probability that it is what its type says."""
        return self.beyond_chance if self.pattern_type in RIVALS else self.confidence

    @cached_property
    def key(self) -> str:
        """A name that is the same whenever the members are, and reveals nothing about them."""
        return hashlib.sha256("\n".join(sorted(self.incident_ids)).encode()).hexdigest()[:12]


def continues(shared: int, one_size: int, other_size: int) -> bool:
    """Whether two sets that share so many crimes are one pattern at two times: half of the smaller, and two or more."""
    return shared >= 2 and 2 * shared >= min(one_size, other_size)
