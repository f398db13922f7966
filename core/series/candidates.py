"""What every detection method returns."""

import hashlib
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Candidate:
    """Crimes that may be one series, in order of time.

    `confidence` is a probability for the evidence method and a rank score, also 0 to 1, for the others.
    `membership` is each crime's probability of belonging, given that the series is real; empty if unknown.
    """

    incident_ids: tuple[str, ...]
    confidence: float
    membership: tuple[float, ...] = ()

    @cached_property
    def key(self) -> str:
        """A name that is the same whenever the members are, and reveals nothing about them."""
        return hashlib.sha256("\n".join(sorted(self.incident_ids)).encode()).hexdigest()[:12]
