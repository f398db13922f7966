"""How sure to be of each series: the draws' verdict, less what the model cannot see."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from core.series.evidence import parameters
from core.series.evidence.consensus import Consensus
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.prior import Prior
from core.series.evidence.sets import Sets


def _doubt_of_site(features: EvidenceFeatures, sets: Sets) -> np.ndarray:
    """It grows with the chance that two members share a site. Four in five at one site count as all."""
    points_m, with_own_set = np.column_stack([features.place.x_m, features.place.y_m]), sets.take(sets.owners)
    apart_m = np.hypot(*(points_m[sets.members[with_own_set.owners]] - points_m[with_own_set.members]).T)
    own = with_own_set.total(apart_m <= parameters.SITE_M)
    main = np.lexsort((-own, sets.owners))[sets.bounds[:-1]]
    others = (
        KDTree(points_m).query_ball_point(points_m[sets.members[main]], parameters.SITE_M, return_length=True)
        - own[main]
    )
    at_main_site = parameters.DOUBT_AT_HOT_PLACE - (
        parameters.DOUBT_AT_HOT_PLACE - parameters.DOUBT_AT_ONE_SITE
    ) * 2 / (np.maximum(others, 0) + 2)
    same_site = sets.total(own) / sets.sizes**2
    confined = np.interp(own[main] / sets.sizes, parameters.CONFINED_SHARES, [0, 1])
    return np.maximum(parameters.DOUBT_AT_ONE_SITE * same_site**2, at_main_site * confined)


def confidences(features: EvidenceFeatures, prior: Prior, found: Consensus) -> np.ndarray:
    """The probability that most of each series is the work of one offender.

    The draws' purity leads. A series resting on little evidence a crime, or drawn out over months, leans harder on
    the background being exactly right, so it is trusted less, as is any series in a file that shows hardly any.
    """
    sets, days = found.sets, features.dates.days[found.sets.members]
    strength = np.arcsinh(features.log_odds(prior, sets) / (sets.sizes - 1))
    span_days = days[sets.bounds[1:] - 1] - days[sets.bounds[:-1]]
    length = np.log((span_days + parameters.PADDING_DAYS) / parameters.USUAL_DAYS)
    scarcity = min(np.log(prior["share"][1] / prior["share"][2] / parameters.USUAL_LINKED_SHARE), 0)
    terms, margin = parameters.LOGIT, parameters.PURITY_MARGIN
    support = terms["purity"] * logit(margin + (1 - 2 * margin) * found.purity) + terms["strength"] * strength
    drawn = expit(support - terms["length"] * length + terms["scarcity"] * scarcity + terms["constant"])
    surging = sets.total(features.dates.in_surge[sets.members]) / sets.sizes
    return drawn * (1 - _doubt_of_site(features, sets)) * (1 - (1 - parameters.IN_SURGE) * surging)
