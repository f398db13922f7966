"""The signed-in user's corner of the header."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.server.access import current_user
from components.server.sign_in import PASSWORD_PATH, SIGN_OUT_PATH


def account_menu() -> Component | None:
    """Their name, with Change password and Sign out; nothing where there is no sign-in."""
    user = current_user()
    if not user.id:
        return None
    sign_out = dmc.Button("Sign out", variant="default", size="xs", fullWidth=True, buttonProps={"type": "submit"})
    return dmc.Menu(
        [
            dmc.MenuTarget(dmc.Button(user.name, id="account", variant="subtle", color="gray", size="xs", maw=180)),
            dmc.MenuDropdown(
                [
                    dmc.MenuLabel(f"Signed in as {user.role.label}"),
                    dmc.MenuItem("Change password", href=PASSWORD_PATH, refresh=True),
                    html.Form(sign_out, action=SIGN_OUT_PATH, method="POST"),
                ]
            ),
        ],
        position="bottom-end",
    )
