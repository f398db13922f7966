"""How sure to be of each series: the draws' verdict, less what the model cannot see."""

import numpy as np
from scipy.special import expit, logit

from core.series.evidence.consensus import Consensus
from core.series.evidence.features import Features
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Sets

SITE_M = 75
DOUBT_AT_ONE_SITE = 0.36
"""Crimes at one site may be a soft target that draws many offenders, or a geocoder's habit. The doubt fades as a
series spreads over more."""
IN_SURGE = 0.4
"""On a day of disorder many offenders work the same streets in the same way."""


def _sites(features: Features, sets: Sets) -> np.ndarray:
    """The effective number of sites: 1 over the chance that two members drawn at random are at the same one."""
    place, with_own_set = features.place, sets.take(sets.owners)
    one, other = sets.members[with_own_set.owners], with_own_set.members
    together = np.hypot(place.x_m[one] - place.x_m[other], place.y_m[one] - place.y_m[other]) < SITE_M
    return sets.sizes**2 / sets.total(with_own_set.total(together))


def confidences(features: Features, prior: Prior, found: Consensus) -> np.ndarray:
    """The probability that most of each series is the work of one offender.

    The draws' purity leads. A series resting on little evidence a crime, or drawn out over months, leans harder on
    the background being exactly right, so it is trusted less, as is any series in a file that shows hardly any.
    The coefficients were set on simulated series.
    """
    sets, days = found.sets, features.timing.days[found.sets.members]
    strength = np.arcsinh(features.log_odds(prior, sets) / (sets.sizes - 1))
    length = np.log((days[sets.bounds[1:] - 1] - days[sets.bounds[:-1]] + 3) / 20)
    scarcity = min(np.log(prior["share"][1] / prior["share"][2] / 0.1), 0)
    drawn = expit(0.8 * logit(0.03 + 0.94 * found.purity) + 0.35 * strength - 0.2 * length + 0.4 * scarcity + 0.35)
    surging = sets.total(features.timing.in_surge[sets.members]) / sets.sizes
    return drawn * (1 - DOUBT_AT_ONE_SITE / _sites(features, sets) ** 2) * (1 - (1 - IN_SURGE) * surging)
