"""How sure to be of each series: the draws' verdict, less what the model cannot see."""

import numpy as np
from scipy.special import expit, logit

from core.series.evidence.consensus import Consensus
from core.series.evidence.features import Features
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Sets

DOUBT_AT_ONE_ADDRESS = 0.36
"""Crimes at one map point may be a soft target that draws many offenders, or a geocoder's habit. The doubt fades
with each further address."""
IN_SURGE = 0.4
"""On a day of disorder many offenders work the same streets in the same way."""


def _first_at_each_address(features: Features, sets: Sets) -> Sets:
    firsts = np.unique(sets.owners << 32 | features.place.addresses[sets.members], return_index=True)[1]
    return Sets.from_pairs(sets.owners[firsts], sets.members[firsts])


def confidences(features: Features, prior: Prior, found: Consensus) -> np.ndarray:
    """The probability that most of each series is the work of one offender."""
    spread_out = _first_at_each_address(features, found.sets)
    strength = np.arcsinh(features.log_odds(prior, spread_out) / 4)
    drawn = expit(0.8 * logit(0.03 + 0.94 * found.purity) + 0.2 * strength + 0.9)
    surging = found.sets.total(features.timing.in_surge[found.sets.members]) / found.sets.sizes
    return drawn * (1 - DOUBT_AT_ONE_ADDRESS / spread_out.sizes**1.3) * (1 - (1 - IN_SURGE) * surging)
