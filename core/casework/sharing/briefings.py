"""A dataset's briefing: trends, the state of its series, and a slide for each chosen series."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import words
from core.casework.datasets import datasets
from core.casework.patterns.confirmed import list_series
from core.casework.patterns.dossiers import dossier_of
from core.casework.patterns.references import SeriesChoice, series_choices
from core.casework.preferences import units_of
from core.casework.sharing.publishing import masthead_of, with_backdrop, with_search_region
from core.errors import InputError
from core.reports.bulletin import map_caption, shared_reasons
from core.reports.map_picture import frame_of, map_picture
from core.reports.slides import Slide, casework_slide, notice, slides_pdf, trend_slides
from core.reports.snapshot import Snapshot
from core.reports.writing import CAUTION
from core.storage import schema
from core.storage.cache import cached
from core.storage.workspace import Workspace
from core.timing.trends import PERIOD_DAYS, district_trends

MOST_SERIES = 20
CHOSEN_AT_FIRST = 5
CANDIDATES_OFFERED = 20
POINTS_PER_SLIDE = 4
MAP_SIZE_PX = (440, 340)


@dataclass(frozen=True)
class Briefing:
    """An analyst's briefing may hold unconfirmed candidates, and trace streets by other incidents' places."""

    workspace: Workspace
    version: datasets.Version
    for_analyst: bool

    @property
    def footer(self) -> str:
        """Whose briefing it is, and of what."""
        parts = [masthead_of(self.workspace).agency, self.version.name, "Fictional data" * self.version.fictional]
        return " · ".join(filter(None, [*parts, CAUTION]))

    def choices(self) -> list[SeriesChoice]:
        """The series that may have a slide."""
        return series_choices(self.workspace, self.version, CANDIDATES_OFFERED if self.for_analyst else 0)

    def chosen(self, references: Sequence[str] | None) -> list[SeriesChoice]:
        """These series in this order; with None, the newest active ones."""
        choices = {choice.reference: choice for choice in self.choices()}
        if references is None:
            return [each for each in choices.values() if each.series and each.series.status == "active"][
                :CHOSEN_AT_FIRST
            ]
        return [choices[reference] for reference in dict.fromkeys(references) if reference in choices][:MOST_SERIES]

    def opening_slides(self) -> list[Slide]:
        """The trends, then new, active and closed series."""
        workspace, version = self.workspace, self.version
        try:
            key = ("trends", version.id)
            trends = cached(
                workspace, version.dataset_id, key, lambda: district_trends(datasets.load(workspace, version.id))
            )
            slides = trend_slides(trends)
        except InputError as error:
            slides = [notice(f"Last {PERIOD_DAYS} days", str(error))]
        return [*slides, casework_slide(list_series(workspace, version.dataset_id), schema.now())]

    def series_slide(self, choice: SeriesChoice) -> Slide:
        """One series, with no address and no narrative. One that cannot be drawn says why."""
        try:
            dossier = dossier_of(self.workspace, self.version, choice)
            snapshot = with_search_region(self.workspace, Snapshot(dossier).pinned_to(self.version))
        except InputError as error:
            return notice(choice.title, str(error))
        snapshot, units = (
            with_backdrop(self.workspace, snapshot, MAP_SIZE_PX, places=self.for_analyst),
            units_of(self.workspace),
        )
        heat = snapshot.profiles[0].heat if snapshot.profiles else None
        frame = frame_of(snapshot, *MAP_SIZE_PX)
        status = dossier.status.capitalize() if dossier.number else "Unconfirmed"
        crimes = words.counted(len(dossier.members), "crime")
        # The headline has the dates, and base rates are too long to read across a room.
        shared = [reason for reason in shared_reasons(dossier) if reason.feature != "days"][:POINTS_PER_SLIDE]
        points = [*(f"{reason.label}: {reason.words.partition('; ')[0]}" for reason in shared), dossier.tempo]
        return Slide(
            "series",
            dossier.title,
            f"{status}: {crimes}, {dossier.period}. {dossier.confidence_words}.",
            map_caption(snapshot, frame, units),
            points=tuple(filter(None, points)),
            map=map_picture(snapshot, heat, frame, units),
        )

    def pdf(self, references: Sequence[str] | None) -> bytes:
        """The whole briefing."""
        return slides_pdf([*self.opening_slides(), *map(self.series_slide, self.chosen(references))], self.footer)
