"""The open series on the series page: its headline, and the tab that is showing."""

from dash import dcc, html
from dash.development.base_component import Component

from components.markup import markup
from components.panels import empty_state, failed_state, panel
from components.routing import link
from components.series.curation_dialog import subject_of
from components.series.dossier_view import Subject, crime_map, crime_table, dossier_panels
from components.series.precision_recall import precision_recall
from components.server.access import audit
from core.casework.patterns.confirmed import history
from core.casework.patterns.dossiers import closed_matches, dossier_in, similar_crimes
from core.casework.patterns.ranking import LIKELY
from core.casework.patterns.references import SeriesChoice, resolve
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.series.dossier import Dossier
from core.series.precision_recall import run_curve
from core.words import counted, day
from pages.series.verify import verify_button

TABS = {
    "overview": "Why",
    "similar": "Find similar",
    "history": "Notes and history",
    "accuracy": "Precision and recall",
}


def series_detail(search: Search, reference: str, tab: str) -> list[Component]:
    """The series with this reference, or why there is none to show."""
    if not reference:
        return [panel("No series is open", empty_state("There is nothing in this list to show."))]
    try:
        choice = resolve(search, reference)
        dossier = dossier_in(search, choice)
    except InputError as error:
        return [failed_state(str(error))]
    audit("view", dataset=search.version.dataset_id, series=reference)
    subject = subject_of(search, reference, choice.series)
    editable = subject if choice.series and not choice.series.withdrawn else None
    tabs = {key: label for key, label in TABS.items() if key != "history" or choice.series}
    match tab:
        case "similar":
            body = _similar(search, choice, dossier, editable)
        case "history" if choice.series:
            events = history(search.workspace, choice.series.id)
            body = [panel("Notes and history", markup("series/history.html", series=choice.series, events=events))]
        case "accuracy":
            body = [panel("How this search does against known series", _accuracy(search))]
        case _:
            where = crime_map(search.version.id, dossier.members)
            tab, body = "overview", dossier_panels(dossier, where, editable, verify_button())
    about = {"dossier": dossier, "choice": choice, "subject": subject, "dataset_id": search.version.dataset_id}
    return [
        markup("headline.html", remarks=_remarks(search, choice, dossier), **about),
        markup("series/tabs.html", tabs=tabs, tab=tab),
        # A fresh key, so that the map is fitted to this series.
        html.Div(body, className="stack", key=f"{reference} {tab}"),
    ]


def _remarks(search: Search, choice: SeriesChoice, dossier: Dossier) -> list[str]:
    remarks = []
    lists = [field.column for field in search.incidents.fields if field.kind == "codes" and not field.code_book]
    if any(crime.values.get(column, "")[:1].isdigit() for column in lists for crime in dossier.members):
        remarks.append("To see these codes as words, load the export again under Data and add its code book.")
    if absent := len(choice.incident_ids) - len(dossier.members):
        remarks.append(f"Not shown: {counted(absent, 'member')} outside the offences now chosen.")
    if dismissal := choice.dismissal:
        reason = dismissal.change.reason or "No reason was given."
        remarks.append(f"Dismissed by {dismissal.change.by} on {day(dismissal.at.astimezone())}. {reason}")
    return remarks


def _similar(search: Search, choice: SeriesChoice, dossier: Dossier, subject: Subject | None) -> list[Component]:
    crimes = similar_crimes(search, choice)
    matches = markup(
        "series/closed_matches.html", matches=closed_matches(search, choice), dataset_id=search.version.dataset_id
    )
    beside = [
        panel("Where", crime_map(search.version.id, dossier.members, crimes), term="similar crimes are grey"),
        panel("Closed series with the same M.O.", matches, term="however long ago"),
    ]
    table = (
        crime_table(dossier, crimes, subject, outside=True) if crimes else empty_state("No other crime comes close.")
    )
    return [
        html.Div(beside, className="columns pictures", style={"gridTemplateColumns": "3fr 2fr"}),
        panel("The most similar crimes", table, term="select one to see why"),
    ]


def _accuracy(search: Search) -> Component:
    cut = LIKELY if search.settings.method == "evidence" else 0
    curve = run_curve(search.last_run.candidates if search.last_run else (), search.incidents, cut)
    if curve is not None:
        return precision_recall(curve)
    evaluation = dcc.Link(
        "Test it on series planted in your data", href=link("/evaluation", dataset=search.version.dataset_id)
    )
    return empty_state("This dataset has no known series to score the search against.", evaluation)
