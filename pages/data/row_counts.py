"""What became of a file's rows and columns."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.markup import markup
from components.panels import stat
from core.incidents.options import FIELD_ROLES, ROLES
from core.words import counted, listed


def account_of_rows(report: Mapping[str, Any]) -> Component:
    """Kept, merged and rejected, with the reasons and whatever was mended."""
    labels = {"rows": "rows in the file", "kept": "kept", "merged": "merged into others", "rejected": "rejected"}
    lines = [f"{counted(count, 'row')} rejected: {reason}." for reason, count in report["reasons"].items()]
    if report["unplaced"]:
        lines.append(f"Incidents with no place ({report['unplaced']:,}) still appear in the incident table.")
    compared = [name for name, role in report["roles"].items() if role in (*FIELD_ROLES, "narrative")]
    lines.append(f"Incidents are compared by {listed(['place', 'time', *compared])}.")
    return html.Div(
        [
            html.Div([stat(f"{report[key]:,}", label) for key, label in labels.items()], className="row"),
            html.Ul([html.Li(line) for line in (*lines, *report["notes"])], className="account-notes"),
        ],
        className="stack",
    )


def column_roles(columns: list[dict[str, Any]], editable: bool) -> Component:
    """Each column's role and the reason for it. A change is written to the store "data-correction"."""
    return markup("data/column_roles.html", columns=columns, roles=ROLES, editable=editable)
