"""Puts the guards, sign-in and error handling around the Dash app."""

from collections.abc import Iterable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import dash
import flask
from flask import request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix

from components.server import deployment, guard, headers, health, sign_in  # noqa: F401 (health declares a route)
from components.server.access import routes
from core.errors import InputError
from core.storage import faults
from core.storage.workspace import current_workspace


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: flask.Flask) -> bool:
        return headers.is_encrypted()


def install(app: dash.Dash) -> None:
    """Call once every page has been imported."""
    server: Any = app.server
    server.config.update(SESSION_COOKIE_NAME="throughline", SESSION_COOKIE_SAMESITE="Lax")
    server.session_interface = _Cookies()
    server.register_blueprint(routes)
    server.before_request(partial(guard.check_request, app))
    server.after_request(partial(headers.add_headers, app))
    server.register_error_handler(HTTPException, _refusal)
    server.register_error_handler(Exception, _failure)
    server.wsgi_app = partial(_with_workspace, server, server.wsgi_app)
    if proxies := deployment.trusted_proxies():
        server.wsgi_app = ProxyFix(server.wsgi_app, x_for=proxies, x_proto=0)


def _with_workspace(server: flask.Flask, wsgi_app: Any, environ: dict, start_response: Any) -> Iterable[bytes]:
    """The workspace opens on first use, so that importing the app touches no disk."""
    try:
        server.secret_key = current_workspace().secret
    except Exception as error:
        return _sentence(faults.report(error), 503)(environ, start_response)
    return wsgi_app(environ, start_response)


def _refusal(error: HTTPException) -> Any:
    if error.code == 401 and request.method == "GET" and "text/html" in request.accept_mimetypes.values():
        return flask.redirect(f"{sign_in.PATH}?{urlencode({'next': request.full_path.rstrip('?')})}")
    if error.code == 413:
        return _sentence("This is more than the server accepts in one request; send something smaller.", 413)
    return _sentence(error.description or error.name, error.code or 500)


def _failure(error: Exception) -> flask.Response:
    status = 400 if isinstance(error, InputError) else 503 if faults.explain(error) else 500
    return _sentence(faults.report(error), status)


def _sentence(words: str, status: int) -> flask.Response:
    return flask.Response(words, status, mimetype="text/plain")
