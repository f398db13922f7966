"""How sure to be of each series."""

import numpy as np

from core.series.evidence.consensus import Consensus
from core.series.evidence.features import Features
from core.series.evidence.prior import Prior


def confidences(features: Features, prior: Prior, found: Consensus) -> np.ndarray:
    """The probability that most of each series is the work of one offender."""
    return 0.99 * (0.7 * found.support + 0.3 * found.purity)
