"""The engine's results on the fictional city, in the forms that its case studies need."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from core.casework.patterns.dossiers import dossier_in
from core.casework.patterns.references import SeriesChoice, choice_of_ids, open_candidates
from core.casework.patterns.searches import Search
from core.casework.profiles.profiles import Profiling
from core.casework.sharing.publishing import pinned, shown_profile
from core.demo.demo import Demo
from core.demo.offenders import SimulatedSeries
from core.profiling.accuracy import AnchorScore, score_anchor
from core.profiling.engine import Profile
from core.profiling.settings import ProfileSettings
from core.profiling.sites import Sites
from core.reports.snapshot import ShownProfile, Site, Snapshot
from core.series.cores.inspection import inspect_series
from core.series.dossier import Crime, Dossier
from core.units import Units
from core.words import counted


@dataclass(frozen=True)
class Trial:
    """One profile of a known series, and how soon it reaches each of the offender's anchors, and in which region."""

    shown: ShownProfile
    profile: Profile
    scores: tuple[AnchorScore, ...]
    verdicts: tuple[str, ...]


@dataclass(frozen=True)
class Exhibits:
    """The truth chooses which series to show and marks the results. It never reaches the engine."""

    search: Search
    city: Demo

    @cached_property
    def units(self) -> Units:
        return self.search.workspace.units

    @cached_property
    def _candidates(self) -> list[SeriesChoice]:
        return open_candidates(self.search)

    def found(self, series: SimulatedSeries) -> tuple[Dossier, str]:
        """The candidate that holds most of a known series, or else the series itself, and a sentence on which."""
        truth = set(series.incident_ids)
        best = max(self._candidates, key=lambda each: len(truth.intersection(each.incident_ids)), default=None)
        hits = len(truth.intersection(best.incident_ids)) if best else 0
        if best is None or 2 * hits <= len(truth):
            missed = f"No candidate holds more than {hits} of this offender's {len(truth)} crimes, so all are shown."
            return self.checked(series.incident_ids, "One offender's crimes"), missed
        strays = len(best.incident_ids) - hits
        others = f"{counted(strays, 'crime')} by someone else" if strays else "nobody else's"
        return dossier_in(
            self.search, best
        ), f"The search found {hits} of this offender's {len(truth)} crimes and {others}."

    def checked(self, incident_ids: Iterable[str], title: str) -> Dossier:
        """Any crimes, examined as an analyst's own series would be."""
        return dossier_in(self.search, choice_of_ids(incident_ids, title))

    def core_count(self, crimes: Iterable[Crime]) -> int:
        incident_ids = [crime.incident_id for crime in crimes]
        return inspect_series(self.search.models.cores_for(incident_ids), incident_ids).core_count

    def trial(self, series: SimulatedSeries, title: str, settings: ProfileSettings) -> Trial:
        """Profile all of a known series' crimes."""
        sites = self._sites(series)
        mapped = Profiling.of(self.search.workspace, self.search.version.dataset_id, sites, settings).mapped()
        assert mapped.profile is not None
        scores = tuple(score_anchor(mapped.surface, sites, *anchor) for anchor in series.anchors)
        outside = f"outside its {mapped.regions[-1].label}"
        verdicts = tuple(
            next((f"inside its {region.label}" for region in mapped.regions if region.holds(*anchor)), outside)
            for anchor in series.anchors
        )
        return Trial(shown_profile(title, mapped, self.units), mapped.profile, scores, verdicts)

    def of_series(self, dossier: Dossier) -> Snapshot:
        return pinned(Snapshot(dossier), self.search.version)

    def of_trials(self, series: SimulatedSeries, *trials: Trial) -> Snapshot:
        """A view of one profile, or two side by side, with the true anchors."""
        sites = self._sites(series)
        places = zip(sites.latitudes.tolist(), sites.longitudes.tolist(), strict=True)
        snapshot = Snapshot(
            profiles=tuple(trial.shown for trial in trials),
            sites=tuple(Site(number, *place) for number, place in enumerate(places, 1)),
            anchors=series.anchors,
        )
        return pinned(snapshot, self.search.version)

    def _sites(self, series: SimulatedSeries) -> Sites:
        incidents = self.search.incidents
        return Sites.from_table(incidents.table.iloc[incidents.rows_of(series.incident_ids)])
