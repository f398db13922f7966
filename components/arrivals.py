"""When a dataset last had data, and any import that has failed since."""

from dash import html
from dash.development.base_component import Component

from components.panels import note
from core.casework.datasets.arrivals import Arrival, last_arrival, last_failure
from core.casework.datasets.datasets import Version
from core.storage.workspace import current_workspace
from core.words import day


def arrival_notes(latest: Version) -> list[Component]:
    notes = []
    if failed := last_failure(current_workspace(), latest.dataset_id):
        outcome = f"failed, and changed nothing. {failed.failure}" if failed.failure else "has not finished."
        notes.append(note(f"The import of {_named(failed)} {outcome}", "warning"))
    if arrived := last_arrival(current_workspace(), latest):
        brought = "" if arrived.changed else ", with nothing new"
        notes.append(html.P(f"Data last arrived in {_named(arrived)}{brought}.", className="soft"))
    return notes


def _named(arrival: Arrival) -> str:
    local = arrival.at.astimezone()
    return f"{arrival.file_name} on {day(local)} at {local:%H:%M}"
