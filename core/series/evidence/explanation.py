"""Why a set of crimes does or does not hang together, and how well others fit it."""

from collections.abc import Iterable

import numpy as np

from core.series.evidence.description import Description
from core.series.evidence.model import EvidenceModel
from core.series.evidence.weighing import Weighing, best_fits, weigh
from core.series.reasons import Explanation, Fit, Reason
from core.units import Units

NEAR_MISSES = 10
NEAR_MISS_AT_LEAST = 0.01


def _fits(wording: Description, weighing: Weighing, probabilities: np.ndarray) -> tuple[Fit, ...]:
    fits = []
    for k, incident_id in enumerate(wording.model.ids_of(weighing.crimes)):
        reasons = [
            Reason(feature, wording.label(feature), words, float(weights[k]))
            for feature, weights in weighing.parts.items()
            if (words := wording.of_crime(feature, weighing.crimes[k]))
        ]
        if weighing.claimed[k] >= 0.5:
            reasons.append(Reason("rival", "Other series", "Also fits a different series", float(weighing.rivalry[k])))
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


def explain(model: EvidenceModel, incident_ids: Iterable[str], units: Units = Units.KILOMETRES) -> Explanation:
    """What any set shares, how each member fits the rest, and which crimes nearly belong.

    A shared reason's weight is the mean of its members' weights.
    """
    members = model.crimes_of(incident_ids)
    wording, narratives = Description(model, members, units), model.narratives.log_ratios(members)
    near = best_fits(model, members, narratives, NEAR_MISSES)
    near = near.best(int((near.probabilities >= NEAR_MISS_AT_LEAST).sum()))
    misses = _fits(wording, near, near.probabilities)
    if len(members) == 1:
        return Explanation(
            "One crime, with no other to compare.", (), (Fit(model.ids_of(members)[0], 1.0, ()),), misses
        )
    own = weigh(model, members, members[np.argsort(model.features.rows[members])], narratives)
    shared = [
        Reason(feature, wording.label(feature), words, float(weights.mean()))
        for feature, weights in own.parts.items()
        if (words := wording.shared(feature))
    ]
    shared.sort(key=lambda reason: -reason.weight)
    return Explanation(wording.sentence(shared), tuple(shared), _fits(wording, own, _membership(model, own)), misses)


def similar(
    model: EvidenceModel, incident_ids: Iterable[str], top: int = 20, units: Units = Units.KILOMETRES
) -> tuple[Fit, ...]:
    """The other crimes likeliest to belong with these, best first."""
    members = model.crimes_of(incident_ids)
    best = best_fits(model, members, model.narratives.log_ratios(members), top)
    return _fits(Description(model, members, units), best, best.probabilities)


def fit_reports(
    model: EvidenceModel,
    series_ids: Iterable[str],
    report_ids: Iterable[str],
    units: Units = Units.KILOMETRES,
    at_least: float = 0.2,
) -> tuple[Fit, ...]:
    """Those of the reports that fit the series, best first. Its own members and reports with no place are skipped."""
    members, reports = model.crimes_of(series_ids), model.crimes_among(report_ids)
    reports = np.setdiff1d(reports, members)
    if not len(reports):
        return ()
    weighing = weigh(model, members, reports, model.narratives.log_ratios(members))
    fitting = weighing.best(int((weighing.probabilities >= at_least).sum()))
    return _fits(Description(model, members, units), fitting, fitting.probabilities)
