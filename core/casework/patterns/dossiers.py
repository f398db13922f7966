"""Gathers the evidence, graph and cores of a chosen series into its dossier."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from core.casework.datasets import datasets
from core.casework.patterns.confirmed import list_series
from core.casework.patterns.references import SeriesChoice, confirmed_choices, open_candidates
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.incidents.table import Incidents
from core.series.cores.inspection import inspect_series
from core.series.dossier import MAX_CRIMES, Crime, Dossier, crimes_at
from core.series.evidence.closed_series import match_closed
from core.series.evidence.description import Description
from core.series.evidence.explanation import explain, similar
from core.series.evidence.look_alikes import same_series
from core.series.pattern_types import WORTH_A_LOOK
from core.series.reasons import Fit
from core.timing.hours import hour_by_weekday, peak_hours
from core.timing.tempo import tempo_of


def crimes_of_fits(incidents: Incidents, fits: Sequence[Fit], first_number: int = 1) -> tuple[Crime, ...]:
    """The crimes that these fits are about, in the same order."""
    rows = incidents.rows_of(fit.incident_id for fit in fits)
    return crimes_at(incidents, rows, {fit.incident_id: fit for fit in fits}, first_number)


def described(search: Search, incident_ids: Collection[str]) -> Description:
    """Those that the search could use, with the timing of them all. A later import may have taken a place away."""
    model, crimes = (
        search.models.evidence_for(incident_ids),
        datasets.rows_of(search.workspace, search.version.id, incident_ids),
    )
    tempo = tempo_of(crimes, datasets.as_of(search.workspace, search.version.id))
    return Description(model, model.crimes_among(incident_ids), peak_hours(crimes), tempo, search.workspace.units)


def _to_explain(search: Search, choice: SeriesChoice) -> Description:
    if len(choice.incident_ids) > MAX_CRIMES:
        raise InputError(
            f"{len(choice.incident_ids):,} crimes are too many to explain as one series (the limit is {MAX_CRIMES}); "
            "find them on Incidents, and tick fewer."
        )
    if len((description := described(search, choice.incident_ids)).members):
        return description
    raise InputError("None of these incidents has a usable place in the current data; check their coordinates.")


def dossier_in(search: Search, choice: SeriesChoice) -> Dossier:
    """The dossier of a series as this search sees it."""
    return search.remembered(("dossier", choice), lambda: _dossier(search, choice))


def _dossier(search: Search, choice: SeriesChoice) -> Dossier:
    incidents = datasets.load(search.workspace, search.version.id)
    description, rows = _to_explain(search, choice), incidents.rows_among(choice.incident_ids)
    explanation, tempo = explain(description), description.tempo
    fits = {fit.incident_id: fit for fit in explanation.members}
    for incident_id, probability in zip(choice.incident_ids, choice.membership, strict=False):
        if incident_id in fits:  # the figure that weights this crime in a profile
            fits[incident_id] = replace(fits[incident_id], probability=probability)
    crimes = crimes_at(incidents, rows, fits)
    dossier = Dossier(
        title=choice.title,
        sentence=explanation.sentence,
        members=crimes,
        shared=explanation.shared,
        fields=tuple((field.column, field.label) for field in incidents.fields),
        near_misses=crimes_of_fits(incidents, _not_rejected(explanation.near_misses, choice), len(crimes) + 1),
        inspection=inspect_series(search.models.cores_for(fits), list(fits), description.units),
        confidence=choice.sureness,
        pattern=choice.pattern_type or "series",
        reason=choice.candidate.reason if choice.candidate else "",
        is_probability=choice.is_probability,
        tempo=tempo.words if tempo else "",
        quiet=bool(tempo and tempo.quiet),
        hours=description.peak.words,
        week=tuple(map(tuple, hour_by_weekday(incidents.table.iloc[rows]).round(3).tolist())),
        as_of=datasets.as_of(search.workspace, search.version.id),
        fictional=search.version.fictional,
    )
    if series := choice.series:
        return replace(dossier, number=series.number, status=series.status, owner=series.owner)
    return dossier


def similar_crimes(search: Search, choice: SeriesChoice, top: int = 20) -> tuple[Crime, ...]:
    """The incidents most like these, best first, numbered on from the members."""
    fits = _not_rejected(similar(_to_explain(search, choice), top), choice)
    return crimes_of_fits(search.incidents, fits, len(choice.incident_ids) + 1)


def closed_matches(search: Search, choice: SeriesChoice) -> list[tuple[str, str, str]]:
    """Closed series with the same M.O., however long ago: each one's reference, title, and why."""
    closed = {
        series.reference: series
        for series in list_series(search.workspace, search.version.dataset_id)
        if series.status == "closed" and series.reference != choice.reference
    }
    members = {reference: sorted(series.members) for reference, series in closed.items()}
    matches = match_closed(_to_explain(search, choice), members)
    return [(match.name, closed[match.name].title, match.words) for match in matches]


def _not_rejected(fits: Sequence[Fit], choice: SeriesChoice) -> list[Fit]:
    return [fit for fit in fits if choice.series is None or fit.incident_id not in choice.series.rejected]


def look_alikes(search: Search, choice: SeriesChoice) -> list[tuple[SeriesChoice, float]]:
    """Other patterns that may be one with this, likeliest first, each with the probability."""
    confirmed = confirmed_choices(search.workspace, search.version.dataset_id)
    candidates = (
        each for each in open_candidates(search) if (each.sureness or 0) >= WORTH_A_LOOK and not each.standing.holds
    )
    ours, kept_out = set(choice.incident_ids), choice.series.rejected if choice.series else frozenset()
    others = [
        each
        for each in (*confirmed, *candidates)
        if each.pattern_type != "mass event"
        and ours.isdisjoint(each.incident_ids)
        and not kept_out.issuperset(each.incident_ids)
    ]
    if choice.pattern_type == "mass event" or choice.standing.holds:
        return []
    model = search.models.evidence_for(choice.incident_ids)
    found = same_series(model, choice.incident_ids, [each.incident_ids for each in others])
    return [(others[place], probability) for place, probability in found]
