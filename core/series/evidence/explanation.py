"""Why a set of crimes does or does not hang together, and how well others fit it."""

from collections.abc import Iterable

import numpy as np

from core.series.evidence.description import Description
from core.series.evidence.parameters import RETURN_DAYS
from core.series.evidence.weighing import Weighing, best_fits, rivalry, weigh
from core.series.pattern_types import WORTH_A_LOOK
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
    fits = _fits(described, own, own.probabilities)
    return Explanation(described.sentence(shared), tuple(shared), fits, misses)


def similar(described: Description, top: int = 20) -> tuple[Fit, ...]:
    """The other crimes likeliest to belong with the set, best first."""
    best = best_fits(described.model, described.members, described.narrative_evidence, top)
    return _fits(described, best, best.probabilities)


def matching_reports(described: Description, report_ids: Iterable[str]) -> list[str]:
    """Those of the reports that are worth a look as members, or would be likely ones but for the set's long silence."""
    model, members = described.model, described.members
    reports = np.setdiff1d(model.crimes_among(report_ids), members)
    if not len(reports):
        return []
    weighing = weigh(model, members, reports, described.narrative_evidence)
    on_return = np.log(len(model.features) / (len(members) + 1) / RETURN_DAYS / model.features.dates.rates[reports])
    returning = (reports > members[-1]) & (weighing.log_odds - weighing.parts["days"] + on_return >= 0)
    return model.ids_of(reports[(weighing.probabilities >= WORTH_A_LOOK) | returning])


def fit_reports(described: Description, report_ids: Iterable[str]) -> tuple[Fit, ...]:
    """How the reports fit the set, best first. Its own members and reports with no place are skipped."""
    reports = np.setdiff1d(described.model.crimes_among(report_ids), described.members)
    if not len(reports):
        return ()
    weighing = weigh(described.model, described.members, reports, described.narrative_evidence).best(len(reports))
    return _fits(described, weighing, weighing.probabilities)
