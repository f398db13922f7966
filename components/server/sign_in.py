"""Signing in and out. These are plain forms, so that nobody reaches the app itself before signing in."""

import re
import threading
from typing import Any
from urllib.parse import urlencode

import flask
from flask import request

from components.server import identity_provider
from components.server.access import SESSION_TOKEN, Role, User, audit, current_user, route
from core.accounts import accounts, sessions
from core.errors import InputError
from core.storage.workspace import current_workspace

PATH = "/sign-in"
PROVIDER_PATH = "/sign-in/provider"
PROVIDER_RETURN_PATH = "/sign-in/provider/return"
PASSWORD_PATH = "/password"
SIGN_OUT_PATH = "/sign-out"

# Each password check takes 64 MB on purpose, so a crowd of them must take turns.
_hashing = threading.Semaphore(2)


@route(PATH, role=Role.PUBLIC, methods=("GET", "POST"))
def sign_in() -> Any:
    """The form, and the check of what was typed into it."""
    if request.method != "POST":
        return flask.redirect(_destination()) if current_user().may(Role.VIEWER) else _sign_in_form()
    name = request.form.get("name", "")
    try:
        user = _check_password(name, request.form.get("password", ""))
    except InputError as error:
        return _sign_in_form(str(error)), 401
    return _admit(user, "password", _destination())


@route(PROVIDER_PATH, role=Role.PUBLIC)
def leave_for_provider() -> Any:
    """Send the browser to the agency's identity provider."""
    flask.session["destination"] = _destination()
    try:
        return identity_provider.redirect_to_provider(PROVIDER_RETURN_PATH)
    except InputError as error:
        return _sign_in_form(str(error)), 400


@route(PROVIDER_RETURN_PATH, role=Role.PUBLIC)
def return_from_provider() -> Any:
    """Admit whoever the provider vouches for, if they have an account."""
    name = None
    try:
        subject, name = identity_provider.vouched_identity()
        user = accounts.match_provider_identity(current_workspace(), subject, name)
    except InputError as error:
        audit("sign-in refused", method="provider", account=name)
        return _sign_in_form(str(error)), 401
    return _admit(user, "provider", flask.session.get("destination", "/"))


@route(SIGN_OUT_PATH, role=Role.PUBLIC, methods=("POST",))
def sign_out() -> Any:
    """End the session on the server as well as in this browser."""
    if current_user().id:
        sessions.end_session(current_workspace(), flask.session[SESSION_TOKEN])
        audit("sign-out")
    flask.session.clear()
    return flask.redirect(PATH, 303)


@route(PASSWORD_PATH, role=Role.VIEWER, methods=("GET", "POST"), writes=True)
def change_password() -> Any:
    """Change one's own password, which signs out every other browser."""
    user = current_user()
    if not user.id:
        return flask.redirect("/")
    if request.method != "POST":
        return _password_form()
    try:
        if request.form.get("new") != request.form.get("repeated"):
            raise InputError("The two new passwords differ; type them again.")
        _check_password(user.name, request.form.get("password", ""))
        accounts.set_password(current_workspace(), user.id, request.form.get("new", ""))
    except InputError as error:
        return _password_form(str(error)), 400
    audit("account", change="password", account=user.name)
    return _admit(user, "password", "/")


def _check_password(name: str, password: str) -> User:
    try:
        with _hashing:
            return accounts.check_password(current_workspace(), name, password)
    except InputError:
        # A name that is no account's may be a password typed in the wrong box.
        known = {account.user.name for account in accounts.list_accounts(current_workspace())}
        audit("sign-in refused", method="password", account=name.lower() if name.lower() in known else "unknown")
        raise


def _admit(user: User, method: str, destination: str) -> Any:
    flask.session.clear()
    flask.session[SESSION_TOKEN] = sessions.begin_session(current_workspace(), user)
    flask.g.user = user
    audit("sign-in", method=method)
    return flask.redirect(destination, 303)


def _destination() -> str:
    """Where the user was going, provided that it is a page of this server."""
    wanted = request.args.get("next", "")
    return wanted if re.fullmatch(r"/(?!/)[^\\\x00-\x20\x7f]*", wanted) else "/"


def _sign_in_form(problem: str = "") -> str:
    onward = urlencode({"next": _destination()})
    return flask.render_template(
        "form.html",
        title="Sign in",
        action=f"{PATH}?{onward}",
        fields=[("name", "Name", "text", "username"), ("password", "Password", "password", "current-password")],
        provider_link=identity_provider.is_configured() and f"{PROVIDER_PATH}?{onward}",
        problem=problem,
        note="Your administrator makes accounts and resets passwords. What you open here is recorded.",
    )


def _password_form(problem: str = "") -> str:
    return flask.render_template(
        "form.html",
        title="Change password",
        action=PASSWORD_PATH,
        fields=[
            ("password", "Present password", "password", "current-password"),
            ("new", "New password", "password", "new-password"),
            ("repeated", "New password again", "password", "new-password"),
        ],
        problem=problem,
        note=f"Use at least {accounts.MIN_PASSWORD_LENGTH} characters. Your other browsers will be signed out.",
    )
