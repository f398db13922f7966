"""The tables and forms of the administration page."""

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from components.day_range import DayRange
from components.panels import empty_state, note, panel
from components.server import deployment, identity_provider
from components.tables import grid
from core import words
from core.accounts.accounts import MIN_PASSWORD_LENGTH, Account
from core.accounts.roles import ACCOUNT_ROLES, Role
from core.casework.sharing.views import View

MOST_ENTRIES = 1000
AUDIT_DAYS = DayRange("audit", role=Role.ADMINISTRATOR)

_TABLE_HEIGHT = "max(16rem, 100vh - 20rem)"
_ROLES = [{"value": label, "label": label.capitalize()} for label in ACCOUNT_ROLES]
_LIFETIMES = {"1": "in a day", "7": "in a week", "30": "in 30 days", "0": "never"}
_PASSWORD = {"value": "", "autoComplete": "new-password", "placeholder": f"{MIN_PASSWORD_LENGTH} characters or more"}


def _columns(**widths: int) -> list[dict]:
    return [{"field": name, "headerName": name.replace("_", " ").capitalize(), "flex": w} for name, w in widths.items()]


def _table_options(when_empty: str, mode: str) -> dict:
    selection = {"mode": mode, "enableClickSelection": True}
    return {"rowSelection": selection, "localeText": {"noRowsToShow": when_empty}}


def accounts_panel(accounts: list[Account]) -> Component:
    """The accounts, beside a form for the chosen one and a form for a new one."""
    table = grid(
        "accounts",
        _columns(name=2, role=1, signs_in_with=1, state=1),
        account_rows(accounts),
        _TABLE_HEIGHT,
        getRowId="params.data.name",
        dashGridOptions=_table_options("There are no accounts yet", "singleRow"),
    )
    roles = "Viewers see shared views and briefings. Analysts do all casework. Administrators also see this page."
    desktop = "This server is open to its own machine only, with no sign-in. Accounts apply once it is shared."
    new = [
        dmc.TextInput(id="new-name", label="Name", value="", autoComplete="off"),
        dmc.Select(id="new-role", label="Role", data=_ROLES, value="viewer", allowDeselect=False),
        dmc.PasswordInput(id="new-password", label="First password", **_PASSWORD),
        dmc.Checkbox(
            id="new-through-provider",
            label="No password: signs in through the agency",
            checked=False,
            display=None if identity_provider.is_configured() else "none",
        ),
        dmc.Button("Add account", id="add-account"),
    ]
    return html.Div(
        [
            panel("Accounts", note(desktop if deployment.is_desktop() else roles), table),
            panel("Change an account", html.Div(account_editor(None), id="chosen-account")),
            panel("Add an account", html.Div(new, className="stack")),
        ],
        className="columns",
        style={"gridTemplateColumns": "minmax(0, 1fr) 18rem 18rem"},
    )


def account_rows(accounts: list[Account]) -> list[dict]:
    return [
        {
            "name": account.user.name,
            "role": account.user.role.label.capitalize(),
            "signs_in_with": "Password" if account.has_password else "Agency",
            "state": "Disabled" if account.disabled else "Locked out" if account.locked else "Active",
        }
        for account in accounts
    ]


def account_editor(account: Account | None) -> Component:
    if account is None:
        return empty_state("Choose an account in the table.")
    user = account.user
    controls = [
        html.Strong(user.name, style={"overflowWrap": "anywhere"}),
        dcc.Store(id="account-name", data=user.name),
        dmc.Select(id="account-role", label="Role", data=_ROLES, value=user.role.label, allowDeselect=False),
        dmc.PasswordInput(id="account-password", label="New password, if they need one", **_PASSWORD),
        dmc.Switch(id="account-enabled", label="May sign in", checked=not account.disabled),
        dmc.Button("Save and unlock" if account.locked else "Save", id="save-account"),
    ]
    return html.Div(controls, className="stack")


def audit_panel(actions: list[str]) -> Component:
    search = [
        dmc.TextInput(id="audit-words", label="Search", placeholder="Name, id or address", debounce=250, w=260),
        dmc.Select(id="audit-action", label="Action", data=actions, placeholder="Any", clearable=True),
        AUDIT_DAYS.fields(zone="UTC", size="sm"),
        dmc.Button("Export CSV", id="export-audit", variant="default", mt=22),
        dcc.Download(id="audit-file"),
    ]
    columns = _columns(time=2, user=2, action=2, address=2, details=6)
    columns[0]["headerName"] = "Time (UTC)"
    table = grid("audit", columns, [], _TABLE_HEIGHT, dashGridOptions={"localeText": {"noRowsToShow": "No entries"}})
    count = html.Span(id="audit-count", className="soft", role="status")
    return panel("Audit trail", dmc.Group(search, align="start", gap="sm", mb="xs"), table, actions=count)


def audit_rows(entries: pd.DataFrame) -> tuple[list[dict], str]:
    """Rows for the table, and words on how many there are."""
    shown = entries.head(MOST_ENTRIES)
    rows = shown.assign(time=[f"{moment:%Y-%m-%d %H:%M:%S}" for moment in shown["time"]]).to_dict("records")
    more = len(entries) > MOST_ENTRIES
    return rows, f"The newest {MOST_ENTRIES:,} that match; the export has them all" if more else f"{len(rows):,} found"


def links_panel(views: list[View]) -> Component:
    """Every shared view, with the means to end its link."""
    lifetimes = [{"value": days, "label": f"Expire {when}"} for days, when in _LIFETIMES.items()]
    actions = [
        dmc.Select(
            id="links-lifetime", data=lifetimes, value="7", allowDeselect=False, size="xs", **{"aria-label": "Expiry"}
        ),
        dmc.Button("Set expiry", id="expire-links", variant="default", size="xs"),
        dmc.Button("Revoke", id="revoke-links", color="red.9", size="xs"),
    ]
    table = grid(
        "links",
        _columns(title=4, shared_by=2, shared_on=2, link=2, id=3),
        link_rows(views),
        _TABLE_HEIGHT,
        getRowId="params.data.id",
        dashGridOptions=_table_options("No view has been shared", "multiRow"),
    )
    return panel("Shared links", table, actions=actions)


def link_rows(views: list[View]) -> list[dict]:
    return [
        {
            "id": view.id,
            "title": view.title,
            "shared_by": view.created_by,
            "shared_on": words.day(view.created_at),
            "link": view.link_words,
        }
        for view in views
    ]
