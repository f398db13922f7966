"""The open series on the series page: its headline, and the tab that is showing."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html
from dash.development.base_component import Component

from components.markup import markup
from components.panels import empty_state, failed_state, note, panel
from components.series.curation_dialog import subject_of
from components.series.dossier_view import Subject, crime_map, crime_table, dossier_panels
from components.server.access import Role, audit, callback
from components.server.jobs import Job
from core.casework.datasets import datasets
from core.casework.patterns.confirmed import history
from core.casework.patterns.dossiers import closed_matches, dossier_in, look_alikes, similar_crimes
from core.casework.patterns.fitting import verify_series
from core.casework.patterns.references import SeriesChoice, additions_to, open_candidates, resolve
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.series.dossier import Dossier
from core.series.pattern_types import strength_of
from core.series.register import Registered
from core.storage.workspace import current_workspace
from core.words import chance, counted
from pages.series.accuracy import accuracy

TABS = {
    "overview": "Why",
    "similar": "Find similar",
    "history": "Notes and history",
    "accuracy": "Precision and recall",
}
_MERGES_OFFERED = 3
VERIFICATION = Job("verification", verify_series, role=Role.ANALYST)


def series_detail(search: Search, reference: str, tab: str) -> list[Component]:
    """The series with this reference, or why there is none to show."""
    if not reference:
        return [panel("No pattern is open", empty_state("There is nothing in this list to show."))]
    try:
        choice = resolve(search, reference)
    except InputError as error:
        return [failed_state(str(error))]
    audit("view", dataset=search.version.dataset_id, series=reference)
    subject = subject_of(search, choice)
    try:
        dossier = dossier_in(search, choice)
    except InputError as error:
        return [markup("series/unexplained.html", choice=choice, subject=subject), failed_state(str(error))]
    editable = subject if choice.is_selection or (choice.series and not choice.series.withdrawn) else None
    entry = search.register.by_number.get(choice.number or 0)
    tabs = {key: label for key, label in TABS.items() if key != "history" or choice.number}
    match tab:
        case "similar":
            body = _similar(search, choice, dossier, editable)
        case "history" if choice.number:
            body = [panel("Notes and history", _history(search, choice, entry))]
        case "accuracy":
            body = [panel("How this search does against known series", accuracy(search))]
        case _:
            where = crime_map(search.version.id, dossier.members)
            tab, body = "overview", dossier_panels(dossier, where, editable, verify_button())
    about = {"dossier": dossier, "choice": choice, "subject": subject, "dataset_id": search.version.dataset_id}
    offers: dict[str, Any] = {
        "additions": additions_to(choice.series, open_candidates(search)) if choice.series else [],
        "entry": entry,
    }
    offers["look_alikes"] = [
        (other, subject_of(search, other), p) for other, p in look_alikes(search, choice)[:_MERGES_OFFERED]
    ]
    return [
        markup("series/headline.html", remarks=_remarks(search, choice, dossier), **about, **offers),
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
        remarks.append(
            f"Not shown: {counted(absent, 'member')} outside the offences now chosen, or no longer in the data."
        )
    return remarks


def _history(search: Search, choice: SeriesChoice, entry: Registered | None) -> Component:
    """What analysts did and what the search found, newest first."""
    versions = {each.number: each for each in datasets.versions(search.workspace, search.version.dataset_id)}
    events = history(search.workspace, choice.series.id) if choice.series else []
    rows = [(each.at, each.change.by, each.words, each.change.reason) for each in events]
    for step in reversed(entry.history if entry else ()):
        version, sure = versions[step.version], f" ({strength_of(step.sureness).lower()}, {chance(step.sureness)})"
        why = f"A search of all of version {version.number}" if step.afresh else version.file_name or version.change
        rows.append((version.created_at, "The search", step.words + sure * bool(step.sureness), why))
    return markup("series/history.html", series=choice.series, rows=sorted(rows, key=lambda row: row[0], reverse=True))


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


def verify_button() -> Component:
    button = dmc.Button("Verify with the ILP", id="verify-start", variant="default", size="xs")
    return html.Div([button, VERIFICATION.panel(), html.Div(id="verify-answer", role="status")], className="verify")


@callback(
    Input("verify-start", "n_clicks"), State("series-search", "data"), State("series-chosen", "data"), role=Role.ANALYST
)
def start(_: int, search: dict[str, Any], reference: str) -> None:
    VERIFICATION.start(reference=reference, **Search.from_request(current_workspace(), search).as_job())


@callback(
    Output("verify-answer", "children"),
    Input(VERIFICATION.result_id, "data"),
    State("series-chosen", "data"),
    role=Role.ANALYST,
)
def show(answer: dict[str, Any], reference: str) -> Component | None:
    """Say whether the two agree, unless another series has been opened meanwhile."""
    if not answer or answer["reference"] != reference:
        return None
    return note(answer["words"], "info" if answer["agrees"] else "warning")
