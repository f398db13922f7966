"""Why a set of crimes does or does not hang together, and how well others fit it."""

from collections.abc import Iterable

import numpy as np

from core.series.evidence.description import Description
from core.series.evidence.model import EvidenceModel
from core.series.evidence.weighing import Weighing, best_fits, rivalry, weigh
from core.series.reasons import Explanation, Fit, Reason

NEAR_MISSES = 10
NEAR_MISS_AT_LEAST = 0.01


def _fits(described: Description, weighing: Weighing, probabilities: np.ndarray) -> tuple[Fit, ...]:
    fits = []
    for k, incident_id in enumerate(described.model.ids_of(weighing.crimes)):
        reasons = [
            Reason(feature, described.label(feature), words, float(weights[k]))
            for feature, weights in weighing.parts.items()
            if (words := described.of_crime(feature, weighing.crimes[k]))
        ]
        if weighing.claimed[k] >= 0.5:
            weight = float(rivalry(weighing.claimed[k]))
            reasons.append(Reason("rival", "Other series", "Also fits a different series", weight))
        fits.append(Fit(incident_id, float(probabilities[k]), tuple(sorted(reasons, key=lambda r: -r.weight))))
    return tuple(fits)


def _membership(model: EvidenceModel, weighing: Weighing) -> np.ndarray:
    """A series that the search found keeps the search's own probabilities, so that every page shows the same."""
    sets = model.found.sets
    for entry in np.flatnonzero(sets.members == weighing.crimes[0]):
        if np.array_equal(sets[sets.owners[entry]], np.sort(weighing.crimes)):
            entries = sets.bounds[sets.owners[entry]] + np.argsort(np.argsort(weighing.crimes))
            return model.membership[entries]
    return weighing.probabilities


def explain(described: Description) -> Explanation:
    """What any set shares, how each member fits the rest, and which crimes nearly belong.

    A shared reason's weight is the mean of its members' weights.
    """
    model, members = described.model, described.members
    near = best_fits(model, members, described.narrative_evidence, NEAR_MISSES)
    near = near.best(int((near.probabilities >= NEAR_MISS_AT_LEAST).sum()))
    misses = _fits(described, near, near.probabilities)
    if len(members) == 1:
        alone = Fit(model.ids_of(members)[0], 1.0, ())
        return Explanation("One crime, with no other to compare.", (), (alone,), misses)
    own = weigh(model, members, members[np.argsort(model.features.rows[members])], described.narrative_evidence)
    shared = [
        Reason(feature, described.label(feature), words, float(weights.mean()))
        for feature, weights in own.parts.items()
        if (words := described.shared(feature))
    ]
    shared.sort(key=lambda reason: -reason.weight)
    fits = _fits(described, own, _membership(model, own))
    return Explanation(described.sentence(shared), tuple(shared), fits, misses)


def similar(described: Description, top: int = 20) -> tuple[Fit, ...]:
    """The other crimes likeliest to belong with the set, best first."""
    best = best_fits(described.model, described.members, described.narrative_evidence, top)
    return _fits(described, best, best.probabilities)


def fit_reports(described: Description, report_ids: Iterable[str], at_least: float) -> tuple[Fit, ...]:
    """Those of the reports that fit the set, best first. Its own members and reports with no place are skipped."""
    reports = np.setdiff1d(described.model.crimes_among(report_ids), described.members)
    if not len(reports):
        return ()
    weighing = weigh(described.model, described.members, reports, described.narrative_evidence)
    fitting = weighing.best(int((weighing.probabilities >= at_least).sum()))
    return _fits(described, fitting, fitting.probabilities)
