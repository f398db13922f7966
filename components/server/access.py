"""How a page says who may use its callbacks and routes. Whatever does not say is refused (see guard.py)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import dash
import flask

from components.server import deployment
from core.accounts import audit as trail
from core.accounts.roles import Role, User, local_user
from core.accounts.sessions import session_user
from core.storage import faults
from core.storage.workspace import current_workspace

Function = TypeVar("Function", bound=Callable[..., Any])

NOBODY = User("", "", Role.PUBLIC)
VISITOR = User("", "visitor", Role.ANALYST)
SESSION_TOKEN = "token"

routes = flask.Blueprint("throughline", __name__, template_folder="templates")


@dataclass(frozen=True)
class Access:
    """The least role that may call something, and whether it changes casework, which the public demo forbids."""

    role: Role
    writes: bool = False


def declared_access(function: Callable | None) -> Access | None:
    """What `callback` or `route` noted on a function. Dash's wrapper copies the note."""
    return getattr(function, "access", None)


def callback(
    *dependencies: Any, role: Role, writes: bool = False, on_arrival: bool = False, **options: Any
) -> Callable[[Function], Function]:
    """`dash.callback` for people with `role`. A failure that they can put right becomes a notification.

    It runs when an input changes and, only if `on_arrival`, when its components first appear.
    """

    def register(function: Function) -> Function:
        vars(function)["access"] = Access(role, writes)
        dash.callback(*dependencies, on_error=_notify_of_failure, prevent_initial_call=not on_arrival, **options)(
            function
        )
        return function

    return register


def route(
    path: str, *, role: Role, methods: Sequence[str] = ("GET",), writes: bool = False
) -> Callable[[Function], Function]:
    """A Flask route for people with `role`."""

    def register(function: Function) -> Function:
        vars(function)["access"] = Access(role, writes)
        endpoint = f"{function.__module__}.{function.__name__}".replace(".", "_")
        routes.add_url_rule(path, endpoint, function, methods=methods)
        return function

    return register


def current_user() -> User:
    if not flask.has_request_context():
        return NOBODY
    if "user" not in flask.g:
        flask.g.user = _identify()
    return flask.g.user


def read_only() -> bool:
    """Whether this is the public demo."""
    return current_workspace().read_only


def audit(action: str, **details: Any) -> None:
    """Add the current user's action to the audit trail. Details are ids and counts, never case data."""
    if not read_only():
        address = flask.request.remote_addr if flask.has_request_context() else None
        trail.record(current_workspace(), current_user().name, action, details, address or "")


def notify(message: str, title: str = "", colour: str = "green") -> None:
    """Show a notification, from inside any callback. A red one stays long enough to be acted on."""
    notification = {"action": "show", "message": message, "title": title, "color": colour}
    # With an id, a failure that several callbacks meet is shown once.
    staying = {"autoClose": 15_000, "id": message} if colour == "red" else {"autoClose": 4000}
    dash.set_props("notifications", {"sendNotifications": [notification | staying]})


def _identify() -> User:
    if read_only():
        return VISITOR
    if deployment.is_desktop():
        return local_user()
    token = flask.session.get(SESSION_TOKEN)
    return (token and session_user(current_workspace(), token, deployment.idle_limit())) or NOBODY


def _notify_of_failure(error: Exception) -> None:
    sentence = faults.explain(error)
    if sentence is None:
        raise error
    notify(sentence, colour="red")
