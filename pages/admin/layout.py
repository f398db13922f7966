"""/admin: who may sign in, what they did, and which shared links still work."""

from datetime import date, timedelta
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, dcc, html, register_page
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.panels import page_heading
from components.routing import PageRequest, keep_in_url
from components.server.access import Role, audit, callback, notify
from core.accounts import accounts
from core.accounts.audit import AuditFilter, entries_table, recorded_actions
from core.accounts.roles import ACCOUNT_ROLES
from core.casework.sharing import views
from core.errors import InputError
from core.reports.spreadsheets import to_csv
from core.storage.schema import now
from core.storage.workspace import current_workspace
from pages.admin import panels

TABS = {"accounts": "Accounts", "audit": "Audit trail", "links": "Shared links"}
_SEARCH = (("audit-words", "value"), ("audit-action", "value"), (panels.AUDIT_DAYS.days_id, "data"))


def layout(request: PageRequest) -> Component:
    workspace = current_workspace()
    contents = {
        "accounts": panels.accounts_panel(accounts.list_accounts(workspace)),
        "audit": panels.audit_panel(recorded_actions(workspace)),
        "links": panels.links_panel(views.list_views(workspace)),
    }
    tabs = dmc.Tabs(
        [
            dmc.TabsList([dmc.TabsTab(label, value=name) for name, label in TABS.items()], mb="sm"),
            *(dmc.TabsPanel(content, value=name) for name, content in contents.items()),
        ],
        id="admin-tab",
        value=request.choice("tab", "accounts", TABS),
    )
    return html.Div([page_heading("Administration", "Who can get in, and what have they seen?"), tabs])


register_page(__name__, "/admin", order=8, name="Admin", layout=layout, role=Role.ADMINISTRATOR)


keep_in_url(tab=Input("admin-tab", "value"))


@callback(
    Output("accounts", "rowData"),
    Output("new-name", "value"),
    Output("new-password", "value"),
    Input("add-account", "n_clicks"),
    State("new-name", "value"),
    State("new-role", "value"),
    State("new-password", "value"),
    State("new-through-provider", "checked"),
    role=Role.ADMINISTRATOR,
    writes=True,
)
def add_account(_: int, name: str, role: str, password: str, through_provider: bool) -> tuple[list[dict], str, str]:
    workspace = current_workspace()
    with workspace.transaction():
        user = accounts.add_account(workspace, name, ACCOUNT_ROLES[role], None if through_provider else password)
        audit("account", change="added", account=user.name, role=role)
    notify(f"Added {user.name} as {role}.")
    return panels.account_rows(accounts.list_accounts(workspace)), "", ""


@callback(Output("chosen-account", "children"), Input("accounts", "selectedRows"), role=Role.ADMINISTRATOR)
def choose_account(rows: list[dict] | None) -> Component:
    """Show the controls for the account picked in the table."""
    return panels.account_editor(accounts.find_account(current_workspace(), rows[0]["name"]) if rows else None)


@callback(
    Output("accounts", "rowData", allow_duplicate=True),
    Output("account-password", "value"),
    Input("save-account", "n_clicks"),
    State("account-name", "data"),
    State("account-role", "value"),
    State("account-enabled", "checked"),
    State("account-password", "value"),
    role=Role.ADMINISTRATOR,
    writes=True,
)
def save_account(clicks: int | None, name: str, role: str, enabled: bool, password: str) -> tuple[list[dict], str]:
    """Apply the whole form or none of it, and lift any lockout."""
    if not clicks:
        raise PreventUpdate
    workspace = current_workspace()
    user = accounts.find_account(workspace, name).user
    with workspace.transaction():
        accounts.change_account(workspace, user.id, ACCOUNT_ROLES[role], disabled=not enabled)
        accounts.unlock(workspace, user.id)
        if password:
            accounts.set_password(workspace, user.id, password)
        audit("account", change="password" if password else "saved", account=name, role=role, enabled=enabled)
    notify(f"Saved {name}.")
    return panels.account_rows(accounts.list_accounts(workspace)), ""


@callback(
    Output("audit", "rowData"),
    Output("audit-count", "children"),
    Input("admin-tab", "value"),
    *(Input(*control) for control in _SEARCH),
    role=Role.ADMINISTRATOR,
    on_arrival=True,
)
def search_audit(tab: str, *search: Any) -> tuple[list[dict], str]:
    """The newest entries that match."""
    if tab != "audit":
        raise PreventUpdate
    return panels.audit_rows(entries_table(current_workspace(), _search(*search), panels.MOST_ENTRIES + 1))


@callback(
    Output("audit-file", "data"),
    Input("export-audit", "n_clicks"),
    *(State(*control) for control in _SEARCH),
    role=Role.ADMINISTRATOR,
)
def export_audit(_: int, *search: Any) -> dict:
    """Every entry that matches, as CSV."""
    table = entries_table(current_workspace(), _search(*search))
    audit("export", what="audit", entries=len(table))
    return dcc.send_bytes(to_csv(table), f"throughline-audit-{now():%Y-%m-%d}.csv")


def _search(words: str | None, action: str | None, days: list[str | None]) -> AuditFilter:
    return AuditFilter(words or "", action, *(date.fromisoformat(day) if day else None for day in days))


@callback(
    Output("links", "rowData"),
    Input("revoke-links", "n_clicks"),
    Input("expire-links", "n_clicks"),
    State("links", "selectedRows"),
    State("links-lifetime", "value"),
    role=Role.ADMINISTRATOR,
    writes=True,
)
def change_links(_: int, __: int, rows: list[dict] | None, days: str) -> list[dict]:
    """Revoke the ticked links, or set when they expire."""
    if not rows:
        raise InputError("No link is ticked; tick the ones to change.")
    workspace = current_workspace()
    with workspace.transaction():
        for row in rows:
            if ctx.triggered_id == "revoke-links":
                views.revoke(workspace, row["id"])
                audit("share", change="revoked", view=row["id"])
            else:
                views.set_expiry(workspace, row["id"], now() + timedelta(days=int(days)) if int(days) else None)
                audit("share", change="expiry", view=row["id"], days=int(days) or "never")
    return panels.link_rows(views.list_views(workspace))
