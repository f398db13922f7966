"""A dataset's briefing: trends, the state of its series, and a slide for each chosen series."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from core import words
from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.ranking import series_choices
from core.casework.patterns.references import SeriesChoice
from core.casework.patterns.searches import NotSearchedError, Search
from core.casework.sharing.publishing import OnScreen, masthead_of, with_backdrop
from core.errors import InputError
from core.reports.bulletin import map_caption, shared_reasons
from core.reports.map_picture import frame_of, map_picture
from core.reports.slides import Group, Slide, notice, slides_pdf, trend_slides
from core.reports.writing import CAUTION
from core.storage import schema
from core.storage.workspace import Workspace
from core.timing.parameters import PERIOD_DAYS
from core.timing.trends import district_trends

MOST_SERIES = 20
CHOSEN_AT_FIRST = 5
CANDIDATES_OFFERED = 20
POINTS_PER_SLIDE = 3
SERIES_PER_GROUP = 4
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
        data = f"{self.version.name}, to {words.day(datasets.as_of(self.workspace, self.version.id))}"
        parts = [masthead_of(self.workspace).agency, data, "Fictional data" * self.version.fictional]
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
        incidents, as_of = datasets.load(workspace, version.id), datasets.as_of(workspace, version.id)
        try:
            slides = trend_slides(district_trends(incidents, as_of), as_of)
        except InputError as error:
            slides = [notice(f"Last {PERIOD_DAYS} days", str(error))]
        return [*slides, casework_slide(list_series(workspace, version.dataset_id), schema.now())]

    def series_slide(self, choice: SeriesChoice) -> Slide:
        """One series, with no address and no narrative. One that cannot be drawn says why."""
        try:
            shown = OnScreen.of_series(Search(self.workspace, self.version), choice)
            snapshot = shown.with_search_region(self.workspace)
        except NotSearchedError:
            raise
        except InputError as error:
            return notice(choice.title, str(error))
        snapshot = with_backdrop(self.workspace, snapshot, MAP_SIZE_PX, places=self.for_analyst)
        dossier, units = shown.dossier, self.workspace.units
        heat = snapshot.profiles[0].heat if snapshot.profiles else None
        frame = frame_of(snapshot, *MAP_SIZE_PX)
        crimes = words.counted(len(dossier.members), "crime")
        # Dates and hours have points of their own, and base rates are too long to read across a room.
        shared = [reason for reason in shared_reasons(dossier) if reason.feature not in ("days", "hours")]
        points = [f"{reason.label}: {reason.words.partition('; ')[0]}" for reason in shared[:POINTS_PER_SLIDE]]
        return Slide(
            "series",
            dossier.title,
            f"{dossier.status_words}: {crimes}, {dossier.period}. {dossier.confidence_words}.",
            map_caption(snapshot, frame, units),
            points=tuple(filter(None, [*points, dossier.hours, dossier.tempo])),
            map=map_picture(snapshot, heat, frame, units),
        )

    def pdf(self, references: Sequence[str] | None) -> bytes:
        return slides_pdf([*self.opening_slides(), *map(self.series_slide, self.chosen(references))], self.footer)


def casework_slide(series: Sequence[Series], now: datetime) -> Slide:
    """Series confirmed in the last 28 days, the other active ones, and those closed in the last 28 days."""
    since = now - timedelta(days=PERIOD_DAYS)
    new = [each for each in series if each.status != "closed" and each.created_at >= since]
    active = [each for each in series if each.status == "active" and each.created_at < since]
    closed = [each for each in series if each.closed_at and each.closed_at >= since]
    dormant = sum(each.status == "dormant" and each.created_at < since for each in series)
    headline = f"{len(new)} confirmed and {len(closed)} closed in {PERIOD_DAYS} days; {len(active)} active from before."
    return Slide(
        "lists",
        "Series",
        headline if series else "No series has been confirmed yet.",
        f"{words.counted(dormant, 'dormant series', 'dormant series')} not listed." if dormant else "",
        groups=(_group("New", new), _group("Active", active), _group("Closed", closed)),
    )


def _group(title: str, series: Sequence[Series]) -> Group:
    entries = [
        (each.title, f"{words.counted(len(each.members), 'crime')}{', dormant' if each.status == 'dormant' else ''}")
        for each in series[:SERIES_PER_GROUP]
    ]
    if len(series) > SERIES_PER_GROUP:
        entries.append((f"and {len(series) - SERIES_PER_GROUP} more", ""))
    return Group(f"{title} ({len(series)})", tuple(entries))
