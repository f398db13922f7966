"""The signed-in user's corner of the header."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.menus import menu
from components.server.access import current_user
from components.server.sign_in import PASSWORD_PATH, SIGN_OUT_PATH

_LONGEST_LABEL = 14


def account_menu() -> Component | None:
    """Their name, with Change password and Sign out; nothing where there is no sign-in."""
    user = current_user()
    if not user.id:
        return None
    sign_out = dmc.Button("Sign out", variant="default", size="xs", fullWidth=True, buttonProps={"type": "submit"})
    items = [
        html.Span(f"Signed in as {user.role.label}", className="soft"),
        html.A("Change password", href=PASSWORD_PATH),
        html.Form(sign_out, action=SIGN_OUT_PATH, method="POST"),
    ]
    label = user.name if len(user.name) <= _LONGEST_LABEL else f"{user.name[: _LONGEST_LABEL - 1]}…"
    return html.Div(menu(label, "person", items), id="account", title=user.name)
