"""From evidence to probabilities: that a set is a pattern at all, and of which type. `make fit` writes fitted.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit, softmax

from core.series.evidence import parameters
from core.series.evidence.verdicts.rivals import TARGETS, Rivals, Terms
from core.series.pattern_types import RIVALS

FITTED_FILE = Path(__file__).with_name("fitted.json")
SHARED_TERMS = dict.fromkeys(TARGETS, "target")
"""Rivals that differ only in what is targeted have one set of coefficients."""


@cache
def fitted() -> dict[str, Any]:
    return json.loads(FITTED_FILE.read_text(encoding="utf-8"))


def weighed(terms: Terms, coefficients: Mapping[str, float]) -> np.ndarray:
    return np.sum([coefficients[name] * values for name, values in terms.items()], axis=0)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """`purity` is how well each set held in the draws, and `scanned` is its evidence if a scan proposed it, or 0."""

    rivals: Rivals
    purity: np.ndarray
    scanned: np.ndarray

    def drawn_terms(self) -> Terms:
        """A set that rests on little evidence a crime, or is drawn out over months, leans harder on the background
        being exactly right. So does any set in a file that shows hardly any.
        """
        rivals, margin = self.rivals, parameters.PURITY_MARGIN
        sizes, (_, linked, crimes) = rivals.sets.sizes, rivals.prior["share"]
        return {
            "constant": np.ones(len(sizes)),
            "purity": logit(margin + (1 - 2 * margin) * self.purity),
            "strength": np.arcsinh(rivals.log_odds / (sizes - 1)),
            "length": np.log((rivals.span_days + parameters.PADDING_DAYS) / parameters.USUAL_DAYS),
            "scarcity": np.full(len(sizes), min(np.log(linked / crimes / parameters.USUAL_LINKED_SHARE), 0)),
        }

    def scanned_terms(self) -> Terms:
        return {"constant": np.ones(len(self.scanned)), "evidence": np.log(np.maximum(self.scanned, 1))}

    def beyond_chance(self) -> np.ndarray:
        """The probability that most of each set is one pattern, of whatever type."""
        drawn = expit(weighed(self.drawn_terms(), fitted()["drawn"]))
        scanned = expit(weighed(self.scanned_terms(), fitted()["scanned"]))
        return np.minimum(np.maximum(drawn, scanned * (self.scanned > 0)), parameters.SUREST)

    def explanations(self) -> np.ndarray:
        """Given a pattern, the probability of one offender, then of each of the `RIVALS`. A column a set."""
        scores = [np.zeros(len(self.purity))]
        for name in RIVALS:
            score = weighed(self.rivals.terms(name), fitted()["rivals"][SHARED_TERMS.get(name, name)])
            scores.append(np.where(self.rivals.can_be(name), score, -np.inf))
        return softmax(scores, axis=0)

    def confidence(self) -> np.ndarray:
        """The probability that most of each set is the work of one offender."""
        return self.beyond_chance() * self.explanations()[0]

    def types(self) -> list[str]:
        """One offender's if that is likelier than not, and otherwise the likeliest rival's."""
        explanations = self.explanations()
        own = np.where(self.rivals.span_days <= parameters.SPREE_DAYS, "spree", "series")
        return np.where(explanations[0] >= 0.5, own, np.array(RIVALS)[explanations[1:].argmax(axis=0)]).tolist()
