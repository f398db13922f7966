"""The last word on who belongs: every crime in or near a series is weighed against the rest of it."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from core.series.evidence.consensus import Consensus
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.parameters import FULL_REACH, JOIN_ABOVE, LEAVE_BELOW, SUREST
from core.series.evidence.prior import Prior, log_joining_odds, widened
from core.series.evidence.sets import Sets, Trials, blocks

_BLOCK = 200


def _probabilities(features: EvidenceFeatures, prior: Prior, trials: Trials) -> np.ndarray:
    joining = log_joining_odds(prior).take(trials.sets.sizes[trials.which], mode="clip")
    return np.minimum(expit(features.log_ratio(widened(prior), trials) + joining), SUREST)


def memberships(features: EvidenceFeatures, prior: Prior, sets: Sets) -> np.ndarray:
    """Each member's probability of belonging, given that the rest of its set is a series."""
    trials = (Trials.of_members(sets.take(np.r_[block]), FULL_REACH) for block in blocks(len(sets), _BLOCK))
    return np.concatenate([[], *(_probabilities(features, prior, block) for block in trials)])


def reviewed(features: EvidenceFeatures, prior: Prior, found: Consensus, partners: np.ndarray) -> Consensus:
    """Each series without its poor fits, unless that leaves under three, and with free crimes that fit it well."""
    sets, labels = found.sets, found.sets.labels(len(features))
    free, best = labels < 0, np.full(len(features), JOIN_ABOVE)
    for block in blocks(len(sets), _BLOCK):
        some = sets.take(np.r_[block])
        keys = np.unique((some.owners[:, None] << 32 | partners[some.members])[free[partners[some.members]]])
        which, crimes = keys >> 32, keys & 0xFFFFFFFF
        chances = _probabilities(features, prior, Trials(some, which, crimes, FULL_REACH))
        np.maximum.at(best, crimes, chances)
        labels[crimes[chances == best[crimes]]] = block.start + which[chances == best[crimes]]
    poor = memberships(features, prior, sets) < LEAVE_BELOW
    labels[sets.members[poor & (sets.total(~poor) >= 3)[sets.owners]]] = -1
    return replace(found, sets=Sets.from_labels(labels))
