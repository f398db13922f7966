"""The check that every request passes before any page's code runs."""

from urllib.parse import urlsplit

import dash
import flask
from flask import request

from components.server import deployment
from components.server.access import Access, Role, current_user, declared_access, read_only
from core.storage.workspace import READ_ONLY

CALLBACK_ENDPOINT = "/_dash-update-component"
PAGE_ROUTER = ".._pages_content.children..._pages_store.data.."
MAX_CALLBACK_BYTES = 128 * 2**20
MAX_PUBLIC_BYTES = 2**20

# Dash's own routes hold code and the empty shell. Everything about a case comes from a callback or our routes.
DASH_ROUTES = {
    "/": Access(Role.VIEWER),
    "/<path:path>": Access(Role.VIEWER),
    "/_dash-layout": Access(Role.VIEWER),
    "/_dash-dependencies": Access(Role.VIEWER),
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>": Access(Role.VIEWER),
    CALLBACK_ENDPOINT: Access(Role.VIEWER),
    "/_favicon.ico": Access(Role.PUBLIC),
    "_dash_assets.static": Access(Role.PUBLIC),
}
_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def route_access(server: flask.Flask, endpoint: str) -> Access | None:
    """Who may use a route; None if nobody has said."""
    return DASH_ROUTES.get(endpoint) or declared_access(server.view_functions.get(endpoint))


def callback_access(app: dash.Dash, output: str) -> Access | None:
    """Who may use the callback that Dash knows by this name; None if nobody has said."""
    if output == PAGE_ROUTER:  # Each page checks its own role, in components/shell.py.
        return Access(Role.VIEWER)
    return declared_access(app.callback_map.get(output, {}).get("callback"))


def check_request(app: dash.Dash) -> None:
    """Abort unless the request comes from the right place and from someone allowed to make it."""
    _check_host()
    _check_origin()
    if request.endpoint is None:
        return  # No route matched, and Flask is about to say so.
    access = route_access(app.server, request.endpoint)
    if read_only() or access == Access(Role.PUBLIC):
        request.max_content_length = MAX_PUBLIC_BYTES
    _require(access)
    if request.endpoint == CALLBACK_ENDPOINT:
        _require(callback_access(app, _requested_callback()))


def _check_host() -> None:
    on_loopback = deployment.is_loopback(urlsplit(f"//{request.host}").hostname)
    if deployment.is_desktop() and not read_only():
        relayed = any(header in request.headers for header in _PROXY_HEADERS)
        if relayed or not on_loopback or not deployment.is_loopback(request.remote_addr):
            flask.abort(
                403, "This Throughline serves only its own machine; start it with --require-sign-in to share it."
            )
    origin = deployment.public_origin()
    if origin is None or on_loopback or request.path == "/health":
        return
    if deployment.origin_of(f"{urlsplit(origin).scheme}://{request.host}") != origin:
        flask.abort(403, f"This Throughline answers only at {origin}; use that address.")


def _check_origin() -> None:
    """Another site may link here, but may not send, fetch or embed anything."""
    origin = request.headers.get("Origin")
    own = deployment.public_origin()
    allowed = [own] if own else [deployment.origin_of(f"{scheme}://{request.host}") for scheme in ("http", "https")]
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if (origin is not None and origin not in allowed) or (from_elsewhere and not follows_link):
        flask.abort(403, "This request came from another site; open Throughline at its own address.")


def _requested_callback() -> str:
    request.max_content_length = request.max_content_length or MAX_CALLBACK_BYTES
    # Dash would unpack a compressed body, or act on a stream message, without looking at the output checked here.
    body = None if request.content_encoding else request.get_json()
    if not isinstance(body, dict) or body.keys() & {"streamDownlink", "streamCancel"}:
        flask.abort(400, "This is not a request that Throughline's pages make; reload the page.")
    return str(body.get("output"))


def _require(access: Access | None) -> None:
    user = current_user()
    if access is None:
        flask.abort(403, "This is not open to anyone; reload the page if Throughline has been updated.")
    if not user.may(access.role):
        if user.role is Role.PUBLIC:
            flask.abort(401, "You are not signed in; sign in and try again.")
        flask.abort(403, f"This needs the {access.role.label} role; ask an administrator for it.")
    if access.writes and read_only():
        # A callback can only report through its own kind of answer.
        if request.endpoint == CALLBACK_ENDPOINT:
            note = {"sendNotifications": [{"action": "show", "message": READ_ONLY, "color": "yellow"}]}
            flask.abort(flask.jsonify(multi=True, response={}, sideUpdate={"notifications": note}))
        flask.abort(403, READ_ONLY)
